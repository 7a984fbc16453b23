"""The columns of a table as numbers. Rows with a missing value are left out, and counted."""

import os
import re
from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from numeric.arrays import Array
from numeric.errors import DataError
from numeric.tables.decimals import MISSING, decimal_mark, normalize
from numeric.tables.reading import is_number, parse_table, read_bytes
from numeric.tables.table import Row, Table, fold, quoted
from numeric.tables.workbooks import SIGNATURES

BULK_BYTES = 4 << 20
HEAD_BYTES = 1 << 16
_SUMMARY = re.compile(r"((grand )?totals?|sum|mean|average):?", re.IGNORECASE)
_ROW_LABELS = re.compile(r"|unnamed: \d+")  # what R and pandas head a column of row numbers with


class Numbers(NamedTuple):
    source: str
    names: list[str]
    values: Array  # a row for each complete row
    missing_rows: list[int]  # the numbers of the rows that were left out
    texts: list[list[str]] | None = None  # each column's decimals, where they were kept


class TableFile:
    """A table whose header is known before its numbers are read."""

    def __init__(
        self,
        path: str | os.PathLike[str],
        *,
        expected: Collection[str] = (),
        sheet: str | None = None,
        decimal: str | None = None,
    ) -> None:
        if decimal not in (None, ".", ","):
            raise DataError(f'The decimal mark must be "." or ",", not {decimal!r}.')
        self.name, self.data = os.fspath(path), read_bytes(path)
        self.expected, self.sheet, self.decimal = expected, sheet, decimal
        head = self._head()
        self.is_whole = head is None
        self.table = head or self._parse(self.data)
        header = self.table.header
        if all(map(is_number, header)) and not any(map(self.table.find, expected)):
            raise DataError(
                f"{self.name}, row {self.table.header_row}: this holds numbers where a header "
                "should be. Add a row above it that names the columns."
            )

    def _head(self) -> Table | None:
        """The first rows of a large file that may be regular enough to read in bulk."""
        if len(self.data) < BULK_BYTES or self.data.startswith(SIGNATURES):
            return None
        try:
            head = self._parse(self.data[: self.data.rfind(b"\n", 0, HEAD_BYTES) + 1])
        except DataError:
            return None  # perhaps for the cut alone
        return head if head.rows and b"\0" not in self.data[:HEAD_BYTES] else None

    def _parse(self, data: bytes) -> Table:
        return parse_table(data, self.name, expected=self.expected, sheet=self.sheet)

    def numbers(self, columns: Sequence[int]) -> Numbers:
        if not self.is_whole and (found := self._in_bulk(list(columns))):
            return found
        table = self.table if self.is_whole else self._parse(self.data)
        return numbers_of(table, columns, self.decimal)

    def _in_bulk(self, columns: list[int]) -> Numbers | None:
        from numeric.tables import bulk

        try:
            mark = self.decimal or _mark_of(self.table, columns)
        except DataError:
            return None  # a later row may settle it
        values = bulk.read_bulk(self.data, self.table, columns, mark)
        if values is None or self._may_end_in_summary():
            return None
        names = [self.table.header[column] for column in columns]
        gaps = np.isnan(values)
        if not gaps.any():
            return Numbers(self.name, names, values, [])
        lines = bulk.line_numbers(self.data, self.table, len(values))
        if lines is None:
            return None
        empty = gaps.all(axis=1) & (len(columns) == len(self.table.header))
        incomplete = gaps.any(axis=1)
        return Numbers(self.name, names, values[~incomplete], lines[incomplete & ~empty].tolist())

    def _may_end_in_summary(self) -> bool:
        last = self.data[-HEAD_BYTES:].rstrip().rpartition(b"\n")[2].decode("latin1")
        return any(
            _SUMMARY.fullmatch(cell.strip(' "')) for cell in last.split(self.table.separator)
        )


