"""Habits of writing that must never turn a right answer wrong, or a wrong one right."""

import pytest

import derive

DATA = ["A: m x k", "b: m", "u: k", "c: scalar positive", "m > k"]
PAIRS = ["s: m", "v: m"]
SQUARE = ["M: k x k spd", "u: k"]
SHRUNK = ("(A^T A + c I)^{-1} A^T b", DATA)
GRADIENT = ("A^T (A u - b)", DATA)
GRAM = ("A^T A", DATA)
STEP = ("u - c A^T (A u - b)", DATA)
LOSS = (r"\|A u - b\|^2", DATA)
DOT = ("s^T v", PAIRS)
SPREAD = (r"\sum_i (s_i - \bar s)^2", PAIRS)
FORM = ("u^T M^{-1} u", SQUARE)
CURVE = ("g(z) - g(z) g(z)", ["z: scalar", "g(z) = 1/(1 + e^{-z})"])
NORMAL = ("A^T A u = A^T b", DATA)
BOTH = (r"p_0 = \bar v - \bar s, p_1 = \bar s", PAIRS)
BASIS = ("Q^T b", ["Q: m x m orthogonal", "b: m"])
RANDOM = ["b: m", "v ~ N(b, I)"]
RAMP = ("max(z, 0)", ["z: scalar"])
LAYER = (r"W^{[2]}{}^T v \odot (1 - tanh(s)^2)", [*PAIRS, "W^{[2]}: m x m", "g(z) = tanh(z)"])
DEEP = ("(W^{l+1})^T z^l", ["W^{l+1}: m x k", "z^l: m"])
COLUMN = ("[3; -4]", [])

