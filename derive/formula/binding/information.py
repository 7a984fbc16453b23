"""Entropy, divergence, and the functions that describe a distribution, such as M_X(t)."""

from collections.abc import Sequence
from fractions import Fraction

from derive.formula.averages import averaged
from derive.formula.binding.binder import Binder
from derive.formula.binding.distributions import bind_distribution, family_and_parameters
from derive.formula.binding.events import random_name
from derive.formula.binding.moments import is_random_value, moment_of
from derive.formula.binding.probabilities import (
    calls_in,
    mass,
    over_values,
    probability,
    split_conditions,
)
from derive.formula.distributions import density, density_within, row_of, support
from derive.formula.doubts import Doubt
from derive.formula.errors import NotationError
from derive.formula.habits import (
    CDF,
    DENSITIES,
    DISTANCE,
    DIVERGENCES,
    ENTROPY,
    MGF,
    MUTUAL_INFORMATION,
    PGF,
)
from derive.formula.operations import JUMPS
from derive.formula.tree import (
    INFINITY,
    MINUS_INFINITY,
    Node,
    number,
    unused_variable,
    variable,
    walk,
)
from derive.formula.written import full_name, names_in, ungrouped


def described(binder: Binder, head: Node, group: Node) -> Node | None:
    """The value of `head` called on `group`, if it is one of these."""
    name, signs = full_name(head) or "", group.data.separators
    if (name in DIVERGENCES and signs in ("‖", ",", "|")) or (name, signs) == (DISTANCE, "‖"):
        value = _divergence(binder, *map(ungrouped, group.args))
    elif name == ENTROPY or (name == ENTROPY.lower() and _has_named_law(binder, group)):
        value = _entropy(binder, *split_conditions(group)[:2])
    elif name == MUTUAL_INFORMATION and signs[:1] in (";", ",") and signs[1:2] in ("", "|"):
        value = _shared_information(binder, group.args)
    elif head.op == "sub" and not signs and _is_of_random_value(binder, head):
        return _function_of_distribution(binder, head.args[0].data, head.args[1], group.args[0])
    else:
        return None
    if value is not None and binder.doubts.choose(Doubt.INFORMATION_IN_BITS):
        return binder.apply("div", value, binder.apply("log", number(2)))
    return value


def _has_named_law(binder: Binder, group: Node) -> bool:
    """In a question, the h(X) of such an X is its differential entropy, unless it is averaged."""
    is_question = not binder.may_be_random and binder.work == 1
    return is_question and full_name(group.args[0]) in binder.scope.distributions


def _is_of_random_value(binder: Binder, head: Node) -> bool:
    """As M_X and M_{X+Y} are."""
    is_formula = len(head.args) == 2 and head.args[1].op in ("add", "product", "neg", "frac")
    names = names_in(head.args[1]) if is_formula and head.args[0].data == MGF else [head.data.label]
    return any(is_random_value(binder.scope, name) for name in names)


def _function_of_distribution(
    binder: Binder, letter: str, name: Node, written: Node
) -> Node | None:
    if letter in DENSITIES and full_name(name) in binder.scope.definitions:
        return _density_of_formula(binder, name, written)
    if letter not in (MGF, PGF, CDF):
        return None
    with binder.setting(prefers_scalars=letter != MGF or name.op != "name"):
        random = binder.bind(name)
    with binder.setting(prefers_scalars=random.shape.is_scalar):
        place = binder.bind(written)
    if letter == MGF:
        body = binder.apply(
            "exp",
            binder.apply("mul", binder.apply("transpose", place), random)
            if place.shape.is_vector
            else binder.apply("mul", place, random),
        )
    elif letter == PGF:
        body = binder.apply("pow", place, random)
    else:
        return _chance_below(binder, random, place)
    return moment_of(binder, "expectation", [body])


def _density_of_formula(binder: Binder, name: Node, written: Node) -> Node:
    """After Y = g(X), the density of Y is the slope of P(Y ≤ y), if that has no jumps."""
    with binder.setting(prefers_scalars=True):
        random, place, letter = binder.bind(name), binder.bind(written), full_name(name)
    if _may_jump(binder, random):
        hint = f"If it is discrete, write P({letter} = …)."
        raise NotationError(f"{letter} may have no density", name.span, hint)
    level = variable(unused_variable(random.free | place.free))
    slope = binder.apply("derivative", _chance_below(binder, random, level), level)
    return binder.apply("call", binder.apply("at", slope, level, place), place, data=f"f_{letter}")


