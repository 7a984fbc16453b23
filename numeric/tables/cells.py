"""The careful reader: a table's text cells as numbers, or the place of the first that is none."""

import re
import shlex
import unicodedata
from collections.abc import Collection, Iterator

import numpy as np

from numeric.errors import DataError
from numeric.tables.choosing import Choice
from numeric.tables.columns import Column, Numbers, assemble
from numeric.tables.decimals import MISSING, PLAIN, are_plain, decimal_mark, normalize, split_unit
from numeric.tables.reading import is_number, numbers_columns
from numeric.tables.summaries import END_ROWS
from numeric.tables.table import SUMMARY, Row, Table, fold, quoted
from numeric.wording import listed

# Any other word may be a group: NA is North America, and "?" an answer of its own.
_NO_CATEGORY = re.compile(r"|#.*[!?]|#N/A|<NA>|NaN|nan")
_LIKE_A_GAP = MISSING - {"", "none", "-"}


def numbers_of(table: Table, choice: Choice, decimal: str | None = None) -> Numbers:
    require_regular(table, choice, [*table.rows[:1], *table.rows[-END_ROWS:]])
    mark = decimal or mark_of(table, choice) or "."
    cells = list(zip(*(row.cells for row in table.rows), strict=True))
    numeric = [at for at in choice.columns if at not in choice.categories]
    _refuse_text(table, choice, [at for at in numeric if _is_text(cells[at])])
    columns = [
        _as_categories(table.header[at], cells[at])
        if at in choice.categories
        else _as_numbers(table, at, cells[at], mark)
        for at in choice.columns
    ]
    return assemble(table.name, columns, [row.number for row in table.rows], choice.intercept)


def mark_of(table: Table, choice: Choice) -> str | None:
    numeric = [at for at in choice.columns if at not in choice.categories]
    cells = ((row.number, row.cells[at]) for row in table.rows for at in numeric)
    return decimal_mark(cells, table.separator, table.name)


def require_header(table: Table, expected: Collection[str]) -> None:
    """Refuse a table whose first row of data would be lost as its header."""
    is_data = all(is_number(cell) or cell.casefold() in MISSING for cell in table.header)
    if is_data and not numbers_columns(table.header) and not any(map(table.find, expected)):
        raise DataError(
            f"{table.name}, row {table.header_row}: this holds numbers where a header should be. "
            "Add a row above it that names the columns."
        )


def require_regular(table: Table, choice: Choice, ends: list[Row]) -> None:
    """`ends` are the rows where a summary of the others may stand."""
    if not table.rows:
        raise DataError(f"{table.name} has a header and no rows below it.")
    for row in table.rows:
        if len(row.cells) > len(table.header):
            raise DataError(
                f"{table.name}, row {row.number}: {len(row.cells)} cells stand under "
                f"{len(table.header)} headers. Name every column, and quote any cell that holds "
                "the separator."
            )
        if table.separator == " " and not row.cells[-1] and any(map(PLAIN.fullmatch, row.cells)):
            raise DataError(
                f"{table.name}, row {row.number}: a cell is absent, and spaces do not tell which. "
                "Write NA in its place."
            )
    for row in ends:
        for at, cell in enumerate(row.cells):
            is_label = at not in choice.categories and SUMMARY.fullmatch(cell)
            if is_label and sum(other.cells[at] == cell for other in table.rows) == 1:
                raise DataError(
                    f"{table.name}, row {row.number}: {quoted(cell)} looks like a summary of the "
                    "other rows, not like data. Remove the row, or label it otherwise."
                )


def _as_categories(name: str, cells: tuple[str, ...]) -> Column:
    # An accent may be stored with its letter or after it.
    levels = {
        cell: "" if _NO_CATEGORY.fullmatch(cell) else unicodedata.normalize("NFC", cell)
        for cell in sorted(set(cells))
    }
    notes = _doubts(list(dict.fromkeys(levels.values())))
    note = " ".join(f"In {quoted(name)}, {doubt}" for doubt in notes)
    return Column(name, None, [levels[cell] for cell in cells], note)


