"""The standard for a reference that is an equation, or several: any equivalent ones are right."""

from collections.abc import Sequence
from itertools import pairwise, product

from derive.compare.equations import equivalent, implies
from derive.compare.findings import Finding, Status
from derive.compare.identities import compare
from derive.evaluate.laws import Equation, sides
from derive.evaluate.roots import solvable
from derive.evaluate.variables import symbols_in
from derive.formula.building import Builder, apply, conformed, laid_like
from derive.formula.errors import InputError
from derive.formula.habits import ESTIMATORS
from derive.formula.names import HAT
from derive.formula.scope import Definition, Scope
from derive.formula.shapes import SCALAR, UNSHAPED
from derive.formula.tree import Node, is_complex, is_number, number, rewrite, walk
from derive.judge.answers.comparisons import (
    Comparison,
    all_of,
    compared,
    differs,
    unknown,
)
from derive.judge.answers.standards.ranges import Ranges
from derive.judge.answers.values import lenient, unless_rounded
from derive.notation.claims import EQUALITIES, Claim
from derive.notation.labels import Label


class Equations:
    labels = False

    def __init__(self, wanted: Sequence[Claim], scope: Scope, unknowns: Sequence[str]) -> None:
        self.wanted = [pair for claim in wanted for pair in pairwise(claim.members)]
        self.cases: list[Equation] = []
        if any(claim.joint == "or" for claim in wanted):
            self.cases, self.wanted = self.wanted, [_either(wanted)]
        self.unknowns = unknowns
        # In the normal equations, β, β̂, β* and β_OLS are one unknown.
        self.scope = scope.copy()
        self.root = _lone_unknown(self.wanted)
        names = solvable(self.wanted, scope)
        for name in [self.root] if self.root else names:
            letter, rest = name.data[0], name.data[1:]
            twins = (
                [letter + HAT + rest, f"{name.data}*"] if HAT not in rest else [letter + rest[1:]]
            )
            twins += [f"{name.data}_{word}" for word in ESTIMATORS]
            # The roots of one equation are often numbered.
            twins += [f"{name.data}_{count}" for count in range(1, 7) if self.root]
            for twin in twins:
                if twin not in scope:
                    self.scope.definitions[twin] = Definition(Node("name", (), name.data))

    def compare(self, claims: Sequence[Claim], salt: str) -> Comparison:
        claims = [_unpacked(claim) for claim in claims]
        claims = self._as_roots(claims) or claims
        is_listed = claims[1:] or claims[0].members[-1].op == "set"
        if is_listed and (along := self._along_a_line(claims, salt)):
            return along
        for claim in claims:
            if not claim.relations or not set(claim.relations) <= EQUALITIES:
                if self._is_right_side(claim.members[-1]):
                    hint = "Declare the names on the left of the reference, or leave that side out."
                    return unknown("it is the reference's right side alone", hint=hint)
                if self._is_solved_form(claim.members[-1]):
                    return unknown("it is what the reference gives for one name, but no equation")
                solutions = self._along_a_line([claim._replace(joint="or")], salt)
                if is_listed or (solutions and solutions.is_right):
                    return unknown("it may give the solutions, where the reference is an equation")
                reason = "it is not an equation"
                return differs(reason, mistake="form", span=claim.members[0].span)
            if sum(map(_is_worked_out, claim.members)) < 2:
                span = next(m.span for m in claim.members if not _is_worked_out(m))
                reason = "it still holds a derivative, which has to be worked out"
                return differs(reason, mistake="unevaluated", span=span)
        pairs = [pair for claim in claims for pair in pairwise(self._essential(claim.members))]
        if any(claim.joint == "or" for claim in claims[1:]):
            return self._alternatives(claims, pairs, salt)
        found = self._compared(pairs)
        along = None if found.status is Status.DIFFERS else self._along_a_line(claims, salt)
        if along and (found.status is Status.UNKNOWN or along.status is Status.DIFFERS):
            return along
        return unless_rounded(found, sides(pairs))

    def _as_roots(self, claims: Sequence[Claim]) -> list[Claim]:
        """x₁ = 1, x₂ = 3 as alternatives; and likewise complex values, however they are listed."""
        last = claims[0].members[-1]
        is_set = last.op == "set" and last.data == "{}" and not claims[1:]
        values = last.args if is_set else [claim.members[-1] for claim in claims]
        heads = [part for claim in claims for part in claim.members[:-1]]
        is_numbered = any(head.op == "named" and head != self.root for head in heads)
        is_solved = all(self.root in (head, *head.args[:1]) for head in heads)
        is_solved = is_solved and all({*claim.relations} <= {"=", "∈"} for claim in claims)
        if not (self.root and is_solved and values[1:]) or any(value.free for value in values):
            return []
        roots = [Claim(Label(), [self.root, value], ("=",), joint="or") for value in values]
        return roots if is_numbered or any(map(is_complex, (self.root, *values))) else []

    def _along_a_line(self, claims: Sequence[Claim], salt: str) -> Comparison | None:
        """An equation in one number as the set of its roots. A scan also finds repeated ones."""
        names = symbols_in(sides(self.wanted))
        if len(names) != 1 or len(self.wanted) > 1 or names[0].shape != SCALAR:
            return None
        wanted = [Claim(Label(), list(self.wanted[0]), ("=",))]
        found = Ranges(wanted, self.scope, names[0]).compare(claims, salt)
        return found if found.status is not Status.UNKNOWN else None

    def _is_right_side(self, value: Node) -> bool:
        """A left side with names that no given has may have been meant as a label."""
        return any(self._is_open_label(self.wanted[0][0], right, value) for _, right in self.wanted)

    def _is_solved_form(self, value: Node) -> bool:
        """As 2x − 1 is of y + 1 = 2x."""
        names = (name for name in symbols_in(sides(self.wanted)) if name.data not in value.free)
        return bool(value.free) and any(
            name.shape == value.shape == SCALAR and self._equivalent([(name, value)], ()).agrees
            for name in names
        )

    def _is_open_label(self, left: Node, right: Node, value: Node) -> bool:
        declared = (self.scope.declared.get(name) for name in left.free - right.free)
        is_open = value.shape != UNSHAPED and any(found and found.inferred for found in declared)
        return is_open and compare(right, value, self.scope, points=3).agrees

    def _essential(self, members: list[Node]) -> list[Node]:
        """A chain without any derivative that its next member only works out: it solves faster."""
        return [
            member
            for member, after in zip(members, [*members[1:], None], strict=True)
            if _is_worked_out(member)
            or after is None
            or UNSHAPED in (member.shape, after.shape)
            or not compare(member, laid_like(member, after), self.scope).agrees
        ]

    def _alternatives(
        self, claims: Sequence[Claim], pairs: list[Equation], salt: str
    ) -> Comparison:
        """`t = 2 or t = 3` is one equation; otherwise each alternative must be right."""
        gaps = list(map(_difference, pairs))
        comparison = all_of(self.compare([claim], salt) for claim in claims)
        if comparison.is_right or [gap.shape for gap in gaps] != [SCALAR] * len(claims):
            return comparison
        joined = self._compared([(apply("mul", *gaps), number(0))], pairs)
        return unless_rounded(joined._replace(expected=None), sides(pairs))

    def _compared(self, given: list[Equation], cases: Sequence[Equation] = ()) -> Comparison:
        expected, answer = _difference(self.wanted[-1]), _difference(given[-1])

        def accepts(mended: Node) -> bool:
            edited = [*given[:-1], (mended, number(0))]
            return self._equivalent(edited, cases).agrees

        if any(side.shape == UNSHAPED for pair in given for side in pair):
            faulty = next(side for pair in given for side in pair if side.shape == UNSHAPED)
            return differs("its shapes do not fit", None, faulty)
        if any(conformed(*pair) is None for pair in given):
            reason = "its two sides differ in shape"
            return differs(reason, expected, answer, accepts=accepts, mistake="shape")
        finding = self._equivalent(given, cases)
        return lenient(compared(finding, expected, answer), self.scope)._replace(accepts=accepts)

    def _equivalent(self, given: list[Equation], cases: Sequence[Equation]) -> Finding:
        """The roots found of a product may all come from one factor, so each case is tried too."""
        finding = equivalent(self.wanted, given, self.scope, self.unknowns)
        if any(map(is_complex, sides([*self.wanted, *given]))):
            return self._false_root(cases or given) or finding
        if self.cases and not cases and len(given) == 1:
            cases = [(part, number(0)) for part in _factors(_difference(given[0])) if part.free]
        for own, other, reason in (
            (self.cases, given, "it rules out one of the alternatives"),
            (cases, self.wanted, "it has solutions that the right equation does not"),
        ):
            for case, equation in product(own, other):
                if finding.agrees and not (found := implies([case], equation, self.scope)).agrees:
                    finding = found._replace(reason=reason) if found.differs else found
        return finding

    def _false_root(self, given: Sequence[Equation]) -> Finding | None:
        """We find no complex roots, but can put in those that are claimed."""
        for name, value in given:
            if name == self.root and not symbols_in([value]):
                put = {name: value}
                old, new = (rewrite(side, lambda p: put.get(p, p)) for side in self.wanted[0])  # noqa: B023
                if compare(old, new, self.scope).differs:
                    return Finding(Status.DIFFERS, "one of its values is no solution")
        return None


