"""From the trials of a claim to a verdict on its step.

A step is right if any reading makes it so. It is wrong only if no reading does, no unstated
property would, and, where the givens leave something open, one change accounts for the failure.
"""

from itertools import islice
from typing import NamedTuple

from derive.documents.claims import EQUATION, IDENTITY, holds
from derive.documents.diagnosis import Diagnosis, diagnosed
from derive.documents.functions import calls, shown
from derive.documents.patterns import plain, symbols
from derive.documents.preparing import USUAL
from derive.documents.properties import as_conventional, shape_given, with_properties
from derive.documents.records import OK, UNCHECKED, WRONG, Step, step_for
from derive.documents.trials import Hearing, Trial
from derive.evidence.rounding import Rounding, judge_rounding
from derive.formula.errors import NotationError, UnknownNameError
from derive.formula.inference import Reading
from derive.formula.tree import MOMENTS, walk
from derive.notation.writing import name_to_latex, name_to_unicode

_WIDER = 4
_RESIDUALS = frozenset("εeru")


class Verdict(NamedTuple):
    step: Step
    # It fails with the same names on both sides, but nothing else speaks against it.
    suspect: bool = False
    # The names whose form before a slip it fits, though it does not fit their form after.
    reverted: frozenset[str] = frozenset()

    @property
    def holds(self) -> bool:
        return self.step.status == OK

    @property
    def fails(self) -> bool:
        return self.suspect or self.step.status == WRONG


def verdict(hearing: Hearing) -> Verdict:
    claim, held = hearing.claim, hearing.held
    if held and held.reading and held.finding:
        hearing.memory.habits = hearing.habits
        reason = held.finding.reason if held.finding.agrees else "agrees wherever it has a value"
        return Verdict(step_for(claim, OK, reason), reverted=_reverted(hearing, held))
    culprits = _culprits(hearing)
    if not culprits:
        return Verdict(_undecided(hearing))
    # The fewer definitions are written out, the nearer the diagnosis is to what is on the page.
    plainest = min(
        culprits, key=lambda pair: (not pair[0].finding, len(pair[0].way.setting.meanings))
    )
    # A hearing may have run out of trials before it came to the other readings of this one.
    for trial in hearing.doubted(plainest[0].way):
        hearing.trials.append(trial)
        if trial.holds:
            return verdict(hearing)
    if excuse := _excuse(hearing, *culprits[0]):
        return Verdict(excuse)
    found = _charged(hearing, *plainest)
    return (
        _charged(hearing, *culprits[0]) if found.suspect and plainest is not culprits[0] else found
    )


def _reverted(hearing: Hearing, held: Trial) -> frozenset[str]:
    used, given = held.way.setting.meanings, hearing.memory.givens.definitions
    tried = (
        trial.way.setting.meanings for trial in hearing.trials if trial.finding and trial.fails
    )
    slipped = {name for meanings in tried for name, meaning in meanings.items() if meaning.slipped}
    return frozenset(n for n in slipped if (not used[n].slipped if n in used else n in given))


def _charged(hearing: Hearing, culprit: Trial, reading: Reading) -> Verdict:
    claim = hearing.claim
    found = diagnosed(claim, culprit, reading)
    if not found.is_exact and (usual := as_conventional(claim, reading, hearing.memory)):
        other = diagnosed(claim, culprit, usual)
        found = other if other.is_exact and not holds(claim, usual.nodes, usual.scope) else found
    step = step_for(claim, WRONG, found.message)._replace(
        span=found.span,
        mistake=found.mistake,
        counterexample=found.counterexample,
        correction=found.correction,
    )
    if _has_stray_size(hearing, reading):
        return Verdict(step._replace(status=UNCHECKED), suspect=True)
    if _is_certain(hearing, culprit, reading):
        return Verdict(step)
    if culprit.error and _hangs_on_layout(hearing, reading) and not found.correction:
        return Verdict(
            step_for(claim, UNCHECKED, f"with the shapes that were guessed, {found.message}")
        )
    if _is_telling(found, claim.split, culprit, reading):
        return Verdict(_with_unusual_shapes(hearing, culprit) or step)
    return Verdict(step._replace(status=UNCHECKED, wants=_wanted(reading)), suspect=True)


