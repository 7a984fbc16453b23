"""Working puts a right result forward, though not every word around it is known."""

import pytest

GIVEN = "given = ['X: n x d', 'y: n', 'w: d', 'n > d']"
GRADIENT = "answer = '2 X^T (X w - y)'"
WORKED = r"$$\nabla L = \nabla \|Xw - y\|^2 = 2X^T(Xw - y)$$"


def points(course, key, answer):
    course.assign(f"{GIVEN}\n[[question]]\nid = 'q1'\n{key}")
    return course.points(course.table([["student", "q1"], ["a", answer]]))["a"][0]


@pytest.mark.parametrize(
    "answer",
    [
        "Grinding through the algebra gets us to @",
        "@ Happily, the quadratic bowl has a unique bottom somewhere in the middle.",
        r"@ Curvature, roughly $\kappa = \rho(M)$, then governs the speed.",
    ],
)
def test_unknown_words_leave_a_worked_result_its_mark(course, answer):
    assert points(course, GRADIENT, answer.replace("@", WORKED)) == 1
    assert points(course, GRADIENT, answer.replace("@", WORKED.replace("2X", "3X"))) != 1


@pytest.mark.parametrize(
    "answer",
    [
        "@ divided by n.",
        "@ Now halve it.",
        "@ The answer is the negative of this.",
        "@ But that is wrong.",
        "It is not the case that @",
        "Perhaps @ or maybe $X^T y$.",
        r"@ Therefore $\nabla L = q X^T y$.",
        r"@ $$\nabla L = X^T y$$",
    ],
)
def test_words_that_change_a_worked_result_keep_its_mark_back(course, answer):
    assert points(course, GRADIENT, answer.replace("@", WORKED)) != 1


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("The columns are independent. So the statement is true.", 1),
        ("The columns are dependent, hence false.", 0),
        ("It looks false at first. So it is true.", None),
        ("True. The rank is full. If it dropped, we would see it.", 1),
        ("True, if the columns are independent.", None),
    ],
)
def test_a_verdict_may_close_its_argument(course, answer, expected):
    assert points(course, "answer = true", answer) == expected


def test_a_whole_proof_stands_beside_what_cannot_be_checked(course):
    key = "given = ['H = X (X^T X)^{-1} X^T']\nshow = 'H H = H'"
    proof = "$$HH = X(X^TX)^{-1}X^TX(X^TX)^{-1}X^T = X(X^TX)^{-1}X^T = H$$"
    aside = r" Geometrically, $\Pi(\mathcal{C}) = \Pi(\Pi(\mathcal{C})) = \mathcal{C}$."
    assert points(course, key, proof + aside) == 1
    assert points(course, key, aside) is None


def test_a_students_text_macros_are_written_out(course):
    course.assign("[[question]]\nid = '1'\nanswer = true")
    text = r"""\newcommand{\red}[1]{{\color{red}#1}}\newcommand{\yes}{True}
\begin{document}\section*{Problem 1}
\red{\yes}, since the rank is full.\end{document}"""
    assert course.points(course.files({"a.tex": text}))["a"] == [1]
    feedback = (course.out / "feedback" / "a.txt").read_text(encoding="utf-8")
    assert r"\red" not in feedback


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("0.62 (13/21)", 1),
        ("0.619 (61.9%)", 1),
        ("13/21 = 0.62", 1),
        ("13/7 x 1/3 ≈ 0.619", 1),
        ("100 - 38.1 = 61.9%", 1),
        ("*0.619 (13/21)*", 1),
        ("0.5 (13/21)", None),
        ("0.619 (8/21)", None),
        ("61.9", None),
        ("0.381 (8/21)", 0),
        ("8/21 = 0.38", 0),
    ],
)
def test_a_number_beside_its_restatement(course, answer, expected):
    assert points(course, "answer = '13/21'\ndigits = 2", answer) == expected


def test_a_bracket_that_is_left_open_may_earn_a_mark(course):
    assert [points(course, GRADIENT, f"{c} X^T (X w - y") for c in "23"] == [1, None]


