"""What a level rule is part of: a root, a fraction, an overline or an underline."""

from dataclasses import replace

from derive.document.formats.pdf.items import AXIS, Item, Kind, Rect, bounds, build
from derive.document.formats.pdf.layout.latex import write_items
from derive.document.formats.pdf.layout.rows import MISPLACED, read_row
from derive.document.formats.pdf.layout.sheet import Sheet, largest_size

# In ems. A part's width leaves out the italic correction and the padding that the bar covers.
_SLACK = 0.33
_FARTHEST_PART = 0.7
_HEAD_RULE = 28


def place_bar(sheet: Sheet, bar: Rect) -> None:
    """Build the structure that the rule belongs to, if there is one, and take the rule away."""
    if bar in sheet.rules and _root(sheet, bar):
        sheet.rules.remove(bar)
        return
    # An overline in a fraction may be exactly as long as the bar, and has to come first.
    for twin in [rule for rule in sheet.rules if _is_twin(rule, bar, sheet.body)]:
        above, below = _parts(sheet, twin)
        if not above and _is_snug(below, twin):
            _line(sheet, r"\overline", below, twin)
            sheet.rules.remove(twin)
    if bar in sheet.rules and _place_between(sheet, bar):
        sheet.rules.remove(bar)


def _is_twin(rule: Rect, bar: Rect, em: float) -> bool:
    is_near = 0 < abs(rule.top - bar.top) < 1.5 * em
    return is_near and abs(rule.left - bar.left) + abs(rule.right - bar.right) < 0.1


def _place_between(sheet: Sheet, bar: Rect) -> bool:
    above, below = _parts(sheet, bar)
    if above and below and _is_fraction(sheet, above, below, bar):
        _fraction(sheet, above, below, bar)
    elif above and largest_size(above) < 0.85 * sheet.body and _has_next_line(below, sheet.body):
        return False
    elif _is_snug(below, bar):
        # A small numerator may seem to go on with a superscript beside it, or to be off centre.
        # It may also touch the line above, whose letters are no part of it.
        over = [item for item in sheet.band_above(bar) if item.size < 0.85 * sheet.body]
        is_doubtful = bool(_if_near(sheet, over, bar)) and largest_size(below) < 0.85 * sheet.body
        _line(sheet, r"\overline", below, bar, MISPLACED * is_doubtful)
    elif _is_snug(above, bar) and not below and bar.width < _HEAD_RULE * sheet.body:
        # A small numerator may have lost its denominator to the next line.
        is_small = largest_size(above) < 0.85 * sheet.body
        _line(sheet, r"\underline", above, bar, MISPLACED * is_small)
    else:
        return _underscore(sheet, bar)
    return True


def _parts(sheet: Sheet, bar: Rect) -> list[list[Item]]:
    """What is centred just over the rule and just under it."""
    return [
        _if_near(sheet, part, bar) if _fits(part, bar) else []
        for part in (sheet.band_above(bar), sheet.band_below(bar))
    ]


def _if_near(sheet: Sheet, part: list[Item], bar: Rect) -> list[Item]:
    is_near = part and _distance(part, bar) < _FARTHEST_PART
    return part if is_near and not sheet.is_ruled_between(bounds(part), bar) else []


def _has_next_line(part: list[Item], body: float) -> bool:
    """A deep denominator may touch the words under it, which then seem to have an overline."""
    words = [item for item in part if item.kind is Kind.LETTER and item.size > 0.9 * body]
    return len(words) > 1 and any(item.size < 0.85 * body for item in part)


def _is_snug(part: list[Item], bar: Rect) -> bool:
    return bool(part) and _spans(part, bar) and _distance(part, bar) < 0.25


def _underscore(sheet: Sheet, bar: Rect) -> bool:
    """TeX's text fonts have no underscore, so it draws one."""
    em = sheet.body
    beside = sheet.within(Rect(bar.left - 0.6 * em, bar.bottom, bar.left, bar.top + 0.5 * em))
    letter = next((item for item in beside if abs(item.baseline - bar.bottom) < 0.05 * em), None)
    if letter is None or bar.width > 0.6 * em:
        return False
    sign = replace(letter, text="_", kind=Kind.TEXT, left=bar.left, right=bar.right, built=False)
    sheet.replace([], sign)
    return True


def _fits(part: list[Item], bar: Rect) -> bool:
    if not part:
        return False
    box, em = bounds(part), largest_size(part)
    left, right = box.left - bar.left, bar.right - box.right
    lean = max(item.ink_right for item in part) - box.right
    is_centred = -_SLACK * em < right - left < _SLACK * em + max(0, lean)
    return is_centred and min(left, right) > -0.12 * em


def _spans(part: list[Item], bar: Rect) -> bool:
    return bounds(part).left - bar.left < _SLACK * largest_size(part)


def _distance(part: list[Item], bar: Rect) -> float:
    box = bounds(part)
    return max(box.bottom - bar.top, bar.bottom - box.top) / largest_size(part)


