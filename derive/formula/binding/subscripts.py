"""Subscripts: an entry, a row, a column, a size, or part of a name."""

from derive.formula.binding.binder import Binder, binds
from derive.formula.binding.lookup import (
    expanded,
    free_index,
    guessed,
    guessed_array,
    known_value,
    pick,
    use_of,
    value_of,
)
from derive.formula.caveats import unintended
from derive.formula.doubts import Doubt
from derive.formula.errors import NotationError
from derive.formula.habits import (
    EIGENVALUE,
    ENTRY_INDICES,
    INDEX_LETTERS,
    ITERATION_LETTERS,
    LAYER_LETTERS,
    LEVERAGE,
    PAIRED_INDICES,
    ROW_AND_COLUMN,
    SAMPLE_CAPITALS,
    SAMPLE_STATISTICS,
)
from derive.formula.names import BAR, other_case
from derive.formula.shapes import ONE, SCALAR, UNSHAPED, Shape, Size
from derive.formula.tree import Node, as_size, is_number, number, size
from derive.formula.written import Subscript, full_name, layer_name, ungrouped


@binds("sub", "example")
def _subscripted(binder: Binder, written: Node) -> Node:
    name = full_name(written)
    if name and (value := known_value(binder, _as_declared(binder, name), written.span)):
        return value
    if _may_be_generic(binder, written) and binder.doubts.choose(Doubt.EXAMPLE_IS_GENERIC):
        return binder.bind(written.args[0])
    if written.op == "example" and (entry := entry_of_layer(binder, written)):
        return entry
    if extreme := _order_statistic(binder, written):
        return extreme
    base, positions = _base_and_positions(binder, written)
    positions = _paired(binder, base, positions)
    if special := _standard(binder, written, base, positions):
        return special
    if "·" in written.data.label[1:-1] and len(positions) == 2:
        return _with_shape(binder, written, base, positions)
    if len(positions) == 2 and (member := _numbered_vector(binder, base, positions)):
        return binder.bind(member.placed(written.span))
    if written.data.label in ("mean", "avg") and (inner_name := full_name(written.args[0])):
        return value_of(binder, inner_name + BAR, written.span)
    is_picked = _is_entry(binder, positions) or _is_term(binder, base, positions)
    if is_picked and (part := _array(binder, written, base, positions)):
        return part
    return _labelled(binder, written, name, positions)


def _paired(binder: Binder, base: Node, positions: list[Node]) -> list[Node]:
    """In a document, the letters of Xₘₙ and δᵢₚ are indices wherever else they stand."""
    letters = "".join(str(part.data) for part in positions if part.op == "name")
    declared = binder.scope.declared.get(base.data) if base.op == "name" else None
    has_entries = base.data == "δ" or (declared and declared.shape.is_matrix)
    usual = PAIRED_INDICES | {"a", "b"} if has_entries else PAIRED_INDICES
    is_pair = len(letters) == 2 and usual.issuperset(letters) and binder.may_be_random
    is_summed = len(letters) == 1 and letters in PAIRED_INDICES and binder.scope.conventions
    if not (is_pair or is_summed) or any(part.op != "name" for part in positions):
        return positions
    for letter in letters:
        if letter not in INDEX_LETTERS and not binder.knows(letter):
            free_index(binder, letter, positions[0].span)
    return [Node("name", (), letter, span=positions[0].span) for letter in letters]


def _order_statistic(binder: Binder, written: Node) -> Node | None:
    """x₍₁₎ is the smallest entry of x, and x₍ₙ₎ the largest."""
    label, name = written.data.label, full_name(written.args[0]) or ""
    if written.op != "sub" or label[:1] + label[-1:] != "()":
        return None
    twins = (known_value(binder, n, written.span) for n in (name, other_case(name)) if n)
    sample = next((found for found in twins if found and found.shape.is_vector), None)
    if sample is None:
        return None
    if label[1:-1] in ("1", str(binder.shape(sample).length)):
        return binder.apply("smallest" if label == "(1)" else "largest", sample, span=written.span)
    if binder.is_random(name) or label[1:-1].isdigit():
        raise NotationError("only the first and last order statistics can be read", written.span)
    return None


def _may_be_generic(binder: Binder, written: Node) -> bool:
    if written.op != "example" or written.data.label not in INDEX_LETTERS - binder.indices.keys():
        return False
    declared = binder.scope.declared.get(full_name(written.args[0]) or "")
    return declared is not None and not declared.inferred and not declared.shape.is_matrix


