"""Sums, means, spreads and norms, of all the entries or along an axis."""

from collections.abc import Callable
from functools import partial, reduce

from derive.formula.shapes import ONE, SCALAR, UNSHAPED, Shape
from derive.formula.tree import Node, index, number, size, unused_index
from derive.notation.code import operators
from derive.notation.code.indexing import shifted
from derive.notation.code.joining import as_array, joined, looped, over_axis
from derive.notation.code.library.table import spelt
from derive.notation.code.operators import OPERATORS
from derive.notation.code.values import Array, Context, Terms, Value, constant, literal

Summary = Callable[[Node], Node]


def _axis(code: Context, a: Array, axis: Value) -> int | None:
    """0 to summarise each column, 1 each row, and None all the entries."""
    if axis is None or axis == "all":
        is_by_column = code.language == "matlab" and axis is None and code.shape(a).is_matrix
        return 0 if is_by_column else None
    place = code.whole(axis) - code.grammar.first_index
    rank = a.rank if code.language == "numpy" else 2
    if not -rank * (code.language == "numpy") <= place < rank:
        code.raises(f"{{0}} has no axis {code.whole(axis)}", "total", a.node)
        return None
    return place % rank


def _summarised(
    code: Context, a: Array, summary: Summary | str, axis: Value = None, keepdims: Value = None
) -> Array:
    """`summary` is an operation of the tree, or a function of a column."""
    place, shape = _axis(code, a, axis), code.shape(a)
    of = partial(code.apply, summary) if isinstance(summary, str) else summary
    keeps = code.flag(keepdims) or (code.grammar.matrix_syntax and place is not None)
    if place is None or shape == UNSHAPED or shape[1 - place] == ONE:
        return Array(of(a.node), a.rank if keeps else 0 if place is None else a.rank - 1)
    lines = code.flipped(a.node) if place == 0 else a.node
    count, length = code.binder.shape(lines)
    if summary in ("total", "mean"):
        node = code.apply("mul", lines, code.binder.filler("ones", Shape(length)))
        node = code.apply("div", node, size(length)) if summary == "mean" else node
    else:
        letter = unused_index(a.node.free)
        line = code.apply("row" if length != ONE else "entry", lines, index(letter))
        node = over_axis(code, "stack", of(line), letter, count)
    if keeps:
        return Array(code.flipped(node) if place == 0 else node, a.rank if place else 2)
    return Array(node, 1)


def _reduction(
    op: str, code: Context, values: Value, axis: Value = None, keepdims: Value = None
) -> Array:
    is_sum = isinstance(values, Terms) and op == "total" and axis is None
    if is_sum and (code.language == "julia" or values.body.rank == 0):
        return _python_sum(code, values)
    return _summarised(code, _many(code, values), op, axis, keepdims)


def _many(code: Context, values: Value) -> Array:
    """In sum(x[i]) the writer means a loop over i, and the language means one number."""
    array = as_array(code, values)
    if array.node.shape == SCALAR and not array.node.free.isdisjoint(code.binder.free_indices):
        raise code.unreadable("nothing here runs over the index", "Leave the index out.")
    return array


for _op, _python, _word, _julia in (
    ("total", "sum", "sum", "sum"),
    ("mean", "mean|average", "mean", "mean"),
    ("total_product", "prod", "prod", "prod"),
    ("largest", "max|amax", "max", "maximum"),
    ("smallest", "min|amin", "min", "minimum"),
    ("logsumexp", "logsumexp", "logsumexp", "logsumexp"),
):
    spelt(
        numpy=f"{_python}(values, axis?, *, keepdims)",
        r=f"{_word}(values)",
        matlab=f"{_word}(values)" if _julia != _word else f"{_word}(values, axis?)",
        julia=f"{_julia}(values, *, axis)",
    )(partial(_reduction, _op))


@spelt(numpy="builtin.sum(values)")
def _python_sum(code: Context, values: Value) -> Array:
    """Python's own sum adds up the rows."""
    if isinstance(values, Terms):
        return Array(looped(code, "sum", values.body.node, *values[1:]), values.body.rank)
    return _summarised(code, _many(code, values), "total", constant(0))


