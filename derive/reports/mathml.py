"""LaTeX as MathML, which browsers typeset offline. Nothing in the LaTeX can become markup."""

import html
import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from xml.etree.ElementTree import Element

from latex2mathml import exceptions
from latex2mathml.converter import convert_to_element

from derive.document.lone import COMMANDS
from derive.notation.lex.lexemes import TEX_TOKEN

MAX_LENGTH = 20_000
_TAGS = frozenset(
    {
        *("math", "mrow", "mi", "mn", "mo", "mtext", "mspace", "msub", "msup", "msubsup", "munder"),
        *("mover", "munderover", "mfrac", "msqrt", "mroot", "mtable", "mtr", "mtd", "mstyle"),
    }
)
_ATTRIBUTES = frozenset(
    {
        *("display", "displaystyle", "mathvariant", "accent", "accentunder", "stretchy", "fence"),
        *("form", "movablelimits", "columnalign", "largeop"),
    }
)
# Sizes are kept only when small, so that a formula cannot cover the page around it.
_SIZES = frozenset({"width", "minsize", "maxsize", "linethickness", "lspace", "rspace"})
_SMALL = re.compile(r"[0-3](?:\.\d+)?(?:em)?")
_FAULTS: tuple[type[Exception], ...] = (
    *(fault for fault in vars(exceptions).values() if isinstance(fault, type)),
    *(AttributeError, LookupError, RecursionError, StopIteration, TypeError, ValueError),
)
_ARGUMENT = r"\s*\{((?:[^{}]|\{[^{}]*\})*)\}"
_ROWS = "aligned(?:at)?|align(?:at)?|flalign|split|gathered|gather|eqnarray|multline|IEEEeqnarray"
# What the converter does not know, in words that it does.
_RESPELLINGS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (
            rf"\\label{_ARGUMENT}|\\(?:nonumber|notag|qedhere|allowbreak|displaybreak|ensuremath)\b",
            " ",
        ),
        (r"\\(?:begin|end)\s*\{(?:equation|displaymath|math|dmath)\*?\}", " "),
        (r"(\\begin\s*\{(?:align(?:ed)?at|IEEEeqnarray)\*?\})\s*\{\w+\}", r"\1"),
        (rf"\\(begin|end)\s*\{{(?:{_ROWS})\*?\}}(?:\[[tbc]\])?", r"\\\1{align*}"),
        (r"&\s*(=|<|>|\\(?:[lg]eq?|approx|equiv|propto|sim))\s*&", r"&\1 "),
        (r"(\\\\)\*?\[[-\d.\s]+[a-z]{2}\]", r"\1"),
        (rf"\\(?:tag\*?|eqref){_ARGUMENT}", r"\\quad\\text{(\1)}"),
        (rf"\\(?:short)?intertext{_ARGUMENT}", r"&\\text{\1}\\\\"),
        (r"\\(?:text(?:rm|normal)?|mbox)(?=\s*\{(?:[^{}$]|\{[^{}$]*\})*\$)", r"\\hbox"),
        (r"\\arg(?:\s|\\[,!;])*\\(min|max)(?![A-Za-z])", r"\\operatorname*{arg\1}"),
        (r"\\arg(?![A-Za-z])", r"\\operatorname{arg}"),
        (r"\\(Bar|Hat|Tilde|Vec)(?![A-Za-z])", lambda accent: accent[0].lower()),
        (r"\\hdots(?![A-Za-z])", r"\\dots"),
        (r"\\Arrowvert(?![A-Za-z])", r"\\|"),
        (r"\\(math(?:bb|cal|bf))\s+([A-Za-z])", r"\\\1{\2}"),
    )
]
# With these commands alone, no term has a say in how another is set.
_LOCAL = re.compile(rf"(?:[A-Za-z0-9 +=/^_()|{{}}'*,.-]|\\\||\\(?:{COMMANDS})(?![A-Za-z]))+")
_TOKEN = re.compile(rf"{TEX_TOKEN}|\S")
_DEPTHS = {"{": 1, r"\left": 1, "}": -1, r"\right": -1}
_STRETCHING = re.compile(r"\\(left|right)(?![A-Za-z])(?:\s*\.)?")
_STYLES = {
    "strike": "background:linear-gradient(currentColor,currentColor) center/100% 2px no-repeat",
    "box": "border:1px solid;padding:.15em",
    "phantom": "opacity:.3",  # whoever marks it should see that it is there, and that it is hidden
}
_SIGNS, _CLOSERS = frozenset("+−-=≤≥<>∝≈×·⋅"), frozenset(")]}‖|")
_LARGE = frozenset({"mfrac", "munder", "munderover", "mrow"})
_SCRIPTS = {"msub": 1, "msup": 1, "msubsup": 2}
_OPERATOR_NAME = re.compile(r"[A-Za-z]{2,}.*")
_unescaped = lru_cache(maxsize=1024)(html.unescape)
_escaped = lru_cache(maxsize=1024)(html.escape)
_FLAG = "\ue000"
_RELATIONS = frozenset("=<>≤≥≈∝⇒⟹")


