"""Each response is a number, so the tests see exactly which text was taken for which part."""

import json

import pytest

KEY = "".join(
    f'[[question]]\nid = "{name}"\nanswer = {value}\n'
    for name, value in {"1.a": 11, "1.b": 12, "2": 20}.items()
)
A = r"Work out the first quantity of this problem, which is $x = 22/2$."
B = r"Then do the same again for the second one, which is $z = 24/2$."
C = r"Finally, and for the most credit, show carefully that $u = 40/2$."
HANDOUTS = {
    "lists.tex": rf"""\begin{{document}} \begin{{enumerate}}
\item Two things. \begin{{enumerate}}
\item {A} @a
\item {B} @b
\end{{enumerate}} @1
\item {C} @c
\end{{enumerate}} \end{{document}}""",
    "exam.tex": rf"""\begin{{questions}} \question[4] Two things. \begin{{parts}}
\part[2] {A} \begin{{solution}} @a \end{{solution}}
\part[2] {B} \begin{{solution}} @b \end{{solution}}
\end{{parts}} @1
\question {C} \begin{{solution}} @c \end{{solution}} \end{{questions}}""",
    "problems.tex": rf"""\begin{{problem}}[Two things, 5 pts] \begin{{enumerate}}
\item {A} @a
\item {B} @b
\end{{enumerate}} \end{{problem}}
@1
\begin{{problem}} {C} \end{{problem}} \subsection*{{Solution}} @c
\subsection*{{Collaborators}}""",
    "headings.md": f"# HW\n\n## Problem 1\n\n### (a)\n{A}\n\n@a\n\n### (b)\n{B}\n\n@b\n\n@1\n\n"
    f"## Problem 2\n{C}\n\n@c\n",
    "items.md": f"1. Two things.\n   (a) {A}\n\n@a\n\n   (b) {B}\n\n@b\n\n@1\n\n2. {C}\n\n@c\n",
    "cells.ipynb": f"**Question 1.1** {A}|@a|**Question 1.2** {B}|@b|@1|**Question 2** {C}|@c",
}
RIGHT = {"a": "$x = 11$", "b": "$$z = 12$$", "c": "So $u = 20$."}


def filled(name, answers, text=None):
    text = text or HANDOUTS[name]
    for slot in "abc1":
        spare = "*Your answer here*" if name.endswith("ipynb") and slot != "1" else ""
        text = text.replace(f"@{slot}", answers.get(slot, spare))
    if name.endswith("ipynb"):
        cells = [{"cell_type": "markdown", "source": cell} for cell in text.split("|")]
        return json.dumps({"cells": cells})
    return text


def points(course, name, answers, text=None):
    course.assign(f'template = "{name}"\n{KEY}')
    course.write(name, filled(name, {}))
    files = {f"s/{name}": filled(name, answers, text), f"untouched/{name}": filled(name, {})}
    graded = course.points(course.files(files))
    assert graded["untouched"] == [0, 0, 0]
    return graded["s"]


@pytest.mark.parametrize("name", HANDOUTS)
@pytest.mark.parametrize(
    "answers, expected",
    [
        (RIGHT, [1, 1, 1]),
        ({"b": "$z = 12$"}, [0, 1, 0]),
        ({"a": "$x = 12$", "b": "$z = 11$", "c": r"$\boxed{20}$, as $k = 3$."}, [0, 0, 1]),
    ],
)
def test_answers_written_into_the_handout(course, name, answers, expected):
    assert points(course, name, answers) == expected


@pytest.mark.parametrize(
    "name, block",
    [
        ("problems.tex", r"\begin{enumerate} \item $11$ \item $12$ \end{enumerate}"),
        (
            "problems.tex",
            "\\section{Problem 1}\n\\subsection{Part 1} $11$\n\\subsection{Part 2} $12$",
        ),
        ("problems.tex", "\\noindent\\textbf{Solution 1.1:} $11$\n\n\\textbf{Solution 1.2:} $12$"),
        ("problems.tex", "1.2 $12$\n\n1.1 $11$"),
        ("lists.tex", "\\begin{answer}\n\\textbf{(a)} $11$\n\nb. $12$\n\\end{answer}"),
        ("items.md", "   (a) $11$\n\n   (b) $12$"),
    ],
)
def test_answers_labelled_after_the_questions(course, name, block):
    assert points(course, name, {"1": block}) == [1, 1, 0]


def test_unlabelled_work_leaves_its_problem_pending(course):
    assert points(course, "problems.tex", {"1": "$11$ and $12$"}) == [None, None, 0]


