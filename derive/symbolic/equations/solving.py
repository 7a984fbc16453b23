"""Solving an equation for one unknown, line by line."""

from typing import NamedTuple

from derive.formula.building import apply
from derive.formula.shapes import ONE, SCALAR
from derive.formula.tree import Node, substitute
from derive.symbolic import checking, trees
from derive.symbolic.board import Board
from derive.symbolic.calculus.coefficients import NotLinear, coefficient
from derive.symbolic.equations.isolating import isolate
from derive.symbolic.equations.working import Equation, Line, Working
from derive.symbolic.errors import Unsolved
from derive.symbolic.normal_form.algebra import Algebra
from derive.symbolic.normal_form.rendering import factored_tree, plain_tree, word_tree
from derive.symbolic.normal_form.signs import independence
from derive.symbolic.normal_form.terms import Number, Poly, Term, Word
from derive.symbolic.records import Step
from derive.symbolic.trees import UNITY, inverted, negated, over, times
from derive.symbolic.variables import symbol_of, symbol_value

_MAX_ROUNDS = 4  # of undoing a function


class Solution(NamedTuple):
    lines: list[Line]  # the last is `variable = value`
    assumptions: list[str]
    is_unique: bool

    @property
    def value(self) -> Node:
        return self.lines[-1].right


def solve(board: Board, zero: Node, variable: Node, algebra: Algebra, root: int = 1) -> Solution:
    """Solve `zero` = 0. Of two roots, `root` says which. Raises `Unsolved` or `NoOptimum`."""
    working = Working(board, variable, algebra)
    for _ in range(_MAX_ROUNDS):
        equation, simpler = working.simplified(zero), None
        try:
            _solve_linear(working, equation)
        except NotLinear:
            simpler = isolate(working, equation, root)
        working.lines += filter(None, [simpler])
        if simpler is None or (simpler.left == variable and not working.holds(simpler.right)):
            return Solution(working.lines, working.assumptions, working.is_unique)
        zero = trees.minus(simpler.left, simpler.right)
    raise Unsolved("the unknown is under too many functions")


def write_line(board: Board, line: Line, variable: Node, value: Node) -> None:
    """Add an equation, once the solution is seen to satisfy it."""
    name, known = symbol_of(variable).data, symbol_value(variable, value)
    left, right = (substitute(side, name, known) for side in (line.left, line.right))
    check = board.vouch(line.name, checking.equal(left, right, board.scope))
    check = check.replace("agrees", "at the solution, agrees")
    board.append(Step(line.name, line.left, "=", line.right, line.note, "equation", check))


def solve_equation(board: Board, left: Node, right: Node, variable: Node) -> Node:
    """Add the lines that solve `left = right`, and return the value."""
    algebra = Algebra(board.scope, [symbol_of(variable).data])
    solution = solve(board, trees.minus(left, right), variable, algebra)
    name, known = symbol_of(variable).data, symbol_value(variable, solution.value)
    sides = [substitute(side, name, known) for side in (left, right)]
    board.vouch("solve", checking.equal(sides[0], sides[1], board.scope))
    for line in solution.lines:
        if (line.left, line.right) != (left, right):
            write_line(board, line, variable, solution.value)
    board.assume(*solution.assumptions)
    return solution.value


def _solve_linear(working: Working, equation: Equation) -> None:
    (own, right, note), unknown, board = equation, working.symbol, working.board
    if own.shape != unknown.shape or _is_entrywise(working, own):
        raise NotLinear
    if unknown.shape.columns != ONE:
        sides = _sides(working, own)
    else:
        sides = coefficient(own, unknown, working.normalizer), UNITY
    before, after = (_without_identity(working.algebra, side) for side in sides)
    if before.op == "add" and checking.sampled_signs(negated(before), board.scope) == {1}:
        before, right = (working.algebra.tidy(negated(side)) for side in (before, right))
    left = times(before, unknown, after)
    undo = [_undoing(working, side) for side in (before, after)]
    if left != working.variable:
        working.lines.append(Line("rearrange", left, right, note))
        is_scalar = before.shape == SCALAR == after.shape
        factors = [times(before, after)] if is_scalar else [part for part in undo if part != UNITY]
        note = (
            f"{'divide' if is_scalar else 'multiply'} by {' and '.join(map(board.text, factors))}"
        )
    working.finish("solve", times(undo[0], right, undo[1]), note)


def _is_entrywise(working: Working, own: Poly) -> bool:
    """Whether it is a ⊙ x + λx or the like, which is better divided out than inverted."""
    products = working.algebra.atoms.entrywise
    words = [term.word for term, _ in own.terms if term.word != (working.symbol,)]
    return bool(words) and all(
        len(word) == 1 and (working.symbol, 1) in products.get(word[0], ()) for word in words
    )


def _without_identity(algebra: Algebra, matrix: Node) -> Node:
    """Tidied, with c for cI."""
    poly = algebra.closed.form(algebra.tidy(matrix))
    if any(term.word for term, _ in poly.terms):
        return algebra.tidy(matrix)
    return factored_tree(Poly(SCALAR, poly.terms))


def _sides(working: Working, own: Poly) -> tuple[Node, Node]:
    """The A and B for which the terms come to A·unknown·B."""
    unknown = working.symbol
    lefts: list[tuple[Term, Number]] = []
    rights: list[Word] = []
    for term, value in own.terms:
        if list(filter(working.holds, term.atoms)) != [unknown]:
            raise NotLinear
        place = term.word.index(unknown)
        lefts.append((Term(term.scalars, term.word[:place]), value))
        rights.append(term.word[place + 1 :])
    rows, columns = (trees.identity(axis).shape for axis in unknown.shape)
    if len(set(rights)) == 1:
        return plain_tree(Poly(rows, lefts)), word_tree(rights[0]) if rights[0] else UNITY
    if len({term.word for term, _ in lefts}) > 1:
        raise Unsolved("it is a Sylvester equation, with the unknown multiplied on both sides")
    terms = [(Term(t.scalars, word), v) for (t, v), word in zip(lefts, rights, strict=True)]
    shared = lefts[0][0].word
    return word_tree(shared) if shared else UNITY, plain_tree(Poly(columns, terms))


def _undoing(working: Working, factor: Node) -> Node:
    """The inverse of `factor`, with what that assumes noted."""
    board, algebra = working.board, working.algebra
    if trees.is_zero(factor):
        raise Unsolved("the unknown drops out of the equation")
    if factor.shape == SCALAR:
        working.assume_nonzero(factor)
        return over(UNITY, factor)
    if not checking.has_value(inverted(factor), board.scope):
        working.is_unique = False
        return apply("pinv", factor)
    poly = algebra.closed.single(factor)
    bare, sign = word_tree(poly.terms[0][0].word), algebra.signs.definite(poly)
    if sign is None or not sign.is_strict:
        needs = [n for n in (sign.needs if sign else ()) if n.shape.is_matrix and n != bare]
        reason = f", as it is if {independence(needs[0], board.scope)}" if needs else ""
        working.assumptions.append(f"{board.text(bare)} is invertible{reason}")
    return inverted(factor)
