"""Numbers that need only be close: to some significant digits, or within a tolerance."""

from decimal import Context, Decimal

from derive.evidence.comparison import Finding, Status, compare
from derive.evidence.mistakes import value_at
from derive.evidence.points import general_points
from derive.evidence.rounding import is_numeric
from derive.formula.building import conformed
from derive.formula.scope import Scope
from derive.formula.tree import Node
from numeric.balls.values import Value, entries

_DIGITS = 60


def is_close(
    digits: int | None,
    tolerance: float | None,
    reference: Node,
    answer: Node,
    scope: Scope,
    salt: str,
) -> Finding:
    exact, pair = compare(reference, answer, scope, salt=salt), conformed(reference, answer)
    if pair is None or not exact.differs or not is_numeric(answer):
        return exact
    expected, found = (value_at(node, next(general_points(scope))) for node in pair)
    if expected is None or found is None or not abs(max(entries(found), key=abs)) < 1e300:
        return exact
    pairs = zip(map(_decimal, entries(expected)), map(_decimal, entries(found)), strict=True)
    if digits is None:
        within = f"within {tolerance:g} of the right value"
        is_near = all(abs(b - a) <= Decimal(str(tolerance)) for a, b in pairs)
    else:
        within = f"right to {digits} significant digit{'s' * (digits > 1)}"
        is_near = all(_shares_digits(a, b, digits) for a, b in pairs)
    return (
        Finding(Status.AGREES, f"is {within}")
        if is_near
        else exact._replace(reason=f"it is not {within}")
    )


def _decimal(value: Value) -> Decimal:
    return Decimal(0 if value.contains(0) else value.str(_DIGITS, radius=False))


def _shares_digits(expected: Decimal, found: Decimal, digits: int) -> bool:
    """They round to the same number, or are no more than half of the last digit apart."""
    rounded = Context(prec=digits).create_decimal
    half = Decimal(5).scaleb(expected.adjusted() - digits) if expected else 0
    return rounded(expected) == rounded(found) or abs(expected - found) <= half
