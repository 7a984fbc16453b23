"""Functions that are called by a word of their own, such as log, diag and norm."""

from functools import partial, reduce

from derive.formula.binding import distributions, information, moments, probabilities
from derive.formula.binding.binder import Binder, binds
from derive.formula.binding.products import inner_product, normed
from derive.formula.caveats import unintended
from derive.formula.doubts import Doubt
from derive.formula.errors import NotationError
from derive.formula.functions import FUNCTIONS, SPELLINGS
from derive.formula.habits import EXPECTATION, ROW_AND_COLUMN, VARIANCE
from derive.formula.shapes import ONE, SCALAR, UNSHAPED, Shape
from derive.formula.tree import Node, as_size, cover, number, size

_MOMENT_WORDS = {EXPECTATION: "expectation", VARIANCE: "variance"}
_MOMENT_WORDS |= {"var": "variance", "cov": "covariance"}
# Inside these, vectors are thought of an entry at a time.
_OF_ENTRIES = frozenset({"sum", "prod", "diag", "max", "min", "relu"})


@binds("apply")
def _apply(binder: Binder, written: Node) -> Node:
    word: str = written.data
    lower = word if word in _MOMENT_WORDS else word.lower()
    if lower in _MOMENT_WORDS:
        under = (arg.data for arg in written.args if arg.op == "under" and lower == EXPECTATION)
        value = next(
            (probabilities.weighted(binder, written, subscript) for subscript in under), None
        )
        return (value or moments.moment(binder, written, _MOMENT_WORDS[lower])).placed(written.span)
    if SPELLINGS.get(lower) in ("sd", "cor") and (found := moments.standardised(binder, written)):
        return found.placed(written.span)
    if len(written.args) > 1 and lower == "gamma":
        return distributions.bind_distribution(binder, written)
    if lower == "norm" and len(written.args) <= 2:
        value, *order = binder.bind(written.args[0]), *written.args[1:]
        if value.shape.is_matrix and not order and binder.doubts.choose(Doubt.NORM_IS_MATLABS):
            return binder.apply("spectral_norm", value, span=written.span)
        return normed(binder, value, *order).placed(written.span)
    if lower in ("mean", "avg", "average"):
        return binder.bind(Node("mean", written.args, span=written.span))
    if lower == "diag" and len(written.args) == 1:
        written = written.with_args(_over_free_index(binder, written.args[0]))
    binder.has_exponential |= lower in ("log", "ln") and written.args[0].data == "e"
    with binder.setting(pairs_entries=binder.pairs_entries or lower in _OF_ENTRIES):
        values = [binder.bind(argument) for argument in written.args]
    if lower in ("log", "ln", "exp") and values[0].shape.rows == values[0].shape.columns != ONE:
        if lower == "exp" and binder.doubts.choose(Doubt.EXP_IS_OF_MATRIX):
            return binder.apply("expm", values[0], span=written.span)
        binder.caveats.append(unintended(f"{word} is taken of each entry of the matrix"))
    if lower == "median" and values[0].shape == SCALAR and len(values) == 1:
        return information.median(binder, values[0], written)
    is_plain_log = lower == "log" and [value.op for value in values] == ["number"]
    if is_plain_log and not binder.may_be_random and binder.doubts.choose(Doubt.LOG_IS_DECIMAL):
        values.append(number(10))
    node = _special(binder, lower, values)
    op = SPELLINGS.get(word) or SPELLINGS.get(lower)
    if op == "sd" and not word.islower() and len(values) == 1 and values[0].shape.is_vector:
        node = binder.apply("sqrt", moments.of_data(binder, values, word))
    if node is None and op and FUNCTIONS[op].arity == len(values):
        is_entrywise = bool(FUNCTIONS[op].sympy)
        binder.penalise(2 * (is_entrywise == (values[0].shape != SCALAR)), values[0])
        node = binder.apply(op, *values)
    if node is None:
        raise NotationError(f"{word} cannot be called with these arguments", written.span)
    return node.placed(written.span)