def test_a_special_case_leaves_the_general_result_its_mark(course):
    key = "given = ['G: d x d']\nanswer = 'w = (X^T X + G^T G)^{-1} X^T y'"
    general = r"$$(X^TX + G^TG) w = X^Ty$$ so $$w = (X^TX + G^TG)^{-1} X^Ty$$"
    special = r"$$w = (X^TX + t^2 I)^{-1} X^Ty$$"
    assert points(course, key, f"{general} If we let $G = tI$, we get {special}") == 1
    assert points(course, key, f"{general} Therefore {special}") is None


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        (r"$\sum_i \log p(\mathbf{x}_{i} \mid y_i)$", 1),
        (r"$2 \sum_i \log p\left(x_i | y_i\right)$", 0),
        (r"$\sum_i \log p(y_i | x_i)$", None),
        (r"$\sum_i \log p(x_{i+1} | y_i)$", None),
    ],
)
def test_an_alias_may_stand_for_a_term_of_the_handout(course, answer, expected):
    key = (
        "given = ['q: n positive']\naliases = ['p(x_i | y_i) = q_i']\nanswer = '\\sum_i \\log q_i'"
    )
    assert points(course, key, answer) == expected


@pytest.mark.parametrize(
    ("truth", "answer", "expected"),
    [
        ("false", "Both can happen, so they are not disjoint.", 1),
        ("true", "They are disjoint, since the sum is one.", 1),
        ("true", "They are not disjoint.", None),
        ("true", "If they are disjoint, the sum is one. It is 1.2.", None),
        ("true", "They are disjoint, but only at first sight.", None),
        ("true", "I do not think they are disjoint.", None),
        ("false", "Nobody could say that they are not disjoint.", None),
        ("false", "A and C are not disjoint. A and B are disjoint.", None),
    ],
)
def test_a_verdict_may_echo_its_question(course, truth, answer, expected):
    assert (
        points(course, f"wording = 'Are A and B disjoint?'\nanswer = {truth}", answer) == expected
    )


def test_numbers_that_are_right_for_no_result_need_no_labels(course):
    key = "answer.low = 3\nanswer.high = 4"
    answers = ("5\n6", "4\n3", "5", "5\n6\n7")
    assert [points(course, key, answer) for answer in answers] == [0, None, None, None]


def test_a_proof_may_spell_the_derivative_its_own_way(course):
    key = r"""given = ['t: scalar', 'g(t) = 1/(1 + e^{-t})']
show = '\frac{d}{dt} g(t) = g(t)(1 - g(t))'"""
    steps = r"= e^{-t}(1 + e^{-t})^{-2} = \frac{1}{1+e^{-t}} \frac{e^{-t}}{1+e^{-t}}"
    steps += " = g(t)(1 - g(t))$$"
    assert points(course, key, rf"$$g'(t) {steps}") == 1
    assert points(course, key, rf"$$\frac{{d}}{{dt}} (1 + e^{{-t}})^{{-1}} {steps}") == 1
    assert points(course, key, r"$$g'(t) = g(t)(1 - g(t))$$") != 1


def marks(course, handout, key, work):
    course.write("handout.md", handout)
    course.assign(f"template = 'handout.md'\n{key}")
    return course.points(course.files({"a.md": work}))["a"]


@pytest.mark.parametrize(
    ("handout", "step", "expected"),
    [
        ("Write a step of gradient descent for $w$, given $X$ and $y$.", r"\eta", 1),
        ("Write a step of gradient descent for $w$, given $X$ and $y$.", r"2\eta", None),
        (r"Write a step for $w$, given $X$, $y$ and the rate $\alpha$.", r"\eta", None),
        (r"Write a step for $w$, given $X$, $y$ and the noise $\eta$.", r"\eta", None),
    ],
)
def test_a_letter_that_the_problem_does_not_print_is_free(course, handout, step, expected):
    key = rf"""{GIVEN}
[[question]]
id = '1'
given = ['\alpha: scalar positive']
answer = 'w - \alpha X^T (Xw - y)'"""
    handout = f"## Problem 1\n\n{handout}\n\n"
    assert marks(course, handout, key, rf"{handout}$$w - {step} X^T (Xw - y)$$") == [expected]


def keyed(*answers):
    return "".join(f"[[question]]\nid = '{part}'\nanswer = {value}\n" for part, value in answers)


