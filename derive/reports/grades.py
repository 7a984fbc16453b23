"""The outcome of grading: its terminal summary and its JSON."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from derive.document.sources import box_around
from derive.grading.assignments.trial import tried_examples
from derive.grading.course import Outcome
from derive.grading.entries import Entry
from derive.grading.out_folder import CHANGES, Written
from derive.grading.records import Response, number
from derive.reports.gradebooks import importable, roster_notes
from derive.reports.tallies import KINDS, tally
from derive.reports.terminal import WIDTH, inert, paint, wrap
from numeric.wording import counted, listed

_LISTED = 8


def _table(outcome: Outcome) -> Iterator[str]:
    width = min(16, max(8, *map(len, outcome.keys)))
    head = f"{'question':<{width}}  right  wrong  blank  pending  commonest mistakes"
    yield paint(head, bold=True)
    for name in outcome.keys:
        counts = tally(outcome, name)
        line = f"{inert(name)[:width]:<{width}}"
        line += "".join(f"  {counts.kinds[kind]:>{len(kind)}}" for kind in KINDS)
        for mistake, count in counts.mistakes.most_common(3):
            longer = f"{line}  {mistake} ×{count}"
            line = longer if len(longer) <= WIDTH else line
        yield line


def notes(outcome: Outcome) -> Iterator[str]:
    entries = (pair for shared in outcome.shared.values() for pair in shared)
    if slips := sum(count for one, count in entries if one.mark.slips and one.status == "correct"):
        yield f"Right results with a slip in their working, shown on the review page: {slips:,}."
    for name, key in outcome.keys.items():
        if not all(example.holds for example in tried_examples(key)):
            yield f"An example of {name} does not get its points. `derive grade KEY` says why."
    yield from roster_notes(outcome)
    yield from _decision_notes(outcome)


def _decision_notes(outcome: Outcome) -> Iterator[str]:
    applied = {row for decider in outcome.deciders.values() for row in decider.applied}
    if applied or outcome.unused:
        yield f"{counted(len(applied), 'decision')} applied."
    if unchecked := [row for row in applied if not row.version]:
        yield (
            f"In {listed(sorted({row.file for row in unchecked}))}, "
            f"{counted(len(unchecked), 'decision')} cannot be checked against the key and the work "
            "that the grader saw. If either has changed, look again."
        )
    if narrowed := [name for name, decider in outcome.deciders.items() if decider.narrowed]:
        yield (
            f"In {listed(narrowed)}, a row names a right answer that may have been pending when it "
            "was written. It applies to that text alone, and not to everyone who is right."
        )
    if untaught := sorted({row.question for row in outcome.lessons.lapsed}):
        yield f"Lessons for {listed(untaught)} predate the key, and are not applied."
    doubts = Counter(
        (name, entry.decided.doubt)
        for graded in outcome.students
        if graded.pending
        for name, entry in graded.entries.items()
        if entry.decided and entry.decided.doubt
    )
    for (name, doubt), count in doubts.most_common(_LISTED):
        yield f"Pending again in {name}, {counted(count, 'answer')}: {doubt}."
    if len(doubts) > _LISTED:
        yield "More are pending again: grades.csv has them as `lapsed` or `disputed`."
    for row in outcome.unused[:_LISTED]:
        whose = f"student {row.student}" if row.student else row.answer[:40]
        yield f"A decision applies to nobody: {row.question}, {whose}"


def _points(points: float | None) -> str:
    return "pending" if points is None else str(number(points))


def _changes(written: Written, folder: Path) -> Iterator[str]:
    if written.changes:
        yield f"Changed since the last run ({len(written.changes):,}, all in {CHANGES}):"
    for student, question, before, after in written.changes[:_LISTED]:
        yield wrap(f"{student[:40]}, {question}: {_points(before)} → {_points(after)}", "  ")
    if written.set_aside:
        yield wrap(f"The files that this run replaced are kept in {folder / written.set_aside}.")


def summary_text(
    outcome: Outcome,
    folder: Path,
    written: Written,
    warnings: Sequence[str],
    advice: str = "Mark them with `derive review`.",
) -> str:
    students, title = outcome.students, outcome.assignment.settings.title
    head = f"{title}: {counted(len(students), 'student')}, {outcome.platform} export"
    lines = [paint(wrap(head), bold=True), "", *_table(outcome), ""]
    lines += [wrap(note, hanging="  ") for note in notes(outcome)]
    lines += [paint(wrap(warning, hanging="  "), "yellow") for warning in warnings]
    lines += _changes(written, folder)
    if outcome.loose:
        lines.append(f"Not read ({len(outcome.loose):,}, all in unread.csv):")
        for file in outcome.loose[:_LISTED]:
            whose = f"{file.student[:40]}: " if file.student else ""
            lines.append(wrap(f"{whose}{file.name[:80]} ({file.reason})", "  ", "    "))
    ready = f"{len(importable(outcome)):,} of {len(students):,} totals"
    lines.append(
        wrap(f"Wrote {folder}: grades.csv, feedback/, review.html, and gradebook.csv with {ready}.")
    )
    waiting = [
        entry.group or (name, graded.student.id)
        for graded in students
        if graded.pending
        for name, entry in graded.entries.items()
        if entry.points is None
    ]
    if waiting:
        answers, groups = counted(len(waiting), "answer"), counted(len(set(waiting)), "group")
        todo = f"Pending: {answers} in {groups}."
        lines.append(paint(wrap(f"{todo} {advice}"), "yellow"))
    return "\n".join(lines)


def _answer_json(entry: Entry) -> dict[str, object]:
    mark = entry.mark
    record: dict[str, object] = {
        "status": entry.status,
        "points": None if entry.points is None else number(entry.points),
    }
    details = {
        "mistake": mark.mistake,
        "message": mark.message,
        "comment": entry.comment,
        "doubt": entry.decided and entry.decided.doubt,
        "rubric": entry.decided and [item.name for item in entry.decided.items],
        "taken": mark.taken[:2000],
        "followed": mark.followed,
        "slips": [slip._asdict() for slip in mark.slips],
        "unchecked": [step._asdict() for step in mark.unchecked],
        "results": [piece._asdict() for piece in mark.pieces],
    }
    return record | {name: detail for name, detail in details.items() if detail}


def _place_json(response: Response | None) -> dict[str, object]:
    """Where an answer from a PDF ends: its last page, and the box around its formulas there."""
    places = [place for place in response.locations if place.page] if response else []
    boxes = [place.box for place in places if place.box and place.page == places[-1].page]
    return {"page": places[-1].page, "box": box_around(boxes)} if boxes else {}


def outcome_json(outcome: Outcome) -> dict[str, object]:
    entries = {id(e): e for graded in outcome.students for e in graded.entries.values()}
    answers = {identity: _answer_json(entry) for identity, entry in entries.items()}
    return {
        "title": outcome.assignment.settings.title,
        "platform": outcome.platform,
        "possible": number(outcome.possible),
        "students": [
            {
                "id": graded.student.id,
                "name": graded.student.name,
                "total": number(graded.total),
                "pending": graded.pending,
                "attempts": graded.attempts,
                "answers": {
                    name: answers[id(entry)] | _place_json(graded.responses.get(name))
                    for name, entry in graded.entries.items()
                },
            }
            for graded in outcome.students
        ],
        "unread": [file._asdict() for file in outcome.loose],
        "notes": list(notes(outcome)),
        "unused_decisions": [decision._asdict() for decision in outcome.unused],
    }
