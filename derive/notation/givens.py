"""The small language that says what the names are."""

import re
from collections.abc import Iterable

from derive.deferring import regex
from derive.formula.binding import Binder, bind
from derive.formula.errors import FormulaError, InputError, NotationError
from derive.formula.habits import INDEX_LETTERS, SIZE_LETTERS
from derive.formula.inference import infer
from derive.formula.names import at_zero, bold, other_case
from derive.formula.scope import (
    PROPERTIES,
    SQUARE_PROPERTIES,
    SUMMATION,
    Declaration,
    Definition,
    Scope,
    SizeRelation,
)
from derive.formula.shapes import ONE, SCALAR, Shape, Size
from derive.formula.tree import Node, substitute
from derive.formula.written import full_name, layer_name, ungrouped
from derive.notation import bounds, random_givens
from derive.notation.labels import inverted_name
from derive.notation.lex.characters import MAX_LENGTH
from derive.notation.lex.tokenizer import tokenize
from derive.notation.parse import ellipses, heads
from derive.notation.parse.parser import parse, parse_tokens

MAX_SIZE = 200
_SHAPE_HINT = 'Write a shape such as "scalar", "n" or "n x d", then any properties.'
_SYNONYMS = {"centred": "centered", "pd": "spd", "orthonormal": "orthogonal", "sym": "symmetric"}
_CLASHES = [{"positive", "centered"}, {"positive", "signs"}, {"binary", "signs"}]
_CLASHES += [{"intercept", p} for p in ("centered", "orthogonal", "unit", "diagonal", "spd", "psd")]
_CLASHES += [
    {"centered", p}
    for p in ("unit", "orthogonal", "binary", "signs", "spd", "psd", "diagonal", "symmetric")
]
_CLASHES += [{"orthogonal", p} for p in ("spd", "psd", "binary", "signs", "positive")]
_AXIS = r"(?:\([^()]*\)|[^\W\d_]\w*(?:\s*[-+]\s*\d+)?|\d+)"
_SHAPE = regex(rf"\s*({_AXIS})(?:(?:\s+[xX]\s+|\s*(?:×|\\times|\*)\s*)({_AXIS}))?")
_MEMBERSHIP = regex(
    r"(.*?\S)\s*(?:\\in|∈|\sin\s)\s*(?:\\mathbb\s*\{?R\}?|\\R|ℝ|R)(?:\^\{?([^{}]+)\}?)?(.*)"
)
_MOMENT = regex(r"(?:E\[|(?:Var|Cov)[\[(]|[EP]\((?=[A-Z]))([^=]+)[\])]\s*=(.*)")
_LABELS = regex(r"\blabels?\s*(\([^()]+\))")
_SIZE_TERMS = regex(r"\s*([-+]?)\s*(?:(\d+)|([^\W\d_]\w*))\s*")


def read_givens(givens: Iterable[str] | str, base: Scope | None = None) -> Scope:
    """The scope that `givens` describe, on top of `base`. Raises `InputError`."""
    scope = base.copy() if base else Scope()
    lines = [givens] if isinstance(givens, str) else list(givens or ())
    lines = [line.strip() for text in lines for line in split_givens(text) if line.strip()]
    formulas = []
    declared_here: set[str] = set()
    for line in sorted(lines, key=lambda text: not _is_declaration(text)):
        try:
            if _is_declaration(line):
                _declare(scope, line, declared_here)
            elif line == SUMMATION:
                scope.conventions.add(line)
            elif not _relate(scope, line):
                formulas.append("assume " * _states_moment(line) + line)
        except FormulaError as error:
            raise InputError.blame("in the givens", line, error) from None
    _add_formulas(scope, formulas)
    scope.drop_repeats()
    return scope


def split_givens(text: str) -> list[str]:
    if not isinstance(text, str):
        raise InputError(f"a given must be text, not {type(text).__name__}")
    if len(text) > MAX_LENGTH:
        raise InputError(f"a given is longer than {MAX_LENGTH:,} characters", text)
    if control := re.search(r"[\x00-\x09\x0b\x0c\x0e-\x1f]", text):
        hint = r"A backslash may have been lost, as in '\theta': use a raw string or single quotes."
        raise InputError("in the givens: there is a control character", text, control.span(), hint)
    return re.split(r"(?<!\\);(?![^\[(]*[\])])", text)


def _states_moment(line: str) -> bool:
    """E[X] = 3 defines no function E, as E(W) = ‖W‖² does."""
    found = _MOMENT.fullmatch(line)
    return bool(found and {*re.findall(r"[^\W\d_]", found[1])}.isdisjoint(found[2]))


