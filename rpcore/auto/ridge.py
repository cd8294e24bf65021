"""Ridge and kernel ridge regression on the classes' indicators. They draw no projection.

Averaging LDA over Gaussian projections comes close to the first (Durrant and Kabán, 2015), and
ridge regression on the cosines of random projections to the second (Rahimi and Recht, 2007).
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_solve

from rpcore.auto.views import SMALLEST_EIGENVALUE
from rpcore.data.resampling import folds
from rpcore.ensemble.projections.dense import whitener
from rpcore.ensemble.rows import Rows
from rpcore.preparation.scaling import PREPROCESSING

RIDGE_NAMES = {
    "linear": "Ridge regression (tuned penalty)",
    "ridge": "Ridge regression (fixed penalty)",
    "gaussian": "Kernel ridge regression (Gaussian kernel)",
    "laplace": "Kernel ridge regression (Laplace kernel)",
}
LINEAR_KINDS = "linear", "ridge"
PENALTIES = {
    "linear": 10 ** np.arange(-7, 2.1, 0.5),
    "ridge": np.array([1.0]),
    "gaussian": np.array([0.1]),
    "laplace": np.array([0.03]),
}
"""In units of the rows' mean squared length, times the replicates, which together count as one row.

Of several, leave-one-out chooses; with replicates, five folds of subjects do.
"""
MOST_KEPT_ROWS = 4000  # by a kernel, whose time grows with their cube, or by kNN
ANCHORS_AT_A_TIME = 128  # their kernel to a thousand rows stays in the cache
CHECKED_ROWS = 100  # as many are left out in turn, to find the scale of a kernel's scores


@dataclass(frozen=True)
class Ridge:
    """The settings of a regression, as a `Recipe` holds those of an ensemble."""

    kind: str
    preprocessing: str
    is_whitened: bool = False

    def describe(self) -> str:
        name, scaling = RIDGE_NAMES[self.kind], PREPROCESSING[self.preprocessing].lower()
        return f"{name}{', whitened' * self.is_whitened}, preprocessing: {scaling}"


def _extended(A: np.ndarray) -> np.ndarray:
    """Append each row's squared length and a 1, so that one product gives squared distances."""
    return np.column_stack([A, np.einsum("ij,ij->i", A, A), np.ones(len(A))])


def _squared_distances(extended: np.ndarray, B: np.ndarray) -> np.ndarray:
    B = np.asarray(B, float)
    squares = extended @ np.column_stack([-2 * B, np.ones(len(B)), np.einsum("ij,ij->i", B, B)]).T
    return np.abs(squares, out=squares)  # rounding can leave them just below zero


def _kernel(kind: str, squares: np.ndarray) -> np.ndarray:
    """Turn squared distances, whose median is about 1, into the kernel's values, in place."""
    exponents = np.sqrt(squares, out=squares) if kind == "laplace" else squares
    exponents *= -1 if kind == "laplace" else -2
    return np.exp(exponents, out=exponents)


