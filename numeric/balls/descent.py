"""Newton's method for a minimum, which also settles on the corner of a term such as |wⱼ|."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from flint import arb, arb_mat

from numeric.balls.linear import cholesky, diagonal, identity
from numeric.balls.roots import Vector, column, shifted
from numeric.balls.values import NoValue, Value, as_matrix, entries, magnitude, working_bits

Objective = Callable[[Vector], Value]
_MAX_STEPS = 40
_MAX_HALVINGS = 24
_RUNAWAY = 32


class Stage(NamedTuple):
    place: Vector
    height: Value
    # It is a local minimum, to over a quarter of the working precision.
    settled: bool = False
    # The objective curves upwards in every direction, so no other minimum is near.
    isolated: bool = False


def descend(objective: Objective, start: Vector, corners: bool = False) -> Iterator[Stage]:
    """Ever lower places. `objective` raises `NoValue` outside its domain, and so may this."""
    here = [value.mid() for value in start]
    height, tolerance = objective(here), arb(2) ** -(working_bits() * 5 // 16)
    yield Stage(here, height)
    curvature, free, limit = None, [], _RUNAWAY * (1 + magnitude(column(here)))
    for _ in range(_MAX_STEPS):
        if corners:
            here, height = _off_corners(objective, here, height)
        moving = [k for k, value in enumerate(here) if not (corners and value.is_zero())]
        if not moving:
            yield Stage(here, height, True, True)
            return
        if curvature is None or moving != free:
            free, curvature = moving, _Curvature(objective, here, height, moving)
        step = curvature.step(_gradient(objective, here, height, free))
        size = 1 + magnitude(column(here))
        if magnitude(step) < tolerance * size:
            yield Stage(here, height, curvature.is_convex, curvature.is_strict)
            return
        if size > limit and not curvature.is_convex:  # There is no bottom.
            return
        moves = dict(zip(free, step.entries(), strict=True))
        lower = _line_search(objective, here, height, moves, corners)
        if lower is None:
            return
        # On a quadratic, and close to any minimum, the old curvature serves again.
        if not (magnitude(step) < 2.0**-40 * size or curvature.foretold(height - lower[1])):
            curvature = None
        here, height = lower
        yield Stage(here, height)


def _gradient(objective: Objective, here: Vector, height: Value, free: list[int]) -> Value:
    tiny = arb(2) ** -(working_bits() * 3 // 8)
    return column([(objective(shifted(here, k, tiny)) - height) / tiny for k in free]).mid()


class _Curvature:
    """The Hessian, shifted until it is positive definite."""

    def __init__(self, objective: Objective, here: Vector, height: Value, free: list[int]) -> None:
        tiny, count = arb(2) ** -(working_bits() // 5), len(free)
        moved = [shifted(here, k, tiny) for k in free]
        heights, hessian = list(map(objective, moved)), arb_mat(count, count)
        for i in range(count):
            for j in range(i + 1):
                both = objective(shifted(moved[i], free[j], tiny))
                hessian[i, j] = hessian[j, i] = (both - heights[i] - heights[j] + height) / tiny**2
        hessian, unit = hessian.mid(), as_matrix(identity(count))
        slope = max(abs(found - height).mid() for found in heights) / tiny
        scale = (magnitude(hessian) + slope * 2.0**-10).mid()
        scale = scale if scale > 0 else arb(1)
        shifts = [
            scale * 2.0**power for power in (-(working_bits() // 8), -12, -8, -4, -2, 0, 2, 6)
        ]
        shift = next((s for s in shifts if _is_definite(hessian + unit * s)), scale * 2 * count)
        self.is_convex = shift is shifts[0]
        self.is_strict = self.is_convex and _is_definite(hessian - unit * (shift * 2**8))
        self.matrix = (hessian if self.is_strict else hessian + unit * (2 * shift)).mid()
        self.expected = arb(0)

    def step(self, gradient: Value) -> Value:
        try:
            step = -self.matrix.solve(gradient, algorithm="approx").mid()
        except ZeroDivisionError:
            raise NoValue("the objective has no curvature") from None
        self.expected = -(gradient.transpose() * step)[0, 0] / 2
        return step

    def foretold(self, drop: Value) -> bool:
        return bool(abs(drop - self.expected) < abs(drop) * 2.0**-40)


def _is_definite(square: Value) -> bool:
    try:
        return all(entry > 0 for entry in entries(diagonal(cholesky(square))))
    except NoValue:
        return False


def _height(objective: Objective, place: Vector) -> Value:
    try:
        return objective(place)
    except NoValue:
        return arb.pos_inf()


def _off_corners(objective: Objective, here: Vector, height: Value) -> tuple[Vector, Value]:
    """Move each coordinate that is zero a little, if that leads down."""
    for k in [k for k, value in enumerate(here) if value.is_zero()]:
        for nudge in (2.0**-30, -(2.0**-30)):
            there = shifted(here, k, nudge)
            if (found := _height(objective, there)) < height:
                here, height = there, found
                break
    return here, height


def _line_search(
    objective: Objective, here: Vector, height: Value, moves: dict[int, Value], corners: bool
) -> tuple[Vector, Value] | None:
    for halvings in range(_MAX_HALVINGS):
        there = [(old + moves.get(k, arb(0)) / 2**halvings).mid() for k, old in enumerate(here)]
        if corners:
            there = [arb(0) if old * new < 0 else new for old, new in zip(here, there, strict=True)]
        if (found := _height(objective, there)) < height:
            return there, found
    return None
