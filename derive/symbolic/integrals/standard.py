"""The integrals and series that the usual distributions are made from, told by their kernels."""

from typing import NamedTuple

from derive.formula.building import apply
from derive.formula.shapes import SCALAR
from derive.formula.tree import (
    INFINITY,
    MINUS_INFINITY,
    Node,
    is_infinite,
    is_number,
    size,
    substitute,
    symbol,
    walk,
)
from derive.symbolic import trees
from derive.symbolic.calculus.quadratics import quadratic
from derive.symbolic.errors import OutsideRules
from derive.symbolic.integrals.kernels import (
    Kernel,
    exponential,
    kernel_of,
    raised,
    with_one_exponential,
)
from derive.symbolic.normal_form.algebra import Algebra
from derive.symbolic.positivity import entrywise_sign, is_positive
from derive.symbolic.rules.recognizing import swapped
from derive.symbolic.trees import PI, TWO, UNITY, ZERO, minus, negated, over, plus, times
from derive.symbolic.variables import MARK

# The sums of k, k² and k³ up to u.
_POWER_SUMS: dict[object, str] = {
    1: "u (u + 1)/2",
    2: "u (u + 1) (2 u + 1)/6",
    3: "u^2 (u + 1)^2/4",
}


class Known(NamedTuple):
    name: str
    law: str
    value: Node
    positive: tuple[Node, ...] = ()  # what must be so for it to converge


class Range(NamedTuple):
    variable: Node  # as a symbol
    lower: Node
    upper: Node
    is_sum: bool


def standard_value(kernel: Kernel, over_what: Range, algebra: Algebra) -> Known | None:
    methods = (
        (_exponential, _binomial, _geometric, _powers)
        if over_what.is_sum
        else (_gaussian, _gamma, _lognormal, _beta, _tail)
    )
    found = next(filter(None, (method(kernel, over_what, algebra) for method in methods)), None)
    return found and found._replace(
        value=with_one_exponential(times(kernel.constant, found.value), algebra)
    )


def _only(kernel: Kernel, algebra: Algebra, *statistics: Node) -> list[Node] | None:
    """The weights of these statistics, if there are no others."""
    wanted = [algebra.collected(statistic) for statistic in statistics]
    return (
        [kernel.weights.get(s, ZERO) for s in wanted]
        if kernel.weights.keys() <= {*wanted}
        else None
    )


def _gaussian(kernel: Kernel, where: Range, algebra: Algebra) -> Known | None:
    if (where.lower, where.upper) != (MINUS_INFINITY, INFINITY):
        return None
    try:
        _, slope, hessian = quadratic(kernel.log, where.variable, algebra)
    except OutsideRules:
        return None
    precision, turn = algebra.tidy(negated(hessian)), times(TWO, PI)
    if precision.shape == SCALAR:
        volume = over(turn, precision)
    else:
        volume = over(raised(turn, size(precision.shape.rows)), apply("det", precision))
    height = algebra.tidy(over(trees.dot(slope, times(trees.inverted(precision), slope)), TWO))
    value = times(apply("sqrt", volume), exponential(height, algebra))
    law = "complete the square: ∫ exp(−ax²/2 + bx) dx = √(2π/a) exp(b²/(2a))"
    return Known("Gaussian integral", law, value, (precision,))


def _lognormal(kernel: Kernel, where: Range, algebra: Algebra) -> Known | None:
    x, u = where.variable, symbol(f"log{MARK}", SCALAR)
    weights = {swapped(s, {apply("log", x): u}): weight for s, weight in kernel.weights.items()}
    if (where.lower, where.upper) != (ZERO, INFINITY) or any(x.data in s.free for s in weights):
        return None
    weights[u] = plus(weights.get(u, ZERO), UNITY)  # dx = exp(u) du
    line = Range(u, MINUS_INFINITY, INFINITY, False)
    found = _gaussian(kernel._replace(weights=weights), line, algebra)
    return found and found._replace(law=f"change the variable to its logarithm, and {found.law}")


def _gamma(kernel: Kernel, where: Range, algebra: Algebra) -> Known | None:
    """For xᵃ exp(−bxᵖ). The change of variable u = xᵖ turns any p into 1."""
    x, log = where.variable, apply("log", where.variable)
    others = [statistic for statistic in kernel.weights if statistic != log]
    if (where.lower, where.upper) != (ZERO, INFINITY) or len(others) != 1:
        return None
    inner = kernel_of(others[0], x, algebra)
    if [*inner.weights] != [log]:
        return None
    power = inner.weights[log]
    length = negated(power) if entrywise_sign(power, algebra).direction < 0 else power
    shape = algebra.tidy(over(plus(kernel.weights.get(log, ZERO), UNITY), power))
    rate = algebra.tidy(negated(times(kernel.weights[others[0]], inner.constant)))
    value = over(apply("gamma", shape), times(length, raised(rate, shape)))
    law = "∫ xᵃ⁻¹ exp(−bx) dx = Γ(a)/bᵃ" + ", after a change of variable" * (power != UNITY)
    return Known("Gamma integral", law, value, (length, shape, rate))


