import tracemalloc

import numpy as np
import pytest
import sympy as sp
from scipy import special
from sympy.matrices.expressions.matexpr import MatrixElement as At

import numeric
from numeric import expressions as ex
from numeric.errors import DataError, SingularError
from numeric.keywords import keyword_for

n, d, k = sp.symbols("n d k", positive=True, integer=True)
i, j, u = sp.symbols("i j u")
lam = sp.Symbol("λ", positive=True)
X, Y, B = sp.MatrixSymbol("X", n, d), sp.MatrixSymbol("Y", n, k), sp.MatrixSymbol("B", d, k)
y, w = sp.MatrixSymbol("y", n, 1), sp.MatrixSymbol("w", d, 1)
A, S, W = sp.MatrixSymbol("A", d, d), sp.MatrixSymbol("S", n, n), sp.MatrixSymbol("W", n, n)
PROPERTIES = {"S": "spd", "W": "diagonal positive"}
Id, In, ones = sp.Identity(d), sp.Identity(n), sp.OneMatrix(n, 1)
OLS = (X.T * X).inv() * X.T * y
HAT = X * (X.T * X).inv() * X.T
x_i = ex.Row(X, i)
score = At(w.T * x_i, 0, 0)
inv, eye = np.linalg.inv, np.eye


def over_rows(term):
    return ex.MatrixSum(term, i, 0, n - 1) if term.is_Matrix else sp.Sum(term, (i, 0, n - 1))


def data(rows=7, columns=3):
    rng = np.random.default_rng(1)
    root = rng.normal(size=(rows, rows))
    shapes = {"X": (rows, columns), "Y": (rows, 2), "B": (columns, 2), "y": rows, "w": columns}
    values = {name: rng.normal(size=shape) for name, shape in shapes.items()}
    values |= {"A": rng.normal(size=(columns, columns)), "S": root @ root.T + eye(rows)}
    return values | {"W": np.diag(rng.uniform(1, 2, rows)), "lambda_": 0.3}


def run(expr, values):
    function = numeric.lambdify(expr, PROPERTIES)
    return function(**{each.keyword: values[each.keyword] for each in function.parameters})


def hat(X):
    return X @ inv(X.T @ X) @ X.T


