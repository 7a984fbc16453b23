"""The graph that a formula is planned in. Equal nodes are computed once."""

from collections.abc import Iterator
from typing import Any

from sympy import Basic, Expr, S

Shape = tuple[Expr, Expr]
SCALAR: Shape = (S.One, S.One)


class Node:
    """An operation on other nodes. At run time, an axis whose size is written 1 does not exist.

    op          data                     args
    input       (name, properties)
    number      a SymPy number
    integer     a SymPy expression       (of sizes and indices)
    add, mul                             terms or factors, entrywise, which broadcast
    pow                                  base, exponent
    apply       a code template          operands, entrywise
    reduce      (function, axis)         the array, then any further arguments
    call        a code template          operands
    product                              a chain of matrices, in no order yet
    dot                                  two matrices
    slice       two (start, stop) pairs  the matrix
    loop        (kind, index, low, high) the body
    identity, diag, diagonal, transpose, inverse, log_det, broadcast: no data
    """

    __slots__ = ("_hash", "args", "data", "free", "op", "shape")

    def __init__(self, op: str, shape: Shape, args: tuple["Node", ...] = (), data: Any = None):
        self.op, self.shape, self.args, self.data = op, shape, args, data
        free = set(_symbols((shape, data))).union(*(arg.free for arg in args))
        self.free: frozenset[Expr] = frozenset(free - {data[1]} if op == "loop" else free)
        self._hash = hash((op, shape, args, data))

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return self is other or (
            isinstance(other, Node)
            and self._hash == other._hash
            and (self.op, self.shape, self.data) == (other.op, other.shape, other.data)
            and self.args == other.args
        )

    @property
    def rank(self) -> int:
        """How many axes the value has at run time."""
        return sum(size != 1 for size in self.shape)

    @property
    def code(self) -> str:
        """The template of an `apply` or a `call`, the function of a `reduce`, or else nothing."""
        if self.op == "reduce":
            return str(self.data[0])
        return self.data if self.op in ("apply", "call") else ""

    def has_property(self, *words: str) -> bool:
        return self.op == "input" and not self.data[1].isdisjoint(words)


def _symbols(data: object) -> Iterator[Expr]:
    if isinstance(data, tuple):
        for item in data:
            yield from _symbols(item)
    elif isinstance(data, Basic):
        yield from data.free_symbols


def number(value: object) -> Node:
    return Node("number", SCALAR, (), S.One * value)


def integer(value: Expr) -> Node:
    return number(value) if value.is_number else Node("integer", SCALAR, (), value)


def call(template: str, shape: Shape, *args: Node) -> Node:
    return Node("call", shape, args, template)


def walk(root: Node) -> list[Node]:
    """Each distinct node once."""
    seen, waiting = {root: None}, [root]
    while waiting:
        for arg in waiting.pop().args:
            if arg not in seen:
                seen[arg] = None
                waiting.append(arg)
    return list(seen)


ZERO, ONE, MINUS_ONE = number(0), number(1), number(-1)
