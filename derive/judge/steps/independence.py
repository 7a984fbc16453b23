"""Whether a step that breaks the laws of probability may rest on something left to the prose."""

from collections.abc import Iterator, Sequence
from itertools import permutations

from derive.compare.findings import Finding, Status
from derive.formula.building import apply
from derive.formula.inference import Reading
from derive.formula.operations import MOMENTS
from derive.formula.scope import Scope
from derive.formula.shapes import SCALAR
from derive.formula.tree import Node, number, rewrite, substitute, symbol, walk
from derive.judge.steps.claims import IDENTITY, StepClaim, holds, test
from derive.judge.steps.patterns import parts_of

_MOST_EVENTS = 4
NO_LAW = Finding(Status.UNKNOWN, "nothing says what these distributions are")


def unstated_cause(claim: StepClaim, reading: Reading) -> Finding | None:
    """Why the failure of a reading with unnamed distributions shows nothing, if it does not."""
    scope, sides = reading.scope, (reading.nodes[: claim.split], reading.nodes[claim.split :])
    used = frozenset[str]().union(*(node.free for node in reading.nodes))
    used = used.union(*(p.data.names for p in parts_of(reading.nodes) if p.op == "mass"))
    names = sorted(
        n for n in used & scope.declared.keys() if "random" in scope.declared[n].properties
    )
    if not names:
        return None if _is_probabilistic(reading.nodes) else NO_LAW
    if not all(map(_is_probabilistic, sides)) or _bare(sides[0]) != _bare(sides[1]):
        return NO_LAW
    if not any(scope.declared[name].inferred for name in names):
        return None
    apart = scope.copy()
    apart.independent.append(frozenset(names))
    if not test(claim, [rewrite(node, _without_labels) for node in reading.nodes], apart).differs:
        return Finding(Status.UNKNOWN, "it holds only if some of its names are independent")
    events = [name for name in names if "event" in scope.declared[name].properties]
    if events[_MOST_EVENTS:] or any(
        _holds_nontrivially(claim, nodes, scope)
        for nodes in _with_related_events(reading.nodes, events)
    ):
        return Finding(Status.UNKNOWN, "it may hold if its events exclude or contain each other")
    return None


def _is_probabilistic(nodes: Sequence[Node]) -> bool:
    return any(part.op == "mass" or part.op in MOMENTS for node in nodes for part in walk(node))


def _bare(nodes: Sequence[Node]) -> set[str]:
    """The names and decimals outside the probabilities, which may belong to a density's formula."""
    found, pending = set(), list(nodes)
    while pending:
        node = pending.pop()
        if node.op == "symbol" or (node.op == "number" and node.data.denominator > 1):
            found.add(str(node.data))
        elif node.op != "mass" and node.op not in MOMENTS:
            pending += node.args[:1] if node.op == "marginal" else node.args
    return found


def _without_labels(node: Node) -> Node:
    """p_θ and p(x; θ) may be loose ways to write p."""
    if node.op != "mass":
        return node
    return Node("mass", node.args, node.data._replace(letter=node.data.letter[0].lower()), SCALAR)


def _with_related_events(nodes: Sequence[Node], names: list[str]) -> Iterator[list[Node]]:
    """The forms with one event inside another, outside it or opposite to it; and with all apart."""

    def put(trees: Sequence[Node], name: str, event: Node) -> list[Node]:
        return [substitute(tree, name, event) for tree in trees]

    apart = list(nodes)
    for first, second in permutations(names, 2):
        own, other = symbol(first, SCALAR), symbol(second, SCALAR)
        outside = apply("both", own, apply("complement", other))
        for event in (apply("both", own, other), outside, apply("complement", other)):
            yield put(nodes, first, event)
        apart = put(apart, first, outside) if first > second else apart
    yield apart


def _holds_nontrivially(claim: StepClaim, nodes: list[Node], scope: Scope) -> bool:
    """Events that exclude each other make many a wrong formula 0 = 0."""
    if not holds(claim, nodes, scope):
        return False
    constants = (number(0), number(1)) if claim.kind == IDENTITY else ()
    return not any(holds(claim, [nodes[0], constant], scope) for constant in constants)
