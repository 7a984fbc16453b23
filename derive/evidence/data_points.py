"""Ball arithmetic at given data, as the referee of what float64 computes from that data."""

from collections.abc import Mapping, Sequence
from random import Random

import numpy as np
from flint import arb

from derive.evidence.evaluation import Point
from derive.evidence.sampling import Sample, Sizes
from derive.formula.scope import Scope
from derive.formula.tree import Node
from numeric.arrays import Array
from numeric.balls.draws import Style
from numeric.balls.values import (
    NoValue,
    Value,
    collapse,
    dimensions,
    entries,
    is_finite,
    magnitude,
    matrix,
    precision,
    radius,
)
from numeric.solvers.rationals import to_rationals

BITS, FLOAT_BITS = 512, 53
SHARPENINGS = 4
MAX_DIRECTIONS = 24


def point_at(scope: Scope, sizes: Sizes, values: Mapping[str, Array]) -> Point:
    sample = Sample(scope, "data", sizes, Style())
    for name, value in values.items():
        shape, properties, _ = scope.declared[name]
        full = np.diag(value) if "diagonal" in properties else value
        sample.drawn[name] = to_rationals(full.reshape(*map(sample.size, shape)))
    return Point(sample, BITS)


def exact_value(node: Node, point: Point) -> Value:
    """In balls so narrow that they round to one float. Raises `NoValue`."""
    for _ in range(SHARPENINGS):
        value = point.value(node)
        if is_finite(value) and radius(value) <= magnitude(value) / 2**300 + arb(2) ** -1100:
            return value
        point = point.sharper()
    raise NoValue("it is undefined")


def as_floats(value: Value) -> Array:
    """Flat, with 0 for each ball that holds 0."""
    return np.array([0.0 if entry.contains(0) else float(entry) for entry in entries(value)])


def rounding_bound(node: Node, point: Point) -> float:
    """How far the formula, done as it is written, can stray in float64."""
    try:
        value = Point(point.sample, FLOAT_BITS).value(node)
    except NoValue:
        return np.inf
    return float(radius(value)) if is_finite(value) else np.inf


def stationarity(objective: Node, optimum: Sequence[tuple[Node, Value]], point: Point) -> float:
    """The largest slope at `optimum`, over the slope that doubling the unknowns could cause.

    Slopes and curvatures are central differences. An unknown is a name, or the square of one.
    """
    with precision(BITS):
        best = {
            (node.args[0] if node.op == "pow" else node).data: (
                value.sqrt() if node.op == "pow" else value
            ).mid()
            for node, value in optimum
        }
        places = [(name, at) for name, value in best.items() for at in range(len(entries(value)))]
        middle, slopes, reach = exact_value(objective, point.child(best)), [], arb(0)
        for name, at in Random(0).sample(places, min(len(places), MAX_DIRECTIONS)):
            size = abs(entries(best[name])[at])
            step = (size if size > 2.0**-200 else arb(1)) / 2**80
            above, below = (
                exact_value(objective, point.child(best | {name: _moved(best[name], at, change)}))
                for change in (step, -step)
            )
            stiffness = abs((above - 2 * middle + below).mid()).sqrt() / step
            slopes.append(abs((above - below).mid()) / (2 * step * stiffness))
            reach += step * 2**80 * stiffness
        return float(np.max([float(slope / reach) for slope in slopes]))


def _moved(value: Value, at: int, change: Value) -> Value:
    moved = entries(value)
    moved[at] += change
    return collapse(matrix(*dimensions(value), moved))