def _labelled(binder: Binder, written: Node, name: str | None, positions: list[Node]) -> Node:
    """A script that picks no part of an array is a power, or else belongs to the name."""
    if written.op == "example" and not (
        name and name[:2] != "e^" and _is_stage(binder, written.data.label)
    ):
        return binder.bind(Node("sup", written.args, written.data, span=written.span))
    if name is None:
        raise NotationError("this subscript cannot be read", written.span)
    if binder.guesses and any(part.data in binder.indices for part in positions):
        raise NotationError(f"{name} changes with its index, but nothing says how", written.span)
    return value_of(binder, name, written.span)


def _base_and_positions(binder: Binder, written: Node) -> tuple[Node, list[Node]]:
    """x^{(i)}_j and x_j^{(i)} are both entry j of example i."""
    base, *positions = written.args
    if len(positions) == 1 and positions[0].op == "product":  # z_{i yᵢ}
        factors = positions[0].args
        positions = list(factors) if any(_is_label(binder, one) for one in factors) else positions
    if {base.op, written.op} != {"sub", "example"} or binder.knows(full_name(base) or ""):
        return base, positions
    array, *inner = base.args
    if not inner or not all(_is_position(binder, part) for part in inner + positions):
        return base, positions
    positions = inner + positions if base.op == "example" else positions + inner
    if positions[0].data != "i" and binder.doubts.choose(Doubt.RAISED_INDEX_IS_FEATURE):
        positions.reverse()
    return array, positions


def entry_of_layer(binder: Binder, written: Node) -> Node | None:
    """Where W^l is declared, w_{jk}^l is an entry of it."""
    lowered, script = written.args
    if lowered.op != "sub":
        return None
    name = layer_name(Node("sup", (lowered.args[0], script)))
    if not name or not (binder.knows(name) or binder.knows(other_case(name))):
        return None
    return binder.bind(lowered.with_args(Node("name", (), name), *lowered.args[1:]))


def _numbered_vector(binder: Binder, base: Node, positions: list[Node]) -> Node | None:
    """Where x₁ is declared, x_{1i} and x_{i1} are its entries."""
    for numeral, position in (positions, positions[::-1]):
        name = f"{base.data}_{numeral.data}"
        if base.op == "name" and numeral.op == "number" and binder.knows(name):
            return Node("sub", (Node("name", (), name), position), Subscript(str(position.data)))
    return None


def _as_declared(binder: Binder, name: str) -> str:
    """Σ_{1,2} is the declared Σ_{12}, and W2 the declared W^{(2)}."""
    stem, _, label = name.partition("_")
    layers = [] if binder.knows(stem) else [f"{stem}^({label})"]
    return next(filter(binder.knows, (name, name.replace(",", ""), *layers)), name)


def _with_shape(binder: Binder, written: Node, base: Node, axes: list[Node]) -> Node:
    """X_{n×d} is X."""
    value = binder.bind(base)
    rows, columns = (as_size(bound_size(binder, axis)) for axis in axes)
    if not (rows and columns and binder.solver.match(value.shape, Shape(rows, columns))):
        raise NotationError(f"this is not the shape of {value.shape.describe()}", written.span)
    return value


def _is_stage(binder: Binder, label: str) -> bool:
    """θ^(t) is an iterate and, with nothing declared, W^(2) and W^(L−1) are layers: no powers."""
    declared = binder.scope.declared.get(label[0])
    if declared and not declared.inferred and declared.shape == SCALAR:  # x^(k+1) is a power
        return False
    is_iterate = label[0] in ITERATION_LETTERS or label in ("0", "1")
    return is_iterate or bool(binder.guesses and (label[0] in LAYER_LETTERS or label.isdigit()))


def _is_entry(binder: Binder, positions: list[Node]) -> bool:
    """Beside a running index, the undeclared h of w_hj is an index too."""
    others = [part for part in positions if not _is_position(binder, part)]
    if len(others) != 1 or not any(part.data in binder.indices for part in positions):
        return bool(positions) and not others
    return bool(binder.guesses and others[0].op == "name" and not binder.knows(others[0].data))


def _is_term(binder: Binder, base: Node, positions: list[Node]) -> bool:
    """Whether it is the aₙ of a limit or a series, and a formula gives each term."""
    definition = binder.scope.definitions.get(base.data) if base.op == "name" else None
    if not definition or len(definition.indices) != len(positions) or base.data in binder.expanding:
        return False
    return any(not part.free.isdisjoint(binder.arguments) for part in positions)


