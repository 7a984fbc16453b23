"""What a name stands for."""

from derive.formula.binding.binder import Binder, IndexUse, binds
from derive.formula.caveats import Caveat, Kind, generous, unintended
from derive.formula.doubts import Doubt
from derive.formula.errors import NotationError, Span, UnknownNameError
from derive.formula.habits import (
    INDEX_LETTERS,
    SIZE_LETTERS,
    kinds_among_entries,
    kinds_in_calculus,
    usually_positive,
)
from derive.formula.names import BAR, at_zero, other_case, without_accents
from derive.formula.scope import Declaration, Definition
from derive.formula.shapes import ONE, OPEN, SCALAR, UNNAMED, UNSHAPED, Shape, Size
from derive.formula.tree import Node, index, is_complex, number, size, symbol

EULER = Caveat(Kind.UNDECLARED_E, "it is wrong if e is Euler's number")
_ALIASES = {"ℓ": "l", "l": "ℓ"}
_MOST_HINTED = 100  # with more names, a hint is slow to find and too long to read


@binds("name")
def _name(binder: Binder, written: Node) -> Node:
    return value_of(binder, written.data, written.span)


def value_of(binder: Binder, name: str, span: Span | None) -> Node:
    """The value of a name that stands alone. Raises `UnknownNameError`."""
    found = known_value(binder, name, span) or _conventional(binder, name, span)
    if found:
        return found
    # In a document a lone i is usually an index, and in a question the imaginary unit.
    if name == "i" and binder.doubts.choose(Doubt.OTHER_I) == binder.may_be_random:
        binder.imaginary_span = span or (0, 0)
        return binder.apply("imaginary", span=span)
    is_phase = binder.has_exponential or Doubt.J_IS_IMAGINARY in binder.doubts.chosen
    if (
        name == "j"
        and (is_phase or not binder.guesses)
        and binder.doubts.choose(Doubt.J_IS_IMAGINARY)
    ):
        return binder.apply("imaginary", span=span)
    if name == "i" and not binder.may_be_random:
        return free_index(binder, name, span)
    if binder.guesses and binder.prefers_scalars:
        return guessed(binder, name, binder.guesses.choose(name, kinds_in_calculus(name)), span)
    if binder.guesses and binder.pairs_entries:
        return guessed(binder, name, binder.guesses.choose(name, kinds_among_entries(name)), span)
    if binder.guesses:
        return guessed(binder, name, binder.guesses.kind(name), span)
    declared = binder.scope.declared.values()
    if name in SIZE_LETTERS and (not declared or any(found.inferred for found in declared)):
        return guessed(binder, name, "size", span)
    if name in INDEX_LETTERS - {"l"}:
        return free_index(binder, name, span)
    raise unknown(binder, name, span)


def known_value(binder: Binder, name: str, span: Span | None) -> Node | None:
    scope = binder.scope
    if name in binder.indices:
        return index(binder.indices[name].name, span)
    if name in binder.arguments:
        return binder.arguments[name]
    if not binder.expanding:
        binder.used.add(name)
    if name in scope.definitions and name not in binder.expanding:
        return _defined(binder, name, span)
    if declaration := binder.declaration(name):
        return symbol(name, declaration.shape, span)
    if name in scope.sizes:
        return size(scope.sizes[name], span)
    if name in binder.size_letters:
        return size(Size((OPEN + name,)), span)
    if name in binder.free_indices:
        return index(name, span)
    if name in binder.expanding:
        raise NotationError(f"{name} is defined in terms of itself", span)
    return None


def is_array(binder: Binder, name: str) -> bool:
    """Whether `name`, or the matrix that it borrows from, is declared to have entries."""
    found = binder.declaration(name) or binder.declaration(name.upper())
    return found is not None and found.shape != SCALAR


def _conventional(binder: Binder, name: str, span: Span | None) -> Node | None:
    if name == "I":
        return binder.filler("identity", span=span)
    if name == "ι" and not binder.guesses:
        return binder.filler("ones", span=span)
    if name == "π":
        return binder.apply("pi", span=span)
    if name == "e" and (binder.last_variable or binder.has_exponential):
        return binder.apply("exp", number(1), span=span)
    given = binder.scope.declared.values()
    is_among_numbers = given and not binder.may_be_random and all(d.shape == SCALAR for d in given)
    if name == "e" and (is_among_numbers or not binder.guesses):
        if "π" not in binder.used:  # outside 2πe, it is likelier to be the residual
            doubt_euler(binder)
        return binder.apply("exp", number(1), span=span)
    is_defined = name[:-1] in binder.scope.definitions and name[:-1] not in binder.expanding
    if name.endswith((BAR, "*")) and is_defined:
        value = _defined(binder, name[:-1], span)
        if is_complex(value):
            return adjoint(binder, value) if name[-1] == "*" else binder.apply("conjugate", value)
    if name.endswith(BAR):
        return _mean(binder, name[:-1], span)
    if _ALIASES.get(name) in binder.scope:
        return known_value(binder, _ALIASES[name], span)
    return None