# Each is right with its first filling, and wrong with its second.
READ = [
    (SPREAD, r"\sum_i (s_i § \overset{-}{s})^2", "-", "+"),
    (SPREAD, r"\sum_i (s_i § \overline{s_i})^2", "-", "+"),
    (SPREAD, r"sum((s § s_mean)(s - s_mean))", "-", "- v -"),
    (DOT, r"§\sum_m s_i v_i", "", "2"),
    (DOT, r"§\sum_{\forall i} s_i v_i", "", "2"),
    (DOT, r"\sum_{i^{\prime}=§}^m s_{i^{\prime}} v_{i^{\prime}}", "1", "2"),
    (DOT, r"\sum_§^m s v", "1", "2"),
    (DOT, "tr(diag(s(v § 1))) - sum(s)", "+", "-"),
    (SHRUNK, "(A'A § cIk)^-1 A'b", "+", "-"),
    (SHRUNK, r"(A^TA § c I(k))^{-1} A^Tb", "+", "-"),
    (SHRUNK, r"(A_{m \times k}^T A § c I)^{-1} A^T_{k \times m} b", "+", "-"),
    (SHRUNK, "〖(A^T A § c I)〗^(-1) A^T b", "+", "-"),
    (SHRUNK, "(A^T A &§; c I)^{-1} A^T b", "plus", "minus"),
    (SHRUNK, "u(c) = (A^TA § c I)^{-1} A^Tb", "+", "-"),
    (SHRUNK, "(A^TA § c I)^{-1} A^Tb = \\hat u", "+", "-"),
    (SHRUNK, r"u^{(-i)} = (A^TA § c I)^{-1} A^Tb", "+", "-"),
    (SHRUNK, "(A^TA + cI)u = A^Tb ==> u = (A^TA § c I)^{-1} A^Tb", "+", "-"),
    (SHRUNK, "(A^TA + cI)u = A^Tb -> u = (A^TA § c I)^{-1} A^Tb", "+", "-"),
    (DOT, r"(§) \sum_{i=1}^m s_i v_i / 2", "2", "7"),
    (DOT, "sum over i of §s_i v_i", "", "2"),
    (NORMAL, "(2) A^T A u = (§) A^T b", "2", "3"),
    (SHRUNK, r"(7) u = (A^TA § c I)^{-1} A^Tb \quad \forall c > 0", "+", "-"),
    (GRAM, r"H = §A^T A \geq 0", "", "2"),
    (GRAM, r"§A^T A \succeq 0", "", "2"),
    (GRAM, r"H_{jl} = §\sum_i a_{ij} a_{il}", "", "2"),
    (GRADIENT, r"\frac{\partial f}{\partial u_j} = \sum_i (a_i^T u § b_i) a_{ij}", "-", "+"),
    (GRADIENT, r"f = \|Au - b\|^2 / 2, \nabla f = A^T(Au § b)", "-", "+"),
    (GRADIENT, r"f_u = (Au § b)^T A", "-", "+"),
    (GRADIENT, r"A^T A u § \\ § A^T b", "-", "+"),
    (GRADIENT, r"g_j = \sum_i (a_i^T u § b_i) a_{ij} \quad \text{(for every } j)", "-", "+"),
    (STEP, r"u §= c A^\top (A u - b)", "-", "+"),
    (STEP, r"u^+ = u § c A^T(A u - b)", "-", "+"),
    (STEP, r"u^{(1)} = u^{(0)} § c A^T(A u^{(0)} - b)", "-", "+"),
    (STEP, r"u_{i+1} = u_i § c A^T(A u_i - b)", "-", "+"),
    (STEP, r"u^{(m+1)} = u^{(m)} § c A^T(A u^{(m)} - b)", "-", "+"),
    (STEP, r"u(t+1) = u(t) § c A^T(A u(t) - b)", "-", "+"),
    (LOSS, r"SE(u)^2 = SSE = (Au § b)^T(Au - b)", "-", "+"),
    (LOSS, r"Total R^2 = \frac{2 RSS}{2} = \|Au § b\|^2", "-", "+"),
    (FORM, r"\sum_{ij} u_i M^{§}_{ij} u_j", "-1", "1"),
    (FORM, r"tr(M^{-1} \boldsymbol{uu}')§", "", "/2"),
    (FORM, r"u^T M^{-1^T} u§", "", "/2"),
    (CURVE, r"g(z) - g^§(z)", "2", "3"),
    (("k_{**} - 1", ["k_{**}: scalar"]), r"k_{\ast\ast} § 1", "-", "+"),
    (NORMAL, r"\sum_i a_{ij} (a_i^T u § b_i) = 0, \quad j = 1, \dots, k", "-", "+"),
    (NORMAL, r"\sum_i a_{ij} (a_i^T u § b_i) = 0 \text{ for } j \in \{1, 2, \ldots, k\}", "-", "+"),
    (NORMAL, r"\sum_i a_{ij} (a_i^T u § b_i) = 0 \quad (1 \le j \le k)", "-", "+"),
    (NORMAL, r"\nabla f = (A u § b)^T A = 0^T", "-", "+"),
    (NORMAL, "A^T e = 0, e = A u § b", "-", "+"),
    (BOTH, r"(p_0, p_1) = (\bar v § \bar s, \bar s)", "-", "+"),
    (BOTH, r"\begin{cases} p_1 &= \bar s \\ p_0 &= \bar v § p_1 \end{cases}", "-", "+"),
    (BASIS, r"g_j = §q_j^T b", "", "2"),
    (("b u^T", DATA), r"g_i = §b_i u", "", "2"),
    ((r"A - \mathbf{1} u^T", DATA), "A § 1u^T", "-", "+"),
    (("E[v]", RANDOM), "§b = E[v]", "", "2"),
    (("E[v]", RANDOM), "§b (unbiased)", "", "2"),
    (("N(b, I)", RANDOM), r"\hat v ~ N(§b, I)", "", "2"),
    (("2 c", ["c: scalar", "f(c) = c^2"]), r"§c = \nabla_c f(c)", "2", "3"),
    (("max(1 - z, 0)", ["z: scalar"]), "(1 § z)^+", "-", "+"),
    (("1 - tanh(z)^2", ["z: scalar"]), "sech^§(z)", "2", "3"),
    ((r"\frac{s^T v}{2 m}", PAIRS), "s^T v/§m", "2", "3"),
    (RAMP, "f = 0 if z < 0; §z if z >= 0", "", "2"),
    (RAMP, "§z if z > 0 else 0", "", "2"),
    (RAMP, r"§z \text{ if } z \ge 0, \quad 0 \text{ otherwise}", "", "2"),
    (RAMP, r"{\begin{cases} §z &{\text{for }} z>0,\\ 0 &{\text{otherwise.}}\end{cases}}", "", "2"),
    (LAYER, r"dz^{[1]} = W^{[2]\top} v \odot g'(§)", "s", "v"),
    (CURVE, "§", "g(z) (1 - g(z))", "g'(z)"),
    (("N(b, I)", RANDOM), r"w \mid b, v \sim N(§b, I)", "", "2"),
    (("N(b, I)", RANDOM), r"p(w) = N(w \mid §b, I)", "", "2"),
    (("s_x / S_{12}", ["s_x, S_{12}: scalar"]), "t-statistic = §sx / S_{1,2}", "", "2"),
    (("A^T b", DATA), "A^T @ §b", "", "-"),
    (("A^+", DATA), "A^+ = §(A^T A)^{-1} A^T", "", "2"),
    (("prod(s) prod(v)", PAIRS), r"§\prod_i s_i \prod_j v_j", "", "2"),
    (RAMP, "§z^+", "", "2"),
    (
        ("max(c - 1, 0) u", DATA),
        r"\begin{cases} 0 & c < 1 \\ (c § 1) u & c \ge 1 \end{cases}",
        "-",
        "+",
    ),
    (("M - diag(diag(M))", SQUARE), "M § diag(M)", "-", "+"),
    (("N(b, I)", RANDOM), r"c^T \hat v \sim N(§b, I)", "", "2"),
    (DOT, r"t.e.(q) = {\big (}s § v - v{\big )}^T v", "+", "-"),
    (("x_1^T x_2", ["x_1, x_2: m"]), r"\sum_i x_{1i} x_{i§}", "2", "1"),
    (("2/3", []), r"R^2 = §\%", "66.7", "61.7"),
    (("2/3", []), "§%", "66.7", "61.7"),
    ((r"A1 \odot (1 - A1)", ["A1: m x k"]), r"A1 § A1 \odot A1", "-", "+"),
    ((r"sign(u) \odot \max(|u| - c, 0)", DATA), r"(|u| § c)_+ \odot sign(u)", "-", "+"),
    ((r"u \odot (|u| - c \mathbf{1})", DATA), r"u \odot abs(u) § c u", "-", "+"),
    ((r"\|u\|_1", DATA), r"§\sum |u|", "", "2"),
    (("a/b", ["a, b: scalar positive", "R^2 = 1 - a/b"]), "1 § R^2", "-", "+"),
    (("c!", DATA), r"\Gamma(c + §)", "1", "2"),
    (GRAM, r"§A^T A, \text{ since } A \text{ is real}", "", "2"),
    (DEEP, r"\delta^l = §{W^{(l+1)}}^T z^{l}", "", "2"),
    (DEEP, r"\delta_j^l = §\sum_i w_{ij}^{l+1} z_i^{(l)}", "", "2"),
    (DOT, "V_HC0 = §s^T v", "", "2"),
    ((r"\sigma^4", [r"\sigma^2: scalar"]), r"(\sigma^§)^2", "2", "3"),
    (("a^l", [r"\sigma^2 > 0", r"a^l = 2\sigma"]), r"§|\sigma|", "2", "3"),
    (("W^{(2)} x", ["W^{(2)}: k x m", "x: m"]), "§W2 x", "", "2"),
    ((r"\sum_i X_i", ["X: m"]), r"§∑ Xi   # the total", "", "2"),
    (DOT, r"\Sigma(§s_i v_i)", "", "2"),
    (DOT, r"\phi(s)^T \phi(v) = §s^T v", "", "2"),
    (("2/3", []), r"\frac{a_1}{a_1 + a_2} = 0.§\ldots", "666", "656"),
    (("Cov(s, v) / Var(s)", PAIRS), "S_{sv} / S_{§}", "ss", "vv"),
    (("Cov(x, y) / Var(x)", []), "S_{xy} / S_{§}", "xx", "yy"),
    (("|z|/2", ["z: scalar"]), "0.5 min(|z|, §)", "|z|", "100"),
    (DOT, "min(m, §) s^T v / m", "m + 1", "10"),
    (DOT, r"{\sum_{i=§}^{i=m}} s_i v_i", "1", "2"),
    (DOT, "∑_(i=§)^m▒s_i v_i", "1", "2"),
    (DOT, r"(s .* v) \cdot §1", "", r"2 \cdot "),
    (("A^T b", DATA), "§\u0410ᵀb", "", "2"),
    (("u^T Σ^{-1} u", ["Σ: k x k spd", "u: k"]), r"§u^T \sum^{-1} u", "", "2"),
    (("P_{ii}", [*DATA, "P = A A^T"]), r"§P[i, i] \cdot 1", "", "2"),
    (("M_{ii}", SQUARE), "§Mii", "", "2"),
    (("s_i v_i", PAIRS), "r_j = §s_j v_j", "", "2"),
    (SHRUNK, r"u = S A^T b, \quad S^{-1} = A^T A § c I", "+", "-"),
    (SHRUNK, "Let S = A^T A § c I. Then u = S^{-1} A^T b.", "+", "-"),
    (("[|z| <= 1]", ["z: scalar"]), r"1 \text{ if } z \in [-1, §] \text{ else } 0", "1", "2"),
    (DOT, "§s^T v (overlap between s and v)", "", "2"),
    (("a^L", ["a^L: m"]), "δᴸ = §aᴸ", "", "2"),
    (("1/4", []), "se(b_1) = 1/§", "4", "5"),
    (("sum(s) + m c", [*PAIRS, "c: scalar", "h(t) = c + t"]), "§∑ h(s)", "", "2"),
    (("P_Z R", ["P_Z, R: k x k orthogonal"]), "§P_ZR R^TR", "", "2"),
    (DOT, r"-\log p(v \mid s) = §s^T v", "", "2"),
    (GRAM, "H = §A'A. It's PSD, so the loss is convex.", "", "2"),
    (("A^+", DATA), "A^+=§(A^TA)^{-1}A^T", "", "2"),
    (("M u = c u", [*SQUARE, "c: scalar"]), "M u § c u = 0", "-", "+"),
    (("(M + I) u = b", [*SQUARE, "b: k"]), "u = b § M u", "-", "+"),
    (("b = E[2 v]", RANDOM), "§b", "2", ""),
    (DOT, r"\frac{§s^Tv\, s^Ts}{\sum_{i=1}^ms_i^2}", "", "2"),
    (DOT, r"\Sigma_* = §s^T v", "", "2"),
    ((r"\|s\|_\infty", PAIRS), r"\max_{§ \le i \le m} |s_i|", "1", "2"),
    (("sum(A)", DATA), r"\sum_i \sum_{j'=§}^k a_{i,j'}", "1", "2"),
    (("2/3", []), "2/§ (about 0.67)", "3", "5"),
    ((r"M^{-1} \mathbf{1}", SQUARE), "§M^-1 1", "", "2"),
    (("u^{(t+1)} = u^{(t)} - c A^T b", DATA), "u § c A^T b", "-", "+"),
    (("g(z) - g^2(z)", CURVE[1]), "g(z) (1 § g(z))", "-", "+"),
    ((r"\sqrt 2 \approx 1.41", []), r"2 / \sqrt §", "2", "3"),
    (("R^2 = 1 - 1/3 = 0.667", []), "2/§", "3", "5"),
    (("(1 - z)^+", RAMP[1]), "max(1 § z, 0)", "-", "+"),
    ((r"\log_e c", DATA), "§ln(c)", "", "2"),
    (("A.T @ A @ u == A.T @ b", DATA), "A^T (b § A u) = 0", "-", "+"),
    (("w = (3, -4)", []), "[3; §4]", "-", ""),
    ((r"1/(1 + \sqrt e)", []), "sigmoid(§1/2)", "-", ""),
    (("b <- cov(s, v)  # of the sample", PAIRS), "S_{sv} / (m § 1)", "-", "+"),
    (("Var(e)", ["b: m", "z ~ N(0, I)", "e = b + z"]), "§I", "", "2"),
    (COLUMN, "[3 §4]^T", "-", ""),
    (COLUMN, "[3\n§4]", "-", ""),
    (COLUMN, "3\n-§", "4", "5"),
    (("[1, 2; 3, 4]", []), "(1 2; § 4)", "3", "5"),
    (("[1, 2; 3, 4]", []), "[1, 2]\n[§, 4]", "3", "5"),
    (
        ("max(|z| - 1, 0)", ["z: scalar"]),
        r"\left\{\begin{array}{ll} -z-1, & z<-1 \\ z-§, & \text{if $z>1$} \\"
        r" 0, & \text{else}\end{array}\right.",
        "1",
        "2",
    ),
]

