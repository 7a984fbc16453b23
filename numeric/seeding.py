"""Seeded float data with declared properties, for a cross-check to run on."""

from collections.abc import Set
from math import prod
from random import Random

import numpy as np

from numeric.arrays import Array


def seeded(seed: str, shape: tuple[int, ...], properties: Set[str]) -> Array:
    """Of a diagonal matrix, only the diagonal."""
    shape = shape[:1] if "diagonal" in properties else shape
    # Python's own generator spares `derive show` the import of NumPy's.
    draws = np.frombuffer(Random(seed).randbytes(2 * prod(shape)), "<u2").reshape(shape)
    unit = (draws + 1.0) / 65537
    if "onehot" in properties:
        return np.asarray(np.eye(shape[-1])[unit.argmax(axis=-1)])
    if properties & {"binary", "signs"}:
        return np.where(unit < 0.5, -1.0 if "signs" in properties else 0.0, 1.0)
    if "integer" in properties:
        return np.asarray(np.ceil(4 * unit))
    if "probability" in properties:
        return np.asarray(unit)
    if len(shape) == 2 and properties & {"spd", "psd", "symmetric"}:
        return np.asarray(np.eye(shape[0]) + (unit + unit.T) / (4 * shape[0]))
    if not shape or properties & {"positive", "nonnegative", "spd", "psd"}:
        return np.asarray(np.round(0.5 + 1.5 * unit, 2))
    return _constrained(4 * unit - 2, properties)


def _constrained(array: Array, properties: Set[str]) -> Array:
    if "centered" in properties:
        array -= array.mean(axis=0)
    if properties & {"orthogonal", "unit"}:
        array = np.linalg.qr(array.reshape(len(array), -1))[0].reshape(array.shape)
    if "intercept" in properties:
        array[..., 0] = 1
    return array
