"""Linear algebra on balls."""

from functools import reduce
from operator import add, mul

from flint import arb, arb_mat, fmpq_mat

from numeric.balls import scalars
from numeric.balls.values import (
    NoValue,
    Singular,
    Unsupported,
    Value,
    as_matrix,
    collapse,
    dimensions,
    entries,
    entrywise,
    is_finite,
    magnitude,
    matrix,
    radius,
    whole,
    widened,
    working_bits,
)

MAX_EXPONENT = 4096


def product(first: Value, *others: Value) -> Value:
    for factor in others:
        first = first * factor
        if type(first) is arb_mat and first.nrows() == 1:
            first = collapse(first)
    return first


def total(value: Value) -> Value:
    return reduce(add, entries(value))


def transpose(value: Value) -> Value:
    return value.transpose() if type(value) is arb_mat else value


def filled(rows: int, columns: int, entry: int) -> Value:
    return matrix(rows, columns, [entry] * (rows * columns))


def diagonal_matrix(vector: Value) -> Value:
    values = entries(vector)
    result = arb_mat(len(values), len(values))
    for position, value in enumerate(values):
        result[position, position] = value
    return collapse(result)


def identity(size: int) -> Value:
    return diagonal_matrix(filled(size, 1, 1))


def diagonal(value: Value) -> Value:
    square, size = as_matrix(value), min(dimensions(value))
    return matrix(size, 1, [square[i, i] for i in range(size)])


def above(*blocks: Value) -> Value:
    flat = [entry for block in blocks for entry in entries(block)]
    columns = dimensions(blocks[0])[1]
    return matrix(len(flat) // columns, columns, flat)


def beside(*blocks: Value) -> Value:
    return transpose(above(*map(transpose, blocks)))


def kronecker(left: Value, right: Value) -> Value:
    rows = as_matrix(left).tolist()
    return above(*(beside(*(entry * right for entry in row)) for row in rows))


def stacked_columns(value: Value) -> Value:
    flat = entries(transpose(value))
    return matrix(len(flat), 1, flat)


def broadcast(value: Value, rows: int, columns: int) -> Value:
    own_rows, own_columns = dimensions(value)
    return kronecker(filled(rows // own_rows, columns // own_columns, 1), value)


def pivots(value: Value) -> list[int]:
    """The positions of as many independent columns as there are."""
    if not is_finite(value):
        raise NoValue("a matrix entry has no value")
    rows, columns = dimensions(value)
    if radius(value).is_zero():
        exact = fmpq_mat(rows, columns, [entry.fmpq() for entry in entries(value)])
        reduced, rank = exact.rref()
        return [next(j for j in range(columns) if reduced[i, j]) for i in range(rank)]
    # Entries such as square roots have no exact form; eliminate, and ask whether what is left is 0.
    left, found = as_matrix(value / magnitude(value)).tolist(), []
    for column in range(columns):
        best = max(left, key=lambda row: row[column].abs_lower(), default=None)
        if best is not None and not scalars.is_zero(best[column]):
            found.append(column)
            left = [
                [a - b * row[column] / best[column] for a, b in zip(row, best, strict=True)]
                for row in left
                if row is not best
            ]
    return found


def inverse(value: Value) -> Value:
    if type(value) is not arb_mat:
        return scalars.divide(arb(1), value)
    try:
        return value.inv()
    except ZeroDivisionError:
        if len(pivots(value)) < value.nrows():
            raise Singular("it inverts a singular matrix") from None
        raise NoValue("too few digits to invert a matrix") from None


def pseudo_inverse(value: Value) -> Value:
    """Aᵀ C (Cᵀ A Aᵀ C)⁻¹ Cᵀ, where C holds independent columns of A."""
    rows, columns = dimensions(value)
    whole_matrix, chosen = as_matrix(value), pivots(value)
    if not chosen:
        return filled(columns, rows, 0)
    basis = arb_mat([[whole_matrix[i, j] for j in chosen] for i in range(rows)])
    mixed = whole_matrix.transpose() * basis
    core = as_matrix(inverse(mixed.transpose() * mixed))
    return collapse(mixed * core * basis.transpose())


def matrix_power(base: Value, exponent: Value) -> Value:
    if type(base) is not arb_mat:
        return scalars.power(base, exponent)
    if not exponent.contains_integer():
        return _fractional_power(base, exponent)
    count = whole(exponent)
    if abs(count) > MAX_EXPONENT:
        raise Unsupported("the power of a matrix is too large to work out")
    return (base if count >= 0 else inverse(base)) ** abs(count)


def _fractional_power(base: Value, exponent: Value) -> Value:
    if (base - diagonal_matrix(diagonal(base))).contains(arb_mat(*dimensions(base))):
        return diagonal_matrix(entrywise(scalars.power, diagonal(base), exponent))
    values, vectors = symmetric_eigen(base)
    powers = diagonal_matrix(entrywise(scalars.power, values, exponent))
    result = vectors * powers * inverse(vectors)
    return widened(result, _eigen_error(result))


def _eigen_error(value: Value) -> Value:
    return magnitude(value) * arb(2) ** -(3 * working_bits() // 4)


def _symmetric(value: Value) -> Value:
    square = as_matrix(value)
    if not is_finite(square) or not square.overlaps(square.transpose()):
        raise NoValue("a symmetric matrix is needed")
    return square


def cholesky(value: Value) -> Value:
    """A lower triangular L with LLᵀ = `value`, which may be singular. Always an `arb_mat`."""
    square = _symmetric(value)
    size = square.nrows()
    rows, lower = square.tolist(), [[arb(0)] * size for _ in range(size)]
    for j in range(size):
        rest = [rows[i][j] - sum(map(arb.__mul__, lower[i][:j], lower[j])) for i in range(j, size)]
        if rest[0] > 0:
            pivot = rest[0].sqrt()
            for i, entry in enumerate(rest, j):
                lower[i][j] = entry / pivot
        elif not all(map(scalars.is_zero, rest)):
            raise NoValue("a positive semidefinite matrix is needed")
    return arb_mat(lower)


def symmetric_eigen(value: Value) -> tuple[Value, Value]:
    """Eigenvalues, largest first, and approximate eigenvectors as columns."""
    square = _symmetric(value)
    # FLINT's certified method fails on repeated eigenvalues, which every projection has. A
    # symmetric matrix's eigenvalues move no more than its entries, so a bound can be added instead.
    found, vectors = square.mid().eig(right=True, algorithm="approx")
    order = sorted(range(len(found)), key=lambda k: -found[k].real.mid())
    values = matrix(len(order), 1, [found[k].real for k in order])
    columns = arb_mat([[vectors[i, k].real for k in order] for i in range(len(order))])
    return widened(values, _eigen_error(square) + len(order) * radius(square)), collapse(columns)


def eigenvalue(value: Value, position: int) -> Value:
    return entries(symmetric_eigen(value)[0])[position]


def eigenvalues(value: Value) -> Value:
    return symmetric_eigen(value)[0]


def euclidean_norm(value: Value) -> Value:
    flat = entries(value)
    return scalars.sqrt(reduce(add, map(mul, flat, flat)))


def spectral_norm(value: Value) -> Value:
    return scalars.sqrt(eigenvalue(product(transpose(value), value), 0))


def p_norm(value: Value, order: Value) -> Value:
    return scalars.power(total(entrywise(scalars.power, entrywise(abs, value), order)), 1 / order)
