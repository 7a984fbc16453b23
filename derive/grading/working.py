"""Marking the steps of a response: slips, "show that", and an answer that needs its working."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from derive.api.checking import check
from derive.documents.cutting import Form
from derive.documents.records import Step
from derive.formula.tree import Node
from derive.grading.forms import cleared, difference, is_zero, spelt_out
from derive.grading.keys import Claim, Key
from derive.grading.records import Mark, Response, Slip
from derive.grading.results import is_mention, prose_length, statements_of

_ARGUMENT = 25  # words of prose; with more, the proof may be in the words
_RISING, _FALLING = ("<", "≤"), (">", "≥")
_SIDES = re.compile(
    r"(?:\\(?:text|math[a-z]+)\s*\{\s*([LR])\.?H\.?S\.?\s*\}|\b([LR])HS\b)(?=\s*[&=])|(?<==)\s*(?:\\(?:text|math[a-z]+)\s*\{\s*([LR])HS\s*\}|([LR])HS\b)"
)


class Link(NamedTuple):
    """A step between two forms. For a step between equations, the forms are whole equations."""

    before: Node
    after: Node
    relation: str
    is_repair: bool


class Working:
    """The steps of one response, checked under the question's givens and nothing of its own."""

    def __init__(self, key: Key, response: Response, given: list[str] | None = None) -> None:
        self.key, self.response = key, response
        start = key.question.start
        self._opening = f"$${start}$$\n\n" if start and key.start and key.start.relation else ""
        text = self._opening + response.text
        markup = response.markup or "txt"
        self.steps = check(text, given=given or key.given, markup=markup, trusted=False).steps

    def annotate(self, mark: Mark) -> Mark:
        slips = [step for step in self.steps if step.status == "wrong" and not step.repair]
        # A step that is right only for a symmetric matrix, say, is not right under the givens.
        unsure = [step for step in self.steps if step.status == "unchecked" or step.assumes]
        return mark._replace(slips=self._slips(slips), unchecked=self._slips(unsure))

    def _slips(self, steps: list[Step]) -> tuple[Slip, ...]:
        return tuple(
            Slip(
                _joined(step.before),
                _joined(step.after),
                f"{step.message} {step.counterexample}".strip(),
                step.after[-1].span[0] - len(self._opening),
            )
            for step in steps
        )

    def node(self, forms: Iterable[Form]) -> Node:
        sides = [self.key.form(form.text) for form in forms]
        return equation(*sides) if len(sides) == 2 else sides[0]

    def links(self) -> list[Link]:
        links = [
            Link(
                self.node(step.before),
                self.node(step.after),
                "=" if step.kind == "equation" else step.after[-1].relation or "=",
                step.repair,
            )
            for step in self.steps
            if step.before
        ]
        return [link for link in links if link.before != link.after]


def equation(left: Node, right: Node) -> Node:
    return Node("equation", tuple(sorted((left, right), key=lambda side: side.key)))


def _joined(forms: tuple[Form, ...]) -> str:
    text = " ".join(f"{form.relation * bool(at)} {form.text}" for at, form in enumerate(forms))
    return " ".join(text.split())


def _touches(form: Node) -> set[Node]:
    """What a form is connected through: an equation by its sides too, unless a side is zero."""
    sides = [side for side in form.args if not is_zero(side)] if form.op == "equation" else []
    return {spelt_out(part) for part in (form, *sides)}


def _chain_from(starts: Iterable[Node], links: list[Link]) -> tuple[set[Node], int]:
    """The forms that steps connect to `starts`, and the number of distinct steps that do."""
    touching: dict[Node, list[int]] = defaultdict(list)
    ends = [_touches(link.before) | _touches(link.after) for link in links]
    for at, forms in enumerate(ends):
        for form in forms:
            touching[form].append(at)
    reached = {spelt_out(start) for start in starts}
    waiting, used = list(reached), set()
    while waiting:
        for at in touching.pop(waiting.pop(), ()):
            used.add(at)
            waiting += ends[at] - reached
            reached |= ends[at]
    steps = {frozenset(links[at][:2]) for at in used if not links[at].is_repair}
    return reached, len(steps)


def _descends(top: Node, bottom: Node, links: list[Link], *, strictly: bool) -> bool:
    """Whether the steps lead from `top` down to `bottom` with no sign turned the other way."""
    onward: dict[Node, list[tuple[Node, bool]]] = defaultdict(list)
    for link in links:
        before, after, strict = spelt_out(link.before), spelt_out(link.after), link.relation in "<>"
        if link.relation not in _RISING:
            onward[before].append((after, strict))
        if link.relation not in _FALLING:
            onward[after].append((before, strict))
    seen, waiting = set(), [(top, False)]
    while waiting:
        form, strict = state = waiting.pop()
        if state not in seen:
            seen.add(state)
            waiting += [(lower, strict or sharp) for lower, sharp in onward[form]]
    return (bottom, True) in seen or (not strictly and (bottom, False) in seen)


def _ends(claim: Claim, links: list[Link]) -> Iterator[tuple[Node, Node]]:
    """Pairs of forms that would prove the claim if connected: its sides, or them rearranged."""
    left, right = spelt_out(claim.left), spelt_out(claim.right)
    if claim.relation in _RISING:
        left, right = right, left
    goals = cleared(left, right) if claim.relation == "=" else {(left, right)}
    yield from sorted(goals, key=lambda pair: (pair != (left, right), pair[0].key, pair[1].key))
    forms = list(dict.fromkeys(spelt_out(form) for link in links for form in link[:2]))[:60]
    wanted = {difference(*goal) for goal in goals}
    yield from ((a, b) for a in forms for b in forms if difference(a, b) in wanted)


