"""Questions of probability as references, each with a right answer and a wrong one."""

from fractions import Fraction

import pytest

import derive
from derive.testing import assert_implements

QUESTIONS = {
    r"X ~ Exponential(\lambda)": [
        ("E[X^3]", r"6/\lambda^3", r"3/\lambda^3"),
        ("E[e^{-X}]", r"\lambda/(\lambda+1)", r"1/(\lambda+1)"),
        ("P(X > 2 | X > 1)", r"e^{-\lambda}", r"e^{-2\lambda}"),
        ("H(X)", r"1 - \log\lambda", r"\log \lambda - 1"),
        (r"E[\min(X, 1)]", r"(1 - e^{-\lambda})/\lambda", r"1/\lambda"),
        (r"E[\sqrt{X}]", r"\sqrt{\pi/\lambda}/2", r"1/\sqrt{\lambda}"),
        (r"P(1 < X \le 2)", r"e^{-\lambda} - e^{-2\lambda}", r"e^{-\lambda}"),
        ("Var(X | X > 3)", r"1/\lambda^2", r"3 + 1/\lambda^2"),
        ("Cov(X, X^2)", r"4/\lambda^3", r"6/\lambda^3"),
    ],
    r"X ~ Exp(\lambda); t < \lambda": [
        ("E[e^{tX}]", r"\frac{\lambda}{\lambda - t}", r"\frac{\lambda}{\lambda + t}"),
        ("M_X(t)", r"M_X(t) = (1 - t/\lambda)^{-1}", r"\frac{1}{\lambda - t}"),
    ],
    "X ~ Exponential(2)": [
        ("P(X > 1)", "0.135", "0.865"),
        (r"\Pr[X > 1]", "e^{-2}", "e^{-1/2}"),
    ],
    "X ~ Exponential(a); Y ~ Exponential(b); independent X, Y; t > 0": [
        ("P(X < Y)", "a/(a+b)", "b/(a+b)"),
        (r"E[\min(X,Y)]", "1/(a+b)", "1/a + 1/b"),
        (r"P(\min(X,Y) > t)", "e^{-(a+b)t}", "1 - e^{-(a+b)t}"),
        (r"P(X/Y \le t)", "at/(at+b)", "t/(t+1)"),
        ("P(X > t, Y > t)", "e^{-(a+b)t}", "e^{-at}"),
        (r"P(X > t \text{ or } Y > t)", "e^{-at} + e^{-bt} - e^{-(a+b)t}", "e^{-at} + e^{-bt}"),
        (r"KL(X \| Y)", r"\log(a/b) + b/a - 1", r"\log(b/a) + a/b - 1"),
        ("F_X(t)", "1 - e^{-at}", "a e^{-at}"),
        ("f_X(t)", "a e^{-at}", "e^{-at}"),
    ],
    "X, Y ~ Uniform(0, 1); 0 < t < 1": [
        ("E[|X - Y|]", "1/3", "1/2"),
        ("P(|X - Y| < t)", "2t - t^2", "t^2"),
        (r"P(XY \le t)", r"t - t \ln t", "t^2"),
        ("E[X | X + Y > 1]", "2/3", "1/2"),
        (r"E[-\ln X]", "1", "-1"),
    ],
    "a < b; X ~ Uniform(a, b)": [
        ("Var(X)", "(b-a)^2/12", "(b-a)^2/2"),
        ("H(X)", r"\log(b - a)", r"\log(a+b)"),
        ("E[|X - (a+b)/2|]", "(b-a)/4", "(a-b)/4"),
    ],
    r"X_1, ..., X_n ~ iid Uniform(0, \theta)": [
        (r"E[\max_i X_i]", r"n\theta/(n+1)", r"\theta"),
        (r"E[\min_i X_i]", r"\theta/(n+1)", r"\theta/n"),
        (r"Var(2\bar X)", r"\theta^2/(3n)", r"\theta^2/(12 n)"),
        (r"Var(\max(X))", r"\frac{n\theta^2}{(n+1)^2(n+2)}", r"\theta^2/n^2"),
    ],
    r"x: n; x_i ~ Exponential(\lambda); independent x_i; n > 2": [
        (r"E[1/\bar x]", r"n\lambda/(n-1)", r"\lambda"),
        (r"E[\frac{n}{\sum_i x_i}]", r"n\lambda/(n-1)", r"\lambda"),
        (r"E[\sum_i \log x_i]", r"n(\psi(1) - \log\lambda)", r"-n\log\lambda"),
        (r"E[\frac{1}{n-1}\sum_i (x_i - \bar x)^2]", r"1/\lambda^2", r"\frac{n-1}{n\lambda^2}"),
        ("E[x_1 x_2]", r"1/\lambda^2", r"2/\lambda^2"),
    ],
    "x: n; x_i ~ Bernoulli(p)": [
        (r"Var(\bar x)", "p(1-p)/n", "p(1-p)"),
        (r"E[\bar x (1 - \bar x)]", r"\frac{n-1}{n} p(1-p)", "p(1-p)"),
        (r"P(\sum_i x_i = 0)", "(1-p)^n", "p^n"),
        (r"P(x_1 = 1 | \sum_i x_i = 1)", "1/n", "p"),
    ],
    r"X: n x d; w: d; y: n; y_i ~ Bernoulli(\sigma(x_i^T w))": [
        ("Var(X^T y)", r"\sum_i \sigma(x_i^T w)(1 - \sigma(x_i^T w)) x_i x_i^T", "X^T X"),
    ],
    "X ~ Binomial(n, p); t: scalar": [
        ("E[X(X-1)]", "n(n-1)p^2", "n^2p^2"),
        ("E[e^{tX}]", "(1 - p + pe^t)^n", "(1 - p)^n"),
        (r"P(X \ge 1)", "1 - (1-p)^n", "np"),
        ("E[1/(X+1)]", r"\frac{1 - (1-p)^{n+1}}{(n+1)p}", "1/(np+1)"),
    ],
    r"X ~ Poisson(\lambda); Y ~ Poisson(\mu); n: scalar positive integer": [
        ("E[X | X + Y = n]", r"n\lambda/(\lambda+\mu)", r"\lambda"),
        (r"P(X \le 1)", r"(1+\lambda)e^{-\lambda}", r"\lambda e^{-\lambda}"),
        (r"P(X + Y \le 1)", r"(1+\lambda+\mu)e^{-\lambda-\mu}", r"e^{-\lambda-\mu}"),
        ("E[X | X > 0]", r"\lambda/(1 - e^{-\lambda})", r"\lambda + 1"),
        ("E[(-1)^X]", r"e^{-2\lambda}", r"e^{-\lambda}"),
        (
            r"D_{KL}(Poisson(\lambda) || Poisson(\mu))",
            r"\lambda\log(\lambda/\mu) + \mu - \lambda",
            r"\lambda\log(\lambda/\mu)",
        ),
    ],
    "X ~ Geometric(p); Y ~ Geometric(p)": [
        ("Var(X)", "(1-p)/p^2", "1/p^2"),
        ("P(X = Y)", "p/(2-p)", "p^2"),
        ("P(X < Y)", "(1-p)/(2-p)", "1/2"),
        ("H(X)", r"-\log p - \frac{1-p}{p}\log(1-p)", r"-\log p"),
    ],
    r"L ~ Gamma(\alpha, \beta); X | L ~ Poisson(L); k: scalar positive integer": [
        ("P(X = 0)", r"(\beta/(\beta+1))^\alpha", r"e^{-\alpha/\beta}"),
        ("E[L | X = k]", r"(\alpha+k)/(\beta+1)", r"\alpha/\beta"),
        ("E[L | X]", r"(\alpha+X)/(\beta+1)", "X"),
        ("Cov(X, L)", r"\alpha/\beta^2", "0"),
        ("E[X | L]", "L", r"\alpha/\beta"),
    ],
    r"\theta ~ Beta(a, b); X ~ Binomial(n, \theta)": [
        (r"E[\theta | X]", "(a + X)/(a+b+n)", "X/n"),
        ("Var(X)", r"\frac{nab(a+b+n)}{(a+b)^2(a+b+1)}", r"\frac{nab}{(a+b)^2}"),
    ],
    r"\mu ~ N(m, \tau^2); X ~ N(\mu, \sigma^2); m: scalar; \tau, \sigma: scalar positive": [
        (r"E[\mu | X]", r"\frac{\tau^2 X + \sigma^2 m}{\tau^2+\sigma^2}", "X"),
        (r"Var(\mu | X)", r"\frac{\tau^2\sigma^2}{\tau^2+\sigma^2}", r"\tau^2"),
    ],
    "Z ~ N(0, 1); t: scalar": [
        ("E[|Z|]", r"\sqrt{2/\pi}", "1"),
        ("E[Z | Z > t]", r"\frac{e^{-t^2/2}}{\sqrt{2\pi}(1 - \Phi(t))}", "t"),
        (r"E[\max(Z, 0)^2]", "1/2", "1"),
        (r"E[\cos(tZ)]", "e^{-t^2/2}", "e^{t^2/2}"),
        ("P(|Z| > 1.96)", "0.0500", "0.025"),
        ("H(Z)", r"\frac12\log(2\pi e)", r"\frac12\log(2\pi)"),
        (r"E[\Phi(Z)]", "1/2", "1/3"),
    ],
    r"\mu: d; S: d x d spd; x ~ N(\mu, S); t: d": [
        ("E[e^{t^T x}]", r"\exp(t^T\mu + t^T S t/2)", r"\exp(t^T\mu + t^T S t)"),
        ("H(x)", r"\frac12\log\det(2\pi e S)", r"\frac12\log\det S"),
        (
            r"KL(N(\mu, S) \| N(0, I))",
            r"\frac12(tr(S) + \mu^T\mu - d - \log\det S)",
            r"\frac12(tr(S) + \mu^T\mu - \log\det S)",
        ),
    ],
    "m, u: scalar; s, v: scalar positive": [
        (
            r"\mathrm{KL}(\mathcal{N}(m, s^2) \,\|\, \mathcal{N}(u, v^2))",
            r"\log(v/s) + \frac{s^2 + (m-u)^2}{2v^2} - 1/2",
            r"\log(s/v) + \frac{s^2 + (m-u)^2}{2v^2} - 1/2",
        ),
    ],
    "0 < p < 1; 0 < q < 1": [
        (
            "KL(Bernoulli(p) || Bernoulli(q))",
            r"p\log(p/q) + (1-p)\log\frac{1-p}{1-q}",
            r"p\log(p/q)",
        ),
    ],
    r"X ~ Laplace(\mu, b); Q ~ ChiSquared(k); \nu > 2; T ~ StudentT(\nu)": [
        ("Var(X)", "2b^2", "b^2"),
        (r"E[|X - \mu|]", "b", "2b"),
        ("Var(Q)", "2k", "k"),
        ("Var(T)", r"\nu/(\nu-2)", "1"),
    ],
    "p: K; X ~ Categorical(p)": [
        ("E[X]", r"\sum_{k=1}^K k p_k", "K/2"),
        ("H(X)", r"-\sum_k p_k \log p_k", r"\sum_k p_k \log p_k"),
    ],
    "X ~ Uniform(0,1); Y ~ Uniform(0, X)": [
        ("E[Y^2]", "1/9", "1/12"),
        ("P(Y < 1/2)", r"(1 + \ln 2)/2", "1/2"),
        ("E[Y | X = 1/2]", "1/4", "1/2"),
    ],
    "A, B, C: event": [
        (r"P(A \cup B \cup C)", r"1 - P(A^c)P(B^c | A^c)P(C^c | A^c \cap B^c)", "P(A)+P(B)+P(C)"),
        ("P(A | B)", r"\frac{P(B|A)P(A)}{P(B|A)P(A) + P(B|\bar A)P(\bar A)}", "P(B|A)"),
        (r"P(A \setminus B)", "P(A) - P(AB)", "P(A) - P(B)"),
        ("P(A, B | C)", "P(A | B, C) P(B | C)", "P(A|C)P(B|C)"),
        (r"P(A \land B)", "P(A)P(B|A)", "P(A)P(B)"),
        (r"P(\neg A)", "1 - P(A)", "P(A)"),
    ],
    "A, B: event; independent A, B": [
        (r"P(A \cup B)", "P(A) + P(B) - P(A)P(B)", "P(A) + P(B)"),
    ],
    "x, y, z: random; independent x, y": [
        ("p(x, y, z)", "p(x)p(y)p(z|x,y)", "p(x|z)p(y|z)p(z)"),
    ],
    "x, y, z: random; independent x, y given z": [
        ("p(x, y, z)", "p(x|z)p(y|z)p(z)", "p(x)p(y)p(z|x,y)"),
    ],
    "X, Y: random": [
        ("Var(Y)", "E[Var(Y|X)] + Var(E[Y|X])", "E[Var(Y|X)]"),
        ("H(X, Y)", "H(X) + H(Y|X)", "H(X) + H(Y)"),
        ("I(X; Y)", "H(X) + H(Y) - H(X,Y)", "H(X) - H(Y|X)"),
        ("H(Y|X)", r"-\sum_x \sum_y p(x,y) \log p(y|x)", r"-\sum_{x,y} p(y|x) \log p(y|x)"),
        ("E[Y]", r"\sum_x E[Y | X = x] P(X = x)", "E[Y | X]"),
        ("Cov(X, Y)", "Cov(X, E[Y|X])", "0"),
    ],
    "x, z: random": [
        (
            r"\log p(x)",
            r"E_{q(z)}[\log p(x,z) - \log q(z)] + KL(q(z) || p(z|x))",
            r"E_{q(z)}[\log p(x,z) - \log q(z)]",
        ),
        ("p(x)", r"\int p(x|z) p(z) dz", r"\int p(x|z) q(z) dz"),
        (
            r"E_{z \sim q(z|x)}[\log p(x,z)]",
            r"\sum_z q(z|x) \log p(x,z)",
            r"\sum_z p(z|x) \log p(x,z)",
        ),
        (r"E_q[\log q(z)]", r"\langle \log q(z) \rangle_q", r"\sum_z p(z) \log q(z)"),
    ],
    "": [
        (r"P(A \cup B)", r"P(A) + P(B) - P(A \cap B)", "P(A) - P(B)"),
        ("p(x|y)", "p(y|x)p(x)/p(y)", "p(y|x)p(y)/p(x)"),
    ],
    r"m: scalar; s > 0; X ~ N(m, s^2)": [
        ("E|X - m|", r"s\sqrt{2/\pi}", "s"),
        (r"E[\max(X, 0)]", r"m \Phi(m/s) + s \phi(m/s)", r"m \Phi(m/s)"),
        (r"P(e^X \le 2)", r"\Phi((\ln 2 - m)/s)", r"\Phi((2 - m)/s)"),
        ("SD(2X)", "2s", "4s^2"),
        ("Corr(X, 1 - X)", "-1", "1"),
    ],
    "T ~ Gamma(2, r); Y ~ Uniform(0, T)": [
        ("E[T | Y]", "Y + 1/r", "1/r"),
        (r"Var(\ln T)", r"\psi'(2)", r"\psi(2)"),
    ],
    "z: d; u, m: d; S: d x d spd; z ~ N(m, S)": [
        ("P(u^T z < 1)", r"\Phi((1 - u^T m)/\sqrt{u^T S u})", r"\Phi((1 - u^T m)/(u^T S u))"),
        ("E[|u^T (z - m)|]", r"\sqrt{2 u^T S u/\pi}", r"\sqrt{u^T S u}"),
    ],
    "X, Y ~ Exponential(1)": [
        ("E[e^{iX} | X > 1]", "e^i/(1 - i)", "1/(1 - i)"),
        ("P(X < 1, Y > 1)", "(1 - 1/e)/e", "1/2"),
        (r"P(X \in (1, 2))", "e^{-1} - e^{-2}", "e^{-1}"),
    ],
    "x, θ: random; A, B: event": [
        ("p(θ | x)", r"p(x, θ) / \int p(x | θ') p(θ') dθ'", "p(x, θ)"),
        ("H(x)", r"-E[\log p(x)]", r"E[\log p(x)]"),
        (r"KL(q(θ) \| p(θ | x))", r"-E_q[\log p(θ | x)] + E_q[\log q(θ)]", "0"),
        ("Cov(1_A, 1_B)", "P(A, B) - P(A) P(B)", "0"),
    ],
    "a < b": [
        ("|a - b|", "b - a", "a - b"),
    ],
    "0 < a < b < 1": [
        (r"\max(a, b) + |1 - b|", "1", "a"),
    ],
    "p, q > 0; p + q < 1": [
        ("|1 - p - q|", "1 - p - q", "p + q - 1"),
    ],
}


