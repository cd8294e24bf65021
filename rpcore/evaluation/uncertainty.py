"""Intervals and the test of skill. Each counts a subject once, however many rows it has."""

import numpy as np
import pandas as pd
from scipy import optimize, stats

from rpcore.data.covariates import NEGLIGIBLE, residuals

Interval = tuple[float, float]

TAIL = 0.025
"""Of each side of a 95% interval, and of the one-sided test of skill that goes with them."""

HINT = 1.0  # standard errors

FOLD_DEPENDENCE = 2
"""In cross-validation each of two samples helps to predict the other, so that their chance
likeness counts twice. Without any signal, that doubles the variance of a held-out statistic."""


def effective_size(subjects: np.ndarray, weights: np.ndarray | None = None) -> float:
    """Return Kish's effective number of subjects. Repeats of a subject add nothing."""
    totals = np.bincount(subjects, weights)
    return float(totals.sum() ** 2 / (totals**2.0).sum()) if totals.any() else 0.0


def rate_interval(rate: float, size: float) -> Interval:
    """Return Clopper and Pearson's (1934) interval. The number of trials need not be whole."""
    if np.isnan(rate):
        return np.nan, np.nan
    count = rate * size
    low = stats.beta.ppf(TAIL, count, size - count + 1) if rate > 0 else 0
    high = stats.beta.ppf(1 - TAIL, count + 1, size - count) if rate < 1 else 1
    return float(low), float(high)


def auc_interval(auc: float, m: float, n: float, is_cross_validated: bool) -> Interval:
    """Return Newcombe's (2006) score interval, for classes of m and n subjects."""
    if np.isnan(auc):
        return np.nan, np.nan

    def excess(true: float) -> float:
        shared = ((m + n) / 2 - 1) * ((1 - true) / (2 - true) + true / (1 + true))
        variance = true * (1 - true) * (1 + shared) / (m * n)
        if is_cross_validated:  # the dependence fades as the signal, not chance, sets the scores
            variance *= 1 + (FOLD_DEPENDENCE - 1) * min(2 * (1 - true), 1)
        return abs(auc - true) - stats.norm.isf(TAIL) * np.sqrt(variance)

    inside = float(np.clip(auc, 1e-9, 1 - 1e-9))
    low, high = (
        optimize.brentq(excess, end, inside) if excess(end) > 1e-9 else end for end in (0.0, 1.0)
    )
    return float(low), float(high)


def goes_with_within_classes(
    scores: np.ndarray, values: np.ndarray, y: np.ndarray, subjects: np.ndarray
) -> bool:
    """Look for a rank correlation of over one standard error, within the classes."""
    cells = pd.DataFrame(np.c_[scores, values]).groupby([y, subjects]).mean()
    ranks = cells.groupby(level=0).rank(pct=True)
    one, other = (ranks - ranks.groupby(level=0).transform("mean")).to_numpy().T
    return bool(one @ other > HINT * np.sqrt((one @ one) * (other @ other) / len(one)))


def skill_p_value(
    shares: np.ndarray,
    y: np.ndarray,
    subjects: np.ndarray,
    covariates: np.ndarray,
    is_cross_validated: bool,
) -> float:
    """Test, one-sidedly, whether the ranks of the vote shares go with the class.

    It is a t test of their partial rank correlation, given the covariates.

    With two classes and no covariates, it tests the AUC, so the classes' sizes cannot fool it.
    Where most subjects have rows of several classes, each is its own control.
    """
    k = shares.shape[1]
    cells = pd.DataFrame(np.c_[shares, covariates]).groupby([subjects, y]).mean()
    owners, classes = (cells.index.get_level_values(i).to_numpy() for i in (0, 1))
    values = cells.to_numpy().round(12)
    ranks = stats.rankdata(values, axis=0) / len(values)
    columns, lost = np.c_[np.eye(k)[classes], ranks, values[:, k:]], 0
    if np.mean(np.bincount(owners)[owners] > 1) > 0.5:
        columns -= pd.DataFrame(columns).groupby(owners).transform("mean").to_numpy()
        lost = len(np.unique(owners)) - 1
    left, degrees_of_freedom = residuals(columns[:, : 2 * k], columns[:, 2 * k :])
    degrees_of_freedom -= lost
    truth, scores = left[:, :k], left[:, k:]
    variance = np.sum((truth.T @ truth) * (scores.T @ scores)) / max(degrees_of_freedom, 1)
    if degrees_of_freedom < 2 or variance < NEGLIGIBLE:
        return 1.0
    size = degrees_of_freedom * np.linalg.matrix_rank(truth, np.sqrt(NEGLIGIBLE))
    r = np.clip(np.sum(truth * scores) / np.sqrt(variance * size), -0.999, 0.999)
    p_value = stats.t.sf(r * np.sqrt((size - 1) / (1 - r * r)), size - 1)
    if is_cross_validated:
        p_value = stats.norm.sf(stats.norm.isf(p_value) / np.sqrt(FOLD_DEPENDENCE))
    if lost and k == 2:  # no more can be learned from pairs than that all point one way
        p_value = max(p_value, 0.5**degrees_of_freedom)
    return float(p_value)
