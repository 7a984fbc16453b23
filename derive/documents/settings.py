"""The scopes in which a claim may have been meant.

A document's definitions may or may not apply to a later line: y = Xβ + ε holds in a proof about
bias, but not under a derivative by β. So a claim is tried with several choices of them.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from derive.documents.claims import Claim
from derive.documents.cutting import Form
from derive.documents.memory import Meaning, Memory
from derive.documents.patterns import derivatives, has_moment, letters, loosely, names_in
from derive.formula.names import other_case
from derive.formula.tree import OPTIMA, Node, walk
from derive.formula.written import full_name

MAX_DEFINITIONS = 14
MAX_SETTINGS = 7
MEMORY_SPAN = 25  # in statements
MAX_PARTS = 600  # of the definitions in a claim, each counted as often as it is used
Chosen = dict[str, Meaning]


class Setting(NamedTuple):
    meanings: Chosen
    values: bool = False  # whether left sides such as Var(y) are replaced by their latest form
    stale: bool = False  # it passes over a form that a slip led to


def settings(claim: Claim, trees: Sequence[Node], memory: Memory) -> list[Setting]:
    """The likeliest first: those that leave the old forms and the new with the same names."""
    fixed = _variables(trees) | claim.variables
    found: dict[frozenset[int], Setting] = {}
    for chosen, stale in _choices(claim, trees, memory, fixed):
        key = frozenset(map(id, chosen.values()))
        if key not in found and (not chosen or _written_out(trees, chosen, memory) <= MAX_PARTS):
            found[key] = Setting(chosen, False, stale)
    unique = list(found.values())
    if len(unique) > 1:
        distances = [_distance(claim, trees, setting.meanings, memory) for setting in unique]
        ranked = sorted(range(len(unique)), key=distances.__getitem__)[:MAX_SETTINGS]
        unique = [unique[at] for at in ranked if distances[at] <= min(distances) + 2]
    if all(setting.meanings for setting in unique):
        unique.append(Setting({}))
    is_converse = claim.sign == "⇐"  # it would only restate the equation that it is to prove
    if not is_converse and any(
        node in memory.values for tree in trees for node in walk(tree) if node is not trees[0]
    ):
        unique[1:1] = [setting._replace(values=True) for setting in unique[:2]]
    return unique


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
    claim: Claim, trees: Sequence[Node], memory: Memory, fixed: frozenset[str]
) -> Iterator[tuple[Chosen, bool]]:
    before, after = (
        set[str]().union(*map(names_in, part))
        for part in (trees[: claim.split], trees[claim.split :])
    )
    # `λ = 0` in a remark applies only where a number takes the name's place.
    kept = {name for name in after if name in before or memory.redefinitions[name] > 1}
    numbers = {name for name in kept if _is_number(name, memory)}
    # What a letter meant many sections ago matters only where it is being substituted.
    forgotten = {name for name in memory.meanings if _is_old(name, memory)} - (before ^ after)
    # Under a derivative or an optimum the response is data, whatever model it came from.
    responses = {"y", "Y"} if fixed & memory.names(*_responses(memory)) else set()
    barred = fixed | numbers | forgotten | responses

    def reach(skipped: frozenset[str] | set[str], replacing: Chosen | None = None) -> Chosen:
        return _closure(before | after, memory, barred | skipped, replacing or {})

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


def _responses(memory: Memory) -> list[Form]:
    meanings = (memory.meanings[name][-1] for name in "yY" if name in memory.meanings)
    return [meaning.form for meaning in meanings if memory.names(meaning.form) & {*"εeuU"}]


def _is_old(name: str, memory: Memory) -> bool:
    latest = memory.meanings[name][-1]
    is_far = latest.section != memory.section and memory.number - latest.number > MEMORY_SPAN
    return is_far and not latest.head.parameters and not memory.givens.names()


def _is_number(name: str, memory: Memory) -> bool:
    meanings = memory.meanings.get(name)
    return bool(meanings and not memory.reader.tree(meanings[-1].form).free)


def _depending(chosen: Chosen, variables: frozenset[str], memory: Memory) -> set[str]:
    """The defined names that change with `variables`, but for data such as y = Xβ + ε."""
    found = set(variables)
    for _ in range(3):
        found |= {
            name
            for name, meaning in chosen.items()
            if name not in ("y", "Y") and names_in(memory.reader.tree(meaning.form)) & found
        }
    return found


def _spellings(name: str, memory: Memory) -> list[str]:
    """The defined names that `name` may refer to: h_θ for h, and X for the x of x_i."""
    if name in memory.meanings or name in memory.givens:
        return [name] if name in memory.meanings else []
    stem = name.partition("_")[0].replace("ℓ", "l")
    table = other_case(name) if name[0].islower() else None
    return [
        other
        for other, meanings in memory.meanings.items()
        if other == table
        or (meanings[-1].head.parameters and other.partition("_")[0].replace("ℓ", "l") == stem)
    ]


def _closure(names: set[str], memory: Memory, skipped: frozenset[str], replacing: Chosen) -> Chosen:
    """The meanings of `names`, and of the names in those, leaving out any that closes a circle."""
    chosen: Chosen = {}
    seen: set[str] = set()

    def visit(used: str, path: frozenset[str]) -> None:
        for name in _spellings(used, memory):
            if name in seen or name in skipped or len(chosen) >= MAX_DEFINITIONS:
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


def _distance(claim: Claim, trees: Sequence[Node], chosen: Chosen, memory: Memory) -> int:
    """How many names only the new forms have, counted twice, and how many only the old."""

    def reached(part: Sequence[Node]) -> frozenset[str]:
        pending, seen, found = list(part), set(), frozenset()  # type: ignore[var-annotated]
        while pending:
            tree = pending.pop()
            defined = {
                n for used in names_in(tree) for n in _spellings(used, memory) if n in chosen
            }
            found |= letters(tree) - loosely(
                {
                    name.partition("_")[0]
                    for name in defined
                    if "_" not in name or chosen[name].head.parameters
                }
            )
            pending += [memory.reader.tree(chosen[name].form) for name in defined - seen]
            seen |= defined
        return found

    before, after = reached(trees[: claim.split]), reached(trees[claim.split :])
    return 2 * len(after - before) + (
        len(before - after) if not any(map(derivatives, trees)) else 0
    )
