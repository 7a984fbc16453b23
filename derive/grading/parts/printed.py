"""What the chunks of a part print, each value as a small program of its own. Nothing is run."""

import re
from collections.abc import Iterable, Iterator

from derive.document.excerpts import without_fences

_NAME = r"[A-Za-z_][\w.]*"
_ASSIGNMENT = re.compile(rf"({_NAME})\s*(?:<-|=(?!=))\s*(.+)", re.S)
_CHANGED = re.compile(rf"({_NAME})(?:\[.*?\]|\$\w+)*\s*(?:<<?-|[-+*/]?=(?!=))|->\s*({_NAME})")
_PRINTING = re.compile(r"(?:cat|print|paste0?|c)\s*\((.*)\)", re.S)
_CALL = re.compile(rf"{_NAME}\s*\([^{{}}<>]*\)")
_WORDS = re.compile(r"""#.*|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'""")
_CONTROL = re.compile(
    r"(?m)^[ \t]*(?:for|if|while|else|elif|def|class|with|try|except|repeat)\b"
    r"(?:.*\)\n)?.*(?:\n+[ \t]+.*)*"
)
_MOST_LINES, _MOST_VALUES = 30, 12

Lines = dict[int, str]  # by their place in the document


def printed_values(earlier: Iterable[str], own: Iterable[str]) -> tuple[str, ...]:
    """Each comes with the assignments that it needs, which may be in `earlier` chunks."""
    before = [*_statements(earlier)]
    needs: dict[str, Lines] = {}
    lists: dict[str, list[str]] = {}
    found: list[str] = []

    def needed(value: str) -> Lines:
        names = re.findall(rf"(?<![\w.$]){_NAME}(?![\w.]|\s*(?:\(|=(?!=)))", value)
        return {at: line for name in names for at, line in needs.get(name, {}).items()}

    def programs(value: str) -> list[str]:
        if printing := _PRINTING.fullmatch(value):
            return [one for part in _split(printing[1], ",") for one in programs(part)]
        lines = [line for _, line in sorted(needed(value).items())]
        return lists.get(value) or ["\n".join([*lines, value])] * ('"' not in value)

    for at, statement in enumerate([*before, *_statements(own)]):
        if assignment := _ASSIGNMENT.fullmatch(statement):
            name, value = assignment.groups()
            lists[name] = programs(value) if _PRINTING.fullmatch(value) else []
            lines = needed(value) | {at: statement}
            needs[name] = lines if len(lines) <= _MOST_LINES else {}
        elif not _CALL.fullmatch(statement) and (changed := _CHANGED.findall(statement)):
            for name in map("".join, changed):  # A loop or a branch leaves its value unknown.
                needs[name], lists[name] = {}, []
        elif at >= len(before):
            found += programs(statement)
    return tuple(found[-_MOST_VALUES:])


def _statements(chunks: Iterable[str]) -> Iterator[str]:
    for chunk in chunks:
        code = _WORDS.sub(lambda words: '"' * (words[0][0] != "#"), without_fences(chunk))
        code = _CONTROL.sub(r"{\g<0>}", code)
        yield from _split(re.sub(r"(?<=[-+*/])\s*\n", " ", code), ";\n")


def _split(text: str, separators: str) -> Iterator[str]:
    """At each separator that is in no bracket."""
    depth = start = 0
    for at, char in enumerate(text + separators[0]):
        depth += (char in "([{") - (char in ")]}")
        if char in separators and not depth:
            yield from filter(None, [text[start:at].strip()])
            start = at + 1
