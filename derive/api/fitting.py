"""Fitting a model that is written as a formula, with the Jacobian that our own rules derive."""

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import sympy
from sympy.matrices.expressions.matexpr import MatrixElement

from derive.api.inputs import as_text
from derive.api.leftovers import read_one
from derive.formula.errors import FormulaError, InputError
from derive.formula.names import GREEK
from derive.formula.scope import Scope
from derive.formula.tree import Node, number, walk
from derive.isolation import isolated
from derive.notation.givens import read_givens
from derive.notation.printing.printer import to_unicode
from derive.symbolic.bridge.to_sympy import to_sympy
from derive.symbolic.calculus.differentials import differential
from derive.symbolic.errors import OutsideRules
from numeric import datasets
from numeric.expressions import FromEntries
from numeric.keywords import keyword_for
from numeric.lambdifying import lambdify
from numeric.regression.nonlinear import Curve, NonlinearFit, fit_curve
from numeric.tables.choosing import Choice
from numeric.tables.table import quoted
from numeric.wording import listed

# A whole word that is not called, and is no part of a dotted name such as np.exp.
_WORD = re.compile(r"(?<![\w.\\])(\\?)([^\W\d]\w*(?:(?<=_)\{\w+\})?)(?![\w{]|\.[^\W\d]|\s*\()")
_RAISED = re.compile(r"(\^|\*\*)\s*([-−]?\s*\\?[^\W\d]\w+)(?![\w{(.]|\s*\()")
_LARGEST = sympy.Float(1e308)
_CONSTANTS = ("e", "pi", "π")


@isolated()
def fit_model(
    model: Any,
    data: Any,
    target: str,
    *,
    start: Mapping[str, float] | None = None,
    test_fraction: float | None = None,
    folds: int | None = None,
    seed: int = 0,
    sheet: str | None = None,
    decimal: str | None = None,
) -> NonlinearFit:
    """Nonlinear least squares. Names in `model` that head a column are data; the rest are fitted.

    Look at `.converged` before using the result.
    """
    source = datasets.open_data(data, [target], sheet=sheet, decimal=decimal)
    goal, header = source.table.column(target), source.table.header
    text = re.sub(rf"^\s*{re.escape(target)}\s*[=~]", "", as_text(model)[0], flags=re.IGNORECASE)
    node, scope = _read_model(text, header)
    names = list(dict.fromkeys(part.data for part in walk(node) if part.op == "symbol"))
    starts = {_key(name): value for name, value in (start or {}).items()}
    columns = _match_columns([name for name in names if _key(name) not in starts], header)
    parameters = [name for name in names if name not in columns]
    if goal in columns.values():
        raise InputError(f"the model uses the target {quoted(target)} itself", text)
    if not columns:
        others = listed([quoted(name) for name in header if name != header[goal]])
        raise InputError("the model uses no column", text, hint=f"The table has {others}.")
    if not parameters:
        raise InputError("the model has no parameter to fit: each name is a column", text)
    if unknown := starts.keys() - set(map(_key, parameters)):
        hint = f"Its parameters are {listed(parameters)}."
        raise InputError(f"the model has no parameter {min(unknown)} to start", text, hint=hint)
    features = [source.table.column(header[at]) for at in columns.values()]
    table = source.numbers(Choice(features, goal))
    try:
        curve = _curve(node, scope, parameters, list(columns))
    except FormulaError as error:
        raise InputError.blame("in the model", text, error) from None
    except OutsideRules as error:
        raise InputError(f"the model has no derivative that we can find: {error}", text) from None
    first = {name: starts[_key(name)] for name in parameters if _key(name) in starts}
    return fit_curve(curve, table, first, test_fraction=test_fraction, folds=folds, seed=seed)


def _key(name: str) -> str:
    """The same for x1, x_1 and x₁, for τ and tau, and for "body mass" and body_mass."""
    return keyword_for(name).replace("_", "")


def _read_model(text: str, header: list[str]) -> tuple[Node, Scope]:
    """Every word is declared a scalar, so that `Vmax` is not read as a product of letters."""
    scope = Scope()
    for slash, word in dict.fromkeys(_WORD.findall(text)):
        is_command = slash and word.partition("_")[0] not in GREEK
        if not is_command and (word not in _CONSTANTS or word in header):
            word = re.sub(r"^([a-z])(\d+)$", r"\1_{\2}", word)  # or the k of k2 would be an index
            with suppress(InputError):  # a function, as in `log x`
                scope = read_givens([f"{slash}{word}: scalar"], scope)
    # TeX would raise only the b of x^b2.
    text = _RAISED.sub(r"\1(\2)", text)
    reading = read_one(text, scope, place="the model")
    unused = scope.declared.keys() - reading.nodes[0].free
    for name in sorted(unused) if "=" not in text else ():  # a label is unused too
        hint = "Put * between factors, and brackets around an exponent."
        raise InputError(
            f"in the model: {name} would not be read as it is written", text, hint=hint
        )
    for part in walk(reading.nodes[0]):
        if not part.shape.is_scalar or part.op in ("size", "index"):
            hint = "Write it for one row, with * between factors."
            raise InputError("in the model: this is not a plain number", text, part.span, hint)
    return reading.nodes[0], reading.scope


def _match_columns(names: list[str], header: list[str]) -> dict[str, int]:
    """Another letter case matches only a column that no name matches exactly."""
    found: dict[str, int] = {}
    for key in (str, _key, lambda name: _key(name).lower()):
        for name in names:
            places = [at for at, head in enumerate(header) if head and key(head) == key(name)]
            if places and name not in found and places[0] not in found.values():
                found[name] = places[0]
    return found


def _curve(node: Node, scope: Scope, parameters: list[str], columns: list[str]) -> Curve:
    rows, row, unused = sympy.Symbol("n"), sympy.Dummy("i"), sympy.Dummy("j")
    # Sizes that stay symbols keep both axes, even for one parameter or one column.
    values = sympy.MatrixSymbol("values", sympy.Symbol("p"), 1)
    table = sympy.MatrixSymbol("table", rows, sympy.Symbol("d"))
    entries = {
        sympy.Symbol(name): MatrixElement(values, at, 0) for at, name in enumerate(parameters)
    }
    entries |= {
        sympy.Symbol(name): MatrixElement(table, row, at) for at, name in enumerate(columns)
    }

    def on_rows(*expressions: Any) -> Any:
        each = [FromEntries(e.xreplace(entries), row, unused, rows, 1) for e in expressions]
        function = lambdify(sympy.BlockMatrix([each]), ignored=["values", "table", "n"])
        return lambda at, data: function(values=at, table=data, n=len(data)).reshape(len(data), -1)

    slopes = [to_sympy(differential(node, {name: number(1)})) for name in parameters]
    # At x = 0 the rules give x^β log x as 0 · ∞, and its limit is 0.
    limits = [
        sympy.Piecewise((s, sympy.Abs(s, evaluate=False) < _LARGEST), (0, True)) for s in slopes
    ]
    model = on_rows(to_sympy(node))
    formula = to_unicode(node, scope.names())
    return Curve(formula, parameters, lambda at, data: model(at, data)[:, 0], on_rows(*limits))
