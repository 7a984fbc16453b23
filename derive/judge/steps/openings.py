"""The first relation of a statement: a definition, a condition, a claim or a consequence."""

import re

from derive.document.prose import phrases
from derive.document.statements.cutting import Form
from derive.formula.habits import CONSTANTS, PLAIN_ELL
from derive.formula.names import BAR
from derive.formula.operations import ESTIMATES
from derive.formula.tree import Node, walk
from derive.judge.steps.chains import KEEPS_VALUE, StepChain
from derive.judge.steps.changes import is_other_instance
from derive.judge.steps.claims import INEQUALITY
from derive.judge.steps.consequences import derived, follows
from derive.judge.steps.equations import is_set_apart
from derive.judge.steps.evidence import StepVerdict
from derive.judge.steps.memory import Equation, Meaning
from derive.judge.steps.patterns import (
    Head,
    definable,
    ends_in_remainder,
    has_derivative,
    has_moment,
    is_arithmetic,
    is_nought,
    is_optimum,
    is_simple,
    names_in,
)
from derive.judge.steps.randomness import has_probability
from derive.judge.steps.records import WRONG
from derive.judge.steps.search import QUICK, ReadingSearch
from derive.judge.steps.verdicts import verdict

_NEAR = 8  # statements within which a left side that comes again carries on its chain
_FEW_PARTS = 24
_LABELLED = re.compile(r"(?:[^\s:=(\[]|\s(?=\W)){1,30}(?<!\\):")  # H₀: μ = 0
_FEW_WORDS, _SENTENCE = 20, 80  # in characters


def open_chain(chain: StepChain) -> None:
    left, right = chain.forms[:2]
    head, value = chain.head, chain.tree(right)
    if not chain.claims(left, right):
        return
    if right.relation not in KEEPS_VALUE:
        _ordering(chain, left, right)
    elif head is None or value is None:
        _unreadable(chain, left, right)
    elif has_derivative(head) and chain.is_set_to_zero(left, right):
        chain.is_condition, chain.values = True, []
    elif named := definable(head):
        if chain.puts_in_density(left, right):
            chain.link(left, right)
        elif not _obeys_laws(chain, head, value):
            _named(chain, named, value)
    else:
        _expression(chain, head, value)


