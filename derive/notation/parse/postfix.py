"""What follows a factor: powers, transposes, subscripts and marks."""

from __future__ import annotations

import re
from contextlib import suppress
from itertools import pairwise
from math import gcd
from typing import TYPE_CHECKING

from derive.formula.doubts import Doubt
from derive.formula.errors import NotationError
from derive.formula.habits import INDEX_LETTERS, OTHER_PROBABILITIES, ROW_AND_COLUMN
from derive.formula.names import MARK_WORDS, other_case
from derive.formula.tree import Node, cover, is_number, number
from derive.formula.written import Subscript, marked, ungrouped
from derive.notation.lex.spellings import ACRONYMS, CLOSING, RELATIONS
from derive.notation.lex.tokenizer import TIGHT, Token
from derive.notation.parse.cursor import split_at
from derive.notation.parse.numerals import numeral

if TYPE_CHECKING:
    from derive.notation.parse.parser import Parser

_TRANSPOSES = ("⊤", "'", "T", "t")
_POSTFIXES = frozenset({"^", "_", "'", "⊤", "!", "°", "†", "mark", "*"})
_LOST_SCRIPTS = ("name", "number", "-")  # what may be a script whose ^ or _ was lost
_BLANKS = (":", "·", "*", ".")
_END_SIGNS = {"(": "<", ")": "<", "[": "≤", "]": "≤"}
_LONGEST_RUN = 60  # tokens; every script looks along its run, so the look must be short
_RUN = ("name", "number", "mark", "^", "_", "'", "/")
_ENDINGS = RELATIONS | set(CLOSING.values()) | {"", "+", ",", "^", "_", "'", "|", "‖", "*", "/"}


def scripted(parser: Parser, node: Node) -> Node:
    bold = parser.tokens[parser.position - 1].bold
    while True:
        token = parser.tokens[parser.position]
        if token.kind not in _POSTFIXES and (token.space or token.kind not in _LOST_SCRIPTS):
            return node
        if token.kind in ("^", "_", "'") and node.op == "group" and node.data == ("{", ""):
            inner = node.args[0]
            is_run = inner.op == "product" and inner.args[-1].op != "over"
            if is_run and parser.doubts.choose(Doubt.BRACES_ARE_INVISIBLE):
                last = scripted(parser, inner.args[-1])
                return Node("product", (*inner.args[:-1], last), span=cover(inner, last))
            node = inner if inner.op in ("sub", "example", "norm") else node
        new = _postfix(parser, node, bold)
        if new is None:
            return node
        node = new.placed(((node.span or token.span)[0], parser.since(token)[1]))


def _postfix(parser: Parser, node: Node, bold: bool) -> Node | None:
    token = parser.token
    if token.kind not in _POSTFIXES:
        return _lost_power(parser, node) or _lost_subscript(parser, node, bold)
    if parser.accept("^"):
        return _raised(parser, node, bold)
    if parser.accept("_"):
        is_joined = not token.text and parser.token.text == "i"
        if is_joined and parser.doubts.choose(Doubt.JOINED_I_IS_FACTOR):
            return None
        is_base = not token.text and _is_base(parser, node)
        if is_base and not parser.doubts.choose(Doubt.JOINED_BASE_IS_INDEX):
            return None
        return _lowered(parser, node, bold)
    if parser.accept("'", "⊤"):
        return Node("transpose", (node,), token.kind)
    if parser.accept("!"):
        op = "double_factorial" if parser.accept("!") else "factorial"
        if parser.token.kind == "!":
            raise parser.unexpected()
        return Node(op, (node,))
    if parser.accept("°"):
        return _in_radians(parser, node)
    if parser.accept("†"):
        is_adjoint = parser.doubts.choose(Doubt.DAGGER_IS_ADJOINT)
        return Node("transpose", (node,), "H") if is_adjoint else Node("pinv", (node,))
    is_mark = token.kind == "mark" or _is_star(parser, node)
    return _with_mark(node, parser.advance()) if is_mark else None


