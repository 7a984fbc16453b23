"""Applying the decisions about one question to its entries."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from derive.grading.assignments.keys import Key
from derive.grading.decisions.rows import ITEM, MARK, Decision
from derive.grading.decisions.rubrics import Rubric
from derive.grading.decisions.stamps import READING_CHANGED, WORK_CHANGED, Stamps
from derive.grading.decisions.standing import standing
from derive.grading.entries import Decided, Entry, Meaning, spelling, with_counts
from derive.grading.platforms.identities import whole
from derive.grading.records import Mark, Response

_WRAPPING = 20  # characters, as of a label and delimiters


class Rows(NamedTuple):
    """What was written about one group, or about one student's answer."""

    history: Sequence[Decision] = ()  # all of it, in the order of the files
    standing: Sequence[Decision] = ()
    lapsed: Sequence[Decision] = ()  # what would stand, had nothing changed
    reason: str = ""  # what has changed


class Decider:
    """Finds the decisions for each entry of one question.

    `mark` makes the entry for an answer that only a decision file still has.
    """

    def __init__(
        self,
        rows: Sequence[Decision],
        entries: Sequence[Entry],
        students: Collection[str],
        stamps: Stamps,
        key: Key,
        mark: Callable[[Response], Entry],
    ) -> None:
        self.rows, self._stamps = rows, stamps
        items = [row for row in rows if row.action == ITEM]
        marks = ((entry.mark, count) for entry, count in with_counts(entries))
        self.rubric = Rubric(key.points, marks, items, stamps)
        self._personal: dict[str, list[Decision]] = defaultdict(list)
        self._shared: dict[Meaning, list[Decision]] = defaultdict(list)
        self._decided: dict[int, Entry] = {}
        self.used: set[Decision] = set()  # the rows that are about somebody's answer
        self.applied: set[Decision] = set()  # those of them that stand
        self.lapsed: set[tuple[Decision, ...]] = set()
        quoted = defaultdict(set)
        for entry in entries if rows else ():
            if entry.group:
                quoted[entry.quote].add(entry.group)
        # A spreadsheet that saves the file again turns 00012 into 12, or into 12.0.
        unpadded = {whole(student).lstrip("0"): student for student in students if rows}
        if len(unpadded) < len(students):
            unpadded = {}
        for row in rows:
            if row.action != MARK:
                continue
            if row.student:
                self._personal[unpadded.get(whole(row.student), row.student)].append(row)
                continue
            for group in quoted.get(row.answer) or filter(None, [mark(Response(row.answer)).group]):
                self._shared[group].append(row)
        self.narrowed = _written_for_pending(self._shared, entries, key)

    def group_rows(self, entry: Entry) -> Rows:
        """A group row's `work` is the status that the grader saw.

        Once that changes, the answer has joined a group that the grader never looked at, so the
        row concerns only those who wrote its very text.
        """

        def has_moved(row: Decision) -> bool:
            return row.work not in ("", entry.mark.status)

        rows = [
            row
            for row in self._shared.get(entry.group or (), ())
            if not (has_moved(row) or row in self.narrowed)
            or spelling(row.answer) == spelling(entry.quote)
        ]
        return _sorted_out(rows, lambda r: self._stamps.lapse(r) or READING_CHANGED * has_moved(r))

    def own_rows(self, student: str, entry: Entry, files: Mapping[str, Path]) -> Rows:
        rows = [
            row
            for row in self._personal.get(student, ())
            if row.work or row.answer in ("", entry.quote)
        ]
        seen = ("", entry.work(files) if any(row.work for row in rows) else "")
        return _sorted_out(
            rows, lambda row: self._stamps.lapse(row) or WORK_CHANGED * (row.work not in seen)
        )

    def for_group(self, entry: Entry) -> Entry:
        """The entry as it stands for a student who has no decision of their own."""
        rows = self.group_rows(entry)
        decided = self._apply(rows, entry.mark, self._repriced(entry.mark))
        return entry if decided is entry.decided else entry._replace(decided=decided)

    def for_student(self, student: str, entry: Entry, files: Mapping[str, Path]) -> Entry:
        """`entry` is one of those that this was made with."""
        if id(entry) not in self._decided:
            self._decided[id(entry)] = self.for_group(entry)
        shared = self._decided[id(entry)]
        if student not in self._personal:
            return shared
        rows = self.own_rows(student, entry, files)
        decided = self._apply(rows, entry.mark, shared.decided)
        return shared if decided is shared.decided else entry._replace(decided=decided)

    def _repriced(self, mark: Mark) -> Decided | None:
        item = self.rubric.given_by_machine(mark)
        if item is None or not item.rows:
            return None
        if item.doubt:
            return Decided("disputed", None, items=(item,), doubt=item.doubt)
        return Decided(mark.status, max(0, self.rubric.worth + item.points), items=(item,))

    def _apply(self, rows: Rows, mark: Mark, below: Decided | None) -> Decided | None:
        """`below` holds wherever the rows are silent."""
        self.used.update(rows.history)
        self.applied.update(rows.standing)
        if rows.lapsed:
            self.lapsed.add(tuple(rows.lapsed))
        decided = below or Decided(mark.status, mark.points)
        # Where the mark comes out the same without it, a lapsed decision needs no second look.
        if any(self._points(row) not in (None, decided.points) for row in rows.lapsed):
            decided = Decided("lapsed", None, doubt=rows.reason)
        elif not rows.standing:
            return below
        if scoring := [row for row in rows.standing if row.gives_points]:
            decided = self._scored(scoring)._replace(comment=decided.comment)
        return decided._replace(comment=_comments(rows.standing) or decided.comment)

    def _points(self, row: Decision) -> float | None:
        return self.rubric.points(row) if row.gives_points else None

    def _scored(self, rows: list[Decision]) -> Decided:
        if len(set(map(self._points, rows))) > 1:
            views = ", ".join(f"{row.author} gave {self._points(row):g}" for row in rows)
            return Decided("disputed", None, doubt=f"graders disagree: {views}")
        fullest = max(rows, key=lambda row: len(row.rubric))
        items = self.rubric.applied(fullest)
        if doubt := next((item.doubt for item in items if item.doubt), ""):
            return Decided("disputed", None, items=items, doubt=doubt)
        return Decided("decided", self._points(fullest), items=items)


