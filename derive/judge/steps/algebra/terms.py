"""From a written tree to a term of plain algebra.

number, name, add, neg, mul, div, pow, transpose, norm, bars, trace
known       (argument,), data: a row of `FUNCTIONS`
item        (name, *indices): an entry or a labelled relative of the name
unknown     (*arguments), data: what tells this function from the others
total, product_of   (body, index, lower, upper, *conditions)
linear      (body, variable, *ends), data: the kind of operator
average     (body, *conditions), data: the subscript of its E
independent_mean (body,), data: whether the entries of a name are identically distributed
orthogonal  (name,)
joint       (*events), data: the letter of the probability
events      (event, index, lower, upper): one for each index
derivative  (body, variable)
holds       (left, right), data: their relation
information (*variables): their joint entropy
optimum     (body, *variables) and extreme (*values), data: max, min, argmax or argmin
differential (body,)
kernel      (body, variable): an integral that is worked out, data: its range
written_out (body,), and let (body, parameter, value, parameter, value, …)
"""

from collections.abc import Mapping, Sequence

from derive.formula import habits
from derive.formula.functions import FUNCTIONS, SPELLINGS
from derive.formula.names import BAR, other_case
from derive.formula.operations import OPTIMA
from derive.formula.tree import Node, is_number, number, rewrite, walk
from derive.formula.written import core, full_name, is_primed
from derive.judge.steps.algebra import laws
from derive.judge.steps.algebra.kernels import POSITIVE, REAL, UNIT
from derive.judge.steps.algebra.laws import linear, name, term
from derive.judge.steps.algebra.roles import subject
from derive.judge.steps.algebra.survey import MISSING, Survey, label_of, variables_under
from derive.judge.steps.functions import DUMMY, calls, event_name
from derive.judge.steps.memory import Meaning, Memory
from derive.judge.steps.patterns import names_in
from derive.judge.steps.unread import UNREAD
from derive.notation.parse.ellipses import DOTS, as_series

UNSAID = "∇"  # the variable of a gradient that names none
_PLAIN = {"add": "add", "neg": "neg", "frac": "div", "bars": "bars", "sup": "pow"}
_LINEAR = frozenset({"integral", "antiderivative", "limit"})


