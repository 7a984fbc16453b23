"""Setting the gradients to zero and solving for the unknowns, one after another."""

from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

from derive.formula.building import apply
from derive.formula.shapes import SCALAR
from derive.formula.tree import Node, inlined, substitute
from derive.symbolic import checking, trees
from derive.symbolic.board import Board
from derive.symbolic.calculus.derivatives import jacobian
from derive.symbolic.equations import solving
from derive.symbolic.equations.working import Working
from derive.symbolic.errors import NoOptimum, OverBudget, Unsolved
from derive.symbolic.optima.search import Search
from derive.symbolic.positivity import sign_of
from derive.symbolic.records import Result, Step
from derive.symbolic.rules.stacking import matrix_form
from derive.symbolic.trees import ZERO
from derive.symbolic.variables import Setting, at, name_of, names_of, symbol_value

_CASES = "the equations split into cases"


class Stage(NamedTuple):
    """One unknown, solved for in terms of those that are still to come."""

    variable: Node
    source: Node  # the unknown whose gradient is solved, which is nearly always the same
    gradient: Node  # with the earlier unknowns put in
    solution: Working
    label: Node | None = None  # ŵ, if the solution holds no other unknown

    @property
    def setting(self) -> Setting:
        value = self.label or symbol_value(self.variable, self.solution.value)
        return name_of(self.variable), value


def eliminate(search: Search) -> list[Stage]:
    """A plan that solves for every unknown. Raises `Unsolved`, and writes nothing."""
    gradients, unknowns, stages = dict(search.gradients), search.unknowns, list[Stage]()
    while unknowns:
        try:
            stage = _next_stage(search, gradients, unknowns)
        except (NoOptimum, Unsolved):
            if is_exhaustive(search, stages):
                raise
            raise Unsolved(_CASES) from None
        if stage.solution.value.free.isdisjoint(names_of(unknowns)):
            stage = stage._replace(label=_label(search.board, stage.variable, stage.solution.value))
        stages.append(stage)
        unknowns.remove(stage.variable)
        del gradients[stage.source]
        name, value = stage.setting
        if not inlined(value).args:  # 0 is plainer than a name for it
            value = inlined(value)
        gradients = {v: substitute(gradient, name, value) for v, gradient in gradients.items()}
    return stages


def is_exhaustive(search: Search, stages: Sequence[Stage]) -> bool:
    """Whether no stationary point was passed over, by taking one root or dividing by an unknown."""
    for variable, _, _, solution, _ in stages:
        divisors = (*solution.divisors, *solution.inverted)
        if solution.has_others or any(search.holds_another(d, variable) for d in divisors):
            return False
    return True


def _next_stage(search: Search, gradients: dict[Node, Node], unknowns: list[Node]) -> Stage:
    """Best is an unknown that needs no other, and next a scalar with a short solution."""

    def awkwardness(stage: Stage) -> tuple[bool, bool, int]:
        if stage.solution.value.free.isdisjoint(names_of(unknowns)):
            return False, False, 0
        return True, stage.variable.shape != SCALAR, trees.length(stage.solution.value)

    pairs = [(source, variable) for source in gradients for variable in unknowns]
    failure = None

    def remoteness(source: Node, variable: Node) -> int | None:
        """In xy, the gradient by each unknown holds only the other. In a linear programme, the
        constraints alone hold the unknowns."""
        if source == variable:
            return 0
        if name_of(source) in gradients[source].free:
            return None
        return 1 if source not in search.multipliers else 2 if search.is_a_case else None

    for level in range(3):
        found = []
        for source, variable in pairs:
            if remoteness(source, variable) == level:
                try:
                    solution = solved(search, gradients[source], variable)
                    found.append(Stage(variable, source, gradients[source], solution))
                except Unsolved as error:
                    failure = failure or error
        if found:
            return min(found, key=awkwardness)
    raise failure or Unsolved("the equations are coupled")


def _label(board: Board, variable: Node, value: Node) -> Node:
    return board.hatted(name_of(variable), symbol_value(variable, value))


def solved(search: Search, gradient: Node, variable: Node) -> Working:
    """One unknown's solution. Of several roots, the one that is likeliest to be the optimum."""
    try:
        roots = _roots(search, gradient, variable)
    except NoOptimum:
        if search.holds_another(gradient, variable):
            raise Unsolved(_CASES) from None
        raise
    if variable.shape == SCALAR and roots[1:]:
        return solving.with_others_noted(_best(search, gradient, roots), roots)
    return solving.with_others_noted(roots[0], roots)


def _roots(search: Search, gradient: Node, variable: Node) -> list[Working]:
    board, algebra = search.board, search.algebra
    try:
        candidates = solving.solve(board, gradient, variable, algebra)
    except OverBudget as error:
        raise Unsolved(str(error)) from None
    except Unsolved:
        stacked = matrix_form(gradient, algebra)
        if stacked == gradient:
            raise
        candidates = solving.solve(board, stacked, variable, algebra)
    if roots := [root for root in candidates if _is_stationary(search, gradient, root)]:
        return roots
    if any(root.is_singular for root in candidates):
        raise NoOptimum("its gradient is never zero, as the system is singular and has no solution")
    raise NoOptimum("its gradient is never zero where it has a value")


