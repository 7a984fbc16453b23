"""`derive verify`"""

from typing import Any

import click

from derive.api.verifying import Problem
from derive.cli.options import (
    RIGHT,
    UNDECIDED,
    WRONG,
    FormulaCommand,
    echo_json,
    format_option,
    given_option,
)
from derive.notation.reading import NOTATIONS
from derive.reports.verdicts import verdict_json, verdict_text


@click.command(cls=FormulaCommand)
@click.argument("answer")
@click.option("--reference", metavar="FORMULA", help="The right answer, in any notation.")
@click.option("--topic", metavar="TOPIC", help="Take the reference and givens from a topic.")
@given_option
@click.option(
    "--notation",
    type=click.Choice(NOTATIONS, case_sensitive=False),
    help="Read the answer in this notation, whatever it looks like.",
)
@click.option("--rename", is_flag=True, help="Accept other letters, such as θ for w.")
@click.option("--prove", is_flag=True, help="Try to prove a correct answer, for all sizes.")
@format_option()
@click.pass_context
def verify(context: click.Context, answer: str, layout: str, **problem: Any) -> None:
    """Judge one answer, written in LaTeX, plain text, Unicode or code.

    \b
    Example:
      derive verify "inv(X'*X)*X'*y" --reference "(X^T X)^{-1} X^T y"

    The exit status is 0 if it is correct, 1 if it is incorrect, and 3 if it is unreadable or
    undecided.
    """
    verdict = Problem(**problem).judge(answer)
    if layout == "json":
        echo_json(verdict_json(verdict))
    else:
        click.echo(verdict_text(verdict, answer))
    context.exit({"correct": RIGHT, "incorrect": WRONG}.get(verdict.status, UNDECIDED))