def test_a_nested_list_that_opens_on_its_parents_line_stays_in_its_problem(course):
    first = "## Problem 1\n\n1. Add one and one.\n2. Now multiply.\n"
    first += "   a) Two by two.\n   b) Two by three.\n\n## Solution\n\n"
    second = "## Problem 2\n\n1. Halve ten for us.\n2. Halve twenty for us.\n\n## Solution\n\n"
    work = f"{first}1. $2$\n\n2. (a) $4$\n\n   (b) $6$\n\n{second}1. $5$\n\n2. $10$\n"
    key = keyed(("1.1", 2), ("1.2.a", 4), ("1.2.b", 6), ("2.1", 5), ("2.2", 10))
    assert marks(course, first + second, key, work) == [1] * 5


def test_problems_with_titles_and_no_numbers(course):
    handout = (
        "**Coins.** (2.1, p. 40) Toss two fair coins at once.\n\n(a) How many outcomes?\n\n@\n\n"
        "(b) How many have a head?\n\n@\n\n"
        "**Dice.** (2.2, p. 41) Roll two fair dice at once.\n\n@\n\n"
        "(a) How many outcomes are there now?\n\n@\n"
    )
    work = handout.replace("@", "{}").format("4", "3", "Each has $6$ faces.", "36")
    key = keyed(("1.a", 4), ("1.b", 3), ("2.a", 36))
    assert marks(course, handout.replace("@", ""), key, work) == [1, 1, 1]


def test_a_heading_after_quoted_wording_stays_in_its_problem(course):
    handout = "## Problem 1\n\nAdd one and one.\n\n## Problem 2\n\n(a) Take half of ten now.\n\n"
    course.write("handout.md", handout + "(b) Take half of twenty now.\n")
    course.assign("template = 'handout.md'\n" + keyed(("1", 2), ("2.a", 5), ("2.b", 10)))
    work = r"""\section*{Problem 1} $2$
\section*{Problem 2}
\subsection*{a.} Take half of ten now. $5$
\subsection*{b.} $10$"""
    assert course.points(course.files({"a.tex": work}))["a"] == [1, 1, 1]


@pytest.mark.parametrize(
    ("said", "expected"),
    [("The area is 8.85%.", 1), ("The area is 9.85%.", None), ("It is not 8.85%.", None)],
)
def test_the_result_that_is_written_beside_code(course, said, expected):
    handout = "## Problem 1\n\nFind the area in the tail.\n\n"
    code = '```r\nz <- -1.35\nshade(z, side = "left")\n```\n\n'
    work = f"{handout}{code}{said}\n\n{code}"
    assert marks(course, handout, keyed(("1", 0.0885)), work) == [expected]


def test_a_frame_in_the_text_is_a_box(course):
    course.assign(keyed(("1", 12)))
    work = r"\section*{Problem 1} Behold, \framebox[1.1\width]{\textbf{$@$}} beats $11$."
    files = {f"{name}.tex": work.replace("@", value) for name, value in (("a", "12"), ("b", "13"))}
    assert course.points(course.files(files)) == {"a": [1], "b": [0]}


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("$O(n)$ by scanning the whole shelf.", 1),
        ("$O(n^2)$ by scanning the whole shelf.", None),
        ("Multiply $O(n)$ by scanning time.", None),
        ("$O(n)$, using twice that for ties.", None),
    ],
)
def test_a_result_may_be_followed_by_its_method(course, answer, expected):
    assert points(course, "answer = 'O(n)'", answer) == expected


def test_worked_results_may_come_in_any_order(course):
    key = "given = ['a, b: scalar positive']\nanswer.mean = 'a/(a+b)'\nanswer.odds = 'a/b'"
    odds, mean = (
        r"$$R = \frac{2a}{2b} = \frac{a}{b}$$",
        r"$$E = 1 - \frac{b}{a+b} = \frac{a}{a+b}$$",
    )
    assert points(course, key, odds + mean) == 2
    assert points(course, key, "$a/b$, $a/(a+b)$") is None


@pytest.mark.parametrize(
    "ending",
    [
        "The gradient is the negative of $$@$$",
        "The gradient is thrice $$@$$",
        "The gradient is $$@$$ tripled.",
        r"So $$\nabla L = @$$ geteilt durch n.",
        "I was unable to reach $$@$$",
        r"$$g = 2X^TXw - 2X^Ty = @$$ Hmm, the real gradient should be $v = X^T y$ I guess",
        r"$$g = 2X^TXw - 2X^Ty = @$$ With $X = Z$, finally $$g = Z^T(Zw-y)$$",
    ],
)
def test_working_does_not_excuse_words_that_act_on_the_result(course, ending):
    working = r"$L = \|Xw-y\|^2 = (Xw-y)^T(Xw-y)$. "
    assert points(course, GRADIENT, working + ending.replace("@", "2X^T(Xw - y)")) is None


