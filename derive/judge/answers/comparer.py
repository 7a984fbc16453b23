"""How one formula of an answer compares with the reference, before its words are weighed."""

import re
from collections.abc import Collection, Iterator
from functools import cached_property

from derive.compare.findings import Status
from derive.document.statements.runs import is_name
from derive.evaluate.points import value_at
from derive.formula.caveats import Kind
from derive.formula.errors import NotationError
from derive.formula.habits import INDEX_LETTERS
from derive.formula.shapes import SCALAR
from derive.judge.answers import terms, worked
from derive.judge.answers.candidates import LETTER, Answer, Candidate
from derive.judge.answers.comparisons import Comparison, unreadable, weigh
from derive.judge.answers.search import Search
from derive.notation.clauses import OwnDefinition
from derive.notation.labels import label_key
from derive.notation.lex.macros import Traced
from derive.notation.lex.tokenizer import tokenize
from numeric.balls.values import entries, to_text

_TIMES = r"(?<=[\d)%]) ?[xX] ?(?=[\d(.])"
_DERIVATIVE = r"\\nabla|∇|\\[dt]?frac\s*\{\s*(?:\\partial|∂|d)"
_COLUMN = r"(?<=matrix\})[^&]*?(?=\\end\b)"
_SPACE = r"(?<=[\w})])(?:\s*(?:\\[ ,;]|\\q?quad\b|~))+\s*(?=[\w({-]|\\[A-Za-z])"
_ANGLED = r"(?:\\left ?)?(?:<|⟨|\\langle)([^<>⟨⟩=]*?)(?:\\right ?)?(?:>|⟩|\\rangle)\s*$"
_EXTREME = r"\\?(max|min)\s*(?:\(|\\\{)\s*(\w_\{?([ijk])\}?)\s*(?:\)|\\\})"
_HEADING = r"(?:[^:(){}\[\]]|\([^:()]*\)|\{[^:{}]*\})*:(?!=)(?:\s|\\[ ,;])+"
_SOLVING = r"(?<=\)) ?\\(?:setminus|backslash)\b"  # MATLAB's A \ b, as it is typeset
_BARRED = r"bar|overline|[\u0304\u0305ȳ]"
_RESTATED = r"(.*\d\\?%?)\.? +\((.*)\)\.?\s*"
_BRANCHES = r"\\(?:pm|mp)(?![A-Za-z])|[±∓]"
_DECIMAL_COMMA = r"\s*-?(?:0,\d+|\d+,(?!\d{3}\b)\d+)\s*"  # 1,250 may have its thousands marked
_FEW_NUMBERS = 3  # a problem that prints no more has no data


