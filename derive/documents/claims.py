"""What a link claims, and how each kind of claim is put to the test."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from derive.documents.cutting import Form
from derive.documents.patterns import without_constant
from derive.documents.reading import Reader
from derive.evidence.comparison import Finding, compare
from derive.evidence.equations import implies
from derive.evidence.inequalities import inequality
from derive.evidence.loosely import compare_up_to, same_row_space
from derive.formula.binding import Binder
from derive.formula.building import conformed, is_zero
from derive.formula.doubts import Doubts
from derive.formula.errors import NotationError, ShapeError
from derive.formula.scope import Scope
from derive.formula.shapes import SCALAR, UNSHAPED
from derive.formula.tree import Node, rewrite
from derive.formula.written import full_name

IDENTITY, EQUATION, INEQUALITY = "identity", "equation", "inequality"
OPTIMUM, PROPORTION, ROWS = "optimum", "proportion", "rows"
_POINTS = 4


class Claim(NamedTuple):
    """`forms` are two to compare or, for an equation, both sides of each premise and then its own."""

    kind: str
    forms: tuple[Form, ...]
    sign: str = "="  # for a proportion, "∝" or "+"
    variables: frozenset[str] = frozenset()  # the unknowns, or what a constant is free of
    renamed: Mapping[str, str] = {}
    any_layout: bool = False  # it is about a gradient, which may be a row or a column

    @property
    def split(self) -> int:
        """Where the new forms start."""
        return len(self.forms) - (2 if self.kind == EQUATION else 1)

    def tree(self, place: int, reader: Reader, doubts: Doubts | None = None) -> Node:
        try:
            written = reader.tree(self.forms[place], doubts)
        except NotationError as error:
            raise located(error, self.forms[place]) from None
        if self.kind == PROPORTION:
            written = without_constant(written, self.variables) or written
        return renamed(written, self.renamed)


def located(error: NotationError | ShapeError, form: Form) -> NotationError | ShapeError:
    """The error with its span moved from the form's text to the source."""
    error.span = form.math.origin(error.span) if form.text else None
    return error


def renamed(written: Node, names: Mapping[str, str]) -> Node:
    def rename(node: Node) -> Node:
        name = full_name(node) if node.op in ("name", "sub") else None
        return Node("name", (), names[name], span=node.span) if name in names else node

    return rewrite(written, rename) if names else written


def bound(
    claim: Claim, binder: Binder, trees: Sequence[Node], doubts: Sequence[Doubts]
) -> list[Node]:
    """The shaped trees, each pair with one shape. What does not fit is noted in the binder."""
    nodes: list[Node] = []
    binder.variable = min(claim.variables, default=None)
    for form, written, own in zip(claim.forms, trees, doubts, strict=False):
        errors = len(binder.errors)
        try:
            with binder.setting(doubts=own):
                nodes.append(binder.bind(written))
        except NotationError as error:
            raise located(error, form) from None
        if len(nodes) % 2 == 0 and not binder.errors:
            nodes[-2:] = _matched(claim, binder, *nodes[-2:])
        for misfit in binder.errors[errors:]:
            located(misfit, form)
    return nodes


def _matched(claim: Claim, binder: Binder, first: Node, second: Node) -> tuple[Node, Node]:
    one, other = binder.shape(first), binder.shape(second)
    if is_zero(first) or is_zero(second) or UNSHAPED in (one, other):
        return first, second
    if binder.solver.match(one, other) or (claim.kind == ROWS and one.columns == other.columns):
        return first, second
    if claim.any_layout and one.is_vector and binder.solver.match(one.transposed, other):
        return binder.apply("transpose", first), second
    if claim.kind == INEQUALITY and SCALAR in (one, other):
        raise NotationError("a matrix or a vector is compared with a number")
    binder.errors.append(ShapeError(f"this is {other.describe()}, not {one.describe()}"))
    return first, second


def test(claim: Claim, nodes: Sequence[Node], scope: Scope) -> Finding:
    if claim.kind == ROWS:
        return same_row_space(nodes[0], nodes[1], scope)
    pairs = [conformed(*nodes[at : at + 2]) for at in range(0, len(nodes), 2)]
    *premises, (first, second) = (pair for pair in pairs if pair) if all(pairs) else [nodes[-2:]]
    if not all(pairs) or claim.kind in (IDENTITY, OPTIMUM):
        return compare(first, second, scope, points=_POINTS)
    if claim.kind == EQUATION:
        return implies(premises, (first, second), scope, sorted(claim.variables))
    if claim.kind == INEQUALITY:
        return inequality(first, claim.sign, second, scope)
    variables = claim.variables & (first.free | second.free)
    return compare_up_to(
        first, second, scope, "scale" if claim.sign == "∝" else "constant", variables or None
    )
