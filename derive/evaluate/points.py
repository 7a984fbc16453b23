"""The points at which formulas are tried."""

from collections.abc import Iterator
from itertools import islice, product

from flint import fmpq, fmpq_mat

from derive.evaluate.sampling import Sample, Sizes, general_sizes, smallest_sizes
from derive.evaluate.survey import MAX_WORK, Survey
from derive.evaluate.values import Point
from derive.formula.scope import Scope, per_scope
from derive.formula.tree import Node
from numeric.balls.draws import Style
from numeric.balls.values import NoValue, Unsupported, Value, is_finite, magnitude

_STEPS = 2**20
_FIXED, _SPARE = 6, 50
_MIXED_SCALES = (fmpq(1, 8), fmpq(1), fmpq(2), fmpq(8))
_WIDE_SCALES = tuple(fmpq(2) ** power for power in (-20, -10, -5, -2, 0, 2, 4, 7, 10, 20))
_MAX_INDEX_CHOICES = 25
_LARGE = 28


@per_scope
def _usual_sizes(scope: Scope) -> tuple[Sizes, ...]:
    sizes = general_sizes(scope)
    if scope.keeps_sizes_small:
        return tuple(sorted(sizes, key=lambda each: sum(each.values()))[:4])
    return sizes


@per_scope
def _kept_points(_: Scope) -> dict[str, Point]:
    return {}


def _kept(
    scope: Scope, seed: str, sizes: Sizes, style: Style, scales: tuple[fmpq, ...] = ()
) -> Point:
    points = _kept_points(scope)
    if seed not in points:
        points[seed] = Point(Sample(scope, seed, sizes, style, scales))
    points[seed].tidy()
    return points[seed]


@per_scope
def _fixed_points(scope: Scope) -> list[Point]:
    sizes, points = _usual_sizes(scope), []
    for number in range(_FIXED):
        style = Style(2, _STEPS, edges=number % 3 == 2)
        scales = _MIXED_SCALES if number % 2 else ()
        sample = Sample(scope, f"point {number}", sizes[number % len(sizes)], style, scales)
        points.append(Point(sample))
    return points


def general_points(scope: Scope, salt: str = "") -> Iterator[Point]:
    """Points of both signs and mixed scales, and then spare ones for formulas with a small domain.

    One of the first eight comes from `salt`, so that an answer cannot be written to fit them all.
    """
    for point in _fixed_points(scope):
        point.tidy()
        yield point
    sizes = _usual_sizes(scope)
    if salt:
        sample = Sample(scope, f"{salt} 0", {}, Style(2, _STEPS), _MIXED_SCALES)
        sample.sizes.update(sample.random("sizes").choice(sizes))
        yield Point(sample)
    for number in range(_FIXED, _FIXED + _SPARE):
        # Probabilities need small positive values, and log(x − 5) large ones.
        scale = (2, 1, fmpq(1, 8))[number % 3] if number < _FIXED + _SPARE - 10 else 64
        style = Style(scale, _STEPS, positive=number % 3 > 0)
        yield _kept(scope, f"point {number}", sizes[number % len(sizes)], style)
    yield from _strides(scope)


def _strides(scope: Scope) -> Iterator[Point]:
    """The domain of arcsin(x − 7) or of ∑ (x − 5)ⁿ is narrow, and far from 0."""
    declared = scope.declared.items()
    if scope.bounds or not all(found.shape.is_scalar for _, found in declared):
        return
    names = [name for name, found in declared if not (found.properties or scope.is_random(name))]
    for step in range(5, 41) if names else ():
        for sign in (1, -1):
            sample = Sample(scope, f"stride {sign * step}", _usual_sizes(scope)[0], Style())
            for name in names:
                place = (step + fmpq(sample.random(name).randrange(_STEPS), _STEPS)) * sign / 4
                sample.drawn[name] = fmpq_mat([[place]])
            yield Point(sample)


