"""The layouts of a derivation. Each is a function of that name, loaded when it is asked for."""

from importlib import import_module

from derive.symbolic.records import Derivation

_HOMES = {
    "text": "derive.reports.derivations.text",
    "json": "derive.reports.derivations.data",
    "latex": "derive.reports.derivations.latex",
    "markdown": "derive.symbolic.layout.markdown",  # a notebook draws a derivation with it too
    "html": "derive.reports.derivations.html",
    "numpy": "derive.reports.derivations.data",
}


def laid_out(derivation: Derivation, layout: str) -> str:
    """`layout` is text, json, latex, markdown, html or numpy."""
    return str(getattr(import_module(_HOMES[layout]), layout)(derivation))
