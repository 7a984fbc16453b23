"""Each derivation marks its own verdicts: ✗ ends a wrong line, and ¿ an unchecked one."""

import pytest

import derive

REGRESSION = ["X: n x d", "y: n", "w: d", "n > d"]
NOISE = [*REGRESSION[::2], "n > d", "σ: scalar positive", "ε: n", "ε ~ N(0, σ^2 I)", "y = X w + ε"]


def assert_verdicts(marked, steps, given=(), markup="txt"):
    lines = marked.split("\n")
    found = derive.check(marked.replace("✗", "").replace("¿", ""), given, markup).steps
    for status, mark in (("wrong", "✗"), ("unchecked", "¿")):
        expected = [number for number, line in enumerate(lines, 1) if mark in line]
        assert [step.line for step in found if step.status == status] == expected, found
    assert len(found) == steps


# Each holds with its first filling and has a slip with its second; the line with it is marked.
TEMPLATES = [
    (REGRESSION, 2, "||Xw - y||^2 = (Xw - y)'(Xw - y)\n= w'X'Xw - «2|1» y'Xw + y'y"),
    (REGRESSION, 1, "sum_i (y_i - x_i'w)«^2|» = ||y - Xw||^2"),
    (REGRESSION, 1, "L(w) = ||Xw - y||^2\ndL/dw = «2|-2» X'(Xw - y)"),
    (REGRESSION, 1, "L(w) = ||Xw - y||^2\ndL/dw = 2 (Xw «-|+» y)'X"),
    (REGRESSION, 2, "L(w) = ||Xw - y||^2\n∇L(w) = 2X'Xw - 2X'y\nX'X ŵ = «|2» X'y"),
    (REGRESSION, 1, "X'Xw = X'y\n=> w = (X'X)^-1 «X'|X» y"),
    (REGRESSION, 1, "argmax_w exp(-||Xw - y||^2)\n= «argmin|argmax»_w ||Xw - y||^2"),
    (REGRESSION, 1, "p(w) = exp(-||Xw - y||^2)\n∝ exp(«2|1» y'Xw - w'X'Xw)"),
    (REGRESSION, 1, "l(w) = -||Xw - y||^2\n= 2 y'Xw «-|+» w'X'Xw + const"),
    (REGRESSION, 2, "w'X'Xw = ||Xw||^2\n«≥|≤» 0"),
    ([], 2, "tr(AB) = tr(B'A')\n= «|-»tr(BA)"),
    ([], 1, "(AB)^-1 = «B^-1 A^-1|A^-1 B^-1»"),
    ([], 1, "f(s) = -n log(s) - q/s\ndf/ds = -n/s «+|-» q/s^2"),
    ([], 1, "g(z) = 1/(1 + exp(-z))\ng'(z) = g(z) (1 «-|+» g(z))"),
    ([], 1, "sum_i (x_i - xbar)^2 = sum_i x_i^2 «-|+» n xbar^2"),
]
FILLED = [(given, steps, text) for given, steps, text in TEMPLATES]
FILLED += [([], steps, text) for given, steps, text in TEMPLATES if given]


def filled(template, which):
    before, rest = template.split("«")
    fillings, after = rest.split("»")
    line, newline, later = after.partition("\n")
    return before + fillings.split("|")[which] + line + "✗" * which + newline + later


@pytest.mark.parametrize("given, steps, template", FILLED)
@pytest.mark.parametrize("which", [0, 1])
def test_each_kind_of_link_with_and_without_givens(given, steps, template, which):
    assert_verdicts(filled(template, which), steps, given)


