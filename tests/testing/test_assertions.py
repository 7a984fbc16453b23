"""The assertions pass right code, and fail wrong code with a name and a way to see it again."""

import numpy as np
import pytest
import sympy
from numpy.linalg import inv, lstsq, solve

from derive import InputError, verify
from derive.testing import assert_equivalent, assert_gradient, assert_implements

GIVEN = ["X: n x d", "y: n", "w: d", "b: scalar", r"\lambda: scalar positive"]
TALL = [*GIVEN, "n > d"]
RIDGE = r"(X^T X + \lambda I)^{-1} X^T y"
OLS = "(X^T X)^{-1} X^T y"
LOSS = r"\frac1n \|Xw - y\|^2 + \lambda \|w\|^2"
POWERS = np.vander(np.linspace(0, 1, 30), 8)


def ridge(X, y, lam):
    return solve(X.T @ X + lam * np.eye(X.shape[1]), X.T @ y)


def gradient(X, y, w, lam):
    return 2 * X.T @ (X @ w - y) / len(y) + 2 * lam * w


def failure(assertion, *args, **options):
    with pytest.raises(AssertionError) as caught:
        assertion(*args, **options)
    return str(caught.value)


@pytest.mark.parametrize(
    "function",
    [
        ridge,
        lambda X, y, _lambda, n: X.T @ solve(X @ X.T + _lambda * np.eye(n), y),
        lambda x, y, reg_lambda=1.0, verbose=False: ridge(x, y, reg_lambda)[:, None],
        lambda X, y, /, *, lambda_: list(ridge(X, y, lambda_)),
        lambda X, y, lam: ridge(np.multiply(X, 2, out=X) / 2, y, lam),
        lambda X, y, lam: solve(np.float32(X.T @ X + lam * np.eye(len(X.T))), np.float32(X.T @ y)),
        lambda X, y, lam: np.float32(ridge(X, y, lam)).tolist(),
    ],
)
def test_right_code_passes(function):
    assert_implements(function, RIDGE, given=GIVEN)


@pytest.mark.parametrize(
    "function, words",
    [
        (lambda X, y, lam: ridge(X, y, 2 * lam), "(factor)"),
        (lambda X, y, lam: ridge(X, y, -lam), "(sign)"),
        (lambda X, y, lam: np.float32(ridge(X, y, lam) * 1.01), "should return"),
        (lambda X, y, lam: solve(X.T @ X + lam, X.T @ y), "(elementwise)"),
        (lambda X, y, lam, d: (X.T @ X + lam * np.eye(d)) @ X.T @ y, "(missing-inverse)"),
        (lambda X, y, lam, n: solve(X @ X.T + lam * np.eye(n), X.T @ y), "(transpose)"),
        (lambda X, y, lam: ridge(X[:32], y[:32], lam), "n = 37"),
        (lambda X, y, lam: ridge(X, y, lam) * np.nan, "not finite"),
        (lambda X, y, lam: np.outer(ridge(X, y, lam), y), "(shape)"),
        (lambda X, y, lam: None, "returns None"),
    ],
)
def test_wrong_code_fails(function, words):
    assert words in failure(assert_implements, function, RIDGE, given=GIVEN)


def test_a_broadcast_that_still_gives_a_scalar_is_named():
    def error(X, y, w):
        return np.mean((X @ w.reshape(-1, 1) - y) ** 2)

    message = failure(assert_implements, error, r"\frac1n \|Xw - y\|^2", given=GIVEN)
    assert "(n,) against (n, 1)" in message


@pytest.mark.parametrize(
    "function, words",
    [
        (lambda X, y, w, lam: gradient(X, y, w, lam) / 2, "1/2 times"),
        (lambda X, y, w, lam: gradient(X, y, w, lam / 2), "λ‖w‖² is 1/2 times"),
        (lambda X, y, w, lam: gradient(X, y, w, 0), "(missing-term)"),
        (lambda X, y, w, lam: gradient(X, y, w, 0) * len(y) + 2 * lam * w, "is n times"),
    ],
)
def test_a_wrong_gradient_is_named(function, words):
    assert_gradient(gradient, LOSS, wrt="w", given=GIVEN)
    assert words in failure(assert_gradient, function, LOSS, wrt="w", given=GIVEN)


