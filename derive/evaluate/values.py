"""The value of a shaped tree at a point, in ball arithmetic."""

from collections.abc import Callable, Iterator, Mapping
from functools import cache, partial, reduce
from importlib import import_module
from math import inf
from operator import add
from typing import Any, NamedTuple

from flint import arb, arb_mat

from derive.evaluate import ranges
from derive.evaluate.sampling import Sample
from derive.formula.functions import FUNCTIONS
from derive.formula.operations import DEFINED, ESTIMATES, FILLERS, LOOPS, MOMENTS, OPTIMA
from derive.formula.shapes import Shape, Size
from derive.formula.tree import Node, as_size, walk
from numeric.balls import linear, scalars
from numeric.balls.values import (
    BITS,
    NoValue,
    TooMuchWork,
    Unsupported,
    Value,
    as_matrix,
    ball,
    collapse,
    entries,
    entrywise,
    matrix,
    precision,
    whole,
)

MAX_TERMS = 1000
_MAX_REMEMBERED = 3000
Evaluator = Callable[[Node, "Point"], Value]


class _Allowance:
    """The work that may still be done. There is one, since threads take turns in the package."""

    __slots__ = ("left",)

    def __init__(self) -> None:
        self.left = inf


_allowance = _Allowance()


class at_most:
    """Give up, with `Unsupported`, once the block has worked out this many values."""

    def __init__(self, evaluations: float) -> None:
        self.evaluations = evaluations

    def __enter__(self) -> None:
        self.outer = _allowance.left
        self.granted = _allowance.left = min(self.outer, self.evaluations)

    def __exit__(self, *_: object) -> None:
        spent = self.granted - _allowance.left if self.granted < inf else 0
        _allowance.left = self.outer - spent


def spend(evaluations: int) -> None:
    """Count other work against the enclosing `at_most`."""
    _allowance.left -= evaluations


def charge(evaluations: int) -> None:
    """`spend`, and raise `TooMuchWork` if that is more than was left."""
    _allowance.left -= evaluations
    if _allowance.left < 0:
        raise TooMuchWork


def work_left() -> float:
    """What the enclosing `at_most` still allows."""
    return max(0, _allowance.left)


def is_spent() -> bool:
    """Whether the enclosing `at_most` has run out."""
    return _allowance.left < 0


class Point:
    """Values for the names, and a memory of the trees evaluated with them.

    A child differs from its parent in a few names. It hands up any tree that does not hold them,
    so what is constant in a sum or under a derivative is worked out once.
    """

    __slots__ = ("bits", "changed", "children", "memory", "parent", "sample", "settings")

    def __init__(self, sample: Sample, bits: int = BITS) -> None:
        self.sample, self.bits = sample, bits
        self.parent: Point | None = None
        self.changed: frozenset[str] = frozenset()
        self.settings: dict[str, Any] = {}  # balls for symbols and definitions, ints for indices
        self.memory: dict[str, Value] = {}
        self.children: dict[object, Point] = {}

    def child(self, settings: Mapping[str, Any]) -> "Point":
        point = Point(self.sample, self.bits)
        point.parent, point.changed = self, frozenset(settings)
        point.settings = {**self.settings, **settings}
        return point

    def indexed(self, name: str, position: int) -> "Point":
        point = self.children.get((name, position))
        if point is None:
            point = self.children[name, position] = self.child({name: position})
        return point

    def sharper(self) -> "Point":
        """The same point at twice the precision. Balls set by `child` stay as they are."""
        point = self.children.get("sharper")
        if point is None:
            if self.parent is None:
                point = Point(self.sample, 2 * self.bits)
            else:
                point = self.parent.sharper().child({n: self.settings[n] for n in self.changed})
            self.children["sharper"] = point
        return point

    def tidy(self) -> None:
        """Forget what has piled up from many formulas."""
        if len(self.memory) > _MAX_REMEMBERED:
            self.memory.clear()
            self.children.clear()

    def value(self, node: Node) -> Value:
        """Raises `NoValue` or `Unsupported`. The result may hold balls that are not finite."""
        with precision(self.bits):
            return self.evaluate(node)

    def evaluate(self, node: Node) -> Value:
        """`value`, for callers that have set the precision."""
        point = self
        while point.parent is not None and point.changed.isdisjoint(node.free):
            point = point.parent
        value = point.memory.get(node.key)
        if value is None:
            _allowance.left -= 1
            if _allowance.left < 0:
                raise TooMuchWork
            function = _BALLS.get(node.op)
            if function is None:
                value = EVALUATORS.get(node.op, _unsupported)(node, point)
            else:
                # A loop, since Python calls itself much faster than `map` calls it.
                operands = []
                for arg in node.args:
                    operands.append(point.evaluate(arg))
                value = function(*operands)
            point.memory[node.key] = value
        return value

    def keeps_bounds(self) -> bool:
        """Whether givens such as a < b hold here."""
        scope = self.sample.scope
        return not scope.bounds or ranges.keeps_bounds(scope, self.value)

    def whole(self, node: Node) -> int:
        if node.op == "index" and type(place := self.settings.get(node.data)) is int:
            return place
        return self.sample.size(node.data) if node.op == "size" else whole(self.evaluate(node))


