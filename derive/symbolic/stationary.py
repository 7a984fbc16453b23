"""Setting the gradients to zero and solving for the unknowns, one after another."""

from collections.abc import Sequence
from typing import NamedTuple

from derive.formula.shapes import SCALAR
from derive.formula.tree import Node, substitute, walk
from derive.symbolic import checking, solving, trees
from derive.symbolic.algebra import Algebra
from derive.symbolic.board import Board
from derive.symbolic.curvature import at
from derive.symbolic.derivatives import jacobian, names_of
from derive.symbolic.differentials import symbol_of
from derive.symbolic.errors import NoOptimum, OutsideRules
from derive.symbolic.records import Result, Step
from derive.symbolic.solving import Line, Solution, Unsolved, symbol_value
from derive.symbolic.stacking import matrix_form


class Stage(NamedTuple):
    """One unknown, solved for in terms of those that are still to come."""

    variable: Node
    gradient: Node  # with the earlier unknowns put in
    solution: Solution
    label: Node | None  # ŵ, if the solution holds no other unknown

    @property
    def setting(self) -> tuple[str, Node]:
        value = self.label or symbol_value(self.variable, self.solution.value)
        return symbol_of(self.variable).data, value


def eliminate(
    board: Board, gradients: dict[Node, Node], algebra: Algebra, sense: int
) -> list[Stage]:
    """A plan that solves for every unknown. Raises `Unsolved`, and writes nothing."""
    remaining, stages = dict(gradients), []
    while remaining:
        found, failure = [], None
        for variable, gradient in remaining.items():
            try:
                found.append((variable, solved(board, gradient, variable, algebra, sense)))
            except Unsolved as error:
                failure = failure or error
        if not found:
            raise failure or Unsolved
        others = set(names_of(list(remaining)))
        variable, solution = min(found, key=lambda pair: _awkwardness(pair[1].value, others))
        is_final = solution.value.free.isdisjoint(others)
        label = _label(board, variable, solution.value) if is_final else None
        stages.append(Stage(variable, remaining.pop(variable), solution, label))
        remaining = {v: _put_in(g, *stages[-1].setting, algebra) for v, g in remaining.items()}
    return stages


def _put_in(gradient: Node, name: str, value: Node, algebra: Algebra) -> Node:
    form = substitute(gradient, name, value)
    return form if value.op == "named" else algebra.tidy(form)


def _awkwardness(value: Node, others: set[str]) -> tuple[bool, int]:
    depends = not value.free.isdisjoint(others)
    return depends, trees.length(value) * depends


def _label(board: Board, variable: Node, value: Node) -> Node:
    return board.hatted(symbol_of(variable).data, symbol_value(variable, value))


def solved(board: Board, gradient: Node, variable: Node, algebra: Algebra, sense: int) -> Solution:
    """One unknown's solution. Of two roots, the one at which the objective bends the right way."""
    try:
        solution = solving.solve(board, gradient, variable, algebra)
    except Unsolved:
        stacked = matrix_form(gradient, algebra)
        if stacked == gradient:
            raise
        solution = solving.solve(board, stacked, variable, algebra)
    name = symbol_of(variable).data
    is_signed = algebra.signs.atom(symbol_of(variable)) is not None
    if not solution.is_unique and variable.shape == SCALAR and not is_signed:
        slope = substitute(jacobian(gradient, variable, algebra), name, solution.value)
        if checking.sampled_signs(trees.times(trees.rational(sense), slope), board.scope) == {-1}:
            solution = solving.solve(board, gradient, variable, algebra, root=-1)
    left = substitute(gradient, name, symbol_value(variable, solution.value))
    if not checking.has_value(solution.value, board.scope):
        raise NoOptimum("its gradient is zero at no real point")
    is_singular = any(part.op == "pinv" for part in walk(solution.value))
    if is_singular and checking.equal(left, trees.zeros(SCALAR), board.scope).differs:
        raise NoOptimum("its gradient is never zero: it is a singular system with no solution")
    if not checking.has_value(left, board.scope):
        raise OutsideRules("the only candidate is a point where it has no derivative")
    return solution


def write_condition(board: Board, left: Node, variable: Node, name: str = "") -> None:
    """The line `gradient = 0`, which is imposed, and so has no check."""
    name = name or f"set the {'derivative' if variable.shape == SCALAR else 'gradient'} to zero"
    board.append(Step(name, left, "=", trees.zeros(SCALAR), kind="equation"))


def write_stage(board: Board, stage: Stage, original: Node) -> None:
    variable, gradient, solution, label = stage
    zero = Line("", gradient, trees.zeros(SCALAR))
    write_condition(board, original, variable)
    if gradient != original:
        board.append(Step("substitute", gradient, "=", zero.right, kind="equation"))
    name, known = symbol_of(variable).data, symbol_value(variable, solution.value)
    left = substitute(gradient, name, known)
    check = board.vouch("solve", checking.equal(left, zero.right, board.scope))
    for line in solution.lines[:-1]:
        solving.write_line(board, line, variable, solution.value)
    last = solution.lines[-1]
    shown = variable if label is None else substitute(variable, name, label)
    check = check.replace("agrees", "makes the gradient zero")
    board.append(Step(last.name, shown, "=", last.right, last.note, "equation", check))
    board.assume(*solution.assumptions)


def substitute_back(board: Board, stages: Sequence[Stage], algebra: Algebra) -> dict[Node, Result]:
    """Each unknown's result, free of the others."""
    labels: list[tuple[str, Node]] = []
    written: list[tuple[str, Node]] = []
    results = {}
    for stage in sorted(stages[::-1], key=lambda stage: stage.label is None):
        name, value, label = symbol_of(stage.variable).data, stage.solution.value, stage.label
        if label is None:
            value = at(value, labels)
            label = _label(board, stage.variable, value)
            shown = substitute(stage.variable, name, label)
            board.append(Step("substitute back", shown, "=", value, kind="definition"))
        labels.append((name, label))
        written.append((label.data, label.args[0]))
        whole = value
        for _ in stages:
            whole = at(whole, written)
        if whole != value:
            whole = _tidied(board, whole, algebra)
        results[stage.variable] = Result(
            substitute(stage.variable, name, label), whole, stage.variable
        )
    return results


def _tidied(board: Board, value: Node, algebra: Algebra) -> Node:
    tidy = algebra.tidy(value)
    board.vouch("substitute back", checking.equal(value, tidy, board.scope))
    return tidy
