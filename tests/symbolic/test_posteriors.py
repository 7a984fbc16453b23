"""Conjugate posteriors, against those in the textbooks."""

import pytest

import derive
from derive.formula.distributions import DISTRIBUTIONS, Distribution

NAMES = ["x: n", "a, b, s, t: positive", "m: scalar"]
REGRESSION = ["X: n x d", "y: n", "v: d", "V: d x d spd", "s: positive"]
SPREAD = "(X^T X / s^2 + V^{-1})^{-1}"


@pytest.mark.parametrize(
    ("likelihood", "prior", "unknown", "expected"),
    [
        ("x_i ~ Bernoulli(p)", "Beta(a, b)", "p", r"Beta(a + n \bar x, b + n - n \bar x)"),
        (r"\prod_i p^{x_i} (1 - p)^{1 - x_i}", "p^{a - 1} (1 - p)^{b - 1}", "p",
         r"Beta(a + n \bar x, b + n - n \bar x)"),
        ("p^7 (1 - p)^3", "Uniform(0, 1)", "p", "Beta(8, 4)"),
        ("x_i ~ Poisson(r)", r"r \sim Gamma(a, b)", "r", r"Gamma(a + n \bar x, b + n)"),
        ("x_t ~ Poisson(r)", "Gamma(a, b)", "r", r"Gamma(a + n \bar x, b + n)"),
        (r"x_1, \ldots, x_n ~ Poisson(r)", "Gamma(a, b)", "r", r"Gamma(a + n \bar x, b + n)"),
        ("x_i ~ Exponential(r)", "1", "r", r"Gamma(n + 1, n \bar x)"),
        (r"x_i | u \sim \mathcal{N}(u, s^2)", "N(m, t^2)", "u",
         r"N(\frac{s^2 m + t^2 n \bar x}{s^2 + n t^2}, \frac{s^2 t^2}{s^2 + n t^2})"),
        (r"x_i ~ N(m, \sigma^2)", "InverseGamma(a, b)", "sigma^2",
         r"InverseGamma(a + n/2, b + \sum_i (x_i - m)^2 / 2)"),
    ],
)  # fmt: skip
def test_a_conjugate_prior(likelihood, prior, unknown, expected):
    found = derive.posterior(likelihood, prior, unknown)
    given = [*NAMES, "x: probability", "p: probability", r"r, \sigma: positive", "u: scalar"]
    expected = expected.replace("(", f"({unknown}; ", 1)
    assert derive.verify(found.answer, expected, given).status == "correct"
    assert all(step.check.startswith("agrees") for step in found.steps if step.relation == "∝")


def test_the_weights_of_a_regression():
    found = derive.posterior(r"\prod_i N(y_i; w^T x_i, s^2)", "N(v, V)", "w", REGRESSION)
    assert derive.verify(found.answers["S"], SPREAD, REGRESSION)
    assert derive.verify(found.answers["m"], SPREAD + " (X^T y / s^2 + V^{-1} v)", REGRESSION)


@pytest.mark.parametrize(
    ("likelihood", "prior", "given"),
    [
        ("x_i ~ Bernoulli(p)", "N(0, 1)", ()),
        ("x_i ~ N(p, 1)", "N(0, 1)", "p: positive"),
        ("x_i ~ Poisson(p)", "Uniform(0, 1)", ()),
    ],
)
def test_a_prior_that_is_not_conjugate_names_no_distribution(likelihood, prior, given):
    assert derive.posterior(likelihood, prior, "p", given).answer is None


@pytest.mark.parametrize(
    ("likelihood", "prior", "unknown", "words"),
    [
        ("x_i ~ N(m, s^2)", "N(m; 0, 1)", "m, s", "one scalar or column"),
        ("x_i ~ N(m, 1)", "Uniform(2, 3)", "m", "where it is 0"),
        (r"\exp(m^2)", "1", "m", "to be positive"),
        ("x_i ~ Poisson(t)", "Gamma(a)", "t", "Gamma takes 2 parameters"),
        ("x_i ~ Poisson(t)", "Gamma(a, b)", " , ", "unknowns are needed, not 0"),
    ],
)
def test_what_the_rules_cannot_do_is_refused(likelihood, prior, unknown, words):
    with pytest.raises(derive.InputError, match=words):
        derive.posterior(likelihood, prior, unknown)


def test_counts_are_added_to_a_dirichlet_prior():
    given = ["c, b, q: K positive"]
    found = derive.posterior(r"\prod_k q_k^{c_k}", "Dirichlet(b)", "q", given)
    assert derive.verify(found.answers["a"], "b + c", given)
    density = r"\Gamma(sum(b + c)) \prod_k q_k^{b_k + c_k - 1} / \Gamma(b_k + c_k)"
    assert derive.verify(found.answer, density, given)
    assert derive.posterior(r"\prod_k q_k^{c_k} e^{-q_k}", "1", "q", given).answer is None


def test_the_command(run):
    result = run("posterior", "k ~ Binomial(n, p)", "--prior", "Beta(2, 2)", "--wrt", "p")
    assert result.exit_code == 0 and "P(p) = Beta(p; k + 2, n − k + 2)" in result.output


def test_a_new_distribution_that_no_weight_gives_away_is_passed_over(monkeypatch):
    density = "c / s * (x / s)**(c - 1) * exp(-(x / s)**c)"
    row = Distribution("Weibull", {"c": "positive", "s": "positive"}, ("0", "inf"), density, None)
    monkeypatch.setitem(DISTRIBUTIONS, "Weibull", row)
    assert derive.posterior("x_i ~ Poisson(t)", "e^{-t^3}", "t").answer is None


def test_a_count_is_not_assumed_to_be_positive():
    found = derive.posterior("x_i ~ Poisson(r)", "Gamma(a, b)", "r")
    assert "x is a nonnegative vector (n×1) of whole numbers" in found.assumptions


@pytest.mark.parametrize(
    ("prior", "given", "words"),
    [
        ("s ~ N(0, 1)", (), "not that of u"),
        ("e^{-u^2} for u > 0", (), "would be ignored"),
        ("N(0, 1)", "u > 1", "a given bounds u"),
    ],
)
def test_a_prior_is_not_taken_for_another(prior, given, words):
    with pytest.raises(derive.InputError, match=words):
        derive.posterior("x_i ~ N(u, 1)", prior, "u", given)


def test_a_named_density_can_be_evaluated():
    found = derive.posterior("t^3 (1 - t)", "Beta(2, 2)", "t")
    assert derive.lambdify(found.answer, "t: scalar")(t=0.5) == pytest.approx(105 / 64)
    mass = derive.lambdify("Binomial(k; 4, 1/2)", "k: scalar")
    assert [mass(k=k) for k in (2, 2.5, 5)] == pytest.approx([3 / 8, 0, 0])


def test_an_unknown_inside_a_label_is_said_to_be_left_alone():
    found = derive.posterior(r"\frac{1}{H_{n,a} k^a}", "Gamma(2, 3)", "a", "a, k, n: positive")
    assert any(line.endswith("does not change with a") for line in found.assumptions)
