"""A response for each question from one student's files."""

import re
from dataclasses import replace
from pathlib import Path

from derive.document.formats import open_document
from derive.document.model import Document
from derive.formula.errors import InputError
from derive.grading.assignments.file import Assignment, Question, listed
from derive.grading.listing import entries, files_under, printable
from derive.grading.parts.files import NOTES, Script, read_script, read_scripts
from derive.grading.parts.locating import ASTRAY, NOT_FOUND, Work, response_of
from derive.grading.parts.positions import Position, position, prefixes, spell
from derive.grading.parts.template import Locator, Template, is_work
from derive.grading.records import Loose, Response
from derive.notation.lex.macros import Macros
from numeric.files import real_path

# Files that support a document. Any other that we cannot read may hold the answers.
_NUMBERING = re.compile(r"(?:[\s\d.=()]|\\mathrm\{\w+\})*")
_SUPPORT = re.compile(
    r"\.(?:sty|cls|bib|bst|aux|log|out|toc|fls|fdb_latexmk|gz|csv|tsv|json|ya?ml|np[yz]|pyc?|r|m|jl)"
    r"|\.?",
    re.IGNORECASE,
)


def read_template(path: Path, macros: Macros, what: str = "template") -> Template:
    if not path.exists():
        raise InputError(f"the {what} {path} does not exist")
    root = path if path.is_dir() else path.parent
    found = (
        [file for entry in entries(path) for file in files_under(entry)]
        if path.is_dir()
        else [path]
    )
    files = {str(file.relative_to(root)): file for file in found}
    scripts, faults = read_scripts(files, root, macros)
    for name, why in faults.items():
        raise InputError(f"the {what} {name} cannot be read: {why}")
    if not any(script.words for script in scripts):
        raise InputError(f"the {what} {path.name} has no text that we can read")
    return Template(scripts)


def parts_of(handout: Template, path: Path) -> list[tuple[str, Position, str]]:
    if not (parts := handout.parts()):
        hint = "Give each question a heading, a list item or a solution environment."
        raise InputError(f"no parts were found in {path.name}", hint=hint)
    return parts


def _as_template(questions: list[Question]) -> Template:
    """The key's own wording of its questions serves as the handout."""
    text = "\n\n".join(f"## {_heading(one.locator)}\n\n{one.wording}" for one in questions)
    return Template(
        [read_script("wording.md", Path("wording.md"), text.encode(), None, Macros(), False)]
    )


def _heading(locator: str) -> str:
    place = position(locator)
    return f"Question {'.'.join(map(str, place))}" if place else locator


