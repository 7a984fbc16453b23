"""Answers that are words: true or false, yes or no, and "I don't know"."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from derive.document.prose import phrases
from derive.document.prose.roles import plain_wording
from derive.document.prose.vocabulary import DOUBTS, GRAMMAR


class Truth(NamedTuple):
    word: str
    affirms: bool
    is_firm: bool  # nothing that follows takes it back, or limits it


def is_no_answer(text: str) -> bool:
    return text.strip().lower().rstrip(".").replace("’", "'") in phrases.NO_ANSWER


def truth_in(text: str, question: str = "") -> Truth | None:
    """A plain verdict at the start counts, or else one in the last sentence. Reasons do not."""
    text = re.sub(phrases.INITIAL, _spelt_out, re.sub(r"\A\s*[-+*] ", "", text))
    text = re.sub(phrases.SET_APART, r"\g<0>.", text)
    # The question's own last stop may have been left behind.
    plain = plain_wording(text).lstrip(" \n.:'").rstrip().lower()
    asked = re.match(phrases.TRUTH_QUESTION, plain)
    said = re.compile(phrases.TRUTH).match(plain, asked.end() if asked else 0)
    if not said and question and "?" not in question:
        said = re.match(phrases.ASSENT, plain)
    before = ""
    if not said and (said := re.search(phrases.CLOSING_TRUTH, plain)):
        before = plain[asked.end() if asked else 0 : said.start()]
    if not said:
        return None
    affirms = (phrases.TRUTHS | phrases.ASSENTS)[said["word"]]
    return Truth(said["word"], affirms, _is_firm(affirms, before, plain[said.end() :]))


def _spelt_out(initial: re.Match[str]) -> str:
    return "True." if initial["letter"] == "T" else "False."


def _is_firm(affirms: bool, before: str, rest: str) -> bool:
    others = re.sub(phrases.ATTRIBUTE, "", f"{before}. {rest}")
    later = (
        phrases.TRUTHS[word] != bool(denial)
        for denial, word in re.findall(phrases.LATER_TRUTH, others)
    )
    doubts = [phrases.SECOND_THOUGHT, phrases.RETRACTING, *[phrases.RESERVATION] * affirms]
    doubts += [phrases.AFTER_ALL] * (not affirms)
    rest = rest if affirms else re.sub(phrases.DENIAL, "", rest)
    return all(other == affirms for other in later) and not any(re.search(d, rest) for d in doubts)


def echoed_truth(text: str, question: str) -> Truth | None:
    """The "they are not disjoint" or "they are not" that answers "Are they disjoint?"."""
    asked = re.findall(phrases.YES_OR_NO, " ".join(plain_wording(question).lower().split()))
    plain = " ".join(plain_wording(text).lower().split())
    if re.search(f"{phrases.SECOND_THOUGHT}|{phrases.RETRACTING}", plain):
        return None
    untrue = re.match(phrases.UNTRUE, plain)
    if untrue and (not asked or re.search(phrases.ASKS_IF_TRUE, asked[0][1])):
        return Truth(untrue[0].strip(), False, _is_firm(False, "", plain[untrue.end() :]))
    if len(asked) != 1:
        return None
    verb, wording = asked[0]
    if re.search(phrases.NOT_PLAINLY_ASKED, wording):
        return None
    words = _words(wording)
    clauses = [
        (clause, affirms)
        for clause in re.split(phrases.CLAUSE_END, plain)
        if not re.search(phrases.HYPOTHETICAL, _beside(clause, wording))
        for affirms in _echoes(clause, verb, words, {*_words(question.lower())})
    ]
    if short := re.match(phrases.SHORT_ANSWER, plain):
        clauses.insert(0, (short[0], not short["denial"]))
    if len({affirms for _, affirms in clauses}) != 1:
        return None
    stated, affirms = [clause for clause, _ in clauses], clauses[0][1]
    # Other things may be said to have the property on the way, so the last word is what counts.
    subjects = "|".join([phrases.PRONOUN, *(rf"\b{w}\b" for w in words[:-1] if w not in GRAMMAR)])
    is_ours = short or words[0] == "you" or re.search(subjects, stated[-1])
    if not (is_ours and _opens_or_closes(plain, stated)):
        return None
    before, _, rest = plain.partition(stated[0])
    lead = re.split(phrases.CONCLUSION, before)[-1]
    # Any doubt in its sentence may undo it, but for the denial that it consists of.
    own = (clause if affirms else re.sub(phrases.DENIED, "", clause, count=1) for clause in stated)
    doubts = DOUBTS.intersection(_words(_beside(" ".join([lead, *own]), wording))) - {verb}
    if doubts or not _is_firm(affirms, before, rest):
        return None
    return Truth(stated[-1].strip(), affirms, True)


def _echoes(clause: str, verb: str, words: list[str], whole: set[str]) -> Iterator[bool]:
    """For each place where the clause says or denies what is asked, whether it says so.

    `words` are those of what is asked, and `whole` those of the question around it.
    """
    # What is asked is the last word, or any word with the preposition that it takes.
    pairs = (f"{a} {b}" for a, b in pairwise(words) if b in ("on", "of", "to") and a not in GRAMMAR)
    found = list(re.finditer(phrases.ECHO.format("|".join([words[-1], *pairs])), clause))
    yield from (not echo["denial"] for echo in found)
    if found:
        return
    if denial := re.search(phrases.DENIED_VERB, clause):
        # To deny a part of it, as "it does not apply" does, is to deny all of it.
        denied, left = [w for w in _words(clause[denial.end() :]) if w not in GRAMMAR], iter(words)
        is_whole = [w for w in denied if w in words] == [
            w for w in words if w not in GRAMMAR
        ] and whole.issuperset(denied)
        yield from [False] * (bool(denied) and (is_whole or all(word in left for word in denied)))
    elif verb.startswith("do") and re.search(phrases.SAID_TO.format(words[-1]), clause):
        yield True
    elif words[0] == "you" and (said := re.fullmatch(phrases.WE_DO, clause)):
        # "Do you agree with this?" may be answered by its verb, or by all of it.
        yield from [True] * (verb == "do" and _words(said[1]) in (words[1:], _verb_alone(words)))


def _verb_alone(words: list[str]) -> list[str]:
    """The verb after "you", if what follows it only points at something."""
    return words[1:2] if not {"this", "that"}.isdisjoint(words[3:4]) else []


def _words(text: str) -> list[str]:
    return re.findall(r"[a-z']+", text)


def _beside(clause: str, question: str) -> str:
    """The clause without the runs of three words or more that it has from the question."""
    words, asked = clause.split(), " ".join(question.split()).join("  ")
    runs = (at for at in range(len(words) - 2) if " ".join(words[at : at + 3]).join("  ") in asked)
    echoed = {at + step for at in runs for step in range(3)}
    return " ".join(word for at, word in enumerate(words) if at not in echoed)


def _opens_or_closes(text: str, clauses: list[str]) -> bool:
    """A clause in the middle of an argument may be about anything."""
    before, after = text.partition(clauses[0])[0], text.rpartition(clauses[-1])[2]
    opens = not re.search("[a-z]", before) and re.match(phrases.OPENING_SUBJECT, clauses[0])
    return bool(opens) or not re.search(r"[.;]\W+[a-z]", after)
