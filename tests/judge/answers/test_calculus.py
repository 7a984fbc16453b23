"""Answers to integrals, limits, series and running times."""

import pytest

import derive
from derive.api.verifying import Problem
from derive.testing import assert_implements

CONSTANT = r"\text{const}"
POSITIVE = ["a, b: scalar positive"]

WORKED_OUT = [
    # Spellings
    (r"\int_0^1 u du", "1/2", []),
    (r"\int\limits_{x=0}^{2} x^2 + 1 \,\mathrm{d}x", "14/3", []),
    ("∫₀¹ x² dx", "1/3", []),
    ("int_0^pi sin(x) dx", "2", []),
    (r"\int_0^1 dx\, x^3", "1/4", []),
    (r"\int_0^1 \frac{x\,dx}{1 + x^2}", r"\frac12 \ln 2", []),
    (r"\int_1^e dt/t", "1", []),
    (r"\int_{[0, 2]} x \, dx", "2", []),
    (r"\int_0^1 \frac{d}{dx}(x^3 + x) \, dx", "2", []),
    (r"\int_0^1 x^d dx", "1/(d + 1)", ["w: d"]),
    (r"\int_-1^1 (c + d x) dx", "2c", []),
    ("integrate(x**2*exp(-x), (x, 0, oo))", "2", []),
    ("sum(1/k^4, k, 1, inf)", "pi^4/90", []),
    ("limit(tan(3x)/x, x, 0)", "3", []),
    ("lim x->0 sin(2x)/x", "2", []),
    ("lim(n→∞) (1 + 3/n)^n", "exp(3)", []),
    # Ranges, corners and peaks
    (r"\int_0^\infty x^{a-1} e^{-bx} dx", r"\Gamma(a) / b^a", POSITIVE),
    (r"\int_0^1 x^{a-1} (1-x)^{b-1} dx", "B(a, b)", POSITIVE),
    (r"\int_a^b x \, dx", "(b^2 - a^2)/2", []),
    (r"\int_{-\infty}^\infty e^{-|x - m|/b} dx", "2b", [*POSITIVE, "m: scalar"]),
    (r"\int_0^{2\pi} |\cos x| dx", "4", []),
    (r"\int_0^4 \lfloor x \rfloor dx", "6", []),
    (r"\int_0^\infty \mathbf{1}[70 < x < 70.5] dx", "1/2", []),
    (r"\int_{\mathbb{R}} e^{-x^2} + e^{-10^6 (x-50)^2} dx", r"\frac{1001}{1000} \sqrt\pi", []),
    (r"\int_0^\infty \frac{\sin 3x}{x} dx", r"\pi/2", []),
    (r"\int_0^\infty \cos(x^2) dx", r"\sqrt{\pi/8}", []),
    (r"\int_0^t e^{As} ds", "A^{-1} (e^{At} - I)", ["A: n x n spd", "t: scalar"]),
    (r"\frac{d}{dx} \int_0^{x^2} e^{-t^2} dt", "2x e^{-x^4}", []),
    (r"\int_0^\infty e^{-x} + x^{500} e^{-x} / 500! \, dx", "2", []),
    # Several variables
    (r"\int_0^1 \int_0^{1-x} \int_0^{1-x-y} dz\,dy\,dx", "1/6", []),
    (r"\int_0^1 \int_0^1 \max(x, y) \,dx\,dy", "2/3", []),
    (r"\iint_{x^2 + y^2 \le 4} dx\,dy", r"4\pi", []),
    (r"\iint_{\mathbb{R}^2} e^{-x^2 - 2y^2} dx\,dy", r"\pi/\sqrt2", []),
    (r"\int_{\mathbb{R}^n} e^{-\|x\|^2/2} dx", r"(2\pi)^{n/2}", []),
    (r"\int x x^T N(x; m, S) dx", "S + m m^T", ["S: d x d spd", "x, m: d"]),
    (r"\int_{\mathbb{R}^2} e^{-x^2 - y^2} dx\,dy", r"\pi", []),
    (r"\iint_{x^2 + y^2 \le 1} x^2 \, dA", r"\pi/4", []),
    (r"\int_{\mathbb{R}^n} e^{-x^T x} d^n x", r"\pi^{n/2}", []),
    # Brackets
    (r"\left[ x^3/3 \right]_0^2", "8/3", []),
    (r"[x \ln x - x]_0^1", "-1", []),
    (r"\left. x^2 - x \right|_1^3", "6", []),
    (r"\Big[ -(t + 1) e^{-at} \Big]_{t=0}^\infty", "1", POSITIVE),
    # Antiderivatives
    (r"\int x \cos x \, dx", r"x \sin x + \cos x + C", []),
    (r"\int \frac{2x + 5}{x^2 + 5x + 3} dx", r"c + \ln|x^2 + 5x + 3|", []),
    (r"\int (x - 1) e^{x^2 - 2x + 1} dx", r"\frac12 e^{(x-1)^2}", []),
    (r"\int \csc t(\csc t + \cot t) dt", r"-\cot t - \csc t + \text{const}", []),
    (r"\int x^2 dx = x^3/3 + C", "(x^3 + 5)/3", []),
    # Limits
    (r"\lim_{h \to 0} \frac{df}{dx}(x) + h", "3x^2", ["x: scalar", "f = x^3"]),
    (r"\lim_{x \to 0} \frac1{x^2} - \frac1{\sin^2 x}", "-1/3", []),
    (r"\lim_{x \to 0^-} |x|/x", "-1", []),
    (r"\lim_{x \downarrow 0} x^x", "1", []),
    (r"\lim_{x \to -\infty} \sqrt{x^2 + 1}/x", "-1", []),
    (r"\lim_{x \to c} \frac{x^n - c^n}{x - c}", "n c^{n-1}", []),
    (r"\lim_{n \to \infty} \cos(2 \pi n)", "1", []),
    (r"\lim_{n \to \infty} \sum_{k=1}^n \frac{1}{n + k}", r"\ln 2", []),
    (r"\lim_{c \to 0^+} \int_c^4 dx/\sqrt{x}", "4", []),
    (r"\lim_{c \to \infty} \int_1^c x^{-3} dx", "1/2", []),
    (r"\lim_{x \to 0} x^{-3} \int_0^x \sin(t^2) dt", "1/3", []),
    (r"\lim_{a \to 0} (X^T X + a I)^{-1} X^T", "X^+", ["X: n x d", "n < d"]),
    (r"\lim_{n \to \infty} \lfloor n x \rfloor / n", "x", []),
    (r"\lim_{x \to \infty} e^x (e^{e^{-x}} - 1)", "1", []),
    # Series and products
    (r"\sum_{k=2}^\infty k^{-3}", r"\zeta(3) - 1", []),
    (r"\sum_{k=1}^\infty k p (1-p)^{k-1}", "1/p", []),
    (r"\sum_{n \ge 0} \frac{(-1)^n}{2n + 1}", r"\pi/4", []),
    (r"\sum_{n=-\infty}^\infty 3^{-|n|}", "2", []),
    (r"\sum_{k=0}^\infty \max(k - 60, 0) 2^{-k}", "2^{-59}", []),
    (r"\sum_{k=n}^\infty 2^{-k}", "2^{1-n}", []),
    (r"\sum_{k=0}^\infty 2^{-k} + 300^k e^{-300} / k!", "3", []),
    (r"\sum_{k=0}^\infty A^k", "(I-A)^{-1}", ["A: n x n"]),
    (r"\prod_{n=2}^\infty (1 - 1/n^2)", "1/2", []),
]


