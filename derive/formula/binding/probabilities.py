"""P(A | B), p(x | y) and q(z), and sums and averages over the values of a random name."""

from collections.abc import Callable, Iterator, Sequence

from derive.formula.averages import over_support
from derive.formula.binding.binder import Binder
from derive.formula.binding.distributions import bind_distribution
from derive.formula.binding.events import (
    event,
    is_event,
    may_infer,
    owner_of,
    random_name,
    suppose_count,
)
from derive.formula.binding.moments import fit_distributions, moment_of
from derive.formula.caveats import unintended
from derive.formula.errors import NotationError, Span
from derive.formula.habits import DENSITIES, GAUSSIAN_TAIL, OTHER_PROBABILITIES, PROBABILITIES
from derive.formula.operations import Joint
from derive.formula.shapes import SCALAR
from derive.formula.tree import Node, number, walk
from derive.formula.written import Brackets, core, full_name, names_in, possible_calls, ungrouped

Setting = tuple[str, Node]  # a random name, and the written value that it takes


def split_conditions(group: Node) -> tuple[tuple[Node, ...], tuple[Node, ...], tuple[Node, ...]]:
    """The three parts of (a, b | c; θ)."""
    signs = group.data.separators
    bar, end = (signs.find(sign) + 1 or len(group.args) for sign in "|;")
    if end < bar < len(group.args):  # (a; θ | c) is seldom written
        return group.args[:end], group.args[bar:], group.args[end:bar]
    return group.args[: min(bar, end)], group.args[min(bar, end) : end], group.args[end:]


def probability_letter(binder: Binder, head: Node) -> str | None:
    """The joint distribution that `head` is of: "p" for P, Pr, p and f_X; else as written."""
    name = full_name(head) or ""
    stem = name.partition("_")[0]
    is_of_names = head.op == "sub" and all(
        label in binder.scope.distributions or all(map(str.isupper, label))
        for label in head.data.label.replace("|", ",").split(",")
    )
    if name in PROBABILITIES or (is_of_names and stem in PROBABILITIES | DENSITIES):
        return "p"
    if name == GAUSSIAN_TAIL and not binder.scope.infers_random:
        return None
    return name if stem in PROBABILITIES | OTHER_PROBABILITIES else None


def probability(binder: Binder, head: Node, group: Node) -> Node | None:
    """None if it is no probability of random names."""
    letter = probability_letter(binder, head)
    if letter is None or "‖" in group.data.separators:
        return None
    subjects, conditions, parameters = split_conditions(group)
    items = _without_constants(binder, conditions)
    is_capital = (full_name(head) or "")[:1] == "P"
    events = [is_event(binder, item, guess=is_capital) for item in (*subjects, *items)]
    owners = _owners(binder, head, len(events))
    if not (any(events) or may_infer(binder) or owners or _are_random(binder, subjects)):
        return None
    settings = [
        _setting(binder, item, owner, is_one)
        for item, owner, is_one in zip(
            (*subjects, *items), owners or [""] * len(events), events, strict=True
        )
    ]
    is_named = not names_in(group).isdisjoint(binder.scope.distributions)
    # P(T > 1 | L) is a function of L.
    is_held = all(events[: len(subjects)]) and None in settings[: len(subjects)]
    if (
        (all(events) or is_held)
        and letter == "p"
        and (is_named or None in settings or _are_plain(group))
    ):
        both = binder.apply("both", *(event(binder, subject) for subject in subjects))
        if not any(
            binder.is_random(name) or name in binder.scope.definitions for name in both.free
        ):
            return None
        return moment_of(binder, "expectation", [both], items)
    if None in settings:
        return None
    if parameters and not is_named:  # p(x; θ) and p(x; φ) are two distributions
        letter += ";" + ",".join(parameter.key for parameter in parameters)
    return mass(binder, letter, list(filter(None, settings)), len(items), group.span)


def _are_plain(group: Node) -> bool:
    return not any(part.op == "chain" for part in walk(group))


