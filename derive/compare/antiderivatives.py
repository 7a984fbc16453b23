"""Formulas that hold an indefinite integral, which are equal if their derivatives are."""

from functools import partial

from derive.compare.counterexamples import counterexample
from derive.compare.findings import Counterexample, Finding, Status
from derive.compare.values import same_value
from derive.evaluate.values import Point
from derive.evaluate.variables import symbols_in
from derive.formula import habits
from derive.formula.building import apply
from derive.formula.scope import Scope
from derive.formula.tree import (
    Node,
    number,
    rewrite,
    walk,
)
from numeric.balls.values import Unsupported


def integrals_in(*nodes: Node) -> list[Node]:
    return [part for node in nodes for part in walk(node) if part.op == "antiderivative"]


def same_antiderivative(first: Node, second: Node, scope: Scope, salt: str, points: int) -> Finding:
    """Raises `Unsupported`."""
    if all(part.op == "derivative" for part in _holders(first, second)):
        return same_value(
            _differentiated(first), _differentiated(second), scope, salt=salt, points=points
        )
    variables = {integral.args[1] for integral in integrals_in(first, second)}
    # After the substitution u = g(x), both integrals are functions of x.
    name = min(variables, key=lambda each: (each.op != "symbol", each.key))
    if any(name.data not in other.free for other in variables):
        raise Unsupported("nothing says how the variables of its integrals are related")
    name = _substituted_back(name, first, second)
    slopes = [_slope(node, name) for node in (first, second)]
    finding = same_value(slopes[0], slopes[1], scope, salt=salt, points=points)
    if finding.agrees:
        return finding._replace(reason=f"{finding.reason}, once differentiated")
    if finding.point:
        example = partial(_example, slopes[0], slopes[1], scope, finding.point)
        return Finding(Status.DIFFERS, "its derivative is wrong", finding.point, example=example)
    return finding


def _substituted_back(variable: Node, *nodes: Node) -> Node:
    """The x of u = g(x), if the value of ∫ … du is written in x."""
    if variable.op != "named":
        return variable
    rest = [rewrite(node, lambda part: number(1) if part == variable else part) for node in nodes]
    shared = [name for name in symbols_in([variable]) if any(name.data in r.free for r in rest)]
    usual = [name for name in shared if name.data in habits.REAL_VARIABLES[:2]]
    if shared[1:] and len(usual) != 1:
        raise Unsupported(f"nothing says which name {variable.data} is a function of")
    return [*usual, *shared, variable][0]


def _holders(*nodes: Node) -> list[Node]:
    """What stands directly around each integral; or the integral, if nothing does."""
    parts = [part for node in nodes for part in walk(node)]
    around = [part for part in parts if any(arg.op == "antiderivative" for arg in part.args)]
    return around + [node for node in nodes if node.op == "antiderivative"]


def _differentiated(node: Node) -> Node:
    """The tree with d/dx ∫ f dx as f."""
    return rewrite(
        node, lambda p: _slope(*p.args) if p.op == "derivative" and integrals_in(p) else p
    )


def _slope(node: Node, name: Node) -> Node:
    """The derivative, where no constant of integration can change it."""
    if not integrals_in(node):
        return apply("derivative", node, name)
    holding = [arg for arg in node.args if name.data in arg.free]
    if node.op == "antiderivative" and not integrals_in(node.args[0]):
        body, own = node.args
        if own == name:
            return body
        if name.data in own.free:
            return apply("mul", body, apply("derivative", own, name))
    if node.op in ("named", "call"):
        return _slope(node.args[0], name)
    is_scaled = len(holding) == 1 and (
        node.op == "mul" or (node.op == "div" and holding[0] is node.args[0])
    )
    if is_scaled:
        return node.with_args(*(_slope(a, name) if a in holding else a for a in node.args))
    if node.op in ("add", "neg", "real_part", "imaginary_part"):
        return node.with_args(*(_slope(arg, name) for arg in node.args))
    raise Unsupported("its value depends on a constant of integration")


def _example(first: Node, second: Node, scope: Scope, point: Point) -> Counterexample | None:
    found = counterexample(first, second, scope, point)
    return found and found._replace(wording="its derivative is {found}, and should be {expected}")