@lru_cache(maxsize=4096)
def mathml(
    latex: str, display: bool = False, flagged: tuple[int, ...] = (), wraps: bool = False
) -> str:
    """A `<math>` element to put in a page as it is; `<code>` if the LaTeX cannot be typeset.

    The line or the form that starts at each `flagged` offset gets the class `slip`. Browsers never
    break a formula, so one that `wraps` comes as several, with a line free to end between them.
    """
    try:
        if latex.strip() and len(latex) <= MAX_LENGTH:
            root = _converted(_with_flags(latex, flagged), display)
            if flagged:
                _mark_flags(root, None)
            return "".join(map(_html, _terms(root) if wraps else [root]))
    except _FAULTS:
        pass
    opening = ' class="slip"' * bool(flagged)
    return f"<code{opening}>{html.escape(latex)}</code>"


def _converted(latex: str, display: bool) -> Element:
    """A term at a time where it can be, since a class's formulas share most of their terms."""
    if not _LOCAL.fullmatch(latex):
        return _converted_whole(latex, display)
    root, row = Element("math", display="block" if display else "inline"), Element("mrow")
    for piece in _pieces(latex):
        row.extend(_converted_once(piece, display)[0])
    root.append(row)
    return root


def _converted_whole(latex: str, display: bool) -> Element:
    return _safe(convert_to_element(_respelt(latex), display="block" if display else "inline"))


_converted_once = lru_cache(maxsize=4096)(_converted_whole)  # shared, so never to be changed


def _pieces(latex: str) -> Iterator[str]:
    start, depth, last = 0, 0, ""
    for found in _TOKEN.finditer(latex):
        token = found[0]
        is_between = not depth and (last.isalnum() or last in (")", "}"))
        if is_between and token in ("+", "-", "=", r"\left", r"\frac"):
            yield latex[start : found.start()]
            start = found.start()
        depth, last = depth + _DEPTHS.get(token, 0), token
    yield latex[start:]


def _html(node: Element) -> str:
    """ElementTree's own writer takes four times as long. Tags and names are from our lists."""
    opening, inside = node.tag, _escaped(node.text or "", False)
    for name, value in node.items():
        opening += f' {name}="{_escaped(value)}"'
    for child in node:
        inside += _html(child)
    return f"<{opening}>{inside}</{node.tag}>"


def _with_flags(latex: str, offsets: tuple[int, ...]) -> str:
    for offset in sorted(offsets, reverse=True):
        latex = f"{latex[:offset]}{_FLAG}{latex[offset:]}"
    return latex


def _respelt(latex: str) -> str:
    for pattern, replacement in _RESPELLINGS:
        latex = pattern.sub(replacement, latex)
    if len(set(map(_STRETCHING.findall(latex).count, ("left", "right")))) > 1:
        latex = _STRETCHING.sub("", latex)  # TeX goes on after one with no partner
    has_rows = r"\\" in latex or "&" in latex
    is_loose = has_rows and not re.search(r"\\(?:begin|substack|text)", latex)
    return rf"\begin{{align*}}{latex}\end{{align*}}" if is_loose else latex


def _terms(root: Element) -> list[Element]:
    """The formula, cut before each sign that joins two terms, and before each large factor."""
    parts, depth = [Element("math", root.attrib)], 0
    for node in _opened(root[0] if len(root) == 1 and root[0].tag == "mrow" else root):
        last = parts[-1][-1] if len(parts[-1]) else None
        follows_term = last is not None and (last.tag != "mo" or last.text in _CLOSERS)
        is_sign = node.tag == "mo" and node.text in _SIGNS
        is_large = node.tag in _LARGE or (
            node.tag == "mo" and node.text == "(" and _length(parts[-1]) > 10
        )
        is_inside = depth > 0 and _length(parts[-1]) < 16  # P(X = x) stays whole
        depth += _opens(node)
        if follows_term and (is_sign or is_large) and not is_inside:
            parts.append(Element("math", root.attrib))
            if is_sign:  # at the start, it would be spaced as a lone sign
                sign, node = node.text, Element("mo", node.attrib, form="infix")
                node.text = sign
        parts[-1].append(node)
    return parts


