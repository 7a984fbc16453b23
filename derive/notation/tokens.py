"""LaTeX, plain text and Unicode as one list of tokens, with fonts and layout taken out."""

import re
import unicodedata
from typing import NamedTuple

from derive.formula.errors import NotationError, Span
from derive.formula.names import ACCENTS, INDEX_LETTERS, MARK_WORDS
from derive.notation import spellings as spelt
from derive.notation.characters import FRACTIONS, SUBSCRIPTS, SUPERSCRIPTS, is_bold, normalised
from derive.notation.lexemes import lexemes
from derive.notation.words import guess_macro, split_word, stems, whole_word

TIGHT, SPACED, GAP = range(3)
_RAISED_PARTS = re.compile(r"-?T|[^T]+?(?=-?T|$)")


class Token(NamedTuple):
    """`kind` is "name", "number", "function", "text", "accent", "mark", or else the sign itself."""

    kind: str
    text: str
    start: int
    end: int
    space: int = TIGHT  # what came before it
    bold: bool = False
    side: int = 0  # −1 after \left, 1 after \right

    @property
    def span(self) -> Span:
        return self.start, self.end


def tokenize(text: str, known: frozenset[str] = frozenset()) -> list[Token]:
    """`known` holds the declared names, which decide how runs of letters are cut."""
    tokens = _Scanner(text, known).scan()
    return _with_angle_brackets(tokens) if "<" in text else tokens


def _with_angle_brackets(tokens: list[Token]) -> list[Token]:
    """Plain text writes the inner product ⟨a, b⟩ as <a, b>."""
    opening, has_comma = None, False
    for place, token in enumerate(tokens):
        if token.kind == "<":
            opening, has_comma = place, False
        elif token.kind == ">" and opening is not None and has_comma:
            tokens[opening] = tokens[opening]._replace(kind="⟨")
            tokens[place], opening = token._replace(kind="⟩"), None
        has_comma |= token.kind == ","
    return tokens