def _is_base(parser: Parser, name: Node) -> bool:
    """Whether the digits joined to a name are raised to a letter, as in n2^n but not x2^2."""
    digits, at = parser.token.text, parser.position + 2
    if parser.peek().kind != "^" or digits in ("0", "1") or f"{name.data}_{digits}" in parser.known:
        return False
    first = parser.tokens[at].kind
    end = parser.group_end(at + 1) if first in CLOSING else at + (first == "-")
    letters = {token.text for token in parser.tokens[at : end + 1] if token.kind == "name"}
    return digits.isdigit() and bool(letters - ROW_AND_COLUMN - {"T"})


def distribution_below(parser: Parser) -> Node:
    """The q(z) of E_{q(z)}. One that cannot be read names a distribution that the givens fix."""
    first = parser.position
    skip_script(parser)
    tokens = parser.tokens[first : parser.position]
    tokens = tokens[1:-1] if tokens[0].kind == "{" else tokens
    # E_q is under the q(z | x) that the formula writes elsewhere.
    letter = tokens[-1].text if tokens and tokens[-1].kind == "name" else ""
    brackets = {
        tuple(token.text for token in bracket): bracket
        for at, (head, opening) in enumerate(pairwise(parser.tokens), 1)
        if head.text == letter and opening.kind == "(" and letter in OTHER_PROBABILITIES
        for bracket in [parser.tokens[at : parser.group_end(at + 1) + 1]]
    }
    with suppress(NotationError):
        return parser.part(tokens + (brackets.popitem()[1] if len(brackets) == 1 else []))
    return Node("missing")


def _in_radians(parser: Parser, degrees: Node) -> Node:
    first = next(at for at, token in enumerate(parser.tokens) if token.kind != "-")
    is_lone = degrees.op == "number" and degrees.span == parser.tokens[first].span
    is_lone &= parser.is_all(first)
    if parser.doubts.choose(Doubt.LONE_DEGREE_IS_UNIT if is_lone else Doubt.DEGREE_IS_UNIT):
        return degrees
    return Node("frac", (Node("product", (degrees, Node("name", (), "π"))), number(180)))


def _lost_power(parser: Parser, node: Node) -> Node | None:
    """Text copied from a typeset page has its exponents on the line."""
    token, after = parser.token, parser.peek()
    is_inverse = node.op == "group" and token.kind == "-" and after.text == "1" and not after.space
    is_square = node.op == "norm" and token.text in ("2", "22")
    if not (is_inverse or is_square) or not parser.doubts.choose(Doubt.CARET_WAS_LOST):
        return None
    parser.position += 1 + is_inverse
    if is_square and after.kind == "^":  # the 2 of ‖x‖2^2 was lowered
        return node
    return Node("sup", (node, Node("neg", (number(1),)) if is_inverse else number(2)))


def _lost_subscript(parser: Parser, node: Node, bold: bool) -> Node | None:
    token = parser.token
    is_index = (
        token.kind == "name" and token.text in INDEX_LETTERS and token.text not in parser.known
    )
    is_digit = token.kind == "number" and len(token.text) == 1
    if node.op != "name" or not (is_index or is_digit):
        return None
    is_known = not parser.known.isdisjoint((node.data, other_case(node.data)))
    if not is_known or not parser.doubts.choose(Doubt.UNDERSCORE_WAS_LOST):
        return None
    return _lowered(parser, node, bold)


def tight_run(parser: Parser, doubt: Doubt) -> Node | None:
    """All that follows without a space, if that is more than one factor and is chosen."""
    start = end = parser.position
    while end == start or _continues_run(parser.tokens[end]):
        end += 1
        if end - start > _LONGEST_RUN:
            return None
    inside = parser.tokens[start:end]
    operands = sum(token.kind in ("name", "number") for token in inside)
    is_run = (
        inside[0].kind in ("-", "name", "number") and operands > 1 and inside[-1].kind not in "^_/"
    )
    if not is_run or _would_cancel(inside) or not parser.doubts.choose(doubt):
        return None
    parser.position = end
    return parser.part(inside)