def _is_label(binder: Binder, written: Node) -> bool:
    """The y of z_y, or the yᵢ of z_{yᵢ}, where y is given as labels."""
    array = written.args[0] if written.op in ("sub", "example") else written
    return array.op == "name" and array.data in binder.scope.labels


def _is_position(binder: Binder, written: Node) -> bool:
    if _is_label(binder, written):
        return True
    if written.op == "name":
        name = written.data
        if name in binder.arguments:
            return binder.arguments[name].op in ("index", "number", "size", "add")
        if name in binder.indices or name in binder.scope.sizes or name in binder.size_letters:
            return True
        if name in binder.free_indices.keys() - ENTRY_INDICES:
            return True
        is_open = binder.guesses or any(found.inferred for found in binder.scope.declared.values())
        letters = ENTRY_INDICES if is_open else INDEX_LETTERS
        return name in letters and not binder.knows(name)
    return written.op in ("number", "all") or (
        written.op in ("add", "neg") and all(_is_position(binder, part) for part in written.args)
    )


def _position(binder: Binder, written: Node) -> Node:
    for letter in sorted(written.free):
        if not binder.knows(letter):
            free_index(binder, letter, written.span)
    return written if written.op == "all" else binder.bind(written)


def bound_size(binder: Binder, written: Node) -> Node:
    """A formula in a place where an undeclared letter can only be a size."""
    if binder.guesses:
        for letter in sorted(written.free):
            if len(letter) == 1 and not binder.knows(letter) and letter not in ROW_AND_COLUMN:
                guessed(binder, letter, "size", written.span)
    return binder.bind(written)


def _standard(binder: Binder, written: Node, base: Node, positions: list[Node]) -> Node | None:
    """I_n, 1_n, 0_p, δ_ij, e_j, S_xy and the like, unless their letter means something else."""
    letter = base.data if base.op == "name" else None
    if written.op != "sub" or (letter and binder.knows(letter)) or not positions:
        return None
    filler = {"ones": "ones", "zeros": "zeros"}.get(base.op) or {"I": "identity"}.get(letter or "")
    filler = filler or ("ones" if is_number(base, 1) else "zeros" if is_number(base, 0) else None)
    if any(part.op == "all" for part in positions):
        if letter != "I":
            return None
        lines = [_position(binder, part) for part in positions]
        return _picked(binder, written, letter, binder.filler("identity"), lines)
    indicated = binder.declaration(written.data.label) if filler else None
    if indicated and "event" in indicated.properties:
        return value_of(binder, written.data.label, written.span)
    if filler and not any(part.data in ROW_AND_COLUMN for part in positions):
        return _sized_filler(binder, written, filler, positions)
    if all(_is_position(binder, part) for part in positions):
        return _part_of_identity(binder, written, letter, positions)
    return _sample_statistic(binder, written, letter)


def _sized_filler(binder: Binder, written: Node, filler: str, positions: list[Node]) -> Node:
    sizes = [as_size(bound_size(binder, part)) for part in positions]
    if sizes[0] is None or sizes[-1] is None or len(sizes) > 2:
        raise NotationError("this subscript should be a size", written.span)
    if filler == "identity" and sizes[0] != sizes[-1]:
        if ONE not in sizes:
            raise NotationError("an identity matrix is square", written.span)
        filler = "ones"  # 𝕀 with the shape of a vector
    has_columns = filler == "identity" or len(sizes) == 2
    return binder.filler(filler, Shape(sizes[0], sizes[-1] if has_columns else ONE), written.span)


def _part_of_identity(
    binder: Binder, written: Node, letter: str | None, positions: list[Node]
) -> Node | None:
    """δᵢⱼ and eⱼ."""
    if letter in ("δ", "I") and len(positions) == 2:
        pair = (_position(binder, part) for part in positions)
        return binder.apply("holds", *pair, data="=", span=written.span)
    if letter != "e" or len(positions) != 1 or binder.guesses:
        return None
    if positions[0].data == "i":  # the residuals go by that name too
        binder.caveats.append(unintended("eᵢ is a column of the identity"))
    unit = binder.filler("identity")
    return binder.apply("column", unit, _position(binder, positions[0]), span=written.span)


