"""What the topics arrive at, against NumPy and the textbooks; and that none of it is canned."""

import re
from pathlib import Path

import numpy as np
import pytest
import sympy

import derive
import numeric
from derive.formula.building import apply
from derive.formula.tree import number
from derive.notation.printing.printer import to_latex
from derive.symbolic.errors import StepError
from derive.symbolic.rules import expectations, rewriting, sums
from derive.topics import files, problem_of, summaries
from derive.topics.confirming import by_bayes_rule
from derive.topics.teaching import teach

LIBRARY = Path(files.__file__).with_name("library")
EXAMPLES = Path(__file__).parents[2] / "examples" / "topics"
OLS = r"(X^T X)^{-1} X^T y"
WEIGHTED_MEAN = r"\frac{\sum_i r_{ik} x_i}{\sum_i r_{ik}}"
PULL = r"(X_{:,j}^T (y - X w) + \|X_{:,j}\|^2 w_j)"
HIDDEN = "sigmoid(W_1 x + b_1)"
ERROR = f"(W_2 {HIDDEN} + b_2 - y)"
DELTA = rf"diag({HIDDEN} \odot sigmoid(-W_1 x - b_1)) W_2^T {ERROR}"
SPREAD = r"\frac{\sigma^2 \tau^2}{\sigma^2 + n \tau^2}"
CENTRE = r"\frac{\sigma^2 \mu_0 + n \tau^2 \bar z}{\sigma^2 + n \tau^2}"
RIDGE = r"(X^T X + \frac{\sigma^2}{\tau^2} I)^{-1}"
TEXTBOOK = {
    "sse": [OLS],
    "intercept": [r"[\mathbf{1}, X]^+ y"],
    "simple": ["cov(x, y) / var(x)", r"\bar y - \bar x\, cov(x, y) / var(x)"],
    "polynomial": [r"[\mathbf{1}, x, x \odot x]^+ y"],
    "algebraic": ["A^+ b"],
    "projection": ["X X^+ y", "d", "0"],
    "weighted": [r"(\sum_i c_i x_i x_i^T)^{-1} \sum_i c_i y_i x_i"],
    "nonlinear": ["-J^+ r"],
    "mle": [OLS, rf"\|y - X {OLS}\|^2 / n"],
    "gls": [r"(X^T \Omega^{-1} X)^{-1} X^T \Omega^{-1} y"],
    "bernoulli": [r"\bar x"],
    "poisson": [r"\bar x"],
    "categorical": ["m / sum(m)", "sum(m)"],
    "gaussian": [r"\bar x", r"X^T X / n - \bar x \bar x^T"],
    "em": [
        WEIGHTED_MEAN,
        rf"\sum_i r_{{ik}} x_i^2 / \sum_i r_{{ik}} - ({WEIGHTED_MEAN})^2",
        r"r^T \mathbf{1} / sum(r)",
        "sum(r)",
    ],
    "moments": [r"\beta", r"\sigma^2 (X^T X)^{-1}"],
    "gauss-markov": ["(X^+)^T c", r"-2 \sigma^2 (X^T X)^{-1} c", "c^T X^+ y"],
    "residuals": [r"\sigma^2 (n - d) / n", r"\sigma^2 (n + d) / n"],
    "leave-one-out": ["y_i - x_i^T (X^T X - x_i x_i^T)^{-1} (X^T y - y_i x_i)"],
    "bias-variance": [r"(E[g] - f)^2 + Var(g) + \sigma^2", r"1 / (1 + \tau^2 / f^2)"],
    "fisher": ["1/p + 1/(1 - p)"] * 2,
    "kl": [r"(tr(S^{-1} \Sigma) + \|m - \mu\|_{S^{-1}}^2 - d + \log \det(S \Sigma^{-1})) / 2"],
    "ridge": [r"X^T (X X^T + \lambda I)^{-1} y"],
    "lasso": [
        r"z - \max(-\lambda, \min(z, \lambda))",
        rf"({PULL} - \max(-\lambda, \min({PULL}, \lambda))) / \|X_{{:,j}}\|^2",
    ],
    "map": [r"(X^T X / \sigma^2 + I / \tau^2)^{-1} X^T y / \sigma^2"],
    "conjugate": [
        r"Beta(p; a + n \bar x, b + n - n \bar x)",
        r"Gamma(\lambda; a + n \bar y, b + n)",
        rf"N(\mu; {CENTRE}, {SPREAD})",
        CENTRE,
        SPREAD,
    ],
    "bayes": [
        rf"N(w; {RIDGE} X^T y, \sigma^2 {RIDGE})",
        f"{RIDGE} X^T y",
        rf"\sigma^2 {RIDGE}",
        r"\mu^T z",
        r"\sigma^2 + z^T \Sigma z",
    ],
    "logistic": [
        r"w - (\sum_i sigmoid(x_i^T w) sigmoid(-x_i^T w) x_i x_i^T)^{-1} X^T (sigmoid(Xw) - y)"
    ],
    "softmax": ["(softmax(W x + b) - y) x^T", "softmax(W x + b) - y"],
    "backprop": [f"({DELTA}) x^T", DELTA, f"{ERROR} {HIDDEN}^T", ERROR],
    "svm": [
        r"\sum_i \alpha_i - \sum_i \sum_j \alpha_i \alpha_j y_i y_j x_i^T x_j / 2",
        r"\sum_i \alpha_i y_i x_i",
    ],
    "eigen": ["v^T A A^T v", "0"],
    "pca": [r"\lambda / n", r"\lambda A v"],
}


