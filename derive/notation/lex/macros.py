"""TeX macros: reading their definitions and expanding them, without losing source positions."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from derive.deferring import regex
from derive.formula.errors import NotationError, Span
from derive.formula.names import GREEK
from derive.notation.lex.lexemes import COMMAND, TEX_TOKEN

TOKEN_BUDGET = 60_000  # for one formula
# For all formulas together, so that the work stays in proportion to the text.
_SHARED_BUDGET, _TOKENS_PER_CHARACTER = 3 * TOKEN_BUDGET, 12
_MOST_NESTED = 20  # a longer circle of macros is left to the budget

_TOKEN = regex(rf"{TEX_TOKEN}|#[1-9]|.", re.DOTALL)
_COMMAND = regex(COMMAND)
_BRACE = regex(r"\\.|[{}]", re.DOTALL)
_NAME = r"(?:\{\s*(?P<braced>\\[A-Za-z@]+|\\.)\s*\}|(?P<name>\\[A-Za-z@]+|\\.))\s*"
_HEADS = {
    "command": (
        rf"\*?\s*{_NAME}(?:\[\s*(?P<count>\d)\s*\]\s*(?:\[(?P<default>[^\]]{{0,400}})\]\s*)?)?"
    ),
    "def": rf"\s*{_NAME}(?P<parameters>(?:#\d)*)\s*(?=\{{)",
    "document": (
        rf"\s*{_NAME}\{{\s*(?P<optional>O\{{(?P<default>[^{{}}]*)\}})?(?P<letters>[m ]*)\}}"
    ),
    "let": rf"\s*{_NAME}=?\s*",
    "operator": rf"\*?\s*{_NAME}",
    "delimiter": rf"\s*{_NAME}",
}
DEFINERS = {
    r"\newcommand": "command",
    r"\renewcommand": "command",
    r"\providecommand": "command",
    r"\DeclareRobustCommand": "command",
    r"\def": "def",
    r"\gdef": "def",
    r"\edef": "def",
    r"\xdef": "def",
    **{rf"\{verb}DocumentCommand": "document" for verb in ("New", "Renew", "Provide", "Declare")},
    r"\let": "let",
    r"\DeclareMathOperator": "operator",
    r"\DeclarePairedDelimiter": "delimiter",
}


class Traced(NamedTuple):
    """Text in which each character knows the stretch of the source that it came from."""

    text: str
    starts: Sequence[int]
    ends: Sequence[int]

    @classmethod
    def of(cls, text: str, offset: int = 0) -> "Traced":
        end = offset + len(text)
        return cls(text, range(offset, end), range(offset + 1, end + 1))

    def cut(self, start: int, end: int) -> "Traced":
        return Traced(self.text[start:end], self.starts[start:end], self.ends[start:end])

    def followed_by(self, separator: str, other: "Traced") -> "Traced":
        """The separator counts as standing where this text ends."""
        between = [self.ends[-1]] * len(separator)
        starts, ends = [*self.starts, *between, *other.starts], [*self.ends, *between, *other.ends]
        return Traced(self.text + separator + other.text, starts, ends)

    def origin(self, span: Span | None = None) -> Span:
        """The stretch of the source behind `span` of this text, or behind all of it."""
        if not self.text:
            return 0, 0
        start, end = span or (0, len(self.text))
        start = min(start, len(self.text) - 1)
        end = max(end, start + 1)
        return min(self.starts[start:end]), max(self.ends[start:end])


class Macro(NamedTuple):
    body: str
    arguments: int = 0
    default: str | None = None  # of the first argument, which makes it optional
    is_saved: bool = False  # its body is the old meaning of a command, saved by \let


class _Token(NamedTuple):
    text: str
    start: int
    end: int
    final: bool = False  # the old meaning of a command saved by \let, which expands no further
    within: tuple[str, ...] = ()  # the last few macros whose bodies it came from


@lru_cache(maxsize=8)
def _partners(text: str) -> dict[int, int]:
    """Paired once for a whole text, so that many unclosed braces do not each search to its end."""
    partners, opened = {}, []
    for brace in _BRACE.finditer(text):
        if brace[0] == "{":
            opened.append(brace.start())
        elif brace[0] == "}" and opened:
            partners[opened.pop()] = brace.end()
    return partners


def group_end(text: str, start: int) -> int | None:
    """The position after the brace that closes the one at `start`."""
    return _partners(text).get(start)


def read_argument(text: str, start: int) -> tuple[str, int] | None:
    """The braced group or single token at `start`, and the position after it."""
    while text[start : start + 1].isspace():
        start += 1
    if text.startswith("{", start):
        end = group_end(text, start)
        return None if end is None else (text[start + 1 : end - 1], end)
    token = _TOKEN.match(text, start)
    return token and (token[0], token.end())


class _Call:
    """The tokens that follow a macro, from which it takes its arguments."""

    def __init__(self, head: _Token, stack: list[_Token]) -> None:
        self.head, self.stack, self.end = head, stack, head.end

    def sees(self, text: str) -> bool:
        return next((t.text for t in reversed(self.stack) if not t.text.isspace()), "") == text

    def take(self) -> _Token:
        while self.stack:
            token = self.stack.pop()
            if not token.text.isspace():
                self.end = max(self.end, token.end)
                return token
        raise self.unfinished()

    def unfinished(self) -> NotationError:
        return NotationError(f"{self.head.text} lacks an argument", (self.head.start, self.end))

    def argument(self, opening: str = "{", closing: str = "}") -> list[_Token]:
        first = self.take()
        if first.text != opening:
            return [first]
        tokens: list[_Token] = []
        depth = 1
        while self.stack:
            token = self.stack.pop()
            depth += (token.text == opening) - (token.text == closing)
            if not depth:
                self.end = max(self.end, token.end)
                return tokens
            tokens.append(token)
        raise self.unfinished()

    def optional(self) -> list[_Token] | None:
        return self.argument("[", "]") if self.sees("[") else None

    def fill(self, body: str, arguments: Sequence[list[_Token]] = ()) -> list[_Token]:
        tokens: list[_Token] = []
        within = (*self.head.within[-_MOST_NESTED:], self.head.text)
        for text in _TOKEN.findall(body):
            if text[0] == "#" and text[1:] and int(text[1]) <= len(arguments):
                tokens += arguments[int(text[1]) - 1]
            else:
                tokens.append(_Token(text, self.head.start, self.end, False, within))
            if len(tokens) > TOKEN_BUDGET:
                break
        return tokens

    def apply(self, macro: Macro) -> list[_Token]:
        if macro.arguments and self.sees("*"):
            self.take()
        arguments = []
        if macro.default is not None:
            given = self.optional()
            arguments.append(self.fill(macro.default) if given is None else given)
        arguments += [self.argument() for _ in range(macro.arguments - len(arguments))]
        return self.fill(macro.body, arguments)


def _derivative(sign: str) -> Callable[[_Call], list[_Token]]:
    def expand(call: _Call) -> list[_Token]:
        if call.sees("*"):
            call.take()
        order = call.optional()
        parts = [call.argument()]
        while len(parts) < 3 and call.sees("{"):
            parts.append(call.argument())
        if len(parts) == 3:
            return call.fill(rf"\frac{{{sign}^2 #1}}{{{sign} #2 {sign} #3}}", parts)
        power = "^{#3}" if order else ""
        body = rf"\frac{{{sign}{power} #1}}{{{sign} #2{power}}}"
        return call.fill(body, [*[[], *parts][-2:], order or []])

    return expand


def _bracketed(inside: str) -> Callable[[_Call], list[_Token]]:
    """For commands that take their argument in whichever brackets are to be drawn."""

    def expand(call: _Call) -> list[_Token]:
        for opening, closing in ("()", "[]", "||"):
            if call.sees(opening) and opening != closing:
                return call.fill(opening + inside + closing, [call.argument(opening, closing)])
            if call.sees(opening):
                return []
        return call.fill(f"({inside})", [call.argument()])

    return expand


# The physics package. A document's own definition of the same name comes first.
_PHYSICS: dict[str, Macro | Callable[[_Call], list[_Token]]] = {
    r"\dv": _derivative("d"),
    r"\derivative": _derivative("d"),
    r"\pdv": _derivative(r"\partial"),
    r"\partialderivative": _derivative(r"\partial"),
    r"\qty": _bracketed("#1"),
    r"\quantity": _bracketed("#1"),
    r"\mqty": _bracketed(r"\begin{matrix}#1\end{matrix}"),
    r"\pmqty": Macro(r"\begin{pmatrix}#1\end{pmatrix}", 1),
    r"\bmqty": Macro(r"\begin{bmatrix}#1\end{bmatrix}", 1),
    r"\vmqty": Macro(r"\begin{vmatrix}#1\end{vmatrix}", 1),
    r"\mdet": Macro(r"\begin{vmatrix}#1\end{vmatrix}", 1),
    r"\pqty": Macro(r"\left(#1\right)", 1),
    r"\bqty": Macro(r"\left[#1\right]", 1),
    r"\Bqty": Macro(r"\left\{#1\right\}", 1),
    r"\vqty": Macro(r"\left|#1\right|", 1),
    r"\abs": Macro(r"\left|#1\right|", 1),
    r"\norm": Macro(r"\left\|#1\right\|", 1),
    r"\ip": Macro(r"\langle #1, #2\rangle", 2),
    r"\innerproduct": Macro(r"\langle #1, #2\rangle", 2),
    r"\vb": Macro(r"\mathbf{#1}", 1),
    r"\va": Macro(r"\vec{#1}", 1),
    r"\vu": Macro(r"\hat{#1}", 1),
    r"\flatfrac": Macro(r"\frac{#1}{#2}", 2),
    r"\qq": Macro(r"\quad\text{#1}\quad", 1),
    r"\qand": Macro(r"\quad\text{and}\quad"),
    r"\qc": Macro(r",\quad"),
    r"\grad": Macro(r"\nabla"),
    r"\gradient": Macro(r"\nabla"),
    r"\vdot": Macro(r"\cdot"),
    r"\dd": Macro("d"),
    r"\tr": Macro(r"\operatorname{tr}"),
    r"\Tr": Macro(r"\operatorname{tr}"),
    r"\trace": Macro(r"\operatorname{tr}"),
    r"\rank": Macro(r"\operatorname{rank}"),
}


def _has_operand(stack: list[_Token]) -> bool:
    after = next((token.text for token in reversed(stack) if token.text.strip()), "")
    return after == "{" or after.isalpha() or after[1:] in GREEK


class Macros:
    """The macros defined so far. `guess` may supply one for a command that nothing defines.
    Where a brace or a letter follows the command, it is first asked about it with a brace."""

    def __init__(self, guess: Callable[[str], Macro | None] = lambda _: None) -> None:
        self.guess = guess
        self.defined: dict[str, Macro] = {}
        self.times_defined: Counter[str] = Counter()  # by this document alone
        self.switches: dict[str, bool | None] = {}  # those of \newif
        self.replaced: list[tuple[str, Macro | None]] = []  # by each definition that is not global
        self._credit = _SHARED_BUDGET

    def copy(self) -> "Macros":
        twin = Macros(self.guess)
        twin.update(self)
        return twin

    def update(self, other: "Macros") -> None:
        self.defined |= other.defined
        self.switches |= other.switches

    def restore(self, kept: int) -> None:
        """Undo the definitions that are not global, but for the first `kept`."""
        while len(self.replaced) > kept:
            self._set(*self.replaced.pop())

    def _set(self, name: str, macro: Macro | None) -> None:
        if macro is None:
            self.defined.pop(name, None)
        else:
            self.defined[name] = macro

    def define_at(self, text: str, start: int) -> int | None:
        """Learn the definition at `start`. Returns its end, or None if there is none to read."""
        definer = _COMMAND.match(text, start)
        if definer is None or definer[0] not in DEFINERS:
            return None
        kind = DEFINERS[definer[0]]
        head = re.compile(_HEADS[kind]).match(text, definer.end())
        first = head and read_argument(text, head.end())
        if not head or not first:
            return None
        name, (body, end) = head["braced"] or head["name"], first
        macro: Macro | None
        if kind == "command":
            macro = Macro(body, int(head["count"] or 0), head["default"])
        elif kind == "def":
            macro = Macro(body, len(head["parameters"]) // 2)
        elif kind == "operator":
            macro = Macro(rf"\operatorname{{{body}}}")
        elif kind == "delimiter":
            closing, end = read_argument(text, end) or ("", end)
            macro = Macro(rf"\left{body} #2\right{closing} ", 2, "")
        elif kind == "document":
            macro = Macro(
                body, head["letters"].count("m") + bool(head["optional"]), head["default"]
            )
        else:
            macro = (
                None if body == r"\relax" else self.defined.get(body, Macro(body, is_saved=True))
            )
        if "provide" not in definer[0].lower() or name not in self.defined:
            if definer[0] not in (r"\gdef", r"\xdef") and not text.endswith(r"\global", 0, start):
                self.replaced.append((name, self.defined.get(name)))
            self.times_defined[name] += 1 + (name in self.defined)
            self._set(name, macro)
        return end

    def define_all(self, text: str) -> str:
        """Learn every definition in `text`, and return it with blanks in their place."""
        if DEFINERS.keys().isdisjoint(_COMMAND.findall(text)):
            return text
        pieces, done = [], 0
        for command in _COMMAND.finditer(text):
            if command[0] in DEFINERS and command.start() >= done:
                end = self.define_at(text, command.start())
                if end is not None:
                    pieces += [text[done : command.start()], " " * (end - command.start())]
                    done = end
        return "".join(pieces) + text[done:]

    def expand(self, text: str, offset: int = 0) -> Traced:
        """`text` with its own definitions learnt and every macro expanded.

        `offset` is where the text stands in its source. Raises NotationError past the budget.
        """
        text = self.define_all(text)
        if not any(map(self._meaning, re.findall(TEX_TOKEN, text))):
            return Traced.of(text, offset)
        stack = [_Token(t[0], offset + t.start(), offset + t.end()) for t in _TOKEN.finditer(text)]
        stack.reverse()
        self._credit += _TOKENS_PER_CHARACTER * len(text)
        return _joined(self._expanded(stack))

    def _meaning(self, command: str) -> Macro | Callable[[_Call], list[_Token]] | None:
        return self.defined.get(command) or _PHYSICS.get(command) or self.guess(command)

    def _expanded(self, stack: list[_Token]) -> Iterable[_Token]:
        budget = TOKEN_BUDGET
        while stack:
            token = stack.pop()
            macro = self._meaning(token.text) if token.text[0] == "\\" else None
            if macro is None or token.final:
                yield token
                continue
            place = token.start, token.end
            if token.text in token.within:
                raise NotationError(f"the macro {token.text} is defined in terms of itself", place)
            call = _Call(token, stack)
            if token.text not in self.defined and _has_operand(stack):
                macro = self.guess(token.text + "{") or macro
            tokens = call.apply(macro) if isinstance(macro, Macro) else macro(call)
            if isinstance(macro, Macro) and macro.is_saved:
                tokens = [saved._replace(final=True) for saved in tokens]
            budget -= len(tokens) + 1
            self._credit -= len(tokens) + 1
            if budget < 0 or self._credit < 0:
                self._credit = max(self._credit, 0)
                limit = f"{TOKEN_BUDGET:,} tokens" if budget < 0 else "a text of this length"
                message = f"the macro {token.text} expands past the limit of {limit}"
                raise NotationError(message, place)
            stack += reversed(tokens)


def _joined(tokens: Iterable[_Token]) -> Traced:
    pieces: list[str] = []
    starts: list[int] = []
    ends: list[int] = []
    for text, start, end, *_ in tokens:
        # Without a space, `\beta` and a following `x` would become one command.
        if text[0].isalpha() and pieces and _COMMAND.fullmatch(pieces[-1].lstrip()):
            text = " " + text
        pieces.append(text)
        starts += [start] * len(text)
        ends += [end] * len(text)
    return Traced("".join(pieces), starts, ends)