class _Scanner:
    def __init__(self, source: str, known: frozenset[str]) -> None:
        self.source, self.known = source, known
        self.text = normalised(source)
        self.latex = "\\" in source
        self.lexemes = lexemes(self.text)
        self.partner = self._pair_braces()
        self.tokens: list[Token] = []
        self.position = 0
        self.dropped: set[int] = set()
        self.space, self.side = TIGHT, 0
        self.bold_until = self.matrix_depth = 0

    def scan(self) -> list[Token]:
        last_end = 0
        while self.position < len(self.lexemes):
            lexeme, start, end = self.lexemes[self.position]
            self.position += 1
            if start > last_end:
                broken = "\n" in self.text[last_end:start]
                self.space = max(self.space, GAP if broken else SPACED)
            if self.position - 1 not in self.dropped:
                self._take(lexeme, start, end)
            last_end = self.lexemes[min(self.position, len(self.lexemes)) - 1][2]
        return self.tokens

    def _pair_braces(self) -> dict[int, int]:
        partner, opened = {}, []
        for place, (lexeme, _, _) in enumerate(self.lexemes):
            if lexeme == "{":
                opened.append(place)
            elif lexeme == "}" and opened:
                partner[opened.pop()] = place
        return partner

    def _emit(self, kind: str, text: str, start: int, end: int) -> None:
        bold = self.position <= self.bold_until or is_bold(self.source[start])
        self.tokens.append(Token(kind, text, start, end, self.space, bold, self.side))
        self.space, self.side = TIGHT, 0

    def _next(self, ahead: int = 0) -> str:
        place = self.position + ahead
        return self.lexemes[place][0] if place < len(self.lexemes) else ""

    def _after(self, place: int) -> int:
        """Where the argument that starts at `place` ends."""
        return self.partner.get(place, place) + 1

    def _take(self, lexeme: str, start: int, end: int) -> None:
        first = lexeme[0]
        is_argument = bool(self.tokens) and self.tokens[-1].kind in ("^", "_", "frac", "accent")
        if lexeme == "{" and self._next() == "}" and not is_argument:
            self.position += 1
        elif lexeme in spelt.SIGNS:
            self.side = (
                {"\\l": -1, "\\r": 1}.get(lexeme[:2], 0) if "ert" in lexeme[3:] else self.side
            )
            self._emit(spelt.SIGNS[lexeme], lexeme, start, end)
        elif first.isascii() and first.isalpha():
            self._word(lexeme, start)
        elif first in "0123456789.":
            self._emit("number", lexeme, start, end)
        elif self.matrix_depth and (lexeme in ("&", r"\cr") or lexeme.startswith("\\\\")):
            self._emit("&" if lexeme == "&" else "row", lexeme, start, end)
        elif lexeme in spelt.GAPS or lexeme.startswith("\\\\"):
            self.space = GAP
        elif lexeme == "~" and not self.latex:
            self._emit("∼", lexeme, start, end)
        elif lexeme in spelt.SPACES or (first == "\\" and lexeme[1:].isspace()):
            self.space = max(self.space, SPACED)
        elif first == "\\":
            self._command(lexeme, start, end)
        else:
            self._unicode(lexeme, start, end)

    def _word(self, word: str, start: int) -> None:
        before = self.tokens[-1].kind if self.tokens else ""
        if before in ("^", "_") and len(word) > 1 and self._is_one_script(word, before):
            found = whole_word(word, self.known)
            self._emit("name", found.text if found else word, start, start + len(word))
            return
        pieces = split_word(word, self.known, self.latex)
        if before in ("^", "_") and len(word) > 1:
            pieces = split_word(word[0], self.known, True) + split_word(
                word[1:], self.known, self.latex
            )
        for kind, text, length in pieces:
            if kind in ("index", "⊤"):
                self._emit("_" if kind == "index" else "^", "", start, start)
            self._emit("name" if kind == "index" else kind, text, start, start + length)
            start += length
        glued = self._next().isdecimal() and self.lexemes[self.position][1] == start
        is_name = pieces[-1].kind in ("name", "mark") and word not in INDEX_LETTERS
        if glued and is_name and not self.latex and before not in ("^", "_"):
            self._emit("_", "", start, start)  # x1, beta0

    def _is_one_script(self, word: str, sign: str) -> bool:
        """In `x_ij` and `w_ridge` the whole word is lowered; in `x_iy_i` and `X^TX` one letter."""
        if sign == "^" and word == "Tr":  # r^Tr
            return False
        if whole_word(word, self.known) or word in MARK_WORDS or word in spelt.ACRONYMS:
            return True
        if sign == "^":
            return word in ("new", "old")
        if set(word) <= INDEX_LETTERS or any(name.endswith(f"_{word}") for name in self.known):
            return True
        if self.latex or self._next() == "_":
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
        else:
            shown = first if first.isprintable() else f"U+{ord(first):04X}"
            raise NotationError(f"the character {shown} has no meaning here", (start, end))

    def _is_summation(self) -> bool:
        """Σ is a sum unless it is a declared matrix, or nothing follows that could be summed."""
        letter = self.lexemes[self.position - 1][0]
        rest = self.text[self.lexemes[self.position - 1][2] :].lstrip()
        if re.match(r"_\{?\(?[a-z] ?=|[ᵢⱼₖ]₌", rest):
            return True
        declared = spelt.LETTERS.get(letter, letter) in self.known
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
        command = command.removesuffix("*")
        if command == r"\Sigma" and self._next() == "_" and self._is_summation():
            self._emit("∑", command, start, end)
        elif command in spelt.LETTERS:
            self._emit("name", spelt.LETTERS[command], start, end)
        elif command in spelt.ACCENT_COMMANDS:
            self._emit("accent", spelt.ACCENT_COMMANDS[command], start, end)
        elif command in spelt.SIZERS:
            self._sized(spelt.SIZERS[command])
        elif command in spelt.FONTS:
            self._font(command, start)
        elif command in spelt.FONT_SWITCHES:
            self._switch(spelt.FONT_SWITCHES[command], start)
        elif command in spelt.ASIDES:
            self.position = self._after(self.position + (self._next() == "*"))
            self._unbrace_sign()
        elif command in spelt.FRAMES:
            self._frame(command)
        elif command == r"\underset":
            self._underset()
        elif command.startswith((r"\begin", r"\end")) and command.endswith("}"):
            self._environment(command, start, end)
        elif command[1:].lower() in spelt.FUNCTION_WORDS or command == r"\E":
            self._emit("function", command[1:], start, end)
        elif guess := guess_macro(command, self.known):
            self._emit("name", "".join(guess), start, end)
        else:
            raise NotationError(f"the command {command} is not known", (start, end), _near(command))

    def _sized(self, side: int) -> None:
        if self._next() in ("{", "<", ">"):
            self._unbrace_sign()
        if self._next() == ".":
            self.position += 1
        elif self._next() in ("<", ">"):
            _, start, end = self.lexemes[self.position]
            self._emit("⟨" if self._next() == "<" else "⟩", self._next(), start, end)
            self.position += 1
        else:
            self.side = side

    def _unbrace_sign(self) -> None:
        """`{=}` and `{(}` are the sign itself."""
        if self.partner.get(self.position) == self.position + 2 and self._next(1) in spelt.SIGNS:
            self.dropped |= {self.position, self.position + 2}

    def _font(self, font: str, start: int) -> None:
        stop = self._after(self.position)
        if stop > len(self.lexemes):
            raise NotationError(f"{font} has nothing to act on", (start, len(self.text)))
        braced = self.position in self.partner
        inside = self.lexemes[self.position + braced : stop - braced]
        content = self.text[inside[0][1] : inside[-1][2]] if inside else ""
        if special := self._styled(font, content, braced):
            self._emit(*special, start, self.lexemes[stop - 1][2])
            self.position = stop
        elif not inside:
            self.position, self.space = stop, max(self.space, SPACED)
        else:
            if font in spelt.BOLD_FONTS:
                self.bold_until = stop if braced else stop + 1 * (content in spelt.FONTS)
            scripted = bool(self.tokens) and self.tokens[-1].kind in ("^", "_", "accent", "frac")
            if braced and len(inside) == 1 and (len(content) == 1 or not scripted):
                self.dropped |= {self.position, stop - 1}  # \mathbf{UDV}^T transposes V alone

    def _styled(self, font: str, content: str, braced: bool) -> tuple[str, str] | None:
        """The one token that a font makes of its content, if it does."""
        if content in ("0", "1") and font not in spelt.UPRIGHT_FONTS:
            return "ones" if content == "1" else "zeros", content
        if font in spelt.DOUBLE_FONTS and content in ("E", "V"):
            return "function", "E" if content == "E" else "Var"
        if font == r"\textbf" and re.fullmatch(r"[A-Za-z ]{4,}[:.]?", content):
            return "text", content.lower()
        if font not in spelt.UPRIGHT_FONTS or len(content) < 2 or not braced:
            return None
        word = re.sub(r"\\[,;! ]|(?<=arg) ", "", content)
        if not re.fullmatch(r"[^\W\d_]+", word):
            is_prose = font.startswith((r"\text", r"\mbox")) and re.search(r"[^\W\d_]{2}|\.", word)
            return ("text", word.strip(" ,").lower()) if is_prose else None
        if found := whole_word(word, self.known):
            return found.kind, found.text
        scripted = bool(self.tokens) and self.tokens[-1].kind in ("^", "_", "{")
        return None if set(word) <= self.known and not scripted else ("name", word)

    def _switch(self, font: str, start: int) -> None:
        r"""`{\rm tr}` is `\mathrm{tr}`."""
        opening = self.position - 2
        if opening in self.partner and self.tokens and self.tokens[-1].kind == "{":
            self.space = self.tokens.pop().space
            self.position -= 1
            self.lexemes[self.position] = self.lexemes[opening]
            self.partner[self.position] = self.partner[opening]
            self._font(font, start)

    def _frame(self, command: str) -> None:
        stop = self._after(self.position)
        if command.endswith("brace"):
            if stop < len(self.lexemes) and self.lexemes[stop][0] in "^_":
                self.dropped.update(range(stop, self._after(stop + 1)))
        elif self.position in self.partner:
            inside = self.lexemes[self.position : stop]
            if any(spelt.SIGNS.get(lexeme) in spelt.RELATIONS for lexeme, _, _ in inside):
                self.dropped |= {self.position, stop - 1}

    def _underset(self) -> None:
        r"""`\underset{w}{\min}` is `\min_{w}`."""
        middle = self._after(self.position)
        stop = self._after(middle)
        below, base = self.lexemes[self.position : middle], self.lexemes[middle:stop]
        if middle in self.partner:
            base = base[1:-1]
        if not base or spelt.SIGNS.get(base[0][0]) in spelt.RELATIONS:
            self.lexemes[self.position : stop] = base
        else:
            self.lexemes[self.position : stop] = [*base, ("_", *below[0][1:]), *below]
        self.partner = self._pair_braces()
        shift = len(below) + stop - middle
        shift -= len(base) + (len(below) + 1) * (self._next(len(base)) == "_")
        self.dropped = {place - shift if place >= stop else place for place in self.dropped}

    def _environment(self, command: str, start: int, end: int) -> None:
        name, opens = (
            command[command.index("{") + 1 : -1].rstrip("*"),
            command.startswith(r"\begin"),
        )
        if name in spelt.MATRICES:
            self.matrix_depth = max(0, self.matrix_depth + (1 if opens else -1))
            self._emit("begin" if opens else "end", name, start, end)
        if opens and name in ("array", "alignat"):
            self.position = self._after(self.position)


def _near(command: str) -> str:
    from difflib import get_close_matches

    commands = [*spelt.LETTERS, *spelt.SIGNS, *spelt.ACCENT_COMMANDS, *sorted(spelt.FONTS)]
    commands += [f"\\{word}" for word in sorted(spelt.FUNCTION_WORDS)]
    matches = get_close_matches(command, commands, n=1, cutoff=0.75)
    return f"Did you mean {matches[0]}?" if matches else ""