def test_the_listing_has_every_topic_in_order(run):
    assert list(summaries()) == list(TEXTBOOK)
    assert re.findall(r"^  ([a-z-]+) ", run("show").output, re.MULTILINE) == list(TEXTBOOK)


@pytest.mark.parametrize("topic", TEXTBOOK)
def test_a_topic_reaches_the_textbook_results(topic, shown):
    derivation, (_, givens) = shown(topic), problem_of(topic)
    for answer, expected in zip(derivation.answers.values(), TEXTBOOK[topic], strict=True):
        assert derive.verify(answer, expected, given=givens), answer
        assert derive.verify(expected, topic=topic), expected


@pytest.mark.parametrize(
    ("topic", "answer", "status", "words"),
    [
        ("mle", r"\|y - X \hat w\|^2 / n", "correct", "σ̂² = SSE(ŵ)/n"),
        ("mle", r"\sigma^2 = \frac1n \sum_i (y_i - w^T x_i)^2", "correct", "σ̂²"),
        ("mle", r"\hat\sigma = \|y - X X^+ y\| / \sqrt{n}", "correct", "σ̂ ="),
        ("mle", r"\hat w = X^+ y, \hat\sigma^2 = \|y - X \hat w\|^2 / n", "correct", "ŵ"),
        ("mle", r"\hat w = X^+ y, \hat\sigma^2 = \|y - X \hat w\|^2", "incorrect", "σ̂²"),
        ("mle", r"\|y - X X^+ y\|^2 / (n - d)", "incorrect", "σ̂²"),
        ("mle", r"\hat w = \|y - X X^+ y\|^2 / n", "incorrect", "ŵ"),
        ("mle", "2 X^+ y", "incorrect", "ŵ"),
        ("mle:1", r"\|y - X X^+ y\|^2 / n", "incorrect", "ŵ"),
        ("mle:2", r"\|y - X X^+ y\|^2 / n", "correct", "σ̂²"),
        ("simple", r"\beta_1 = \bar y - \beta_1 \bar x", "incorrect", "β̂₁ ="),
        ("projection", "H = X X^+", "correct", "H ="),
        ("logistic", r"\nabla L = X^T (sigmoid(Xw) - y)", "correct", "∇_w L(w)"),
        ("logistic", "X^T (sigmoid(Xw) - y)", "undecided", "It equals ∇_w L(w)"),
        ("sse", "X^T X w = X^T y", "undecided", "the topic's ŵ"),
    ],
)
def test_an_answer_is_held_to_the_result_that_it_gives(topic, answer, status, words):
    verdict = derive.verify(answer, topic=topic)
    assert verdict.status == status
    assert words in str(verdict)


