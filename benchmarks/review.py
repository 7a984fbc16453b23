"""How soon the marking page opens and shows a decision, in Chromium."""

import argparse
import csv
import json
import random
import re
import shutil
import signal
import statistics
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
from answers import SHAPES
from grade import SHORT
from playwright.sync_api import sync_playwright
from timing import DERIVE

# From the key press until the card shows its new points, by the browser's own clock.
DECIDE = """async (key) => {
  const card = document.querySelector(".current"), state = card.dataset.state;
  const start = performance.now();
  card.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
  while (card.dataset.state === state) await new Promise((next) => setTimeout(next));
  await new Promise(requestAnimationFrame);
  return (performance.now() - start) / 1000;
}"""


def write_class(folder: Path, students: int) -> None:
    """Ten parts with a key, and two for a person, in which no two students write the same."""
    keys = [f"answer = {json.dumps(answers[0])}" for answers in SHORT] + 2 * ["manual = true"]
    tables = (f'[[question]]\nid = "q{n}"\npoints = 2\n{key}\n' for n, key in enumerate(keys, 1))
    (folder / "assignment.toml").write_text(f"given = {json.dumps(SHAPES)}\n" + "\n".join(tables))
    rng = random.Random(0)
    with open(folder / "responses.csv", "w", newline="", encoding="utf-8") as file:
        rows = csv.writer(file)
        rows.writerow(["student", *(f"q{n}" for n in range(1, len(keys) + 1))])
        for student in range(students):
            essay = rf"With a penalty of {student}, $X^T X + \lambda I$ is invertible. " * 3
            rows.writerow([f"{student:05}", *map(rng.choice, SHORT), essay, essay])


def cpu_seconds() -> float:
    """Of the server and the browser together."""
    total = 0.0
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            total += sum(child.cpu_times()[:4])
    return total


def measure(folder: Path, browser) -> None:
    command = [DERIVE, "review", "assignment.toml", "responses.csv", "--no-browser"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, encoding="utf-8") as server:
        try:
            found = next(filter(None, (re.search(r"http://\S+", line) for line in server.stdout)))
            page = browser.new_page()
            for screen in ("", "students", "question?id=q11"):
                start, used = time.perf_counter(), cpu_seconds()
                page.goto(found[0] + screen)
                wait, used = time.perf_counter() - start, cpu_seconds() - used
                print(f"  {screen or 'overview':<18}{wait:6.2f} s; CPU {used:.2f} s")
            waits, costs = [], []
            for _ in range(40):
                used = cpu_seconds()
                waits.append(page.evaluate(DECIDE, "f"))
                costs.append(cpu_seconds() - used)
                page.keyboard.press("n")
                page.wait_for_timeout(random.uniform(100, 2500))
            usual, worst, cost = statistics.median(waits), max(waits), statistics.median(costs)
            print(f"  {'a decision':<18}{usual:6.3f} s, at worst {worst:.3f} s; CPU {cost:.2f} s")
        finally:
            server.send_signal(signal.SIGINT)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("students", type=int, nargs="*", default=[300, 3000])
    sizes = parser.parse_args().students
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for students in sizes:
            with tempfile.TemporaryDirectory() as scratch:
                print(f"{students:,} students, 12 parts")
                write_class(Path(scratch), students)
                measure(Path(scratch), browser)


if __name__ == "__main__":
    main()
