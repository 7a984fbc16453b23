"""The sheets of an XLSX, XLS or ODS workbook, as rows of text."""

import io
import zipfile
from collections.abc import Iterator

from numeric.errors import DataError
from numeric.tables.table import Row, fold, quoted

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
MAX_UNPACKED = 10**9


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
    except (CalamineError, zipfile.BadZipFile) as error:
        raise DataError(
            f"{name} cannot be opened as a workbook ({error}). Save it again as XLSX or CSV."
        ) from None


def _check_size(data: bytes, name: str) -> None:
    if data.startswith(SIGNATURES[0]):
        members = zipfile.ZipFile(io.BytesIO(data)).infolist()
        if sum(member.file_size for member in members) > MAX_UNPACKED:
            raise DataError(f"{name} unpacks to more than the limit of 1 GB. Save it as CSV.")


def _as_text(cell: object) -> str:
    # A float prints as the shortest decimal that gives it back, which is what was typed.
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell).strip()
