"""SymPy's shortest form of a scalar, for the powers and Γs that the normal form leaves apart."""

from math import inf, log2

import sympy

from derive.formula.binding import bind
from derive.formula.errors import FormulaError, InputError
from derive.formula.scope import Scope
from derive.formula.tree import Node, walk
from derive.notation.parse.parser import parse
from derive.symbolic import trees
from derive.symbolic.bridge.from_sympy import from_sympy
from derive.symbolic.bridge.to_sympy import to_sympy

# Beyond these, SymPy may take minutes.
MAX_LENGTH, MAX_EXPONENT, MAX_GROWTH = 600, 20, 16
_GAMMAS = ("gamma", "beta", "factorial", "binomial")


def shortened(node: Node, scope: Scope) -> Node:
    """`node` itself, if SymPy cannot take it or does no better."""
    if trees.length(node) > MAX_LENGTH or _growth(node) > MAX_GROWTH:
        return node
    try:
        signed = {
            sympy.Symbol(name): sympy.Symbol(name, positive=True)
            for name, found in scope.declared.items()
            if "positive" in found.properties
        }
        gammas = to_sympy(node).rewrite(sympy.gamma)
        expanded = sympy.expand_func(sympy.gammasimp(gammas))
        combined = sympy.powsimp(sympy.factor(sympy.expand_power_exp(expanded)))
        forms = [combined, sympy.factor(combined), sympy.powsimp(sympy.expand(combined))]
        # Powers of powers join only where their bases are known to be positive.
        forms.append(sympy.powsimp(sympy.expand(gammas.xreplace(signed))))
        found = [bind(parse(from_sympy(form)[0], scope.names()), scope) for form in forms]
    except (FormulaError, InputError):
        return node
    return min([node, *found], key=trees.length)


def _growth(node: Node) -> float:
    """Roughly the logarithm of its count of terms, once it is multiplied out."""
    parts = [*map(_growth, node.args)]
    if node.op in ("pow", "exp", *_GAMMAS):
        times = max(1, _largest_number(node.args[1] if node.op == "pow" else node))
        if times > MAX_EXPONENT or times * max(parts) > MAX_GROWTH:
            return inf
        # Γ(x + 3) is x(x + 1)(x + 2)Γ(x), but such factors nearly always cancel.
        return times * parts[0] if node.op == "pow" else 0
    if node.op != "add":
        return sum(parts)
    has_fractions = any(part.op == "div" for part in walk(node))  # their denominators multiply
    return log2(len(parts)) + (sum(parts) if has_fractions else max(parts))


def _largest_number(node: Node) -> int:
    return max((part.data.numerator for part in walk(node) if part.op == "number"), default=1)
