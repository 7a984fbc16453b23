"""LaTeX commands to tokens, with fonts and layout taken out."""

import re

from derive.deferring import regex
from derive.formula.errors import NotationError, Span
from derive.formula.names import ACCENTS
from derive.notation.lex import spellings as spelt
from derive.notation.lex.lexemes import COMMAND
from derive.notation.lex.scanner import SPACED, Scanner
from derive.notation.lex.words import guess_macro, whole_word

# What follows the hat of a sample variance.
_ESTIMATE = regex(r"\{(?:\\[a-z]+\{(?i:var|cov|corr?)\}|\\?(?i:var|cov|corr?))\}")
_UNSEEN_COLOUR = regex(r"(?i)\\\w+\s*\{\s*(?:white|transparent|#?f{3,8}|\w+!\d|rgba?\([^{}]*)\s*\}")
_PARITY = (
    r"\s*(?:(?:if|for|when)\s+)?(?:\$?(?P<name>[A-Za-z])\$?\s+)?"
    r"(?:is )?(?P<text>even|odd)[.,;]?\s*"
)
_CONDITION = r"(?:if|for|when) (?:\$|[^$]{0,9}[=<>])"  # words, and then mathematics
_BOUNDS = {r"\sup": "max", r"\inf": "min"}  # where the bound is not reached, no optimum is found
_SKIPS = frozenset({r"\hskip", r"\kern", r"\mskip", r"\mkern"})
_LENGTH = regex(r"\s*-?[\d.]+\s*(?:pt|in|cm|mm|em|ex|mu)(?![A-Za-z])")
_INDEXED = regex(r"[^=+-]{1,20}?_\{?[ij]")


