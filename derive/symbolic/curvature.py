"""The second-order condition: whether a stationary point is the optimum that was asked for."""

from collections.abc import Sequence
from typing import NamedTuple

from derive.formula.scope import Declaration, Scope
from derive.formula.shapes import SCALAR
from derive.formula.tree import Node, substitute
from derive.notation.writing import to_unicode
from derive.symbolic import checking, trees
from derive.symbolic.algebra import Algebra
from derive.symbolic.board import Board
from derive.symbolic.differentials import differential, direction, symbol_of, tangent
from derive.symbolic.errors import OverBudget, StepError
from derive.symbolic.records import Step
from derive.symbolic.signs import Sign

# By direction, strictness, and whether it is of a scalar.
_RELATIONS = {(1, True): "≻>", (1, False): "⪰≥", (-1, True): "≺<", (-1, False): "⪯≤"}


class Definiteness(NamedTuple):
    relation: str  # to zero; empty if nothing is known
    reason: str = ""
    assumptions: tuple[str, ...] = ()


def sign_of(node: Node, algebra: Algebra) -> Sign | None:
    """The sign of a scalar or a symmetric matrix, from its structure."""
    sign = algebra.signs.definite(algebra.closed.form(node))
    try:
        return sign or algebra.signs.definite(algebra.open.form(node))
    except OverBudget:
        return None


def conditions(sign: Sign, scope: Scope) -> tuple[str, ...]:
    """What makes a weak sign strict, in words."""
    texts = [(to_unicode(node, scope.names()), node.shape.is_matrix) for node in sign.needs]
    return tuple(
        f"{t} has independent columns" if is_matrix else f"{t} ≠ 0" for t, is_matrix in texts
    )


def definiteness(node: Node, scope: Scope, algebra: Algebra | None = None) -> Definiteness:
    """The relation to zero that the structure shows, confirmed at the sample points."""
    sign = sign_of(node, algebra or Algebra(scope))
    if sign is None:
        return Definiteness("")
    sampled = checking.sampled_signs(node if sign.direction > 0 else trees.negated(node), scope)
    if -1 in sampled:
        raise StepError("a sign that the rules found failed its check")
    is_strict = sign.is_strict or (bool(sign.needs) and sampled == {1} and node.shape != SCALAR)
    needs = conditions(sign, scope) if is_strict else ()
    reason = "" if node.shape == SCALAR else "vᵀBᵀBv = ‖Bv‖² is never negative"
    if needs:
        reason += f", and is not 0 as {' and '.join(needs)}"
    elif is_strict and reason:
        reason = "each term is semi-definite, and one is definite" if node.op == "add" else ""
    relation = _RELATIONS[sign.direction, is_strict][node.shape == SCALAR]
    return Definiteness(relation, reason, needs)


def write_sign(board: Board, hessian: Node, algebra: Algebra) -> None:
    """Carry the Hessian's chain on to ≻ 0 or the like, if its sign is known."""
    relation, reason, _ = definiteness(hessian, board.scope, algebra)
    if relation:
        name = "sign" if hessian.shape == SCALAR else "definiteness"
        check = "holds at the points tried"
        board.append(Step(name, None, relation, trees.zeros(SCALAR), reason, check=check))


class Bend(NamedTuple):
    """The second derivative along any direction, with the algebra that knows the directions."""

    form: Node
    algebra: Algebra

    def sign(self, values: Sequence[tuple[str, Node]] = ()) -> Sign | None:
        return sign_of(self.algebra.tidy(at(self.form, values)), self.algebra)


def at(node: Node, values: Sequence[tuple[str, Node]]) -> Node:
    for name, value in values:
        node = substitute(node, name, value)
    return node


def bend(
    scope: Scope, variables: Sequence[Node], objective: Node, gradient: Node | None = None
) -> Bend:
    """The second differential of `objective`, or the differential of one variable's `gradient`."""
    scope = scope.copy()
    for variable in variables:
        is_symmetric = scope.declared[symbol_of(variable).data].is_symmetric
        properties = frozenset({"symmetric"} if is_symmetric else ())
        scope.declared[direction(variable).data] = Declaration(variable.shape, properties)
    tangents = {symbol_of(v).data: tangent(v, direction(v)) for v in variables}
    algebra = Algebra(scope, tangents)
    first = (
        trees.dot(direction(variables[0]), gradient)
        if gradient
        else differential(objective, tangents)
    )
    return Bend(algebra.tidy(differential(first, tangents)), algebra)