class Comparer:
    """With `has_working`, a formula is read as a grader would read it."""

    def __init__(
        self, answer: Answer, search: Search, has_working: bool, asked: Collection[str]
    ) -> None:
        self.answer, self.search, self.has_working, self.asked = answer, search, has_working, asked
        self._compared: dict[str, Comparison] = {}

    def compare(self, candidate: Candidate) -> Comparison:
        if candidate.fault:
            return unreadable(NotationError(candidate.fault))
        is_last = candidate.math is self.answer.candidates[-1].math
        if self.has_working and candidate.is_proportion:
            return self._text(candidate.forms[0].followed_by("∝", candidate.forms[-1]))
        if candidate.is_chain and (self.has_working or candidate.is_boxed or not is_last):
            return self._chain(candidate)
        return self._text(candidate.math)

    def _chain(self, chain: Candidate) -> Comparison:
        """A chain claims that its first form equals its last."""
        forms = chain.forms
        exact = len(forms) - sum(1 for _ in _roundings(chain))
        last = chain.math.cut(chain.math.text.rindex(forms[exact - 1].text), len(chain.math.text))
        found = self._text(forms[0].followed_by("=", last) if exact > 2 else chain.math)
        if found.is_right:
            return found
        if self.has_working and chain.is_number and re.search("[.%]", forms[-1].text):
            rounded = self._text(forms[-2].followed_by("≈", forms[-1]))
            if rounded.is_right:
                return rounded
        if len(forms) > 2 and (chain.is_number or is_name(forms[-1].text)):
            # Numbers at the end may be the formula's value on the data.
            symbolic = [form for form in forms[1:-1] if re.search(LETTER, form.text)]
            before = self._text(forms[0].followed_by("=", (symbolic or forms[-2:-1])[-1]))
            if before.is_right and not re.search(r"[1-9]", forms[-1].text):
                return before  # "… = 0" sets the result to zero, and "… = ρ" gives it a name
            if before.is_right and self._is_on_data(chain, before):
                return before
            ending = self._text(forms[-2].followed_by("=", forms[-1]))
            if ending.is_right:
                return ending
            if symbolic and before.status is None and not self.search.wanted.is_numeric:
                return before
            found = weigh([found, before._replace(is_likely=False)], describe_conflict)
        alone = self._text(last)
        is_label = chain.is_boxed or label_key(chain.head) in self.asked
        is_label |= self.has_working and worked.is_in_words(chain.head, self.answer)
        is_label |= self.has_working and alone.is_right and worked.is_one_term(chain.head)
        if is_label and found.status in (None, Status.UNKNOWN) and alone.status is not None:
            return alone._replace(taken=found.taken)
        is_arithmetic = not re.search(LETTER, re.sub(_TIMES, "", chain.head))
        is_derivative = re.match(_DERIVATIVE, chain.head) and worked.is_one_term(chain.head)
        if self.has_working and alone.is_right and (is_arithmetic or is_derivative):
            return alone._replace(taken=found.taken)  # What leads to it is only working.
        reason = "the last form is right, but not what it is said to equal"
        return alone.but(Kind.UNCLEAR, reason) if alone.is_right else found

    def _is_on_data(self, chain: Candidate, formula: Comparison) -> bool:
        """Whether the number that ends it is the value of the key's arrays in this problem."""
        declared = formula.scope.declared if formula.scope and formula.expected else {}
        names = declared.keys() & formula.expected.free if formula.expected else ()
        has_data = any(declared[name].shape != SCALAR for name in names)
        is_told = sum(word[0].isdigit() for word in self.answer.known) > _FEW_NUMBERS
        return self.has_working and chain.is_number and has_data and is_told

    def _text(self, math: Traced) -> Comparison:
        if math.text not in self._compared and (respelt := self._with_terms(math)):
            self._compared[math.text] = respelt
        if math.text not in self._compared:
            found = self.search.compare(math, self.answer.definitions)
            if self.has_working and found.status is None:
                found = self._with_own_letters(math, found)
            if self.has_working and not found.is_right:
                found = self._generously(math, found)
            self._compared[math.text] = found
        return self._compared[math.text]

    def _with_terms(self, math: Traced) -> Comparison | None:
        text = terms.with_terms(math.text, self.answer.terms) if self.answer.terms else math.text
        if text == math.text:
            return None
        own = [
            one._replace(body=terms.with_terms(one.body, self.answer.terms))
            for one in self.answer.definitions
        ]
        respelt = self.answer._replace(terms=(), definitions=own)
        plain = Comparer(respelt, self.search, self.has_working, self.asked)
        found = plain._text(Traced.of(text))
        return found._replace(taken=" ".join(math.text.split()), origin=lambda _: math.origin())

    def _generously(self, math: Traced, found: Comparison) -> Comparison:
        """Habits of typing, which may earn a mark or hold a zero back."""
        habits = [*_mended(math.text)] if found.status is None else []
        if found.status is None and self.search.wanted.is_numeric:
            habits.append(worked.without_unit(math.text, self.answer))
        if self.search.wanted.is_numeric and re.fullmatch(_DECIMAL_COMMA, math.text):
            habits.append(math.text.replace(",", "."))
        for text in filter(math.text.__ne__, [*habits, *_as_vectors(math.text)]):
            if (mended := self._text(Traced.of(text))).is_right:
                return mended._replace(taken=found.taken)
        if found.is_wrong and re.search(_BARRED, math.text):
            from derive.judge.answers.own_names import has_class_mean

            if has_class_mean(math.text, self.search.standards[0].scope):
                return found.but(Kind.AMBIGUOUS, "its mean may be that of one class")
        signed = (re.sub(_BRANCHES, sign, math.text) for sign in "+-")
        if found.is_wrong and any(
            text != math.text and self._text(Traced.of(text)).is_right for text in signed
        ):
            return found.but(Kind.AMBIGUOUS, "one of its two signs gives the key's answer")
        if not self.search.wanted.is_numeric:
            return found
        if found.is_wrong and self.answer.known and _is_shuffled(found):
            return found.but(Kind.NEAR_MISS, "it has the right entries, perhaps in its own order")
        if pair := re.fullmatch(_RESTATED, math.text, re.S):  # 0.68 (78/114)
            value, remark = (self._text(math.cut(*pair.span(at))) for at in (1, 2))
            if value.is_right and not remark.is_wrong:
                return value._replace(taken=found.taken)
            if value.is_right or remark.is_right:
                return found.but(Kind.AMBIGUOUS, "its bracket may be a factor or a remark")
        last = math.text.rpartition("=")[2]
        if found.is_wrong and self.search.compare(Traced.of(f"({last}) / 100")).is_right:
            return found.but(Kind.NEAR_MISS, "it is right if it is a percentage")
        return found

    def _with_own_letters(self, math: Traced, unread: Comparison) -> Comparison:
        """`verify` leaves a student's own letters unread, unless it is asked to rename."""
        from derive.judge.answers.own_names import estimates

        told = [*self._guesses, *self.answer.definitions]
        found = self.search.compare(math, told)
        if found.is_right and any(self._is_question(math, one) for one in self._guesses):
            return found.but(Kind.UNCLEAR, "it only names what the question defines")
        if not found.is_right and (hats := estimates(self.search.standards[0].scope)):
            others = [one for one in told if r"\hat" not in one.head]
            if (estimated := self.search.compare(math, [*others, *hats])).is_right:
                return estimated
        unknown = math.text[slice(*found.span)] if found.status is None and found.span else ""
        for text in _with_usual_index(math.text, unknown):
            if (indexed := self.search.compare(Traced.of(text), told)).is_right:
                return indexed._replace(taken=unread.taken)
        is_own = unknown and label_key(unknown)[:1] not in self.answer.letters
        if is_own and (spare := self._unprinted):
            renamed = self.search._replace(renamable=spare).compare(math, told)
            return renamed if renamed.is_right else unread
        return unread if found.status is None else found

    def _is_question(self, math: Traced, guess: OwnDefinition) -> bool:
        """Whether the formula uses a name that the question defines as the whole answer."""
        name = label_key(guess.head).partition("(")[0]
        is_used = name in label_key(math.text.rpartition("=")[2])
        is_printed = is_used and any(f"{label_key(guess.head)}=" in text for text in self.asked)
        return is_printed and self.search.compare(Traced.of(guess.body)).is_right

    @cached_property
    def _unprinted(self) -> list[str]:
        """The key's names that the problem does not print, so that students choose their own."""
        if not self.answer.letters:
            return []
        scope = self.search.standards[0].scope
        printed = {letter.lower() for letter in self.answer.letters}
        printed |= {letter.lower() for term in self.answer.terms for letter in term.body}
        names = (*scope.declared, *scope.sizes)
        return [name for name in names if len(name) == 1 and name.lower() not in printed]

    @cached_property
    def _guesses(self) -> list[OwnDefinition]:
        from derive.judge.answers.own_names import guesses  # slow to load

        in_words = [one for one in self.answer.definitions if one.counts]
        forms = [form.text for one in self.answer.candidates for form in one.forms]
        return guesses([*self.answer.elsewhere, *in_words], forms, self.search.standards[0].scope)


