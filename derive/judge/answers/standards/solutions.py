"""The standard for values that may be a set: x = 1 or x = 4, ±2, {a, b}, or a pair (a, b)."""

from collections.abc import Sequence

from derive.compare.findings import Status
from derive.compare.rounding import is_numeric
from derive.evaluate.points import general_points, value_at
from derive.formula.building import apply
from derive.formula.caveats import Kind
from derive.formula.habits import REAL_VARIABLES, ROOT_LETTERS
from derive.formula.scope import Declaration, Scope
from derive.formula.shapes import SCALAR
from derive.formula.tree import Node, symbol, walk
from derive.judge.answers.comparisons import Comparison, all_of, differs, unknown
from derive.judge.answers.standards import ranges
from derive.judge.answers.values import Match, Results
from derive.notation.claims import EQUALITIES, Claim
from derive.notation.labels import Label
from derive.notation.printing.printer import to_unicode


class Solutions(Results):
    def __init__(
        self, wanted: Sequence[Claim], scope: Scope, match: Match, may_optimise: bool
    ) -> None:
        self.order = list(dict.fromkeys(claim.label.name for claim in wanted))
        tuples = _with_tuples(wanted, self.order)
        names = [claim.label.name for claim in tuples if claim.label.name]
        is_repeated = len(set(names)) == 1 < len(tuples) and tuples[0].label.name != ""
        is_either = any(claim.joint == "or" for claim in tuples)
        is_one_name = len({name.rstrip("0123456789") for name in names}) < 2
        self.is_set = is_repeated or (is_either and is_one_name) or len(tuples) < len(wanted)
        if len(wanted[0].brackets) == 2 and not scope.names():  # It may be an interval of x.
            scope = scope.copy()
            scope.declare("x", Declaration(SCALAR))
        elif _is_constant_function(wanted[0], scope):
            scope = scope.copy()
            scope.declare(wanted[0].label.parameters[0], Declaration(SCALAR))
        elif not wanted[1:] and _is_curve(wanted[0], scope):
            scope = scope.copy()
            scope.declare(wanted[0].label.name, Declaration(SCALAR))
        super().__init__(tuples if self.is_set else wanted, scope, match, may_optimise)

    def compare(self, claims: Sequence[Claim], salt: str) -> Comparison:
        if found := self._as_condition(claims, salt):
            return found
        claims = _with_tuples(claims, self.order)
        found = self._same_members(claims, salt) if self.is_set else super().compare(claims, salt)
        if found.status is Status.UNKNOWN and self._is_longer_list(claims):
            members = self._same_members(claims, salt)
            return members if members.is_wrong else found
        if found.status is Status.DIFFERS and self._is_unordered(claims, salt):
            found = Comparison(Status.AGREES, "has the same values, in another order")
            is_pair = len(claims) == 2 and not claims[0].brackets
            reason = "the values are right, but they may be a mean and a variance, or the like"
            return found.but(Kind.FOR_A_GRADER, reason) if is_pair else found
        if found.is_wrong and (reason := self._other_sense(claims, salt)):
            return found.but(Kind.NEAR_MISS, reason)
        if found.is_right and (reason := self._unsaid(claims, salt)):
            return found.but(Kind.UNCLEAR, reason)
        return found

    def _is_longer_list(self, claims: Sequence[Claim]) -> bool:
        """With no name in the question, one more number in a list is one more solution."""
        both = [*self.wanted, *claims]
        is_list = bool(self.wanted[1:]) or all(claim.brackets for claim in both)
        is_plain = all(is_numeric(claim.members[-1]) and not claim.relations for claim in both)
        is_of_one_name = len({claim.label.name for claim in both} - {""}) < 2
        return len(claims) > len(self.wanted) and is_list and is_plain and is_of_one_name

    def _other_sense(self, claims: Sequence[Claim], salt: str) -> str:
        """Why an answer that differs may still be what the question was after."""
        wanted, values = self.wanted, [claim.members[-1] for claim in self.wanted]
        if any(map(self._is_periodic, values)):
            return "the reference is a family of angles, which may be written in other ways"
        is_signed = len(values) == 2 and values[1].op == "neg" and values[1].shape != SCALAR
        if is_signed and any(self._claim(one, claims[-1], salt).is_right for one in wanted):
            return "it gives one of the two signs, and either may have been enough"
        if len(wanted) == 1 and claims[-1].joint == "or":
            wanted = _entries(wanted[0], claims)  # a ± b for the interval (a − b, a + b)
        stems = {claim.label.name.rstrip("0123456789") for claim in wanted}
        if wanted[1:] and stems <= {"", *ROOT_LETTERS}:
            bare = [[claim._replace(label=Label()) for claim in side] for side in (wanted, claims)]
            as_set = Solutions(bare[0], self.scope, self.match, self.may_optimise)
            if as_set._same_members(bare[1], salt).is_right:
                return "it has the right values, but not in the reference's order or form"
        return ""

    def _is_periodic(self, value: Node) -> bool:
        """As is π/2 + kπ, where nothing says what k is."""
        has_givens = any(not found.inferred for found in self.scope.declared.values())
        terms = ({part.op for part in walk(term)} for term in value.args if value.op == "add")
        plain = {"mul", "div", "neg", "number"}
        return not has_givens and any(ops - plain == {"pi", "size"} for ops in terms)

    def _unsaid(self, claims: Sequence[Claim], salt: str) -> str:
        """Why an answer with the right values may still not be what the question was after."""
        wanted, is_listed = self.wanted, all(claim.joint != "or" for claim in self.wanted)
        if self.is_set and is_listed and len({claim.members[-1] for claim in wanted}) < len(wanted):
            is_same = len(claims) == len(wanted) and self._is_reordered(claims, salt)
            return "" if is_same else "it does not repeat the values as often as the reference does"
        has_arrays = any(found.shape != SCALAR for found in self.scope.declared.values())
        ends = {wanted[0].brackets, claims[0].brackets}
        if ends != {"()", "[]"} or wanted[1:] or wanted[0].label.name or has_arrays:
            return ""
        point = next(general_points(self.scope))
        low, high = (value_at(end, point) for end in wanted[0].members[-1].args)
        is_rising = low is not None and high is not None and low < high
        return "it is the same pair, but not the same interval" * is_rising

    def _is_unordered(self, claims: Sequence[Claim], salt: str) -> bool:
        """Two bare formulas may be two results, but numbers, longer lists and points are found."""
        is_bare = not any(claim.label.name for claim in self.wanted)
        has_points = all(claim.brackets for claim in self.wanted)
        is_plain = not self.scope.names() and not any(claim.label.name for claim in claims)
        # x = 1 or x = 4 are values of one name.
        names = {claim.label.name for claim in claims}
        is_plain |= len(names - {""}) == 1 and all(is_numeric(c.members[-1]) for c in claims)
        is_list = len(claims) == len(self.wanted) > 2 - (has_points or is_plain)
        return is_bare and is_list and self._is_reordered(claims, salt)

    def _same_members(self, claims: Sequence[Claim], salt: str) -> Comparison:
        if len(claims) == 1 and (entries := _entries(claims[0], self.wanted)):
            reason = "it has the right values, but as a vector or an interval, and not as a set"
            return self._same_members(entries, salt).but(Kind.UNCLEAR, reason, "Write {a, b}.")
        table = [[self._claim(wanted, claim, salt) for wanted in self.wanted] for claim in claims]
        given, wanted = list(map(_best, table)), list(map(_best, zip(*table, strict=True)))
        unworked = [found for row in table for found in row if found.mistake == "unevaluated"]
        if unworked and not all(found.is_right for found in given):
            return unworked[0]
        extra = [claim for claim, found in zip(claims, given, strict=True) if found.is_wrong]
        if extra:
            value = extra[0].members[-1]
            return differs(f"{to_unicode(value)} does not belong to the set", span=value.span)
        if any(found.is_wrong for found in wanted):
            return differs("it leaves out a value that belongs to the set", mistake="missing-term")
        found = all_of([*given, *wanted])
        return Comparison(Status.AGREES, "is the same set") if found.is_right else found

    def _as_condition(self, claims: Sequence[Claim], salt: str) -> Comparison | None:
        """An answer that is an interval, an inequality or an equation is compared as a range."""
        name = self.wanted[0].label.name
        declared = self.scope.declared.get(name)
        variable = symbol(name, SCALAR) if declared and declared.shape == SCALAR else None
        has_set = any(claim.members[-1].op == "set" for claim in claims)
        has_bounds = any(not set(claim.relations) <= EQUALITIES | {"∼", "∝"} for claim in claims)
        is_interval = len(self.wanted) == 1 and len(self.wanted[0].brackets) == 2
        if is_interval and (has_set or has_bounds):
            return ranges.Ranges(self.wanted, self.scope, variable).compare(claims, salt)
        is_points = self.is_set or len(self.wanted) == 1
        if not is_points or any(claim.members[-1].shape != SCALAR for claim in self.wanted):
            return unknown("it is a set, and values were asked for") if has_set else None
        claims = [self._unlabelled(claim, name) for claim in claims]
        is_equation = variable is not None and any(_is_equation_in(name, c) for c in claims)
        if not (has_set or (has_bounds and self.is_set) or is_equation):
            return None
        points = [Claim(Label(), claim.members[-1:], joint="or") for claim in self.wanted]
        if any(name in point.members[0].free for point in points):  # w = w − ηg is an update
            return None
        found = ranges.Ranges(points, self.scope, variable).compare(claims, salt)
        return found if has_set or found.status is not Status.UNKNOWN else None

    def _unlabelled(self, claim: Claim, name: str) -> Claim:
        """Where y is asked for, x = 2y is an equation in y."""
        declared, value = self.scope.declared.get(claim.label.name), claim.members[-1]
        if claim.label.name == name or name not in value.free or not declared:
            return claim
        sides = [symbol(claim.label.name, declared.shape), value]
        return Claim(Label(), sides, ("=",), joint=claim.joint)


