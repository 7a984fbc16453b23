"""What a check finds."""

from typing import NamedTuple

from derive.documents.cutting import Form
from derive.formula.errors import Span

OK, WRONG, UNCHECKED = "ok", "wrong", "unchecked"


class Step(NamedTuple):
    """One link of a derivation, and the verdict on it."""

    status: str
    message: str
    kind: str  # identity, equation, inequality, optimum, proportion, rows or unreadable
    before: tuple[Form, ...]  # the form it is judged against, or the two sides of an equation
    after: tuple[Form, ...]
    span: Span | None = None  # in the source: what changed wrongly, or cannot be read
    mistake: str | None = None
    counterexample: str = ""
    correction: str = ""  # the new form as one edit would mend it
    repair: bool = False  # wrong only in that it silently undoes the slip before it
    assumes: tuple[str, ...] = ()  # such as "A is symmetric"
    wants: tuple[str, ...] = ()  # givens that would let it be judged

    @property
    def path(self) -> str:
        return self.after[0].source.path

    @property
    def cell(self) -> int | None:
        return self.after[0].source.cell

    @property
    def line(self) -> int:
        return self.after[0].line
