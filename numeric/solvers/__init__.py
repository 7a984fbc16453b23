"""What a planned formula calls where NumPy's own function would be slow or lose digits."""

from numeric.solvers.factors import factor, factor_gram, factor_spd
from numeric.solvers.functions import (
    log_det,
    log_product,
    log_sum_exp,
    matrix_power,
    matrix_root,
    norm,
    sigmoid,
    softmax,
)
from numeric.solvers.kernel import as_plain_problem, least_squares, minimum_norm

__all__ = [
    "as_plain_problem",
    "factor",
    "factor_gram",
    "factor_spd",
    "least_squares",
    "log_det",
    "log_product",
    "log_sum_exp",
    "matrix_power",
    "matrix_root",
    "minimum_norm",
    "norm",
    "sigmoid",
    "softmax",
]
