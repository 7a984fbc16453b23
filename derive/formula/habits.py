"""The habits of the field: what each letter usually means. No other file decides by a letter."""

from functools import lru_cache

from derive.formula.names import GREEK_WORDS, HAT, without_accents

# Kinds ("scalar", "size", "vector", "row", "matrix", "rows") with costs, the cheapest first.
Options = tuple[tuple[str, int], ...]

INDEX_LETTERS = frozenset("ijkl")
SIZE_LETTERS = frozenset("nmNdpkMDK")
SPARE_SIZES = "ndkmpqrs"  # in turn, for the axes of undeclared names
# Sizes that count the examples, and so the rows of the data.
COUNT_LETTERS = frozenset("nmN")
# Names of the data, the likeliest first.
DATA_NAMES = ("X", "Φ", "y", "Y", "x")
# What a ∇ or an argmin that names no variable is taken in. The last yields to any other.
USUAL_UNKNOWNS = ("w", "θ", "β", "x")
# What an equation is solved for, the likeliest first.
SOLVED_FOR = "wθβμbaασΣvuWΘBx"
# What the ends of [F]ₐᵇ are put in for, the likeliest first; and what runs through whole numbers.
REAL_VARIABLES, WHOLE_VARIABLES = tuple("xtuyzsvwrθ"), frozenset("nmNkijKM")
ANY_CONSTANT = "C"  # added to a key, it is a constant of integration
SUBSTITUTED = frozenset("stuvwxyzθφ")  # in an antiderivative, these are no constants
INTEGRATION_CONSTANTS = frozenset({"C", "c", "K", "k", "C_0", "C_1", "C_2", "c_1"})
_FAMILY_CONSTANTS = frozenset("CcABK")
# Before a bracket, these give an order of magnitude.
ORDER_LETTERS = frozenset("OoΘ")
# Tolerances and steps, which get small as the work grows.
SMALL_NUMBERS = frozenset("εδh")
# In a condition with several names, a range is asked of one of these.
STEP_SIZES = frozenset("ηαγ")
# Before a bracket, these are far likelier to be called than to multiply.
FUNCTION_LETTERS = frozenset("fghpqlℓJLFPφψΦ")
# With a subscript, as in L_w, these may be a derivative.
OBJECTIVE_LETTERS = frozenset("fℓJL")
# Numbered, these are roots or eigenvalues, which may be counted in any order.
ROOT_LETTERS = frozenset("λxzrt")
# Letters whose square is a quantity with a name of its own, such as a variance.
SQUARED_NAMES = frozenset("στsSRrχρ")
# Values that some writers think of as functions, as in ŷ(x; w).
CALLED_VALUES = FUNCTION_LETTERS | {"y", "μ", "π"}
# Undeclared, these are e^x, an expectation, a Gaussian and a variance.
OPERATOR_LETTERS = frozenset("eENV")
CHANCES = frozenset("p")  # taken from 1, these are no sizes
# Two of these below a name pick an entry, as in Xₘₙ.
PAIRED_INDICES = INDEX_LETTERS | frozenset("mnpqrs")
IMAGINARY_UNITS = frozenset("ij")
# Undeclared, these are numbers.
CONSTANTS = frozenset("πe")
# In θ^(t) these count iterations, and in W^(l) layers.
ITERATION_LETTERS, LAYER_LETTERS = frozenset("tk"), frozenset("Llℓ")
# Capitals that stand for one observation each when they have an index.
SAMPLE_CAPITALS = frozenset("XYZ")