@pytest.mark.parametrize(
    ("given", "question", "right", "wrong"),
    [(given, *row) for given, rows in QUESTIONS.items() for row in rows],
)
def test_a_question_is_worked_out(given, question, right, wrong):
    assert derive.verify(right, question, given).status == "correct"
    assert derive.verify(wrong, question, given).status == "incorrect"


@pytest.mark.parametrize("question", ["E[X^3]", "P(X > 1)", "H(X)", "E[X | X > 1]"])
def test_the_question_is_no_answer(question):
    assert derive.verify(question, question, "X ~ Exponential(2)").mistake == "unevaluated"


def test_a_probability_with_no_distribution_cannot_be_worked_further():
    assert derive.verify(r"P(B \cap A)", "P(A, B)", "A, B: event")


@pytest.mark.parametrize(
    ("answer", "question", "given"),
    [
        ("0.14", "P(X > 1)", "X ~ Exponential(2)"),  # rounded, but to too few digits
        ("1", "H(X)", "X ~ Bernoulli(1/2)"),  # in bits
        ("E[y]", "E_z[x z]", "x, y, z: random"),  # x may be held still
        ("E[X]", "E[h(X)]", "X: random"),
        ("0", "E[X]", "X ~ StudentT(1)"),
        ("1", "E[e^X]", "X ~ Exponential(1)"),
        ("2", "E[3^X]", "X ~ Geometric(1/2)"),
        ("-1", "E[X]", "X ~ Poisson(-1)"),
        ("2", "E[X]", "X ~ Bernoulli(2)"),
        ("3/2", "E[X]", "X ~ Uniform(2, 1)"),
        ("a", "|a|", "a < b; b < a"),
    ],
)
def test_what_is_open_or_has_no_value_gets_no_verdict(answer, question, given):
    try:
        assert derive.verify(answer, question, given).status in ("undecided", "unreadable")
    except derive.InputError as refusal:
        assert "in the" in str(refusal)


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ("X ~ Cauchy(0, 1)", "not known"),
        ("X ~ Poisson(a, b)", "one parameter"),
        ("w: d; X ~ Poisson(w)", "must be a number"),
        ("a < b > c", "one way"),
        ("w: d; w < 3", "fixed number"),
    ],
)
def test_a_faulty_given_is_refused(given, words):
    with pytest.raises(derive.InputError, match=words):
        derive.verify("1", "1", given)


