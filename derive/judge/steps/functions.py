"""Calls as documents write them: p(y | x) is not p(x), g′(z) is a derivative, and a function
that is never defined can still be carried through a step."""

from collections import Counter
from collections.abc import Collection, Iterator
from fractions import Fraction
from zlib import crc32

from derive.formula import habits
from derive.formula.binding.binder import Binder, binds
from derive.formula.errors import NotationError
from derive.formula.names import without_accents
from derive.formula.scope import Declaration
from derive.formula.shapes import SCALAR
from derive.formula.tree import Node, cover, number, rewrite, walk
from derive.formula.written import Brackets, core, full_name, is_primed, possible_calls, with_core

DUMMY = "·"  # the variable of a primed function
_ROUND = Brackets("(", "")
_BELOW_ONE = {*habits.PROBABILITIES, *habits.OTHER_PROBABILITIES, habits.CDF}


def calls(written: Node) -> Iterator[tuple[str, Node]]:
    """Each name that a bracket follows, with that bracket."""
    for head, group in possible_calls(written):
        if (name := full_name(head)) and _is_bracket(group):
            yield name, group


def is_taken_at(name: str, group: Node) -> bool:
    """Whether it is X[2] or Y(0), which nobody writes for 2X or for 0."""
    at = group.args[0]
    is_number = at.op == "number" and name[0].isascii() and name[0].isupper()
    return is_number or (group.data.opening == "[" and not at.args)


def is_of_random_names(group: Node) -> bool:
    """Whether it lists several capitals, among which the place of a bar matters."""
    return bool(group.args[1:]) and all((full_name(arg) or "")[:1].isupper() for arg in group.args)


def _is_bracket(node: Node) -> bool:
    return node.op == "group" and node.data.opening in "([⦃"


def with_named_probabilities(written: Node) -> Node:
    """Each p(…) under a name of its own, made of the letters that it is a probability of."""

    def rename(node: Node) -> Node:
        if node.op != "product":
            return node
        factors = list(node.args)
        for place, (head, after) in enumerate(zip(node.args, node.args[1:], strict=False)):
            is_divisor = head.op == "over"
            name, group = full_name(head.args[0] if is_divisor else head) or "", core(after)
            is_probability = name.partition("_")[0] in habits.PROBABILITIES
            is_law = name == habits.STATIONARY and after.op == "group" and not after.args[0].args
            if (is_probability or is_law) and _is_bracket(group) and _are_events(group):
                renamed = Node("name", (), event_name(name, group), span=head.span)
                renamed = head.with_args(renamed) if is_divisor else renamed
                factors[place : place + 2] = renamed, with_core(after, _arguments(group))
        return node.with_args(*factors)

    return (
        rewrite(written, rename)
        if any(n[0] in (*habits.PROBABILITIES, habits.STATIONARY) for n in written.free)
        else written
    )


def with_weighted_sets(written: Node) -> Node:
    """Each sum over a set, such as i ∈ C, as a sum over all with an arbitrary weight on each term.
    What holds for any weights holds for those of 0 and 1."""

    def weigh(node: Node) -> Node:
        tests = [test for test in node.args[3:] if test.op == "member"]
        if node.op not in ("sum", "prod") or not tests:
            return node
        body = node.args[0]
        for test in tests:
            group = Node("group", test.args, Brackets("(", "," * (len(test.args) - 1)))
            name = Node("name", (), f"𝟙⟨{test.data.replace('_', '·')}⟩")
            weight = Node("group", (Node("product", (name, group)),), _ROUND)
            term = Node("group", (body,), _ROUND, span=body.span)
            body = (
                Node("product", (weight, term)) if node.op == "sum" else Node("sup", (term, weight))
            )
        others = (test for test in node.args[3:] if test.op != "member")
        return node.with_args(body.placed(node.args[0].span), *node.args[1:3], *others)

    return rewrite(written, weigh) if any(p.op == "member" for p in walk(written)) else written


