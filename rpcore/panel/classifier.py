"""The classifier of a panel: regularised discriminant analysis, as so few need no projection."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import linalg
from scipy.spatial.distance import cdist, pdist, squareform
from scipy.special import softmax
from sklearn.base import ClassifierMixin

from rpcore.data.kinds import row_medians
from rpcore.data.resampling import subsample
from rpcore.preparation.missing import AcceptsMissing
from rpcore.preparation.scaling import moments, outlier_bounds

STUDENT_DF = 10  # the classes have Student's tails, so that one odd value cannot decide
SMALLEST_VARIANCE = 0.01  # within a class, as a share of the variable's whole variance
KERNEL_PENALTY, KERNEL_WEIGHT = 0.1, 2  # the weight is against the quadratic discriminant's
MOST_ANCHORS = 1000  # training rows that the kernel keeps
PREDICTED_AT_ONCE = 2000  # rows

Learned = dict[str, np.ndarray]


def centred_indicators(y: np.ndarray) -> np.ndarray:
    indicators = np.eye(y.max() + 1)[y]
    return indicators - indicators.mean(axis=0)


def formula_terms(values: np.ndarray, learned: Learned) -> np.ndarray:
    """Fill in missing values and take the amounts' logarithms, as a score's formula does."""
    values = np.where(values > learned["undetected"], values, learned["fill"])
    if "unit" in learned:  # a model file of format 2
        return np.arcsinh(values / learned["unit"])
    return np.log2(values, out=values, where=learned.get("is_logged", False))


def _unscaled(values: np.ndarray, learned: Learned) -> np.ndarray:
    """Subtract the sample's reference from its amounts, and clip outliers."""
    values = formula_terms(values, learned)
    if "reference" in learned:
        values -= np.outer(values @ learned["reference"], learned["reference"] > 0)
    return values.clip(*learned["bounds"]) if "bounds" in learned else values


def _learn_terms(values: np.ndarray, kind: str, is_amount: np.ndarray) -> Learned:
    """Put a non-detect at half the smallest value, and weigh the amounts into a reference."""
    is_logged = is_amount & (kind in ("counts", "intensities"))
    # Logarithms that reach below 0 are values like any others.
    is_positive = kind != "spectra" and not (kind == "logged" and (values < 0).any())
    undetected = np.where(is_amount & is_positive, 0, -np.inf)
    is_seen = values > undetected
    smallest = np.nan_to_num(np.fmin.reduce(np.where(is_seen, values, np.nan)), nan=1)
    # A model cannot know what the absence of a variable means if no training sample lacked it.
    can_lack = is_amount & (kind != "spectra") & (~is_seen.all(axis=0) | (kind == "counts"))
    lowest = np.where(is_logged, smallest / 2, smallest - 1)
    fill = np.where(can_lack, lowest, row_medians(values.T))
    learned = {"undetected": undetected, "fill": fill, "is_logged": is_logged}
    if is_amount.sum() > 1:  # the steadier a variable, the more it says about the size factor
        precisions = is_amount / (formula_terms(values, learned).var(axis=0) + 1e-9)
        learned["reference"] = precisions / precisions.sum()
    return learned


def _learn_discriminant(Z: np.ndarray, y: np.ndarray, is_quadratic: bool) -> Learned:
    """Shrink the covariances to the pooled one and that to its diagonal, more in fewer rows."""
    (n, p), sizes = Z.shape, np.bincount(y)
    means = np.array([Z[y == r].mean(axis=0) for r in range(len(sizes))])
    deviations = Z - means[y]
    scatters = np.array([deviations[y == r].T @ deviations[y == r] for r in range(len(sizes))])
    pooled = scatters.sum(axis=0) / max(n - len(sizes), 1)
    pooled = (n * pooled + p * np.diag(np.diag(pooled))) / (n + p) + SMALLEST_VARIANCE * np.eye(p)
    if not is_quadratic:
        slopes = np.linalg.solve(pooled, means.T)
        return {"slopes": slopes, "offsets": np.log(sizes) - (means.T * slopes).sum(axis=0) / 2}
    covariances = (scatters + (p + 2) * pooled) / (sizes + p + 1)[:, None, None]
    whiteners = np.linalg.inv(np.linalg.cholesky(covariances))
    offsets = np.log(sizes) + np.log(whiteners.diagonal(axis1=1, axis2=2)).sum(axis=1)
    return {"means": means, "whiteners": whiteners, "offsets": offsets}


