"""Part the class from the samples' level and batch, which a few variables cannot tell from it."""

from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression

from rpcore.data.kinds import evenly
from rpcore.data.labelled import Labelled
from rpcore.data.words import quoted
from rpcore.evaluation.holdout import Holdout
from rpcore.preparation.encoding import is_category, numbers_of
from rpcore.preparation.normalising import Normaliser
from rpcore.variables.design import Design
from rpcore.variables.linear_model import FTest

CLEAR = -np.log(0.05)
MOST_COPIES = 6


def _goes_with_class(columns: np.ndarray, y: np.ndarray) -> bool:
    rows = np.arange(len(y))
    design = Design.of_rows(y, rows, np.empty((len(y), 0)), np.empty((len(y), 0), int))[0]
    return bool(FTest.fit(columns, design).evidence.max() > CLEAR)


def with_levels_mixed(data: Labelled, measurement: str) -> np.ndarray:
    """Equalise the size factors across classes, so that a panel cannot learn dilution."""
    if measurement in ("none", "spectra"):
        return data.X
    X, y, numbers = data.X, data.y, numbers_of(data).X
    levels = Normaliser(measurement).fit(numbers).levels(numbers)
    if not _goes_with_class(levels[:, None], y):
        return X
    own = pd.Series(levels).groupby(y).transform("mean").to_numpy()
    excess, rng = np.empty((len(y), 1)), np.random.default_rng(0)
    for rows in (np.flatnonzero(y == r) for r in np.unique(y)):
        dealt = np.sort(own)[evenly(len(y), len(rows))]
        excess[rows, 0] = own[rows] - rng.permutation(dealt)
    mixed = np.where(X != 0, X - excess, 0) if measurement == "logged" else X / 2**excess
    return np.where(is_category(data), X, mixed)


def copies(holdout: Holdout) -> np.ndarray:
    """How often to count each row, so that the covariates say nothing of the class."""
    y = holdout.data.y
    known = holdout.covariates.matrix if holdout.covariates else np.empty((len(y), 0))
    if not known.size or not _goes_with_class(known, y):
        return np.ones(len(y), int)
    chances = LogisticRegression(C=10, max_iter=1000).fit(known, y).predict_proba(known)
    weights = np.bincount(y)[y] / chances[np.arange(len(y)), y]
    return (weights / np.median(weights)).round().clip(1, MOST_COPIES).astype(int)


def reweighted(holdout: Holdout, counts: np.ndarray) -> Holdout:
    """The same folds, with each row in them `counts` times."""
    if (counts == 1).all():
        return holdout
    splits = [(a.repeat(counts[a]), b.repeat(counts[b])) for a, b in holdout.splits]
    scheme = holdout.scheme + f", of which {np.count_nonzero(counts):,} were used" * (0 in counts)
    if counts.max() > 1:
        scheme += f", weighted so that the classes are alike in {quoted(holdout.covariates.names)}"
    return replace(holdout, splits=splits, scheme=scheme)
