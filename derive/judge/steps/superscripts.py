"""What is raised but is no power or transpose: the labels of w¹, gᴰ(x) and s′, and the square of
E(a − b)²."""

from collections.abc import Collection, Sequence

from derive.formula import habits
from derive.formula.doubts import Doubt, Doubts
from derive.formula.tree import Node, is_number, rewrite, walk
from derive.formula.written import Subscript, core, is_primed, marked, ungrouped
from derive.judge.steps.patterns import neighbours, parts_of


def numbered_names(trees: Sequence[Node]) -> set[str]:
    """Nobody writes the first power of a weight, so beside w¹ a w² is the second w."""
    parts = [part for tree in trees for part in walk(tree)]
    firsts = {p.args[0].data for p in parts if _is_raised(p) and is_number(ungrouped(p.args[1]), 1)}
    flipped = (ungrouped(part.args[0]) for part in parts if part.op == "transpose")
    return firsts & (habits.LAYERED | {part.args[0].data for part in flipped if _is_raised(part)})


def primed_names(trees: Sequence[Node]) -> set[str]:
    """The letters whose prime makes another name: all of them in a document that transposes
    with a T, and otherwise those that a sum or an integral runs over. Before a bracket, a prime
    may be a derivative."""
    parts = parts_of(trees)
    primed = [part.args[0] for part in parts if is_primed(part)]
    pairs = [(a, b) for a, b in neighbours(trees) if is_primed(a)] if primed else []
    is_transpose = any(a.args[0] == b for a, b in pairs)  # X′X
    is_transpose = is_transpose or any(base.op == "group" for base in primed)
    has_other = any(part.op == "transpose" and part.data != "'" for part in parts)
    names = {core(base).data for base in primed if core(base).op == "name"}
    names -= {core(a).data for a, b in pairs if core(b).op == "group"} | habits.PRIMED_FUNCTIONS
    variables = {part.data[:-1] for part in parts if part.op == "name" and part.data[-1] == "′"}
    return names if has_other and not is_transpose else names & variables


def with_primed_names(written: Node, primed: Collection[str]) -> Node:
    def mark(node: Node) -> Node:
        is_name = is_primed(node) and core(node).data in primed
        named = marked(node.args[0], "′") if is_name else None
        return named.placed(node.span) if named else node

    return written if written.free.isdisjoint(primed) else rewrite(written, mark)


def _is_raised(node: Node) -> bool:
    return node.op == "sup" and node.args[0].op == "name"


def with_raised_labels(written: Node, numbered: Collection[str]) -> Node:
    def label(node: Node) -> Node:
        if node.op == "product":
            pairs = zip(node.args, [*node.args[1:], node], strict=True)
            return node.with_args(*(_as_function(*pair) for pair in pairs))
        raised = ungrouped(node.args[1]) if _is_raised(node) else node
        if raised is node or raised.op != "number" or node.args[0].data not in numbered:
            return node
        return Node("example", (node.args[0], raised), Subscript(str(raised.data)), span=node.span)

    return (
        written
        if written.free.isdisjoint([*numbered, *habits.FUNCTION_FAMILIES])
        else rewrite(written, label)
    )


def _as_function(head: Node, after: Node) -> Node:
    """gᴰ before a bracket is one function of a family."""
    if (
        not _is_raised(head)
        or head.args[0].data not in habits.FUNCTION_FAMILIES
        or core(after).op != "group"
    ):
        return head
    raised = ungrouped(head.args[1])
    if raised.op != "name" or raised.data in habits.EXPONENTS:
        return head
    return Node("name", (), f"{head.args[0].data}_{raised.data}", span=head.span)


def with_squares_expected(written: Node, doubts: Doubts) -> Node:
    """E(a − b)² as E[(a − b)²], if that doubt is settled so."""

    def is_meant(inside: Node) -> bool:
        return ungrouped(inside).op == "add" and doubts.choose(Doubt.POWER_THEN_EXPECTATION)

    def regroup(node: Node) -> Node:
        match node:
            case Node("sup", (Node("apply", (inside,), "E") as mean, power)) if is_meant(inside):
                return mean.with_args(node.with_args(inside, power))
            case Node("product", (*before, name, Node("sup", (Node("group") as group, _)) as last)):
                if core(name).data == "E" and group.data.opening == "(" and is_meant(group):
                    return node.with_args(*before, name, group.with_args(last))
        return node

    return rewrite(written, regroup)
