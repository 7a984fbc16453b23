"""The table of distributions. Adding one takes a row here and nothing else."""

import ast
from collections.abc import Callable
from functools import cache, reduce
from math import comb
from typing import NamedTuple

from flint import arb, fmpz

from derive.formula.building import apply
from derive.formula.shapes import SCALAR
from derive.formula.tree import Node, is_infinite, number, size
from numeric.balls.scalars import normal_cdf, normal_pdf
from numeric.balls.values import Value


class Distribution(NamedTuple):
    """Formulas are in Python's syntax, over the parameters and the rows of `FUNCTIONS`."""

    spellings: str  # the first is the one that we write
    parameters: dict[str, str]  # the properties of each
    support: tuple[str, str]
    density: str  # at x, which is in the support
    # E[Xᵏ], from k and the parameters. It is not finite where the integral diverges.
    moment: Callable[..., Value] | None
    # P(X > x), from an x in the support and the parameters. Without it, the density is summed.
    tail: Callable[..., Value] | None = None
    # In place of the tail, E[Xᵏ; X > x] from k, x and the parameters.
    beyond: Callable[..., Value] | None = None
    is_discrete: bool = False
    # The parameters in which the k-th moment is a polynomial of degree k at most.
    polynomial_in: str = ""
    # The distribution of a sum of m independent copies.
    total: str = ""
    # What other books mean by the same name and parameters.
    otherwise: str = ""
    # The letters by which every book names the parameters, as in Binomial(n = 5, p = 0.5).
    keywords: str = ""


def _from_falling(falling: Callable[..., Value], first: int = 0) -> Callable[..., Value]:
    """Moments, from the means of Y(Y − 1)…(Y − j + 1), where Y counts from `first`."""

    def raw(k: int, *parameters: Value) -> Value:
        return sum(fmpz.stirling_s2(k, j) * falling(j, *parameters) for j in range(k + 1))

    return lambda k, *parameters: sum(
        comb(k, j) * first ** (k - j) * raw(j, *parameters) for j in range(k + 1)
    )


