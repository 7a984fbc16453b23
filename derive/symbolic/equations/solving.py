"""Solving an equation for one unknown, line by line."""

from contextlib import suppress

from derive.formula.building import apply
from derive.formula.shapes import ONE, SCALAR
from derive.formula.tree import Node, inlined, substitute
from derive.symbolic import checking, trees
from derive.symbolic.board import Board
from derive.symbolic.calculus.coefficients import NotLinear, coefficient
from derive.symbolic.equations.isolating import isolate
from derive.symbolic.equations.working import Equation, Line, Working
from derive.symbolic.errors import NoOptimum, Unsolved
from derive.symbolic.normal_form.algebra import Algebra
from derive.symbolic.normal_form.rendering import factored_tree, plain_tree, term_tree, word_tree
from derive.symbolic.normal_form.signs import independence
from derive.symbolic.normal_form.terms import Number, Poly, Term, Word, of_word
from derive.symbolic.records import Step
from derive.symbolic.rules.written_matrices import Rows, cells_of, eliminated, matrix_of, numbers_of
from derive.symbolic.sizes import with_room
from derive.symbolic.trees import UNITY, ZERO, inverted, negated, over, times
from derive.symbolic.variables import name_of, setting
from numeric.wording import listed

_MAX_ROUNDS = 4  # of undoing a function


def solve(board: Board, zero: Node, variable: Node, algebra: Algebra) -> list[Working]:
    """The candidates for a root of `zero`. Raises `Unsolved` or `NoOptimum`."""
    found = _solutions(Working(board, variable, algebra), zero, _MAX_ROUNDS)
    return [*{solution.value: solution for solution in reversed(found)}.values()][::-1]


def _solutions(working: Working, zero: Node, rounds: int) -> list[Working]:
    if not rounds:
        raise Unsolved("the unknown is under too many functions")
    equation = working.simplified(zero)
    try:
        return [working.branch(_solve_linear(working, equation))]
    except NotLinear:
        working.is_linear = False
        lines = isolate(working, equation)
    found = []
    for line in lines:
        if line.left == working.variable and not working.holds(line.right):
            found.append(working.branch(line))
            continue
        with suppress(NoOptimum):
            found += _solutions(
                working.branch(line), trees.minus(line.left, line.right), rounds - 1
            )
    return found


def is_root(solution: Working, zero: Node) -> bool:
    """Whether a candidate satisfies the equation: squaring, or a pseudo-inverse, may add one."""
    if not solution.is_singular and solution.is_linear:
        return True  # if not, a rule is at fault, and the check of its line will say so
    return not checking.equal(solution.put_in(zero), ZERO, solution.board.scope).differs


def write_line(board: Board, line: Line, variable: Node, value: Node) -> None:
    """Add an equation, once the solution is seen to satisfy it."""
    left, right = (substitute(side, *setting(variable, value)) for side in (line.left, line.right))
    check = board.vouch(line.name, checking.equal(left, right, board.scope))
    check = check.replace("agrees", "at the solution, agrees")
    board.append(Step(line.name, line.left, "=", line.right, line.note, "equation", check))


def solve_equation(board: Board, left: Node, right: Node, variable: Node) -> Node:
    """Add the lines that solve `left = right`, and return the value."""
    algebra = Algebra(board.scope, [name_of(variable)])
    if left.op == "mul" and left.args[1:] == (variable,) and left.shape == variable.shape != SCALAR:
        matrix, vector = (numbers_of(cells_of(side), algebra) for side in (left.args[0], right))
        if matrix and vector:
            return _by_elimination(board, matrix, vector, variable)
    zero = trees.minus(left, right)
    solutions = [s for s in solve(board, zero, variable, algebra) if is_root(s, zero)]
    if not solutions:
        raise Unsolved("the equation has no solution")
    solution = with_others_noted(solutions[0], solutions)
    board.vouch("solve", checking.equal(solution.put_in(left), solution.put_in(right), board.scope))
    for line in solution.lines:
        if (line.left, line.right) != (left, right):
            write_line(board, line, variable, solution.value)
    board.assume(*solution.provisos())
    return solution.value


def _by_elimination(board: Board, matrix: Rows, vector: Rows, unknown: Node) -> Node:
    """For Ax = b, with A square and both written out in numbers."""
    stages = eliminated([a + b for a, b in zip(matrix, vector, strict=True)])
    solution = matrix_of([row[-1:] for row in stages[-1][1]])
    for words, rows in stages[1:]:
        sides = times(matrix_of([row[:-1] for row in rows]), unknown)
        line = Line("eliminate", sides, matrix_of([row[-1:] for row in rows]), words)
        write_line(board, line, unknown, solution)
    return solution


def with_others_noted(chosen: Working, solutions: list[Working]) -> Working:
    """The chosen solution, whose last line says what the rest are."""
    if others := [chosen.board.text(s.value) for s in solutions if s is not chosen]:
        note = f"the other {'roots are' if others[1:] else 'root is'} {listed(others)}"
        chosen.lines = (*chosen.lines[:-1], chosen.lines[-1]._replace(note=note))
        chosen.has_others = True
    return chosen


def _solve_linear(working: Working, equation: Equation) -> Line:
    (own, right, note), unknown, board = equation, working.symbol, working.board
    if own.shape != unknown.shape or _is_entrywise(working, own):
        raise NotLinear
    if unknown.shape.columns != ONE:
        sides = _sides(working, own)
    else:
        sides = coefficient(own, unknown, working.normalizer), UNITY
    before, after = (_without_identity(working.algebra, side) for side in sides)
    is_sum = before.op == "add" or any(factor.op == "add" for factor in before.args)
    if is_sum and checking.sampled_signs(negated(before), board.scope) - {0} == {1}:
        before = _without_identity(working.algebra, negated(sides[0]))
        right = working.algebra.tidy(plain_tree(working.normalizer.form(negated(right))))
    left = times(before, unknown, after)
    undo = [_undoing(working, side) for side in (before, after)]
    if left != working.variable:
        working.lines += (Line("rearrange", left, right, note),)
        is_scalar = before.shape == SCALAR == after.shape
        factors = [times(before, after)] if is_scalar else [part for part in undo if part != UNITY]
        note = (
            f"{'divide' if is_scalar else 'multiply'} by {' and '.join(map(board.text, factors))}"
        )
    return working.last_line("solve", times(undo[0], right, undo[1]), note)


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
    board.scope = with_room(inverted(factor), board.scope)
    if not checking.has_value(inverted(factor), board.scope):
        working.is_singular = working.has_others = True
        return apply("pinv", factor)
    ((term, _),) = algebra.closed.single(factor).terms
    working.assume_nonzero(term_tree(Term(term.scalars), 1, SCALAR))
    bare, sign = word_tree(term.word), algebra.signs.definite(of_word(term.word, factor.shape))
    if not sign.is_strict and not trees.is_constant(inlined(bare)):
        needs = [n for n in sign.needs if n.shape.is_matrix and n != bare]
        reason = f", as it is if {independence(needs[0], board.scope)}" if needs else ""
        working.inverted += (bare,)
        working.assumptions += (f"{board.text(bare)} is invertible{reason}",)
    return inverted(factor)