CASES = [
    (OLS, lambda X, y, **_: inv(X.T @ X) @ X.T @ y),
    (OLS.T, lambda X, y, **_: inv(X.T @ X) @ X.T @ y),
    ((X.T * X).inv() * X.T * Y, lambda X, Y, **_: inv(X.T @ X) @ X.T @ Y),
    ((X.T * X).inv() * X.T, lambda X, **_: np.linalg.pinv(X)),
    (ex.PseudoInverse(X.T) * w, lambda X, w, **_: np.linalg.pinv(X.T) @ w),
    (
        (X.T * X / n + lam * Id).inv() * X.T * y / n,
        lambda X, y, **_: inv(X.T @ X + 0.3 * len(X) * eye(X.shape[1])) @ X.T @ y,
    ),
    (
        (X.T * X + A.T * A).inv() * X.T * y,
        lambda X, y, A, **_: inv(X.T @ X + A.T @ A) @ X.T @ y,
    ),
    ((X.T * X + A).inv() * X.T * y, lambda X, y, A, **_: inv(X.T @ X + A) @ X.T @ y),
    (
        X.T * (X * X.T + lam * In).inv() * y,
        lambda X, y, **_: inv(X.T @ X + 0.3 * eye(X.shape[1])) @ X.T @ y,
    ),
    ((X.T * W * X).inv() * X.T * W * y, lambda X, y, W, **_: inv(X.T @ W @ X) @ X.T @ W @ y),
    ((X.T * S * X).inv() * X.T * S * y, lambda X, y, S, **_: inv(X.T @ S @ X) @ X.T @ S @ y),
    (
        (X.T * S.inv() * X).inv() * X.T * S.inv() * y,
        lambda X, y, S, **_: inv(X.T @ inv(S) @ X) @ X.T @ inv(S) @ y,
    ),
    (
        y.T * (In - HAT) * y / (n - d),
        lambda X, y, **_: y @ (y - hat(X) @ y) / np.subtract(*X.shape),
    ),
    ((In - ones * ones.T / n) * X, lambda X, **_: X - X.mean(axis=0)),
    (sp.Trace(HAT), lambda X, **_: X.shape[1]),
    (ex.Diagonal(In - HAT), lambda X, **_: 1 - np.diag(hat(X))),
    (w.T * A.inv() * A.T.inv() * B, lambda w, A, B, **_: w @ inv(A) @ inv(A.T) @ B),
    (
        A**3 - A**-2 + A**11,
        lambda A, **_: sum(
            s * np.linalg.matrix_power(A, p) for s, p in [(1, 3), (-1, -2), (1, 11)]
        ),
    ),
    (S**sp.S.Half * S**sp.S.Half * y, lambda S, y, **_: S @ y),
    (sp.log(sp.Determinant(2 * S)), lambda S, **_: np.linalg.slogdet(2 * S)[1]),
    (sp.log(sp.Determinant(X.T * X)), lambda X, **_: np.linalg.slogdet(X.T @ X)[1]),
    (sp.Determinant(A.inv()), lambda A, **_: 1 / np.linalg.det(A)),
    (W.inv() * X * sp.DiagMatrix(w), lambda W, X, w, **_: inv(W) @ X * w),
    (sp.BlockMatrix([[ones, X]]).T * y, lambda X, y, **_: np.r_[y.sum(), X.T @ y]),
    (sp.KroneckerProduct(w, A), lambda w, A, **_: np.kron(w[:, None], A)),
    (
        ex.Norm(X * w - y, 1) + ex.Norm(X, 2),
        lambda X, w, y, **_: abs(X @ w - y).sum() + np.linalg.norm(X),
    ),
    (sp.HadamardProduct(y, X * w).applyfunc(sp.erf), lambda X, w, y, **_: special.erf(y * (X @ w))),
    (y.applyfunc(sp.Lambda(u, sp.Max(0, 1 - u) ** 2)), lambda y, **_: np.maximum(0, 1 - y) ** 2),
    (over_rows((y[i, 0] - score) ** 2), lambda X, w, y, **_: ((y - X @ w) ** 2).sum()),
    (
        over_rows((y[i, 0] - sp.Sum(w[j, 0] * X[i, j], (j, 0, d - 1))) ** 2),
        lambda X, w, y, **_: ((y - X @ w) ** 2).sum(),
    ),
    (
        over_rows(x_i * x_i.T).inv() * over_rows(y[i, 0] * x_i),
        lambda X, y, **_: inv(X.T @ X) @ X.T @ y,
    ),
    (over_rows(W[i, i] * (x_i - w) * (x_i - w).T), lambda X, W, w, **_: (X - w).T @ W @ (X - w)),
    (over_rows(At(x_i.T * A * x_i, 0, 0)), lambda X, A, **_: np.trace(X @ A @ X.T)),
    (over_rows(ex.LogSumExp(B.T * x_i)), lambda X, B, **_: special.logsumexp(X @ B, axis=1).sum()),
    (
        over_rows(x_i * (ex.Softmax(B.T * x_i) - ex.Row(Y, i)).T),
        lambda X, B, Y, **_: X.T @ (special.softmax(X @ B, axis=1) - Y),
    ),
    (
        sp.Sum((y[i, 0] - y[j, 0]) ** 2 * S[i, j], (i, 0, n - 1), (j, 0, n - 1)),
        lambda y, S, **_: ((y[:, None] - y) ** 2 * S).sum(),
    ),
    (
        sp.Sum(i * y[i, 0] * y[i - 1, 0], (i, 1, n - 1)),
        lambda y, **_: (np.arange(1, len(y)) * y[1:] * y[:-1]).sum(),
    ),
    (over_rows(sp.Sum(y[j, 0], (j, 0, i)) ** 2), lambda y, **_: (np.cumsum(y) ** 2).sum()),
    (over_rows(sp.DiagMatrix(x_i) * A), lambda X, A, **_: np.diag(X.sum(axis=0)) @ A),
    (over_rows(sp.Piecewise((y[i, 0], sp.Ne(i, 2)), (0, True))), lambda y, **_: y.sum() - y[2]),
    (ex.FromEntries(y[i, 0] ** j, i, j, n, 4), lambda y, **_: np.vander(y, 4, increasing=True)),
    (ex.FromEntries(sp.Sum(y[j, 0], (j, 0, i)), i, u, n, 1), lambda y, **_: np.cumsum(y)),
    (sp.Product(1 + y[i, 0] / 9, (i, 0, n - 1)), lambda y, **_: np.prod(1 + y / 9)),
    (sp.Matrix([[lam, 1], [2, 3]]), lambda **_: [[0.3, 1], [2, 3]]),
]