def _is_fraction(sheet: Sheet, above: list[Item], below: list[Item], bar: Rect) -> bool:
    if not (_spans(above, bar) or _spans(below, bar)):
        return False
    if _has_neighbour(sheet, above, bar) or _has_neighbour(sheet, below, bar):
        return False
    # In a column vector, an entry with an overline stands under another entry. But a numerator
    # that keeps so far from its bar has a denominator that does too.
    return not (_distance(above, bar) > 0.33 and _is_tight(sheet, below, bar))


def _is_tight(sheet: Sheet, below: list[Item], bar: Rect) -> bool:
    if _distance(below, bar) >= 0.17 or not _spans(below, bar):
        return False
    row = read_row(below, sheet.body)
    return bar.middle - row.anchor.baseline < 0.88 * row.size


def _has_neighbour(sheet: Sheet, part: list[Item], bar: Rect) -> bool:
    """Whether the part's row goes on beyond the bar, other than into the next fraction."""
    em = largest_size(part)
    own = next((item for item in part if item.size == em and not item.centred), None)
    if own is None:
        return False
    box = bounds(part)
    for item in sheet.within(Rect(bar.left - em, box.bottom, bar.right + em, box.top)):
        is_level = abs(item.baseline - own.baseline) < 0.01 * em and item.size == em
        is_near = max(item.left - bar.right, bar.left - item.right) < 0.4 * em
        if is_level and is_near and not item.centred and item not in part:
            spot = Rect(item.centre, bar.middle, item.centre, bar.middle).padded(0, 0.05 * em)
            if not any(rule.meets(spot) for rule in sheet.rules):
                return True
    return False


def _fraction(sheet: Sheet, above: list[Item], below: list[Item], bar: Rect) -> None:
    (top, upper), (bottom, lower) = write_items(above, sheet.body), write_items(below, sheet.body)
    size = max(upper.size, lower.size)
    like = replace(upper.anchor, size=size, centred=True, axis=bar.middle)
    like.baseline = bar.middle - AXIS * size
    # Of two bars that are equally long, either may be the main one.
    is_tied = any(
        part.kind is Kind.COMPOUND
        and part.text.startswith(r"\frac")
        and part.width > bar.width - 0.05
        for part in (*above, *below)
    )
    # Full-sized parts keep farther from their bar than a letter does from its overline.
    is_raised = upper.anchor.baseline - bar.middle > 0.38 * size
    is_plain = all(item.kind is not Kind.COMPOUND for item in below)
    is_tight = (
        is_raised and is_plain and lower.size > 0.95 * sheet.body and _is_tight(sheet, below, bar)
    )
    fault = top.fault or bottom.fault or (MISPLACED if is_tied or is_tight else "")
    latex = rf"\frac{{{top.text}}}{{{bottom.text}}}"
    sheet.replace(
        [*above, *below], build(latex, Kind.COMPOUND, like, [*above, *below], bar, fault=fault)
    )


def _line(sheet: Sheet, command: str, part: list[Item], bar: Rect, fault: str = "") -> None:
    if command == r"\underline" and sum(item.kind is Kind.LETTER for item in part) > 2:
        return  # words that are underlined are still words
    written, row = write_items(part, sheet.body)
    latex = f"{command}{{{written.text}}}"
    sheet.replace(
        part, build(latex, Kind.VARIABLE, row.anchor, part, bar, fault=written.fault or fault)
    )


def _root(sheet: Sheet, bar: Rect) -> bool:
    em = sheet.body
    near = sheet.within(Rect(bar.left - 1.5 * em, bar.top - 8 * em, bar.left, bar.top))
    for sign in near:
        meets = abs(sign.ink_right - bar.left) < 0.15 * em and abs(sign.top - bar.top) < 0.06 * em
        if sign.kind is Kind.RADICAL and meets:
            break
    else:
        return False
    inside = sheet.within(Rect(bar.left, sign.bottom, bar.right, bar.bottom))
    if not inside:
        return False
    written, row = write_items(inside, sheet.body)
    degree = _degree(sheet, sign)
    index = write_items(degree, sheet.body)[0] if degree else None
    latex = rf"\sqrt{f'[{index.text}]' if index else ''}{{{written.text}}}"
    # In \sqrt(x) the bar covers only the bracket, and the source is read as it was meant.
    latex, kind = (r"\sqrt(", Kind.OPEN) if latex == r"\sqrt{(}" else (latex, Kind.COMPOUND)
    parts = [sign, *degree, *inside]
    fault = written.fault or (index.fault if index else "")
    sheet.replace(parts, build(latex, kind, row.anchor, parts, bar, fault=fault))
    return True


def _degree(sheet: Sheet, sign: Item) -> list[Item]:
    """The small row that ends in the crook of a root sign."""
    area = Rect(sign.left - 2 * sign.size, sign.middle, sign.right, sign.top + 0.2 * sign.size)
    small = [
        item for item in sheet.within(area) if item is not sign and item.size < 0.8 * sign.size
    ]
    degree: list[Item] = []
    edge = sign.left + 0.25 * sign.width
    for item in sorted(small, key=lambda item: -item.right):
        is_level = not degree or abs(item.baseline - degree[0].baseline) < 0.1
        if item.right > edge and is_level:
            degree.append(item)
            edge = item.left - 0.1 * sign.size
    return degree
