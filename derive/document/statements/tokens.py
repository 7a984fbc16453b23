"""The top level of a display: its relation signs, rows, columns, gaps and words."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from derive.deferring import regex
from derive.document.prose import phrases
from derive.document.scanner import DISPLAYS
from derive.formula.errors import Span
from derive.notation.lex.macros import group_end

# Spellings of each relation. Those after "∝" are never claims that we judge.
RELATIONS = {
    "=": r"= ==",
    ":=": r":= \coloneqq \triangleq \doteq \defeq ≔ ≜ ≝ \equiv ≡",
    "=:": r"=: \eqqcolon",
    "≤": r"<= \le \leq \leqslant \leqq ≤ ⩽",
    "≥": r">= \ge \geq \geqslant \geqq ≥ ⩾",
    "<": r"< \lt &lt;",
    ">": r"> \gt &gt;",
    "⪰": r"\succeq ⪰",
    "≻": r"\succ ≻",
    "∝": r"\propto ∝",
    "≈": r"\approx \approxeq \simeq \cong ≈",
    "≠": r"\ne \neq != ≠ \not=",
    "~": r"\sim ∼",
    "∈": r"\in ∈",
    "→": r"\to \rightarrow \longrightarrow \xrightarrow -> →",
    "←": r"\leftarrow \gets \mapsto <- ← ↦",
}
_MARKS = {
    **{("relation", sign): spellings for sign, spellings in RELATIONS.items()},
    ("arrow", "⇒"): r"\Rightarrow \implies \Longrightarrow \therefore => ==> ⇒ ⟹ ∴",
    ("arrow", "⇔"): r"\Leftrightarrow \iff \Longleftrightarrow <=> ⇔ ⟺",
    ("reason", ""): r"\Leftarrow \Longleftarrow \because \impliedby ⇐ ∵",
    ("words", "for all"): r"\forall \exists ∀",
    ("gap", ""): r"\quad \qquad \enspace , ; ， ； 。",
    ("column", ""): "&",
    ("row", ""): r"\cr \newline",
}
_SIGNS = {spelling: mark for mark, spellings in _MARKS.items() for spelling in spellings.split()}
_TOKEN = r"""(?sx)(?P<row>\\\\\*?(?:\s*\[\s*-?[\d.]+\s*[a-z]{2}\s*\])?(?:\\\\)*)
    | \\(?P<edge>begin|end)\s*\{(?P<environment>[A-Za-z]+)\*?\}
    | (?P<text>\\(?:text(?:rm|it|bf|sf|normal)?|mbox|hbox|(?:short)?intertext|mathrm)\s*)(?=\{)
    | (?P<gap>\\hspace\*?\{[^{}]*\} | (?:~\s*){2,} | (?:\\[ ;]\s*){3,})
    | (?P<open>[(\[]|\\\{|\\langle|\\lbrace|⟨|\\(?:left|[bB]igg?l?)\s*<)
    | (?P<close>[)\]]|\\\}|\\rangle|\\rbrace|⟩|\\(?:right|[bB]igg?r?)\s*>)
    | (?P<word>s\.t\.|i\.e\.|[A-Za-z]{2,}(?:'[a-z]{1,2}\b(?=\ [a-z]{2}))?|[\u3400-\u9fff]+)
    | (?<![\d.,])[1-9]\d{0,2}(?:,\d{3})+(?!\d)
    | \\not= | \\[A-Za-z]+ | \\. | &(?:lt|gt);
    | <=> | ==> | [:<>=!]= | =[:>] | -> | <-(?=\s) | \S"""
# So wide a class takes milliseconds to compile, which ASCII text is spared.
_ANY_TOKEN, _ASCII_TOKEN = regex(_TOKEN), regex(_TOKEN.replace(r"|[\u3400-\u9fff]+", ""))
_EDGE = regex(r"\\(begin|end)\s*\{([A-Za-z]+)\*?\}")
_PLAIN_ARROW = regex(r"\\(?:long)?rightarrow")
_MATRIX = regex(r"\\begin|\\infty")
_LAYOUT = regex(rf"{DISPLAYS}|subequations")
_LAYOUT_OPTIONS = regex(r"\s*(?:\[[tbc]\])?(?:\{(?:\d+|[rclRCL|@{} ]+)\})?")
_ALIGNED_ARRAY = regex(
    r"(?:\s*\\begin\{array\})?\s*(?:\{[rcl ]+\}|(?![\s{]))(?:(?!\\end|\\begin).)*?=", re.DOTALL
)
_ONLY_OPENS = regex(r"\s*(?:\\begin\{matrix\}\s*)?")
_MATH_WORD = regex(
    r"(?i)alpha|beta|gamma|delta|eps|zeta|theta|kappa|lambda|sigma|omega|upsilon|bar$|hat$|tilde$"
    r"|^(?:arg|sqrt|diag|trace|prod|mean|norm|grad|nabla|const|sigmoid|softmax|logit|tanh|sinh|cosh"
    r"|sign|rank|corr|bias|loss|cost|relu|partial|transpose)"
)
_CALLED = regex(r"(?:(?<![A-Za-z\\])[A-Za-z]+|\\Pr ?|\})(?:\\left|\\[bB]igg?l?)?$")
_PRONOUNCEABLE = regex(r"[A-Za-z](?=.*[aeiou])[a-z']+")
_NAME_IN_TEXT = regex(r"\s*(?:[^\W\d]+\.?|arg\W+m(?:in|ax)|\d+)\s*")
PADDING = r"\s|\\[ ,;:!]|~"
_LEADING = regex(rf"(?:{PADDING})*")
_TRAILING = regex(rf"(?:{PADDING}|(?<!\\right)(?<!\.)\.(?!\.)|[:：。，?]|\\$)$")


class Item(NamedTuple):
    kind: str  # math, relation, arrow, reason, words, gap, column or row
    text: str  # the sign of a relation, or the words
    start: int
    end: int


def tokens(text: str, bare: bool) -> list[Item]:
    """`bare` is for a formula with no delimiters, whose words have been taken out."""
    found: list[Item] = []
    opened: list[int] = []  # where in `found` each bracket still open is
    for token in _Lexer(text, bare).items():
        if token.kind == "open":
            opened.append(len(found))
        elif token.kind == "close" and opened:
            first = opened.pop()
            found[first:] = [_bracket(text, found[max(first - 2, 0) : first], found[first:], token)]
            continue
        elif token.kind == "relation" and _starts_row(found):
            opened.clear()  # a bracket left open on the row before stays that row's fault
        found.append(token)
    found = [t._replace(kind="math") if t.kind in ("open", "close") else t for t in found]
    return [
        token._replace(kind="arrow", text="⇒")
        if token.text == "→" and _implies(text, found, place)
        else token
        for place, token in enumerate(found)
    ]


def trimmed(text: str, start: int, end: int) -> Span | None:
    padding = _LEADING.match(text, start, end)
    start = padding.end() if padding else start
    while trailing := _TRAILING.search(text, max(start, end - 2), end):
        end = trailing.start()
    return (start, end) if start < end else None


def separates(before: list[Item], after: list[Item]) -> bool:
    """Whether a `&` starts a second column, and does not just align the first."""
    return all(token.kind != "relation" for token in (before[-1], *after))


def _implies(text: str, found: list[Item], place: int) -> bool:
    """Whether an arrow leads from one equation to another, and not to a limit or a matrix."""
    arrow = found[place]
    earlier = (found[at].kind for at in range(place - 1, -1, -1))
    opens = next((kind for kind in earlier if kind not in ("gap", "column")), "row") == "row"
    if arrow.text != "→" or not (opens or _PLAIN_ARROW.fullmatch(text, arrow.start, arrow.end)):
        return False
    signs = (
        next((found[at] for at in places if found[at].kind not in ("math", "column")), None)
        for places in (range(place - 1, -1, -1), range(place + 1, len(found)))
    )
    before, after = signs
    if after is None or after.text != "=" or _MATRIX.search(text, arrow.end, after.start):
        return False
    return opens or before is None or before.text in ("=", ":=") or before.kind == "row"


def _starts_row(found: list[Item]) -> bool:
    return bool(found) and found[-1].kind in ("row", "column")


def _bracket(text: str, before: list[Item], inside: list[Item], closing: Item) -> Item:
    """A bracket is one piece of mathematics, unless it is a remark."""
    kinds, start = [token.kind for token in inside], inside[0].start
    is_equation = (not before or _starts_row(before)) and "relation" in kinds and "gap" not in kinds
    has_words = {"words", "reason"} & set(kinds[1:4])
    # The words of P(rain) are its argument.
    is_argument = (
        before and before[-1].kind == "math" and _CALLED.search(text, before[0].start, start)
    )
    has_script = text.startswith(("_", "^"), closing.end)
    if not has_script and (is_equation or (has_words and not is_argument)):
        words = " ".join(token.text for token in inside if token.kind in ("words", "reason"))
        return Item("words", f"({words})", start, closing.end)
    return Item("math", "", start, closing.end)


class _Lexer:
    """The items of a formula in a row, before its brackets are paired."""

    def __init__(self, text: str, bare: bool) -> None:
        self.text, self.bare, self.ends = (
            text,
            bare,
            _environment_ends(text) if "\\begin" in text else {},
        )
        self.arrays = 0  # how many open arrays only align rows

    def items(self) -> Iterator[Item]:
        position, token = 0, _ASCII_TOKEN if self.text.isascii() else _ANY_TOKEN
        while match := token.search(self.text, position):
            item = self._edge(match) if match["edge"] else self._item(match)
            if "intertext" in match[0]:  # It stands on a row of its own.
                yield from (Item("row", "", item.start, item.start), item._replace(kind="words"))
                item = item._replace(kind="row")
            yield item
            position = item.end

    def _edge(self, match: re.Match[str]) -> Item:
        text, (start, end) = self.text, match.span()
        opens, name = match["edge"] == "begin", match["environment"]
        is_first = opens and _ONLY_OPENS.fullmatch(text, 0, start)
        opens_array = is_first and _ALIGNED_ARRAY.match(text, end)
        if name in ("array", "matrix") and (opens_array or (self.arrays and not opens)):
            self.arrays += 1 if opens else -1
        elif not _LAYOUT.fullmatch(name):
            return Item("math", "", start, self.ends.get(start, end))
        options = opens and _LAYOUT_OPTIONS.match(text, end)
        return Item("gap", "", start, options.end() if options else end)

    def _item(self, match: re.Match[str]) -> Item:
        text, (start, end), typed = self.text, match.span(), match[0]
        group = match.lastgroup
        if group not in ("text", "word") and typed not in _SIGNS and typed not in ("{", "~"):
            return tuple.__new__(Item, (group or "math", "", start, end))  # most items, so quickly
        is_script = text[start - 1 : start] in ("_", "^")
        if group == "text":
            stop = group_end(text, end) or len(text)
            said = text[end + 1 : stop - 1]
            kind = "words" if not is_script and _is_prose(said, typed) else "math"
            return Item(kind if said.strip() else "gap", said, start, stop)
        if group == "word":
            is_word = not (is_script or self.bare) and _is_word(text, match)
            return Item("words" if is_word else "math", typed, start, end)
        if typed in ("{", r"\xrightarrow"):
            end = group_end(text, start if typed == "{" else end) or end
        before = text[start - 1 : start].strip()
        if typed == "!=" and before and (before.isdigit() or not self.bare):
            return Item("math", "", start, start + 1)  # a factorial, as in 5!=120
        if typed == "~" and self.bare:
            return Item("relation", "~", start, end)
        kind, sign = _SIGNS[typed] if typed in _SIGNS and not is_script else (group or "math", "")
        return Item(kind, sign, start, end)


def _environment_ends(text: str) -> dict[int, int]:
    """Where each environment ends, by where it begins."""
    ends, opened = {}, defaultdict[str, list[int]](list)
    for edge in _EDGE.finditer(text):
        if edge[1] == "begin":
            opened[edge[2]].append(edge.start())
        elif opened[edge[2]]:
            ends[opened[edge[2]].pop()] = edge.end()
    return ends


def _is_prose(said: str, command: str) -> bool:
    """Whether `\\text{said}` holds words, and not a name such as Var or RSS."""
    if re.fullmatch(phrases.SMALL_WORD, said.strip()):
        return True
    if "mathrm" in command:
        return False
    spaced = said != said.strip() and len(said.strip()) > 5 and not _MATH_WORD.search(said.strip())
    return spaced or not said.isascii() or not _NAME_IN_TEXT.fullmatch(said)


def _is_word(text: str, match: re.Match[str]) -> bool:
    """Whether a run of letters is a word of prose, and not a product or a name."""
    word, before = match[0], text[match.start() - 1 : match.start()]
    after = text[match.end() : match.end() + 1]
    if not word.isascii():
        return True
    if after in ("(", "_", "^", "[", "*", "/") or before in ("*", "/"):
        return False
    is_tied = "~" in before + after
    if re.fullmatch(phrases.SMALL_WORD, word) and word[1:].islower():
        return len(word) > 2 or is_tied
    is_long = len(word) > (3 if is_tied else 4)
    return is_long and bool(_PRONOUNCEABLE.fullmatch(word)) and not _MATH_WORD.search(word)
