"""What must be known about formulas before they are evaluated: the work, and where to look."""

from functools import lru_cache
from itertools import repeat

from derive.formula.operations import DEFINED, ESTIMATES, LOOPS, OPERATIONS, OPTIMA, PARTS
from derive.formula.shapes import SCALAR, Shape, Size
from derive.formula.tree import Node, as_size, operations_in, walk

MAX_WORK = 150_000
# The evaluations that integrals, series and limits may take in one comparison: under a second.
MAX_ESTIMATING = 100_000
_TYPICAL_SIZE = 5
_SWITCHES = {"holds", "maximum", "minimum", "abs", "sign", "relu", "floor", "ceil", "log"}
_INVERTING = ("inverse", "pinv", "det", "matpow", "spectral_norm")
_UNSETTLED = ESTIMATES | {"infinity"}
_PLAIN = frozenset({"add", "neg", "mul", "div", "transpose"})  # most nodes, with nothing to note


def _typical(size: Size) -> int:
    return max(1, size.offset + _TYPICAL_SIZE * len(size.names))


@lru_cache(maxsize=1024)
def _work_on(shape: Shape) -> int:
    return 1 + _typical(shape.rows) * _typical(shape.columns) // 16


def _is_root(node: Node) -> bool:
    if node.op == "pow":
        return node.args[1].op in ("div", "neg", "number") and as_size(node.args[1]) is None
    return node.op == "sqrt" or (node.op == "norm" and node.args[0].shape == SCALAR)


def is_estimated(*nodes: Node) -> bool:
    """Whether the value of any rests on an integral, a series or a limit."""
    return any(not ESTIMATES.isdisjoint(operations_in(node)) for node in nodes)


def _is_plain(constant: Node) -> bool:
    if not constant.args:
        return constant.op not in ("size", "infinity", "domain")
    return _UNSETTLED.isdisjoint(operations_in(constant))


class Survey:
    def __init__(self, *nodes: Node) -> None:
        self.branches = False  # there is a corner, a jump or a case split
        self.branches_on_size = False  # as min(n, 10) does
        self.switches: list[Node] = []  # the parts that have a corner, a jump or a domain's edge
        self.under_ranks: frozenset[str] = frozenset()  # rank and pinv jump at degenerate data
        self.under_roots: frozenset[str] = frozenset()  # √(c²) has a corner where c changes sign
        self.derivatives = self.optima = self.estimates = False
        self.antiderivatives = self.is_complex = False
        self.constants: list[Node] = []  # the largest parts that hold no name
        # The largest number beside a parameter in an estimate, where it may set a hidden threshold.
        self.inner_scale = 0
        self.inner_sizes: set[str] = set()  # the counts in an estimate
        self.ends: dict[str, tuple[Node, ...]] = {}  # of the variable of each integral
        self.free_indices: dict[str, Size] = {}  # with the axis that each runs over
        self._matched: dict[str, Size] = {}
        self._seen: set[tuple[int, frozenset[str]]] = set()
        # Roughly the number of operations at one point.
        self.work = 0
        for node in nodes:
            self.work += self._visit(node, frozenset(), False)
        for name, axis in self._matched.items():
            self.free_indices.setdefault(name, axis)

    def _visit(self, node: Node, bound: frozenset[str], is_constant: bool) -> int:
        op, args = node.op, node.args
        if not node.free and not is_constant and node.shape == SCALAR and _is_plain(node):
            self.constants.append(node)
            is_constant = True
        work = 1 if node.shape is SCALAR else _work_on(node.shape)
        if not args:
            if op == "imaginary":
                self.is_complex = True
            return work
        if op in _PLAIN:
            for arg in args:
                work += self._visit(arg, bound, is_constant)
            return work
        if op in DEFINED:
            # A definition is worked out once, however often it is used.
            if (id(args[0]), bound) in self._seen:
                return 1
            self._seen.add((id(args[0]), bound))
            return self._visit(args[0], bound, is_constant)
        is_root = _is_root(node)
        if op in _SWITCHES or is_root:
            self.switches.append(node)
        elif op in ("rank", "pinv"):
            self.under_ranks |= node.free
        if OPERATIONS[op].branches:
            self.branches = True
            self.branches_on_size |= not node.free
        elif is_root:
            self.under_roots |= args[0].free
        elif op in ("derivative", "differential"):
            self.derivatives = True
        elif op in OPTIMA:
            self.optima = True
        elif op in ESTIMATES:
            # A constant within is part of the estimate, and calls for no more digits in it.
            self.estimates = is_constant = True
            self._note_scale(node)
            self.ends |= {node.data: args[1:]} if op == "integral" else {}
        elif op == "antiderivative":
            self.antiderivatives = True
        elif op in PARTS:
            self._note_indices(node, bound)
        elif op in _INVERTING:
            work += _typical(args[0].shape.rows) ** 3 // 100
        if op in LOOPS:
            upper = as_size(args[2])
            bound |= {node.data}
            if upper and (lower := as_size(args[1])):
                self._note_matches(node, lower, upper, bound)
            rest = sum(map(self._visit, args[1:], repeat(bound), repeat(is_constant)))
            count = min(_typical(upper), 1000) if upper and as_size(args[1]) else 12
            return rest + count * self._visit(args[0], bound, is_constant)
        for arg in args:
            work += self._visit(arg, bound, is_constant)
        return work * OPERATIONS[op].repeats

    def _note_scale(self, estimate: Node) -> None:
        for part in walk(estimate):
            if part.op == "size":
                self.inner_sizes.update(part.data.names)
            elif part.op == "number" and part.data and estimate.free:
                self.inner_scale = max(self.inner_scale, int(max(part.data, 1 / part.data)))

    def _note_matches(self, loop: Node, lower: Size, upper: Size, bound: frozenset[str]) -> None:
        """The j of ∑ᵢ δᵢⱼ or of a sum over i ≠ j runs where i does, unless it picks entries too."""
        axis = upper.shifted(1 - lower.offset)
        if lower != Size((), axis.origin) or loop.free <= bound:
            return
        for part in walk(loop):
            if part.op == "holds" and any(arg.data == loop.data for arg in part.args):
                others = (a.data for a in part.args if a.op == "index" and a.data not in bound)
                self._matched |= dict.fromkeys(loop.free.intersection(others), axis)

    def _note_indices(self, node: Node, bound: frozenset[str]) -> None:
        array, *positions = node.args
        axes = array.shape.axes_of(node.op, len(positions))
        for position, axis in zip(positions, axes, strict=False):
            if position.op == "index" and position.data not in bound:
                self.free_indices.setdefault(position.data, axis)
