"""LaTeX, plain text and Unicode to an unshaped tree.

The tree says what was written, and leaves what it means to `formula.binding`:

    name, number, ones, zeros, infinity, all (a colon), missing
    add, neg, frac, hadamard, kronecker, factorial, pinv, mean (a bar over a formula)
    product       factors side by side; one after a slash is wrapped in `over`
    times         operands of explicit signs, data: the signs
    sup           (base, exponent);  transpose (base,), data: the sign that was used
    sub, example  (base, *indices) for x_i and x^{(i)}, data: Subscript
    group         (*items), data: Brackets;  bars (inside,);  norm (inside[, order])
    apply         (*arguments), data: the function's word
    sum, prod     (body, lower, upper, *conditions), data: the index, if there is one
    derivative    (body, *variables), with `missing` for a variable left unsaid;  at
    argmin, argmax, min, max    (objective, *variables)
    constrained   (objective, *constraints, *variables), data: min or max
    matrix, cases (*cells), data: the length of each row
    chain         (*forms), data: the relations between them
"""

from itertools import pairwise

from derive.formula.doubts import Doubt, Doubts
from derive.formula.errors import NotationError
from derive.formula.names import BAR, bold
from derive.formula.tree import Node, cover, number
from derive.formula.written import Brackets, marked
from derive.notation.lex.commands import unknown_command
from derive.notation.lex.spellings import CLOSING, RELATIONS
from derive.notation.lex.tokenizer import TIGHT, Token, tokenize
from derive.notation.parse import integrals, operators
from derive.notation.parse import postfix as scripts
from derive.notation.parse.braces import as_typeset
from derive.notation.parse.cursor import Cursor
from derive.notation.parse.numerals import is_mixed_number, numeral, part_numbers, typed_number
from derive.notation.parse.piecewise import CONDITIONS, OTHERWISE, with_parity
from derive.notation.parse.sum_reach import joined

_JOINING_EVENTS = {"either": ("∪", "or"), "both": ("∩", "and", "∖")}
_OPENING_CASES = (*CONDITIONS, "otherwise", "else")
_CIRCLED = {"⊙": "hadamard", "⊘": "frac", "⊗": "kronecker"}
_BLANK = number(0)
_PREFIXES = frozenset({"∑", "∏", "∫", "lim", "∇", "∂", "function"})
_STARTS = (
    _PREFIXES
    | set(CLOSING)
    | {
        *("name", "number", "ones", "zeros", "accent", "frac", "binom", "norm", "abs", "√", "∞"),
    }
)


def parse(text: str, known: frozenset[str] = frozenset(), doubts: Doubts | None = None) -> Node:
    """One formula, or a `chain` of them. Raises `NotationError`."""
    return parse_tokens(tokenize(text, known), known, doubts)


def parse_tokens(tokens: list[Token], known: frozenset[str], doubts: Doubts | None = None) -> Node:
    while tokens and tokens[-1].kind in (".", ",", ";"):
        tokens = tokens[:-1]
    for token in tokens:
        if token.kind == "unknown":
            raise unknown_command(token.text, token.span)
    doubts = doubts or Doubts()
    return Parser(as_typeset(tokens, doubts), known, doubts).whole()


