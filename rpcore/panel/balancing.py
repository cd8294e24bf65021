"""Keep a panel from learning dilution or batch, which few variables cannot tell from class."""

from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression

from rpcore.data.kinds import evenly
from rpcore.data.labelled import Labelled
from rpcore.data.resampling import subsample
from rpcore.data.words import quoted
from rpcore.evaluation.holdout import Holdout
from rpcore.preparation.encoding import is_category, numbers_of
from rpcore.preparation.normalising import AS_MEASURED, Normaliser, differ_by_class

MOST_COPIES = 6
MOST_PANEL_ROWS = 10_000
FEWEST_OF_SECOND_CLASS = 300  # rows: more are used if the second largest class would have fewer


def with_equal_size_factors(data: Labelled, kind: str) -> Labelled:
    """Equalise the size factors across classes, so that a panel cannot learn dilution.

    Each sample loses its own class's mean size factor, and gets that of a random class.
    """
    if kind in AS_MEASURED:
        return data
    X, y, numbers = data.X, data.y, numbers_of(data).X
    size_factors = Normaliser(kind).fit(numbers).size_factors(numbers)
    if not differ_by_class(size_factors, y):
        return data
    own = pd.Series(size_factors).groupby(y).transform("mean").to_numpy()
    excess, rng = np.empty((len(y), 1)), np.random.default_rng(0)
    for rows in (np.flatnonzero(y == r) for r in np.unique(y)):
        excess[rows, 0] = own[rows] - rng.permutation(np.sort(own)[evenly(len(y), len(rows))])
    equalised = np.where(X != 0, X - excess, 0) if kind == "logged" else X / 2**excess
    return data._replace(X=np.where(is_category(data), X, equalised))


def reweighted(holdout: Holdout) -> tuple[Holdout, np.ndarray]:
    """Repeat each row by its inverse-probability weight, so that covariates say nothing of class.

    A very long table is sampled too. Return the folds and all the rows, with those repeats.
    """
    data, covariates, scheme = holdout.data, holdout.covariates, holdout.scheme
    y, counts = data.y, np.ones(len(data.y), int)
    if covariates and any(differ_by_class(column, y) for column in covariates.matrix.T):
        model = LogisticRegression(C=10, max_iter=1000).fit(covariates.matrix, y)
        weights = np.bincount(y)[y] / model.predict_proba(covariates.matrix)[data.rows, y]
        counts = (weights / np.median(weights)).round().clip(1, MOST_COPIES).astype(int)
    share = max(MOST_PANEL_ROWS / len(y), FEWEST_OF_SECOND_CLASS / np.sort(np.bincount(y))[-2])
    if share < 1:
        rng = np.random.default_rng(holdout.seed)
        counts *= np.isin(data.rows, subsample(y, data.subjects, share, rng))
        scheme += f", of which {np.count_nonzero(counts):,} were used"
    if counts.max() > 1:
        scheme += f", weighted so that the classes are alike in {quoted(covariates.names)}"
    splits = [(a.repeat(counts[a]), b.repeat(counts[b])) for a, b in holdout.splits]
    weighted = replace(holdout, splits=splits, scheme=scheme, size_factors=None)
    return weighted, data.rows.repeat(counts)
