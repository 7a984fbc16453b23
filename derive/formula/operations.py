"""The table of operations: every `op` that a shaped tree may hold.

A plain function of its arguments' values is a row of `functions.FUNCTIONS`, and joins this table
from there. Any other operation has its row here, and an evaluator in `derive.evaluate`.
tests/formula/test_operations.py checks that each back end handles or declines every row.
"""

from enum import Enum, auto
from typing import NamedTuple

from derive.formula import shape_rules as shapes
from derive.formula.functions import FUNCTIONS
from derive.formula.shape_rules import ShapeRule


class Family(Enum):
    FUNCTION = auto()
    LEAF = auto()
    FILLER = auto()  # I, 1 or 0, whose size may come from its place
    DEFINED = auto()  # a name for its first argument
    PART = auto()  # of an array
    # These two bind the name in `data`. They are (body, end, end, …), and the name is bound in
    # every argument but the ends. A loop binds an "index", and the other a real "variable".
    LOOP = auto()
    OVER_REALS = auto()
    OPTIMUM = auto()
    MOMENT = auto()
    OTHER = auto()


class Degree(Enum):
    """How its degree as a polynomial follows from those of its arguments."""

    OTHER = auto()
    LARGEST = auto()
    SUM = auto()
    FIRST = auto()  # provided that the other arguments are constant


class Joint(NamedTuple):
    """The p of p(x, y | z), its names, and how many of the last are conditions."""

    letter: str
    names: tuple[str, ...]
    given: int


class Operation(NamedTuple):
    family: Family
    shape: ShapeRule | None = None  # with none, whoever makes the node gives its shape
    degree: Degree = Degree.OTHER
    # It has a corner or a jump, so it must be tried on both sides.
    branches: bool = False
    # Roughly how many times its arguments are evaluated for one value.
    repeats: int = 1
    # What to call it, if an answer that still holds it only restates the question.
    unworked: str = ""
    # Its value is good to some 20 digits, and the error in its ball may be only an estimate.
    estimated: bool = False


def _optimum(shape: ShapeRule, unworked: str) -> Operation:
    return Operation(Family.OPTIMUM, shape, repeats=12, unworked=unworked)


def _estimate(unworked: str, degree: Degree = Degree.OTHER) -> Operation:
    return Operation(Family.OVER_REALS, shapes.same, degree, False, 12, unworked, estimated=True)


_LINEAR = ("add", "neg", "transpose", "trace", "total", "mean", "beside", "above", "diag", "vec")
_DEGREES = dict.fromkeys((*_LINEAR, "diagonal"), Degree.LARGEST)
_DEGREES |= dict.fromkeys(("mul", "hadamard", "kronecker", "cov"), Degree.SUM)
_DEGREES["div"] = Degree.FIRST