def _over_free_index(binder: Binder, entry: Node) -> Node:
    """diag(pᵢ) holds every pᵢ."""
    letters = [letter for letter in sorted(entry.free & ROW_AND_COLUMN) if not binder.knows(letter)]
    if len(letters) != 1 or binder.bind(entry).shape != SCALAR:
        return entry
    binder.free_indices.pop(letters[0], None)
    return Node("stack", (entry, Node("missing"), Node("missing")), letters[0], span=entry.span)


def _special(binder: Binder, word: str, values: list[Node]) -> Node | None:
    """The functions whose meaning depends on their arguments."""
    shapes, apply = [binder.shape(value) for value in values], binder.apply
    sizes = [found for value in values if (found := as_size(value))]
    match word, values:
        case "log", [value, base]:
            return apply("div", apply("log", value), apply("log", base))
        case "root", [value, degree]:
            return apply("pow", value, apply("div", number(1), degree))
        case "sqrt", [value] if shapes[0].is_matrix and shapes[0] != UNSHAPED:
            # Unless a text says more of them, the matrices that we guess have no root.
            is_open = binder.may_be_random and value.op in ("symbol", "named", "inverse")
            binder.penalise(0 if is_open else 8, value)
            return apply("matpow", value, apply("div", number(1), number(2)))
        case "max" | "min", [value]:
            return apply("largest" if word == "max" else "smallest", value)
        case "max" | "min", [_, _, _, *_]:
            return reduce(partial(apply, SPELLINGS[word]), values)
        case "diag", [_, *_]:
            return _diagonal(binder, values)
        case "adj" | "cof", [value]:
            adjugate = apply("mul", apply("det", value), apply("inverse", value))
            return adjugate if word == "adj" else apply("transpose", adjugate)
        case "dot", [left, right]:
            return (
                apply("mul", left, right)
                if shapes[0].is_matrix
                else inner_product(binder, left, right)
            )
        case "binomial", [_, chosen] if chosen.op in ("beside", "above"):  # it may be a multinomial
            raise NotationError("a binomial coefficient of a list cannot be read", chosen.span)
        case "outer", [left, right]:
            return apply("mul", left, apply("transpose", right))
        case "len" | "length", [_] if shapes[0].is_vector or word == "len":
            return size(shapes[0].length if shapes[0].is_vector else shapes[0].rows)
        case "eye", [_] if sizes:
            return binder.filler("identity", Shape(sizes[0], sizes[0]))
        case "ones" | "zeros", _ if len(values) == len(sizes) <= 2:
            return binder.filler(word, Shape(*sizes))
    return None


def _diagonal(binder: Binder, values: list[Node]) -> Node | None:
    """diag of several blocks, of a matrix or of a scalar. That of a vector is a plain function."""
    if len(values) > 1:
        return _block_diagonal(binder, values)
    shape = binder.shape(values[0])
    if shape.is_matrix:
        entries = binder.apply("diagonal", values[0])
        is_matrix = binder.doubts.choose(Doubt.DIAGONAL_STAYS_MATRIX)
        return binder.apply("diag", entries) if is_matrix else entries
    if shape == SCALAR and not binder.guesses:
        return binder.apply("mul", values[0], binder.filler("identity"))
    return None


def _block_diagonal(binder: Binder, blocks: list[Node]) -> Node:
    shapes = [binder.shape(block) for block in blocks]
    if len(blocks) > 50:
        raise NotationError("a diagonal may have at most 50 blocks", cover(*blocks))
    rows = []
    for place, (block, own) in enumerate(zip(blocks, shapes, strict=True)):
        cells = [binder.filler("zeros", Shape(own.rows, shape.columns)) for shape in shapes]
        rows.append(binder.apply("beside", *cells[:place], block, *cells[place + 1 :]))
    return binder.apply("above", *rows)
