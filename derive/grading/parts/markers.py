"""The markers in a document that say which part its text belongs to."""

import re
from typing import NamedTuple

from derive.document.prose.phrases import PROBLEM_WORDS, SOLUTION_WORDS
from derive.document.words import FILLER, Word
from derive.grading.parts.positions import NUMERAL, numerals

_PROBLEM = "|".join(PROBLEM_WORDS)
_SOLUTION = rf"(?:my\s+|your\s+)?(?:{'|'.join(SOLUTION_WORDS)})s?"
_PART = r"part|sub-?(?:part|problem|question)"
_DECOR = (
    r"(?:\\(?:noindent|textbf|textit|emph|underline|bf|bfseries|large|newpage|(?:big|med|small)skip)"
    r"(?![a-z])[ \t]*|\{|\*\*?|__|</?(?:b|strong|u)>|\[(?=[a-z]{4}))"
)
_NEXT = rf"(?:[.\-]?{NUMERAL}\)?|[ ~\xa0]?\({NUMERAL}\)|,?[ ]part[ ~\xa0]\(?{NUMERAL}\)?)"
_CHAIN = rf"\(?{NUMERAL}\)?{_NEXT}{{0,3}}"
_WORDED = (
    rf"(?:{_SOLUTION}[ ]+(?:to|for|of)[ ]+)?(?P<word>{_PROBLEM}|{_PART}|solution|answer)"
    rf"(?:[ ~\xa0]+|(?=\d))\#?(?P<chain>{_CHAIN})"
)
_LONE_LETTER = r"(?-i:[a-h](?=[ ][A-Z$\0]|\*\*[ ][A-Z$\0]))"  # before its title
_BARE = (
    rf"(?P<bare>(?-i:[A-H])\.?\d\d?(?!\d){_NEXT}{{0,2}}\.?"
    rf"|\d\d?(?!\d){_NEXT}{{1,3}}\.?|\({NUMERAL}\){_NEXT}{{0,2}}\.?|{NUMERAL}[.)]{_NEXT}?"
    r"|(?<=\*\*)\d\d?(?=\*\*[ ](?-i:[A-Z(])|[ ]\(cont)"
    r"|(?<=\\textbf\{)\d\d?(?=\}[ ](?-i:[A-Z(]|\\textbf))"
    rf"|(?<=\*\*){_LONE_LETTER}"
    rf"|(?(heading)(?:\d\d?(?=[ ])|{_LONE_LETTER}|{NUMERAL}(?=[ ]*[}}:\n]))|(?!)))"
    r"(?:(?=[\s:}*\\]|\Z)|(?<=\))(?=(?-i:[A-Z])[a-z]))"
)
_HEADING = (
    r"\\(?P<level>(?:sub){0,2}section|(?:sub)?paragraph)(?P<star>\*?)\s*\{|(?P<hashes>\#{1,6})[ ]+"
)
_OPTION = rf"(?:[ \t]*\[(?P<option>[^\]\n{FILLER}]*)\])?"
PATTERN = re.compile(
    rf"""\\(?P<edge>begin|end)\s*\{{(?P<environment>[a-z]+)\*?\}}
        (?:[ \t]*[\[{{](?P<title>[^\]}}\n{FILLER}]*(?:\}}[^\]}}\n{FILLER}]*(?=\]))?)[\]}}])?
    | \\(?P<item>item|(?:titled)?question|(?:sub){{0,2}}part|(?:sub)?problem)(?![a-z]){_OPTION}
    | \\(?P<how>set|addto)counter\{{enum(?:i+|iv)\}}\{{(?P<counter>\d{{1,3}})\}}
    | \\(?P<macro>solution|answer|soln?|ans)(?![a-z])
    | (?:(?P<heading>{_HEADING})|(?<=\s)|^)(?P<decor>{_DECOR}{{0,6}})
      (?:(?<=\*\*)\d\d?[ ]+(?=\d\d?\.\d))?  # the number that TeX gave the section
      (?:{_WORDED} | {_BARE} | (?P<slot>{_SOLUTION})(?=[ ]*(?:[:.*_}}\]\n]|\Z)) | (?(heading)|(?!)))
      (?:[.:]?(?:\}}|\*\*?|__)){{0,3}}[.:]?""",
    re.IGNORECASE | re.VERBOSE,
)

_LISTS = re.compile(r"enum.*|.*enum|(?:sub)*parts|questions|tasks|(?:alpha?|roman|part)list", re.I)
_BULLETS = re.compile(
    r".*item(?:ize)?|description|list|(?:one|check)?(?:par)?(?:choices|boxes)", re.I
)
_PROBLEMS = re.compile(r".*(?:prob|question|exercise|task).*|(?:sub)*part|ex", re.I)
_SOLUTIONS = re.compile(r".*(?:solution|answer).*|soln?|ans|proof", re.I)
_LEVELS = {"section": 1, "subsection": 2, "subsubsection": 3, "paragraph": 4, "subparagraph": 5}
_LABEL_ENDS = re.compile(r"[ \t]*(?:[\n:\\\[(}\-–—\0]|\Z)|[ ]+(?-i:[A-Z])", re.I)
_OTTER = re.compile(r"(BEGIN|END) QUESTION(?:.*?\bname:\s*(\S+))?", re.DOTALL)


