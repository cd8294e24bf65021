"""The classifier of a panel. So few variables need no projection."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import linalg
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from rpcore.data.kinds import row_medians
from rpcore.data.labelled import encode_classes
from rpcore.data.resampling import subsample

TAIL_FREEDOM = 10  # the classes have Student's tails, so that one odd value cannot decide
SMALLEST_VARIANCE = 0.01  # within a class, as a share of the variable's whole variance
KERNEL_RIDGE, KERNEL_WEIGHT = 0.1, 2  # the weight is against the quadratic discriminant's
MOST_ANCHORS, CHUNK_ROWS = 1000, 2000

Arrays = dict[str, np.ndarray]


def centred_indicators(y: np.ndarray) -> np.ndarray:
    indicators = np.eye(y.max() + 1)[y]
    return indicators - indicators.mean(axis=0)


def distances(A: np.ndarray, B: np.ndarray) -> np.ndarray:
    squares = (A**2).sum(axis=1)[:, None] + (B**2).sum(axis=1) - 2 * A @ B.T
    return np.sqrt(squares.clip(0))


def logarithms(values: np.ndarray, learned: Arrays) -> np.ndarray:
    """The values without gaps, and amounts on a log scale: what a score's formula is about."""
    values = np.where(np.isnan(values) | (values <= learned["undetected"]), learned["fill"], values)
    if "unit" in learned:  # a model file of format 2
        return np.arcsinh(values / learned["unit"])
    return np.log2(values, out=values, where=learned.get("is_logged", False))


def _standardised(values: np.ndarray, learned: Arrays) -> np.ndarray:
    values = logarithms(values, learned)
    if "reference" in learned:
        values -= np.outer(values @ learned["reference"], learned["reference"] > 0)
    if "bounds" in learned:
        values = values.clip(*learned["bounds"])
    return (values - learned["moments"][0]) / learned["moments"][1]


def _learn_scale(values: np.ndarray, measurement: str, n_amounts: int, clip: bool) -> Arrays:
    """A non-detect stands at half the smallest value, and amounts become ratios to their mean."""
    p = values.shape[1]
    is_amount = np.arange(p) < n_amounts
    is_logged = is_amount & (measurement in ("counts", "intensities"))
    undetected = np.where(is_amount & (measurement != "spectra"), 0, -np.inf)
    smallest = np.nan_to_num(np.fmin.reduce(np.where(values > 0, values, np.nan)), nan=1)
    # What the training samples never lacked, the model cannot read the absence of.
    can_lack = (undetected == 0) & (~(values > 0).all(axis=0) | (measurement == "counts"))
    lowest = np.where(is_logged, smallest / 2, smallest - 1)
    fill = np.where(can_lack, lowest, row_medians(values.T))
    learned = {"undetected": undetected, "fill": fill, "is_logged": is_logged}
    if n_amounts > 1:  # the steadier a variable, the more it says about the sample's level
        precisions = is_amount / (logarithms(values, learned).var(axis=0) + 1e-9)
        learned["reference"] = precisions / precisions.sum()
    unscaled = _standardised(values, learned | {"moments": np.array([[0], [1]])})
    if clip:
        low, high = np.quantile(unscaled, [0.02, 0.98], axis=0)
        width = np.where(high > low, high - low, np.inf)
        learned["bounds"] = np.array([low - width, high + width])
        unscaled = unscaled.clip(*learned["bounds"])
    spread = (unscaled - unscaled[0]).std(axis=0)
    return learned | {
        "moments": np.array([unscaled.mean(axis=0), np.where(spread, spread, np.inf)])
    }


