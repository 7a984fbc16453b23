"""Minima and maxima, against results from the textbooks."""

import pytest

import derive
from derive import maximize, minimize
from derive.reports.derivations import laid_out

DATA = ["X: n x d", "y: n", "w: d", r"\lambda, \sigma, \tau: scalar positive", "n > d"]
SCALARS = [
    "a, b: scalar positive",
    "c, s, t: scalar",
    "p: scalar probability",
    "r: scalar positive",
]
VECTORS = ["a, x: d", "c, p: d positive", "A: d x d", "S: d x d spd", "C: k x d", "b: k", "d > k"]
MATRICES = ["Y: n x m", "U: n x k", "V: m x k", r"\lambda: scalar positive", "n > k"]
GAUSSIAN = ["X: n x d", r"\mu: d", r"\Sigma: d x d spd", "n > d"]
KALMAN = ["K: d x m", "H: m x d", "P: d x d spd", "R: m x m spd"]
OLS = "(X^T X)^{-1} X^T y"
LIKELIHOOD = r"\prod_i N(y_i; w^T x_i, \sigma^2)"
LOGISTIC = r"\sum_i (\log(1 + \exp(w^T x_i)) - y_i w^T x_i)"

OPTIMA = [
    (minimize, r"\|Xw - y\|", DATA, {"w": OLS}, ()),
    (minimize, r"\|Xw - y\|^2", ["X: n x d", "y: n", "w: d", "d > n"], {"w": "X^+ y"}, ()),
    (minimize, r"\|y^T - w X^T\|^2", ["X: n x d", "y: n", "w: 1 x d", "n > d"],
     {"w": f"({OLS})^T"}, ()),
    (maximize, LIKELIHOOD, DATA, {"w": OLS, "σ²": rf"\|y - X {OLS}\|^2 / n"}, ()),
    (maximize, r"N(y; Xw, \sigma^2 I) N(w; 0, \tau^2 I)", DATA,
     {"w": r"(X^T X + \frac{\sigma^2}{\tau^2} I)^{-1} X^T y"}, ()),
    (maximize, r"\prod_i N(x_i; \mu, \Sigma)", GAUSSIAN,
     {"μ": r"X^T \mathbf{1}/n", "Σ": r"X^T X / n - X^T \mathbf{1} \mathbf{1}^T X / n^2"}, ()),
    (minimize, r"\sum_i (y_i - s - t x_i)^2", ["x, y: n", "s, t: scalar"],
     {"s": r"\bar y - \bar x \frac{cov(x, y)}{var(x)}", "t": "cov(x, y)/var(x)"}, ()),
    (maximize, r"\prod_i p^{y_i} (1 - p)^{1 - y_i}", ["y: n binary", "p: scalar probability"],
     {"p": r"\bar y"}, ()),
    (minimize, r"\|Y - U V^T\|_F^2", MATRICES, {"V": "Y^T U (U^T U)^{-1}"}, ()),
    (minimize, "tr((I - K H) P (I - K H)^T + K R K^T)", KALMAN,
     {"K": "P H^T (H P H^T + R)^{-1}"}, ()),
    (minimize, r"tr(S K) - \log\det K", ["K, S: d x d spd"], {"K": "S^{-1}"}, ()),
    (minimize, r"\|c \odot (x - a)\|^2 + \|x\|^2", VECTORS, {"x": r"(c^2 \odot a)/(c^2 + 1)"}, ()),
    (minimize, r"\sum_j (\exp(x_j) - c_j x_j)", VECTORS, {"x": r"\log(c)"}, ()),
    (minimize, "a e^{-t} + b e^t", SCALARS, {"t": r"\frac12 \log(a/b)"}, ()),
    (minimize, "a/r + b r", SCALARS, {"r": r"\sqrt{a/b}"}, ()),
    (minimize, r"p \log p + (1 - p) \log(1 - p) - c p", SCALARS, {"p": "sigmoid(c)"}, ()),
    (minimize, "t^4/4 + 8 t", SCALARS, {"t": "-2"}, ()),
    (minimize, "t^3 - 3 t^2 - 9 t", SCALARS, {"t": "3"}, ()),
    (maximize, "t^3 - 3 t^2 - 9 t", SCALARS, {"t": "-1"}, ()),
    (minimize, r"\|x\|^2", VECTORS, {"x": "C^T (C C^T)^{-1} b"}, "C x = b"),
    (minimize, "x^T S x", VECTORS, {"x": "S^{-1} a / (a^T S^{-1} a)"}, "a^T x = 1"),
    (maximize, "a^T x", VECTORS, {"x": r"2 a / \|a\|"}, r"\|x\| = 2"),
    (minimize, r"\|Xw - y\| / \sqrt{n}", DATA, {"w": OLS}, ()),
    (maximize, r"N(c; 0, 1) \prod_i N(y_i; c, 1)", ["y: n", "c: scalar"],
     {"c": "sum(y)/(n + 1)"}, ()),
    (minimize, "|a t - c|^2", SCALARS, {"t": "c/a"}, ()),
    (minimize, "3t^4 + 4t^3 - 12t^2", SCALARS, {"t": "-2"}, ()),
    (maximize, "r^a (1 - r)^b", SCALARS, {"r": "a/(a + b)"}, ()),
    (maximize, "a^T x", VECTORS, {"x": r"a / \|a\|"}, "x^T x = 1"),
    (minimize, "a^T x", VECTORS, {"x": r"-a / \|a\|"}, "x^T x = 1"),
    (maximize, r"\sum_j c_j \log p_j", VECTORS, {"p": "c / sum(c)"}, r"\sum_j p_j = 1"),
    (maximize, r"-\sum_j p_j \log p_j", VECTORS, {"p": r"\mathbf{1}/d"}, r"\sum_j p_j = 1"),
]  # fmt: skip


