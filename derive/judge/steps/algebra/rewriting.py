"""Putting into a step what the document has said that its parts equal."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from derive.document.statements.cutting import Form
from derive.formula import habits
from derive.formula.tree import Node, walk
from derive.formula.written import full_name
from derive.judge.steps.algebra.roles import subject
from derive.judge.steps.algebra.rules import Rule, is_named, rules_of, values_in
from derive.judge.steps.memory import Equality, Memory

_MOST_TRIED, _MOST_APPLIED = 8, 6
_MOST_RULES, _MOST_FOR_A_PART = 12, 3
_MOST_PARTS = 1000


class Rewriting(NamedTuple):
    old: Node
    new: Node
    rules: tuple[Rule, ...] = ()
    fresh: int = 0  # how many names only the new term has
    lost: int = 0  # and only the old


def rewritings(old: Node, new: Node, form: Form, memory: Memory) -> Iterator[Rewriting]:
    """Those that leave `new`, the term of `form`, no name that `old` lacks, the nearest first."""
    pending, seen = [Rewriting(old, new)], {(old, new)}
    ahead = [rule for rule in _ahead(new, memory) if not rule.applied(old)]
    for _ in range(_MOST_TRIED):
        if not pending:
            return
        pending.sort(key=lambda one: (one.fresh + one.lost, len(one.rules)))
        found = pending.pop(0)
        if found.rules and not found.fresh:
            yield found
        size = sum(1 for term in found[:2] for _ in walk(term))
        if len(found.rules) == _MOST_APPLIED or size > _MOST_PARTS:
            continue
        for rule in _rules_for(found, form, ahead, memory):
            old, new = map(rule.everywhere, found[:2])
            if (old, new) not in seen:
                seen.add((old, new))
                before, after = _names(old), _names(new)
                rules = *found.rules, rule
                pending.append(Rewriting(old, new, rules, len(after - before), len(before - after)))


def _names(term: Node) -> set[str]:
    """Without the indices, and the variables of operators and definitions."""
    if term.op in ("name", "item"):
        is_value = term.free - habits.COUNTERS - habits.CONSTANTS
        return {subject(term) or term.key} if is_value else set()
    if term.op in ("total", "product_of"):
        return _names(term.args[0])
    if term.op == "linear":
        return _names(term.args[0]) - _names(term.args[1])
    if term.op == "let":
        kept = _names(term.args[0]).difference(*map(_names, term.args[1::2]))
        return kept.union(*map(_names, term.args[2::2]))
    return set[str]().union(*map(_names, term.args))


def _rules_for(found: Rewriting, form: Form, ahead: list[Rule], memory: Memory) -> list[Rule]:
    """The rules for the parts that only one of the terms has, the latest first."""
    before, after = (dict.fromkeys(values_in(term)) for term in found[:2])
    changed = [part for part in before | after if part.free and (part in before) != (part in after)]
    names = frozenset[str]().union(*(part.free for part in changed)) - habits.COUNTERS
    used, uses = {rule.pattern for rule in found.rules}, Counter[Node]()
    rules: dict[tuple[Node, Node], Rule] = {}
    for rule in chain(_known(names, form, memory), ahead):
        if not rule.anchors <= names:
            continue
        # A step is not borne out by its own repetition.
        if rule.pattern in used or (rule.pattern in found[:2] and not is_named(rule.pattern)):
            continue
        parts = [part for part in changed if part.op == rule.pattern.op]
        parts = [part for part in parts if uses[part] < _MOST_FOR_A_PART]
        if not rule.value.free:  # k = 1 is an example, which a step may put in but not take out
            is_stale = memory.is_stale(rule.source.number, rule.source.section)
            parts = [part for part in parts if part in before and not is_stale]
        fitted = {part: value for part in parts if (value := rule.applied(part))}
        if fitted and rule[:2] not in rules:
            uses.update([*fitted])
            # A recurrence fits both aₜ and the aₜ₋₁ that it brings in, and is meant for one.
            is_recurrence = any(map(rule.applied, values_in(rule.value)))
            fixed = rule._replace(variables=frozenset())
            singles = (fixed._replace(pattern=part, value=fitted[part]) for part in fitted)
            rules |= {each[:2]: each for each in (singles if is_recurrence else [rule])}
    return [*rules.values()][:_MOST_RULES]


def _ahead(new: Node, memory: Memory) -> list[Rule]:
    """A name is often defined just after the step that brings it in, and a reason given there."""
    reasons = {id(reason.left) for reason in memory.reasons}
    found: list[Rule] = []
    for forms in memory.ahead:
        equality, is_reason = memory.equality(forms), id(forms[0]) in reasons
        if equality and (is_reason or not equality.names.isdisjoint(new.free)):
            for rule in rules_of(equality, len(equality.forms), memory):
                is_definition = is_named(rule.pattern) and rule.value.free
                found += [rule] if is_reason or (is_definition and not rule.applied(new)) else []
    return found


def _known(names: frozenset[str], form: Form, memory: Memory) -> Iterator[Rule]:
    """Of the chain that `form` is in, only what comes before it."""
    for equality in reversed(memory.equalities):
        if not names.isdisjoint(equality.names) and not _replaces_part(equality, form, memory):
            count = equality.order.get(id(form), len(equality.forms))
            yield from rules_of(equality, count, memory) if count > 1 else ()


def _replaces_part(equality: Equality, form: Form, memory: Memory) -> bool:
    """Whether a brace in `form` labels a part with a formula, which would hide a slip there."""
    part, label = equality.forms[0], memory.reader.readable(equality.forms[-1])
    is_own = any(part.math is braced for braced, _ in form.labels)
    return is_own and bool(label and label.free and not full_name(label))
