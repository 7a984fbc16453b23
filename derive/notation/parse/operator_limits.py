"""What is written under and over an operator."""

from __future__ import annotations

from typing import TYPE_CHECKING

from derive.formula.tree import Node
from derive.notation.lex.tokenizer import GAP
from derive.notation.parse import postfix as scripts
from derive.notation.parse.cursor import split_at
from derive.notation.parse.sum_reach import MISSING

if TYPE_CHECKING:
    from derive.notation.parse.parser import Parser


def limits(parser: Parser) -> tuple[list[Node], Node]:
    """What is written under an operator, as a list, and what is written over it."""
    below: list[Node] = []
    above = MISSING
    while sign := parser.accept("_", "^"):
        if sign.kind == "^":
            above = scripts.raised_value(parser)
            above = above.args[-1] if above.op == "chain" else above  # ∑^{i=n}
            continue
        first = parser.position
        if parser.token.kind in ("accent", "frac", "-"):
            below.append(scripts.raised_value(parser))
            continue
        scripts.skip_script(parser)
        if parser.tokens[first].kind == "name" and parser.accept("="):  # sum_i=1^n
            parser.advance()
        tokens = parser.tokens[first : parser.position]
        if tokens and tokens[0].kind in ("{", "("):
            tokens = tokens[1:-1]
        if tokens[1:] and tokens[0].text == "all":
            tokens = tokens[1:]
        if tokens and tokens[0].kind == "substack":
            tokens = [t._replace(kind=",") if t.kind == "row" else t for t in tokens[2:-1]]
            tokens = [
                u for t in tokens for u in ([t._replace(kind=","), t] if t.space == GAP else [t])
            ]
        is_restricted = [token.kind for token in tokens].count("|") == 1  # ∑_{i | yᵢ = k}
        runs, _ = split_at(tokens, {",", ";", ":", *"|" * is_restricted})
        below += [parser.part(run) for run in runs if run]
    return below, above