spelt(numpy="builtin.sum(values, axis, *, keepdims)")(partial(_reduction, "total"))


def _python_extreme(op: str, code: Context, items: list[Value]) -> Array:
    """Python's own max compares whole values, so it takes one 1-D array or several numbers."""
    arrays = [as_array(code, item) for item in items]
    if wrong := [array.node for array in arrays if array.rank != (len(arrays) == 1)]:
        return code.raises("Python's own max and min cannot compare {0}", op, wrong[0])
    return _r_extreme(op, code, arrays)


def _r_extreme(op: str, code: Context, items: list[Value]) -> Array:
    nodes = [as_array(code, item).node for item in items]
    parts = [node if node.shape == SCALAR else code.apply(op, node) for node in nodes]
    return Array(reduce(partial(code.apply, "maximum" if op == "largest" else "minimum"), parts), 0)


for _op, _word in (("largest", "max"), ("smallest", "min")):
    spelt(numpy=f"builtin.{_word}(*items)")(partial(_python_extreme, _op))
    spelt(r=f"{_word}(*items)")(partial(_r_extreme, _op))


def _margin(op: str, axis: int, code: Context, a: Array) -> Array:
    if a.rank < 2:
        return code.raises("R needs a matrix here, and {0} is not one", op, a.node)
    return _summarised(code, a, op, constant(axis))


for _op, _word in (("total", "Sums"), ("mean", "Means")):
    spelt(r=f"col{_word}(a)")(partial(_margin, _op, 1))
    spelt(r=f"row{_word}(a)")(partial(_margin, _op, 2))


@spelt(matlab="sumsq(a)")
def _sum_of_squares(code: Context, a: Array) -> Array:
    return _summarised(code, OPERATORS[".^"](code, a, constant(2)), "total")


@spelt(numpy="average(a, *, weights)", r="weighted.mean(a, weights)")
def _weighted_mean(code: Context, a: Array, weights: Value) -> Array:
    weight = as_array(code, weights).node
    if not code.binder.solver.match(a.node.shape, weight.shape):
        return code.raises("{1} cannot weigh the entries of {0}", "hadamard", a.node, weight)
    total = code.apply("total", code.apply("hadamard", weight, a.node))
    return code.scalar("div", total, code.apply("total", weight))


@spelt(numpy="softmax(a, axis?)", julia="softmax(a)", matlab="softmax(a)")
def _softmax(code: Context, a: Array, axis: Value = None) -> Array:
    if axis is None and code.shape(a).is_matrix:
        raise code.unreadable("libraries differ on the softmax of a matrix", "Name the axis.")
    weights = Array(code.apply("exp", a.node), a.rank)
    return OPERATORS["./"](code, weights, _summarised(code, weights, "total", axis, True))


def _lost(code: Context, usual: int, options: dict[str, Value]) -> int:
    """The k of a variance that divides by n − k."""
    if "ddof" in options:
        return code.whole(options["ddof"])
    for name, value in options.items():
        if name in ("weight", "bias"):
            return int(not code.flag(value))
        if name in ("corrected", "unbiased"):
            return int(code.flag(value))
    return usual


def _covariance(code: Context, first: Node, second: Node, lost: int) -> Node:
    node = code.apply("cov", first, second)
    if lost == 1:
        return node
    count = code.count(Array(first, 2))
    return code.apply(
        "div", code.apply("mul", shifted(code, count, -1), node), shifted(code, count, -lost)
    )


def _spread(
    root: bool,
    usual: int,
    code: Context,
    a: Array,
    axis: Value = None,
    keepdims: Value = None,
    **options: Value,
) -> Array:
    lost = _lost(code, usual, options)

    def summary(line: Node) -> Node:
        variance = _covariance(code, line, line, lost)
        return code.apply("sqrt", variance) if root else variance

    return _summarised(code, a, summary, axis, keepdims)


for _root, _word in ((False, "var"), (True, "std")):
    spelt(numpy=f"{_word}(a, axis?, *, ddof, keepdims)")(partial(_spread, _root, 0))
    spelt(
        numpy=f"torch.{_word}(a, axis?, *, ddof, unbiased, keepdims)",
        r="sd(a)" * _root,
        matlab=f"{_word}(a, weight?, axis?)",
        julia=f"{_word}(a, *, axis, corrected)",
    )(partial(_spread, _root, 1))


