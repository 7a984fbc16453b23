"""Calculus and probability with no givens: what the words state, and what a failure shows."""

import pytest

import derive

LETTERS = {"ok": "o", "wrong": "w", "unchecked": "u"}


def statuses(prose: str, *forms: str) -> str:
    rows = " \\\\\n&".join(forms[1:])
    text = f"{prose}\n\n\\begin{{align*}}\n{forms[0]} &{rows}\n\\end{{align*}}\n"
    return "".join(LETTERS[step.status] for step in derive.check(text, markup="md").steps)


@pytest.mark.parametrize(
    "prose, quantity, right, wrong",
    [
        (r"Let $X$ be exponential with rate $r$.", "E[X^2]", "2/r^2", "2r^2"),
        (r"Let $X$ be exponential with mean $b$.", "E[X^2]", "2b^2", "2/b^2"),
        (r"Let $X$ be Poisson with mean $\lambda$.", "E[X^2]", r"\lambda+\lambda^2", r"\lambda^2"),
        (r"$X$ is normal with mean $a$ and standard deviation $s$.", "E[X^2]", "a^2+s^2", "a^2+s"),
        (r"$X$ is binomial with $n$ trials and probability $p$.", "Var(X)", "np(1-p)", "np"),
        (r"$X$ is geometric on $\{0,1,\dots\}$ with parameter $p$.", "E[X]", "1/p-1", "1/p"),
        (r"Let $X$ have mean $a$ and variance $v$.", "E[(X-1)^2]", "v+(a-1)^2", "v+a^2-1"),
        (
            r"Let $X_1,\dots,X_n$ be i.i.d. with mean $a$ and variance $v$.",
            r"Var(\bar X)",
            "v/n",
            "v/n^2",
        ),
        (
            r"Let $U$ be uniform on $(0,1)$. Given $U$, $Y$ is Poisson with mean $U$.",
            "Var(Y)",
            "7/12",
            "1/12",
        ),
    ],
)
def test_words_fix_a_moment(prose, quantity, right, wrong):
    assert statuses(prose, quantity, f"= {right}") == "o"
    assert statuses(prose, quantity, f"= {wrong}") == "w"


@pytest.mark.parametrize(
    "prose, quantity, value",
    [
        (r"Let $X$ have mean $a$ and variance $v$.", "E[X^3]", "a^3+3av"),
        (r"Let $\theta$ be beta with parameters $a$ and $b$.", r"E[\theta|y]", "a/(a+b+1)"),
        (r"The square of $X$ is exponential with rate $r$.", "E[X^2]", "1/r"),
        (r"Let $X$ be exponential with rate $r$, shifted by one.", "E[X]", "1+1/r"),
        (r"Let $X$ be exponential with parameter $r$.", "E[X]", "r"),
    ],
)
def test_what_the_words_leave_open_is_not_wrong(prose, quantity, value):
    assert "w" not in statuses(prose, quantity, f"= {value}", rf"= 1\cdot({value})")


@pytest.mark.parametrize(
    "prose, forms, expected",
    [
        (
            r"Let $\eta<0$.",
            [r"\int_0^\infty xe^{\eta x}dx", r"= \eta^{-1}/\eta", r"= \eta^{-2}"],
            "oo",
        ),
        ("", [r"\int_0^\infty e^{-x/s}dx", r"= \int_0^\infty e^{-u}du", "= 1"], "wo"),
        ("", [r"\int_0^{\pi}\cos kx\,dx", r"= \frac{\sin k\pi}{k}", "= 0"], "oo"),
        ("", [r"e^{j\omega}-e^{-j\omega}", r"= 2j\sin\omega", r"= j\cdot2\sin\omega"], "oo"),
        ("", [r"\lim_{x\to0}\frac{e^x-1}x", r"= \lim_{x\to0}\frac{x+O(x^2)}x", "= 1"], "oo"),
        ("", ["z", r"= x\ln x", r"= (x-1)+(x-1)^2/2+O((x-1)^3)"], "o"),
        ("", ["z", r"= x\ln x", r"= (x-1)-(x-1)^2/2+O((x-1)^3)"], "w"),
        ("", ["z", r"= E[Y^2]-E[(E[Y|X])^2]", r"= E[Y^2]-(E[Y])^2"], "u"),
        ("", [r"I", r"= \int_0^{\pi/2}\sin^2x\,dx", r"= \frac\pi2-I"], "o"),
        (
            "",
            [
                r"\log\sum_z p(x,z)",
                r"= \log E_{q(z)}[p(x,z)/q(z)]",
                r"\le E_{q(z)}[\log(p(x,z)/q(z))]",
            ],
            "ow",
        ),
        ("Let $q(z)$ be a density.", ["L", r"= -\sum_z q(z)\log q(z)", r"= 1\cdot H(q)"], "o"),
        (
            "The $B_i$ partition the space.",
            ["z", r"= \sum_i P(A\cap B_i)", "= 1-P(A^c)"],
            "o",
        ),
        (
            "Given $z$, $y$ is independent of $x$.",
            [r"p(y|x)", r"= \sum_z p(y|z,x)p(z|x)", r"= \sum_z p(y|z)p(z|x)"],
            "oo",
        ),
        (
            "$A$ is a matrix that is not symmetric.",
            ["z", r"= tr(dX^TAX)+tr(X^TA\,dX)", r"= tr(X^TA\,dX)+tr(X^TA\,dX)"],
            "w",
        ),
    ],
)
def test_a_chain(prose, forms, expected):
    assert statuses(prose, *forms) == expected


