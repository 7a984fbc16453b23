"""Whether one side of ≈ is the first terms of an expansion of the other."""

from collections.abc import Iterator
from functools import partial
from itertools import islice, product

from derive.compare.findings import Finding, Status
from derive.compare.identities import compare
from derive.compare.orders import (
    Path,
    Trend,
    has_order,
    holds_to_order,
    start_at,
    trend,
    with_free_sizes,
)
from derive.evaluate.points import general_points
from derive.evaluate.survey import Survey
from derive.evaluate.variables import symbols_in
from derive.formula.building import apply, difference, is_zero
from derive.formula.scope import Scope
from derive.formula.tree import (
    Node,
    is_infinite,
    number,
    operations_in,
    rewrite,
    substitute,
    variable,
    walk,
)

_MAX_TERMS, _MAX_NAMES = 24, 5
_OFFSET = "?offset"
# A term that holds the small name only through these is a power of it, perhaps with logarithms.
_KEEP_POWERS = frozenset({"mul", "neg", "div", "pow", "sqrt", "log", "transpose", "trace", "norm"})


def same_approximately(old: Node, new: Node, scope: Scope, sign: str, points: int) -> Finding:
    """A step that is made with ≈, or whose new form has an O(…) or closing dots."""
    if _has_dots(new):
        return _with_dots(old, new, scope, points, is_new=True)
    if _has_dots(old) and not has_order(new):
        return _with_dots(new, old, scope, points, is_new=False)
    if has_order(new):
        orders = (part for part in walk(new) if part.op == "order")
        centred = (pair for part in orders for pair in _centred(old, new, part))
        return holds_to_order(*next(centred, (old, new)), scope)
    if sign == "≈":  # it may only drop the remainder
        old = rewrite(old, lambda part: number(0) if part.op == "order" else part)
    exact = compare(old, new, scope, points=points)
    if not exact.differs or sign != "≈":
        return exact
    # The expansion may stand in an exponent, or under a root.
    is_within = old.op == new.op and old.op in ("exp", "sqrt", "log")
    inner = _expansion(old.args[0], new.args[0], scope) if is_within else None
    return inner or _expansion(old, new, scope) or exact


def _has_dots(formula: Node) -> bool:
    return any(part.data == "…" for part in walk(formula))


def _with_dots(whole: Node, dotted: Node, scope: Scope, points: int, *, is_new: bool) -> Finding:
    """Whether `dotted` shows the first terms of `whole`. A step may bring in dots that stand for
    nothing, but may not just drop them."""
    counts = (len(part.args) - 1 for part in walk(dotted) if part.op == "add")
    whole, shown = _cut(whole), _cut(dotted)

    def findings() -> Iterator[Finding]:
        for start in _beginnings(whole, max(counts, default=0)):
            yield compare(start, shown, scope, points=points)
        if is_new or dotted.op == "limit":
            yield same_approximately(whole, shown, scope, "≈", points)
        if _leaves_less(whole, shown, _cut(dotted, 2), scope):
            yield Finding(Status.AGREES, "leaves out less than the last term that it shows")

    unknown = Finding(Status.UNKNOWN, "nothing says what its dots stand for")
    return next((finding for finding in findings() if finding.agrees), unknown)


def _cut(formula: Node, terms: int = 1) -> Node:
    """Without so many of the last terms of each sum that ends in dots."""

    def cut(part: Node) -> Node:
        is_open = part.op == "add" and part.args[-1].data == "…"
        return apply("add", *part.args[:-terms] or [number(0)]) if is_open else part

    return rewrite(formula, cut)


def _leaves_less(whole: Node, shown: Node, shorter: Node, scope: Scope) -> bool:
    """Whether, as one name gets small, something is left out, but less than the last term."""
    gap, last = difference(whole, shown), difference(shown, shorter)
    if Survey(gap).estimates or not compare(whole, shown, scope, points=1).differs:
        return False
    names = [name.data for name in symbols_in([last]) if not scope.is_random(name.data)]
    return any(
        all(
            trend(gap, last, start_at(point, [gap], [name]), {name: -1}) is Trend.VANISHES
            for point in islice(general_points(scope), 2)
        )
        for name in names[:_MAX_NAMES]
    )