def test_a_bound_between_numbers_limits_how_they_grow():
    assert derive.verify("O(a^2)", "O(a^2 + a b)", "a, b: scalar positive; a > b")


def test_a_bound_on_each_entry_is_of_the_array():
    assert derive.verify(r"\sum_i |x_i|", r"\sum_i x_i", "x: n; x_i > 0")


def test_a_counterexample_keeps_the_bounds():
    values = derive.verify("a", "b", "3 < a < b").counterexample.values
    assert 3 < Fraction(values["a"]) < Fraction(values["b"])


def test_code_is_tested_against_a_moment():
    assert_implements(lambda a, b: a / b**2, "Var(X)", "X ~ Gamma(a, b)")
    with pytest.raises(AssertionError):
        assert_implements(lambda a, b: a * b**2, "Var(X)", "X ~ Gamma(a, b)")


@pytest.mark.parametrize(
    ("answer", "reference", "verdict"),
    [
        (r"\theta | x \sim \mathrm{Beta}(k + a, n - k + b)", "Beta(a + k, b + n - k)", "correct"),
        ("Beta(a + k, b + n)", "Beta(a + k, b + n - k)", "incorrect"),
        ("Poisson(a b)", "Poisson(a + b)", "incorrect"),
        ("Gamma(a + k, 1/(b + n))", "Gamma(a + k, b + n)", "undecided"),
        ("Exponential(b)", "Gamma(1, b)", "undecided"),
        ("a + b", "Poisson(a + b)", "undecided"),
    ],
)
def test_a_distribution_is_compared_parameter_by_parameter(answer, reference, verdict):
    assert derive.verify(answer, reference, "a, b, k, n: scalar positive; n > k").status == verdict


