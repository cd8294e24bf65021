"""One score for each variable: its strongest evidence, alone or within a selected projection."""

import itertools
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import special, stats

from rpcore.analysis.evidence import ALONE, class_evidence
from rpcore.data.resampling import first_copies, subsample
from rpcore.ensemble.bases import BASES
from rpcore.ensemble.projections.sparse import Axis
from rpcore.ensemble.rows import Rows
from rpcore.ensemble.search import BlockSearch

SEARCH_ROUNDS = 4
SEARCH_DIMENSION = 4
SEARCH_BLOCKS = 16
SEARCH_CANDIDATES = 50
RESAMPLED_SHARE = 2 / 3
PAIR_BUDGET = 5e8  # rows × variables × partners


def _normal_scores(X: np.ndarray) -> np.ndarray:
    """Normal quantiles of each column's ranks. Gaps stay gaps."""
    has_gaps = np.isnan(X).any()
    ranks = stats.rankdata(X, axis=0, nan_policy="omit" if has_gaps else "propagate")
    quantiles = ranks / (np.isfinite(X).sum(axis=0) + 1)
    # Folded at ½, so that a column and its negative get exactly opposite scores.
    return np.sign(quantiles - 0.5) * special.ndtri(0.5 + np.abs(quantiles - 0.5).round(12))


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
class Scores:
    """A table as the ranking sees it. It has a row for each subject and class, and no copies."""

    Z: np.ndarray  # normal scores
    sizes: np.ndarray  # how far from the middle each value lies
    own_sizes: np.ndarray  # the same, less what the row's other variables foretell
    row_weights: np.ndarray  # small for a row whose values are all far out
    follows_row: np.ndarray  # the variables whose spread goes with the row's
    y: np.ndarray
    subjects: np.ndarray
    column_of: np.ndarray  # for each of the user's variables, its column in Z

    @classmethod
    def from_table(cls, X: np.ndarray, y: np.ndarray, subjects: np.ndarray) -> Self:
        Z = _normal_scores(X)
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
            Z = _normal_scores(Z.round(10))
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

    def take(self, rows: np.ndarray) -> Self:
        by_row = "Z", "sizes", "own_sizes", "row_weights", "y", "subjects"
        return replace(self, **{name: getattr(self, name)[rows] for name in by_row})

    def evidence(self, contexts: np.ndarray) -> np.ndarray:
        """Each variable's best evidence, given any one of the contexts."""
        found = np.empty(self.Z.shape[1])
        for follows, weights in (True, self.row_weights), (False, np.ones(len(self.y))):
            tested = np.flatnonzero(self.follows_row == follows)
            found[tested] = class_evidence(self.Z, self.y, tested, weights, contexts)
        return found

    def evidence_alone(self) -> np.ndarray:
        """For a shift, or for a change of spread that is not merely the whole row's."""
        columns, ones = np.arange(self.Z.shape[1]), np.ones(len(self.y))
        spread = [class_evidence(s, self.y, columns, ones, ALONE) for s in (self.sizes, self.own_sizes)]
        return np.maximum(self.evidence(ALONE), np.min(spread, axis=0) - 1)


def _selected_projections(table: Scores, leads: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Axis-aligned QDA winners (count, d), each round on new subjects and led by the last."""
    p = len(leads)
    d = min(SEARCH_DIMENSION, p)
    weights = (stats.rankdata(-leads) + 3) ** -1.5
    weights = 0.7 * weights / weights.sum() + 0.3 / p
    winners = []
    for _ in range(SEARCH_ROUNDS):
        index = subsample(table.y, table.subjects, RESAMPLED_SHARE, rng)
        index = index[np.argsort(table.y[index], kind="stable")]
        rows = Rows(table.y[index], table.subjects[index])
        sampler = Axis(table.Z[index], rows, d)
        sampler.favour(weights)
        (committee,) = BlockSearch(BASES["qda"], sampler, rows, SEARCH_CANDIDATES, rng).run(SEARCH_BLOCKS)
        winners.append(committee.winners["entries"][:, 0].T)
        wins = np.bincount(winners[-1].ravel(), minlength=p)
        weights = 0.5 * weights + 0.4 * wins / wins.sum() + 0.1 / p
    return np.sort(np.vstack(winners), axis=1)


def score(table: Scores, rng: np.random.Generator) -> np.ndarray:
    """Evidence in a context pays for the search that found the context, more for a larger one."""
    n, p = table.Z.shape
    best = table.evidence_alone()
    partners = np.argsort(-best)[: int(PAIR_BUDGET / (max(n, 100) * p)) + 1]
    best = np.maximum(best, table.evidence(partners[:, None]) - np.log(p))
    winners = _selected_projections(table, best, rng)
    for size in range(2, winners.shape[1]):
        subsets = list(itertools.combinations(range(winners.shape[1]), size))
        contexts = np.unique(winners[:, subsets].reshape(-1, size), axis=0)
        best = np.maximum(best, table.evidence(contexts) - np.log(p) - 1.5 * (size - 1))
    return best
