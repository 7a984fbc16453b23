"""Checking one document: its comments, its statements and their steps."""

import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Sequence
from itertools import count, pairwise, takewhile

from derive.document.model import Directive, Document, Formula, Heading
from derive.document.prose import phrases
from derive.document.prose.definitions import Remark, remarks
from derive.document.prose.phrases import SUMMATION_CONVENTION
from derive.document.statements.cutting import Form, Statement, statements
from derive.formula.binding.distributions import family_and_parameters
from derive.formula.errors import InputError
from derive.formula.habits import OTHER_PROBABILITIES
from derive.formula.scope import SUMMATION, Scope
from derive.formula.written import full_name
from derive.judge.steps.chains import StepChain
from derive.judge.steps.functions import only_called
from derive.judge.steps.links import EQUALS, ORDERINGS
from derive.judge.steps.log import StepLog
from derive.judge.steps.lone_formulas import faults_in
from derive.judge.steps.memory import DEPENDENT, IDENTICAL, INDEPENDENT, Equation, Memory
from derive.judge.steps.openings import open_chain
from derive.judge.steps.passages import passages, reused_names
from derive.judge.steps.patterns import (
    complemented,
    definable,
    example_kinds,
    imaginary_units,
    is_simple,
    names_in,
    stated_quality,
    whole_names,
)
from derive.judge.steps.properties import mentioned_in
from derive.judge.steps.randomness import written_densities
from derive.judge.steps.ranges import take_ranges
from derive.judge.steps.records import WRONG, Report, Step
from derive.judge.steps.wording import Wording
from derive.notation.givens import read_givens
from derive.notation.lex.macros import Traced

_AND = re.compile(r"(?i)[^.]{0,60}$")
_FEW_WORDS, _SENTENCE = 20, 160  # in characters
_LOOKAHEAD, _EXPLAINING = 12, 5  # in statements


def checked(
    path: str, document: Document, givens: Scope, trusted: bool = True, is_partial: bool = False
) -> Report:
    """With `trusted` false, the document can neither add givens nor silence a step.

    With `is_partial`, the givens may leave out relations between their names, such as ∑θ = 1.
    """
    items = [item for item in statements(document) if trusted or not isinstance(item, Directive)]
    said = [item for item in items if isinstance(item, Statement)]
    memory, warnings = Memory(givens, trusted, is_partial), [*document.warnings]
    _survey(said, memory)
    parts = list(passages(items))
    memory.reused = reused_names(parts, memory.reader)
    openers = {id(passage[0]) for passage in parts if passage}
    log, spoken, places = StepLog(memory.policy), remarks(said), count()
    silenced: list[Directive] = []
    pending: list[Directive] = []
    for at, item in enumerate(items):
        if id(item) in openers:
            memory.start_passage()
        if isinstance(item, Directive):
            (silenced if item.text.lower().split()[:1] == ["ignore"] else pending).append(item)
        elif isinstance(item, Heading):
            memory.start_section()
        else:
            warnings += _take_givens(pending, memory)
            pending = []
            if re.search(SUMMATION_CONVENTION, item.prose):
                memory.give(read_givens(SUMMATION, memory.givens))
            for remark in spoken.get(place := next(places), ()):
                _take_remark(remark, memory)
            memory.lead = f"{memory.lead} {item.prose}"[-2 * _SENTENCE :]
            _take_independence(item.prose, memory)
            _take_densities(item.forms, memory)
            take_ranges(item, said[place - 1] if place else None, memory)
            with log.contained(item.forms[0]):
                memory.is_amid_prose = _is_amid_prose(items[max(at - 1, 0) : at + 2], item)
                _follow(item, items[at + 1 : at + _LOOKAHEAD], memory, log)
                _inspect(item, memory, log)
    warnings += _take_givens(pending, memory)
    steps = log.steps(Wording(document, said, memory.has_givens))
    return Report(path, _unsilenced(steps, _silenced(silenced, said)), said, warnings)


