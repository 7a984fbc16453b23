"""Blocks, entries, loops over an index, and cases."""

from functools import reduce

import sympy
from sympy.matrices.expressions.matexpr import MatrixElement

from derive.formula.errors import NotationError
from derive.formula.shapes import ONE, SCALAR, Size
from derive.formula.tree import Node, substitute
from derive.symbolic.bridge.to_sympy.translating import (
    Expr,
    axes_of,
    by_entry,
    flat_product,
    matrix_of,
    shaped,
    size_to_sympy,
    to_sympy,
    translates,
)
from numeric import expressions as own

RELATIONS = {"=": "Eq", "≠": "Ne", "<": "Lt", ">": "Gt", "≤": "Le", "≥": "Ge"}


@translates("beside", "above")
def _blocks(node: Node) -> Expr:
    rows = node.args if node.op == "above" else (node,)
    cells = [row.args if row.op == "beside" else (row,) for row in rows]
    if all(cell.shape == SCALAR for row in cells for cell in row):
        return shaped(sympy.ImmutableMatrix([[*map(to_sympy, r)] for r in cells]), node.shape)
    parts = [matrix_of(part) for part in node.args]
    return sympy.BlockMatrix([[part] for part in parts] if node.op == "above" else [parts])


def _from_zero(position: Node, axis: Size) -> Expr:
    return to_sympy(position) - axis.origin


@translates("entry", "row", "column")
def _part(node: Node) -> Expr:
    array, *positions = node.args
    matrix, shape = matrix_of(array), array.shape
    if node.op != "entry":
        kind, axis = (own.Row, shape.rows) if node.op == "row" else (own.Column, shape.columns)
        return shaped(kind(matrix, _from_zero(positions[0], axis)), node.shape)
    if positions[1:]:
        return MatrixElement(matrix, *map(_from_zero, positions, shape))
    place = _from_zero(positions[0], shape.length)
    return MatrixElement(matrix, *((place, 0) if shape.columns == ONE else (0, place)))


@translates("sum", "prod", "stack", "greatest", "least")
def _loop(node: Node) -> Expr:
    body, lower, upper, *conditions = node.args
    term, i, low, high = (
        to_sympy(body),
        sympy.Symbol(node.data),
        to_sympy(lower),
        to_sympy(upper),
    )
    if body.shape != SCALAR and node.op == "sum":
        return own.MatrixSum(flat_product([*map(to_sympy, conditions)], [term]), i, low, high)
    if body.shape != SCALAR and node.op != "stack":
        raise NotationError(f"SymPy has no {node.op} of matrices over an index", node.span)
    if conditions:
        neutral = {"prod": 1, "greatest": -sympy.oo, "least": sympy.oo}.get(node.op, 0)
        term = sympy.Piecewise((term, _condition(conditions[0])), (neutral, True))
    if node.op in ("sum", "prod"):
        return (sympy.Sum if node.op == "sum" else sympy.Product)(term, (i, low, high))
    row, j = sympy.Dummy("i"), sympy.Dummy("j")
    if body.shape != SCALAR:
        term = MatrixElement(term, *((j, 0) if body.shape.columns == ONE else (0, j)))
    columns = size_to_sympy(body.shape.length)
    table = own.FromEntries(term.subs(i, row + low), row, j, high - low + 1, columns)
    return {"greatest": own.Largest, "least": own.Smallest}.get(node.op, lambda m: m)(table)


def _condition(node: Node) -> Expr:
    if node.op in ("mul", "both"):
        return reduce(sympy.And, map(_condition, node.args))
    if node.op == "whole":
        value = to_sympy(node.args[0])
        return sympy.Eq(sympy.floor(value), value)
    if node.op == "holds" and node.shape == SCALAR:
        return getattr(sympy, RELATIONS[node.data])(*map(to_sympy, node.args))
    return sympy.Ne(own.Smallest(matrix_of(node)), 0)


@translates("holds")
def _holds(node: Node) -> Expr:
    relation = getattr(sympy, RELATIONS[node.data])
    return by_entry(node, lambda a, b: sympy.Piecewise((1, relation(a, b)), (0, True)))


@translates("cases")
def _cases(node: Node) -> Expr:
    i, j = sympy.Dummy("i"), sympy.Dummy("j")
    values = [to_sympy(value) for value in node.args[::2]]
    picked = values if node.shape == SCALAR else [MatrixElement(v, i, j) for v in values]
    conditions = [*map(_condition, node.args[1::2]), True]
    chosen = sympy.Piecewise(*zip(picked, conditions, strict=False))
    return chosen if node.shape == SCALAR else own.FromEntries(chosen, i, j, *axes_of(node.shape))


@translates("at")
def _at(node: Node) -> Expr:
    body, variable, value = node.args
    if variable.op not in ("symbol", "named"):
        raise NotationError("only a name can be given a value here", node.span)
    return to_sympy(substitute(body, variable.data, value))
