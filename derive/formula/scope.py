"""The givens of a problem: what each name is."""

from collections.abc import Callable, Mapping
from copy import copy
from functools import wraps
from typing import Any, Concatenate, NamedTuple, ParamSpec, TypeVar

from derive.formula.shapes import Shape, Size
from derive.formula.tree import Node

P = ParamSpec("P")
T = TypeVar("T")

SUMMATION = "summation convention"
SQUARE_PROPERTIES = frozenset({"symmetric", "spd", "psd"})
PROPERTIES = SQUARE_PROPERTIES | {
    *("positive", "nonnegative", "probability", "integer", "binary", "signs", "onehot"),
    *("diagonal", "orthogonal", "unit", "centered", "intercept", "columns", "rows", "full-rank"),
    *("random", "event", "simplex", "complex", "constant"),
}


class Declaration(NamedTuple):
    shape: Shape
    properties: frozenset[str] = frozenset()
    inferred: bool = False

    @property
    def is_symmetric(self) -> bool:
        if "diagonal" in self.properties:
            return self.shape.rows == self.shape.columns
        return bool(self.properties & SQUARE_PROPERTIES)


class Definition(NamedTuple):
    """`H = …`, `L(w) = …` or `r_i = …`. The trees are unshaped, and are bound at each use."""

    body: Node
    parameters: tuple[Node, ...] = ()
    indices: tuple[str, ...] = ()


class SizeRelation(NamedTuple):
    """`larger` exceeds `smaller` by at least `margin`."""

    larger: Size
    smaller: Size
    margin: int

    def holds_at(self, sizes: Mapping[str, int]) -> bool:
        return self.larger.at(sizes) >= self.smaller.at(sizes) + self.margin


class Bound(NamedTuple):
    smaller: Node
    larger: Node
    is_strict: bool


class Scope:
    """Fill one in, use it, and from then on change only a `copy`: values are cached on it."""

    def __init__(self) -> None:
        self.declared: dict[str, Declaration] = {}
        self.definitions: dict[str, Definition] = {}
        self.sizes: dict[str, Size] = {}
        self.labels: dict[str, Size] = {}  # the axis that a name's whole numbers index
        self.relations: list[SizeRelation] = []
        # Unshaped trees: the right side of `name ~ …`, and both sides of `assume … = …`.
        self.distributions: dict[str, Node] = {}
        self.assumptions: list[tuple[Node, Node]] = []
        self.bounds: list[Bound] = []
        self.conventions: set[str] = set()  # only SUMMATION so far
        self.independent: list[frozenset[str]] = []
        # Names that are independent once the others, which come second, are held still.
        self.independent_given: list[tuple[frozenset[str], frozenset[str]]] = []
        # In a document: whether p(x | y) is read by the laws of probability.
        self.infers_random = False
        # Try only the smallest sizes with no accidents, for work with many steps to judge.
        self.keeps_sizes_small = False
        # Shaped bodies of definitions, by name and by the doubts chosen in reading them.
        self.bound: dict[tuple[str, object], Node] = {}
        self._results: dict[object, Any] = {}  # of the functions that are `per_scope`

    def copy(self) -> "Scope":
        twin = Scope()
        for field, value in vars(self).items():
            if value and field not in ("keeps_sizes_small", "bound", "_results"):
                setattr(twin, field, copy(value))
        return twin

    def drop_repeats(self) -> None:
        """A document may state one given in every section, and each would be tested every time."""
        for value in vars(self).values():
            if isinstance(value, list):
                value[:] = dict.fromkeys(value)

    def declare(self, name: str, declaration: Declaration) -> None:
        self.declared[name] = declaration
        for axis in declaration.shape:
            for letter in axis.names:
                self.sizes.setdefault(letter, Size((letter,)))

    def assuming(self, name: str, *properties: str) -> "Scope":
        """A copy in which the declared `name` has more properties."""
        twin, declaration = self.copy(), self.declared[name]
        twin.declared[name] = declaration._replace(
            properties=declaration.properties | {*properties}
        )
        return twin

    def __contains__(self, name: object) -> bool:
        return name in self.declared or name in self.definitions or name in self.sizes

    def names(self) -> frozenset[str]:
        return frozenset((*self.declared, *self.definitions, *self.sizes))

    def axes(self) -> set[str]:
        """The sizes that measure a declared name."""
        return {name for found in self.declared.values() for a in found.shape for name in a.names}

    def is_random(self, name: str) -> bool:
        declaration = self.declared.get(name)
        return name in self.distributions or bool(
            declaration and "random" in declaration.properties
        )


def per_scope(function: Callable[Concatenate[Scope, P], T]) -> Callable[Concatenate[Scope, P], T]:
    """Keeps each result on its scope. It must follow from the arguments alone, because answers
    share a scope, and an earlier one must not affect a later one."""

    @wraps(function)
    def cached(scope: Scope, /, *args: P.args, **named: P.kwargs) -> T:
        key = (function, *args, *named.items()) if args or named else function
        if key not in scope._results:
            scope._results[key] = function(scope, *args, **named)
        result: T = scope._results[key]
        return result

    return cached
