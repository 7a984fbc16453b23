"""The results of a program: its statements are read in turn, and the last one answers."""

import re

from derive.formula.binding import Binder
from derive.formula.errors import NotationError
from derive.formula.shapes import SCALAR
from derive.formula.tree import Node
from derive.notation.code import operators
from derive.notation.code.expressions import Syntax
from derive.notation.code.indexing import with_part
from derive.notation.code.joining import as_array
from derive.notation.code.reader import MAX_STEPS, Function, Reader, reads
from derive.notation.code.statements import parse_program
from derive.notation.code.values import Array, Value

_PLAIN_SIGNS = ("=", "<-", ":=", ".=")
_VIEWS = ("name", "attribute", "index", "transpose")
_SHOWING = ("print", "println", "disp", "display")


def results(text: str, language: str, binder: Binder) -> list[tuple[str, Array]]:
    """Each result with the text of its label."""
    program, code = parse_program(text, language), Reader(text, language, binder)
    found = [(label or program.text, array) for label, array in _results(code, program)]
    for _, array in found:
        _refuse_swollen(code, array.node)
    return found


def _results(code: Reader, body: Syntax) -> list[tuple[str, Array]]:
    last = _all_but_last(code, body) if body.kind == "block" else body
    code.span = last.span
    label, forms = "", [last]
    if last.kind == "assign" and not _changes_a_value(code, last):
        label = code.text[slice(*last.parts[0].span)]
        forms = [form for form in last.parts[1:-1] if form.kind != "name"] + [last.parts[-1]]
        if last.parts[0].kind in ("tuple", "matrix") and len(forms) == 1:
            _assign(code, last)
            names = [name for name in _targets(last.parts[0]) if name.text.strip("_~")]
            values = [(name.text, code.value(name)) for name in names]
            return [pair for pair in values if isinstance(pair[1], Array)] or [
                ("", code.array(last))
            ]
    elif last.kind == "assign":
        label = _root(last.parts[0]).text
    elif last.kind == "infix" and last.text == "=":
        label, forms = code.text[slice(*last.parts[0].span)], [last.parts[1]]
    final = [result for form in forms for result in _form_results(code, label, form)]
    return [*_earlier_results(code, body, label), *final] if last.kind == "assign" else final


def _earlier_results(code: Reader, body: Syntax, label: str) -> list[tuple[str, Array]]:
    """Values that nothing goes on to use, and the b1 that b0 is worked out from."""
    assigned = (part.parts[0].text for part in body.parts if part.kind == "assign")
    found = []
    for word in dict.fromkeys(assigned):
        value = code.variables.get(word)
        if word != label and isinstance(value, Array) and value.node.op not in ("size", "number"):
            is_sibling = value.node.shape == SCALAR and _family(word) == _family(label)
            if is_sibling or word not in code.used:
                found.append((word, value))
    return found


def _family(word: str) -> str:
    return re.sub(r"^slope$|^intercept$|[01](?!\d)", "#", word)


def _form_results(code: Reader, label: str, form: Syntax) -> list[tuple[str, Array]]:
    while form.kind == "return" or (form.kind == "call" and _is_shown(form)):
        form = form.parts[-1]
    if form.kind == "tuple":
        return [(part.text * (part.kind == "name"), code.array(part)) for part in form.parts]
    value = code.value(form)
    if isinstance(value, Function):
        # Its parameters stand for the names that they spell.
        return [(own or label, array) for own, array in _results(code, value.body)]
    array = as_array(code, value)
    if form.kind == "matrix" and len(form.parts) == 1 and not array.node.free:
        # [1 2] is also how NumPy and R print a vector.
        array = Array(code.column(array), 1) if code.shape(array).is_vector else array
    return [(label or form.text * (form.kind == "name"), array)]


def _is_shown(call: Syntax) -> bool:
    return call.parts[0].text in _SHOWING and len(call.parts) == 2


