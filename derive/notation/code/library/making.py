"""Sizes, and making, joining and reshaping arrays."""

from functools import partial

from derive.formula.shapes import ONE, SCALAR, UNSHAPED, Shape, Size
from derive.formula.tree import Node, number, size
from derive.notation.code import operators
from derive.notation.code.indexing import shifted
from derive.notation.code.joining import as_array, joined
from derive.notation.code.library.table import spelt
from derive.notation.code.values import Array, Context, Range, Value, constant, literal


def _length(code: Context, axis: Size) -> Array:
    return Array(size(axis, code.span), 0)


@spelt(numpy=".shape|shape|method.size|torch.size(a, axis?)", r="dim(a)")
@spelt(matlab="size(a, axis?)", julia="size(a, axis?)")
def _shape(code: Context, a: Array, axis: Value = None) -> Value:
    rank = 2 if code.language == "matlab" or (axis and code.language == "julia") else a.rank
    lengths = [_length(code, own) for own in code.shape(a)[:rank]]
    if code.language == "r" and rank < 2:
        raise code.unreadable("an R vector has no rows or columns", "Did you mean length?")
    if axis is None:
        return lengths
    place = code.whole(axis) - code.grammar.first_index
    if not -rank * (code.language == "numpy") <= place < rank:
        return code.raises(f"{{0}} has no axis {code.whole(axis)}", "total", a.node)
    return lengths[place]


spelt(r="nrow(a)", matlab="rows(a)")(partial(_shape, axis=constant(1)))
spelt(r="ncol(a)", matlab="columns(a)")(partial(_shape, axis=constant(2)))
spelt(numpy="len(a)")(partial(_shape, axis=constant(0)))
spelt(r="NROW(a)")(lambda code, a: _length(code, code.shape(a).rows))
spelt(r="NCOL(a)")(lambda code, a: _length(code, code.shape(a).columns))


@spelt(numpy=".size|size|numel(a)", r="length(a)", matlab="numel(a)", julia="length(a)")
def _count(code: Context, a: Array) -> Array:
    return Array(code.count(a), 0)


@spelt(matlab="length(a)")
def _longer_axis(code: Context, a: Array) -> Array:
    shape = code.shape(a)
    if not shape.is_matrix:
        return _count(code, a)
    if shape.rows == shape.columns or code.is_wide(shape.transposed):
        return _length(code, shape.rows)
    if code.is_wide(shape):
        return _length(code, shape.columns)
    raise code.unreadable("length is the longer axis, and nothing says which that is", "Use size.")


@spelt(numpy="range|arange(b) range|arange(a, b)", r="seq_len(b)")
def _range(code: Context, b: Array, a: Array | None = None) -> Range:
    first = code.grammar.first_index
    return Range(a.node if a else number(first), shifted(code, b.node, first - 1))


@spelt(r="seq_along(a)", julia="eachindex(a)")
def _positions(code: Context, a: Array) -> Range:
    return Range(number(1), code.count(a))


def _dimensions(code: Context, items: list[Value]) -> list[Size]:
    lengths = items[0] if isinstance(items[0], list) and len(items) == 1 else items
    if not 1 <= len(lengths) <= 2 or (code.language == "numpy" and len(items) > 1):
        raise code.unreadable("only a shape of one or two axes can be read", "Write it as (n, d).")
    sizes = [code.sized(length) for length in lengths]
    return sizes * 2 if code.language == "matlab" and len(sizes) == 1 else sizes


def _filled(op: str, code: Context, items: list[Value]) -> Array:
    sizes = _dimensions(code, items)
    return Array(code.binder.filler(op, Shape(*sizes), code.span), len(sizes))


def _filled_like(op: str, code: Context, a: Array) -> Array:
    return Array(code.binder.filler(op, code.shape(a), code.span), a.rank)


for _op in ("ones", "zeros"):
    spelt(numpy=f"{_op}(*items)", matlab=f"{_op}(*items)", julia=f"{_op}(*items)")(
        partial(_filled, _op)
    )
    spelt(numpy=f"torch.{_op}(*items)")(
        lambda code, items, op=_op: _filled(op, code, [items] if items[1:] else items)
    )
    spelt(numpy=f"{_op}_like(a)")(partial(_filled_like, _op))


