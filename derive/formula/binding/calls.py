"""A name before a bracket: a function that the givens define, or one that custom does."""

from derive.formula.binding import analysis, distributions, information, probabilities
from derive.formula.binding.binder import Binder, binds
from derive.formula.binding.lookup import expanded, is_array, known_value
from derive.formula.caveats import unintended
from derive.formula.doubts import Doubt
from derive.formula.errors import NotationError, UnknownNameError
from derive.formula.functions import SPELLINGS
from derive.formula.habits import (
    CALLED_INDICES,
    CALLED_VALUES,
    DATA_NAMES,
    EXPECTATION,
    FUNCTION_LETTERS,
    GAUSSIAN,
    IDENTITY,
    ORDER_LETTERS,
    PLAIN_ELL,
    PRIMED_SPECIAL_FUNCTIONS,
    SIGMOID,
    UNKNOWNS,
    VARIANCE,
)
from derive.formula.names import other_case, without_accents
from derive.formula.scope import Definition
from derive.formula.shapes import SCALAR
from derive.formula.tree import Node, cover, is_number, number, substitute, walk
from derive.formula.written import (
    Brackets,
    Subscript,
    core,
    full_name,
    inverts,
    names_in,
    with_core,
)

_IF_A_FACTOR = " If it multiplies the bracket, give its shape."


@binds("bound")
def _bound(_: Binder, written: Node) -> Node:
    """A shaped tree that stands inside an unshaped one."""
    value: Node = written.args[0]
    return value


def called(binder: Binder, head: Node, after: Node) -> Node | None:
    """The value of `head` called on the bracket that `after` starts with, if it is a call."""
    group = core(after)
    is_bracket = group.op == "group" and group.data.opening in "([⦃"
    is_mean = head.op == "name" and head.data == EXPECTATION and not binder.knows(EXPECTATION)
    if is_mean and not is_bracket and any(map(binder.is_random, names_in(after))):  # E|X|² and EX
        if group.op not in ("bars", "norm", "group"):
            binder.caveats.append(unintended("E covers only the factor that follows it"))
        return binder.bind(Node("apply", (after,), EXPECTATION, span=cover(head, after)))
    if not is_bracket:
        return None
    base, primes = head, 0
    while (base.op, base.data) == ("transpose", "'"):
        base, primes = base.args[0], primes + 1
    inner = base if primes else head.args[0] if head.op in ("sup", "transpose") else None
    value, name = None, full_name(inner) if inner else None
    is_defined = bool(name and function_named(binder, name))
    is_special = (
        name in PRIMED_SPECIAL_FUNCTIONS and head.op == "transpose" and not binder.may_be_random
    )
    if name and (is_defined or ((name == SIGMOID or is_special) and not binder.knows(name))):
        if primes:
            value = _slope(binder, name, group, primes)
        elif (
            head.op == "sup" and head.args[1].op == "number" and (is_defined or not binder.guesses)
        ):  # σ²(x)
            head, after = head.args[0], with_core(after, head.with_args(group, head.args[1]))
    elif name and SPELLINGS.get(name) == "normal_cdf" and inverts(head) and not binder.knows(name):
        quantile = _special_function(binder, name, group)
        value = quantile and binder.apply("probit", *quantile.args, span=cover(head, group))
    value = value or _call(binder, head, group)
    if value is None and after is group and _is_one_of_family(binder, head, group.args[0]):
        raise _undefined(full_name(head) or "", head, _IF_A_FACTOR)
    return value and binder.bind(with_core(after, Node("bound", (value,), span=value.span)))


def _slope(binder: Binder, name: str, group: Node, order: int) -> Node:
    """g′(z), for a g that acts on each entry: the rate at which g(z + h) changes with h."""
    point, step = binder.bind(group.args[0]), binder.apply("named", number(0), data="h′")
    moved = binder.apply("add", point, binder.broadcast(step, point.shape))
    head, bracket = Node("name", (), name), group.with_args(Node("bound", (moved,)))
    value = _call(binder, head, bracket) if len(group.args) == 1 else None
    if value is None or not binder.solver.match(value.shape, point.shape):
        hint = "Write the derivative out, or use ∇."
        raise NotationError(f"{name}′ cannot be read as a derivative", group.span, hint)
    for _ in range(order):
        value = binder.apply("derivative", value, step)
    return binder.apply("call", value, point, data=name + "′" * order, span=group.span)


