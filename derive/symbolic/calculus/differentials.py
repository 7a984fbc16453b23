"""The differential of a tree: its change, to first order, as one name moves along a tangent."""

from collections.abc import Callable
from functools import reduce

from derive.formula.building import apply
from derive.formula.functions import FUNCTIONS
from derive.formula.operations import LOOPS, PARTS
from derive.formula.shapes import SCALAR
from derive.formula.tree import Node, as_size, is_number
from derive.symbolic import trees
from derive.symbolic.errors import OutsideRules
from derive.symbolic.rules.logarithms import log_of_sum
from derive.symbolic.rules.unfolding import gaussian_density
from derive.symbolic.trees import UNITY, dot, minus, negated, over, paired, plus, times

Change = Callable[[Node], Node]
Rule = Callable[[Node, Change], Node]
_RULES: dict[str, Rule] = {}
TITLES: dict[str, tuple[str, str]] = {}  # the name and the law that a step shows, by operation
_LINEAR = ("neg", "transpose", "total", "mean", "diag", "diagonal", "broadcast")
_NOUNS = {
    **dict.fromkeys(("above", "beside"), "a block matrix"),
    "greatest": "a maximum over an index",
    "least": "a minimum over an index",
    "where_greatest": "an argmax over an index",
    "where_least": "an argmin over an index",
    "spectral_norm": "a matrix's 2-norm. For the root of its sum of squares, write ‖A‖_F",
}
_MAX_MATRIX_POWER = 8


def differential(node: Node, tangents: dict[str, Node]) -> Node:
    done: dict[Node, Node] = {}

    def change(part: Node) -> Node:
        if part.free.isdisjoint(tangents):
            return trees.zeros(part.shape)
        if part.op == "symbol":
            return tangents[part.data]
        if part.op in LOOPS and any(part.data in moved.free for moved in tangents.values()):
            return change(trees.reindexed(part, *tangents.values()))
        if part not in done:
            done[part] = _RULES.get(part.op, _entrywise)(part, change)
        return done[part]

    return change(node)


def slope(node: Node) -> Node:
    """f′(u) for the entrywise f(u), from the table of functions."""
    if node.op not in trees.ENTRYWISE or not FUNCTIONS[node.op].derivative:
        what = _NOUNS.get(node.op, f"“{node.op.replace('_', ' ')}”")
        raise OutsideRules(f"there is no rule for the derivative of {what}")
    return applied(trees.formula_in_u(FUNCTIONS[node.op].derivative), node.args[0])


def applied(formula: Node, value: Node) -> Node:
    """A formula in the scalar u, applied to each entry of `value`."""
    if not formula.free or formula.op == "symbol":
        return value if formula.free else formula
    args = [applied(arg, value) for arg in formula.args]
    if formula.op == "mul":
        return reduce(paired, args)
    if formula.op == "add":
        args = [trees.stretched(arg, value.shape) for arg in args]
    return over(*args) if formula.op == "div" else apply(formula.op, *args, data=formula.data)


def _rule(*ops: str, name: str = "", law: str = "") -> Callable[[Rule], Rule]:
    """Registers the differential of `ops`, given that of any argument."""

    def register(rule: Rule) -> Rule:
        _RULES.update(dict.fromkeys(ops, rule))
        TITLES.update(dict.fromkeys(ops if name else (), (name, law)))
        return rule

    return register


def _entrywise(node: Node, change: Change) -> Node:
    if (compound := log_of_sum(node)) is not node:
        return change(compound)
    inner = node.args[0]
    if node.op == "log" and inner.op == "abs":
        return over(change(inner.args[0]), inner.args[0])
    return paired(slope(node), change(inner))


@_rule(*_LINEAR, *PARTS, "sum", "stack")
def _linear(node: Node, change: Change) -> Node:
    inner = change(node.args[0])
    return (
        trees.zeros(node.shape) if trees.is_zero(inner) else node.with_args(inner, *node.args[1:])
    )


