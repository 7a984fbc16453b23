"""Solving an equation for one unknown, line by line."""

from fractions import Fraction
from math import gcd, lcm
from typing import NamedTuple

from derive.formula.building import apply
from derive.formula.shapes import ONE, SCALAR
from derive.formula.tree import Node, number, substitute
from derive.symbolic import checking, trees
from derive.symbolic.algebra import Algebra
from derive.symbolic.board import Board
from derive.symbolic.differentials import symbol_of
from derive.symbolic.errors import NoOptimum, OutsideRules
from derive.symbolic.linear import NotLinear, coefficient
from derive.symbolic.records import Step
from derive.symbolic.rendering import factored_tree, plain_tree, term_tree, word_tree
from derive.symbolic.signs import independence
from derive.symbolic.terms import Factors, Poly, Term, Word, lowest_powers, of_word, powered
from derive.symbolic.trees import UNITY, inverted, negated, over, times

_INVERSES = {"exp": "log", "log": "exp", "sigmoid": "logit", "logit": "sigmoid"}
_MAX_ROUNDS = 4


class Unsolved(OutsideRules):
    """The rules find no closed form."""


class Line(NamedTuple):
    name: str
    left: Node
    right: Node
    note: str = ""


class Solution(NamedTuple):
    lines: list[Line]  # the last is `variable = value`
    assumptions: list[str]
    is_unique: bool

    @property
    def value(self) -> Node:
        return self.lines[-1].right


def symbol_value(variable: Node, value: Node) -> Node:
    """The value of σ or Σ, given that of σ² or Σ⁻¹."""
    if variable.op == "symbol":
        return value
    return apply("sqrt", value) if variable.op == "pow" else inverted(value)


def solve(board: Board, zero: Node, variable: Node, algebra: Algebra, root: int = 1) -> Solution:
    """Solve `zero` = 0. Of two roots, `root` says which. Raises `Unsolved` or `NoOptimum`."""
    solver = _Solver(board, variable, algebra, root)
    solver.solve(zero, _MAX_ROUNDS)
    return Solution(solver.lines, solver.assumptions, solver.is_unique)


def write_line(board: Board, line: Line, variable: Node, value: Node) -> None:
    """Add an equation, once the solution is seen to satisfy it."""
    name, known = symbol_of(variable).data, symbol_value(variable, value)
    sides = (substitute(side, name, known) for side in (line.left, line.right))
    check = board.vouch(line.name, checking.equal(next(sides), next(sides), board.scope))
    check = check.replace("agrees", "at the solution, agrees")
    board.append(Step(line.name, line.left, "=", line.right, line.note, "equation", check))


def solve_equation(board: Board, left: Node, right: Node, variable: Node) -> Node:
    """Add the lines that solve `left = right`, and return the value."""
    algebra = Algebra(board.scope, [symbol_of(variable).data])
    solution = solve(board, trees.minus(left, right), variable, algebra)
    for line in solution.lines:
        if (line.left, line.right) != (left, right):
            write_line(board, line, variable, solution.value)
    board.assume(*solution.assumptions)
    return solution.value


