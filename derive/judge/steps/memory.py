"""What a document has said so far: definitions, shapes, distributions and equations."""

import re
from collections import Counter, deque
from collections.abc import Mapping, Sequence
from itertools import islice, takewhile
from typing import Any, NamedTuple, TypeVar

from derive.document.model import Formula
from derive.document.statements.cutting import Form
from derive.formula.binding.distributions import family_and_parameters
from derive.formula.doubts import Doubt, Doubts
from derive.formula.errors import InputError
from derive.formula.habits import (
    COUNT_ENDS,
    COUNTERS,
    DEVIATIONS,
    ORTHOGONAL_MATRICES,
    ROW_AND_COLUMN,
    SAMPLE_CAPITALS,
    SAMPLE_INDICES,
    Options,
    usual_kinds,
)
from derive.formula.names import BAR, HAT, other_case
from derive.formula.scope import Declaration, Definition, Scope
from derive.formula.shapes import Shape
from derive.formula.tree import Node, substitute
from derive.formula.written import core, full_name, ungrouped
from derive.judge.policy import LENIENT, STRICT
from derive.judge.steps.forms import FormReader
from derive.judge.steps.functions import function_stem
from derive.judge.steps.patterns import Head, letters, names_in, plain, value_key
from derive.judge.steps.shared_scopes import SharedScopes
from derive.notation.givens import read_givens

INDEPENDENT, IDENTICAL = "independent", "independent and identically distributed"
DEPENDENT, MATRIX = "not independent", "matrix"
MEANINGS_KEPT = 4
EQUATIONS_KEPT = 40
_EQUALITIES_KEPT = 120
SLIP_REACH = 3  # in statements
_NAMES_KEPT = 300
_Entry = TypeVar("_Entry")
_MEMORY_SPAN = 25  # in statements
_DRAWN = frozenset({"matrix", "group", "stack"})
_REAL_SPACE = re.compile(
    r"[\s{]*(?:\\[a-zA-Z]+\s*\{?\s*R\}?|ℝ|R|\\Re)[\s}]*(?:\^\s*\{?([^{}]+)\}?)?"
)


class Meaning(NamedTuple):
    """One form that a head has been said to equal."""

    head: Head
    form: Form
    slipped: bool = False  # a wrong step led to it
    number: int = 0  # of its statement
    section: int = 0


class Equation(NamedTuple):
    left: Form
    right: Form
    number: int  # of the statement that it ends
    unknowns: frozenset[str] = frozenset()
    implicit: bool = False  # a derivative that the prose may set to zero
    premise: bool = False  # it was asserted, not derived
    defines: bool = False
    # After a slip: the last equation before it, and the slip's place among the steps.
    sound: "tuple[Equation, int] | None" = None
    # Filled in when it is recorded, since every later statement is held against it.
    names: frozenset[str] = frozenset()
    letters: frozenset[str] = frozenset()


class Equality(NamedTuple):
    """Forms that a statement says are equal."""

    forms: list[Form]
    order: dict[int, int]  # of each form, by its id
    names: frozenset[str]  # of the first and the last
    place: tuple[int, int]
    rules: dict[int, Any]  # what plain algebra has made of them


class StatedLaw(NamedTuple):
    """`name ∼ law`, perhaps only given other names."""

    name: Node
    law: Node
    number: int  # of its statement


class OpenSlip(NamedTuple):
    sound: Form  # the last form before it
    step: int  # its place among the steps
    number: int  # of its statement
    is_certain: bool


