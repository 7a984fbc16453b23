"""Rules that turn a model into a least-squares problem in one vector."""

from collections.abc import Sequence
from fractions import Fraction

from derive.formula.building import apply
from derive.formula.names import BAR
from derive.formula.shapes import ONE, SCALAR
from derive.formula.tree import Node, index, is_number, number, size, substitute, walk
from derive.symbolic import checking, trees
from derive.symbolic.board import Board
from derive.symbolic.calculus.derivatives import jacobian
from derive.symbolic.errors import OutsideRules
from derive.symbolic.normal_form.algebra import Algebra
from derive.symbolic.normal_form.rendering import plain_tree, term_tree
from derive.symbolic.normal_form.terms import Term, powered
from derive.symbolic.records import Step
from derive.symbolic.rules.rewriting import apply_rule
from derive.symbolic.trees import plus, times
from derive.symbolic.variables import names_of


def fold_intercept(board: Board) -> Node:
    """w₀ + ∑ⱼ wⱼxᵢⱼ is one sum from j = 0, where the first column of X is all ones."""

    def is_one(part: Node) -> bool:
        declared = board.scope.declared.get(part.args[0].data) if part.op == "entry" else None
        is_first = len(part.args) == 3 and is_number(part.args[2], 0)
        return bool(declared and "intercept" in declared.properties and is_first)

    def rule(node: Node) -> Node:
        for loop in node.args if node.op == "add" else ():
            if loop.op == "sum" and is_number(loop.args[1], 1) and loop.args[0].op == "mul":
                factors = substitute(loop.args[0], loop.data, number(0)).args
                first = times(*(factor for factor in factors if not is_one(factor)))
                if first in node.args:
                    longer = loop.with_args(loop.args[0], number(0), *loop.args[2:])
                    kept = (term for term in node.args if term != first)
                    return plus(*(longer if term == loop else term for term in kept))
        return node

    return apply_rule(board, "fold in the intercept", "the first feature is always 1", rule)


def inner_products(board: Board) -> Node:
    """∑ⱼ wⱼxᵢⱼ = xᵢᵀw."""

    def vector(entry: Node, loop: Node) -> Node | None:
        if entry.op != "entry" or entry.args[-1] != index(loop.data):
            return None
        whole = apply("row", *entry.args[:2]) if entry.args[2:] else entry.args[0]
        axis, count = whole.shape.rows, trees.count(loop)
        is_whole = count == size(axis) and is_number(loop.args[1], axis.origin)
        return whole if is_whole and loop.data not in whole.free else None

    def rule(node: Node) -> Node:
        factors = node.args[0].args if node.op == "sum" and node.args[0].op == "mul" else ()
        match [vector(factor, node) for factor in factors]:
            case [Node() as first, Node() as second]:
                return trees.dot(*sorted((first, second), key=lambda found: found.op != "row"))
        return node

    return apply_rule(board, "inner product", "∑ⱼ aⱼbⱼ = aᵀb", rule)


def gather(board: Board, unknowns: Sequence[Node]) -> tuple[Node, Node]:
    """Write what is linear in the unknowns as one matrix times their column. Returns the two."""
    names = names_of(unknowns)
    algebra = Algebra(board.scope, names)
    sums = (p for p in walk(board.form) if p.op == "add" and p.shape.columns == ONE != p.shape.rows)
    residual = next((part for part in sums if part.free >= set(names)), None)
    if residual is None:
        raise OutsideRules("no one vector in it holds all the unknowns")
    design = apply("beside", *(jacobian(residual, unknown, algebra) for unknown in unknowns))
    if not design.free.isdisjoint(names):
        raise OutsideRules(f"{board.text(residual)} is not linear in the unknowns")
    column = apply("above", *unknowns)
    rest = (term for term in trees.signed_terms(residual) if term.free.isdisjoint(names))
    gathered = plus(times(design, column), *rest)
    law = "Aw is the sum of wⱼ times column j of A"
    apply_rule(board, "gather the columns", law, lambda n: gathered if n == residual else n)
    return design, column


