"""The outcome of a numeric check."""

from typing import Literal, NamedTuple

# "expected": the route lost digits, but no more than its theory predicts for this data.
Status = Literal["ok", "expected", "skipped", "failed"]


class Check(NamedTuple):
    name: str
    status: Status
    detail: str


def within(name: str, error: float, tolerance: float) -> Check:
    """A check that a relative error is no more than rounding. NaN fails."""
    if error <= tolerance:
        return Check(name, "ok", f"to {error:.0e}" if error > 0 else "exactly")
    return Check(name, "failed", f"off by {error:.1e}, where rounding explains {tolerance:.0e}")
