"""Whether a step that fails under every reading can fairly be called wrong.

Where the givens leave something open, the prose may hold what makes the step right. It is wrong
then only if one change mends it, of a kind that no such remark would explain.
"""

from enum import Enum, auto

from derive.formula import habits
from derive.formula.binding.probabilities import split_conditions
from derive.formula.doubts import Doubt
from derive.formula.inference import Reading
from derive.formula.operations import MOMENTS
from derive.formula.tree import as_size
from derive.judge.steps.claims import EQUATION, IDENTITY, INEQUALITY, PROPORTION
from derive.judge.steps.diagnosis import StepDiagnosis
from derive.judge.steps.links import variables_of
from derive.judge.steps.memory import INDEPENDENT
from derive.judge.steps.misreadings import calls_an_inverse, is_ambiguous, is_unseen
from derive.judge.steps.patterns import (
    free_indices,
    has_derivative,
    has_moment,
    is_arithmetic,
    parts_of,
    plain,
    sizes,
    symbols,
)
from derive.judge.steps.randomness import Randomness, has_probability
from derive.judge.steps.search import Attempt, ReadingSearch

_RECENT, _JUST_NOW = 4, 2  # in statements


class Worth(Enum):
    """When a mend shows that a step is wrong, though the givens leave its names open."""

    PROOF = auto()
    IF_PLAIN = auto()  # if its notation has only one reading
    IF_UNEXPLAINED = auto()  # and the sentences beside it say nothing of its names
    NOTHING = auto()


# From the flags on published documents: those mended by a sign or a number were nearly all true,
# those mended by a factor half of them, and those mended by a term or a name nearly none.
# Nor were those whose guessed shapes misfit, unless a transpose or an order mended them.
_WORTH = {
    "slight": Worth.PROOF,
    "index": Worth.IF_PLAIN,
    "other": Worth.IF_PLAIN,
    "term": Worth.IF_UNEXPLAINED,
    "name": Worth.NOTHING,
    "shape": Worth.NOTHING,
}
_LOOSE_REACH = {Doubt.PRODUCT_ENDS_EARLY, Doubt.RAISED_INDEX}


def is_certain(search: ReadingSearch, failure: Attempt, reading: Reading) -> bool:
    """Whether the givens leave nothing open, so that a failure can only be the step's fault."""
    memory, split = search.memory, search.claim.split
    names, declared = symbols(reading.nodes), reading.scope.declared
    if failure.opaque or failure.way.randomness.letters:
        return False
    # An equation in one number can have no relation behind it that the prose leaves unsaid.
    is_lone = len(names) == len(symbols(reading.nodes[split:])) == 1
    is_lone = is_lone and search.claim.kind == EQUATION and not failure.error
    is_lone = is_lone and all(n in declared and declared[n].shape.is_scalar for n in names)
    if is_lone and not any(
        part.op in ("size", "named", "call") for part in parts_of(reading.nodes)
    ):
        return True
    is_of_events = names and all("event" in declared[name].properties for name in names)
    # Events with an index may be a partition, which only the prose says.
    is_of_events = is_of_events and not any(p.op == "sum" for p in parts_of(search.trees))
    # Ω may be everything, and an exercise may open with a relation between its events.
    is_alike = symbols(reading.nodes[:split]) == symbols(reading.nodes[split:])
    is_derived = is_alike and search.claim.forms[0].relation and not is_remark_on_chance(search)
    is_derived = (
        is_derived
        and not any(  # a chance may have been put in
            part.op in ("div", "number") and not part.free and not as_size(part)
            for part in parts_of(reading.nodes[split:])
        )
    )
    if is_of_events and (memory.has_givens or is_derived):
        return True  # it has failed for independent, disjoint and nested events too
    if memory.has_givens:
        may_be_related = memory.is_partial and names and not failure.error
        return not may_be_related and all(name in memory.givens for name in names)
    if _is_fully_stated(search, reading):
        return True
    if failure.error or failure.way.randomness != Randomness():
        return False  # π is also the name of a distribution, and P(X = 1) is no plain number
    is_counted = sizes(reading.nodes) or free_indices(reading.nodes)
    return not names and not is_counted and is_current(search, failure)


def is_current(search: ReadingSearch, failure: Attempt) -> bool:
    """Whether the definitions that it writes out were made just now. A letter soon takes another
    value, as it does in the next exercise."""
    memory, meanings = search.memory, failure.way.substitution.meanings
    is_sole = all(memory.redefinitions[n] < 2 and not m.head.indices for n, m in meanings.items())
    parts = parts_of(search.trees) if failure.way.substitution.values else []
    return is_sole and all(
        m.section == memory.section and memory.number - m.number <= _JUST_NOW
        for m in (*meanings.values(), *filter(None, map(memory.values.get, parts)))
    )


