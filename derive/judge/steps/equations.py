"""Which earlier equations a new one may follow from."""

import re
from collections.abc import Iterator, Sequence

from derive.compare.findings import Status
from derive.document.prose import phrases
from derive.document.statements.cutting import Form, Statement
from derive.formula import habits
from derive.formula.caveats import Kind
from derive.judge.steps.claims import EQUATION, IDENTITY, StepClaim
from derive.judge.steps.evidence import StepEvidence, evidence
from derive.judge.steps.memory import Equation, Memory
from derive.judge.steps.patterns import Head, definable, is_nought, plain
from derive.judge.steps.search import QUICK, ReadingSearch

_MOST_TRIED = 4
_REACH = 25  # in statements


def predecessors(left: Form, right: Form, named: Head | None, memory: Memory) -> list[Equation]:
    """The recent equations that are about the same things as left = right, the latest first."""
    names, own = set(map(plain, memory.names(left, right))), memory.letters(left, right)
    found = []
    for earlier in reversed(memory.equations):
        theirs = earlier.letters
        if earlier.unknowns:
            # The derivative by a multiplier holds only the other unknowns.
            is_related = not names.isdisjoint(map(plain, earlier.unknowns)) or own == theirs
        else:
            is_related = len(own & theirs) >= min(2, len(theirs)) > 0
        if named and is_related:
            is_restated = (
                earlier.defines and definable(memory.reader.readable(earlier.left)) == named
            )
            is_solved_for = _unknown(named.name) in map(_unknown, earlier.names)
            is_related = is_solved_for and not is_restated
        if is_related and memory.number - earlier.number <= _REACH:
            found.append(earlier)
        if len(found) == _MOST_TRIED:
            break
    return found


def _unknown(name: str) -> str:
    """β̂ is a value of β, but ŷ is not one of y."""
    return name.lower() if name[0] in habits.RESPONSES else plain(name).lower()


def is_run_on(
    last: Equation, named: Head | None, statement: Statement, is_displayed: bool, memory: Memory
) -> bool:
    """Whether the author means the equation that opens `statement` to follow from `last`."""
    distance = memory.number - last.number
    own, theirs = memory.letters(*statement.forms[:2]), last.letters
    if statement.listed and not last.unknowns:
        # An arrow leads to every equation of a system.
        is_system = (
            memory.arrowed is statement.formula and last.left.formula is not statement.formula
        )
        return is_system and own == theirs and distance <= _MOST_TRIED
    solved = definable(memory.reader.readable(last.left))
    is_solved = named and solved and plain(solved.name) == plain(named.name)
    if is_solved and not (memory.names(last.right, statement.forms[1]) or statement.arrow):
        return False  # x* = 0 and x* = 1 are two solutions
    if solved and not (named or memory.names(last.right) or statement.arrow):
        return False  # nobody works back from x = 2 to an equation
    is_derived = not last.premise and not last.defines
    if named and plain(named.name) != named.name and own == theirs and not last.defines:
        return True  # it solves for an estimate what was last said of it
    if last is not memory.equations[-1] and not (last.unknowns and distance <= 6):
        return False
    is_for_unknown = not named or _unknown(named.name) in map(_unknown, last.unknowns)
    if statement.arrow or (
        last.unknowns and is_for_unknown and distance <= (12 if is_displayed else 3)
    ):
        return True
    is_restated = memory.reader.readable(last.left) == memory.reader.readable(statement.forms[0])
    if is_restated and last.premise and is_set_apart(statement):
        return False  # the same left side, for another case
    pairs = ((last.left, last.right), statement.forms[:2])
    if all(sorted(min(len(memory.names(side)), 2) for side in pair) == [0, 2] for pair in pairs):
        return False  # x + 2y = 3 and x + 3y = 5 are a system
    return is_displayed and distance <= 3 and (own == theirs or (own < theirs and is_derived))


def is_set_apart(statement: Statement) -> bool:
    """Whether the words that lead up to it say more than "and" or "so"."""
    return not re.fullmatch(phrases.CONNECTING, statement.prose, re.I)


