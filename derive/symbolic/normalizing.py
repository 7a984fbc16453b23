"""A tree in normal form. Brackets are multiplied out only where they hold an opened name."""

from collections.abc import Callable
from fractions import Fraction
from functools import reduce

from derive.formula.functions import FUNCTIONS
from derive.formula.shapes import ONE, SCALAR, Shape, Size
from derive.formula.tree import Node, number, size
from derive.symbolic import trees
from derive.symbolic.atoms import MAX_TERMS, Atoms
from derive.symbolic.errors import OutsideRules, OverBudget
from derive.symbolic.rendering import plain_tree
from derive.symbolic.signs import Signs
from derive.symbolic.terms import (
    Factors,
    Number,
    Poly,
    Term,
    constant,
    merged,
    of_atom,
    of_word,
    powered,
    word_shape,
)

_MAX_POWER = 8  # that is multiplied out
_MAX_EXPONENT = 1000
_SMALL_PRIMES = (2, 3, 5, 7, 11, 13)
_UNDONE_BY = {"exp": "log", "log": "exp", "sigmoid": "logit", "logit": "sigmoid"}


class Normalizer:
    """`opened` is None to multiply everything out. `argument` tidies what is inside a function."""

    def __init__(
        self, atoms: Atoms, opened: frozenset[str] | None, argument: Callable[[Node], Node]
    ) -> None:
        self.atoms, self.opened, self.argument = atoms, opened, argument
        self.signs = Signs(atoms)
        self._done: dict[Node, Poly] = {}

    def form(self, node: Node) -> Poly:
        poly = self._done.get(node)
        if poly is None:
            poly = self._done[node] = getattr(self, f"_{node.op}", self._opaque)(node)
            if len(poly.terms) > MAX_TERMS:
                raise OverBudget("multiplying it out gives too many terms")
        return poly

    def is_open(self, node: Node) -> bool:
        return self.opened is None or not self.opened.isdisjoint(node.free)

    def factor(self, node: Node) -> Poly:
        """The form of `node` as one factor of a product."""
        poly = self.form(node)
        return poly if self.is_open(node) else self.atoms.bracketed(poly)

    def times(self, *polys: Poly) -> Poly:
        return self.reopened(reduce(self.atoms.product, polys))

    def reopened(self, poly: Poly) -> Poly:
        """Brackets that a cancellation has left bare, as in √a·√a or (A⁻¹)⁻¹, taken off again."""
        found = [self._unbracketed(term, value, poly.shape) for term, value in poly.terms]
        if not any(found):
            return poly
        parts = (new or old for new, old in zip(found, poly.each(), strict=True))
        return Poly(poly.shape, [pair for part in parts for pair in part.terms])

    def _unbracketed(self, term: Term, value: Number, shape: Shape) -> Poly | None:
        is_bare = len(term.scalars) + len(term.word) == 1 and abs(value) == 1
        for atom, power in term.scalars:
            step = 2 if atom.op == "norm" else 1
            if step <= power <= _MAX_POWER and (
                inside := self._inside(atom, is_bare and power == 1)
            ):
                rest = Poly(shape, [(term, value)]).scaled(1, ((atom, -step),))
                return self.times(inside, rest)
        for place, atom in enumerate(term.word):
            if inside := self._inside(atom, is_bare):
                sides = (term.word[:place], term.word[place + 1 :])
                left, right = (of_word(w, word_shape(w)) if w else constant(1) for w in sides)
                return self.times(left, inside, right).scaled(value, term.scalars)
        return None

    def _inside(self, atom: Node, is_bare: bool) -> Poly | None:
        if atom.op == "add" and (is_bare or self.is_open(atom)):
            return self.form(atom)
        if atom.op == "transpose" and atom.args[0].op == "add" and self.is_open(atom):
            return self.form(atom)
        if atom.op == "norm" and self.is_open(atom):
            return self.form(trees.dot(atom.args[0], atom.args[0]))
        is_compound = atom.op == "size" and atom.data != Size(atom.data.names[:1])
        return self.form(atom) if is_compound and self.opened is None else None

    def _opaque(self, node: Node) -> Poly:
        if node.op not in FUNCTIONS or not node.args:
            return of_atom(node)
        node = node.with_args(*map(self.argument, node.args))
        if node.args[0].op == _UNDONE_BY.get(node.op):
            return self.form(node.args[0].args[0])
        inside = self.form(node.args[0])
        if inside.value is not None and (node.op, inside.value) in (("exp", 0), ("log", 1)):
            return constant(1 - inside.value)
        if node.op in trees.ENTRYWISE and node.shape.rows == ONE != node.shape.columns:
            column = trees.transposed(node.args[0])
            return self.atoms.transposed(self.form(Node(node.op, (column,), None, column.shape)))
        ones = trees.filled(node.shape)
        if node.op in trees.ENTRYWISE and {t.word for t, _ in inside.terms} == {(ones,)}:
            level = plain_tree(Poly(SCALAR, [(Term(t.scalars), v) for t, v in inside.terms]))
            return self.form(trees.times(Node(node.op, (level,), None, SCALAR), ones))
        atom = self.atoms.filed((node.op, inside.key, node.args[1:]), node)
        self.atoms.insides.setdefault(atom, inside)
        return of_atom(atom)

    def _named(self, node: Node) -> Poly:
        """A defined name stays a name, but keeps its symmetry and its sign."""
        inside = self.atoms.insides[node] = self.single(node.args[0])
        if self.atoms.transposed(inside).key == inside.key:
            self.atoms.symmetric.add(node)
        return of_atom(node)

    def _sigmoid(self, node: Node) -> Poly:
        opposite = self.form(self.argument(node.args[0])).scaled(-1)
        if self.opened is None and (known := self.atoms.known(("sigmoid", opposite.key, ()))):
            return self.form(trees.filled(node.shape)) - of_atom(known)
        return self._opaque(node)

    def _number(self, node: Node) -> Poly:
        return constant(Fraction(node.data))

    def _size(self, node: Node) -> Poly:
        if self.opened is not None:
            return of_atom(node)
        letters = (of_atom(size(Size((name,)))) for name in node.data.names)
        return sum(letters, constant(node.data.offset))

    def _identity(self, node: Node) -> Poly:
        return of_word((), node.shape)

    def _zeros(self, node: Node) -> Poly:
        return Poly(node.shape)

    def _ones(self, node: Node) -> Poly:
        return of_word(self.atoms.hadamard_word((), node.shape), node.shape)

    def _broadcast(self, node: Node) -> Poly:
        return self.form(spread(node))

    def _add(self, node: Node) -> Poly:
        return Poly(node.shape, [pair for arg in node.args for pair in self.form(arg).terms])

    def _neg(self, node: Node) -> Poly:
        return self.form(node.args[0]).scaled(-1)

    def _mul(self, node: Node) -> Poly:
        return self.times(*map(self.factor, node.args))

    def _transpose(self, node: Node) -> Poly:
        return self.atoms.transposed(self.factor(node.args[0]))

    def _hadamard(self, node: Node) -> Poly:
        return self._paired(*map(self.factor, node.args))

    def _paired(self, first: Poly, second: Poly) -> Poly:
        if SCALAR in (first.shape, second.shape):
            return self.times(first, second)
        return self.reopened(self.atoms.hadamard(first, second))

    def _div(self, node: Node) -> Poly:
        return self._paired(self.factor(node.args[0]), self.power(node.args[1], -1))

    def _sqrt(self, node: Node) -> Poly:
        return self.power(node.args[0], Fraction(1, 2))

    def _pow(self, node: Node) -> Poly:
        exponent = self.form(node.args[1]).value
        if exponent is None or abs(exponent) > _MAX_EXPONENT:
            return self._opaque(node)
        return self.power(node.args[0], exponent)

    def power(self, base: Node, exponent: Number) -> Poly:
        """A power of a scalar, or of each entry."""
        if isinstance(exponent, int) and 0 < exponent <= _MAX_POWER:
            return reduce(self._paired, [self.factor(base)] * exponent)
        if base.shape.rows == ONE != base.shape.columns:
            return self.atoms.transposed(self.power(trees.transposed(base), exponent))
        poly = self.single(base)
        if not poly.terms:
            if exponent <= 0:
                raise OutsideRules("it divides by zero")
            return poly
        ((term, value),) = poly.terms
        arrays = () if poly.shape == SCALAR else self.atoms.factors(term, poly.shape)
        if exponent.denominator > 1 and not self._may_split(value, term.scalars + arrays):
            return self._root(plain_tree(poly), exponent)
        word = () if poly.shape == SCALAR else self._array_power(arrays, exponent, poly.shape)
        whole, roots = _number_power(value, exponent)
        scalars = merged(roots, powered(term.scalars, exponent))
        return self.reopened(of_word(word, poly.shape).scaled(whole, scalars))

    def single(self, node: Node) -> Poly:
        """The form as one term, as under a bar or an inverse, where nothing is multiplied out."""
        closed = (
            Normalizer(self.atoms, frozenset(), self.argument)
            if self.opened != frozenset()
            else self
        )
        return self.atoms.bracketed(closed.form(self.argument(node)))

    def _array_power(self, factors: Factors, exponent: Number, shape: Shape) -> tuple[Node, ...]:
        return self.atoms.hadamard_word(powered(factors, exponent), shape)

    def _may_split(self, value: Number, factors: Factors) -> bool:
        """√(ab) = √a √b needs all but one factor to be known not to be negative."""
        doubtful = [power for atom, power in factors if not self.signs.is_never_negative(atom)]
        return value > 0 and doubtful in ([], [1], [-1])

    def _root(self, base: Node, exponent: Number) -> Poly:
        atom = trees.raised(base, Fraction(1, exponent.denominator))
        if atom.shape == SCALAR:
            return of_atom(atom, exponent.numerator)
        factors = self.atoms.factors(Term((), (atom,)), atom.shape)
        return of_word(self._array_power(factors, exponent.numerator, atom.shape), atom.shape)

    def _inverse(self, node: Node) -> Poly:
        if node.shape == SCALAR:
            return self.power(node.args[0], -1)
        poly = self.single(node.args[0])
        if not poly.terms:
            raise OutsideRules("it inverts a matrix of zeros")
        ((term, value),) = poly.terms
        inverse = of_word(self.atoms.inverse(term.word), node.shape)
        return self.reopened(inverse.scaled(1 / Fraction(value), powered(term.scalars, -1)))

    def _matpow(self, node: Node) -> Poly:
        base, exponent = node.args[0], self.form(node.args[1]).value
        if not isinstance(exponent, int) or abs(exponent) > _MAX_POWER:
            return self._opaque(node)
        factor = self.factor(base if exponent > 0 else trees.inverted(base))
        return self.times(of_word((), node.shape), *[factor] * abs(exponent))

    def _trace(self, node: Node) -> Poly:
        return self.trace_of(self.factor(node.args[0]))

    def trace_of(self, poly: Poly) -> Poly:
        if poly.shape == SCALAR:
            return poly
        parts = (self.atoms.trace(t.word, poly.shape).scaled(v, t.scalars) for t, v in poly.terms)
        return self.reopened(sum(parts, constant(0)))

    def _diag(self, node: Node) -> Poly:
        poly = self.factor(trees.as_column(node.args[0]))
        return poly if poly.shape == SCALAR else self.atoms.diag(poly)

    def _total(self, node: Node) -> Poly:
        return self.form(trees.total(node.args[0]))

    def _norm(self, node: Node) -> Poly:
        poly = self.single(node.args[0])
        if not poly.terms:
            return constant(0)
        ((term, value),) = poly.terms
        outside = tuple(pair for pair in term.scalars if self.signs.is_never_negative(pair[0]))
        inside = plain_tree(poly.scaled(1 / Fraction(value), powered(outside, -1)))
        return of_atom(node.with_args(inside)).scaled(abs(value), outside)

    def _sum(self, node: Node) -> Poly:
        """Whatever does not change with the index moves out of the sum."""
        body = node.args[0]
        poly = self.form(body) if self.is_open(body) else self.form(self.argument(body))
        if len(poly.terms) > 1 and not self.is_open(body):
            return self._summed(node, poly)
        parts = (self._sum_of_term(node, term, value) for term, value in poly.terms)
        return sum(parts, Poly(node.shape))

    def _sum_of_term(self, loop: Node, term: Term, value: Number) -> Poly:
        if not term.holds(loop.data) and (count := trees.count(loop)):
            return self.times(self.form(count), Poly(loop.shape, [(term, value)]))
        moving = [place for place, atom in enumerate(term.word) if loop.data in atom.free]
        start, end = (moving[0], moving[-1] + 1) if moving else (0, 0)
        words = (term.word[:start], term.word[start:end], term.word[end:])
        left, middle, right = (of_word(w, word_shape(w)) if w else constant(1) for w in words)
        if not term.word:
            right = of_word((), loop.shape)
        inner = tuple(pair for pair in term.scalars if loop.data in pair[0].free)
        outer = tuple(pair for pair in term.scalars if pair not in inner)
        summed = self._summed(loop, middle.scaled(1, inner))
        return self.times(left, summed, right).scaled(value, outer)

    def _summed(self, loop: Node, body: Poly) -> Poly:
        key = ("sum", loop.data, loop.args[1:])
        mirror = self.atoms.transposed(body)
        if body.shape.rows == ONE != body.shape.columns:
            return self.atoms.transposed(self._summed(loop, mirror))
        atom = self.atoms.filed((key, body.key), trees.with_body(loop, plain_tree(body)))
        self.atoms.insides[atom] = body
        if mirror.key == body.key:
            self.atoms.symmetric.add(atom)
        return of_atom(atom)


def spread(broadcast: Node) -> Node:
    """A broadcast value as a product with ones."""
    (value,), (rows, columns) = broadcast.args, broadcast.shape
    left = trees.ones(rows if value.shape.rows != rows else ONE)
    right = trees.ones(columns if value.shape.columns != columns else ONE)
    if value.shape == SCALAR:
        return trees.times(value, left, trees.transposed(right))
    return trees.times(left, value, trees.transposed(right))


def prime_factors(value: Number) -> Factors:
    """A positive fraction as powers of small primes and of what is left."""
    factors: Factors = ()
    for whole, sign in ((value.numerator, 1), (value.denominator, -1)):
        for prime in (*_SMALL_PRIMES, None):
            divisor = prime or whole
            while whole > 1 and whole % divisor == 0:
                factors, whole = merged(factors, ((number(divisor), sign),)), whole // divisor
    return factors


def _number_power(value: Number, exponent: Number) -> tuple[Number, Factors]:
    if isinstance(exponent, int):
        return Fraction(value) ** exponent, ()
    return 1, powered(prime_factors(value), exponent)
