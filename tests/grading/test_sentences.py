"""Results and verdicts that are stated inside sentences."""

import pytest

BULBS = "A bulb burns for 9,000 hours on average. Find the chance that it lasts over 10,500 hours."


def mark(course, question, key, work, part="1"):
    handout = f"## Problem 1\n\n{question}\n\n"
    course.write("handout.md", handout)
    course.assign(f"template = 'handout.md'\n[[question]]\nid = '{part}'\n{key}")
    return course.points(course.files({"a.md": handout + work}))["a"][0]


@pytest.mark.parametrize(
    ("work", "expected"),
    [
        ("There is about a 6.68% chance that the lamp survives.", 1),
        ("The chance that a lamp survives 10,500 hours is roughly 0.0668.", 1),
        ("We need 0.0668 hours to be safe.", 1),
        ("With 4 bins (5 - 1 of them) the chi-squared chance is 0.0668.", 1),
        ("We need thrice 0.0668.", None),
        ("We get 0.0668 hours apiece, and we own a pair.", None),
        ("1 - pnorm(10500, mean = 9000, sd = 1000)", 1),
        ("pnorm(q = 10500, 9000, 1000, lower.tail = FALSE)", 1),
        ("pnorm(10500, 9000, 1000)", 0),
        ("The chance that a lamp survives is 0.0868.", None),
        ("The chance that a lamp survives is not 0.0668.", None),
        ("The chance that a lamp does not survive is 0.0668.", None),
        ("The chance that a lamp survives is less than 0.0668.", None),
        ("Half of the lamp's chance is 0.0668.", None),
        ("The lamp's chance is the complement of 0.0668.", None),
        ("The lamp's chance is 0.0668 squared.", None),
        ("The lamp's chance is 0.0668 thrice over.", None),
        ("The lamp's tail is 0.0668. Double it.", None),
        ("The lamp's tail is 0.0668, so the chance is 0.1336.", None),
        ("The lamp's chance is 0.0668 or maybe 0.9332.", None),
    ],
)
def test_a_precise_number_in_a_sentence(course, work, expected):
    assert mark(course, BULBS, "answer = 0.0668\ntolerance = 0.0005", work) == expected


@pytest.mark.parametrize(
    ("work", "expected"),
    [
        (r"$h = 40 + 2 = 42 \text{ mm}$", 1),
        ("The height is 42mm.", 1),
        ("$h = 42$ millimeters", 1),
        (r"$h = 42 \text{ cm}$", None),
        ("The height is 42 km.", None),
    ],
)
def test_a_unit_is_harmless_if_the_problem_names_it(course, work, expected):
    assert mark(course, "Find the height in mm.", "answer = 42", work) == expected


@pytest.mark.parametrize(
    ("work", "expected"),
    [
        ("The interval is 29.51 - 31.87.", 2),
        ("The interval is from 29.51 to 31.87.", 2),
        ("The interval is 31.87 - 29.51.", None),
        ("The interval is not from 29.51 to 31.87.", None),
    ],
)
def test_the_ends_of_an_interval(course, work, expected):
    assert mark(course, "Estimate it.", "answer.low = 29.51\nanswer.high = 31.87", work) == expected


@pytest.mark.parametrize(
    ("work", "expected"),
    [
        ("It is largest when $u = 2, v = 1$.", 2),
        ("It is not largest when $u = 2, v = 1$.", None),
        ("It is zero when $u = 2, v = 1$.", None),
        ("It is smallest when $u = 2, v = 1$. It is largest when $u = 0, v = 0$.", None),
    ],
)
def test_the_place_of_an_optimum_may_be_a_condition(course, work, expected):
    assert mark(course, "Where is it largest?", "answer.u = 2\nanswer.v = 1", work) == expected


@pytest.mark.parametrize(
    ("truth", "work", "expected"),
    [
        ("false", "It doesn't. The matrix is tall.", 1),
        ("true", "It does, because the matrix is square.", 1),
        ("false", "The formula does not apply. The matrix is tall.", 1),
        ("false", "The formula does not apply slowly.", None),
        ("false", "The inverse does not exist.", None),
        ("false", "It doesn't matter.", None),
        ("false", "I don't know why.", None),
        ("false", "I do not think the formula does not apply.", None),
        ("true", "It does. But only for two points.", None),
        ("true", "It does. The formula does not apply.", None),
        ("true", "It doesn't.", None),
    ],
)
def test_a_verdict_in_the_words_of_its_question(course, truth, work, expected):
    question = "For many points, does the formula apply directly to the data? Explain."
    assert mark(course, question, f"answer = {truth}", work) == expected


