import json
from io import BytesIO

import pypdfium2
import pytest
from pdfminer.pdfpage import PDFPage
from pdfminer.pdftypes import resolve1
from PIL import Image

from derive.document.formats import isolated
from derive.document.formats.pdf.pictures import count_pages, render_png
from tests.document.pdf.test_ink import SCRIBBLE, STROKE

SLIP = r"First page.\newpage We expand \begin{align*}(a+b)^2&=(a+b)(a+b)\\&=a^2+ab+b^2\end{align*}"
RIGHT, WRONG = r"\[2X^T(Xw-y)\]", r"\[X^T(Xw-y)\]"
KEY = """given = ['X: n x d', 'y: n', 'w: d', 'n > d']
[[question]]
id = "1"
answer = '2 X^T (X w - y)'
[[question]]
id = "2"
answer = '(X^T X)^{-1} X^T y'
"""


def homework(first="", second=""):
    return (
        rf"\section*{{Problem 1}} Find the gradient of $\|Xw-y\|^2$ in closed form. {first}"
        rf"\section*{{Problem 2}} Find the weights at which that gradient is zero. {second}"
    )


def statuses(graded):
    return {name: [one["status"] for one in answers.values()] for name, answers in graded.items()}


def test_a_flag_names_its_page_and_its_box_holds_the_row(course, pdf_of):
    paper = course.write("paper.pdf", pdf_of(SLIP))
    assert "paper.pdf:page 2: wrong" in course.call("check", paper).stdout
    steps = json.loads(course.call("check", paper, "--format", "json").stdout)["files"][0]["steps"]
    assert [(step["status"], step["page"]) for step in steps] == [("ok", 2), ("wrong", 2)]
    page = pypdfium2.PdfDocument(paper)[1]
    left, top, right, bottom = steps[1]["box"]
    inside = page.get_textpage().get_text_bounded(
        left, page.get_height() - bottom, right, page.get_height() - top
    )
    assert "".join(inside.split()) == "=a2+ab+b2"
    crop = Image.open(BytesIO(render_png(paper.read_bytes(), 2, steps[1]["box"])))
    assert crop.width < 200 and crop.convert("L").getextrema()[0] < 100
    html = course.call("check", paper, "--format", "html").stdout
    assert html.count("data:image/png") == count_pages(paper.read_bytes()) == 2


def test_an_annotated_copy_explains_each_wrong_step_and_reads_the_same(course, pdf_of):
    paper, copy = course.write("paper.pdf", pdf_of(SLIP)), course.folder / "copy.pdf"
    assert course.call("check", paper, "--annotate", copy).exit_code == 1
    first, second = PDFPage.get_pages(BytesIO(copy.read_bytes()))
    (note,) = map(resolve1, resolve1(second.annots))
    assert not first.annots and b"factor of 2" in note["Contents"].replace(b"\0", b"")
    assert "1 ok, 1 wrong" in course.call("check", copy).stdout
    before = paper.read_bytes()
    assert course.call("check", paper, "--annotate", paper).exit_code == 2
    assert paper.read_bytes() == before


def test_a_folder_is_checked_without_the_pdf_of_a_source(course, pdf_of):
    pdf = pdf_of(SLIP)
    folder = course.files({"a.tex": SLIP, "a.pdf": pdf, "b.pdf": pdf})
    files = json.loads(course.call("check", folder, "--format", "json").stdout)["files"]
    assert [file["path"][-5:] for file in files] == ["a.tex", "b.pdf"]


@pytest.mark.parametrize("template", ["hw.pdf", "hw.tex"])
def test_a_class_of_pdfs_is_graded_against_its_handout(course, pdf_of, template):
    course.write("hw.tex", homework())
    course.write("hw.pdf", pdf_of(homework()))
    course.assign(f'template = "{template}"\n{KEY}')
    files = {
        "right.pdf": pdf_of(homework(RIGHT, r"\[w=(X^TX)^{-1}X^Ty\]")),
        "wrong.pdf": pdf_of(homework(WRONG)),
        "struck.pdf": pdf_of(homework(rf"\[{STROKE}X^T(Xw-y)\]")),
        "scanned.pdf": pdf_of(homework() + rf"\newpage\null{SCRIBBLE}"),
        "both/main.tex": homework(RIGHT),
        "both/old.pdf": pdf_of(homework(WRONG)),
        "cut.pdf": pdf_of(homework(RIGHT))[:2000],
    }
    if template == "hw.pdf":
        del files["both/main.tex"], files["both/old.pdf"]
    graded = course.grade(course.files(files))
    found = statuses(graded)
    assert (found["right"], found["wrong"]) == (["correct"] * 2, ["incorrect", "blank"])
    assert found.get("both", ["correct"])[0] == "correct"
    assert graded["struck"]["1"]["points"] is None
    assert {a["points"] for name in ("scanned", "cut") for a in graded[name].values()} == {None}
    assert graded["right"]["2"]["page"] == 1 and len(graded["right"]["2"]["box"]) == 4