@dataclass(frozen=True, eq=False)
class FittedRidge:
    """Scores are `coefficients` times the mapped row or, with `anchors`, its kernel to each."""

    kind: str
    coefficients: np.ndarray  # (coordinates or anchors, classes)
    anchors: np.ndarray | None = None  # mapped training rows
    mapping: np.ndarray | float = 1.0  # a symmetric matrix, or one factor for each coordinate
    intercepts: np.ndarray | None = None

    def _mapped(self, Z: np.ndarray) -> np.ndarray:
        return Z @ self.mapping if np.ndim(self.mapping) == 2 else Z * self.mapping

    def scores(self, Z: np.ndarray) -> np.ndarray:
        """Score the classes. A row's scores sum to 0, and held-out ones have a spread near 1."""
        if self.anchors is None:
            return Z @ self.coefficients
        rows, scores = _extended(self._mapped(Z)), self.intercepts
        for start in range(0, len(self.anchors), ANCHORS_AT_A_TIME):
            some = slice(start, start + ANCHORS_AT_A_TIME)
            squares = _squared_distances(rows, self.anchors[some])
            scores = scores + _kernel(self.kind, squares) @ self.coefficients[some]
        return np.asarray(scores)

    def vote_shares(self, Z: np.ndarray, n_classes: int) -> np.ndarray:
        """Bound the scores like votes, so that a wild row cannot outvote the other members."""
        bounded = np.tanh(self.scores(Z) / (n_classes - 1)) * (n_classes - 1)
        return (1 + bounded - bounded.mean(axis=1, keepdims=True)) / n_classes

    def gradients(self) -> np.ndarray:
        """Find directions (coordinates, any number) in which the scores change."""
        if self.anchors is None:
            return self.coefficients
        points = self.anchors[:: len(self.anchors) // CHECKED_ROWS + 1].astype(float)
        squares = _squared_distances(_extended(points), self.anchors)
        distances = np.where(squares > 1e-9, np.sqrt(squares), np.inf)
        slopes = _kernel(self.kind, squares) / (distances if self.kind == "laplace" else 1)
        pulls = slopes * self.coefficients.T[:, None]
        gradients = pulls @ self.anchors - pulls.sum(axis=2, keepdims=True) * points
        return np.transpose(np.linalg.qr(self._mapped(np.vstack(list(gradients))), mode="r"))


def _held_out_spread(targets: np.ndarray, residuals: np.ndarray, n: int) -> float:
    """Find the spread of leave-one-out predictions, less what only mirrors the left-out class."""
    return max(float((targets * n / (n - 1) - residuals).std()), 1e-6)


def _ridge_path(Z: np.ndarray, targets: np.ndarray, penalties: np.ndarray) -> tuple:
    """For centred rows, find each penalty's slopes and leave-one-out residuals."""
    squares, axes = np.linalg.eigh(Z.T @ Z)
    is_real = squares > SMALLEST_EIGENVALUE * squares.max()
    squares, axes = squares[is_real], axes[:, is_real]
    components, shrinkage = Z @ axes, 1 / (squares + penalties[:, None])
    slopes = shrinkage[:, :, None] * (components.T @ targets)
    remaining = (1 - 1 / len(Z) - shrinkage @ (components**2).T).clip(1e-12)
    return axes @ slopes, (targets - components @ slopes) / remaining[:, :, None]


def _fit_linear(kind: str, Z: np.ndarray, rows: Rows, seed: int) -> FittedRidge:
    """Fit every penalty at once, and keep the one with the least held-out squared error."""
    targets, n = rows.centred_indicators(), len(Z)
    penalties = PENALTIES[kind][::-1] * np.vdot(Z, Z) / n * rows.replicates
    slopes, residuals = _ridge_path(Z, targets, penalties)
    if rows.has_replicates and len(penalties) > 1:  # they would give a left-out row away
        for train, test in folds(rows.y, rows.subjects, 5, seed):
            centre, prior = Z[train].mean(axis=0), targets[train].mean(axis=0)
            path = _ridge_path(Z[train] - centre, targets[train] - prior, penalties)[0]
            residuals[:, test] = targets[test] - prior - (Z[test] - centre) @ path
    # Rounded, with ties to the larger penalty, so that processors agree on a flat curve.
    best = (residuals**2).sum(axis=(1, 2)).astype(np.float32).argmin()
    return FittedRidge(kind, slopes[best] / _held_out_spread(targets, residuals[best], n))


def _fit_kernel(settings: Ridge, Z: np.ndarray, rows: Rows, seed: int) -> FittedRidge:
    """Fit a kernel whose bandwidth is the median distance between the rows."""
    rng = np.random.default_rng(seed)
    mapping = whitener(Z, rows, Z.shape[1]) if settings.is_whitened else np.ones(Z.shape[1])
    kept = rows.subsample(MOST_KEPT_ROWS, rng)
    anchors = Z[kept] @ mapping if settings.is_whitened else Z[kept]
    targets, n = rows.take(kept).centred_indicators(), len(kept)
    checked = rng.permutation(n)[:CHECKED_ROWS]
    squares = _squared_distances(_extended(anchors), anchors)
    sample = squares[checked]
    apart = sample[sample > SMALLEST_EIGENVALUE * sample.max()]
    typical = np.median(apart) if len(apart) else 1.0
    squares /= typical
    kernel = _kernel(settings.kind, squares)
    penalty = rows.replicates * PENALTIES[settings.kind][0] * (1 - kernel.mean())
    kernel[np.diag_indices(n)] += max(penalty, 1e-9)
    units = np.arange(n)[:, None] == checked  # they pick columns of the inverse
    factor = np.linalg.cholesky(kernel.T).T, False  # in LAPACK's order, so that copies are quick
    solved = cho_solve(factor, np.column_stack([np.ones(n), targets, units]), check_finite=False)
    # The intercepts are free, which takes the constant's share out of the inverse.
    intercepts = solved[:, 1:].sum(axis=0) / solved[:, 0].sum()
    solved = solved[:, 1:] - np.outer(solved[:, 0], intercepts)
    coefficients, inverse = np.hsplit(solved, [rows.n_classes])
    residuals = coefficients[checked] / np.diag(inverse[checked])[:, None]
    spread, unit = _held_out_spread(targets[checked], residuals, n), np.sqrt(typical)
    intercepts = intercepts[: rows.n_classes] / spread
    anchors = (anchors / unit).astype(np.float32)  # most of a long table's model file
    return FittedRidge(settings.kind, coefficients / spread, anchors, mapping / unit, intercepts)


def fit_ridge(settings: Ridge, Z: np.ndarray, rows: Rows, seed: int) -> FittedRidge:
    """Fit centred training rows (rows, coordinates)."""
    if settings.kind in LINEAR_KINDS:
        return _fit_linear(settings.kind, Z, rows, seed)
    return _fit_kernel(settings, Z, rows, seed)
