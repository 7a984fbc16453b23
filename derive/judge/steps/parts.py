"""A step holds if each part that it changes does, whatever the rest of it means."""

from itertools import count

from derive.compare.findings import Status
from derive.formula.tree import Node
from derive.judge.steps.changes import differing_parts
from derive.judge.steps.claims import IDENTITY, OPTIMUM
from derive.judge.steps.evidence import StepEvidence, evidence
from derive.judge.steps.records import OK
from derive.judge.steps.search import ReadingSearch
from derive.judge.steps.verdicts import verdict

_MOST_TRIED = 5


def by_parts(search: ReadingSearch) -> StepEvidence | None:
    claim, memory, tries = search.claim, search.memory, count()
    if claim.kind not in (IDENTITY, OPTIMUM) or claim.sign != "=" or not memory.trusted:
        return None
    # With givens the whole is judged, unless it takes too much work.
    is_exhausted = all(t.finding and t.finding.is_exhausted for t in search.attempts)
    if (memory.has_givens and not is_exhausted) or search.algebra.is_final or search.algebra.slip:
        return None

    def holds(old: Node, new: Node) -> bool:
        if next(tries) >= _MOST_TRIED:
            return False
        part = claim._replace(kind=IDENTITY, parts=(old, new), any_layout=False)
        found = ReadingSearch(part, memory).glance()
        reading = found.held and found.held.reading
        # By itself a part may pass for one of numbers, which commute.
        declared = reading.scope.declared.items() if reading else ()
        if any(d.shape.is_scalar and name in search.algebra.arrays for name, d in declared):
            return False
        by_algebra = None if reading else found.algebra.agreement
        arrays = by_algebra.names[0].intersection(search.algebra.arrays) if by_algebra else ()
        has_order = len(arrays) > 1 or "d" in old.free  # A and dA do not commute either
        if has_order and not all(name in found.algebra.arrays for name in arrays):
            return False
        return bool(found.held) and verdict(found).step.status == OK

    def is_equal(old: Node, new: Node, is_whole: bool = False) -> bool:
        pairs = differing_parts(old, new)
        if len(pairs) == 1:
            return is_equal(*pairs[0])
        if not is_whole and holds(old, new):
            return True
        return bool(pairs) and all(is_equal(*pair) for pair in pairs)

    old, new = map(memory.reader.loosely_read, claim.forms)
    if old and new and is_equal(old, new, is_whole=True):
        return evidence(claim, Status.AGREES, "each part that it changes keeps its value")
    return None
