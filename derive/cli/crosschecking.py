"""`derive crosscheck`."""

from typing import Any

import click

from derive.cli.options import RIGHT, WRONG, echo_report, format_option
from derive.cli.table_options import assignments, intercept_option, table_options


@click.command()
@click.argument("topic", default="sse")
@click.option("--data", metavar="FILE", help="A CSV, TSV or XLSX table, in place of seeded data.")
@click.option("--target", metavar="NAME", help="The column to predict.")
@table_options
@intercept_option
@click.option("--formula", metavar="FORMULA", help="Your own formula for the topic's result.")
@click.option(
    "--set",
    "values",
    multiple=True,
    metavar="NAME=NUMBER",
    callback=assignments,
    help="A number of the topic, such as lambda=0.1.",
)
@click.option("--seed", type=int, default=0, show_default=True, help="Seeds the made-up data.")
@format_option()
def crosscheck(topic: str, no_intercept: bool, layout: str, **options: Any) -> None:
    """Compare a derived formula with NumPy and exact arithmetic.

    \b
    Examples:
      derive crosscheck mle --data cars.csv --target distance
      derive crosscheck ridge --formula "inv(X'*X + lambda*eye(d))*X'*y"
    """
    from derive.api import crosschecking
    from derive.reports.crosschecks import crosscheck_json, crosscheck_text

    found = crosschecking.crosscheck(topic, intercept=not no_intercept, **options)
    echo_report(layout, found, crosscheck_json, crosscheck_text)
    raise SystemExit(RIGHT if found.passed else WRONG)