@pytest.mark.parametrize(("verb", "objective", "given", "expected", "constraints"), OPTIMA)
def test_closed_form(verb, objective, given, expected, constraints):
    derivation = verb(objective, list(expected), given, constraints)
    assert derivation.closed_form
    for unknown, value in expected.items():
        assert derive.verify(derivation.answers[unknown], value, given).status == "correct"


def test_least_squares_reads_like_a_board():
    derivation = minimize(r"\sum_{i=1}^n (w^T x_i - y_i)^2", "w", DATA)
    assert [(step.name, derivation.line(step)) for step in derivation.steps] == [
        ("objective", "L(w) = ∑ᵢ₌₁ⁿ (wᵀxᵢ − yᵢ)²"),
        ("matrix form", "= (Xw − y)ᵀ(Xw − y)"),
        ("transpose", "= (wᵀXᵀ − yᵀ)(Xw − y)"),
        ("multiply out", "= wᵀXᵀXw − wᵀXᵀy − yᵀXw + yᵀy"),
        ("collect", "= wᵀXᵀXw − 2wᵀXᵀy + yᵀy"),
        ("linearity", "∇_w L(w) = ∇_w (wᵀXᵀXw) − 2 ∇_w (wᵀXᵀy)"),
        ("quadratic form", "= 2XᵀXw − 2 ∇_w (wᵀXᵀy)"),
        ("linear form", "= 2XᵀXw − 2Xᵀy"),
        ("set the gradient to zero", "2XᵀXw − 2Xᵀy = 0"),
        ("rearrange", "XᵀXw = Xᵀy"),
        ("solve", "ŵ = (XᵀX)⁻¹Xᵀy"),
        ("differentiate again", "∇²_w L(w) = 2XᵀX"),
        ("definiteness", "⪰ 0"),
    ]
    assert derivation.assumptions == ("XᵀX is invertible, as it is if X has independent columns",)


def test_ridge_assumes_nothing():
    assert minimize(r"\|Xw - y\|^2 + \lambda \|w\|^2", "w", DATA).assumptions == ()


@pytest.mark.parametrize(
    ("verb", "objective", "unknowns", "given", "words"),
    [
        (minimize, r"\|Xw - y\|^2", "w", DATA, "convex, and this is the minimum"),
        (minimize, r"\|Y - U V^T\|_F^2", "U", MATRICES, "convex, and this is the minimum"),
        (
            maximize,
            LIKELIHOOD,
            ["w", "σ²"],
            DATA,
            "no other point is stationary, so this is the max",
        ),
        (
            maximize,
            r"\prod_i N(x_i; \mu, \Sigma)",
            ["μ", "Σ"],
            GAUSSIAN,
            "local maximum, and no other",
        ),
        (minimize, "s^2 + s t + t^2 - 3s", ["s", "t"], SCALARS, "so this is the minimum"),
        # Dividing by t passes over the points where it is 0.
        (minimize, "s^2 t^2 + (t - 1)^2", ["s", "t"], SCALARS, "may not be the global one"),
        (minimize, r"t^2 - \sqrt{t^2 - 1}", "t", SCALARS, "local minimum"),
        (maximize, "r^3 - 6r^2 + 9r", "r", SCALARS, "local maximum"),
        (minimize, r"\|C x - b\|^2", "x", VECTORS, "a minimum. The system is singular"),
        (minimize, "t^3 - 3t", "t", SCALARS, "local minimum, which may not be the global one"),
        # Its second derivative is positive, but its domain is in two pieces.
        (minimize, "t^2 + 1/t^2", "t", SCALARS, "local minimum"),
        (minimize, "x^T A x - a^T x", "x", VECTORS, "the minimum if A + Aᵀ is positive definite"),
    ],
)
def test_the_conclusion_claims_no_more_than_is_shown(verb, objective, unknowns, given, words):
    assert words in verb(objective, unknowns, given).conclusion


