"""The claim that a relation sign makes between two forms of one chain."""

from derive.document.statements.cutting import Form
from derive.formula import habits
from derive.formula.tree import Node, walk
from derive.formula.written import full_name, ungrouped
from derive.judge.steps.claims import IDENTITY, INEQUALITY, OPTIMUM, PROPORTION, ROWS, StepClaim
from derive.judge.steps.functions import calls
from derive.judge.steps.memory import Memory
from derive.judge.steps.patterns import (
    derivatives,
    has_derivative,
    head_of,
    is_optimum,
    names_in,
    plain,
    without_constant,
)

EQUALS = ("=", "≈", ":=", "=:")
ORDERINGS = ("≤", "≥", "<", ">", "⪰", "≻")


def claims_between(head: Form, old: Form, new: Form, memory: Memory) -> list[StepClaim]:
    """What `old (sign) new` may be claiming, the strictest first. `head` opens their chain."""
    first, before, after = (memory.reader.readable(form) for form in (head, old, new))
    forms, sign = (old, new), new.relation
    if sign in ORDERINGS:
        return [StepClaim(INEQUALITY, forms, sign)]
    if sign in ("→", "~"):
        return [StepClaim(ROWS, forms)] if _is_matrix(before) and _is_matrix(after) else []
    if sign not in (*EQUALS, "∝"):
        return []
    if sign == ":=" and _is_matrix(before) and _is_matrix(after):  # ≡ is also row equivalence
        return [StepClaim(ROWS, forms)]
    is_gradient = bool(first and has_derivative(first))
    identity = StepClaim(IDENTITY, forms, variables=variables_of(first), any_layout=is_gradient)
    loose = memory.reader.loosely_read(new)
    if (loose and _has_order(loose)) or (before and _has_further_terms(before)):
        identity = identity._replace(sign="O")
    elif sign == "≈":
        identity = identity._replace(sign=sign)
    if before is None or after is None:
        return [identity]
    if is_optimum(before) or is_optimum(after):
        return [identity._replace(kind=OPTIMUM)]
    if estimates := _under_derivative(before, after, memory):
        return [identity._replace(renamed=estimates)]
    variables, *others = _arguments(first, before)
    if sign == "∝" or id(old) in memory.unnormalised:
        signs = "∝+" if first and _is_logarithm(first) else "∝"
        return [StepClaim(PROPORTION, forms, s, v) for v in (variables, *others) for s in signs]
    taken = (
        memory.givens.names() | variables | (first.free - {habits.ANY_CONSTANT} if first else set())
    )
    if any(without_constant(tree, taken) for tree in (before, after)):
        olds, news = names_in(before), names_in(after)
        behind = memory.names_behind(before) & memory.names_behind(after)
        if first and first.op == "antiderivative" and first.data in behind:
            variables = (olds | news) & {first.data, *habits.SUBSTITUTED, *memory.meanings}
        return [
            *(StepClaim(PROPORTION, forms, "+", each) for each in (variables, *others)),
            identity._replace(variables=variables),
        ]
    if _is_normalised(before) and _is_normalised(after) and variables:
        return [identity, StepClaim(PROPORTION, forms, "∝", variables)]
    return [identity, *_respelt(identity, before, after, memory)]


def variables_of(head: Node | None) -> frozenset[str]:
    """What a head such as ∂L/∂w is a derivative by."""
    found = (v for node in (derivatives(head) if head else ()) for v in node.args[1:])
    names = frozenset(name for variable in found for name in _main_names(variable))
    if names or not head or not has_derivative(head):
        return names
    call = head.args[0] if head.op == "derivative" else head  # ∇S(β) and ℓ′(β)
    is_call = call.op == "product" and call.args[-1].op == "group" and len(call.args) == 2
    return frozenset(_main_names(call.args[-1].args[0]) if is_call else ())


def _main_names(written: Node) -> set[str]:
    """β_0 for β₀, but w for w_j."""
    head = head_of(written.args[0] if written.op in ("sup", "transpose") else written)
    return {head.name} if head else set()


def _under_derivative(before: Node, after: Node, memory: Memory) -> dict[str, str]:
    """β for the β̂ of ∂S(β̂)/∂β = …. At the estimate itself, any multiple of a gradient is 0."""
    variables, names = variables_of(before), names_in(after)
    estimates = (name for name in names & names_in(before) if name not in memory.givens)
    return {n: plain(n) for n in estimates if plain(n) != n and plain(n) in variables - names}


def _is_normalised(written: Node) -> bool:
    """Whether it opens with a 1/Z, which may take in any constant factor from line to line."""
    while written.op in ("product", "times"):
        written = written.args[0]
    return written.op == "frac" and full_name(written.args[1]) == habits.NORMALISER


def _has_further_terms(written: Node) -> bool:
    return any(part.op == "further terms" for part in walk(written))


def _has_order(written: Node) -> bool:
    is_called = any(name in habits.ORDER_LETTERS for name, _ in calls(written))
    return is_called or _has_further_terms(written)


def _is_matrix(written: Node | None) -> bool:
    return bool(written and ungrouped(written).op == "matrix")


def _is_logarithm(head: Node) -> bool:
    found = head_of(head)
    is_named = found and (found.undo == "exp" or found.name in habits.LOG_LIKELIHOODS)
    return bool(is_named or (head.op == "apply" and head.data in ("log", "ln")))


def _arguments(head: Node | None, before: Node) -> list[frozenset[str]]:
    """The names that a constant must be free of: those before the bar in p(w | X, y). A likelihood
    such as p(y | w) may instead be taken as a function of the parameters after its bar."""
    found = head and head_of(head)
    if not head or not found or not found.parameters:
        return [frozenset(name for name in before.free if name[0] in habits.UNKNOWNS)]
    signature = found.name.partition("⟨")[2]
    count = signature.partition("∣")[0].count(",") + 1 if signature else len(found.parameters)
    group = ungrouped(head.args[0] if head.op == "apply" else head).args[1]
    cut = min(group.data.separators.replace("|", ";").find(";") + 1 or count, count)
    own, given = (
        frozenset(name for part in parts for name in _main_names(part))
        for parts in (found.parameters[:cut], found.parameters[cut:])
    )
    parameters = frozenset(filter(habits.is_parameter, given))
    return [own, parameters] if parameters and not any(map(habits.is_parameter, own)) else [own]


def _respelt(identity: StepClaim, before: Node, after: Node, memory: Memory) -> list[StepClaim]:
    """The identity with y for Y, or β for β̂, where one form has only the one and one the other."""
    old, new = names_in(before), names_in(after)
    twins = {
        name: twin
        for name in new - old
        for twin in old - new
        if plain(name).lower() == plain(twin).lower() and not {name, twin} <= memory.givens.names()
        if memory.mentions[name] > 1
    }
    return [identity._replace(renamed=twins)] if twins else []