@pytest.mark.parametrize(
    "given, steps, marked",
    [
        (NOISE, 2, "E[(X'X)^-1 X'y] = w + (X'X)^-1 X' E[ε]\n= w"),
        (NOISE, 2, "Var(X'y) = X' Var(ε) X\n= σ X'X ✗"),
        (["A: n x n symmetric", "v: n", "λ: scalar", "assume A v = λ v"], 1, "v'Av = λ v'v"),
        (["A: n x n spd", "c: scalar positive"], 2, "det(cA) = |cA|\n= c |A| ✗"),
        # One slip does not condemn the lines after it, in a chain or in a run of equations.
        ([], 3, "(a + b)^2 = (a + b)(a + b)\n= a^2 + ab + b^2 ✗\n= a(a + b) + b^2"),
        (REGRESSION, 3, "f(w) = ||Xw - y||^2\n∇f = X'Xw - 2X'y ✗\nX'Xw = 2X'y\nw = 2(X'X)^-1 X'y"),
        (REGRESSION, 2, "f(w) = ||Xw - y||^2\n= w'X'Xw - y'Xw + y'y ✗\n∇f = 2X'Xw - X'y"),
        (REGRESSION, 2, "f(w) = ||Xw - y||^2\n= w'X'Xw - y'Xw + y'y ✗\n∇f = 2X'Xw - 2X'y ✗"),
        # Definitions hold later, and a left side that comes again carries on its chain.
        ([], 2, "H = X(X'X)^-1 X'\nH^2 = H\nH X = X"),
        ([], 1, "r_i = a_i - b_i\nb_i = a_i + r_i ✗"),
        (REGRESSION, 2, "J = ||Xw||^2\nJ = w'X'Xw\nJ = 2 w'X'Xw ✗"),
        ([], 2, "3/7 + 1/7 = 4/7\n= 0.571"),
        (REGRESSION, 1, "J(w) = ||Xw - y||^2\ngrad J = X'(Xw - y) ✗"),
        (["A, B: n x n"], 2, "If both have inverses:\n(AB)^-1\n= A^-1 B^-1 ✗\n= (BA)^-1"),
        # A form keeps the reading under which it followed.
        (
            ["a: n", "c: scalar"],
            2,
            "f = 2 (sum_i a_i)/2 - c\n= sum_i a_i - c\n= (sum_i a_i) - n c ✗",
        ),
        (["y: n", "m: scalar"], 1, "sum_i (y_i - m) = 0\n=> y_i = m ✗"),
        ([], 1, "f = sum_i r_i = r'r ✗"),
        ([], 2, "3/7 + 1/7 = 4/7\n= 0.471 ✗"),
    ],
)
def test_verdicts(given, steps, marked):
    assert_verdicts(marked, steps, given)


