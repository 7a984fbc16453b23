"""The slips of copying that plain algebra can be sure of: one sign, number, index or operation."""

from collections.abc import Collection, Iterator, Sequence
from fractions import Fraction
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from derive.formula import habits
from derive.formula.errors import Span
from derive.formula.names import without_accents
from derive.formula.tree import Node, cover, is_number, number, substitute, walk
from derive.judge.steps.algebra.roles import subject

_HALF = Fraction(1, 2)
_MOST_NUMBERS = 4
_TAKE_A_SIGN = ("exp", "argmin", "argmax")
_OTHER_LOOP = {"total": ("product_of", "product"), "product_of": ("total", "sum")}
_FUNCTIONS = {"log": "logarithm", "sqrt": "square root"}
_FEW_PARTS = 16  # short forms differ in one name because that is all that they say


class Mend(NamedTuple):
    mistake: str | None
    advice: str  # `{}` stands for the text at `span`
    span: Span | None
    text: str | None  # what to write there instead, if that is simple
    term: Node
    # No property of its names could undo it, as symmetry may a transpose.
    is_decisive: bool = False
    adds_index: bool = False

    @property
    def changes_a_square(self) -> bool:
        return (self.mistake is None or self.text == "1") and not self.is_decisive


class _Site(NamedTuple):
    node: Node
    parent: Node | None
    parts: Sequence[Node]  # of both forms

    @property
    def is_term(self) -> bool:
        return self.parent is None or self.parent.op == "add"

    @property
    def is_exponent(self) -> bool:
        parent = self.parent
        return bool(parent and parent.op == "pow" and parent.args[1] is self.node)


def mends(term: Node, other: Node, strays: Collection[str]) -> Iterator[Mend]:
    """`term` with one edit, the likeliest first. `other` is what it should equal.

    `strays` are the names that the document uses nowhere else.
    """
    parts = list(dict.fromkeys((*walk(other), *walk(term))))
    paths = list(_sites(term, ()))
    typos = partial(_typos, strays)
    marks = partial(_marks, term.free)
    edits = _signs, _numbers, _operations, marks, _brackets, _factors, _indices, _shifts, _powers
    for edit in (*edits, typos):
        for path in paths:
            if edit is _signs and _is_argument(path):
                continue
            for mend in edit(_Site(path[-1], path[-2] if path[1:] else None, parts)):
                if not _cancels(path, mend.term):
                    yield mend._replace(term=_replaced(path, mend.term))


def undoing(old: Node, new: Node) -> Mend:
    """The mend that puts back a sign or a number which was miscopied."""
    if old.op == new.op == "number":
        return Mend("factor", f"{{}} should be {old.data}", new.span, str(old.data), old, True)
    span = new.args[0].span if new.op == "neg" else new.span
    return Mend("sign", "the sign of {} is wrong", span, None, old, True)


def _sites(node: Node, above: tuple[Node, ...]) -> Iterator[tuple[Node, ...]]:
    path = (*above, node)
    if node.span and node.op not in ("written_out", "let", "head"):
        yield path
        has_variables = node.op in ("item", "total", "product_of", "derivative", "optimum")
        args = (node.args[0], *node.args[2:]) if node.op == "linear" else node.args
        for arg in args[:1] if has_variables else args:
            if node.op != "item" or arg.op != "name":  # the b of b₁ is no value
                yield from _sites(arg, path)


def _is_argument(path: Sequence[Node]) -> bool:
    """Whether its sign is that of all that a function is given which may be even."""
    outer = next((node for node in path[-2::-1] if node.op not in ("mul", "div", "neg")), None)
    return bool(outer and (outer.args[0].op == "head" or outer.op == "bars"))


def _cancels(path: Sequence[Node], new: Node) -> bool:
    """Whether it turns x − x* into x* − x*. The prose may have another reason for a zero."""
    outer = next((node for node in path[-2::-1] if node.op != "neg"), None)
    terms = outer.args if outer and outer.op == "add" and subject(new) else ()
    return any(new in (t, *t.args[: t.op == "neg"]) for t in terms if t not in path)


def _replaced(path: Sequence[Node], new: Node) -> Node:
    for parent, old in zip(path[-2::-1], path[::-1], strict=False):
        new = parent.with_args(*(new if arg is old else arg for arg in parent.args))
    return new


