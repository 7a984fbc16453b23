"""The formulas of an answer that might be its result, and the names that it defines."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from derive.document.formats.answer import with_all_formulas
from derive.document.lone import as_lone_formula
from derive.document.model import Document
from derive.document.prose.roles import Context, Joint, Role, contexts_of
from derive.document.statements.runs import Run, Sign, is_name, runs_of
from derive.formula.errors import NotationError
from derive.formula.habits import ORDER_LETTERS
from derive.notation.clauses import Basis, OwnDefinition
from derive.notation.labels import label_key
from derive.notation.lex.macros import Traced
from derive.notation.lex.tokenizer import tokenize

EQUALS = ("=", ":=", "←", "≈")
_OPERATOR = r"[-+−±×·*/]|\\(?:times|cdot|pm|odot|circ)(?![A-Za-z])"
_STATING = (Role.ASSERTED, Role.REMARK, Role.UNCLEAR)
LETTER = r"(?<![\\A-Za-z])[^\W\d_]|\\(?![dt]?frac|sqrt|times|cdot|left|right)[A-Za-z]"
_LISTED = (Joint.LIST, Joint.OR)


class Candidate(NamedTuple):
    """A formula, a chain that may run over rows and displays, or a list of them."""

    math: Traced
    signs: tuple[Sign, ...]
    context: Context
    is_inline: bool = False
    is_boxed: bool = False
    is_list: bool = False
    is_cancelled: bool = False  # its last form has a stroke through it
    fault: str = ""
    is_led_to: bool = False  # at least two relations stand before it

    @property
    def forms(self) -> list[Traced]:
        edges = [0, *(edge for sign in self.signs for edge in sign.span), len(self.math.text)]
        cuts = (self.math.cut(*span) for span in zip(edges[::2], edges[1::2], strict=True))
        return [cut for cut in cuts if cut.text.strip(" &\n")] or [self.math]

    @property
    def head(self) -> str:
        """What stands before its first `=`, if anything does."""
        is_equation = bool(self.signs) and self.signs[0].relation in EQUALS
        return self.math.text[: self.signs[0].span[0]].strip(" &\n") if is_equation else ""

    @property
    def start(self) -> int:
        return self.math.starts[0] if self.math.text else 0

    @property
    def is_number(self) -> bool:
        """Whether it ends in a form with no letter."""
        return not re.search(LETTER, self.forms[-1].text)

    @property
    def is_chain(self) -> bool:
        is_equal = all(sign.relation in EQUALS for sign in self.signs)
        return is_equal and not self.is_list and len(self.forms) > 1

    @property
    def is_worked(self) -> bool:
        """A calculation, or an equation or a display that others lead up to."""
        if self.is_chain and (len(self.forms) > 2 or not is_name(self.head)):
            return True
        return self.is_led_to and (bool(self.head) or not self.is_inline)

    @property
    def is_proportion(self) -> bool:
        """A chain in which some link holds only up to a factor."""
        relations = {sign.relation for sign in self.signs}
        return (
            "∝" in relations
            and relations <= {"∝", "="}
            and len(self.forms) > 2
            and not self.is_list
        )

    @property
    def unclear_words(self) -> str:
        """Why the words beside it allow no verdict, if they do not."""
        if self.context.role is Role.WITHDRAWN or self.is_cancelled:
            return "its words, or a stroke through it, may take this formula back"
        word = self.context.unclear_before or self.context.unclear_after
        return f"the word “{word}” may change the formula's meaning" if word else ""

    @property
    def is_mention(self) -> bool:
        """A name in a sentence, as in "the derivative by $w$"."""
        if not self.is_inline or self.signs or self.context.role is Role.ASSERTED:
            return False
        letter = label_key(self.math.text.partition("(")[0]) if "(" in self.math.text else ""
        is_order = letter in ORDER_LETTERS and self.context.role is Role.UNCLEAR
        return not is_order and is_one_name(self.math.text)


def is_one_name(text: str) -> bool:
    """ρσ² and λw are spelt as ŵ is, a command and a letter, but are products."""
    try:
        tokens = tokenize(text)[:2] if is_name(text) else None
    except NotationError:
        return True
    return tokens is not None and (
        [token.kind for token in tokens] != ["name", "name"] or tokens[0].text in "Δδ"
    )


class Answer(NamedTuple):
    """An answer or a response, as it was read."""

    document: Document
    candidates: Sequence[Candidate]
    definitions: Sequence[OwnDefinition] = ()
    # Whether a picture or code that we do not read may hold the result.
    has_attachment: bool = False
    # What is said of names in the rest of the submission, and in the handout.
    elsewhere: Sequence[OwnDefinition] = ()
    terms: Sequence[OwnDefinition] = ()  # aliases whose left side is more than a name
    # The words and numbers of the problem, and the letters of its formulas.
    known: frozenset[str] = frozenset()
    letters: frozenset[str] = frozenset()


def read_answer(
    document: Document, is_name: Callable[[str], bool], known: frozenset[str] = frozenset()
) -> Answer:
    """`is_name` knows the words that stand for values, and `known` those of the question."""
    if lone := as_lone_formula(document):
        document, runs, closing = lone, [Run(one, one.math, "") for one in lone.formulas], ""
    else:
        document = with_all_formulas(document, is_name)
        runs, closing = runs_of(document)
    candidates = _chains(runs, contexts_of(runs, closing, known))
    wording = "".join(run.wording for run in runs) + closing
    has_attachment = any(sign in wording for sign in ("includegraphics", "![", "<img", "[code]"))
    definitions = list(_definitions(document, candidates)) if candidates[1:] else []
    return Answer(document, candidates, definitions, has_attachment, known=known)


def _chains(runs: Sequence[Run], contexts: Sequence[Context]) -> list[Candidate]:
    """Each run, joined to the one that it carries on."""
    found: list[Candidate] = []
    main = -1  # the chain that a leading sign continues
    for at, (run, context) in enumerate(zip(runs, contexts, strict=True)):
        candidate = _candidate(run, context)
        if not found or not _carries_on(found[main], runs[at - 1], run):
            is_main = not found or context.role not in (Role.REMARK, Role.DEFINED, Role.CONDITION)
            main = len(found) if is_main or not run.wording.strip() else main
            is_led_to = sum(len(one.signs) for one in found[-9:]) > 1
            found.append(candidate._replace(is_led_to=is_led_to))
        elif not found[main].is_boxed or candidate.is_boxed:
            found[main] = _continued(
                found[main], candidate, "\n" if re.search(r"\n|\\\\", run.wording) else " "
            )
    return found


def _candidate(run: Run, context: Context) -> Candidate:
    math, signs = run.math, run.signs
    if run.box and (after := [sign for sign in signs if sign.span[0] >= run.box[1]]):
        math, signs = math.cut(0, after[0].span[0]), signs[: -len(after)]
    is_cancelled = bool(run.cancelled) and not any(
        run.cancelled and sign.span[0] >= run.cancelled[1] for sign in signs
    )
    is_inline = run.formula.style != "display"
    return Candidate(
        math, signs, context, is_inline, bool(run.box), False, is_cancelled, run.formula.fault
    )


def _carries_on(chain: Candidate, before: Run, run: Run) -> bool:
    text, is_same = run.math.text, before.formula is run.formula
    words = re.split(r"\\\\|\n", run.wording)[-1] if is_same else run.wording
    has_words = re.search(r"(?<![\\\w{])[^\W\d_]{2}|[,;]", words) is not None
    if run.signs and not text[: run.signs[0].span[0]].strip(" &"):
        return not (has_words and is_same) and run.signs[0].relation != "→"
    if has_words:
        return False
    is_decorated = not run.wording.strip(" ") and before.formula.is_bare != run.formula.is_bare
    ends_in_sign = bool(chain.signs) and not chain.math.text[chain.signs[-1].span[1] :].strip(" &")
    is_unfinished = ends_in_sign or re.search(
        rf"(?<![\^_\w])(?:{_OPERATOR})$", chain.math.text[-20:]
    )
    opens_with_term = re.match(_OPERATOR, text) and not (run.signs and text[0] in "-−")
    return bool(is_decorated or is_unfinished or opens_with_term)


def _continued(chain: Candidate, rest: Candidate, separator: str) -> Candidate:
    """The chain opens as its first part does, and ends as its last."""
    opening, ending = chain.context, rest.context
    context = ending._replace(
        joint=opening.joint,
        unclear_before=opening.unclear_before or ending.unclear_before,
        is_final=opening.is_final,
        subject=opening.subject,
        lead=opening.lead,
    )
    if rest.is_boxed:
        context = ending._replace(joint=opening.joint)
    elif opening.role not in (Role.ASSERTED, Role.UNCLEAR) or opening.unclear_before:
        context = context._replace(role=opening.role)
    return _joined(chain, separator, rest)._replace(context=context, is_cancelled=rest.is_cancelled)


def _joined(first: Candidate, separator: str, second: Candidate) -> Candidate:
    shift = len(first.math.text) + len(separator)
    moved = (Sign(s.relation, (s.span[0] + shift, s.span[1] + shift)) for s in second.signs)
    return first._replace(
        math=first.math.followed_by(separator, second.math),
        signs=(*first.signs, *moved),
        is_boxed=first.is_boxed or second.is_boxed,
        is_cancelled=first.is_cancelled or second.is_cancelled,
        fault=first.fault or second.fault,
    )


def as_list(candidates: Sequence[Candidate]) -> Candidate:
    """Several candidates as one, which is in doubt if any of them is."""
    whole, *rest = candidates
    for candidate in rest:
        # With a comma, x < 2, x > 0 would look like an inner product.
        comma = " and " if any(sign.relation in "<>" for sign in whole.signs) else " , "
        separator = {Joint.OR: " or ", Joint.LINE: "\n"}.get(candidate.context.joint, comma)
        first, last = whole.context, candidate.context
        context = first._replace(
            role=last.role if first.role is Role.ASSERTED else first.role,
            unclear_before=first.unclear_before or last.unclear_before,
            unclear_after=first.unclear_after or last.unclear_after,
            unclear_later=last.unclear_later,
            tail=last.tail,
            sequel=last.sequel,
        )
        whole = _joined(whole, separator, candidate)
        whole = whole._replace(context=context, is_list=True)
    return whole


def with_lists(candidates: Iterable[Candidate]) -> list[Candidate]:
    """The candidates, with those that a comma, "and" or "or" joins taken as one."""
    groups: list[list[Candidate]] = []
    for candidate in candidates:
        is_listed = bool(groups) and candidate.context.joint in _LISTED
        if not is_listed or candidate.is_boxed != groups[-1][-1].is_boxed:
            groups.append([])
        groups[-1].append(candidate)
    return [as_list(group) for group in groups]


def _definitions(document: Document, candidates: Sequence[Candidate]) -> Iterator[OwnDefinition]:
    """Those that words such as "let" announce come last, and so count before the others."""
    equations = [c for c in candidates if c.is_chain and is_name(c.head)]
    for basis, roles in ((Basis.STATED, _STATING), (Basis.ANNOUNCED, (Role.DEFINED,))):
        for candidate in (c for c in equations if c.context.role in roles):
            yield OwnDefinition(candidate.head, candidate.forms[-1].text, basis)
    if any(c.context.role is not Role.ASSERTED and not c.signs for c in candidates):
        from derive.judge.answers.own_names import definitions_in  # slow to load

        equated = {candidate.head for candidate in equations}
        yield from (one for _, one in definitions_in(document) if one.head not in equated)
