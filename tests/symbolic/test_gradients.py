"""Gradients and Hessians: their values, how they read, and their steps."""

import subprocess
import sys

import pytest

import derive

DATA = ["X: n x d", "y: n", "w: d", "b: scalar", r"\sigma: scalar positive", "n > d"]
SQUARE = ["A, B, M: d x d", "S: d x d spd", "a, x: d", "t: scalar positive"]
CLASSES = ["W: k x d", "X: n x d", "Y: n x k"]
FACTORS = ["Y, M: n x m", "U: n x k", "V: m x k"]
LOGISTIC = r"-\sum_i (y_i \log \sigma(w^T x_i) + (1 - y_i) \log(1 - \sigma(w^T x_i)))"

GRADIENTS = [
    (r"\|Xw - y\|^2", "w", DATA, "2Xᵀ(Xw − y)"),
    ("np.sum((X @ w - y)**2) / 2", "w", DATA, "Xᵀ(Xw − y)"),
    (r"\sum_i (y_i - \sum_j w_j x_{ij})^2", "w_j", DATA, "−2 ∑ᵢ₌₁ⁿ xᵢⱼ(yᵢ − ∑ₖ₌₁ᵈ xᵢₖwₖ)"),
    (r"n \log \sigma^2 + b/\sigma^2", r"\sigma^2", DATA, "n/σ² − b/σ⁴"),
    (LOGISTIC, "w", DATA[:3], "−Xᵀ(y − sigmoid(Xw))"),
    (r"\sum_i \log(1 + e^{w^T x_i})", "w", DATA, "Xᵀ sigmoid(Xw)"),
    (r"\log \sum_j \exp(x_j)", "x", SQUARE, "softmax(x)"),
    (r"\sum_i \log \sum_j \exp(w_j^T x_i)", "W", CLASSES, "∑ᵢ₌₁ⁿ softmax(Wxᵢ) xᵢᵀ"),
    (r"\sum_i \sum_j (Y_{ij} - u_i^T v_j)^2", "U", FACTORS, "−2(Y − UVᵀ)V"),
    (r"tr(A (M \odot M))", "M", SQUARE, "2(M ⊙ Aᵀ)"),
    ("x^T A x", "x", SQUARE, "(A + Aᵀ)x"),
    (r"\log B(a, b)", "a", ["a, b: positive"], "ψ(a) − ψ(a + b)"),
    ("sum(B(a, b))", "b", ["a: positive", "b: n positive"], "B(a, b) ⊙ (ψ(b) − ψ(a 𝟏 + b))"),
    ("x^T S x", "x", SQUARE, "2Sx"),
    ("tr(M^3)", "M", SQUARE, "3(M²)ᵀ"),
    ("tanh(tr(M))^2", "M", SQUARE, "2 tanh(tr(M)) (1 − tanh(tr(M))²) I"),
    (r"\|M^T M - I\|_F^2", "M", SQUARE, "4M(MᵀM − I)"),
    (r"\log|\det M|", "M", SQUARE, "M⁻ᵀ"),
    (r"\log\det(S + t I)", "t", SQUARE, "tr((S + tI)⁻¹)"),
    (r"\log\det S + a^T S^{-1} a", "S^{-1}", SQUARE, "a aᵀ − S"),
    ("tr(A S)", "S", SQUARE, "½(Aᵀ + A)"),
    (r"\|x - a\|", "x", SQUARE, "(x − a)/‖x − a‖"),
    (r"\|x\|_1", "x", SQUARE, "sign(x)"),
    ("a^T a", "x", SQUARE, "𝟎"),
    # A given that ties the entries together must not be used before they are varied.
    ("x^T x", "x", ["x: d unit"], "2x"),
]


@pytest.mark.parametrize(("objective", "unknown", "given", "reads"), GRADIENTS)
def test_gradient_reads_as_in_a_textbook(objective, unknown, given, reads):
    derivation = derive.gradient(objective, unknown, given)
    assert derivation.unicode(derivation.results[0].value) == reads
    assert derive.verify(derivation.answer, reads, given).status == "correct"


