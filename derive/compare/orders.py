"""Formulas with O(…), o(…) or Θ(…), judged by how they behave far along paths to 0 or to ∞."""

from collections.abc import Collection, Iterator, Sequence
from enum import Enum, auto
from itertools import count, islice, product, takewhile

from flint import arb

from derive.compare.findings import Finding, Status
from derive.evaluate.points import general_points, value_at
from derive.evaluate.ranges import bounds
from derive.evaluate.values import Point, computed
from derive.evaluate.variables import symbols_in
from derive.formula.building import apply, difference
from derive.formula.habits import COUNT_LETTERS, SMALL_NUMBERS, WHOLE_VARIABLES
from derive.formula.scope import Scope
from derive.formula.shapes import SCALAR
from derive.formula.tree import Node, number, rewrite, substitute, variable, walk
from numeric.balls.values import NoValue, Value, entries, precision

# A path gives each name a speed: at depth t its value is multiplied by 2 to the power speed · t.
Path = dict[str, int]
_SPEEDS = (1, 0, 2, 7)
_POWERS = frozenset({"index", "add", "neg", "mul", "div", "log", "sqrt"})
_MAX_NAMES, _TERM = 4, "?term"
# Two depths, and how far a ratio may change between them if it is steady and if it is not.
# The first pair tells log log n from a constant. The second is for what overflows there, like 2ⁿ.
_DEEP, _SHALLOW = ((2**10, 2**14), 1.03, 1.25), ((24, 96), 1.1, 1.9)
_SHALLOW_BITS = 2048


class Trend(Enum):
    VANISHES = auto()
    STEADY = auto()
    GROWS = auto()
    UNKNOWN = auto()


def has_order(node: Node) -> bool:
    return any(part.op == "order" for part in walk(node))


def trend(top: Node, bottom: Node, point: Point, path: Path, deep: bool = False) -> Trend:
    """What |top| / |bottom| does along a path. Where digits cancel, it cannot go `deep`."""
    for depths, steady, moving in (_DEEP, _SHALLOW) if deep else (_SHALLOW,):
        while depths is _SHALLOW[0] and point.bits < _SHALLOW_BITS:
            point = point.sharper()
        with precision(point.bits):
            ratios = [_ratio(top, bottom, point, path, depth) for depth in depths]
            near, far = ratios
            if near is None or far is None:
                continue
            if far.contains(0) or far * moving < near:
                return Trend.VANISHES if far < 2.0**-200 or not far.contains(0) else Trend.UNKNOWN
            if far > near * moving:
                return Trend.GROWS
            return Trend.STEADY if near / steady < far < near * steady else Trend.UNKNOWN
    return Trend.UNKNOWN


def _ratio(top: Node, bottom: Node, point: Point, path: Path, depth: int) -> Value | None:
    settings = {
        name: point.settings[name] * arb(2) ** (speed * depth) for name, speed in path.items()
    }
    moved = point.child(settings)
    above, below = value_at(top, moved), value_at(bottom, moved)
    if above is None or below is None or not _size(below) > 0:
        return None
    return _size(above) / _size(below)


def _size(value: Value) -> Value:
    return sum(map(abs, entries(value)))


def with_free_sizes(node: Node, only: Collection[str] | None = None) -> Node:
    """The tree with each size, or `only` some, made a number that can take any value."""

    def freed(part: Node) -> Node:
        if part.op != "size" or not (only is None or any(n in only for n in part.data.names)):
            return part
        terms = [
            *map(variable, part.data.names),
            *[number(part.data.offset)] * bool(part.data.offset),
        ]
        return apply("add", *terms) if terms[1:] else terms[0]

    return rewrite(node, freed)


