"""A right result that working leads up to, among words and formulas that we cannot follow.

Working puts its result forward as a box does. That can earn a mark, and never costs one.
"""

import re

from derive.compare.findings import Status
from derive.document.prose import phrases
from derive.document.prose.amendments import (
    amends,
    is_continued,
    is_doubted,
    is_followed_by_method,
    is_plain,
    is_said_plainly,
    is_unit,
    is_value_of_something,
    points_back,
    without_nearly,
)
from derive.document.prose.roles import Joint, Role
from derive.document.statements.runs import is_name
from derive.judge.answers.candidates import EQUALS, LETTER, Answer, Candidate, is_one_name
from derive.judge.answers.comparisons import Comparison
from derive.notation.labels import label_key, label_of

NUMBER = r"\d+(?:,\d{3})*(?:\.\d+)?"
_UNIT = r"(?<=\d)(?:[\s~]|\\[ ,;])*(?:\\(?:text\w*|mathrm|mbox)\s*\{\s*)?([a-z]{2,})[\s.,}]*$"
_ORDER = r"\s*O\([^()]*[a-z][^()]*\)[\s.]*"
_BRACKETED = r"\([^()]*\)|\[[^\[\]]*\]|\{[^{}]*\}"


def stands_among_words(result: Candidate, answer: Answer) -> bool:
    """Whether the words that we do not know leave it as it is.

    Words can do least to an equation that was derived, and most to a number.
    """
    context, known = result.context, answer.known
    if context.role is Role.WITHDRAWN or result.is_cancelled or amends(context.sequel):
        return False
    is_explained = result is answer.candidates[0] and is_followed_by_method(context)
    if is_explained or not result.unclear_words:
        return True
    is_left_alone = not points_back(context.sequel) or is_plain(context.sequel, known)
    if is_stated(result, answer) and is_left_alone:
        return True
    if is_number(result, answer):
        is_computed = result.is_worked or (answer.has_attachment and is_telling(result))
        is_led = is_plain(without_nearly(context.lead), known)
        is_led |= is_computed and not is_doubted(context, known)
        is_said = bool(result.head) and is_said_plainly(context, known)
        return (is_said or (is_led and is_plain(context.tail, known))) and is_left_alone
    if not result.is_worked:  # Only a sentence that goes on to something else may be unknown.
        is_alone = not (context.unclear_before or context.tail)
        is_said = is_telling(result) and is_said_plainly(context, known)
        return (is_alone or is_said) and is_left_alone
    if not result.signs:
        is_led = not context.unclear_before
        return is_led and not is_continued(context, known) and is_plain(context.tail, known)
    return not (is_doubted(context, known) or is_continued(context, known))


def without_unit(text: str, answer: Answer) -> str:
    """A number or a calculation, less a unit of the problem's that ends it."""
    unit = re.search(_UNIT, text)
    return text[: unit.start()] if unit and is_unit(unit[1], answer.known) else text


def is_number(candidate: Candidate, answer: Answer) -> bool:
    return not re.search(LETTER, without_unit(candidate.forms[-1].text, answer))


def is_stated(right: Candidate, answer: Answer) -> bool:
    """Whether a sentence gives it as a value, with too many digits to be right by chance.

    An order of growth, such as O(n²), counts as one.
    """
    if re.fullmatch(_ORDER, right.math.text):
        is_whole = re.search(phrases.WHOLE_COST, right.context.lead)
        return bool(is_whole) and is_value_of_something(right.context, answer.known)
    number = without_unit(right.forms[-1].text, answer).strip(" &\n-.,\\%")
    if not re.fullmatch(NUMBER, number) or number in answer.known:
        return False
    is_precise = len(re.sub(r"\D", "", number).strip("0")) > (1 if "." in number else 2)
    return is_precise and is_value_of_something(right.context, answer.known)


def is_telling(right: Candidate) -> bool:
    """A lone name or a small number may be right by chance."""
    last = right.forms[-1].text.strip(" &\n-")
    return not (is_one_name(last) or last in ("0", "1", "2"))


def is_one_term(head: str) -> bool:
    """Whether it may name a result. In 2g = … or g + 1 = …, the right side is not g."""
    count = 1
    while count:
        head, count = re.subn(_BRACKETED, "", head)
    return not re.search(r"^\W*\d|[-+−/]|\^\s*\d", head)


def is_in_words(head: str, answer: Answer) -> bool:
    """Whether it is some words of the problem, as "Sample Variance" is."""
    words = re.sub(r"\\(?:q?quad|text|mathrm)\b|\\[ ,;]|[{}~]", " ", head).lower().split()
    return len(words) > 1 and all(len(word) > 2 and word in answer.known for word in words)


def is_quoted(other: Candidate, answer: Answer) -> bool:
    """Whether it is a number of the problem, in the middle of a remark."""
    context, number = other.context, other.math.text.strip(" .,\\%")
    is_passing = context.joint is Joint.NONE and context.role is not Role.ASSERTED
    return number in answer.known and is_passing and bool(context.tail) and not context.is_final


def is_beside(other: Candidate, found: Comparison, result: Candidate, answer: Answer) -> bool:
    """Whether `other`, which compares as `found`, is no second try at `result` and no sequel."""
    if other.context.joint in (Joint.HEDGE, Joint.OR) or other.fault:
        return False
    if other.signs and other.signs[-1].relation not in (*EQUALS, "∝"):
        return True  # a bound, a limit or a membership
    is_passing = other.is_inline and other.context.role is not Role.ASSERTED
    if is_passing and not other.signs and label_key(other.math.text) in label_key(result.math.text):
        return True  # a piece of the result, which the words explain
    is_alike = found.status is Status.DIFFERS and found.has_right_shape
    # As the λ of the problem is, in a remark after the derivation of something else.
    is_lesser = is_passing and not result.is_inline and label_key(other.head) in answer.letters
    if _builds_on(other, result) or (is_alike and not is_lesser):
        return False
    if other.head:
        return bool(result.head) and label_key(other.head) != label_key(result.head)
    return is_passing


def _builds_on(later: Candidate, result: Candidate) -> bool:
    """Whether it may be the real result, made of this one. zᵀHz = … only uses it."""
    if later.head and not (is_name(later.head) or label_of(later.head).is_derivative):
        return False
    after = label_key(later.math.text[len(later.head) :])
    return any(
        label_key(text) in after for text in (result.head, result.forms[-1].text) if text.strip()
    )
