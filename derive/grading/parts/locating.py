"""Finding a student's own text for each question, with or without a handout."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import accumulate, dropwhile, pairwise

from derive.document.excerpts import excerpt, omitted_marks, prose_beside_code
from derive.document.handout import Matches
from derive.document.words import Word
from derive.grading.exhibits import exhibits_of
from derive.grading.parts.files import Script
from derive.grading.parts.outline import Walker
from derive.grading.parts.places import Place
from derive.grading.parts.positions import Position, prefixes, spell, within
from derive.grading.parts.printed import printed_values
from derive.grading.parts.template import Layout, Locator, Placed, Template, is_math, is_work
from derive.grading.records import Response
from derive.judge.answers.own_names import definitions_in
from derive.notation.clauses import OwnDefinition

NOT_FOUND = "this part was not found"
_MOST_NAMES = 30
_POINTS = re.compile(r"(?i)[\s~]*[\[(] ?[\d.]+ ?(?:points?|pts?|marks?)\.? ?[\])]")
ASTRAY = "nothing is written in this part, but there is work"


class Work:
    """One document of a student's, with the handout taken out."""

    def __init__(self, script: Script, template: Template | None, known: set[Position]) -> None:
        self.script, self.known = script, known
        matches, self.kept = template.match(script) if template else ([], {})
        self.expected = template.layout.positions if template else known
        self.template = template if template and self._uses(template) else None
        if template and not self.template:
            matches, _ = template.match(script, short_lines=False)
        self.handout, matches = template, _without_verdicts(script, matches)
        self.own: list[Placed] = []
        self._labels: Counter[Position] = Counter()  # how often the student opened each part
        self._elsewhere: set[int] = set()  # work whose label names another problem than it is under
        self.deleted, self.moved = (
            self._disturbed(self.template) if self.template else (set(), set())
        )
        places = list(self._walk(matches or [None] * len(script.words)))
        self.layout = Layout(self.own, places)
        self.numbered = {
            place.position for place in places if place.levels and not place.levels[-1].printed
        }
        self._listed = _last_numbers(
            place.position
            for place in places
            if place.levels and not place.levels[-1].printed
            if not place.levels[-1].style and not place.levels[-1].heading
        )
        self._asked_for = _last_numbers(self.expected)
        if template:  # Typed labels may skip a part, but too many are steps of one answer.
            typed = _last_numbers(part for part in self.numbered if part[1:])
            self._listed |= {at: n for at, n in typed.items() if n > self._asked_for.get(at, n)}
        self.slotted = {place.position for place in places if place.slot is not None}
        self.labelled = any(sign.numerals and sign.what for sign in script.signs.values())

    def _uses(self, template: Template) -> bool:
        """Whether the student wrote into the handout, and did not start from an empty page."""
        parts = [indices for place, indices in template.by_position.items() if place]
        parts = parts or [list(range(len(template.words)))]
        return any(2 * sum(at in self.kept for at in part) > len(part) for part in parts)

    def _walk(self, matches: Matches) -> Iterator[Place]:
        walker = Walker(self.script, self.known | self.expected, printed=False)
        walker.titled = self.handout.titled if self.handout else {}
        if self.template:
            walker.start, walker.by_problem, walker.by_slot = 0, True, False
        printed, layout = None, self.template.places if self.template else ()
        last = max((layout[at].position for at in matches if layout and at is not None), default=())
        priced = {*_points_after_labels(self.script)}
        is_writing = False  # whether this line has the student's own words so far
        for at, (word, match) in enumerate(zip(self.script.words, matches, strict=True)):
            is_writing &= "\n" not in word.gap
            if self.template and match is not None:
                # An answer may quote a few words of any question.
                is_quoted = is_writing and layout[match].position in self.deleted
                if layout[match] is not printed and not is_quoted:
                    printed = layout[match]
                    walker.follow(printed, keeps_lists=not self.template.is_format_of(self.script))
                    walker.problem = printed.position[0] if printed.position else 0
                    walker.slots |= {printed.position} if printed.slot is not None else set()
                    walker.is_amid = () < printed.position[:1] < last[:1]
            elif at in self.script.signs and walker.step(at):
                marker = self.script.signs[at]
                self._labels[walker.place.position] += marker.kind == "item" or bool(
                    marker.numerals
                )
                yield walker.place
            elif match is None and at not in priced:
                self.own.append(Placed(at, word, walker.place))
                if is_work(word):
                    is_writing = True
                    walker.answered.add(walker.place.position)
                    if walker.is_amid and walker.place.position[:1] != (walker.problem,):
                        self._elsewhere.add(at)
            if match is not None and word.kind == "mark":
                yield walker.place

    def _disturbed(self, template: Template) -> tuple[set[Position], set[Position]]:
        """The parts that were deleted, and those that no longer follow each other as printed."""
        starts = {}
        for place, indices in template.by_position.items():
            kept = [at for at in indices if at in self.kept]
            if place and 2 * len(kept) > len(indices):
                starts[place] = kept[0]
        moved = set()
        for first, second in pairwise(sorted(starts, key=lambda place: self.kept[starts[place]])):
            if starts[first] > starts[second]:
                shared = sum(first[: k + 1] == second[: k + 1] for k in range(len(first)))
                moved |= {first[: shared + 1], second[: shared + 1]}
        return template.by_position.keys() - starts.keys(), moved

    def response(self, locator: Locator) -> Response:
        own = self._answer(locator)
        if not any(is_work(item.word) for item in own):
            return Response(hold=self._disturbance(locator, own) or self._why_not_blank(locator))
        # A right result stands after a formula that may be misread.
        last = max((at for at, item in enumerate(own) if _is_equation(item.word)), default=0)
        early = [item.word for item in own[:last] if item.word.formula]
        hold = _fault(it.word for at, it in enumerate(own) if at >= last or not it.word.formula)
        asking = self.handout.asking(locator) if self.handout else locator
        known, letters = self.handout.vocabulary(asking) if self.handout else (frozenset(),) * 2
        printed = [it.word for it in self.template.layout.under(asking)] if self.template else []
        return replace(
            response_of(item.word for item in own),
            hold=hold,
            caution=self._disturbance(locator, own) or self._caution(locator, own) or _fault(early),
            preamble=self.handout.preamble(asking.position[:-1]) if self.handout else "",
            known=known,
            letters=letters,
            asked=tuple(word.formula.math.text for word in printed if word.formula),
            wording="".join(
                word.gap + word.text for word in printed if word.kind != "mark"
            ).strip(),
            names=self._names_before(own),
            printed=self._printed(own),
        )

    def _printed(self, own: list[Placed]) -> tuple[str, ...]:
        chunks = [item for item in own if _is_chunk(item.word)]
        earlier = filter(_is_chunk, self.script.words[: chunks[0].at] if chunks else ())
        return printed_values((word.text for word in earlier), (it.word.text for it in chunks))

    def _names_before(self, own: list[Placed]) -> tuple[OwnDefinition, ...]:
        """What the document says, up to the end of a part, of the letters that the part uses."""
        letters = {char for it in own if it.word.formula for char in it.word.formula.math.text}
        found = (one for at, one in self._definitions if at <= own[-1].at)
        return tuple(one for one in found if letters >= {*one.head} - {*" _{}"})[-_MOST_NAMES:]

    @cached_property
    def _definitions(self) -> list[tuple[int, OwnDefinition]]:
        places = {id(word.formula): at for at, word in enumerate(self.script.words) if word.formula}
        found = definitions_in(self.script.document)
        return [(places[id(formula)], one) for formula, one in found if id(formula) in places]

    def whole(self) -> Response:
        words = [item.word for item in self.own]
        if not any(map(is_work, words)):
            return Response()
        return replace(response_of(words), hold=_fault(words))

    def _answer(self, locator: Locator) -> list[Placed]:
        """The student's words in a part, without what may be their copy of the question."""
        own = self.layout.under(locator)
        inside = [item for item in own if item.place.slot is not None]
        if any(is_work(item.word) for item in inside):
            return [item for item in own if item.at >= inside[0].at] if self.handout else inside
        if self.template:
            return own
        if locator.position in self.slotted:
            return inside
        after = list(dropwhile(_in_problem, own))
        return after if any(is_math(item.word) for item in after) else own

    def _disturbance(self, locator: Locator, own: list[Placed]) -> str:
        """How the student changed the handout here, so that this may be another part's answer."""
        if not self.template:
            return ""
        printed = [item.at for item in self.template.layout.under(locator)]
        if not self.template.is_intact(printed, self.kept):
            return "the handout's text for this part was changed or removed"
        place = locator.position
        if any(within(place, other) for other in self.moved):
            return "the handout's parts are in another order here"
        if any(item.place.guessed and is_work(item.word) for item in own):
            return "an item was added to the handout's list here"
        for part in self.numbered.intersection(prefixes(place)[1:]):
            if any(other[:-1] == part[:-1] and other < part for other in self.moved | self.deleted):
                return "an earlier part was moved or removed, so the student's numbers may differ"
        return ""

    def _why_not_blank(self, locator: Locator) -> str:
        """An empty part is blank only if it is there, and no stray work could be meant for it."""
        if not (self.template.layout if self.template else self.layout).has(locator):
            return NOT_FOUND
        if not self.template and locator.pattern:
            return ""
        place = locator.position
        for home, where in self._strays if place else ():
            # An answer may have run on past whatever opens the next problem.
            is_last = place[1:2] == (self._asked_for.get(place[:1]),)
            is_next = is_last and home == (place[0] + 1,)
            is_near = is_next or (within(place, home) and home != place)
            if is_near and (self.handout or (where and not within(place, where))):
                return f"{ASTRAY} {f'under {spell(where)}' if where else 'outside every part'}"
        twice = [part for part, count in self._labels.items() if count > 1]
        if twin := next(iter(twice), None):
            return f"{ASTRAY} labelled {spell(twin)} twice"
        again = (p for p in self.numbered if p[:-2] + p[-1:] == place and p not in self.expected)
        if nested := next(again, None):
            return f"{ASTRAY} under {spell(nested)}"
        for parent in (part[:-1] for part in prefixes(place)[1:]):
            last = (*parent, self._asked_for.get(parent, 0))
            used = [at for at in self._worked if within(at, parent) and at != parent]
            is_relisted = any(at[: len(last) + 1] not in self.known for at in used if at != last)
            is_relisted |= bool(used) and last in self.slotted and place not in self.slotted
            if is_relisted and all(within(at, last) for at in used) and not within(place, last):
                return f"{ASTRAY} listed under {spell(last)}"
        return self._miscount(place)

    @cached_property
    def _worked(self) -> set[Position]:
        return {item.place.position for item in self.own if is_work(item.word)}

    @cached_property
    def _strays(self) -> list[tuple[Position, Position]]:
        """Work that is in none of the expected parts: the part above it, and where it is."""
        parts = self.expected | self.known
        parents = {part[:-1] for part in parts}
        strays = []
        for run in self.layout.runs:
            where = run[0].place.position
            home = next((above for above in reversed(prefixes(where)) if above in parts), ())
            if home in parents and any(map(is_work if where else is_math, (it.word for it in run))):
                strays.append((home, where))
        return list(dict.fromkeys(strays))

    def _caution(self, locator: Locator, own: list[Placed]) -> str:
        work = [item.at for item in own if is_work(item.word)]
        inside = {item.at for item in own}
        start, end = (bisect_left(self.own, at, key=lambda it: it.at) for at in (work[0], work[-1]))
        others = (it for it in self.own[start:end] if it.at not in inside and is_math(it.word))
        if any(not within(locator.position, item.place.position) for item in others):
            return "this part is answered in more than one place"
        line = self.script.words[work[0] : work[-1] + 3]
        is_amid = {work[0] - 1, work[-1] + 1, work[-1] + 2} <= {*self.kept.values()}
        if self.template and is_amid and not any("\n" in word.gap for word in line):
            return "it stands inside the question, and may only change its wording"
        if not self._elsewhere.isdisjoint(work):
            return "its label names this part, but it stands under another problem"
        return self._miscount(locator.position)

    def _miscount(self, place: Position) -> str:
        """A student's own list that is shorter or longer than the handout's may have slipped."""
        for parent in (part[:-1] for part in prefixes(place)):
            theirs, ours = self._listed.get(parent), self._asked_for.get(parent)
            if theirs and ours and (theirs != ours if self.handout else theirs < ours):
                return f"the student's list has {theirs} items for {ours} parts"
        return ""


