"""Optima on the edge of what is allowed: a likelihood's support, or a bound on one unknown."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial, reduce

from derive.formula.building import apply
from derive.formula.shapes import SCALAR
from derive.formula.tree import Node
from derive.symbolic import trees
from derive.symbolic.calculus.derivatives import differentiate
from derive.symbolic.calculus.preparing import has_corners
from derive.symbolic.calculus.thresholds import threshold
from derive.symbolic.errors import NoOptimum, OutsideRules, Unsolved
from derive.symbolic.normal_form.algebra import Algebra
from derive.symbolic.optima import stationary
from derive.symbolic.optima.comparing import write_optimum
from derive.symbolic.optima.constraints import INEQUALITIES, Constraint
from derive.symbolic.optima.reformulating import reformulate
from derive.symbolic.optima.search import Search
from derive.symbolic.positivity import entrywise_sign, is_positive
from derive.symbolic.records import Result
from derive.symbolic.rules import logarithms
from derive.symbolic.rules.stacking import matrix_form
from derive.symbolic.variables import names_of


def take_support(search: Search) -> list[Constraint]:
    """Take the indicators out of a likelihood, and return the constraints that they stand for."""
    board, variables = search.board, search.variables
    smooth, tests = _split(board.form, ())
    names, algebra = names_of(variables), Algebra(board.scope)
    if all(test.free.isdisjoint(names) for test, _ in tests):
        return []
    support = [_for_all(test, loops, algebra) for test, loops in tests]
    indicators = (apply("holds", c.left, c.right, data=c.relation) for c in support)
    law = "a product is 0 unless every one of its conditions holds"
    board.rewrite("the support", trees.times(smooth, *indicators), law)
    search.positive = logarithms.factors_of(smooth)
    for factor in search.positive:
        sign = entrywise_sign(factor, algebra)
        if sign.direction < 0:
            raise OutsideRules("a factor of it is negative, so it is no likelihood")
        if not sign.is_strict:
            board.assume(f"{board.text(factor)} > 0")
    search.head = board.define(board.fresh("G", "F"), smooth, *variables, rule="on the support")
    for left, right, relation in support:
        if left.free.isdisjoint(names) and right.free.isdisjoint(names):
            board.assume(f"{board.text(left)} {relation} {board.text(right)}")
    return [c for c in support if not c.gap.free.isdisjoint(names)]


def _split(node: Node, loops: tuple[Node, ...]) -> tuple[Node, list[tuple[Node, tuple[Node, ...]]]]:
    """The product without its indicators, and each of those with the products around it."""
    if node.shape != SCALAR:
        return node, []
    if node.op == "holds" and node.data in INEQUALITIES:
        return trees.UNITY, [(node, loops)]
    if node.op == "cases" and len(node.args) == 3 and trees.is_zero(node.args[2]):
        return _split(trees.times(*node.args[:2]), loops)
    if node.op == "mul" and trees.all_scalar(node.args):
        pairs = [_split(factor, loops) for factor in node.args]
        return trees.times(*(rest for rest, _ in pairs)), [t for _, tests in pairs for t in tests]
    if node.op == "div" or (node.op == "prod" and len(node.args) == 3):
        rest, tests = _split(node.args[0], (node, *loops) if node.op == "prod" else loops)
        is_empty = node.op == "prod" and rest == trees.UNITY
        return rest if is_empty else node.with_args(rest, *node.args[1:]), tests
    return node, []


def _for_all(test: Node, loops: Sequence[Node], algebra: Algebra) -> Constraint:
    """xᵢ ≤ θ for every i is max x ≤ θ."""
    left, right = test.args
    for loop in loops:
        if loop.data in left.free and loop.data in right.free:
            raise OutsideRules("both sides of a condition change with its index")
        is_below = INEQUALITIES[test.data] == "≤"
        left = _extreme(left, loop, is_below, algebra)
        right = _extreme(right, loop, not is_below, algebra)
    return Constraint(left, right, test.data)


def _extreme(side: Node, loop: Node, is_largest: bool, algebra: Algebra) -> Node:
    if loop.data not in side.free:
        return side
    column = matrix_form(apply("stack", side, *loop.args[1:], data=loop.data), algebra)
    return apply("largest" if is_largest else "smallest", column)


def on_an_edge(search: Search, constraints: Sequence[Constraint]) -> Result | None:
    """The best value of an unknown that has only bounds, if those decide it."""
    for variable in search.variables:
        with suppress(Unsolved, NoOptimum), search.attempt():
            own = [c for c in constraints if not c.gap.free.isdisjoint(variable.free)]
            bounds = dict(_bounds(search, variable, own))
            if not bounds or has_corners(search.board.form, names_of([variable])):
                continue
            reformulate(search, ())
            search.board.heading("Differentiate")
            gradient = differentiate(
                search.board, search.head, search.forms[-1], variable, search.algebra
            )
            method = _pushed if variable.shape == SCALAR else _clipped
            return method(search, variable, gradient, bounds)
    return None


def _bounds(
    search: Search, variable: Node, constraints: Sequence[Constraint]
) -> Iterator[tuple[int, Node]]:
    """The tightest bound below (−1) and above (1). Raises `Unsolved` unless all are bounds."""
    found: dict[int, list[Node]] = {-1: [], 1: []}
    for constraint in constraints:
        gap = constraint.gap
        if constraint.is_equation or search.holds_another(gap, variable):
            raise Unsolved("a constraint ties the unknowns together")
        side, bound = threshold(gap, variable, search.algebra)
        found[side].append(bound)
    for side, op in ((-1, "maximum"), (1, "minimum")):
        if found[side]:
            yield side, reduce(partial(apply, op), dict.fromkeys(found[side]))


def _gaps(variable: Node, bounds: dict[int, Node]) -> list[Node]:
    pairs = (
        (s, trees.minus(variable, trees.stretched(b, variable.shape))) for s, b in bounds.items()
    )
    return [trees.times(trees.rational(side), gap) for side, gap in pairs]


def _pushed(search: Search, variable: Node, gradient: Node, bounds: dict[int, Node]) -> Result:
    """Where the slope has one sign, the objective is best at one end."""
    board, algebra = search.board, Algebra(search.board.scope, variable.free)
    for factor in search.positive:
        algebra.suppose_positive(factor)
    if -1 in bounds and is_positive(bounds[-1], algebra):
        algebra.suppose_positive(variable)
    insides = (limit.inside for limit in search.domain.met if variable.data in limit.inside.free)
    if not all(is_positive(inside, algebra) for inside in insides):
        raise Unsolved("the objective may have a pole between the bounds")
    sign = entrywise_sign(gradient, algebra)
    side = -sign.direction * search.sense if sign.is_strict else 0
    if side not in bounds:
        raise Unsolved("the slope does not push the unknown against a bound")
    name, trend = board.text(variable), "rises" if sign.direction > 0 else "falls"
    board.heading("The edge")
    board.is_conditional = True
    note = f"the derivative is always {'positive' if sign.direction > 0 else 'negative'}"
    found = write_optimum(
        search, variable, bounds[side], "at the edge", note, _gaps(variable, bounds)
    )
    if not search.positive:
        board.assume(*search.domain.provisos_for(variable.data, found.value, found.label))
    if -side in bounds:
        board.assume(f"{board.text(bounds[-1])} ≤ {board.text(bounds[1])}")
    board.conclusion = (
        f"The objective {trend} with {name} and has no stationary point, so its {search.goal} "
        f"is at the {'largest' if side > 0 else 'smallest'} {name} that is allowed."
    )
    return found


def _clipped(search: Search, variable: Node, gradient: Node, bounds: dict[int, Node]) -> Result:
    """Each entry has a convex term to itself, so it stops at the bound if it cannot go further."""
    value = stationary.entrywise_root(search, gradient, variable, "without the bounds")
    for side, bound in bounds.items():
        value = apply("minimum" if side > 0 else "maximum", value, bound)
    note = "an entry that would pass a bound stops on it"
    search.board.conclusion = (
        f"The {search.subject} is a sum of {search.curved} terms, one for each entry, "
        f"so this is the {search.goal} within the bounds."
    )
    return write_optimum(search, variable, value, "clip", note, _gaps(variable, bounds))
