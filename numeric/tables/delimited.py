"""Delimited text: finding its separator and cutting it into rows."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from threading import Lock

from numeric.errors import DataError
from numeric.tables.table import Row

# In order of preference on a tie: commas may be decimal commas, and spaces are in most prose.
SEPARATORS = "\t;,| "
SAMPLE_ROWS = 200
SAMPLE_CHARACTERS = 1 << 20
_LIMIT_LOCK = Lock()
_NUMBER = re.compile(r"[-+]?[.\d]+(?:[eE][-+]?\d+)?|NA")
_DECLARED = re.compile(r'"?sep=(.)"?[,;\t]*(?=[\r\n])', re.IGNORECASE)  # as Excel reads it


def split_text(text: str, name: str) -> tuple[str, Iterator[Row]]:
    """The separator of `text`, and its rows that are not empty."""
    text = text.replace("\0", "\ufffd")
    if declared := _DECLARED.match(text):
        separator, text = declared[1], text[declared.end() :]
    else:
        sample = _lines(text[:SAMPLE_CHARACTERS])
        separator = max(SEPARATORS, key=lambda candidate: _regularity(sample, candidate))
    return separator, _rows(_trimmed(_lines(text), separator), separator, name)


def _lines(text: str) -> list[str]:
    return io.StringIO(text, newline=None).readlines()


def _trimmed(lines: list[str], separator: str) -> list[str]:
    return [line.strip() + "\n" for line in lines] if separator == " " else lines


def _read(
    lines: list[str], separator: str, strict: bool = False
) -> Iterator[tuple[int, list[str]]]:
    """The cells of each row, after the number of the line on which it ends."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    while True:
        # The default limit would fail a whole file for one long cell. It is the host's too.
        with _LIMIT_LOCK:
            outer = csv.field_size_limit(2**31 - 1)
            try:
                rows = [(reader.line_num, cells) for cells in islice(reader, SAMPLE_ROWS)]
            finally:
                csv.field_size_limit(outer)
        if not rows:
            return
        yield from rows


def _regularity(sample: list[str], separator: str) -> float:
    """How many of the first rows `separator` cuts into one and the same number of cells."""
    read = _read(_trimmed(sample, separator), separator)
    rows = list(islice((cells for _, cells in read if "".join(cells).strip()), SAMPLE_ROWS))
    widths = Counter(len(cells) for cells in rows if len(cells) > 1)
    regular = max(widths.values(), default=0)
    if separator == " ":
        # Only numbers are set out with spaces; a space after each comma is no separator.
        cells = [cell for row in rows[1:] for cell in row]
        return regular if 2 * sum(map(bool, map(_NUMBER.fullmatch, cells))) > len(cells) else 0
    # Rows that stop early or run over still count for something, and one column reads as CSV.
    return regular + (widths.total() - regular) / 2 or 0.25 * (separator == ",")


def _rows(lines: list[str], separator: str, name: str) -> Iterator[Row]:
    start = 0
    for number, (end, cells) in enumerate(_read(lines, separator), 1):
        if end > start + 1:
            _check_quotes(lines[start:end], separator, f"{name}, line {start + 1}")
        start = end
        stripped = list(map(str.strip, cells))
        # A table that was copied from a chat or a README brings its fences along.
        if any(stripped[1:]) or (any(stripped) and not stripped[0].startswith("```")):
            yield Row(number, stripped)


def _check_quotes(lines: list[str], separator: str, place: str) -> None:
    """A stray quotation mark would otherwise swallow the rows below it into one cell."""
    try:
        list(_read(lines, separator, strict=True))
    except csv.Error:
        raise DataError(
            f"{place}: a quotation mark opens a cell and is never closed. Close it or remove it."
        ) from None