@pytest.mark.parametrize("question, answer, given", WORKED_OUT)
def test_the_right_answer_passes_and_a_changed_one_fails(question, answer, given):
    assert derive.verify(answer, question, given).status == "correct"
    changed = rf"\frac{{1001}}{{1000}} ({answer.removesuffix(' + ' + CONSTANT)})"
    assert derive.verify(changed, question, given).status == "incorrect"


@pytest.mark.parametrize("question, answer, given", WORKED_OUT[:5] + WORKED_OUT[28::4])
def test_a_question_reads_back_as_it_is_printed(question, answer, given):
    assert derive.verify(answer, Problem(question, given).latex, given)


@pytest.mark.parametrize(
    "question",
    [r"\int_{-1}^1 x^3 dx", r"\int_{-\infty}^\infty x e^{-|x|} dx", r"\lim_{x \to 0} x \sin(1/x)"],
)
def test_a_zero_has_no_digits_but_is_decided(question):
    assert derive.verify("0", question).status == "correct"
    assert derive.verify("10^{-40}", question).status == "incorrect"
    assert derive.verify(r"\infty", question).status == "incorrect"


def test_the_verdict_says_that_it_rests_on_an_estimate():
    assert "estimate" in derive.verify("1", r"\int_0^\infty e^{-x} dx").basis
    assert "estimate" not in derive.verify("x^2/2", r"\int x dx").basis