def _is_declaration(line: str) -> bool:
    head, colon, rest = line.partition(":")
    if colon and "=" not in head and not rest.startswith("="):
        return True
    return ("R" in line or "ℝ" in line) and bool(_MEMBERSHIP.fullmatch(line))


def _declare(scope: Scope, line: str, declared_here: set[str]) -> None:
    head, _, rest = line.partition(":")
    if member := None if rest else _MEMBERSHIP.fullmatch(line):
        head, rest = member[1], f"{member[2] or 'scalar'} {member[3]}"
    if rest.strip() == "function":
        for part in head.split(","):
            _declare_function(scope, heads.parse_name(part, line.find(part))[0])
        return
    if labels := _LABELS.search(rest):
        rest = rest.replace(labels[0], "integer".ljust(len(labels[0])))
    shape, properties = _shape_and_properties(rest, len(line) - len(rest))
    for part in re.split(r",(?![^{]*\})", head):
        written, is_bold = heads.parse_name(part, line.find(part))
        name, own, signs = full_name(written) or layer_name(written), shape, frozenset[str]()
        if (root := _squared_name(written)) and shape in (None, SCALAR):
            name, signs = root, frozenset({"positive"})
        if written.op in ("sub", "example") and written.data.label == "i":  # x_i: d
            rows = Binder(scope).examples_axis() or Size(("n",))
            own = Shape(rows, (shape or SCALAR).length)
            name = full_name(written.args[0])
            name = name and (other_case(name) if own.is_matrix and name[0].islower() else name)
        if name is None:
            raise NotationError("this is not a name", written.span)
        earlier = scope.declared.get(name)
        if earlier and own and earlier.shape != own and name in declared_here:
            if not is_bold:
                hint = "Give each name one shape."
                raise NotationError(
                    f"{name} is already {earlier.shape.describe()}", written.span, hint
                )
            name, earlier = bold(name), None
        own = own or (earlier.shape if earlier else SCALAR)
        kept = earlier.properties if earlier and earlier.shape == own else frozenset()
        declaration = Declaration(own, kept | properties | signs)
        _check(name, declaration, (len(line) - len(rest.lstrip()), len(line)))
        if "complex" in properties:
            _declare_complex(scope, name, declaration)
            continue
        scope.declare(name, declaration)
        declared_here.add(name)
        if labels:
            scope.labels[name] = classes = _size(labels[1], (0, len(line)))
            scope.sizes |= {letter: Size((letter,)) for letter in classes.names}
        if name in scope.sizes and own != SCALAR:
            raise NotationError(f"{name} is also the name of a size", written.span)
    for letter in scope.sizes.keys() & scope.declared.keys():
        if scope.declared.pop(letter).shape != SCALAR:
            raise NotationError(f"{letter} is both a size and an array", (0, len(line)))


def _declare_complex(scope: Scope, name: str, declaration: Declaration) -> None:
    """z is defined as Re z + i Im z, so that no check can take it for a real number."""
    given = declaration.properties - {"complex"}
    if others := given - {"symmetric", "diagonal"}:
        raise NotationError(f"{name} cannot be both complex and {min(others)}")
    real, imaginary = (Node("name", (), f"{word} {name}") for word in ("Re", "Im"))
    for part in (real, imaginary):
        scope.declare(part.data, Declaration(declaration.shape, given))
    scope.definitions[name] = Definition(
        Node("add", (real, Node("product", (Node("imaginary"), imaginary))))
    )


def _declare_function(scope: Scope, written: Node) -> None:
    """Any smooth function: its first derivatives at 0 are free numbers, and it obeys no law."""
    if (name := full_name(written)) is None:
        raise NotationError("this is not a name", written.span, 'Write it as "f: function".')
    numbers = {letter: at_zero(name, order) for order, letter in enumerate("abcd")}
    for free in numbers.values():
        scope.declare(free, Declaration(SCALAR))
    body = parse(r"a + b x + c x^2/2 + d (x - \arctan x)/2")
    for letter, free in numbers.items():
        body = substitute(body, letter, Node("name", (), free))
    scope.definitions[name] = Definition(body, (Node("name", (), "x"),))


def _squared_name(written: Node) -> str | None:
    """The σ of σ²."""
    return full_name(written.args[0]) if written.op == "sup" and written.args[1].data == 2 else None


