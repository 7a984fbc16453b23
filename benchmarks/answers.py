"""Homework answers of the usual length, for the benchmarks of verifying and grading."""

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
TRANSPOSES = ["^T", r"^\top", r"^{\mathrm{T}}"]
