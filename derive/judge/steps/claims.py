"""What a link claims, and how each kind of claim is put to the test."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from derive.compare.equations import Roots, implies
from derive.compare.findings import Finding, Status, gave_up
from derive.compare.identities import compare
from derive.compare.inequalities import inequality
from derive.compare.linearity import has_unsaid_range, same_by_linearity, same_over_unsaid_range
from derive.compare.objectives import same_optimum
from derive.compare.subspaces import same_row_space
from derive.compare.up_to import compare_up_to
from derive.document.statements.cutting import Form
from derive.evaluate.points import general_points
from derive.evaluate.values import at_most
from derive.formula.binding import Binder
from derive.formula.building import apply, conformed, is_zero, shape_error
from derive.formula.doubts import Doubt, Doubts
from derive.formula.errors import NotationError, ShapeError
from derive.formula.operations import ESTIMATES
from derive.formula.scope import Scope
from derive.formula.shapes import SCALAR, UNSHAPED
from derive.formula.tree import Node, number, optimiser, rewrite, walk
from derive.formula.written import full_name
from derive.judge.steps.forms import FormReader
from derive.judge.steps.patterns import without_constant
from numeric.balls.values import Unsupported

IDENTITY, EQUATION, INEQUALITY = "identity", "equation", "inequality"
OPTIMUM, PROPORTION, ROWS = "optimum", "proportion", "rows"
REVERSED = {"≤": "≥", "≥": "≤", "<": ">", ">": "<"}
_POINTS = 3
_SHARE_OF_A_SEARCH = 6  # an agreement needs five roots, so the first may not take more than this


class StepClaim(NamedTuple):
    """`forms` are the two to compare or, for an equation, each premise's sides and then its own."""

    kind: str
    forms: tuple[Form, ...]
    sign: str = "="  # for a proportion, "∝" or "+"; for an identity, also "≈" or "O"
    variables: frozenset[str] = frozenset()  # the unknowns, or what a constant is free of
    renamed: Mapping[str, str] = {}
    any_layout: bool = False  # it is about a gradient, which may be a row or a column
    parts: tuple[Node, ...] = ()  # if it is about only these parts of its forms

    @property
    def split(self) -> int:
        """Where the new forms start."""
        return len(self.forms) - (2 if self.kind == EQUATION else 1)

    def tree(self, place: int, reader: FormReader, doubts: Doubts | None = None) -> Node:
        if self.parts:
            return self.adapted(self.parts[place])
        try:
            written = reader.tree(self.forms[place], doubts)
        except NotationError as error:
            raise located(error, self.forms[place]) from None
        return self.adapted(written)

    def adapted(self, written: Node) -> Node:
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
        return Node("name", (), names[name], span=node.span) if name and name in names else node

    return rewrite(written, rename) if names else written


def bound(
    claim: StepClaim, binder: Binder, trees: Sequence[Node], doubts: Sequence[Doubts]
) -> list[Node]:
    """The shaped trees, each pair with one shape. What does not fit is noted in the binder."""
    nodes: list[Node] = []
    binder.variable = min(claim.variables, default=None)
    # With no other name beside it, e is no residual.
    binder.has_exponential = all(tree.free <= {"e", "π"} for tree in trees)
    units = {Doubt.OTHER_I, Doubt.J_IS_IMAGINARY}
    binder.prefers_scalars = any(units.intersection(own.chosen) for own in doubts)
    for form, written, own in zip(claim.forms, trees, doubts, strict=False):
        errors = len(binder.errors)
        try:
            with binder.setting(doubts=own):
                nodes.append(_noughted(binder.bind(written)))
        except NotationError as error:
            raise located(error, form) from None
        if len(nodes) % 2 == 0 and not binder.errors:
            nodes[-2:] = _matched(claim, binder, *nodes[-2:])
        for misfit in binder.errors[errors:]:
            located(misfit, form)
    return nodes


def _noughted(node: Node) -> Node:
    """The 0 of yᵀA0 may be a vector, so the product has whatever shape is needed."""
    is_nought = node.op == "mul" and any(map(is_zero, node.args))
    return number(0, node.span) if is_nought else node


