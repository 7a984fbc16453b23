"""From the text of a form to its tree, once for each way of reading it."""

import re
from collections.abc import Sequence
from itertools import pairwise

from derive.document.scanner import MAX_FORMULA
from derive.document.statements.cutting import Form
from derive.formula.doubts import Doubt, Doubts
from derive.formula.errors import NotationError
from derive.formula.habits import IDENTITY, TIME
from derive.formula.tree import Node, substitute, walk
from derive.judge.steps.functions import (
    with_gradients_closed,
    with_named_probabilities,
    with_weighted_sets,
)
from derive.judge.steps.superscripts import (
    numbered_names,
    primed_names,
    with_primed_names,
    with_raised_labels,
    with_squares_expected,
)
from derive.judge.steps.unread import with_commands_as_names, with_signs_as_names, with_unread_parts
from derive.notation.lex.tokenizer import Token, tokenize
from derive.notation.lex.words import is_notation
from derive.notation.parse.ellipses import dots_as_names, without_dots
from derive.notation.parse.parser import parse_tokens

_LONGEST_WORD = 16
_RUN = re.compile(r"[A-Za-z]{2,}")
# Σ is a matrix, and no sum, in a document that inverts it or takes its determinant.
_MATRIX_SIGMA = re.compile(r"(?:\\Sigma|Σ)\}*\s*(?:\^\s*\{?\s*[-−]|⁻|\\?\||\\[rv]+ert|\\right)")
_AS_VALUE = re.compile(r"(\\[A-Za-z]+)\s*(?:[')\]+]|\^\s*\{?\s*(?:-|T|\\top))")
_SHORT_RUN = re.compile(r"(?<![A-Za-z\\_])(?<!_\{)[a-z]{3}(?![A-Za-z(])")
_LONE_LETTER = re.compile(r"(?<![A-Za-z\\])[a-z](?![A-Za-z])")
_Parsed = tuple[Node | NotationError, list[Doubt]]