@pytest.mark.parametrize(
    "steps, marked",
    [
        (0, "$Av = \\lambda v$, $U^T U = I$, $x_0 = 1$, $0 < p < 1$, $y = X\\beta + \\epsilon$"),
        (0, "$$\\theta = \\theta - \\alpha X^T (X\\theta - y)$$"),
        (0, "$$x + 2y = 3$$\n$$x - 2y = 3$$"),
        (0, "Suppose that $$AB = BA$$"),
        (0, "$$J(w) = \\|Xw - y\\|^2$$ Now let $$J(w) = \\frac12 \\|Xw - y\\|^2$$"),
        (0, "$$x + 1 = 3x - 5$$"),
        (1, "$$\\det(A - \\lambda I) = (2 - \\lambda)^2 - 1 = (1 - \\lambda)(3 - \\lambda) = 0$$"),
        (1, "$$f = \\nabla_w \\frac12 w^T w = w + 0$$"),
        (1, "$$f = r^Tr = \\sum_i r_i^2$$"),
        (1, "$$f = \\left. x^3 \\right|_{x=1}^{2} = 7$$"),
        (1, "$$f = \\log {n \\choose k} = \\log {n \\choose n - k}$$"),
        (1, "$$f = 2(a + b)) = 2a + 2b$$"),
        (1, "$$3t^2 = 3 \\implies \\hat t = 1$$"),
        (1, "$$f = \\sum_j \\frac{s_j}{s_j + c} = 2 \\text{ when } c = 0$$ ¿"),
        (1, "$$f = \\operatorname{tr}(A^T A) = \\sum_j \\lambda_j(A^T A)$$ ¿"),
        (1, "From $a = 100 b = 225 b^2$ ¿"),
        (0, "Take $\\lambda = 1$, then $\\lambda = -1$."),
        (1, "$$f = \\sum_i a_i + b_i = \\sum_i a_i + \\sum_i b_i$$"),
        (1, "$$f = x^T A y + y^T A^T x = 2 \\operatorname{tr}(A y x^T)$$"),
        (1, "$$f = \\log \\prod_i p(y_i | x_i) = \\sum_i \\log p(y_i | x_i)$$"),
        (1, "$$f = a_1 x_1 + \\dots + a_n x_n = a^T x$$"),
        (1, "$$f = E[(y - E[y])^2] = E[y^2] - E[y]^2$$"),
        (1, "$$f = \\|X\\beta - y\\|^2 = \\|X\\beta - Y\\|^2$$ for $Y$ as $y$"),
        (1, "As $Av = \\lambda v$, $$f = v^T A v = \\lambda v^T v$$"),
        (1, "$$f = y^T X (X^T X)^{-1} X^T y = y^T P y$$ where $P = X (X^T X)^{-1} X^T$"),
        (1, "$$f = y^T X (X^T X)^{-1} X^T y = y^T P y$$ ¿"),
        (1, "$$f = \\operatorname{tr}(X^T X) = \\int_0^1 g(t) dt$$ ¿"),
        (1, "$$\\nabla_w L = 2 X^T (Xw - y)$$ ¿"),
        (1, "The data are centred. $$s = \\sum_i (x_i - \\bar x)^2 = \\sum_i x_i^2$$ ¿"),
        (1, "$$f = \\|y - X\\hat\\beta\\|^2 = y^T y - y^T X \\hat\\beta$$ ¿"),
        (
            1,
            r"$$\begin{bmatrix} 1 & 2 \\ 3 & 4 \end{bmatrix} \to"
            r"\begin{bmatrix} 1 & 2 \\ 0 & -2 \end{bmatrix}$$",
        ),
    ],
)
def test_what_is_right_or_no_step_raises_no_alarm(steps, marked):
    assert_verdicts(marked, steps, markup="md")


@pytest.mark.parametrize(
    "steps, marked",
    [
        (1, r"$$\sigma'(a) = \sigma(a) - \sigma(a)^2$$"),
        (1, r"$$\sigma'(a) = \sigma(a) + \sigma(a)^2$$ ✗"),
        (1, r"$$q = t^2 + 1$$ Hence $q - 1$ $$= t t$$"),
        (1, r"$$q = 2(t + 1)$$ and on expanding $t + 1$ $$= 2t + 2$$"),
        (1, r"$$f = y^T M y = y^T M^T M y$$ ¿"),
        (1, r"$$f = y^T M y = 2 y^T M^T M y + 1$$ ¿"),
        (1, r"$$f = \frac1N X^T C_N^T C_N X = \frac1N X^T C_N C_N X$$"),
        (1, r"$$S = V \Lambda V^T = V \operatorname{diag}(\lambda_j) V^T$$ ¿"),
        (1, r"$$f = X^T \mathbb{I}_{N1} = \sum_{i=1}^N x_i$$"),
        (1, r"$$A^T A v - A^T b = 0 \longrightarrow A^T A v = A^T b$$"),
        (1, r"$$A^T A v - A^T b = 0 \longrightarrow A^T A v = -A^T b$$ ✗"),
        (0, r"$$s = t^2 + t \rightarrow 0$$"),
        (1, r"$$f = \sum_{i \in S} (a_i + b_i) = \sum_{i \in S} a_i + \sum_{i \in S} b_i$$"),
        (1, r"$$f = \log \prod_{i \in C_k} e^{a_i} = \sum_{i \in C_k} a_i$$"),
        (1, r"$$f = \sum_{i \in S} 2 a_i = 2 \sum_{i \in T} a_i$$ ¿"),
        (1, r"$$f = \sum_{i \in S} 2 a_i = 2 \sum_i a_i$$ ¿"),
        (1, r"$$\nabla_{W^{(2)}} c^T W^{(2)} h^{(1)} = c (h^{(1)})^T$$"),
        (1, r"$$f = \sum_j 2 v_{hj} d_j = 2 \sum_j d_j v_{hj}$$"),
        (1, r"$$L(t) = (t - 3)^2 = \text{const} + t^2 - 6t$$"),
        (1, r"$$f = \ev{(y - \ev{y})^2} = \ev{y^2} - \ev{y}^2$$"),
        (1, r"$$f = 2 u = 2 u - E[u]$$ ¿"),
        (
            2,
            r"$$g = \hat w + 0 = \hat w = (X^T X)^{-1} X^T y$$"
            r" $$f = X^T (y - X \hat w) = X^T (X \hat w - y)$$ ¿",
        ),
        (1, r"$$f = \sum_{i=1}^m (x_i^T x_i + (v^T x_i)^2) = X^T X + (Xv)^T (Xv)$$ ¿"),
        (1, r"$$f = 2 (a + b) = 2 a + 2 b   # multiply out$$"),
        (0, r"$$s.t.\ v^T v = 1$$"),
        (0, r"$$x | y = 1 \sim N(\mu, \Sigma)$$"),
    ],
)
def test_habits_of_lecture_notes(steps, marked):
    assert_verdicts(marked, steps, markup="md")