@pytest.mark.parametrize(
    "tail",
    [
        " is the chance of failure, so success has the complement.",
        ". The complement of that is the answer.",
        " per coin, so $0.7$ in all.",
    ],
)
def test_a_right_number_may_be_only_a_stage(course, tail):
    assert points(course, "answer = '0.35'", f"$0.7/2 = 0.35${tail}") != 1


def test_a_handout_may_list_its_parts_again_for_the_answers(course):
    handout = (
        "## Problem 1\n\n1. Add one and one.\n2. Now multiply.\n   (a) Two by two.\n"
        "   (b) Two by three.\n3. Halve ten for us.\n\n## Solution\n\n"
        "1. @\n\n2. (a) @\n\n   (b) @\n\n3. @\n"
    )
    work = handout.replace("@", "${}$").format(2, 4, 6, 5)
    key = keyed(("1.1", 2), ("1.2.a", 4), ("1.2.b", 6), ("1.3", 5))
    assert marks(course, handout.replace("@", ""), key, work) == [1] * 4


def test_no_part_is_blank_while_all_the_work_is_listed_under_the_last(course):
    handout = "## Problem 1\n\n(a) Add one and one.\n\n(b) Halve ten for us.\n\nWrite here:\n\n"
    handout += "1. First of all @\n\n2. Second of all @\n"
    key, blank = keyed(("1.a", 2), ("1.b", 5)), handout.replace("@", "")
    assert marks(course, blank, key, handout.replace("@", "${}$").format(2, 5))[0] is None
    assert marks(course, blank, key, blank) == [0, 0]


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("Yes. Since the node is not observed, every path is blocked.", 1),
        ("- **yes - the slope is small**", 1),
        ("Yes. But only for large samples.", None),
        ("Yes. This is assuming that nothing is observed.", None),
        ("Yes. The path is blocked. In general it fails.", None),
        ("No the path is open.", 0),
        ("No path is open.", None),
    ],
)
def test_reasons_after_a_verdict_are_no_reservation(course, answer, expected):
    assert points(course, "answer = true", answer) == expected


def test_a_course_may_have_its_own_letter_for_an_index(course):
    key = "given = ['u: N positive']\nanswer = '\\log u_i'"
    assert [points(course, key, rf"{c}\log u_m") for c in ("", "2")] == [1, None]


def test_items_that_are_labelled_like_an_earlier_problems_parts(course):
    handout = "## Problem 1\n\n(a) Add one and one. @\n\n## Problem 2\n\n"
    handout += "1a. Halve ten for us. @\n\n1b. Halve twenty for us. @\n\n2a. Square three now. @\n"
    work = handout.replace("@", "${}$").format(2, 5, 10, 9)
    key = keyed(("1.a", 2), ("2.1.a", 5), ("2.1.b", 10), ("2.2.a", 9))
    assert marks(course, handout.replace("@", ""), key, work) == [1] * 4


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ("The sum of squares is positive, so it is a valid kernel.", 1),
        ("Since $K_1$ is a kernel, the matrix is symmetric.", None),
        ("$K_1$ is a kernel. The sum fails.", None),
        ("It is a kernel when the weights agree.", None),
        ("It is a kernel. The sum of squares is positive.", 1),
        ("Take $K_1$; it is a kernel. The sum has a negative eigenvalue.", None),
        ("Each of these is a kernel. Their sum is indefinite.", None),
    ],
)
def test_the_question_may_stand_above_its_parts(course, said, expected):
    handout = "## Problem 1\n\nFor each, state whether it is a kernel.\n\n(a) $K_1 + K_2$\n\n"
    assert marks(course, handout, keyed(("1.a", "true")), handout + said) == [expected]


NESTED = r"""\begin{document}
\begin{problem} Add one and one. \end{problem} \begin{solution} $2$ \end{solution}
\begin{problem} \begin{enumerate}
\item Now multiply. \begin{enumerate} \item Two by two. \item Two by three. \end{enumerate}
\item Then divide. \begin{enumerate} \item Halve ten for us. \item Halve six for us. \end{enumerate}
\end{enumerate} \end{problem}
@
\end{document}"""


