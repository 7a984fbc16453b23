"""An optimum found a second way: SymPy differentiates entry by entry, and solves ∇ = 0."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import reduce
from random import Random
from typing import Any

import sympy
from flint import fmpq, fmpq_mat
from sympy.polys.matrices import DomainMatrix

from derive.formula.scope import Declaration, Scope
from derive.formula.tree import Node, inlined, walk
from derive.symbolic import trees
from derive.symbolic.entries import Entries, OutOfReach, as_matrix, entries_of
from derive.symbolic.ratios import Ratios
from derive.symbolic.records import Explicit, Result

Expr = Any
Pairs = list[tuple[Expr, Expr]]
_SMALL_WORK = 3000  # what a solution may cost for it to be worth printing without names


def solve_by_entries(
    objective: Node, results: Sequence[Result], scope: Scope, sizes: Mapping[str, int]
) -> Explicit:
    """Solve for the unknowns of `results`, and compare with their values. Raises `OutOfReach`."""
    problem = _Problem(objective, results, scope, sizes)
    pending = list(results)
    while pending:
        group = pending if problem.system(pending) else pending[:1]
        problem.settle(group)
        pending = pending[len(group) :]
    arrays = [
        p for p in walk(objective) if p.op == "symbol" or (p.op == "named" and p.shape.is_matrix)
    ]
    is_conclusive = not problem.ratios.has_atoms and not problem.inverses
    return Explicit(
        dict(sizes),
        {
            array.data: problem.entries.of(array)
            for array in sorted(arrays, key=lambda p: (p.op != "symbol", p.data))
        },
        problem.equations,
        problem.names,
        problem.solution,
        problem.agrees or (False if is_conclusive else None),
        tuple(problem.inverses),
    )


class _Problem:
    def __init__(
        self, objective: Node, results: Sequence[Result], scope: Scope, sizes: Mapping[str, int]
    ) -> None:
        self.entries = entries = Entries(scope, sizes)
        self.inverses: list[tuple[Node, Expr]] = []
        self.equations: list[Expr] = []
        self.names: Pairs = []
        self.solution: Pairs = []
        self.agrees = True
        self.solved: dict[Expr, Expr] = {}
        variables = [result.variable or result.label for result in results]
        for variable in variables:
            if variable.op == "pow":
                name = variable.args[0].data
                square = entries.symbol(f"{name}^2", name, is_positive=True)
                entries.values[variable.args[0]] = sympy.sqrt(square)
        self._name_inverses(objective, variables)
        self.unknowns = {
            result: list(dict.fromkeys(entries_of(entries.of(variable))))
            for result, variable in zip(results, variables, strict=True)
        }
        # Splitting a logarithm adds at most a constant, which no derivative sees.
        value = entries.of(objective).replace(sympy.log, _split_logarithm)
        slopes = {u: value.diff(u) for group in self.unknowns.values() for u in group}
        for variable in variables:
            if variable.op == "symbol" and "spd" in scope.declared[variable.data].properties:
                slopes |= _between(entries.of(variable), slopes)
        for result in results:
            for part in walk(result.value):
                if part.op == "symbol":
                    entries.of(part)
        self.slopes, self.ratios = slopes, Ratios(entries.made)

    def _name_inverses(self, objective: Node, variables: list[Node]) -> None:
        """A given matrix that is only ever inverted may as well be given by its inverse."""
        parts = list(walk(inlined(objective)))
        for part in parts:
            if part.op == "inverse" and (matrix := part.args[0]).op == "symbol":
                uses = {whole for whole in parts if matrix in whole.args}
                if uses == {part} and matrix not in variables and part not in self.entries.values:
                    kept = self.entries.scope.declared[matrix.data].properties
                    shape = Declaration(matrix.shape, kept & {"symmetric", "spd", "diagonal"})
                    letter = next(self._spare_letters())
                    self.entries.values[part] = self.entries.symbols(letter, shape)
                    self.inverses.append((part, self.entries.values[part]))

    def _spare_letters(self) -> Iterator[str]:
        named = {symbol.name[0] for symbol, _ in self.names}
        used = {name[0].lower() for name in (*self.entries.scope.names(), *named)}
        used |= {name[0] for name in self.entries.made.values()}
        return (letter for letter in "abcghpqstuvzαβγ" if letter not in used)

    def system(self, group: Sequence[Result]) -> list[list[Any]] | None:
        """The rows [A b] of ∇ = 0 as A·unknowns = b, if it is linear."""
        unknowns = [unknown for result in group for unknown in self.unknowns[result]]
        places = [self.ratios.unknowns.index(unknown) for unknown in unknowns]
        tops, _ = self.ratios.tops([self.ratios.of(self.slopes[u]) for u in unknowns])
        shared = reduce(lambda a, b: a.gcd(b), tops)
        if shared.is_zero() or (len(tops) == 1 and len(shared) > 1):
            shared = tops[0].term_content() if len(tops[0]) else self.ratios.ring.constant(1)
        rows = []
        for top in (top / shared for top in tops):
            rows.append([*map(top.derivative, places), -top.subs(dict.fromkeys(places, 0))])
        cells = (cell.degrees() for row in rows for cell in row)
        held = {place for degrees in cells for place, times in enumerate(degrees) if times > 0}
        atoms = (self.ratios.unknowns[place] for place in held)
        return None if any(atom.has(*unknowns) for atom in atoms) else _primitive(rows)

    def settle(self, group: Sequence[Result]) -> None:
        unknowns = [unknown for result in group for unknown in self.unknowns[result]]
        rows = self.system(group)
        if rows is None:
            raise OutOfReach(f"∇ = 0 is not linear in {', '.join(map(str, unknowns[:3]))}")
        if _is_singular(rows):
            raise OutOfReach("∇ = 0 has no single solution at this size")
        written = sympy.Matrix([[self.ratios.written(cell) for cell in row] for row in rows])
        solution = self._solved(rows, written, unknowns)
        self.agrees = self.agrees and self._matches(group, written, solution)
        self.solved |= zip(unknowns, (v.xreplace(self.solved) for v in solution), strict=True)
        # From here on the unknown stands for its solution, which keeps the next ones short.
        for result in group:
            found = self.entries.of(result.variable or result.label)
            self.entries.values[result.label] = self.entries.values[result.value] = found

    def _solved(self, rows: list[list[Any]], written: Expr, unknowns: list[Expr]) -> list[Expr]:
        """Solve in names for the coefficients, and return the solution with the names put back."""
        left_sides = written[:, :-1]
        if not left_sides.free_symbols and left_sides.is_diagonal() and self.solution:
            values = [written[k, -1] / written[k, k] for k in range(len(rows))]
            self.solution += zip(unknowns, map(self._unexpanded, unknowns, values), strict=True)
            return values
        labels = [unknown.name.partition("_")[2] for unknown in unknowns]
        if len(set(labels) - {""}) < len(labels):
            labels = [str(place + 1) for place in range(len(labels))]
        left, right, *_ = self._spare_letters()
        names: dict[Expr, Expr] = {}

        def named(i: int, j: int) -> Expr:
            label = f"{left}_{labels[i]}{labels[j]}" if j < len(rows) else f"{right}_{labels[i]}"
            cell = written[i, j]
            return cell if len(rows[i][j]) < 2 else names.setdefault(cell, sympy.Symbol(label))

        table = sympy.Matrix(*written.shape, named)
        system = DomainMatrix.from_Matrix(table)
        tops, bottom = system[:, :-1].solve_den(system[:, -1:])
        determinant = system.domain.to_sympy(bottom)
        self.equations += entries_of(table[:, :-1] * sympy.Matrix(unknowns) - table[:, -1])
        self.names += [(name, cell) for cell, name in names.items()]
        meanings = dict(self.names)
        values = [(top / determinant).xreplace(meanings) for top in tops.to_Matrix()]
        if short := self._short(values, sum(len(cell) for row in rows for cell in row)):
            self.solution += zip(unknowns, short, strict=True)
        else:
            name = sympy.Symbol("Δ" + "′" * bool(self.solution))
            self.names.append((name, determinant))
            self.solution += zip(unknowns, (top / name for top in tops.to_Matrix()), strict=True)
        return values

    def _unexpanded(self, unknown: Expr, value: Expr) -> Expr:
        """The solution for an unknown such as σ², as a sum of squares if it is one."""
        squares = [p for p in self.slopes[unknown].atoms(sympy.Pow) if p.base.is_Add and p.exp == 2]
        total = sympy.Add(*squares)
        if squares and value != 0 and not total.has(unknown):
            scale = self.ratios.leading(value) / self.ratios.leading(total)
            if self.ratios.is_zero(scale * total - value):
                return sympy.Mul(scale, total, evaluate=False)
        return value

    def _short(self, values: list[Expr], length: int) -> list[Expr] | None:
        """The solution in the data's own entries, if that is shorter than the names are."""
        with suppress(OutOfReach):
            ratios = Ratios(self.entries.made, _SMALL_WORK)
            short = [ratios.in_lowest_terms(value) for value in values]
            parts = (part for value in short for part in sympy.fraction(value))
            if sum(len(sympy.Add.make_args(part)) for part in parts) <= length:
                return short
        return None

    def _matches(self, group: Sequence[Result], written: Expr, solution: list[Expr]) -> bool:
        """Whether the matrix formulas are `solution`, the one solution of the system `written`."""
        if len(group) == 1 and self._is_the_same_system(group[0].value, written):
            return True
        claimed = []
        for result in group:
            places = entries_of(self.entries.of(result.variable or result.label))
            values = entries_of(self.entries.of(result.value))
            claimed += dict(zip(places, values, strict=True)).values()
        gaps = [a - b for a, b in zip(claimed, solution, strict=True)]
        # A formula may have the earlier unknowns' solutions multiplied into it.
        return all(map(self.ratios.is_zero, gaps)) or all(
            self.ratios.is_zero(gap.xreplace(self.solved)) for gap in gaps
        )

    def _is_the_same_system(self, formula: Node, written: Expr) -> bool:
        """M⁻¹v is A⁻¹b if [M v] is a multiple of [A b], and nothing need be inverted to see it."""
        is_negative = formula.op == "neg"
        match formula.args[0] if is_negative else formula:
            case Node("mul", (Node("inverse", (matrix,)), *rest)) if formula.shape.is_vector:
                sides = (matrix, trees.times(trees.rational(-1 if is_negative else 1), *rest))
                own = sympy.Matrix.hstack(*(as_matrix(self.entries.of(side)) for side in sides))
                if own.shape == written.shape and written[0] != 0 != own[0]:
                    scale = self.ratios.leading(own[0]) / self.ratios.leading(written[0])
                    pairs = zip(own.flat(), written.flat(), strict=True)
                    return all(self.ratios.is_zero(a - scale * b) for a, b in pairs)
        return False


