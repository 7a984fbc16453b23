"""LaTeX, plain text and Unicode as one list of tokens."""

from derive.formula.names import INDEX_LETTERS
from derive.notation.commands import CommandScanner
from derive.notation.scanning import GAP, TIGHT, Token

__all__ = ["GAP", "TIGHT", "Token", "tokenize"]


def tokenize(text: str, known: frozenset[str] = frozenset()) -> list[Token]:
    """`known` holds the declared names, which decide how runs of letters are cut."""
    tokens = CommandScanner(text, known).scan()
    tokens = _with_primed_indices(tokens) if "'}" in text or "'=" in text else tokens
    return _with_angle_brackets(tokens) if "<" in text else tokens


def _with_primed_indices(tokens: list[Token]) -> list[Token]:
    """Under a sum and in x_{i'}, i′ is an index of its own."""
    kept: list[Token] = []
    for token in tokens:
        is_lowered = [before.kind for before in kept[-3:]] == ["_", "{", "name"]
        if token.kind == "'" and is_lowered and kept[-1].text in INDEX_LETTERS | {"c", "n"}:
            kept[-1] = kept[-1]._replace(text=kept[-1].text + "′", end=token.end)
        else:
            kept.append(token)
    return kept


def _with_angle_brackets(tokens: list[Token]) -> list[Token]:
    """Plain text writes the inner product ⟨a, b⟩ as <a, b>."""
    opening, has_comma = None, False
    for place, token in enumerate(tokens):
        if token.kind == "<":
            opening, has_comma = place, False
        elif token.kind == ">" and opening is not None and has_comma:
            tokens[opening] = tokens[opening]._replace(kind="⟨")
            tokens[place], opening = token._replace(kind="⟩"), None
        has_comma |= token.kind == ","
    return tokens