@pytest.mark.parametrize("size", [(7, 3), (80, 1), (90, 70)])
@pytest.mark.parametrize("expr, oracle", CASES, ids=range(len(CASES)))
def test_a_plan_gives_the_value_of_the_literal_formula(expr, oracle, size):
    values = data(*size)
    expected = np.asarray(oracle(**values))
    found = run(expr, values)
    assert np.shape(found) == expected.shape
    assert np.abs(found - expected).max() <= 1e-8 * np.abs(expected).max()


@pytest.mark.parametrize(
    "expr, code",
    [
        (OLS, 'return least_squares(X, y, name="X")'),
        (over_rows(x_i * x_i.T).inv() * over_rows(y[i, 0] * x_i), "return least_squares(X, y,"),
        ((X.T * X + lam * Id).inv() * X.T * y, "least_squares(X, y, penalty=lambda_,"),
        (X * X.T * y, "X @ (X.T @ y)"),
        (over_rows((y[i, 0] - score) * x_i), "X.T @ (y - X @ w)"),
    ],
)
def test_source_reads_as_a_person_would_write_it(expr, code):
    assert code in numeric.lambdify(expr).source


def test_source_runs_and_factors_a_matrix_once():
    function = numeric.lambdify(At(y.T * S.inv() * y, 0, 0) + sp.log(sp.Determinant(S)), PROPERTIES)
    assert function.source.count("factor_spd(") == 1
    namespace, values = {}, data()
    exec(function.source, namespace)
    arguments = {"S": values["S"], "y": values["y"]}
    assert namespace["formula"](**arguments) == function(**arguments)


def test_the_order_of_products_follows_the_sizes():
    function = numeric.lambdify(X * X.T * X)
    assert "X @ (X.T @ X)" in function.source_for(n=1000, d=3)
    assert "X @ X.T @ X" in function.source_for(n=3, d=1000)


@pytest.mark.parametrize(
    "expr",
    [
        HAT * y,
        y.T * (In - HAT) * y,
        ex.Diagonal(HAT),
        sp.Trace(In - HAT),
        (X.T * W * X).inv() * X.T * W * y,
        X.T * (In - ones * ones.T / n) * X,
        over_rows(At(HAT, i, i) * x_i * x_i.T),
    ],
)
def test_tall_data_needs_no_square_matrix(expr):
    rng = np.random.default_rng(0)
    values = {"X": rng.normal(size=(50_000, 3)), "y": np.ones(50_000), "W": np.ones(50_000)}
    tracemalloc.start()
    run(expr, values)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10 * values["X"].nbytes


z = y[i, 0]


@pytest.mark.parametrize(
    "expr, expected",
    [
        (sp.log(over_rows(sp.exp(z))), 1000),
        (over_rows(sp.log(1 + sp.exp(z))), 1000),
        (over_rows(sp.log(1 / (1 + sp.exp(-z)))), -2000),
        (over_rows(sp.log(1 - ex.Sigmoid(z))), -1000),
        (over_rows(sp.exp(z) / (1 + sp.exp(z))), 1),
        (sp.exp(y[0, 0]) / over_rows(sp.exp(z)), 1),
        (sp.log(At(ex.Softmax(y), 1, 0)), -3000),
        (sp.log(sp.Product(sp.exp(-(z**2)) / 2, (i, 0, n - 1))), -5e6 - np.log(4)),
        (sp.log(sp.Determinant(S)), 600 * np.log(10)),
        (ex.Norm(S, 2), np.sqrt(2) * 1e300),
    ],
)
def test_large_values_do_not_overflow(expr, expected):
    assert run(expr, {"y": [1000, -2000], "S": 1e300 * eye(2)}) == pytest.approx(expected, 1e-13)


