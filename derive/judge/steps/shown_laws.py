"""A mean that is written out as a sum or an integral, which shows the distribution behind it."""

from itertools import islice, permutations

from derive.document.prose.distributions import families_in
from derive.formula import habits
from derive.formula.distributions import DISTRIBUTIONS
from derive.formula.tree import Node, walk
from derive.formula.written import Brackets
from derive.judge.steps.evidence import StepVerdict
from derive.judge.steps.patterns import has_moment
from derive.judge.steps.records import OK
from derive.judge.steps.search import ReadingSearch
from derive.judge.steps.verdicts import verdict

_MOST_TRIED = 8


def by_a_shown_law(search: ReadingSearch) -> StepVerdict | None:
    """The step, if it holds for a distribution that the words name. Later steps may use that."""
    memory, trees = search.memory, search.trees
    if len(trees) != 2 or not has_moment(trees[0]) or memory.has_givens:
        return None
    names = {name for name in trees[0].free if name.isupper()} - {habits.EXPECTATION}
    is_written_out = any(part.op in ("sum", "integral") for part in walk(trees[1]))
    if len(names) != 1 or not is_written_out or not names.isdisjoint(memory.distributions):
        return None
    fresh = sorted(trees[1].free - trees[0].free - habits.CONSTANTS - {"Γ"})
    choices = (
        (family, tuple(Node("name", (), name) for name in chosen))
        for family in families_in(memory.lead)
        for chosen in permutations(fresh, len(DISTRIBUTIONS[family].parameters))
    )
    (name,) = names
    for family, parameters in islice(choices, _MOST_TRIED):
        group = Node("group", parameters, Brackets("(", "," * (len(parameters) - 1)))
        law = Node("product", (Node("name", (), family), group))
        memory.distribute(Node("name", (), name), law)
        other = ReadingSearch(search.claim, memory).run(2)
        if other.held and (found := verdict(other)).step.status == OK:
            clause = f"{name} has a {family} distribution"
            shown = found.evidence.showing(message=f"holds if {clause}", assumes=(clause,))
            return StepVerdict(shown, memory.policy)
        memory.distribute(Node("name", (), name), Node("missing"))
    return None