def test_the_median_of_a_count_is_not_that_number():
    with pytest.raises(derive.InputError, match="median"):
        derive.verify("1/2", "median(X)", "X ~ Bernoulli(1/2)")


def test_a_moment_of_numbers_may_be_asked_for_to_some_digits():
    given = ["M ~ N(10, 9)", "Y ~ N(M, 16)"]
    assert derive.verify("0.16", "P(Y > 15)", given, digits=2)
    assert derive.verify("0.18", "P(Y > 15)", given, digits=2).status == "incorrect"
    for question, others in (("E[Y | M]", given), ("P(Y > 15)", "Y ~ N(m, 16)")):
        with pytest.raises(derive.InputError, match="numbers"):
            derive.verify("0.16", question, others, digits=2)


def test_an_event_may_leave_nothing_to_average_in_part_of_the_range():
    given = ["R ~ Uniform(0, 2)", "C ~ Poisson(R)"]
    assert derive.verify("1 - 1/(2e)", r"P(R > 1 \cup C = 0)", given)


def test_a_tail_near_a_large_rate():
    assert derive.verify("0.4973", "P(C > 10000)", "C ~ Poisson(10000)")


def test_the_bar_of_a_condition_among_absolute_values():
    assert derive.verify("1/3", r"Cov(X, |X| \mid X > 0)", "X ~ Uniform(-2, 2)")


