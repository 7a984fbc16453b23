"""`derive fit` on tall and wide CSV files, cold, against pandas + statsmodels, once installed."""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from timing import DERIVE, cpu_seconds

RIVAL = """
import json, sys
import pandas as pd, statsmodels.api as sm
table = pd.read_csv(sys.argv[1])
fit = sm.OLS(table["y"], sm.add_constant(table.drop(columns="y"))).fit()
figures = fit.bse.tolist(), fit.scale, fit.rsquared, fit.condition_number
print(json.dumps({"coefficients": fit.params.tolist(), "figures": figures}))
"""


def run(command, clock):
    start = clock()
    output = subprocess.run(command, capture_output=True, check=True).stdout
    return clock() - start, json.loads(output)["coefficients"]


def table_of(rows, columns):
    rng = np.random.default_rng(0)
    features = rng.normal(0, 10, (rows, columns - 1))
    target = features @ rng.normal(size=columns - 1) + rng.normal(3, 1, rows)
    return np.column_stack([features, target])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="2 × 10⁵ rows in place of 10⁶")
    parser.add_argument("--cpu", action="store_true", help="CPU time, for a busy machine")
    options = parser.parse_args()
    tall = 2 * 10**5 if options.quick else 10**6
    clock = cpu_seconds if options.cpu else time.perf_counter
    cases = [
        (tall, 6, "%.3f"),
        (tall, 6, "%.17g"),
        *((1000, d, "%.3f") for d in (6, 150, 300, 500)),
    ]
    print("     rows  columns  cells  ours (s)  pandas + statsmodels (s)  ratio")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.csv"
        ours = [DERIVE, "fit", path, "--target=y", "--format=json"]
        for rows, columns, layout in cases:
            header = ",".join([*(f"x{at}" for at in range(1, columns)), "y"])
            np.savetxt(path, table_of(rows, columns), layout, ",", header=header, comments="")
            rival = [sys.executable, "-c", RIVAL, path]
            runs = [(run(ours, clock), run(rival, clock)) for _ in range(3)]
            (mine, found), (theirs, expected) = map(min, zip(*runs, strict=True))
            np.testing.assert_allclose(found, expected, rtol=1e-9)
            times = f"{mine:8.2f}  {theirs:24.2f}  {theirs / mine:5.1f}"
            print(f"{rows:9,}  {columns:7}  {layout:5}  {times}")


if __name__ == "__main__":
    main()
