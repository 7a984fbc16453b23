"""Which names are random, where a step takes an expectation and the givens do not say."""

from collections.abc import Container, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from derive.formula import habits
from derive.formula.binding.distributions import family_and_parameters
from derive.formula.binding.probabilities import split_conditions
from derive.formula.distributions import DISTRIBUTIONS, FAMILIES
from derive.formula.errors import InputError, NotationError
from derive.formula.inference import Reading
from derive.formula.names import BAR, HAT, other_case
from derive.formula.operations import MOMENTS
from derive.formula.scope import Declaration, Scope
from derive.formula.shapes import SCALAR, Shape, Size
from derive.formula.tree import Node, conditions_of, rewrite, walk
from derive.formula.written import core, full_name, possible_calls, ungrouped
from derive.judge.steps.functions import calls
from derive.judge.steps.memory import Memory
from derive.judge.steps.patterns import has_moment, names_in, parts_of, symbols
from derive.notation.givens import read_givens
from derive.notation.random_givens import declare_parameters

_NOISY = habits.NOISE.union(habits.RESPONSES)
_PROBABILISTIC = {
    *habits.PROBABILITIES,
    *habits.OTHER_PROBABILITIES,
    habits.ENTROPY,
    habits.MUTUAL_INFORMATION,
}
_LOOSE_DENSITIES = habits.DENSITIES | {habits.STATIONARY}
_PLACEHOLDER = "?random"


class Randomness(NamedTuple):
    # Names that start with one of these, and estimates, may have any distribution.
    letters: frozenset[str] = frozenset()
    distributions: tuple[tuple[str, Node], ...] = ()
    # Whether p(x | y), P(A) and H(X) come from a joint distribution, or are unrelated functions.
    obeys_laws: bool = False
    samples: frozenset[str] = frozenset()  # the names whose distribution is that of each entry
    givens: tuple[str, ...] = ()  # what the words say of random names that have no law

    def explains(self, function: str) -> bool:
        """Whether a function that the document does not define has a meaning in this reading."""
        is_a_word = len(function) > 2 or not function.isascii()  # \mathrm{Beta} is read as Β
        return (is_a_word and function in FAMILIES) or (
            self.obeys_laws and _is_probabilistic(function)
        )

    def prepared(self, scope: Scope, written: Sequence[Node]) -> Scope:
        """Changes `scope`. Raises `NotationError`."""
        stated, used = dict(self.distributions), _names(written)
        if self.givens:
            scope = _with_givens(scope, self.givens)
        scope.infers_random = self.obeys_laws
        used |= {other_case(name) for name in used if self.obeys_laws and name[0].islower()}
        pending = sorted(used & stated.keys() or (n for n in stated if used & stated[n].free))
        while pending:
            if (name := pending.pop()) not in scope.definitions and name not in scope.distributions:
                scope.distributions[name] = stated[name]
                pending += sorted(stated[name].free & stated.keys())
                # Only a Gaussian may be of a vector. Others are of a number, or of each entry.
                if name not in scope and (_family(stated[name]) != "N" or name + BAR in used):
                    shape = Shape(Size(("n",))) if name in self.samples else SCALAR
                    scope.declare(name, Declaration(shape))
        if stated:
            declare_parameters(scope)
        if self.letters:
            for name, properties in self._shown(written).items():
                if name not in scope:
                    scope.declare(name, Declaration(SCALAR, frozenset(properties), inferred=True))
            # The binder takes an expectation only once something is random.
            scope.declared[_PLACEHOLDER] = Declaration(SCALAR, frozenset({"random"}))
        return scope

    def _shown(self, written: Sequence[Node]) -> dict[str, set[str]]:
        """The names that must be known to be random before they are bound: an N that is no size,
        an X whose values x are summed over, and an A that is both a condition and an event."""
        found = {name: {"random"} for name in sorted(self.letters & habits.SIZE_LETTERS)}
        called = [call for tree in written for call in calls(tree) if self.obeys_laws]
        for name, group in called:
            for letter in (arg.data for arg in group.args if arg.op == "name"):
                if name == "P" and letter.isupper() and letter not in habits.SAMPLE_CAPITALS:
                    found[letter] = {"random", "event", "binary"}
                elif name[0] in "pf" and letter.islower() and letter.upper() in _names(written):
                    found[letter.upper()] = {"random"}
        return found

    def holds_any_still(self, reading: Reading) -> bool:
        """Whether a guess at what is random may be what makes a moment vanish."""
        is_general = self.obeys_laws and all(map(reading.scope.is_random, symbols(reading.nodes)))
        return bool(self.letters) and not is_general

    def held_still(self, reading: Reading) -> list[str]:
        """The names under a moment that are often random, and that this guess takes as fixed."""
        moments = [part for part in parts_of(reading.nodes) if part.op in MOMENTS]
        names = symbols(moments) if self.letters else ()
        likely = (name for name in names if name[0].isupper() or name[0] in habits.INPUTS)
        return sorted(name for name in likely if not reading.scope.is_random(name))

    def applied(self, reading: Reading) -> Reading | None:
        """The reading with its random names marked, or None if that leaves nothing to average."""
        if self == Randomness():
            return reading
        scope = reading.scope.copy()
        for name, declaration in reading.scope.declared.items():
            is_value = name.islower() and reading.scope.is_random(name.upper())
            is_open = not (self.obeys_laws and (is_value or scope.is_random(name)))
            if self.letters and is_open and (name[0] in self.letters or HAT in name):
                scope.declared[name] = declaration._replace(properties=frozenset({"random"}))
        moments = [part for node in reading.nodes for part in walk(node) if part.op in MOMENTS]
        averaged = {name for moment in moments for name in moment.free}
        is_random = any(map(scope.is_random, averaged))
        # The parameter of a stated law is known to be fixed.
        is_random |= any(averaged and averaged <= law.free for _, law in self.distributions)
        is_guessed = self.letters or self.distributions
        if is_guessed and not all(map(scope.is_random, _shown_random(reading.nodes))):
            return None
        return reading._replace(scope=scope) if is_random or not moments else None