def laplace_ridge(Z: np.ndarray, y: np.ndarray, penalty: float) -> tuple[np.ndarray, ...]:
    """Fit kernel ridge regression (Laplace kernel) to the indicators of the classes.

    Return the dual coefficients, the bandwidth, the distances in bandwidths, and the kernel.
    """
    width = np.sqrt(2 * Z.var(axis=0).sum(keepdims=True))[None] + 1e-12  # the distances' RMS
    distances = squareform((pdist(Z) / width.item()).astype(np.float32))  # twice as fast to solve
    kernel = np.exp(-distances)
    factor = linalg.cho_factor(kernel + penalty * np.eye(len(Z), dtype="f"), check_finite=False)
    return linalg.cho_solve(factor, centred_indicators(y)), width, distances, kernel


def _probabilities(Z: np.ndarray, learned: Learned) -> np.ndarray:
    """Apply the linear score, or average the quadratic discriminant with the kernel ridge."""
    if "slopes" in learned:
        return softmax(Z @ learned["slopes"] + learned["offsets"], axis=1)
    deviations = Z[None] - learned["means"][:, None]
    squares = ((deviations @ learned["whiteners"].transpose(0, 2, 1)) ** 2).sum(axis=2).T
    power = (STUDENT_DF + Z.shape[1]) / 2
    shares = softmax(learned["offsets"] - power * np.log1p(squares / STUDENT_DF), axis=1)
    if "anchors" in learned:  # a model file of format 2 has no kernel
        kernel = np.exp(-cdist(Z, learned["anchors"]) / learned["width"])
        shares += KERNEL_WEIGHT * (kernel @ learned["dual"] + learned["priors"]).clip(0, 1)
    return shares / shares.sum(axis=1, keepdims=True)


class PanelClassifier(ClassifierMixin, AcceptsMissing):
    """Regularised discriminant analysis (Friedman, 1989) of a few variables.

    Args:
        curved: in place of a linear score, average quadratic discriminant analysis and kernel
            ridge regression (Laplace kernel). The model then keeps up to 1,000 training rows.
        measurement: a kind of `Normaliser`. Counts and intensities are put on a log scale. Of
            those, and of spectra, only the differences within a sample count, so that its
            dilution or offset cancels. A non-detect is the one thing that does not scale.
        n_amounts: how many of the columns, from the first on, are such measurements; else all.
    """

    def __init__(
        self, curved: bool = False, measurement: str = "none", n_amounts: int | None = None
    ) -> None:
        self.curved = curved
        self.measurement = measurement
        self.n_amounts = n_amounts

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        values = self._checked(X, reset=True)
        self.classes_, codes = np.unique(y, return_inverse=True)
        is_amount = np.zeros(values.shape[1], bool)
        is_amount[: self.n_amounts] = self.measurement != "none"
        self.learned_ = learned = _learn_terms(values, self.measurement, is_amount)
        if self.curved:
            learned["bounds"] = outlier_bounds(np.sort(_unscaled(values, learned).T))
        learned["moments"] = moments(_unscaled(values, learned))
        Z = self._standardised(values)
        learned |= _learn_discriminant(Z, codes, self.curved)
        if self.curved:
            share, rng = min(MOST_ANCHORS / len(Z), 1), np.random.default_rng(0)
            kept = subsample(codes, np.arange(len(Z)), share, rng)
            dual, width, *_ = laplace_ridge(Z[kept], codes[kept], KERNEL_PENALTY)
            learned |= {"dual": dual, "width": width, "anchors": Z[kept]}
            learned["priors"] = np.bincount(codes) / len(Z)
        return self

    def _standardised(self, values: np.ndarray) -> np.ndarray:
        means, spreads = self.learned_["moments"]
        return (_unscaled(values, self.learned_) - means) / spreads

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        Z = self._standardised(self._checked(X))
        parts = np.array_split(Z, len(Z) // PREDICTED_AT_ONCE + 1)
        return np.vstack([_probabilities(part, self.learned_) for part in parts])

    def predict(self, X: ArrayLike) -> np.ndarray:
        return self.classes_[self.predict_proba(X).argmax(axis=1)]
