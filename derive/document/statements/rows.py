"""The rows of a formula, and the pieces that gaps, words and arrows part them into."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from derive.document.prose import phrases
from derive.document.statements.tokens import Item, separates


class Piece(NamedTuple):
    """Tokens of one row that no gap, word or arrow separates."""

    tokens: list[Item]
    words: str
    arrow: str
    opens_row: bool
    aside: bool
    conditional: bool = False  # it says that what came before holds only "if …"
    reason: str = ""  # the words of one that ends the row


def rows(all_tokens: list[Item]) -> Iterator[list[Item]]:
    row: list[Item] = []
    for token in all_tokens:
        if token.kind == "row":
            yield row
            row = []
        else:
            row.append(token)
    yield row


def continuations(row: list[Item]) -> list[list[Item]]:
    """The parts of a row such as `&= a & &= b`, which may carry on chains that stand abreast."""
    parts: list[list[Item]] = []
    for before, token in pairwise([Item("gap", "", 0, 0), *row]):
        if token.kind == "relation" and before.kind in ("gap", "column"):
            parts.append([token])
        elif parts:
            parts[-1].append(token)
        elif token.kind not in ("gap", "column"):
            return []
    return parts


def pieces(row: list[Item]) -> Iterator[Piece]:
    current: list[Item] = []
    words, arrow, first, related, aside = "", "", True, False, False
    has_sign = False  # as `related`, but of this piece alone
    for index, token in enumerate([*row, Item("gap", "", 0, 0)]):
        if token.kind in ("math", "relation"):
            current.append(token)
            has_sign = has_sign or token.kind == "relation"
            related = related or has_sign
            continue
        if token.kind == "column" and not (
            has_sign and separates(current, row[index + 1 : index + 2])
        ):
            continue
        if current:
            yield Piece(current, words, arrow, first, aside)
            current, words, arrow, first, has_sign = [], "", "", False, False
        if token.kind == "arrow":
            arrow, aside = token.text, aside and not related
        elif related and (token.kind == "reason" or re.search(phrases.ROW_REASON, token.text)):
            is_condition = bool(re.match(phrases.ROW_CONDITION, token.text))
            yield Piece([], " ", "", False, True, is_condition, token.text or "because")
            return
        elif token.kind == "words":
            words += f" {token.text}"
            is_indented = not related and row[0].kind == "column"
            aside = aside or is_indented or (related and bool(re.search(phrases.ASIDE, token.text)))
        elif token.kind == "column":
            aside = True
    if arrow or words:
        yield Piece([], words, arrow, first, aside)