def jacobian_columns(board: Board, head: Node, unknowns: Sequence[Node]) -> Node:
    """Differentiate a vector by each unknown, and return the derivatives side by side."""
    algebra, columns = Algebra(board.scope, names_of(unknowns)), []
    for unknown in unknowns:
        columns.append(jacobian(head.args[0] if head.op == "named" else head, unknown, algebra))
        board.begin(apply("derivative", head, unknown), columns[-1], "differentiate each entry")
    return apply("beside", *columns) if columns[1:] else columns[0]


def same_optimum(board: Board, head: Node, unknown: Node, sense: str) -> Node:
    """Strip `head`, which equals the last line, of what does not move its optimum."""
    algebra, name = Algebra(board.scope), names_of([unknown])[0]
    own, rest = algebra.closed.form(board.form).split(name)
    if not own.terms:
        raise OutsideRules(f"it does not change with {board.text(unknown)}")
    first, value = own.terms[0]
    scalars = tuple(pair for pair in first.scalars if name not in pair[0].free)
    factor = term_tree(Term(scalars), value, SCALAR)
    sign = algebra.signs.entrywise(algebra.closed.form(factor))
    if sign is None or not sign.is_strict:
        raise OutsideRules(f"the givens do not fix the sign of {board.text(factor)}")
    core = plain_tree(own.scaled(1 / Fraction(value), powered(scalars, -1)))
    other = sense if sign.direction > 0 else {"min": "max", "max": "min"}[sense]
    # An optimum is unmoved if the old objective is a constant plus a multiple of the new.
    whole = plus(plain_tree(rest), times(factor, core))
    check = board.vouch("drop the constants", checking.equal(head, whole, board.scope))
    reasons = [f"the rest is free of {board.text(unknown)}"] * bool(rest.terms)
    reasons.append(f"{board.text(factor)} is {'negative' if sign.direction < 0 else 'positive'}")
    left, right = apply(f"arg{sense}", head, unknown), apply(f"arg{other}", core, unknown)
    board.append(Step("drop the constants", left, "=", right, ", and ".join(reasons), check=check))
    return core


def _plain_sum(node: Node) -> Node | None:
    """The vector x of a sum of all the xᵢ."""
    if (
        node.op == "sum"
        and node.args[0].op == "entry"
        and node.args[0].args[1:] == (index(node.data),)
    ):
        vector = node.args[0].args[0]
        return (
            vector
            if vector.op == "symbol" and trees.count(node) == size(vector.shape.rows)
            else None
        )
    return None


def _mean(vector: Node) -> Node:
    return Node("named", (apply("mean", vector),), vector.data + BAR, SCALAR)


def centre(board: Board) -> Node:
    """Write sums of data in terms of their means."""
    algebra = Algebra(board.scope)

    def deviations(node: Node) -> Node:
        loops = (part for part in walk(node) if part.op == "sum") if node.op == "add" else ()
        for loop in loops:
            body, count = loop.args[0], trees.count(loop)
            pair = body.args[:1] * 2 if body.op == "pow" else body.args
            totals = [trees.with_body(loop, entry) for entry in pair]
            vectors = [vector for vector in map(_plain_sum, totals) if vector]
            if count and len(vectors) == len(pair) == 2:
                a, b = (trees.minus(e, _mean(v)) for e, v in zip(pair, vectors, strict=True))
                if algebra.same(node, trees.minus(times(count, loop), times(*totals))):
                    product = trees.raised(a, 2) if a == b else times(a, b)
                    return times(count, trees.with_body(loop, product))
        return node

    def means(node: Node) -> Node:
        vector = _plain_sum(node)
        return times(size(vector.shape.rows), _mean(vector)) if vector else node

    law = "n ∑ aᵢbᵢ − ∑ aᵢ ∑ bᵢ = n ∑ (aᵢ − ā)(bᵢ − b̄)"
    apply_rule(board, "deviations from the means", law, deviations)
    return apply_rule(board, "means", "∑ aᵢ = nā", means)