@pytest.mark.parametrize(
    "question, right, wrong, given",
    [
        ("P(T > t)", "e^{-2t}", "e^{-t}", "T ~ Exponential(2)"),
        (r"P(U^2 \le y)", r"\sqrt{y}", "y^2", "U ~ Uniform(0, 1)"),
        ("P(T > s + t | T > s)", "e^{-2t}", "e^{-2s}", "T ~ Exponential(2)"),
        ("f_X(x)", "1", "x", "X ~ Uniform(0, 1)"),
    ],
)
def test_an_answer_for_the_support_alone_is_not_called_wrong(question, right, wrong, given):
    assert derive.verify(right, question, given).status == "undecided"
    assert derive.verify(wrong, question, given).status == "incorrect"


@pytest.mark.parametrize(
    "question, right, given",
    [
        ("SD(X_1 + X_2)", r"\sqrt2", "X_1, X_2 ~ Exponential(1)"),
        ("E[X_1 | X_1 > 2]", "3", "X_1, X_2 ~ Exponential(1)"),
        (r"E\{X^2\}", "2", "X ~ Exponential(1)"),
        ("E[X_{(1)}]", "1/(2n)", "X_1, ..., X_n ~ iid Exponential(2)"),
        ("E[X_{(n)}]", "n/(n + 1)", "X_1, ..., X_n ~ iid Uniform(0, 1)"),
    ],
)
def test_a_name_with_a_subscript_is_random_too(question, right, given):
    assert derive.verify(right, question, given).status == "correct"
    assert derive.verify(f"{right} + 1", question, given).status == "incorrect"