def _column_moments(code: Context, x: Node, y: Node, lost: int, scaled: bool) -> Node:
    """The covariances, or with `scaled` the correlations, of the columns of x with those of y."""
    binder = code.binder
    if binder.shape(x).columns == binder.shape(y).columns == ONE:
        return code.apply("cor", x, y) if scaled else _covariance(code, x, y, lost)
    if UNSHAPED in (x.shape, y.shape):
        return code.apply("cov", x, y)

    def centred(node: Node) -> Node:
        rows = binder.shape(node).rows
        ones = binder.filler("ones", Shape(rows))
        means = code.apply("div", code.apply("mul", ones, code.flipped(ones), node), size(rows))
        return code.apply("add", node, code.apply("neg", means))

    def lengths(node: Node) -> Node:
        return code.apply(
            "sqrt", code.apply("diagonal", code.apply("mul", code.flipped(node), node))
        )

    left, right = centred(x), centred(y)
    scale = size(binder.shape(x).rows.shifted(-lost))
    if scaled:
        scale = code.apply("mul", lengths(left), code.flipped(lengths(right)))
    return code.apply("div", operators.product(code, code.flipped(left), right), scale)


def _cross_moments(
    scaled: bool, code: Context, a: Array, b: Array | None = None, **options: Value
) -> Array:
    if scaled and b is None and a.rank < 2 and code.language == "r":
        return code.raises("the correlation of {0} needs a second vector", "total", a.node)
    b = b or a
    node = _column_moments(code, a.node, b.node, _lost(code, 1, options), scaled)
    return Array(node, 2 if 2 in (a.rank, b.rank) else 0)


def _joint_moments(
    scaled: bool,
    code: Context,
    a: Array,
    b: Array | None = None,
    rowvar: Value = True,
    **options: Value,
) -> Array:
    """NumPy and MATLAB put both arguments into one table, and give its whole matrix."""
    if code.language == "matlab" and b and literal(b.node) in (0, 1):
        b, options = None, {"weight": b}
    by_row = code.language == "numpy" and code.flag(rowvar)
    if code.language == "matlab" and b and (code.shape(a).is_matrix or code.shape(b).is_matrix):
        raise code.unreadable("the covariance of two whole matrices cannot be read")
    columns = [
        code.flipped(x.node) if by_row and x.rank == 2 else code.column(x) for x in (a, b) if x
    ]
    table = joined(code, "beside", columns)
    return code.natural(_column_moments(code, table, table, _lost(code, 1, options), scaled))


spelt(r="cov|var(a, b?)", julia="cov(a, b?, *, corrected)")(partial(_cross_moments, False))
spelt(r="cor(a, b?)", julia="cor(a, b?)", matlab="corr(a, b?)")(partial(_cross_moments, True))
spelt(numpy="cov(a, b?, *, rowvar, bias, ddof)", matlab="cov(a, b?, weight?)")(
    partial(_joint_moments, False)
)
spelt(numpy="corrcoef(a, b?, *, rowvar)", matlab="corrcoef(a, b?)")(partial(_joint_moments, True))


def _order(code: Context, order: Value) -> Value:
    """ "fro", "inf", or the tree of a number."""
    if order in ("fro", "inf"):
        return order
    node = as_array(code, order).node
    if node.shape != SCALAR or (literal(node) or 0) < 0:
        raise code.unreadable("this norm cannot be read")
    return node


def _entry_norm(code: Context, order: Value, node: Node) -> Node:
    if order is None or order == "fro" or order == number(2):
        return code.apply("norm", node)
    if order == number(0):
        return code.apply("total", code.apply("abs", code.apply("sign", node)))
    return code.apply("max_norm", node) if order == "inf" else code.apply("p_norm", node, order)


