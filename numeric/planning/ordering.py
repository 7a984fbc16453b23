"""Choosing, for given sizes, the solver for each inverse and the cheapest order of each product."""

from collections.abc import Iterator, Mapping

from sympy import Expr, S

from numeric.planning import algebra
from numeric.planning.algebra import add, chain_of, mul, split_scalar, transpose
from numeric.planning.grams import Gram, cholesky, find_gram
from numeric.planning.nodes import MINUS_ONE, ONE, SCALAR, Node, call

Chain = tuple[Node, ...]
TYPICAL_SIZE = 10
# Longer chains are halved, since trying every order takes cubic time.
MAX_CHAIN = 24


class Planner:
    """`plan` leaves only operations that NumPy, or `numeric.solvers`, does as written."""

    def __init__(self, sizes: Mapping[Expr, int]) -> None:
        self.sizes = sizes
        self.measured: dict[Expr, int] = {}
        self.planned: dict[Node, Node] = {}
        self.chains: dict[Chain, Node] = {}
        self.costs: dict[Node, int] = {}

    def size(self, size: Expr) -> int:
        if size not in self.measured:
            values = {symbol: self.sizes.get(symbol, TYPICAL_SIZE) for symbol in size.free_symbols}
            self.measured[size] = max(1, int(size.xreplace(values)))
        return self.measured[size]

    def cost(self, node: Node) -> int:
        """Roughly, in multiplications."""
        if node not in self.costs:
            own = self.size(node.shape[0]) * self.size(node.shape[1]) * bool(node.op != "input")
            if node.op == "dot":
                own *= self.size(node.args[0].shape[1])
            elif node.code.startswith("{0}."):  # a factorization at work
                own *= self.size(node.args[0].shape[0])
            self.costs[node] = (node.op != "transpose") * own + sum(map(self.cost, node.args))
        return self.costs[node]

    def plan(self, node: Node) -> Node:
        if node not in self.planned:
            self.planned[node] = self._plan(node)
        return self.planned[node]

    def _plan(self, node: Node) -> Node:
        match node.op:
            case "planned":
                return node.args[0]
            case "product" if node.shape[0] == 1 and node.rank:
                return transpose(self.plan(transpose(node)))
            case "product":
                scale, chain = self._with_kernels(node.args)
                return mul(scale, self._chain(chain))
            case "diagonal":
                return self._diagonal(node.args[0].args)
            case "inverse":
                scale, solver = self._solver(node.args[0])
                return mul(scale, call("{0}.inverse()", node.shape, solver))
            case "pinv":
                return call("np.linalg.pinv({0})", node.shape, self.plan(node.args[0]))
            case "log_det":
                return self._log_det(node.args[0])
            case "mul":
                return mul(*map(self.plan, node.args))
            case "add" if _adds_transposes(node):  # computed once for both (A − B)ᵀ and A − B
                return Node("transpose", node.shape, (self.plan(transpose(node)),))
        return Node(node.op, node.shape, tuple(map(self.plan, node.args)), node.data)

    def _solver(self, matrix: Node) -> tuple[Node, Node]:
        """A scalar and a factorization, whose solves it must multiply."""
        if matrix.has_property("spd"):
            return ONE, cholesky(matrix)
        if gram := find_gram(matrix, self.size):
            return self._reciprocal(gram), self.plan(gram.call("factor_gram", matrix.shape))
        return ONE, call("factor({0}, {name})", matrix.shape, self.plan(matrix))

    def _reciprocal(self, gram: Gram) -> Node:
        return self.plan(algebra.power(gram.scale, MINUS_ONE))

    def _log_det(self, matrix: Node) -> Node:
        gram = find_gram(matrix, self.size)
        if matrix.has_property("spd") or (gram and gram.scale == ONE):
            return call("{0}.log_det()", SCALAR, self._solver(matrix)[1])
        return call("log_det({0})", SCALAR, self.plan(matrix))

    def _with_kernels(self, chain: Chain) -> tuple[Node, Chain]:
        """The chain with each (XᵀX)⁻¹Xᵀy in it, or mirror image of one, made a single factor."""
        scale = ONE
        for _ in range(2):
            for at in reversed(range(len(chain))):
                if found := self._kernel(chain[at], chain[at + 1 :]):
                    scale, chain = mul(scale, found[0]), chain[:at] + found[1]
            chain = tuple(map(transpose, reversed(chain)))
        return scale, chain

    def _kernel(self, head: Node, tail: Chain) -> tuple[Node, Chain] | None:
        gram = find_gram(head.args[0], self.size) if head.op == "inverse" else None
        if gram and tail[: len(gram.left)] == gram.left:
            tail = tail[len(gram.left) :]
        elif head.op != "pinv":
            return None
        if not tail:
            return None
        widths = [self.size(link.shape[1]) for link in tail]
        end = widths.index(min(widths)) + 1
        target = algebra.product(*tail[:end])
        if target.rank == 2 and widths[end - 1] >= self.size(target.shape[0]):
            return None
        shape = head.shape[0], target.shape[1]
        if gram is None:
            solved = call("minimum_norm({0}, {1}, {name})", shape, head.args[0], target)
            return ONE, (solved, *tail[end:])
        return self._reciprocal(gram), (gram.call("least_squares", shape, target), *tail[end:])

    def _chain(self, chain: Chain) -> Node:
        if len(chain) == 1:
            return self.plan(chain[0])
        if chain not in self.chains:
            self.chains[chain] = min(self._orders(chain), key=self.cost)
        return self.chains[chain]

    def _orders(self, chain: Chain) -> Iterator[Node]:
        for split in range(1, len(chain)) if len(chain) <= MAX_CHAIN else [len(chain) // 2]:
            left, right = chain[:split], chain[split:]
            if len(left) == 1 and _acts_without_forming(left[0]):
                yield self._act(left[0], self._chain(right), from_left=True)
            if len(right) == 1 and _acts_without_forming(right[0]):
                yield self._act(right[0], self._chain(left), from_left=False)
            if not any(
                len(half) == 1 and half[0].op in ("inverse", "diag") for half in (left, right)
            ):
                first, second = self._chain(left), self._chain(right)
                yield Node("dot", (first.shape[0], second.shape[1]), (first, second))

    def _act(self, operator: Node, operand: Node, *, from_left: bool) -> Node:
        """The product of an operator that is never formed with an operand that is planned."""
        if operator.op == "diag":
            entries = self.plan(operator.args[0])
            return mul(entries if from_left else transpose(entries), operand)
        if operator.op == "inverse":
            scale, solver = self._solver(operator.args[0])
            method = "{0}.solve({1})" if from_left else "{0}.solve_left({1})"
            return mul(scale, call(method, operand.shape, solver, operand))
        held = Node("planned", operand.shape, (operand,))
        terms = []
        for scale, core in map(split_scalar, algebra.matrix_terms(operator)):
            links = () if core.op == "identity" else chain_of(core)
            inner, chain = self._with_kernels((*links, held) if from_left else (held, *links))
            terms.append(mul(self.plan(scale), inner, self._chain(chain)))
        return add(*terms)

    def _diagonal(self, chain: Chain) -> Node:
        """diag(AB) is the sum along each row of A ∘ Bᵀ."""
        splits = [(chain[:at], chain[at:]) for at in range(1, len(chain))]
        return min((self._row_dots(*split) for split in splits), key=self.cost)

    def _row_dots(self, left: Chain, right: Chain) -> Node:
        first, second = (self.plan(algebra.product(*half)) for half in (left, right))
        if first.rank < 2:
            return mul(first, transpose(second))
        shape = first.shape[0], S.One
        return call('np.einsum("ij,ji->i", {0}, {1})', shape, first, second)


def _adds_transposes(node: Node) -> bool:
    cores = [split_scalar(term)[1] for term in node.args if term.rank == 2]
    return bool(cores) and all(core.op == "transpose" for core in cores)


def _acts_without_forming(node: Node) -> bool:
    return node.op in ("inverse", "diag") or bool(algebra.matrix_terms(node))
