"""Shapes that were guessed: which guesses to refuse, and which to keep for later steps."""

from collections.abc import Sequence
from functools import partial

from derive.evaluate.values import spend
from derive.formula.binding import Binder
from derive.formula.building import Builder, elastic_sizes
from derive.formula.errors import FormulaError, NotationError, ShapeError, UnknownNameError
from derive.formula.guesses import Guesses
from derive.formula.habits import (
    ALWAYS_MATRICES,
    DESIGN_MATRICES,
    ENTRY_INDICES,
    RESPONSES,
    SAMPLE_CAPITALS,
    Options,
)
from derive.formula.inference import Reading, infer
from derive.formula.operations import OPTIMA
from derive.formula.shapes import SCALAR
from derive.formula.tree import Node, walk
from derive.judge.steps.claims import StepClaim, bound
from derive.judge.steps.memory import Memory, preferring
from derive.judge.steps.patterns import plain
from derive.judge.steps.readings import Unshaped

FIRST_ONLY = -1  # as a slack: stop at the first reading that fits
_SHAPE_GUESSES = 12
_BINDS_PER_ATTEMPT = 300
# A reading that costs this much more than the old forms need is forced to fit the new form.
_MOST_EXTRA_COST = 5


class ShapeSearch:
    """The shapes for the names of one claim. What fits one reading is tried first in the next."""

    def __init__(self, claim: StepClaim, memory: Memory) -> None:
        self.claim, self.memory, self.habits = claim, memory, memory.habits
        self.effort = 0.0  # counted in attempts
        self._inferences = 0

    def readings(self, ready: Unshaped, slack: int) -> list[Reading]:
        fitting: list[Guesses] = []

        def read(binder: Binder) -> list[Node]:
            try:
                nodes = bound(self.claim, binder, ready.trees, ready.doubts)
            finally:
                self.effort += binder.work / _BINDS_PER_ATTEMPT
                spend(binder.work)
            if not binder.errors and binder.guesses:
                _require_dependence(self.memory, nodes, binder, ready.opaque)
                fitting.append(binder.guesses)
            return nodes

        # Later readings start from what fitted in earlier ones, and so need few guesses.
        guesses = _SHAPE_GUESSES if slack > 0 or self._inferences < 2 else _SHAPE_GUESSES // 4
        self._inferences += 1
        readings = infer(read, ready.scope, habits=self.habits, slack=slack, attempts=guesses)
        if slack == FIRST_ONLY:
            self.habits = self.habits | _habits_of(min(fitting, key=lambda g: g.cost + g.penalty))
        return readings

    def _old_reading(self, ready: Unshaped) -> Reading:
        """The old forms alone, as they would be read had the new form never been seen."""
        trees, habits = ready.trees[: self.claim.split], self.memory.habits
        read = partial(bound, self.claim, trees=trees, doubts=ready.doubts)
        return infer(
            read, ready.scope, habits=habits, slack=FIRST_ONLY, attempts=_SHAPE_GUESSES // 2
        )[0]

    def is_forced(self, ready: Unshaped, reading: Reading) -> bool:
        """Whether a reading makes an n × d matrix square, or goes far out of its way to fit."""
        if any(map(self._is_oblong, squares(reading))):
            return True
        flattened = _flattened(ready.trees, reading)
        designs = {name for name in squares(reading) if name[0] in DESIGN_MATRICES}
        if reading.cost < _MOST_EXTRA_COST and not flattened and not designs:
            return False
        try:
            old = self._old_reading(ready)
        except FormulaError:
            return False
        narrowed = (flattened | designs.difference(squares(old))) & {*old.scope.declared}
        if any(old.scope.declared[name].shape.is_matrix for name in narrowed):
            return True
        known = {name.lower() for name in old.scope.declared}  # x is no new name beside X
        has_new_names = any(name.lower() not in known for name in reading.scope.declared)
        return reading.cost - old.cost >= _MOST_EXTRA_COST and not has_new_names

    def _is_oblong(self, name: str) -> bool:
        """A letter such as A is soon used for something else, but the data stay the data."""
        is_current = name[0] in DESIGN_MATRICES or name in self.memory.fresh_shapes
        stated = self.memory.shapes.get(name) if is_current else None
        return bool(stated and stated.shape.is_matrix and len(set(stated.shape)) == 2)

    def misfit(self, ready: Unshaped) -> tuple[Reading, ShapeError] | None:
        """How the new forms fail to fit the shapes of the old, if they do."""
        old = self._old_reading(ready)
        binder = Binder(old.scope, None, Guesses({}, self.memory.habits))
        scope, nodes = binder.finish(bound(self.claim, binder, ready.trees, ready.doubts))
        reading = Reading(scope, nodes, old.cost, binder.caveats)
        return (reading, binder.errors[0]) if binder.errors else None


