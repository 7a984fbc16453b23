"""Questions about an exact Gram matrix: is it singular, where, and how nearly?"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from flint import arb, arb_mat, ctx, fmpq, fmpq_mat, nmod_mat

from numeric.arrays import Array

PRIME = 4_611_686_018_427_387_847  # the last below 2⁶²
PRECISE_BITS = 300


class Conditioning(NamedTuple):
    """Of the matrix A whose Gram matrix was given."""

    plain: float
    scaled: float  # with each column scaled to length 1
    weakest: list[int]  # the columns of the combination that comes nearest to zero


def rational(value: float) -> fmpq:
    return fmpq(*value.as_integer_ratio())


def to_rationals(matrix: Array) -> fmpq_mat:
    return fmpq_mat(*matrix.shape, list(map(rational, matrix.ravel().tolist())))


def to_float(value: fmpq) -> float:
    """Correctly rounded; infinite beyond the range of float64."""
    try:
        return int(value.p) / int(value.q)
    except OverflowError:
        return np.inf if value > 0 else -np.inf


def to_floats(matrix: fmpq_mat) -> Array:
    return np.array(list(map(to_float, matrix.entries()))).reshape(matrix.nrows(), matrix.ncols())


def square_root(value: fmpq | arb) -> float:
    with ctx.workprec(128):
        return float(arb(value).sqrt())


def diagonal_matrix(entries: list[fmpq]) -> fmpq_mat:
    matrix = fmpq_mat(len(entries), len(entries))
    for index, entry in enumerate(entries):
        matrix[index, index] = entry
    return matrix


def submatrix(matrix: fmpq_mat, rows: Iterable[int], columns: Iterable[int]) -> fmpq_mat:
    columns = list(columns)
    return fmpq_mat([[matrix[row, column] for column in columns] for row in rows])


def first_dependency(gram: fmpq_mat) -> list[int]:
    """The first column that is a combination of earlier ones, after those that it needs.

    Empty if there is none. Elimination modulo a large prime keeps the numbers small.
    """
    reduced, rank = nmod_mat(gram.numer_denom()[0], PRIME).rref()
    if rank == gram.nrows():
        return []
    last = next(index for index in range(gram.nrows()) if int(reduced[index, index]) == 0)
    return [*(index for index in range(last) if int(reduced[index, last])), last]


def precise_inverse(gram: fmpq_mat) -> arb_mat:
    """The inverse of a nonsingular matrix, in balls that are good to more than 30 digits."""
    size, bits = gram.nrows(), 256
    while True:
        with ctx.workprec(bits):
            scales = arb_mat(size, size)
            for index in range(size):
                scales[index, index] = abs(arb(gram[index, index] or 1)).rsqrt().mid()
            inverse = (scales * arb_mat(gram) * scales).inv(nonstop=True)
            largest = max(abs(entry.mid()) for entry in inverse.entries())
            if all(entry.rad() * 2**110 < largest for entry in inverse.entries()):
                return scales * inverse * scales
        bits *= 2


def precise_solution(gram: fmpq_mat, right: fmpq_mat) -> fmpq_mat:
    """So near the exact solution that the fitted values agree to `PRECISE_BITS`, and cheaper."""
    bits = 2 * PRECISE_BITS
    while True:
        with ctx.workprec(bits):
            balls = arb_mat(gram).solve(arb_mat(right), nonstop=True).entries()
            lengths = [abs(arb(gram[at, at])).sqrt() for at in range(gram.nrows())]
            size = max(
                (abs(arb(entry)) / length).mid()
                for entry, length in zip(right.entries(), lengths, strict=True)
            )
            if all(
                b.rad() * length * 2**PRECISE_BITS <= size
                for b, length in zip(balls, lengths, strict=True)
            ):
                parts = (ball.mid().man_exp() for ball in balls)
                return fmpq_mat([[whole * fmpq(2) ** power] for whole, power in parts])
        bits *= 2


def conditioning(gram: fmpq_mat, inverse: arb_mat) -> Conditioning:
    """Float64 finds only the largest eigenvalue well, so the smallest comes from the inverse."""
    with ctx.workprec(64):
        balls = arb_mat(gram)
        lengths, shrinks = arb_mat(*[gram.nrows()] * 2), arb_mat(*[gram.nrows()] * 2)
        for index in range(gram.nrows()):
            lengths[index, index] = abs(arb(gram[index, index] or 1)).sqrt()
            shrinks[index, index] = 1 / lengths[index, index]
        smallest, direction = _top_eigenpair(lengths * inverse * lengths)
        plain = _top_eigenpair(balls)[0] * _top_eigenpair(inverse)[0]
        scaled = _top_eigenpair(shrinks * balls * shrinks)[0] * smallest
        return Conditioning(square_root(plain), square_root(scaled), involved(direction))


def involved(direction: Array) -> list[int]:
    """The entries of a null vector that are more than rounding."""
    sizes = np.abs(direction)
    return [int(index) for index in np.flatnonzero(sizes > 1e-7 * sizes.max())]


def _top_eigenpair(matrix: arb_mat) -> tuple[arb, Array]:
    largest = max(abs(entry.mid()) for entry in matrix.entries())
    floats = np.array([float(entry.mid() / largest) for entry in matrix.entries()])
    values, vectors = np.linalg.eigh(floats.reshape(matrix.nrows(), -1))
    top = int(np.argmax(np.abs(values)))
    return largest * abs(float(values[top])), vectors[:, top]
