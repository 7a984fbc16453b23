"""Products, quotients, powers and norms of values that are already shaped."""

from derive.formula.binding.binder import Binder
from derive.formula.caveats import unintended
from derive.formula.doubts import Doubt
from derive.formula.errors import NotationError
from derive.formula.shapes import ONE, SCALAR, UNSHAPED
from derive.formula.tree import Node, cover, is_number
from derive.formula.written import ungrouped


def multiplied(binder: Binder, factors: list[Node]) -> Node:
    if len(factors) == 1:
        return factors[0]
    flat = [part for factor in factors for part in _run(factor)]
    return binder.apply("mul", *flat, span=cover(*factors))


def _run(node: Node) -> tuple[Node, ...]:
    """The factors of a product with no bracket around it; or else the node alone."""
    return node.args if node.op == "mul" and node.span == cover(*node.args) else (node,)


def signed_product(binder: Binder, factors: list[Node], signs: str) -> Node:
    """Between two vectors that have no matrix product, · is inner and * is entrywise."""
    pending = factors[:1]
    for sign, factor in zip(signs, factors[1:], strict=True):
        errors, shape = len(binder.errors), binder.shape(factor)
        if sign == "·" and shape != SCALAR:
            pending = _dotted(binder, pending)
        if shape.is_vector:
            left = multiplied(binder, pending)
            before = binder.shape(left)
            if before.is_vector and (before.columns == ONE) == (shape.columns == ONE):
                if sign == "·" and not binder.doubts.choose(Doubt.DOT_IS_ENTRYWISE):
                    pending = [inner_product(binder, left, factor)]
                else:
                    pending = [binder.apply("hadamard", left, factor)]
                binder.penalise(1, pending[0])
                continue
            del binder.errors[errors:]
        pending.append(factor)
    return multiplied(binder, pending)


def _dotted(binder: Binder, factors: list[Node]) -> list[Node]:
    """The factors before a dot. In x·A·x and x w·x, the last may be meant as a row."""
    *before, last = (*factors[:-1], *_run(factors[-1]))
    shape = binder.shape(last)
    if shape.is_vector and shape.columns == ONE and binder.doubts.choose(Doubt.DOT_TRANSPOSES):
        return [*before, binder.apply("transpose", last)]
    return factors


def divided(binder: Binder, top: Node, bottom: Node) -> Node:
    # 1 + exp(−Z) has had a number added to each entry, so it divides entry by entry too.
    is_entrywise = bottom.op == "add" and any(term.op == "broadcast" for term in bottom.args)
    if binder.shape(bottom).is_matrix and bottom.shape != UNSHAPED and not is_entrywise:
        node = Node("div", (top, bottom), span=cover(top, bottom))
        declared = filter(None, map(binder.declaration, bottom.free))
        if all(d.shape == SCALAR or "diagonal" in d.properties for d in declared):
            binder.caveats.append(unintended("a diagonal matrix may not divide"))
        return binder.misfit("cannot divide by {1}: multiply by an inverse instead", node)
    if binder.shape(bottom) != SCALAR:
        binder.penalise(2, bottom)
    return binder.apply("div", top, bottom)


def inner_product(binder: Binder, left: Node, right: Node) -> Node:
    shape = binder.shape(left)
    if shape.rows == ONE and shape != SCALAR:
        return binder.apply("mul", left, binder.apply("transpose", right))
    product = binder.apply("mul", binder.apply("transpose", left), right)
    return binder.apply("trace", product) if shape.is_matrix else product


def powered(binder: Binder, base: Node, exponent: Node) -> Node:
    """A power as mathematics means it: of the matrix, but of each entry of a vector."""
    if binder.shape(exponent).is_matrix:
        binder.caveats.append(unintended("a matrix is meant as an exponent"))
    if not binder.shape(base).is_matrix:
        return binder.apply("pow", base, exponent)
    if exponent.op == "neg" and is_number(exponent.args[0], 1):
        return binder.apply("inverse", base, span=cover(base, exponent))
    if exponent.op == "symbol":  # Of most matrices, only the whole powers have a value.
        binder.suppose(exponent.data, "positive", "integer")
    return binder.apply("matpow", base, exponent)


def normed(binder: Binder, value: Node, order: Node | None = None) -> Node:
    """‖value‖, with `order` as it was written."""
    shape = binder.shape(value)
    label = None if order is None else ungrouped(order).data
    binder.penalise(
        3 * (shape == SCALAR) + 3 * ((label == "F") != shape.is_matrix and shape != SCALAR), value
    )
    if shape == SCALAR and not value.free:
        binder.caveats.append(unintended("the norm is of a plain number"))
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
        if binder.doubts.choose(Doubt.NORM_TAKES_INVERSE):
            weight = binder.apply("inverse", weight)
        return binder.apply(
            "sqrt", inner_product(binder, value, binder.apply("mul", weight, value))
        )
    if weight.shape != SCALAR:
        raise NotationError("the order of a norm must be a number", order.span)
    if weight.op == "size":
        binder.caveats.append(unintended(f"{weight.data} is the order of the norm"))
    if is_number(weight, 0):
        return binder.apply("total", binder.apply("abs", binder.apply("sign", value)))
    return binder.apply("p_norm", value, weight)