@spelt(numpy="eye|identity(*items)", matlab="eye|speye(*items)", julia="I|eye(*items)")
def _identity(code: Context, items: list[Value]) -> Array:
    sizes = _dimensions(code, [items] if items[1:] else items)
    if not code.binder.solver.equate(sizes[0], sizes[-1]):
        raise code.unreadable("only a square identity can be read")
    return Array(code.binder.filler("identity", Shape(sizes[0], sizes[0]), code.span), 2)


@spelt(julia="Matrix(a, *items)")
def _dense_identity(code: Context, a: Array, items: list[Value]) -> Array:
    return operators.times(code, a, _identity(code, items))


def _repeated(code: Context, a: Array, shape: Shape) -> Node:
    if code.shape(a) != SCALAR:
        raise code.unreadable("only a number can be repeated")
    ones = code.binder.filler("ones", shape, code.span)
    return ones if literal(a.node) == 1 else code.apply("mul", a.node, ones)


@spelt(numpy="full(times, a)", r="rep(a, times)", julia="fill(a, times)")
def _full(code: Context, a: Array, times: Value) -> Array:
    sizes = _dimensions(code, [times])
    return Array(_repeated(code, a, Shape(*sizes)), len(sizes))


@spelt(matlab="repmat(a, *items)")
def _tiled(code: Context, a: Array, items: list[Value]) -> Array:
    return operators.kronecker(code, _filled("ones", code, items), a)


@spelt(
    numpy="array|asarray|tensor|as_tensor|copy|clone|detach|numpy(a)",
    r="return|invisible(a)",
    matlab="double|full(a)",
    julia="copy|collect|Matrix|Vector|float(a)",
)
def _unchanged(_: Context, a: Array) -> Array:
    return a


@spelt(numpy="float|item(a)", julia="only(a)")
def _as_number(code: Context, a: Array) -> Array:
    if code.shape(a) != SCALAR:
        return code.raises("{0} is not one number", "total", a.node)
    return Array(a.node, 0)


@spelt(numpy="squeeze(a)", r="drop(a)")
def _squeezed(code: Context, a: Array) -> Array:
    return code.natural(code.column(a))


@spelt(numpy="ravel|flatten(a)", r="as.vector|as.numeric|as.double(a)", julia="vec(a)")
def _flattened(code: Context, a: Array) -> Array:
    shape = code.shape(a)
    if shape.is_matrix and shape != UNSHAPED:
        raise code.unreadable("a matrix laid out as one long vector cannot be read")
    return Array(code.column(a), int(shape != SCALAR or code.language != "r"))


@spelt(r="as.matrix(a)")
def _as_matrix(_: Context, a: Array) -> Array:
    return Array(a.node, 2)


@spelt(numpy="expand_dims|unsqueeze(a, axis)")
def _with_axis(code: Context, a: Array, axis: Value) -> Array:
    if a.rank != 1:
        raise code.unreadable("only a 1-D array can be given another axis")
    return Array(a.node if code.whole(axis) % 2 else code.flipped(a.node), 2)


@spelt(numpy="reshape|view(a, *items)", matlab="reshape(a, *items)", julia="reshape(a, *items)")
def _reshaped(code: Context, a: Array, items: list[Value]) -> Array:
    lengths = items[0] if isinstance(items[0], list) else items
    is_open = [
        x == Range(None, None) or (isinstance(x, Array) and literal(x.node) == -1) for x in lengths
    ]
    sizes = [None if free else code.sized(x) for x, free in zip(lengths, is_open, strict=True)]
    if not 1 <= len(sizes) <= 2:
        raise code.unreadable("only a shape of one or two axes can be read")
    rows, columns = [*sizes, ONE][:2]
    return Array(
        _laid_out(code, _flattened(code, a).node, rows, columns, code.language == "numpy"),
        len(sizes),
    )


