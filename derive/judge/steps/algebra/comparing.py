"""Whether a claim holds as plain algebra, or is one slip away from it."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice, product
from typing import Any

from flint import arb_mat

from derive.formula import habits
from derive.formula.doubts import Doubt
from derive.formula.errors import NotationError
from derive.formula.tree import Node, is_number, number, walk
from derive.judge.steps.algebra import laws
from derive.judge.steps.algebra.densities import densities_put_in
from derive.judge.steps.algebra.means import with_means_summed
from derive.judge.steps.algebra.points import Draw, LacksIdentity, Misfit, Place
from derive.judge.steps.algebra.rewriting import rewritings
from derive.judge.steps.algebra.roles import Arrays, Roles, subject
from derive.judge.steps.algebra.slips import Mend, mends
from derive.judge.steps.algebra.solving import solved, unknowns_of
from derive.judge.steps.algebra.survey import Survey
from derive.judge.steps.algebra.terms import Translation
from derive.judge.steps.algebra.variants import variants
from derive.judge.steps.claims import EQUATION, IDENTITY, OPTIMUM, PROPORTION, StepClaim
from derive.judge.steps.memory import Meaning, Memory
from derive.judge.steps.patterns import has_derivative, has_moment, loosely, parts_of
from derive.judge.steps.substitutions import responses_as_data
from numeric.balls.values import (
    BITS,
    NoValue,
    TooMuchWork,
    Unsupported,
    Value,
    is_finite,
    magnitude,
    precision,
    radius,
)

_TURNS = 6
_MOST_MENDS = 120
_MOST_UNKNOWNS = 3
_MOST_DEFINITIONS, _MOST_ROUNDS = 12, 3
_MOST_PARTS, _MOST_WORK = 1500, 30_000
# Where a term has only these, the binder knows nothing that plain algebra does not.
_FULLY_KNOWN = frozenset(
    [
        "number",
        "name",
        "item",
        "add",
        "neg",
        "mul",
        "div",
        "pow",
        "known",
        "joint",
        "event",
        "head",
        "written_out",
        "let",
    ]
)
_REACHES = frozenset(
    {
        Doubt.SUM_TAKES_ONE_TERM,
        Doubt.SUM_TAKES_ALL_TERMS,
        Doubt.SIGN_STAYS_WITH_TERM,
        Doubt.PRODUCT_ENDS_EARLY,
        Doubt.FUNCTION_TAKES_ONE_FACTOR,
        Doubt.FUNCTION_TAKES_ALL_FACTORS,
        Doubt.DERIVATIVE_TAKES_ONE_FACTOR,
        Doubt.DERIVATIVE_TAKES_ALL_TERMS,
        Doubt.SLASH_TAKES_REST,
        Doubt.POWER_THEN_EXPECTATION,
        Doubt.BRACES_ARE_INVISIBLE,
    }
)
Chosen = dict[str | Node, Meaning]


class Comparison:
    """The forms of a claim as terms, with some definitions written out."""

    def __init__(self, claim: StepClaim, terms: list[Node], memory: Memory, chosen: Chosen) -> None:
        self.claim, self.memory, self.chosen = claim, memory, chosen
        self.terms = with_means_summed(terms)
        # What else could be written out, in the old forms and in the new.
        self.defined: tuple[Chosen, Chosen] = {}, {}
        self._places: dict[tuple[Any, ...], Place | None] = {}
        self._work = 0
        self._has_differed = False  # and not only lacked a value
        self._lacks_identity = False  # or a capital is a vector, so that no edit shows a slip

    @cached_property
    def roles(self) -> Roles:
        return Roles(self.terms, self.claim.split, self.memory)

    @cached_property
    def names(self) -> tuple[frozenset[str], frozenset[str]]:
        """Those of the old forms, and those of the new."""
        split, nothing = self.claim.split, frozenset[str]()
        sides = self.terms[:split], self.terms[split:]
        old, new = (nothing.union(*map(laws.free_names, side)) for side in sides)
        return old - self.roles.bound, new - self.roles.bound

    @property
    def is_complete(self) -> bool:
        parts = [part for term in self.terms for part in walk(term)]
        calls = [part.args[0] for part in parts if part.op == "head"]
        is_known = all(p.op in _FULLY_KNOWN or (p.args and p.args[0].op == "head") for p in parts)
        heads = {subject(head)[:1] for head in calls}
        return is_known and not self.roles.kinds and heads.isdisjoint({"", *habits.KNOWN_FUNCTIONS})

    @cached_property
    def _unknowns(self) -> list[tuple[Node, ...]]:
        """The ways to solve the premises, each with one unknown for each of them."""
        *premises, conclusion = (self.terms[at : at + 2] for at in range(0, len(self.terms), 2))
        choices = [unknowns_of(premise, conclusion, self.claim.variables) for premise in premises]
        return list(islice(product(*choices), _MOST_UNKNOWNS))

    @cached_property
    def agrees(self) -> bool:
        return any(self._are_equal(self.terms[-2], self.terms[-1], each) for each in self._unknowns)

    @cached_property
    def slip(self) -> tuple[int, Mend] | None:
        """The place of a form that one edit mends, and that edit. The last form is tried first."""
        *_, left, right = self.terms
        is_equation, (old, new) = self.claim.kind == EQUATION, self.names
        if len(old ^ new) > 2 or (not is_equation and any(is_number(t, 0) for t in self.terms)):
            return None
        if right.op == "number" and any(part.op == "unknown" for part in walk(left)):
            return None  # an edit could only make what we cannot read cancel
        last = len(self.terms) - 1
        if self.agrees:
            return None
        # What we took for random may be constant.
        if self._lacks_identity or (self.roles.random and self._is_zero(right)):
            return None
        strays = {name for name in new - old if self.memory.uses[name] == 1}
        solvable = [key[:-3] for key, place in self._places.items() if place]
        found = (
            (place, mend)
            for unknowns in solvable[:1]
            for place, term, other in ((last, right, left), (last - 1, left, right))
            for mend in islice(mends(term, other, strays), _MOST_MENDS)
            if self._is_evidence(term, mend, is_new=place == last)
            if not self._spoils_a_shared_term(term, other, mend)
            if self._are_equal(other, mend.term, unknowns)
        )
        # An edit may only give a logarithm a value, and then others would do as well.
        slips = list(islice(found, 1 if self._has_differed else 2))
        is_sole = len({place for place, _ in slips}) == len(slips)
        return slips[0] if slips and is_sole else None

    def _is_evidence(self, term: Node, mend: Mend, is_new: bool) -> bool:
        """Whether a step that needs this edit cannot be right for some other reason."""
        if self.claim.kind == OPTIMUM:  # other edits may keep the optimum, and max f means min −f
            return mend.mistake == "sign" and mend.term.op == term.op
        if self.claim.kind == EQUATION and term.op == "known" and mend.term in term.args:
            return False  # log μ = … after μ = … is another model
        if mend.mistake == "wrong-symbol":
            return is_new  # the prose may have let a name go
        return not (self.roles.random and mend.changes_a_square)  # an indicator equals its square

    def _is_zero(self, term: Node) -> bool:
        return self.claim.kind == IDENTITY and self._are_equal(number(0), term, ())

    def _spoils_a_shared_term(self, term: Node, other: Node, mend: Mend) -> bool:
        """A term that was copied as it stood is not at fault if a definition does not fit."""
        if not self.chosen or {term.op, other.op, mend.term.op} != {"add"}:
            return False
        return not {*term.args}.intersection(other.args) <= {*mend.term.args}

    def _are_equal(self, trusted: Node, other: Node, unknowns: tuple[Node, ...]) -> bool:
        with precision(BITS), suppress(Unsupported):
            for arrays in self.roles.layouts:
                with suppress(Misfit):
                    return self._agree_everywhere(trusted, other, unknowns, arrays)
        return False

    def _agree_everywhere(
        self, trusted: Node, other: Node, unknowns: tuple[Node, ...], arrays: Arrays
    ) -> bool:
        def are_same(turn: int, signed: bool = False) -> bool | None:
            place = self._place(unknowns, turn, arrays, signed)
            return self._are_same(trusted, other, place) if place else None

        for parity in range(2):  # the whole numbers of an even turn differ from those of an odd
            outcomes = map(are_same, range(parity, _TURNS, 2))
            if not next((same for same in outcomes if same is not None), False):
                return False
        # √(x²) is x only because the names were drawn positive.
        return not self.roles.has_roots or are_same(0, signed=True) is not False

    def _place(
        self, unknowns: tuple[Node, ...], turn: int, arrays: Arrays, signed: bool
    ) -> Place | None:
        key = *unknowns, turn, arrays, signed
        if key not in self._places:
            place = Place(Draw(self.roles, turn, arrays, signed))
            try:
                for at, unknown in enumerate(unknowns):
                    place = solved(place, self.terms[2 * at : 2 * at + 2], unknown)
                self._places[key] = place
            except Misfit:
                raise
            except NoValue:
                self._places[key] = None
        return self._places[key]

    def _are_same(self, trusted: Node, other: Node, place: Place) -> bool | None:
        """None if the place shows nothing."""
        self._work += place.draw.work
        if self._work > _MOST_WORK:
            raise TooMuchWork
        place.draw.work = 0
        expected = self._value(trusted, place)
        try:
            found = None if expected is None else self._value(other, place)
        except LacksIdentity:
            if Arrays.SQUARE not in self.roles.layouts:
                raise
            self._lacks_identity = True
            return False  # that layout would put in the I that the form has lost
        if expected is None or found is None:
            return None
        is_zero = is_number(trusted, 0) or is_number(other, 0)
        if type(expected) is not type(found):
            if not (place.draw.squares or is_zero):
                raise Misfit
            expected, found = _alike(expected, found, place)
        if type(found) is arb_mat and found.ncols() != expected.ncols():
            raise Misfit
        if not expected.overlaps(found):
            self._has_differed = True
            return False
        size, error = magnitude(expected), radius(expected - found)
        return True if error < size * 2.0**-80 or (is_zero and error < 2.0**-100) else None

    def _value(self, term: Node, place: Place) -> Value | None:
        """For a proportion, the change in the value when its variables change."""
        try:
            value = place.value(term)
            if self.claim.kind == PROPORTION:
                names = (Node("name", (), name) for name in self.claim.variables)
                moved = {name: place.draw.name(name.data, "moved") for name in names}
                there = place.within("moved", moved).number(term)
                value = (
                    place.number(term) - there
                    if self.claim.sign == "+"
                    else place.number(term) / there - 1
                )
        except Misfit:
            raise
        except NoValue:
            return None
        return value if is_finite(value) else None


def _alike(first: Value, second: Value, place: Place) -> tuple[Value, Value]:
    """A number and an array as two arrays: a multiple of I, or zero."""
    array, scalar = (first, second) if type(first) is arb_mat else (second, first)
    return array, 0 * array if scalar.is_zero() else scalar * place.draw.identity


def _translated(claim: StepClaim, survey: Survey, memory: Memory, chosen: Chosen) -> Comparison:
    translation, terms = Translation(survey, memory, chosen), []
    defined: tuple[Chosen, Chosen] = {}, {}
    for place, tree in enumerate(survey.trees):
        translation.defined = defined[place >= claim.split]
        terms.append(translation.of(tree))
    found = Comparison(claim, terms, memory, chosen)
    found.defined = defined
    return found


def _comparisons(claim: StepClaim, trees: Sequence[Node], memory: Memory) -> Iterator[Comparison]:
    """As written; with the definitions that only one side uses written out; then with all."""
    with suppress(NotationError):  # definitions within definitions may nest too deeply
        survey = Survey(trees)
        yield (found := _translated(claim, survey, memory, {}))
        data = responses_as_data(claim, trees, memory)
        # An equation costs more to try, and seldom needs a definition within a definition.
        for _ in range(1 if claim.kind == EQUATION else _MOST_ROUNDS):
            more = {key: m for key, m in _to_write_out(found).items() if key not in data}
            if not more or len(found.chosen) + len(more) > _MOST_DEFINITIONS:
                return
            found = _translated(claim, survey, memory, found.chosen | more)
            if sum(1 for term in found.terms for _ in walk(term)) > _MOST_PARTS:
                return
            yield found


def _to_write_out(comparison: Comparison) -> Chosen:
    (old, new), memory = comparison.defined, comparison.memory
    forms = comparison.claim.forms[comparison.claim.split :]
    kept = {*memory.names(*forms), *parts_of([*filter(None, map(memory.reader.readable, forms))])}
    usable = {
        key: meaning
        for key, meaning in (old | new).items()
        if key not in comparison.chosen and key not in comparison.claim.variables
        if memory.reader.loosely_read(meaning.form) and meaning.form not in comparison.claim.forms
        # A step that still has a has not put in a = 0, with which too much would hold.
        if key not in kept or meaning.head.parameters or memory.names(meaning.form)
    }
    one_sided = {key: meaning for key, meaning in usable.items() if (key in old) != (key in new)}
    # X = UDVᵀ accounts for a D on the other side, whatever D has been said to be.
    brought = {(name, key in new) for key, m in one_sided.items() for name in memory.names(m.form)}
    one_sided = {k: m for k, m in one_sided.items() if (k, k in old) not in brought} or one_sided
    recent = {key: m for key, m in one_sided.items() if m.section == memory.section}
    # `λ = 0` in passing, or a letter's meaning long ago, applies only where it is being put in.
    return (
        recent
        or one_sided
        or {
            key: meaning
            for key, meaning in usable.items()
            if _varies(meaning, memory) and not memory.is_stale(meaning.number, meaning.section)
        }
    )


def _varies(meaning: Meaning, memory: Memory) -> bool:
    names, parameters = memory.names(meaning.form), meaning.head.parameters
    return bool(names) and (not parameters or any(part.free & names for part in parameters))


def _reaches(claim: StepClaim, memory: Memory) -> Iterator[tuple[Doubt, ...]]:
    """Each doubt of how far a sign reaches, and then with each one that settling it raises."""
    doubts_in = memory.reader.doubts_in
    met = [doubt for form in claim.forms for doubt in doubts_in(form) if doubt in _REACHES]
    for doubt in dict.fromkeys(met):
        yield (doubt,)
        later = (d for f in claim.forms if doubt in doubts_in(f) for d in doubts_in(f, doubt))
        yield from ((doubt, d) for d in dict.fromkeys(later) if d in _REACHES and d not in met)


def _is_within_a_chain(claim: StepClaim, memory: Memory) -> bool:
    """Elsewhere a relation may be a new definition, a repetition or an equation to solve."""
    if claim.kind == EQUATION or claim.parts or not memory.equalities:
        return False
    chain, order, *_ = memory.equalities[-1]
    head = memory.reader.readable(chain[0]) if len(chain) > 2 else None
    is_worked_out = bool(head and (has_moment(head) or has_derivative(head)))
    return order.get(id(claim.forms[0]), -1) >= (not is_worked_out)


class Algebra:
    """What plain algebra shows of one claim. Nothing is worked out until it is asked for."""

    def __init__(self, claim: StepClaim, memory: Memory) -> None:
        self._claim, self._memory = claim, memory
        self._tried: list[Comparison] = []
        self._others: list[Comparison] = []  # with a law or an equation put in
        self._density: Comparison | None = None
        self.assumes: tuple[str, ...] = ()  # what its agreement rests on, and the text does not say

    @cached_property
    def agreement(self) -> Comparison | None:
        claim, memory = self._claim, self._memory
        is_covered = claim.kind in (IDENTITY, EQUATION, OPTIMUM) or (
            claim.kind == PROPORTION and claim.variables
        )
        if not is_covered or not memory.trusted:
            return None
        trees = claim.parts or [memory.reader.loosely_read(form) for form in claim.forms]
        read = [claim.adapted(tree) for tree in trees if tree]
        for comparison in _comparisons(claim, read, memory) if len(read) == len(trees) else ():
            self._tried.append(comparison)
            if comparison.agrees:
                return comparison
        return (
            self._under_a_doubt(read)
            or self._by_laws()
            or self._by_equations()
            or self._by_densities()
        )

    def _by_laws(self) -> Comparison | None:
        for found in self._tried[:2] if self._claim.kind != EQUATION else ():
            for terms, shows_slips, assumes in variants(found.terms, *found.names, found.memory):
                if terms == found.terms or (assumes and self._keeps_a_covariance):
                    continue
                if (other := Comparison(found.claim, terms, found.memory, found.chosen)).agrees:
                    self.assumes = assumes
                    return other
                self._others += [other] * shows_slips
        return None

    @property
    def _keeps_a_covariance(self) -> bool:
        """Independence would make it zero, with any sign or factor."""
        new = self._memory.reader.readable(self._claim.forms[-1])
        return any(p.op == "apply" and p.data.lower() == "cov" for p in (walk(new) if new else ()))

    def _by_densities(self) -> Comparison | None:
        claim, memory = self._claim, self._memory
        if not self._tried or claim.kind == EQUATION:
            return None
        old, new = self._tried[0].terms
        for at, found in enumerate(densities_put_in(old, new, memory)):
            if (other := Comparison(claim, [found.term, new], memory, {})).agrees:
                self.assumes, self._density = found.assumes, other
                return other
            if not at and found.is_settled:
                self._others.append(other)
                self._density = other
        return None

    @property
    def is_about_density(self) -> bool:
        """Whether it holds, or is one slip from holding, with a density put in."""
        found = self.agreement
        if self._density is None:
            return False
        return found is self._density or (bool(self.slip) and self.slip == self._density.slip)

    def _by_equations(self) -> Comparison | None:
        claim, memory = self._claim, self._memory
        if not self._tried or memory.has_givens or not _is_within_a_chain(claim, memory):
            return None
        old, new = self._tried[0].terms
        for at, found in enumerate(rewritings(old, new, claim.forms[1], memory)):
            sides = (side for rule in found.rules for side in (rule.pattern, rule.value))
            if not claim.variables.isdisjoint(map(subject, sides)):
                continue  # under a derivative by μ, its solution may not be put in for it
            chosen: Chosen = {rule.pattern: rule.source for rule in found.rules}
            if (other := Comparison(claim, [found.old, found.new], memory, chosen)).agrees:
                return other
            # The later ones rest on older equations, and a name's number may be an old example.
            if not at and all(rule.value.free for rule in found.rules):
                self._others.append(other)
        return None

    def _under_a_doubt(self, trees: list[Node]) -> Comparison | None:
        """With a sum, a logarithm or a slash that reaches less far or further, in some forms."""
        claim, memory = self._claim, self._memory
        alike = [found for found in self._tried if len({*map(loosely, found.names)}) == 1]
        if not alike or claim.kind == EQUATION or claim.parts:
            return None
        chosen = alike[0].chosen
        for doubts in _reaches(claim, memory):
            second = [
                claim.adapted(memory.reader.second_reading(f, *doubts) or t)
                for f, t in zip(claim.forms, trees, strict=True)
            ]
            split = claim.split
            mixed = (second, [*trees[:split], *second[split:]], [*second[:split], *trees[split:]])
            for other in dict.fromkeys(tuple(forms) for forms in mixed if forms != trees):
                if (found := _translated(claim, Survey(other), memory, chosen)).agrees:
                    return found
                if doubts == (Doubt.PRODUCT_ENDS_EARLY,) and other == tuple(second):
                    self._tried.append(found)  # this is as likely as the usual reading
        return None

    @property
    def is_final(self) -> bool:
        """Whether the binder, too, would find that an identity does not hold."""
        is_tried = not self.agreement and self._tried and self._claim.kind == IDENTITY
        return bool(is_tried) and all(comparison.is_complete for comparison in self._tried)

    @property
    def arrays(self) -> Collection[str]:
        return self._tried[0].roles.kinds if self._tried else ()

    @property
    def has_only_numbers(self) -> bool:
        """Whether nothing in it is a sign of an array."""
        return bool(self._tried) and not any(found.roles.kinds for found in self._tried)

    @property
    def functions(self) -> set[str]:
        """The names that are called, as in V[x]."""
        terms = self._tried[0].terms if self._tried else []
        return {subject(p.args[0]) for term in terms for p in walk(term) if p.op == "head"}

    @property
    def is_one_edit_off(self) -> bool:
        """Whether an identity, before its last definitions go in, is off by a sign or a number."""
        if (
            self._claim.kind != IDENTITY
            or self._memory.has_givens
            or not (self.agreement or self._tried)
        ):
            return False
        alike = (c for c in self._tried if not c.agrees and c.names[1] and c.names[1] <= c.names[0])
        return any(found.slip and found.slip[1].is_decisive for found in islice(alike, 1))

    @cached_property
    def slip(self) -> tuple[int, Mend] | None:
        """A definition under another heading may no longer hold, unless the name has no other."""
        section, redefinitions = self._memory.section, self._memory.redefinitions
        for found in () if self.agreement else (*self._tried, *self._others):
            if any(self._memory.is_example(meaning) for meaning in found.chosen.values()):
                break
            if any(map(self._memory.ignores_its_arguments, found.chosen.values())):
                break
            if self._claim.kind != PROPORTION and self._memory.has_unnormalised(found.chosen):
                continue
            values = (self._memory.reader.readable(m.form) for m in found.defined[0].values())
            if self._claim.kind != EQUATION and any(v and is_number(v, 0) for v in values):
                continue  # a term that is said to be zero goes without a change of sign
            past = [key for key, meaning in found.chosen.items() if meaning.section != section]
            is_sole = all(isinstance(key, str) and redefinitions[key] < 2 for key in past)
            if is_sole and found.slip and (not past or found.slip[1].is_decisive):
                return found.slip
        return None
