"""What the marking page and its report show: each question's answers in groups, as cards."""

from collections import Counter, defaultdict
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from derive.grading.assignments.file import Assignment
from derive.grading.assignments.keys import Key
from derive.grading.course import Outcome
from derive.grading.decisions.applying import Rows
from derive.grading.decisions.rows import Decision, digest
from derive.grading.decisions.rubrics import MISTAKE_WORDS, Item, Rubric
from derive.grading.entries import Entry
from derive.grading.listing import printable
from derive.grading.parts import collector
from derive.grading.pictures import Picture, pictures_of, whole_files
from derive.grading.records import Response
from derive.reports.tallies import Tally, applied_items, histogram, kind, tally
from numeric.wording import listed

_UNNAMED = {"slip": "A slip in the working", "other": "Another wrong answer"}
_STATUSES = ("disputed", "lapsed")


Wordings = dict[str, list[Response]]


def wordings_of(assignment: Assignment) -> Wordings:
    """What the handout asks in each question, or else what the key says that it asks."""
    if not assignment.settings.template and not any(q.wording for q in assignment.questions):
        return {question.name: [] for question in assignment.questions}
    handout = collector.Collector(assignment)
    return {
        question.name: list(map(_unlisted, handout.wording(question.name)))
        or [Response(question.wording.strip())] * bool(question.wording)
        for question in assignment.questions
    }


def _unlisted(wording: Response) -> Response:
    """Without the list that it is an item of, which would number every question 1."""
    return replace(wording, omitted=tuple(mark for mark in wording.omitted if mark[0]))


class Working(NamedTuple):
    """One way of writing an answer, and who did. A student is a place in `Outcome.students`."""

    entry: Entry
    students: list[int]


class Card(NamedTuple):
    """What one decision is about: a group of answers that mean the same, or one student's."""

    id: str
    key: Key
    rubric: Rubric
    entry: Entry
    workings: list[Working]
    student: int | None
    rows: Rows
    apart: list[int]  # the members whose mark or comment is not the group's
    pending: int

    @property
    def question(self) -> str:
        return self.key.question.name

    @property
    def size(self) -> int:
        return sum(len(working.students) for working in self.workings)

    @property
    def kind(self) -> str:
        is_partial = self.entry.points and self.entry.points < self.key.points
        return "partial" if is_partial else kind(self.entry, self.key.points)

    @property
    def items(self) -> tuple[Item, ...]:
        return applied_items(self.entry, self.rubric)

    @property
    def state(self) -> str:
        """Changes with the decisions on this card, so that none is replaced unseen."""
        return digest([row.reference for row in (*self.rows.standing, *self.rows.lapsed)])


