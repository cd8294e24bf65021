"""`rpcore study`: run Weihs and Kassner's grid, or a part of it, and summarise it.

In `results.csv`, `error` and `found` (the influential variables kept) are means over the repeats.
Each of the other tables is described by the function in `rpcore.study.summaries` that makes it.
"""

import argparse
from dataclasses import asdict
from pathlib import Path

import pandas as pd
from tqdm import tqdm

from rpcore.cluster import use_scheduler
from rpcore.data.weihs_kassner import CASES
from rpcore.study import summaries
from rpcore.study.classifiers import CLASSIFIERS
from rpcore.study.design import BLOCKS, Design
from rpcore.study.runner import run_study
from rpcore.study.selection import SELECTORS
from rpcore.study.workers import local_processes

FACTORS = {
    "cases": (str, f"any of {', '.join(CASES)}"),
    "dimensions": (int, "numbers of variables, p"),
    "blocks": (str, f"block sizes, any of {', '.join(BLOCKS)}; a root is twice that root of p"),
    "correlations": (float, "correlations within a block"),
    "priors": (float, "shares of the smaller class"),
    "block_errors": (float, "Bayes errors: of one block in Case A, overall in B1 and B2"),
    "classifiers": (str, f"any of {', '.join(CLASSIFIERS)}"),
    "selectors": (str, f"any of {', '.join(SELECTORS)}; give none to skip the noise experiment"),
}
COUNTS = {"n": "training rows", "repeats": "training samples a cell", "seed": "random seed"}

# File name: the summary, and its heading if it is short enough to print.
SUMMARIES = {
    "convergence": (summaries.convergence_shares, "Share that converges at the largest p"),
    "convergence_counts": (summaries.convergence_counts, None),
    "ranking": (summaries.classifier_ranking, "Mean distance to the Bayes error"),
    "regression": (summaries.factor_regression, None),
    "selection": (summaries.selection_counts, "Influential variables kept, of 12 among 120"),
    "welch": (summaries.welch_counts, None),
}


def configure(parser: argparse.ArgumentParser) -> None:
    defaults = asdict(Design())
    text = "where the tables go; a study there is resumed (default: %(default)s)"
    parser.add_argument("--output", type=Path, default="rpcore-study", metavar="FOLDER", help=text)
    for name, (kind, text) in FACTORS.items():
        flag, count = f"--{name.replace('_', '-')}", "*" if name == "selectors" else "+"
        text += f" (default: {' '.join(map(str, defaults[name]))})"
        parser.add_argument(
            flag, type=kind, nargs=count, default=defaults[name], metavar="V", help=text
        )
    for name, text in COUNTS.items():
        text += " (default: %(default)s)"
        parser.add_argument(f"--{name}", type=int, default=defaults[name], help=text)
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--jobs", type=int, default=-1, help="local processes (default: all cores)")
    where.add_argument("--scheduler", metavar="ADDRESS", help="a Dask scheduler to run on")


def run(args: argparse.Namespace) -> None:
    settings = {name: getattr(args, name) for name in COUNTS}
    settings |= {name: tuple(getattr(args, name)) for name in FACTORS}
    results = _run_design(Design(**settings), args)
    results.to_csv(args.output / "results.csv", index=False, na_rep="NA")
    for name, (summarise, heading) in SUMMARIES.items():
        table = summarise(results)
        table.to_csv(args.output / f"{name}.csv", index=False, na_rep="NA")
        if heading and len(table):
            print(heading, table.to_string(index=False, float_format="%.3f"), "", sep="\n")
    print(f"All {len(results):,} rows are in {args.output / 'results.csv'}, beside the summaries.")


def _run_design(design: Design, args: argparse.Namespace) -> pd.DataFrame:
    if args.jobs < 1 and args.jobs != -1:
        raise ValueError(f"--jobs must be at least 1, or -1 for all cores, not {args.jobs}.")
    bar = None

    def progress(done: int, total: int) -> None:
        # Drawn only once the work starts, so that a refusal stays one line.
        nonlocal bar
        if bar is None:
            bar = tqdm(initial=done, total=total, unit="cell", smoothing=0.02)
        bar.update(done - bar.n)

    try:
        with use_scheduler(args.scheduler) if args.scheduler else local_processes(args.jobs):
            return run_study(design, args.output / "study.sqlite", args.jobs, progress)
    finally:
        if bar is not None:
            bar.close()
