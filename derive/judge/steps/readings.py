"""The trees and the scope for one way of taking a claim."""

from collections.abc import Sequence
from typing import NamedTuple

from derive.formula.doubts import Doubt, Doubts
from derive.formula.habits import DIFFERENTIAL, EULERS_FUNCTIONS
from derive.formula.names import other_case
from derive.formula.scope import Scope
from derive.formula.tree import Node, rewrite, walk
from derive.judge.steps.claims import INEQUALITY, StepClaim, renamed
from derive.judge.steps.functions import undefined_functions, with_any_values, with_calls_settled
from derive.judge.steps.memory import Memory
from derive.judge.steps.patterns import names_in
from derive.judge.steps.randomness import (
    Randomness,
    with_densities,
    with_named_moments,
    with_one_density,
    with_partition,
)
from derive.judge.steps.substitutions import Substitution

# The doubts settled the second way in the old forms, and in the new.
Choice = tuple[tuple[Doubt, ...], tuple[Doubt, ...]]
USUAL: Choice = ((), ())
_UNITS = {"i": Doubt.OTHER_I, "j": Doubt.J_IS_IMAGINARY}


class Interpretation(NamedTuple):
    substitution: Substitution
    choice: Choice = USUAL
    stated: bool = False  # whether the shapes that the document states are held to
    randomness: Randomness = Randomness()


class Unshaped(NamedTuple):
    scope: Scope
    trees: list[Node]
    doubts: list[Doubts]
    opaque: frozenset[str]
    unmatched: frozenset[str]


def unshaped(claim: StepClaim, way: Interpretation, memory: Memory) -> Unshaped:
    """Raises `NotationError`."""
    laws = [Doubt.PROBABILITIES_OBEY_LAWS] * way.randomness.obeys_laws
    usual = {_UNITS[letter] for letter in memory.imaginary_units}
    # A size stands in front, so the d of Σ⁻¹ dΣ is none, though Σ is d × d.
    certain = [Doubt.D_IS_DIFFERENTIAL] * any(map(_has_inner_d, memory.chain))
    old, new = (Doubts(*_toggled(choice, usual), *laws, *certain) for choice in way.choice)
    doubts = [old if at < claim.split else new for at in range(len(claim.forms))]
    trees = [claim.tree(at, memory.reader, own) for at, own in enumerate(doubts)]
    if laws:
        trees = [with_densities(tree, memory.densities) for tree in with_one_density(trees)]
    if laws and "partition" in memory.lead:
        trees = list(map(with_partition, trees))
    if way.substitution.values:
        trees = [_with_values(tree, memory, whole=at > 0) for at, tree in enumerate(trees)]
    definitions = {n: memory.definition(m, old) for n, m in way.substitution.meanings.items()}
    if way.randomness.letters:
        trees = [with_named_moments(tree, {*definitions, *memory.givens.names()}) for tree in trees]
    written = [*trees, *(definition.body for definition in definitions.values())]
    scope = memory.givens
    functions = {n for n, d in (scope.definitions | definitions).items() if d.parameters}
    values = scope.names() | definitions.keys()
    opaque = undefined_functions(written, functions, values, memory.only_called)
    opaque = {name for name in opaque if not way.randomness.explains(name)}
    if opaque & EULERS_FUNCTIONS and (
        "beta" in memory.lead.lower() or any(map(_is_eulers, memory.chain))
    ):
        opaque -= EULERS_FUNCTIONS
    if definitions or way.stated or way.randomness != Randomness():
        scope = scope.copy()
        for name, definition in definitions.items():
            body = with_calls_settled(renamed(definition.body, claim.renamed), opaque, functions)
            scope.definitions[name] = definition._replace(body=body)
        for name in stated_names(trees, way.substitution, memory) if way.stated else ():
            scope.declare(name, memory.shapes[name])
        scope = way.randomness.prepared(scope, written)
    trees = [with_calls_settled(tree, opaque, functions) for tree in trees]
    if opaque and claim.kind == INEQUALITY and claim.sign != "O":
        trees = [*map(with_any_values, trees)]
    sides = (trees[: claim.split], trees[claim.split :])
    unmatched = _opaque_in(sides[0], scope) ^ _opaque_in(sides[1], scope) if opaque else set()
    return Unshaped(scope, trees, doubts, frozenset(opaque), frozenset(unmatched))


def _is_eulers(tree: Node) -> bool:
    """Beside an integral or a Γ, B(a, b) is the beta function and ψ the digamma."""
    return "Γ" in tree.free or any(part.op == "integral" for part in walk(tree))


def _has_inner_d(tree: Node) -> bool:
    products = (part.args for part in walk(tree) if part.op == "product")
    triples = (t for p in products for t in zip(p, p[1:], p[2:], strict=False))
    return DIFFERENTIAL in tree.free and any(
        sign.data == DIFFERENTIAL
        and all(any(n[0].isupper() for n in f.free) for f in (left, right))
        for left, sign, right in triples
    )


def _toggled(choice: Sequence[Doubt], usual: set[Doubt]) -> list[Doubt]:
    return [*(doubt for doubt in choice if doubt not in usual), *usual.difference(choice)]


def stated_names(trees: Sequence[Node], substitution: Substitution, memory: Memory) -> list[str]:
    """The names in use whose shape the document has stated."""
    if not memory.shapes:
        return []
    used = memory.names(*(meaning.form for meaning in substitution.meanings.values()))
    used = used.union(*map(names_in, trees))
    used |= {other_case(name) for name in used if name[0].islower()}
    found = [name for name in sorted(used) if name in memory.shapes and name not in memory.givens]
    sizes = {
        letter for name in found for axis in memory.shapes[name].shape for letter in axis.names
    }
    return [name for name in found if name not in sizes and name not in substitution.meanings]


def _with_values(tree: Node, memory: Memory, whole: bool) -> Node:
    def replace(node: Node) -> Node:
        meaning = memory.values.get(node) if whole or node != tree else None
        value = meaning and memory.reader.readable(meaning.form)
        return rewrite(value, lambda part: part.placed(node.span)) if value else node

    return rewrite(tree, replace)


def _opaque_in(trees: Sequence[Node], scope: Scope) -> set[str]:
    pending, seen, found = list(trees), set[str](), set[str]()
    while pending:
        tree = pending.pop()
        found |= {node.data for node in walk(tree) if node.op == "opaque"}
        used = (names_in(tree) & scope.definitions.keys()) - seen
        pending += [scope.definitions[name].body for name in used]
        seen |= used
    return found
