"""Finding each of a question's named results in one response."""

import re
import unicodedata
from collections.abc import Sequence

from derive.compare.findings import Status
from derive.document.prose import phrases
from derive.document.prose.amendments import is_doubted
from derive.document.prose.roles import Joint, Role
from derive.grading.marks.results import ResultKey
from derive.grading.records import Mark, Piece
from derive.judge.answers.candidates import Answer, Candidate
from derive.judge.answers.selection import MOST_CANDIDATES
from derive.judge.answers.worked import is_stated, is_telling
from derive.notation.labels import label_key

_OFFERED = (Role.ASSERTED, Role.SUPPOSED, Role.UNCLEAR)
_NUMBER = r"\s*-?\d[\d.]*(?:/\d+)?\\?%?\s*"
_RANGE = re.compile(r"\s*(\d+\.\d+) ?(?:-{1,3}|–) ?(\d+\.\d+)[\s.]*")
_TUPLE = re.compile(r"\s*(?:(?:\\left)?\((.*?)(?:\\right)?\)|(.*))\s*", re.S)


def mark_named(answer: Answer, keys: list[ResultKey], asked: Sequence[str]) -> Mark:
    """Each result is found by its label, or else in the order of the key."""
    names = [label_key(key.name) for key in keys]
    found = [
        part
        for one in answer.candidates
        if not one.is_mention
        for part in _untupled(one, len(keys))
    ]
    owners = [_owner(candidate, names) for candidate in found]
    for at, candidate in enumerate(found):
        if at and _is_sequel(candidate) and not candidate.head:
            owners[at] = owners[at] or owners[at - 1]
    unclaimed = [candidate for candidate, owner in zip(found, owners, strict=True) if not owner]
    marks, passed = [], 0
    for key, name in zip(keys, names, strict=True):
        if own := [c for c, owner in zip(found, owners, strict=True) if owner == name]:
            marks.append(_by_label(answer._replace(candidates=own), key, [*asked, key.name]))
        else:
            mark, place = _by_value(answer, key, unclaimed, keys, passed)
            marks.append(mark)
            if place is not None:
                del unclaimed[place]
                passed = place
    if all(mark.points is None for mark in marks) and not any(owners):
        marks = _all_wrong(answer, keys, found) or marks
    return _combined(keys, marks)


def _by_label(answer: Answer, key: ResultKey, asked: Sequence[str]) -> Mark:
    """In "it is largest when x = 2", a condition is the result, if x gets no other value."""
    mark = key.mark(answer, asked)
    if mark.points is not None or not key.problem.search.wanted.is_numeric:
        return mark
    stated = [
        answer._replace(candidates=[_as_stated(one, answer)])
        for one in answer.candidates[-MOST_CANDIDATES:]
    ]
    values = [key.compare(one, asked) for one in stated]
    is_alone = all(value.status is Status.AGREES for value in values)
    return key.mark(stated[-1], asked) if is_alone and values[-1].is_right else mark


def _as_stated(candidate: Candidate, answer: Answer) -> Candidate:
    context = candidate.context
    is_located = context.role is Role.CONDITION and re.search(phrases.BEST, context.lead)
    if not is_located or is_doubted(context, answer.known):
        return candidate
    return candidate._replace(context=context._replace(role=Role.ASSERTED, unclear_before=""))


def _all_wrong(answer: Answer, keys: list[ResultKey], found: list[Candidate]) -> list[Mark]:
    """With a number for each result, and none right for any, no label could change the mark."""
    is_plain = all(re.fullmatch(_NUMBER, one.forms[-1].text) for one in found)
    if len(found) != len(keys) or not is_plain:
        return []
    table = [[key.mark(answer._replace(candidates=[one])) for one in found] for key in keys]
    is_wrong = all(mark.status == "incorrect" and not mark.points for row in table for mark in row)
    return [row[at] for at, row in enumerate(table)] if is_wrong else []


def _is_sequel(candidate: Candidate) -> bool:
    return candidate.context.joint in (Joint.OR, Joint.HEDGE, Joint.FOLLOWS)


def _owner(candidate: Candidate, names: list[str]) -> str:
    """The result that a formula's label names. A hat or a star on it makes no other name."""
    if re.search(r":(?!=)\W", candidate.math.text):  # In "k = 10: 0.82", the k names a case.
        return ""
    head = label_key(candidate.head) if candidate.head else ""
    if head in names:
        return head
    if not head:
        return min({*candidate.context.subject} & {*names}, default="")
    bare = "".join(filter(str.isalnum, unicodedata.normalize("NFD", head)))
    return bare if len(bare) == 1 and not head.isascii() and bare in names else ""


