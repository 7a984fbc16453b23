"""A shaped tree as a SymPy expression. Sizes stay symbols, and SymPy's indices count from 0."""

from collections.abc import Callable
from functools import reduce
from typing import Any

import sympy
from sympy.matrices.expressions.applyfunc import ElementwiseApplyFunction
from sympy.matrices.expressions.matexpr import MatrixElement

from derive.formula.errors import NotationError
from derive.formula.functions import FUNCTIONS
from derive.formula.scope import Scope
from derive.formula.shapes import ONE, OPEN, SCALAR, Shape, Size
from derive.formula.tree import Node, substitute
from derive.symbolic.trees import ENTRYWISE, formula_in_u
from numeric import expressions as own

Expr = Any
Translator = Callable[[Node], Expr]
_TRANSLATORS: dict[str, Translator] = {}
_MAX_EXPONENT = 1000  # SymPy works out a power of two numbers at once, however long it is
_ONLY_FOR_SAMPLING = frozenset({"probability", "integer", "random"})
RELATIONS = {"=": "Eq", "≠": "Ne", "<": "Lt", ">": "Gt", "≤": "Le", "≥": "Ge"}
SUMMARIES = {
    "trace": sympy.Trace,
    "det": sympy.Determinant,
    "rank": own.Rank,
    "spectral_norm": own.SpectralNorm,
    "largest": own.Largest,
    "smallest": own.Smallest,
    "logsumexp": own.LogSumExp,
}
MATRIX_FUNCTIONS = {
    "transpose": sympy.Transpose,
    "inverse": sympy.Inverse,
    "pinv": own.PseudoInverse,
    "diagonal": own.Diagonal,
    "diag": sympy.DiagMatrix,
    "softmax": own.Softmax,
    "cholesky": own.Cholesky,
    "eigenvalues": own.Eigenvalues,
    "kronecker": sympy.KroneckerProduct,
}
STABLE_FUNCTIONS = {"sigmoid": own.Sigmoid, "softplus": own.Softplus}
_OF_SCALARS: dict[str, Callable[..., Expr]] = {
    "div": lambda top, bottom: top / bottom,
    "hadamard": sympy.Mul,
    "maximum": sympy.Max,
    "minimum": sympy.Min,
    "binomial": lambda n, k: sympy.binomial(n, k, evaluate=False),
}


def to_sympy(node: Node) -> Expr:
    """A scalar is an `Expr` and a vector an n×1 `MatrixExpr`. Raises `NotationError`."""
    if node.op in _TRANSLATORS:
        return _TRANSLATORS[node.op](node)
    if node.op in ENTRYWISE:
        return _entrywise(node)
    raise NotationError(
        f"the {node.op.replace('_', ' ')} in this must be worked out first",
        node.span,
        "Write its closed form instead.",
    )


def properties_of(scope: Scope) -> dict[str, frozenset[str]]:
    """The declared properties by symbol name, as `numeric.lambdify` takes them."""
    kept = {name: found.properties - _ONLY_FOR_SAMPLING for name, found in scope.declared.items()}
    return {name: properties for name, properties in kept.items() if properties}


def size_to_sympy(size: Size) -> Expr:
    names = ("m" + name[2:] if name.startswith(OPEN) else name for name in size.names)
    return sympy.Add(size.offset, *map(sympy.Symbol, names))


def scalar_function(op: str, value: Expr) -> Expr:
    """An entrywise row of the function table, at a scalar."""
    if op in STABLE_FUNCTIONS:
        return STABLE_FUNCTIONS[op](value)
    spelt = FUNCTIONS[op].sympy
    if not spelt.isidentifier():
        return to_sympy(formula_in_u(spelt)).xreplace({sympy.Symbol("u"): value})
    # Left to itself SymPy takes a symbol to be complex, and turns |exp(x)| into exp(re(x)).
    return getattr(sympy, spelt)(value, evaluate=op == "sqrt")


def _translates(*ops: str) -> Callable[[Translator], Translator]:
    def register(translator: Translator) -> Translator:
        _TRANSLATORS.update(dict.fromkeys(ops, translator))
        return translator

    return register


def _axes(shape: Shape) -> tuple[Expr, Expr]:
    return size_to_sympy(shape.rows), size_to_sympy(shape.columns)


def _matrix(node: Node) -> Expr:
    value = to_sympy(node)
    return sympy.ImmutableMatrix([[value]]) if node.shape == SCALAR else value


