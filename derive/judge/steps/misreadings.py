"""Signs that a step fails only as we have read it, and not as its author meant it."""

from itertools import islice, pairwise

from derive.evaluate.points import general_points, value_at, with_indices
from derive.evaluate.survey import Survey
from derive.evaluate.values import at_most
from derive.formula import habits
from derive.formula.building import conformed, is_zero
from derive.formula.functions import FUNCTIONS
from derive.formula.inference import Reading
from derive.formula.operations import MOMENTS
from derive.formula.shapes import ONE
from derive.formula.tree import Node, number, rewrite, walk
from derive.formula.written import (
    core,
    full_name,
    inverts,
    is_primed,
    possible_calls,
    repeated_index,
)
from derive.judge.steps.claims import EQUATION, IDENTITY, PROPORTION, holds
from derive.judge.steps.diagnosis import StepDiagnosis
from derive.judge.steps.functions import calls
from derive.judge.steps.memory import DEPENDENT, MATRIX
from derive.judge.steps.patterns import (
    free_indices,
    has_derivative,
    has_moment,
    neighbours,
    parts_of,
    sizes,
    symbols,
    without_constant,
)
from derive.judge.steps.search import Attempt, ReadingSearch
from derive.notation.printing.printer import name_to_unicode
from numeric.balls.values import magnitude, radius

_BRANCHES = ("sqrt", "cases", "holds")
_POINTS_IN_RANGES, _WORK_IN_RANGES, _TIGHT = 16, 3000, 2.0**-40


def called_values(search: ReadingSearch, reading: Reading) -> str:
    """A name that looks like a function, as the V of V[X] does, but is read as a factor."""
    called = search.algebra.functions & symbols(reading.nodes) - search.memory.givens.names()
    return name_to_unicode(min(called)) if called else ""


def called_on_a_letter(search: ReadingSearch, reading: Reading) -> str:
    """The Y of Y(0) or the σ of σ²(x), if it is read as a factor, which needs no such bracket."""
    called = {
        name
        for head, after in neighbours(search.trees)
        for name in (str(core(head).data).partition("⟨")[0], full_name(head) or "")
        if core(head).op == "name" and after.op == "group" and after.data.opening in "(["
        if not after.args[1:] and not after.args[0].args
    }
    # A factor beside a 0 has left no trace in the reading but its shape.
    values = {*symbols(reading.nodes), *reading.scope.declared, habits.IDENTITY}
    values |= {habits.STATIONARY for part in parts_of(reading.nodes) if part.op == "pi"}
    values -= search.memory.givens.names()
    return name_to_unicode(min(called & values)) if called & values else ""


def has_power_of_function(search: ReadingSearch) -> bool:
    """Whether a form holds ψ²(x + 1), which may be the square of ψ(x + 1)."""
    heads = (head for tree in search.trees for head, _ in possible_calls(tree) if head.op == "sup")
    functions = habits.FUNCTION_LETTERS - {*habits.PROBABILITIES}
    return any(full_name(head.args[0]) in functions for head in heads)


def ignores_a_prime(search: ReadingSearch, reading: Reading) -> bool:
    """Whether a prime that we read as a transpose is likelier a derivative or part of a name: it
    stands among numbers alone, or is all that tells the forms apart."""
    declared, trees = reading.scope.declared, search.trees
    if search.memory.has_givens or not any(map(is_primed, parts_of(trees))):
        return False
    flipped = (part for part in parts_of(reading.nodes) if part.op == "transpose")
    if any(all(inner.shape.is_scalar for inner in walk(part)) for part in flipped):
        return True

    def unprimed(part: Node) -> Node:
        found = declared.get(full_name(part.args[0]) or "") if is_primed(part) else None
        return part.args[0] if found and found.inferred else part

    return len({*trees}) > 1 and len({rewrite(tree, unprimed) for tree in trees}) == 1


def mistaken_for_a_number(search: ReadingSearch, reading: Reading) -> str:
    """A name that we have guessed to be a number, though the page shows it as an array."""
    parts, declared = parts_of(reading.nodes), reading.scope.declared
    if search.memory.has_givens:
        return ""
    is_one = any(part.op == "identity" and part.shape.is_scalar for part in parts)
    if is_one and search.claim.kind == EQUATION:  # in which I may be the unknown
        return habits.IDENTITY
    shown = [part.args[0] for part in parts if part.op == "transpose"]
    for row, after in (pair for part in parts if part.op == "mul" for pair in pairwise(part.args)):
        is_row = row.op == "transpose" and row.shape.is_vector and row.shape.rows == ONE
        shown += (after.args if after.op == "add" else [after]) if is_row else []
    has_mark = any(p.op == "transpose" and p.data != "'" for p in parts_of(search.trees))
    names = symbols([part for part in shown if has_mark and _is_of_numbers(part)])
    numbers = (name for name, found in declared.items() if found.shape.is_scalar)
    names.update(name for name in numbers if search.memory.has_quality(name, MATRIX))
    return name_to_unicode(min(names)) if names else ""


