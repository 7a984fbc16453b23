"""The value of a term when everything unknown in it is arbitrary."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from operator import mul
from typing import NamedTuple
from zlib import crc32

from flint import arb, arb_mat

from derive.formula import habits
from derive.formula.functions import FUNCTIONS
from derive.formula.names import BAR
from derive.formula.tree import Node, walk
from derive.judge.steps.algebra.kernels import kernel_integral
from derive.judge.steps.algebra.roles import Arrays, Roles, subject
from numeric.balls import linear, scalars
from numeric.balls.values import (
    BITS,
    NoValue,
    TooMuchWork,
    Value,
    ball,
    collapse,
    magnitude,
    precision,
    whole,
    widened,
)

_MOST_TERMS, _MOST_INDEPENDENT = 12, 6
_STEP = 2.0**-60
_MOST_VALUES = 6000
# Small whole numbers agree by accident, so each name has another one at the second point.
_COUNTS, _INDICES = ((3, 2, 4), (2, 4, 3)), ((1, 2, 2), (2, 1, 1))
_SIGNS = {"=": (0,), "≠": (-1, 1), "<": (-1,), ">": (1,), "≤": (-1, 0), "≥": (0, 1)}
_OPPOSITES = {"≠": "=", "≥": "<", "≤": ">"}


class Misfit(NoValue):
    """The kinds that were guessed do not fit."""


class LacksIdentity(Misfit):
    """A number is added to a matrix."""


@lru_cache(maxsize=4096)
def _fraction(label: str) -> float:
    """From 1/8 to 7/8. A checksum is linear, so it is squared to part similar labels."""
    code = crc32(label.encode(errors="replace"))
    return 0.125 + 0.75 * (((code * code) >> 16) % 2**30) / 2**30


@lru_cache(maxsize=4096)
def _weights(label: str, turn: int, count: int) -> tuple[Value, ...]:
    """Where an arbitrary function starts, and the weight of each argument. They are exact."""
    slopes = (1 + _fraction(f"{label} {place}") for place in range(count))
    return arb(_fraction(f"{turn} {label}")), *map(arb, slopes)


@lru_cache(maxsize=64)
def _entry_weights(count: int) -> tuple[Value, ...]:
    return tuple(arb(_fraction(f"entry {at}")) for at in range(count))


def _wave(total: Value, rows: int, columns: int) -> Value:
    if not rows:
        return (total * 7).sin() * 0.375 + 0.5
    return arb_mat(rows, columns, [(total * (7 + at * at)).sin() for at in range(rows * columns)])


@lru_cache(maxsize=4096)
def _drawn(label: str, turn: int, rows: int, columns: int, wholes: tuple[int, ...]) -> Value:
    """An arbitrary function at whole numbers, such as the entry x₂. Every step draws the same."""
    total, *weights = _weights(label, turn, len(wholes))
    with precision(BITS):
        for value, weight in zip(wholes, weights, strict=True):
            total += (weight * value).atan()
        return _wave(total, rows, columns)


class Draw:
    """One choice of everything arbitrary."""

    def __init__(self, roles: Roles, turn: int, arrays: Arrays, signed: bool = False) -> None:
        self.roles, self.turn, self.signed = roles, turn, signed
        self.kinds = {} if arrays is Arrays.NONE else roles.kinds
        self.squares = arrays is Arrays.SQUARE
        self.size = 3 - turn % 2
        self.wholes = {n: _INDICES[turn % 2][at % 3] for at, n in enumerate(roles.indices)}
        # A sum from t + 1 to T must have some terms.
        late = 2 * bool(roles.starts - roles.bound)
        for at, n in enumerate(roles.counts):
            count = _COUNTS[turn % 2][at % 3]
            self.wholes[n] = count - 1 if n in roles.starts and late else count + late
        self.totals: dict[str, Value] = {}  # of densities, before they are made to add up to 1
        self.work = 0

    @cached_property
    def identity(self) -> Value:
        return linear.identity(self.size)

    def constant(self, label: str) -> Value:
        return _weights(label, self.turn, 0)[0]

    def function(self, label: str, values: Sequence[Value], kind: str = "") -> Value:
        """A smooth function between 0 and 1 that obeys no law of algebra."""
        rows = self.size if kind else 0
        columns = rows if self.squares or kind == "matrix" else 1
        if all(type(value) is arb and value.is_integer() and abs(value) < 99 for value in values):
            return _drawn(label, self.turn, rows, columns, tuple(map(int, map(float, values))))
        total, *weights = _weights(label, self.turn, len(values))
        for value, weight in zip(values, weights, strict=True):
            if type(value) is arb_mat:
                entries = value.entries()
                value = sum(map(mul, entries, _entry_weights(len(entries))))
            total += (value * weight).atan()
        return _wave(total, rows, columns)

    def name(self, name: str, world: str = "") -> Value:
        if name in self.wholes:
            return arb(self.wholes[name])
        if name == "I" and self.kinds:
            return self.identity
        if name == "e" and name not in self.kinds and not (world and name in self.roles.random):
            return arb.const_e()
        if kind := self.kinds.get(name):
            return self.function(name + world, (), kind)
        value = self.constant(name + world)
        if name in habits.COUNT_LETTERS or (
            self.turn > 1 and _fraction(f"{name}{self.turn}") > 0.5
        ):
            return 4 + 4 * value
        is_signed = self.signed and not habits.usually_positive(name) and name != "π"
        return -value if is_signed else value


class _Outcome(NamedTuple):
    """One way in which independent values, each with two to choose from, may turn out."""

    choices: int  # a bit for each value
    chances: dict[str, Value]  # of each value that has been asked for, in that order
    is_identical: bool

    def value(self, node: Node, at: "Place") -> Value:
        entry = _entry(node, at) if node.args else node.key
        label = subject(node).rstrip("_") if self.is_identical else entry
        self.chances.setdefault(entry, at.draw.constant(label))
        if len(self.chances) > _MOST_INDEPENDENT:
            raise TooMuchWork
        bit = self.choices >> [*self.chances].index(entry) & 1
        return at.draw.function(f"{bit} {label}", (), at.draw.kinds.get(subject(node), ""))


class Place:
    """A draw, with the values that the operators around a term have given their variables.

    An inner place hands up each term that holds none of the names that it has changed.
    """

    __slots__ = ("bound", "changed", "draw", "inner", "known", "outcome", "outer")

    def __init__(self, draw: Draw, bound: dict[str, Value] | None = None) -> None:
        self.draw, self.bound = draw, bound or {}
        self.known = dict(self.bound)
        self.inner: dict[object, Place] = {}
        self.outer: Place | None = None
        self.changed: frozenset[str] = frozenset()
        self.outcome: _Outcome | None = None

    def moved(
        self, settings: Mapping[Node, Value], keyed: dict[str, Value] | None = None
    ) -> "Place":
        """`keyed` holds the values, where they are to go by other keys than their variables'."""
        keyed = keyed or {variable.key: value for variable, value in settings.items()}
        place = Place(self.draw, self.bound | keyed)
        place.outcome = self.outcome
        place.changed = frozenset[str]().union(*[variable.free for variable in settings])
        if all(v.free for v in settings) and place.changed.isdisjoint(self.draw.roles.implicit):
            place.outer = self
        return place

    def within(self, key: object, settings: Mapping[Node, Value]) -> "Place":
        if key not in self.inner:
            self.inner[key] = self.moved(settings)
        return self.inner[key]

    def value(self, node: Node) -> Value:
        found = self.known.get(node.key)
        if found is None:
            if self.outer and self.changed.isdisjoint(node.free):
                return self.outer.value(node)
            self.draw.work += 1
            if self.draw.work > _MOST_VALUES:
                raise TooMuchWork
            found = self.known[node.key] = _RULES.get(node.op, _unknown)(node, self)
        return found

    def number(self, node: Node) -> Value:
        """Where vectors are drawn as matrices, one entry stands for a product such as xᵀAx."""
        value = self.value(node)
        if type(value) is not arb_mat:
            return value
        if self.draw.squares and any(part.op == "transpose" for part in walk(node)):
            return value[0, 0]
        raise Misfit


