"""From the attempts of a claim to a verdict on its step.

A step is right if any reading makes it so. It is wrong only if no reading does, no unstated
property would, and nothing in the text is likely to explain the failure.
"""

from itertools import islice

from derive.compare.findings import Status
from derive.compare.redrawing import redrawn
from derive.evaluate.values import is_spent
from derive.formula import habits
from derive.formula.caveats import Kind, generous, has_kind
from derive.formula.doubts import Weight
from derive.formula.errors import FormulaError, NotationError, NotRandomError, UnknownNameError
from derive.formula.inference import Reading
from derive.formula.scope import SUMMATION
from derive.formula.tree import walk
from derive.formula.written import full_name
from derive.judge.policy import blocking
from derive.judge.steps.algebra.slips import Mend, undoing
from derive.judge.steps.approximations import as_approximate
from derive.judge.steps.calculations import is_miscalculated
from derive.judge.steps.certainty import (
    is_certain,
    is_condition,
    is_remark_on_chance,
    is_telling,
    point_of_derivative,
)
from derive.judge.steps.changes import miscopied, only_edit, recopied
from derive.judge.steps.claims import IDENTITY, OPTIMUM, PROPORTION, ROWS, StepClaim, holds
from derive.judge.steps.diagnosis import diagnose, slip_evidence
from derive.judge.steps.evidence import StepEvidence, StepVerdict, evidence
from derive.judge.steps.functions import shown
from derive.judge.steps.misreadings import (
    called_on_a_letter,
    called_values,
    hangs_on_layout,
    has_free_constant,
    has_power_of_function,
    has_stray_size,
    holds_in_a_range,
    ignores_a_dependence,
    ignores_a_prime,
    is_indeterminate,
    is_of_earlier_case,
    may_be_summed,
    mistaken_for_a_number,
)
from derive.judge.steps.patterns import loosely, parts_of, plain, symbols, zero_terms
from derive.judge.steps.properties import as_conventional, shape_given, with_properties
from derive.judge.steps.readings import USUAL
from derive.judge.steps.records import OK
from derive.judge.steps.search import QUICK, VACUOUS, Attempt, ReadingSearch
from derive.notation.printing.printer import name_to_latex, name_to_unicode
from numeric.balls.values import TooMuchWork

_WIDER = 4
_OPEN = Kind.UNCONFIRMED, Kind.AMBIGUOUS, Kind.VACUOUS
_UNCONFIRMED = "it does not hold for all values, but may for what its names stand for"


def verdict(search: ReadingSearch) -> StepVerdict:
    policy = search.memory.policy
    failure = None if search.held else _without_agreement(search)
    if held := search.held:  # it may have come from the last look that a failure gets
        if held.way.randomness.letters and search.algebra.is_one_edit_off:
            # It holds only because we chose what is random.
            return StepVerdict(
                _with_algebra(search, evidence(search.claim, Status.UNKNOWN, VACUOUS.reason)),
                policy,
            )
        search.settle(held)
        return StepVerdict(
            able_to_fail(search, _agreement(search, held)), policy, _reverted(search, held)
        )
    assert failure
    found = able_to_fail(search, _with_algebra(search, failure))
    if found.status is Status.DIFFERS and is_of_earlier_case(search):
        found = found.but(Kind.UNCLEAR, "the value that it is compared with may be another case's")
    return StepVerdict(found, policy)


def _agreement(search: ReadingSearch, held: Attempt) -> StepEvidence:
    assert held.finding
    reason = held.finding.reason if held.finding.agrees else "agrees wherever it has a value"
    doubts = [d for side in held.way.choice for d in side if d.weight is not Weight.EITHER]
    caveats = (
        *(held.reading.caveats if held.reading else ()),
        *(generous(doubt.meaning) for doubt in doubts),
    )
    found = evidence(search.claim, Status.AGREES, reason)._replace(caveats=caveats)
    if clauses := search.algebra.assumes:
        condition = " and ".join(clauses)
        found = found.showing(message=f"holds if {condition}", assumes=clauses)
        return found.but(Kind.GENEROUS, f"it holds only if {condition}")
    if held.reading and (still := held.way.randomness.held_still(held.reading)):
        clauses = tuple(f"{name_to_unicode(name)} is not random" for name in still)
        found = found.showing(message=f"holds if {' and '.join(clauses)}", assumes=clauses)
    if held.reading and ignores_a_prime(search, held.reading):
        return found.but(Kind.VACUOUS, "it holds only if its prime changes nothing")
    if held.reading and (array := mistaken_for_a_number(search, held.reading)):
        value = "1" if array == habits.IDENTITY else "a number"
        return found.but(Kind.VACUOUS, f"it holds as we read it, but only with {array} as {value}")
    if held.reading and ignores_a_dependence(search, held.reading):
        return found.but(Kind.VACUOUS, "it is known to hold only for independent names")
    if held.reading and (called := called_values(search, held.reading)):
        return found.but(Kind.VACUOUS, f"it holds only if {called} is a factor, and no function")
    return found


