"""Calling the function under test with the values at a point."""

import warnings
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from copy import deepcopy
from inspect import Parameter
from itertools import islice
from typing import Any

import numpy as np

from derive.api.inputs import as_text
from derive.api.leftovers import read_one
from derive.evaluate.survey import Survey
from derive.evaluate.values import Point
from derive.evaluate.variables import symbols_in
from derive.formula.binding import Binder
from derive.formula.errors import InputError, NotationError
from derive.formula.names import other_case
from derive.formula.operations import LOOPS
from derive.formula.shapes import ONE
from derive.formula.tree import Node, symbol, walk
from derive.notation.code.names import spelt_by, value_named
from derive.testing.batches import Batch, axes_of, to_floats
from derive.testing.libraries import Arguments, call_layer, is_layer, libraries_for, weights_of
from derive.testing.pins import Pins, label_origin
from derive.testing.signatures import Signature, signature_of
from numeric.balls.values import NoValue, Unsupported
from numeric.keywords import keyword_for

Meanings = Mapping[str, Any] | Sequence[Any]  # by the parameters' names, or in their order


class Caller:
    """A function, with the formula that each of its parameters stands for."""

    def __init__(
        self,
        function: Callable[..., Any],
        pins: Pins,
        args: Meanings,
        formulas: Sequence[Node],
        tensors: str | None = None,
    ) -> None:
        self.pins, self.scope, self.weights = pins, pins.scope, weights_of(function)
        self.signature, args = self._by_name(signature_of(function), args, formulas)
        self.name, self.parameters = self.signature.name, self.signature.parameters
        self.libraries = libraries_for(function, tensors)
        self.library = self.libraries[0]
        words = [*self.parameters, *self.weights]
        is_open = self.signature.takes_any
        for word in args.keys() - words if not is_open else ():
            hint = f"Its parameters are {', '.join(words)}."
            raise InputError(f"in args=, {word} is not a parameter of {self.name}", hint=hint)
        self.meanings = {word: self._read(word, formula) for word, formula in args.items()}
        self.meanings |= {
            word: node for word in words if word not in args and (node := self._spelt(word, args))
        }
        if is_layer(function):
            self._take_attributes(function, formulas)
        self._pair_the_only_parameter(formulas)
        for word, node in self.meanings.items():
            pins.take(word, node.data if node.op == "symbol" else None)
            if word in self.weights:
                pins.fit(node.shape, self.weights[word], word)
        settings = {w for w in pins.unused if w in self.parameters or self.signature.is_hidden}
        self.settings = {w: pins.unused.pop(w) for w in sorted(settings - self.meanings.keys())}
        pins.require_all_used()
        self._require_complete(formulas)

    def _by_name(
        self, signature: Signature, args: Meanings, formulas: Sequence[Node]
    ) -> tuple[Signature, Mapping[str, Any]]:
        if isinstance(args, Mapping):
            if args or not signature.is_hidden or len(needed := self._absent(formulas, ())) > 1:
                return signature, args
            args = needed
        args = [args] if isinstance(args, str) else args
        if signature.is_hidden:
            signature = signature.with_positions([f"_{at}" for at in range(len(args))])
        if len(args) > len(signature.parameters):
            raise InputError(f"args= has more members than {signature.name} has parameters")
        return signature, dict(zip(signature.parameters, args, strict=False))

    def _pair_the_only_parameter(self, formulas: Sequence[Node]) -> None:
        """A function of one argument takes the formula's one array, whatever it calls it."""
        required = [w for w, one in self.parameters.items() if one.default is one.empty]
        absent = self._absent(formulas, self.meanings.values())
        arrays = [name for name in absent if not self.scope.declared[name].shape.is_scalar]
        is_open = len(required) == 1 and required[0] not in {*self.meanings, *self.pins.unused}
        if is_open and len(names := arrays or absent) == 1:
            self.meanings[required[0]] = symbol(names[0], self.scope.declared[names[0]].shape)

    def _take_attributes(self, layer: Any, formulas: Sequence[Node]) -> None:
        """A module's `eps` is the formula's ε."""
        absent = self._absent(formulas, self.meanings.values())
        for word, value in vars(layer).items():
            if type(value) in (int, float) and (name := spelt_by(word, absent)):
                self.pins.unused[word] = value
                self.pins.take(word, name)

    def _read(self, word: str, formula: Any) -> Node:
        if isinstance(formula, tuple | list):
            return Node("tuple", tuple(self._read(word, member) for member in formula))
        text, place = as_text(formula)[0], f"args[{word!r}]"
        if text in self.scope.declared:
            return symbol(text, self.scope.declared[text].shape)
        if text.isidentifier() and (node := self._named(text)):
            return node
        reading = read_one(text, self.scope, place=place)
        for name in reading.scope.names() - self.scope.names():
            raise InputError(f"in {place}: {name} is not in the givens or the formula", text)
        return reading.nodes[0]

    def _named(self, word: str) -> Node | None:
        binder = Binder(self.scope)
        try:
            node = value_named(binder, word, (0, len(word)))
        except NotationError:
            return None
        is_own = (node.free or node.op == "size") and not (
            binder.free_indices or binder.size_letters
        )
        return node if is_own else None

    def _spelt(self, word: str, args: Mapping[str, Any]) -> Node | None:
        """What a parameter's name stands for. `x` is X and `y_true` is y, if nothing else is."""
        node, twin = self._named(word), other_case(word)
        if node is None and (plain := word.removesuffix("_true")) not in self.parameters:
            node = self._named(plain)
        if node is None and len(word) == 1 and twin not in self.parameters:
            node = self._named(twin) if twin in self.scope.declared else None
        is_taken = any(self.meanings[other] == node for other in args)
        has_default = word in self.weights or self.parameters[word].default is not Parameter.empty
        return None if is_taken and has_default else node

    def _absent(self, formulas: Sequence[Node], meanings: Iterable[Node]) -> list[str]:
        """The names that the formulas need, and that are neither passed nor pinned."""
        parts = (part for node in meanings for part in walk(node))
        passed = {part.data for part in parts if part.op in ("symbol", "named")}
        needed = [node.data for node in symbols_in(formulas, averaged=False)]
        return [name for name in needed if name not in passed and name not in self.pins.values]

    def _require_complete(self, formulas: Sequence[Node]) -> None:
        for index in Survey(*formulas).free_indices:
            hint = 'Name the whole array, with givens such as "r: n" and "r_i = y_i - x_i^T w".'
            raise InputError(f"the formula has a free index {index}", hint=hint)
        absent = self._absent(formulas, self.meanings.values())
        missing = [name for name in absent if self._matters(name, formulas)]
        missing += self._hidden_sizes(formulas)
        spare = [w for w in self.parameters if w not in self.meanings and w not in self.settings]
        required = [w for w in spare if self.parameters[w].default is Parameter.empty]
        spare = [word for word in self.weights if word not in self.meanings] + spare
        if not required and not missing:
            return
        spelling = keyword_for(missing[0]).rstrip("_") if missing else "…"
        word = [*required, *spare, "parameter"][0]
        mapping = f'args={{"{word}": "{spelling}"}}'
        if self.signature.is_hidden and not self.parameters:
            hint = f"Give their order, as in args={tuple(map(keyword_for, absent))}."
            raise InputError(f"{self.name} does not name its parameters", hint=hint)
        if required:
            hint = (
                f'Say what it stands for, as in {mapping}, or fix it with values={{"{word}": …}}.'
            )
            raise InputError(f"nothing says what to pass {self.name} as {word}", hint=hint)
        pin = "sizes" if missing[0] in self.scope.sizes else "values"
        hint = f'Name its parameter, as in {mapping}, or pin it with {pin}={{"{spelling}": …}}.'
        raise InputError(
            f"the formula holds {missing[0]}, which {self.name} is not given", hint=hint
        )

    def _hidden_sizes(self, formulas: Sequence[Node]) -> list[str]:
        """Counts that measure no array, as the p of a p-norm, so the function cannot see them."""

        def counts(nodes: Iterable[Node]) -> set[str]:
            sizes = (part.data for node in nodes for part in walk(node) if part.op == "size")
            return {letter for size in sizes for letter in size.names}

        seen = {*self.scope.axes(), *self.pins.sizes, *counts(self.meanings.values())}
        return sorted(counts(formulas) & self.scope.sizes.keys() - seen)

    def _matters(self, name: str, formulas: Sequence[Node]) -> bool:
        """The gradient of xᵀAy by A holds A, and yet does not depend on it."""
        loops = (part for formula in formulas for part in walk(formula) if part.op in LOOPS)
        if any(name in end.free for loop in loops for end in loop.args[1:3]):
            return True  # Most of its values run past the array, so trying them shows nothing.
        for point in (batch.first for batch in islice(self.pins.points(), 4)):
            other = Point(point.sample.redrawn(self.scope.declared.keys() - {name}))
            try:
                pairs = [(point.value(formula), other.value(formula)) for formula in formulas]
            except (NoValue, Unsupported):
                continue
            if not all(before.overlaps(after) for before, after in pairs):
                return True
        return False

    def arguments(self, point: Batch, columns: Collection[str] = ()) -> Arguments:
        """Vectors are 1-D, but for the parameters named in `columns`. Raises `NoValue`."""
        words = dict.fromkeys([*self.parameters, *self.meanings, *self.settings])
        return {
            word: self.settings[word]
            if word in self.settings
            else self._argument(self.meanings[word], point, word in columns)
            for word in words
            if word in self.meanings or word in self.settings
        }

    def _argument(self, node: Node, point: Batch, is_column: bool = False) -> Any:
        if node.op == "tuple":
            return tuple(self._argument(member, point) for member in node.args)
        if node.op == "symbol" and node.data in self.pins.values and not is_column:
            pinned = self.pins.values[node.data]
            return np.array(pinned) if isinstance(pinned, list | tuple) else pinned
        if node.op == "size":
            return point.first.sample.size(node.data)
        axes = axes_of(node.free, self.pins.batched)
        array = point.stacked(axes, [to_floats(one.value(node)) for one in point.members(axes)])
        if node.op == "symbol" and "integer" in self.scope.declared[node.data].properties:
            array = array.astype(int) - label_origin(self.scope, node.data)
        if node.shape.is_scalar:
            return array[..., 0, 0] if axes else array.item()
        return array[..., 0] if node.shape.columns == ONE and not is_column else array

    def is_tensor(self, word: str, value: Any) -> bool:
        """Scalars are tensors too, but for a size or a setting such as `eps=1e-5`."""
        if isinstance(value, np.ndarray) or word in self.weights:
            return True
        parameter = self.parameters.get(word)
        wants_number = parameter is not None and (
            parameter.default is not parameter.empty or parameter.annotation in (float, "float")
        )
        node = self.meanings.get(word)
        is_data = node is not None and node.op != "size" and type(value) in (int, float)
        return is_data and not wants_number

    def call(self, arguments: Arguments, words: Sequence[str] = (), upstream: Any = None) -> Any:
        """With `words`, the result comes with its gradients by those parameters.

        The function gets copies, so that one that works in place spoils nothing.
        """
        tensors = {
            word: self.library.tensor(value)
            if word in words or self.is_tensor(word, value)
            else value
            for word, value in deepcopy(arguments).items()
        }
        with np.errstate(all="ignore"):
            if words:
                return self.library.backward(self._call, tensors, words, upstream)
            return self._call(tensors)

    def _call(self, arguments: Arguments) -> Any:
        named, function = dict(arguments), self.signature.function
        leading = [
            named.pop(word, parameter.default)
            for word, parameter in self.parameters.items()
            if parameter.kind is parameter.POSITIONAL_ONLY
        ]
        if not is_layer(function):
            return function(*leading, **named)
        weights = {word: named.pop(word) for word in self.weights if word in named}
        return call_layer(function, weights, *leading, **named)

    def choose_library(self) -> tuple[Batch, Any] | None:
        """Settle on the first library in which the function runs, and give one trial run."""
        if len(self.libraries) == 1 and self.library.name == "numpy":
            return None
        point = next(self.pins.points())
        for library in self.libraries:
            self.library = library
            with suppress(Exception), warnings.catch_warnings():
                warnings.simplefilter("ignore")
                return point, self.call(self.arguments(point))
        self.library = self.libraries[0]
        return None