def _are_random(binder: Binder, subjects: Sequence[Node]) -> bool:
    return all(owner_of(binder, full_name(subject) or "") for subject in subjects)


def _owners(binder: Binder, head: Node, count: int) -> list[str]:
    """The X and Y of f_{X,Y}."""
    names = [full_name(arg) or "" for arg in head.args[1:]]
    if not all(name in binder.scope.distributions for name in names):
        names = [part.data for arg in head.args[1:] for part in walk(arg) if part.op == "name"]
    names = names or list(head.data.label.replace("|", "") if head.op == "sub" else "")
    are_random = len(names) == count and all(
        random_name(binder, n, head.span) for n in names if n.isupper()
    )
    return names if are_random and all(map(binder.is_random, names)) else []


def _without_constants(binder: Binder, conditions: Sequence[Node]) -> list[Node]:
    """A declared parameter after the bar, as in p(x | λ), changes nothing."""

    def is_constant(name: str) -> bool:
        found = binder.scope.declared.get(name)
        is_fixed = found is not None and not found.inferred and not owner_of(binder, name)
        return is_fixed and name not in binder.arguments

    return [part for part in conditions if not is_constant(full_name(core(part)) or "")]


def _setting(binder: Binder, item: Node, owner: str, is_one_event: bool) -> Setting | None:
    item = ungrouped(item)
    if item.op == "chain":
        name, value = full_name(item.args[0]), item.args[-1]
        is_fixed = not any(
            binder.is_random(n) and n not in binder.arguments for n in names_in(value)
        )
        if not name or item.data != ("=",) or not is_fixed:
            return None
        is_label = value.op == "number" and value.data in (0, 1)
        return (
            (name, value) if random_name(binder, name, item.span, *["binary"] * is_label) else None
        )
    if is_one_event:
        if not (name := full_name(item)) or event(binder, item).args[0].op != "symbol":
            return None
        return name, number(1)
    name = owner or owner_of(binder, full_name(item) or "") or full_name(item)
    has_index = item.op in ("sub", "example") and not item.free.isdisjoint(binder.indices)
    return (name, item) if name and not has_index and random_name(binder, name, item.span) else None


def mass(
    binder: Binder, letter: str, settings: list[Setting], given: int, span: Span | None
) -> Node:
    """The joint mass or density of the settings, given the last few of them."""
    names = tuple(name for name, _ in settings)
    with binder.setting(prefers_scalars=True):
        values = [binder.bind(value) for _, value in settings]
    named = {name for name in names if name in binder.scope.distributions}
    if len(set(names)) < len(names) or (named and (letter != "p" or len(named) < len(names))):
        raise NotationError("this probability cannot be followed", span)
    for name, value in zip(names, values, strict=True):
        if not binder.solver.match(binder.random_symbol(name).shape, value.shape):
            raise NotationError(f"this is not a value of {name}", value.span or span)
        suppose_count(binder, binder.random_symbol(name), value)
        running = (p for p in walk(value) if p.op in ("index", "variable") and p.data in value.free)
        if not named and any(part.data not in binder.marginals for part in running):
            raise NotationError(f"nothing says which values {name} takes", span)
    if binder.guesses:
        fit_distributions(binder, named)
    node = binder.apply("mass", *values, data=Joint(letter, names, given), span=span)
    laws = (binder.scope.distributions[name] for name in named)
    has_parents = any(binder.is_random(name) for law in laws for name in names_in(law))
    return binder.apply("estimated", node) if has_parents else node


def calls_in(binder: Binder, written: Node) -> Iterator[tuple[str, Node, Node]]:
    """Each probability that `written` holds, as its letter, its head and its bracket."""
    for head, group in possible_calls(written):
        if letter := probability_letter(binder, head):
            yield letter, head, group


