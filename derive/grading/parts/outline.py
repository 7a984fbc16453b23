"""Following a document's markers, to give each word a position such as 3.b.ii."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import pairwise

from derive.document.prose.phrases import INITIAL, PROBLEM_WORDS, SOLUTION_WORDS
from derive.grading.parts.files import Script
from derive.grading.parts.markers import PartMarker
from derive.grading.parts.places import Frame, Level, Place
from derive.grading.parts.positions import ROMANS, Position, position, value, within
from derive.grading.parts.titles import title_key

_MAX_DEPTH = 12
_ANY_INDENT = -1  # of a label that follows another on its line
_PROBLEM_WORDS = (*PROBLEM_WORDS, "file")
_EXAM_DEPTHS = {"question": 0, "titledquestion": 0, "problem": 0, "part": 1, "subproblem": 1}
_EXAM_DEPTHS |= {"subpart": 2, "subsubpart": 3}


class Walker:
    """Gives the place after each marker. `known` holds the positions that are expected."""

    def __init__(self, script: Script, known: Collection[Position], *, printed: bool) -> None:
        self.script, self.known, self.printed = script, known, printed
        self.place = Place()
        self.answered: set[Position] = set()
        self.slots: set[Position] = set()
        self.titled: Mapping[str, Position] = {}  # the handout's problems
        # The handout's problem that was printed last, and whether it prints a later one.
        self.problem, self.is_amid = 0, False
        self._by_part: set[int] = set()  # the problems in which "Solution 2" is of part 2
        signs = script.signs
        labels = [at for at, sign in signs.items() if sign.numerals]
        # An (i) after (h) is a letter, unless (ii) comes next.
        self._romans = {at for at, then in pairwise(labels) if signs[then].numerals == ("ii",)}
        self._is_roman = False
        problems = [at for at, sign in signs.items() if _starts_problem(sign)]
        # Before the first problem, a numbered list is only the instructions.
        self.start = problems[0] if problems else _first_structure(script)
        self.by_problem = bool(problems)
        self.prefaces = set(_prefaces(script)) if printed and not problems else set()
        self.by_slot = not problems and not any(_is_numbered(sign) for sign in signs.values())

    def step(self, at: int) -> bool:
        """Follow the marker at word `at`. False if it turns out to be ordinary text."""
        sign = self.script.signs[at]
        if at in self.prefaces:
            sign = sign._replace(what="bullets")
        if sign.kind == "label" and not self._is_label(at, sign):
            return False
        self._is_roman = at in self._romans
        is_early = at < self.start and len(sign.numerals) < 2 and not self.place.levels
        if is_early and sign.kind in ("item", "label"):
            return sign.kind == "item"
        place: Place = getattr(self, f"_{sign.kind}")(self.place, sign)
        # Otter once named a question at its end, and marked no end to the answer.
        is_next = sign.what in _PROBLEM_WORDS and sign.numerals and at - 1 not in self.script.signs
        if is_next and self.place.slot is None:
            place = place._replace(names=tuple(name for name in place.names if name[0]))
        is_bare = sign.kind == "label" and not sign.what
        if is_bare and self.known and place.position not in self.known and self._is_alone(at):
            return False  # an answer such as "3." or "(b)"
        if len(place.levels) <= _MAX_DEPTH and len(place.frames) <= 2 * _MAX_DEPTH:
            self.place = place
        return True

    def follow(self, printed: Place, *, keeps_lists: bool) -> None:
        """Go where the handout's words are. A page shows no lists, so the student's stay open."""
        here, there = self.place.position, printed.position
        is_near = keeps_lists and bool(there) and (within(here, there) or within(there, here))
        self.place = printed._replace(frames=self.place.frames) if is_near else printed

    def _is_alone(self, at: int) -> bool:
        words = self.script.words
        return at + 1 == len(words) or "\n" in words[at + 1].gap

    def _is_label(self, at: int, sign: PartMarker) -> bool:
        """`2.5` is a number, unless such a part is expected and no answer is awaited."""
        words, target = self.script.words, position(".".join(sign.numerals))
        if _is_lettered(sign):  # A.2 may be a name, or the cell of a table
            return target in self.known if self.known else "." in words[at].text
        if re.match(INITIAL, words[at].text) and self._awaits_verdict(value(sign.numerals[0])):
            return False
        if not sign.what and sign.numerals == ("0",):
            return target in self.known or not self.known
        if sign.what or len(sign.numerals) < 2 or not sign.numerals[0].isdigit():
            return True
        if not sign.numerals[1].isdigit() and self._nested(self.place, sign):
            return True
        here = self.place.position
        if self._is_alone(at) and len(here) >= len(target) and here not in self.answered:
            return at + 1 < len(words) and at + 1 not in self.script.signs and target > here
        return (
            target in self.known if self.known else target[:1] >= here[:1] > () or target == (1, 1)
        )

    def _awaits_verdict(self, label: int) -> bool:
        """Whether a T. or an F. answers the question above it. Under (e) or (f), F is a label."""
        last = self.place.levels[-1] if self.place.levels else None
        if last is None or not last.printed or self.place.position in self.answered:
            return False
        return label not in (last.number, last.number + 1)

    def _open(self, place: Place, sign: PartMarker) -> Place:
        frame = Frame(sign.what, place.levels, printed=self.printed)
        if sign.what == "list":
            # A list of problems carries on from the one in the section before.
            resumes = sign.counted or (self.printed and not place.levels and not self.by_problem)
            frame = frame._replace(items=place.listed if resumes else sign.level)
        elif sign.what == "slot":
            place = self._slot(self._go_to(place, sign.numerals) if sign.numerals else place, sign)
            frame = frame._replace(base=place.levels)
        elif sign.what != "bullets":
            place = self._problem(place, sign)
            frame = frame._replace(base=place.levels)
        return place._replace(frames=(*place.frames, frame))

    def _problem(self, place: Place, sign: PartMarker) -> Place:
        outer = [frame for frame in place.frames if frame.sort in ("problem", "part")]
        if outer or (sign.what == "part" and place.levels):
            depth = len(outer[-1].base) if outer else 1
            place = self._next_at(place, depth)
        elif sign.numerals:
            place = self._go_to(place, sign.numerals)
        elif not (place.levels and place.levels[0].heading and len(place.levels) == 1):
            place = place.moved((Level(place.problems + 1, printed=self.printed),))
        return place.named(sign.title)

    def _close(self, place: Place, sign: PartMarker) -> Place:
        sorts = [frame.sort.replace("part", "problem") for frame in place.frames]
        if sign.what not in sorts:
            return place
        depth = len(sorts) - 1 - sorts[::-1].index(sign.what)
        frame, place = place.frames[depth], place._replace(frames=place.frames[:depth])
        if frame.sort == "list":
            listed = frame.items if frame.base or not place.levels else place.levels[0].number
            return place.moved(frame.base)._replace(listed=listed, guessed=False)
        if frame.sort == "slot":
            return place._replace(levels=frame.base, slot=None)
        return place if frame.sort == "bullets" else place._replace(levels=frame.base)

    def _item(self, place: Place, sign: PartMarker) -> Place:
        if sign.what != "item":
            return self._next_at(place, min(_EXAM_DEPTHS[sign.what], len(place.levels)))
        lists = [at for at, frame in enumerate(place.frames) if frame.sort in ("list", "bullets")]
        if not lists:
            return self._label(place, sign._replace(what="")) if sign.numerals else place
        frame = place.frames[lists[-1]]
        if frame.sort == "bullets" and not sign.numerals:
            return place
        if len(sign.numerals) > 1:
            return self._nested(place, sign) or self._go_to(place, sign.numerals)
        count = value(sign.numerals[0], [frame.items]) if sign.numerals else frame.items + 1
        frames = (*place.frames[: lists[-1]], frame._replace(items=count))
        place = place.moved((*frame.base, Level(count, printed=self.printed)))
        guessed = frame.printed and not self.printed and frame.sort == "list"
        return place._replace(frames=frames, guessed=place.guessed or guessed)

    def _counter(self, place: Place, sign: PartMarker) -> Place:
        if not place.frames:
            return place
        *outer, frame = place.frames
        items = sign.level + frame.items * (sign.what == "addto")
        return place._replace(frames=(*outer, frame._replace(items=items)))

    def _slot(self, place: Place, _: PartMarker) -> Place:
        if self.by_slot:
            place = place.moved((Level(place.problems + 1, printed=self.printed),))
        self.slots.add(place.position)
        return place._replace(slot=len(place.levels))

    def _name(self, place: Place, sign: PartMarker) -> Place:
        names = tuple(name for name in place.names if name[0])
        place = place._replace(names=names).named(sign.what, 0)
        if not sign.counted:
            return place
        return self._slot(place, sign) if sign.what else place._replace(slot=None)

    def _heading(self, place: Place, sign: PartMarker) -> Place:
        if sign.what == "solution" and not sign.numerals:
            return self._slot(place, sign)
        names = tuple(name for name in place.names if name[0] < sign.level)
        place = place._replace(names=names)
        for name in dict.fromkeys([sign.title, re.split(r"[:(\[–—]| - ", sign.title)[0]]):
            place = place.named(name, sign.level)
        if not sign.numerals and (titled := self.titled.get(title_key(sign))):
            return self._go_to(place, [str(titled[0])], sign.level)
        closed = [at for at, level in enumerate(place.levels) if level.heading >= sign.level]
        if sign.numerals and (sign.what not in ("", "part") or len(sign.numerals) > 1):
            return self._label(place, sign)
        # Parts written as labels or items end at a heading; a problem does so only at its peer.
        under = [at + 1 for at, level in enumerate(place.levels) if 0 < level.heading < sign.level]
        is_listed = sign.numerals and place.levels and place.levels[0].style == "digit"
        floor = 0 if is_listed and sign.numerals[0].isdigit() and self.printed else 1
        depth = closed[0] if closed else max([*under, min(floor, len(place.levels))])
        if not self.printed and self._is_next_problem(place.position, sign.numerals):
            return self._go_to(place, sign.numerals, sign.level)
        # Where the handout's words have led here, its levels of heading say nothing of this one.
        is_led = not self.printed and place.levels[1:] and place.levels[-1].printed
        if sign.numerals and is_led and not (closed and sign.numerals[0].isdigit()):
            return self._label(place, sign)
        if sign.numerals:
            previous = place.position[depth : depth + 1]
            style = "part" if sign.what else "letter" * (sign.numerals[0] in "abcdefgh")
            level = Level(value(sign.numerals[0], previous), style, sign.level, 0, self.printed)
            return place.moved((*place.levels[:depth], level))
        if (
            sign.counted
            and not self.by_problem
            and (self.printed or not self.known or not place.frames)
        ):
            return self._next_at(place, closed[0] if closed else len(under), sign.level)
        if not self.printed and place.levels[1:] and place.position not in self.answered:
            return place  # the next line of a long heading, or a title for the answer
        if closed and (self.printed or not place.levels[closed[0]].printed):
            return place.moved(place.levels[: closed[0]])
        if self.printed and not place.frames and not under and sign.level < 4:
            return place.moved(())
        return place

    def _is_next_problem(self, here: Position, numerals: Sequence[str]) -> bool:
        """Whether a heading's 3 can only follow problem 2, whose parts are past that number."""
        number = int(numerals[0]) if numerals and numerals[0].isdigit() else 0
        return len(here) > 1 and here[0] + 1 == number <= here[1] and (number,) in self.known

    def _label(self, place: Place, sign: PartMarker) -> Place:
        heading = sign.level if sign.kind == "heading" else 0
        first = sign.numerals[0]
        if sign.what in SOLUTION_WORDS and first.isdigit() and self._counts_parts(sign.numerals):
            self._by_part.add(self.problem)
            place = self._go_to(place, (str(self.problem), *sign.numerals), heading)
            return place._replace(slot=len(place.levels))
        if sign.what in SOLUTION_WORDS and place.position[-1:] == (value(first),) == (
            *map(value, sign.numerals),
        ):
            return self._slot(place, sign)
        is_whole = first.isdigit() and (len(sign.numerals) > 1 or sign.what not in ("", "part"))
        if is_whole and (nested := self._nested(place, sign)):
            place = nested
        elif is_whole or _is_lettered(sign):
            place = self._go_to(place, sign.numerals, heading)
        else:
            for numeral in sign.numerals:
                place = self._relative(place, numeral, sign, heading)
        return place._replace(slot=len(place.levels)) if sign.what in SOLUTION_WORDS else place

    def _counts_parts(self, numerals: Sequence[str]) -> bool:
        """Whether "Solution 2" is of a part: it follows problem 1's answer, and 2 is yet to come.

        So is a second "Solution 1", under a later problem.
        """
        number = value(numerals[0])
        if (self.problem, *position(".".join(numerals))) not in self.known:
            return False
        if self.problem in self._by_part:
            return True
        if self.problem == 1:
            return number == 2 and self.is_amid and (1,) in self.answered
        is_again = number == 1 and any(part[:1] == (1,) for part in self.answered)
        return is_again and (self.is_amid or bool(self._by_part))

    def _nested(self, place: Place, sign: PartMarker) -> Place | None:
        """Where `2. (a)` leads if it is an item of this problem, and does not open problem 2."""
        here, target = place.position, position(".".join(sign.numerals))
        if not here or len(target) < 2 or sign.what not in ("", "item", "part"):
            return None
        if sign.what == "part" and here[1:2] != target[:1] and (here[0], *target) not in self.known:
            return None
        if (self.printed and target[2:]) or (sign.kind == "heading" and place.slot != 1):
            return None  # Only the space for one problem's answers keeps these within it.
        if not (self.printed or (here[0], *target) in self.known):
            return None
        level = place.levels[1] if place.levels[1:] else None
        is_ours = level is not None and level.style == "digit" and level.printed == self.printed
        goes_on = (is_ours or sign.what == "part") and here[1:] < target <= (
            here[1] + 1,
            *target[1:],
        )
        is_unanswered = place.slot is not None and here not in self.answered
        is_opened = here == (1,) and self.by_problem and not self.printed  # by "Problem 1"
        if not (goes_on or ({*target} == {1} and (is_unanswered or is_opened or here[0] > 1))):
            return None
        styles = ("digit" if sign.numerals[1].isdigit() else "letter", "roman", "letter")
        inner = (
            Level(*own, 0, _ANY_INDENT, self.printed)
            for own in zip(target[1:], styles, strict=False)
        )
        outer = Level(target[0], "digit", 0, 0, self.printed)
        return place.moved((place.levels[0], outer, *inner))

    def _relative(self, place: Place, numeral: str, sign: PartMarker, heading: int) -> Place:
        """A label such as `(b)` is the sibling of one written like it, or else a part of here."""
        levels, indent = place.levels, 0 if heading else sign.level
        letters = [level.number for level in levels if level.style == "letter"]
        count = value(numeral, () if self._is_roman else letters)
        style = "roman" if numeral in ROMANS and count == ROMANS.index(numeral) + 1 else "letter"
        style = "part" if sign.what == "part" else "digit" if numeral.isdigit() else style
        floor = len(place.frames[-1].base) if place.frames else 0
        alike = [
            at
            for at, level in reversed(list(enumerate(levels)))
            if at >= floor and level.style == style
            if _ANY_INDENT in (level.indent, indent) or abs(level.indent - indent) < 2
        ]
        onward = [at for at in alike if levels[at].number + 1 == count]
        onward += [at for at in alike if levels[at].number < count]
        # On a page, a label with nothing beside it may seem to be indented.
        onward += [
            at
            for at, level in enumerate(levels)
            if at >= floor and (level.style, level.number + 1) == (style, count)
            if level.indent > indent and not level.printed
        ]
        # Answers may be listed after all the questions, under the questions' own labels.
        onward += [
            at
            for at in alike or [at for at in range(len(levels))[-1:] if levels[at].printed and at]
            if not self.printed
            and (*place.position, count) not in self.known
            and (*place.position[:at], count) not in self.answered
        ]
        if self.printed and count == 1 and place.slot == len(levels):
            # One space for all the answers may follow the last question, and list them again.
            onward += [at for at in alike if self._lacks_slots(place.position[: at + 1])]
        elif count == 1 and levels and (whole := self._depth_of_all(place)):
            onward, place = [whole], place._replace(frames=())
        depth = onward[0] if onward else self._depth_expected(place, count, style)
        return place.moved((*levels[:depth], Level(count, style, heading, indent, self.printed)))

    def _depth_of_all(self, place: Place) -> int:
        """On a page, the one "Solution" of several parts seems to belong to the last of them.

        The result is the depth of those parts, or 0.
        """
        here = place.position
        if place.slot != len(here) or here in self.answered or not place.levels[-1].printed:
            return 0
        for depth in range(1, len(here)):
            is_last = here == max((p for p in self.known if within(p, here[:depth])), default=())
            if is_last and all(at == here or not within(at, here[:depth]) for at in self.slots):
                return depth
        return 0

    def _lacks_slots(self, last: Position) -> bool:
        """Whether there are parts before it in its list, and none has a space for its answer."""
        earlier = [(*last[:-1], count) for count in range(1, last[-1])]
        return bool(earlier) and not any(within(at, part) for at in self.slots for part in earlier)

    def _depth_expected(self, place: Place, count: int, style: str) -> int:
        """Below here; but `(b)` after a whole label such as `1.a` is its sibling."""
        last = place.levels[-1] if place.levels else None
        if (
            last
            and last.style == f"whole {style}"
            and last.number < count
            and len(place.levels) > 1
        ):
            return len(place.levels) - 1
        return len(place.levels)

    def _go_to(self, place: Place, labels: Sequence[str], heading: int = 0) -> Place:
        target = position(".".join(labels), self.known)
        levels = []
        for depth, (count, label) in enumerate(zip(target, labels, strict=False)):
            style = "whole digit" if label.isdigit() else "whole letter"
            if place.position[: depth + 1] == target[: depth + 1] and depth + 1 < len(target):
                levels.append(place.levels[depth])
            else:
                levels.append(
                    Level(count, style, heading * (depth + 1 == len(target)), 0, self.printed)
                )
        return place.moved(tuple(levels))._replace(guessed=False)

    def _next_at(self, place: Place, depth: int, heading: int = 0) -> Place:
        count = place.levels[depth].number if depth < len(place.levels) else 0
        count = count if depth else max(count, place.problems)
        level = Level(count + 1, "", heading, 0, self.printed)
        return place.moved((*place.levels[:depth], level))