def _lone_unknown(equations: Sequence[Equation]) -> Node | None:
    """The number, real or complex, that is all that one equation holds."""
    names = symbols_in(sides(equations))
    parts = (part for side in sides(equations) for part in walk(side))
    whole = [*dict.fromkeys(part for part in parts if part.op == "named" and is_complex(part))]
    found = whole if len(names) == 2 else names
    return found[0] if len(equations) == len(found) == 1 and found[0].shape == SCALAR else None


def _either(claims: Sequence[Claim]) -> Equation:
    """Alternatives as the one equation that holds where any of them does."""
    gaps = [_difference(pair) for claim in claims for pair in pairwise(claim.members)]
    is_plain = all(claim.joint == "or" for claim in claims[1:])
    if not is_plain or [gap.shape for gap in gaps] != [SCALAR] * len(claims):
        raise InputError(
            "in the reference: only single equations between numbers may be joined by or"
        )
    return apply("mul", *gaps), number(0)


def _factors(value: Node) -> list[Node]:
    if value.op in ("mul", "neg"):
        return [factor for part in value.args for factor in _factors(part)]
    return [value]


def _unpacked(claim: Claim) -> Claim:
    """Code says that two things are equal with `==`."""
    match claim.members:
        case [Node("holds", sides, "=")]:
            return claim._replace(members=list(sides), relations=("=",))
    return claim


def _is_worked_out(member: Node) -> bool:
    return not any(part.op == "derivative" for part in walk(member, written=True))


def _difference(equation: Equation) -> Node:
    left, right = equation
    if is_number(right, 0) or is_number(left, 0):
        return left if is_number(right, 0) else right
    builder = Builder()
    return builder.resolved(builder.apply("add", left, builder.apply("neg", right)))
