from xml.etree.ElementTree import fromstring

import pytest

from derive.document.lone import COMMANDS
from derive.reports.mathml import mathml


@pytest.mark.parametrize(
    "latex",
    [
        r"\text{<script>alert(1)</script>}",
        r"\text{&lt;img src=x&gt;}",
        r"\href{javascript:alert(1)}{x}",
        r"\style{position:fixed}{x} \color{red} y \hspace{900em}",
        r"\left( <b>x",
        "{" * 3000,
        "x^",
    ],
)
def test_nothing_in_a_formula_becomes_markup(latex):
    for element in fromstring(mathml(latex)).iter():
        assert element.tag == "code" or element.tag.startswith("m")
        assert not {"href", "style", "mathcolor", "width"} & set(element.attrib)


def test_aligned_rows_become_a_table():
    root = fromstring(mathml(r"\begin{aligned} a &= \beta \\ &< c \end{aligned}", display=True))
    assert ["".join(row.itertext()) for row in root.iter("mtr")] == ["a=β", "<c"]


@pytest.mark.parametrize(
    "latex, shown",
    [
        (r"\begin{equation} a \label{eq:a} \tag{3} \end{equation}", "a(3)"),
        (r"\arg\min_w f", "argminwf"),
        (r"\mathbf{Xw} + \boldsymbol\beta", "𝐗𝐰+𝜷"),
        (r"\text{if $x$}", "if\xa0x"),
        (r"\begin{alignat}{2} a &= b \nonumber \\[2pt] &= c \end{alignat}", "a=b=c"),
        (r"a &=& b \\ &=& c", "a=b=c"),
    ],
)
def test_what_people_write_in_displays_is_typeset(latex, shown):
    assert "".join(fromstring(mathml(latex, display=True)).itertext()) == shown


@pytest.mark.parametrize(
    "marked, shown",
    [
        (r"a = «b + c = d", "b+c"),
        (r"a = «P(X = x) b = d", "P(X=x)b"),
        (r"\begin{align} a &= b \\ &= «2c \\ &= d \end{align}", "=2c"),
        (r"a = «\begin{bmatrix} 1 \\ 2 \end{bmatrix}", "[12]"),
    ],
)
def test_the_wrong_form_or_line_is_marked(marked, shown):
    root = fromstring(mathml(marked.replace("«", ""), True, (marked.index("«"),)))
    assert ["".join(slip.itertext()) for slip in root.findall(".//*[@class='slip']")] == [shown]
    assert "\ue000" not in "".join(root.itertext())


def test_a_formula_wraps_between_terms_and_not_inside_a_short_bracket():
    pieces = fromstring(f"<p>{mathml('m = P(X = x) + (a - b)^2 - c', wraps=True)}</p>")
    assert ["".join(one.itertext()) for one in pieces] == ["m", "=P(X=x)", "+(a−b)2", "−c"]


@pytest.mark.parametrize("command", COMMANDS.split("|"))
def test_a_formula_is_the_same_when_its_terms_are_converted_apart(command):
    term = r"\left(a\right)" if command in ("left", "right") else rf"\{command}{{a}}{{b}}"
    latex = rf"y = -{term} + \frac{{1}}{{2}}\left(x - 1\right)^2 - 3.5 (-c) = {term}"
    for wraps in (True, False):  # wrapping must leave the shared terms as they were
        apart = mathml(latex, wraps=wraps)
    assert apart == mathml(latex + "\n") and apart.startswith("<math")


def test_a_matrix_and_its_brackets_are_one_base_of_a_power():
    assert "<msup><mrow><mo" in mathml(r"\begin{pmatrix}1\\3\end{pmatrix}^{T}")
