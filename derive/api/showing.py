"""A topic's derivation, with SymPy's confirmation and the numeric cross-check."""

import re
from collections.abc import Mapping
from pathlib import Path

from derive.evidence.sampling import Sizes
from derive.formula.errors import InputError
from derive.formula.shapes import Size
from derive.notation.givens import read_givens
from derive.symbolic.records import Derivation, Explicit
from derive.topics import read_topic
from derive.topics.conventions import Conventions
from derive.topics.teaching import Lesson, teach
from numeric.checks import Check, Status
from numeric.wording import listed

MAX_ROWS, MAX_COLUMNS = 10, 5
USUAL_COLUMNS = 2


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
        derivation.explicit = _at_size(lesson, size)
    if lesson.objective and lesson.optimum:
        derivation.confirmations.append(_confirmation(lesson))
    derivation.confirmations += _crosscheck(derivation)
    return derivation


def explicit_solution(topic: str | Path, rows: int, columns: int) -> Explicit:
    """SymPy's own solution of a topic's ∇ = 0, with that many examples and weights."""
    return _at_size(teach(read_topic(topic)), (rows, columns))


def _at_size(lesson: Lesson, size: str | tuple[int, int]) -> Explicit:
    from derive.symbolic.bridge.entries import OutOfReach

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
    sizes = _sizes(lesson, rows, columns)
    from derive.symbolic.bridge.explicit import solve_by_entries

    assert lesson.objective
    return solve_by_entries(lesson.objective, lesson.optimum, lesson.derivation.scope, sizes)


def _axes(lesson: Lesson) -> tuple[Size, ...]:
    """The axes that N and D measure: as the topic says, or else those of its first matrix."""
    if lesson.axes:
        return read_givens([f"A: ({') x ('.join(lesson.axes)})"]).declared["A"].shape
    assert lesson.objective
    scope, unknown = lesson.derivation.scope, lesson.optimum[0].value.shape.rows
    shapes = [d.shape for name, d in scope.declared.items() if name in lesson.objective.free]
    tall = (shape.rows for shape in shapes if shape.rows.names and shape.rows != unknown)
    return next((shape for shape in shapes if shape.is_matrix), (next(tall, unknown), unknown))


def _sizes(lesson: Lesson, rows: int, columns: int) -> Sizes:
    if rows > MAX_ROWS or columns > MAX_COLUMNS:
        hint = f"The most is {MAX_ROWS}x{MAX_COLUMNS}: past that the solution runs to pages."
        raise InputError(f"{rows}x{columns} is too large to write out", hint=hint)
    sizes = _fitted(lesson, rows, columns)
    for axis, length, word in zip(_axes(lesson), (rows, columns), ("rows", "columns"), strict=True):
        if length < 1 or axis.at(sizes) != length:
            fixed = "at least 1" if length < 1 else axis.at(sizes)
            raise InputError(f"here the number of {word} must be {fixed}, not {length}")
    if reason := _broken_relation(lesson, sizes):
        if rows < columns:
            reason = "with fewer rows than columns, ∇ = 0 has no single solution"
        hint = f"Try {_fewest_rows(lesson, columns)}x{columns}."
        raise InputError(f"{rows}x{columns} will not do: {reason}", hint=hint)
    return sizes


def _fitted(lesson: Lesson, *lengths: int) -> Sizes:
    pairs = zip(_axes(lesson), lengths, strict=True)
    own = {name: length - axis.offset for axis, length in pairs for name in axis.names[:1]}
    return own | {name: 2 for name in lesson.derivation.scope.sizes if name not in own}


def _fewest_rows(lesson: Lesson, columns: int) -> int:
    tall, wide = _axes(lesson)
    if tall == wide or not tall.names:
        return columns if tall.names else tall.offset
    counts = range(columns + 1, MAX_ROWS + 1)
    allowed = (n for n in counts if not _broken_relation(lesson, _fitted(lesson, n, columns)))
    return next(allowed, columns + 1)


def _broken_relation(lesson: Lesson, sizes: Sizes) -> str | None:
    for relation in lesson.derivation.scope.relations:
        if not relation.holds_at(sizes):
            larger, smaller, margin = relation
            return f"it is given that {larger} {'>' if margin else '≥'} {smaller}"
    return None


def _confirmation(lesson: Lesson) -> Check:
    from derive.symbolic.bridge.entries import OutOfReach

    derivation, (tall, wide) = lesson.derivation, _axes(lesson)
    columns = USUAL_COLUMNS if wide.names else wide.offset
    rows = _fewest_rows(lesson, columns)
    try:
        explicit = derivation.explicit or _solved(lesson, rows, columns)
    except (OutOfReach, InputError) as reason:
        words = reason.message if isinstance(reason, InputError) else reason
        return Check("SymPy", "skipped", f"not solved entry by entry: {words}")
    size = " × ".join(str(axis.at(explicit.sizes)) for axis in (tall, wide))
    labels = listed([derivation.unicode(result.label) for result in lesson.optimum])
    outcomes: dict[bool | None, tuple[Status, str]] = {
        True: ("ok", f"gives exactly this {labels}"),
        False: ("failed", f"does not give this {labels}"),
        None: ("skipped", f"gives a form that could not be compared with this {labels}"),
    }
    status, verdict = outcomes[explicit.confirmed]
    return Check("SymPy", status, f"solving ∇ = 0 entry by entry at {size} {verdict}")


def _crosscheck(derivation: Derivation) -> list[Check]:
    from derive.api.crosschecking import quick_crosscheck

    check = quick_crosscheck(derivation)
    return [check] if check else []
