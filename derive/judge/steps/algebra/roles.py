"""What the names of a step must be for its terms to make sense: arrays, whole numbers or random.

Calling a name a number lets it commute, so any name that may be an array is taken for one.
"""

from collections.abc import Iterator, Sequence
from enum import Enum, auto

from derive.formula import habits
from derive.formula.names import BAR
from derive.formula.tree import Node, is_number, walk
from derive.judge.steps.algebra.fitting import fitted
from derive.judge.steps.functions import DUMMY
from derive.judge.steps.memory import MATRIX, Memory
from derive.judge.steps.unread import UNREAD

_LOOPS = ("total", "product_of", "events")
_MEANS = ("average", "independent_mean")
_TRANSPARENT = frozenset(
    {"add", "neg", "mul", "div", "pow", "known", "written_out", "let", "differential", "orthogonal"}
)


class Arrays(Enum):
    """How the names that may be arrays are drawn."""

    USUAL = auto()  # as vectors and matrices
    SQUARE = auto()  # all as matrices, so that any product fits
    NONE = auto()


def subject(node: Node) -> str:
    """The name that has one kind: x and x_i may differ in it, but x_i and x_j do not."""
    if node.op == "item" and (base := subject(node.args[0])):
        return f"{base}_"
    return str(node.data) if node.op == "name" else ""


class Roles:
    def __init__(self, terms: Sequence[Node], split: int, memory: Memory) -> None:
        parts = [part for term in terms for part in walk(term)]
        loops = [part for part in parts if part.op in _LOOPS]
        self.bound = {loop.args[1].data for loop in loops}
        self.ends = {loop.args[1].data: loop.args[2:4] for loop in loops if _has_ends(loop)}
        ends = [leaf for loop in loops for end in loop.args[2:4] for leaf in _leaves(end)]
        self.counts = sorted(set(map(subject, ends)))
        self.starts = {subject(leaf) for loop in loops for leaf in _leaves(loop.args[2])}
        indexing = (index for part in parts if part.op == "item" for index in part.args[1:])
        used = {letter for index in indexing for letter in index.free} & habits.ENTRY_INDICES
        self.indices = sorted(used - {*self.counts}) if loops else []
        self.indexed = {p.args[0].data for p in parts if p.op == "item" and p.args[0].op == "name"}
        self.has_moved_entry = any(p.op == "derivative" and p.args[1].args for p in parts)
        fixed = {*habits.CONSTANTS, "I", *self.bound, *self.counts, *used}
        touched = (inner for p in parts if p.op == "differential" for inner in walk(p))
        self.touched = {p for p in touched if p.op == "name"} - {Node("name", (), n) for n in fixed}
        self.has_means = any(name.endswith(BAR) for term in terms for name in term.free)
        # A term may depend on these without naming them: x̄ on x, and a sum on another's ends.
        self.implicit = {n.removesuffix(BAR) for term in terms for n in term.free if BAR in n}
        self.implicit |= {n for ends in self.ends.values() for end in ends for n in end.free}
        # By a random variable's name: what runs through its values, and those of a label.
        events = [(p.data, p.args[-1]) for p in parts if p.op == "event"]
        running = {p.args[1] for p in parts if p.op in ("linear", "total")}
        self.outcomes = {name: value for name, value in events if value in running}
        values = {
            name: {v.data for n, v in events if n == name and v.op == "number"}
            for name, _ in events
        }
        self.labels = {
            n: sorted(map(int, vs)) for n, vs in values.items() if vs in ({0, 1}, {-1, 1})
        }
        self.has_optimum = any(part.op == "optimum" for part in parts)
        self.has_roots = any(map(_is_root, parts))
        self.kinds = _kinds(parts, {*self.counts, *used}, memory)
        if self.kinds:
            # The old forms decide. If the new one could, x A would pass for A x.
            self.kinds = fitted(
                terms[:split], self.kinds, _shown_arrays(parts, self.kinds, memory), subject
            )
        # Where only capitals hint at matrices, a misfit shows that they are numbers after all.
        is_shown = any(map(_is_array_sign, parts)) or any(
            _stated_kind(n, memory) for n in self.kinds
        )
        last = Arrays.SQUARE if is_shown else Arrays.NONE
        self.layouts = (Arrays.USUAL, last) if self.kinds else (Arrays.NONE,)
        self.random = _random(terms) if any(part.op in _MEANS for part in parts) else set()
        # The t of E[exp(tX)] must not be taken for one more random name that all terms share.
        free = self.random - fixed - {*self.counts}
        likely = {n for n in free if habits.usually_random(n) or n.isupper()} or free
        self.independent = {name.removesuffix(BAR) for name in likely} | likely


def _has_ends(loop: Node) -> bool:
    """Whether other loops can borrow them. Ends that hold a loop or a mean may be borrowing."""
    parts = (part for end in loop.args[2:4] for part in walk(end))
    return not any(p.op in ("missing", *_LOOPS) or subject(p).endswith(BAR) for p in parts)


def _is_root(node: Node) -> bool:
    is_power = node.op == "pow" and node.args[1].op == "div"
    return is_power or (node.op == "known" and node.data == "sqrt")


def _leaves(node: Node) -> Iterator[Node]:
    """The names that are combined by arithmetic alone, and so are numbers if the result is one."""
    if subject(node):
        yield node
    elif node.op in _TRANSPARENT and not any(map(_is_array_sign, node.args)):
        for arg in node.args:
            yield from _leaves(arg)


