"""A tree as LaTeX or as Unicode text. Either reads back with the same value."""

from collections.abc import Callable, Collection
from fractions import Fraction
from functools import cache

from derive.formula import distributions
from derive.formula.functions import FUNCTIONS
from derive.formula.habits import lends_letter
from derive.formula.names import other_case
from derive.formula.operations import LOOPS, OPTIMA, OVER_INDEX, PARTS
from derive.formula.shapes import ONE, SCALAR
from derive.formula.tree import Decimal, Node, conditions_of, is_number, walk
from derive.notation.printing.typesetters import Latex, Typesetter, Unicode

# How tightly a piece of text holds together. An OPEN one, such as a ∑, swallows what follows it.
LOOSE, SUM, OPEN, QUOTIENT, PRODUCT, POWER, ATOM = range(7)
Piece = tuple[str, int]
_EVENTS = ("both", "either", "complement")
_BARE_UNDER_LOG = ("call", "det", "normal_density")  # they bring their own brackets


def to_latex(node: Node, names: Collection[str] = ()) -> str:
    """`names` are those in scope: a row of X is written x_i only if x means nothing else."""
    return _Writer(Latex(), names).text(node)


def to_unicode(node: Node, names: Collection[str] = ()) -> str:
    return _Writer(Unicode(), names).text(node)


def name_to_latex(name: str) -> str:
    return Latex().name(name)


def name_to_unicode(name: str) -> str:
    return Unicode().name(name)


@cache
def _method(op: str) -> Callable[["_Writer", Node], Piece]:
    op = "loop" if op in LOOPS else "optimum" if op in OPTIMA else op
    return getattr(_Writer, f"_{op}", _Writer._function)