def _signs(site: _Site) -> Iterator[Mend]:
    node, advice = site.node, "the sign of {} is wrong"
    if node.op == "neg":
        yield Mend("sign", advice, node.args[0].span, None, node.args[0], True)
    elif site.is_term or site.is_exponent or (site.parent and site.parent.data in _TAKE_A_SIGN):
        yield Mend("sign", advice, node.span, None, Node("neg", (node,)), True)


def _numbers(site: _Site) -> Iterator[Mend]:
    node, parent = site.node, site.parent
    if node.op != "number" or node.data.denominator != 1 or not parent:
        return
    if site.is_exponent and _may_equal_its_square(parent.args[0]):
        return
    seen = (part.data for part in site.parts if part.op == "number")
    is_decisive = parent.op in ("mul", "div", "add")
    for value in [*dict.fromkeys([Fraction(2), Fraction(1), *seen])][:_MOST_NUMBERS]:
        if value != node.data and value.denominator == 1 and value and node.data:
            advice = f"{{}} should be {value}"
            yield Mend("factor", advice, node.span, str(value), number(value), is_decisive)


def _factors(site: _Site) -> Iterator[Mend]:
    node = site.node
    for scale, size in ((Fraction(2), "small"), (_HALF, "large")) if node.free else ():
        if site.is_term:
            advice = f"{{}} is too {size} by a factor of 2"
            yield Mend("factor", advice, node.span, None, Node("mul", (number(scale), node)), True)
    # The sum of a constant is often left as one copy of it.
    is_constant = site.parent and site.is_term and all(p.op != "total" for p in walk(node))
    siblings = (
        (p for arg in site.parent.args for p in walk(arg)) if site.parent and is_constant else ()
    )
    for count in dict.fromkeys(
        p.args[3] for p in siblings if p.op == "total" and p.args[3].op == "name"
    ):
        advice = f"{{}} should be multiplied by {count.data}"
        yield Mend("factor", advice, node.span, None, Node("mul", (count, node)))


def _operations(site: _Site) -> Iterator[Mend]:
    """A fraction upside down, a sum for a product, and a function too many or too few."""
    node, parent = site.node, site.parent

    def mend(advice: str, term: Node, mistake: str | None = None) -> Mend:
        return Mend(mistake, advice, node.span, None, term, is_decisive=True)

    if node.op == "div" and node.free and not node.data:
        yield mend("{} is upside down", node.with_args(*node.args[::-1]), "missing-inverse")
    if node.op in _OTHER_LOOP and not (parent and parent.op == "pow"):  # (A + B)ᶜ is AᶜBᶜ
        op, word = _OTHER_LOOP[node.op]
        yield mend(f"{{}} should be a {word}", Node(op, node.args))
    if node.op == "known" and node.data in _FUNCTIONS and node.free:
        yield mend(f"{{}} should have no {_FUNCTIONS[node.data]}", node.args[0])
    if parent is None or not node.free:
        return
    loops = [part for part in site.parts if part.op == "total"]
    for loop in {p.args[1:]: p for p in loops if p.args[1].data in node.free}.values():
        if site.is_term and not any(part.op == "total" for part in walk(node)):
            yield mend("{} has lost its sum", loop.with_args(node, *loop.args[1:]))
    calls = (p for p in site.parts if p.op == "known" and p.data in _FUNCTIONS)
    for name in dict.fromkeys(p.data for p in calls if node.free <= p.free):
        if name != parent.data:
            yield mend(f"{{}} has lost its {_FUNCTIONS[name]}", Node("known", (node,), name))


def _marks(kept: frozenset[str], site: _Site) -> Iterator[Mend]:
    """A vector without its transpose, and a name without the accent that it has elsewhere in its
    form. A form that drops an accent throughout may mean the same thing by both."""
    node, parent = site.node, site.parent
    is_factor = parent and parent.op == "mul" and any(p.op == "transpose" for p in site.parts)
    terms = node.args if node.op == "add" else (node,)
    if is_factor and any(subject(term)[:1].islower() for term in terms):
        flipped = Node("transpose", (node,), False)
        yield Mend("transpose", "{} should be transposed", node.span, None, flipped)
    base = node.args[0] if node.op == "item" else node
    for name in sorted(kept) if base.op == "name" else ():
        if name != base.data and without_accents(name) == base.data:
            marked = substitute(node, base.data, Node("name", (), name))
            yield Mend("wrong-symbol", "{} has lost its accent", node.span, None, marked)


