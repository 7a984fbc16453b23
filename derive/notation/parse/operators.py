"""Operators that stand before what they act on: sums, functions, derivatives and optima."""

from __future__ import annotations

from typing import TYPE_CHECKING

from derive.formula.doubts import Doubt
from derive.formula.errors import NotationError
from derive.formula.functions import SPELLINGS, TRIGONOMETRIC
from derive.formula.habits import INDEX_LETTERS, OTHER_PROBABILITIES, UNDEFINED_FUNCTIONS
from derive.formula.operations import OVER_INDEX
from derive.formula.tree import Node, cover, is_number
from derive.formula.written import Subscript, ungrouped
from derive.notation.lex.tokenizer import TIGHT, Token
from derive.notation.parse import integrals, operator_limits, sums
from derive.notation.parse import limits as lim
from derive.notation.parse import postfix as scripts
from derive.notation.parse.cursor import split_at
from derive.notation.parse.sum_reach import MISSING

if TYPE_CHECKING:
    from derive.notation.parse.parser import Parser

_BRACKETS = ("(", "[", "⦃")
_INVERSES = {"logit": "sigmoid", "sigmoid": "logit", "erf": "erfinv"}
_OPEN_ENDED = frozenset({"log", "ln", "tr", "trace", "det", "re", "im"})
_MOMENTS = ("e", "var", "cov", "sd", "std", "cor", "corr")


def prefixed(parser: Parser) -> Node | None:
    """The operator that starts here, with its operand, if one does."""
    token = parser.token
    if token.kind in ("∑", "∏"):
        return sums.loop(parser, "sum" if parser.advance().kind == "∑" else "prod", token)
    if token.kind in ("∫", "lim"):
        read = integrals.integral if parser.advance().kind == "∫" else lim.limit
        return lim.call_form(parser, token) or read(parser, token)
    if token.text == "Σ" and _is_sigma_sum(parser):
        return sums.loop(parser, "sum", parser.advance())
    if token.kind == "function" or (token.text == "E" and _is_expectation_under(parser)):
        return _function(parser, parser.advance())
    if token.kind == "∇" or (token.kind == "∂" and parser.peek().kind == "_"):
        return _nabla(parser, parser.advance())
    if token.kind in ("frac", "∂") or token.text == "d":
        return _quotient(parser)
    return None


def _is_expectation_under(parser: Parser) -> bool:
    """E_{q(z)} and E_{z ∼ q} are expectations, though E_D may be an error."""
    if parser.peek().kind != "_":
        return False
    script = parser.position + 2
    inside = [parser.peek(2)]
    if inside[0].kind == "{":
        inside = parser.tokens[script + 1 : parser.group_end(script + 1)]
    is_letter = (
        len(inside) == 1 and inside[0].text in OTHER_PROBABILITIES and "E" not in parser.known
    )
    end = parser.group_end(script + 1) + 1 if parser.peek(2).kind == "{" else script + 1
    has_operand = bool(parser.peek(end - parser.position).kind)
    return has_operand and (is_letter or any(token.kind in ("∼", "(", "|") for token in inside))


def _is_sigma_sum(parser: Parser) -> bool:
    if not parser.known or "Σ" in parser.known:
        return False
    return parser.peek().kind in ("name", "(", "^") and parser.doubts.choose(Doubt.SIGMA_IS_SUM)


def _function(parser: Parser, first: Token) -> Node:
    word = first.text
    if word == "arg" and parser.token.text in ("min", "max"):
        word += parser.advance().text
    lower = word.lower()
    if lower in ("sum", "prod") and (call := lim.call_form(parser, first)):
        return call
    if lower in ("sum", "prod") and not _is_total(parser):
        return scripts.scripted(parser, sums.loop(parser, lower, first))
    if lower in ("argmin", "argmax") or (lower in ("min", "max") and parser.token.kind == "_"):
        return _optimum(parser, lower, first)
    lowered, power = _function_scripts(parser, first)
    arguments, is_closed = _arguments(parser, lower)
    if power and (bare := ungrouped(power)).op == "neg" and is_number(bare.args[0], 1):
        inverse = _INVERSES.get(lower, f"arc{lower}")
        if inverse not in SPELLINGS:
            raise NotationError(f"the inverse of {word} cannot be read", power.span)
        word, power = inverse, None
    if lower == "log" and lowered and lowered.data != "e":
        arguments = (*arguments, lowered)
    if lower in ("e", "var", "cov") and lowered:
        arguments = (*arguments, Node("under", (), lowered))
    node = Node("apply", arguments, word, span=parser.since(first))
    if lower == "softmax" and lowered:
        node = Node("sub", (node, lowered), Subscript(str(lowered.data)), span=node.span)
    if power:
        node = Node("sup", (node, power), span=node.span)
    return scripts.scripted(parser, node) if is_closed else node


