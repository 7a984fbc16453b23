"""Small edits of a formula as it is written, so that its notation and macros are kept."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from derive.formula.errors import Span
from derive.notation.lex.lexemes import TEX_TOKEN
from derive.notation.lex.macros import Traced

_TOKEN = re.compile(rf"{TEX_TOKEN}|\d+(?:\.\d+)?|\S")
_TRANSPOSE = re.compile(
    r"\s*\^\s*\{?\s*(?:\\top|\\intercal|\\(?:math(?:sf|rm)|text)\s*\{T\}|T)\s*\}?|ᵀ"
)
_HALF = re.compile(r"\\[dt]?frac\s*(?:\{1\}|1)\s*(?:\{2\}|2)\s*")
_GROUP = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}"
_BRACKETS = r"(?:\\left)?\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)"
_SCRIPT = rf"\s*[_^]\s*(?:{_GROUP}|{TEX_TOKEN}|\w)|['ᵀ²]|⁻¹"
_ATOM = rf"{_BRACKETS}|\\(?!left|right|cdot|times)[A-Za-z]+(?:\s*{_GROUP})*|{_GROUP}|[^\W\d_ᵀ]"
_FACTOR = re.compile(rf"(?:{_ATOM})(?P<scripts>(?:{_SCRIPT})*)")
_SIGNS = {"+": "-", "-": "+", "−": "+"}


class Piece(NamedTuple):
    """Text to put in: as the checker reads it, and as the author would type it."""

    expanded: str
    typed: str


COEFFICIENTS = (Piece("2 ", "2 "), Piece(r"\frac{1}{2} ", r"\frac{1}{2} "))


class TextEdit(NamedTuple):
    """A stretch of a formula with its macros expanded, and what takes its place."""

    start: int
    end: int
    new: Piece = Piece("", "")


def usual_transpose(formulas: Iterable[tuple[Traced, str]], is_latex: bool) -> Piece:
    """The commonest spelling in these formulas, each of which comes with its source."""
    counts = Counter(
        Piece(found[0], source[slice(*span)])
        for math, source in formulas
        for found in re.finditer(_SCRIPT, math.text)
        if _TRANSPOSE.fullmatch(found[0]) and (span := typed_span(math, *found.span(), source))
    )
    return max(counts, key=counts.__getitem__, default=_literal(r"^\top" if is_latex else "^T"))


def text_edits(
    math: Traced, source: str, mistake: str | None, transpose: Piece, is_latex: bool
) -> Iterator[TextEdit]:
    """Each change of a sign, which is the commonest slip, and the edits that suit `mistake`."""
    yield from _signs(math.text)
    if mistake in ("factor", None):
        yield from _numbers(math.text, is_latex)
    inverse = _literal("^{-1}" if is_latex else "^-1")
    scripts = {"missing-inverse": inverse, "transpose": transpose, "order": transpose}
    script = scripts.get(mistake or "")
    if script is None:
        return
    for factors in _runs(math.text, 0, len(math.text)):
        for factor in factors:
            yield from _scripts(factor, script)
        for first, second in pairwise(factors) if script == transpose else ():
            yield from _swap(math, source, first.span(), second.span())


def _literal(text: str) -> Piece:
    return Piece(text, text)


def _term_starts(text: str) -> Iterator[tuple[str, re.Match[str]]]:
    """Each token that starts a term, with the token before it."""
    before = ""
    for token in _TOKEN.finditer(text):
        if before in ("", "(", "[", *_SIGNS):
            yield before, token
        before = token[0]


def _signs(text: str) -> Iterator[TextEdit]:
    leading = {token.start(): token for before, token in _term_starts(text) if before not in _SIGNS}
    for token in _TOKEN.finditer(text):
        if token[0] in _SIGNS and token.start() not in leading:
            yield TextEdit(*token.span(), _literal(_SIGNS[token[0]]))
    for start, token in leading.items():
        is_signed = token[0] in _SIGNS
        yield TextEdit(*token.span()) if is_signed else TextEdit(start, start, _literal("-"))


def _numbers(text: str, is_latex: bool) -> Iterator[TextEdit]:
    for found in re.finditer(r"(?<![\d.])\d{1,6}(?![\d.])", text):
        value = int(found[0])
        # Nobody writes a coefficient, a power or a denominator of 1.
        is_term = text[: found.start()].rstrip()[-1:] in _SIGNS and _ends_term(text, found.end())
        unwanted = {value, -1, 0} if is_term else {value, -1, 0, 1}
        for other in sorted({value - 1, value + 1, 2 * value, value // 2} - unwanted):
            yield TextEdit(*found.span(), _literal(str(other)))
    for _, token in _term_starts(text):
        start = token.start()
        if number := re.compile(r"\d+\s*").match(text, start) or _HALF.match(text, start):
            yield from [] if _ends_term(text, number.end()) else [TextEdit(*number.span())]
        elif token[0] not in _SIGNS:
            yield from (TextEdit(start, start, piece) for piece in COEFFICIENTS[: 1 + is_latex])


def _ends_term(text: str, at: int) -> bool:
    return not re.match(r"\s*(?:[^\W\d_]|[({]|\\(?!right|cdot|times))", text[at : at + 40])


def _runs(text: str, start: int, end: int) -> Iterator[list[re.Match[str]]]:
    """The factors that stand side by side, at each depth of brackets."""
    run: list[re.Match[str]] = []
    for factor in _FACTOR.finditer(text, start, end):
        if run and text[run[-1].end() : factor.start()].strip():
            yield run
            run = []
        run.append(factor)
        inside = re.search(r"[({]", text[factor.start() : factor.start("scripts")])
        # The letter under a font or an accent is no factor of its own.
        if inside and not re.search(r"\{\s*(?:\w|\\\w+)\s*\}$", factor[0][: inside.end() + 12]):
            yield from _runs(text, factor.start() + inside.end(), factor.start("scripts") - 1)
    yield run


def _scripts(factor: re.Match[str], piece: Piece) -> Iterator[TextEdit]:
    """The factor without what is raised over it, or else with `piece`."""
    scripts = re.compile(_SCRIPT).finditer(factor.string, *factor.span("scripts"))
    raised = [TextEdit(*script.span()) for script in scripts if "_" not in script[0]]
    yield from raised or [TextEdit(factor.end(), factor.end(), piece)]


def _swap(math: Traced, source: str, first: Span, second: Span) -> Iterator[TextEdit]:
    left, right = (typed_span(math, *span, source) for span in (first, second))
    if left and right:
        gap = source[left[1] : right[0]]
        expanded = f"{math.text[slice(*second)]} {math.text[slice(*first)]}"
        typed = joined(source[slice(*right)] + gap, source[slice(*left)])
        yield TextEdit(first[0], second[1], Piece(expanded, typed))


def joined(*parts: str) -> str:
    """With a space wherever a letter would run into the name of a command."""
    text = ""
    for part in parts:
        runs_on = part[:1].isalpha() and re.search(r"\\[A-Za-z]+$", text[-60:])
        text += " " * bool(runs_on) + part
    return text


def typed_span(math: Traced, start: int, end: int, source: str) -> Span | None:
    """What the author typed for this stretch. None if a change there would change more than it."""
    if start < end:
        low, high = math.origin((start, end))
    else:  # beside the next character or, after a factor, beside the last
        is_after = start == len(math.text) or (start > 0 and math.text[start - 1] not in " ([+-−")
        low = high = math.ends[start - 1] if is_after else math.starts[start]
        if 0 < start < len(math.text) and math.starts[start - 1] == math.starts[start]:
            return None  # within one macro's own text
    others = [*range(start), *range(end, len(math.text))]
    for at in others:
        first, last = math.starts[at], math.ends[at]
        is_around = first < low and high < last
        is_braced = source.count("{", first, low) > source.count("}", first, low)
        if first < high and low < last and not (is_around and is_braced):
            return None
    # An argument that its macro uses twice.
    origins = Counter(zip(math.starts, math.ends, strict=True))
    beside = {(low - 1, low), (high, high + 1)}
    return None if any(origins[origin] > 1 for origin in beside) else (low, high)