def test_a_list_with_an_item_left_out_earns_no_false_zero(course):
    block = r"\begin{enumerate} \item $12$ \end{enumerate}"
    assert points(course, "problems.tex", {"1": block}) == [None, None, 0]


@pytest.mark.parametrize("name", HANDOUTS)
def test_a_reworded_question_is_pending(course, name):
    text = HANDOUTS[name].replace(A, "Get the answer $x = 11.0$ somehow.")
    first, _, last = points(course, name, {"c": RIGHT["c"]}, text)
    assert (first, last) == (None, 1)


@pytest.mark.parametrize("name", HANDOUTS)
def test_swapped_questions_lose_nothing(course, name):
    text = HANDOUTS[name].replace(A, "#A").replace(B, A).replace("#A", B)
    assert points(course, name, {**RIGHT, "a": "$z = 12$", "b": "$x = 11$"}, text) == [1, 1, 1]
    # The answers may have stayed where they were, so these are not called wrong.
    assert points(course, name, RIGHT, text) == [None, None, 1]


def test_a_deleted_question_does_not_shift_the_rest(course):
    text = HANDOUTS["lists.tex"].replace(rf"\item {A} @a", "")
    assert points(course, "lists.tex", RIGHT, text) == [None, 1, 1]


def test_wrapping_the_handout_again_changes_nothing(course):
    text = HANDOUTS["lists.tex"].replace(" the ", "\n    the ").replace("x = 22", "x=22")
    assert points(course, "lists.tex", {"b": RIGHT["b"]}, text) == [0, 1, 0]


@pytest.mark.parametrize(
    "name, text, expected",
    [
        (
            "a.md",
            "## Problem 1: things\n### a\n11\n### b\n12\n## Problem 2 (4 points)\n20",
            [1, 1, 1],
        ),
        (
            "a.md",
            "## Problem 1\n(a) 11\n\n(b)\n\n## Problem 2\n1. $u = 4 + 16$\n2. $u = 20$",
            [1, 0, 1],
        ),
        ("a.txt", "1a) x = 11\n1b) z = 13\nQ2: 20", [1, 0, 1]),
        ("a.txt", "1(a) 11\n(b) 12", [1, 1, None]),
        ("a.txt", "11, 12 and 20", [None, None, None]),
        (
            "a.tex",
            r"\section{One} \subsection{Left} $11$ \subsection{Right} $12$ \section{Two} $20$",
            [1, 1, 1],
        ),
        (
            "a.tex",
            r"\begin{problem}{2} Is $u = 20$? \end{problem} \begin{solution} \end{solution}",
            [None, None, 0],
        ),
    ],
)
def test_parts_without_a_handout(course, name, text, expected):
    course.assign(KEY)
    assert course.points(course.files({name: text})) == {"a": expected}


def test_parts_by_file_pattern_and_by_title(course):
    course.assign(
        KEY.replace("= 11", '= 11\npart = "one-*.tex"').replace("= 20", '= 20\npart = "The end"')
    )
    files = {
        "a/main.tex": r"\begin{document} \input{sub/one-sol} \end{document}",
        "a/sub/one-sol.tex": "$11$",
        "a/q1b.md": "$12$",
        "a/rest.md": "# The end\n$20$",
    }
    assert course.points(course.files(files)) == {"a": [1, 1, 1]}


def test_an_untouched_handout_beside_a_scan_is_pending(course):
    points(course, "lists.tex", {})
    assert course.points(course.files({"s/scan.pdf": b"%PDF"}))["s"] == [None] * 3


def test_a_template_that_matches_nothing_stops_the_run(course):
    course.assign(f'template = "hw.tex"\n{KEY}')
    course.write("hw.tex", filled("lists.tex", {}))
    assert "hw.toml:1: the template matches no" in course.refusal(
        course.files({"a.tex": "Hi $1$."})
    )
    course.write("hw.tex", "No parts here.")
    assert "hw.toml:3: question 1.a: the template has no part" in course.refusal(
        course.folder / "class"
    )


def test_macros_of_the_handout_and_of_the_student(course):
    course.assign(f'template = "hw.tex"\n{KEY}')
    preamble = r"\newcommand{\eq}[1]{\[#1\]} \newcommand{\ten}{10} "
    course.write("hw.tex", preamble + filled("lists.tex", {}))
    text = HANDOUTS["lists.tex"].replace("@a\n", "@a")
    own = {"a": r"\eq{x = \ten + 1}", "b": r"\renewcommand{\ten}{6} $2 \cdot \ten$"}
    files = {
        "a.tex": filled("lists.tex", own, text),
        "b.tex": filled("lists.tex", {"c": r"$2 \cdot \ten$"}),
    }
    assert course.points(course.files(files)) == {"a": [1, 1, 0], "b": [0, 0, 1]}


