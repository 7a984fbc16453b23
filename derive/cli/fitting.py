"""`derive fit` and `derive eigen`."""

import os
import re
from typing import Any

import click

from derive.cli.options import RIGHT, WRONG, echo_report, format_option
from derive.cli.table_options import assignments, intercept_option, plot_option, table_options

LINEAR_OPTIONS = ("features", "exclude", "categories", "degree", "no_intercept", "ridge")


def _degrees(_context: click.Context, _option: click.Parameter, text: str | None) -> Any:
    if text is None:
        return None
    found = re.fullmatch(r"\s*(\d{1,4})\s*(?:(?:\.\.|[-:])\s*(\d{1,4})\s*)?", text)
    if not found or int(found[2] or found[1]) < int(found[1]):
        raise click.BadParameter("Give a degree, such as 3, or a rising range, such as 1..8.")
    return range(int(found[1]), int(found[2] or found[1]) + 1)


@click.command()
@click.argument("file")
@click.option("--target", required=True, metavar="NAME", help="The column to predict.")
@table_options
@click.option(
    "--degree", metavar="P|P..Q", callback=_degrees, help="A degree, or a range to choose in."
)
@intercept_option
@click.option("--ridge", type=float, metavar="λ", help="Add λ‖w‖², the intercept excepted.")
@click.option("--model", metavar="FORMULA", help="A nonlinear model of columns and parameters.")
@click.option(
    "--start",
    multiple=True,
    metavar="NAME=NUMBER",
    callback=assignments,
    help="Where a parameter of --model starts.",
)
@click.option("--test-fraction", type=float, metavar="F", help="The share of rows to hold out.")
@click.option("--folds", type=int, metavar="K", help="Cross-validate on K folds.")
@click.option("--seed", type=int, default=0, show_default=True, help="Seeds the held-out rows.")
@plot_option
@format_option()
def fit(
    file: str,
    target: str,
    model: str | None,
    start: dict[str, float],
    plot: str | None,
    layout: str,
    **options: Any,
) -> None:
    """Least squares on a table, with validation and plots.

    \b
    Examples:
      derive fit cars.csv --target distance --degree 2
      derive fit cars.csv --target distance --degree 1..8 --plot fit.png
      derive fit cars.csv --target distance --exclude name --categories fuel
      derive fit cars.csv --target distance --model "a * speed^b"
    """
    # BLAS's threads spin from the moment it is loaded, and we share out tall data ourselves.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from derive.reports import fits

    linear = {name: options.pop(name) for name in LINEAR_OPTIONS}
    if model is None:
        from numeric.regression.linear import fit as fit_table

        if start:
            raise click.UsageError("--start is for the parameters of --model.")
        intercept = not linear.pop("no_intercept")
        chosen = {name: value for name, value in linear.items() if value is not None}
        result: Any = fit_table(file, target, intercept=intercept, **chosen, **options)
        reports: Any = fits.fit_json, fits.fit_text
    else:
        from derive.api.fitting import fit_model

        if used := [name.replace("_", "-") for name, value in linear.items() if value]:
            raise click.UsageError(
                f"--{used[0]} does not go with --model, which names its own terms."
            )
        result = fit_model(model, file, target, start=start, **options)
        reports = fits.nonlinear_json, fits.nonlinear_text
    if plot:
        from numeric.plots import plot_fit

        plot_fit(result, plot)
    echo_report(layout, result, *reports)
    raise SystemExit(RIGHT if model is None or result.converged else WRONG)


@click.command()
@click.argument("file")
@table_options
@plot_option
@format_option()
def eigen(file: str, plot: str | None, layout: str, **options: Any) -> None:
    """The spectrum of a table's Gram matrices, with checks.

    \b
    Example:
      derive eigen cars.csv --plot axes.png
    """
    from derive.reports.spectra import spectrum_json, spectrum_text
    from numeric import plots, spectra

    spectrum = spectra.eigen(file, **options)
    if plot:
        plots.plot_spectrum(spectrum, plot)
    echo_report(layout, spectrum, spectrum_json, spectrum_text)
    raise SystemExit(WRONG if any(check.status == "failed" for check in spectrum.checks) else RIGHT)
