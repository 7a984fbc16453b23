"""Students' text kept as text, in spreadsheets and in the names of files."""

import csv
import hashlib
import io
import os
import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from derive.grading.records import number

Cell = str | float | None

_ACTIVE = ("=", "+", "-", "@", "\t", "\r", "'")
_UNSAFE = re.compile(r"[^\w@.+-]|^[.-]|\.$")
_DEVICES = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.I)


def guard(text: str) -> str:
    """Text that a spreadsheet shows and does not compute."""
    return f"'{text}" if text.lstrip(" ").startswith(_ACTIVE) and text != "-" else text


def unguard(cell: str) -> str:
    """An editor may have curled the apostrophe."""
    return cell[1:] if cell.startswith(("'", "‘", "’")) and guard(cell[1:]) != cell[1:] else cell


@lru_cache(maxsize=1024)  # points and statuses repeat down a whole class
def _written(cell: Cell) -> str:
    if cell is None:
        return ""
    return guard(cell) if isinstance(cell, str) else str(number(cell))


def csv_text(rows: Iterable[Sequence[Cell]]) -> str:
    sheet = io.StringIO()
    csv.writer(sheet).writerows(map(_written, row) for row in rows)
    return sheet.getvalue()


def file_names(identifiers: Sequence[str]) -> list[str]:
    """A name for each identifier that is safe and distinct on every system, whatever its case."""
    names, taken = [], set()
    for identifier in identifiers:
        name = _UNSAFE.sub("_", identifier)[:50]
        if name != identifier or name.casefold() in taken or _DEVICES.match(name):
            digest = hashlib.sha256(identifier.encode(errors="replace")).hexdigest()
            name = f"{name.replace('.', '_')}-{digest[:8]}"
        taken.add(name.casefold())
        names.append(os.fsdecode(name.encode()))  # UTF-8 on the disk, in any locale
    return names
