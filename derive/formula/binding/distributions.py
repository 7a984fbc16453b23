"""Named distributions, such as Poisson(λ), and their densities, such as Poisson(k; λ)."""

from derive.formula.binding.binder import Binder, binds
from derive.formula.distributions import DISTRIBUTIONS, FAMILIES, density, formula, row_of
from derive.formula.errors import NotationError, Span
from derive.formula.shapes import SCALAR, UNSHAPED, Shape
from derive.formula.tree import Node, is_number, number
from derive.formula.written import Brackets, ungrouped


def family_and_parameters(written: Node) -> tuple[str, tuple[Node, ...]] | None:
    """What is written where only a distribution can stand, as after a ∼."""
    match ungrouped(written):
        case Node("otherwise", (inner,)):
            return family_and_parameters(inner)
        case Node("apply", parameters, word):
            family = FAMILIES.get(word.capitalize() if word == "gamma" else word)
        case Node("product", (head, Node("group", parameters) as group)) if (
            group.data.opening in "(["
        ):
            is_sized = head.op == "sub" and head.args[0].data == "N"  # N_d(m, S)
            is_sized = is_sized and head.data.label.replace("-", "")[-1:].isalnum()  # but not N₊
            family = "N" if is_sized else _family(head)
            parameters = parameters[group.data.separators[:1] in ("|", ";") :]
        case Node("sub", (head, degrees)):  # t_ν and χ²_k
            family, parameters = _family(head), (degrees,)
        case Node("sup", (Node("sub", (head, degrees)), power)):
            family, parameters = _family(Node("sup", (head, power))), (degrees,)
        case _:
            return None
    return (family, _without_keywords(family, parameters)) if family else None


def _without_keywords(family: str, parameters: tuple[Node, ...]) -> tuple[Node, ...]:
    """The 5 and 0.5 of Binomial(n = 5, p = 0.5), in any order."""
    letters = DISTRIBUTIONS[family].keywords
    values = {}
    for parameter in parameters:
        if parameter.op != "chain" or parameter.data != ("=",):
            return parameters
        match parameter.args:
            case Node("name", (), "σ"), value:
                values["σ"] = Node("sup", (Node("group", (value,), Brackets("(", "")), number(2)))
            case Node("sup", (Node("name", (), "σ"), power)), value if is_number(power, 2):
                values["σ"] = value
            case Node("name", (), letter), value:
                values[letter] = value
    is_complete = len(parameters) == len(letters) and values.keys() == set(letters)
    return tuple(values[letter] for letter in letters) if is_complete else parameters


def _family(head: Node) -> str | None:
    if head.op == "sup" and head.args[0].data == "χ" and is_number(head.args[1], 2):
        return "ChiSquared"
    return FAMILIES.get(head.data) if head.op == "name" else None


def bind_distribution(binder: Binder, written: Node) -> Node:
    found = family_and_parameters(written)
    if found is None:
        known = ", ".join(DISTRIBUTIONS)
        raise NotationError("this distribution is not known", written.span, f"We know {known}.")
    law = _distribution(binder, *found, written.span)
    if written.op == "otherwise" and not binder.errors and law.args[-1].shape == SCALAR:
        return formula(law, other) if (other := row_of(law).otherwise) else law
    return law


def _distribution(
    binder: Binder, family: str, written: tuple[Node, ...], span: Span | None
) -> Node:
    if family == "N":
        return normal(binder, Node("group", written, span=span))
    _require_values(written)
    wanted = DISTRIBUTIONS[family].parameters
    if len(written) != len(wanted):
        count = "one parameter" if len(wanted) == 1 else "two parameters"
        raise NotationError(f"{family} takes {count}", span)
    is_of_vector = "simplex" in wanted.values()
    with binder.setting(prefers_scalars=not is_of_vector):
        parameters = list(map(binder.bind, written))
    for parameter, properties in zip(parameters, wanted.values(), strict=True):
        shape = binder.shape(parameter)
        if shape != UNSHAPED and not (shape.is_vector if is_of_vector else shape == SCALAR):
            kind = "vector" if is_of_vector else "number"
            raise NotationError(f"this parameter of {family} must be a {kind}", parameter.span)
        if parameter.op == "symbol" and properties:
            binder.suppose(parameter.data, *properties.split())
    return binder.apply("distribution", *parameters, data=family, span=span)


def _require_values(parameters: tuple[Node, ...]) -> None:
    """The scale = 2 of Exponential(scale = 2) is no indicator, and may be no rate."""
    for parameter in parameters:
        if parameter.op == "chain":
            hint = "Give only the values, in their usual order."
            raise NotationError("a parameter cannot be named here", parameter.span, hint)


def normal(binder: Binder, group: Node) -> Node:
    _require_values(group.args[-2:])
    if len(group.args) not in (2, 3):
        raise NotationError("a Gaussian is written N(mean, covariance)", group.span)
    first = group.args[0]
    is_undeclared = first.op == "name" and not binder.knows(first.data) and not binder.guesses
    # In N(w | m, S), a w that nothing declares only says what has the distribution.
    *points, spread = map(binder.bind, group.args[is_undeclared and len(group.args) == 3 :])
    shape = max((binder.shape(point) for point in points), key=lambda found: found != SCALAR)
    if shape == SCALAR and spread.shape != SCALAR:
        shape = Shape(spread.shape.rows)
    points = [
        binder.filler("zeros", shape) if is_number(p, 0) and shape != SCALAR else p for p in points
    ]
    if not binder.solver.match(spread.shape, Shape(shape.rows, shape.rows)) and not binder.errors:
        node = Node("normal", (points[-1], spread), span=group.span)
        return binder.misfit("{1} is not a covariance for {0}", node)
    return binder.apply("normal_density" if points[1:] else "normal", *points, spread)


def named_call(binder: Binder, word: str, group: Node) -> Node | None:
    """Gamma(α, β), which is a distribution, or Gamma(x; α, β), which is its density."""
    family = FAMILIES.get(word)
    if family is None or family == "N":
        return None
    is_density = group.data.separators[:1] in ("|", ";")
    if len(group.args) != len(DISTRIBUTIONS[family].parameters) + is_density:
        return None
    if len(word) == 1 and word.isascii() and not (is_density and word.isupper()):
        return None
    law = _distribution(binder, family, group.args[is_density:], group.span)
    if not is_density or binder.errors:
        return law
    with binder.setting(prefers_scalars=True):
        value = binder.bind(group.args[0])
    if binder.shape(value) != SCALAR:
        raise NotationError(f"{family} is a distribution of numbers", value.span)
    if value.op == "symbol":
        binder.suppose(value.data, *_within(family))
    return binder.apply("call", density(law, value), value, *law.args, data=family)


def _within(family: str) -> list[str]:
    """The properties that put a guessed name in the support."""
    row = DISTRIBUTIONS[family]
    if row.support == ("0", "1"):
        return ["binary" if row.is_discrete else "probability"]
    return ["positive"] * row.support[0].isdigit() + ["integer"] * row.is_discrete


@binds("otherwise", "distributed")
def _distributed(binder: Binder, written: Node) -> Node:
    """The right side of a ∼."""
    return bind_distribution(binder, written.args[0] if written.op == "distributed" else written)