def test_a_result_that_a_topic_lacks_is_refused():
    with pytest.raises(derive.InputError, match="mle:2 for σ̂²"):
        derive.verify("1", topic="mle:99")


@pytest.mark.parametrize("topic", TEXTBOOK)
def test_every_claim_is_named_and_checked(topic, shown):
    derivation = shown(topic)
    assert 8 <= len(derivation.steps) <= 26
    for step in derivation.steps:
        assert step.name
        assert step.check or step.kind != "identity"
        assert "not checked" not in step.check
    assert {check.status for check in derivation.confirmations} <= {"ok"}


def test_mle_is_confirmed_by_sympy_and_by_numpy(shown):
    sympy_line, numpy_line = shown("mle").confirmations
    assert "3 × 2 gives exactly this ŵ and σ̂²" in sympy_line.detail
    assert "lstsq" in numpy_line.detail


def test_a_posterior_that_is_off_by_a_factor_fails_bayes_rule():
    lesson = teach(files.read_topic("conjugate"))
    assert by_bayes_rule(lesson).status == "ok"
    assert len(lesson.posteriors) == 3
    for found in lesson.posteriors:
        density = found.result.value
        twice = density.with_args(apply("mul", number(2), density.args[0]), *density.args[1:])
        wrong = found._replace(result=found.result._replace(value=twice))
        assert by_bayes_rule(lesson._replace(posteriors=[wrong])).status == "failed"


def test_the_result_of_mle_runs_on_data(shown):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(9, 3)), rng.normal(size=9)
    assert isinstance(shown("mle").result, sympy.MatrixExpr)
    weights = numeric.lambdify(shown("mle").result)(X=X, y=y)
    assert np.ravel(weights) == pytest.approx(np.linalg.lstsq(X, y, rcond=None)[0])


@pytest.mark.parametrize("degree", [1, 4])
def test_a_polynomial_of_any_degree_is_that_of_polyfit(degree):
    rng = np.random.default_rng(degree)
    x, y = rng.normal(size=(2, 12))
    weights = numeric.lambdify(derive.show("polynomial", degree=degree).result)(x=x, y=y)
    assert np.ravel(weights) == pytest.approx(np.polyfit(x, y, degree)[::-1])


@pytest.mark.parametrize(
    ("topic", "old", "new", "expected"),
    [
        ("sse", "- y_i)^2", "- 3 y_i)^2", f"3 {OLS}"),
        ("mle", r"(y_i; x_i^T w", r"(y_i; 2 x_i^T w", f"{OLS} / 2"),
        ("ridge", r"+ \lambda", r"+ 4 \lambda", r"(X^T X + 4 \lambda I)^{-1} X^T y"),
        ("residuals", r"\epsilon ~ N(0, ", r"\epsilon ~ N(0, 2 ", r"2 \sigma^2 (n - d) / n"),
        ("algebraic", "1 & 4", "1 & 9", "[1, 2; 1, 3; 1, 9]^+ b"),
    ],
)
def test_another_problem_gives_another_result(topic, old, new, expected, tmp_path):
    text = (LIBRARY / f"{topic}.toml").read_text(encoding="utf-8")
    assert old in text
    (path := tmp_path / "changed.toml").write_text(text.replace(old, new), encoding="utf-8")
    derivation = derive.show(path)
    assert derive.verify(derivation.answer, expected, given=problem_of(str(path))[1])
    assert not derive.verify(derivation.answer, topic=topic)
    assert {check.status for check in derivation.confirmations} == {"ok"}


def doubled(rule):
    def broken(*args):
        node = rule(*args)
        return node if node is args[-1] else apply("mul", number(2), node)

    return broken


@pytest.mark.parametrize(
    ("topic", "owner", "rule"),
    [
        ("sse", rewriting, "multiplied_out"),
        ("mle", rewriting.logarithms, "log_of_product"),
        ("moments", expectations._Noise, "bilinear"),
        ("simple", sums, "_mean"),
    ],
)
def test_a_broken_rule_is_caught_and_nothing_is_shown(topic, owner, rule, monkeypatch, run):
    monkeypatch.setattr(owner, rule, doubled(getattr(owner, rule)))
    with pytest.raises(StepError):
        derive.show(topic)
    result = run("show", topic)
    assert (result.exit_code, result.stdout) == (1, "")


