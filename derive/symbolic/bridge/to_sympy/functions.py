"""Functions of a whole array: norms, statistics and matrix functions."""

import sympy
from sympy.matrices.expressions.matexpr import MatrixElement

from derive.formula.shapes import ONE, SCALAR, Shape
from derive.formula.tree import Node
from derive.symbolic.bridge.to_sympy.translating import (
    TRANSLATORS,
    Expr,
    axes_of,
    flat_product,
    matrix_of,
    shaped,
    to_sympy,
    translates,
)
from derive.symbolic.rules.unfolding import beta_function, gaussian_density, statistic
from numeric import expressions as own

SUMMARIES = {
    "trace": sympy.Trace,
    "det": sympy.Determinant,
    "rank": own.Rank,
    "spectral_norm": own.SpectralNorm,
    "largest": own.Largest,
    "smallest": own.Smallest,
    "logsumexp": own.LogSumExp,
}
MATRIX_FUNCTIONS = {
    "transpose": sympy.Transpose,
    "inverse": sympy.Inverse,
    "pinv": own.PseudoInverse,
    "diagonal": own.Diagonal,
    "diag": sympy.DiagMatrix,
    "softmax": own.Softmax,
    "cholesky": own.Cholesky,
    "eigenvalues": own.Eigenvalues,
    "kronecker": sympy.KroneckerProduct,
}

TRANSLATORS.update(
    norm=lambda node: own.Norm(matrix_of(node.args[0]), 2),
    max_norm=lambda node: own.Norm(matrix_of(node.args[0]), sympy.oo),
    p_norm=lambda node: own.Norm(matrix_of(node.args[0]), to_sympy(node.args[1])),
    mean=lambda node: _mean(to_sympy(node.args[0]), node.args[0].shape),
    total=lambda node: _total(to_sympy(node.args[0]), node.args[0].shape),
    beta=lambda node: to_sympy(beta_function(node)),
    normal_density=lambda node: to_sympy(gaussian_density(node)),
)


@translates(*SUMMARIES)
def _summary(node: Node) -> Expr:
    return SUMMARIES[node.op](matrix_of(node.args[0]))


@translates(*MATRIX_FUNCTIONS)
def _matrix_function(node: Node) -> Expr:
    if node.shape == SCALAR and node.op in ("transpose", "inverse"):
        return to_sympy(node.args[0]) ** (-1 if node.op == "inverse" else 1)
    return shaped(MATRIX_FUNCTIONS[node.op](*map(matrix_of, node.args)), node.shape)


@translates("largest_eigenvalue", "smallest_eigenvalue")
def _extreme_eigenvalue(node: Node) -> Expr:
    """A shift by ‖A‖ makes a symmetric A semi-definite, so that its norm is an eigenvalue."""
    matrix = matrix_of(node.args[0])
    sign, shift = 1 if node.op == "largest_eigenvalue" else -1, own.SpectralNorm(matrix)
    shifted = sympy.MatAdd(shift * sympy.Identity(matrix.rows), sign * matrix)
    return sign * (own.SpectralNorm(shifted) - shift)


def _total(array: Expr, shape: Shape) -> Expr:
    if shape == SCALAR:
        return array
    rows, columns = axes_of(shape)
    left = [sympy.OneMatrix(1, rows)] * (shape.rows != ONE)
    right = [sympy.OneMatrix(columns, 1)] * (shape.columns != ONE)
    return MatrixElement(flat_product([], [*left, array, *right]), 0, 0)


def _mean(array: Expr, shape: Shape) -> Expr:
    return _total(array, shape) / sympy.Mul(*axes_of(shape))


@translates("total_product")
def _total_product(node: Node) -> Expr:
    i, j, (rows, columns) = sympy.Dummy("i"), sympy.Dummy("j"), axes_of(node.args[0].shape)
    entry = MatrixElement(matrix_of(node.args[0]), i, j)
    return sympy.Product(entry, (i, 0, rows - 1), (j, 0, columns - 1))


@translates("cov", "sd", "cor")
def _statistic(node: Node) -> Expr:
    return to_sympy(statistic(node))