def _symmetric(even: Callable[..., Value]) -> Callable[..., Value]:
    """Moments, from the centre and the central moment of order 2j."""
    return lambda k, centre, scale: sum(
        comb(k, 2 * j) * _power(centre, k - 2 * j) * even(j, scale) for j in range(k // 2 + 1)
    )


def _power(base: Value, exponent: int) -> Value:
    result = arb(1)
    for _ in range(exponent):  # FLINT has no power of a ball around zero
        result *= base
    return result


def _student(k: int, v: Value) -> Value:
    if not k < v:
        return arb.nan()
    half = k // 2
    return arb(0) if k % 2 else v**half * arb(0.5).rising(half) / (v / 2 - half).rising(half)


def _two_sided(gap: Value, outside: Value) -> Value:
    """The tail of a symmetric distribution, from the chance of being further from its centre."""
    return outside / 2 if gap > 0 else 1 - outside / 2


def _poisson_tail(x: Value, rate: Value) -> Value:
    if x < 0:
        return arb(1)
    # FLINT's lower function is slow, and loses every digit, where a large x is near the rate.
    if x > 30 and 2 * rate > x:
        return 1 - rate.gamma_upper(x + 1, regularized=1)
    return rate.gamma_lower(x + 1, regularized=1)


def _gamma_beyond(k: int, x: Value, a: Value, b: Value) -> Value:
    # Far out, FLINT takes a second over a ball of any width. The tail falls, so its ends will do.
    far = b * x
    ends = (far.lower(), far.upper()) if far > 2**20 else (far,)
    tail = reduce(arb.union, (end.gamma_upper(a + k, regularized=1) for end in ends))
    return a.rising(k) / b**k * tail


def _beta_beyond(k: int, x: Value, a: Value, b: Value) -> Value:
    share = 1 - x.beta_lower(a + k, b, regularized=1) if x < 1 else arb(0)
    return a.rising(k) / (a + b).rising(k) * share


def _normal_beyond(k: int, x: Value, c: Value, v: Value) -> Value:
    """By parts, from each two moments to the next."""
    score = (c - x) / v.sqrt()
    earlier, latest, edge = arb(0), normal_cdf(score), v.sqrt() * normal_pdf(score)
    for j in range(k):
        earlier, latest = latest, c * latest + j * v * earlier + _power(x, j) * edge
    return latest


def _failures(j: int, p: Value) -> Value:
    return arb.fac_ui(j) * _power(1 / p - 1, j)


_COUNTS, _POSITIVES, _REALS = ("0", "inf"), ("0", "inf"), ("-inf", "inf")

DISTRIBUTIONS: dict[str, Distribution] = {
    "Bernoulli": Distribution(
        "Bernoulli Bern Ber",
        {"p": "probability"},
        ("0", "1"),
        "p**x * (1 - p)**(1 - x)",
        lambda k, p: p if k else arb(1),
        is_discrete=True,
        polynomial_in="p",
        total="Binomial(m, p)",
        keywords="p",
    ),
    "Binomial": Distribution(
        "Binomial Bin Binom",
        {"n": "positive integer", "p": "probability"},
        ("0", "n"),
        "binomial(n, x) * p**x * (1 - p)**(n - x)",
        _from_falling(lambda j, n, p: (n - j + 1).rising(j) * _power(p, j)),
        is_discrete=True,
        polynomial_in="n p",
        total="Binomial(m * n, p)",
        keywords="np",
    ),
    "Poisson": Distribution(
        "Poisson Poiss Pois Poi",
        {"r": "positive"},
        _COUNTS,
        "exp(-r) * r**x / factorial(x)",
        _from_falling(lambda j, r: _power(r, j)),
        _poisson_tail,
        is_discrete=True,
        polynomial_in="r",
        total="Poisson(m * r)",
        keywords="λ",
    ),
    "Geometric": Distribution(
        "Geometric Geom Geo",
        {"p": "probability"},
        ("1", "inf"),
        "p * (1 - p)**(x - 1)",
        _from_falling(_failures, first=1),
        lambda x, p: (1 - p) ** x,
        is_discrete=True,
        otherwise="GeometricFromZero(p)",
        keywords="p",
    ),
    "GeometricFromZero": Distribution(
        "GeometricFromZero",
        {"p": "probability"},
        _COUNTS,
        "p * (1 - p)**x",
        _from_falling(_failures),
        lambda x, p: (1 - p) ** (x + 1),
        is_discrete=True,
    ),
    "Categorical": Distribution(
        "Categorical Cat", {"p": "simplex"}, ("1", "len(p)"), "entry(p, x)", None, is_discrete=True
    ),
    "Uniform": Distribution(
        "Uniform Unif U",
        {"a": "", "b": ""},
        ("a", "b"),
        "1 / (b - a)",
        lambda k, a, b: sum(_power(a, j) * _power(b, k - j) for j in range(k + 1)) / (k + 1),
        beyond=lambda k, x, a, b: (_power(b, k + 1) - _power(x, k + 1)) / ((k + 1) * (b - a)),
        polynomial_in="a b",
        keywords="ab",
    ),
    "Exponential": Distribution(
        "Exponential Expon Expo Exp",
        {"r": "positive"},
        _POSITIVES,
        "r * exp(-r * x)",
        lambda k, r: arb.fac_ui(k) / r**k,
        beyond=lambda k, x, r: _gamma_beyond(k, x, arb(1), r),
        total="Gamma(m, r)",
        otherwise="Exponential(1 / r)",
        keywords="λ",
    ),
    "Gamma": Distribution(
        "Gamma Gam Ga Γ",
        {"a": "positive", "b": "positive"},
        _POSITIVES,
        "b**a / gamma(a) * x**(a - 1) * exp(-b * x)",
        lambda k, a, b: a.rising(k) / b**k,
        beyond=_gamma_beyond,
        polynomial_in="a",
        total="Gamma(m * a, b)",
        otherwise="Gamma(a, 1 / b)",
        keywords="αβ",
    ),
    "InverseGamma": Distribution(
        "InverseGamma InvGamma IG",
        {"a": "positive", "b": "positive"},
        _POSITIVES,
        "b**a / gamma(a) * x**(-a - 1) * exp(-b / x)",
        lambda k, a, b: b**k / (a - k).rising(k) if k < a else arb.nan(),
    ),
    "Beta": Distribution(
        "Beta Bet Β",
        {"a": "positive", "b": "positive"},
        ("0", "1"),
        "x**(a - 1) * (1 - x)**(b - 1) / beta(a, b)",
        lambda k, a, b: a.rising(k) / (a + b).rising(k),
        beyond=_beta_beyond,
        keywords="αβ",
    ),
    "Laplace": Distribution(
        "Laplace Lap",
        {"c": "", "b": "positive"},
        _REALS,
        "exp(-abs(x - c) / b) / (2 * b)",
        _symmetric(lambda j, b: arb.fac_ui(2 * j) * b ** (2 * j)),
        lambda x, c, b: _two_sided(x - c, (-abs(x - c) / b).exp()),
        polynomial_in="c b",
    ),
    "ChiSquared": Distribution(
        "ChiSquared ChiSquare ChiSq",
        {"k": "positive"},
        _POSITIVES,
        "x**(k / 2 - 1) * exp(-x / 2) / (2**(k / 2) * gamma(k / 2))",
        lambda order, k: (k / 2).rising(order) * 2**order,
        beyond=lambda order, x, k: _gamma_beyond(order, x, k / 2, arb(0.5)),
        polynomial_in="k",
        total="ChiSquared(m * k)",
    ),
    "StudentT": Distribution(
        "StudentT Student t",
        {"v": "positive"},
        _REALS,
        "(1 + x**2 / v)**(-(v + 1) / 2) / (sqrt(v) * beta(v / 2, 1 / 2))",
        _student,
        lambda x, v: _two_sided(x, 1 - (x * x / (v + x * x)).beta_lower(0.5, v / 2, regularized=1)),
    ),
    # The tree has a "normal" operation for it, since it may be of a vector.
    "N": Distribution(
        "N",
        {"c": "", "v": "positive"},
        _REALS,
        "normal_density(x, c, v)",
        _symmetric(lambda j, v: arb(0.5).rising(j) * _power(2 * v, j)),
        beyond=_normal_beyond,
        polynomial_in="c v",
        total="N(m * c, m * v)",
        otherwise="N(c, v**2)",
        keywords="μσ",
    ),
}

FAMILIES = {word: name for name, row in DISTRIBUTIONS.items() for word in row.spellings.split()}
_OPERATORS = {ast.Add: "add", ast.Sub: "add", ast.Mult: "mul", ast.Div: "div", ast.Pow: "pow"}


def distribution(family: str, *parameters: Node) -> Node:
    if family == "N":
        return apply("normal", *parameters)
    return apply("distribution", *parameters, data=family)


def row_of(law: Node) -> Distribution:
    return DISTRIBUTIONS["N" if law.op == "normal" else law.data]


def formula(law: Node, text: str, **others: Node) -> Node:
    """One of the formulas in the row of `law`, at its parameters."""
    names = dict(zip(row_of(law).parameters, law.args, strict=True))
    return _built(_parsed(text), names | others | {"inf": Node("infinity", shape=SCALAR)})


@cache
def _parsed(text: str) -> ast.expr:
    return ast.parse(text, mode="eval").body


def _built(part: ast.expr, names: dict[str, Node]) -> Node:
    match part:
        case ast.Constant(int() as value):
            return number(value)
        case ast.Name(name):
            return names[name]
        case ast.UnaryOp(_, operand):
            return apply("neg", _built(operand, names))
        case ast.BinOp(left, sign, right):
            right = ast.UnaryOp(ast.USub(), right) if isinstance(sign, ast.Sub) else right
            return apply(_OPERATORS[type(sign)], _built(left, names), _built(right, names))
        case ast.Call(ast.Name(word), arguments):
            args = [_built(argument, names) for argument in arguments]
            if word == "len":
                return size(args[0].shape.length)
            return distribution(word, *args) if word in DISTRIBUTIONS else apply(word, *args)
    raise ValueError(f"{ast.unparse(part)} cannot stand in the table of distributions")


def support(law: Node) -> tuple[Node, Node]:
    lower, upper = (formula(law, end) for end in row_of(law).support)
    return lower, upper


def density_within(law: Node, value: Node) -> Node:
    """The density or the mass at a value that is known to be in the support."""
    return formula(law, row_of(law).density, x=value)


def density(law: Node, value: Node) -> Node:
    """The density or the mass anywhere."""
    ends = zip(support(law), "≥≤", strict=True)
    tests = [apply("holds", value, end, data=sign) for end, sign in ends if not is_infinite(end)]
    if row_of(law).is_discrete:
        tests.append(apply("whole", value))
    inside = density_within(law, value)
    return apply("cases", inside, apply("both", *tests), number(0)) if tests else inside
