"""Marking each distinct response once, and grouping those that mean the same."""

from collections import Counter
from collections.abc import Mapping, Sequence
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple, TypeVar

from derive.grading.assignments.file import Assignment
from derive.grading.assignments.keys import Key
from derive.grading.decisions.rows import quote
from derive.grading.decisions.rubrics import Item
from derive.grading.decisions.stamps import work_stamp
from derive.grading.marks.responses import mark_response
from derive.grading.records import Mark, Response, Track
from derive.grading.workers import marks_of

Meaning = tuple[object, ...]
T = TypeVar("T")


class Decided(NamedTuple):
    """What graders have made of a mark."""

    status: str  # decided, disputed or lapsed; or the machine's, if they only commented or repriced
    points: float | None
    comment: str = ""
    items: tuple[Item, ...] = ()
    doubt: str = ""  # why it is pending again


class Entry(NamedTuple):
    """One response with its mark. Students who wrote the same text share an entry."""

    response: Response
    mark: Mark
    quote: str
    group: Meaning | None  # None if it has to be looked at student by student
    decided: Decided | None = None

    @property
    def points(self) -> float | None:
        return (self.decided or self.mark).points

    @property
    def status(self) -> str:
        return (self.decided or self.mark).status

    @property
    def comment(self) -> str:
        """The key's comment goes with the key's points."""
        if self.decided and (self.decided.comment or self.decided.points != self.mark.points):
            return self.decided.comment
        return self.mark.comment

    @property
    def is_personal(self) -> bool:
        """Whether a person has more to look at than a text that others may share."""
        return self.group is None or (self.mark.points is None and bool(self.response.exhibits))

    def work(self, files: Mapping[str, Path]) -> str:
        """A stamp of what a grader sees: the text, and the files where that is not all of it."""
        response = self.response
        is_more = response.hold or response.caution or response.exhibits
        return work_stamp(self.quote, files.values() if is_more else ())


def distinct(items: Sequence[T]) -> dict[int, T]:
    """By `id`. Equal cells are one object, as are their entries, so no hash is needed."""
    return dict(zip(map(id, items), items, strict=True))


def with_counts(items: Sequence[T]) -> list[tuple[T, int]]:
    """The distinct items, and how often each occurs."""
    return list(zip(distinct(items).values(), Counter(map(id, items)).values(), strict=True))


def spelling(quoted: str) -> str:
    return quoted.replace(" ", "").strip("$")


def _entry(name: str, response: Response, mark: Mark) -> Entry:
    quoted = quote(response.text + (f" (after {mark.followed})" if mark.followed else ""))
    if response.hold or (response.caution and mark.points is None):
        return Entry(response, mark, quoted, None)
    verdict = mark.status, mark.mistake, mark.points, mark.comment, mark.followed
    meaning = mark.meaning or spelling(quoted)
    return Entry(response, mark, quoted, (name, *verdict, meaning, *(s.after for s in mark.slips)))


class Marker:
    """Marks each distinct response once."""

    def __init__(self, keys: dict[str, Key]) -> None:
        self.keys = keys
        self.entries: dict[tuple[str, Response, Mark | None], Entry] = {}

    def reuse(self, earlier: "Marker") -> None:
        """Take over the marks of each question that is unchanged, with all that it follows."""

        def is_same(name: str) -> bool:
            question = self.keys[name].question
            is_equal = question == earlier.keys[name].question
            return is_equal and (question.follows is None or is_same(str(question.follows)))

        same = set(filter(is_same, self.keys))
        self.entries |= {job: entry for job, entry in earlier.entries.items() if job[0] in same}

    def prepare(
        self, assignment: Assignment, work: list[dict[str, Response]], track: Track
    ) -> None:
        """Mark together all the responses whose marks wait on no earlier answer."""
        names = [name for name, key in self.keys.items() if key.question.follows is None]
        own = ((name, distinct([*map(itemgetter(name), work)]).values()) for name in names)
        jobs = [*dict.fromkeys((name, one) for name, responses in own for one in responses)]
        marks = marks_of(assignment, self.keys, jobs)
        for (name, response), mark in zip(track(jobs, "Marking"), marks, strict=True):
            self.entries[name, response, None] = _entry(name, response, mark)

    def entry(self, name: str, response: Response, earlier: Mark | None = None) -> Entry:
        found = self.entries.get(job := (name, response, earlier))
        if found is None:
            mark = mark_response(self.keys[name], response, earlier)
            found = self.entries[job] = _entry(name, response, mark)
        return found

    def columns(self, work: list[dict[str, Response]], track: Track) -> dict[str, list[Entry]]:
        """Each question's entry for each piece of work."""
        found: dict[str, list[Entry]] = {}

        def column(name: str) -> list[Entry]:
            if name in found:
                return found[name]
            responses, follows = [*map(itemgetter(name), work)], self.keys[name].question.follows
            if follows is None:
                marked = {at: self.entry(name, one) for at, one in distinct(responses).items()}
                found[name] = [*map(marked.__getitem__, map(id, responses))]
            else:
                pairs = zip(responses, column(str(follows)), strict=True)
                found[name] = [self.entry(name, one, earlier.mark) for one, earlier in pairs]
            return found[name]

        return {name: column(name) for name in track([*self.keys], "Following through")}