def has_recent_laws(search: ReadingSearch, reading: Reading) -> bool:
    """Whether all that it averages over or conditions on has just been described, jointly too."""
    memory, scope = search.memory, reading.scope
    random = set(filter(scope.is_random, memory.law_letters(frozenset(symbols(reading.nodes)))))
    places = [memory.distributed_at[name] for name in random & memory.distributed_at.keys()]
    if not all(memory.is_in_passage(n) and memory.number - n <= _RECENT for n, _ in places):
        return False
    if _has_other_law(search, reading):
        return False
    # A capital that nothing describes may be random too.
    averaged = (part.free for part in parts_of(reading.nodes) if part.op in MOMENTS)
    if any(
        name[0].isupper() and name not in random
        for names in averaged
        for name in names & symbols(reading.nodes)
    ):
        return False
    is_one = any(random <= memory.law_letters(frozenset({name})) for name in random)
    is_independent = INDEPENDENT in memory.lead and memory.has_quality("", INDEPENDENT)
    return is_one or not random or is_independent


def _is_fully_stated(search: ReadingSearch, reading: Reading) -> bool:
    """Whether its names are one whose distribution has just been stated, and those it rests on."""
    memory, scope, names = search.memory, reading.scope, symbols(reading.nodes)
    for name in names & scope.distributions.keys():
        if names <= memory.law_letters(frozenset({name})) and has_recent_laws(search, reading):
            return has_moment(memory.reader.tree(search.claim.forms[0]))
    return False


def is_telling(
    found: StepDiagnosis, search: ReadingSearch, failure: Attempt, reading: Reading
) -> bool:
    """Whether the change that mends a step is too great a coincidence to be anything but a slip.

    A swapped or a lost name is not: the prose may have said that two are equal, or that one is 1.
    """
    names, new = symbols(reading.nodes), reading.nodes[search.claim.split :]
    is_open = search.claim.forms[-1].explained or _rests_on_the_past(search, failure)
    # se(β̂) = … says nothing of se(δ̂).
    heads = (meaning.head for meaning in failure.way.substitution.meanings.values())
    is_open = is_open or any(plain(n) != n for h in heads for p in h.parameters for n in p.free)
    if any(map(search.memory.ignores_its_arguments, failure.way.substitution.meanings.values())):
        return False
    if is_ambiguous(failure, reading) or (is_open and not found.is_slight):
        return False
    chance = failure.way.randomness
    if (chance.distributions or chance.givens) and _has_other_law(search, reading):
        return False
    if is_remark_on_chance(search) or (
        search.claim.kind == INEQUALITY and _is_about_chance(search)
    ):
        return False  # it is about a distribution that we have only guessed
    if failure.way.randomness != Randomness() and not found.mistake:
        return False  # what is random may be an indicator, and so equal its powers
    first, last = (symbols(side) | sizes(side) for side in (reading.nodes[:1], new))
    if search.claim.kind == INEQUALITY and last not in (set(), first):
        return False  # the range of a name that only one side has may be what bounds it
    if calls_an_inverse(search):
        return False
    if any(map(search.memory.is_example, failure.way.substitution.meanings.values())):
        return False
    if not (names or sizes(new) or free_indices(new)):
        return False  # k + 1 = 3, for the k that the prose speaks of
    if is_unseen(found, search, failure, reading):
        return False
    # The n of v/n = v/20 has been given a value, whereas one that a correction puts back was lost.
    counts = set() if found.correction else sizes(reading.nodes) - sizes(new)
    # The prose may have said what equals I, as it may of a name.
    identity = (search.trees[0].free - search.trees[-1].free) & {habits.IDENTITY}
    kind = _kind_of_mend(found, failure, (names - symbols(new)) | counts | identity)
    worth = _WORTH[kind] if found.is_exact else Worth.NOTHING
    if worth is Worth.NOTHING:
        return False
    inner = parts_of([part.args[0] for part in parts_of(reading.nodes) if part.op == "derivative"])
    is_nested = any(part.op == "derivative" for part in inner)
    if is_nested and search.has_met({Doubt.DERIVATIVE_TAKES_ONE_FACTOR}):
        return False  # in ∇f·g + f·∇g, each ∇ may end anywhere
    # A term may vanish because an estimate or a residual obeys its normal equations.
    has_residual = any(plain(name) != name or name in habits.RESIDUALS for name in names)
    if kind == "term" and not found.correction and has_residual:
        return False
    # A gradient or a product is often followed by its part for one example, and a system by a row.
    summed = {part.data for part in parts_of(search.trees[:-2]) if part.op == "sum"}
    is_row = search.claim.kind == EQUATION and summed.isdisjoint(free_indices(new))
    is_part = search.claim.kind == PROPORTION or (inner and search.claim.kind != EQUATION)
    if kind == "index" and (is_row or is_part):
        return False
    if worth is Worth.PROOF:
        return True
    is_unexplained = worth is Worth.IF_PLAIN or not search.memory.is_amid_prose
    return is_unexplained and _is_plain(search, failure, reading)