def _names(trees: Sequence[Node]) -> set[str]:
    names = {name for tree in trees for name in names_in(tree)}
    return names | {name.removesuffix(BAR) for name in names}


def _with_givens(scope: Scope, givens: tuple[str, ...]) -> Scope:
    try:
        scope = read_givens(givens, scope)
    except InputError:
        raise NotationError("what the text says of its random names cannot be read") from None
    for name in {name for _, value in scope.assumptions for name in value.free} - scope.names():
        scope.declare(name, Declaration(SCALAR))
    return scope


def _shown_random(nodes: Sequence[Node]) -> set[str]:
    """The X of a lone E[X] in a step. Were it a constant, E[XY] = E[X]E[Y] would pass."""
    left = (conditions_of(part.args[0])[0] for part in parts_of(nodes) if part.op in MOMENTS)
    lone = ({*p.data.names} if p.op == "size" else p.free - habits.COUNTERS for p in left)
    return {min(names) for names in lone if len(names) == 1 and not habits.is_parameter(min(names))}


def _changes_a_condition(trees: Sequence[Node]) -> bool:
    """Whether one value is averaged in two ways, as in E[Y | X] = E[Y] or E_p[Y] = E_q[Y]."""
    applied = (p.args for tree in trees for p in walk(tree) if p.op == "apply" and has_moment(p))
    means = {(args[0], *(a for a in args[1:] if a.op in ("given", "under"))) for args in applied}
    for head, group in (call for tree in trees for call in possible_calls(tree)):
        means |= {(*group.args, *head.args)} if core(head).data == habits.EXPECTATION else set()
    return len({mean[0] for mean in means}) < len(means)


def _family(law: Node) -> str:
    found = family_and_parameters(law)
    return found[0] if found else "N"


def _is_probabilistic(function: str) -> bool:
    stem, _, label = function.partition("⟨")[0].replace("·", "_").partition("_")
    is_of_name = label[:1].isupper() and stem in (*habits.DENSITIES, habits.MGF, habits.CDF)
    return is_of_name or stem in _PROBABILISTIC or function in habits.DIVERGENCES


def has_probability(written: Node) -> bool:
    """Whether it calls a probability, an entropy or the like, or conditions a moment."""
    is_conditioned = any(part.op in ("given", "under") for part in walk(written))
    return (
        is_conditioned
        or _averages_a_condition(written)
        or any(
            _is_probabilistic(name) and all(arg.op not in ("add", "frac") for arg in group.args)
            for name, group in calls(written)
        )
    )


def written_densities(written: Node) -> dict[str, Node]:
    """Each q(z | x), by its letter."""
    return {
        head.data: Node("product", (head, group))
        for head, group in possible_calls(written)
        if head.data in habits.OTHER_PROBABILITIES and all(map(full_name, group.args))
    }


