"""The Python keyword for a symbol: `\\hat{\\beta}_0` is `beta_hat_0`, and λ is `lambda_`."""

import keyword
import re
import unicodedata

from numeric import solvers

RESERVED = {"np", "scipy", "math", "functools", "range", "len", "float", *solvers.__all__}
_ACCENTS = {"\u0302": "hat", "\u0303": "tilde", "\u0304": "bar", "\u0305": "bar", "\u0307": "dot"}
_FONTS = re.compile(r"\\(?:math[a-z]+|boldsymbol|bm|vec|text[a-z]*|operatorname)\b")
_ACCENT = re.compile(r"\\(?:wide)?(hat|tilde|bar|dot|overline)\b\W*([^\W_]+)\}?")


def keyword_for(name: str) -> str:
    text = _ACCENT.sub(r"\2 \1 ", _FONTS.sub("", name)).replace("overline", "bar")
    text = re.sub(r"[₀-₉]+", r"_\g<0>", text).replace("*", " star ").replace("'", " prime ")
    text = "".join(map(_spell, unicodedata.normalize("NFKD", text)))
    word = "_".join(re.findall(r"[A-Za-z0-9]+", text)) or "value"
    word = re.sub(r"^var(?=epsilon|theta|phi|sigma|rho)", "", word)
    word = f"x{word}" if word[0].isdigit() else word
    return f"{word}_" if keyword.iskeyword(word) or word in RESERVED else word


def _spell(char: str) -> str:
    if char in _ACCENTS:
        return f" {_ACCENTS[char]} "
    words = unicodedata.name(char, "").replace("LAMDA", "LAMBDA").split()
    if words[:1] != ["GREEK"]:
        return char
    return f" {words[-1].capitalize() if 'CAPITAL' in words else words[-1].lower()} "
