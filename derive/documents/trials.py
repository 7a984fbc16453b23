"""Trying a claim under each reading of it, until one makes it hold."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from derive.documents.claims import Claim, bound, test
from derive.documents.memory import Memory
from derive.documents.patterns import has_moment
from derive.documents.preparing import USUAL, Prepared, Way, prepared, stated_names
from derive.documents.randomness import Randomness, guesses_at_randomness
from derive.documents.settings import Setting, settings
from derive.evidence.comparison import Finding
from derive.formula.binding import Binder
from derive.formula.doubts import Doubt
from derive.formula.errors import FormulaError, NotationError, ShapeError, UnknownNameError
from derive.formula.guesses import Guesses
from derive.formula.inference import Reading, infer
from derive.formula.names import INDEX_LETTERS
from derive.formula.shapes import SCALAR
from derive.formula.tree import Node, walk

QUICK, MAX_TRIALS = 6, 40
_FIRST_ONLY = -1  # as a slack: stop at the first reading that fits
_ATTEMPTS = 30
# A reading that costs this much more than the old forms need is bent to fit the new form.
_STRAIN = 5


class Trial(NamedTuple):
    way: Way
    reading: Reading | None = None
    finding: Finding | None = None
    error: FormulaError | None = None
    opaque: frozenset[str] = frozenset()  # the functions that nothing defines
    unmatched: frozenset[str] = frozenset()  # those of them that only one side calls

    @property
    def holds(self) -> bool:
        return bool(self.finding and (self.finding.agrees or self.finding.agrees_where_defined))

    @property
    def fails(self) -> bool:
        return self.finding.differs if self.finding else isinstance(self.error, ShapeError)


class Hearing:
    """The trials of one claim, the likeliest readings first."""

    def __init__(self, claim: Claim, memory: Memory) -> None:
        self.claim, self.memory = claim, memory
        self.trials: list[Trial] = []
        self._met: tuple[dict[Doubt, None], dict[Doubt, None]] = {}, {}
        self._pending = self._all_trials()

    @property
    def held(self) -> Trial | None:
        return self.trials[-1] if self.trials and self.trials[-1].holds else None

    def run(self, most: int = MAX_TRIALS) -> "Hearing":
        """Go on until a trial holds, or there have been `most`."""
        while not self.held and len(self.trials) < most and (trial := next(self._pending, None)):
            self.trials.append(trial)
        return self

    def _all_trials(self) -> Iterator[Trial]:
        claim, memory = self.claim, self.memory
        try:
            trees = [claim.tree(at, memory.reader) for at in range(len(claim.forms))]
        except NotationError as error:
            yield Trial(Way(Setting({})), error=error)
            return
        chances = guesses_at_randomness(memory) if any(map(has_moment, trees)) else [Randomness()]
        for setting in settings(claim, trees, memory):
            for stated in (True, False) if stated_names(trees, setting, memory) else (False,):
                for chance in chances:
                    yield from self.tried(Way(setting, USUAL, stated, chance))
        failed = [trial for trial in self.trials if trial.fails and not trial.unmatched]
        likeliest = [trial.way for trial in sorted(failed, key=lambda t: t.reading is None)[:2]]
        for way in likeliest:
            yield from islice(self.tried(way, slack=1), 1, 4)
        for way in likeliest if failed else [trial.way for trial in self.trials[:1]]:
            old, new = (list(met) for met in self._met)
            choices = [((doubt,), (doubt,)) for doubt in old if doubt in new]
            for choice in [*choices, *(((), (d,)) for d in new), *(((d,), ()) for d in old)]:
                yield from self.tried(way._replace(choice=choice))

    def tried(self, way: Way, slack: int = _FIRST_ONLY) -> Iterator[Trial]:
        try:
            ready = prepared(self.claim, way, self.memory)
        except NotationError as error:
            yield Trial(way, error=error)
            return
        trial = Trial(way, opaque=ready.opaque, unmatched=ready.unmatched)
        try:
            readings = self._readings(ready, len(ready.trees), slack)
        except FormulaError as error:
            readings = []
            yield trial._replace(error=error)
        for met, doubts in zip(self._met, (ready.doubts[0], ready.doubts[-1]), strict=True):
            met |= dict.fromkeys(doubts.met)
        for reading in readings:
            settled = way.randomness.applied(reading)
            if settled is None:
                yield trial._replace(error=NotationError("nothing here is known to be random"))
            elif self._is_bent(ready, reading):
                yield trial._replace(error=ShapeError("its shapes do not fit the form before it"))
            else:
                finding = test(self.claim, settled.nodes, settled.scope)
                yield trial._replace(reading=settled, finding=finding)

    def _readings(self, ready: Prepared, count: int, slack: int) -> list[Reading]:
        def read(binder: Binder) -> list[Node]:
            nodes = bound(self.claim, binder, ready.trees[:count], ready.doubts)
            if not binder.errors:
                self._require_dependence(nodes, binder, ready.opaque)
            return nodes

        habits = self.memory.habits
        return infer(read, ready.scope, habits=habits, slack=slack, attempts=_ATTEMPTS)

    def _is_bent(self, ready: Prepared, reading: Reading) -> bool:
        """Whether a reading makes an n × d matrix square, or goes far out of its way to fit."""
        stated = (self.memory.shapes.get(name) for name in _squares(reading))
        if any(found and found.shape.is_matrix and len(set(found.shape)) == 2 for found in stated):
            return True
        if reading.cost < _STRAIN:
            return False
        try:
            old = self._readings(ready, self.claim.split, _FIRST_ONLY)[0]
        except FormulaError:
            return False
        has_new_names = not reading.scope.declared.keys() <= old.scope.declared.keys()
        return reading.cost - old.cost >= _STRAIN and not has_new_names

    def staged(self, trial: Trial) -> Trial | None:
        """A failed trial with the shapes of the old forms fixed first, so that it is the new form
        that misfits. None if the old forms are at fault."""
        if trial.reading and not any(name[0] in "XΦ" for name in _squares(trial.reading)):
            return trial
        try:
            ready = prepared(self.claim, trial.way, self.memory)
            old = self._readings(ready, self.claim.split, _FIRST_ONLY)[0]
            binder = Binder(old.scope, None, Guesses({}, self.memory.habits))
            scope, nodes = binder.finish(bound(self.claim, binder, ready.trees, ready.doubts))
        except FormulaError:
            return trial if trial.reading else None
        if not binder.errors:
            return trial if trial.reading else None
        reading = Reading(scope, nodes, old.cost, [])
        return trial._replace(reading=reading, finding=None, error=binder.errors[0])

    def _require_dependence(
        self, nodes: Sequence[Node], binder: Binder, opaque: frozenset[str]
    ) -> None:
        """∂L/∂w is not 0 just because nothing has said what L is."""
        for node in (part for root in nodes for part in walk(root, written=True)):
            if node.op != "derivative":
                continue
            body, variables = node.args[0], node.args[1].free - INDEX_LETTERS - {"n"}
            while body.op in ("entry", "row", "transpose", "log", "derivative"):
                body = body.args[0]
            hidden = body.free & binder.inferred.keys() & self.memory.meanings.keys() | opaque
            if body.op == "symbol" and body.data in binder.inferred:
                hidden = body.free
            if hidden and variables and variables.isdisjoint(body.free):
                name, variable = min(hidden), min(variables)
                message = f"nothing says how {name} depends on {variable}"
                raise UnknownNameError(f"{name}({variable})", message, None)


def _squares(reading: Reading) -> list[str]:
    """The undeclared matrices that a reading makes square."""
    guessed = ((n, d.shape) for n, d in reading.scope.declared.items() if d.inferred)
    return [name for name, shape in guessed if shape.rows == shape.columns and shape != SCALAR]
