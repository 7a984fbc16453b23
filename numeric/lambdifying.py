"""A SymPy expression as a fast and stable function of data."""

import inspect
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any

import numpy as np
import sympy
from sympy import Expr
from sympy.matrices.expressions.matexpr import MatrixElement

from numeric.arrays import listed, require_finite
from numeric.errors import DataError
from numeric.expressions import Column, Row
from numeric.keywords import keyword_for
from numeric.planning import source
from numeric.planning.binding import Parameter, bind, check_values, size_rules
from numeric.planning.nodes import Node, walk
from numeric.planning.ordering import TYPICAL_SIZE, Planner
from numeric.planning.properties import KNOWN
from numeric.planning.translating import Translator

Properties = Mapping[str, str | Iterable[str]]
TYPICAL_EXAMPLES = 10_000
_ALIASES = {"lam": "lambda_", "lambda": "lambda_"}


def lambdify(
    expr: Any, properties: Properties | None = None, *, ignored: Collection[str] = ()
) -> "PlannedFunction":
    """A function that takes the data for each symbol of `expr` by keyword.

    `properties` declares structure by symbol name, as in `{"Sigma": "spd"}`. The plan uses it,
    and each call checks it. `ignored` names symbols that may be passed though `expr` lacks them.
    """
    if isinstance(expr, sympy.MatrixBase):
        expr = sympy.ImmutableMatrix(expr)
    if not isinstance(expr, sympy.Basic):
        raise TypeError("numeric.lambdify takes a SymPy expression. For text, use derive.lambdify.")
    return PlannedFunction(expr, properties or {}, ignored)


class PlannedFunction:
    """Vectors come back 1-D and scalars as floats. The plan is made anew for unlike sizes."""

    def __init__(self, expr: Expr, properties: Properties, ignored: Collection[str]) -> None:
        self.expr = expr
        integers = _integer_symbols(expr)
        symbols = _parameters(expr, properties, integers)
        self._rules = size_rules(symbols)
        self._sizes = {each.keyword: each.symbol for each in symbols if each.is_integer}
        read = {rule.size for rule in self._rules}
        self.parameters = [each for each in symbols if each.symbol not in read]
        self._names = [each.keyword for each in symbols]
        self._holes = {each.symbol.name: f"_{at}_" for at, each in enumerate(symbols)}
        self._ignored = set(map(keyword_for, ignored))
        translate = Translator({each.symbol.name: each.properties for each in symbols}, integers)
        self._graph = translate(expr)
        self._margins = [margin for margin in translate.margins if not margin.is_nonnegative]
        self._plans: dict[tuple[int, ...], tuple[Callable[..., Any], set[str]]] = {}
        only = inspect.Parameter.KEYWORD_ONLY
        signature = [inspect.Parameter(each.keyword, only) for each in self.parameters]
        self.__signature__ = inspect.Signature(signature)

    def __repr__(self) -> str:
        return f"<function of {', '.join(each.keyword for each in self.parameters) or 'nothing'}>"

    @property
    def source(self) -> str:
        """The plan as NumPy code, for data with many more rows than columns."""
        return self.source_for()

    def source_for(self, **sizes: int) -> str:
        """The plan for particular sizes, such as `n=20, d=5000`."""
        matrices = [each.axes for each in self.parameters if len(each.axes) == 2]
        tall = {size for rows, columns in matrices if rows != columns for size in rows.free_symbols}
        wide = {
            size for rows, columns in matrices if rows != columns for size in columns.free_symbols
        }
        chosen = {
            symbol: sizes.get(name, TYPICAL_EXAMPLES if symbol in tall - wide else TYPICAL_SIZE)
            for name, symbol in self._sizes.items()
        }
        names = [name + "_" * (name in source.RESERVED) for name in self._names]
        return source.reveal(self._write(Planner(chosen).plan(self._graph)), names)

    def __call__(self, /, **given: Any) -> Any:
        given = self._by_keyword(given)
        values, sizes = bind(self.parameters, self._rules, given)
        self._check_sizes(sizes, given)
        function, scanned = self._plan(sizes)
        for each in self.parameters:
            if each.symbol.name not in scanned or each.properties - {"intercept"}:
                require_finite(np.asarray(values[each.keyword]), each.keyword)
            check_values(each, values[each.keyword], given[each.keyword])
        try:
            with np.errstate(all="ignore"):
                result = np.array(function(*values.values()), dtype=np.float64)
            if np.isfinite(result).all():
                return result if result.ndim else float(result)
            fault = DataError(
                "The formula is undefined or overflows for this data: look for a division by "
                "zero, or the logarithm or root of a negative number."
            )
        except DataError as error:
            fault = type(error)(source.reveal(str(error), self._names))
        except (ZeroDivisionError, IndexError, np.linalg.LinAlgError) as error:
            fault = DataError(f"The formula is undefined for this data: {error}.")
        for keyword, value in values.items():
            require_finite(np.asarray(value), keyword)
        raise fault

    def _by_keyword(self, given: Mapping[str, Any]) -> dict[str, Any]:
        known = {*self._names, *self._ignored}
        found: dict[str, Any] = {}
        for name, value in given.items():
            keyword = name if name in known else _ALIASES.get(name) or keyword_for(name)
            if keyword not in known or keyword in found:
                raise DataError(f"{name} is not expected. {self._usage()}")
            found[keyword] = value
        if missing := [each.keyword for each in self.parameters if each.keyword not in found]:
            raise DataError(f"No value was given for {listed(missing)}. {self._usage()}")
        return found

    def _usage(self) -> str:
        return f"The formula takes {listed([p.keyword for p in self.parameters]) or 'no data'}."

    def _check_sizes(self, sizes: dict[Expr, int], given: Mapping[str, Any]) -> None:
        for name, symbol in self._sizes.items():
            if given.get(name, sizes[symbol]) != sizes[symbol]:
                raise DataError(
                    f"{name} is given as {given[name]}, but is {sizes[symbol]} in the data."
                )
        for margin in self._margins:
            if margin.xreplace(sizes) < 0:
                values = [f"{n} = {sizes[s]}" for n, s in self._sizes.items() if margin.has(s)]
                raise DataError(f"An index is out of range at {listed(values) or 'every size'}.")

    def _plan(self, sizes: dict[Expr, int]) -> tuple[Callable[..., Any], set[str]]:
        """The compiled plan, and the arguments whose NaNs the least-squares kernel finds anyway."""
        key = tuple(sizes[symbol].bit_length() for symbol in self._sizes.values())
        if key not in self._plans:
            graph = Planner(sizes).plan(self._graph)
            namespace: dict[str, Any] = {}
            exec(self._write(graph), namespace)  # our own templates, with holes for all names
            designs = [node.args[0] for node in kernel_calls(graph)]
            scanned = {design.data[0] for design in designs if design.op == "input"}
            self._plans[key] = namespace["formula"], scanned
        return self._plans[key]

    def _write(self, graph: Node) -> str:
        writer = source.Writer(self._holes, self._names)
        lines = writer.body(graph)
        for size, parameter, axis, offset in reversed(self._rules):
            if self._holes[size.name] in "".join(lines):
                length = f"{self._holes[parameter.symbol.name]}.shape[{axis}]"
                less = (
                    f" - ({writer.integer(offset)})"
                    if offset.is_Add
                    else f" - {writer.integer(offset)}"
                )
                lines.insert(0, f"    {self._holes[size.name]} = {length}{less * (offset != 0)}")
        holes = ", ".join(self._holes[each.symbol.name] for each in self.parameters)
        body = "\n".join([f"def formula({holes}):", *lines])
        return f"{source.imports(body)}\n\n\n{body}\n"


