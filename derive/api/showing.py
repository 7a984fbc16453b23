"""A topic's derivation, with SymPy's confirmation and the numeric cross-check."""

from collections.abc import Mapping
from pathlib import Path

from derive.evaluate.survey import Survey
from derive.formula.distributions import DISTRIBUTIONS
from derive.isolation import isolated
from derive.symbolic.records import Derivation
from derive.topics import read_topic
from derive.topics.confirming import at_size, by_bayes_rule, confirmation
from derive.topics.conventions import Conventions
from derive.topics.teaching import teach


@isolated()
def show(
    topic: str | Path,
    *,
    size: str | tuple[int, int] | None = None,
    names: Mapping[str, str] | str | None = None,
    scale: str | None = None,
    degree: int | None = None,
) -> Derivation:
    """Work through a built-in topic, or a topic file. Raises `InputError`.

    `size`, such as "3x2", adds SymPy's entry-by-entry solution as `.explicit`. `names`, such as
    {"w": "theta"}, and `scale`, such as "1/(2n)", are a course's own conventions.
    """
    found = read_topic(topic)
    scale = None if scale is None else str(scale)
    lesson = teach(found, Conventions(found, names, scale, degree))
    derivation = lesson.derivation
    if size is not None:
        derivation.explicit = at_size(lesson, size)
    if lesson.objective and lesson.optimum:
        derivation.confirmations.append(confirmation(lesson))
    if lesson.posteriors:
        derivation.confirmations.append(by_bayes_rule(lesson))
    first = derivation.results[0].value
    if derivation.scope.assumptions or Survey(first).free_indices:
        return derivation  # seeded data cannot stand for it
    if first.op == "call" and first.data in DISTRIBUTIONS:
        return derivation  # a named density is no formula of ours to run
    from derive.api.crosschecking import quick_crosscheck  # slow to load

    if check := quick_crosscheck(derivation):
        derivation.confirmations.append(check)
    return derivation