def test_logistic_regression_ends_at_the_newton_step():
    derivation = minimize(LOGISTIC, "w", DATA)
    weights = r"diag(sigmoid(Xw) \odot (1 - sigmoid(Xw)))"
    newton = f"w - (X^T {weights} X)^{{-1}} X^T (sigmoid(Xw) - y)"
    assert not derivation.closed_form
    assert "no closed form" in derivation.conclusion and "convex" in derivation.conclusion
    assert "Xᵀ(sigmoid(Xw) − y) = 0" in map(derivation.line, derivation.steps)
    assert derive.verify(derivation.answers["w_new"], newton, DATA).status == "correct"


@pytest.mark.parametrize(
    ("objective", "unknowns", "given", "words"),
    [
        (r"\|Xw - y\|^2 - \|w\|_1", "w", DATA, "corners"),
        (r"\frac{x^T S x}{x^T x}", "x", VECTORS, "eigenvectors of S, of any length"),
        (r"\|A M - I\|_F^2 + \|M A\|_F^2", "M", ["A, M: d x d"], "Sylvester"),
        (r"\|Y - U V^T\|_F^2 + \lambda \|V\|_F^2", ["U", "V"], MATRICES, "apply them in turn"),
    ],
)
def test_other_objectives_say_why_they_have_no_closed_form(objective, unknowns, given, words):
    derivation = minimize(objective, unknowns, given)
    assert not derivation.closed_form
    assert words in derivation.conclusion
    assert derivation.answer is None and derivation.result is None
    assert derivation.answers.keys().isdisjoint(unknowns)


@pytest.mark.parametrize(
    ("objective", "unknowns", "given", "constraints", "words"),
    [
        ("a^T x", "x", VECTORS, (), "no minimum over x: .* is linear in x"),
        ("a^T a", "x", VECTORS, (), "does not change with x"),
        ("-x^T x", "x", VECTORS, (), "no minimum over x: it bends the wrong way"),
        ("s t", ["s", "t"], SCALARS, (), "saddle"),
        ("t^3", "t", SCALARS, (), "inflection"),
        ("e^t + t", "t", SCALARS, (), "never zero"),
        (r"\log\det S", "S", VECTORS, (), "never zero"),
        ("(r + a)^2", "r", SCALARS, (), "never zero"),
        ("x^T C^T C x + a^T x", "x", VECTORS, (), "singular and has no solution"),
        ("t", "t", SCALARS, ["t >= 1", "t <= 0"], "no point that meets the conditions"),
        (r"-\log t", "t", (), (), "no minimum over t.* assumes that t is a positive scalar"),
        (r"\sqrt{t} + t", "t", SCALARS, (), "Any minimum lies where t = 0"),
        (r"\sqrt{t^2 - 1}", "t", SCALARS, (), "Any minimum lies where t² − 1 = 0"),
        (r"-\log t - t", "t", SCALARS, (), "no minimum over t"),
        ("r^2 - r", ["r", "r^2"], SCALARS, (), "given twice"),
        ("(p - 2)^2", "p", SCALARS, (), "lies where p = 0"),
        ("t^2 - t/t", "t", SCALARS, (), "no minimum over t"),
        ("x^T x", "x", ["a, x: d", "assume a^T x = 1"], (), "x is in an assumption"),
        ("a^T x", "x", ["a: d", "x: d unit"], (), "x is declared unit"),
        ("x^T x", "x", VECTORS, "a^T x", "not an equation"),
        ("x^T x", "x", VECTORS, "a^T a = 1", "holds none of the unknowns"),
    ],
)
def test_refusals_name_their_cause(objective, unknowns, given, constraints, words):
    with pytest.raises(derive.InputError, match=words):
        minimize(objective, unknowns, given, constraints)


