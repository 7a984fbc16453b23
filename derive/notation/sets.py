"""Spellings that only some questions allow, rewritten as formulas that the reader knows."""

import re
from collections.abc import Collection

_SIZING = re.compile(r"\\(?:left|right|[bB]igg?[lr]?)(?![A-Za-z])|\\[,;! ]|\$|\\\(|\\\)")
_MEMBER = re.compile(r"\\in(?![A-Za-z])|∈|\sin\s")
_UNION = re.compile(r"\\cup(?![A-Za-z])|∪|(?<=[)\]])\s*(?:U|or)\s*(?=[(\[])")
_INFINITY = r"[-+−]?\s*(?:\\infty|∞|\b(?i:infinity|inf|oo)\b)"
_OPEN_END = re.compile(rf"^\s*{_INFINITY}\s*[<>]|[<>]\s*{_INFINITY}\s*\.?\s*$")
# In "η<2, η>0" the signs are not the brackets of an inner product.
_TWO_BOUNDS = re.compile(r"([\w)}] ?<[^<>,]{1,200}),(?=[^<>,]{1,200}>)")
_BUILDER = re.compile(r"\s*\\?\{[^:|]{1,40}?(?::|\\mid\b|\|)(.*?)\\?\}\s*\.?\s*", re.DOTALL)
_SPAN = re.compile(
    r"(?:\\(?:operatorname|mathrm|text|textrm)\s*\{\s*[sS]pan\s*\}|\\?[sS]pan(?![A-Za-z]))"
    r"\s*(?:\\left\s*)?(?:\\?\{|\()|(?:\\left\s*)?\\\{|^\s*\{(?=\s*[(\[])"
)
_SPAN_END = re.compile(r"(?:\\right\s*)?(?:\\?\}|\))(?=[\s.$]*$)")
_EITHER_SIGN = re.compile(r"(^[\s$]*|=\s*)(?:\\pm(?![A-Za-z])|±|\+/?-)")
_PROPORTIONAL = re.compile(r"\\propto(?![A-Za-z])|∝")
_CONSTANT = re.compile(
    r"[-+−]\s*(?:\\(?:text|textrm|mathrm|operatorname)\s*\{\s*(?:a )?[cC]onst(?:ants?)?\.?\s*\}"
    r"|[cC]onst(?:ants?)?\b\.?|(?P<letter>[CcK])(?:_\{?\d\}?)?)(?=[\s.$}]*$)"
)


def _blank(match: re.Match[str]) -> str:
    return " " * len(match[0])


def without_constant(text: str, known: Collection[str]) -> str:
    """The text with a closing `+ const` or `+ C` blanked."""
    return _CONSTANT.sub(
        lambda found: found[0] if found["letter"] in known else _blank(found), text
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


def as_inequalities(text: str, variable: str = "") -> str:
    """`η ∈ (0, 2]` as `(0) < η ≤ (2)`. An interval that names no variable is about `variable`."""
    plain = _SIZING.sub(" ", text).strip().removesuffix(".")
    if builder := _BUILDER.fullmatch(plain):
        return _OPEN_END.sub(" ", builder[1])
    if _OPEN_END.search(plain):
        return _OPEN_END.sub(" ", plain)
    *named, rest = _MEMBER.split(plain, maxsplit=1)
    name = named[0] if named else variable
    parts = [_interval(part.strip(), name) for part in _UNION.split(rest)]
    return (
        " or ".join(filter(None, parts)) if name and all(parts) else _TWO_BOUNDS.sub(r"\1;", text)
    )


def _interval(text: str, name: str) -> str | None:
    if len(text) < 5 or text[0] not in "([" or text[-1] not in ")]":
        return None
    inside, depth, commas = text[1:-1], 0, []
    for place, char in enumerate(inside):
        depth += (char in "([{") - (char in ")]}")
        if depth < 0:
            return None
        commas += [place] if char == "," and not depth else []
    if len(commas) != 1:
        return None
    low, high = inside[: commas[0]].strip(), inside[commas[0] + 1 :].strip()
    start = "" if re.fullmatch(_INFINITY, low) else f"({low}) {'<' if text[0] == '(' else '≤'} "
    end = "" if re.fullmatch(_INFINITY, high) else f" {'<' if text[-1] == ')' else '≤'} ({high})"
    return f"{start}{name}{end}" if start or end else f"{name} ≤ {name}"
