"""The test of what adds: the projected covariance measure, cross-fitted.

See Lundborg, Kim, Shah and Samworth (2024). Let s be the model's log odds for a held-out row, and
s̄ and g the mean log odds and probability when a group of variables is redrawn given some others.
Then (y − g)(s − s̄) estimates the rise in log loss. Its mean is zero if the group says nothing of
the class beyond those others, so long as either the redrawing or the model is right.
"""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse, special, stats
from sklearn.linear_model import LogisticRegression
from sklearn.utils import gen_batches

from rpcore.data.covariates import residuals
from rpcore.evaluation.uncertainty import TAIL
from rpcore.importance.black_box import CHUNK_CELLS
from rpcore.importance.refitted import Fold, Refitted
from rpcore.parallel import Progress, run_tasks

FEWEST_FIXED, FEWEST_TESTED = 6, 10  # groups in each fold, by the model's reliance on them
SUBJECTS_TO_ONE_MORE = 200
LEAST_RISE = 0.002  # of guessing's loss: in a long table, imperfect redraws alone could show less
DIFFERING_Q = 0.05
SHARE_MARGIN = 0.005  # keeps the log odds of a unanimous vote finite


class Redrawn(NamedTuple):
    """One group in one fold. Of five versions of each row, the first is its own."""

    group: int
    rows: np.ndarray
    log_odds: np.ndarray  # (versions, rows, classes)
    lenders: np.ndarray  # (versions, rows): whose value the group's first variable has


def membership(groups: Sequence[Sequence[int] | np.ndarray], n_variables: int) -> sparse.csr_array:
    """Indicators (groups, variables). A row's `indices` keep the group's own order."""
    starts = np.cumsum([0, *map(len, groups)])
    parts = np.ones(starts[-1]), np.concatenate(groups), starts
    return sparse.csr_array(parts, (len(groups), n_variables))


def members(groups: sparse.csr_array, number: int) -> np.ndarray:
    return groups.indices[groups.indptr[number] : groups.indptr[number + 1]]


def _leading(groups: sparse.csr_array, fold: Fold, n_relied: int) -> tuple[np.ndarray, int]:
    """The groups, led by those most relied on and those selected; and how many these are."""
    scores = groups @ (fold.reliance - np.median(fold.reliance)) / np.sqrt(np.diff(groups.indptr))
    order = np.argsort(-scores.astype(np.float32), kind="stable")
    leads = (groups @ np.bincount(fold.selected, minlength=groups.shape[1]))[order] > 0
    leads[:n_relied] = True
    return np.r_[order[leads], order[~leads]], int(leads.sum())


