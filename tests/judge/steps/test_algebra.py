"""Steps whose parts cannot be evaluated are still judged on what changed."""

import re

import pytest

import derive

# Each holds with its first filling and has a slip with its second.
STEPS = [
    r"\int u(x) \log (v(x) / w(x)) = \int u(x) \log v(x) «-|+» \int u(x) \log w(x)",
    r"\lim_{\|h\| \to 0} (2 u(h) - v(h)) "
    r"= 2 \lim_{\|h\| \to 0} u(h) «-|+» \lim_{\|h\| \to 0} v(h)",
    r"\int_a^c g(t) dt = \int_a^b g(t) dt «+|-» \int_b^c g(t) dt",
    r"\mathop{\mathbb{E}}_q [a - h(z)] = a «-|+» \mathop{\mathbb{E}}_q [h(z)]",
    r"\sum_{v \in G} (h(v) - c) = \sum_{v \in G} h(v) «-|+» c |G|",
    r"(g(t) - b) g(t) = g^2(t) «-|+» b g(t)",
    r"(x - v^k) (x - v^k)^T = (x - v^k) (x^T «-|+» (v^k)^T)",
    r"c P(\sigma U + b \le t) = c P(U \le \frac{t «-|+» b}{\sigma})",
    r"c - P(\log W > t) = c «-|+» 1 + F_W(e^t)",
    r"c - P(h(W) \le t) = c «-|+» P(W \le h^{-1}(t))",
    r"a (\underbrace{t - s}_{u}) + \underbrace{c + d}_{=: v} = a u «+|-» v",
    r"\int (a + b)^2 g(x) dx = (a^2 + «2|3» a b + b^2) \int g(x) dx",
    r"\int q(z) \log \frac{p(z)}{q(z)} dz = \int q(z) \log p(z) dz «-|+» \int q(z) \log q(z) dz",
    r"\log p(x, z) - b = \log p(x \mid z) «+|-» \log p(z) - b",
    r"\sum_z p(x, z) \log p(x) = «|-» p(x) \log p(x)",
    r"\sum_{s' \in S} T(s') (r + \gamma V(s')) "
    r"= r \sum_{s' \in S} T(s') «+|-» \gamma \sum_{s' \in S} T(s') V(s')",
    r"E[\log(a \exp(-h(x)))] = \log a «-|+» E[h(x)]",
    r"Var(X + Y) = Var(X) + Var(Y) + «2|3» Cov(X, Y)",
    r"\frac{d}{dt} \log (g(t)^2) = «2|3» \frac{g'(t)}{g(t)}",
    r"H(X, Y) - H(X) = «|-» H(Y \mid X) + 0",
    r"2 (KL(P \| Q) - c) = 2 KL(P \| Q) - «2|3» c",
    r"(a + b)^2 \oint_\gamma F(s) ds = (a^2 «+|-» 2 a b + b^2) \oint_\gamma F(s) ds",
    r"\int \exp(-(x - \mu)^T A (x - \mu)) g(x) dx"
    r" = \int \exp(-x^T A (x - \mu) «+|-» \mu^T A (x - \mu)) g(x) dx",
    r"\sum_{i=1}^n \log (u(y_i) v(y_i)) = \sum_{i=1}^n \log u(y_i) + \sum_{i=1}^n \log v(«y_i|y»)",
    r"E_{q(z)}[\log p(x, z) - \log q(z)] = \log p(x) «-|+» KL(q(z) \| p(z \mid x))",
    r"E_{z \sim q}[a - h(z)] = a «-|+» \int q(z) h(z) dz",
    r"\sum_x (a x - b) P(X = x) = a E[X] «-|+» b",
    r"c P(X + Y \le z) = c (1 «-|+» P(X > z - Y))",
    r"V[a X] = a^2 (E[X^2] «-|+» E[X]^2)",
    r"g(x) Gam(x; a, b) = g(x) \frac{b^a}{\Gamma(a)} x^{a «-|+» 1} e^{-b x}",
    r"g(x) N(x \mid m, b^{-1}) = g(x) \sqrt{b / (2 \pi)} \exp(«-|» b (x - m)^2 / 2)",
    r"b \log p(y_{1:n}) "
    r"= b (\log p(y_n \mid y_1, \dots, y_{n-1}) «+|-» \log p(y_1, \dots, y_{n-1}))",
    r"\nabla_\phi (\log p_\theta(x) - \log q_\phi(z)) = «-|» \nabla_\phi \log q_\phi(z)",
    r"b \log p(y_{1:99}, z) = b (\log p(y_{1:99} \mid z) «+|-» \log p(z))",
    r"\max(t u(x), t v(x)) - b = t \max(u(x), v(x)) «-|+» b",
    r"\langle \nabla f(x), y - x \rangle = \nabla f(x)^T y «-|+» \nabla f(x)^T x",
    r"a f(x) + a g(x) - b = a (f + g)(x) «-|+» b",
    r"d(u^T A u) = du^T A u + u^T dA u «+|-» u^T A du",
    r"(R_{t+1} - w^T x_t) x_t g(s) = (R_{t+1} x_t «-|+» x_t x_t^T w) g(s)",
    r"\Design' (\Design w - y) = \Design' \Design w «-|+» \Design' y",
    r"\sum_x p(x \mid s) (a - h(x)) = a «-|+» E[h(x) \mid s]",
    r"\int f_X(x) h(x) dx - b = E[h(X)] «-|+» b",
    r"P(x) - b = P(x \mid y = 0) P(y = 0) «+|-» P(x \mid y = 1) P(y = 1) - b",
    r"b - \prod_{i=1}^n P(X_i = x_i) = b «-|+» \prod_{i=1}^n p(x_i)",
    r"I(u(x) = v(x)) g(x) = g(x) «-|+» I(u(x) \ne v(x)) g(x)",
    r"\nabla \log (u(x) / p(x)) = \nabla \log u(x) «-|+» \nabla \log p(x)",
    r"\sum_{i=1}^{|D|} D(x_i) (a - b) = a \sum_{i=1}^{|D|} D(x_i) «-|+» b \sum_{i=1}^{|D|} D(x_i)",
    r"\int (a - b) g(\sigma) d\sigma^2 = (a «-|+» b) \int g(\sigma) d\sigma^2 + 0",
    r"\int t^{a + \sum_i x_i} (1 - t)^{b «-|+» 1} dt = B(a + \sum_i x_i + 1, b)",
    r"g(y) \int t^{a - 1} e^{-(b + 1) t} dt = g(y) \frac{\Gamma(a)}{(b «+|-» 1)^a}",
    r"2 (a \pm b) g(x) = (2 a \pm «2|3» b) g(x)",
    r"\Law(x) (a - b) + c = c + a \Law(x) «-|+» b \Law(x)",
    r"(I - K H) P^- = P^- «-|+» K H P^-",
]


