"""Expectations, integrals and series, against results from the textbooks."""

import pytest

import derive
from derive.judge.answers.references import read_formula
from derive.notation.givens import read_givens
from derive.symbolic.bridge.shortening import shortened
from derive.symbolic.errors import StepError
from derive.symbolic.integrals import integrating

NAMES = ["a, b, s, t: positive", "p: probability", "m, u: scalar"]
GAUSSIAN = ["A: d x d spd", "v, x: d"]


@pytest.mark.parametrize(
    ("formula", "given", "expected"),
    [
        ("Var(X)", "X ~ Bernoulli(p)", "p - p^2"),
        ("Var(X)", "X ~ Binomial(5, p)", "5 p (1 - p)"),
        ("Var(X)", "X ~ Poisson(a)", "a"),
        ("E[X]", "X ~ Geometric(p)", "1/p"),
        ("Var(X)", "X ~ Uniform(0, b)", "b^2/12"),
        ("Var(X)", "X ~ Beta(a, b)", "a b / ((a + b)^2 (a + b + 1))"),
        (r"E[\log X]", "X ~ Gamma(a, b)", r"\psi(a) - \log b"),
        ("E[e^{u X}]", "X ~ N(m, s^2)", r"\exp(m u + s^2 u^2/2)"),
        ("E[X^4]", "X ~ N(0, s^2)", "3 s^4"),
        ("P(X > t)", "X ~ Exponential(a)", "e^{-a t}"),
        (r"P(X \le u)", "X ~ N(m, s^2)", r"\Phi((u - m)/s)"),
        ("E[|X|]", "X ~ N(0, s^2)", r"s \sqrt{2 / \pi}"),
        ("Var(X)", "X ~ Laplace(m, b)", "2 b^2"),
        (r"E[\max(X, 0)]", "X ~ N(m, s^2)", r"m \Phi(m/s) + s \exp(-m^2/(2 s^2))/\sqrt{2 \pi}"),
        (r"E[\min(X, t)]", "X ~ Exponential(a)", "(1 - e^{-a t})/a"),
        (r"\int_t^\infty x^{-a-1} dx", (), "t^{-a}/a"),
        (r"\sum_{k=1}^n (2 k - 1)", "x: n", "n^2"),
        (r"\sum_{k=0}^n (k^3 - k^2)", "x: n", "n (n + 1) (3 n^2 - n - 2)/12"),
        ("E[X Y]", "X ~ Poisson(a); Y ~ N(X, 1)", "a + a^2"),
        (r"E[\sum_i (x_i - \bar x)^2]", "x: n; x_i ~ N(m, s^2)", "(n - 1) s^2"),
        (r"Var(\bar x)", "x: n; x_i ~ Bernoulli(p)", "p (1 - p)/n"),
        ("Var(m X - Y + u)", "X, Y: scalar random", "m^2 Var(X) - 2 m Cov(X, Y) + Var(Y)"),
        (r"\int_0^\infty x^2 e^{-a x^2} dx", (), r"\sqrt{\pi / a^3} / 4"),
        (r"\int_t^\infty a x e^{-a x} dx", (), "(t + 1/a) e^{-a t}"),
        (r"\int_0^\infty a (x/b)^a e^{-(x/b)^a} dx", (), r"b \Gamma(1 + 1/a)"),
        (r"\int_0^\infty e^{-\sqrt{x}} dx", (), "2"),
        (r"\int_0^\infty e^{-(\log x - m)^2/2} dx", (), r"\sqrt{2 \pi} e^{m + 1/2}"),
        (r"\int_0^\infty x/(1 + x)^{a + 2} dx", (), "1/(a (a + 1))"),
        (r"\int_0^1 \log(1 + x) dx", (), r"2 \log 2 - 1"),
        (r"\int_0^1 x^2/(1 + 2 x) dx", (), r"\log(3)/8"),
        (r"\int_0^1 x \log x \, dx", (), "-1/4"),
        (r"\int_0^1 \int_0^x x y \, dy \, dx", (), "1/8"),
        (r"\int_{-\infty}^\infty \frac{dx}{1 + x^2}", (), r"\pi"),
        (r"\sum_{k=1}^\infty k p^k", (), "p / (1 - p)^2"),
        (r"\int \exp(v^T x - x^T A x / 2) dx", GAUSSIAN,
         r"\exp(v^T A^{-1} v / 2) / \sqrt{\det(A / (2 \pi))}"),
    ],
)  # fmt: skip
def test_closed_form(formula, given, expected):
    given = [*NAMES, *([given] if isinstance(given, str) else given)]
    found = derive.simplify(formula, given)
    assert derive.verify(found.answer, expected, given).status == "correct"
    assert r"\sum" not in found.answer
    assert all(step.name and step.check.startswith("agrees") for step in found.steps)


def test_the_steps_of_an_antiderivative_are_named():
    found = derive.simplify(r"\int x e^x dx")
    assert found.steps[0].name == "by parts"
    assert derive.verify(found.answer, r"\int x e^x dx") and "constant" in found.conclusion


