"""A position in a list of tokens."""

from operator import itemgetter

from derive.formula.doubts import Doubts
from derive.formula.errors import NotationError, Span
from derive.formula.tree import MAX_NESTING
from derive.notation.lex.spellings import CLOSING
from derive.notation.lex.tokenizer import Token

_SHOWN = {"⦃": r"\{", "⦄": r"\}", "begin": r"\begin", "end": r"\end"}


_KIND = itemgetter(0)
_DEEPER = dict.fromkeys(CLOSING, 1) | dict.fromkeys(CLOSING.values(), -1)
_BARS = frozenset("|‖")


class Cursor:
    def __init__(self, tokens: list[Token], known: frozenset[str], doubts: Doubts) -> None:
        end = tokens[-1].end if tokens else 0
        self.tokens = [*tokens, Token("", "", end, end)]
        self.position = 0
        self.known = known
        self.doubts = doubts
        self.nesting = 0
        # Some operands are read twice, so nested ones could take for ever. Parts share this count.
        self.allowance = [20 * len(tokens) + 100]
        self.has_bars = not _BARS.isdisjoint(map(_KIND, tokens))

    @property
    def token(self) -> Token:
        return self.tokens[self.position]

    def peek(self, ahead: int = 1) -> Token:
        place = self.position + ahead
        return self.tokens[place if place < len(self.tokens) else -1]

    def advance(self) -> Token:
        token = self.tokens[self.position]
        if token.kind:
            self.position += 1
        return token

    def accept(self, *kinds: str) -> Token | None:
        return self.advance() if self.tokens[self.position].kind in kinds else None

    def since(self, first: Token) -> Span:
        end = self.tokens[self.position - 1].end
        return first.start, end if end > first.end else first.end

    def descend(self) -> None:
        self.nesting += 1
        self.allowance[0] -= 1
        # The formula itself is one level, outside all its brackets.
        if self.nesting - 1 > MAX_NESTING or self.allowance[0] < 0:
            message = f"this is nested too deeply: the limit is {MAX_NESTING} levels"
            raise NotationError(message, self.token.span)

    def close(self, opening: Token) -> None:
        if self.accept(CLOSING[opening.kind]):
            return
        if self.token.kind and self.token.kind not in CLOSING.values():
            raise self.unexpected()
        shown, closing = (_SHOWN.get(kind, kind) for kind in (opening.kind, CLOSING[opening.kind]))
        raise NotationError(f"this {shown} is never closed", opening.span, f"Add a {closing}.")

    def unexpected(self) -> NotationError:
        token = self.token
        if not token.kind:
            last = self.tokens[self.position - 1]
            if not last.kind:
                return NotationError("there is no formula here")
            return NotationError(f"something is missing after {last.text}", last.span)
        if token.kind in CLOSING.values() and self._is_unopened():
            return NotationError(f"this {token.text} was never opened", token.span, "Remove it.")
        if token.kind == "…":
            return NotationError("dots cannot be followed", token.span, "Write a sum with ∑.")
        return NotationError(f"“{token.text}” was not expected here", token.span)

    def _is_unopened(self) -> bool:
        kinds = [token.kind for token in self.tokens[: self.position + 1]]
        return sum(kind in CLOSING for kind in kinds) < sum(k in CLOSING.values() for k in kinds)

    def group_end(self, start: int) -> int:
        """The position of the bracket that closes the group in which `start` lies."""
        depth = 0
        for place in range(start, len(self.tokens)):
            depth += _DEEPER.get(self.tokens[place].kind, 0)
            if depth < 0:
                return place
        return len(self.tokens) - 1


def split_at(
    tokens: list[Token], kinds: frozenset[str] | set[str]
) -> tuple[list[list[Token]], list[Token]]:
    """The runs between the tokens of `kinds` that no bracket encloses, and those tokens."""
    if kinds.isdisjoint(map(_KIND, tokens)):
        return [tokens[:]], []
    runs, cuts, start, depth = [], [], 0, 0
    for place, kind in enumerate(map(_KIND, tokens)):
        if depth <= 0 and kind in kinds:
            runs.append(tokens[start:place])
            cuts.append(tokens[place])
            start = place + 1
        elif kind in _DEEPER:
            depth += _DEEPER[kind]
    return [*runs, tokens[start:]], cuts
