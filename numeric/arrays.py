"""What callers pass as data, turned into float64 arrays."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from numeric.errors import DataError

Array = NDArray[Any]  # of float64, which NumPy's stubs do not carry through linear algebra
EPSILON = float(np.finfo(np.float64).eps)


def as_floats(value: Any, name: str) -> Array:
    """A list, an array or a pandas object as float64, copied only if it holds another type."""
    if hasattr(value, "toarray"):
        raise DataError(f"{name} is a sparse matrix. Pass {name}.toarray().")
    if isinstance(value, np.ndarray) and hasattr(value, "filled"):  # a masked array
        masked: Any = value.astype(np.float64)
        value = masked.filled(np.nan)
    try:
        array = np.asarray(value)
        if array.dtype.kind == "O" and hasattr(value, "to_numpy"):
            return np.asarray(value.to_numpy(dtype=np.float64, na_value=np.nan))
        if array.dtype.kind in "biufO":
            return array.astype(np.float64, copy=False)
    except (TypeError, ValueError, OverflowError) as error:
        raise DataError(f"{name} is not an array of real numbers: {error}") from None
    raise DataError(f"{name} must hold real numbers, and holds {array.dtype.name}.")


def require_finite(array: Array, name: str) -> None:
    if not np.isfinite(array).all():
        place = tuple(np.argwhere(~np.isfinite(np.atleast_1d(array)))[0].tolist())
        where = f"{name}[{', '.join(map(str, place))}]" if array.ndim else name
        raise DataError(f"{where} is {np.atleast_1d(array)[place]}. Remove or replace it.")
