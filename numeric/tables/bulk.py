"""A large, regular table of numbers, read a chunk at a time without keeping any cell's text."""

import io
import re
import struct
import warnings
from collections.abc import Collection
from typing import Any

import msgspec.json
import numpy as np

from numeric.arrays import Array
from numeric.errors import DataError
from numeric.tables import cells
from numeric.tables.choosing import Choice
from numeric.tables.columns import Numbers
from numeric.tables.reading import WORKBOOKS, parse_table
from numeric.tables.summaries import END_ROWS, has_summary
from numeric.tables.table import SUMMARY, Table

MIN_BYTES = 4 << 20
MIN_SHORT_BYTES = 1 << 19  # for a table whose floats tell every digit that was written
HEAD_BYTES = 1 << 17
CHUNK_BYTES = 1 << 16
_GAPS = (b"", b"NA", b"N/A", b"null", b"?")
_OTHER_SPACE = re.compile(rb"[\t\v\f\x1c-\x1f\x85\xa0]")  # at which NumPy would also cut
_FLOATS = msgspec.json.Decoder(list[float])
_AS_ZEROS = bytes.maketrans(b"123456789E", b"000000000e")
_NOT_SEPARATORS = bytes(set(range(256)) - set(b",;|\t\n"))


def read_head(data: bytes, name: str, expected: Collection[str]) -> Table | None:
    """The first rows of a large file that may be regular enough to read in bulk."""
    is_large = len(data) >= MIN_BYTES or (len(data) >= MIN_SHORT_BYTES and _is_short(data))
    if not is_large or data.startswith(WORKBOOKS) or b"\0" in data[:HEAD_BYTES]:
        return None
    try:
        head = parse_table(data[: data.rfind(b"\n", 0, HEAD_BYTES) + 1], name, expected=expected)
    except DataError:
        return None  # perhaps for the cut alone
    return head if head.rows else None


def _is_short(data: bytes) -> bool:
    """Whether no number has an exponent, or more than 7 digits on a side of its decimal mark."""
    shapes = data.translate(_AS_ZEROS)
    return b"0" * 8 not in shapes and b"0e" not in shapes and b".e" not in shapes


def read_numbers(data: bytes, head: Table, choice: Choice, decimal: str | None) -> Numbers | None:
    """None if anything is irregular, so that the careful reader can accept it or name its place."""
    try:
        cells.require_regular(head, choice, head.rows[:1])
        mark = decimal or cells.mark_of(head, choice)
    except DataError:
        return None  # a later row may settle it
    is_doubtful = mark is None and head.separator == ";" and b"." in data
    if is_doubtful or choice.categories or _may_end_in_summary(data, head):
        return None
    if (values := _read_rows(data, head, choice.columns, mark or ".")) is None:
        return None
    if has_summary(values):
        return None
    names, gaps = [head.header[column] for column in choice.columns], np.isnan(values)
    if not gaps.any():
        return Numbers(head.name, names, values, [], is_parsed=True)
    incomplete, lines = gaps.any(axis=1), _filled_lines(data, head)
    if len(lines) != len(values) or incomplete.all():
        return None
    missing = _not_blank(data, head, lines[incomplete])
    return Numbers(head.name, names, values[~incomplete], missing, is_parsed=True)


def _may_end_in_summary(data: bytes, head: Table) -> bool:
    lines = data[-HEAD_BYTES:].decode("latin1").splitlines()
    filled = [line for line in lines if line.strip(head.separator + ' "')]
    last = head.separator.join(filled[-END_ROWS:]).split(head.separator)
    return any(SUMMARY.fullmatch(cell.strip(' \t"')) for cell in last)