_BALLS = {name: row.ball for name, row in FUNCTIONS.items() if name != "softmax"}


class Computation(NamedTuple):
    evaluator: Evaluator
    detail: Any

    def __str__(self) -> str:
        return f"{self.evaluator.__name__} {self.detail}"


def computed(evaluator: Evaluator, shape: Shape, *args: Node, detail: Any = None) -> Node:
    """A node that brings its own evaluator, for a check that needs a value nobody writes."""
    return Node("computed", args, Computation(evaluator, detail), shape)


def _softmax(node: Node, point: Point) -> Value:
    """Where a matrix has one column, only the tree can tell it from a vector."""
    value = point.evaluate(node.args[0])
    rows, columns = map(point.sample.size, node.shape)
    if node.shape.is_matrix and columns == 1:
        return linear.filled(rows, columns, True)
    return FUNCTIONS["softmax"].ball(value)


def _unsupported(node: Node, _: Point) -> Value:
    raise Unsupported(f"its {node.op} has no value that can be worked out")


def _imaginary(_: Node, __: Point) -> Value:
    raise Unsupported("complex numbers can be compared only as values")


def _number(node: Node, _: Point) -> Value:
    return ball(node.data)


def _symbol(node: Node, point: Point) -> Value:
    # A whole number there is the setting of an index that has the same letter.
    if type(setting := point.settings.get(node.data, 0)) is not int:
        return setting
    if point.sample.scope.assumptions and (value := _assumed(node, point)) is not None:
        return value
    return collapse(arb_mat(point.sample.exact(node.data)))


def _rounded(node: Node, _: Point) -> Value:
    return ball(node.data[0]) + arb(0, ball(node.data[1]))


def _infinity(_: Node, __: Point) -> Value:
    return arb.pos_inf()


def _variable(node: Node, point: Point) -> Value:
    if node.data not in point.settings:
        raise NoValue(f"{node.data} has no value outside what binds it")
    return point.settings[node.data]


def _index(node: Node, point: Point) -> Value:
    if node.data not in point.settings:
        return arb(point.sample.random(node.data).randint(1, 3))
    return arb(point.settings[node.data])


def _size(node: Node, point: Point) -> Value:
    return arb(point.sample.size(node.data))


def _defined(node: Node, point: Point) -> Value:
    if node.op == "named" and node.data in point.settings:
        return point.settings[node.data]
    return point.evaluate(node.args[0])


def _filler(node: Node, point: Point) -> Value:
    rows, columns = map(point.sample.size, node.shape)
    if min(rows, columns) < 1:
        raise NoValue("a matrix has no entries")
    if node.op == "broadcast":
        return linear.broadcast(point.evaluate(node.args[0]), rows, columns)
    if node.op == "identity":
        return linear.identity(rows)
    return linear.filled(rows, columns, node.op == "ones")


def offset(position: Node, axis: Size, point: Point) -> int:
    """An index as a count from 0."""
    place = point.whole(position) - axis.origin
    if not 0 <= place < point.sample.size(axis):
        raise NoValue("an index is out of range")
    return place


def _entry(node: Node, point: Point) -> Value:
    array, first = node.args[:2]
    value, shape = as_matrix(point.evaluate(array)), array.shape
    if len(node.args) == 3:
        return value[offset(first, shape.rows, point), offset(node.args[2], shape.columns, point)]
    place = offset(first, shape.length, point)
    return value[place, 0] if value.ncols() == 1 else value[0, place]


def _line(node: Node, point: Point) -> Value:
    array, position = node.args
    value, axis = as_matrix(point.evaluate(array)), array.shape[node.op == "column"]
    place = offset(position, axis, point)
    if node.op == "row":
        return matrix(value.ncols(), 1, [value[place, j] for j in range(value.ncols())])
    return matrix(value.nrows(), 1, [value[i, place] for i in range(value.nrows())])


def terms_of(node: Node, point: Point, value: Evaluator | None = None) -> Iterator[Value]:
    body, lower, upper, *conditions = node.args
    first, last = point.whole(lower), point.whole(upper)
    if last < min(first, 0) and upper.op == "add" and not upper.free:
        raise NoValue("a count is negative")  # whoever sums up to n − m means that m ≤ n
    # Ends that are neither numbers nor sizes escaped the estimate of the work.
    is_foreseen = as_size(upper) is not None and as_size(lower) is not None
    is_budgeted = _allowance.left < inf and any(p.op == "variable" for p in walk(upper))
    if last - first >= (MAX_TERMS if is_foreseen or is_budgeted else 24):
        raise Unsupported("a sum has too many terms to add up")
    spend(is_budgeted * max(0, last - first))  # even a term that is remembered takes time
    for position in range(first, last + 1):
        inner = point.indexed(node.data, position)
        if not conditions or not inner.evaluate(conditions[0]).is_zero():
            yield value(body, inner) if value else inner.evaluate(body)