def _members(text: str) -> list[tuple[int, int]]:
    """The spans of a tuple's members, or of the ends of a range such as 29.5 - 31.9."""
    if (ends := _RANGE.fullmatch(text)) and float(ends[1]) < float(ends[2]):
        return [ends.span(1), ends.span(2)]
    inside = _TUPLE.fullmatch(text)
    start, end = inside.span(inside.lastindex or 0) if inside else (0, len(text))
    spans = [found.span() for found in re.compile(r"[^,]+").finditer(text, start, end)]
    members = [text[slice(*span)] for span in spans]
    is_whole = all(m.count(a) == m.count(b) for m in members for a, b in ("()", "{}", "[]"))
    return spans if is_whole and not re.search(r"\d,\d{3}", text) else [(0, len(text))]


def _untupled(candidate: Candidate, count: int) -> list[Candidate]:
    """`(a, b) = (2, −1)` as 2, which is said of a, and −1, which is said of b."""
    last, head = candidate.forms[-1], candidate.head
    values = [last.cut(*span) for span in _members(last.text)]
    labels = [label_key(head[slice(*span)]) for span in _members(head)] if head else [""] * count
    if not 1 < count == len(values) == len(labels):
        return [candidate]
    return [
        candidate._replace(
            math=value, signs=(), context=candidate.context._replace(subject=(label,))
        )
        for label, value in zip(labels, values, strict=True)
    ]


def _by_value(
    answer: Answer, key: ResultKey, left: list[Candidate], keys: list[ResultKey], passed: int
) -> tuple[Mark, int | None]:
    """With no label, only a right formula can be known to be meant for this result.

    It must not be among the first `passed`, which stand before the last result, unless it is
    worked out and could not be right by chance.
    """
    names = {label_key(other.name) for other in keys}

    def is_right(one: Candidate, against: ResultKey) -> bool:
        return against.compare(answer._replace(candidates=[one])).is_right

    def is_told_apart(one: Candidate) -> bool:
        """A "not" beside the value may say that it is the other result."""
        if not re.search(phrases.NEGATION, f"{one.context.lead} {one.context.tail}"):
            return False
        return key.compare(answer._replace(candidates=[one])).status is Status.AGREES

    if any(is_told_apart(one) for one in left[-2 * MOST_CANDIDATES :] if one.is_number):
        return Mark("undecided", None, "it has no label, and its words may name another"), None
    placed = list(enumerate(left))
    in_order = placed[passed:][-2 * MOST_CANDIDATES :]
    worked = [(at, one) for at, one in placed if one.is_worked and not one.is_number]
    anywhere = [pair for pair in worked if pair not in in_order and is_telling(pair[1])]
    for at, candidate in [*in_order, *anywhere[-5 * MOST_CANDIDATES :]]:
        initials = {word[:1] for word in candidate.context.subject[-1:]} - {label_key(key.name)}
        is_offered = candidate.context.role in _OFFERED or is_stated(candidate, answer)
        if initials & names or not is_offered:
            continue  # "the variance is …" stands where m does, but there is a v
        later = left[at + 1 :]
        sequels = [one for one in later[:1] if _is_sequel(one)]
        sequels += [one for one in later if one.head and one.head == candidate.head][-1:]
        # What follows may take it back, unless that is a result too.
        if is_right(candidate, key) and all(
            any(is_right(one, other) for other in keys[keys.index(key) :]) for one in sequels
        ):
            return key.mark(answer._replace(candidates=[candidate])), at
    return Mark("undecided", None, "it has no label, and no formula in its place is right"), None


def _combined(keys: list[ResultKey], marks: list[Mark]) -> Mark:
    pairs = list(zip(keys, marks, strict=True))
    pieces = tuple(
        Piece(s.name, mark.status, mark.points, mark.taken, mark.latex) for s, mark in pairs
    )
    faults = [(s, mark) for s, mark in pairs if mark.status != "correct"]
    whole = Mark(
        "incorrect" if faults else "correct",
        sum(mark.points or 0 for mark in marks),
        "; ".join(f"{s.name}: {mark.message}" for s, mark in faults),
        next((mark.mistake for mark in marks if mark.mistake), None),
        " ".join(mark.comment for mark in marks if mark.comment),
        ";  ".join(mark.taken for mark in marks if mark.taken),
        r",\quad ".join(mark.latex for mark in marks if mark.latex),
        "|".join(mark.meaning for mark in marks) if all(mark.meaning for mark in marks) else "",
        pieces=pieces,
    )
    return whole.pending(whole.message) if any(mark.points is None for mark in marks) else whole
