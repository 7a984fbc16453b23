from fractions import Fraction

import numpy as np
import pytest
from click.testing import CliRunner

from derive.cli import derive


def solve_exactly(matrix, right):
    """Gauss-Jordan elimination in Python's own fractions."""
    rows = [
        [*map(Fraction, row), Fraction(entry)] for row, entry in zip(matrix, right, strict=True)
    ]
    for at in range(len(rows)):
        pivot = next(k for k in range(at, len(rows)) if rows[k][at])
        rows[at], rows[pivot] = rows[pivot], rows[at]
        rows[at] = [entry / rows[at][at] for entry in rows[at]]
        for k, row in enumerate(rows):
            if k != at:
                rows[k] = [a - row[at] * b for a, b in zip(row, rows[at], strict=True)]
    return [row[-1] for row in rows]


@pytest.fixture
def exact_fit():
    def fit(design, target, penalty=0):
        design = np.array([list(map(Fraction, row)) for row in design])
        target = np.array(list(map(Fraction, target)))
        return np.array(solve_exactly(design.T @ design + penalty, design.T @ target), dtype=float)

    return fit


@pytest.fixture
def save(tmp_path):
    def write(text, name="table.csv"):
        path = tmp_path / name
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return str(path)

    return write


@pytest.fixture
def command():
    return lambda *words: CliRunner().invoke(derive, list(map(str, words)), catch_exceptions=False)