def _would_cancel(run: list[Token]) -> bool:
    """x^1/2 may be a root, but nobody means the power 2/2 by x^2/2."""
    match [token.text for token in run if token.kind != "-"]:
        case [top, "/", bottom, *_] if top.isdecimal() and bottom.isdecimal():
            return gcd(int(top), int(bottom)) > 1
    return False


def _continues_run(token: Token) -> bool:
    is_unicode_script = token.kind in ("{", "}") and not token.text
    return not token.space and (token.kind in _RUN or is_unicode_script)


def _is_star(parser: Parser, node: Node) -> bool:
    """`w*` with no right operand is `w^*`."""
    if node.op != "name" or parser.token.space != TIGHT:
        return False
    following = parser.peek()
    if following.kind in ("|", "‖") and not parser.open_bar:  # λ*‖w‖
        return False
    return following.kind in _ENDINGS or (following.kind == "-" and following.space != TIGHT)


def _with_mark(node: Node, token: Token, mark: str = "") -> Node:
    named = marked(node, mark or (token.kind if token.kind == "*" else token.text))
    if named is None:
        raise NotationError("this mark belongs on a single name", token.span)
    return named


def script_tokens(parser: Parser) -> list[Token]:
    """The tokens of the script that comes next, without the braces around them."""
    if parser.token.kind not in ("{", "("):
        return [parser.token]
    inside = parser.tokens[parser.position + 1 : parser.group_end(parser.position + 1)]
    return [token for token in inside if token.kind not in ("{", "}")]


def skip_script(parser: Parser) -> None:
    opening = parser.advance()
    if opening.kind in ("{", "("):
        parser.position = parser.group_end(parser.position)
        parser.close(opening)


def _raised(parser: Parser, base: Node, bold: bool) -> Node:
    first, inside = parser.token, script_tokens(parser)
    signs = [token.text if token.kind in ("name", "number") else token.kind for token in inside]
    if first.kind == "-" and _sign_of(parser.peek()) in ("⊤", "T"):
        parser.advance()
        signs = ["-", "T"]
    label = "".join(signs)
    if label == "°" or [token.text for token in inside] in ([r"\circ"], ["∘"]):
        skip_script(parser)
        return _in_radians(parser, base)
    if _is_adjoint(parser, base, label):
        skip_script(parser)
        return Node("transpose", (base,), "H")
    if label == "-" and base.op in ("name", "sub") and _is_lone_minus(parser):
        skip_script(parser)
        return _with_mark(base, first, "^-")
    if label == "+" and base.op == "name" and _has_minus_twin(parser, base.data):
        skip_script(parser)
        return _with_mark(base, first, "^+")
    word = label.strip("()")  # a declared word is an exponent, and any other is a label
    is_exponent = len(word) > 2 and not word.isupper() and word.isalpha() and word in parser.known
    if not is_exponent and (special := _special_power(base, signs, first)):
        skip_script(parser)
        is_entry = special.op == "transpose" and special.args[0] is base and _is_entry(base)
        if is_entry and parser.doubts.choose(Doubt.POWER_AFTER_ENTRY):
            return base.with_args(special.with_args(base.args[0]).placed(base.span), *base.args[1:])
        return special
    is_exponential = base.data == "e" or base.op == "number"
    if first.kind == "{" and not is_exponential and (closing := _end_of_example(signs)):
        # In x^{(i)T} one script holds the example's index and a transpose or a square.
        between = [inside[-1]._replace(kind=kind) for kind in "}^{"]
        span = slice(parser.position + 1, parser.group_end(parser.position + 1))
        parser.tokens[span] = [*inside[:closing], *between, inside[-1]]
        return _raised(parser, base, bold)
    if cut := _unbraced_power(parser, base):
        return Node("sup", (base, cut))
    return _power(parser, base, label, bold)


def _is_lone_minus(parser: Parser) -> bool:
    """The P⁻ of a filter is a name of its own. In plain text, x^-a is a power."""
    after = parser.peek()
    return (
        parser.token.kind == "{"
        or after.kind in _ENDINGS | {"-"}
        or (after.kind == "name" and after.space != TIGHT)
    )


