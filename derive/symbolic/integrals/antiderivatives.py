"""Antiderivatives, by guessing from the outer function and dividing by the guess's derivative."""

from collections.abc import Iterator
from typing import NamedTuple

from derive.formula.building import apply
from derive.formula.tree import INFINITY, MINUS_INFINITY, Node, number, substitute
from derive.symbolic import trees
from derive.symbolic.calculus.derivatives import jacobian
from derive.symbolic.calculus.quadratics import quadratic
from derive.symbolic.errors import OutsideRules
from derive.symbolic.integrals.kernels import kernel_of
from derive.symbolic.integrals.standard import Range, standard_value
from derive.symbolic.normal_form.algebra import Algebra
from derive.symbolic.normal_form.terms import Number
from derive.symbolic.positivity import is_positive

# What each function is the derivative of, up to a constant factor.
_PRIMITIVES = {
    "exp": "exp",
    "sin": "cos",
    "cos": "sin",
    "sinh": "cosh",
    "cosh": "sinh",
    "normal_pdf": "normal_cdf",
}


class Found(NamedTuple):
    name: str
    law: str
    done: Node
    left: Node = number(0)  # the integrand of what remains to be added


def antiderivative(term: Node, x: Node, algebra: Algebra) -> Found | None:
    ways = (_directly, _divided_out, _bell, _by_parts, _centred)
    return next(filter(None, (way(term, x, algebra) for way in ways)), None)


def _divided_out(term: Node, x: Node, algebra: Algebra) -> Found | None:
    """x/(ax + b) is 1/a − (b/a)/(ax + b). By parts would go round in a circle."""
    match sorted(_factors(term, x, algebra), key=lambda pair: pair[1]):
        case [(below, -1), (above, int(power))] if above == x and power > 0 and below.op == "add":
            slope = jacobian(below, x, algebra)
            if x.data not in slope.free:
                share = trees.over(term, trees.times(slope, x))
                parts = (below, trees.negated(substitute(below, x.data, number(0))))
                left = trees.plus(*(algebra.collected(trees.times(share, p)) for p in parts))
                return Found("divide out", "x/(x + b) = 1 − b/(x + b)", number(0), left)
    return None


def _centred(term: Node, x: Node, algebra: Algebra) -> Found | None:
    """For a bell g whose peak is at m, x g is m g and a multiple of g′."""
    bell = algebra.collected(trees.over(term, x))
    try:
        _, slope, hessian = quadratic(kernel_of(bell, x, algebra).log, x, algebra)
        parts = (bell, trees.negated(trees.times(slope, bell)))
        done, left = (algebra.collected(trees.over(part, hessian)) for part in parts)
    except OutsideRules:
        return None
    return Found("substitution", "x = (x − m) + m, for the peak m", done, left)


def _bell(term: Node, x: Node, algebra: Algebra) -> Found | None:
    """exp(−ax²/2 + bx) is a multiple of the derivative of Φ(√a (x − b/a))."""
    try:
        kernel = kernel_of(term, x, algebra)
        _, slope, hessian = quadratic(kernel.log, x, algebra)
    except OutsideRules:
        return None
    precision = algebra.tidy(trees.negated(hessian))
    whole = standard_value(kernel, Range(x, MINUS_INFINITY, INFINITY, False), algebra)
    if whole is None or not is_positive(precision, algebra):
        return None
    score = trees.times(
        apply("sqrt", precision), trees.minus(x, algebra.tidy(trees.over(slope, precision)))
    )
    value = trees.times(whole.value, apply("normal_cdf", algebra.tidy(score)))
    return Found("complete the square", "Φ′(u) = exp(−u²/2)/√(2π)", algebra.collected(value))


def _factors(term: Node, x: Node, algebra: Algebra) -> list[tuple[Node, Number]]:
    terms = algebra.closed.single(term).terms
    return [pair for found, _ in terms for pair in found.scalars if x.data in pair[0].free]


def _guesses(factor: Node, power: Number, x: Node) -> Iterator[tuple[Node, Node]]:
    """Each possible antiderivative, with the u that it is a function of."""
    inner = factor.args[0] if factor.args else factor
    if factor.op in _PRIMITIVES:
        yield trees.raised(apply(_PRIMITIVES[factor.op], inner), power), inner
    if factor.op == "pow" and x.data not in inner.free:
        yield trees.raised(factor, power), factor.args[1]
    elif factor.op == "pow" and x.data not in factor.args[1].free:
        exponent = trees.plus(trees.times(trees.rational(power), factor.args[1]), trees.UNITY)
        yield apply("pow", inner, exponent), inner
    if power != -1:
        yield trees.raised(factor, power + 1), factor
        return
    yield apply("log", apply("abs", factor)), factor
    yield apply("arctan", x), x


def _directly(term: Node, x: Node, algebra: Algebra) -> Found | None:
    if x.data not in term.free:
        return Found("integral of a constant", "", trees.times(term, x))
    for factor, power in _factors(term, x, algebra):
        for guess, inner in _guesses(factor, power, x):
            ratio = algebra.tidy(trees.over(term, jacobian(guess, x, algebra)))
            if x.data not in ratio.free:
                value = algebra.collected(trees.times(ratio, guess))
                if inner != x:
                    return Found("substitution", "∫ f(u) u′ dx = ∫ f(u) du", value)
                if guess.op in ("pow", "sqrt") and guess.args[0] == x:
                    return Found("power rule", "∫ xᵖ dx = xᵖ⁺¹/(p + 1)", value)
                return Found("a known derivative", "", value)
    return None


def _by_parts(term: Node, x: Node, algebra: Algebra) -> Found | None:
    """Differentiate a logarithm if there is one, and otherwise a whole power of x."""
    whole = [
        pair for pair in _factors(term, x, algebra) if isinstance(pair[1], int) and pair[1] > 0
    ]
    logs = [trees.raised(*pair) for pair in whole if pair[0].op == "log"]
    # The second choice leaves x exp(−x²) to be integrated.
    powers = [trees.raised(x, p) for f, power in whole if f == x for p in (power, power - 1) if p]
    for part in logs or powers:
        if rest := _directly(algebra.collected(trees.over(term, part)), x, algebra):
            left = algebra.collected(
                trees.negated(trees.times(rest.done, jacobian(part, x, algebra)))
            )
            done = algebra.collected(trees.times(part, rest.done))
            return Found("by parts", "∫ u dv = uv − ∫ v du", done, left)
    return None
