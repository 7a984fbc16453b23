"""`derive grade`, `derive preview` and `derive autograder`."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from derive.cli.classes import OUT, PATH, class_options, tracked
from derive.cli.options import RIGHT, UNDECIDED, WRONG, echo_json, echo_report, format_option
from derive.formula.errors import InputError
from derive.reports.terminal import inert
from numeric.files import write_all
from numeric.wording import counted

if TYPE_CHECKING:
    from derive.grading.runs import Inputs

_STARTER = Path("assignment.toml")
_VISIBILITIES = ["visible", "after_due_date", "after_published", "hidden"]


@click.command()
@click.argument("assignment", type=PATH, required=False)
@click.argument("responses", type=PATH, required=False)
@class_options
@click.option(
    "--init", is_flag=True, help="Write a starter assignment.toml, for a handout if one is named."
)
@format_option()
def grade(
    assignment: Path | None,
    responses: Path | None,
    out: Path | None,
    decisions: tuple[Path, ...],
    roster: Path | None,
    force: bool,
    init: bool,
    layout: str,
) -> None:
    """Mark a class, or try a key.

    RESPONSES is a CSV or XLSX file with a row for each student, or a folder or
    zip with their files, as Canvas, Moodle, Gradescope or Google Forms export it.
    It may also be one document, whose marks are then printed. With no RESPONSES,
    this shows how the key is read, and tries its examples.

    \b
    Examples:
      derive grade --init hw1.tex
      derive grade assignment.toml
      derive grade assignment.toml solution.tex
      derive grade assignment.toml submissions.zip --out graded
    """
    from derive.grading.platforms.exports import is_document
    from derive.grading.runs import Inputs

    if init and not responses:
        _write_starter(assignment, out, layout)
    elif init or not assignment:
        raise click.UsageError("Give ASSIGNMENT and RESPONSES, or --init and at most a handout.")
    elif not responses:
        if out or decisions or roster:
            raise click.UsageError("Give the RESPONSES to grade.")
        _try_key(assignment, layout)
    elif is_document(responses) and not out:
        _grade_document(Inputs(assignment, responses, OUT, decisions, roster), layout)
    else:
        _grade(Inputs(assignment, responses, out or OUT, decisions, roster, force), layout)


def _write_starter(named: Path | None, out: Path | None, layout: str) -> None:
    from derive.grading.assignments.starter import starter

    is_target = named is not None and named.suffix == ".toml"
    target = named if named and is_target else out or _STARTER
    target = target if target.suffix == ".toml" else target / _STARTER
    if target.exists():
        raise InputError(f"{target} exists already", hint="Name another file with --out NAME.toml.")
    text = starter(None if is_target else named, target.parent)
    write_all(target.parent, [(target.name, text.encode())])
    questions = text.count("\n[[question]]")
    if layout == "json":
        echo_json({"path": str(target), "questions": questions})
    else:
        click.echo(inert(f"Wrote {target}, with {counted(questions, 'question')} to edit."))


def _try_key(assignment: Path, layout: str) -> None:
    from derive.reports.grading import grade
    from derive.reports.previews import trial_json, trial_text

    trial = grade(assignment)
    echo_report(layout, trial, trial_json, trial_text)
    sys.exit(RIGHT if trial else WRONG)


def _grade_document(inputs: "Inputs", layout: str) -> None:
    from derive.grading.runs import unwritten_outcome
    from derive.reports.feedback import marks_text
    from derive.reports.grades import outcome_json

    outcome = unwritten_outcome(
        inputs.assignment, inputs.responses, inputs.decisions, inputs.roster
    )
    echo_report(layout, outcome, outcome_json, marks_text)


def _grade(inputs: "Inputs", layout: str) -> None:
    from derive.grading.runs import marked_class
    from derive.reports.grades import outcome_json, summary_text
    from derive.reports.results import output_files

    with marked_class(inputs, tracked) as (course, files, folder):
        outcome = course.outcome(files.read())
        written = folder.write(outcome, output_files(outcome))
    warnings = list(files.passed_over())
    if layout == "json":
        changed = [change._asdict() for change in written.changes]
        echo_json(outcome_json(outcome) | {"warnings": warnings, "changed": changed})
    else:
        click.echo(summary_text(outcome, inputs.out, written, warnings))


@click.command()
@click.argument("file", type=PATH)
@click.option("--template", type=PATH, help="The handout, as it was given to you.")
@format_option()
def preview(file: Path, template: Path | None, layout: str) -> None:
    """See what will be read in your homework, before you hand it in.

    This says which parts are found, what is taken as each result, and what cannot
    be read. It needs no key, and does not say what is right.

    \b
    Example:
      derive preview mine.tex --template hw1.tex
    """
    from derive.grading.previews import preview_of
    from derive.reports.previews import preview_json, preview_text

    found = preview_of(file, template)
    echo_report(layout, found, preview_json, preview_text)
    sys.exit(RIGHT if found else UNDECIDED)


@click.command()
@click.argument("assignment", type=PATH)
@click.option(
    "--out", type=PATH, default="autograder.zip", show_default=True, help="The zip to write."
)
@click.option(
    "--visibility",
    type=click.Choice(_VISIBILITIES),
    default="visible",
    show_default=True,
    help="When students see their results.",
)
@click.option(
    "--run", "root", type=PATH, help="Grade ROOT/submission, as the bundle does.", metavar="ROOT"
)
@format_option()
def autograder(
    assignment: Path, out: Path, visibility: str, root: Path | None, layout: str
) -> None:
    """Build the bundle that Gradescope runs for each submission.

    \b
    Example:
      derive autograder assignment.toml --out autograder.zip
    """
    from derive.grading.assignments.compiling import compile_keys
    from derive.grading.assignments.file import read_assignment
    from derive.grading.autograder import bundle, grade_submission
    from derive.reports.gradescope import gradescope_results

    read = read_assignment(assignment)
    keys = compile_keys(read)
    if root:
        results = gradescope_results(grade_submission(read, keys, root / "submission"), visibility)
        target, content = root / "results" / "results.json", json.dumps(results, indent=2).encode()
    else:
        target = out if out.suffix.lower() == ".zip" else out / "autograder.zip"
        content = bundle(read, visibility)
    write_all(target.parent, [(target.name, content)])
    if layout == "json":
        echo_json({"path": str(target)})
    else:
        click.echo(
            inert(f"Wrote {target}.") + " Upload it under Configure Autograder." * (not root)
        )
