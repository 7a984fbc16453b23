"""How signs and commands are spelt in LaTeX, plain text and Unicode."""

from derive.formula.functions import SPELLINGS
from derive.formula.names import BAR, CHECK, DOT, GREEK, HAT, TILDE


def _table(rows: dict[str, str]) -> dict[str, str]:
    return {spelling: meaning for meaning, row in rows.items() for spelling in row.split()}


SIGNS = _table(
    {
        "+": "+",
        "-": "- − – — ‐ ‑",
        "*": r"* ∗ \ast \star ⋆",
        "·": r"· ⋅ ∙ • × \cdot \cdotp \times \bullet",
        "/": r"/ ∕ ⁄ ÷ \div \slash",
        "⊙": r"⊙ ∘ \odot \circ",
        "⊘": r"⊘ \oslash",
        "⊗": r"⊗ \otimes",
        "^": "^ **",
        "_": r"_ \_",
        "'": r"' ’ ′ ‘ ´ \prime",
        "⊤": r"⊤ ⊺ \top \intercal \tran \trans \transpose \transp \T",
        "†": r"† \dagger \dag",
        "!": "!",
        "∂": r"∂ \partial",
        "∇": r"∇ \nabla \bigtriangledown \triangledown \grad",
        "∑": r"∑ \sum",
        "∏": r"∏ \prod",
        "√": r"√ \sqrt",
        "∞": r"∞ \infty",
        "…": r"… ⋯ ⋮ ⋱ ... \dots \ldots \cdots \vdots \ddots \dotsc \dotsb",
        "(": r"( \lparen",
        ")": r") \rparen",
        "[": r"[ \lbrack",
        "]": r"] \rbrack",
        "{": "{",
        "}": "}",
        "⦃": r"\{ \lbrace",
        "⦄": r"\} \rbrace",
        "⟨": r"⟨ 〈 \langle",
        "⟩": r"⟩ 〉 \rangle",
        "⌊": r"⌊ \lfloor",
        "⌋": r"⌋ \rfloor",
        "⌈": r"⌈ \lceil",
        "⌉": r"⌉ \rceil",
        "|": r"| ∣ \vert \lvert \rvert \mid",
        "‖": r"‖ ∥ \| \Vert \lVert \rVert \parallel",
        ",": ",",
        ";": ";",
        ":": r": \colon",
        ".": ".",
        "=": r"= == ≡ \equiv ＝",
        ":=": r":= ≔ ≜ ← \coloneqq \triangleq \doteq \leftarrow \gets",
        "≈": r"≈ ≃ ≅ \approx \simeq \cong",
        "≠": r"≠ != \ne \neq",
        "<": r"< \lt",
        ">": r"> \gt",
        "≤": r"≤ ⩽ <= \le \leq \leqslant",
        "≥": r"≥ ⩾ >= \ge \geq \geqslant",
        "∝": r"∝ \propto",
        "∈": r"∈ \in",
        "∼": r"∼ \sim",
        "±": r"± \pm",
        "∪": r"∪ \cup",
        "⇒": r"⇒ ⟹ ⇔ ⟺ → => ∴ \Rightarrow \Longrightarrow \implies \iff \Leftrightarrow"
        r" \Longleftrightarrow \rightarrow \longrightarrow \to \therefore",
        "frac": r"\frac \dfrac \tfrac \cfrac \nicefrac \sfrac",
        "binom": r"\binom \dbinom \tbinom",
        "norm": r"\norm",
        "abs": r"\abs",
        "substack": r"\substack",
    }
)
RELATIONS = frozenset({"=", ":=", "≈", "≠", "<", ">", "≤", "≥", "∝", "∈", "∼"})
CLOSING = {"(": ")", "[": "]", "{": "}", "⦃": "⦄", "⟨": "⟩", "⌊": "⌋", "⌈": "⌉", "begin": "end"}

