"""Random expressions, each built twice: in SymPy, and as a literal computation on 2-D arrays."""

import random

import numpy as np
import pytest
import sympy as sp
from sympy.matrices.expressions.applyfunc import ElementwiseApplyFunction
from sympy.matrices.expressions.matexpr import MatrixElement

import numeric
from numeric import expressions as ex

n, d, u = sp.symbols("n d u")
ONE = sp.S.One
SIZES = {n: 5, d: 3, ONE: 1}
RNG = np.random.default_rng(0)
SYMBOLS = [
    sp.MatrixSymbol(name, *shape)
    for name, shape in {
        "X": (n, d),
        "Z": (n, d),
        "y": (n, 1),
        "w": (d, 1),
        "A": (d, d),
        "B": (n, n),
    }.items()
]
DATA = {s.name: RNG.uniform(-1, 1, (SIZES[s.rows], SIZES[s.cols])) for s in SYMBOLS}


class Builder:
    """Each method gives an expression, and its value as a function of the bound indices."""

    def __init__(self, seed):
        self.rng, self.indices = random.Random(seed), {}

    def matrix(self, rows, columns, depth):
        makers = [self.sum, self.product, self.product, self.transpose, self.entrywise]
        makers += [self.scaled, self.hadamard, self.over_index, self.over_index, self.solved]
        return (self.rng.choice(makers) if depth else self.leaf)(rows, columns, depth - 1)

    def leaf(self, rows, columns, _):
        shape = SIZES[rows], SIZES[columns]
        options = [(sp.OneMatrix(rows, columns), lambda _: np.ones(shape))]
        if rows == columns:
            options.append((sp.Identity(rows), lambda _: np.eye(shape[0])))
        for symbol in SYMBOLS:
            for expr, array in ((symbol, DATA[symbol.name]), (symbol.T, DATA[symbol.name].T)):
                if expr.shape == (rows, columns):
                    options.append((expr, lambda _, a=array: a))
                for i, size in self.indices.items():
                    if expr.shape == (size, rows) and columns == 1:
                        options += [(ex.Row(expr, i), lambda at, a=array, i=i: a[[at[i]]].T)] * 3
                    if expr.shape == (size, columns) and rows == 1:
                        options += [(ex.Row(expr, i).T, lambda at, a=array, i=i: a[[at[i]]])] * 3
        return self.rng.choice(options)

    def sum(self, rows, columns, depth):
        (a, f), (b, g) = (self.matrix(rows, columns, depth) for _ in range(2))
        return sp.MatAdd(a, sp.MatMul(-2, b)), lambda at: f(at) - 2 * g(at)

    def hadamard(self, rows, columns, depth):
        (a, f), (b, g) = (self.matrix(rows, columns, depth) for _ in range(2))
        return sp.HadamardProduct(a, b), lambda at: f(at) * g(at)

    def product(self, rows, columns, depth):
        inner = self.rng.choice([n, d, ONE])
        (a, f), (b, g) = self.matrix(rows, inner, depth), self.matrix(inner, columns, depth)
        if inner != 1 and self.rng.random() < 0.3:
            c, h = self.matrix(inner, ONE, 0)
            return sp.MatMul(a, sp.DiagMatrix(c), b), lambda at: f(at) @ (h(at) * g(at))
        return sp.MatMul(a, b), lambda at: f(at) @ g(at)

    def transpose(self, rows, columns, depth):
        a, f = self.matrix(columns, rows, depth)
        return sp.Transpose(a), lambda at: f(at).T

    def entrywise(self, rows, columns, depth):
        a, f = self.matrix(rows, columns, depth)
        function = sp.Lambda(u, sp.log(1 + sp.exp(sp.sin(u))))
        return ElementwiseApplyFunction(function, a), lambda at: np.log(1 + np.exp(np.sin(f(at))))

    def scaled(self, rows, columns, depth):
        size = self.rng.choice([n, d, ONE])
        (a, f), (b, g) = self.matrix(rows, columns, depth), self.matrix(size, size, depth)
        options = [
            (sp.Trace(b), lambda at: np.trace(g(at))),
            (ex.Norm(b, 1), lambda at: abs(g(at)).sum()),
        ]
        usable = [i for i in self.indices if self.indices[i] == size] or [0]
        i, j = self.rng.choice(usable), self.rng.choice(usable)
        options += [(MatrixElement(b, i, j), lambda at: g(at)[at.get(i, 0), at.get(j, 0)])] * 2
        scalar, h = self.rng.choice(options)
        return sp.MatMul(scalar, a), lambda at: h(at) * f(at)

    def solved(self, rows, columns, depth):
        inner = self.rng.choice([n, d])
        (a, f), (b, g) = self.matrix(inner, rows, depth), self.matrix(inner, columns, depth)
        gram = sp.MatAdd(sp.MatMul(3, sp.Transpose(a), a), sp.Identity(rows))
        expr = sp.MatMul(sp.Inverse(gram), sp.Transpose(a), b)
        eye = np.eye(SIZES[rows])
        return expr, lambda at: np.linalg.solve(3 * f(at).T @ f(at) + eye, f(at).T @ g(at))

    def over_index(self, rows, columns, depth):
        i, size, low = sp.Dummy("i"), self.rng.choice([n, d]), self.rng.randrange(2)
        self.indices[i] = size
        a, f = self.matrix(rows, columns, depth)
        del self.indices[i]
        expr = ex.MatrixSum(a, i, low, size - 1)
        return expr, lambda at: sum(f(at | {i: k}) for k in range(low, SIZES[size]))


@pytest.mark.parametrize("seed", range(150))
def test_a_random_plan_has_the_value_of_its_expression(seed):
    builder = Builder(seed)
    expr, oracle = builder.matrix(*builder.rng.choices([n, d, ONE], k=2), 2 + seed % 3)
    function = numeric.lambdify(expr, ignored=[*DATA, "n", "d"])
    expected = oracle({}).squeeze()
    found = function(**DATA, n=5, d=3)
    assert np.shape(found) == expected.shape
    assert np.abs(found - expected).max() <= 1e-8 * (1 + np.abs(expected).max()), function.source
