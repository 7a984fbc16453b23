"""The sentence around a formula. It is blanked, not cut, so that spans keep their places."""

import re

from derive.formula.errors import NotationError

_DELIMITED = re.compile(
    r"```[\w-]*\n(.+?)```|\$\$(.+?)\$\$|\$`(.+?)`\$|\$(.+?)\$|\\\((.+?)\\\)|(?<!\\)\\\[(.+?)\\\]|`+(.+?)`+",
    re.DOTALL,
)
# A list's number, quotation marks, and at the end an equation's number or a box.
_ORNAMENT = re.compile(
    r"^[-*•] (?=\$[^$=]{1,40}=)|^\s*\d\.\s(?=\s*[^\s*/^+-])|[“”]"
    r"|(?<= )% ?(?!of )[A-Za-z][A-Za-z ]{2}[^%\n]*$"
    r"|(?:\\q?quad\s?|\s\s)\(\d+(?:\.\d+)?\)\s?$"
    r"|(?:[∎□■?]|\\(?:blacksquare|square|Box|qed)|\bQED)\s?$"
)
_QUOTED = re.compile(r'\s*("|\*\*)(.+)\1\s*', re.DOTALL)
_PROSE = r"(?:(?:[^\W\d_][\w'’-]*\*?|\([A-Za-z ]{3,}\))[\s,.]+)"
_CUES = (
    "is|are|be|get|gets|gives|yields|equals|have|obtain|find|becomes|that|by|to|so|thus|hence"
    "|therefore|then|got|think|it's|its|just|simply|about|approximately|roughly"
)
_LEAD_IN = re.compile(
    rf"\s*(?:[a-z\d]\)\s+|\([a-h]\)\s+(?=\S+ ?=|[A-Z][a-z]{{2}}))?(?:{_PROSE}{{0,24}}"
    rf"(?:(?i:{_CUES})\b[\s,:]+(?![=<*/^(@%]\s|=)|[A-Za-z]{{3,}}:(?![=:])))?"
)
_COMMENT = re.compile(
    r"(?:[,.;]\s*|\s)\(?(?i:because|since|assuming|provided|if|which|when|whenever|given that"
    r"|by the|by using|using|as (?:required|desired|expected|long)"
    r"|for (?:all|each|every|any|\w(?= ?[<>≥≤]))"
    r"|this is|note that|is the|i think|i believe|from the)\b.*",
    re.DOTALL,
)
_HEDGE = re.compile(
    r"\b(?:not|no|never|nor|wrong|incorrect|false|unless|instead|rather)\b|n['’]t\b", re.I
)
_ARITHMETIC = re.compile(
    r"\b(?:minus|plus|times|twice|half|negative|over|divided|multiplied|squared|transposed?"
    r"|inverse|inverted|reciprocal|root|proportional|double|up to)\b",
    re.I,
)
_JOINT = re.compile(r"\b(where|with|or|and|so|thus|hence|then|therefore)\b", re.I)


def unwrapped(text: str) -> str:
    """`text` with only its formulas left, and a joining word or a line break between them."""
    text = _ORNAMENT.sub(lambda found: " " * len(found[0]), text.replace("\u00a0", " "))
    if quoted := _QUOTED.fullmatch(text):
        text = " " * quoted.start(2) + quoted[2]
    if "$" in text or "`" in text or "\\(" in text or "\\[" in text:
        pieces = list(_DELIMITED.finditer(text))
        if pieces and _is_prose_between(text, pieces):
            return _delimited_only(text, pieces)
    if " " not in text:
        return text
    lead = _LEAD_IN.match(text)
    start = lead.end() if lead and lead.end() < len(text) else 0
    comment = None if "cases" in text or "#" in text else _COMMENT.search(text, start + 1)
    end = comment.start() if comment else len(text)
    _require_harmless(text, 0, start, before_formula=True)
    # A condition may hold for one alternative alone.
    if comment and re.search(r"\b(?:or|but)\b", text[start:]):
        raise NotationError("the words after the formula may change its meaning", (end, len(text)))
    return " " * start + text[start:end]


def _gaps(text: str, pieces: list[re.Match[str]]) -> list[tuple[int, int]]:
    edges = [0, *(edge for piece in pieces for edge in piece.span()), len(text)]
    return list(zip(edges[::2], edges[1::2], strict=True))


def _is_prose_between(text: str, pieces: list[re.Match[str]]) -> bool:
    """In `w = $X^{-1}$ y` the dollars are only decoration."""
    gaps = [text[start:end] for start, end in _gaps(text, pieces)]
    has_signs = any(re.search(r"[=^+/\\]|(?<![\w*])[-*](?![\w*])|^\s*\w\s*$", gap) for gap in gaps)
    return not has_signs


def _require_harmless(text: str, start: int, end: int, before_formula: bool) -> None:
    words = text[start:end]
    # "The inverse is …" names the result; "the inverse of …" and "twice …" change it.
    cue = list(re.finditer(rf"\b(?:{_CUES})\b|:", words, re.I)) if before_formula else []
    changing = _ARITHMETIC.search(
        words, cue[-1].end() if cue and cue[-1][0] not in ("by", "to") else 0
    )
    if found := _HEDGE.search(words) or changing:
        span = (start + found.start(), start + found.end())
        hint = "Write the whole answer as a formula."
        raise NotationError(f"the word “{found[0]}” may change the formula's meaning", span, hint)


def _delimited_only(text: str, pieces: list[re.Match[str]]) -> str:
    kept = [" "] * len(text)
    gaps = _gaps(text, pieces)
    for place, piece in enumerate(pieces):
        start, end = gaps[place]
        has_result = any("=" in earlier[0] or len(earlier[0]) > 14 for earlier in pieces[:place])
        is_comment = has_result and _COMMENT.search(f" {text[start:end]} ")
        if is_comment and not re.search(r"\b(?:or|but)\b", text[start:]):
            return "".join(kept)
        _require_harmless(text, start, end, before_formula=True)
        first, last = piece.span(piece.lastindex or 0)
        kept[first:last] = text[first:last]
        if place:
            words = text[start:end]
            joint = _JOINT.search(words)
            equates = re.fullmatch(r"\s*(?:is|equals|is equal to|is given by|as)[\s:]*", words)
            sign = (
                joint[0].lower()
                if joint
                else "="
                if equates
                else "⇒"
                if words.strip(" \n,;")
                else "\n"
            )
            at = start + joint.start() if joint else start - 1
            kept[at : at + len(sign)] = sign
    start, end = gaps[-1]
    comment = _COMMENT.search(text, start)
    _require_harmless(text, start, comment.start() if comment else end, before_formula=False)
    return "".join(kept)