def _is_of_numbers(node: Node) -> bool:
    """Unlike uᵀv, which is a number too."""
    is_name = node.op in ("entry", "named")
    return node.shape.is_scalar and (is_name or all(map(_is_of_numbers, node.args)))


def ignores_a_dependence(search: ReadingSearch, reading: Reading) -> bool:
    """Two laws that are stated apart are drawn apart, even where the words deny that."""
    laws = reading.scope.distributions.keys() - search.memory.givens.distributions.keys()
    averaged = (part.free & laws for part in parts_of(reading.nodes) if part.op in MOMENTS)
    return search.memory.has_quality("", DEPENDENT) and any(len(n) > 1 for n in averaged)


def calls_an_inverse(search: ReadingSearch) -> bool:
    """g⁻¹(v) is read as 1/g(v), though it may undo g."""
    return any(
        inverts(head) and core(head).data in habits.FUNCTION_FAMILIES and core(after).op == "group"
        for head, after in neighbours(search.trees)
    )


def is_ambiguous(failure: Attempt, reading: Reading) -> bool:
    """Whether the step has notation with a meaning that no reading tries."""
    parts, last = parts_of(reading.nodes), reading.nodes[-1]
    is_picked = last.op == "entry" and last.args[0].free <= reading.nodes[0].free
    return (
        # N(μ, σ) may mean a standard deviation, and a variance may be of a vector or a number.
        any(p.op == "normal_density" and p.args[-1].op == "symbol" for p in parts)
        or bool(failure.error and any(part.op in MOMENTS for part in parts))
        # λᵢ stands for all of Λ only because Λ is diagonal.
        or any(p.op == "entry" and p.args[0].data == habits.EIGENVALUE_MATRIX for p in parts)
        # max(aᵢ) is over all i.
        or any(p.op in ("largest", "smallest") and free_indices([p]) for p in parts)
        # `… = η` may be giving a name a new meaning.
        or (last.op in ("named", "entry", "call") and len(reading.nodes) == 2 and not is_picked)
    )


def is_unseen(
    found: StepDiagnosis, search: ReadingSearch, failure: Attempt, reading: Reading
) -> bool:
    """Whether the failure rests on something that our reading has, and the page does not show."""
    claim, old = search.claim, reading.nodes[0]
    if claim.kind == PROPORTION and not claim.variables & symbols(reading.nodes):
        return found.mistake == "factor"  # any of its names may be a constant
    is_transposed = any(p.op == "transpose" and p.shape.is_scalar for p in parts_of(reading.nodes))
    is_inverted = found.mistake == "missing-inverse" and old.shape.is_matrix
    if (failure.error or is_transposed or is_inverted) and search.algebra.has_only_numbers:
        return True  # the u′ of ∫ u′v dx, or the S of MS
    is_scaled = claim.kind == IDENTITY and found.mistake == "factor" and not found.is_slight
    if is_scaled and free_indices([old]) - free_indices(reading.nodes[1:]):
        return True  # the sum over i ≠ j may be over both
    if found.mistake == "index" and not found.correction and any(map(has_moment, search.trees)):
        return True  # each Xᵢ of a sample has the same moments
    has_cases = [any(p.op in ("holds", "cases") for p in walk(node)) for node in reading.nodes]
    if has_cases == [False, True] and found.mistake != "sign":
        return True  # the form before it may be the value in one case
    is_opening = not (claim.forms[0].relation or failure.error or search.memory.has_givens)
    if is_opening and found.restores_copy and found.mistake in ("transpose", "index"):
        return True  # nobody writes a form again only to copy it, so it claims a property
    # Many an edit makes a form vanish.
    is_compared = claim.kind == IDENTITY and failure.finding and not is_zero(old)
    sides = reading.nodes if failure.way.substitution.meanings else [old]
    sides = [side for side in sides if is_compared and not is_zero(side)]
    return any(holds(claim, [side, number(0)], reading.scope) for side in sides)


def may_be_summed(search: ReadingSearch, reading: Reading) -> bool:
    """Whether one side alone has an index, and repeats it as the summation convention does."""
    split = search.claim.split
    unbound = free_indices(reading.nodes[:split]) ^ free_indices(reading.nodes[split:])
    parts = parts_of(search.trees) if search.claim.kind != EQUATION else []
    is_paired = any(p.op == "sub" and p.args[2:] and p.free & unbound for p in parts)
    return is_paired and any(
        repeated_index(p, unbound.__contains__) for p in parts if p.op == "product"
    )


