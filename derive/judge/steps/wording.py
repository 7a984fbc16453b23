"""What the words beside a step say against a verdict on it."""

import re
from bisect import bisect
from collections.abc import Sequence
from itertools import pairwise

from derive.compare.findings import Status
from derive.document.model import Document, Formula
from derive.document.prose import phrases
from derive.document.prose.roles import Context, Joint, Role, contexts_of
from derive.document.statements.cutting import Form, Statement
from derive.document.statements.runs import runs_of
from derive.formula.caveats import Kind
from derive.judge.steps.claims import EQUATION
from derive.judge.steps.evidence import StepEvidence
from derive.judge.steps.records import Step

_RESULT = re.compile(r"-?\\?[$€£]?[\d.,]+\s*\\?[^\W\d]*")  # a number, with at most one unit
_NEIGHBOURS = 4  # blocks on either side, which hold a formula's own sentence


class Wording:
    """Reads the words around a step only when it is asked to, since most prose is beside none."""

    def __init__(self, document: Document, said: Sequence[Statement], has_givens: bool) -> None:
        self._has_givens = has_givens
        self._links = {(id(old), id(new)) for s in said for old, new in pairwise(s.forms)}
        # A reason, as in "since a = b, we have …", opens no other case.
        cases = (s for s in said if not re.search(phrases.ENDS_IN_BECAUSE, s.prose[-20:]))
        self._stated = {id(form.formula) for statement in cases for form in statement.forms}
        # After "a = b, where c = d", a formula that opens with = may carry on either.
        self._resumed = {
            id(new)
            for s in said
            if s.formula.style == "inline" and re.match(phrases.WHERE, s.prose)
            for old, new in pairwise(s.forms)
            if old.formula is s.formula is not new.formula
        }
        self._blocks = document.blocks
        self._places = {id(b): at for at, b in enumerate(self._blocks) if isinstance(b, Formula)}
        self._read: dict[int, list[tuple[int, Context]]] = {}

    def applied(self, found: StepEvidence) -> StepEvidence:
        if found.status not in (Status.AGREES, Status.DIFFERS):
            return found
        context = self._context(found.step.after[-1])
        if context.role is Role.WITHDRAWN:
            return found.but(Kind.UNCLEAR, "the text may deny this, or take it back")
        if context.is_operated_on:
            return found.but(Kind.UNCLEAR, f"the word “{context.unclear_after}” may change it")
        if found.status is Status.AGREES:  # it is true whatever else is said of it
            return found
        if id(found.step.after[0]) in self._resumed:
            return found.but(Kind.UNCLEAR, "it may carry on the formula before the “where”")
        step, reason = found.step, "it does not hold, but its words may explain that"
        is_unlinked = self._is_unlinked(step, context)
        if self._resumes_a_result(step):
            return found.but(Kind.UNCLEAR, "it may carry on another formula than the last")
        is_other = is_unlinked or context.joint in (Joint.OR, Joint.HEDGE)
        if is_other and step.before and self._may_start_afresh(step):
            return found.but(Kind.UNCLEAR, reason)
        is_open = context.role in (Role.UNCLEAR, Role.CONDITION, Role.SUPPOSED)
        return found.but(Kind.UNCLEAR_WORDS, reason) if is_open or is_unlinked else found

    def _may_start_afresh(self, step: Step) -> bool:
        """A left side may come again for another case, and a sentence's equation be a remark."""
        old = step.before[-1]
        is_remote = step.kind != EQUATION or old.formula.style == "inline"
        return (
            is_remote and not self._has_givens and (id(old), id(step.after[0])) not in self._links
        )

    def _resumes_a_result(self, step: Step) -> bool:
        """Whether words or code, and then a relation sign, follow a chain that has its result."""
        old, new = (step.before or step.after)[-1], step.after[0]
        if self._has_givens or old.formula is new.formula or (id(old), id(new)) not in self._links:
            return False
        between = new.source.text[old.formula.extent[1] : new.formula.extent[0]]
        return bool(_RESULT.fullmatch(old.text)) and not re.fullmatch(phrases.CONNECTING, between)

    def _is_unlinked(self, step: Step, context: Context) -> bool:
        """Whether it spans two formulas, and no words say that the second follows the first."""
        old, new = (step.before or step.after)[-1].formula, step.after[-1].formula
        if old is new:
            return False
        first, last = (self._places.get(id(formula), 0) for formula in (old, new))
        # Signs and "so" join it only to the nearest formula, as in "If y < 0: …".
        is_next = not any(id(block) in self._stated for block in self._blocks[first + 1 : last])
        return context.joint is Joint.NONE or not (is_next or context.joint is Joint.CONCLUDES)

    def _context(self, form: Form) -> Context:
        at = self._places.get(id(form.formula))
        if at is None:
            return Context()
        if at not in self._read:
            near = Document(self._blocks[max(0, at - _NEIGHBOURS) : at + _NEIGHBOURS])
            runs, closing = runs_of(near)
            pairs = zip(runs, contexts_of(runs, closing, frozenset()), strict=True)
            own = (pair for pair in pairs if pair[0].formula is form.formula)
            self._read[at] = [(run.math.starts[0], context) for run, context in own]
        place = bisect(self._read[at], form.span[0], key=lambda pair: pair[0])
        return self._read[at][place - 1][1] if place else Context()