def _function_scripts(parser: Parser, function: Token) -> tuple[Node | None, Node | None]:
    """What is lowered and what is raised on a function's name."""
    word, lowered, power = function.text.lower(), None, None
    if word == "log" and parser.token.text in ("2", "10") and parser.token.space == TIGHT:
        is_base = parser.peek().kind == "(" and function.end - function.start == len(word)
        lowered = parser.atom() if is_base else None
    while sign := parser.accept("_", "^"):
        if sign.kind == "^":
            power = scripts.raised_value(parser)
        elif word in ("log", "softmax"):
            lowered = parser.argument() if parser.token.kind == "{" else parser.atom()
        elif word in _MOMENTS:
            lowered = scripts.distribution_below(parser)
        else:
            raise NotationError(f"a subscript on {function.text} cannot be read", sign.span)
    return lowered, power


def _is_total(parser: Parser) -> bool:
    """`sum(v)` adds up a vector; `sum(x_i)` and `sum_i x_i` run over an index."""
    if parser.token.kind != "(":
        return False
    inside = parser.tokens[parser.position + 1 : parser.group_end(parser.position + 1)]
    return not any(token.kind == "name" and set(token.text) <= {"i", "j"} for token in inside)


def _arguments(parser: Parser, word: str) -> tuple[tuple[Node, ...], bool]:
    """A function's arguments, and whether brackets close them."""
    if parser.token.kind in (*_BRACKETS, "{"):
        start, tokens = parser.position, parser.tokens[:]  # reading \frac12 splits its number
        group = parser.group()
        is_boxed = tokens[start].kind == "[" and len(group.args) == 1
        has_ends = is_boxed and parser.token.kind in ("_", "^")
        if has_ends and word in ("log", "ln") and (ends := integrals.bracket(parser, group)):
            return (ends,), True
        more = parser.token.kind in ("^", "'") or parser.starts_factor()
        open_ended = more and word in _OPEN_ENDED and len(group.args) < 2
        is_squared = parser.token.kind == "^" and "2" in (parser.peek().text, parser.peek(2).text)
        is_lone = is_squared and [arg.op for arg in group.args] == ["name"]
        doubt = Doubt.POWER_THEN_FUNCTION if is_lone else Doubt.FUNCTION_TAKES_ALL_FACTORS
        if not (open_ended and parser.doubts.choose(doubt)):
            if group.op == "group" and group.data == ("{", ""):
                group = group.args[0] if group.args[0].op == "group" else group
            if word in _MOMENTS and len(group.args) == 1 and _is_braced(group.args[0]):
                group = group.args[0]  # the braces of Cov({X, Y}) print nothing
            if group.op != "group":
                return (group,), True
            conditions = group.data.separators.find("|")
            if conditions >= 0 and word not in _MOMENTS:
                raise NotationError(f"{word} cannot be taken under a condition", group.span)
            if conditions < 0:
                return group.args, True
            return (
                *group.args[: conditions + 1],
                Node("given", group.args[conditions + 1 :]),
            ), True
        parser.position, parser.tokens = start, tokens
    return (_bare_operand(parser, word),), False


def _is_braced(node: Node) -> bool:
    return node.op == "group" and node.data.opening == "{"