def _has_minus_twin(parser: Parser, name: str) -> bool:
    """Beside W⁻, and with no W, W⁺ is a name too."""
    signs = [_sign_of(token) for token in parser.tokens if token.kind not in ("{", "}")]
    scripts = {tuple(signs[at + 1 : at + 3]) for at, sign in enumerate(signs) if sign == name}
    is_paired = scripts == {("^", "+"), ("^", "-")} and all(
        signs[at + 3 : at + 4] != ["1"] for at, sign in enumerate(signs) if sign == name
    )
    return name not in parser.known and (is_paired or f"{name}^+" in parser.known)


def _unbraced_power(parser: Parser, base: Node) -> Node | None:
    """An exponent that runs on, or stops short, in the reading that is chosen."""
    first = parser.token
    doubt = Doubt.EXPONENTIAL_TAKES_RUN if base.data == "e" else Doubt.SCRIPT_TAKES_RUN
    if first.kind and (run := tight_run(parser, doubt)):
        return run
    is_long = first.kind == "number" and len(first.text) > 1 and base.op != "number"
    return (
        parser.argument()
        if is_long and parser.doubts.choose(Doubt.SCRIPT_TAKES_ONE_DIGIT)
        else None
    )


def _power(parser: Parser, base: Node, label: str, bold: bool) -> Node:
    first = parser.token
    exponent = raised_value(parser)
    if _is_inverted_entry(base, exponent) and parser.doubts.choose(Doubt.POWER_AFTER_ENTRY):
        return base.with_args(Node("sup", (base.args[0], exponent), span=base.span), *base.args[1:])
    if base.op in ("name", "sub") and (index := _example_label(exponent, first, label)):
        return Node("example", (base, exponent.args[0]), Subscript(index, bold))
    is_entry = parser.token.kind == "_" and first.kind == "name" and base.op == "name"
    if is_entry and _is_indexed_elsewhere(parser, first):  # the pˣⁱ of p^x_i (1 − p)^{1 − x_i}
        parser.advance()
        exponent = _lowered(parser, exponent, first.bold)
    is_tower = parser.token.kind == "^" and first.kind != "{" and exponent.op in ("number", "name")
    if is_tower and _sign_of(parser.peek()) not in _TRANSPOSES:
        parser.descend()
        exponent = scripted(parser, exponent)  # a^b^c is a^(b^c)
        parser.nesting -= 1
    return Node("sup", (base, exponent))


def _is_indexed_elsewhere(parser: Parser, name: Token) -> bool:
    """Whether the name has the coming subscript again, where it is no exponent."""
    wanted, signs = [name.text, "_", _sign_of(parser.peek())], [*map(_sign_of, parser.tokens)]
    return any(signs[at + 1 : at + 4] == wanted for at, sign in enumerate(signs) if sign != "^")


def _example_label(exponent: Node, first: Token, label: str) -> str:
    """The i of x^{(i)} and the l+1 of W^{[l+1]}, or else nothing."""
    if exponent.op != "group" or len(exponent.args) > 1 or ungrouped(exponent).op == "neg":
        return ""
    if first.kind == "(":  # plain text raises anything this way, so only a letter can be an index
        return label if label in ("i", "j", "k", "t", "t+1", "t-1", "k+1") else ""
    return label[1:-1] if label[0] in "([" and label[-1] in ")]" else ""


def _end_of_example(signs: list[str]) -> int:
    """How many of the signs are the (i) or [l+1] before a last T or 2; or else 0."""
    found = re.fullmatch(r"([(\[]\w(?:[-+]1)?[)\]])\^?[⊤'Tt2]", "".join(signs))
    return len(found[1]) if found else 0


def _is_inverted_entry(entry: Node, exponent: Node) -> bool:
    is_inverse = exponent.op == "neg" and is_number(exponent.args[0], 1)
    return is_inverse and _is_entry(entry)


