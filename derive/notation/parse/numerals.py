"""Numbers as they are typed."""

import re
from fractions import Fraction

from derive.formula.doubts import Doubt, Doubts
from derive.formula.errors import NotationError, Span
from derive.formula.names import BAR
from derive.formula.tree import Decimal, Node, number
from derive.notation.lex.spellings import CLOSING
from derive.notation.lex.tokenizer import GAP, Token
from derive.notation.parse.cursor import Cursor

MAX_DIGITS = 1000
_ITEM_STARTS = frozenset({"number", "frac", "√"})
_IN_LISTS = _ITEM_STARTS | set("{}-/,;")


def numeral(text: str, span: Span) -> Node:
    """The exact number that `text` spells. A decimal keeps the digits that were typed."""
    mantissa, _, exponent = text.lower().partition("e")
    if len(text) > MAX_DIGITS or abs(int(exponent or 0)) > MAX_DIGITS:
        raise NotationError(f"a number may have at most {MAX_DIGITS:,} digits", span)
    if "." not in mantissa and not exponent:
        return number(Fraction(text) if "/" in text else int(text), span)
    value = Decimal(text)
    value.text = text
    value.digits = len(mantissa.replace(".", "").lstrip("0"))
    value.unit = Fraction(10) ** (int(exponent or 0) - len(mantissa.partition(".")[2]))
    return number(value, span)


def typed_number(cursor: Cursor) -> Node:
    """The number that comes next, with any dots or per cent sign after it."""
    if "e" in cursor.token.text:
        at = cursor.position
        cursor.tokens[at : at + 1] = _with_eulers_number(cursor.token, cursor.doubts)
    token = cursor.advance()
    text, (whole, point, part) = token.text, token.text.partition(".")
    if not (whole + part).isdigit() or len(text) > MAX_DIGITS:
        return numeral(text, token.span)
    if repeating := _repeating_decimal(cursor, token):
        return repeating
    if point and cursor.token.text == "…" and not cursor.token.space:
        cursor.advance()
        if cursor.doubts.choose(Doubt.DIGITS_ARE_CUT_OFF):
            digits = str(int(whole + part) + 1).zfill(len(whole + part))
            text = f"{digits[: -len(part)]}.{digits[-len(part) :]}"
    is_share = cursor.accept("%") and not cursor.doubts.choose(Doubt.PERCENT_IS_UNIT)
    return numeral(text + ("e-2" if is_share else ""), cursor.since(token))


def _with_eulers_number(token: Token, doubts: Doubts) -> list[Token]:
    """The tokens of a number such as 2e-2, which is also the integral of 2eˣ from 0 to 1."""
    parts = re.fullmatch(r"([2-9]|[1-9]\d+)e([-+])([1-9]\d*)", token.text)
    if not (parts and doubts.choose(Doubt.EXPONENT_IS_EULERS)):
        return [token]
    kinds = ("number", "name", "^", "number", parts[2], "number")
    texts = (parts[1], "e", "^", "1", parts[2], parts[3])
    return [token._replace(kind=kind, text=text) for kind, text in zip(kinds, texts, strict=True)]


def _repeating_decimal(cursor: Cursor, first: Token) -> Node | None:
    r"""0.1\overline{6}, whose bar is no mean."""
    lacks_point = "." not in first.text
    if lacks_point and cursor.token.kind != ".":
        return None
    ahead = [cursor.peek(lacks_point + place) for place in range(4)]
    is_braced = ahead[1].kind == "{"
    period = ahead[1 + is_braced].text
    if ahead[0].text != BAR or not period.isdigit() or (is_braced and ahead[3].kind != "}"):
        return None
    cursor.position += lacks_point + 2 + 2 * is_braced
    scale = 10 ** len(first.text.partition(".")[2]) * (10 ** len(period) - 1)
    return number(
        Fraction(first.text) + numeral(period, first.span).data / scale, cursor.since(first)
    )


def with_commas_read(tokens: list[Token], doubts: Doubts) -> list[Token]:
    """Outside brackets, 2,500 is first one number and 2,5 two, though either may be a decimal."""
    kept: list[Token] = []
    at = depth = 0
    while at < len(tokens):
        end = at + 1
        while depth <= 0 and _is_tight_comma(tokens[end - 1 : end + 2]):
            end += 2
        run = tokens[at:end]
        digits = _one_number("".join(token.text for token in run), doubts) if run[1:] else None
        kept += [run[0]._replace(text=digits, end=run[-1].end)] if digits else run
        depth += (run[0].kind in CLOSING) - (run[0].kind in CLOSING.values())
        at = end
    return kept


def _is_tight_comma(three: list[Token]) -> bool:
    is_between = [token.kind for token in three] == ["number", ",", "number"]
    return is_between and not three[1].space and not three[2].space


def _one_number(text: str, doubts: Doubts) -> str | None:
    if re.fullmatch(r"\d+,\d+", text) and doubts.choose(Doubt.COMMA_IS_DECIMAL):
        return text.replace(",", ".")
    is_grouped = re.fullmatch(r"[1-9]\d{0,2}(?:,\d{3})+", text)
    return (
        text.replace(",", "")
        if is_grouped and not doubts.choose(Doubt.COMMA_PARTS_NUMBERS)
        else None
    )


def part_numbers(cursor: Cursor) -> None:
    """Put commas and semicolons into the (1 −2) or [1 2; 3 4] whose inside starts here."""
    tokens, start = cursor.tokens, cursor.position
    if tokens[start].kind not in _IN_LISTS:
        return
    end = next(at for at in range(start, len(tokens)) if tokens[at].kind not in _IN_LISTS)
    starts = [at for at in range(start + 1, end) if _starts_item(tokens, at)]
    if not starts or tokens[end].kind not in (")", "]"):
        return
    is_mixed = any(token.kind == "/" for token in tokens[start:end])  # (1 1/2)
    is_list = not is_mixed and any(tokens[at - 1].kind == tokens[at].kind for at in starts)
    if is_list or cursor.doubts.choose(Doubt.SPACES_PART_NUMBERS):
        has_commas = any(token.kind == "," for token in tokens[start:end])
        is_grid = has_commas or any(tokens[at].space != GAP for at in starts)
        for at in reversed(starts):
            kind = ";" if is_grid and tokens[at].space == GAP else ","
            tokens.insert(at, tokens[at]._replace(kind=kind))


def _starts_item(tokens: list[Token], at: int) -> bool:
    token, is_negative = tokens[at], tokens[at].kind == "-" and not tokens[at + 1].space
    follows_item = tokens[at - 1].kind in ("number", "}") and tokens[at - 2].kind != "frac"
    return bool(token.space) and follows_item and (token.kind in _ITEM_STARTS or is_negative)


def is_mixed_number(factors: list[Node]) -> bool:
    """A number and then a proper fraction, as in 1½."""
    match factors:
        case [Node("number"), Node("frac", (Node("number", _, top), Node("number", _, bottom)))]:
            return bool(top < bottom)
        case [Node("number"), Node("number", _, part)]:
            return bool(0 < part < 1)
    return False