def _bare_operand(parser: Parser, word: str) -> Node:
    """A bare `log` or `tr` covers the product, up to a slash, a sum or another of its kind."""
    operand = parser.factor if word in TRIGONOMETRIC else parser.called_factor
    factors = [operand()]
    while True:
        ahead = parser.peek() if parser.token.kind == "·" else parser.token
        if _ends_operand(parser, word, factors):
            break
        is_constant = parser.token.kind == "·" and [f.op for f in factors] == ["number"]
        if is_constant and parser.doubts.choose(Doubt.FUNCTION_ENDS_AT_DOT):
            break
        if parser.token.kind in ("/", "*") or ahead.kind in ("∑", "∫"):
            if not parser.doubts.choose(Doubt.FUNCTION_TAKES_ALL_FACTORS):
                break
        elif (parser.token.kind != "·" and not parser.starts_factor()) or parser.doubts.choose(
            Doubt.FUNCTION_TAKES_ONE_FACTOR
        ):
            break
        sign, factor = parser.accept("·", "*", "/"), operand()
        over = sign is not None and sign.kind == "/"
        factors.append(Node("over", (factor,), span=factor.span) if over else factor)
    flat = [part for f in factors for part in (f.args if f.op == "product" else (f,))]
    return flat[0] if len(flat) == 1 else Node("product", tuple(flat), span=cover(*flat))


def _ends_operand(parser: Parser, word: str, factors: list[Node]) -> bool:
    skip = parser.token.kind == "·"
    ahead = parser.peek(skip)
    if word not in TRIGONOMETRIC:
        return ahead.kind == "function" and _family(ahead.text) == _family(word)
    is_exponential = ahead.text == "e" and parser.peek(skip + 1).kind == "^"
    has_angle = any(factor.free - {"π"} for factor in factors)  # not so in sin 2√x
    start = parser.position + skip + 1
    inside = parser.tokens[start : parser.group_end(start)] if ahead.kind in _BRACKETS else ()
    has_function = any(token.kind == "function" for token in inside)  # sec t (sec t + tan t)
    is_no_angle = is_exponential or has_function or ahead.kind == "√"
    return ahead.kind == "function" or (has_angle and is_no_angle)


def _family(word: str) -> str:
    return {"ln": "log", "trace": "tr"}.get(word.lower(), word.lower())


def _optimum(parser: Parser, op: str, first: Token) -> Node:
    below, above = operator_limits.limits(parser)
    if above is not MISSING:
        raise NotationError(f"what is raised on this {op} cannot be read", above.span)
    match below:
        case [Node("chain", (lower, index, upper), ("≤", "≤"))] if index.data in INDEX_LETTERS:
            parts = (parser.signed_term(), lower, upper)
            return Node(OVER_INDEX[op], parts, index.data, span=parser.since(first))
    variables: list[Node] = []
    for item in below:
        is_whole_space = item.op == "chain" and item.data == ("∈",) and "R" in item.args[1].free
        if item.op == "chain" and not is_whole_space:
            if op.startswith("arg"):
                raise NotationError("an optimum under a constraint cannot be followed", item.span)
            constraints = [each for each in below if each.op == "chain"]
            whole = (parser.signed_term(), *constraints, *(x for x in below if x.op != "chain"))
            return Node("constrained", whole, op, span=parser.since(first))
        item = item.args[0] if is_whole_space else item
        variables += item.args if item.op == "group" else [item]
    objective = parser.signed_term()
    return Node(op, (objective, *(variables or [MISSING])), span=parser.since(first))


def _nabla(parser: Parser, first: Token) -> Node:
    below, power = operator_limits.limits(parser)
    variable = below[0] if below else MISSING
    if len(below) > 1 or not (power is MISSING or is_number(power, 2)):
        raise NotationError("this derivative cannot be read", parser.since(first))
    variables = (variable,) if power is MISSING else (variable, variable)
    return Node("derivative", (_differentiated(parser), *variables), span=parser.since(first))


def _differentiated(parser: Parser) -> Node:
    start, tokens = parser.position, parser.tokens[:]  # reading \frac12 splits its number
    if parser.token.kind != "-":
        first = parser.called_factor()
        if not parser.starts_factor() and parser.token.kind not in ("·", "*", "/", "⊙"):
            return first
        if parser.doubts.choose(Doubt.DERIVATIVE_TAKES_ONE_FACTOR):
            return first
    parser.position, parser.tokens = start, tokens
    return parser.signed_term()


def _is_differential(token: Token) -> bool:
    return token.kind == "∂" or (token.kind == "name" and token.text == "d")


