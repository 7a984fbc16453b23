"""Products of normal forms, and the atoms that they create.

Equal atoms must be one tree, so each is filed under a key that ignores how it was spelt. The
first spelling met is the one kept, which is why results come back in the author's own terms.
"""

from collections.abc import Hashable
from fractions import Fraction

from derive.formula.building import apply
from derive.formula.scope import Scope, SizeRelation
from derive.formula.shapes import ONE, SCALAR, Shape, Size
from derive.formula.tree import Node, size
from derive.symbolic import trees
from derive.symbolic.errors import OverBudget
from derive.symbolic.normal_form.rendering import hadamard_tree, plain_tree, word_tree
from derive.symbolic.normal_form.terms import (
    Factors,
    Number,
    Poly,
    Term,
    Word,
    constant,
    content,
    lowest_powers,
    merged,
    of_atom,
    of_slice,
    of_word,
    powered,
    settled,
)

MAX_TERMS = 400
MAX_PRODUCTS = 100_000
_MAX_WORD = 60
# What stays true of a name while it is varied.
_LASTING = frozenset({"symmetric", "spd", "psd", "positive", "nonnegative", "probability"})


class Atoms:
    def __init__(self, scope: Scope, varied: frozenset[str] = frozenset()) -> None:
        self.scope, self.varied = scope, varied
        self.products = 0
        self.insides: dict[Node, Poly] = {}  # of brackets, and of functions of one argument
        self.words: dict[Node, Word] = {}  # of xᵀAy, of traces and of entrywise factors
        self.undoes: dict[Node, Word] = {}  # the word that an inverse cancels
        self.entrywise: dict[Node, Factors] = {}  # of Hadamard products
        self.symmetric: set[Node] = set()
        self._filed: dict[Hashable, Node] = {}
        self._brackets: dict[Hashable, Poly] = {}

    def properties(self, atom: Node) -> frozenset[str]:
        declaration = self.scope.declared.get(atom.data) if atom.op == "symbol" else None
        if declaration is None:
            return frozenset()
        found = declaration.properties
        return found & _LASTING if atom.data in self.varied else found

    def filed(self, key: Hashable, node: Node) -> Node:
        return self._filed.setdefault(key, node)

    def known(self, key: Hashable) -> Node | None:
        return self._filed.get(key)

    def flipped(self, word: Word) -> Word:
        return tuple(a if self._is_symmetric(a) else trees.transposed(a) for a in word[::-1])

    def _is_symmetric(self, atom: Node) -> bool:
        if atom.shape.rows != atom.shape.columns:
            return False
        declared = self.properties(atom) & {"symmetric", "spd", "psd", "diagonal"}
        return bool(declared) or atom in self.symmetric

    def transposed(self, poly: Poly) -> Poly:
        terms = [(Term(term.scalars, self.flipped(term.word)), v) for term, v in poly.terms]
        return Poly(poly.shape.transposed, terms)

    def product(self, first: Poly, second: Poly) -> Poly:
        pairs = len(first.terms) * len(second.terms)
        self.products += pairs
        if pairs > 4 * MAX_TERMS or self.products > MAX_PRODUCTS:
            raise OverBudget("multiplying it out gives too many terms")
        terms = []
        for left, a in first.terms:
            for right, b in second.terms:
                value, scalars, word = self._joined(left.word, right.word)
                whole, scalars = settled(merged(merged(left.scalars, right.scalars), scalars))
                terms.append((Term(scalars, word), a * b * value * whole))
        return Poly(trees.product_shape(first.shape, second.shape), terms)

    def _joined(self, left: Word, right: Word) -> tuple[Number, Factors, Word]:
        """The product of two words, with what cancels gone and each xᵀAy taken out."""
        if not left or not right:
            return 1, (), left or right
        if len(left) + len(right) > _MAX_WORD:
            raise OverBudget("a product has too many factors")
        stack, pending = list(left), list(right[::-1])
        scalars: Factors = ()
        while pending:
            atom = pending.pop()
            if stack and self._annihilate(stack[-1], atom):
                return 0, (), ()
            if stack and (fused := self._fused(stack[-1], atom)) is not None:
                stack.pop()
                pending += fused[::-1]
                continue
            stack.append(atom)
            self._cancel(stack)
            if stack and stack[-1].shape.columns == ONE:
                rows = [place for place, part in enumerate(stack) if part.shape.rows == ONE]
                if rows:
                    scalars = merged(scalars, self._inner(tuple(stack[rows[-1] :])))
                    del stack[rows[-1] :]
        return 1, scalars, tuple(stack)

    def _annihilate(self, first: Node, second: Node) -> bool:
        """Whether this is 1ᵀX or Xᵀ1 for a centred X."""
        pair = (trees.transposed(first), second)
        return first.op == "transpose" and any(
            a.op == "ones" and "centered" in self.properties(b) for a, b in (pair, pair[::-1])
        )

    def _fused(self, first: Node, second: Node) -> Word | None:
        """What two neighbours come to, if it is simpler."""
        if picked := _picked(first, second):
            return (picked,)
        if first.op == "transpose" and (picked := _picked(*self.flipped((first, second)))):
            return (trees.transposed(picked),)
        if first.op == "diag":
            if second.op == "ones":
                return self.words[first]
            if second.op == "diag":
                pair = (self._factors(self.words[first]), self._factors(self.words[second]))
                return self._diagonal(self.hadamard_word(merged(*pair), Shape(first.shape.rows)))
        elif first.op == "transpose":
            base = first.args[0]
            if base.op == "ones" and second.op == "diag":
                return self.flipped(self.words[second])
            if base == second and (trees.is_unit(base) or self.is_orthonormal(base)):
                return ()
            if any(
                a.op == "ones" and trees.is_unit(b) for a, b in ((base, second), (second, base))
            ):
                return ()
        elif second.op == "transpose" and second.args[0] == first:
            is_wide = at_least(self.scope, first.shape.columns, first.shape.rows)
            return () if is_wide and "orthogonal" in self.properties(first) else None
        return None

    def is_orthonormal(self, atom: Node) -> bool:
        properties = self.properties(atom)
        if atom.shape.columns == ONE:
            return bool(properties & {"unit", "orthogonal"})
        return "orthogonal" in properties and at_least(self.scope, *atom.shape)

    def _cancel(self, stack: list[Node]) -> None:
        for place, atom in enumerate(stack):
            if word := self.undoes.get(atom):
                if tuple(stack[place + 1 :]) == word:
                    del stack[place:]
                    return
                if place == len(stack) - 1 and tuple(stack[-len(word) - 1 : -1]) == word:
                    del stack[-len(word) - 1 :]
                    return

    def _inner(self, word: Word) -> Factors:
        if len(word) == 2 and word[1].op == "ones" == trees.transposed(word[0]).op:
            return ((size(word[1].shape.rows), 1),)
        mirror = self.flipped(word)
        if word[-1].op == "ones" or (mirror[-1].op == "add" != word[-1].op):
            word, mirror = mirror, word  # 1ᵀy and xᵀ(y − βx) are the usual ways round
        if len(word) == 2 and word[1].op == "softmax" and word[0].args[0].op == "ones":
            return ()
        for row, unit in (word, mirror) if len(word) == 2 else ():
            if trees.is_unit(unit) and (entry := _entry(trees.transposed(row), unit.args[1])):
                return ((entry, 1),)
        atom = self.filed(frozenset((word, mirror)), word_tree(word))
        self.words.setdefault(atom, word)
        return ((atom, 1),)

    def bracketed(self, poly: Poly) -> Poly:
        """A sum as a single term. Sums that differ by a factor share one atom."""
        if len(poly.terms) < 2:
            return poly
        if poly.shape.rows == ONE != poly.shape.columns:
            return self.transposed(self.bracketed(self.transposed(poly)))
        common = content(poly).numerator * (-1 if all(v < 0 for _, v in poly.terms) else 1)
        if common != 1:
            return self.bracketed(poly.scaled(Fraction(1, common))).scaled(common)
        value, scalars, key = _primitive(poly)
        if key not in self._brackets:
            mirror = self.transposed(poly) if poly.shape.is_matrix else None
            if mirror and mirror.key != poly.key and _primitive(mirror)[2] in self._brackets:
                return self.transposed(self.bracketed(mirror))
            atom = plain_tree(poly)
            self.insides[atom] = poly
            if mirror and mirror.key == poly.key:
                self.symmetric.add(atom)
            self._brackets[key] = of_atom(atom).scaled(1 / Fraction(value), powered(scalars, -1))
        return self._brackets[key].scaled(value, scalars)

    def inverse(self, word: Word) -> Word:
        if len(word) > 1 and all(atom.shape.rows == atom.shape.columns for atom in word):
            return tuple(part for atom in word[::-1] for part in self.inverse((atom,)))
        if not word or (len(word) == 1 and word[0] in self.undoes):
            return word and self.undoes[word[0]]
        if len(word) == 1 and word[0].op == "transpose":
            return self.flipped(self.inverse(self.flipped(word)))
        if len(word) == 1 and "orthogonal" in self.properties(word[0]):
            return self.flipped(word)
        mirror = self.flipped(word)
        if mirror != word and (known := self.known(("inverse", mirror))):
            return (trees.transposed(known),)
        atom = self.filed(("inverse", word), trees.inverted(word_tree(word)))
        self.undoes[atom], self.undoes[trees.transposed(atom)] = word, mirror
        if mirror == word:
            self.symmetric.add(atom)
        return (atom,)

    def trace(self, word: Word, shape: Shape) -> Poly:
        if not word:
            return (
                constant(shape.rows.offset) if not shape.rows.names else of_atom(size(shape.rows))
            )
        turns = [word[place:] + word[:place] for place in range(len(word))]
        for place in range(1, len(word)):
            back, front = of_slice(word[place:]), of_slice(word[:place])
            turned = self.product(back, front)
            if turned.shape == SCALAR or not turned.terms:
                return Poly(SCALAR, turned.terms)
            if len(turned.terms[0][0].word) < len(word):
                ((term, value),) = turned.terms
                return self.trace(term.word, turned.shape).scaled(value, term.scalars)
        key = ("trace", frozenset((*turns, *map(self.flipped, turns))))
        atom = self.filed(key, trees.trace(word_tree(word)))
        self.words.setdefault(atom, word)
        return of_atom(atom)

    def diag(self, poly: Poly) -> Poly:
        """The diagonal matrix of a column."""
        terms = [(Term(term.scalars, self._diagonal(term.word)), v) for term, v in poly.terms]
        return Poly(Shape(poly.shape.rows, poly.shape.rows), terms)

    def _diagonal(self, word: Word) -> Word:
        if word[0].op == "ones":
            return ()
        if word[0].op == "diagonal" and "diagonal" in self.properties(word[0].args[0]):
            return word[0].args
        atom = trees.diag(word_tree(word))
        self.words[atom] = word
        return (atom,)

    def _factors(self, word: Word) -> Factors:
        """A word as an entrywise product."""
        if all(atom.op == "ones" or trees.transposed(atom).op == "ones" for atom in word):
            return ()
        if len(word) == 1 and word[0] in self.entrywise:
            return self.entrywise[word[0]]
        node = word_tree(word)
        self.words.setdefault(node, word)
        return ((node, 1),)

    def factors(self, term: Term, shape: Shape) -> Factors:
        return self._factors(term.word or (trees.identity(shape.rows),))

    def hadamard_word(self, factors: Factors, shape: Shape) -> Word:
        if not factors:
            ones = trees.filled(shape)
            return ones.args if ones.op == "mul" else (ones,)
        if len(factors) == 1 and factors[0][1] == 1:
            base = factors[0][0]
            return (
                () if base.op == "identity" else (base,) if base.op != "mul" else self.words[base]
            )
        atom = hadamard_tree(factors)
        self.entrywise[atom] = factors
        if all(self.flipped(self.words[base]) == self.words[base] for base, _ in factors):
            self.symmetric.add(atom)
        return (atom,)

    def hadamard(self, first: Poly, second: Poly) -> Poly:
        shape = first.shape
        if shape.rows == ONE:
            return self.transposed(self.hadamard(self.transposed(first), self.transposed(second)))
        if len(first.terms) * len(second.terms) > MAX_TERMS:
            raise OverBudget("multiplying it out gives too many terms")
        result = Poly(shape)
        for left, a in first.terms:
            for right, b in second.terms:
                factors = merged(self.factors(left, shape), self.factors(right, shape))
                word = of_word(self.hadamard_word(factors, shape), shape)
                result += word.scaled(a * b, merged(left.scalars, right.scalars))
        return result