def _sample_statistic(binder: Binder, written: Node, letter: str | None) -> Node | None:
    label = written.data.label
    if letter not in SAMPLE_STATISTICS or len(label) > 2:
        return None
    names = [n if binder.knows(n) else other_case(n) for n in label]
    data = [v for n in names if (v := known_value(binder, n, written.span)) and v.shape.is_vector]
    if len(data) != len(label):
        return None
    if len(data) == 1:
        value = binder.apply("sd", *data) if letter == "s" else None
    else:
        value = binder.apply("cor" if letter == "r" else "cov", *data)
    if value and letter.startswith("S"):
        value = binder.apply("mul", size(data[0].shape.length.shifted(-1)), value)
    return value and binder.apply("named", value, data=f"{letter}_{label}", span=written.span)


def _array(binder: Binder, written: Node, base: Node, indices: list[Node]) -> Node | None:
    """The part of an array that the indices pick, or None if there is no such array."""
    name = full_name(ungrouped(base))
    if ungrouped(base).op in ("sub", "example") and not binder.knows(name or ""):
        name = None
    name = f"{name}_" if f"{name}_" in binder.scope.definitions else name
    definition = binder.scope.definitions.get(name or "")
    if (
        name
        and definition
        and name not in binder.expanding
        and len(definition.indices) == len(indices)
    ):
        positions = {
            letter: _position(binder, part)
            for letter, part in zip(definition.indices, indices, strict=True)
        }
        return expanded(binder, name, definition, positions, written.span)
    array = _named_array(binder, written, name, indices) if name else binder.bind(base)
    if array is None:
        return None
    if name and array.shape == SCALAR:
        return array if name.endswith(BAR) and _is_mean_of_all(binder, array, indices[0]) else None
    return _indexed(binder, written, name, array, indices)


def _is_mean_of_all(binder: Binder, mean: Node, index: Node) -> bool:
    """x̄ₙ is the mean of all n, and a bar over xᵢ the mean of every xᵢ."""
    is_generic = mean.op == "named" and index.data == "i" and not binder.guesses
    return is_generic or index.data in binder.scope.sizes


def _indexed(
    binder: Binder, written: Node, name: str | None, array: Node, indices: list[Node]
) -> Node | None:
    shape, label = binder.shape(array), written.data.label
    if shape.is_matrix and len(indices) == 1 and label.isdigit() and len(label) == 2:
        indices = [number(int(digit), written.span) for digit in label]
    counts_from_one = shape.rows.origin and not shape.rows.is_unnamed
    if name and counts_from_one and len(indices) == 1 and is_number(indices[0], 0):
        return None  # this β_0 is an intercept of its own
    return _picked(binder, written, name, array, [_position(binder, part) for part in indices])


def _named_array(binder: Binder, written: Node, name: str, indices: list[Node]) -> Node | None:
    span, guesses = written.span, binder.guesses
    question = f"{name} {'numbered' if all(p.op == 'number' for p in indices) else 'indexed'}"
    if guesses and question in guesses.habits and guesses.choose(question, ()) == "own name":
        if all(part.data not in binder.indices for part in indices):
            return None
        data = other_case(name)  # the points xᵢ of ∑ ‖x − xᵢ‖²
        kind = guesses.indexed_kind(name)
        return known_value(binder, data, span) or guessed_array(binder, data, kind, span)
    own = known_value(binder, name, span)
    twin = known_value(binder, other_case(name), span) if name[0].islower() else None
    twin = twin if twin and twin.shape != SCALAR and twin.op != "call" else None
    if own is None and name.endswith(BAR):
        return value_of(binder, name, span)
    if own is None or own.shape == SCALAR:
        if own and binder.guesses and not twin:
            binder.penalise(3, own)
        return twin or (None if own else _guessed_array(binder, written, name, indices))
    if twin and own.shape.is_vector and twin.shape.is_matrix:
        return twin if len(indices) > 1 or _is_row(binder, written, own, twin, indices[0]) else own
    return own


def _is_row(binder: Binder, written: Node, vector: Node, matrix: Node, index: Node) -> bool:
    """With both x and X declared, whether xᵢ is a row of X and no entry of x."""
    (rows, columns), length = binder.shape(matrix), binder.shape(vector).length
    if axis := _axis_of(binder, index):
        return axis == rows != length
    looks_so = written.op == "example" or index.data == "i" or written.data.bold
    return bool(looks_so) and length == columns


def _axis_of(binder: Binder, written: Node) -> Size | None:
    """The size of the axis that an index is known to run over."""
    use = binder.indices.get(written.data) if written.op == "name" else None
    if use is None or not (use.upper or use.axis):
        return None
    axis = use.axis or use.upper or Size()
    return binder.solver.size(axis.shifted(1) if use.has_range and use.lower == Size() else axis)


