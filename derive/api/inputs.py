"""Wherever a formula is taken, a SymPy expression is taken too."""

import sys
from numbers import Real

from derive.formula.errors import InputError


def as_text(formula: object) -> tuple[str, list[str]]:
    """The formula as text, and the givens that its symbols imply. Raises `InputError`."""
    if isinstance(formula, str):
        return formula, []
    # Whoever holds a SymPy expression has imported SymPy already.
    sympy = sys.modules.get("sympy")
    if sympy and isinstance(formula, (sympy.Basic, sympy.MatrixBase)):
        from derive.symbolic.bridge.from_sympy import from_sympy

        is_mutable = not isinstance(formula, sympy.Basic)
        return from_sympy(sympy.ImmutableMatrix(formula) if is_mutable else formula)
    if isinstance(formula, Real) and not isinstance(formula, bool):
        return str(formula), []
    kind = type(formula).__name__
    raise InputError(f"a formula must be text or a SymPy expression, not {kind}")
