"""Writing paragraphs as Markdown, and noting where on the page each stretch came from."""

import re
from collections.abc import Sequence
from itertools import accumulate, groupby
from typing import NamedTuple

from derive.document.formats.pdf.items import Kind, Page, Rect, bounds
from derive.document.formats.pdf.layout.latex import write_tokens
from derive.document.formats.pdf.layout.lines import Line
from derive.document.formats.pdf.layout.rows import MISPLACED
from derive.document.formats.pdf.layout.tokens import LETTER_GAP, Token, text_of
from derive.document.formats.pdf.symbols import FUNCTIONS
from derive.document.formats.pdf.writing.asides import write_rows
from derive.document.formats.pdf.writing.footnotes import may_end_in_mark
from derive.document.formats.pdf.writing.inline import (
    LINE_BREAK,
    formula_spans,
    is_bold_label,
    is_typed_as_prose,
    may_be_part,
    may_be_two,
)
from derive.document.formats.pdf.writing.paragraphs import Paragraph, Sort, displays, is_dangling
from derive.document.formats.pdf.writing.pictures import is_caption
from derive.document.formats.pdf.writing.roles import roles_of
from derive.document.sources import Region

# What Markdown or TeX would act on becomes a sign that looks the same.
_INERT = str.maketrans({"$": "＄", "\\": "∖", "`": "‘", "<": "‹", "#": "＃", "*": "∗", "~": "∼"})
_DRAWN_BRACKET = 5  # ems from a row of a matrix to its bracket, which a browser may draw as a path
_BROKEN_OFF = "it may go on from a formula on the page before"


class Inline(NamedTuple):
    latex: str
    box: Rect
    fault: str


class Writer:
    def __init__(self) -> None:
        self.regions: list[Region] = []
        self._parts: list[str] = []
        self._length = 0
        self._dangling: Line | None = None  # a line whose formula did not go on in the next

    @property
    def text(self) -> str:
        return "".join(self._parts)

    def add(self, text: str) -> None:
        self._parts.append(text)
        self._length += len(text)

    def place(self, text: str, page: Page, box: Rect, fault: str = "") -> None:
        frame, start = page.frame, self._length
        self.add(text)
        left, top = round(box.left - frame.left, 1), round(frame.top - box.top, 1)
        right, bottom = round(box.right - frame.left, 1), round(frame.top - box.bottom, 1)
        if text:
            self.regions.append(
                Region((start, self._length), page.number, (left, top, right, bottom), fault)
            )

    def write(self, paragraph: Paragraph) -> None:
        if self._length:
            self.add("\n\n" if paragraph.apart or paragraph.sort is not Sort.PROSE else "\n")
        if paragraph.label:
            self._label(paragraph.label)
        if paragraph.sort is Sort.DISPLAY:
            if all(_is_prose(line.tokens, line) for line in paragraph.lines):
                self._prose(paragraph)
            else:
                for at, lines in enumerate(displays(paragraph.lines)):
                    self.add("\n\n" * bool(at))
                    self._display(lines)
        elif paragraph.sort is Sort.CODE:
            self._code(paragraph.lines)
        else:
            if paragraph.sort is Sort.HEADING:
                scale = paragraph.lines[0].size / paragraph.lines[0].column.page.body
                self.add("# " if scale > 1.3 else "## " if scale > 1.15 else "### ")
            self._prose(paragraph)

    def _label(self, label: Line) -> None:
        text = text_of(label.tokens)
        depth = min(3, int((label.box.right - label.column.box.left) / (2.4 * label.size)))
        self.add("Figure " if text[0] == "(" and is_caption(label) else " " * depth)
        self.place(
            text if text[0] == "(" or text[0].isalnum() else "-", label.column.page, label.box
        )
        self.add(" ")

    def _code(self, lines: list[Line]) -> None:
        self.add("```\n")
        for line in lines:
            words = (" " * (token.gap > 0.3) + token.text for token in line.tokens)
            self.place("".join(words).replace("`", "‘").strip(), line.column.page, line.box)
            self.add("\n")
        self.add("```")

    def _display(self, lines: list[Line]) -> None:
        rows = write_rows(lines)
        faults = [row.fault for row in rows] + [
            line.column.fault_at(line.box, line.size, _DRAWN_BRACKET) for line in lines
        ]
        fault = next(filter(None, faults), "")
        self.add("$$\\begin{gathered}\n" if len(rows) > 1 else "$$")
        for line, row in zip(lines, rows, strict=True):
            self.add(" \\\\\n" if line is not lines[0] else "")
            self.place(row.text, line.column.page, line.box, fault)
        self.add("\n\\end{gathered}$$" if len(rows) > 1 else "$$")

    def _prose(self, paragraph: Paragraph) -> None:
        lines, emphasis = paragraph.lines, paragraph.sort is not Sort.HEADING
        tokens: list[Token] = []
        homes: list[Line] = []
        for line in lines:
            tokens += [first._replace(gap=LINE_BREAK) for first in line.tokens[:1]]
            tokens += line.tokens[1:]
            homes += [line] * len(line.tokens)
        read = {
            span: self._inline(
                tokens[slice(*span)], homes[slice(*span)], may_be_part(tokens, *span)
            )
            for span in formula_spans(tokens, roles_of(tokens))
        }
        spans = [
            (start, end)
            for (start, end), one in read.items()
            if one.fault
            or not _is_prose(tokens[start:end], homes[start])
            or (end == len(tokens) and paragraph.is_continued)
        ]
        found = [read[span] for span in spans]
        # With no word between them, two formulas may be the parts of one.
        ends = [0, *(end for _, end in spans)]
        groups = list(
            accumulate(_has_words(tokens[a:b]) for a, (b, _) in zip(ends, spans, strict=False))
        )
        faults = {group: one.fault for group, one in zip(groups, found, strict=True) if one.fault}
        position = 0
        for (start, end), group, one in zip(spans, groups, found, strict=True):
            self._words(tokens, homes, position, start, emphasis)
            is_apart = start and (tokens[start].gap > LETTER_GAP or start == position)
            self.add(" $" if is_apart else "$")
            self.place(
                one.latex, homes[start].column.page, one.box, one.fault or faults.get(group, "")
            )
            self.add("$")
            position = end
        self._words(tokens, homes, position, len(tokens), emphasis)
        if tokens and is_dangling(lines[-1]):
            self._dangling = lines[-1]

    def _inline(self, tokens: Sequence[Token], homes: Sequence[Line], is_part: bool) -> Inline:
        written = write_tokens(tokens)
        boxes = {
            line: bounds([atom.box for token, _ in part for atom in token.atoms])
            for line, part in groupby(zip(tokens, homes, strict=True), key=lambda pair: pair[1])
        }
        faults = [
            written.fault,
            *(line.column.fault_at(box, line.size) for line, box in boxes.items()),
        ]
        first = homes[0]
        if self._dangling and tokens[0].atoms is first.column.lines[0].tokens[0].atoms:
            faults.append(
                _BROKEN_OFF
                if self._dangling.column.page.number + 1 >= first.column.page.number
                else ""
            )
        if any(t.kind is Kind.DASH for t in tokens) and any(
            t.text == "−" or t.style.math for t in tokens
        ):
            faults.append("it has a dash, which may be a minus sign or punctuation")
        if may_be_two(tokens):
            faults.append("it has a space that may part two formulas")
        if may_end_in_mark(tokens, homes[-1]):
            faults.append("its last power may be the mark of a footnote")
        if is_part or _may_open_with_prose(tokens):
            faults.append("the word beside it may be prose or a term")
        shown = bounds([box for line, box in boxes.items() if line.column is first.column])
        return Inline(written.text or "\ufffd", shown, next(filter(None, faults), ""))

    def _words(
        self, tokens: Sequence[Token], homes: Sequence[Line], start: int, end: int, emphasis: bool
    ) -> None:
        for line, part in groupby(range(start, end), key=homes.__getitem__):
            indices = list(part)
            words = [tokens[index] for index in indices]
            text = _spell(words, emphasis)
            first, last = indices[0], indices[-1]
            if first and words[0].gap > LETTER_GAP and not _is_hyphenated(tokens, first):
                self.add(" ")
            if last + 1 < end and _is_hyphenated(tokens, last + 1):
                text = text.removesuffix("-")
            box = line.box._replace(left=words[0].box.left, right=words[-1].box.right)
            is_garbled = any(
                word.atoms[-1].fault == MISPLACED and len(word.atoms[-1].scripts) != 1
                for word in words
            )
            self.place(text, line.column.page, box, MISPLACED if is_garbled else "")


