"""Telling a handout's text from the work that a student wrote into it.

Each word of the handout is matched at most once, so a student may repeat the question's formula
and have it count as their own. Matching ignores line breaks and survives moved passages.
"""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import groupby, pairwise, takewhile

from derive.document.model import Document
from derive.document.statements.cutting import Form
from derive.document.words import Word, words_of

SEED = 5  # so many words in a row are no coincidence
_PHRASE = 3  # nor are so many, in their place
_PASSAGE = 12  # and so many are no quotation
_MOST_REPEATS = 20
_MOST_LINE_PAIRS = 4_000_000

Matches = list[int | None]


class Handout:
    def __init__(self, words: Sequence[Word]) -> None:
        self.words = words
        self._keys = [word.key for word in words]
        self._seeds: dict[tuple[str, ...], list[int]] = defaultdict(list)
        for at in range(len(words) - SEED + 1):
            self._seeds[tuple(self._keys[at : at + SEED])].append(at)

    def match(self, words: Sequence[Word], *, short_lines: bool = True) -> Matches:
        """For each word, its index in the handout, or None if it is the student's own."""
        keys = [word.key for word in words]
        matches: Matches = [None] * len(words)
        free = [True] * len(self._keys)
        for length, theirs, ours in sorted(self._runs(keys), key=lambda run: -run[0]):
            open_pairs = [matches[theirs + k] is None and free[ours + k] for k in range(length)]
            for start, end in _stretches(open_pairs):
                # What a longer run has left of this one is kept even if short: it is in place.
                if end - start >= SEED or 2 * (end - start) >= length:
                    for k in range(start, end):
                        matches[theirs + k], free[ours + k] = ours + k, False
        for theirs, ours in _quotations(matches):
            matches[theirs], free[ours] = None, True
        if short_lines:
            self._match_lines(words, matches, free)
        _prefer_earlier(words, keys, matches)
        return matches

    def match_phrases(self, words: Sequence[Word], matches: Matches) -> None:
        """Match also what is left of a short question, between two matched runs."""
        taken = set(matches)
        for theirs, between in _gaps(matches, len(self.words)):
            ours = [at for at in between if at not in taken][: _MOST_LINE_PAIRS // len(theirs)]
            keys = [words[at].key for at in theirs], [self._keys[at] for at in ours]
            for their, our, size in SequenceMatcher(None, *keys).get_matching_blocks():
                for k in range(size * (size >= _PHRASE)):
                    matches[theirs[their + k]] = ours[our + k]

    def match_signs(self, words: Sequence[Word], matches: Matches) -> dict[int, int]:
        """Match also what goes on from a matched word, and shows the same signs.

        A page does not show where a formula ends, so one word may stand for several of the
        handout's. For each of those, the result has the index of a student's word.
        """
        found: dict[int, int] = {}
        taken = set(matches)
        for step in (1, -1):
            for theirs, between in list(_gaps(matches, len(self.words))):
                ours = takewhile(lambda at: at not in taken, between[::step])
                for own, printed in _same_signs(words, theirs[::step], self.words, ours):
                    found |= dict.fromkeys(printed, own[0])
                    taken.update(printed)
                    for at in own:
                        matches[at] = printed[0]
        return found

    def _runs(self, keys: list[str]) -> Iterator[tuple[int, int, int]]:
        """Each longest run of shared words: its length, and its start in either text."""
        reached: dict[int, int] = {}  # how far a run has got, by its shift between the texts
        for theirs in range(len(keys) - SEED + 1):
            for ours in self._seeds.get(tuple(keys[theirs : theirs + SEED]), [])[:_MOST_REPEATS]:
                if reached.get(theirs - ours, 0) > theirs:
                    continue
                room = min(len(keys) - theirs, len(self._keys) - ours)
                differs = (k for k in range(room) if keys[theirs + k] != self._keys[ours + k])
                length = next(differs, room)
                reached[theirs - ours] = theirs + length
                yield length, theirs, ours

    def _match_lines(self, words: Sequence[Word], matches: Matches, free: list[bool]) -> None:
        """Match the short lines, such as headings, that lie between two matched runs."""
        for own, between in _gaps(matches, len(free)):
            theirs = _lines(words, own)
            ours = _lines(self.words, [at for at in between if free[at]])
            if len(theirs) * len(ours) > _MOST_LINE_PAIRS:
                continue
            for their_line, our_line in _same_lines(words, theirs, self.words, ours):
                for their, our in zip(their_line, our_line, strict=True):
                    matches[their], free[our] = our, False


def _gaps(matches: Matches, printed: int) -> Iterator[tuple[range, range]]:
    """The words of each text that lie between two matched ones, where both have some."""
    anchors = [(theirs, ours) for theirs, ours in enumerate(matches) if ours is not None]
    for before, after in pairwise([(-1, -1), *anchors, (len(matches), printed)]):
        if after[0] - before[0] > 1 and after[1] - before[1] > 1:
            yield range(before[0] + 1, after[0]), range(before[1] + 1, after[1])


def _same_signs(
    words: Sequence[Word], theirs: range, printed: Sequence[Word], ours: Iterator[int]
) -> Iterator[tuple[list[int], list[int]]]:
    """Stretches of the two texts that hold the same signs, until the texts differ."""
    step = theirs.step
    own: list[int] = []
    asked: list[int] = []
    said = shown = ""
    for at in theirs:
        own.append(at)
        said += words[at].signs[::step]
        while len(shown) < len(said) and (following := next(ours, None)) is not None:
            asked.append(following)
            shown += printed[following].signs[::step]
        if not shown.startswith(said):
            return
        if shown == said:
            yield own, asked
            own, asked, said, shown = [], [], "", ""


def _quotations(matches: Matches) -> Iterator[tuple[int, int]]:
    """The words of short runs that stand out of the handout's order: an answer may quote it."""
    pairs = [(theirs, ours) for theirs, ours in enumerate(matches) if ours is not None]
    runs = [list(run) for _, run in groupby(pairs, lambda pair: pair[0] - pair[1])]
    passages = [run[0] for run in runs if len(run) >= _PASSAGE]
    for number, run in enumerate(runs):
        at = bisect(passages, run[0])
        # Where little of the handout is kept, the nearest passages are too far to tell.
        nearest = [other[0] for other in runs[max(0, number - 1) : number + 2] if other is not run]
        around = [pair for pair in (passages[max(0, at - 1) : at + 1], nearest) if len(pair) == 2]
        is_astray = (a[1] < b[1] and not a[1] < run[0][1] < b[1] for a, b in around)
        yield from run if len(run) < _PASSAGE and any(is_astray) else ()


def _stretches(flags: list[bool]) -> Iterator[tuple[int, int]]:
    edges = [at for at, pair in enumerate(pairwise([False, *flags, False])) if pair[0] != pair[1]]
    return zip(edges[::2], edges[1::2], strict=True)


def _lines(words: Sequence[Word], indices: Iterable[int]) -> list[list[int]]:
    lines: list[list[int]] = []
    for at in indices:
        if not lines or "\n" in words[at].gap or words[at - 1].kind == "mark":
            lines.append([])
        lines[-1].append(at)
    return lines


def _same_lines(
    words: Sequence[Word], theirs: list[list[int]], printed: Sequence[Word], ours: list[list[int]]
) -> Iterator[tuple[list[int], list[int]]]:
    """Pairs of equal lines, in order; then of lines that a student carried on after their end."""
    left = [tuple(words[at].key for at in line) for line in theirs]
    right = [tuple(printed[at].key for at in line) for line in ours]
    for change, start, end, first, last in SequenceMatcher(None, left, right).get_opcodes():
        if change == "equal":
            yield from zip(theirs[start:end], ours[first:last], strict=True)
            continue
        for line in range(first, last):
            size = len(right[line])
            found = next((at for at in range(start, end) if left[at][:size] == right[line]), None)
            if found is not None and (size > 1 or printed[ours[line][0]].kind == "formula"):
                yield theirs[found][:size], ours[line]
                start = found + 1


def _prefer_earlier(words: Sequence[Word], keys: list[str], matches: Matches) -> None:
    """Work that ends as its question does has two copies of that ending. The first is printed."""
    for start, end in _stretches([match is None for match in matches]):
        while end < len(keys) and matches[end] is not None and keys[start] == keys[end]:
            if words[end].kind == "mark" or (matches[end] or 0) - 1 != matches[start - 1]:
                break
            matches[start], matches[end] = matches[end], None
            start, end = start + 1, end + 1


def _words(document: Document) -> list[Word]:
    return [word for word in words_of(document) if word.kind != "comment"]


class Printed:
    """Which places of a student's sources hold the handout's text. Offsets are unchanged."""

    def __init__(self, document: Document, handout: Sequence[Document]) -> None:
        words = _words(document)
        matches = Handout([word for page in handout for word in _words(page)]).match(words)
        self.matched = sum(match is not None for match in matches)
        self._own: dict[tuple[str, int | None], set[int]] = defaultdict(set)
        for word, match in zip(words, matches, strict=True):
            if match is None:
                place = word.source.path, word.source.cell
                self._own[place].update(range(word.start, word.start + len(word.text)))

    def __contains__(self, form: Form) -> bool:
        """Whether the student wrote none of this formula."""
        own = self._own[form.source.path, form.source.cell]
        return own.isdisjoint(range(*form.span))
