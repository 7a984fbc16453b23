"""Taking the result from a response: what is boxed, or else the last form."""

from collections.abc import Sequence
from itertools import takewhile

from derive.grading.candidates import (
    EQUALS,
    Candidate,
    candidates_in,
    is_mention,
    is_name,
    prose_length,
    statements_of,
)
from derive.grading.forms import label_key, split_label, stem
from derive.grading.records import Mark, Piece, Response
from derive.grading.standards import Standard

_MOST_CANDIDATES = 12
_MOST_ABBREVIATIONS = 12
_SENTENCE = 12  # words of prose; with more, a formula in passing need not be the answer
_MISLABELLED = "the last form is right, but not what it is said to equal"

Judged = list[tuple[Candidate, Mark]]  # from the last candidate back


class Results:
    """The candidates in one response, and the abbreviations that the student made for them."""

    def __init__(self, response: Response) -> None:
        self.response = response
        found = statements_of(response)
        self.all = candidates_in(found)
        self._mentions = [one.forms[0].text for one in found[-3:] if is_mention(one)]
        self._asked = {label_key(text) for text in response.asked if not is_name(text.strip())}
        self._defined = {
            label_key(claim.forms[0].text): claim.forms[-1].text
            for claim in found
            if len(claim.forms) > 1 and all(form.relation in EQUALS for form in claim.forms[1:])
        }

    def judge(self, standard: Standard, candidate: Candidate) -> Mark:
        marks = [self._expanded(standard, reading) for reading in candidate.readings]
        mark = next((mark for mark in marks if mark.status == "correct"), marks[0])
        if mark.status != "correct" and candidate.head:
            alone = self._expanded(standard, candidate.last)
            # The question's own formula may be one that only a person can read.
            restates = candidate.head in self._asked and mark.points is None
            is_label = restates or candidate.head == label_key(standard.name)
            if is_label and alone.points is not None:
                return alone._replace(taken=mark.taken)
            if alone.status == "correct":
                return mark.pending(_MISLABELLED)
        if mark.status == "incorrect" and candidate.cut_short:
            return mark.pending("this may be only a piece of a formula that runs over rows")
        return mark

    def _expanded(self, standard: Standard, text: str) -> Mark:
        """Only a name that the key does not know is looked up, so the givens cannot be changed."""
        first, verdict = standard.judge(text)
        mark = first
        for _ in range(_MOST_ABBREVIATIONS):
            if mark.status != "unreadable" or not verdict.span:
                break
            start, end = verdict.span
            meant = self._defined.get(label_key(text[start:end]))
            if meant is None:
                break
            text = f"{text[:start]}({meant}){text[end:]}"
            mark, verdict = standard.judge(text)
        return first if mark.status == "unreadable" else mark

    def final(self, standard: Standard, among: Sequence[Candidate]) -> Mark:
        """The mark for the result. A doubt about which formula that is leaves it pending."""
        candidates = ([c for c in among if c.boxed] or list(among))[-_MOST_CANDIDATES:]
        if len(candidates) > 1 and candidates[-1].locates and candidates[-2].head in self._asked:
            return self._located(standard, candidates)
        later: Judged = []
        for candidate in reversed(candidates):
            mark = self.judge(standard, candidate)
            if mark.status == "correct":
                rivals = [pair for pair in later if not _moves_on(pair[0], candidate, standard)]
                rivals += self._alternatives(standard, candidate, candidates)
                return _despite(candidate, mark, rivals)
            later.append((candidate, mark))
        mark = self._wrong(standard, later)
        if mark.status == "incorrect" and any(map(standard.problem.judge, self._mentions)):
            return mark.pending("the answer may be a name that ends the sentence")
        return mark

    def _located(self, standard: Standard, candidates: list[Candidate]) -> Mark:
        """In "min f = 3, at x = 1", the result is what the question's own formula equals."""
        mark = self.final(standard, candidates[:-1])
        if mark.status == "incorrect" and self.judge(standard, candidates[-1]).status == "correct":
            return mark.pending(f"this result is not right, but {candidates[-1].last} is")
        return mark

    def _alternatives(
        self, standard: Standard, right: Candidate, candidates: list[Candidate]
    ) -> Judged:
        """A wrong answer offered just before the right one, as in "A or B" or in two boxes."""
        at = candidates.index(right)
        if at == 0 or not (right.boxed or right.offered):
            return []
        other = candidates[at - 1]
        mark = self.judge(standard, other)
        is_rival = mark.status != "correct" and (right.offered or other.head == right.head)
        return [(other._replace(head=""), mark)] if is_rival else []

    def _wrong(self, standard: Standard, judged: Judged) -> Mark:
        at = next((at for at, (candidate, _) in enumerate(judged) if not candidate.inline), 0)
        if not all(_is_remark(*pair, judged[at][0]) for pair in judged[:at]):
            at = 0
        candidate, mark = judged[at]
        is_near = mark.mistake not in (None, "shape", "unevaluated") or bool(mark.comment)
        is_meant = candidate.boxed or (_is_labelled(candidate, standard) and not candidate.inline)
        if mark.status == "incorrect" and any(its.message == _MISLABELLED for _, its in judged):
            return mark.pending(
                "this result is not right, but an earlier formula ends in the answer"
            )
        if mark.status != "incorrect" or is_meant or (is_near and not candidate.locates):
            return mark
        unread = any(other.points is None for _, other in judged)
        in_passing = candidate.inline and prose_length(self.response.text) > _SENTENCE
        if unread or in_passing or r"\includegraphics" in self.response.text:
            return mark.pending("the last formula is not the answer, which may be elsewhere")
        return mark

    def several(self, standards: list[Standard]) -> Mark:
        """Each named result is found by its label, or else in the order of the key."""
        names = {label_key(standard.name) for standard in standards}
        unclaimed = [candidate for candidate in self.all if candidate.head not in names]
        marks = []
        for standard in standards:
            labelled = [c for c in self.all if c.head == label_key(standard.name)]
            if labelled:
                marks.append(self.final(standard, labelled))
                continue
            mark, unclaimed = self._in_order(standard, unclaimed)
            marks.append(mark)
        return combined(standards, marks)

    def _in_order(self, standard: Standard, left: list[Candidate]) -> tuple[Mark, list[Candidate]]:
        for at, candidate in list(enumerate(left))[-2 * _MOST_CANDIDATES :]:
            mark = self.judge(standard, candidate)
            if mark.status == "correct" and not self._is_spoilt(
                standard, candidate, left[at + 1 :]
            ):
                return mark, left[at + 1 :]
        why = "it has no label, and no formula in its place is right"
        return Mark("undecided", None, why), left

    def _is_spoilt(self, standard: Standard, right: Candidate, later: list[Candidate]) -> bool:
        """Whether the student went on from a right formula to a wrong one."""
        sequels = list(takewhile(lambda other: other.implied, later))[-1:]
        sequels += [other for other in later if other.head and other.head == right.head][-1:]
        return any(self.judge(standard, other).status != "correct" for other in sequels)