@pytest.mark.parametrize(
    "steps, marked",
    [
        # Equation numbers
        (1, r"$$(4.2) \ H = X (X^T X)^{-1} X^T$$ $$(4.3) \ H X = X$$"),
        (1, "(4.2) (a + b)^2 = a^2 + 2ab + b^2"),
        (1, "(4.2)  (a + b)^2 = a^2 + ab + b^2    (7) ✗"),
        (1, r"$$f = 2(a + b) = 2a + 2b \ \ (2)$$"),
        (1, r"$$f = (2) (3) = 6$$"),
        # Fonts, labels and squares that look like something else
        (1, r"$$\mb{V} = \mb{Q}^{-1} c \mb{Q} \mb{Q}^{-1} = c \mb{Q}^{-1}$$"),
        (1, r"$$f = (v^1)^T S v^2 = (v^2)^T S^T v^1$$"),
        (1, r"$$f = x^1 x^2 = x^3$$"),
        (1, r"$$q = (g^{D}(x) - c)^2 = g^{D}(x)^2 - 2 c g^{D}(x) + c^2$$"),
        (1, r"$$f = E(y - c)^2 = E(y^2) - 2 c E(y) + c^2$$"),
        (1, r"$$f = \sum_{c_0 < y_i} 2 = \sum_i 2 \cdot 1\{c_0 < y_i\}$$"),
        (1, r"$$f = 2a = \underbrace{a}_\text{one and} + a$$"),
        (1, r"$$f = (a + b)^2 = \dots = a^2 + 2ab + b^2$$"),
        # What the prose may explain
        (0, r"Maximise it, given $u^T u = 1, u^T v = 0$"),
        (0, r"$$L(a) = a^2$$ The other common choice charges $a$ less: $$L(a) = 2 a^2$$"),
        (1, r"With $k = 2$, $m = k + 1 = 3$ ¿"),
        (1, r"$$f = a^T b + d^T X b = a^T b$$ as $d$ is orthogonal to $X$ ¿"),
        (1, r"$$f = a^T b + d^T X b = a^T b - d^T X b$$ as $d$ is fixed ✗"),
        (1, "$$h(t) = t^2 + c t$$\n# Another problem\n$$f = 2 h(t) = 2 t^2$$ ¿"),
        (1, "$$h(t) = t^2 + c t$$\n# Its double\n$$f = 2 h(t) = 2 t^2 - 2 c t$$ ✗"),
        (1, r"$$f = \nabla_w \sum_i (w^T x_i) y_i = x_i y_i$$ ¿"),
        (1, r"$z \sim N(m, 1)$, $$f = E_c[(z - c)^2 - (z - m)^2] = -(m - c)^2$$ ¿"),
        # A name that is added and subtracted explains nothing
        (1, r"$$f = \|y - w\|^2 = \|y - m + m - w\|$$ ✗"),
    ],
)
def test_what_only_looks_like_a_slip(steps, marked):
    assert_verdicts(marked, steps, markup="md")


