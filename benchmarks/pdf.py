"""Reading PDFs: how long it takes beside pdfminer.six, and how often a formula is misread.

python benchmarks/pdf.py speed [FILE.pdf ...]
python benchmarks/pdf.py accuracy [--count N] [--seed N] [FAMILY ...]
"""

import argparse
import statistics
import sys
import tempfile
from collections import Counter
from pathlib import Path

from timing import side_by_side

sys.path.append(str(Path(__file__).parent.parent))

from derive.document.formats import load_document
from tests.document.pdf.random_formulas import FAMILIES, paper, score, typeset

OURS = """
import pathlib, sys
from derive.document.formats import open_document
open_document(pathlib.Path(sys.argv[1]))
"""
# Every glyph and rule of every page, with no analysis of the layout.
BARE = """
import sys
from pdfminer.converter import PDFPageAggregator
from pdfminer.pdfinterp import PDFPageInterpreter, PDFResourceManager
from pdfminer.pdfpage import PDFPage
fonts = PDFResourceManager()
interpreter = PDFPageInterpreter(fonts, PDFPageAggregator(fonts))
for page in PDFPage.get_pages(open(sys.argv[1], "rb")):
    interpreter.process_page(page)
"""
A_PAPER = 500  # formulas


def speed(options, folder):
    if not options.inputs:
        typeset(folder, paper(300, options.seed)[1])
    ratios = []
    for path in options.inputs or [folder / "paper.pdf"]:
        commands = ([sys.executable, "-c", program, path] for program in (OURS, BARE))
        ours, bare = side_by_side(*commands, runs=3)
        ratios.append(ours / bare)
        print(f"{Path(path).name}: {ours:.2f} s, pdfminer.six {bare:.2f} s, {ours / bare:.2f}x")
    print(f"median: {statistics.median(ratios):.2f} times as long")


def accuracy(options, folder):
    for family in options.inputs or list(FAMILIES)[:4]:
        total = Counter()
        for start in range(0, options.count, A_PAPER):
            count, seed = min(A_PAPER, options.count - start), f"{options.seed} {family} {start}"
            formulas, body = paper(count, seed, bold=family != "mathptmx")
            source = load_document(typeset(folder, body, family), "pdf", "").blocks[0].source
            tally, notes = score(formulas, source.text, source.regions)
            total += tally
            for outcome, typed, read, _ in notes:
                if outcome == "misread":
                    print(f"  {typed}\n  was read as {read}", flush=True)
        figures = ", ".join(f"{total[name]} {name}" for name in ("exact", "refused", "misread"))
        print(f"{family}: {figures}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=("speed", "accuracy"))
    parser.add_argument("inputs", nargs="*")
    parser.add_argument("--count", type=int, default=2500, help="formulas for each family")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_intermixed_args()
    with tempfile.TemporaryDirectory() as scratch:
        {"speed": speed, "accuracy": accuracy}[arguments.job](arguments, Path(scratch))
