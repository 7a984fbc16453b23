"""Optima of objectives with corners: the soft threshold and its kin, and the median."""

from contextlib import suppress

from derive.formula.building import apply
from derive.formula.shapes import SCALAR
from derive.formula.tree import Node, is_number, number, rewrite, substitute, walk
from derive.symbolic import trees
from derive.symbolic.calculus.preparing import has_corners
from derive.symbolic.calculus.thresholds import margin, threshold
from derive.symbolic.errors import NoOptimum, Unsolved
from derive.symbolic.normal_form.rendering import parted, term_tree
from derive.symbolic.normal_form.terms import Term, content, lowest_powers
from derive.symbolic.optima import iterating, stationary
from derive.symbolic.optima.comparing import write_optimum
from derive.symbolic.optima.search import Search
from derive.symbolic.positivity import entrywise_sign, is_positive
from derive.symbolic.records import Result
from derive.symbolic.rules.stacking import matrix_form
from derive.symbolic.trees import ZERO
from derive.symbolic.variables import names_of

_UNBROKEN = ("abs", "relu", "maximum", "minimum")  # corners at which the value does not jump


def on_a_corner(search: Search) -> Result | None:
    """The best value of an unknown that meets a corner, if it is the same whatever the rest are."""
    for variable in search.variables:
        if variable.op == "symbol" and _is_unbroken(search.forms[-1], variable.data):
            for method in (_median, _threshold):
                with suppress(Unsolved, NoOptimum), search.attempt():
                    return method(search, variable)
    return None


def write_conditions(search: Search) -> list[Result]:
    """Where the rules stop if they cannot find the corner."""
    variable, *others = search.variables
    search.board.conclusion = (
        f"The rules find no closed form: the objective may have corners, and its {search.goal} "
        "may lie on one, where there is no gradient."
    )
    if any(part.op == "sign" for slope in search.gradients.values() for part in walk(slope)):
        search.board.conclusion += " There sign(0) stands for any value from −1 to 1."
    if not others and variable.shape.is_vector:
        name = search.board.text(variable)
        search.board.conclusion += f" One entry at a time may have a closed form: try {name}_j."
    return iterating.write_equations(search)


def _is_unbroken(form: Node, name: str) -> bool:
    def smoothed(part: Node) -> Node:
        if part.op in _UNBROKEN:
            return Node("add", part.args, None, part.shape)
        is_sum = part.op == "p_norm" and is_number(part.args[1], 1)
        return trees.total(part.args[0]) if is_sum else part

    return not has_corners(rewrite(form, smoothed), [name])


def _switch(part: Node) -> Node:
    """What changes sign where a sign(…) or an indicator jumps."""
    return part.args[0] if part.op == "sign" else margin(part)


def _threshold(search: Search, variable: Node) -> Result:
    """With one corner for each entry, solve on either side of it. If neither solution lies on its
    own side, the corner is the optimum."""
    board, algebra, gradient = search.board, search.algebra, search.gradients[variable]
    jumps = [p for p in walk(gradient) if p.op in ("sign", "holds") and variable.data in p.free]
    found = {jump: threshold(_switch(jump), variable, algebra) for jump in jumps}
    places = {place for _, place in found.values()}
    if len(places) != 1 or search.variables[1:]:
        raise Unsolved("it has more than one corner")
    (corner,) = places
    if not corner.free <= search.forms[-1].free or trees.is_random(corner, board.scope):
        raise Unsolved("each term of a sum or a mean has a corner of its own")

    def slope(side: int) -> Node:
        def settled(part: Node) -> Node:
            if part not in found:
                return part
            value = found[part][0] * side if part.op == "sign" else int(found[part][0] == side)
            return trees.stretched(trees.rational(value), part.shape)

        return algebra.collected(rewrite(gradient, settled))

    here = trees.stretched(corner, variable.shape)
    rise = substitute(trees.minus(slope(1), slope(-1)), variable.data, here)
    if entrywise_sign(algebra.tidy(rise), algebra).direction != search.sense:
        raise Unsolved("the corner may point the wrong way")
    roots = {side: _on_one_side(search, variable, slope(side), side, corner) for side in (1, -1)}
    moves = {s: algebra.tidy(trees.minus(root, here)) for s, root in roots.items() if root}
    pull = trees.over(trees.plus(slope(1), slope(-1)), trees.rational(-2))
    rule, move = _joined(search, moves, algebra.collected(substitute(pull, variable.data, here)))
    board.heading("Join the cases")
    note = f"a solution counts only on its own side of {board.text(corner)}"
    board.conclusion = (
        f"The {search.subject} is {search.curved}. If neither side holds a stationary point, the "
        f"slope changes sign at the corner, so this is the {search.goal}."
    )
    return write_optimum(search, variable, _moved(search, here, move), rule, note)


