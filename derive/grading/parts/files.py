"""Reading a student's files, or the handout, into words."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise
from pathlib import Path
from typing import NamedTuple

from derive.document.files import binary_format, read_bytes
from derive.document.formats import FORMATS, load_document, markup_of
from derive.document.model import Document
from derive.document.scanner import new_macros
from derive.document.sources import Source
from derive.document.words import Word, words_of
from derive.formula.errors import InputError
from derive.grading.parts import markers
from derive.grading.parts.markers import PartMarker
from derive.grading.parts.positions import numerals
from derive.grading.parts.shorthands import written_out
from derive.notation.lex.macros import Macros
from numeric.files import real_path

MAX_WORDS = 200_000
NOTES = ("readme", "license")
READABLE = FORMATS.keys()
_VERDICT = re.compile(r"(?i) *(?:true|false|yes|no)(?:[.,}*\n]|\Z)")  # an answer, and no title


class Script(NamedTuple):
    """A document with all that it includes. `signs` holds the markers by their word's index."""

    name: str
    path: Path
    words: list[Word]
    signs: dict[int, PartMarker]
    document: Document
    macros: Macros
    binary: str | None = None  # "pdf" or "docx"

    @property
    def is_pdf(self) -> bool:
        return self.binary == "pdf"


def read_scripts(
    files: dict[str, Path], root: Path, macros: Macros
) -> tuple[list[Script], dict[str, str]]:
    """The documents among `files` that no other includes, and why any could not be read."""
    readable = {name: path for name, path in files.items() if Path(name).suffix.lower() in READABLE}
    notes = {name for name in readable if Path(name).stem.lower() in NOTES}
    contents = {
        name: read_bytes(path)
        for name, path in readable.items()
        if name not in notes or len(notes) == len(readable)
    }
    pdfs = {name for name, data in contents.items() if binary_format(data) == "pdf"}
    several = len(contents.keys() - pdfs or pdfs) > 1
    scripts: list[Script] = []
    faults = {}
    included: set[Path] = set()
    for name in sorted(
        contents, key=lambda n: (n in pdfs, rb"\begin{document}" not in contents[n], n)
    ):
        if real_path(files[name]) in included or (name in pdfs and _is_spare(name, scripts)):
            continue
        try:
            scripts.append(read_script(name, files[name], contents[name], root, macros, several))
        except InputError as error:
            faults[name] = error.message.replace(str(files[name]), "it")
        else:
            included.update(real_path(path) for path in scripts[-1].document.included)
    return [script for script in scripts if real_path(files[script.name]) not in included], faults


def _is_spare(pdf: str, scripts: list[Script]) -> bool:
    """Whether a PDF was made from a source that we have, or is a figure in one."""
    stem = Path(pdf).stem
    figure = re.compile(
        rf"(?:graphics[^{{]*\{{|\]\()(?:[^{{}}()]*/)?{re.escape(stem)}(?:\.pdf)?[}})]"
    )
    return any(
        (Path(script.name).stem == stem and any(word.formula for word in script.words))
        or any(figure.search(source.text) for source in {word.source for word in script.words})
        for script in scripts
        if not script.is_pdf
    )


def read_script(
    name: str, path: Path, data: bytes, root: Path | None, macros: Macros, several: bool
) -> Script:
    if name == "text.html":  # Canvas puts the title and the student's name in its first heading.
        data = re.sub(rb"<h1\b.*?</h1>", b"", data, count=1, flags=re.S)
    own = new_macros()
    own.defined.update(macros.defined)
    document = load_document(data, markup_of(Path(name)), str(path), own, root)
    script = Script(name, path, [], {}, document, own, binary_format(data))
    if several and (label := numerals(Path(name).stem)):
        _add(
            script, _invisible(Source("", "txt", str(path))), PartMarker("label", "file", (*label,))
        )
    words = words_of(document, markers.PATTERN)
    for word, sign in _with_cell_names(written_out(_body(words), own)):
        before = script.words[-1] if script.words else None
        if before and before.kind == "mark" and len(script.words) - 1 not in script.signs:
            before = before._replace(kind="word")  # as the p. of "(p. 92)" is
        sign = sign or markers.marker_of(word, before)
        if sign or word.kind != "comment":
            _add(script, word, sign)
    for at in script.signs:
        _mark_title(script, at)
    for first, second in list(pairwise(script.signs)) if script.is_pdf else ():
        _join_headings(script, first, second)
    return script


def _join_headings(script: Script, first: int, second: int) -> None:
    """On a page, each line of a long heading looks like one of its own."""
    upper, lower = script.signs.get(first), script.signs[second]
    if not (upper and upper.numerals and upper.kind == lower.kind == "heading"):
        return
    is_next = all(word.kind == "title" for word in script.words[first + 1 : second])
    if is_next and upper.level == lower.level and not (lower.numerals or lower.what):
        script.words[second] = script.words[second]._replace(kind="title")
        del script.signs[second]


def _mark_title(script: Script, at: int) -> None:
    """The rest of a heading, or of a bold label, names the part and is no answer to it."""
    words, opening = script.words, script.words[at].text
    depth = opening.count("{") - opening.count("}")
    is_bold = opening.count("**") == 1
    if script.signs[at].kind not in ("heading", "label", "slot"):
        return
    if not (depth > 0 or is_bold or opening.startswith("#")):
        return
    if _VERDICT.match("".join(word.gap + word.text for word in words[at + 1 : at + 4])):
        return
    for index in range(at + 1, min(at + 60, len(words))):
        word = words[index]
        if "\n" in word.gap or index in script.signs:
            return
        words[index] = word._replace(kind="title")
        depth += (word.text == "{") - (word.text == "}")
        if (word.text == "}" and depth == 0) or (
            is_bold and word.text == words[index - 1].text == "*"
        ):
            return


def _add(script: Script, word: Word, sign: PartMarker | None) -> None:
    if len(script.words) >= MAX_WORDS:
        raise InputError(f"it is over the limit of {MAX_WORDS:,} words")
    if sign:
        script.signs[len(script.words)] = sign
    script.words.append(word._replace(kind="mark") if sign else word)


def _invisible(source: Source, text: str = "") -> Word:
    return Word("mark", f"<!--{text}-->", "\n\n", source, 0)


def _body(words: Iterator[Word]) -> Iterator[Word]:
    """The words between `\\begin{document}` and `\\end{document}`, where there are such."""
    body: list[Word] = []
    for word in words:
        if word.text.startswith(r"\end{document}") or len(body) > MAX_WORDS:
            break
        body.append(word)
        if word.text.startswith(r"\begin{document}"):
            body.clear()
    return iter(body)


def _with_cell_names(words: Iterable[Word]) -> Iterator[tuple[Word, PartMarker | None]]:
    """A cell that nbgrader keeps for an answer is marked."""
    for source, own in groupby(words, lambda word: word.source):
        if source.name:
            yield _invisible(source, source.name), PartMarker("name", source.name, counted=True)
        yield from ((word, None) for word in own if word.text)
        if source.name:
            yield _invisible(source, f"end {source.name}"), PartMarker("name", counted=True)