class FormReader:
    def __init__(self) -> None:
        self.known: frozenset[str] = frozenset()
        self.unbalanced: set[str] = set()  # the texts read with a bracket added or dropped
        self._words: set[str] = set()
        self._numbered: set[str] = set()  # the names whose raised numbers are labels
        self._primed: set[str] = set()  # those whose prime makes another name
        self._values: set[str] = set()  # the commands that, known or not, stand as a value
        self._products: dict[str, set[str]] = {}  # the letters that each text runs together
        self._names_integral = False  # whether there is an I = ∫ …
        self._varies_identity = False  # or a dI/dt
        self._loose: dict[str, Node | None] = {}
        self._read: dict[tuple[str, tuple[Doubt, ...]], _Parsed] = {}

    def learn(self, names: frozenset[str] | set[str]) -> None:
        """Take `names` into account when cutting runs of letters from now on."""
        if not names <= self.known:
            self.known |= names
            self._read.clear()

    def learn_word(self, word: str) -> None:
        """`learn`, for the many names such as RSS that a document may define."""
        if word not in self._words:
            self._words.add(word)
            self._read = {key: read for key, read in self._read.items() if word not in key[0]}

    def survey(self, forms: Sequence[Form]) -> None:
        """Take in the habits of notation that show only in the whole document."""
        if any(_MATRIX_SIGMA.search(form.text) for form in forms):
            self.learn({"Σ"})
        for at, form in enumerate(forms):
            if runs := _SHORT_RUN.findall(form.text):
                self._take_products(form, runs, forms[max(at - 2, 0) : at + 3])
        heads = (old for old, new in pairwise(forms) if new.relation == "=" and "\\int" in new.text)
        self._names_integral = any(head.text == IDENTITY for head in heads)
        self._values = {command for form in forms for command in _AS_VALUE.findall(form.text)}
        trees = [tree for form in forms if (tree := self.readable(form))]
        self._numbered, self._primed = numbered_names(trees), primed_names(trees) - self.known
        slopes = (part for tree in trees for part in walk(tree) if part.op == "derivative")
        self._varies_identity = any(
            part.args[0].data == IDENTITY and part.args[1].data == TIME for part in slopes
        )
        self._forget(self._numbered | self._primed | {*IDENTITY * self._varies_identity})

    def _forget(self, names: set[str]) -> None:
        """Read again the forms that have one of these."""
        kept = self._read.items()
        self._read = {
            key: read
            for key, read in kept
            if not isinstance(read[0], Node) or names.isdisjoint(read[0].free)
        }

    def _take_products(self, form: Form, runs: list[str], near: Sequence[Form]) -> None:
        """The abm of a chain that has a, b and m is no word."""
        alone = {letter for other in near for letter in _LONE_LETTER.findall(other.text)}
        for run in runs:
            if alone.issuperset(run) and not is_notation(run) and f"rm{{{run}" not in form.text:
                self._products.setdefault(form.text, set()).update(run)

    def tree(self, form: Form, doubts: Doubts | None = None) -> Node:
        """Raises `NotationError`."""
        found, met = self._outcome(form.text, doubts.chosen if doubts else ())
        if doubts:
            for doubt in met:
                doubts.choose(doubt)
        if isinstance(found, NotationError):
            raise NotationError(found.message, found.span, found.hint)
        return found

    def readable(self, form: Form) -> Node | None:
        found = self._outcome(form.text, ())[0]
        return found if isinstance(found, Node) else None

    def doubts_in(self, form: Form, *chosen: Doubt) -> list[Doubt]:
        return self._outcome(form.text, chosen)[1]

    def second_reading(self, form: Form, *chosen: Doubt) -> Node | None:
        is_met = chosen[0] in self.doubts_in(form)
        found = self._outcome(form.text, chosen)[0] if is_met else None
        return found if isinstance(found, Node) else None

    def loosely_read(self, form: Form) -> Node | None:
        """The tree, even if it must hold unknown values for parts that cannot be read."""
        if found := self.readable(form):
            return found
        if form.text not in self._loose and len(form.text) <= MAX_FORMULA:
            known = self.known | self._words_in(form.text)
            try:
                tokens = self._tokens(form.text, known)
            except NotationError:
                tokens = []
            tokens = with_commands_as_names(tokens, self._values)
            tree = with_unread_parts(tokens, lambda kept: parse_tokens(kept, known))
            self._loose[form.text] = tree and self._as_meant(tree, Doubts())
        return self._loose.get(form.text)

    def _outcome(self, text: str, chosen: tuple[Doubt, ...]) -> _Parsed:
        if (text, chosen) not in self._read:
            doubts = Doubts(*chosen)
            try:
                self._read[text, chosen] = self._parsed(text, doubts), doubts.met
            except NotationError as error:
                self._read[text, chosen] = error.with_traceback(None), doubts.met
        return self._read[text, chosen]

    def _words_in(self, text: str) -> set[str]:
        runs = set(_RUN.findall(text)) if self._words else ()
        tails = (run[at : at + _LONGEST_WORD] for run in runs for at in range(len(run)))
        parts = (tail[:size] for tail in tails for size in range(2, len(tail) + 1))
        return self._words.intersection([*runs, *parts]) | self._products.get(text, set())

    def _parsed(self, text: str, doubts: Doubts) -> Node:
        if len(text) > MAX_FORMULA:
            raise NotationError(f"this is over the limit of {MAX_FORMULA:,} characters a formula")
        known = self.known | self._words_in(text)
        written = parse_tokens(self._tokens(text, known), known, doubts)
        return self._as_meant(without_dots(written), doubts)

    def _tokens(self, text: str, known: frozenset[str]) -> list[Token]:
        tokens = with_signs_as_names(dots_as_names(tokenize(text, known)))
        if mended := _balanced(tokens):
            self.unbalanced.add(text)
        return mended or tokens

    def _as_meant(self, written: Node, doubts: Doubts) -> Node:
        is_integral = self._names_integral and {*filter(str.isupper, written.free)} == {IDENTITY}
        if is_integral or self._varies_identity:
            written = substitute(written, IDENTITY, Node("name", (), "𝐼"))  # and no identity
        written = with_primed_names(with_raised_labels(written, self._numbered), self._primed)
        if Doubt.PROBABILITIES_OBEY_LAWS not in doubts.chosen:
            written = with_named_probabilities(written)
        return with_weighted_sets(with_squares_expected(with_gradients_closed(written), doubts))


def _balanced(tokens: list[Token]) -> list[Token] | None:
    """The tokens with a spare `)` dropped or a missing one added, if either is needed."""
    mended: list[Token] = []
    opened: list[Token] = []
    for token in [*tokens, Token("}", "", 0, 0)]:
        if token.kind in ("(", "[", "{"):
            opened.append(token)
        elif token.kind == ")" and (not opened or opened[-1].kind != "("):
            continue
        elif token.kind in (")", "]", "}"):
            while token.kind != ")" and opened and opened[-1].kind == "(":
                mended.append(
                    opened.pop()._replace(kind=")", start=mended[-1].start, end=mended[-1].end)
                )
            del opened[-1:]
        mended.append(token)
    return mended[:-1] if mended[:-1] != tokens else None
