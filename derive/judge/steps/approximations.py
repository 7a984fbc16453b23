"""Steps that are not exact, and are not meant to be: rounded figures, `≈`, and a log's base."""

from fractions import Fraction

from derive.compare.findings import Status
from derive.compare.rounding import Rounding, is_cut_off, is_rounded, judge_rounding
from derive.formula.building import apply
from derive.formula.caveats import Kind
from derive.formula.doubts import Doubt
from derive.formula.inference import Reading
from derive.formula.tree import Node, is_number, number, rewrite, walk
from derive.judge.steps.claims import IDENTITY, StepClaim, holds
from derive.judge.steps.diagnosis import diagnose
from derive.judge.steps.evidence import StepEvidence, evidence
from derive.judge.steps.patterns import sizes, symbols
from derive.judge.steps.search import Attempt, ReadingSearch

_MOST_READINGS = 4
_CLOSE = Rounding.RIGHT, Rounding.DOUBTFUL
_INEXACT = "it is not exact, and may be an approximation"


def as_approximate(
    search: ReadingSearch, failures: list[tuple[Attempt, Reading]]
) -> StepEvidence | None:
    """What becomes of a failure if the author has rounded. The likeliest failure comes first."""
    claim, (failure, reading) = search.claim, failures[0]
    differs = evidence(claim, Status.DIFFERS)
    if not failure.finding:
        return None
    if claim.kind != IDENTITY:
        is_figure = not search.memory.has_givens and any(
            map(is_rounded, reading.nodes[claim.split :])
        )
        is_rough = is_figure or any(form.relation == "≈" for form in claim.forms)
        return differs.but(Kind.NEAR_MISS, _INEXACT) if is_rough else None
    (old, new), scope = reading.nodes, reading.scope
    evaluated = [other for attempt, other in failures[:_MOST_READINGS] if attempt.finding]
    roundings = [judge_rounding(r.nodes[0], r.nodes[1], r.scope) for r in evaluated]
    if roundings[0] in _CLOSE and judge_rounding(*_with_copies_exact(old, new), scope) in _CLOSE:
        return evidence(claim, Status.AGREES, "agrees to the digits shown")
    if (
        any(rounding is not Rounding.WRONG for rounding in roundings)
        or (search.memory.trusted and is_cut_off(old, new, reading.scope))
        or (claim.forms[-1].relation == "≈" and not _is_misexpanded(claim, failure, reading))
        or _base_of_logarithm(search, reading, Rounding.NEAR)
    ):
        return differs.but(Kind.NEAR_MISS, _INEXACT)
    if (
        search.has_met({Doubt.PERCENT_IS_UNIT})
        and judge_rounding(apply("div", old, number(100)), new, scope) in _CLOSE
    ):
        return differs.but(Kind.UNCLEAR, "it holds if its per cent sign is only a unit")
    if base := _base_of_logarithm(search, reading, *_CLOSE):
        condition = f"log is to the base {base}"
        found = evidence(claim, Status.AGREES, f"holds if {condition}")
        return found.but(Kind.GENEROUS, f"it holds only if {condition}")
    if new.op == "pow" and is_number(new.args[0], 10) and not symbols(reading.nodes):
        return differs.but(Kind.NEAR_MISS, "a bare power of ten may be a rounded figure")
    return None


def _with_copies_exact(old: Node, new: Node) -> tuple[Node, Node]:
    """A figure that both forms have has one value in both, however it was rounded."""
    first, second = ({p.data for p in walk(n) if p.op == "number"} for n in (old, new))
    copied = first & second if new.args else ()

    def exact(node: Node) -> Node:
        return number(Fraction(node.data)) if node.op == "number" and node.data in copied else node

    return rewrite(old, exact), rewrite(new, exact)


def _is_misexpanded(claim: StepClaim, failure: Attempt, reading: Reading) -> bool:
    """Whether a sign or a number is all that keeps the new form from being an expansion."""
    old, new = (symbols([node]) | sizes([node]) for node in reading.nodes)
    found = diagnose(claim, failure, reading) if old and old == new else None
    return bool(found and found.is_slight and found.mistake in ("sign", "factor"))


def _base_of_logarithm(search: ReadingSearch, reading: Reading, *roundings: Rounding) -> int | None:
    """The 2 or 10 with which a step holds, if it has a log with no base."""
    parts = (part for tree in search.trees for part in walk(tree))
    words = {part.data for part in parts if part.op == "apply" and not part.args[1:]}
    for base in (2, 10) if "log" in words and "ln" not in words else ():
        scale = apply("log", number(base))

        def rebased(node: Node, scale: Node = scale) -> Node:
            return apply("div", node, scale) if node.op == "log" else node

        old, new = (rewrite(node, rebased) for node in reading.nodes)
        if judge_rounding(old, new, reading.scope) in roundings or (
            Rounding.RIGHT in roundings and holds(search.claim, [old, new], reading.scope)
        ):
            return base
    return None
