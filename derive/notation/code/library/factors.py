"""Factorizations and spectra."""

from derive.formula.tree import Node
from derive.notation.code import operators
from derive.notation.code.library.algebra import inverse, solve, symmetric
from derive.notation.code.library.table import spelt
from derive.notation.code.values import Array, Context, Factored, Opaque, Value


@spelt(r="qr(a)", julia="qr|lu|factorize(a)")
def _factored(_: Context, a: Array) -> Factored:
    return Factored("qr", a)


@spelt(numpy="cho_factor(a)", julia="cholesky(a)")
def _cholesky_factored(code: Context, a: Array) -> Factored:
    return Factored("cholesky", symmetric(code, a))


@spelt(numpy="cho_solve(factored, b)")
def _cholesky_solve(code: Context, factored: Value, b: Array) -> Array:
    if not isinstance(factored, Factored):
        raise code.unreadable("cho_solve can be read only on the result of cho_factor")
    return solve(code, factored.matrix, b)


@spelt(numpy="np.cholesky|numpy.cholesky|jnp.cholesky|torch.cholesky(a)")
def _lower_triangle(code: Context, a: Array) -> Array:
    return Array(code.apply("cholesky", a.node), 2)


@spelt(numpy="scipy.cholesky(a, lower?) cholesky(a, lower)", r="chol(a)", matlab="chol(a, lower?)")
def _triangle(code: Context, a: Array, lower: Value = None) -> Array:
    if lower == "lower" or (lower != "upper" and code.flag(lower)):
        return _lower_triangle(code, a)
    return Array(code.flipped(code.apply("cholesky", code.flipped(a.node))), 2)


@spelt(r="chol2inv(a)")
def _inverse_from_triangle(code: Context, a: Array) -> Array:
    if code.flipped(a.node).op != "cholesky":
        raise code.unreadable("chol2inv can be read only on the result of chol")
    return inverse(code, Array(operators.product(code, code.flipped(a.node), a.node), 2))


@spelt(numpy="eigvalsh(a)", matlab="eig(a)", julia="eigvals(a)")
def _rising_eigenvalues(code: Context, a: Array) -> Array:
    return code.natural(code.apply("neg", code.apply("eigenvalues", code.apply("neg", a.node))))


@spelt(numpy="svdvals(a)", matlab="svd(a)", julia="svdvals(a)")
def _singular_values(code: Context, a: Array) -> Array:
    shape = code.shape(a)
    pair: tuple[Node, ...] = (code.flipped(a.node), a.node)
    if code.is_wide(shape):
        pair = pair[::-1]
    elif shape.rows != shape.columns and not code.is_wide(shape.transposed):
        raise code.unreadable("nothing says which axis is shorter, so how many values there are")
    return code.natural(code.apply("sqrt", code.apply("eigenvalues", code.apply("mul", *pair))))


@spelt(numpy="svd(a, full_matrices?, compute_uv?)")
def _svd(code: Context, a: Array, full_matrices: Value = True, compute_uv: Value = True) -> Value:
    values, vectors = _singular_values(code, a), Opaque("singular vectors, whose signs are free,")
    return [vectors, values, vectors] if code.flag(compute_uv) else values
