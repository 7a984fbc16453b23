"""Whatever a caller has as data (a file, a data frame, a dict or arrays) as named columns."""

import os
from collections.abc import Sequence
from typing import Any

import numpy as np

from numeric.arrays import Array, as_floats
from numeric.errors import DataError
from numeric.tables.columns import Numbers, TableFile, choose_columns
from numeric.tables.table import Table


class Frame:
    """Columns in memory, offered as a `TableFile` offers a file's."""

    def __init__(self, columns: list[tuple[str, Any]]) -> None:
        self.columns = columns
        self.table = Table("the data", [name for name, _ in columns], [], 0, "")

    def numbers(self, columns: Sequence[int]) -> Numbers:
        return _from_columns([self.columns[at] for at in columns])


def open_data(
    data: Any, expected: Sequence[str], *, sheet: str | None = None, decimal: str | None = None
) -> TableFile | Frame:
    if isinstance(data, str | os.PathLike):
        return TableFile(data, expected=expected, sheet=sheet, decimal=decimal)
    return Frame(_columns_of(data))


def load(
    data: Any,
    target: Any = None,
    features: Sequence[str] | None = None,
    *,
    sheet: str | None = None,
    decimal: str | None = None,
) -> Numbers:
    """The features, then the target if there is one. `target` is a column's name or its values."""
    features = [features] if isinstance(features, str) else features
    named = target if isinstance(target, str) else None
    expected = [name for name in [named, *(features or ())] if name]
    source = open_data(data, expected, sheet=sheet, decimal=decimal)
    chosen = choose_columns(source.table, named, features)
    if not chosen:
        raise DataError(f"{source.table.name} has no column with a name. Add a header.")
    if target is None or named is not None:
        return source.numbers(chosen)
    if not isinstance(source, Frame):
        raise DataError("With a file, the target must be the name of a column.")
    last = str(getattr(target, "name", None) or "y"), target
    return _from_columns([*(source.columns[at] for at in chosen), last])


def _columns_of(data: Any) -> list[tuple[str, Any]]:
    if hasattr(data, "keys") and getattr(data, "ndim", 2) == 2:
        return [(str(name), column) for name, column in data.items()]
    array = as_floats(data, "the data")
    if array.ndim == 1:
        return [(str(getattr(data, "name", None) or "x"), array)]
    if array.ndim != 2:
        raise DataError(f"The data must be a table, but has shape {array.shape}.")
    return [(f"x{at}", column) for at, column in enumerate(array.T, 1)]


def _from_columns(columns: list[tuple[str, Any]]) -> Numbers:
    """NaN is a missing value. Rows count from 0."""
    arrays = [_column(name, values) for name, values in columns]
    names = [name for name, _ in columns]
    for name, array in zip(names, arrays, strict=True):
        if len(array) != len(arrays[0]):
            raise DataError(f"{name} has {len(array)} values, and {names[0]} has {len(arrays[0])}.")
    values = np.array(arrays).T
    missing = np.isnan(values).any(axis=1)
    complete = values[~missing] if missing.any() else values
    return Numbers("the data", names, complete, np.flatnonzero(missing).tolist())


def _column(name: str, values: Any) -> Array:
    array = as_floats(values, name)
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim != 1:
        raise DataError(f"{name} must be one column, but has shape {array.shape}.")
    if len(infinite := np.flatnonzero(np.isinf(array))):
        raise DataError(f"{name}[{infinite[0]}] is infinite. Correct it, or make it NaN.")
    return array


def require_rows(data: Numbers, needed: int, purpose: str, rows: int | None = None) -> None:
    """`rows` is how many are left for the purpose, if not all."""
    rows = len(data.values) if rows is None else rows
    if rows < needed:
        left_out = f" ({len(data.missing_rows):,} more have a missing value)"
        raise DataError(
            f"{data.source} has too few rows: {purpose} needs {needed:,}, and has {rows:,}"
            f"{left_out * bool(data.missing_rows)}. Add rows, or ask for less."
        )


def require_squares(table: Numbers) -> None:
    """For work that forms XᵀX in floats."""
    if not 1e-140 < np.abs(table.values).max() < 1e140:
        raise DataError(f"{table.source}: the eigenvalues leave float64's range. Rescale the data.")
