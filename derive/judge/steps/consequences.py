"""Judging an equation against the equations before it."""

import re

from derive.compare.findings import Status
from derive.document.prose import phrases
from derive.formula.caveats import Kind
from derive.judge.steps.chains import StepChain
from derive.judge.steps.claims import IDENTITY
from derive.judge.steps.equations import converse, implication, is_run_on, predecessors
from derive.judge.steps.evidence import StepVerdict, evidence
from derive.judge.steps.links import ORDERINGS
from derive.judge.steps.memory import Equation
from derive.judge.steps.patterns import Head, definable, plain
from derive.judge.steps.records import UNCHECKED, WRONG
from derive.judge.steps.search import QUICK, ReadingSearch
from derive.judge.steps.verdicts import verdict

_CITATION = re.compile(r"\\(?:eq|c|auto|@)?ref\b|@eq-|\{eq\}")  # of an equation, by its label
_SYSTEM = 10  # the most equations that are worked on together


def follows(
    chain: StepChain, named: Head | None, judge: bool = True, own: ReadingSearch | None = None
) -> bool:
    """Report the chain's first relation as a consequence. False if it seems not meant as one.

    Without `judge` it is reported only if it holds. `own` tests it as an identity.
    """
    statement, memory = chain.statement, chain.memory
    earlier = predecessors(chain.forms[0], chain.forms[1], named, memory)
    if not earlier or statement.aside or chain.forms[-1].relation in ORDERINGS:
        return False
    last = earlier[0]
    # "Let it be zero" stipulates too, but a value in a sentence is an example unless it was solved.
    is_example = last.implicit and not (chain.is_displayed or memory.names(chain.forms[1]))
    is_example = is_example and not re.search(phrases.SOLVING, statement.prose)
    is_meant = judge and bool(last.unknowns or not chain.is_stipulated) and not is_example
    is_meant = is_meant and is_run_on(last, named, statement, chain.is_displayed, memory)
    first = _search(chain, last)
    if (is_meant or _stays_within(chain, last)) and _follows_from(
        chain, named, last, first, is_meant
    ):
        return True
    if _follows_from_others(chain, earlier):
        return True
    if not is_meant or (own and own.run().held):
        return False
    found = verdict(first.run())
    if found.fails and _follows_from_others(chain, earlier, QUICK // 2):
        return True
    if found.step.status == UNCHECKED:
        found, last = _nearest_other(chain, earlier) or (found, last)
    is_cited = _CITATION.search(statement.prose) and not memory.has_givens
    estimates = (name for name in memory.names(*chain.forms[:2]) if plain(name) != name)
    is_new_case = any(memory.has_new_case(name, last.number) for name in estimates)
    is_new_case = is_new_case or not (
        last.unknowns or memory.is_in_passage(last.number) or memory.names(last.right)
    )
    # In a < 0 ⇒ …, it follows from that condition too.
    is_bounded = memory.number - 1 in memory.bounded.values()
    is_new_case |= (
        bool(statement.arrow) and is_bounded and last.left.formula is not statement.formula
    )
    if found.fails and (is_cited or is_new_case or _is_in_a_system(chain, last)):
        found = StepVerdict(
            found.evidence.but(Kind.UNCLEAR, "it may draw on other equations"), memory.policy
        )
    if own and found.step.status == UNCHECKED and verdict(own).step.status == WRONG:
        return False
    is_step = found.step.status != UNCHECKED or _is_tied_to(chain, last)
    return is_step and _conclude(chain, found, last)


def derived(chain: StepChain, source: Equation | None) -> Equation:
    """The chain's first relation as an equation that comes from `source`."""
    equation = Equation(chain.forms[0], chain.forms[1], chain.memory.number)
    return equation._replace(unknowns=source.unknowns, sound=source.sound) if source else equation


def _search(chain: StepChain, *premises: Equation) -> ReadingSearch:
    claim = implication(premises, chain.forms[0], chain.forms[1], chain.memory)
    return ReadingSearch(claim, chain.memory)


def _stays_within(chain: StepChain, *premises: Equation) -> bool:
    known = (letter for premise in premises for letter in premise.letters)
    return chain.memory.letters(*chain.forms[:2]) <= set(known)


def _follows_from(
    chain: StepChain, named: Head | None, last: Equation, first: ReadingSearch, is_meant: bool
) -> bool:
    """Whether it follows from `last`, picks one of its solutions, or repairs its slip."""
    if (first.run(QUICK) if is_meant else first.glance()).held:
        return _conclude(chain, verdict(first), last)
    if is_meant and last.sound and _search(chain, last.sound[0]).run(QUICK).held:
        chain.log.add_repair(evidence(first.claim, Status.DIFFERS).step, last.sound[1])
        chain.equation = derived(chain, last.sound[0])
        return True
    is_unknown = named and (named.name != plain(named.name) or named.name in last.unknowns)
    # A condition beside the equation, such as a > 0, picks among its solutions.
    is_unknown = is_unknown or (
        named and chain.memory.bounded.get(named.name, -9) >= last.number - 1
    )
    # So does a list of roots, one to a statement.
    is_listed = any(chain.tree(forms[0]) == chain.head for forms in chain.memory.ahead[:1])
    is_unknown = is_unknown or is_listed
    is_solved = bool(is_meant and named and is_unknown and not named.indices)
    if is_solved and _is_a_solution(first):
        found = evidence(first.claim, Status.AGREES, "is one solution of the equation before")
        return _conclude(chain, StepVerdict(found, chain.memory.policy), last)
    return False


def _is_a_solution(search: ReadingSearch) -> bool:
    """Whether the new equation implies the old, which must not hold by itself."""
    claim, memory = search.claim, search.memory
    if not ReadingSearch(converse(claim), memory).run(QUICK // 2).held:
        return False
    alone = claim._replace(kind=IDENTITY, forms=claim.forms[:2])
    return not ReadingSearch(alone._replace(variables=frozenset()), memory).run(QUICK // 2).held


def _follows_from_others(chain: StepChain, earlier: list[Equation], most: int = 0) -> bool:
    """Whether it follows from one of the equations before the last, or from the last two."""
    for premises in [*([e] for e in earlier[1:]), *([earlier[1::-1]] if earlier[1:] else [])]:
        other = _search(chain, *premises)
        if _stays_within(chain, *premises) and other.glance().run(most).held:
            return _conclude(chain, verdict(other), premises[-1])
    return False


def _nearest_other(
    chain: StepChain, earlier: list[Equation]
) -> tuple[StepVerdict, Equation] | None:
    """What it follows from, or misses by a slip, if the last equation is only one of several
    derivatives that are set to zero, or a remark in a sentence."""
    last, memory = earlier[0], chain.memory
    others = [e for e in memory.equations if e.unknowns and e.left.formula is last.left.formula]
    if last.left.formula.style == "inline" and chain.is_displayed:
        others += [e for e in earlier[1:2] if not e.defines]
    searches = [(_search(chain, e).glance(), e) for e in others[-_SYSTEM:] if e is not last]
    held = [pair for pair in searches if pair[0].held]
    for search, equation in held or [pair for pair in searches if pair[0].algebra.slip]:
        return verdict(search.run(QUICK // 2)), equation
    return None


def _is_in_a_system(chain: StepChain, last: Equation) -> bool:
    """Whether `last` is solved for a name, which may go into another of the recent equations."""
    memory = chain.memory
    changed = memory.letters(*chain.forms[:2]) ^ last.letters
    others = (e.letters for e in memory.equations[-_SYSTEM:] if e.letters != last.letters)
    return bool(definable(chain.tree(last.left))) and any(changed & other for other in others)


def _is_tied_to(chain: StepChain, last: Equation) -> bool:
    """Whether the page shows that an equation is meant to follow, even if we cannot tell how."""
    memory, formula = chain.memory, chain.statement.formula
    is_alike = memory.letters(*chain.forms[:2]) == last.letters
    is_beside = last.left.source is formula.source and formula.span[0] <= last.left.span[0]
    return bool(chain.statement.arrow or is_alike or is_beside or memory.has_givens)


def _conclude(chain: StepChain, found: StepVerdict, source: Equation) -> bool:
    chain.equation, place = derived(chain, source), chain.log.add(found)
    # Two equations may both come from one, so a later one confirms only a slip among like names.
    is_alike = chain.memory.letters(*chain.forms[:2]) == source.letters
    is_system = source.left.formula is chain.statement.formula and not chain.statement.arrow
    is_slip = found.step.status == WRONG or (found.is_suspect and is_alike and not is_system)
    # An equation within a sentence is a remark, which the next display does not start from.
    if is_slip and not source.sound and (chain.is_displayed or chain.statement.arrow):
        chain.equation = chain.equation._replace(sound=(source, place))
    elif found.step.status == UNCHECKED:  # it may not come from the slip, so nothing repairs it
        chain.equation = chain.equation._replace(sound=None)
    return True
