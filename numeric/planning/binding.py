"""Keyword arguments, checked against a formula's symbols."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from sympy import Expr

from numeric.arrays import Array, as_floats, require_finite
from numeric.errors import DataError
from numeric.planning.parameters import Parameter, SizeRule
from numeric.planning.properties import require_properties


def bind(
    parameters: Sequence[Parameter], rules: Sequence[SizeRule], given: Mapping[str, Any]
) -> tuple[dict[str, Any], dict[Expr, int]]:
    """Each argument as the plan takes it, and the value of each size and index."""
    values = {each.keyword: _convert(each, given[each.keyword]) for each in parameters}
    sizes = {each.symbol: values[each.keyword] for each in parameters if each.is_integer}
    origins = {}
    for size, parameter, axis, offset in rules:
        sizes[size] = values[parameter.keyword].shape[axis] - int(offset.xreplace(sizes))
        origins[size] = parameter.keyword
    for parameter in parameters:
        for axis, length in enumerate(parameter.axes):
            found = values[parameter.keyword].shape[axis]
            if found != (expected := int(length.xreplace(sizes))):
                others = sorted({origins[s] for s in length.free_symbols if s in origins})
                reason = f" ({length}, from the shape of {others[0]})" if others else ""
                unit = "entries" if len(parameter.axes) == 1 else ("rows", "columns")[axis]
                raise DataError(
                    f"{parameter.keyword} has {found} {unit}, but must have {expected}{reason}."
                )
    return values, sizes


def check_values(parameter: Parameter, value: Any, original: Any) -> None:
    if parameter.properties - {"intercept"}:
        require_finite(np.asarray(value), parameter.keyword)  # before a NaN breaks a property
    single = getattr(original, "dtype", None) == np.float32
    slack = 1e-4 if single else 1e-9
    require_properties(np.asarray(value), parameter.properties, parameter.keyword, slack)


def _convert(parameter: Parameter, value: Any) -> Any:
    name, axes = parameter.keyword, len(parameter.axes)
    array = as_floats(value, name)
    if not array.size:
        raise DataError(f"{name} is empty.")
    if "diagonal" in parameter.properties and array.ndim == 2 and 1 not in array.shape:
        array = _diagonal_of(array, name)
    if array.ndim > axes and (array.size == 1 or (axes == 1 and array.size in array.shape)):
        array = array.reshape([array.size][:axes] if axes < 2 else (1, 1))
    if array.ndim != axes:
        kind = ("a single number", "a vector", f"a matrix, {' x '.join(map(str, parameter.axes))}")
        hint = f" For one column, pass {name}.reshape(-1, 1)." * (array.ndim == 1 and axes == 2)
        raise DataError(f"{name} must be {kind[axes]}, but has shape {array.shape}.{hint}")
    if parameter.is_integer:
        if not float(array).is_integer():
            raise DataError(f"{name} is a size or an index, so it must be a whole number.")
        return int(array)
    return array if axes else np.float64(array)


def _diagonal_of(matrix: Array, name: str) -> Array:
    require_finite(matrix, name)
    diagonal = np.diagonal(matrix)
    square = matrix.shape[0] == matrix.shape[1]
    if not square or np.count_nonzero(matrix) != np.count_nonzero(diagonal):
        raise DataError(f"{name} is declared diagonal, but is not: all other entries must be 0.")
    return diagonal
