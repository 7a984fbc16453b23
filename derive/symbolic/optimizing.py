"""Minimising and maximising: from an objective to its optimum, or to the Newton step."""

from collections.abc import Sequence
from contextlib import suppress

from derive.formula.building import apply
from derive.formula.scope import Declaration
from derive.formula.shapes import ONE, SCALAR
from derive.formula.tree import Node, inlined, symbol, walk
from derive.symbolic import checking, curvature, rewriting, stationary, trees, unfolding
from derive.symbolic.algebra import Algebra
from derive.symbolic.board import Board
from derive.symbolic.derivatives import (
    differentiate,
    hessian_blocks,
    jacobian,
    names_of,
    prepare,
    second_derivative,
)
from derive.symbolic.differentials import symbol_of
from derive.symbolic.errors import NoOptimum, OutsideRules
from derive.symbolic.records import Result, Step
from derive.symbolic.signs import Sign
from derive.symbolic.solving import Unsolved, symbol_value
from derive.symbolic.stacking import matrix_form
from derive.symbolic.stationary import Stage

_MAX_EXPANDED_TERMS = 4
Constraint = tuple[Node, Node]


def optimize(
    board: Board,
    head: Node,
    variables: Sequence[Node],
    sense: str = "min",
    constraints: Sequence[Constraint] = (),
) -> list[Result]:
    """Carry on from the board's last line, which equals `head`. Raises `NoOptimum`."""
    search = _Search(board, head, variables, 1 if sense == "min" else -1)
    search.rewrite(constraints)
    search.differentiate()
    try:
        stages = stationary.eliminate(board, search.gradients, search.algebra, search.sense)
    except Unsolved as reason:
        results = search.iterate(str(reason))
    else:
        results = search.solve(stages)
    board.results += results
    return results