class CommandScanner(Scanner):
    def _command(self, command: str, start: int, end: int) -> None:
        command = command.removesuffix("*")
        if command in spelt.LETTERS:
            self._letter(command, start, end)
        elif command in spelt.ACCENT_COMMANDS and _ESTIMATE.match(self.text, end):
            self.dropped |= {self.position, self._after(self.position) - 1}
        elif command in spelt.ACCENT_COMMANDS:
            self._emit("accent", spelt.ACCENT_COMMANDS[command], start, end)
        elif self._presentation(command, start, end):
            pass
        elif command[1:].lower() in spelt.FUNCTION_WORDS or command in (r"\E", r"\Re", r"\Im"):
            self._emit("function", command[1:], start, end)
        elif command in _BOUNDS and self._next() in ("_", r"\limits", "}"):
            self._emit("function", _BOUNDS[command], start, end)
        elif guess := guess_macro(command, self.known):
            self._emit("name", "".join(guess), start, end)
        else:
            self._emit("unknown", command, start, end)  # the parser refuses it, unless in a label

    def _letter(self, command: str, start: int, end: int) -> None:
        is_indexed = command in (r"\Sigma", r"\Pi") and (
            self._next() == "_" or bool(self.known and _INDEXED.match(self.text, end))
        )
        if is_indexed and self._is_summation():
            self._emit("∑" if command == r"\Sigma" else "∏", command, start, end)
        else:
            self._emit("name", spelt.LETTERS[command], start, end)

    def _presentation(self, command: str, start: int, end: int) -> bool:
        """Take a command that says how something looks or where it stands, if this is one."""
        if command in spelt.SIZERS:
            self._sized(spelt.SIZERS[command])
        elif command == r"\mathop" and self._next(1) in (*spelt.FONTS, *_BOUNDS):
            self.dropped |= {self.position, self._after(self.position) - 1}
        elif command == r"\mathop" and self._next(1) == self._next(2) == r"\sum":
            closing = self._after(self.position) - 1  # several signs over one range
            self.dropped |= {self.position, *range(self.position + 2, closing + 1)}
        elif command in spelt.FONTS:
            self._font(command, start)
        elif command in spelt.FONT_SWITCHES:
            self._switch(spelt.FONT_SWITCHES[command], start)
        elif command in spelt.INVISIBLE:
            self._invisible(command, start)
        elif command in _SKIPS and (length := _LENGTH.match(self.text, end)):
            self._skip_to(length.end())
        elif command in spelt.FRAMES:
            self._frame(command)
        elif command in (r"\overset", r"\stackrel", r"\underset"):
            self._stacked("_" if command == r"\underset" else "^", start, end)
        elif command.startswith((r"\begin", r"\end")) and command.endswith("}"):
            self._environment(command, start, end)
        else:
            return command == r"\forall" and [t.kind for t in self.tokens[-2:]] == ["_", "{"]
        return True

    def _invisible(self, command: str, start: int) -> None:
        """Skip an argument that prints nothing, with the script that it is all of."""
        if "color" in command and (hidden := _UNSEEN_COLOUR.match(self.text, start)):
            raise NotationError("text in this colour may not be visible", hidden.span())
        self.position = self._after(self.position + (self._next() == "*"))
        if "phantom" in command:
            is_braced = self._follows("{") and self._next() == "}"
            if [token.kind for token in self.tokens[-1 - is_braced :]][:1] in (["^"], ["_"]):
                del self.tokens[-1 - is_braced :]
                self.position += is_braced
        self._unbrace_sign()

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
        if self.matrix_depth and (parity := re.fullmatch(_PARITY, content)):
            for kind in filter(parity.group, ("name", "text")):
                self._emit(kind, parity[kind], *(inside[0][1] + at for at in parity.span(kind)))
            self.position = stop
        elif (
            braced and font in spelt.UPRIGHT_FONTS and content[1:] and re.match(_CONDITION, content)
        ):
            self._emit("text", inside[0][0], start, inside[0][2])
            self.dropped |= {self.position, self.position + 1, stop - 1}
        elif content == "11" and font in spelt.BOLD_FONTS:
            for place in (inside[0][1], inside[0][1] + 1):
                self._emit("ones", "1", place, place + 1)
            self.position = stop
        elif special := self._styled(font, content, braced):
            self._emit(*special, start, self.lexemes[stop - 1][2])
            self.position = stop
        elif not inside:
            self.position, self.space = stop, max(self.space, SPACED)
        else:
            if font in spelt.BOLD_FONTS:
                self.bold_until = stop if braced else stop + 1 * (content in spelt.FONTS)
            if braced:
                self._unbrace_font([text for text, _, _ in inside])

    def _unbrace_font(self, inside: list[str]) -> None:
        r"""A font does not group letters: \mathbf{UDV}^T transposes V alone."""
        is_argument = self._follows("^", "_", "accent", "frac")
        inside = [text for text in inside if text not in spelt.SPACES] or inside
        is_letters = all(text.isalpha() or text in spelt.LETTERS for text in inside)
        is_letters = is_letters or inside in ([r"\arg", r"\min"], [r"\arg", r"\max"])
        if len("".join(inside)) == 1 or (not is_argument and (is_letters or len(inside) == 1)):
            self.dropped |= {self.position, self.partner[self.position]}
        elif not is_argument and len(inside) > 2:
            self._unbrace_relation(self.position)

    def _styled(self, font: str, content: str, braced: bool) -> tuple[str, str] | None:
        """The one token that a font makes of its content, if it does."""
        if font in spelt.UPRIGHT_FONTS:
            return self._upright(font, content) if braced and len(content) > 1 else None
        if content in ("0", "1"):
            is_double = content == "1" and font in spelt.DOUBLE_FONTS
            return "ones" if content == "1" else "zeros", "𝟙" if is_double else content
        if font in spelt.DOUBLE_FONTS and content in ("E", "V"):
            return "function", "E" if content == "E" else "Var"
        is_heading = font == r"\textbf" and re.fullmatch(r"[A-Za-z ]{4,}[:.]?", content)
        return ("text", content.lower()) if is_heading else None

    def _upright(self, font: str, content: str) -> tuple[str, str] | None:
        word = re.sub(r"\\[,;! ]|~$|(?<=arg) |(?<=const)\.$", "", content)
        if word == "lim":
            return "lim", word
        if not re.fullmatch(r"[^\W\d_]+", word) and word not in spelt.FUNCTION_WORDS:
            has_words = re.search(r"[^\W\d_]{2}|\.", re.sub(COMMAND, " ", word))
            is_prose = has_words and font.startswith((r"\text", r"\mbox"))
            return ("text", word.strip(" ,").lower()) if is_prose else None
        if found := whole_word(word, self.known):
            return found.kind, found.text
        if word in spelt.FUNCTION_WORDS and not set(word) <= self.known:
            return "function", word
        return (
            None if set(word) <= self.known and not self._follows("^", "_", "{") else ("name", word)
        )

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
        if command.endswith("brace"):  # its caption is a remark, but any other script is not
            if self._next(stop - self.position) == ("_" if "under" in command else "^"):
                has_font = self._next(stop + 1 - self.position) in spelt.FONTS
                self.dropped.update(range(stop, self._after(stop + 1 + has_font)))
        elif self.position in self.partner:
            self._unbrace_relation(self.position)

    def _stacked(self, script: str, start: int, end: int) -> None:
        r"""What is set over or under a sign is a remark. `\underset{w}{\min}` is `\min_{w}`."""
        middle = self._after(self.position)
        stop = self._after(middle)
        note, base = self.lexemes[self.position : middle], self.lexemes[middle:stop]
        base = base[1:-1] if middle in self.partner else base
        words, first = "".join(text for text, _, _ in note).strip("{}"), base[0][0] if base else ""
        accent = spelt.STACKED_ACCENTS.get(words) or (words in ACCENTS.values() and words)
        if spelt.SIGNS.get(first) in (*spelt.RELATIONS, "⇒") or r"\times" in words:
            pass
        elif accent and script == "^":
            self.position = middle
            self._emit("accent", accent, start, end)
            return
        elif script == "_" or first in (r"\underset", r"\sum", r"\prod", r"\int"):
            base = [*base, (script, start, end), *note]
        elif words not in (r"\to", r"\rightarrow", r"\rightharpoonup"):
            raise NotationError("what is set over this cannot be read", (start, end))
        # Rewrite it in place, so that what follows keeps its positions.
        stop = min(stop, len(self.lexemes))
        for place in range(self.position, stop):
            self.partner.pop(place, None)
        self.position = stop - len(base)
        self.lexemes[self.position : stop] = base
        self.partner |= self._pair_braces(self.position, stop)

    def _environment(self, command: str, start: int, end: int) -> None:
        name = re.sub(r".*\{[dr]?(?=cases)|.*\{|[*}]", "", command, flags=re.DOTALL)
        opens = command.startswith(r"\begin")
        if name not in spelt.MATRICES | spelt.DISPLAYS:
            raise NotationError(f"the environment {name} cannot be read", (start, end))
        if name in spelt.MATRICES:
            self.matrix_depth = max(0, self.matrix_depth + (1 if opens else -1))
            self._emit("begin" if opens else "end", name, start, end)
        if opens and command.endswith("matrix*}") and self._next() == "[":
            self.position += 3
        if opens and name in ("array", "alignat", "alignedat"):
            self.position = self._after(self.position)


def unknown_command(command: str, span: Span) -> NotationError:
    from difflib import get_close_matches

    commands = [*spelt.LETTERS, *spelt.SIGNS, *spelt.ACCENT_COMMANDS, *sorted(spelt.FONTS)]
    commands += [f"\\{word}" for word in sorted(spelt.FUNCTION_WORDS)]
    matches = get_close_matches(command, commands, n=1, cutoff=0.75)
    hint = f"Did you mean {matches[0]}?" if matches else ""
    return NotationError(f"the command {command} is not known", span, hint)