@pytest.mark.parametrize(
    ("work", "expected"),
    [
        ("T. The interval is narrow.", 1),
        ("F. The interval is wide.", 0),
        ("**False** 46% of it is wide.", 0),
        ("**False** positives are rare.", None),
        ("Correct: the interval is narrow.", 1),
        ("False. The true mean lies outside.", 0),
        ("False. It is a true statement.", None),
        ("Correct answers are rare.", None),
        ("$T$: the statistic is large.", None),
    ],
)
def test_other_words_for_true_and_false(course, work, expected):
    assert mark(course, "(a) The margin is small.", "answer = true", work, "1.a") == expected


@pytest.mark.parametrize(
    ("work", "expected"),
    [
        ("I agree. The study was small.", 1),
        ("I do agree with this claim, since it was small.", 1),
        ("I agree with its critics.", None),
        ("I agree, but only in part.", None),
        ("I disagree.", None),
    ],
)
def test_agreeing(course, work, expected):
    assert mark(course, "Do you agree with this claim?", "answer = true", work) == expected


def test_numbers_that_a_denial_tells_apart_are_left_to_a_person(course):
    question = "Find the share of those who do and do not sleep well."
    work = "The share who do not sleep well is 0.051. The share who sleep well is 0.949."
    assert mark(course, question, "answer.well = 0.051\nanswer.badly = 0.949", work) is None


def test_the_label_of_part_f_is_no_verdict(course):
    question = "\n\n".join(f"({letter}) The margin is {letter * 3}." for letter in "abcdef")
    assert mark(course, question, "answer = true", "F. The margin holds.", "1.f") is None


def test_correct_is_no_answer_to_a_question(course):
    assert mark(course, "Is the claim mistaken?", "answer = true", "Correct.") is None


def test_columns_that_only_a_space_parts(course):
    key = "answer = '[1, 2; 3, 4]'"
    rows = (rf"$$\begin{{bmatrix}} 1\ 2 \\ 3\quad {last} \end{{bmatrix}}$$" for last in "45")
    right, wrong = (mark(course, "Write it out.", key, work) for work in rows)
    assert right == 1 and not wrong


