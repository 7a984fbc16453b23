"""Tokens that stand in an answer but are no part of its formulas."""

import re
from itertools import pairwise

from derive.deferring import regex
from derive.formula.doubts import Doubt, Doubts
from derive.formula.errors import NotationError
from derive.notation.lex.spellings import RELATIONS, UNFINISHED
from derive.notation.lex.tokenizer import Token
from derive.notation.parse.cursor import split_at

_IN_UNITS = ("name", "/", "^", "number", "{", "}")
# At the end: an equation's number, the end of a proof, ⪰ 0 or ∀j.
_ORNAMENT = regex(
    r"(?:\\q?quad\s?|\s\s)\(\d+(?:\.\d+)?\)\s?$|[∎□■✓✔]\s?$"
    r"|(?:[≻⪰≺⪯]|\\(?:succ|prec)(?:eq|curlyeq)?)\s?0(?=[\s.]*$)"
)
# The range of a free index, after the formula: j = 1, …, d; k = 0, 1, 2, …; 1 ≤ j ≤ d.
_INDEX_RANGE = (
    r"(?:[,;]|\\q?quad|\s(?=\(|for\b|\\text))(?:[\s(~$]|\\[,; ]|\\q?quad|\\forall|∀){0,9}"
    r"(?:(?:\\\w+\{\s?)?for(?: all| each| every)?\s?\}?[\s$]{0,3})?"
    r"(?:[ijkl](?:,\s?[jkl])?\s?(?:=|\\in|∈)[\s\\{]{0,4}[01][\s,12]{0,8}(?:\.{2,3}|…|\\[lc]?dots|to|:)[\s,]{0,3}"
    r"|[01]\s?(?:\\leq?|≤|<=)\s?[ijkl]\s?(?:\\leq?|≤|<=)\s?)(?:[A-Za-z]|(?<=dots)|(?<=[.…]))(?:\s?\\\})?\)?(?=[\s.$]*$)"
)


def without_ornaments(text: str) -> str:
    """They are blanked, so that spans keep their places."""
    if any(sign in text for sign in ("dots", "..", "…", "≤", "\\le", "<=", " to ", ":")):
        text = re.sub(_INDEX_RANGE, lambda found: " " * len(found[0]), text)
    if text.isascii() and not text.rstrip(") .\n\r\t")[-1:].isdigit():  # Each ends in a digit.
        return text
    return _ORNAMENT.sub(lambda found: " " * len(found[0]), text)


def without_brace(tokens: list[Token]) -> list[Token]:
    """The equations of a system, which a brace on the left only holds together."""
    if tokens and tokens[0].kind == "⦃" and all(token.kind != "⦄" for token in tokens):
        return tokens[1:]
    if _holds_equations(tokens):
        return tokens[1:-1]
    is_cases = bool(tokens) and tokens[0].text == "cases"
    body = [token for token in tokens[1:] if token.kind != "."] if is_cases else []
    if not body or body[-1].kind != "end":
        return tokens
    rows = [row for row in split_at(tokens[1 : tokens.index(body[-1])], {"row"})[0] if row]
    signs = ("".join(cut.kind for cut in split_at(row, {"&", "="})[1]) for row in rows)
    follows = (after.kind for row in rows for t, after in pairwise(row) if t.kind == "&")
    if not all("=" in sign for sign in signs) or any(kind != "=" for kind in follows):
        return tokens
    ended = ([*row, row[-1]._replace(kind="break")] for row in rows)
    return [token for row in ended for token in row if token.kind != "&"]


def _holds_equations(tokens: list[Token]) -> bool:
    """(a = 1, b = 2)."""
    if not tokens or tokens[0].kind != "(" or split_at(tokens[1:], {")"})[1][:1] != tokens[-1:]:
        return False
    items = split_at(tokens[1:-1], {",", ";"})[0]
    return len(items) > 1 and all(split_at(item, {"="})[1] for item in items)