@_rule("expectation", name="under the expectation", law="∇ E[f] = E[∇f]")
def _expectation(node: Node, change: Change) -> Node:
    return _linear(node, change)


@_rule("trace", name="trace", law="∇ tr(AX) = Aᵀ, for each X in turn, as tr(AB) = tr(BA)")
def _trace(node: Node, change: Change) -> Node:
    """Under a trace the factors of a power can be turned round, so d tr Aᵖ = p tr(Aᵖ⁻¹ dA)."""
    *scalars, matrix = trees.factors(node.args[0])
    is_power = matrix.op == "matpow" and trees.is_zero(change(matrix.args[1]))
    if not is_power or not trees.all_scalar(scalars):
        return _linear(node, change)
    if scalars:
        return change(times(*scalars, trees.trace(matrix)))
    base, exponent = matrix.args
    lower = matrix.with_args(base, minus(exponent, UNITY))
    return times(exponent, trees.trace(times(lower, change(base))))


@_rule("named", "call")
def _defined(node: Node, change: Change) -> Node:
    return change(node.args[0])


@_rule("holds")
def _flat(node: Node, _: Change) -> Node:
    return trees.zeros(node.shape)


@_rule("add")
def _add(node: Node, change: Change) -> Node:
    return plus(*map(change, node.args))


@_rule("mul", "hadamard")
def _product(node: Node, change: Change) -> Node:
    args = node.args
    changes = [(place, change(arg)) for place, arg in enumerate(args)]
    terms = [
        node.with_args(*args[:place], moved, *args[place + 1 :])
        for place, moved in changes
        if not trees.is_zero(moved)
    ]
    return plus(trees.zeros(node.shape), *terms)


@_rule("div", name="power rule", law="(1/u)′ = −u′/u²")
def _quotient(node: Node, change: Change) -> Node:
    top, bottom = node.args
    first = over(change(top), bottom)
    second = over(paired(top, change(bottom)), trees.raised(bottom, 2))
    return _total_of(node, first, negated(second))


def _total_of(node: Node, *terms: Node) -> Node:
    return plus(
        trees.zeros(node.shape),
        *(trees.stretched(t, node.shape) for t in terms if not trees.is_zero(t)),
    )


def power_slope(node: Node) -> Node:
    """p u^(p − 1)."""
    base, exponent = node.args
    if exponent.op == "number":
        lower = exponent.data - 1
        return times(exponent, trees.raised(base, lower) if lower else UNITY)
    return paired(exponent, apply("pow", base, minus(exponent, trees.filled(exponent.shape))))


@_rule("pow", name="power rule", law="(uᵖ)′ = p uᵖ⁻¹ u′")
def _power(node: Node, change: Change) -> Node:
    base, exponent = node.args
    if trees.is_squared_norm(node):
        return times(exponent, dot(base.args[0], change(base.args[0])))
    by_exponent = paired(paired(node, apply("log", base)), change(exponent))
    return _total_of(node, paired(power_slope(node), change(base)), by_exponent)


@_rule("maximum", name="maximum", law="the derivative of the larger")
@_rule("minimum", name="minimum", law="the derivative of the smaller")
def _extreme(node: Node, change: Change) -> Node:
    first, second = node.args
    sign = ">" if node.op == "maximum" else "<"
    terms = (
        paired(apply("holds", own, other, data=sign), change(own))
        for own, other in ((first, second), (second, first))
    )
    return _total_of(node, *terms)


@_rule("cases", name="case by case")
def _cases(node: Node, change: Change) -> Node:
    return node.with_args(*(a if place % 2 else change(a) for place, a in enumerate(node.args)))


@_rule("inverse", name="inverse", law="d(A⁻¹) = −A⁻¹ dA A⁻¹")
def _inverse(node: Node, change: Change) -> Node:
    return negated(times(node, change(node.args[0]), node))


