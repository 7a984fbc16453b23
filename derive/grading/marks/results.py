"""One result of the key, and the mark that an answer earns against it."""

from collections.abc import Sequence
from typing import Any

from derive.api.problems import Problem
from derive.evaluate.fingerprints import fingerprint
from derive.formula.caveats import Kind
from derive.formula.errors import InputError
from derive.formula.operations import DEFINED
from derive.formula.scope import Scope
from derive.formula.tree import walk
from derive.grading.assignments.file import MISTAKES, Criteria, Foreseen, did_you_mean, listed
from derive.grading.records import Mark
from derive.judge.answers.candidates import Answer
from derive.judge.answers.comparisons import Comparison
from derive.judge.answers.explanations import explained
from derive.judge.answers.selection import Selection
from derive.judge.policy import Outcome
from derive.notation.claims import Claim

_SLIPS = frozenset(MISTAKES) - {"unevaluated", "form", "shape"}
_SLIPS_IN_NUMBERS = frozenset({"sign", "rounding", "order", "transpose"})
# These depend on more than the formula that was taken.
_ABOUT_WORDS = (Kind.UNCLEAR_WORDS, Kind.UNCLEAR, Kind.AMBIGUOUS, Kind.ELSEWHERE)


class KeyFault(InputError):
    """A fault in the key, with the setting that it is in."""

    def __init__(self, setting: str, error: InputError | str, hint: str = "") -> None:
        cause = InputError(error, hint=hint) if isinstance(error, str) else error
        super().__init__(cause.message, cause.source, cause.span, cause.hint)
        self.setting = setting


class ResultKey:
    """What is right, and what each kind of wrong earns. `name` is empty for a lone result."""

    def __init__(
        self,
        name: str,
        answer: str | None,
        criteria: Criteria,
        given: list[str] | Scope,
        points: float,
        slip_credit: float | None,
    ) -> None:
        self._slip_points = points * (slip_credit or 0)
        self.name, self.answer, self.criteria = name, answer, criteria
        self.given, self.points = given, points
        self.problem = self._problem("answer", answer, topic=criteria.topic, **self._demands())
        self.others = [
            self._problem("accept", str(other), **self._demands()) for other in criteria.accept
        ]
        self._foreseen = [(wrong, self._foresee(wrong)) for wrong in criteria.wrong]
        for mistake in criteria.partial.keys() - set(MISTAKES):
            hint = did_you_mean(mistake, list(MISTAKES))
            raise KeyFault("partial", f"there is no mistake called {mistake}", hint)
        credits = {
            "partial": criteria.partial.values(),
            "wrong": [w.points for w in criteria.wrong],
        }
        for setting, offered in credits.items():
            if any(credit > points for credit in offered):
                raise KeyFault(setting, f"partial credit is more than the {points:g} points")

    def _demands(self) -> dict[str, Any]:
        criteria = self.criteria
        uses, satisfies = listed(criteria.uses), listed(criteria.satisfies)
        return {"form": criteria.form, "uses": uses, "satisfies": satisfies}

    def _problem(self, setting: str, reference: str | None, **options: Any) -> Problem:
        shared = ("up_to", "wrt", "rename", "notation", "digits", "tolerance")
        options |= {name: getattr(self.criteria, name) for name in shared}
        try:
            stated = {name: value for name, value in options.items() if value not in (None, [])}
            return Problem(reference, given=self.given, **stated)
        except InputError as error:
            raise KeyFault(setting, error) from None

    def _foresee(self, wrong: Foreseen) -> Problem | str:
        """A foreseen answer to compare by value; or its reading, if its shapes do not even fit."""
        verdict = self.problem.judge(str(wrong.answer))
        if verdict.status == "correct":
            raise KeyFault("wrong", f"the foreseen wrong answer {wrong.answer} is right")
        if verdict.mistake in ("form", "unevaluated"):
            return verdict.read_as  # by value it would also catch every other restatement
        try:
            return self._problem("wrong", str(wrong.answer))
        except KeyFault:
            if verdict.status != "incorrect":
                raise
            return verdict.read_as

    def compare(self, answer: Answer, asked: Sequence[str] = ()) -> Comparison:
        """`asked` holds the formulas that may serve as the result's label."""
        found = _compare(self.problem, answer, asked)
        if found.is_right and _is_unsolved(self.problem, found):
            found = found.but(
                Kind.UNCLEAR, "it is not solved as the key is, and may be the question"
            )
        if found.is_wrong and found.mistake == "unevaluated" and _names_a_gradient(found):
            found = found.but(
                Kind.NEAR_MISS, "it uses a derivative by its name, which may be meant"
            )
        if not found.is_right:
            others = [_compare(other, answer, asked) for other in self.others]
            better = [other for other in others if other.is_right]
            if found.is_wrong:
                better += [other for other in others if other.outcome is Outcome.UNDECIDED]
            found = better[0] if better else found
        for caveat in found.caveats if found.is_right else ():
            if caveat.kind is Kind.FOR_A_GRADER:
                found = found.but(Kind.UNCLEAR, caveat.reason)
        return found

    def mark(self, answer: Answer, asked: Sequence[str] = ()) -> Mark:
        found = self.compare(answer, asked)
        verdict = explained(found, self.problem.scope, example=False)
        message = f"{verdict.message} {verdict.hint}".strip()
        mark = Mark(verdict.status, None, message, verdict.mistake, "", found.taken, verdict.latex)
        mark = mark._replace(meaning=_meaning(found))
        if found.is_right:
            return mark._replace(points=self.points)
        if not found.is_wrong:
            return mark
        for wrong, known in self._foreseen:
            is_equal = isinstance(known, Problem) and _compare(known, answer, asked).is_right
            if is_equal or known == verdict.read_as:
                return mark._replace(points=wrong.points, comment=wrong.comment)
        # Any number is a multiple of any other, so there a factor is no slip.
        slips = _SLIPS_IN_NUMBERS if self.problem.search.wanted.is_numeric else _SLIPS
        usual = self._slip_points if mark.mistake in slips else 0
        return mark._replace(points=self.criteria.partial.get(mark.mistake or "", usual))


def _compare(problem: Problem, answer: Answer, asked: Sequence[str]) -> Comparison:
    return Selection(answer, problem.search, has_working=True, asked=asked).result()


def _names_a_gradient(found: Comparison) -> bool:
    """As θ − η∇J(θ) does. A derivative that stands alone is the question."""
    result = found.claims[-1].members[-1] if found.claims else None
    parts = list(walk(result, written=True)) if result else []
    bodies = [part.args[0] for part in parts if part.op == "derivative"]
    is_named = bool(bodies) and all(body.op in DEFINED for body in bodies)
    return is_named and parts[0].op != "derivative"


def _is_unsolved(problem: Problem, found: Comparison) -> bool:
    """Whether the key has a name alone on one side of each relation, and the answer does not."""

    def is_solved(claims: Sequence[Claim]) -> bool:
        return all(any(member.op == "symbol" for member in claim.members) for claim in claims)

    return (
        problem.search.wanted.is_relation
        and is_solved(problem.claims)
        and not is_solved(found.claims)
    )


def _meaning(found: Comparison) -> str:
    """A text that answers with the same value share. It is empty if a person must read each."""
    if found.is_right:
        return "correct"
    if not found.claims or not found.scope or any(c.kind in _ABOUT_WORDS for c in found.caveats):
        return ""
    members = [member for claim in found.claims for member in claim.members]
    return f"{found.outcome.name} {fingerprint(members, found.scope)}"
