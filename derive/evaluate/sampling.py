"""Sizes and exact values that satisfy the givens. Everything follows from a seed."""

from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from itertools import islice, product
from math import comb, prod
from random import Random
from typing import Any

from flint import arb

from derive.evaluate import ranges
from derive.formula.scope import Scope, SizeRelation, per_scope
from derive.formula.shapes import TIMES, Size
from derive.formula.tree import Node
from numeric.balls.draws import Exact, Style, draw, draw_among
from numeric.balls.values import Unsupported, Value, ball

MAX_SIZE = 200
Sizes = dict[str, int]
Axes = tuple[Size, ...]
Relations = tuple[SizeRelation, ...]


class Sample:
    """One value for every size and name. Each is drawn when first asked for, from its own seed."""

    def __init__(
        self, scope: Scope, seed: str, sizes: Sizes, style: Style, scales: tuple[Exact, ...] = ()
    ) -> None:
        self.scope, self.seed, self.sizes, self.style = scope, seed, dict(sizes), style
        self.sizes_seed = seed  # of the sizes that nothing fixes, such as that of a lone I
        self.scales = scales  # if any, each name takes one of them
        self.drawn: dict[str, Exact] = {}
        self.odds: dict[object, Any] = {}  # of the dice behind names of any distribution
        self.assumed: dict[int | str, Any] = {}  # what solving the `assume` lines has found

    def random(self, purpose: str) -> Random:
        return Random(f"{self.seed} {purpose}")

    def size(self, size: Size) -> int:
        total = size.offset
        for name in size.names:
            if TIMES in name:
                total += prod(map(self._letter, name.split(TIMES)))
            else:
                total += self.sizes.get(name) or self._letter(name)
        return total

    def _letter(self, name: str) -> int:
        return self.sizes[name] if name in self.sizes else _free_size(self.sizes_seed, name)

    def redrawn(self, kept: Iterable[str], seed: str = "other data") -> "Sample":
        """A sample of the same sizes, in which only the `kept` names have the same values."""
        other = Sample(self.scope, seed, self.sizes, self.style)
        other.sizes_seed, other.drawn = self.sizes_seed, {name: self.exact(name) for name in kept}
        return other

    def exact(self, name: str) -> Exact:
        if name not in self.drawn:
            shape, properties, _ = self.scope.declared[name]
            rng, style = self.random(name), self.style
            if self.scales:
                style = Style(rng.choice(self.scales), *style[1:])
            rows, columns = self.size(shape.rows), self.size(shape.columns)
            if "onehot" in properties and shape.is_matrix and columns == 1:
                properties = frozenset({"intercept"})  # every row has the one class
            if classes := self.scope.labels.get(name):
                choices = range(classes.origin, classes.origin + self.size(classes))
                value = draw_among(rng, rows, columns, choices)
            else:
                value = draw(rng, rows, columns, properties, style)
            has_ranges = self.scope.bounds or self.scope.distributions
            if has_ranges and (limits := ranges.ranges(self.scope).get(name)):
                value = ranges.within(limits, value, self._leaf, rng, style.steps)
            self.drawn[name] = value
        return self.drawn[name]

    def _leaf(self, node: Node) -> Value:
        if node.op == "symbol":
            return arb(self.exact(node.data)[0, 0])
        return arb(self.size(node.data)) if node.op == "size" else ball(node.data)


@lru_cache(maxsize=1024)
def _free_size(seed: str, name: str) -> int:
    return Random(f"{seed} {name}").randint(2, 6)


def _problem(scope: Scope) -> tuple[Axes, Relations]:
    axes = {axis for declaration in scope.declared.values() for axis in declaration.shape}
    axes |= set(scope.sizes.values())
    axes |= {Size((name,)) for axis in axes for name in axis.letters}
    return tuple(sorted(axis for axis in axes if axis.names)), tuple(scope.relations)


def general_sizes(scope: Scope) -> tuple[Sizes, ...]:
    """Sizes with no accidents: unequal, and where possible with no n = 2d and no n = d + 1."""
    return _general_sizes(*_problem(scope))


@per_scope
def smallest_sizes(scope: Scope) -> tuple[Sizes, ...]:
    """The smallest sizes that the givens allow, in order."""
    return _smallest_sizes(*_problem(scope))


def _repaired(sizes: Sizes, axes: Axes, relations: Relations) -> Sizes | None:
    """The sizes, raised until the relations hold."""
    demands = [*relations, *(SizeRelation(axis, Size(), 1) for axis in axes)]
    for _ in range(len(demands) + 1):
        unmet = [
            (r, gap)
            for r in demands
            if (gap := r.smaller.at(sizes) + r.margin - r.larger.at(sizes)) > 0
        ]
        if not unmet:
            return sizes if max(sizes.values(), default=0) <= MAX_SIZE else None
        relation, gap = unmet[0]
        if not relation.larger.names:
            return None
        sizes[relation.larger.letters[0]] += gap
    return None


def _accidents(sizes: Sizes, axes: Axes) -> int:
    values = [axis.at(sizes) for axis in axes]
    plain = Counter(value for axis, value in zip(axes, values, strict=True) if not axis.offset)
    equal = sum(comb(count, 2) for count in Counter(values).values())
    related = (count * plain[high] for low, count in plain.items() for high in {2 * low, low + 1})
    return 100 * equal + sum(related)


@lru_cache(maxsize=256)
def _general_sizes(axes: Axes, relations: Relations) -> tuple[Sizes, ...]:
    names = sorted({name for axis in axes for name in axis.letters})
    rng, pool = Random(0), range(2, max(8, len(names) + 5))
    found: dict[tuple[int, ...], Sizes] = {}
    starts = (tuple(rng.sample(pool, len(names))) for _ in range(60 if len(names) > 1 else 12))
    for start in dict.fromkeys(starts):
        sizes = _repaired(dict(zip(names, start, strict=True)), axes, relations)
        if sizes is not None:
            found[tuple(sizes.values())] = sizes
    if not found:
        raise Unsupported("no small sizes satisfy the givens")
    accidents = {key: _accidents(sizes, axes) for key, sizes in found.items()}
    ranked = sorted(found, key=accidents.__getitem__)
    allowed = accidents[ranked[min(3, len(ranked) - 1)]]
    return tuple(found[key] for key in ranked if accidents[key] <= allowed)


@lru_cache(maxsize=256)
def _smallest_sizes(axes: Axes, relations: Relations) -> tuple[Sizes, ...]:
    names = sorted({name for axis in axes for name in axis.letters})
    starts = [
        *islice(product((1, 2, 3), repeat=len(names)), 81),
        (2,) * len(names),
        (3,) * len(names),
    ]
    repaired = (
        _repaired(dict(zip(names, start, strict=True)), axes, relations) for start in starts
    )
    found = {tuple(sizes.values()): sizes for sizes in repaired if sizes is not None}
    ordered = sorted(
        found.values(), key=lambda sizes: (sum(sizes.values()), max(sizes.values(), default=0))
    )
    return (*ordered[:9], *ordered[9:][-3:])
