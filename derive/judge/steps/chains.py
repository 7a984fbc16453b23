"""One statement as a chain: its links after the first, and what it leaves to be remembered."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from itertools import dropwhile

from derive.document.prose import phrases
from derive.document.statements.cutting import Form, Statement
from derive.evaluate.values import at_most
from derive.formula.habits import CONSTANTS, COUNTERS, SIZE_LETTERS
from derive.formula.names import BAR
from derive.formula.tree import Node, walk
from derive.judge.steps.claims import EQUATION, IDENTITY, PROPORTION, StepClaim
from derive.judge.steps.equations import resting_on_facts
from derive.judge.steps.evidence import StepVerdict
from derive.judge.steps.functions import undefined_functions
from derive.judge.steps.links import EQUALS, ORDERINGS, claims_between, variables_of
from derive.judge.steps.log import StepLog
from derive.judge.steps.memory import Equation, Meaning, Memory, OpenSlip
from derive.judge.steps.parts import by_parts
from derive.judge.steps.patterns import (
    Head,
    definable,
    has_derivative,
    has_moment,
    is_arithmetic,
    is_nought,
    is_second_derivative,
    is_simple,
    names_in,
    plain,
)
from derive.judge.steps.records import UNCHECKED, WRONG
from derive.judge.steps.search import QUICK, ReadingSearch
from derive.judge.steps.shown_laws import by_a_shown_law
from derive.judge.steps.verdicts import able_to_fail, verdict
from derive.notation.lex.macros import Traced

KEEPS_VALUE = (*EQUALS, "∝")
_DETERMINANT = re.compile(r"\\?det|(?:\\left)?\s*\|[^|]|\\begin\{vmatrix")
_ESTIMATE = re.compile(r"\\(?:int_|lim|infty)")
_GRADIENT_REACH = 12
_MOST_ASSIGNED = 4
_FEW_NAMES = 7
_WORK, _WORK_ON_ESTIMATES, _WORK_WITH_GIVENS = 64_000, 400_000, 1_200_000  # in evaluations


class StepChain:
    def __init__(self, statement: Statement, memory: Memory, log: StepLog) -> None:
        self.statement, self.memory, self.log = statement, memory, log
        self.tree = memory.reader.readable
        self.forms = self._with_zero_last(statement.forms)
        pairs = zip(self.forms, statement.forms, strict=False)
        self._after_zero = {id(own) for own, typed in pairs if own is not typed}
        self.head = self.tree(self.forms[0])
        # The forms that the head is said to equal, in order.
        self.values = [self.forms[1]] if self.forms[1].relation in KEEPS_VALUE else []
        self.equation: Equation | None = None  # if the first relation is one
        self.is_condition = False  # a derivative in it is set to zero
        self._searches: dict[object, ReadingSearch] = {}

    def _with_zero_last(self, forms: list[Form]) -> list[Form]:
        """∇L = 0 = … sets the whole chain to zero, wherever in it the 0 stands."""
        head = self.tree(forms[0])
        if head is None or not has_derivative(head):
            return forms
        zeros = [f for f in forms[1:] if f.relation == "=" and (t := self.tree(f)) and is_nought(t)]
        moved = set(map(id, zeros))
        return [*(form for form in forms if id(form) not in moved), *zeros[-1:]]

    @property
    def is_stipulated(self) -> bool:
        statement = self.statement
        return not statement.arrow and bool(
            statement.aside or re.search(phrases.STIPULATING, statement.prose)
        )

    @property
    def is_displayed(self) -> bool:
        return self.statement.formula.style != "inline" or not self.statement.prose.strip()

    @cached_property
    def is_range(self) -> bool:
        """0 < x < 1 says where x lies."""
        signs = {form.relation for form in self.forms[1:]}
        trees = [tree for form in self.forms if (tree := self.tree(form))]
        is_given = any(names_in(tree) & self.memory.givens.definitions.keys() for tree in trees)
        is_between = len(trees) == 3 and (is_simple(trees[1]) or is_arithmetic(*trees[::2]))
        is_bounded = all(map(is_simple, trees)) or (is_between and not is_arithmetic(*trees))
        return signs <= set(ORDERINGS) and is_bounded and not is_given

    @contextmanager
    def next_link(self, new: Form) -> Iterator[None]:
        """Starts a budget for one link, with all its readings and its diagnosis."""
        self._searches.clear()
        work = (
            _WORK_WITH_GIVENS if self.memory.has_givens or self.memory.givens.conventions else _WORK
        )
        # An integral or a limit takes hundreds of values, and is tried within each range.
        is_small = len(self.memory.names(new)) <= _FEW_NAMES and _ESTIMATE.search(
            new.formula.math.text
        )
        work = max(work, _WORK_ON_ESTIMATES) if is_small else work
        with self.log.contained(new), at_most(work):
            yield

    def claims(self, old: Form, new: Form) -> list[StepClaim]:
        claims = claims_between(self.forms[0], old, new, self.memory)
        if id(new) in self._after_zero and claims and claims[0].variables:
            # In ∇L = 0 = …, a factor may have been divided out.
            zero, first = self.forms[-1], claims[0]
            claims.append(first._replace(kind=PROPORTION, sign="∝"))
            if new is not zero:
                claims.append(first._replace(kind=EQUATION, forms=(old, zero, new, zero)))
        elif claims and self.head and is_nought(self.head) and old is not self.forms[0]:
            # In 0 = … = …, a number may be divided out, but not as a derivative is worked out.
            is_alike = len({bool(t and has_derivative(t)) for t in map(self.tree, (old, new))}) == 1
            if claims[0].kind == IDENTITY and is_alike and (names := self.memory.names(new)):
                claims.append(claims[0]._replace(kind=PROPORTION, sign="∝", variables=names))
        return claims

    def search(self, claim: StepClaim) -> ReadingSearch:
        """A claim that comes up again goes on from the attempts that it has had."""
        key = claim.kind, claim.sign, claim.variables, *map(id, claim.forms), *claim.renamed.items()
        if key not in self._searches:
            self._searches[key] = ReadingSearch(claim, self.memory)
        return self._searches[key]

    def judged(self, claims: Sequence[StepClaim], facts: bool = True) -> StepVerdict:
        """The verdict on the first claim, unless one of the others holds."""
        searches = list(map(self.search, claims))
        if not searches[0].run(QUICK // 2).held and (held_by := by_parts(searches[0])):
            return StepVerdict(able_to_fail(searches[0], held_by), self.memory.policy)
        if held := next((search for search in searches if search.run().held), None):
            found = verdict(held)
            if held is searches[0]:
                return found
            return StepVerdict(able_to_fail(searches[0], found.evidence), self.memory.policy)
        if facts and (held_by := resting_on_facts(searches[0], self.equation, False)):
            return StepVerdict(able_to_fail(searches[0], held_by), self.memory.policy)
        found = verdict(searches[0])
        if found.step.status == UNCHECKED and (shown := by_a_shown_law(searches[0])):
            return shown
        is_flagged = facts and found.step.status == WRONG and not self.memory.has_givens
        if is_flagged and (held_by := resting_on_facts(searches[0], self.equation, True)):
            return StepVerdict(able_to_fail(searches[0], held_by), self.memory.policy)
        return found

    def link(self, old: Form, new: Form, found: StepVerdict | None = None) -> None:
        """Report a link, with an eye on a slip that it may repair."""
        found, slips = found or self.judged(self.claims(old, new)), self.memory.slips
        for head, earlier in slips.items():
            if earlier.is_certain and (named := definable(head)) and named.name in found.reverted:
                self.log.add_repair(found.step, slips.pop(head).step)
                return
        slip = slips.get(self.head)
        if slip and not found.holds and new.relation in KEEPS_VALUE:
            searches = (ReadingSearch(claim, self.memory) for claim in self.claims(slip.sound, new))
            if any(search.glance().held for search in searches) and (
                slip.is_certain or not self._holds_if_reread(slip.sound, old)
            ):
                self.log.add_repair(found.step, slips.pop(self.head).step)
                return
        place = self.log.add(found)
        # It may misfit only as we read it. A gradient has the shape of its variable in any case.
        is_gradient = old is self.forms[0] and self.head and has_derivative(self.head)
        is_misfit = found.evidence.step.mistake == "shape" and not is_gradient
        # In A = B = A′ = B′, the middle sign may join two equations.
        is_equation = old is self.forms[0] and not (self.memory.has_givens or is_gradient)
        is_equation = is_equation and len(self.forms) > 3
        is_open = is_misfit or is_equation
        can_be_confirmed = not found.is_suspect or (not is_open and self._are_plain(old, new))
        if found.fails and can_be_confirmed and not slip and new.relation in KEEPS_VALUE:
            slips[self.head] = OpenSlip(old, place, self.memory.number, not found.is_suspect)

    def _holds_if_reread(self, old: Form, new: Form) -> bool:
        """A repair is about to make a failure a flag, so it gets the last look that flags get."""
        if not (claims := self.claims(old, new)):
            return False
        search = self.search(claims[0]).run()
        if failure := next((each for each in search.attempts if each.fails), None):
            search.exhaust(failure.way)
        return bool(search.held)

    def _are_plain(self, *forms: Form) -> bool:
        """A detour through notation that we cannot follow looks like a slip and its repair."""
        trees = [tree for form in forms if (tree := self.tree(form))]
        known = self.memory.meanings, self.memory.givens.names()
        has_calls = undefined_functions(trees, *known, self.memory.only_called)
        is_given = self.memory.has_givens and self.memory.names(*forms) <= known[1]
        is_guessed = any(map(has_moment, trees)) and not is_given
        # One new letter may be a constant that the text introduces, and dots hide their sizes.
        old, new = (self.memory.names(form) - CONSTANTS - COUNTERS for form in forms)
        is_constant = old < new and len(new - old - self.memory.meanings.keys()) == 1
        is_drawn = any(part.op == "stack" for tree in trees for part in walk(tree))
        is_guessed = is_guessed or ((is_constant or is_drawn) and not self.memory.has_givens)
        return (
            not has_calls
            and not is_guessed
            and not any(map(is_simple, trees[1:] if self.memory.has_givens else trees))
        )

    def follow(self) -> None:
        assigned: list[Head] = []  # names within the chain, which every later form is a form of
        own = definable(self.head)
        if own and own.name in self.memory.names(*self.forms[2:]) and self.forms[1].relation == "=":
            self.memory.define(own, self.forms[1])  # I = ∫ … = 1 − I
        for before, old, new in zip(self.forms, self.forms[1:], self.forms[2:], strict=False):
            keeps_value = new.relation in KEEPS_VALUE
            if not self.claims(old, new) or self.statement.aside or self.is_range:
                continue
            if old.relation in ORDERINGS and before.text in self.memory.reader.unbalanced:
                continue  # in P(X ≤ 1 = …, it is the end of an event
            if keeps_value and self.is_set_to_zero(old, new):
                self.is_condition = True
                return
            if re.search(phrases.SET_TO, new.note):
                return  # what follows is true only of the solution
            if keeps_value and (name := self._is_assigned(old, new)):
                assigned = [*assigned[-_MOST_ASSIGNED:], name]
            elif keeps_value and (name := self.introduced(old, new)):
                self.memory.define(name, old)
            elif not self._is_linked(old, new):
                self.memory.record(Equation(old, new, self.memory.number))
                self.equation = None
                return
            assigned = assigned if keeps_value else []
            for name in assigned:
                self.memory.define(name, new)
            if keeps_value and self.values and self.values[-1] is old:
                self.values.append(new)

    def _is_linked(self, old: Form, new: Form) -> bool:
        """Report a link, unless it turns out to be an equation to solve."""
        with self.next_link(new):
            found = self.judged(self.claims(old, new))
            if found.fails and self.equation and old is self.forms[1]:  # in A² = A = B², A is B
                from_head = self.search(self.claims(self.forms[0], new)[0]).glance()
                found, old = (verdict(from_head), self.forms[0]) if from_head.held else (found, old)
            if self._ends_in_a_condition(old, new, found):
                return False
            self.link(old, new, found)
        return True

    def _ends_in_a_condition(self, old: Form, new: Form, found: StepVerdict) -> bool:
        """Whether a closing `= 0` that fails is an equation to solve, like det(A − λI) = 0."""
        after = self.tree(new)
        if found.holds or new is not self.forms[-1] or new.relation != "=":
            return False
        is_cued = re.search(phrases.SOLVING, self.statement.prose[-200:]) or _DETERMINANT.match(
            self.forms[0].text
        )
        return bool(
            after and is_nought(after) and self.memory.names(old) and (is_cued or found.is_suspect)
        )

    def is_set_to_zero(self, old: Form, new: Form) -> bool:
        after = self.tree(new)
        if not after or not is_nought(after) or new is not self.forms[-1]:
            return False
        if re.search(phrases.SET_TO, new.note):
            return True
        is_derivative = any(has_derivative(tree) for tree in map(self.tree, self.forms) if tree)
        return is_derivative and not self.search(self.claims(old, new)[0]).run(1).held

    def puts_in_density(self, old: Form, new: Form) -> bool:
        """Whether f(x) = … is, or misses by a slip, the density that its passage has given x."""
        head, memory = definable(self.tree(old)), self.memory
        letters = head.parameters[0].free if head and head.parameters else ()
        laws = filter(None, (memory.laws.get(letter.lower()) for letter in letters))
        is_stated = any(memory.is_in_passage(law.number) for law in laws)
        return is_stated and self.search(self.claims(old, new)[0]).algebra.is_about_density

    def _is_assigned(self, old: Form, new: Form) -> Head | None:
        """The second name of `a = b = …`, if this gives it a value afresh."""
        head, memory = definable(self.tree(old)), self.memory
        if not head or head.name in memory.givens or self.puts_in_density(old, new):
            return None
        if old is not self.forms[1]:  # … = β̂ = (XᵀX)⁻¹Xᵀy recalls what an estimate is
            is_estimate = plain(head.name) != head.name and not memory.has_givens
            return head if is_estimate and head.name not in memory.meanings else None
        value, first = self.tree(new), definable(self.head)
        # `a = b = 1` and then `a = b = 2` are two examples.
        is_example = value and not value.free and first and not first.parameters
        is_new = head.name not in memory.meanings or (is_example and not memory.has_givens)
        return head if first and is_new else None

    def introduced(self, old: Form, new: Form) -> Head | None:
        """The name that `… = name` gives to what stands before it."""
        before, head = self.tree(old), definable(self.tree(new))
        if not before or not head or head.name in self.memory.givens:
            return None
        is_used = plain(head.name).lower() in {plain(name).lower() for name in names_in(before)}
        is_known = head.name in self.memory.meanings or head.name.endswith(BAR)
        is_size = head.name in SIZE_LETTERS and head.name.islower() and not head.parameters
        return head if new.relation == "=:" or not (is_used or is_known or is_size) else None

    def close(self) -> None:
        """Remember what the statement has established."""
        head, memory = self.head, self.memory
        values = [form for form in self.values if self.tree(form)]
        if head is None:
            return
        named, slip = definable(head), memory.slips.get(head)
        memory.unnormalised.update(map(id, dropwhile(lambda f: f.relation != "∝", self.values)))
        if named:
            for form in values:
                memory.define(named, form, bool(slip and form.span > slip.sound.span))
        elif values and not is_nought(head) and (memory.names(values[-1]) or not is_simple(head)):
            memory.values[head] = Meaning(Head(""), values[-1], bool(slip), *memory.place)
        self._record_equation(named, values, slip)

    def _record_equation(
        self, named: Head | None, values: list[Form], slip: OpenSlip | None
    ) -> None:
        memory = self.memory
        derivative = next((t for t in map(self.tree, self.forms) if t and has_derivative(t)), None)
        if derivative and (self.is_condition or (derivative is self.head and not self.equation)):
            if self.is_condition or not is_second_derivative(derivative):
                self._set_to_zero(derivative, values, slip)
        elif values and self.equation:
            memory.record(self.equation._replace(right=values[-1]))
        elif values and named and not named.parameters and values[-1].relation != "∝":
            memory.record(Equation(self.forms[0], values[-1], memory.number, defines=True))

    def _set_to_zero(self, derivative: Node, values: list[Form], slip: OpenSlip | None) -> None:
        """Whether or not the text says so, the next equation may come from setting this to zero."""
        values = [form for form in values if not is_nought(self.tree(form) or derivative)]
        memory, form = self.memory, (values or self.forms[:1])[-1]
        unknowns = variables_of(derivative)
        nought = Form(Traced("0", form.math.ends[-1:], form.math.ends[-1:]), form.formula, "=")
        equation = Equation(form, nought, memory.number, unknowns, implicit=bool(values))
        if slip and slip.is_certain:
            equation = equation._replace(sound=(equation._replace(left=slip.sound), slip.step))
        # ∇L(ŵ) = 0 means the form that the author last gave the gradient.
        for earlier in memory.equations[::-1] if not values else ():
            is_same = set(map(plain, earlier.unknowns)) == set(map(plain, unknowns))
            if earlier.implicit and is_same and memory.number - earlier.number <= _GRADIENT_REACH:
                equation = earlier._replace(number=memory.number)
                break
        memory.record(equation)
