"""`derive.verify` against Math-Verify, and a cold `derive verify` against `import sympy`.

Needs `pip install math-verify`. Every answer is new to the process, and our time includes naming
the mistake and finding a counterexample.
"""

import itertools
import random
import statistics
import sys
import time

import math_verify
from timing import DERIVE, IMPORT_SYMPY, side_by_side

import derive

SHAPES = ["X: n x d", "y: n", "w: d", "n > d", "lambda: scalar positive", "sigma: scalar positive"]
# For each reference, right answers and then as many slips.
PROBLEMS = {
    r"(X^T X + \lambda I)^{-1} X^T y": [
        r"\left(\lambda I + X^T X\right)^{-1} X^T y",
        r"X^T (X X^T + \lambda I)^{-1} y",
        r"(X^T X - \lambda I)^{-1} X^T y",
        r"(X^T X + \lambda I)^{-1} X y",
    ],
    r"\|X w - y\|^2": [
        r"w^T X^T X w - 2 y^T X w + y^T y",
        r"\sum_{i=1}^n (y_i - w^T x_i)^2",
        r"\frac{1}{2} (y - X w)^T (y - X w)",
        r"\sum_{i=1}^n y_i^2 - (w^T x_i)^2",
    ],
    r"2 X^T (X w - y) + 2 \lambda w": [
        r"2 (X^T X + \lambda I) w - 2 X^T y",
        r"2 \lambda w - 2 \sum_{i=1}^n (y_i - x_i^T w) x_i",
        r"2 X^T X w - X^T y + 2 \lambda w",
        r"2 X^T (X w - y)",
    ],
    r"-\frac{n}{2} \log(2 \pi \sigma^2) - \frac{\|y - X w\|^2}{2 \sigma^2}": [
        r"-\frac{n}{2} \log(2 \pi) - n \log(\sigma) - \frac{1}{2 \sigma^2} (y - X w)^T (y - X w)",
        r"-n \log(\sigma \sqrt{2 \pi}) - \frac{1}{2 \sigma^2} \sum_{i=1}^n (y_i - x_i^T w)^2",
        r"-\frac{1}{2} \log(2 \pi \sigma^2) - \frac{\|y - X w\|^2}{2 \sigma^2}",
        r"\frac{n}{2} \log(2 \pi \sigma^2) - \frac{\|y - X w\|}{2 \sigma^2}",
    ],
    r"\sigma^2 (X^T X)^{-1}": [
        r"\left(\frac{X^T X}{\sigma^2}\right)^{-1}",
        r"\sigma^2 (X^T X)^{-1} X^T X (X^T X)^{-1}",
        r"\sigma^2 X^T X",
        r"\sigma (X^T X)^{-1}",
    ],
}
LETTERS = [("X", "y", "w"), ("A", "b", "z"), ("Z", "v", "u"), ("R", "h", "q")]
TRANSPOSES = ["^T", r"^\top", r"^{\mathrm{T}}"]


def respelt(text, letters, transpose="^T"):
    renamed = text.translate(str.maketrans("Xywx", "".join(letters) + letters[0].lower()))
    return renamed.replace("^T", transpose)


def cases():
    found = []
    for letters, transpose in itertools.product(LETTERS, TRANSPOSES):
        given = [f"{letters[0]}: n x d", f"{letters[1]}: n", f"{letters[2]}: d", *SHAPES[3:]]
        for reference, answers in PROBLEMS.items():
            for place, answer in enumerate(answers):
                pair = respelt(answer, letters, transpose), respelt(reference, letters)
                found.append((*pair, given, place < 2))
    random.Random(0).shuffle(found)
    return found


def ours(answer, reference, given):
    return bool(derive.verify(answer, reference, given))


def rival(answer, reference, _given):
    return math_verify.verify(math_verify.parse(f"${reference}$"), math_verify.parse(f"${answer}$"))


def main():
    quick = "--quick" in sys.argv
    chosen = cases()[: 40 if quick else None]
    figures = {}
    for checker in (ours, rival):
        checker("a + b", "b + a", ["a: scalar", "b: scalar"])
        times, right = [], 0
        for *arguments, truth in chosen:
            start = time.perf_counter()
            right += checker(*arguments) == truth
            times.append(1000 * (time.perf_counter() - start))
        figures[checker] = statistics.median(times), statistics.quantiles(times, n=100)[-1]
        median, slowest = figures[checker]
        name = "derive" if checker is ours else "Math-Verify"
        print(
            f"{name:12} median {median:6.2f} ms, 99th percentile {slowest:7.2f} ms, {right}/{len(chosen)} right"
        )
    print(f"median: {figures[rival][0] / figures[ours][0]:.1f}× faster")
    print(f"our 99th percentile: {figures[ours][1] / figures[rival][0]:.2f} of its median")
    command = [DERIVE, "verify", "inv(X'*X)*X'*y", "--reference", "(X^T X)^{-1} X^T y"]
    cold, sympy = side_by_side(command, IMPORT_SYMPY, runs=3 if quick else 15)
    print(f"cold: derive verify {cold:.3f} s, import sympy {sympy:.3f} s, ratio {cold / sympy:.2f}")


if __name__ == "__main__":
    main()