def _read_rows(data: bytes, head: Table, columns: list[int], mark: str) -> Array | None:
    """A row for each line below the header that is not empty, with NaN for a missing value."""
    header = re.match(rb"(?:[^\r\n]*\r?\n){%d}" % head.header_row, data)
    if header is None or head.separator == mark or head.separator not in "\t;,| ":
        return None
    if any(line.count(b'"') % 2 for line in header[0].splitlines()):
        return None  # rows and lines are counted differently
    start, parts = header.end(), []
    while start < len(data):
        end = data.find(b"\n", start + CHUNK_BYTES) + 1 or len(data)
        part = _read_chunk(data[start:end], head, columns, mark)
        if part is None or np.isinf(part).any():
            return None
        parts.append(part.T)
        start = end
    return np.concatenate(parts, axis=1).T if parts else None


def _read_chunk(chunk: bytes, head: Table, columns: list[int], mark: str) -> Array | None:
    if mark == ",":
        # A point would group thousands.
        chunk = chunk.replace(b".", b"'").replace(b",", b".")
    values = _as_json(chunk, head)
    if values is not None:
        return values[:, columns]
    # To NumPy, the byte of Windows' "…" is a space.
    if b"\x85" in chunk and "\ufffd" in chunk.decode(errors="replace"):
        return None
    if chunk.count(b'"') % 2 or (head.separator == " " and _OTHER_SPACE.search(chunk)):
        return None
    values = _with_numpy(chunk, head, columns)
    if values is None and head.separator != " ":
        values = _with_numpy(_fill_gaps(chunk, head.separator.encode()), head, columns)
    return values


def _as_json(chunk: bytes, head: Table) -> Array | None:
    """Lines of bare numbers are nearly a JSON array, which msgspec reads 3 to 5 times as fast."""
    separator, width = head.separator.encode(), len(head.header)
    layout = chunk.translate(None, _NOT_SEPARATORS)
    if layout != (separator * (width - 1) + b"\n") * (len(layout) // width):
        return None
    try:
        found = _FLOATS.decode(b"[%b]" % chunk[:-1].replace(separator, b",").replace(b"\n", b","))
    except msgspec.DecodeError:
        return None
    if not found or len(found) != len(layout) or not chunk.endswith(b"\n"):
        return None
    # Packing takes a third of the time that NumPy needs to go through the list.
    return np.frombuffer(struct.pack(f"{len(found)}d", *found)).reshape(-1, width)


def _with_numpy(chunk: bytes, head: Table, columns: list[int]) -> Array | None:
    """Other columns are read as short strings, so that a row with a cell too many is noticed."""
    wanted = set(columns)
    fields = [(str(at), "f8" if at in wanted else "S1") for at in range(len(head.header))]
    delimiter = None if head.separator == " " else head.separator
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of a chunk that holds only empty lines
            options: Any = {"comments": None, "quotechar": '"', "encoding": "latin1", "ndmin": 1}
            rows = np.loadtxt(io.BytesIO(chunk), fields, delimiter=delimiter, **options)
    except ValueError:
        return None
    return np.column_stack([rows[str(column)] for column in columns])


def _fill_gaps(body: bytes, separator: bytes) -> bytes:
    body = b"\n" + body.replace(b"\r\n", b"\n") + b"\n"
    # Twice between separators, since neighbouring gaps share one.
    sides = [(separator, separator)] * 2 + [(b"\n", separator), (separator, b"\n")]
    for gap in _GAPS:
        for before, after in sides if gap in body else ():
            body = body.replace(before + gap + after, before + b"nan" + after)
    return body[1:]


def _filled_lines(data: bytes, head: Table) -> Array:
    """The number, start and end of each line that `_read_rows` takes as a row."""
    characters = np.frombuffer(data, np.uint8)
    ends = np.append(np.flatnonzero(characters == ord("\n")), len(data))
    lengths = np.diff(ends) - 1 - (characters[ends[1:] - 1] == ord("\r"))
    before = np.flatnonzero(lengths > 0)
    before = before[before + 2 > head.header_row]
    return np.column_stack([before + 2, ends[before], ends[before + 1]])


def _not_blank(data: bytes, head: Table, lines: Array) -> list[int]:
    """A line of bare separators is no row at all."""
    filler = head.separator.encode() + b' \t\r\n"'
    return [number for number, start, end in lines.tolist() if data[start:end].strip(filler)]
