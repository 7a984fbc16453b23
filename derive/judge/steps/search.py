"""Trying a claim under each reading of it, until one makes it hold."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from itertools import chain, combinations, islice
from typing import NamedTuple

from derive.compare.findings import Finding, Status
from derive.evaluate.values import is_spent
from derive.formula.building import is_zero
from derive.formula.doubts import Doubt
from derive.formula.errors import FormulaError, NotationError, NotRandomError, ShapeError
from derive.formula.habits import DESIGN_MATRICES
from derive.formula.inference import Reading
from derive.formula.scope import Scope
from derive.formula.tree import Node, number, optimiser, walk
from derive.judge.steps.algebra.comparing import Algebra
from derive.judge.steps.claims import (
    EQUATION,
    IDENTITY,
    OPTIMUM,
    PROPORTION,
    StepClaim,
    holds,
    is_agreement,
    test,
)
from derive.judge.steps.guessed_shapes import (
    FIRST_ONLY,
    ShapeSearch,
    squares,
    with_fillers_sized,
)
from derive.judge.steps.independence import NO_LAW, unstated_cause
from derive.judge.steps.memory import Memory
from derive.judge.steps.patterns import derivatives, is_nought, names_in, plain, symbols
from derive.judge.steps.properties import with_labels, with_varying
from derive.judge.steps.randomness import guesses_at_randomness
from derive.judge.steps.ranges import within_ranges
from derive.judge.steps.readings import (
    USUAL,
    Choice,
    Interpretation,
    Unshaped,
    stated_names,
    unshaped,
)
from derive.judge.steps.substitutions import Substitution, substitutions

QUICK, MAX_ATTEMPTS = 6, 40
BY_ALGEBRA = Finding(Status.AGREES, "agrees as plain algebra, whatever its parts stand for")
VACUOUS = Finding(
    Status.UNKNOWN, "both sides are zero or constant, but perhaps only as we read them"
)
# These only turn a vector round, which seldom mends a step whose shapes fit already.
_LAYOUTS = frozenset(
    {
        Doubt.SMALL_ROW_LIES_FLAT,
        Doubt.CAPITAL_ROW_LIES_FLAT,
        Doubt.GRADIENT_IS_ROW,
        Doubt.JACOBIAN_IS_TRANSPOSED,
    }
)
_INDEXINGS = frozenset({Doubt.INDEX_PICKS_COLUMN})
# A lone name needs no brackets of its own, so this would only pass a well-known fallacy.
_FAR_FETCHED = frozenset({Doubt.POWER_THEN_FUNCTION})


class Attempt(NamedTuple):
    way: Interpretation
    reading: Reading | None = None
    finding: Finding | None = None
    error: FormulaError | None = None
    opaque: frozenset[str] = frozenset()  # the functions that nothing defines
    unmatched: frozenset[str] = frozenset()  # those of them that only one side calls

    @property
    def holds(self) -> bool:
        return bool(self.finding and is_agreement(self.finding))

    @property
    def fails(self) -> bool:
        return self.finding.differs if self.finding else isinstance(self.error, ShapeError)


class ReadingSearch:
    """The attempts at one claim, the likeliest readings first."""

    def __init__(self, claim: StepClaim, memory: Memory) -> None:
        self.claim, self.memory = claim, memory
        self.attempts: list[Attempt] = []
        self._met: tuple[dict[Doubt, None], dict[Doubt, None]] = {}, {}
        self._shapes = ShapeSearch(claim, memory)
        self._effort = 0  # what its costly tests count for, in attempts
        self._findings: dict[object, Finding] = {}
        self.algebra = Algebra(claim, memory)
        self._pending = self._bound_attempts()

    @property
    def trees(self) -> list[Node]:
        """The claim's forms as they are written, without those that cannot be read."""
        return [*filter(None, map(self.memory.reader.readable, self.claim.forms))]

    @property
    def held(self) -> Attempt | None:
        return self.attempts[-1] if self.attempts and self.attempts[-1].holds else None

    def glance(self) -> "ReadingSearch":
        """The cheapest look, for a claim that the author may not be making at all."""
        if self.memory.has_givens:
            return self.run(QUICK // 2)
        return (
            self
            if self._holds_by_algebra() or self.algebra.is_final
            else self.run(self._most_at_a_glance)
        )

    @property
    def _most_at_a_glance(self) -> int:
        return 0 if self.claim.kind == EQUATION else 2

    def run(self, most: int = MAX_ATTEMPTS) -> "ReadingSearch":
        """Go on until an attempt holds, or `most` have been spent.

        Plain algebra is quick, but knows nothing of the givens, so with them it comes last.
        """
        if not self.memory.has_givens and self._holds_by_algebra():
            return self
        while not self.held and len(self.attempts) + self._effort + self._shapes.effort < most:
            attempt = None if self.attempts and is_spent() else next(self._pending, None)
            if attempt is None:
                break
            self.attempts.append(attempt)
        is_judged = any(t.holds or (t.fails and not t.unmatched) for t in self.attempts)
        if self.memory.has_givens and not is_judged:
            self._holds_by_algebra()
        return self

    def _holds_by_algebra(self) -> bool:
        if not self.held and (found := self.algebra.agreement):
            meanings = {name: m for name, m in found.chosen.items() if isinstance(name, str)}
            self.attempts.append(
                Attempt(Interpretation(Substitution(meanings)), finding=BY_ALGEBRA)
            )
        return bool(self.held)

    def _bound_attempts(self) -> Iterator[Attempt]:
        claim, memory = self.claim, self.memory
        try:
            trees = [claim.tree(at, memory.reader) for at in range(len(claim.forms))]
        except NotationError as error:
            yield Attempt(Interpretation(Substitution({})), error=error)
            return
        for way in self._likely_ways(trees):
            if way.randomness.obeys_laws:
                yield from self._by_laws(way)
            elif len(way.substitution.fresh) > 1 and not memory.has_givens:
                yield from [Attempt(way)] * (not self.attempts)
            elif not self._is_redundant(way):
                yield from self.attempts_at(way)
        if not self.attempts:
            yield Attempt(Interpretation(Substitution({})), finding=NO_LAW)
        failed = [
            t for t in self.attempts if t.fails and not t.unmatched and not t.way.substitution.fresh
        ]
        likeliest = [attempt.way for attempt in sorted(failed, key=lambda t: t.reading is None)[:2]]
        if not memory.has_givens:  # under guessed shapes, the rest waits until a verdict needs it
            likeliest = [attempt.way for attempt in failed if attempt.finding][:1]
        for way in likeliest if memory.has_givens else ():
            yield from islice(self.attempts_at(way, slack=1), 1, 4)
        if memory.has_givens and not failed:
            likeliest = [attempt.way for attempt in self.attempts[:1] if not attempt.finding]
        for way in likeliest:
            yield from self.second_readings(way, thorough=False)

    def _by_laws(self, way: Interpretation) -> list[Attempt]:
        """The attempts by the laws of probability that show something. Others leave no trace."""
        habits, effort = self._shapes.habits, self._shapes.effort
        found = [attempt for attempt in self.attempts_at(way) if attempt.finding is not NO_LAW]
        # A name in a probability may have any shape, so the one guessed there says nothing.
        self._shapes.habits, self._shapes.effort = habits, effort
        return [attempt for attempt in found if attempt.finding]

    def _likely_ways(self, trees: Sequence[Node]) -> Iterator[Interpretation]:
        memory = self.memory
        chances = guesses_at_randomness(memory, trees)
        lawful = [chance for chance in chances if chance.obeys_laws]
        chances = [chance for chance in chances if not chance.obeys_laws]
        for substitution in substitutions(self.claim, trees, memory):
            while lawful:  # These need no definition of any p(…), so they are tried once.
                yield Interpretation(substitution, USUAL, False, lawful.pop(0))
            if not chances:
                return
            stated = bool(stated_names(trees, substitution, memory))
            ways = [Interpretation(substitution, USUAL, stated, chance) for chance in chances]
            yield from ways
            # A shape that was stated may since have changed, which shows as a misfit.
            if stated and not any(t.finding for t in self.attempts if t.way in ways):
                yield from (way._replace(stated=False) for way in ways)

    def exhaust(self, way: Interpretation) -> None:
        """Also try the second readings that were too unlikely for `run`."""
        wider = islice(self.attempts_at(way, slack=1), 1, 4)
        for attempt in chain(self.second_readings(way), wider):
            self.attempts.append(attempt)
            if attempt.holds:
                return

    def has_met(self, doubts: Collection[Doubt]) -> bool:
        return any(doubt in met for met in self._met for doubt in doubts)

    def settle(self, held: Attempt) -> None:
        """The reading that made the new form follow is the one that the next step starts from."""
        self.memory.adopt(self._shapes.habits)
        old, new = self._met
        decided = new.keys() - old.keys() - {*held.way.choice[1], *_LAYOUTS, *_INDEXINGS}
        self.memory.settled[id(self.claim.forms[-1])] = decided

    def _is_redundant(self, way: Interpretation) -> bool:
        """Whether earlier attempts show that this one would neither hold nor tell anything new."""
        substitution, same = way.substitution, [t for t in self.attempts if t.way[1:] == way[1:]]
        if substitution.fresh and same:
            return True
        # Other definitions seldom make readable what two choices of them have not.
        if sum(isinstance(attempt.error, NotationError) for attempt in same) > 1:
            return True
        # What fails with a definition fails without it too. The first failures serve to explain.
        failed = [t.way.substitution for t in same if t.finding and t.finding.differs]
        return (
            len(failed) > 1
            and bool(substitution.meanings)
            and any(s.covers(substitution) for s in failed)
        )

    def second_readings(self, way: Interpretation, thorough: bool = True) -> Iterator[Attempt]:
        """`way` with each doubt that has come up settled the second way: on both sides, or one."""
        fits = any(attempt.reading for attempt in self.attempts if attempt.way == way)
        old, new = self._open_doubts(skipped=self._rare if fits and not thorough else ())
        shared = [doubt for doubt in old if doubt in new]
        if not thorough:
            customs = (_LAYOUTS | _INDEXINGS).intersection(shared)  # nobody changes these mid-step
            old, new = ([doubt for doubt in met if doubt not in customs] for met in (old, new))
        choices: list[Choice] = [((doubt,), (doubt,)) for doubt in shared]
        choices += [*(((), (d,)) for d in new), *(((d,), ()) for d in old)]
        if not fits and thorough:
            # Shapes that misfit may need two doubts settled at once.
            choices += [(pair, pair) for pair in combinations(dict.fromkeys(old + new), 2)][:10]
        for choice in choices:
            other = way._replace(choice=choice)
            if not any(attempt.way == other for attempt in self.attempts):
                yield from self.attempts_at(other)

    @property
    def _rare(self) -> frozenset[Doubt]:
        return _LAYOUTS if self.memory.has_givens else _LAYOUTS | _INDEXINGS

    def _open_doubts(self, skipped: Collection[Doubt]) -> Iterator[list[Doubt]]:
        """Those that the old forms raise, and then the new, unless an earlier step settled them."""
        for met, last in zip(self._met, (self.claim.split - 1, -1), strict=True):
            settled = self.memory.settled.get(id(self.claim.forms[last]), ())
            ruled_out = {*skipped, *settled, *_FAR_FETCHED}
            yield [doubt for doubt in met if doubt not in ruled_out and self._is_plausible(doubt)]

    def _is_plausible(self, doubt: Doubt) -> bool:
        """Bars around a square matrix are its determinant, whatever else would make a step hold."""
        readings = (attempt.reading for attempt in self.attempts if attempt.reading)
        parts = (part for reading in readings for node in reading.nodes for part in walk(node))
        return doubt is not Doubt.BARS_ARE_NORM or not any(part.op == "det" for part in parts)

    def attempts_at(self, way: Interpretation, slack: int = FIRST_ONLY) -> Iterator[Attempt]:
        try:
            ready = unshaped(self.claim, way, self.memory)
        except NotationError as error:
            yield Attempt(way, error=error)
            return
        if way.randomness.distributions and not ready.scope.distributions:
            return  # none of the stated distributions is of a name in this step
        attempt = Attempt(way, opaque=ready.opaque, unmatched=ready.unmatched)
        if ready.unmatched and self.claim.kind != PROPORTION and not self.memory.has_givens:
            yield attempt  # a stand-in on one side shows nothing, and may pass a bound
            return
        try:
            readings = self._shapes.readings(ready, slack)
        except FormulaError as error:
            readings = []
            yield attempt._replace(error=error.with_traceback(None))
        for met, doubts in zip(self._met, (ready.doubts[0], ready.doubts[-1]), strict=True):
            met |= dict.fromkeys(doubts.met)
        for reading in readings:
            settled = way.randomness.applied(with_labels(with_varying(reading, self.memory)))
            if settled is None:
                yield attempt._replace(error=NotRandomError("nothing here is known to be random"))
            elif self._shapes.is_forced(ready, reading):
                self._shapes.habits = self.memory.habits
                yield attempt._replace(error=ShapeError("its shapes do not fit the form before it"))
            else:
                for sized in with_fillers_sized(settled):
                    finding = self._finding(sized, ready)
                    if is_agreement(finding) and self._is_vacuous(way, sized, ready):
                        finding = VACUOUS
                    elif finding.differs and way.randomness.obeys_laws:
                        finding = unstated_cause(self.claim, sized) or finding
                    yield attempt._replace(reading=sized, finding=finding)

    def _is_vacuous(self, way: Interpretation, reading: Reading, ready: Unshaped) -> bool:
        """Whether both sides are zero only by our guess, so that any multiple would pass too."""
        if self.claim.kind == PROPORTION:  # any two constants differ by a constant
            old, is_scaled = reading.nodes[0], self.claim.sign == "∝"
            is_comparable = old.shape.is_scalar or not is_scaled
            return is_comparable and holds(self.claim, [old, number(int(is_scaled))], reading.scope)
        if self.memory.has_givens:
            return False
        if self.claim.kind == OPTIMUM and way.randomness.obeys_laws:
            # A random name has so few values that any two objectives may rank them alike.
            optima = filter(None, map(optimiser, reading.nodes))
            return any(reading.scope.is_random(n) for o in optima for n in o.args[1].free)
        meanings, tree = way.substitution.meanings, self.memory.reader.tree
        kept = meanings.keys() & set[str]().union(*map(names_in, ready.trees[self.claim.split :]))
        if any(is_nought(tree(meanings[name].form)) for name in kept):
            return True  # a step that still has a has not put in a = 0
        if self.claim.kind != IDENTITY:
            return False
        if any(map(is_zero, reading.nodes)):  # Cov(u, r) = 0, if we have held r still
            is_still = not all(map(reading.scope.is_random, symbols(reading.nodes)))
            return is_still and way.randomness.holds_any_still(reading)
        is_kept = any(plain(name) == name for name in kept)  # an estimate may well zero a form
        is_guess = is_kept or way.choice != USUAL or way.randomness.holds_any_still(reading)
        if not is_guess and not derivatives(reading.nodes[-1]) and not self.claim.any_layout:
            return False
        scope = self.memory.scopes.like(reading.scope)
        return bool(reading.nodes[-1].free) and holds(
            self.claim, [reading.nodes[0], number(0)], scope
        )

    def _finding(self, reading: Reading, ready: Unshaped) -> Finding:
        """Many ways of taking a claim come to the same trees, which are tested once."""
        scope, names = reading.scope, sorted(symbols(reading.nodes))
        laws = *scope.distributions.items(), *scope.assumptions, *scope.independent
        key = (*reading.nodes, *map(scope.declared.get, names), *laws)
        if key not in self._findings:
            may_solve = self._is_worth_solving(reading, ready)
            self._effort += may_solve and _extra_effort(self.claim, reading.nodes)

            def tested(scope: Scope) -> Finding:
                return test(self.claim, reading.nodes, self.memory.scopes.like(scope), may_solve)

            finding = self._findings[key] = within_ranges(tested, reading, self.memory)
            if finding.is_exhausted:
                self._effort += 24 if self.claim.kind == OPTIMUM else 12 * may_solve
        return self._findings[key]

    def _is_worth_solving(self, reading: Reading, ready: Unshaped) -> bool:
        """An arbitrary function or an unexplained name leaves no root or optimum in common."""
        split = self.claim.split
        fresh = symbols(reading.nodes[split:]) - symbols(reading.nodes[:split])
        if self.claim.kind == OPTIMUM:
            return not ready.opaque and fresh <= self.memory.givens.names()
        parts = (part for node in reading.nodes[:split] for part in walk(node))
        if any(p.op == "derivative" and (ready.opaque or p.args[1].shape.is_matrix) for p in parts):
            return self.claim.kind != EQUATION
        return not ready.unmatched and len(fresh - self.memory.givens.names()) < 2

    def with_old_shapes(self, attempt: Attempt) -> Attempt | None:
        """A failed attempt with the shapes of the old forms fixed first, so that it is the new form
        that misfits. None if the old forms are at fault."""
        if attempt.reading and DESIGN_MATRICES.isdisjoint(n[0] for n in squares(attempt.reading)):
            return attempt
        with suppress(FormulaError):
            if misfit := self._shapes.misfit(unshaped(self.claim, attempt.way, self.memory)):
                return attempt._replace(reading=misfit[0], finding=None, error=misfit[1])
        return attempt if attempt.reading else None


def _extra_effort(claim: StepClaim, nodes: Sequence[Node]) -> int:
    """How many more attempts a test counts for, if it must move every entry of a matrix."""
    parts = [part for node in nodes for part in walk(node)]
    is_by_matrix = any(p.op == "derivative" and p.args[1].shape.is_matrix for p in parts)
    is_unworked = any(part.op == "derivative" for part in parts)
    is_solved = claim.kind == EQUATION and (
        is_unworked or any(n.shape.is_matrix for n in nodes[:2])
    )
    return 8 if is_solved else 3 if is_by_matrix or claim.kind == OPTIMUM else 0
