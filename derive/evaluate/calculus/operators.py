"""The value of an integral, a bracket, a series or a limit at a point."""

from collections.abc import Callable
from contextlib import suppress
from copy import copy
from functools import partial, reduce
from operator import add, mul

from flint import arb

from derive.evaluate.calculus.cuts import cuts, landmarks
from derive.evaluate.calculus.functions import analytic_form, function_of
from derive.evaluate.calculus.gaussians import gaussian_integral
from derive.evaluate.calculus.waves import half_waves
from derive.evaluate.survey import MAX_ESTIMATING, is_estimated
from derive.evaluate.values import MAX_TERMS, Point, at_most, spend
from derive.formula.operations import LOOPS, OPERATIONS
from derive.formula.shapes import SCALAR
from derive.formula.tree import Node, is_infinite, number, rewrite, walk
from numeric.balls.estimates import Function, Unsettled, finite_value, goal_bits
from numeric.balls.integrals import Integrand, integrate
from numeric.balls.limits import (
    EXTRA_PRECISION,
    common_limit,
    limit_at_infinity,
    limit_of_sequence,
)
from numeric.balls.series import infinite_product, infinite_sum
from numeric.balls.values import (
    NoValue,
    TooMuchWork,
    Unsupported,
    Value,
    is_finite,
    precision,
    whole,
)

_HUGE = number(2**900)
_SETTING_UP = 20  # in evaluations, the work of compiling a formula and finding its cuts


def estimate(node: Node, point: Point) -> Value:
    """A failure is remembered as a value is, since it takes the longest to find."""
    key = f"unsettled {node.key}"
    if key not in point.memory:
        budget = at_most(MAX_ESTIMATING)
        try:
            with budget:
                spend(_SETTING_UP)
                return _RULES[node.op](node, point)
        except Unsettled as failure:
            point.memory[key] = copy(failure)  # without its frames
        except TooMuchWork:
            if budget.granted < MAX_ESTIMATING * 0.99:  # With more to spend, it might be found.
                raise
            point.memory[key] = TooMuchWork()
    raise copy(point.memory[key])


def _end(node: Node, point: Point) -> Value:
    if node.op == "domain":
        raise Unsupported(f"nothing says what the range {node.data} is")
    if is_infinite(node):
        return point.evaluate(node)
    # A substitution leaves ends such as (−∞ − μ)/σ.
    finite = rewrite(node, lambda part: _HUGE if part.op == "infinity" else part)
    value = point.evaluate(finite)
    if type(value) is not arb or not value.is_finite():
        raise NoValue("an end of the range has no value")
    if finite is node:
        return value
    if not abs(value) > 2**500:
        raise NoValue("an end of the range has no value")
    return arb.pos_inf() if value > 0 else arb.neg_inf()


def _integral(node: Node, point: Point) -> Value:
    body, name = node.args[0], node.data
    low, high = (_end(end, point) for end in node.args[1:])
    is_everywhere = low == arb.neg_inf() and high == arb.pos_inf()
    if is_everywhere and (value := gaussian_integral(body, name, point)) is not None:
        return value
    if any(p.op == "variable" and p.data == name and p.shape != SCALAR for p in walk(body)):
        raise Unsupported("over ℝᵈ, only a polynomial times a Gaussian can be integrated")
    waves = None if low.is_finite() and high.is_finite() else half_waves(body, name, point)
    is_within = any(part.op == "variable" and part.data in node.free for part in walk(node))
    integrand = Integrand(
        function_of(body, name, point),
        cuts(body, name, point, low, high),
        analytic_form(body, name, point) if waves or (low + high).is_finite() else None,
        waves,
        is_nested=is_estimated(body) or is_within,
    )
    return integrate(integrand, low, high)


def _bracket(node: Node, point: Point) -> Value:
    """[F]ₐᵇ, with the limit from within wherever F has no value at an end."""
    body, low, high = node.args
    inward = -1 if _end(low, point) > _end(high, point) else 1

    def at(end: Node, side: int) -> Value:
        if not is_infinite(end):
            value = finite_value(function_of(body, node.data, point), _end(end, point))
            if value is not None:
                return value
        return _approached(body, node.data, end, side, point, is_whole=False)

    return at(high, -inward) - at(low, inward)


