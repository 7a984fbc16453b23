"""What a macro means when we were not given its definition."""

from derive.deferring import regex
from derive.formula.names import GREEK
from derive.notation.lex import spellings
from derive.notation.lex.macros import Macro

_BOLD = Macro(r"\mathbf{#1}", 1)
_CUSTOMARY = {
    **dict.fromkeys((r"\mat", r"\matr", r"\mtx", r"\vect", r"\bvec", r"\mbf", r"\bsym"), _BOLD),
    **dict.fromkeys((r"\inner", r"\inprod", r"\dotp"), Macro(r"\langle #1, #2\rangle", 2)),
    **dict.fromkeys((r"\R", r"\RR", r"\reals", r"\Reals"), Macro(r"\mathbb{R}")),
    **dict.fromkeys((r"\EE", r"\Ex", r"\expect"), Macro(r"\mathbb{E}")),
    # Before a brace or a letter these are fonts, though alone they are bold letters.
    **dict.fromkeys((r"\mb{", r"\bb{", r"\bs{", r"\vv{", r"\b{", r"\v{", r"\m{"), _BOLD),
    r"\mc{": Macro(r"\mathcal{#1}", 1),
    r"\ev": Macro(r"\mathbb{E}[#1]", 1),
    **dict.fromkeys((r"\non", r"\nn", r"\nonum"), Macro(r"\nonumber")),
    r"\vdotswithin": Macro(r"\vdots", 1),
    r"\given": Macro(r"\mid"),
    r"\tab": Macro(r"\quad"),
    r"\inv": Macro("^{-1}"),
    r"\half": Macro(r"\frac{1}{2}"),
    r"\P": Macro(r"\Pr"),
    r"\N": Macro(r"\mathcal{N}"),
}
_LETTER = regex(
    rf"\\(?P<font>b|cal|bold|bf|bm|v|m)?(?P<letter>{'|'.join(GREEK)}|[A-Za-z])(?P<mark>hat|bar|tilde)?"
)
_STANDARD = regex(r"\\(?:[EPST]|bf|bm|mp|[bvm]ar|hbar|vec)")


def customary_macro(command: str) -> Macro | None:
    r"""\bX is a bold X, \betahat is β̂ and \x is x, as nearly everyone defines them."""
    if command in _CUSTOMARY:
        return _CUSTOMARY[command]
    found = _LETTER.fullmatch(command)
    if not found or command in spellings.LETTERS or _STANDARD.fullmatch(command):
        return None
    letter = "\\" * (found["letter"] in GREEK) + found["letter"]
    body = rf"\mathbf{{{letter}}}" if found["font"] or not found["mark"] else letter
    return Macro(rf"\{found['mark']}{{{body}}}" if found["mark"] else body)
