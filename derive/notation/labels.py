"""The left side of `ŵ = …`, which names a result and is no part of it."""

import re
from itertools import takewhile
from typing import NamedTuple

from derive.formula.errors import NotationError
from derive.formula.names import GREEK, without_accents
from derive.formula.scope import Scope
from derive.formula.tree import OPTIMA, Node
from derive.formula.written import core, full_name, ungrouped
from derive.notation.tokens import Token

_DERIVATIVE_WORDS = re.compile(r"(?i:grad|deriv|jac|score)|^d[A-Za-zα-ω]$|^d\w+_?d\w+$|∇|∂")


class Label(NamedTuple):
    # Without hats, stars or underscores, so that β̂_0, beta0 and \beta_0^* are one label.
    name: str = ""
    is_derivative: bool = False
    is_transposed: bool = False

    @classmethod
    def spelt(cls, text: str, is_transposed: bool = False) -> "Label":
        plain = re.sub(r"[_.]?(?:hat|star)|[\s_.{}^]", "", without_accents(text))
        name = re.sub(r"[A-Za-z]+", lambda word: GREEK.get(word[0], word[0]), plain)
        return cls(name, bool(_DERIVATIVE_WORDS.search(text)), is_transposed)

    @classmethod
    def written(cls, form: Node | NotationError, tokens: list[Token]) -> "Label":
        is_transposed = isinstance(form, Node) and form.op == "transpose"
        kept = (
            tokens[: -1 - (form.data != "'")]
            if isinstance(form, Node) and is_transposed
            else tokens
        )
        words = (t.text if t.kind in ("name", "number", "function") else t.kind for t in kept)
        label = cls.spelt(
            "".join(word for word in words if word not in ("accent", "mark")), is_transposed
        )
        return (
            label._replace(is_derivative=True)
            if isinstance(form, Node) and form.op == "derivative"
            else label
        )


def is_label(form: Node | NotationError, tokens: list[Token], scope: Scope) -> bool:
    """Whether a form only names a quantity: w*, σ̂², L(w), ∇L, E[β̂], log p(y) or "the slope"."""
    is_first = not isinstance(form, Node) or not form.span or form.span[0] == tokens[0].start
    if is_first and _is_one_word(tokens, scope):
        return True
    if isinstance(form, NotationError):
        return tokens[0].kind in ("name", "accent", "function", "∇", "∂", "frac") and not any(
            token.kind in ("+", "-") for token in tokens
        )
    form = ungrouped(form)
    if form.op == "derivative" or form.op in OPTIMA or full_name(form):
        return True
    if form.op == "transpose" or (
        form.op == "sup" and form.args[1].op in ("number", "name", "product")
    ):
        return full_name(core(form)) is not None or ungrouped(form.args[0]).op == "derivative"
    if form.op == "apply":
        is_moment = form.data.lower() in ("e", "var", "cov")
        return is_moment or (form.data in ("log", "ln") and is_label(form.args[0], tokens, scope))
    if form.op == "product":
        head = full_name(core(form.args[0]))
        is_call = len(form.args) == 2 and form.args[1].op == "group"
        if is_call and head and form.args[0].op != "transpose":
            return head not in scope.declared or bool(form.args[1].data.separators)
        names = [full_name(factor) for factor in form.args]
        return all(names) and any(name and len(name) > 2 and name not in scope for name in names)
    return False


def _is_one_word(tokens: list[Token], scope: Scope) -> bool:
    """KL, df and dX: letters that touch, and that are no product of the declared names."""
    letters = list(takewhile(lambda token: token.kind == "name" and token.text.isascii(), tokens))
    if len(letters) < 2 or any(token.space for token in letters[1:]):
        return False
    if tokens[len(letters) :] and tokens[len(letters)].kind not in ("_", "("):
        return False
    has_stranger = bool(scope.declared) and any(token.text not in scope for token in letters)
    has_value = any(token.text in scope.declared for token in letters)
    return letters[0].text == "d" or (has_stranger and not has_value)
