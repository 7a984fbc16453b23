"""Cutting a run of letters into names: `Xw` is a product, `theta` a letter and `inv` a function."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from derive.deferring import regex
from derive.formula import distributions
from derive.formula.habits import OTHER_PROBABILITIES, PROBABILITIES
from derive.formula.names import GREEK, MARK_WORDS, other_case, without_accents
from derive.notation.lex.spellings import (
    ACRONYMS,
    FUNCTION_WORDS,
    JOINING_WORDS,
    POSTFIX_WORDS,
    SIGNS,
)

LONGEST_WORD = 24
_UNKNOWN = 3.0
_CALL = regex(r"(?P<letters>[A-Za-z]{2,})(?:[0-9]+[a-z]?)?(?=\(|\\left\()")
_JOINED = regex(r"[A-Za-z][a-z]{2,}(?:(?:[A-Z]|\\_[a-z])[a-z]{2,})+(?![A-Za-z])")
_LETTER = regex(r"(?<![A-Za-z\\])[A-Za-z](?![A-Za-z])")
_ALPHABET = "abcdefghijklmnopqrstuvwxyz"  # the string module is slow to load
_SPELT_OUT = {"lam": "λ", "ell": "ℓ", "MVN": "N", "Normal": "N", "Gaussian": "N"}
_SPELT_OUT["Binomial"] = "Binomial"  # the distribution, and not the coefficient
_TYPED_SIGNS = ("grad", "nabla", "partial", "const", "infinity", "infty")


class Piece(NamedTuple):
    kind: str  # "name", "function", "mark", "⊤", "index" or "text"
    text: str
    length: int


@lru_cache(maxsize=256)
def stems(known: frozenset[str]) -> frozenset[str]:
    """The declared names without their marks and labels, and the letters that borrow from them."""
    bare = {without_accents(name).partition("_")[0].partition("^")[0] for name in known}
    return frozenset(bare | {other_case(name) for name in bare if len(name) == 1})


def is_notation(word: str) -> bool:
    """Whether a word has a meaning in a formula, as "log", "alpha", "betahat" and "times" do."""
    tables = (GREEK, FUNCTION_WORDS, MARK_WORDS, POSTFIX_WORDS, SIGNS, ACRONYMS, _SPELT_OUT)
    is_marked = any(
        word.endswith(mark) and word[: -len(mark)].strip("-") in (*GREEK, word[0])
        for mark in MARK_WORDS
    )
    return (
        is_marked
        or word in _TYPED_SIGNS
        or word.lower() in FUNCTION_WORDS
        or any(word in table for table in tables)
    )


def whole_word(word: str, known: frozenset[str]) -> Piece | None:
    """What `word` is, if it is one thing."""
    if word in stems(known):
        return Piece("name", word, len(word))
    is_entry = word in ("xi", "Xi") and word[0] in stems(known) and GREEK[word] not in known
    if word in GREEK and not is_entry:
        return Piece("name", GREEK[word], len(word))
    if word in ("Id", "Identity", "identity") and "I" not in known:
        return Piece("name", "I", len(word))
    if word.lower() in ("ans", "answer", "result"):
        return Piece("name", word, len(word))
    if (len(word) > 2 and word in distributions.FAMILIES and word != "Exp") or word == "Pr":
        return None if set(word) <= known else Piece("name", word, len(word))
    if word in _SPELT_OUT:
        return Piece("name", _SPELT_OUT[word], len(word))
    if joined := [name for name in known if name.replace("_", "") == word]:  # sx for s_x
        return None if set(word) <= known else Piece("name", min(joined), len(word))
    if word.lower() in FUNCTION_WORDS and not set(word) <= known and word not in ACRONYMS:
        return Piece("function", word, len(word))
    if word.lower() in JOINING_WORDS and (word.islower() or word.istitle()):
        return Piece("text", word.lower(), len(word))
    return None


def joined_words(text: str, start: int, known: frozenset[str]) -> Piece | None:
    r"""The name of several words that starts here, such as TestScore or num\_heads."""
    found = _JOINED.match(text, start)
    if not found or text.endswith(("^", "_"), 0, start):
        return None
    words = re.findall(r"[A-Za-z][a-z]*", found[0])
    if any(is_notation(word) or is_notation(word.lower()) or set(word) <= known for word in words):
        return None
    is_spoken = all(any(vowel in word.lower() for vowel in "aeiouy") for word in words)
    name = words[0] + "".join(map(str.title, words[1:]))
    return (
        Piece("name", name, len(found[0])) if is_spoken and words[0] not in stems(known) else None
    )


def called_word(text: str, start: int, known: frozenset[str]) -> Piece | None:
    """The word that starts here, if a bracket follows it and it is no product of names."""
    found = _CALL.match(text, start)
    if not found or found[0] in known:
        return None
    word, letters = found[0], found["letters"]
    if word in FUNCTION_WORDS and GREEK.get(word) not in known:  # sd(x), though s and d are known
        return Piece("function", word, len(word))
    if (
        word in ("re", "im")
        and stems(known).isdisjoint(word)
        and word[1] not in text[found.end() :]
    ):
        return Piece("function", word.capitalize(), len(word))
    if word != letters:  # log1p(x) is no log of 1·p·x
        is_call = letters in FUNCTION_WORDS and word not in ("log2", "log10")
        return Piece("name", word, len(word)) if is_call else None
    return Piece("name", word, len(word)) if _may_be_function(word, text, known) else None


def numbered_function(word: str, digits: str, known: frozenset[str]) -> tuple[Piece, ...]:
    """The pieces of a word whose last function ends in these digits, as in r atan2^2(y, x)."""
    *before, last = split_word(word, known, False)
    whole = last.text + digits
    is_one = last.kind == "function" and whole in FUNCTION_WORDS and last.text != "log"
    return (*before, Piece("function", whole, len(whole))) if is_one else ()


def _may_be_function(word: str, text: str, known: frozenset[str]) -> bool:
    pieces = split_word(word, known, False)
    if len(pieces) == 1 or pieces[0].text in GREEK.values() or word[1:] != word[1:].lower():
        return False
    if word.removeprefix("log") in (*PROBABILITIES, *OTHER_PROBABILITIES):  # logp(x) is log p(x)
        return False
    # A letter that the text also uses elsewhere is a name, as in nlog(n).
    elsewhere = set(_LETTER.findall(text.replace(word, " "))) | stems(known)
    unknown = [p for p in pieces if p.kind == "name" and p.length == 1 and p.text not in elsewhere]
    is_suffixed = pieces[0].kind == "function" and pieces[-1].kind == "name"  # sinc(x) + c
    is_product = len(word) == 2 and (len(unknown) < 2 or word[0].isupper())
    return is_suffixed or (bool(unknown) and not is_product)


@lru_cache(maxsize=4096)
def split_word(word: str, known: frozenset[str], latex: bool) -> tuple[Piece, ...]:
    if len(word) == 1:
        return (Piece("name", word, 1),)
    if found := whole_word(word, known):
        return (found,)
    if re.fullmatch("(?:SS?|s)[xyXY]{2}", word) and word[0] not in known:  # Sxy
        return Piece("name", word[:-2], len(word) - 2), Piece("index", word[-2:], 2)
    if word == "SS" and "S" not in known:
        return (Piece("name", word, 2),)
    if len(word) > 10 * LONGEST_WORD:
        return (Piece("name", word[:LONGEST_WORD] + "…", len(word)),)
    best: list[tuple[float, int]] = [(0.0, 0)]  # for each prefix: its cost, and its unknown letters
    last: list[Piece] = []
    for end in range(1, len(word) + 1):
        options = [
            (best[start][0] + cost, best[start][1] + (cost == _UNKNOWN), piece)
            for start in range(max(0, end - LONGEST_WORD), end)
            for cost, piece in _pieces(
                word[start:end], last[start - 1] if start else None, known, latex
            )
        ]
        cost, unknown, piece = min(options)
        best.append((cost, unknown))
        last.append(piece)
    if best[-1][1] >= 2 and _looks_like_a_word(word):
        return (Piece("name", word, len(word)),)
    pieces, end = [], len(word)
    while end:
        pieces.append(last[end - 1])
        end -= pieces[-1].length
    return tuple(reversed(pieces))


def _pieces(
    text: str, previous: Piece | None, known: frozenset[str], latex: bool
) -> Iterator[tuple[float, Piece]]:
    familiar, length = stems(known), len(text)
    after_name = previous is not None and previous.kind in ("name", "mark")
    if text in familiar or text in ACRONYMS or text == "I":
        yield 1, Piece("name", text, length)
    elif length == 1:
        yield _UNKNOWN, Piece("name", text, 1)
    if text in GREEK and text not in ("xi", "Xi"):
        yield (
            1 if GREEK[text] in familiar or length > 2 else 2.5,
            Piece("name", GREEK[text], length),
        )
    if text in FUNCTION_WORDS and text.islower():
        yield 2.5, Piece("function", text, length)
    if after_name and text in MARK_WORDS:
        yield 1, Piece("mark", MARK_WORDS[text], length)
    if after_name and previous and previous.text in familiar and not latex and text not in known:
        yield from _lost_script(text, previous.text)


def _lost_script(text: str, base: str) -> Iterator[tuple[float, Piece]]:
    """Pasted text may have lost its raised and lowered letters: XTX, XtX, xi, xij."""
    if text == "T" or (text == "t" and base.isupper()):
        yield 1.5, Piece("⊤", text, 1)
    if text in ("i", "j", "ij", "ii", "jj"):
        yield 1.5, Piece("index", text, len(text))


def _looks_like_a_word(word: str) -> bool:
    spelt_like_one = (word.islower() and len(word) > 2) or (word.istitle() and len(word) > 3)
    has_vowel = any(vowel in word for vowel in "aeiou")
    return spelt_like_one and has_vowel and word not in _ALPHABET  # abc is a product


def guess_macro(command: str, known: frozenset[str]) -> tuple[str, str] | None:
    r"""The declared letter, and any mark, that a private macro such as \bX stands for."""
    word, mark = command[1:], ""
    for ending, accent in MARK_WORDS.items():
        if word.endswith(ending):
            word, mark = word.removesuffix(ending), accent
    cores = [word]
    cores += [word.removeprefix(font) for font in ("b", "v", "m", "bf", "bm", "vec", "mat")]
    cores += [word.removesuffix(font) for font in ("b", "v", "bf", "vec", "mat")]
    letters = {GREEK.get(core, core) for core in cores} & (stems(known) | {"I"})
    return (letters.pop(), mark) if len(letters) == 1 else None
