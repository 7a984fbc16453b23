"""A short text that formulas with one value share, whatever their notation."""

from collections.abc import Sequence
from functools import reduce
from hashlib import blake2b
from itertools import islice

from flint import arb

from derive.evaluate.points import general_points, value_at
from derive.evaluate.survey import MAX_WORK, Survey
from derive.formula.scope import Scope
from derive.formula.shapes import UNSHAPED
from derive.formula.tree import Node, inlined, walk
from numeric.balls.values import BITS, Value, entries, precision

_WEIGHT = arb(-0.9182736450918273)


def fingerprint(formulas: Sequence[Node], scope: Scope) -> str:
    parts = [_values(formula, scope) or inlined(formula).key for formula in formulas]
    return blake2b(repr(parts).encode(), digest_size=12).hexdigest()


def _values(formula: Node, scope: Scope) -> str | None:
    """None where a few values would not tell this formula from others."""
    if any(part.shape == UNSHAPED for part in walk(formula)):
        return None
    survey = Survey(formula)
    if survey.work > MAX_WORK or survey.branches:
        return None
    points = list(islice(general_points(scope), 3))
    for letter, axis in survey.free_indices.items():
        points = [
            point.indexed(letter, axis.origin + place % 2) for place, point in enumerate(points)
        ]
    values = [value_at(formula, point) for point in points]
    if any(value is None for value in values):
        return None
    return f"{formula.shape} {sorted(survey.free_indices)} {[*map(_digits, values)]}"


def _digits(value: Value) -> str:
    """Of the entries mixed into one number, since printing each takes longer than finding it."""
    with precision(BITS):
        mixed = reduce(lambda total, entry: total * _WEIGHT + entry, entries(value))
    return "0" if mixed.contains(0) else str(mixed.str(25, radius=False))