def choose_columns(table: Table, target: str | None, features: Sequence[str] | None) -> list[int]:
    """The features, which are by default all other columns with a name; then the target."""
    last = [] if target is None else [table.column(target)]
    if features is None:
        named = [
            at for at, name in enumerate(table.header) if not _ROW_LABELS.fullmatch(fold(name))
        ]
        chosen = [at for at in named if at not in last]
        headed = Counter(table.header)
        for name in (table.header[at] for at in chosen if headed[table.header[at]] > 1):
            table.column(name)  # refuses a header that two columns share
    else:
        chosen = [table.column(name) for name in features]
    for column, times in Counter(chosen + last).items():
        if times > 1:
            name = quoted(table.header[column])
            raise DataError(f"{table.name}: the column {name} is chosen twice. Name it once.")
    return chosen + last


def numbers_of(table: Table, columns: Sequence[int], decimal: str | None = None) -> Numbers:
    _require_regular(table)
    mark = decimal or _mark_of(table, columns)
    cells = [_plain_cells(table, column, mark) for column in columns]
    complete = list(map(all, zip(*cells, strict=True)))
    texts = [[cell for cell, keep in zip(each, complete, strict=True) if keep] for each in cells]
    missing = [row.number for row, keep in zip(table.rows, complete, strict=True) if not keep]
    values = np.array(texts, dtype=np.float64).T
    return Numbers(table.name, [table.header[at] for at in columns], values, missing, texts)


def _mark_of(table: Table, columns: Sequence[int]) -> str:
    cells = ((row.number, row.cells[column]) for row in table.rows for column in columns)
    return decimal_mark(cells, table.separator, table.name)


def _require_regular(table: Table) -> None:
    if not table.rows:
        raise DataError(f"{table.name} has a header and no rows below it.")
    for row in table.rows:
        if len(row.cells) > len(table.header):
            raise DataError(
                f"{table.name}, row {row.number}: {len(row.cells)} cells stand under "
                f"{len(table.header)} headers. Name every column, and quote any cell that holds "
                "the separator."
            )
    last = table.rows[-1]
    for at, cell in enumerate(last.cells):
        if _SUMMARY.fullmatch(cell) and not any(row.cells[at] == cell for row in table.rows[:-1]):
            raise DataError(
                f"{table.name}, row {last.number}: {quoted(cell)} looks like a summary of the "
                "rows above, not like data. Remove the row, or label it otherwise."
            )


def _plain_cells(table: Table, column: int, mark: str) -> list[str]:
    """With the empty string for a missing value."""
    cells = []
    for row in table.rows:
        plain = normalize(row.cells[column], mark)
        if plain is None and row.cells[column].casefold() not in MISSING:
            raise _not_a_number(table, row, column, mark)
        if plain and abs(float(plain)) == np.inf:
            raise _not_a_number(table, row, column, mark)
        cells.append(plain or "")
    if not any(cells):
        name = quoted(table.header[column])
        raise DataError(f"{table.name}: the column {name} is empty. Leave it out with --features.")
    return cells


def _not_a_number(table: Table, row: Row, column: int, mark: str) -> DataError:
    cell, name = row.cells[column], quoted(table.header[column])
    place = f"{table.name}, row {row.number}, column {name}: {quoted(cell)}"
    if normalize(cell, mark) or cell.casefold().lstrip("+-−") in ("inf", "infinity", "∞"):
        return DataError(f"{place} is infinite in float64. Correct it, or leave the cell empty.")
    if normalize(cell, "," if mark == "." else "."):
        used = "point" if mark == "." else "comma"
        return DataError(
            f"{place} does not use the table's decimal {used}. Use one mark throughout."
        )
    if not any(normalize(each.cells[column], mark) for each in table.rows):
        return DataError(
            f"{table.name}: the column {name} holds text, such as {quoted(cell)} in row "
            f"{row.number}. Code it as numbers, or name the columns to use with --features."
        )
    return DataError(f"{place} is not a number. Correct it, or leave the cell empty.")
