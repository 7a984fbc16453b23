"""The templates of the marking page, its report and the feedback. They escape what they print."""

from collections.abc import Callable
from datetime import datetime
from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemBytecodeCache, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from derive.grading.records import number
from derive.reports import workings
from derive.reports.pages import without_controls
from numeric.wording import counted

STATIC = Path(__file__).with_name("static")


def signed(points: float) -> str:
    """A rubric item's points. An item that costs nothing is still no bonus."""
    return f"+{number(points)}" if points > 0 else f"−{number(-points)}"


@cache
def _stylesheet(name: str) -> Markup:
    return Markup((STATIC / name).read_text(encoding="utf-8"))


@cache
def environment() -> Environment:
    made = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        bytecode_cache=FileSystemBytecodeCache(),  # compiling takes as long as a small class does
    )
    made.filters.update(
        number=number, signed=signed, counted=counted, sentence=sentence, local=_local
    )
    made.globals.update(stylesheet=_stylesheet, typeset=workings)
    return made


def sentence(text: str) -> str:
    """Only a plain word gets a capital: `w is not declared` starts with a name."""
    word = text.partition(" ")[0]
    start = text[:1].upper() if word.isascii() and word.isalpha() and len(word) > 1 else text[:1]
    return start + text[1:] + "." * (text[-1:] not in ".?!")


def _local(time: str) -> str:
    try:
        return datetime.fromisoformat(time).astimezone().strftime("%Y-%m-%d %H:%M")
    except ValueError:
        return time  # a spreadsheet has written it its own way


@cache
def macro(template: str, name: str) -> Callable[..., str]:
    """For a small piece that is drawn often: a template takes longer to set up than to fill."""
    found: Callable[..., str] = getattr(environment().get_template(template).module, name)
    return found


def render(template: str, **context: object) -> str:
    return without_controls(environment().get_template(template).render(context))
