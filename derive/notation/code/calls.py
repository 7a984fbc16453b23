"""What follows a value: a call, an index or an attribute."""

import re

from derive.formula.binding.calls import called, function_named
from derive.formula.tree import Node, number
from derive.formula.written import Brackets
from derive.notation.code import library
from derive.notation.code.expressions import Syntax
from derive.notation.code.indexing import indexed
from derive.notation.code.joining import as_array
from derive.notation.code.names import known_name
from derive.notation.code.reader import CONSTANTS, Function, Reader, reads
from derive.notation.code.values import Array, Opaque, Value

_MODULES = frozenset(
    {"np", "numpy", "jnp", "jax", "torch", "F", "math", "scipy", "sp", "special", "stats", "norm"}
    | {"linalg", "la", "LA", "sla", "npl"}
)
_TORCH = r"torch|\bdim ?=|(?<!np)\.(?:t|mm|mv|matmul|pow|clamp|inverse|unsqueeze|view)\("
_ATTRIBUTES = frozenset({"T", "mT", "shape", "size", "solution"})


@reads("attribute")
def _attribute(code: Reader, syntax: Syntax) -> Value:
    (owner,), word = syntax.parts, syntax.text
    if owner.text == "self":
        own = f"self.{word}" if f"self.{word}" in code.variables else word
        return code.value(Syntax("name", own, (), syntax.span))
    if _module(code, owner):
        if word in ("pi", "e"):
            return code.scalar("pi") if word == "pi" else code.scalar("exp", number(1))
        return CONSTANTS.get(word, Opaque(word))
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
        first = code.grammar.first_index
        place = code.whole(code.value(parts[0])) - first
        if not -len(owner) * (code.language == "numpy") <= place < len(owner):
            raise code.unreadable(f"there is no item {place + first} among these {len(owner)}")
        return owner[place]
    keep = False
    if parts and parts[-1].kind == "keyword" and parts[-1].text == "drop":
        keep = not code.flag(code.value(parts.pop().parts[0]))
    array = as_array(code, owner)
    return indexed(code, array, code.subscripts(array, parts), keep)


@reads("call", "broadcast")
def _call(code: Reader, syntax: Syntax) -> Value:
    head, *parts = syntax.parts
    if head.kind == "attribute" and head.parts[0].text == "self":
        head = Syntax("name", head.text.lstrip("_"), (), head.span)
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
