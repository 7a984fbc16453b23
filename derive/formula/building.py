"""Making shaped nodes, with their shapes checked."""

from collections.abc import Sequence
from operator import attrgetter
from typing import Any

from derive.formula.errors import ShapeError, Span
from derive.formula.operations import FILLERS, OPERATIONS
from derive.formula.shapes import ELASTIC, ONE, SCALAR, UNSHAPED, Mismatch, Shape, Size, Solver
from derive.formula.tree import Node, as_size, cover, rewrite, size, walk

_RULES = {op: row.shape for op, row in OPERATIONS.items() if row.shape}
_SHAPE = attrgetter("shape")


class Builder:
    """Builds one formula. Shapes that do not fit are noted in `errors`, and building goes on
    with unshaped nodes, because the whole tree is needed to find the edit that mends it."""

    def __init__(self) -> None:
        self.solver = Solver()
        self.errors: list[ShapeError] = []

    def shape(self, node: Node) -> Shape:
        """The node's shape, with what has been learnt about its open sizes."""
        return self.solver.shape(node.shape)

    def apply(self, op: str, *args: Node, data: Any = None, span: Span | None = None) -> Node:
        span = span or cover(*args)
        solver, shapes = self.solver, [*map(_SHAPE, args)]
        if op == "add" and SCALAR in shapes:
            args = self.zeros_stretched(args)
            shapes = [*map(_SHAPE, args)]
        if solver.solved:
            shapes = [*map(solver.shape, shapes)]
        if UNSHAPED in shapes:
            return Node(op, args, data, UNSHAPED, span)
        try:
            shape = self._stacked(args) if op == "stack" else _RULES[op](solver, shapes)
        except Mismatch as mismatch:
            if op == "mul" and (regrouped := self._scalar_run_grouped(args)):
                return self.apply(op, *regrouped, span=span)
            return self.misfit(str(mismatch), Node(op, args, data, UNSHAPED, span))
        return Node(op, args, data, solver.shape(shape) if solver.solved else shape, span)

    def misfit(self, message: str, node: Node) -> Node:
        """Note a shape error in `node`. `{0}`, `{1}`, … in `message` stand for its arguments."""
        blamed = [arg for place, arg in enumerate(node.args) if f"{{{place}}}" in message]
        text = message.format(*(self._mention(arg) for arg in node.args))
        unnamed = [self.shape(arg) for arg in blamed if not _short_name(arg)]
        self.errors.append(shape_error(text, unnamed, cover(*blamed) or node.span))
        return Node(node.op, node.args, node.data, UNSHAPED, node.span)

    def filler(self, op: str, shape: Shape | None = None, span: Span | None = None) -> Node:
        """I, 1 or 0. With no `shape`, it takes its size from its place."""
        if shape is not None:
            return Node(op, (), True, shape, span)
        rows = self.solver.open()
        columns = {"identity": rows, "ones": ONE}.get(op) or self.solver.open()
        return Node(op, (), None, Shape(rows, columns), span)

    def broadcast(self, node: Node, shape: Shape) -> Node:
        """`node` repeated along each axis where it has one entry and `shape` has more."""
        if self.shape(node) == self.solver.shape(shape) or UNSHAPED in (node.shape, shape):
            return node
        return Node("broadcast", (node,), None, shape, node.span)

    def resolved(self, node: Node) -> Node:
        """The tree with every size that has been learnt written in."""
        return rewrite(node, self._resolve) if self.solver.solved else node

    def _resolve(self, node: Node) -> Node:
        if node.op == "size":
            return size(self.solver.size(node.data), node.span)
        shape = self.solver.shape(node.shape)
        return (
            node if shape is node.shape else Node(node.op, node.args, node.data, shape, node.span)
        )

    def _mention(self, node: Node) -> str:
        name = _short_name(node)
        return f"{name} ({self.shape(node)})" if name else self.shape(node).describe()

    def zeros_stretched(self, terms: tuple[Node, ...]) -> tuple[Node, ...]:
        """Beside an array, a literal 0 has its shape."""
        if not any(map(is_zero, terms)) or all(term.shape == SCALAR for term in terms):
            return terms
        return tuple(self.filler("zeros", span=t.span) if is_zero(t) else t for t in terms)

    def _stacked(self, args: Sequence[Node]) -> Shape:
        body, lower, upper = self.shape(args[0]), as_size(args[1]), as_size(args[2])
        if body.is_matrix or lower is None or upper is None:
            raise Mismatch("{0} cannot be one row of a matrix")
        return Shape(upper.shifted(1 - lower.offset), body.length)

    def _scalar_run_grouped(self, factors: Sequence[Node]) -> tuple[Node, ...] | None:
        """In A xᵀx the factors do not chain, but xᵀx is a scalar and may stand anywhere."""
        shapes = [self.shape(factor) for factor in factors]
        for start in range(1, len(factors)):
            if shapes[start].rows != ONE or shapes[start] == SCALAR:
                continue
            for end in range(start + 1, len(factors)):
                if shapes[end].columns == ONE and shapes[end] != SCALAR:
                    try:
                        _RULES["mul"](self.solver, shapes[start : end + 1])
                    except Mismatch:
                        break
                    run = self.apply("mul", *factors[start : end + 1])
                    return (*factors[:start], run, *factors[end + 1 :])
        return None


def shape_error(message: str, shapes: Sequence[Shape], span: Span | None = None) -> ShapeError:
    error = ShapeError(message, span)
    error.mixes_scalar_and_matrix = SCALAR in shapes and any(shape.is_matrix for shape in shapes)
    return error


def _short_name(node: Node) -> str:
    if node.op in ("symbol", "named", "index"):
        return str(node.data)
    if node.op == "transpose" and (inner := _short_name(node.args[0])):
        return f"{inner}ᵀ"
    return "I" if node.op == "identity" else ""


def is_zero(node: Node) -> bool:
    """Whether `node` is a literal 0 that has yet to take a shape."""
    return is_zero(node.args[0]) if node.op == "neg" else node.op == "number" and not node.data


def apply(op: str, *args: Node, data: Any = None) -> Node:
    """One shaped node. Raises `ShapeError` if the arguments do not fit."""
    builder = Builder()
    node = builder.apply(op, *args, data=data)
    if builder.errors:
        raise builder.errors[0]
    return builder.resolved(node)


def difference(first: Node, second: Node) -> Node:
    return apply("add", first, apply("neg", second))


def laid_like(model: Node, node: Node) -> Node:
    """`node` transposed, if it is a row where `model` is a column or the other way round."""
    is_flipped = node.shape.is_vector and node.shape == model.shape.transposed
    return apply("transpose", node) if is_flipped else node


def elastic_sizes(node: Node) -> set[str]:
    """The sizes of I, 0 and 1 that nothing in the formula has fixed."""
    fillers = (part for part in walk(node) if part.op in FILLERS)
    return {n for part in fillers for axis in part.shape for n in axis.names if n[:2] == ELASTIC}


def conformed(first: Node, second: Node) -> tuple[Node, Node] | None:
    """Both formulas with one shape, if a 0 or an I that has no size yet can give way."""
    if first.shape == second.shape:
        return first, second
    if is_zero(first) or is_zero(second):
        zeros = Node("zeros", (), True, (second if is_zero(first) else first).shape)
        return (zeros, second) if is_zero(first) else (first, zeros)
    apart, together = Builder(), Builder()
    apart.solver.solved = {name: Size((f"{name}′",)) for name in elastic_sizes(second)}
    second = apart.resolved(second)
    if not together.solver.match(first.shape, second.shape):
        return None
    return together.resolved(first), together.resolved(second)
