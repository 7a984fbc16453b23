"""Places where notation can be read in two ways."""

from enum import Enum


class Weight(Enum):
    """How the second reading counts for an answer. A document's step may take any reading."""

    EITHER = "both are conventions, so either may be the right one"
    EVEN = "neither is likelier, so they must agree"
    UNUSUAL = "it cannot earn a mark, but if it is right the answer is not called wrong"
    RARE = "it is not considered"


class Doubt(Enum):
    """Each names the second reading."""

    TIGHT_SLASH = Weight.EVEN, "1/2b and a/bc divide by both factors"
    SLASH_TAKES_NUMBER = Weight.UNUSUAL, "a/2b divides by 2 alone"
    SLASH_TAKES_ROW = Weight.UNUSUAL, "a/xᵀx divides by the entries of xᵀ alone"
    SLASH_TAKES_REST = Weight.UNUSUAL, "a·b/c·d divides all before the slash by all after it"
    SPACED_SLASH = Weight.UNUSUAL, "a/2 b divides by 2 b"
    SUM_THEN_POWER = Weight.EVEN, "sum(…)² squares the sum"
    POWER_THEN_EXPECTATION = Weight.RARE, "E(a − b)² is the mean of the square"
    SUM_TAKES_ONE_TERM = Weight.RARE, "a sum ends with its first term"
    SUM_TAKES_ALL_TERMS = Weight.UNUSUAL, "a sum covers every later term"
    SIGN_STAYS_WITH_TERM = Weight.UNUSUAL, "in −∑ a − b, the first sign belongs to a alone"
    PRODUCT_ENDS_EARLY = Weight.UNUSUAL, "a product ends with the last factor that has its index"
    FUNCTION_TAKES_ONE_FACTOR = Weight.UNUSUAL, "a bare log or tr covers one factor"
    FUNCTION_ENDS_AT_DOT = Weight.EITHER, "the log of log 2 · x covers the 2 alone"
    FUNCTION_TAKES_ALL_FACTORS = Weight.UNUSUAL, "a log or tr covers the whole product"
    POWER_THEN_FUNCTION = Weight.UNUSUAL, "log(x)² is the log of the square"
    DERIVATIVE_TAKES_ONE_FACTOR = Weight.UNUSUAL, "a derivative covers one factor"
    DERIVATIVE_TAKES_ALL_TERMS = Weight.UNUSUAL, "a derivative covers every later term"
    BRACES_ARE_INVISIBLE = Weight.UNUSUAL, "braces group nothing, as when they are typeset"
    CARET_WAS_LOST = Weight.UNUSUAL, "(A)-1 is an inverse and ‖x‖2 a square"
    EXAMPLE_IS_GENERIC = Weight.UNUSUAL, "x⁽ⁱ⁾ is x, where the givens speak of one example"
    UNDERSCORE_WAS_LOST = Weight.UNUSUAL, "xi is xᵢ, and x1 is x₁"
    SCRIPT_TAKES_RUN = Weight.UNUSUAL, "a^2b and √2b cover 2b"
    EXPONENTIAL_TAKES_RUN = Weight.EITHER, "e^-ab covers −ab"
    SCRIPT_TAKES_ONE_DIGIT = Weight.UNUSUAL, "a^23 is a²·3, as it is typeset"
    RAISED_INDEX = Weight.EITHER, "xⁱ is example i"
    SIGMA_IS_SIGMOID = Weight.UNUSUAL, "σ(z) is the sigmoid, though σ is a number too"
    SIGMA_IS_SUM = Weight.EITHER, "an undeclared Σ is a sum"
    STAR_IS_ADJOINT = Weight.EITHER, "A* and Aᴴ are the transpose"
    JOINED_I_IS_FACTOR = Weight.EITHER, "bi is b times i, and no entry of b"
    JOINED_BASE_IS_INDEX = Weight.EITHER, "n2^k is a power of n₂"
    OTHER_I = Weight.EITHER, "a lone i is an index, or in a document the imaginary unit"
    J_IS_IMAGINARY = Weight.UNUSUAL, "the j of e^{jω} is the imaginary unit"
    KRONECKER_IS_OUTER = Weight.EITHER, "u ⊗ v is the outer product"
    C_IS_BINOMIAL = Weight.EITHER, "Cₙᵏ is a binomial coefficient"
    D_IS_DIFFERENTIAL = Weight.EITHER, "the d of dx is a differential"
    SPACES_PART_BLOCKS = Weight.EITHER, "[A B] is two blocks side by side"
    ITERATE_IS_ENTRY = Weight.EITHER, "in θₖ₊₁ = θₖ + …, θₖ is an entry of θ"
    DOUBLE_ONE_IS_IDENTITY = Weight.EITHER, "𝟙 is the identity"
    BOLD_ONE_IS_IDENTITY = Weight.UNUSUAL, "𝟏 is the identity"
    RAISED_INDEX_IS_FEATURE = Weight.UNUSUAL, "xᵢ⁽ʲ⁾ is feature j of example i"
    INDEX_PICKS_LEVERAGE = Weight.EITHER, "hᵢ is a diagonal entry of H"
    BINOMIAL_IS_COLUMN = Weight.EITHER, "two values in a binomial's brackets are a column"
    MIXED_NUMBER = Weight.EVEN, "1½ is one and a half"
    MIXED_FACTOR = Weight.UNUSUAL, "1½π is one and a half times π"
    MIXED_IS_PRODUCT = Weight.UNUSUAL, "a lone 1½ is 1 times ½"
    LINES_STAND_ALONE = Weight.EITHER, "each line is a formula of its own"
    RESULT_IS_REUSED = Weight.EITHER, "after b = …, a declared b stands for that result"
    LIST_IS_COLUMN = Weight.EITHER, "(a, b) is a column"
    CAPITAL_ROW_LIES_FLAT = Weight.EITHER, "Xᵢ is a row vector"
    SMALL_ROW_LIES_FLAT = Weight.RARE, "xᵢ is a row vector"
    ROWS_LIE_FLAT = Weight.UNUSUAL, "every xᵢ is a row vector"
    INDEX_PICKS_COLUMN = Weight.UNUSUAL, "xⱼ is a column of X"
    OTHER_MATRIX_NORM = Weight.UNUSUAL, "‖A‖ is spectral and ‖A‖₂ is Frobenius"
    NORM_IS_MATLABS = Weight.EVEN, "norm(A) is spectral, as in MATLAB"
    BARS_ARE_NORM = Weight.UNUSUAL, "|A| is a norm"
    BARS_ARE_ENTRYWISE = Weight.UNUSUAL, "|x| has an entry for each of x"
    BRACKETS_ARE_FLOOR = Weight.UNUSUAL, "[n/2] is rounded down"
    LOG_IS_DECIMAL = Weight.UNUSUAL, "log 2 is to base 10"
    BARS_ARE_BRACKETS = Weight.UNUSUAL, "a matrix drawn between bars is no determinant"
    DAGGER_IS_ADJOINT = Weight.UNUSUAL, "A† is the transpose"
    DOT_TRANSPOSES = Weight.UNUSUAL, "a dot after a vector transposes it, as in x·A·x"
    PAIR_IS_INNER_PRODUCT = Weight.UNUSUAL, "(a, b) is an inner product"
    IDENTITY_TAKES_SIZE = Weight.EITHER, "In and I(n) are the identity of size n"
    POWER_BEFORE_ENTRY = Weight.EITHER, "A⁻¹ᵢⱼ and Aᵀᵢⱼ are entries of A⁻¹ and Aᵀ"
    POWER_AFTER_ENTRY = Weight.UNUSUAL, "Aᵢⱼ⁻¹ and Aᵢⱼᵀ are entries of A⁻¹ and Aᵀ"
    SPREAD_DIVIDES_BY_COUNT = Weight.UNUSUAL, "Var and Cov of data divide by n"
    SPACES_PART_NUMBERS = Weight.EITHER, "(1 −2) is two entries"
    ENDS_IN_REMARK = Weight.UNUSUAL, "a last (3), (n × d) or ! is no part of the formula"
    STARTS_WITH_NUMBERING = Weight.UNUSUAL, "a first (3) is no factor"
    ONE_IS_VECTOR = Weight.EITHER, "the 1 of 1μᵀ is a vector"
    PLUS_IS_INVERSE = Weight.EITHER, "of a number too, a⁺ is the pseudo-inverse and not max(a, 0)"
    INDEX_PICKS_BASIS_VECTOR = Weight.EITHER, "vⱼ is a column of an orthogonal V"
    SUM_SKIPS_INTERCEPT = Weight.UNUSUAL, "a sum with no ends starts at 1, though there is a β₀"
    DIAGONAL_STAYS_MATRIX = Weight.EITHER, "diag(A) is A with zeros off its diagonal"
    COMMA_IS_DECIMAL = Weight.UNUSUAL, "2,5 is two and a half"
    COMMA_PARTS_NUMBERS = Weight.EITHER, "100,200 is two numbers"
    EXPONENT_IS_EULERS = Weight.UNUSUAL, "2e-2 is twice Euler's number, less 2"
    PERCENT_IS_UNIT = Weight.UNUSUAL, "50% is the number 50"
    DEGREE_IS_UNIT = Weight.UNUSUAL, "30° is the number 30"
    LONE_DEGREE_IS_UNIT = Weight.EITHER, "a lone 30° is the number 30"
    ENDS_IN_UNIT = Weight.UNUSUAL, "5 cm is the number 5"
    TINY_NUMBER_IS_GUARD = Weight.EITHER, "in code, the 1e-15 of log(p + 1e-15) is left out"
    DIGITS_ARE_CUT_OFF = Weight.EITHER, "0.666… is cut off, and not rounded"
    INDEX_IS_NOT_SUMMED = Weight.EITHER, "despite the summation convention, xᵢyᵢ is one term"
    SUM_TAKES_ALL_INDICES = Weight.UNUSUAL, "a bare ∑ runs over both i and j"
    EXP_IS_OF_MATRIX = Weight.EITHER, "exp(A) is the matrix exponential"
    CASES_ARE_ENTRYWISE = Weight.EVEN, "{1 if x > 0; 0 otherwise} has an entry for each of x"
    DOT_IS_ENTRYWISE = Weight.UNUSUAL, "a dot between vectors pairs their entries"
    NORM_TAKES_INVERSE = Weight.UNUSUAL, "‖x‖_Σ is √(xᵀΣ⁻¹x)"
    EQUATION_IS_NUMBERED = Weight.EITHER, "the (3) of (3) w = … is no factor"
    NAME_IS_DESCRIBED = Weight.EITHER, "after “where y = …”, a declared y is still itself"
    DEFINITION_IS_LOOSE = Weight.UNUSUAL, "after “where H = …”, H is still what the givens define"
    INFORMATION_IN_BITS = Weight.UNUSUAL, "an entropy or a divergence is in bits"
    PROBABILITIES_OBEY_LAWS = Weight.RARE, "in a document, p(x) and p(x | y) are not unrelated"
    GRADIENT_IS_ROW = Weight.UNUSUAL, "a gradient is a row"
    JACOBIAN_IS_TRANSPOSED = Weight.UNUSUAL, "a Jacobian has a row for each variable"

    def __init__(self, weight: Weight, meaning: str) -> None:
        self.weight = weight
        self.meaning = meaning


class Doubts:
    """The doubts to settle the second way in one reading, and those that the reading met."""

    def __init__(self, *chosen: Doubt) -> None:
        self.chosen = chosen
        self.met: list[Doubt] = []

    def choose(self, doubt: Doubt) -> bool:
        if doubt not in self.met:
            self.met.append(doubt)
        return doubt in self.chosen
