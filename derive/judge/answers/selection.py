"""Which formula of an answer is its result, and what the others say against it.

The result is what is boxed, or else the last formula that is put forward and is not plainly about
something else. Every other formula is one more reading of the answer, for the policy to weigh.
"""

import re
from collections.abc import Callable, Collection, Sequence
from functools import cache
from itertools import takewhile

from derive.compare.findings import Status
from derive.document.prose import phrases
from derive.document.prose.roles import Joint, Role
from derive.document.statements.runs import is_name
from derive.formula.caveats import Kind
from derive.formula.errors import NotationError
from derive.formula.shapes import SCALAR
from derive.judge.answers import worked
from derive.judge.answers.candidates import Answer, Candidate, as_list, with_lists
from derive.judge.answers.comparer import Comparer, describe_conflict
from derive.judge.answers.comparisons import Comparison, all_of, unreadable, weigh
from derive.judge.answers.search import Search
from derive.mistakes import naming
from derive.notation.labels import Label, label_key, label_of

MOST_CANDIDATES = 12
_SHAPE = r"\s*\w\s*(?:\\times|×|x)\s*[A-Za-z1]\s*"
_BOUNDS = "<>≤≥⪰≻"
_WORDLESS = (Joint.LINE, Joint.FOLLOWS)


class Selection:
    """One answer against one reference.

    With `has_working`, only where a chain ends counts, and a slip on the way is not held against
    it. `asked` holds the question's own formulas, any of which may serve as a label.
    """

    def __init__(
        self, answer: Answer, search: Search, has_working: bool = False, asked: Collection[str] = ()
    ) -> None:
        self.answer, self.search, self.has_working = answer, search, has_working
        self.asked = {label_key(text) for text in asked}
        self._compare = Comparer(answer, search, has_working, self.asked).compare

    def result(self) -> Comparison:
        if not self.answer.candidates:
            return unreadable(NotationError("there is no formula here"))
        found = put_forward(self.answer.candidates, self._answers_in_passing)[-MOST_CANDIDATES:]
        if len(self.answer.candidates) == 1:
            alone = self._with_words(found[0])
            is_open = self.has_working and alone.status is Status.AGREES and not alone.is_right
            return (self._among_asides(found[0]) if is_open else None) or alone
        at = self._place_of_result(found)
        result, comparison = self._as_a_whole(found[: at + 1])
        if comparison.is_right:
            return self._against_others(comparison, found[:at], result, found[at + 1 :])
        if comparison.is_wrong:
            comparison = self._unless_elsewhere(comparison, result, found)
        if self.has_working and not comparison.is_wrong and not result.is_boxed:
            return self._among_asides(result) or comparison
        return comparison

    def _among_asides(self, taken: Candidate) -> Comparison | None:
        """The last right formula, if all that follows it, and `taken`, is about something else."""
        said = [one for one in self.answer.candidates if not one.is_mention]
        said = [one for one in said if one.context.role is not Role.WITHDRAWN]
        said = said[-2 * MOST_CANDIDATES :]
        at = next((at for at in range(len(said))[::-1] if self._compare(said[at]).is_right), None)
        if at is None:
            return None
        result = said[at]
        later = takewhile(lambda one: not self._starts_special_case(one, result), said[at + 1 :])
        others = [taken] * taken.context.is_final + list(later)
        others = [one for one in others if not self._is_printed(one)]
        others = [one for one in others if result.math.text not in one.math.text]
        if not (worked.is_telling(result) or self._is_asked_for(result)) or self._is_printed(
            result
        ):
            return None
        if result.context.role is Role.CONDITION or not worked.stands_among_words(
            result, self.answer
        ):
            return None
        if all(self._is_beside(one, result) for one in others):
            return self._against_others(self._compare(result), said[:at], result, ())
        return None

    def _starts_special_case(self, later: Candidate, result: Candidate) -> bool:
        """As "if we let Γ = √λ I" does, after a result that holds for any Γ."""
        name, found = label_key(later.head), self._compare(result)
        is_free = found.expected is not None and name in found.expected.free
        return is_free and bool(re.search(phrases.SPECIALISING, later.context.lead))

    def _is_beside(self, other: Candidate, result: Candidate) -> bool:
        if self._has_key_label(other) or (self.search.wanted.is_relation and other.signs):
            return False
        if worked.is_quoted(other, self.answer):
            return True
        return worked.is_beside(other, self._compare(other), result, self.answer)

    def _is_asked_for(self, candidate: Candidate) -> bool:
        is_printed = bool(candidate.head) and label_key(candidate.head) in self.asked
        return is_printed or self._has_key_label(candidate)

    def _is_printed(self, candidate: Candidate) -> bool:
        return bool(self.asked) and label_key(candidate.math.text) in self.asked

    def _answers_in_passing(self, definition: Candidate) -> bool:
        """As "…, where γ = 2σ²/b" does, if γ is what was asked for."""
        is_asked_for = self.has_working and self._has_key_label(definition)
        if definition.context.role is Role.CONDITION:
            return is_asked_for and self._is_answer_as_condition(definition)
        return is_asked_for and self._compare(definition).is_right

    def _is_answer_as_condition(self, candidate: Candidate) -> bool:
        """As "the two are the same for λ = σ²/τ²" is, if λ is asked for and gets no other value."""
        alike = [one for one in self.answer.candidates if _have_one_label(one, candidate)]
        is_said = self._has_key_label(candidate) and not (
            candidate.is_number or candidate.context.tail
        )
        return is_said and all(self._compare(one).is_right for one in alike)

    def _place_of_result(self, found: Sequence[Candidate]) -> int:
        at = len(found) - 1
        while at and self._is_aside(found[at], found[:at]):
            at -= 1
        return at

    def _is_aside(self, later: Candidate, earlier: Sequence[Candidate]) -> bool:
        """Whether a formula is about something else than the result that stands before it."""
        context, key = later.context, self.search.wanted
        if context.is_final or context.joint is Joint.HEDGE:
            return False
        if re.fullmatch(_SHAPE, later.math.text) and not key.is_numeric:
            return True
        if self._is_value_or_condition(later) and not all(one.is_number for one in earlier):
            return True
        if later.signs and not later.head and not key.is_relation and later.is_inline:
            return True  # a bound, or a membership
        is_bound = any(sign.relation in _BOUNDS for sign in later.signs) and not key.is_relation
        if is_bound and not is_name(later.head or "=") and not _label(later).is_derivative:
            return any(self._compare(one).has_right_shape for one in earlier)
        if not self._has_key_label(later) and any(map(self._has_key_label, earlier)):
            is_short = any(
                wanted.name.startswith(_label(later).name or "=") for wanted in key.labels
            )
            return (bool(later.head) and not is_short) or not self._compare(later).has_right_shape
        if self.has_working and self._is_another_quantity(later, earlier):
            return True
        is_passing = later.is_inline and (context.role is not Role.ASSERTED or bool(later.head))
        is_stated = any(one.context.role is Role.ASSERTED and not one.is_inline for one in earlier)
        is_stated |= context.role is Role.UNCLEAR
        is_new = not any(_have_one_label(later, one) for one in earlier)
        if not (is_passing and is_stated and is_new):
            return False
        found = self._compare(later)
        # A range, a set or an order has no shape that could tell it from the result.
        is_alike = found.status is Status.DIFFERS and found.answer is None and not later.head
        return not (is_alike or found.has_right_shape)

    def _is_another_quantity(self, later: Candidate, earlier: Sequence[Candidate]) -> bool:
        """As a Hessian is after the minimum: it has a name and a shape of its own."""
        found, label = self._compare(later), _label(later)
        if not later.head or found.answer is None or found.is_misshapen or found.has_right_shape:
            return False
        return any(
            one.head and _label(one).stem != label.stem and self._compare(one).is_right
            for one in earlier
            if not (label.is_derivative and _label(one).is_derivative)
        )

    def _is_value_or_condition(self, candidate: Candidate) -> bool:
        """A value for particular data, or a derivative that is set to zero."""
        if (
            self.search.wanted.is_numeric
            or self.search.wanted.is_relation
            or not candidate.is_number
        ):
            return False
        is_concluded = candidate.context.joint in (Joint.FOLLOWS, Joint.CONCLUDES)
        is_plain = len(candidate.forms) < 3 and not self._compare(candidate).is_right
        return is_plain and (not is_concluded or _label(candidate).is_derivative)

    def _has_key_label(self, candidate: Candidate) -> bool:
        label = _label(candidate)
        return bool(candidate.head) and any(
            label.is_derivative if wanted.is_derivative else label.stem == wanted.stem != ""
            for wanted in self.search.wanted.labels
        )

    def _as_a_whole(self, upto: Sequence[Candidate]) -> tuple[Candidate, Comparison]:
        """The last candidate, or the list that it ends where the result has several parts."""
        last, start = upto[-1], len(upto) - 1
        while start and upto[start].context.joint is Joint.LINE:
            start -= 1
        alone, lines = self._with_words(last), upto[start:]
        named = {_label(one).name: one for one in upto if self._has_key_label(one)}
        is_split = len(self.search.wanted.labels) > 1
        parts = list(named.values()) if is_split and len(named) > 1 and not lines[1:] else lines
        parts = list(upto) if last.is_boxed else parts
        if alone.is_right or len(parts) < 2:
            return last, alone
        whole = as_list(parts)
        together = self._with_words(whole)
        return (whole, together) if together.is_right or is_split else (last, alone)

    def _against_others(
        self,
        right: Comparison,
        earlier: Sequence[Candidate],
        result: Candidate,
        later: Sequence[Candidate],
    ) -> Comparison:
        """A right result stands unless another formula is offered beside it."""
        earlier = [one for one in earlier if one.math.text not in result.math.text]
        if not self.has_working and result.context.joint in _WORDLESS:
            steps = [self._compare(one) for one in earlier[-1:] if _have_one_label(one, result)]
            right = all_of([*(step for step in steps if _is_second_answer(step)), right])
        offered = [self._compare(one) for one in earlier[-1:] if _is_choice(one, result)]
        if any(not other.is_right for other in offered):
            return right.but(Kind.AMBIGUOUS, f"it also offers {offered[0].taken}")
        others = [one for one in earlier if _competes(one, result)]
        if self.has_working and result.signs and not self.search.wanted.is_numeric:
            # Rows of a derivation, which need not be of equalities, lead up to the last.
            is_row = result.context.joint is Joint.LINE
            others = [one for one in others if not (one.is_number or (is_row and one.signs))]
        if self.has_working and result.signs and (result.forms[2:] or earlier[2:]):
            others = []  # Only the last could earn the mark, so nothing is gained by listing many.
        if self.has_working and worked.is_stated(result, self.answer):
            others = [one for one in others if not one.context.tail or one.head]
        others = [one for one in others if not worked.is_quoted(one, self.answer)]
        others += [one for one in later if not one.is_number and not one.head]
        readings = filter(_is_second_answer, map(self._compare, others))
        return weigh([right, *readings], describe_conflict)

    def _unless_elsewhere(
        self, wrong: Comparison, result: Candidate, found: Sequence[Candidate]
    ) -> Comparison:
        """A wrong result is the answer only if no other formula could be."""
        if result.is_boxed and len(found) == 1:
            return wrong
        others = [one for one in self.answer.candidates if one.math.text not in result.math.text]
        others = [one for one in others[-MOST_CANDIDATES:] if not _leads_to(one, result, found)]
        readings = [self._compare(one)._replace(is_likely=False) for one in others]
        wrong = weigh([wrong, *readings], describe_conflict)
        if wrong.is_wrong and not self._is_surely_meant(wrong, result, found):
            reason = "this formula is not the answer, which may be in another"
            return wrong.but(Kind.ELSEWHERE, reason)
        return wrong

    def _is_surely_meant(
        self, wrong: Comparison, result: Candidate, found: Sequence[Candidate]
    ) -> bool:
        others = [one for one in found if one.math.text not in result.math.text]
        others = [one for one in others if not _leads_to(one, result, found)]
        later = [one for one in others if one.start > result.start]
        if any(
            self._compare(one).status is None and one.head in ("", result.head) for one in later
        ):
            return False
        named = [
            c for c in self.answer.candidates if c.head and c.math.text not in result.math.text
        ]
        if (others or named) and wrong.mistake == "missing-term" and self.search.wanted.labels[1:]:
            return False  # the values that it lacks may be the others
        if self.answer.candidates[1:] and not result.is_boxed and _is_one_entry(wrong):
            return False
        if not others or result.context.is_final or self._has_key_label(result):
            return True
        is_concluded = not result.is_inline or result.head or result.context.joint is not Joint.NONE
        if is_concluded and all(self._compare(one).is_wrong for one in others):
            return True
        # Any number is one edit away from any other.
        return not self.search.wanted.is_numeric and _is_one_slip(wrong)

    def _stops_at_gradient(self, candidate: Candidate) -> bool:
        """As "∇f = w − u" does, where the key solves for w. That is unfinished, and not wrong."""
        wanted, scope = self.search.wanted, self.search.standards[0].scope
        is_solved = wanted.is_relation or wanted.labels[0].stem in scope.declared
        return is_solved and _label(candidate).is_derivative and not candidate.is_number

    def _with_words(self, candidate: Candidate) -> Comparison:
        """The comparison, with whatever the words beside the formula say against it."""
        comparison, context = self._compare(candidate), candidate.context
        may_earn = self.has_working and comparison.is_right
        reason = candidate.unclear_words
        if reason and not (may_earn and worked.stands_among_words(candidate, self.answer)):
            hint = "Write the whole answer as a formula, or put it in a box."
            return comparison.but(Kind.UNCLEAR_WORDS, reason, hint)
        if self._is_printed(candidate) and not _is_atom(candidate):
            return comparison.but(Kind.UNCLEAR, "this formula is printed in the question")
        if context.role is Role.DEFINED and self.has_working and self._is_asked_for(candidate):
            # "…, where θ = …" is how one answers a question that asks for θ.
            return comparison.but(Kind.ELSEWHERE, "it is not right, but may only be a definition")
        if may_earn and re.search(phrases.LOCATING, context.lead) and not context.tail:
            return comparison  # "the maximum occurs at …"
        if may_earn and context.role is Role.REMARK and worked.is_stated(candidate, self.answer):
            return comparison  # "it runs from 29.5 to 31.9"
        if may_earn and context.role is Role.CONDITION and self._is_answer_as_condition(candidate):
            return comparison
        if context.role in (Role.DEFINED, Role.REMARK, Role.CONDITION):
            return comparison.but(Kind.UNCLEAR, "this formula may only be a remark or a definition")
        if self.has_working and comparison.is_wrong and self._stops_at_gradient(candidate):
            return comparison.but(Kind.ELSEWHERE, "it gives a derivative, and does not set it to 0")
        if context.role is Role.SUPPOSED:
            return comparison.but(
                Kind.ELSEWHERE, "it is not right, but may be meant for one case only"
            )
        if context.unclear_later or (self.answer.has_attachment and not candidate.is_boxed):
            reason = "it is not right, but what stands beside it may hold the answer"
            return comparison.but(Kind.ELSEWHERE, reason)
        return comparison


