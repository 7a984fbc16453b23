"""A second reading must not pass a slip, and a convention left unsaid must not fail a step."""

import pytest

import derive


def statuses(text, given=()):
    return [step.status for step in derive.check(text, given=given, markup="md").steps]


@pytest.mark.parametrize(("power", "misread"), [("x^2/2", "x"), ("x^3/3", "x"), ("x^4/2", "x^2")])
def test_a_fraction_that_cancels_is_no_exponent(power, misread):
    text = f"$$f(x) = 2 ({misread} + 1) = 2 + 2 {power}$$"
    assert statuses(text, "x: scalar") == ["wrong"]


def test_a_fraction_in_lowest_terms_may_be_one():
    assert derive.verify("x^1/2", r"\sqrt{x}", given="x: scalar positive").status != "incorrect"


TRACE = r"$$t = \operatorname{tr}(PQ) = P_{ij} Q_{ji} = \operatorname{tr}(QP)$$"


def test_repeated_indices_are_not_wrong_where_no_convention_is_stated():
    assert statuses(TRACE, "P, Q: n x n") == ["unchecked", "unchecked"]


@pytest.mark.parametrize("words", ["We sum over repeated indices.", "Repeated indices imply sums."])
def test_the_convention_may_be_stated_without_its_name(words):
    assert statuses(f"{words} {TRACE}", "P, Q: n x n") == ["ok", "ok"]


@pytest.mark.parametrize(
    ("answer", "reference"), [("Ratan2(2, 2)", "R pi/4"), ("atan2^2(1, 0)", "pi^2/4")]
)
def test_the_digit_of_a_function_is_no_factor(answer, reference):
    assert derive.verify(answer, reference).status == "correct"


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        (r"\int_0^1 e^x dx = e", ["wrong"]),
        (r"\int_0^\pi \sin x \, dx = \int_0^1 e^u du = e - 1", ["wrong", "ok"]),
        (r"\int_0^1 \int_0^1 e^{xy} dx dy = \int_0^1 \int_0^1 e^{x + y} dx dy", ["wrong"]),
        (r"\int_0^1 c e^x dx = 1", []),
    ],
)
def test_a_false_value_of_an_integral_is_no_premise(formula, expected):
    assert statuses(f"$${formula}$$") == expected


@pytest.mark.parametrize(
    "text",
    [
        r"P(S | +) = \frac{P(+ | S) P(S)}{P(+)}",
        r"c = \langle k(\cdot, t), g + h \rangle"
        r" = \langle k(\cdot, t), g \rangle + \langle k(\cdot, t), h \rangle",
        r"z = \begin{bmatrix} a & \\ & b \end{bmatrix} \begin{bmatrix} u \\ v \end{bmatrix}"
        r" = \begin{bmatrix} a u \\ b v \end{bmatrix}",
        r"Z = \begin{bmatrix} & a & b & \\ & c & d \end{bmatrix}^T"
        r" = \begin{bmatrix} a & c \\ b & d \end{bmatrix}",
        r"z = |a| - |b| + g(-|a|) = g(-|a|) - (|b| - |a|)",
        r"z = E[logp(u, v)] = E[logp(u | v) + logp(v)]",
        r"z = \log(t)^k = k \log t",
        r"\small{\begin{matrix} \begin{array}{ll} z &= 1 + 2 \\ &= 3 \end{array} \end{matrix}}",
        r"\color{blue}{z = t + t = 2 t} \tag{1}",
        r"\frac{\partial^2}{\partial^2 t} t^3 = 6 t",
        r"z = \frac{dG(t)/dt}{s} + \frac{dG(t)/dt}{s} = 2 \frac{dG(t)/dt}{s}",
    ],
)
def test_a_habit_of_typesetting_is_read(text):
    assert [step.status for step in derive.check(f"$${text}$$", markup="md").steps] == ["ok"]


def test_the_two_outcomes_of_a_test_differ():
    text = r"$$P(S | +) = \frac{P(- | S) P(S)}{P(+)}$$"
    assert all(step.status != "ok" for step in derive.check(text, markup="md").steps)


def test_a_hypothesis_is_no_step():
    assert not derive.check(r"$$H_0: b_1 = 0$$ $$H_{1} : \mu = 2$$", markup="md").steps


def test_highlighted_code_is_skipped():
    text = r"\begin{Highlighting}[] d$x = d$y + 1 \\ $a + a = 3 a$ \end{Highlighting}"
    assert not derive.check(text, markup="tex").steps
