"""Givens about random names: X ~ Poisson(λ), and independent x, y given z."""

import re

from derive.deferring import regex
from derive.formula.binding import Binder
from derive.formula.binding.distributions import family_and_parameters
from derive.formula.distributions import DISTRIBUTIONS
from derive.formula.errors import NotationError
from derive.formula.inference import infer
from derive.formula.names import other_case
from derive.formula.scope import Bound, Declaration, Scope
from derive.formula.shapes import SCALAR, Shape, Size
from derive.formula.tree import Node
from derive.formula.written import full_name, names_in
from derive.notation.parse.heads import parse_name
from derive.notation.parse.parser import parse

_TILDE = regex(r"(?:\\(?:overset|stackrel)\{[^~]{0,20}?\}\s*\{\\sim\}|~|∼|\\sim\b)")
_IID = regex(r"\bi\.?i\.?d\b\.?")
DOTS = r"\s*,?\s*(?:\.{2,3}|…|\\[lc]?dots)\s*,?\s*"
SAMPLE = regex(rf"(.+?)_\{{?1\}}?(?:\s*,\s*\1_\{{?2\}}?)?{DOTS}\1_\{{?(\d+|\w)\}}?")  # x₁, …, xₙ
_GIVEN = regex(r"\bgiven\b|\||\\mid\b")


def _names(text: str) -> frozenset[str]:
    return frozenset(filter(None, (full_name(parse_name(part, 0)[0]) for part in text.split(","))))


def add_independence(scope: Scope, text: str) -> None:
    apart, *held = _GIVEN.split(text, maxsplit=1)
    if held:
        scope.independent_given.append((_names(apart), _names(held[0])))
    else:
        scope.independent.append(_names(apart))


def add_distribution(scope: Scope, line: str, known: frozenset[str]) -> Node | None:
    """Take in `name ~ …`, if that is the line, and return the tree that must make sense."""
    tilde = _TILDE.search(line)
    if tilde is None or "=" in line[: tilde.start()]:
        return None
    text = _IID.sub(lambda word: " " * len(word[0]), line)
    law = parse(" " * tilde.end() + text[tilde.end() :], known)
    # The parameters already say what X | L ~ Poisson(L) is conditioned on.
    (heads, *held), rows = map(str.strip, _GIVEN.split(text[: tilde.start()])), None
    if re.search(r"[<>≤≥∈]|\\(?:[lg]eq?|in)\b", "".join(held)):
        raise NotationError("a distribution under an event cannot be followed", (0, tilde.start()))
    if sample := SAMPLE.fullmatch(heads):
        heads, rows = (
            f"{sample[1]}_i",
            Size((), int(sample[2])) if sample[2].isdigit() else Size((sample[2],)),
        )
    for part in re.split(r",(?![^{]*\})", heads):
        head = parse(" " * max(0, line.find(part)) + part, known)
        base = head.args[0] if head.op in ("sub", "example") and head.data.label == "i" else head
        if not (name := full_name(base)):
            raise NotationError("only a name can have a distribution", head.span)
        name = _random_name(scope, name, law, base is not head, rows)
        if scope.distributions.setdefault(name, law) != law:
            hint = "Give each name one distribution."
            raise NotationError(f"{name} already has another distribution", head.span, hint)
    return Node("distributed", (law,), span=law.span)


def _random_name(scope: Scope, name: str, law: Node, is_indexed: bool, rows: Size | None) -> str:
    """The name that `law` is about, declared if the law and the other givens fix its shape."""
    table = scope.declared.get(other_case(name))
    family, _ = family_and_parameters(law) or ("", ())
    if is_indexed and name not in scope and table and table.shape.is_matrix and family == "N":
        return other_case(name)
    if name not in scope:
        shape = SCALAR if family != "N" else Shape(_bound(scope, law).args[-1].shape.rows)
        if is_indexed and shape == SCALAR:
            rows = rows or Binder(scope).examples_axis() or Size(("n",))
            scope.declare(name, Declaration(Shape(rows)))
        elif not is_indexed and set(shape.rows.names) <= scope.sizes.keys():
            scope.declare(name, Declaration(shape))
    return name


def _bound(scope: Scope, law: Node) -> Node:
    written = Node("distributed", (law,))
    return infer(lambda binder: [binder.bind(written)], scope, slack=-1)[0].nodes[0]


def declare_parameters(scope: Scope) -> None:
    """A name that stands as a parameter has the properties that the distribution needs."""
    for law in scope.distributions.values():
        family, parameters = family_and_parameters(law) or ("N", ())
        row = DISTRIBUTIONS[family]
        for parameter, words in zip(parameters, row.parameters.values(), strict=False):
            name = full_name(parameter) if family != "N" and "i" not in parameter.free else None
            is_free = name and name not in scope.definitions and name not in scope.sizes
            is_constant = name == "π" and words not in ("probability", "simplex")
            if name and is_free and not is_constant and not scope.is_random(name):
                shape = Shape(Size(("K",))) if words == "simplex" else SCALAR
                scope.declare(name, scope.declared.get(name, Declaration(shape)))
                scope.declared = scope.assuming(name, *words.split()).declared
        is_fixed = "i" not in law.free and not any(map(scope.is_random, names_in(law)))
        if row.support == tuple(row.parameters) == ("a", "b") and len(parameters) == 2 and is_fixed:
            scope.bounds.append(Bound(parameters[0], parameters[1], is_strict=True))
