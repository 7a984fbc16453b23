"""Products, quotients, powers and norms of values that are already shaped."""

from derive.formula.binding.binder import Binder
from derive.formula.doubts import Doubt
from derive.formula.errors import NotationError
from derive.formula.shapes import ONE, SCALAR, UNSHAPED
from derive.formula.tree import Node, cover, is_number
from derive.formula.written import ungrouped


def multiplied(binder: Binder, factors: list[Node]) -> Node:
    if len(factors) == 1:
        return factors[0]
    flat = [part for factor in factors for part in (factor.args if _is_run(factor) else (factor,))]
    return binder.apply("mul", *flat, span=cover(*factors))


def _is_run(node: Node) -> bool:
    """A product with no bracket around it."""
    return node.op == "mul" and node.span == cover(*node.args)


def divided(binder: Binder, top: Node, bottom: Node) -> Node:
    if binder.shape(bottom).is_matrix and bottom.shape != UNSHAPED:
        node = Node("div", (top, bottom), span=cover(top, bottom))
        return binder.misfit("cannot divide by {1}: multiply by an inverse instead", node)
    if binder.shape(bottom) != SCALAR:
        binder.frown(2, bottom)
    return binder.apply("div", top, bottom)


def inner_product(binder: Binder, left: Node, right: Node) -> Node:
    shape = binder.shape(left)
    if shape.rows == ONE and shape != SCALAR:
        return binder.apply("mul", left, binder.apply("transpose", right))
    product = binder.apply("mul", binder.apply("transpose", left), right)
    return binder.apply("trace", product) if shape.is_matrix else product


def powered(binder: Binder, base: Node, exponent: Node) -> Node:
    """A power as mathematics means it: of the matrix, but of each entry of a vector."""
    if not binder.shape(base).is_matrix:
        return binder.apply("pow", base, exponent)
    if exponent.op == "neg" and is_number(exponent.args[0], 1):
        return binder.apply("inverse", base, span=cover(base, exponent))
    return binder.apply("matpow", base, exponent)


def normed(binder: Binder, value: Node, order: Node | None = None) -> Node:
    """‖value‖, with `order` as it was written."""
    shape = binder.shape(value)
    label = None if order is None else ungrouped(order).data
    binder.frown(
        3 * (shape == SCALAR) + 3 * ((label == "F") != shape.is_matrix and shape != SCALAR), value
    )
    if order is None or label == 2:
        is_matrix = shape.is_matrix and shape != UNSHAPED
        spectral = is_matrix and binder.doubts.choose(Doubt.OTHER_MATRIX_NORM) != (label == 2)
        return binder.apply("spectral_norm" if spectral else "norm", value)
    if label in ("F", "fro", "Fro"):
        return binder.apply("norm", value)
    if shape.is_matrix and shape != UNSHAPED:
        raise NotationError("of a matrix, only the Frobenius and 2-norms can be read", order.span)
    if order.op == "infinity" or label == "inf":
        return binder.apply("max_norm", value)
    weight = binder.bind(order)
    if weight.shape.is_matrix:  # ‖x‖_A
        return binder.apply(
            "sqrt", inner_product(binder, value, binder.apply("mul", weight, value))
        )
    if weight.shape != SCALAR:
        raise NotationError("the order of a norm must be a number", order.span)
    if is_number(weight, 0):
        return binder.apply("total", binder.apply("abs", binder.apply("sign", value)))
    return binder.apply("p_norm", value, weight)
