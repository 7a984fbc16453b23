"""Working through a topic's parts, in order, on one board."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from derive.formula.errors import FormulaError, InputError
from derive.formula.shapes import ONE, SCALAR
from derive.formula.tree import Node, is_number, number
from derive.symbolic import derivations
from derive.symbolic.calculus.preparing import has_corners
from derive.symbolic.equations import solving
from derive.symbolic.errors import NoOptimum, OutsideRules
from derive.symbolic.layout.premises import answer_givens
from derive.symbolic.optima import least_squares
from derive.symbolic.records import Derivation, Prose, Result, Step, with_left_sides
from derive.symbolic.variables import confinement, is_declared, names_of, part_of
from derive.topics import moves
from derive.topics.abridging import abridged
from derive.topics.conventions import Conventions
from derive.topics.files import CHAINS, Part, Topic
from derive.topics.workspace import Workspace


class Posterior(NamedTuple):
    joint: Node  # the prior times the likelihood
    unknown: Node
    result: Result


class Lesson(NamedTuple):
    derivation: Derivation
    givens: list[str]  # under which the first result can be read
    # The objective whose optimum SymPy can look for, and the results that it should find.
    objective: Node | None
    optimum: list[Result]
    axes: list[str]  # what N and D of a size stand for
    posteriors: list[Posterior]


def teach(topic: Topic, conventions: Conventions | None = None) -> Lesson:
    """Raises `InputError`."""
    conventions = conventions or Conventions(topic)
    teacher = _Teacher(Workspace(topic.given, conventions))
    for place, part in enumerate(topic.part, 1):
        with _blaming(f"part {place}"):
            teacher.work(part)
    workspace, board = teacher.workspace, teacher.workspace.board
    if not board.steps:
        raise InputError("the topic derives nothing", hint="Give a part a task, such as minimize.")
    if conventions.scale and not workspace.is_scaled:
        raise InputError("this topic has no objective to scale", hint="Leave --scale out.")
    board.results = [*teacher.results.values()] or [Result(workspace.head, board.form)]
    derivation = board.finish(topic.title)
    derivation.passages = teacher.passages()
    with _blaming("the topic's text"):
        derivation.introduction = workspace.prose(topic.text)
    with _blaming("confirm"):
        objective, optimum = teacher.confirmable(topic.confirm)
    axes = [conventions.sizes(axis) for axis in topic.size]
    conventions.confirm()
    givens = answer_givens(derivation, board.results[0].value)
    return Lesson(derivation, givens, objective, optimum, axes, teacher.posteriors)


@contextmanager
def _blaming(place: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(
            f"in {place}: {error.message}", error.source, error.span, error.hint
        ) from None
    except NoOptimum as reason:
        raise InputError(f"in {place}: the objective has no such optimum, as {reason}") from None
    except (OutsideRules, FormulaError) as reason:
        raise InputError(f"in {place}: the rules stop short, as {reason}") from None


def _listed(value: str | list[str]) -> list[str]:
    return [value] if isinstance(value, str) else value


class _Teacher:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace, self.board = workspace, workspace.board
        self.results: dict[Node, Result] = {}
        self.optima: list[tuple[bool, Node | None, list[Result]]] = []  # brief, objective, results
        self.posteriors: list[Posterior] = []
        self._subject, self._first = workspace.head, 0  # of the part in hand, and its first line
        # Headings, the topic's own text, and the rules' words, by the step they come before.
        self._words: list[tuple[int, str, str]] = []

    def work(self, part: Part) -> None:
        board = self.board
        self._first = start = len(board.steps)
        self._words += [(start, "heading", part.heading), (start, "text", part.text)]
        task = next(iter(part.tasks), "")
        if task:
            found = getattr(self, f"_{task}", self._calculus)(part, task, getattr(part, task))
            is_result = part.result
            if is_result is None:
                is_result = task not in CHAINS and not part.brief
            for result in found if is_result else []:
                self._keep(result)
            # The first line of a chain says what the chain is equal to.
            if board.steps[start:] and board.steps[start].left is None:
                board.steps[start] = board.steps[start]._replace(left=self._subject)
            board.steps[start:] = abridged(board.steps[start:], part)
        elif part.by:
            raise InputError("`by` has nothing to work on", hint="Add `start` or `define`.")
        for place, step in enumerate(board.steps[start:], start):
            if step.heading and (part.stages or not part.heading):
                texts = (t for s, t in part.stages.items() if step.heading.lower().startswith(s))
                self._words += [(place, "heading", step.heading), (place, "text", next(texts, ""))]
        end = len(board.steps)
        if task in ("minimize", "maximize") and not part.brief:
            self._words.append((end, "words", board.conclusion))
        self._words.append((end, "then", part.then))

    def _keep(self, result: Result) -> None:
        """A result that is worked further gives way to its new form."""
        earlier = self.results.pop(result.label, result)
        self.results[result.label] = earlier._replace(value=result.value)

    def confirmable(self, text: str) -> tuple[Node | None, list[Result]]:
        """The objective in `text`, or else the first, with its optimum in its latest form."""
        _, objective, optimum = min(self.optima, key=lambda found: found[0], default=(0, None, []))
        if text:
            objective = self.workspace.read(text)
            if objective.shape != SCALAR:
                raise InputError("this is not an objective", text, (0, len(text)))
            solved = {r.variable: r for _, _, found in self.optima for r in found if r.variable}
            optimum = [r for unknown, r in solved.items() if unknown.free <= objective.free]
        return objective, [r._replace(value=self.results.get(r.label, r).value) for r in optimum]

    def passages(self) -> dict[int, list[str | Prose]]:
        """Prose is read last, so that it may speak of a name before the board defines it."""
        found: dict[int, list[str | Prose]] = {}
        before = None
        for place, kind, text in (entry for entry in self._words if entry[2].strip()):
            passages = found.setdefault(place, [])
            prose: list[Prose] = [(text,)]
            if kind in ("text", "then"):
                with _blaming("the topic's text"):
                    prose = self.workspace.prose(text)
            if before == (place, "words") and kind == "then":
                prose[0] = (*passages.pop(), " ", *prose[0])
            passages += [text] if kind == "heading" else prose
            before = place, kind
        return found

    def _open(self, part: Part, text: str, is_objective: bool = False) -> None:
        """Begin a chain from a definition or a formula, and make the part's moves."""
        workspace, board = self.workspace, self.board
        source, written = workspace.parsed(text)
        if written.op == "chain":
            if is_objective and not is_number(scale := workspace.take_scale(), 1):
                factors = (Node("bound", (scale,)), written.args[-1])
                written = written.with_args(written.args[0], Node("times", factors, ("*",)))
            head = workspace.definition(source, written)
            rule = part.label or ("objective" if is_objective else "definition")
            board.append(Step(rule, head, "=", head.args[0], kind="definition"))
        elif (head := workspace.bound(source, written)).op not in ("named", "call"):
            board.form = head
        elif head != workspace.head or board.steps[-1].relation != "=":
            form = workspace.latest(head) if is_objective else head.args[0]
            board.begin(head, form, "definition" if form == head.args[0] else "from above")
        workspace.head = self._subject = head
        for move in part.by:
            if board.steps[self._first :] and board.steps[-1].relation != "=":
                raise InputError("no move can follow “sign”")
            moves.make(workspace, move)

    def _chain(self) -> list[Result]:
        workspace, steps = self.workspace, self.board.steps[self._first :]
        form = next((step.form for step in reversed(steps) if step.relation == "="), workspace.head)
        workspace.forms[workspace.head] = form
        return [Result(workspace.head, form)]

    def _define(self, part: Part, task: str, text: str) -> list[Result]:
        if "=" not in text:
            raise InputError("a definition reads “H = …” or “L(w) = …”", text, (0, len(text)))
        self._open(part, text, is_objective=task == "objective")
        return self._chain()

    _objective = _define

    def _start(self, part: Part, _: str, text: str) -> list[Result]:
        self._open(part, text)
        if len(self.board.steps) == self._first:
            raise InputError("no move in `by` changes this", text, (0, len(text)))
        return self._chain()

    def _unknowns(self, part: Part) -> list[Node]:
        head = self.workspace.head
        found = [*map(self.workspace.read, _listed(part.wrt))]
        found = found or list(head.args[1:] if head.op == "call" else ())
        found = [node for node in found if part.wrt or node.op != "named"]
        if not found or not all(map(is_declared, found)):
            raise InputError("the unknowns must be declared names", hint="List them in `wrt`.")
        return found

    def _calculus(self, part: Part, task: str, text: str) -> list[Result]:
        workspace, board = self.workspace, self.board
        self._open(part, text, is_objective=task != "posterior")
        head, unknowns, known = workspace.head, self._unknowns(part), len(board.results)
        self._require_objective(text, unknowns)
        workspace.forms[head] = board.form
        is_optimum = task in ("minimize", "maximize")
        if is_optimum:
            texts = _listed(part.subject_to)
            constraints = [link for chain in texts for link in workspace.constraints(chain)]
            derivations.optimize(board, head, unknowns, task[:3], constraints)
        else:
            getattr(derivations, task)(board, head, unknowns)
        found = board.results[known:]
        self._remember(found)
        is_smooth = not has_corners(head, names_of(unknowns)) and not any(map(part_of, unknowns))
        if is_optimum and board.closed_form and is_smooth and not part.subject_to:
            self.optima.append((part.brief, head, found))
        if task == "posterior" and board.closed_form and unknowns[0].shape == SCALAR:
            self.posteriors.append(Posterior(head, unknowns[0], found[0]))
        # What is kept of a brief part ends at its solution, so a chain can go on from there.
        workspace.head, board.form = found[-1][:2] if part.brief else (number(0), board.form)
        return found

    def _require_objective(self, text: str, unknowns: list[Node]) -> None:
        board, head = self.board, self.workspace.head
        if head.shape != SCALAR:
            raise InputError(f"the objective is {head.shape.describe()}, not a scalar", text)
        if board.steps[-1:] and board.steps[-1].relation != "=":
            raise InputError("an objective cannot end in “sign”")
        for unknown in unknowns if board.form not in head.args[:1] else ():
            # The moves may have used what is given of it, which is lost once it varies.
            if reason := confinement(unknown, board.scope):
                hint = "Vary a name of which only the shape is given."
                raise InputError(f"{board.text(unknown)} is {reason}, so it cannot vary", hint=hint)

    def _remember(self, results: list[Result]) -> None:
        """Let later parts recall these results, and the gradient on the way to a Hessian."""
        workspace = self.workspace
        for result in results:
            label = result.label.args[0] if result.label.op == "pow" else result.label
            if label.op == "named":
                workspace.remember(label)
            workspace.forms[result.label] = result.value
        for left, step in with_left_sides(self.board.steps[self._first :]):
            if left.op == "derivative" and (step.kind, step.relation) == ("identity", "="):
                workspace.forms[left] = step.form

    def _jacobian(self, part: Part, _: str, text: str) -> list[Result]:
        workspace = self.workspace
        workspace.head = workspace.read(text)
        if not workspace.head.shape.is_vector or workspace.head.shape.columns != ONE:
            hint = "For a scalar, use `gradient`."
            raise InputError("a Jacobian is taken of a column", text, (0, len(text)), hint)
        matrix = least_squares.jacobian_columns(self.board, workspace.head, self._unknowns(part))
        name = workspace.new_name(part.name or "J")
        workspace.head = workspace.define(name, matrix, rule="the Jacobian")
        return [Result(workspace.head, matrix)]

    def _solve(self, part: Part, _: str, text: str) -> list[Result]:
        workspace, board = self.workspace, self.board
        left, right = workspace.equation(text)
        workspace.head = left
        unknown, *others = self._unknowns(part)
        if others or unknown.op != "symbol":
            raise InputError("an equation is solved for one name", hint="Stack them in a vector.")
        board.append(Step(part.label or "the equation", left, "=", right, kind="equation"))
        value = solving.solve_equation(board, left, right, unknown)
        name = (
            workspace.new_name(part.name) if part.name else board.hatted(unknown.data, value).data
        )
        workspace.head = workspace.define(name, value, rule="the solution")
        return [Result(workspace.head, value, unknown)]
