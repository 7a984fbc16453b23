"""LaTeX, plain text and Unicode as one list of tokens."""

from functools import lru_cache
from itertools import pairwise

from derive.formula.errors import NotationError
from derive.formula.habits import INDEX_LETTERS, PROBABILITIES
from derive.notation.lex.commands import CommandScanner
from derive.notation.lex.scanner import GAP, TIGHT, Token

__all__ = ["GAP", "TIGHT", "Token", "is_mathematical", "tokenize"]


@lru_cache(maxsize=1024)
def is_mathematical(command: str) -> bool:
    """Whether a command stands for a value or an operation, and not for a look or a word."""
    try:
        kinds = [token.kind for token in tokenize(f"{command} x")] if command[1:2].isalpha() else []
    except NotationError:
        return False
    return len(kinds) > 1 and kinds[0] not in ("unknown", "⇒", "…", "row", "break", "end")


def tokenize(text: str, known: frozenset[str] = frozenset()) -> list[Token]:
    """`known` holds the declared names, which decide how runs of letters are cut."""
    tokens = CommandScanner(text, known).scan()
    if "'" in [token.kind for token in tokens]:
        tokens = _with_primed_variables(_with_primed_indices(_with_plain_primes(tokens)))
    tokens = _without_empty_scripts(tokens) if "{}" in text else tokens
    tokens = _with_derivatives_as_fractions(tokens) if r"\over" in text else tokens
    tokens = _with_bracket_bars(tokens) if "]_" in text else tokens
    tokens = _with_drawn_cases(tokens) if "{array}" in text else tokens
    return _with_angle_brackets(tokens) if "<" in text else tokens


def _with_plain_primes(tokens: list[Token]) -> list[Token]:
    r"""Under an integral or a sum, θ^{\prime} is θ′."""
    kept: list[Token] = []
    for token in tokens:
        kept.append(token)
        if [last.kind for last in kept[-5:]] == ["name", "^", "{", "'", "}"]:
            kept[-4:] = [kept[-2]._replace(end=token.end)]
    return kept if any(token.kind in ("∫", "∑") for token in tokens) else tokens


def _with_primed_indices(tokens: list[Token]) -> list[Token]:
    """Under a sum and in x_{i'}, i′ is an index of its own."""
    kept: list[Token] = []
    for token in tokens:
        kept.append(token)
        if token.kind not in ("'", "}"):
            continue
        for prime in ("'", "^'", "^{'}"):
            at = len(kept) - len(prime) - 1
            kinds = "".join(t.kind for t in kept[max(at - 4, 0) :])
            is_lowered = kinds.endswith((f"_{{name{prime}", f"_{{name,name{prime}"))
            if is_lowered and kept[at].text in INDEX_LETTERS | {"c", "n"}:
                kept[at:] = [kept[at]._replace(text=kept[at].text + "′", end=token.end)]
    return kept


def _with_primed_variables(tokens: list[Token]) -> list[Token]:
    """The θ′ that an integral or a sum runs over is a name of its own, and no transpose."""
    has_integral = any(token.kind == "∫" for token in tokens)
    letters = {
        name.text
        for at, (name, prime) in enumerate(pairwise(tokens))
        if at and (name.kind, prime.kind) == ("name", "'")
        if (has_integral and tokens[at - 1].text == "d")
        or [token.kind for token in tokens[max(0, at - 3) : at]] == ["∑", "_", "{"]
    }
    letters |= {token.text[:-1] for token in tokens if token.text.endswith("′")}
    kept: list[Token] = []
    for token in tokens:
        if token.kind == "'" and kept and kept[-1].kind == "name" and kept[-1].text in letters:
            kept[-1] = kept[-1]._replace(text=kept[-1].text + "′", end=token.end)
        else:
            kept.append(token)
    return kept


def _without_empty_scripts(tokens: list[Token]) -> list[Token]:
    kept: list[Token] = []
    for token in tokens:
        kept.append(token)
        if [last.kind for last in kept[-3:]] in (["^", "{", "}"], ["_", "{", "}"]):
            del kept[-3:]
    return kept


def _with_derivatives_as_fractions(tokens: list[Token]) -> list[Token]:
    r"""{∂f \over ∂x} is \frac{∂f}{∂x}."""
    kept: list[Token] = []
    opened: list[int] = []
    closings: list[int] = []  # how many braces are open in each fraction that needs one more
    for token, after in zip(tokens, [*tokens[1:], *tokens[-1:]], strict=True):
        top = kept[opened[-1] + 1 :][:1] if opened and token.text == r"\over" else []
        if top and all(sign.kind == "∂" or sign.text == "d" for sign in (top[0], after)):
            brace = kept[opened[-1]]
            kept[opened[-1] + 1 : opened[-1] + 1] = [brace._replace(kind="frac"), brace]
            kept += [token._replace(kind="}"), token._replace(kind="{")]
            closings.append(len(opened))
            continue
        if token.kind == "{":
            opened.append(len(kept))
        elif token.kind == "}" and opened:
            if closings[-1:] == [len(opened)]:
                kept.append(token)
                closings.pop()
            opened.pop()
        kept.append(token)
    return kept


def _with_bracket_bars(tokens: list[Token]) -> list[Token]:
    """Textbooks write F]ₐᵇ for F|ₐᵇ."""
    depth = 0
    for place, token in enumerate(tokens[:-1]):
        if token.kind == "]" and not depth and tokens[place + 1].kind == "_":
            tokens[place] = token._replace(kind="|")
        else:
            depth += (token.kind == "[") - (token.kind == "]")
    return tokens


def _with_drawn_cases(tokens: list[Token]) -> list[Token]:
    """An array behind a brace that never closes is a list of cases."""
    if any(token.kind == "⦄" for token in tokens):
        return tokens
    kept: list[Token] = []
    for token in tokens:
        is_braced = token.kind == "begin" and bool(kept) and kept[-1].kind == "⦃"
        kept[len(kept) - is_braced :] = [token._replace(text="cases") if is_braced else token]
    return kept


def _with_angle_brackets(tokens: list[Token]) -> list[Token]:
    """Plain text writes the inner product ⟨a, b⟩ as <a, b>."""
    opening, has_comma, depth = None, False, 0  # of the brackets of a P(X < a, Y > b)
    for place, token in enumerate(tokens):
        if token.kind in ("(", "[") and (
            depth or (place and tokens[place - 1].text in PROBABILITIES)
        ):
            depth += 1
        elif depth:
            depth -= token.kind in (")", "]")
        elif token.kind == "<":
            opening, has_comma = place, False
        elif (
            token.kind == ">"
            and opening is not None
            and has_comma
            and not _are_bounds(tokens, opening, place)
        ):
            tokens[opening] = tokens[opening]._replace(kind="⟨")
            tokens[place], opening = token._replace(kind="⟩"), None
        elif token.kind in ("&", "row", "text", "="):
            opening = None
        has_comma |= token.kind == ","
    return tokens


def _are_bounds(tokens: list[Token], less: int, greater: int) -> bool:
    """In "η < 2, η > 0" each sign stands between two operands, and both bound one name."""
    beside = [token.text for token in (*tokens[less - 1 : less], tokens[less + 1])]
    has_operands = less > 0 and tokens[less - 1].kind in ("name", "number", ")", "}")
    is_followed = any(
        token.kind in ("name", "number", "-", "frac") for token in tokens[greater + 1 :][:1]
    )
    return has_operands and is_followed and tokens[greater - 1].text in beside
