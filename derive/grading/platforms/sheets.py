"""Exports with a row for each student: the column of each question, and each row's attempt."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

from derive.formula.errors import InputError
from derive.grading.assignments.file import Assignment, Question
from derive.grading.outputs import unguard
from derive.grading.parts.positions import NUMERAL, WORDS, Position, plain, position
from derive.grading.platforms.attempts import Attempt
from derive.grading.platforms.cells import response_in
from derive.grading.platforms.columns import (
    TIMES,
    headed,
    name_columns,
    read_class_table,
    times,
)
from derive.grading.platforms.identities import DECLARED, Person, identifiers
from derive.grading.platforms.known import PLATFORMS
from derive.grading.platforms.platform import Download, Layout
from derive.grading.records import Loose, Response
from numeric.tables import Row, Table
from numeric.tables.table import SUMMARY

_LEADING_LABEL = rf"(?i)(?:(?:{WORDS})\W*|q\W?)?\(?\d+(?:[.(]?{NUMERAL}\)?)*(?=[\s.:)]|$)"
_UNFINISHED = ("in progress", "never submitted", "overdue")


def read_sheet(path: Path, assignment: Assignment) -> Download:
    wanted = [str(question.column or question.name) for question in assignment.questions]
    table = read_class_table(path, *wanted)
    table = table._replace(rows=[row for row in table.rows if row.cells != table.header])
    platform, layout = next(
        (one, layout) for one in PLATFORMS for read in one.sheets if (layout := read(table))
    )
    if assignment.settings.student_column:
        layout = _with_student_column(layout, table.column(assignment.settings.student_column))
    columns = _find_columns(table, layout, assignment)
    rows = [row for row in table.rows if not (layout.is_footer and layout.is_footer(row))]
    if not rows:
        raise InputError(f"{path.name} has a header and no students")
    unused = [
        Loose(f"column {at + 1}, {table.header[at]}", "no question uses it")
        for at in layout.answers
        if at not in columns.values() and any(row.cells[at] for row in rows)
    ]
    last = table.rows[len(rows) :]
    unused += [
        Loose(f"row {row.number}", "it sums up the others")
        for row in last
        if SUMMARY.fullmatch(row.cells[0])
    ]
    attempts = list(_attempts(table._replace(rows=rows), layout, columns))
    return Download(platform, layout.platform, attempts, unused)


def _with_student_column(layout: Layout, column: int) -> Layout:
    """The platform's own ids stay, since its gradebook takes no others."""
    internal = {at: kind for at, kind in layout.ids.items() if kind.is_internal}
    answers = {at: label for at, label in layout.answers.items() if at != column}
    return layout._replace(ids={column: DECLARED} | internal, answers=answers)


def _find_columns(table: Table, layout: Layout, assignment: Assignment) -> dict[str, int]:
    questions = assignment.questions
    found = {question.name: _candidates(table, layout, question) for question in questions}
    if layout.in_order and len(layout.answers) == len(questions):
        ordered = {
            question.name: [at] for question, at in zip(questions, layout.answers, strict=True)
        }
        if all(columns in ([], ordered[name]) for name, columns in found.items()):
            found = ordered
    holders: dict[int, str] = {}
    for question in questions:
        columns = found[question.name]
        if len(columns) != 1:
            headers = [f'"{table.header[at][:40]}"' for at in columns or layout.answers]
            why = f"{'more than one' if columns else 'no'} column of {table.name} fits it"
            hint = f"Set `column` to a header or a column's number: {', '.join(headers[:20])}."
            raise assignment.fault(question, "column", why, hint)
        if holders.setdefault(columns[0], question.name) != question.name:
            why = f"question {holders[columns[0]]} uses the same column"
            raise assignment.fault(question, "column", why)
    return {name: column for column, name in holders.items()}


def _candidates(table: Table, layout: Layout, question: Question) -> list[int]:
    if isinstance(question.column, int):
        return [question.column - 1] if 0 < question.column <= len(table.header) else []
    wanted = question.column or question.name
    if named := [at for at in table.find(wanted) if at not in layout.ids]:
        return named
    place = position(wanted)
    labelled = [at for at, label in layout.answers.items() if place and _place(label) == place]
    if labelled or not question.column:
        return labelled
    return [at for at in layout.answers if plain(wanted) in plain(table.header[at])]


@cache
def _place(header: str) -> Position:
    label = re.match(_LEADING_LABEL, header)
    return position(header) or (position(label[0]) if label else ())


def _attempts(table: Table, layout: Layout, columns: dict[str, int]) -> Iterator[Attempt]:
    names, states = name_columns(table), headed(table, "state", "status")
    numbers = headed(table, "attempt") if layout.attempt is None else (layout.attempt,)
    stamps = _time_columns(table, layout, columns)
    shared: dict[str, Response] = {layout.blank: Response()}
    for row in table.rows:
        place = f"row {row.number}"
        ids = identifiers(*((kind, row.cells[at], at) for at, kind in layout.ids.items()))
        name = " ".join(row.cells[at] for at in names).strip()
        responses = {}
        for question, column in columns.items():
            cell = row.cells[column]
            if cell not in shared:
                # Moodle, like us, puts an apostrophe before what a spreadsheet would compute.
                shared[cell] = response_in(unguard(cell), layout.flattened_by)
            responses[question] = shared[cell]
        if len(row.cells) > len(table.header):
            hold = f"{place} has more cells than the header, so its answers may have shifted"
            responses = {key: replace(value, hold=hold) for key, value in responses.items()}
        is_finished = _first(row, states).lower() not in _UNFINISHED
        is_finished &= layout.is_finished is None or layout.is_finished(row)
        count = _first(row, numbers)
        number = int(count[:9]) if count.isdecimal() else None
        person = Person(ids, "" if ids and name == ids[0].text else name)
        yield Attempt(person, responses, place, place, is_finished, number, _first(row, stamps))


def _time_columns(table: Table, layout: Layout, columns: dict[str, int]) -> tuple[int, ...]:
    if layout.time is not None:
        return (layout.time,)
    if named := headed(table, *TIMES):
        return named
    found = times(table, [at for at in range(len(table.header)) if at not in columns.values()])
    return tuple(found) if len(found) == 1 else ()


def _first(row: Row, columns: tuple[int, ...]) -> str:
    return next(filter(None, map(row.cells.__getitem__, columns)), "")
