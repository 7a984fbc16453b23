"""Newton's method for any number of equations in any number of unknowns."""

from collections.abc import Callable

from flint import arb, arb_mat

from numeric.balls.linear import identity
from numeric.balls.values import NoValue, Value, as_matrix, magnitude, radius, working_bits

Vector = list[Value]
_MAX_JACOBIANS = 16
_MAX_HALVINGS = 10
_RUNAWAY = 2**9


def column(values: Vector) -> Value:
    return arb_mat(len(values), 1, values)


def shifted(values: Vector, position: int, amount: Value) -> Vector:
    return [*values[:position], values[position] + amount, *values[position + 1 :]]


def find_root(residual: Callable[[Vector], Vector], start: Vector) -> Vector:
    """A root near `start`, good to over half the working precision. Raises `NoValue`.

    Each step is the shortest that solves the linearised equations, so they may be too few, or
    repeat each other. `residual` raises `NoValue` outside its domain.
    """
    here = column(start).mid()
    gap = column(residual(here.entries()))
    tolerance, limit = arb(2) ** -(working_bits() * 9 // 16), (1 + magnitude(here)) * _RUNAWAY
    solver, jacobians, slow = None, 0, 0
    while not (gap.contains(gap * 0) and radius(gap) < tolerance * 2**24):
        if solver is None:
            # A residual such as 1/σ fades as the unknown runs away, though it has no root.
            if (
                jacobians == _MAX_JACOBIANS
                or slow > 2
                or (jacobians > 2 and magnitude(here) > limit)
            ):
                raise NoValue("no root was found")
            solver, jacobians = _solver(residual, here.entries(), gap), jacobians + 1
        step = (solver * gap).mid()
        if magnitude(step) < tolerance * (1 + magnitude(here)):
            if magnitude(gap) * magnitude(solver) < tolerance * limit * 2**24:
                break
            raise NoValue("the equations contradict each other")
        here, smaller = _damped(residual, here, step, gap)
        ratio, gap = _length(smaller) / _length(gap), smaller
        slow += ratio > 0.9
        if not ratio < 2.0**-40:
            solver = None
    return list(here.entries())


def _length(gap: Value) -> Value:
    return (gap.mid().transpose() * gap.mid())[0, 0].mid()


def _solver(residual: Callable[[Vector], Vector], here: Vector, gap: Value) -> Value:
    """The pseudo-inverse of the Jacobian, with a ridge just above the noise of the differences."""
    tiny = arb(2) ** -(working_bits() // 3)
    moved = arb_mat([residual(shifted(here, k, tiny)) for k in range(len(here))])
    flipped = ((moved - arb_mat([gap.entries()] * len(here))) / tiny).mid()
    ridge = magnitude(flipped) ** 2 * tiny
    # Either of its two Gram matrices gives the same result, so the smaller is taken.
    is_tall = flipped.nrows() > flipped.ncols()
    wide = flipped.transpose() if is_tall else flipped
    gram = wide * wide.transpose() + as_matrix(identity(wide.nrows())) * ridge
    try:
        solved = gram.mid().solve(wide, algorithm="approx").mid()
    except ZeroDivisionError:
        raise NoValue("the equations do not depend on the unknowns") from None
    return solved.transpose() if is_tall else solved


def _damped(
    residual: Callable[[Vector], Vector], here: Value, step: Value, gap: Value
) -> tuple[Value, Value]:
    for halvings in range(_MAX_HALVINGS):
        there = (here - step / 2**halvings).mid()
        try:
            found = column(residual(there.entries()))
        except NoValue:
            continue
        if _length(found) < _length(gap):
            return there, found
    raise NoValue("no root was found")