def _guessed_array(binder: Binder, written: Node, name: str, indices: list[Node]) -> Node | None:
    guesses = binder.guesses
    if guesses is None:
        return None
    if all(part.op == "number" for part in indices):
        options = (("own name", 0), ("entry", 1))
        if guesses.choose(f"{name} numbered", options) == "own name":
            return None
    is_sized = len(indices) == 1 and indices[0].data in binder.size_letters.keys() - binder.indices
    if is_sized and name[0].isupper() and name[0] not in SAMPLE_CAPITALS:
        return None  # H_N is an N × N matrix, and no last row
    kind = "rows" if len(indices) > 1 else guesses.indexed_kind(name)
    return guessed_array(binder, name, kind, written.span)


def _picked(
    binder: Binder, written: Node, name: str | None, array: Node, positions: list[Node]
) -> Node:
    shape, span = binder.shape(array), written.span
    blank = [part.op == "all" for part in positions]
    if shape == UNSHAPED:
        return Node("entry", (array, *(p for p in positions if p.op != "all")), span=span)
    if shape.is_matrix and blank == [True, False]:
        return pick(binder, "column", array, positions[1], span=span)
    if shape.is_matrix and blank == [False, True]:
        return binder.apply("transpose", pick(binder, "row", array, positions[0], span=span))
    if any(blank) or shape == SCALAR or len(positions) > 1 + shape.is_matrix:
        raise NotationError(f"{shape.describe()} cannot be indexed like this", span)
    if shape.is_vector or len(positions) == 2:
        return pick(binder, "entry", array, *positions, span=span)
    return _line(binder, written, name or "", array, positions[0])


def _is_diagonal_entry(binder: Binder, name: str, matrix: Node, properties: frozenset[str]) -> bool:
    """The dᵢ of a diagonal D, an eigenvalue λᵢ, or a leverage hᵢ."""
    is_eigenvalue = name == EIGENVALUE and binder.shape(matrix).rows == binder.shape(matrix).columns
    if is_eigenvalue or ("diagonal" in properties and name[:1].islower()):
        return True
    is_leverage = name == LEVERAGE and matrix.shape.rows == matrix.shape.columns
    return is_leverage and binder.doubts.choose(Doubt.INDEX_PICKS_LEVERAGE)


def _line(binder: Binder, written: Node, name: str, matrix: Node, position: Node) -> Node:
    """One index on a matrix picks a row, unless something says that it picks a column."""
    declaration = binder.declaration(matrix.data) if matrix.op == "symbol" else None
    properties = declaration.properties if declaration else frozenset()
    if _is_diagonal_entry(binder, name, matrix, properties):
        return pick(binder, "entry", matrix, position, position, span=written.span)
    shape, use = binder.shape(matrix), use_of(binder, position)
    axis = use and (use.axis or use.upper)
    names = binder.solver.size(axis).names if axis else None
    is_column = "columns" in properties or names == shape.columns.names != shape.rows.names
    is_open = (
        (declaration and declaration.inferred)
        or names != shape.rows.names
        or shape.rows == shape.columns
    )
    is_basis = "orthogonal" in properties
    doubt = Doubt.INDEX_PICKS_BASIS_VECTOR if is_basis else Doubt.INDEX_PICKS_COLUMN
    if is_column or ("rows" not in properties and is_open and binder.doubts.choose(doubt)):
        return pick(binder, "column", matrix, position, span=written.span)
    row = pick(binder, "row", matrix, position, span=written.span)
    is_flat = "rows" in properties or _lies_flat(binder, name)
    return binder.apply("transpose", row) if is_flat else row


def _lies_flat(binder: Binder, name: str) -> bool:
    """One product with a flat xᵢ is the usual slip, but several may be the writer's convention."""
    if not name[:1].islower():
        return binder.doubts.choose(Doubt.CAPITAL_ROW_LIES_FLAT)
    binder.products_with_rows.add(binder.product)
    if len(binder.products_with_rows) > 1 and not binder.guesses:
        binder.doubts.choose(Doubt.ROWS_LIE_FLAT)
    is_throughout = Doubt.ROWS_LIE_FLAT in binder.doubts.chosen
    return is_throughout or binder.doubts.choose(Doubt.SMALL_ROW_LIES_FLAT)