def _unknown(node: Node, at: Place) -> Value:
    values = [at.value(arg) for arg in node.args]
    head = subject(node.args[0].args[0]) if node.args and node.args[0].op == "head" else ""
    is_array = any(type(value) is arb_mat for value in values[bool(head) :])
    is_drawn = node.op == "unknown" and node.data.startswith("matrix")
    # What it makes of an array may be an array, so it must not commute. A density is a number.
    kind = "matrix" if is_drawn or head in at.draw.kinds or (is_array and at.draw.squares) else ""
    return at.draw.function(f"{node.op} {node.data}", values, kind)


def _name(node: Node, at: Place) -> Value:
    roles, base = at.draw.roles, node.data.removesuffix(BAR)
    if base != node.data and base in roles.indexed and len(ranges := {*roles.ends.values()}) == 1:
        index, (lower, upper) = Node("name", (), "i"), ranges.pop()
        entry = Node("item", (Node("name", (), base), index), "sub")
        total = at.value(Node("total", (entry, index, lower, upper)))
        return total / (at.value(upper) - at.value(lower) + 1)
    if at.outcome and node.data in roles.independent:
        return at.outcome.value(node, at)
    return at.draw.name(node.data)


def _item(node: Node, at: Place) -> Value:
    draw, name = at.draw, subject(node)
    if draw.roles.has_moved_entry and (moved := at.bound.get(_entry(node, at))) is not None:
        return moved
    if at.outcome and name.rstrip("_") in draw.roles.independent:
        return at.outcome.value(node, at)
    if name == "I_" and draw.kinds and len(node.args) == 2:
        return draw.identity
    value = draw.function(node.data, list(map(at.value, node.args)), draw.kinds.get(name, ""))
    if name in draw.roles.counts:
        return arb(2 + int(float(value.mid()) * 1000) % 2)
    return -value if draw.signed and not habits.usually_positive(name) else value


