"""Typesetting a response from its document, with the wrong lines marked."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from textwrap import dedent

from markupsafe import Markup

from derive.deferring import regex
from derive.document.excerpts import without_fences
from derive.document.formats.answer import with_all_formulas
from derive.document.model import Formula
from derive.grading.assignments.keys import Key
from derive.grading.entries import Entry
from derive.grading.records import Response
from derive.reports import prose
from derive.reports.mathml import mathml

# While the prose is laid out, each formula and each piece of code is one of these.
_SLOT = regex("\ue001([0-9]+)\ue002")
_SLOT_SIGNS = dict.fromkeys(map(ord, "\ue001\ue002"), "\ufffd")
_HIDDEN_CODE = regex(r"\[code\](?:\n *\[code\])*")
_OPERATOR = regex(r"[=^_\\<>≤≥]|[^\s*]\*[^\s*]")  # without one, plain text reads as well
_VERBATIM = regex(r"\A\\(?:verb\*?(.)(.*)\1|url\{(.*)\})\Z")
_QUOTES = regex(r"\A(?:`+|\\begin\{\w+\}.*\n)|(?:`+|\\end\{\w+\})\Z")
_PICTURE = regex(r"!\[([^\[\]]*)\]\([^()]*\)|<img\b[^<>]*>")
_TAG = regex(r"</[a-z]|<(?:[a-z]+/?>|[a-z]{3,}\b)")
# What notebooks use for looks alone. Any other tag is shown as it was typed.
_LOOKS = regex(r"</?(?:[biup]|br|em|strong|font|span|div|center)(?: [^<>\n]*)?/?>")
_PAGE_BREAK = regex(r"\\(?:clearpage|newpage|pagebreak)\b")
_LONGEST_UNBROKEN = 40  # characters of LaTeX; a longer formula may wrap, and is never cut off
_WRAPPING = 30  # characters, as of a label and delimiters
# TeX would set `sqrt(x)` or `a/b*c` letter by letter, which says something else.
_NOT_TEX = regex(r"(?<![\\{A-Za-z])[A-Za-z]{3}(?:[A-Za-z]|\s*\()|\^\s*[(-]|[*@]|[\^_]\d\d")


def formula(latex: str, display: bool = False, flagged: tuple[int, ...] = ()) -> Markup:
    return Markup(mathml(latex, display, flagged, wraps=len(latex) > _LONGEST_UNBROKEN))


def written(text: str) -> Markup:
    """A form as a person wrote it, which may be plain text or code."""
    return formula(text) if _is_tex(text) else _code(text)


def _is_tex(text: str) -> bool:
    return "\\" in text or not _NOT_TEX.search(text)


def key(key: Key) -> Markup:
    if latex := key.question.show or key.latex:
        return formula(latex)
    if key.results and all(result.answer for result in key.results):
        shown = (written(f"{result.name} = {result.answer}") for result in key.results)
        return Markup(", &ensp;").join(shown)
    return _code(key.text)


def working(entry: Entry, names: frozenset[str], *, wrong: bool = True) -> Markup:
    """`names` are the question's. `wrong` marks the slips."""
    mark, response = entry.mark, entry.response
    is_all_taken = mark.latex and mark.taken.strip() == response.text.strip()
    is_read = mark.points is not None  # else `taken` may be the whole text, whatever it holds
    if is_all_taken and not mark.slips and (is_read or len(response.document.blocks) == 1):
        # A lone formula. If it is code or plain text, our reading of it stands beside it.
        reading = "" if _is_tex(mark.taken) else formula(mark.latex) + Markup(" &emsp;")
        return Markup(f'<div class="prose">{reading}{written(mark.taken)}</div>')
    slips = tuple(slip.at for slip in mark.slips) if wrong else ()
    return typeset(response, names, slips)


def result(entry: Entry) -> Markup:
    """The formula that was judged, where the response has others too."""
    rest = entry.response.text.replace(entry.mark.taken, "", 1)
    is_more = rest.count("=") > 1 or len(rest) > _WRAPPING
    return formula(entry.mark.latex) if entry.mark.latex and is_more else Markup()


@lru_cache(maxsize=50_000)
def typeset(
    response: Response, names: frozenset[str] = frozenset(), slips: tuple[int, ...] = ()
) -> Markup:
    """`names` are the question's, by which a formula with no delimiters is told from words."""
    layout = _Layout(response)
    for text, found in _code_stretches(response) or _stretches(response, names):
        layout.add_prose(text)
        if found:
            layout.add(_formula(found, slips))
    return Markup('<div class="prose">{}</div>').format(layout.html())


def _unwrapped(code: str) -> str:
    return _QUOTES.sub("", without_fences(code))