def without_condition(tokens: list[Token]) -> list[Token]:
    """w | X, y ∼ N(…) without its X and y."""
    cuts = split_at(tokens, {"|", "∼"})[1]
    if [cut.kind for cut in cuts[:2]] != ["|", "∼"]:
        return tokens
    return tokens[: tokens.index(cuts[0])] + tokens[tokens.index(cuts[1]) :]


def without_asides(run: list[Token], known: frozenset[str], doubts: Doubts) -> list[Token]:
    """A chain without a number before it, or a number, a shape or a ! after it."""
    run = _without_unit(_without_numbering(run, doubts), known, doubts)
    if run[-1].kind == "!" and len(run) > 1:
        return run[:-1] if doubts.choose(Doubt.ENDS_IN_REMARK) else run
    if run[-1].kind not in (")", "]"):
        return run
    start = max((at for at, token in enumerate(run) if token.kind in ("(", "[")), default=0)
    is_apart = start and run[start].space and run[start - 1].kind not in UNFINISHED
    return run[:start] if is_apart and _is_aside(run[start:], known, doubts) else run


def _without_unit(run: list[Token], known: frozenset[str], doubts: Doubts) -> list[Token]:
    """Letters that nothing declares may be a unit, if they stand apart after a plain number."""
    if run[-1].kind not in _IN_UNITS:
        return run
    start = max((at + 1 for at, token in enumerate(run) if token.kind in RELATIONS), default=0)
    at = next((at for at in range(start, len(run)) if _is_letter(run[at])), 0)
    at -= [token.kind for token in run[:at][-2:]] == ["number", "{"]
    letters = [token for token in run[at:] if token.kind == "name"]
    is_unit = (
        at > start
        and (run[at - 1].kind in ("number", "}") or run[at - 1].text == "π")
        and all(token.kind in _IN_UNITS for token in run[at:])
        and all(token.text.isascii() and token.text not in known for token in letters)
        and any(token.space for token in letters)
    )
    return run[:at] if is_unit and doubts.choose(Doubt.ENDS_IN_UNIT) else run


def _is_letter(token: Token) -> bool:
    return token.kind == "name" and token.text != "π"


def _without_numbering(run: list[Token], doubts: Doubts) -> list[Token]:
    is_numbered = [token.kind for token in run[:3]] == ["(", "number", ")"] and len(run) > 3
    if not is_numbered or not run[3].space or run[3].kind in UNFINISHED:
        return run
    doubt = (
        Doubt.EQUATION_IS_NUMBERED if split_at(run, RELATIONS)[1] else Doubt.STARTS_WITH_NUMBERING
    )
    return run[3:] if doubts.choose(doubt) else run


def _is_aside(bracket: list[Token], known: frozenset[str], doubts: Doubts) -> bool:
    inside = bracket[1:-1]
    signs = [token.text if token.kind == "·" else token.kind for token in inside]
    if set(signs) <= {"name", "text"} and any(t.text[3:] and t.text not in known for t in inside):
        span, hint = (
            (bracket[0].start, bracket[-1].end),
            "Declare the name, or leave the remark out.",
        )
        raise NotationError("this bracket may hold a factor or a remark", span, hint)
    is_shape = len(signs) == 3 and signs[1] in ("×", r"\times")
    may_be_aside = is_shape or signs in (["number"], ["number", "/", "number"])
    return signs == ["≈", "number"] or (may_be_aside and doubts.choose(Doubt.ENDS_IN_REMARK))


def as_update(run: list[Token]) -> list[Token]:
    """w −= g is w = w − (g)."""
    at = next((at for at, token in enumerate(run) if token.kind == "="), 0)
    head = [token for token in run[:at] if token.kind not in ("+", "-")]
    if at < 2 or len(head) != at - 1 or run[at - 1].kind not in ("+", "-") or run[at].space:
        return run
    if run[at - 2].kind in ("^", "_"):  # A^+= …
        return run
    opening, closing = run[at]._replace(kind="("), run[-1]._replace(kind=")")
    return [*head, run[at], *head, run[at - 1], opening, *run[at + 1 :], closing]
