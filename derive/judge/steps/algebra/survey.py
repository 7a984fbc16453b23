"""What the forms of a step show, taken together, of how to read each of them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from derive.formula import habits
from derive.formula.binding.differentials import OPERANDS
from derive.formula.operations import OPTIMA
from derive.formula.tree import Node, is_number, walk
from derive.formula.written import core, full_name, ungrouped
from derive.judge.steps.functions import calls, is_taken_at

MISSING = Node("missing")
_INDICES = habits.COUNTERS | habits.COUNT_ENDS | habits.SIZE_LETTERS


class Survey:
    def __init__(self, trees: Sequence[Node]) -> None:
        self.trees = trees
        self._parts: dict[str, list[Node]] = defaultdict(list)  # by their operation
        for tree in trees:
            for part in walk(tree):
                self._parts[part.op].append(part)
        self.calls = [call for tree in trees for call in calls(tree)]
        self.raised_functions = self._raised_functions()
        self.called, self.values = self._functions()
        self.raised_labels = self._raised_labels()
        self.sums_over = {  # by their set
            part.args[2].args[-1]: part
            for part in self._all("sum_over")
            if part.args[2].data == ("∈",)
        }
        self.indices = _INDICES.union(p.data for p in self._all("sum", "prod") if p.data)
        self.indices |= {n for p in self._all("sum_over") for n in p.args[1].free}
        self.ranges: dict[str, set[tuple[Node, ...]]] = defaultdict(set)  # by their variable
        for part in self._all("integral", "sum"):
            if part.data:
                self.ranges[part.data].add(part.args[1:])
        for part in self._all("sum_over"):
            self.ranges[part.args[1].key].add(part.args[2:])
        self.optimised = [v for part in self._all(*OPTIMA) for v in variables_under(part)]
        self.names = self._lone_names()
        self.has_time = any("t" in tree.free for tree in trees) or "t" in self.ranges
        self.differentiated = {full_name(p.args[0]) for p in self._all("derivative")}
        self.hidden, self.labelled = self._hidden_variable()
        self.subscripts = {part.data for part in self._all("under")}
        self.means = self._means()
        labels = {*self.means.values(), *map(label_of, self.subscripts)} - {""}
        self.label = labels.pop() if len(labels) == 1 else ""
        laws = (law.args[-1] for law in self.subscripts if law.op == "chain")
        self.densities = habits.OTHER_PROBABILITIES.union(filter(None, map(full_name, laws)))
        # Only beside a sum or an integral need an expectation be taken for one.
        self.has_sums = bool(self._all("integral", "antiderivative", "sum_over"))
        self.has_sums |= any(p.data not in habits.COUNTERS for p in self._all("sum"))
        self.has_sums |= any("‖" in group.data.separators for _, group in self.calls)
        # What a plain F is the distribution function of.
        events = (group for head, group in self.calls if re.search("⟨.*[<>≤≥]", head))
        random = {n for group in events for n in group.free if n.isupper()}
        self.random = "" if habits.CDF in random else min(random, default="")
        self.has_differentials = self._has_differentials()

    def _all(self, *ops: str) -> list[Node]:
        return [part for op in ops if op in self._parts for part in self._parts[op]]

    def _raised_functions(self) -> Counter[Node]:
        """The g² of g²(x), where the step also has g(x)."""
        return Counter(
            head
            for part in (self._all("product") if self.calls else ())
            for head, after in pairwise(part.args)
            if head.op == "sup" and head.args[1].op == "number" and full_name(ungrouped(after))
            if (full_name(head.args[0]), after) in self.calls
        )

    def _raised_labels(self) -> set[Node]:
        """The xᵏ of (xᵏ)ᵀ is one of several vectors, which have no powers."""
        flipped = (ungrouped(part.args[0]) for part in self._all("transpose") if part.data != "'")
        return {
            part
            for part in flipped
            if part.op == "sup" and full_name(part.args[0]) and part.args[1].op == "name"
        }

    def _functions(self) -> tuple[set[str], set[str]]:
        """The names that are plainly called, as in u(x), and those that also stand as a value."""
        if not self.calls:
            return set(), set()
        heads = Counter(head for head, _ in self.calls)
        names = Counter(map(full_name, self._all("name", "sub", "example")))
        # The D of Dₜ and that of D′ are other names, and that of x ∈ D is a set.
        marked = (p for p in self._all("sub", "transpose") if p.op == "sub" or p.data == "'")
        names.subtract(full_name(part.args[0]) for part in marked)
        names.subtract(full_name(head.args[0]) for head in self.raised_functions.elements())
        names.subtract(n for p in self._all("sum", "prod", "sum_over") for n in p.args[2].free)
        values = {head for head, count in heads.items() if names[head] > count}
        plainly = {
            head
            for head, group in self.calls
            if group.data.opening == "(" or len(heads) < len(self.calls)
            if full_name(group.args[0])
            if head[0] in habits.UNDEFINED_FUNCTIONS or not (head in values or head[1:2] == "^")
        }
        taken = {head for head, group in self.calls if is_taken_at(head, group)}
        return plainly | (taken - values), values

    def _lone_names(self) -> dict[Node, str]:
        """What stands for one value: the |D| at which a sum ends, and a θ′ that is a variable."""
        ends = (part.args[2] for part in self._all("sum", "prod") if part.args[2].op == "bars")
        found = {end: f"|{whole}|" for end in ends if (whole := full_name(end.args[0]))}
        for part in self._all("transpose"):
            if part.data == "'" and (whole := full_name(part.args[0])):
                operators = self._all("derivative", "sum_over", *OPTIMA)
                is_variable = any(part in operator.args[1:] for operator in operators)
                if is_variable or any(p.data == f"{whole}′" for p in self._all("name")):
                    found[part] = f"{whole}′"
        return found

    def _hidden_variable(self) -> tuple[Node | None, set[str]]:
        """What functions depend on without showing it, as in ∇ log p or ∂q(z)/∂φ; and those that
        have it as their label, as p_θ does. If any has, the others do not depend on it."""
        unseen, labelled = set[Node](), set[str]()
        for body, *variables in (part.args for part in self._all("derivative")):
            is_call = body.op == "product" and full_name(body.args[0])  # ∇f(x) is by x
            for variable in variables if any(calls(body)) else ():
                letters = {variable.data} if variable.op == "name" else habits.MODEL_PARAMETERS
                heads = {head for head, _ in self.calls if _label(head) in letters}
                is_unseen = variable.data not in body.free and (variable.data or not is_call)
                if variable.op in ("name", "missing") and (heads or is_unseen):
                    unseen.add(variable)
                    labelled |= heads
        return (unseen.pop(), labelled) if len(unseen) == 1 else (None, set())

    def _means(self) -> dict[Node, str]:
        """Each E that is a letter, with its subscript, if any of them has a bracket."""
        if all(head.partition("_")[0] != "E" for head, _ in self.calls):
            return {}
        spelt = {part: (full_name(part) or "").partition("_") for part in self._all("name", "sub")}
        return {part: " ".join(label) for part, (stem, _, label) in spelt.items() if stem == "E"}

    def _has_differentials(self) -> bool:
        count = sum(part.data == habits.DIFFERENTIAL for part in self._all("name"))
        operands = [one for part in self._all("product") if count for one in _after_d(part)]
        is_shown = len(operands) > 1 and any(
            core(ungrouped(core(one))).op != "name" for one in operands
        )
        capitals = {n for one in operands for n in one.free if n[0].isupper()} - {"I", *_INDICES}
        return bool(is_shown or capitals) and len(operands) == count

    def is_whole(self, variable: str) -> bool:
        """Whether its only range, such as Θ or from 0 to ∞, holds all the values of a variable."""
        below = (ends[0] if ends[1:] == (MISSING,) else MISSING for ends in self.ranges[variable])
        if all(full_name(end) in self.ranges for end in below):  # ∫_θ
            return True
        if len(self.ranges[variable]) != 1:
            return False
        (ends,) = self.ranges[variable]
        if len(ends) == 1:
            return ends[0].op != "chain" or ends[0].data == ("∈",)
        lower, upper = ends[:2]
        return "missing" in (lower.op, upper.op) or (
            _is_infinite(upper) and (_is_infinite(lower) or is_number(lower, 0))
        )


def variables_under(optimum: Node) -> list[Node]:
    """Those of a min or an argmin, which may stand in brackets."""
    parts = (part.args if part.op == "group" else (part,) for part in optimum.args[1:])
    return [variable for part in parts for variable in part if variable != MISSING]


def _label(head: str) -> str:
    """The θ of f_θ and of p_θ(x)."""
    return head.partition("⟨")[0].replace("·", "_").partition("_")[2]


def label_of(under: Node) -> str:
    """What tells the subscript of an E from others, and then the names in it."""
    return " ".join([*[under.key.replace(" ", "")] * bool(under.args), *sorted(under.free)])


def _is_infinite(end: Node) -> bool:
    return any(part.op == "infinity" for part in walk(end))


def _after_d(node: Node) -> Iterator[Node]:
    for sign, operand in pairwise(node.args):
        is_distance = core(operand).op == "group" and core(operand).data.separators
        if sign.data == habits.DIFFERENTIAL and core(operand).op in OPERANDS and not is_distance:
            yield operand