def _is_shuffled(wrong: Comparison) -> bool:
    """Whether a list of numbers is the key's in another order."""
    point = wrong.finding.point if wrong.finding else None
    if not (point and wrong.answer and wrong.expected and wrong.expected.shape.is_vector):
        return False
    values = [value_at(formula, point) for formula in (wrong.answer, wrong.expected)]
    ours, theirs = (sorted(map(to_text, entries(one))) if one is not None else [] for one in values)
    return ours == theirs != []


def _roundings(chain: Candidate) -> list[object]:
    """The closing signs that only round the result."""
    exact = max((at for at, sign in enumerate(chain.signs, 1) if sign.relation != "≈"), default=1)
    return list(chain.signs[exact:])


def _with_usual_index(text: str, unknown: str) -> Iterator[str]:
    """Where xₙ is unknown, n may be an index that a course uses for our i."""
    if index := re.search(r"[_^][\s{(]*([a-z])\W*$", unknown):
        names = [token for token in tokenize(text) if token.kind == "name"]
        spans = [(t.start, t.end) for t in names if t.text == index[1] and t.end == t.start + 1]
        for letter in sorted(INDEX_LETTERS - {token.text for token in names})[:2]:
            yield "".join(letter if (at, at + 1) in spans else char for at, char in enumerate(text))


def _mended(text: str) -> Iterator[str]:
    """The text less a heading, with \\ or x as an operation, or with its open brackets closed."""
    if (heading := re.match(_HEADING, text)) and ":" not in text[heading.end() :]:
        yield text[heading.end() :]
    elif re.search(_SOLVING, text):
        yield re.sub(_SOLVING, "^{-1}", text)
    elif re.search(_TIMES, text):
        yield re.sub(_TIMES, lambda sign: "*".center(len(sign[0])), text)
    elif 0 < (lacking := text.count("(") - text.count(")")) < 3:
        yield text + ")" * lacking


def _as_vectors(text: str) -> Iterator[str]:
    """On the page, entries that only a space parts stand in columns too. ⟨a, b⟩ may be a pair.

    max(xᵢ) is the largest of the entries.
    """
    yield re.sub(_COLUMN, lambda rows: re.sub(_SPACE, " & ", rows[0]), text)
    yield re.sub(_EXTREME, r"\\\1_\3 \2", text)
    yield re.sub(_ANGLED, r"(\1)", text) if "," in text else text


def describe_conflict(result: Comparison, other: Comparison) -> str:
    right, wrong = (result, other) if result.is_right else (other, result)
    return f"{right.taken} is right and {wrong.taken} is not, and nothing says which is meant"
