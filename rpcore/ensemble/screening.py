"""A first look at every variable, alone and in pairs, to guide the search for projections."""

import numpy as np
import pandas as pd
from scipy import stats

from rpcore.data.resampling import first_copies
from rpcore.ensemble.evidence import ALONE, class_evidence
from rpcore.ensemble.rows import Rows

PAIR_BUDGET = 8e8  # rows × variables × partners × classes: every pair of 2,000 in a small study
LEAST_RANK_VARIANCE = 0.6  # below it, 3 in 4 values are tied, and two rare ones fake an interaction


def _rank_scores(X: np.ndarray) -> np.ndarray:
    """Scale each column's ranks to mean 0 and a variance of about 1."""
    return (stats.rankdata(X, axis=0) / (len(X) + 1) - 0.5) * np.sqrt(12)


def _group_means(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    return pd.DataFrame(values).groupby(groups).mean().to_numpy()


def _centred(values: np.ndarray) -> np.ndarray:
    """Centre the columns. Rounding makes a constant one exactly 0."""
    return (values - values.mean(axis=0)).round(10)


class RankTable:
    """A table's ranks, with a row for each subject and class, and no column twice.

    Attributes:
        Z: the scaled ranks.
        deviations: how far from the middle each rank lies, as in Levene's test.
        column_of: for each of the table's variables, its column in Z.
        row_weights: small for a row whose values are all far out, as they are with heavy tails.
        follows_row: marks the columns whose spread goes with the row's. Only they are weighted.
    """

    def __init__(self, X: np.ndarray, rows: Rows) -> None:
        Z = _rank_scores(X)
        first_sign = np.sign(Z[(Z != 0).argmax(axis=0), np.arange(Z.shape[1])])
        distinct, self.column_of = np.unique(first_copies((Z * first_sign).T), return_inverse=True)
        Z, deviations = Z[:, distinct], np.abs(Z[:, distinct])
        if rows.replicates > 1:
            Z, deviations = _group_means(Z, rows.cells), _group_means(deviations, rows.cells)
            rows = rows.take(np.unique(rows.cells, return_index=True)[1])
            subjects = np.unique(rows.subjects, return_inverse=True)[1]
            if np.bincount(subjects).min() > 1:  # each subject is its own control
                Z = Z - _group_means(Z, subjects)[subjects]
            Z = _rank_scores(Z.round(10))
        self.Z, self.deviations, self.y = _centred(Z), _centred(deviations), rows.y

        squares = self.Z**2
        totals = squares.sum(axis=1) + 5  # five imaginary typical variables steady a narrow table
        without = totals[:, None] - squares
        weighted_variance = (squares / without).mean(axis=0) * np.exp(np.log(without).mean(axis=0))
        self.follows_row = weighted_variance < 0.9 * squares.mean(axis=0)
        self.row_weights = (totals * np.mean(1 / totals)) ** -0.5

    def evidence(self, columns: np.ndarray, contexts: np.ndarray) -> np.ndarray:
        """Find the best evidence for each of these columns, given any one of the contexts."""
        found = np.empty(len(columns))
        for follows, weights in (True, self.row_weights), (False, np.ones(len(self.y))):
            tested = self.follows_row[columns] == follows
            found[tested] = class_evidence(self.Z, self.y, columns[tested], weights, contexts)
        return found

    def evidence_alone(self) -> np.ndarray:
        """Test for a difference in location, or one in spread that is not the whole row's."""
        columns, ones, own = np.arange(self.Z.shape[1]), np.ones(len(self.y)), self.deviations
        others = own.sum(axis=1, keepdims=True) - own
        slopes = (others * own).sum(axis=0) / np.maximum((others**2).sum(axis=0), 1e-12)
        residuals = own - others * slopes
        spread = [class_evidence(each, self.y, columns, ones, ALONE) for each in (own, residuals)]
        return np.maximum(self.evidence(columns, ALONE), np.min(spread, axis=0) - 1)


def screen(X: np.ndarray, rows: Rows, effort: float = 1.0) -> np.ndarray:
    """Find each variable's evidence, as a positive −log p, alone or with one partner.

    X has no missing values. Partners are tried in the order of their own evidence, until the share
    `effort` of `PAIR_BUDGET` is spent. Evidence with a partner pays log p for that search.
    """
    table = RankTable(X, rows)
    (n, p), evidence = table.Z.shape, table.evidence_alone()
    varied = np.flatnonzero(table.Z.var(axis=0) > LEAST_RANK_VARIANCE)
    best = np.argsort(-evidence[varied].astype(np.float32), kind="stable")
    partners = varied[best[: int(effort * PAIR_BUDGET / (rows.n_classes * max(n, 100) * p)) + 1]]
    paired = table.evidence(varied, partners[:, None]) - np.log(p)
    evidence[varied] = np.maximum(evidence[varied], paired)
    return evidence[table.column_of] + 1e-3