@_rule("pinv", name="pseudo-inverse")
def _pseudo_inverse(node: Node, change: Change) -> Node:
    """Golub and Pereyra's formula, which holds where the rank does not change."""
    (matrix,) = node.args
    moved, flipped = change(matrix), trees.transposed(node)
    left = minus(trees.identity(matrix.shape.rows), times(matrix, node))
    right = minus(trees.identity(node.shape.rows), times(node, matrix))
    return plus(
        negated(times(node, moved, node)),
        times(node, flipped, trees.transposed(moved), left),
        times(right, trees.transposed(moved), flipped, node),
    )


@_rule("det", name="determinant", law="d det A = det A tr(A⁻¹dA)")
def _determinant(node: Node, change: Change) -> Node:
    (matrix,) = node.args
    return times(node, trees.trace(times(trees.inverted(matrix), change(matrix))))


@_rule("matpow")
def _matrix_power(node: Node, change: Change) -> Node:
    base, exponent = node.args[0], as_size(node.args[1])
    if exponent is None or exponent.names or abs(exponent.offset) > _MAX_MATRIX_POWER:
        raise OutsideRules(
            f"a matrix power must be a whole number, of size {_MAX_MATRIX_POWER} at most"
        )
    factor = base if exponent.offset > 0 else trees.inverted(base)
    return change(times(trees.identity(node.shape.rows), *[factor] * abs(exponent.offset)))


@_rule("norm", name="norm", law="d‖u‖ = ⟨u, du⟩/‖u‖")
def _norm(node: Node, change: Change) -> Node:
    return over(dot(node.args[0], change(node.args[0])), node)


@_rule("p_norm", name="norm", law="d|u| = sign(u) du")
def _p_norm(node: Node, change: Change) -> Node:
    vector, order = node.args
    if not trees.is_zero(change(order)):
        raise OutsideRules("there is no rule for the derivative of a norm by its order")
    weights = apply("sign", vector)
    if not is_number(order, 1):
        weights = paired(
            weights, apply("pow", over(apply("abs", vector), node), minus(order, UNITY))
        )
    return dot(weights, change(vector))


@_rule("logsumexp", name="log-sum-exp", law="∇ log ∑ exp(zⱼ) = exp(z) / ∑ exp(zⱼ) = softmax(z)")
def _log_sum_exp(node: Node, change: Change) -> Node:
    (value,) = node.args
    if value.shape.is_matrix:  # The sum is of all the entries, and a softmax is of each row.
        return over(dot(apply("exp", value), change(value)), apply("exp", node))
    return dot(apply("softmax", value), change(value))


@_rule("softmax", name="softmax", law="ds = (diag(s) − ssᵀ) dz, for s = softmax(z)")
def _softmax(node: Node, change: Change) -> Node:
    moved = change(node.args[0])
    if node.shape.is_matrix:
        ones = trees.ones(node.shape.columns)
        return paired(node, minus(moved, times(paired(node, moved), ones, trees.transposed(ones))))
    return paired(node, minus(moved, trees.stretched(dot(node, moved), node.shape)))


@_rule("normal_density")
def _density(node: Node, change: Change) -> Node:
    return change(gaussian_density(node))


@_rule("beta", name="Beta function", law="log B(a, b) = log Γ(a) + log Γ(b) − log Γ(a + b)")
def _beta(node: Node, change: Change) -> Node:
    args = [trees.stretched(arg, node.shape) for arg in node.args]
    both = apply("digamma", plus(*args))
    terms = (paired(minus(apply("digamma", arg), both), change(arg)) for arg in args)
    return paired(node, _total_of(node, *terms))


@_rule("prod", name="product rule", law="(∏ fᵢ)′ = ∏ fᵢ · ∑ fᵢ′/fᵢ")
def _long_product(node: Node, change: Change) -> Node:
    body = node.args[0]
    if body.shape != SCALAR:
        raise OutsideRules("there is no rule for the derivative of a product of many matrices")
    return times(node, trees.with_body(node, over(change(body), body)))


@_rule("total_product")
def _product_of_entries(node: Node, change: Change) -> Node:
    return times(node, trees.total(over(change(node.args[0]), node.args[0])))