def _call(binder: Binder, head: Node, group: Node) -> Node | None:
    name, span = full_name(head), cover(head, group)
    if group.args[0].op == "chain" and (
        head.op == "ones" or is_number(head, 1) or name == IDENTITY
    ):
        return binder.bind(group.args[0]).placed(span)
    if name is None:
        return None
    if defined := function_named(binder, name):
        return _defined_call(binder, defined, group.args).placed(span)
    is_unknown = not binder.knows(name)
    # A declared P does not multiply a condition or a relation.
    if (is_unknown or "|" in group.data.separators or group.args[0].op == "chain") and (
        found := probabilities.probability(binder, head, group)
    ):
        return found.placed(span)
    if is_unknown and (
        found := information.described(binder, head, group)
        or distributions.named_call(binder, name, group)
    ):
        return found.placed(span)
    if _picks_entry(binder, name, group):
        label = Subscript("".join(arg.data for arg in group.args))
        return binder.bind(Node("sub", (head, *group.args), label, span=span))
    if name == SIGMOID and binder.knows(name) and binder.doubts.choose(Doubt.SIGMA_IS_SIGMOID):
        return binder.bind(Node("apply", group.args, "sigmoid", span=span))
    # N may be a size too, and E a random name.
    is_mean = name == EXPECTATION and group.data.opening == "[" and not binder.may_be_random
    is_mean = is_mean and any(map(binder.is_random, names_in(group)))
    if binder.knows(name) and not (is_mean or (name == GAUSSIAN and group.data.separators)):
        is_guessed = name in binder.inferred and not binder.may_be_random
        if is_guessed and binder.last_variable and [a.op for a in group.args] == ["number"]:
            raise _undefined(name, head)  # the s(2) of a limit of s(2 + h) − s(2)
        if _looks_called(binder, name, group):
            binder.caveats.append(unintended(f"{name}(…) is a product, and no function"))
        return _value_as_function(binder, name, group)
    if name == IDENTITY and all(
        full_name(a) not in (None, *binder.scope.sizes) for a in group.args
    ):
        binder.caveats.append(unintended("I(…) is a product, and no function"))
    if head.op != "name" and name not in SPELLINGS and _is_entry(binder, head):
        return None
    return _customary_call(binder, name, head, group)


def _customary_call(binder: Binder, name: str, head: Node, group: Node) -> Node | None:
    """A name that nothing declares, before a bracket."""
    span = cover(head, group)
    stem, separators = name.partition("_")[0], group.data.separators
    if special := _special_function(binder, name, group):
        return special.placed(span)
    if name in ORDER_LETTERS and not separators:
        return analysis.order(binder, name, group).placed(span)
    if stem == GAUSSIAN and separators:
        return distributions.normal(binder, group).placed(span)
    is_moment = stem in (EXPECTATION, VARIANCE) and (
        stem == EXPECTATION or any(map(binder.scope.is_random, binder.scope.names()))
    )
    if (
        is_moment
        or (name in SPELLINGS and len(name) > 1)
        or (name == SIGMOID and _is_sigmoid(binder))
    ):
        conditions = separators.find("|")
        arguments = group.args[: conditions + 1] if conditions >= 0 else group.args
        word = stem if is_moment else "sigmoid" if name == SIGMOID else name
        if conditions >= 0 and not is_moment:
            raise NotationError(f"{word} cannot be taken under a condition", group.span)
        extras = [Node("given", group.args[len(arguments) :])] * (conditions >= 0)
        extras += [Node("under", (), _subscript(head))] * (is_moment and head.op == "sub")
        return binder.bind(Node("apply", (*arguments, *extras), word, span=span))
    is_word = len(without_accents(stem)) > 1
    is_factor = name in map(full_name, walk(group))  # p₁(1 − p₁)
    is_factor |= stem.isupper() and IDENTITY in group.free  # P(I − H)
    is_likely = without_accents(stem) in FUNCTION_LETTERS and not is_factor
    is_likely |= _is_function_of_variable(binder, stem, group.args[0])
    if separators or is_word:
        raise _undefined(name, head)
    if binder.guesses and is_likely:
        raise _undefined(name, head, _IF_A_FACTOR)
    return None


def _undefined(name: str, head: Node, more: str = "") -> UnknownNameError:
    hint = f'Define it in the givens, as in {name}(x) = …, or write "{name}: function".{more}'
    return UnknownNameError(name, f"the function {name} is not defined", head.span, hint)


def _is_function_of_variable(binder: Binder, letter: str, inside: Node) -> bool:
    """Under an integral in t, the brackets of s(t) and W(2t) would be idle in a product."""
    if not binder.prefers_scalars or binder.last_variable not in inside.free:
        return False
    return inside.op == "name" or (letter.isupper() and inside.op not in ("add", "frac"))


def _is_one_of_family(binder: Binder, head: Node, inside: Node) -> bool:
    """In a product, the brackets of Tₙ(cos t), yₖ(x) and I₀(2√x) would be idle."""
    letter = head.args[0].data if head.op == "sub" and head.args[0].op == "name" else None
    if not (binder.guesses and letter and inside.free) or binder.knows(letter):
        return False
    if binder.knows(full_name(head) or "") or binder.knows(other_case(letter)):
        return False
    if not letter.isupper():  # but β₁(x) is often a slope times x
        return inside.op == "name" and letter.isascii() and letter not in UNKNOWNS
    is_scaled = inside.op == "product" and inside.args[0].op == "number"
    return (
        is_scaled or inside.op in ("name", "apply") or (letter == IDENTITY and inside.op != "add")
    )


