"""The value of an expression, as a tree."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from derive.formula.binding import Binder
from derive.formula.binding.binder import IndexUse
from derive.formula.errors import NotationError
from derive.formula.tree import MAX_DEPTH, Node, index, number, size, unused_index
from derive.notation.code import library, operators
from derive.notation.code.expressions import Syntax
from derive.notation.code.indexing import shifted
from derive.notation.code.joining import as_array, joined, limited
from derive.notation.code.names import known_name, value_named
from derive.notation.code.values import Array, Context, Named, Range, Terms, Value
from derive.notation.numerals import numeral

MAX_STEPS = 20_000
CONSTANTS: dict[str, Value] = {
    **dict.fromkeys(("True", "TRUE", "true"), True),
    **dict.fromkeys(("False", "FALSE", "false"), False),
    **dict.fromkeys(("None", "NULL", "newaxis"), None),
    **dict.fromkeys(("inf", "Inf"), "inf"),
    **dict.fromkeys(("float", "float64", "double", "Float64"), "float"),
}


class Function(NamedTuple):
    body: Syntax
    parameters: tuple[Syntax, ...]


class Reader(Context):
    def __init__(self, text: str, language: str, binder: Binder) -> None:
        super().__init__(language, binder)
        self.text = text
        self.variables: dict[str, Value] = {}
        self.used: set[str] = set()
        self.shared: set[str] = set()  # variables that name the same array as another
        self.end: Node | None = None  # what `end` stands for, inside an index
        self.dotted = False  # under Julia's @.
        self.depth = self.steps = 0

    def value(self, syntax: Syntax) -> Value:
        self.depth, self.steps = self.depth + 1, self.steps + 1
        if self.depth > MAX_DEPTH or self.steps > MAX_STEPS:
            raise NotationError("this code is too long or too deeply nested", syntax.span)
        outer, self.span = self.span, syntax.span
        if syntax.kind not in _READERS:
            raise self.unreadable("this cannot be read as a value")
        value = _READERS[syntax.kind](self, syntax)
        if isinstance(value, Array):
            limited(self, value.node)
        self.depth, self.span = self.depth - 1, outer
        return value

    def array(self, syntax: Syntax) -> Array:
        value = self.value(syntax)
        outer, self.span = self.span, syntax.span
        array = as_array(self, value)
        self.span = outer
        return array

    def invoke(self, function: Function, arguments: Sequence[Value], named: Named) -> Value:
        outer, self.variables = self.variables, dict(self.variables)
        self._take_parameters(function, arguments, named)
        value = self.value(function.body)
        self.variables = outer
        return value

    def _take_parameters(
        self, function: Function, arguments: Sequence[Value], named: Named
    ) -> None:
        names = [parameter.text for parameter in function.parameters]
        if len(arguments) > len(names) or not set(named) <= set(names):
            raise self.unreadable("the function does not take these arguments")
        for parameter in function.parameters[len(arguments) :]:
            if parameter.parts:
                self.variables[parameter.text] = self.value(parameter.parts[0])
        self.variables.update(dict(zip(names, arguments, strict=False)) | named)

    def subscripts(self, array: Array, parts: Sequence[Syntax]) -> list[Value]:
        shape, outer, values = self.shape(array), self.end, []
        for part, axis in zip(parts, shape if parts[1:] else [shape.length], strict=False):
            self.end = size(axis)
            values.append(self.value(part))
        self.end = outer
        if len(values) != len(parts):
            raise self.unreadable("only arrays of one or two axes can be read")
        return values

    def is_value(self, word: str) -> bool:
        return word in self.variables or known_name(self.binder, word) is not None


Handler = Callable[[Reader, Syntax], Value]
_READERS: dict[str, Handler] = {}


def reads(*kinds: str) -> Callable[[Handler], Handler]:
    def register(handler: Handler) -> Handler:
        _READERS.update(dict.fromkeys(kinds, handler))
        return handler

    return register


@reads("number")
def _number(_: Reader, syntax: Syntax) -> Value:
    return Array(numeral(syntax.text.removesuffix("."), syntax.span), 0)


@reads("string")
def _string(_: Reader, syntax: Syntax) -> Value:
    return syntax.text[1:-1]


@reads("name")
def _name(code: Reader, syntax: Syntax) -> Value:
    word = syntax.text
    if word in code.variables:
        code.used.add(word)
        return code.variables[word]
    if word in CONSTANTS:
        return CONSTANTS[word]
    if word == "end" and code.end:
        return Array(code.end, 0)
    if word == "ℯ":
        return code.scalar("exp", number(1))
    if code.language == "r" and word in ("T", "F") and not code.binder.knows(word):
        return word == "T"
    return code.natural(value_named(code.binder, word, syntax.span))


@reads("group")
def _group(code: Reader, syntax: Syntax) -> Value:
    value = code.value(syntax.parts[0])
    return Array(value.node.placed(syntax.span), value.rank) if isinstance(value, Array) else value


@reads("tuple", "list")
def _items(code: Reader, syntax: Syntax) -> Value:
    items = [code.value(part) for part in syntax.parts]
    return items[0] if items and syntax.parts[0].kind == "each" else items


@reads("matrix")
def _matrix(code: Reader, syntax: Syntax) -> Value:
    rows = [[code.array(cell).node for cell in row.parts] for row in syntax.parts]
    return code.natural(joined(code, "above", [joined(code, "beside", row) for row in rows]))


@reads("function")
def _function(_: Reader, syntax: Syntax) -> Value:
    return Function(syntax.parts[0], syntax.parts[1:])


@reads("dotted")
def _dotted(code: Reader, syntax: Syntax) -> Value:
    outer, code.dotted = code.dotted, True
    value = code.value(syntax.parts[0])
    code.dotted = outer
    return value


@reads("prefix")
def _prefix(code: Reader, syntax: Syntax) -> Value:
    operand = code.array(syntax.parts[0])
    if syntax.text == "√":
        return library.call(code, "sqrt", [operand], {}, code.dotted)
    return Array(code.apply("neg", operand.node), operand.rank) if syntax.text == "-" else operand


@reads("transpose")
def _transpose(code: Reader, syntax: Syntax) -> Value:
    return operators.transposed(code, code.array(syntax.parts[0]))


@reads("infix")
def _infix(code: Reader, syntax: Syntax) -> Value:
    sign = syntax.text
    if sign == ":":
        return Range(*(code.array(part).node for part in syntax.parts))
    left, right = map(code.value, syntax.parts)
    has_array = any(isinstance(side, Array) and side.rank for side in (left, right))
    if code.language == "numpy" and list in (type(left), type(right)) and not has_array:
        raise code.unreadable("a Python list is not an array", "Put np.array() around it.")
    if code.dotted and sign in ("\\", "⋅"):
        raise code.unreadable(f"{sign} cannot be read entry by entry")
    if code.dotted and f".{sign}" in operators.OPERATORS:
        sign = f".{sign}"
    left = operators.unfactored(left) if sign == "\\" and code.language == "julia" else left
    return operators.OPERATORS[sign](code, as_array(code, left), as_array(code, right))


@reads("slice")
def _slice(code: Reader, syntax: Syntax) -> Value:
    first, stop = (None if p.kind == "missing" else code.array(p).node for p in syntax.parts)
    return Range(first, stop and shifted(code, stop, -1))


@reads("each")
def _each(code: Reader, syntax: Syntax) -> Value:
    """A comprehension. The tree's index counts from 1 where the code's counts from 0."""
    ends, binder = code.value(syntax.parts[1]), code.binder
    if not isinstance(ends, Range) or not (ends.first and ends.last):
        raise NotationError("only a loop over a range can be read", syntax.parts[1].span)
    shift = 1 - code.grammar.first_index
    taken = {use.name for use in binder.indices.values()} | _free_words(code, syntax)
    letter = unused_index(taken | binder.scope.names() | binder.free_indices.keys())
    use = IndexUse(letter)
    use.has_range = True
    function = Function(syntax.parts[0], (syntax._replace(parts=()),))
    with binder.setting(indices={**binder.indices, f"loop {letter}": use}):
        variable = Array(shifted(code, index(letter), -shift), 0)
        body = as_array(code, code.invoke(function, [variable], {}))
    first, last = shifted(code, ends.first, shift), shifted(code, ends.last, shift)
    return Terms(body, letter, first, last)


def _free_words(code: Reader, each: Syntax) -> set[str]:
    """The words of a comprehension, which its index must not be mistaken for."""
    return set(re.findall(r"\w+", code.text[slice(*each.span)])) - {each.text}