class PartMarker(NamedTuple):
    """`kind` is open, close, item, counter, heading, label, slot or name."""

    kind: str
    what: str = ""  # the sort of environment, the word of a label, or a name
    numerals: tuple[str, ...] = ()
    level: int = 0  # of a heading; the indentation of a label; the value of a counter
    title: str = ""
    counted: bool = False  # a heading that LaTeX numbers, or a list that resumes


def marker_of(word: Word, before: Word | None) -> PartMarker | None:
    """What `word` says about the place, if anything."""
    if word.kind in ("comment", "code") and (otter := _OTTER.search(word.text)):
        return PartMarker("name", otter[2] or "")
    mark = word.mark
    if mark is None:
        return None
    if mark["edge"]:
        return _environment(mark)
    if mark["item"]:
        label = re.sub(r"\\[a-z]+|[{}]", "", mark["option"] or "").strip()
        if mark["item"] == "item" and mark["option"] is not None and not numerals(label):
            return None
        # In the exam class the option is the points.
        return PartMarker(
            "item", mark["item"].lower(), tuple(numerals(label) * (mark["item"] == "item"))
        )
    if mark["counter"]:
        return PartMarker("counter", mark["how"], level=int(mark["counter"]))
    if mark["macro"]:
        return PartMarker("slot")
    return _heading(mark) if mark["heading"] else _label(word, mark, before)


def _environment(mark: re.Match[str]) -> PartMarker | None:
    name, title = mark["environment"], mark["title"] or ""
    sorts = (("list", _LISTS), ("bullets", _BULLETS), ("slot", _SOLUTIONS), ("problem", _PROBLEMS))
    sort = next((sort for sort, names in sorts if names.fullmatch(name)), "")
    if not sort or mark["edge"] == "end":
        return PartMarker("close", sort) if sort else None
    if sort != "list":
        label = re.split(r"[:,]| \(\d+ ?p", title)[0]
        # A lone number in square brackets is as often the points as the problem.
        label, is_continued = re.subn(r"(?i)\W*\bcont(?:inued|'?d)?\b\W*$", "", label)
        is_points = label.isdigit() and "[" in mark[0] and not is_continued
        found = () if is_points else tuple(numerals(label))
        return PartMarker(
            "open", "part" if "part" in name or "sub" in name else sort, found, title=label
        )
    start = re.search(r"start\s*=\s*(\d{1,3})", title)
    return PartMarker(
        "open", sort, level=int(start[1]) - 1 if start else 0, counted="resume" in title
    )


def _numerals(mark: re.Match[str]) -> tuple[str, ...]:
    label = re.sub(r"(?i)part", " ", mark["chain"] or mark["bare"] or "")
    return tuple(re.findall(NUMERAL, label.lower()))


def _word(mark: re.Match[str]) -> str:
    return re.sub(_PART, "part", (mark["word"] or "").lower())


def _heading(mark: re.Match[str]) -> PartMarker | None:
    if mark["hashes"] and mark.string[mark.start() - 1 : mark.start()].strip():
        return None
    level = len(mark["hashes"]) if mark["hashes"] else _LEVELS[mark["level"].lower()]
    rest = mark.string[mark.end("heading") : mark.end("heading") + 200]
    title = re.split(r"[\n}]", rest)[0].strip()
    what = "solution" if mark["slot"] else _word(mark)
    counted = bool(mark["level"]) and not mark["star"] and level < 4
    return PartMarker("heading", what, _numerals(mark), level, title, counted)


def _label(word: Word, mark: re.Match[str], before: Word | None) -> PartMarker | None:
    """A label at the start of a line, unless it is only where a sentence wrapped."""
    after_marker = before is None or before.kind == "mark" or before.text == "\\\\"
    if "\n" not in word.gap and not after_marker:
        return None
    styled = bool(mark["decor"].strip())
    wrapped = word.gap == "\n" and word.source.markup == "tex" and not styled
    if wrapped and before and before.kind == "word" and re.fullmatch(r"[a-z]+|,", before.text):
        return None
    if mark["slot"]:
        return PartMarker("slot")
    closed = not mark[0][-1].isalnum() and not (mark["word"] and mark[0][-1] == ")")
    ends = _LABEL_ENDS.match(mark.string, mark.end())
    if mark["word"] and not (closed or ends):
        return None
    if not (styled or closed or mark["word"]) and re.fullmatch(r"\d+[a-z]+", mark["bare"], re.I):
        return None  # 2b is as likely to be a product
    line_start = mark.string.rfind("\n", max(0, mark.start() - 40), mark.start()) + 1
    indent = mark.start() - line_start if word.source.markup != "tex" and "\n" in word.gap else 0
    return PartMarker("label", _word(mark), _numerals(mark), min(indent, 40))
