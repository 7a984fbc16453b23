"""A planned graph as the source of a Python function.

Every name of the user's is written as a numbered hole, such as `_3_`. The code that runs keeps the
holes, so none of the user's text is ever executed; `reveal` fills them in for people to read.
"""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import count

from sympy import Expr, S, Symbol

from numeric import solvers
from numeric.planning import algebra
from numeric.planning.nodes import Node, integer, number, walk
from numeric.planning.parameters import Parameter, SizeRule
from numeric.wording import listed

SUM, PRODUCT, POWER, ATOM = range(4)
Code = tuple[str, int]  # text, and how tightly it binds
LONG = 60
RESERVED = {"np", "scipy", "math", "functools", "range", "float", *solvers.__all__}
_HOLE = re.compile(r"\b_(\d+)_\b")
_CONSTANTS = {S.Pi: "np.pi", S.NaN: "np.nan", S.Infinity: "np.inf", -S.Infinity: "-np.inf"}


def reveal(text: str, names: Sequence[str]) -> str:
    return _HOLE.sub(lambda hole: names[int(hole[1])], text)


def _imports(body: str) -> str:
    modules = sorted(set(re.findall(r"\b(scipy\.\w+|math|functools)\.", body)))
    helpers = [name for name in solvers.__all__ if re.search(rf"(?<![\w.]){name}\(", body)]
    lines = ["import numpy as np", *(f"import {module}" for module in modules)]
    if helpers:
        lines += ["", f"from numeric.solvers import {', '.join(helpers)}"]
    return "\n".join(lines)


