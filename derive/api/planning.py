"""A shaped tree as a function of data. It reads no text, which keeps `derive show` quick."""

from derive.formula.errors import FormulaError, InputError
from derive.formula.scope import Scope
from derive.formula.tree import Node
from derive.symbolic.bridge.to_sympy import properties_of, to_sympy
from numeric import lambdifying
from numeric.errors import DataError
from numeric.lambdifying import PlannedFunction


def planned(node: Node, scope: Scope, source: str = "") -> PlannedFunction:
    """Any declared name may be passed to the function, whether or not the tree uses it."""
    try:
        expression = to_sympy(node)
        return lambdifying.lambdify(expression, properties_of(scope), ignored=scope.names())
    except FormulaError as error:
        raise InputError.blame("in the formula", source, error) from None
    except DataError as error:
        raise InputError(f"in the formula: {error}", source) from None
