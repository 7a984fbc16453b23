"""A topic's results by another road: SymPy's solution of ∇ = 0, or a numerical integral."""

import re

from derive.compare.identities import compare
from derive.formula.building import apply
from derive.formula.distributions import distribution, support
from derive.formula.errors import InputError
from derive.formula.tree import INFINITY, MINUS_INFINITY, Node, substitute, variable
from derive.symbolic.errors import OutOfReach
from derive.symbolic.records import Explicit
from derive.topics.sizing import axes_of, sizes_for, usual_size
from derive.topics.teaching import Lesson, Posterior
from numeric.checks import Check, Status
from numeric.wording import listed


def at_size(lesson: Lesson, size: str | tuple[int, int]) -> Explicit:
    text = size if isinstance(size, str) else "x".join(map(str, size))
    found = re.fullmatch(r"\s*(\d{1,9})\s*[xX×*,]\s*(\d{1,9})\s*", text)
    if found is None:
        raise InputError(f"“{text}” is not a size", hint="Write rows x columns, as in 3x2.")
    if lesson.objective is None or not lesson.optimum:
        hint = "Leave --size out."
        raise InputError("this topic has no closed-form optimum to solve for at a size", hint=hint)
    try:
        return _solved(lesson, int(found[1]), int(found[2]))
    except OutOfReach as reason:
        hint = "Try a smaller size, such as 3x2."
        raise InputError(f"SymPy cannot solve this at {text}: {reason}", hint=hint) from None


def _solved(lesson: Lesson, rows: int, columns: int) -> Explicit:
    sizes = sizes_for(lesson, rows, columns)
    from derive.symbolic.bridge.explicit import solve_by_entries

    assert lesson.objective
    return solve_by_entries(lesson.objective, lesson.optimum, lesson.derivation.scope, sizes)


def confirmation(lesson: Lesson) -> Check:
    derivation = lesson.derivation
    try:
        explicit = derivation.explicit or _solved(lesson, *usual_size(lesson))
    except (OutOfReach, InputError) as reason:
        words = reason.message if isinstance(reason, InputError) else reason
        return Check("SymPy", "skipped", f"not solved entry by entry: {words}")
    size = " × ".join(str(axis.at(explicit.sizes)) for axis in axes_of(lesson))
    labels = listed([derivation.unicode(result.label) for result in lesson.optimum])
    outcomes: dict[bool | None, tuple[Status, str]] = {
        True: ("ok", f"gives exactly this {labels}"),
        False: ("failed", f"does not give this {labels}"),
        None: ("skipped", f"gives a form that could not be compared with this {labels}"),
    }
    status, verdict = outcomes[explicit.confirmed]
    return Check("SymPy", status, f"solving ∇ = 0 entry by entry at {size} {verdict}")


def by_bayes_rule(lesson: Lesson) -> Check:
    """The steps show each posterior only up to a factor. This finds the factor too."""
    scope, name = lesson.derivation.scope, "Bayes' rule"
    for posterior in lesson.posteriors:
        found = compare(_normalised(posterior), posterior.result.value, scope, points=1)
        if not found.agrees:
            label = lesson.derivation.unicode(posterior.result.label)
            return Check(name, "failed" if found.differs else "skipped", f"{label}: {found.reason}")
    return Check(
        name, "ok", "prior times likelihood, over its numerical integral, is the posterior"
    )


def _normalised(posterior: Posterior) -> Node:
    joint, unknown, (_, density, *_) = posterior
    is_named = density.op == "call"  # the other kind is Gaussian
    law = distribution(density.data, *density.args[2:]) if is_named else None
    ends = support(law) if law else (MINUS_INFINITY, INFINITY)
    body = substitute(joint, unknown.data, variable("θ′"))
    return apply("div", joint, apply("integral", body, *ends, data="θ′"))