def doubt_euler(binder: Binder) -> None:
    """Beside arrays, an e that nothing declares may be the residual."""
    if any(found.shape != SCALAR for found in binder.scope.declared.values()):
        binder.caveats.append(EULER)


def adjoint(binder: Binder, value: Node) -> Node:
    """The transpose, conjugated too if it is complex."""
    value = binder.apply("conjugate", value) if is_complex(value) else value
    return value if value.shape == SCALAR else binder.apply("transpose", value)


def _mean(binder: Binder, name: str, span: Span | None) -> Node | None:
    data = known_value(binder, name, span)
    if data is None or data.shape == SCALAR or _is_one_row(binder, name, data):
        data = known_value(binder, other_case(name), span) if name[0].islower() else None
    if data is None and binder.guesses and not binder.knows(name):
        data = guessed_array(binder, name, binder.guesses.indexed_kind(name), span)
    if data is None or data.shape == SCALAR:
        return None
    if data.shape.is_matrix:
        ones = binder.filler("ones", Shape(data.shape.rows))
        totals = binder.apply("mul", binder.apply("transpose", data), ones)
        value = binder.apply("div", totals, size(data.shape.rows))
    else:
        value = binder.apply("mean", data)
    return binder.apply("named", value, data=name + BAR, span=span)


def _is_one_row(binder: Binder, name: str, vector: Node) -> bool:
    table = binder.declaration(other_case(name))
    if table is None or not name[0].islower() or not table.shape.is_matrix:
        return False
    return table.shape.rows != table.shape.columns == vector.shape.rows


def _defined(binder: Binder, name: str, span: Span | None) -> Node:
    definition = binder.scope.definitions[name]
    if definition.parameters and at_zero(name) in binder.scope:
        raise NotationError(f"{name} needs its argument, as in {name}(x)", span)
    if definition.indices:
        return binder.apply("named", _tabulated(binder, name, definition), data=name, span=span)
    reusable = not binder.arguments and not binder.indices
    key = name, binder.doubts.chosen
    value = binder.scope.bound.get(key) if reusable else None
    if value is None:
        before, axes = (binder.solver.opened, len(binder.caveats)), dict(binder.last_axes)
        value = expanded(binder, name, definition, {}, span)
        # Only a value that leaves no trace on this reading can be shared with later ones.
        has_trace = before != (binder.solver.opened, len(binder.caveats)) or binder.doubts.met
        if reusable and not (has_trace or binder.guesses or binder.errors or binder.free_indices):
            binder.scope.bound[key], binder.last_axes = value, axes
    return binder.apply("named", value, data=name, span=span)


def expanded(
    binder: Binder, name: str, definition: Definition, arguments: dict[str, Node], span: Span | None
) -> Node:
    """The body of a definition with `arguments` put in. Faults in it are blamed on `span`."""
    indices = {letter: use for letter, use in binder.indices.items() if letter not in arguments}
    errors, noted = len(binder.errors), len(binder.caveats)
    try:
        with binder.setting(
            arguments=binder.arguments | arguments,
            indices=indices,
            expanding=(*binder.expanding, name),
            pairs_entries=False,
        ):
            return binder.bind(definition.body)
    except NotationError as error:
        error.span = span
        raise
    finally:
        for misfit in binder.errors[errors:]:
            misfit.span = span
        # Whoever uses a name does not answer for a loose definition of it.
        binder.caveats[noted:] = [c for c in binder.caveats[noted:] if c.kind is not Kind.GENEROUS]


def _tabulated(binder: Binder, name: str, definition: Definition) -> Node:
    """The whole of r, from `r_i = …`."""
    body = definition.body
    for letter in reversed(definition.indices):
        body = Node("stack", (body, Node("missing"), Node("missing")), letter)
    return expanded(binder, name, Definition(body), {}, None)


def guessed(binder: Binder, name: str, kind: str, span: Span | None) -> Node:
    """Declare an unknown name to be of `kind`, with open sizes."""
    if kind == "size":
        binder.size_letters[name] = span
        return size(Size((OPEN + name,)), span)
    rows = binder.solver.open(UNNAMED) if kind in ("vector", "matrix", "rows") else ONE
    columns = binder.solver.open(UNNAMED) if kind in ("row", "matrix", "rows") else ONE
    properties = frozenset({"positive"} if usually_positive(name) else ())
    binder.inferred[name] = Declaration(Shape(rows, columns), properties, inferred=True)
    return symbol(name, Shape(rows, columns), span)


def guessed_array(binder: Binder, name: str, kind: str, span: Span | None) -> Node:
    """The array that an indexed name belongs to. The rows xᵢ are those of X."""
    if kind == "flat":
        matrix = guessed_array(binder, name, "rows", span)
        binder.suppose(matrix.data, "rows")
        return matrix
    is_borrowed = kind == "rows" and name[0].islower() and not binder.knows(other_case(name))
    return guessed(binder, other_case(name) if is_borrowed else name, kind, span)


