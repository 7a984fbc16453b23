"""Which of the names that were taken for arrays must be numbers, for some terms to make sense."""

from collections.abc import Callable, Sequence

from derive.formula.tree import Node, is_number

Kinds = dict[str, str]
_Axes = tuple[bool, bool]  # whether it has many rows, and many columns
_NUMBER = False, False
_AXES = {"vector": (True, False), "matrix": (True, True)}
_AS_BODY = frozenset(
    {"neg", "total", "linear", "let", "written_out", "differential"}
    | {"average", "independent_mean", "orthogonal"}
)
_MOST_CHANGES, _MOST_TRIED = 4, 24


class _Misfit(Exception):
    def __init__(self, parts: Sequence[Node]) -> None:
        self.parts = parts


def fitted(
    terms: Sequence[Node], kinds: Kinds, fixed: set[str], subject: Callable[[Node], str]
) -> Kinds:
    """`kinds` without the fewest names, none of them `fixed`. If no choice fits, all of it."""

    def axes(node: Node, taken: Kinds) -> _Axes:
        op, args = node.op, node.args
        if op in ("name", "item"):
            is_identity = subject(node) in ("I", "I_")
            return _AXES.get("matrix" if is_identity else taken.get(subject(node), ""), _NUMBER)
        parts = [axes(arg, taken) for arg in args if arg.op != "head"]
        if (
            op == "add"
            and len({p for p, a in zip(parts, args, strict=True) if not is_number(a, 0)}) > 1
        ):
            raise _Misfit(args)
        if op == "mul":
            return _product(parts, args)
        if op in ("div", "pow", "known") and parts[-1] != _NUMBER:
            raise _Misfit(args[-1:])
        if op == "pow" and parts[0] not in (_NUMBER, _AXES["matrix"]):
            raise _Misfit(args[:1])
        if op in ("transpose", "flipped"):
            return parts[0][::-1]
        if op == "derivative":
            return parts[1] if parts[0] == _NUMBER else _NUMBER
        return (
            max(parts[: len(parts) if op == "add" else 1])
            if op in (*_AS_BODY, "add", "div", "pow")
            else _NUMBER
        )

    def names(node: Node) -> list[str]:
        return [subject(node)] if subject(node) else [n for arg in node.args for n in names(arg)]

    choices = [frozenset[str]()]
    for at, numbers in enumerate(choices):
        taken = {name: kind for name, kind in kinds.items() if name not in numbers}
        try:
            for term in terms:
                axes(term, taken)
            return taken
        except _Misfit as misfit:
            if at == _MOST_TRIED:
                break
            near = (
                n for part in misfit.parts for n in names(part) if n in taken and n not in fixed
            )
            more = dict.fromkeys(numbers | {name} for name in near if len(numbers) < _MOST_CHANGES)
            choices += [choice for choice in more if choice not in choices]
    return kinds


def _product(parts: Sequence[_Axes], factors: Sequence[Node]) -> _Axes:
    found = _NUMBER
    for part in parts:
        if _NUMBER in (found, part):
            found = max(found, part)
        elif found[1] != part[0]:
            raise _Misfit(factors)
        else:
            found = found[0], part[1]
    return found