# What a document's letters stand for. These go by a name's first letter, so X̃ counts as X.
DESIGN_MATRICES = frozenset("XΦ")
RESPONSES = ("y", "Y")
NOISE = frozenset("εeuU")
INPUTS = frozenset("xXzZ")
OBSERVED = frozenset("xXyYzZDkn")  # before the bar, these make a likelihood
RESIDUALS = frozenset("εeru")
# Capitals that may be a vector or a number, and matrices that are neither.
RANDOM_CAPITALS, ALWAYS_MATRICES = frozenset("XY"), frozenset("ΛΣ")
EIGENVALUE, EIGENVALUE_MATRIX = "λ", "Λ"
PROJECTIONS = frozenset("HMPC")
ORTHOGONAL_MATRICES = frozenset("UVQ")
# In a product such as UΣVᵀ.
ORTHOGONAL_FACTORS, DIAGONAL_FACTORS = ORTHOGONAL_MATRICES | {"W"}, frozenset("DΛΣS")
# The letters that may have a property of which the prose speaks.
LETTERS_BY_PROPERTY = {"binary": "yYtz", "signs": "yYt", "centered": "xXyYzZ", "unit": "uvwqxe"}
# E(w) is an error to be minimised; h_θ changes with θ; a constant is free of the unknowns.
WEIGHTS, MODEL_PARAMETERS, UNKNOWNS = frozenset("wWθβab"), frozenset("θβwαφ"), frozenset("wθβμ")
# Taken from each entry of the data, as in sum((x − μ)²), an unknown of these is one number.
LEVELS = frozenset("μθαβabcm")
# w¹ and w² may be those of two layers.
LAYERED = frozenset("wWabzhuv")
# σ² = … defines σ.
DEVIATIONS = frozenset("σsτ")
ENTRY_INDICES, EXAMPLE_INDICES = INDEX_LETTERS | {"n"}, frozenset("ijkn")
ROW_AND_COLUMN, SAMPLE_INDICES = frozenset("ij"), frozenset("in")
TIME = "t"
# i = 1 and t = T say where a count starts or ends.
COUNTERS, COUNT_ENDS = ENTRY_INDICES | {TIME}, frozenset("LNKT")
# Letters that count or stand for a constant, and so do not tell one formula from another.
BUILT_IN = CONSTANTS | {"I"}
COUNTS_AND_CONSTANTS = INDEX_LETTERS | SIZE_LETTERS | BUILT_IN
# Below a name, these say how it was estimated.
ESTIMATORS = ("ML", "MLE", "MAP", "LS", "OLS")
PROBABILITIES = frozenset({"p", "P", "Pr"})
# f_X is the density of X, and q is a distribution of the same names as p.
DENSITIES, OTHER_PROBABILITIES = frozenset("f"), frozenset("qQ")
VARIANCE, DIFFERENTIAL, BETA_FUNCTIONS = "V", "d", frozenset({"B", "Β"})
EULERS_FUNCTIONS = BETA_FUNCTIONS | {"ψ"}
STATIONARY = "π"  # before a lone state in brackets, it is a distribution or a policy
GAUSSIAN_TAIL = "Q"
NAMED_MOMENTS = {"μ": "E", "σ": "SD"}  # with a random name below them
ENTROPY, MUTUAL_INFORMATION = "H", "I"
DIVERGENCES, DISTANCE = frozenset({"KL", "D_KL"}), "D"  # the last only with a ‖
# With a random name below: its generating functions of moments and of probabilities, and its cdf.
MGF, PGF, CDF = "M", "G", "F"
NORMALISER = "Z"
LOG_LIKELIHOODS = frozenset({"ℓ", "l", "LL"})
# A document may call these without defining them, and take a prime on the second set.
UNDEFINED_FUNCTIONS = FUNCTION_LETTERS - {"Φ"}
PRIMED_FUNCTIONS = frozenset("ℓlfgLJ")
# gᴰ(x) is one function of a family, but fⁿ(x) is a power.
FUNCTION_FAMILIES, EXPONENTS = frozenset("fgh"), frozenset("ytnk")
SIGMOID, EXPECTATION, GAUSSIAN, IDENTITY = "σ", "E", "N", "I"
# With a prime, these are derivatives, and no transposed matrices.
PRIMED_SPECIAL_FUNCTIONS = frozenset("ΓψΦ")
# In y[i] and H(i, j), these pick an entry.
CALLED_INDICES = frozenset("ijk")
# ℓ(θ) and l(θ) are one function.
PLAIN_ELL = str.maketrans("ℓ", "l")
# Before a bracket, these have a meaning without a definition.
KNOWN_FUNCTIONS = frozenset("EVNIΓ") | {SIGMOID} | ORDER_LETTERS
# With one index, it is a diagonal entry of the hat matrix H.
LEVERAGE = "h"
# With the names of data below them: sums of squares, a deviation or covariance, a correlation.
SAMPLE_STATISTICS = ("S", "SS", "s", "r")
_POSITIVE = frozenset("στλαηγ")