class _Writer:
    def __init__(self, style: Typesetter, names: Collection[str]) -> None:
        self.style, self.names = style, names

    def text(self, node: Node, least: int = LOOSE) -> str:
        text, level = _method(node.op)(self, node)
        return text if level >= least else self.style.brackets(text)

    def _function(self, node: Node, word: str = "") -> Piece:
        row = FUNCTIONS.get(node.op)
        word = word or (row.spellings[0] if row and row.spellings else node.op)
        arguments = ", ".join(map(self.text, node.args))
        return self.style.word(word) + self.style.brackets(arguments), POWER

    def _log(self, node: Node) -> Piece:
        if node.args[0].op not in _BARE_UNDER_LOG:
            return self._function(node)
        return f"{self.style.word('log')} {self.text(node.args[0])}", OPEN

    def _number(self, node: Node) -> Piece:
        value: Fraction = node.data
        if isinstance(value, Decimal):
            return value.text, ATOM
        if value.numerator < 0:
            return self._neg(Node("neg", (Node("number", (), -value),)))
        if value.denominator == 1:
            return str(value), ATOM
        return self._div(
            Node("div", tuple(Node("number", (), Fraction(v)) for v in value.as_integer_ratio()))
        )

    def _symbol(self, node: Node) -> Piece:
        return self.style.name(node.data), POWER if "*" in node.data or "^" in node.data else ATOM

    _index = _named = _variable = _domain = _symbol

    def _size(self, node: Node) -> Piece:
        text = str(node.data).replace("+", " + ").replace("-", f" {self.style.sign('-')} ")
        return text, SUM if " " in text else ATOM

    def _imaginary(self, _: Node) -> Piece:
        return "i", ATOM

    def _pi(self, _: Node) -> Piece:
        return self.style.name("π"), ATOM

    def _call(self, node: Node) -> Piece:
        arguments = ", ".join(self.text(arg) for arg in node.args[1:])
        if node.data in distributions.DISTRIBUTIONS:  # a density
            arguments = f"{self.text(node.args[1])}; {', '.join(map(self.text, node.args[2:]))}"
        return self.style.name(node.data) + self.style.brackets(arguments), POWER

    def _filler(self, node: Node) -> Piece:
        text = self.style.sign({"identity": "I", "ones": "𝟏", "zeros": "𝟎"}[node.op])
        rows, columns = node.shape
        sizes = [rows] if node.op == "identity" or columns == ONE else [rows, columns]
        if node.data and not any("?" in str(size) for size in sizes):
            text = self.style.subscript(text, ",".join(map(str, sizes)))
        return text, ATOM

    _identity = _ones = _zeros = _filler

    def _broadcast(self, node: Node) -> Piece:
        (value,), (rows, columns) = node.args, node.shape
        if value.shape == SCALAR and not node.shape.is_matrix:
            return self.text(value, OPEN), OPEN
        ones = [Node("ones", (), None, node.shape)] * 2
        left = ones[:1] if value.shape.rows != rows else []
        right = [Node("transpose", (ones[1],))] if value.shape.columns != columns else []
        return self._mul(
            Node("mul", (value, *left, *right) if value.shape == SCALAR else (*left, value, *right))
        )

    def _add(self, node: Node) -> Piece:
        parts = []
        for place, term in enumerate(node.args):
            while (
                term.op == "broadcast" and term.args[0].shape == SCALAR and not term.shape.is_matrix
            ):
                term = term.args[0]
            negative = term.op == "neg"
            term = term.args[0] if negative else term
            reach, later = _open_indices(term), node.args[place + 1 : place + 21]
            is_captured = reach and any(reach & other.free for other in later)
            text = self.text(term, QUOTIENT if is_captured else OPEN)
            sign = self.style.sign("-") if negative else "+"
            parts.append(f" {sign} {text}" if place else sign * negative + text)
        return "".join(parts), SUM

    def _neg(self, node: Node) -> Piece:
        return self.style.sign("-") + self.text(node.args[0], OPEN), SUM

    def _mul(self, node: Node) -> Piece:
        *leading, last = node.args
        texts = [
            self.text(factor, PRODUCT + (factor.op == "mul" and (place > 0 or _is_inner(factor))))
            for place, factor in enumerate(leading)
        ]
        is_open = (
            last.op in ("sum", "prod", "derivative")
            or _ends_in_bare_log(last)
            or (last.op == "mul" and bool(_open_indices(last)))
        )
        texts.append(
            self.text(
                last, OPEN if is_open else PRODUCT + (last.op == "mul" and _is_bracketed(last))
            )
        )
        return self.style.product(texts), OPEN if is_open else PRODUCT

    def _div(self, node: Node) -> Piece:
        top, bottom = node.args
        if self.style.stacks_fractions:
            return self.style.fraction(self.text(top), self.text(bottom)), PRODUCT
        below = self.text(bottom, PRODUCT if bottom.op == "sqrt" else POWER)
        text = self.style.fraction(self.text(top, PRODUCT), below)
        return text, PRODUCT if len(text) == 1 else QUOTIENT

    def _infix(self, node: Node) -> Piece:
        sign = self.style.sign("⊙" if node.op == "hadamard" else "⊗")
        left = self.text(node.args[0], OPEN if node.args[0].op == node.op else POWER)
        return f"{left} {sign} {self.text(node.args[1], POWER)}", OPEN

    _hadamard = _kronecker = _infix

    def _raised(self, base: Node, exponent: str) -> Piece:
        is_call = base.op in ("call", "trace", "det", "sigmoid", "softmax", "tanh")
        return self.style.superscript(self.text(base, POWER if is_call else ATOM), exponent), POWER

    def _pow(self, node: Node) -> Piece:
        base, exponent = node.args
        if (
            node.op == "pow"
            and base.shape.is_matrix
            and node.shape == base.shape
            and base.shape.rows.names != ("!",)
        ):
            return self._function(node)
        return self._raised(base, self.text(exponent))

    _matpow = _pow

    def _transpose(self, node: Node) -> Piece:
        (base,) = node.args
        if base.op == "row" and not self._has_small_rows(base.args[0]):
            return self._lying(base), ATOM
        if base.op == "inverse":
            return self._raised(base.args[0], self.style.sign("-") + self.style.sign("⊤"))
        return self._raised(base, self.style.sign("⊤"))

    def _inverse(self, node: Node) -> Piece:
        return self._raised(node.args[0], self.style.sign("-") + "1")

    def _pinv(self, node: Node) -> Piece:
        return self._raised(node.args[0], "+")

    def _sqrt(self, node: Node) -> Piece:
        (value,) = node.args
        if value.shape.is_matrix:
            return self._function(Node("pow", (value, Node("number", (), Fraction(1, 2)))))
        inside = self.text(value, LOOSE if self.style.stacks_fractions else ATOM)
        return self.style.root(inside), PRODUCT

    def _factorial(self, node: Node) -> Piece:
        return self.text(node.args[0], ATOM) + "!" * (1 + (node.op != "factorial")), POWER

    _double_factorial = _factorial

    def _expm(self, node: Node) -> Piece:
        if "e" in self.names or not self.style.stacks_fractions:
            return self._function(node)
        return self.style.superscript("e", self.text(node.args[0])), POWER

    def _abs(self, node: Node) -> Piece:
        if node.args[0].shape != SCALAR:
            return self._function(node)
        return self.style.fenced("|", self.text(node.args[0])), ATOM

    def _norm(self, node: Node) -> Piece:
        text = self.style.fenced("‖", self.text(node.args[0]))
        order = {"spectral_norm": "2", "max_norm": self.style.sign("∞")}.get(node.op, "")
        order = self.text(node.args[1]) if node.op == "p_norm" else order
        order = order or "F" * node.args[0].shape.is_matrix
        return self.style.subscript(text, order) if order else text, ATOM

    _spectral_norm = _max_norm = _p_norm = _norm

    def _diagonal(self, node: Node) -> Piece:
        return self._function(node, "diag")

    def _largest(self, node: Node) -> Piece:
        return self._function(node, "max" if node.op == "largest" else "min")

    _smallest = _largest

    def _cov(self, node: Node) -> Piece:
        first, second = node.args
        return (
            self._function(node.with_args(first), "var")
            if first == second
            else self._function(node)
        )

    def _normal(self, node: Node) -> Piece:
        *point, mean, spread = map(self.text, node.args)
        given = f"{point[0]}; " if point else ""
        return self.style.sign("N") + self.style.brackets(f"{given}{mean}, {spread}"), POWER

    _normal_density = _normal

    def _distribution(self, node: Node) -> Piece:
        return self._function(node, node.data)

    def _expectation(self, node: Node) -> Piece:
        value, _, events = conditions_of(node.args[0])
        is_probability = node.op == "expectation" and value.op in _EVENTS
        inside = ", ".join(
            map(self._event if is_probability else self.text, (value, *node.args[1:]))
        )
        names = [self.style.name(name) for name in node.data or ()]
        if conditions := ", ".join([*names, *map(self._event, events)]):
            inside += f" {self.style.sign('∣')} {conditions}"
        if node.op != "expectation":
            word = self.style.word("Var" if node.op == "variance" else "Cov")
            return word + self.style.brackets(inside), POWER
        letter, pair = ("P", "()") if is_probability else (self.style.sign("E"), "[]")
        return letter + self.style.brackets(inside, pair), POWER

    _variance = _covariance = _expectation

    def _event(self, node: Node, is_inner: bool = False) -> str:
        if node.op not in _EVENTS:
            text = self._condition(node) if node.op == "holds" else self.text(node)
            return self.style.brackets(text) if is_inner and node.op == "holds" else text
        if node.op == "complement":
            return self.style.superscript(self._event(node.args[0], is_inner=True), "c")
        if len(node.args) == 1:
            return self._event(node.args[0], is_inner)
        sign = self.style.sign("∩" if node.op == "both" else "∪")
        text = f" {sign} ".join(self._event(arg, is_inner=True) for arg in node.args)
        return self.style.brackets(text) if is_inner else text

    def _both(self, node: Node) -> Piece:
        return self.style.sign("𝟏") + self.style.brackets(self._event(node), "[]"), POWER

    _either = _complement = _both

    def _estimated(self, node: Node) -> Piece:
        return self.text(node.args[0], POWER), POWER

    _given = _estimated

    def _mass(self, node: Node) -> Piece:
        letter, names, given = node.data
        items = [
            self.text(value)
            if value.data == name
            else f"{self.style.name(name)} = {self.text(value)}"
            for name, value in zip(names, node.args, strict=True)
        ]
        split = len(items) - given
        inside = f" {self.style.sign('∣')} ".join(
            filter(None, map(", ".join, (items[:split], items[split:])))
        )
        return self.style.name(letter.partition(";")[0]) + self.style.brackets(inside), POWER

    def _marginal(self, node: Node) -> Piece:
        sign = self.style.subscript(self.style.sign("∑"), self.style.name(node.data))
        return f"{sign} {self.text(node.args[0], OPEN)}", OPEN

    def _average(self, node: Node) -> Piece:
        below = f"{self.style.name(node.data)} {self.style.sign('∼')} {self.text(node.args[1])}"
        sign = self.style.subscript(self.style.sign("E"), below)
        return sign + self.style.brackets(self.text(node.args[0]), "[]"), POWER

    def _part(self, node: Node) -> Piece:
        array, *positions = node.args
        labels = [self.text(position) for position in positions]
        if array.op == "identity" and node.op == "column" and "e" not in self.names:
            return self.style.subscript("e", labels[0]), ATOM
        small = other_case(array.data) if array.op in ("symbol", "named") else ""
        if node.op == "row" and not self._has_small_rows(array):
            return self.style.superscript(self._lying(node), self.style.sign("⊤")), POWER
        borrows = self._lends_letter(array) and node.op != "column" and array.shape.is_matrix
        base = self.style.name(small) if borrows else self.text(array, ATOM)
        base = self.style.brackets(base) if "_" in small or array.op in PARTS else base
        joint = "" if all(len(label) == 1 for label in labels) and not labels[0].isdigit() else ","
        return self.style.subscript(base, ":," * (node.op == "column") + joint.join(labels)), ATOM

    _entry = _row = _column = _part

    def _lends_letter(self, array: Node) -> bool:
        """Whether the parts of a matrix go by its small letter, as xᵢ does."""
        small = other_case(array.data) if array.op in ("symbol", "named") else ""
        return small[:1].islower() and small not in self.names and lends_letter(array.data)

    def _has_small_rows(self, array: Node) -> bool:
        """Whether a row is written with one index, as xᵢ is, and μₖ of a matrix called μ."""
        return self._lends_letter(array) or (array.op == "symbol" and array.data.islower())

    def _lying(self, row: Node) -> str:
        array, position = row.args
        return self.style.subscript(self.text(array, ATOM), f"{self.text(position)},:")

    def _loop(self, node: Node) -> Piece:
        body, lower, upper, *conditions = node.args
        if node.op == "stack":  # a sum of unit vectors has the same value, and can be read back
            unit = Node(
                "column", (Node("identity", shape=node.shape), Node("index", (), node.data))
            )
            row = body if body.shape.rows == ONE else Node("transpose", (body,))
            body = Node("mul", (unit, row))
        below = f"{self.style.name(node.data)}={self.text(lower)}"
        below += "".join(f", {self._condition(condition)}" for condition in conditions)
        signs = {"prod": "∏"} | {op: word for word, op in OVER_INDEX.items()}
        sign = signs.get(node.op, "∑")
        if sign in OVER_INDEX:
            return (
                f"{self.style.subscript(self.style.word(sign), node.data)} {self.text(body, OPEN)}",
                LOOSE,
            )
        return f"{self.style.big(sign, below, self.text(upper))} {self.text(body, OPEN)}", OPEN

    def _infinity(self, _: Node) -> Piece:
        return self.style.sign("∞"), ATOM

    def _integral(self, node: Node) -> Piece:
        body, lower, upper = node.args
        sign = self.style.big("∫", self.text(lower), self.text(upper))
        uses = (part for part in walk(body) if part.op == "variable" and part.data == node.data)
        if (shape := next(uses, lower).shape) != SCALAR:
            space = self.style.superscript(self.style.sign("ℝ"), str(shape.rows))
            sign = self.style.subscript(self.style.sign("∫"), space)
        elif lower.op == "domain":
            sign = self.style.subscript(self.style.sign("∫"), self.text(lower))
        return self._integrated(sign, body, node.data)

    def _antiderivative(self, node: Node) -> Piece:
        return self._integrated(self.style.sign("∫"), node.args[0], node.args[1].data)

    def _integrated(self, sign: str, body: Node, name: str) -> Piece:
        differential = f"{self.style.sign(' ')}d{self.style.name(name)}"
        return f"{sign} {self.text(body, OPEN)}{differential}", OPEN

    def _bracket(self, node: Node) -> Piece:
        body, lower, upper = map(self.text, node.args)
        boxed = self.style.brackets(body, "[]")
        start = self.style.subscript(boxed, f"{self.style.name(node.data)}={lower}")
        return self.style.superscript(start, upper), POWER

    def _series(self, node: Node) -> Piece:
        return self._loop(Node("sum" if node.op == "series" else "prod", node.args, node.data))

    _infinite_product = _series

    def _limit(self, node: Node) -> Piece:
        body, target, side = node.args
        place = self.text(target, ATOM if side.data else LOOSE)
        place = self.style.superscript(place, "+" if side.data > 0 else "-") if side.data else place
        below = f"{self.style.name(node.data)} {self.style.sign('→')} {place}"
        return f"{self.style.subscript(self.style.word('lim'), below)} {self.text(body, OPEN)}", SUM

    _sequence_limit = _limit

    def _order(self, node: Node) -> Piece:
        if node.data == "…":
            return self.style.sign("…"), ATOM
        return self.style.name(node.data) + self.style.brackets(self.text(node.args[0])), POWER

    def _condition(self, node: Node) -> str:
        if node.op in (*_EVENTS, "whole"):
            return self._event(node)
        if (
            node.op == "mul"
            and len(node.args) == 2
            and node.args[0].args[1:] == node.args[1].args[:1]
        ):
            first, second = node.args  # 0 ≤ x ≤ 1
            sign = self.style.sign(second.data)
            return f"{self._condition(first)} {sign} {self.text(second.args[1])}"
        if node.op == "mul":
            return ", ".join(map(self._condition, node.args))
        return f" {self.style.sign(node.data)} ".join(map(self.text, node.args))

    def _holds(self, node: Node) -> Piece:
        return self.style.sign("𝟏") + self.style.brackets(self._condition(node), "[]"), POWER

    def _cases(self, node: Node) -> Piece:
        conditions = [*map(self._condition, node.args[1::2]), ""]
        rows = list(zip(map(self.text, node.args[::2]), conditions, strict=False))
        return self.style.cases(rows), ATOM

    def _set(self, node: Node) -> Piece:
        texts = [self._condition(p) if p.op == "holds" else self.text(p, SUM) for p in node.args]
        if len(node.data) == 1:
            return f" {self.style.sign(node.data)} ".join(texts), LOOSE
        opening, closing = map(self.style.sign, node.data)
        return f"{opening}{', '.join(texts)}{closing}", ATOM

    def _blocks(self, node: Node) -> Piece:
        rows = node.args if node.op == "above" else (node,)
        cells = [
            [self.text(cell) for cell in (row.args if row.op == "beside" else (row,))]
            for row in rows
        ]
        return self.style.matrix(cells), ATOM

    _above = _beside = _blocks

    def _derivative(self, node: Node) -> Piece:
        body, variable = node.args
        twice = body.op == "derivative" and body.args[1] == variable
        body = body.args[0] if twice else body
        is_gradient = variable.shape != SCALAR and body.shape == SCALAR
        by = self.text(
            variable, ATOM if twice or (not is_gradient and variable.op != "pow") else POWER
        )
        operand = self.text(body, POWER)
        if is_gradient:
            sign = self.style.sign("∇")
            sign = self.style.superscript(sign, "2") if twice else sign
            return f"{self.style.subscript(sign, by)} {operand}", OPEN
        return self.style.partial(operand, by, twice, body.op in ("named", "call", "symbol")), OPEN

    def _differential(self, node: Node) -> Piece:
        return "d" + self.text(node.args[0], ATOM), PRODUCT

    def _at(self, node: Node) -> Piece:
        body, variable, value = node.args
        setting = f"{self.text(variable)}={self.text(value)}"
        return self.style.evaluated(self.text(body, QUOTIENT), setting), SUM

    def _optimum(self, node: Node) -> Piece:
        objective, *variables = node.args
        head = self.style.subscript(self.style.word(node.op), ",".join(map(self.text, variables)))
        return f"{head} {self.text(objective)}", LOOSE


def _ends_in_bare_log(node: Node) -> bool:
    if node.op == "mul":
        return _ends_in_bare_log(node.args[-1])
    return node.op == "log" and node.args[0].op in _BARE_UNDER_LOG


def _open_indices(node: Node) -> frozenset[str]:
    """The indices of the sums that a term ends in, which would capture a later term's."""
    found: set[str] = set()
    while node.op in ("mul", "neg", "derivative", *LOOPS):
        found |= {node.data} if node.op in LOOPS else set()
        node = node.args[-1 if node.op == "mul" else 0]
    return frozenset(found)


def _is_inner(product: Node) -> bool:
    """Whether arrays multiply to a scalar, as in the (xᵀy) of (xᵀy) A."""
    return product.shape == SCALAR and any(factor.shape != SCALAR for factor in product.args)


def _is_bracketed(product: Node) -> bool:
    """A product inside a product keeps its brackets, unless it is a number times a name."""
    has_array = any(factor.shape != SCALAR for factor in product.args)
    return has_array or is_number(product.args[0], 1)
