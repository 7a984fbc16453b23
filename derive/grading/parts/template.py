"""The handout's parts, and looking words up by the part that they are in."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from fnmatch import fnmatch
from functools import cached_property
from itertools import groupby, takewhile
from pathlib import Path
from typing import NamedTuple

from derive.document.handout import Handout, Matches
from derive.document.prose.amendments import units_of
from derive.document.prose.phrases import PLACEHOLDER
from derive.document.prose.roles import subject_words
from derive.document.words import Word
from derive.formula.names import GREEK
from derive.grading.parts.files import READABLE, Script
from derive.grading.parts.outline import Walker
from derive.grading.parts.places import Place, name_key
from derive.grading.parts.positions import Position, position, prefixes, spell
from derive.grading.parts.titles import number_problems, title_key
from derive.judge.answers.worked import NUMBER

_PLACEHOLDER = re.compile(
    rf"{PLACEHOLDER}|^\W*$|\?\?"
    r"|(?:=|^)\s*(?:\\[lc]?dots|\.\.\.|\?|(?:\\?_){2,}|\\(?:underline|boxed|square|text)\b.*)?\W*$",
    re.IGNORECASE,
)
_SAYS = re.compile(r"[^\W_]|\\[A-Za-z]|[∞∅√✓✔✗✘]")
_LAYOUT = re.compile(
    r"\\(?:[a-z]*(?:page|skip|indent|space|fill|break|line|rule|size)|begin|end|label|par"
    r"|(?:text)?color"
    r"|centering|pagestyle|setlength|item|text[a-z]{2}|emph|[bs]f|it|em|large|small|q?quad)\b",
    re.IGNORECASE,
)
_LEAST_INTACT = 0.9


class Locator(NamedTuple):
    """What a question's `part` or `id` may stand for."""

    position: Position = ()
    name: str = ""
    pattern: str = ""

    @classmethod
    def of(cls, text: str, known: Collection[Position]) -> "Locator":
        if "*" in text or Path(text).suffix.lower() in READABLE:
            return cls(pattern=text.lower())
        return cls(position(text, known), name_key(text))


class Placed(NamedTuple):
    at: int
    word: Word
    place: Place


def is_work(word: Word) -> bool:
    """Whether a word says something, and does not only lay out the page."""
    if word.kind in ("formula", "code", "title"):
        return word.kind != "title"
    return bool(_SAYS.match(word.text)) and not _LAYOUT.match(word.text)


def _is_command(word: Word) -> bool:
    return word.kind == "word" and word.text.startswith("\\")


def is_math(word: Word) -> bool:
    return word.kind == "formula" or word.text == "="


class Layout:
    """Words by their place, looked up as a question names them."""

    def __init__(self, placed: Iterable[Placed], places: Iterable[Place]) -> None:
        self.runs = [
            list(run) for _, run in groupby(placed, lambda it: (id(it.place), it.word.source))
        ]
        seen = list({id(place): place for place in places}.values())
        self.positions = {prefix for place in seen for prefix in prefixes(place.position)}
        self.names = {name for place in seen for _, name in place.names}
        self.cells = {name for place in seen for level, name in place.names if level == 0}
        self._runs_at: dict[Position | str, list[list[Placed]]] = defaultdict(list)
        for run in self.runs:
            place = run[0].place
            for prefix in prefixes(place.position):
                self._runs_at[prefix].append(run)
            for name in {name for _, name in place.names}:
                self._runs_at[name].append(run)

    def by_name(self, locator: Locator) -> bool:
        return locator.name in (self.cells if locator.position else self.names)

    def has(self, locator: Locator) -> bool:
        if locator.pattern:
            return bool(self.under(locator))
        return self.by_name(locator) or locator.position in self.positions

    def under(self, locator: Locator) -> list[Placed]:
        if locator.pattern:
            runs = [run for run in self.runs if _is_in_file(run[0].word, locator.pattern)]
        else:
            runs = self._runs_at.get(
                locator.name if self.by_name(locator) else locator.position, []
            )
        return [item for run in runs for item in run]


