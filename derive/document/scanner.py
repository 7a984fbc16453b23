"""Cutting live text into prose, formulas and headings, by TeX's delimiters and macros."""

import re
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from derive.deferring import regex
from derive.document import including
from derive.document.groups import Groups
from derive.document.masking import TEX, Mask, blank
from derive.document.model import Block, Formula, Heading, Prose
from derive.document.sources import Source
from derive.formula.errors import NotationError, Span
from derive.notation.lex.customary_macros import customary_macro
from derive.notation.lex.macros import DEFINERS, Macro, Macros, Traced, group_end, read_argument

if TYPE_CHECKING:
    from pathlib import Path

MAX_FORMULA = 20_000
_MOST_ALIASES = 40
DISPLAYS = (
    "align|aligned|alignat|alignedat|flalign|equation|eqnarray|gather|gathered|multline|split"
    "|displaymath|math|dmath|IEEEeqnarray|empheq"
)
_MARK = regex(
    r"""(?P<dollars>\$\$?) | \\begin\s*\{(?P<environment>[A-Za-z]+\*?)\}
    | (?P<bracket>\\\\?[\[(])(?!\s*-?[\d.]+\s*(?:p[tx]|e[mx]|[cm]m|in)\s*\])
    | (?P<heading>^\#{1,6}[ ] | \\(?:chapter|(?:sub)*section)\b | ^={4,}[ ]*$)
    | (?P<command>\\[A-Za-z]+) | \\.""",
    re.MULTILINE | re.VERBOSE,
)
_DISPLAY = regex(rf"(?:{DISPLAYS})\*?")
_OPENS = regex(rf"\\begin\s*\{{(?:{DISPLAYS})\*?\}}|\\\[|\$\$")
_CLOSES = regex(rf"\\end\s*\{{(?:{DISPLAYS})\*?\}}|\\\]|\$\$")
_BREAK = r"\n(?![ \t]*\n(?!\s*\\end\{(?:\w*matrix|array|cases)\}))"  # an array ignores a blank line
_INLINE = regex(rf"(?:\\(?:text|mbox)\{{[^{{}}\n]*\}}|\\.|[^$\\\n]|{_BREAK})+?\$", re.DOTALL)
_PARAGRAPH = regex(r"\n[ \t]*\n")
_PROSE_PARAGRAPH = regex(r"\n[ \t]*\n[ \t]*(?:#+ |(?:[^\W\d_]{2,}[,.:]? ){3})")
_PRICE = regex(r"[\d.,]+[kKM]?\b[^\\=^_]*\s")
_ENDS_AS_PROSE = regex(r"(?<![\\\w])[^\W\d_]{2,}[,.:;]?\s+\(?\Z")
_COMPUTED = regex(r"`\{?(?:r|python)\}? [^`]*`|\\Sexpr\{[^{}]*\}|(\\texttt\{[^{}\n]*\})")
_OPTIONS = regex(r"\*?\s*(?:\[[^\]]{0,400}\])?")


class _Delimited(NamedTuple):
    span: Span
    end: int  # after the closing delimiter
    style: str
    fault: str = ""