def _is_entry(node: Node) -> bool:
    return node.op == "sub" and len(node.args) == 3


def _is_adjoint(parser: Parser, base: Node, label: str) -> bool:
    if label == "†":
        return parser.doubts.choose(Doubt.DAGGER_IS_ADJOINT)
    if label not in ("*", "H") or not (base.op == "group" or base.data in parser.known):
        return False
    is_name = (f"{base.data}*" if label == "*" else label) in parser.known
    return not is_name and parser.doubts.choose(Doubt.STAR_IS_ADJOINT)


def _sign_of(token: Token) -> str:
    return token.text if token.kind == "name" else token.kind


def _special_power(base: Node, signs: list[str], first: Token) -> Node | None:
    match signs:
        case [sign] if sign in _TRANSPOSES and not (sign == "t" and first.kind == "("):
            return Node("transpose", (base,), sign)
        case ["-", "⊤" | "T" | "t" | "'"] if base.data != "e":
            inverse = Node("sup", (base, Node("neg", (number(1, first.span),))), span=base.span)
            return Node("transpose", (inverse,), signs[1])  # the t of c^{-t} may be a number
        case ["-", "1", *_, "⊤" | "T" | "'"] if base.data != "e" and signs[2:-1] in ([], ["^"]):
            return _special_power(base, ["-", "T"], first)
        case ["'", *primes] if set(primes) == {"'"}:
            return _special_power(Node("transpose", (base,), "'"), primes, first)
        case ["+" | "†" as sign]:
            return Node("pinv", (base,), sign)
        case ["-"] if first.kind == "{" and base.op == "group":  # a generalised inverse
            return Node("pinv", (base,))
        case ["+" | "†", sign] if sign in _TRANSPOSES:
            return Node("transpose", (Node("pinv", (base,), span=base.span),), sign)
        case ["⊙", "2"]:
            return Node("hadamard", (base, base))
        case ["*"]:
            return _with_mark(base, first, "*")
        case ["*", sign] if sign in _TRANSPOSES:
            return Node("transpose", (_with_mark(base, first, "*"),), sign)
        case [word] if word in MARK_WORDS:
            return _with_mark(base, first, MARK_WORDS[word])
        case ["frac" | "binom" | "accent" | "norm" | "abs" | "function"]:
            return None
        case [word] | ["(", word, ")"] if word.isalpha() and (len(word) > 2 or word in ACRONYMS):
            return _with_mark(base, first, f"^{word}")
    return None


def raised_value(parser: Parser) -> Node:
    """An exponent, or the upper end of a sum."""
    first = parser.token
    sign = parser.accept("-", "+")
    parser.descend()
    node = parser.factor() if parser.token.kind == "function" else parser.atom()
    parser.nesting -= 1
    node = node.args[0] if node.op == "group" and node.data == ("{", "") else node
    return Node("neg", (node,), span=parser.since(first)) if sign and sign.kind == "-" else node


def _lowered(parser: Parser, base: Node, bold: bool) -> Node:
    first, inside = parser.token, script_tokens(parser)
    label = "".join(
        t.text if t.kind in ("name", "number", "function", "text") else t.kind for t in inside
    )
    if not first.kind or not label:
        raise parser.unexpected()
    is_one = base.op == "ones" or base.data in ("I", 1)
    if is_one and any(token.kind in RELATIONS for token in inside):  # an indicator
        return ungrouped(parser.atom())
    if is_one and (indicator := _indicator_of_interval(parser)):
        return indicator
    if label == "+" and base.op == "group":  # [1 − m]₊
        skip_script(parser)
        return Node("apply", (base,), "relu")
    if label == "F" and base.op == "group" and base.data.opening == "⟨":
        skip_script(parser)
        return base
    if base.op == "group" and base.data == ("⟨", ""):  # ⟨f⟩_q is an expectation
        return Node("apply", (*base.args, Node("under", (), distribution_below(parser))), "E")
    if label in MARK_WORDS:
        skip_script(parser)
        return _with_mark(base, first, MARK_WORDS[label])
    indices, subscript = _indices(parser, inside), Subscript(label, bold)
    is_transposed = base.op == "transpose" and base.args[0].op in ("name", "example", "ones")
    is_power = base.op == "sup" and base.args[0].op in ("norm", "name")
    if is_power or (is_transposed and not _is_size_pair(inside)):
        return _lowered_first(parser, base, indices, subscript)
    return _subscripted(base, indices, subscript)