def tex_marks(course, handout, key, work, name="a.tex"):
    course.write("hw.tex", handout)
    course.assign(f"template = 'hw.tex'\n{key}")
    return course.points(course.files({name: work}))["a"]


def test_headings_in_one_problems_space_number_its_parts(course):
    key = keyed(("2.1.a", 4), ("2.1.b", 6), ("2.2.a", 5), ("2.2.b", 3))
    own = zip(("1(a)", "1(b)", "2(a)", "2(b)"), (4, 6, 5, 3), strict=True)
    work = "".join(f"\\paragraph{{{label}.}}\nIt is ${value}$.\n\n" for label, value in own)
    handout = NESTED.replace("@", "\\begin{solution}\n@\n\\end{solution}")
    assert tex_marks(course, handout.replace("@", ""), key, handout.replace("@", work)) == [1] * 4


def test_one_solution_under_the_last_part_may_list_them_all(course):
    key = keyed(("2.1.a", 4), ("2.1.b", 6), ("2.2.a", 5), ("2.2.b", 3))
    page = (
        "**Problem 1** Add one and one.\n\n**Solution**: $2$\n\n**Problem 2**\n\n"
        "1. Now multiply.\n\n(a) Two by two.\n\n(b) Two by three.\n\n2. Then divide.\n\n"
        "(a) Halve ten for us.\n\n(b) Halve six for us.\n\n**Solution**:\n\n"
        "1. (a) It is $4$.\n\n(b) It is $6$.\n\n2. (a) It is $5$.\n\n(b) It is $3$.\n"
    )
    handout = NESTED.replace("@", r"\begin{solution} \end{solution}")
    assert tex_marks(course, handout, key, page, "a.md") == [1] * 4


def test_a_list_before_the_numbered_sections_takes_no_number(course):
    section = r"\section{%s} \begin{enumerate} \item %s @ \item %s @ \end{enumerate}" + "\n"
    handout = r"\section*{You} \begin{enumerate} \item Name: \item Number: \end{enumerate}" + "\n"
    handout += section % ("Sums", "Add one and one.", "Add two and two.")
    handout += section % ("Halves", "Halve ten for us.", "Halve six for us.")
    key, work = keyed(("1.1", 2), ("2.2", 3)), handout
    for value in (2, 4, 5, 3):
        work = work.replace("@", f"${value}$", 1)
    assert tex_marks(course, handout.replace("@", ""), key, work) == [1, 1]


def test_a_blank_line_in_an_inline_matrix_hides_no_part(course):
    handout = "For $M = \\begin{pmatrix} 3 \\\\ 4\n\n\\end{pmatrix}$, find these.\n"
    handout += r"\begin{enumerate} \item Norm $\|M\|$. @ \item Sum $1^T M$. @ \end{enumerate}"
    work = handout.replace("@", "$5$", 1).replace("@", "$7$")
    assert tex_marks(course, handout.replace("@", ""), keyed(("1", 5), ("2", 7)), work) == [1, 1]


def test_a_label_that_seems_indented_still_has_its_siblings(course):
    handout = "## Problem 1\n\n1. Draw the line.\n2. Add one and one.\n\n## Solution\n\n"
    assert marks(course, handout, keyed(("1.2", 2)), f"{handout}   1.\n\n2. It is $2$.\n") == [1]


def test_a_file_for_one_answer_knows_the_question_that_includes_it(course):
    main = r"\begin{document}\begin{enumerate} \item Expand $(a + b)^2$ for the wombat. "
    main += r"\input{one-sol} \item Say why. \end{enumerate}\end{document}"
    course.write("hw/main.tex", main)
    course.write("hw/one-sol.tex", r"\begin{answer}\end{answer}")
    course.assign(
        "template = 'hw'\n[[question]]\nid = 'q'\npart = 'one-sol.tex'\n"
        "given = ['a, b: scalar']\nanswer = 'a^2 + 2ab + b^2'"
    )
    files = {f"{name}/main.tex": main for name in "st"}
    for name, work in (("s", "$(a + b)^2$"), ("t", "$a^2 + 2ab + b^2$, for all wombat values")):
        files[f"{name}/one-sol.tex"] = rf"\begin{{answer}}{work}\end{{answer}}"
    assert course.points(course.files(files)) == {"s": [None], "t": [1]}


