"""What words say of random names: "let X be Poisson with mean λ", or "X and Y are independent".

In the wording, ⟦7⟧ stands for statement 7, whose first form is a name or a value.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import permutations
from typing import NamedTuple

from derive.document.statements.cutting import Statement

_CHANCE = "probability"
# Each word's family, and for each parameter the words that may name it.
_FAMILIES = {
    "bernoulli": ("Bernoulli", [f"{_CHANCE}|mean"]),
    "binomial": ("Binomial", ["size|trials", _CHANCE]),
    "poisson": ("Poisson", ["mean|rate|intensity"]),
    "geometric": ("Geometric", [_CHANCE]),
    "uniform": ("Uniform", ["between", ""]),
    "exponential": ("Exponential", ["rate|scale|mean"]),
    "gamma": ("Gamma", ["shape", "rate|scale"]),
    "beta": ("Beta", ["shape", "shape"]),
    "laplace": ("Laplace", ["mean|location", "scale"]),
    "chi-square": ("ChiSquared", ["degrees"]),
    "normal": ("N", ["mean", "variance|deviation|precision|covariance"]),
    "gaussian": ("N", ["mean", "variance|deviation|precision|covariance"]),
}
# The parameter that we use, from the one that a word names.
_CONVERTED = {
    ("Exponential", "scale"): "1/({})",
    ("Exponential", "mean"): "1/({})",
    ("Gamma", "scale"): "1/({})",
    ("N", "deviation"): "({})^2",
    ("N", "precision"): "1/({})",
}
_MARK = r"⟦\d+⟧"
_VALUE = rf"(?:{_MARK}|\d+(?:\.\d+)?\b|zero|one|unit)"
_NAMES = rf"{_MARK}(?:(?:, |,? and )?{_MARK})*"
_VERB = r"(?:,? which| (?:that|of|in)(?: [a-z]+){1,5}?)? (?:is|are|(?:to )?be|ha(?:s|ve)|follows?)"
_SAMPLE = r"i\.?i\.?d\.?|independent(?:ly)?|sample"
_FILLER = (
    rf"(?: (?:{_SAMPLE}|an?|the|two|and|each|identically|distributed|as|drawn|chosen|from|random"
    r"|single|variables?|vectors?|draws?|observations|estimat(?:or|e)|predict(?:or|ion)|quantity),?)*"
)
_FAMILY = (
    r"(?:(?P<standard>standard )|(?P<centred>cent[er]+d |zero-mean ))?"
    rf"(?P<family>{'|'.join(_FAMILIES)})(?:ly|s|d)?(?:[ -](?:distributed|distribution|density|law"
    r"|prior|random|variables?|vectors?|counts?|trial|waiting|time)\b)*"
)
_LAW = rf"(?:{_FAMILY}|(?P<law>{_MARK})(?: distribution| prior| random variables?)?)"
_LAWS = (
    rf"(?P<names>{_NAMES}){_VERB}(?P<filler>{_FILLER}) {_LAW}",
    rf"\b(?:an?|the)(?: single)? {_LAW}(?:(?<=prior) (?:on|for)|(?<=variable|.. count)"
    rf"| observation) (?P<names>{_MARK})",
    rf"(?<=for )(?P<names>{_MARK}) {_LAW}",
)
_ROLE = "|".join({role for _, roles in _FAMILIES.values() for role in roles if role})
_PARAMETER = (
    r"(?:,? (?:each )?(?:with|and|of)\b|,)?"
    r"(?: (?:an?|the|known|unknown|finite|common|success|standard)\b)*"
    rf"(?: (?P<before>{_ROLE}|expectation)s?(?: vector| matrix)?)?"
    r"(?: (?P<plain>parameters?))?(?: of success)?(?: of)?"
    rf" (?P<value>{_VALUE})"
    rf"(?: (?P<after>trials|degrees|mean|variance)(?! {_VALUE})(?: of freedom)?)?"
)
_INTERVAL = (
    rf" (?:on|over|in|from) (?:(?:the (?:open |closed )?interval )?({_MARK})|the unit interval)"
)
_TOSSES = (
    rf"(?P<names>{_MARK})(?:{_VERB} the number of| counts? the) (?:heads|successes) in ({_MARK})"
    r" (?:independent )?(?:trials|tosses|flips)(?: of a coin)?,? (?:each )?with"
    rf" (?:bias|success probability) ({_MARK})"
)
# Other words may change what is said: "the square of X is …", or "…, truncated at zero".
_BEFORE = re.compile(
    r"(?i)(?:^|[.;:,(⟧]|\b(?:let|suppose|assume|if|take|for|and|where|when|with|then|so|here|now"
    r"|given|since|consider|observe|have|put|place|on)(?: that)?)"
    r"\s*(?:(?:the|an?|each|one|our)(?: [a-z-]+){0,4} )?(?<! of )$"
)
_AFTER = re.compile(
    r"\s*(?:$|[.;:)⟦]|, ⟦|,\s*$|,? (?:and|where|so|then|which|let|we|for|the|has|have|is|be|taking"
    r"|counting|given|independent|on which|with ⟦\d+⟧ known)\b)"
)
_COUNTED = rf"[^.]*?\b(?:(trials|failures)\b|on ({_MARK}))"
_NOUN = r"(?:the (?:[a-z]+ ){1,3})?"
_INDEPENDENCE = (
    rf"(?:given (?P<first>{_NAMES}), {_NOUN})?(?P<names>{_NAMES}){_VERB}"
    rf"(?: conditionally| mutually)? independent(?: of {_NOUN}(?P<others>{_NAMES}))?"
    rf"(?:,? given {_NOUN}(?P<held>{_NAMES}))?(?!,? (?:of|given|cond|if|when))"
)
_RANDOM = (
    r"(?P<noun>(?:[Aa]n?|[Tt]he|[Ff]or|[Aa]ny) (?:random variables?|estimator) )?"
    rf"(?P<names>{_NAMES})(?:{_VERB}(?P<filler>{_FILLER})(?:, each)?|(?= with)|(?(noun)|(?!)))"
)
_SUPPOSED = rf"(?i)\b(?:let|suppose|assume|with|where|has|have|because|since)(?: that)? ({_NAMES})"
_MOMENT = re.compile(
    r"(?:\\[a-z]+[ {]?|\\)?(?P<word>E|[Vv]ar)\}? ?(?:\\left)?[(\[](?P<name>[A-Z])(?:\\right)?[)\]]"
)
_DOTS = re.compile(r"\\[lc]?dots|\.\.\.|…")
_TRIALS = frozenset({"coin", "heads", "tosses", "success", "successes", "trials"})
_NUMBERS = {"zero": "0", "one": "1", "unit": "1"}


class Stated(NamedTuple):
    """One thing that is said of a name, from the statement at `place` on."""

    place: int
    name: str
    law: str = ""  # as a given has it; or else a formula that holds the names in its moments
    is_exact: bool = False  # the words say which of the usual parametrisations is meant
    givens: tuple[str, ...] = ()  # what is known of a name with no law


def families_in(prose: str) -> list[str]:
    """The distributions that these words speak of."""
    words = re.findall(r"[a-z]+", prose.lower())
    named = (row[0] for stem, row in _FAMILIES.items() if any(w.startswith(stem) for w in words))
    return [
        *dict.fromkeys(
            [*named, *["Binomial", "Bernoulli", "Geometric"] * (not _TRIALS.isdisjoint(words))]
        )
    ]


def stated_distributions(wording: str, said: Sequence[Statement]) -> Iterator[Stated]:
    for pattern in _LAWS if "⟦" in wording else ():
        for match in re.finditer(pattern, wording, re.IGNORECASE):
            if _is_whole(match) and (law := _law(match, said)):
                for place, name in _subjects(match, said):
                    yield Stated(place, name, *law)
    for match in re.finditer(_TOSSES, wording):
        tosses = f"Binomial({_spelt(match[2], said)}, {_spelt(match[3], said)})"
        for place, name in _subjects(match, said) if _is_whole(match) else ():
            yield Stated(place, name, tosses, True)
    for match in re.finditer(_RANDOM, wording):
        is_bare = not any(_phrases(match))  # that it is random is safe to take from any clause
        yield from _moments(match, said) if is_bare or _is_whole(match) else ()
    for match in re.finditer(_SUPPOSED, wording) if "⟦" in wording else ():
        yield from _equated_moments([*map(int, re.findall(r"\d+", match[1]))], said)
    for match in re.finditer(_INDEPENDENCE, wording, re.I) if "independent" in wording else ():
        apart = _names(match["names"] + (match["others"] or ""), said)
        held = _names(match["first"] or match["held"] or "", said)
        names, conditions = (", ".join(name for _, name in group) for group in (apart, held))
        if len(apart) > 1 and not (match["others"] and apart[2:]) and "_i" not in names:
            givens = [f"{name}: random" for _, name in apart + held]
            givens += [f"independent {names}" + f" given {conditions}" * bool(held)]
            yield from (Stated(place, name, givens=tuple(givens)) for place, name in apart)


def _is_whole(match: re.Match[str]) -> bool:
    """Whether its clause says this and no more."""
    end = max((found.end() for found in _phrases(match)), default=match.end())
    before = match.string[max(0, match.start() - 80) : match.start()]
    return bool(_BEFORE.search(before) and _AFTER.match(match.string, end))


def _names(marks: str, said: Sequence[Statement]) -> list[tuple[int, str]]:
    """Each name with its place. X₁, …, Xₙ are one sample, which goes by Xᵢ."""
    found = []
    for place in map(int, re.findall(r"\d+", marks)):
        text = said[place].formula.math.text.strip()
        if len(said[place].forms) > 1:
            return []
        parts = [text.partition("_")[0] + "_i"] if _DOTS.search(text) else text.split(",")
        found += [(place, part.strip()) for part in parts]
    return [*{name: (place, name) for place, name in found}.values()]


def _subjects(match: re.Match[str], said: Sequence[Statement]) -> list[tuple[int, str]]:
    """In "given X, Y is …" and "of X and Y is …", only the last name is spoken of."""
    after, before = match.string[match.end("names") :], match.string[: match.start("names")]
    is_single = after.startswith((" is ", " has ", " follows ")) or before.endswith("iven ")
    return _names(match["names"].rpartition("⟦")[2] if is_single else match["names"], said)


def _spelt(value: str, said: Sequence[Statement]) -> str:
    """The λ of "mean λ > 0"."""
    return said[int(value[1:-1])].forms[0].text if "⟦" in value else _NUMBERS.get(value, value)


def _phrases(match: re.Match[str]) -> Iterator[re.Match[str]]:
    """What follows about its range and its parameters."""
    end, is_first = match.end(), True
    if support := re.compile(_INTERVAL).match(match.string, end):
        yield support
        end = support.end()
    while found := re.compile(_PARAMETER).match(match.string, end):
        is_next = not is_first and found[0].startswith(" and ")
        is_repeated = not is_first and found[0].startswith(" with ")
        if is_repeated or not (found["before"] or found["after"] or found["plain"] or is_next):
            return
        yield found
        end, is_first = found.end(), False


def _parameters(match: re.Match[str], said: Sequence[Statement]) -> Iterator[tuple[str, str]]:
    """The values that follow, each with the word that names it, if any does."""
    for found in (phrase for phrase in _phrases(match) if "value" in phrase.groupdict()):
        yield found["before"] or found["after"] or "", _spelt(found["value"], said)


def _law(match: re.Match[str], said: Sequence[Statement]) -> tuple[str, bool] | None:
    if match["law"]:
        forms = said[int(match["law"][1:-1])].forms
        return (forms[0].text, False) if "(" in forms[0].text and not forms[1:] else None
    (family, roles), rest = _FAMILIES[match["family"].lower()], match.string[match.end() :][:200]
    if match["standard"] and family in ("N", "Uniform"):
        return f"{family}(0, 1)", True
    if family == "Uniform" and (found := re.match(_INTERVAL, rest)):
        interval = _spelt(found[1], said) if found[1] else "(0, 1)"
        ends = re.fullmatch(r"(?:\\left)?[(\[](.+,.+?)(?:\\right)?[)\]]", interval)
        return ends and (f"Uniform({ends[1]})", True)
    values, is_exact = {0: "0"} if match["centred"] and family == "N" else {}, family != "Geometric"
    for role, value in _parameters(match, said):
        free = (at for at in range(len(roles)) if at not in values)
        at = next((at for at in free if not role or role in roles[at].split("|")), None)
        if at is None:
            break
        values[at] = _CONVERTED.get((family, role), "{}").format(value)
        is_exact = is_exact and bool(role)
    if family == "Geometric" and (counted := re.match(_COUNTED, rest)):
        start = counted[1] or _spelt(counted[2], said).lstrip("\\{ ")[:1]
        family = "GeometricFromZero" if start in ("failures", "0") else family
        is_exact = start in ("failures", "trials", "0", "1")
    written = ", ".join(values[at] for at in sorted(values))
    return (f"{family}({written})", is_exact) if len(values) == len(roles) else None


def _equated_moments(places: list[int], said: Sequence[Statement]) -> Iterator[Stated]:
    """ "Let E[X] = 0 and Var(X) = σ²"."""
    known: dict[str, dict[str, str]] = {}
    for first, *rest in (said[place].forms for place in places):
        is_equation = [form.relation for form in rest] == ["="]
        for moment, value in permutations((first, *rest)) if is_equation else ():
            found = _MOMENT.fullmatch(moment.text.strip())
            if found and not re.search(r"(?<!_)[A-Z]|\\(?:sum|int)", value.text):
                known.setdefault(found["name"], {})[found["word"].capitalize()] = value.text
    after = places[-1] + 1  # or else each equation would be checked against itself
    for name, values in known.items() if after < len(said) else ():
        givens = (f"assume {word}[{name}] = {value}" for word, value in values.items())
        yield Stated(after, name, " + ".join(values.values()), givens=(f"{name}: random", *givens))


def _moments(match: re.Match[str], said: Sequence[Statement]) -> Iterator[Stated]:
    """ "X has mean μ and variance σ²", or only "X is a random variable"."""
    values, filler = dict(_parameters(match, said)), match["filler"] or ""
    spread = f"({values['deviation']})^2" if "deviation" in values else values.get("variance")
    mean, covariance = values.get("mean") or values.get("expectation"), values.get("covariance")
    moments = {"E": mean, "Var": spread or covariance}
    is_vector = "vector" in filler
    if is_vector != bool(covariance) and (spread or covariance):
        return
    shapes = {mean: "d", covariance: "d x d spd"} if is_vector else {}
    if any(moments.values()) or re.search("random (?:variable|quantity|predict)|estimat", match[0]):
        for place, name in _subjects(match, said):
            givens = [f"{name}: {'d ' * is_vector}random"]
            givens += [f"{v}: {shape}" for v, shape in shapes.items() if v and v != "0"]
            givens += [f"assume {word}[{name}] = {v}" for word, v in moments.items() if v]
            givens += [f"independent {name}"] * bool("_i" in name and re.search(_SAMPLE, filler))
            yield Stated(place, name, " + ".join(values.values()), givens=tuple(givens))
