"""`grades.csv`, and the gradebook that the platform imports."""

import html
import re
from collections.abc import Iterator

from derive.grading.course import Graded, Outcome
from derive.grading.outputs import Cell
from derive.grading.records import number
from derive.reports.feedback import feedback_texts

Rows = Iterator[list[Cell]]


def grades(outcome: Outcome) -> Rows:
    names = list(outcome.keys)
    statuses = [f"{name} status" for name in names]
    yield ["student", "name", "email", "total", "possible", "status", *names, *statuses]
    possible = outcome.possible
    status = {id(one): one.status for shared in outcome.shared.values() for one, _ in shared}
    for graded in outcome.students:
        yield [
            *(graded.student.id, graded.student.name, graded.student.email),
            *(graded.total, possible, "pending" if graded.pending else "final"),
            *graded.points,
            *map(status.__getitem__, map(id, graded.entries.values())),
        ]


def importable(outcome: Outcome) -> list[Graded]:
    """The students whose totals are final, and whom the platform can recognise."""
    rows = outcome.gradebook.rows
    return [one for one in outcome.students if one.student.id in rows and not one.pending]


def gradebook(outcome: Outcome) -> Rows:
    """Others have no row, since an empty cell would erase the mark that they have."""
    book, students, scale = outcome.gradebook, importable(outcome), _scale(outcome)
    feedback = feedback_texts(outcome, students)
    yield [*book.header]
    for graded in students:
        text = "" if book.comment is None else next(feedback)
        for row in book.rows[graded.student.id]:
            cells: list[Cell] = [*row]
            cells[book.total] = graded.total if scale == 1 else round(scale * graded.total, 2)
            if book.comment is not None:
                cells[book.comment] = _comment(row[book.comment], text)
            yield cells


def roster_notes(outcome: Outcome) -> Iterator[str]:
    """Who was merged, kept apart or left out, and whether the totals were scaled."""
    yield from outcome.notes
    if (scale := _scale(outcome)) != 1:
        ours, theirs = number(outcome.possible), number(scale * outcome.possible)
        yield f"The key has {ours} points and the roster {theirs}, so the gradebook is scaled."


def _scale(outcome: Outcome) -> float:
    worth = outcome.gradebook.worth
    return worth / outcome.possible if worth and outcome.possible else 1


def _comment(earlier: str, feedback: str) -> str:
    """The feedback as HTML, after what the teacher wrote and in place of our own earlier one."""
    heading = re.findall(r"\w+", " ".join(feedback.splitlines()[:2]))
    kept = re.split(r"(?:<br>|\W)*".join(heading), earlier, maxsplit=1)[0] if heading else earlier
    ours = html.escape(feedback.strip()).replace("\n", "<br>")
    kept = kept.strip().removesuffix("<br><br>")
    return f"{kept}<br><br>{ours}" if kept else ours
