"""A derivation as headings, paragraphs and runs of lines. Every layout draws this outline."""

from collections.abc import Iterable, Iterator
from itertools import count
from typing import Any, NamedTuple

from derive.formula.inference import infer
from derive.formula.scope import Declaration
from derive.formula.shapes import ONE, SCALAR
from derive.formula.tree import Node, index, number, symbol
from derive.notation.writing import name_to_latex, name_to_unicode
from derive.symbolic.board import UNCHECKED
from derive.symbolic.records import Confirmation, Derivation, Explicit, Formula, Prose, Step

_RELATIONS = {
    "≻": r"\succ", "⪰": r"\succeq", "≺": r"\prec", "⪯": r"\preceq", "∼": r"\sim",
    "≥": r"\ge", "≤": r"\le", "≠": r"\ne", "∝": r"\propto", "≈": r"\approx",
}
_PROPERTY_WORDS = {
    "spd": "positive definite", "psd": "positive semi-definite", "centered": "centred",
    "intercept": "first column all ones", "binary": "0 or 1", "signs": "±1",
    "unit": "unit length", "columns": "indexed by column",
}


class Line(NamedTuple):
    left: Formula | None
    relation: Formula
    form: Formula
    number: int = 0  # of the step; 0 for a line that is none
    name: str = ""
    note: str = ""


class Heading(NamedTuple):
    text: str


class Paragraph(NamedTuple):
    pieces: Prose


class Lines(NamedTuple):
    lines: list[Line]
    # "steps", "results", or "entries" for those that hold at one size only.
    role: str = "steps"


Block = Heading | Paragraph | Lines | Confirmation


def formula(derivation: Derivation, node: Node) -> Formula:
    return Formula(derivation.unicode(node), derivation.latex(node))


def relation(sign: str) -> Formula:
    return Formula(sign, _RELATIONS.get(sign, sign))


def as_unicode(prose: Prose) -> str:
    return "".join(piece if isinstance(piece, str) else piece.unicode for piece in prose)


def outline(derivation: Derivation) -> list[Block]:
    blocks: list[Block] = [*map(Paragraph, derivation.introduction)]
    if givens := [given.shown for given in givens_of(derivation)]:
        pieces = [piece for given in givens for piece in (";  ", *given)]
        blocks.append(Paragraph(("Given  ", *pieces[1:])))
    blocks += _working(derivation)
    blocks += _ending(derivation)
    if derivation.explicit:
        blocks += _by_entries(derivation, derivation.explicit)
    return [*blocks, Heading("Checks"), _of_steps(derivation.steps), *derivation.confirmations]


def _of_steps(steps: tuple[Step, ...]) -> Confirmation:
    claims = [(place, step) for place, step in enumerate(steps, 1) if step.check]
    missed = [
        f"step {p} was {step.check}" for p, step in claims if step.check.startswith(UNCHECKED)
    ]
    detail = f"all {len(claims)} computed steps hold at random points, in ball arithmetic"
    return Confirmation("Steps", "skipped" if missed else "ok", "; ".join(missed) or detail)


def _working(derivation: Derivation) -> list[Block]:
    blocks: list[Block] = []
    numbers, left = count(1), None
    for place, step in enumerate([*derivation.steps, None]):
        passages = derivation.passages.get(place, [])
        blocks += [Heading(p) if isinstance(p, str) else Paragraph(p) for p in passages]
        if step is None:
            break
        if step.heading and not any(isinstance(passage, str) for passage in passages):
            blocks.append(Heading(step.heading))
        if not blocks or not isinstance(last := blocks[-1], Lines):
            blocks.append(last := Lines([]))
        # After a heading or prose, a chain says again what it is about.
        left = step.left or left
        shown = step if last.lines else step._replace(left=left)
        last.lines.append(_line(derivation, shown, next(numbers)))
    return blocks


def _line(derivation: Derivation, step: Step, place: int = 0) -> Line:
    left = step.left and formula(derivation, step.left)
    form = formula(derivation, step.form)
    return Line(left, relation(step.relation), form, place, step.name, step.note)


def _equalities(derivation: Derivation, pairs: Iterable[tuple[Node, Node]], role: str) -> Lines:
    return Lines([_line(derivation, Step("", left, "=", form)) for left, form in pairs], role)


def _ending(derivation: Derivation) -> Iterator[Block]:
    if derivation.conclusion and not derivation.passages:
        yield Paragraph((derivation.conclusion,))
    yield Heading("Result" + "s" * (len(derivation.results) > 1))
    yield _equalities(derivation, (result[:2] for result in derivation.results), "results")
    if derivation.assumptions:
        yield Paragraph((f"This assumes that {', and that '.join(derivation.assumptions)}.",))


