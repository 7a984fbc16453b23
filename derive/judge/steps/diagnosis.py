"""What is wrong with a wrong step: the place, the mistake's name, a counterexample and a mend."""

from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from derive.compare.counterexamples import counterexample
from derive.compare.findings import Status
from derive.document.statements.cutting import Form
from derive.evaluate.values import at_most, work_left
from derive.formula.building import conformed
from derive.formula.errors import ShapeError, Span
from derive.formula.inference import Reading
from derive.formula.shapes import UNSHAPED
from derive.formula.tree import Node, number, rewrite, walk
from derive.judge.steps.algebra.slips import Mend
from derive.judge.steps.claims import (
    EQUATION,
    IDENTITY,
    INEQUALITY,
    REVERSED,
    StepClaim,
    allowance,
    holds,
)
from derive.judge.steps.evidence import StepEvidence, evidence
from derive.judge.steps.patterns import free_indices, symbols
from derive.judge.steps.search import Attempt
from derive.mistakes.naming import Mistake, name_mistake
from derive.notation.printing.printer import to_latex, to_unicode
from numeric.balls.values import Unsupported
from numeric.wording import clipped

_PLAINLY = {
    "identity": "this does not equal the form before it",
    "equation": "this does not follow from the equation before it",
    "inequality": "this inequality does not always hold",
    "optimum": "this does not have the same optimum as the form before it",
    "proportion": "this differs from the form before it by more than a constant",
    "rows": "no row operations lead to this matrix",
}
_MOST_TESTS = 80


class StepDiagnosis(NamedTuple):
    message: str
    mistake: str | None = None
    span: Span | None = None
    counterexample: str = ""
    correction: str = ""
    is_exact: bool = False  # one change accounts for the whole difference
    is_slight: bool = False  # that change, such as of a sign, brings in no name and drops none
    lacks: str = ""  # as in a `Mistake`
    restores_copy: bool = False  # with that change, the two forms are the same


def diagnose(claim: StepClaim, attempt: Attempt, reading: Reading) -> StepDiagnosis:
    example = _example(claim, attempt, reading)
    error = attempt.error
    if attempt.opaque:  # its stand-in has no name that could be shown, and no edit of it tells
        return StepDiagnosis(error.message if error else _PLAINLY[claim.kind])
    if claim.kind == INEQUALITY and not error:
        flipped = claim._replace(sign=REVERSED.get(claim.sign, claim.sign))
        if holds(flipped, reading.nodes, reading.scope):
            return StepDiagnosis(
                "this inequality points the wrong way", "sign", None, example, "", True
            )
        return StepDiagnosis(_PLAINLY[claim.kind], None, None, example)
    hint = None
    for place in range(len(claim.forms) - 1, claim.split - 1, -1):
        mistake = _mistake(claim, reading, place)
        if mistake is None:
            continue
        advice = _clause(mistake.message)
        found = StepDiagnosis(
            f"{error.message}; {advice}" if error else advice,
            mistake.name,
            claim.forms[place].math.origin(mistake.span),
            example,
            _corrected(claim, reading, place, mistake.mended),
            _is_exact(mistake),
            bool(mistake.mended and _uses(mistake.mended) == _uses(reading.nodes[place])),
            mistake.lacks,
            mistake.mended == reading.nodes[place ^ 1],
        )
        if found.is_exact:
            return found
        hint = hint or found
    if error:
        # Unless a number has become a matrix, the sizes that misfit may have been guessed badly.
        is_exact = isinstance(error, ShapeError) and error.mixes_scalar_and_matrix
        name = getattr(error, "mistake", "shape")
        return StepDiagnosis(error.message, name, error.span, is_exact=is_exact)
    found = _beyond_edits(claim, reading) or hint or StepDiagnosis(_PLAINLY[claim.kind])
    return found._replace(counterexample=example)


def slip_evidence(claim: StepClaim, place: int, mend: Mend) -> StepEvidence:
    """The step with the slip that plain algebra has found in the form at `place`."""
    form, (start, end) = claim.forms[place], mend.span or (0, 0)
    part = " ".join(form.text[start:end].split())
    if part.count("{") < part.count("}"):  # it starts inside a font
        part = part.replace("}", "", 1)
    advice = mend.advice.replace("{}", clipped(part, 48))
    if place < claim.split:
        message = f"{_PLAINLY[claim.kind]}, in which {advice}"
        return evidence(claim, Status.DIFFERS, message).showing(mistake=mend.mistake)
    text = mend.text and " ".join(f"{form.text[:start]}{mend.text}{form.text[end:]}".split())
    return evidence(claim, Status.DIFFERS, advice).showing(
        mistake=mend.mistake,
        span=form.math.origin(mend.span),
        correction=text if text and claim.kind != EQUATION else "",
    )


