"""Steps of a calculation that says all that it rests on, and so is wrong if it fails.

An integral, a series or a stated law fixes the value of a form. Where such a step brings in no new
name, and holds for no values of its names, there is nothing left for the prose to explain.
"""

from contextlib import suppress
from itertools import islice

from derive.compare.antiderivatives import integrals_in
from derive.compare.probing import Outcome, probe
from derive.evaluate.complex_values import as_real
from derive.evaluate.points import general_points, with_indices
from derive.evaluate.survey import Survey
from derive.evaluate.values import at_most
from derive.evaluate.variables import symbols_in
from derive.formula import habits
from derive.formula.building import apply, conformed
from derive.formula.inference import Reading
from derive.formula.operations import ESTIMATES, MOMENTS
from derive.formula.scope import Scope
from derive.formula.tree import Node, walk
from derive.formula.written import is_primed
from derive.judge.steps.certainty import has_recent_laws, is_current
from derive.judge.steps.claims import IDENTITY, INEQUALITY, PROPORTION
from derive.judge.steps.diagnosis import StepDiagnosis
from derive.judge.steps.misreadings import calls_an_inverse, is_ambiguous, is_unseen
from derive.judge.steps.patterns import (
    free_indices,
    head_of,
    neighbours,
    parts_of,
    plain,
    sizes,
    symbols,
)
from derive.judge.steps.search import Attempt, ReadingSearch
from derive.judge.steps.substitutions import substituted
from numeric.balls.values import Unsupported

_POINTS, _WORK = 5, 40_000
_LINEAR = frozenset(
    {
        "symbol",
        "number",
        "size",
        "index",
        "entry",
        "named",
        "add",
        "neg",
        "mul",
        "div",
        "sum",
        "mean",
    }
)
_CALCULUS = frozenset({*ESTIMATES, *MOMENTS, "imaginary", "differential"})


def is_miscalculated(
    found: StepDiagnosis, search: ReadingSearch, failure: Attempt, reading: Reading
) -> bool:
    claim, memory, chance = search.claim, search.memory, failure.way.randomness
    if len(reading.nodes) > 2 or not _is_as_written(search, failure, reading):
        return False
    if is_unseen(found, search, failure, reading):
        return False
    old, new = reading.nodes
    ops = {part.op for part in parts_of(reading.nodes)}
    if not (old.shape.is_scalar or "differential" in ops):
        return False
    if "mass" in ops and not (chance.distributions or chance.givens):
        is_reversed = claim.kind == INEQUALITY and found.mistake == "sign"
        return (claim.kind == IDENTITY or is_reversed) and _breaks_a_law(search, reading)
    if chance.letters or not has_recent_laws(search, reading):
        return False
    if chance.givens and not _is_settled(reading):
        return False
    if claim.kind == PROPORTION:
        variables = claim.variables - substituted(claim, memory)
        if not variables <= symbols([old]) & symbols([new]):
            return False
        if not _is_antiderivative(search, reading):
            return _is_kernel(search)
        return bool(found.mistake) or _has_other_slope(reading, min(variables))
    if _loses_a_name(search, reading):
        return False
    is_series = "sum" in ops and all(part.shape.is_scalar for part in parts_of(reading.nodes))
    if ops.isdisjoint(_CALCULUS) and not is_series:
        # Plain algebra may rest on a relation that goes without saying, such as p + q = 1.
        is_within = bool(_is_kernel(search) or memory.givens.conventions or free_indices([old]))
        is_within = is_within or any(p.op in ESTIMATES for p in parts_of(memory.chain))
        names = symbols([old])
        is_related = (
            not names or names != symbols([new]) or not names.isdisjoint(habits.OTHER_PROBABILITIES)
        )
        if not (is_within and claim.forms[0].relation) or is_related or "_" in "".join(names):
            return False
    is_equated = claim.kind == IDENTITY and claim.sign == "="
    return is_equated and not _holds_somewhere(old, new, reading.scope)


def _is_as_written(search: ReadingSearch, failure: Attempt, reading: Reading) -> bool:
    """Whether the step stands by itself, and we have had to choose nothing about its notation."""
    memory, form, (old, new) = search.memory, search.claim.forms[-1], reading.nodes
    names, parts = symbols(reading.nodes), parts_of(reading.nodes)
    if (
        failure.opaque
        or not failure.finding
        or memory.is_partial
        or not is_current(search, failure)
    ):
        return False
    random = frozenset(filter(reading.scope.is_random, names))
    moments = memory.law_letters(random) - random if failure.way.randomness.givens else set()
    return not (
        form.formula.style == "inline"
        or form.explained
        or old.op in ("named", "call", "symbol", "size")
        or not (names - moments).isdisjoint(memory.meanings)
        or not free_indices([new]) <= free_indices([old])
        or is_ambiguous(failure, reading)
        or calls_an_inverse(search)
        # A word may be a product or a "const", and a prime on a number is a derivative.
        or any(len(plain(name).partition("_")[0]) > 2 for name in names)
        or any(map(is_primed, parts_of(search.trees)))
        # Nothing says which of the names of d(AB) vary.
        or any(p.op == "differential" and p.data is None and len(p.free) > 1 for p in parts)
        # dt² may be the square of dt.
        or any(a.data == habits.DIFFERENTIAL and b.op == "sup" for a, b in neighbours(search.trees))
    )