def put_forward(
    candidates: Sequence[Candidate], counts: Callable[[Candidate], bool] = lambda definition: False
) -> list[Candidate]:
    """The candidates that the answer offers most plainly, with lists taken as one."""
    said = with_lists([one for one in candidates if not one.is_mention] or candidates[-1:])
    live = [one for one in said if one.context.role is not Role.WITHDRAWN] or said
    stated = [
        one
        for one in live
        if one.context.role in (Role.ASSERTED, Role.UNCLEAR)
        or (one.context.role in (Role.DEFINED, Role.CONDITION) and counts(one))
    ]
    supposed = [one for one in live if one.context.role is Role.SUPPOSED]
    finals = [at for at, one in enumerate(stated) if one.context.is_final]
    if finals:
        final = stated[finals[-1]]
        after = [
            one
            for one in stated[finals[-1] + 1 :]
            if _have_one_label(one, final) or one.context.joint is Joint.HEDGE
        ]
        stated = [*(stated[at] for at in finals), *after]
    return [one for one in live if one.is_boxed] or stated or supposed or live


@cache
def _label_of(head: str) -> Label:
    return label_of(head)


def _label(candidate: Candidate) -> Label:
    return _label_of(candidate.head) if candidate.head else Label()


def _have_one_label(first: Candidate, second: Candidate) -> bool:
    return bool(first.head) and label_key(first.head) == label_key(second.head)