@pytest.mark.parametrize(
    "text",
    [
        r"Let $y = c$. $$f = \sum_j (y - c)^2 = 3 \sum_j (y - c)^2$$",
        r"$$\frac{\partial}{\partial \beta} \hat\beta^T a = 3 \nabla_\beta \hat\beta^T a$$",
    ],
)
def test_sides_that_a_guess_makes_zero_are_not_called_equal(text):
    assert derive.check(text).count("ok") == 0


@pytest.mark.parametrize(
    "before, after",
    [
        ("Let $r$ denote the residual vector $y - Xw$.", ""),
        ("Let $r$ be $y - Xw$, and expand.", ""),
        ("The residual $r$ is given by $$y - Xw$$ Then", ""),
        ("We write $r$ for $y - Xw$.", ""),
        ("Denote the residual $y - Xw$ by $r$.", ""),
        ("", "where $X$ holds the data and $r$ is the residual $y - Xw$."),
    ],
)
@pytest.mark.parametrize("factor, mark", [("2", ""), ("-2", "✗")])
def test_names_defined_in_words(before, after, factor, mark):
    text = f"{before} $$g = 2 X^T (y - Xw) = {factor} X^T r$$ {after} {mark}"
    assert_verdicts(text, 1, markup="md")


@pytest.mark.parametrize(
    "words",
    ["$r$ is the projection of $y - Xw$.", "$r$ is the vector $y - Xw$ scaled down."],
)
def test_words_that_only_relate_a_name_do_not_define_it(words):
    assert_verdicts(f"{words} $$g = 2 X^T (y - Xw) = 3 X^T r$$ ¿", 1, markup="md")


@pytest.mark.parametrize(
    "words",
    [
        r"$X$ is an $n \times d$ matrix.",
        "X is an n x d matrix.",
        r"Take the $n \times d$ design matrix $X$.",
        r"Let $X$ be a matrix of size $n \times d$.",
        "Here $X$ is $n$-by-$d$.",
    ],
)
def test_shapes_stated_in_words(words):
    (step,) = derive.check(words + " $$v = (X^T X)^{-1} X^T y = (X^T X)^{-1} X y$$").steps
    assert step.mistake == "transpose"
    assert derive.check(words + " $$v = (X^T X)^{-1} X^T y = X^{-1} y$$").count("ok") == 0


@pytest.mark.parametrize(
    "words, mark",
    [
        ("$W$ has orthonormal columns.", ""),
        ("Take an orthogonal matrix $W$.", ""),
        ("Here $W^T W = I$.", ""),
        ("$W$ is orthogonal to $z$.", "¿"),
        ("", "¿"),
    ],
)
def test_properties_stated_in_words(words, mark):
    assert_verdicts(rf"{words} $$f = \|W z\|^2 = \|z\|^2$$ {mark}", 1, markup="md")


def test_a_step_past_its_budget_is_unchecked(monkeypatch):
    text = r"$$f = \int_0^1 (a + x)^2 dx = a^2 + 2a + 1/3$$"
    assert derive.check(text).steps[0].status == "wrong"
    monkeypatch.setattr("derive.judge.steps.chains._WORK", 100)
    monkeypatch.setattr("derive.judge.steps.chains._WORK_ON_ESTIMATES", 100)
    (step,) = derive.check(text).steps
    assert (step.status, step.message) == ("unchecked", "it takes too much work to evaluate")