def _is_in_file(word: Word, pattern: str) -> bool:
    path = Path(word.source.path).as_posix().lower()
    return any(fnmatch(path, f"*{edge}{pattern}") for edge in "/_")


class Template:
    """The handout: its words, the place of each, and the wording that a student must leave."""

    def __init__(self, scripts: list[Script]) -> None:
        self.scripts = scripts
        self.words = [word for script in scripts for word in script.words]
        self.places: list[Place] = []
        wording: list[Placed] = []
        for script in scripts:
            number_problems(script)
            walker = Walker(script, (), printed=True)
            if self.places:
                walker.place = Place(problems=self.places[-1].problems)
            for at, word in enumerate(script.words):
                if not (at in script.signs and walker.step(at)) and is_work(word):
                    wording.append(Placed(len(self.places), word, walker.place))
                    walker.answered.add(walker.place.position)
                self.places.append(walker.place)
        self.handout = Handout(self.words)
        placed = [Placed(at, self.words[at], place) for at, place in enumerate(self.places)]
        self.layout = Layout(placed, self.places)
        # Commands, such as an \ifnum around the solutions, may go without changing the question.
        spare = _placeholders(placed) | {it.at for it in wording if _is_command(it.word)}
        self.wording = {it.at for it in wording if it.place.slot is None and it.at not in spare}
        self._preambles: dict[Position, str] = {}
        self._vocabularies: dict[Position, tuple[frozenset[str], frozenset[str]]] = {}
        self.by_position: dict[Position, list[int]] = defaultdict(list)
        for at in sorted(self.wording):
            self.by_position[self.places[at].position].append(at)

    def match(self, script: Script, *, short_lines: bool = True) -> tuple[Matches, dict[int, int]]:
        """For each of a student's words, its index in the handout; and the other way round."""
        if self.is_format_of(script):
            found = self.handout.match(script.words, short_lines=short_lines)
            return found, {to: at for at, to in enumerate(found) if to is not None}
        # Markup and labels differ between formats, so only what is said can be compared.
        (ours, handout), theirs = self._without_markup, _said(script.words)
        said = [script.words[at] for at in theirs]
        found = handout.match(said, short_lines=short_lines)
        if short_lines:
            handout.match_phrases(said, found)
        joined = handout.match_signs(said, found) if short_lines else {}
        matches = {at: ours[to] for at, to in zip(theirs, found, strict=True) if to is not None}
        markup = {at for at, word in enumerate(script.words) if word.kind == "word"} - {*theirs}
        for step in (-1, 1):  # What touches the handout's words on their line goes with them.
            for at in sorted(markup, reverse=step > 0):
                if at + step in matches and "\n" not in script.words[max(at, at + step)].gap:
                    matches.setdefault(at, matches[at + step])
        kept = {ours[to]: theirs[at] for to, at in joined.items()}
        kept |= {matches[at]: at for at in sorted(matches)}
        return [matches.get(at) for at in range(len(script.words))], kept

    def has_lost_formula(self, locator: Locator, kept: Collection[int]) -> bool:
        """Whether a formula of this part was not found, or a number, or a command."""
        printed = [item.at for item in self.layout.under(locator)]
        end = printed[-1] + 1 if printed else len(self.words)
        after = takewhile(lambda at: at not in kept, range(end, len(self.words)))
        lost = (self.words[at] for at in (*printed, *after) if at not in kept)
        return any(
            word.formula or (is_work(word) and (_is_command(word) or word.text.isdigit()))
            for word in lost
            if word.kind != "mark"
        )

    @cached_property
    def _without_markup(self) -> tuple[list[int], Handout]:
        said = _said(self.words)
        return said, Handout([self.words[at] for at in said])

    @cached_property
    def titled(self) -> dict[str, Position]:
        """The problem that each heading opens, by a title that no other has."""
        signs = [script.signs.get(at) for script in self.scripts for at in range(len(script.words))]
        found = [
            (title_key(sign), place.position)
            for sign, place in zip(signs, self.places, strict=True)
            if sign and sign.kind == "heading"
        ]
        counts = Counter(title for title, _ in found)
        return {title: at for title, at in found if title and counts[title] == len(at) == 1}

    def is_format_of(self, script: Script) -> bool:
        return script.binary in {one.binary for one in self.scripts}

    def parts(self) -> list[tuple[str, Position, str]]:
        """The id, position and wording of each part that has no parts of its own."""
        positions = self.layout.positions
        leaves = sorted(positions - {place[:-1] for place in positions})
        found = [(spell(leaf), Locator(leaf)) for leaf in leaves]
        signs = [sign for script in self.scripts for sign in script.signs.values()]
        cells = [sign.what for sign in signs if sign.kind == "name" and sign.what]
        titles = [sign.title for sign in signs if sign.kind == "heading" and sign.title]
        if not found or (cells and not any(sign.numerals for sign in signs)):
            found = [(name, Locator.of(name, ())) for name in dict.fromkeys(cells or titles)]
        return [(name, at.position, _printed(self.layout.under(at))) for name, at in found]

    def asking(self, locator: Locator) -> Locator:
        """Where a question is printed. A file for its answer alone is included from there."""
        places = {item.place.position for item in self.layout.under(locator) if locator.pattern}
        return Locator(places.pop()) if len(places) == 1 and () not in places else locator

    def preamble(self, place: Position) -> str:
        """The wording at `place` that is in none of its parts."""
        if place not in self._preambles:
            above = self.layout.under(Locator(place))
            self._preambles[place] = _printed(it for it in above if it.place.position == place)
        return self._preambles[place]

    def vocabulary(self, locator: Locator) -> tuple[frozenset[str], frozenset[str]]:
        """The words and numbers of a part's whole problem, and the letters of its formulas."""
        problem = locator.position[:1]
        if problem not in self._vocabularies:
            placed = zip(self.words, self.places, strict=True)
            words = [word for word, place in placed if place.position[:1] in ((), problem)]
            text = "".join(word.gap + word.text for word in words)
            formulas = (word.formula.math.text for word in words if word.formula)
            self._vocabularies[problem] = (
                subject_words(text) | units_of(text) | {*re.findall(NUMBER, text)},
                frozenset("".join(map(_letters, formulas))),
            )
        return self._vocabularies[problem]

    def is_intact(self, indices: Iterable[int], kept: Iterable[int]) -> bool:
        wording = self.wording.intersection(indices)
        lost = wording.difference(kept)
        no_formula = all(self.words[at].kind != "formula" for at in lost)
        return no_formula and len(lost) <= (1 - _LEAST_INTACT) * len(wording)


def _letters(math: str) -> str:
    """Each letter that it may name. A course's own macro for a bold θ ends in "theta" too."""
    commands = re.findall(r"\\([A-Za-z]+)", math)
    greek = [GREEK[name] for name in GREEK if any(command.endswith(name) for command in commands)]
    return "".join(greek) + re.sub(r"\\[A-Za-z]+", "", math)


def _said(words: list[Word]) -> list[int]:
    return [
        at
        for at, word in enumerate(words)
        if word.kind != "mark" and is_work(word) and not _is_command(word)
    ]


def _printed(items: Iterable[Placed]) -> str:
    return "".join(it.word.gap + it.word.text for it in items if it.word.kind != "mark")


def _placeholders(placed: list[Placed]) -> set[int]:
    """The words of lines such as "Your answer here", which a student is meant to replace."""
    lines: list[list[Placed]] = []
    for item in placed:
        if not lines or "\n" in item.word.gap:
            lines.append([])
        lines[-1].append(item)
    spare = {it.at for it in placed if it.word.kind == "code"}
    for line in lines:
        if len(line) < 25 and _PLACEHOLDER.search(
            "".join(it.word.gap + it.word.text for it in line)
        ):
            spare.update(item.at for item in line)
    return spare
