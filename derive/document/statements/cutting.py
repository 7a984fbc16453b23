"""Cutting formulas into statements, and statements into forms, at their relation signs."""

import re
from bisect import bisect
from typing import NamedTuple

from derive.document.model import Directive, Document, Formula, Heading, Prose
from derive.document.prose import phrases
from derive.document.scanner import MAX_FORMULA
from derive.document.sources import Source
from derive.document.statements.rows import Piece, continuations, pieces, rows
from derive.document.statements.tidying import Tidy, tidy
from derive.document.statements.tokens import PADDING, Item, tokens, trimmed
from derive.formula.errors import Span
from derive.notation.lex.macros import Traced

_LEAD = 600  # the characters of prose that a statement keeps
_NEAR = 1500  # prose further than this from every formula is about none
_OPERATOR = r"[-+−±×·*/]|\\(?:times|cdot|pm|odot|circ)(?![A-Za-z])"
_OPENS_WITH_OPERATOR = re.compile(rf"{_OPERATOR}|[)\]]|\\right|\\left\s*\.|\\[bB]igg?r?\s*[)\]]")
_ENDS_WITH_OPERATOR = re.compile(rf"(?:(?<![\^_])(?:{_OPERATOR})|\\right\s*\.)$")
_NUMBER = r"\((?:[A-Z]\.)?[1-9]\d?(?:[.-]\d{1,3})*[a-z]?\)"
_NUMBER_BEFORE = re.compile(rf"{_NUMBER}(?:(?:{PADDING})+(?!{_OPERATOR}|\(\d|[\s^]))")
_NUMBER_AFTER = re.compile(rf"(?<=[\w)\]}}'|])\s*(?:[.~]|\\[ ;]|\s\s)(?:{PADDING}|\.)*{_NUMBER}$")
_DOTS = re.compile(r"\\[a-z]?dots|\.{2,}|[…⋯]")
# One letter or sign over an = makes another relation of it, such as equality in distribution.
_MARK = re.compile(r"(?:\\[a-z]+(?=[\s{])|[\s{}+])*[^\W\d][\s{}.]*|\s*\?\s*")
_AFTER_COMMA = re.compile(r"(?<!\\),\s*$")
_FIGURE = re.compile(r"-?[\d.,]+")
_APART = re.compile(r"[-.,;:!?*_)\]}'\"]*(?:$|\s|[^\x00-\x7f]|</|<br|\\\\)")
_LAYOUT_MARK = re.compile(r"\\\\(?:\[[^\]]*\])?|&|\\q?quad|\\begin\{|\\end\{")


class Form(NamedTuple):
    """One side of a relation."""

    math: Traced  # macros expanded, decoration blanked
    formula: Formula  # that it starts in
    relation: str = ""  # the sign before it
    note: str = ""  # what is written over that sign
    boxed: bool = False
    doubtful: bool = False  # it may end elsewhere than we cut it, or holds only in some sense
    explained: bool = False  # a reason follows it
    remark: str = ""  # the words after it on its row
    labels: tuple[tuple[Traced, Traced], ...] = ()  # its parts under braces, with their values

    @property
    def source(self) -> Source:
        return self.formula.source

    @property
    def text(self) -> str:
        return self.math.text

    @property
    def span(self) -> Span:
        return self.math.origin()

    @property
    def line(self) -> int:
        return self.source.line_of(self.span[0])


class Statement(NamedTuple):
    """Forms joined by relation signs, however many rows and displays they run over."""

    forms: list[Form]
    formula: Formula  # where it starts
    prose: str  # the words that lead up to it
    nearby: str  # the prose between its formula and the one before
    arrow: str = ""  # "⇒" or "⇔", if one leads up to it
    aside: bool = False  # a "where …" beside another statement
    listed: bool = False  # only a comma or a gap parts it from the statement before


def statements(document: Document) -> list[Statement | Directive | Heading]:
    cutter = _Cutter()
    prose: list[str] = []
    for item in document.blocks:
        if isinstance(item, Prose):
            if not prose and item.span[0]:
                cutter.end_formula(item.text)
            prose = prose * bool(item.span[0]) + [item.text]  # a cell or a file starts afresh
        elif isinstance(item, Formula):
            cutter.add(item, "".join(prose))
            prose = []
        else:
            cutter.items.append(item)
            if isinstance(item, Heading):
                cutter.main = cutter.opener = cutter.display = None
    return cutter.items