def test_a_distribution_that_depends_on_itself_has_no_mean():
    assert "itself" in derive.verify("1", "E[X]", "X ~ Poisson(Y); Y ~ Poisson(X)").message


@pytest.mark.parametrize(
    "question, right, wrong, given",
    [
        ("E[X | X + Y]", "(X + Y)/2", "X", "X, Y ~ Exponential(3)"),
        ("E[X | X + Y]", "(X + Y)/3", "(X + Y)/2", "X ~ Poisson(1); Y ~ Poisson(2)"),
        ("Var(X | S = s)", "s^2/12", "s^2/3", "X, Y ~ Exponential(1); S = X + Y; s > 0"),
        ("E[X | S]", "S/5", "S/3", "X, Y ~ N(0, 1); S = X + 2Y"),
        ("E[X | X = Y]", "1/3", "1", "X ~ Exponential(1); Y ~ Exponential(2)"),
        ("P(X + Y < Z + 3)", r"\Phi(\sqrt3)", r"\Phi(1)", "X, Y, Z ~ N(0, 1)"),
        (r"P(Z < \Phi^{-1}(p) + 1)", r"\Phi(\Phi^{-1}(p) + 1)", "p", "Z ~ N(0, 1); 0 < p < 1"),
        ("f_X(x)", "3 e^{-3x} 1[x > 0]", "3 e^{-3x} 1[x > 1]", "X ~ Exponential(3)"),
        (
            "KL(q(z) \\| p(z | x))",
            r"\langle \log q(z) - \log p(z | x) \rangle_q",
            r"\langle \log q(z) - \log p(z, x) \rangle_q",
            "x, z: random",
        ),
        ("P(S = s)", "e^{-3} 3^s/s!", "e^{-3} 2^s/s!", "X ~ Poisson(1); Y ~ Poisson(2); S = X + Y"),
        (r"P(X \le x)", "1 - 2^{-x}", "1 - 2^{1-x}", "X ~ Geometric(1/2)"),
        ("M_S(t)", "e^t/(1 - t^2)", "1/(1 - t^2)", "X, Y ~ Exponential(1); S = X - Y + 1"),
        ("M_S(t)", "(2e^{-t} - 1)^{-n}", "2e^{-t} - 1", r"X_i ~ Geometric(1/2); S = \sum_i X_i"),
        (
            "f_X(x)",
            r"\begin{cases} 1/2, \quad 0 < x < 2 \\ 0, \text{ else} \end{cases}",
            "1/3",
            "X ~ U(0, 2)",
        ),
        ("E[S]", "n/2", "n", r"X_1, ..., X_n ~ iid U(0, 1); S = X_1 + \dots + X_n"),
        ("f_Y(y)", "1/y^2", "1/y", "X ~ Exponential(1); Y = e^X; y > 1"),
        ("F_Y(y)", "1 - 1/y", "1/y", "X ~ Exponential(1); Y = e^X; y > 1"),
    ],
)
def test_a_formula_of_random_names_is_random_too(question, right, wrong, given):
    assert derive.verify(right, question, given).status == "correct"
    assert derive.verify(wrong, question, given).status == "incorrect"