def _crossing(node: Node, point: Point) -> Value:
    """By halving, in arsinh of the variable so that any scale is soon reached."""
    height, low, high = function_of(node.args[0], node.data, point), arb(-41), arb(43)
    for _ in range(goal_bits(point.bits) + 30):
        middle = (low + (high - low) * 0.49).mid()
        found = height(middle.sinh().mid())
        if not (found < 0 or found > 0):
            break
        low, high = (middle, high) if found < 0 else (low, middle)
    if low == -41 or high == 43:
        raise NoValue("its median was not found")
    return low.union(high).sinh()


def _series(node: Node, point: Point) -> Value:
    body, name = node.args[0], node.data
    term, is_sum = function_of(body, name, point), node.op == "series"
    rule, join = (infinite_sum, add) if is_sum else (infinite_product, mul)
    places = cuts(body, name, point, _end(node.args[1], point), arb.pos_inf(), is_whole=True)

    def tail(first: int, side: int) -> Value:
        """Terms are taken one by one up to the last corner or peak. The rest follow one law."""
        last = max([first, *(whole((side * place).upper().ceil()) + 1 for place in places)])
        if last - first > MAX_TERMS:
            raise Unsettled("the terms change their law too far out")
        is_smooth = not landmarks(body, name).corners
        head = [term(arb(side * k)) for k in range(first, last)]
        if not all(map(is_finite, head)):
            raise NoValue("one of its terms has no value")
        rest = rule(lambda k: term(side * k), last, is_smooth=is_smooth, report=spend)
        return reduce(join, head, rest)

    if is_infinite(node.args[1]):
        return join(tail(0, 1), tail(1, -1))
    return tail(point.whole(node.args[1]), 1)


def _limit(node: Node, point: Point) -> Value:
    body, target, side = node.args
    approach = partial(_approached, body, node.data, target, point=point)
    if is_infinite(target) or side.data:
        return approach(int(side.data), is_whole=node.op == "sequence_limit")

    def from_side(side: int) -> Value | None:
        try:
            return approach(side, is_whole=False)
        except Unsettled:
            raise
        except NoValue:  # This side is outside the function's domain, as with x log x at 0.
            return None

    return common_limit(partial(from_side, each) for each in (1, -1))


def _approached(
    body: Node, name: str, target: Node, side: int, point: Point, is_whole: bool
) -> Value:
    """The limit from one side: 1 is from above."""
    with suppress(NoValue):
        return point.evaluate(improper(body, name, target, side, point))
    sharp = point
    while sharp.bits < EXTRA_PRECISION * point.bits:
        sharp = sharp.sharper()
    with precision(sharp.bits):
        function, place = function_of(body, name, sharp), _end(target, sharp)
    far: Function = (
        (lambda n: function(place + side / n))
        if place.is_finite()
        else (lambda n: function(n if place > 0 else -n))
    )
    if _can_go_far(body, name, place.is_finite()):
        return limit_at_infinity(far, is_whole=is_whole)
    # Whole numbers could be in step with a period.
    return limit_of_sequence(far if is_whole else lambda n: far(n * 1.0905077))


def improper(integral: Node, name: str, target: Node, side: int, point: Point) -> Node:
    """The integral with `target` for each end that is the variable, or its opposite.

    Raises `NoValue` if that is not what its limit is.
    """
    if integral.op != "integral" or name in integral.args[0].free:
        raise NoValue("it is no integral with a moving end")
    if not is_infinite(target):
        fixed = [_end(end, point) for end in integral.args[1:] if name not in end.free]
        if not (fixed and side * (fixed[0] - _end(target, point)) > 0):
            raise NoValue("the end does not come from within the range")

    def reached(end: Node) -> Node:
        if end.op == "neg" and is_infinite(target):
            return end.with_args(reached(end.args[0]))
        if name in end.free and end.op != "variable":
            raise NoValue("the end is not the variable itself")
        return target if name in end.free else end

    return integral.with_args(integral.args[0], *map(reached, integral.args[1:]))


def _can_go_far(body: Node, name: str, is_finite: bool) -> bool:
    """A sum cannot have 2¹⁰⁰ terms, and a rule would miss a peak 2⁻¹⁰⁰ of its range wide."""
    for part in (part for part in walk(body) if name in part.free):
        if part.op in LOOPS and any(name in end.free for end in part.args[1:3]):
            return False
        is_end_only = part.op == "integral" and name not in part.args[0].free and is_finite
        if OPERATIONS[part.op].estimated and not is_end_only:
            return False
    return True


_RULES: dict[str, Callable[[Node, Point], Value]] = {
    "integral": _integral,
    "bracket": _bracket,
    "crossing": _crossing,
    "series": _series,
    "infinite_product": _series,
    "limit": _limit,
    "sequence_limit": _limit,
}
