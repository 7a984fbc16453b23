"""The value of an expression, as a tree."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from derive.formula.binding import Binder
from derive.formula.binding.binder import IndexUse
from derive.formula.binding.calls import called, function_named
from derive.formula.errors import NotationError
from derive.formula.tree import MAX_DEPTH, Node, index, number, size, unused_index
from derive.formula.written import Brackets
from derive.notation.code import library, operators
from derive.notation.code.expressions import Syntax
from derive.notation.code.indexing import indexed, shifted
from derive.notation.code.joining import as_array, joined, limited
from derive.notation.code.names import known_name, value_named
from derive.notation.code.values import Array, Context, Named, Opaque, Range, Terms, Value
from derive.notation.numerals import numeral

MAX_STEPS = 20_000
_MODULES = frozenset(
    {"np", "numpy", "jnp", "jax", "torch", "F", "math", "scipy", "sp", "special", "stats", "norm"}
    | {"linalg", "la", "LA", "sla", "npl"}
)
_CONSTANTS: dict[str, Value] = {
    **dict.fromkeys(("True", "TRUE", "true"), True),
    **dict.fromkeys(("False", "FALSE", "false"), False),
    **dict.fromkeys(("None", "NULL", "newaxis"), None),
    **dict.fromkeys(("inf", "Inf"), "inf"),
    **dict.fromkeys(("float", "float64", "double", "Float64"), "float"),
}
_TORCH = r"torch|\bdim ?=|(?<!np)\.(?:t|mm|mv|matmul|pow|clamp|inverse|unsqueeze|view)\("
_ATTRIBUTES = frozenset({"T", "mT", "shape", "size", "solution"})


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
    if word in _CONSTANTS:
        return _CONSTANTS[word]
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


@reads("attribute")
def _attribute(code: Reader, syntax: Syntax) -> Value:
    (owner,), word = syntax.parts, syntax.text
    if owner.text == "self":
        return _name(
            code, syntax._replace(text=f"self.{word}" if f"self.{word}" in code.variables else word)
        )
    if _module(code, owner):
        if word in ("pi", "e"):
            return code.scalar("pi") if word == "pi" else code.scalar("exp", number(1))
        return _CONSTANTS.get(word, Opaque(word))
    if word not in _ATTRIBUTES:
        raise code.unreadable(f".{word} cannot be read", "Did you mean .T?" * (word == "t"))
    return library.call(code, f".{word}", [code.value(owner)], {})


def _module(code: Reader, syntax: Syntax) -> str | None:
    """The first name of a path such as np.linalg."""
    while syntax.kind == "attribute":
        syntax = syntax.parts[0]
    is_module = syntax.kind == "name" and syntax.text in _MODULES
    return syntax.text if is_module and not code.is_value(syntax.text) else None


@reads("index")
def _index(code: Reader, syntax: Syntax) -> Value:
    head, *parts = syntax.parts
    if head.text in ("c_", "r_") and _module(code, head):
        return library.call(code, head.text, [[code.value(part) for part in parts]], {})
    if head.text == "x" and not code.is_value("x") and code.is_value("X"):
        head = head._replace(text="X")  # x[i] is a row of X, as xᵢ is
    owner = code.value(head)
    if isinstance(owner, list) and len(parts) == 1:
        place = code.whole(code.value(parts[0])) - code.grammar.first_index
        if not -len(owner) * (code.language == "numpy") <= place < len(owner):
            return code.raises("this index is out of range", "entry", as_array(code, owner[0]).node)
        return owner[place]
    keep = False
    if parts and parts[-1].kind == "keyword" and parts[-1].text == "drop":
        keep = not code.flag(code.value(parts.pop().parts[0]))
    array = as_array(code, owner)
    return indexed(code, array, code.subscripts(array, parts), keep)


@reads("call", "broadcast")
def _call(code: Reader, syntax: Syntax) -> Value:
    head, *parts = syntax.parts
    word = head.text if head.kind == "name" else ""
    own = code.value(head) if head.kind == "function" else code.variables.get(word)
    defined = _defined(code, word) if word and word not in code.variables else None
    is_array = not defined and not isinstance(own, Function) and word and code.language == "matlab"
    if is_array and code.is_value(word):
        array = code.array(head)
        return indexed(code, array, code.subscripts(array, parts))
    if head.kind not in ("name", "attribute", "function"):
        raise code.unreadable("only a function can be called", "Is an operator missing?")
    is_mapped = code.language == "julia" and word in ("sum", "mean", "prod", "maximum", "minimum")
    if is_mapped and len(parts) == 2 and parts[1].kind != "keyword":  # sum(f, x) is sum(f.(x))
        parts = [syntax._replace(kind="broadcast", parts=tuple(parts))]
    arguments = [code.value(part) for part in parts if part.kind != "keyword"]
    named = {part.text: code.value(part.parts[0]) for part in parts if part.kind == "keyword"}
    dotted = code.dotted or syntax.kind == "broadcast"
    if isinstance(own, Function):
        outer, code.dotted = code.dotted, dotted
        value = code.invoke(own, arguments, named)
        code.dotted = outer
        return value
    if defined and arguments and not named:
        return _defined_call(code, defined, arguments)
    if head.kind == "name":
        return library.call(code, word, arguments, named, dotted, "builtin")
    module = _module(code, head.parts[0])
    if module is None:
        arguments.insert(0, code.value(head.parts[0]))
        module = "torch" if re.search(_TORCH, code.text) else "method"
    elif head.parts[0].text == "norm":  # scipy.stats.norm
        module = "norm"
    return library.call(code, head.text, arguments, named, dotted, module)


def _defined(code: Reader, word: str) -> str | None:
    """The function of the givens that `word` names."""
    if not code.binder.scope.definitions:
        return None
    return function_named(code.binder, known_name(code.binder, word) or word)


def _defined_call(code: Reader, name: str, arguments: list[Value]) -> Array:
    nodes = [as_array(code, argument).node for argument in arguments]
    bound = tuple(Node("bound", (node,), span=node.span) for node in nodes)
    group = Node("group", bound, Brackets("(", "," * (len(bound) - 1)), span=code.span)
    value = called(code.binder, Node("name", (), name, span=code.span), group)
    if value is None:
        raise code.unreadable(f"{name} cannot be called with these arguments")
    return code.natural(value)