def _changes_a_value(code: Reader, assignment: Syntax) -> bool:
    """Whether the left side is part of the result, as in w -= g and A[0, 0] = 0, and no label."""
    target = assignment.parts[0]
    is_part = target.kind in ("index", "call") and _root(target).text in code.variables
    return assignment.text not in _PLAIN_SIGNS or is_part


def _all_but_last(code: Reader, block: Syntax) -> Syntax:
    """Read the statements that lead up to the result, and return the one that gives it."""
    statements = [part for part in block.parts if part.kind != "string"] or [block.parts[0]]
    for statement in statements[:-1]:
        if statement.kind == "return":
            return statement
        if statement.kind == "assign":
            code.value(statement)
        elif not (statement.kind == "call" and statement.parts[0].text in _SHOWING):
            message = "this line computes a value and does not use it"
            raise NotationError(message, statement.span, "Give one result, on the last line.")
    return statements[-1]


@reads("block")
def _block(code: Reader, block: Syntax) -> Value:
    return code.value(_all_but_last(code, block))


@reads("return")
def _return(code: Reader, statement: Syntax) -> Value:
    return code.value(statement.parts[0])


@reads("assign")
def _assign(code: Reader, statement: Syntax) -> Value:
    *targets, source = statement.parts
    first = targets[0]
    is_header = first.kind == "call" and all(part.kind == "name" for part in first.parts)
    if is_header and code.language != "matlab" and _root(first).text not in code.variables:
        code.variables[first.parts[0].text] = Function(source, first.parts[1:])
        return None
    value = code.value(source)
    if statement.text not in _PLAIN_SIGNS:
        _refuse_shared(code, first, code.language == "numpy" or statement.text[0] == ".")
        sign = code.grammar.infix[statement.text[:-1]][1]
        value = operators.OPERATORS[sign](code, code.array(first), as_array(code, value))
    elif first.kind == "name" and source.kind in _VIEWS and getattr(value, "rank", 0):
        code.shared |= {first.text, _root(source).text}
    if isinstance(value, Array):
        _refuse_swollen(code, value.node)
    for target in targets:
        stored = _store(code, target, value)
    return stored


def _store(code: Reader, target: Syntax, value: Value) -> Value:
    if target.kind in ("name", "~"):
        code.variables[target.text] = value
    elif target.kind == "attribute" and target.parts[0].text == "self":
        code.variables[f"self.{target.text}"] = value
    elif target.kind in ("tuple", "matrix") and isinstance(value, list):
        if len(_targets(target)) > len(value):
            raise NotationError("there are more names here than values", target.span)
        for part, item in zip(_targets(target), value, strict=False):
            _store(code, part, item)
    elif target.kind == ("call" if code.language == "matlab" else "index"):
        _refuse_shared(code, target, code.language in ("numpy", "julia"))
        array = code.array(target.parts[0])
        subscripts = code.subscripts(array, target.parts[1:])
        return _store(
            code, target.parts[0], with_part(code, array, subscripts, as_array(code, value))
        )
    else:
        raise NotationError("this cannot be assigned to", target.span)
    return value


def _targets(several: Syntax) -> tuple[Syntax, ...]:
    return several.parts if several.kind == "tuple" else several.parts[0].parts


def _root(syntax: Syntax) -> Syntax:
    while syntax.kind in ("attribute", "index", "call", "transpose"):
        syntax = syntax.parts[0]
    return syntax


def _refuse_shared(code: Reader, target: Syntax, in_place: bool) -> None:
    if in_place and _root(target).text in code.shared:
        message = "this changes an array that has two names, which cannot be followed"
        raise NotationError(message, target.span, "Copy the array first.")


def _refuse_swollen(code: Reader, node: Node) -> None:
    """Thirty lines of `a = a * a` are a formula with a billion factors."""
    counts: dict[int, int] = {}

    def count(part: Node) -> int:
        if id(part) not in counts:
            own = () if part.op in ("named", "call") else part.args
            counts[id(part)] = 1 + sum(map(count, own))
        return counts[id(part)]

    if count(node) > MAX_STEPS:
        raise code.unreadable("with its variables written out, this is too long")