def _obeys_laws(chain: StepChain, head: Node, value: Node) -> bool:
    """Report p(x) = ∑ p(x, z) as a step if it is a law of probability. Otherwise it may define."""
    if not (has_probability(head) and has_probability(value)):
        return False
    left, right = chain.forms[:2]
    searches = (chain.search(claim).run(QUICK // 2) for claim in chain.claims(left, right))
    for search in searches:
        is_plain = search.algebra.agreement and not search.algebra.agreement.chosen
        if search.held and (is_plain or search.held.way.randomness.obeys_laws):
            chain.link(left, right, verdict(search))
            return True
    # Where the givens say what is random, a derivation does not open with an assumption.
    givens = chain.memory.givens
    is_given = all(
        givens.is_random(name) for part in walk(head) if part.op == "group" for name in part.free
    )
    if is_given and len(chain.forms) > 2 and not chain.is_stipulated:
        found = chain.judged(chain.claims(left, right))
        if found.fails:
            chain.link(left, right, found)
        return found.fails
    return False


def _is_given(chain: StepChain, named: Head | None) -> bool:
    """Whether the givens define the name, so that the text can only make claims about it."""
    definitions = chain.memory.givens.definitions
    functions = {name.translate(PLAIN_ELL) for name, d in definitions.items() if d.parameters}
    return bool(
        named and (named.name in definitions or named.name.translate(PLAIN_ELL) in functions)
    )


def _is_another(chain: StepChain, named: Head) -> bool:
    """L(W) is not the L of the givens if that is a plain value and they know no W."""
    givens = chain.memory.givens
    is_value = named.name in givens.definitions and not givens.definitions[named.name].parameters
    return is_value and any(not part.free <= givens.names() for part in named.parameters)


def _unreadable(chain: StepChain, left: Form, right: Form) -> None:
    named = definable(chain.head)
    is_derived = chain.statement.arrow or len(chain.forms) > 2
    is_derived = is_derived or (chain.is_displayed and not chain.is_stipulated)
    is_law = chain.forms[-1].relation == "~"  # x | y = 0 ~ N(μ, Σ)
    is_hypothesis = _LABELLED.match(left.text)
    if is_derived and not (is_law or is_hypothesis) and (not named or _is_given(chain, named)):
        chain.link(left, right)


def _latest(chain: StepChain) -> Meaning | None:
    """What this left side was last said to equal."""
    named = definable(chain.head)
    if named is None:
        return chain.memory.values.get(chain.head)
    meanings = chain.memory.meanings.get(named.name)
    return meanings[-1] if meanings and meanings[-1].head == named else None


def _is_near(chain: StepChain, latest: Meaning) -> bool:
    memory = chain.memory
    is_recent = memory.number - latest.number <= _NEAR or memory.has_givens
    is_here = latest.section == memory.section and memory.is_in_passage(latest.number)
    return is_here and is_recent and not chain.is_stipulated


def _is_aside(chain: StepChain) -> bool:
    """A lone relation in a sentence is seldom a step, so it gets no more than a glance."""
    is_lone = len(chain.forms) == 2 and not chain.memory.has_givens
    return is_lone and (chain.is_stipulated or not chain.is_displayed)


def _ordering(chain: StepChain, left: Form, right: Form) -> None:
    if chain.is_range or _is_aside(chain):
        return
    latest = _latest(chain)
    starts = [latest.form, left] if latest else [left]
    claims = [claim for start in starts for claim in chain.claims(start, right)]
    found = chain.judged(claims)
    # Between numbers, an inequality that is sometimes true is there to be solved.
    declared = chain.memory.givens.declared
    names = chain.memory.names(left, right) & declared.keys()
    is_about_arrays = any(not declared[name].shape.is_scalar for name in names)
    is_asserted = chain.is_displayed and not chain.is_stipulated and found.step.status == WRONG
    is_reversed = chain.memory.has_givens and found.evidence.step.mistake == "sign"
    is_asserted = is_asserted and (is_about_arrays or is_reversed)
    if found.holds or is_asserted or len(chain.forms) > 2 or claims[0].kind != INEQUALITY:
        chain.log.add(found)


def _named(chain: StepChain, named: Head, value: Node) -> None:
    (left, right), memory, latest = chain.forms[:2], chain.memory, _latest(chain)
    if _is_given(chain, named):
        if _is_another(chain, named) or (chain.is_stipulated and not value.free):
            chain.values = []
        else:
            chain.link(latest.form if latest else left, right)
        return
    is_update = named.name in names_in(value) and not (named.parameters or chain.statement.arrow)
    if right.relation == ":=" or is_update:
        return
    is_repeated = bool(latest and chain.tree(latest.form) == value)
    # `λ = 0.1` and then `λ = 1` are two examples.
    is_new_form = not is_repeated and bool(value.free or memory.has_givens)
    is_near = bool(is_new_form and latest and _is_near(chain, latest) and chain.is_displayed)
    if is_new_form and _fits_its_meaning(chain, named, latest, QUICK if is_near else 0):
        return
    # It is the next step of whichever is more recent: its own last form, or another equation.
    is_restated = is_near and latest and all(e.number <= latest.number for e in memory.equations)
    if (not named.parameters and follows(chain, named, judge=not is_restated)) or is_repeated:
        return
    if not (latest and is_near and _restate(chain, latest)):
        memory.slips.pop(chain.head, None)
        memory.redefine(named.name)


def _fits_its_meaning(chain: StepChain, named: Head, latest: Meaning | None, most: int) -> bool:
    """Report the new form of a name as a step, if it equals what the name stood for already."""
    is_function = named.parameters and named.name in chain.memory.meanings
    if not (latest or is_function or named.name.endswith(BAR)):
        return False
    old, new = latest.form if latest else chain.forms[0], chain.forms[1]
    search = chain.search(chain.claims(old, new)[0]).glance().run(most)
    if search.held:
        chain.link(old, new, verdict(search))
    return bool(search.held)


def _restate(chain: StepChain, latest: Meaning) -> bool:
    """Judge a name's new form against its last. False if it is a new definition instead."""
    memory, right = chain.memory, chain.forms[1]
    found = chain.judged(chain.claims(latest.form, right))
    # After prose, a failing form may as well be a new definition, or the start of a proof.
    is_run = (_is_next(chain, latest) and not _is_twin(chain, latest)) or memory.has_givens
    is_step = found.holds or (found.fails and is_run) or chain.head in memory.slips
    if is_step:
        chain.link(latest.form, right, found)
    return is_step


def _is_twin(chain: StepChain, latest: Meaning) -> bool:
    """Whether all that changes is a sign or a number, as from one root or bound to the other.
    Nobody writes a line again only to copy it."""
    old, new = chain.tree(latest.form), chain.tree(chain.forms[1])
    return bool(old and new and is_other_instance(old, new)) and not chain.statement.arrow


def _is_next(chain: StepChain, latest: Meaning) -> bool:
    """A value that a sentence gives in passing, as for one case, starts no chain."""
    memory = chain.memory
    is_remark = latest.form.formula.style == "inline" and not memory.names(latest.form)
    return latest.number == memory.number - 1 and memory.interlude < _FEW_WORDS and not is_remark


def _expression(chain: StepChain, head: Node, value: Node) -> None:
    (left, right), memory, latest = chain.forms[:2], chain.memory, _latest(chain)
    if latest and latest.slipped and chain.tree(latest.form) == value:
        del memory.values[head]  # a slip does not bear out its own repetition
        memory.slips.pop(head, None)
        latest = None
    is_quantity = has_derivative(head) or has_moment(head) or is_optimum(head)
    if is_nought(value) or head.op == "add":
        is_quantity = is_quantity and not (
            chain.statement.arrow or (has_moment(head) and is_nought(value) and head.op == "add")
        )
    own = chain.search(chain.claims(left, right)[0])
    is_aside = _is_aside(chain) or own.algebra.is_final
    may_repair = head in memory.slips or any(e.sound for e in memory.equations[-1:])
    if (
        not may_repair
        and not is_nought(head)
        and (own.glance() if is_aside else own.run(QUICK)).held
    ):
        chain.link(left, right, verdict(own))
        return
    if latest and _carry_on(chain, latest, own, is_quantity):
        return
    memory.slips.pop(head, None)
    if not is_quantity and follows(chain, None, own=own):
        return
    if is_nought(head) and has_derivative(value):
        chain.is_condition = True
        return
    found = (
        chain.judged(chain.claims(left, right))
        if _may_be_claimed(chain, head, value, own)
        else None
    )
    if found and (found.holds or _is_claimed(chain, head, value, found, own)):
        chain.link(left, right, found)
    elif name := chain.introduced(left, right):
        memory.define(name, left)
    else:
        chain.equation = Equation(left, right, memory.number, premise=True)


def _carry_on(chain: StepChain, latest: Meaning, own: ReadingSearch, is_quantity: bool) -> bool:
    """Judge the new form of a left side that comes again against its last, if it is its next."""
    memory, right = chain.memory, chain.forms[1]
    claims, has_slipped = chain.claims(latest.form, right), chain.head in memory.slips
    is_example = not (memory.names(right) or memory.has_givens or _is_next(chain, latest))
    is_near = _is_near(chain, latest) and chain.is_displayed and not is_example
    if is_quantity and (has_slipped or is_near):
        found = chain.judged(claims, facts=False)
        if not (found.holds or has_slipped or (found.fails and not own.run().held)):
            return False
    elif (search := chain.search(claims[0]).glance()).held:
        found = verdict(search)
    else:
        return False
    chain.link(latest.form, right, found)
    source = next((e for e in memory.equations if e.right is latest.form), None)
    chain.equation = None if is_quantity else derived(chain, source)
    return True


def _may_be_claimed(chain: StepChain, head: Node, value: Node, own: ReadingSearch) -> bool:
    """Whether `_is_claimed` could be so, which spares most conditions a full verdict."""
    if chain.memory.has_givens or own.held or has_derivative(head):
        return True
    if chain.is_stipulated or _is_remark(chain, head, value):
        return False
    if head.op in ESTIMATES and (value.op in ESTIMATES or head.free | value.free <= CONSTANTS):
        return True
    if (
        has_moment(head)
        or is_optimum(head)
        or ends_in_remainder(value)
        or not head.free | value.free
    ):
        return True
    is_deduced = chain.statement.arrow and len(chain.forms) == 2  # from what we could not read
    return not (is_simple(head) or is_simple(value) or is_deduced)


def _are_long(*sides: Node) -> bool:
    """Short sides, as in x + y = x − y, are one edit apart by chance."""
    return sum(1 for side in sides for _ in walk(side)) > _FEW_PARTS


def _is_remark(chain: StepChain, head: Node, value: Node) -> bool:
    """A short relation in a sentence may define a notation, state a property, or be denied. One
    that follows "setting" or "solving" is there to be solved. Sums of plain numbers are neither."""
    is_solved = re.search(phrases.SOLVING, chain.statement.prose[-_SENTENCE:])
    is_passing = _is_aside(chain) or not (chain.is_displayed or _are_long(head, value))
    is_open = is_passing or (is_solved and len(chain.forms) == 2)
    return bool(is_open and not is_arithmetic(head, value))


def _is_claimed(
    chain: StepChain, head: Node, value: Node, found: StepVerdict, own: ReadingSearch
) -> bool:
    """Whether an equation that does not hold is meant as an identity, and not as a condition."""
    memory, is_chain = chain.memory, len(chain.forms) > 2
    names = names_in(head) | names_in(value)
    if has_derivative(head):
        return not (chain.is_stipulated and found.fails)
    if is_chain and memory.has_givens and not (chain.is_stipulated and is_simple(value)):
        return True  # "If X is square: …" goes on to derive something
    if chain.is_stipulated:
        return False
    if not is_chain and all(
        side.op == "number" and side.data.denominator == 1 for side in (head, value)
    ):
        return False  # 0 = 1 ends a proof by contradiction
    if names & memory.givens.definitions.keys():
        return True
    # Neither an expansion nor the value of a definite integral can be a condition.
    is_expansion = chain.forms[1].relation == "≈" or ends_in_remainder(value)
    is_worked = is_chain and (value.op in ESTIMATES or not is_simple(value))
    is_value = head.op in ESTIMATES and (is_worked or head.free | value.free <= CONSTANTS)
    if chain.is_displayed and (is_value or (is_expansion and found.step.status == WRONG)):
        return True
    if has_moment(head) or is_optimum(head):
        is_rewritten = is_chain or is_optimum(value) or bool(memory.givens.distributions)
        is_likeness = found.step.mistake == "index" and not is_chain  # Var(X₁) = Var(X₂)
        return (found.step.status == WRONG and not is_likeness) or is_rewritten
    if chain.head in memory.values and is_set_apart(chain.statement):
        return False  # the same left side, for another case
    if found.step.status == WRONG and own.algebra.slip and _are_long(head, value):
        return True  # an equation that one small edit makes an identity is no premise
    if not found.fails or (head.free | value.free and (is_simple(head) or is_simple(value))):
        return False
    if names & memory.meanings.keys() and (
        is_chain or not value.free or found.evidence.step.correction
    ):
        return True
    # 3x + 1 = x + 5 is there to be solved.
    letters = memory.letters(chain.forms[0])
    is_lone = len(head.free | value.free) == 1 and min(head.free | value.free).islower()
    return letters == memory.letters(chain.forms[1]) and (is_chain or not is_lone)