def with_densities(written: Node, densities: dict[str, Node]) -> Node:
    """E_q[f] and H(q), for the q(z) that was last written in full."""

    def filled(node: Node) -> Node:
        if node.op == "under" and node.data.op == "name" and node.data.data in densities:
            return Node("under", (), densities[node.data.data])
        if node.op != "product":
            return node
        factors = list(node.args)
        for at, (head, group) in reversed([*enumerate(pairwise(node.args))]):
            inner = ungrouped(group)
            density = densities.get(core(inner.args[0] if inner.op == "product" else inner).data)
            if density and group.op == "group" and head.data == habits.ENTROPY:
                density = inner if inner.op == "product" else density
                terms = Node("apply", (density,), "log"), Node("under", (), density)
                factors[at : at + 2] = [Node("neg", (Node("apply", terms, "E"),), span=group.span)]
        return node.with_args(*factors) if factors[1:] else factors[0]

    return rewrite(written, filled) if densities else written


def _density_letters(trees: Sequence[Node]) -> set[str]:
    """The f and π of a step that has no p or q, if a bar or a mean shows them to be densities."""
    called = [call for tree in trees for call in calls(tree)]
    own = [(name, group) for name, group in called if name in _LOOSE_DENSITIES]
    others = {name for name, _ in called} & (habits.OTHER_PROBABILITIES | {"p"})
    if others or not all(full_name(arg) for _, group in own for arg in group.args):
        return set()
    weighs = [tree for tree in trees if not has_moment(tree)]
    is_mean = len(weighs) < len(trees) and any(_has_integral(tree) for tree in weighs)
    is_mean &= all(_LOOSE_DENSITIES.isdisjoint(tree.free) for tree in trees if tree not in weighs)
    is_shown = is_mean or any("|" in group.data.separators for _, group in own)
    is_shown |= any(name[0] in habits.DENSITIES and name[2:].isupper() for name, _ in called)
    return {name for name, _ in own} if is_shown else set()


def _has_integral(written: Node) -> bool:
    return any(part.op in ("integral", "antiderivative") for part in walk(written))


def with_one_density(trees: list[Node]) -> list[Node]:
    """f(y | θ) and π(θ), as the p(y | θ) and p(θ) of one joint distribution."""
    letters = _density_letters(trees)
    heads = {id(h) for tree in trees for h, _ in possible_calls(tree) if h.data in letters}

    def renamed(node: Node) -> Node:
        return Node("name", (), "p", span=node.span) if id(node) in heads else node

    return [rewrite(tree, renamed) for tree in trees] if heads else trees


def _named_moment(written: Node) -> str | None:
    """The E that μ_X stands for, or the SD of σ_X."""
    is_of_capital = written.op == "sub" and written.data.label in habits.SAMPLE_CAPITALS
    return habits.NAMED_MOMENTS.get(written.args[0].data) if is_of_capital else None


def with_named_moments(written: Node, taken: Container[str]) -> Node:
    """μ_X and σ_X as the mean and the deviation of X, unless the text has `taken` those names."""

    def spelt(node: Node) -> Node:
        word = _named_moment(node)
        is_free = word and full_name(node) not in taken
        return Node("apply", node.args[1:], word, span=node.span) if is_free else node

    return rewrite(written, spelt)


def with_partition(written: Node) -> Node:
    """The events Bᵢ of a partition, as the values i of one random name B."""

    def valued(event: Node) -> Node:
        is_member = event.op == "sub" and len(event.args) == 2 and event.data.label.islower()
        return Node("chain", event.args, ("=",), span=event.span) if is_member else event

    def listed(group: Node) -> Node:
        events = [arg.args if arg.op == "both" else (arg,) for arg in group.args]
        signs = zip(events, [*group.data.separators, ""], strict=True)
        separators = "".join("," * (len(parts) - 1) + sign for parts, sign in signs)
        members = tuple(valued(event) for parts in events for event in parts)
        return Node("group", members, group.data._replace(separators=separators), span=group.span)

    groups = {group for head, group in possible_calls(written) if head.data in habits.PROBABILITIES}
    return rewrite(written, lambda part: listed(part) if part in groups else part)


