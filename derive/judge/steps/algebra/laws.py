"""The few laws that plain algebra knows, each as a term made of simpler ones."""

import ast
import re
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from derive.formula import habits
from derive.formula.distributions import DISTRIBUTIONS, FAMILIES
from derive.formula.tree import Node, cover, number, unused_index, walk
from derive.judge.steps.algebra.roles import subject
from derive.judge.steps.claims import REVERSED

_LONGEST = 8  # a longer sequence of outcomes is taken as one
_RELATION = re.compile("[=≠<>≤≥∈]")
_ORDERING = re.compile(r"([^=≠<>≤≥∈]+)([<>≤≥])([^=≠<>≤≥∈]+)")
_NUMBER = re.compile(r"−?\d+(?:/\d+)?")
_OPERATORS = {ast.Add: "add", ast.Sub: "add", ast.Mult: "mul", ast.Div: "div", ast.Pow: "pow"}
_INVERSES = {"exp": "log", "log": "exp"}
# Those that the table of distributions uses, by way of Γ.
_SPECIAL = {
    "factorial": "gamma(a + 1)",
    "binomial": "factorial(a) / factorial(b) / factorial(a - b)",
    "beta": "gamma(a) * gamma(b) / gamma(a + b)",
    "normal_density": "exp(-(a - b)**2 / (2 * c)) / sqrt(2 * π * c)",
}


def term(op: str, *args: Node, data: object = None) -> Node:
    return Node(op, args, data, span=cover(*args))


def name(text: str) -> Node:
    return Node("name", (), text)


def written_out(body: Node) -> Node:
    """A term that is not on the page, so that no slip is looked for in it."""
    return Node("written_out", (body,))


def free_names(node: Node) -> frozenset[str]:
    """Without the parameters of the definitions that are written out in it."""
    if not any(part.op == "let" for part in walk(node)):
        return node.free
    if node.op != "let":
        return frozenset[str]().union(*map(free_names, node.args))
    kept = free_names(node.args[0]).difference(*(part.free for part in node.args[1::2]))
    return kept.union(*map(free_names, node.args[2::2]))


def is_call(node: Node) -> bool:
    return node.op == "unknown" and bool(node.args) and node.args[0].op == "head"


class Operator(NamedTuple):
    kind: str  # "integral", which a sum is too, or "limit"
    support: str | None = (
        None  # of a true integral over one of the ranges of `kernels`, or none said
    )


def linear(operator: Operator, body: Node, variable: Node, *ends: Node) -> Node:
    variable = variable.args[0] if variable.op == "pow" else variable
    return term("linear", body, variable, *ends, data=operator)


SUM, LIMIT = Operator("integral"), Operator("limit")


def special(function: str, *arguments: Node) -> Node:
    return written_out(_built(_SPECIAL[function], dict(zip("abc", arguments, strict=False))))


def density(family: str, arguments: Sequence[Node]) -> Node | None:
    """Gam(x; a, b) and its like, if they are of a number."""
    row, (value, *parameters) = DISTRIBUTIONS.get(FAMILIES.get(family, "")), arguments
    if row is None or row.moment is None or len(parameters) != len(row.parameters):
        return None
    if family == "N" and not _is_variance(parameters[-1]):
        return None
    return density_of(FAMILIES[family], value, parameters)


def density_of(
    family: str, value: Node, parameters: Sequence[Node], otherwise: bool = False
) -> Node:
    """With `otherwise`, the parameters are those that other books use."""
    row = DISTRIBUTIONS[family]
    names = dict(zip(row.parameters, parameters, strict=False))
    if otherwise:
        other, _, texts = row.otherwise[:-1].partition("(")
        return density_of(other, value, [_built(text, names) for text in texts.split(", ")])
    return written_out(_built(row.density, names | {"x": value}))


def _is_variance(spread: Node) -> bool:
    """σ², σ²/n or the inverse of a precision. Anything else may be a deviation, or a matrix."""
    factors = spread.args if spread.op in ("mul", "div") else (spread,)
    powers = (factor.args[1] for factor in factors if factor.op == "pow")
    is_power = any(power in (number(2), Node("neg", (number(1),))) for power in powers)
    return is_power and not any(map(str.isupper, spread.free - habits.COUNT_LETTERS))


