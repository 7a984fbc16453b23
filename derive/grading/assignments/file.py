"""The assignment file: its keys, and the checks that need no mathematics."""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

import msgspec

from derive.formula.errors import InputError
from numeric.text import decode

Points = Annotated[float, msgspec.Meta(ge=0, le=1e6)]
Share = Annotated[float, msgspec.Meta(ge=0, le=1)]
Formula = str | int | float
Formulas = list[str] | str

MISTAKES = (
    *("factor", "sign", "transpose", "order", "missing-term", "extra-term", "missing-inverse"),
    *("inverse-of-product", "elementwise", "index", "wrong-symbol", "rounding", "unevaluated"),
    *("form", "shape"),
)
# What is left of \theta, \beta, \frac, \rho and \nabla between double quotes.
_SWALLOWED = re.compile(r"[\x00-\x09\x0b-\x1f]|\n(?=abla|(?:u|eq?|orm)\b)")
_QUOTES = "Put LaTeX in single quotes, as in '\\theta': between double quotes \\t is a tab."


class Foreseen(msgspec.Struct, forbid_unknown_fields=True):
    answer: Formula
    points: Points = 0
    comment: str = ""


class Criteria(msgspec.Struct, forbid_unknown_fields=True, kw_only=True):
    """How one result is judged."""

    points: Points | None = None
    topic: str | None = None
    accept: list[Formula] = []
    up_to: str | None = None
    wrt: str | None = None
    rename: bool = False
    notation: str | None = None
    form: str | None = None
    uses: Formulas = []
    satisfies: Formulas = []
    digits: int | None = None
    tolerance: float | None = None
    partial: dict[str, Points] = {}
    wrong: list[Foreseen] = []


class Result(Criteria, kw_only=True):
    answer: Formula | None = None


class Example(msgspec.Struct, forbid_unknown_fields=True):
    """A sample answer, with the points that the key should give it."""

    answer: Formula
    points: Points


class Question(Criteria, kw_only=True, rename={"start": "from"}):
    id: str | int
    given: Formulas = []
    answer: bool | Formula | dict[str, Formula | Result] | None = None
    column: str | int | None = None
    part: str | int | None = None
    show: str | None = None
    start: str | None = None
    working: bool = False
    slip_penalty: Points | None = None
    min_steps: Annotated[int, msgspec.Meta(ge=1)] = 2
    manual: bool = False
    follows: str | int | None = None
    wording: str = ""
    aliases: Formulas = []
    slip_credit: Share | None = None
    examples: list[Example] = []

    @property
    def name(self) -> str:
        return str(self.id)

    @property
    def locator(self) -> str:
        return str(self.id if self.part is None else self.part)


class Settings(msgspec.Struct, forbid_unknown_fields=True):
    question: Annotated[list[Question], msgspec.Meta(min_length=1)]
    title: str = "Assignment"
    given: Formulas = []
    template: str | None = None
    macros: Formulas = []
    student_column: str | None = None
    attempts: Literal["last", "first", "best"] = "last"
    reveal: bool = False
    aliases: Formulas = []
    slip_credit: Share = 0


class Assignment(NamedTuple):
    path: Path
    text: str
    settings: Settings

    @property
    def questions(self) -> list[Question]:
        return self.settings.question

    def place(self, index: int | None, key: str = "") -> str:
        """`hw.toml:12`: the line of `key` in the question at `index`, or above the questions."""
        tables = re.finditer(r"^[ \t]*\[\[\s*question\s*]]", self.text, re.M)
        bounds = [0, *(table.start() for table in tables), len(self.text)]
        section = 0 if index is None or index + 2 >= len(bounds) else index + 1
        setting = re.compile(rf"^[^#\n]*(?<![\w-]){re.escape(key)}[\"']?\s*[=\]]", re.M)
        found = setting.search(self.text, bounds[section], bounds[section + 1]) if key else None
        line = self.text.count("\n", 0, found.start() if found else bounds[section]) + 1
        return f"{self.path.name}:{line}"

    def fault(self, question: Question | None, key: str, why: str, hint: str = "") -> InputError:
        if question is None:
            return InputError(f"{self.place(None, key)}: {why}", hint=hint)
        index = next(at for at, other in enumerate(self.questions) if other is question)
        return InputError(f"{self.place(index, key)}: question {question.name}: {why}", hint=hint)


def listed(formulas: Formulas) -> list[str]:
    return [formulas] if isinstance(formulas, str) else formulas


def did_you_mean(word: str, choices: list[str]) -> str:
    near = get_close_matches(word.lower(), choices, 1)
    return f"Did you mean {near[0]}?" if near else f"The choices are {', '.join(choices)}."