def _is_array_sign(node: Node) -> bool:
    """A prime on a lone small letter, as in a′, is more often a new name than a transpose."""
    if node.op == "transpose":
        return not (node.data and subject(node.args[0]).islower())
    is_drawn = node.op == "unknown" and node.data.startswith(("matrix", "hadamard", "kronecker"))
    return is_drawn or node.op in ("norm", "trace")


def _values(parts: Sequence[Node]) -> set[str]:
    """The names that stand as values, and not only as the head of a call or of an index."""
    holders = (part for part in parts if part.op not in ("item", "head"))
    return {subject(arg) for part in holders for arg in part.args} - {""}


def _kinds(parts: Sequence[Node], counts: set[str], memory: Memory) -> dict[str, str]:
    """The names that may be a "vector" or a "matrix"."""
    names = _values(parts) - counts - {"π", DUMMY}
    names -= {subject(part.args[0]) for part in parts if part.op == "pow"} & {"e"}
    numbers, powers = set[str](), set[str]()
    for part in parts:
        if part.op == "div" or (part.op == "known" and part.data != "exp"):
            numbers.update(map(subject, _leaves(part.args[-1])))
        elif part.op in ("pow", "known"):
            powers.update(map(subject, _leaves(part.args[-1])))
    names -= numbers | {name for name in powers if not _is_capital(name)}
    indices = (index for part in parts if part.op == "item" for index in part.args[1:])
    names -= {subject(leaf) for index in indices if index.op == "add" for leaf in _leaves(index)}
    matrices = {name for part in parts for name in _used_as_matrices(part)} & names
    stated = {name: kind for name in names if (kind := _stated_kind(name, memory))}
    if not any(map(_is_array_sign, parts)) and not matrices and "matrix" not in stated.values():
        return {}
    kinds = {name: _usual_kind(name) for name in names} | dict.fromkeys(matrices, "matrix") | stated
    flipped = (part.args[0] for part in parts if part.op in ("transpose", "norm"))
    kinds |= {name: "vector" for name in map(subject, flipped) if kinds.get(name) == "scalar"}
    return {name: kind for name, kind in kinds.items() if kind in ("vector", "matrix")}


def _shown_arrays(parts: Sequence[Node], kinds: dict[str, str], memory: Memory) -> set[str]:
    marked = (p.args[0] for p in parts if p.op in ("transpose", "norm", "trace"))
    stated = {name for name in kinds if _stated_kind(name, memory)}
    return stated.union(map(subject, marked))


def _is_capital(name: str) -> bool:
    """A command that we do not know counts as one, so that it does not commute."""
    return name.startswith(UNREAD + "\\") or (name[:1].isupper() and not name[1:2].isalpha())


def _used_as_matrices(node: Node) -> Iterator[str]:
    """The capitals of AB, Ax, A⁻¹, |A| and e^A. Without a transpose, XY is of random numbers."""
    candidates: Sequence[Node] = ()
    if node.op == "mul":
        pairs = zip(node.args, node.args[1:], strict=False)
        candidates = [
            left
            for left, right in pairs
            if subject(right) or right.op in ("add", "pow", "differential")
        ]
        candidates = [leaf for part in candidates for leaf in _leaves(part) if part.op != "div"]
    elif node.op == "bars" or (node.op == "pow" and _is_minus_one(node.args[1])):
        candidates = list(_leaves(node.args[0]))
    elif node.op == "known" or (node.op == "pow" and node.args[0].data == "e"):
        candidates = list(_leaves(node.args[-1]))
    for name in map(subject, candidates):
        if _is_capital(name) and name[0] not in habits.SAMPLE_CAPITALS | habits.COUNT_LETTERS:
            yield name


def _is_minus_one(node: Node) -> bool:
    return node.op == "neg" and is_number(node.args[0], 1)


def _stated_kind(name: str, memory: Memory) -> str:
    found = memory.givens.declared.get(name) or memory.shapes.get(name)
    if found is None:
        return MATRIX if memory.has_quality(name, MATRIX) else ""
    return "scalar" if found.shape.is_scalar else "matrix" if found.shape.is_matrix else "vector"


def _usual_kind(name: str) -> str:
    if name.endswith("__"):
        return "scalar"
    kind = habits.usual_kinds(name.rstrip("_"))[0][0]
    return "matrix" if _is_capital(name) and name[0] not in habits.COUNT_LETTERS else kind


def _random(terms: Sequence[Node]) -> set[str]:
    """What never leaves an expectation is random."""
    inside, outside = set[str](), set[str]()

    def visit(node: Node, found: set[str]) -> None:
        if node.op == "name":
            found.add(node.data)
        for at, arg in enumerate(node.args):
            is_averaged = node.op in _MEANS and not at
            is_euler = node.op == "pow" and not at and arg.data == "e"
            if (node.op != "item" or not at) and not is_euler:
                visit(arg, inside if is_averaged else outside if node.op in _MEANS else found)

    for term in terms:
        visit(term, outside)
    # Were nothing random, every E could be dropped.
    random = inside - outside - {"π", "I"} or inside
    means = (part for term in terms for part in walk(term) if part.op in _MEANS)
    return random.union(*(held.free for mean in means for held in mean.args[1:] if subject(held)))