def with_gradients_closed(written: Node) -> Node:
    """∇f(x)ᵀv as the gradient of f, times v. A ∇ that names no variable covers only the call."""

    def close(node: Node) -> Node:
        match node:
            case Node("derivative", (Node("product", (head, after, *rest)), *variables)) if (
                variables[0].op == "missing"
                and full_name(head)
                and _is_bracket(core(after))
                and (rest or after.op == "transpose")
            ):
                call = Node("product", (head, core(after)), span=cover(head, core(after)))
                gradient = Node(
                    "group", (node.with_args(call, *variables),), _ROUND, span=call.span
                )
                return Node("product", (with_core(after, gradient), *rest), span=node.span)
        return node

    return rewrite(written, close) if any(p.op == "derivative" for p in walk(written)) else written


def _are_events(group: Node) -> bool:
    return bool(group.data.separators) or group.args[0].op not in ("add", "frac")


def event_name(name: str, group: Node) -> str:
    """p⟨y∣x⟩ for p(y | x)."""
    return name.replace("_", "·") + _signature(group)


def _signature(group: Node) -> str:
    def letters(node: Node) -> str:
        if node.op == "chain":
            return letters(node.args[0]) + "".join(node.data) + letters(node.args[-1])
        if node.op == "neg":
            return "−" + letters(node.args[0])
        base = core(node)
        if base.op in ("name", "number"):
            return without_accents(str(base.data)).rstrip("′")
        return "".join(letters(arg) for arg in base.args) if base.args else ""

    signs = group.data.separators.replace(";", "|").replace("|", "∣", 1).replace("|", ",")
    return "⟨" + "".join(
        letters(arg) + sign for arg, sign in zip(group.args, signs + "⟩", strict=True)
    )


def _sides(group: Node) -> list[Node]:
    return [side for arg in group.args for side in (arg.args if arg.op == "chain" else (arg,))]


def _arguments(group: Node) -> Node:
    """The values that a probability depends on. Its numbers are in its name."""
    sides = _sides(group)
    values = [side for side in sides if side.free] or sides
    return Node("group", tuple(values), Brackets("(", "," * (len(values) - 1)), span=group.span)


def shown(name: str) -> str:
    """A function's name as the author would know it."""
    return name.replace("⟨", "(").replace("⟩", ")").replace("∣", "|").replace("·", "_")


def function_stem(name: str) -> str:
    """What the spellings of one function share: h for h_θ, and l for ℓ."""
    return name.partition("_")[0].translate(habits.PLAIN_ELL)


def only_called(trees: Collection[Node], uses: Counter[str]) -> set[str]:
    """The names of a document that always have a bracket after them, once around a lone letter."""
    called = [call for tree in trees for call in calls(tree)]
    counts = Counter(name for name, _ in called)
    plainly = (name for name, group in called if group.args[0].op == "name")
    return {name for name in plainly if counts[name] == uses[name] > 1}


def undefined_functions(
    trees: Collection[Node], defined: Collection[str], values: Collection[str], always: set[str]
) -> set[str]:
    """The names that these formulas only ever call, and that nothing defines. Those in `always`
    are called all through the document."""
    called = [call for tree in trees for call in calls(tree)]
    stems = set(map(function_stem, defined))
    found = set()
    for name, group in called:
        stem = without_accents(name).partition("_")[0]
        if (
            name in values
            or stem in habits.KNOWN_FUNCTIONS
            or {function_stem(name), function_stem(stem)} & stems
        ):
            continue
        is_value = _uses(trees, name) > sum(other == name for other, _ in called)
        is_function = len(stem) > 1 or name in always or stem in habits.UNDEFINED_FUNCTIONS
        if group.data.separators or (not is_value and (is_function or is_taken_at(name, group))):
            found.add(name)
    return found


