"""Finding each student's row in the gradebook that the teacher exported."""

from collections import Counter, defaultdict
from pathlib import Path

from derive.formula.errors import InputError
from derive.grading.parts.positions import plain
from derive.grading.platforms.columns import read_class_table
from derive.grading.platforms.identities import Identifier, Identity, Kind, whole
from derive.grading.platforms.known import PLATFORMS
from derive.grading.platforms.platform import Roster
from derive.grading.records import Gradebook
from numeric.tables import fold

MAX_WORTH = 10**6
Index = dict[str, list[int]]  # the rows that hold each value of a column


def read_roster(path: Path, title: str) -> Roster:
    table = read_class_table(path)
    found = (platform.roster(table, title) for platform in PLATFORMS if platform.roster)
    roster = next(filter(None, found), None)
    if roster is None or not roster.rows:
        hint = "Export the gradebook or the grading worksheet again, with its ids or emails."
        raise InputError(f"the roster {path.name} identifies no students", hint=hint)
    if roster.worth is not None and roster.worth > MAX_WORTH:
        message = f"the roster {path.name} makes the assignment worth over {MAX_WORTH:,} points"
        raise InputError(message, hint="Export it again, and leave its points as they are.")
    return roster._replace(rows=[_with_whole_ids(row, roster) for row in roster.rows])


def _with_whole_ids(row: list[str], roster: Roster) -> list[str]:
    return [whole(cell) if at in roster.ids else cell for at, cell in enumerate(row)]


def match_roster(roster: Roster, identities: list[Identity]) -> Gradebook:
    """The roster's rows for each student, with notes on who is missing on either side."""
    places = _places(roster, identities)
    claims = Counter(at for rows in places.values() for at in rows)
    contested = {student for student, rows in places.items() if any(claims[at] > 1 for at in rows)}
    excused = {at for at in claims if fold(roster.rows[at][roster.total]) == roster.excused}
    rows = {
        student: [roster.rows[at] for at in own if at not in excused]
        for student, own in places.items()
        if student not in contested
    }
    missing = [one.student.id for one in identities if one.student.id not in places]
    absent = [at for at in range(len(roster.rows)) if at not in claims]
    notes = _notes(roster, missing, sorted(contested), absent, sorted(excused))
    filled = {student: own for student, own in rows.items() if own}
    names = {one: _name(roster, places[one][0]) for one in rows if len(places[one]) == 1}
    return Gradebook(
        roster.header, filled, roster.total, roster.comment, roster.worth, notes, names
    )


def _places(roster: Roster, identities: list[Identity]) -> dict[str, list[int]]:
    places = _by_identifier(roster, identities)
    places |= _by_group(roster, [one for one in identities if one.student.id not in places])
    if not places:
        hint = "Students are matched by id or email, never by name. Is it this assignment's?"
        raise InputError("nobody in the roster matches a submission", hint=hint)
    return places


def _notes(
    roster: Roster, missing: list[str], contested: list[str], absent: list[int], excused: list[int]
) -> list[str]:
    lists = {
        "Not in the roster, so not in the gradebook": missing,
        "Matched to the same row of the roster, so not in the gradebook": contested,
        "In the roster, with no submission": [_describe(roster, at) for at in absent],
        "Excused in the roster, and left so": [_describe(roster, at) for at in excused],
    }
    return [f"{what}: {'; '.join(who)}." for what, who in lists.items() if who]


def _name(roster: Roster, at: int) -> str:
    return " ".join(roster.rows[at][column] for column in roster.names).strip()


def _describe(roster: Roster, at: int) -> str:
    identifier = next(filter(None, (roster.rows[at][column] for column in roster.ids)), "")
    return f"{_name(roster, at)} ({identifier})" if _name(roster, at) else identifier


def _key(text: str, kind: Kind) -> str:
    """A worksheet puts a word before its id, and a spreadsheet drops the zeros before a number."""
    text = whole(text)
    text = "".join(filter(str.isdecimal, text)) if kind.is_internal else fold(text)
    return text.lstrip("0") if text.isdecimal() else text


def _index(values: list[str]) -> Index:
    index = defaultdict(list)
    for at, value in enumerate(values):
        if value:
            index[value].append(at)
    return dict(index)


def _by_identifier(roster: Roster, identities: list[Identity]) -> dict[str, list[int]]:
    """Each column of identifiers is looked up in the one column of the roster that it fits best."""
    columns: dict[tuple[Kind, int], list[tuple[Identity, Identifier]]] = defaultdict(list)
    for identity in identities:
        for one in identity.ids:
            if one.kind.is_unique:
                columns[one.kind, one.column].append((identity, one))
    found: dict[str, set[int]] = defaultdict(set)
    for (kind, _), bearers in columns.items():
        keys = [_key(one.text, kind) for _, one in bearers]
        indexes = [
            _index([_key(row[at], theirs) for row in roster.rows])
            for at, theirs in roster.ids.items()
            if theirs == kind or not (kind.is_internal or theirs.is_internal)
        ]
        best = max(indexes, key=lambda index: sum(key in index for key in keys), default={})
        for (identity, _), key in zip(bearers, keys, strict=True):
            rows = [at for at in best.get(key, ()) if _may_be(roster, at, identity)]
            found[identity.student.id].update(rows)
    return {student: list(rows) for student, rows in found.items() if len(rows) == 1}


def _may_be(roster: Roster, at: int, identity: Identity) -> bool:
    """Where groups hand in, a group's id may equal a student's, so the name must agree too."""
    if not (roster.groups and any(one.kind.is_internal for one in identity.ids)):
        return True
    # Blind marking shows the word before the id in place of a name.
    shown = [_name(roster, at), roster.rows[at][0].rstrip("0123456789")]
    return any(plain(identity.student.name).endswith(plain(text)) for text in shown if plain(text))


def _by_group(roster: Roster, identities: list[Identity]) -> dict[str, list[int]]:
    """The members' rows, for each submission that bears a group's name."""
    names = {one.student.id: plain(one.student.name) for one in identities}
    columns = [at for at in roster.groups if at not in roster.ids]
    indexes = [_index([plain(row[at]) for row in roster.rows]) for at in columns]
    best = max(indexes, key=lambda index: sum(map(index.__contains__, names.values())), default={})
    return {student: best[name] for student, name in names.items() if name in best}