class _Search:
    def __init__(self, board: Board, head: Node, variables: Sequence[Node], sense: int) -> None:
        self.board, self.head, self.variables, self.sense = board, head, list(variables), sense
        self.multipliers: list[Node] = []
        self.form = board.form
        self.gradients: dict[Node, Node] = {}
        self.algebra = Algebra(board.scope)
        self.goal, self.shape = ("minimum", "convex") if sense > 0 else ("maximum", "concave")

    def rewrite(self, constraints: Sequence[Constraint]) -> None:
        board = self.board
        rewriting.unfold(board, names_of(self.variables))
        self._make_easier()
        if constraints:
            self._add_multipliers(constraints)
        prepare(board, self.variables)
        self._stack_and_expand()
        self.form = board.form
        self.algebra = Algebra(board.scope, names_of(self.variables + self.multipliers))

    def _make_easier(self) -> None:
        """Pass to an increasing function of the objective, which has the same optimum."""
        board, form = self.board, self.board.form
        if form.op in ("norm", "sqrt"):
            name, rule, value = board.fresh("S", "Q"), "square it", trees.raised(self.head, 2)
            inner = form.args[0] if form.op == "sqrt" else trees.raised(form, 2)
            note = f"it is never negative, so its square has the same {self.goal}"
        elif _is_likelihood(form, self.algebra):
            name, rule, value = board.fresh("ℓ", "G"), "take the log", apply("log", self.head)
            inner, note = apply("log", form), f"log is increasing, so it has the same {self.goal}"
        else:
            return
        self.head = board.named(name, value, *self.variables)
        board.append(Step(rule, self.head, "=", value, note, "definition"))
        board.rewrite("definition", inner)

    def _add_multipliers(self, constraints: Sequence[Constraint]) -> None:
        board, terms = self.board, []
        board.scope = board.scope.copy()
        for left, right in constraints:
            gap = trees.minus(left, right)
            letters = ("Λ", "M", "N") if gap.shape.is_matrix else ("λ", "ν", "μ", "η")
            multiplier = symbol(board.fresh(*letters), gap.shape)
            board.named(multiplier.data, multiplier)
            board.scope.declare(multiplier.data, Declaration(gap.shape))
            self.multipliers.append(multiplier)
            term = trees.dot(multiplier, gap)
            terms.append(term if self.sense > 0 else trees.negated(term))
        value = trees.plus(board.form, *terms)
        unknowns = [*self.variables, *self.multipliers]
        self.head = board.define(board.fresh("F", "G"), value, *unknowns, rule="Lagrangian")

    def _stack_and_expand(self) -> None:
        """Least squares goes to matrix form, and is multiplied out if that is short."""
        board, vectors = self.board, [v for v in self.variables if v.shape != SCALAR]
        if not vectors:
            return
        name = symbol_of(vectors[0]).data
        algebra = Algebra(board.scope, names_of(self.variables))
        stacked = algebra.collected(matrix_form(board.form, algebra))
        parts = [part for part in walk(stacked) if name in part.free]
        if any(part.op in trees.ENTRYWISE or _repeats_rows(part) for part in parts):
            return
        rewriting.to_matrix_form(board)
        if len(self.variables) == 1 and not vectors[0].shape.is_matrix and not self.multipliers:
            poly = algebra.open.form(board.form)
            is_plain = all(
                atom.op in ("mul", "symbol", "size") for t, _ in poly.terms for atom in t.atoms
            )
            if (
                is_plain
                and len(poly.terms) <= _MAX_EXPANDED_TERMS
                and any(p.op == "add" for p in parts[1:])
            ):
                rewriting.expand(board)

    def differentiate(self) -> None:
        self.board.heading("Differentiate")
        for variable in self.variables + self.multipliers:
            self.gradients[variable] = differentiate(
                self.board, self.head, self.form, variable, self.algebra, factor=False
            )
        names = names_of(list(self.gradients))
        for variable, gradient in self.gradients.items():
            if gradient.free.isdisjoint(names):
                text = self.board.text(variable)
                if trees.is_zero(gradient):
                    raise NoOptimum(f"it does not change with {text}")
                raise NoOptimum(f"it is linear in {text}, so its gradient is never zero")

    def solve(self, stages: list[Stage]) -> list[Result]:
        board = self.board
        board.heading("Set the gradient to zero and solve")
        for stage in stages:
            stationary.write_stage(board, stage, self.gradients[stage.variable])
        found = stationary.substitute_back(board, stages, self.algebra)
        for variable in self.variables:
            self._check_domain(variable, found[variable])
        point = [(symbol_of(v).data, symbol_value(v, r.value)) for v, r in found.items()]
        board.conclusion = self._classify(stages, point)
        if any(p.op == "pinv" for stage in stages for p in walk(stage.solution.value)):
            board.conclusion += (
                " It is not unique: the system is singular, and this is its shortest solution."
            )
        return [found[variable] for variable in self.variables + self.multipliers]

    def _check_domain(self, variable: Node, result: Result) -> None:
        properties = self.board.scope.declared[symbol_of(variable).data].properties
        if not properties & {"positive", "nonnegative", "probability", "spd", "psd"}:
            return
        poly, text = self.algebra.closed.form(result.value), self.board.text(result.label)
        is_matrix = bool(properties & {"spd", "psd"})
        sign = (
            self.algebra.signs.definite(poly) if is_matrix else self.algebra.signs.entrywise(poly)
        )
        if sign and sign.direction < 0:
            raise NoOptimum(
                f"its gradient is zero only at {self.board.text(result.value)}, which is negative"
            )
        if "probability" in properties:
            self.board.assume(f"0 < {text} < 1")
        elif sign is None or not sign.is_strict:
            self.board.assume(f"{text} is positive definite" if is_matrix else f"{text} > 0")

    def _hessians(self) -> dict[Node, Node]:
        """The Hessian by each unknown that has one, written with its sign."""
        self.board.heading("Second-order condition")
        found = {}
        for variable in self.variables:
            with suppress(OutsideRules):
                gradient, pair = self.gradients[variable], (variable, variable)
                found[variable] = second_derivative(
                    self.board, self.head, gradient, pair, self.algebra
                )
                curvature.write_sign(self.board, found[variable], self.algebra)
        return found

    def _is_right(self, sign: Sign | None, where: str) -> bool:
        """Whether it bends as the optimum needs. Bending the other way rules the optimum out."""
        if sign and sign.direction != self.sense and not self.multipliers:
            other = "maximum" if self.sense > 0 else "minimum"
            raise NoOptimum(f"it bends the other way {where}, as at a {other} or a saddle")
        return bool(sign and sign.direction == self.sense)

    def _everywhere(self, hessians: dict[Node, Node], point: Sequence[tuple[str, Node]]) -> str:
        """Why the objective is convex, or concave, or else nothing."""
        signs = [curvature.sign_of(curvature.at(h, point), self.algebra) for h in hessians.values()]
        rights = [self._is_right(sign, "everywhere") for sign in signs]
        if len(self.variables) == 1 and signs:
            word = "positive" if self.sense > 0 else "negative"
            if self.variables[0].shape == SCALAR:
                return (
                    f"The second derivative is never {'negative' if self.sense > 0 else 'positive'}"
                    * rights[0]
                )
            return f"The Hessian is {word} semi-definite everywhere" * rights[0]
        if any(variable.op != "symbol" for variable in self.variables):
            return ""
        bend = curvature.bend(self.board.scope, self.variables, self.form)
        if not self._is_right(bend.sign(point), "everywhere"):
            return ""
        relation = "≥" if self.sense > 0 else "≤"
        return f"The second differential is {self.board.text(bend.form)} {relation} 0"

    def _classify(self, stages: list[Stage], point: list[tuple[str, Node]]) -> str:
        hessians, held = self._hessians(), set(names_of(self.multipliers))
        subject = "the Lagrangian" if held else "the objective"
        if reason := self._everywhere(hessians, [pair for pair in point if pair[0] in held]):
            under = " under the constraints" * bool(held)
            return f"{reason}, so {subject} is {self.shape} and this is its {self.goal}{under}."
        if not held and all(self._bends_at(stage, point) for stage in stages):
            is_only = all(stage.solution.is_unique for stage in stages)
            return (
                f"At this point the Hessian is {'positive' if self.sense > 0 else 'negative'} "
                f"definite, so it is a local {self.goal}{', and no other point is stationary' * is_only}."
            )
        return self._unsettled(hessians, point)

    def _bends_at(self, stage: Stage, point: list[tuple[str, Node]]) -> bool:
        """With the earlier unknowns put in, this one's Hessian is a Schur complement of the whole."""
        gradient = inlined(stage.gradient)
        bend = curvature.bend(self.board.scope, [stage.variable], self.form, gradient)
        sign = bend.sign([(name, inlined(value)) for name, value in point])
        return self._is_right(sign, "at its only stationary point") and bool(
            sign and (sign.is_strict or sign.needs)
        )

    def _unsettled(self, hessians: dict[Node, Node], point: list[tuple[str, Node]]) -> str:
        word = "positive" if self.sense > 0 else "negative"
        if self.multipliers:
            return f"This point is stationary. The rules cannot tell whether it is the {self.goal}."
        subject = "the Hessian"
        if len(hessians) == len(self.variables):
            blocks = [
                [jacobian(self.gradients[r], c, self.algebra) for c in hessians] for r in hessians
            ]
            whole = self.algebra.tidy(curvature.at(hessian_blocks(blocks), point))
            signs = checking.sampled_signs(
                trees.times(trees.rational(self.sense), whole), self.board.scope
            )
            has_zero = any(trees.is_zero(blocks[k][k]) for k in range(len(blocks)))
            if signs == {-1} and (has_zero or not whole.free):
                raise NoOptimum("its only stationary point is a saddle")
            if signs == {1} and not whole.free:
                return (
                    f"At this point the Hessian is {word} definite, so it is a local {self.goal}."
                )
            if trees.is_zero(whole):
                return (
                    f"The Hessian is zero here, so it does not tell whether this is a {self.goal}."
                )
            subject = self.board.text(whole) if len(hessians) == 1 else subject
        condition = f"{subject} is {word}" + " definite" * (
            subject == "the Hessian" or self.variables[0].shape != SCALAR
        )
        self.board.assume(condition)
        return f"This point is stationary. It is a {self.goal} if {condition}, which the givens leave open."

    def iterate(self, reason: str) -> list[Result]:
        """With no closed form, end at the stationarity equations and the Newton step."""
        board = self.board
        board.closed_form = False
        board.heading("Set the gradient to zero")
        for variable, gradient in self.gradients.items():
            stationary.write_condition(board, gradient, variable)
        equations = [
            Result(apply("derivative", self.head, v), g, v) for v, g in self.gradients.items()
        ]
        if self._is_eigenproblem():
            board.conclusion = (
                "There is no closed form: this is an eigenvalue equation. Each eigenvector is "
                f"stationary, and the {self.goal} is at the one with the best value."
            )
            return equations
        board.conclusion = f"The rules find no closed form: {reason}."
        if self.multipliers:
            return equations
        hessians = self._hessians()
        if why := self._everywhere(hessians, ()):
            board.conclusion += (
                f" {why}, so the objective is {self.shape} and any solution is a {self.goal}."
            )
        steps = (
            self._newton(hessians) if len(hessians) == len(self.variables) else self._alternate()
        )
        return steps or equations

    def _is_eigenproblem(self) -> bool:
        """Whether the gradient is Ax − λBx, where only the scalar λ stands in the way."""
        vector = self.variables[0]
        if len(self.variables) > 1 or vector.op != "symbol" or vector.shape == SCALAR:
            return False
        terms = [
            term for term, _ in self.algebra.opening(vector.data).form(self.gradients[vector]).terms
        ]
        is_linear = all([a for a in t.word if vector.data in a.free] == [vector] for t in terms)
        return is_linear and len({term.word for term in terms}) > 1 and not vector.shape.is_matrix

    def _newton(self, hessians: dict[Node, Node]) -> list[Result]:
        board, variables = self.board, self.variables
        blocks = [
            [
                hessians[row]
                if row == column
                else second_derivative(
                    board, self.head, self.gradients[row], (row, column), self.algebra
                )
                for column in variables
            ]
            for row in variables
        ]
        hessian = hessian_blocks(blocks)
        here, gradient = (
            hessian_blocks([[v] for v in vs]) for vs in (variables, self.gradients.values())
        )
        if not checking.has_value(trees.inverted(hessian), board.scope):
            return self._alternate()
        change = trees.times(trees.inverted(hessian), gradient)
        if len(variables) == 1:
            tidy = self.algebra.collected(change)
            board.vouch("Newton step", checking.equal(change, tidy, board.scope))
            change = tidy
        stem = symbol_of(variables[0]).data.partition("_")[0] if len(variables) == 1 else "θ"
        label = board.named(board.fresh(f"{stem}_new"), trees.minus(here, change))
        board.heading("Newton's method")
        board.append(
            Step(
                "Newton step", label, "=", label.args[0], "subtract H⁻¹∇, and repeat", "definition"
            )
        )
        board.assume("the Hessian is invertible")
        return [Result(label, label.args[0], here)]

    def _alternate(self) -> list[Result]:
        """With the others held fixed, each unknown may still have a closed form."""
        board, results = self.board, []
        for variable, gradient in self.gradients.items() if len(self.variables) > 1 else ():
            with suppress(OutsideRules):
                solution = stationary.solved(board, gradient, variable, self.algebra, self.sense)
                board.heading(f"Solve for {board.text(variable)} with the rest held fixed")
                stationary.write_stage(board, Stage(variable, gradient, solution, None), gradient)
                results.append(Result(variable, solution.value, variable))
        if results:
            board.conclusion += " Each formula holds the other unknowns fixed: apply them in turn."
        return results


def _repeats_rows(node: Node) -> bool:
    """Whether this is 1μᵀ, which reads worse than the sum that it came from."""
    return (
        node.op == "mul"
        and node.shape.is_matrix
        and any(f.op == "ones" and f.shape.columns == ONE for f in node.args)
    )


def _is_likelihood(form: Node, algebra: Algebra) -> bool:
    """Whether it is a product of exponentials and powers, and so positive."""
    sign = algebra.signs.entrywise(algebra.closed.form(form))
    is_positive = form.op == "prod" or (sign is not None and sign.direction > 0)
    return is_positive and unfolding.is_exponential(form) and form.op != "pow"