def _shape_and_properties(text: str, offset: int) -> tuple[Shape | None, frozenset[str]]:
    shape, position = None, 0
    found = _SHAPE.match(re.sub(r"(?<=\b\w)x(?=\w\b|\()", "*", text))
    if found and found[1].lower() not in PROPERTIES | _SYNONYMS.keys():
        position = found.end()
        span = (offset + found.start(1), offset + position)
        axes = [] if found[1].lower() in ("scalar", "real") else filter(None, found.groups())
        shape = Shape(*[_size(axis, span) for axis in axes] or [ONE])
        if any(not axis.names and not 0 < axis.offset <= MAX_SIZE for axis in shape):
            hint = "Use a letter: the sizes that are tried are small ones."
            raise NotationError(f"a size must be from 1 to {MAX_SIZE}", span, hint)
    properties = set()
    for word in re.finditer(r"[^\s,]+", text[position:]):
        name = _SYNONYMS.get(word[0].lower(), word[0].lower())
        if name not in PROPERTIES:
            span = (offset + position + word.start(), offset + position + word.end())
            raise NotationError(f"“{word[0]}” is not a property", span, _nearest_property(name))
        properties.add(name)
    if "event" in properties:
        properties |= {"random", "binary"}
    if shape is None and not properties:
        raise NotationError("the shape is missing", (offset - 1, offset), _SHAPE_HINT)
    return shape, frozenset(properties)


def _nearest_property(word: str) -> str:
    from difflib import get_close_matches

    if word == "x":
        return f"{_SHAPE_HINT} Only derive.testing takes batch axes before these."
    if word.startswith("label"):
        return 'Say how many classes there are, as in "y: n labels(k)".'
    near = get_close_matches(word, sorted(PROPERTIES), n=1)
    return f"Did you mean {near[0]}?" if near else f"Properties: {', '.join(sorted(PROPERTIES))}."


def _size(text: str, span: tuple[int, int]) -> Size:
    inside = text.strip().removeprefix("(").removesuffix(")")
    terms = list(_SIZE_TERMS.finditer(inside))
    is_whole = terms and "".join(term[0] for term in terms) == inside
    if not is_whole or any(not t[1] for t in terms[1:]) or any(t[1] == "-" and t[3] for t in terms):
        raise NotationError(f"“{text}” is not a size", span, _SHAPE_HINT)
    if any(len(term[0]) > 12 or re.fullmatch(r"[^\W\d_]{4,}", term[3] or "") for term in terms):
        raise NotationError(f"“{text}” is not a size or a property", span, _nearest_property(text))
    names = tuple(sorted(term[3] for term in terms if term[3]))
    return Size(names, sum(int(term[1] + term[2]) for term in terms if term[2]))


def _check(name: str, declaration: Declaration, span: tuple[int, int]) -> None:
    shape, properties = declaration.shape, declaration.properties
    if shape.rows != shape.columns and (needs_square := properties & SQUARE_PROPERTIES):
        raise NotationError(f"{name} must be square to be {min(needs_square)}", span, _SHAPE_HINT)
    for clash in _CLASHES:
        if clash <= properties:
            raise NotationError(f"{name} cannot be both {' and '.join(sorted(clash))}", span)


def _relate(scope: Scope, line: str) -> bool:
    """Take in `n > d`, `n > d > k` or `λ > 0`, if that is what the line is."""
    parts = [part.strip() for part in re.split(r"(>=|<=|>|<|≥|≤|\\geq?\b|\\leq?\b)", line)]
    if len(parts) < 3 or line.startswith("assume") or re.search(r"(?<![<>])=|[~∼]", line):
        return False
    signs, relations, span = [], [], (0, len(line))
    for left, sign, right in zip(parts[0::2], parts[1::2], parts[2::2], strict=False):
        larger, smaller = (left, right) if sign[0] in ">≥" or "g" in sign else (right, left)
        names = (
            [_signed_name(scope, part) for part in larger.split(",")] if smaller == "0" else [None]
        )
        if all(
            name and name not in scope.sizes and name not in scope.definitions for name in names
        ):
            signs += [
                (name, "positive" if sign in "<>" else "nonnegative") for name in names if name
            ]
        elif _are_sizes(scope, larger, smaller) and larger != "1":
            relations.append(SizeRelation(_size(larger, span), _size(smaller, span), sign in "<>"))
        else:
            return False
    letters = {letter for r in relations for letter in r.larger.names + r.smaller.names}
    for name, word in signs:
        if name not in letters:
            scope.declared.setdefault(name, Declaration(SCALAR))
            scope.declared = scope.assuming(name, word).declared
    for letter in sorted(letters):
        scope.sizes.setdefault(letter, Size((letter,)))
    scope.relations += relations
    return True