@pytest.mark.parametrize(
    "question, given",
    [
        ("E[X | X + Y]", "X, Y: random"),
        ("E[X | X^2]", "X ~ N(0, 1)"),
        ("f_Y(2)", "X ~ Poisson(1); Y = 2X"),
        ("f_Y(2)", r"X ~ Exponential(1); Y = \lfloor X \rfloor"),
    ],
)
def test_a_formula_that_cannot_be_followed_is_refused(question, given):
    with pytest.raises(derive.InputError):
        derive.verify("0", question, given)


@pytest.mark.parametrize(
    "question, tempting", [("P(X < t)", "1[t > 7]"), (r"E[\max(X - c, 0)]", r"\max(7.05 - c, 0)")]
)
def test_a_parameter_is_tried_within_a_narrow_support(question, tempting):
    assert derive.verify(tempting, question, "X ~ Uniform(7, 7.1)").status == "incorrect"


def test_a_point_far_out_in_a_tail_is_passed_over():
    question = "P(X > t)", r"X ~ N(\mu, \sigma^2)"
    assert derive.verify(r"1 - \Phi((t - \mu)/\sigma)", *question)
    assert derive.verify(r"1 - \Phi((t - \mu)/\sigma^2)", *question).status == "incorrect"


@pytest.mark.parametrize(
    ("question", "right", "wrong", "given"),
    [
        ("P(X = 1)", "1/(n + 1)", "1/n", "P ~ U(0, 1); X | P ~ Binomial(n, P)"),
        ("Var(Y)", r"\pi(1 - \pi)", r"\pi", r"Y ~ Bernoulli(\pi)"),
        ("P(Z = 1)", r"\pi_1", r"1 - \pi_1", r"Z ~ Categorical(\pi)"),
        ("M_{X+Y}(t)", "e^{3(e^t - 1)}", "e^{2(e^t - 1)}", "X ~ Poisson(1); Y ~ Poisson(2)"),
        ("M_{aZ + b}(t)", "e^{bt + a^2 t^2/2}", "e^{bt + a t^2/2}", "Z ~ N(0, 1)"),
        ("M_X(t)", r"M_X(t) = q + pe^t \text{ for all } t", "p + qe^t", "X ~ Bern(p); q = 1 - p"),
        (r"SD(\bar X)", r"2/\sqrt n", "2/n", "X_1, ..., X_n ~ iid N(0, 4)"),
        ("SD(S)", r"\sqrt 2", "2", "X, Y ~ N(0, 1); S = X + Y"),
        ("P(X = k)", r"e^{-1}/k!, k = 0, 1, 2, \ldots", "1/k!, k = 0, 1, ...", "X ~ Poisson(1)"),
        ("E[E^2]", "2", "1", "E ~ Exponential(1)"),
        ("f_{T_2}(t)", "t e^{-t}", "e^{-t}", "T_2 ~ Gamma(2, 1); t > 0"),
        ("f_{T_2}(t)", "t e^{-t}", "e^{-t}", "X, Y ~ Exponential(1); T_2 = X + Y; t > 0"),
    ],
)
def test_questions_as_a_probability_text_writes_them(question, right, wrong, given):
    assert derive.verify(right, question, given).status == "correct"
    assert derive.verify(wrong, question, given).status == "incorrect"
