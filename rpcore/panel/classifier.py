"""The classifier of a panel. So few variables need no projection."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from rpcore.data.kinds import row_medians
from rpcore.data.labelled import encode_classes

TAIL_FREEDOM = 10  # the classes have Student's tails, so that one odd value cannot decide
SMALLEST_VARIANCE = 0.01  # within a class, as a share of the variable's whole variance

Arrays = dict[str, np.ndarray]


def _standardised(values: np.ndarray, learned: Arrays) -> np.ndarray:
    values = np.where(np.isnan(values) | (values <= learned["undetected"]), learned["fill"], values)
    if "unit" in learned:
        values = np.arcsinh(values / learned["unit"])
    return (values - learned["moments"][0]) / learned["moments"][1]


def learn_scale(values: np.ndarray, measurement: str) -> tuple[Arrays, np.ndarray]:
    """How to fill and scale each variable, and the result. A non-detect is below all values."""
    p = values.shape[1]
    learned = {"undetected": np.full(p, 0.0), "moments": np.array([np.zeros(p), np.ones(p)])}
    smallest = np.where(values > 0, values, np.inf).min(axis=0)
    smallest = np.where(np.isfinite(smallest), smallest, 1)
    if measurement == "none":
        learned |= {"undetected": np.full(p, -np.inf), "fill": row_medians(values.T)}
    elif measurement == "logged":
        learned["fill"] = smallest - 1
    else:
        learned |= {"fill": np.zeros(p), "unit": smallest}
    # What the training samples never lacked, the model cannot read the absence of.
    is_complete = (values > learned["undetected"]).all(axis=0) & (measurement != "counts")
    learned["fill"] = np.where(is_complete, row_medians(values.T), learned["fill"])
    Z = _standardised(values, learned)
    spread = (Z - Z[0]).std(axis=0)
    learned["moments"] = np.array([Z.mean(axis=0), np.where(spread > 0, spread, np.inf)])
    return learned, _standardised(values, learned)


def learn_discriminant(values: np.ndarray, y: np.ndarray, curved: bool, measurement: str) -> Arrays:
    """Covariances shrink to the pooled one and that to its diagonal, the more the fewer rows."""
    (learned, Z), (n, p), sizes = learn_scale(values, measurement), values.shape, np.bincount(y)
    means = np.array([Z[y == r].mean(axis=0) for r in range(len(sizes))])
    deviations = Z - means[y]
    scatters = np.array([deviations[y == r].T @ deviations[y == r] for r in range(len(sizes))])
    pooled = scatters.sum(axis=0) / max(n - len(sizes), 1)
    pooled = (n * pooled + p * np.diag(np.diag(pooled))) / (n + p) + SMALLEST_VARIANCE * np.eye(p)
    covariances = np.repeat(pooled[None], len(sizes), axis=0)
    if curved:
        covariances = (scatters + (p + 2) * pooled) / (sizes + p + 1)[:, None, None]
    whiteners = np.linalg.inv(np.linalg.cholesky(covariances))
    offsets = np.log(sizes) + np.log(whiteners.diagonal(axis1=1, axis2=2)).sum(axis=1)
    return learned | {"means": means, "whiteners": whiteners, "offsets": offsets}


def discriminant_probabilities(values: np.ndarray, learned: Arrays) -> np.ndarray:
    deviations = _standardised(values, learned)[None] - learned["means"][:, None]
    distances = ((deviations @ learned["whiteners"].transpose(0, 2, 1)) ** 2).sum(axis=2).T
    power = (TAIL_FREEDOM + values.shape[1]) / 2
    return softmax(learned["offsets"] - power * np.log1p(distances / TAIL_FREEDOM), axis=1)


class PanelClassifier(ClassifierMixin, BaseEstimator):
    """Regularised discriminant analysis (Friedman, 1989) of a few variables, which may have gaps.

    Args:
        curved: give each class a covariance of its own.
        measurement: a kind of `Normaliser`. A few variables cannot show a sample's level, so
            counts and intensities are only put on a log scale.
    """

    def __init__(self, curved: bool = False, measurement: str = "none") -> None:
        self.curved = curved
        self.measurement = measurement

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        values, labels = validate_data(self, X, y, dtype=np.float64, ensure_all_finite="allow-nan")
        self.classes_, codes = encode_classes(labels)
        self.learned_ = learn_discriminant(values, codes, self.curved, self.measurement)
        return self

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        values = validate_data(
            self, X, dtype=np.float64, ensure_all_finite="allow-nan", reset=False
        )
        return discriminant_probabilities(values, self.learned_)

    def predict(self, X: ArrayLike) -> np.ndarray:
        choices = self.predict_proba(X).argmax(axis=1)
        return self.classes_[choices]
