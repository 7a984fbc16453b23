"""The `derive` command. Each subcommand lives in a module that loads only when it is called."""

import gc
import io
import sys
from importlib import import_module
from typing import Any

import click

from derive.formula.errors import InputError
from derive.reports.terminal import error_text
from numeric.errors import DataError

# Subcommand → the module of `derive.cli` that holds a click command of that name.
COMMANDS = {
    "show": "deriving",
    "gradient": "deriving",
    "hessian": "deriving",
    "minimize": "deriving",
    "maximize": "deriving",
    "verify": "verifying",
    "check": "checking",
    "grade": "grading",
    "autograder": "grading",
    "crosscheck": "crosschecking",
    "fit": "fitting",
    "eigen": "fitting",
}


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = import_module(f"derive.cli.{COMMANDS[cmd_name]}")
        command: click.Command = getattr(module, cmd_name)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly when the reader has gone
        except (InputError, DataError, OSError) as error:
            click.echo(error_text(error), err=True)
            ctx.exit(2)


@click.group(cls=LazyGroup, context_settings={"help_option_names": ["--help"]})
@click.version_option(package_name="derive-check")
def derive() -> None:
    """Derive, check and grade the matrix mathematics of regression.

    \b
    Example:
      derive show mle
    """


def main() -> None:
    # Importing SymPy makes many objects and no garbage; collecting rarely takes a third off it.
    gc.set_threshold(200_000, 20, 20)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        derive()
    finally:
        gc.freeze()  # spares the interpreter a last pass over everything it is about to drop