def _beyond_edits(claim: StepClaim, reading: Reading) -> StepDiagnosis | None:
    """Slips that no edit of the new form mends, but that show all the same."""
    nodes = reading.nodes
    old, new = free_indices(nodes[: claim.split]), free_indices(nodes[claim.split :])
    if new and not old and not any(part.op == "cases" for part in walk(nodes[-1])):
        message = f"the index {min(new)} is free here, but the form before it has no such index"
        return StepDiagnosis(message, "index", is_exact=True)
    # A wrong power in a form that nothing has checked shows only in the step after it.
    earlier = _mistake(claim, reading, 0) if claim.kind == IDENTITY else None
    is_alike = symbols(nodes[:1]) == symbols(nodes[1:])
    lacks_power = bool(earlier and is_alike and earlier.lacks == "entry")
    if earlier and (lacks_power or (earlier.mended and earlier.name is None)):
        message = f"{_PLAINLY[claim.kind]}, in which {_clause(earlier.message)}"
        return StepDiagnosis(message, is_exact=True, is_slight=True, lacks=earlier.lacks)
    return None


def _uses(node: Node) -> set[object]:
    return {part.data for part in walk(node) if part.op in ("symbol", "named", "size")}


def _is_exact(mistake: Mistake) -> bool:
    """An edit, a constant ratio or one lost part accounts for a difference. A hint does not."""
    is_measured = mistake.name in ("factor", "missing-term") and mistake.lacks != "names"
    return is_measured or mistake.mended is not None


def _clause(sentence: str) -> str:
    first, _, rest = sentence.removesuffix(".").partition(" ")
    is_word = first in ("The", "It", "Each", "In", "This", "Multiply", "Look") or (
        first == "A" and rest.startswith(("term", "factor", "matrix f"))
    )
    return f"{first.lower() if is_word else first} {rest}"


def _mistake(claim: StepClaim, reading: Reading, place: int) -> Mistake | None:
    nodes, scope = reading.nodes, reading.scope
    other = nodes[place ^ 1]
    if other.shape == UNSHAPED:
        return None
    if claim.kind == IDENTITY and claim.sign == "=":
        # A step that runs out of work loses its verdict. With guessed shapes it has none unmended.
        is_guessed = any(found.inferred for found in scope.declared.values())
        with at_most(work_left() / (1 if is_guessed else 2)):
            return name_mistake(nodes[place], other, scope)
    with at_most(2 * allowance(claim, scope)), suppress(Unsupported):
        return name_mistake(nodes[place], other, scope, _acceptor(claim, reading, place))
    return None


def _acceptor(claim: StepClaim, reading: Reading, place: int) -> Callable[[Node], bool]:
    tests = iter(range(_MOST_TESTS))

    def accepts(mended: Node) -> bool:
        nodes = [*reading.nodes[:place], mended, *reading.nodes[place + 1 :]]
        if not conformed(*nodes[-2:]) or nodes[-1] == nodes[-2] or next(tests, None) is None:
            return False
        return holds(claim, nodes, reading.scope)

    return accepts


def _corrected(claim: StepClaim, reading: Reading, place: int, mended: Node | None) -> str:
    if mended is None:
        return ""
    write = to_latex if any(map(_is_latex, claim.forms)) else to_unicode
    parts = {
        at: " ".join(claim.forms[at].text.split()) for at in range(claim.split, len(claim.forms))
    }
    return " = ".join(
        (parts | {place: write(rewrite(mended, _tidied), reading.scope.names())}).values()
    )


def _tidied(node: Node) -> Node:
    """An edit leaves 2(−x), ½ 2x or −(−x), which nobody would write."""
    if node.op == "neg" and node.args[0].op == "neg":
        return node.args[0].args[0]
    if node.op != "mul" or node.args[0].op != "number" or len(node.args) != 2:
        return node
    scale, rest = node.args
    if rest.op == "neg":
        return rest.with_args(_tidied(node.with_args(scale, rest.args[0])))
    factors = list(rest.args) if rest.op == "mul" else [rest]
    if factors[0].op == "number":
        scale = number(scale.data * factors.pop(0).data)
    factors[:0] = [scale] if scale.data != 1 or not factors else []
    return factors[0] if len(factors) == 1 else node.with_args(*factors)


def _is_latex(form: Form) -> bool:
    return form.source.markup != "txt" or "\\" in form.text


def _example(claim: StepClaim, attempt: Attempt, reading: Reading) -> str:
    if attempt.finding and attempt.finding.example:
        return str(attempt.finding.example() or "")
    point = attempt.finding.point if attempt.finding else None
    pair = conformed(*reading.nodes[-2:])
    if point is None or pair is None or claim.kind != IDENTITY:
        return ""
    return str(counterexample(*pair, reading.scope, point) or "")
