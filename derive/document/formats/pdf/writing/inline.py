"""Finding where each formula in a paragraph starts and ends."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from derive.document.formats.pdf.items import Kind
from derive.document.formats.pdf.layout.lines import Line
from derive.document.formats.pdf.layout.tokens import (
    LETTER_GAP,
    WIDE_GAP,
    WORD_SPACE,
    Token,
    text_of,
)
from derive.document.formats.pdf.symbols import FUNCTIONS
from derive.document.formats.pdf.writing.roles import Role, is_infix

LINE_BREAK = 0.4321  # stands for the gap before the first token of a line
_TABLE_GAP = 1.1  # ems
_INFIX = (Kind.BINARY, Kind.RELATION)
_TERMS = (Kind.DIGIT, Kind.VARIABLE, Kind.COMPOUND)
_SET_AS_MATH = (Kind.VARIABLE, Kind.COMPOUND, Kind.OPERATOR, Kind.FUNCTION)
_OF_LABELS = (Kind.LETTER, Kind.DIGIT, Kind.OPEN, Kind.CLOSE, Kind.PUNCTUATION)
_BOLD_LABEL = re.compile(r"[\d.]*(?:\([a-z]{1,3}\))+[.:]?")
_WANTS_MORE = (*_INFIX, Kind.OPERATOR, Kind.FUNCTION, Kind.DASH, Kind.OPEN)


def formula_spans(tokens: Sequence[Token], roles: Sequence[Role]) -> Iterator[tuple[int, int]]:
    start = 0
    depth = 0
    for index in range(len(tokens) + 1):
        is_prose = index == len(tokens) or roles[index] is Role.PROSE
        if is_prose or (index > start and _is_cut(tokens, index, depth)):
            if Role.MATH in roles[start:index]:
                yield from _trim(tokens, roles, start, index)
            start, depth = index + is_prose, 0
        if not is_prose:
            depth += tokens[index].nesting


def may_be_two(tokens: Sequence[Token]) -> bool:
    """Whether only a space parts an equation from a term, as in `$i$ $a = 1$`. It may multiply."""
    if all(token.kind is not Kind.RELATION for token in tokens):
        return False
    depth = 0
    for before, token in pairwise(tokens):
        depth += before.nesting
        least = 0.24 + 0.13 * [before.kind, token.kind].count(Kind.COMPOUND)
        least += 0.04 * before.has_scripts
        ends = before.kind in (*_TERMS, Kind.CLOSE) or before.is_symbol
        starts = token.kind in (*_TERMS, Kind.OPEN, Kind.OPERATOR) or token.is_symbol
        is_spaced = least < token.gap < WIDE_GAP and token.gap != LINE_BREAK
        if ends and starts and is_spaced and depth <= 0 and not token.text.startswith("d"):
            return True
    return False


def may_be_part(tokens: Sequence[Token], start: int, end: int) -> bool:
    """Whether what we take for prose beside it may be a term, as a name from code or #A is."""
    sides = [(start - 1, start)] * (start > 0) + [(end, end)] * (end < len(tokens))
    return is_infix(tokens, start) or any(
        tokens[gap_at].gap < LETTER_GAP and (tokens[at].style.mono or tokens[at].text in ("#", "&"))
        for at, gap_at in sides
    )


def is_bold_label(tokens: Sequence[Token], home: Line) -> bool:
    """Whether it is like the 1(a) or 2b of a heading: large, or bold with its brackets."""
    if not all(t.style.bold and t.kind in _OF_LABELS and not t.has_scripts for t in tokens):
        return False
    text = text_of(tokens)
    is_large = home.size > 1.05 * home.column.page.body
    return (is_large and len(text) < 9) or bool(_BOLD_LABEL.fullmatch(text))


def is_typed_as_prose(tokens: Sequence[Token]) -> bool:
    """Whether it was typed with no dollar signs, as R2 = R2 - R1 with its upright letters is."""
    if any(token.has_scripts or token.kind in _SET_AS_MATH for token in tokens):
        return False
    # In a formula, an equals sign has room, and does not take on the style of the words around it.
    for token in tokens:
        is_cramped = token.gap < 0.02 and token is not tokens[0]
        is_styled = token.style.bold or token.style.italic
        if token.text == "=" and not token.style.math and (is_cramped or is_styled):
            return True
    letters = [token for token in tokens if token.kind is Kind.LETTER]
    return any(len(t.text) == 1 for t in letters) and not any(t.is_symbol for t in letters)