def hangs_on_layout(
    found: StepDiagnosis, search: ReadingSearch, failure: Attempt, reading: Reading
) -> bool:
    """Whether a misfit may be ours: examples may be columns, and dots may mean something else."""
    parts, split = parts_of(reading.nodes), search.claim.split
    is_equation = search.claim.kind == EQUATION
    old, new = reading.nodes[:split], reading.nodes[split:]
    is_indexed = bool(free_indices(new)) and not free_indices(old)
    if is_equation and is_indexed and not old[-2].shape.is_scalar:
        return True  # one row or one column of the equation before
    trees = search.trees
    is_arranged = failure.error or found.mistake in ("order", "transpose")
    if is_arranged and any(sum(map(has_derivative, p.args)) > 1 for p in _products(trees)):
        return True  # the chain rule is written in any order, and entry by entry
    if not failure.error:
        return False
    if trees[-1].op == "group" and "," in search.claim.forms[-1].text:
        return True  # a list in brackets is as much a column as a row
    has_eigenvalue = any(
        name.startswith(f"{habits.EIGENVALUE}_") for tree in trees for name, _ in calls(tree)
    )
    is_picked = is_equation and any(p.op in ("row", "column") for p in parts)
    is_drawn = any(part.op in ("stack", "beside", "above") for part in parts)
    stacked = parts_of([part.args[0] for part in parts if part.op == "stack"])
    is_tabulated = any(part.op == "stack" for part in stacked)
    has_layout = is_equation or any(part.op == "derivative" for part in parts)
    if is_tabulated or (has_layout and is_drawn):
        return True
    return (has_eigenvalue or is_picked or is_drawn) and not found.correction


def has_stray_size(search: ReadingSearch, reading: Reading) -> bool:
    """Whether only one side has a count, such as N, that is the size of nothing we know."""
    axes, split, given = reading.scope.axes(), search.claim.split, search.memory.givens.sizes.keys()
    old, new = sizes(reading.nodes[:split]), sizes(reading.nodes[split:])
    identities = (part for part in parts_of(reading.nodes[split:]) if part.op == "identity")
    new |= {name for part in identities for name in part.shape.rows.names if name.isalpha()}
    return bool(axes and (old ^ new) - axes - given) or bool(given and (old | new) - axes - given)


def holds_in_a_range(search: ReadingSearch, failure: Attempt, reading: Reading) -> bool:
    """Whether it holds on some side of a branch, as √(x²) = x does. The prose may say which."""
    branches = [part for part in parts_of(reading.nodes) if _is_branch(part)]
    pair = conformed(*reading.nodes[-2:]) if failure.finding and branches else None
    if pair is None or search.claim.kind != IDENTITY:
        return False
    if sizes(branches) - reading.scope.axes() and not search.algebra.slip:
        return True  # we draw a lone p as a count, and so never between 0 and 1
    survey = Survey(*pair)
    with at_most(_WORK_IN_RANGES):
        for point in islice(general_points(reading.scope), _POINTS_IN_RANGES):
            old, new = (value_at(side, next(with_indices(point, survey))) for side in pair)
            if old is None or new is None:
                continue
            if old.overlaps(new) and radius(old - new) < magnitude(old) * _TIGHT:  # 0 shows nothing
                return True
    return False


def _is_branch(node: Node) -> bool:
    branches = node.op in _BRANCHES or (node.op in FUNCTIONS and FUNCTIONS[node.op].branches)
    is_kronecker = node.op == "holds" and all(arg.op == "index" for arg in node.args)
    return branches and not is_kronecker and bool(node.free or sizes([node]))


def has_free_constant(search: ReadingSearch) -> bool:
    """Whether both equations end in + C, which may take in a sign or a factor between them."""
    known, trees = search.memory.givens.names(), search.trees
    is_open = search.claim.kind == EQUATION and len(trees) > 3
    return is_open and all(without_constant(tree, known) for tree in (trees[-3], trees[-1]))


def is_of_earlier_case(search: ReadingSearch) -> bool:
    """Whether a form is a name that got its value for another exercise, or before a condition on
    it was stated."""
    memory = search.memory
    if search.claim.kind != IDENTITY:
        return False
    if memory.may_redefine(search.claim.forms):
        return True
    name = full_name(search.trees[0]) if search.trees else None
    meanings = memory.meanings.get(name or "", [])
    return bool(name and meanings and memory.has_new_case(name, meanings[-1].number))


def is_indeterminate(search: ReadingSearch) -> bool:
    """Whether a form is 0/0 or ∞/∞, which says what kind of limit it is and not its value."""
    fractions = (tree.args for tree in search.trees if tree.op == "frac")
    return any(a == b and (is_zero(a) or a.op == "infinity") for a, b in fractions)


def _products(trees: list[Node]) -> list[Node]:
    return [part for part in parts_of(trees) if part.op in ("product", "times")]
