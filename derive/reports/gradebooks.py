"""`grades.csv`, and the file that each platform imports. A platform is one function here."""

import html
from collections.abc import Callable, Iterator

from derive.grading.course import Graded, Outcome
from derive.grading.outputs import Cell
from derive.reports.feedback import feedback_texts

Rows = Iterator[list[Cell]]


def grades(outcome: Outcome) -> Rows:
    names = list(outcome.keys)
    statuses = [f"{name} status" for name in names]
    yield ["student", "name", "email", "total", "possible", "status", *names, *statuses]
    for graded in outcome.students:
        entries = graded.entries.values()
        yield [
            *(graded.student.id, graded.student.name, graded.student.email),
            *(graded.total, outcome.possible, "pending" if graded.pending else "final"),
            *(entry.points for entry in entries),
            *(entry.status for entry in entries),
        ]


def _canvas(outcome: Outcome, students: list[Graded]) -> Rows:
    title = outcome.assignment.settings.title
    yield ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", title]
    yield ["Points Possible", "", "", "", "", outcome.possible]
    for graded in students:
        yield [graded.student.name, graded.student.id, "", "", "", graded.total]


def _moodle(outcome: Outcome, students: list[Graded]) -> Rows:
    modified = "Last modified (grade)"
    yield ["Identifier", "Full name", "Grade", "Maximum grade", modified, "Feedback comments"]
    for graded, feedback in zip(students, feedback_texts(outcome, students), strict=True):
        # Moodle shows a feedback comment as HTML.
        comment = html.escape(feedback.strip()).replace("\n", "<br>")
        identifier = f"Participant {graded.student.id}"
        yield [identifier, graded.student.name, graded.total, outcome.possible, "-", comment]


def _totals(outcome: Outcome, students: list[Graded]) -> Rows:
    yield ["Student ID", "Name", "Email address", outcome.assignment.settings.title]
    for graded in students:
        yield [graded.student.id, graded.student.name, graded.student.email, graded.total]


_GRADEBOOKS: dict[str, Callable[[Outcome, list[Graded]], Rows]] = {
    "canvas": _canvas,
    "moodle": _moodle,
}


def importable(outcome: Outcome) -> list[Graded]:
    """The students whose totals are final, and whom a platform can recognise."""
    return [graded for graded in outcome.students if graded.student.known and not graded.pending]


def gradebook(outcome: Outcome) -> Rows:
    return _GRADEBOOKS.get(outcome.platform, _totals)(outcome, importable(outcome))
