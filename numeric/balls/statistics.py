"""Summaries of a vector of balls."""

from functools import reduce

from flint import arb

from numeric.balls import scalars
from numeric.balls.linear import inverse, product, total, transpose
from numeric.balls.values import Value, as_matrix, entries, entrywise


def largest(value: Value) -> Value:
    return reduce(arb.max, entries(value))


def smallest(value: Value) -> Value:
    return reduce(arb.min, entries(value))


def mean(value: Value) -> Value:
    return total(value) / len(entries(value))


def covariance(first: Value, second: Value) -> Value:
    """The sample covariance, which divides by n − 1."""
    centre, other_centre = mean(first), mean(second)
    pairs = list(zip(entries(first), entries(second), strict=True))
    spread = sum(((a - centre) * (b - other_centre) for a, b in pairs), arb(0))
    return scalars.divide(spread, arb(len(pairs) - 1))


def deviation(value: Value) -> Value:
    return scalars.sqrt(covariance(value, value))


def correlation(first: Value, second: Value) -> Value:
    return scalars.divide(covariance(first, second), deviation(first) * deviation(second))


def log_sum_exp(value: Value) -> Value:
    return total(entrywise(arb.exp, value)).log()


def softmax(value: Value) -> Value:
    weights = entrywise(arb.exp, value)
    return weights / total(weights)


def normal_density(value: Value, centre: Value, spread: Value) -> Value:
    gap = value - centre
    distance = product(transpose(gap), inverse(spread), gap)
    return (-distance / 2).exp() / as_matrix(2 * arb.pi() * spread).det().sqrt()
