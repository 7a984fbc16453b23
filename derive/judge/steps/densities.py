"""A step that writes out unnamed densities, such as p(k | θ) p(θ), as ones of the table."""

from collections.abc import Iterator
from itertools import islice, permutations, product

from derive.document.prose.distributions import families_in
from derive.formula import habits
from derive.formula.binding.distributions import family_and_parameters
from derive.formula.distributions import DISTRIBUTIONS
from derive.formula.doubts import Doubt, Doubts
from derive.formula.tree import Node, number, rewrite, walk
from derive.formula.written import Brackets, Subscript, core, full_name, possible_calls
from derive.judge.steps.claims import IDENTITY, PROPORTION
from derive.judge.steps.evidence import StepEvidence
from derive.judge.steps.records import OK
from derive.judge.steps.search import ReadingSearch
from derive.judge.steps.verdicts import verdict

_MOST_FACTORS, _MOST_NAMES, _MOST_TRIED = 3, 6, 24
_MISSING = Node("missing")
Law = tuple[str, tuple[Node, ...]]


def by_named_densities(search: ReadingSearch) -> StepEvidence | None:
    """The step, if it holds for distributions that the text states, or that its words name."""
    claim, memory = search.claim, search.memory
    if claim.kind not in (IDENTITY, PROPORTION) or len(search.trees) < 2 or not memory.trusted:
        return None
    families = families_in(memory.lead)
    if not (families or memory.distributions):
        return None
    old, new = (memory.reader.tree(f, Doubts(Doubt.PROBABILITIES_OBEY_LAWS)) for f in claim.forms)
    groups = [
        *dict.fromkeys(group for head, group in possible_calls(old) if _is_density(head, group))
    ]
    is_written_out = not any(
        _is_density(*call) and call[1] in groups for call in possible_calls(new)
    )
    fresh = new.free - old.free - habits.CONSTANTS - habits.INDEX_LETTERS - habits.BETA_FUNCTIONS
    fresh -= habits.KNOWN_FUNCTIONS - {habits.SIGMOID, habits.GAUSSIAN}
    if not (0 < len(groups) <= _MOST_FACTORS and is_written_out and len(fresh) <= _MOST_NAMES):
        return None
    options = [[*_laws(group, families, fresh, new, search)] for group in groups]
    needed = fresh - habits.COUNT_LETTERS
    fitting = (laws for laws in product(*options) if needed <= _names(*laws))
    for laws in islice(fitting, _MOST_TRIED):
        named = _with_laws(old, dict(zip(groups, laws, strict=True)), new)
        other = ReadingSearch(claim._replace(parts=(named, new)), memory).run(2)
        if other.held and (found := verdict(other)).step.status == OK:
            clauses = tuple(
                f"{core(group.args[0]).data} has a {family} distribution"
                for group, (family, _) in zip(groups, laws, strict=True)
            )
            message = f"holds if {' and '.join(clauses)}"
            return found.evidence.showing(message=message, assumes=clauses)
    return None


def _is_density(head: Node, group: Node) -> bool:
    letters = {*habits.PROBABILITIES, *habits.DENSITIES, habits.STATIONARY}
    is_of_one = group.data.separators[:1] in ("", "|", ";") and core(group.args[0]).op == "name"
    return core(head).data in letters and is_of_one


def _names(*laws: Law) -> set[str]:
    return {name for _, parameters in laws for part in parameters for name in part.free}


def _laws(
    group: Node, families: list[str], fresh: frozenset[str], new: Node, search: ReadingSearch
) -> Iterator[Law]:
    subject, *held = group.args
    name, stated = core(subject).data, search.memory.distributions
    if law := stated.get(name) or stated.get(name.upper()):
        yield from filter(None, [family_and_parameters(law)])
        return
    conditions = {name for part in held for name in part.free}
    values = [Node("name", (), name) for name in sorted(conditions | fresh)]
    for family in families:
        choices: Iterator[tuple[Node, ...]] = permutations(
            values, len(DISTRIBUTIONS[family].parameters)
        )
        if family == "N":  # by its deviation, variance or precision, and perhaps centred
            spreads = [*(form for value in values for form in _spreads(value)), number(1)]
            pairs = product([*values, number(0)], spreads)
            choices = (pair for pair in pairs if pair[0].free.isdisjoint(pair[1].free))
        yield from ((family, c) for c in choices if conditions <= _names((family, c)))


def _spreads(value: Node) -> list[Node]:
    square = [Node("sup", (value, number(2)))] * (value.data[0] in habits.DEVIATIONS)
    return [*square, value, Node("frac", (number(1), value))]


def _with_laws(old: Node, laws: dict[Node, Law], new: Node) -> Node:
    """The p(x | θ) of a whole sample is a product, if the new form speaks of each xᵢ."""
    samples = {
        part.args[0].data for part in walk(new) if part.op == "sub" and part.data.label == "i"
    }

    def density(group: Node) -> Node:
        (family, parameters), subject = laws[group], group.args[0]
        is_sample = full_name(subject) in samples
        if is_sample:
            subject = Node("sub", (subject, Node("name", (), "i")), Subscript("i"))
        signs = Brackets("(", ";" + "," * (len(parameters) - 1))
        call = Node(
            "product", (Node("name", (), family), Node("group", (subject, *parameters), signs))
        )
        whole = Node("prod", (call, _MISSING, _MISSING), "i") if is_sample else call
        return Node("group", (whole,), Brackets("(", ""))

    def replaced(node: Node) -> Node:
        if node.op != "product":
            return node
        factors: list[Node] = []
        for factor in node.args:
            if factors and factor in laws and _is_density(factors[-1], factor):
                factors[-1] = density(factor)
            else:
                factors.append(factor)
        return node.with_args(*factors) if factors[1:] else factors[0]

    return rewrite(old, replaced)
