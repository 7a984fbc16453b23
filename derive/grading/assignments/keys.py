"""Each question's key, checked before any student's work is."""

import re
from collections.abc import Iterator
from functools import cached_property
from math import isclose, isfinite
from typing import NamedTuple

import msgspec

from derive.api.inputs import shared_scope
from derive.document.formats import parse_document
from derive.document.model import Document
from derive.document.statements import cutting
from derive.formula.errors import FormulaError, InputError
from derive.formula.scope import Scope
from derive.formula.tree import Node
from derive.grading.assignments.file import Criteria, Question, Result, listed
from derive.grading.marks.forms import split_label, written_form
from derive.grading.marks.results import KeyFault, ResultKey
from derive.grading.records import Mark
from derive.judge.answers.references import read_formula
from derive.notation.clauses import Basis, OwnDefinition
from derive.notation.givens import define, read_givens
from derive.notation.labels import label_key, parameters_of
from derive.notation.parse.parser import parse
from derive.notation.printing.printer import name_to_latex

HOLE = "\0"  # where an earlier answer goes
_CALL = re.compile(r"(?<!\{)\(")  # not the bracket of x⁽ⁱ⁾
_RELATIONS = ("=", "≤", "≥", "<", ">")
_INHERITED = (
    "up_to",
    "wrt",
    "rename",
    "notation",
    "form",
    "uses",
    "digits",
    "tolerance",
    "partial",
)


class Goal(NamedTuple):
    """`left relation right`, or a lone formula, which has no relation."""

    left: Node
    right: Node
    relation: str
    texts: tuple[str, str]


class Key:
    def __init__(self, question: Question, given: list[str], earlier: "Key | None" = None) -> None:
        self.question, self.given = question, given
        self.sequel: Sequel | None = None
        self._forms: dict[str, Node] = {}
        self.scope = earlier.scope_with(given) if earlier else scope_from(tuple(given))
        aliases = [_alias(line, self.scope) for line in listed(question.aliases)]
        self.aliases = [alias for alias, is_name in aliases if is_name]
        self.terms = [alias for alias, is_name in aliases if not is_name]
        self.truth = question.answer if isinstance(question.answer, bool) else None
        has_formula = not (question.manual or question.show) and self.truth is None
        self.results = list(self._results()) if has_formula else []
        stated = 1 if question.points is None else question.points
        self.points = sum(result.points for result in self.results) if self.results else stated
        if question.points is not None and not isclose(self.points, question.points):
            why = f"its results are worth {self.points:g} points in all, not {question.points:g}"
            raise KeyFault("points", why)
        penalty = question.slip_penalty
        self.slip_penalty = self.points / 2 if penalty is None else penalty
        self.start = self._claim("from", question.start) if question.start else None
        self.claim = self._claim("show", question.show) if question.show else None
        if question.show:
            self._check_claim(question.show)

    def scope_with(self, given: list[str]) -> Scope:
        """Only what `given` adds to ours is read, or a chain of parts would read all again."""
        count = len(self.given)
        if given[:count] != self.given:
            return scope_from(tuple(given))
        try:
            return read_givens(given[count:], self.scope)
        except InputError as error:
            raise KeyFault("given", error) from None

    def _given_for(self, result: Criteria) -> list[str] | Scope:
        """A topic has givens of its own, which ours overrule."""
        return self.given if result.topic else self.scope

    def _results(self) -> Iterator[ResultKey]:
        question, answer = self.question, self.question.answer
        if not isinstance(answer, dict):
            points = 1 if question.points is None else question.points
            given = self._given_for(question)
            yield ResultKey("", _text(answer), question, given, points, question.slip_credit)
            return
        for setting in ("accept", "wrong", "satisfies"):
            if getattr(question, setting):
                raise KeyFault(setting, f"with named results, `{setting}` belongs to one of them")
        results = {n: r if isinstance(r, Result) else Result(answer=r) for n, r in answer.items()}
        unpriced = sum(result.points is None for result in results.values())
        priced = sum(result.points or 0 for result in results.values())
        share = 1 if question.points is None else max(0, question.points - priced) / (unpriced or 1)
        for name, result in results.items():
            if result.answer is None and not (result.topic or result.satisfies):
                raise KeyFault(
                    "answer", f"the result {name} needs `answer`, `topic` or `satisfies`"
                )
            points = share if result.points is None else result.points
            yield ResultKey(
                name,
                _text(result.answer),
                _inherit(result, question),
                self._given_for(result),
                points,
                question.slip_credit,
            )

    def _claim(self, setting: str, text: str) -> Goal:
        found = [s for s in cutting.statements(displayed(text)) if isinstance(s, cutting.Statement)]
        forms = found[0].forms if len(found) == 1 else []
        if setting == "from" and len(forms) == 1:
            return Goal(self.form(text), self.form(text), "", (text, text))
        if len(forms) != 2 or forms[1].relation not in _RELATIONS:
            raise KeyFault(setting, f"`{setting}` must be one equation or inequality, as A = B")
        left, right = (form.text for form in forms)
        return Goal(self.form(left), self.form(right), forms[1].relation, (left, right))

    def _check_claim(self, show: str) -> None:
        from derive.api.checking import check

        start = self.question.start
        opening = f"$${start}$$\n\n$$\\Rightarrow " if self.start and self.start.relation else "$$"
        steps = check(f"{opening}{show}$$", given=self.given, markup="tex").steps
        for step in steps:
            if step.status != "ok" or step.assumes:
                state = "is not true" if step.status == "wrong" else "cannot be checked"
                why = f"the claim {state} under the givens: {step.message} {step.counterexample}"
                raise KeyFault("show", why.strip())
        if not steps:
            hint = "Declare or define each of its names in `given`, or say what it follows `from`."
            raise KeyFault(
                "show",
                "the givens do not say enough to check the claim, so it only defines a name",
                hint,
            )

    def form(self, text: str) -> Node:
        if text not in self._forms:
            self._forms[text] = written_form(text, self.scope)
        return self._forms[text]

    def variables(self, *, solved: bool) -> list[str]:
        """The names, as LaTeX, that the answer could be a gradient by, or else a solution for."""
        try:
            answer = read_formula(self.body, self.scope).nodes[0]
        except InputError:
            return []  # the key is an equation, or several results
        return [
            name_to_latex(name)
            for name, declared in self.scope.declared.items()
            if declared.shape == answer.shape and not (solved and name in answer.free)
        ]

    @property
    def body(self) -> str:
        return split_label(self.results[0].answer or "")[1]

    @cached_property
    def text(self) -> str:
        """The key as the grader wrote it."""
        if self.truth is not None:
            return str(self.truth).lower()
        results = [
            f"{result.name}: " * bool(result.name)
            + (
                result.answer
                or result.criteria.topic
                or ", ".join(listed(result.criteria.satisfies))
            )
            for result in self.results
        ]
        return self.question.show or ";  ".join(results)

    @property
    def latex(self) -> str:
        """The key as it was read, if it is a single formula."""
        if len(self.results) == 1 and self.results[0].answer:
            return self.results[0].problem.latex
        return ""