def test_a_wrong_sign_is_caught_at_a_tiny_scale():
    assert_gradient(lambda w: 2e-8 * w, r"10^{-8} \|w\|^2", wrt="w")
    assert "(sign)" in failure(assert_gradient, lambda w: -2e-8 * w, r"10^{-8} \|w\|^2", wrt="w")


def test_a_gradient_may_come_with_its_objective():
    objective = r"\|Xw + b \mathbf{1} - y\|^2"

    def both(X, y, w, b, scale=1):
        residuals = X @ w + b - y
        return scale * residuals @ residuals, 2 * X.T @ residuals, 2 * residuals.sum()

    assert_gradient(both, objective, ("w", "b"), GIVEN)
    assert "[0]" in failure(
        assert_gradient, both, objective, ("w", "b"), GIVEN, values={"scale": 2}
    )


def test_gradients_by_a_matrix():
    assert_gradient(lambda x, y: np.outer(x, y), "x^T A y", "A", ["A: m x n", "x: m", "y: n"])
    objective, given = r"\log\det S", "S: d x d spd"
    assert_gradient(lambda S: inv(S), objective, "S", given)
    assert_gradient(lambda S: 2 * inv(S) - np.diag(np.diag(inv(S))), objective, "S", given)
    assert "(factor)" in failure(assert_gradient, lambda S: 2 * inv(S), objective, "S", given)


def test_both_sides_of_a_corner_are_tried():
    assert_implements(lambda b: min(b, 3), "min(b, 3)", "b: scalar")
    assert "should return 3" in failure(assert_implements, lambda b: b, "min(b, 3)", "b: scalar")


def test_the_counterexample_is_small_and_its_line_reproduces_it():
    def doubled(X, y, lam):
        return 2 * ridge(X, y, lam)

    message = failure(assert_implements, doubled, RIDGE, given=GIVEN)
    found = eval(message.splitlines()[-1], {"np": np, "doubled": doubled})
    assert f"At n = 1, d = 1 it returns [{found[0]:.6g}]" in message
    assert f"should return [{found[0] / 2:.6g}]" in message


def test_jitter_needs_rtol():
    def jittered(X, y, lam):
        return ridge(X, y, lam + 1e-8)

    assert "rtol=" in failure(assert_implements, jittered, RIDGE, given=GIVEN)
    assert_implements(jittered, RIDGE, given=GIVEN, rtol=1e-5)


@pytest.mark.parametrize(
    "solver", [lambda X, y: lstsq(X, y)[0], lambda X, y: inv(X.T @ X) @ X.T @ y]
)
def test_a_solver_may_lose_what_its_conditioning_predicts(solver):
    assert_implements(solver, OLS, TALL, values={"X": POWERS})
    wrong = failure(
        assert_implements, lambda X, y: 1.1 * solver(X, y), OLS, TALL, values={"X": POWERS}
    )
    assert "X=X" in wrong


def test_a_result_that_should_vanish_is_judged_by_its_terms():
    formula = "X^T (y - X X^+ y)"
    assert_implements(lambda X, y: X.T @ (y - X @ lstsq(X, y)[0]), formula, TALL)
    failure(assert_implements, lambda X, y: 1e-6 * X.T @ y, formula, TALL)


def test_args_values_and_sizes():
    seen = []

    def fit(data, labels, C, degree):
        seen.append((*data.shape, labels[0], degree))
        return ridge(data, labels, 1 / C)

    args = {"data": "X", "labels": "y", "C": "1/lambda"}
    values = {"labels": list(range(5, 25)), "degree": 3}
    assert_implements(fit, RIDGE, TALL, args=args, values=values, sizes={"d": 12})
    assert set(seen) == {(20, 12, 5, 3)}


