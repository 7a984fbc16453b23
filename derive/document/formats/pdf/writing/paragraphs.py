"""Sorting lines into displays, headings, listings and paragraphs."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from itertools import pairwise, takewhile

from derive.document.formats.pdf.items import Kind
from derive.document.formats.pdf.layout.lines import Line
from derive.document.formats.pdf.layout.tokens import WORD_SPACE, Token, text_of
from derive.document.formats.pdf.writing.footnotes import is_footnote
from derive.document.formats.pdf.writing.inline import is_bold_label
from derive.document.formats.pdf.writing.listings import is_code
from derive.document.formats.pdf.writing.roles import Role, is_infix, roles_of

_INDENT = 2.7  # ems; a paragraph or a list is set in by less than a display
_NUMERAL = r"(?:\d{1,2}|[a-zA-Z]|[ivx]{2,4})"
_LABEL = re.compile(rf"\({_NUMERAL}\)|{_NUMERAL}[.)]|\d\d?(?:\.{_NUMERAL})+\.?|[•◦▪■●]")


class Sort(Enum):
    PROSE = auto()
    HEADING = auto()
    DISPLAY = auto()
    CODE = auto()


@dataclass
class Paragraph:
    sort: Sort
    lines: list[Line]
    label: Line | None = None  # of a list's item
    apart: bool = True  # blank paper stands before it
    is_continued: bool = False  # the next starts with a relation, and so carries its chain on
    edges: list[float] = field(default_factory=list)  # where a line that goes on with it may start


def paragraphs(lines: Iterable[Line]) -> Iterator[Paragraph]:
    current: Paragraph | None = None
    for line in _strays_last(lines):
        if current and current.sort is Sort.PROSE and _is_unfinished(current.lines[-1], line):
            current.lines.append(line)
            continue
        label, rest = _split_label(line, current)
        sort = _sort(rest, label, current)
        if sort is Sort.HEADING:
            label, rest = None, line
        if current and not label and current.sort is sort and _goes_on(current, rest):
            current.lines.append(rest)
            current.edges.append(rest.box.left)
            continue
        if current:
            current.is_continued = line.tokens[0].kind is Kind.RELATION
            yield current
        apart = current is None or _gap(current.lines[-1], line) > 0.55
        current = Paragraph(sort, [rest], label, apart, edges=[line.box.left, rest.box.left])
    if current:
        yield current


def _strays_last(lines: Iterable[Line]) -> Iterator[Line]:
    """The lines, with no stray one between the two halves of a formula."""
    waiting: list[Line] = []
    is_open = False
    for line in lines:
        if line.is_stray and is_open:
            waiting.append(line)
            continue
        yield line
        if not (is_open := is_dangling(line)):
            yield from waiting
            waiting.clear()
    yield from waiting


def _gap(upper: Line, lower: Line) -> float:
    """In ems. None is seen between columns or pages."""
    return (upper.box.bottom - lower.box.top) / lower.size if upper.column is lower.column else 0


def is_dangling(line: Line) -> bool:
    last = line.tokens[-1] if line.tokens else None
    return last is not None and last.kind in (Kind.BINARY, Kind.RELATION) and last.text not in "/*•"


def _is_unfinished(line: Line, following: Line) -> bool:
    """Whether a formula breaks off at the end of the line, and goes on in the next."""
    is_alike = abs(line.size - following.size) < 0.25 * line.size
    if not (is_dangling(line) and is_alike and _gap(line, following) < 0.9):
        return False
    is_flush = abs(line.box.left - following.box.left) < 0.1 * line.size
    return _is_full(line, following) or (is_flush and following.tokens[0].kind is Kind.VARIABLE)


def _is_full(line: Line, following: Line) -> bool:
    """Whether the line ended for want of room."""
    room = line.column.box.right - line.box.right
    return room < following.tokens[0].box.width + (6 if is_dangling(line) else 1) * line.size


def _goes_on(paragraph: Paragraph, line: Line) -> bool:
    last = paragraph.lines[-1]
    if paragraph.sort is Sort.PROSE:
        starts_bold = line.tokens[0].style.bold and last.tokens and last.tokens[-1].text in ".:?"
        return (
            bool(last.tokens)
            and _is_full(last, line)
            and _gap(last, line) < 0.55
            and not starts_bold
        )
    if paragraph.sort is Sort.DISPLAY and _are_paragraphs(last, line):
        return False
    return paragraph.sort is not Sort.HEADING and _gap(last, line) < 1.5


def _are_paragraphs(upper: Line, lower: Line) -> bool:
    """Equations that are flush left, and not aligned on their signs, are no rows of one display."""
    signs = [
        next(
            (token.box.left for token in line.tokens if token.kind is Kind.RELATION), line.box.left
        )
        - line.box.left
        for line in (upper, lower)
    ]
    is_flush = abs(upper.box.left - lower.box.left) < 0.01 * lower.size
    is_whole = not is_dangling(upper) and lower.tokens[0].kind is not Kind.BINARY
    is_apart = _gap(upper, lower) > 0.25
    return is_flush and is_whole and is_apart and min(signs) > 0 and abs(signs[0] - signs[1]) > 0.1


def displays(lines: list[Line]) -> Iterator[list[Line]]:
    """Displays with no word between them show by a wide gap before a new equation."""
    start = 0
    for at, (upper, lower) in enumerate(pairwise(lines), 1):
        signs = [
            [t.box.left for t in one.tokens if t.kind is Kind.RELATION] for one in (upper, lower)
        ]
        is_aligned = any(abs(a - b) < 0.05 for a in signs[0][:1] for b in signs[1][:1])
        is_new = signs[1] and lower.tokens[0].kind not in (Kind.RELATION, Kind.BINARY)
        is_large = lower.size > 0.9 * lower.column.page.body
        is_apart = _gap(upper, lower) > 0.8 and not is_dangling(upper)
        if is_new and is_large and is_apart and not is_aligned:
            yield lines[start:at]
            start = at
    yield lines[start:]


def _split_label(line: Line, current: Paragraph | None) -> tuple[Line | None, Line]:
    tokens = line.tokens
    end = next((at for at in range(1, len(tokens)) if tokens[at].gap > WORD_SPACE), len(tokens))
    head, rest = tokens[:end], tokens[end:]
    is_plain = not any(t.has_scripts or t.kind is Kind.VARIABLE for t in head)
    text = text_of(head)
    # Inner lists use signs of the text font, and set them farther off than a minus sign is.
    is_sign = text in ("–", "∗", "*", "·") and not head[0].style.math
    if not is_plain or not (_LABEL.fullmatch(text) or (is_sign and rest and rest[0].gap > 0.45)):
        return None, line
    if head[-1].kind is Kind.DIGIT and not head[0].style.bold:
        return None, line  # a decimal
    if rest and rest[0].gap < 0.35 and (rest[0].kind is Kind.RELATION or is_infix(tokens, end)):
        return None, line
    if any(token.is_symbol and token.style != head[-1].style for token in head[1:]):
        return None, line  # a variable in brackets
    if not rest and line.box.left > line.column.box.left + 8 * line.size:
        return None, line  # a result, with its full stop
    wraps = current and current.sort is Sort.PROSE and _goes_on(current, line)
    if wraps and rest and rest[0].gap < 0.42 and not head[0].style.bold:
        return None, line
    label = replace(line, tokens=head, box=line.box._replace(right=head[-1].box.right))
    left = rest[0].box.left if rest else line.box.right
    return label, replace(line, tokens=rest, box=line.box._replace(left=left))


def _sort(line: Line, label: Line | None, current: Paragraph | None) -> Sort:
    tokens = line.tokens
    if not tokens or is_footnote(line):
        return Sort.PROSE
    if is_code(line, current.lines[-1] if current and current.sort is Sort.CODE else None):
        return Sort.CODE
    roles = roles_of(tokens)
    words = [t for t, role in zip(tokens, roles, strict=True) if role is Role.PROSE]
    if _is_heading(line, words, current):
        return Sort.HEADING
    if _goes_on_inline(line, current) and not label:
        return Sort.PROSE
    if _is_set_in(line) and len(tokens) <= 2 and tokens[0].is_symbol:
        return Sort.DISPLAY
    if not words:
        is_number = _is_set_in(line) and any(token.kind is Kind.DIGIT for token in tokens)
        return Sort.DISPLAY if Role.MATH in roles or is_number else Sort.PROSE
    is_display = Role.MATH in roles and not label and _is_display_with_words(line, roles, current)
    return Sort.DISPLAY if is_display else Sort.PROSE


def _is_set_in(line: Line) -> bool:
    column = line.column.box
    return min(line.box.left - column.left, column.right - line.box.right) > _INDENT * line.size


def _goes_on_inline(line: Line, current: Paragraph | None) -> bool:
    """Whether the line is flush with the prose above, or carries on the chain that ends it."""
    if current is None or current.sort is Sort.DISPLAY:
        return False
    if any(abs(line.box.left - edge) < 0.1 * line.size for edge in current.edges):
        return True
    if line.tokens[0].kind is not Kind.RELATION or current.sort is not Sort.PROSE:
        return False
    above = current.lines[-1].tokens
    formula = takewhile(
        lambda pair: pair[1] is not Role.PROSE, zip(above[::-1], roles_of(above)[::-1], strict=True)
    )
    return any(token.kind is Kind.RELATION for token, _ in formula)


def _is_display_with_words(line: Line, roles: list[Role], current: Paragraph | None) -> bool:
    kinds = [token.kind for token in line.tokens]
    if current and current.sort is Sort.DISPLAY and kinds[0] is Kind.RELATION:
        return True
    if _is_set_in(line) and Kind.RELATION in kinds and 2 * roles.count(Role.PROSE) < len(roles):
        return True
    is_indented = line.box.left - line.column.box.left > _INDENT * line.size
    has_remark = any(token.gap > 0.9 and token.kind is not Kind.RELATION for token in line.tokens)
    has_few_words = Kind.RELATION in kinds and 10 * roles.count(Role.PROSE) < len(roles)
    return is_indented and (has_remark or has_few_words) and roles[0] is not Role.PROSE


def _is_heading(line: Line, words: list[Token], current: Paragraph | None) -> bool:
    if is_bold_label(line.tokens, line) and line.size > 1.05 * line.column.page.body:
        return True
    if not any(token.kind is Kind.LETTER for token in words) or len(words) > 14:
        return False
    if any(token.kind is Kind.RELATION for token in line.tokens):
        return False
    is_bold = all(word.style.bold for word in words if word.kind is Kind.LETTER)
    is_apart = (
        current is None
        or current.lines[-1].column is not line.column
        or _gap(current.lines[-1], line) > 0.55
    )
    is_short = line.box.right < line.column.box.right - 2 * line.size
    size, body = words[0].atoms[0].item.size, line.column.page.body
    return size > 1.15 * body or (is_bold and is_apart and is_short and size > 1.05 * body)