def median(binder: Binder, random: Node, written: Node) -> Node:
    if not any(map(binder.is_random, random.free)) or _may_jump(binder, random):
        message = "a median is read only of a vector of data, or of a continuous distribution"
        raise NotationError(message, written.span)
    level = variable(unused_variable(random.free | binder.scope.names()))
    gap = binder.apply("add", _chance_below(binder, random, level), number(Fraction(-1, 2)))
    return binder.apply(
        "crossing", gap, MINUS_INFINITY, INFINITY, data=level.data, span=written.span
    )


def _may_jump(binder: Binder, random: Node) -> bool:
    laws = (binder.scope.distributions.get(n) for n in random.free if binder.is_random(n))
    has_counts = any(not law or row_of(bind_distribution(binder, law)).is_discrete for law in laws)
    return has_counts or any(part.op in JUMPS for part in walk(random))


def _chance_below(binder: Binder, random: Node, level: Node) -> Node:
    below = binder.apply("both", binder.apply("holds", random, level, data="≤"))
    return moment_of(binder, "expectation", [below])


def _names(binder: Binder, parts: Sequence[Node]) -> list[str] | None:
    names = [full_name(part) or "" for part in parts]
    is_random = all(name and random_name(binder, name, parts[0].span) for name in names)
    return names if is_random else None


def _entropy(binder: Binder, subjects: Sequence[Node], conditions: Sequence[Node]) -> Node | None:
    if not conditions and (law := _anonymous(binder, subjects[0])):
        value = variable(unused_variable(law.free), law.shape)
        return _negated(
            binder, averaged(binder.apply("log", density_within(law, value)), value, law)
        )
    # H(w) is likelier to be a Hessian than the entropy of a w that nothing declares.
    letters = frozenset[str]().union(*(part.free for part in (*subjects, *conditions)))
    is_likely = all(letter[0].isupper() or binder.is_random(letter) for letter in letters)
    if not (is_likely and (names := _names(binder, (*subjects, *conditions)))):
        return None
    settings = list(zip(names, (*subjects, *conditions), strict=True))
    weight = mass(binder, "p", settings, len(conditions), subjects[0].span)
    return _negated(binder, moment_of(binder, "expectation", [binder.apply("log", weight)]))


def _negated(binder: Binder, value: Node) -> Node:
    return binder.apply("neg", value)


def _shared_information(binder: Binder, parts: Sequence[Node]) -> Node | None:
    first, second, *given = parts
    before, after = _entropy(binder, [first], given), _entropy(binder, [first], [second, *given])
    return before and after and binder.apply("add", before, _negated(binder, after))


def _anonymous(binder: Binder, written: Node) -> Node | None:
    """A distribution that is written out, such as N(0, 1)."""
    if family_and_parameters(written) is None:
        return None
    law = bind_distribution(binder, written)
    if binder.errors:
        raise NotationError("the shapes of this distribution do not fit", written.span)
    if law.op == "normal" and (spread := law.args[1]).op == "symbol":
        binder.suppose(spread.data, "positive" if spread.shape.is_scalar else "spd")
    return binder.resolved(law)


def _divergence(binder: Binder, first: Node, second: Node) -> Node | None:
    laws = [
        _anonymous(binder, binder.scope.distributions.get(full_name(side) or "", side))
        for side in (first, second)
    ]
    if laws[0] and laws[1]:
        return _between_named(binder, laws[0], laws[1])
    calls = [[*calls_in(binder, side)] for side in (first, second)]
    if any(
        len(found) != 1 or len(side.args) != 2
        for found, side in zip(calls, (first, second), strict=True)
    ):
        return None
    subjects = [split_conditions(found[0][2])[0] for found in calls]
    names = _names(binder, subjects[0])
    if names is None or subjects[0] != subjects[1]:
        return None

    def term() -> Node:
        own, other = (probability(binder, *found[0][1:]) for found in calls)
        if own is None or other is None:
            raise NotationError("this divergence cannot be followed", first.span)
        return binder.apply("mul", own, binder.apply("log", binder.apply("div", own, other)))

    return over_values(binder, [(name, name) for name in names], term)


def _between_named(binder: Binder, first: Node, second: Node) -> Node:
    if any(map(binder.is_random, first.free | second.free)):
        raise NotationError(
            "a divergence needs distributions whose parameters are fixed", first.span
        )
    if not binder.solver.match(first.shape, second.shape):
        raise NotationError("these distributions are not of the same shape", second.span)
    value = variable(unused_variable(first.free | second.free), first.shape)
    is_alike = (first.op, first.data) == (second.op, second.data) and support(first) == support(
        second
    )
    below = (density_within if is_alike else density)(second, value)
    if row_of(first).is_discrete != row_of(second).is_discrete:
        raise NotationError("one of these is discrete and the other is not", second.span)
    ratio = binder.apply("div", density_within(first, value), below)
    return averaged(binder.apply("log", ratio), value, first)