def statuses(text, **options):
    return [step.status for step in derive.check(text, **options).steps]


@pytest.mark.parametrize("template", STEPS)
@pytest.mark.parametrize("which, status", [(0, "ok"), (1, "wrong")])
def test_only_what_changed_must_be_understood(template, which, status):
    before, rest = template.split("«")
    fillings, after = rest.split("»")
    assert statuses(f"$$\\Xi = {before}{fillings.split('|')[which]}{after}$$") == [status]


@pytest.mark.parametrize(
    "step",
    [
        r"A B \oint_C F = B A \oint_C F",
        r"2 (X^T X)^{-1} \oint_C F = X^{-1} X^{-T} 2 (\oint_C F + 0)",
        r"\int |x| g(x) dx = \int x g(x) dx",
        r"\sqrt{x^2} \oint_C F = x \oint_C F",
        r"|x| \oint_C F = x \oint_C F",
        r"\int x g(x) dx = x \int g(x) dx",
        r"\int x g(x) = x \int g(x)",
        r"\int (g(x) + 1) = 1 + \int g(x)",
        r"c P(N \le 2) = c (1 - P(N \ge 2))",
        r"c P(-U \le t) = c P(U \le -t)",
        r"\int g(x) h(x) dx = \int g(x) dx \int h(x) dx",
        r"\int_0^a g(x) dx = \int_0^b g(x) dx",
        r"E[g(x) h(x)] = E[g(x)] E[h(x)]",
        r"u(a x) + u(x) = a u(x) + u(x)",
        r"p(x, y) = p(x) p(y)",
        r"p(x \mid y) = p(y \mid x)",
        r"KL(P \| Q) + c = KL(Q \| P) + c",
        r"\sum_{i=1}^n g(x_i) = n g(x_i)",
        r"c P(X \le y) = c P(X \ge y)",
        r"\max(u(x), v(x)) + c = \min(u(x), v(x)) + c",
        r"\arg\max_h E[u(h)] = \arg\min_h (1 + 2 E[u(h)])",
        r"\int_a^\infty p(x) h(x) dx + c = E_{p(x)}[h(x)] + c",
        r"\Design' \Other + \Other' = \Other \Design' + \Other'",
        r"\int g(x) h(x) dx + c = E[h(x)] + c",
        r"\sum_x p(x) h(x) + c = E[h(x) \mid s] + c",
        r"P(x) + c = P(x \mid y = 1) P(y = 1) + P(x \mid y = 2) P(y = 2) + c",
        r"\int g(\sigma) d\sigma^2 + c = \int g(\sigma) d\sigma + c",
        r"g(y) \int_0^\infty e^{-t^2} dt = g(y) \sqrt{\pi}",
        r"g(y) \int_0^1 t^{a - 1} e^{-t} dt = g(y) \Gamma(a)",
        r"\nabla (u_\theta(x) p_\theta(x)) + c = u_\theta(x) \nabla p_\theta(x) + c",
        r"p(y_1, \dots, y_n) + c = c + \prod_{i=1}^n p(y_i)",
        r"\frac{dL}{dz} \frac{dy}{dw} + c = \frac{dL}{dw} + c",
        r"(a \pm b) g(x) = (a + b) g(x)",
        r"A^T x + g(s) x = x A^T + g(s) x",
    ],
)
def test_no_law_is_made_up_for_what_is_not_understood(step):
    assert "ok" not in statuses(f"$$\\Xi = {step}$$")


