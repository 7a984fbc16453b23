"""Whether two formulas have the same value, judged by evaluating them."""

from collections.abc import Iterable
from contextlib import suppress
from itertools import chain, islice, takewhile
from math import inf

from derive.compare import estimates
from derive.compare.findings import Finding, Status, gave_up, other_shape
from derive.compare.probing import MAX_DIGITS, Outcome, probe
from derive.compare.rounding import is_numeric
from derive.evaluate import complex_values, corners, derivatives
from derive.evaluate.points import (
    branch_points,
    corner_points,
    general_points,
    value_at,
    with_indices,
)
from derive.evaluate.survey import MAX_ESTIMATING, MAX_WORK, Survey
from derive.evaluate.values import Point, at_most
from derive.formula.building import conformed
from derive.formula.differentials import with_constants_fixed
from derive.formula.operations import LIMITS
from derive.formula.scope import Scope
from derive.formula.tree import Node, as_size, is_infinite, walk
from numeric.balls.values import (
    BITS,
    NoValue,
    TooMuchWork,
    Unsupported,
    entries,
    magnitude,
    precision,
    working_bits,
)

POINTS = 8
FEW_POINTS = 4
MIN_POINTS = 3
MAX_BITS = 8192
_MAX_BITS_OF_ARITHMETIC = 2**19
_ARITHMETIC = frozenset({"number", "add", "neg", "mul", "div", "pow", "sqrt"})
_GROWING = frozenset({"number", "pow", "exp", "factorial", "binomial", "gamma"})


def same_value(
    first: Node,
    second: Node,
    scope: Scope,
    *,
    salt: str = "",
    points: int = POINTS,
    survey: Survey | None = None,
) -> Finding:
    """Of formulas that are no optimum, and hold no indefinite integral."""
    pair = conformed(first, second)
    if pair is None:
        return other_shape(first, second)
    if infinite := _with_infinity(*pair, scope):
        return infinite
    survey = survey or Survey(*pair)
    if survey.derivatives and survey.work > MAX_WORK // 100:
        points = min(points, FEW_POINTS)
    finding = compare_at(*pair, scope, survey=survey, salt=salt, points=points)
    is_unsettled = finding.status is Status.UNKNOWN and not finding.is_exhausted
    if survey.estimates and is_unsettled and infinite_sign(pair[0], scope):
        # The divergence may be a slip in the key, so it counts against no answer.
        return Finding(Status.UNKNOWN, "the form it is compared with diverges")
    if survey.derivatives and not finding.agrees:
        fixed = with_constants_fixed(pair)
        if tuple(fixed) != pair and compare_at(fixed[0], fixed[1], scope, salt=salt).agrees:
            return Finding(Status.UNKNOWN, "it is right only if the names with no d are constant")
        for other in derivatives.conventions(*pair, scope):
            if (lenient := compare_at(*other, scope, salt=salt, points=points)).agrees:
                return lenient
    return finding


def _with_infinity(first: Node, second: Node, scope: Scope) -> Finding | None:
    """None unless one is ±∞, or a limit that is."""
    pair = first, second
    signs = [infinite_sign(n, scope) if is_infinite(n) or n.op in LIMITS else 0 for n in pair]
    if signs == [0, 0]:
        return None
    signs = [sign or infinite_sign(node, scope) for sign, node in zip(signs, pair, strict=True)]
    if signs[0] == signs[1]:
        how = ", by numerical estimate" * (first != second)
        return Finding(Status.AGREES, f"is the same infinity{how}")
    finite = [node for node, sign in zip(pair, signs, strict=True) if not sign]
    with at_most(MAX_ESTIMATING):
        points = islice(general_points(scope), POINTS)
        if all(value_at(node, point) is not None for point in points for node in finite):
            reason = "one is infinite, and the other is not" if finite else "its sign is wrong"
            return Finding(Status.DIFFERS, reason)
    return Finding(Status.UNKNOWN, "no finite value was found, which does not show it infinite")


