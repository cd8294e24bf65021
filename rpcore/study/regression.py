"""Tables 1 to 3: the mean error regressed on the design factors and their pairwise products."""

from itertools import combinations, product

import numpy as np
import pandas as pd
from scipy import stats

from rpcore.study.classifiers import PAPER_CLASSIFIERS
from rpcore.study.summaries import without_noise

FACTORS = ("p", "correlation", "block_size", "prior", "block_error")


def _terms(rows: pd.DataFrame) -> pd.DataFrame:
    """The first classifier present, LDA in the full design, is the base of the contrasts."""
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
    """One row for each case and term. A case with no more rows than terms is left out."""
    rows = without_noise(results)
    table = []
    for case, part in rows[rows["classifier"].isin(PAPER_CLASSIFIERS)].groupby("case"):
        terms, error = _estimable(_terms(part)), part["error"].to_numpy()
        freedom = len(terms) - terms.shape[1]
        if freedom == 0 or np.ptp(error) == 0:
            continue
        solver = np.linalg.pinv(terms.to_numpy())
        estimates = solver @ error
        residual = np.sum((error - terms.to_numpy() @ estimates) ** 2)
        errors = np.sqrt(residual / freedom) * np.linalg.norm(solver, axis=1)
        p_values = 2 * stats.t.sf(np.abs(estimates / errors), freedom)
        r_squared = 1 - residual / np.sum((error - error.mean()) ** 2)
        table += [(case, *row, r_squared) for row in zip(terms, estimates, p_values, strict=True)]
    return pd.DataFrame(table, columns=["case", "term", "estimate", "p_value", "r_squared"])
