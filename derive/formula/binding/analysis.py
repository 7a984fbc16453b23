"""Integrals, limits, infinite sums and products, and orders of magnitude."""

from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from itertools import pairwise
from zlib import crc32

from derive.formula.binding.binder import Binder, binds
from derive.formula.binding.lookup import guessed
from derive.formula.binding.probabilities import marginal
from derive.formula.binding.subscripts import bound_size
from derive.formula.caveats import Caveat, Kind, unintended
from derive.formula.errors import NotationError
from derive.formula.habits import REAL_VARIABLES, WHOLE_VARIABLES
from derive.formula.names import other_case
from derive.formula.operations import OPERATIONS
from derive.formula.shapes import SCALAR, UNNAMED, UNSHAPED, Shape
from derive.formula.tree import (
    INFINITY,
    MINUS_INFINITY,
    Node,
    as_size,
    is_infinite,
    is_number,
    number,
    rewrite,
    variable,
    walk,
)
from derive.formula.written import Subscript, core, full_name, ungrouped

_REALS = ("R", "ℝ")


@binds("infinity")
def _infinity(_: Binder, written: Node) -> Node:
    return INFINITY.placed(written.span)


def _is_unbounded(written: Node) -> bool:
    return is_infinite(ungrouped(written))


def _end(binder: Binder, written: Node) -> Node:
    binder.has_exponential = True  # an end that is e is Euler's number
    with binder.setting(prefers_scalars=True):
        value = binder.bind(written)
    if binder.shape(value) not in (SCALAR, UNSHAPED):
        raise NotationError("the end of a range must be a number", written.span)
    return value


@contextmanager
def _over(binder: Binder, letter: str, shape: Shape = SCALAR) -> Iterator[Node]:
    binder.last_variable = letter
    inside = binder.setting(prefers_scalars=shape == SCALAR, pairs_entries=False)
    with binder.real_variable(letter, shape) as variable, inside:
        yield variable


def _closed(binder: Binder, op: str, written: Node, *ends: Node, shape: Shape = SCALAR) -> Node:
    """The operation on the written body, in which the written variable is bound."""
    if op != "bracket" and (boxed := _boxed_alone(written.args[0], written.data)):
        hint = "Write ⌊x⌋ or x − ⌊x⌋, or leave the brackets out."
        raise NotationError("this may be a whole or a fractional part", boxed.span, hint)
    with _over(binder, written.data, shape) as variable:
        body = binder.bind(written.args[0])
    if _has_array_in(body, written.data):
        raise NotationError(f"this holds an array that changes with {written.data}", written.span)
    is_counted = op in ("series", "infinite_product", "sequence_limit")
    terms = sorted(name for name in body.free if name.partition("_")[2] == written.data)
    if is_counted and terms and terms[0] in binder.inferred:
        message = f"nothing says how {terms[0]} depends on {written.data}"
        raise NotationError(message, written.span, "Write the term out.")
    if variable.data not in body.free and (unknown := body.free & binder.inferred.keys()):
        binder.caveats.append(unintended(f"{min(unknown)} does not depend on {written.data}"))
    return binder.apply(op, body, *ends, data=variable.data, span=written.span)


def _boxed_alone(body: Node, letter: str) -> Node | None:
    """An [x] or {x} that is neither the argument of a name nor given ends."""
    parts = list(walk(body))
    taken = {id(part.args[0]) for part in parts if part.op == "bracket"}
    pairs = (pair for part in parts if part.op == "product" for pair in pairwise(part.args))
    taken |= {id(core(after)) for name, after in pairs if core(name).data not in (None, letter)}
    boxes = (p for p in parts if p.op == "group" and p.data.opening in "[⦃" and id(p) not in taken)
    return next((box for box in boxes if [full_name(arg) for arg in box.args] == [letter]), None)


def _has_array_in(body: Node, letter: str) -> bool:
    """The x₁ of an array x, and the n that counts its rows, cannot vary while the array stays."""
    arrays = [part for part in walk(body) if part.op == "symbol" and part.shape != SCALAR]
    names = {name for array in arrays for axis in array.shape for name in axis.names}
    return letter.partition("_")[0] in names | {array.data for array in arrays}


