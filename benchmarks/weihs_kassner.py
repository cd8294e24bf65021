"""Reproduce Weihs and Kassner (2018), and try our own methods on a slice of their grid.

    python benchmarks/weihs_kassner.py [grid] [noise] [ensemble] [ranking] [--repeats 20] [--jobs 1]

"grid" and "noise" rewrite our column of rpcore/study/beside_the_paper.csv, and the others write to
results/. An interrupted run resumes.
"""

import argparse
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from tqdm import tqdm

from common import RUNS, print_table, resume
from rpcore.study import published, summaries
from rpcore.study.classifiers import CLASSIFIERS, PAPER_CLASSIFIERS
from rpcore.study.design import Design
from rpcore.study.runner import run_study
from rpcore.study.selection import SELECTORS
from rpcore.study.trial import run_cell
from rpcore.study.workers import local_processes

RESULTS = Path(__file__).parent / "results"

# How many tests reject depends on the repeats, so Table 8 gets the paper's, on a draw of settings.
NOISE = Design(dimensions=(12, 120), classifiers=PAPER_CLASSIFIERS, repeats=200)
NOISE_SETTINGS = 360

# Our own methods cost far more than the paper's, so they get slices of the grid.
PARTS: dict[str, dict[str, Any]] = {
    "grid": {},
    "ensemble": {
        "dimensions": (12, 1980),
        "blocks": ("2",),
        "correlations": (0.5,),
        "priors": (0.2, 0.5),
        "block_errors": (0.15,),
        "classifiers": tuple(CLASSIFIERS),
        "selectors": (),
    },
    "ranking": {
        "dimensions": (),
        "blocks": ("1", "2"),
        "correlations": (0.5,),
        "priors": (0.2, 0.3, 0.4, 0.5),
        "classifiers": ("ir",),
        "selectors": tuple(SELECTORS),
    },
}


def our_figures(results: pd.DataFrame) -> dict[tuple[str, str, str], float]:
    """By case, measure and classifier, all that the paper's section 5 and Tables 4 to 7 give."""
    ours = {}
    for row in summaries.convergence_shares(results).itertuples():
        ours[row.case, "share_to_zero", ""] = row.to_zero
        ours[row.case, "share_to_prior", ""] = row.to_prior
    for (case, name), rows in summaries.convergence_counts(results).groupby(["case", "classifier"]):
        ours[case, "count_to_zero", name] = rows["to_0"].sum()
        ours[case, "count_to_prior", name] = sum(
            r[f"to_{r['prior']:g}"] for _, r in rows.iterrows()
        )
    for row in summaries.classifier_ranking(results).itertuples():
        ours[row.case, "distance", row.classifier] = row.distance
    for row in summaries.selection_counts(results).itertuples():
        ours[row.case, f"found_{row.kept}", ""] = row.found
    regression = summaries.factor_regression(results)
    for case, value in regression.groupby("case")["r_squared"].first().items():
        ours[case, "r_squared", ""] = value
    return ours


def noise_setting(number: int) -> dict[str, Any]:
    cells = NOISE.cells()[3 * number : 3 * number + 3]  # p = 12, p = 120, and 12 among noise
    return {"rows": [row for cell in cells for row in run_cell(cell, NOISE.repeats)]}


def noise_results(jobs: int) -> pd.DataFrame:
    drawn = np.random.default_rng(0).permutation(len(NOISE.cells()) // 3)[:NOISE_SETTINGS]
    runs = resume("noise", noise_setting, [{"number": int(number)} for number in drawn], jobs)
    return pd.DataFrame(runs["rows"].explode().tolist())


def noise_figures(results: pd.DataFrame) -> dict[tuple[str, str, str], float]:
    """Table 8, where RELIEF keeps 12 variables."""
    welch = summaries.welch_counts(results).query("kept == 12")
    groups = welch.groupby([welch["case"].str[0], "against_p", "classifier"])
    counts = groups[["significant", "not_significant"]].sum()
    return {
        (case, f"noise_hurts_{p}", name): yes / (yes + no)
        for (case, p, name), (yes, no) in counts.iterrows()
    }


def summary(part: str, results: pd.DataFrame) -> tuple[pd.DataFrame, Path]:
    if part in ("grid", "noise"):
        table = pd.read_csv(published.PATH, keep_default_na=False, index_col=[0, 1, 2])
        ours = pd.Series((our_figures if part == "grid" else noise_figures)(results))
        table["ours"] = ours.reindex(table.index).fillna(table["ours"])
        return table.reset_index(), published.PATH
    if part == "ensemble":
        table = results.pivot_table("error", ["case", "prior", "p"], "classifier", sort=False)
        return table.reset_index(), RESULTS / "study_ensemble.csv"
    return summaries.selection_counts(results), RESULTS / "study_ranking.csv"


def grid_results(part: str, repeats: int, jobs: int) -> pd.DataFrame:
    design, path = Design(repeats=repeats, **PARTS[part]), RUNS / f"study_{part}.sqlite"
    with tqdm(total=len(design.cells()), desc=part) as bar, local_processes(jobs):
        return run_study(design, path, jobs, lambda done, _: bar.update(done - bar.n))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"noise, {', '.join(PARTS)} (default: all)")
    parser.add_argument("--repeats", type=int, default=20)
    parser.add_argument("--jobs", type=int, default=1)
    args = parser.parse_args()
    for part in args.parts or ["noise", *PARTS]:
        if part == "noise":
            results = noise_results(args.jobs)
        else:
            results = grid_results(part, args.repeats, args.jobs)
        table, output = summary(part, results)
        table.round(3).to_csv(output, index=False, float_format="%g")
        print_table(table, 3)


if __name__ == "__main__":
    main()