def _culprits(hearing: Hearing) -> list[tuple[Trial, Reading]]:
    """The failed trials in which the new form has no name that the old one lacks."""
    trials = [t for t in hearing.trials if t.way.choice == USUAL and not t.way.setting.stale]
    found: list[tuple[Trial, Reading]] = []
    misfits = 0
    for trial in sorted(trials, key=lambda tried: tried.reading is None):
        if trial.fails and not trial.unmatched and (trial.reading or (misfits < 3 and not found)):
            misfits += trial.reading is None
            whole = hearing.staged(trial)
            if whole and whole.reading and not _new_names(hearing, whole):
                found.append((whole, whole.reading))
    return found


def _new_names(hearing: Hearing, trial: Trial) -> set[str]:
    """The names and functions that only the new form has, and that may stand for anything."""
    memory, split = hearing.memory, hearing.claim.split
    nodes = trial.reading.nodes if trial.reading else []
    fresh = symbols(nodes[split:]) - symbols(nodes[:split]) - memory.givens.names()
    # An accent that appears nowhere else is a slip of the pen.
    strays = {name for name in fresh if plain(name) != name and memory.mentions[name] == 1}
    return (set() if len(fresh) == 1 and strays else fresh) | trial.unmatched


def _undecided(hearing: Hearing) -> Step:
    claim, trials = hearing.claim, hearing.trials
    first = next((trial for trial in trials if trial.finding), trials[0])
    if names := sorted(_new_names(hearing, first))[:3]:
        listed = ", ".join(shown(name_to_unicode(name)) for name in names)
        message = f"nothing says what {listed} stand{'s' * (len(names) == 1)} for"
        wants = tuple(_definition_of(name, first) for name in names)
        return step_for(claim, UNCHECKED, message)._replace(wants=wants)
    if first.finding or first.error is None:
        return step_for(claim, UNCHECKED, first.finding.reason if first.finding else "")
    error = first.error
    wants = (f"{shown(error.name)} = …",) if isinstance(error, UnknownNameError) else ()
    step = step_for(claim, UNCHECKED, shown(error.message))._replace(
        wants=("ε ~ N(0, σ^2 I)",) if "random" in error.message else wants
    )
    if error.span and not step.after[0].span[0] <= error.span[0] < step.after[-1].span[1]:
        return step._replace(message=f"in the form before it, {step.message}")
    guess = "" if isinstance(error, NotationError) else "with the shapes that were guessed, "
    return step._replace(message=guess + step.message, span=error.span)


def _definition_of(name: str, trial: Trial) -> str:
    if name not in trial.opaque:
        return f"{name_to_latex(name)} = …"
    return f"{shown(name)}{'' if shown(name).endswith(')') else '(x)'} = …"


def _wanted(reading: Reading) -> tuple[str, ...]:
    declared = reading.scope.declared
    names = sorted(symbols(reading.nodes) & declared.keys())
    return tuple(shape_given(name, reading.scope) for name in names if declared[name].inferred)


def _excuse(hearing: Hearing, culprit: Trial, reading: Reading) -> Step | None:
    """A verdict other than wrong, if the layout, rounding or a property explains the step."""
    claim = hearing.claim
    if any(form.doubtful for form in claim.forms):
        return step_for(claim, UNCHECKED, "it may end elsewhere, or hold only under a condition")
    if any(form.text in hearing.memory.reader.unbalanced for form in claim.forms):
        return step_for(
            claim, UNCHECKED, "its brackets, or those of the form before, do not pair up"
        )
    if culprit.finding and claim.kind == IDENTITY:
        rounding = judge_rounding(reading.nodes[0], reading.nodes[1], reading.scope)
        if rounding in (Rounding.RIGHT, Rounding.DOUBTFUL):
            return step_for(claim, OK, "agrees to the digits shown")
        if rounding is Rounding.NEAR or claim.forms[-1].relation == "≈":
            return step_for(claim, UNCHECKED, "it is not exact, and may be an approximation")
    others = [t for t in hearing.trials if t.way.choice == USUAL or not culprit.finding]
    others = [trial for trial in others if trial.way != culprit.way]
    readings = [trial.reading for trial in (culprit, *others) if trial.finding and trial.reading]
    steps = (with_properties(claim, found, hearing.memory) for found in readings[:3])
    return next(filter(None, steps), None)


def _with_unusual_shapes(hearing: Hearing, culprit: Trial) -> Step | None:
    for trial in islice(hearing.tried(culprit.way._replace(stated=False), slack=_WIDER), 8):
        if trial.holds and trial.reading and not _has_lost_a_matrix(culprit, trial.reading):
            step = step_for(
                hearing.claim, UNCHECKED, "it holds only if its names have unusual shapes"
            )
            return step._replace(wants=_wanted(trial.reading))
    return None


