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
    (r"\sum_i (y_i - \sum_j w_j x_{ij})^2", "w_j", DATA, "−2 ∑ᵢ₌₁ⁿ xᵢⱼ(yᵢ − xᵢᵀw)"),
    (r"n \log \sigma^2 + b/\sigma^2", r"\sigma^2", DATA, "n/σ² − b/σ⁴"),
    (LOGISTIC, "w", DATA[:3], "−Xᵀ(y − sigmoid(Xw))"),
    (r"\sum_i \log(1 + e^{w^T x_i})", "w", DATA, "Xᵀ sigmoid(Xw)"),
    (r"\log \sum_j \exp(x_j)", "x", SQUARE, "softmax(x)"),
    (r"\sum_i \log \sum_j \exp(w_j^T x_i)", "W", CLASSES, "∑ᵢ₌₁ⁿ softmax(Wxᵢ) xᵢᵀ"),
    (r"\sum_i \sum_j (Y_{ij} - u_i^T v_j)^2", "U", FACTORS, "−2(Y − UVᵀ)V"),
    (r"tr(A (M \odot M))", "M", SQUARE, "2(M ⊙ Aᵀ)"),
    ("x^T A x", "x", SQUARE, "(A + Aᵀ)x"),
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
        (derive.gradient, "x^T x", "v", "v is not declared"),
        (derive.gradient, "v^T x", "v", "v is not declared"),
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