def _require_dependence(
    memory: Memory, nodes: Sequence[Node], binder: Binder, opaque: frozenset[str]
) -> None:
    """∂L/∂w is not 0 just because nothing has said what L is."""
    for node in (part for root in nodes for part in walk(root, written=True)):
        if (
            node.op in OPTIMA
            and node.args[1].op == "symbol"
            and not node.args[1].free & node.args[0].free
        ):
            name = node.args[1].data
            raise NotationError(f"nothing says how the objective depends on {name}")
        if node.op != "derivative":
            continue
        body, variables = node.args[0], node.args[1].free - ENTRY_INDICES
        while body.op in ("entry", "row", "transpose", "log", "derivative"):
            body = body.args[0]
        hidden = body.free & binder.inferred.keys() & memory.meanings.keys() | opaque
        if body.op == "symbol" and body.data in binder.inferred:
            hidden = body.free
        # Nor because a guess has parted θ_j or θ̂ from θ.
        letters = {plain(name).partition("_")[0].lower() for name in variables}
        hidden |= {name for name in body.free & binder.inferred.keys() if plain(name) in letters}
        if hidden and variables and variables.isdisjoint(body.free):
            name, variable = min(hidden), min(variables)
            message = f"nothing says how {name} depends on {variable}"
            raise UnknownNameError(f"{name}({variable})", message, None)


def with_fillers_sized(reading: Reading) -> list[Reading]:
    """The I of tr(σ²I) has no size of its own, so it may have any that the problem has."""
    outer = {name for node in reading.nodes for axis in node.shape for name in axis.names}
    loose = set[str]().union(*map(elastic_sizes, reading.nodes)) - outer
    if not loose:
        return [reading]
    shapes = (found.shape for found in reading.scope.declared.values())
    axes = [*(axis for shape in shapes for axis in shape), *reading.scope.sizes.values()]
    readings = []
    for axis in list(dict.fromkeys(axis for axis in axes if axis.names))[:4]:
        builder = Builder()
        builder.solver.solved = dict.fromkeys(loose, axis)
        readings.append(reading._replace(nodes=list(map(builder.resolved, reading.nodes))))
    return readings or [reading]


def _habits_of(guesses: Guesses) -> dict[str, Options]:
    """The options of each question, with the one that was taken put first."""
    habits = {}
    for question, options in guesses.met.items():
        taken = options[guesses.fixed.get(question, 0)][0]
        is_flattened = (
            taken == "scalar" and question[0].isupper() and question[0] not in SAMPLE_CAPITALS
        )
        if not guesses.penalty and not is_flattened:
            habits[question] = preferring(taken, options)
    return habits


def _flattened(trees: Sequence[Node], reading: Reading) -> set[str]:
    """The names that look like matrices, and that a reading guesses to be less."""
    flipped = (n.args[0] for tree in trees for n in walk(tree) if n.op == "transpose")
    names = {node.data for node in flipped if node.op == "name"} | ALWAYS_MATRICES
    guessed = (n for n, d in reading.scope.declared.items() if d.inferred and not d.shape.is_matrix)
    return {n for n in guessed if n in names and n[0].isupper() and n[0] not in RESPONSES}


def squares(reading: Reading) -> list[str]:
    """The undeclared matrices that a reading makes square."""
    guessed = ((n, d.shape) for n, d in reading.scope.declared.items() if d.inferred)
    return [name for name, shape in guessed if shape.rows == shape.columns and shape != SCALAR]