class _Cutter:
    def __init__(self) -> None:
        self.items: list[Statement | Directive | Heading] = []
        self.main: Statement | None = None  # the chain that a leading relation sign continues
        self.opener: Statement | None = None  # the last such chain that followed no comma
        self.display: Statement | None = None  # the last such chain that was displayed
        self.last: Statement | None = None  # the statement of the piece before, in this formula
        self.relation = self.note = ""  # a sign still waiting for its right side
        self.arrow = self.words = ""

    def add(self, formula: Formula, prose: str) -> None:
        """`prose` stands between the formula and the one before."""
        self.prose = prose
        self.words = (self.words + " " + prose)[-_LEAD:]
        if formula.fault:
            self.items.append(self._statement([Form(formula.math, formula)], formula))
            self.main = self.opener = self.display = None
            return
        if self.last and len(prose) < 20 and re.match(phrases.ROW_CONDITION, prose):
            self._doubt(self.last, "")
        if self.last and re.match(phrases.BECAUSE, prose):
            self._explain(self.last)
        if re.search(r"\w", prose) or self.relation == "→":
            self.relation = ""
        clean = tidy(formula.math.text)
        self.formula, self.clean = formula, clean
        if not self.relation:
            self.last = None
        abreast: dict[int, Statement] = {}  # by their place: the chains that were started last
        for row in rows(tokens(clean.text, formula.is_bare)):
            count, parts = len(self.items), continuations(row)
            if len(parts) == len(abreast) > 1:
                for (place, chain), part in zip(abreast.items(), parts, strict=True):
                    self.main = self.items[place] = chain._replace(aside=False)
                    self._add_row(part)
                self.main = abreast[min(abreast)]
            else:
                self._add_row(row)
            started = enumerate(self.items[count:], count)
            abreast = {
                n: s for n, s in started if isinstance(s, Statement) and s.forms[1:]
            } or abreast

    def end_formula(self, prose: str) -> None:
        """What is joined to a figure from outside its formula, as in $25$%, is part of it."""
        is_joined = self.last and self.formula.style == "inline" and not _APART.match(prose)
        if self.last and is_joined and _FIGURE.fullmatch(self.last.forms[-1].text):
            self._doubt(self.last, "")

    def _add_row(self, row: list[Item]) -> None:
        for piece in pieces(row):
            self._add_piece(piece)

    def _add_piece(self, piece: Piece) -> None:
        # A word after a figure may scale it, as "million" and "hours" do.
        is_word = piece.words.strip() and not (piece.opens_row or piece.tokens)
        is_unit = is_word and self.last and _FIGURE.fullmatch(self.last.forms[-1].text)
        if self.last and (piece.conditional or is_unit):
            self._doubt(self.last, "")
        if piece.reason and self.last:
            self._explain(self.last)
        if self.last and not piece.opens_row and (remark := piece.reason or piece.words):
            self.last.forms[-1] = self.last.forms[-1]._replace(remark=remark)
        self.words = (self.words + piece.words)[-_LEAD:]
        if piece.words:
            self.relation = ""  # its right side is in words
        self.arrow = piece.arrow or self.arrow
        run: list[Item] = []
        first = True
        for token in [*piece.tokens, None]:
            if token and token.kind == "math":
                run.append(token)
                continue
            span = run and trimmed(self.clean.text, run[0].start, run[-1].end)
            span = span and _unnumbered(self.clean.text, span, first, token is None)
            if span and not (self.relation and token and _DOTS.fullmatch(self.clean.text, *span)):
                self._add_form(span, piece, first, is_alone=first and token is None)
            elif not span and first and token and not self.relation:
                self._resume(piece)
            if token:
                self.relation, self.note = token.text, self.clean.notes.get(token.start, "")
            run, first = [], False

    def _resume(self, piece: Piece) -> None:
        """A piece opens with a relation sign: pick the chain that it continues."""
        style = self.formula.style
        is_remark = (
            style == "display" and piece.opens_row and re.match(phrases.ROW_REMARK, piece.words)
        )
        line = self.prose.rpartition("\n")[2]
        follows_word = style == "inline" and not self.last
        follows_word = follows_word and not re.fullmatch(phrases.CONNECTING, line, re.I)
        if (piece.words and not is_remark) or follows_word:
            self.last = None  # its left side is in words
        elif self.last and not piece.opens_row:
            return
        elif style == "display" and self.main and self.main.formula.style == "inline":
            # "So, $x$" opens a chain, but "dividing by $x$" only remarks on one.
            is_head = re.search(phrases.OPENS_CHAIN, self.main.prose) and not re.search(
                r"\w", self.prose
            )
            self.last = self.main = self.main if is_head else self.display or self.main
        elif self.main and self.main.listed and _is_side_condition(self.main):
            self.last = self.main = self.opener
        else:
            self.last = self.main

    def _add_form(self, span: Span, piece: Piece, first: bool, is_alone: bool) -> None:
        text = self.clean.text[slice(*span)]
        is_listed = _AFTER_COMMA.search(self.clean.text, max(0, span[0] - 20), span[0])
        if self.relation and self.last:
            self.last.forms.append(self._form(span, self.relation))
            self.arrow = ""
        elif (
            first
            and not (self.arrow or is_listed)
            and (target := self._runs_on(text, piece, is_alone))
        ):
            self._extend(target, span)
        elif is_alone and self.last and not self.arrow and not piece.opens_row:
            if not piece.words and not piece.aside and not re.fullmatch(r"\(.{1,8}\)", text):
                self._doubt(self.last, text)
        else:
            if is_alone and self.last and piece.opens_row and not self.arrow and not piece.words:
                self._doubt(self.last, text)
            self._start(self._form(span, self.relation), piece)
        self.relation = self.note = self.words = ""

    def _runs_on(self, text: str, piece: Piece, is_alone: bool) -> Statement | None:
        """The statement whose last form this text carries on, as `+ c` on a new row does."""
        target = self.main if piece.opens_row else self.last
        if target is None or piece.words or (self.last is None and self.prose.strip()):
            return None
        previous = target.forms[-1]
        if previous.source is not self.formula.source:
            return None
        if _ENDS_WITH_OPERATOR.search(previous.text[-40:]) and not previous.text.endswith("*"):
            return target
        if is_alone and self.last and "{multline" in self.formula.math.text[:40]:
            return target
        # "-2x = 0" on a row of its own is a new equation.
        is_term = is_alone or not text.startswith(("-", "−"))
        return target if is_term and _OPENS_WITH_OPERATOR.match(text) else None

    def _doubt(self, statement: Statement, stray: str) -> None:
        if not (_DOTS.fullmatch(stray) or stray in ("i", "j", "k")):
            statement.forms[-1] = statement.forms[-1]._replace(doubtful=True)

    def _explain(self, statement: Statement) -> None:
        statement.forms[-1] = statement.forms[-1]._replace(explained=True)

    def _statement(self, forms: list[Form], formula: Formula) -> Statement:
        prose = self.prose
        nearby = prose if len(prose) < 2 * _NEAR else f"{prose[:_NEAR]}. {prose[-_NEAR:]}"
        return Statement(forms, formula, self.words, nearby)

    def _start(self, form: Form, piece: Piece) -> None:
        listed = not (piece.opens_row or piece.words or self.arrow)
        # Words such as a unit may have cut one side of a relation in two.
        is_cut = piece.words and not piece.opens_row and self.last and not self.last.forms[1:]
        started = self._statement([form._replace(doubtful=bool(is_cut))], self.formula)
        self.last = started._replace(arrow=self.arrow, aside=piece.aside, listed=listed)
        self.items.append(self.last)
        self.arrow = ""
        is_index_range = not piece.opens_row and re.fullmatch("[ijkn]", form.text)
        if not piece.aside and not is_index_range:
            self.main = self.last
            self.opener = self.opener if listed else self.last
            if self.formula.style != "inline":
                self.display = self.last

    def _extend(self, statement: Statement, span: Span) -> None:
        old, new = statement.forms[-1], self._form(span, "")
        before, after = old.math, new.math
        self.last = statement
        if len(before.text) > MAX_FORMULA:  # it is past the limit already
            return
        repeated = before.text[-1] == after.text[0] and after.text[0] in "+-"
        text = (before.text[:-1] + " " if repeated else before.text) + " " + after.text
        starts = [*before.starts, after.starts[0], *after.starts]
        ends = [*before.ends, after.ends[0], *after.ends]
        statement.forms[-1] = old._replace(
            math=Traced(text, starts, ends), labels=old.labels + new.labels
        )

    def _form(self, span: Span, relation: str) -> Form:
        math = self.formula.math.cut(*span)._replace(text=_unaligned(self.clean, span))
        opened = bisect(self.clean.boxes, span[0], key=lambda box: box[0])
        boxed = any(span[0] < end for _, end in self.clean.boxes[max(0, opened - 8) : opened])
        note = self.note if relation else ""
        form = Form(math, self.formula, relation, note, boxed, bool(_MARK.fullmatch(note)))
        cut, (start, end) = self.formula.math.cut, span
        labels = [(cut(*a), cut(*b)) for a, b in self.clean.labels if start <= a[0] < end]
        return form._replace(labels=tuple(labels)) if labels else form


def _is_side_condition(statement: Statement) -> bool:
    """Whether it is like the `y > 0` of `p = 1/y, y > 0`, which the next row does not carry on."""
    return len(statement.forms) > 1 and all(form.relation != "=" for form in statement.forms)


def _unnumbered(text: str, span: Span, is_first: bool, is_last: bool) -> Span | None:
    """A form without the equation number, such as (4.2), that stands well apart from it."""
    start, end = span
    if is_first and not is_last and (number := _NUMBER_BEFORE.match(text, start, end)):
        start = number.end()
    if is_last and (number := _NUMBER_AFTER.search(text, max(start, end - 80), end)):
        end = number.start()
    return trimmed(text, start, end)


def _unaligned(clean: Tidy, span: Span) -> str:
    """The text of a form without the rows and columns that it was spread over."""
    depth = 0

    def replace(mark: re.Match[str]) -> str:
        nonlocal depth
        depth += (mark[0] == r"\begin{") - (mark[0] == r"\end{")
        return mark[0] if depth or mark[0].endswith("{") else " " * len(mark[0])

    text = clean.text[slice(*span)]
    return text if r"\substack" in text else _LAYOUT_MARK.sub(replace, text)
