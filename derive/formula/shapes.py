"""Symbolic sizes and shapes, and the solving of equations between them."""

import re
from collections import Counter
from collections.abc import Mapping
from functools import reduce
from math import prod
from typing import NamedTuple

from derive.formula.errors import NotationError

# Sizes still to be inferred start with "?": "?~1" is the size of an I, 0 or 1, which may be
# anything; "?#1" is an axis of an undeclared name; "?n" is a letter that nothing declared.
OPEN, ELASTIC, UNNAMED = "?", "?~", "?#"
TIMES = "·"


class Size(NamedTuple):
    """The sum of `names` and `offset`, such as n, d + 1 or 3. A name may be a product, m·n."""

    names: tuple[str, ...] = ()
    offset: int = 0

    @property
    def origin(self) -> int:
        """The first index of an axis of this size: one written (d+1) counts from 0."""
        return 0 if self.offset == 1 and len(self.names) == 1 else 1

    @property
    def is_unnamed(self) -> bool:
        """Whether it is an axis of an undeclared name, which may yet take any size."""
        return "".join(self.names).startswith(UNNAMED)

    @property
    def letters(self) -> tuple[str, ...]:
        return tuple(TIMES.join(self.names).split(TIMES)) if self.names else ()

    def times(self, other: "Size") -> "Size":
        pairs = (f"{a}{TIMES}{b}".split(TIMES) for a in self.names for b in other.names)
        products = tuple(TIMES.join(sorted(pair)) for pair in pairs)
        if (self.names and other.offset < 0) or (other.names and self.offset < 0):
            raise NotationError(f"the size {self} times {other} cannot be followed")
        names = products + self.names * other.offset + other.names * self.offset
        return Size(tuple(sorted(names)), self.offset * other.offset)

    def plus(self, other: "Size") -> "Size":
        return Size(tuple(sorted(self.names + other.names)), self.offset + other.offset)

    def shifted(self, amount: int) -> "Size":
        return Size(self.names, self.offset + amount)

    def at(self, sizes: Mapping[str, int]) -> int:
        """Its value. A size that nothing fixes, such as that of a lone I, may as well be 2."""
        products = (prod(sizes.get(n, 2) for n in name.split(TIMES)) for name in self.names)
        return self.offset + sum(products)

    def __str__(self) -> str:
        if not self.names:
            return str(self.offset)
        letters = "+".join(self.names)
        if OPEN in letters:
            letters = re.sub(r"(?<=\?)[~#]\d+′*|\?(?![~#])", "", letters)
        return f"{letters}{self.offset:+}" if self.offset else letters


ONE = Size((), 1)


class Shape(NamedTuple):
    rows: Size
    columns: Size = ONE

    @property
    def is_scalar(self) -> bool:
        return self == SCALAR

    @property
    def is_vector(self) -> bool:
        """A column or a row."""
        return (self.rows == ONE) != (self.columns == ONE)

    @property
    def is_matrix(self) -> bool:
        return self.rows != ONE != self.columns

    @property
    def length(self) -> Size:
        """The size of a vector."""
        return self.rows if self.columns == ONE else self.columns

    @property
    def transposed(self) -> "Shape":
        return Shape(self.columns, self.rows)

    def __str__(self) -> str:
        if self.is_scalar:
            return "scalar"
        return "×".join(f"({s})" if len(s.names) + bool(s.offset) > 1 else str(s) for s in self)

    def axes_of(self, op: str, indices: int) -> tuple[Size, ...]:
        """The axes along which an entry, a row or a column is picked by so many indices."""
        if op == "entry":
            return tuple(self) if indices > 1 else (self.length,)
        return (self.rows if op == "row" else self.columns,)

    def describe(self) -> str:
        kind = "matrix" if self.is_matrix else "vector" if self.columns == ONE else "row"
        return "a scalar" if self.is_scalar else f"a {kind} ({self})"


SCALAR = Shape(ONE, ONE)
# The shape of a tree that is only parsed, and of one whose shapes do not fit.
UNSHAPED = Shape(Size(("!",)), Size(("!",)))


class Mismatch(Exception):
    """Shapes do not fit. `{0}`, `{1}`, … in the message stand for the operands."""


