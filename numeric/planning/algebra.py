"""Constructors that keep the graph in one normal form, so that patterns can be matched in it.

Scalars stand outside products, transposes are pushed inwards, and identity and diagonal matrices
stay symbolic.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import pairwise

from sympy import Expr, S

from numeric.planning.nodes import MINUS_ONE, ONE, SCALAR, ZERO, Node, Shape, number


def common_shape(nodes: Iterable[Node]) -> Shape:
    rows, columns = SCALAR
    for node in nodes:
        rows = node.shape[0] if rows == 1 else rows
        columns = node.shape[1] if columns == 1 else columns
    return rows, columns


def broadcast(node: Node, shape: Shape) -> Node:
    if node.shape == shape:
        return node
    return Node("broadcast", shape, (unrepeated(node),))


def unrepeated(node: Node) -> Node:
    return node.args[0] if node.op == "broadcast" else node


def _flatten(op: str, nodes: Iterable[Node]) -> list[Node]:
    bare = map(unrepeated, nodes)
    return [part for node in bare for part in (node.args if node.op == op else [node])]


def _join(op: str, nodes: list[Node], empty: Node) -> Node:
    if len(nodes) < 2:
        return nodes[0] if nodes else empty
    return Node(op, common_shape(nodes), tuple(nodes))


def add(*terms: Node) -> Node:
    shape = common_shape(terms)
    if shape[0] == 1 and shape[1] != 1:  # as a column, which its transpose can then share
        return transpose(add(*map(transpose, terms)))
    parts = _flatten("add", terms)
    constant = sum((part.data for part in parts if part.op == "number"), S.Zero)
    rest = [part for part in parts if part.op != "number"]
    diagonals = [entries for part in rest if (entries := diagonal_entries(part)) is not None]
    if not constant and len(diagonals) == len(rest) > 1:
        return diag(add(*diagonals), shape[0])
    return broadcast(_join("add", [number(constant)] * bool(constant) + rest, ZERO), shape)


def mul(*factors: Node) -> Node:
    """The entrywise product: a number first, then other scalars, then arrays."""
    constant, exponents = S.One, dict[Node, Expr]()
    for factor in _flatten("mul", factors):
        if factor.op == "number":
            constant *= factor.data
        else:
            base, exponent = base_and_exponent(factor)
            exponents[base] = exponents.get(base, S.Zero) + exponent
    rest = [power(base, number(exponent)) for base, exponent in exponents.items() if exponent]
    parts = [number(constant)] * (constant != 1) + sorted(rest, key=lambda part: part.rank > 0)
    return broadcast(_join("mul", parts, ONE) if constant else ZERO, common_shape(factors))


def base_and_exponent(node: Node) -> tuple[Node, Expr]:
    """The exponent is a whole number."""
    if node.op == "pow" and node.args[1].op == "number" and node.args[1].data.is_Integer:
        return node.args[0], node.args[1].data
    return node, S.One


def power(base: Node, exponent: Node) -> Node:
    if exponent == ONE:
        return base
    if base.op == "diag" and exponent.op == "number" and exponent.data > 0:
        return diag(power(base.args[0], exponent), base.shape[0])
    if exponent.op == "number" and exponent.data.is_Integer:
        if base.op == "number" and base.data != 0 and abs(exponent.data) <= 64:
            return number(base.data**exponent.data)
        if base.op == "mul":
            return mul(*(power(factor, exponent) for factor in base.args))
        inner, times = base_and_exponent(base)
        if times != 1:
            return power(inner, number(times * exponent.data))
    return Node("pow", common_shape([base, exponent]), (base, exponent))


def negate(node: Node) -> Node:
    return mul(MINUS_ONE, node)


def apply(template: str, *args: Node) -> Node:
    return Node("apply", common_shape(args), args, template)


def with_args(node: Node, args: Sequence[Node]) -> Node:
    """The same entrywise operation on other operands."""
    if node.op == "apply":
        return apply(node.data, *args)
    return add(*args) if node.op == "add" else mul(*args) if node.op == "mul" else power(*args)


def split_scalar(node: Node) -> tuple[Node, Node]:
    """An array as a scalar times the rest."""
    if node.op != "mul" or not node.rank:
        return ONE, node
    scalars = [factor for factor in node.args if not factor.rank]
    return mul(*scalars), mul(*node.args[len(scalars) :])


def identity(size: Expr) -> Node:
    return ONE if size == 1 else Node("identity", (size, size))


def diag(entries: Node, size: Expr) -> Node:
    entries = unrepeated(entries)
    if not entries.rank:
        return mul(entries, identity(size))
    return Node("diag", (size, size), (as_column(entries),))


def diagonal_entries(node: Node) -> Node | None:
    """The diagonal, as a column or one scalar for all of it, if the matrix is diagonal."""
    scale, core = split_scalar(node)
    if core.op == "identity":
        return scale
    return mul(scale, core.args[0]) if core.op == "diag" else None


def as_column(vector: Node) -> Node:
    return transpose(vector) if vector.shape[1] != 1 else vector


@lru_cache(maxsize=4096)
def transpose(node: Node) -> Node:
    shape = node.shape[1], node.shape[0]
    if not node.rank or node.op in ("identity", "diag"):
        return node
    if node.has_property("symmetric", "psd", "spd"):
        return node
    if node.op == "transpose":
        return node.args[0]
    if node.op == "broadcast":
        return broadcast(transpose(node.args[0]), shape)
    if node.op == "product":
        return product(*map(transpose, reversed(node.args)))
    if node.op == "inverse":
        return inverse(transpose(node.args[0]))
    if node.op == "add" and node.rank == 2:
        terms = list(map(transpose, node.args))
        return node if set(terms) == set(node.args) else add(*terms)
    scale, core = split_scalar(node)
    return Node("transpose", shape, (node,)) if scale == ONE else mul(scale, transpose(core))


def chain_of(node: Node) -> tuple[Node, ...]:
    if node.rank == 2 and unrepeated(node) == ONE:  # 11ᵀ, which then need never be formed
        return broadcast(ONE, (node.shape[0], S.One)), broadcast(ONE, (S.One, node.shape[1]))
    return node.args if node.op == "product" and node.rank else (node,)


def product(*factors: Node) -> Node:
    """The matrix product. Scalars, and parts of the chain that come to 1 × 1, are taken out."""
    arrays = [factor for factor in factors if factor.rank]
    scalars = [factor for factor in factors if not factor.rank]
    if not arrays:
        return mul(*scalars)
    shape = arrays[0].shape[0], arrays[-1].shape[1]
    chain: list[Node] = []
    for scale, core in map(split_scalar, arrays):
        scalars.append(ZERO if unrepeated(core) == ZERO else scale)
        for link in chain_of(core):
            if link.op == "diag" and chain and chain[-1].op == "diag":
                link = diag(mul(chain.pop().args[0], link.args[0]), link.shape[0])
            if link.op != "identity":
                chain.append(link)
    if not chain:
        return mul(*scalars, identity(shape[0]))
    sizes = [chain[0].shape[0], *(link.shape[1] for link in chain)]
    if ones := [at for at, size in enumerate(sizes) if size == 1]:
        scalars += [_scalar_product(chain[a:b]) for a, b in pairwise(ones)]
        chain = chain[: ones[0]] + chain[ones[-1] :]
    return mul(*scalars, *([Node("product", shape, tuple(chain))] if len(chain) > 1 else chain))


def _scalar_product(chain: list[Node]) -> Node:
    """1ᵀv and 1ᵀA1 are sums."""
    others = [link for link in chain if unrepeated(link) != ONE]
    if len(others) == 1 and len(chain) == 1 + others[0].rank:
        return reduce("np.sum", as_column(others[0]) if others[0].rank == 1 else others[0])
    return Node("product", SCALAR, tuple(chain))


def inverse(node: Node) -> Node:
    if not node.rank:
        return power(node, MINUS_ONE)
    if (entries := diagonal_entries(node)) is not None:
        return diag(power(entries, MINUS_ONE), node.shape[0])
    scale, core = split_scalar(node)
    if core.has_property("orthogonal"):
        return mul(power(scale, MINUS_ONE), transpose(core))
    return mul(power(scale, MINUS_ONE), Node("inverse", node.shape, (core,)))


def reduce(function: str, node: Node, *extra: Node, by_row: bool = False) -> Node:
    """A function of all entries, or of each row's."""
    if not node.rank and function in ("np.sum", "np.prod"):
        return node
    if by_row and node.rank == 2:
        return Node("reduce", (node.shape[0], S.One), (node, *extra), (function, 1))
    return Node("reduce", SCALAR, (node, *extra), (function, None))


def matrix_terms(node: Node) -> list[Node]:
    """The terms of a sum of matrices, each at full size; nothing for any other node."""
    if node.op != "add" or node.rank < 2:
        return []
    return [_filled(term, node.shape) for term in node.args]


def _filled(term: Node, shape: Shape) -> Node:
    """A term that relies on broadcasting, as a product with ones."""
    left = [broadcast(ONE, (shape[0], S.One))] * (term.shape[0] == 1)
    right = [broadcast(ONE, (S.One, shape[1]))] * (term.shape[1] == 1)
    return product(*left, term, *right) if left or right else term
