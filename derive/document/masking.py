"""Blanking the comments and code of a source, so that every other character keeps its place."""

import re
from bisect import bisect
from collections.abc import Callable, Sequence
from itertools import pairwise

from derive.deferring import regex
from derive.document.model import Directive
from derive.document.sources import Source
from derive.formula.errors import Span

_VERBATIM = (
    "verbatim|Verbatim|lstlisting|minted|comment|alltt|Sinput|Soutput|Schunk|tikzpicture"
    "|Highlighting|filecontents|python|pycode|pyverbatim"
)
TEX = regex(
    rf"""\\begin\{{(?P<environment>(?:{_VERBATIM})\*?)\}}.*?(?:\\end\{{(?P=environment)\}}|\Z)
    | ^[ \t]*<<[^\n]*>>=.*?(?:^[ \t]*@|\Z)
    | \\(?:verb\*?|lstinline)(?P<mark>[^\sA-Za-z{{\[])[^\n]*?(?P=mark)
    | \\(?:url|href|Sexpr|lstinline|texttt)\{{[^{{}}\n]*\}}
    | (?P<keep>\\[\\%])
    | %(?P<comment>[^\n]*)""",
    re.DOTALL | re.MULTILINE | re.VERBOSE,
)
TEXT = regex(
    r"<!--(?P<comment>.*?)(?:-->|\Z)|^[ \t]*[%#](?P<line>[ \t]*derive:[^\n]*)",
    re.DOTALL | re.MULTILINE,
)
# The tags that notebooks use for emphasis, and that cannot hide anything.
EMPHASIS_TAG = regex(
    r"</?(?:[biup]|br|em|strong|center)/?>|</(?:font|span)>"
    r"|<(?:font color=|span style=.color:)\W{0,2}(?:dark)?(?:red|blue|green|purple|orange)\W{0,2}>"
)
_DIRECTIVE = regex(r"^[ \t%]*derive:[ \t]*(.*?)[ \t]*$", re.MULTILINE)


def blank(text: str) -> str:
    return "\n".join([" " * len(line) for line in text.split("\n")])


def _kept(match: re.Match[str], _: int) -> str | None:
    return match.groupdict().get("keep")


class Mask:
    """Blanks what a format's pattern matches, and keeps the comments that are addressed to us."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.directives: list[Directive] = []

    def apply(
        self,
        text: str,
        pattern: re.Pattern[str],
        offset: int = 0,
        remains: Callable[[re.Match[str], int], str | None] = _kept,
    ) -> str:
        """`remains` gives what stays of a match that wraps live text."""

        def replace(match: re.Match[str]) -> str:
            for name in ("comment", "line"):
                for found in _DIRECTIVE.finditer(match.groupdict().get(name) or ""):
                    at = offset + match.start(name) + found.start(1)
                    self.directives.append(Directive(self.source, found[1], at))
            return remains(match, offset) or blank(match[0])

        return pattern.sub(replace, text)

    def without(self, text: str, spans: Sequence[Span]) -> str:
        """Blanks the spans, which are in order, and forgets the comments in them."""
        bounds = [0, *(bound for span in spans for bound in span), len(text)]
        self.directives = [one for one in self.directives if bisect(bounds, one.offset) % 2]
        pieces = (text[start:end] for start, end in pairwise(bounds))
        return "".join(blank(piece) if at % 2 else piece for at, piece in enumerate(pieces))