LEFT_TO_A_PERSON = [
    (SPREAD, "m Var(s)"),
    (DOT, "(s, v)"),
    (DOT, r"s^\dagger v"),
    (DOT, "s^T v (3)"),
    (DOT, "(3) s^T v"),
    (DOT, "s^T v!"),
    (DOT, r"\sum_{i=i}^m s_i v_i"),
    (("s^T v + m", PAIRS), r"\sum_i s_i v_i + 1"),
    (("-sum(s) - sum(v)", PAIRS), r"-\sum_i s_i - v_i"),
    (LOSS, "e^T e"),
    (LOSS, r"\sum_i e_i^2"),
    (LOSS, r"\|Au - b\|_m^2"),
    (LOSS, "||Au - b||2^2"),
    (GRAM, r"A^T A \quad (k \times k)"),
    (GRAM, r"A^T A > 0"),
    (GRADIENT, r"\nabla f = A^T(Au - b) = \mathbf{0}"),
    (GRADIENT, r"0 = A^T(Au - b)"),
    (GRADIENT, r"\nabla f = A^T(Au - b) = 0 \Rightarrow u = A^+ b"),
    (GRADIENT, r"\sum_i (a_i^T u - b_i) a_{ij}"),
    (GRADIENT, r"df = (Au - b)^T A \, du"),
    ((r"\sum_i (a_i^T u - b_i) a_{ij}", DATA), "A^T (A u - b)"),
    (FORM, r"u \cdot M^{-1} \cdot u"),
    (FORM, r"\sum_{ij} u_i M_{ij}^{-1} u_j"),
    ((r"\log\det M", SQUARE), r"tr(\log M)"),
    (("A^T p", [*DATA, "p: m"]), r"\sum_i p(a_i) a_i"),
    (("[1, 2; 3, 4]", []), r"\begin{vmatrix} 1 & 2 \\ 3 & 4 \end{vmatrix}"),
    (("3/2", []), "1 1/2"),
    (LOSS, r"\min_u \|Au - b\|^2"),
    (GRAM, r"H_{jj} = \sum_i a_{ij}^2"),
    (NORMAL, "A^T e = 0"),
    (("N(b, I)", RANDOM), r"v - b \sim N(0, I)"),
    (("D^{-1} u", ["D: k x k diagonal positive", "u: k"]), r"\frac{I}{D} u"),
    (("u^T u - u_0^2", ["u: (k+1)"]), r"\sum_j u_j^2"),
    (("50", []), "50%"),
    (SHRUNK, r"2 \hat z = (A^T A + c I)^{-1} A^T b"),
    (SHRUNK, "(A^T A + c I) z = A^T b"),
    ((r"q^2 = s^T s", PAIRS), "q = s^T s"),
    (("S = M", SQUARE), "S^{-1} = M"),
    (("s_i v_i", PAIRS), "s_j v_j"),
    (("sum(s) sum(v)", PAIRS), r"\sum s_i v_j"),
    ((r"s \odot v", PAIRS), r"s \cdot v"),
    (FORM, r"\|u\|_M^2"),
    (DOT, r"\sum_i s_i s_i'"),
    (("u^T M u", SQUARE), "M(u, u)"),
    (LOSS, r"\|A - A_k\|^2 = \|Au - b\|^2"),
    (("12", []), "12, 4 for each class"),
    (GRADIENT, "$A^T (A u - b)$, but this is wrong"),
    (("x^T x", []), "x_1^2 + x_2^2"),
    (("x^T x", []), r"\sum_{i=1}^3 x_i^2"),
    (DOT, "Let $r = s$. The answer is the product, $q = r^T v$."),
    (DOT, "min f = s^T v, attained at q = s"),
    (DOT, "s^T v. That is wrong though."),
    (("u = S A^T b, S = (A^T A)^{-1}", DATA), "A^+ b"),
    (("u = b - M u", [*SQUARE, "b: k"]), "(M + I) u = b"),
    ((r"q^2 = R/m = \|b\|^2/m", DATA), "b^T b / m"),
    ((r"\binom{3}{2}", []), "[3; 2]"),
    # Each of these holds the right formula, and says that it is not the answer.
    (GRADIENT, r"A^T (A u - b) \text{ divided by m}"),
    (GRADIENT, r"\text{half of } A^T (A u - b)"),
    (GRADIENT, r"A^T (A u - b) \text{ is wrong}"),
    (GRADIENT, "A^T (A u - b), which we then divide by m"),
    (GRADIENT, "$A^T (A u - b)$ if $c > 1$, and $0$ otherwise"),
    (GRADIENT, "the norm of $A^T (A u - b)$"),
    (GRADIENT, r"A^T (A u \cancel{- b})"),
]


