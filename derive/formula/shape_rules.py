"""The shape of an operation's result, from the shapes of its operands."""

from collections.abc import Callable, Sequence
from functools import reduce

from derive.formula.shapes import ONE, SCALAR, Mismatch, Shape, Size, Solver

Shapes = Sequence[Shape]
ShapeRule = Callable[[Solver, Shapes], Shape]


def scalar(_: Solver, __: Shapes) -> Shape:
    return SCALAR


def of_scalars(_: Solver, shapes: Shapes) -> Shape:
    if any(shape != SCALAR for shape in shapes):
        raise Mismatch("an event must compare numbers")
    return SCALAR


def same(_: Solver, shapes: Shapes) -> Shape:
    return shapes[0]


def transposed(_: Solver, shapes: Shapes) -> Shape:
    return shapes[0].transposed


def row(_: Solver, shapes: Shapes) -> Shape:
    return Shape(shapes[0].columns)


def column(_: Solver, shapes: Shapes) -> Shape:
    return Shape(shapes[0].rows)


def _agreeing(solver: Solver, shapes: Shapes, positions: Sequence[int], message: str) -> Shape:
    for position in positions[1:]:
        if not solver.match(shapes[positions[0]], shapes[position]):
            raise Mismatch(message.format(f"{{{positions[0]}}}", f"{{{position}}}"))
    return shapes[positions[0]] if positions else SCALAR


def summed(solver: Solver, shapes: Shapes) -> Shape:
    if shapes and shapes.count(shapes[0]) == len(shapes):
        return shapes[0]
    return _agreeing(solver, shapes, range(len(shapes)), "cannot add {} and {}")


def entrywise(solver: Solver, shapes: Shapes) -> Shape:
    if shapes.count(SCALAR) == len(shapes):
        return SCALAR
    arrays = [position for position, shape in enumerate(shapes) if shape != SCALAR]
    return _agreeing(solver, shapes, arrays, "cannot pair the entries of {} and {}")


def paired(solver: Solver, shapes: Shapes) -> Shape:
    summed(solver, shapes)
    return SCALAR


def product(solver: Solver, shapes: Shapes) -> Shape:
    result, last = SCALAR, 0
    for position, shape in enumerate(shapes):
        if shape == SCALAR:
            continue
        if result == SCALAR:
            result = shape
        elif solver.equate(result.columns, shape.rows):
            result = solver.shape(Shape(result.rows, shape.columns))
        else:
            inner = solver.size(result.columns), solver.size(shape.rows)
            raise Mismatch(
                f"cannot multiply {{{last}}} by {{{position}}}: {inner[0]} is not {inner[1]}"
            )
        last = position
    return result


def square(wanted: str, result: ShapeRule) -> ShapeRule:
    def rule(solver: Solver, shapes: Shapes) -> Shape:
        if not solver.equate(*shapes[0]):
            raise Mismatch(f"{{0}} is not square, so it has no {wanted}")
        if any(shape != SCALAR for shape in shapes[1:]):
            raise Mismatch("an exponent must be a scalar, not {1}")
        return result(solver, shapes)

    return rule


def diagonal(solver: Solver, shapes: Shapes) -> Shape:
    return Shape(square("diagonal", same)(solver, shapes).rows)


def diagonal_matrix(_: Solver, shapes: Shapes) -> Shape:
    if shapes[0].is_matrix:
        raise Mismatch("{0} is not a vector, so it cannot be a diagonal")
    return Shape(shapes[0].length, shapes[0].length)


def above(solver: Solver, shapes: Shapes) -> Shape:
    for position, shape in enumerate(shapes):
        if not solver.equate(shapes[0].columns, shape.columns):
            raise Mismatch(f"the blocks {{0}} and {{{position}}} do not line up")
    return Shape(reduce(Size.plus, (shape.rows for shape in shapes)), shapes[0].columns)


def beside(solver: Solver, shapes: Shapes) -> Shape:
    return above(solver, [shape.transposed for shape in shapes]).transposed


def kronecker(_: Solver, shapes: Shapes) -> Shape:
    return Shape(*map(Size.times, *shapes))


def stacked_columns(_: Solver, shapes: Shapes) -> Shape:
    return Shape(Size.times(*shapes[0]))


def density(solver: Solver, shapes: Shapes) -> Shape:
    centre = summed(solver, shapes[:2])
    if centre.columns != ONE or not solver.match(shapes[2], Shape(centre.rows, centre.rows)):
        raise Mismatch("{2} is not a covariance for {0}")
    return SCALAR


def derivative(_: Solver, shapes: Shapes) -> Shape:
    body, variable = shapes
    if SCALAR in shapes:
        return variable if body == SCALAR else body
    if body.is_vector and variable.is_vector:
        return Shape(body.length, variable.length)
    raise Mismatch("the derivative of {0} by {1} is not a matrix")


def evaluated_at(solver: Solver, shapes: Shapes) -> Shape:
    _agreeing(solver, shapes, (1, 2), "{1} cannot be put for {0}")
    return shapes[0]


def optimiser(_: Solver, shapes: Shapes) -> Shape:
    if shapes[0] != SCALAR:
        raise Mismatch("only a scalar can be minimised or maximised, not {0}")
    if len(shapes) == 2:
        return shapes[1]
    return Shape(reduce(Size.plus, (shape.rows for shape in shapes[1:])))


def optimum(solver: Solver, shapes: Shapes) -> Shape:
    optimiser(solver, shapes)
    return SCALAR


def covariance(_: Solver, shapes: Shapes) -> Shape:
    if any(shape.is_matrix for shape in shapes):
        raise Mismatch("a covariance needs scalars or vectors, not {0}")
    return Shape(shapes[0].length, shapes[-1].length)


def cases(solver: Solver, shapes: Shapes) -> Shape:
    return _agreeing(
        solver, shapes, range(0, len(shapes), 2), "the cases {} and {} differ in shape"
    )
