"""Running heads, footers and page numbers, which are no part of the text."""

import re

from derive.document.formats.pdf.items import Kind, Page
from derive.document.formats.pdf.layout.lines import Column, Line
from derive.document.formats.pdf.layout.tokens import text_of

_MARGIN = 0.18  # of the page's height
_PAGE_NUMBER = re.compile(r"[-–—]?[^\W\d]{0,6}(\d{1,4})(?:(?:[^\W\d]{1,3}|/)\d{1,4})?[-–—]?")


class Furniture:
    """Pages come in order, so what recurs is known from its second time on."""

    def __init__(self) -> None:
        self._seen: set[tuple[int, str]] = set()
        self._offsets = {0}  # between the printed number of a page and its place in the file

    def remove(self, page: Page, columns: list[Column]) -> None:
        lines = sorted((line for c in columns for line in c.lines), key=lambda line: -line.box.top)
        margin = _MARGIN * page.frame.height
        ends = (
            [(lines[0], lines[1:2])]
            if lines and lines[0].box.bottom > page.frame.top - margin
            else []
        )
        if lines and lines[-1].box.top < page.frame.bottom + margin:
            ends.append((lines[-1], lines[-2:-1]))
        # A running head may have a second line over the one that is ruled off.
        if len(lines) > 2 and ends and _is_ruled_off(lines[1], page) and self._recurs(lines[0]):
            lines[0].column.lines.remove(lines[0])
            ends[0] = (lines[1], lines[2:3])
        for line, inner in ends:
            gaps = [max(line.box.bottom - o.box.top, o.box.bottom - line.box.top) for o in inner]
            is_apart = all(gap > 0.6 * line.size for gap in gaps) or _is_ruled_off(line, page)
            is_apart = is_apart or _is_small_folio(line, page)
            if is_apart and line in line.column.lines and self._is_furniture(line, page):
                line.column.lines.remove(line)
                line.column.strays = [box for box in line.column.strays if box != line.box]

    def _recurs(self, line: Line) -> bool:
        key = (round(line.baseline), text_of(line.tokens))
        was_seen = key in self._seen
        self._seen.add(key)
        return was_seen

    def _is_furniture(self, line: Line, page: Page) -> bool:
        if any(
            token.kind in (Kind.RELATION, Kind.COMPOUND, Kind.VARIABLE) for token in line.tokens
        ):
            return False
        parts = [""]
        for token in line.tokens:
            parts += [""] * (token.gap > 2)
            parts[-1] += token.text
        is_foot = line.box.top < page.frame.middle
        numbers = [part for part in parts if part.isdigit() or is_foot]
        offsets = {int(n[1]) - page.number for n in map(_PAGE_NUMBER.fullmatch, numbers) if n}
        key = (round(line.baseline), "".join(parts))
        is_known = bool(offsets & self._offsets) or (key in self._seen and len(key[1]) > 12)
        self._offsets |= offsets
        self._seen.add(key)
        is_heading = line.tokens[0].style.bold and len(parts) == 1
        return is_known or (
            _is_ruled_off(line, page) and not is_heading and (is_foot or len(parts) > 1)
        )


def _is_small_folio(line: Line, page: Page) -> bool:
    """The AMS classes set a page's number in small type, close under its last line."""
    is_centred = abs(line.box.centre - page.frame.centre) < 2 * line.size
    is_number = [token.kind for token in line.tokens] == [Kind.DIGIT]
    return is_number and is_centred and line.size < 0.85 * page.body


def _is_ruled_off(line: Line, page: Page) -> bool:
    inner = (
        line.box.bottom - 0.4 * line.size
        if line.box.top > page.frame.middle
        else line.box.top + 0.4 * line.size
    )
    return any(
        rule.width > 0.55 * page.frame.width and abs(rule.middle - inner) < 0.5 * line.size
        for rule in line.column.rules
    )