def _learn_discriminant(Z: np.ndarray, y: np.ndarray, curved: bool) -> Arrays:
    """Covariances shrink to the pooled one and that to its diagonal, the more the fewer rows."""
    (n, p), sizes = Z.shape, np.bincount(y)
    means = np.array([Z[y == r].mean(axis=0) for r in range(len(sizes))])
    deviations = Z - means[y]
    scatters = np.array([deviations[y == r].T @ deviations[y == r] for r in range(len(sizes))])
    pooled = scatters.sum(axis=0) / max(n - len(sizes), 1)
    pooled = (n * pooled + p * np.diag(np.diag(pooled))) / (n + p) + SMALLEST_VARIANCE * np.eye(p)
    if not curved:
        slopes = np.linalg.solve(pooled, means.T)
        return {"slopes": slopes, "offsets": np.log(sizes) - (means.T * slopes).sum(axis=0) / 2}
    covariances = (scatters + (p + 2) * pooled) / (sizes + p + 1)[:, None, None]
    whiteners = np.linalg.inv(np.linalg.cholesky(covariances))
    offsets = np.log(sizes) + np.log(whiteners.diagonal(axis1=1, axis2=2)).sum(axis=1)
    return {"means": means, "whiteners": whiteners, "offsets": offsets}


def _learn_kernel(Z: np.ndarray, y: np.ndarray) -> Arrays:
    kept = subsample(y, np.arange(len(y)), min(MOST_ANCHORS / len(y), 1), np.random.default_rng(0))
    apart = distances(Z[kept], Z[kept])
    width = np.sqrt((apart**2).mean(keepdims=True)) + 1e-12
    kernel = np.exp(-apart / width) + KERNEL_RIDGE * np.eye(len(kept))
    dual = linalg.cho_solve(linalg.cho_factor(kernel), centred_indicators(y[kept]))
    return {"anchors": Z[kept], "width": width, "dual": dual, "priors": np.bincount(y) / len(y)}


def _probabilities(Z: np.ndarray, learned: Arrays) -> np.ndarray:
    if "slopes" in learned:
        return softmax(Z @ learned["slopes"] + learned["offsets"], axis=1)
    deviations = Z[None] - learned["means"][:, None]
    squares = ((deviations @ learned["whiteners"].transpose(0, 2, 1)) ** 2).sum(axis=2).T
    power = (TAIL_FREEDOM + Z.shape[1]) / 2
    shares = softmax(learned["offsets"] - power * np.log1p(squares / TAIL_FREEDOM), axis=1)
    if "anchors" in learned:
        kernel = np.exp(-distances(Z, learned["anchors"]) / learned["width"])
        shares += KERNEL_WEIGHT * (kernel @ learned["dual"] + learned["priors"]).clip(0, 1)
    return shares / shares.sum(axis=1, keepdims=True)


class PanelClassifier(ClassifierMixin, BaseEstimator):
    """Regularised discriminant analysis (Friedman, 1989) of a few variables, which may have gaps.

    Args:
        curved: in place of a linear score, average quadratic discriminant analysis and kernel
            ridge regression (Laplace kernel).
        measurement: a kind of `Normaliser`. Counts and intensities are put on a log scale. Of
            those, and of spectra, only the differences within a sample count, so that its
            dilution or offset cancels.
        n_amounts: how many of the columns, from the first on, are such measurements; else all.
    """

    def __init__(
        self, curved: bool = False, measurement: str = "none", n_amounts: int | None = None
    ) -> None:
        self.curved = curved
        self.measurement = measurement
        self.n_amounts = n_amounts

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        values, labels = validate_data(self, X, y, dtype=np.float64, ensure_all_finite="allow-nan")
        self.classes_, codes = encode_classes(labels)
        n_amounts = values.shape[1] if self.n_amounts is None else self.n_amounts
        scale = _learn_scale(
            values, self.measurement, n_amounts * (self.measurement != "none"), self.curved
        )
        Z = _standardised(values, scale)
        kernel = _learn_kernel(Z, codes) if self.curved else {}
        self.learned_ = scale | _learn_discriminant(Z, codes, self.curved) | kernel
        return self

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        values = validate_data(
            self, X, dtype=np.float64, ensure_all_finite="allow-nan", reset=False
        )
        parts = np.array_split(_standardised(values, self.learned_), len(values) // CHUNK_ROWS + 1)
        return np.vstack([_probabilities(part, self.learned_) for part in parts])

    def predict(self, X: ArrayLike) -> np.ndarray:
        choices = self.predict_proba(X).argmax(axis=1)
        return self.classes_[choices]
