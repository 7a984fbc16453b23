"""How a class did: on one question, and in total."""

from collections import Counter
from collections.abc import Iterable
from math import ceil
from typing import NamedTuple

from derive.grading.course import Outcome
from derive.grading.decisions.rubrics import Item, Rubric
from derive.grading.entries import Entry

KINDS = ("right", "wrong", "blank", "pending")
_MOST_BARS = 11


class Bar(NamedTuple):
    low: float
    high: float
    students: int


class Tally(NamedTuple):
    kinds: Counter[str]
    mistakes: Counter[str]  # as the machine named them
    items: Counter[str]  # how many students have each item of the rubric
    points: list[float]  # of those who have a mark

    @property
    def mean(self) -> float | None:
        return sum(self.points) / len(self.points) if self.points else None


def kind(entry: Entry, worth: float) -> str:
    if entry.points is None:
        return "pending"
    if entry.status == "decided":
        return "right" if entry.points >= worth else "wrong"
    return {"correct": "right", "blank": "blank"}.get(entry.status, "wrong")


def applied_items(entry: Entry, rubric: Rubric) -> tuple[Item, ...]:
    """The rubric items behind an entry's points, whether a person or the machine applied them."""
    if entry.decided and (entry.decided.items or entry.status != entry.mark.status):
        return entry.decided.items
    item = rubric.given_by_machine(entry.mark)
    return (item,) if item else ()


def tally(outcome: Outcome, name: str) -> Tally:
    worth, rubric = outcome.keys[name].points, outcome.deciders[name].rubric
    result = Tally(Counter(), Counter(), Counter(), [])
    for entry, count in outcome.shared[name]:
        result.kinds[kind(entry, worth)] += count
        if entry.mark.status == "incorrect":
            mistake = entry.mark.mistake or ("slip" if entry.mark.slips else "other")
            result.mistakes[mistake] += count
        for item in applied_items(entry, rubric):
            result.items[item.name] += count
        if entry.points is not None:
            result.points.extend([entry.points] * count)
    return result


def histogram(points: Iterable[float], possible: float) -> list[Bar]:
    """Bars from zero to full marks. A bonus counts in the last."""
    step = 0.5 if possible <= 5 else ceil((possible + 1) / _MOST_BARS)
    last = int(possible // step)
    counts: Counter[int] = Counter()
    for value, students in Counter(points).items():
        counts[min(int(value // step), last)] += students
    return [Bar(at * step, (at + 1) * step, counts[at]) for at in range(last + 1)]
