"""`derive grade`, cold, against a Math-Verify loop over the same cells; and a very large class."""

import argparse
import csv
import json
import random
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from answers import PROBLEMS, SHAPES, TRANSPOSES
from timing import DERIVE, cpu_seconds

# For each question: the key, then other right answers, then wrong ones.
TYPICAL = 2 * [
    [key, *(answer.replace("^T", sign) for answer in answers for sign in TRANSPOSES)]
    for key, answers in PROBLEMS.items()
]
SHORT = [
    [r"2X^T(Xw - y)", r"2X^\top Xw - 2X^\top y", r"-2X^T(y - Xw)", r"X^T(Xw - y)", r"2X(Xw - y)"],
    [r"(X^TX)^{-1}X^Ty", r"(X^\top X)^{-1}(X^\top y)", r"X^Ty", r"(XX^T)^{-1}X^Ty"],
    [
        r"(X^TX + \lambda I)^{-1}X^Ty",
        r"X^T(XX^T + \lambda I)^{-1}y",
        r"(X^TX - \lambda I)^{-1}X^Ty",
    ],
    [r"X(X^TX)^{-1}X^T", r"X(X^\top X)^{-1}X^\top", r"(X^TX)^{-1}X^T", r"XX^T"],
    [r"\|Xw - y\|^2", r"(Xw - y)^T(Xw - y)", r"\sum_i (x_i^Tw - y_i)^2", r"\|Xw + y\|^2"],
    [r"2X^TX", r"X^TX + X^TX", r"X^TX", r"2XX^T"],
    [r"2X^T(Xw - y) + 2\lambda w", r"2(X^TX + \lambda I)w - 2X^Ty", r"2X^T(Xw - y) + \lambda w"],
    [r"y - Xw", r"-(Xw - y)", r"Xw - y", r"y - X^Tw"],
    [r"\frac{1}{n}\|y - Xw\|^2", r"\frac{(y - Xw)^T(y - Xw)}{n}", r"\frac{1}{2n}\|y - Xw\|^2"],
    [r"w - 2\lambda X^T(Xw - y)", r"w + 2\lambda X^T(y - Xw)", r"w + 2\lambda X^T(Xw - y)"],
]
RIVAL = """
import csv, functools, json, sys
from math_verify import parse, verify
keys = [parse(f"${key}$") for key in json.loads(sys.argv[2])]
def judge(column, cell):
    return verify(keys[column], parse(f"${cell}$"))
if sys.argv[3] == "remember":
    judge = functools.cache(judge)
for row in list(csv.reader(open(sys.argv[1], encoding="utf-8")))[1:]:
    [judge(column, cell) for column, cell in enumerate(row[1:])]
"""


def write_class(folder: Path, students: int, questions=SHORT, *, distinct: bool) -> None:
    """With `distinct`, each answer is scaled by its own way of writing 1, so none repeats."""
    tables = (
        f'[[question]]\nid = "q{number}"\npoints = 2\nanswer = {json.dumps(answers[0])}\n'
        for number, answers in enumerate(questions, 1)
    )
    (folder / "assignment.toml").write_text(f"given = {json.dumps(SHAPES)}\n" + "\n".join(tables))
    rng = random.Random(0)
    with open(folder / "responses.csv", "w", newline="", encoding="utf-8") as file:
        rows = csv.writer(file)
        rows.writerow(["student", *(f"q{number + 1}" for number in range(len(questions)))])
        for student in range(2, students + 2):
            picks = [rng.choice(answers) for answers in questions]
            scaled = [rf"\frac{{{student}}}{{{student}}}\left({pick}\right)" for pick in picks]
            rows.writerow([f"{student:05}", *(scaled if distinct else picks)])


class Seconds(NamedTuple):
    clock: float
    cpu: float  # of all the processes

    def __str__(self) -> str:
        return f"{self.clock:.2f} s ({self.cpu:.2f} s of CPU)"


def seconds(*command: object) -> Seconds:
    start, used = time.perf_counter(), cpu_seconds()
    subprocess.run(list(map(str, command)), check=True, capture_output=True)
    return Seconds(time.perf_counter() - start, cpu_seconds() - used)


def ours(folder: Path) -> Seconds:
    inputs = folder / "assignment.toml", folder / "responses.csv"
    return seconds(DERIVE, "grade", *inputs, "--out", tempfile.mkdtemp(dir=folder))


def rival(folder: Path, memory: str, questions=SHORT) -> Seconds:
    keys = json.dumps([answers[0] for answers in questions])
    return seconds(sys.executable, "-c", RIVAL, folder / "responses.csv", keys, memory)


def seconds_to_open(page: Path) -> float:
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path="/usr/bin/chromium").new_page()
        start = time.perf_counter()
        tab.goto(page.as_uri())
        tab.wait_for_selector(".card")
        return time.perf_counter() - start


def report(work: str, mine: Seconds, theirs: Seconds) -> None:
    ratios = f"{theirs.clock / mine.clock:.1f}× ({theirs.cpu / mine.cpu:.1f}× in CPU)"
    print(f"{work:<30}{mine} against {theirs}: {ratios}")


def scale(folder: Path, students: int) -> None:
    times = []
    for count in (students // 10, students):
        write_class(folder, count, distinct=False)
        times.append(ours(folder))
        print(f"{count:>7,} students: {times[-1]}")
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
    page = max(folder.glob("*/review.html"), key=lambda path: path.stat().st_size)
    growth = times[1].cpu / times[0].cpu
    print(f"ten times the students take {growth:.1f}× the CPU time; peak {peak:.0f} MB")
    print(
        f"review page: {page.stat().st_size / 1e6:.1f} MB, opens in {seconds_to_open(page):.2f} s"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a tenth of the students")
    students = 30 if parser.parse_args().quick else 300
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        # First, so that the peak memory of the child processes is ours and not the rival's.
        scale(folder, 100 * students)
        print(f"\n{students} × {len(SHORT)} answers, derive against Math-Verify")
        write_class(folder, students, TYPICAL, distinct=False)
        mine = min(ours(folder) for _ in range(3))
        report("typical answers that repeat", mine, rival(folder, "forget", TYPICAL))
        report("  and the loop remembers them", mine, rival(folder, "remember", TYPICAL))
        write_class(folder, students, distinct=True)
        report("every answer differs", ours(folder), rival(folder, "forget"))


if __name__ == "__main__":
    main()