OPERATIONS: dict[str, Operation] = {
    **{
        op: Operation(Family.FUNCTION, row.shape, _DEGREES.get(op, Degree.OTHER), row.branches)
        for op, row in FUNCTIONS.items()
    },
    "number": Operation(Family.LEAF),  # data: a Fraction
    "symbol": Operation(Family.LEAF),  # data: a declared name
    "index": Operation(Family.LEAF),  # data: the name of a whole number, bound by a loop or free
    "variable": Operation(Family.LEAF),  # data: the name of a bound real, which nothing declares
    "imaginary": Operation(Family.LEAF, shapes.scalar),  # i
    "size": Operation(Family.LEAF),  # data: a Size
    # Every number that rounds to a decimal. data: the decimal, and half its last digit
    "rounded": Operation(Family.LEAF),
    # data: True if the size was written, as in I_n
    "identity": Operation(Family.FILLER),
    "ones": Operation(Family.FILLER),
    "zeros": Operation(Family.FILLER),
    # (value,), repeated to fill the node's shape
    "broadcast": Operation(Family.OTHER, None, Degree.FIRST),
    # Only checks make these. data: a `Computation`, which holds the evaluator
    "computed": Operation(Family.OTHER),
    # (value,) and (value, *arguments). data: the name that a definition gives it
    "named": Operation(Family.DEFINED, shapes.same),
    "call": Operation(Family.DEFINED, shapes.same),
    # (vector, i) or (matrix, i, j), counted from each axis's origin. A row stands as a column.
    "entry": Operation(Family.PART, shapes.scalar, Degree.FIRST),
    "row": Operation(Family.PART, shapes.row, Degree.FIRST),
    "column": Operation(Family.PART, shapes.column, Degree.FIRST),
    # (body, lower, upper[, condition]). `stack` has a row for each term.
    "sum": Operation(Family.LOOP, shapes.same, Degree.FIRST),
    "prod": Operation(Family.LOOP, shapes.square("product", shapes.same)),
    "stack": Operation(Family.LOOP, None, Degree.FIRST),
    "greatest": Operation(Family.LOOP, shapes.same, branches=True),
    "least": Operation(Family.LOOP, shapes.same, branches=True),
    # The index at which the body is so.
    "where_greatest": Operation(Family.LOOP, shapes.of_scalars, branches=True),
    "where_least": Operation(Family.LOOP, shapes.of_scalars, branches=True),
    "domain": Operation(Family.LEAF),  # data: the name of a range, which stands for both its ends
    "infinity": Operation(Family.LEAF),
    # (body, lower, upper). Over a vector, the ends are infinite.
    "integral": _estimate("an integral", Degree.FIRST),
    "bracket": _estimate("a bracket with ends", Degree.FIRST),  # [F]ₐᵇ
    "crossing": _estimate("a median"),  # where the body, which rises, is zero
    # (body, lower, infinity), in which the variable is whole
    "series": _estimate("an infinite sum", Degree.FIRST),
    "infinite_product": _estimate("an infinite product"),
    # (body, target, side). The side is the number 1 from above, −1 from below, or else 0.
    "limit": _estimate("a limit"),
    "sequence_limit": _estimate("a limit"),
    # (body, variable). It has no one value, so it is compared by its derivative.
    "antiderivative": Operation(Family.OTHER, shapes.same, unworked="an integral"),
    # (size,), which stands for any value of that order. data: "O", "o", "Θ", or "…" for any
    "order": Operation(Family.OTHER, shapes.scalar),
    # (left, right), which is 1 or 0. data: a relation such as "≠"
    "holds": Operation(Family.OTHER, shapes.entrywise, branches=True),
    # (value, condition, value, condition, …[, otherwise])
    "cases": Operation(Family.OTHER, shapes.cases),
    # (body, variable). By a vector, a scalar gives a column and a vector a Jacobian.
    "derivative": Operation(
        Family.OTHER, shapes.derivative, Degree.FIRST, repeats=12, unworked="a derivative"
    ),
    # (body,). data: the names that vary, if not all do
    "differential": Operation(Family.OTHER, shapes.same, Degree.FIRST, repeats=4),
    # (body, variable, value)
    "at": Operation(Family.OTHER, shapes.evaluated_at),
    # (objective, *variables)
    "argmin": _optimum(shapes.optimiser, "an argmin"),
    "argmax": _optimum(shapes.optimiser, "an argmax"),
    "min": _optimum(shapes.optimum, "a minimum"),
    "max": _optimum(shapes.optimum, "a maximum"),
    # (value,) or (first, second). data: any random names that are conditioned on
    "expectation": Operation(Family.MOMENT, shapes.same, repeats=12),
    "variance": Operation(Family.MOMENT, shapes.covariance, repeats=12),
    "covariance": Operation(Family.MOMENT, shapes.covariance, repeats=12),
    # A set, which has no value. data: "{}" for (*members), the brackets of an interval for
    # (low, high), and "∪", "∩" or "∖" for two sets or conditions
    "set": Operation(Family.OTHER, shapes.scalar),
    # Within a moment: (value, *conditions), of which a symbol is held still and others are events.
    "given": Operation(Family.OTHER, shapes.same, Degree.FIRST),
    # (value,). It says that a moment around it, or a mass within, is an integral or a series.
    "estimated": Operation(
        Family.OTHER, shapes.same, Degree.FIRST, unworked="a mean or a probability", estimated=True
    ),
    # (mean, covariance) and (*parameters), which have no value. data: a row of `DISTRIBUTIONS`
    "normal": Operation(Family.OTHER, shapes.same),
    "distribution": Operation(Family.OTHER, shapes.scalar),
    # (body, distribution[, lower, upper]): the mean of the body when the bound variable has that
    # distribution. With ends, the body is a polynomial between them and zero outside.
    "average": Operation(
        Family.OVER_REALS, shapes.same, repeats=12, unworked="a mean", estimated=True
    ),
    # (*events), and (number,). Each is 1 or 0.
    "both": Operation(Family.OTHER, shapes.of_scalars),
    "either": Operation(Family.OTHER, shapes.of_scalars),
    "complement": Operation(Family.OTHER, shapes.of_scalars),
    "whole": Operation(Family.OTHER, shapes.of_scalars),
    # (*values): the mass or the density of some random names there. data: a `Joint`
    "mass": Operation(Family.OTHER, shapes.scalar),
    # (body, name): the sum of the body as the bound variable takes each value of a `random` name
    "marginal": Operation(Family.OVER_REALS, shapes.same, repeats=3),
}


def _of_family(family: Family) -> frozenset[str]:
    return frozenset(op for op, row in OPERATIONS.items() if row.family is family)


FILLERS = _of_family(Family.FILLER)
DEFINED = _of_family(Family.DEFINED)
PARTS = _of_family(Family.PART)
LOOPS = _of_family(Family.LOOP)
OVER_REALS = _of_family(Family.OVER_REALS)
# What an optimum is when it is taken over an index.
OVER_INDEX = {
    "min": "least",
    "max": "greatest",
    "argmin": "where_least",
    "argmax": "where_greatest",
}
JUMPS = frozenset({"holds", "sign", "floor", "ceil"})
LIMITS = frozenset({"limit", "sequence_limit"})
OPTIMA = _of_family(Family.OPTIMUM)
MOMENTS = _of_family(Family.MOMENT)
ESTIMATES = frozenset(op for op, row in OPERATIONS.items() if row.estimated)
BINDERS = LOOPS | OVER_REALS
ENDS = (1, 2)  # the arguments of a binder in which its name is not bound
