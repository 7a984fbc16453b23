"""What an undeclared name is likely to be, going by the habits of the field."""

from collections.abc import Mapping

from derive.formula.names import without_accents

# Kinds ("scalar", "size", "vector", "row", "matrix", "rows") with costs, the cheapest first.
Options = tuple[tuple[str, int], ...]

SIZE_LETTERS = frozenset("nmNdpkMDK")
_HABITS: dict[str, Options] = {
    "n": (("size", 0), ("vector", 4)),
    "N": (("size", 0), ("matrix", 3)),
    "mdk": (("size", 0), ("vector", 2), ("scalar", 2)),
    "p": (("size", 0), ("scalar", 1), ("vector", 1)),
    "MDK": (("matrix", 0), ("size", 1), ("scalar", 3)),
    "Y": (("vector", 0), ("matrix", 1), ("scalar", 2)),
    "X": (("matrix", 0), ("vector", 2), ("scalar", 3)),
    "JLEF": (("matrix", 0), ("scalar", 0), ("vector", 3)),
    "σλτηγρνκ": (("scalar", 0), ("vector", 3)),
    "αcsℓlfgφ": (("scalar", 0), ("vector", 1)),
    "x": (("vector", 0), ("scalar", 1), ("matrix", 2), ("row", 3)),
}
_BY_LETTER = {letter: options for letters, options in _HABITS.items() for letter in letters}
_CAPITAL: Options = (("matrix", 0), ("vector", 3), ("scalar", 3))
_SMALL: Options = (("vector", 0), ("scalar", 1), ("matrix", 4), ("row", 4))
_WORD: Options = (("scalar", 0), ("vector", 1), ("matrix", 2))


def _stem(name: str) -> str:
    return without_accents(name).partition("_")[0].partition("^")[0]


def usual_kinds(name: str) -> Options:
    stem = _stem(name)
    if len(stem) > 1 or (name.partition("_")[2].isdigit() and stem.islower()):
        return _WORD
    options = _BY_LETTER.get(stem) or (_CAPITAL if stem.isupper() else _SMALL)
    return options if name == stem else tuple((k.replace("size", "scalar"), c) for k, c in options)


def usually_positive(name: str) -> bool:
    return _stem(name) in ("σ", "τ", "λ", "α", "η", "γ")


class Guesses:
    """The choices of one reading. A choice that is not `fixed` takes its cheapest option.

    `habits` overrides the usual options, by name, or by "x_i" for a name that has an index.
    """

    def __init__(self, fixed: Mapping[str, int], habits: Mapping[str, Options]) -> None:
        self.fixed, self.habits = fixed, habits
        self.met: dict[str, Options] = {}
        # What the reading's unusual uses of its guesses cost, such as transposing a scalar.
        self.oddness = 0
        # How many questions came up before shapes failed to fit. No later one can mend that.
        self.before_failure: int | None = None

    def fail(self) -> None:
        if self.before_failure is None:
            self.before_failure = len(self.met)

    def choose(self, question: str, options: Options) -> str:
        options = self.met.setdefault(question, self.habits.get(question, options))
        return options[self.fixed.get(question, 0)][0]

    def kind(self, name: str) -> str:
        return self.choose(name, usual_kinds(name))

    def indexed_kind(self, name: str) -> str:
        """Whether x_i is an entry of a "vector" or one of the "rows" of a matrix."""
        is_table = _stem(name) in ("x", "φ") or (name[0].isupper() and _stem(name) != "Y")
        options = (("vector", int(name[0].isupper() and is_table)), ("rows", int(not is_table)))
        return self.choose(f"{name}_i", tuple(sorted(options, key=lambda option: option[1])))

    @property
    def cost(self) -> int:
        return sum(options[self.fixed.get(q, 0)][1] for q, options in self.met.items())
