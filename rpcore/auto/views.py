"""What a member of Auto sees of a row: some variables, rescaled, weighted and perhaps rotated."""

from dataclasses import dataclass, replace

import numpy as np

from rpcore.preparation.scaling import Preprocessor

SMALLEST_EIGENVALUE = 1e-11  # relative to the largest: below it, a Gram matrix holds only rounding


@dataclass(frozen=True, eq=False)
class View:
    """A row x becomes z = (preprocessor(x[columns]) − centre) × weights.

    With more variables than training rows, z is replaced by its coordinates in their span and the
    length of the rest. That keeps its distance to every training row, and the distribution of
    its Gaussian projections, in far fewer dimensions.
    """

    columns: np.ndarray
    preprocessor: Preprocessor
    centre: np.ndarray
    weights: np.ndarray
    spreads: np.ndarray  # the standard deviation of each column of z
    basis: np.ndarray | None = None  # (columns, training rows)

    @property
    def width(self) -> int:
        return len(self.columns) if self.basis is None else self.basis.shape[1] + 1

    def transform(self, X: np.ndarray) -> np.ndarray:
        Z = self.preprocessor.rescale(X.take(self.columns, axis=1)) - self.centre
        Z *= self.weights
        if self.basis is None:
            return np.ascontiguousarray(Z)
        inside = Z @ self.basis
        rest = np.einsum("ij,ij->i", Z, Z) - np.einsum("ij,ij->i", inside, inside)
        return np.column_stack([inside, np.sqrt(rest.clip(0))])


def fit_view(
    X: np.ndarray, columns: np.ndarray, scaler: Preprocessor, weights: np.ndarray, may_rotate: bool
) -> tuple[View, np.ndarray]:
    """From training rows that `scaler` has rescaled, make the view, and put those rows in it."""
    Z = X - X[0]  # so that a constant becomes exactly 0
    shift = Z.mean(axis=0)
    Z -= shift
    Z *= weights
    reach = max(Z.max(), -Z.min()) or 1.0  # whatever the units, squares then stay finite
    Z /= reach
    spreads = np.sqrt(np.einsum("ij,ij->j", Z, Z) / len(Z))
    view = View(columns, scaler, X[0] + shift, weights / reach, spreads)
    if not may_rotate or Z.shape[1] <= len(Z) + 1:
        return view, np.ascontiguousarray(Z)
    # The symmetric root of the Gram matrix does not depend on its eigenvectors' signs or order.
    squares, axes = np.linalg.eigh(Z @ Z.T)
    is_real = squares > SMALLEST_EIGENVALUE * squares.max()
    roots, axes = np.sqrt(squares[is_real]), axes[:, is_real]
    basis = (Z.T @ (axes / roots @ axes.T)).astype(np.float32)  # most of a wide model's file
    return replace(view, basis=basis), np.column_stack([axes * roots @ axes.T, np.zeros(len(Z))])
