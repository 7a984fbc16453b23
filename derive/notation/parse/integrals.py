"""Integrals, and the bracket [F]ₐᵇ that an antiderivative is evaluated in."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from derive.deferring import regex
from derive.formula.errors import NotationError, Span
from derive.formula.habits import DEVIATIONS, INDEX_LETTERS, REAL_VARIABLES
from derive.formula.tree import Node, cover, is_number, walk
from derive.formula.written import full_name
from derive.notation.lex.spellings import CLOSING, RELATIONS
from derive.notation.lex.tokenizer import TIGHT, Token
from derive.notation.parse.operator_limits import limits
from derive.notation.parse.sum_reach import MISSING

if TYPE_CHECKING:
    from derive.notation.parse.parser import Parser

_COUNTS = {r"\iint": 2, r"\iintop": 2, "∬": 2, r"\iiint": 3, "∭": 3}
# Letters that were taken for one word, as in "udu" and \mathrm{dx}.
_RUN_TOGETHER = regex(r"[a-z]?(?:d[a-z])+")
_ELEMENTS = {("A", 2): "dxdy", ("V", 3): "dxdydz"}
_OPERATORS = frozenset({"", "+", "-", "*", "·", "/", "^", "_", "∫"})


class _Differential(NamedTuple):
    start: int
    stop: int
    depth: int  # of the brackets around it, from the integral sign


def integral(parser: Parser, sign: Token) -> Node:
    """(body, lower, upper). A region, such as ℝᵈ or x² + y² ≤ 1, stands as `lower`."""
    below, upper = limits(parser)
    _require_clear_end(parser)
    if upper is MISSING and (over := _named_below(parser, sign, below)):
        return over
    found = _differentials(parser, sign, is_region=upper is MISSING)
    count = len(found)
    variables = [parser.part(parser.tokens[start + 1 : stop]) for start, stop, _ in found]
    body = _integrand(parser, found)
    if len(below) == 1 and below[0].op == "chain" and below[0].data == ("=",) and count == 1:
        below = [below[0].args[1]] if below[0].args[0] == variables[0] else below  # from x = 0
    span = parser.since(sign)
    for at in reversed(range(len(below) - 1)):  # x, y ≥ 0
        if below[at].op == "name" and (after := below[at + 1]).op == "chain":
            is_last = after.args[-1].op == "name" and not after.args[0].free
            below[at] = below[at] if is_last else after.with_args(below[at], *after.args[1:])
    if any(item.op == "chain" and "∈" not in item.data for item in below) and upper is MISSING:
        body, below = Node("region", (body, *below), span=span), [Node("everywhere")]
    if len(below) > 1 or (count > 1 and upper is not MISSING):
        raise NotationError("the range of this integral cannot be read", span)
    lower = _one_axis(below[0], count) if below else MISSING
    for variable in variables:
        letters = [letter for letter in REAL_VARIABLES if letter in variable.free & body.free]
        if variable.op == "sup" and _keeps_ends(lower, upper):  # dσ²
            body, variable = (
                Node("substituted", (body, variable, variable.args[0]), span=span),
                variable.args[0],
            )
        elif variable.op == "group" and letters:
            inner, variable = variable, Node("name", (), letters[0], span=variable.span)
            body = Node("substituted", (body, inner, variable), span=span)
        if (name := full_name(variable)) is None:
            raise NotationError("an integral must be taken over a name", variable.span)
        body = integral_node(body, variable, name, (lower, upper), span)
    return body


def _keeps_ends(lower: Node, upper: Node) -> bool:
    """Whether a square and its root have the same ends."""
    return lower is upper is MISSING or (is_number(lower, 0) and upper.op == "infinity")


def _named_below(parser: Parser, sign: Token, below: list[Node]) -> Node | None:
    """∫_z p(z), with no dz, is over all of z."""
    name = full_name(below[0]) if len(below) == 1 and sign.text not in _COUNTS else None
    if name is None or any(token.text == "d" for token in parser.tokens[parser.position :]):
        return None
    start, body = parser.position, parser.signed_term()
    if below[0] not in walk(body):
        parser.position = start
        return None
    return integral_node(body, below[0], name, (), parser.since(sign))


def integral_node(body: Node, variable: Node, name: str, ends: Sequence[Node], span: Span) -> Node:
    if all(end is MISSING for end in ends):  # The variable stays free.
        return Node("antiderivative", (body, variable), name, span=span)
    return Node("integral", (body, *ends), name, span=span)


def _one_axis(region: Node, count: int) -> Node:
    """What each variable of a multiple integral runs over: ℝ for ℝ², and [0, 1] for [0, 1]²."""
    region = region.args[-1] if region.op == "chain" and region.data == ("∈",) else region
    is_power = count > 1 and region.op == "sup" and region.args[1].data == count
    return region.args[0] if is_power else region


def _require_clear_end(parser: Parser) -> None:
    r"""LaTeX sets \int_0^12x as the integral of 2x up to 1."""
    last = parser.tokens[parser.position - 1]
    if last.kind == "number" and len(last.text) > 1 and parser.token.space == TIGHT:
        hint = "Put braces around the end."
        raise NotationError("these digits may be the end, or begin the integrand", last.span, hint)


def _differentials(parser: Parser, sign: Token, is_region: bool) -> list[_Differential]:
    """One for each integral sign. Over a region, a single sign may do for several."""
    count = _COUNTS.get(sign.text, 1)
    _spell_out(parser, count, is_region)
    # The d x of (c + d x) dx is a product, but in \frac{dx}{x} there is no other differential.
    found = _own_differentials(parser, count, in_brackets=False)
    if len(found) < count:
        found = _own_differentials(parser, count, in_brackets=True)
    if len(found) < count:
        raise NotationError(
            "this integral does not say what it is over", sign.span, "End it with dx, or the like."
        )
    while (stop := _differential_end(parser, found[-1].stop)) > found[-1].stop:
        if not is_region:
            raise NotationError("this integral has more variables than ranges", sign.span)
        found.append(_Differential(found[-1].stop, stop, found[-1].depth))
    return found


def _spell_out(parser: Parser, count: int, is_region: bool) -> None:
    """Make each differential a d and a name: dⁿx is dx, and the dA of a double integral dx dy."""
    tokens = parser.tokens
    for place in reversed(range(parser.position, len(tokens) - 1)):
        token, after = tokens[place], tokens[place + 1]
        if token.kind != "name":
            continue
        if token.text not in parser.known and _RUN_TOGETHER.fullmatch(token.text):
            tokens[place : place + 1] = [token._replace(text=char) for char in token.text]
        elif token.text == "d" and (letters := _ELEMENTS.get((after.text, count))):
            tokens[place : place + 2] = [after._replace(text=char) for char in letters]
        elif token.text == "d" and after.kind == "^" and is_region:
            name = _argument_end(parser, place + 2)
            if tokens[name].kind == "name" and _closes_integral(tokens, name + 1):
                del tokens[place + 1 : name]


def _own_differentials(parser: Parser, count: int, in_brackets: bool) -> list[_Differential]:
    """The first `count` that no inner integral takes."""
    tokens, place = parser.tokens, parser.position
    found: list[_Differential] = []
    depth = owed = 0
    while len(found) < count and tokens[place].kind and depth >= 0:
        token = tokens[place]
        if token.kind in RELATIONS and not depth:
            break
        if (stop := _passed_over(parser, place)) > place:
            place = stop
        elif (stop := _differential_end(parser, place)) > place:
            if not owed and (in_brackets or not depth):
                found.append(_Differential(place, stop, depth))
            owed, place = max(0, owed - 1), stop
        else:
            owed += _COUNTS.get(token.text, 1) * (token.kind == "∫")
            depth += (token.kind in CLOSING) - (token.kind in CLOSING.values())
            place += 1
    return found


def _passed_over(parser: Parser, place: int) -> int:
    """The end of a script or a derivative that starts here. Its d is no differential of ours."""
    tokens = parser.tokens
    if tokens[place].kind in ("^", "_"):
        return _argument_end(parser, place + 1)
    if tokens[place].kind == "frac":
        middle = _argument_end(parser, place + 1)
        is_derivative = (
            tokens[middle].kind == "{" and _differential_end(parser, middle + 1) > middle + 1
        )
        return _argument_end(parser, middle) if is_derivative else place
    slash = place + 1 if tokens[place + 1].kind == "/" else _differential_end(parser, place)
    if tokens[place].text == "d" and tokens[slash].kind == "/":
        stop = _differential_end(parser, slash + 1)
        return stop if stop > slash + 1 else place
    return place


def _argument_end(parser: Parser, place: int) -> int:
    last = parser.group_end(place + 1) if parser.tokens[place].kind in ("{", "(") else place
    return min(last + 1, len(parser.tokens) - 1)


def _differential_end(parser: Parser, place: int) -> int:
    """Where the dx, dx₁ or d{x} that starts here ends; or else `place`."""
    tokens = parser.tokens
    if tokens[place].kind != "name" or tokens[place].text != "d":
        return place
    stop = place + 1 + (tokens[place + 1].kind == "accent")
    if tokens[stop].kind in ("(", "["):  # d(2u), but not the d(d + 1) of a size
        last = parser.group_end(stop + 1)
        is_size = any(token.text == "d" for token in tokens[stop:last])
        return place if is_size or not _closes_integral(tokens, last + 1) else last + 1
    if tokens[stop].kind not in ("name", "{") or tokens[stop].text == "d":
        return place
    stop = _argument_end(parser, stop)
    while tokens[stop].kind in ("_", "mark") or _is_example(tokens, stop):
        stop = stop + 1 if tokens[stop].kind == "mark" else _argument_end(parser, stop + 1)
    if tokens[place + 1].text in DEVIATIONS and tokens[stop].kind == "^":
        end = _argument_end(parser, stop + 1)
        is_square = [t.text for t in tokens[stop + 1 : end] if t.kind not in "{}"] == ["2"]
        return (
            end
            if is_square and (_closes_integral(tokens, end) or tokens[end].text == "d")
            else place
        )
    # Not so the d of d·x², and dF(x) is no plain differential.
    is_called = tokens[stop].kind == "(" and tokens[place + 1].text.isupper()
    return place if tokens[stop].kind in ("^", "'") or is_called else stop


def _is_example(tokens: list[Token], place: int) -> bool:
    return [token.kind for token in tokens[place : place + 5]] == ["^", "{", "(", "name", ")"]


def _closes_integral(tokens: list[Token], place: int) -> bool:
    return place < len(tokens) and tokens[place].kind in {
        "",
        "+",
        "-",
        *RELATIONS,
        *CLOSING.values(),
    }


def _integrand(parser: Parser, found: list[_Differential]) -> Node:
    """What the differentials close. Where they come first or stand over a bar, it is one term."""
    tokens, start = parser.tokens, parser.position
    first, last = found[0], found[-1]
    is_closing = not (first.depth or last.depth) and tokens[last.stop].kind != "/"
    is_leading = first.start == start and is_closing
    parser.position = last.stop
    if is_closing and not (is_leading and parser.starts_factor()):
        inside = tokens[start : first.start]
        while inside and inside[-1].kind in ("·", "*", ","):
            inside.pop()
        if not inside or inside[-1].kind in _OPERATORS:
            inside.append(_one(tokens[first.start]))
        between = (tokens[one.stop : other.start] for one, other in pairwise(found))
        return parser.part(
            inside + [token for run in between for token in run if token.kind != ","]
        )
    sign = tokens[last.start]
    for at, stop, _ in reversed(found):
        is_alone = at == start or tokens[at - 1].kind in _OPERATORS | CLOSING.keys()
        tokens[at:stop] = [_one(tokens[at])] * (is_alone and not is_leading)
    parser.position = start
    body = parser.signed_term()
    if parser.token.kind and parser.token.start < sign.start:
        raise NotationError("this differential closes only one term of its integral", sign.span)
    return body


def _one(place: Token) -> Token:
    return place._replace(kind="number", text="1")


def bracket(parser: Parser, inside: Node) -> Node | None:
    """[F]ₐᵇ, if the scripts that come next are two ends, and not an index and a power."""
    first = parser.position
    second = _argument_end(parser, first + 1)
    if {parser.tokens[first].kind, parser.tokens[second].kind} != {"_", "^"}:
        kinds = [token.kind for token in parser.tokens[first : first + 4]]
        letter = parser.peek(2).text
        is_put_in = kinds == ["_", "{", "name", "="] and letter not in INDEX_LETTERS
        return evaluated(inside, limits(parser)[0]) if is_put_in else None
    scripts = [parser.tokens[at + 1 : _argument_end(parser, at + 1)] for at in (first, second)]
    lower, upper = scripts if parser.tokens[first].kind == "_" else scripts[::-1]
    letters = "".join(token.text for token in lower if token.kind not in ("{", "}", ","))
    if set(letters) <= INDEX_LETTERS | {"+"} or any(t.kind in ("⊤", "'") for t in upper):
        return None
    if {token.text for token in lower[:2]} & INDEX_LETTERS:  # [xᵢ] from i = 1 to n is a vector
        return None
    return between_ends(inside, *limits(parser))


def evaluated(node: Node, settings: list[Node]) -> Node:
    """`node` at w = v, for each of the settings."""
    for setting in settings:
        if setting.op != "chain" or setting.data != ("=",):
            raise NotationError("write where to evaluate as w = …", setting.span)
        node = Node("at", (node, *setting.args), span=cover(node, setting))
    return node


def between_ends(inside: Node, below: list[Node], upper: Node) -> Node:
    """(body, lower, upper), with the variable as its data if the lower end names it."""
    if len(below) != 1 or (below[0].op == "chain" and below[0].data != ("=",)):
        raise NotationError("write the ends as x = a and b", inside.span)
    named, lower = below[0].args if below[0].op == "chain" else (MISSING, below[0])
    return Node("bracket", (inside, lower, upper), full_name(named), span=inside.span)
