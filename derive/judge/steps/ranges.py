"""The ranges that a text gives its numbers, such as "for η < 0", and a step's test within them."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from derive.compare.findings import Finding, Status
from derive.document.prose import phrases
from derive.document.statements.cutting import Statement
from derive.formula.errors import NotationError
from derive.formula.inference import Reading
from derive.formula.operations import ESTIMATES
from derive.formula.scope import Scope
from derive.formula.tree import Node, is_number, number
from derive.formula.written import full_name
from derive.judge.steps.claims import is_agreement
from derive.judge.steps.memory import Memory
from derive.judge.steps.patterns import names_in, parts_of, symbols
from derive.notation.bounds import add_bounds

_REACH = 6  # in statements
_SIGNS = frozenset("<>≤≥")


def take_ranges(statement: Statement, before: Statement | None, memory: Memory) -> None:
    """A later range of a name takes the place of the earlier one."""
    for chain in _ranges(statement, before, memory) if memory.trusted else ():
        names = names_in(chain)
        memory.ranges[names] = chain, memory.place
        if is_number(chain.args[0], 0) and is_number(chain.args[-1], 1):
            bare = filter(None, map(full_name, chain.args))  # but not the θ of h(θ) ∈ [0, 1]
            memory.adopt(memory.habits | dict.fromkeys(bare, (("scalar", 0),)))


def _ranges(statement: Statement, before: Statement | None, memory: Memory) -> Iterator[Node]:
    trees = [tree for form in statement.forms if (tree := memory.reader.readable(form))]
    signs = tuple(form.relation for form in statement.forms[1:])
    if len(trees) < len(statement.forms) or statement.formula.style != "inline":
        return
    if re.search(phrases.WHOLE, statement.prose):
        yield Node("whole", (trees[0],))
    elif not signs and re.search(phrases.POSITIVE, statement.prose):
        yield Node("chain", (trees[0], number(0)), (">",))
    elif signs == ("∈",) and trees[1].op == "group" and trees[1].data[0] in "([":
        ends = trees[1].args
        yield from [Node("chain", (ends[0], trees[0], ends[-1]), ("<", "<"))] * (len(ends) == 2)
    elif signs and _SIGNS.issuperset(signs):
        yield Node("chain", tuple(trees), signs)
        listed = before and statement.listed and not before.forms[1:]  # a, b > 0
        if before and listed and (first := memory.reader.readable(before.forms[0])):
            yield Node("chain", (first, *trees[1:]), signs)


def within_ranges(test: Callable[[Scope], Finding], reading: Reading, memory: Memory) -> Finding:
    """A range may be that of another case, so it can save a step, or settle one that has no
    value without it, and no more."""
    stated = _stated(reading, memory)
    inside = stated and test(stated)
    if inside and is_agreement(inside):
        return inside
    found = test(reading.scope)
    if found.status is not Status.UNKNOWN or is_agreement(found):
        return found
    if inside and inside.differs:
        return inside
    # Whoever writes ∫ e^(−ax) dx or ∑ qᵏ means it to converge.
    estimates = ESTIMATES.intersection(part.op for part in parts_of(reading.nodes))
    quality = "probability" if "series" in estimates else "positive"
    narrow = _narrowed(reading.nodes, stated or reading.scope, quality) if estimates else None
    other = narrow and test(narrow)
    return other if other and other.status is not Status.UNKNOWN else found


def _narrowed(nodes: Sequence[Node], scope: Scope, quality: str) -> Scope | None:
    """The scope with a range for each guessed number that has none yet."""
    bounded = {name for bound in scope.bounds for side in bound[:2] for name in names_in(side)}
    guessed = ((name, scope.declared[name]) for name in sorted(symbols(nodes) - bounded))
    names = [n for n, d in guessed if d.inferred and d.shape.is_scalar and not d.properties]
    for name in names:
        scope = scope.assuming(name, quality)
    return scope if names else None


def _stated(reading: Reading, memory: Memory) -> Scope | None:
    recent = [
        (names, chain)
        for names, (chain, (at, section)) in memory.ranges.items()
        if section == memory.section and memory.number - at <= _REACH
    ]
    used = symbols(reading.nodes) if recent else set()
    chains = [chain for names, chain in recent if names & used]
    if not chains:
        return None
    scope = reading.scope.copy()
    for chain in chains:
        name = full_name(chain.args[0]) or ""
        if chain.op == "whole":
            is_open = name in scope.declared and scope.declared[name].inferred
            scope = scope.assuming(name, "positive", "integer") if is_open else scope
            continue
        is_negative = chain.data[0] in "<≤" and is_number(chain.args[1], 0)
        if is_negative and name in scope.declared and scope.declared[name].inferred:
            scope.declared[name] = scope.declared[name]._replace(properties=frozenset())
        with suppress(NotationError):
            add_bounds(scope, chain)
    return scope