def test_a_tiny_term_does_not_hide_in_the_error_of_an_estimate():
    assert derive.verify("1 + 10^{-30}", r"\int_0^\infty e^{-x} dx").status == "incorrect"


def test_an_error_estimate_that_falls_short_is_no_difference():
    bumps = r"e^{-1000/x} e^{-(x-2)^2/100} + \sqrt{3+x} e^{-7 (x-2)^2}"
    halves = rf"\int_0^1 {bumps} dx + \int_1^\infty {bumps} dx"
    steps = derive.check(rf"$$Q = \int_0^\infty {bumps} dx = {halves}$$", markup="md").steps
    assert [step.status for step in steps] == ["ok"]


def test_a_wrong_antiderivative_has_its_mistake_and_a_counterexample():
    verdict = derive.verify(r"\cos x + C", r"\int \sin x \, dx")
    assert verdict.mistake == "sign"
    assert "derivative" in str(verdict.counterexample)


@pytest.mark.parametrize(
    "question, answer",
    [
        (r"\int_0^1 e^x dx", r"\int_0^1 e^t dt"),
        (r"\int x e^x dx", r"x e^x - \int e^x dx"),
        (r"\lim_{x \to 0} \frac{\sin x}{x}", r"\lim_{x \to 0} \cos x"),
        (r"\sum_{k=1}^\infty 2^{-k}", r"\sum_{k=0}^\infty 2^{-k-1}"),
    ],
)
def test_restating_the_question_is_unevaluated(question, answer):
    verdict = derive.verify(answer, question)
    assert (verdict.status, verdict.mistake) == ("incorrect", "unevaluated")


@pytest.mark.parametrize(
    "question, answer",
    [
        (r"\sum_{k=0}^\infty x^k/k!", r"\sum_{n=0}^\infty x^n/n!"),  # the series may be the answer
        (r"\frac{\sqrt\pi}{2} erf(x)", r"\int_0^x e^{-t^2} dt"),
        (r"\int_0^\infty \frac{dx}{(a^2 + x^2)(b^2 + x^2)}", r"\frac{\pi}{2ab(a + b)}"),
        (r"\int x^2 dx", "0.333 x^3"),
        ("O(n^2)", "n^2"),
        (r"O(n^{\log_2 7})", "O(n^{2.81})"),
        ("O(nd^2 + d^3)", "O(nd^2)"),
    ],
)
def test_what_may_be_right_is_left_to_a_person(question, answer):
    assert derive.verify(answer, question).status == "undecided"


@pytest.mark.parametrize(
    "question, tempting",
    [
        (r"\int_{-1}^1 dx/x", "0"),
        (r"\int_0^\pi \tan x \, dx", "0"),
        (r"\int_{-\infty}^\infty \frac{x}{1 + x^2} dx", "0"),
        (r"\int_0^\infty \sin x \, dx", "1"),
        (r"\int_0^1 \sin(1/x) dx", "1/2"),
        (r"\int_0^1\int_0^1\int_0^1\int_0^1\int_0^1 x y z u v \,dx\,dy\,dz\,du\,dv", "1/32"),
        (r"\lim_{x \to 0} |x|/x", "1"),
        (r"\lim_{x \to 0} e^{1/x}", "0"),
        (r"\lim_{x \to \infty} \cos(2 \pi x)", "1"),
        (r"\lim_{n \to \infty} (-1)^n", "1"),
        (r"\lim_{n \to \infty} \frac1n \sum_{i=1}^n y_i", "0"),
        (r"\sum_{k=0}^\infty (-1)^k", "1/2"),
        (r"\sum_{k=2}^\infty \frac{1}{k \ln^2 k}", "2"),
        (r"\int_0^1 x^2", "1/3"),
        (r"\int_0^1 W(2x) dx", "1"),
        (r"\sum_{k=1}^\infty a_k 2^{-k}", "1"),
        (r"\lim_{h \to 0} (s(2 + h) - s(2))/h", "1"),
        (r"\int_0^12x dx", "1"),
        (r"\int_0^2 \{x\} dx", "2"),
        (r"\int_0^1 1 + x \, dx/3", "1/2"),
        (r"\int_0^1 x y \, dx \, dy", "1/4"),
    ],
)
def test_what_has_no_value_that_we_can_find_is_refused(question, tempting):
    with pytest.raises(derive.InputError):
        derive.verify(tempting, question)
    assert derive.verify(question, tempting).status in ("undecided", "unreadable")


