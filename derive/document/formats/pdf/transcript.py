"""A whole PDF as Markdown with LaTeX in it."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple, cast

from derive.document.formats.pdf.items import Page, Rect
from derive.document.formats.pdf.layout.lines import Line, read_columns
from derive.document.formats.pdf.writing.furniture import Furniture
from derive.document.formats.pdf.writing.markdown import Writer
from derive.document.formats.pdf.writing.overlays import without_overlays
from derive.document.formats.pdf.writing.paragraphs import paragraphs
from derive.document.formats.pdf.writing.pictures import pictures_after
from derive.document.sources import Region


class Transcript(NamedTuple):
    text: str
    regions: list[Region]
    unread: list[int]  # the pages that are scans or handwriting


class Picture(NamedTuple):
    page: Page
    box: Rect
    is_whole_page: bool


def transcribe(pages: Iterable[Page]) -> Transcript:
    """Pages are let go as they are written, so memory does not grow with their number."""
    writer = Writer()
    unread: list[int] = []
    for is_text, run in groupby(
        _flow(without_overlays(pages), unread), lambda entry: isinstance(entry, Line)
    ):
        if is_text:
            for paragraph in paragraphs(cast("Iterator[Line]", run)):
                writer.write(paragraph)
            continue
        for page, box, is_whole_page in cast("Iterator[Picture]", run):
            fault = f"page {page.number} is a scan, handwriting or a picture" * is_whole_page
            writer.add("\n\n")
            # The size tells a handout's own figure from one that a student has written beside.
            writer.place(f"![picture]({box.width:.0f}x{box.height:.0f})", page, box, fault)
    return Transcript(writer.text + "\n", writer.regions, unread)


def _flow(pages: Iterable[Page], unread: list[int]) -> Iterator[Line | Picture]:
    furniture = Furniture()
    sizes: Counter[float] = Counter()
    has_math = False
    for page in pages:
        page.has_math = has_math = has_math or any(glyph.style.math for glyph in page.glyphs)
        sizes.update(glyph.size for glyph in page.glyphs[::5] if not glyph.style.bold)
        page.body = _running_size(sizes) if sizes else page.body
        columns = read_columns(page)
        furniture.remove(page, columns)
        lines = [line for column in columns for line in column.lines]
        pictures = pictures_after(page, lines)
        if is_unread := _is_unread(page, lines, pictures.values()):
            unread.append(page.number)
        for line in (None, *lines):
            if line:
                yield line
            if line in pictures:
                yield Picture(page, pictures[line], is_unread)


def _running_size(sizes: Counter[float]) -> float:
    """Instructions in small print may fill most of a first page."""
    commonest, most = sizes.most_common(1)[0]
    ample = (size for size, count in sizes.items() if count > max(30, most / 12))
    return max([commonest, *(size for size in ample if size < 1.25 * commonest)])


def _is_unread(page: Page, lines: list[Line], pictures: Iterable[Rect]) -> bool:
    unknown = sum(bool(glyph.fault) for glyph in page.glyphs)
    is_mostly_drawn = sum(box.height for box in pictures) > 2 * sum(
        line.box.height for line in lines
    )
    return (is_mostly_drawn and len(lines) < 4) or unknown > 0.98 * len(page.glyphs) > 0
