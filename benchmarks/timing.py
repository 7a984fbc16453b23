"""Timing whole commands side by side."""

import statistics
import subprocess
import sys
import time
from pathlib import Path

DERIVE = str(Path(sys.executable).with_name("derive"))
IMPORT_SYMPY = [sys.executable, "-c", "import sympy"]


def seconds(command):
    start = time.perf_counter()
    done = subprocess.run(command, capture_output=True, check=False)
    if b"Traceback" in done.stderr or done.returncode == 2:
        sys.exit(done.stderr.decode())
    return time.perf_counter() - start


def side_by_side(*commands, runs):
    """The median time of each command. They take turns, so that a busy moment slows them alike."""
    rounds = [[seconds(command) for command in commands] for _ in range(runs + 1)]
    return [statistics.median(times) for times in zip(*rounds[1:], strict=True)]
