"""Numerical methods that know nothing of notation."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:  # Editors and type checkers cannot see into `_HOMES`.
    from numeric.errors import DataError as DataError
    from numeric.errors import SingularError as SingularError
    from numeric.lambdifying import lambdify as lambdify
    from numeric.regression.linear import fit as fit
    from numeric.solvers import least_squares as least_squares
    from numeric.spectra import eigen as eigen

# Each name loads on first use, so that importing the package costs nothing.
_HOMES = {
    "DataError": "numeric.errors",
    "SingularError": "numeric.errors",
    "eigen": "numeric.spectra",
    "fit": "numeric.regression.linear",
    "lambdify": "numeric.lambdifying",
    "least_squares": "numeric.solvers",
}

__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'numeric' has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(_HOMES[name]), name)
    return value


def __dir__() -> list[str]:
    return __all__