def test_otter_names_in_the_question_cell(course):
    def notebook(*answers):
        cells = []
        for name, question, answer in zip(("first", "second"), (A, B), answers, strict=True):
            cells += [f"{question}\n<!--\nBEGIN QUESTION\nname: {name}\n-->", answer]
        return json.dumps({"cells": [{"cell_type": "markdown", "source": cell} for cell in cells]})

    spare = "*Write your answer here, replacing this text.*"
    course.write("hw.ipynb", notebook(spare, spare))
    course.assign(
        'template = "hw.ipynb"\n'
        + KEY.replace("1.a", "first").replace("1.b", "second").rpartition("[[")[0]
    )
    assert course.points(course.files({"a.ipynb": notebook(spare, "$z = 12$")})) == {"a": [0, 1]}


@pytest.mark.parametrize(
    "text, expected",
    [(r"\input{not-handed-in}", None), (r"\myanswer", None), (r"\newpage \vspace{1cm} \\", 0)],
)
def test_only_layout_is_blank(course, text, expected):
    assert points(course, "lists.tex", {"a": text})[0] == expected


def test_solution_files_switched_on_by_hand(course):
    def sheet(switch):
        items = [rf"\item {text} {switch % name}" for name, text in zip("ab", (A, B), strict=True)]
        return r"\begin{document}\begin{enumerate}\item Two. \begin{enumerate}" + " ".join(items)

    course.assign('template = "hw"\n' + KEY.rpartition("[[")[0])
    course.write("hw/main.tex", sheet(r"\ifnum\solutions=1 \input{%s-sol} \fi"))
    files = {"s/main.tex": sheet(r"\input{%s-sol}")}
    for name, answer in {"a": "$11$", "b": ""}.items():
        course.write(f"hw/{name}-sol.tex", r"\begin{answer}\end{answer}")
        files[f"s/{name}-sol.tex"] = rf"\begin{{answer}}{answer}\end{{answer}}"
    assert course.points(course.files(files)) == {"s": [1, 0]}


def test_the_result_after_an_intertext_is_the_last_form(course):
    work = r"\begin{align*} x &= 11 \intertext{and so} x &= 10 \end{align*}"
    assert points(course, "lists.tex", {"a": work})[0] == 0


def test_a_file_in_no_known_encoding_costs_only_its_own_student(course):
    files = {
        "a.md": b"# Question 1\n\x81\x8d\x8f\x90\x9d",
        "b.md": "# Question 1\n$2X^T(Xw - y)$\n",
    }
    assert [points[0] for points in course.points(course.files(files)).values()] == [None, 2]


@pytest.mark.parametrize(
    "key, typed, expected",
    [
        (r"\sqrt{7}", r"It is \sqrt{7}.", 1),
        ("7", r"\textbf{\sqrt{7}}", 0),
        ("[1; 4]", r"\begin{pmatrix} 1 \\ 4 \end{pmatrix}", 1),
        ("[1; 4]", r"$\frac12 \cdot$\begin{pmatrix} 2 \\ 8 \end{pmatrix}", 1),
        ("4", r"\noindent Roughly \textbf{4}", 1),
    ],
)
def test_mathematics_outside_dollars_is_read_whole(course, key, typed, expected):
    course.assign(f"[[question]]\nid = 1\nanswer = '{key}'")
    assert course.points(course.files({"a.tex": rf"\section*{{Problem 1}} {typed}"})) == {
        "a": [expected]
    }


@pytest.mark.parametrize("label", [r"\section*{{A{}}}", r"A.{} \textbf{{Solution:}}"])
def test_labels_that_start_with_a_letter(course, label):
    table = "[[question]]\nid = 'A.{0}'\nwording = 'Write down the number {0}.'\nanswer = {0}\n"
    course.assign(table.format(1) + table.format(2))
    page = "\n\n".join(f"{label.format(count)}\n$$u = {count}$$" for count in (1, 2))
    assert course.points(course.files({"a.tex": page})) == {"a": [1, 1]}


