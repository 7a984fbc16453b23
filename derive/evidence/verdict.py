"""What is said of an answer."""

from typing import Literal, NamedTuple

from derive.evidence.counterexamples import Counterexample
from derive.formula.errors import Span

VerdictStatus = Literal["correct", "incorrect", "unreadable", "undecided"]


class Verdict(NamedTuple):
    """Truthy only when correct."""

    status: VerdictStatus
    message: str
    mistake: str | None = None
    # How the answer was understood, in Unicode and in LaTeX.
    read_as: str = ""
    latex: str = ""
    # The part of the answer that the message is about.
    span: Span | None = None
    hint: str = ""
    counterexample: Counterexample | None = None
    # What the verdict rests on, such as "agrees at 8 points to 60 digits".
    basis: str = ""

    def __bool__(self) -> bool:
        return self.status == "correct"

    @property
    def heading(self) -> str:
        return f"{self.status} ({self.mistake})" if self.mistake else self.status

    def __str__(self) -> str:
        details = (self.message, self.hint, self.counterexample)
        return f"{self.heading}: {' '.join(str(detail) for detail in details if detail)}"

    def _repr_html_(self) -> str:
        from html import escape

        colour = {"correct": "#1a7f37", "incorrect": "#cf222e"}.get(self.status, "#9a6700")
        reading = self.read_as and f"Read as {self.read_as}"
        lines = (self.message, self.hint, self.counterexample, reading)
        body = "".join(f"<br>{escape(str(line))}" for line in lines if line)
        heading = f'<b style="color: {colour}">{escape(self.heading)}</b>'
        return f'<p class="tex2jax_ignore mathjax_ignore">{heading}{body}</p>'
