"""What is read from a platform's export, and what the machine makes of each response."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from derive.document.formats.answer import answer_document
from derive.document.model import Document
from derive.document.sources import Location
from derive.grading.exhibits import Exhibit
from derive.notation.clauses import OwnDefinition

Track = Callable[[list[Any], str], Iterable[Any]]  # shows the progress through items, with a label


def untracked(items: list[Any], _: str) -> Iterable[Any]:
    return items


class Student(NamedTuple):
    id: str
    name: str = ""
    email: str = ""
    known: bool = True  # False when the export gave no identifier and `id` is only a place


@dataclass(frozen=True)
class Response:
    """A student's own work for one question. Responses with the same text are equal."""

    text: str = ""  # to show and to quote
    markup: str = ""  # "tex", "md" or "txt" for a part of a file; empty for a table's cell
    hold: str = ""  # why a person must look, whatever the text says
    caution: str = ""  # why it may answer another question, so that only a right answer stands
    asked: tuple[str, ...] = ()  # the formulas that the handout prints in this part
    exhibits: tuple[Exhibit, ...] = ()
    result: str = ""  # the formula that a grader picked as the result
    wording: str = ""  # the handout's, for this part
    preamble: str = ""  # and what it says above the list that this part is in
    # Of the whole problem: its words and numbers, and the letters of its formulas.
    known: frozenset[str] = frozenset()
    letters: frozenset[str] = frozenset()
    names: tuple[OwnDefinition, ...] = ()  # what earlier parts and the handout say of its letters
    printed: tuple[str, ...] = ()  # what its chunks of code print
    # For a part of a file: its blocks, placed in `text`, and where each formula stood in the file.
    excerpt: Document | None = field(default=None, compare=False)
    prose: Document | None = field(default=None, compare=False)  # the same, without its code
    omitted: tuple[tuple[int, str], ...] = field(default=(), compare=False)  # for display only
    locations: tuple[Location, ...] = field(default=(), compare=False)

    @property
    def document(self) -> Document:
        return self.excerpt or answer_document(self.text)


class Submission(NamedTuple):
    student: Student
    responses: dict[str, Response]
    source: str  # the row or the files that it came from
    may_count: bool = True  # among its student's attempts
    files: Mapping[str, Path] = {}  # by the student's own name for each


class Loose(NamedTuple):
    """A file or a column that the machine did not read."""

    name: str
    reason: str
    student: str = ""


class Gradebook(NamedTuple):
    """The table to upload, with everything but the marks."""

    header: list[str]
    rows: dict[str, list[list[str]]]  # by student; a group has a row for each member
    total: int  # the column for it
    comment: int | None = None
    worth: float | None = None  # what full marks are on the platform
    notes: Sequence[str] = ()
    names: Mapping[str, str] = {}  # as the roster spells them, by student


class Export(NamedTuple):
    platform: str
    submissions: list[Submission]
    loose: list[Loose]
    notes: Sequence[str] = ()  # on who was merged, kept apart or left out
    gradebook: Gradebook = Gradebook([], {}, 0)


class Slip(NamedTuple):
    """A step of the working that is wrong, or that could not be judged."""

    before: str
    after: str
    message: str
    at: int  # where the new form starts in the response's text


class Piece(NamedTuple):
    """One named result of a question that has several."""

    name: str
    status: str
    points: float | None
    taken: str
    latex: str


class Mark(NamedTuple):
    """`points` is None while a person has to decide."""

    status: str  # correct, incorrect, blank; or unreadable, undecided, missing, manual
    points: float | None
    message: str = ""  # for the grader: it may give the key away
    mistake: str | None = None
    comment: str = ""  # for the student
    taken: str = ""  # the result that was judged, as the student wrote it
    latex: str = ""
    meaning: str = ""
    slips: tuple[Slip, ...] = ()
    unchecked: tuple[Slip, ...] = ()
    pieces: tuple[Piece, ...] = ()
    followed: str = ""  # the student's earlier answer, where the mark depends on it

    def pending(self, message: str) -> "Mark":
        return self._replace(
            status="undecided", points=None, message=message, mistake=None, comment="", meaning=""
        )


def number(points: float) -> int | float:
    """Points as people write them: 2 and 1.5, never 2.0 or 0.30000000000000004."""
    rounded = round(points, 6)
    return int(rounded) if rounded == int(rounded) else rounded
