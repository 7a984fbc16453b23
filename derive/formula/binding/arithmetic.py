"""Sums of terms, products, quotients, powers and norms."""

from derive.formula.binding import classes, subscripts
from derive.formula.binding.binder import Binder, binds
from derive.formula.binding.calls import called, function_named
from derive.formula.binding.differentials import is_differential
from derive.formula.binding.lookup import adjoint, doubt_euler, free_index, is_array, value_of
from derive.formula.binding.products import divided, multiplied, normed, powered, signed_product
from derive.formula.building import is_zero
from derive.formula.caveats import generous, unintended
from derive.formula.doubts import Doubt
from derive.formula.errors import NotationError
from derive.formula.habits import OPERATOR_LETTERS, is_mean
from derive.formula.shapes import ONE, OPEN, SCALAR, UNSHAPED, Shape
from derive.formula.tree import Node, cover, is_complex, is_number
from derive.formula.written import Subscript, full_name, layer_name, ungrouped


@binds("number")
def _number(_: Binder, written: Node) -> Node:
    return written


@binds("ones", "zeros")
def _filler(binder: Binder, written: Node) -> Node:
    return binder.filler(written.op, span=written.span)


@binds("factorial", "double_factorial")
def _factorial(binder: Binder, written: Node) -> Node:
    value = binder.bind(written.args[0])
    if value.shape != SCALAR:
        raise NotationError("only a number has a factorial", written.span)
    return binder.apply(written.op, value, span=written.span)


@binds("kronecker")
def _kronecker(binder: Binder, written: Node) -> Node:
    left, right = map(binder.bind, written.args)
    are_vectors = all(s.shape.rows.names and s.shape.columns == ONE for s in (left, right))
    if are_vectors and binder.doubts.choose(Doubt.KRONECKER_IS_OUTER):
        return binder.apply("mul", left, binder.apply("transpose", right), span=written.span)
    return binder.apply("kronecker", left, right, span=written.span)


@binds("pinv")
def _pseudo_inverse(binder: Binder, written: Node) -> Node:
    value = binder.bind(written.args[0])
    if written.data != "+" and is_complex(value):  # A†
        return adjoint(binder, value)
    if value.op == "symbol" and value.shape.is_vector:
        binder.caveats.append(unintended(f"{value.data}⁺ is a pseudo-inverse, and no new name"))
    elif written.data == "+" and not value.shape.is_matrix:
        op = "pinv" if binder.doubts.choose(Doubt.PLUS_IS_INVERSE) else "relu"
        return binder.apply(op, value, span=written.span)
    return binder.apply("pinv", value, span=written.span)


@binds("neg", "hadamard", "imaginary")
def _plain(binder: Binder, written: Node) -> Node:
    return binder.apply(written.op, *map(binder.bind, written.args), span=written.span)


@binds("add")
def _add(binder: Binder, written: Node) -> Node:
    terms = [binder.bind(term) for term in written.args]
    shapes = [binder.shape(term) for term in terms]
    vector = next((shape for shape in shapes if shape.is_vector), None)
    if SCALAR in shapes and all(_is_offset(t) for t in terms if t.shape == SCALAR):
        # In 1 − A ⊙ A, the 1 cannot be a slip for I unless A is square.
        vector = vector or next((shape for shape in shapes if _is_oblong(shape)), None)
    if vector and SCALAR in shapes and UNSHAPED not in shapes:
        for place, term in enumerate(terms):
            if shapes[place] == SCALAR and not is_zero(term):
                if not (_is_offset(term) or binder.pairs_entries):
                    binder.caveats.append(generous("a scalar is added to each entry of a vector"))
                is_usual = binder.pairs_entries and term.free and all(map(is_mean, term.free))
                binder.penalise(0 if is_usual else 3 - _is_offset(term), written)
                terms[place] = binder.broadcast(term, vector)
    return binder.apply("add", *terms, span=written.span)


def _is_oblong(shape: Shape) -> bool:
    is_open = any(name.startswith(OPEN) for axis in shape for name in axis.names)
    return shape.rows != shape.columns and not is_open


