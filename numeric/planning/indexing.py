"""Parts of a matrix: slices, entries and the diagonal. Limits count from 0 and exclude the stop."""

from sympy import Expr, S

from numeric.planning import algebra
from numeric.planning.nodes import Node, call, integer

Range = tuple[Expr, Expr]


def whole(size: Expr) -> Range:
    return S.Zero, size


def single(index: Expr) -> Range:
    return index, index + 1


def part(node: Node, rows: Range, columns: Range) -> Node:
    ranges = (rows, columns)
    shape = rows[1] - rows[0], columns[1] - columns[0]
    if all(size == 1 or span == whole(size) for span, size in zip(ranges, node.shape, strict=True)):
        return algebra.broadcast(node, shape)
    if node.op == "transpose":
        return algebra.transpose(part(node.args[0], columns, rows))
    if node.op == "broadcast":
        return algebra.broadcast(part(node.args[0], rows, columns), shape)
    if node.op == "slice":
        (top, _), (left, _) = node.data
        rows, columns = (top + rows[0], top + rows[1]), (left + columns[0], left + columns[1])
        return part(node.args[0], rows, columns)
    if node.rank == 2 and rows == columns == single(rows[0]) and node.op != "input":
        return part(diagonal(node), rows, whole(S.One))
    if (entries := algebra.diagonal_entries(node)) is not None and shape == (1, 1):
        same = algebra.apply(
            "np.equal({0}, {1}).astype(float)", integer(rows[0]), integer(columns[0])
        )
        return algebra.mul(same, part(entries, rows, whole(S.One)))
    return Node("slice", shape, (node,), ranges)


def diagonal(node: Node) -> Node:
    """As a column. The diagonal of a product or a sum is found without the matrix."""
    shape = node.shape[0], S.One
    if not node.rank:
        return node
    if (entries := algebra.diagonal_entries(node)) is not None:
        return algebra.broadcast(entries, shape)
    if terms := algebra.matrix_terms(node):
        return algebra.add(*map(diagonal, terms))
    scale, core = algebra.split_scalar(node)
    if core.op == "product":
        return algebra.mul(scale, Node("diagonal", shape, (core,)))
    return algebra.mul(scale, call("np.diagonal({0})", shape, core))


def total(node: Node) -> Node:
    """The sum of all entries."""
    if not node.rank:
        return node
    if node.op == "broadcast" and not node.args[0].rank:
        return algebra.mul(node.args[0], integer(node.shape[0] * node.shape[1]))
    scale, core = algebra.split_scalar(node)
    return algebra.mul(scale, algebra.reduce("np.sum", core))
