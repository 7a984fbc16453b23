"""Derive, check and grade the matrix mathematics of regression."""

from importlib import import_module
from typing import Any

# Each name loads on first use, so that checking an answer never pays for SymPy or NumPy.
_HOMES = {
    "InputError": "derive.formula.errors",
    "Verdict": "derive.evidence.verdict",
    "check": "derive.api.checking",
    "load_ipython_extension": "derive.reports.magic",
    "crosscheck": "derive.api.crosschecking",
    "fit_model": "derive.api.fitting",
    "lambdify": "derive.api.lambdifying",
    "gradient": "derive.api.deriving",
    "hessian": "derive.api.deriving",
    "maximize": "derive.api.deriving",
    "minimize": "derive.api.deriving",
    "show": "derive.api.showing",
    "verify": "derive.api.verifying",
}

__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'derive' has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(_HOMES[name]), name)
    return value


def __dir__() -> list[str]:
    return __all__