class Review:
    """An outcome as one grader sees it. `file` holds their own decisions."""

    def __init__(
        self, outcome: Outcome, wordings: Wordings, file: str = "", *, hide_names: bool = False
    ) -> None:
        self._wordings = wordings
        self.outcome, self.file, self.hide_names = outcome, file, hide_names
        self.title = outcome.assignment.settings.title
        self._groups: dict[str, dict[str, list[Working]]] = {}
        self._tallies: dict[str, Tally] = {}

    @cached_property
    def _aliases(self) -> dict[int, int]:
        """Shuffled, since a place in the alphabet gives a name away."""
        students = self.outcome.students
        order = sorted(
            range(len(students)), key=lambda at: digest(self.title, students[at].student.id)
        )
        return {student: alias for alias, student in enumerate(order, 1)}

    @property
    def order(self) -> list[int]:
        return list(self._aliases if self.hide_names else range(len(self.outcome.students)))

    def name(self, student: int) -> str:
        if self.hide_names:
            return f"Student {self._aliases[student]}"
        known = self.outcome.students[student].student
        # Canvas names its files `lovelaceada`, which nobody would search for.
        return self.outcome.gradebook.names.get(known.id) or known.name or known.id

    def identity(self, student: int) -> str:
        """What tells namesakes apart."""
        known = self.outcome.students[student].student
        others = dict.fromkeys(filter(None, (known.id, known.email)))
        others.pop(self.name(student), None)
        return "" if self.hide_names else " · ".join(others)

    def tally(self, question: str) -> Tally:
        if question not in self._tallies:
            self._tallies[question] = tally(self.outcome, question)
        return self._tallies[question]

    histogram = staticmethod(histogram)

    @cached_property
    def pending(self) -> dict[str, int]:
        waiting = [graded.entries for graded in self.outcome.students if graded.pending]
        return {name: sum(e[name].points is None for e in waiting) for name in self.outcome.keys}

    def groups(self, question: str) -> dict[str, list[Working]]:
        """By card. A group of one is its student's card, wherever it is marked from."""
        if question not in self._groups:
            found: dict[object, dict[object, Working]] = defaultdict(dict)
            shared: dict[int, list[int]] = {}  # the students so far, by an entry that may be shared
            for student, graded in enumerate(self.outcome.students):
                entry = graded.entries[question]
                if id(entry) in shared:
                    shared[id(entry)].append(student)
                    continue
                workings = found[student if entry.is_personal else entry.group]
                # The same text may link to another picture for each student.
                way = student if entry.response.exhibits else entry.quote
                workings.setdefault(way, Working(entry, [])).students.append(student)
                if not (entry.is_personal or entry.response.exhibits):
                    shared[id(entry)] = workings[way].students
            self._groups[question] = {}
            for meaning, workings in found.items():
                ranked = sorted(
                    workings.values(), key=lambda one: (-len(one.students), len(one.entry.quote))
                )
                is_alone = len(ranked) == len(ranked[0].students) == 1
                name = f"s{ranked[0].students[0]}" if is_alone else digest(repr(meaning))
                self._groups[question][name] = ranked
        return self._groups[question]

    def group_of(self, question: str, student: int) -> str:
        groups = self.groups(question).items()
        return next(name for name, group in groups if any(student in w.students for w in group))

    def card(self, question: str, name: str) -> Card | None:
        if question not in self.outcome.keys:
            return None
        if name[:1] == "s" and name[1:].isdecimal() and int(name[1:]) < len(self.outcome.students):
            return self.student_card(question, int(name[1:]))
        workings = self.groups(question).get(name)
        return self._group_card(question, name, workings) if workings else None

    def student_card(self, question: str, student: int) -> Card:
        graded, decider = self.outcome.students[student], self.outcome.deciders[question]
        entry, key = graded.entries[question], self.outcome.keys[question]
        rows = decider.own_rows(graded.student.id, entry, graded.files)
        workings, pending = [Working(entry, [student])], int(entry.points is None)
        return Card(f"s{student}", key, decider.rubric, entry, workings, student, rows, [], pending)

    def _group_card(self, question: str, name: str, workings: list[Working]) -> Card:
        decider, key = self.outcome.deciders[question], self.outcome.keys[question]
        entry = decider.for_group(workings[0].entry)
        members = [student for working in workings for student in working.students]
        apart, pending = [], len(members) * (entry.points is None)
        if decider.rows:  # only a decision sets a member apart
            own = {at: self.outcome.students[at].entries[question] for at in members}
            apart = [at for at, one in own.items() if one.decided != entry.decided]
            pending = sum(one.points is None for one in own.values())
        rows = decider.group_rows(entry)
        return Card(name, key, decider.rubric, entry, workings, None, rows, apart, pending)

    def cards(self, question: str) -> list[Card]:
        """The most urgent first, and then the largest."""
        cards = filter(None, (self.card(question, name) for name in self.groups(question)))
        return sorted(cards, key=lambda card: (_urgency(card), -card.size, self._place(card)))

    def _place(self, card: Card) -> int:
        first = card.workings[0].students[0]
        return self._aliases[first] if self.hide_names else first

    def own(self, card: Card) -> Decision | None:
        return next((row for row in card.rows.standing if row.file == self.file), None)

    def inherited(self, card: Card) -> Rows:
        """The decisions of a student's group."""
        decider = self.outcome.deciders[card.question]
        return Rows() if card.student is None else decider.group_rows(card.entry)

    def history(self, card: Card) -> list[Decision]:
        rows = [*self.inherited(card).history, *card.rows.history]
        return sorted(rows, key=lambda row: row.time)

    @property
    def own_rows(self) -> list[Decision]:
        rows = self.outcome.decisions
        return [row for row in rows if row.file == self.file and row.question in self.outcome.keys]

    @property
    def last_action(self) -> str:
        return next((row.time for row in reversed(self.own_rows) if row.time), "")

    def lapsed(self, question: str) -> list[Decision]:
        """The decisions that would hold but for a change of the key or the title, and still fit.

        Where several graders have decided one thing, a person has to choose among them.
        """
        decider, stamps = self.outcome.deciders[question], self.outcome.stamps
        sets = decider.lapsed | {item.rows for item in decider.rubric.items.values()}
        sets |= {(row,) for row in self.outcome.lessons.lapsed}
        alone = {rows[0] for rows in sets if len(rows) == 1 and stamps.lapse(rows[0])}
        return [
            row
            for row in decider.rows
            if row in alone and (row.points or 0) <= decider.rubric.worth
        ]

    @property
    def marking(self) -> str:
        """Changes when a lesson does, and with it which answers share a card."""
        return digest(self.outcome.lessons.content)

    def lessons(self, question: str) -> list[Decision]:
        standing = self.outcome.lessons.standing.values()
        return [row for rows in standing for row in rows if row.question == question]

    def pointed_at(self, lesson: Decision) -> str:
        students = enumerate(self.outcome.students)
        names = (self.name(at) for at, graded in students if graded.student.id == lesson.student)
        where = listed([place.rpartition(": ")[2] for place in lesson.value.split("\n")], 4)
        return f"The answer of {next(names, 'a student who has left')} is in {where}"

    def wording(self, key: Key) -> list[Response]:
        return self._wordings.get(key.question.name, [])

    def pictures(self, working: Working) -> list[Picture]:
        return pictures_of(working.entry.response, self.outcome.students[working.students[0]].files)

    def files(self, student: int) -> list[Picture]:
        return whole_files(self.outcome.students[student].files)

    def file_query(self, student: int, name: str) -> str:
        return f"n={student}&file={list(self.outcome.students[student].files).index(name)}"

    def file_name(self, student: int, name: str) -> str:
        place = list(self.outcome.students[student].files).index(name)
        return f"file-{place + 1}{Path(name).suffix}" if self.hide_names else printable(name)

    def anonymous(self, message: str, card: Card) -> str:
        """A message of the machine's may name a file, and the file its author."""
        if self.hide_names:
            student = card.workings[0].students[0]
            for name in self.outcome.students[student].files:
                message = message.replace(printable(name), self.file_name(student, name))
        return message

    def mistakes(self, question: str) -> list[tuple[str, int]]:
        """The commonest: the rubric's items, and the mistakes that no item stands for."""
        counts, items = self.tally(question), self.outcome.deciders[question].rubric.items
        found = Counter(
            {
                MISTAKE_WORDS.get(name) or _UNNAMED[name]: count
                for name, count in counts.mistakes.items()
                if name not in items
            }
        )
        for name, item in items.items():
            if item.points <= 0:
                found[item.comment] += max(counts.items[name], counts.mistakes[name])
        return (+found).most_common(3)

    def side_look(self, question: str) -> str:
        items = self.outcome.deciders[question].rubric.items
        return digest(
            repr((items, self.tally(question).items, self.lapsed(question), self.marking))
        )

    def look(self, card: Card) -> str:
        """Changes whenever the card has to be drawn again."""
        apart = [
            (at, self.outcome.students[at].entries[card.question].decided) for at in card.apart
        ]
        items = [item[:3] for item in card.rubric.items.values()]
        return digest(card.state, repr((card.entry.decided, card.entry.mark, apart, items)))


def _urgency(card: Card) -> int:
    mark = card.entry.mark
    ranks = (
        card.entry.status in _STATUSES,
        card.pending > 0,
        mark.points is None,
        bool(mark.slips),
        mark.status == "incorrect",
        mark.status == "correct",
        True,
    )
    return ranks.index(True)