def _plus(first: Value, second: Value, at: Place) -> Value:
    if type(first) is not type(second):
        scalar, array = (second, first) if type(first) is arb_mat else (first, second)
        if scalar.is_zero():
            return array
        if not at.draw.squares:
            raise LacksIdentity if array.nrows() == array.ncols() else Misfit
        return array + scalar * at.draw.identity
    try:
        return first + second
    except ValueError:
        raise Misfit from None


def _times(first: Value, second: Value) -> Value:
    try:
        product = first * second
    except ValueError:
        raise Misfit from None
    return collapse(product) if type(product) is arb_mat else product


def _added(values: Sequence[Value], at: Place) -> Value:
    total = values[0] if values else arb(0)
    for value in values[1:]:
        total = _plus(total, value, at)
    return total


def _multiplied(values: Sequence[Value]) -> Value:
    product = values[0] if values else arb(1)
    for value in values[1:]:
        product = _times(product, value)
    return product


def _power(node: Node, at: Place) -> Value:
    base, exponent = at.value(node.args[0]), at.number(node.args[1])
    if type(base) is not arb_mat:
        return scalars.power(base, exponent)
    if base.nrows() == base.ncols() and exponent == 2:
        return base * base
    if exponent == -1 and _is_square(node.args[0], base):
        with suppress(ZeroDivisionError):
            return base.inv()
    return at.draw.function("power", (base, exponent), "matrix")


def _is_square(node: Node, value: Value) -> bool:
    """Every matrix is drawn square, so the factors of XᵀX must not be inverted one by one."""
    return value.nrows() == value.ncols() and _count_factors(node) < 2


def _count_factors(node: Node) -> int:
    if node.op in ("mul", "neg", "transpose", "written_out"):
        return sum(map(_count_factors, node.args))
    if node.op in ("div", "let"):
        return _count_factors(node.args[0])
    return node.op not in ("number", "pow")


def _transpose(node: Node, at: Place) -> Value:
    value = at.value(node.args[0])
    if type(value) is arb_mat:
        return value.transpose()
    is_new_name = node.op == "transpose" and (node.data or not at.draw.kinds)
    if node.op == "transpose" and not is_new_name:
        raise Misfit
    return at.draw.function("prime", (value,)) if is_new_name else value


def _bars(node: Node, at: Place) -> Value:
    value = at.value(node.args[0])
    if type(value) is arb_mat:
        return at.draw.function("bars", (value,))
    # Names are drawn positive, and |x| = x must not pass. This is even, and splits over products.
    return (value * value) ** arb(0.625)


def _norm(node: Node, at: Place) -> Value:
    value = at.value(node.args[0])
    if type(value) is not arb_mat:
        raise Misfit
    if value.ncols() > 1 and not at.draw.squares:
        return at.draw.function("norm", (value,))
    return (value.transpose() * value)[0, 0].sqrt()


