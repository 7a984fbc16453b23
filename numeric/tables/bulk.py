"""A large, regular table of numbers, read a chunk at a time without keeping any cell's text."""

import io
import re
import warnings
from typing import Any

import msgspec.json
import numpy as np

from numeric.arrays import Array
from numeric.tables.table import Table

CHUNK_BYTES = 1 << 16
_GAPS = (b"", b"NA", b"N/A", b"null", b"?")
_FLOATS = msgspec.json.Decoder(list[float])
_NOT_SEPARATORS = bytes(set(range(256)) - set(b",;|\t\n"))


def read_bulk(data: bytes, head: Table, columns: list[int], mark: str) -> Array | None:
    """A row for each line below the header, with NaN where a value is missing.

    None if anything is irregular, so that the careful reader can accept it or name its place.
    """
    header = re.match(rb"(?:[^\n]*\n){%d}" % head.header_row, data)
    if header is None or head.separator == mark or not head.separator.isascii():
        return None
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
    if chunk.count(b'"') % 2:
        return None
    values = _with_numpy(chunk, head, columns)
    if values is None:
        values = _with_numpy(_fill_gaps(chunk, head.separator.encode()), head, columns)
    return values


def _as_json(chunk: bytes, head: Table) -> Array | None:
    """Lines of bare numbers are nearly a JSON array, which msgspec reads 3 to 5 times as fast."""
    separator, width = head.separator.encode(), len(head.header)
    layout = chunk.translate(None, _NOT_SEPARATORS)
    if layout != (separator * (width - 1) + b"\n") * (len(layout) // width):
        return None
    try:
        cells = _FLOATS.decode(b"[%b]" % chunk[:-1].replace(separator, b",").replace(b"\n", b","))
    except msgspec.DecodeError:
        return None
    if not cells or len(cells) != len(layout) or not chunk.endswith(b"\n"):
        return None
    return np.fromiter(cells, np.float64, len(cells)).reshape(-1, width)


def _with_numpy(chunk: bytes, head: Table, columns: list[int]) -> Array | None:
    """Other columns are read as short strings, so that a row with a cell too many is noticed."""
    fields = [(str(at), "f8" if at in columns else "S1") for at in range(len(head.header))]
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


def line_numbers(data: bytes, head: Table, rows: int) -> np.ndarray | None:
    """The line of each row that `read_bulk` gave, counting the empty lines that it skipped."""
    characters = np.frombuffer(data, np.uint8)
    ends = np.append(np.flatnonzero(characters == ord("\n")), len(data))
    lengths = np.diff(ends) - 1 - (characters[ends[1:] - 1] == ord("\r"))
    lines = np.flatnonzero(lengths > 0) + 2
    lines = lines[lines > head.header_row]
    return lines if len(lines) == rows else None
