"""What the words of a document say of its names: definitions, shapes and properties."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from derive.document.prose.distributions import Stated, stated_distributions
from derive.document.statements.cutting import Form, Statement
from derive.notation.lex.macros import Traced

# In the wording, ⟦7⟧ stands for statement 7 if that is a lone formula, and ∎ for any other.
_LONE = r"⟦\d+⟧"
_NAME = rf"(?P<name>{_LONE}|(?<![\w'’\\])[^\W\daI_](?![\w'’]))"
_VALUE = rf"(?P<value>{_LONE})(?= ?(?:[,.;:)∎⟦]|and\b|$)| (?-i:[A-Z]))"
_LINK = r"(?:of|in|to|on|onto|for|with|if|from|when|at|and|or|that|than|by|as|over|not|times|where)"
_WORDS = rf"(?:(?!{_LINK}\b)[a-z-]{{2,20}},? ){{0,3}}?"
_IS = r"(?:is|are|be|to be|denotes?|represents?|stands? for)"
_SIZE = rf"(?:{_LONE}|\(?\b[A-Za-z\d](?: ?\+ ?1)?\)?)"
_SIZES = rf"(?P<size>{_SIZE}(?:[ -]?(?:x|×|by)[ -]?{_SIZE})?)"
_ARRAY = r"(?P<array>matri(?:x|ces)|vector)"
_QUALITY = r"(?P<quality>orthogonal|orthonormal|unitary|symmetric|diagonal|unit|binary|cent[er]+d)"
_EXAMPLES = (
    r"(?:(?:training|data) ?)?"
    r"(?:points|examples|samples|observations|instances|inputs|pairs|elements|items)"
)
_COUNT = (
    rf"(?:total )?(?:number|count|sum) of "
    rf"(?:(?P<members>{_EXAMPLES}[^.]{{0,60}}?\b(?:class\w*|label\w*))"
    rf"|(?P<examples>(?:input-output )?{_EXAMPLES})"
    r"(?= ?[.,;)∎]| and\b| in (?:the|our) (?:data|train))"
    r"|(?P<features>features|dimensions)|(?P<classes>classes))"
)
# Compiled when first used, since most answers have no prose.
_PHRASES = (
    rf"{_NAME} {_IS} (?:(?:defined|given) (?:as|by):? |the {_WORDS}){_VALUE}",
    rf"(?:let|where) {_NAME} {_IS} {_VALUE}",
    rf"(?:write|use) {_NAME} (?:for|to denote) (?:the {_WORDS})?{_VALUE}",
    rf"define (?:the {_WORDS})?{_NAME} (?:as|by|to be) (?:the {_WORDS})?{_VALUE}",
    rf"(?:denote|abbreviate) (?:the {_WORDS})?(?P<value>{_LONE}) (?:by|as) {_NAME}",
    rf"{_NAME} {_IS} (?:an? |the |our )?{_WORDS}{_SIZES}(?:-dimensional)? {_WORDS}{_ARRAY}",
    rf"{_NAME} {_IS} (?:an? )?(?:{_LONE} )?{_WORDS}(?P<quality>matri(?:x|ces))\b(?![- ]norm)",
    rf"{_NAME} {_IS} an? {_WORDS}{_ARRAY} of (?:size|shape|length|dimensions?) {_SIZES}",
    rf"{_NAME} (?:is|are|lies?|lives?) in (?P<space>{_LONE})",
    rf"{_NAME} is {_SIZES}(?=[,.;)]| and\b)",
    rf"(?:an?|the) {_SIZES}(?:-dimensional)? {_WORDS}{_ARRAY} {_NAME}",
    rf"{_NAME} {_IS} a (?P<scalar>scalar|real number)\b(?![- ](?:valued|function|multiple))",
    rf"{_NAME} {_IS} (?:an? )?(?:{_LONE} )?{_QUALITY}\b(?! (?:to|entr|elem|proj))",
    rf"{_NAME} (?:has|with|is a matrix (?:of|with)) (?P<quality>orthonormal|unit) [cln]",
    rf"{_NAME}(?: \([a-z ]{{1,30}}\))? (?:{_IS}|as|counts?) (?:the )?{_COUNT}",
    rf"\b{_QUALITY} (?:matrix|(?:eigen)?vector) {_NAME}",
)
_NORMAL_DENSITY = (
    rf"(?:(?P<before>{_LONE}) {_IS} )?the standard (?:normal|Gaussian) (?:density|pdf)"
    rf"(?(before)| (?P<after>{_LONE}))"
)
_BELL = r"\frac{e^{-x^2/2}}{\sqrt{2\pi}}"
_CUE = re.compile(
    rf"(?i)\b(?:{_IS}|write|use|define|abbreviate|has|with|matrix|lies?|lives?)\b|vector\b"
)
_EMPHASIS = re.compile(r"\\(?:emph|text(?:bf|it))\b|\]\([^()\s]*\)|[*{}~\[]|(?<!\w)_+|_+(?!\w)")
_CROSS = re.compile(r"\\times|×|(?<=[\w)])[ -]?(?:x|by)[ -]?(?=[\w(])")
_EXPLAINS = re.compile(r"(?i)∎[ ,.]*(?:where|with|here|in which)\b(?:[^.∎]|\.\d)*$")
_SYNONYMS = {"orthonormal": "orthogonal", "unitary": "orthogonal", "centred": "centered"}
_SYNONYMS |= {"matrices": "matrix"}
_FELLOWS = re.compile(rf"(?:{_LONE},? ){{1,4}}and $|(?<=[Ll]et )(?:{_LONE}, ){{1,4}}$")
_PLURAL = re.compile(r"⟦\d+⟧ (?:are|be)\b")
_REACH = 150  # in characters, of a phrase from its cue and of a "where" from its phrase


class Remark(NamedTuple):
    """One thing that is said of a name."""

    name: Form
    value: Form | None = None
    shape: str = ""  # as a given would state it
    quality: str = ""
    chance: Stated | None = None  # if it is random
    space: Form | None = None  # that it lies in
    counts: str = ""  # "examples", "features", "classes", or the "members" of one class


def remarks(said: Sequence[Statement], closing: str = "") -> dict[int, list[Remark]]:
    """The remarks, by the place in `said` of the statement from which on they hold.

    `closing` is the prose after the last statement.
    """
    pieces = list(_pieces(said))
    wording, ends = "".join(pieces) + _plain(closing[:_REACH]), list(accumulate(map(len, pieces)))
    found: dict[int, list[Remark]] = defaultdict(list)
    for start, end in _cued(wording):
        phrases = (re.compile(phrase, re.IGNORECASE) for phrase in _PHRASES)
        for match in (m for phrase in phrases for m in phrase.finditer(wording, start, end)):
            if remark := _remark(match.groupdict(), said):
                # "where …" explains the formula before it.
                before = _EXPLAINS.search(wording, max(0, match.start() - _REACH), match.end(0))
                place = bisect_right(ends, before.start() if before else match.end())
                names = [*_fellows(match, remark, said), remark.name]
                found[min(place, len(said) - 1)] += (remark._replace(name=n) for n in names)
    for match in re.finditer(_NORMAL_DENSITY, wording):
        place = int((match["before"] or match["after"])[1:-1])
        call = said[place].forms[0].text.partition("(")[0] + "(x)"
        head, value = (Form(Traced.of(text), said[place].formula) for text in (call, _BELL))
        found[place].append(Remark(head, value))
    for stated in stated_distributions("".join(_pieces(said, marks_all=True)), said):
        name = Form(Traced.of(stated.name), said[stated.place].formula)
        found[stated.place].append(Remark(name, chance=stated))
    return found


def _fellows(match: re.Match[str], remark: Remark, said: Sequence[Statement]) -> list[Form]:
    """The A of "A and B are symmetric"."""
    start = match.start("name")
    is_plural = (remark.shape or remark.quality) and _PLURAL.match(match.string, start)
    listed = is_plural and _FELLOWS.search(match.string, max(start - _REACH, 0), start)
    return [said[int(at)].forms[0] for at in re.findall(r"\d+", listed[0])] if listed else []


def _pieces(said: Sequence[Statement], marks_all: bool = False) -> Iterator[str]:
    """The wording up to and with each statement."""
    for place, statement in enumerate(said):
        is_first = not place or said[place - 1].formula is not statement.formula
        prose = statement.nearby if is_first else statement.prose
        is_lone = len(statement.forms) == 1 and not statement.formula.fault
        yield _plain(prose) + (f"⟦{place}⟧" if is_lone or marks_all else "∎")


def _plain(prose: str) -> str:
    return re.sub(r"\s+", " ", _EMPHASIS.sub(" ", re.sub("[⟦⟧∎]", " ", prose)))


def _cued(wording: str) -> Iterator[tuple[int, int]]:
    """The sentences that may hold a remark. Searching only these keeps long prose cheap."""
    for sentence in re.finditer(r"[^.]+\.?", wording):
        if re.search(r"⟦|\b[^\W\daAI_]\b", sentence[0]) and _CUE.search(sentence[0]):
            yield sentence.span()


def _remark(parts: dict[str, str], said: Sequence[Statement]) -> Remark | None:
    def form(mark: str) -> Form:
        return said[int(mark[1:-1])].forms[0]

    def spelt(text: str) -> str:
        return re.sub(_LONE, lambda mark: form(mark[0]).text, text)

    letters = parts["name"]
    name = form(letters) if letters[1:] else Form(Traced.of(letters), said[0].formula)
    if "value" in parts:
        value = form(parts["value"])
        return None if re.search(r"\\times|×", value.text) else Remark(name, value)
    if "space" in parts:
        return Remark(name, space=form(parts["space"]))
    if "members" in parts:
        kinds = ("members", "examples", "features", "classes")
        return Remark(name, counts=next(kind for kind in kinds if parts[kind]))
    if "quality" in parts:
        quality = parts["quality"].lower()
        return Remark(name, quality=_SYNONYMS.get(quality, quality))
    if "scalar" in parts:
        return Remark(name, shape="scalar")
    axes = _CROSS.split(spelt(parts["size"]))
    is_whole = len(axes) == 2 or (len(axes) == 1 and parts.get("array") == "vector")
    return Remark(name, shape=" x ".join(axes)) if is_whole else None
