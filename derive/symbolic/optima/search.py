"""What the parts of one optimisation share."""

from collections.abc import Sequence

from derive.formula.tree import Node
from derive.symbolic.board import Board
from derive.symbolic.normal_form.algebra import Algebra
from derive.symbolic.variables import names_of

Setting = tuple[str, Node]  # a name and its value


class Search:
    """The search for the optimum of `head`. `sense` is 1 for a minimum and −1 for a maximum."""

    def __init__(self, board: Board, head: Node, variables: Sequence[Node], sense: int) -> None:
        self.board, self.head, self.variables, self.sense = board, head, list(variables), sense
        self.multipliers: list[Node] = []
        # Ways of writing `head`. The last is the one that is differentiated.
        self.forms: list[Node] = []
        self.gradients: dict[Node, Node] = {}
        self.algebra = Algebra(board.scope, names_of(variables))
        words = (
            ("minimum", "convex", "positive") if sense > 0 else ("maximum", "concave", "negative")
        )
        self.goal, self.curved, self.signed = words

    @property
    def unknowns(self) -> list[Node]:
        return self.variables + self.multipliers