def _written_for_pending(
    shared: dict[Meaning, list[Decision]], entries: Collection[Entry], key: Key
) -> set[Decision]:
    """The rows with no `work` that name a right answer, but may date from when it was pending.

    Such a row must not reach everyone who is right. It is meant for them all only if its answer
    is their commonest, or is a formula that is right as it stands.
    """
    unchecked = {group: [row for row in rows if not row.work] for group, rows in shared.items()}
    if not any(unchecked.values()):
        return set()
    right = [e for e in entries if e.mark.status == "correct" and unchecked.get(e.group or ())]
    counts = Counter(entry.quote for entry in right)
    found = set()
    for entry in {entry.quote: entry for entry in right}.values():
        is_commonest = 1 < counts[entry.quote] == max(counts.values())
        rows = [row for row in unchecked[entry.group or ()] if row.answer == entry.quote]
        if rows and len(counts) > 1 and not (is_commonest or _is_plainly_right(entry, key)):
            found.update(rows)
    return found


def _is_plainly_right(entry: Entry, key: Key) -> bool:
    text, formulas = entry.response.text, entry.response.document.formulas
    is_alone = len(text) - len(entry.mark.taken) < _WRAPPING and len(formulas) < 2
    return is_alone and (not key.results or key.results[0].problem.judge(text).status == "correct")


def _sorted_out(rows: Sequence[Decision], lapse: Callable[[Decision], str]) -> Rows:
    if not rows:
        return Rows()
    current = [row for row in rows if not lapse(row)]
    # A row written by hand is not checked, so it does not show that anyone has looked again.
    looked_again = any(row.version for row in current)
    lapsed = [] if looked_again else [row for row in standing(rows) if lapse(row)]
    return Rows(rows, (), lapsed, lapse(lapsed[0])) if lapsed else Rows(rows, standing(current))


def _comments(rows: Iterable[Decision]) -> str:
    return "\n".join(dict.fromkeys(row.comment for row in rows if row.comment))
