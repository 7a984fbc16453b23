"""Keys that come with no givens, as the answers at the back of a book do."""

import pytest

import derive

CASES = {
    "7Q/4": {"correct": ["(1/Q + 1/(3Q))^{-1} + Q"], "incorrect": ["(1/Q + 1/Q)^{-1} + Q"]},
    r"T_0 \pi R^2": {"undecided": [r"\pi R^2 T_0"], "incorrect": [r"\pi R T_0"]},
    "Q_1/(Q_1 + Q_2)": {"correct": ["1/(1 + Q_2/Q_1)"], "incorrect": ["1/(1 + Q_1/Q_2)"]},
    "AB/T": {"correct": ["(1/T) AB"], "undecided": ["BA/T"], "incorrect": ["AB T"]},
    "Wx/T": {"correct": ["(1/T) W x"], "undecided": ["xW/T"]},
    "P + P Q t^2": {"undecided": ["P(1 + Q t^2)"], "incorrect": ["P(1 + Q t)"]},
    "(e - e^{-1}) t": {"correct": ["t(e^2 - 1)/e"], "incorrect": ["t(e - 1)/e"]},
    r"AB \sin t": {"undecided": [r"BA \sin t"]},
    "1/(2 - t)": {"correct": [r"\frac{1}{2 - t} ~~~~ t < 2", r"\frac{1}{2 - t} \;\;\; t < 2"]},
    "AB": {"incorrect": ["BA"]},
    "A^{-1} B": {"incorrect": ["B/A"]},
    r"s t/\sqrt{t^2 + u^2}": {"undecided": [r"\sqrt{s^2 t^2/(t^2 + u^2)}"]},
    r"-(\beta + 1)/2": {"correct": ["( - beta - 1)/2"], "incorrect": ["( - beta + 1)/2"]},
    r"\int (t + 2)^2 dt; u = t + 2": {"undecided": ["(t + 2)^3/3 + C"], "incorrect": ["t^3"]},
    "y = C_1 e^t + C_2 e^{-t} + t": {
        "correct": ["y = t + C_2 e^{-t} + C_1 e^t"],
        "undecided": ["y = C_2 e^t + C_1 e^{-t} + t", r"y = C_1 \cosh t + C_2 \sinh t + t"],
        "incorrect": [
            "y = C_1 e^t + C_2 e^{-2t} + t",
            "y = C_1 e^t + C_2 e^{-t}",
            "y = C_1 e^t + t",
        ],
    },
    r"y = A \cos t + B \sin t": {"undecided": [r"y = B \cos t - A \sin t"]},
    "y = Ce^{2t}": {"undecided": ["y = -Ce^{2t}", "y = e^{2t + C}"], "incorrect": ["y = Ce^t"]},
    "y = 1/(C - t)": {"undecided": ["y = -1/(t + C)"]},
    "y^2 = t^2 + C": {"undecided": ["y^2/2 = t^2/2 + C"]},
    "c_1 2^n + c_2 5^n": {"undecided": ["c_2 2^n + c_1 5^n"]},
    "c t": {"incorrect": ["2 c t"]},
    "u + v": {"correct": ["u(1 + v/u)"], "incorrect": ["u(1 + v)", "u^T + v"]},
    "g(s) = 3s - 1": {"correct": ["g(n) = 3n - 1"], "incorrect": ["g(t) = 3t + 1"]},
    "q_1(1 - q_1)": {"correct": ["q_1 - q_1^2"], "incorrect": ["q_1"]},
    r"1/\theta": {"undecided": [r"I(\theta)"], "incorrect": [r"\theta"]},
    r"3\frac{1}{4}": {"correct": ["13/4", "3.25"], "undecided": ["3/4"], "incorrect": ["3.5"]},
    "13/4": {"correct": [r"3\frac14"], "undecided": [r"0 + 3\frac14"]},
    r"72^\circ": {"correct": ["72", r"2\pi/5", "1.257"], "incorrect": ["70"]},
    "72": {"correct": ["72°"], "incorrect": ["70°"]},
    r"\sin 72": {"undecided": [r"\sin 72^\circ"]},
    r"9.81 \text{ m/s}^2": {"undecided": ["9.81"], "incorrect": ["9.2"]},
    "7y": {"incorrect": ["7"]},
    r"2x \cdot \text{speed}": {"undecided": ["2x"]},
    r"\sqrt[3]{-27}": {"correct": ["-3"], "incorrect": ["3"]},
    "(-32)^{2/5}": {"correct": ["4"], "incorrect": ["-4"]},
    r"\frac{d}{du} 3^u": {"correct": [r"\ln 3 \cdot 3^u"], "incorrect": [r"\ln 2 \cdot 3^u"]},
    r"\frac{d}{du} (\ln u e^u)": {"undecided": [r"e^u/u + \ln u e^u"]},
    r"\lim_{t \to 0^+} (e^t - 1)/t^3": {"correct": [r"\infty"]},
    r"t + 5t\sqrt{3}": {"correct": ["t + 5 \\\n\\sqrt{3} t"]},
    "u + vi": {"correct": ["u + vi", "vi + u", "u + iv"], "incorrect": ["u - vi"]},
    "u^2 + v^2": {"correct": ["(u + vi)(u - vi)"]},
    r"9^\circ": {"incorrect": [r"{1/3}^\circ"]},
    "12{,}500": {"correct": ["12500", r"\$12,\!500"], "incorrect": ["1250"], "undecided": ["12.5"]},
    "1 - 3^{-5000}": {"correct": ["(3^{5000} - 1)/3^{5000}"], "incorrect": ["1"]},
    "1": {"incorrect": ["(2^{900} - 1)/2^{900}"]},
    r"5\pi/2": {"undecided": [r"2\frac12\pi"]},
    r"\csc^2 t": {"correct": [r"\sin^{-2} t"]},
    "0.142": {"undecided": ["1/7"]},
    r"\sum_i (x_i - \mu)^2": {"correct": [r"sum((x - \mu)^2)"]},
    "n3^{-n}": {"correct": ["n/3^n"], "incorrect": ["3^{-n}"]},
    "x_1^2 + x_2^2": {"correct": ["x1^2 + x2^2"]},
    "a < t < b": {"correct": [r"t \in (a, b)"], "incorrect": ["t < b"]},
    r"m \ge 7": {"undecided": ["m > 6"], "incorrect": ["m > 7"]},
    r"t \ge 7": {"incorrect": ["t > 6"]},
    "3u < 4v": {"correct": ["8v - 6u > 0"], "incorrect": ["3u > 4v"]},
    "y = 3x - 2": {"correct": ["3x - y = 2", "x = (y + 2)/3"], "incorrect": ["3x + y = 2"]},
    "u = v = 2": {"undecided": ["(2, 2)"], "incorrect": ["(2, 3)"]},
    "(5, 5)": {"undecided": ["u = v = 5"]},
    "u = 1, v = 3": {"correct": ["(u = 1, v = 3)"]},
    "0, 2, -2": {"correct": [r"\{0, \pm 2\}"], "incorrect": ["0, 2, -2, 4"]},
    "(1, 4)": {"incorrect": ["(1, 4), (4, 1)"]},
    "(n, 2n)": {"unreadable": ["(k, 2k)"]},
    r"[\frac{n}{3}]": {"undecided": [r"\lfloor n/3 \rfloor"], "incorrect": ["n"]},
    r"\log 1000": {"correct": [r"3 \ln 10"], "undecided": ["3"]},
    "1/6": {"unreadable": [r"16\frac23\%"]},
    "0.71": {"undecided": ["5/7"], "incorrect": ["0.72"]},
    "abc/2": {"correct": ["c b a/2"]},
    r"\sqrt{R^2 + h^2}": {"correct": [r"\sqrt{h^2 + R^2}"], "incorrect": ["R + h"]},
    r"\operatorname{ch} t": {"undecided": [r"\cosh t"]},
    "7^{10^9}": {"incorrect": ["7^{10^8}"], "undecided": ["7^{10^9} + 1"]},
    r"{\displaystyle\int} 2t \, dt": {"correct": ["t^2"]},
    r"\lfloor n/2 \rfloor": {
        "correct": [
            r"\begin{cases} n/2 & n \text{ even} \\[4px] (n-1)/2 & \text{if $n$ is odd.}\end{cases}"
        ],
        "incorrect": [r"\begin{cases} n/2 & n \text{ odd} \\ (n-1)/2 & \text{else} \end{cases}"],
    },
    r"\lim_{b \to 0^+} \int_b^1 dx/x": {"correct": [r"\infty"], "incorrect": ["1"]},
    r"t > 2 \text{ and } t < -1": {"undecided": [r"|t - 1/2| > 3/2"], "incorrect": ["t > 2"]},
    "|t| > 2": {"undecided": ["t > 2, t < -2"], "incorrect": ["t > -2, t < 2"]},
    r"\tan^2 t + C": {"correct": [r"\sec^2 t + C"], "incorrect": [r"\sec t + C", r"\sec^2 t"]},
    "t + c": {"incorrect": ["t + 1 + c"]},
    "g(x) = 1": {"correct": ["g(t) = 1"], "incorrect": ["g(t) = t"]},
    "36": {"correct": [r"36^{\circ}"]},
    r"20^\circ, 70^\circ": {"correct": ["70, 20"], "incorrect": ["20, 60"]},
    "[2, 5)": {"correct": [r"\{a \mid 2 \le a < 5\}"], "unreadable": ["[2, a)"]},
    r"\lfloor a/2 \rfloor": {"undecided": [r"\lceil (a - 1)/2 \rceil", "[a/2]"]},
    "14": {"unreadable": ["①④", "1 : 4"]},
    r"\lim_{t \to 1} 1/(t - 1)^2": {"correct": [r"\infty"], "incorrect": [r"-\infty", "0"]},
    r"\lim_{t \to 0^+} \ln t": {"correct": [r"-\infty"]},
    r"\lim_{n \to \infty} n!/3^n": {"correct": [r"+\infty"]},
}


