"""What a formula must be given, and which of its sizes the data's shapes tell."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import sympy
from sympy import Expr
from sympy.matrices.expressions.matexpr import MatrixElement

from numeric.errors import DataError
from numeric.expressions import Column, MatrixSum, Row
from numeric.keywords import keyword_for
from numeric.planning.properties import KNOWN
from numeric.wording import listed

Properties = Mapping[str, str | Iterable[str]]


class Parameter(NamedTuple):
    keyword: str
    symbol: Expr
    properties: frozenset[str]
    is_integer: bool  # a size or an index

    @property
    def axes(self) -> list[Expr]:
        """The sizes of the array that the plan is given."""
        axes = [size for size in getattr(self.symbol, "shape", ()) if size != 1]
        return axes[:1] if "diagonal" in self.properties else axes


class SizeRule(NamedTuple):
    """A size is the length of an argument's axis, less an offset."""

    size: Expr
    parameter: Parameter
    axis: int
    offset: Expr


def size_rules(parameters: Sequence[Parameter]) -> list[SizeRule]:
    rules: dict[Expr, SizeRule] = {}
    for _ in range(2):  # the second pass reads a size such as p in n + p
        for parameter in parameters:
            for axis, length in enumerate(parameter.axes):
                for size in sorted(length.free_symbols - rules.keys(), key=str):
                    if (length - size).free_symbols <= rules.keys():
                        rules[size] = SizeRule(size, parameter, axis, length - size)
    return list(rules.values())


def integer_symbols(expr: Expr) -> set[Expr]:
    """The sizes, and the free symbols that are used as indices or limits."""
    sizes, indices = set[Expr](), set[Expr]()
    for part in sympy.preorder_traversal(expr):
        if isinstance(part, sympy.MatrixExpr):
            sizes.update(*(size.free_symbols for size in sympy.Tuple(*part.shape)))
        if isinstance(part, MatrixElement | Row | Column | MatrixSum):
            indices.update(*(index.free_symbols for index in part.args[1:]))
        elif isinstance(part, sympy.Sum | sympy.Product):
            indices.update(*(limits.free_symbols for limits in part.limits))
    return {symbol for symbol in sizes | (indices & expr.free_symbols) if symbol.is_Symbol}


def parameters_of(expr: Expr, properties: Properties, integers: set[Expr]) -> list[Parameter]:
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