def test_lists_integers_and_columns_are_taken():
    design = [[1, 0], [1, 1], [1, 2]]
    for target in ([1, 3, 5], np.array([[1], [3], [5]], dtype=np.int8)):
        assert numeric.lambdify(OLS)(X=design, y=target) == pytest.approx([1, 2], 1e-15)
    assert numeric.lambdify(y.T * y)(y=np.array([100, 100], dtype=np.int8)) == 20_000
    assert numeric.lambdify(lam * y)(y=[1, 2], lam=2).tolist() == [2, 4]


GOOD = {"X": [[1, 0], [1, 1], [1, 2]], "y": [1, 2, 4]}


@pytest.mark.parametrize(
    "expr, given, words",
    [
        (OLS, GOOD | {"y": [1, 2]}, "y has 2 entries, but must have 3"),
        (OLS, GOOD | {"X": [1, 2, 3]}, "X must be a matrix"),
        (OLS, GOOD | {"y": ["a", "b", "c"]}, "y must hold real numbers"),
        (OLS, GOOD | {"y": [1j, 2, 3]}, "y must hold real numbers"),
        (OLS, GOOD | {"X": [[1, 0], [1], [1, 2]]}, "X is not an array"),
        (OLS, GOOD | {"X": [[1, 0], [1, np.nan], [1, 2]]}, r"X\[1, 1\] is nan"),
        (OLS, GOOD | {"y": [1, np.inf, 2]}, r"y\[1\] is inf"),
        (OLS, GOOD | {"X": [[1, 2], [2, 4], [3, 6]]}, "columns 0 and 1 of X are collinear"),
        (OLS, GOOD | {"z": 1}, "z is not expected"),
        (OLS, {"X": GOOD["X"]}, "No value was given for y"),
        (S.inv() * y, {"S": [[1, 2], [2, 1]], "y": [1, 1]}, "S is declared spd"),
        (S.inv() * y, {"S": [[2, 1], [0, 2]], "y": [1, 1]}, "S is declared spd"),
        (W * y, {"W": [[1, 1], [0, 1]], "y": [1, 1]}, "W is declared diagonal"),
        (lam * y, {"lam": -1, "y": [1, 1]}, "lambda_ is declared positive"),
        (A.inv() * w, {"A": [[1, 2], [2, 4]], "w": [1, 1]}, "A is singular"),
        (sp.log(sp.Determinant(A)), {"A": [[0, 1], [1, 0]]}, "undefined"),
        (over_rows(At(y, i - 1, 0)), {"y": [1, 2]}, "out of range"),
        (At(y, j, 0), {"y": [1, 2], "j": -1}, "out of range at j = -1"),
    ],
)
def test_bad_data_is_refused_by_name(expr, given, words):
    with pytest.raises(DataError, match=words):
        numeric.lambdify(expr, PROPERTIES)(**given)


def test_a_singular_system_has_its_own_error():
    with pytest.raises(SingularError, match="fewer rows"):
        numeric.lambdify(OLS)(X=[[1, 2, 3], [4, 5, 7]], y=[1, 2])


@pytest.mark.parametrize(
    "name, keyword",
    [
        (r"\lambda", "lambda_"),
        ("Σ", "Sigma"),
        (r"\hat{\beta}_0", "beta_hat_0"),
        ("β̂₀", "beta_hat_0"),
        ("w^*", "w_star"),
        (r"\mathbf{x}", "x"),
        ("np", "np"),
        ("a); print(1", "a_print_1"),
    ],
)
def test_symbols_are_passed_under_plain_keywords(name, keyword):
    assert keyword_for(name) == keyword
    assert numeric.lambdify(2 * sp.Symbol(name))(**{keyword: 3}) == 6