def _picked(matrix: Node, unit: Node) -> Node | None:
    """X eⱼ as a column of X, and Xᵀeᵢ as a row."""
    if not trees.is_unit(unit) or not matrix.shape.is_matrix:
        return None
    op, base = ("row", matrix.args[0]) if matrix.op == "transpose" else ("column", matrix)
    return apply(op, base, unit.args[1]) if base.op == "symbol" else None


def _entry(vector: Node, position: Node) -> Node | None:
    if vector.op in ("row", "column") and not trees.is_unit(vector):
        positions = (vector.args[1], position)
        return apply(
            "entry", vector.args[0], *(positions if vector.op == "row" else positions[::-1])
        )
    return apply("entry", vector, position) if vector.op == "symbol" else None


def at_least(scope: Scope, larger: Size, smaller: Size) -> bool:
    """Whether the givens say that one size is no less than another."""
    known = [SizeRelation(smaller, smaller, 0), *scope.relations]
    return any(
        (larger.names, smaller.names) == (above.names, below.names)
        and larger.offset - above.offset + margin >= smaller.offset - below.offset
        for above, below, margin in known
    )


def _primitive(poly: Poly) -> tuple[Number, Factors, Hashable]:
    """A sum's number and scalars, and a key for what is left without them."""
    scalars = tuple(pair for pair in lowest_powers(poly) if pair[0].op != "number")
    bare = poly.scaled(1, powered(scalars, -1))
    value = min(bare.terms, key=lambda pair: pair[0].order)[1]
    return value, scalars, bare.scaled(1 / Fraction(value)).key