def test_an_answer_may_quote_a_passage_that_the_student_deleted(course):
    intro = "Throughout this sheet, the first quantity is a whole number.\n\n"
    page = HANDOUTS["headings.md"]
    course.assign(f'template = "hw.md"\n{KEY}')
    course.write("hw.md", intro + filled("headings.md", {}))
    answers = {**RIGHT, "a": "Since the first quantity is a whole number, we get $x = 11$."}
    files = {"s.md": filled("headings.md", answers, page)}
    assert course.points(course.files(files)) == {"s": [1, 1, 1]}


def test_the_parts_of_a_lone_problem_need_no_number(course):
    course.assign(KEY.rpartition("[[question]]")[0])
    page = r"\begin{enumerate} \item $x = 11$ \item $z = 13$ \end{enumerate}"
    assert course.points(course.files({"s.tex": page})) == {"s": [1, None]}


def test_a_bold_number_opens_a_problem_only_before_its_words(course):
    course.assign("[[question]]\nid = 1\nanswer = 2\n[[question]]\nid = 2\nanswer = 7")
    page = "**1** The answer is\n\n**2**\n\n**2** The answer is $7$.\n"
    assert course.points(course.files({"a.md": page})) == {"a": [1, 1]}


def test_a_list_whose_counter_is_moved_on(course):
    course.assign("[[question]]\nid = 1\nanswer = 5\n[[question]]\nid = 3\nanswer = 7")
    page = r"\begin{enumerate} \item $5$ \addtocounter{enumi}{1} \item $7$ \end{enumerate}"
    assert course.points(course.files({"a.tex": page})) == {"a": [1, 1]}


@pytest.mark.parametrize(
    "labels, expected",
    [
        (("1", "2", "1", "2"), [None, 1, 1, 0]),  # the first label may be of the whole problem
        (("1.1", "1.2", "2.1", "2.2"), [1, 1, 1, 0]),
        (("1.1", "2.1", "1.2", "2.2"), [1, None, None, 0]),  # each is under the other's problem
    ],
)
def test_solutions_that_are_numbered_within_each_problem(course, labels, expected):
    problem = (
        r"\begin{problem} %s \begin{enumerate} \item %s \item %s \end{enumerate} \end{problem}"
    )
    texts = [
        ("A die is thrown twice.", "Find the largest sum.", "Count the outcomes."),
        ("A coin is tossed thrice.", "How many paths are there?", "What is the most heads?"),
        ("Say how long this took.", "In hours of reading.", "In hours of writing."),
    ]
    values = {"1.1": 12, "1.2": 36, "2.1": 8, "2.2": 3}
    tables = (f"[[question]]\nid = '{name}'\nanswer = {value}\n" for name, value in values.items())
    course.assign('template = "hw.tex"\n' + "".join(tables))
    course.write("hw.tex", "\n\n".join(problem % words for words in texts))
    own = [
        rf"\textbf{{Solution {label}:}} $$u = {value}$$"
        for label, value in zip(labels, (12, 36, 8, 4), strict=True)
    ]
    page = [problem % texts[0], *own[:2], problem % texts[1], *own[2:], problem % texts[2]]
    assert course.points(course.files({"s.tex": "\n\n".join(page)})) == {"s": expected}


@pytest.mark.parametrize(
    "page",
    [
        # A PDF gives each line of a long heading as a heading of its own.
        "# Problem 1\n\n## 1.a Which is the\n\n## first?\n\n$x = 11$\n\n## 1.b And the\n\n"
        "## second?\n\n$z = 12$\n\n# Problem 2\n\n$u = 20$",
        "# Problem 1\n\n## a The first\n\n$x = 11$\n\n**b The second**\n\n$z = 12$\n\n"
        "# Problem 2\n\n$u = 20$",
        "# Problem 1\n\n(a).\n\n$x = 11$\n\n(b)So $z = 12$\n\n# Problem 2\n\n$u = 20$",
    ],
)
def test_labels_as_students_type_them(course, page):
    course.assign(KEY)
    assert course.points(course.files({"s.md": page})) == {"s": [1, 1, 1]}


def test_a_quotation_of_another_question_leads_nowhere(course):
    course.assign(f'template = "hw.md"\n{KEY}')
    course.write("hw.md", filled("items.md", {}))
    own = (
        f"1. Two things.\n   (a) {A}\n\nWe aim for the most credit, show $x = 11$.\n\n(b) $z = 12$"
    )
    graded = course.grade(course.files({"s.md": f"{own}\n\n2. $u = 20$"}))["s"]
    assert "11" in str(graded["1.a"])
    assert [graded[name]["points"] for name in ("1.b", "2")] == [1, 1]


