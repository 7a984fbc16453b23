"""The statements of a response that might be its result."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from derive.documents.cutting import Form, Statement, statements
from derive.documents.finding import Finder
from derive.documents.sources import Source
from derive.grading.forms import label_key
from derive.grading.records import Response

EQUALS = ("=", ":=", "≈")
_CHOICE = re.compile(r"\b(?:or|maybe|perhaps|alternatively)\b\W*(?:\w+\W+){,2}$", re.I)
_PLACE = re.compile(r"\b(?:at|when|for|with)\W*$", re.I)
_NAME = re.compile(
    r"(?:\\(?!frac|sum|sqrt)[A-Za-z]+(?![A-Za-z])|[{}\s])*(?:[^\W\d_][}\s]*)?"
    r"(?:[_^](?:\{[^{}]*\}|\\?[^\W_]+|\*)|[*'])*(?:\([^()=+\-]*\))?"
)


class Candidate(NamedTuple):
    head: str  # its label, in a form that ignores fonts and spacing
    readings: list[str]  # what it asserts, the likeliest first
    last: str
    boxed: bool
    inline: bool
    offered: bool  # it comes after "or"
    implied: bool  # it comes after an arrow
    locates: bool  # it says where, as in "… at x = 1"
    cut_short: bool  # it may be only a piece of a formula that runs over several rows


def statements_of(response: Response) -> list[Statement]:
    found = Finder().find(Source(response.text, response.markup or "txt"))
    return [item for item in statements(found) if isinstance(item, Statement)]


def prose_length(text: str) -> int:
    return len(re.findall(r"(?<![\\\w{])[^\W\d_]{2,}(?=[\s,.:;]|$)", text))


def is_name(text: str) -> bool:
    return len(text) < 60 and bool(_NAME.fullmatch(text))


def is_mention(statement: Statement) -> bool:
    """A name in a sentence, as in "the derivative by $w$"."""
    form = statement.forms[0]
    alone = len(statement.forms) == 1 and statement.passage.style == "inline" and not form.boxed
    return alone and is_name(form.text)


def candidates_in(found: Sequence[Statement]) -> list[Candidate]:
    claims = [statement for statement in found if not is_mention(statement)]
    main = [statement for statement in claims if not statement.aside] or claims or found[-1:]
    doubted = {id(one.passage) for one in found if any(form.doubtful for form in one.forms)}
    return [_candidate(statement, id(statement.passage) in doubted) for statement in main]


def _candidate(statement: Statement, cut_short: bool) -> Candidate:
    forms = statement.forms
    boxes = [at for at, form in enumerate(forms) if form.boxed]
    forms = forms[: boxes[-1] + 1] if boxes else forms
    return Candidate(
        head=label_key(forms[0].text) if len(forms) > 1 else "",
        readings=_readings(forms),
        last=forms[-1].text,
        boxed=bool(boxes),
        inline=statement.passage.style == "inline",
        offered=bool(_CHOICE.search(statement.prose)),
        implied=bool(statement.arrow),
        locates=len(forms) > 1 and is_name(forms[0].text) and bool(_PLACE.search(statement.prose)),
        cut_short=(cut_short and len(forms) == 1) or forms[-1].doubtful,
    )


def _readings(forms: Sequence[Form]) -> list[str]:
    first, last = forms[0].text, forms[-1].text
    relations = {form.relation for form in forms[1:]}
    if not relations or ("∝" in relations and relations <= {"∝", *EQUALS}):
        return [last]
    if not relations <= set(EQUALS):
        # In LaTeX a typed ~ is only a space.
        rest = (f"{form.relation.replace('~', '∼')} {form.text}" for form in forms[1:])
        return [" ".join([first, *rest])]
    readings = [f"{first} = {last}"]
    if len(forms) > 2 and (label_key(last) == "0" or is_name(last)):
        # "… = 0" sets the result to zero, and "… = ρ" gives it a name.
        readings += [f"{first} = {forms[-2].text}", f"{forms[-2].text} = {last}"]
    return readings
