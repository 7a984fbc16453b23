"""What `derive grade` and `derive review` share: their options and their progress bar."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from derive.cli.options import Command, progress

OUT = Path("graded")
PATH = click.Path(path_type=Path)
_FEWEST_TRACKED = 20
_OPTIONS = (
    click.option("--out", type=PATH, help=f"The folder to write to.  [default: {OUT}]"),
    click.option(
        "--decisions",
        type=PATH,
        multiple=True,
        help="A file or folder of decisions, read with those in OUT/decisions/. May be repeated.  "
        "[default: OUT/decisions.csv]",
    ),
    click.option("--roster", type=PATH, help="The platform's gradebook or worksheet, to fill in."),
    click.option(
        "--force",
        is_flag=True,
        help="Set aside another assignment's results, or files that were edited, and replace them.",
    ),
)


def class_options(command: Command) -> Command:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def tracked(items: list[Any], label: str) -> Iterator[Any]:
    return progress(items, label, len(items)) if len(items) >= _FEWEST_TRACKED else iter(items)