def same_order(reference: Node, answer: Node, scope: Scope) -> Finding:
    """For a reference that is a running time, or an expansion with a remainder."""
    if not has_order(answer):
        return Finding(Status.UNKNOWN, "it has no O(…), and the reference has")
    if any(part.data == "…" for node in (reference, answer) for part in walk(node)):
        return Finding(Status.UNKNOWN, "nothing says what the dots stand for")
    if reference.op == answer.op == "order":
        return _same_growth(reference, answer, scope)
    finding = holds_to_order(reference, answer, scope)
    if finding.agrees and holds_to_order(answer, reference, scope).agrees:
        return finding
    if finding.differs and holds_to_order(answer, reference, scope).differs:
        return finding
    return Finding(Status.UNKNOWN, "it is not expanded to the same order as the reference")


def _same_growth(first: Node, second: Node, scope: Scope) -> Finding:
    """Whether two running times are each within a constant of the other, however the sizes grow."""
    if (first.data == "o") != (second.data == "o") or (first.data, second.data) == ("Θ", "O"):
        return Finding(Status.UNKNOWN, f"it is written as {second.data}(…), not {first.data}(…)")
    pair = [with_free_sizes(rewrite(node.args[0], _condensed)) for node in (second, first)]
    names = sorted((pair[0].free | pair[1].free) - {_TERM})
    if len(names) > _MAX_NAMES or any(name.shape != SCALAR for name in symbols_in(pair)):
        return Finding(Status.UNKNOWN, "its order depends on too many names, or on an array")
    # A name that means a tolerance, as ε does, gets small as the work grows.
    ways = {name: -1 if name in SMALL_NUMBERS else 1 for name in names}
    larger, smaller = ([pair[side] for pair in _orderings(scope)] for side in (0, 1))
    rising = sorted(names, key=lambda name: larger.count(name) - smaller.count(name))
    start = {name: arb(3 + place) ** ways[name] for place, name in enumerate(rising)}
    point = next(general_points(scope)).child(start)
    trends = [
        (path, trend(pair[0], pair[1], point, {n: path[n] * ways[n] for n in path}, deep=True))
        for path in _paths(names, scope)
    ]
    apart = [(path, found) for path, found in trends if found in (Trend.GROWS, Trend.VANISHES)]
    if not apart:
        if any(found is Trend.UNKNOWN for _, found in trends):
            return Finding(Status.UNKNOWN, "how fast it grows could not be settled")
        return Finding(Status.AGREES, "is within a constant factor, however the sizes were grown")
    if order := _missing_order(names, [path for path, _ in apart], scope):
        return Finding(Status.UNKNOWN, f"it would be right if {order}, which nothing says")
    if all(found is Trend.GROWS for _, found in apart):
        return Finding(Status.DIFFERS, "it grows faster than it should, so the bound is not tight")
    return Finding(Status.DIFFERS, "it grows too slowly to be a bound")


def _condensed(node: Node) -> Node:
    """A sum of a power of k up to n, by its terms at 2ʲ from each end. It is within a factor."""
    if node.op != "sum" or node.args[3:] or node.args[2].op == "number":
        return node
    body, lower, upper = node.args
    is_power = all(
        node.data not in part.free
        or part.op in _POWERS
        or (part.op == "pow" and not part.args[1].free)
        for part in walk(body)
    )
    term = substitute(body, node.data, variable(_TERM))
    return computed(_by_doubling, SCALAR, term, lower, upper) if is_power else node


def _by_doubling(node: Node, point: Point) -> Value:
    body, lower, upper = node.args
    low, high = point.evaluate(lower), point.evaluate(upper)
    if not -1 < high - low < arb(2) ** (point.bits - 64):
        raise NoValue("its ends cannot be told apart")
    widths = takewhile(lambda width: 2 * width <= high - low + 2, (arb(2) ** j for j in count()))
    places = ((width, k) for width in widths for k in (low + width - 1, high - width + 1))
    return sum(width * point.child({_TERM: k}).evaluate(body) for width, k in places)