class _Lookout:
    """Searches a text from left to right, so that no stretch is searched twice for one thing."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._next: dict[str, re.Match[str] | None] = {}

    def search(self, pattern: str, start: int, end: int) -> re.Match[str] | None:
        found = self._next.get(pattern)
        if pattern not in self._next or (found and found.start() < start):
            found = self._next[pattern] = re.compile(pattern).search(self.text, start)
        return found if found and found.end() <= end else None


def new_macros() -> Macros:
    return Macros(customary_macro)


def formula_at(source: Source, start: int, body: str, style: str, macros: Macros) -> Formula:
    """The formula whose live text is `body`."""
    span, math = (start, start + len(body)), Traced.of(body, start)
    fault = source.fault_in(span)
    try:
        math = macros.expand(body, start)
    except NotationError as error:
        fault = fault or error.message
    return Formula(source, span, math, style, span, fault)


class Scanner:
    """Reads the sources of one document in order, and learns their macros on the way.

    One that `skims` wants only the macros, and leaves the formulas out.
    """

    def __init__(
        self,
        macros: Macros | None = None,
        root: "Path | None" = None,
        top: "Path | None" = None,
        skims: bool = False,
    ) -> None:
        self.macros = macros or new_macros()
        self._folders = root, top
        self.skims = skims
        # There, braces round a definition are nearly always an argument, as of \AtBeginDocument.
        self.is_in_preamble = False
        self._environments: set[str] = set()
        self._aliases: list[str] = []
        self._macros_seen = 0

    @cached_property
    def includer(self) -> "including.Includer":
        return including.Includer(*self._folders)

    def scan(
        self, text: str, mask: Mask, include: Callable[[re.Match[str]], list[Block]] | None = None
    ) -> list[Block]:
        """`text` is what `mask` left of its source. `include` reads the files of an `\\input`."""
        placed = list(self._blocks(text, mask, include))
        placed += [(directive.offset, directive) for directive in mask.directives]
        return [block for _, block in sorted(placed, key=lambda pair: pair[0])]

    def _blocks(
        self, text: str, mask: Mask, include: Callable[[re.Match[str]], list[Block]] | None
    ) -> Iterator[tuple[int, Block]]:
        source, ahead = mask.source, _Lookout(text)
        groups, position, done = Groups(text, self.macros), 0, 0
        while mark := _MARK.search(text, position):
            start, position = mark.span()
            groups.move_to(start)
            found: list[Block] = []
            changes = len(self.macros.replaced)
            if mark["command"] == r"\documentclass" or mark["environment"] == "document":
                self.is_in_preamble = not mark["environment"]
            if mark["heading"]:
                yield position, Heading(source, mark.span())
                continue
            if (
                include
                and mark["command"] in including.INCLUDES
                and (call := including.call_at(text, start))
            ):
                # A file that cannot be read leaves its command behind, so that the gap shows.
                if not (found := include(call)):
                    continue
                position = call.end()
            elif end := self._learn(text, mark):
                position = end
                if source.markup == "tex" and not self.is_in_preamble:
                    groups.enclose(start, changes)
            elif end := self._swallowed(text, mark):
                found, position = [Prose(source, (start, end), blank(text[start:end]))], end
            elif delimited := self._delimited(source, ahead, mark):
                found = [] if self.skims else [self._formula(text, mask, start, delimited)]
                position = delimited.end
                if source.markup == "tex":
                    self.macros.restore(changes)
            else:
                continue
            yield done, Prose(source, (done, start), text[done:start])
            yield from ((start, block) for block in found)
            done = position
        groups.move_to(len(text))
        yield done, Prose(source, (done, len(text)), text[done:])

    def _formula(self, text: str, mask: Mask, opening: int, found: _Delimited) -> Formula:
        start, body = found.span[0], text[slice(*found.span)]
        # Inside mathematics, % starts a comment in Markdown too.
        body = mask.apply(body, TEX, start) if "%" in body else body
        body = _with_computed_values(body, mask.source.text[slice(*found.span)])
        formula = formula_at(mask.source, start, body, found.style, self.macros)
        return formula._replace(extent=(opening, found.end), fault=found.fault or formula.fault)

    def _learn(self, text: str, mark: re.Match[str]) -> int | None:
        """Take in a definition that starts at `mark`, and return its end."""
        if mark["command"] in DEFINERS:
            return self.macros.define_at(text, mark.start())
        if mark["command"] in (r"\newenvironment", r"\renewenvironment"):
            return self._define_environment(text, mark.end())
        return None

    def _swallowed(self, text: str, mark: re.Match[str]) -> int | None:
        """The end of a call such as \\ignore{…}, whose macro has no body."""
        macro = self.macros.defined.get(mark["command"])
        if not macro or macro.arguments != 1 or macro.default is not None or macro.body.strip():
            return None
        # One with two definitions is a switch for showing solutions, and we may have the wrong one.
        is_sole = self.macros.times_defined[mark["command"]] == 1
        return group_end(text, mark.end()) if is_sole else None

    def _delimited(self, source: Source, ahead: _Lookout, mark: re.Match[str]) -> _Delimited | None:
        """The mathematics that `mark` opens, if it does."""
        text, start, name = ahead.text, mark.end(), mark["environment"]
        if mark["dollars"] == "$":
            inline = _INLINE.match(text, start, start + MAX_FORMULA)
            if not inline or (source.markup != "tex" and _is_lone(inline)):
                return None
            return _Delimited((start, inline.end() - 1), inline.end(), "inline")
        if mark["dollars"]:
            return _until(r"\$\$", ahead, mark, start)
        if mark["bracket"]:
            if source.markup == "tex" and len(mark[0]) == 3:
                return None
            closing = mark[0].replace("[", "]").replace("(", ")")
            return _until(re.escape(closing), ahead, mark, start)
        if name and (_DISPLAY.fullmatch(name) or name in self._environments):
            opening = start if name in self._environments else mark.start()
            return _until(self._closers(rf"\\end\s*\{{{re.escape(name)}\}}"), ahead, mark, opening)
        macro = self.macros.defined.get(mark["command"])
        if macro is None or not (opened := _OPENS.search(macro.body)):
            return None
        if not _CLOSES.search(macro.body, opened.end()):
            return _until(self._closers(_CLOSES.pattern), ahead, mark, mark.start())
        for _ in range(macro.arguments):
            start = (read_argument(text, start) or ("", start))[1]
        return _Delimited((mark.start(), start), start, "display")

    def _closers(self, pattern: str) -> str:
        """`pattern`, or any macro that stands for the end of a display."""
        defined = self.macros.defined
        for name in islice(reversed(defined), max(0, len(defined) - self._macros_seen)):
            if _CLOSES.search(defined[name].body) and not _OPENS.search(defined[name].body):
                self._aliases.append(re.escape(name) + "(?![A-Za-z])")
        self._macros_seen = len(defined)
        return "|".join([pattern, *self._aliases[-_MOST_ALIASES:]])

    def _define_environment(self, text: str, position: int) -> int:
        parts = []
        for _ in range(3):
            while (options := _OPTIONS.match(text, position)) and options.end() > position:
                position = options.end()
            part, position = read_argument(text, position) or ("", position)
            parts.append(part)
        if _OPENS.search(parts[1]):
            self._environments.add(parts[0])
        elif re.search(r"\\(?:begin\{enumerate\}|enumerate\b)", parts[1]):
            for edge in (r"\begin", r"\end"):
                self.macros.defined[f"{edge}{{{parts[0]}}}"] = Macro(f"{edge}{{enumerate}}")
        return position


def _with_computed_values(body: str, typed: str) -> str:
    """Code in a formula leaves no gap. It is a name, or prints a value that we cannot read."""
    for code in _COMPUTED.finditer(typed) if body != typed else ():
        if "%" not in typed[typed.rfind("\n", 0, code.start()) + 1 : code.start()].replace(
            "\\%", ""
        ):
            body = body[: code.start()] + (code[1] or "`").ljust(len(code[0])) + body[code.end() :]
    return body


def _is_lone(inline: re.Match[str]) -> bool:
    """Whether a dollar sign is one of the prose, so that the next one opens a formula."""
    text, body = inline.string, inline[0][:-1]
    if _PRICE.fullmatch(body):
        return True
    if not _ENDS_AS_PROSE.search(body) or text[inline.end() : inline.end() + 1].isspace():
        return False
    rest = _PARAGRAPH.split(text[inline.end() : inline.end() + MAX_FORMULA // 10], maxsplit=1)[0]
    return re.sub(r"\\.", "", rest).count("$") % 2 == 1


def _until(closing: str, ahead: _Lookout, mark: re.Match[str], start: int) -> _Delimited | None:
    text, limit = ahead.text, len(ahead.text)
    close = ahead.search(closing, mark.end(), limit)
    style = "inline" if mark[0].endswith("(") else "display"
    # Prose, or the same opening again, shows that the closing mark belongs to a later formula.
    if close and not ahead.search(_PROSE_PARAGRAPH.pattern, mark.end(), close.start()):
        may_reopen = mark["environment"] or mark["command"]
        if not may_reopen or text.find(mark[0], mark.end(), close.start()) < 0:
            return _Delimited((start, close.start()), close.end(), style)
    gap = ahead.search(_PARAGRAPH.pattern, mark.end(), limit)
    end = gap.start() if gap else limit
    if not mark["dollars"] and (again := text.find(mark[0], mark.end(), end)) >= 0:
        end = again
    return _Delimited((mark.end(), end), end, style, f"{mark[0]} is never closed")
