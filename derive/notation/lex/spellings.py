"""How signs and commands are spelt in LaTeX, plain text and Unicode."""

from derive.formula.functions import SPELLINGS
from derive.formula.names import BAR, CHECK, DOT, DOUBLE_DOT, GREEK, HAT, TILDE


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _table(rows: dict[str, str]) -> dict[str, str]:
    return {spelling: meaning for meaning, row in rows.items() for spelling in row.split()}


SIGNS = _table(
    {
        "+": "+",
        "-": "- − – — ‐ ‑",
        "*": r"* @ \* ∗ \ast \star ⋆",
        "·": r"· ⋅ ∙ • × \cdot \cdotp \times \bullet times",
        "/": r"/ ∕ ⁄ ÷ \div \slash",
        "⊙": r"⊙ ∘ \odot \bigodot \circ .*",
        "⊘": r"⊘ \oslash ./",
        "⊗": r"⊗ \otimes",
        "^": "^ **",
        "_": r"_ \_",
        "'": r"' .T ’ ′ ‘ ´ \prime",
        "⊤": r"⊤ ⊺ \top \intercal \tran \trans \transpose \transp \T",
        "†": r"† \dagger \dag",
        "!": "!",
        "%": r"% \% percent",
        "°": r"° \degree \textdegree",
        "∂": r"∂ \partial",
        "∇": r"∇ \nabla \bigtriangledown \triangledown \grad",
        "∑": r"∑ \sum",
        "∏": r"∏ \prod",
        "∫": r"∫ ∬ ∭ \int \iint \iiint \intop \iintop",
        "lim": r"\lim",
        "↓": r"↓ ↘ \downarrow \searrow",
        "↑": r"↑ ↗ \uparrow \nearrow",
        "√": r"√ \sqrt",
        "∞": r"∞ \infty \infin",
        "…": r"… ⋯ ⋮ ⋱ ... \dots \ldots \cdots \vdots \ddots \dotsc \dotsb \dotsm \dotsi \hdots",
        "(": r"( \lparen",
        ")": r") \rparen",
        "[": r"[ \lbrack",
        "]": r"] \rbrack",
        "{": "{ 〖",  # Word's invisible brackets
        "}": "} 〗",
        "⦃": r"\{ \lbrace",
        "⦄": r"\} \rbrace",
        "⟨": r"⟨ 〈 \langle",
        "⟩": r"⟩ 〉 \rangle",
        "⌊": r"⌊ \lfloor",
        "⌋": r"⌋ \rfloor",
        "⌈": r"⌈ \lceil",
        "⌉": r"⌉ \rceil",
        "|": r"| ∣ \vert \lvert \rvert \mid",
        "‖": r"‖ ∥ \| \Vert \lVert \rVert \Arrowvert \parallel",
        ",": ",",
        ";": ";",
        ":": r": \colon",
        ".": ".",
        "=": r"= == ≡ \equiv ＝",
        ":=": r":= =: <- ≔ ≜ ← \coloneqq \triangleq \doteq \leftarrow \gets \mapsto ↦",
        "≈": r"≈ ≃ ≅ \approx \approxeq \simeq \cong",
        "≠": r"≠ != \ne \neq \not= \not{=}",
        "<": r"< \lt",
        ">": r"> \gt",
        "≤": r"≤ ⩽ <= \le \leq \leqslant",
        "≥": r"≥ ⩾ >= \ge \geq \geqslant",
        "∝": r"∝ \propto",
        "∈": r"∈ \in",
        "∼": r"∼ \sim",
        "±": r"± \pm +/-",
        "∓": r"∓ \mp",
        "∅": r"∅ \emptyset \varnothing",
        "∪": r"∪ \cup \lor \vee ∨",
        "∩": r"∩ \cap \land \wedge ∧",
        "∖": r"∖ \setminus \smallsetminus \backslash",
        "¬": r"¬ \neg \lnot",
        "⇒": r"⇒ ⟹ ⇔ ⟺ → => ==> <=> <==> -> --> <-> <--> ∴"
        r" \Rightarrow \Longrightarrow \implies \iff \Leftrightarrow"
        r" \Longleftrightarrow \rightarrow \longrightarrow \to \therefore",
        "frac": r"\frac \dfrac \tfrac \cfrac \nicefrac \sfrac",
        "over": r"\over \choose",
        "binom": r"\binom \dbinom \tbinom",
        "norm": r"\norm",
        "abs": r"\abs",
        "substack": r"\substack",
    }
)
# Plain text spells these as words, which may also be names or labels.
SIGN_WORDS = _table(
    {
        "∫": "int integral integrate Integral Integrate",
        "lim": "lim limit Limit",
        "∞": "inf Inf infty infinity Infinity oo",
    }
)
RELATIONS = frozenset({"=", ":=", "≈", "≠", "<", ">", "≤", "≥", "∝", "∈", "∼"})
# What parts statements, and what no statement can end with.
BREAKS = frozenset({",", ";", "⇒", "text", "break"})
UNFINISHED = RELATIONS | BREAKS | {"+", "-", "*", "·", "/", "^", "_"}
CLOSING = {"(": ")", "[": "]", "{": "}", "⦃": "⦄", "⟨": "⟩", "⌊": "⌋", "⌈": "⌉", "begin": "end"}