def _brackets(site: _Site) -> Iterator[Mend]:
    """The ab + c that should be a(b + c), and the b + ca that should be (b + c)a."""
    terms = site.node.args if site.node.op == "add" else ()
    for at, (first, second) in enumerate(pairwise(terms)):
        for joined in (_covering(first, second, -1), _covering(second, first, 0)):
            if joined and joined.free:
                mended = Node("add", (*terms[:at], joined, *terms[at + 2 :]))
                advice = "brackets are missing in {}"
                yield Mend(None, advice, cover(first, second), None, mended, is_decisive=True)


def _covering(term: Node, other: Node, end: int) -> Node | None:
    """`term` with `other` added to its factor at that end."""
    if term.op == "neg":
        inner = _covering(term.args[0], other if end else Node("neg", (other,)), end)
        return inner and Node("neg", (inner,))
    if term.op != "mul":
        return None
    factors = list(term.args)
    factors[end] = Node("add", (factors[end], other))
    return term.with_args(*factors)


def _shifts(site: _Site) -> Iterator[Mend]:
    """The xₜ that stands where the other terms have xₜ₊₁. Moments may be the same at every t."""
    node = site.node
    if node.op != "item" or any(part.op in ("average", "joint") for part in site.parts):
        return
    for item in site.parts:
        is_sibling = item.op == "item" and item.args[0] == node.args[0] and item.free == node.free
        if is_sibling and item != node and "add" in (item.args[-1].op, node.args[-1].op):
            yield Mend("index", "{} has the wrong index", node.span, None, item)


def _indices(site: _Site) -> Iterator[Mend]:
    """The x or the x_j that stands where the other terms have x_i."""
    node = site.node
    base = node.args[0] if node.op == "item" else node
    bound = {part.args[1] for part in site.parts if part.op in ("total", "product_of")}
    if base.op != "name" or not bound or (site.parent and site.parent.op == "item"):
        return
    if node.op == "item" and not all(index.op == "name" for index in node.args[1:]):
        return
    for item in site.parts:
        is_sibling = item.op == "item" and item.args[0] == base and item != node
        if is_sibling and not bound.isdisjoint(item.args[1:]) and len(item.args) >= len(node.args):
            advice = "{} has the wrong index" if node.args else "{} has lost its index"
            yield Mend("index", advice, node.span, None, item, adds_index=not node.args)


def _powers(site: _Site) -> Iterator[Mend]:
    node, parent = site.node, site.parent
    if node.op == "pow" and is_number(node.args[1], 2) and not _may_equal_its_square(node.args[0]):
        yield Mend(None, "{} should not be squared", node.args[0].span, None, node.args[0])
    elif node.op in ("name", "item", "add", "div") and parent and parent.op != "pow":
        if not _may_equal_its_square(node):
            yield Mend(
                None, "{} should be squared", node.span, None, Node("pow", (node, number(2)))
            )
        if parent.op == "div":
            root = Node("known", (node,), "sqrt")
            yield Mend(None, "{} should be under a square root", node.span, None, root)


def _typos(strays: Collection[str], site: _Site) -> Iterator[Mend]:
    """Nothing can have said what a name equals if nothing else mentions it."""
    node = site.node
    is_stray = node.op == "name" and node.data in strays and not node.free <= habits.BUILT_IN
    if is_stray and site.parent and len(site.parts) > _FEW_PARTS:
        for leaf in (part for part in site.parts if part.op in ("name", "number") and part != node):
            yield Mend("wrong-symbol", f"{{}} should be {leaf.data}", node.span, None, leaf)


def _may_equal_its_square(node: Node) -> bool:
    """As a projection, an indicator or a label does."""
    letters = {name[:1] for name in node.free} - habits.COUNTERS - {"I"}
    is_binary = letters <= set(habits.LETTERS_BY_PROPERTY["binary"])
    return bool(letters) and (is_binary or all(map(str.isupper, letters)))
