"""Well-known false steps are never ok, and hold only under the assumption that they need."""

import re

import pytest

import derive


def step(text, words=""):
    return derive.check(f"{words} $$\\Xi = {text}$$", markup="md").steps[-1]


@pytest.mark.parametrize(
    "fallacy",
    [
        r"E[X^2] = E[X]^2",
        r"1 + g(x^2) = 1 + g(x)^2",
        r"E[X Y] = E[X] E[Y]",
        r"E[N X] = E[N] E[X]",
        r"E[X_i Y_i] = E[X_i] E[Y_i]",
        r"Var(X + Y) = Var(X) + Var(Y)",
        r"Var(U + W) = Var(U) + Var(W)",
        r"Var(\sum_i X_i) = \sum_i Var(X_i)",
        r"2 E[Y | X] = 2 E[Y]",
        r"E[Y | D = 1] + 1 = E[Y | D = 0] + 1",
        r"2 Var(Y | X) = 2 Var(Y)",
        r"E_p[h(x)] = E_q[h(x)]",
        r"E[\log X] = \log E[X]",
        r"\lfloor a \rfloor + \lfloor b \rfloor = \lfloor a + b \rfloor",
        r"(X^T X)^{-1} X^T y = X^{-1} y",
        r"(X^T X)^{-1} = X^{-1} (X^T)^{-1}",
        r"v v^T = v^T v",
        r"H(U) - H(U | V) = H(U) - H(U, V)",
        r"g(t)^2 \le g(t)",
        r"g(t) \le g(t) + h(t)",
        r"(u v)' = u' v'",
        r"(e^{3 t})' = e^{3 t}",
        r"2 P(a W \le t) = 2 P(W \le t / a)",
        r"2 P(c - W \le t) = 2 P(W \le c - t)",
        r"\int_a^b g(t) dt = \int_b^a g(t) dt",
        r"Z^T Z w + \lambda w = (Z^T Z + \lambda) w",
        r"(w^T (m_2 - m_1))^2 = w^T (m_2 - m_1) (m_2 - m_1) w",
        r"u^T \Sigma^{-1} u + b = u^T \Sigma u + b",
        r"E[W] + b = E[W | S] + b",
        r"Var(x) = E[x x] - E[x] E[x]^T",
        r"2 Cov(u, r) = 0",
        r"E[X | Y] E[Y] = E[X Y]",
        r"Cov(e, \hat y) + 1 = 1",
        r"\log(t)^2 = \log(t^2)",
        r"E(X)^2 + c = E(X^2) + c",
        r"E[X Y | Y] = X E[Y]",
        r"2 K(u | v) + 1 = 2 K(u, v) + 1",
        r"0.9 \cdot 7.5^2 + 0.002 \cdot 200^3 = 0.9 \cdot 7.5 + 0.002 \cdot 8000000",
    ],
)
def test_a_fallacy_is_not_ok(fallacy):
    steps = derive.check(f"$$\\Xi = {fallacy}$$", markup="md").steps
    assert not steps or steps[-1].status != "ok"


def test_a_joint_entropy_does_not_define_a_conditional_one():
    joint = r"\sum_{u, v} p(u, v) \log p(u, v)"
    assert step(f"c - H(U | V) = c + {joint}", f"$$H(U, V) = -{joint}$$").status != "ok"


@pytest.mark.parametrize(
    "text",
    [
        r"\sum_c p(B = b, C = c | A = a) = \sum_c p(B = b | A = a, C = c) p(C = c)",
        r"\frac{\pi(w) p(d | w)}{\int \pi(w) p(d | w) dw} = \frac{\pi(w) p(d | w)}{p(d)}",
        r"\sum_{k=0}^{m-1} e^{2 \pi i j k / m} = \sum_{k=0}^{m-1} \exp(2 i k j \pi / m) = 0",
        r"\nabla_w \log q_w(a) (G(a) + G(b) - c) = \nabla_w \log q_w(a) (G(b) - c)",
    ],
)
def test_what_the_prose_may_make_right_is_not_wrong(text):
    assert step(text).status != "wrong"


@pytest.mark.parametrize(
    "text",
    [
        r"2 - 1 = 5!/5!=1",
        r"3 SD([u_1, \dots, u_9]) = 3 \sqrt{\frac{1}{9} \sum_{i=1}^9 (u_i - \bar u)^2}",
    ],
)
def test_a_common_second_reading_is_tried(text):
    assert step(text).status == "ok"


@pytest.mark.parametrize(
    ("entry", "statuses"),
    [("X^T_{ji}", {"correct"}), ("X_{ji}^T", {"correct", "undecided"}), ("X_{ji}", {"incorrect"})],
)
def test_an_entry_may_be_of_the_transpose(entry, statuses):
    answer, reference = (rf"\sum_{{i=1}}^n {each} r_i" for each in (entry, "X_{ij}"))
    assert derive.verify(answer, reference, given=["X: n x d", "r: n"]).status in statuses