def _by_entries(derivation: Derivation, explicit: Explicit) -> Iterator[Block]:
    from derive.symbolic.from_sympy import entry_tree

    def lines(pairs: Iterable[tuple[Any, Any]]) -> Lines:
        trees = ((a if isinstance(a, Node) else entry_tree(a), entry_tree(b)) for a, b in pairs)
        return _equalities(derivation, trees, "entries")

    yield Heading("Entry by entry, in SymPy")
    yield Paragraph((f"With {sizes_in_words(explicit.sizes)}, the data are",))
    unknowns = {unknown for unknown, _ in explicit.solution}
    inverted = {node.args[0].data for node, _ in explicit.inverses}
    arrays = (
        (symbol(name, SCALAR), array)
        for name, array in explicit.arrays.items()
        if array.is_Matrix and not array.free_symbols & unknowns and name not in inverted
    )
    yield lines([*arrays, *explicit.inverses])
    yield Paragraph(("SymPy differentiates by each unknown, and sets each derivative to zero:",))
    yield _equalities(
        derivation, ((entry_tree(e), number(0)) for e in explicit.equations), "entries"
    )
    if explicit.names:
        yield from (Paragraph(("where",)), lines(explicit.names))
    yield from (Paragraph(("Its solution is",)), lines(explicit.solution))


def sizes_in_words(sizes: dict[str, int]) -> str:
    return ", ".join(f"{name} = {value}" for name, value in sizes.items())


class Given(NamedTuple):
    source: str  # as `derive check` reads it
    shown: Prose


def givens_of(derivation: Derivation) -> Iterator[Given]:
    """What the derivation takes for granted, without the names that its own lines define."""
    scope = derivation.scope
    heads = {step.left.data for step in derivation.steps if step.left and step.kind == "definition"}

    def tree(written: Node) -> Node:
        return infer(lambda binder: [binder.bind(written)], scope, slack=-1)[0].nodes[0]

    def statement(left: Node, sign: str, right: Node, keyword: str = "") -> Given:
        one, other = formula(derivation, left), formula(derivation, right)
        source = f"{keyword}{one.latex} {sign.replace('∼', '~')} {other.latex}"
        return Given(source, (one, f" {sign} ", other))

    for name, declaration in scope.declared.items():
        yield _declaration(name, declaration)
    for larger, smaller, margin in scope.relations:
        source = f"{larger} {'>' if margin else '>='} {smaller}"
        sides = (Formula(str(side), str(side)) for side in (larger, smaller))
        yield Given(source, (next(sides), " > " if margin else " ≥ ", next(sides)))
    for name, written in scope.distributions.items():
        yield statement(symbol(name, SCALAR), "∼", tree(written))
    for names in scope.independent:
        listed = ", ".join(map(name_to_latex, sorted(names)))
        shown = Formula(", ".join(map(name_to_unicode, sorted(names))), listed)
        yield Given(f"independent {listed}", (shown, " independent"))
    for name, definition in scope.definitions.items():
        if name not in heads:
            head, body = symbol(name, SCALAR), tree(definition.body)
            if definition.parameters:
                head = Node("call", (body, *map(tree, definition.parameters)), name)
            elif definition.indices:
                head = Node("entry", (head, *map(index, definition.indices)))
            yield statement(head, "=", body)
    for left, right in scope.assumptions:
        yield statement(tree(left), "=", tree(right), "assume ")


def _declaration(name: str, declaration: Declaration) -> Given:
    shape, properties = declaration.shape, sorted(declaration.properties)
    axes = [] if shape == SCALAR else shape[: 1 + (shape.columns != ONE)]
    sizes = [f"({axis})" if len(axis.names) + bool(axis.offset) > 1 else str(axis) for axis in axes]
    source = " ".join([f"{name_to_latex(name)}:", " x ".join(sizes) or "scalar", *properties])
    head = Formula(name_to_unicode(name), name_to_latex(name))
    if not sizes and properties == ["positive"]:
        return Given(source, (head, " > 0"))
    shown = Formula("×".join(sizes), r" \times ".join(sizes)) if sizes else "scalar"
    words = "".join(f", {_PROPERTY_WORDS.get(word, word)}" for word in properties)
    return Given(source, (head, ": ", shown, "-vector" * (len(sizes) == 1) + words))
