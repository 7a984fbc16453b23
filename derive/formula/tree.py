"""The one tree that every notation is read into.

A reader gives an unshaped tree that says only what was written. Binding it to a scope gives a
shaped tree, whose operations are the rows of `operations.OPERATIONS`.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import chain
from operator import attrgetter
from typing import Any

from derive.formula.errors import NotationError, Span
from derive.formula.operations import BINDERS, DEFINED, ENDS, FILLERS, LOOPS
from derive.formula.shapes import SCALAR, UNSHAPED, Shape, Size

MAX_NESTING = 200
MAX_DEPTH = 3 * MAX_NESTING  # a level of brackets is up to three nodes
RECURSION_LIMIT = 10 * MAX_DEPTH  # a recursive walk takes up to eight frames for a node

_NAMING = frozenset({"name", "symbol", "index", "variable", "named"})
_OP = attrgetter("op")
_SIZED = FILLERS | {"broadcast"}
_NO_NAMES: frozenset[str] = frozenset()
# All the descendants of a node, and those that are not inside a definition.
_Below = tuple[Sequence["Node"], Sequence["Node"]]
_NOTHING_BELOW: _Below = ((), ())


@lru_cache(maxsize=1024)
def _alone(name: str) -> frozenset[str]:
    return frozenset((name,))


_fraction = lru_cache(maxsize=1024)(Fraction)


def _digest(key: str) -> str:
    import hashlib  # slow to load, and short formulas never need it

    return hashlib.blake2b(key.encode(errors="replace"), digest_size=16).hexdigest()


def _is_in_ends(name: str, args: Sequence["Node"]) -> bool:
    return any(name in end.free for end in args[1:3])


class Decimal(Fraction):
    """A number typed with a point, which remembers how it was rounded."""

    __slots__ = ("digits", "text", "unit")
    digits: int  # significant digits
    text: str
    unit: Fraction  # the worth of the last digit


class Node:
    """An operation on `args`. Nodes never change, and are equal if they differ only in spans."""

    __slots__ = ("_below", "args", "data", "depth", "free", "key", "op", "shape", "span")
    __match_args__ = ("op", "args", "data")

    def __init__(
        self,
        op: str,
        args: tuple["Node", ...] = (),
        data: Any = None,
        shape: Shape = UNSHAPED,
        span: Span | None = None,
    ) -> None:
        self.op, self.args, self.data = op, args, data
        self.shape, self.span = shape, span
        if data is None:
            key, free = op, _NO_NAMES
        elif op in _NAMING:
            key, free = f"{op}:{data}", _alone(data)
        else:
            key, free = f"{op}:{data!r}" if op == "size" else f"{op}:{data!s}", _NO_NAMES
        if op in _SIZED:
            key += repr((*shape.rows, *shape.columns))
        depth = 0
        if args:
            keys = []
            for arg in args:
                keys.append(arg.key)
                if arg.depth > depth:
                    depth = arg.depth
                # Sets are shared where they can be, since making them is most of a node's cost.
                if not free:
                    free = arg.free
                elif not (names := arg.free) <= free:
                    free = names if free <= names else free | names
            key = f"{key}({','.join(keys)})"
            if len(key) > 300:
                key = _digest(key)
            if depth >= MAX_DEPTH:
                raise NotationError(f"this is nested more than {MAX_NESTING} levels deep", span)
            if op in BINDERS and data in free and not _is_in_ends(data, args):
                free = free - {data}
        self._below: _Below | None = None if args else _NOTHING_BELOW
        self.depth: int = depth + 1
        self.key: str = key
        # The names that the value depends on, through definitions too.
        self.free: frozenset[str] = free

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Node) and self.key == other.key

    def __hash__(self) -> int:
        return hash(self.key)

    def __repr__(self) -> str:
        parts = [*([] if self.data is None else [str(self.data)]), *map(repr, self.args)]
        return f"{self.op}({', '.join(parts)})"

    def with_args(self, *args: "Node") -> "Node":
        """The same operation, of the same shape, on other arguments."""
        return Node(self.op, args, self.data, self.shape, self.span)

    def placed(self, span: Span | None) -> "Node":
        twin = Node.__new__(Node)
        twin.op, twin.args, twin.data = self.op, self.args, self.data
        twin.shape, twin.depth, twin.key = self.shape, self.depth, self.key
        twin.free, twin.span, twin._below = self.free, span, self._below
        return twin


INFINITY = Node("infinity", shape=SCALAR)
MINUS_INFINITY = Node("neg", (INFINITY,), shape=SCALAR)


def number(value: Fraction | int, span: Span | None = None) -> Node:
    exact = value if type(value) in (Fraction, Decimal) else _fraction(value)
    return Node("number", (), exact, SCALAR, span)


def symbol(name: str, shape: Shape, span: Span | None = None) -> Node:
    return Node("symbol", (), name, shape, span)


def index(name: str, span: Span | None = None) -> Node:
    return Node("index", (), name, SCALAR, span)


def variable(name: str, shape: Shape = SCALAR, span: Span | None = None) -> Node:
    return Node("variable", (), name, shape, span)


def size(value: Size, span: Span | None = None) -> Node:
    return Node("size", (), value, SCALAR, span) if value.names else number(value.offset, span)


def as_size(node: Node) -> Size | None:
    """The size that a scalar such as 3, n or n − 1 stands for, if it is one."""
    match node.op:
        case "size" if isinstance(node.data, Size):
            return node.data
        case "number" if node.data.denominator == 1:
            return Size((), node.data.numerator)
        case "neg" if (inner := node.args[0]).op == "number" and inner.data.denominator == 1:
            return Size((), -inner.data.numerator)
        case "add":
            result = Size()
            for part in map(as_size, node.args):
                if part is None:
                    return None
                result = result.plus(part)
            return result
    return None


def is_number(node: Node, value: Fraction | int) -> bool:
    return node.op == "number" and bool(node.data == value)


def is_infinite(node: Node) -> bool:
    return is_infinite(node.args[0]) if node.op == "neg" else node.op == "infinity"


def operations_in(node: Node, *, written: bool = False) -> set[str]:
    return {*map(_OP, walk(node, written=written))}


def is_complex(node: Node) -> bool:
    return "imaginary" in operations_in(node)


def walk(node: Node, *, written: bool = False) -> Iterator[Node]:
    """Every node once, parents first. With `written`, definitions are not looked into."""
    if node._below is None:
        every = _descendants(node, ())
        is_plain = node.op not in DEFINED and DEFINED.isdisjoint(map(_OP, every))
        node._below = every, every if is_plain else _descendants(node, DEFINED)
    return chain((node,), node._below[written])


def _descendants(node: Node, closed: Collection[str]) -> list[Node]:
    found: dict[int, Node] = {}
    _collect(node, closed, found)
    return [*found.values()]


def _collect(node: Node, closed: Collection[str], found: dict[int, Node]) -> None:
    for arg in node.args[1:] if node.op in closed else node.args:
        if (identity := id(arg)) not in found:
            found[identity] = arg
            if arg.args:
                _collect(arg, closed, found)


def rewrite(node: Node, rule: Callable[[Node], Node]) -> Node:
    """Apply `rule` to every node, children first."""
    return _rewritten(node, rule, {})


def _rewritten(node: Node, rule: Callable[[Node], Node], done: dict[int, Node]) -> Node:
    # This is no closure: one that calls itself is a cycle, which only the collector can free.
    found = done.get(id(node))
    if found is None:
        args, is_changed = [], False
        for old in node.args:
            args.append(new := _rewritten(old, rule, done))
            if new is not old:
                is_changed = True
        whole = Node(node.op, (*args,), node.data, node.shape, node.span) if is_changed else node
        found = done[id(node)] = rule(whole)
    return found


def substitute(node: Node, name: str, value: Node) -> Node:
    """Put `value`, of the same shape, wherever `name` is free."""
    done: dict[int, Node] = {}

    def visit(current: Node) -> Node:
        if name not in current.free:
            return current
        if current.op in _NAMING and current.data == name:
            return value
        if id(current) not in done:
            inner = current
            if current.op in BINDERS and current.data in value.free | {name}:
                inner = _rebound(current, value.free | {name})
            args = tuple(map(visit, inner.args))
            done[id(current)] = args[0] if current.op == "named" else inner.with_args(*args)
        return done[id(current)]

    return visit(node)


def _rebound(binder: Node, taken: frozenset[str]) -> Node:
    """The same sum or integral, over a name that is not `taken`."""
    old, taken = binder.data, taken | binder.free
    if binder.op in LOOPS:
        new = index(unused_index(taken))
    else:
        uses = (part for part in walk(binder) if part.op == "variable" and part.data == old)
        new = variable(unused_variable(taken), next((use.shape for use in uses), SCALAR))
    args = (a if place in ENDS else substitute(a, old, new) for place, a in enumerate(binder.args))
    return Node(binder.op, tuple(args), new.data, binder.shape, binder.span)


def unused_index(taken: frozenset[str] | set[str], letters: str = "ijklrstuv") -> str:
    spare = (letter for letter in letters if letter not in taken)
    return next(spare, letters[0] + "′" * len(taken))


def unused_variable(taken: frozenset[str] | set[str]) -> str:
    return unused_index(taken, "tusvr")


def inlined(node: Node) -> Node:
    """The tree with every defined name replaced by what it stands for."""
    return rewrite(node, lambda part: part.args[0] if part.op in DEFINED else part)


def unnamed(node: Node) -> Node:
    """What a defined name stands for. Names further in are kept."""
    return unnamed(node.args[0]) if node.op in DEFINED else node


def optimiser(node: Node) -> Node | None:
    """The argmin or argmax that `node` is, or that it names."""
    node = unnamed(node)
    return node if node.op in ("argmin", "argmax") else None


def cover(*nodes: Node) -> Span | None:
    """The span from the first to the last of `nodes`."""
    found = None
    for node in nodes:
        if span := node.span:
            if found is None:
                found = span
            else:
                (start, end), (first, last) = span, found
                found = start if start < first else first, end if end > last else last
    return found


def conditions_of(operand: Node) -> tuple[Node, list[Node], list[Node]]:
    """The first operand of a moment as its value, the names held still, and the events."""
    operand = operand.args[0] if operand.op == "estimated" else operand
    value, *conditions = operand.args if operand.op == "given" else (operand,)
    held = [part for part in conditions if part.op == "symbol"]
    return value, held, [part for part in conditions if part.op != "symbol"]


def is_derivative(node: Node) -> bool:
    """Whether the value is a derivative, so that a row and a column are the same answer."""
    if node.op in ("named", "call", "at", "transpose", "neg", "div", "sum", "expectation"):
        return is_derivative(node.args[0])
    if node.op in ("add", "mul"):
        return any(not arg.shape.is_scalar and is_derivative(arg) for arg in node.args)
    return node.op == "derivative"