def _laid_out(
    code: Context, vector: Node, rows: Size | None, columns: Size | None, by_row: bool
) -> Node:
    """A column's entries in a matrix. A size that is None is whatever it has to be."""
    length, equate = code.binder.shape(vector).rows, code.binder.solver.equate
    if vector.shape == UNSHAPED:
        return vector
    if (columns == ONE and equate(rows or length, length)) or (columns is None and rows == length):
        return vector
    if (rows == ONE and equate(columns or length, length)) or (rows is None and columns == length):
        return code.flipped(vector)
    entries = vector.args if vector.op == "above" and len(vector.args) == length.offset else ()
    known = rows or columns
    if not entries or length.names or not known or known.names or len(entries) % known.offset:
        raise code.unreadable("the entries cannot be laid out in this shape")
    height = known.offset if rows else len(entries) // known.offset
    width = len(entries) // height
    if columns and columns != Size((), width):
        raise code.unreadable("the entries do not fill this shape exactly")
    lines = [
        entries[i * width : (i + 1) * width] if by_row else entries[i::height]
        for i in range(height)
    ]
    return joined(code, "above", [joined(code, "beside", line) for line in lines])


@spelt(r="matrix(a, nrow?, ncol?, byrow?)")
def _r_matrix(
    code: Context, a: Array, nrow: Value = None, ncol: Value = None, byrow: Value = None
) -> Array:
    rows, columns = nrow and code.sized(nrow), ncol and code.sized(ncol)
    if code.shape(a) == SCALAR:
        return Array(_repeated(code, a, Shape(rows or ONE, columns or ONE)), 2)
    columns = columns or (None if rows else ONE)
    return Array(_laid_out(code, _flattened(code, a).node, rows, columns, code.flag(byrow)), 2)


def _arrays(code: Context, items: Value) -> list[Array]:
    if not isinstance(items, list) or not items:
        raise code.unreadable("a list of arrays is needed here")
    return [as_array(code, item) for item in items]


@spelt(r="c(*items)")
def _chained(code: Context, items: Value) -> Array:
    columns = [_flattened(code, part).node for part in _arrays(code, items)]
    return Array(joined(code, "above", columns), 1)


spelt(numpy="append(a, b)")(lambda code, a, b: _chained(code, [a, b]))


@spelt(numpy="column_stack|c_(items)", r="cbind(*items)", matlab="horzcat(*items)")
@spelt(julia="hcat(*items)")
def _side_by_side(code: Context, items: Value) -> Array:
    parts = _arrays(code, items)
    tall = next((code.shape(part).rows for part in parts if part.rank), None)
    if code.language == "r" and tall:
        parts = [p if p.rank else Array(_repeated(code, p, Shape(tall)), 1) for p in parts]
    return Array(joined(code, "beside", [part.node for part in parts]), 2)


@spelt(numpy="vstack|row_stack(items)", r="rbind(*items)")
def _row_by_row(code: Context, items: Value) -> Array:
    parts = [Array(code.flipped(p.node), 2) if p.rank == 2 else p for p in _arrays(code, items)]
    return Array(code.flipped(_side_by_side(code, parts).node), 2)


@spelt(matlab="vertcat(*items)", julia="vcat(*items)")
def _one_above_another(code: Context, items: Value) -> Array:
    return code.natural(joined(code, "above", [part.node for part in _arrays(code, items)]))


@spelt(numpy="concatenate|cat|concat(items, axis?)")
def _concatenated_arrays(code: Context, items: Value, axis: Value = None) -> Array:
    if numbers := [part.node for part in _arrays(code, items) if not part.rank]:
        return code.raises("concatenate joins arrays, and {0} is a number", "above", *numbers)
    return _concatenated(code, items, axis)


@spelt(numpy="r_(items)")
def _concatenated(code: Context, items: Value, axis: Value = None) -> Array:
    parts = _arrays(code, items)
    ranks, nodes = {part.rank or 1 for part in parts}, [part.node for part in parts]
    place = code.whole(axis) if axis else 0
    if len(ranks) > 1 or not -min(ranks) <= place < min(ranks):
        return code.raises("these arrays do not all have the axes to be joined so", "above", *nodes)
    return Array(joined(code, "beside" if place % min(ranks) else "above", nodes), min(ranks))


@spelt(numpy="hstack(items)")
def _joined_across(code: Context, items: Value) -> Array:
    return _concatenated(code, items, constant(-1))
