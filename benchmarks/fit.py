"""`derive fit` on a large CSV file, cold, against pandas + statsmodels (install them first)."""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

RIVAL = """
import json, sys
import pandas as pd, statsmodels.api as sm
table = pd.read_csv(sys.argv[1])
fit = sm.OLS(table["y"], sm.add_constant(table.drop(columns="y"))).fit()
figures = fit.bse.tolist(), fit.scale, fit.rsquared, fit.condition_number
print(json.dumps({"coefficients": fit.params.tolist(), "figures": figures}))
"""


def run(command):
    start = time.perf_counter()
    output = subprocess.run(command, capture_output=True, check=True).stdout
    return time.perf_counter() - start, json.loads(output)["coefficients"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="2 × 10⁵ rows in place of 10⁶")
    rows = 2 * 10**5 if parser.parse_args().quick else 10**6
    rng = np.random.default_rng(0)
    features = rng.normal(0, 10, (rows, 5))
    table = np.column_stack([features, features @ rng.normal(size=5) + rng.normal(3, 1, rows)])
    print(f"{rows:,} x 6\ncells           ours (s)  pandas + statsmodels (s)  ratio")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.csv"
        ours = [Path(sys.executable).parent / "derive", "fit", path, "--target=y", "--format=json"]
        for name, layout in (("short decimals", "%.3f"), ("17 digits", "%.17g")):
            np.savetxt(path, table, layout, ",", header="a,b,c,d,e,y", comments="")
            runs = [(run(ours), run([sys.executable, "-c", RIVAL, path])) for _ in range(3)]
            (mine, found), (theirs, expected) = map(min, zip(*runs, strict=True))
            np.testing.assert_allclose(found, expected, rtol=1e-9)
            print(f"{name:14}  {mine:8.2f}  {theirs:24.2f}  {theirs / mine:5.1f}")


if __name__ == "__main__":
    main()