def _is_atom(candidate: Candidate) -> bool:
    """A name or a number, which a question may print for many reasons."""
    return is_name(candidate.math.text) or candidate.math.text.strip(" -").isdigit()


def _is_choice(earlier: Candidate, result: Candidate) -> bool:
    """Whether the two are offered side by side. In "x + 1 = 3, or x = 2", the second restates."""
    is_alike = _have_one_label(earlier, result) or not (earlier.head and result.head)
    is_doubled = (earlier.is_boxed and result.is_boxed) and earlier.head == result.head
    is_restated = earlier.context.is_final and not result.context.is_final
    return (result.context.joint is Joint.HEDGE and is_alike) or is_doubled or is_restated


def _competes(earlier: Candidate, result: Candidate) -> bool:
    """Whether an earlier formula is put forward too, and is no step towards the result."""
    joint = result.context.joint
    if result.context.is_final or joint in (Joint.FOLLOWS, Joint.CONCLUDES):
        return False
    if result.head or earlier.head:
        return _have_one_label(earlier, result) and joint is not Joint.LINE
    return True


def _leads_to(earlier: Candidate, result: Candidate, found: Sequence[Candidate]) -> bool:
    """Whether the writer plainly went on from `earlier` to the result."""
    places = [at for at, one in enumerate(found) if one is earlier or one is result]
    if len(places) < 2 or found[places[0]] is result or not _have_one_label(earlier, result):
        return False
    return all(one.context.joint in _WORDLESS for one in found[places[0] + 1 : places[1] + 1])


def _is_second_answer(other: Comparison) -> bool:
    return (
        other.is_wrong and other.mistake not in ("shape", "unevaluated") and other.has_right_shape
    )


def _is_one_entry(wrong: Comparison) -> bool:
    """A list of numbers may be given one at a time."""
    answer, expected = wrong.answer, wrong.expected
    is_scalar = answer is not None and answer.shape == SCALAR
    return is_scalar and expected is not None and expected.shape != SCALAR and not expected.free


def _is_one_slip(wrong: Comparison) -> bool:
    """Whether it is so like the reference that it must be meant as the answer."""
    if wrong.answer is None or wrong.expected is None or wrong.scope is None:
        return False
    found = naming.name_mistake(wrong.answer, wrong.expected, wrong.scope, wrong.accepts)
    return bool(found and found.name) or wrong.mistake in ("rounding", "form")
