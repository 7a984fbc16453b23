"""Expectations and variances, with their conditions."""

from collections.abc import Sequence

from derive.formula.binding.binder import Binder
from derive.formula.binding.distributions import bind_distribution, family_and_parameters
from derive.formula.binding.events import event, is_event, owner_of, random_name
from derive.formula.caveats import unintended
from derive.formula.degrees import is_polynomial
from derive.formula.doubts import Doubt
from derive.formula.errors import NotationError, NotRandomError
from derive.formula.functions import FUNCTIONS, SPELLINGS
from derive.formula.names import BAR
from derive.formula.scope import Scope
from derive.formula.shapes import SCALAR, Shape
from derive.formula.tree import Node, size, unused_variable, variable
from derive.formula.written import full_name, names_in


def moment(binder: Binder, written: Node, op: str) -> Node:
    arguments = [arg for arg in written.args if arg.op not in ("given", "under")]
    conditions = [part for arg in written.args if arg.op == "given" for part in arg.args]
    if len(arguments) > 1 + (op == "covariance"):
        raise NotationError(f"{written.data} cannot be called with these arguments", written.span)
    for name in filter(None, map(full_name, conditions)) if binder.scope.infers_random else ():
        random_name(binder, name, written.span)
    values = list(map(binder.bind, arguments))
    scope = binder.scope
    has_randomness = bool(scope.distributions) or any(map(scope.is_random, scope.declared))
    is_random = any(binder.is_random(name) for value in values for name in value.free)
    is_data = op != "expectation" and all(binder.shape(value).is_vector for value in values)
    is_data = is_data and (written.data.islower() or not (has_randomness or binder.may_be_random))
    if is_data and not is_random:
        return of_data(binder, values, written.data)
    _require_plain_subscript(binder, written, values)
    if not has_randomness:
        hint = 'Say what is, as in "ε ~ N(0, σ^2 I)" or "x: random".'
        raise NotRandomError("nothing here is known to be random", written.span, hint)
    return moment_of(
        binder, "variance" if op == "covariance" and not values[1:] else op, values, conditions
    )


def standardised(binder: Binder, written: Node) -> Node | None:
    """The standard deviation or the correlation of random numbers. Of vectors, it is the data's."""
    given = [arg for arg in written.args if arg.op == "given"]
    operands = [arg for arg in written.args if arg.op != "given"]
    names = {name.removesuffix(BAR) for name in names_in(written)}
    is_random = any(binder.is_random(n) or is_random_value(binder.scope, n) for n in names)
    # A document says what is random only after its step is bound, and no lone number has a spread.
    is_random |= binder.may_be_random and any(map(binder.scope.is_random, binder.scope.declared))
    if not is_random or len(operands) > 2:
        return None
    if any(binder.bind(operand).shape != SCALAR for operand in operands):
        return None
    variances = (Node("apply", (operand, *given), "Var", span=written.span) for operand in operands)
    spread = binder.apply("sqrt", binder.apply("mul", *map(binder.bind, variances)))
    if len(operands) != FUNCTIONS[SPELLINGS[written.data.lower()]].arity:
        return None
    if not operands[1:]:
        return spread
    return binder.apply(
        "div", binder.bind(Node("apply", written.args, "Cov", span=written.span)), spread
    )


def _require_plain_subscript(binder: Binder, written: Node, values: list[Node]) -> None:
    """E_z[x z] may hold x still, or take z given x, and we average over both."""
    random = {name for value in values for name in value.free if binder.is_random(name)}
    for below in (arg.data for arg in written.args if arg.op == "under"):
        law = below.args[-1] if below.op == "chain" else below
        if family_and_parameters(law) and not random & binder.scope.distributions.keys():
            hint = 'Put it among the givens, as in "x ~ N(0, 1)".'
            raise NotationError("a distribution cannot be named here", written.span, hint)
        if len(random) < 2:
            continue
        if below.op == "missing" or (below.free & random and not random <= below.free):
            if not binder.may_be_random:
                message = "this subscript leaves open what is held still"
                raise NotationError(message, written.span, "Write the condition, as in E[y | x].")
            binder.caveats.append(unintended("the expectation is over all that is random"))


def of_data(binder: Binder, values: list[Node], word: str) -> Node:
    spread, count = binder.apply("cov", values[0], values[-1]), values[0].shape.length
    if word.islower() or not binder.doubts.choose(Doubt.SPREAD_DIVIDES_BY_COUNT):
        return spread
    return binder.apply("mul", binder.apply("div", size(count.shifted(-1)), size(count)), spread)


