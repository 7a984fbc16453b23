"""Keys that are left for the checker to work out, each with a right answer and a wrong one."""

import pytest

import derive


@pytest.mark.parametrize(
    "given, reference, right, wrong",
    [
        ("X ~ Exponential(r)", "median(X)", r"\ln(2)/r", "1/r"),
        ("L ~ Gamma(a, b); T ~ Exponential(L)", "P(T > 1 | L)", "e^{-L}", "1 - e^{-L}"),
        ("x: scalar", "x^2 - 4x + 3 = 0", "x_1 = 3, x_2 = 1", "x_1 = 1, x_2 = 2"),
        ("z: scalar complex", "z^2 + 2z + 5 = 0", r"z = -1 \pm 2i", r"z = 1 \pm 2i"),
        ("", "z^2 + 4 = 0", r"\{2i, -2i\}", r"\{4i, -4i\}"),
        ("a: m; b: n", "vec(a b^T)", r"b \otimes a", r"a \otimes b"),
        ("", r"O(\sum_{k=1}^n n/k)", r"O(n \log n)", "O(n)"),
        ("", r"\iint_{x, y \ge 0, x + y \le 1} x y \, dx \, dy", "1/24", "1/12"),
        ("", "3, 1/2", "x = 1/2 or x = 3", "x = 1/2 or x = 4"),
        ("", r"\cos x + C", r"\cos x + 1 + c", r"\sin x + K"),
        ("y: scalar", r"y \ln(e)", "y", "e y"),
    ],
)
def test_a_right_and_a_wrong_answer(given, reference, right, wrong):
    statuses = [derive.verify(answer, reference, given).status for answer in (right, wrong)]
    assert statuses == ["correct", "incorrect"]


@pytest.mark.parametrize(
    "reference, answer",
    [
        (r"e^{j\omega}", r"\cos\omega + j\sin\omega"),
        ("C_{10}^{4}", "210"),
        (r"16\pi\;m^2", r"16\pi"),
    ],
)
def test_another_convention_costs_no_mark(reference, answer):
    assert derive.verify(answer, reference).status == "undecided"


def test_a_name_has_one_distribution():
    with pytest.raises(derive.InputError, match="X already has another distribution"):
        derive.verify("2", "E[X]", given=["X ~ N(0, 1)", "X ~ Poisson(2)"])