def _quotient(parser: Parser) -> Node | None:
    r"""`\frac{\partial f}{\partial w}`, `dL/dw` or `d/dw f`, if that is what starts here."""
    first, start, tokens = parser.token, parser.position, parser.tokens
    if first.kind == "frac":
        braced = parser.peek().kind == "{"
        middle = parser.group_end(start + 2) + 1 if braced else start + 2
        if not _is_differential(parser.peek(1 + braced)) or middle + 1 >= len(tokens):
            return None
        stop = parser.group_end(middle + 1) + 1
        top, bottom = tokens[start + 1 + braced : middle - braced], tokens[middle + 1 : stop - 1]
    else:
        near = tokens[start : min(start + 60, parser.group_end(start))]
        runs, cuts = split_at(near, {"/", "+", "-", "=", "*", "·", "", ","})
        if not cuts or cuts[0].kind != "/":
            return None
        top, bottom = runs[0], _plain_denominator(runs[1])
        stop = start + len(top) + 1 + len(bottom)
    second_order = len(top) > 2 and top[1].kind == "^"
    if second_order and [token.text for token in bottom[1:3]] == ["^", "2"]:  # ∂²θ for ∂θ²
        bottom = [bottom[0], *bottom[3:], *bottom[1:3]]
    named = any(t.kind in ("name", "accent", "{", "(") or t.text == "vec" for t in bottom[1:2])
    if not named or not _is_differential(bottom[0]):
        return None
    parser.position = min(stop, len(tokens) - 1)
    inner = type(parser)(top[1 + second_order :], parser.known, parser.doubts)
    if second_order and not is_number(scripts.raised_value(inner), 2):
        raise NotationError("only first and second derivatives can be read", parser.since(first))
    variables = _variables(parser, bottom, second_order)
    rest = inner.tokens[inner.position : -1]
    body = parser.part(rest) if rest else _differentiated(parser)
    node = Node("derivative", (body, *variables), span=parser.since(first))
    if body.op == "name" and rest and (point := _taken_at(parser, body, variables)):
        node = node if point == variables[0] else Node("at", (node, variables[0], point))
        node = node.placed(parser.since(first))
    return scripts.scripted(parser, node) if rest else node


def _taken_at(parser: Parser, body: Node, variables: list[Node]) -> Node | None:
    """The (x) of dy/dx(x) and the (3) of df/dx(3) say where, and are no factors."""
    end = parser.group_end(parser.position + 1) if parser.token.kind == "(" else 0
    inside = parser.tokens[parser.position + 1 : end]
    if not inside or parser.peek(len(inside) + 2).kind == "^" or not parser.tokens[end].kind:
        return None
    is_value = [token.kind for token in inside[:2]] in (["name"], ["number"], ["name", "_"])
    if not is_value or len(inside) > 3:
        return None
    point = parser.part(inside)
    is_function = body.data in UNDEFINED_FUNCTIONS and len(set(variables)) == 1
    if point != variables[0] and not (is_function and variables[0].op == "name"):
        return None
    parser.position = end + 1
    return point


def _plain_denominator(tokens: list[Token]) -> list[Token]:
    """In `d/dw (f)` the variable ends at a space or a bracket."""
    for place, token in enumerate(tokens[2:], 2):
        follows_sign = tokens[place - 1].kind in ("_", "^", "∂", "(", "{")
        ends = token.space != TIGHT or token.kind in (*_BRACKETS, ")", "]", "‖", "|")
        if ends and not follows_sign and not (token.kind == ")" and tokens[1].kind == "("):
            return tokens[:place]
    return tokens


def _variables(parser: Parser, tokens: list[Token], second_order: bool) -> list[Node]:
    sign = tokens[0]
    cut = [t._replace(kind="∂") if second_order and t.text == sign.text else t for t in tokens[1:]]
    variables = [parser.part(run) for run in split_at(cut, {"∂"})[0]]
    if second_order and len(variables) == 1:
        squared = variables[0]
        if squared.op != "sup" or not is_number(squared.args[1], 2):
            raise NotationError("a second derivative needs two variables", squared.span)
        return [ungrouped(squared.args[0])] * 2
    return [ungrouped(variable) for variable in variables]


def evaluation_bar(parser: Parser, node: Node) -> Node:
    """`f|_{w = v}`, if the bar that comes next is one."""
    if parser.open_bar or parser.peek().kind not in ("_", "^"):
        return node
    bar = parser.advance()
    settings, upper = operator_limits.limits(parser)
    span = (node.span or bar.span)[0], parser.since(bar)[1]
    if upper is MISSING:
        return integrals.evaluated(node, settings).placed(span)
    return integrals.between_ends(node, settings, upper).placed(span)