@pytest.mark.parametrize("words", ["Без штрафа:", "Χωρίς ποινή:", "不加惩罚："])
def test_words_in_another_script_block_a_zero_and_a_wrong_step(course, words):
    course.assign(
        "given = ['X: n x d', 'y: n', 'w: d', 't: scalar positive']\n"
        "[[question]]\nid = 'q1'\nanswer = 'w = (X^T X + t I)^{-1} X^T y'"
    )
    work = f"$$w = (X^TX + tI)^{{-1}}X^Ty$$\n\n{words} $$w = (X^TX)^{{-1}}X^Ty$$"
    assert course.points(course.table([["student", "q1"], ["a", work]])) == {"a": [None]}
    assert "Wrong step" not in (course.out / "review.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("label", [r"\textbf{@} The sum is", "Subproblem @\n\nIt is"])
def test_more_labels_of_parts(course, label):
    course.assign("".join(f"[[question]]\nid = '1.{k}'\nanswer = {k + 6}\n" for k in (1, 2)))
    parts = "".join(f"{label.replace('@', str(k))} ${k + 6}$.\n\n" for k in (1, 2))
    work = "\\section*{Problem 1}\n" + parts
    assert course.points(course.files({"a.tex": work}))["a"] == [1, 1]


SPREAD = "given = ['\\rho: scalar', '\\sigma: scalar positive']\nanswer = '\\rho\\sigma^2'"


@pytest.mark.parametrize(
    ("work", "expected"),
    [
        (r"As $B \to \infty$, the wobble tends to $\rho\sigma^2$.", 1),
        (r"It converges to $\rho\sigma^2$, and so we can't shrink the wobble with more trees.", 1),
        (r"The wobble is $\rho\sigma^2$, and we must then double it.", None),
        (r"The wobble is $\rho\sigma^2$, tripled.", None),
        (r"The wobble is $\rho\sigma^2$ (divided by the count of the trees in all).", None),
        (r"Half the wobble tends to $\rho\sigma^2$.", None),
        (r"The wobble never tends to $\rho\sigma^2$.", None),
        (r"The wobble is the antithesis of $\rho\sigma^2$.", None),
        (r"The wobble tends to $2\rho\sigma^2$.", None),
    ],
)
def test_a_formula_in_a_sentence_of_the_writers_own(course, work, expected):
    assert mark(course, "Find the limit.", SPREAD, work) == expected


@pytest.mark.parametrize(
    ("sequel", "expected"),
    [
        ("This is the usual floor, and no forest of any height gets below the floor.", 1),
        ("This is the usual floor, and we divide by two.", None),
        ("This must be divided by two, as every forest that we could grow has a twin.", None),
    ],
)
def test_a_later_sentence_changes_a_result_only_in_a_clause_about_it(course, sequel, expected):
    work = rf"$$v = \sigma \rho \sigma = \rho\sigma^2$$ {sequel}"
    assert mark(course, "Find the limit.", SPREAD, work) == expected


@pytest.mark.parametrize(
    ("work", "expected"),
    [
        (r"The fits are the same for $\lambda = s/t$", 1),
        (r"The fits are the same for $\lambda = t/s$", None),
        (r"They differ for $\lambda = t/s$. They are the same for $\lambda = s/t$", None),
    ],
)
def test_what_is_asked_for_may_be_given_as_a_condition(course, work, expected):
    key = "given = ['s, t: scalar positive']\nanswer = '\\lambda = s/t'"
    working = r"$$P(w) = t A(w) + s B(w) = t (A(w) + (s/t) B(w))$$ "
    assert mark(course, "When are they the same?", key, working + work) == expected


def test_values_under_the_headings_of_their_cases(course):
    key = "answer.few = 0.82\nanswer.many = 0.14\nanswer.B = 691"
    work = "$$B = 10: {}, \\quad B = 100: 0.14$$\n\nSo $B = 691$."
    assert [mark(course, "Bound it.", key, work.format(v)) for v in (0.82, 0.5)] == [3, None]


@pytest.mark.parametrize(
    ("work", "expected"),
    [
        (r"$\nabla f = <2x_1, 3>$", 1),
        (r"$\langle 2x_1, 3 \rangle$", 1),
        (r"$\nabla f = <x_1, 3>$", None),
        (r"$[x_1; 3]$", 0),
        (r"$x x^T$", None),
    ],
)
def test_a_shape_that_no_edit_mends_is_no_ground_for_a_zero(course, work, expected):
    assert (
        mark(course, "Differentiate.", "given = ['x: 2']\nanswer = '[2x_1; 3]'", work) == expected
    )


def test_the_questions_own_name_for_the_answer_earns_nothing(course):
    question = r"Let $L_{ridge}(w) = \|w\|^2 + 1$. Write the objective out."
    key = "given = ['w: d']\nanswer = 'w^T w + 1'"
    assert mark(course, question, key, "It is $L_{ridge}(w)$.") is None


def test_functions_that_only_a_subscript_tells_apart(course):
    key = "given = ['a, b: scalar positive']\naliases = ['p_g(x) = a', 'p_{data}(x) = b']\n"
    key += "answer = 'a / (a + b)'"
    work = r"$\frac{p_%s(x)}{p_g(x) + p_{data}(x)}$"
    assert [mark(course, "Find it.", key, work % top) for top in ("g", "{data}")] == [1, 0]


def test_a_variance_that_an_earlier_line_names(course):
    key = "given = ['\\sigma, t: scalar positive']\nanswer = '\\sigma^2 + 1/t'"
    work = r"Let $\sigma_n^2 = 1/t$. The variance is $\sigma^2 + \sigma_n^2$."
    assert mark(course, "Find it.", key, work) == 1


@pytest.mark.parametrize(
    ("work", "expected"),
    [
        (r"$\nabla f(w) = A w - u$", None),
        (r"$w = A u$", 0),
        (r"$w = (A) \backslash u$", 1),
        (r"$w = A^{-1} u$ $\qedsymbol$", 1),
    ],
)
def test_ways_to_end_the_solving_of_a_system(course, work, expected):
    key = "given = ['A: d x d spd', 'w: d', 'u: d']\nanswer = 'w = A^{-1} u'"
    assert mark(course, "Find the minimizer.", key, work) == expected


def test_an_entropy_may_be_in_bits(course):
    work = r"$H = 0.5 + 0.311 = 0.811$ bits"
    asked = ("Find the entropy.", "Find the chance.")
    assert [mark(course, one, "answer = 0.811", work) for one in asked] == [1, None]


def test_a_verdict_may_be_said_of_the_statement(course):
    works = ("It is a true statement.", "It is a true statement only for squares.")
    assert [mark(course, "(a) It is small.", "answer = true", w, "1.a") for w in works] == [1, None]