@binds("integral")
def _integral(binder: Binder, written: Node) -> Node:
    _, lower, upper = written.args
    binder.last_variable = written.data
    is_everywhere = _is_unbounded(lower) and _is_unbounded(upper)
    is_named_set = upper.op == "missing" and lower.op == "name"
    is_own_set = is_named_set and lower.data in (other_case(written.data), *_REALS)
    if (is_everywhere or is_own_set) and (found := marginal(binder, written)):
        return found
    if upper.op != "missing" and lower.op != "missing":
        ends = _end(binder, lower), _end(binder, upper)
        shape = _variable_shape(binder, written) if all(map(is_infinite, ends)) else SCALAR
        node = _closed(binder, "integral", written, *ends, shape=shape)
        _doubt_corners(binder, node)
        return node
    if upper.op != "missing":
        raise NotationError("this integral has only one end", written.span)
    if lower.op == "group" and lower.data.separators == ",":  # an interval
        return _closed(binder, "integral", written, *(_end(binder, end) for end in lower.args))
    space, size = lower.args if lower.op == "sup" else (lower, number(1))
    if not (lower.op == "everywhere" or (space.op == "name" and space.data in _REALS)):
        if (name := full_name(lower)) is None or not binder.may_be_random:
            raise NotationError("an integral over this set cannot be followed", lower.span)
        ends = (Node("domain", (), name, SCALAR),) * 2
        return _closed(binder, "integral", written, *ends)
    length = as_size(bound_size(binder, size))
    if length is None:
        raise NotationError("the dimension of this space must be a size", size.span)
    return _closed(binder, "integral", written, MINUS_INFINITY, INFINITY, shape=Shape(length))


def _doubt_corners(binder: Binder, integral: Node) -> None:
    """Texts say in words that a < b, or on which side of a corner an end lies."""
    body, lower, upper = integral.args
    corners = [part for part in walk(body) if OPERATIONS[part.op].branches]
    names = lower.free.union(upper.free, *(part.free for part in corners if part.op == "holds"))
    if corners and (loose := names & binder.inferred.keys()):
        reason = f"it may hold where the text says that {min(loose)} lies"
        binder.caveats.append(Caveat(Kind.MAY_NEED_PROPERTY, reason))


def _variable_shape(binder: Binder, written: Node) -> Shape:
    """Over everything, the variable may be a vector."""
    if (declared := binder.scope.declared.get(written.data)) and not declared.inferred:
        return declared.shape
    parts = walk(written.args[0])
    of_arrays = any(p.op in ("transpose", "norm") and written.data in p.free for p in parts)
    if of_arrays and binder.guesses:
        options = (("vector", 0), ("scalar", 1))
        if binder.guesses.choose(f"∫{written.data}", options) == "vector":
            return Shape(binder.solver.open(UNNAMED))
    return SCALAR


@binds("antiderivative")
def _without_range(binder: Binder, written: Node) -> Node:
    """An antiderivative, unless it is by a vector, and so over all of space."""
    if found := marginal(binder, written):
        return found
    shape = _variable_shape(binder, written)
    if shape != SCALAR:
        binder.caveats.append(unintended("an integral with no ends is over all real numbers"))
        return _closed(binder, "integral", written, MINUS_INFINITY, INFINITY, shape=shape)
    binder.last_variable = written.data
    if binder.guesses and not binder.knows(written.data):
        guessed(binder, written.data, "scalar", written.span)
    with binder.setting(prefers_scalars=True):
        variable, body = binder.bind(written.args[1]), binder.bind(written.args[0])
    if variable.op not in ("symbol", "named") or binder.shape(variable) != SCALAR:
        raise NotationError("an antiderivative must be taken by a number's name", written.span)
    return binder.apply("antiderivative", body, variable, span=written.span)


@binds("substituted")
def _substituted(binder: Binder, written: Node) -> Node:
    """f d(g) is f g′ dx."""
    body, inner, variable = map(binder.bind, written.args)
    binder.caveats.append(unintended(f"the ends are those of {variable.data}"))
    return binder.apply("mul", body, binder.apply("derivative", inner, variable), span=written.span)


@binds("region")
def _region(binder: Binder, written: Node) -> Node:
    """The integrand where the conditions hold, and zero elsewhere."""
    body, *conditions = map(binder.bind, written.args)
    return restricted(binder, body, conditions)


def restricted(binder: Binder, body: Node, conditions: list[Node], other: int = 0) -> Node:
    if any(part.shape not in (SCALAR, UNSHAPED) for part in (body, *conditions)):
        raise NotationError("only numbers can be taken under a condition here", body.span)
    return binder.apply("cases", body, binder.apply("mul", *conditions), number(other))