class Parser(Cursor):
    open_bar = ""  # "|", "||" or "‖" while reading between bars
    given_bar = -1  # the position of the bar in p(y | x)
    sum_indices: tuple[str, ...] = ()

    def chain(self) -> Node:
        forms, signs = [self.expression()], []
        while self.token.kind in RELATIONS:
            signs.append(self.advance().kind)
            if signs == ["∈"] and (bounds := self._in_half_open_interval(forms[0])):
                return bounds
            forms.append(self.expression())
        return Node("chain", tuple(forms), tuple(signs), span=cover(*forms)) if signs else forms[0]

    def _in_half_open_interval(self, value: Node) -> Node | None:
        """Its brackets do not pair, so it is no group."""
        end = self.group_end(self.position + 1)
        inside = self.tokens[self.position : end + 1]
        if inside[0].kind + inside[-1].kind not in ("(]", "[)"):
            return None
        bounds = scripts.between_ends(self, inside, value)
        self.position = end + 1 if bounds else self.position
        return bounds

    def expression(self) -> Node:
        terms = [self.signed_term()]
        while self.token.kind in ("+", "-"):
            terms.append(self.signed_term())
        if sign := self.accept("over"):
            self.descend()
            parts = (joined(terms, self.doubts), self.expression())
            self.nesting -= 1
            return self._stacked(parts, sign.text == r"\choose").placed(cover(*parts))
        return joined(terms, self.doubts)

    def signed_term(self) -> Node:
        first, negative = self.token, False
        while first.kind in ("+", "-") and (sign := self.accept("+", "-")):
            negative ^= sign.kind == "-"
        term = self.term()
        return Node("neg", (term,), span=self.since(first)) if negative else term

    def term(self) -> Node:
        node = self._times()
        while (kind := self.token.kind) in _CIRCLED:
            self.position += 1
            operands = (node, self._times())
            node = Node(_CIRCLED[kind], operands, span=cover(*operands))
        return operators.evaluation_bar(self, node) if kind == "|" else node

    def _times(self) -> Node:
        runs, signs = [self.run()], ""
        while (kind := self.token.kind) in ("*", "·") or (kind == "." and self._is_dot_product()):
            self.position += 1
            signs += "*" if kind == "*" else "·"
            runs.append(self.run())
        if not signs and runs[0].op != "product":
            return runs[0]
        sides = _sides_of_slash(runs, signs)
        if sides and self.doubts.choose(Doubt.SLASH_TAKES_REST):
            return Node("frac", sides, span=cover(*runs))
        return _signed_product(runs, signs)

    def _is_dot_product(self) -> bool:
        """A full stop multiplies in X.y and X . y, but ends a sentence in "X. Then"."""
        after = self.peek()
        return after.kind in ("name", "(", "function") and after.space == self.token.space

    def run(self) -> Node:
        first, factors = self.position, [self.factor()]
        while True:
            if (slash := self.tokens[self.position]).kind == "/":
                self.position += 1
                factors.append(Node("over", (self.factor(),), span=self.since(slash)))
            elif len(factors) == 2 and is_mixed_number(factors) and self._takes_as_mixed(first):
                factors = [Node("add", tuple(factors), span=cover(*factors))]
            elif self.starts_factor():
                factors.append(self.factor())
            else:
                return product(factors)

    def _takes_as_mixed(self, first: int) -> bool:
        """Nobody leaves 2·½ as a result, but it may be a term on the way to one."""
        if self.is_all(first):
            return not self.doubts.choose(Doubt.MIXED_IS_PRODUCT)
        doubt = Doubt.MIXED_FACTOR if self.starts_factor() else Doubt.MIXED_NUMBER
        return self.doubts.choose(doubt)

    def is_all(self, first: int) -> bool:
        """Whether what was read since `first` is the whole formula, but for its sign."""
        return not self.token.kind and all(t.kind == "-" for t in self.tokens[:first])

    def starts_factor(self) -> bool:
        token = self.tokens[self.position]
        if token.kind in _STARTS:
            if token.kind == "number" and self.tokens[self.position - 1].kind == "number":
                is_negative = self.tokens[self.position - 2].kind == "-"  # A^-1 1
                before = self.tokens[self.position - 2 - is_negative].kind
                before = "-" if is_negative and before != "^" else before
                are_ones = token.text == self.tokens[self.position - 1].text == "1"
                are_ones = are_ones and self.peek().kind in ("^", "'")
                if before not in ("^", "_", "frac", "number", "/") and not are_ones:
                    raise NotationError("two numbers stand side by side", token.span)
            return True
        if token.kind not in ("|", "‖") or self.position == self.given_bar or token.side > 0:
            return False
        if token.kind == "|" and self.peek().kind in ("_", "^") and not self.open_bar:
            return False
        return token.side < 0 or not self._closes_bar()

    def _closes_bar(self) -> bool:
        if self.open_bar == "||" or (self.open_bar == "‖" and self.token.kind == "|"):
            return self.token.kind == "‖" or self.peek().kind == "|"
        return self.token.kind == self.open_bar

    def factor(self) -> Node:
        first = self.tokens[self.position]
        self.descend()
        if first.kind == "-":
            self.position += 1
            node = Node("neg", (self.factor(),), span=self.since(first))
        else:
            node = operators.prefixed(self) or self._scripted_atom()
        self.nesting -= 1
        return node

    def _scripted_atom(self) -> Node:
        first, atom = self.tokens[self.position], self.atom()
        is_boxed = atom.op == "group" and atom.data == ("[", "") and first.kind in ("[", "{")
        ends = integrals.bracket(self, atom) if is_boxed and self.token.kind in ("_", "^") else None
        return ends.placed(self.since(first)) if ends else scripts.scripted(self, atom)

    def called_factor(self) -> Node:
        """A factor, with the bracket after it if that may hold its arguments."""
        node = self.factor()
        is_call = (
            node.op in ("name", "sub") and self.token.kind == "(" and self.token.space == TIGHT
        )
        return Node("product", (node, self.factor()), span=node.span) if is_call else node

    def atom(self) -> Node:
        token = self.tokens[self.position]
        kind = token.kind
        if kind == "name":
            self.position += 1
            name = bold(token.text) if token.bold and bold(token.text) in self.known else token.text
            return Node("name", (), name, span=(token.start, token.end))
        if kind == "number":
            return typed_number(self)
        if kind in ("|", "‖"):
            return self._bars()
        if kind == "begin":
            return self._environment()
        if kind in CLOSING:
            return self.group()
        if kind == "ones" and self._is_identity():
            return Node("name", (), "I", span=self.advance().span)
        if kind in ("ones", "zeros", "∞"):
            return Node("infinity" if kind == "∞" else kind, span=self.advance().span)
        if kind in _STARTS and kind not in _PREFIXES:
            return self._command(self.advance())
        raise self.unexpected()

    def _is_identity(self) -> bool:
        is_double = self.token.text == "𝟙"
        doubt = Doubt.DOUBLE_ONE_IS_IDENTITY if is_double else Doubt.BOLD_ONE_IS_IDENTITY
        return self.peek().kind not in ("^", "'", "[", "⦃") and self.doubts.choose(doubt)

    def _command(self, token: Token) -> Node:
        if token.kind == "accent":
            inside = self.argument()
            named = marked(inside, token.text)
            if named is None and token.text != BAR:
                raise NotationError("an accent belongs on a single name", self.since(token))
            return (named or Node("mean", (inside,), BAR)).placed(self.since(token))
        if token.kind == "√":
            degree = self.group().args if token.text != "√" and self.token.kind == "[" else ()
            inside = self.argument() if token.text != "√" else self._radicand()
            return Node(
                "apply", (inside, *degree), "root" if degree else "sqrt", span=self.since(token)
            )
        if token.kind in ("norm", "abs"):
            self.accept("*")
            inside = self.argument()
            return Node(
                "norm" if token.kind == "norm" else "bars", (inside,), span=self.since(token)
            )
        pair = (self.argument(), self.argument())
        return self._stacked(pair, token.kind == "binom").placed(self.since(token))

    def _stacked(self, pair: tuple[Node, Node], is_binomial: bool) -> Node:
        if is_binomial and self.doubts.choose(Doubt.BINOMIAL_IS_COLUMN):
            return Node("matrix", pair, (1, 1))
        return Node("apply", pair, "binom") if is_binomial else Node("frac", pair)

    def _radicand(self) -> Node:
        run = scripts.tight_run(self, Doubt.SCRIPT_TAKES_RUN) if self.token.kind else None
        return run or self.factor()

    def part(self, tokens: list[Token]) -> Node:
        """Some of the tokens, read as a formula of their own."""
        inner = Parser(tokens, self.known, self.doubts)
        inner.nesting, inner.allowance = self.nesting, self.allowance
        return inner.whole()

    def whole(self) -> Node:
        node = self.chain()
        if self.token.kind:
            raise self.unexpected()
        return node

    def argument(self) -> Node:
        r"""One argument of a command: a braced group, or one token, as in `\frac12`."""
        token = self.token
        if token.kind == "number" and token.text.isdigit() and len(token.text) > 1:
            self.tokens[self.position] = token._replace(text=token.text[1:], start=token.start + 1)
            return numeral(token.text[0], (token.start, token.start + 1))
        if token.kind == "number" and self.peek().kind == "%":  # it is of the whole fraction
            return numeral(self.advance().text, token.span)
        self.descend()
        node = self.atom()
        self.nesting -= 1
        return node.args[0] if node.op == "group" and node.data == ("{", "") else node

    def group(self) -> Node:
        opening = self.advance()
        if opening.kind in "([":
            part_numbers(self)
        outer = self.open_bar, self.given_bar
        self.open_bar, self.given_bar = "", self._find_given_bar()
        items, separators = [self._event()], ""
        while self.token.kind in (",", ";") or self.position == self.given_bar:
            sign = self.advance().kind
            separators += (
                "‖"
                if sign == "|"
                and self.token.kind == "|"
                and self._is_divergence()
                and self.advance()
                else sign
            )
            items.append(self._event())
        self.close(opening)
        self.open_bar, self.given_bar = outer
        kind = opening.kind
        if not separators and items[0].op == "group" and items[0].data == ("{", "|"):
            items, separators = list(items[0].args), "|"  # the braces of E[{Y | X}] print nothing
        if kind == "[" and not separators and self._is_row_of_blocks(items[0]):
            items, separators = list(items[0].args), "," * (len(items[0].args) - 1)
        if kind == "{" and not separators and items[0].op in ("name", "number", "group"):
            return items[0]
        return Node("group", tuple(items), Brackets(kind, separators), span=self.since(opening))

    def _is_divergence(self) -> bool:
        return self.token.space == TIGHT and self.token.side == self.tokens[self.position - 1].side

    def _event(self, op: str = "either") -> Node:
        """A formula, or events joined by ∪ and ∩."""
        parts = []
        while True:
            negation = self.accept("¬") if op == "both" else None
            part = self._event("both") if op == "either" else self.chain()
            parts.append(
                Node("complement", (part,), span=self.since(negation)) if negation else part
            )
            sign = self.token.text if self.token.kind == "text" else self.token.kind
            if sign not in _JOINING_EVENTS[op]:
                return Node(op, tuple(parts), span=cover(*parts)) if parts[1:] else parts[0]
            if sign == "∖":  # A ∖ B is A ∩ ¬B
                self.tokens[self.position] = self.token._replace(kind="¬")
            else:
                self.advance()

    def _is_row_of_blocks(self, inside: Node) -> bool:
        spans = [factor.span or (0, 0) for factor in inside.args if inside.op == "product"]
        is_spaced = bool(spans) and all(one[1] < other[0] for one, other in pairwise(spans))
        return is_spaced and self.doubts.choose(Doubt.SPACES_PART_BLOCKS)

    def _find_given_bar(self) -> int:
        """In a group with an odd number of bars, the first is the one of p(y | x)."""
        if not self.has_bars:
            return -1
        bars, depth = [], 0
        for place in range(self.position, len(self.tokens)):
            kind = self.tokens[place].kind
            depth += (kind in CLOSING) - (kind in CLOSING.values())
            if depth < 0:
                break
            if kind in ("|", "‖") and depth == 0:
                bars.append(place)
        doubles = [place for place in bars if self.tokens[place].kind == "‖"]
        bars = [place for place in bars if place not in doubles]
        # The ‖ of KL(p ‖ q) stands alone, and may be typed as two bars.
        lone = doubles if not bars else bars[:1] * (bars[1:] == [bars[0] + 1] and not doubles)
        if len(lone) == 1 and lone[0] > self.position:
            return lone[0]
        if len(bars) % 2 and len(mids := [p for p in bars if self.tokens[p].text == r"\mid"]) == 1:
            bars = mids
        if len(bars) % 2 and len(bars) > 1 and bars[0] == self.position:  # P(|x| > a | y)
            bars = bars[2:]
        odd = len(bars) % 2 and bars[0] > self.position and self.tokens[bars[0] + 1].kind != "_"
        return bars[0] if odd else -1

    def _bars(self) -> Node:
        opening, outer = self.advance(), self.open_bar
        self.open_bar = "||" if opening.kind == "|" and self.accept("|") else opening.kind
        inside = self.expression()
        single = self.open_bar == "|"
        if not (
            self.accept("|")
            if single
            else self.accept("‖") or (self.accept("|") and self.accept("|"))
        ):
            raise NotationError("this bar is never closed", opening.span, "Add the closing bar.")
        self.open_bar = outer
        if single and inside.op == "matrix" and self.doubts.choose(Doubt.BARS_ARE_BRACKETS):
            return inside
        return Node("bars" if single else "norm", (inside,), span=self.since(opening))

    def _environment(self) -> Node:
        opening, outer = self.advance(), self.open_bar
        self.open_bar = ""
        rows = []
        while self.token.kind not in ("end", ""):
            if self.accept("row"):  # an empty row only adds space
                continue
            row = [self._cell(opening)]
            is_parted = self.tokens[self.position - 1].kind == "," and self.starts_factor()
            if opening.text == "cases" and (is_parted or self.token.text in _OPENING_CASES):
                row.append(self._cell(opening))
            while self.accept("&"):
                row.append(self._cell(opening))
            rows.append(row)
            if not self.accept("row"):
                break
        self.close(opening)
        self.open_bar = outer
        rows = rows if opening.text == "cases" else _with_blanks_filled(rows)
        cells, lengths = [cell for row in rows for cell in row], map(len, rows)
        if not cells:
            raise NotationError("this matrix is empty", self.since(opening))
        op = "cases" if opening.text == "cases" else "matrix"
        node = Node(op, tuple(cells), tuple(lengths), span=self.since(opening))
        if opening.text == "vmatrix" and not self.doubts.choose(Doubt.BARS_ARE_BRACKETS):
            return Node("apply", (node,), "det", span=node.span)
        return node

    def _cell(self, opening: Token) -> Node:
        if opening.text != "cases":
            return _BLANK if self.token.kind in ("&", "row", "end") else self.expression()
        self.accept(",")
        if self.token.text.rstrip(".") in OTHERWISE:
            cell = Node("missing", span=self.advance().span)
        else:
            if self.token.text in CONDITIONS:
                self.advance()
                self.accept("&")
            cell = with_parity(self, self.chain())
        self.accept(",", ".", ";")
        return cell