def _operator_norm(code: Context, a: Array, order: Value) -> Array:
    if order == "fro" or order == number(2):
        return code.scalar("norm" if order == "fro" else "spectral_norm", a.node)
    if order != "inf" and order != number(1):
        raise code.unreadable("this norm of a matrix cannot be read")
    sizes = code.apply("abs", a.node if order == "inf" else code.flipped(a.node))
    ones = code.binder.filler("ones", Shape(code.binder.shape(sizes).columns))
    return code.scalar("largest", code.apply("mul", sizes, ones))


@spelt(numpy="torch.norm|vector_norm(a, order?, axis?, *, keepdims)", julia="norm(a, order?)")
def _flat_norm(
    code: Context, a: Array, order: Value = None, axis: Value = None, keepdims: Value = None
) -> Array:
    summary = partial(_entry_norm, code, order and _order(code, order))
    return _summarised(code, a, summary, axis or "all", keepdims)


@spelt(numpy="norm(a, order?, axis?, *, keepdims)")
def _numpy_norm(
    code: Context, a: Array, order: Value = None, axis: Value = None, keepdims: Value = None
) -> Array:
    if order is None or axis or (a.rank < 2 and order != "fro"):
        return _flat_norm(code, a, order, axis, keepdims)
    if a.rank < 2:
        return code.raises("NumPy's Frobenius norm needs a matrix, not {0}", "norm", a.node)
    return _operator_norm(code, a, _order(code, order))


@spelt(matlab="norm(a, order?)", julia="opnorm(a, order?)")
def _spectral_norm(code: Context, a: Array, order: Value = None) -> Array:
    if code.language == "matlab" and not code.shape(a).is_matrix:
        return _flat_norm(code, a, order)
    return _operator_norm(code, a, _order(code, order or constant(2)))


@spelt(r="norm(a, order?)")
def _r_norm(code: Context, a: Array, order: Value = "O") -> Array:
    kinds = {
        "O": constant(1),
        "1": constant(1),
        "2": constant(2),
        "I": "inf",
        "F": "fro",
        "E": "fro",
    }
    if not isinstance(order, str) or order[:1].upper() not in kinds:
        raise code.unreadable("this type of norm cannot be read", 'Did you mean type = "2"?')
    if a.rank < 2 and order != "2":
        return code.raises("this norm needs a matrix in R, not {0}", "norm", a.node)
    return _operator_norm(code, a, _order(code, kinds[order[0].upper()]))


@spelt(r="scale(a, center?, scale?)")
def _standardised(code: Context, a: Array, center: Value = True, scale: Value = True) -> Array:
    table = Array(a.node, 2)
    if not isinstance(center, bool) or not isinstance(scale, bool) or (scale and not center):
        raise code.unreadable("scale can be read only where it centres, or centres and scales")
    if center:
        table = _swept(code, table, constant(2), _margin("mean", 1, code, table))
    if scale:
        table = _swept(code, table, constant(2), _spread(True, 1, code, table, constant(1)), "/")
    return table


@spelt(r="sweep(a, MARGIN, b, FUN?)")
def _swept(code: Context, a: Array, MARGIN: Value, b: Array, FUN: Value = "-") -> Array:
    if FUN not in ("+", "-", "*", "/") or a.rank < 2:
        raise code.unreadable("sweep can be read only with a matrix, and +, -, * or /")
    if code.whole(MARGIN) == 1:
        return OPERATORS[f".{FUN}"](code, a, b)
    flipped = OPERATORS[f".{FUN}"](code, operators.transposed(code, a), Array(code.column(b), 1))
    return operators.transposed(code, flipped)


@spelt(numpy="polyfit(a, b, deg)", matlab="polyfit(a, b, deg)")
def _polynomial_fit(code: Context, a: Array, b: Array, deg: Value) -> Array:
    """The coefficients, from the highest power down."""
    if not 1 <= code.whole(deg) <= 5:
        raise code.unreadable("polyfit can be read up to degree 5")
    x = code.column(a)
    powers = [code.apply("pow", x, number(k)) for k in range(code.whole(deg), 1, -1)]
    table = joined(code, "beside", [*powers, x, code.binder.filler("ones", x.shape)])
    node = operators.product(code, code.apply("pinv", table), code.column(b))
    return Array(code.flipped(node), 2) if code.language == "matlab" else Array(node, 1)