def test_a_source_is_the_template_of_pdfs_without_its_own_pdf(course, pdf_of):
    def handout(first="", second=""):
        return (
            r"\newcommand{\w}{\mathbf w}\section*{Problem 1} Take the loss $L(\w)$ $=$ "
            rf"$\sum_i r^2_i$, which is \[\lVert X\w-y\rVert^2,\] and find its gradient. {first}"
            rf"\section*{{Problem 2}} Find the weights $w$ at which that gradient is zero. {second}"
        )

    course.write("hw.tex", handout())
    course.assign(f'template = "hw.tex"\n{KEY}')
    answers = {"right": (RIGHT, r"\[w=(X^TX)^{-1}X^Ty\]"), "wrong": (WRONG, ""), "none": ("", "")}
    files = {f"{name}.pdf": pdf_of(handout(*both)) for name, both in answers.items()}
    assert statuses(course.grade(course.files(files))) == {
        "right": ["correct", "correct"],
        "wrong": ["incorrect", "blank"],
        "none": ["blank", "blank"],
    }


@pytest.mark.parametrize(
    ("typed", "printed"),
    [
        (r"Find the gradient of this loss in closed form. \[\loss\]", r"\[\|Xw-y\|^2\]"),
        (r"Find the gradient of this loss in closed form. \input{loss}", r"\[\|Xw-y\|^2\]"),
        (r"Find the gradient of this loss in closed form. \loss", r"\[\|Xw-y\|^2\]"),
        (r"Differentiate $\loss$", r"$\|Xw-y\|^2$"),
    ],
)
def test_a_formula_that_only_the_printed_handout_shows_is_no_wrong_answer(
    course, pdf_of, typed, printed
):
    second = r"\section*{Problem 2} Find the weights at which that gradient is zero."
    course.write("hw.tex", rf"\section*{{Problem 1}} {typed} {second}")
    course.assign(f'template = "hw.tex"\n{KEY}')
    words = typed.partition("\\")[0].rstrip("$")
    pdf = pdf_of(rf"\section*{{Problem 1}} {words} {printed} {second}")
    assert course.grade(course.files({"ada.pdf": pdf}))["ada"]["1"]["points"] is None


def test_a_number_that_typesetting_adds_to_the_handout_is_no_wrong_answer(course, pdf_of):
    course.write("hw.tex", homework())
    course.assign(f'template = "hw.tex"\n{KEY}')
    pdf = pdf_of(homework(r"\par\centerline{7}\par"))
    assert course.grade(course.files({"ada.pdf": pdf}))["ada"]["1"]["points"] is None


def test_a_question_in_other_words_than_the_templates_is_no_wrong_answer(course, pdf_of):
    course.write("hw.tex", r"\section*{Problem 1} A. \section*{Problem 2} B.")
    course.assign(f'template = "hw.tex"\n{KEY}')
    graded = course.grade(course.files({"ada.pdf": pdf_of(homework())}))
    assert graded["ada"]["1"]["points"] is None


def test_a_handouts_formula_that_a_student_has_rearranged_is_no_blank(course, pdf_of):
    first = r"\section*{{Problem 1}} Correct this gradient of the squared loss. \[2X^T({})\]"
    second = r"\section*{Problem 2} Find the weights at which that gradient is zero."
    course.write("hw.tex", first.format("y-Xw") + second)
    course.assign(f'template = "hw.tex"\n{KEY}')
    graded = course.grade(course.files({"ada.pdf": pdf_of(first.format("Xw-y") + second)}))
    assert graded["ada"]["1"]["status"] == "correct"


def test_an_answer_typed_with_no_dollar_signs_is_marked_as_its_source_is(course, pdf_of):
    course.assign('[[question]]\nid = "1"\nanswer = "5"\n[[question]]\nid = "2"\nanswer = "2 x"')
    typed = r"$\heartsuit$ \section*{Problem 1} n = 5 \section*{Problem 2} y = 3x"
    found = statuses(course.grade(course.files({"a.tex": typed, "b.pdf": pdf_of(typed)})))
    assert found["a"] == found["b"] == ["correct", "incorrect"]


def test_gradescopes_export_of_pdfs_is_read(course, pdf_of):
    course.assign(KEY)
    metadata = "81.pdf:\n  :submitters:\n  - :name: Ada\n    :sid: '7'\n    :email: a@example.org\n"
    pdf = pdf_of(rf"\section*{{Problem 1}}{RIGHT}\section*{{Problem 2}}\[X^Ty\]")
    export = course.zip({"export/submission_metadata.yml": metadata, "export/81.pdf": pdf})
    assert statuses(course.grade(export)) == {"7": ["correct", "incorrect"]}


