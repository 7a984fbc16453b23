"""Reading an objective, its unknowns and its constraints, with whatever the givens leave out."""

import re
from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

from derive.api.inputs import Formula, Givens, as_text, scope_of, split_up
from derive.api.leftovers import read_one, read_whole, with_conditions
from derive.api.objective_names import Names, with_features_named
from derive.api.typed_letters import letters_in
from derive.api.undefined import never_defined
from derive.evaluate.laws import laws
from derive.formula.binding import Binder, bind
from derive.formula.distributions import DISTRIBUTIONS, FAMILIES
from derive.formula.errors import FormulaError, InputError, ShapeError, UnknownNameError
from derive.formula.habits import INDEX_LETTERS
from derive.formula.operations import MOMENTS, OPTIMA
from derive.formula.scope import Scope
from derive.formula.shapes import SCALAR
from derive.formula.tree import Node, walk
from derive.judge.answers.references import Guide
from derive.notation.claims import Claim
from derive.notation.labels import label_key
from derive.notation.parse.parser import parse
from derive.notation.printing.printer import to_latex
from derive.notation.random_givens import DOTS, SAMPLE
from derive.symbolic import trees
from derive.symbolic.checking import has_value
from derive.symbolic.optima.constraints import INEQUALITIES, Constraint, constraints_of
from derive.symbolic.sizes import with_room
from derive.symbolic.uses import narrows, with_properties
from derive.symbolic.variables import is_declared, names_of
from numeric.wording import counted

Formulas = Any  # one formula, or several
MAX_UNKNOWNS = 8
_DRAWN_FROM = re.compile(r"~|∼|\\sim")
_RANGE = re.compile(rf",(?:\s|\\q?quad|\\[,; ])*([ijknt])\s*=\s*1(?:,\s*2)?{DOTS}(\w+)\s*$")
_INDEX = re.compile(r"_\{?([ijknt]{1,2})\b|\(([ijknt])\)")
_HELD = re.compile(r"(?:\||\\mid\b)[^<>=≤≥∈]*$")  # the parameters say as much
_LAW = re.compile(r"(?P<family>[\\\w{}]+)\((?P<parameters>(?:[^()|;]|\([^()]*\))*)\)")


class Objective(NamedTuple):
    name: str  # the letter of its label, if it has one
    form: Node
    variables: list[Node]
    constraints: list[Constraint]
    scope: Scope


def read_objective(
    objective: Formula, wrt: Formulas, given: Givens, subject_to: Formulas = (), sense: str = ""
) -> Objective:
    """`sense` is "min", "max", or empty for a derivative. Raises `InputError`."""
    return _read([objective], _several(subject_to), wrt, given, sense)


def read_expression(formula: Formula, given: Givens) -> tuple[Node, Scope]:
    """A formula of any shape, with no unknown. Raises `InputError`."""
    text, implied = as_text(formula)
    text, declared = with_conditions(text, scope_of(given, implied))
    names = Names([text], [], declared)

    def read(scope: Scope) -> tuple[Node, Scope]:
        guide = Guide(
            names.habits, lambda binder, claims: _prefer_plain(binder, claims[-1].members, names)
        )
        reading = read_one(text, scope, guide=guide)
        return reading.nodes[0], reading.scope

    form, scope = names.first_reading(read)
    if names.revise(scope, [form]):
        form, scope = names.first_reading(read)
    scope, rename = names.as_typed(scope)
    names.require_constants(scope, form, ())
    _require_laws_alone(declared, scope, ())
    return rename(form), names.with_given(with_properties(scope, rename(form), (), ""))


def read_posterior(likelihood: Formula, prior: Formula, wrt: Formulas, given: Givens) -> Objective:
    """The product of the two. Raises `InputError`."""
    unknown = _unknowns(wrt)[0]
    *subjects, _ = _DRAWN_FROM.split(prior) if isinstance(prior, str) else [""]
    # A density of σ² is none of σ.
    if subjects and label_key(_HELD.sub("", subjects[0])) != label_key(unknown):
        raise InputError(f"the prior is not that of {unknown}", prior, (0, len(subjects[0])))
    return _read([_as_density(f, unknown) for f in (likelihood, prior)], [], wrt, given, "max")


