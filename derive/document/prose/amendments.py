"""Whether words that do not match our patterns still leave a right result as it is."""

import re
from collections.abc import Iterator

from derive.document.prose import phrases
from derive.document.prose.roles import Context, plain_wording, words_in
from derive.document.prose.vocabulary import DOUBTS, GRAMMAR, NEUTRAL, OPERATIONS, UNITS, is_in

_STEM = 6  # letters, so that "finished faster than" echoes "finish faster than"
_CLAUSES = r"[,;:()]"
_SHORT = 7  # words; a sentence of fewer may be an order or a fragment


def echoes_of(question: str) -> frozenset[str]:
    """Three words in a row of the question only say what is asked, whatever they are."""
    return frozenset(_triples(words_in(plain_wording(question).lower())) if question else ())


def units_of(problem: str) -> frozenset[str]:
    """Each spelling of the units that a problem names, as `is_unit` looks them up."""
    words = set(re.findall(r"[a-z]+", problem.lower()))
    named = (unit.split("/") for unit in UNITS if words.intersection(unit.split("/")))
    return frozenset(f"in {word}" for unit in named for word in unit)


def is_unit(word: str, known: frozenset[str]) -> bool:
    return f"in {word}" in known


def is_plain(text: str, known: frozenset[str]) -> bool:
    """Whether each word is harmless or of the problem, in whatever order they stand."""
    return all(
        is_in(word, NEUTRAL) or (is_in(word, known, GRAMMAR) and not _is_changing(word))
        for word in _own_words(text, known)
    )


def is_value_of_something(context: Context, known: frozenset[str]) -> bool:
    """As in "the … is about 6.7%" or "a 6.7% chance that …", whatever the thing is called."""
    lead, tail = without_nearly(context.lead), context.tail
    if any(map(_is_changing, _own_words(lead, known) + _own_words(tail, known))):
        return False
    is_led = re.search(phrases.VALUE_CUE, lead) or is_plain(" ".join(lead.split()[-3:]), known)
    noun = tail.partition(" ")[0]
    is_counted = noun not in GRAMMAR and is_plain(noun, known)
    is_described = is_counted and not re.search(phrases.NEW_CLAUSE, tail)
    return bool(is_led) and (is_described or is_plain(tail, known))


def without_nearly(lead: str) -> str:
    return re.sub(phrases.NEARLY, "", lead).strip()


def _own_words(text: str, known: frozenset[str]) -> list[str]:
    """Without the problem's units, and without what only repeats the question."""
    words = words_in(text)
    triples = enumerate(_triples(words))
    echoed = {at + step for at, triple in triples if triple in known for step in range(3)}
    return [word for at, word in enumerate(words) if at not in echoed and not is_unit(word, known)]


def is_followed_by_method(context: Context) -> bool:
    """As in "O(n), by scanning the list", where nothing stands before it to act on it."""
    is_alone = not (context.lead or context.sequel)
    return is_alone and bool(re.match(phrases.MEANS, context.tail)) and not amends(context.tail)


def is_doubted(context: Context, known: frozenset[str]) -> bool:
    """Whether the words before an equation doubt it, or the last of them acts on it."""
    words = words_in(context.lead)
    is_acted_on = any(is_in(word, OPERATIONS) and word not in known for word in words[-1:])
    return is_acted_on or any(is_in(word, DOUBTS) for word in words)


def is_continued(context: Context, known: frozenset[str]) -> bool:
    """Whether the rest of its sentence may go on with the formula, as "tripled" does."""
    first = words_in(re.split(r"[,;:(]", context.tail)[0])[:1]
    is_unknown = not all(is_in(word, GRAMMAR, NEUTRAL, known) for word in first)
    clause, *rest = re.split(_CLAUSES, context.tail, maxsplit=1)
    is_amended = amends(f"it {clause}") or any(map(amends, rest))
    return context.is_operated_on or is_unknown or is_amended


def points_back(sentence: str) -> bool:
    """To change a formula, a sentence has to point at it, or to be an order or a fragment."""
    words = words_in(sentence)
    return len(words) < _SHORT or _is_changing(words[0]) or bool(re.search(phrases.BACK, sentence))


def amends(sentence: str) -> bool:
    """Whether the sentence, and some clause of it, both points back and could change a formula."""

    def acts(words: str) -> bool:
        return points_back(words) and any(map(_is_changing, words_in(words)))

    is_changing = acts(sentence) and any(map(acts, re.split(_CLAUSES, sentence)))
    return is_changing or bool(re.search(phrases.ANSWER_IN_WORDS, sentence))


def is_said_plainly(context: Context, known: frozenset[str]) -> bool:
    """As in "the … tends to ρσ², and so …": no word beside it, or that points at it, is unknown."""
    clause, *rest = re.split(_CLAUSES, context.tail, maxsplit=1)
    remarks = filter(points_back, rest)
    own = re.split(_CLAUSES, context.lead.rstrip(" ,:"))[-1]
    is_led = not context.unclear_before or (
        re.search(phrases.STATING, context.lead)
        and not any(map(_is_changing, _own_words(own, known)))
        and not is_doubted(context, known)
    )
    is_ended = not is_continued(context, known)
    return bool(is_led) and is_ended and all(is_plain(one, known) for one in (clause, *remarks))


def _is_changing(word: str) -> bool:
    return is_in(word, OPERATIONS, DOUBTS) or not word[0].isalpha()


def _triples(words: list[str]) -> Iterator[str]:
    stems = [word[:_STEM] for word in words]
    return map(" ".join, zip(stems, stems[1:], stems[2:], strict=False))