def test_what_was_guessed_is_stated_in_one_sentence():
    ridge = laid_out(minimize(r"\|Xw - y\|^2 + \lambda \|w\|^2", "w"), "markdown")
    assert "w is a vector (d×1), y is a vector (n×1) and λ is a positive scalar." in ridge
    plain = laid_out(minimize(r"\|Xw - y\|^2", "w"), "markdown")
    assert "(n×1). It also assumes that XᵀX is invertible, as it is if" in plain


@pytest.mark.parametrize(
    ("objective", "unknown", "constraints", "words"),
    [
        (r"\|x - C^+ b\|^2", "x", (), "singular"),
        ("(x^T x)^2 - x^T S x", "x", (), "eigen"),
        ("x^T S x", "x", "x^T A x = 1", "eigenvectors"),
        (r"\prod_j (t - a_j)^2", "t", (), "minimum"),
    ],
)
def test_what_does_not_hold_is_not_said(objective, unknown, constraints, words):
    assert (
        words not in minimize(objective, unknown, [*VECTORS, "t: scalar"], constraints).conclusion
    )


def test_a_root_states_what_it_needs_of_the_data():
    assert minimize("t^3/3 - c t", "t", SCALARS).assumptions[0] == "c ≥ 0"
    assert minimize("t^3/3 - a t", "t", SCALARS).assumptions == ()


def test_a_multiplier_that_is_known_to_be_positive_is_not_assumed_to_be():
    given = ["a, b, x, y, p, q, m: positive"]
    assert maximize(r"a \log x + b \log y", ["x", "y"], given, "p x + q y = m").assumptions == ()


def test_a_local_optimum_is_not_run_as_the_global_one():
    with pytest.raises(derive.InputError, match="may not be the optimum"):
        derive.lambdify(r"\arg\min_t (t^3 - 3 a t)", SCALARS)


def test_the_principal_components_are_named():
    found = maximize(r"\|X W\|_F^2", "W", ["X: n x d", "W: d x k"], "W^T W = I")
    assert "eigenvectors of XᵀX with the largest eigenvalues" in found.conclusion


def test_a_definite_matrix_is_not_assumed_to_be_invertible():
    assumptions = minimize("a^T x", "x", VECTORS, "x^T S x = 1").assumptions
    assert not any("invertible" in assumption for assumption in assumptions)


def test_a_square_is_not_solved_for_through_a_root_of_unknown_sign():
    assert not minimize("r^2 - c r", "r^2", SCALARS).closed_form


def test_sizes_that_the_givens_leave_open_are_those_at_which_the_inverse_exists():
    given = ["X: n x k", "Z: n x m", "y: n", "b: k", "m > k"]
    found = minimize("(y - Xb)^T Z (Z^T Z)^{-1} Z^T (y - Xb)", "b", given)
    expected = "(X^T Z Z^+ X)^{-1} X^T Z Z^+ y"
    assert derive.verify(found.answer, expected, [*given, "n > m"])
    assert "singular" not in found.conclusion and "invertible" in found.assumptions[0]


def test_fishers_discriminant_has_a_closed_form():
    given = ["w, a, b: d", "S: d x d spd"]
    found = maximize(r"(w^T (b - a))^2 / (w^T S w)", "w", given)
    assert derive.verify(found.answer, "S^{-1} (b - a)", given)
    assert "any multiple" in found.conclusion
    assert minimize(r"(w^T (b - a))^2 / (w^T S w)", "w", given).answer is None


def test_multipliers_with_no_closed_form_still_give_the_form_of_the_optimum():
    found = maximize(r"-\sum_j p_j \log p_j", "p", VECTORS, [r"\sum_j p_j = 1", "a^T p = 2"])
    assert found.answer is None and "exp" in found.answers["p̂"]


def test_a_root_that_no_multiplier_can_move_is_not_offered():
    found = derive.minimize("x^2 + y^2", "x, y", "x, y: scalar", subject_to="x^6 + y^5 = 1")
    assert found.answer is None
    assert "0" not in found.answers.values()


def test_an_objective_may_state_the_optimum_that_is_asked_for():
    assert minimize(r"\hat w = \arg\min_w \|w - c\|^2", "w").answer == "c"
    both = r"\min_{\beta_0, \beta_1} (\beta_0 - 1)^2 + (\beta_1 - 2)^2"
    assert [*minimize(both, r"\beta_0, \beta_1").answers.values()] == ["1", "2"]
    with pytest.raises(derive.InputError):
        minimize(both, r"\beta_0")
    with pytest.raises(derive.InputError):
        maximize(r"\min_w (w - 1)^2", "w")