def test_what_convergence_needs_is_stated():
    assert "a − u > 0" in derive.simplify("E[e^{u X}]", [*NAMES, "X ~ Exponential(a)"]).assumptions
    assert derive.simplify(r"\int_1^\infty x^{-a} dx", NAMES).assumptions == ("a − 1 > 0",)
    power = derive.simplify(r"\int_0^1 x^u dx", NAMES)
    assert (power.answer, power.assumptions) == (r"\frac{1}{u + 1}", ("u + 1 > 0",))
    shifted = derive.simplify(r"\int_0^\infty (1 + x)^{-a} dx", NAMES)
    assert "the integral converges" in shifted.assumptions


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        (r"\int_{-1}^1 \frac{1}{x^2} dx", "may not converge"),
        (r"\int_0^\infty x \, dx", "no rule finds the limit"),
        (r"\int_0^1 \sin(x^2) dx", "no rule works out"),
        ("a", "any simpler"),
    ],
)
def test_what_the_rules_cannot_do_is_refused(formula, words):
    with pytest.raises(derive.InputError, match=words):
        derive.simplify(formula, NAMES)


def test_a_mean_whose_distribution_holds_the_unknown_is_worked_out_first():
    found = derive.gradient("E[X^2]", "a", [*NAMES, "X ~ Poisson(a)"])
    assert derive.verify(found.answer, "1 + 2a", NAMES)


def test_a_wrong_standard_integral_is_caught(monkeypatch):
    right = integrating.standard_value

    def wrong(*args):
        return right(*args)._replace(value=integrating.number(7))

    monkeypatch.setattr(integrating, "standard_value", wrong)
    with pytest.raises(StepError):
        derive.simplify(r"\int_0^\infty x e^{-x} dx")


def test_the_command(run):
    result = run("simplify", "Var(X)", "-g", "X ~ Poisson(a)")
    assert result.exit_code == 0 and "Var(X) = a" in result.output


@pytest.mark.parametrize(
    "formula",
    [
        "9^{9^{9^9}}",
        r"\Gamma(a + 100000) / \Gamma(a)",
        "(a + b + u + 1)^{200}",
        " + ".join(f"1/(a + {k} b + u^2)" for k in range(2, 15)),
    ],
)
def test_sympy_is_not_given_what_it_would_multiply_out_for_ever(formula):
    node = read_formula(formula, scope := read_givens(NAMES)).nodes[0]
    assert shortened(node, scope) is node


def test_a_faulty_given_that_no_step_uses_is_named(run):
    result = run("simplify", r"E[\sum_{i=1}^n i_i / i]", "-g", r"y_i ~ Poisson(i \theta)")
    assert result.exit_code == 2 and "must be a number" in result.output


def test_the_gammas_of_a_central_moment_cancel():
    found = derive.simplify("E[(X - E[X])^3]", [*NAMES, "X ~ Gamma(a, b)"])
    assert found.answer == r"\frac{2 a}{b^3}"


def test_a_power_of_one_is_left_out():
    integral = r"\int_0^\infty \log(x) x^{a-1} e^{-x} dx"
    assert derive.simplify(integral, "a: positive").answer == r"\psi(a) \Gamma(a)"


def test_two_gaussians_integrate_to_one_exponential():
    integral = r"\int_{-\infty}^\infty e^{-(y-x)^2/(2s)} e^{-(x-m)^2/(2v)} dx"
    assert derive.simplify(integral, ["s, v: positive", "m, y: scalar"]).answer.count(r"\exp") == 1


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        (r"\int_2^0 |x - 1| dx", "-1"),
        (r"\int_0^u |x| dx", "u |u| / 2"),
        (r"\int_m^u \max(x, 0) dx", r"(\max(u, 0)^2 - \max(m, 0)^2) / 2"),
    ],
)
def test_a_corner_between_ends_that_may_fall(formula, expected):
    assert derive.verify(derive.simplify(formula, NAMES).answer, expected, NAMES)


@pytest.mark.parametrize(
    ("formula", "expected", "proviso"),
    [
        (r"\int_0^t e^{u x} dx", "(e^{u t} - 1) / u", "u ≠ 0"),
        (r"\int_0^t e^{u (x - 1)} e^{x} dx", "(e^{(u+1) t} - 1) / (e^u (u + 1))", "u + 1 ≠ 0"),
        (r"\sum_{k=0}^n a^k", "(a^{n+1} - 1) / (a - 1)", "1 − a ≠ 0"),
        (r"\sum_{k=1}^n k a^k", r"\sum_{k=1}^n k a^k", "1 − a ≠ 0"),
    ],
)
def test_what_a_result_divides_by_is_stated(formula, expected, proviso):
    found = derive.simplify(formula, NAMES)
    assert derive.verify(found.answer, expected, NAMES) and proviso in found.assumptions


def test_by_parts_does_not_circle_round_a_root():
    found = derive.simplify(r"\int_0^1 \frac{x^2}{(1 + x)^{1/3}} dx")
    assert float(found.result) == pytest.approx(0.27744063118092)