def _paths(names: Sequence[str], scope: Scope) -> Iterator[Path]:
    for speeds in product(_SPEEDS, repeat=len(names)):
        path = dict(zip(names, speeds, strict=True))
        pairs = _orderings(scope)
        if all(path[big] >= path[small] for big, small in pairs if {big, small} <= path.keys()):
            yield path


def _orderings(scope: Scope) -> list[tuple[str, str]]:
    """The pairs of names of which the givens say that the first is the larger."""
    sides = ((relation.larger.names, relation.smaller.names) for relation in scope.relations)
    pairs = [(larger[0], name) for larger, smaller in sides if len(larger) == 1 for name in smaller]
    ends = ((bound.larger, bound.smaller) for bound in bounds(scope))
    return pairs + [(big.data, small.data) for big, small in ends if big.op == small.op == "symbol"]


def _missing_order(names: Sequence[str], apart: Sequence[Path], scope: Scope) -> str:
    """With no givens, O(nd² + d³) is O(nd²) for anyone who takes n > d for granted."""
    if _orderings(scope) or any(not found.inferred for found in scope.declared.values()):
        return ""
    pairs = ((big, small) for big in names if big in COUNT_LETTERS for small in names)
    return next((f"{b} > {s}" for b, s in pairs if all(p[s] > p[b] for p in apart)), "")


def _with_constants(node: Node, is_dropped: bool) -> Node:
    """Each O(g) as 0, or as some multiple of g."""
    counter = iter(range(7, 10**6, 4))

    def filled(part: Node) -> Node:
        if part.op != "order":
            return part
        return apply("mul", number(0 if is_dropped else next(counter)), part.args[0])

    return rewrite(node, filled)


def holds_to_order(old: Node, new: Node, scope: Scope) -> Finding:
    """Whether all that `new` leaves out of `old` fits within its O(…)."""
    orders = [part for part in walk(new) if part.op == "order"]
    names = sorted(frozenset().union(*(with_free_sizes(part).free for part in orders)))
    old, new = with_free_sizes(old, names), with_free_sizes(new, names)
    is_little = {
        part.data == "o" for node in (old, new) for part in walk(node) if part.op == "order"
    }
    if not names or len(is_little) > 1:
        return Finding(Status.UNKNOWN, "nothing says what its orders of magnitude are in")
    stated = _with_constants(new, True)
    allowance = difference(_with_constants(new, False), stated)
    # What an o(g) of the old form stands for is already within an o(g) of the new one.
    gap = difference(_with_constants(old, is_little == {True}), stated)
    fitting = {Trend.VANISHES} if is_little == {True} else {Trend.VANISHES, Trend.STEADY}
    points = [start_at(point, [old, new], names) for point in islice(general_points(scope), 3)]
    usual = 1 if WHOLE_VARIABLES.issuperset(names) else -1
    results = []
    for way in (usual, -usual):
        path = dict.fromkeys(names, way)
        # Nobody writes out terms that the O(…) beside them would swallow.
        if new.op == "order" or trend(stated, allowance, points[0], path) is Trend.GROWS:
            results.append({trend(gap, allowance, point, path) for point in points})
    if results and results[0] <= fitting:
        return Finding(Status.AGREES, "leaves out no more than its order of magnitude allows")
    is_failing = [not found & {*fitting, Trend.UNKNOWN} for found in results]
    if len(names) == 1 and is_failing and all(is_failing):
        return Finding(Status.DIFFERS, "what it leaves out is larger than its order of magnitude")
    return Finding(Status.UNKNOWN, "nothing says in which limit its order of magnitude is meant")


def start_at(point: Point, nodes: Sequence[Node], names: Sequence[str]) -> Point:
    """`point` with the names set, and numbers positive, so that a path can scale them."""
    arrays = {name.data: name for name in symbols_in(nodes) if name.shape != SCALAR}
    own = {name: arb(point.sample.random(name).randint(3, 9)) for name in names}
    return point.child(own | {name: point.value(arrays[name]) for name in own if name in arrays})
