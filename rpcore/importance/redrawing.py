"""Redraw some variables of a row given its others, so that their own information is lost.

The regressions are on normal scores and use no labels. A redrawn value is always one that some
sample has, so counts, gaps and categories need no model of their own.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from scipy import linalg, special, stats
from scipy.spatial import KDTree
from sklearn.preprocessing import scale

from rpcore.preparation.encoding import pooled_levels

NEIGHBOURS = 60  # rows with a like prediction, which lend their residuals
COMPONENTS = 3  # that stand for a group of variables
MOST_CURVED = 12
ROWS_TO_A_STEP = 10  # of a forward selection
RIDGE = 0.01  # of a variance
FOLLOWING_P = 0.003  # of its slope, for a variable to follow the redrawn ones


def principal_components(columns: np.ndarray) -> np.ndarray:
    """The first few of centred columns, or the columns themselves if they are as few."""
    if columns.shape[1] <= COMPONENTS:
        return columns
    left, sizes, _ = linalg.svd(columns, full_matrices=False)
    return left[:, :COMPONENTS] * sizes[:COMPONENTS]


def _residuals(columns: np.ndarray, design: np.ndarray) -> np.ndarray:
    gram = design.T @ design + RIDGE * len(design) * np.eye(design.shape[1])
    return columns - design @ np.linalg.solve(gram, design.T @ columns)


def forward_selection(columns: np.ndarray, targets: np.ndarray) -> list[int]:
    """Stepwise least squares of centred targets, for as long as a column gains more than luck.

    The price of a column is about that of Foster and George's (1994) risk inflation criterion.
    """
    (n, p), terms = columns.shape, max(np.linalg.matrix_rank(targets, 1e-6), 1)
    price = special.chdtri(terms, min(0.05, 1 / p)) / (n * terms)
    left, directions, chosen = targets, np.zeros((n, 0)), list[int]()
    squares = np.einsum("ij,ij->j", columns, columns) + 1e-3 * n
    while len(chosen) < n // ROWS_TO_A_STEP:
        gains = ((left.T @ columns) ** 2).sum(axis=0) / squares
        best = int(gains.argmax())
        if gains[best] <= price * ((left**2).sum() - gains[best]) + 1e-6:
            break
        direction = columns[:, best] - directions @ (directions.T @ columns[:, best])
        direction /= np.linalg.norm(direction)
        left = left - np.outer(direction, direction @ left)
        squares -= (direction @ columns) ** 2
        directions, chosen = np.c_[directions, direction], [*chosen, best]
    return chosen


def _with_curves(design: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """The design, with any sizes, squares and products of its first columns that the targets need.

    Otherwise a variable that is a curved function of a true one would seem to add to it.
    """
    first = design[:, :MOST_CURVED]
    if not first.size:
        return design
    one, other = np.triu_indices(first.shape[1])
    terms = np.c_[np.abs(first), first[:, one] * first[:, other]]
    terms = _residuals(terms - terms.mean(axis=0), design)
    return np.c_[design, terms[:, forward_selection(terms, _residuals(targets, design))]]


@dataclass(frozen=True, eq=False)
class NormalScores:
    """A table's columns as standardised normal scores (van der Waerden's). A gap has the median's.

    Attributes:
        order: each column's rows, from the lowest value up, with ties in random order.
        untied: the normal score of each cell's place in that order.
        indicators: the standardised 0/1 columns of each unordered category, by its position.
    """

    scores: np.ndarray
    order: np.ndarray
    untied: np.ndarray
    indicators: dict[int, np.ndarray]

    @classmethod
    def of(cls, X: np.ndarray, is_nominal: np.ndarray, rng: np.random.Generator) -> Self:
        n, filled = len(X), X
        if np.isnan(X).any():
            filled = np.where(np.isnan(X), np.nan_to_num(pd.DataFrame(X).median()), X)
        shuffle = rng.permutation(n)
        order = shuffle[np.argsort(filled[shuffle], axis=0, kind="stable")]
        untied = np.empty(X.shape)
        np.put_along_axis(untied, order, special.ndtri((np.arange(n)[:, None] + 0.5) / n), axis=0)
        scores = special.ndtri((stats.rankdata(filled, axis=0) - 0.5) / n)
        indicators = {
            int(j): scale(pd.get_dummies(pooled_levels(X[:, j]), dtype=float).to_numpy())
            for j in np.flatnonzero(is_nominal)
        }
        return cls(scale(scores), order, untied, indicators)

    @cached_property
    def design(self) -> tuple[np.ndarray, np.ndarray]:
        """The scores, with indicators in the place of categories, and each column's variable."""
        numbers = np.setdiff1d(np.arange(self.scores.shape[1]), list(self.indicators))
        owners = [np.full(columns.shape[1], j) for j, columns in self.indicators.items()]
        columns = np.hstack([self.scores[:, numbers], *self.indicators.values()])
        return columns, np.concatenate([numbers, *owners])

    def regressors(self, group: np.ndarray) -> np.ndarray:
        """A few columns that stand for a group of variables."""
        numbers = [j for j in group if j not in self.indicators]
        categories = [self.indicators[j] for j in group if j in self.indicators]
        return np.hstack([principal_components(self.scores[:, numbers]), *categories])

    def _rows_with(self, scores: np.ndarray, columns: np.ndarray) -> np.ndarray:
        n = len(self.order)
        return self.order[(special.ndtr(scores) * n).astype(int).clip(max=n - 1), columns]

    def redraw(
        self,
        group: np.ndarray,
        fixed: np.ndarray,
        given: np.ndarray,
        rows: np.ndarray,
        rng: np.random.Generator,
    ) -> tuple[np.ndarray, np.ndarray]:
        """Two antithetic pairs of local residual draws (Schenker and Taylor, 1996) for some rows.

        A variable that is not `fixed`, and clearly goes with the group, follows it by regression.
        Otherwise it would hand the group's information back to the model.

        Args:
            given: the regressors (all rows, columns) of the fixed variables and the covariates.

        Returns:
            The columns that change, and the row that lends each value (2, 2, rows, columns).
        """
        own = self.regressors(group)
        given = _with_curves(given, own)
        left = _residuals(own, given)
        # Ties would give all rows the same few neighbours, and the file may be sorted by class.
        expected = principal_components(own - left) + 1e-6 * rng.random((len(own), 1))
        near = KDTree(expected).query(expected[rows], min(NEIGHBOURS, len(own) // 2))[1]
        near = np.take_along_axis(near, np.argsort(principal_components(left)[near, 0]), axis=1)
        places = rng.integers(near.shape[1], size=(2, len(rows)))
        lenders = near[np.arange(len(rows)), np.stack([places, -1 - places], axis=1)]

        fitted = self.scores[:, group] - _residuals(self.scores[:, group], given)
        targets = self.untied[:, group][lenders] + fitted[rows] - fitted[lenders]
        redrawn = self._rows_with(targets, group)
        redrawn[..., np.isin(group, list(self.indicators))] = lenders[..., None]

        basis = linalg.orth(left, rcond=0.01)
        slopes = basis.T @ self.scores
        follows = (slopes**2).sum(axis=0) > special.chdtri(basis.shape[1], FOLLOWING_P)
        follows[[*group, *fixed, *self.indicators]] = False
        followers = np.flatnonzero(follows)
        moves = (basis[lenders] - basis[rows]) @ slopes[:, followers]
        moved = self._rows_with(self.untied[np.ix_(rows, followers)] + moves, followers)
        return np.r_[group, followers], np.concatenate([redrawn, moved], axis=-1)