def _is_prose(tokens: Sequence[Token], home: Line) -> bool:
    """As in Markdown, plain text stands for formulas only in a document that has no others."""
    return is_bold_label(tokens, home) or (home.column.page.has_math and is_typed_as_prose(tokens))


def _may_open_with_prose(tokens: Sequence[Token]) -> bool:
    """On a tight line, "equals −1" is spaced as a difference, and "with C" as a function."""
    word = tokens[0]
    is_word = (
        word.kind is Kind.LETTER
        and len(word.text) > 1
        and not (word.style.italic or word.style.bold)
    )
    if not (is_word and word.text.islower() and tokens[1:]):
        return False
    is_even = word.text not in FUNCTIONS and abs(word.gap - tokens[1].gap) < 0.04
    return tokens[1].text == "−" or (is_even and word.gap > LETTER_GAP)


def _has_words(tokens: Sequence[Token]) -> bool:
    return any(token.kind in (Kind.LETTER, Kind.PUNCTUATION, Kind.TEXT) for token in tokens)


def _is_hyphenated(tokens: Sequence[Token], index: int) -> bool:
    """Whether this token is the rest of a word that the line before began."""
    if index < 2 or tokens[index].gap != LINE_BREAK or tokens[index - 1].text != "-":
        return False
    return (
        tokens[index - 2].kind is tokens[index].kind is Kind.LETTER and tokens[index].text.islower()
    )


def _spell(words: Sequence[Token], emphasis: bool) -> str:
    text = ""
    for bold, run in groupby(words, key=lambda word: emphasis and word.style.bold):
        spelt = "".join([" " + w.text if w.gap > LETTER_GAP else w.text for w in run])
        printable = re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]", "\ufffd", spelt.strip())
        bare = printable.translate(_INERT)
        text += " " * spelt.startswith(" ") + (f"**{bare}**" if bold and bare else bare)
    return text.strip()
