"""The names that an answer defines for itself, and which of a list's chains are results."""

from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

from derive.formula.doubts import Doubt, Doubts
from derive.formula.errors import NotationError
from derive.formula.habits import INDEX_LETTERS
from derive.formula.names import other_case
from derive.formula.scope import Scope
from derive.formula.tree import Node, walk
from derive.formula.written import core, full_name
from derive.notation import givens
from derive.notation.chains import Chain
from derive.notation.claims import EQUALITIES
from derive.notation.labels import is_label
from derive.notation.parse.parser import parse


class Basis(Enum):
    """Why a name is taken to have a meaning."""

    ANNOUNCED = auto()  # by words such as "let", so that it can take over a name of the givens
    STATED = auto()
    GUESSED = auto()  # It may earn a mark, and never costs one.


class OwnDefinition(NamedTuple):
    """`head = body`, somewhere else than in the result."""

    head: str
    body: str
    basis: Basis
    counts: str = ""  # in place of a body, what it is said to be the number of


def with_own_names(
    scope: Scope, forms: Sequence[Node], definitions: Sequence[OwnDefinition], doubts: Doubts
) -> tuple[Scope, list[OwnDefinition]]:
    """The scope with the definitions that `forms` need, and those. A later one counts first."""
    extended, used = scope.copy(), _names(forms)
    taken: list[OwnDefinition] = []
    heads = [(_parsed(one.head, scope), one) for one in reversed(definitions) if one.body]
    waiting = [(head, one) for head, one in heads if head]
    while found := next((pair for pair in waiting if _is_needed(*pair, used)), None):
        waiting.remove(found)
        head, definition = found
        body = _parsed(definition.body, scope)
        if body is None or _name(head) in _names([body]):
            continue
        is_announced = definition.basis is Basis.ANNOUNCED
        is_taken = _is_taken(head, scope) or _is_implied(head, scope)
        if is_taken and (not is_announced or _keeps_meaning(head, scope, doubts)):
            continue
        if name := givens.define(extended, head, body):
            extended.sizes.pop(name, None)
            used, taken = used | _names([body]), [*taken, definition]
            waiting = [pair for pair in waiting if _kind(pair[0]) != _kind(head)]
    return extended if taken else scope, taken


def _is_needed(head: Node, definition: OwnDefinition, used: set[str | None]) -> bool:
    """rᵢ = … defines the whole of r too, but that is no ground for a guess."""
    is_indexed = any(name and name.startswith(f"{_stem(head)}_") for name in used)
    is_far_fetched = definition.basis is Basis.GUESSED and head.op == "sub" and not is_indexed
    return _is_used(head, used) and not is_far_fetched


def _kind(head: Node) -> tuple[str | None, str]:
    """N, Nₖ and N(x) are three names, but Nₖ and Nⱼ are one."""
    return _name(head) if _is_numbered(head) else _stem(head), head.op


def _parsed(text: str, scope: Scope) -> Node | None:
    try:
        return parse(text, scope.names())
    except NotationError:
        return None


def _keeps_meaning(head: Node, scope: Scope, doubts: Doubts) -> bool:
    """ "Where y = Xw + ε" only describes y, but a second definition of H is meant."""
    is_defined = _stem(head) in scope.definitions or _name(head) in scope.definitions
    return doubts.choose(Doubt.DEFINITION_IS_LOOSE if is_defined else Doubt.NAME_IS_DESCRIBED)


def _names(forms: Sequence[Node]) -> set[str | None]:
    return {full_name(part) for form in forms for part in walk(form)} - {None}


def _name(head: Node) -> str | None:
    return full_name(_named(head))


def _named(head: Node) -> Node:
    """The p₁ of p₁(x), and the σ₁ of σ₁²."""
    return head.args[0] if head.op in ("product", "sup") else head


def _stem(head: Node) -> str | None:
    stem = core(head.args[0] if head.op == "product" else head)
    return str(stem.data) if stem.op == "name" else None


def _is_numbered(head: Node) -> bool:
    name = _named(head)
    return name.op == "sub" and not set(name.data.label) <= INDEX_LETTERS | {","}


def _is_used(head: Node, used: set[str | None]) -> bool:
    return (_name(head) if _is_numbered(head) else _stem(head)) in used


def _is_taken(head: Node, scope: Scope) -> bool:
    """Beside a size N, Nₖ is a name of its own, and so is μₙ beside a number μ."""
    stem = scope.declared.get(_stem(head) or "")
    is_number = _stem(head) in scope.sizes or bool(stem and stem.shape.is_scalar)
    is_own = _named(head).op == "sub" and is_number
    return _name(head) in scope or (_stem(head) in scope and not is_own)


def _is_implied(head: Node, scope: Scope) -> bool:
    """An index means itself, and yᵢₖ an entry of a declared Y."""
    stem = _stem(head) or ""
    is_entry = stem.islower() and other_case(stem) in scope.declared and not _is_numbered(head)
    return stem in INDEX_LETTERS or is_entry


def right_sides(chain: Chain, scope: Scope) -> list[Node]:
    has_label = len(chain.forms) > 1 and is_label(chain.forms[0], chain.head, scope)
    return [form for form in chain.forms[has_label:] if isinstance(form, Node)]


def with_helpers(found: list[Chain], scope: Scope, doubts: Doubts) -> tuple[Scope, list[Chain]]:
    """In `A = XᵀX, w = A⁻¹b`, the first chain may only define a name for the second."""
    extended, kept = scope.copy(), []
    for chain in found:
        head, body = chain.forms[0], chain.forms[-1]
        if isinstance(head, Node) and isinstance(body, Node) and EQUALITIES & {*chain.relations}:
            others = [f for other in found if other is not chain for f in right_sides(other, scope)]
            if _names_a_part(head, body, others, scope, doubts) and givens.define(
                extended, head, body
            ):
                if head.op == "product":
                    continue
                chain = chain._replace(is_helper=True)
        kept.append(chain)
    if all(chain.is_helper for chain in kept):
        raise NotationError("these names are defined only in terms of each other")
    return (extended if extended.definitions != scope.definitions else scope), kept


def _names_a_part(head: Node, body: Node, others: list[Node], scope: Scope, doubts: Doubts) -> bool:
    """Whether `head = body` gives a name to something that the other chains use."""
    if {_stem(head), _name(head)} & {*scope.definitions, *scope.sizes}:
        return False
    if not _is_used(head, _names(others)) or _name(head) in _names([body]):
        return False
    return not _is_taken(head, scope) or doubts.choose(Doubt.RESULT_IS_REUSED)


def without_conditions(found: list[Chain], scope: Scope) -> list[Chain]:
    """A list of values, less an equation that leads to a named one, and a closing `λ > 0`."""
    is_named = [bool(s.relations) and is_label(s.forms[0], s.head, scope) for s in found]
    kept = []
    for at, chain in enumerate(found):
        leads_on = any(is_named[at + 1 :]) and found[at + 1].joint == "and"
        is_working = leads_on and bool(chain.relations) and not is_named[at]
        is_closing = at > 0 and chain.joint != "or" and set(found[0].relations) <= EQUALITIES
        is_condition = is_closing and not set(chain.relations) <= EQUALITIES
        kept += [] if is_working or is_condition else [chain]
    return kept or found