class Writer:
    def __init__(self, holes: dict[str, str], taken: Sequence[str]) -> None:
        self.holes = holes
        self.fresh = (name for at in count(1) if (name := f"t{at}") not in taken)
        self.indices: dict[Expr, str] = {}
        self.named: dict[Node, str] = {}
        self.uses: Counter[Node] = Counter()
        self.lines: list[str] = []
        self.indent = "    "

    def function(self, root: Node, parameters: list[Parameter], rules: list[SizeRule]) -> str:
        self.uses = Counter(arg for node in walk(root) for arg in node.args)
        result = self._write(root)[0]
        lines = [*self.lines, f"    return {result}"]
        for size, parameter, axis, offset in reversed(rules):
            if self.holes[size.name] in "".join(lines):
                length = f"{self.holes[parameter.symbol.name]}.shape[{axis}]"
                less = f" - {self._operand(integer(offset), PRODUCT)}" * (offset != 0)
                lines.insert(0, f"    {self.holes[size.name]} = {length}{less}")
        holes = ", ".join(self.holes[each.symbol.name] for each in parameters)
        body = "\n".join([f"def formula({holes}):", *lines])
        return f"{_imports(body)}\n\n\n{body}\n"

    def integer(self, value: Expr) -> str:
        names = {s: self.indices.get(s) or self.holes[s.name] for s in value.free_symbols}
        return str(value.xreplace({symbol: Symbol(name) for symbol, name in names.items()}))

    def _operand(self, node: Node, binding: int = SUM, *, name: bool = False) -> str:
        if node not in self.named:
            text, binds = self._write(node)
            costly = node.args and node.op != "transpose"
            if costly and (name or self.uses[node] > 1 or len(text) > LONG) and not text.isalnum():
                self.named[node] = self._assign(text)
            else:
                return text if binds >= binding else f"({text})"
        return self.named[node]

    def _assign(self, text: str) -> str:
        variable = next(self.fresh)
        self.lines.append(f"{self.indent}{variable} = {text}")
        return variable

    def _spread(self, node: Node, whole: Node, binding: int) -> str:
        """An operand of an entrywise operation: a column needs its second axis back."""
        if whole.rank == 2 and node.rank == 1 and node.shape[1] == 1:
            return self._operand(node, ATOM) + "[:, None]"
        return self._operand(node, binding)

    def _write(self, node: Node) -> Code:
        code: Code = getattr(self, f"_{node.op}")(node)
        return code

    def _input(self, node: Node) -> Code:
        return self.holes[node.data[0]], ATOM

    def _number(self, node: Node) -> Code:
        value = node.data
        exact = value.is_Rational and max(abs(value.p), value.q) < 2**53
        text = str(value).replace("/", " / ") if exact else _CONSTANTS.get(value)
        text = text or repr(float(value)).replace("inf", "np.inf")
        return text, PRODUCT if "/" in text or text.startswith("-") else ATOM

    def _integer(self, node: Node) -> Code:
        return self.integer(node.data), ATOM if node.data.is_Symbol else SUM

    def _add(self, node: Node) -> Code:
        terms = [self._spread(term, node, PRODUCT) for term in node.args]
        first, *rest = sorted(terms, key=lambda term: term.startswith("-"))
        return first + "".join(f" - {t[1:]}" if t[0] == "-" else f" + {t}" for t in rest), SUM

    def _mul(self, node: Node) -> Code:
        sign, above, below = "", [], []
        for factor in node.args:
            base, exponent = algebra.base_and_exponent(factor)
            if factor.op == "number" and factor.data.is_Rational:
                sign = "-" * bool(factor.data < 0)
                above += [number(abs(factor.data.p))] * (abs(factor.data.p) != 1)
                below += [number(factor.data.q)] * (factor.data.q != 1)
            elif exponent < 0:
                below.append(algebra.power(base, number(-exponent)))
            else:
                above.append(factor)
        binding = PRODUCT if len(above) == 1 else POWER
        text = " * ".join(self._spread(factor, node, binding) for factor in above) or "1"
        text += "".join(f" / {self._spread(factor, node, POWER)}" for factor in below)
        return sign + text, PRODUCT

    def _pow(self, node: Node) -> Code:
        base, exponent = node.args
        if exponent == number(S.Half):
            return f"np.sqrt({self._operand(base)})", ATOM
        if exponent == number(-1):
            return f"1 / {self._operand(base, POWER)}", PRODUCT
        if not any(each.op == "input" for each in walk(base)):
            # Python's own integers would grow without limit, or turn complex.
            operands = (self._spread(arg, node, SUM) for arg in node.args)
            return f"np.float_power({', '.join(operands)})", ATOM
        return f"{self._spread(base, node, ATOM)} ** {self._spread(exponent, node, ATOM)}", POWER

    def _apply(self, node: Node) -> Code:
        return node.data.format(*(self._spread(arg, node, SUM) for arg in node.args)), ATOM

    def _call(self, node: Node) -> Code:
        operands = [
            self._operand(arg, ATOM if re.search(rf"\{{{at}\}}[.\[]|@ \{{{at}", node.data) else SUM)
            for at, arg in enumerate(node.args)
        ]
        return node.data.format(*operands, name=f'"{self._describe(node.args[0])}"'), ATOM

    def _describe(self, matrix: Node) -> str:
        """What an error should call it."""
        if matrix.op == "input":
            return self.holes[matrix.data[0]]
        if matrix.op == "transpose" and matrix.args[0].op == "input":
            return self._describe(matrix.args[0]) + ".T"
        names = sorted({self.holes[node.data[0]] for node in walk(matrix) if node.op == "input"})
        return f"the matrix made from {listed(names)}" if names else "a matrix in the formula"

    def _reduce(self, node: Node) -> Code:
        function, axis = node.data
        operands = [*map(self._operand, node.args), *([f"axis={axis}"] if axis else [])]
        return f"{function}({', '.join(operands)})", ATOM

    def _dot(self, node: Node) -> Code:
        left, right = node.args
        if left.shape[1] == 1 and node.rank == 2:
            return f"np.outer({self._operand(left)}, {self._operand(right)})", ATOM
        sign = "*" if left.shape[1] == 1 else "@"
        first = self._operand(left, PRODUCT if left.op == "dot" else POWER)
        return f"{first} {sign} {self._operand(right, POWER)}", PRODUCT

    def _transpose(self, node: Node) -> Code:
        return self._operand(node.args[0], ATOM) + ".T" * (node.rank == 2), ATOM

    def _identity(self, node: Node) -> Code:
        return f"np.eye({self.integer(node.shape[0])})", ATOM

    def _diag(self, node: Node) -> Code:
        return f"np.diag({self._operand(node.args[0])})", ATOM

    def _axes(self, node: Node) -> str:
        sizes = ", ".join(self.integer(size) for size in node.shape if size != 1)
        return sizes if node.rank == 1 else f"({sizes})"

    def _broadcast(self, node: Node) -> Code:
        value = node.args[0]
        if value.op == "number" and value.data in (0, 1):
            return f"np.{'ones' if value.data else 'zeros'}({self._axes(node)})", ATOM
        return f"np.broadcast_to({self._spread(value, node, SUM)}, {self._axes(node)})", ATOM

    def _slice(self, node: Node) -> Code:
        parts = []
        for (start, stop), size in zip(node.data, node.args[0].shape, strict=True):
            if size == 1:
                continue
            first, last = self.integer(start), self.integer(stop)
            span = f"{first * (start != 0)}:{last * (stop != size)}"
            parts.append(first if stop - start == 1 else span)
        return f"{self._operand(node.args[0], ATOM)}[{', '.join(parts)}]".replace(", :]", "]"), ATOM

    def _loop(self, node: Node) -> Code:
        (kind, index, low, high), body = node.data, node.args[0]
        self._hoist(body, {index})
        result = self._assign(f"np.zeros({self._axes(node)})" if node.rank else "np.float64(0)")
        limits = f"{self.integer(low)}, {self.integer(high + 1)}"
        outer = dict(self.named), dict(self.indices), self.indent
        self.indices[index] = next(self.fresh).replace("t", "_i")
        self.lines.append(f"{self.indent}for {self.indices[index]} in range({limits}):")
        self.indent += "    "
        target = f"{result} +" if kind == "sum" else f"{result}[{self.integer(index - low)}] "
        value = self._operand(body)
        self.lines.append(f"{self.indent}{target}= {value}")
        self.named, self.indices, self.indent = outer
        self.named[node] = result
        return result, ATOM

    def _hoist(self, node: Node, indices: set[Expr]) -> None:
        """Compute, before a loop, the parts of its body that do not change in it."""
        if indices.isdisjoint(node.free):
            self._operand(node, name=True)
            return
        for arg in node.args:
            self._hoist(arg, indices | {node.data[1]} if node.op == "loop" else indices)