def test_tuples():
    def fit(X, y, lam):
        return ridge(X, y, lam), "fitted", y.mean()

    assert_implements(fit, (RIDGE, None, r"\bar y"), GIVEN)
    assert "fit(…)[2]" in failure(assert_implements, fit, (RIDGE, None, "sum(y)"), GIVEN)
    assert "a tuple of 2" in failure(assert_implements, fit, (RIDGE, None), GIVEN)


@pytest.mark.parametrize(
    "function, options, words",
    [
        (lambda X, y, alpha: 0, {}, 'args={"alpha": "lambda"}'),
        (lambda X, y, alpha=1.0: 0, {}, "holds λ"),
        (ridge, {"args": {"Z": "X"}}, "not a parameter"),
        (ridge, {"values": {"q": 1}}, "not a declared name"),
        (ridge, {"values": {"lam": -1.0}}, "declared positive"),
        (ridge, {"values": {"X": [1, 2]}}, "shape"),
        (ridge, {"values": {"X": np.ones((3, 2)), "y": [1, 2]}}, "does not fit"),
        (ridge, {"sizes": {"n": 2, "d": 5}}, "no sizes"),
        (ridge, {"rtol": 2}, "rtol"),
        (
            ridge,
            {"values": {"X": np.vander(np.linspace(0, 1, 30), 14), "lam": 1e-30}},
            "few digits",
        ),
    ],
)
def test_a_fault_in_the_call_is_not_blamed_on_the_function(function, options, words):
    with pytest.raises(InputError) as caught:
        assert_implements(function, RIDGE, TALL, **options)
    assert words in str(caught.value)


def test_equivalent_formulas():
    assert_equivalent(r"X^T (X X^T + \lambda I)^{-1} y", RIDGE, given=GIVEN)
    assert_equivalent(("X^T (y - X X^+ y)", "b"), ("0", sympy.Symbol("b")), given=TALL)
    assert "(factor)" in failure(assert_equivalent, f"2 {RIDGE}", RIDGE, given=GIVEN)
    assert "unreadable" in failure(assert_equivalent, "X^T (", RIDGE, given=GIVEN)


def test_equivalence_at_pinned_sizes():
    assert_equivalent("A A^T", "A^T A", "A: n x n", sizes={"n": 1})
    assert "A = [[" in failure(assert_equivalent, "A A^T", "A^T A", "A: n x n", sizes={"n": 2})


AFFINE = r"\|Xw + b \mathbf{1} - y\|^2"


@pytest.mark.parametrize(
    "packed, place",
    [
        (lambda loss, dw, db: [dw, db], "[1]"),
        (lambda loss, dw, db: (loss, dw, db), "[2]"),
        (lambda loss, dw, db: (loss, (dw, db)), "[1][1]"),
        (lambda loss, dw, db: {"b": db, "w": dw, "steps": 3}, "['b']"),
        (lambda loss, dw, db: (loss, {"dw": dw, "grad_b": db}), "[1]['grad_b']"),
    ],
)
def test_gradients_are_found_however_they_are_packed(packed, place):
    def backward(X, y, w, b, slip=1):
        r = X @ w + b - y
        return packed(r @ r, 2 * X.T @ r, 2 * slip * r.sum())

    assert_gradient(backward, AFFINE, ["w", "b"], GIVEN)
    message = failure(assert_gradient, backward, AFFINE, ["w", "b"], GIVEN, values={"slip": 2})
    assert message.startswith(f"backward(…){place} does not") and "(factor)" in message


def test_a_dict_of_formulas_matches_the_keys_of_a_dict():
    def fit(X, y):
        return {"mean": y.mean(), "coef": lstsq(X, y, rcond=None)[0], "name": "ols"}

    assert_implements(fit, {"coef": OLS, "mean": r"\bar y"}, TALL)
    assert "a dict with slope" in failure(assert_implements, fit, {"slope": OLS}, TALL)