def kernel_calls(graph: Node) -> list[Node]:
    return [n for n in walk(graph) if n.code.startswith("least_squares(")]


def _integer_symbols(expr: Expr) -> set[Expr]:
    """The sizes, and the free symbols that are used as indices or limits."""
    sizes, indices = set(), set()
    for part in sympy.preorder_traversal(expr):
        if isinstance(part, sympy.MatrixExpr):
            sizes.update(*(size.free_symbols for size in map(sympy.S, part.shape)))
        if isinstance(part, MatrixElement | Row | Column) or type(part).__name__ == "MatrixSum":
            indices.update(*(index.free_symbols for index in part.args[1:]))
        elif isinstance(part, sympy.Sum | sympy.Product):
            indices.update(*(limits.free_symbols for limits in part.limits))
    return {symbol for symbol in sizes | (indices & expr.free_symbols) if symbol.is_Symbol}


def _parameters(expr: Expr, properties: Properties, integers: set[Expr]) -> list[Parameter]:
    declared = {
        keyword_for(str(name)): frozenset(words.split() if isinstance(words, str) else words)
        for name, words in properties.items()
    }
    if unknown := sorted(set().union(*declared.values()) - KNOWN):
        raise DataError(f"{unknown[0]!r} is no property. Use {listed(sorted(KNOWN), most=20)}.")
    found: dict[str, Parameter] = {}
    for symbol in sorted(expr.free_symbols | integers, key=lambda each: each.name):
        keyword = keyword_for(symbol.name)
        if keyword in found:
            raise DataError(f"Two symbols of the formula would both be passed as {keyword}.")
        words = declared.get(keyword, frozenset())
        if symbol.is_Symbol and symbol not in integers and symbol.is_nonnegative:
            words |= {"positive" if symbol.is_positive else "nonnegative"}
        found[keyword] = Parameter(keyword, symbol, words, symbol in integers)
    return list(found.values())
