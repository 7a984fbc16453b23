"""The d of d(AB) = dA B + A dB."""

from derive.formula.binding.binder import Binder
from derive.formula.doubts import Doubt
from derive.formula.habits import BUILT_IN, DIFFERENTIAL
from derive.formula.tree import Node
from derive.formula.written import core

OPERANDS = ("name", "group", "apply", "bars", "norm", "frac")


def is_differential(binder: Binder, sign: Node, later: list[Node]) -> bool:
    """Whether `sign` is a d that acts on the first of the `later` factors, and no number."""
    if (sign.op, sign.data) != ("name", DIFFERENTIAL) or not later:
        return False
    operand, scope = core(later[0]), binder.scope
    names = later[0].free - scope.sizes.keys() - BUILT_IN - {DIFFERENTIAL}
    is_distance = operand.op == "group" and operand.data.separators  # d(x, y)
    if not names or is_distance or operand.op not in OPERANDS or _is_value(binder):
        return False
    is_size = DIFFERENTIAL in scope.sizes or DIFFERENTIAL in binder.size_letters
    if not is_size and any(_is_array(binder, name) for name in names):
        return True
    return binder.doubts.choose(Doubt.D_IS_DIFFERENTIAL)


def _is_value(binder: Binder) -> bool:
    declaration = binder.scope.declared.get(DIFFERENTIAL)
    others = (binder.scope.definitions, binder.indices, binder.arguments)
    return bool(declaration and not declaration.inferred) or any(
        DIFFERENTIAL in names for names in others
    )


def _is_array(binder: Binder, name: str) -> bool:
    declaration = binder.scope.declared.get(name)
    return not declaration.shape.is_scalar if declaration else name[0].isupper()