@pytest.mark.parametrize(
    "question, tempting, given",
    [
        (r"\int_{-1}^1 dx/x^2", "-2", []),
        (r"\int_{-\infty}^\infty e^{x^2} dx", r"\sqrt\pi", []),
        (r"\int_0^{\pi/2} \tan x \, dx", "0", []),
        (r"\int_0^\infty e^{ax} dx", "-1/a", POSITIVE),
        (r"\sum_{k=0}^\infty 2^k", "-1", []),
        (r"1 - \sum_{k=1}^\infty \ln \frac{k}{k + 2}", "1", []),
        ("E[1/X]", "1", ["X ~ Exponential(1)"]),
    ],
)
def test_what_diverges_with_one_sign_is_infinite(question, tempting, given):
    verdicts = [derive.verify(a, question, given) for a in (r"\infty", r"-\infty", tempting)]
    assert [verdict.status for verdict in verdicts] == ["correct", "incorrect", "undecided"]
    assert "diverges" in verdicts[-1].message


@pytest.mark.parametrize(
    "question",
    [
        r"\sum_{k=1}^\infty k^{-1.001}",
        r"\sum_{k=2}^\infty (\ln k)^{500}/k^2",
        r"\sum_{k=1}^\infty (-2)^k",
        r"\int_0^1 dx/(x + 10^{-1000})",
        r"\sum_{k=1}^\infty 1/(k - 4)",
        r"\int_0^\infty x \cos x \, dx",
        r"\int_{-1}^2 dx/x^3",
    ],
)
def test_what_only_looks_infinite_is_refused(question):
    with pytest.raises(derive.InputError):
        derive.verify(r"\infty", question)


@pytest.mark.parametrize(
    "key, answer, status, given",
    [
        (r"O(n \log n + n)", r"\mathcal{O}(n \log_2 n)", "correct", []),
        (r"O(\log n!)", r"\Theta(n \log n)", "correct", []),
        ("O(2^n + n^5)", "O(2^n)", "correct", []),
        ("O(nd^2 + d^3)", "O(nd^2)", "correct", ["X: n x d", "n > d"]),
        ("O(nd^2 + d^3)", "O(nd^2)", "incorrect", ["X: n x d"]),
        ("O(nd^2 + d^3)", "O(nd^2)", "correct", ["n, d: scalar positive", "n > d"]),
        (r"O(1/\epsilon)", r"O(1 + 1/\epsilon)", "correct", []),
        ("O(n)", r"O(n \log \log n)", "incorrect", []),
        ("O(2^n)", "O(3^n)", "incorrect", []),
        ("O(n)", "O(1)", "incorrect", []),
        ("1 + x + x^2/2 + O(x^3)", r"1 + x + \frac12 x^2 + O(x^3)", "correct", []),
        ("1 + x + x^2/2 + O(x^3)", "1 + x + x^2 + O(x^3)", "incorrect", []),
        ("1 + x + x^2/2 + O(x^3)", "1 + x + O(x^2)", "undecided", []),
        ("2x", "O(x)", "undecided", ["x: scalar"]),
    ],
)
def test_orders_of_magnitude(key, answer, status, given):
    assert derive.verify(answer, key, given).status == status


def test_code_is_tested_against_an_integral():
    formula, given = r"\int_0^\infty x^2 e^{-ax} dx", ["a: scalar positive"]
    assert_implements(lambda a: 2 / a**3, formula, given=given)
    with pytest.raises(AssertionError):
        assert_implements(lambda a: 1 / a**3, formula, given=given)