def _is_cut(tokens: Sequence[Token], index: int, depth: int) -> bool:
    before, token = tokens[index - 1], tokens[index]
    if token.gap < WORD_SPACE or Kind.UNKNOWN in (before.kind, token.kind):
        return False
    if _is_listed(before, token):
        return False
    if before.kind is Kind.PUNCTUATION and before.text not in "!%" and depth <= 0:
        is_relation = before.text == ":" and before.gap > WORD_SPACE
        is_dots = before.text == "." and "." in (token.text, tokens[index - 2].text)
        return not (is_relation or is_dots) and (token.gap > 0.22 or not before.style.math)
    if token.gap == LINE_BREAK:
        goes_on = token.kind in _INFIX and token.text != "−"
        return not (goes_on or before.kind in _INFIX or depth > 0)
    is_bound = before.kind in _INFIX or token.kind is Kind.RELATION or is_infix(tokens, index)
    return token.gap > _TABLE_GAP and not is_bound and depth <= 0


def _trim(
    tokens: Sequence[Token], roles: Sequence[Role], start: int, end: int
) -> Iterator[tuple[int, int]]:
    """The formulas of a stretch, without the numerals, brackets and stops of the prose around."""
    unmatched = _unmatched(tokens, start, end)
    for index in range(start + 1, end):
        if not _is_between_operands(tokens[index - 1], tokens[index]):
            continue
        opens = tokens[index].kind is Kind.OPEN
        is_aside = opens and (index in unmatched or _is_remark(tokens, index, end))
        if is_aside or _is_prose_on_one_side(tokens, roles, start, index, end):
            for part in ((start, index), (index, end)):
                if Role.MATH in roles[slice(*part)]:
                    yield from _trim(tokens, roles, *part)
            return
    while start < end and _is_loose_start(tokens, start, unmatched):
        start += 1
    while start < end and _is_loose_end(tokens, end - 1, unmatched):
        end -= 1
    if (
        start < end
        and _is_remark(tokens, start, end)
        and not _unmatched(tokens, start + 1, end - 1)
    ):
        is_closed = tokens[end - 1].text == ")" and not tokens[end - 1].has_scripts
        start, end = start + is_closed, end - is_closed  # the brackets are the sentence's
    if start < end:
        yield start, end


def _is_between_operands(before: Token, token: Token) -> bool:
    goes_on = before.kind in _WANTS_MORE or token.kind in (*_INFIX, Kind.DASH, Kind.CLOSE)
    return token.gap >= WORD_SPACE and not goes_on and not _is_listed(before, token)


def _is_listed(before: Token, token: Token) -> bool:
    """Whether a numeral follows a comma of the formula's own font, as in x = 0, 2."""
    return before.text == "," and before.style.math and token.kind is Kind.DIGIT


def _is_prose_on_one_side(
    tokens: Sequence[Token], roles: Sequence[Role], start: int, cut: int, end: int
) -> bool:
    """Whether one side has no mathematics, nor any sign that would make it a factor."""
    side = range(cut, end) if Role.MATH in roles[start:cut] else range(start, cut)
    is_factor = any(
        roles[at] is Role.MATH or tokens[at].text in ("/", "·", "*", "|") for at in side
    )
    return not is_factor and tokens[cut - 1].text not in FUNCTIONS


def _is_remark(tokens: Sequence[Token], opening: int, end: int) -> bool:
    """Whether the bracket holds a statement of its own."""
    depth = 0
    for token in tokens[opening:end]:
        depth += token.nesting
        if depth == 0 or token.kind is Kind.RELATION:
            return depth == 1 and tokens[opening].text == "("
    return False


def _unmatched(tokens: Sequence[Token], start: int, end: int) -> set[int]:
    opened, unmatched = [], set()
    for index in range(start, end):
        if tokens[index].kind is Kind.OPEN:
            opened.append(index)
        elif tokens[index].kind is Kind.CLOSE:
            if opened:
                opened.pop()
            else:
                unmatched.add(index)
    return unmatched | set(opened)


def _is_loose_start(tokens: Sequence[Token], index: int, unmatched: set[int]) -> bool:
    token = tokens[index]
    if token.kind is Kind.DASH:
        return index > 0 and token.gap < WORD_SPACE  # as in "rank-k"
    is_opening = (
        token.kind is Kind.OPEN and index in unmatched and (index == 0 or token.gap > WORD_SPACE)
    )
    is_decimal = token.text == "." and token.gap > WORD_SPACE
    return (
        is_opening
        or (token.kind is Kind.PUNCTUATION and not is_decimal)
        or token.text in ("•", "’", "'")
    )


def _is_loose_end(tokens: Sequence[Token], index: int, unmatched: set[int]) -> bool:
    token = tokens[index]
    if token.kind is Kind.PUNCTUATION:
        return token.text not in "!%" and not (token.text == tokens[index - 1].text == ".")
    follows = tokens[index + 1] if index + 1 < len(tokens) else None
    is_suffix = follows is not None and follows.gap < WORD_SPACE and follows.kind is Kind.LETTER
    if token.kind is Kind.DASH or token.text in ("’", "'"):
        return is_suffix or (token.kind is Kind.DASH and not token.style.math and token.text != "-")
    return (
        index in unmatched
        and not token.has_scripts
        and (token.kind is Kind.CLOSE or token.gap > WORD_SPACE)
    )