def corner_points(scope: Scope, survey: Survey, salt: str = "") -> Iterator[Point]:
    """The further points that a formula needs if it has a corner, a jump or a case split."""
    declared = (scope.declared[name] for name in survey.under_roots & scope.declared.keys())
    if survey.branches or any("positive" not in found.properties for found in declared):
        yield from branch_points(scope, survey, salt)
    elif survey.inner_scale > 4:  # The limit of (a/50)ⁿ has a jump that no part of it shows.
        # With so few steps, every value is beyond that number, or its inverse.
        for scale in (fmpq(32 * survey.inner_scale), fmpq(1, survey.inner_scale)):
            yield _kept(scope, f"scale {scale}", _usual_sizes(scope)[0], Style(scale, 31))
    if survey.branches_on_size and survey.work < MAX_WORK // 1000:
        yield from large_points(scope)


def branch_points(scope: Scope, survey: Survey, salt: str = "") -> Iterator[Point]:
    """Points tiny and huge, and on the scale of each constant, to reach both sides of a corner."""
    probe = next(general_points(scope))
    scales = list(_WIDE_SCALES)
    for constant in list(dict.fromkeys(survey.constants))[:6]:
        value = value_at(constant, probe)
        if value is None:
            continue
        size = magnitude(value)
        if 2.0**-200 < size < 2.0**200 and not 0.25 < size < 4:
            scales += [factor * size.fmpq() for factor in (1, 2, 4, 8, 16, 32, 64)]
    for number, scale in enumerate(scales * 2):
        style = Style(scale, _STEPS, positive=number % 7 == 6)
        sizes = _usual_sizes(scope)[number % len(_usual_sizes(scope))]
        mixed = (scale, fmpq(1)) if number >= len(scales) else ()
        yield Point(Sample(scope, f"{salt} branch {number}", sizes, style, mixed))


def large_points(scope: Scope) -> Iterator[Point]:
    """Points with many entries, for bounds that hold only while the sizes are small."""
    for number, point in enumerate(islice(general_points(scope), 2)):
        sizes = {name: 4 * size for name, size in point.sample.sizes.items()}
        is_allowed = all(relation.holds_at(sizes) for relation in scope.relations)
        if is_allowed and max(sizes.values(), default=0) <= _LARGE:
            yield Point(Sample(scope, f"large {number}", sizes, Style(2, _STEPS, number > 0)))


def small_points(scope: Scope) -> Iterator[Point]:
    """Points of small sizes and small whole numbers, the simplest first."""
    for number, sizes in enumerate(smallest_sizes(scope)):
        for attempt, style in enumerate((Style(3, 3, positive=True), Style(3, 3), Style(4, 4))):
            yield _kept(scope, f"small {number} {attempt}", sizes, style)


def with_indices(point: Point, survey: Survey) -> Iterator[Point]:
    """`point` with every choice of the free indices, or with many if there are too many."""
    if not survey.free_indices:
        yield point
        return
    axes = list(survey.free_indices.values())[:4]
    choices = list(
        product(*(range(a.origin, a.origin + min(point.sample.size(a), 9)) for a in axes))
    )
    most = min(_MAX_INDEX_CHOICES, max(3, MAX_WORK // survey.work))
    if len(choices) > most:
        choices = [choices[0], *point.sample.random("indices").sample(choices, most)]
    for choice in choices:
        inner = point
        for name, position in zip(survey.free_indices, choice, strict=False):
            inner = inner.indexed(name, position)
        yield inner


def value_at(node: Node, point: Point) -> Value | None:
    """None where it has no finite value."""
    try:
        value = point.value(node)
    except (NoValue, Unsupported):
        return None
    return value if is_finite(value) and point.keeps_bounds() else None


def has_value(node: Node, point: Point) -> bool:
    """Raises `Unsupported`."""
    try:
        return is_finite(point.value(node)) and point.keeps_bounds()
    except NoValue:
        return False