@pytest.mark.parametrize(
    "key, answer",
    [
        ("answer = '1/n'", r"$a = \pm \frac{1}{n}$"),
        ("answer = '[1, 2, 4]'\nwording = 'Give the weights of the words.'", "$w = [2, 1, 4]$"),
    ],
)
def test_what_the_question_may_allow_gets_no_zero(course, key, answer):
    assert points(course, key, answer) is None
    assert points(course, key, answer.replace("1", "3")) == 0


@pytest.mark.parametrize(
    "answer, expected",
    [
        ("No, it is not generally true.", 1),
        ("The equality does not hold. The sample is used twice.", 1),
        ("The equality does not hold. Actually it is true.", None),
        ("It does not hold, one might think. In fact it does.", None),
        ("It is not true that it fails.", None),
        ("The equality does not hold only by luck.", None),
    ],
)
def test_a_denial_answers_whether_it_is_true(course, answer, expected):
    assert points(course, "answer = false\nwording = 'Is the equation true?'", answer) == expected


def test_a_formula_may_go_on_to_its_value_on_the_data(course):
    course.write("hw.md", "## Problem 1\n\nThe goals were 2, 0, 1 and 5. Estimate their rate.\n")
    course.assign(f"template = 'hw.md'\n{GIVEN}\n[[question]]\nid = '1'\nanswer = 'sum(y)/n'")
    page = "## Problem 1\n\n$$\\lambda = \\frac{@}{n} \\sum_i y_i = 8/4 = 2$$"
    files = {"a.md": page.replace("@", "1"), "b.md": page.replace("@", "2")}
    found = course.points(course.files(files))
    assert found["a"] == [1] != found["b"]


def test_a_term_s_alias_holds_in_a_student_s_own_definition(course):
    key = "answer = '2 X w'\naliases = ['\\phi(z) = w']"
    assert points(course, key, r"Let $r = X \phi(z)$. Then the result is $r + X \phi(z)$.") == 1


@pytest.mark.parametrize(
    "key, answer, expected", [("0.25", "0,25", 1), ("0.25", "0,35", 0), ("1.25", "1,250", None)]
)
def test_a_decimal_comma(course, key, answer, expected):
    assert points(course, f"answer = '{key}'", answer) == expected


@pytest.mark.parametrize(
    "key, answer, expected",
    [
        (r"\max_i y_i", r"$\theta = \max(y_i)$", 1),
        (r"\max_i y_i", r"$\theta = \min(y_i)$", 0),
        ("O(n^2)", "The nested loops give us a running time of $O(n^2)$.", 1),
        ("O(n^2)", "The nested loops do not have a running time of $O(n^2)$.", None),
        ("O(n^2)", "Each of the n passes is $O(n^2)$.", None),
        ("2398", "The pollster needs a quarter of 2398.", None),
        ("O(n^2)", "The nested loops give us a square root of $O(n^2)$.", None),
    ],
)
def test_habits_of_short_results(course, key, answer, expected):
    assert points(course, f"answer = '{key}'", answer) == expected


def test_an_alias_may_respell_an_entry(course):
    key = "answer = '\\sum_i y_i^2'\naliases = ['y_{i,1} = y_i']"
    assert points(course, key, r"$\sum_{i=1}^n y_{i,1}^2$") == 1


@pytest.mark.parametrize("answer, expected", [("We cannot", 1), ("We can", None)])
def test_a_denial_may_name_what_the_question_is_about(course, answer, expected):
    key = "answer = false\nwording = 'Given the dataset, can you calculate its margin?'"
    assert points(course, key, f"{answer} calculate the margin of this dataset.") == expected


@pytest.mark.parametrize(
    "answer, expected",
    [(r"w - \nabla_w L(w)", None), (r"\nabla_w L(w)", 0), (r"w - \nabla_w \|Xw - y\|^2", 0)],
)
def test_an_update_may_name_its_gradient(course, answer, expected):
    key = "given = ['L(w) = \\|Xw - y\\|^2']\nanswer = 'w - 2 X^T (X w - y)'"
    assert points(course, key, answer) == expected