def able_to_fail(search: ReadingSearch, found: StepEvidence) -> StepEvidence:
    """A sign that changes on a term which we take to be zero is no step that we have checked."""
    claim, memory = search.claim, search.memory
    # A conjugate has the same real part, and many a term has no effect on a limit.
    if memory.imaginary_units or claim.sign == "O" or any(p.op == "limit" for p in memory.chain):
        return found
    if any(part.op == "bracket" for part in parts_of(search.trees)):  # or between two ends
        return found
    if found.status is Status.AGREES and (search.algebra.is_one_edit_off or _holds_as_copy(search)):
        return found.but(Kind.VACUOUS, "it holds only because a term that it changes has no effect")
    return found


def _holds_as_copy(search: ReadingSearch) -> bool:
    """Whether the step holds as well with a sign or a number put back as the old form has it."""
    claim, memory = search.claim, search.memory
    if claim.kind not in (IDENTITY, PROPORTION, OPTIMUM) or memory.has_givens or claim.parts:
        return False
    if not search.algebra.agreement and _miscopy(search):
        return True
    plainly = search.algebra.agreement
    if plainly and claim.kind == IDENTITY and not plainly.chosen and not plainly.roles.has_means:
        return False
    old, new = map(memory.reader.loosely_read, claim.forms)
    copy = old and new and recopied(old, new)
    if not old or not copy or (copy == old and not plainly):
        return False
    other = ReadingSearch(claim._replace(parts=(old, copy)), memory)
    return bool(other.run(0 if plainly else QUICK // 2).held)


def _with_algebra(search: ReadingSearch, found: StepEvidence) -> StepEvidence:
    """One small edit that makes an identity of a step is a slip, whatever its parts mean."""
    claim, unbalanced = search.claim, search.memory.reader.unbalanced
    if claim.sign in ("≈", "O") or claim.forms[-1].relation == "≈":
        return found
    if any(form.doubtful or form.text in unbalanced for form in claim.forms):
        return found
    if has_free_constant(search):
        return found
    if claim.kind == IDENTITY and any(map(full_name, search.trees[1:])):
        return found  # `… = R` may be giving a name a new meaning
    if is_remark_on_chance(search) and len({search.memory.letters(f) for f in claim.forms}) > 1:
        return found
    is_open = found.status in (None, Status.UNKNOWN) or has_kind(found.caveats, *_OPEN)
    # A property may undo a square or a swap of indices, but not a sign or a lost index.
    needs_property = found.step.assumes or has_kind(found.caveats, Kind.MAY_NEED_PROPERTY)
    slip = (
        (search.algebra.slip or _miscopy(search) or _mended_copy(search))
        if is_open or needs_property
        else None
    )
    if slip is None or not (is_open or slip[1].is_decisive or slip[1].adds_index):
        return found
    if not slip[1].is_decisive and has_power_of_function(search):
        return found
    if slip[1].mistake == "transpose" and any(p.op == "times" for p in parts_of(search.trees)):
        return found  # the dot of u · v transposes
    zeros = [zero_terms(tree) for tree in search.trees]
    if slip[0] < claim.split and zeros[-1:] > zeros[:1]:
        return found  # the edit only cancels what the new form says is 0
    return slip_evidence(claim, *slip).showing(counterexample=found.step.counterexample)


def _miscopy(search: ReadingSearch) -> tuple[int, Mend] | None:
    claim, memory = search.claim, search.memory
    if claim.kind != IDENTITY or claim.parts or not memory.trusted:
        return None
    old, new = map(memory.reader.loosely_read, claim.forms)
    edit = old and new and miscopied(old, new, memory.names_behind)
    return (1, undoing(*edit)) if edit else None


def _mended_copy(search: ReadingSearch) -> tuple[int, Mend] | None:
    """The sign or number of the old form with which a step that does not hold would."""
    claim, memory = search.claim, search.memory
    if claim.kind != IDENTITY or claim.parts or memory.has_givens or not memory.trusted:
        return None
    old, new = map(memory.reader.loosely_read, claim.forms)
    copy = old and new and not search.held and recopied(old, new)
    if not (old and new and copy and copy != old and (edit := only_edit(copy, new))):
        return None
    other = ReadingSearch(claim._replace(parts=(old, copy)), memory).run(QUICK // 2)
    return (1, undoing(*edit)) if verdict(other).step.status == OK else None


def _without_agreement(search: ReadingSearch) -> StepEvidence:
    claim = search.claim
    if any(attempt.finding is VACUOUS for attempt in search.attempts):
        return evidence(claim, Status.AGREES).but(Kind.VACUOUS, VACUOUS.reason)
    failures = _failures(search)
    if not failures:
        return _undecided(search)
    if explained := _explanation(search, failures):
        return explained
    # The fewer definitions are written out, the nearer the diagnosis is to what is on the page.
    plainest = min(
        failures, key=lambda pair: (not pair[0].finding, len(pair[0].way.substitution.meanings))
    )
    found = _difference(search, *plainest)
    fullest = max(failures, key=lambda pair: len(pair[0].way.substitution.meanings))
    other = fullest if plainest is failures[0] else failures[0]
    if has_kind(found.caveats, Kind.UNCONFIRMED) and other is not plainest:
        found = _difference(search, *other)
    if not blocking(found, search.memory.policy):
        search.exhaust(plainest[0].way)
        others = [t.reading for t in search.attempts if t.way.choice != USUAL and t.finding]
        excuses = (with_properties(claim, r, search.memory) for r in others[:2] if r)
        if others and plainest[0].error and not (found.step.correction or search.memory.has_givens):
            found = found.but(Kind.AMBIGUOUS, "its shapes fit in only some of its readings")
        found = found if search.held else next(filter(None, excuses), found)
    return evidence(claim, Status.UNKNOWN, str(TooMuchWork())) if is_spent() else found


def _reverted(search: ReadingSearch, held: Attempt) -> frozenset[str]:
    used, given = held.way.substitution.meanings, search.memory.givens.definitions
    failed = (
        attempt.way.substitution.meanings
        for attempt in search.attempts
        if attempt.finding and attempt.fails
    )
    slipped = {name for meanings in failed for name, meaning in meanings.items() if meaning.slipped}
    return frozenset(n for n in slipped if (not used[n].slipped if n in used else n in given))


def _difference(search: ReadingSearch, failure: Attempt, reading: Reading) -> StepEvidence:
    """A failure with its diagnosis, and the caveat that the text may have a reason for it."""
    claim = search.claim
    found = diagnose(claim, failure, reading)
    if not found.is_exact and (usual := as_conventional(claim, reading, search.memory)):
        other = diagnose(claim, failure, usual)
        found = other if other.is_exact and not holds(claim, usual.nodes, usual.scope) else found
    differs = evidence(claim, Status.DIFFERS, found.message).showing(
        span=found.span,
        mistake=found.mistake,
        counterexample=found.counterexample,
        correction=found.correction,
    )
    differs = differs._replace(caveats=tuple(reading.caveats))
    if has_kind(reading.caveats, Kind.UNINTENDED):
        return differs.but(Kind.AMBIGUOUS, _UNCONFIRMED)
    if has_stray_size(search, reading):
        return differs.but(Kind.UNCONFIRMED, _UNCONFIRMED)
    if claim.kind != PROPORTION and search.memory.has_unnormalised(
        failure.way.substitution.meanings
    ):
        return differs.but(Kind.AMBIGUOUS, "one of its names is known only up to a factor")
    if is_condition(search):
        return differs.but(Kind.UNCLEAR, "it does not always hold, but may be a condition")
    if called := called_on_a_letter(search, reading):
        return differs.but(Kind.UNCLEAR, f"{called} may be a function")
    if not failure.error and ignores_a_prime(search, reading):
        return differs.but(Kind.UNCLEAR, "its prime may be a derivative, or part of a name")
    if point := point_of_derivative(search):
        return differs.but(Kind.UNCLEAR, f"it may be the derivative at {name_to_unicode(point)}")
    if may_be_summed(search, reading):
        return differs.but(Kind.AMBIGUOUS, "its repeated indices may be summed over", (SUMMATION,))
    if is_certain(search, failure, reading):
        return differs
    if called := called_values(search, reading):
        return differs.but(Kind.AMBIGUOUS, f"{called} may be a function")
    if hangs_on_layout(found, search, failure, reading):
        return differs.but(Kind.AMBIGUOUS, f"with the shapes that were guessed, {found.message}")
    if holds_in_a_range(search, failure, reading):
        return differs.but(Kind.UNCLEAR, "it holds only for some ranges of its names")
    if not any(test(found, search, failure, reading) for test in (is_telling, is_miscalculated)):
        return differs.but(Kind.UNCONFIRMED, _UNCONFIRMED, _wanted(reading))
    if unusual := _with_unusual_shapes(search, failure):
        reason = "it holds only if its names have unusual shapes"
        return differs.but(Kind.AMBIGUOUS, reason, _wanted(unusual))
    return differs


def _failures(search: ReadingSearch) -> list[tuple[Attempt, Reading]]:
    """The failed attempts in which the new form has no name that the old one lacks."""
    attempts = [
        t for t in search.attempts if t.way.choice == USUAL and not t.way.substitution.stale
    ]
    found: list[tuple[Attempt, Reading]] = []
    misfits = 0
    for attempt in sorted(attempts, key=lambda one: one.reading is None):
        if (
            attempt.fails
            and not attempt.unmatched
            and (attempt.reading or (misfits < 3 and not found))
        ):
            misfits += attempt.reading is None
            whole = search.with_old_shapes(attempt)
            if whole and whole.reading and not _new_names(search, whole):
                found.append((whole, whole.reading))
    return found


def _new_names(search: ReadingSearch, attempt: Attempt) -> set[str]:
    """The names and functions that only the new form has, and that may stand for anything."""
    memory, split = search.memory, search.claim.split
    if not attempt.reading and not attempt.error:
        written = memory.names(*search.claim.forms[split:])
        letters = attempt.way.substitution.fresh
        fresh = {name for name in written if loosely({plain(name), name}) & letters} or set(letters)
        return set(attempt.unmatched) or fresh
    nodes = attempt.reading.nodes if attempt.reading else []
    fresh = symbols(nodes[split:]) - symbols(nodes[:split]) - memory.givens.names()
    laws = attempt.way.randomness.distributions or attempt.way.randomness.givens
    # After X ∼ Poisson(λ), the λ of E[X] = 2λ is nothing new.
    fresh -= memory.law_letters(frozenset(symbols(nodes[:split]))) if laws else set()
    if len(fresh) == 1 and attempt.reading and attempt.finding and search.claim.kind == IDENTITY:
        fresh = {name for name in fresh if not _cancels(name, search, attempt.reading)}
    # An accent that appears nowhere else is a slip of the pen.
    strays = {name for name in fresh if plain(name) != name and memory.mentions[name] == 1}
    return (set() if len(fresh) == 1 and strays else fresh) | attempt.unmatched


def _cancels(name: str, search: ReadingSearch, reading: Reading) -> bool:
    """Whether the new form only adds and subtracts a name, so that it may stand for anything."""
    new, scope = reading.nodes[-1], search.memory.scopes.like(reading.scope)
    uses = [part for part in walk(new) if part.op == "symbol" and part.data == name]
    return len(uses) > 1 and holds(search.claim, [new, redrawn(new, uses[:1], 1)], scope)


def _undecided(search: ReadingSearch) -> StepEvidence:
    claim, attempts = search.claim, search.attempts
    first = next((attempt for attempt in attempts if attempt.finding), attempts[0])
    if names := sorted(_new_names(search, first))[:3]:
        listed = ", ".join(shown(name_to_unicode(name)) for name in names)
        message = f"nothing says what {listed} stand{'s' * (len(names) == 1)} for"
        wants = tuple(_definition_of(name, first) for name in names)
        return evidence(claim, Status.UNKNOWN, message).showing(wants=wants)
    if first.error and not first.finding:
        return _unreadable(claim, first.error)
    return evidence(claim, Status.UNKNOWN, first.finding.reason if first.finding else "")


def _unreadable(claim: StepClaim, error: FormulaError) -> StepEvidence:
    message, found = shown(error.message), evidence(claim, None)
    if isinstance(error, UnknownNameError):
        found = found.showing(wants=(f"{shown(error.name)} = …",))
    elif isinstance(error, NotRandomError):
        found = found.showing(wants=("ε ~ N(0, σ^2 I)",))
    new = found.step.after
    if error.span and not new[0].span[0] <= error.span[0] < new[-1].span[1]:
        return found.showing(message=f"in the form before it, {message}")
    guess = "" if isinstance(error, NotationError) else "with the shapes that were guessed, "
    return found.showing(message=guess + message, span=error.span)


def _definition_of(name: str, attempt: Attempt) -> str:
    if name not in attempt.opaque:
        return f"{name_to_latex(name)} = …"
    return f"{shown(name)}{'' if shown(name).endswith(')') else '(x)'} = …"


def _wanted(reading: Reading) -> tuple[str, ...]:
    declared = reading.scope.declared
    names = sorted(symbols(reading.nodes) & declared.keys())
    return tuple(shape_given(name, reading.scope) for name in names if declared[name].inferred)


def _explanation(
    search: ReadingSearch, failures: list[tuple[Attempt, Reading]]
) -> StepEvidence | None:
    """What else may account for a failure: the layout, rounding, or a property."""
    claim, (failure, reading) = search.claim, failures[0]
    differs = evidence(claim, Status.DIFFERS)
    if has_kind(reading.caveats, Kind.MAY_NEED_PROPERTY):
        return differs._replace(caveats=tuple(reading.caveats))
    if any(form.doubtful for form in claim.forms):
        return differs.but(Kind.UNCLEAR, "it may end elsewhere, or hold only under a condition")
    if any(form.text in search.memory.reader.unbalanced for form in claim.forms):
        return differs.but(
            Kind.UNCLEAR, "its brackets, or those of the form before, do not pair up"
        )
    if has_free_constant(search):
        return differs.but(Kind.UNCLEAR, "its constant may differ from the one before")
    if is_indeterminate(search):
        return differs.but(Kind.UNCLEAR, "an indeterminate form has no value")
    if _is_row_reduction(search, reading):
        return differs.but(Kind.UNCLEAR, "the matrices are not equal, but have the same row space")
    if approximate := as_approximate(search, failures):
        return approximate
    others = [t for t in search.attempts if t.way.choice == USUAL or not failure.finding]
    others = [attempt for attempt in others if attempt.way != failure.way]
    readings = [
        attempt.reading for attempt in (failure, *others) if attempt.finding and attempt.reading
    ]
    steps = (with_properties(claim, found, search.memory) for found in readings[:3])
    return next(filter(None, steps), None)


def _is_row_reduction(search: ReadingSearch, reading: Reading) -> bool:
    """Some write = for row operations. Any two invertible matrices would pass, so none is ok."""
    is_drawn = search.claim.kind == IDENTITY and all(tree.op == "matrix" for tree in search.trees)
    shape = reading.nodes[0].shape
    is_oblong = shape.is_matrix and shape.rows != shape.columns and shape == reading.nodes[1].shape
    is_open = is_drawn and is_oblong and not search.memory.has_givens
    return is_open and holds(search.claim._replace(kind=ROWS), reading.nodes, reading.scope)


def _with_unusual_shapes(search: ReadingSearch, failure: Attempt) -> Reading | None:
    for attempt in islice(search.attempts_at(failure.way._replace(stated=False), slack=_WIDER), 8):
        if attempt.holds and attempt.reading and not _has_lost_a_matrix(failure, attempt.reading):
            return attempt.reading
    return None


def _has_lost_a_matrix(usual: Attempt, other: Reading) -> bool:
    """Numbers commute, so calling A one would hide any slip of order. X may well be a number."""
    declared = usual.reading.scope.declared if usual.reading else {}
    scalars = [name for name, found in other.scope.declared.items() if found.shape.is_scalar]
    is_varied = any(part.op == "differential" for part in parts_of(other.nodes))
    spared = frozenset[str]() if is_varied else habits.RANDOM_CAPITALS
    return any(
        n in declared and declared[n].shape.is_matrix and n[0] not in spared for n in scalars
    )