def _indicator_of_interval(parser: Parser) -> Node | None:
    """𝟙_{(0, θ]}(x) is the condition 0 < x ≤ θ."""
    after = min(parser.group_end(parser.position + 1) + 1, len(parser.tokens) - 1)
    if parser.token.kind != "{" or parser.tokens[after].kind != "(":
        return None
    interval = parser.tokens[parser.position + 1 : after - 1]
    if not _ends(interval):
        return None
    parser.position = after
    return between_ends(parser, interval, parser.atom())


def _ends(interval: list[Token]) -> list[list[Token]]:
    ends = split_at(interval[1:-1], {","})[0]
    return ends if len(ends) == 2 and {interval[0].kind, interval[-1].kind} <= {*_END_SIGNS} else []


def between_ends(parser: Parser, interval: list[Token], value: Node) -> Node | None:
    """The condition that `value` lies in an interval, whose tokens include its brackets."""
    if not (ends := _ends(interval)):
        return None
    signs = _END_SIGNS[interval[0].kind], _END_SIGNS[interval[-1].kind]
    forms = parser.part(ends[0]), value, parser.part(ends[1])
    return Node("chain", forms, signs, span=cover(*forms))


def _lowered_first(parser: Parser, raised: Node, indices: list[Node], subscript: Subscript) -> Node:
    """In x^T_i, x^2_i and ‖x‖^2_2 the subscript acts first, though it is typed last."""
    base, *power = raised.args
    lowered = _subscripted(base, indices, subscript).placed(raised.span)
    is_open = _is_inverted_entry(lowered, power[0]) if power else _is_entry(lowered)
    if is_open and parser.doubts.choose(Doubt.POWER_BEFORE_ENTRY):
        return _subscripted(raised, indices, subscript)
    return raised.with_args(lowered, *power)


def _subscripted(base: Node, indices: list[Node], subscript: Subscript) -> Node:
    if base.op == "bars" and subscript.label in ("1", "2", "F"):
        base = Node("norm", base.args, span=base.span)
    if base.op == "norm" and len(base.args) == 1:
        if order := re.fullmatch(r"[ℓlL][_^]?([12])", subscript.label):
            indices = [number(int(order[1]))]
        kind = indices[0] if len(indices) == 1 else Node("name", (), subscript.label)
        return Node("norm", (base.args[0], kind))
    return Node("sub", (base, *indices), subscript)


def _indices(parser: Parser, inside: list[Token]) -> list[Node]:
    """The indices of a subscript, or none if it can only be a label."""
    kinds = {token.kind for token in inside}
    if kinds <= {"name", "number", ",", "∞", *_BLANKS} and not _is_size_pair(inside):
        skip_script(parser)
        return [index for token in inside if token.kind != "," for index in _simple_indices(token)]
    is_sign = inside[0].kind == "-" or kinds == {"+"}
    if is_sign or kinds & {"function", "text", "|", "'"} or kinds & RELATIONS:
        skip_script(parser)
        return []
    node = parser.argument()
    items = list(node.args) if node.op == "group" else [node]
    return list(items[0].args) if items[0].op == "times" else items


def _is_size_pair(inside: list[Token]) -> bool:
    return any(token.text in ("×", r"\times") for token in inside)


def _simple_indices(token: Token) -> list[Node]:
    if token.kind == "number":
        return [numeral(token.text, token.span)]
    if token.kind != "name":
        return [Node("infinity" if token.kind == "∞" else "all", span=token.span)]
    letters = token.text if set(token.text) <= set("ijkl") else [token.text]
    return [Node("name", (), letter, span=token.span) for letter in letters]
