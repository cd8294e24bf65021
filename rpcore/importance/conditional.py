"""The test of what adds: the projected covariance measure, cross-fitted.

See Lundborg, Kim, Shah and Samworth (2024). Let s be the model's log odds for a held-out row, and
s̄ and g the mean log odds and probability when a group of variables is redrawn given some others.
Then (y − g)(s − s̄) estimates the rise in log loss. Its mean is zero if the group says nothing of
the class beyond those others, so long as either the redrawing or the model is right.
"""

import numpy as np
import pandas as pd
from scipy import sparse, special, stats
from sklearn.linear_model import LogisticRegression

from rpcore.data.covariates import residuals
from rpcore.evaluation.uncertainty import TAIL
from rpcore.importance.refitted import Redrawn, Refitted

LEAST_RISE = 0.002  # of guessing's loss: in a long table, imperfect redraws alone could show less
DIFFERING_Q = 0.05


def calibrated(fitted: Refitted, folds: list[list[Redrawn]]) -> list[Redrawn]:
    """Apply Platt scaling with the covariates, since a vote share need not be a probability."""
    rows = np.concatenate([fold[0].rows for fold in folds])
    own, k = np.vstack([fold[0].log_odds[0] for fold in folds]), fitted.classes.shape[1]
    known = np.c_[np.ones(len(fitted.X)), fitted.covariates]
    design = sparse.hstack([own.reshape(-1, 1), sparse.kron(known[rows], sparse.eye(k))])
    regression = LogisticRegression(fit_intercept=False, max_iter=1000)
    regression.fit(design.tocsr(), fitted.classes[rows].ravel(), fitted.weights[rows].repeat(k))
    slope, *others = regression.coef_[0]
    slope, offsets = max(slope, 0), known @ np.reshape(others, (-1, k))
    return [r._replace(log_odds=slope * r.log_odds + offsets[r.rows]) for f in folds for r in f]


def _p_value_weights(fitted: Refitted, groups: sparse.csr_array) -> np.ndarray:
    """Give half of the error rate to the groups whose means differ (Genovese et al., 2006).

    Otherwise thousands of idle variables would hide the few that plainly matter.
    """
    null, null_df = residuals(fitted.table.design, fitted.covariates)
    full, df = residuals(fitted.table.design, np.c_[fitted.covariates, fitted.classes])
    unexplained = ((full**2).sum(axis=0) + 1e-9) / ((null**2).sum(axis=0) + 1e-9)
    p_values = np.nan_to_num(stats.beta.cdf(unexplained, df / 2, (null_df - df) / 2), nan=1)
    differs = stats.false_discovery_control(p_values) <= DIFFERING_Q
    favoured = groups @ np.bincount(fitted.table.owners, differs) > 0
    return (1 + favoured / favoured.mean()) / 2 if favoured.any() else np.ones(len(favoured))


def skew_corrected_t(totals: np.ndarray, sizes: np.ndarray, least: np.ndarray) -> pd.DataFrame:
    """Estimate the mean of rows that come in subjects, with its interval and one-sided p-value.

    A few samples bear most of a rise in loss, so the t statistic has Hall's (1992) correction.

    Args:
        totals, sizes: each subject's sum (tests, subjects), and its number of rows.
        least: a lower bound for the variance of each test's sum over all subjects.
    """
    means, t = totals.sum(axis=1) / sizes.sum(), stats.t(len(sizes) - 1)
    deviations = totals - means[:, None] * sizes
    variances = (deviations**2).sum(axis=1) * len(sizes) / (len(sizes) - 1)
    spreads = np.sqrt(np.maximum(variances, least)) + 1e-9
    skew, errors = (deviations**3).sum(axis=1) / spreads**3, spreads / sizes.sum()
    skew = np.where(np.abs(skew) < 1e-6, 1e-6, skew)
    corrected = ((1 + skew * means / errors / 3) ** 3 - 1) / skew + skew / 6
    quantiles = t.isf([[TAIL], [1 - TAIL]])
    low, high = means - errors * 3 / skew * (np.cbrt(1 + skew * (quantiles - skew / 6)) - 1)
    return pd.DataFrame({"importance": means, "low": low, "high": high, "p": t.sf(corrected)})


def rise_in_loss(fitted: Refitted, groups: sparse.csr_array, found: list[Redrawn]) -> pd.DataFrame:
    """Test each group. A fold in which it does not lead counts as no rise."""
    tested, places, counts = np.unique([each.group for each in found], False, True, True)
    held_out, weights = [rows for _, rows in fitted.splits if len(rows)], fitted.weights
    sizes = np.bincount(fitted.subjects[np.hstack(held_out)], weights[np.hstack(held_out)])
    counted = slice(int(fitted.classes.shape[1] == 2), None)  # the second of two classes says all
    totals, expected = np.zeros((len(tested), len(sizes))), np.zeros(len(tested))
    for place, (_, rows, log_odds, _) in zip(places, found, strict=True):
        pairs = log_odds[1:, :, counted].reshape(2, 2, len(rows), -1)
        without, gains = special.expit(pairs).mean(axis=1), log_odds[0, :, counted] - pairs.mean(1)
        # Each factor has its own pair of draws, or their noise would count as a rise.
        rises = (fitted.classes[rows, counted] - without[::-1]) * gains
        np.add.at(totals[place], fitted.subjects[rows], weights[rows] * rises.mean(0).sum(1))
        # Where no sample happens to be misjudged, the rises vary less than chance would have them.
        variances = (without * (1 - without)).mean(axis=0) * gains.prod(axis=0)
        expected[place] += weights.min() * (weights[rows] @ variances).sum()
    table = skew_corrected_t(totals[:, sizes > 0], sizes[sizes > 0], expected).set_axis(tested)
    is_large = table["importance"] >= LEAST_RISE * stats.entropy(fitted.priors)
    weighted = table.pop("p") / _p_value_weights(fitted, groups)[tested]
    p_values = np.ones(groups.shape[0])
    p_values[tested] = weighted.where(is_large, 1).clip(upper=1)
    table["tested"] = counts / len(held_out)
    table = table.reindex(range(len(p_values)), fill_value=0.0)
    table.insert(3, "q_value", stats.false_discovery_control(p_values))
    return table