class Memory:
    """With `trusted` false, the document cannot lay anything down about a name of the givens."""

    def __init__(self, givens: Scope, trusted: bool = True, is_partial: bool = False) -> None:
        self.trusted, self.is_partial = trusted, is_partial
        self.policy = LENIENT if trusted else STRICT
        self.reader = FormReader()
        self.scopes = SharedScopes()
        self.meanings: dict[str, list[Meaning]] = {}
        self.functions: dict[str, list[str]] = {}  # the latest few that are defined, by their stem
        # The latest form of left sides that are no names, such as ∇L or Var(y), by their tree.
        self.values: dict[Node | None, Meaning] = {}
        self.unnormalised: set[int] = set()  # the ids of the forms that come after a ∝
        self.shapes: dict[str, Declaration] = {}
        self.fresh_shapes: dict[str, set[Shape]] = {}  # those stated since the last heading
        self.distributions: dict[str, Node] = {}
        self.samples: frozenset[str] = frozenset()  # those that were stated for each entry
        self.exact_laws: frozenset[str] = frozenset()  # those with only one parametrisation
        # What the words say of random names with no law, as givens, and where they say it.
        self.described: dict[str, tuple[tuple[str, ...], tuple[int, int]]] = {}
        self.ranges: dict[frozenset[str], tuple[Node, tuple[int, int]]] = {}  # by their names
        self.imaginary_units: set[str] = set()  # the i or j that the statement in hand has as one
        self._parameters: dict[str, frozenset[str]] = {}  # the names in what is said of each
        self.densities: dict[str, Node] = {}  # the q(z) that a bare q was last written as
        self.chain: list[Node] = []  # the forms of the statement in hand
        self.lead = ""  # the last few sentences, without their formulas
        self.distributed_at: dict[str, tuple[int, int]] = {}
        self.laws: dict[str, StatedLaw] = {}  # the latest of each letter, in lower case
        self.habits: dict[str, Options] = {}
        self.settled: dict[int, set[Doubt]] = {}  # by the id of a form: those that it rules out
        self.equations: list[Equation] = []
        self.equalities: deque[Equality] = deque(maxlen=_EQUALITIES_KEPT)
        self.ahead: list[list[Form]] = []  # those of the next statements in the section
        self.mentions: Counter[str] = Counter()  # in the whole document
        self.uses: Counter[str] = Counter()  # the same, but x₁ is no use of x
        self.only_called: set[str] = set()  # and so functions, whatever their brackets hold
        self.redefinitions: Counter[str] = Counter()
        self.qualities: dict[tuple[str, str], tuple[int, int]] = {}  # where each was stated
        self.mentioned: set[str] = set()  # properties that the prose speaks of
        self.slips: dict[Node | None, OpenSlip] = {}  # by the left side whose chain they are in
        self.number = self.section = 0  # of the statement in hand
        self.passage_start = 0  # as a statement's number
        self.reused: set[str | Node] = set()  # what several passages give a value
        self.interlude = 0  # the characters of prose since the statement before
        self.is_amid_prose = False  # the sentences beside it say more than "so" or "then"
        self.reasons: list[Equation] = []  # those that the sentence after it states
        self.bounded: dict[str, int] = {}  # the statement that last put a condition on each name
        self.arrowed: Formula | None = None  # the last formula with a statement after an arrow
        self.give(givens)

    def give(self, givens: Scope) -> None:
        self.givens, self.has_givens = givens, bool(givens.names())
        self.reader.learn(givens.names())
        for name in givens.names():
            self.meanings.pop(name, None)
        for name, law in givens.distributions.items():
            self.state_law(Node("name", (), name), law)

    @property
    def place(self) -> tuple[int, int]:
        return max(self.number, self.passage_start), self.section

    def is_stale(self, number: int, section: int) -> bool:
        """Whether what was said there is too far back to hold without being said again."""
        return section != self.section and self.number - number > _MEMORY_SPAN

    def is_in_passage(self, number: int) -> bool:
        return number >= self.passage_start

    def may_redefine(self, forms: Sequence[Form]) -> bool:
        """Whether one of these is a name that the document reuses, and this passage has not yet
        given a value."""
        for tree in filter(None, map(self.reader.readable, forms)):
            key = value_key(tree)
            latest = self.meanings.get(key, [None])[-1] if isinstance(key, str) else None
            latest = latest or self.values.get(tree)
            if latest and key in self.reused and not self.is_in_passage(latest.number):
                return True
        return False

    def has_quality(self, name: str, quality: str) -> bool:
        place = self.qualities.get((name, quality))
        return self.trusted and place is not None and not self.is_stale(*place)

    def may_be_orthogonal(self, name: str) -> bool:
        """Whether it has the letter for that, and nothing says that it is oblong."""
        stated = self.shapes.get(name)
        is_oblong = stated and stated.shape.rows != stated.shape.columns
        is_open = not (is_oblong or self.has_givens or "_" in name)
        return name[0] in ORTHOGONAL_MATRICES and is_open

    def names(self, *forms: Form) -> frozenset[str]:
        trees = filter(None, map(self.reader.readable, forms))
        return frozenset[str]().union(*map(names_in, trees))

    def names_behind(self, written: Node) -> set[str]:
        """Its names, and those of their definitions in turn."""
        found, pending = set[str](), set(written.free)
        while pending:
            found.add(name := pending.pop())
            pending |= self.names(*(m.form for m in self.meanings.get(name, ()))) - found
        return found

    def letters(self, *forms: Form) -> frozenset[str]:
        trees = filter(None, map(self.reader.readable, forms))
        return frozenset(plain(name) for tree in trees for name in letters(tree))

    def define(self, head: Head, form: Form, slipped: bool = False) -> None:
        name, tree = head.name, self.reader.readable(form)
        is_locked = not self.trusted and name in self.givens and name not in self.givens.definitions
        if tree is None or is_locked or name in self.givens.sizes or not _is_definition(head, tree):
            return
        meaning = Meaning(head, form, slipped, *self.place)
        earlier = [m for m in self.meanings.get(name, []) if self.reader.readable(m.form) != tree]
        self.meanings[name] = [*earlier, meaning][-MEANINGS_KEPT:]
        stem = function_stem(name)
        others = [other for other in self.functions.get(stem, ()) if other != name]
        self.functions[stem] = others[-MEANINGS_KEPT:] + [name] * bool(head.parameters)
        if name.isalpha() and name.isascii() and len(name) > 1:
            self.reader.learn_word(name)

    def definition(self, meaning: Meaning, doubts: Doubts | None = None) -> Definition:
        head, body = meaning.head, self.reader.tree(meaning.form, doubts)
        if head.undo:
            body = Node("apply", (body,), head.undo, span=body.span)
        return Definition(body, head.parameters, head.indices)

    def has_unnormalised(self, meanings: Mapping[Any, Meaning]) -> bool:
        return any(id(meaning.form) in self.unnormalised for meaning in meanings.values())

    def ignores_its_arguments(self, meaning: Meaning) -> bool:
        """As se(γ̂) = 1/n does, which is no rule for other arguments, or ŷᵢ = bx, which has lost
        its index."""
        own = {name for parameter in meaning.head.parameters for name in names_in(parameter)}
        if meaning.head.indices and (tree := self.reader.readable(meaning.form)):
            return tree.free.isdisjoint(meaning.head.indices)
        return bool(own) and own.isdisjoint(self.names(meaning.form))

    def is_example(self, meaning: Meaning) -> bool:
        """Whether it is a number for one case: xₖ = 2 is of one k, and a/b = 0.8 of one table."""
        is_remote = meaning.number < self.number - 1 or self.is_amid_prose
        is_past = is_remote and not meaning.head.name
        return bool(meaning.head.indices or is_past) and not self.names(meaning.form)

    def has_new_case(self, name: str, since: int) -> bool:
        """Whether a condition on a name, such as θ < 0, has been stated after that statement."""
        return since < self.bounded.get(plain(name), since) < self.number

    def redefine(self, name: str) -> None:
        """What was derived from the old meaning of a name, such as its gradient, ends with it."""
        self.redefinitions[name] += 1
        if name in self.meanings:
            self.values = {h: m for h, m in self.values.items() if h and name not in names_in(h)}

    def start_passage(self) -> None:
        """With givens, the names mean one thing throughout."""
        self.passage_start = 0 if self.has_givens else self.number + 1

    def start_section(self) -> None:
        self.section += 1
        self.slips.clear()
        self.lead = ""
        self.fresh_shapes.clear()

    def advance(self) -> None:
        """Go on to the next statement. A slip that far back is no longer being repaired."""
        self.number += 1
        reach = EQUATIONS_KEPT if self.has_givens else SLIP_REACH
        self.slips = {head: s for head, s in self.slips.items() if self.number - s.number <= reach}

    def record(self, equation: Equation) -> None:
        self.equations = [*self.equations[-EQUATIONS_KEPT:], self.with_names(equation)]

    def equality(self, forms: list[Form]) -> Equality | None:
        equal = [forms[0], *takewhile(lambda form: form.relation in ("=", ":=", "=:"), forms[1:])]
        ends = map(self.reader.loosely_read, (equal[0], equal[-1]) if equal[1:] else ())
        names = frozenset[str]().union(*(tree.free for tree in ends if tree))
        order = {id(form): at for at, form in enumerate(equal)}
        return Equality(equal, order, names, self.place, {}) if names else None

    def with_names(self, equation: Equation) -> Equation:
        sides = equation.left, equation.right
        return equation._replace(names=self.names(*sides), letters=self.letters(*sides))

    def place_in(self, name: Form, space: Form) -> None:
        """Take in `name ∈ ℝ^{n × d}`."""
        if found := _REAL_SPACE.fullmatch(space.text):
            self.declare(name.text, (found[1] or "scalar").strip())

    def declare(self, name: str, sizes: str) -> None:
        try:
            stated = read_givens([f"{name}: {sizes}"])
        except InputError:
            return
        for declared, declaration in stated.declared.items():
            self.shapes[declared] = declaration._replace(inferred=False)
            self.fresh_shapes.setdefault(declared, set()).add(declaration.shape)
            shape = declaration.shape
            kind = "scalar" if shape.is_scalar else "matrix" if shape.is_matrix else "vector"
            self.expect(declared, kind, usual_kinds(declared))

    def state_law(self, name: Node, law: Node) -> None:
        if core(name).op == "name":
            self.laws[core(name).data.lower()] = StatedLaw(name, law, self.place[0])

    def distribute(self, name: Node, distribution: Node, is_exact: bool = False) -> None:
        """Take in `name ~ N(…)`, or another named distribution."""
        # After "given X = x", the x of Y's law is X.
        for held in self.distributions.keys() & self.meanings.keys():
            if self.names(self.meanings[held][-1].form) == {held.lower()}:
                distribution = substitute(distribution, held.lower(), Node("name", (), held))
                del self.meanings[held]
        self.state_law(name, distribution)
        base = (
            name.args[0]
            if name.op in ("sub", "example") and name.data.label in SAMPLE_INDICES
            else name
        )
        if (found := full_name(base)) and self.trusted:
            self.samples = self.samples - {found} if base is name else self.samples | {found}
            self.distributions.pop(found, None)  # one that we do not know replaces it too
            if law := family_and_parameters(distribution):
                family, (*_, spread) = law[0], law[1] or (distribution,)
                # Only the σ of N(μ, σ), or a number, may be a standard deviation.
                is_variance = family == "N" and spread.free and str(spread.data) not in DEVIATIONS
                exact = self.exact_laws - {found}
                self.exact_laws = exact | {found} if is_exact or is_variance else exact
                is_number = all(letter[0].islower() for letter in spread.free)
                if is_number and base is name and found[0] in SAMPLE_CAPITALS:
                    self.expect(found, "scalar", usual_kinds(found))
                self._parameters[found] = distribution.free
                self.distributions = _latest(self.distributions | {found: distribution})
                self.distributed_at = _latest(self.distributed_at | {found: self.place})

    def describe(self, name: Node, givens: tuple[str, ...], parameters: frozenset[str]) -> None:
        found = full_name(name.args[0] if name.op == "sub" and name.data.label == "i" else name)
        if found and self.trusted and found not in self.givens:
            earlier, place = self.described.get(found, ((), None))
            self.described[found] = earlier * (place == self.place) + givens, self.place
            self._parameters[found] = self._parameters.get(found, parameters) | parameters
            if found not in self.distributions:
                self.distributed_at[found] = self.place

    def law_letters(self, names: frozenset[str]) -> frozenset[str]:
        """The names in the stated distributions of `names`, and in those of these in turn."""
        found = frozenset(name.removesuffix(BAR) for name in names)
        while more := {n for name in found for n in self._parameters.get(name, ())} - found:
            found |= more
        return found

    def expect(self, question: str, kind: str, options: Options) -> None:
        if options[0][0] != "size":
            self.habits = _latest(self.habits | {question: preferring(kind, options)})

    def adopt(self, habits: dict[str, Options]) -> None:
        """Start from the shapes of a reading that held, from now on."""
        self.habits = _latest(habits)


def _is_definition(head: Head, tree: Node) -> bool:
    name = head.name
    if not names_in(tree).isdisjoint({name, f"{name}_{''.join(head.indices)}"}):
        return False
    if other_case(name) in tree.free and ungrouped(core(tree)).op in _DRAWN:
        return False  # X = [x₁ᵀ; …; xₙᵀ] only says what x_i means already
    if name.endswith(BAR) and any(HAT in other for other in tree.free):
        return False  # ȳ = β̂₀ + β̂₁x̄ says something of the estimates, and ȳ stays the mean
    is_count = tree.free <= COUNTERS | COUNT_ENDS or name in ROW_AND_COLUMN
    return not (name in COUNTERS and not head.parameters and is_count)  # i = 1 starts a count


def _latest(entries: dict[str, _Entry]) -> dict[str, _Entry]:
    """These are copied for each step, which must not cost more the longer the document is."""
    excess = len(entries) - _NAMES_KEPT
    return dict(islice(entries.items(), excess, None)) if excess > 0 else entries


def preferring(kind: str, options: Options) -> Options:
    return ((kind, 0), *((other, max(cost, 1)) for other, cost in options if other != kind))
