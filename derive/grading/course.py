"""Grading a whole class: each student's attempt that counts, with its total."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from derive.grading.assignments.file import Assignment
from derive.grading.assignments.keys import Key
from derive.grading.decisions.applying import Decider
from derive.grading.decisions.lessons import Lessons
from derive.grading.decisions.rows import MARK, Decision
from derive.grading.decisions.stamps import Stamps
from derive.grading.decisions.standing import without_undone
from derive.grading.entries import Entry, Marker, with_counts
from derive.grading.records import (
    Export,
    Gradebook,
    Loose,
    Response,
    Student,
    Submission,
    Track,
    untracked,
)


class Graded(NamedTuple):
    student: Student
    source: str
    entries: dict[str, Entry]
    attempts: int
    total: float
    pending: int
    points: list[float | None]  # in the order of the questions
    files: Mapping[str, Path]
    responses: Mapping[str, Response]  # equal ones share an entry, but not their place


class Outcome(NamedTuple):
    assignment: Assignment
    keys: dict[str, Key]
    platform: str
    students: list[Graded]
    loose: list[Loose]
    decisions: list[Decision]  # without those that were undone
    deciders: dict[str, Decider]
    lessons: Lessons
    stamps: Stamps
    notes: Sequence[str]
    gradebook: Gradebook
    shared: dict[str, list[tuple[Entry, int]]]  # each question's entries, and how many have each

    @property
    def possible(self) -> float:
        return sum(key.points for key in self.keys.values())

    @property
    def unused(self) -> list[Decision]:
        """The marks and comments that apply to nobody."""
        return [
            row
            for row in self.decisions
            if row.action == MARK and not row.is_empty
            if row.question not in self.deciders or row not in self.deciders[row.question].used
        ]


class _Column(NamedTuple):
    """One question's entry in every attempt that can count, with the decisions applied."""

    decider: Decider
    entries: list[Entry]


class _Marking(NamedTuple):
    """The machine's marks under one set of lessons."""

    marker: Marker
    entries: dict[str, list[Entry]]  # for each attempt that can count
    columns: dict[str, _Column]


class Course:
    """A class that is marked once, and to which decisions are applied as often as they change."""

    def __init__(
        self, assignment: Assignment, keys: dict[str, Key], export: Export, track: Track = untracked
    ) -> None:
        self.assignment, self.keys, self.export, self._track = assignment, keys, export, track
        self.stamps = Stamps(assignment, keys)
        self._attempts: dict[str, list[Submission]] = defaultdict(list)
        for submission in export.submissions:
            self._attempts[submission.student.id].append(submission)
        rule = assignment.settings.attempts
        self._counted = [one for own in self._attempts.values() for one in _counted(own, rule)]
        self._markings: dict[tuple[object, ...], _Marking] = {}

    def outcome(self, decisions: Sequence[Decision] = ()) -> Outcome:
        kept = without_undone(decisions)
        lessons = Lessons(kept, self.stamps)
        marking = self._marking(lessons)
        by_question = defaultdict(list)
        for decision in kept:
            by_question[decision.question].append(decision)
        columns = {name: self._column(marking, name, by_question[name]) for name in self.keys}
        tries: dict[str, list[Graded]] = defaultdict(list)
        rows = zip(*(column.entries for column in columns.values()), strict=True)
        for one, row in zip(self._counted, rows, strict=True):
            entries = dict(zip(self.keys, row, strict=True))
            tries[one.student.id].append(_graded(one, entries, len(self._attempts[one.student.id])))
        students = [_best(own, self.keys) for own in tries.values()]
        final = zip(*(graded.entries.values() for graded in students), strict=True)
        return Outcome(
            self.assignment,
            marking.marker.keys,
            self.export.platform,
            students,
            self.export.loose,
            kept,
            {name: column.decider for name, column in columns.items()},
            lessons,
            self.stamps,
            self.export.notes,
            self.export.gradebook,
            {name: with_counts(next(final, ())) for name in self.keys},
        )

    def _marking(self, lessons: Lessons) -> _Marking:
        """The last few are remembered, for a lesson that is previewed and kept, or undone."""
        marking = self._markings.pop(lessons.content, None) or self._mark(lessons)
        self._markings = dict([*self._markings.items(), (lessons.content, marking)][-3:])
        return marking

    def _mark(self, lessons: Lessons) -> _Marking:
        taught = lessons.assignment(self.assignment)
        marker = Marker(self.keys if taught == self.assignment else lessons.keys(taught))
        work = [lessons.responses(self.assignment, one) for one in self._counted]
        if self._markings:
            marker.reuse([*self._markings.values()][-1].marker)
        else:
            marker.prepare(taught, work, self._track)
        is_slow = not self._markings and any(key.sequel for key in self.keys.values())
        return _Marking(marker, marker.columns(work, self._track if is_slow else untracked), {})

    def _column(self, marking: _Marking, name: str, rows: list[Decision]) -> _Column:
        if name not in marking.columns or marking.columns[name].decider.rows != rows:
            entries = marking.entries[name]
            key, mark = self.keys[name], partial(marking.marker.entry, name)
            decider = Decider(rows, entries, self._attempts, self.stamps, key, mark)
            decided = (
                decider.for_student(one.student.id, entry, one.files)
                for one, entry in zip(self._counted, entries, strict=True)
            )
            marking.columns[name] = _Column(decider, list(decided) if rows else entries)
        return marking.columns[name]


def grade_class(
    assignment: Assignment,
    keys: dict[str, Key],
    export: Export,
    decisions: Sequence[Decision] = (),
    track: Track = untracked,
) -> Outcome:
    return Course(assignment, keys, export, track).outcome(decisions)


def _counted(attempts: list[Submission], rule: str) -> list[Submission]:
    """Where several may be the first or the last, they hold the same responses."""
    possible = [attempt for attempt in attempts if attempt.may_count]
    return {"first": possible[:1], "last": possible[-1:], "best": possible}[rule]


def _graded(one: Submission, entries: dict[str, Entry], attempts: int) -> Graded:
    points = [entry.points for entry in entries.values()]
    total = sum(filter(None, points))
    pending = points.count(None)
    marks = entries, attempts, total, pending, points
    return Graded(one.student, one.source, *marks, one.files, one.responses)


def _best(tries: list[Graded], keys: dict[str, Key]) -> Graded:
    if len(tries) == 1:
        return tries[0]
    best = max(reversed(tries), key=lambda one: (_at_most(one, keys), -one.pending))
    return best._replace(student=tries[-1].student)


def _at_most(graded: Graded, keys: dict[str, Key]) -> float:
    """An attempt with parts pending counts as the best for as long as it could be."""
    entries = graded.entries.items() if graded.pending else ()
    return graded.total + sum(keys[name].points for name, entry in entries if entry.points is None)
