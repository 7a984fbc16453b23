"""Sums and products over an index."""

from __future__ import annotations

from typing import TYPE_CHECKING

from derive.formula.doubts import Doubt
from derive.formula.errors import NotationError
from derive.formula.habits import INDEX_LETTERS
from derive.formula.names import other_case
from derive.formula.tree import Node, cover, number, walk
from derive.formula.written import full_name
from derive.notation.lex.tokenizer import TIGHT, Token
from derive.notation.parse import postfix as scripts
from derive.notation.parse.ellipses import DOTS
from derive.notation.parse.operator_limits import limits
from derive.notation.parse.sum_reach import MISSING, index_letters

if TYPE_CHECKING:
    from derive.notation.parse.parser import Parser


Range = tuple[str | None, Node, Node]  # the index, if it is named, and its two ends


def loop(parser: Parser, op: str, first: Token) -> Node:
    below, upper = limits(parser)
    ranges, conditions = _ranges(below, upper, parser.sum_indices)
    if not ranges:
        return _over_values(parser, op, first, below)
    outer = parser.sum_indices
    parser.sum_indices += tuple(name for name, _, _ in ranges if name)
    is_call = first.kind == "function" and not below and parser.token.kind == "("
    body = (
        _bracketed_sum(parser) if is_call and parser.token.space == TIGHT else parser.signed_term()
    )
    parser.sum_indices = outer
    span = parser.since(first)
    unbound = [letter for letter in index_letters(body) if letter not in outer]
    if not below and len(unbound) > 1 and parser.doubts.choose(Doubt.SUM_TAKES_ALL_INDICES):
        ranges = [(letter, MISSING, upper) for letter in unbound]
    outside: tuple[Node, ...] = ()
    for name, lower, last in reversed(ranges):
        name = name or _likely_index(Node("product", (body, *conditions)), outer)
        if op == "prod" and name:
            body, outside = _product_reach(parser, body, name)
        if lower is last is MISSING and (first_term := _start_of_series(name, body, conditions)):
            lower, last, conditions = first_term, Node("infinity"), []
        body = Node(op, (body, lower, last, *conditions), name, span=span)
        conditions = []
    return Node("product", (body, *outside), span=span) if outside else body


def _ranges(
    below: list[Node], upper: Node, outer: tuple[str, ...]
) -> tuple[list[Range], list[Node]]:
    """The ranges and the conditions that are written under a sum. None, if it has no index."""
    ranges: list[Range] = []
    conditions = []
    for item in below:
        bound = [name for name, _, _ in ranges]
        match item:
            case Node("chain", (Node("name", _, name), lower), ("=",)) if name not in bound:
                ranges = [(n, lower if low is MISSING else low, up) for n, low, up in ranges]
                ranges.append((name, lower, upper))
            case Node("number") if not ranges:
                ranges.append((None, item, upper))
            case Node("chain", (_, _), (sign,)) if sign != "∈":
                conditions.append(item)
                ranges = ranges or [(name, MISSING, upper) for name in _compared(item, outer)]
            case Node(
                "chain", (lower, Node("name") as one, Node("name") as other, last), ("≤", sign, "≤")
            ):
                conditions.append(Node("chain", (one, other), (sign,), span=item.span))
                ranges += [(index.data, lower, last) for index in (one, other)]
            case _ if plain := _plain_ranges(item, upper):
                ranges += plain
            case Node("chain", (member, whole), ("∈",)) if _is_own_set(member, whole):
                ranges.append((member.data, MISSING, upper))
            case Node("chain", (member, _), ("∈",)) if _member_index(member) and _is_set(item):
                conditions += _membership(item)
                ranges.append((_member_index(member), MISSING, upper))
            case _:
                return [], []
    return ranges or [(None, MISSING, upper)], conditions


def _plain_ranges(item: Node, upper: Node) -> list[Range]:
    match item:
        case Node("chain", (lower, Node("name", _, name), last), ("≤", "≤")):
            return [(name, lower, last)]
        case Node("name", _, name):
            return [(name, MISSING, upper)]
        case Node("product", letters) if {x.data for x in letters} <= INDEX_LETTERS:
            return [(letter.data, MISSING, upper) for letter in letters]
        case Node(
            "chain", (Node("name", _, name), Node("group", (lower, *between, last))), ("∈",)
        ) if _counts_up(lower, between):
            return [(name, lower, last)]
    return []