@pytest.mark.parametrize("power, expected", [("a-1", "oo"), ("a-2", "ou")])
def test_densities_are_written_out_as_the_words_name_them(power, expected):
    forms = (
        r"p(\lambda|y)",
        r"\propto p(y|\lambda)p(\lambda)",
        rf"\propto \lambda^y e^{{-\lambda}}\lambda^{{{power}}}e^{{-b\lambda}}",
    )
    assert statuses("A Poisson count with a gamma prior gives", *forms) == expected


@pytest.mark.parametrize("term, expected", [("k-1", "oo"), ("k+1", "uo")])
def test_a_series_shows_the_distribution_that_the_words_name(term, expected):
    series = rf"\sum_{{k=1}}^\infty k(1-p)^{{{term}}}"
    forms = "E[X]", f"= {series}p", f"= p{series}"
    assert statuses("The wait is geometric, so", *forms) == expected


@pytest.mark.parametrize("power, expected", [("2", "oo"), ("3", "ow")])
def test_the_value_that_a_law_is_given_at_is_that_name(power, expected):
    prose = r"Let $X$ be standard normal. Given $X=x$, $Y$ is normal with mean $2x$ and variance 1."
    assert statuses(prose, "E[XY]", "= E[X E[Y|X]]", f"= E[2X^{power}]") == expected


@pytest.mark.parametrize("sign, expected", [("-", "ok"), ("+", "wrong")])
def test_a_d_between_matrices_is_no_size(sign, expected):
    text = rf"$$z = tr(d(A^{{-1}})) = {sign}tr(A^{{-1}}\,dA\,A^{{-1}})$$"
    assert [step.status for step in derive.check(text, given="A: d x d").steps] == [expected]


def test_a_fraction_has_a_differential():
    forms = r"d\frac{x^TAx}{x^Tx}", r"= \frac{d(x^TAx)}{x^Tx}-\frac{x^TAx\;d(x^Tx)}{(x^Tx)^2}"
    text = f"$${forms[0]} {forms[1]}$$"
    assert [step.status for step in derive.check(text, given="A: n x n; x: n").steps] == ["ok"]


def test_a_capital_that_nothing_describes_may_be_random():
    prose = r"Let $N$ be Poisson with mean $r$. Of these, $X$ survive."
    assert "w" not in statuses(prose, "z", "= E[E[X|N]]", "= E[N/2]")


@pytest.mark.parametrize(
    "last, status",
    [
        (r"\frac{t^2}{2} + t + K", "o"),
        (r"\frac{t^2 + 2t}{2} + C_2", "o"),
        (r"\frac{t^2}{2} + 2t + C_2", "w"),
    ],
)
def test_a_constant_of_integration_may_be_renamed(last, status):
    forms = r"\int (t+1)\,dt", r"= \frac{(t+1)^2}{2} + C_1", f"= {last}"
    assert statuses("We integrate.", *forms) == "o" + status


@pytest.mark.parametrize(
    "old, new",
    [
        (r"\int_0^1 (2^{j/2} \psi(2^j x - k))^2 dx", r"= 2^j \int_0^1 \psi^2(2^j x - k) dx"),
        (
            r"L = E_q\log(p(y, \theta))",
            r"= E_q\log(p(y \mid \theta)) + E_q\log(\pi(\theta))",
        ),
    ],
)
def test_a_letter_that_may_be_a_function_raises_no_alarm(old, new):
    assert "w" not in statuses("Then", old, new)