def _subscript(head: Node) -> Node:
    items = head.args[1:]
    return (
        items[0] if len(items) == 1 else Node("group", items, Brackets("(", "," * len(items[1:])))
    )


def _special_function(binder: Binder, letter: str, group: Node) -> Node | None:
    """Γ, ψ, B, Φ or φ, unless the letter looks like a matrix or a map of features."""
    op = SPELLINGS.get(letter) if len(letter) == 1 else None
    is_nested = op == "normal_cdf" and any(map(inverts, walk(group)))  # Φ(Φ⁻¹(p) + c)
    if (
        op is None
        or (letter in group.free and not is_nested)
        or group.data.separators != "," * (op == "beta")
    ):
        return None
    values = [binder.bind(argument) for argument in group.args]
    has_entries, is_guessed = values[0].shape != SCALAR, values[0].free & binder.inferred.keys()
    if op != "gamma" and is_guessed and (has_entries or values[0].data in DATA_NAMES):
        return None
    if op not in ("gamma", "beta") and (binder.may_be_random or has_entries):
        binder.caveats.append(unintended(f"{letter} is the special function of that name"))
    return binder.apply(op, *values)


def _picks_entry(binder: Binder, name: str, group: Node) -> bool:
    """y[i] and H(i, i)."""
    letters = {arg.data if arg.op == "name" else None for arg in group.args}
    free = {letter for letter in CALLED_INDICES if not binder.knows(letter) and not binder.guesses}
    if not letters <= {*binder.indices, *binder.free_indices, *free}:
        return False
    value = known_value(binder, name, group.span) if name in binder.scope.definitions else None
    return is_array(binder, name) or (value is not None and value.shape != SCALAR)


def _looks_called(binder: Binder, name: str, group: Node) -> bool:
    """The p(xᵢ) and ŷ(x; w) of a writer who thinks of those values as functions."""
    is_likely = without_accents(name) in CALLED_VALUES
    has_commas = group.data == ("(", ",")
    return (is_likely or has_commas) and all(map(full_name, group.args))


def _is_entry(binder: Binder, head: Node) -> bool:
    """The p_i of p_i(1 − p_i) multiplies."""
    base = full_name(head.args[0]) or ""
    is_indexed = any(part.data in binder.indices for part in head.args[1:])
    return is_indexed or binder.knows(base)


def _is_sigmoid(binder: Binder) -> bool:
    options = (("sigmoid", 0), ("factor", 1))
    return not binder.guesses or binder.guesses.choose("σ(", options) == "sigmoid"


def function_named(binder: Binder, name: str) -> str | None:
    """The defined function that `name` calls. h and h_θ are one function, and so are l and ℓ."""
    functions = [n for n, found in binder.scope.definitions.items() if found.parameters]
    if name in functions or binder.knows(name):
        return name if name in functions and name not in binder.arguments else None

    def stem(text: str) -> str:
        return text.partition("_")[0].translate(PLAIN_ELL)

    alike = [n for n in functions if stem(n) == stem(name) and "_" not in (n[1:2] and name[1:2])]
    alike = alike or [
        n for n in functions if n == stem(n) == stem(name) and name[2:] in binder.scope
    ]
    return alike[0] if len(alike) == 1 else None


def _defined_call(binder: Binder, name: str, arguments: tuple[Node, ...]) -> Node:
    definition: Definition = binder.scope.definitions[name]
    if name in binder.expanding:
        raise NotationError(f"{name} is defined in terms of itself", cover(*arguments))
    parameters = definition.parameters
    if len(arguments) != len(parameters) and not set(arguments) <= set(parameters):
        raise NotationError(f"{name} takes {len(parameters)} arguments", cover(*arguments))
    if len(arguments) != len(parameters):
        parameters = arguments
    values, shown = {}, []
    for parameter, argument in zip(parameters, arguments, strict=True):
        if argument == parameter and parameter.op not in ("name", "sub", "sup"):
            continue
        shown.append(binder.bind(argument))
        if parameter.op == "sup" and is_number(parameter.args[1], 2):  # ℓ(w, σ²)
            squared = shown[-1].op == "pow" and is_number(shown[-1].args[1], 2)
            root = shown[-1].args[0] if squared else binder.apply("sqrt", shown[-1])
            values[full_name(parameter.args[0]) or parameter.key] = root
        else:
            values[parameter.key if parameter.op != "name" else parameter.data] = shown[-1]
    value = expanded(binder, name, definition, values, cover(*arguments))
    return binder.apply("call", value, *shown, data=name)


def _value_as_function(binder: Binder, name: str, group: Node) -> Node | None:
    """After `J = ‖Xθ − y‖²`, J(θ) is J and J(θ̂) is J at θ̂."""
    if name not in binder.scope.definitions or any(arg.op != "name" for arg in group.args):
        return None
    value = known_value(binder, name, group.span)
    if value is None or value.shape != SCALAR:
        return None
    for argument in group.args:
        plain = without_accents(argument.data)
        if argument.data not in value.free:
            if plain not in value.free:
                return None
            value = substitute(value, plain, binder.bind(argument))
    return value
