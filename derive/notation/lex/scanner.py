"""Words, numbers and signs to tokens."""

import re
import unicodedata
from typing import NamedTuple

from derive.deferring import regex
from derive.formula.errors import NotationError, Span
from derive.formula.habits import INDEX_LETTERS
from derive.formula.names import ACCENTS, MARK_WORDS
from derive.notation.lex import spellings as spelt
from derive.notation.lex.characters import FRACTIONS, SUBSCRIPTS, SUPERSCRIPTS, is_bold, normalised
from derive.notation.lex.lexemes import grouped_digits, lexemes
from derive.notation.lex.words import (
    Piece,
    called_word,
    joined_words,
    numbered_function,
    split_word,
    stems,
    whole_word,
)

TIGHT, SPACED, GAP = range(3)
_WORD_SPACES = frozenset({"~", r"\;", "\\ "})
_REALS = ("ℝ", r"\mathbb{R", r"\mathbb R", r"\Bbb{R", r"\Bbb R")
_COMMA_HINT = "Write a decimal with a point, and put a space after a comma between entries."
_TAKE_ARGUMENT = ("^", "_", "frac", "accent")
_DISTRIBUTED = regex(r" ~ (?:\\\w+[{ ])?N\}?[(\\_]")  # elsewhere in LaTeX, ~ is a space
_BRACED_COMMA = regex(r"[1-9]\d{0,2}\{,\}\d{3}(?!\d)")
_GRADIENT = regex(r"(?<!\{)grad(?:_\w+)? +[A-Za-zℓ]")
_MEMBERSHIP = regex(r" in +[(\[{]")
_JOINS_VALUES = regex(r"[\w)] & [\w(]")
_SUMS_NOTHING = regex(r"\}?(?:\^\{?-|⁻|\s*(?:[|)]|$))")
_PHASE = regex(r"i(?:[a-eg-mo-z][a-z]|n[a-eg-z])")  # e^{itx} has three factors, and no word
_EXPONENTIAL = regex(r"(?:e\}?\^|exp)\s*(?:\\left)?[{(][-\d\s]*(?:\\pi\s*)?$")
_RAISED_PARTS = regex(r"-?T|[^T]+?(?=-?T|$)")
# After a Σ, a subscript that is no index, or one that nothing to sum follows.
_SUBSCRIPTED_MATRIX = (
    r"_\{?(?:\\(?!substack)|[0*A-Za-hpqu-z])|_(?:\w+|\{[^{}]{0,20}\}) ?(?:\^\{-1\}|&?=|[)}+]|$)"
)


class Token(NamedTuple):
    """`kind` is "name", "number", "function", "text", "accent", "mark", or else the sign itself."""

    kind: str
    text: str
    start: int
    end: int
    space: int = TIGHT  # what came before it
    bold: bool = False
    side: int = 0  # −1 after \left, 1 after \right
    is_reals: bool = False  # this R was written ℝ

    @property
    def span(self) -> Span:
        return self.start, self.end