def _shaped(matrix: Expr, shape: Shape) -> Expr:
    return MatrixElement(matrix, 0, 0) if shape == SCALAR else matrix


def _by_entry(node: Node, function: Callable[..., Expr]) -> Expr:
    """`function` of the matching entries of the arguments, of which any may be a scalar."""
    values = [to_sympy(arg) for arg in node.args]
    arrays = [place for place, arg in enumerate(node.args) if arg.shape != SCALAR]
    if not arrays:
        return function(*values)
    if len(arrays) == 1:
        array, values[arrays[0]] = values[arrays[0]], sympy.Dummy("u")
        return ElementwiseApplyFunction(sympy.Lambda(values[arrays[0]], function(*values)), array)
    i, j = sympy.Dummy("i"), sympy.Dummy("j")
    picked = (MatrixElement(v, i, j) if place in arrays else v for place, v in enumerate(values))
    return own.FromEntries(function(*picked), i, j, *_axes(node.shape))


def _entrywise(node: Node) -> Expr:
    return _by_entry(node, lambda value: scalar_function(node.op, value))


_TRANSLATORS.update(
    number=lambda node: sympy.Rational(*node.data.as_integer_ratio()),
    index=lambda node: sympy.Symbol(node.data),
    size=lambda node: size_to_sympy(node.data),
    pi=lambda _: sympy.pi,
    named=lambda node: to_sympy(node.args[0]),
    call=lambda node: to_sympy(node.args[0]),
    norm=lambda node: own.Norm(_matrix(node.args[0]), 2),
    max_norm=lambda node: own.Norm(_matrix(node.args[0]), sympy.oo),
    p_norm=lambda node: own.Norm(_matrix(node.args[0]), to_sympy(node.args[1])),
    mean=lambda node: _mean(to_sympy(node.args[0]), node.args[0].shape),
    total=lambda node: _total(to_sympy(node.args[0]), node.args[0].shape),
    cov=lambda node: _covariance(*node.args),
    sd=lambda node: sympy.sqrt(_covariance(node.args[0], node.args[0])),
    broadcast=lambda node: own.Broadcast(to_sympy(node.args[0]), *_axes(node.shape)),
)


@_translates("symbol")
def _symbol(node: Node) -> Expr:
    if node.shape == SCALAR:
        return sympy.Symbol(node.data)
    return sympy.MatrixSymbol(node.data, *_axes(node.shape))


@_translates("identity", "ones", "zeros")
def _filler(node: Node) -> Expr:
    if node.shape == SCALAR:
        return sympy.Integer(node.op != "zeros")
    rows, columns = _axes(node.shape)
    if node.op == "identity":
        return sympy.Identity(rows)
    return (sympy.OneMatrix if node.op == "ones" else sympy.ZeroMatrix)(rows, columns)


@_translates("add")
def _add(node: Node) -> Expr:
    return (sympy.Add if node.shape == SCALAR else sympy.MatAdd)(*map(to_sympy, node.args))


@_translates("neg")
def _neg(node: Node) -> Expr:
    return _product([sympy.Integer(-1)], [], to_sympy(node.args[0]))


@_translates("mul")
def _mul(node: Node) -> Expr:
    scalars: list[Expr] = []
    run: list[Expr] = []
    rows = ONE
    for factor in node.args:
        if factor.shape == SCALAR:
            scalars.append(to_sympy(factor))
            continue
        rows = rows if run else factor.shape.rows
        run.append(to_sympy(factor))
        if rows == ONE == factor.shape.columns:
            scalars.append(MatrixElement(_product([], run), 0, 0))
            run = []
    return _product(scalars, run)


def _product(scalars: list[Expr], matrices: list[Expr], *others: Expr) -> Expr:
    """One flat product. SymPy's own `*` would also multiply out inverses and explicit matrices."""
    flat = [
        part
        for factor in (*scalars, *matrices, *others)
        for part in (factor.args if isinstance(factor, sympy.MatMul) else (factor,))
    ]
    scale = sympy.Mul(*(part for part in flat if not part.is_Matrix))
    arrays = [part for part in flat if part.is_Matrix]
    factors = [scale] * (scale != 1 or not arrays) + arrays
    return factors[0] if len(factors) == 1 else sympy.MatMul(*factors)