def _matched(claim: StepClaim, binder: Binder, first: Node, second: Node) -> tuple[Node, Node]:
    one, other = binder.shape(first), binder.shape(second)
    if is_zero(first) or is_zero(second) or UNSHAPED in (one, other):
        return first, second
    if binder.solver.match(one, other) or (claim.kind == ROWS and one.columns == other.columns):
        return first, second
    if claim.any_layout and one.is_vector and binder.solver.match(one.transposed, other):
        return binder.apply("transpose", first), second
    if claim.kind == INEQUALITY and SCALAR in (one, other):
        raise NotationError("a matrix or a vector is compared with a number")
    binder.errors.append(
        shape_error(f"this is {other.describe()}, not {one.describe()}", (one, other))
    )
    return first, second


def _rearranged(old: tuple[Node, Node], new: tuple[Node, Node], scope: Scope) -> Finding | None:
    """Terms moved across the sign need no root, which for a matrix is slow to find."""
    if old[0].shape != new[0].shape or not new[0].shape.is_matrix:
        return None
    before, after = (apply("add", left, apply("neg", right)) for left, right in (old, new))
    finding = compare_up_to(before, after, scope, "scale", None)
    return finding._replace(reason="is the equation before, rearranged") if finding.agrees else None


def allowance(claim: StepClaim, scope: Scope) -> int:
    """The evaluations for one test. Under guessed shapes there are many tests, most in vain."""
    if scope.conventions or not any(found.inferred for found in scope.declared.values()):
        return 400_000
    return 16_000 if claim.kind == OPTIMUM else 25_000  # an optimum needs four times the digits


def holds(claim: StepClaim, nodes: Sequence[Node], scope: Scope) -> bool:
    return is_agreement(test(claim, nodes, scope))


def is_agreement(finding: Finding) -> bool:
    """An author who writes (XᵀX)⁻¹ means the sizes at which it exists."""
    return finding.agrees or finding.agrees_where_defined


def test(claim: StepClaim, nodes: Sequence[Node], scope: Scope, may_solve: bool = True) -> Finding:
    """Without `may_solve`, no roots or optima are looked for."""
    scope.keeps_sizes_small = True
    try:
        is_estimated = any(part.op in ESTIMATES for node in nodes for part in walk(node))
        with at_most(allowance(claim, scope) * (3 if is_estimated else 1)):
            return _tested(claim, nodes, scope, may_solve)
    except ValueError:  # FLINT's answer to sizes that a guess has left at odds
        return Finding(Status.UNKNOWN, "its sizes could not be settled")
    except Unsupported as limit:
        return gave_up(limit)


def _tested(claim: StepClaim, nodes: Sequence[Node], scope: Scope, may_solve: bool) -> Finding:
    if claim.kind == ROWS:
        return same_row_space(nodes[0], nodes[1], scope)
    pairs = [conformed(*nodes[at : at + 2]) for at in range(0, len(nodes), 2)]
    if not all(pairs):
        return Finding(Status.UNKNOWN, "its sides differ in shape")
    *premises, (first, second) = filter(None, pairs)
    if claim.kind == OPTIMUM and (optimiser(first) or optimiser(second)):
        return same_optimum(first, second, scope, search=may_solve)
    if claim.kind == IDENTITY and claim.sign != "=":
        from derive.compare.expansions import same_approximately

        return same_approximately(first, second, scope, claim.sign, _POINTS)
    if claim.kind == IDENTITY and has_unsaid_range(first, second):
        return same_over_unsaid_range(first, second, scope, _POINTS)
    if claim.kind == IDENTITY and (found := same_by_linearity(first, second, scope, _POINTS)):
        return found
    if claim.kind in (IDENTITY, OPTIMUM):
        return compare(first, second, scope, points=_POINTS)
    if claim.kind == EQUATION:
        if len(premises) == 1 and (moved := _rearranged(premises[0], (first, second), scope)):
            return moved
        if not may_solve:
            return Finding(Status.UNKNOWN, "it rests on names or functions that nothing explains")
        unknowns = sorted(claim.variables)
        is_number = any(scope.declared[n].shape.is_scalar for n in unknowns if n in scope.declared)
        # A search along one number scans for every root at once.
        with at_most(allowance(claim, scope) // (1 if is_number else _SHARE_OF_A_SEARCH)):
            roots = Roots(premises, scope, unknowns, (first, second))
            next(roots.among(general_points(scope)), None)
        return implies(premises, (first, second), scope, unknowns)
    if claim.kind == INEQUALITY:
        return inequality(first, claim.sign, second, scope)
    variables = claim.variables & (first.free | second.free)
    if claim.sign == "+":  # the u of u = g(x) moves with x
        variables = variables.difference(scope.definitions) or variables
    return compare_up_to(
        first, second, scope, "scale" if claim.sign == "∝" else "constant", variables or None
    )
