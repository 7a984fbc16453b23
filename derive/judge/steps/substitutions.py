"""The scopes in which a claim may have been meant.

A document's definitions may or may not apply to a later line: y = Xβ + ε holds in a proof about
bias, but not under a derivative by β. So a claim is tried with several choices of them.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from derive.formula import habits
from derive.formula.names import other_case
from derive.formula.operations import OPTIMA
from derive.formula.tree import Node, walk
from derive.formula.written import full_name
from derive.judge.steps.claims import StepClaim
from derive.judge.steps.functions import function_stem
from derive.judge.steps.memory import Meaning, Memory
from derive.judge.steps.patterns import derivatives, has_moment, letters, loosely, names_in

MAX_DEFINITIONS = 14
MAX_SUBSTITUTIONS = 7
MAX_PARTS = 600  # of the definitions in a claim, each counted as often as it is used
Chosen = dict[str, Meaning]


class Substitution(NamedTuple):
    meanings: Chosen
    values: bool = False  # whether left sides such as Var(y) are replaced by their latest form
    stale: bool = False  # it passes over a form that a slip led to
    fresh: frozenset[str] = frozenset()  # the letters that it leaves to the new forms alone

    def covers(self, other: "Substitution") -> bool:
        """Whether this applies every definition that `other` does."""
        is_within = all(self.meanings.get(name) is m for name, m in other.meanings.items())
        return is_within and self.values == other.values


def substitutions(
    claim: StepClaim, trees: Sequence[Node], memory: Memory
) -> Iterator[Substitution]:
    """The likeliest first: those that leave the old forms and the new with the same names."""
    ranked = _ranked(claim, trees, memory)
    yield (first := next(ranked))
    others = list(ranked)
    is_converse = claim.sign == "⇐"  # it would only restate the equation that it is to prove
    parts = (node for tree in trees for node in walk(tree) if node is not trees[0])
    if not is_converse and any(node in memory.values for node in parts):
        yield from (one._replace(values=True, fresh=frozenset()) for one in [first, *others[:1]])
    yield from others


def _ranked(claim: StepClaim, trees: Sequence[Node], memory: Memory) -> Iterator[Substitution]:
    """One that cannot be bettered comes at once, since it usually settles the claim."""
    found: list[tuple[int, Substitution]] = []
    first = None
    for distance, substitution in _measured(claim, trees, memory):
        found.append((distance, substitution))
        if not distance and not first:
            yield (first := substitution)
    found.sort(key=lambda pair: pair[0])
    for place, (distance, substitution) in enumerate(found):
        is_near = place < MAX_SUBSTITUTIONS and distance <= found[0][0] + 2
        if substitution is not first and (is_near or not substitution.meanings):
            yield substitution


def _measured(
    claim: StepClaim, trees: Sequence[Node], memory: Memory
) -> Iterator[tuple[int, Substitution]]:
    """Each one with its distance: the letters that one side lacks, a new one counting twice."""
    sides = trees[: claim.split], trees[claim.split :]
    has_derivative, given = any(map(derivatives, trees)), loosely(memory.givens.names())
    used = frozenset[str]().union(*(tree.free for tree in sides[0]))
    given |= loosely(memory.law_letters(used) - used)
    given |= {habits.ENTROPY.lower()} if memory.densities else set()
    if any(map(has_moment, trees)):
        given |= loosely({habits.EXPECTATION})
    seen = set()
    fixed = _variables(trees) | (claim.variables - substituted(claim, memory))
    for chosen, stale in _choices(claim, trees, memory, fixed):
        key = frozenset(map(id, chosen.values()))
        if key not in seen and (not chosen or _written_out(trees, chosen, memory) <= MAX_PARTS):
            before, after = (_letters(part, chosen, memory) for part in sides)
            distance = 2 * len(after - before) + (0 if has_derivative else len(before - after))
            yield distance, Substitution(chosen, False, stale, after - before - given)
        seen.add(key)


def substituted(claim: StepClaim, memory: Memory) -> set[str]:
    """The u of u = g(x), where a constant of integration is free of both."""
    defined = claim.variables & memory.meanings.keys() if claim.sign == "+" else ()
    return {n for n in defined if memory.names(memory.meanings[n][-1].form) & claim.variables - {n}}


def _written_out(trees: Sequence[Node], chosen: Chosen, memory: Memory) -> int:
    """How many parts the chosen definitions add to the trees. It can double at every level."""
    sizes: dict[str, int] = {}

    def added(tree: Node) -> int:
        used = (full_name(part) for part in walk(tree) if part.op in ("name", "sub"))
        return sum(
            size(name)
            for found in used
            if found
            for name in {found, other_case(found)} & chosen.keys()
        )

    def size(name: str) -> int:
        if name not in sizes:
            body, sizes[name] = memory.reader.tree(chosen[name].form), 0
            sizes[name] = sum(1 for _ in walk(body)) + added(body)
        return sizes[name]

    return sum(map(added, trees))


def _variables(trees: Sequence[Node]) -> frozenset[str]:
    """The names that are differentiated by or optimised over, and so stand for nothing else."""
    operators = [n for tree in trees for n in walk(tree) if n.op in OPTIMA or n.op == "derivative"]
    return frozenset(name for n in operators for v in n.args[1:] for name in names_in(v))


def _choices(
    claim: StepClaim, trees: Sequence[Node], memory: Memory, fixed: frozenset[str]
) -> Iterator[tuple[Chosen, bool]]:
    before, after = (
        set[str]().union(*map(names_in, part))
        for part in (trees[: claim.split], trees[claim.split :])
    )
    barred = fixed | responses_as_data(claim, trees, memory)

    @cache
    def is_barred(name: str) -> bool:
        # What a letter meant many sections ago matters only where it is being substituted.
        is_forgotten = name not in before ^ after and _is_old(name, memory)
        return name in barred or is_forgotten or _is_remark(name, before, after, memory)

    def reach(skipped: set[str], replacing: Chosen | None = None) -> Chosen:
        return _closure(
            before | after, memory, lambda name: name in skipped or is_barred(name), replacing or {}
        )

    everything = reach(set())
    values = {name for name, meaning in everything.items() if not meaning.head.parameters}
    if any(map(derivatives, trees)) or any(map(has_moment, trees)):
        yield reach(values - _depending(everything, fixed, memory)), False
    yield reach(values), False
    yield reach(values & before & after), False
    yield reach({name for name in values if everything[name].section != memory.section}), False
    yield everything, False
    for name in sorted(values):
        yield reach(values - {name}), False
        yield reach({name}), False
    for name, latest in everything.items():
        for earlier in (m for m in memory.meanings[name][-2::-1] if m.section == latest.section):
            stale = latest.slipped and not earlier.slipped
            yield reach(values - {name}, {name: earlier}), stale
            yield reach(set(), {name: earlier}), stale
    yield {}, False


def responses_as_data(claim: StepClaim, trees: Sequence[Node], memory: Memory) -> set[str]:
    """Under a derivative or an optimum the response is data, whatever model it came from."""
    latest = (memory.meanings[name][-1] for name in habits.RESPONSES if name in memory.meanings)
    models = (memory.names(meaning.form) for meaning in latest)
    noisy = [names for names in models if not habits.NOISE.isdisjoint(map(str.lower, names))]
    variables = _variables(trees) | claim.variables if noisy else frozenset()
    return {*habits.RESPONSES} if any(variables & names for names in noisy) else set()


def _is_old(name: str, memory: Memory) -> bool:
    latest = memory.meanings[name][-1]
    is_far = memory.is_stale(latest.number, latest.section)
    return is_far and not latest.head.parameters and not memory.has_givens


def _is_remark(name: str, before: set[str], after: set[str], memory: Memory) -> bool:
    """`λ = 0` or `f(x) = 0` in passing applies only where a number takes the name's place."""
    latest = memory.meanings[name][-1]
    if memory.reader.tree(latest.form).free:
        return False
    if name in after:
        return name in before or memory.redefinitions[name] > 1
    if all(other in memory.meanings for other in after):
        return False
    is_indexed = not latest.head.indices and any(other.startswith(f"{name}_") for other in before)
    return name not in before or is_indexed or bool(latest.head.parameters)


