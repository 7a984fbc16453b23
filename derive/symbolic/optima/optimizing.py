"""Minimising and maximising: from an objective to its optimum, or to the Newton step."""

from collections.abc import Sequence

from derive.formula.tree import Node, inlined, walk
from derive.symbolic import trees
from derive.symbolic.board import Board
from derive.symbolic.calculus.derivatives import differentiate, has_corners
from derive.symbolic.errors import NoOptimum, OutsideRules, Unsolved
from derive.symbolic.optima import iterating, second_order, stationary
from derive.symbolic.optima.reformulating import Constraint, reformulate
from derive.symbolic.optima.search import Search
from derive.symbolic.records import Result
from derive.symbolic.variables import names_of, symbol_of, symbol_value


def optimize(
    board: Board,
    head: Node,
    variables: Sequence[Node],
    sense: str = "min",
    constraints: Sequence[Constraint] = (),
) -> list[Result]:
    """Carry on from the board's last line, which equals `head`. Raises `NoOptimum`."""
    search = Search(board, head, variables, 1 if sense == "min" else -1)
    reformulate(search, constraints)
    board.heading("Differentiate")
    for variable in search.unknowns:
        search.gradients[variable] = differentiate(
            board, search.head, search.forms[-1], variable, search.algebra, factor=False
        )
    try:
        results = _results(search)
    except NoOptimum:
        if not constraints:
            raise
        # Where the constraints' gradients vanish, an optimum need not have multipliers.
        raise OutsideRules("no point satisfies both the constraints and ∇ = 0") from None
    board.results += results
    return results


def _results(search: Search) -> list[Result]:
    if has_corners(search.forms[-1], names_of(search.variables)):
        search.board.conclusion = (
            f"The rules find no closed form: the objective has corners, and its {search.goal} "
            "may lie on one, where there is no gradient. That needs subgradients."
        )
        return iterating.write_equations(search)
    _require_slopes(search)
    try:
        stages = stationary.eliminate(search)
    except Unsolved as reason:
        return iterating.iterate(search, str(reason))
    return _solve(search, stages)


def _require_slopes(search: Search) -> None:
    for variable, gradient in search.gradients.items():
        text = search.board.text(variable)
        if trees.is_zero(gradient):
            raise NoOptimum(f"it does not change with {text}, so no value is better than another")
        if gradient.free.isdisjoint(names_of(search.unknowns)):
            slope = search.board.text(gradient)
            head = search.board.text(search.head)
            raise NoOptimum(f"{head} is linear in {text}, with the constant gradient {slope}")


def _solve(search: Search, stages: list[stationary.Stage]) -> list[Result]:
    board = search.board
    board.heading("Set the gradient to zero and solve")
    for stage in stages:
        stationary.write_stage(search, stage)
    found = stationary.substitute_back(search, stages)
    for variable in search.variables:
        _check_domain(search, variable, found[variable])
    point = [(symbol_of(v).data, symbol_value(v, inlined(r.value))) for v, r in found.items()]
    board.conclusion = second_order.classify(search, stages, point)
    if any(part.op == "pinv" for stage in stages for part in walk(stage.solution.value)):
        board.conclusion += " The system is singular, so there are others: this is the shortest."
    return [found[variable] for variable in search.unknowns]


def _check_domain(search: Search, variable: Node, result: Result) -> None:
    """An unknown that is declared positive must come out positive."""
    board, signs = search.board, search.algebra.signs
    properties = board.scope.declared[symbol_of(variable).data].properties
    if not properties & {"positive", "nonnegative", "probability", "spd", "psd"}:
        return
    poly, text = search.algebra.closed.form(result.value), board.text(result.label)
    is_matrix = bool(properties & {"spd", "psd"})
    sign = signs.definite(poly) if is_matrix else signs.entrywise(poly)
    is_open = not properties & {"nonnegative", "psd"}
    if (sign and sign.direction < 0) or (is_open and not poly.terms):
        where = board.text(result.value)
        raise NoOptimum(f"its gradient is zero only at {where}, which is not positive")
    if "probability" in properties:
        board.assume(f"{text} lies between 0 and 1")
    elif sign is None or not sign.is_strict:
        board.assume(f"{text} is positive definite" if is_matrix else f"{text} > 0")