def _redraw_in_fold(
    fitted: Refitted, stand_ins: sparse.csr_array, groups: sparse.csr_array, number: int
) -> list[Redrawn]:
    """Redraw the fold's leading `groups` in turn, given its other leading `stand_ins`."""
    fold, table = fitted.folds[number], fitted.table
    more = fitted.n_training // SUBJECTS_TO_ONE_MORE
    rows, rng = fold.held_out, np.random.default_rng([fitted.seed, number])
    order, count = _leading(stand_ins, fold, FEWEST_FIXED + more)
    context = [members(stand_ins, g) for g in order[:count]]
    regressors = [table.regressors(part) for part in context]
    order, count = _leading(groups, fold, FEWEST_FIXED + more)
    tested = order[: np.clip(count, FEWEST_TESTED + more, 3 * (FEWEST_TESTED + more))]
    values = fold.model.normalised(fitted.X)
    own, found = fold.model.shares(values[rows]), []

    def redraw(group: np.ndarray, copies: np.ndarray) -> np.ndarray:
        outside = [np.setdiff1d(part, group, assume_unique=True) for part in context]
        given = [
            whole if len(rest) == len(part) else table.regressors(rest)
            for part, whole, rest in zip(context, regressors, outside, strict=True)
        ]
        design = np.hstack([*given, fitted.covariates])
        columns, lenders = table.redraw(group, np.concatenate(outside), design, rows, rng)
        copies[..., columns] = values[lenders, columns]
        return np.vstack([rows, *lenders[..., 0]])

    for batch in gen_batches(len(tested), CHUNK_CELLS // (4 * values[rows].size) + 1):
        copies = np.tile(values[rows], (len(tested[batch]), 2, 2, 1, 1))
        lent = [redraw(members(groups, g), copies[i]) for i, g in enumerate(tested[batch])]
        for g, shares, lenders in zip(tested[batch], fold.model.shares(copies), lent, strict=True):
            bounded = (np.vstack([own[None], *shares]) + SHARE_MARGIN) / (1 + 2 * SHARE_MARGIN)
            found.append(Redrawn(g, rows, special.logit(bounded), lenders))
    return found


def _calibrated(fitted: Refitted, folds: list[list[Redrawn]]) -> list[Redrawn]:
    """Platt scaling with the covariates, since a vote share need not be a probability."""
    rows = np.concatenate([fold[0].rows for fold in folds])
    own, k = np.vstack([fold[0].log_odds[0] for fold in folds]), fitted.classes.shape[1]
    known = np.c_[np.ones(len(fitted.X)), fitted.covariates]
    design = sparse.hstack([own.reshape(-1, 1), sparse.kron(known[rows], sparse.eye(k))])
    regression = LogisticRegression(fit_intercept=False, max_iter=1000)
    slope, *others = regression.fit(design.tocsr(), fitted.classes[rows].ravel()).coef_[0]
    offsets = known @ np.reshape(others, (-1, k))
    return [
        each._replace(log_odds=max(slope, 0) * each.log_odds + offsets[each.rows])
        for fold in folds
        for each in fold
    ]


def redraw_groups(
    fitted: Refitted,
    stand_ins: sparse.csr_array,
    groups: sparse.csr_array,
    n_jobs: int | None = None,
    progress: Progress | None = None,
) -> list[Redrawn]:
    task = partial(_redraw_in_fold, fitted, stand_ins, groups)
    return _calibrated(
        fitted, run_tasks(task, range(len(fitted.folds)), n_jobs, progress, local=True)
    )


def _weights(fitted: Refitted, groups: sparse.csr_array) -> np.ndarray:
    """Half of the error rate goes to the groups that differ by class (Genovese et al., 2006).

    Otherwise thousands of idle variables would hide the few that plainly matter.
    """
    columns, owners = fitted.table.design
    adjusted, before = residuals(columns, fitted.covariates)
    left, after = residuals(columns, np.c_[fitted.covariates, fitted.classes])
    unexplained = ((left**2).sum(axis=0) + 1e-9) / ((adjusted**2).sum(axis=0) + 1e-9)
    p_values = np.nan_to_num(stats.beta.cdf(unexplained, after / 2, (before - after) / 2), nan=1)
    differs = np.bincount(owners, stats.false_discovery_control(p_values) <= DIFFERING_Q) > 0
    is_favoured = groups @ differs > 0
    return (
        (1 + is_favoured / is_favoured.mean()) / 2
        if is_favoured.any()
        else np.ones(groups.shape[0])
    )


def skew_corrected_t(
    totals: np.ndarray, sizes: np.ndarray, least_variances: np.ndarray
) -> pd.DataFrame:
    """The mean of rows that come in subjects, its interval and its one-sided p-value.

    A few samples bear most of a rise in loss, so the t statistic has Hall's (1992) correction.

    Args:
        totals, sizes: each subject's sum (tests, subjects), and its number of rows.
        least_variances: of each test's sum over all subjects.
    """
    means, t = totals.sum(axis=1) / sizes.sum(), stats.t(len(sizes) - 1)
    deviations = totals - means[:, None] * sizes
    variances = (deviations**2).sum(axis=1) * len(sizes) / (len(sizes) - 1)
    spreads = np.sqrt(np.maximum(variances, least_variances)) + 1e-9
    skew, errors = (deviations**3).sum(axis=1) / spreads**3, spreads / sizes.sum()
    skew = np.where(np.abs(skew) < 1e-6, 1e-6, skew)
    corrected = ((1 + skew * means / errors / 3) ** 3 - 1) / skew + skew / 6
    low, high = (
        means - errors * 3 / skew * (np.cbrt(1 + skew * (t.isf(tail) - skew / 6)) - 1)
        for tail in (TAIL, 1 - TAIL)
    )
    return pd.DataFrame({"importance": means, "low": low, "high": high, "p": t.sf(corrected)})


def rise_in_loss(fitted: Refitted, groups: sparse.csr_array, found: list[Redrawn]) -> pd.DataFrame:
    """A row for each group. A fold in which it does not lead counts as no rise."""
    tested, places, counts = np.unique([each.group for each in found], False, True, True)
    subjects, k = fitted.subjects, fitted.classes.shape[1]
    counted = slice(int(k == 2), None)  # the second of two classes says all
    totals, expected = np.zeros((len(tested), subjects.max() + 1)), np.zeros(len(tested))
    for place, (_, rows, log_odds, _) in zip(places, found, strict=True):
        pairs = log_odds[1:, :, counted].reshape(2, 2, len(rows), -1)
        without, pushes = special.expit(pairs).mean(axis=1), log_odds[0, :, counted] - pairs.mean(1)
        # Each factor has its own pair of draws, or their noise would count as a rise.
        rises = (fitted.classes[rows, counted] - without[::-1]) * pushes
        np.add.at(totals[place], subjects[rows], rises.mean(axis=0).sum(axis=1))
        # Where no sample happens to be misjudged, the rises vary less than chance would have them.
        expected[place] += ((without * (1 - without)).mean(axis=0) * pushes.prod(axis=0)).sum()
    sizes = np.bincount(subjects[np.concatenate([fold.held_out for fold in fitted.folds])])
    table = skew_corrected_t(totals[:, np.flatnonzero(sizes)], sizes[sizes > 0], expected)
    table, p_values = table.set_axis(tested), np.ones(groups.shape[0])
    weighted = table.pop("p") / _weights(fitted, groups)[tested]
    least = LEAST_RISE * stats.entropy(fitted.classes.mean(axis=0))
    p_values[tested] = weighted.where(table["importance"] >= least, 1).clip(upper=1)
    table["tested"] = counts / len(fitted.folds)
    table = table.reindex(range(groups.shape[0]), fill_value=0.0)
    table.insert(3, "q_value", stats.false_discovery_control(p_values))
    return table