def implication(premises: Sequence[Equation], left: Form, right: Form, memory: Memory) -> StepClaim:
    forms = (*(side for premise in premises for side in (premise.left, premise.right)), left, right)
    renamed = _merged_estimates(forms, memory)
    unknowns = {name for premise in premises for name in premise.unknowns}
    if not unknowns and (head := definable(memory.reader.readable(left))):
        unknowns = {head.name}
    variables = frozenset(renamed.get(name, name) for name in unknowns)
    return StepClaim(EQUATION, forms, "=", variables, renamed)


def converse(claim: StepClaim) -> StepClaim:
    return claim._replace(forms=(*claim.forms[2:], *claim.forms[:2]), sign="⇐")


def _merged_estimates(forms: Sequence[Form], memory: Memory) -> dict[str, str]:
    """β for β̂ and y for Y, where no equation has both and the givens define neither."""
    equations = [memory.names(*forms[at : at + 2]) for at in range(0, len(forms), 2)]
    groups: dict[str, set[str]] = {}
    for name in set().union(*equations):
        groups.setdefault(name.lower() if name[0] in habits.RESPONSES else plain(name), set()).add(
            name
        )
    renamed: dict[str, str] = {}
    for spellings in groups.values():
        is_apart = {*habits.RESPONSES} <= memory.givens.names() & spellings or any(
            len(names & spellings) > 1 for names in equations
        )
        if not is_apart and spellings.isdisjoint(memory.givens.definitions):
            target = min(spellings, key=lambda name: (name not in memory.givens, name))
            renamed |= dict.fromkeys(spellings - {target}, target)
    return renamed


def resting_on_facts(
    search: ReadingSearch, current: Equation | None, is_flagged: bool
) -> StepEvidence | None:
    """An identity may hold because of an equation that the document has laid down or derived.

    Solving is slow, so it is kept for the equations next to a step, and for a step that is flagged.
    """
    claim, memory = search.claim, search.memory
    if claim.kind != IDENTITY or claim.any_layout or not memory.trusted:
        return None
    is_open = any(attempt.fails and attempt.reading for attempt in search.attempts)
    facts = [*([current] if current else []), *_facts(claim, memory)][:_MOST_TRIED]
    if search.algebra.is_one_edit_off:  # only a term's being zero could excuse that
        sides = ((fact, memory.reader.readable(fact.right)) for fact in facts)
        facts = [fact for fact, side in sides if side and is_nought(side)]
    pair = [facts[:2]] if facts[1:] else []
    for premises in (
        [*([fact] for fact in facts), *pair] if is_open or not memory.has_givens else ()
    ):
        other = ReadingSearch(
            implication(premises, claim.forms[0], claim.forms[1], memory), memory
        ).glance()
        is_beside = memory.number - premises[0].number <= 1
        is_solved = is_open and not premises[1:] and (is_flagged or is_beside)
        if other.run(QUICK // 2 if is_solved else 0).held:
            source = f"from the equation on line {premises[0].left.line}"
            found = evidence(claim, Status.AGREES, f"follows {source}")
            # The roots of an equation about something else may be special in other ways too.
            is_remote = other.held and other.held.reading and not is_beside
            return found.but(Kind.VACUOUS, f"it may follow {source}") if is_remote else found
    return None


def _is_circular(fact: Equation, claim: StepClaim, memory: Memory) -> bool:
    """In A = B = 1, where A is 1 anyway, any B at all would follow from the last link."""
    if fact.left is not claim.forms[-1]:
        return fact.right in claim.forms
    past = claim._replace(forms=(claim.forms[0], fact.right))
    return bool(ReadingSearch(past, memory).glance().held)


def _facts(claim: StepClaim, memory: Memory) -> Iterator[Equation]:
    own, names = memory.letters(*claim.forms), memory.names(*claim.forms)
    has_estimate = any(plain(name) != name for name in names)
    for fact in (*memory.reasons, *reversed(memory.equations)):
        # A gradient is zero at the estimate, not everywhere.
        applies = not fact.defines and (has_estimate or not fact.unknowns) and not fact.sound
        # A step that still has t has not put in t = 0.
        is_value = definable(memory.reader.readable(fact.left)) and not memory.names(fact.right)
        applies = applies and not (is_value and fact.names <= memory.names(claim.forms[-1]))
        is_near = memory.number - fact.number <= _REACH or memory.has_givens
        if applies and is_near and fact.letters <= own and not _is_circular(fact, claim, memory):
            yield fact
