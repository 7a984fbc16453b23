"""Parts of an unshaped tree that both the readers and the binder need to know."""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

from derive.formula.operations import LOOPS
from derive.formula.tree import Node, cover, is_number, walk

POSTFIXES = frozenset(
    {"sup", "transpose", "pinv", "sub", "example", "factorial", "double_factorial"}
)


class Brackets(NamedTuple):
    opening: str
    separators: str


class Subscript(NamedTuple):
    label: str  # the subscript as text, in case it is part of a name
    bold: bool = False


def ungrouped(node: Node) -> Node:
    while node.op == "group" and len(node.args) == 1 and node.data.opening in "({[⦃":
        node = node.args[0]
    return node


def marked(node: Node, mark: str) -> Node | None:
    """`node` with `mark` added to the name that it starts with, if it is a name."""
    if node.op == "group" and node.data == ("{", ""):
        return marked(node.args[0], mark)
    if node.op == "name":
        return Node("name", (), node.data + mark, span=node.span)
    # A bar over x² is the mean of the squares, but a hat over σ² belongs to σ.
    if node.op in ("sub", "example") or (node.op in ("sup", "transpose") and mark != "\u0304"):
        base = marked(node.args[0], mark)
        return node.with_args(base, *node.args[1:]) if base else None
    return None


def full_name(node: Node) -> str | None:
    """The name that a letter with its labels would be declared under: x, β_0 or θ^(t)."""
    node = ungrouped(node) if node.op == "group" and node.data.opening == "{" else node
    if node.op == "name":
        return str(node.data)
    if node.op in ("sub", "example") and (base := full_name(node.args[0])):
        return f"{base}_{node.data.label}" if node.op == "sub" else f"{base}^({node.data.label})"
    if node.op == "sup" and node.args[0].op == "name" and is_number(ungrouped(node.args[1]), 0):
        return f"{node.args[0].data}^(0)"  # a starting point, since nobody takes that power
    return None


def layer_name(node: Node) -> str | None:
    """The name under which W^{l+1} would be declared, which is that of W^{(l+1)}."""
    if node.op != "sup" or node.args[0].op != "name" or not (step := step_text(node.args[1])):
        return None
    return f"{node.args[0].data}^({step})"


def step_text(script: Node) -> str:
    """The text of a script such as 2, k or k+1, and else none."""
    match ungrouped(script):
        case Node("name" | "number", _, text):
            return str(text)
        case Node("add", (Node("name", _, letter), Node("neg", (one,)))) if is_number(one, 1):
            return f"{letter}-1"
        case Node("add", (Node("name", _, letter), one)) if is_number(one, 1):
            return f"{letter}+1"
    return ""


def inverts(node: Node) -> bool:
    """Whether it is something to the power −1."""
    match node:
        case Node("sup", (_, Node("neg", (one,)))):
            return is_number(one, 1)
    return False


def is_primed(node: Node) -> bool:
    return node.op == "transpose" and node.data == "'"


def core(node: Node) -> Node:
    """What the powers, transposes and subscripts of a factor are attached to."""
    while node.op in POSTFIXES:
        node = node.args[0]
    return node


def with_core(node: Node, new: Node) -> Node:
    if node.op not in POSTFIXES:
        return new
    args = (with_core(node.args[0], new), *node.args[1:])
    return Node(node.op, args, node.data, span=cover(node, new))


def repeated_index(term: Node, is_free: Callable[[str], bool]) -> str | None:
    """An index that the summation convention sums this term over: the j of Aᵢⱼxⱼ."""
    counts = _index_counts(term) if term.op != "add" else Counter()
    return min(
        (letter for letter in counts if counts[letter] == 2 and is_free(letter)), default=None
    )


def _index_counts(term: Node) -> Counter[str]:
    """How often each index stands in the term, leaving out those that its factors sum over."""
    if term.op == "sub":
        own = Counter(part.data for part in term.args[1:] if part.op == "name")
        return own + _once(term.args[0])
    if term.op == "sup" and is_number(term.args[1], 2):
        return _once(term.args[0]) + _once(term.args[0])
    if term.op in ("product", "times", "frac", "derivative"):
        return sum(map(_once, term.args), Counter())
    counts = Counter({letter: 1 for part in term.args for letter in _once(part)})
    return counts - Counter([term.data] if term.op in LOOPS else [])


def _once(factor: Node) -> Counter[str]:
    return Counter(letter for letter, count in _index_counts(factor).items() if count != 2)


def names_in(written: Node) -> frozenset[str]:
    """Every name that it may hold. Of X₁, those are both X and X₁."""
    return written.free.union(filter(None, map(full_name, walk(written))))


def possible_calls(written: Node) -> Iterator[tuple[Node, Node]]:
    """Each factor that a bracket follows, with that bracket."""
    for part in walk(written):
        if part.op == "product":
            factors = [f.args[0] if f.op == "over" else f for f in part.args]
            pairs = zip(factors, map(core, factors[1:]), strict=False)
            yield from ((head, after) for head, after in pairs if after.op == "group")