class Collector:
    """Finds each question's part in a student's files."""

    def __init__(self, assignment: Assignment) -> None:
        self.assignment = assignment
        settings, folder = assignment.settings, assignment.path.parent
        self.macros = Macros()
        self.template: Template | None = None
        self.printed: Template | None = None  # the handout as a PDF, beside its source
        self.matched = False
        try:
            for name in listed(settings.macros):
                open_document(folder / name, self.macros, markup="tex")
        except InputError as error:
            raise assignment.fault(None, "macros", error.message) from None
        if settings.template:
            self._take_template(folder / settings.template)
        elif all(question.wording for question in assignment.questions):
            self.template = _as_template(assignment.questions)
        self.locators = self._locate()
        self.known = {part for one in self.locators.values() for part in prefixes(one.position)}

    def _take_template(self, path: Path) -> None:
        try:
            self.template = read_template(path, self.macros)
            pdfs = [script.path.with_suffix(".pdf") for script in self.template.scripts]
            if all(script.is_pdf for script in self.template.scripts):
                self.printed = self.template
            elif pdf := next((pdf for pdf in pdfs if pdf.is_file()), None):
                self.printed = read_template(pdf, self.macros)
        except InputError as error:
            raise self.assignment.fault(None, "template", error.message) from None
        for script in self.template.scripts:
            self.macros.defined.update(script.macros.defined)

    def _locate(self) -> dict[str, Locator]:
        locators: dict[str, Locator] = {}
        known: set[Position] = set()
        holders: dict[Position | Locator, str] = {}
        for question in self.assignment.questions:
            locator = Locator.of(question.locator, known)
            key = "id" if question.part is None else "part"
            holder = holders.setdefault(locator.position or locator, question.name)
            if holder != question.name:
                why = f"question {holder} has the same position, {question.locator}"
                hint = "Give each its own `part`, or make them named results of one `answer`."
                raise self.assignment.fault(question, key, why, hint)
            if self.template and not self._is_printed(self.template, locator):
                every = sorted(self.template.layout.positions)
                near = [place for place in every if place[:1] == locator.position[:1]] or every
                parts = ", ".join(map(spell, near[:40])) + ", …" * (len(near) > 40)
                why = f"the template has no part {question.locator}"
                raise self.assignment.fault(question, key, why, f"It has: {parts or 'none'}.")
            locators[question.name] = locator
            known.add(locator.position)
        return locators

    def _is_printed(self, template: Template, locator: Locator) -> bool:
        """A lone question needs no position, and a file that students add is in no handout."""
        alone = len(self.assignment.questions) == 1 and not template.layout.positions
        return alone or bool(locator.pattern) or template.layout.has(locator)

    def wording(self, name: str) -> list[Response]:
        """What the handout prints in the parts above a question, and then in its own."""
        if self.template is None:
            return []
        layout, locator = self.template.layout, self.template.asking(self.locators[name])
        above = [
            [item for item in layout.under(Locator(place)) if item.place.position == place]
            for place in prefixes(locator.position)[:-1]
        ]
        asked = [item for item in layout.under(locator) if item.place.slot is None]
        said = self.template.wording  # the 1 of "is 0 or 1." looks like a label, and is none
        parts = (
            [it.word for it in part if it.word.kind != "mark" or it.at in said]
            for part in (*above, asked)
        )
        return [response_of(words) for words in parts if any(map(is_work, words))]

    def collect(
        self, files: dict[str, Path], root: Path
    ) -> tuple[dict[str, Response], list[Loose]]:
        links = {name for name, path in files.items() if path.is_symlink() or not path.is_file()}
        real = {name: path for name, path in files.items() if name not in links}
        scripts, faults = read_scripts(real, root, self.macros)
        faults |= dict.fromkeys(sorted(links), "it is a link")
        works = [Work(script, self._template_for(script), self.known) for script in scripts]
        self.matched |= any(work.template for work in works)
        loose = _unread(files, scripts, faults)
        others = _may_hold_answers(loose, works, faults)
        scanned = [script for script in scripts if script.is_pdf and script.document.warnings]
        others += [printable(script.name) for script in scanned]
        loose += [
            Loose(printable(s.name), s.document.warnings[0].removeprefix(f"{s.path}: "))
            for s in scanned
        ]
        responses = {}
        for name, locator in self.locators.items():
            found = [(work.script.is_pdf, self._response(work, locator)) for work in works]
            # Where a student hands in both source and PDF, the source counts.
            sourced = [one for is_pdf, one in found if one.text and not is_pdf]
            response = _best(sourced or [one for _, one in found])
            if not response.text and others:
                response = Response(hold=f"the answer may be in {', '.join(others[:3])}")
            responses[name] = response
        return responses, loose

    def _template_for(self, script: Script) -> Template | None:
        """The two spell their formulas differently, so a PDF is best compared with a PDF."""
        if script.is_pdf and self.printed:
            has_all = all(self._is_printed(self.printed, one) for one in self.locators.values())
            return self.printed if has_all else self.template
        return self.template

    def _response(self, work: Work, locator: Locator) -> Response:
        response = self._part(work, locator)
        handout = self._template_for(work.script)
        if not (response.text and handout) or handout.is_format_of(work.script):
            return response
        # Typesetting adds numbers of its own, to sections, pages and figures.
        is_number = all(_NUMBERING.fullmatch(one.math.text) for one in response.document.formulas)
        if is_number or not work.template or handout.has_lost_formula(locator, work.kept):
            caution = "the handout is in another format, so its text may be taken for the answer"
            return replace(response, caution=caution)
        return response

    def _part(self, work: Work, locator: Locator) -> Response:
        response = work.response(locator)
        if len(self.locators) == 1 and response.hold == NOT_FOUND and not locator.pattern:
            has_parts = work.template.layout.positions if work.template else work.labelled
            return response if has_parts else work.whole()
        if not response.text and self._is_only_part(locator):
            whole = work.response(Locator(locator.position[:-1]))
            response = whole if whole.text else response
        problems = {one.position[:1] for one in self.locators.values()}
        if response.hold == NOT_FOUND and len(problems) == 1 and locator.position[1:]:
            # With one problem to answer, a student may leave its number out.
            inner = work.response(Locator(locator.position[1:]))
            caution = "the student's parts do not say which problem they belong to"
            return replace(inner, caution=caution) if inner.text else response
        return response

    def _is_only_part(self, locator: Locator) -> bool:
        """A student may leave out an (a) that has no (b)."""
        parent, every = (
            locator.position[:-1],
            self.template.layout.positions if self.template else (),
        )
        return bool(parent) and [one for one in every if one[:-1] == parent] == [locator.position]


def _best(responses: list[Response]) -> Response:
    """One response from those in each of a student's documents."""
    written = list({response.text: response for response in responses if response.text}.values())
    if len(written) > 1:
        text = "\n\n".join(response.text for response in written)
        both = Document([block for response in written for block in response.document.blocks])
        hold = "this part is answered in more than one file"
        exhibits = tuple(exhibit for response in written for exhibit in response.exhibits)
        return Response(text, written[0].markup, hold, exhibits=exhibits, excerpt=both)
    if written:
        return written[0]
    doubts = [response for response in responses if response.hold.startswith(ASTRAY)]
    blanks = [response for response in responses if not response.hold]
    return next(iter(doubts + blanks + responses), Response(hold=NOT_FOUND))


def _unread(files: dict[str, Path], scripts: list[Script], faults: dict[str, str]) -> list[Loose]:
    used = {real_path(path) for script in scripts for path in script.document.included}
    used |= {real_path(files[script.name]) for script in scripts}
    return [
        Loose(printable(name), faults.get(name, "not a document that can be read"))
        for name, path in files.items()
        if name in faults or real_path(path) not in used
    ]


def _may_hold_answers(loose: list[Loose], works: list[Work], faults: dict[str, str]) -> list[str]:
    """Unread files, except a document's own pictures and the PDF made from it."""
    if not (loose and works):
        return [file.name for file in loose]
    stems = {Path(work.script.name).stem for work in works if work.whole().text}
    sources = {word.source for work in works for word in work.script.words}
    linked = {link for source in sources for link in _links(source.text)}

    def is_support(path: Path) -> bool:
        is_pdf = path.suffix.lower() == ".pdf"
        last_word = _links(path.name)[-1:]
        return bool(
            _SUPPORT.fullmatch(path.suffix)
            or path.stem.lower() in NOTES
            or (path.stem in stems if is_pdf else linked.intersection(last_word))
            or linked.intersection(_links(f"{path.stem}}}")[-1:])
        )

    return [file.name for file in loose if file.name in faults or not is_support(Path(file.name))]


def _links(text: str) -> list[str]:
    """What may name a file: `fig.png`, or `fig}` where LaTeX leaves the ending out."""
    return re.findall(r"(?<![\w-])[\w-]+(?:\.\w+|\})", text)
