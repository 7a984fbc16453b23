"""Means and probabilities of independent names, for a passage that says that they are."""

from derive.formula.tree import Node, number
from derive.judge.steps.algebra import laws
from derive.judge.steps.patterns import parts_of


def as_independent(terms: list[Node], is_identical: bool) -> list[Node]:
    """With `is_identical`, all the entries of a name have one distribution."""
    parts = parts_of(terms)
    if any(part.op == "average" and part.args[1:] for part in parts):
        return terms  # independence need not survive a condition
    each = {part.data: part.args[0] for part in parts if _is_of_an_entry(part)}
    return [_independent(is_identical, each, term) for term in terms]


def _is_of_an_entry(node: Node) -> bool:
    is_plain = node.op == "event" and len(node.args) == 1 and node.args[0].op == "item"
    return is_plain and [index.op for index in node.args[0].args[1:]] == ["name"]


def _independent(is_identical: bool, each: dict[str, Node], node: Node) -> Node:
    if node.op == "average":
        body = _independent(is_identical, each, node.args[0])
        return Node("independent_mean", (body,), is_identical, span=node.span)
    joint, *given = node.args if node.data == "given" else (node,)
    if joint.op != "joint":
        return node.with_args(*(_independent(is_identical, each, arg) for arg in node.args))
    if len(joint.args) - sum(len(part.args) for part in given) == 1:
        return _over_sample(joint, given, each) or node
    return node if given else Node("mul", tuple(joint.with_args(event) for event in joint.args))


def _over_sample(joint: Node, given: list[Node], each: dict[str, Node]) -> Node | None:
    """∏ p(xᵢ | θ) for p(x₁, …, xₙ | θ), or for the p(x | θ) of a step that has p(xᵢ | θ)."""
    asked, *conditions = joint.args
    if asked.op == "events":
        event, *loop = asked.args
    elif asked.op == "event" and asked.args[0].op == "name" and asked.data in each:
        event = asked.with_args(each[asked.data])
        loop = [event.args[0].args[1], number(1), laws.name("n")]
    else:
        return None
    one = joint.with_args(event, *conditions)
    one = Node("div", (one, *given), "given") if given else one
    return laws.written_out(Node("product_of", (one, *loop)))