@pytest.mark.parametrize(
    "answer, reference, status",
    [
        ("1", r"\lim_{n \to \infty} 1/(1 + (c/70)^n)", "incorrect"),
        ("30", r"\lim_{n \to \infty} (c^n + 30^n)^{1/n}", "incorrect"),
        (r"\max(c, 30)", r"\lim_{n \to \infty} (c^n + 30^n)^{1/n}", "correct"),
        (r"\pi/2", r"\int_0^\infty \sin((40 - c) t)/t \, dt", "incorrect"),
        ("0", r"\int_0^\pi \sin(m t) \sin(n t) dt", "undecided"),
        ("0.005908", r"\int_0^{40} e^{-10^6 (\sqrt{t} - 1)^2 (\sqrt{t} - 4)^2} dt", "correct"),
    ],
)
def test_a_threshold_that_the_formula_does_not_show(answer, reference, status):
    assert derive.verify(answer, reference, "c: scalar positive").status == status


@pytest.mark.parametrize(
    "question, right, wrong",
    [
        (r"\sum_{n=0}^\infty (t + 6)^n", "-1/(t + 5)", "1/(t + 5)"),
        (r"\int dx/\sqrt{1 - (x - 8)^2}", r"\arcsin(x - 8)", r"\arccos(x - 8)"),
        (r"\int_0^1 1[x < c - 30] dx", r"\min(1, \max(0, c - 30))", "1[c > 30.5]"),
    ],
)
def test_a_narrow_range_of_a_parameter_is_found(question, right, wrong):
    assert derive.verify(right, question).status == "correct"
    assert derive.verify(wrong, question).status == "incorrect"


@pytest.mark.parametrize(
    "question, right, wrong",
    [
        (r"\frac{d}{dt} f(t)^3", r"3 f(t)^2 \frac{df(t)}{dt}", "3 f(t)^2"),
        (r"\frac{d}{dt} f(t + 2)", "f'(t + 2)", "f'(t)"),
        (r"\frac{d^2}{dt^2} f(g(t))", "f''(g(t)) g'(t)^2 + f'(g(t)) g''(t)", "f''(g(t)) g'(t)^2"),
        (r"\frac{d}{dt} \int_0^{3t} f(u) du", "3 f(3t)", "3 g(3t)"),
        (r"\int f'(t)/f(t) dt", r"\ln|f(t)| + C", r"\ln|f'(t)| + C"),
        (r"\nabla_w \sum_i g(x_i^T w)", "X^T g'(Xw)", "X^T g(Xw)"),
    ],
)
def test_an_answer_must_hold_for_any_function(question, right, wrong):
    given = "f, g: function; t: scalar; X: n x d; w: d"
    assert derive.verify(right, question, given).status == "correct"
    assert derive.verify(wrong, question, given).status == "incorrect"


@pytest.mark.parametrize("question", [r"\frac{d}{dt} s(t)", r"\frac{\partial u}{\partial t}"])
def test_the_derivative_of_a_name_that_nothing_defines_is_refused(question):
    with pytest.raises(derive.InputError, match="what function"):
        derive.verify("2t", question)


def test_a_function_of_a_vector_is_no_density():
    assert derive.verify("1", "f(w)", "f: function; w: d").status == "incorrect"


def test_an_unknown_function_needs_its_argument():
    verdict = derive.verify("2 f f'", r"\frac{d}{dx} f(x)^2", "f: function")
    assert (verdict.status, "argument" in verdict.message) == ("unreadable", True)


def test_a_wave_may_move_with_the_variable_of_an_inner_integral():
    question = r"\int_0^\infty \int_0^1 e^{-t} \cos(s t) \, ds \, dt"
    assert derive.verify(r"\pi/4", question)
    assert derive.verify(r"\pi/2", question).status == "incorrect"


def test_twice_eulers_number_less_two_is_not_only_a_decimal():
    integral = r"\int_0^1 2e^x dx"
    assert derive.verify("2e-2", integral).status == "undecided"
    assert derive.verify("2e-3", integral).status == "incorrect"
    assert derive.verify("2e-2", "1/50")
    assert derive.verify("1/50", "2e-2")
