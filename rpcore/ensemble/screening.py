"""A first look at every variable, alone and in pairs, to guide the search for projections."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import stats

from rpcore.data.resampling import first_copies
from rpcore.ensemble.evidence import ALONE, class_evidence
from rpcore.ensemble.rows import Rows

PAIR_BUDGET = 8e8  # rows × variables × partners × classes: every pair of 2,000 in a small study
LEAST_RANK_VARIANCE = 0.6  # below it, 3 in 4 values are tied, and two rare ones fake an interaction


def _rank_scores(X: np.ndarray) -> np.ndarray:
    """Each column's ranks, scaled to mean 0 and variance about 1. Gaps stay gaps."""
    ranks = stats.rankdata(X, axis=0, nan_policy="omit" if np.isnan(X).any() else "propagate")
    ends = np.isfinite(X).sum(axis=0) + 1
    return (ranks - ends / 2) / ends * np.sqrt(12)


def _cell_means(values: np.ndarray, cells: np.ndarray) -> np.ndarray:
    """Means of the rows in each cell 0, 1, …, skipping gaps."""
    order = np.argsort(cells, kind="stable")
    starts = np.flatnonzero(np.diff(cells[order], prepend=-1))
    counts = np.add.reduceat(np.isfinite(values[order]).astype(float), starts)
    return np.add.reduceat(np.nan_to_num(values[order]), starts) / np.where(counts, counts, np.nan)


def _centred(values: np.ndarray) -> np.ndarray:
    """Columns of mean 0, with gaps at 0 and a constant column exactly 0."""
    means = np.nansum(values, axis=0) / np.maximum(np.isfinite(values).sum(axis=0), 1)
    return np.nan_to_num(values - means).round(10)


@dataclass(frozen=True, eq=False)
class RankTable:
    """A table as the screening sees it. It has a row for each subject and class, and no copies."""

    Z: np.ndarray  # scaled ranks
    sizes: np.ndarray  # how far from the middle each value lies
    own_sizes: np.ndarray  # the same, less what the row's other variables foretell
    row_weights: np.ndarray  # small for a row whose values are all far out
    follows_row: np.ndarray  # the variables whose spread goes with the row's
    y: np.ndarray
    subjects: np.ndarray
    column_of: np.ndarray  # for each of the user's variables, its column in Z

    @classmethod
    def from_table(cls, X: np.ndarray, y: np.ndarray, subjects: np.ndarray) -> Self:
        Z = _rank_scores(X)
        first_sign = np.sign(Z[(np.nan_to_num(Z) != 0).argmax(axis=0), np.arange(Z.shape[1])])
        distinct, column_of = np.unique(first_copies((Z * first_sign).T), return_inverse=True)
        Z = Z[:, distinct]
        _, first_rows, cells = np.unique(subjects * 128 + y, return_index=True, return_inverse=True)
        y, subjects = y[first_rows], np.unique(subjects[first_rows], return_inverse=True)[1]
        sizes = _centred(_cell_means(np.abs(Z), cells))
        if len(y) < len(Z):
            Z = _cell_means(Z, cells)
            if np.bincount(subjects).min() > 1:  # each subject is its own control
                Z -= _cell_means(Z, subjects)[subjects]
            Z = _rank_scores(Z.round(10))
        else:
            Z = Z[first_rows]
        Z = _centred(Z)

        others = sizes.sum(axis=1, keepdims=True) - sizes
        slopes = (others * sizes).sum(axis=0) / np.maximum((others**2).sum(axis=0), 1e-12)
        squares = Z**2
        totals = squares.sum(axis=1) + 5  # five imaginary typical variables steady a narrow table
        without = totals[:, None] - squares
        weighted_variance = (squares / without).mean(axis=0) * np.exp(np.log(without).mean(axis=0))
        follows_row = weighted_variance < 0.9 * squares.mean(axis=0)
        weights = (totals * np.mean(1 / totals)) ** -0.5
        return cls(Z, sizes, sizes - others * slopes, weights, follows_row, y, subjects, column_of)

    def evidence(self, columns: np.ndarray, contexts: np.ndarray) -> np.ndarray:
        """The best evidence for each of these columns, given any one of the contexts."""
        found = np.empty(len(columns))
        for follows, weights in (True, self.row_weights), (False, np.ones(len(self.y))):
            tested = self.follows_row[columns] == follows
            found[tested] = class_evidence(self.Z, self.y, columns[tested], weights, contexts)
        return found

    def evidence_alone(self) -> np.ndarray:
        """For a shift, or for a change of spread that is not merely the whole row's."""
        columns, ones = np.arange(self.Z.shape[1]), np.ones(len(self.y))
        spread = [
            class_evidence(s, self.y, columns, ones, ALONE) for s in (self.sizes, self.own_sizes)
        ]
        return np.maximum(self.evidence(columns, ALONE), np.min(spread, axis=0) - 1)

    def leads(self, budget: float) -> np.ndarray:
        """Evidence alone or with one partner, trying about `budget` rows × variables × partners.

        Evidence with a partner pays log p for the search that found the partner.
        """
        n, p = self.Z.shape
        leads = self.evidence_alone()
        varied = np.flatnonzero(self.Z.var(axis=0) > LEAST_RANK_VARIANCE)
        best = np.argsort(-leads[varied].astype(np.float32), kind="stable")
        partners = varied[best[: int(budget / (max(n, 100) * p)) + 1]]
        paired = self.evidence(varied, partners[:, None]) - np.log(p)
        leads[varied] = np.maximum(leads[varied], paired)
        return leads


def screen(X: np.ndarray, rows: Rows) -> np.ndarray:
    """Each variable's evidence, as a positive −log p, alone or with one partner."""
    table = RankTable.from_table(X, rows.y, rows.subjects)
    return table.leads(PAIR_BUDGET / rows.n_classes)[table.column_of] + 1e-3