def _with_blanks_filled(rows: list[list[Node]]) -> list[list[Node]]:
    """An empty cell is 0. A row or a column with nothing in it only adds space."""
    rows = [row for row in rows if any(cell is not _BLANK for cell in row)]
    used = {at for row in rows for at, cell in enumerate(row) if cell is not _BLANK}
    return [[cell for at, cell in enumerate(row) if at in used] for row in rows]


def product(factors: list[Node]) -> Node:
    return (
        factors[0] if len(factors) == 1 else Node("product", tuple(factors), span=cover(*factors))
    )


def _signed_product(runs: list[Node], signs: str) -> Node:
    return Node("times", tuple(runs), signs, span=cover(*runs)) if signs else runs[0]


def _sides_of_slash(runs: list[Node], signs: str) -> tuple[Node, Node] | None:
    """All before and all after a term's last slash, if more than one factor follows it."""
    for at in range(len(runs) - 1, -1, -1):
        factors = runs[at].args if runs[at].op == "product" else ()
        place = len(factors) - 1
        while place > 0 and factors[place].op != "over":
            place -= 1
        if place <= 0:
            continue
        below = [factors[place].args[0], *factors[place + 1 :]]
        # A star after a divisor is how code multiplies the quotient: 1/2*m is m/2.
        is_literal = signs[at : at + 1] == "*" and below[0].op != "transpose"
        if is_literal or len(below) + len(runs[at + 1 :]) == 1:
            return None
        top = _signed_product([*runs[:at], product(list(factors[:place]))], signs[:at])
        return top, _signed_product([product(below), *runs[at + 1 :]], signs[at:])
    return None
