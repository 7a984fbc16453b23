"""A table of text cells, and how its columns are found by name."""

import re
import unicodedata
from typing import NamedTuple

from numeric.errors import DataError
from numeric.wording import clipped

SUMMARY = re.compile(r"((grand )?totals?|sum|mean|average):?", re.IGNORECASE)


def fold(name: str) -> str:
    """A header without its letter case, stray spaces or choice of Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def quoted(text: str) -> str:
    """Users' text, cut short enough for a message."""
    return f'"{clipped(text, 40)}"'


class Row(NamedTuple):
    number: int  # as a spreadsheet counts: from 1, with title, header and empty rows
    cells: list[str]


class Table(NamedTuple):
    """Each row has at least a cell for each header, and more if its text ran past the last one."""

    name: str
    header: list[str]
    rows: list[Row]
    header_row: int
    separator: str  # empty for a workbook

    def find(self, name: str) -> list[int]:
        """The columns with this header; failing that, those that differ only in case or spaces."""
        exact = [index for index, header in enumerate(self.header) if header == name]
        folded = fold(name)
        return exact or [index for index, head in enumerate(self.header) if fold(head) == folded]

    def column(self, name: str) -> int:
        """The one column with this header."""
        found = self.find(name)
        if len(found) == 1:
            return found[0]
        if found:
            raise DataError(
                f"{self.name}: columns {found[0] + 1} and {found[1] + 1} are both headed "
                f"{quoted(name)}. Rename one of them."
            )
        from difflib import get_close_matches

        near = get_close_matches(name, self.header, n=1)
        listed = ", ".join(map(quoted, self.header[:12])) + ", …" * (len(self.header) > 12)
        remedy = f"Did you mean {quoted(near[0])}?" if near else f"Its columns are {listed}."
        raise DataError(f"{self.name} has no column {quoted(name)}. {remedy}")
