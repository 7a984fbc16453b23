"""In θ_{k+1} = θ_k − αg, the earlier iterate is the declared θ."""

import re

from derive.formula.doubts import Doubt, Doubts
from derive.formula.scope import Scope
from derive.formula.tree import LOOPS, Node, is_number, rewrite, walk
from derive.formula.written import full_name, ungrouped

_STEP = re.compile(r"([a-hk-z])(\+1)?")  # i and j number entries
# With no label, θ_k may be an entry and θ^t a transpose.
_PLAINLY_CURRENT = ("_t", "^(t)", "^(k)", "_old", "^old")


def with_current_iterate(label: Node | None, form: Node, scope: Scope, doubts: Doubts) -> Node:
    """`form` with the iterate that comes before `label` written as its plain name."""
    wanted = _before(label) if label else []
    if not wanted and not any(name.endswith(("t", "k", "old")) for name in form.free):
        return form
    summed = {node.data for node in walk(form) if node.op in LOOPS}

    def plain(node: Node) -> Node:
        stem, sign, step = _parts(node)
        if not step or stem not in scope.declared or step in scope or step in summed:
            return node
        spelt = f"{sign}({step})" if node.op == "example" else sign + step
        is_current = (stem, step) in wanted or spelt in _PLAINLY_CURRENT
        if (
            not is_current
            or full_name(node) in scope
            or scope.declared[stem].shape.is_matrix > bool(wanted)
        ):
            return node
        if node.op == "sub" and doubts.choose(Doubt.ITERATE_IS_ENTRY):
            return node
        return Node("name", (), stem, span=node.span)

    return rewrite(form, plain)


def _before(label: Node) -> list[tuple[str, str]]:
    stem, _, step = _parts(label)
    if step == "new":
        return [(stem, "old")]
    found = _STEP.fullmatch(step)
    return [(stem, found[1] if found[2] else f"{step}-1")] if found else []


def _parts(node: Node) -> tuple[str, str, str]:
    """The name, the sign of its script and the script's text, as θ, _ and k+1."""
    if node.op == "name":
        return str(node.data).partition("^")
    if not node.args or node.args[0].op != "name":
        return "", "", ""
    stem = node.args[0].data
    if node.op in ("sub", "example"):
        return stem, "_" if node.op == "sub" else "^", node.data.label
    if node.op == "transpose" and node.data == "t":
        return stem, "^", "t"
    return (stem, "^", _step(ungrouped(node.args[1]))) if node.op == "sup" else ("", "", "")


def _step(exponent: Node) -> str:
    match exponent:
        case Node("name", _, letter):
            return str(letter)
        case Node("add", (Node("name", _, letter), Node("neg", (one,)))) if is_number(one, 1):
            return f"{letter}-1"
        case Node("add", (Node("name", _, letter), one)) if is_number(one, 1):
            return f"{letter}+1"
    return ""