def _is_singular(rows: list[list[Any]]) -> bool:
    """A determinant that is not zero at one point is not the zero polynomial."""
    draw = Random(0).getrandbits
    point = [fmpq(draw(60)) for _ in range(rows[0][0].context().nvars())]
    return bool(fmpq_mat([[cell(*point) for cell in row[:-1]] for row in rows]).det() == 0)


def _between(matrix: Expr, slopes: dict[Expr, Expr]) -> dict[Expr, Expr]:
    """Σ∇Σ is zero where ∇ is, and is linear in a covariance Σ where ∇ itself is not."""
    cells = matrix.flat()
    gradient = matrix.applyfunc(lambda entry: slopes[entry] / cells.count(entry))
    return dict(zip(cells, (matrix * gradient * matrix).flat(), strict=True))


def _split_logarithm(argument: Expr) -> Expr:
    terms = []
    for factor in sympy.Mul.make_args(argument):
        base, times = factor.as_base_exp()
        terms.append(times if base is sympy.E else times * sympy.log(base, evaluate=False))
    return sympy.Add(*terms)


def _primitive(rows: list[list[Any]]) -> list[list[Any]]:
    """The system without the factor, such as −2, that all its terms share."""
    coefficients = [value for row in rows for cell in row for value in cell.coeffs()]
    if not coefficients:
        return rows
    shared = reduce(lambda a, b: a.gcd(b), coefficients)
    shared = -abs(shared) if coefficients[0] < 0 else abs(shared)
    return [[cell / shared for cell in row] for row in rows]
