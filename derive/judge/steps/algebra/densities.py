"""A p(y | θ) or an f(y) as the density that a step puts in for it.

That is the density of the distribution which the text last gave y. If it gave none, it may be one
that the words name, or any with as many parameters as stand after the bar.
"""

from collections.abc import Iterator, Sequence
from itertools import islice, permutations, product
from typing import NamedTuple

from derive.document.prose.distributions import families_in
from derive.formula import habits
from derive.formula.binding.distributions import family_and_parameters
from derive.formula.distributions import DISTRIBUTIONS
from derive.formula.tree import Node, number, walk
from derive.judge.steps.algebra import laws
from derive.judge.steps.algebra.roles import subject
from derive.judge.steps.algebra.survey import Survey
from derive.judge.steps.algebra.terms import Translation
from derive.judge.steps.memory import Memory

_MOST_CALLS, _MOST_NAMES, _MOST_CHOICES = 4, 6, 24


class _Call(NamedTuple):
    letter: str  # of the random variable, in lower case
    value: Node
    conditions: tuple[Node, ...]


class _Law(NamedTuple):
    family: str
    parameters: Sequence[Node]
    otherwise: bool = False  # whether they are those that other books use
    counter: Node | None = None  # if it is of each yᵢ


class Densities(NamedTuple):
    term: Node
    assumes: tuple[str, ...]  # the distributions that the text has not stated
    is_settled: bool  # whether it has stated them all in this passage


def densities_put_in(old: Node, new: Node, memory: Memory) -> Iterator[Densities]:
    """`old` under each choice of densities for the calls that `new` lacks."""
    kept = set(walk(new))
    calls = {part: call for part in _values(old) if part not in kept and (call := _call(part))}
    calls = {part: call for part, call in calls.items() if call.value.free <= new.free}
    letters = {call.letter: call for call in calls.values()}
    fresh = laws.free_names(new) - old.free - habits.BUILT_IN - habits.INDEX_LETTERS
    if not 0 < len(letters) <= _MOST_CALLS or len(fresh) > _MOST_NAMES:
        return
    stated = [memory.laws.get(letter) for letter in letters]
    is_settled = all(law and memory.is_in_passage(law.number) for law in stated)
    options = (_stated(call, memory) or _guessed(call, fresh, memory) for call in letters.values())
    needed = fresh - habits.COUNT_LETTERS - habits.COUNTERS
    fitting = (each for each in product(*options) if needed <= _names(*each))
    entries = {part.args[0]: part for part in kept if part.op == "item" and len(part.args) == 2}
    for choice in islice(fitting, _MOST_CHOICES):
        chosen = dict(zip(letters, choice, strict=True))
        put = {part: _density(call, chosen[call.letter], entries) for part, call in calls.items()}
        assumed = (name for name in letters if name not in memory.laws)
        clauses = tuple(f"{name} has a {chosen[name].family} distribution" for name in assumed)
        yield Densities(_replaced(old, put), clauses, is_settled)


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
        is_density = stem.partition("⟨")[0] in (*habits.DENSITIES, habits.STATIONARY)
        return _Call(letter.lower(), term.args[1], term.args[2:]) if is_density and letter else None
    joint, *given = term.args if term.data == "given" else (term,)
    if joint.op != "joint" or joint.data[0] not in habits.PROBABILITIES:
        return None
    if any(event.op != "event" or event.args[1:] for event in joint.args):
        return None
    asked, *conditions = (event.args[0] for event in joint.args)
    is_of_one = len(conditions) == sum(len(part.args) for part in given)
    return _Call(joint.args[0].data.lower(), asked, tuple(conditions)) if is_of_one else None


def _names(*found: _Law) -> set[str]:
    return {name for law in found for parameter in law.parameters for name in parameter.free}


def _both_ways(family: str, parameters: Sequence[Node], index: Node | None = None) -> list[_Law]:
    row = DISTRIBUTIONS[family]
    fits = row.moment and len(row.parameters) == len(parameters)
    ways = (False, True)[: 1 + bool(row.otherwise)] if fits else ()
    return [_Law(family, parameters, otherwise, index) for otherwise in ways]


def _stated(call: _Call, memory: Memory) -> list[_Law]:
    stated = memory.laws.get(call.letter)
    if not stated or not (found := family_and_parameters(stated.law)):
        return []
    translation = Translation(Survey([stated.name, stated.law]), memory, {})
    own = translation.of(stated.name)
    index = own.args[1] if own.op == "item" and own.args[1].op == "name" else None
    return _both_ways(found[0], [*map(translation.of, found[1])], index)


def _guessed(call: _Call, fresh: frozenset[str], memory: Memory) -> list[_Law]:
    """A family that the words name may also have the names that the step brings in."""
    if call.letter in memory.laws:
        return []
    held = {name for condition in call.conditions for name in condition.free}
    values = [*map(laws.name, sorted(held | fresh))]
    named: list[_Law] = []
    for family in families_in(memory.lead):
        kinds = DISTRIBUTIONS[family].parameters.values()
        choices = [
            choice
            for choice in permutations(values, len(kinds))
            if all(_may_be(kind, value.data) for kind, value in zip(kinds, choice, strict=True))
        ]
        if family == "N":  # by its deviation, variance or precision, and perhaps centred
            scales = [value for value in values if value.data[0] in habits.DEVIATIONS]
            reals = [value for value in values if _may_be("", value.data)]
            others = scales or reals
            spreads = [*others, *(Node("div", (number(1), value)) for value in others), number(1)]
            pairs = product([*(v for v in reals if v not in scales), number(0)], spreads)
            choices = [(mean, spread) for mean, spread in pairs if not mean.free & spread.free]
        named += [law for choice in choices for law in _both_ways(family, choice)]
    plain = [law for family in DISTRIBUTIONS for law in _both_ways(family, call.conditions)]
    return [law for law in named if held <= _names(law)] or plain


def _may_be(kind: str, name: str) -> bool:
    return ("integer" in kind) == (name in habits.COUNT_LETTERS)


def _density(call: _Call, law: _Law, entries: dict[Node, Node]) -> Node:
    """What is said of yᵢ holds for yⱼ. Beside a yᵢ, p(y) is the product over the sample."""
    value = entries.get(call.value, call.value)
    position = value.args[1] if value.op == "item" else law.counter
    parameters = law.parameters
    if law.counter and position and position != law.counter:
        parameters = [Node("let", (parameter, law.counter, position)) for parameter in parameters]
    density = laws.density_of(law.family, value, parameters, law.otherwise)
    if value is call.value or not position or position.op != "name":
        return density
    return laws.written_out(Node("product_of", (density, position, number(1), laws.name("n"))))
