"""Properties that a document states in words, or just assumes, and that a step may need."""

import re
from collections.abc import Callable, Iterator
from itertools import islice, pairwise, starmap

from derive.compare.findings import Status
from derive.document.prose.phrases import PROPERTY_TOPICS, UNSYMMETRIC
from derive.formula import habits
from derive.formula.building import apply
from derive.formula.caveats import Kind
from derive.formula.differentials import with_constants_fixed
from derive.formula.inference import Reading
from derive.formula.scope import Scope, SizeRelation
from derive.formula.shapes import Shape
from derive.formula.tree import Node, substitute, symbol, walk
from derive.formula.written import core, full_name
from derive.judge.steps.claims import (
    IDENTITY,
    INEQUALITY,
    StepClaim,
    holds,
    is_agreement,
    test,
)
from derive.judge.steps.evidence import StepEvidence, evidence
from derive.judge.steps.memory import Memory
from derive.judge.steps.patterns import parts_of, symbols
from derive.notation.printing.printer import name_to_latex, name_to_unicode

_ASSUMED = ("symmetric", "orthogonal")
_DATA = habits.DESIGN_MATRICES.union(habits.RESPONSES)
_MOST_TRIED = 12
_STATED: dict[str, Callable[[Shape], bool]] = {
    "centered": lambda shape: not shape.is_scalar,
    "binary": lambda shape: not shape.is_matrix,
    "unit": lambda shape: shape.is_vector,
    "symmetric": lambda shape: _is_square(shape),
    "orthogonal": lambda shape: shape.is_matrix,
    "diagonal": lambda shape: _is_square(shape),
}


def mentioned_in(prose: str) -> set[str]:
    return {name for name, words in PROPERTY_TOPICS.items() if re.search(words, prose, re.I)}


def shape_given(name: str, scope: Scope) -> str:
    shape = scope.declared[name].shape
    size = "scalar" if shape.is_scalar else str(shape).removesuffix("×1").replace("×", " x ")
    return f"{name_to_latex(name)}: {size}"


def with_labels(reading: Reading) -> Reading:
    """In 1{y = 1}, an undeclared y is a label: a real number would never equal 1."""
    tests = [p for node in reading.nodes for p in walk(node) if p.op == "holds" and p.data == "="]
    scope = reading.scope
    for name in sorted(symbols([part.args[0] for part in tests]) & scope.declared.keys()):
        if scope.declared[name].inferred:
            is_signed = any(part.args[1].op == "neg" for part in tests)
            scope = scope.assuming(name, "signs" if is_signed else "binary")
    return reading._replace(scope=scope)


def with_varying(reading: Reading, memory: Memory) -> Reading:
    """In d(XW), only W varies if the rest of the chain has a dW and no dX."""
    if not all(habits.DIFFERENTIAL in tree.free for tree in memory.chain[-1:]):
        return reading
    pairs = (pair for part in parts_of(memory.chain) for pair in pairwise(part.args))
    names = {full_name(core(after)) for sign, after in pairs if sign.data == habits.DIFFERENTIAL}
    nodes = with_constants_fixed(reading.nodes, filter(None, names))
    return reading._replace(nodes=nodes)


def with_properties(claim: StepClaim, reading: Reading, memory: Memory) -> StepEvidence | None:
    """The step, if it holds once some undeclared names have a property. Only a square matrix's
    being symmetric or orthogonal is assumed; for any other the step is left unchecked."""
    for properties in islice(
        _candidates(claim, reading, memory), _MOST_TRIED if claim.kind == IDENTITY else 4
    ):
        scope = _assuming(claim, reading.scope, properties)
        finding = test(claim, reading.nodes, memory.scopes.like(scope))
        if finding.is_exhausted:
            return evidence(claim, Status.UNKNOWN, finding.reason)
        if is_agreement(finding):
            return _holding_with(claim, properties, scope, memory)
    return _with_projection(claim, reading, memory)


def _holding_with(
    claim: StepClaim, properties: dict[str, str], scope: Scope, memory: Memory
) -> StepEvidence:
    clauses = tuple(f"{name_to_unicode(name)} is {q}" for name, q in properties.items())
    condition = " and ".join(clauses)
    # A constraint does not hold under the derivative of its Lagrangian.
    if not claim.any_layout and all(starmap(memory.has_quality, properties.items())):
        return evidence(claim, Status.AGREES, f"holds since {condition}")
    is_square = all(_is_square(scope.declared[name].shape) for name in properties)
    if is_square and set(properties.values()) <= set(_ASSUMED):
        found = evidence(claim, Status.AGREES, f"holds if {condition}").showing(assumes=clauses)
        return found.but(Kind.GENEROUS, f"it holds only if {condition}")
    wants = tuple(f"{shape_given(name, scope)} {q}" for name, q in properties.items())
    return _needing(claim, f"it holds only if {condition}", wants)


def _needing(claim: StepClaim, reason: str, wants: tuple[str, ...]) -> StepEvidence:
    return evidence(claim, Status.DIFFERS).but(Kind.MAY_NEED_PROPERTY, reason, wants)


