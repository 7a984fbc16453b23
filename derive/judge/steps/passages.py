"""Where a document starts afresh, and which of its names mean one thing all through it.

The next exercise or list item may give M another value without a word. So where the document reuses
a name, its first value in a passage is not held against the last.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from derive.document.model import Directive, Heading
from derive.document.prose import phrases
from derive.document.statements.cutting import Statement
from derive.formula.tree import Node
from derive.judge.steps.forms import FormReader
from derive.judge.steps.links import EQUALS
from derive.judge.steps.patterns import value_key

Item = Statement | Directive | Heading


def passages(items: Sequence[Item]) -> Iterator[list[Item]]:
    """The items, cut before each heading, numbered item and exercise."""
    passage: list[Item] = []
    formula = None
    for item in items:
        opens = isinstance(item, Heading)
        if isinstance(item, Statement) and item.formula is not formula:
            formula, opens = item.formula, bool(re.search(phrases.NEW_ITEM, item.nearby))
        if opens:
            yield passage
            passage = []
        passage.append(item)
    yield passage


def reused_names(parts: Sequence[list[Item]], reader: FormReader) -> set[str | Node]:
    """The names, and the left sides that are no names, whose passages agree on no value."""
    shared: dict[str | Node, set[Node]] = {}
    for passage in parts:
        for name, values in _values(passage, reader).items():
            shared[name] = shared.get(name, values) & values
    return {name for name, values in shared.items() if not values}


def _values(passage: list[Item], reader: FormReader) -> dict[str | Node, set[Node]]:
    """What each end of its chains is said to equal."""
    found: dict[str | Node, set[Node]] = defaultdict(set)
    for forms in (item.forms for item in passage if isinstance(item, Statement)):
        trees = [*filter(None, map(reader.readable, forms))] if forms[1:] else []
        for end in (trees[0], trees[-1]) if trees[1:] and forms[1].relation in EQUALS else ():
            found[value_key(end)].update(tree for tree in trees if tree is not end)
    return found