@_translates(*_OF_SCALARS)
def _pairwise(node: Node) -> Expr:
    left, right = node.args
    if node.op == "div" and right.shape == SCALAR:
        return _product([1 / to_sympy(right)], [], to_sympy(left))
    if node.op == "hadamard" and SCALAR in (left.shape, right.shape):
        return _product([], [], to_sympy(left), to_sympy(right))
    if node.op == "hadamard":
        return sympy.HadamardProduct(to_sympy(left), to_sympy(right))
    if node.op == "div" and left.shape != SCALAR:
        return sympy.HadamardProduct(to_sympy(left), sympy.HadamardPower(to_sympy(right), -1))
    return _by_entry(node, _OF_SCALARS[node.op])


def power(base: Expr, exponent: Expr) -> Expr:
    is_huge = exponent.is_number and not (exponent.is_Rational and abs(exponent) <= _MAX_EXPONENT)
    return sympy.Pow(base, exponent, evaluate=not (is_huge or (base.is_number and base.is_Pow)))


@_translates("pow", "matpow")
def _power(node: Node) -> Expr:
    base, exponent = node.args
    if base.shape == SCALAR or exponent.shape != SCALAR:
        return _by_entry(node, power)
    array, times = to_sympy(base), to_sympy(exponent)
    if node.op == "pow":
        return sympy.HadamardPower(array, times)
    if times.is_Rational and times.q == 2:
        array, times = own.MatrixRoot(array), times * 2
    return array if times == 1 else sympy.MatPow(array, times)


@_translates(*SUMMARIES)
def _summary(node: Node) -> Expr:
    return SUMMARIES[node.op](_matrix(node.args[0]))


@_translates(*MATRIX_FUNCTIONS)
def _matrix_function(node: Node) -> Expr:
    if node.shape == SCALAR and node.op in ("transpose", "inverse"):
        return to_sympy(node.args[0]) ** (-1 if node.op == "inverse" else 1)
    return _shaped(MATRIX_FUNCTIONS[node.op](*map(_matrix, node.args)), node.shape)


@_translates("largest_eigenvalue", "smallest_eigenvalue")
def _extreme_eigenvalue(node: Node) -> Expr:
    """A shift by ‖A‖ makes a symmetric A semi-definite, so that its norm is an eigenvalue."""
    matrix = _matrix(node.args[0])
    sign, shift = 1 if node.op == "largest_eigenvalue" else -1, own.SpectralNorm(matrix)
    shifted = sympy.MatAdd(shift * sympy.Identity(matrix.rows), sign * matrix)
    return sign * (own.SpectralNorm(shifted) - shift)


def _total(array: Expr, shape: Shape) -> Expr:
    if shape == SCALAR:
        return array
    rows, columns = _axes(shape)
    left = [sympy.OneMatrix(1, rows)] * (shape.rows != ONE)
    right = [sympy.OneMatrix(columns, 1)] * (shape.columns != ONE)
    return MatrixElement(_product([], [*left, array, *right]), 0, 0)


def _mean(array: Expr, shape: Shape) -> Expr:
    return _total(array, shape) / sympy.Mul(*_axes(shape))


def _covariance(first: Node, second: Node) -> Expr:
    shape, axes = first.shape, _axes(first.shape)
    arrays = (_matrix(first), _matrix(second))
    centred = (sympy.MatAdd(a, -_mean(a, shape) * sympy.OneMatrix(*axes)) for a in arrays)
    return _total(sympy.HadamardProduct(*centred), shape) / (sympy.Mul(*axes) - 1)


@_translates("cor")
def _correlation(node: Node) -> Expr:
    x, y = node.args
    return _covariance(x, y) / sympy.sqrt(_covariance(x, x) * _covariance(y, y))


@_translates("total_product")
def _total_product(node: Node) -> Expr:
    i, j, (rows, columns) = sympy.Dummy("i"), sympy.Dummy("j"), _axes(node.args[0].shape)
    entry = MatrixElement(_matrix(node.args[0]), i, j)
    return sympy.Product(entry, (i, 0, rows - 1), (j, 0, columns - 1))


@_translates("normal_density")
def _density(node: Node) -> Expr:
    point, centre, spread = map(to_sympy, node.args)
    if node.args[0].shape == SCALAR:
        return sympy.exp(-((point - centre) ** 2) / (2 * spread)) / sympy.sqrt(
            2 * sympy.pi * spread
        )
    gap = sympy.MatAdd(point, -centre)
    distance = MatrixElement(sympy.MatMul(sympy.Transpose(gap), sympy.Inverse(spread), gap), 0, 0)
    volume = (2 * sympy.pi) ** gap.rows * sympy.Determinant(spread)
    return sympy.exp(-distance / 2) / sympy.sqrt(volume)