def _is_offset(term: Node) -> bool:
    """1 − p and x − x̄ are written by everyone, though they add a scalar to a vector."""
    while term.op in ("neg", "named"):
        term = term.args[0]
    return term.op in ("number", "mean")


@binds("product")
def _product(binder: Binder, written: Node) -> Node:
    items = list(written.args)
    factors: list[Node] = []
    while items:
        binder.product = written.span
        item = items.pop(0)
        if item.op == "over":
            divisor = _divisor(binder, item, items, factors[-1].op == "number")
            factors = [divided(binder, _side_by_side(binder, factors), divisor)]
        elif is_number(item, 1) and _is_ones(binder, factors, items):
            is_identity = not items and binder.doubts.choose(Doubt.BOLD_ONE_IS_IDENTITY)
            factors.append(binder.filler("identity" if is_identity else "ones", span=item.span))
        elif items and _is_sized_identity(binder, item, items[0]):
            sized = Node("sub", (item, ungrouped(items.pop(0))), Subscript(""), span=item.span)
            factors.append(binder.bind(sized))
        else:
            factors.append(_factor(binder, item, items))
    return _side_by_side(binder, factors)


def _side_by_side(binder: Binder, factors: list[Node]) -> Node:
    if binder.pairs_entries:
        return signed_product(binder, factors, "*" * (len(factors) - 1))
    return multiplied(binder, factors)


def _is_sized_identity(binder: Binder, item: Node, after: Node) -> bool:
    """In `In` and `I(n)`, the n may be a size and no factor."""
    return (
        item.data == "I"
        and not binder.knows("I")
        and ungrouped(after).op == "name"
        and ungrouped(after).data in binder.scope.sizes
        and binder.doubts.choose(Doubt.IDENTITY_TAKES_SIZE)
    )


def _factor(binder: Binder, item: Node, later: list[Node]) -> Node:
    """The value of `item`, which takes the bracket that comes next if it is a function."""
    if is_differential(binder, item, later):
        value = _factor(binder, later.pop(0), later)
        binder.has_differentials = True
        return binder.apply("differential", value, span=cover(item, value))
    call = called(binder, item, later[0]) if later else None
    if call is None:
        return binder.bind(item)
    del later[0]
    return call


def _divisor(binder: Binder, over: Node, later: list[Node], follows_number: bool) -> Node:
    """What a slash divides by. The factors that it takes are removed from `later`."""
    count = _inner_product_length(binder, [over.args[0], *later])
    if count and not binder.doubts.choose(Doubt.SLASH_TAKES_ROW):
        items = [over.args[0], *(later.pop(0) for _ in range(count - 1))]
        return multiplied(binder, [binder.bind(item) for item in items])
    last, divisors = over, [_factor(binder, over.args[0], later)]
    while later and _may_join_divisor(binder, last, later[0], divisors[0], follows_number):
        last = later.pop(0)
        divisors.append(_factor(binder, last, later))
    return multiplied(binder, divisors)


def _inner_product_length(binder: Binder, items: list[Node]) -> int:
    """How many factors make up the xᵀx or xᵀAx that `items` open with, or 0 if none does."""
    if items[0].op != "transpose":
        return 0
    errors = len(binder.errors)
    try:
        for count, item in enumerate(items, 1):
            shape = binder.shape(binder.probe(item))
            if count == 1 and (shape.rows != ONE or shape == SCALAR):
                break
            if shape.is_vector and shape.columns == ONE:
                return count
    except NotationError:
        pass  # a slash or a function's name, which has no value of its own
    finally:
        del binder.errors[errors:]
    return 0


def _is_ones(binder: Binder, before: list[Node], after: list[Node]) -> bool:
    """The 1 of Xᵀ1, of b1 and of 11ᵀ is a vector, as nobody multiplies by the number there."""
    if not after:
        return bool(before)
    if after[0].op == "transpose" and is_number(after[0].args[0], 1):
        return True
    is_open = len(after) == 1 and after[0].op in ("transpose", "name")
    return is_open and binder.doubts.choose(Doubt.ONE_IS_VECTOR)