LETTERS = {f"\\{word}": letter for word, letter in GREEK.items()} | {
    **{f"\\var{word}": GREEK[word] for word in ("epsilon", "phi", "theta", "rho", "sigma")},
    **{f"\\var{word}": GREEK[word] for word in ("Sigma", "Phi", "Omega", "Lambda", "Theta")},
    "\\ell": "ℓ",
    "\\eps": "ε",
}
ACCENT_COMMANDS = _table(
    {
        HAT: r"\hat \widehat",
        TILDE: r"\tilde \widetilde",
        BAR: r"\bar \overline \widebar",
        DOT: r"\dot",
        CHECK: r"\check",
    }
)
BOLD_FONTS = frozenset(
    [
        r"\mathbf",
        r"\boldsymbol",
        r"\bm",
        r"\pmb",
        r"\textbf",
        r"\vec",
        r"\bold",
        r"\mathbfit",
        r"\symbf",
        r"\overrightarrow",
        r"\underline",
        r"\boldmath",
        r"\mathbold",
    ]
)
UPRIGHT_FONTS = frozenset(
    [
        r"\mathrm",
        r"\text",
        r"\textrm",
        r"\operatorname",
        r"\mbox",
        r"\mathsf",
        r"\textsf",
        r"\mathit",
        r"\textit",
        r"\mathtt",
        r"\texttt",
        r"\textnormal",
        r"\textup",
        r"\textsc",
        r"\hbox",
    ]
)
DOUBLE_FONTS = frozenset({r"\mathbb", r"\mathds", r"\mathbbm", r"\Bbb"})
PLAIN_FONTS = frozenset(
    [r"\mathcal", r"\mathscr", r"\mathfrak", r"\mathnormal", r"\mathop", r"\ensuremath", r"\cancel"]
)
FONTS = BOLD_FONTS | UPRIGHT_FONTS | DOUBLE_FONTS | PLAIN_FONTS
FONT_SWITCHES = {r"\bf": r"\mathbf", r"\rm": r"\mathrm", r"\sf": r"\mathsf", r"\cal": r"\mathcal"}

SPACES = frozenset(
    ["\\ ", "~", "$", "&"]
    + [
        r"\,",
        r"\;",
        r"\:",
        r"\!",
        r"\>",
        r"\enspace",
        r"\thinspace",
        r"\space",
        r"\displaystyle",
        r"\textstyle",
        r"\scriptstyle",
        r"\limits",
        r"\nolimits",
        r"\nonumber",
        r"\notag",
        r"\it",
        r"\small",
        r"\large",
        r"\Large",
        r"\normalsize",
        r"\(",
        r"\)",
        r"\[",
        r"\]",
        r"\hline",
    ]
)
GAPS = frozenset({"\\\\", r"\quad", r"\qquad", r"\newline", r"\cr"})
SIZERS = {r"\left": -1, r"\right": 1, r"\middle": 0, r"\mleft": -1, r"\mright": 1} | {
    f"\\{size}{end}": side
    for size in ("big", "Big", "bigg", "Bigg")
    for end, side in (("", 0), ("m", 0), ("l", -1), ("r", 1))
}
# Commands whose first argument is no part of the formula.
ASIDES = frozenset(
    [
        r"\label",
        r"\tag",
        r"\color",
        r"\textcolor",
        r"\phantom",
        r"\vphantom",
        r"\hphantom",
        r"\hspace",
        r"\vspace",
        r"\overset",
        r"\stackrel",
        r"\colorbox",
    ]
)
FRAMES = frozenset({r"\boxed", r"\fbox", r"\underbrace", r"\overbrace"})
MATRICES = frozenset(
    [
        "matrix",
        "bmatrix",
        "pmatrix",
        "vmatrix",
        "Bmatrix",
        "smallmatrix",
        "psmallmatrix",
        "bsmallmatrix",
        "array",
        "cases",
    ]
)

# Words that are called like functions but need more than a row of the table.
OPERATORS = frozenset(
    [
        "argmin",
        "argmax",
        "arg",
        "var",
        "cov",
        "dot",
        "outer",
        "eye",
        "ones",
        "zeros",
        "len",
        "length",
    ]
)
FUNCTION_WORDS = frozenset(SPELLINGS) | OPERATORS
JOINING_WORDS = frozenset(
    ["and", "or", "where", "with", "so", "thus", "hence", "then", "therefore"]
)
ACRONYMS = frozenset(
    [
        "RSS",
        "SSE",
        "SSR",
        "SST",
        "TSS",
        "ESS",
        "MSE",
        "RMSE",
        "MAE",
        "NLL",
        "OLS",
        "MLE",
        "MAP",
        "WLS",
        "GLS",
        "ELBO",
    ]
)
