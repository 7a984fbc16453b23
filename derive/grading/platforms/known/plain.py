"""Tables and folders that come from no platform that we know."""

import re
from itertools import takewhile

from derive.formula.errors import InputError
from derive.grading.platforms import columns
from derive.grading.platforms.columns import guess_kind, headed, id_columns, name_columns
from derive.grading.platforms.identities import Identity
from derive.grading.platforms.platform import Layout, Platform, Roster
from derive.grading.records import Gradebook
from numeric.tables import Row, Table, fold
from numeric.tables.table import SUMMARY

_IDS = (*columns.IDS, "student", *columns.EMAILS, *columns.LOGINS, *columns.NAMES)


def _sheet(table: Table) -> Layout:
    every = range(len(table.header))
    ids = id_columns(table, *_IDS, among=every) or {0: guess_kind(table, 0)}
    about = {*ids, *headed(table, *columns.ABOUT)}
    answers = {at: table.header[at] for at in every if at not in about}
    footers = _footers(table)
    return Layout("plain", answers, ids, in_order=False, is_footer=footers.__contains__)


def _footers(table: Table) -> list[Row]:
    """A closing "Total" or "Average". Among names, and not numbers or emails, it may be one."""
    ends = [*takewhile(lambda row: SUMMARY.fullmatch(row.cells[0]), reversed(table.rows))]
    others = table.rows[: -len(ends)] if ends else []
    return ends if others and all(re.search(r"[\d@]", row.cells[0]) for row in others) else []


def _roster(table: Table, title: str) -> Roster | None:
    """A class list gains a column. A gradebook may head ours as in `Quiz: Title (Real)`."""
    found = id_columns(table, *_IDS, among=range(len(table.header)))
    ids = {at: kind for at, kind in found.items() if kind.is_unique}
    if not ids:
        return None
    ours = re.compile(rf"(?:[^:]+: )?{re.escape(fold(title))}(?: [(\[].*)?")
    named = table.find(title) or [
        at for at, header in enumerate(table.header) if ours.fullmatch(fold(header))
    ]
    if len(named) > 1:
        choices = ", ".join(f'"{table.header[at]}"' for at in named)
        hint = f"Set `title` to one of: {choices}."
        raise InputError(f'{table.name} has several columns for "{title}"', hint=hint)
    kept = sorted({*found, *name_columns(table)})
    return Roster(
        [*(table.header[at] for at in kept), table.header[named[0]] if named else title],
        [
            [*(row.cells[at] for at in kept), ""]
            for row in table.rows
            if any(row.cells[at] for at in ids)
        ],
        {kept.index(at): kind for at, kind in ids.items()},
        names=[kept.index(at) for at in name_columns(table)],
        total=len(kept),
    )


def totals(title: str, identities: list[Identity]) -> Gradebook:
    students = (identity.student for identity in identities)
    rows = {one.id: [[one.id, one.name, one.email, ""]] for one in students if one.known}
    return Gradebook(["Student ID", "Name", "Email address", title], rows, 3)


PLATFORM = Platform("plain", (_sheet,), roster=_roster)
