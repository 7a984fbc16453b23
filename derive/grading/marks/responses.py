"""The mark for one response to one question."""

import re
from collections.abc import Iterator

from derive.compare.findings import Status
from derive.document.formats.answer import answer_document
from derive.document.model import Document
from derive.document.prose import phrases
from derive.document.prose.amendments import echoes_of
from derive.document.prose.roles import Context, subject_words
from derive.document.prose.truths import is_no_answer
from derive.document.struck import visible_text
from derive.grading.assignments.keys import Key
from derive.grading.marks.named import mark_named
from derive.grading.marks.true_or_false import mark_truth
from derive.grading.records import Mark, Response
from derive.isolation import isolated
from derive.judge.answers.candidates import Answer, read_answer

MAX_RESPONSE = 100_000
MAX_STEPS = 500
MAX_FORMULAS = 1000
_RELATION = re.compile(r"[=≈∝≤≥]|\\(?:approx|propto|[lg]eq?)\b")
# The = of \sum_{i=1} or of axis=0 relates no two forms.
_NOT_RELATIONS = re.compile(r"[_^]\{[^{}]*\}|[,(]\s*\w+\s*=")


@isolated()
def mark_response(key: Key, response: Response, earlier: Mark | None = None) -> Mark:
    """`earlier` is the student's mark for the question that this one follows."""
    try:
        return _mark(key, response, earlier)
    except Exception as error:  # A bug of ours costs one answer a look, and not the class its run.
        reason = f"derive failed here with {type(error).__name__}: the fault is ours, not yours"
        return Mark("unreadable", None, reason)


def _mark(key: Key, response: Response, earlier: Mark | None) -> Mark:
    if is_no_answer(response.text):
        doubt = response.hold or response.caution
        return Mark("missing", None, doubt) if doubt else Mark("blank", 0, meaning="blank")
    if limit := limit_passed(response.text):
        return Mark("unreadable", None, f"it is over the limit of {limit}")
    answer = _read(key, response, response.document)
    if response.result:
        answer = _with_result(answer, response.result)
    mark = _marked(key, response, answer)
    if key.results and mark.status != "correct" and not (response.result or key.question.working):
        others = (_result(key, response, one) for one in _beside_code(key, response, answer))
        mark = next((other for other in others if other.status == "correct"), mark)
    if mark.status == "unreadable" and not response.markup:
        mark = mark._replace(taken=response.text)
    if earlier and mark.status != "correct":
        mark = _followed(key, response, answer, mark, earlier)
    if response.hold:
        return mark.pending(f"{response.hold}; as it stands it is {mark.status}")
    if response.markup and mark.mistake == "shape" and not (mark.points or mark.comment):
        # Working is seldom so far out. More often its notation is not what we took it for.
        return mark.pending(f"no small edit mends its shape, so we may misread it: {mark.message}")
    if response.caution and mark.status == "incorrect":
        why = mark.message or mark.comment
        return mark.pending(f"{response.caution}; as an answer to this part: {why}")
    return mark


def _read(key: Key, response: Response, document: Document) -> Answer:
    known = subject_words(response.wording or key.question.wording)
    answer = read_answer(document, key.scope.names().__contains__, known)
    return answer._replace(
        definitions=[*key.aliases, *answer.definitions],
        elsewhere=response.names,
        terms=key.terms,
        known=known | response.known | echoes_of(response.wording),
        letters=response.letters,
    )


def _beside_code(key: Key, response: Response, whole: Answer) -> Iterator[Answer]:
    """What is written beside code is the answer, or else what the code prints."""
    if response.prose:
        yield (whole := _read(key, response, response.prose))
    if not response.printed or not all(s.problem.search.wanted.is_numeric for s in key.results):
        return
    if re.search(phrases.RETRACTING, response.text.lower()):
        return
    said = whole.candidates if response.prose or "[code]" in response.text else []
    numbers = [
        one for one in said if one.is_number and one.math.text.strip(" .,\\%") not in whole.known
    ]
    # The words may give another number than the code does, and then they count.
    stated = (whole._replace(candidates=[one]) for one in numbers)
    if all(any(s.compare(one).status is Status.AGREES for s in key.results) for one in stated):
        chunks = (answer_document(f"```\n{program}\n```") for program in response.printed)
        values = [one for chunk in chunks for one in _read(key, response, chunk).candidates]
        yield whole._replace(
            candidates=values[-1:] if len(key.results) == 1 else values, definitions=()
        )


def _with_result(answer: Answer, picked: str) -> Answer:
    """A person has read the words around this formula, and takes it for the result."""
    found = [one for one in answer.candidates if one.math.text.split() == picked.split()]
    boxed = [one._replace(context=Context(), is_boxed=True) for one in found[-1:]]
    return answer._replace(candidates=boxed, has_attachment=False) if boxed else answer


def limit_passed(text: str) -> str:
    if len(text) > MAX_RESPONSE:
        return f"{MAX_RESPONSE:,} characters"
    if len(text) > MAX_STEPS and _relations(text) > MAX_STEPS:
        return f"{MAX_STEPS} steps"
    formulas = text.replace("$$", "$").count("$") // 2 + text.count(r"\[") + text.count(r"\(")
    return f"{MAX_FORMULAS:,} formulas" if formulas > MAX_FORMULAS else ""


def _relations(text: str) -> int:
    return len(_RELATION.findall(_NOT_RELATIONS.sub("", text))) if _RELATION.search(text) else 0


def _result(key: Key, response: Response, answer: Answer) -> Mark:
    if key.results[0].name:
        return mark_named(answer, key.results, response.asked)
    return key.results[0].mark(answer, response.asked)


def _marked(key: Key, response: Response, answer: Answer) -> Mark:
    if key.truth is not None:
        wording = response.wording or key.question.wording
        wording = wording if "?" in wording else f"{response.preamble} {wording}"
        text = visible_text(response.prose or answer.document)
        return mark_truth(key.truth, key.points, text, wording)
    result = _result(key, response, answer) if key.results else Mark("manual", None)
    if key.results and not key.question.working and _relations(response.text) < 2:
        return result
    # A class of short answers never pays for loading the checker of steps.
    from derive.grading.marks.working import Working, mark_shown, mark_worked

    if key.claim:
        return mark_shown(key, key.claim, answer)
    if key.question.working and key.results:
        return mark_worked(key, result, answer)
    marked = Working(key, answer).annotate(result)
    return marked._replace(unchecked=()) if key.results else marked


def _followed(key: Key, response: Response, answer: Answer, mark: Mark, earlier: Mark) -> Mark:
    """The better of `mark` and the mark under a key that starts from the earlier answer."""
    if key.sequel is None or earlier.status == "blank":
        return mark
    again = key.sequel.after(earlier) if earlier.points is not None else None
    if again is None:
        if earlier.points is None and mark.status == "incorrect":
            why = f"it may follow from the answer to {key.question.follows}, which is pending"
            return mark.pending(why)._replace(followed=earlier.taken or "an answer not found")
        return mark
    second = _marked(again, response, answer)
    if second.points is None and mark.status == "incorrect":
        return mark.pending(second.message)._replace(followed=earlier.taken)
    if second.points is None or (mark.points is not None and second.points <= mark.points):
        return mark
    if mark.points is None and second.status != "correct":
        return mark
    second = second._replace(followed=earlier.taken)
    if earlier.status == "incorrect" and again.results[0].problem.judge("0"):
        return second.pending("it follows from an earlier answer that leaves nothing to work out")
    return second