LETTERS = {f"\\{word}": letter for word, letter in GREEK.items()} | {
    **{f"\\var{word}": GREEK[word] for word in ("epsilon", "phi", "theta", "rho", "sigma")},
    **{f"\\var{word}": GREEK[word] for word in ("Sigma", "Phi", "Omega", "Lambda", "Theta")},
    "\\ell": "ℓ",
    "\\Pr": "Pr",
    "\\complement": "∁",
    "\\eps": "ε",
}
ACCENT_COMMANDS = _table(
    {
        HAT: r"\hat \Hat \widehat",
        TILDE: r"\tilde \Tilde \widetilde",
        BAR: r"\bar \Bar \overline \widebar",
        DOT: r"\dot",
        DOUBLE_DOT: r"\ddot",
        CHECK: r"\check",
    }
)
BOLD_FONTS = _words(
    r"\mathbf \boldsymbol \bm \pmb \textbf \vec \bold \mathbfit \symbf \overrightarrow"
    r" \underline \boldmath \mathbold"
)
UPRIGHT_FONTS = _words(
    r"\mathrm \text \textrm \operatorname \mbox \mathsf \textsf \mathit \textit \mathtt"
    r" \texttt \textnormal \textup \textsc \hbox \textsl \emph \operatornamewithlimits"
)
DOUBLE_FONTS = frozenset({r"\mathbb", r"\mathds", r"\mathbbm", r"\Bbb"})
PLAIN_FONTS = _words(
    r"\mathcal \mathscr \mathfrak \mathnormal \mathop \ensuremath \mathlarger \cancel"
    r" \mathrel \mathbin"
)
FONTS = BOLD_FONTS | UPRIGHT_FONTS | DOUBLE_FONTS | PLAIN_FONTS
FONT_SWITCHES = {r"\bf": r"\mathbf", r"\rm": r"\mathrm", r"\sf": r"\mathsf", r"\cal": r"\mathcal"}

SPACES = _words(
    r"~ $ & ▒ \, \; \: \! \> \enspace \thinspace \space \displaystyle \textstyle \scriptstyle"
    r" \limits \nolimits \displaylimits"
    r" \nonumber \notag \it \small \large \Large \normalsize \( \) \[ \]"
    r" \hline \scriptscriptstyle \tiny \scriptsize \footnotesize \medspace \thickspace"
    r" \negthinspace \negmedspace \negthickspace \displaylimits"
    " \u200b"
)
GAPS = frozenset({"\\\\", r"\quad", r"\qquad", r"\newline", r"\cr"})
SIZERS = {r"\left": -1, r"\right": 1, r"\middle": 0, r"\mleft": -1, r"\mright": 1} | {
    f"\\{size}{end}": side
    for size in ("big", "Big", "bigg", "Bigg")
    for end, side in (("", 0), ("m", 0), ("l", -1), ("r", 1))
}
# Commands whose first argument prints nothing in the formula.
INVISIBLE = _words(
    r"\label \tag \color \textcolor \phantom \vphantom \hphantom \hspace \vspace \colorbox"
)
# Accents made by stacking one sign on another.
STACKED_ACCENTS = _table(
    {
        HAT: r"\wedge \land \hat ^ \frown",
        TILDE: r"\sim ~",
        BAR: r"- \_ _ ― —",
        DOT: r". \cdot \bullet",
    }
)
FRAMES = frozenset({r"\boxed", r"\fbox", r"\underbrace", r"\overbrace"})
MATRICES = _words(
    "matrix bmatrix pmatrix vmatrix Bmatrix smallmatrix psmallmatrix bsmallmatrix array cases"
)
DISPLAYS = _words(
    "equation displaymath math align aligned alignat alignedat flalign gather gathered multline"
    " multlined split eqnarray subequations dmath"
)

# Words that are called like functions but need more than a row of the table.
OPERATORS = _words("argmin argmax arg var cov dot outer eye ones zeros len length adj cof")
FUNCTION_WORDS = frozenset(word for word in SPELLINGS if len(word) > 1) | OPERATORS
POSTFIX_WORDS = {"transpose": "⊤", "transposed": "⊤", "inverse": "-1", "squared": "2"}
JOINING_WORDS = _words(
    "and or where with so thus hence then therefore if when for else otherwise since because let"
)
ACRONYMS = _words(
    "RSS SSE SSR SST TSS ESS MSE RMSE MAE NLL OLS MLE MAP WLS GLS ELBO LHS RHS KL VaR CVaR TVaR"
)
