"""Keep a classifier from learning the batch, without needing to know a new sample's batch."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import linalg
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from rpcore.data.covariates import NEGLIGIBLE, residuals
from rpcore.data.kinds import column_means

PRIOR_FREEDOM = 4  # each variance borrows this many rows from the variable's overall spread


def _shrunken_effects(Z: np.ndarray, design: np.ndarray) -> np.ndarray:
    """Each design column's effects on the columns of Z, which have unit noise.

    Least-squares effects of a batch and of a class that goes with it have opposite errors, so
    subtracting them would write the batch into the data. Efron and Morris's (1972) shrinkage
    leaves an error that is uncorrelated with all that a classifier can learn from these rows.
    """
    basis, triangle = np.linalg.qr(design)
    fits = basis.T @ Z
    strengths, axes = np.linalg.eigh(fits @ fits.T / max(np.count_nonzero(Z.any(axis=0)), 1))
    kept = 1 - 1 / np.maximum(strengths, 1)
    return np.linalg.solve(triangle, (axes * kept) @ axes.T @ fits)


def _standardised_basis(columns: np.ndarray) -> np.ndarray:
    return linalg.orth(columns - columns.mean(axis=0), rcond=NEGLIGIBLE) * np.sqrt(len(columns))


class BatchRemover(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Learn what batches and covariates do to the variables, and take that out of any sample.

    How much of each effect a sample shows is read from its own values, so neither its class nor
    its batch need be known. Where covariates and classes coincide, nothing can be removed.
    """

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def fit(self, X: ArrayLike, y: ArrayLike, covariates: np.ndarray) -> Self:
        """`covariates` is numeric (rows, columns), with indicators for factors."""
        values = validate_data(self, X, dtype=np.float64, ensure_all_finite="allow-nan")
        centre = column_means(values)
        values = np.nan_to_num(values - centre, copy=False)
        nuisance = _standardised_basis(covariates)
        classes = _standardised_basis(np.equal.outer(y, np.unique(np.asarray(y))).astype(float))
        # Only the contrasts between classes that the covariates leave open can be protected.
        overlap = np.linalg.svd(classes.T @ nuisance / len(values))
        is_open = np.ones(classes.shape[1], bool)
        is_open[: len(overlap.S)] = overlap.S < 1 - NEGLIGIBLE
        is_separable = np.ones(nuisance.shape[1], bool)
        is_separable[: len(overlap.S)] = is_open[: len(overlap.S)]
        nuisance = nuisance @ overlap.Vh[is_separable].T
        design = np.c_[nuisance, classes]

        noise, freedom = residuals(values, design)
        squares = (noise**2).sum(axis=0) + PRIOR_FREEDOM * (values**2).mean(axis=0)
        spread = np.sqrt(squares / (freedom + PRIOR_FREEDOM))
        weights = np.divide(1, spread, out=np.zeros_like(spread), where=spread > 0)
        effects = _shrunken_effects(values * weights, design)
        readers = np.linalg.solve(effects @ effects.T + np.eye(len(effects)), effects)
        q = nuisance.shape[1]
        if not q:  # one row of zeros removes nothing
            q, readers, effects = 1, readers * 0, effects * 0
        self.learned_ = {
            "centre": centre,
            "readers": readers[:q] * weights,
            "effects": effects[:q] * spread,
        }
        return self

    def transform(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        values = validate_data(
            self, X, dtype=np.float64, ensure_all_finite="allow-nan", reset=False
        )
        amounts = np.nan_to_num(values - self.learned_["centre"]) @ self.learned_["readers"].T
        return values - amounts @ self.learned_["effects"]
