"""`derive show`, cold, against `python -c "import sympy"`. The goal is at most twice the time."""

import argparse

from timing import DERIVE, IMPORT_SYMPY, side_by_side

from derive.topics import summaries

GOAL = 2.0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="mle alone, with fewer runs")
    quick = parser.parse_args().quick
    jobs = ["mle", "mle --size 6x4", *(t for t in summaries() if t != "mle" and not quick)]
    print(f"{'derive show':<18}{'ours':>9}{'import sympy':>15}{'ratio':>8}")
    worst = 0.0
    for job in jobs:
        ours, rival = side_by_side(
            [DERIVE, "show", *job.split()], IMPORT_SYMPY, runs=3 if quick else 7
        )
        worst = max(worst, ours / rival)
        print(f"{job:<18}{ours:>8.3f}s{rival:>14.3f}s{ours / rival:>8.2f}")
    print(f"worst ratio {worst:.2f}; the goal is at most {GOAL:g}")


if __name__ == "__main__":
    main()
