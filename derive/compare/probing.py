"""What one point shows of two formulas."""

from enum import Enum, auto

from flint import arb

from derive.compare import estimates
from derive.evaluate.points import (
    has_value,
)
from derive.evaluate.survey import Survey, is_estimated
from derive.evaluate.values import Point
from derive.formula.habits import INDEX_LETTERS
from derive.formula.tree import Node, walk
from numeric.balls.values import (
    NoValue,
    Singular,
    Value,
    entries,
    magnitude,
    precision,
)

MAX_DIGITS = 60


class Outcome(Enum):
    """What one point shows."""

    SAME = auto()
    APART = auto()
    WIDE = auto()
    FIRST_UNDEFINED = auto()
    SECOND_UNDEFINED = auto()
    SECOND_SINGULAR = auto()

    __hash__ = object.__hash__  # an Enum's own is written in Python


def probe(
    first: Node, second: Node, point: Point, survey: Survey | None = None, *, hasty: bool = False
) -> tuple[Outcome, int]:
    """What one point shows, and the digits of any agreement.

    Anything but a narrow overlap must be seen again at twice the precision to be believed.
    A `hasty` look passes over the point as soon as `first` has no value there.
    """
    previous, earlier_error = None, None
    is_inexact = survey.estimates if survey else is_estimated(first, second)
    enough = estimates.bits_to_agree(point.bits) if is_inexact else 0
    for _ in range(4):
        with precision(point.bits):
            outcome, error, digits = _look(first, second, point, enough)
            if outcome is Outcome.SAME or (outcome is previous and outcome is not Outcome.WIDE):
                return outcome, digits
            if hasty and outcome is Outcome.FIRST_UNDEFINED:
                return outcome, digits
            if enough and outcome is Outcome.APART:
                if estimates.is_plainly_apart(first, second, point):
                    return outcome, digits
            elif outcome is previous:
                # A true zero has no digits of its own, but its ball shrinks as the precision grows.
                tiny = arb(2) ** -(point.bits // 5)
                if error < tiny and error <= earlier_error * tiny:
                    return Outcome.SAME, MAX_DIGITS if error < 1e-60 else 30
                if enough and estimates.is_closing_on_zero(error, earlier_error, enough):
                    return Outcome.SAME, estimates.DIGITS
        previous, earlier_error, point = outcome, error, point.sharper()
    # Far out in a tail, as with 1 − Φ(90), both are too near zero to show anything.
    is_idle = outcome is Outcome.WIDE and error < arb(2) ** -point.bits
    return Outcome.FIRST_UNDEFINED if is_idle else Outcome.WIDE, MAX_DIGITS


def _look(first: Node, second: Node, point: Point, enough: int) -> tuple[Outcome, arb, int]:
    """`enough` is the number of bits to which an estimate must agree, or 0 if there is none."""
    failure = Outcome.FIRST_UNDEFINED
    try:
        expected = point.evaluate(first)
        size = _size(first, expected, point)
        if size is not None and point.keeps_bounds():
            failure = Outcome.SECOND_UNDEFINED
            found = point.evaluate(second)
            gaps = entries(gap := expected - found)
            if all(map(arb.is_finite, gaps)):
                if expected.overlaps(found):
                    error = max(map(arb.rad, gaps))
                elif enough and estimates.is_slight(gap, size, enough):
                    error = magnitude(gap)
                else:
                    return Outcome.APART, None, MAX_DIGITS
                bits = point.bits if error.is_zero() else (size + arb(0, error)).rel_accuracy_bits()
                if bits >= point.bits * 2 // 5:
                    return Outcome.SAME, error, min(MAX_DIGITS, bits * 3 // 100 * 10)
                if enough and bits >= enough:
                    return Outcome.SAME, error, estimates.DIGITS
                return Outcome.WIDE, error, MAX_DIGITS
    except Singular:
        failure = Outcome.SECOND_SINGULAR if failure is Outcome.SECOND_UNDEFINED else failure
    except NoValue:
        pass
    if failure is Outcome.SECOND_UNDEFINED and _breaks_a_given(second, point):
        failure = Outcome.FIRST_UNDEFINED
    return failure, None, MAX_DIGITS


def _size(formula: Node, value: Value, point: Point) -> arb | None:
    """None unless the value is finite. It is kept, since many answers meet one reference."""
    key = f"size of {formula.key}"
    if key not in point.memory:
        flat = entries(value)
        is_known = all(map(arb.is_finite, flat))
        point.memory[key] = max(map(arb.abs_upper, flat)) if is_known else None
    return point.memory[key]


def _breaks_a_given(formula: Node, point: Point) -> bool:
    """A point at which a given name has no value, such as R where R² < 0, is none of ours."""
    given = point.sample.scope.definitions
    names = (part for part in walk(formula) if part.op == "named" and part.data in given)
    return not all(has_value(name, point) for name in names if name.free.isdisjoint(INDEX_LETTERS))