def _is_stationary(search: Search, gradient: Node, root: Working) -> bool:
    """False only if the candidate is no stationary point, whatever the data are."""
    scope, value = search.board.scope, symbol_value(root.variable, root.value)
    has_value, there = checking.has_value(value, scope), root.put_in(gradient)
    if has_value and search.domain.excludes((root.name, value)):
        return False
    if has_value and checking.has_value(there, scope) and solving.is_root(root, gradient):
        return True
    if root.is_singular and search.unknowns[1:]:
        raise Unsolved("the system for one unknown alone is singular")
    if root.is_singular or trees.is_constant(there):
        return False
    if has_value and not checking.has_value(there, scope):
        raise Unsolved(f"there is no gradient at {search.board.text(value)}, the only candidate")
    raise Unsolved(f"{search.board.text(value)} may solve the equation, but not for all data")


def _best(search: Search, gradient: Node, roots: list[Working]) -> Working:
    """Of the roots at which the objective bends the right way, the one where it is best."""
    variable, scope = roots[0].variable, search.board.scope
    # In its multiplier, a Lagrangian bends the opposite way.
    sense = trees.rational(-search.sense if variable in search.multipliers else search.sense)

    def signs(node: Node, *pair: Working) -> set[int]:
        values = (root.put_in(node) for root in pair)
        return checking.sampled_signs(trees.times(sense, reduce(trees.minus, values)), scope)

    slope = jacobian(gradient, variable, search.algebra)
    best, *others = [root for root in roots if signs(slope, root) != {-1}] or roots
    for other in others if len(search.unknowns) == 1 else ():
        best = other if signs(search.forms[-1], best, other) == {1} else best
    return best


def _condition_name(variable: Node) -> str:
    return f"set the {'derivative' if variable.shape == SCALAR else 'gradient'} to zero"


def write_condition(search: Search, variable: Node, is_spelt_out: bool = True) -> None:
    """The line `gradient = 0`, which is imposed, and so has no check."""
    board, gradient = search.board, search.gradients[variable]
    name = _condition_name(variable)
    if search.is_a_case:
        name = "the constraint is tight" if variable in search.multipliers else "stationarity"
    elif len(search.gradients) > 1:  # the reader must be told which gradient this is
        left = apply("derivative", search.head, variable)
        board.append(Step(name, left, "=", ZERO, kind="equation"))
        name = "from above"
    if is_spelt_out:
        board.append(Step(name, gradient, "=", ZERO, kind="equation"))


def vouch_stationary(board: Board, gradient: Node) -> str:
    check = board.vouch("solve", checking.equal(gradient, ZERO, board.scope))
    return check.replace("agrees", "at the solution, the gradient is zero")


def write_stage(search: Search, stage: Stage) -> None:
    board, (variable, source, gradient, solution, label) = search.board, stage
    write_condition(search, source, gradient == search.gradients[source])
    check = vouch_stationary(board, solution.put_in(gradient))
    if gradient != search.gradients[source]:
        board.append(Step("substitute", gradient, "=", ZERO, kind="equation", check=check))
    *working, last = solution.lines
    for line in working:
        solving.write_line(board, line, variable, solution.value)
    shown = variable if label is None else substitute(variable, solution.name, label)
    board.append(Step(last.name, shown, "=", last.right, last.note, "equation", check))


def substitute_back(search: Search, stages: Sequence[Stage]) -> dict[Node, Result]:
    """Each unknown's result. It names the other results, unless it is better without them."""
    board, results = search.board, {}
    labels = [stage.setting for stage in stages if stage.label]
    for stage in reversed(stages):
        name, value = name_of(stage.variable), at(stage.solution.value, labels)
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


def entrywise_root(search: Search, gradient: Node, variable: Node, case: str) -> Node:
    """Write the solution of `gradient` = 0, if each entry has a strictly convex term to itself."""
    board, algebra = search.board, search.algebra
    hessian = jacobian(gradient, variable, algebra)
    words = (term.word for term, _ in algebra.open.form(hessian).terms)
    is_diagonal = all(atom.op == "diag" for word in words for atom in word)
    sign = sign_of(hessian, algebra)
    if search.variables[1:] or not is_diagonal or sign.direction != search.sense:
        raise Unsolved(f"it is not a sum of {search.curved} terms, one for each entry")
    if search.domain.met or search.domain.declared:
        raise Unsolved("its domain has edges of its own")
    solution = solved(search, gradient, variable)
    board.heading(f"Solve {case}")
    board.append(Step(_condition_name(variable), gradient, "=", ZERO, case, "equation"))
    for line in solution.lines:
        solving.write_line(board, line, variable, solution.value)
    board.assume(*solution.provisos())
    return solution.value