def guesses_at_randomness(memory: Memory, trees: Sequence[Node]) -> list[Randomness]:
    """The ways to take what is random in a step, the likeliest first."""
    givens, is_averaged = memory.givens, any(map(has_moment, trees))
    is_lawful = any(map(has_probability, trees)) or _density_letters(trees)
    laws: tuple[bool, ...] = (True, False) if is_lawful else (False,)
    if givens.distributions or any(map(givens.is_random, givens.declared)):
        return [Randomness(obeys_laws=each) for each in laws]
    if is_averaged and _changes_a_condition(trees):
        laws = (True,)  # the other readings would pass over the condition
    used = {each for name in _names(trees) for each in (name, other_case(name))}
    # After X ∼ Binomial(n, p), X₁ is something else.
    indexed = {p.args[0].data for tree in trees for p in walk(tree) if p.op in ("sub", "example")}
    stated = tuple(
        (name, law)
        for name, law in memory.distributions.items()
        if name in memory.samples or name not in indexed or _family(law) == "N"
    )
    # After X₁, …, Xₙ, a bare X is any one of them.
    samples = frozenset(name for name in memory.samples if name in indexed or name + BAR in used)
    found = [
        Randomness(frozenset(), stated, each, samples)
        for each in laws
        if stated and (is_averaged or (each and not used.isdisjoint(dict(stated))))
    ]
    reached = memory.law_letters(frozenset(used)) if found else ()
    loose = {n for n, law in stated if DISTRIBUTIONS[_family(law)].otherwise} - memory.exact_laws
    if not loose.isdisjoint(reached):
        other = tuple((n, Node("otherwise", (law,)) if n in loose else law) for n, law in stated)
        found += [each._replace(distributions=other) for each in found[:1]]
    # A parameter that has a prior is often held still.
    parents = {name for _, law in stated for name in law.free if habits.is_parameter(name)}
    if any(name in parents and name in reached for name, _ in stated):
        other = tuple(pair for pair in stated if pair[0] not in parents)
        found += [each._replace(distributions=other) for each in found[:1]]
    described = (
        line
        for name, (lines, (_, section)) in memory.described.items()
        if name in used and section == memory.section and name not in memory.distributions
        if name in indexed or name + BAR in used or "_i" not in lines[0]
        for line in lines
    )
    if (is_averaged or laws[0]) and (lines := tuple(dict.fromkeys(described))):
        found.append(Randomness(frozenset(), stated, laws[0], samples, lines))
    noisy = _NOISY.union(name[0] for name in used & memory.described.keys())
    widest = noisy | habits.INPUTS | _averaged_alone(trees).difference(memory.meanings)
    if laws[0]:
        found.append(Randomness(widest if is_averaged else frozenset(), (), True))
    if False not in laws:
        return found
    if any(map(_averages_a_condition, trees)):  # the other guesses would drop that condition
        return [*found, Randomness()]
    # These guesses pass over a condition, which is right only if it holds a fixed name still.
    held = {name[0] for tree in trees for part in _conditions(tree) for name in part.free}
    guesses = dict.fromkeys(Randomness(each - held) for each in (noisy, widest))
    return found + ([*guesses] if is_averaged else [Randomness()])


def _conditions(written: Node) -> Iterator[Node]:
    for part in walk(written):
        if part.op in ("given", "group"):
            yield from part.args if part.op == "given" else split_conditions(part)[1]


def _averaged_alone(trees: Sequence[Node]) -> set[str]:
    """The S and N of E[N] and Var(S | N). Nobody takes the mean of a lone constant."""
    parts = [part for tree in trees for part in walk(tree)]
    moments = [part for part in parts if part.op == "apply" and has_moment(part.with_args())]
    moments += [part for moment in moments for part in moment.args if part.op == "given"]
    called = (call for tree in trees for call in possible_calls(tree))
    moments += [group for head, group in called if core(head).data == habits.EXPECTATION]
    args = (arg for moment in moments for arg in moment.args)
    args = (arg.args[0] if arg.op == "sub" and arg.data.label.isupper() else arg for arg in args)
    lone = (arg.data for arg in args if arg.op == "name")
    return {name for name in lone if name.isascii() and name.isupper() and not name[1:]}


def _averages_a_condition(written: Node) -> bool:
    """As E[E[Y | X]] does, in which X is random."""
    means = (group for head, group in possible_calls(written) if head.data == habits.EXPECTATION)
    inner = (part for group in means if not group.data.separators for part in walk(group))
    held = (name for part in inner if part.op == "group" for name in split_conditions(part)[1])
    return any(name.op == "name" and name.data.isupper() for name in held)