class Solver:
    """What has been learnt so far about the sizes that were open."""

    def __init__(self) -> None:
        self.solved: dict[str, Size] = {}
        self.opened = 0

    def open(self, prefix: str = ELASTIC) -> Size:
        self.opened += 1
        return Size((f"{prefix}{self.opened}",))

    def size(self, size: Size) -> Size:
        names = size.names
        if not names or not self.solved:
            return size
        if len(names) == 1 and TIMES not in names[0]:
            known = self.solved.get(names[0])
            if known is None:
                return size
            # Remembering the end of a chain keeps a formula of many names linear.
            known = self.solved[names[0]] = self.size(known)
            return known.shifted(size.offset) if size.offset else known
        return self._compound(size)

    def _compound(self, size: Size) -> Size:
        if self.solved.keys().isdisjoint(size.letters):
            return size
        factors = ([self.size(Size((n,))) for n in name.split(TIMES)] for name in size.names)
        return reduce(Size.plus, (reduce(Size.times, f) for f in factors), Size((), size.offset))

    def shape(self, shape: Shape) -> Shape:
        if shape is SCALAR or not self.solved:
            return shape
        rows, columns = self.size(shape.rows), self.size(shape.columns)
        return shape if rows is shape.rows and columns is shape.columns else Shape(rows, columns)

    def equate(self, first: Size, second: Size) -> bool:
        """Make two sizes equal, if an open size allows it."""
        if first == second:
            return True
        first, second = self.size(first), self.size(second)
        return first == second or self._solve(first, second)

    def _solve(self, first: Size, second: Size) -> bool:
        left, right = list(first.names), list(second.names)
        for name in first.names:
            if name in right:
                left.remove(name)
                right.remove(name)
        gap = second.offset - first.offset
        if not left and not right:
            return gap == 0
        if OPEN not in "".join(left + right):
            return False
        is_product = any(name.startswith(OPEN) and TIMES in name for name in left + right)
        is_lone = any(len(own) == 1 and _is_open_letter(own[0]) for own in (left, right))
        if not is_lone and (is_product or _is_open_multiple(left) or _is_open_multiple(right)):
            return self._equate_products(first, second)
        is_guessed = all(name.startswith(UNNAMED) for name in left + right)
        if is_guessed and len(left) == len(right) > 1 and not gap:
            # Two partitions of undeclared blocks are cut alike, in the order they were written.
            pairs = zip(sorted(left, key=_age), sorted(right, key=_age), strict=True)
            return all(self.equate(Size((one,)), Size((other,))) for one, other in pairs)
        options = [
            (own[0], Size(tuple(other), offset))
            for own, other, offset in ((left, right, gap), (right, left, -gap))
            if len(own) == 1
            and _is_open_letter(own[0])
            and own[0] not in Size(tuple(other)).letters
        ]
        for name, value in sorted(options, key=_readiness):
            if value.names or value.offset >= (1 if name.startswith(ELASTIC) else 2):
                self.solved[name] = value
                return True
        return False

    def _equate_products(self, first: Size, second: Size) -> bool:
        """Cancel the letters that two products share, and pair the rest as they were opened."""
        if len(first.names) == len(second.names) == 1 and first.offset == second.offset:
            left, right = Counter(first.letters), Counter(second.letters)
            rests = [sorted(rest.elements(), key=_age) for rest in (left - right, right - left)]
            is_clear = len(rests[0]) == 1 or all(n[:2] == UNNAMED for n in rests[0] + rests[1])
            if is_clear and len(rests[0]) == len(rests[1]):
                return all(self.equate(Size((a,)), Size((b,))) for a, b in zip(*rests, strict=True))
        raise NotationError("each factor of a Kronecker product needs a size, as in I_n")

    def match(self, first: Shape, second: Shape) -> bool:
        """Make two shapes equal, or change nothing."""
        if first == second:
            return True
        before = dict(self.solved)
        if self.equate(first.rows, second.rows) and self.equate(first.columns, second.columns):
            return True
        self.solved = before
        return False


def _is_open_letter(name: str) -> bool:
    return name.startswith(OPEN) and TIMES not in name


def _is_open_multiple(names: list[str]) -> bool:
    """As is the size of I ⊗ A, where A is 2 × 2."""
    return len(names) > 1 and len(set(names)) == 1 and names[0].startswith(ELASTIC)


def _age(name: str) -> tuple[int, str]:
    return len(name), name


def _readiness(option: tuple[str, Size]) -> tuple[bool, bool, bool]:
    """Which open size gives way: the one that says least, and then the one that stays positive."""
    name, value = option
    return not name.startswith(ELASTIC), not name.startswith(UNNAMED), value.offset < 0