def test_a_detour_through_a_second_reading_is_no_repaired_slip():
    text = (
        r"Let $Z \in \mathbb{R}^{n \times d}$. $$g_j = \sum_{i=1}^n (Z w - y)_i Z_{ij}"
        r" = \sum_{i=1}^n Z_{ji}^T (Z w - y)_i = \sum_{i=1}^n Z_{ij} (Z w - y)_i$$"
    )
    assert all(found.status != "wrong" for found in derive.check(text, markup="md").steps)


def test_an_inverted_product_cancels_only_beside_itself():
    fit = r"(A^T Z {} Z^T A)^{{-1}} c".format
    assert step(f"{fit('(Z^T Z)^{-1} Z^T Z (Z^T Z)^{-1}')} = {fit('(Z^T Z)^{-1}')}").status == "ok"
    assert step(r"Z (Z^T Z)^{-1} Z^T y + c = y + c").status != "ok"


def test_an_event_may_be_divided_by_a_scale():
    assert step(r"2 P(\sigma W \le t) = 2 P(W \le t / \sigma)").status == "ok"


@pytest.mark.parametrize(("words", "status"), [("are", "wrong"), ("are not", "unchecked")])
def test_a_joint_moment_is_wrong_only_for_independent_names(words, status):
    laws = rf"Let $X \sim N(0, 1)$ and $Y \sim N(0, 1)$. They {words} independent."
    assert step(r"E[(X + Y)^2] = 3.3", laws).status == status


def test_two_dots_make_another_name():
    assert step(r"\ddot u (1 + u) = \ddot u + \ddot u u").status == "ok"
    assert step(r"\ddot u (1 + u) = \ddot u + u u").status != "ok"


@pytest.mark.parametrize(
    "text",
    [
        r"We get $$q = 3/8$$. Then: $$(1 - q)^4 \approx 0.15$$",
        r"$$dZ = a\,dt - (a\,dt + b\,dB)^2 = a\,dt - (a^2 dt^2 + 2 a b\,dt\,dB + b^2 dB^2)$$",
        r"$$R = a + 2 b$$ Here is another. $$Q = 2 a + b - a = a + b = R$$",
        r"$$q(k) = \binom{4}{k} 0.5^{4}$$ $$q(k) = \binom{8}{k} 0.5^{8}$$",
        r"$$P(U = k) = \binom{4}{k} (0.5)^4$$ $$P(U = k) = \binom{8}{k} (0.5)^8$$",
        r"$$\|u\|_1 = |0| + \dots + |0| + |2| + |0| + \dots + |0| = 2$$",
        r"$$Var(t) = E[t^2] - E[t]^2 = E[t] - E[t]^2$$",
        r"$$\hat y_i = a + b x$$ $$\sum_{i=1}^n (y_i - \bar y)^2"
        r" = \sum_{i=1}^n (y_i - \hat y_i)^2 + \sum_{i=1}^n (\hat y_i - \bar y)^2$$",
        r"$$s = 0.123^2 \times 100 = 1.5\%$$",
        r"$$P(U \le \frac{1}{3} = \int_0^{1/3} 2 u \, du = \frac{1}{9}$$",
        r"$$\log \sum_i e^{u_i} = \log(e^{\max(u_i)} \sum_i e^{u_i - \max(u_i)})$$",
        r"$$\frac{dL}{dq} = \sum_i (u_i / q - 1) = 0 = \sum_i \frac{u_i - q}{q}"
        r" = \sum_i (u_i - q) = 0$$",
        r"$$0 = \frac{d}{dw} (1 - g(w)^2) = \frac{d}{dw} g(w)^2$$",
        r"$$0 = \sum_i (2 w - 2 u_i) = \sum_i (u_i - w)$$",
        r"$$q \sim Gamma(3, 2)$$ $$q | y \sim Gamma(13, 7)$$ So $$E(q) = 13/7$$",
        r"$$c = a^2 + s^2$$ So $$c = a^2 + \delta_{ij} s^2$$",
        r"$$m = U^T (s I + U U^T)^{-1} x = (s + U^T U)^{-1} U^T x$$",
        r"$$m = g(u^*) - c (u - u^*) = g(u^*)$$",
        r"$$G(t) = 1 - F(t)$$ $$h = (-\log G(t))' = -\frac{G'(t)}{G(t)}"
        r" = \frac{(F(t) - 1)'}{G(t)} = \frac{F'(t)}{1 - F(t)}$$",
        r"$$d = \sum_i w_i = \sum_i \tilde v_i v_i = \sum_i \tilde v_i^2$$",
        r"$$m = a + b x$$ or $$\log m = a + b x$$",
        r"Let $Y = e^X$ and $X \sim N(0, 1)$. $$VaR_q[Y] = e^{VaR_q[X]}$$",
        r"$$\frac{dL}{dt} = 4 - t = 0$$ $$\hat t = 4$$ $$\frac{3}{t} - \frac{12}{t^3} = 0$$",
        r"So $B_i = B_i I = B_i \sum_j B_j$.",
        r"$$J = \min_W -g(W) = \max_W g(W)$$",
        r"$$r > c \Rightarrow w = \frac{r - c}{z}$$ $$r < -c \Rightarrow w = \frac{r + c}{z}$$",
    ],
)
def test_a_loose_habit_is_not_wrong(text):
    assert all(found.status != "wrong" for found in derive.check(text, markup="md").steps)


