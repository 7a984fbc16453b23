"""From the trials of a claim to a verdict on its step.

A step is right if any reading makes it so. It is wrong only if no reading does, no unstated
property would, and, where the givens leave something open, one change accounts for the failure.
"""

from itertools import islice
from typing import NamedTuple

from derive.documents.claims import IDENTITY
from derive.documents.diagnosis import Diagnosis, diagnosed
from derive.documents.functions import DUMMY, shown
from derive.documents.memory import Memory
from derive.documents.patterns import plain, symbols
from derive.documents.preparing import USUAL
from derive.documents.properties import shape_given, with_properties
from derive.documents.records import OK, UNCHECKED, WRONG, Step, step_for
from derive.documents.trials import Hearing, Trial
from derive.evidence.rounding import Rounding, judge_rounding
from derive.formula.errors import NotationError, UnknownNameError
from derive.formula.inference import Reading
from derive.notation.writing import name_to_latex, name_to_unicode

_WIDER = 4
_RESIDUALS = frozenset("εeru")


class Verdict(NamedTuple):
    step: Step
    # It fails with the same names on both sides, but nothing else speaks against it.
    suspect: bool = False

    @property
    def holds(self) -> bool:
        return self.step.status == OK

    @property
    def fails(self) -> bool:
        return self.suspect or self.step.status == WRONG


def verdict(hearing: Hearing) -> Verdict:
    claim, held = hearing.claim, hearing.held
    if held and held.reading and held.finding:
        hearing.memory.learn_from(held.reading)
        reason = held.finding.reason if held.finding.agrees else "agrees wherever it has a value"
        return Verdict(step_for(claim, OK, reason))
    culprit = _culprit(hearing)
    if culprit is None or culprit.reading is None:
        return Verdict(_undecided(hearing))
    if excuse := _excuse(hearing, culprit, culprit.reading):
        return Verdict(excuse)
    found = diagnosed(claim, culprit, culprit.reading)
    step = step_for(claim, WRONG, found.message)._replace(
        span=found.span,
        mistake=found.mistake,
        counterexample=found.counterexample,
        correction=found.correction,
    )
    if _is_certain(hearing.memory, culprit, culprit.reading):
        return Verdict(step)
    if unusual := _with_unusual_shapes(hearing, culprit):
        return Verdict(unusual)
    if _is_telling(found, culprit.reading):
        return Verdict(step)
    return Verdict(step._replace(status=UNCHECKED, wants=_wanted(culprit.reading)), suspect=True)


def _culprit(hearing: Hearing) -> Trial | None:
    """The first failed trial in which the new form has no name that the old one lacks."""
    trials = [t for t in hearing.trials if t.way.choice == USUAL and not t.way.setting.stale]
    misfits = 0
    for trial in sorted(trials, key=lambda found: found.reading is None):
        if trial.finding and not trial.fails and not _new_names(hearing, trial):
            return None
        if trial.fails and not trial.unmatched and misfits < 3:
            misfits += trial.reading is None
            whole = hearing.staged(trial)
            if whole and not _new_names(hearing, whole):
                return whole
    return None


def _new_names(hearing: Hearing, trial: Trial) -> set[str]:
    """The names and functions that only the new form has, and that may stand for anything."""
    memory, split = hearing.memory, hearing.claim.split
    nodes = trial.reading.nodes if trial.reading else []
    fresh = symbols(nodes[split:]) - symbols(nodes[:split]) - memory.givens.names() - {DUMMY}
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
        return step_for(claim, UNCHECKED, "it is not clear where this formula ends")
    if culprit.finding and claim.kind == IDENTITY:
        rounding = judge_rounding(reading.nodes[0], reading.nodes[1], reading.scope)
        if rounding in (Rounding.RIGHT, Rounding.DOUBTFUL):
            return step_for(claim, OK, "agrees to the digits shown")
        if rounding is Rounding.NEAR or claim.forms[-1].relation == "≈":
            return step_for(claim, UNCHECKED, "it is not exact, and may be an approximation")
    others = [t for t in hearing.trials if t.way.choice == USUAL and t.way != culprit.way]
    readings = [trial.reading for trial in (culprit, *others) if trial.finding and trial.reading]
    steps = (with_properties(claim, found, hearing.memory) for found in readings[:2])
    return next(filter(None, steps), None)


def _with_unusual_shapes(hearing: Hearing, culprit: Trial) -> Step | None:
    for trial in islice(hearing.tried(culprit.way._replace(stated=False), slack=_WIDER), 8):
        if trial.holds and trial.reading:
            step = step_for(
                hearing.claim, UNCHECKED, "it holds only if its names have unusual shapes"
            )
            return step._replace(wants=_wanted(trial.reading))
    return None


def _is_certain(memory: Memory, culprit: Trial, reading: Reading) -> bool:
    """Whether the givens leave nothing open, so that a failure can only be the step's fault."""
    is_given = symbols(reading.nodes) <= memory.givens.names() and not culprit.opaque
    is_current = bool(memory.givens.names()) or all(
        memory.redefinitions[name] < 2 for name in culprit.way.setting.meanings
    )
    return is_given and is_current and not culprit.way.randomness.letters


def _is_telling(found: Diagnosis, reading: Reading) -> bool:
    """Whether the change that mends a step is too much of a coincidence to be anything but a slip."""
    if found.mistake == "missing-term" and not found.correction:
        # A term may vanish because an estimate or a residual obeys its normal equations.
        names = symbols(reading.nodes)
        return found.is_exact and all(plain(n) == n and n not in _RESIDUALS for n in names)
    return found.is_exact
