"""Reproduce Weihs and Kassner (2018), and print our figures beside theirs as Markdown.

    python benchmarks/weihs_kassner.py [--repeats 20] [--jobs 1]

An interrupted run resumes.
"""

import argparse
from pathlib import Path
from typing import Any

import pandas as pd
from joblib import parallel_config
from tqdm import tqdm

from rpcore.study import summaries
from rpcore.study.classifiers import CLASSIFIERS, PAPER_CLASSIFIERS
from rpcore.study.design import Design
from rpcore.study.regression import factor_regression
from rpcore.study.runner import run_study
from rpcore.study.selection import SELECTORS

# The paper's section 5. COUNTS sums the diagonals of Tables 4 and 5, and Table 4's first column.
SHARES = {("A", "to_prior"): 0.40, ("B1", "to_prior"): 0.63, ("B2", "to_prior"): 0.69}
SHARES |= {("A", "to_zero"): 0.21}
COUNTS = {
    ("A", "0"): (3, 85, 40, 90, 81, 0),
    ("A", "π1"): (199, 64, 146, 35, 56, 71),
    ("B1", "π1"): (276, 209, 278, 99, 208, 113),
}
R_SQUARED = {"A": 0.79, "B1": 0.85, "B2": 0.87}
DISTANCES = {"nb": 0.180, "ir": 0.19, "svm": 0.19, "lda": 0.19, "1nn": 0.22, "tree": 0.24}
# Table 7's means.
FOUND = {("A", 12): 2.82, ("B1", 12): 1.57, ("B2", 12): 1.68}
FOUND |= {("A", 18): 3.65, ("B1", 18): 2.21, ("B2", 18): 2.36}
# Table 8: significant and not, in the order of PAPER_CLASSIFIERS.
WELCH = {
    ("A", 12): ((199, 41), (207, 32), (194, 30), (219, 18), (222, 0), (179, 45)),
    ("A", 120): ((156, 83), (173, 37), (175, 29), (169, 39), (171, 18), (145, 79)),
    ("B", 12): ((315, 240), (371, 184), (312, 206), (370, 185), (474, 44), (426, 92)),
    ("B", 120): ((256, 276), (141, 414), (162, 304), (14, 541), (197, 321), (35, 483)),
}
TITLES = [CLASSIFIERS[name].title for name in PAPER_CLASSIFIERS]


def show(header: list[str], rows: list[list[str]]) -> None:
    for row in (header, ["---"] * len(header), *rows):
        print("|", " | ".join(row), "|")
    print()


def show_targets(results: pd.DataFrame) -> None:
    rows = []

    def add(figure: str, paper: float, ours: float, tolerance: float, style: str) -> None:
        verdict = "yes" if abs(ours - paper) <= tolerance else "**no**"
        rows.append([figure, *(format(v, style) for v in (paper, ours, tolerance)), verdict])

    shares = summaries.convergence_shares(results).set_index("case")
    for (case, limit), paper in SHARES.items():
        figure = f"Case {case}: converges to {'0' if limit == 'to_zero' else 'π1'}"
        add(figure, paper, shares.loc[case, limit], 0.1, ".0%")
    ranking = summaries.classifier_ranking(results).set_index(["case", "classifier"])
    for name, paper in DISTANCES.items():
        figure = f"Case B2: distance to the Bayes error, {CLASSIFIERS[name].title}"
        add(figure, paper, ranking.loc[("B2", name), "distance"], 0.02, ".3f")
    found = summaries.selection_counts(results).set_index(["case", "kept"])
    for (case, kept), paper in FOUND.items():
        figure = f"Case {case}: influential variables among RELIEF's {kept}"
        add(figure, paper, found.loc[(case, kept), "found"], 0.5, ".2f")
    show(["Figure", "Paper", "Ours", "Tolerance", "Within it"], rows)


def show_counts(results: pd.DataFrame) -> None:
    counts = summaries.convergence_counts(results)
    counts["0"] = counts["to_0"]
    counts["π1"] = counts.apply(lambda row: row[f"to_{row['prior']:g}"], axis=1)
    totals = counts.groupby(["case", "classifier"]).sum()
    rows = [
        [f"Case {case}, to {limit}"]
        + [
            f"{totals.loc[(case, name), limit]} ({paper})"
            for name, paper in zip(PAPER_CLASSIFIERS, papers, strict=True)
        ]
        for (case, limit), papers in COUNTS.items()
    ]
    show(["Settings that converge: ours (paper)", *TITLES], rows)


def show_welch(results: pd.DataFrame) -> None:
    welch = summaries.welch_counts(results).query("kept == 12")
    totals = welch.assign(case=welch["case"].str[0]).groupby(["case", "against_p", "classifier"])
    significant, other = totals["significant"].sum(), totals["not_significant"].sum()
    ours = significant / (significant + other)
    rows = [
        [f"Case {case}, against p = {p}"]
        + [
            f"{ours[case, p, name]:.0%} ({yes / (yes + no):.0%})"
            for name, (yes, no) in zip(PAPER_CLASSIFIERS, papers, strict=True)
        ]
        for (case, p), papers in WELCH.items()
    ]
    show(["Noise hurts significantly: ours (paper)", *TITLES], rows)


def show_regression(results: pd.DataFrame) -> None:
    ours = factor_regression(results).groupby("case")["r_squared"].first()
    rows = [[case, f"{paper:.2f}", f"{ours[case]:.2f}"] for case, paper in R_SQUARED.items()]
    show(["Case", "R², paper", "R², ours"], rows)


def show_newcomers(curves: pd.DataFrame, noise: pd.DataFrame) -> None:
    curves = curves[curves["classifier"] != "largest"]
    errors = curves.pivot_table("error", ["case", "prior", "p"], "classifier", sort=False)
    show(
        ["Case", "π1", "p", *(CLASSIFIERS[name].title for name in errors)],
        [[*map(str, cell), *(f"{e:.1%}" for e in row)] for cell, row in errors.iterrows()],
    )
    found = summaries.selection_counts(noise).pivot_table("found", "selector", ["case", "kept"])
    show(
        ["Influential variables", *(f"{case}, keeping {kept}" for case, kept in found)],
        [[SELECTORS[s].title, *(f"{n:.2f}" for n in row)] for s, row in found.iterrows()],
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=20)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--output", type=Path, default=Path(__file__).parent / "runs/weihs_kassner")
    args = parser.parse_args()

    def run(name: str, **settings: Any) -> pd.DataFrame:
        design = Design(repeats=args.repeats, **settings)
        with tqdm(total=len(design.cells()), desc=name) as bar, parallel_config(backend="loky"):
            path = args.output / f"{name}.sqlite"
            results = run_study(design, path, args.jobs, lambda done, _: bar.update(done - bar.n))
        results.to_csv(path.with_suffix(".csv"), index=False, na_rep="NA")
        return results

    results = run("grid")
    for table in (show_targets, show_counts, show_welch, show_regression):
        table(results)

    # Our own methods cost far more than the paper's, so they get a slice of the grid.
    curves = run(
        "ensemble",
        dimensions=(12, 1980),
        blocks=("2",),
        correlations=(0.5,),
        priors=(0.2, 0.5),
        block_errors=(0.15,),
        classifiers=tuple(CLASSIFIERS),
        selectors=(),
    )
    noise = run(
        "ranking",
        dimensions=(),
        blocks=("1", "2"),
        correlations=(0.5,),
        priors=(0.2, 0.3, 0.4, 0.5),
        classifiers=("ir",),
        selectors=tuple(SELECTORS),
    )
    show_newcomers(curves, noise)


if __name__ == "__main__":
    main()