@binds("bracket")
def _bracket(binder: Binder, written: Node) -> Node:
    body, lower, upper = written.args
    declared = (binder.scope.declared.get(name) for name in body.free)
    has_arrays = any(found and found.shape != SCALAR for found in declared)
    if has_arrays and written.data is None and lower.op == "number" and is_number(upper, 2):
        entry = Node("sub", (body, lower), Subscript(str(lower.data)), span=written.span)
        return binder.bind(Node("sup", (entry, upper), span=written.span))  # [Xw]₁²
    letter = written.data or _unnamed_variable(binder, written)
    named = Node("bracket", written.args, letter, span=written.span)
    return _closed(binder, "bracket", named, _end(binder, lower), _end(binder, upper))


def _unnamed_variable(binder: Binder, written: Node) -> str:
    """What a bracket's ends are put in for: the variable of the last integral, or a usual one."""
    body, lower, upper = written.args
    raised = {"t" for part in walk(body) if (part.op, part.data) == ("transpose", "t")}  # eᵗ
    names = (body.free | raised) - {"e", "π"} - binder.arguments.keys() or body.free
    names = names - lower.free - upper.free or names
    if binder.last_variable in names:
        return binder.last_variable
    usual = [letter for letter in REAL_VARIABLES if letter in names] or sorted(names)
    if not usual or (len(usual) > 1 and usual[0] not in REAL_VARIABLES):
        hint = "Write the lower end as x = a."
        raise NotationError("nothing says what these ends are put in for", written.span, hint)
    if len(usual) > 1:
        binder.caveats.append(unintended(f"the ends are put in for {usual[0]}"))
    return usual[0]


@binds("limit")
def _limit(binder: Binder, written: Node) -> Node:
    letter, target, side = written.data, _end(binder, written.args[1]), written.args[2]
    declared = binder.scope.declared.get(letter)
    given = declared.properties if declared and not declared.inferred else None
    if given is not None and declared and declared.shape != SCALAR:
        raise NotationError("a limit must be taken in a number", written.span)
    is_whole = letter in WHOLE_VARIABLES if given is None else "integer" in given
    if given and not given.isdisjoint({"positive", "nonnegative"}) and is_number(target, 0):
        side = side if side.data else number(1)
    op = "sequence_limit" if is_whole and is_infinite(target) else "limit"
    node = _closed(binder, op, written, target, side)
    node = node.with_args(_with_remainders(binder, node.args[0], node.data, target), target, side)
    if node.data not in node.args[0].free and node.args[0].free:
        raise NotationError(f"nothing says how this depends on {letter}", written.span)
    return node


def _with_remainders(binder: Binder, body: Node, letter: str, target: Node) -> Node:
    """Under a limit, O(g) is g times a number that nothing can cancel. For o(g), that vanishes."""
    own = variable(letter)

    def replaced(part: Node) -> Node:
        if part.op != "order" or letter not in part.free:
            return part
        factors = [number(Fraction(100 + crc32(f"{part.key}{part.span}".encode()) % 900, 337))]
        if part.data == "o":
            gap = binder.apply("add", own, binder.apply("neg", target))
            factors.append(binder.apply("div", number(1), own) if is_infinite(target) else gap)
        return binder.apply("mul", *factors, part.args[0])

    return rewrite(body, replaced)


def infinite_loop(binder: Binder, written: Node) -> Node:
    """A sum or a product that has an infinite end."""
    body, lower, upper, *conditions = written.args
    if written.op not in ("sum", "prod") or written.data is None or lower.op == "missing":
        raise NotationError("nothing says where this infinite sum starts", written.span)
    first = _end(binder, lower) if _is_unbounded(lower) else bound_size(binder, lower)
    if _end(binder, upper) != INFINITY or first == INFINITY or first.shape != SCALAR:
        raise NotationError("an infinite sum must run upwards for ever", written.span)
    op = "series" if written.op == "sum" else "infinite_product"
    node = _closed(binder, op, written.with_args(body), first, INFINITY)
    if not conditions:
        return node
    with _over(binder, written.data):
        tests = [binder.bind(condition) for condition in conditions]
    return node.with_args(restricted(binder, node.args[0], tests, op != "series"), first, INFINITY)


def order(binder: Binder, letter: str, group: Node) -> Node:
    """O(h²), o(h) or Θ(n log n)."""
    with binder.setting(prefers_scalars=True):
        return binder.apply("order", binder.bind(group.args[0]), data=letter, span=group.span)


@binds("further terms")
def _further_terms(binder: Binder, written: Node) -> Node:
    """The closing dots of 1 + x + …, which stand for terms of some smaller order."""
    return binder.apply("order", number(1), data="…", span=written.span)