def test_a_range_of_a_formula_makes_no_numbers_of_its_names():
    forms = r"(x + y)^T (x + y)", r"= x^T x + 2 x y^T + y^T y"
    assert statuses(r"Note that $h(x, y) \in [0, 1]$.", *forms) == statuses("Then", *forms) != "o"


@pytest.mark.parametrize(
    "first, right, wrong",
    [
        (r"\int_1^2 3y^2\,dy", r"{\Big[y^3\Big]}_1^2", r"{\Big[y^3\Big]}_0^2"),
        (r"\int_1^2 2y\,dy", r"y^2\bigg|^2_1", r"y^2\bigg|^1_2"),
        (r"\int_0^5 e^t\,dt", r"e^t\Big|_0^5", r"-e^t\Big|_0^5"),
        (r"\Big[\frac{d}{dx} x^3\Big]_{x=2}", "12", "6"),
        (r"\int_0^1\hskip-.2in ({-}2x)\,dx", "-1", "1"),
        (
            r"\int_2^3 (y-2)^2\,dy",
            r"\Big[\frac13 (y-2)^3\Big]_2^3",
            r"\Big[\frac12 (y-2)^3\Big]_2^3",
        ),
        (r"\Re(e^{2i\theta})", r"\Re(\cos\theta+i\sin\theta)^2", r"\Re(\cos\theta+i\sin\theta)^3"),
        (r"\int_0^1 2e^x\,dx", "2e-2", "2e-3"),
    ],
)
def test_habits_of_calculus_texts(first, right, wrong):
    assert statuses("Then", first, f"= {right}") == "o"
    assert statuses("Then", first, f"= {wrong}") != "o"


def test_a_series_may_be_written_out_as_far_as_some_dots():
    series = r"3 \sum_{n=0}^\infty \frac{(-1)^n}{2n+1}"
    assert statuses("Then", series, r"= 3(1 - \frac13 + \frac15 - \cdots)") == "o"
    assert statuses("Then", series, r"= 3(1 - \frac13 + \frac16 - \cdots)") != "o"


@pytest.mark.parametrize(
    "forms",
    [
        (r"\frac{n v}{n^2}", r"= \frac{v}{n}", r"= \frac{v}{20}"),
        (r"\int_a^b (x + x)\,dx", r"= \int_a^b 2x\,dx", r"= \int_0^2 2x\,dx"),
        (r"P(A \cap B)", "= P(B) P(A | B)", r"= \frac13 P(A | B)"),
    ],
)
def test_a_value_that_is_put_in_for_a_name_is_no_slip(forms):
    assert statuses("Let $A$ and $B$ be events.", *forms) == "ou"


def test_two_forms_that_cannot_be_read_are_no_fault_of_ours():
    forms = r"\int \tan^3 x \sec^2 x~\dee{x}", r"= \int \tan^2 x \sec x \cdot \sec x \tan x~\dee{x}"
    steps = derive.check(f"$${''.join(forms)}$$", markup="md").steps
    assert "the fault is ours" not in steps[0].message


@pytest.mark.parametrize(
    "first, right, wrong",
    [
        ("E(X)", r"\int_{-\infty}^\infty x f(x)\,dx", r"\int_{-\infty}^\infty x^2 f(x)\,dx"),
        ("f(y|x)", r"\frac{f(x|y) f(y)}{f(x)}", r"\frac{f(x|y) f(x)}{f(y)}"),
        ("E[E[Y|X]]", r"\sum_x \{\sum_y y p(y|x)\} p(x)", r"\sum_x \{\sum_y y^2 p(y|x)\} p(x)"),
        ("E(L)", "E(L|A)P(A) + E(L|A^c)P(A^c)", "E(L|A)P(A) - E(L|A^c)P(A^c)"),
        (r"E[s N] + Var[m N]", r"s E[N] + m^2 Var[N]", r"s E[N] + m Var[N]"),
        (r"SD(X+Y)^2", r"SD(X)^2 + SD(Y)^2 + 2Cov(X,Y)", r"SD(X)^2 + SD(Y)^2 - 2Cov(X,Y)"),
        (r"\sum_{\text{all }x} (ax+b)P(X=x)", "aE(X) + b", "aE(X) - b"),
    ],
)
def test_a_step_shows_what_is_random_in_it(first, right, wrong):
    assert statuses("Then", f"{first} + 0", f"= {first}", f"= {right}") == "oo"
    assert statuses("Then", f"{first} + 0", f"= {first}", f"= {wrong}") == "ow"


def test_a_function_of_random_names_is_one_of_their_values():
    forms = "E[h(X,Y)]", "= E[E[h(X,Y)|X]]", r"= \sum_x \sum_y h(x,y) p(y|x) p(x)"
    assert statuses("Then", *forms) == "oo"