def _kind_of_mend(found: StepDiagnosis, failure: Attempt, lost: set[str]) -> str:
    """Its row in `_WORTH`. `lost` holds the names that only the old forms have."""
    if found.mistake == "wrong-symbol" or (lost and found.mistake in ("factor", "extra-term")):
        return "name"
    if found.lacks == "subscript":  # the prose may have said which norm it means
        return "name"
    if not found.correction and (
        found.lacks == "factor" or (lost and found.lacks == "entry" and not found.is_slight)
    ):
        return "name"
    if failure.error and not (found.correction and found.mistake in ("transpose", "order")):
        return "shape"
    if found.mistake in ("extra-term", "missing-term"):
        return "term"
    if found.is_slight or (found.mistake == "index" and found.correction):
        return "slight"
    return "index" if found.mistake == "index" else "other"


def _is_plain(search: ReadingSearch, failure: Attempt, reading: Reading) -> bool:
    """Whether we have had to choose nothing about the notation that could account for a failure."""
    if failure.opaque or failure.way.randomness.letters or search.has_met(_LOOSE_REACH):
        return False
    powers = (part for part in parts_of(reading.nodes) if part.op == "pow")
    may_be_label = any(part.args[1].op == "index" for part in powers)  # the k of yᵏ
    is_name = any(node.op in ("symbol", "entry") for node in reading.nodes)
    is_value = is_name and search.claim.kind != EQUATION
    # The (x) after df/dx is read as a factor.
    return not (may_be_label or is_value or "" in search.algebra.functions)


def is_condition(search: ReadingSearch) -> bool:
    """Whether it is an inequality that opens its statement or stands in a sentence."""
    old, new = search.claim.forms[0], search.claim.forms[-1]
    is_stated = not old.relation or new.formula.style == "inline"
    is_open = not (search.memory.has_givens or is_arithmetic(*search.trees))
    return search.claim.kind == INEQUALITY and is_stated and is_open


def point_of_derivative(search: ReadingSearch) -> str:
    """The w* of ∇L = g(w*), where the form before it is a derivative by w and has no w*."""
    claim, memory = search.claim, search.memory
    if claim.kind != IDENTITY or not any(map(has_derivative, search.trees[:1])):
        return ""
    old, new = map(memory.names, claim.forms)
    variables = variables_of(search.trees[0]) - new
    return min((name for name in new - old if plain(name) in variables), default="")


def is_remark_on_chance(search: ReadingSearch) -> bool:
    """Whether it stands in a sentence, which may say anything of its events and distributions."""
    is_inline = search.claim.forms[-1].formula.style == "inline"
    return is_inline and search.memory.is_amid_prose and _is_about_chance(search)


def _is_about_chance(search: ReadingSearch) -> bool:
    return any(has_moment(tree) or has_probability(tree) for tree in search.trees)


def _has_other_law(search: ReadingSearch, reading: Reading) -> bool:
    """A subscript on E, or the data y of E[θ | y], may mean another law than the one stated."""
    parts = parts_of(search.trees)
    held = [arg for part in parts if part.op == "given" for arg in part.args]
    held += [arg for part in parts if part.op == "group" for arg in split_conditions(part)[1]]
    if not all(any(map(reading.scope.is_random, arg.free)) for arg in held):
        return True
    return any(name.startswith("E_") for name in search.memory.names(*search.claim.forms))


def _rests_on_the_past(search: ReadingSearch, failure: Attempt) -> bool:
    """Whether it writes out a name that was defined under another heading, or in passing."""
    memory, forms, split = search.memory, search.claim.forms, search.claim.split
    kept = memory.names(*forms[:split]) & memory.names(*forms[split:])
    meanings = failure.way.substitution.meanings.items()
    written_out = (m for name, m in meanings if name not in kept or m.head.parameters)
    return not memory.has_givens and any(
        m.section != memory.section
        or (m.form.formula.style == "inline" and m.number < memory.number)
        for m in written_out
    )
