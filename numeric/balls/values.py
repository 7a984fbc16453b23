"""Scalars and matrices of balls. A 1 × 1 matrix is always held as a scalar."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from threading import RLock
from typing import Any, TypeAlias

from flint import arb, arb_mat, ctx, fmpq

Value: TypeAlias = Any  # `arb` or `arb_mat`
BITS = 256
_LOCK = RLock()


class NoValue(ArithmeticError):
    """A formula has no value at a point: it is outside a domain, or the balls are too wide."""


class Singular(NoValue):
    """A matrix that had to be inverted is singular, or a divisor is zero."""


class Unsupported(ArithmeticError):
    """A value is beyond our methods or our budget, at any point and any precision."""


class TooMuchWork(Unsupported):
    """It is beyond our budget."""

    def __init__(self, message: str = "it takes too much work to evaluate") -> None:
        super().__init__(message)


class precision:
    """Work at `bits` of precision. FLINT has one setting for the whole process, so other threads
    wait, and it is put back afterwards."""

    def __init__(self, bits: int) -> None:
        self.bits = bits

    def __enter__(self) -> None:
        _LOCK.acquire()
        self.outer = ctx.prec
        if self.outer != self.bits:  # setting it is slow
            ctx.prec = self.bits

    def __exit__(self, *_: object) -> None:
        if ctx.prec != self.outer:
            ctx.prec = self.outer
        _LOCK.release()


def working_bits() -> int:
    return int(ctx.prec)


def ball(number: Fraction | int) -> Value:
    above, below = number.as_integer_ratio()
    return arb(above) if below == 1 and abs(above) < 2**53 else arb(fmpq(above, below))


def widened(value: Value, radius: Value) -> Value:
    """`value` with `radius` added to the error bound of every entry."""
    error = arb(0, radius.abs_upper())
    return entrywise(lambda entry: entry + error, value)


def matrix(rows: int, columns: int, entries: Sequence[Value]) -> Value:
    return arb(entries[0]) if rows == columns == 1 else arb_mat(rows, columns, entries)


def as_matrix(value: Value) -> Value:
    return value if type(value) is arb_mat else arb_mat(1, 1, [value])


def collapse(value: Value) -> Value:
    if type(value) is arb_mat and value.nrows() == 1 == value.ncols():
        return value[0, 0]
    return value


def dimensions(value: Value) -> tuple[int, int]:
    return (value.nrows(), value.ncols()) if type(value) is arb_mat else (1, 1)


def entries(value: Value) -> list[Value]:
    """The entries, row by row."""
    return value.entries() if type(value) is arb_mat else [value]


def entrywise(function: Callable[..., Value], *values: Value) -> Value:
    """Apply `function` to matching entries. A scalar matches every entry."""
    for largest in values:
        if type(largest) is arb_mat:
            return _over_entries(function, values, largest.nrows(), largest.ncols())
    return function(*values)


def _over_entries(
    function: Callable[..., Value], values: Sequence[Value], rows: int, columns: int
) -> Value:
    lists = [v.entries() if type(v) is arb_mat else [v] * (rows * columns) for v in values]
    return arb_mat(rows, columns, list(map(function, *lists)))


def is_finite(value: Value) -> bool:
    return all(map(arb.is_finite, value.entries())) if type(value) is arb_mat else value.is_finite()


def magnitude(value: Value) -> Value:
    """An upper bound on the size of the largest entry."""
    return max(map(arb.abs_upper, value.entries())) if type(value) is arb_mat else value.abs_upper()


def radius(value: Value) -> Value:
    return max(map(arb.rad, value.entries())) if type(value) is arb_mat else value.rad()


def whole(value: Value) -> int:
    """The integer that `value` is."""
    if value.is_finite() and value.abs_upper() > 2**62:
        raise Unsupported("a count or an exponent is too large to work with")
    found = value.unique_fmpz() if value.is_finite() and value.rad() < 2.0**-64 else None
    if found is None:
        raise NoValue("a whole number is needed")
    return int(found)


def midpoint(value: Value) -> Fraction:
    mantissa, exponent = map(int, value.mid().man_exp())
    return Fraction(mantissa << exponent) if exponent >= 0 else Fraction(mantissa, 1 << -exponent)


def to_text(value: Value) -> str:
    """A value as a person would write it: 3, -2/7, 0.3679, [1, 2] or [[1, 2], [3, 4]]."""
    if type(value) is arb_mat:
        if value.ncols() == 1:
            return f"[{', '.join(map(to_text, value.entries()))}]"
        rows = (f"[{', '.join(map(to_text, row))}]" for row in value.tolist())
        return f"[{', '.join(rows)}]"
    if value.contains(0):
        return "0"
    if not 2.0**-40 < abs(value) < 2.0**40:
        return str(value.str(6, radius=False))
    if value.is_integer():
        return str(value.unique_fmpz())
    simple = midpoint(value).limit_denominator(1000)
    return str(simple) if abs(float(simple) / float(value) - 1) < 1e-14 else f"{float(value):.6g}"