def test_dots_may_be_summed_but_not_dropped():
    first = r"= a e^{-a}(1 + a + \frac{a^2}{2!} + \cdots)"
    assert statuses("Then", "y", first, "= a e^{-a} e^a") == "o"
    assert statuses("Then", "y", first, "= a e^{-a} e^{2a}") == "u"
    assert statuses("Then", "y", first, r"= a e^{-a}(1 + a + \frac{a^2}{2!})") == "u"
    assert statuses("Then", "y", first, r"= a e^{-a}(1 + a)") == "u"


def test_a_lone_e_is_eulers_number():
    assert statuses("Then", r"\int_0^1 e^x dx", "= e - 1", r"\approx 1.72") == "oo"


def test_words_fix_the_moments_of_a_vector():
    prose = r"Let $x$ be a random vector with mean $\mu$ and covariance matrix $\Sigma$."
    forms = "E[x^T A x]", "= tr(A E[x x^T])", r"= tr(A\Sigma) + \mu^T A \mu"
    assert statuses(prose, *forms, r"= tr(A\Sigma) + 2\mu^T A \mu") == "oow"


def test_a_mean_and_a_deviation_may_go_by_their_usual_names():
    forms = "Var(X)", r"= E[(X-\mu_X)^2]", r"= E[X^2] - \mu_X^2"
    assert statuses("Then", *forms) == "oo"
    assert statuses("Then", "Var(2X)", "= 4 Var(X)", r"= 4\sigma_X^2") == "oo"
    assert statuses("Then", *forms[:2], r"= E[X^2] + \mu_X^2") == "ow"


@pytest.mark.parametrize(
    "law, right, wrong",
    [
        (r"\text{Binomial}(p=0.5, n=4)", "5", "4"),
        (r"N(\mu=1, \sigma=2)", "5", "3"),
        (r"N(\mu=1, \sigma^2=2)", "3", "4"),
    ],
)
def test_parameters_may_be_named(law, right, wrong):
    forms = "E[A^2]", "= Var(A) + E[A]^2"
    assert statuses(rf"Let $A \sim {law}$.", *forms, f"= {right}") == "oo"
    assert statuses(rf"Let $A \sim {law}$.", *forms, f"= {wrong}") == "ow"


def test_moments_may_be_stated_as_equations():
    prose, forms = r"Let $E(X)=0$ and $Var(X)=\sigma^2$.", ("Var(2X)", "= E((2X)^2)")
    assert statuses(prose, *forms, r"= 4\sigma^2") == "oo"
    assert statuses(prose, *forms, r"= 2\sigma^2") == "ow"


@pytest.mark.parametrize(
    "between",
    [(), (r"= \frac13 e^u + C_1 + C_2",), (r"= (\frac13 e^u + C)\big|_{u=3x-2}",)],
)
def test_a_substitution_is_undone(between):
    forms = r"\int e^{3x-2} dx", r"= \int \frac13 e^u du", *between
    held = "o" * (1 + len(between))
    assert statuses("Set $u=3x-2$.", *forms, r"= \frac13 e^{3x-2} + C") == held + "o"
    assert statuses("Set $u=3x-2$.", *forms, "= 3e^{3x-2} + C") == held + "w"


@pytest.mark.parametrize(
    "pairs", [r"2\sum_{1 \le i < j \le n}", r"\mathop{\sum\sum}_{1 \le i \ne j \le n}"]
)
def test_a_sum_may_run_over_pairs(pairs):
    forms = r"(\sum_{i=1}^n a_i)^2", r"= \sum_{i=1}^n \sum_{j=1}^n a_i a_j"
    assert statuses("Then", *forms, rf"= \sum_{{i=1}}^n a_i^2 + {pairs} a_i a_j") == "oo"
    assert statuses("Then", *forms, rf"= \sum_{{i=1}}^n a_i^2 - {pairs} a_i a_j") == "ow"


@pytest.mark.parametrize(
    "quantity, right, wrong",
    [
        (r"\lim_{n \to \infty} \left|\frac{a_{n+1}}{a_n}\right|", "1/2", "2"),
        (r"\sum_{k=1}^\infty a_k", "2", "1"),
    ],
)
def test_a_formula_gives_the_terms_of_a_sequence(quantity, right, wrong):
    prose, forms = "Let $a_n = n/2^n$.", (f"{quantity} + 0", f"= {quantity}")
    assert statuses(prose, *forms, f"= {right}") == "oo"
    assert statuses(prose, *forms, f"= {wrong}") != "oo"
