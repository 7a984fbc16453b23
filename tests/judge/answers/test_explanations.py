"""What a student is told. «…» marks the span that the verdict must point at."""

import ast
from fractions import Fraction

import pytest

import derive

GIVEN = ["X: n x d", "y: n", "w: d", "n > d", r"\lambda: scalar positive", "A: d x d", "z: n"]
RIDGE = r"(X^T X + \lambda I)^{-1} X^T y"


def unmark(marked):
    start = marked.index("«")
    return marked.replace("«", "").replace("»", ""), (start, marked.index("»") - 1)


@pytest.mark.parametrize(
    "marked, reference, mistake",
    [
        (r"(X^T X - «\lambda I»)^{-1} X^T y", RIDGE, "sign"),
        (r"(X^T X + «2»\lambda I)^{-1} X^T y", RIDGE, "factor"),
        (r"«(X^T X + \lambda I)» X^T y", RIDGE, "missing-inverse"),
        (r"(X^T X + \lambda I)^{-1} X^T «z»", RIDGE, "wrong-symbol"),
        (r"(X^T X + \lambda I)^{-1} X^T y + «w»", RIDGE, "extra-term"),
        (r"«(X^T X)^{-1} X^T y»", RIDGE, "missing-term"),
        (r"(X^T X + \lambda I)^{-1} «X» y", RIDGE, "transpose"),
        (r"(X^T X + \lambda «I_n»)^{-1} X^T y", RIDGE, "index"),
        (r"(X^T X + «\lambda»)^{-1} X^T y", RIDGE, "missing-term"),
        (r"«X^T X A w»", "A X^T X w", "order"),
        (r"«A \odot A»", "A^2", "elementwise"),
        (r"«X»^{-1} y", "(X^T X)^{-1} X^T y", "inverse-of-product"),
        (r"«\sum_{i=2}^n y_i»", r"n \bar y", "index"),
        (r"«\frac{y^T z}{n - d}»", r"\frac{y^T z}{n}", "factor"),
        (r"«X y» X", "w", "shape"),
    ],
)
def test_mistake_is_named_and_placed(marked, reference, mistake):
    answer, (start, end) = unmark(marked)
    verdict = derive.verify(answer, reference, GIVEN)
    assert (verdict.status, verdict.mistake) == ("incorrect", mistake), verdict
    assert verdict.span == (start, end)


@pytest.mark.parametrize(
    "marked, words",
    [
        ("«(»X^T y", "never closed"),
        ("X^T y«)»", "never opened"),
        (r"«\lamda» w", r"Did you mean \lambda?"),
        ("X^T «Y»", "Did you mean y?"),
        ("X^T y «+»", "missing after +"),
        (r"«\|»w^T w", "never closed"),
        ("X^T y «¤»", "no meaning"),
        ("y_1 + «...» + w_d", "Write a sum"),
    ],
)
def test_unreadable_answer_points_at_the_cause(marked, words):
    answer, span = unmark(marked)
    verdict = derive.verify(answer, RIDGE, GIVEN)
    assert (verdict.status, verdict.span) == ("unreadable", span)
    assert words in str(verdict)


def test_counterexample_is_small_and_can_be_redone_by_hand():
    example = derive.verify("(y + z)^T (y + z)", "y^T y + z^T z", ["y: n", "z: n"]).counterexample
    y, z = (ast.literal_eval(example.values[name]) for name in "yz")
    assert abs(y) <= 3 and abs(z) <= 3
    assert (Fraction(example.expected), Fraction(example.found)) == (y * y + z * z, (y + z) ** 2)


@pytest.mark.parametrize(
    "answer, reference, proviso",
    [
        ("2 A w", "(A + A^T) w", "A were symmetric"),
        ("X^{-1} y", "(X^T X)^{-1} X^T y", "X were square"),
        ("A^T", "A^{-1}", "A were orthogonal"),
    ],
)
def test_the_assumption_that_would_make_it_right_is_named(answer, reference, proviso):
    verdict = derive.verify(answer, reference, GIVEN)
    assert verdict.status == "incorrect"
    assert proviso in verdict.hint


def test_a_verdict_is_truthy_only_when_correct_and_says_what_it_rests_on():
    right = derive.verify("w^T w", r"\|w\|^2", GIVEN)
    assert right and right.read_as == "wᵀw" and right.basis == "agrees at 8 points to 60 digits"
    assert not any(derive.verify(answer, "w", GIVEN) for answer in ("2w", "(", "9^9^9^9 w"))


def test_a_verdict_in_a_notebook_keeps_text_as_text():
    assert "<b>x" not in derive.verify(r"w \text{<b>x y</b>} w", "w", GIVEN)._repr_html_()


def test_the_names_offered_for_an_equation_are_those_that_were_given():
    verdict = derive.verify("X^TXq = X^Ty", "X^TXw = X^Ty", [*GIVEN[:3], "N = n"])
    assert str(verdict).endswith("The names are N, X, d, n, w, y.")
