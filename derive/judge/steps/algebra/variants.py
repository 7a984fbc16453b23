"""Laws that plain algebra tries only on the steps that seem to use them."""

from collections.abc import Iterator
from functools import partial
from itertools import permutations

from derive.formula import habits
from derive.formula.tree import Node, rewrite, walk
from derive.judge.steps.algebra.kernels import REAL
from derive.judge.steps.algebra.laws import name, written_out
from derive.judge.steps.algebra.roles import subject
from derive.judge.steps.claims import renamed


def variants(
    terms: list[Node], before: frozenset[str], after: frozenset[str]
) -> Iterator[tuple[list[Node], bool]]:
    """Other terms for the old form and the new, and whether a failure of theirs may show a slip.

    `before` and `after` are the names of each.
    """
    old, new = terms
    # What a definition says of the variable W, it says of its value w.
    inner = {n for part in walk(old) if part.op == "written_out" for n in part.free}
    if twins := {n: n.lower() for n in inner & before - after if n.lower() in after - {n}}:
        yield [renamed(old, twins), new], False
    if all(any(map(_is_series, walk(term))) for term in terms):
        for shift in (-1, 1):
            yield [old, rewrite(new, partial(_cut_off, shift))], False
    if all(any(map(_is_over_the_line, walk(term))) for term in terms):
        yield [old, rewrite(new, _reflected)], False
    if sum(any(map(_is_integral, walk(term))) for term in terms) == 1:
        yield [rewrite(term, _worked_out) for term in terms], True
    if any(_is_slope(part) for term in terms for part in walk(term)):
        chained = [rewrite(term, _chained) for term in terms]
        yield from [(chained, False)] * (chained != terms)
    primed = [part for term in terms for part in walk(term) if _is_primed(part)]
    for letter in sorted(set().union(*(part.free for part in primed)) & {*habits.REAL_VARIABLES}):
        yield [rewrite(term, partial(_differentiated, letter)) for term in terms], False


def _is_primed(node: Node) -> bool:
    return node.op == "transpose" and node.data and not subject(node.args[0])


def _differentiated(letter: str, node: Node) -> Node:
    """(uv)′ as a derivative."""
    return Node("derivative", (*node.args, name(letter))) if _is_primed(node) else node


def _is_series(node: Node) -> bool:
    return node.op == "total" and node.args[3].op == "infinity"


def _cut_off(shift: int, node: Node) -> Node:
    """A series is cut off somewhere, and one whose index has moved must be cut off elsewhere."""
    if not _is_series(node):
        return node
    return node.with_args(*node.args[:3], Node("infinity", (), shift), *node.args[4:])


def _is_integral(node: Node) -> bool:
    return node.op == "linear" and node.data.support is not None


def _is_over_the_line(node: Node) -> bool:
    return node.op == "linear" and node.data.support == REAL


def _reflected(node: Node) -> Node:
    if not _is_over_the_line(node):
        return node
    body, variable, *ends = node.args
    return node.with_args(Node("let", (body, variable, Node("neg", (variable,)))), variable, *ends)


def _worked_out(node: Node) -> Node:
    return (
        Node("kernel", node.args[:2], node.data.support, span=node.span)
        if _is_integral(node)
        else node
    )


def _is_slope(node: Node) -> bool:
    return node.op == "unknown" and node.data == "derivative"


def _chained(node: Node) -> Node:
    """∂L/∂w for ∂L/∂z · ∂z/∂w, and for its sum over the entries of z."""
    if node.op == "total":
        body, index = node.args[:2]
        return body if body.op == "written_out" and index.data not in body.free else node
    slopes = [arg for arg in node.args if _is_slope(arg)] if node.op == "mul" else []
    for outer, inner in permutations(slopes, 2):
        if outer.args[1] == inner.args[0] and outer.args[0] != inner.args[1]:
            joined = outer.with_args(outer.args[0], inner.args[1])
            rest = [joined if arg is outer else arg for arg in node.args if arg is not inner]
            return _chained(node.with_args(*rest)) if rest[1:] else written_out(joined)
    return node