def _as_density(formula: Formula, unknown: str) -> Formula:
    """`Beta(a, b)` is the density of the unknown, and `x_i ~ Poisson(t)` that of all the xᵢ."""
    *subjects, law = _DRAWN_FROM.split(formula) if isinstance(formula, str) else [""]
    ranges = {index: end for index, end in _RANGE.findall(law) if subjects}
    if not (found := _LAW.fullmatch((_RANGE.sub("", law) if ranges else law).strip())):
        return formula
    family, parameters = re.sub(r"\\\w+\{|\W", "", found["family"]), found["parameters"]
    # The table's distributions are of numbers, and this is of a vector.
    if family in ("Dir", "Dirichlet") and parameters.strip("\\ ").isalpha():
        return rf"\prod_k {unknown}_k^{{{parameters}_k - 1}}"
    if family not in FAMILIES:
        return formula
    wanted = DISTRIBUTIONS[FAMILIES[family]].parameters
    if len(split_up(family, parameters, ",")) != len(wanted):
        hint = f"Write it as {FAMILIES[family]}({', '.join(wanted)})."
        raise InputError(f"{family} takes {counted(len(wanted), 'parameter')}", formula, hint=hint)
    subject = _HELD.sub("", " ".join(subjects)).strip() or unknown
    if sample := SAMPLE.fullmatch(subject):
        subject, ranges = f"{sample[1]}_i", {"i": sample[2]}
    if re.search(r"[|,]|\\mid", subject):
        hint = "Write one name before the ~, or else the density itself."
        raise InputError(f"the distribution of {subject} cannot be followed", formula, hint=hint)
    index = _INDEX.search(subject) if subject != unknown else None
    product = "".join(
        rf"\prod_{{{letter}=1}}^{{{ranges[letter]}}} " if letter in ranges else rf"\prod_{letter} "
        for letter in dict.fromkeys([*(index[1] or index[2] if index else ""), *ranges])
    )
    return f"{product}{found['family']}({subject}; {parameters})"


def _unknowns(wrt: Formulas) -> tuple[str, ...]:
    unknowns = split_up("wrt", [as_text(formula)[0] for formula in _several(wrt)], ",")
    if not 0 < len(set(unknowns)) <= MAX_UNKNOWNS:
        raise InputError(f"from 1 to {MAX_UNKNOWNS} unknowns are needed, not {len(set(unknowns))}")
    return unknowns


def _read(
    factors: list[Formula], subject_to: list[Formula], wrt: Formulas, given: Givens, sense: str
) -> Objective:
    pairs = [as_text(formula) for formula in (*factors, *subject_to)]
    declared = scope_of(given, [line for _, implied in pairs for line in implied])
    unknowns = _unknowns(wrt)
    texts = [with_features_named(text, unknowns, declared) for text, _ in pairs]
    for place in range(len(factors)):
        texts[place], declared = with_conditions(texts[place], declared)
    names = Names(texts, unknowns, declared)
    read = partial(_read_under, texts, len(factors), names, sense)
    label, form, constraints, scope = names.first_reading(read)
    if names.revise(scope, [form, *(c.gap for c in constraints)]):
        label, form, constraints, scope = names.first_reading(read)
    scope, rename = names.as_typed(scope)
    form = rename(form)
    constraints = [Constraint(rename(c.left), rename(c.right), c.relation) for c in constraints]
    variables = list(dict.fromkeys(_variable(text, scope) for text in unknowns))
    varied = names_of(variables)
    names.require_constants(scope, form, varied)
    _require_laws_alone(declared, scope, varied if sense else ())
    scope = with_properties(scope, form, varied, sense, constraints)
    scope = with_room(form, names.with_given(scope))
    if not has_value(form, scope):
        message = "in the objective: it has no value at the points tried"
        raise never_defined(message, texts[0], form, scope)
    return Objective(label, form, variables, constraints, scope)


def _require_laws_alone(given: Scope, scope: Scope, unknowns: Sequence[str]) -> None:
    """A distribution says all that there is to say of a name, and no rule would use more."""
    for name in filter(given.distributions.__contains__, laws(scope)):
        if name in unknowns:
            hint = "If it is a prior, multiply by its density, or pass it to posterior as one."
            raise InputError(f"the distribution of the unknown {name} would be ignored", hint=hint)
        if narrows(given.declared.get(name), laws(scope)[name].named):
            hint = "Write the mean as an integral over the part that is left."
            raise InputError(f"{name} has a distribution, and a given cuts it short", hint=hint)


def _several(formulas: Formulas) -> list[Formula]:
    if isinstance(formulas, (list, tuple)):
        return list(formulas)
    return [] if formulas is None else [formulas]


def _read_under(
    texts: Sequence[str], count: int, names: Names, sense: str, scope: Scope
) -> tuple[str, Node, list[Constraint], Scope]:
    """The first `count` texts are factors of the objective, and the rest are constraints."""
    label, factors, constraints = "", {}, []
    # Whatever holds the data is read first, so that its rows are counted by n.
    for place, text in sorted(enumerate(texts), key=lambda pair: names.lacks_data(pair[1])):
        if place < count:
            label, factors[place], scope = _objective(text, scope, names, sense)
        else:
            scope, found = _constraints(text, scope, names)
            constraints += found
    if count > 1:
        return "q", trees.times(*(factors[place] for place in range(count))), constraints, scope
    return label, factors[0], constraints, scope


def _prefer_plain(binder: Binder, members: Sequence[Node], names: Names) -> None:
    """Count against guesses that make a name fill a vector, make |x| a length, transpose a number,
    or make the X of Var(aX + b) an array."""
    for part in (part for member in members for part in walk(member)):
        if part.op == "broadcast" or (part.op == "norm" and not names.typed.has_norm):
            binder.penalise(4, part)
        elif part.op == "transpose" and binder.shape(part) == SCALAR:
            binder.penalise(3, part)
        elif part.op == "mul":  # the N of uᵀNu
            for left, middle, right in zip(part.args, part.args[1:], part.args[2:], strict=False):
                is_between = left.op == "transpose" and binder.shape(right).is_vector
                binder.penalise(4 * (is_between and middle.op == "size"), part)
        elif part.op in MOMENTS:
            ops = {p.op for p in walk(part, written=True)}
            is_array = part.args[0].shape != SCALAR or "det" in ops  # the |X| of E[|X|]
            binder.penalise(4 * (is_array and "transpose" not in ops), part)