def free_index(binder: Binder, letter: str, span: Span | None) -> Node:
    binder.free_indices.setdefault(letter, IndexUse(letter))
    return index(letter, span)


def unknown(binder: Binder, name: str, span: Span | None) -> UnknownNameError:
    from difflib import get_close_matches

    names = sorted(known) if len(known := binder.scope.names()) <= _MOST_HINTED else []
    alike = [n for n in names if without_accents(n).lower() == without_accents(name).lower()]
    near = alike or get_close_matches(name, names, n=1, cutoff=0.75)
    # Those such as w_OLS, which nobody wrote and which only stand for another name, are not listed.
    defined = binder.scope.definitions.items()
    twins = {n for n, (body, *_) in defined if body.op == "name" and body.span is None}
    names = [n for n in names if n not in twins]
    hint = (
        f"Did you mean {near[0]}?" if near else f"The names are {', '.join(names)}." * bool(names)
    )
    return UnknownNameError(name, f"{name} is not one of the names here", span, hint)


def use_of(binder: Binder, position: Node) -> IndexUse | None:
    if position.op != "index":
        return None
    bound = (use for use in binder.indices.values() if use.name == position.data)
    return next(bound, None) or binder.free_indices.get(position.data)


def pick(binder: Binder, op: str, array: Node, *positions: Node, span: Span | None = None) -> Node:
    """An entry, a row or a column, once each index is seen to fit its axis."""
    axes = binder.shape(array).axes_of(op, len(positions))
    placed = []
    for position, axis in zip(positions, axes, strict=True):
        if position.shape not in (SCALAR, UNSHAPED):
            raise NotationError("an index must be a whole number", position.span)
        shift = None if binder.errors else _fit(binder, position, axis)
        if shift is None and not binder.errors:
            node = Node(op, (array, *positions), span=span or array.span)
            message = f"this index does not run over the axis of size {axis} of {{0}}"
            node = binder.misfit(message, node)
            binder.errors[-1].span, binder.errors[-1].mistake = node.span, "index"
            return node
        if axis.names and _counts_entries(binder, array, position):
            binder.caveats.append(unintended(f"{array.data} may have any number of entries"))
        if shift:
            binder.caveats.append(generous(f"the entries are numbered from {axis.origin - shift}"))
        placed.append(binder.apply("add", position, number(shift)) if shift else position)
    return binder.apply(op, array, *placed, span=span)


def _counts_entries(binder: Binder, array: Node, position: Node) -> bool:
    """Whoever writes x₁² + x₂² may know the size of x, though no given has it."""
    declaration = binder.scope.declared.get(array.data) if array.op == "symbol" else None
    use = use_of(binder, position)
    is_numbered = position.op == "number" or bool(use and use.upper and not use.upper.names)
    return is_numbered and bool(declaration and declaration.inferred)


def _fit(binder: Binder, position: Node, axis: Size) -> int | None:
    """What to add to an index to make it count as `axis` does, or None if it cannot fit."""
    solver, use = binder.solver, use_of(binder, position)
    if position.op == "number":
        if position.data == 0 and axis.origin and axis.is_unnamed:
            solver.equate(axis, solver.open(UNNAMED).shifted(1))
        axis = solver.size(axis)
        fits = axis.origin <= position.data and (axis.names or position.data <= axis.offset)
        return 0 if fits else None
    array = position.args[0] if position.op == "entry" else position
    if array.op == "symbol" and array.data in binder.scope.labels:
        return 0 if solver.equate(binder.scope.labels[array.data], axis) else None
    if use is None:
        return 0
    binder.last_axes[use.name] = axis
    if not use.has_range:
        use.axis = use.axis or axis
        fits = solver.equate(use.axis, axis) or solver.size(use.axis).names == axis.names
        return 0 if fits else None
    return _fit_range(binder, use, axis)


def _fit_range(binder: Binder, use: IndexUse, axis: Size) -> int | None:
    if use.upper is None:
        return 0
    solver = binder.solver
    first = use.lower.offset if use.lower and not use.lower.names else None
    if axis.is_unnamed:
        solver.equate(axis, use.upper.shifted(1 if first == 0 and not axis.offset else axis.offset))
    elif solver.size(use.upper).names != axis.names and solver.size(use.upper).names:
        solver.equate(use.upper, axis.shifted(axis.origin - 1 + use.upper.offset))
    axis, upper = solver.size(axis), solver.size(use.upper)
    last = axis.shifted(axis.origin - 1)
    if upper.names != last.names:
        below = (
            r.smaller.names == upper.names and r.larger.names == last.names
            for r in binder.scope.relations
        )
        return 0 if not upper.names or any(below) else None
    first = axis.origin if first is None else first
    if first >= axis.origin and upper.offset <= last.offset:
        return 0
    return axis.origin - first if axis.origin - first == last.offset - upper.offset else None
