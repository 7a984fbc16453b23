"""Rules that write out what a name or a compound function stands for."""

from derive.formula.building import apply
from derive.formula.shapes import SCALAR
from derive.formula.tree import Node, is_number, size, substitute
from derive.symbolic import trees
from derive.symbolic.trees import HALF, PI, TWO, UNITY, minus, negated, over, plus, raised, times


def definition(node: Node) -> Node:
    """A defined name as its value. With rᵢ defined entry by entry, an entry is its formula."""
    if node.op in ("entry", "row") and node.args[0].op == "stack" and len(node.args) == 2:
        stack, position = node.args
        return trees.as_column(substitute(stack.args[0], stack.data, position))
    return node.args[0] if node.op in ("named", "call") else node


def gaussian_density(node: Node) -> Node:
    if node.op != "normal_density":
        return node
    point, mean, spread = node.args
    gap, count = minus(point, mean), size(point.shape.rows)
    factors = trees.factors(spread)
    if factors[-1].op == "identity" and trees.all_scalar(factors[:-1]):
        spread = times(*factors[:-1])
    if spread.shape != SCALAR:
        volume = times(apply("pow", times(TWO, PI), count), apply("det", spread))
        distance = times(HALF, trees.transposed(gap), trees.inverted(spread), gap)
        return times(over(UNITY, apply("sqrt", volume)), apply("exp", negated(distance)))
    width = times(TWO, PI, spread)
    if point.shape == SCALAR:
        height = over(UNITY, apply("sqrt", width))
    else:
        height, gap = apply("pow", width, negated(over(count, TWO))), apply("norm", gap)
    return times(height, apply("exp", negated(over(raised(gap, 2), times(TWO, spread)))))


def beta_function(node: Node) -> Node:
    """B(a, b) = Γ(a)Γ(b)/Γ(a + b)."""
    if node.op != "beta":
        return node
    args = [trees.stretched(arg, node.shape) for arg in node.args]
    a, b, both = (apply("gamma", part) for part in (*args, plus(*args)))
    return over(trees.paired(a, b), both)


def statistic(node: Node) -> Node:
    """A sample covariance, deviation or correlation, in sums and products."""
    if node.op == "sd":
        return apply("sqrt", statistic(apply("cov", *node.args * 2)))
    if node.op == "cor":
        deviations = (statistic(apply("sd", arg)) for arg in node.args)
        return over(statistic(apply("cov", *node.args)), times(*deviations))
    if node.op != "cov":
        return node
    shape = node.args[0].shape
    count = (
        size(shape.length.shifted(-1))
        if shape.is_vector
        else minus(times(*map(size, shape)), UNITY)
    )
    centred = [minus(v, times(apply("mean", v), trees.filled(v.shape))) for v in node.args]
    return over(trees.dot(*centred), count)


def even_power(node: Node) -> Node:
    """|u|² = u², which has no corner."""
    if not trees.is_even_power(node) or node.args[0].op != "abs":
        return node
    return node.with_args(node.args[0].args[0], node.args[1])


def one_plus_exp(node: Node) -> Node | None:
    """The u of 1 + exp(u)."""
    if node.op == "add" and len(node.args) == 2:
        for one, other in (node.args, node.args[::-1]):
            one = one.args[0] if one.op == "broadcast" else one
            if other.op == "exp" and (is_number(one, 1) or one.op == "ones"):
                return other.args[0]
    return None


def _opposite(node: Node) -> Node:
    """−u, with the sign of a product taken off its first factor."""
    return negated(times(*node.args) if node.op == "mul" else node)


def sigmoid(node: Node) -> Node:
    """1/(1 + exp(−u)) and exp(u)/(1 + exp(u)) are both sigmoid(u)."""
    is_reciprocal = node.op == "pow" and node.args[1] == trees.rational(-1)
    if node.op != "div" and not is_reciprocal:
        return node
    top, bottom = (UNITY, node.args[0]) if is_reciprocal else node.args
    inner = one_plus_exp(bottom)
    if inner is None:
        return node
    if top == apply("exp", inner):
        return apply("sigmoid", inner)
    return trees.paired(top, apply("sigmoid", _opposite(inner)))