def _loop(node: Node, point: Point) -> Value:
    terms = list(terms_of(node, point))
    if node.op == "sum":
        return reduce(add, terms) if terms else point.evaluate(Node("zeros", shape=node.shape))
    if node.op == "prod":
        return (
            linear.product(*terms) if terms else linear.identity(point.sample.size(node.shape.rows))
        )
    if not terms:
        raise NoValue("an index has no values to run over")
    if node.op == "stack":
        flat = [entry for term in terms for entry in entries(term)]
        return matrix(len(terms), len(flat) // len(terms), flat)
    return reduce(
        lambda a, b: entrywise(arb.max if node.op == "greatest" else arb.min, a, b), terms
    )


def _where(node: Node, point: Point) -> Value:
    sign = 1 if node.op == "where_least" else -1
    places = terms_of(
        node, point, lambda body, at: (sign * at.evaluate(body), at.settings[node.data])
    )
    ranked = sorted(places, key=lambda pair: pair[0].mid())
    if not ranked or not all(ranked[0][0] < other for other, _ in ranked[1:]):
        raise NoValue("no one index is the best")
    return arb(ranked[0][1])


_SIGNS_THAT_SATISFY = {"=": (0,), "≠": (-1, 1), "<": (-1,), ">": (1,), "≤": (-1, 0), "≥": (0, 1)}


def satisfies(relation: str, left: Value, right: Value) -> Value:
    """1 or 0, for two numbers."""
    return arb(whole(scalars.sign(left - right)) in _SIGNS_THAT_SATISFY[relation])


def _holds(node: Node, point: Point) -> Value:
    return entrywise(partial(satisfies, node.data), *map(point.evaluate, node.args))


def _event(node: Node, point: Point) -> Value:
    values = map(point.evaluate, node.args)
    if node.op == "whole":
        return arb(scalars.is_zero((arb.pi() * next(values)).sin()))
    happen = (not scalars.is_zero(value) for value in values)
    return arb(all(happen) if node.op == "both" else any(happen) == (node.op == "either"))


def _cases(node: Node, point: Point) -> Value:
    for value, condition in zip(node.args[::2], node.args[1::2], strict=False):
        if not any(entry.is_zero() for entry in entries(point.evaluate(condition))):
            return point.evaluate(value)
    if len(node.args) % 2 == 0:
        raise NoValue("none of the cases applies")
    return point.evaluate(node.args[-1])


def _from(module: str, name: str) -> Evaluator:
    """An evaluator that builds on `Point`. Most formulas need none, so it loads on first use."""
    load = cache(lambda: getattr(import_module(f"{__package__}.{module}"), name))
    return lambda node, point: load()(node, point)


_assumed = _from("assumptions", "assumed_value")
EVALUATORS: dict[str, Evaluator] = {
    "number": _number,
    "symbol": _symbol,
    "softmax": _softmax,
    "imaginary": _imaginary,
    "rounded": _rounded,
    "computed": lambda node, point: node.data.evaluator(node, point),
    "infinity": _infinity,
    "variable": _variable,
    "index": _index,
    "size": _size,
    **dict.fromkeys(DEFINED, _defined),
    **dict.fromkeys((*FILLERS, "broadcast"), _filler),
    "entry": _entry,
    **dict.fromkeys(("row", "column"), _line),
    **dict.fromkeys(LOOPS, _loop),
    **dict.fromkeys(("where_least", "where_greatest"), _where),
    "holds": _holds,
    "cases": _cases,
    **dict.fromkeys(("given", "estimated"), lambda node, point: point.evaluate(node.args[0])),
    "at": _from("derivatives", "evaluate_at"),
    "derivative": _from("derivatives", "evaluate_derivative"),
    "differential": _from("differentials", "evaluate_differential"),
    **dict.fromkeys(ESTIMATES - {"estimated"}, _from("calculus.operators", "estimate")),
    "average": _from("moments", "evaluate_average"),
    "mass": _from("moments", "evaluate_mass"),
    "marginal": _from("finite_distributions", "marginal"),
    **dict.fromkeys(MOMENTS, _from("moments", "evaluate_moment")),
    **dict.fromkeys(OPTIMA, _from("optima", "evaluate_optimum")),
    **dict.fromkeys(("both", "either", "complement", "whole"), _event),
}