def _trace(node: Node, at: Place) -> Value:
    value = at.value(node.args[0])
    if type(value) is arb_mat and value.nrows() != value.ncols():
        raise Misfit
    return value.trace() if type(value) is arb_mat else value


def _positions(index: Node, ends: Sequence[Node], at: Place) -> range:
    """Ends that are left out are those of another loop. What holds for any last term holds at ∞."""
    usual = at.draw.roles.ends.get(index.data, ends)
    first, last = (
        own if own.op != "missing" else other for own, other in zip(ends, usual, strict=True)
    )
    start = 1 if first.op == "missing" else whole(at.number(first))
    stop = at.draw.size if last.op in ("missing", "infinity") else whole(at.number(last))
    stop += (last.op == "infinity" and last.data) or 0
    if stop - start > _MOST_TERMS:
        raise TooMuchWork
    return range(start, stop + 1)


def _loop(node: Node, at: Place) -> Value:
    body, index, *rest = node.args
    values = []
    for position in _positions(index, rest[:2], at):
        inner = at.within((index.key, position), {index: arb(position)})
        weights = [inner.value(condition) for condition in rest[2:]]
        if not any(weight.is_zero() for weight in weights):
            value = inner.value(body)
            is_total = node.op == "total"
            values.append(_multiplied([*weights, value]) if is_total else _weighted(value, weights))
    return _added(values, at) if node.op == "total" else _multiplied(values)


def _weighted(factor: Value, weights: list[Value]) -> Value:
    if all(weight == 1 for weight in weights):
        return factor
    if type(factor) is arb_mat:
        raise NoValue
    return factor ** _multiplied(weights)


def _holds(node: Node, at: Place) -> Value:
    """1 or 0 between indices, and otherwise an arbitrary weight."""
    sides = [at.value(side) for side in node.args]
    if node.data not in _SIGNS or not all(type(s) is arb and s.is_integer() for s in sides):
        opposite = _OPPOSITES.get(node.data)
        weight = at.draw.function(opposite or node.data, sides)
        return 1 - weight if opposite else weight
    left, right = map(whole, sides)
    return arb((left > right) - (left < right) in _SIGNS[node.data])


def _support(variable: Node, label: str, draw: Draw) -> list[tuple[Value, Value]]:
    """Two values for a variable, each with its weight."""
    for name, values in draw.roles.labels.items():
        if draw.roles.outcomes.get(name) == variable:
            return [(arb(value), arb(1)) for value in values]
    kind = draw.kinds.get(subject(variable), "")
    return [(draw.function(f"{label} {k}", (), kind), draw.constant(f"{k} {label}")) for k in "ab"]


def _linear(node: Node, at: Place) -> Value:
    body, variable, *ends = node.args
    label = f"{node.data.kind} {'' if ends else subject(variable)}"
    values = []
    for k, (value, weight) in enumerate(_support(variable, label, at.draw)):
        if node.data.kind == "integral" and ends[1:] and ends[1].op != "missing":
            lower, upper = (at.draw.function(f"{label} {k}", [at.value(end)]) for end in ends)
            weight = upper - lower  # so that ranges add up
        elif ends:
            weight = at.draw.function(f"{label} {k}", [at.value(end) for end in ends])
        inner = at.within((variable.key, label, k), {variable: value})
        values.append(weight * inner.value(body))
    return _added(values, at)


def _kernel(node: Node, at: Place) -> Value:
    body, variable = node.args
    return kernel_integral(lambda value: at.moved({variable: value}).number(body), node.data)


def _derivative(node: Node, at: Place) -> Value:
    """A central difference, since everything arbitrary is smooth. A gradient is a column."""
    body, variable = node.args
    start = at.value(variable)
    if type(start) is not arb_mat:
        return _slope(node, at, 0, arb(1))
    if type(at.value(body)) is arb_mat:
        return _unknown(node, at)
    rows, columns = start.nrows(), start.ncols()
    units = ([int(k == place) for k in range(rows * columns)] for place in range(rows * columns))
    slopes = [_slope(node, at, k, arb_mat(rows, columns, unit)) for k, unit in enumerate(units)]
    return arb_mat(rows, columns, slopes)


