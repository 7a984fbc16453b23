"""A question's rubric: the items that graders wrote, and one for each mistake that was named."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from derive.grading.assignments.file import MISTAKES
from derive.grading.decisions.rows import Decision, digest
from derive.grading.decisions.stamps import Stamps
from derive.grading.decisions.standing import standing
from derive.grading.records import Mark, number

MISTAKE_WORDS = {
    "factor": "A constant factor is wrong",
    "sign": "A sign is wrong",
    "transpose": "A transpose is missing or extra",
    "order": "Factors are in the wrong order",
    "missing-term": "A term is missing",
    "extra-term": "There is an extra term",
    "missing-inverse": "An inverse is missing",
    "inverse-of-product": "A product is inverted wrongly",
    "elementwise": "Entrywise and matrix operations are mixed up",
    "index": "An index is wrong",
    "wrong-symbol": "One symbol stands for another",
    "rounding": "It is rounded wrongly",
    "unevaluated": "It is not worked out",
    "form": "It is not in the form asked for",
    "shape": "The shapes do not fit",
}


class Item(NamedTuple):
    name: str
    points: float  # added to the mark: below zero for a fault, above for a bonus
    comment: str
    doubt: str = ""  # why its points are not settled
    rows: tuple[Decision, ...] = ()

    @property
    def state(self) -> str:
        return digest([row.reference for row in self.rows])


class Rubric:
    def __init__(
        self,
        worth: float,
        marks: Iterable[tuple[Mark, int]],
        rows: Sequence[Decision],
        stamps: Stamps,
    ) -> None:
        self.worth = worth
        self._usual = _usual_points(marks)
        self.items = {
            name: Item(name, self._usual[name] - worth, MISTAKE_WORDS.get(name, name))
            for name in MISTAKES
            if name in self._usual
        }
        by_name = defaultdict(list)
        for row in rows:
            by_name[row.rubric[0]].append(row)
        # In the order of their making, so that an item keeps its key.
        for name in sorted(by_name, key=lambda name: min(row.time for row in by_name[name])):
            if item := _written_item(name, by_name[name], stamps):
                self.items[name] = item

    def given_by_machine(self, mark: Mark) -> Item | None:
        """The item that explains the machine's mark in full, and so can reprice it."""
        is_usual = _is_plain(mark) and mark.points == self._usual.get(mark.mistake or "")
        return self.items.get(mark.mistake or "") if is_usual else None

    def applied(self, row: Decision) -> tuple[Item, ...]:
        return tuple(
            self.items.get(name) or Item(name, 0, name, f"the rubric has no item {name}")
            for name in row.rubric
        )

    def points(self, row: Decision) -> float:
        start = self.worth if row.points is None else row.points
        return number(max(0, start + sum(item.points for item in self.applied(row))))


def _is_plain(mark: Mark) -> bool:
    return mark.status == "incorrect" and not (mark.comment or mark.pieces)


def _usual_points(marks: Iterable[tuple[Mark, int]]) -> dict[str, float]:
    """What the key gives for each mistake that occurs."""
    counts: Counter[tuple[str, float]] = Counter()
    for mark, students in marks:
        if mark.mistake and mark.points is not None and _is_plain(mark):
            counts[mark.mistake, mark.points] += students
    return dict(sorted(counts, key=lambda pair: (counts[pair], pair)))


def _written_item(name: str, rows: list[Decision], stamps: Stamps) -> Item | None:
    current = [row for row in rows if not stamps.lapse(row)]
    kept = standing(current or rows)
    if not kept:
        return None
    doubt = "" if current else f"the rubric item {kept[0].comment or name} predates this key"
    if len({row.points for row in kept}) > 1:
        prices = ", ".join(f"{row.author} {row.points or 0:+g}" for row in kept)
        doubt = f"graders price the rubric item {kept[0].comment or name} differently: {prices}"
    return Item(name, kept[0].points or 0, kept[0].comment, doubt, tuple(kept))
