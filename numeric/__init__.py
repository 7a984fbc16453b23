"""Numerical methods that know nothing of notation."""

from importlib import import_module
from typing import Any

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
