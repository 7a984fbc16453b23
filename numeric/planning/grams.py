"""Finding XᵀWX + P in a matrix that is to be inverted."""

from collections.abc import Callable
from typing import NamedTuple

from sympy import Expr

from numeric.planning import algebra
from numeric.planning.nodes import MINUS_ONE, Node, Shape, call


class Gram(NamedTuple):
    """scale · (XᵀWX + penalty)"""

    scale: Node
    left: tuple[Node, ...]  # the factors of XᵀW, as they would stand before y
    rows: Node  # X
    middle: Node | None  # W: diagonal, positive definite, or the inverse of one that is
    penalty: Node | None  # a scalar, a diagonal as a column, or a matrix

    def whitened(self, node: Node) -> Node:
        """R·node, where RᵀR is a W that is not diagonal."""
        if self.middle is None or self.middle.op == "diag":
            return node
        if self.middle.op == "inverse":
            return call("{0}.whiten({1})", node.shape, cholesky(self.middle.args[0]), node)
        return call("({0}.upper @ {1})", node.shape, cholesky(self.middle), node)

    def call(self, function: str, shape: Shape, *targets: Node) -> Node:
        """A call of `least_squares` or `factor_gram` on this problem."""
        weights = self.middle.args[0] if self.middle and self.middle.op == "diag" else None
        operands = [("", self.whitened(node)) for node in (self.rows, *targets)]
        options = (("weights=", weights), ("penalty=", self.penalty))
        operands += [(keyword, node) for keyword, node in options if node is not None]
        holes = ", ".join(f"{keyword}{{{at}}}" for at, (keyword, _) in enumerate(operands))
        return call(f"{function}({holes}, name={{name}})", shape, *(node for _, node in operands))


def cholesky(matrix: Node) -> Node:
    return call("factor_spd({0}, {name})", matrix.shape, matrix)


def find_gram(matrix: Node, size: Callable[[Expr], int]) -> Gram | None:
    """Of several terms that fit, the one with the most rows is the data and the rest a penalty."""
    terms = algebra.matrix_terms(matrix) or [matrix]
    found = {at: gram for at, term in enumerate(terms) if (gram := _as_gram(term))}
    if not found:
        return None
    at = max(found, key=lambda index: size(found[index].rows.shape[0]))
    if len(terms) == 1:
        return found[at]
    others = algebra.add(*terms[:at], *terms[at + 1 :])
    penalty = algebra.diagonal_entries(others) or others
    relative = algebra.mul(algebra.power(found[at].scale, MINUS_ONE), penalty)
    return found[at]._replace(penalty=relative)


def _as_gram(term: Node) -> Gram | None:
    scale, core = algebra.split_scalar(term)
    chain = algebra.chain_of(core)
    half = len(chain) // 2
    if not half or chain[:half] != tuple(map(algebra.transpose, reversed(chain[-half:]))):
        return None
    rows, middle = algebra.product(*chain[-half:]), chain[half] if len(chain) % 2 else None
    if rows.rank < 2 or not (middle is None or _is_weighting(middle)):
        return None
    return Gram(scale, chain[:-half], rows, middle, None)


def _is_weighting(node: Node) -> bool:
    return node.op == "diag" or (node.args[0] if node.op == "inverse" else node).has_property("spd")