def infinite_sign(node: Node, scope: Scope) -> int:
    """1 or −1 for ±∞, and for an estimate that is so whatever its parameters are. Otherwise 0."""
    if is_infinite(node):
        return -1 if node.op == "neg" else 1
    survey = Survey(node)
    if not (survey.estimates and node.shape.is_scalar) or survey.is_complex or survey.free_indices:
        return 0
    from derive.evaluate.calculus.divergence import sign_of_divergence  # seldom needed

    points = chain(islice(general_points(scope), POINTS), branch_points(scope, survey))
    signs = set()
    with at_most(MAX_ESTIMATING), suppress(NoValue, Unsupported):
        # ∫ dx/(x + 10⁻¹⁰⁰⁰) turns back only beyond where we look.
        constants = (part for part in walk(node) if part.op in _GROWING and not part.free)
        if _bits_needed(Survey(*constants), scope) > 4 * BITS:
            return 0
        for point in islice(points, 1 if is_numeric(node, scope) else None):
            with precision(point.bits):
                signs |= {sign_of_divergence(node, point)} if point.keeps_bounds() else set()
            if 0 in signs or len(signs) > 1:
                return 0
        return sum(signs)
    return 0


def compare_at(
    first: Node,
    second: Node,
    scope: Scope,
    among: Iterable[Point] | None = None,
    *,
    survey: Survey | None = None,
    salt: str = "",
    points: int = POINTS,
) -> Finding:
    """Two values of one shape, at the usual points or else at those that they are `among`."""
    survey = survey or Survey(first, second)
    first, second = complex_values.as_real(first, second) if survey.is_complex else (first, second)
    if survey.optima and among is None:  # Each search is slow, and one that fails is slower.
        among, points = islice(general_points(scope, salt), POINTS), min(points, FEW_POINTS)
    try:
        if survey.work > MAX_WORK:
            raise TooMuchWork
        tally = _Tally(first, second, survey, _bits_needed(survey, scope))
        if tally.bits > (estimates.MAX_BITS if survey.estimates else MAX_BITS):
            if tally.bits > _MAX_BITS_OF_ARITHMETIC or not _is_arithmetic(first, second):
                return _at_usual_precision(tally, scope)
            points = 1
        elif survey.estimates:
            points = estimates.points_needed(first, second, survey, scope, points)
            among = islice(general_points(scope), 1) if points == 1 and among is None else among
        budget = MAX_ESTIMATING if survey.estimates else inf
        # The precision of the usual points is set once, and not at each.
        with at_most(budget), precision(BITS if among is None else working_bits()):
            tally.visit(general_points(scope, salt) if among is None else among, enough=points)
        if tally.agreed and not tally.witness and among is None:
            tally.visit_scales(corner_points(scope, survey, salt))
            if survey.switches or survey.inner_sizes or survey.under_ranks:
                # Like an extreme scale, a threshold may put an integral out of reach.
                with at_most(budget / 2), suppress(*[TooMuchWork] * survey.estimates):
                    tally.visit_corners(corners.corners(scope, survey))
    except Unsupported as limit:
        return gave_up(limit)
    return tally.finding(min(points, MIN_POINTS))


def _at_usual_precision(tally: "_Tally", scope: Scope) -> Finding:
    """Too few digits cannot show that two values agree, but may show that they differ."""
    if not tally.survey.estimates:
        tally.bits = BITS
        tally.visit(general_points(scope), enough=1)
    if not tally.witness:
        raise Unsupported("a number in it is too large or too small to work with")
    return tally.finding(1)


def _bits_needed(survey: Survey, scope: Scope) -> int:
    """A term such as 10⁻¹⁰⁰ would hide in the rounding at the usual precision."""
    extra = 0
    # So would the 1 of (2¹⁰⁰⁰ − 1)/2¹⁰⁰⁰, though the whole is of an ordinary size.
    parts = (p for whole in survey.constants for p in walk(whole) if p is whole or p.op in _GROWING)
    for constant in (part for part in parts if not part.free):
        if constant.op == "number":
            bits = max(constant.data.numerator.bit_length(), constant.data.denominator.bit_length())
        else:
            try:
                real = complex_values.with_parts(constant) if survey.is_complex else constant
                size = magnitude(value := next(general_points(scope)).value(real))
            except NoValue:
                continue
            if size < 1 and all(entry.contains(0) for entry in entries(value)):
                continue  # sin π is no small number
            if not size.is_finite() and any(part.op == "size" for part in walk(constant)):
                continue  # (n − k)! has a value at other sizes
            if not size.is_finite():
                raise Unsupported("a number in it is too large, or has no value")
            mantissa, exponent = size.man_exp()
            bits = abs(int(exponent) + int(mantissa).bit_length())
        extra = max(extra, bits if bits > 40 else 0)
    return BITS + extra * (8 if survey.estimates else 3)


