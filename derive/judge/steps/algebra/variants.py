"""Laws that plain algebra tries only on the steps that seem to use them."""

from collections.abc import Callable, Collection, Iterator
from functools import partial
from itertools import combinations, permutations
from typing import NamedTuple

from derive.formula import habits
from derive.formula.tree import Node, number, rewrite, walk
from derive.judge.steps.algebra.independence import as_independent
from derive.judge.steps.algebra.kernels import REAL
from derive.judge.steps.algebra.laws import name, written_out
from derive.judge.steps.algebra.roles import subject
from derive.judge.steps.claims import renamed
from derive.judge.steps.memory import IDENTICAL, INDEPENDENT, Memory
from derive.judge.steps.patterns import parts_of
from derive.notation.printing.printer import name_to_unicode


class Variant(NamedTuple):
    """Other terms for the old form and the new."""

    terms: list[Node]
    shows_slips: bool = False  # whether their failure may
    assumes: tuple[str, ...] = ()


def variants(
    terms: list[Node], before: frozenset[str], after: frozenset[str], memory: Memory
) -> Iterator[Variant]:
    """`before` and `after` are the names of each term."""
    old, new = terms
    parts = parts_of(terms)

    def rewritten(rule: Callable[[Node], Node]) -> list[Node]:
        return [rewrite(term, rule) for term in terms]

    # What a definition says of the variable W, it says of its value w.
    inner = {n for part in walk(old) if part.op == "written_out" for n in part.free}
    if twins := {n: n.lower() for n in inner & before - after if n.lower() in after - {n}}:
        yield Variant([renamed(old, twins), new])
    if all(any(map(_is_series, walk(term))) for term in terms):
        for shift in (-1, 1):
            yield Variant([old, rewrite(new, partial(_cut_off, shift))])
    if all(any(map(_is_over_the_line, walk(term))) for term in terms):
        yield Variant([old, rewrite(new, _reflected)])
    if sum(any(map(_is_integral, walk(term))) for term in terms) == 1:
        yield Variant(rewritten(_worked_out), True)
    if any(_inverted(part)[1:] for part in parts):
        yield Variant(rewritten(_cancelled), True)
    if any(map(_is_slope, parts)):
        yield Variant(rewritten(_chained))
    primed = {name for part in parts if _is_primed(part) for name in part.free}
    for letter in sorted(primed.intersection(habits.REAL_VARIABLES)):
        yield Variant(rewritten(partial(_differentiated, letter)))
    is_alike = after <= before | habits.COUNTS_AND_CONSTANTS
    if is_alike and any(part.op in ("average", "joint") for part in parts):
        for at, quality in enumerate((INDEPENDENT, IDENTICAL)):
            if memory.has_quality("", quality):
                clause = f"its random names are {quality}"
                yield Variant(as_independent(terms, bool(at)), not at, (clause,))
    flipped = sorted({subject(part.args[0]) for part in parts if part.op == "transpose"} - {""})
    # UᵀU = I says that U is orthogonal, and is no step.
    letters = [name for name in flipped if memory.may_be_orthogonal(name) and old.args and new.args]
    for count in range(len(letters) if is_alike else 0):
        for names in combinations(letters, count + 1):
            clauses = tuple(f"{name_to_unicode(name)} is orthogonal" for name in names)
            yield Variant(rewritten(partial(_orthogonal, names)), names == (*letters,), clauses)


def _orthogonal(names: Collection[str], node: Node) -> Node:
    is_named = node.op == "name" and node.data in names
    return Node("orthogonal", (node.placed(None),), span=node.span) if is_named else node


def _inverted(node: Node) -> tuple[Node, ...]:
    """The factors of the product that it is the inverse of."""
    is_inverse = node.op == "pow" and node.args[1] == Node("neg", (number(1),))
    return node.args[0].args if is_inverse and node.args[0].op == "mul" else ()


def _cancelled(node: Node) -> Node:
    """Without a (ZᵀZ)⁻¹ and the ZᵀZ beside it. Evaluating cannot show this, as Z may be oblong."""
    factors = node.args if node.op == "mul" else ()
    for at, inner in enumerate(map(_inverted, factors)):
        for start in (at, at - len(inner)) if inner else ():
            run = factors[max(start, 0) : start + len(inner) + 1]
            rest = factors[: max(start, 0)] + factors[start + len(run) :]
            if rest and run in ((factors[at], *inner), (*inner, factors[at])):
                return _cancelled(node.with_args(*rest)) if rest[1:] else rest[0]
    return node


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
