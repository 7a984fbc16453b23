"""Which names vary in some formulas that hold differentials."""

from collections.abc import Iterable, Sequence

from derive.formula.operations import PARTS
from derive.formula.tree import Node, rewrite, walk


def bare_name(differential: Node) -> Node | None:
    """The X of dX, dXᵀ and dXᵢⱼ."""
    operand = differential.args[0]
    while operand.op in PARTS or operand.op == "transpose":
        operand = operand.args[0]
    return operand if operand.op == "symbol" else None


def with_constants_fixed(nodes: Sequence[Node], elsewhere: Iterable[str] = ()) -> list[Node]:
    """In d(AX) = A dX only X varies, since no dA is written."""
    found = [part for node in nodes for part in walk(node) if part.op == "differential"]
    bare = {name.data for part in found if (name := bare_name(part))}
    lone = {min(part.free) for part in found if len(part.free) == 1}  # the X of d(X⁻¹)
    names = tuple(sorted(bare or lone or elsewhere))

    def fixed(part: Node) -> Node:
        is_open = part.op == "differential" and part.data is None
        return Node(part.op, part.args, names, part.shape, part.span) if is_open else part

    return [rewrite(node, fixed) for node in nodes] if names else list(nodes)
