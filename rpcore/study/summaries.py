"""The paper's summaries of a study's table. Each leaves out what is not applicable."""

import numpy as np
import pandas as pd
from scipy import stats

from rpcore.study.classifiers import PAPER_CLASSIFIERS
from rpcore.study.design import N_INFLUENTIAL, N_NOISE
from rpcore.study.trial import NO_SELECTOR

TOLERANCE = 0.025
"""An error at the largest p has converged to a limit that it is nearer to than this."""

WELCH_LEVEL = 0.01
SETTING = ["case", "blocks", "correlation", "prior", "block_error"]


def without_noise(results: pd.DataFrame) -> pd.DataFrame:
    return results[results["n_noise"] == 0].dropna(subset="error")


def _at_largest_p(results: pd.DataFrame) -> pd.DataFrame:
    rows = without_noise(results)
    return rows[rows["p"] == rows["p"].max()]


def convergence_counts(results: pd.DataFrame) -> pd.DataFrame:
    """Tables 4 to 6: how many settings converge to each of 0, 0.1, ..., 0.5."""
    rows = _at_largest_p(results)
    limits = {f"to_{a:g}": (rows["error"] - a).abs() < TOLERANCE for a in np.arange(6) / 10}
    groups = rows.assign(settings=1, **limits).groupby(["case", "classifier", "prior"])
    return groups[["settings", *limits]].sum().reset_index()


def convergence_shares(results: pd.DataFrame) -> pd.DataFrame:
    """Section 5.2: the share that converges to 0 and to π1, over the paper's six classifiers."""
    rows = _at_largest_p(results)
    rows = rows[rows["classifier"].isin(PAPER_CLASSIFIERS)].assign(
        to_zero=lambda r: r["error"] < TOLERANCE,
        to_prior=lambda r: (r["error"] - r["prior"]).abs() < TOLERANCE,
    )
    return rows.groupby("case", as_index=False).agg(
        count=("error", "size"), to_zero=("to_zero", "mean"), to_prior=("to_prior", "mean")
    )


def classifier_ranking(results: pd.DataFrame) -> pd.DataFrame:
    """Mean distance to the Bayes error, best first, beside that of π1 on the same cells."""
    rows = without_noise(results).assign(
        distance=lambda r: (r["error"] - r["bayes_error"]).abs(),
        baseline=lambda r: r["prior"] - r["bayes_error"],
    )
    table = rows.groupby(["case", "classifier"], as_index=False).agg(
        cells=("error", "size"),
        distance=("distance", "mean"),
        largest_class_distance=("baseline", "mean"),
    )
    return table.sort_values(["case", "distance"], ignore_index=True)


def selection_counts(results: pd.DataFrame) -> pd.DataFrame:
    """Table 7: the influential variables kept, over all settings and repeats."""
    keys = ["case", "selector", "kept"]
    cells = results[results["selector"] != NO_SELECTOR].dropna(subset="found")
    cells = cells.drop_duplicates([*SETTING, "selector", "kept"])
    deviation = cells["found"] - cells.groupby(keys)["found"].transform("mean")
    repeats = cells["repeats"]
    squares = (repeats - 1) * cells["found_sd"].fillna(0) ** 2 + repeats * deviation**2
    table = (
        cells.assign(squares=squares)
        .groupby(keys, as_index=False)
        .agg(runs=("repeats", "sum"), found=("found", "mean"), squares=("squares", "sum"))
    )
    return table.assign(found_sd=np.sqrt(table.pop("squares") / (table["runs"] - 1)))


def welch_counts(results: pd.DataFrame) -> pd.DataFrame:
    """Table 8: in how many settings the error with noise exceeds that at p = 12 or 120 without."""
    clean = without_noise(results)
    clean = clean[clean["p"].isin([N_INFLUENTIAL, N_INFLUENTIAL + N_NOISE])]
    pairs = results[results["n_noise"] > 0].merge(
        clean.rename(columns={"p": "against_p"}), on=[*SETTING, "classifier"], suffixes=("", "_0")
    )
    pairs = pairs[pairs["error_sd"] + pairs["error_sd_0"] > 0]  # constants admit no test
    samples = ["error", "error_sd", "repeats", "error_0", "error_sd_0", "repeats_0"]
    test = stats.ttest_ind_from_stats(
        *pairs[samples].to_numpy(float).T, equal_var=False, alternative="greater"
    )
    significant = test.pvalue < WELCH_LEVEL
    groups = pairs.assign(significant=significant, not_significant=~significant).groupby(
        ["case", "selector", "kept", "against_p", "classifier"], as_index=False
    )
    return groups[["significant", "not_significant"]].sum()
