"""Which submissions are one student's. Only an identifier that must be unique joins two."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from derive.grading.records import Student
from numeric.tables import fold
from numeric.tables.decimals import MISSING


class Kind(NamedTuple):
    """A sort of identifier."""

    name: str
    is_unique: bool = True
    is_typed: bool = False  # so it may be mistyped, or be a word for "none"
    is_internal: bool = False  # it means nothing outside the platform that issued it


EMAIL = Kind("email")
NUMBER = Kind("student number", is_typed=True)  # or a login
DECLARED = Kind("student_column")
LABEL = Kind("label", is_unique=False)  # a name or a serial number
ANONYMOUS = Kind("anonymous", is_internal=True)


class Identifier(NamedTuple):
    kind: Kind
    text: str
    column: int = 0  # two of one kind are compared only within a column


class Person(NamedTuple):
    """What one row or one submission says of its author. The best identifier comes first."""

    ids: tuple[Identifier, ...]
    name: str = ""


class Identity(NamedTuple):
    student: Student
    ids: tuple[Identifier, ...]  # those that are this student's alone
    submissions: list[int]

    def id_of(self, kind: Kind) -> str:
        return next((one.text for one in self.ids if one.kind == kind), "")


def identifiers(*found: tuple[Kind, str, int]) -> tuple[Identifier, ...]:
    """Those that are filled in. A placeholder such as N/A is nobody's, and zeros may be one."""
    return tuple(
        Identifier(
            kind if text.strip("0") else LABEL, text.lower() if "@" in text else text, column
        )
        for kind, text, column in found
        if fold(text) not in MISSING and any(map(str.isalnum, text))
    )


def whole(identifier: str) -> str:
    """pandas writes 12 as 12.0 in a column that has a gap."""
    return re.sub(r"^(\d+)\.0$", r"\1", identifier)


def _same_name(first: str, second: str) -> bool:
    """Whether one name is within the other, whatever the order of its words."""
    ours, theirs = (set(re.findall(r"[^\W_]+", fold(name))) for name in (first, second))
    return ours <= theirs or theirs <= ours


def identify(people: Sequence[Person], places: Sequence[str]) -> tuple[list[Identity], list[str]]:
    """The students in the order of their first submissions, and a note on each doubt."""
    groups, notes = _groups(people, places)
    held = [_ids(group, people) for group in groups]
    holders = Counter(one for ids in held for one in ids)
    spellings = Counter(text for ids in held for text in {one.text for one in ids})
    identities = []
    namesakes = defaultdict(list)
    for group, ids in zip(groups, held, strict=True):
        own = tuple(one for one in ids if holders[one] == 1)
        distinct = [one for one in own if spellings[one.text] == 1]
        place = places[group[0]]
        label = distinct[0].text if distinct else f"{ids[0].text} ({place})" if ids else place
        student = _student(label, [people[at] for at in group], own, distinct)
        identities.append(Identity(student, own, group))
        if ids and not any(one.kind.is_unique for one in ids) and not own:
            namesakes[ids[0].text].append(place)
    notes += [
        f"Kept apart, since two students may both be called {name}: {', '.join(rows)}."
        for name, rows in namesakes.items()
    ]
    return identities, notes


def _groups(people: Sequence[Person], places: Sequence[str]) -> tuple[list[list[int]], list[str]]:
    """Each student's submissions, and a note on those that share an identifier and stay apart."""
    groups, notes = [], []
    for linked in _linked(people):
        parts = _split(linked, people)
        groups += parts
        if len(parts) > 1:
            shared = Counter(one.text for part in parts for one in _ids(part, people))
            notes.append(
                f"Kept apart, since they share {shared.most_common(1)[0][0]} but differ in name or "
                f"in another identifier: {', '.join(places[at] for at in linked)}."
            )
    return sorted(groups), notes


def _student(
    label: str, people: list[Person], own: Sequence[Identifier], distinct: list[Identifier]
) -> Student:
    """`own` are theirs alone. Nobody else has the text of the `distinct` ones, in any column."""
    name = next((person.name for person in reversed(people) if person.name), "")
    email = next((one.text for one in own if one.kind.name == EMAIL.name), "")
    return Student(label, name, email, any(one.kind != ANONYMOUS for one in distinct))


def _ids(group: list[int], people: Sequence[Person]) -> list[Identifier]:
    if len(group) == 1:
        return list(dict.fromkeys(people[group[0]].ids))
    fullest_first = sorted((people[at].ids for at in group), key=len, reverse=True)
    return list(dict.fromkeys(one for ids in fullest_first for one in ids))


def _linked(people: Sequence[Person]) -> Iterator[list[int]]:
    """Each set of submissions that shared identifiers connect."""
    bearers = defaultdict(list)
    for at, person in enumerate(people):
        for one in person.ids:
            if one.kind.is_unique:
                bearers[one].append(at)
    seen: set[int] = set()
    for start in range(len(people)):
        waiting, found = [start], []
        while waiting:
            if (at := waiting.pop()) not in seen:
                seen.add(at)
                found.append(at)
                waiting += [other for one in people[at].ids for other in bearers.pop(one, ())]
        if found:
            yield sorted(found)


def _split(linked: list[int], people: Sequence[Person]) -> list[list[int]]:
    """The submissions as one student's or, if they contradict each other, as several."""
    if len(linked) == 1 or _agree([people[at] for at in linked]):
        return [linked]
    parts = defaultdict(list)
    for at in linked:
        unique = tuple(one for one in people[at].ids if one.kind.is_unique)
        is_sure = any(not one.kind.is_typed for one in unique)
        parts[unique, "" if is_sure else fold(people[at].name)].append(at)
    return list(parts.values())


def _agree(people: list[Person]) -> bool:
    unique = Counter(one for person in people for one in person.ids if one.kind.is_unique)
    if len({(one.kind, one.column) for one in unique}) < len(unique):
        return False
    if any(count == len(people) and not one.kind.is_typed for one, count in unique.items()):
        return True
    fullest = max((person.name for person in people), key=len)
    return all(_same_name(person.name, fullest) for person in people)