def response_of(words: Iterable[Word]) -> Response:
    own = [word for word in words if word.kind != "title"]
    text, document = excerpt(own)
    markup = "tex" if all(word.source.markup == "tex" for word in own) else "txt"
    locations = tuple(word.formula.location for word in own if word.formula)
    return Response(
        text,
        markup,
        exhibits=exhibits_of(own),
        excerpt=document,
        prose=prose_beside_code(own),
        omitted=omitted_marks(own),
        locations=locations,
    )


def _fault(words: Iterable[Word]) -> str:
    """Why some of the words may not be what the student wrote."""
    faults = (
        word.formula.fault if word.formula else word.source.fault_in((word.start, word.start + 1))
        for word in words
    )
    return next(filter(None, faults), "")


def _points_after_labels(script: Script) -> Iterator[int]:
    """The words of each "[4 points]", which is no answer even if the handout has other points."""
    for at in script.signs:
        texts = accumulate(word.gap + word.text for word in script.words[at + 1 : at + 12])
        for count, text in enumerate(texts, 1):
            yield from range(at + 1, at + 1 + count) if _POINTS.fullmatch(text) else ()


def _without_verdicts(script: Script, matches: Matches) -> Matches:
    """In "False. The bias grows", the first word is not that of "True or False: The bias grows"."""
    own: Matches = list(matches)
    for at, word in enumerate(script.words[: len(own)]):
        if word.text.lower() == "false" and (not at or matches[at - 1] is None):
            stop = [after for after in script.words[at + 1 : at + 2] if after.text in ".:"]
            own[at : at + 1 + len(stop)] = [None] * (1 + len(stop))
    return own


def _is_chunk(word: Word) -> bool:
    is_fenced = word.text.lstrip().startswith("```")
    return word.kind == "code" and (is_fenced or word.source.markup == "code")


def _is_equation(word: Word) -> bool:
    return word.formula is not None and bool(re.search(r"=|\\(?:sim|propto|approx)", word.text))


def _last_numbers(parts: Iterable[Position]) -> dict[Position, int]:
    """For each part that has parts, the number of its last."""
    return {part[:-1]: part[-1] for part in sorted(parts)}


def _in_problem(item: Placed) -> bool:
    return any(frame.sort == "problem" for frame in item.place.frames)
