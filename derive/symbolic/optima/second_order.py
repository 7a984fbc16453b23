"""The second-order condition: whether a stationary point is the optimum that was asked for."""

from collections.abc import Sequence
from contextlib import suppress

from derive.formula.shapes import SCALAR
from derive.formula.tree import Node, walk
from derive.symbolic import checking, trees
from derive.symbolic.calculus import curvature
from derive.symbolic.calculus.curvature import at, sign_of
from derive.symbolic.calculus.derivatives import jacobian, second_derivative
from derive.symbolic.errors import NoOptimum, OutsideRules
from derive.symbolic.normal_form.signs import Sign
from derive.symbolic.optima.search import Search, Setting
from derive.symbolic.optima.stationary import Stage
from derive.symbolic.variables import names_of, symbol_of, symbol_value

Hessians = dict[Node, Node]


def write_hessians(search: Search, stages: Sequence[Stage] = ()) -> Hessians:
    """The Hessian by each unknown that has one, written with its sign."""
    board, algebra, found = search.board, search.algebra, {}
    board.heading("Second-order condition")
    for variable in search.variables:
        with suppress(OutsideRules):
            gradient, pair = search.gradients[variable], (variable, variable)
            hessian = found[variable] = second_derivative(
                board, search.head, gradient, pair, algebra
            )
            if not curvature.write_sign(board, hessian, algebra) and variable.shape == SCALAR:
                _write_at_solution(search, hessian, variable, stages)
    board.heading("")
    return found


def _write_at_solution(
    search: Search, hessian: Node, variable: Node, stages: Sequence[Stage]
) -> None:
    """The second derivative at the solution, in terms of that solution where this is shorter."""
    if not stages or not all(stage.label for stage in stages):
        return
    algebra, own = search.algebra, next(stage for stage in stages if stage.variable == variable)
    settings = [stage.setting for stage in stages]
    left, hatted, value = at(hessian, settings), at(variable, settings), own.solution.value
    bare = at(hessian, [(own.setting[0], symbol_value(variable, value)), *settings])
    forms = [algebra.tidy(bare)]
    if value.free:
        scaled = algebra.tidy(trees.times(bare, trees.raised(value, 2)))
        forms.append(algebra.collected(trees.over(scaled, trees.raised(hatted, 2))))
    search.board.begin(left, min(forms, key=trees.length), "at the solution")
    curvature.write_sign(search.board, search.board.form, algebra)


def _is_right(search: Search, sign: Sign | None, where: str) -> bool:
    """Whether it bends as the optimum needs. Bending the other way rules the optimum out."""
    if sign and sign.direction != search.sense and not search.multipliers:
        other = "maximum" if search.sense > 0 else "minimum"
        raise NoOptimum(f"it bends the wrong way {where}, as at a {other} or a saddle")
    return bool(sign and sign.direction == search.sense)


def convexity(search: Search, hessians: Hessians, multipliers: Sequence[Setting] = ()) -> str:
    """A sentence, without its stop, on why the objective is convex or concave; or else nothing."""
    board, variables = search.board, search.variables
    signs = [sign_of(at(hessian, multipliers), search.algebra) for hessian in hessians.values()]
    rights = [_is_right(search, sign, "everywhere") for sign in signs]
    if _has_poles(search):
        return ""
    result = f"so the {'Lagrangian' if search.multipliers else 'objective'} is {search.curved}"
    if len(variables) == 1 and any(rights):
        relation, _, needs = curvature.definiteness(
            at(hessians[variables[0]], multipliers), board.scope
        )
        if variables[0].shape == SCALAR:
            wrong = "negative" if search.sense > 0 else "positive"
            quality = f"is {search.signed}" if relation in "<>" else f"is never {wrong}"
            return f"The second derivative {quality}, {result}"
        quality = "definite" if relation in "≺≻" or needs else "semi-definite"
        proviso = f" if {' and '.join(needs)}" if needs else ""
        return f"The Hessian is {search.signed} {quality}{proviso}, {result}"
    if any(variable.op != "symbol" for variable in variables):
        return ""
    bend = curvature.Bend(board.scope, variables)
    whole = bend.of(at(search.forms[-1], multipliers))
    if _is_right(search, bend.sign(whole), "everywhere"):
        relation = "≥" if search.sense > 0 else "≤"
        return f"The second differential is {board.text(whole)} {relation} 0, {result}"
    for form in dict.fromkeys(search.forms):
        if bend.has_terms_that_bend(at(form, multipliers), search.sense):
            return f"Each term is {search.curved}, {result}"
    return ""