class Scanner:
    def __init__(self, source: str, known: frozenset[str]) -> None:
        self.source, self.known = source, known
        self.text = normalised(source)
        self.latex, self.is_styled = "\\" in source, not source.isascii()
        self.lexemes = lexemes(self.text)
        self.partner = self._pair_braces(0, len(self.lexemes)) if "{" in self.text else {}
        self.tokens: list[Token] = []
        self.position = 0
        self.dropped: set[int] = set()
        self.space, self.side = TIGHT, 0
        self.bold_until = self.matrix_depth = 0

    def scan(self) -> list[Token]:
        last_end, lexemes, count = 0, self.lexemes, len(self.lexemes)
        while self.position < count:
            lexeme, start, end = lexemes[self.position]
            self.position += 1
            if start > last_end:
                is_gap = self.space == GAP or "\n" in self.text[last_end:start]
                self.space = GAP if is_gap else SPACED
            if self.position - 1 not in self.dropped:
                self._take(lexeme, start, end)
            last_end = lexemes[self.position - 1][2] if self.position < count else 0
        return self.tokens

    def _pair_braces(self, start: int, stop: int) -> dict[int, int]:
        partner, opened = {}, []
        for place, (lexeme, _, _) in enumerate(self.lexemes[start:stop], start):
            if lexeme == "{":
                opened.append(place)
            elif lexeme == "}" and opened:
                partner[opened.pop()] = place
        return partner

    def _emit(self, kind: str, text: str, start: int, end: int) -> None:
        bold = self.position <= self.bold_until or (self.is_styled and is_bold(self.source[start]))
        is_reals = text == "R" and self.source.endswith(_REALS, 0, end)
        fields = kind, text, start, end, self.space, bold, self.side, is_reals
        self.tokens.append(tuple.__new__(Token, fields))  # in half the time of Token(*fields)
        self.space, self.side = TIGHT, 0

    def _next(self, ahead: int = 0) -> str:
        place = self.position + ahead
        return self.lexemes[place][0] if place < len(self.lexemes) else ""

    def _after(self, place: int) -> int:
        """Where the argument that starts at `place` ends."""
        return self.partner.get(place, place) + 1

    def _skip_to(self, end: int) -> None:
        while self._next() and self.lexemes[self.position][1] < end:
            self.position += 1

    def _follows(self, *kinds: str) -> bool:
        return bool(self.tokens) and self.tokens[-1].kind in kinds

    def _opens_script(self, sign: str) -> bool:
        tokens = self.tokens
        return len(tokens) > 1 and tokens[-1].kind == "{" and tokens[-2].kind == sign

    def _take(self, lexeme: str, start: int, end: int) -> None:
        first = lexeme[0]
        if lexeme == "{" and self._drop_braces():
            return
        if lexeme in spelt.SIGNS:
            self._sign(lexeme, start, end)
        elif first.isalpha() and first.isascii():
            self._word(lexeme, start)
        elif lexeme[:3] == "...":
            self._emit("…", "...", start, end)
        elif lexeme == ".I":
            self._raise("-1", start, end)
        elif first in "0123456789.":
            self._number(lexeme, start, end)
        elif first == "&" and len(lexeme) > 1:
            self._entity(lexeme, start, end)
        elif first == "#" and (len(lexeme) > 1 or end == len(self.text)):
            pass  # a comment
        elif not self._layout(lexeme, start, end):
            (self._command if first == "\\" else self._unicode)(lexeme, start, end)

    def _sign(self, lexeme: str, start: int, end: int) -> None:
        kind = spelt.SIGNS[lexeme]
        if lexeme == "^" and self._opens_script("^"):
            pass  # X^{^T} only raises it further
        elif kind == "∑" and "Σ" in self.known and _SUMS_NOTHING.match(self.text, end):
            self._emit("name", "Σ", start, end)
        elif lexeme == "**" and self.text.endswith(("_", "_{"), 0, start):  # k_{**}
            self._emit("name", lexeme, start, end)
        elif lexeme in ("<-", "!=") and self._is_two_signs(lexeme):
            for place, sign in enumerate(lexeme, start):
                self._emit(sign, sign, place, place + 1)
        else:
            if lexeme[2:] in ("vert", "Vert"):
                self.side = -1 if lexeme[1] == "l" else 1
            self._emit(kind, lexeme, start, end)

    def _is_two_signs(self, lexeme: str) -> bool:
        """In a condition z<-c assigns nothing, and 5!=120 is a factorial."""
        if lexeme == "<-":
            return self._is_in_brackets()
        return self.space == TIGHT and (self.latex or self._follows("number"))

    def _number(self, digits: str, start: int, end: int) -> None:
        is_long = sum(map(str.isdigit, self.text[start : start + 10])) > 3
        is_alone = is_long and not (
            self._follows(*_TAKE_ARGUMENT) or self.text.endswith(",", 0, start)
        )
        if is_alone and (grouped := grouped_digits(self.text, start, self._is_in_brackets)):
            digits, end = grouped
            self._skip_to(end)
        elif is_alone and _BRACED_COMMA.match(self.text, start) and not self._is_in_brackets():
            self.dropped |= {self.position, self.position + 2}  # It is as open as 2,500 is.
        elif (
            self.text.endswith(",", 0, start)
            and re.match("0[0-9]", digits)
            and self._is_in_brackets()
        ):
            raise NotationError(
                "this comma could be a decimal mark", (start - 1, start), _COMMA_HINT
            )
        self._emit("number", digits, start, end)

    def _layout(self, lexeme: str, start: int, end: int) -> bool:
        """Take a space or a break, if this is one."""
        is_break = lexeme.startswith("\\\\")
        if self.matrix_depth and (is_break or lexeme in ("&", r"\cr")):
            self._emit("&" if lexeme == "&" else "row", lexeme, start, end)
        elif is_break or lexeme in spelt.GAPS or self._is_wide(lexeme):
            self.space = GAP
        elif lexeme == "~" and "|" in self.text[max(0, start - 1) : end + 1]:
            self.space = max(self.space, SPACED)
        elif lexeme == "~" and (not self.latex or _DISTRIBUTED.match(self.text, start - 1)):
            self._emit("∼", lexeme, start, end)
        elif lexeme == "&" and not self.latex and _JOINS_VALUES.match(self.text, start - 2):
            self._emit("text", "and", start, end)
        elif lexeme == r"\$" and self._next()[:1].isdigit() and not self._follows("number"):
            pass  # a sum of money
        elif lexeme in spelt.SPACES or (lexeme[0] == "\\" and lexeme[1:].isspace()):
            self.space = max(self.space, SPACED)
        else:
            return False
        return True

    def _is_wide(self, lexeme: str) -> bool:
        """Three spaces in a row are as wide as a quad."""
        return self.latex and {lexeme, self._next(), self._next(1)} <= _WORD_SPACES

    def _drop_braces(self) -> bool:
        """Drop the braces that open here, if they group nothing."""
        opening = self.position - 1
        if not self._follows(*_TAKE_ARGUMENT) and opening in self.partner:
            is_sign = self._next() in ("=", "'", "-", "+") and self._next(1) == "}"
            is_sign = is_sign or (
                self._next() == "^" and bool(self.tokens) and self._next(2) == "}"
            )
            if self._next() == "}" or is_sign or self._wraps_no_value():
                self.dropped.add(self.partner[opening])
                return True
        return self._wraps_a_form(opening)

    def _is_in_brackets(self) -> bool:
        closings = spelt.CLOSING.values()
        kinds = [token.kind for token in self.tokens[-99:]]
        depth = sum((kind in spelt.CLOSING) - (kind in closings) for kind in kinds)
        return bool(self.matrix_depth) or depth > 0

    def _entity(self, lexeme: str, start: int, end: int) -> None:
        """&lambda; as a web page has it."""
        from html import unescape

        if (char := normalised(unescape(lexeme))) == lexeme:
            raise NotationError(f"{lexeme} is not known", (start, end))
        if not char.isspace():
            self._take(char, start, end)

    def _wraps_no_value(self) -> bool:
        r"""Converters write {\big (}, {\sum_i} and, among cases, {\text{if }}."""
        is_styled = self._next() == r"\displaystyle"
        first, end = self._next(is_styled), self.position + is_styled + 1
        if first in (r"\sum", r"\prod", r"\int"):
            end += self._next(end - self.position) == r"\limits"
            for _ in range(2):
                sign, script = (self._next(end - self.position + ahead) for ahead in (0, 1))
                end = self._after(end + 1) if sign in ("_", "^") and len(script) == 1 else end
        elif first == r"\arg" and self._next(1) in (r"\min", r"\max"):
            end += 1
        elif first in spelt.SIZERS or (self.matrix_depth and first == r"\text"):
            end = self._after(end)
        else:
            return False
        return self.partner.get(self.position - 1) == end

    def _wraps_a_form(self, opening: int) -> bool:
        """Drop the braces that open here, if they are around all of a side or of an equation."""
        starts_form = not self.tokens or self.tokens[-1].kind in spelt.RELATIONS
        if starts_form and opening in self.partner:
            self._unbrace_relation(opening)
            closing = self.partner[opening]
            is_last = self.dropped.issuperset(range(closing + 1, len(self.lexemes)))
            if is_last and self.lexemes[closing - 1][0] in (".", ","):
                self.dropped |= {opening, closing}
        return opening in self.dropped

    def _unbrace_relation(self, opening: int) -> None:
        """Braces around a whole `w = …` do not group it."""
        place, last = opening + 1, self.partner[opening]
        while place < last:
            lexeme = self.lexemes[place][0]
            if spelt.SIGNS.get(lexeme) in spelt.RELATIONS:
                self.dropped |= {opening, last}
                return
            place = place + 2 if lexeme == r"\boxed" else self._after(place)

    def _word(self, word: str, start: int) -> None:
        is_sign = word in spelt.SIGN_WORDS and word not in self.known
        is_sign = is_sign and not (_PHASE.fullmatch(word) and self._is_in_exponential(start))
        if is_sign and not (self._follows("_") or self._opens_script("_")):
            self._emit(spelt.SIGN_WORDS[word], word, start, start + len(word))
        elif self._digits_touch() and (pieces := numbered_function(word, self._next(), self.known)):
            self._emit_pieces(pieces, start)
            self.position += 1
        elif word[2:] and (joined := joined_words(self.text, start, self.known)):
            self._emit("name", joined.text, start, start + joined.length)
            self._skip_to(start + joined.length)
        elif (
            word[0] == "i"
            and _PHASE.fullmatch(word)
            and word not in self.known
            and self._is_in_exponential(start)
        ):
            self._emit_pieces(tuple(Piece("name", letter, 1) for letter in word), start)
        elif self._follows("^", "_"):
            self._script_word(word, start)
        elif word == "in" and self.tokens and _MEMBERSHIP.match(self.text, start - 1):
            self._emit("∈", word, start, start + len(word))
        elif word == "grad" and word not in self.known and _GRADIENT.match(self.text, start):
            self._emit("∇", word, start, start + len(word))
        elif not word[1:] or not (self._mark_word(word, start) or self._postfix_word(word, start)):
            if word[1:] and (call := called_word(self.text, start, self.known)):
                self._emit(call.kind, call.text, start, start + call.length)
                self._skip_to(start + call.length)
                return
            pieces = split_word(word, self.known, self.latex)
            self._emit_pieces(pieces, start)
            is_declared = f"{pieces[-1].text}_{self._next()}" in self.known
            is_plain = not self.latex and word not in INDEX_LETTERS
            is_name = pieces[-1].kind in ("name", "mark") and (is_declared or is_plain)
            if is_name and self._digits_touch():
                self._emit("_", "", start + len(word), start + len(word))  # x1, beta0

    def _is_in_exponential(self, start: int) -> bool:
        return bool(_EXPONENTIAL.search(self.text, max(0, start - 20), start))

    def _script_word(self, word: str, start: int) -> None:
        is_raised_call = word[2:] and self._follows("^") and self._next() == "("
        if is_raised_call and word in spelt.FUNCTION_WORDS and word not in self.known:  # e^sin(x)
            self._emit("function", word, start, start + len(word))
            return
        is_cut = self.latex and self._follows("_") and self._next() == "_"  # ∑_ik_i
        if len(word) == 1 or is_cut or not self._is_one_script(word, self.tokens[-1].kind):
            rest = split_word(word[1:], self.known, self.latex) if word[1:] else ()
            self._emit_pieces((Piece("name", word[0], 1), *rest), start)
            return
        found = whole_word(word, self.known)
        if word.isupper() and self._digits_touch():
            word, self.position = word + self._next(), self.position + 1  # V_HC0
        self._emit("name", found.text if found else word, start, start + len(word))

    def _digits_touch(self) -> bool:
        touches = (
            self._next() and self.lexemes[self.position][1] == self.lexemes[self.position - 1][2]
        )
        return bool(touches) and self._next().isdecimal()

    def _emit_pieces(self, pieces: tuple[Piece, ...], start: int) -> None:
        for kind, text, length in pieces:
            if kind in ("index", "⊤"):
                self._emit("_" if kind == "index" else "^", "", start, start)
            self._emit("name" if kind == "index" else kind, text, start, start + length)
            start += length

    def _mark_word(self, word: str, start: int) -> bool:
        """Take the word of "x bar", "y-bar" or "beta1hat"."""
        if word not in MARK_WORDS or not self.tokens:
            return False
        is_hyphened = self.text[start - 1 : start] == "-" and self.tokens[-1].space == TIGHT
        kinds = [token.kind for token in self.tokens[-3 : -1 if is_hyphened else None]]
        if (
            kinds[-1:] != ["name"] and kinds[-2:] not in (["_", "number"], ["^", "number"])
        ) or self._next() == "(":
            return False
        del self.tokens[len(self.tokens) - is_hyphened :]
        self._emit("mark", MARK_WORDS[word], start, start + len(word))
        return True

    def _postfix_word(self, word: str, start: int) -> bool:
        """Take the word of "X transpose y" or "sigma squared", if it follows what it acts on."""
        end = start + len(word)
        has_operand = word in spelt.POSTFIX_WORDS and self._follows("name", "mark", ")", "]", "‖")
        is_function = word in spelt.FUNCTION_WORDS
        if not has_operand or (is_function and self.text[end : end + 1] in ("(", "[")):
            return False
        if word == "inverse" and self._next() == "(":
            hint = "Write ^-1 after what is inverted."
            raise NotationError("this inverse may act on either side", (start, end), hint)
        self._raise(spelt.POSTFIX_WORDS[word], start, end)
        return True

    def _raise(self, script: str, start: int, end: int) -> None:
        self.space = TIGHT
        for sign in ("^", "{", *script, "}"):
            self._emit("number" if sign.isdigit() else sign, sign * (sign not in "{}"), start, end)

    def _is_one_script(self, word: str, sign: str) -> bool:
        """In `x_ij` and `w_ridge` the whole word is lowered; in `x_iy_i` and `X^TX` one letter."""
        if sign == "^" and word in ("Tr", "TR"):  # r^Tr is no trace
            return False
        base = self.tokens[-2].text if self.tokens[1:] else ""
        if f"{base}{sign}{word[0]}" in self.known and f"{base}{sign}{word}" not in self.known:
            return not set(word[1:]) <= stems(self.known)  # P_ZX, where P_Z is declared
        if whole_word(word, self.known) or word in MARK_WORDS or word in spelt.ACRONYMS:
            return True
        if sign == "^":
            return word in ("new", "old")
        if set(word) <= INDEX_LETTERS or any(name.endswith(f"_{word}") for name in self.known):
            return True
        if self.latex or self._next() == "_" or (word[0] in INDEX_LETTERS and word[1].isupper()):
            return False
        return word[0] not in INDEX_LETTERS or not set(word[1:]) <= stems(self.known)

    def _unicode(self, lexeme: str, start: int, end: int) -> None:
        first = lexeme[0]
        if first in SUPERSCRIPTS or first in SUBSCRIPTS:
            self._script(lexeme, start)
        elif first in FRACTIONS:
            self._emit("number", FRACTIONS[first], start, end)
        elif first in "𝟏𝟎":
            self._emit("ones" if first == "𝟏" else "zeros", first, start, end)
        elif first == "𝔼":
            self._emit("function", "E", start, end)
        elif first in ACCENTS.values():
            self._emit("mark", first, start, end)
        elif first == "Σ" and self._is_summation():
            self._emit("∑", first, start, end)
        elif first == "Π" and self._is_summation():
            self._emit("∏", first, start, end)
        elif first.isalpha():
            letter, *marks = list(unicodedata.normalize("NFD", first))
            self._emit("name", letter, start, end)
            for mark in marks:
                self._emit("mark", mark, start, end)
        elif first == "`":
            raise NotationError("code stands here in place of a value", (start, end))
        else:
            shown = first if first.isprintable() else f"U+{ord(first):04X}"
            raise NotationError(f"the character {shown} has no meaning here", (start, end))

    def _is_summation(self) -> bool:
        """Σ is a sum unless it is a declared matrix, or nothing follows that could be summed."""
        letter = self.lexemes[self.position - 1][0]
        rest = self.text[self.lexemes[self.position - 1][2] :].lstrip()
        if re.match(r"_(?:[{(]+[a-z] ?=|[a-z] ?= ?[01](?![\d/]))|[ᵢⱼₖ]₌", rest):
            return True
        if re.match(_SUBSCRIPTED_MATRIX, rest):
            return False
        declared = spelt.LETTERS.get(letter, letter) in {name[0] for name in self.known}
        if declared or not rest or rest[0] in "^⁻ᵀ')]}|,+-=̂":
            return False
        return bool(self.known or re.search(r"[ᵢⱼ]|_\{?[ij]", rest))

    def _script(self, lexeme: str, start: int) -> None:
        raised = lexeme[0] in SUPERSCRIPTS
        plain = "".join((SUPERSCRIPTS if raised else SUBSCRIPTS)[char] for char in lexeme)
        for part in _RAISED_PARTS.findall(plain) if raised else [plain]:
            self._emit("^" if raised else "_", "", start, start)
            self._emit("{", "", start, start)
            for piece in re.findall(r"[0-9]+|.", part):
                kind = "number" if piece.isdigit() else "name" if piece.isalpha() else piece
                self._emit(kind, piece, start, start + len(piece))
                start += len(piece)
            self._emit("}", "", start - 1, start)

    def _command(self, command: str, start: int, end: int) -> None:
        raise NotImplementedError