def _code_stretches(response: Response) -> list[tuple[str, None]]:
    """A part with code and no formula has the code in its text. This hides it as the others do."""
    code = [one.text for one in response.exhibits if one.kind == "code"]
    if len(code) == response.text.count("[code]"):
        return []
    rest, pieces = response.text, []
    for text in code:
        spelt = _unwrapped(text).strip()
        before, found, rest = rest.partition(spelt if spelt and spelt in rest else "[code]")
        pieces += [before, "[code]" * bool(found)]
    return [("".join([*pieces, rest]), None)]


def _stretches(response: Response, names: frozenset[str]) -> Iterator[tuple[str, Formula | None]]:
    """Each formula with the text before it. What is struck out stays, for a grader to see."""
    document = response.document
    found = document.formulas
    if response.markup != "tex" and len(response.text) < 100_000:
        every = with_all_formulas(document, names.__contains__).formulas
        found += [one for one in every if one.is_bare and _is_formula(one.math.text)]
    for source in dict.fromkeys(block.source for block in document.blocks):
        done = 0
        for one in sorted((f for f in found if f.source is source), key=lambda f: f.extent):
            if one.extent[0] >= done:
                yield _between(response, source.text, done, one.extent[0]), one
                done = one.extent[1]
        yield _between(response, source.text, done, len(source.text)) + "\n\n", None


def _is_formula(bare: str) -> bool:
    return bool(_OPERATOR.search(bare)) and not _TAG.search(bare) and "[code]" not in bare


def _between(response: Response, text: str, start: int, end: int) -> str:
    pieces = []
    for at, mark in response.omitted:
        if start <= at <= end:
            pieces += [text[start:at], mark]
            start = at
    return "".join([*pieces, text[start:end]])


def _formula(found: Formula, slips: Sequence[int]) -> Markup:
    start, end = found.span
    inside = [at for at in slips if start <= at < end]
    typed = found.source.text[slice(*found.extent)]
    if found.fault or found.style == "code" or (found.is_bare and not _is_tex(typed)):
        return _code(typed, is_slip=bool(inside))
    latex = found.math.text
    if opening := re.match(r"\\begin\s*(\{\w+\*?\})", latex):
        latex += rf"\end{opening[1]}" * (rf"\end{opening[1]}" not in latex)
    # Where a macro was expanded, offsets in the text are not offsets in the formula.
    is_literal = latex.startswith(found.source.text[start:end])
    flagged = tuple(at - start for at in inside) if is_literal else ()
    is_display = found.style == "display"
    classes = ["display"] * is_display + ["slip"] * (bool(inside) and not flagged)
    math = formula(latex, is_display, flagged)
    return Markup('<span class="{}">{}</span>').format(" ".join(classes), math) if classes else math


def _code(text: str, *, is_slip: bool = False) -> Markup:
    classes = ["typed", *["block"] * ("\n" in text), *["slip"] * is_slip]
    return Markup('<code class="{}">{}</code>').format(" ".join(classes), dedent(text).strip("\n"))


class _Layout:
    """Prose with slots, so that a list or a bold run can reach across formulas."""

    def __init__(self, response: Response) -> None:
        self._markup = response.markup
        self._code = iter([one.text for one in response.exhibits if one.kind == "code"])
        self._text: list[str] = []
        self._slots: list[Markup] = []

    def _slot(self, html: Markup) -> str:
        self._slots.append(html)
        return f"\ue001{len(self._slots) - 1}\ue002"

    def add(self, html: Markup) -> None:
        self._text.append(self._slot(html))

    def add_prose(self, text: str) -> None:
        self._text.append(_HIDDEN_CODE.sub(self._restored, text.translate(_SLOT_SIGNS)))

    def _restored(self, hidden: re.Match[str]) -> str:
        code = "\n".join(next(self._code, line) for line in hidden[0].split("\n"))
        if code.startswith(("](", r"\texttt", r"\href")):
            return code
        return self._slot(_code(_unwrapped(_VERBATIM.sub(r"\2\3", code))))

    def html(self) -> Markup:
        text = _PICTURE.sub(lambda link: f"[{link[1] or 'picture'}]", "".join(self._text))
        if self._markup == "txt":
            text = _LOOKS.sub(lambda tag: "  \n" * tag[0].startswith(("<br", "<p", "<div")), text)
        if self._markup != "tex":  # R Markdown passes these to LaTeX
            text = _PAGE_BREAK.sub("", text)
        html = prose.prose_html(text, self._markup)
        if len(_SLOT.findall(html)) != len(self._slots):  # the layout would lose a formula
            html = prose.prose_html(text, "")
        return Markup(_SLOT.sub(lambda slot: self._slots[int(slot[1])], html))