def test_a_course_has_its_own_letters_and_scale():
    derivation = derive.show("mle", names=r"w=\theta,X=\Phi,n=m,SSE=J", scale="1/(2m)")
    text = str(derivation) + repr(derivation.passages) + repr(derivation.introduction)
    assert "θ̂ = (ΦᵀΦ)⁻¹Φᵀy" in text
    assert "φᵢᵀθ" in text
    assert not re.search("[ŵX]|SSE|xᵢ", text)
    (objective,) = (step.form for step in derivation.steps if step.name == "name what is left")
    givens = [r"\Phi: m x d", "y: m", r"\theta: d"]
    assert derive.verify(to_latex(objective), r"\|\Phi \theta - y\|^2 / (2m)", given=givens)


@pytest.mark.parametrize(
    "topic",
    [
        "sse",
        "intercept",
        "simple",
        "polynomial",
        "projection",
        "weighted",
        "nonlinear",
        "mle",
        "gls",
        "gaussian",
        "moments",
        "residuals",
        "ridge",
        "map",
        "logistic",
        "poisson",
        "svm",
    ],
)
def test_any_topic_takes_other_letters_and_a_scale(topic):
    derivation = derive.show(topic, names={"n": "m"}, scale="1/m")
    assert "m" in derivation.scope.sizes
    assert "n" not in derivation.scope.sizes
    assert {check.status for check in derivation.confirmations} <= {"ok"}


def test_two_letters_can_change_places():
    assert "ŷ = (XᵀX + λI)⁻¹Xᵀw" in str(derive.show("ridge", names="w=y,y=w"))


def test_the_slip_in_the_sign_of_a_residual_is_found():
    text = (EXAMPLES / "residual-sign.md").read_text(encoding="utf-8")
    assert [(step.line, step.status) for step in derive.check(text).steps] == [(9, "wrong")]
    assert [step.status for step in derive.check(text.replace("+ r", "- r")).steps] == ["ok"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("mel", "Did you mean mle?"),
        ("missing.toml", "no file missing.toml"),
        ("mle --size 2x3", "fewer rows than columns"),
        ("mle --size 3x3", "n > d"),
        ("sse --size 400x300", "The most is 10x5"),
        ("gaussian --size 10x5", "more than 4 rows"),
        ("sse --size three", "as in 3x2"),
        ("sse --size 0x0", "at least 1"),
        ("simple --size 5x3", "must be 2"),
        ("logistic --size 3x2", "no closed-form"),
        ("mle --names w", "OLD=NEW"),
        ("mle --names q=z", "has no q"),
        ("mle --names w=y", "in use"),
        ("mle --names X=D", "in use"),
        ("mle --names w=i", "fixed meaning"),
        ("mle --names w=1+", "not a letter"),
        ("mle --scale -1", "not a positive constant"),
        ("mle --scale w", "not a positive constant"),
        ("eigen --scale 1/2", "no objective"),
        ("mle --degree 2", "no degree"),
        ("polynomial --degree 99", "from 1 to 8"),
        ("--size 3x2", "need a topic"),
    ],
)
def test_a_bad_call_is_told_its_cause(words, message, run):
    result = run("show", *words.split())
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in " ".join(result.stderr.split())


@pytest.mark.parametrize(
    ("topic", "rules"),
    [
        ("algebraic", {"add", "multiply", "invert"}),
        ("eigen", {"a squared length"}),
        ("simple", {"deviations from the means"}),
        ("sse", {"inner product"}),
    ],
)
def test_a_topic_takes_the_steps_that_a_textbook_shows(topic, rules, shown):
    assert rules <= {name for step in shown(topic).steps for name in step.name.split(", ")}


def test_a_cross_entropy_is_opened_before_it_is_differentiated(shown):
    assert "= logsumexp(z) − yᵀz" in str(shown("softmax"))


def test_a_matrix_on_both_sides_is_cancelled(shown):
    assert "nμ = ∑ᵢ₌₁ⁿ xᵢ" in str(shown("gaussian"))
