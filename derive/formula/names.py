"""Names. One is held as it would be printed: β̂, X̃, w*, β_0, θ_MAP, θ^(t), RSS."""

import unicodedata
from functools import lru_cache

_GREEK_WORDS = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho "
    "sigma tau upsilon phi chi psi omega"
)
_SMALL = dict(zip(_GREEK_WORDS.split(), "αβγδεζηθικλμνξοπρστυφχψω", strict=True))
GREEK = _SMALL | {word.capitalize(): letter.upper() for word, letter in _SMALL.items()}
GREEK_WORDS = {letter: word for word, letter in GREEK.items()}

HAT, TILDE, BAR, DOT, CHECK = "\u0302", "\u0303", "\u0304", "\u0307", "\u030c"
DOUBLE_DOT = "\u0308"
ACCENTS = {"hat": HAT, "tilde": TILDE, "bar": BAR, "dot": DOT, "ddot": DOUBLE_DOT, "check": CHECK}
# Words for a mark on a name, as in `beta_hat`, `xbar` and `w_star`.
MARK_WORDS = {"hat": HAT, "tilde": TILDE, "bar": BAR, "star": "*"}


def other_case(name: str) -> str:
    """X for x, and x̃ for X̃: the name that a row or an entry is borrowed from."""
    return name[:1].swapcase() + name[1:]


@lru_cache(maxsize=1024)
def without_accents(name: str) -> str:
    return "".join(char for char in name if not unicodedata.combining(char) and char != "*")


def bold(name: str) -> str:
    """The name under which a bold letter is declared, where the plain one is something else."""
    return f"{name}\u0332"


def at_zero(function: str, order: int = 0) -> str:
    """f″(0), which is one of the free numbers behind the given "f: function"."""
    return f"{function.rstrip('′')}{('', '′', '″', '‴')[order]}(0)"