def _hangs_on_layout(hearing: Hearing, reading: Reading) -> bool:
    """Whether a misfit may be ours: examples may be columns, and dots may mean something else."""
    parts = [part for node in reading.nodes for part in walk(node)]
    trees = filter(None, map(hearing.memory.reader.readable, hearing.claim.forms))
    if any(name.startswith("λ_") for tree in trees for name, _ in calls(tree)):
        return True  # λᵢ(A) is an eigenvalue, and no product
    is_picked = hearing.claim.kind == EQUATION and any(p.op in ("row", "column") for p in parts)
    return is_picked or any(part.op in ("stack", "beside", "above") for part in parts)


def _has_stray_size(hearing: Hearing, reading: Reading) -> bool:
    """Whether only one side has a count, such as N, that is the size of nothing we know."""
    axes = {name for d in reading.scope.declared.values() for a in d.shape for name in a.names}
    old, new = (
        {name for n in part for p in walk(n) if p.op == "size" for name in p.data.names}
        for part in (reading.nodes[: hearing.claim.split], reading.nodes[hearing.claim.split :])
    )
    given = hearing.memory.givens.sizes.keys()
    return bool(axes and (old ^ new) - axes - given) or bool(given and (old | new) - axes - given)


def _has_lost_a_matrix(usual: Trial, other: Reading) -> bool:
    """Numbers commute, so calling A one would excuse any slip of order. X may well be a number."""
    declared = usual.reading.scope.declared if usual.reading else {}
    scalars = [name for name, found in other.scope.declared.items() if found.shape.is_scalar]
    return any(n in declared and declared[n].shape.is_matrix and n[0] not in "XY" for n in scalars)


def _is_certain(hearing: Hearing, culprit: Trial, reading: Reading) -> bool:
    """Whether the givens leave nothing open, so that a failure can only be the step's fault."""
    memory, split = hearing.memory, hearing.claim.split
    names, declared = symbols(reading.nodes), reading.scope.declared
    # An equation in one number can have no relation behind it that the prose leaves unsaid.
    is_lone = (
        hearing.claim.kind == EQUATION and len(names) == 1 and bool(symbols(reading.nodes[split:]))
    )
    is_lone = is_lone and all(n in declared and declared[n].shape.is_scalar for n in names)
    is_plain = not any(p.op in ("size", "named", "call") for n in reading.nodes for p in walk(n))
    is_given = (names <= memory.givens.names() or (is_lone and is_plain)) and not culprit.opaque
    is_current = bool(memory.givens.names()) or all(
        memory.redefinitions[name] < 2 for name in culprit.way.setting.meanings
    )
    return is_given and is_current and not culprit.way.randomness.letters


def _is_telling(found: Diagnosis, split: int, culprit: Trial, reading: Reading) -> bool:
    """Whether the change that mends a step is too great a coincidence to be anything but a slip.

    A swapped or a lost name is not: the prose may have said that two are equal, or that one is 1.
    """
    parts = [part for node in reading.nodes for part in walk(node)]
    names = symbols(reading.nodes)
    lost = names - symbols(reading.nodes[split:])
    # N(μ, σ) may mean a standard deviation, and a variance may be of a vector or a number.
    if any(p.op == "normal_density" and p.args[-1].op == "symbol" for p in parts) or (
        culprit.error and any(part.op in MOMENTS for part in parts)
    ):
        return False
    if any(p.op == "entry" and p.args[0].data == "Λ" for p in parts):
        return False  # λᵢ stands for all of Λ only because Λ is diagonal
    # `… = η` may be giving a name a new meaning.
    is_name = reading.nodes[-1].op in ("named", "entry", "call") and len(reading.nodes) == 2
    if (
        is_name
        or found.mistake == "wrong-symbol"
        or (lost and found.mistake in ("factor", "extra-term"))
    ):
        return False
    if culprit.way.randomness.letters and found.mistake in ("extra-term", "missing-term"):
        return False  # the prose may have said that a mean is zero
    if culprit.way.randomness.letters or found.message.startswith("a factor"):  # it may be a 1
        return bool(found.correction)
    if found.mistake == "missing-term" and not found.correction:
        # A term may vanish because an estimate or a residual obeys its normal equations.
        return found.is_exact and all(plain(n) == n and n not in _RESIDUALS for n in names)
    return found.is_exact
