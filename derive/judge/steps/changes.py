"""What changed between two written forms, with all that they share set aside."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import permutations
from typing import NamedTuple

from derive.formula.habits import DIFFERENTIAL
from derive.formula.tree import Node, cover, is_number, number, walk
from derive.formula.written import core, ungrouped, with_core
from derive.notation.parse.ellipses import DOTS

Pair = tuple[Node, Node]
_PRODUCTS = ("product", "times")
_LEAST_PARTS = 3


class Change(NamedTuple):
    old: Node
    new: Node
    within: str  # the operation in which it stands beside another change


def differing_parts(old: Node, new: Node) -> list[Pair]:
    """Pairs of parts such that, if each pair is equal, so are the wholes. None may be found."""
    old, new = ungrouped(old), ungrouped(new)
    if "add" in (old.op, new.op):
        return _differing_items(_terms(old), _terms(new), "add")
    if old.op in _PRODUCTS or new.op in _PRODUCTS:
        before, after = _factors(old), _factors(new)
        if any(factor.op == "over" or factor.free == {DOTS} for factor in (*before, *after)):
            return []
        if len(before) + len(after) > 2:
            return _differing_items(before, after, "product")
    is_alike = (old.op, old.data, len(old.args)) == (new.op, new.data, len(new.args))
    if not is_alike or old.op in ("sub", "example") or _is_mirrored(old, new):
        return []
    if old.op in ("sum", "prod") and old.args[1:] != new.args[1:]:
        return []
    pairs = [(a, b) for a, b in zip(old.args, new.args, strict=True) if a != b]
    if old.op != "product":
        return pairs
    # The square of f(x)² is no part of the argument.
    (head, first), (other, second) = old.args[:2], new.args[:2]
    is_same_call = head == other and with_core(first, core(second)) == second
    return [(core(first), core(second))] if is_same_call else []


def _is_mirrored(old: Node, new: Node) -> bool:
    """As |x| and |−x| are."""
    if old.op != new.op or old.op not in ("bars", "norm"):
        return False
    return any(
        a.op == "neg" and a.args[0] == b for a, b in permutations((old.args[0], new.args[0]))
    )


def _terms(node: Node) -> list[Node]:
    return list(node.args) if node.op == "add" else [node]


def _factors(node: Node) -> list[Node]:
    """A name stays with the bracket after it, which may hold its arguments, and d with its X."""
    if node.op == "times" and set(node.data) <= set("·×*"):
        return [factor for arg in node.args for factor in _factors(arg)]
    found: list[Node] = []
    for factor in node.args if node.op == "product" else (node,):
        is_bracket = core(factor).op == "group" and core(factor).data.opening != "{"
        is_varied = found and found[-1].data == DIFFERENTIAL
        if is_varied or (found and is_bracket and core(found[-1]).op == "name"):
            factor = _joined([found.pop(), factor], "product")
        found.append(factor)
    return found


def _differing_items(old: list[Node], new: list[Node], op: str) -> list[Pair]:
    """Without the shared items if there are any, and else item by item."""
    count = len(old)
    if op == "add":
        old, new = _without(old, new), _without(new, old)
    for end in (0, -1):
        while old and new and old[end] == new[end]:
            del old[end], new[end]
    if len(old) < count:
        return [(_joined(old, op), _joined(new, op))]
    matcher = SequenceMatcher(None, [*map(_outline, old)], [*map(_outline, new)], autojunk=False)
    pairs: list[Pair] = []
    for _, start, stop, first, last in matcher.get_opcodes():
        before, after = old[start:stop], new[first:last]
        if len(before) == len(after):
            pairs += zip(before, after, strict=True)
        elif len(before) < count or len(after) < len(new):
            pairs.append((_joined(before, op), _joined(after, op)))
    return [(a, b) for a, b in pairs if a != b]


def _without(items: list[Node], others: list[Node]) -> list[Node]:
    left, kept = Counter(others), []
    for item in items:
        left[item] -= 1
        if left[item] < 0:
            kept.append(item)
    return kept


def _joined(items: Sequence[Node], op: str) -> Node:
    if len(items) < 2:
        return items[0] if items else number(int(op != "add"))
    if op == "product":
        items = [part for item in items for part in (item.args if item.op == op else [item])]
    return Node(op, tuple(items), span=cover(*items))


@lru_cache(maxsize=8192)
def _outline(node: Node) -> int:
    """The same for trees that differ only in signs and numbers."""
    node = ungrouped(node)
    if node.op in ("sub", "example") or not node.args:
        return hash("" if node.op == "number" else node.key)
    if node.op == "neg":
        return _outline(node.args[0])
    if node.op in ("sum", "prod"):  # an end moves when a term is taken out
        return hash((node.op, node.data, _outline(node.args[0]), *node.args[1:]))
    return hash((node.op, node.op == "group" or node.data, *map(_outline, node.args)))


def _edits(old: Node, new: Node) -> Iterator[Pair]:
    """The signs and numbers in which two trees of one outline differ."""
    old, new = ungrouped(old), ungrouped(new)
    if old == new or _is_mirrored(old, new):
        return
    if (old.op == "neg") != (new.op == "neg"):
        yield old, new
        yield from _edits(*(node.args[0] if node.op == "neg" else node for node in (old, new)))
    elif old.op == "number":
        yield old, new
    else:
        for pair in zip(old.args, new.args, strict=False):
            yield from _edits(*pair)


def _edits_of_copy(old: Node, new: Node) -> list[Pair]:
    return list(_edits(old, new)) if old.free and _outline(old) == _outline(new) else []


def only_edit(old: Node, new: Node) -> Pair | None:
    """The one sign or number in which `new` fails to be a copy of `old`."""
    edits = _edits_of_copy(old, new)
    return edits[0] if len(edits) == 1 else None


def is_other_instance(old: Node, new: Node) -> bool:
    """Whether `new` is a copy of `old` with one sign changed, or one number wherever it stands."""
    return len(set(_edits_of_copy(old, new))) == 1


def changes(old: Node, new: Node, within: str = "") -> list[Change]:
    pairs = [] if only_edit(old, new) else differing_parts(old, new)
    if not pairs:
        return [Change(old, new, within)]
    ops = ungrouped(old).op, ungrouped(new).op
    within = within if len(pairs) == 1 else "add" if "add" in ops else ops[0]
    return [change for pair in pairs for change in changes(*pair, within)]


def miscopied(old: Node, new: Node, names_behind: Callable[[Node], set[str]]) -> Pair | None:
    """A sign or a number that differs in a part that is otherwise copied, if none of the other
    changes could make up for it: they lack one of that part's names, in their definitions too."""
    found = [] if DOTS in old.free | new.free else changes(old, new)  # dots hide their terms
    edits = [(change, edit) for change in found if (edit := only_edit(change.old, change.new))]
    if len(edits) != 1 or len(found) < 2:
        return None
    ((change, edit),) = edits
    others = [part for other in found if other is not change for part in other[:2]]
    if not change.old.free.difference(*map(names_behind, others)):
        return None
    if change.within == "add":  # a term that comes or goes may have been merged with it
        return None if any(is_number(part, 0) for part in others) else edit
    if any(is_number(part, 1) for part in others) and _is_exponent(change.new, edit[1]):
        return None  # and so may a factor, with a power
    # A constant factor may have moved into any other.
    return edit if _is_under_more_than_factors(change.new, edit[1]) else None


def _is_exponent(node: Node, part: Node) -> bool:
    return node.op == "sup" and ungrouped(node.args[1]) is part


def _is_under_more_than_factors(node: Node, part: Node) -> bool:
    node = ungrouped(node)
    if node is part:
        return False
    if node.op not in (*_PRODUCTS, "frac", "neg"):
        return bool(node.free) and any(inner is part for inner in walk(node))
    return any(_is_under_more_than_factors(arg, part) for arg in node.args)


def recopied(old: Node, new: Node) -> Node | None:
    """`new`, with its largest part that is one edit from a part of `old` copied faithfully."""
    known = dict.fromkeys(walk(old))
    by_outline: dict[int, list[Node]] = {}
    for part in known:
        by_outline.setdefault(_outline(part), []).append(part)

    def mended(node: Node) -> Node | None:
        if node in known or node.op in ("sub", "example"):
            return None
        if sum(1 for _ in walk(node)) >= _LEAST_PARTS and node.op != "neg":
            for model in by_outline.get(_outline(node), ()):
                if model.op == node.op and only_edit(model, node):
                    return model
        for at, arg in enumerate(node.args):
            if found := mended(arg):
                return node.with_args(*node.args[:at], found, *node.args[at + 1 :])
        return None

    return mended(new)