def test_a_pdf_starts_an_assignment(course, pdf_of, monkeypatch):
    monkeypatch.chdir(course.folder)
    parts = r"\begin{itemize}\item[(a)] [3 points] Find it.\item[(b)] Prove it.\end{itemize}"
    handout = course.write("hw.pdf", pdf_of(homework(parts)))
    key = course.folder / "assignment.toml"
    assert course.call("grade", "--init", handout).exit_code == 0
    lines = [line for line in key.read_text().splitlines() if line.startswith(("id", "points"))]
    assert lines[:4] == ['id = "1.a"', "points = 3", 'id = "1.b"', "points = 1"]


def blank_pdf(pages, width=600):
    document, saved = pypdfium2.PdfDocument.new(), BytesIO()
    for _ in range(pages):
        document.new_page(width, 800)
    document.save(saved)
    return saved.getvalue()


def locked_pdf():
    lock = b"/Encrypt <</Filter/Standard/V 1/R 2/P -4/O(%s)/U(%s)>>/Root" % (b"o" * 32, b"u" * 32)
    return blank_pdf(1).replace(b"/Root", lock)


@pytest.mark.parametrize(
    ("name", "make", "words"),
    [
        ("a.pdf", bytes, "is empty"),
        ("a.pdf", lambda: b"<html>Sign in</html>", "is not a PDF"),
        ("a.pdf", lambda: blank_pdf(1)[:-40], "cut short"),
        ("a.pdf", lambda: blank_pdf(0), "no pages"),
        ("a.pdf", locked_pdf, "needs a password"),
        ("a.pdf", lambda: blank_pdf(1001), "1,001 pages, and the limit is 1,000"),
        ("a.pdf", lambda: blank_pdf(1, width=4_561_920), "200 inches"),
        ("a.tex", lambda: rb"{\rtf1\ansi $a = a$}", "Rich Text"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(course, name, make, words):
    result = course.call("check", course.write(name, make()))
    assert result.exit_code == 2 and words in " ".join(result.stderr.split())


def test_a_pdf_is_known_by_its_content(course, pdf_of):
    assert "1 wrong" in course.call("check", course.write("a.tex", pdf_of(SLIP))).stdout


@pytest.mark.parametrize("work", ["while True: pass", "__import__('os').abort()"])
def test_a_library_that_stalls_or_crashes_costs_only_its_file(tmp_path, monkeypatch, work):
    pytest.importorskip("resource")
    (tmp_path / "faulty.py").write_text(f"def read(data):\n    {work}")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(isolated, "MAX_SECONDS", 1)
    with pytest.raises(isolated.InputError, match=r"a\.pdf is damaged, or takes more than"):
        isolated.ask("faulty", "read", b"", "a.pdf")


def test_answers_that_are_listed_again_stay_in_their_problem(course, pdf_of):
    def handout(answers=""):
        asked = (
            r"\item Find these. \begin{enumerate}\item The slope. \item The mean.\end{enumerate}"
        )
        return (
            rf"\section*{{Problem 1}}\begin{{enumerate}}{asked}{asked}\end{{enumerate}}"
            rf"\textbf{{Solution}}: {answers} \section*{{Problem 2}} Find the gradient of the loss."
        )

    course.write("hw.pdf", pdf_of(handout()))
    parts = {"1.1.a": 3, "1.2.a": 4, "2": 5}
    course.assign(
        'template = "hw.pdf"\n'
        + "".join(f'[[question]]\nid = "{part}"\nanswer = "{n}"\n' for part, n in parts.items())
    )
    listed = r"\begin{enumerate}\item (a) $m=3$ \item (a) $m=4$\end{enumerate}"
    pdf = pdf_of(handout(rf"\textbf{{Problem 1}}: {listed}"))
    assert statuses(course.grade(course.files({"a.pdf": pdf})))["a"][:2] == ["correct"] * 2


def test_a_bold_or_quoted_word_is_no_result(course, pdf_of):
    item = (
        r"\begin{itemize}\item \textbf{Space needed:} it has no ''training'' at all.\end{itemize}"
    )
    paper = course.write("a.pdf", pdf_of(rf"\section*{{Problem 1}} {item}"))
    handout = course.write("hw.pdf", pdf_of(r"\section*{Problem 1}"))
    assert "It has no formula." in course.call("preview", paper, "--template", handout).stdout


def test_small_print_and_a_long_heading_leave_the_outline_whole(course, pdf_of):
    rules = "Hand in your own work on time, and name everyone with whom you spoke about it. " * 30
    asked = "Find the slope of the line that fits these points best, and say why it does so. " * 2
    title = "A title so long that it cannot stay on the one line that it starts on"
    parts = rf"\begin{{enumerate}}\item {asked}\item {asked}\end{{enumerate}}"
    course.write("hw.pdf", pdf_of(rf"{{\footnotesize {rules}\par}}\section{{{title}}}{parts}"))
    course.assign('template = "hw.pdf"\n[[question]]\nid = "1.2"\nanswer = "4"\n')
    graded = course.grade(course.files({"a.md": "# Problem 1\n\n1. $m = 3$\n\n2. $m = 4$"}))
    assert statuses(graded)["a"] == ["correct"]