@pytest.mark.parametrize(
    ("objective", "unknowns", "given", "expected"),
    [
        (r"\|Xw - y\|^2", "w", DATA, "2 X^T X"),
        (LOGISTIC, "w", DATA[:3], r"\sum_i \sigma(w^T x_i) (1 - \sigma(w^T x_i)) x_i x_i^T"),
        ("logsumexp(x)", "x", SQUARE, "diag(softmax(x)) - softmax(x) softmax(x)^T"),
        ("(x^T x)^2", "x", SQUARE, "8 x x^T + 4 (x^T x) I"),
        ("t x^T a + t^2", ["x", "t"], SQUARE, r"\begin{bmatrix} 0 I & a \\ a^T & 2 \end{bmatrix}"),
    ],
)
def test_hessian(objective, unknowns, given, expected):
    answer = derive.hessian(objective, unknowns, given).answer
    assert derive.verify(answer, expected, given).status == "correct"


def test_gradient_through_a_pseudo_inverse():
    answer = derive.gradient(r"\|y - X X^+ y\|^2", "X", DATA).answer
    fitted = "(X^T X)^{-1} X^T y"
    assert derive.verify(answer, f"-2 (y - X {fitted}) ({fitted})^T", DATA).status == "correct"


@pytest.mark.parametrize(
    ("objective", "assumed"), [("det(A M)", ("AM is invertible",)), ("log(det(M))", ())]
)
def test_a_determinant_says_that_it_needs_an_inverse(objective, assumed):
    assert derive.gradient(objective, "M", SQUARE).assumptions == assumed


def test_several_unknowns_have_an_answer_each():
    answers = derive.gradient(r"\sum_i (w^T x_i + b - y_i)^2", ["w", "b"], DATA).answers
    assert derive.verify(answers["w"], r"2 X^T (Xw + b \mathbf{1} - y)", DATA)
    assert derive.verify(answers["b"], r"2 \sum_i (w^T x_i + b - y_i)", DATA)


def test_steps_are_named_and_checked():
    steps = derive.gradient(r"\frac{x^T S x}{x^T x} + \log(a^T x)", "x", SQUARE).steps
    names = [step.name for step in steps]
    assert names[:3] == ["objective", "linearity", "quotient rule"]
    assert {"quadratic form", "chain rule", "linear form"} <= set(names)
    assert all("finite differences" in step.check for step in steps[1:])


def test_shapes_that_were_inferred_are_stated():
    derivation = derive.gradient(r"J(\theta) = \|X\theta - y\|^2", r"\theta")
    assert "X is a matrix (n×d)" in derivation.assumptions
    assert derivation.title == "Gradient of J(θ) by θ"