def _slope(node: Node, at: Place, place: int, direction: Value) -> Value:
    body, variable = node.args
    values = []
    for step in (_STEP, -_STEP):
        moved = at.value(variable) + direction * step
        # With θ_j, θ_k must move too wherever k is j.
        setting = {_entry(variable, at) if variable.op == "item" else variable.key: moved}
        setting |= {variable.key: moved} if variable.key in at.bound else {}
        if (key := (variable.key, place, step)) not in at.inner:
            at.inner[key] = at.moved({variable: moved}, setting)
        values.append(at.inner[key].value(body))
    return _quotient(*values)


def _quotient(above: Value, below: Value) -> Value:
    slope = (above - below) / (2 * _STEP)
    return widened(slope, magnitude(slope) * 2.0**-96)


def _entry(item: Node, at: Place) -> str:
    """What an entry is called once its indices have values."""
    base, *indices = item.args
    places = (at.value(index) for index in indices)
    names = [str(float(p.mid())) if type(p) is arb else "" for p in places]
    return " ".join([_entry(base, at) if base.op == "item" else base.key, *names])


def _average(node: Node, at: Place) -> Value:
    body, *conditions = node.args
    draw, fixed = at.draw, {name for condition in conditions for name in condition.free}
    named = body.free.intersection(node.data.split())
    random = (named or draw.roles.random) - fixed - draw.wholes.keys() - draw.roles.bound
    label = f"{node.data} {[condition.key for condition in conditions]}"
    keys = {name: Node("name", (), name) for name in random}
    weight, values = draw.function(label, [*map(at.value, conditions)]), []
    for k, share in enumerate((weight, 1 - weight)):
        world = {key: draw.name(name, f"{label} {k}") for name, key in keys.items()}
        inner = at.within((label, k, *sorted(random)), world)
        values.append(share * inner.value(body))
    return _added(values, at)


def _independent_mean(node: Node, at: Place) -> Value:
    """The first outcome shows how many values there are, and so how many other outcomes."""
    chances: dict[str, Value] = {}
    random, values = at.draw.roles.independent, list[Value]()
    while len(values) < 2 ** len(chances):
        inner = at.moved({})
        inner.changed = frozenset(random)
        inner.outcome = _Outcome(len(values), chances, node.data)
        value = inner.value(node.args[0])
        shares = (p if len(values) >> k & 1 else 1 - p for k, p in enumerate(chances.values()))
        values.append(_multiplied([*shares, value]))
    return _added(values, at)


def _orthogonal(node: Node, at: Place) -> Value:
    """Cayley's transform of the name's skew part."""
    value = at.value(node.args[0])
    if type(value) is not arb_mat or value.nrows() != value.ncols():
        raise Misfit
    skew = value - value.transpose()
    return (at.draw.identity + skew).solve(at.draw.identity - skew)


def _joint(node: Node, at: Place) -> Value:
    """A mixture of products of densities, so that summing a variable out removes it. With two,
    every mean given x would be linear in one weight, and so have the same optimum in x."""
    draw, total = at.draw, arb(0)
    weight = draw.constant(node.data)
    shares = [weight / 2] * 2 if draw.roles.has_optimum else [weight]
    for k, share in enumerate((*shares, 1 - weight)):
        for event, place in _events(node, at):
            label, sides = f"{node.data} {k} {event.data}", list(map(place.value, event.args))
            if event.op == "ordering":
                gap = sides[0] if event.data in "<≥" else -sides[0]
                below = draw.function(f"{node.data} {k}", [gap])
                share *= below if event.data in "<>" else 1 - below
                continue
            share *= _density(event, label, sides, place)
        total += share
    return total


def _events(joint: Node, at: Place) -> Iterator[tuple[Node, Place]]:
    for event in joint.args:
        if event.op != "events":
            yield event, at
            continue
        each, index, *ends = event.args
        for position in _positions(index, ends, at):
            yield each, at.within((index.key, position), {index: arb(position)})


def _density(event: Node, label: str, sides: list[Value], at: Place) -> Value:
    """Kept with the place, since one event stands in many probabilities."""
    while at.outer and at.changed.isdisjoint(event.free):
        at = at.outer
    key, function = f"{label} {event.key}", at.draw.function
    if key not in at.known:
        # Only the ends of a sum, or the other side of p(Yᵢ = y), can change the total.
        variable = at.draw.roles.outcomes.get(event.data)
        is_fixed = not sides[1:] and not (variable and variable.data in at.draw.roles.bound)
        totals = at.draw.totals if is_fixed else {}
        if key not in totals:
            terms = [mass * function(label, [*sides[:-1], v]) for v, mass in _outcomes(event, at)]
            totals[key] = sum(terms) if terms else 1
        at.known[key] = function(label, sides) / totals[key]
    return at.known[key]


