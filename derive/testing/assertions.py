"""The three assertions."""

import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from derive.api.inputs import Formula, Givens, as_lines, as_text, scope_of
from derive.api.leftovers import read_one
from derive.api.verifying import verify
from derive.compare.counterexamples import describe
from derive.compare.findings import Counterexample
from derive.compare.values import compare_at
from derive.formula.binding.calculus import is_variable
from derive.formula.building import apply, conformed
from derive.formula.doubts import Doubt
from derive.formula.errors import InputError, ShapeError
from derive.formula.scope import Scope
from derive.formula.tree import Node
from derive.isolation import isolated
from derive.judge.answers.references import Guide
from derive.notation.printing.printer import to_unicode
from derive.testing.autograd import backward_of, returns_objective, with_upstream
from derive.testing.batches import Axes, split_batches
from derive.testing.calling import Caller, Meanings
from derive.testing.libraries import is_layer
from derive.testing.messages import report
from derive.testing.pins import SCALES, Pins
from derive.testing.results import Wanted
from derive.testing.trials import Bench
from numeric.balls.values import to_text

_BARS, _DOT = Doubt.BARS_ARE_ENTRYWISE, Doubt.DOT_IS_ENTRYWISE
_ENTRYWISE = ((_BARS,), (_DOT,), (_BARS, _DOT))


@isolated()
def assert_equivalent(
    a: Formula,
    b: Formula,
    given: Givens = (),
    *,
    values: Mapping[str, Any] | None = None,
    sizes: Mapping[str, int] | None = None,
) -> None:
    """Fail unless formula `a` equals formula `b`, which is the one trusted.

    A tuple of formulas is compared with a tuple, member by member. `values` and `sizes` narrow
    the claim to some data or some sizes.
    """
    __tracebackhide__ = True
    givens = split_batches(as_lines(given))[0]  # what holds for one member holds for all
    if len(_several(a)) != len(_several(b)):
        raise AssertionError(f"{len(_several(a))} formulas are compared with {len(_several(b))}")
    for first, second in zip(_several(a), _several(b), strict=True):
        verdict = None if values or sizes else verify(first, second, [*as_text(first)[1], *givens])
        # An answer must be worked out, but a formula that is merely equal need not be.
        if verdict is None or verdict.mistake == "unevaluated":
            fault = _difference(first, second, givens, values or {}, sizes or {})
        else:
            fault = "" if verdict else str(verdict)
        if fault:
            texts = [as_text(formula)[0] for formula in (first, second)]
            pins = "".join(f", {k}={v!r}" for k, v in (("values", values), ("sizes", sizes)) if v)
            again = f"assert_equivalent({texts[0]!r}, {texts[1]!r}, given={givens!r}{pins})"
            heading = f"{texts[0]} is not shown to equal {texts[1]}"
            raise AssertionError(f"{heading}\n{fault}\nTo reproduce:\n    {again}")


def _difference(
    a: Formula, b: Formula, givens: list[str], values: Mapping[str, Any], sizes: Mapping[str, int]
) -> str:
    scope, (trusted, other) = _read([b, a], givens)
    pins = Pins(scope, values, sizes)
    pins.require_all_used()
    pair = conformed(trusted, other)
    if pair is None:
        return f"incorrect: it is {other.shape.describe()}, not {trusted.shape.describe()}."
    finding = compare_at(*pair, scope, (one.first for one in pins.points(pair)), points=40)
    if finding.differs:
        smaller = compare_at(*pair, scope, (one.first for one in pins.small_points()), points=40)
        finding = smaller if smaller.point else finding
    if finding.differs and finding.point:
        expected, found = (to_text(finding.point.value(node)) for node in pair)
        return f"incorrect: {Counterexample(describe(finding.point, *pair), expected, found)}"
    return (
        ""
        if finding.agrees
        else f"{'incorrect' if finding.differs else 'undecided'}: {finding.reason}."
    )


@isolated()
def assert_implements(
    function: Callable[..., Any],
    formula: Formula,
    given: Givens = (),
    *,
    args: Meanings | None = None,
    values: Mapping[str, Any] | None = None,
    sizes: Mapping[str, int] | None = None,
    rtol: float | None = None,
    scales: tuple[float, float] = SCALES,
    tensors: str | None = None,
) -> None:
    """Fail unless `function` returns the value of `formula`, at several unequal sizes.

    The function is called with its own parameters, by name, and vectors are 1-D. `args` says
    what a parameter stands for, where its name does not. `values` and `sizes` pin data. `rtol`
    allows more error than rounding explains. A tuple of formulas matches a tuple result, and
    None in it skips a member. A dict of formulas matches those keys of a dict.

    A PyTorch or JAX function gets its own kind of tensor, which `tensors` can name. `scales` are
    the smallest and the largest size of the inputs that are tried.
    """
    __tracebackhide__ = True
    given, batched = split_batches(as_lines(given))
    members = _several(formula)
    keys = list(formula) if isinstance(formula, Mapping) else []

    def bench(scope: Scope, nodes: list[Node]) -> Bench:
        remaining = iter(nodes)
        wanted = [None if member is None else next(remaining) for member in members]
        pins = Pins(scope, values or {}, sizes or {}, batched, scales)
        caller = Caller(function, pins, args or {}, nodes, tensors)
        caller.choose_library()
        return Bench(caller, Wanted(wanted, _is_several(formula), keys), rtol)

    _check([member for member in members if member is not None], given, bench)


