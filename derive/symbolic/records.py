"""What a derivation is made of. Every layout draws these same records."""

from functools import cached_property
from importlib import import_module
from typing import Any, NamedTuple

from derive.formula.scope import Scope
from derive.formula.tree import Node
from derive.notation.writing import to_latex, to_unicode


class Step(NamedTuple):
    """One line of the board: `left relation form`, reached by the rule `name`."""

    name: str
    left: Node | None  # None where the line carries on from the one above
    relation: str  # "=", or one of "≻ ⪰ ≺ ⪯ > ≥ < ≤ ∝"
    form: Node
    note: str = ""  # the rule as a formula, or the reason, in Unicode
    # "definition" names something new, "identity" holds for all values, and "equation" holds at
    # the solution only.
    kind: str = "identity"
    check: str = ""  # what the evaluator found; empty for a definition or an imposed condition
    heading: str = ""  # set on the first line of a part


class Result(NamedTuple):
    """`label = value`, such as ŵ = (XᵀX)⁻¹Xᵀy, for the unknown `variable`."""

    label: Node
    value: Node
    variable: Node | None = None


class Derivation:
    """Named steps, what they assume, and what they arrive at."""

    def __init__(
        self,
        title: str,
        scope: Scope,
        steps: tuple[Step, ...],
        results: tuple[Result, ...],
        assumptions: tuple[str, ...] = (),
        conclusion: str = "",
        closed_form: bool = True,
    ) -> None:
        self.title, self.scope, self.steps, self.results = title, scope, steps, results
        self.assumptions, self.conclusion = assumptions, conclusion
        # Without a closed form, the results are the Newton steps.
        self.closed_form = closed_form

    def latex(self, node: Node) -> str:
        return to_latex(node, self.scope.names())

    def unicode(self, node: Node) -> str:
        return to_unicode(node, self.scope.names())

    @property
    def answer(self) -> str:
        """The first result, as LaTeX that `verify` reads."""
        return self.latex(self.results[0].value)

    @property
    def answers(self) -> dict[str, str]:
        """Every result as LaTeX, under the name of its unknown."""
        return {
            self.unicode(result.variable or result.label): self.latex(result.value)
            for result in self.results
        }

    @cached_property
    def result(self) -> Any:
        """The first result as a SymPy expression. SymPy is imported only now."""
        bridge = import_module("derive.symbolic.bridge")
        return bridge.to_sympy(self.results[0].value, self.scope)

    def line(self, step: Step) -> str:
        """A step as one line of Unicode."""
        left = "" if step.left is None else f"{self.unicode(step.left)} "
        return f"{left}{step.relation} {self.unicode(step.form)}"

    def __str__(self) -> str:
        return "\n".join(f"{self.line(step)}    [{step.name}]" for step in self.steps)

    def __repr__(self) -> str:
        results = (f"{self.unicode(r.label)} = {self.unicode(r.value)}" for r in self.results)
        return f"<Derivation in {len(self.steps)} steps: {'; '.join(results)}>"