def test_a_counterexample_with_one_class_is_still_one_hot():
    def miscount(Y):
        assert (Y.sum(axis=1) == 1).all()
        return 2.0

    assert "n = 3, k = 1" in failure(
        assert_implements, miscount, "sum(Y)", ["Y: n x k onehot"], sizes={"n": 3}
    )


def test_a_sum_that_stops_short_of_the_last_entry():
    roughness = r"\sum_{i=1}^{n-1} (x_{i+1} - x_i)^2"
    assert_implements(lambda x: np.sum(np.diff(x) ** 2), roughness, "x: n")


def test_the_slope_of_an_activation_is_tested_through_its_sum():
    def slope(x):
        return np.where(x > 0, 1, np.exp(x))

    unit = r"\begin{cases} x & x > 0 \\ e^x - 1 & \text{otherwise} \end{cases}"
    with pytest.raises(AssertionError, match="write the objective as sum"):
        assert_gradient(slope, unit, "x", "x: n")
    assert_gradient(slope, f"sum({unit})", "x", "x: n")


@pytest.mark.parametrize("given", ["x: n", "x: n x d"])
def test_bars_may_be_entrywise_or_a_length(given):
    assert_implements(lambda x: x / (1 + np.abs(x)), "x/(1 + |x|)", given)
    assert_implements(lambda x: x / (1 + np.linalg.norm(x)), "x/(1 + |x|)", given)
    assert_gradient(lambda x: (1 + np.abs(x)) ** -2, "sum(x/(1 + |x|))", "x", given)
    with pytest.raises(AssertionError):
        assert_implements(lambda x: x / (2 + np.abs(x)), "x/(1 + |x|)", given)
    with pytest.raises(AssertionError):
        assert_implements(lambda x: x / (1 + np.abs(x)), r"x/(1 + \|x\|)", given)


def test_a_dot_may_pair_entries():
    swish = (
        r"\begin{cases} 0 & x \le -3 \\ x & x \ge 3 \\ x \cdot (x + 3)/6 & \text{else} \end{cases}"
    )
    assert_implements(lambda x: x * np.clip(x + 3, 0, 6) / 6, swish, "x: n")
    assert_implements(lambda x: x * np.abs(x), r"x \cdot |x|", "x: n")
    with pytest.raises(AssertionError):
        assert_implements(lambda x: x * np.clip(x + 3, 0, 6) / 3, swish, "x: n")


def test_an_answer_with_entrywise_bars_is_not_called_wrong():
    assert verify("x/(1 + np.abs(x))", "x/(1 + |x|)", "x: n").status == "undecided"


def test_a_sigmoid_may_be_written_out_for_a_matrix():
    assert_implements(lambda Z: (1 + np.tanh(Z / 2)) / 2, "1/(1 + exp(-Z))", "Z: n x d")


def test_a_count_that_the_function_cannot_see_is_asked_for():
    def distance(u, v):
        return np.linalg.norm(u - v)

    formula = r"(\sum_i |u_i - v_i|^p)^{1/p}"
    with pytest.raises(InputError, match="holds p"):
        assert_implements(distance, formula, "u, v: n")
    assert_implements(distance, formula, "u, v: n", sizes={"p": 2})


def mean_absolute_error(y_true, y_pred):
    return np.abs(y_true - y_pred).mean()


def test_the_usual_names_of_a_metric_need_no_args():
    assert_implements(mean_absolute_error, r"\frac1n \sum_i |y_i - \hat y_i|", r"y, \hat y: n")


def test_the_end_of_a_sum_must_be_passed():
    formula = r"\frac{1}{n_\text{all}} \sum_{i=0}^{n_\text{all} - 1} |y_i - \hat y_i|"
    with pytest.raises(InputError, match="holds n_all"):
        assert_implements(mean_absolute_error, formula)
