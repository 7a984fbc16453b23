"""The words of a part's `by` list. Each applies rules to the board's last line."""

from collections.abc import Callable
from typing import NamedTuple

from derive.formula.errors import InputError
from derive.formula.scope import Declaration
from derive.formula.shapes import SCALAR
from derive.formula.tree import Node, symbol, walk
from derive.symbolic import checking, trees
from derive.symbolic.calculus import curvature
from derive.symbolic.equations import numeric_systems
from derive.symbolic.errors import OutsideRules
from derive.symbolic.normal_form.algebra import Algebra
from derive.symbolic.optima import least_squares
from derive.symbolic.records import Step
from derive.symbolic.rules import expectations, recognizing, rewriting
from derive.topics.workspace import Workspace


class Move(NamedTuple):
    run: Callable[..., object]  # takes the workspace, and then the text of each argument
    counts: range = range(1)  # how many arguments it may have
    example: str = ""


def _plain(rule: Callable[..., Node]) -> Move:
    return Move(lambda workspace: rule(workspace.board))


def _unfold(workspace: Workspace, *texts: str) -> None:
    if not texts:
        rewriting.unfold(workspace.board)
        return
    names = {workspace.new_name(text) for text in texts}

    def rule(node: Node) -> Node:
        return node.args[0] if node.op in ("named", "call") and node.data in names else node

    heads = [p for p in walk(workspace.board.form, written=True) if rule(p) is not p]
    listed = " and ".join(dict.fromkeys(map(workspace.board.text, heads)))
    rewriting.apply_rule(workspace.board, f"definition of {listed}", "", rule)


def _recall(workspace: Workspace, text: str) -> None:
    head = workspace.read(text)
    form = workspace.latest(head)
    rewriting.apply_rule(
        workspace.board, "from above", "", lambda n: recognizing.replaced(n, head, form)
    )


def _name(workspace: Workspace, text: str) -> None:
    head = workspace.read(text)
    if head.op not in ("named", "call"):
        raise InputError(f"{text} is not a defined name")
    recognizing.name(workspace.board, head, head.args[0])


def _factor(workspace: Workspace, vector: str, name: str) -> None:
    """Name the matrix that the last line multiplies a vector by."""
    board, head, last = workspace.board, workspace.head, workspace.read(vector)
    if board.form.op != "mul" or board.form.args[-1] != last:
        raise OutsideRules(f"{board.text(board.form)} is not a matrix times {board.text(last)}")
    matrix = trees.times(*board.form.args[:-1])
    named = workspace.define(workspace.new_name(name), matrix, rule="name the matrix")
    board.begin(head, trees.times(named, last), f"definition of {named.data}")


def _sign(workspace: Workspace) -> None:
    board = workspace.board
    is_square = board.form.shape.rows == board.form.shape.columns
    if not is_square or not curvature.write_sign(board, board.form, Algebra(board.scope)):
        raise OutsideRules(f"no rule finds the sign of {board.text(board.form)}")


def _equate(workspace: Workspace) -> None:
    """Two forms of one thing are equal to each other."""
    board, earlier = workspace.board, workspace.latest(workspace.head)
    check = board.vouch("equate", checking.equal(earlier, board.form, board.scope))
    note = f"both are {board.text(workspace.head)}"
    board.append(Step("equate the two forms", earlier, "=", board.form, note, check=check))
    workspace.head = earlier


def _gather(workspace: Workspace, matrix: str, vector: str, objective: str) -> None:
    """Name the design matrix, and state the objective again in one vector of unknowns."""
    board = workspace.board
    if workspace.head.op != "call" or any(arg.op != "symbol" for arg in workspace.head.args[1:]):
        raise InputError("“gather” needs a function of its unknowns, such as L(b, w)")
    design, column = least_squares.gather(board, workspace.head.args[1:])
    form = board.form
    named = workspace.define(workspace.new_name(matrix), design, rule="the design matrix")
    unknown = symbol(workspace.new_name(vector), column.shape)
    workspace.declare(unknown.data, Declaration(column.shape))
    note = f"{board.text(unknown)} stands for {board.text(column)}"
    value = recognizing.swapped(form, {design: named, column: unknown})
    rule = "the same, in one unknown"
    workspace.head = workspace.define(workspace.new_name(objective), value, unknown, rule=rule)
    board.steps[-1] = board.steps[-1]._replace(note=note)


def _reducing(sense: str) -> Move:
    def run(workspace: Workspace, variable: str, name: str) -> None:
        board, unknown = workspace.board, workspace.read(variable)
        head, form = workspace.head, workspace.board.form
        if unknown.op != "symbol" or head.shape != SCALAR:
            raise InputError(f"“arg{sense}” needs a scalar, and a declared name to vary")
        core = least_squares.same_optimum(board, head, unknown, sense)
        scale = workspace.take_scale()
        value, rule = trees.times(scale, core), "name what is left"
        short = workspace.define(workspace.new_name(name), value, unknown, rule=rule)
        named = recognizing.swapped(form, {core: trees.over(short, scale)})
        workspace.forms[head] = Algebra(board.scope).collected(named)
        workspace.head = short

    return Move(run, range(2, 3), f"arg{sense} w; SSE")


MOVES = {
    "unfold": Move(_unfold, range(9)),
    "recall": Move(_recall, range(1, 2), "recall r"),
    "name": Move(_name, range(1, 2), "name H"),
    "factor": Move(_factor, range(2, 3), "factor y; H"),
    "density": _plain(rewriting.write_out_densities),
    "multiply": _plain(rewriting.multiply_out),
    "cancel": _plain(rewriting.cancel),
    "logs": _plain(rewriting.take_logs),
    "intercept": _plain(least_squares.fold_intercept),
    "inner": _plain(least_squares.inner_products),
    "means": _plain(least_squares.centre),
    "matrix": _plain(rewriting.to_matrix_form),
    "expand": _plain(rewriting.expand),
    "simplify": _plain(rewriting.tidy),
    "moments": _plain(expectations.moments),
    "eigenpair": _plain(recognizing.eigenpairs),
    "square": _plain(recognizing.squares),
    "columns": _plain(numeric_systems.columns),
    "arithmetic": _plain(numeric_systems.arithmetic),
    "sign": Move(_sign),
    "equate": Move(_equate),
    "gather": Move(_gather, range(3, 4), "gather A; w; L"),
    "argmax": _reducing("max"),
    "argmin": _reducing("min"),
}


def make(workspace: Workspace, move: str) -> None:
    word, _, rest = move.strip().partition(" ")
    arguments = [text.strip() for text in rest.split(";") if text.strip()]
    if word not in MOVES:
        raise InputError(f"there is no move “{word}”", hint=f"The moves are {', '.join(MOVES)}.")
    if len(arguments) not in MOVES[word].counts:
        example = MOVES[word].example or word
        raise InputError(f"“{move}” cannot be followed", hint=f"Write it as in “{example}”.")
    MOVES[word].run(workspace, *arguments)
