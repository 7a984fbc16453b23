"""The results of a program: its statements are read in turn, and the last one answers."""

from typing import NamedTuple

from derive.formula.binding import Binder
from derive.formula.errors import NotationError
from derive.formula.shapes import SCALAR
from derive.formula.tree import Node
from derive.notation.code import calls, library, operators  # noqa: F401 (calls adds its readers)
from derive.notation.code.expressions import Syntax
from derive.notation.code.indexing import with_part
from derive.notation.code.joining import as_array
from derive.notation.code.reader import MAX_STEPS, Function, Reader, reads
from derive.notation.code.statements import parse_program
from derive.notation.code.values import Array, Value

_PLAIN_SIGNS = ("=", "<-", ":=", ".=")
_VIEWS = ("name", "attribute", "index", "transpose")
_SHOWING = ("print", "println", "disp", "display")


class Result(NamedTuple):
    label: str
    array: Array
    is_helper: bool = False


def results(text: str, language: str, binder: Binder) -> list[Result]:
    program, code = parse_program(text, language), Reader(text, language, binder)
    found = _results(code, program, program.text)
    for result in found:
        _refuse_swollen(code, result.array.node)
    return found


def _results(code: Reader, body: Syntax, label: str) -> list[Result]:
    last = _all_but_last(code, body) if body.kind == "block" else body
    code.span = last.span
    if last.kind not in ("assign", "infix") or (last.kind == "infix" and last.text != "="):
        return _form_results(code, label, last)
    target, *forms = last.parts
    if last.kind == "assign" and _changes_a_value(code, last):
        return _form_results(code, _root(target).text, last)
    if last.kind == "assign" and target.kind in ("tuple", "matrix"):
        _assign(code, last)
        values = [(name.text, code.value(name)) for name in _targets(target) if name.kind == "name"]
        arrays = [Result(*pair) for pair in values if isinstance(pair[1], Array)]
        return arrays or _form_results(code, label, last)
    label = code.text[slice(*target.span)]
    # In w = w_ols = …, only the last name is a value.
    forms = [form for form in forms if form.kind != "name" or form is forms[-1]]
    final = [result for form in forms for result in _form_results(code, label, form)]
    return [*_earlier_results(code, body, label), *final]


def _earlier_results(code: Reader, body: Syntax, label: str) -> list[Result]:
    """Values that nothing goes on to use, and a slope that the intercept is worked out from."""
    words = dict.fromkeys(part.parts[0].text for part in body.parts if part.kind == "assign")
    values = [(word, code.variables.get(word)) for word in words if word != label]
    found = [
        Result(word, value, is_helper=word in code.used)
        for word, value in values
        if isinstance(value, Array) and value.node.op not in ("size", "number", "mean")
    ]
    helpers = [result for result in found if result.is_helper and result.array.node.shape == SCALAR]
    return [result for result in found if not result.is_helper or result in helpers[-1:]]


def _form_results(code: Reader, label: str, form: Syntax) -> list[Result]:
    while form.kind == "return" or (form.kind == "call" and _is_shown(form)):
        form = form.parts[-1]
    if form.kind == "tuple" and form.parts:
        return [Result(part.text * (part.kind == "name"), code.array(part)) for part in form.parts]
    value = code.value(form)
    if isinstance(value, Function):
        # Its parameters stand for the names that they spell.
        code.variables = {word: v for word, v in code.variables.items() if v is not value}
        return _results(code, value.body, label)
    array = as_array(code, value)
    is_numbers = form.kind == "matrix" and len(form.parts) == 1 and not array.node.free
    if is_numbers and code.shape(array).is_vector:
        array = Array(code.column(array), 1)  # [1 2] is also how NumPy and R print a vector
    return [Result(label or form.text * (form.kind == "name"), array)]


def _is_shown(call: Syntax) -> bool:
    values = [part for part in call.parts[1:] if part.kind != "string"]
    return call.parts[0].text in _SHOWING and values == [call.parts[-1]]


def _changes_a_value(code: Reader, assignment: Syntax) -> bool:
    """Whether the left side is part of the result, as in w -= g and A[0, 0] = 0, and no label."""
    target = assignment.parts[0]
    is_part = target.kind in ("index", "call") and _root(target).text in code.variables
    is_part |= code.language == "r" and target.kind == "call" and _root(target).text == "diag"
    return assignment.text not in _PLAIN_SIGNS or is_part


def _all_but_last(code: Reader, block: Syntax) -> Syntax:
    """Read the statements that lead up to the result, and return the one that gives it."""
    statements = [part for part in block.parts if not _says_nothing(part)] or [block.parts[0]]
    for statement in statements[:-1]:
        if statement.kind == "return":
            return statement
        if statement.kind == "assign":
            code.value(statement)
        elif not (statement.kind == "call" and statement.parts[0].text in _SHOWING):
            message = "this line computes a value and does not use it"
            raise NotationError(message, statement.span, "Give one result, on the last line.")
    return statements[-1]


def _says_nothing(statement: Syntax) -> bool:
    """A docstring, or the `return self` of a method."""
    is_self = statement.kind == "return" and statement.parts[0].text == "self"
    return statement.kind == "string" or is_self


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
    if is_header and code.language == "julia":
        code.variables[first.parts[0].text] = Function(source, first.parts[1:])
        return None
    value = code.value(source)
    if statement.text not in _PLAIN_SIGNS:
        _refuse_shared(code, first, code.language == "numpy" or statement.text[0] == ".")
        sign = code.grammar.infix[statement.text[:-1]][1]
        value = operators.OPERATORS[sign](code, code.array(first), as_array(code, value))
    elif first.kind == "name" and source.kind in _VIEWS and isinstance(value, Array) and value.rank:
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
    elif code.language == "r" and _root(target).text == "diag" and len(target.parts) == 2:
        change = operators.OPERATORS[".-"](code, as_array(code, value), code.array(target))
        matrix = code.array(target.parts[1])
        changed = operators.add(code, matrix, library.call(code, "diag", [change], {}))
        return _store(code, target.parts[1], changed)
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
