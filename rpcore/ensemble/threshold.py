"""From votes to a class: the threshold of equation 17, and section 7's weighted vote.

A threshold is the number α for two classes, and one weight to a class for more.
"""

from typing import Any

import numpy as np
from scipy.special import ndtr

Threshold = float | np.ndarray

TIE_MARGIN = 1e-9
PLACES = (np.arange(41) + 0.5) / 41  # tried between the smallest and the largest minimiser
WEIGHT_FACTORS = 2.0 ** (np.arange(-12, 13) / 4)


def tally(votes: np.ndarray, n_classes: int, weights: np.ndarray | None = None) -> np.ndarray:
    """Find each class's share (rows, classes) of the votes (rows, voters)."""
    return np.column_stack([np.average(votes == r, 1, weights) for r in range(n_classes)])


def mistake_weights(
    y: np.ndarray, n_classes: int, priors: Any = None, costs: Any = None
) -> np.ndarray:
    """Find what misclassifying each row adds to the objective."""
    sizes = np.bincount(y, minlength=n_classes)
    per_class = sizes / len(y) if priors is None else np.asarray(priors, float)
    per_class = per_class * np.asarray(1 if costs is None else costs, float)
    return (per_class / per_class.sum() / np.maximum(sizes, 1))[y]


def objective(
    shares: np.ndarray, is_positive: np.ndarray, weights: np.ndarray, thresholds: np.ndarray
) -> np.ndarray:
    """Find the weighted error of "positive if share ≥ threshold" (equation 17) at each one."""
    order = np.argsort(shares)
    change = np.r_[0, np.cumsum(np.where(is_positive, weights, -weights)[order])]
    return weights[~is_positive].sum() + change[np.searchsorted(shares[order], thresholds)]


def _best_alpha(shares: np.ndarray, y: np.ndarray, weights: np.ndarray) -> float:
    """Of the thresholds that minimise equation 17, take the one that is best once it is smoothed.

    The paper takes the middle of the smallest and the largest, which rests on two rows. Gaussian
    kernels, with Silverman's bandwidth, let all the rows near the gap have a say.
    """
    # The objective is constant from just above one observed share up to the next.
    uppers, positions = np.unique(np.r_[shares, 1.0], return_inverse=True)
    lowers = np.r_[0.0, uppers[:-1]]
    values = objective(shares, y == 1, weights, uppers)
    is_best = values <= values.min() + 1e-12
    low, high = lowers[is_best][0], uppers[is_best][-1]
    cuts = np.r_[low + (high - low) * PLACES, (lowers + uppers)[is_best] / 2]
    cuts = cuts[is_best[np.searchsorted(uppers, cuts)]]
    means = np.bincount(y, shares) / np.bincount(y).clip(1)
    bandwidth = 1.06 * np.std(shares - means[y]) * (len(y) / 2) ** -0.2 + TIE_MARGIN
    changes = np.bincount(positions[:-1], np.where(y == 1, weights, -weights), len(uppers))
    smoothed = (ndtr((cuts[:, None] - uppers) / bandwidth) * changes).sum(axis=1)
    cuts = cuts[smoothed <= smoothed.min() + 1e-12]
    return float(cuts[np.abs(cuts - (low + high) / 2).argmin()])


def _best_class_weights(shares: np.ndarray, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Descend by coordinates from equal weights, by the smallest step that helps most."""
    n_classes = shares.shape[1]
    factors = WEIGHT_FACTORS[np.argsort(np.abs(np.log(WEIGHT_FACTORS)), kind="stable")]
    class_weights = np.ones(n_classes)
    for r in np.tile(np.arange(n_classes), 2):
        rivals = shares * class_weights
        own, rivals[:, r] = rivals[:, r].copy(), -1
        rival_is_wrong, to_beat = rivals.argmax(axis=1) != y, rivals.max(axis=1)
        wrong = np.where(np.outer(factors, own) > to_beat, y != r, rival_is_wrong)
        class_weights[r] *= factors[(wrong * weights).sum(axis=1).round(12).argmin()]
    return class_weights / class_weights.sum()


def best_threshold(shares: np.ndarray, y: np.ndarray, weights: np.ndarray) -> Threshold:
    if shares.shape[1] == 2:
        return _best_alpha(shares[:, 1], y, weights)
    return _best_class_weights(shares, y, weights)


def fit_threshold(
    shares: np.ndarray, y: np.ndarray, given: Any = None, priors: Any = None, costs: Any = None
) -> tuple[Threshold, float]:
    """Return the best threshold, or else the given one, and its value of equation 17."""
    weights = mistake_weights(y, shares.shape[1], priors, costs)
    threshold = best_threshold(shares, y, weights) if given is None else given
    return threshold, round(float(weights[decide(shares, threshold) != y].sum()), 12)


def class_scores(shares: np.ndarray, threshold: Threshold) -> np.ndarray:
    """Rescale shares so that each row still sums to 1 and its largest score is the decision."""
    if np.ndim(threshold):
        weighted = shares * threshold
        return weighted / weighted.sum(axis=1, keepdims=True)
    margin = shares[:, 1] - threshold
    room = np.maximum(np.where(margin < 0, threshold, 1 - threshold), TIE_MARGIN)
    second = 0.5 + 0.5 * margin / room
    second = np.where(margin < 0, np.minimum(second, 0.5), np.maximum(second, 0.5 + TIE_MARGIN))
    return np.column_stack([1 - second, second])


def decide(shares: np.ndarray, threshold: Threshold) -> np.ndarray:
    return class_scores(shares, threshold).argmax(axis=1)