def _built(text: str, names: Mapping[str, Node]) -> Node:
    def build(part: ast.expr) -> Node:
        match part:
            case ast.Constant(int() as value):
                return number(value)
            case ast.Name(letter):
                return names.get(letter) or name(letter)
            case ast.UnaryOp(_, operand):
                return Node("neg", (build(operand),))
            case ast.BinOp(left, sign, right):
                right = ast.UnaryOp(ast.USub(), right) if isinstance(sign, ast.Sub) else right
                return Node(_OPERATORS[type(sign)], (build(left), build(right)))
            case ast.Call(ast.Name(word), arguments) if word in _SPECIAL:
                return special(word, *map(build, arguments))
            case ast.Call(ast.Name(word), [argument]):
                return Node("bars" if word == "abs" else "known", (build(argument),), word)
        raise ValueError(f"{ast.unparse(part)} cannot stand in a density")

    return build(ast.parse(text, mode="eval").body)


def covariance(first: Node, second: Node, given: Sequence[Node], label: str) -> Node:
    def mean(body: Node) -> Node:
        return Node("average", (body, *given), label)

    def outer(left: Node, right: Node) -> Node:
        return Node("mul", (left, Node("flipped", (right,))))

    apart = Node("neg", (outer(mean(first), mean(second)),))
    return written_out(Node("add", (mean(outer(first, second)), apart)))


def information(whole: str, signs: str, arguments: list[Node]) -> Node | None:
    """H(X | Y) and I(X; Y | Z) in terms of joint entropies, which gives their chain rules."""
    if whole not in (habits.ENTROPY, habits.MUTUAL_INFORMATION) or not all(
        n[0].isupper() for a in arguments for n in _heads(a)
    ):
        return None
    bar = signs.find("|") + 1 or len(arguments)
    asked, given = arguments[:bar], arguments[bar:]

    def entropy(variables: list[Node]) -> Node:
        joint, known = (Node("information", (*part, *given)) for part in (variables, ()))
        return Node("add", (joint, Node("neg", (known,))))

    cut = signs.find(";") + 1
    if whole == habits.ENTROPY and not cut:
        return written_out(entropy(asked))
    if whole == habits.MUTUAL_INFORMATION and 0 < cut < bar:
        parts = entropy(asked[:cut]), entropy(asked[cut:]), Node("neg", (entropy(asked),))
        return written_out(Node("add", parts))
    return None


def _heads(argument: Node) -> frozenset[str]:
    return argument.args[0].free if argument.op == "item" else argument.free or frozenset("0")


def probability(whole: str, arguments: list[Node], hidden: list[Node]) -> Node | None:
    """p(x | y) as p(x, y) / p(y), which gives the product rule and Bayes' rule."""
    letter, _, signature = whole[:-1].partition("⟨")
    asked, _, given = signature.partition("∣")
    values, events = iter(arguments), []
    for event in filter(None, f"{asked},{given}".split(",")):
        count = sum(any(map(str.isalpha, side)) for side in _RELATION.split(event))
        sides = [side for _, side in zip(range(count), values, strict=False)]
        if len(sides) != count or not count:
            return None
        entry, loop = _sequence(sides[0]) if count == 1 else (None, ())
        if any(end.op == "number" and end.data > _LONGEST for end in loop):
            entry, loop = None, ()
        found = _event(subject(entry).rstrip("_"), [entry]) if entry else _event(event, sides)
        found = found.with_args(*hidden, *found.args) if found.op == "event" else found
        events.append(Node("events", (found, *loop)) if loop else found)
    if not events or next(values, None):
        return None
    joint = term("joint", *events, data=letter[0].lower() + letter.removeprefix("Pr")[1:])
    conditions = events[asked.count(",") + 1 :]
    return term("div", joint, joint.with_args(*conditions), data="given") if conditions else joint


def _sequence(value: Node) -> tuple[Node | None, tuple[Node, ...]]:
    """The xᵢ of x₁, …, xₙ or of x_{1:n}, with its index and its two ends."""
    match value:
        case Node("transpose", (Node("unknown", (Node("item") as entry, *ends), label),)) if (
            label.startswith("stack ") and subject(entry)
        ):
            return entry, (name(label.removeprefix("stack ")), *ends)
        case Node("item", (Node("name") as base, lower, Node("unknown", _, "all None"), upper)):
            index = name(unused_index(value.free))
            return value.with_args(base, index), (index, lower, upper)
    return None, ()