def _require_scalar(names: Names, binder: Binder, claims: list[Claim]) -> None:
    _prefer_plain(binder, claims[-1].members, names)
    form = claims[-1].members[-1]
    form = form.args[0] if form.op in OPTIMA else form
    if binder.inferred and binder.shape(form) != SCALAR and not binder.errors:
        raise ShapeError("it is not a scalar")


def _objective(text: str, scope: Scope, names: Names, sense: str) -> tuple[str, Node, Scope]:
    """The letter of the objective's label, its tree, and the scope with any shapes inferred."""
    read = partial(read_whole, text, scope, place="the objective", up_to_factor=bool(sense))
    try:
        reading, claims = read(guide=Guide(names.habits, partial(_require_scalar, names)))
    except InputError:  # read without the demand, for a fault that says more
        reading, claims = read(guide=Guide(names.habits))
    form = reading.nodes[-1]
    if len(reading.nodes) != 1:
        raise InputError("in the objective: one formula is needed, not several", text, form.span)
    if _states_the_task(form, sense, names):
        return "", form.args[0], reading.scope  # a label is then that of the optimum
    if form.shape != SCALAR:
        hint = "Reduce it to one number, with a norm, a trace or a sum."
        message = f"in the objective: it is {form.shape.describe()}, not a scalar"
        raise InputError(message, text, form.span, hint)
    label = re.fullmatch(r"([^\W\d_]|[A-Z]{3})(\((?!\d)[^-+]*\))?", claims[0].label.name)
    return label[1] if label else "", form, reading.scope


def _states_the_task(form: Node, sense: str, names: Names) -> bool:
    """Whether it is the very optimum that is asked for, as `\\min_w L(w)` is in `minimize`."""
    if form.op not in (sense, f"arg{sense}") or form.args[0].shape != SCALAR:
        return False
    texts = map(to_latex, form.args[1:])
    named = {pair for text in texts for pair in letters_in(text, names.given)[:1]}
    return named == set(names.typed.varied)


def _match_sides(names: Names, binder: Binder, claims: list[Claim]) -> None:
    """One number may bound every entry. Otherwise the sides of a constraint have one shape."""
    for claim in claims:
        _prefer_plain(binder, claim.members, names)
        for left, right in pairwise(claim.members):
            arrays = [side for side in (left, right) if side.shape != SCALAR]
            if len(arrays) == 2:
                binder.apply("add", left, right)
            known = filter(None, map(binder.scope.declared.get, left.free | right.free))
            is_numeric = "number" in (left.op, right.op)
            is_plain = is_numeric or all(found.shape == SCALAR for found in known)
            for side in arrays:
                if is_plain or (not arrays[1:] and side.free <= binder.inferred.keys()):
                    binder.penalise(2, side)


def _constraints(text: str, scope: Scope, names: Names) -> tuple[Scope, list[Constraint]]:
    guide, whole = Guide(names.habits, partial(_match_sides, names)), (0, len(text))
    reading, claims = read_whole(text, scope, place="the constraint", labels=False, guide=guide)
    found: list[Constraint] = []
    for claim in claims:
        if not claim.relations or not set(claim.relations) <= {"=", *INEQUALITIES}:
            hint = 'Write an equation or an inequality, such as "A x = b" or "x >= 0".'
            raise InputError(
                "in the constraint: this is not an equation or an inequality", text, whole, hint
            )
        if claim.joint == "or":
            hint = "Solve each case by itself, and compare the results."
            raise InputError(
                "in the constraint: alternatives cannot be followed", text, whole, hint
            )
        free = INDEX_LETTERS & {name for member in claim.members for name in member.free}
        for name in scope.declared:
            if (letter := name.partition("_")[2]) in free and letter not in reading.scope:
                message = f"in the constraint: {letter} may be an index, or a label as in {name}"
                raise InputError(message, text, whole, "If it is a label, leave it out here.")
        try:
            found += constraints_of(claim.members, claim.relations)
        except FormulaError as error:
            raise InputError.blame("in the constraint", text, error) from None
    return reading.scope, found


def _variable(text: str, scope: Scope) -> Node:
    try:
        variable = bind(parse(text, scope.names()), scope)
    except UnknownNameError:
        names = ", ".join(name for name in scope.declared)
        hint = f"The names here are {names}." * bool(names)
        raise InputError(f"the unknown {text} is not in the objective", hint=hint) from None
    except FormulaError as error:
        raise InputError.blame("in the unknown", text, error) from None
    if not is_declared(variable):
        hint = "Use a name, such as w, or else w_j, σ^2 or Σ^{-1}."
        raise InputError(f"nothing can be differentiated by {text}", hint=hint)
    return variable
