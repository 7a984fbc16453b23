"""A typeset page of feedback for each student, which needs no network and runs no script."""

from collections.abc import Iterator, Sequence
from functools import cache
from html import escape
from typing import NamedTuple

from markupsafe import Markup

from derive.grading.course import Graded, Outcome
from derive.grading.decisions.rubrics import MISTAKE_WORDS
from derive.grading.entries import Entry, distinct
from derive.isolation import isolated
from derive.parallel import count_workers, in_processes
from derive.reports import workings
from derive.reports.feedback import Explanation, explain
from derive.reports.pages import without_controls
from derive.reports.templating import macro, render

_SLOT = b"<slot>"  # no user's text can spell it, since that is escaped
_CHARACTERS_PER_WORKER = 100_000  # fewer are typeset sooner than they are sent to a process


class _Part(NamedTuple):
    """All that one question's section shows, in a form that can go to another process."""

    question: str
    possible: float
    names: frozenset[str]
    key: Markup
    entry: Entry
    told: Explanation


def feedback_pages(
    outcome: Outcome, students: Sequence[Graded], *, on_all_cores: bool = False
) -> Iterator[bytes]:
    """Pages are put together from pieces, since students share most of them."""
    parts = _distinct_parts(outcome, students)
    jobs = list(parts.values())
    length = sum(len(part.entry.response.text) for part in jobs)
    workers = count_workers(length // _CHARACTERS_PER_WORKER) if on_all_cores else 1
    typeset = (
        in_processes(_section, jobs, workers, batch=64) if workers > 1 else map(_section, jobs)
    )
    sections = dict(zip(parts, typeset, strict=True))

    @cache
    def frame(total: float, pending: int, attempts: int) -> list[bytes]:
        page = render(
            "feedback.html", outcome=outcome, total=total, pending=pending, attempts=attempts
        )
        return page.encode().split(_SLOT)

    for graded in students:
        top, middle, end = frame(graded.total, graded.pending, graded.attempts)
        who = without_controls(escape(f"{graded.student.name} {graded.student.id}")).encode()
        own = map(sections.__getitem__, map(id, graded.entries.values()))
        yield b"".join([top, who, middle, *own, end])


def _distinct_parts(outcome: Outcome, students: Sequence[Graded]) -> dict[int, _Part]:
    """By the `id` of the entry, which students who wrote the same answer share."""
    reveal, parts = outcome.assignment.settings.reveal, {}
    for name, key in outcome.keys.items():
        entries = [graded.entries[name] for graded in students]
        about = key.question.name, key.points, key.scope.names()
        shown = workings.key(key) if reveal and key.text else Markup()
        for identity, entry in distinct(entries).items():
            parts[identity] = _Part(*about, shown, entry, explain(entry, key, reveal=reveal))
    return parts


@isolated()
def _section(part: _Part) -> bytes:
    return without_controls(macro("feedback_part.html", "section")(*part, MISTAKE_WORDS)).encode()