def moment_of(binder: Binder, op: str, values: list[Node], conditions: Sequence[Node] = ()) -> Node:
    """The moment of shaped values, under written conditions."""
    held, events, settings = _conditions(binder, conditions)
    first, names = values[0], tuple(sorted({name.data for name in held}))
    used = frozenset[str]().union(*(part.free for part in (*values, *held, *events)))
    named = _ancestors(binder.scope, used)
    if binder.guesses:
        fit_distributions(binder, named)
    is_posterior = any(_ancestors(binder.scope, {name}) - set(names) for name in names)
    if events or is_posterior or not all(_is_gaussian(binder.scope, name) for name in names):
        first = binder.apply("given", first, *held, *events)
    is_exact = not (events or is_posterior) and _is_exact(binder.scope, values, named - set(names))
    if named - set(names) and not is_exact and not binder.errors:
        first = binder.apply("estimated", first)
    node = binder.apply(op, first, *values[1:], data=names or None)
    for name, value in settings:
        node = binder.apply("at", node, name, value)
    return node


def _conditions(
    binder: Binder, conditions: Sequence[Node]
) -> tuple[list[Node], list[Node], list[tuple[Node, Node]]]:
    """The names that are held still, the events, and the value that `X = x` gives a held name.
    Conditions that are not random change nothing."""
    held, events, settings = [], [], []
    for condition in conditions:
        name = full_name(condition) or ""
        if (own := owner_of(binder, name)) and (own != name or name in binder.arguments):
            source = binder.random_symbol(own)
            if own == name or source.shape == SCALAR:  # the x of E[Y | x] is a value of X
                held.append(source)
                settings.append((source, binder.bind(condition)))
                continue
        is_setting = condition.op == "chain" and condition.data == ("=",)
        if is_setting and condition.args[1].op == "number" and condition.args[0].op == "name":
            random_name(binder, condition.args[0].data, condition.span)  # the D of E[Y | D = 1]
        is_fixed = not any(
            binder.is_random(n) or n in binder.scope.definitions for n in names_in(condition)
        )
        if is_fixed and (condition.op == "chain" or not is_event(binder, condition)):
            continue
        if is_event(binder, condition) and not is_setting:
            events.append(event(binder, condition))
            continue
        with binder.setting(prefers_scalars=is_setting):
            subject, *value = map(binder.bind, condition.args if is_setting else [condition])
        if subject.op == "symbol" and not any(binder.is_random(n) for v in value for n in v.free):
            held.append(subject)
            settings += [(subject, each) for each in value]
        elif is_setting:
            events.append(event(binder, condition))
        elif random := set(filter(binder.is_random, subject.free)):
            # Of the few values that an unnamed distribution takes, a sum would give away each.
            if subject.shape != SCALAR or not random <= binder.scope.distributions.keys():
                raise NotationError("only a whole random name can be conditioned on", subject.span)
            level = variable(
                unused_variable(
                    binder.scope.names()
                    | binder.arguments.keys()
                    | {name.data for name, _ in settings}
                    | subject.free
                )
            )
            events.append(binder.apply("both", binder.apply("holds", subject, level, data="=")))
            settings.append((level, subject))
    return held, events, settings


def _ancestors(scope: Scope, names: frozenset[str] | set[str]) -> set[str]:
    """Those of `names` that have a named distribution, and those that their parameters hold."""
    found, pending, seen = set(), list(names), set()
    while pending:
        name = pending.pop()
        if name not in seen:
            seen.add(name)
            if name in scope.distributions:
                found.add(name)
                pending += names_in(scope.distributions[name])
            elif name in scope.definitions:
                pending += names_in(scope.definitions[name].body)
    return found


def is_random_value(scope: Scope, name: str) -> bool:
    """Whether it is random, or is defined by names that have named distributions."""
    return scope.is_random(name) or bool(_ancestors(scope, {name}))


def _is_gaussian(scope: Scope, name: str) -> bool:
    found = name in scope.distributions and family_and_parameters(scope.distributions[name])
    return bool(found and found[0] == "N")


def _is_exact(scope: Scope, values: list[Node], names: set[str]) -> bool:
    """Whether it is the mean of a polynomial, which needs no integral."""
    for name in names:
        _, parameters = family_and_parameters(scope.distributions[name]) or ("", ())
        parameters = parameters[-1:] if _is_gaussian(scope, name) else parameters
        if any(_ancestors(scope, names_in(parameter)) & names for parameter in parameters):
            return False
    return all(is_polynomial(value, names) for value in values)


def fit_distributions(binder: Binder, names: set[str]) -> None:
    """Bind the laws of the random names too, so that their parameters get shapes that fit."""
    for name in sorted(names - set(binder.expanding)):
        if (declaration := binder.declaration(name)) is None:
            continue
        is_number = declaration.shape == SCALAR and not declaration.inferred
        with binder.setting(expanding=(*binder.expanding, name), prefers_scalars=is_number):
            law = bind_distribution(binder, binder.scope.distributions[name])
        if law.op != "normal":
            continue
        spread = law.args[-1]
        if spread.op == "symbol":
            binder.suppose(spread.data, "positive" if spread.shape == SCALAR else "spd")
        if spread.shape != SCALAR and not declaration.shape.is_matrix:
            rows = declaration.shape.length
            if not binder.solver.match(spread.shape, Shape(rows, rows)):
                binder.misfit(f"{{0}} is not a covariance for {name}", Node("normal", (spread,)))