def _signed_name(scope: Scope, text: str) -> str | None:
    written = heads.parse_name(text, 0)[0]
    return _squared_name(written) or bounds.bounded_name(scope, written)


def _are_sizes(scope: Scope, *texts: str) -> bool:
    """Whether they are sums of whole numbers and of letters that are sizes, or usually are."""
    try:
        letters = {letter for text in texts for letter in _size(text, (0, 0)).names}
    except NotationError:
        return False
    is_counted = not letters.isdisjoint(scope.sizes) or letters <= SIZE_LETTERS
    return is_counted and letters.isdisjoint(scope.declared)


def _add_formulas(scope: Scope, lines: list[str]) -> None:
    """Definitions, distributions and assumptions, which may use each other in any order."""
    defined = (heads.definition_head(line, scope.names()) for line in lines)
    known = scope.names() | {name for name in defined if name}
    checks: list[tuple[str, Node]] = []
    earlier, scope.distributions = scope.distributions, {}  # a later group of givens may differ
    for line in lines:
        try:
            checks += [(line, written) for written in _add_formula(scope, line, known)]
        except FormulaError as error:
            raise InputError.blame("in the givens", line, error) from None
    scope.distributions = earlier | scope.distributions
    if scope.distributions:
        random_givens.declare_parameters(scope)
    for line, written in checks:
        try:
            _require_sense(written, scope)
        except FormulaError as error:
            raise InputError.blame("in the givens", line, error) from None


def _require_sense(written: Node, scope: Scope) -> None:
    try:
        bind(written, scope)  # which, unlike a reading with guesses, remembers definitions
    except FormulaError:
        infer(lambda binder: [binder.bind(written)], scope, slack=-1)


def _add_formula(scope: Scope, line: str, known: frozenset[str]) -> list[Node]:
    """Add one line to the scope, and return the trees that must make sense once all are in."""
    if words := re.match(r"independent\s", line):
        random_givens.add_independence(scope, line[words.end() :])
        return []
    if law := random_givens.add_distribution(scope, line, known):
        return [law]
    keyword = re.match(r"assume\s", line)
    text = " " * len(keyword[0]) + line[keyword.end() :] if keyword else line
    tokens = ellipses.dots_as_names(tokenize(text, known))
    written = ellipses.without_dots(parse_tokens(tokens, known))
    if written.op != "chain":
        hint = 'A given looks like "X: n x d", "n > d" or "H = X (X^T X)^{-1} X^T".'
        raise NotationError("this says nothing about a name", (0, len(line)), hint)
    head, body = written.args[0], written.args[-1]
    if keyword and set(written.data).isdisjoint("<>≤≥"):
        if set(written.data) != {"="}:
            raise NotationError("only an equation can be assumed", written.span)
        scope.assumptions += zip(written.args, written.args[1:], strict=False)
        return [Node("add", written.args, span=written.span)]
    if not set(written.data).isdisjoint("<>≤≥"):
        return bounds.add_bounds(scope, written)
    if not set(written.data) <= {"=", ":="} or not define(scope, head, body):
        hint = f'To require an equation, write "assume {line}".'
        raise NotationError("the left side is not a name that can be defined", head.span, hint)
    return [body]


def define(scope: Scope, head: Node, body: Node) -> str | None:
    """Let `head` (H, L(w) or r_i) stand for `body`, and return its name, if it can be defined."""
    parameters: tuple[Node, ...] = ()
    indices: tuple[str, ...] = ()
    if head.op == "product" and len(head.args) == 2 and head.args[1].op == "group":
        head, parameters = head.args[0], tuple(map(ungrouped, head.args[1].args))
    elif head.op in ("sub", "example") and head.args[1:]:
        letters = tuple(part.data for part in head.args[1:])
        if set(letters) <= INDEX_LETTERS - scope.sizes.keys() and len(set(letters)) == len(letters):
            head, indices = head.args[0], letters
    elif _squared_name(head):  # σ̂² = …
        head, body = head.args[0], Node("apply", (body,), "sqrt", span=body.span)
    elif inverted_name(head) and head.op == "sup":  # S⁻¹ = …
        head, body = head.args[0], head.with_args(body, head.args[1])
    name = full_name(head) or layer_name(head)
    if name is not None:
        # N and Nₖ may both have a meaning. The one with an index is then kept under "N_".
        earlier = scope.definitions.get(name)
        if indices and (name in scope.sizes or (earlier and not earlier.indices)):
            name += "_"
        elif earlier and earlier.indices and not indices:
            scope.definitions[f"{name}_"] = earlier
        scope.definitions[name] = Definition(body, parameters, indices)
    return name
