"""Norms, whose default differs from language to language."""

from functools import partial

from derive.formula.shapes import SCALAR, Shape
from derive.formula.tree import Node, number
from derive.notation.code.joining import as_array
from derive.notation.code.library.summaries import summarised
from derive.notation.code.library.table import spelt
from derive.notation.code.values import Array, Context, Value, constant, literal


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


@spelt(
    numpy="torch.norm|method.norm|vector_norm(a, order?, axis?, *, keepdims)",
    julia="norm(a, order?)",
)
def _flat_norm(
    code: Context, a: Array, order: Value = None, axis: Value = None, keepdims: Value = None
) -> Array:
    summary = partial(_entry_norm, code, None if order is None else _order(code, order))
    return summarised(code, a, summary, axis or "all", keepdims)


@spelt(numpy="norm|linalg.norm(a, order?, axis?, *, keepdims)")
def _numpy_norm(
    code: Context, a: Array, order: Value = None, axis: Value = None, keepdims: Value = None
) -> Array:
    if order is None or axis or (a.rank < 2 and order != "fro"):
        return _flat_norm(code, a, order, axis, keepdims)
    if a.rank < 2:
        return code.raises("NumPy's Frobenius norm needs a matrix, not {0}", "norm", a.node)
    return _operator_norm(code, a, _order(code, order))


@spelt(numpy="stats.norm(*items)")
def _distribution(code: Context, items: list[Value]) -> Array:
    raise code.unreadable("a distribution can be read only where .pdf or .logpdf follows it")


@spelt(matlab="norm(a, order?)", julia="opnorm(a, order?)")
def _spectral_norm(code: Context, a: Array, order: Value = None) -> Array:
    if code.language == "matlab" and not code.shape(a).is_matrix:
        return _flat_norm(code, a, order)
    return _operator_norm(code, a, _order(code, order or constant(2)))


@spelt(r="norm(a, order?)")
def _r_norm(code: Context, a: Array, order: Value = "O") -> Array:
    one, two = constant(1), constant(2)
    kinds = {"O": one, "1": one, "2": two, "I": "inf", "F": "fro", "E": "fro"}
    if not isinstance(order, str) or order[:1].upper() not in kinds:
        raise code.unreadable("this type of norm cannot be read", 'Did you mean type = "2"?')
    if a.rank < 2 and order != "2":
        return code.raises("this norm needs a matrix in R, not {0}", "norm", a.node)
    return _operator_norm(code, a, _order(code, kinds[order[0].upper()]))
