"""Every back end handles or declines each row of the table of operations."""

from contextlib import suppress

import pytest

from derive.evaluate.points import general_points
from derive.evaluate.survey import Survey
from derive.evaluate.values import EVALUATORS
from derive.evaluate.variables import symbols_in
from derive.formula.binding import Binder, bind
from derive.formula.building import apply
from derive.formula.errors import NotationError
from derive.formula.functions import FUNCTIONS
from derive.formula.operations import OPERATIONS
from derive.formula.shapes import SCALAR
from derive.formula.tree import Node, number, substitute, symbol, variable, walk
from derive.notation.givens import read_givens
from derive.notation.parse.parser import parse
from derive.notation.printing.printer import to_latex, to_unicode
from derive.symbolic.bridge.entries import Entries
from derive.symbolic.bridge.to_sympy import to_sympy
from derive.symbolic.calculus.differentials import differential
from derive.symbolic.errors import OutOfReach, OutsideRules
from numeric.balls.values import NoValue, Unsupported, dimensions

SCOPE = read_givens(
    [
        *("X: n x d", "y: n", "w: d", "A: d x d spd", "a: scalar positive", "b: scalar"),
        *("r = X w - y", "f(b) = b^2", "s_i = a y_i", "z ~ N(b, a)", "F: event", "u: random"),
    ]
)
WRITTEN = [
    r"-\frac{a^2}{\pi n} + \max(a, b) + \min(a, b) + binom(5, 2) + f(a)",
    r"(A^{-1} + I)^2 X^+ (y \odot r + s + \mathbf{1} - \bar y) + \mathbf{0}",
    r"diag(diag(A)) + cholesky(A) + (\lambda_{\max}(A) + \lambda_{\min}(A) + \det A) A^T",
    r"[a, b] \otimes [b; a]",
    r"\|X\|_2 + \|w\| + \|w\|_1 + \|w\|_\infty + max(y) + min(y) + sum(y) + prod(y)",
    r"sd(y) + cov(y, r) + cor(y, r) + N(w; 0, A) + sum(eigenvalues(A))",
    r"(\sum_i x_i) + (\prod_i y_i) X^T X_{:,1}",
    r"(\max_i y_i) + (\min_i y_i) + (\arg\max_i y_i) + (\arg\min_i y_i)",
    r"\begin{cases} a & b > 0 \\ b & \text{otherwise} \end{cases}",
    r"\left. \frac{d}{db} b^2 \right|_{b = a}",
    r"(\arg\min_b (b - a)^2) + \arg\max_b -(b - a)^2",
    r"\min_b (b - a)^2",
    r"\max_b -(b - a)^2",
    "E[z] + Var(z) + Cov(z, z^2)",
    "N(b, a)",
    r"P(z > 1 \cup z < 0 | z \ne b) + P(F^c) + \sum_u p(u) + Poisson(2; a)",
    "H(Bernoulli(1/3)) + median(z)",
    r"\int_0^\infty e^{-t} dt + [t^2]_0^1 + \int b \, db + O(b)",
    r"(\sum_{k=1}^\infty 2^{-k}) + \prod_{k=1}^\infty (1 + 2^{-k})",
    r"(\lim_{t \to 0} t) + \lim_{k \to \infty} 1/k",
    "i",
    r"\frac{\partial vec(A)}{\partial vec(A)}",
]
A, B, T = symbol("a", SCALAR), symbol("b", SCALAR), variable("t")
INTEGRAL = apply("integral", apply("mul", A, T), number(0), B, data="t")
# Only checks make these, and they only evaluate them.
INTERNAL = {"rounded", "computed"}


def examples():
    trees = [
        INTEGRAL,
        Node("domain", (), "D", SCALAR),
        apply("set", A, B, data="(]"),
        apply("differential", A),
        *(bind(parse(text, SCOPE.names()), SCOPE) for text in WRITTEN),
    ]
    found = {part.op: part for tree in trees for part in walk(tree)}
    for op in FUNCTIONS.keys() - found.keys():
        found[op] = apply(op, *[A] * FUNCTIONS[op].arity)
    return found


EXAMPLES = examples()
each_operation = pytest.mark.parametrize("op", sorted(EXAMPLES))


def test_the_examples_cover_the_table():
    assert EXAMPLES.keys() | INTERNAL == OPERATIONS.keys()


def test_only_what_has_no_one_value_has_no_evaluator():
    without = OPERATIONS.keys() - FUNCTIONS.keys() - EVALUATORS.keys()
    assert without == {"normal", "distribution", "antiderivative", "order", "domain", "set"}


@each_operation
def test_a_value_has_the_shape_of_its_node(op):
    node, point = EXAMPLES[op], next(general_points(SCOPE)).indexed("i", 1)
    assert Survey(node).work > 0
    with suppress(NoValue, Unsupported):
        assert dimensions(point.value(node)) == tuple(map(point.sample.size, node.shape))


@each_operation
def test_a_shape_rule_gives_the_shape_again(op):
    node = EXAMPLES[op]
    if OPERATIONS[op].shape:
        assert apply(op, *node.args, data=node.data).shape == node.shape


@each_operation
def test_the_printers_write_it(op):
    assert to_latex(EXAMPLES[op]) and to_unicode(EXAMPLES[op])


@each_operation
def test_the_sympy_bridges_translate_it_or_say_why_not(op):
    node = EXAMPLES[op]
    with suppress(NotationError):
        assert bool(to_sympy(node).is_Matrix) == (node.shape != SCALAR)
    with suppress(OutOfReach):
        assert bool(Entries(SCOPE, {"n": 3, "d": 2}).of(node).is_Matrix) == (node.shape != SCALAR)


@each_operation
def test_the_rules_differentiate_it_or_say_why_not(op):
    node = EXAMPLES[op]
    tangents = {name.data: name for name in symbols_in([node])}
    with suppress(OutsideRules):
        assert differential(node, tangents).shape == node.shape


def test_a_bound_variable_is_not_free_and_is_not_sampled():
    assert INTEGRAL.free == {"a", "b"}
    assert symbols_in([INTEGRAL]) == [A, B]


def test_an_end_may_hold_the_name_that_the_body_binds():
    node = apply("integral", variable("b"), number(0), B, data="b")
    assert node.free == {"b"}
    moved = substitute(node, "b", A)
    assert moved.args == (variable(moved.data), number(0), A)


def test_substitution_does_not_capture():
    outer = symbol("t", SCALAR)
    moved = substitute(INTEGRAL, "a", outer)
    assert moved.free == {"t", "b"}
    assert moved.args[0].args == (outer, variable(moved.data))


def test_a_definition_does_not_capture_its_argument():
    binder, letter = Binder(SCOPE), Node("name", (), "b")
    with binder.real_variable("b") as bound:
        assert binder.bind(letter) == bound == variable("b")
        with binder.setting(arguments={"a": bound}), binder.real_variable("b") as inner:
            assert inner != bound
    assert binder.bind(letter) == B
