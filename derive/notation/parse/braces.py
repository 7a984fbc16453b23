"""Braces print nothing in TeX, so a − {b + c} is seen as a − b + c."""

from operator import attrgetter

from derive.formula.doubts import Doubt, Doubts
from derive.notation.lex.spellings import CLOSING, RELATIONS
from derive.notation.lex.tokenizer import TIGHT, Token
from derive.notation.parse.cursor import split_at

_SIGNS = frozenset("+-")
_CLOSINGS = frozenset(CLOSING.values())
_VALUES = _CLOSINGS | {"name", "number"}
_NEED_BRACES = RELATIONS | {",", ";", "|", "over"}
_LONGEST = 200  # tokens; each pair of braces is looked through, so the look must be short


def as_typeset(tokens: list[Token], doubts: Doubts) -> list[Token]:
    """Without the braces around terms that are read as they are seen, and not as a bracket."""
    if "}" not in map(attrgetter("kind"), tokens):
        return tokens
    opened, dropped = list[int](), set[int]()
    starts: dict[int, int] = {}  # of each bracket, by its end
    for end, token in enumerate(tokens):
        if token.kind in CLOSING:
            opened.append(end)
        elif token.kind in _CLOSINGS and opened:
            start = starts[end] = opened.pop()
            if token.kind == "}" and end - start < _LONGEST and _is_free(tokens, start, starts):
                depth = 1
                while tokens[end - depth].kind == "}" and starts.get(end - depth) == start + depth:
                    depth += 1
                if _is_unseen(tokens, start, end, depth, doubts):
                    dropped |= {*range(start, start + depth), *range(end, end - depth, -1)}
    return [token for at, token in enumerate(tokens) if at not in dropped] if dropped else tokens


def _is_free(tokens: list[Token], start: int, starts: dict[int, int]) -> bool:
    """Whether a brace comes after a value or a minus, and is no second argument of a command."""
    before = tokens[start - 1].kind if start else ""
    if not tokens[start].text or not (before in _VALUES or before == "-"):
        return False
    first = starts.get(start - 1, start - 1)
    command = tokens[first - 1].kind if first else ""
    return command not in ("frac", "binom") and (command, before) != ("√", "]")


def _is_unseen(tokens: list[Token], start: int, end: int, depth: int, doubts: Doubts) -> bool:
    inside = tokens[start + depth : end - depth + 1]
    if any(token.kind in ("^", "_", "'") for token in tokens[end + 1 : end + 2]):
        return False
    if not split_at(inside, _SIGNS)[1] or split_at(inside, _NEED_BRACES)[1]:
        return False
    # As in a {\color{red} − b}. With no space, e{−x} may be a power that has lost its caret.
    is_term = inside[0].kind == "+" or (inside[0].kind == "-" and tokens[start].space != TIGHT)
    return (is_term and tokens[start - 1].kind != "-") or doubts.choose(Doubt.BRACES_ARE_INVISIBLE)
