"""The paper's summaries of a study's table. Each leaves out what is not applicable."""

from itertools import combinations, product

import numpy as np
import pandas as pd
from scipy import stats

from rpcore.study.classifiers import PAPER_CLASSIFIERS
from rpcore.study.design import N_INFLUENTIAL, N_NOISE
from rpcore.study.selection import NO_SELECTOR

TOLERANCE = 0.025
"""An error at the largest p has converged to a limit that it is nearer to than this."""

SIGNIFICANCE_LEVEL = 0.01
SETTING = ["case", "blocks", "correlation", "prior", "block_error"]
FACTORS = ("p", "correlation", "block_size", "prior", "block_error")


def _without_noise(results: pd.DataFrame) -> pd.DataFrame:
    return results[results["n_noise"] == 0].dropna(subset="error")


def _at_largest_p(results: pd.DataFrame) -> pd.DataFrame:
    rows = _without_noise(results)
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
    rows = _without_noise(results).assign(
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
    clean = _without_noise(results)
    clean = clean[clean["p"].isin([N_INFLUENTIAL, N_INFLUENTIAL + N_NOISE])]
    pairs = results[results["n_noise"] > 0].merge(
        clean.rename(columns={"p": "against_p"}), on=[*SETTING, "classifier"], suffixes=("", "_0")
    )
    pairs = pairs[pairs["error_sd"] + pairs["error_sd_0"] > 0]  # constants admit no test
    samples = ["error", "error_sd", "repeats", "error_0", "error_sd_0", "repeats_0"]
    test = stats.ttest_ind_from_stats(
        *pairs[samples].to_numpy(float).T, equal_var=False, alternative="greater"
    )
    significant = test.pvalue < SIGNIFICANCE_LEVEL
    groups = pairs.assign(significant=significant, not_significant=~significant).groupby(
        ["case", "selector", "kept", "against_p", "classifier"], as_index=False
    )
    return groups[["significant", "not_significant"]].sum()


def _terms(rows: pd.DataFrame) -> pd.DataFrame:
    """Build the regression's terms. The first classifier present is the base of the contrasts."""
    present = [name for name in PAPER_CLASSIFIERS if (rows["classifier"] == name).any()]
    factors = [name for name in FACTORS if rows[name].nunique() > 1]
    terms = {"constant": pd.Series(1, rows.index)} | {name: rows[name] for name in factors}
    terms |= {name: rows["classifier"] == name for name in present[1:]}
    for a, b in [*combinations(factors, 2), *product(factors, present[1:])]:
        terms[f"{a}:{b}"] = terms[a] * terms[b]
    return pd.DataFrame(terms, dtype=float)


def _estimable(terms: pd.DataFrame) -> pd.DataFrame:
    """Leave out each term that a part of the grid cannot tell from the terms before it."""
    unit = terms / np.linalg.norm(terms, axis=0).clip(min=1e-300)
    kept: list[str] = []
    for name in terms:
        if np.linalg.matrix_rank(unit[[*kept, name]].to_numpy(), tol=1e-8) > len(kept):
            kept.append(name)
    return terms[kept]


def factor_regression(results: pd.DataFrame) -> pd.DataFrame:
    """Tables 1 to 3: the error regressed on the factors and their pairwise products, by case.

    A case with no more rows than terms is left out.
    """
    rows = _without_noise(results)
    table = []
    for case, part in rows[rows["classifier"].isin(PAPER_CLASSIFIERS)].groupby("case"):
        terms, error = _estimable(_terms(part)), part["error"].to_numpy()
        df = len(terms) - terms.shape[1]
        if df == 0 or np.ptp(error) == 0:
            continue
        solver = np.linalg.pinv(terms.to_numpy())
        estimates = solver @ error
        residual = np.sum((error - terms.to_numpy() @ estimates) ** 2)
        errors = np.sqrt(residual / df) * np.linalg.norm(solver, axis=1)
        p_values = 2 * stats.t.sf(np.abs(estimates / errors), df)
        r_squared = 1 - residual / np.sum((error - error.mean()) ** 2)
        table += [(case, *row, r_squared) for row in zip(terms, estimates, p_values, strict=True)]
    return pd.DataFrame(table, columns=["case", "term", "estimate", "p_value", "r_squared"])