def _event(text: str, sides: list[Node]) -> Node:
    """An inequality depends only on the gap between its sides."""
    if found := _ORDERING.fullmatch(text):
        if len(sides) == 1 and _NUMBER.fullmatch(found[3]):
            sides = [*sides, number(Fraction(found[3].replace("−", "-")))]
        if len(sides) == 2:
            return ordering(sides[0], found[2], sides[1])
    named, equals, value = text.partition("=")
    if equals and _NUMBER.fullmatch(value) and len(sides) == 1:
        sides = [*sides, number(Fraction(value.replace("−", "-")))]
    if not equals or len(sides) != 2:
        return Node("event", tuple(sides), text)
    # P(X = x) is p(x), and P(Xᵢ = xᵢ) is p(xᵢ).
    is_plain = sides[0].op == "name" or (
        sides[0].op == "item" and sides[0].args[1:] == sides[1].args[1:]
    )
    return Node(
        "event", tuple(sides[is_plain:]), named.lower() if subject(sides[0]) else named + equals
    )


def ordering(left: Node, sign: str, right: Node) -> Node:
    """The event, solved for its random name. Functions are taken as increasing."""
    if left.op == "written_out":
        return ordering(left.args[0], sign, right)
    random = {letter for letter in left.free if letter[0].isupper()} - habits.COUNT_LETTERS
    moving = [part for part in left.args if part.op != "head" and not random.isdisjoint(part.free)]
    if not random and any(letter[0] in habits.SAMPLE_CAPITALS for letter in right.free):
        return ordering(right, REVERSED[sign], left)
    if len(moving) == 1 and (undone := _undone(left, moving[0], right)):
        return ordering(moving[0], REVERSED[sign] if left.op == "neg" else sign, undone)
    return term("ordering", term("add", left, Node("neg", (right,), span=right.span)), data=sign)


def _undone(outer: Node, inner: Node, value: Node) -> Node | None:
    """What `inner` is where `outer` has that value."""
    rest = tuple(part for part in outer.args if part is not inner)
    if outer.op == "add":
        return Node("add", (value, Node("neg", (Node("add", rest),))))
    if outer.op in ("mul", "div") and not all(map(_is_positive, rest)):
        return None  # it may reverse the sign
    if outer.op == "mul":
        return Node("div", (value, Node("mul", rest)))
    if outer.op == "div" and inner is outer.args[0]:
        return Node("mul", (value, *rest))
    if outer.op == "neg":
        return Node("neg", (value,))
    if outer.op == "known" and outer.data in _INVERSES:
        return Node("known", (value,), _INVERSES[outer.data])
    return call(inverse(rest[0]), value) if is_call(outer) and len(rest) == 1 else None


def _is_positive(factor: Node) -> bool:
    """As a number, a root, a count or a scale is."""
    if factor.op in ("mul", "div", "add", "written_out"):
        return all(map(_is_positive, factor.args))
    if factor.op == "name":
        return factor.data in habits.COUNT_LETTERS or habits.usually_positive(factor.data)
    if factor.op == "pow":
        return _is_positive(factor.args[0]) or factor.args[1] == number(2)
    return factor.op == "number" or (factor.op == "known" and factor.data in ("sqrt", "exp"))


def inverse(head: Node) -> Node:
    function, minus_one = head.args[0], Node("neg", (number(1),))
    is_inverse = function.op == "pow" and function.args[1] == minus_one
    return head.with_args(function.args[0] if is_inverse else Node("pow", (function, minus_one)))


def call(head: Node, *arguments: Node, signs: str = "") -> Node:
    """An arbitrary function, which its inverse undoes."""
    inner = arguments[0]
    if not signs and is_call(inner) and inner.args[0] == inverse(head) and not inner.args[2:]:
        return inner.args[1]
    return term("unknown", head, *arguments, data=signs)


def outcomes_of(law: Node) -> list[Node]:
    """The x and y of p(x, y | z), or none if `law` is no probability of plain values."""
    joint, *given = law.args if law.op == "div" else (law,)
    if any(part.op != "joint" for part in (joint, *given)):
        return []
    asked = joint.args[: len(joint.args) - sum(len(part.args) for part in given)]
    values = [event.args[-1] for event in asked]
    is_plain = all(event.op == "event" for event in asked) and all(map(subject, values))
    return values if is_plain else []


def mean_under(law: Node, body: Node) -> Node:
    found = term("mul", written_out(law), body)
    for variable in outcomes_of(law):
        found = linear(SUM, found, variable)
    return found


def divergence(first: Node, second: Node) -> Node | None:
    if not outcomes_of(first) or second.op == "name":
        return None
    return written_out(mean_under(first, Node("known", (Node("div", (first, second)),), "log")))
