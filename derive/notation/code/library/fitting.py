"""Ready-made fits and losses."""

from derive.formula.tree import number
from derive.notation.code.library.algebra import solve
from derive.notation.code.library.table import spelt
from derive.notation.code.operators import OPERATORS, left_divide, times, transposed
from derive.notation.code.values import Array, Context


@spelt(matlab="regress(b, a) lscov(a, b)")
def _least_squares(code: Context, a: Array, b: Array) -> Array:
    return left_divide(code, a, b)


@spelt(matlab="lscov(a, b, c)")
def _weighted_least_squares(code: Context, a: Array, b: Array, c: Array) -> Array:
    """A vector holds weights, and a matrix is the covariance of the errors."""
    weights = Array(code.apply("inverse" if code.shape(c).is_matrix else "diag", c.node), 2)
    weighted = times(code, transposed(code, a), weights)
    return solve(code, times(code, weighted, a), times(code, weighted, b))


@spelt(numpy="mean_squared_error|mse_loss(a, b)")
def _mean_squared_error(code: Context, a: Array, b: Array) -> Array:
    if a.rank != b.rank:
        raise code.unreadable("this loss can be read only for arrays with the same axes")
    errors = OPERATORS[".-"](code, a, b)
    return code.scalar("mean", code.apply("pow", errors.node, number(2)))