def _may_join_divisor(
    binder: Binder, last: Node, item: Node, divisor: Node, follows_number: bool
) -> bool:
    """Whether the σ² of `a/2σ²` is under the bar too."""
    if not (
        last.span and item.span and binder.shape(divisor) == SCALAR and _is_scalar(binder, item)
    ):
        return False
    tight = last.span[1] == item.span[0] and _raised(item).op != "group"
    if tight and divisor.op == "number" and not follows_number:
        return not binder.doubts.choose(Doubt.SLASH_TAKES_NUMBER)
    return binder.doubts.choose(Doubt.TIGHT_SLASH if tight else Doubt.SPACED_SLASH)


def _raised(item: Node) -> Node:
    return item.args[0] if item.op == "sup" else item


def _is_scalar(binder: Binder, item: Node) -> bool:
    """Whether `item` is a scalar name, root or bracket, or a power of one."""
    base = _raised(item)
    if base.op not in ("name", "group") and (base.op, base.data) != ("apply", "sqrt"):
        return False
    is_operator = (
        base.op == "name" and base.data in OPERATOR_LETTERS and not binder.knows(base.data)
    )
    if is_operator or function_named(binder, full_name(base) or ""):
        return False
    errors = len(binder.errors)
    shape = binder.probe(item).shape
    del binder.errors[errors:]
    return shape == SCALAR


@binds("frac")
def _fraction(binder: Binder, written: Node) -> Node:
    node = divided(binder, *map(binder.bind, written.args))
    return node.placed(written.span)


@binds("times")
def _times(binder: Binder, written: Node) -> Node:
    factors = list(map(binder.bind, written.args))
    if is_number(factors[-1], 1) and binder.doubts.choose(Doubt.ONE_IS_VECTOR):
        factors[-1] = binder.filler("ones", span=factors[-1].span)
    return signed_product(binder, factors, written.data)


@binds("transpose")
def _transpose(binder: Binder, written: Node) -> Node:
    (operand,), letter = written.args, written.data
    if letter == "H":
        return adjoint(binder, binder.bind(operand)).placed(written.span)
    is_power = operand.data == "e" and not binder.knows("e") and letter == "t"
    is_power |= letter == "t" and binder.prefers_scalars and str(operand.data).islower()
    count = binder.scope.declared.get(letter)  # the t of (I − ηA)^t
    is_count = letter == "t" and count is not None and count.shape == SCALAR and not count.inferred
    base = binder.shape(binder.bind(operand)) if binder.knows(letter) and not is_power else None
    if is_power or base == SCALAR or (base and is_count and base.rows == base.columns):
        return binder.bind(Node("sup", (operand, Node("name", (), letter)), span=written.span))
    if is_number(operand, 1) or is_number(operand, 0):
        filler = binder.filler("ones" if operand.data else "zeros", span=operand.span)
        return binder.apply("transpose", filler, span=written.span)
    value = binder.bind(operand)
    if value.shape == SCALAR:
        binder.penalise(4 if value.op in ("symbol", "entry") else 2, value)
        if not value.free:
            binder.caveats.append(unintended("what is transposed is a plain number"))
        elif letter == "'" and value.op in ("symbol", "entry", "transpose"):
            binder.caveats.append(unintended("the prime on a number is a transpose"))
    return binder.apply("transpose", value, span=written.span)


def _may_choose(binder: Binder, base: Node) -> bool:
    """Whether it is the Cₙ of Cₙᵏ. C₁ and C₂ are constants."""
    is_lowered = base.op == "sub" and len(base.args) == 2 and base.args[0].data == "C"
    is_open = is_lowered and not binder.may_be_random and _is_guess(binder, "C")
    return is_open and base.data.label not in ("0", "1", "2", "i", "j")