class Sequel(NamedTuple):
    """A question and its givens, with a hole in the place of each earlier result."""

    question: Question
    given: list[str]
    names: list[str]  # of the earlier results, in the order of their holes
    earlier: Key

    def after(self, earlier: Mark) -> Key | None:
        """The key for a student who gave this earlier answer, if one can be made of it."""
        latex = {piece.name: piece.latex for piece in earlier.pieces} or {"": earlier.latex}
        answer, given = self.question.answer, self.given
        for index, name in enumerate(self.names):
            if not latex.get(name):
                return None
            hole, theirs = f"{HOLE}{index}{HOLE}", split_label(latex[name])[1]
            answer = answer.replace(hole, theirs) if isinstance(answer, str) else answer
            given = [line.replace(hole, theirs) for line in given]
        try:
            return Key(msgspec.structs.replace(self.question, answer=answer), given, self.earlier)
        except InputError:
            return None


def scope_from(given: tuple[str, ...]) -> Scope:
    try:
        return shared_scope(given, ())
    except InputError as error:
        raise KeyFault("given", error) from None


def _alias(line: str, scope: Scope) -> tuple[OwnDefinition, bool]:
    """Another spelling of a quantity, and whether it is a name that could be defined.

    Unlike a given, a name gives way to the student's own meaning.
    """
    head, body = split_label(line)
    if not head:
        raise KeyFault("aliases", f"{line} is not written as name = formula")
    name = re.split(r"[_^]", label_key(head))[0]
    is_respelt = "_" in head and re.split(r"[_^]", label_key(body))[0] == name  # xᵢ₁ for xᵢ
    is_taken = name in scope.declared and ("(" in head or is_respelt)
    if is_taken and _CALL.search(head):
        raise KeyFault("aliases", f"{head} already has a meaning, since {name} is given")
    try:
        left, right = (parse(side, scope.names()) for side in (head, body))
        is_function = not right.free.isdisjoint(parameters_of(left)) and "|" not in label_key(head)
        is_name = left.op != "product" or is_function
        if is_name := is_name and not is_taken and bool(define(scope.copy(), left, right)):
            read_givens([line], scope)
        else:
            read_formula(body, scope)
    except InputError as error:
        raise KeyFault("aliases", error) from None
    except FormulaError as error:
        raise KeyFault("aliases", f"in {line}: {error.message}", error.hint) from None
    return OwnDefinition(head, body, Basis.STATED), is_name


def displayed(formula: str) -> Document:
    return parse_document(f"$${formula}$$", "tex")


def _text(answer: str | float | None) -> str | None:
    if isinstance(answer, float) and not isfinite(answer):
        raise KeyFault("answer", f"{answer} is not a number to compare with")
    return None if answer is None else str(answer)


def _inherit(result: Result, question: Criteria) -> Result:
    for setting in _INHERITED:
        if getattr(result, setting) in (None, False, [], {}):
            setattr(result, setting, getattr(question, setting))
    return result