_KINDS: dict[str, Options] = {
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
_BY_LETTER = {letter: options for letters, options in _KINDS.items() for letter in letters}
_CAPITAL: Options = (("matrix", 0), ("vector", 3), ("scalar", 3))
_SMALL: Options = (("vector", 0), ("scalar", 1), ("matrix", 4), ("row", 4))
_WORD: Options = (("scalar", 0), ("vector", 1), ("matrix", 2))


def _stem(name: str) -> str:
    return without_accents(name).partition("_")[0].partition("^")[0].rstrip("′")


@lru_cache(maxsize=1024)
def usual_kinds(name: str) -> Options:
    stem = _stem(name)
    if len(stem) > 1 or (name.partition("_")[2].isdigit() and stem.islower()):
        return _WORD
    options = _BY_LETTER.get(stem) or (_CAPITAL if stem.isupper() else _SMALL)
    return options if name == stem else tuple((k.replace("size", "scalar"), c) for k, c in options)


def kinds_in_calculus(name: str) -> Options:
    """In an integral or a limit a letter is a number, and only a count is a whole one."""
    kinds = [kind for kind, _ in usual_kinds(name)]
    first = "size" if "size" in kinds and name in WHOLE_VARIABLES else "scalar"
    others = (option for option in usual_kinds(name) if option[0] not in (first, "size"))
    return (first, 0), *((kind, cost + 2) for kind, cost in others)


def kinds_among_entries(name: str) -> Options:
    """In sum((x − μ)²), a mean is one number for all the entries."""
    return (("scalar", 0), ("vector", 1), ("matrix", 4)) if is_mean(name) else usual_kinds(name)


def may_be_arbitrary(name: str, *, is_labelled: bool) -> bool:
    """Whether it may stand for any number, as the A of the general solution y = A cos x does."""
    stem, _, label = name.partition("_")
    is_likely = name == ANY_CONSTANT or label.isdigit() or (is_labelled and not label)
    return stem in _FAMILY_CONSTANTS and is_likely


def is_mean(name: str) -> bool:
    return without_accents(name) == "μ"


def usual_indexed_kinds(name: str) -> Options:
    """Whether x_i is an entry of a "vector" or one of the "rows" of a matrix."""
    if name[0].isupper() and _stem(name) != "Y":
        return ("rows", 0), ("vector", 1)
    return ("vector", 0), ("rows", int(_stem(name) not in ("x", "φ")))


def usually_positive(name: str) -> bool:
    return _stem(name) in _POSITIVE


def usually_a_scale(name: str) -> bool:
    """Whether it is positive even where only its square is written."""
    return _stem(name) in ("σ", "τ")


def usually_definite(name: str) -> bool:
    """Whether a square matrix of this name is a covariance."""
    return _stem(name) in ("Σ", "Ω")


def usually_random(name: str) -> bool:
    return _stem(name).lower() in ("x", "y", "z", "ε") or HAT in name


def may_pick_entry(label: str) -> bool:
    """Whether a subscript may be an index, as in z_y. The m of x_m marks a minimum or a mean."""
    return len(label) == 1 and label.isascii() and label.islower() and label != "m"


def always_counts(letter: str) -> bool:
    """Whether it is a count even where no array or sum has that size."""
    return letter in ("n", "N")


def lends_letter(matrix: str) -> bool:
    """Whether the rows and entries of a matrix go by its small letter, as xᵢ does."""
    return matrix[:1] in "XΦYZAUV"


def is_parameter(name: str) -> bool:
    """Data and hidden variables take Latin letters, and parameters mostly Greek ones."""
    return name[0] in GREEK_WORDS or name[0] in UNKNOWNS
