"""A reference with its givens, ready for answers."""

from collections.abc import Sequence

from derive.api.criteria import Criteria
from derive.api.inputs import Formula, Givens, Texts, as_lines, as_text, shared_scope, split_up
from derive.api.standards import question
from derive.document.formats.answer import answer_document
from derive.formula.errors import NotationError
from derive.formula.scope import Scope
from derive.formula.tree import Node
from derive.isolation import isolated
from derive.judge.answers.candidates import read_answer
from derive.judge.answers.comparisons import (
    Comparison,
    unreadable,
)
from derive.judge.answers.explanations import claims_to_latex, claims_to_unicode, explained
from derive.judge.answers.selection import Selection
from derive.judge.answers.verdict import Verdict
from derive.notation.lex.characters import normalised
from derive.notation.reading import notations_of


class Problem:
    """A reference with its givens, read once, against which any number of answers are judged."""

    @isolated()
    def __init__(
        self,
        reference: Formula | None = None,
        given: Givens | Scope = (),
        *,
        topic: str | None = None,
        rename: bool = False,
        notation: str | None = None,
        prove: bool = False,
        up_to: str | None = None,
        wrt: Texts = None,
        form: str | None = None,
        uses: Texts = None,
        satisfies: Texts = None,
        digits: int | None = None,
        tolerance: float | None = None,
    ) -> None:
        """The options from `up_to` on say what counts as right: see docs/questions.md."""
        criteria = Criteria(
            up_to,
            split_up("wrt", wrt, ","),
            form,
            split_up("uses", uses, ","),
            split_up("satisfies", satisfies, ";"),
            digits,
            tolerance,
        )
        text, scope = _reference_and_scope(reference, given, topic)
        notations_of("", notation)
        best, (self.claims, *self._others), search = question(text, scope, criteria.checked())
        self.scope, self.reference, self._prove = best.scope, best.nodes, prove
        renamable = _renamable(best.scope, best.nodes) if rename else ()
        self.search = search._replace(notation=notation, renamable=renamable)

    @property
    @isolated()
    def latex(self) -> str:
        """The reference as it was read."""
        return claims_to_latex(self.claims, self.scope.names())

    @property
    @isolated()
    def read_as(self) -> str:
        return claims_to_unicode(self.claims, self.scope.names())

    @property
    @isolated()
    def other_readings(self) -> list[str]:
        """The other ways to group the reference that are as likely."""
        found = (claims_to_unicode(claims, self.scope.names()) for claims in self._others)
        return [text for text in dict.fromkeys(found) if text != self.read_as]

    @isolated()
    def judge(self, answer: Formula, *, example: bool = True) -> Verdict:
        """Never raises on an answer's text."""
        comparison = self.compare(answer)
        if self._prove:
            from derive.symbolic.proofs import with_proof

            comparison = with_proof(comparison, self.scope)
        return explained(comparison, self.scope, example=example)

    @isolated()
    def compare(self, answer: Formula) -> Comparison:
        """The evidence for a verdict, not yet explained."""
        text = as_text(answer)[0]
        try:
            normalised(text)
        except NotationError as error:
            return unreadable(error)
        read = read_answer(answer_document(text), self.scope.names().__contains__)
        return Selection(read, self.search).result()


def _reference_and_scope(
    reference: Formula | None, given: Givens | Scope, topic: str | None
) -> tuple[str | None, Scope]:
    text: str | None = None
    own_givens: Sequence[str] = ()
    if topic is not None:
        from derive.topics import problem_of

        text, own_givens = problem_of(topic)
    if reference is not None:
        text, implied = as_text(reference)
        own_givens = (*own_givens, *implied)
    if isinstance(given, Scope):
        return text, given
    return text, shared_scope(as_lines(given), tuple(own_givens))


def _renamable(scope: Scope, formulas: Sequence[Node]) -> list[str]:
    used = frozenset().union(*(formula.free for formula in formulas))
    names = [name for name in (*scope.declared, *scope.definitions) if name in used]
    return [*names, *scope.sizes]
