"""The pattern of the items on either side of some dots, such as γR_{t+2} and γⁿ⁻¹R_{t+n}."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from derive.formula.tree import Node, number, rewrite
from derive.formula.written import Subscript, ungrouped

Linear = dict[str, int]  # the multiple of each name, with the constant under ""
_SLOT = "slot"


class Progression(NamedTuple):
    """`template` has a slot wherever the two items differ. Each slot counts up or down by one."""

    template: Node
    slots: list[tuple[Linear, Linear]]  # what each holds in the first item, and in the last
    steps: Linear  # from the first item to the last

    def comes_just_before(self, other: "Progression") -> bool:
        return self.steps == _plus(other.steps, {"": 1}) and self._signs == other._signs

    @property
    def is_falling(self) -> bool:
        return max(self._signs) < 0

    @property
    def _signs(self) -> list[int]:
        return [1 if _plus(last, first, -1) == self.steps else -1 for first, last in self.slots]

    def loop(self, letter: str) -> tuple[Node, Node, Node]:
        """The body and the two ends. The index is the plainest slot that counts up."""
        rising = [slot for slot, sign in zip(self.slots, self._signs, strict=True) if sign > 0]
        plainest = min(rising, key=lambda s: (bool(s[0].keys() - {""}), len(s[1])), default=None)
        lower, upper = plainest or ({}, self.steps)
        count = _plus({letter: 1}, lower, -1)
        pairs = zip(self.slots, self._signs, strict=True)
        values = [_plus(first, count, sign) for (first, _), sign in pairs]

        def filled(node: Node) -> Node:
            if node.op == _SLOT:
                return _written(values[node.data]).placed(node.span)
            if node.op in ("sub", "example") and not node.data.label:
                label = "".join(_label(index) for index in node.args[1:])
                return Node(node.op, node.args, Subscript(label, node.data.bold), span=node.span)
            return node

        return rewrite(self.template, filled), _written(lower), _written(upper)


def progression(first: Node, last: Node) -> Progression | None:
    slots: list[tuple[Linear, Linear]] = []
    template = _shared(first, last, slots, False)
    if template is None or not slots:
        return None
    gap = _plus(slots[0][1], slots[0][0], -1)
    back = _plus({}, gap, -1)
    multiples = [multiple for name, multiple in gap.items() if name] or [gap.get("", 0)]
    is_even = all(_plus(end, start, -1) in (gap, back) for start, end in slots)
    if not gap or not is_even or any(name and abs(m) > 1 for name, m in gap.items()):
        return None
    return Progression(template, slots, gap if max(multiples) > 0 else back)


def _shared(
    first: Node, last: Node, slots: list[tuple[Linear, Linear]], is_script: bool
) -> Node | None:
    if first == last:
        return last
    start, end = _linear(first), _linear(last)
    if start is not None and end is not None and (is_script or first.op == "number"):
        slots.append((start, end))
        return Node(_SLOT, (), len(slots) - 1, span=last.span)
    if last.op == "sup" and first.op != "sup":
        first = Node("sup", (first, number(1)))
    parts, is_lowered = _digits(first, len(last.args)), last.op in ("sub", "example")
    is_alike = first.op == last.op and (is_lowered or first.data == last.data)
    if not is_alike or len(parts) != len(last.args) or not parts:
        return None
    has_scripts = is_lowered or last.op == "sup"
    args = []
    for place, (one, other) in enumerate(zip(parts, last.args, strict=True)):
        if (arg := _shared(one, other, slots, has_scripts and place > 0)) is None:
            return None
        args.append(arg)
    is_relabelled = is_lowered and args[1:] != list(last.args[1:])
    data = Subscript("", last.data.bold) if is_relabelled else last.data
    return Node(last.op, tuple(args), data, span=last.span)


def _digits(node: Node, count: int) -> tuple[Node, ...]:
    """The arguments of a node; beside x_{1n}, the 12 of x_{12} is two indices."""
    if node.op == "sub" and count == 3 and len(node.args) == 2 and node.data.label.isdigit():
        return (node.args[0], *(number(int(digit)) for digit in node.data.label))
    return node.args


def _plus(first: Linear, second: Linear, sign: int = 1) -> Linear:
    total = Counter(first)
    total.update({name: sign * multiple for name, multiple in second.items()})
    return {name: multiple for name, multiple in total.items() if multiple}


def _linear(node: Node) -> Linear | None:
    node = ungrouped(node)
    if node.op == "name":
        return {node.data: 1}
    if node.op == "number" and node.data.denominator == 1:
        return _plus({}, {"": int(node.data)})
    total: Linear = {}
    for part in map(_linear, node.args) if node.op in ("add", "neg") else [None]:
        if part is None:
            return None
        total = _plus(total, part, -1 if node.op == "neg" else 1)
    return total


def _terms(value: Linear) -> Iterator[Node]:
    for name, multiple in sorted(value.items(), key=lambda pair: (not pair[0], pair[1] < 0)):
        terms = [Node("name", (), name)] * abs(multiple) if name else [number(abs(multiple))]
        yield from (Node("neg", (term,)) if multiple < 0 else term for term in terms)


def _written(value: Linear) -> Node:
    terms = tuple(_terms(value)) or (number(0),)
    return Node("add", terms) if terms[1:] else terms[0]


def _label(index: Node) -> str:
    if index.op == "add":
        return "+".join(map(_label, index.args)).replace("+-", "-")
    if index.op == "sub":
        return "_".join(map(_label, index.args))
    return f"-{_label(index.args[0])}" if index.op == "neg" else str(index.data)