def _is_guess(binder: Binder, name: str) -> bool:
    """Whether nothing but its use elsewhere says what the name is."""
    found = binder.declaration(name)
    return found.inferred if found else not binder.knows(name)


@binds("sup")
def _power(binder: Binder, written: Node) -> Node:
    if (name := layer_name(written)) and binder.knows(name):
        return value_of(binder, name, written.span)
    if written.args[0].op == "sub" and (entry := subscripts.entry_of_layer(binder, written)):
        return entry
    operand, raised = written.args
    if _may_choose(binder, operand) and binder.doubts.choose(Doubt.C_IS_BINOMIAL):
        return binder.bind(Node("apply", (operand.args[1], raised), "binom", span=written.span))
    if raised.data == "H" and operand.data != "e" and _is_guess(binder, "H"):
        base = binder.bind(operand)
        if base.shape != SCALAR or is_complex(base):  # γ^H is a power
            return adjoint(binder, base).placed(written.span)
    is_index = ungrouped(raised).data == "i" and not binder.knows("i") and not binder.may_be_random
    if is_index and operand.free.isdisjoint("ei") and not binder.imaginary_span:  # xⁱ and (−1)ⁱ
        free_index(binder, "i", raised.span)
    binder.has_exponential |= (operand.op, operand.data) == ("name", "e") and bool(raised.free)
    exponent = binder.bind(raised)
    if operand.op == "name" and operand.data == "e" and _is_euler(binder, exponent):
        if exponent.shape != SCALAR:
            binder.penalise(2, exponent)
        if is_number(exponent, 2):
            doubt_euler(binder)
        rows, columns = binder.shape(exponent)
        return binder.apply(
            "expm" if rows == columns != ONE else "exp", exponent, span=written.span
        )
    # With `data`, this is an x⁽ⁱ⁾ that has proved to be no row.
    if exponent.op == "index" and written.data is None and _is_example(binder, operand, exponent):
        return binder.bind(
            Node("example", written.args, Subscript(exponent.data), span=written.span)
        )
    base = binder.bind(operand)
    if binder.shape(base).is_vector or exponent.shape != SCALAR:
        binder.penalise(2, written)
    return powered(binder, base, exponent).placed(written.span)


def _is_example(binder: Binder, operand: Node, index: Node) -> bool:
    """Whether xⁱ is example i. With no x of its own, it cannot be a power."""
    letter = operand.args[0] if operand.op == "sub" else operand
    if letter.op != "name" or not is_array(binder, letter.data):
        return False
    is_row = not binder.knows(letter.data) and (operand is letter or index.data == "i")
    return is_row or binder.doubts.choose(Doubt.RAISED_INDEX)


def _is_euler(binder: Binder, exponent: Node) -> bool:
    if exponent.op == "number":
        return not binder.knows("e") and not (
            binder.guesses and exponent.data == 2 and not binder.last_variable
        )
    declared = binder.declaration("e")
    return not declared or declared.inferred or declared.shape != SCALAR


@binds("bars")
def _bars(binder: Binder, written: Node) -> Node:
    if count := classes.class_size(binder, written.args[0]):
        return binder.bind(count)
    value = binder.bind(written.args[0])
    shape = binder.shape(value)
    if shape == SCALAR:
        op = "abs"
    elif shape.is_vector:
        is_entrywise = binder.doubts.choose(Doubt.BARS_ARE_ENTRYWISE) != binder.pairs_entries
        op = "abs" if is_entrywise else "norm"
        binder.penalise(int(not is_entrywise), value)
    elif binder.doubts.choose(Doubt.BARS_ARE_NORM):
        op = "norm"
    else:
        may_be_square = shape.rows == shape.columns or not value.free.isdisjoint(binder.inferred)
        op = "det" if may_be_square or not binder.doubts.choose(Doubt.BARS_ARE_ENTRYWISE) else "abs"
    return binder.apply(op, value, span=written.span)


@binds("norm")
def _norm(binder: Binder, written: Node) -> Node:
    return normed(binder, binder.bind(written.args[0]), *written.args[1:]).placed(written.span)
