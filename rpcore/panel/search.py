"""Panels of every size, each with its variables chosen anew in every training fold."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.pipeline import Pipeline

from rpcore.data.labelled import Labelled
from rpcore.data.resampling import subsample
from rpcore.evaluation.cross_validation import FoldVotes, plurality
from rpcore.evaluation.holdout import Holdout
from rpcore.panel.balancing import copies, reweighted, with_levels_mixed
from rpcore.panel.classifier import PanelClassifier
from rpcore.panel.elimination import Orders, choose_orders
from rpcore.parallel import Progress, run_tasks
from rpcore.preparation.encoding import CategoryEncoder, is_category, is_nominal, possible_codes
from rpcore.variables.measurements import compare_classes

SIZES = 1, 2, 3, 5, 8, 12, 20
METHODS = SCORE, CURVED, LASSO = "score", "curved", "lasso"
MOST_ROWS = 10_000
MOST_CELLS, ROW_CELLS = 2_500_000, 3000  # for more rounds of folds; a row costs at least so many

Votes = dict[tuple[int, str], FoldVotes]
"""By size and method."""


def as_votes(shares: np.ndarray) -> FoldVotes:
    """Of a fold whose working point is yet to be set."""
    calls = shares.argmax(axis=1)
    return FoldVotes(calls, shares, plurality(shares.shape[1]), shares[:0], calls[:0])


def only(data: Labelled, columns: np.ndarray) -> Labelled:
    """The table of these variables alone."""
    names = data.variables[columns]
    categories = {name: dtype for name, dtype in data.categories.items() if name in names}
    return data._replace(X=data.X[:, columns], variables=names, categories=categories)


def unfitted(data: Labelled, curved: bool, measurement: str) -> BaseEstimator:
    """The model for a table that holds only a panel's variables."""
    nominal = np.flatnonzero(is_nominal(data) if measurement == "none" else is_category(data))
    model = PanelClassifier(curved, measurement, len(data.variables) - len(nominal))
    if len(nominal) or (measurement == "none" and len(possible_codes(data.X))):
        return Pipeline(
            [("encode categories", CategoryEncoder(nominal.tolist())), ("panel", model)]
        )
    return model


@dataclass(frozen=True, eq=False)
class Search:
    """What all the folds share.

    Attributes:
        holdout: in its splits a row stands as often as it counts.
        table: the values that the panels classify by.
        rows: all rows, each as often as it counts.
        include: the positions of the variables that every panel has.
    """

    holdout: Holdout
    table: Labelled
    rows: np.ndarray
    measurement: str
    include: np.ndarray

    @classmethod
    def of(cls, holdout: Holdout, measurement: str, include: np.ndarray) -> Self:
        data, counts = holdout.data, copies(holdout)
        n, p = data.X.shape
        holdout = holdout.first_rounds(max(MOST_CELLS // (n * max(p, ROW_CELLS)), 1))
        if n > MOST_ROWS:
            some = subsample(
                data.y, data.subjects, MOST_ROWS / n, np.random.default_rng(holdout.seed)
            )
            counts *= np.isin(np.arange(n), some)
        table = data._replace(X=with_levels_mixed(data, measurement))
        holdout = reweighted(replace(holdout, levels=None), counts)
        return cls(holdout, table, np.arange(n).repeat(counts), measurement, include)

    @property
    def sizes(self) -> list[int]:
        """Those on the curve. A ratio takes two variables."""
        fewest = max(len(self.include), 1 + (self.measurement != "none"))
        return sorted({min(max(size, fewest), len(self.table.variables)) for size in SIZES})

    def orders(self, rows: np.ndarray) -> Orders:
        data, known, rows = self.holdout.data, self.holdout.covariates, np.unique(rows)
        training = data._replace(X=data.X[rows], y=data.y[rows], subjects=data.subjects[rows])
        covariates = known.table.iloc[rows] if known else None
        comparison = compare_classes(training, covariates, self.measurement, None)
        return choose_orders(comparison, self.include, self.holdout.seed)

    def _fitted(self, columns: np.ndarray, rows: np.ndarray, curved: bool) -> BaseEstimator:
        data = only(self.table, columns)
        return unfitted(data, curved, self.measurement).fit(data.X[rows], data.y[rows])

    def columns(self, orders: Orders, size: int, method: str, rows: np.ndarray) -> np.ndarray:
        """The leaders. The last gives way to a reference variable if the ratios then fit better."""
        order = orders.lasso if method == LASSO else orders.ensemble
        spare = np.arange(min(size, len(self.table.variables)))  # if too few could be tested
        leaders = pd.unique(np.r_[self.include, order, spare])[:size]
        references = orders.references[~np.isin(orders.references, leaders)]
        if (
            self.measurement == "none"
            or len(leaders) <= max(len(self.include), 1)
            or not references.size
        ):
            return leaders

        def fit(columns: np.ndarray) -> float:
            shares = self._fitted(columns, rows, False).predict_proba(
                self.table.X[np.ix_(rows, columns)]
            )
            return float(shares[np.arange(len(rows)), self.table.y[rows]].mean())

        return max(leaders, np.r_[leaders[:-1], references[0]], key=fit)

    def votes(self, split: int, orders: Orders, sizes: Sequence[int]) -> Votes:
        (train, test), found = self.holdout.splits[split], {}
        for size in sizes:
            ours, lassos = (self.columns(orders, size, m, train) for m in (SCORE, LASSO))
            for method, columns in zip(METHODS, (ours, ours, lassos), strict=True):
                model = self._fitted(columns, train, method == CURVED)
                shares = model.predict_proba(self.table.X[np.ix_(test, columns)])
                found[size, method] = as_votes(shares)
        return found

    def _trial(self, split: int) -> tuple[Orders, Votes]:
        if split == len(self.holdout.splits):
            return self.orders(self.rows), {}
        orders = self.orders(self.holdout.splits[split][0])
        return orders, self.votes(split, orders, self.sizes)

    def run(self, n_jobs: int | None, progress: Progress | None) -> list[tuple[Orders, Votes]]:
        """For each split and, last, for all rows."""
        return run_tasks(self._trial, range(len(self.holdout.splits) + 1), n_jobs, progress)
