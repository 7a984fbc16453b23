"""Answers written in NumPy, R, MATLAB or Julia. They are read, and never run."""

from typing import NamedTuple

from derive.formula.binding import Binder
from derive.formula.tree import Node
from derive.notation.code.marks import is_program, languages

__all__ = ["Assignment", "is_program", "languages", "read_code"]


class Assignment(NamedTuple):
    label: str
    value: Node
    # A 1-D array or an R vector is neither a row nor a column. It is given as a column.
    free_layout: bool
    # A later result uses it, so it may be a result or only a step towards one.
    is_helper: bool


def read_code(text: str, language: str, binder: Binder) -> list[Assignment]:
    """The results of `text`. Shape errors go to the binder; other faults raise `NotationError`."""
    # Most answers are not code, and should not wait for the libraries to load.
    from derive.notation.code.programs import results

    return [
        Assignment(label, array.node, array.rank == 1, is_helper)
        for label, array, is_helper in results(text, language, binder)
    ]
