"""Blanking what only decorates a formula: labels, colours, braces under terms, boxes."""

import re
from typing import NamedTuple

from derive.deferring import regex
from derive.formula.errors import Span
from derive.notation.lex.macros import group_end, read_argument

# Command → what becomes of each argument: "-" is dropped, "+" stays.
_DECORATIONS = {
    **dict.fromkeys(("nonumber", "notag", "displaystyle", "textstyle", "scriptstyle"), ""),
    **dict.fromkeys(
        ("qedhere", "qed", "qedsymbol", "square", "Box", "blacksquare", "checkmark", "allowbreak"),
        "",
    ),
    **dict.fromkeys(("small", "footnotesize", "large", "Large", "LARGE", "normalsize"), ""),
    **dict.fromkeys(("pause", "centering", "noindent", "strut", "mathstrut", "hfill"), ""),
    **dict.fromkeys(("label", "tag", "color", "phantom", "hphantom", "vphantom", "vspace"), "-"),
    **dict.fromkeys(("eqref", "ref", "textcircled", "footnote", "require", "eqno"), "-"),
    **dict.fromkeys(("boxed", "fbox", "Aboxed", "underbrace", "overbrace", "underbracket"), "+"),
    **dict.fromkeys(("cancel", "bcancel", "xcancel", "ensuremath", "smash", "alert"), "+"),
    **dict.fromkeys(("lefteqn", "shoveleft", "shoveright", "mathrel", "mathclap"), "+"),
    **dict.fromkeys(("textcolor", "colorbox", "cancelto", "class", "htmlClass"), "-+"),
}
_DECORATION = regex(rf"\\\\|\\({'|'.join(_DECORATIONS)})(?![A-Za-z])\*?")
_STACKED = regex(r"\\(?:overset|stackrel|underset)(?![A-Za-z])")
_RELATION = regex(
    r"\s*(?:[=<>]|\\(?:[lg]eq?|sim|approx|propto|implies|iff|to|(?:long)?rightarrow|[LR]\w+arrow))\s*"
)
_BRACED_SIGN = regex(
    r"(?<![\^_}A-Za-z])\{\s*(=?)\s*\}(?![\^_])|\^\{\s+\}|\$|\\\[|\\\]|&amp;"
    r"|\(\\#eq:[^()]*\)"  # bookdown's label
)
# An arrow with nothing on its left is no relation: →x is a vector, as \vec x is.
_ARROW_PREFIX = regex(r"(?:^|[(\[{_,;=|+-])\s*[→⇉]\w")
_GLUED_ARROW = regex(r"[→⇉](?=\w)")
_EQUALS = regex(r"^(?:[\s:=]|\\[,;:! ]|\\(?:equiv|triangleq)\b)*")
_SCRIPT = regex(r"\s*[_^]")


class Tidy(NamedTuple):
    text: str  # as long as the text it was made from
    boxes: list[Span]
    cancelled: list[Span]
    notes: dict[int, str]  # what is written over the relation sign at each position
    labels: list[tuple[Span, Span]]  # each part that a brace gives a value, and that value


def tidy(text: str) -> Tidy:
    if not text.isascii() and _ARROW_PREFIX.search(text):
        text = _GLUED_ARROW.sub(" ", text)
    letters, boxes, cancelled, notes, labels = list(text), [], [], {}, []

    def erase(start: int, end: int) -> None:
        letters[start:end] = " " * (end - start)

    for command in _DECORATION.finditer(text) if "\\" in text else ():
        name, position = command[1], command.end()
        if name is None or ("color" in name and text.startswith("{white}", position)):
            continue
        erase(*command.span())
        arguments: list[Span] = []
        for fate in _DECORATIONS[name]:
            inside, end = read_argument(text, position) or ("", position)
            arguments.append(_inside(text, inside, end))
            if fate == "-":
                erase(position, end)
            elif text[end - 1] == "}" and ("brac" in name or not _SCRIPT.match(text, end)):
                # Left in, the braces would group terms that the reader sees ungrouped.
                erase(position, end - len(inside) - 1)
                erase(end - 1, end)
            position = end
        if (
            "brac" in name
            and (script := _SCRIPT.match(text, position))
            and _is_label(name, script[0])
        ):
            label, end = read_argument(text, script.end()) or ("", position)
            labels.append((arguments[0], _inside(text, label, end)))
            is_command = label.startswith("\\") and text.startswith("{", end)  # as in _\text{…}
            erase(position, (is_command and group_end(text, end)) or end)
        if name == "cancelto":
            labels.append((arguments[1], arguments[0]))
        if name.endswith(("boxed", "fbox")):
            boxes.append((command.start(), position))
        elif "cancel" in name:
            cancelled.append((command.start(), position))
    for command in _STACKED.finditer(text) if "\\" in text else ():
        note, middle = read_argument(text, command.end()) or ("", 0)
        sign, end = read_argument(text, middle) or ("", 0)
        if middle and _RELATION.fullmatch(sign):
            at = text.index(sign.strip(), middle)
            erase(command.start(), at)
            erase(at + len(sign.strip()), end)
            notes[at] = note
    text = "".join(letters)
    first, last = len(text) - len(text.lstrip()), len(text.rstrip())
    if text.startswith("{", first) and "=" in text and group_end(text, first) == last:
        # They only set a size or keep TeX from breaking the line, and hide the sign.
        text = f"{text[:first]} {text[first + 1 : last - 1]} {text[last:]}"
    text = _BRACED_SIGN.sub(_unbraced, text) if "{" in text or "$" in text else text
    return Tidy(text, boxes, cancelled, notes, labels)


def _inside(text: str, argument: str, end: int) -> Span:
    """The span of an argument, without its braces and any equals sign that opens it."""
    end -= text[end - 1 : end] == "}"
    return end - len(_EQUALS.sub("", argument)), end


def _is_label(brace: str, script: str) -> bool:
    """On the other side of a brace, a script belongs to the formula."""
    return brace.startswith("under") == script.endswith("_")


def _unbraced(match: re.Match[str]) -> str:
    before = match.string[match.start() - 1 : match.start()]
    if match[0] in (r"\[", "$") and before == "\\":
        return match[0]
    return ("&" if match[0] == "&amp;" else match[1] or "").ljust(len(match[0]))