@pytest.mark.parametrize(
    "template",
    [
        r"E[r_1 + \gamma r_2 + \gamma^2 r_3 + \dots] "
        r"= E[r_1] «+|-» \gamma E[r_2 + \gamma r_3 + \gamma^2 r_4 + \dots]",
        r"\sum_{t=0}^\infty \gamma^t h(r_t) "
        r"= h(r_0) «+|-» \gamma \sum_{t=0}^\infty \gamma^t h(r_{t+1})",
        r"\frac{\partial L}{\partial w} "
        r"= «|-» \frac{\partial L}{\partial z} \frac{\partial z}{\partial w}",
    ],
)
def test_a_series_may_be_shifted_and_a_derivative_chained(template):
    before, fillings, after = re.split("[«»]", template)
    right, slipped = (statuses(f"$$\\Xi = {before}{f}{after}$$") for f in fillings.split("|"))
    assert right == ["ok"]
    assert "ok" not in slipped


@pytest.mark.parametrize(
    "said, step",
    [
        (r"H_t(x) = H_{t-1}(x) - a_t h_t(x)", r"u(H_{k+1}(z)) = u(H_k(z) %s a_{k+1} h_{k+1}(z))"),
        (r"a_{t+1} = b a_t - e_t", r"c a_t g(s) = c (b a_{t-1} %s e_{t-1}) g(s)"),
        (r"l(x)^T = b^T - x^T A", r"l(z) g(s) = (b %s A^T z) g(s)"),
    ],
)
def test_an_equation_holds_for_other_indices_and_arguments(said, step):
    found = [statuses(f"$${said}$$ So we get $$\\Xi = {step % sign}$$") for sign in "-+"]
    assert found == [["ok"], ["wrong"]]


def test_a_name_may_be_defined_after_the_step_that_brings_it_in():
    text = r"$$J = (a - b) g(x) + u = %s g(x) + u$$ This is the gap. We wrote $$z = a - b$$"
    assert [statuses(text % term) for term in ("z", "-z")] == [["ok"], ["wrong"]]


def test_a_step_is_not_borne_out_by_its_own_repetition():
    text = r"$$J = E[u(x) v(x)] = E[u(x)] + c$$ And again: $$K = E[u(x) v(x)] = E[u(x)] + c$$"
    assert "ok" not in statuses(text)


@pytest.mark.parametrize(
    "step, status",
    [
        (r"\int_{-\infty}^\infty u(-a t) dt = \int_{-\infty}^\infty u(a t) dt", "unchecked"),
        (r"\int_0^\infty u(-a t) dt = \int_0^\infty u(a t) dt", "wrong"),
        (r"E[u(x) (b - E[b])] = E[u(x) (b - b)]", "unchecked"),
    ],
)
def test_a_sign_inside_an_operator_may_make_no_difference(step, status):
    assert statuses(f"$$\\Xi = {step}$$") == [status]


def test_a_sum_does_not_borrow_ends_that_depend_on_it():
    text = r"$$m = \sum_i x_i$$ $$J = g(s) \prod_{i=1}^m u(x_i) = g(s) / t^m$$"
    assert not any("fault is ours" in step.message for step in derive.check(text).steps)


def test_a_sign_on_a_term_that_is_zero_is_not_passed():
    text = r"$\epsilon \sim N(0, \sigma^2)$ $$m = E[a + 2 \epsilon] = a %s 2 E[\epsilon]$$"
    assert (statuses(text % "+"), statuses(text % "-")) == (["ok"], ["unchecked"])


def test_the_slip_is_placed_and_mended_in_the_authors_notation():
    text = r"$$J = \int (a + b)^2 g(x) dx = (a^2 + 3 a b + b^2) \int g(x) dx$$"
    (step,) = derive.check(text).steps
    assert text[slice(*step.span)] == "3"
    assert step.correction == r"(a^2 + 2 a b + b^2) \int g(x) dx"


def test_graded_work_earns_nothing_from_parts_that_were_not_understood():
    text = r"$$J = 2 (a - b) \oint_C F = (2 a - 2 b) \oint_C F$$"
    assert statuses(text, trusted=False) == ["unchecked"]