def test_one_answer_after_all_the_parts_leaves_none_blank(course):
    course.assign(f'template = "hw.md"\n{KEY}')
    course.write("hw.md", filled("items.md", {}))
    page = filled("items.md", {"b": "**Answer:** $x = 11$ and $z = 12$", "c": "$u = 20$"})
    assert course.points(course.files({"s.md": page}))["s"][0] is None


def test_a_verdict_in_a_heading_is_the_answer(course):
    course.assign(
        "[[question]]\nid = '1.a'\nanswer = true\n[[question]]\nid = '1.b'\nanswer = true"
    )
    page = "# Problem 1\n\n## a. True.\n\n## b. True or false\n\nFalse."
    assert course.points(course.files({"s.md": page})) == {"s": [1, 0]}


def test_an_i_after_h_is_roman_if_ii_follows(course):
    names = ["1.a", "1.h.i", "1.h.ii"]
    course.assign("".join(f"[[question]]\nid = '{name}'\nanswer = 7\n" for name in names))
    page = "# Problem 1\n\n(a) $x = 7$\n\n(h) Two more.\n\n(i) $x = 7$\n\n(ii) $x = 8$"
    assert course.points(course.files({"s.md": page})) == {"s": [1, 1, 0]}


def test_a_verdict_before_the_question_s_own_words_is_the_student_s(course):
    claim = "The bias of a linear model grows"
    course.write("hw.md", f"## Problem 1\n\nTrue or False. {claim} with the size of the sample.")
    course.assign("template = 'hw.md'\n[[question]]\nid = '1'\nanswer = false")
    page = f"## Problem 1\n\nFalse. {claim} in no such way."
    assert course.points(course.files({"s.md": page})) == {"s": [1]}


def test_changes_to_the_question_are_no_answer(course):
    course.assign(f'template = "hw.md"\n{KEY}')
    handout = filled("items.md", {}).replace("(a)", "(a) [3 points]")
    course.write("hw.md", handout)
    page = handout.replace("[3 points]", "[4 points]").replace("the second one", "the second 7 one")
    first, second, _ = course.points(course.files({"s.md": page}))["s"]
    assert course.json["students"][0]["answers"]["1.a"]["status"] != "incorrect"
    assert not first
    assert second is None


def test_a_section_s_title_stands_for_its_number_and_a_lone_part_needs_no_label(course):
    course.write("hw.md", f"# 1 Warm-up [9 points]\n\n(a) {A}\n\n(b) {B}\n\n# 2 Sums\n\n(a) {C}")
    course.assign('template = "hw.md"\n' + KEY.replace('"2"', '"2.a"'))
    page = "# Warm-up\n\n(a) $x = 11$\n\n(b) $z = 12$\n\n# Sums\n\n$u = 20$"
    assert course.points(course.files({"s.md": page})) == {"s": [1, 1, 1]}


def test_numbered_sections_do_not_stand_in_a_list_of_instructions(course):
    course.write("hw.md", f"1. Hand in a PDF.\n\n## 1 Two\n\n(a) {A}\n\n(b) {B}\n\n## 2 One\n\n{C}")
    course.assign(f'template = "hw.md"\n{KEY}')
    page = "## 1.a\n\n$x = 11$\n\n## 1.b\n\n$z = 12$\n\n## Problem 2\n\n$u = 20$"
    assert course.points(course.files({"s.md": page})) == {"s": [1, 1, 1]}


def test_numbered_steps_are_not_marked_as_the_parts(course):
    course.assign(f'template = "hw.md"\n{KEY}')
    course.write("hw.md", filled("headings.md", {}))
    page = "# Problem 1\n\n1. $v = 1$\n\n2. $v = 2$\n\n3. $x = 11$\n\n# Problem 2\n\n$u = 21$"
    assert course.points(course.files({"s.md": page})) == {"s": [None, None, 0]}


@pytest.mark.parametrize("later", ["This must be tripled.", "But really 0.3 is what I report."])
def test_words_may_replace_the_value_that_is_derived_for_a_letter(course, later):
    course.write("hw.md", "## Problem 1\n\nA coin shows 4 heads in 7 flips. Which $p$ fits best?")
    course.assign("template = 'hw.md'\n[[question]]\nid = '1'\nanswer = 'p = 4/7'")
    page = f"## Problem 1\n\n$$4/p = 3/(1-p)$$\n\n$$4 - 4p = 3p$$\n\n$$p = 4/7$$\n\n{later}"
    assert course.points(course.files({"s.md": page}))["s"] != [1]