@pytest.mark.parametrize("last, mark", [("+", ""), ("-", "✗")])
def test_undeclared_blocks_are_cut_alike(last, mark):
    grid, pair = (
        r"\begin{bmatrix} A & B \\ C & D \end{bmatrix}",
        r"\begin{bmatrix} u \\ v \end{bmatrix}",
    )
    text = f"$$f = {pair}^T {grid} {pair} = u^T (Au + Bv) {last} v^T (Cu + Dv)$$ {mark}"
    assert_verdicts(text, 1, markup="md")


def test_eigenvectors_may_be_taken_one_at_a_time():
    text = r"$$X X^T W = W \Lambda$$ $$X X^T w_i = \lambda_i w_i$$"
    assert derive.check(text).count("wrong") == 0


def test_names_given_one_value_together_may_be_given_another():
    assert derive.check("Take $r = s = 1$, and then $r = s = 3$.").count("wrong") == 0


def test_a_raised_index_on_an_argument_that_is_no_array_ends():
    definitions = r"$$g(t) = c^t$$ $$c = \sum_{i=1}^n 1\{t^{(i)} = 1\}$$"
    step = r"$$f = \sum_{i=1}^n \log g(t^{(i)}) = \sum_{i=1}^n c t^{(i)}$$"
    assert [found.status == "ok" for found in derive.check(definitions + step).steps] == [False]


def test_a_slip_and_its_silent_repair_are_both_wrong_but_one_slip():
    steps = derive.check("f = (a - b)^2\n= a^2 + 2ab + b^2\n= (b - a)^2", markup="txt").steps
    assert [(step.status, step.repair) for step in steps] == [("wrong", False), ("wrong", True)]
    assert steps[0].mistake == "sign"


def test_an_undeclared_matrix_may_be_symmetric_but_a_declared_one_may_not():
    text = r"$$\nabla_x x^T A x = 2 A x$$"
    assert derive.check(text).steps[0].assumes == ("A is symmetric",)
    assert derive.check(text, ["A: n x n", "x: n"]).steps[0].status == "wrong"


def test_a_stated_shape_is_held_to():
    text = r"$X \in \mathbb{R}^{n \times d}$, $$w = (X^T X)^{-1} X^T y = (X^T X)^{-1} X y$$"
    (step,) = derive.check(text).steps
    assert (step.status, step.mistake) == ("wrong", "transpose")


def test_a_correction_mends_its_step():
    start = r"f = \|Xw - y\|^2 = "
    (step,) = derive.check(rf"$${start}w^T X^T X w + 2 y^T X w + y^T y$$").steps
    assert derive.check(f"$${start}{step.correction}$$").steps[0].status == "ok"


@pytest.mark.parametrize(
    "text",
    [
        "% derive: ignore\n\\[ f = (a + b)^2\n= a^2 - 2ab + b^2 \\]",
        "\\[ f = (a + b)^2\n= a^2 - 2ab + b^2 % derive: ignore\n\\]",
    ],
)
def test_ignore_silences_a_step_unless_the_text_is_not_trusted(text):
    assert derive.check(text, markup="tex").steps == []
    assert derive.check(text, markup="tex", trusted=False).steps[0].status == "wrong"


def test_untrusted_text_cannot_assume_what_it_needs():
    text = "<!-- derive: assume a = b -->\nLet $a = b$, $a - b = 0$. Then $$f = a^2 = ab$$"
    steps = derive.check(text, ["a: scalar", "b: scalar"], trusted=False).steps
    assert steps[-1].status == "wrong"


def test_comments_carry_givens_and_a_bad_one_is_named():
    text = "<!-- derive: A: n x n -->\n<!-- derive: x: n bold -->\n$$f = x^T A = x^T A^T$$"
    report = derive.check(text)
    assert [step.status for step in report.steps] == ["wrong"]
    assert "the text:2" in report.warnings[0]


def test_the_next_iterate_is_no_pseudo_inverse():
    report = derive.check("$$w^+ = w - 2 w = -w$$", given="w: d", markup="md")
    assert [step.status for step in report.steps if step.status != "unchecked"] == ["ok"]
