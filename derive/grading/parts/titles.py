"""The titles of a handout's problems, and numbering those that have nothing else."""

import re

from derive.grading.parts.files import Script
from derive.grading.parts.markers import PartMarker
from derive.grading.parts.positions import plain

_BOLD = re.compile(r"\*\*|\\textbf")
_ASIDE = re.compile(r"(?i)(?:\*\*|\\textbf\{)(?:hint|note|remark|[^*}]*[*}]*:)")


def number_problems(handout: Script) -> None:
    """Where nothing else parts the problems, each title starts one, or else each (a)."""
    signs = handout.signs
    firsts = [at for at, sign in signs.items() if sign.kind == "label" and sign.numerals == ("a",)]
    if len(firsts) < 2 or any(map(_parts_problems, signs.values())):
        return
    labels = [at for at, sign in signs.items() if sign.kind == "label"]
    number = 0
    for before, label in zip([-1, *labels], [*labels, len(handout.words)], strict=True):
        if label in labels and label not in firsts:
            continue
        titles = [at for at in range(before + 1, label) if _is_title(handout, at)]
        for at in titles:
            number += 1
            sign = signs.get(at, PartMarker("label"))
            signs[at] = sign._replace(what="problem", numerals=(str(number),))
        if label in firsts and not titles:
            number += 1
            signs[label] = PartMarker("label", "problem", (str(number), "a"))
    signs.update(sorted((at, signs.pop(at)) for at in [*signs]))


def title_key(heading: PartMarker) -> str:
    """Its words, without its number and its points."""
    return plain(re.sub(r"(?i)^(?:problem|question)?[\W\d]*|[(\[].*", "", heading.title))


def _parts_problems(sign: PartMarker) -> bool:
    is_counted = sign.kind == "item" or sign.counted or sign.what == "problem"
    return is_counted or any(map(str.isdigit, sign.numerals))


def _is_title(script: Script, at: int) -> bool:
    """A heading, or the bold words that open a paragraph and are no hint."""
    if at in script.signs:
        sign = script.signs[at]
        return sign.kind == "heading" and not (sign.what or sign.numerals)
    opening = "".join(word.text for word in script.words[at : at + 8])
    is_bold = "\n\n" in script.words[at].gap and _BOLD.match(opening)
    return bool(is_bold) and not _ASIDE.match(opening)