@pytest.mark.parametrize(
    "reference, answer, status",
    [(key, a, status) for key, found in CASES.items() for status in found for a in found[status]],
)
def test_verdict(reference, answer, status):
    assert derive.verify(answer, reference).status == status


@pytest.mark.parametrize(
    "limit",
    [
        r"\lim_{t \to 0} 1/t",
        r"\lim_{t \to \infty} t \cos^2 t",
        r"\lim_{t \to \infty} c t",
        r"\lim_{t \to \infty} (\ln t)^{600}/t",
        r"\lim_{t \to \infty} t/(1 + t/10^{180})",
        r"\lim_{n \to \infty} n + (-1)^n n",
    ],
)
def test_a_limit_that_only_looks_infinite_is_refused(limit):
    with pytest.raises(derive.InputError, match="limit"):
        derive.verify(r"\infty", limit)


@pytest.mark.parametrize(
    "answer, reference, given, status",
    [
        (
            r"c + \log \sum_i e^{x_i - c}",
            r"\log \sum_i e^{x_i}",
            r"x: n; c = \max_i x_i",
            "correct",
        ),
        (r"P(u^T z > 1)", "P(u^T z > 0)", "z, u: d; z ~ N(0, I)", "incorrect"),
        (
            r"\arg\max_j -\|x - \mu_j\|",
            r"\arg\min_j \|x - \mu_j\|^2",
            r"x: d; \mu: k x d",
            "correct",
        ),
        (r"\arg\max_j x^T \mu_j", r"\arg\min_j \|x - \mu_j\|", r"x: d; \mu: k x d", "incorrect"),
        ("2", r"\arg\min_{1 \le j \le 3} v_j", "v = [4; 1; 2]", "correct"),
        ("|t|", r"\sqrt[3]{t^3}", "t: scalar", "incorrect"),
        (
            r"\max\{x_1, \dots, x_n\} - \min\{x_1, \dots, x_n\}",
            r"\max_i x_i - \min_i x_i",
            "x: n",
            "correct",
        ),
        (r"E[z \exp(z)]", r"E[\exp(z) z]", "z: random", "correct"),
        (r"n \mu_{MLE} = \sum_i x_i", r"\sum_i (x_i - \mu) = 0", r"x: n; \mu: scalar", "correct"),
    ],
)
def test_a_key_with_few_givens(answer, reference, given, status):
    verdict = derive.verify(answer, reference, given)
    assert (verdict.status, bool(verdict.message)) == (status, True)


def test_a_declared_constant_is_fixed():
    assert derive.verify("2 C e^t", "C e^t", "C, t: scalar").status == "incorrect"


def test_a_sum_up_to_a_letter_that_nothing_declares_is_left_open():
    given = "x, y: n"
    assert derive.verify(r"\sum_{i=1}^k x_i y_i", "x^T y", given).status == "undecided"
    assert derive.verify(r"\sum_{i=1}^k x_i^2 y_i", "x^T y", given).status == "incorrect"


@pytest.mark.parametrize(
    "key",
    [r"I_k(x)", r"e^{-x} I_0(\sqrt{a x})", r"T_n(\cos t)", "K_1(2x)", r"\sum_{k=1}^n y_k(x)"],
)
def test_a_name_with_an_index_before_idle_brackets_is_a_function(key):
    with pytest.raises(derive.InputError, match="is not defined"):
        derive.verify("2", key)


@pytest.mark.parametrize(
    ("answer", "key"),
    [("a_1 x + a_1", "a_1(x + 1)"), ("W_2 W_1 x", "W_2(W_1 x)"), (r"\beta_1 x", r"\beta_1(x)")],
)
def test_other_names_with_an_index_multiply_a_bracket(answer, key):
    assert derive.verify(answer, key)