def _has_poles(search: Search) -> bool:
    """Whether the domain may be in pieces, with an optimum in each, as that of t² + 1/t² is."""
    algebra, names = search.algebra, names_of(search.variables)
    bend = curvature.Bend(search.board.scope, search.variables)
    for part in walk(search.forms[-1]):
        is_reciprocal = part.op == "pow" and part.args[1].op == "neg"
        if part.op in ("div", "log", "inverse", "tan") or is_reciprocal:
            inner = part.args[part.op == "div"]
            if inner.free.isdisjoint(names):
                continue
            read = algebra.signs.definite if part.op == "inverse" else algebra.signs.entrywise
            sign = read(algebra.closed.single(inner))
            # The log of a linear function has a half-space as its domain.
            if not (sign and sign.is_strict) and (
                part.op != "log" or not trees.is_zero(bend.of(inner))
            ):
                return True
    return False


def classify(search: Search, stages: Sequence[Stage], point: Sequence[Setting]) -> str:
    """What the stationary `point` is. Raises `NoOptimum`."""
    hessians, held = write_hessians(search, stages), names_of(search.multipliers)
    if reason := convexity(search, hessians, [pair for pair in point if pair[0] in held]):
        return f"{reason}, and this is the {search.goal}{' under the constraints' * bool(held)}."
    if held:
        return f"This point is stationary. The rules cannot tell whether it is the {search.goal}."
    if all(_bends_at(search, stages[place:]) for place in range(len(stages))):
        is_only = all(stage.solution.is_unique for stage in stages)
        ending = (
            "and no other point is stationary" if is_only else "which may not be the global one"
        )
        return f"{_local(search)}, {ending}."
    return _unsettled(search, hessians, point)


def _local(search: Search) -> str:
    is_scalar = [variable.shape for variable in search.variables] == [SCALAR]
    fact = (
        f"second derivative is {search.signed}"
        if is_scalar
        else f"Hessian is {search.signed} definite"
    )
    return f"The {fact} here, so this is a local {search.goal}"


def _bends_at(search: Search, stages: Sequence[Stage]) -> bool:
    """With the earlier unknowns put in, the first stage's Hessian is a Schur complement of the
    whole, and the whole is definite if each of those is."""
    stage = stages[0]
    if stage.source != stage.variable:
        return False
    bend = curvature.Bend(search.board.scope, [stage.variable])
    form = bend.of_gradient(stage.gradient)
    here = [
        (symbol_of(s.variable).data, symbol_value(s.variable, s.solution.value)) for s in stages
    ]
    sign = bend.sign(form) or bend.sign(at(form, here))
    is_only = all(later.solution.is_unique for later in stages)
    if not is_only and not (sign and sign.direction == search.sense):
        return False
    return _is_right(search, sign, "at its only stationary point") and bool(
        sign and (sign.is_strict or sign.needs)
    )


def _unsettled(search: Search, hessians: Hessians, point: Sequence[Setting]) -> str:
    board, algebra, subject = search.board, search.algebra, "the Hessian"
    condition = f"{search.signed} definite"
    if len(hessians) == len(search.variables):
        blocks = [[jacobian(search.gradients[r], c, algebra) for c in hessians] for r in hessians]
        whole = algebra.tidy(at(trees.blocks(blocks), point))
        if trees.is_zero(whole):
            return _flat(search, hessians, point)
        signs = checking.sampled_signs(
            trees.times(trees.rational(search.sense), whole), board.scope
        )
        has_zero = any(trees.is_zero(row[place]) for place, row in enumerate(blocks))
        if signs == {-1} and (has_zero or not whole.free):
            raise NoOptimum("its stationary point is a saddle")
        sign = sign_of(whole, algebra)
        if signs == {1} and (not whole.free or (sign and sign.is_strict)):
            return f"{_local(search)}."
        subject = board.text(whole) if len(hessians) == 1 else subject
        condition = search.signed if whole.shape == SCALAR else condition
    board.assume(f"{subject} is {condition}")
    return (
        f"This point is stationary. It is a {search.goal} if {subject} is {condition}, "
        "which the rules cannot tell from the givens."
    )


def _flat(search: Search, hessians: Hessians, point: Sequence[Setting]) -> str:
    (variable, hessian), *others = hessians.items()
    if not others and variable.shape == SCALAR:
        third = search.algebra.tidy(at(jacobian(hessian, variable, search.algebra), point))
        sign = sign_of(third, search.algebra)
        if sign and sign.is_strict:
            raise NoOptimum("its stationary point is a point of inflection")
    return f"The Hessian is zero here, so it does not tell whether this is a {search.goal}."