class Translation:
    """Makes terms of the forms of one step, with the `chosen` definitions written out."""

    def __init__(
        self, survey: Survey, memory: Memory, chosen: Mapping[str | Node, Meaning]
    ) -> None:
        self.survey, self.memory, self.chosen = survey, memory, chosen
        # The definitions that we are inside, and the variables, which stand for nothing else.
        self._open: list[str | Node] = [n for v in survey.optimised for n in names_in(v)]
        self._hidden = [name(v.data or UNSAID) for v in (survey.hidden,) if v]
        # What could have been written out and was not.
        self.defined: dict[str | Node, Meaning] = {}

    def of(self, written: Node) -> Node:
        if written.op == "number":
            return written
        found = self._known_value(written) or self._translated(written)
        return found if found.span == written.span else found.placed(written.span)

    def _translated(self, written: Node) -> Node:
        op, args = written.op, written.args
        if op in ("name", "sub", "example"):
            return self._name(written)
        if whole := self.survey.names.get(written):
            return name(whole)
        if written in self.survey.raised_labels:
            return term("item", *self._parts(args), data=op)
        if op == "bars" and (counted := self.survey.sums_over.get(args[0])):
            return self.of(counted.with_args(number(1), *counted.args[1:]))
        if op == "product":
            return self._product(args)
        if op == "group" and len(args) == 1 and written.data.opening in "({[⦃":
            return self.of(args[0])
        if op in ("sum", "prod"):
            return self._loop(written)
        if op == "apply":
            return self._applied(written.data, args)
        if op == "add" and args[-1].op == "further terms" and (series := as_series(written)):
            return self.of(series)
        parts = self._parts(args)
        if op in _PLAIN:
            return term(_PLAIN[op], *parts)
        if op == "chain" and len(parts) == 2:
            return term("holds", *parts, data=written.data[0])
        if op in ("missing", "infinity"):
            return written
        if op == "zeros":
            return number(0)
        if op == "times":
            return term("mul", *parts)
        if op == "factorial":
            return laws.special(op, *parts)
        if op == "at" and subject(variable := self._as_written(args[1])):
            return Node("let", (parts[0], variable, parts[2]))
        if op in OPTIMA:
            variables = variables_under(written) or self.survey.optimised[:1]
            if variables and all(map(full_name, variables)):
                return term("optimum", parts[0], *map(self._as_written, variables), data=op)
        if op == "group" and written.data == ("⟨", ","):
            return term("trace", term("mul", term("transpose", parts[0], data=False), parts[1]))
        if op == "transpose" and written.data != "t":
            return term("transpose", *parts, data=written.data == "'")
        if op == "transpose" and self.survey.has_time and not any(map(str.isupper, written.free)):
            return term("pow", *parts, name("t"))
        if op == "transpose":
            return term("unknown", *parts, name("t"), data="^")  # a power, or a transpose
        if op == "norm" and (len(args) == 1 or is_number(args[1], 2)):
            return term("norm", parts[0])
        if op == "group" and written.data == ("⟨", ""):
            return term("average", parts[0], data="")
        if op == "sum_over":
            body, variable, condition = parts
            if args[2].op != "chain" and not any(part == variable for part in walk(body)):
                return term("unknown", *parts, data=op)
            is_whole = args[2].op != "chain" or self.survey.is_whole(args[1].key)
            return linear(laws.SUM, body, variable, *[condition] * (not is_whole))
        if op == "bracket" and written.data:
            upper, lower = (
                Node("let", (parts[0], name(written.data), end)) for end in parts[:0:-1]
            )
            return term("add", upper, Node("neg", (lower,)))
        if op == "substituted":
            return term("mul", parts[0], laws.written_out(self._derivative(parts[1:])))
        if op == "derivative":
            return self._derivative(parts)
        if op in _LINEAR:
            spelt = (part for part in walk(args[0]) if full_name(part) == written.data)
            variable = self._as_written(next(spelt, name(written.data)))
            is_whole = op == "integral" and self.survey.is_whole(written.data)
            ends = [] if op == "antiderivative" or is_whole else parts[1:]
            operator = laws.SUM._replace(support=_support(args[1:] if op == "integral" else ()))
            return linear(laws.LIMIT if op == "limit" else operator, parts[0], variable, *ends)
        return term("unknown", *parts, data=f"{op} {written.data}")

    def _parts(self, args: Sequence[Node]) -> list[Node]:
        """Dots stand for something that depends on what is beside them."""
        parts = [self.of(arg) for arg in args]
        for at, arg in enumerate(args):
            if arg.free == {DOTS}:
                parts[at] = term("unknown", *parts[max(at - 1, 0) : at + 2], data=DOTS)
        return parts

    def _name(self, written: Node) -> Node:
        if (whole := full_name(written)) and (found := self._definition(whole, (), ())):
            return found
        if written.op == "name":
            return written
        base, *indices = written.args
        if base.op == "group" and base.data.opening == "⟨" and len(base.args) == 1:
            return term("average", self.of(base.args[0]), data=" ".join(written.data.label))
        label = written.data.label
        if label in habits.COUNT_LETTERS and base.op == "name" and base.data.endswith(BAR):
            return base  # X̄ₙ
        is_label = all(
            part.op == "name" and part.data not in self.survey.indices for part in indices
        )
        if whole and indices and is_label and not whole.startswith(UNREAD):
            return name(whole)
        positions = self._parts(indices) or [term("unknown", *_letters(label), data=label)]
        if base.op == "name" and (found := self._definition(base.data, (), positions)):
            return found
        return term("item", self.of(base), *positions, data=written.op)

    def _definition(
        self, whole: str, arguments: Sequence[Node], indices: Sequence[Node]
    ) -> Node | None:
        meanings = self.memory.meanings.get(whole)
        if not meanings or whole in self._open:
            return None
        head = meanings[-1].head
        if not arguments and not indices and whole in self.survey.differentiated:
            arguments = [*map(self._as_written, head.parameters)]  # the f of ∂f/∂x is f(x)
        if (len(head.parameters), len(head.indices)) != (len(arguments), len(indices)):
            return None
        own = [n for parameter in head.parameters for n in names_in(parameter)]
        body = self._written_out(whole, meanings[-1], own)
        if body is None:
            return None
        if head.undo:
            body = term("known", body, data=head.undo)
        parameters = [*map(self._as_written, head.parameters), *map(name, head.indices)]
        pairs = zip(parameters, [*arguments, *indices], strict=True)
        changed = [part for pair in pairs if pair[0] != pair[1] for part in pair]
        # The P of KL(P ‖ Q) = ∫ p log p/q stands for more than a value.
        if any(p.op not in ("name", "item") or not p.free & body.free for p in changed[::2]):
            return None
        return Node("let", (body, *changed)) if changed else body

    def _as_written(self, written: Node) -> Node:
        chosen, defined, self.chosen, self.defined = self.chosen, self.defined, {}, {}
        found = self.of(written)
        self.chosen, self.defined = chosen, defined
        return found

    def _known_value(self, written: Node) -> Node | None:
        """The latest form of a left side that is no name, such as E[y]."""
        meaning = self.memory.values.get(written) if written.args else None
        return (
            self._written_out(written, meaning) if meaning and written not in self._open else None
        )

    def _written_out(
        self, key: str | Node, meaning: Meaning, parameters: Sequence[str] = ()
    ) -> Node | None:
        tree = self.memory.reader.loosely_read(meaning.form)
        if key not in self.chosen or tree is None:
            self.defined[key] = meaning
            return None
        outer, self._open = self._open, [*self._open, key, *parameters]
        body = self.of(tree)
        self._open = outer
        return laws.written_out(body)

    def _product(self, args: Sequence[Node]) -> Node:
        items, factors = list(args), list[Node]()
        while items:
            item = items.pop(0)
            if item.op == "over":
                divisor = self._factor(item.args[0], items)
                factors = [term("div", _multiplied(factors), divisor)]
                if items and items[0].op != "over":  # a/bc may be read in two ways
                    return term("unknown", factors[0], self._product(items), data="/")
            elif item.free == {DOTS}:
                after = [self._product(items)] if items else []
                return term("unknown", *factors, *after, data=DOTS)
            else:
                factors.append(self._factor(item, items))
        return _multiplied(factors)

    def _factor(self, item: Node, later: list[Node]) -> Node:
        """`item`, which takes the bracket that comes next if it is a function."""
        if later and item.data == habits.DIFFERENTIAL and self.survey.has_differentials:
            return term("differential", self._factor(later.pop(0), later))
        group = core(later[0]) if later else item
        if later and group.op != "group" and (label := self.survey.means.get(item)) is not None:
            body, later[:] = self._product(later), []
            return self._average([body], label)
        is_sum_of_functions = item.op == group.op == "group" and later and not item.args[1:]
        if is_sum_of_functions and (applied := self._each_applied(item, group)):
            return self._scripted(later.pop(0), self.of(applied))
        if later and group.op == "group" and item in self.survey.raised_functions:
            return term("pow", self._factor(item.args[0], later), item.args[1])  # g²(x)
        if not later or group.op != "group" or not self._is_called(item, group):
            return self.of(item)
        after, whole = later.pop(0), term("product", item, group)
        value = (self._known_value(whole) or self._call(item, group)).placed(whole.span)
        return self._scripted(after, value)

    def _each_applied(self, functions: Node, group: Node) -> Node | None:
        """f(x) + g(x) for (f + g)(x)."""
        names = functions.free & self.survey.called
        if not names or not full_name(group.args[0]) or any(calls(functions)):
            return None
        return rewrite(
            functions,
            lambda p: term("product", p, group) if p.op == "name" and p.data in names else p,
        )

    def _scripted(self, written: Node, value: Node) -> Node:
        """`value` under the powers and subscripts that `written` has on its bracket."""
        if written.op == "group":
            return value
        inner, others = self._scripted(written.args[0], value), self._parts(written.args[1:])
        if written.op in ("sup", "transpose"):
            data = written.data == "'" if written.op == "transpose" else None
            return term(_PLAIN.get(written.op, written.op), inner, *others, data=data)
        return term("unknown", inner, *others, data=f"{written.op} {written.data}")

    def _is_called(self, head: Node, group: Node) -> bool:
        if group.args[0].op == "chain" and (head.op == "ones" or is_number(head, 1)):
            return True
        if group.data.opening not in "([⦃" or core(head).op != "name":
            return head.op == "derivative" and bool(full_name(group.args[0]))
        whole, stem = full_name(head) or "", core(head).data or ""
        if group.data.separators or group.args[0].op == "chain" or stem in ("E", "Γ"):
            return True
        if stem == habits.VARIANCE and group.data.opening == "[":
            return True
        is_sum = group.args[0].op == "add"
        if whole in self.survey.values and is_sum:
            return False
        meanings = self.memory.meanings.get(whole)
        is_called = whole in self.survey.called or whole in self.memory.only_called
        if is_called or (meanings and meanings[-1].head.parameters):
            return True
        if head.op == "sup" or (head.op == "transpose" and head.data != "'"):
            return stem in self.survey.called
        if head.op == "transpose":
            return bool(full_name(group.args[0])) or stem in habits.PRIMED_FUNCTIONS
        is_function = len(stem) > 2 or stem[:1] in habits.UNDEFINED_FUNCTIONS
        return (is_function or stem == habits.SIGMOID) and whole not in self.survey.values

    def _call(self, head: Node, group: Node) -> Node:
        whole, arguments = full_name(head) or "", self._parts(group.args)
        signs = group.data.separators
        hidden = self._hidden * (whole in self.survey.labelled or not self.survey.labelled)
        if signs == "‖" and (found := laws.divergence(*map(self._as_law, group.args))):
            return found
        if found := self._definition(whole, arguments, ()):
            return found
        if is_primed(head) and len(arguments) == 1:
            variable = name(DUMMY)
            body = self._call(head.args[0], group.with_args(variable))
            return Node("let", (Node("derivative", (body, variable)), variable, *arguments))
        stem, _, label = whole.partition("_")
        is_of_one = (signs.find("|") + 1 or len(arguments)) == 1
        if stem == "E" and is_of_one:
            return self._average(arguments, " ".join(label))
        if whole == habits.VARIANCE and is_of_one and group.data.opening == "[":
            return laws.covariance(arguments[0], arguments[0], arguments[1:], self.survey.label)
        if whole in (*habits.BETA_FUNCTIONS, "Beta") and signs == ",":
            return laws.special("beta", *arguments)
        if signs[:1] in (";", "|") and (found := laws.density(whole, arguments)):
            return found
        if (
            "⟨" in whole
            and whole[0] in habits.PROBABILITIES
            and (found := laws.probability(whole, arguments, hidden))
        ):
            return found
        if group.args[0].op == "chain" and (stem == "I" or not whole) and len(arguments) == 1:
            return arguments[0]
        if {stem, whole} & self.survey.densities and (
            found := laws.probability(event_name(whole, group), arguments, hidden)
        ):
            return found
        if found := laws.information(whole, signs, arguments):
            return found
        random = label or self.survey.random
        if stem == habits.CDF and not signs and random[:1].isupper() and self.survey.random:
            return term("joint", laws.ordering(name(random), "≤", *arguments), data="p")
        if whole == "Γ" and len(arguments) == 1:
            return term("known", *arguments, data="gamma")
        # The head is a value too, so that f_θ changes with θ and f_i with i.
        own = self._as_written(head)
        return laws.call(Node("head", (own, *hidden)), *arguments, signs=signs)

    def _applied(self, word: str, args: Sequence[Node]) -> Node:
        given = self._parts([part for arg in args if arg.op == "given" for part in arg.args])
        under = next((arg.data for arg in args if arg.op == "under"), None)
        if not under and word == "E" and len(self.survey.subscripts) == 1:
            (under,) = self.survey.subscripts  # it is often left off after its first use
        label = label_of(under) if under else ""
        parts = self._parts([arg for arg in args if arg.op not in ("given", "under")])
        lower = word.lower()
        if word == "E" and len(parts) == 1:
            if (
                under
                and not given
                and self.survey.has_sums
                and laws.outcomes_of(law := self._as_law(under))
            ):
                return laws.mean_under(law, *parts)
            return self._average([*parts, *given], label)
        if lower in ("var", "cov") and len(parts) <= 2 and not under:
            return laws.covariance(parts[0], parts[-1], given, self.survey.label)
        if given or under:
            return term("unknown", *parts, *given, data=f"{lower} {len(parts)} {label}")
        row = SPELLINGS.get(lower, "")
        if len(parts) == 1 and row == "trace":
            return term("trace", *parts)
        if len(parts) == 1 and row and FUNCTIONS[row].derivative and not FUNCTIONS[row].branches:
            return term("known", *parts, data=row)
        if row == "log" and len(parts) == 2:
            return term("div", *(term("known", part, data=row) for part in parts))
        if lower == "binom" and len(parts) == 2:
            return laws.special("binomial", *parts)
        if lower in ("max", "min") and parts[1:]:
            return term("extreme", *parts, data=lower)
        return term("unknown", *parts, data=row or lower)

    def _average(self, parts: list[Node], label: str) -> Node:
        """A step's only subscript on an E is often left off after its first use."""
        return term("average", *parts, data=label or self.survey.label)

    def _as_law(self, written: Node) -> Node:
        """The q(z) of E_q, E_{z ∼ q} or KL(q ‖ p), where the step shows what q is of."""
        law = written.args[-1] if written.op == "chain" else written
        letter = full_name(law)
        called = {(n, group) for n, group in self.survey.calls if n.partition("⟨")[0] == letter}
        if len(called) == 1:
            whole, group = called.pop()
            law = Node("product", (name(whole) if "⟨" in whole else law, group))
        return self._as_written(law)

    def _derivative(self, parts: list[Node]) -> Node:
        body = parts[0]
        for variable in parts[1:]:
            if variable == self.survey.hidden:
                variable = self._hidden[0]
                if self.survey.labelled and any(p.op in ("joint", "head") for p in walk(body)):
                    body = term("derivative", body, variable)
                    continue
            if variable == MISSING and body.op == "unknown" and len(body.args) == 2:
                variable = body.args[1] if body.args[0].op == "head" else variable  # ∇f(x)
            if (
                subject(variable.args[0] if variable.op == "pow" else variable).rstrip("_")
                not in body.free
            ):
                body = term("unknown", body, variable, data="derivative")
            elif variable.op == "pow" and subject(variable.args[0]):  # by σ², through σ
                root = variable.args[0]
                body = term("div", *(term("derivative", part, root) for part in (body, variable)))
            else:
                body = term("derivative", body, variable)
        return body

    def _loop(self, written: Node) -> Node:
        body, lower, upper, *conditions = self._parts(written.args)
        index = name(written.data or "")
        is_index = index.data in habits.COUNTERS or any(
            p.op == "item" and index in p.args[1:] for p in walk(body)
        )
        if UNREAD in index.data:
            return term("unknown", body, lower, upper, data=f"{written.op} {index.data}")
        if written.op == "sum" and lower == upper == MISSING and not (is_index or conditions):
            twin = other_case(index.data)  # ∑_z p(Z)
            is_twin = twin in body.free and index.data not in body.free
            return linear(laws.SUM, body, name(twin) if is_twin else index)
        op = "total" if written.op == "sum" else "product_of"
        return term(op, body, index, lower, upper, *conditions)


def _support(ends: Sequence[Node]) -> str | None:
    match ends:
        case [] | [Node("name"), Node("missing")]:
            return ""
        case [Node("neg", (Node("infinity"),)), Node("infinity")]:
            return REAL
        case [lower, upper] if is_number(lower, 0):
            return POSITIVE if upper.op == "infinity" else UNIT if is_number(upper, 1) else None
    return None


def _letters(label: str) -> list[Node]:
    return [name(letter) for letter in sorted(habits.COUNTERS.intersection(label))]


def _multiplied(factors: list[Node]) -> Node:
    return factors[0] if len(factors) == 1 else term("mul", *factors or [number(1)])
