"""A distribution on a few values, to stand for "any distribution".

Hidden dice decide the values. Names that may depend on each other share a die, and names that are
declared independent share none.
"""

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import combinations, product
from math import prod
from operator import add

from flint import arb, arb_mat

from derive.evidence.evaluation import Point
from derive.evidence.laws import Law, laws
from derive.evidence.variables import Settings
from derive.formula.scope import Scope
from numeric.balls import linear
from numeric.balls.cubature import cholesky
from numeric.balls.draws import draw
from numeric.balls.values import Unsupported, Value, collapse, precision, to_text

MAX_OUTCOMES = 1500
_MAX_SHOWN = 16
Die = frozenset[str]  # the names that it decides


def dice(scope: Scope) -> list[Die]:
    if "dice" not in scope.cache:
        names = [name for name, law in laws(scope).items() if not law.is_gaussian]

        def may_share(group: Sequence[str]) -> bool:
            return all(len(apart.intersection(group)) < 2 for apart in scope.independent)

        found: list[Die] = []
        for seed in [*combinations(names, 2), *combinations(names, 1)]:
            if may_share(seed) and not any(die.issuperset(seed) for die in found):
                group = list(seed)
                for name in names:
                    group += [name] if may_share([*group, name]) else []
                found.append(frozenset(group))
        scope.cache["dice"] = found
    return list(scope.cache["dice"])


def outcomes(names: Sequence[str], point: Point) -> Iterator[tuple[Value, Settings]]:
    """Each joint value of `names`, with its probability."""
    tables = {name: _table(name, point) for name in names}
    for weight, faces in _throws(names, point):
        yield weight, {name: tables[name][_seen_by(name, faces)] for name in names}


def described_support(names: Sequence[str], point: Point) -> dict[str, str]:
    """The joint values of `names` and their probabilities as text, if they are few."""
    with precision(point.bits):
        table = list(outcomes(names, point)) if names else []
        if not 0 < len(table) <= _MAX_SHOWN:
            return {}
        columns = {f"outcomes of {name}": [values[name] for _, values in table] for name in names}
        columns["probabilities"] = [weight for weight, _ in table]
        return {title: f"({', '.join(map(to_text, cells))})" for title, cells in columns.items()}


def _seen_by(name: str, faces: dict[Die, int]) -> tuple[int, ...]:
    return tuple(face for die, face in faces.items() if name in die)


def _throws(names: Sequence[str], point: Point) -> Iterator[tuple[Value, dict[Die, int]]]:
    thrown = [die for die in dice(point.sample.scope) if not die.isdisjoint(names)]
    odds = [_odds(die, point) for die in thrown]
    if prod(map(len, odds)) > MAX_OUTCOMES:
        raise Unsupported("there are too many independent random names to average over")
    total = prod(map(sum, odds))
    for faces in product(*(range(len(own)) for own in odds)):
        weight = prod(own[face] for own, face in zip(odds, faces, strict=True))
        yield arb(weight) / total, dict(zip(thrown, faces, strict=True))


def _odds(die: Die, point: Point) -> list[int]:
    """Uneven, and enough of them for the names' joint covariance to have an inverse."""
    sample = point.sample
    shapes = [sample.scope.declared[name].shape for name in die]
    count = 2 + sum(
        sample.size(shape.columns if shape.is_matrix else shape.length) for shape in shapes
    )
    rng = sample.random(f"die {sorted(die)}")
    return [rng.randint(1, min(sample.style.steps, 999)) for _ in range(max(4, count))]


def _table(name: str, point: Point) -> dict[tuple[int, ...], Value]:
    sample = point.sample
    shape, given, _ = sample.scope.declared[name]
    law, rng = laws(sample.scope)[name], sample.random(f"support {name}")
    weights = {_seen_by(name, faces): weight for weight, faces in _throws([name], point)}
    # Of one number, "centered" can only mean that its mean is zero.
    is_centred = "centered" in given and shape.is_scalar
    given = given - {"random", "centered"} if is_centred else given - {"random"}
    rows, columns = map(sample.size, shape)
    values = [collapse(arb_mat(draw(rng, rows, columns, given, sample.style))) for _ in weights]
    if law.mean or law.covariance or is_centred:
        if given - {"columns"}:
            raise Unsupported(f"{name} cannot be sampled with both its properties and its moments")
        values = _with_moments(values, list(weights.values()), law, is_centred, point)
    return dict(zip(weights, values, strict=True))


def _with_moments(
    values: list[Value], weights: list[Value], law: Law, is_centred: bool, point: Point
) -> list[Value]:
    """The values, shifted and stretched to have the mean and covariance that are assumed."""
    centre = reduce(add, (value * weight for value, weight in zip(values, weights, strict=True)))
    mean = point.evaluate(law.mean) if law.mean else centre * (0 if is_centred else 1)
    gaps = [value - centre for value in values]
    if law.covariance:
        squares = (_outer(gap) * weight for gap, weight in zip(gaps, weights, strict=True))
        wanted = point.evaluate(law.covariance) - _outer(mean) * int(law.is_uncentred)
        stretch = cholesky(wanted) * linear.inverse(cholesky(reduce(add, squares)))
        gaps = [linear.product(stretch, gap) for gap in gaps]
    return [mean + gap for gap in gaps]


def _outer(value: Value) -> Value:
    return linear.product(value, linear.transpose(value))