@isolated()
def assert_gradient(
    function: Callable[..., Any],
    objective: Formula,
    wrt: str | Sequence[str],
    given: Givens = (),
    *,
    args: Meanings | None = None,
    values: Mapping[str, Any] | None = None,
    sizes: Mapping[str, int] | None = None,
    rtol: float | None = None,
    scales: tuple[float, float] = SCALES,
    tensors: str | None = None,
    autograd: bool | None = None,
) -> None:
    """Fail unless `function` returns the gradient of `objective` by `wrt`.

    With a tuple for `wrt`, it returns a gradient for each, in a tuple or a dict. It may return the
    objective's value first, as SciPy's `jac=True` asks. A PyTorch or JAX function may instead
    return the objective itself, of any shape: then its autograd or custom backward is checked.
    `autograd` says which, where it cannot be told. The other options are those of
    `assert_implements`.
    """
    __tracebackhide__ = True
    given, batched = split_batches(as_lines(given))

    def caller_for(scope: Scope, axes: Mapping[str, Axes], formulas: list[Node]) -> Caller:
        pins = Pins(scope, values or {}, sizes or {}, axes, scales)
        return Caller(function, pins, args or {}, formulas, tensors)

    def bench(scope: Scope, nodes: list[Node]) -> Bench:
        (body,), by_autograd = nodes, autograd
        variables = [_variable(body, name, scope) for name in _several(wrt)]
        if by_autograd is None and any(map(sys.modules.get, ("torch", "jax"))):
            with suppress(InputError):  # a gradient may need fewer names than its objective
                by_autograd = returns_objective(caller_for(scope, batched, nodes), body, variables)
        if by_autograd or (by_autograd is None and is_layer(function)):
            scope, axes, upstream = with_upstream(scope, batched, body)
            caller = caller_for(scope, axes, nodes)
            caller.choose_library()
            return Bench(caller, backward_of(caller, body, variables, upstream), rtol)
        gradients = [_gradient(body, variable) for variable in variables]
        caller = caller_for(scope, batched, gradients)
        caller.choose_library()
        keys = [variable.data or to_unicode(variable) for variable in variables]
        return Bench(caller, Wanted(gradients, _is_several(wrt), keys, body), rtol)

    _check([objective], given, bench)


def _check(
    formulas: list[Formula], given: Givens, bench_for: Callable[[Scope, list[Node]], Bench]
) -> None:
    """In a formula for array code, |x| is as often entrywise as it is a length, and x · y as it
    is an inner product. Either will do."""
    __tracebackhide__ = True
    scope, nodes = _read(formulas, given)
    bench = bench_for(scope, nodes)
    if not (failure := bench.first_failure()):
        return
    for doubts in _ENTRYWISE:
        with suppress(InputError):
            scope, entrywise = _read(formulas, given, *doubts)
            if entrywise != nodes and not bench_for(scope, entrywise).first_failure():
                return
    smallest = bench.shrunk(failure)
    raise AssertionError(report(bench, smallest)) from smallest.error


def _variable(body: Node, wrt: Formula, scope: Scope) -> Node:
    text = as_text(wrt)[0]
    reading = read_one(text, scope, place="wrt")
    variable = reading.nodes[0]
    if not is_variable(variable) or variable.free.isdisjoint(body.free):
        names = ", ".join(sorted(body.free))
        raise InputError(f"the objective does not depend on {text}", hint=f"It holds {names}.")
    return variable


def _gradient(body: Node, variable: Node) -> Node:
    try:
        return apply("derivative", body, variable)
    except ShapeError as error:
        raise InputError(f"in the objective: {error.message}") from None


def _is_several(formula: Formula) -> bool:
    return isinstance(formula, tuple | list | Mapping)


def _several(formula: Formula) -> list[Formula]:
    if isinstance(formula, Mapping):
        return list(formula.values())
    return list(formula) if _is_several(formula) else [formula]


def _read(formulas: list[Formula], given: Givens, *chosen: Doubt) -> tuple[Scope, list[Node]]:
    """The formulas in one scope, in which any name that the givens lack is inferred."""
    texts, nodes = [as_text(formula) for formula in formulas], []
    scope = scope_of(given, [line for _, implied in texts for line in implied])
    for text, _ in texts:
        reading = read_one(text, scope, guide=Guide(chosen=chosen))
        scope = reading.scope
        nodes.append(reading.nodes[0])
    return scope, nodes
