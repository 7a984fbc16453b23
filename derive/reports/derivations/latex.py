"""A derivation as a LaTeX document that needs only the packages of a minimal installation."""

import re
import unicodedata

from pylatexenc.latexencode import unicode_to_latex

from derive.formula.names import ACCENTS
from derive.notation.characters import SUBSCRIPTS, SUPERSCRIPTS
from derive.symbolic.markdown import aligned
from derive.symbolic.outline import Block, Givens, Heading, Line, Lines, Paragraph, outline
from derive.symbolic.premises import givens_of
from derive.symbolic.records import Derivation

_PREAMBLE = r"""\documentclass[11pt]{article}
\usepackage[margin=1in]{geometry}
\usepackage{amsmath,amssymb}
\allowdisplaybreaks
\setlength{\parindent}{0pt}
\setlength{\parskip}{0.6em}
\setlength{\emergencystretch}{3em}
\begin{document}"""
_SIGNS = {
    "‖": r"\|",
    "−": "-",
    "⪰": r"\succeq ",
    "⪯": r"\preceq ",
    "𝟏": r"\mathbf{1}",
    "′": "'",
    "𝟎": r"\mathbf{0}",
    "·": r"\cdot ",
    "×": r"\times ",
    "±": r"\pm ",
    "√": r"\surd ",
    "½": r"\tfrac12 ",
    "…": r"\dots ",
    "ℝ": r"\mathbb{R}",
    "μ": r"\mu ",
    "|": "|",
    "*": "*",
}
_RAISED, _LOWERED = (f"[{''.join(table)}]+" for table in (SUPERSCRIPTS, SUBSCRIPTS))
_MATH_PART = re.compile(
    rf"(?P<raised>{_RAISED})|(?P<lowered>{_LOWERED})|(?P<script>[_^](?:\{{\w+\}}|[A-Z]+|\w))"
    rf"|(?P<word>[a-zA-Z][a-z]{{2,}})|(?P<accented>.[{''.join(ACCENTS.values())}])|."
)
_MATHEMATICAL = re.compile(rf"{_RAISED}|{_LOWERED}|[Α-ωℓ‖∀-⋿⪯⪰𝟏𝟎½×·ℝ]|^\W*\w[\u0302-\u0304]\W*$")
_RELATION = re.compile("[=<>≤≥≠≻⪰≺⪯∼∝≈]")


def latex(derivation: Derivation) -> str:
    """The givens are in comments, where `derive check` finds them."""
    givens = "\n".join(f"% derive: {given.source}" for given in givens_of(derivation))
    title = rf"\section*{{{_prose(derivation.title)}}}"
    body = "".join(_block(block) for block in outline(derivation))
    return f"{_PREAMBLE}\n{givens}\n\n{title}{body}\n\n\\end{{document}}"


def _block(block: Block) -> str:
    if isinstance(block, Heading):
        return f"\n\n\\subsection*{{{_prose(block.text)}}}"
    if isinstance(block, (Paragraph, Givens)):
        pieces = (_prose(p) if isinstance(p, str) else f"${p.latex}$" for p in block.pieces)
        return "\n\n" + "".join(pieces)
    if isinstance(block, Lines) and block.role == "entries":
        rows = (f"\n% derive: ignore\n{_loose(line)}" for line in block.lines)
        return "\n\\begin{flushleft}\\leftskip=2em" + "\\par".join(rows) + "\n\\end{flushleft}"
    if isinstance(block, Lines):
        rows = (aligned(line) + _reason(line) for line in block.lines)
        return "\n\\begin{align*}\n" + " \\\\\n".join(rows) + "\n\\end{align*}"
    mark = {"ok": r"\checkmark", "failed": r"\textbf{Failed}"}.get(block.status, "--")
    return f"\n\n{mark}\\ \\textbf{{{_prose(block.name)}}}: {_prose(block.detail)}"


def _loose(line: Line) -> str:
    """In running text TeX breaks a long polynomial by itself, which it never does in a display."""
    return "$" + aligned(line).replace("&" + line.relation.latex, line.relation.latex, 1) + "$"


def _reason(line: Line) -> str:
    return rf" \tag*{{\footnotesize {_prose(line.name)}}}" if line.name else ""


def _prose(text: str) -> str:
    return "".join(map(_word, re.split(r"(\s+)", text)))


def _word(word: str) -> str:
    if word.isspace():
        return " "
    if _RELATION.fullmatch(word):
        return f"${_character(word)}$" if word != "=" else word
    body = word.rstrip(".,;:")
    is_letter = re.fullmatch("[b-zB-HJ-Z]", body)
    if is_letter or _MATHEMATICAL.search(unicodedata.normalize("NFD", body)):
        return f"${_mathematics(body)}${word[len(body) :]}"
    return str(unicode_to_latex(word, unknown_char_policy="replace", unknown_char_warning=False))


def _mathematics(word: str) -> str:
    parts: list[str] = []
    for found in _MATH_PART.finditer(unicodedata.normalize("NFD", word).replace("=\u0338", "≠")):
        part, kind = found[0], found.lastgroup
        if kind in ("raised", "lowered", "script"):
            plain = "".join((SUPERSCRIPTS | SUBSCRIPTS).get(char, char) for char in part)
            sign = {"raised": "^", "lowered": "_"}.get(kind, part[0])
            script = "".join(map(_character, plain.strip("_^{}")))
            script = script.replace("T", r"\top ") if kind == "raised" else script
            is_second = any(earlier.startswith(sign) for earlier in parts[-2:])
            parts.append("{}" * is_second + f"{sign}{{{script}}}")
        elif kind == "accented":
            accent = next(name for name, mark in ACCENTS.items() if mark == part[1])
            parts.append(rf"\{accent}{{{_character(part[0])}}}")
        else:
            parts.append(rf"\mathrm{{{part}}}" if kind == "word" else _character(part))
    return "".join(parts).strip()


def _character(char: str) -> str:
    if char in _SIGNS:
        return _SIGNS[char]
    written = unicode_to_latex(char, unknown_char_policy="replace", unknown_char_warning=False)
    if inside := re.fullmatch(r"\{?\\ensuremath\{(.*?)\}\}?", written):
        return f"{inside[1]} "
    return char if written == char else rf"\text{{{written}}}"
