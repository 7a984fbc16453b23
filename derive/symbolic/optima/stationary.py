"""Setting the gradients to zero and solving for the unknowns, one after another."""

from collections.abc import Sequence
from typing import NamedTuple

from derive.formula.building import apply
from derive.formula.shapes import SCALAR
from derive.formula.tree import Node, substitute, walk
from derive.symbolic import checking, trees
from derive.symbolic.board import Board
from derive.symbolic.calculus.curvature import at
from derive.symbolic.calculus.derivatives import jacobian
from derive.symbolic.equations import solving
from derive.symbolic.equations.solving import Solution
from derive.symbolic.errors import NoOptimum, OutsideRules, OverBudget, Unsolved
from derive.symbolic.optima.search import Search, Setting
from derive.symbolic.records import Result, Step
from derive.symbolic.rules.stacking import matrix_form
from derive.symbolic.variables import names_of, symbol_of, symbol_value

_ZERO = trees.zeros(SCALAR)


class Stage(NamedTuple):
    """One unknown, solved for in terms of those that are still to come."""

    variable: Node
    source: Node  # the unknown whose gradient is solved, which is nearly always the same
    gradient: Node  # with the earlier unknowns put in
    solution: Solution
    label: Node | None = None  # ŵ, if the solution holds no other unknown

    @property
    def setting(self) -> Setting:
        value = self.label or symbol_value(self.variable, self.solution.value)
        return symbol_of(self.variable).data, value


def eliminate(search: Search) -> list[Stage]:
    """A plan that solves for every unknown. Raises `Unsolved`, and writes nothing."""
    gradients, unknowns, stages = dict(search.gradients), search.unknowns, []
    while unknowns:
        stage = _next_stage(search, gradients, unknowns)
        if stage.solution.value.free.isdisjoint(names_of(unknowns)):
            stage = stage._replace(label=_label(search.board, stage.variable, stage.solution.value))
        stages.append(stage)
        unknowns.remove(stage.variable)
        del gradients[stage.source]
        gradients = {v: substitute(gradient, *stage.setting) for v, gradient in gradients.items()}
    return stages


def _next_stage(search: Search, gradients: dict[Node, Node], unknowns: list[Node]) -> Stage:
    """Best is an unknown that needs no other, and next a scalar with a short solution."""

    def awkwardness(stage: Stage) -> tuple[bool, bool, int]:
        if stage.solution.value.free.isdisjoint(names_of(unknowns)):
            return False, False, 0
        return True, stage.variable.shape != SCALAR, trees.length(stage.solution.value)

    pairs = [(source, variable) for source in gradients for variable in unknowns]
    failure = None
    # In xy, the gradient by each unknown holds only the other.
    for is_own in (True, False):
        found = []
        for source, variable in pairs:
            holds_own = symbol_of(source).data in gradients[source].free
            if source == variable if is_own else not holds_own and source not in search.multipliers:
                try:
                    solution = solved(search, gradients[source], variable)
                    found.append(Stage(variable, source, gradients[source], solution))
                except Unsolved as error:
                    failure = failure or error
        if found:
            return min(found, key=awkwardness)
    raise failure or Unsolved("the equations are coupled")


def _label(board: Board, variable: Node, value: Node) -> Node:
    return board.hatted(symbol_of(variable).data, symbol_value(variable, value))


def solved(search: Search, gradient: Node, variable: Node) -> Solution:
    """One unknown's solution. Of two roots, the one at which the objective bends the right way."""
    board, algebra, name = search.board, search.algebra, symbol_of(variable).data
    try:
        solution = solving.solve(board, gradient, variable, algebra)
    except OverBudget as error:
        raise Unsolved(str(error)) from None
    except Unsolved:
        stacked = matrix_form(gradient, algebra)
        if stacked == gradient:
            raise
        solution = solving.solve(board, stacked, variable, algebra)
    is_signed = algebra.signs.atom(symbol_of(variable)) is not None
    if not solution.is_unique and variable.shape == SCALAR and not is_signed:
        # In its multiplier, a Lagrangian bends the opposite way.
        sense = trees.rational(-search.sense if variable in search.multipliers else search.sense)
        slope = substitute(jacobian(gradient, variable, algebra), name, solution.value)
        if checking.sampled_signs(trees.times(sense, slope), board.scope) == {-1}:
            solution = solving.solve(board, gradient, variable, algebra, root=-1)
    _require_root(
        search, substitute(gradient, name, symbol_value(variable, solution.value)), solution
    )
    return solution


def _require_root(search: Search, gradient: Node, solution: Solution) -> None:
    scope = search.board.scope
    is_singular = any(part.op == "pinv" for part in walk(solution.value))
    if not checking.has_value(solution.value, scope):
        if solution.value.free:
            raise Unsolved("the formula for the solution has no value at the points tried")
        raise NoOptimum("its gradient is zero at no real point")
    if is_singular and checking.equal(gradient, _ZERO, scope).differs:
        if len(search.unknowns) > 1:
            raise Unsolved("the system for one unknown alone is singular")
        raise NoOptimum("its gradient is never zero, as the system is singular and has no solution")
    if not checking.has_value(gradient, scope):
        raise OutsideRules("the only candidate is a point where it has no derivative")


def write_condition(search: Search, variable: Node) -> None:
    """The line `gradient = 0`, which is imposed, and so has no check."""
    board, gradient = search.board, search.gradients[variable]
    name = f"set the {'derivative' if variable.shape == SCALAR else 'gradient'} to zero"
    if len(search.gradients) == 1:
        board.append(Step(name, gradient, "=", _ZERO, kind="equation"))
        return
    # Among several gradients, the reader must be told which this is.
    board.append(
        Step(name, apply("derivative", search.head, variable), "=", _ZERO, kind="equation")
    )
    board.append(Step("from above", gradient, "=", _ZERO, kind="equation"))


def write_stage(search: Search, stage: Stage) -> None:
    board, (variable, source, gradient, solution, label) = search.board, stage
    write_condition(search, source)
    name, known = symbol_of(variable).data, symbol_value(variable, solution.value)
    check = board.vouch(
        "solve", checking.equal(substitute(gradient, name, known), _ZERO, board.scope)
    )
    check = check.replace("agrees", "at the solution, the gradient is zero")
    if gradient != search.gradients[source]:
        board.append(Step("substitute", gradient, "=", _ZERO, kind="equation", check=check))
    *working, last = solution.lines
    for line in working:
        solving.write_line(board, line, variable, solution.value)
    shown = variable if label is None else substitute(variable, name, label)
    board.append(Step(last.name, shown, "=", last.right, last.note, "equation", check))
    board.assume(*solution.assumptions)


def substitute_back(search: Search, stages: Sequence[Stage]) -> dict[Node, Result]:
    """Each unknown's result. It names the other results, unless it is better without them."""
    board, results = search.board, {}
    labels = [stage.setting for stage in stages if stage.label]
    for stage in reversed(stages):
        name, value = symbol_of(stage.variable).data, at(stage.solution.value, labels)
        label = stage.label or _label(board, stage.variable, value)
        shown = substitute(stage.variable, name, label)
        if stage.label is None:
            board.append(Step("substitute back", shown, "=", value, kind="definition"))
            values = [(hat.data, hat.args[0]) for _, hat in reversed(labels)]
            whole = search.algebra.tidy(at(value, values))
            if search.multipliers or trees.length(whole) <= trees.length(value):
                value = board.rewrite("simplify", whole)
            labels.append((name, label))
        results[stage.variable] = Result(shown, value, stage.variable)
    return results
