"""Sums over examples as matrix products: Σᵢ xᵢxᵢᵀ is XᵀX.

To stack a node is to find its value at every index at once: a scalar becomes a column, and a
vector becomes a matrix with a row for each index. What cannot be stacked runs in a loop.
"""

from sympy import Expr, S

from numeric.planning import algebra, indexing, stable
from numeric.planning.algebra import mul, product, transpose
from numeric.planning.nodes import Node, Shape, call, integer


class _NeedsLoop(Exception):
    pass


class Over:
    """An index that runs from `low` to `high`, inclusive, through more than one value."""

    def __init__(self, index: Expr, low: Expr, high: Expr) -> None:
        self.index, self.low, self.high, self.count = index, low, high, high - low + 1
        self.stacked: dict[Node, Node] = {}

    def tabulate(self, node: Node) -> Node:
        """A scalar or a vector at every index."""
        try:
            return self._full(node)
        except _NeedsLoop:
            return self._loop("rows", node, self._shape(node))

    def sum(self, node: Node) -> Node:
        if self.index not in node.free:
            return mul(integer(self.count), node)
        if terms := algebra.matrix_terms(node):
            return algebra.add(*map(self.sum, terms))
        factors = node.args if node.op == "mul" else (node,)
        fixed = [factor for factor in factors if self.index not in factor.free]
        scalars = [factor for factor in factors if factor not in fixed and not factor.rank]
        arrays = [factor for factor in factors if factor not in fixed and factor.rank]
        try:
            summed = (
                self._sum_array(scalars, mul(*arrays)) if arrays else self._sum_scalars(scalars)
            )
        except _NeedsLoop:
            return self._loop("sum", node, node.shape)
        return mul(*fixed, summed)

    def _sum_scalars(self, factors: list[Node]) -> Node:
        if len(factors) == 1:
            return indexing.total(self._full(factors[0]))
        return product(transpose(self._full(mul(*factors[:-1]))), self._full(factors[-1]))

    def _sum_array(self, scalars: list[Node], array: Node) -> Node:
        weights = self._full(mul(*scalars))
        if array.rank == 1:
            column = product(transpose(self._full(array)), weights)
            return column if array.shape[1] == 1 else transpose(column)
        chain = algebra.chain_of(array)
        joint = next((at for at, link in enumerate(chain, 1) if link.shape[1] == 1), None)
        if joint is None:
            raise _NeedsLoop
        left, right = (self._full(product(*half)) for half in (chain[:joint], chain[joint:]))
        return product(transpose(left), algebra.diag(weights, self.count), right)

    def _loop(self, kind: str, body: Node, shape: Shape) -> Node:
        return Node("loop", shape, (body,), (kind, self.index, self.low, self.high))

    def _shape(self, node: Node) -> Shape:
        return self.count, node.shape[0] * node.shape[1]

    def _full(self, node: Node) -> Node:
        return algebra.broadcast(self._stack(node), self._shape(node))

    def _stack(self, node: Node) -> Node:
        """The result may rely on broadcasting."""
        if node.rank == 2 or any(size.has(self.index) for size in node.shape):
            raise _NeedsLoop
        if self.index not in node.free:
            return transpose(algebra.as_column(node))
        if node not in self.stacked:
            self.stacked[node] = self._stack_varying(node)
        return self.stacked[node]

    def _stack_varying(self, node: Node) -> Node:
        if node.op in ("add", "mul", "pow", "apply"):
            return algebra.with_args(node, list(map(self._stack, node.args)))
        if node.op in ("transpose", "broadcast"):
            return self._stack(node.args[0])
        if node.op == "slice":
            return self._stack_slice(node)
        if node.op == "product":
            return self._stack_product(node)
        if node.op == "integer" and (first := self._first(node.data)) is not None:
            limits = integer(first), integer(first + self.count)
            return call("np.arange({0}, {1}, dtype=float)", self._shape(node), *limits)
        if node.code == stable.SOFTMAX:
            return stable.softmax(self._full(node.args[0]))
        if node.op == "reduce" and node.args[0].rank == 1:
            entries, *extra = node.args
            if not any(self.index in argument.free for argument in extra):
                return algebra.reduce(node.code, self._full(entries), *extra, by_row=True)
        raise _NeedsLoop

    def _first(self, position: Expr) -> Expr | None:
        """The first value of the index plus a constant; None for any other expression."""
        offset = position - self.index
        return None if offset.has(self.index) else self.low + offset

    def _stack_slice(self, node: Node) -> Node:
        source, (rows, columns) = node.args[0], node.data
        moving = [span[0].has(self.index) for span in (rows, columns)]
        if self.index in source.free:
            if any(moving) or source.rank != 1:
                raise _NeedsLoop
            span = rows if source.shape[1] == 1 else columns
            return indexing.part(self._full(source), indexing.whole(self.count), span)
        if all(moving):
            if rows != columns or node.rank:
                raise _NeedsLoop
            source, columns = indexing.diagonal(source), indexing.whole(S.One)
        elif moving[1]:
            source, rows, columns = transpose(source), columns, rows
        first = self._first(rows[0])
        if first is None or rows != indexing.single(rows[0]):
            raise _NeedsLoop
        return indexing.part(source, (first, first + self.count), columns)

    def _stack_product(self, node: Node) -> Node:
        """In normal form, a chain's vectors stand at its ends."""
        links = node.args if node.shape[0] == 1 else transpose(node).args
        varying = [self.index in link.free for link in links]
        if any(varying[1:-1]) or (varying[-1] and links[-1].rank == 2):
            raise _NeedsLoop
        if not varying[-1]:
            return product(self._full(links[0]), *links[1:])
        if not varying[0]:
            return product(self._full(links[-1]), *map(transpose, reversed(links[:-1])))
        left, right = product(self._full(links[0]), *links[1:-1]), self._full(links[-1])
        return indexing.diagonal(product(left, transpose(right)))