def _is_constant_function(claim: Claim, scope: Scope) -> bool:
    """The x of f(x) = 1 is a name too, which a wrong answer may hold."""
    parameters = claim.label.parameters
    return len(parameters) == 1 and parameters[0] in REAL_VARIABLES and not scope.names()


def _is_curve(claim: Claim, scope: Scope) -> bool:
    """The y of y = 2x + 1 is a name too, which an answer may have on either side."""
    name, value = claim.label.name, claim.members[-1]
    is_letter = len(name) == 1 and name not in scope and claim.label == Label.spelt(name)
    are_guessed = [found.inferred and found.shape == SCALAR for found in scope.declared.values()]
    return is_letter and value.shape == SCALAR and bool(are_guessed) and all(are_guessed)


def _is_equation_in(name: str, claim: Claim) -> bool:
    is_equation = not claim.label.name and claim.relations == ("=",)
    return is_equation and any(name in member.free for member in claim.members)


def _best(comparisons: Sequence[Comparison]) -> Comparison:
    return max(comparisons, key=lambda found: (found.is_right, not found.is_wrong))


def _entries(claim: Claim, wanted: Sequence[Claim]) -> list[Claim]:
    """The entries of a vector that is written out, where numbers are wanted."""
    vector = claim.members[-1]
    is_written = vector.op in ("above", "beside") and wanted[0].members[-1].shape == SCALAR
    return [Claim(Label(), [entry]) for entry in vector.args] if is_written else []


def _with_tuples(claims: Sequence[Claim], order: Sequence[str]) -> Sequence[Claim]:
    """x = 1, y = 2 or x = 3, y = 4 as two points, whose names are in `order` if it has them."""
    groups: list[list[Claim]] = []
    for claim in claims:
        names = [other.label.name for other in groups[-1]] if groups else [""]
        is_next = claim.joint != "or" and "" not in names and claim.label.name not in ("", *names)
        groups += [] if is_next and claim.members[-1].shape == SCALAR else [[]]
        groups[-1].append(claim)
    first = {claim.label.name for claim in groups[0]}
    is_alike = all({c.label.name for c in group} in (first, {""}) for group in groups)
    if len(groups) < 2 or len(first) < 2 or not is_alike:
        return claims
    names = [name for name in order if name in first] if first <= {*order} else sorted(first)
    return [_as_point(group, names) if group[1:] else group[0] for group in groups]


def _as_point(group: Sequence[Claim], names: Sequence[str]) -> Claim:
    values: dict[str, Node] = {claim.label.name: claim.members[-1] for claim in group}
    point = apply("above", *(values[name] for name in names))
    return Claim(Label(), [point], free_layout=True, joint="or")
