"""`derive check`."""

import sys
from pathlib import Path

import click

from derive.api.checking import (
    Fault,
    Job,
    check_job,
    check_own_work,
    load_givens,
    open_files,
    run_jobs,
)
from derive.authoring.settings import find_project
from derive.cli.options import (
    BAD_INPUT,
    RIGHT,
    UNDECIDED,
    WRONG,
    echo_json,
    format_option,
    given_option,
    progress,
)
from derive.document.files import binary_format, read_bytes
from derive.document.formats import MARKUPS
from derive.formula.errors import InputError
from derive.judge.steps.records import Report
from derive.reports.checks import all_steps, check_github, check_json, check_text, counts
from derive.reports.terminal import error_text, inert, paint, wrap
from numeric.files import write_all
from numeric.wording import counted

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_DIFF_COLOURS = {"+": "green", "-": "red"}


@click.command("check")
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@given_option
@click.option("--given-file", type=_FILE, multiple=True, help="A file with one given on each line.")
@click.option(
    "--macros", type=_FILE, multiple=True, help="A file that defines the documents' macros."
)
@click.option(
    "--template",
    type=click.Path(exists=True, path_type=Path),
    help="The handout, whose own text is not checked.",
)
@click.option(
    "--markup",
    type=click.Choice(MARKUPS),
    help="How to read the files, if their names do not say.",
)
@click.option(
    "--annotate",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="OUT.pdf",
    help="Write a copy of the PDF with each wrong step highlighted.",
)
@click.option("-v", "--verbose", is_flag=True, help="List every step.")
@click.option("--strict", is_flag=True, help="Fail if a step is unchecked.")
@click.option("--allow-empty", is_flag=True, help="Pass even if no step could be judged.")
@click.option(
    "--baseline",
    type=click.Path(dir_okay=False, path_type=Path),
    help="A record of known flags, which are left out.",
)
@click.option("--write-baseline", is_flag=True, help="Record today's flags in the baseline.")
@click.option("--fix", is_flag=True, help="Correct each slip that exactly one small edit mends.")
@click.option("--diff", is_flag=True, help="Show what --fix would change, and change nothing.")
@format_option("github", "html")
def check(
    files: tuple[str, ...],
    given: tuple[str, ...],
    given_file: tuple[Path, ...],
    macros: tuple[Path, ...],
    template: Path | None,
    markup: str | None,
    annotate: Path | None,
    verbose: bool,
    strict: bool,
    allow_empty: bool,
    baseline: Path | None,
    write_baseline: bool,
    fix: bool,
    diff: bool,
    layout: str,
) -> None:
    """Judge every step of a written derivation.

    Reads LaTeX, Markdown, notebooks, R Markdown, Quarto, Sweave, plain text, PDF, Word and HTML.
    A folder means every such file in it, and - is standard input.
    Settings are read from derive.toml, or from [tool.derive] in pyproject.toml.

    \b
    Example:
      derive check notes.md -g "X: n x d"
    """
    project = find_project(Path.cwd())
    settings = project.settings
    strict, allow_empty = strict or settings.strict, allow_empty or settings.allow_empty
    baseline = baseline or (project.path_of(settings.baseline) if settings.baseline else None)
    if write_baseline and not baseline:
        raise click.UsageError("Name the file with --baseline FILE, or in derive.toml.")
    if (fix or diff) and (template or "-" in files):
        raise click.UsageError("--fix and --diff take neither --template nor standard input.")
    givens = [*given, *(line for path in given_file for line in load_givens(path))]
    pdf = _to_annotate(files, annotate) if annotate else b""
    definitions = [*map(project.path_of, settings.macros), *macros]

    def open_jobs() -> tuple[list[Job], list[Fault]]:
        opened, faults = open_files(files, definitions, markup, project.excludes, bool(template))
        return [Job(path, one, [*project.givens_for(path), givens]) for path, one in opened], faults

    jobs, faults = open_jobs()
    if (fix or diff) and _fix(jobs, is_written=not diff, aside=layout.lower() != "text"):
        jobs, faults = open_jobs()
    if template and jobs:
        reports = check_own_work(jobs, template, faults)
    else:
        reports = list(progress(run_jobs(check_job, jobs), "Checking", len(jobs)))
    if baseline and reports:
        reports, known = _apply_baseline(baseline, reports, write_baseline, strict)
        allow_empty |= bool(known)
    if annotate and reports:
        from derive.reports.pdf_pages import annotated_copy

        write_all(annotate.parent, [(annotate.name, annotated_copy(pdf, reports[0]))])
    for fault in faults:
        click.echo(error_text(fault), err=True)
    for warning in (warning for report in reports for warning in report.warnings):
        click.echo(wrap(f"warning: {warning}", hanging="  "), err=True)
    if reports or not faults:
        _print(reports, layout.lower(), verbose, strict)
    sys.exit(BAD_INPUT if faults else _status(reports, strict, allow_empty))


def _to_annotate(files: tuple[str, ...], copy: Path) -> bytes:
    path = Path(files[0])
    pdf = read_bytes(path) if len(files) == 1 and not path.is_dir() and files[0] != "-" else b""
    if binary_format(pdf) != "pdf":
        raise InputError("--annotate needs one PDF file to check")
    if copy.exists() and (copy.samefile(path) or binary_format(read_bytes(copy)) != "pdf"):
        raise InputError(f"--annotate would overwrite {copy}", hint="Name a new file.")
    return pdf


def _fix(jobs: list[Job], is_written: bool, aside: bool) -> bool:
    """Whether a file was changed. With `aside`, the diff stays out of the standard output."""
    from derive.authoring.fixes import find_fixes
    from derive.authoring.rewriting import rewrites, save

    found = progress(run_jobs(find_fixes, jobs), "Looking for corrections", len(jobs))
    saved = 0
    for path, content, diff, count in rewrites(fix for fixes in found for fix in fixes):
        for line in diff.splitlines():
            click.echo(paint(inert(line), _DIFF_COLOURS.get(line[:1])), err=aside)
        if is_written and content is None:
            click.echo(wrap(f"{path} cannot be changed in place, so edit it by hand."), err=True)
        elif is_written and content:
            save(path, content)
            saved += count
    if is_written:
        click.echo(f"Corrected {counted(saved, 'slip')}.\n", err=aside)
    return bool(saved)


def _apply_baseline(
    path: Path, reports: list[Report], rewrite: bool, strict: bool
) -> tuple[list[Report], int]:
    from derive.authoring.baseline import without_known, write_baseline

    if rewrite:
        write_baseline(path, reports, strict)
    reports, known, gone = without_known(path, reports)
    note = f"{'Recorded' if rewrite else 'Known'} in {path}, and left out: {known}."
    note += f" No longer found: {gone}; --write-baseline drops them." * bool(gone)
    click.echo(wrap(note), err=True)
    return reports, known


def _print(reports: list[Report], layout: str, verbose: bool, strict: bool) -> None:
    if layout == "json":
        echo_json(check_json(reports))
    elif layout == "html":
        from derive.reports.check_page import check_page

        click.echo(check_page(reports))
    elif layout == "github":
        click.echo(check_github(reports, strict))
    else:
        click.echo(check_text(reports, verbose, strict))


def _status(reports: list[Report], strict: bool, allow_empty: bool) -> int:
    ok, wrong, unchecked = counts(all_steps(reports)).values()
    if wrong or (strict and unchecked):
        return WRONG
    return RIGHT if ok or allow_empty else UNDECIDED
