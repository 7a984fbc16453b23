"""`derive review`."""

import getpass
from pathlib import Path

import click

from derive.cli.classes import OUT, PATH, class_options, tracked
from derive.reports.terminal import inert


def _grader(given: str | None) -> str:
    try:
        name = " ".join(inert(getpass.getuser() if given is None else given).split())
    except (KeyError, OSError):  # an account with no name
        name = ""
    if not name:
        raise click.UsageError("Give your name with --grader.")
    return name


@click.command()
@click.argument("assignment", type=PATH)
@click.argument("responses", type=PATH)
@class_options
@click.option("--grader", help="Your name, kept with your decisions.  [default: your login]")
@click.option("--hide-names", is_flag=True, help="Start with the students' names hidden.")
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="[default: any free one]")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
def review(
    assignment: Path,
    responses: Path,
    out: Path | None,
    decisions: tuple[Path, ...],
    roster: Path | None,
    force: bool,
    grader: str | None,
    hide_names: bool,
    port: int,
    no_browser: bool,
) -> None:
    """Grade a class, and mark the rest in a browser.

    The page is served to this machine alone. Each decision is saved at once, and
    the gradebook and feedback follow.

    \b
    Example:
      derive review assignment.toml submissions.zip --grader ada
    """
    from derive.grading.runs import Inputs, marked_class
    from derive.reports.grades import summary_text
    from derive.server.serving import serve
    from derive.server.session import Session

    inputs = Inputs(assignment, responses, out or OUT, decisions, roster, force)
    name = _grader(grader)
    with marked_class(inputs, tracked) as (course, files, folder):
        session = Session(course, files, folder, name, [assignment, responses])
        session.hide_names = hide_names
        outcome = session.review().outcome
        written = session.write()
        if written and not hide_names:
            click.echo(summary_text(outcome, inputs.out, written, list(files.passed_over()), ""))
        serve(session, port, _announce, browse=not no_browser)
    click.echo(inert(f"\nThe gradebook and feedback in {inputs.out} are up to date."))


def _announce(address: str) -> None:
    click.echo(f"\nMark at {address}\nPress Ctrl-C when you have finished.")
