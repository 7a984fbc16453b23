"""The Gram matrix of [1, x₁, x₁², …, x₂, x₂², …, y] for any set of rows, in rationals.

Every figure of a fit and of its validation follows from such matrices. A small table's are exact
in its decimals. A large table's are exact in short decimals or in floats, except that powers are
rounded; they are taken about the middle of the data, where rounding costs least.
"""

from math import comb, frexp
from typing import Any

import numpy as np
from flint import fmpq, fmpq_mat, fmpz_mat

from numeric.arrays import Array
from numeric.solvers.gram import exact_gram
from numeric.solvers.kernel import SLICES
from numeric.solvers.rationals import diagonal_matrix, rational
from numeric.tables.columns import Numbers
from numeric.tables.decimals import as_integers

MAX_EXACT_CELLS = 10**6
MAX_EXACT_BITS = 4 * 10**8
MAX_DECIMAL_PLACES = 22  # 10²² is the last power of ten that float64 holds exactly


class Design:
    def __init__(self, data: Numbers, degree: int) -> None:
        self.degree, self.features = degree, len(data.names) - 1
        self.degrees = [degree] * self.features + [1]
        self.is_exact = True
        self.basis, self.transform = self._in_integers(data) or self._in_floats(data.values)

    def terms(self, degree: int, intercept: bool) -> list[int]:
        """Where the terms of a model of this degree stand in the Gram matrix."""
        starts = range(1, 1 + self.features * self.degree, self.degree)
        return [0] * intercept + [start + power for start in starts for power in range(degree)]

    def gram(self, rows: Any = slice(None)) -> fmpq_mat:
        basis = self.basis[rows]
        if basis.dtype == object:
            integers = fmpz_mat(basis.tolist())
            gram = fmpq_mat(integers.transpose() * integers)
        else:
            gram = exact_gram(basis, SLICES)
        return self.transform.transpose() * gram * self.transform

    def _in_integers(self, data: Numbers) -> tuple[np.ndarray, fmpq_mat] | None:
        rows = len(data.values)
        if rows * (1 + sum(self.degrees)) > MAX_EXACT_CELLS:
            return None
        if data.texts:
            columns = [(whole, fmpq(10) ** power) for whole, power in map(as_integers, data.texts)]
        else:
            columns = list(map(_float_integers, data.values.T))
        widest = max(max(map(abs, whole)).bit_length() for whole, _ in columns)
        if (
            rows * widest * sum(degree * (degree + 1) // 2 for degree in self.degrees)
            > MAX_EXACT_BITS
        ):
            return None
        basis, units = [np.ones(rows, dtype=object)], [fmpq(1)]
        for (whole, unit), degree in zip(columns, self.degrees, strict=True):
            column = np.array(whole, dtype=object)
            for power in range(1, degree + 1):
                basis.append(column if power == 1 else basis[-1] * column)
                units.append(unit**power)
        return np.array(basis).T, diagonal_matrix(units)

    def _in_floats(self, values: Array) -> tuple[np.ndarray, fmpq_mat]:
        """A column is x = centre + unit · t, and the basis holds the powers of t."""
        width = 1 + sum(self.degrees)
        basis, transform = np.empty((width, len(values))), fmpq_mat(width, width)
        basis[0], transform[0, 0], at = 1, 1, 1
        for column, degree in zip(values.T, self.degrees, strict=True):
            decimals = short_decimals(column)
            self.is_exact &= decimals is not None and degree == 1
            t, unit = decimals or (column, fmpq(1))
            centre = fmpq(0)
            if degree > 1:
                middle = float(t.min() / 2 + t.max() / 2)
                reach = frexp(float(t.max() - middle))[1]
                t, centre = np.ldexp(t - middle, -reach), unit * rational(middle)
                unit *= fmpq(2) ** reach
            for power in range(1, degree + 1):
                basis[at] = t if power == 1 else basis[at - 1] * t
                for k in range(power + 1):
                    share = comb(power, k) * centre ** (power - k) * unit**k
                    transform[at - power + k if k else 0, at] = share
                at += 1
        return basis.T, transform


def short_decimals(column: Array) -> tuple[Array, fmpq] | None:
    """Whole numbers and their unit, if every float is a decimal of at most 15 digits.

    No two such decimals round to the same float, so these are the ones that were written.
    """
    sample = column[:: max(1, len(column) // 256)]
    for places in range(MAX_DECIMAL_PLACES + 1):
        for part in (sample, column):
            if max(part.max(), -part.min()) >= 10.0 ** (15 - places):
                return None
            whole = np.rint(part * 10.0**places)
            if not np.array_equal(whole / 10.0**places, part):
                break
        else:
            return whole, fmpq(1, 10**places)
    return None


def _float_integers(column: Array) -> tuple[list[int], fmpq]:
    if decimals := short_decimals(column):
        return decimals[0].astype(np.int64).tolist(), decimals[1]
    ratios = [value.as_integer_ratio() for value in column.tolist()]
    common = max(below for _, below in ratios)
    return [above * (common // below) for above, below in ratios], fmpq(1, common)