def _steps_to(claim: Claim, links: list[Link]) -> int:
    """The distinct steps of the best chain that proves the claim; 0 if none does."""
    plain = [link for link in links if link.relation in ("=", ":=", *_RISING, *_FALLING)]
    best = 0
    for top, bottom in _ends(claim, plain):
        # Stating the claim is no step towards it.
        rest = [k for k in plain if {spelt_out(k.before), spelt_out(k.after)} != {top, bottom}]
        is_proved = _descends(top, bottom, rest, strictly=claim.relation in "<>")
        if is_proved and (claim.relation != "=" or _descends(bottom, top, rest, strictly=False)):
            best = max(best, _chain_from([top], rest)[1])
    return best


def _steps_from(start: Claim, claim: Claim, links: list[Link]) -> int:
    """The distinct steps that lead from the question's own equation to the claim."""
    first, last = equation(start.left, start.right), equation(claim.left, claim.right)
    rest = [link for link in links if {link.before, link.after} != {first, last}]
    reached, count = _chain_from(_touches(first), rest)
    return count if spelt_out(last) in reached or {*map(spelt_out, last.args)} <= reached else 0


def _settled(key: Key, mark: Mark, steps: int) -> Mark:
    """Full points less the slips, for a chain that is long enough and checked throughout."""
    least = key.question.min_steps
    if mark.unchecked:
        return mark.pending("some steps could not be checked")
    if steps < least:
        return mark.pending(f"the working has {steps} of the {least} distinct steps needed")
    if not mark.slips:
        return mark._replace(status="correct", points=key.points)
    count = len(mark.slips)
    return mark._replace(
        status="incorrect",
        points=max(0, key.points - count * key.slip_penalty),
        message=f"{count} slip{'s' * (count > 1)}, followed through",
        meaning="",
    )


def mark_shown(key: Key, claim: Claim, response: Response) -> Mark:
    """The mark for "show that"."""
    sides = {"L": claim.texts[0], "R": claim.texts[1]}
    named = _SIDES.sub(
        lambda side: f" {sides[''.join(filter(None, side.groups()))]} ", response.text
    )
    response = response._replace(text=named)
    stated = {claim.left, claim.right, *((key.start.left, key.start.right) if key.start else ())}
    written = [statement for statement in statements_of(response) if not is_mention(statement)]
    if all(key.form(form.text) in stated for statement in written for form in statement.forms):
        is_bare = written and prose_length(response.text) <= _ARGUMENT
        if is_bare and not re.search(r"includegraphics|!\[|<img|\[code]", response.text):
            return Mark("incorrect", 0, "it only states the claim", "unevaluated", meaning="bare")
        return Mark("undecided", None, "there are no steps to check")
    working = Working(key, response)
    mark, links = working.annotate(Mark("undecided", None)), working.links()
    if key.start and key.start.relation:
        steps = _steps_from(key.start, claim, links)
    elif key.start:
        steps = max(
            _steps_to(claim._replace(left=key.start.left), links),
            _steps_to(claim, links)
            * (spelt_out(key.start.left) in _chain_from([claim.left], links)[0]),
        )
    else:
        steps = _steps_to(claim, links)
    if not steps and not mark.unchecked:
        return mark.pending("the steps do not lead from one side of the claim to the other")
    return _settled(key, mark, steps)


def mark_worked(key: Key, result: Mark, response: Response, given: list[str] | None) -> Mark:
    """The mark for an answer that needs its working, given the mark for its result."""
    working = Working(key, response, given)
    mark = working.annotate(result)
    if result.points is None or (result.status == "incorrect" and not mark.slips):
        return (
            mark.pending("some steps could not be checked")
            if result.points is not None and mark.unchecked
            else mark
        )
    links = working.links()
    if result.status == "correct":
        written = [form for statement in statements_of(response) for form in statement.forms]
        taken = [key.form(form.text) for form in written if form.text in result.taken]
        return _settled(key, mark, _chain_from([f for f in taken if not is_zero(f)], links)[1])
    first = next(step for step in working.steps if step.status == "wrong")
    if not _was_on_course(key, first):
        return mark.pending("the result is wrong, and the working may not start from the question")
    settled = _settled(key, mark, _chain_from(_touches(working.node(first.after)), links)[1])
    return (
        settled
        if settled.points is None
        else settled._replace(points=max(settled.points, result.points))
    )


def _was_on_course(key: Key, slip: Step) -> bool:
    """Whether the form before the first slip would have led to the right result."""
    from derive.api.verifying import Problem
    from derive.formula.errors import InputError

    before, standard = _joined(slip.before), key.standards[0]
    verdict = standard.problem.judge(before)
    if verdict.status == "correct" or verdict.mistake in ("unevaluated", "form"):
        return True
    if standard.answer is None:
        return False
    # An equation is on course if it has the key's solution, and a gradient if its root is that.
    condition = before if len(slip.before) == 2 else f"{before} = 0"
    for unknown in key.unknowns():
        try:
            if Problem(f"{unknown} = {key.body}", given=key.given).judge(condition):
                return True
        except InputError:
            continue
    return False