@_translates("beside", "above")
def _blocks(node: Node) -> Expr:
    rows = node.args if node.op == "above" else (node,)
    cells = [row.args if row.op == "beside" else (row,) for row in rows]
    if all(cell.shape == SCALAR for row in cells for cell in row):
        return _shaped(sympy.ImmutableMatrix([[*map(to_sympy, r)] for r in cells]), node.shape)
    parts = [_matrix(part) for part in node.args]
    return sympy.BlockMatrix([[part] for part in parts] if node.op == "above" else [parts])


def _from_zero(position: Node, axis: Size) -> Expr:
    return to_sympy(position) - axis.origin


@_translates("entry", "row", "column")
def _part(node: Node) -> Expr:
    array, *positions = node.args
    matrix, shape = _matrix(array), array.shape
    if node.op != "entry":
        kind, axis = (own.Row, shape.rows) if node.op == "row" else (own.Column, shape.columns)
        return _shaped(kind(matrix, _from_zero(positions[0], axis)), node.shape)
    if positions[1:]:
        return MatrixElement(matrix, *map(_from_zero, positions, shape))
    place = _from_zero(positions[0], shape.length)
    return MatrixElement(matrix, *((place, 0) if shape.columns == ONE else (0, place)))


@_translates("sum", "prod", "stack", "greatest", "least")
def _loop(node: Node) -> Expr:
    body, lower, upper, *conditions = node.args
    term, i, low, high = (
        to_sympy(body),
        sympy.Symbol(node.data),
        to_sympy(lower),
        to_sympy(upper),
    )
    if body.shape != SCALAR and node.op == "sum":
        return own.MatrixSum(_product([*map(to_sympy, conditions)], [term]), i, low, high)
    if body.shape != SCALAR and node.op != "stack":
        raise NotationError(f"SymPy has no {node.op} of matrices over an index", node.span)
    if conditions:
        neutral = {"prod": 1, "greatest": -sympy.oo, "least": sympy.oo}.get(node.op, 0)
        term = sympy.Piecewise((term, _condition(conditions[0])), (neutral, True))
    if node.op in ("sum", "prod"):
        return (sympy.Sum if node.op == "sum" else sympy.Product)(term, (i, low, high))
    row, j = sympy.Dummy("i"), sympy.Dummy("j")
    if body.shape != SCALAR:
        term = MatrixElement(term, *((j, 0) if body.shape.columns == ONE else (0, j)))
    columns = size_to_sympy(body.shape.length)
    table = own.FromEntries(term.subs(i, row + low), row, j, high - low + 1, columns)
    return {"greatest": own.Largest, "least": own.Smallest}.get(node.op, lambda m: m)(table)


def _condition(node: Node) -> Expr:
    if node.op == "mul":
        return reduce(sympy.And, map(_condition, node.args))
    if node.op == "holds" and node.shape == SCALAR:
        return getattr(sympy, RELATIONS[node.data])(*map(to_sympy, node.args))
    return sympy.Ne(own.Smallest(_matrix(node)), 0)


@_translates("holds")
def _holds(node: Node) -> Expr:
    relation = getattr(sympy, RELATIONS[node.data])
    return _by_entry(node, lambda a, b: sympy.Piecewise((1, relation(a, b)), (0, True)))


@_translates("cases")
def _cases(node: Node) -> Expr:
    i, j = sympy.Dummy("i"), sympy.Dummy("j")
    values = [to_sympy(value) for value in node.args[::2]]
    picked = values if node.shape == SCALAR else [MatrixElement(v, i, j) for v in values]
    conditions = [*map(_condition, node.args[1::2]), True]
    chosen = sympy.Piecewise(*zip(picked, conditions, strict=False))
    return chosen if node.shape == SCALAR else own.FromEntries(chosen, i, j, *_axes(node.shape))


@_translates("at")
def _at(node: Node) -> Expr:
    body, variable, value = node.args
    if variable.op not in ("symbol", "named"):
        raise NotationError("only a name can be given a value here", node.span)
    return to_sympy(substitute(body, variable.data, value))
