"""Coefficients and their statistics from a Gram matrix whose last column is the target's."""

from typing import NamedTuple

from flint import arb, arb_mat, ctx, fmpq, fmpq_mat

from numeric.solvers import rationals
from numeric.solvers.rationals import (
    Conditioning,
    diagonal_matrix,
    square_root,
    submatrix,
    to_float,
)


class Model(NamedTuple):
    terms: list[int]  # places in the Gram matrix; 0 is the intercept
    ridge: fmpq

    def normal_matrix(self, gram: fmpq_mat) -> fmpq_mat:
        """XᵀX + λI, with the intercept unpenalised."""
        penalty = diagonal_matrix([self.ridge * bool(term) for term in self.terms])
        return submatrix(gram, self.terms, self.terms) + penalty

    def solve(self, gram: fmpq_mat) -> fmpq_mat | None:
        """The coefficients as a column, or None if these rows do not determine them."""
        normal = self.normal_matrix(gram)
        if rationals.first_dependency(normal):
            return None
        return normal.solve(submatrix(gram, self.terms, [gram.ncols() - 1]))

    def squared_error(self, gram: fmpq_mat, coefficients: fmpq_mat) -> fmpq:
        """The sum of squared residuals over the rows whose Gram matrix this is."""
        places = [*self.terms, gram.ncols() - 1]
        # One denominator spares a greatest common divisor for each entry.
        weights, below = fmpq_mat([[*coefficients.entries(), -1]]).numer_denom()
        entries, scale = submatrix(gram, places, places).numer_denom()
        return fmpq((weights * entries * weights.transpose())[0, 0], scale * below**2)


class Statistics(NamedTuple):
    standard_errors: list[float]
    residual_sd: float
    r_squared: float
    degrees_of_freedom: float
    conditioning: Conditioning


def statistics(model: Model, gram: fmpq_mat, coefficients: fmpq_mat) -> Statistics:
    last, size = gram.ncols() - 1, len(model.terms)
    rows, error = gram[0, 0], model.squared_error(gram, coefficients)
    spread = gram[last, last] - (gram[0, last] ** 2 / rows if 0 in model.terms else 0)
    normal = model.normal_matrix(gram)
    inverse = rationals.precise_inverse(normal)
    with ctx.workprec(256):
        variances = [inverse[at, at] for at in range(size)]
        freedom = arb(rows - size)
        if model.ridge:
            variances, freedom = _shrunk(model, inverse, freedom)
        noise = arb(error) / freedom
        errors = [square_root((noise * variance).mid().max(arb(0))) for variance in variances]
    conditioning = rationals.conditioning(normal, inverse)
    r_squared = to_float(1 - error / spread)
    return Statistics(errors, square_root(noise), r_squared, float(freedom), conditioning)


def _shrunk(model: Model, inverse: arb_mat, freedom: arb) -> tuple[list[arb], arb]:
    """With A = XᵀX + P: the diagonal of A⁻¹XᵀXA⁻¹ = A⁻¹ − A⁻¹PA⁻¹, and n − tr(H)."""
    penalised = [at for at, term in enumerate(model.terms) if term]
    ridge = arb(model.ridge)
    variances = [
        inverse[at, at] - ridge * sum(inverse[at, k] * inverse[at, k] for k in penalised)
        for at in range(len(model.terms))
    ]
    return variances, freedom + ridge * sum(inverse[at, at] for at in penalised)
