"""Reading a form in spite of a part that cannot be read."""

from collections.abc import Callable, Collection, Iterator
from hashlib import blake2b
from itertools import accumulate, takewhile

from derive.formula import habits
from derive.formula.errors import NotationError, Span
from derive.formula.tree import Node
from derive.notation.lex.spellings import CLOSING
from derive.notation.lex.tokenizer import TIGHT, Token

UNREAD = "⍰"
_MOST_PARTS = 8
_LONE_SIGNS = {"+": "⊕", "-": "⊖", "·": "∙"}
_OPENING, _CLOSING = frozenset("([|,="), frozenset(")],")


def with_unread_parts(tokens: list[Token], parse: Callable[[list[Token]], Node]) -> Node | None:
    """The tree, in which the contents of each bracket that cannot be read are one unknown value.

    The same contents are the same value, and it depends on every name among them.
    """
    for _ in range(_MOST_PARTS):
        try:
            return parse(tokens)
        except NotationError as error:
            if linear := error.span and _as_linear(tokens, error.span):
                tokens = linear
                continue
            inside = error.span and (
                _enclosing(tokens, error.span) or _rest_of_term(tokens, error.span)
            )
            if not inside:
                return None
            tokens = [*tokens[: inside.start], *_stand_in(tokens[inside]), *tokens[inside.stop :]]
    return None


def with_commands_as_names(tokens: list[Token], values: Collection[str]) -> list[Token]:
    """An undefined macro that the document calls, transposes or ends a term with is no operator.
    A ± is a factor."""
    kept: list[Token] = []
    for token, after in zip(tokens, [*tokens[1:], *tokens[:1]], strict=True):
        is_called = after.kind == "(" and after.space == TIGHT
        if token.kind == "±":
            kept += [token._replace(kind="+"), token._replace(kind="name", text="±")]
        elif token.kind == "unknown" and (is_called or token.text in values):
            kept.append(token._replace(kind="name", text=UNREAD + token.text))
        else:
            kept.append(token)
    return kept


def with_signs_as_names(tokens: list[Token]) -> list[Token]:
    """A sign that is a whole argument is a name, as in P(+ | D) and K(·, y)."""
    return [
        token._replace(kind="name", text=_LONE_SIGNS[token.kind])
        if token.kind in _LONE_SIGNS and _stands_alone(tokens, at)
        else token
        for at, token in enumerate(tokens)
    ]


def _stands_alone(tokens: list[Token], at: int) -> bool:
    if not 0 < at < len(tokens) - 1 or tokens[at - 1].kind not in _OPENING:
        return False
    rest = tokens[at + 1 :]
    if rest[0].kind != "|":
        return rest[0].kind in _CLOSING
    inside = takewhile(lambda pair: pair[1] >= 0, zip(rest, _depths(rest), strict=True))
    return sum(token.kind == "|" and not depth for token, depth in inside) == 1  # not so in −|x|


def _as_linear(tokens: list[Token], span: Span) -> list[Token] | None:
    """An integral or a limit that does not say what it is over, as an unknown multiple of a mean
    over the usual variables. That keeps its linearity, and assumes no more."""
    start = next((at for at, token in enumerate(tokens) if token.start == span[0]), None)
    if start is None or tokens[start].kind not in ("∫", "lim"):
        return None
    stop = start + 1
    while stop + 1 < len(tokens) and tokens[stop].kind in ("_", "^"):
        stop += 1 + len(_first_group(tokens[stop + 1 :]))
    term = _first_term(tokens[stop:])
    if not term:
        return None
    sign = tokens[start]
    variables = [sign._replace(kind="name", text=name) for name in habits.REAL_VARIABLES[:5]]
    below, opening, closing, bracket = (sign._replace(kind=kind, text=kind) for kind in "_{}[")
    script = [below, opening, *variables, closing] * (sign.kind == "∫")
    mean = [sign._replace(kind="function", text="E"), *script, bracket]
    closed = [*mean, *term, term[-1]._replace(kind="]")]
    return [*tokens[:start], _stand_in(tokens[start:stop])[0], *closed, *tokens[stop + len(term) :]]


def _depths(tokens: list[Token]) -> Iterator[int]:
    """How many brackets are open after each token."""
    return accumulate((t.kind in CLOSING) - (t.kind in CLOSING.values()) for t in tokens)


def _first_group(tokens: list[Token]) -> list[Token]:
    return tokens[: next((at for at, depth in enumerate(_depths(tokens), 1) if not depth), None)]


def _first_term(tokens: list[Token]) -> list[Token]:
    pairs = enumerate(zip(tokens, _depths(tokens), strict=True))
    ends = (
        at for at, (t, depth) in pairs if depth < 0 or (at and not depth and t.kind in ("+", "-"))
    )
    return tokens[: next(ends, None)]


def _enclosing(tokens: list[Token], span: Span) -> slice | None:
    opened: list[int] = []
    for at, token in enumerate(tokens):
        if token.kind in CLOSING:
            opened.append(at)
        elif token.kind in CLOSING.values() and opened:
            start = opened.pop()
            is_done = (
                tokens[start + 1].text.startswith(UNREAD) and "\\" not in tokens[start + 1].text
            )
            if tokens[start].end <= span[0] and span[1] <= token.start and not is_done:
                return slice(start + 1, at)
    return None


def _rest_of_term(tokens: list[Token], span: Span) -> slice | None:
    """An operator that we do not know, with all that it may act on."""
    start = next((at for at, token in enumerate(tokens) if token.start == span[0]), None)
    if start is None or tokens[start].kind != "unknown":
        return None
    term = _first_term(tokens[start:])
    return slice(start, start + len(term)) if term[1:] else None


def _stand_in(tokens: list[Token]) -> list[Token]:
    spelt = " ".join(
        token.text if token.kind.isalpha() else token.kind
        for token in tokens
        if token.kind not in ("{", "}")
    )
    label = UNREAD + blake2b(spelt.encode(errors="replace"), digest_size=6).hexdigest()
    whole = Token("name", label, tokens[0].start, tokens[-1].end)
    names = [token._replace(space=0) for token in tokens if token.kind == "name"]
    if not names:
        return [whole]
    below, opening, closing = (whole._replace(kind=kind, text=kind) for kind in "_{}")
    return [whole, below, opening, *names, closing]
