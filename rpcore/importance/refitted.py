"""The folds' models, with the rows on which they are tried and the variables that lead in each."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from rpcore.data.covariates import residuals
from rpcore.data.resampling import subsample
from rpcore.ensemble.rows import Rows
from rpcore.ensemble.screening import screen
from rpcore.evaluation.holdout import Holdout
from rpcore.importance.black_box import BlackBox, reliance
from rpcore.importance.redrawing import NormalScores, forward_selection
from rpcore.parallel import Progress, run_tasks
from rpcore.preparation.encoding import is_nominal

MOST_ROWS, MOST_FRESH_ROWS = 3000, 1000


class Fold(NamedTuple):
    """One split. What it says of the variables was learned from its training rows alone."""

    model: BlackBox
    held_out: np.ndarray
    reliance: np.ndarray
    selected: np.ndarray  # by forward selection


def _rows_to_use(holdout: Holdout, rng: np.random.Generator) -> np.ndarray:
    data, parts = holdout.data, [(np.arange(len(holdout.data.y)), MOST_ROWS)]
    if holdout.is_fresh:
        parts = list(zip(holdout.splits[0], (MOST_ROWS, MOST_FRESH_ROWS), strict=True))
    kept = [
        rows[subsample(data.y[rows], data.subjects[rows], min(1, most / len(rows)), rng)]
        for rows, most in parts
    ]
    return np.concatenate(kept)


@dataclass(frozen=True, eq=False)
class Refitted:
    """Half of an evaluation's rounds of folds, fitted again. A long table is thinned.

    Attributes:
        X, values: the rows as they were given, and normalised.
        classes: their indicators (rows, classes).
        covariates: centred (rows, columns).
        n_training: the subjects that a fold learns from.
    """

    folds: list[Fold]
    X: np.ndarray
    values: np.ndarray
    table: NormalScores
    classes: np.ndarray
    subjects: np.ndarray
    covariates: np.ndarray
    n_training: int
    seed: int

    @classmethod
    def of(
        cls,
        holdout: Holdout,
        fit: Callable[[int], BaseEstimator],
        n_jobs: int | None = None,
        progress: Progress | None = None,
    ) -> Self:
        """`fit` gives the model of a split, by its number."""
        data, rng = holdout.data, np.random.default_rng(holdout.seed)
        splits = holdout.first_rounds(max(holdout.n_rounds // 2, 1)).splits
        models = run_tasks(fit, range(len(splits)), n_jobs, progress, local=True)
        used = _rows_to_use(holdout, rng)
        X, y, subjects = data.X[used], data.y[used], pd.factorize(data.subjects[used])[0]
        values = BlackBox.of(models[0]).normalised(X)
        table = NormalScores.of(values, is_nominal(data), rng)
        classes = np.eye(len(data.classes))[y]
        known = holdout.covariates.matrix[used] if holdout.covariates else X[:, :0]
        folds = []
        for model, split in zip(models, splits, strict=True):
            train, test = (np.flatnonzero(np.isin(used, rows)) for rows in split)
            if (relied := reliance(model, data)) is None:
                rows = train[np.argsort(y[train], kind="stable")]
                relied = screen(table.scores[rows], Rows(y[rows], subjects[rows]))
            columns, owners = table.design
            adjusted = (residuals(part[train], known[train])[0] for part in (columns, classes))
            folds.append(
                Fold(BlackBox.of(model), test, relied, owners[forward_selection(*adjusted)])
            )
        folds = [fold for fold in folds if len(fold.held_out)]
        n_training, centred = len(np.unique(subjects[train])), known - known.mean(axis=0)
        return cls(folds, X, values, table, classes, subjects, centred, n_training, holdout.seed)

    @property
    def reliance(self) -> np.ndarray:
        return np.mean([fold.reliance for fold in self.folds], axis=0)
