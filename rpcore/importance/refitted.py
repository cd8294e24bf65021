"""Refit the folds' models, and see what they make of held-out rows with some variables redrawn.

A fold's *leaders* are the groups of variables that its model relies on most, and those of a forward
selection in its training rows. They are the "others" to which a variable must add.
"""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse, special
from sklearn.utils import gen_batches

from rpcore.data.covariates import residuals
from rpcore.data.labelled import Labelled
from rpcore.data.resampling import case_control_sample
from rpcore.ensemble.rows import Rows
from rpcore.ensemble.screening import screen
from rpcore.evaluation.holdout import Holdout
from rpcore.importance.black_box import CELLS_AT_ONCE, BlackBox, reliance
from rpcore.importance.redrawing import NormalScores, forward_selection
from rpcore.preparation.encoding import is_nominal

MOST_REDRAWN_ROWS, MOST_TEST_SET_ROWS = 3000, 1000
FEWEST_LEADERS, MORE_TESTED = 6, 4  # groups in each fold
SUBJECTS_TO_ONE_MORE = 200  # leader
SHARE_MARGIN = 0.01  # of the rarest class's prior; keeps the log odds of a unanimous vote finite


class Redrawn(NamedTuple):
    """One group in one fold. Of the five versions of each row, the first is its own."""

    group: int
    rows: np.ndarray
    log_odds: np.ndarray  # (versions, rows, classes)
    donors: np.ndarray  # (versions, rows): whose value the group's first variable has


def _members(groups: sparse.csr_array, number: int) -> np.ndarray:
    return groups.indices[groups.indptr[number] : groups.indptr[number + 1]]


class Refitted:
    """Half of an evaluation's rounds of folds, fitted again. A long table is sampled.

    Args:
        fit: gives the model of a split, by its number.
        run: calls a function with each of some numbers, perhaps on several threads.

    Attributes:
        X, values: the rows in use, as they were given and normalised.
        weights, priors: how much each row stands for, and the classes' shares of the whole table.
        classes, covariates: their indicators, and centred columns.
        splits: each fold's training and held-out rows among them.
        reliances: each fold's importance of each variable.
    """

    def __init__(self, holdout: Holdout, fit: Callable[[int], Any], run: Callable) -> None:
        data, rng = holdout.data, np.random.default_rng(holdout.seed)

        def sample(rows: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
            drawn, weights = case_control_sample(data.y[rows], data.subjects[rows], most, rng)
            return rows[drawn], weights

        parts = holdout.splits[0] if holdout.is_fresh else [data.rows]
        samples = map(sample, parts, (MOST_REDRAWN_ROWS, MOST_TEST_SET_ROWS))
        used, self.weights = map(np.concatenate, zip(*samples, strict=True))
        self.X, self.subjects = data.X[used], pd.factorize(data.subjects[used])[0]
        self.y, self.seed = data.y[used], holdout.seed
        self.classes = np.eye(len(data.classes))[self.y]
        self.priors = np.average(self.classes, axis=0, weights=self.weights)
        known = holdout.covariates.matrix[used] if holdout.covariates else self.X[:, :0]
        self.covariates = known - known.mean(axis=0)
        splits = holdout.first_rounds(max(holdout.n_rounds // 2, 1)).splits
        self.splits = [[np.flatnonzero(np.isin(used, rows)) for rows in split] for split in splits]
        self.n_training = len(np.unique(self.subjects[self.splits[-1][0]]))
        self.n_leaders = FEWEST_LEADERS + self.n_training // SUBJECTS_TO_ONE_MORE
        self.models = run(fit, range(len(splits)))
        self.values = BlackBox(self.models[0]).normalised(self.X)
        self.table = NormalScores(self.values, is_nominal(data), rng)
        self.reliances = [self._reliance(fold, data) for fold in range(len(splits))]

    def _reliance(self, fold: int, data: Labelled) -> np.ndarray:
        """A classifier without importances gets a screening of single variables and pairs."""
        if (own := reliance(self.models[fold], data)) is not None:
            return own
        train = sorted(self.splits[fold][0], key=self.y.item)
        return screen(self.table.scores[train], Rows(self.y[train], self.subjects[train]))

    def redraw(self, alike: sparse.csr_array, groups: sparse.csr_array, fold: int) -> list[Redrawn]:
        """Redraw the fold's leading `groups` in turn, given its other leading groups of `alike`."""
        (train, rows), table, model = self.splits[fold], self.table, BlackBox(self.models[fold])
        if not len(rows):
            return []
        n_tested, relied = self.n_leaders + MORE_TESTED, self.reliances[fold]
        known = self.covariates[train]
        adjusted = (residuals(part[train], known)[0] for part in (table.design, self.classes))
        is_selected = np.bincount(table.owners[forward_selection(*adjusted)], minlength=len(relied))

        def leading(among: sparse.csr_array, fewest: int, most: int | None) -> np.ndarray:
            """Choose the leaders, made up to the `fewest` by those next in importance."""
            scores = among @ (relied - np.median(relied)) / np.sqrt(np.diff(among.indptr))
            order = np.argsort(-scores.astype(np.float32), kind="stable")
            leads = (among @ is_selected)[order] > 0
            leads[: self.n_leaders] = True
            return np.r_[order[leads], order[~leads]][: np.clip(leads.sum(), fewest, most)]

        leaders = [_members(alike, g) for g in leading(alike, 0, None)]
        tested = leading(groups, n_tested, 3 * n_tested)
        values, regressors = model.normalised(self.X), cache(table.regressors)
        own, found = model.shares(values[rows]), []
        margin = SHARE_MARGIN * self.priors.min()

        def overwrite(copies: np.ndarray, number: int) -> np.ndarray:
            """Put one group's draws in the copies, and return its first variable's donors."""
            group = _members(groups, number)
            others = [np.setdiff1d(part, group, assume_unique=True) for part in leaders]
            given = np.hstack([*(regressors(tuple(part)) for part in others), self.covariates])
            columns, donors = table.redraw(group, np.concatenate(others), given, rows, self.seed)
            copies[..., columns] = values[donors, columns]
            return np.vstack([rows, *donors[..., 0]])

        for batch in gen_batches(len(tested), CELLS_AT_ONCE // (4 * values[rows].size) + 1):
            copies = np.tile(values[rows], (len(tested[batch]), 2, 2, 1, 1))
            donors = [*map(overwrite, copies, tested[batch])]
            for g, shares, each in zip(tested[batch], model.shares(copies), donors, strict=True):
                bounded = (np.vstack([own[None], *shares]) + margin) / (1 + 2 * margin)
                found.append(Redrawn(g, rows, special.logit(bounded), each))
        return found