def _depending(chosen: Chosen, variables: frozenset[str], memory: Memory) -> set[str]:
    """The defined names that change with `variables`, but for data such as y = Xβ + ε."""
    found = set(variables)
    for _ in range(3):
        found |= {
            name
            for name, meaning in chosen.items()
            if name not in habits.RESPONSES and names_in(memory.reader.tree(meaning.form)) & found
        }
    return found


def _spellings(name: str, memory: Memory) -> list[str]:
    """The defined names that `name` may refer to: h_θ for h, and X for the x of x_i."""
    if name in memory.meanings or name in memory.givens:
        return [name] if name in memory.meanings else []
    table = [other_case(name)] if name[0].islower() else []
    found = dict.fromkeys([*table, *memory.functions.get(function_stem(name), ())])
    return [other for other in found if other in memory.meanings]


def _closure(
    names: set[str], memory: Memory, is_skipped: Callable[[str], bool], replacing: Chosen
) -> Chosen:
    """The meanings of `names`, and of the names in those, leaving out any that closes a circle."""
    chosen: Chosen = {}
    seen: set[str] = set()

    def visit(used: str, path: frozenset[str]) -> None:
        for name in _spellings(used, memory):
            if name in seen or is_skipped(name) or len(chosen) >= MAX_DEFINITIONS:
                continue
            meaning = replacing.get(name) or memory.meanings[name][-1]
            own = {part for parameter in meaning.head.parameters for part in names_in(parameter)}
            inside = names_in(memory.reader.tree(meaning.form)) - own
            seen.add(name)
            borrowed = {other_case(other) for other in inside if other[0].islower()}
            if (inside | borrowed) & path:
                continue
            chosen[name] = meaning
            for other in sorted(inside):
                visit(other, path | {name})

    for name in sorted(names):
        visit(name, frozenset())
    return chosen


def _letters(trees: Sequence[Node], chosen: Chosen, memory: Memory) -> frozenset[str]:
    """The letters that are left once the chosen definitions are written out."""
    pending, seen, found = list(trees), set[str](), frozenset[str]()
    while pending:
        tree = pending.pop()
        defined = {n for used in names_in(tree) for n in _spellings(used, memory) if n in chosen}
        whole = (name for name in defined if "_" not in name or chosen[name].head.parameters)
        found |= letters(tree) - loosely({name.partition("_")[0] for name in whole})
        pending += [memory.reader.tree(chosen[name].form) for name in defined - seen]
        seen |= defined
    return found
