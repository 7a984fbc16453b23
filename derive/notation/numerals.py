"""Numbers as they are typed."""

from fractions import Fraction

from derive.formula.errors import NotationError, Span
from derive.formula.tree import Decimal, Node, number

MAX_DIGITS = 1000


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


def is_mixed_number(factors: list[Node]) -> bool:
    """A number and then a proper fraction, as in 1½."""
    match factors:
        case [Node("number"), Node("frac", (Node("number", _, top), Node("number", _, bottom)))]:
            return bool(top < bottom)
        case [Node("number"), Node("number", _, part)]:
            return bool(0 < part < 1)
    return False