def _with_projection(claim: StepClaim, reading: Reading, memory: Memory) -> StepEvidence | None:
    """An undeclared H, M or P may be a hat, a residual or a centring matrix, so that HH = H."""
    declared = reading.scope.declared
    for name in sorted(symbols(reading.nodes) & declared.keys() - memory.givens.names()):
        shape = declared[name].shape
        if name[0] in habits.PROJECTIONS and _is_square(shape) and claim.kind == IDENTITY:
            projection = _projection(symbol(name, shape))
            nodes = [substitute(node, name, projection) for node in reading.nodes]
            if holds(claim, nodes, reading.scope):
                message = f"it holds only if {name_to_unicode(name)} is a projection"
                return _needing(claim, message, (f"{name_to_latex(name)} = …",))
    return None


def _projection(matrix: Node) -> Node:
    """The projection on the line of a matrix's diagonal, which is as arbitrary as the matrix."""
    column = apply("diagonal", matrix)
    row = apply("transpose", column)
    return apply("div", apply("mul", column, row), apply("mul", row, column))


def as_conventional(claim: StepClaim, reading: Reading, memory: Memory) -> Reading | None:
    """The reading with U, V and Q orthogonal and other square matrices symmetric, if it has any.
    A slip in a step that leans on these can be mended only there."""
    declared = reading.scope.declared
    names = sorted(symbols(reading.nodes) & declared.keys() - memory.givens.names())
    squares = [
        n for n in names if _is_square(declared[n].shape) and n[0] not in habits.DESIGN_MATRICES
    ]
    properties = {
        name: "orthogonal" if name[0] in habits.ORTHOGONAL_MATRICES else "symmetric"
        for name in squares
    }
    return reading._replace(scope=_assuming(claim, reading.scope, properties)) if squares else None


def _is_square(shape: Shape) -> bool:
    return shape.is_matrix and shape.rows == shape.columns


def _assuming(claim: StepClaim, scope: Scope, properties: dict[str, str]) -> Scope:
    for name, quality in properties.items():
        # Logarithms of determinants and square roots need more than symmetry to have a value.
        is_definite = quality == "symmetric" and claim.kind != INEQUALITY
        scope = scope.assuming(name, "spd" if is_definite else quality)
        rows, columns = scope.declared[name].shape
        if quality == "orthogonal" and rows.names and columns.names and rows != columns:
            scope.relations.append(SizeRelation(rows, columns, 0))  # its columns are orthonormal
    return scope


def _stated(shapes: dict[str, Shape], memory: Memory) -> dict[str, str]:
    """The properties that the document has given these names, where their shapes allow them."""
    return {
        name: quality
        for name, shape in shapes.items()
        for quality, allows in _STATED.items()
        if memory.has_quality(name, quality) and allows(shape)
    }


def _candidates(claim: StepClaim, reading: Reading, memory: Memory) -> Iterator[dict[str, str]]:
    declared = reading.scope.declared
    names = sorted(symbols(reading.nodes) & declared.keys() - memory.givens.names())
    shapes = {n: declared[n].shape for n in names if "random" not in declared[n].properties}
    matrices = [name for name, shape in shapes.items() if shape.is_matrix]
    # Data are square only by accident, and a small letter only by our guess.
    squares = [
        name
        for name in matrices
        if _is_square(shapes[name]) and name[0].isupper() and name[0] not in _DATA
    ]
    if stated := _stated(shapes, memory):
        yield stated
    if re.search(UNSYMMETRIC, memory.lead):
        squares = []
    yield from ({name: "symmetric"} for name in squares)
    yield from ({name: "orthogonal"} for name in squares if name[0] not in habits.ALWAYS_MATRICES)
    if len(squares) > 1:
        yield dict.fromkeys(squares, "symmetric")
    if factors := _as_factors(matrices):
        yield factors
    yield from ({name: "psd"} for name in squares if claim.kind == INEQUALITY)
    if free := [name for name in shapes if name not in matrices and not declared[name].properties]:
        yield dict.fromkeys(free, "positive")
    yield from _mentioned(shapes, squares, memory)


def _as_factors(matrices: list[str]) -> dict[str, str]:
    """The properties that these would have in UΣVᵀ or QΛQᵀ."""
    factors = {name: "orthogonal" for name in matrices if name[0] in habits.ORTHOGONAL_FACTORS}
    factors |= {
        name: "diagonal" for name in matrices if name[0] in habits.DIAGONAL_FACTORS and factors
    }
    return factors


def _mentioned(
    shapes: dict[str, Shape], squares: list[str], memory: Memory
) -> Iterator[dict[str, str]]:
    """The properties that the prose speaks of, each on a name that usually has it."""
    for name, shape in shapes.items():
        if name in squares and "diagonal" in memory.mentioned:
            yield {name: "diagonal"}
        for quality, letters in habits.LETTERS_BY_PROPERTY.items():
            fits = _STATED["binary" if quality == "signs" else quality](shape)
            # Any number that is squared or multiplied may be the indicator that the prose names.
            is_usual = name[0] in letters or (quality == "binary" and name[0].isupper())
            if is_usual and fits and quality in memory.mentioned:
                yield {name: quality}