def _outcomes(event: Node, at: Place) -> list[tuple[Value, Value]]:
    """The weighted values that a sum or an integral gives the y of p(y) or p(Y = y)."""
    variable = at.draw.roles.outcomes.get(event.data)
    if variable is None:
        return [(arb(value), arb(1)) for value in at.draw.roles.labels.get(event.data, ())]
    if variable.data in at.draw.roles.bound:
        positions = _positions(variable, (Node("missing"),) * 2, at)
        return [(arb(position), arb(1)) for position in positions]
    return _support(variable, f"integral {subject(variable)}", at.draw)


def _information(node: Node, at: Place) -> Value:
    """The entropy of some variables, which does not depend on their order."""
    shares = (at.draw.function("share", [at.value(arg)]) for arg in dict.fromkeys(node.args))
    return at.draw.function("entropy", [sum(shares, arb(0))]) if node.args else arb(0)


def _optimum(node: Node, at: Place) -> Value:
    """A positive scale or a shift of the objective leaves an argmax alone, and moves a max."""
    body, *variables = node.args
    values = []
    for k in range(3):
        kinds = ((v, at.draw.kinds.get(subject(v), "")) for v in variables)
        place = {v: at.draw.function(f"{k} {subject(v)}", (), kind) for v, kind in kinds}
        values.append(at.within((k, *variables), place).number(body))
    if not node.data.startswith("arg"):
        return _extreme_of(values, node.data)
    spread = _extreme_of(values, "max") - _extreme_of(values, "min")
    scaled = [(value - values[0]) / (spread if "max" in node.data else -spread) for value in values]
    return at.draw.function("optimum", scaled, at.draw.kinds.get(subject(variables[0]), ""))


def _extreme_of(values: Sequence[Value], which: str) -> Value:
    """Unlike the true one, it depends on every value, so that a slip in any of them shows."""
    mean = sum(values, arb(0)) / len(values)
    spread = sum(((value - mean) * (value - mean) for value in values), arb(0)).sqrt()
    return mean + spread if which == "max" else mean - spread


def _differential(node: Node, at: Place) -> Value:
    draw, values = at.draw, []
    for step in (_STEP, -_STEP):
        shifts = ((n, draw.name(n.data, "d") * step) for n in draw.roles.touched)
        moved = {n: _plus(at.value(n), shift, at) for n, shift in shifts}
        values.append(at.within(("d", step), moved).value(node.args[0]))
    return _quotient(*values)


def _let(node: Node, at: Place) -> Value:
    body, *pairs = node.args
    settings = zip(pairs[::2], pairs[1::2], strict=True)
    inner = at.within(tuple(pairs), {old: at.value(new) for old, new in settings})
    return inner.value(body)


_RULES: dict[str, Callable[[Node, Place], Value]] = {
    "number": lambda node, _: ball(node.data),
    "name": _name,
    "item": _item,
    "add": lambda node, at: _added(list(map(at.value, node.args)), at),
    "neg": lambda node, at: -at.value(node.args[0]),
    "mul": lambda node, at: _multiplied(list(map(at.value, node.args))),
    "div": lambda node, at: at.value(node.args[0]) * (1 / at.number(node.args[1])),
    "pow": _power,
    "known": lambda node, at: FUNCTIONS[node.data].ball(at.number(node.args[0])),
    "transpose": _transpose,
    "flipped": _transpose,
    "bars": _bars,
    "norm": _norm,
    "trace": _trace,
    "total": _loop,
    "product_of": _loop,
    "linear": _linear,
    "kernel": _kernel,
    "derivative": _derivative,
    "average": _average,
    "independent_mean": _independent_mean,
    "orthogonal": _orthogonal,
    "joint": _joint,
    "let": _let,
    "optimum": _optimum,
    "extreme": lambda node, at: _extreme_of(list(map(at.number, node.args)), node.data),
    "differential": _differential,
    "holds": _holds,
    "information": _information,
    "written_out": lambda node, at: at.value(node.args[0]),
}
