"""A p(y | θ) or an f(y) as the density that a step puts in for it.

That is the density of the distribution which the text last gave y. If it gave none, it may be that
of any distribution with as many parameters as stand after the bar.
"""

from collections.abc import Iterator
from itertools import islice, product
from typing import NamedTuple

from derive.formula import habits
from derive.formula.binding.distributions import family_and_parameters
from derive.formula.distributions import DISTRIBUTIONS
from derive.formula.tree import Node, number, rewrite, walk
from derive.judge.steps.algebra import laws
from derive.judge.steps.algebra.roles import subject
from derive.judge.steps.algebra.survey import Survey
from derive.judge.steps.algebra.terms import Translation
from derive.judge.steps.memory import Memory, StatedLaw

_MOST_CHOICES = 16


class _Call(NamedTuple):
    letter: str  # of the random variable, in lower case
    value: Node
    conditions: tuple[Node, ...]


class Densities(NamedTuple):
    terms: list[Node]
    assumes: tuple[str, ...]  # the distributions that the text has not stated
    is_settled: bool  # whether it has stated them all in this passage


def densities_put_in(old: Node, new: Node, memory: Memory) -> Iterator[Densities]:
    """The terms under each choice of densities for the calls that only the old one has."""
    kept = set(walk(new))
    calls = {part: call for part in _values(old) if part not in kept and (call := _call(part))}
    calls = {part: call for part, call in calls.items() if call.value.free <= new.free}
    letters = {call.letter: call for call in calls.values()}
    options = (_families(call, memory) for call in letters.values())
    stated = [memory.laws.get(letter) for letter in letters]
    is_settled = all(law and memory.is_in_passage(law.number) for law in stated)
    for choice in islice(product(*options), _MOST_CHOICES) if calls else ():
        chosen = dict(zip(letters, choice, strict=True))
        put = {part: _density(call, *chosen[call.letter], memory) for part, call in calls.items()}
        assumed = (f"{name} is {chosen[name][0]}" for name in letters if name not in memory.laws)
        yield Densities([_replaced(old, put), new], tuple(assumed), is_settled)


def _values(term: Node) -> Iterator[Node]:
    """Its parts, but not those of a probability."""
    yield term
    for arg in term.args if term.data != "given" else ():
        yield from _values(arg)


def _replaced(term: Node, put: dict[Node, Node]) -> Node:
    return put.get(term) or term.with_args(*(_replaced(arg, put) for arg in term.args))


def _call(term: Node) -> _Call | None:
    if laws.is_call(term) and term.args[1:] and term.data[:1] != ",":
        stem, _, label = subject(term.args[0].args[0]).partition("_")
        letter = label or subject(term.args[1]).rstrip("_")
        is_density = stem in (*habits.DENSITIES, *habits.PROBABILITIES, habits.STATIONARY)
        return _Call(letter.lower(), term.args[1], term.args[2:]) if is_density and letter else None
    joint, *given = term.args if term.data == "given" else (term,)
    events = [event for event in joint.args if event.op == "event" and not event.args[1:]]
    if (
        joint.op != "joint"
        or joint.data[0] not in habits.PROBABILITIES
        or len(events) != len(joint.args)
    ):
        return None
    asked, *conditions = (event.args[0] for event in events)
    is_of_one = len(conditions) == sum(len(part.args) for part in given)
    return _Call(events[0].data.lower(), asked, tuple(conditions)) if is_of_one else None


def _families(call: _Call, memory: Memory) -> list[tuple[str, bool]]:
    """Each with whether it has the parameters that other books give it."""
    if stated := memory.laws.get(call.letter):
        family, parameters = family_and_parameters(stated.law) or ("", ())
        counts = {family: len(parameters)} if family else {}
    else:
        counts = dict.fromkeys(DISTRIBUTIONS, len(call.conditions))
    rows = ((family, DISTRIBUTIONS[family]) for family in counts)
    return [
        (family, otherwise)
        for family, row in rows
        if row.moment and len(row.parameters) == counts[family]
        for otherwise in (False, True)[: 1 + bool(row.otherwise)]
    ]


def _density(call: _Call, family: str, otherwise: bool, memory: Memory) -> Node:
    stated = memory.laws.get(call.letter)
    if stated is None:
        padded = [*call.conditions, *call.conditions[-1:] * 2]  # another call may have more
        return laws.density_of(family, call.value, padded or [number(1)] * 2, otherwise)
    own, parameters = _stated(stated, memory)
    if own.op != "item" or own.args[1].op != "name":
        return laws.density_of(family, call.value, parameters, otherwise)
    # What is said of yᵢ holds for yⱼ, and p(y) is the product over a sample.
    each, index = laws.density_of(family, own, parameters, otherwise), own.args[1]
    if call.value.op == "name":
        entry = own.with_args(call.value, index)
        body = rewrite(each, lambda part: entry if part == own else part)
        return laws.written_out(Node("product_of", (body, index, number(1), laws.name("n"))))
    position = call.value.args[1] if call.value.op == "item" else index
    moved = [Node("let", (parameter, index, position)) for parameter in parameters]
    return laws.density_of(
        family, call.value, moved if position != index else parameters, otherwise
    )


def _stated(stated: StatedLaw, memory: Memory) -> tuple[Node, list[Node]]:
    translation = Translation(Survey([stated.name, stated.law]), memory, {})
    _, parameters = family_and_parameters(stated.law) or ("", ())
    return translation.of(stated.name), [*map(translation.of, parameters)]