def read_assignment(path: Path) -> Assignment:
    text = decode(path.read_bytes(), path.name).replace("\r\n", "\n").replace("\r", "\n")
    unread = Assignment(path, text, Settings([]))
    try:
        tables = msgspec.toml.decode(text)
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        hint = _QUOTES if re.search("escape|hex", str(error), re.I) else ""
        hint = hint or "It has a no-break space: type a plain one there." * ("\xa0" in text)
        raise InputError(f"{path.name} is not valid TOML: {error}", hint=hint) from None
    _refuse_swallowed_commands(unread, tables)
    try:
        assignment = unread._replace(settings=msgspec.convert(tables, Settings))
    except msgspec.ValidationError as error:
        raise _misspelt(unread, str(error)) from None
    _check_ids(assignment)
    for question in assignment.questions:  # What the assignment says holds for every question.
        question.aliases = [*listed(assignment.settings.aliases), *listed(question.aliases)]
        if question.slip_credit is None:
            question.slip_credit = assignment.settings.slip_credit
    for question in assignment.questions:
        for key, why in _conflicts(question):
            raise assignment.fault(question, key, why)
    return assignment


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for inner in [*value, *value.values()] if isinstance(value, dict) else value:
            yield from _strings(inner)


def _refuse_swallowed_commands(unread: Assignment, tables: dict[str, Any]) -> None:
    questions = tables.get("question")
    sections = [*enumerate(questions if isinstance(questions, list) else []), (None, tables)]
    for index, section in sections:
        for key, value in section.items() if isinstance(section, dict) else ():
            if any(map(_SWALLOWED.search, _strings(value))):
                place = unread.place(index, key)
                raise InputError(f"{place}: `{key}` holds a control character", hint=_QUOTES)


def _misspelt(unread: Assignment, message: str) -> InputError:
    why, _, where = message.partition(" - at ")
    inside = re.search(r"question\[(\d+)]", where)
    unknown = re.search(r"unknown field `(.*)`", why)
    steps = re.findall(r"\.(\w+)", where)
    key = unknown[1] if unknown else steps[-1] if steps else ""
    place = unread.place(int(inside[1]) if inside else None, key)
    if not unknown:
        subject = "" if key in ("", "question") else f"`{key}`: "
        return InputError(f"{place}: {subject}{why.replace('Object missing', 'missing')}")
    owners: dict[str, Any] = {"question": Question, "wrong": Foreseen, "answer": Result}
    owners["examples"] = Example
    keys = owners.get(steps[-1] if steps else "", Settings).__struct_encode_fields__
    return InputError(f"{place}: there is no key `{key}` here", hint=did_you_mean(key, list(keys)))


def _check_ids(assignment: Assignment) -> None:
    by_name: dict[str, Question] = {}
    for question in assignment.questions:
        if not question.name.strip() or question.name != question.name.strip():
            raise assignment.fault(question, "id", "an id cannot be empty or end in a space")
        if by_name.setdefault(question.name, question) is not question:
            raise assignment.fault(question, "id", "an earlier question has this id too")
    for question in assignment.questions:
        trail, link = [question.name], question
        while link.follows is not None:
            name = str(link.follows)
            if name not in by_name:
                hint = did_you_mean(name, list(by_name))
                raise assignment.fault(link, "follows", f"there is no question {name}", hint)
            if name in trail:
                circle = " → ".join([*trail[trail.index(name) :], name])
                raise assignment.fault(link, "follows", f"`follows` forms a circle: {circle}")
            trail.append(name)
            link = by_name[name]


def _conflicts(question: Question) -> Iterator[tuple[str, str]]:
    """Each key that makes no sense beside the others, and why."""
    keyed = question.answer is not None or bool(question.topic or question.satisfies)
    if not (keyed or question.show or question.manual):
        yield "id", "it needs `answer`, `topic`, `satisfies`, `show` or `manual = true`"
    if question.answer is not None and question.topic:
        yield "topic", "give `answer` or `topic`, not both"
    if question.show and keyed:
        yield "show", "`show` takes no `answer`; for an answer with its steps, set `working = true`"
    if question.manual and (keyed or question.show):
        yield "manual", "a `manual` question is marked by a person, and takes no key"
    worked = bool(question.show or question.working)
    if question.start and not worked:
        yield "from", "`from` needs `show` or `working = true`"
    if question.slip_penalty is not None and not worked:
        yield "slip_penalty", "`slip_penalty` needs `show` or `working = true`"
    if question.follows is not None and not keyed:
        yield "follows", "`follows` needs an `answer`"
    for key in ("accept", "wrong", "satisfies", "working", "follows"):
        if isinstance(question.answer, bool) and getattr(question, key):
            yield key, f"an answer of true or false takes no `{key}`"
    if question.answer == {}:
        yield "answer", "the table of results is empty"
