"""What a topic has on its board so far, and the reading of its formulas in that light."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from derive.formula.binding import bind
from derive.formula.errors import FormulaError, InputError
from derive.formula.inference import infer
from derive.formula.scope import Declaration, Definition
from derive.formula.shapes import SCALAR
from derive.formula.tree import Node, number, substitute, walk
from derive.notation.givens import define, read_givens
from derive.notation.parse.heads import definition_head, name_in
from derive.notation.parse.parser import parse
from derive.notation.printing.printer import to_latex, to_unicode
from derive.symbolic.board import Board
from derive.symbolic.normal_form.algebra import Algebra
from derive.symbolic.optima.constraints import INEQUALITIES, Constraint, constraints_of
from derive.symbolic.records import Formula, Prose
from derive.topics.conventions import Conventions

_SIGNS = {"=": "=", "~": "∼", r"\sim": "∼", r"\ge": "≥", r"\le": "≤", r"\ne": "≠"}
_SIGN = re.compile(r"\s(=|~|\\sim|\\ge|\\le|\\ne|<|>)\s")


@contextmanager
def _pointing_at(text: str) -> Iterator[None]:
    try:
        yield
    except FormulaError as error:
        raise InputError(error.message, text, error.span, error.hint) from None


class Workspace:
    def __init__(self, givens: list[str], conventions: Conventions) -> None:
        self.conventions = conventions
        givens = [conventions.given(given) for given in givens]
        conventions.require_distinct()
        self.board = Board(read_givens(givens))
        self.board.scope.keeps_sizes_small = True
        # The givens, and every name that the board has defined since.
        self.scope = self.board.scope.copy()
        self._scale, self.is_scaled = self._read_scale(conventions.scale), False
        self.head = self.board.form  # what the last line is equal to
        self.forms: dict[Node, Node] = {}  # the last form of each earlier head

    def parsed(self, text: str) -> tuple[str, Node]:
        """The text in the course's letters, and its unshaped tree."""
        text = self.conventions.formula(text)
        with _pointing_at(text):
            defined = definition_head(text, self.scope.names()) if "=" in text else None
            return text, parse(text, self.scope.names() | {*filter(None, [defined])})

    def bound(self, text: str, written: Node) -> Node:
        with _pointing_at(text):
            return bind(written, self.scope)

    def read(self, text: str) -> Node:
        return self.bound(*self.parsed(text))

    def equation(self, text: str) -> tuple[Node, Node]:
        text, written = self.parsed(text)
        if written.op != "chain" or written.data != ("=",):
            raise InputError("this is not one equation", text, (0, len(text)))
        both = self.bound(text, Node("add", written.args, span=written.span))
        if len(both.args) == 2:
            return both.args[0], both.args[1]
        return self.bound(text, written.args[0]), self.bound(text, written.args[1])

    def constraints(self, text: str) -> list[Constraint]:
        text, written = self.parsed(text)
        if written.op != "chain" or not set(written.data) <= {"=", *INEQUALITIES}:
            raise InputError("this is not an equation or an inequality", text, (0, len(text)))
        return constraints_of([self.bound(text, side) for side in written.args], written.data)

    def definition(self, text: str, written: Node) -> Node:
        """Take in `H = …` or `L(w) = …`, and return its head."""
        head, body = written.args[0], written.args[-1]
        scope = self.scope.copy()
        name = define(scope, head, body) if written.data == ("=",) else None
        if name is None or name in self.scope:
            hint = "A definition reads “H = …” or “L(w) = …”, with a new name."
            raise InputError("this does not define a new name", text, head.span, hint)
        self.scope = scope
        node = self.bound(text, head)
        self.bound(text, body)  # so that a fault in it is shown at its own place
        if node.op not in ("named", "call"):
            raise InputError(
                "only a whole value or a function can be defined here", text, head.span
            )
        return self.board.named(name, *node.args)

    def take_scale(self) -> Node:
        """The factor that the course puts before an objective."""
        self.is_scaled = True
        return self._scale

    def _read_scale(self, text: str | None) -> Node:
        if text is None:
            return number(1)
        from derive.judge.answers.references import read_formula

        scale = read_formula(text, self.board.scope, place="--scale").nodes[0]
        algebra = Algebra(self.board.scope)
        sizes = {name for part in walk(scale) if part.op == "size" for name in part.data.names}
        is_constant = scale.shape == SCALAR and not scale.free and sizes <= self.scope.sizes.keys()
        if not (is_constant and algebra.signs.entrywise(algebra.closed.form(scale)).is_positive):
            hint = "Use a number and this topic's sizes, as in 1/2, 1/n or 1/(2n)."
            raise InputError(f"--scale {text} is not a positive constant", hint=hint)
        return scale

    def new_name(self, text: str) -> str:
        text = self.conventions.formula(text)
        name = name_in(text)
        if name is None:
            raise InputError("this is not a name", text, (0, len(text)))
        return name

    def define(self, name: str, value: Node, *variables: Node, rule: str) -> Node:
        """Write a line that names a computed value."""
        if name in self.scope:
            raise InputError(f"{name} already means something", hint="Choose another name.")
        head = self.board.define(name, value, *variables, rule=rule)
        self.remember(head)
        return head

    def remember(self, head: Node) -> None:
        """Let later formulas use a name that the rules have given."""
        self.scope = self.scope.copy()
        if head.op == "call":
            # Only a written body can have other arguments put into it.
            names = self.scope.names() | {head.data}
            define(self.scope, *(parse(to_latex(n, names), names) for n in (head, head.args[0])))
        else:
            self.scope.definitions[head.data] = Definition(Node("bound", head.args))

    def declare(self, name: str, declaration: Declaration) -> None:
        if name in self.scope:
            raise InputError(f"{name} already means something", hint="Choose another name.")
        self.scope, self.board.scope = self.scope.copy(), self.board.scope.copy()
        self.scope.declare(name, declaration)
        self.board.scope.declare(name, declaration)

    def latest(self, head: Node) -> Node:
        """The last form that `head` was given. That of ℓ(ŵ) follows from that of ℓ(w)."""
        if head in self.forms:
            return self.forms[head]
        for earlier, form in self.forms.items():
            if earlier.op == head.op == "call" and earlier.data == head.data:
                pairs = zip(earlier.args[1:], head.args[1:], strict=False)
                changed = [(old, new) for old, new in pairs if old != new]
                if len(changed) <= 1 and all(old.op == "symbol" for old, _ in changed):
                    return substitute(form, changed[0][0].data, changed[0][1]) if changed else form
        if head.op not in ("named", "call"):
            raise InputError(f"no earlier part has worked on {self.board.text(head)}")
        return head.args[0]

    def prose(self, text: str) -> list[Prose]:
        """Paragraphs, with what stands between dollar signs read as mathematics."""
        paragraphs = []
        for paragraph in filter(str.strip, re.split(r"\n\s*\n", text)):
            parts = " ".join(paragraph.split()).split("$")
            if len(parts) % 2 == 0:
                raise InputError("a $ in the text is never closed", paragraph.strip())
            pieces = (self._inline(p) if place % 2 else [p] for place, p in enumerate(parts))
            paragraphs.append(tuple(piece for group in pieces for piece in group if piece))
        return paragraphs

    def _inline(self, text: str) -> list[str | Formula]:
        """A relation in prose is no step, so its sign stays outside the mathematics."""
        pieces: list[str | Formula] = []
        for place, part in enumerate(_SIGN.split(text)):
            if place % 2:
                pieces.append(f" {_SIGNS.get(part, part)} ")
                continue
            node = self._loosely(part)
            names = self.board.scope.names()
            pieces.append(Formula(to_unicode(node, names), to_latex(node, names)))
        return pieces

    def _loosely(self, text: str) -> Node:
        """Prose may mention a name that no given declares, such as the noise ε."""
        source, written = self.parsed(text)
        try:
            return bind(written, self.scope)
        except FormulaError:
            with _pointing_at(source):
                return infer(lambda binder: [binder.bind(written)], self.scope)[0].nodes[0]
