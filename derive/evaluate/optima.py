"""The values of argmin, argmax, min and max, by descent from several places."""

from collections.abc import Iterator, Sequence
from itertools import islice

from derive.evaluate.laws import assumed_names
from derive.evaluate.survey import MAX_WORK, Survey
from derive.evaluate.values import Point
from derive.evaluate.variables import (
    CONSTRAINED,
    Unknowns,
    base,
    can_move_freely,
    symbols_in,
    with_error,
)
from derive.formula.operations import OPTIMA
from derive.formula.tree import Node, walk
from numeric.balls import linear
from numeric.balls.descent import Stage, descend
from numeric.balls.roots import Vector, column
from numeric.balls.values import NoValue, TooMuchWork, Unsupported, Value, magnitude, precision

MAX_UNKNOWNS = 28
MAX_EVALUATIONS = 1500
_MAX_BITS = 2**14
_STARTS = 3


class Landscape:
    """An objective as a height, to be made low, over the free entries of its variables."""

    def __init__(
        self, objective: Node, variables: Sequence[Node], point: Point, sign: int = 1
    ) -> None:
        scope = point.sample.scope
        assumed = assumed_names(scope)
        for variable in variables:
            if base(variable).data in assumed or not can_move_freely(variable, scope):
                raise Unsupported("an optimum under this constraint cannot be worked out")
        inner = symbols_in(part for part in walk(objective) if part.op in OPTIMA)
        if any(base(variable) in inner for variable in variables):
            raise TooMuchWork("one optimum inside another takes too much work to evaluate")
        survey = Survey(objective)
        self.objective, self.sign = objective, sign
        self.budget = min(MAX_EVALUATIONS, 2 * MAX_WORK // survey.work)
        self.unknowns = Unknowns(variables, point, normalise=True)
        if len(self.unknowns.start) > MAX_UNKNOWNS:
            raise NoValue("there are too many unknowns")
        # A likelihood is too flat to descend, and its logarithm has the same optimum.
        self.is_exponential = _is_exponential(objective)
        self.is_constrained = any(given & CONSTRAINED for given in self.unknowns.given)
        is_bounded = any("nonnegative" in given for given in self.unknowns.given)
        self.corners = is_bounded or survey.branches

    def height(self, numbers: Vector) -> Value:
        self.budget -= 1
        if self.budget < 0:
            raise NoValue("the search for an optimum takes too long")
        value = self.unknowns.at(numbers).evaluate(self.objective)
        value = value.log() if self.is_exponential else value
        if not value.is_finite():
            raise NoValue("the objective has no value")
        if not self.is_constrained:
            return self.sign * value
        # Nothing else holds the length of the numbers that stand for a unit vector.
        kept = self.unknowns.flattened(self.unknowns.unflattened(numbers))
        return self.sign * value + sum(
            (a - b) * (a - b) for a, b in zip(numbers, kept, strict=True)
        )

    def starts(self) -> Iterator[Vector]:
        first, rng = self.unknowns.start, self.unknowns.point.sample.random("starts")
        yield first
        is_signed = any(given - {"symmetric", "unit"} for given in self.unknowns.given)
        for scale in (-1, 0.25, 4, -0.25, -4):
            if is_signed:
                yield [value * abs(scale) * 0.75 for value in first]
            else:
                yield [value * scale * rng.uniform(0.5, 1.5) for value in first]

    def stages(self, start: Vector) -> Iterator[Stage]:
        try:
            yield from descend(self.height, start, self.corners)
        except NoValue:
            return

    def lowest(self) -> Stage:
        """The lowest minimum found. It is not `isolated` if another is as low. Raises `NoValue`."""
        ends: list[Stage] = []
        for start in islice(self.starts(), _STARTS if len(self.unknowns.start) > 1 else None):
            stages = list(self.stages(start))
            ends += stages[-1:]
            # Only a quadratic is solved in one step, and it has no other minimum.
            is_quadratic = 0 < len(stages) <= 6 and stages[-1].settled and not self.corners
            if is_quadratic and len(self.unknowns.start) + len(ends) > 2:
                break
            if len(self.unknowns.start) > 1 and ends[1:] and not any(end.settled for end in ends):
                break
        settled = [end for end in ends if end.settled]
        best = min(settled, key=lambda end: end.height.mid(), default=None)
        if best is None:
            raise NoValue("no optimum was found")
        slack = (1 + abs(best.height)) * 2.0**-100
        if any(end.height < best.height - slack for end in ends):
            raise NoValue("no optimum was found")
        tied = (column(end.place) for end in settled if end.height < best.height + slack)
        if any(magnitude(place - column(best.place)) > 2.0**-60 for place in tied):
            return best._replace(isolated=False)
        return best


def _is_exponential(node: Node) -> bool:
    if node.op in ("named", "call", "prod", "div"):
        return _is_exponential(node.args[0])
    if node.op == "mul":
        signs = any(factor.op == "neg" for factor in node.args)
        return not signs and any(map(_is_exponential, node.args))
    return node.op in ("exp", "normal_density")


def direction(node: Node) -> int:
    """1 for a minimum and −1 for a maximum."""
    return 1 if node.op.endswith("min") else -1


def evaluate_optimum(node: Node, point: Point) -> Value:
    # The optimum does not depend on the values that its own variables have outside it.
    own = {variable.data for variable in node.args[1:] if variable.op == "symbol"}
    if point.parent is not None and point.changed <= own:
        return point.parent.evaluate(node)
    # A search that fails is slow, so it is made once at each point.
    failed = f"?failed {node.key}"
    if failed in point.memory:
        raise NoValue("no optimum was found")
    try:
        return _searched(node, point)
    except NoValue:
        point.memory[failed] = True
        raise


def _searched(node: Node, point: Point) -> Value:
    if point.bits > _MAX_BITS:  # a bound that holds this optimum would start it again without end
        raise TooMuchWork
    objective, *variables = node.args
    fine = point.sharper().sharper()  # Descent finds a quarter of the digits that it works with.
    with precision(fine.bits):
        landscape = Landscape(objective, variables, fine, direction(node))
        best = landscape.lowest()
        if node.op in ("min", "max"):
            return with_error(landscape.unknowns.at(best.place).evaluate(objective), point.bits)
        if not best.isolated:
            raise NoValue("the optimum is not at one place")
        values = landscape.unknowns.unflattened(best.place)
        return with_error(linear.above(*values), point.bits)
