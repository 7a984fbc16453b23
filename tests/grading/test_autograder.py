import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLE = Path(__file__).parents[2] / "examples" / "problem-set"


def python_3_10():
    found = [*Path.home().glob(".pyenv/versions/3.10*/bin/python3"), shutil.which("python3.10")]
    return next(filter(None, found), None)


@pytest.fixture
def platform(course):
    """Gradescope's folders, with the bundle unpacked as it unpacks it."""
    bundle, root = course.folder / "bundle.zip", course.folder / "autograder"
    assert course.call("autograder", EXAMPLE / "assignment.toml", "--out", bundle).exit_code == 0
    shutil.unpack_archive(bundle, root / "source")
    shutil.copy(root / "source" / "run_autograder", root)
    (root / "run_autograder").chmod(0o755)
    (root / "submission").mkdir()
    shutil.copy(EXAMPLE / "submissions" / "student-01.tex", root / "submission" / "hw2.tex")
    return root


def check_results(root):
    subprocess.run([root / "run_autograder"], cwd=root, check=True)
    results = json.loads((root / "results" / "results.json").read_text())
    scores = {test["name"]: test.get("score") for test in results["tests"]}
    assert (scores["2.a"], scores["2.d (pending)"]) == (4, None)
    assert results["score"] == sum(filter(None, scores.values())) == 24


def test_the_bundle_grades_a_submission(platform):
    python = platform / "source" / "venv" / "bin" / "python"
    python.parent.mkdir(parents=True)
    python.write_text(f'#!/bin/sh\nexec "{sys.executable}" "$@"\n')
    python.chmod(0o755)
    check_results(platform)


@pytest.mark.skipif(not os.environ.get("CI"), reason="it installs every dependency; set CI=1")
@pytest.mark.skipif(not python_3_10(), reason="Gradescope's image has Python 3.10")
def test_the_bundle_installs_itself_under_python_3_10(platform):
    tools = platform / "bin"
    tools.mkdir()
    (tools / "python3").symlink_to(python_3_10())
    path = f"{tools}{os.pathsep}{os.environ['PATH']}"
    subprocess.run(
        ["bash", platform / "source" / "setup.sh"], env=os.environ | {"PATH": path}, check=True
    )
    assert (platform / "source" / "venv" / "lib" / "python3.10").is_dir()
    check_results(platform)
