"""Writing files whole or not at all, with students' text kept as text."""

import csv
import hashlib
import io
import os
import re
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

from derive.grading.records import number

Cell = str | float | None

_ACTIVE = ("=", "+", "-", "@", "\t", "\r", "'")
_DEVICES = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.I)


def guard(text: str) -> str:
    """Text that a spreadsheet shows and does not compute."""
    return f"'{text}" if text.lstrip(" ").startswith(_ACTIVE) and text != "-" else text


def unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and guard(cell[1:]) == cell else cell


def _written(cell: Cell) -> Cell:
    if cell is None:
        return None
    return guard(cell) if isinstance(cell, str) else number(cell)


def csv_text(rows: Iterable[Sequence[Cell]]) -> str:
    sheet = io.StringIO()
    csv.writer(sheet).writerows(map(_written, row) for row in rows)
    return sheet.getvalue()


def file_names(identifiers: Sequence[str]) -> list[str]:
    """A name for each identifier that is safe and distinct on every system, whatever its case."""
    names, taken = [], set()
    for identifier in identifiers:
        name = re.sub(r"[^\w@.+-]|^[.-]|\.$", "_", identifier)[:50]
        if name != identifier or name.casefold() in taken or _DEVICES.match(name):
            digest = hashlib.sha256(identifier.encode(errors="replace")).hexdigest()
            name = f"{name.replace('.', '_')}-{digest[:8]}"
        taken.add(name.casefold())
        names.append(name)
    return names


def write_all(folder: Path, files: Iterable[tuple[str, bytes]]) -> None:
    """Put `files` in `folder` once all are complete. A file of the same name is replaced."""
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".writing-", dir=folder) as stage:
        # Paths are plain text here: with a file for each student, pathlib takes most of the time.
        moves: list[tuple[str, str]] = []
        for name, content in files:
            moves.append((os.path.join(stage, str(len(moves))), os.path.join(folder, name)))
            with open(moves[-1][0], "wb") as file:
                file.write(content)
        for parent in {os.path.dirname(target) for _, target in moves}:
            os.makedirs(parent, exist_ok=True)
        for staged, target in moves:
            os.replace(staged, target)