def _uses(trees: Collection[Node], name: str) -> int:
    nodes = [node for tree in trees for node in walk(tree)]
    primed = sum(is_primed(node) and full_name(node.args[0]) == name for node in nodes)
    return sum(full_name(node) == name for node in nodes if node.op != "group") - primed


def with_calls_settled(written: Node, undefined: Collection[str], defined: Collection[str]) -> Node:
    """The tree with each undefined function made `opaque`, and each g′(z) a derivative."""

    def settle(node: Node) -> Node:
        if node.op != "product":
            return node
        factors: list[Node] = []
        for factor in node.args:
            last = factors[-1] if factors else factor
            head = last.args[0] if last.op == "over" else last
            if factors and (call := _call(head, core(factor), undefined, defined)):
                call = with_core(factor, call)
                factors[-1] = call if head is last else last.with_args(call)
            else:
                factors.append(factor)
        return factors[0] if len(factors) == 1 else node.with_args(*factors)

    return (
        rewrite(written, settle)
        if undefined or defined or habits.SIGMOID in written.free
        else written
    )


def _call(
    head: Node, group: Node, undefined: Collection[str], defined: Collection[str]
) -> Node | None:
    span, order = cover(head, group), 0
    while is_primed(head):
        head, order = head.args[0], order + 1
    name = full_name(head)
    is_function = name in defined or name == habits.SIGMOID
    if not _is_bracket(group) or not (name in undefined or (order and is_function)):
        return None
    if not order:
        # h_θ(x) changes with θ.
        labels = [
            part
            for part in head.args[1:]
            if part.op == "name" and part.data in habits.MODEL_PARAMETERS
        ]
        bar = group.data.separators.replace(";", "|").find("|")
        labels += [number(bar + 1)] * (bar >= 0)
        return Node("opaque", (*_sides(group), *labels), name, span=span)
    if len(group.args) > 1:
        return None
    call = Node("product", (head, Node("group", (Node("name", (), DUMMY),), _ROUND)))
    body = Node("opaque", call.args[1].args, name) if name in undefined else call
    return Node("primed", (body, group.args[0]), order, span=span)


def with_any_values(written: Node) -> Node:
    """Each undefined function but a probability free to be negative or large, as a bound needs."""

    def widen(node: Node) -> Node:
        if node.op != "opaque" or "⟨" in node.data or node.data[0] in _BELOW_ONE:
            return node
        terms = Node("product", (number(8), node)), Node("neg", (number(4),))
        return Node("group", (Node("add", terms),), _ROUND, span=node.span)

    return rewrite(written, widen)


@binds("primed")
def _primed(binder: Binder, written: Node) -> Node:
    point = binder.bind(written.args[1])
    if binder.shape(point) != SCALAR:
        raise NotationError("a prime is read as a derivative only by a number", written.span)
    binder.inferred[DUMMY] = Declaration(SCALAR)
    variable = Node("symbol", (), DUMMY, SCALAR)
    with binder.setting(arguments=binder.arguments | {DUMMY: variable}):
        node = binder.bind(written.args[0])
    for _ in range(written.data):
        node = binder.apply("derivative", node, variable)
    return binder.apply("at", node, variable, point, span=written.span)


@binds("opaque")
def _opaque(binder: Binder, written: Node) -> Node:
    """A smooth function with values between 0 and 1 that obeys no law of algebra. What holds of
    it holds of any function; what fails of it may yet hold of the one that the author means."""
    seed = crc32(written.data.encode())
    terms = [number(Fraction(seed % 997, 211))]
    for place, argument in enumerate(written.args):
        weight = number(Fraction(3 + (seed >> place) % 13 + 16 * place, 37))
        wave = binder.apply("arctan", binder.apply("mul", weight, binder.bind(argument)))
        terms.append(wave if binder.shape(wave) == SCALAR else binder.apply("total", wave))
    value = binder.apply("sigmoid", binder.apply("sin", binder.apply("add", *terms)))
    return value.placed(written.span)