def _is_labelled(candidate: Candidate, standard: Standard) -> bool:
    """Whether a formula bears the key's own label, or is a derivative as the key is."""
    label, body = split_label(standard.answer or "")
    wanted = stem(label_key(label or body))
    return bool(candidate.head and (label or wanted == "∇")) and stem(candidate.head) == wanted


def _moves_on(later: Candidate, result: Candidate, standard: Standard) -> bool:
    is_other = bool(later.head) and not _is_labelled(later, standard)
    return is_other and _is_labelled(result, standard)


def _is_remark(later: Candidate, mark: Mark, result: Candidate) -> bool:
    """Whether a later formula is about something else, and is no second try at the result."""
    beside = later.boxed or (later.inline and not result.inline)
    unlike = mark.mistake == "shape" or (mark.points is None and later.inline)
    return beside and unlike and bool(later.head) and later.head != result.head


def _despite(result: Candidate, mark: Mark, later: Judged) -> Mark:
    rivals = [(other, its) for other, its in later if not _is_remark(other, its, result)]
    if not rivals:
        return mark
    last, last_mark = rivals[0]
    if last_mark.status == "incorrect" and last.head and last.head == result.head:
        return last_mark
    return last_mark.pending(f"this result is not right, but another one is: {mark.taken}")


def combined(standards: list[Standard], marks: list[Mark]) -> Mark:
    pairs = list(zip(standards, marks, strict=True))
    pieces = tuple(
        Piece(s.name, mark.status, mark.points, mark.taken, mark.latex) for s, mark in pairs
    )
    faults = [(s, mark) for s, mark in pairs if mark.status != "correct"]
    whole = Mark(
        "incorrect" if faults else "correct",
        sum(mark.points or 0 for mark in marks),
        "; ".join(f"{s.name}: {mark.message}" for s, mark in faults),
        next((mark.mistake for mark in marks if mark.mistake), None),
        " ".join(mark.comment for mark in marks if mark.comment),
        ";  ".join(mark.taken for mark in marks if mark.taken),
        r",\quad ".join(mark.latex for mark in marks if mark.latex),
        "|".join(mark.meaning for mark in marks) if all(mark.meaning for mark in marks) else "",
        pieces=pieces,
    )
    return whole.pending(whole.message) if any(mark.points is None for mark in marks) else whole