def marginal(binder: Binder, written: Node, *, has_ends: bool = False) -> Node | None:
    """A sum or an integral over every value of a random name, if `written` is one."""
    letter, body = written.data, written.args[0]
    owner = _summed_name(binder, letter, body)
    if not owner or (has_ends and owner in binder.scope.distributions):
        return None
    if has_ends:
        binder.caveats.append(unintended(f"{letter} runs over every value of {owner}"))
    if any(
        p.op in ("sub", "example")
        and letter in p.free - p.args[0].free
        and not probability_letter(binder, p)
        for p in walk(body)
    ):
        raise NotationError(f"{letter} is both a random value and an index", written.span)
    return over_values(binder, [(letter, owner)], lambda: binder.bind(body)).placed(written.span)


def _summed_name(binder: Binder, letter: str, body: Node) -> str:
    """The random name that takes the value `letter` in one of the body's probabilities."""
    for _, head, group in calls_in(binder, body):
        if binder.knows(full_name(head) or "") and not group.data.separators.count("|"):
            continue
        owners = _owners(binder, head, len(group.args))
        for place, item in enumerate(group.args):
            if item.op == "chain" and item.data == ("=",) and full_name(item.args[1]) == letter:
                name = full_name(item.args[0]) or ""
            elif full_name(item) == letter:
                name = (
                    owners[place]
                    if owners
                    else owner_of(binder, letter) or letter.removesuffix("′")
                )
            else:
                continue
            if name and random_name(binder, name, item.span):
                return name
    return ""


def over_values(
    binder: Binder, letters: Sequence[tuple[str, str]], body: Callable[[], Node]
) -> Node:
    """The sum of `body` as each letter runs over the values of its random name."""
    if not letters:
        return body()
    (letter, owner), *others = letters
    source = binder.random_symbol(owner)
    if is_event(binder, Node("name", (), owner)):
        raise NotationError(f"{owner} is an event, and has no values to sum over", None)
    with (
        binder.real_variable(letter, source.shape) as value,
        binder.setting(marginals=binder.marginals | {value.data}),
    ):
        inner = over_values(binder, others, body)
    if owner not in binder.scope.distributions:
        return binder.apply("marginal", inner, source, data=value.data)
    law = bind_distribution(binder, binder.scope.distributions[owner])
    if binder.errors or (source.shape != SCALAR and law.shape != source.shape):
        raise NotationError(f"a sum over the values of {owner} cannot be followed", None)
    return over_support(inner, value, law)


def weighted(binder: Binder, written: Node, subscript: Node) -> Node | None:
    """E_q[f], E_{q(z | x)}[f] or E_{z ∼ q}[f], unless the subscript names no probability."""
    body, *others = written.args
    drawn: tuple[Node, ...] = ()
    if subscript.op == "chain" and subscript.data == ("∼",):
        first, subscript = subscript.args
        drawn = first.args if first.op == "group" else (first,)
    call = _weight(binder, subscript, body, drawn)
    if call is None or any(other.op != "under" for other in others):
        return None
    names = [full_name(subject) or "" for subject in split_conditions(call[1])[0]]
    if not all(name and random_name(binder, name, written.span) for name in names):
        return None

    def term() -> Node:
        weight = probability(binder, *call)
        if weight is None:
            raise NotationError("this distribution cannot be followed", written.span)
        return binder.apply("mul", weight, binder.bind(body))

    return over_values(binder, [(name, name) for name in names], term)


def _weight(
    binder: Binder, subscript: Node, body: Node, drawn: tuple[Node, ...]
) -> tuple[Node, Node] | None:
    """The head and the bracket of the probability that an E is taken under."""
    if subscript.op == "product":
        return next(((head, group) for _, head, group in calls_in(binder, subscript)), None)
    letter = probability_letter(binder, subscript)
    if letter is None or (letter == "p" and not may_infer(binder) and not drawn):
        return None
    if drawn:
        return subscript, Node("group", drawn, Brackets("(", "," * (len(drawn) - 1)))
    random = [Node("name", (), name) for name in body.free if binder.is_random(name)]
    if len(random) == 1 and not may_infer(binder):
        return subscript, Node("group", tuple(random), Brackets("(", ""))
    if may_infer(binder) or any(map(binder.is_random, body.free)):
        raise NotationError(f"nothing says what {letter} is a distribution of", body.span)
    return None