def _is_arithmetic(*nodes: Node) -> bool:
    """Whether they are plain numbers, by operations that are quick at any precision."""
    return all(
        part.op in _ARITHMETIC
        or (part.op in ("factorial", "binomial") and all(map(as_size, part.args)))
        for node in nodes
        for part in walk(node)
    )


class _Tally:
    def __init__(self, first: Node, second: Node, survey: Survey, bits: int) -> None:
        self.first, self.second, self.survey, self.bits = first, second, survey, bits
        self.agreed = 0
        self.digits = MAX_DIGITS
        self.failures: list[Outcome] = []
        self.witness: Point | None = None
        self.exception = ""  # says where they differ, if only at very special points

    def visit(self, points: Iterable[Point], enough: int | None = None) -> None:
        budget = 4 * MAX_WORK
        for tried, point in enumerate(points):
            # If more digits gave the first form no value at so many points, they will at no other.
            hasty = tried >= FEW_POINTS and not self.agreed and not self.failures
            while point.bits < self.bits:
                point = point.sharper()
            outcomes = set()
            for inner in with_indices(point, self.survey) if self.survey.free_indices else (point,):
                outcome, digits = probe(self.first, self.second, inner, self.survey, hasty=hasty)
                if outcome is Outcome.APART:
                    self.witness = inner
                    return
                self.digits = min(self.digits, digits)
                outcomes.add(outcome)
                budget -= self.survey.work * (1 if outcome is Outcome.SAME else 3)
            outcomes.discard(Outcome.FIRST_UNDEFINED)
            self.agreed += outcomes == {Outcome.SAME}
            # At extreme scales a formula may overflow, which says nothing against it.
            self.failures += outcomes - {Outcome.SAME} if enough else ()
            if budget < 0 or (enough and max(self.agreed, len(self.failures) - 4) >= enough):
                return

    def visit_scales(self, points: Iterable[Point]) -> None:
        """An integral may be out of reach at an extreme scale, which says nothing against it."""
        if self.survey.estimates:
            with at_most(MAX_ESTIMATING // 5), suppress(TooMuchWork):
                self.visit(points)
        else:
            self.visit(points)

    def visit_corners(self, found: Iterable["corners.Corner"]) -> None:
        for point, exception in takewhile(lambda _: not self.witness, found):
            failures = len(self.failures)
            self.visit([point], enough=1)
            if exception and self.witness:
                self.witness, self.exception = None, f"it differs only {exception}"
            # Like x/|x| at 0, a formula need have no value exactly at a threshold.
            is_excused = exception and not self.survey.under_ranks
            if is_excused or Outcome.WIDE in self.failures[failures:]:
                del self.failures[failures:]

    def finding(self, needed: int) -> Finding:
        if self.witness:
            return Finding(Status.DIFFERS, "the values differ", self.witness)
        if self.exception:
            return Finding(Status.UNKNOWN, self.exception, agrees_off_corners=not self.failures)
        if not self.agreed and set(self.failures) == {Outcome.SECOND_SINGULAR}:
            return Finding(
                Status.DIFFERS, "it inverts a matrix that is singular, or divides by zero"
            )
        if Outcome.WIDE in self.failures:
            return Finding(Status.UNKNOWN, "too many digits are lost in evaluating it")
        if self.failures:
            reason = f"it has no value at {'some' if self.agreed else 'any'} of the points tried"
            return Finding(Status.UNKNOWN, reason, agrees_where_defined=self.agreed >= needed)
        if self.agreed < needed:
            return Finding(
                Status.UNKNOWN, "the form it is compared with has no value at the points tried"
            )
        where = f"at {self.agreed} points " * (self.agreed > 1)
        how = ", by numerical estimate" * self.survey.estimates
        return Finding(Status.AGREES, f"agrees {where}to {self.digits} digits{how}")
