"""Joining the letters and digits of a row into words and numerals."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from derive.document.formats.pdf.items import Kind, Rect, Style, bounds
from derive.document.formats.pdf.layout.rows import Atom, Row

# Gaps, in ems. A space between words is at least 0.19.
LETTER_GAP = 0.12
THIN_SPACE = 1 / 6
WORD_SPACE = 0.185
WIDE_GAP = 0.47
_SPACED = frozenset((Kind.BINARY, Kind.RELATION, Kind.PUNCTUATION))


class Token(NamedTuple):
    """A word, a numeral, or one atom of any other kind."""

    atoms: list[Atom]
    kind: Kind
    style: Style
    text: str
    gap: float  # before it, in ems

    @property
    def box(self) -> Rect:
        return bounds([self.atoms[0].item, self.atoms[-1].box])

    @property
    def has_scripts(self) -> bool:
        return bool(self.atoms[-1].scripts)

    @property
    def nesting(self) -> int:
        """By how much it changes the depth of brackets."""
        return (self.kind is Kind.OPEN) - (self.kind is Kind.CLOSE)

    @property
    def is_symbol(self) -> bool:
        """Whether it is a few slanted or bold letters, as a product of variables is."""
        return (
            self.kind is Kind.LETTER
            and len(self.text) <= 3
            and (self.style.italic or self.style.bold)
        )


def neighbours(tokens: Sequence[Token], index: int) -> tuple[Token | None, Token | None]:
    before = tokens[index - 1] if index else None
    after = tokens[index + 1] if index + 1 < len(tokens) else None
    return before, after


def text_of(tokens: Sequence[Token]) -> str:
    return "".join(token.text for token in tokens)


def tokens_of(row: Row) -> list[Token]:
    groups: list[tuple[list[Atom], float]] = []
    size, before = row.size, None
    for atom in row.atoms:
        item = atom.item
        if before is None:
            groups.append(([atom], 0))
        elif before.item.kind in (Kind.LETTER, Kind.DIGIT) and not before.scripts:
            gap = (item.left - before.item.right) / size
            is_alike = item.kind is before.item.kind and item.style == before.item.style
            if is_alike and gap < LETTER_GAP:
                groups[-1][0].append(atom)
            else:
                is_variable = before.item.style.italic and len(groups[-1][0]) == 1
                groups.append(([atom], (item.left - before.right) / size if is_variable else gap))
        else:
            groups.append(([atom], (item.left - before.right) / size))
        before = atom
    return [
        Token(atoms, atoms[0].item.kind, atoms[0].item.style, _text(atoms), gap)
        for atoms, gap in groups
    ]


def with_thin_spaces(tokens: list[Token]) -> list[Token]:
    """All the spaces between a line's words are alike, so a narrower gap is inside a formula."""
    spaces = [
        after.gap
        for before, after in pairwise(tokens)
        if before.kind is after.kind is Kind.LETTER
        and min(len(before.text), len(after.text)) > 1
        and after.gap > WORD_SPACE
    ]
    least = min(*spaces, 0.3) - 0.04 if spaces else 0
    return tokens[:1] + [
        token._replace(gap=THIN_SPACE)
        if LETTER_GAP < token.gap < least and _SPACED.isdisjoint((before.kind, token.kind))
        else token
        for before, token in pairwise(tokens)
    ]


def with_labels(tokens: list[Token]) -> list[Token]:
    """A label that stands apart in mid-line, as the (b) under a second figure does, is prose."""
    for at in reversed([at for at, token in enumerate(tokens) if token.gap > WIDE_GAP]):
        if len(tokens) < at + 4:
            continue
        opening, letter, closing, after = tokens[at : at + 4]
        text = opening.text + letter.text + closing.text
        is_upright = not (letter.style.italic or letter.style.math or closing.has_scripts)
        if re.fullmatch(r"\([a-h]\)", text) and is_upright and after.gap > WORD_SPACE:
            item = replace(opening.atoms[0].item, text=text, right=closing.box.right)
            tokens[at : at + 3] = [Token([Atom(item)], Kind.TEXT, item.style, text, opening.gap)]
    return tokens


def _text(atoms: list[Atom]) -> str:
    return "".join([atom.item.text for atom in atoms])