def _on_one_side(
    search: Search, variable: Node, slope: Node, side: int, corner: Node
) -> Node | None:
    """The stationary point of one smooth piece. None if the piece slopes towards the corner."""
    board = search.board
    if variable.data not in slope.free:
        sign = entrywise_sign(slope, search.algebra)
        if sign.direction != side * search.sense or search.domain.declared:
            raise Unsolved("a straight piece may slope away from the corner")
        return None
    case = f"where {board.text(variable)} {'>' if side > 0 else '<'} {board.text(corner)}"
    return stationary.entrywise_root(search, slope, variable, case)


def _joined(search: Search, moves: dict[int, Node], pull: Node) -> tuple[str, Node]:
    """How far from the corner the optimum is, given how far each side's solution is. `pull`
    is minus the mean slope at the corner."""
    algebra = search.algebra
    if len(moves) == 2:
        above, below = moves[1], moves[-1]
        middle = algebra.tidy(trees.over(trees.plus(above, below), number(2)))
        width = algebra.tidy(trees.over(trees.minus(below, above), number(2)))
        if trees.length(middle) < min(map(trees.length, moves.values())):
            return "soft threshold", _shrunk(search, middle, width, pull)
    parts = [trees.zeros(pull.shape)]
    for side, move in moves.items():
        sign = entrywise_sign(move, algebra)
        if not sign and not trees.is_zero(move):
            parts.append(apply("maximum" if side > 0 else "minimum", move, ZERO))
        elif sign.direction == side:
            parts.append(move)
    return "at the corner", trees.plus(*parts)


def _shrunk(search: Search, middle: Node, width: Node, pull: Node) -> Node:
    """sign(z) max(|z| − t, 0), with any positive divisor of both z and t taken outside."""
    algebra = search.algebra
    powers = lowest_powers(algebra.closed.form(width))
    below = tuple((a, -p) for a, p in powers if p < 0 and algebra.signs.is_never_negative(a))
    divisor = term_tree(
        Term(below), content(algebra.closed.form(width)).denominator if below else 1, SCALAR
    )
    middle, width = (algebra.tidy(trees.times(divisor, node)) for node in (middle, width))
    middle = pull if algebra.same(pull, middle) else middle  # which keeps its brackets
    size = apply("maximum", trees.minus(apply("abs", middle), width), ZERO)
    return trees.over(trees.paired(apply("sign", middle), size), divisor)


def _moved(search: Search, corner: Node, move: Node) -> Node:
    value = trees.plus(corner, move)
    return min(value, search.algebra.collected(value), key=trees.length)


def _median(search: Search, variable: Node) -> Result:
    """∑ sign(m − xᵢ) counts the points below m less those above it."""
    board, algebra, name = search.board, search.algebra, variable.data
    poly = algebra.closed.form(matrix_form(search.gradients[variable], algebra))
    if variable.shape != SCALAR or len(poly.terms) != 1:
        raise Unsolved("the gradient is no count")
    moving, weight = parted(*poly.terms[0], lambda atom: name in atom.free)
    match moving:
        case [(Node("mul", (Node("transpose", (Node("ones"),)), Node("sign", (inside,)))), 1)]:
            pass
        case _:
            raise Unsolved("the gradient is no count")
    spread = trees.stretched(variable, inside.shape)
    for side in (1, -1):
        data = algebra.tidy(trees.minus(spread, trees.times(trees.rational(side), inside)))
        is_right = is_positive(trees.times(trees.rational(side * search.sense), weight), algebra)
        if is_right and data.free.isdisjoint(names_of(search.variables)):
            board.heading("Balance the signs")
            note = "the signs cancel when as many points lie below as above"
            found = write_optimum(search, variable, apply("median", data), "median", note)
            board.assume(*search.domain.provisos_for(name, found.value, found.label))
            board.conclusion = (
                f"The slope changes sign at the median, so that is the {search.goal}. With an even "
                "number of points, any value between the middle two is as good."
            )
            return found
    raise Unsolved("the count has the wrong sign")