def _breaks_a_law(search: ReadingSearch, reading: Reading) -> bool:
    """Whether both forms are about the same unnamed distribution, and no table of its values."""
    masses = [[part for part in walk(node) if part.op == "mass"] for node in reading.nodes]
    is_tabled = any(not arg.free for side in masses for part in side for arg in part.args)
    written = parts_of(search.trees)
    is_weighted = any(p.data != "E" and p.args[-1].op == "under" for p in written if p.args)
    old, new = (symbols([node]) for node in reading.nodes)
    is_alike = old == new and all(masses) and "_" not in "".join(old)
    return bool(search.claim.forms[0].relation) and is_alike and not (is_tabled or is_weighted)


def _loses_a_name(search: ReadingSearch, reading: Reading) -> bool:
    """An N or an N₀ that goes may be a total or a constant that only the prose explains,
    and so may the end of an integral that is still to be worked out."""
    memory, scope = search.memory, reading.scope
    old, new = (symbols([node]) | sizes([node]) for node in reading.nodes)
    random = frozenset(filter(scope.is_random, old))
    lost = (old - new).difference(memory.law_letters(random), scope.axes(), *memory.ranges)
    before, after = ([p for p in walk(node) if p.op == "integral"] for node in reading.nodes)
    ends = {name for part in before for end in part.args[1:] for name in end.free} if after else ()
    return any(name[0].isupper() or "_" in name or name in ends for name in lost)


def _is_settled(reading: Reading) -> bool:
    """A name with no law may have any higher moments, unless the new form keeps them."""
    old, new = ([part for part in walk(node) if part.op in MOMENTS] for node in reading.nodes)
    stated = {left.data.lower() for left, _ in reading.scope.assumptions if left.op == "apply"}
    inner = (part for moment in old for part in walk(moment.args[0]))
    is_quadratic = all(p.op in _LINEAR or (p.op == "pow" and p.args[1].data == 2) for p in inner)
    return bool(new) or ("var" in stated and is_quadratic)


def _is_kernel(search: ReadingSearch) -> bool:
    """Whether the chain is that of a density of parameters, such as p(θ | x)."""
    head = head_of(search.memory.chain[0]) if search.memory.chain else None
    own = head.parameters[0].free if head and head.parameters and "∣" in head.name else ()
    return bool(own) and habits.OBSERVED.isdisjoint(name[0] for name in own)


def _is_antiderivative(search: ReadingSearch, reading: Reading) -> bool:
    """Whether both forms are the value of the ∫ … dx that opens the chain, and in its names."""
    head = search.memory.chain[0] if search.memory.chain else None
    variables = search.claim.variables - substituted(search.claim, search.memory)
    if not head or head.op != "antiderivative" or variables != {head.data}:
        return False
    names = symbols(reading.nodes) - variables - head.free
    return all(name.partition("_")[0] in habits.INTEGRATION_CONSTANTS for name in names)


def _has_other_slope(reading: Reading, name: str) -> bool:
    variable = next((part for part in symbols_in(reading.nodes) if part.data == name), None)
    if variable is None or integrals_in(*reading.nodes):
        return variable is not None  # those have been compared by their slopes
    old, new = (apply("derivative", node, variable) for node in reading.nodes)
    return not _holds_somewhere(old, new, reading.scope)


def _holds_somewhere(old: Node, new: Node, scope: Scope) -> bool:
    """The prose may speak of odd n, or of a k that is whole."""
    whole, pair = scope, conformed(old, new)
    if pair is None:
        return True
    for name in symbols(pair):
        shape, properties, is_inferred = scope.declared[name]
        if is_inferred and shape.is_scalar and not (properties or scope.is_random(name)):
            whole = whole.assuming(name, "positive", "integer")
    survey = Survey(*pair)
    first, second = as_real(*pair) if survey.is_complex else pair
    for each in dict.fromkeys((whole, scope)):
        agreed = 0
        with at_most(_WORK), suppress(Unsupported):
            for point in islice(general_points(each), _POINTS):
                outcomes = (
                    probe(first, second, at, survey)[0] for at in with_indices(point, survey)
                )
                agreed += all(outcome is Outcome.SAME for outcome in outcomes)
        if agreed > 1:
            return True
    return False
