"""Try panels of every size, each with its variables chosen anew in every training fold."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.pipeline import Pipeline

from rpcore.data.labelled import Labelled
from rpcore.data.resampling import Split
from rpcore.evaluation.cross_validation import FoldVotes, plurality
from rpcore.evaluation.holdout import Holdout
from rpcore.panel.balancing import reweighted, with_equal_size_factors
from rpcore.panel.classifier import PanelClassifier
from rpcore.panel.elimination import Orders, choose_orders
from rpcore.parallel import Progress, run_tasks
from rpcore.preparation import encoding
from rpcore.variables.measurements import Measurements

SIZES = 1, 2, 3, 5, 8, 12, 20
PANEL_METHODS = SCORE, CURVED, LASSO = "score", "curved", "lasso"
ROUND_BUDGET, LEAST_ROW_COST = 2_500_000, 3000  # cells; a smaller table gets more rounds of folds

Votes = dict[tuple[int, str], FoldVotes]
"""One fold's votes, by the panel's size and method."""


def as_votes(shares: np.ndarray) -> FoldVotes:
    """Wrap the vote shares of a fold whose working point is yet to be set."""
    calls = shares.argmax(axis=1)
    return FoldVotes(calls, shares, plurality(shares.shape[1]), shares[:0], calls[:0])


def unfitted(data: Labelled, curved: bool, kind: str) -> BaseEstimator:
    """Build the model for a table that holds only a panel's variables."""
    is_coded = encoding.is_nominal if kind == "none" else encoding.is_category
    nominal = np.flatnonzero(is_coded(data)).tolist()
    model = PanelClassifier(curved, kind, len(data.variables) - len(nominal))
    if nominal or (kind == "none" and len(encoding.possible_codes(data.X))):
        encoder = encoding.CategoryEncoder(nominal)
        return Pipeline([("encode categories", encoder), ("panel", model)])
    return model


class PanelSearch:
    """What all the folds share.

    Attributes:
        holdout, rows: the folds and all the rows, with each row as often as it counts.
        table: the values that the panels classify by.
        kind: a kind of `Normaliser`.
        include: the positions of the variables that every panel has.
        sizes: those on the curve. A ratio takes two variables.
    """

    def __init__(self, holdout: Holdout, kind: str, include: np.ndarray) -> None:
        (n, p), self.kind, self.include = holdout.data.X.shape, kind, include
        n_rounds = max(ROUND_BUDGET // (n * max(p, LEAST_ROW_COST)), 1)
        self.holdout, self.rows = reweighted(holdout.first_rounds(n_rounds))
        self.table = with_equal_size_factors(holdout.data, kind)
        fewest = max(len(include), 1 + (kind != "none"))
        self.sizes = sorted({min(max(size, fewest), p) for size in SIZES})

    def _shares(self, columns: np.ndarray, split: Split, curved: bool = False) -> np.ndarray:
        """Fit a panel to a split's training rows, and let it vote on the others."""
        data, (train, test) = encoding.only(self.table, columns), split
        model = unfitted(data, curved, self.kind).fit(data.X[train], data.y[train])
        return model.predict_proba(data.X[test])

    def columns(self, orders: Orders, size: int, method: str, rows: np.ndarray) -> np.ndarray:
        """Choose the leaders. The last gives way to a reference variable if ratios fit better."""
        order = orders.lasso if method == LASSO else orders.elimination
        spare = np.arange(size)  # in case too few could be tested
        leaders = pd.unique(np.r_[self.include, order, spare])[:size]
        references = orders.references[~np.isin(orders.references, leaders)]
        if self.kind == "none" or size <= max(len(self.include), 1) or not references.size:
            return leaders

        def fit(columns: np.ndarray) -> float:
            shares = self._shares(columns, (rows, rows))
            return float(shares[np.arange(len(rows)), self.table.y[rows]].mean())

        return max(leaders, np.r_[leaders[:-1], references[0]], key=fit)

    def votes(self, split: int, orders: Orders, sizes: Sequence[int]) -> Votes:
        """Try every method at these sizes in one split."""
        (train, test), found = self.holdout.splits[split], {}
        for size in sizes:
            ours, lassos = (self.columns(orders, size, m, train) for m in (SCORE, LASSO))
            for method, columns in zip(PANEL_METHODS, (ours, ours, lassos), strict=True):
                shares = self._shares(columns, (train, test), curved=method == CURVED)
                found[size, method] = as_votes(shares)
        return found

    def _trial(self, split: int) -> tuple[Orders, Votes]:
        """Order the variables in one split's training rows, and try its panels."""
        data, covariates = self.holdout.data, self.holdout.covariates
        is_final = split == len(self.holdout.splits)
        rows = np.unique(self.rows if is_final else self.holdout.splits[split][0])
        training = data._replace(X=data.X[rows], y=data.y[rows], subjects=data.subjects[rows])
        known = covariates.table.iloc[rows] if covariates else None
        measurements = Measurements(training, known, self.kind, None)
        orders = choose_orders(measurements, self.include, self.holdout.seed)
        return orders, {} if is_final else self.votes(split, orders, self.sizes)

    def run(self, n_jobs: int | None, progress: Progress | None) -> list[tuple[Orders, Votes]]:
        """Order the variables and try the panels in each split; last, order them in all rows."""
        return run_tasks(self._trial, range(len(self.holdout.splits) + 1), n_jobs, progress)