def _follow(
    statement: Statement,
    ahead: Sequence[Statement | Directive | Heading],
    memory: Memory,
    log: StepLog,
) -> None:
    forms, tree = statement.forms, memory.reader.readable
    memory.interlude += len(statement.prose.strip())
    if fault := statement.formula.fault:
        log.add_unreadable(forms[0], fault)
        return
    if len(forms) < 2:
        return
    memory.advance()
    section = takewhile(lambda item: isinstance(item, Statement), ahead)
    following = [item for item in section if isinstance(item, Statement)]
    later = _explanations(following[:_EXPLAINING])
    _take_surroundings(statement, following[:_EXPLAINING], memory)
    for left, right in (explanation.forms[:2] for explanation in later if explanation.forms[1:]):
        if right.relation in EQUALS and (head := definable(tree(left))):
            memory.define(head, right)
    for other in (statement, *later):
        _take_declarations(other.forms, memory)
    after = following[0].prose[: _SENTENCE // 2] if following else ""
    _take_independence(". ".join([*(form.note + form.remark for form in forms), after]), memory)
    for other in later:
        _take_quality(other.forms, memory)
    memory.chain = [*filter(None, map(tree, forms))]
    memory.imaginary_units = set().union(*map(imaginary_units, memory.chain))
    memory.ahead = [other.forms for other in following if other.forms[1:]]
    labelled = (
        [Form(part, form.formula), Form(value, form.formula, "=")]
        for form in forms
        for part, value in form.labels
    )
    memory.equalities += filter(None, map(memory.equality, (*labelled, forms)))
    chain = StepChain(statement, memory, log)
    with chain.next_link(forms[1]):
        open_chain(chain)
    chain.follow()
    chain.close()
    _take_quality(forms, memory)
    memory.interlude = 0


def _inspect(statement: Statement, memory: Memory, log: StepLog) -> None:
    if memory.trusted and statement.formula.style != "inline" and not statement.formula.fault:
        for fault in faults_in(statement.forms, memory):
            log.add_fault(fault)


def _is_amid_prose(near: Sequence[Statement | Directive | Heading], statement: Statement) -> bool:
    """Whether the sentences before and after a statement say more than "so" or "then"."""
    others = [item for item in near if isinstance(item, Statement) and item is not statement]
    has_inline = any(other.formula.style == "inline" and other.nearby.strip() for other in others)
    after = [item for item in near[-1:] if isinstance(item, Statement)]
    return has_inline or any(len(item.nearby.strip()) > _FEW_WORDS for item in (statement, *after))


def _take_surroundings(statement: Statement, following: list[Statement], memory: Memory) -> None:
    """The sentence after a step often gives its reason, as in "because rᵀH = 0"."""
    inline = [
        *takewhile(lambda s: s.formula.style == "inline" and len(s.nearby) < _SENTENCE, following)
    ]
    stated = (s.forms for s in inline if len(s.forms) == 2 and s.forms[1].relation == "=")
    is_displayed = statement.formula.style != "inline"
    reasons = (Equation(forms[0], forms[1], memory.number) for forms in stated if is_displayed)
    memory.reasons = [memory.with_names(reason) for reason in reasons]
    *_, total, last = statement.forms
    if statement.forms[2:] and last.text.strip() == "1":  # weights that add up to 1
        memory.reasons.append(memory.with_names(Equation(total, last, memory.number)))
    for before, other in pairwise([statement, *inline] if is_displayed else ()):
        take_ranges(other, before, memory)
    if statement.arrow:
        memory.arrowed = statement.formula
    if statement.forms[1].relation in (*ORDERINGS, "≠"):
        memory.bounded |= dict.fromkeys(memory.names(*statement.forms), memory.number)


def _take_declarations(forms: list[Form], memory: Memory) -> None:
    """What a statement shows of its names' shapes and distributions."""
    tree = memory.reader.readable
    for form in forms[1:]:
        if form.relation == "∈":
            memory.place_in(forms[0], form)
        elif form.relation == "~" and (law := tree(form)):
            # X | N ∼ Binomial(N, p) is a hierarchy, but θ | y ∼ Beta(1 + y, 1) is a posterior.
            head, *held = re.split(r"\||\\mid\b", forms[0].text, maxsplit=1)
            parents = [tree(Form(Traced.of(text), form.formula)) for text in held]
            known = law.free & memory.distributions.keys()
            if name := tree(Form(Traced.of(head), form.formula) if held else forms[0]):
                is_new = name.free.isdisjoint(memory.distributions)
                memory.state_law(name, law)
                if all(is_new and p and p.op == "name" and p.data in known for p in parents):
                    memory.distribute(name, law)
                elif not is_new:  # from here on, a bare E[θ] may be of either
                    memory.distributions.pop(full_name(name) or "", None)
    for written in filter(None, map(tree, forms)):
        if chances := complemented(written):
            memory.adopt(memory.habits | dict.fromkeys(chances, (("scalar", 0), ("vector", 1))))
        for question, kind in example_kinds(written).items():
            memory.expect(question, kind, (("vector", 1), ("rows", 1)))


def _take_densities(forms: list[Form], memory: Memory) -> None:
    for form in forms:
        tree = memory.reader.readable(form)
        if tree and not tree.free.isdisjoint(OTHER_PROBABILITIES):
            memory.densities |= written_densities(tree)


def _take_independence(prose: str, memory: Memory) -> None:
    """It is kept as a quality of no name in particular. Words that limit it end it."""
    for found in re.finditer(phrases.INDEPENDENCE, prose):
        memory.qualities.pop(("", DEPENDENT), None)
        if found["denied"]:
            memory.qualities["", DEPENDENT] = memory.place
        for quality in INDEPENDENT, IDENTICAL:
            if found["limited"] or found["given"]:
                memory.qualities.pop(("", quality), None)
            elif found["identical"] or quality == INDEPENDENT:
                memory.qualities["", quality] = memory.place


def _take_quality(forms: list[Form], memory: Memory) -> None:
    subject, value = map(memory.reader.readable, (forms[0], forms[-1]))
    is_equated = len(forms) > 1 and all(form.relation in ("=", "∈") for form in forms[1:])
    if is_equated and subject and value and (stated := stated_quality(subject, value)):
        memory.qualities[stated] = memory.place


def _take_remark(remark: Remark, memory: Memory) -> None:
    head = definable(memory.reader.readable(remark.name))
    if stated := remark.chance:
        law = Form(Traced.of(stated.law), remark.name.formula)
        name, tree = map(memory.reader.readable, (remark.name, law))
        if name and stated.givens:
            memory.describe(name, stated.givens, tree.free if tree else frozenset())
        elif name and tree and family_and_parameters(tree):
            memory.distribute(name, tree, stated.is_exact)
    elif remark.space:
        memory.place_in(remark.name, remark.space)
    elif head and remark.quality:
        memory.qualities[head.name, remark.quality] = memory.place
    elif head and remark.shape and not head.indices:
        memory.declare(remark.name.text, remark.shape)
    elif head and remark.value and head.name not in memory.givens:
        value = memory.reader.readable(remark.value)
        if value and not is_simple(value):
            memory.define(head, remark.value)


def _survey(said: Sequence[Statement], memory: Memory) -> None:
    """The clues that come from the whole document."""
    forms = [form for statement in said if not statement.formula.fault for form in statement.forms]
    memory.mentioned = mentioned_in(" ".join({s.nearby for s in said}))
    memory.reader.survey(forms)
    trees = [*filter(None, map(memory.reader.readable, forms))]
    for tree in trees:
        memory.mentions.update(names_in(tree))
        memory.uses.update(whole_names(tree))
    memory.only_called = only_called(trees, memory.uses)


def _take_givens(directives: list[Directive], memory: Memory) -> list[str]:
    """Comments that stand together may refer to each other. One that cannot be read is left out."""
    try:
        if directives:
            memory.give(read_givens([directive.text for directive in directives], memory.givens))
    except InputError as error:
        if len(directives) > 1:
            return [warning for one in directives for warning in _take_givens([one], memory)]
        source, _, offset = directives[0]
        place = f"{source.path or 'the text'}:{source.line_of(offset)}"
        return [f"{place}: this given was not used: {error}"]
    return []


def _explanations(following: list[Statement]) -> list[Statement]:
    """The "where …" that follows a statement, with whatever its sentence goes on to define."""
    if not following or not (following[0].aside or re.match(phrases.WHERE, following[0].prose)):
        return []
    rest = takewhile(lambda s: s.formula.style != "display" and _AND.match(s.prose), following[1:])
    return [following[0], *rest]


def _silenced(comments: list[Directive], said: list[Statement]) -> set[int]:
    """`derive: ignore` silences the forms on its line or, on a line alone, the next formula's."""
    by_line: dict[tuple[int, int], list[Form]] = defaultdict(list)
    by_formula: dict[int, list[Form]] = defaultdict(list)
    in_order: dict[int, list[tuple[Form, Formula]]] = defaultdict(list)
    for statement in said if comments else ():
        for form in statement.forms:
            for line in range(form.line, form.source.line_of(form.span[1] - 1) + 1):
                by_line[id(form.source), line].append(form)
            by_formula[id(statement.formula)].append(form)
            in_order[id(form.source)].append((form, statement.formula))
    quiet: list[Form] = []
    for source, _, offset in comments:
        beside, forms = by_line[id(source), source.line_of(offset)], in_order[id(source)]
        place = bisect(forms, offset, key=lambda pair: pair[0].span[0])
        if not beside and place < len(forms):
            form, formula = forms[place]
            is_inside = formula.span[0] < offset
            beside = by_line[id(source), form.line] if is_inside else by_formula[id(formula)]
        quiet += beside
    return set(map(id, quiet))


def _unsilenced(steps: list[Step], quiet: set[int]) -> list[Step]:
    kept: list[Step] = []
    slip_is_quiet = False
    for step in steps:
        is_quiet = id(step.after[-1]) in quiet
        if step.status == WRONG and not step.repair:
            slip_is_quiet = is_quiet
        if not is_quiet and not (step.repair and slip_is_quiet):
            kept.append(step)
    return kept