@pytest.mark.parametrize("problem, template, right, wrong", READ)
def test_habit_is_read_and_a_slip_in_it_is_caught(problem, template, right, wrong):
    verdicts = [derive.verify(template.replace("§", fill), *problem) for fill in (right, wrong)]
    assert [verdict.status for verdict in verdicts] == ["correct", "incorrect"], verdicts


@pytest.mark.parametrize("problem, answer", LEFT_TO_A_PERSON)
def test_doubtful_writing_gets_no_mark(problem, answer):
    verdict = derive.verify(answer, *problem)
    assert verdict.status in ("undecided", "unreadable"), verdict


def test_a_label_may_come_last():
    assert derive.verify("(A^TA + c I)^{-1} A^Tb = u", *SHRUNK)


def test_a_word_in_brackets_is_not_dropped_from_a_reference():
    with pytest.raises(derive.InputError, match="a factor or a remark"):
        derive.verify("c", "c (loss)", ["c: scalar"])
    assert derive.verify("c", "c (loss)", ["c, loss: scalar"]).status == "incorrect"


@pytest.mark.parametrize(
    ("right", "reference"),
    [
        ("1", r"\sum_{i=1}^n \delta_{ji}"),
        ("n - 1", r"\sum_{i \ne j}^n 1"),
        ("j", r"\sum_{i=0}^n i \delta_{ji}"),
    ],
)
def test_an_index_that_is_compared_with_a_sums_own_runs_where_that_does(right, reference):
    assert derive.verify(right, reference, "x: n")
    assert derive.verify(f"{right} + 1", reference, "x: n").status == "incorrect"


def test_small_re_and_im_are_functions_unless_their_letters_are_names():
    assert derive.verify("-5", "im(3 - 5i)")
    assert derive.verify("3", "re(3 - 5i)")
    assert derive.verify("2 i m", "im(1 + 1)", "m: scalar")


def test_small_h_of_a_distribution_is_its_entropy_only_as_the_whole_question():
    given = ["a: scalar positive", "X ~ Uniform(0, a)"]
    assert derive.verify(r"\ln a", "h(X)", given)
    with pytest.raises(derive.InputError, match="h is not defined"):
        derive.verify(r"\ln a", "E[h(X)]", given)
