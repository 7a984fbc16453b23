"""From a ruling to a verdict that a student can act on."""

from collections.abc import Callable, Collection, Sequence

from derive.evidence.counterexamples import counterexample
from derive.evidence.mistakes import name_mistake
from derive.evidence.provisos import find_proviso
from derive.evidence.rulings import Ruling
from derive.evidence.verdict import Verdict
from derive.formula.scope import Scope
from derive.formula.shapes import UNSHAPED
from derive.formula.tree import Node
from derive.notation.reading import Claim
from derive.notation.typesetting import Latex
from derive.notation.writing import to_latex, to_unicode


def explained(ruling: Ruling, scope: Scope) -> Verdict:
    verdict = _verdict(ruling, scope)
    if ruling.origin and verdict.span:
        return verdict._replace(span=ruling.origin(verdict.span))
    return verdict


def _verdict(ruling: Ruling, scope: Scope) -> Verdict:
    names = scope.names()
    verdict = Verdict(
        ruling.status,
        sentence(f"it {ruling.reason}" if ruling.status == "correct" else ruling.reason),
        ruling.mistake,
        _written(ruling.claims, to_unicode, names, str),
        _written(ruling.claims, to_latex, names, Latex().sign),
        ruling.span,
        ruling.hint,
        basis=ruling.reason if ruling.status == "correct" else "",
    )
    if ruling.status == "correct" and not ruling.reason.startswith(("agrees", "is ", "holds")):
        return verdict._replace(message=sentence(ruling.reason))
    if ruling.status != "incorrect" or ruling.expected is None or ruling.answer is None:
        return verdict
    return _diagnosed(verdict, ruling, ruling.expected, ruling.answer, scope)


def _diagnosed(
    verdict: Verdict, ruling: Ruling, expected: Node, answer: Node, scope: Scope
) -> Verdict:
    point = ruling.finding.point if ruling.finding else None
    if point and ruling.accepts is None:
        found = counterexample(expected, answer, scope, point)
        verdict = verdict._replace(counterexample=found, basis="differs at a counterexample")
    is_misshapen = answer.shape == UNSHAPED or (point is None and answer.shape != expected.shape)
    if is_misshapen:
        verdict = verdict._replace(
            basis="the shapes do not fit", mistake=verdict.mistake or "shape"
        )
    if verdict.mistake in (None, "shape", "index"):
        if mistake := name_mistake(answer, expected, scope, ruling.accepts):
            cause = "" if point else f"{verdict.message} "
            span = mistake.span or verdict.span
            name = mistake.name or verdict.mistake
            verdict = verdict._replace(mistake=name, message=cause + mistake.message, span=span)
        elif point:
            verdict = verdict._replace(message="It does not equal the reference.")
    proviso = find_proviso(answer, expected, scope) if ruling.accepts is None else None
    if proviso is None:
        return verdict
    if scope.declared[proviso.name].inferred and proviso.quality in ("symmetric", "positive"):
        message = f"It would be right if {proviso}, and nothing says whether it is."
        return Verdict(
            "undecided", message, None, verdict.read_as, verdict.latex, hint="Say so in the givens."
        )
    return verdict._replace(hint=f"{verdict.hint} It would be right if {proviso}.".strip())


def sentence(clause: str) -> str:
    """A clause with a capital and a full stop. One that opens with a name keeps its case."""
    opens_with_word = clause.split(" ")[0] in ("a", "it") or (
        clause[:2].isascii() and clause[:3].isalpha()
    )
    is_quoted = clause.split(" ")[1:3] in (
        ["is", "not"],
        ["is", "defined"],
    ) and not clause.startswith(("it ", "this "))
    return f"{clause[0].upper() if opens_with_word and not is_quoted else clause[0]}{clause[1:]}."


def _written(
    claims: Sequence[Claim],
    write: Callable[[Node, Collection[str]], str],
    names: Collection[str],
    sign: Callable[[str], str],
) -> str:
    def chain(claim: Claim) -> str:
        signs = ["", *(f" {sign(relation)} " for relation in claim.relations)]
        return "".join(
            s + write(member, names) for s, member in zip(signs, claim.members, strict=True)
        )

    return ", ".join(map(chain, claims))
