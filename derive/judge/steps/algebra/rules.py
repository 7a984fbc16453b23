"""An equation of the document as a rule for rewriting terms.

It holds for other indices and arguments too: aₜ₊₁ = βaₜ says what aₜ is, and p(x | θ) = … what
p(xᵢ | θ) is.
"""

from collections.abc import Iterator
from typing import NamedTuple

from derive.formula import habits
from derive.formula.tree import Node, walk
from derive.judge.steps.algebra.laws import is_call, written_out
from derive.judge.steps.algebra.roles import subject
from derive.judge.steps.algebra.survey import Survey
from derive.judge.steps.algebra.terms import Translation
from derive.judge.steps.functions import DUMMY
from derive.judge.steps.memory import Equality, Meaning, Memory
from derive.judge.steps.patterns import Head

_BINDING = frozenset({"total", "product_of", "linear", "derivative", "optimum"})


class Rule(NamedTuple):
    pattern: Node
    value: Node
    variables: frozenset[Node]  # the indices and arguments of the pattern
    anchors: frozenset[str]  # its other names
    source: Meaning

    def applied(self, node: Node) -> Node | None:
        """What `node` equals, if the pattern fits it or some of its terms or factors in a row."""
        if node.op != self.pattern.op:
            return None
        width = len(self.pattern.args)
        if node.op in ("mul", "add") and len(node.args) > width:
            for at in range(len(node.args) - width + 1):
                if found := self.applied(node.with_args(*node.args[at : at + width])):
                    return node.with_args(*node.args[:at], found, *node.args[at + width :])
            return None
        bindings: dict[Node, Node] = {}
        if not self._fits(self.pattern, node, bindings):
            return None
        changed = {old: new for old, new in bindings.items() if old != new}
        # The P of KL(P ‖ Q) = ∫ p log p/q stands for more than a value.
        if any(old.data not in habits.COUNTERS | self.value.free for old in changed):
            return None
        pairs = [part for pair in changed.items() for part in pair]
        return written_out(Node("let", (self.value, *pairs)) if pairs else self.value)

    def _fits(self, pattern: Node, node: Node, bindings: dict[Node, Node]) -> bool:
        if pattern.op == "add" and len(pattern.free) == 1 and pattern.args[0] in self.variables:
            index, *shifts = pattern.args  # t + 1 fits s where t is s − 1
            moved = Node("add", (node, *(Node("neg", (shift,)) for shift in shifts)))
            pattern, node = index, index if node == pattern else moved
        if pattern in self.variables:
            return bindings.setdefault(pattern, node) == node
        if (pattern.op, pattern.data, len(pattern.args)) != (node.op, node.data, len(node.args)):
            return False
        pairs = zip(pattern.args, node.args, strict=True)
        return all(self._fits(own, other, bindings) for own, other in pairs)

    def everywhere(self, term: Node) -> Node:
        if self.pattern.op == "name" and self.pattern.data not in term.free:
            return term
        if found := self.applied(term):
            return found
        args = [self.everywhere(a) if _is_value(term, at) else a for at, a in enumerate(term.args)]
        return term if args == [*term.args] else term.with_args(*args)


def _is_value(term: Node, at: int) -> bool:
    """Whether that argument is one. An operator's variable is none, nor is the x of xᵢ or
    the y of p(x | y)."""
    if term.op in ("item", "event", "head") or term.data == "given":
        return False
    return at != 1 if term.op in _BINDING else term.op != "let" or at % 2 == 0


def values_in(term: Node) -> Iterator[Node]:
    yield term
    for at, arg in enumerate(term.args):
        if _is_value(term, at):
            yield from values_in(arg)


def is_named(term: Node) -> bool:
    return bool(subject(term)) or is_call(term)


def rules_of(equality: Equality, count: int, memory: Memory) -> list[Rule]:
    """From the first `count` forms of a chain. Its head is its last form and its second, and a name
    that ends it is the form before."""
    if count not in equality.rules:
        forms, pairs = (
            equality.forms,
            dict.fromkeys([(0, count - 1), (0, 1), (count - 1, count - 2)]),
        )
        trees = {at: memory.reader.loosely_read(forms[at]) for pair in pairs for at in pair}
        translation = Translation(Survey([*filter(None, trees.values())]), memory, {})
        terms = {at: translation.of(tree) for at, tree in trees.items() if tree}
        equality.rules[count] = [
            _rule(terms[at], terms[to], Meaning(Head(""), forms[to], False, *equality.place))
            for at, to in pairs
            if at in terms and to in terms and terms[at].free and terms[at] not in walk(terms[to])
            if not at or is_named(terms[at])
        ]
    return list(equality.rules[count])


def _rule(pattern: Node, value: Node, source: Meaning) -> Rule:
    if pattern.op == "transpose" and not pattern.data:  # what is said of l(x)ᵀ is said of l(x)
        pattern, value = pattern.args[0], pattern.with_args(value)
    variables = (each for part in walk(pattern) for each in _variables(part))
    names = frozenset(each for each in variables if each.op == "name" and each.data != DUMMY)
    anchors = pattern.free - habits.COUNTERS - {each.data for each in names}
    return Rule(pattern, value, names, anchors, source)


def _variables(part: Node) -> Iterator[Node]:
    if part.op == "item":
        leaves = (leaf for index in part.args[1:] for leaf in walk(index))
        yield from (leaf for leaf in leaves if leaf.data in habits.COUNTERS)
    elif is_call(part):
        yield from part.args[1:]
    elif part.op in ("event", "let"):
        yield from part.args[-1:] if part.op == "event" else part.args[2::2]