def test_a_gradient_imports_neither_sympy_nor_numpy():
    code = (
        "import sys, derive; derive.minimize('x^T x - a^T x', 'x', ['a, x: d']).answer;"
        "sys.exit('sympy' in sys.modules or 'numpy' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def nested(pattern, depth, core):
    return core if depth == 0 else pattern.format(nested(pattern, depth - 1, core))


@pytest.mark.parametrize(
    ("verb", "objective", "unknown", "words"),
    [
        (derive.gradient, "A x", "x", "not a scalar"),
        (derive.gradient, "x^T x", "v", "v is not in the objective"),
        (derive.gradient, "x^T x", "2 x", "nothing can be differentiated by 2 x"),
        (derive.gradient, "x^T x", [], "unknowns are needed"),
        (derive.gradient, "log(-t)", "t", "has no value"),
        (derive.gradient, r"\lambda_{max}(S)", "S", "no rule for the derivative of “largest"),
        (derive.gradient, "det(x a^T)", "x", "inverse of a singular matrix"),
        (derive.gradient, nested("({})^{{999}}", 6, "2t"), "t", "too large"),
        (derive.gradient, f"tr({nested('(I + M {})^{{-1}}', 25, 'M')})", "M", "too many factors"),
        (derive.hessian, "tr(M^T M)", "M", "no matrix"),
    ],
)
def test_bad_input_names_its_cause(verb, objective, unknown, words):
    with pytest.raises(derive.InputError, match=words):
        verb(objective, unknown, SQUARE)


NETWORK = ["U: h x d", "V: h x h", "W: k x h", "x: d", "b: h", "y: k"]


def test_a_network_is_differentiated_a_layer_at_a_time():
    objective = r"\frac12 \|W \tanh(V \tanh(U x + b)) - y\|^2"
    derivation = derive.gradient(objective, ["U", "b", "V"], NETWORK)
    lines = [*map(derivation.line, derivation.steps)]
    assert {"z₂ = Va₁", "γ₁ = Vᵀδ₂", "δ₁ = γ₁ ⊙ (𝟏 − tanh(z₁)²)"} <= {*lines}
    assert {"∇_U L(U, b, V) = δ₁xᵀ", "∇_b L(U, b, V) = δ₁"} <= {*lines}
    for unknown, answer in derivation.answers.items():
        assert derive.verify(answer, rf"\nabla_{unknown} {objective}", NETWORK).status == "correct"


@pytest.mark.parametrize(
    ("objective", "unknown", "expected"),
    [
        (r"\sum_i \sum_j A_{ij} (f_i - f_j)^2", "f", "4(diag(f) A 𝟏 − Af)"),
        (r"\|M \odot (A - Z)\|_F^2", "Z", "−2(M ⊙ (A − Z))"),
        (r"\sum_i (s_i f_i)^2", "f", "2f"),
    ],
)
def test_what_the_givens_make_needless_is_left_out(objective, unknown, expected):
    given = ["A: n x n symmetric", "M: n x n binary", "Z: n x n", "f: n", "s: n signs"]
    derivation = derive.gradient(objective, unknown, given)
    assert derivation.unicode(derivation.results[0].value) == expected


def test_a_derivative_is_not_checked_across_the_edge_of_the_domain():
    assert derive.gradient(r"\sqrt{t^2} + t^2", "t", ["t: nonnegative"]).steps


def test_a_continued_fraction_does_not_use_up_the_budget():
    objective, given = "1/(4 + 1/(3 + 1/(2 + t)))", ["t: positive"]
    answer = derive.hessian(objective, "t", given).answer
    assert derive.verify(answer, rf"\nabla^2_t {objective}", given).status == "correct"


@pytest.mark.parametrize(("unknown", "depth"), [("w", 30), ("B", 10)])
def test_definitions_that_double_at_each_level_are_refused(unknown, depth):
    levels = [f"h_{{{k + 1}}} = h_{{{k}}} + tanh(B h_{{{k}}})" for k in range(depth)]
    with pytest.raises(derive.InputError, match="5,000 symbols"):
        derive.gradient(rf"\|h_{{{depth}}}\|^2", unknown, ["B: d x d", "w: d", "h_0 = w", *levels])


def test_an_answer_with_a_unit_vector_can_be_a_reference():
    found = derive.hessian("x_1^2 - 3 x^T x", "x", ["x: d"])
    assert derive.verify(found.result, found.answer, ["x: d"]).status == "correct"


def test_a_product_is_worked_by_the_product_rule():
    steps = derive.gradient(r"x^2 \sin(x)", "x").steps
    assert [step.name for step in steps][1:4] == ["product rule", "power rule", "derivative of sin"]


def test_a_pseudo_inverse_changes_by_the_formula_of_golub_and_pereyra():
    given = ["X: n x d", "a: d", "b: n", "n > d"]
    expected = "-pinv(X)^T a b^T pinv(X)^T + (I - X pinv(X)) b a^T (X^T X)^{-1}"
    assert derive.verify(derive.gradient("a^T pinv(X) b", "X", given).answer, expected, given)


def test_a_sigmoid_that_is_written_out_is_named():
    found = derive.gradient(r"\log \frac{1}{1 + e^{-w^T x}}", "w", "w, x: d")
    assert found.answer == r"(1 - \operatorname{sigmoid}(w^\top x)) x"


def test_the_derivative_by_one_entry_is_written_in_entries():
    assert derive.gradient("a^T W b", "W_{ij}", ["W: n x d", "a: n", "b: d"]).answer == "a_i b_j"