def _beta(kernel: Kernel, where: Range, algebra: Algebra) -> Known | None:
    x, is_endless = where.variable, where.upper == INFINITY
    other = apply("log", plus(UNITY, x) if is_endless else minus(UNITY, x))
    weights = _only(kernel, algebra, apply("log", x), other)
    if not weights or len(kernel.weights) < 2 or where.lower != ZERO:
        return None
    a, b = (algebra.tidy(plus(weight, UNITY)) for weight in weights)
    law = "∫ xᵃ⁻¹(1 − x)ᵇ⁻¹ dx"
    if is_endless:
        b, law = algebra.tidy(negated(plus(a, weights[1]))), "∫ xᵃ⁻¹/(1 + x)ᵃ⁺ᵇ dx"
    elif where.upper != UNITY:
        return None
    value = over(
        times(apply("gamma", a), apply("gamma", b)), apply("gamma", algebra.tidy(plus(a, b)))
    )
    return Known("Beta integral", f"{law} = Γ(a)Γ(b)/Γ(a + b)", value, (a, b))


def _tail(kernel: Kernel, where: Range, algebra: Algebra) -> Known | None:
    weights = _only(kernel, algebra, apply("log", where.variable))
    if not weights or where.upper != INFINITY or where.lower in (ZERO, MINUS_INFINITY):
        return None
    decay = algebra.tidy(minus(negated(weights[0]), UNITY))
    value = over(UNITY, times(decay, raised(where.lower, decay)))
    return Known("power rule", "∫ x⁻ᵃ⁻¹ dx = 1/(a mᵃ), from m on", value, (decay, where.lower))


def _exponential(kernel: Kernel, where: Range, algebra: Algebra) -> Known | None:
    x = where.variable
    weights = _only(kernel, algebra, x, apply("log", apply("factorial", x)))
    if not (
        weights
        and weights[1] == negated(UNITY)
        and is_number(where.lower, 0)
        and is_infinite(where.upper)
    ):
        return None
    return Known(
        "exponential series", "∑ bᵏ/k! = exp(b)", apply("exp", exponential(weights[0], algebra))
    )


def _binomial(kernel: Kernel, where: Range, algebra: Algebra) -> Known | None:
    x, count = where.variable, where.upper
    if not is_number(where.lower, 0) or is_infinite(count):
        return None
    weights = _only(kernel, algebra, x, apply("log", apply("binomial", count, x)))
    if not weights or weights[1] != UNITY:
        return None
    ratio = exponential(weights[0], algebra)
    # The constant holds the aⁿ of aⁿ(b/a)ᵏ, which belongs inside the bracket.
    powers = (p.args[0] for p in walk(kernel.constant) if p.op == "pow" and p.args[1] == count)
    other = next(powers, UNITY)
    value = raised(plus(other, algebra.tidy(times(other, ratio))), count)
    value = value if other == UNITY else over(value, raised(other, count))
    return Known("binomial theorem", "∑ binom(n, k) aⁿ⁻ᵏbᵏ = (a + b)ⁿ", value)


def _powers(kernel: Kernel, where: Range, algebra: Algebra) -> Known | None:
    weights = _only(kernel, algebra, apply("log", where.variable))
    power = algebra.closed.form(weights[0]).value if weights else None
    if power not in _POWER_SUMS or is_infinite(where.upper) or where.lower not in (ZERO, UNITY):
        return None
    formula = trees.formula_in_u(_POWER_SUMS[power])
    return Known("sum of powers", "", substitute(formula, "u", where.upper))


def _geometric(kernel: Kernel, where: Range, algebra: Algebra) -> Known | None:
    weights = _only(kernel, algebra, where.variable)
    if not weights or trees.is_zero(weights[0]) or is_infinite(where.lower):
        return None
    ratio = exponential(weights[0], algebra)
    first, gap = raised(ratio, where.lower), minus(UNITY, ratio)
    if not is_infinite(where.upper):
        if where.lower not in (ZERO, UNITY):
            return None  # the ends may be the wrong way round
        value = over(minus(first, raised(ratio, plus(where.upper, UNITY))), gap)
        return Known("geometric sum", "∑ bᵏ = (1 − bⁿ⁺¹)/(1 − b), from k = 0 to n", value)
    margin = gap if is_positive(ratio, algebra) else minus(UNITY, apply("abs", ratio))
    law = "∑ bᵏ = 1/(1 − b), from k = 0"
    return Known("geometric series", law, over(first, gap), (algebra.tidy(margin),))
