"""Spellings that only some questions allow, rewritten as formulas that the reader knows."""

import re
from collections.abc import Collection

from derive.deferring import regex

_SPAN = regex(
    r"(?:\\(?:operatorname|mathrm|text|textrm)\s*\{\s*[sS]pan\s*\}|\\?[sS]pan(?![A-Za-z]))"
    r"\s*(?:\\left\s*)?(?:\\?\{|\()|(?:\\left\s*)?\\\{|^\s*\{(?=\s*[(\[])"
)
_SPAN_END = regex(r"(?:\\right\s*)?(?:\\?\}|\))(?=[\s.$]*$)")
_EITHER_SIGN = regex(r"(^[\s$]*|=\s*)(?:\\pm(?![A-Za-z])|±|\+/?-)")
_PROPORTIONAL = regex(r"\\propto(?![A-Za-z])|∝")
_CONSTANT = regex(
    r"[-+−]\s*(?:\\(?:text|textrm|mathrm|operatorname)\s*\{\s*(?:a )?[cC]onst(?:ants?)?\.?\s*\}"
    r"|[cC]onst(?:ants?)?\b\.?|(?P<letter>[CcK])(?:_\{?\d\}?)?)(?=[\s.$}]*$)"
)
_NUMBER = r"[\s$]*[-−]?\d+(?:\.\d+)?"
_DEGREES = r"\s*(?:°|\^\s*\{?\s*\\circ\s*\}?)[\s$.]*"


def is_in_degrees(text: str) -> bool:
    return ("°" in text or "circ" in text) and all(
        re.fullmatch(_NUMBER + _DEGREES, item) for item in text.split(",")
    )


def with_degrees(text: str) -> str:
    """Plain numbers, where angles in degrees are asked for."""
    items = text.split(", ")
    is_plain = all(re.fullmatch(_NUMBER, item) for item in items)
    return ", ".join(f"{item}°" for item in items) if is_plain else text


def _blank(match: re.Match[str]) -> str:
    return " " * len(match[0])


def without_constant(text: str, known: Collection[str]) -> str:
    """The text with a closing `+ const` or `+ C` blanked."""
    return _CONSTANT.sub(
        lambda found: found[0] if found["letter"] in known else _blank(found), text
    )


def with_constant_of(reference: str, text: str) -> str:
    """The text with the letter of its closing `+ K` made the C that closes the reference."""
    key, own = _CONSTANT.search(reference), _CONSTANT.search(text)
    if not (key and own and own["letter"]) or sum(map(str.isupper, reference)) > 1:
        return text
    is_taken = re.search(rf"(?<![\\A-Za-z]){own['letter']}", reference + " " + text[: own.start()])
    if key["letter"] != "C" or "_" in key[0] or is_taken:
        return text
    return (
        text[: own.start("letter")] + "C".ljust(own.end() - own.start("letter")) + text[own.end() :]
    )


def without_proportion(text: str) -> str:
    return _PROPORTIONAL.sub(lambda found: "=".ljust(len(found[0])), text)


def without_sign(text: str) -> str:
    """The text with a ± that covers the whole of it blanked."""
    return _EITHER_SIGN.sub(lambda found: found[1].ljust(len(found[0])), text, count=1)


def without_span(text: str) -> str:
    """The vectors of span{u, v} or {u, v}, in their places."""
    opened, count = _SPAN.subn(_blank, text, count=1)
    return _SPAN_END.sub(_blank, opened, count=1) if count else text
