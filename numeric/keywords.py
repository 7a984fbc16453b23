"""The Python keyword for a symbol: `\\hat{\\beta}_0` is `beta_hat_0`, and λ is `lambda_`."""

import keyword
import re
import unicodedata

_MARKS = {"\u0302": "hat", "\u0303": "tilde", "\u0304": "bar", "\u0307": "dot", "\u030c": "check"}
_MARKS |= {"\u0332": "bold", "*": "star", "'": "prime", "′": "prime", "+": "plus", "-": "minus"}
_FONTS = re.compile(r"\\(?:math[a-z]+|boldsymbol|bm|vec|text[a-z]*|operatorname)\b")
_ACCENT = re.compile(r"\\(?:wide)?(hat|tilde|bar|dot|overline)\b\W*([^\W_]+)\}?")


def keyword_for(name: str) -> str:
    text = _ACCENT.sub(r"\2 \1 ", _FONTS.sub("", name)).replace("overline", "bar")
    text = re.sub(r"[₀-₉]+", r"_\g<0>", text).replace("ℓ", "ell")
    text = "".join(map(_spell, unicodedata.normalize("NFKD", text)))
    word = "_".join(re.findall(r"[A-Za-z0-9]+", text)) or "value"
    word = re.sub(r"^var(?=epsilon|theta|phi|sigma|rho)", "", word)
    word = f"x{word}" if word[0].isdigit() else word
    return f"{word}_" if keyword.iskeyword(word) else word


def _spell(char: str) -> str:
    if char in _MARKS:
        return f" {_MARKS[char]} "
    words = unicodedata.name(char, "").replace("LAMDA", "LAMBDA").split()
    if words[:1] != ["GREEK"]:
        return char
    return words[-1].capitalize() if "CAPITAL" in words else words[-1].lower()
