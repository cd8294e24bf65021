"""Redraw some variables of a row from their distribution given its others.

The regressions are on normal scores and use no labels. A redrawn value is always one that some
sample has, so counts, missing values and categories need no model of their own.
"""

import numpy as np
from scipy import linalg, special
from scipy.spatial import KDTree

from rpcore.preparation.encoding import pooled_levels
from rpcore.preparation.scaling import Preprocessor, standardised
from rpcore.variables.ranks import centred_ranks

DONOR_POOL = 60  # rows with a like prediction, one of which donates its residual
GROUP_COMPONENTS = 3  # principal components, which stand for a group of variables
MOST_CURVED = 12  # regressors
ROWS_TO_A_STEP = 10  # of a forward selection
REDRAWING_PENALTY = 0.01  # of the ridge regressions, as a share of a variance
FOLLOWING_P = 0.003  # of its slope, for a variable to follow the redrawn ones


def principal_components(columns: np.ndarray) -> np.ndarray:
    """Return the first few components of centred columns, or the columns if they are as few."""
    if columns.shape[1] <= GROUP_COMPONENTS:
        return columns
    left, sizes, _ = linalg.svd(columns, full_matrices=False)
    return (left * sizes)[:, :GROUP_COMPONENTS]


def _ridge_residuals(columns: np.ndarray, design: np.ndarray) -> np.ndarray:
    gram = design.T @ design + REDRAWING_PENALTY * len(design) * np.eye(design.shape[1])
    return columns - design @ np.linalg.solve(gram, design.T @ columns)


def forward_selection(columns: np.ndarray, targets: np.ndarray) -> list[int]:
    """Choose columns by stepwise least squares of centred targets, while one gains more than luck.

    The price of a column is about that of Foster and George's (1994) risk inflation criterion.
    """
    (n, p), df = columns.shape, max(np.linalg.matrix_rank(targets, 1e-6), 1)
    price = special.chdtri(df, min(0.05, 1 / p)) / (n * df)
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
    """Add any absolute values, squares and products of the first columns that the targets need.

    Otherwise a variable that is a curved function of a true one would seem to add to it.
    """
    if not (first := design[:, :MOST_CURVED]).size:
        return design
    one, other = np.triu_indices(first.shape[1])
    terms = np.c_[np.abs(first), first[:, one] * first[:, other]]
    terms = _ridge_residuals(terms - terms.mean(axis=0), design)
    return np.c_[design, terms[:, forward_selection(terms, _ridge_residuals(targets, design))]]


class NormalScores:
    """A table's columns as van der Waerden's normal scores. A missing value has the median's.

    Attributes:
        scores: standardised (rows, variables).
        order: each column's rows, from the lowest value up, with ties in random order.
        untied: the normal score of each cell's place in that order.
        indicators: the standardised 0/1 columns of each unordered category, by its position.
        design, owners: the scores, with indicators in the place of categories; and each of those
            columns' variable.
    """

    def __init__(self, X: np.ndarray, is_nominal: np.ndarray, rng: np.random.Generator) -> None:
        n, shuffle = len(X), rng.permutation(len(X))
        imputer = Preprocessor("none").learn(X)
        ranks = centred_ranks(imputer.rescale(X) - imputer.learned_["fill"])
        self.scores = standardised(special.ndtri((ranks + 1) / 2, dtype=float))
        self.order, self.untied = shuffle[ranks[shuffle].argsort(0, "stable")], np.empty(X.shape)
        np.put_along_axis(self.untied, self.order, special.ndtri((np.c_[:n] + 0.5) / n), axis=0)
        self.indicators = {}
        for j in np.flatnonzero(is_nominal).tolist():
            levels = pooled_levels(X[:, j])
            self.indicators[j] = standardised(1.0 * (levels[:, None] == np.unique(levels)))
        self.design = np.hstack([self.scores[:, ~is_nominal], *self.indicators.values()])
        owners = [j for j, columns in self.indicators.items() for _ in columns.T]
        self.owners = np.r_[np.flatnonzero(~is_nominal), owners].astype(int)

    def regressors(self, group: tuple[int, ...] | np.ndarray) -> np.ndarray:
        """Return a few columns that stand for a group of variables."""
        numbers = [j for j in group if j not in self.indicators]
        categories = [self.indicators[j] for j in group if j in self.indicators]
        return np.hstack([principal_components(self.scores[:, numbers]), *categories])

    def unexplained(self, group: np.ndarray, others: list[np.ndarray]) -> float:
        """Return the share of a group's variance that is left to redraw, given some others."""
        own = self.regressors(group)
        given = np.hstack([own[:, :0], *map(self.regressors, others)])
        left = _ridge_residuals(own, _with_curves(given, own))
        return (left**2).sum() / (own**2).sum() if own.any() else 1.0

    def _rows_with(self, scores: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """Find the rows whose values of these columns have these normal scores."""
        n = len(self.order)
        return self.order[(special.ndtr(scores) * n).astype(int).clip(max=n - 1), columns]

    def redraw(
        self, group: np.ndarray, fixed: np.ndarray, given: np.ndarray, rows: np.ndarray, seed: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """Make two antithetic pairs of local residual draws (Schenker and Taylor, 1996) of `rows`.

        A variable that is not `fixed`, and clearly goes with the `group`, follows it by regression.
        Otherwise it would hand the group's information back to the model.

        Args:
            given: the regressors (all rows, columns) of the fixed variables and the covariates.

        Returns:
            The columns that change, and the row that donates each value (2, 2, rows, columns).
        """
        own, rng = self.regressors(group), np.random.default_rng([seed, rows[0], group[0]])
        given = _with_curves(given, own)
        left = _ridge_residuals(own, given)
        # Ties would give all rows the same few neighbours, and the file may be sorted by class.
        expected = principal_components(own - left) + 1e-6 * rng.random((len(own), 1))
        near = KDTree(expected).query(expected[rows], min(DONOR_POOL, len(own) // 2))[1]
        near = np.take_along_axis(near, np.argsort(principal_components(left)[near, 0]), axis=1)
        places = rng.integers(near.shape[1], size=(2, len(rows)))
        donors = near[np.arange(len(rows)), np.stack([places, -1 - places], axis=1)]

        fitted = self.scores[:, group] - _ridge_residuals(self.scores[:, group], given)
        scores = self.untied[:, group][donors] + fitted[rows] - fitted[donors]
        drawn = self._rows_with(scores, group)
        drawn[..., np.isin(group, list(self.indicators))] = donors[..., None]

        basis = linalg.orth(left, rcond=0.01)
        slopes = basis.T @ self.scores
        follows = (slopes**2).sum(axis=0) > special.chdtri(basis.shape[1], FOLLOWING_P)
        follows[[*group, *fixed, *self.indicators]] = False
        followers = np.flatnonzero(follows)
        moves = (basis[donors] - basis[rows]) @ slopes[:, followers]
        moved = self._rows_with(self.untied[np.ix_(rows, followers)] + moves, followers)
        return np.r_[group, followers], np.concatenate([drawn, moved], axis=-1)
