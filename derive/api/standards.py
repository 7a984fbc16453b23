"""Choosing what an answer is held to, from the reference and the criteria.

Each kind of question is imported when it is first asked, so that a plain one starts quickly.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from derive.api.criteria import Criteria
from derive.api.references import require_declared, require_values, variables
from derive.compare.findings import Finding
from derive.compare.identities import compare
from derive.compare.rounding import is_numeric
from derive.evaluate.variables import base, symbols_in
from derive.formula.building import apply
from derive.formula.errors import InputError
from derive.formula.habits import ANY_CONSTANT, INTEGRATION_CONSTANTS, STEP_SIZES, USUAL_UNKNOWNS
from derive.formula.inference import Reading
from derive.formula.scope import Declaration, Scope
from derive.formula.shapes import SCALAR
from derive.formula.tree import Node, is_derivative, is_infinite, is_number, walk
from derive.judge.answers.comparisons import Standard
from derive.judge.answers.references import Guide, Readings, read_claims
from derive.judge.answers.search import Search, Wanted, is_elementary
from derive.judge.answers.standards import ranges
from derive.judge.answers.standards.solutions import Solutions
from derive.judge.answers.values import Match, equality
from derive.notation import sets
from derive.notation.claims import EQUALITIES, Claim

_MOST_READINGS = 4


class Question(NamedTuple):
    reading: Reading
    claims: list[list[Claim]]  # under each of the likeliest readings
    search: Search


def question(text: str | None, scope: Scope, criteria: Criteria) -> Question:
    """Raises `InputError`."""
    found = _question(text, scope, criteria, Guide())
    guessed = (d.shape for d in found.reading.scope.declared.values() if d.inferred)
    if set(guessed) - {SCALAR} and not _holds(found.reading.nodes, "inverse"):
        with suppress(InputError):  # a + b may be of vectors, but a(1 + b/a) shows it is not
            numbers = _question(text, scope, criteria, Guide(prefers_scalars=True))
            if all(map(is_elementary, numbers.reading.nodes)):
                of_numbers = numbers.search, numbers.reading.nodes
                return found._replace(search=found.search._replace(of_numbers=of_numbers))
    return found


def _question(text: str | None, scope: Scope, criteria: Criteria, guide: Guide) -> Question:
    respell = _respelling(criteria, scope)
    if criteria.satisfies:
        readings = _conditions(scope, criteria)
        make = partial(_satisfying, text, criteria)
    elif text is None:
        raise InputError("there is nothing to compare with", hint="Give a reference or a topic.")
    else:
        readings = [_with_constants(*each) for each in _readings(text, scope, respell, guide)]
        make = partial(_standard, criteria)
    best, claims = readings[0]
    if text is not None and not criteria.satisfies:
        require_declared(text, scope, best.scope, best.nodes)
        require_values(
            text, best.scope, [v for claim in claims for v in _values(claim.members[-1])]
        )
    likely: list[Standard] = []
    unlikely: list[Standard] = []
    for reading, claims in readings[:_MOST_READINGS]:
        try:
            standard = _in_form(make(claims, reading.scope), criteria, reading)
        except InputError:
            if reading is best:
                raise
        else:
            (likely if reading.cost == best.cost else unlikely).append(standard)
    if criteria.up_to is None and _holds(best.nodes, "antiderivative"):
        respell = partial(sets.without_constant, known=best.scope.names())
    elif text is not None and sets.is_in_degrees(text):
        respell = sets.with_degrees
    elif (
        text is not None
        and criteria.up_to is None
        and ANY_CONSTANT in best.scope.names()
        and not scope.names() & INTEGRATION_CONSTANTS
    ):
        respell = partial(sets.with_constant_of, text)
    layouts = [claims for reading, claims in readings if reading.cost == best.cost]
    wanted = _wanted(layouts[0], likely[0])
    # An interval names no variable, so an answer may give it any letter.
    named = {*best.scope.declared, wanted.labels[0].name}
    if spare := tuple(likely[0].scope.declared.keys() - named):
        wanted.labels[0] = wanted.labels[0]._replace(parameters=spare)
    return Question(best, layouts, Search(wanted, likely, unlikely, respell))


def _values(member: Node) -> list[Node]:
    """The member, or the finite ends and members of a set."""
    if member.op == "set":
        return [value for part in member.args for value in _values(part)]
    return (
        [] if any(map(is_infinite, (member, *member.args * (member.op == "holds")))) else [member]
    )


def _wanted(claims: Sequence[Claim], standard: Standard) -> Wanted:
    values = [claim.members[-1] for claim in claims]
    labels = [
        claim.label._replace(is_derivative=claim.label.is_derivative or is_derivative(value))
        for claim, value in zip(claims, values, strict=True)
    ]
    is_numbers = all(is_numeric(value, standard.scope) for value in values)
    return Wanted(labels, is_numbers, not standard.labels)


def _holds(formulas: Sequence[Node], op: str) -> bool:
    return any(part.op == op for formula in formulas for part in walk(formula))


def _with_constants(reading: Reading, claims: list[Claim]) -> tuple[Reading, list[Claim]]:
    """An indefinite integral stands for its whole chain, and an answer to it may add a constant."""
    if not _holds(reading.nodes, "antiderivative"):
        return reading, claims
    scope = reading.scope.copy()
    for name in sorted(INTEGRATION_CONSTANTS - scope.names()):
        scope.declare(name, Declaration(SCALAR))
    claims = [
        claim._replace(members=claim.members[:1], relations=())
        if claim.members[0].op == "antiderivative"
        else claim
        for claim in claims
    ]
    return reading._replace(scope=scope), claims


def _respelling(criteria: Criteria, scope: Scope) -> Callable[[str], str]:
    if criteria.up_to is None:
        return str
    if criteria.up_to == "span":
        return sets.without_span
    if criteria.up_to == "scale":
        return lambda text: sets.without_proportion(sets.without_sign(text))
    if criteria.up_to == "sign":
        return sets.without_sign
    return partial(sets.without_constant, known=scope.names())


def _readings(text: str, scope: Scope, respell: Callable[[str], str], guide: Guide) -> Readings:
    read = partial(
        read_claims, scope=scope, place="the reference", slack=1, respell=respell, guide=guide
    )
    readings = read(text)
    claims = readings[0][1]
    is_relation = _is_range(claims) or any(_is_equation(c, readings[0][0].scope) for c in claims)
    stems = {claim.label.name.rstrip("0123456789") for claim in claims} - {""}
    is_relation |= len(stems) > 1 and all(claim.joint == "or" for claim in claims[1:])
    return read(text, labels=False) if is_relation else readings


def _is_range(claims: Sequence[Claim]) -> bool:
    alternatives = [claims[0], *(claim for claim in claims if claim.joint == "or")]
    return any(
        claim.members[-1].op == "set" or not set(claim.relations) <= EQUALITIES | {"∼", "∝"}
        for claim in alternatives
    )


def _is_equation(claim: Claim, scope: Scope) -> bool:
    """A chain of forms that are always equal is only a value, worked out."""
    if len(claim.members) == 1:
        return claim.label.is_derivative and is_number(claim.members[0], 0)
    return not compare(claim.members[0], claim.members[-1], scope, points=3).agrees


def _standard(criteria: Criteria, claims: Sequence[Claim], scope: Scope) -> Standard:
    is_system = not _is_range(claims) and any(
        len(claim.members) > 1 and _is_equation(claim, scope) for claim in claims
    )
    is_loose = criteria.up_to or criteria.digits or criteria.tolerance is not None
    if is_loose and (is_system or _is_range(claims)):
        raise InputError("up_to, digits and tolerance need a reference that is a value")
    if _is_range(claims):
        return ranges.Ranges(claims, scope, _ranged(claims, scope, criteria))
    wrt = variables("wrt", criteria.wrt, scope)
    if is_system:
        from derive.judge.answers.standards.equations import Equations

        return Equations(claims, scope, [base(variable).data for variable in wrt])
    if criteria.up_to == "span":
        from derive.judge.answers.standards.spans import Span, side_by_side

        vectors = side_by_side(claims)
        if vectors is None or vectors.shape == SCALAR:
            raise InputError("in the reference: a span needs vectors of one length")
        return Span(vectors, scope)
    values = [claim.members[-1] for claim in claims]
    match = _match(criteria, values, wrt, scope)
    return Solutions(claims, scope, match, may_optimise=criteria.up_to == "argmin")


def _match(criteria: Criteria, values: Sequence[Node], wrt: list[Node], scope: Scope) -> Match:
    if criteria.digits or criteria.tolerance is not None:
        from derive.judge.answers.standards.tolerances import is_close

        if not all(is_numeric(value, scope) for value in values):
            raise InputError("digits and tolerance need a reference that works out to numbers")
        return partial(is_close, criteria.digits, criteria.tolerance)
    if criteria.up_to is None:
        return _same_order if _holds(values, "order") else equality
    if missing := [v for v in wrt if not any(base(v).data in value.free for value in values)]:
        raise InputError(f"in wrt: the reference does not hold {base(missing[0]).data}")
    if criteria.up_to == "argmin":
        return _same_minimiser(values[0], wrt)
    from derive.judge.answers.standards.tolerances import is_right_up_to

    return partial(is_right_up_to, criteria.up_to, wrt or None)


def _same_order(reference: Node, answer: Node, scope: Scope, _: str) -> Finding:
    from derive.compare.orders import same_order

    return same_order(reference, answer, scope)


def _same_minimiser(reference: Node, wrt: list[Node]) -> Match:
    is_optimiser = reference.op in ("argmin", "argmax")
    usual = [name for name in symbols_in([reference]) if name.data in USUAL_UNKNOWNS[:-1]]
    over = wrt or (list(reference.args[1:]) if is_optimiser else usual * (len(usual) == 1))
    if not over or not (is_optimiser or reference.shape == SCALAR):
        raise InputError('up_to "argmin" needs an objective, and wrt to name its variable')
    op = reference.op if is_optimiser else "argmin"

    def optimiser(node: Node) -> Node:
        if node.op in ("min", "max", "argmin", "argmax"):
            return apply(f"arg{node.op[-3:]}", *node.args)
        return apply(op, node, *over) if node.shape == SCALAR else node

    def match(expected: Node, answer: Node, scope: Scope, salt: str) -> Finding:
        return compare(optimiser(expected), optimiser(answer), scope, salt=salt)

    return match


def _ranged(claims: Sequence[Claim], scope: Scope, criteria: Criteria) -> Node | None:
    """The variable whose range is asked for: `wrt`, or else the name that stands alone."""
    members = claims[0].members
    if any(not set(claim.relations) <= {*"<>≤≥=≠∈"} for claim in claims):
        hint = "Write an inequality, or an interval such as η ∈ (0, 2]."
        raise InputError("in the reference: this relation cannot be compared", hint=hint)
    tests = [part for part in walk(members[0]) if part.op == "holds"]
    if len(members) == 1 and not tests:
        return next(iter(variables("wrt", criteria.wrt, scope)), None)
    members = members if members[1:] else list(tests[0].args)
    middle = members[1:-1] or members
    alone = [member for member in middle if member.op == "symbol"][:1]
    names = symbols_in(members)
    steps = [name for name in names if name.data in STEP_SIZES and name.shape == SCALAR]
    # With nothing declared, a region of the plane is the same set along any one of its axes.
    is_region = all(n.shape == SCALAR and scope.declared[n.data].inferred for n in names)
    found = variables("wrt", criteria.wrt, scope) or alone or steps or names[: is_region or None]
    if len(found) != 1 or found[0].op != "symbol" or found[0] not in names:
        raise InputError("in the reference: say with wrt which one name this is a range of")
    return found[0]


def _conditions(scope: Scope, criteria: Criteria) -> Readings:
    from derive.judge.answers.standards.conditions import RELATIONS

    claims: list[Claim] = []
    for text in criteria.satisfies:
        reading, found = read_claims(text, scope, place="satisfies", labels=False)[0]
        for claim in found:
            if not claim.relations or not set(claim.relations) <= RELATIONS:
                raise InputError("in satisfies: this is not an equation or an inequality", text)
        scope, claims = reading.scope, claims + found
    members = [member for claim in claims for member in claim.members]
    return [(reading._replace(nodes=members), claims)]


def _satisfying(
    example: str | None, criteria: Criteria, conditions: Sequence[Claim], scope: Scope
) -> Standard:
    """A reference, if there is one, is one of the right answers."""
    from derive.judge.answers.standards.conditions import Conditions

    claims = read_claims(example, scope, place="the reference")[0][1] if example else []
    standard = Conditions(conditions, scope, _subject(conditions, claims, criteria, scope))
    if claims and all(name.data in scope for c in claims for name in symbols_in(c.members)):
        comparison = standard.compare(claims, "")
        if comparison.is_wrong:
            raise InputError(f"in the reference: {comparison.reason}", example or "")
    return standard


def _subject(
    conditions: Sequence[Claim], claims: Sequence[Claim], criteria: Criteria, scope: Scope
) -> Node:
    """The name in the conditions that an answer stands for. `claims` are the reference's."""
    names = symbols_in(member for claim in conditions for member in claim.members)
    labelled = [name for name in names if any(c.label.name == name.data for c in claims)]
    undeclared = [name for name in names if scope.declared[name.data].inferred]
    everywhere = [n for n in names if all(n in symbols_in(c.members) for c in conditions)]
    guesses = (variables("wrt", criteria.wrt, scope), labelled, undeclared, everywhere)
    found = next((names for names in guesses if len(names) == 1), None)
    if found is None or found[0].op != "symbol" or found[0] not in names:
        raise InputError("in satisfies: say with wrt which one name the answer stands for")
    return found[0]


def _in_form(standard: Standard, criteria: Criteria, reading: Reading) -> Standard:
    if not (criteria.form or criteria.uses):
        return standard
    from derive.judge.answers.standards.forms import InForm

    named = variables("uses", criteria.uses, reading.scope)
    uses = [str(node.data if node.op == "size" else base(node).data) for node in named]
    return InForm(standard, criteria.form, uses, reading.nodes)
