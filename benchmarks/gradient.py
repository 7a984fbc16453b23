"""`derive.gradient`, with its steps and their checks, against SymPy's `diff`.

    python benchmarks/gradient.py [--quick]

Ours starts from text and ends at the LaTeX of the result. SymPy starts from a ready expression,
and is timed only on the objectives that it gets right. Each round uses new size letters, so that
neither side is helped by a cache of the same problem.
"""

import sys
from statistics import median
from time import process_time

import sympy
from sympy import Determinant, Identity, MatrixSymbol, Symbol, Trace, sqrt

import derive

SHAPES = {
    **dict.fromkeys("awx", "d"),
    **dict.fromkeys("y", "n"),
    **dict.fromkeys("ABM", "d x d"),
    **dict.fromkeys("XZ", "n x d"),
    "C": "n x n",
    "t": "scalar",
}


def square(vector):
    return vector.T * vector


# Our text, the unknown, and the same objective in SymPy.
OBJECTIVES = [
    ("a^T x", "x", lambda a, x: a.T * x),
    ("y^T X w", "w", lambda y, X, w: y.T * X * w),
    ("y^T X a", "X", lambda y, X, a: y.T * X * a),
    ("a^T X^T y", "X", lambda a, X, y: a.T * X.T * y),
    ("x^T A x", "x", lambda x, A: x.T * A * x),
    ("x^T A x / 2 - a^T x", "x", lambda x, A, a: x.T * A * x / 2 - a.T * x),
    ("(x - a)^T A^{-1} (x - a)", "a", lambda x, a, A: (x - a).T * A.I * (x - a)),
    ("tr(A M)", "M", lambda A, M: Trace(A * M)),
    ("tr(A M^T B)", "M", lambda A, M, B: Trace(A * M.T * B)),
    ("tr(M^2)", "M", lambda M: Trace(M**2)),
    ("tr(X^T C X)", "X", lambda X, C: Trace(X.T * C * X)),
    ("tr(A M B M^T)", "M", lambda A, M, B: Trace(A * M * B * M.T)),
    ("tr(A M) tr(B M)", "M", lambda A, M, B: Trace(A * M) * Trace(B * M)),
    ("a^T M^{-1} x", "M", lambda a, M, x: a.T * M.I * x),
    ("tr(A M^{-1} B)", "M", lambda A, M, B: Trace(A * M.I * B)),
    ("tr((M + A)^{-1})", "M", lambda M, A: Trace((M + A).I)),
    ("det(M)", "M", lambda M: Determinant(M)),
    ("||x - a||", "x", lambda x, a: sqrt(square(x - a))),
    ("||x - a||^2 + t ||x||^2", "x", lambda x, a, t: square(x - a) + t * square(x)),
    ("||y - X w||^2", "w", lambda y, X, w: square(y - X * w)),
    ("||y - X w||^2 + t ||w||^2", "w", lambda y, X, w, t: square(y - X * w) + t * square(w)),
    ("(y - X w)^T C (y - X w)", "w", lambda y, X, w, C: (y - X * w).T * C * (y - X * w)),
    ("||Z - X M||_F^2", "M", lambda Z, X, M: Trace(square(Z - X * M))),
    ("x^T (A + t I) x", "x", lambda x, A, t: x.T * (A + t * Identity(A.rows)) * x),
    ("x^T A x / (x^T x)", "x", lambda x, A: x.T * A * x * square(x).I),
]


def timed(work):
    start = process_time()
    result = work()
    return process_time() - start, result


def race(text, unknown, build, sizes):
    """Our time, SymPy's, and whether SymPy's gradient is right."""
    names = build.__code__.co_varnames
    axes = {name: [sizes.get(word) for word in SHAPES[name].split(" x ")] for name in names}
    given = [f"{n}: {' x '.join(axes[n]) if axes[n][0] else 'scalar'}" for n in names]
    symbols = {
        name: MatrixSymbol(name, *[*map(Symbol, axis), 1][:2]) if axis[0] else Symbol(name)
        for name, axis in axes.items()
    }
    objective = build(**symbols)
    ours, answer = timed(lambda: derive.gradient(text, unknown, given).answer)
    theirs, gradient = timed(lambda: sympy.diff(objective, symbols[unknown]))
    try:
        return ours, theirs, bool(derive.verify(gradient, answer, given))
    except derive.InputError:  # SymPy left it as an array expression, not a matrix formula
        return ours, theirs, False


def main():
    letters = ["nd", "mp", "qr"] if "--quick" in sys.argv else ["nd", "mp", "qr", "su", "hv", "NP"]
    rounds = [
        [race(*objective, dict(zip("nd", pair, strict=True))) for objective in OBJECTIVES]
        for pair in letters
    ]
    # The first round pays for imports, on both sides.
    runs = [runs for runs in zip(*rounds[1:], strict=True) if all(right for *_, right in runs)]
    ours, theirs = (median(median(run[side] for run in one) for one in runs) for side in (0, 1))
    print(f"median gradient, over the {len(runs)} of {len(OBJECTIVES)} that SymPy gets right")
    print(f"  derive.gradient, with steps and checks  {ours * 1000:6.2f} ms")
    print(f"  sympy.diff                              {theirs * 1000:6.2f} ms")
    print(f"  ratio                                   {theirs / ours:6.2f}× (goal: above 1)")


if __name__ == "__main__":
    main()