def _beginnings(formula: Node, shown: int) -> Iterator[Node]:
    """The formula with its series cut off after about as many terms as are `shown`."""

    def cut(part: Node, count: int) -> Node:
        if part.op != "series" or is_infinite(part.args[1]):
            return part
        places = (apply("add", part.args[1], number(step)) for step in range(count))
        return apply("add", *(substitute(part.args[0], part.data, place) for place in places))

    if "series" in operations_in(formula) and shown <= _MAX_TERMS:
        for count in range(max(2, shown - 1), shown + 2):
            yield rewrite(formula, partial(cut, count=count))


def _expansion(old: Node, new: Node, scope: Scope) -> Finding | None:
    """Agreement, if in some limit the difference is smaller than every term that is kept."""
    survey = Survey(old, new)
    if survey.estimates or survey.optima:
        return None
    old, new = with_free_sizes(old), with_free_sizes(new)
    for whole, short in ((old, new), (new, old)):
        for pair, path in _limits(whole, short):
            if _is_truncation(*pair, path, scope):
                return Finding(Status.AGREES, "agrees up to the last term of its expansion")
    return None


def _limits(whole: Node, short: Node) -> Iterator[tuple[tuple[Node, Node], Path]]:
    """Each name small, or large; all of them small; and each x − a small."""
    sizes = {part.data for part in walk(whole) if part.op == "variable"} & whole.free
    names = [name.data for name in symbols_in([whole])][:_MAX_NAMES]
    paths = [{name: way} for name in names for way in (-1, 1)] + [{name: 1} for name in sizes]
    for path in paths + [dict.fromkeys(names, -1)] * (len(names) > 1):
        yield (whole, short), path
    yield from ((pair, {_OFFSET: -1}) for pair in _centred(whole, short, short))


def _centred(whole: Node, short: Node, within: Node) -> Iterator[tuple[Node, Node]]:
    """Both, with each x − a of `within` made a variable of its own."""
    for gap in dict.fromkeys(part for part in walk(within) if part.op == "add"):
        first, last = gap.args[0], gap.args[-1]
        if len(gap.args) != 2 or last.op != "neg" or not gap.shape.is_scalar:
            continue
        offset, centre = variable(_OFFSET), last.args[0]
        shifted = rewrite(short, lambda part: offset if part == gap else part)  # noqa: B023
        if first.op == "symbol" and first.data not in centre.free:
            name, value = first, apply("add", centre, offset)
        elif centre.op == "symbol" and centre.data not in first.free:
            name, value = centre, difference(first, offset)
        else:
            continue
        yield _with(whole, name, value), _with(shifted, name, value)


def _with(node: Node, name: Node, value: Node) -> Node:
    """`substitute`, which cannot reach into a derivative by the name."""
    if any(part.op == "derivative" and part.args[1] == name for part in walk(node)):
        return apply("at", node, name, value)
    return substitute(node, name.data, value)


def _is_truncation(whole: Node, short: Node, path: Path, scope: Scope) -> bool:
    found = (term for term in _terms(short, frozenset(path)) if not is_zero(term))
    terms = list(islice(found, _MAX_TERMS + 1))
    if len(terms) > _MAX_TERMS or not all(_is_power(term, frozenset(path)) for term in terms):
        return False
    gap = difference(whole, short)
    free = [part.data for part in walk(gap) if part.op == "variable" and part.data in gap.free]
    points = (start_at(p, [gap], [*path, *free]) for p in islice(general_points(scope), 2))
    kept = [short, *terms]  # the terms may cancel
    return all(trend(gap, term, p, path) is Trend.VANISHES for p in points for term in kept)


def _terms(node: Node, names: frozenset[str]) -> Iterator[Node]:
    """The terms once the brackets that hold the names are multiplied out, without their signs."""
    if names.isdisjoint(node.free):
        yield node
    elif node.op in ("add", "neg"):
        yield from (term for arg in node.args for term in _terms(arg, names))
    elif node.op == "div":
        yield from (node.with_args(top, node.args[1]) for top in _terms(node.args[0], names))
    elif node.op == "mul":
        lists = [islice(_terms(arg, names), _MAX_TERMS + 1) for arg in node.args]
        yield from (node.with_args(*factors) for factors in product(*lists))
    else:
        yield node


def _is_power(node: Node, names: frozenset[str]) -> bool:
    if names.isdisjoint(node.free) or not node.args:
        return True
    is_exponent = node.op == "pow" and not names.isdisjoint(node.args[1].free)
    is_kept = node.op in _KEEP_POWERS and not is_exponent
    return is_kept and all(_is_power(arg, names) for arg in node.args)
