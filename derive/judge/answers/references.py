"""Reading a formula of the problem itself, as warily as an answer is read."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from derive.document.formats.answer import answer_document
from derive.document.prose.roles import Role
from derive.formula.binding import Binder
from derive.formula.caveats import Kind, has_kind
from derive.formula.doubts import Doubt, Doubts, Weight
from derive.formula.errors import FormulaError, InputError, NotationError
from derive.formula.habits import Options
from derive.formula.inference import Reading, infer
from derive.formula.operations import LOOPS
from derive.formula.scope import Scope
from derive.formula.tree import Node, walk
from derive.judge.answers.candidates import Answer, Candidate, as_list, read_answer
from derive.notation.claims import EQUALITIES, Claim, with_members
from derive.notation.clauses import Basis
from derive.notation.lex.macros import Traced
from derive.notation.reading import Prepared, notations_of, prepare

Readings = list[tuple[Reading, list[Claim]]]


class Guide(NamedTuple):
    """What a caller knows of a formula that the givens do not say."""

    habits: Mapping[str, Options] = {}  # as `Guesses` takes them
    # Sees each attempt at a reading, and may penalise it, or raise to rule it out.
    require: Callable[[Binder, list[Claim]], None] = lambda binder, claims: None
    prefers_scalars: bool = False
    chosen: tuple[Doubt, ...] = ()  # to be settled the second way


def formula_of(text: str) -> Traced:
    """The formula alone, with its macros expanded. Raises `FormulaError`."""
    return _whole(read_answer(answer_document(text), lambda word: True)).math


# These change what a sign means, so a reference that has one is also read the other way.
_OTHER_SENSES = (
    Doubt.BARS_ARE_ENTRYWISE,
    Doubt.D_IS_DIFFERENTIAL,
    Doubt.EXP_IS_OF_MATRIX,
    Doubt.KRONECKER_IS_OUTER,
    Doubt.C_IS_BINOMIAL,
    Doubt.J_IS_IMAGINARY,
    Doubt.INFORMATION_IN_BITS,
    Doubt.BRACKETS_ARE_FLOOR,
    Doubt.LOG_IS_DECIMAL,
)


def read_claims(
    text: str,
    scope: Scope,
    *,
    place: str,
    notation: str | None = None,
    labels: bool = True,
    slack: int = 0,
    respell: Callable[[str], str] = str,
    guide: Guide | None = None,
) -> Readings:
    """The readings of `text`, the best first. Raises `InputError`.

    With `slack`, other shapes and other ways to group the formula are among them.
    """
    guide = guide or Guide()
    math, usual, grouping = None, Doubts(*guide.chosen), list[Doubt]()
    try:
        answer = read_answer(answer_document(text), lambda word: True)
        math = _whole(answer).math
        formula = respell(math.text)
        likely = notations_of(formula, notation)
        notation = "r" if "r" in likely and "<-" in formula else likely[0]
        own = [one for one in answer.definitions if one.basis is Basis.ANNOUNCED]
        parse = partial(prepare, formula, notation, scope, own=own, labels=labels)

        def read(doubts: Doubts) -> Readings:
            prepared = parse(doubts)
            grouping.extend(doubts.met if doubts is usual else ())
            return _readings(prepared, slack, guide, doubts)

        try:
            found = read(usual)
        except FormulaError:
            if not (found := _read_otherwise(read, usual)):
                raise
    except FormulaError as error:
        error.span = math.origin(error.span) if math and error.span else error.span
        raise InputError.blame(f"in {place}", text, error) from None
    if has_kind(found[0][0].caveats, Kind.GENEROUS):
        return _read_otherwise(read, usual) or found
    if slack:
        even = [d for d in usual.met if d.weight is Weight.EVEN or d in _OTHER_SENSES]
        found[1:1] = _second_readings(read, [*dict.fromkeys(even + grouping)], found[0][0])
    return found


def _whole(answer: Answer) -> Candidate:
    """All that it puts forward. Nothing else may stand there but definitions and remarks."""
    beside = (Role.DEFINED, Role.REMARK, Role.CONDITION)
    stated = [c for c in answer.candidates if c.context.role not in beside and not c.is_mention]
    if boxed := [one for one in stated if one.is_boxed]:  # Its working need not be readable.
        stated = [one._replace(math=one.forms[-1]) if len(one.forms) > 2 else one for one in boxed]
    if not stated:
        raise NotationError("there is no formula here")
    whole = as_list(stated)
    word = whole.context.unclear_before or whole.context.unclear_after
    if whole.fault or word or whole.is_cancelled or whole.context.role is Role.WITHDRAWN:
        message = f"the word “{word}” may change its meaning" if word else "it is taken back"
        raise NotationError(whole.fault or message, hint="Write it as a formula alone.")
    return whole


def _second_readings(
    read: Callable[[Doubts], Readings], doubts: list[Doubt], best: Reading
) -> Readings:
    """Those that group it in another way. One that is as likely as the first costs no more."""
    found: Readings = []
    for doubt in (doubt for doubt in doubts if doubt.weight is not Weight.RARE):
        with suppress(FormulaError):
            other, claims = read(Doubts(doubt))[0]
            if other.nodes != best.nodes and other.cost <= best.cost + 1:
                cost = best.cost + (doubt.weight is not Weight.EVEN or other.cost > best.cost)
                found.append((other._replace(cost=cost), claims))
    return found


_OF_BARS = (Doubt.BARS_ARE_NORM, Doubt.BARS_ARE_ENTRYWISE)


def _read_otherwise(read: Callable[[Doubts], Readings], usual: Doubts) -> Readings:
    """By another convention, under which the formula needs no generous reading."""
    for doubt in usual.met:
        if doubt.weight is Weight.EITHER or doubt in _OF_BARS:
            with suppress(FormulaError):
                found = read(Doubts(doubt))
                if not has_kind(found[0][0].caveats, Kind.GENEROUS):
                    return found
    return []


def _readings(prepared: Prepared, slack: int, guide: Guide, doubts: Doubts) -> Readings:
    layout: list[Claim] = []

    def read(binder: Binder) -> list[Node]:
        binder.may_be_random, binder.prefers_scalars = False, guide.prefers_scalars
        layout[:] = prepared.claims(binder)
        for claim in layout:
            if len(claim.members) > 1 and binder.guesses and set(claim.relations) <= EQUALITIES:
                binder.apply("add", *claim.members)
        guide.require(binder, layout)
        return [member for claim in layout for member in claim.members]

    readings = infer(read, prepared.scope, doubts=doubts, habits=guide.habits, slack=slack)
    # The T of (1/T) ∑ₜ₌₁ᵀ was guessed before its sum showed it to be a count.
    ends = (part.args[2] for node in readings[0].nodes for part in walk(node) if part.op in LOOPS)
    counts = {end.data for end in ends if end.op == "symbol" and end.data not in prepared.scope}
    if counts := counts - guide.habits.keys():
        habits = {**guide.habits, **dict.fromkeys(counts, (("size", 0),))}
        return _readings(prepared, slack, guide._replace(habits=habits), doubts)
    return [(reading, with_members(layout, reading.nodes)) for reading in readings]


def read_formula(
    text: str, scope: Scope, *, place: str = "the formula", notation: str | None = None
) -> Reading:
    """One formula of the problem itself, without its label, as `nodes[0]`. Raises `InputError`."""
    reading, claims = read_claims(text, scope, place=place, notation=notation)[0]
    if len(reading.nodes) != 1:
        raise InputError(
            f"in {place}: one formula is needed, not several", text, claims[-1].members[-1].span
        )
    return reading