def _compared(condition: Node, outer: tuple[str, ...]) -> list[str]:
    """The indices that a lone condition brings in: j for j ≠ i, but both for i < j."""
    left, right = condition.args
    is_pair = right.op == "name" and right.data in INDEX_LETTERS and right.data not in outer
    names = [left.data, right.data] if is_pair and condition.data[0] in "<>≤≥" else [left.data]
    return names if left.op == "name" else []


def _start_of_series(name: str | None, body: Node, conditions: list[Node]) -> Node | None:
    """The 1 of a sum over n ≥ 1 or n > 0, unless n picks entries, whose number then ends it."""
    if any(part.op in ("sub", "example") and name in part.free for part in walk(body)):
        return None
    match conditions:
        case [Node("chain", (left, Node("number", _, bound)), ("≥" | ">" as sign,))]:
            return number(bound + (sign == ">")) if left.data == name else None
    return None


def _over_values(parser: Parser, op: str, first: Token, below: list[Node]) -> Node:
    """A sum over no index but a value, as under ∑ z⁽ⁱ⁾ or ∑ s′ ∈ S: (body, variable, range)."""
    if op != "sum":
        raise NotationError("the range of this product cannot be read", cover(*below))
    body = parser.signed_term()
    for item in reversed(below):
        variable = item.args[0] if item.op == "chain" else item
        body = Node("sum_over", (body, variable, item), span=parser.since(first))
    return body


def _is_set(item: Node) -> bool:
    return bool(full_name(item.args[1])) or item.args[1].data == ("[", "")


def _counts_up(first: Node, between: list[Node]) -> bool:
    """{1, …, n} or {1, 2, …, n}."""
    following = [part.data for part in between]
    return first.op == "number" and following in ([DOTS], [first.data + 1, DOTS])


def _is_own_set(member: Node, whole: Node) -> bool:
    """x ∈ 𝒳 says only that x takes all of its values."""
    is_value = member.op == "name" and _member_index(member) is None
    return is_value and whole.data == other_case(member.data)


def _member_index(member: Node) -> str | None:
    letters = [member.data] if member.op == "name" else index_letters(member)
    return letters[0] if letters and letters[0] in INDEX_LETTERS | {"n"} else None


def _membership(item: Node) -> list[Node]:
    """`x_i ∈ D` and `i ∈ [n]` range over everything. A named set, as in `i ∈ C_k`, is a condition
    on the indices that decide it."""
    member, whole = item.args
    if whole.data == "D" or (whole.op == "group" and whole.data == ("[", "")):
        return []
    letters = [_member_index(member), *index_letters(whole)]
    indices = tuple(Node("name", (), letter, span=item.span) for letter in letters)
    return [Node("member", indices, full_name(whole), span=whole.span)]


def _likely_index(body: Node, outer: tuple[str, ...]) -> str | None:
    letters = index_letters(body)
    fresh = [letter for letter in letters if letter not in outer]
    return next(iter(fresh or letters), None)


def _product_reach(parser: Parser, body: Node, name: str) -> tuple[Node, tuple[Node, ...]]:
    if body.op not in ("product", "times"):
        return body, ()
    factors = body.args
    if body.op == "times" and set(body.data) == {"·"}:
        factors = tuple(f for run in factors for f in (run.args if run.op == "product" else (run,)))
    # Where no factor has the index, as in ∏ e^{−λ} · c, the first run is what is repeated.
    first_run = len(body.args[0].args) if body.args[0].op == "product" else 1
    count = max((place for place, f in enumerate(factors, 1) if name in f.free), default=0)
    # An index is not bound again within its own product.
    count = count or next((n for n, f in enumerate(factors) if (f.op, f.data) == ("prod", name)), 0)
    count = count or first_run * (factors is not body.args)
    if 0 < count < len(factors) and (
        factors[count].op == "prod" or parser.doubts.choose(Doubt.PRODUCT_ENDS_EARLY)
    ):
        return Node("product", factors[:count], span=cover(*factors[:count])), factors[count:]
    return body, ()


def _bracketed_sum(parser: Parser) -> Node:
    """The body of `sum(…)`, which like any call ends with its bracket."""
    first = parser.token
    body = parser.group()
    if body.data.separators:
        raise NotationError("the range of this sum cannot be read", body.span, "Write it with ∑.")
    if parser.token.kind == "^" and not parser.doubts.choose(Doubt.SUM_THEN_POWER):
        body = scripts.scripted(parser, body)
    if parser.token.kind == "(":  # sum(x_i - a)(y_i - b)
        body = Node("product", (body, parser.factor()), span=parser.since(first))
    return body
