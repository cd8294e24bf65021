"""Remove the effects of batches and covariates, without needing to know a new sample's batch."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import linalg
from sklearn.base import OneToOneFeatureMixin, TransformerMixin

from rpcore.data.covariates import NEGLIGIBLE, residuals
from rpcore.data.kinds import column_means
from rpcore.preparation.missing import AcceptsMissing

PRIOR_DF = 4  # each residual variance borrows so many rows from the variable's total variance


def _shrunken_effects(Z: np.ndarray, design: np.ndarray) -> np.ndarray:
    """Estimate each design column's effects on the columns of Z, whose noise has variance 1.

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


class BatchRemover(OneToOneFeatureMixin, TransformerMixin, AcceptsMissing):
    """Learn what batches and covariates do to the variables, and subtract that from any sample.

    How much of each effect a sample shows is estimated from its own values by ridge regression, so
    neither its class nor its batch need be known. A covariate that is completely confounded with
    the class cannot be removed.

    Attributes:
        learned_: the variables' "centre", the "effects" (covariates, variables), and the
            "readers", which give a centred sample's amount of each effect.
    """

    def fit(self, X: ArrayLike, y: ArrayLike, covariates: np.ndarray) -> Self:
        """`covariates` is numeric (rows, columns), with indicators for factors."""
        values = self._checked(X, reset=True)
        centre = column_means(values)
        values = np.nan_to_num(values - centre, copy=False)
        nuisance = _standardised_basis(covariates)
        classes = _standardised_basis(np.equal.outer(y, np.unique(np.asarray(y))).astype(float))
        # A canonical correlation of 1 marks a direction that is confounded with the class.
        _, correlations, directions = np.linalg.svd(classes.T @ nuisance / len(values))
        nuisance = nuisance @ directions[(correlations >= 1 - NEGLIGIBLE).sum() :].T
        design = np.c_[nuisance, classes]

        noise, df = residuals(values, design)
        squares = (noise**2).sum(axis=0) + PRIOR_DF * (values**2).mean(axis=0)
        spread = np.sqrt(squares / (df + PRIOR_DF))
        weights = np.divide(1, spread, out=np.zeros_like(spread), where=spread > 0)
        effects = _shrunken_effects(values * weights, design)
        readers = np.linalg.solve(effects @ effects.T + np.eye(len(effects)), effects)
        if not (q := nuisance.shape[1]):  # a model file needs a row, and zeros remove nothing
            q, readers, effects = 1, readers * 0, effects * 0
        effects, readers = effects[:q] * spread, readers[:q] * weights
        self.learned_ = {"centre": centre, "readers": readers, "effects": effects}
        return self

    def transform(self, X: ArrayLike) -> np.ndarray:
        values = self._checked(X)
        amounts = np.nan_to_num(values - self.learned_["centre"]) @ self.learned_["readers"].T
        return values - amounts @ self.learned_["effects"]

    def methods_sentence(self) -> str:
        """Say what was done, for the methods of a paper."""
        if not self.learned_["effects"].any():
            return "For classification, no effect of the covariates could be estimated and removed."
        return (
            "For classification, the covariates' effects were estimated jointly with those of the "
            "class, shrunk by empirical Bayes (Efron and Morris, 1972), and subtracted from each "
            "sample to the extent that its own values showed them."
        )