def _starts_problem(sign: PartMarker) -> bool:
    if sign.kind == "open":
        return sign.what == "problem"
    worded = sign.kind in ("heading", "label") and bool(sign.numerals)
    return worded and sign.what in _PROBLEM_WORDS


def _is_lettered(sign: PartMarker) -> bool:
    """Whether it is a whole label that starts with the letter of its section, as A.2 does."""
    return [numeral.isdigit() for numeral in sign.numerals[:2]] == [False, True]


def _is_numbered(sign: PartMarker) -> bool:
    return bool(sign.numerals) or sign.kind == "item" or (sign.kind == "heading" and sign.counted)


def _prefaces(script: Script) -> Iterator[int]:
    """The edges of each list that comes before numbered sections, which are then the parts."""
    signs = script.signs
    headings = [at for at, sign in signs.items() if sign.kind == "heading" and sign.counted]
    lists = [at for at, sign in signs.items() if sign.what == "list"]
    early = [at for at in lists if headings[1:] and at < headings[0]]
    yield from early if 2 * len(early) < len(lists) else ()
    for start, first, second in zip(headings, headings[1:], headings[2:], strict=False):
        if all(
            signs[at].level > signs[start].level and not signs[at].what for at in (first, second)
        ):
            yield from (at for at in lists if start <= at < first)


def _first_structure(script: Script) -> int:
    """Where a LaTeX list of problems starts: labels typed before it are the instructions'."""
    signs = script.signs.items()
    lists = [at for at, sign in signs if sign[:2] == ("open", "list")]
    labels = [at for at, sign in signs if sign.kind == "label"]
    items = sum(sign.kind == "item" for _, sign in signs)
    early = [at for at in labels if lists and at < lists[0]]
    bracketed = all(script.words[at].text.startswith("(") for at in early)
    return lists[0] if early and bracketed and items > len(early) else 0
