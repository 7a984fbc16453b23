"""What the subcommands share: options, exit statuses and JSON output."""

import sys
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

import click

RIGHT, WRONG, BAD_INPUT, UNDECIDED = range(4)

Record = TypeVar("Record")
Command = TypeVar("Command", bound=Callable[..., Any])

given_option = click.option(
    "-g", "--given", multiple=True, metavar="GIVEN", help='What a name is, such as "X: n x d".'
)


def format_option(*others: str) -> Callable[[Command], Command]:
    """`--format text|json|…`, passed to the command as `layout`."""
    choices = click.Choice(["text", "json", *others], case_sensitive=False)
    return click.option("--format", "layout", type=choices, default="text", show_default=True)


def progress(items: Iterable[Any], label: str, count: int) -> Iterator[Any]:
    """The items, with a bar for a person who is watching."""
    if count < 2 or not sys.stderr.isatty():
        yield from items
        return
    steps = max(1, count // 200)
    with click.progressbar(items, count, label, file=sys.stderr, update_min_steps=steps) as bar:
        yield from bar


def echo_json(record: object) -> None:
    import json

    click.echo(json.dumps(record, indent=2, allow_nan=False))


def echo_report(
    layout: str,
    found: Record,
    as_json: Callable[[Record], object],
    as_text: Callable[[Record], str],
) -> None:
    if layout == "json":
        echo_json(as_json(found))
    else:
        click.echo(as_text(found))


class FormulaCommand(click.Command):
    """A command whose argument may start with a minus sign, as `-2X^T y` does."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        takes_value = {
            name: not option.is_flag
            for option in self.get_params(ctx)
            if isinstance(option, click.Option)
            for name in option.opts + option.secondary_opts
        }
        options: list[str] = []
        formulas: list[str] = []
        words = iter(args)
        for word in words:
            if word == "--":
                formulas += words
            elif word in takes_value or (word.startswith("--") and word[2:3].isalpha()):
                options.append(word)
                if takes_value.get(word):
                    value = next(words, None)
                    if value is None:
                        raise click.BadOptionUsage(word, f"Option '{word}' needs a value.", ctx)
                    options.append(value)
            else:
                formulas.append(word)
        return super().parse_args(ctx, [*options, "--", *formulas])