def test_independence_does_not_excuse_the_sign_of_a_covariance():
    text = r"Var(U + W) = Var(U) + Var(W) - 2 Cov(U, W)"
    assert step(text, "The draws are independent.").status != "ok"


INDEPENDENT = [
    r"E[\exp(s \sum_{i=1}^n Y_i)] = \prod_{i=1}^n E[e^{«|-» s Y_i}]",
    r"Var(\frac{1}{n} \sum_{i=1}^n Y_i) = \frac{1}{n^{«2|3»}} \sum_{i=1}^n Var(Y_i)",
    r"Var(\sum_{j=0}^{m} r^j \epsilon_j) = \sum_{j=0}^{m} r^{«2|3» j} Var(\epsilon_j)",
    r"c - \log p(y_1, \dots, y_n \mid w) = c «-|+» \sum_{i=1}^n \log p(y_i \mid w)",
]


@pytest.mark.parametrize("template", INDEPENDENT)
def test_independence_counts_only_where_the_words_state_it(template):
    before, fillings, after = re.split("[«»]", template)
    right, slipped = (before + filling + after for filling in fillings.split("|"))
    assert step(right, "The draws are independent.").assumes == (
        "its random names are independent",
    )
    assert step(slipped, "The draws are independent.").status == "wrong"
    for words in ("", "They are not independent.", "The columns are linearly independent."):
        assert step(right, words).status == "unchecked"


def test_one_draw_stands_for_all_only_in_a_sample():
    text = r"\sum_{i=1}^n Var(Y_i) = n Var(Y_1)"
    assert step(text, "The draws are i.i.d.").status == "ok"
    assert step(text, "The draws are independent.").status == "unchecked"


def test_a_reason_on_the_row_counts():
    assert step(r"E[U W] = E[U] E[W] \quad \text{by independence}").status == "ok"


def test_a_factor_of_a_decomposition_may_be_orthogonal():
    found = step(r"(V S U^T U S V^T)^{-1} g = (V S S V^T)^{-1} g")
    assert (found.status, found.assumes) == ("ok", ("U is orthogonal",))


def test_a_matrix_that_is_stated_to_be_tall_has_no_orthonormal_rows():
    words = r"Let $U \in \mathbb{R}^{n \times k}$."
    assert step(r"U U^T y + b = y + b", words).status != "ok"


@pytest.mark.parametrize(
    "words",
    [
        "Let $A$ and $B$ be matrices.",
        r"Here $A$ and $B$ are $n \times n$ matrices.",
        "Let $A, B$ be square matrices.",
    ],
)
def test_matrices_that_the_words_name_are_no_numbers(words):
    assert step("e^{A + B} = e^A e^B", words).status != "ok"
    assert step("e^{A + B} = e^A e^B").status == "ok"


def test_a_property_holds_of_each_name_in_a_list():
    found = step("(A B)^T = B A", "Let $A$ and $B$ be symmetric.")
    assert (found.status, found.assumes) == ("ok", ())


def test_a_denied_independence_is_not_assumed():
    laws = r"Let $X \sim N(0, 1)$ and $Y \sim N(0, 1)$. They are {}independent."
    assert step("E[(X + Y)^2] = 2", laws.format("")).status == "ok"
    assert step("E[(X + Y)^2] = 2", laws.format("not ")).status == "unchecked"


@pytest.mark.parametrize(
    "text",
    [
        r"$$\hat a = \bar y - \hat b \bar x$$ $$\hat b = \frac{\bar x + \hat a}{\bar y}$$",
        r"$$c I + d I = c - d$$ $$I = \frac{c + d}{c - d}$$",
        r"Take $k = 0$. $$R + k S = 0$$ $$\Rightarrow e^{k} = 1 + k^3 + 5 k$$",
        r"Take $b = 0$. $$y = a + r$$ $$y = a + b x + r$$",
        r"$$y = u + r$$ $$Cov(u, r) = 0$$ $$Var(y) = Var(u) + Var(r) + 3 Cov(u, r)$$",
        r"$$h = 1$$ $$h = c \cdot c \cdot \frac{u}{v} = 1$$",
    ],
)
def test_an_ok_that_any_form_would_get_is_withheld(text):
    assert "ok" not in [found.status for found in derive.check(text, markup="md").steps]


