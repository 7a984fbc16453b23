"""What stands to the right of a display's own column: a reason, or a second chain."""

from derive.document.formats.pdf.items import Kind
from derive.document.formats.pdf.layout.latex import Latex, write_tokens
from derive.document.formats.pdf.layout.lines import Line

_JOINING = (Kind.RELATION, Kind.BINARY)
_TWO_CHAINS = "it has two chains side by side"


def write_rows(lines: list[Line]) -> list[Latex]:
    """An aside goes in a column of its own, so that the next row does not carry it on."""
    rows = []
    for line, below in zip(lines, [*lines[1:], None], strict=True):
        cut = _aside(line, below) if below else None
        if not (below and cut):
            rows.append(write_tokens(line.tokens))
            continue
        main, aside = write_tokens(line.tokens[:cut]), write_tokens(line.tokens[cut:])
        is_chain = any(
            token.text == below.tokens[0].text
            and token.gap > 2
            and token.box.left > line.tokens[cut].box.left
            for token in below.tokens
        )
        fault = main.fault or aside.fault or _TWO_CHAINS * is_chain
        rows.append(Latex(f"{main.text} && {aside.text}", fault))
    return rows


def _aside(line: Line, below: Line) -> int | None:
    """Where an equation starts beyond the one whose sign the row below is aligned with."""
    tokens, sign = line.tokens, below.tokens[0]
    signs = [at for at, token in enumerate(tokens) if token.kind is Kind.RELATION]
    aligned = [at for at in signs if abs(tokens[at].box.left - sign.box.left) < 0.2 * line.size]
    if sign.kind is not Kind.RELATION or not aligned:
        return None
    depth = 0
    for at in range(aligned[0] + 1, signs[-1]):
        before, token = tokens[at - 1], tokens[at]
        depth += before.nesting
        if token.gap > 0.9 and not depth and not {before.kind, token.kind} & {*_JOINING}:
            return at
    return None