def _opened(row: Element) -> Iterator[Element]:
    """The row's members, with a bracket that is too long for a narrow line opened up."""
    for node in row:
        is_plain = node.tag == "mrow" and not node.attrib and node.find(".//mtable") is None
        yield from _opened(node) if is_plain and _length(node) > 20 else [node]


def _opens(node: Element) -> int:
    """1 for an opening bracket, and −1 for a closing one, which may carry a power."""
    sign = node[0].text if node.tag in _SCRIPTS and len(node) else node.text
    return (sign in ("(", "[", "{")) - (sign in (")", "]", "}"))


def _length(part: Element) -> int:
    return len("".join(part.itertext()))


def _safe(node: Element) -> Element:
    copy = Element(node.tag if node.tag in _TAGS else "mrow")
    for name, value in node.attrib.items():
        if name in _ATTRIBUTES or (name in _SIZES and _SMALL.fullmatch(value)):
            copy.set(name, value)
    copy.text = _unescaped(node.text or "")
    if (variant := copy.get("mathvariant", "normal")) != "normal":
        copy.text = "".join(_in_variant(letter, variant) for letter in copy.text)
    if copy.tag == "mo":
        _space_operator(copy)
    if style := _style(node):
        copy.set("style", style)
    copy.extend(map(_safe, node))
    # The converter leaves a matrix and its two brackets loose in the base of a power.
    if (loose := len(copy) - _SCRIPTS.get(copy.tag, len(copy))) > 1:
        base = Element("mrow")
        base.extend(copy[:loose])
        _stretch_around_tables(base)
        copy[:loose] = [base]
    if copy.tag == "mrow":
        _stretch_around_tables(copy)
        _close_up_signs(copy)
    return copy


@lru_cache(maxsize=1024)
def _in_variant(letter: str, variant: str) -> str:
    """Chromium ignores `mathvariant`, so a bold X has to be Unicode's own bold X."""
    name = re.sub("^(?:LATIN|GREEK) | LETTER", "", unicodedata.name(letter, ""))
    font = variant.upper().replace("BOLD-", "BOLD ").replace("-ITALIC", " ITALIC")
    try:
        return unicodedata.lookup(f"MATHEMATICAL {font} {name}")
    except KeyError:
        return letter


def _space_operator(operator: Element) -> None:
    if _OPERATOR_NAME.fullmatch(operator.text or ""):
        operator.attrib.update(lspace="0.17em", rspace="0.1em")
    elif operator.text in ("(", ")", "‖", "|") and "stretchy" not in operator.attrib:
        operator.set("stretchy", "false")
    elif operator.text == "⊤":
        operator.tag = "mi"


def _style(node: Element) -> str:
    """What Chromium does not draw by itself. No value here is the user's."""
    if node.tag == "mtd" and "columnalign" in node.attrib:
        side = {"left": "left", "right": "right"}.get(node.attrib["columnalign"], "center")
        return f"text-align:{side};text-align:-webkit-{side}"
    if node.tag == "menclose":
        return _STYLES["strike" if "strike" in node.get("notation", "") else "box"]
    return _STYLES["phantom"] if node.tag == "mphantom" else ""


def _stretch_around_tables(row: Element) -> None:
    children = list(row)
    for before, table, after in zip(children, children[1:], children[2:], strict=False):
        if table.tag == "mtable" and before.tag == after.tag == "mo":
            before.set("stretchy", "true")
            after.set("stretchy", "true")


def _close_up_signs(row: Element) -> None:
    """A minus after a bracket or a relation is a sign, and no subtraction."""
    for before, sign in pairwise(row):
        if sign.text == "−" and before.text in (*_RELATIONS, "(", "[", ","):
            sign.set("form", "prefix")


def _until_relation(nodes: list[Element]) -> Iterator[Element]:
    """The sign in P(X = x) ends no form."""
    depth = 0
    for node in nodes:
        depth += _opens(node)
        if depth <= 0 and node.text in _RELATIONS:
            return
        yield node


def _mark_flags(node: Element, line: Element | None) -> None:
    """`line` is the row of a display that `node` is in."""
    for at, child in reversed(list(enumerate(node))):
        _mark_flags(child, line if line is not None or child.tag != "mtr" else child)
        if _FLAG not in (child.text or ""):
            continue
        child.text = (child.text or "").replace(_FLAG, "")
        if line is not None or node.tag != "mrow":
            (node if line is None else line).set("class", "slip")
            continue
        form = Element("mrow", {"class": "slip"})
        form.extend(_until_relation(node[at + 1 :]))
        node[at + 1 : at + 1 + len(form)] = [form]
