"""The sheets of an XLSX, XLS or ODS workbook, as rows of text."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator

from numeric.errors import DataError
from numeric.tables.table import Row, fold, quoted

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
MAX_UNPACKED = 10**9
MAX_CELLS = 10**8
_LAST_CELL = re.compile(rb'<(?:\w+:)?dimension ref="\w+:([A-Z]{1,3})(\d{1,7})"')
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, UnicodeDecodeError)


def read_sheets(data: bytes, name: str, sheet: str | None) -> Iterator[list[Row]]:
    """The rows of the sheet called `sheet`, or of each visible sheet in turn."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        _check_size(data, name)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        if sheet is None:
            visible = SheetVisibleEnum.Visible
            titles = [each.name for each in book.sheets_metadata if each.visible == visible]
        elif not (titles := [title for title in book.sheet_names if fold(title) == fold(sheet)]):
            listed = ", ".join(map(quoted, book.sheet_names))
            raise DataError(f"{name} has no sheet {quoted(sheet)}. Its sheets are {listed}.")
        for title in titles:
            cells = book.get_sheet_by_name(title).to_python(skip_empty_area=False)
            rows = (Row(number, list(map(_as_text, row))) for number, row in enumerate(cells, 1))
            yield [row for row in rows if any(row.cells)]
    except (CalamineError, *_DAMAGE) as error:
        raise DataError(
            f"{name} cannot be opened as a workbook ({error}). Save it again as XLSX or CSV."
        ) from None


def _check_size(data: bytes, name: str) -> None:
    if not data.startswith(SIGNATURES[0]):
        return
    archive = zipfile.ZipFile(io.BytesIO(data))
    if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED:
        raise DataError(f"{name} unpacks to more than the limit of 1 GB. Save it as CSV.")
    # Calamine allots every cell up to the last, and older releases abort if they cannot.
    for member in archive.namelist():
        if member.startswith("xl/worksheets/"):
            with archive.open(member) as sheet:
                last = _LAST_CELL.search(sheet.read(4096))
            if last and _column_number(last[1]) * int(last[2]) > MAX_CELLS:
                raise DataError(
                    f"{name} reaches the cell {(last[1] + last[2]).decode()}, past the limit of "
                    f"{MAX_CELLS:,} cells. Copy the table to a new workbook."
                )


def _column_number(letters: bytes) -> int:
    return sum((code - ord("@")) * 26**place for place, code in enumerate(reversed(letters)))


def _as_text(cell: object) -> str:
    # A float prints as the shortest decimal that gives it back, which is what was typed.
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell).strip()
