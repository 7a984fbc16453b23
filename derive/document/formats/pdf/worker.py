"""What the child process does with a PDF. Only it loads the libraries that parse one."""

import logging
from base64 import b64encode
from typing import Any

import pypdfium2
import pypdfium2.raw as raw

from derive.document.formats.pdf.drawing import draw, highlight
from derive.formula.errors import InputError

MAX_PAGES = 1000
MAX_SIDE = 14_400  # points: 200 inches, the limit that the PDF standard sets


def read(data: bytes) -> Any:
    document = _open(data)
    from derive.document.formats.pdf.ink.pages import read_pages
    from derive.document.formats.pdf.transcript import transcribe

    logging.disable()
    return transcribe(read_pages(data, document))


def count(data: bytes) -> int:
    return len(_open(data))


def render(data: bytes, places: list[Any]) -> list[str]:
    document = _open(data)
    return [b64encode(draw(document, page, box)).decode() for page, box in places]


def annotate(data: bytes, notes: list[Any]) -> str:
    return b64encode(highlight(_open(data), notes)).decode()


def _open(data: bytes) -> Any:
    """Each message goes on from the file's name."""
    try:
        document = pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise InputError("needs a password", hint="Export it again without one.") from None
        raise _damaged() from None
    if b"%%EOF" not in data[-4096:]:
        raise _damaged()
    if len(document) > MAX_PAGES:
        reason = f"has {len(document):,} pages, and the limit is {MAX_PAGES:,}"
        raise InputError(reason, hint="Split it.")
    for index in range(len(document)):
        if max(document.get_page_size(index)) > MAX_SIDE:
            reason = f"has a page over the limit of 200 inches a side: page {index + 1}"
            raise InputError(reason, hint="Export it on paper of an ordinary size.")
    return document


def _damaged() -> InputError:
    return InputError("is damaged, cut short or has no pages", hint="Export or download it again.")