@pytest.mark.parametrize(
    ("slip", "advice"),
    [
        (r"\log \prod_i g(x_i) = \prod_i \log g(x_i)", "should be a sum"),
        (r"\exp \sum_i g(x_i) = \sum_i \exp g(x_i)", "should be a product"),
        (r"\log \prod_i g(x_i) = \sum_i g(x_i)", "lost its logarithm"),
        (r"\int \frac{a}{b + c} g(x) dx = \frac{b + c}{a} \int g(x) dx", "upside down"),
        (r"\int \sqrt{a} g(x) dx = a \int g(x) dx", "lost its square root"),
        (r"\arg\max_w (g(w) - h(w)) = \arg\min_w (-g(w) - h(w))", "sign of h(w)"),
        (r"b - a (g(x) + d) = b - a g(x) + d", "brackets are missing"),
        (r"\sum_i (g(x_i) + h(y_i)) + b = b + h(y_i) + \sum_i g(x_i)", "lost its sum"),
        (r"g(u_{t+1}) + a (u_{t+1} - b) = g(u_{t+1}) + a u_t - a b", "wrong index"),
        (r"g((w^T u)^2) + c = c + g(w^T u u w)", "should be transposed"),
        (r"g(\bar u) + 2 \bar u + b - \bar u = g(\bar u) + u + b", "lost its accent"),
    ],
)
def test_a_slip_in_an_operation_is_found_beside_an_unknown_function(slip, advice):
    found = step(slip)
    assert found.status == "wrong"
    assert advice in found.message


def test_a_derivative_keeps_its_sign_though_it_is_set_to_zero():
    steps = derive.check(r"$$0 = \frac{d}{dw} (y - a w)^2 = 2 a (y - a w)$$", markup="md").steps
    assert [found.status for found in steps] == ["wrong"]


def test_a_mean_under_a_condition_has_an_optimum_of_its_own():
    best = r"\arg\max_a \sum_{{u, r}} p(u, r | a) ({})".format
    assert step(f"{best('r + c v(u)')} = {best('r v(u)')}").status != "ok"
    assert step(f"{best('r + c v(u)')} = {best('2 r + 2 c v(u)')}").status == "ok"


def test_a_step_says_what_it_holds_still():
    assert step("Var(y + z) = Var(y)").assumes == ("z is not random",)


@pytest.mark.parametrize(
    ("model", "slope", "extra"),
    [
        ("Y = X B + E", r"\frac{d}{dB} tr(Y^T X B) = X^T Y", "X^T X B"),
        (r"y = X w + \epsilon", r"\frac{d}{dw} y^T X w = X^T y", "X^T X w"),
        ("y = a x + e", r"\frac{d}{da} (a x y) = x y", "a x^2"),
    ],
)
def test_a_response_is_data_under_a_derivative(model, slope, extra):
    assert step(slope, f"$${model}$$").status == "ok"
    assert step(f"{slope} + {extra}", f"$${model}$$").status != "ok"


def test_an_equation_after_an_unchecked_one_repairs_nothing():
    text = (
        r"$$\frac{dJ}{dq} = 2 q - 2 b = q - b$$ $$q = b$$"
        r" $$\Rightarrow q^3 + q b = \log(q b)$$ $$\Rightarrow 5 q - 5 b = 0$$"
    )
    assert not any(found.repair for found in derive.check(text, markup="md").steps)


@pytest.mark.parametrize(("sign", "status"), [("-", "ok"), ("+", "wrong")])
def test_a_label_hides_no_slip_in_its_part(sign, status):
    braced = rf"\underbrace{{g(u) {sign} h(u)}}_{{k(u) - b}}"
    steps = derive.check(
        rf"$$k(u) = g(u) - h(u) + b$$ $$z = a + 2 k(u) - k(u) - b = a + {braced}$$", markup="md"
    ).steps
    assert steps[-1].status == status


def test_an_i_that_changes_with_time_is_no_identity():
    model = r"$$\frac{dI}{dt} = b S I - g I$$"
    assert step("b S I - g I = I (b S - g)", model).status == "ok"
    assert step("b S I - g I = b S I - g", model).status != "ok"


def test_a_theta_without_a_bracket_is_no_order_of_magnitude():
    assert step(r"g(x) (\Theta - b)^2 = g(x) (\Theta^2 + 2 b \Theta + b^2)").status == "wrong"