class _Solver:
    def __init__(self, board: Board, variable: Node, algebra: Algebra, root: int) -> None:
        self.board, self.variable, self.algebra, self.root = board, variable, algebra, root
        self.symbol = symbol_of(variable)
        self.name: str = self.symbol.data
        self.normalizer = algebra.opening(self.name)
        self.lines: list[Line] = []
        self.assumptions: list[str] = []
        self.is_unique = True

    def solve(self, zero: Node, rounds: int) -> None:
        poly = self.normalizer.form(zero)
        if not poly.holds(self.name):
            raise Unsolved("the equation does not hold the unknown")
        poly, notes = self._without_inverses(poly)
        poly = self._cancelled(self._primitive(poly, notes), notes)
        # XᵀX + λI and Xᵀy + σ²μ: the terms with no scalar come first.
        poly = Poly(
            poly.shape,
            sorted(poly.terms, key=lambda pair: len(pair[0].scalars) * bool(pair[0].word)),
        )
        own, rest = poly.split(self.name)
        if not own.terms or (
            not rest.terms and self.algebra.signs.entrywise(own) in ((1, True, ()), (-1, True, ()))
        ):
            raise NoOptimum("its gradient is never zero")
        right = self.algebra.tidy(plain_tree(rest.scaled(-1)))
        try:
            self._linear(own, right, ", ".join(notes))
        except NotLinear:
            self._nonlinear(own, right, ", ".join(notes), rounds)

    def _without_inverses(self, poly: Poly) -> tuple[Poly, list[str]]:
        """Multiply by each matrix that holds the unknown and is inverted at an end of a term."""
        notes = []
        for end, side in ((0, "left"), (-1, "right")):
            ends = (term.word[end] for term, _ in poly.terms if term.word)
            undoes = self.algebra.atoms.undoes
            atom = next((a for a in ends if a in undoes and self.name in a.free), None)
            if atom is not None:
                factor = of_word(undoes[atom], atom.shape)
                poly = self.normalizer.times(*((poly, factor) if end else (factor, poly)))
                notes.append(f"multiply by {self.board.text(plain_tree(factor))} on the {side}")
        if any(
            trees.transposed(self.symbol) in term.word
            for term, _ in poly.terms
            if self.symbol.shape.is_matrix
        ):
            poly = self.algebra.atoms.transposed(poly)
            notes.append("transpose")
        return poly, notes

    def _primitive(self, poly: Poly, notes: list[str]) -> Poly:
        """With no fractions, no factor common to all terms, and a positive leading term."""
        scalars = tuple(filter(self._may_divide, lowest_powers(poly)))
        poly = self.normalizer.reopened(poly.scaled(1, powered(scalars, -1)))
        values = [value for _, value in poly.terms] or [1]
        common = Fraction(
            gcd(*(v.numerator for v in values)), lcm(*(v.denominator for v in values))
        )
        own = [value for term, value in poly.terms if term.holds(self.name)]
        common *= -1 if own and own[0] < 0 else 1
        is_whole = common.denominator == 1 and all(power > 0 for _, power in scalars)
        if is_whole and (scalars or abs(common) != 1):
            notes.append(
                f"divide by {self.board.text(term_tree(Term(scalars), abs(common), SCALAR))}"
            )
        elif not is_whole:
            factor = term_tree(Term(powered(scalars, -1)), 1 / abs(common), SCALAR)
            notes.append(f"multiply by {self.board.text(factor)}")
        return poly.scaled(1 / common)

    def _may_divide(self, factor: tuple[Node, Fraction | int]) -> bool:
        atom, power = factor
        sign = self.algebra.signs.atom(atom)
        if power < 0 or (sign and sign.is_strict):
            return True
        return atom.op == "det"

    def _cancelled(self, poly: Poly, notes: list[str]) -> Poly:
        """Without an invertible matrix that every term starts or ends with."""
        for end in (0, -1):
            ends = {term.word[end] if term.word else UNITY for term, _ in poly.terms}
            atom = next(iter(ends), UNITY)
            if len(ends) == 1 and atom.shape.is_matrix and self.algebra.signs.is_invertible(atom):
                rest = slice(None, -1) if end else slice(1, None)
                poly = Poly(poly.shape, [(Term(t.scalars, t.word[rest]), v) for t, v in poly.terms])
                notes.append(f"cancel {self.board.text(atom)}")
        return poly

    def _linear(self, own: Poly, right: Node, note: str) -> None:
        if self.symbol.shape.is_matrix:
            before, after = self._sides(own)
        elif own.shape == self.symbol.shape and own.shape.columns == ONE:
            before, after = coefficient(own, self.symbol, self.normalizer), UNITY
        else:
            raise NotLinear
        before, after = (self._as_scalar(self.algebra.tidy(side)) for side in (before, after))
        if before.op == "add" and checking.sampled_signs(negated(before), self.board.scope) == {1}:
            before, right = (self.algebra.tidy(negated(side)) for side in (before, right))
        left = times(before, self.symbol, after)
        if left != self.variable:
            self.lines.append(Line("rearrange", left, right, note))
        if before.shape == SCALAR == after.shape:
            divisor = times(before, after)
            self._assume_nonzero(divisor)
            note = note if left == self.variable else f"divide by {self.board.text(divisor)}"
            self._finish("solve", over(right, divisor), note)
            return
        undo = [self._undoing(side) for side in (before, after)]
        shown = " and ".join(self.board.text(part) for part in undo if part != UNITY)
        self._finish("solve", times(undo[0], right, undo[1]), f"multiply by {shown}")

    def _as_scalar(self, matrix: Node) -> Node:
        """c for cI."""
        poly = self.algebra.closed.form(matrix)
        if matrix.shape == SCALAR or any(term.word for term, _ in poly.terms):
            factors = matrix.args if matrix.op == "mul" else ()
            return matrix if not factors or factors[-1].op != "identity" else times(*factors[:-1])
        return factored_tree(Poly(SCALAR, poly.terms))

    def _sides(self, own: Poly) -> tuple[Node, Node]:
        """The A and B for which the terms come to A·unknown·B."""
        lefts: list[tuple[Term, Fraction | int]] = []
        rights: list[Word] = []
        for term, value in own.terms:
            if [atom for atom in term.atoms if self.name in atom.free] != [self.symbol]:
                raise NotLinear
            place = term.word.index(self.symbol)
            lefts.append((Term(term.scalars, term.word[:place]), value))
            rights.append(term.word[place + 1 :])
        rows, columns = (trees.identity(axis).shape for axis in self.symbol.shape)
        if own.shape != self.symbol.shape:
            raise NotLinear
        if len(set(rights)) == 1:
            return plain_tree(Poly(rows, lefts)), word_tree(rights[0]) if rights[0] else UNITY
        if len({term.word for term, _ in lefts}) > 1:
            raise Unsolved("it is a Sylvester equation, with the unknown multiplied on both sides")
        terms = [(Term(t.scalars, word), v) for (t, v), word in zip(lefts, rights, strict=True)]
        shared = lefts[0][0].word
        return word_tree(shared) if shared else UNITY, plain_tree(Poly(columns, terms))

    def _undoing(self, factor: Node) -> Node:
        if factor.shape == SCALAR:
            self._assume_nonzero(factor)
            return over(UNITY, factor)
        if not checking.has_value(inverted(factor), self.board.scope):
            self.is_unique = False
            return apply("pinv", factor)
        poly = self.algebra.atoms.bracketed(self.algebra.closed.form(factor))
        bare = word_tree(poly.terms[0][0].word)
        sign = self.algebra.signs.definite(poly)
        if sign is None or not sign.is_strict:
            needs = [n for n in (sign.needs if sign else ()) if n.shape.is_matrix and n != bare]
            reason = f", as it is if {independence(needs[0], self.board.scope)}" if needs else ""
            self.assumptions.append(f"{self.board.text(bare)} is invertible{reason}")
        return inverted(factor)

    def _assume_nonzero(self, scalar: Node) -> None:
        sign = self.algebra.signs.entrywise(self.algebra.closed.form(scalar))
        if sign is None or not sign.is_strict:
            poly = self.algebra.closed.form(scalar)
            bare = poly.scaled(1 / Fraction(poly.terms[0][1])) if len(poly.terms) == 1 else poly
            self.assumptions.append(f"{self.board.text(plain_tree(bare))} ≠ 0")

    def _finish(self, name: str, value: Node, note: str, power: Fraction | int = 1) -> None:
        """The last line, given the value of the unknown's `power`."""
        exponent = Fraction(2 if self.variable.op == "pow" else 1) / power
        value = inverted(value) if self.variable.op == "inverse" else trees.raised(value, exponent)
        self.lines.append(Line(name, self.variable, self.algebra.tidy(value), note))

    def _nonlinear(self, own: Poly, right: Node, note: str, rounds: int) -> None:
        weights = self._weights(own)
        if len(weights) == 2 and set(weights) == {((self.symbol, 1),), ((self.symbol, 2),)}:
            self.lines.append(Line("rearrange", plain_tree(own), right, note))
            self._quadratic(weights[((self.symbol, 2),)], weights[((self.symbol, 1),)], right)
            return
        (factors, weight), *others = weights.items()
        if others or len(factors) > 1 or not rounds:
            raise Unsolved("the equation is not linear in the unknown")
        ((atom, power),) = factors
        self.lines.append(Line("rearrange", factored_tree(own), right, note))
        self._assume_nonzero(weight)
        value = self.algebra.tidy(over(right, weight))
        if atom != self.symbol:
            value = self.algebra.tidy(trees.raised(value, 1 / Fraction(power)))
            self._undo_function(atom, value, power, rounds)
        elif power.numerator % 2 or self.variable.op == "pow" or self.algebra.signs.atom(atom):
            self._finish("solve", value, "", power)
        else:
            self.is_unique = False
            root = trees.raised(value, 1 / Fraction(power))
            self._finish(
                "take the root", root if self.root > 0 else negated(root), "of the two roots"
            )

    def _weights(self, own: Poly) -> dict[Factors, Node]:
        """What multiplies each function of the unknown, entry by entry."""
        found: dict[Factors, Node] = {}
        for term, value in own.terms:
            arrays = () if own.shape == SCALAR else self.algebra.atoms.factors(term, own.shape)
            moving = tuple(pair for pair in term.scalars + arrays if self.name in pair[0].free)
            if any(atom.shape != own.shape for atom, _ in moving):
                raise Unsolved("the equation is not linear in the unknown")
            weight = trees.rational(value)
            for atom, power in term.scalars + arrays:
                if (atom, power) not in moving:
                    weight = trees.paired(weight, trees.raised(atom, power))
            earlier = found.get(moving)
            if earlier and earlier.shape != weight.shape:
                raise Unsolved("the equation is not linear in the unknown")
            found[moving] = trees.plus(earlier, weight) if earlier else weight
        return found

    def _quadratic(self, a: Node, b: Node, right: Node) -> None:
        if self.symbol.shape != SCALAR:
            raise Unsolved("the equation is not linear in the unknown")
        self.is_unique = False
        self._assume_nonzero(a)
        radical = apply("sqrt", trees.plus(trees.raised(b, 2), times(number(4), a, right)))
        top = trees.minus(radical if self.root > 0 else negated(radical), b)
        self._finish("quadratic formula", over(top, times(number(2), a)), "of the two roots")

    def _undo_function(self, atom: Node, value: Node, power: Fraction | int, rounds: int) -> None:
        if atom.op in _INVERSES and power == 1:
            left, value = atom.args[0], self.algebra.tidy(apply(_INVERSES[atom.op], value))
            name = f"take {_INVERSES[atom.op]} of both sides"
        elif atom.op == "add" and power != 1:
            left, name = atom, "take the root"
        else:
            raise Unsolved("the equation is not linear in the unknown")
        self.lines.append(Line(name, left, value))
        if left != self.variable:
            self.solve(trees.minus(left, value), rounds - 1)
