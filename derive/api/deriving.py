"""Gradients, Hessians and optima of the user's own objective."""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from itertools import product
from typing import NamedTuple

from derive.api.inputs import Formula, Givens
from derive.api.objectives import (
    Formulas,
    Objective,
    read_expression,
    read_objective,
    read_posterior,
)
from derive.formula.errors import FormulaError, InputError
from derive.formula.scope import Scope
from derive.formula.tree import Node, symbol, walk
from derive.isolation import isolated
from derive.symbolic import derivations
from derive.symbolic.board import Board
from derive.symbolic.errors import NoOptimum, OutsideRules
from derive.symbolic.layout.premises import in_words
from derive.symbolic.optima.constraints import Constraint
from derive.symbolic.records import Derivation, Result
from derive.symbolic.variables import names_of, symbol_of
from numeric.wording import listed


@isolated()
def gradient(objective: Formula, wrt: Formulas, given: Givens = ()) -> Derivation:
    """The gradient of a scalar by each name in `wrt`, in the shape of that name."""
    with _explaining("differentiated"):
        task = _task(read_objective(objective, wrt, given))
        derivations.gradient(task.board, task.head, task.variables)
    return task.finish("Gradient of {head} by {unknowns}")


@isolated()
def hessian(objective: Formula, wrt: Formulas, given: Givens = ()) -> Derivation:
    """The matrix of second derivatives, by scalars and vectors."""
    with _explaining("differentiated twice"):
        task = _task(read_objective(objective, wrt, given))
        derivations.hessian(task.board, task.head, task.variables)
    return task.finish("Hessian of {head} by {unknowns}")


@isolated()
def minimize(
    objective: Formula, wrt: Formulas, given: Givens = (), subject_to: Formulas = ()
) -> Derivation:
    """The minimum, under any equations and inequalities. With no closed form, `answer` is None."""
    with _explaining("minimised"):
        return _optimize(_task(read_objective(objective, wrt, given, subject_to, "min")), "min")


@isolated()
def maximize(
    objective: Formula, wrt: Formulas, given: Givens = (), subject_to: Formulas = ()
) -> Derivation:
    """As `minimize`. A likelihood is maximised through its logarithm."""
    with _explaining("maximised"):
        return _optimize(_task(read_objective(objective, wrt, given, subject_to, "max")), "max")


@isolated()
def posterior(likelihood: Formula, prior: Formula, wrt: Formulas, given: Givens = ()) -> Derivation:
    """The distribution of `wrt` given the data, if the prior is conjugate to the likelihood.

    Each is a density up to a factor, or a distribution such as "x_i ~ Poisson(t)" or "Beta(a, b)".
    """
    with _explaining("found", "posterior"):
        task = _task(read_posterior(likelihood, prior, wrt, given), "likelihood times prior")
        derivations.posterior(task.board, task.head, task.variables)
    derivation = task.finish("Posterior of {unknowns}")
    derivation.is_answered = derivation.closed_form
    return derivation


@isolated()
def simplify(formula: Formula, given: Givens = ()) -> Derivation:
    """The formula with its expectations, integrals and series worked out."""
    with _explaining("worked out", "formula"):
        form, scope = read_expression(formula, given)
        ranges = (part for part in walk(form) if part.op in ("integral", "antiderivative"))
        board = _board(scope, [part.data or part.args[1].data for part in ranges])
        board.form = form
        value = derivations.simplify(board)
    if not board.steps:
        raise InputError("no rule makes this formula any simpler")
    board.steps[0] = board.steps[0]._replace(left=form)
    if any(part.op == "antiderivative" for part in walk(form)):
        board.conclusion = "Any constant may be added."
    board.results = [Result(form, value)]
    return board.finish("A closed form")


class _Task(NamedTuple):
    board: Board
    head: Node
    variables: list[Node]
    constraints: list[Constraint]

    @property
    def unknowns(self) -> str:
        return listed([*map(self.board.text, self.variables)])

    def finish(self, title: str) -> Derivation:
        head = self.board.text(self.head)
        return self.board.finish(title.format(head=head, unknowns=self.unknowns))


def _optimize(task: _Task, sense: str) -> Derivation:
    guessed = task.board.assumptions
    try:
        derivations.optimize(task.board, task.head, task.variables, sense, task.constraints)
    except NoOptimum as reason:
        message = f"the objective has no {sense}imum over {task.unknowns}: {reason}"
        hint = f"This assumes that {listed(guessed, most=len(guessed))}." if guessed else ""
        raise InputError(message, hint=hint) from None
    derivation = task.finish(f"{sense.capitalize()}imum of {{head}} over {{unknowns}}")
    derivation.is_answered = derivation.closed_form
    return derivation


@contextmanager
def _explaining(done: str, subject: str = "objective") -> Iterator[None]:
    try:
        yield
    except (OutsideRules, FormulaError) as reason:
        raise InputError(f"the {subject} cannot be {done} by these rules: {reason}") from None


def _board(scope: Scope, varied: Collection[str]) -> Board:
    """An empty board, which states what was guessed."""
    board = Board(scope)
    guessed = [(symbol(n, d.shape), d) for n, d in scope.declared.items() if d.inferred]
    board.assume(*(f"{board.text(node)} is {in_words(guess)}" for node, guess in guessed))
    for node, _ in guessed:
        labels = re.findall(r"[^-+,/() ]+", node.data.partition("_")[2])  # as in H_{n,a}
        for label in filter(varied.__contains__, labels):
            board.assume(f"{board.text(node)} does not change with {label}")
    axes = scope.axes()
    counts = (letter for letter, size in scope.sizes.items() if axes.isdisjoint(size.names))
    board.assume(*(f"{letter} is a positive whole number" for letter in counts))
    return board


def _task(objective: Objective, rule: str = "objective") -> _Task:
    name, form, variables, constraints, scope = objective
    board = _board(scope, names_of(variables))
    for one, another in scope.assumptions:  # a gradient is partial, whatever ties the names
        tied, moving = one.free | another.free, {*names_of(variables)}
        pairs = product(sorted(tied & form.free - moving), sorted(tied & moving))
        board.assume(*(f"{other} does not change with {varied}" for other, varied in pairs))
    for constraint in constraints:
        if constraint.gap.free.isdisjoint(names_of(variables)):
            left, right = map(board.text, constraint[:2])
            message = f"the constraint {left} {constraint.relation} {right}"
            raise InputError(f"{message} holds none of the unknowns")
    if form.op == "call" and all(argument.op == "symbol" for argument in form.args[1:]):
        board.begin(form, form.args[0], "objective")
        return _Task(board, form, variables, constraints)
    arguments = dict.fromkeys(v if v.op == "pow" else symbol_of(v) for v in variables)
    head = board.define(
        board.fresh(*filter(None, [name]), "L", "f", "J"), form, *arguments, rule=rule
    )
    return _Task(board, head, variables, constraints)
