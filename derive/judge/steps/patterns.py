"""What the look of a written formula says about its part in a derivation."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from derive.formula import habits
from derive.formula.names import BAR, HAT
from derive.formula.operations import OPTIMA
from derive.formula.tree import Node, is_number, walk
from derive.formula.written import core, full_name, ungrouped
from derive.judge.steps.functions import DUMMY, is_of_random_names
from derive.notation.parse.sum_reach import index_letters

_CONSTANT = re.compile(r"(?:[CcKk]|(?i:const(?:ants?)?|cst))(?:_\d)?")
_ESTIMATE = re.compile(rf"{HAT}|\*|[_^](?i:ML|MLE|MAP|OLS|LS|WLS|GLS|ridge|opt|best)$")
_ARITHMETIC = frozenset(
    {"number", "add", "neg", "product", "times", "over", "frac", "sup", "apply", "factorial"}
    | {"bars", "group", "sum", "prod", "name"}
)
_MOMENT_WORDS = frozenset({"e", "v", "var", "cov", "sd"})


class Head(NamedTuple):
    """A left side that can be given a meaning: H, r_i, L(w), σ̂² or log L(w)."""

    name: str
    parameters: tuple[Node, ...] = ()
    indices: tuple[str, ...] = ()
    undo: str = ""  # the function that turns the right side into the name's value


def head_of(written: Node) -> Head | None:
    written = ungrouped(written)
    if written.op == "apply" and written.data in ("log", "ln") and len(written.args) == 1:
        inner = head_of(written.args[0])
        return inner._replace(undo="exp") if inner and inner.parameters and not inner.undo else None
    if written.op == "sup" and is_number(written.args[1], 2):
        root = full_name(written.args[0]) or ""
        return Head(root, undo="sqrt") if root[:1] in habits.DEVIATIONS else None
    if written.op == "product" and len(written.args) == 2:
        return _call_head(*written.args)
    if written.op in ("sub", "example") and written.args[1:]:
        letters = tuple(part.data for part in written.args[1:] if part.op == "name")
        is_entry = (
            len(set(letters)) == len(written.args) - 1 and set(letters) <= habits.ENTRY_INDICES
        )
        if is_entry and (name := full_name(written.args[0])) and written.args[0].op == "name":
            return Head(name, indices=letters) if name != "I" else None
    name = full_name(written)
    return Head(name) if name and name != "I" else None


def definable(written: Node | None) -> Head | None:
    """The head, unless it is a quantity to be worked out, as E[y] and f′(x) are."""
    is_name = written is not None and not has_moment(written) and not has_derivative(written)
    return head_of(written) if written and is_name else None


def value_key(written: Node) -> str | Node:
    """What its value is kept under: its name, or else itself."""
    head = definable(written)
    return head.name if head else written


def _call_head(function: Node, group: Node) -> Head | None:
    name = full_name(function)
    if not name or group.op != "group" or group.data.opening not in "([":
        return None
    parameters = tuple(map(ungrouped, group.args))
    if name == habits.DIFFERENTIAL and [p.op for p in parameters] in (["sup"], ["transpose"]):
        return None
    if is_of_random_names(group) and (name == habits.ENTROPY or "|" in group.data.separators):
        return None  # H(X, Y) has no values put in, and says nothing of H(X | Y)
    is_plain = all(core(parameter).op in ("name", "group") for parameter in parameters)
    return Head(name, parameters) if is_plain else None


def _is_expectation(group: Node) -> bool:
    """Whether E(…) is an expectation. E(w) and E(a, b) are errors to be minimised."""
    is_loss = group.data.opening == "(" and (
        group.data.separators[:1] == "," or full_name(group.args[0]) in habits.WEIGHTS
    )
    return not is_loss


@lru_cache(maxsize=4096)
def has_moment(written: Node) -> bool:
    for node in walk(written):
        pairs = zip(node.args, node.args[1:], strict=False) if node.op == "product" else ()
        if (node.op == "apply" and node.data.lower() in _MOMENT_WORDS) or any(
            core(name).data == "E" and core(after).op == "group" and _is_expectation(core(after))
            for name, after in pairs
        ):
            return True
    return False


def imaginary_units(written: Node) -> set[str]:
    """The i of e^{it} or of Re(a + ib), and the j of e^{jω}, where these are no indices."""
    units = written.free & habits.IMAGINARY_UNITS
    if not units:
        return set()
    marks = filter(_is_phase, walk(written))
    found = {name for part in marks for name in units & part.free} - {*index_letters(written)}
    return set(sorted(found)[:1])  # beside i, a j is a number


def _is_phase(node: Node) -> bool:
    is_part = node.op == "apply" and node.data.lower() in ("re", "im")
    is_wave = node.op == "product" and node.args[0].op == "name" and node.args[1].data == "sin"
    is_power = node.op == "sup" and node.args[0].data == "e"
    return is_part or is_wave or ((is_power or node.data == "exp") and len(node.args[-1].free) > 1)


def complemented(written: Node) -> set[str]:
    """The p of 1 − p, which is no count."""
    pairs = (part.args for part in walk(written) if part.op == "add")
    taken = (args[1].args[0].data for args in pairs if args[0].data == 1 and args[1].op == "neg")
    return {*habits.CHANCES.intersection(taken)} if written.free & habits.CHANCES else set()


def ends_in_remainder(written: Node) -> bool:
    """Whether it ends in a remainder such as O(h²)."""
    last = written.args[-1] if written.op == "add" else written
    return last.op == "product" and last.args[0].data in habits.ORDER_LETTERS


def derivatives(written: Node) -> list[Node]:
    return [node for node in walk(written) if node.op in ("derivative", "primed")]


@lru_cache(maxsize=4096)
def has_derivative(written: Node) -> bool:
    """Whether there is a ∂, a ∇ or a primed function such as ℓ′(θ)."""
    first = written.args[0] if written.op == "product" and len(written.args) == 2 else None
    is_primed = (
        first
        and first.op == "transpose"
        and first.data == "'"
        and core(first).data in habits.PRIMED_FUNCTIONS
    )
    return bool(derivatives(written) or (is_primed and written.args[1].op == "group"))


def is_second_derivative(written: Node) -> bool:
    return sum(len(node.args) - 1 for node in derivatives(written)) > 1


def is_optimum(written: Node) -> bool:
    return ungrouped(written).op in OPTIMA


def is_nought(written: Node) -> bool:
    """0, a bold 0 or 0_p."""
    base = core(ungrouped(written))
    return base.op == "zeros" or is_number(base, 0)


def zero_terms(written: Node) -> int:
    terms = (term for part in walk(written) if part.op == "add" for term in part.args)
    return sum(is_nought(term.args[0] if term.op == "neg" else term) for term in terms)


def is_simple(written: Node) -> bool:
    """A name or a number, with any signs, powers and indices."""
    while written.op == "neg":
        written = written.args[0]
    return not written.free or core(ungrouped(written)).op == "name"


def is_arithmetic(*written: Node) -> bool:
    """Whether these are made of numbers alone, with no accent or index on any."""
    is_closed = all(node.free <= habits.CONSTANTS for node in written)
    return is_closed and all(part.op in _ARITHMETIC for node in written for part in walk(node))


def symbols(nodes: Sequence[Node]) -> set[str]:
    """The names that shaped trees depend on, through definitions too."""
    return {part.data for node in nodes for part in walk(node) if part.op == "symbol"} - {DUMMY}


def free_indices(nodes: Sequence[Node]) -> set[str]:
    return {p.data for node in nodes for p in walk(node) if p.op == "index" and p.data in node.free}


def letters(written: Node) -> frozenset[str]:
    """The names in a formula, so loosely that x_i, x̄ and X are one."""
    return loosely(written.free)


def loosely(names: frozenset[str] | set[str]) -> frozenset[str]:
    return frozenset(name.replace(BAR, "").lower() for name in names - habits.COUNTS_AND_CONSTANTS)


@lru_cache(maxsize=4096)
def names_in(written: Node) -> frozenset[str]:
    """Every name that a definition could be looked up under: β_0 as well as β."""
    found = {full_name(node) for node in walk(written) if node.op in ("name", "sub", "example")}
    return frozenset(filter(None, found))


def whole_names(written: Node) -> Iterator[str]:
    """Each use of a name, with its subscript if it has one."""
    if name := full_name(written):
        yield name
    else:
        for arg in written.args:
            yield from whole_names(arg)


def example_kinds(written: Node) -> dict[str, str]:
    """y_iᵀ and (y_i − μ)ᵀ show that y_i is one of the "rows" of a table; y_i² and (y_i − μ)² that
    it is an entry of a "vector"."""
    kinds = {}
    for node in walk(written):
        is_squared = node.op == "sup" and is_number(node.args[1], 2)
        if is_squared or (node.op == "transpose" and node.data != "'"):
            base = ungrouped(node.args[0])
            term = base.args[0] if base.op == "add" else base
            if term.op in ("sub", "example") and term.data.label in habits.EXAMPLE_INDICES:
                kinds[f"{full_name(term.args[0])}_i"] = "vector" if is_squared else "rows"
    return kinds


def stated_quality(left: Node, right: Node) -> tuple[str, str] | None:
    """The name and the property that UᵀU = I, wᵀw = 1, ‖w‖ = 1 or y ∈ {0, 1} gives it."""
    match left:
        case Node("product", (Node("transpose", (first,)), second)) if first == second:
            subject = first
        case Node("norm", (subject, *_)) | Node("sup", (Node("norm", (subject, *_)), _)):
            pass
        case _ if right.op == "group" and [arg.data for arg in right.args] == [0, 1]:
            is_set = right.data.opening == "⦃" and core(left).op == "name"
            return (core(left).data, "binary") if is_set else None
        case _:
            return None
    quality = "unit" if is_number(right, 1) else "orthogonal" if core(right).data == "I" else ""
    return (name, quality) if quality and (name := full_name(subject)) else None


def plain(name: str) -> str:
    """β for β̂, β* and β_MLE: the unknown that an estimate is a value of."""
    return _ESTIMATE.sub("", name) or name


def without_constant(written: Node, taken: frozenset[str]) -> Node | None:
    """The formula without its closing `+ C` or its opening `const +`, if it has one."""
    if written.op == "at" and (inner := without_constant(ungrouped(written.args[0]), taken)):
        return written.with_args(inner, *written.args[1:])
    if written.op != "add":
        return None
    opening = full_name(written.args[0]) or ""
    *others, term = written.args
    if len(opening) > 3 and _CONSTANT.fullmatch(opening):
        term, *others = written.args
    last, rest = term.args[0] if term.op == "neg" else term, tuple(others)
    name = full_name(last.args[0] if last.op == "transpose" else last) or ""
    if not _CONSTANT.fullmatch(name) or name in taken or any(name in part.free for part in rest):
        return None
    return rest[0] if len(rest) == 1 else written.with_args(*rest)


def parts_of(nodes: Sequence[Node]) -> list[Node]:
    return [part for node in nodes for part in walk(node)]


def neighbours(trees: Sequence[Node]) -> Iterator[tuple[Node, Node]]:
    """Each two factors that are written side by side."""
    products = (part.args for part in parts_of(trees) if part.op == "product")
    return (pair for factors in products for pair in pairwise(factors))


def sizes(nodes: list[Node]) -> set[str]:
    return {name for part in parts_of(nodes) if part.op == "size" for name in part.data.names}
