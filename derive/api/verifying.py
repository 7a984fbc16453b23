"""Judging an answer against a reference."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import islice
from typing import Any

from derive.evidence.explaining import explained
from derive.evidence.fingerprints import fingerprint
from derive.evidence.judging import Judge
from derive.evidence.mistakes import value_at
from derive.evidence.points import general_points, with_indices
from derive.evidence.results import Results
from derive.evidence.rulings import Ruling, Standard
from derive.evidence.survey import MAX_WORK, Survey
from derive.evidence.verdict import Verdict
from derive.formula.errors import InputError
from derive.formula.names import without_accents
from derive.formula.scope import Scope
from derive.formula.tree import Node, walk
from derive.notation.givens import read_givens
from derive.notation.reading import Claim, notations_of, read_claims
from numeric.balls.values import Unsupported

Formula = Any  # text, or a SymPy expression
_MOST_READINGS = 4


class Problem:
    """A reference with its givens, read once, against which any number of answers are judged."""

    def __init__(
        self,
        reference: Formula | None = None,
        given: Iterable[str] | str = (),
        *,
        topic: str | None = None,
        rename: bool = False,
        notation: str | None = None,
        prove: bool = False,
    ) -> None:
        text, scope = _reference_and_scope(reference, given, topic)
        notations_of("", notation)
        readings = read_claims(text, scope, place="the reference", slack=1)
        best, claims = readings[0]
        self.scope, self._prove = best.scope, prove
        _require_declared(text, scope, best.scope, best.nodes)
        _require_values(text, best.scope, [claim.members[-1] for claim in claims])
        likely = [
            self._standard(c, r.scope) for r, c in readings[:_MOST_READINGS] if r.cost == best.cost
        ]
        unlikely = [
            self._standard(c, r.scope) for r, c in readings[:_MOST_READINGS] if r.cost > best.cost
        ]
        self._judge = Judge(
            likely, unlikely, notation, _renamable(best.scope, best.nodes) if rename else ()
        )
        # Grading asks for a verdict and then for a meaning.
        self._rule = lru_cache(maxsize=1)(self._judge.rule)

    def _standard(self, claims: Sequence[Claim], scope: Scope) -> Standard:
        return Results(claims, scope)

    def judge(self, answer: Formula) -> Verdict:
        """Never raises on an answer's text."""
        ruling = self._ruling(answer)
        if self._prove:
            from derive.symbolic.proofs import with_proof

            ruling = with_proof(ruling, self.scope)
        return explained(ruling, self.scope)

    def meaning(self, answer: Formula) -> str | None:
        """A text that answers with the same value share, or None if the answer cannot be read."""
        ruling = self._ruling(answer)
        if ruling.status == "correct" or not ruling.claims:
            return "correct" if ruling.status == "correct" else None
        members = [member for claim in ruling.claims for member in claim.members]
        return f"{ruling.status} {fingerprint(members, self.scope)}"

    def _ruling(self, answer: Formula) -> Ruling:
        return self._rule(_text_and_givens(answer)[0])


def verify(
    answer: Formula,
    reference: Formula | None = None,
    given: Iterable[str] | str = (),
    **options: Any,
) -> Verdict:
    """Judge `answer` against `reference`, or against a `topic`'s result.

    `options` are those of `Problem`. A fault in the reference or the givens raises `InputError`.
    """
    givens = (given,) if isinstance(given, str) else tuple(given or ())
    settings = tuple(
        (k, tuple(v) if isinstance(v, list) else v) for k, v in sorted(options.items())
    )
    text, own_givens = _text_and_givens(reference) if reference is not None else (None, ())
    return _problem(text, (*own_givens, *givens), settings).judge(answer)


@lru_cache(maxsize=128)
def _problem(
    reference: str | None, givens: tuple[str, ...], settings: tuple[tuple[str, Any], ...]
) -> Problem:
    return Problem(reference, givens, **dict(settings))


@lru_cache(maxsize=128)
def _scope(*layers: tuple[str, ...]) -> Scope:
    """Later layers of givens may declare a name again."""
    return read_givens(layers[-1], _scope(*layers[:-1]) if layers[:-1] else None)


def _text_and_givens(formula: Formula) -> tuple[str, Sequence[str]]:
    if isinstance(formula, str):
        return formula, ()
    from derive.api.inputs import as_text

    return as_text(formula)


def _reference_and_scope(
    reference: Formula | None, given: Iterable[str] | str, topic: str | None
) -> tuple[str, Scope]:
    givens = (given,) if isinstance(given, str) else tuple(given)
    text, own_givens = None, ()  # type: tuple[str | None, Sequence[str]]
    if topic is not None:
        from derive.topics import problem_of

        text, own_givens = problem_of(topic)
    if reference is not None:
        text, implied = _text_and_givens(reference)
        own_givens = (*own_givens, *implied)
    if text is None:
        raise InputError("there is nothing to compare with", hint="Give a reference or a topic.")
    return text, _scope(*filter(None, [tuple(own_givens)]), givens)


def _require_declared(text: str, given: Scope, inferred: Scope, formulas: Sequence[Node]) -> None:
    """Beside givens, a name that is nearly one of them is a slip in the reference, not a new name."""
    plain = {without_accents(name).lower(): name for name in given.names()}
    for part in (part for formula in formulas for part in walk(formula, written=True)):
        if (
            part.op == "symbol"
            and inferred.declared[part.data].inferred
            and part.data not in given.distributions
        ):
            near = plain.get(without_accents(part.data).lower())
            if near or (plain and formulas == [part]):
                hint = (
                    f"Did you mean {near}? If not, declare it."
                    if near
                    else "Define it in the givens."
                )
                raise InputError(
                    f"in the reference: {part.data} is not in the givens", text, part.span, hint
                )


def _require_values(text: str, scope: Scope, formulas: Sequence[Node]) -> None:
    for formula in formulas:
        survey = Survey(formula)
        if survey.work > MAX_WORK:
            raise InputError(
                "in the reference: it takes too much work to evaluate", text, formula.span
            )
        try:
            points = (
                p for point in general_points(scope) for p in islice(with_indices(point, survey), 4)
            )
            has_value = any(value_at(formula, point) is not None for point in points)
        except Unsupported as limit:
            raise InputError(f"in the givens: {limit}") from None
        if not has_value and not any(part.op in _NOT_ALWAYS_EVALUABLE for part in walk(formula)):
            hint = "Check the givens: a matrix that it inverts may be singular at these sizes."
            raise InputError("in the reference: it never has a value", text, formula.span, hint)


_NOT_ALWAYS_EVALUABLE = (
    "normal",
    "expectation",
    "variance",
    "covariance",
    "argmin",
    "argmax",
    "min",
    "max",
)


def _renamable(scope: Scope, formulas: Sequence[Node]) -> list[str]:
    used = frozenset().union(*(formula.free for formula in formulas))
    return [name for name in (*scope.declared, *scope.definitions) if name in used] + list(
        scope.sizes
    )