def _doubts(levels: list[str]) -> Iterator[str]:
    """Groups that may not be meant as groups. They stay, since Aa and aa are two genotypes."""
    if gaps := [level for level in levels if level.casefold() in _LIKE_A_GAP]:
        yield f"{quoted(gaps[0])} is a category. To leave its rows out, empty those cells."
    spellings: dict[str, str] = {}
    for level in levels:
        visible = "".join(filter(str.isprintable, fold(level)))  # some exports pad with NUL
        if (first := spellings.setdefault(visible.rstrip("."), level)) != level:
            yield f"{quoted(first)} and {quoted(level)} are two categories, spelt nearly alike."
            return


def _as_numbers(table: Table, at: int, cells: tuple[str, ...], mark: str) -> Column:
    name, note = table.header[at], ""
    if mark == "." and are_plain(cells):
        texts = list(cells)
    else:
        texts, unit = _rewritten(table, at, mark)
        note = f"The column {quoted(name)} is read as fractions: 5% is 0.05." * (unit == "%")
    values = np.fromiter((float(text or "nan") for text in texts), np.float64, len(texts))
    for place in np.flatnonzero(np.isinf(values)):
        raise _bad_cell(table, table.rows[place], at, mark)
    return Column(name, values, texts, note)


def _rewritten(table: Table, at: int, mark: str) -> tuple[list[str], str | None]:
    """The plain form of each cell, and the unit, such as $, that all of them bear."""
    texts, shared = [], None
    for row in table.rows:
        bare, unit = split_unit(row.cells[at])
        if bare.casefold() in MISSING:
            texts.append("")
            continue
        if (plain := normalize(bare, mark)) is None or (unit == "%" and "e" in plain.lower()):
            raise _bad_cell(table, row, at, mark)
        if shared not in (None, unit):
            raise DataError(
                f"{_place(table, row, at)} is in another unit than the cells above it. Write "
                "every cell in the same way."
            )
        shared = unit
        texts.append(plain + "e-2" * (unit == "%"))
    return texts, shared


def _is_text(cells: tuple[str, ...]) -> bool:
    bare = (split_unit(cell)[0] for cell in cells)
    if any(normalize(cell, ".") or normalize(cell, ",") for cell in bare):
        return False
    return any(cell.casefold() not in MISSING for cell in cells)


def _refuse_text(table: Table, choice: Choice, text: list[int]) -> None:
    if not text:
        return
    text = [choice.target] if choice.target in text else text
    row = next(row for row in table.rows if row.cells[text[0]].casefold() not in MISSING)
    names = [table.header[at] for at in text]
    subject = f"columns {listed(list(map(quoted, names)))} hold"
    if len(names) == 1:
        subject = f"column {quoted(names[0])} holds"
    option = shlex.quote(",".join(f'"{name}"' if "," in name else name for name in names))
    remedy = (
        f"Leave text out with --exclude {option if len(option) < 70 else 'NAMES'}, or name "
        "columns of groups with --categories."
    )
    raise DataError(
        f"{table.name}: the {subject} text, such as {quoted(row.cells[text[0]])} in row "
        f"{row.number}. {'The target must hold numbers.' if choice.target in text else remedy}"
    )


def _place(table: Table, row: Row, at: int) -> str:
    name, cell = quoted(table.header[at]), quoted(row.cells[at])
    return f"{table.name}, row {row.number}, column {name}: {cell}"


def _bad_cell(table: Table, row: Row, at: int, mark: str) -> DataError:
    cell, place = row.cells[at], _place(table, row, at)
    if normalize(cell, mark) or cell.casefold().lstrip("+-−") in ("inf", "infinity", "∞"):
        return DataError(f"{place} is infinite in float64. Correct it, or leave the cell empty.")
    if normalize(cell, "," if mark == "." else "."):
        used = "point" if mark == "." else "comma"
        return DataError(
            f"{place} does not use the table's decimal {used}. Use one mark throughout."
        )
    return DataError(
        f"{place} is not a number. Correct it, leave the cell empty, or --exclude the column."
    )
