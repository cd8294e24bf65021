"""Linear discriminant analysis, judged by its training error (section 4.1)."""

import numpy as np

from rpcore.compiling import kernel
from rpcore.ensemble.bases.base import Base, Fitted, as_one_group, error_rates
from rpcore.ensemble.kernels.lanes import lane_array, load, splat, store, where
from rpcore.ensemble.kernels.moments import class_moments, factorise, variance_floor, whiten
from rpcore.ensemble.rows import Arrays, Rows


@kernel
def _discriminants(means: np.ndarray, factors: np.ndarray, log_odds: np.ndarray) -> tuple:
    """Find the slopes and intercept of each class's linear score against class 0."""
    n_groups, n_classes, d, _ = means.shape
    slopes, white = lane_array(means.shape[:3], means.dtype), lane_array((d,), means.dtype)
    intercepts = lane_array(means.shape[:2], means.dtype)
    for g in range(n_groups):
        for r in range(n_classes):
            for a in range(d):
                whiten(factors, g, 0, a, load(means, (g, r, a)) - load(means, (g, 0, a)), white)
            intercept = splat(log_odds[r], means)
            for a in range(d - 1, -1, -1):
                slope = load(white, (a,))
                for b in range(a + 1, d):
                    slope -= load(factors, (g, 0, b, a)) * load(slopes, (g, r, b))
                slope *= load(factors, (g, 0, a, a))
                store(slopes, (g, r, a), slope)
                intercept -= slope * (load(means, (g, r, a)) + load(means, (g, 0, a))) * 0.5
            store(intercepts, (g, r), intercept)
    return slopes, intercepts


@kernel
def _classify(Z: np.ndarray, slopes: np.ndarray, intercepts: np.ndarray) -> np.ndarray:
    """Vote for the class with the highest score."""
    n_groups, n, d, _ = Z.shape
    votes = lane_array((n_groups, n), np.int8)
    for g in range(n_groups):
        for i in range(n):
            best = choice = splat(0, Z)
            for r in range(1, slopes.shape[1]):
                score = load(intercepts, (g, r))
                for a in range(d):
                    score += load(slopes, (g, r, a)) * load(Z, (g, i, a))
                choice = where(best <= score, r, choice)
                best = max(best, score)
            store(votes, (g, i), choice)
    return votes


@kernel
def _classify_left_out(
    Z: np.ndarray, y: np.ndarray, means: np.ndarray, factors: np.ndarray, sizes: np.ndarray
) -> np.ndarray:
    """Classify each row by the rule fitted without it, a rank-one downdate of the scatter."""
    n_groups, n, d, _ = Z.shape
    votes, df = lane_array((n_groups, n), np.int8), max(n - len(sizes), 1)
    centres, white = lane_array((len(sizes), d), Z.dtype), lane_array((d,), Z.dtype)
    for g in range(n_groups):
        for r in range(len(sizes)):
            for a in range(d):
                store(centres, (r, a), whiten(factors, g, 0, a, load(means, (g, r, a)), white))
        for i, own in enumerate(y):
            length, stretch = splat(0, Z), sizes[own] / max(sizes[own] - 1, 1)
            for a in range(d):
                centred = load(Z, (g, i, a)) - load(means, (g, own, a))
                value = whiten(factors, g, 0, a, centred, white)
                length += value * value
            gain = stretch / max(df - stretch * length, variance_floor(Z))
            best, choice = splat(np.inf, Z), splat(0, Z)
            for r in range(len(sizes)):
                size = sizes[r] - (r == own)
                distance = along = splat(0, Z)
                for a in range(d):
                    apart = load(white, (a,)) + load(centres, (own, a)) - load(centres, (r, a))
                    distance, along = distance + apart * apart, along + apart * load(white, (a,))
                rescaling = (df - 1) / df * (stretch * stretch if r == own else 1)
                cost = (distance + gain * along * along) * rescaling - 2 * np.log(size)
                choice, best = where(cost <= best, r, choice), min(cost, best)
            store(votes, (g, i), choice)
    return votes


class LDA(Base):
    """With `leave_one_out`, its error can be compared with those of QDA and kNN."""

    name = "lda"

    def __init__(self, leave_one_out: bool = False) -> None:
        self.leave_one_out = leave_one_out

    def fit(self, Z: np.ndarray, rows: Rows, judged: np.ndarray, seed: int, width: int) -> Fitted:
        means, scatters, floors = class_moments(Z, rows.starts)
        factors = scatters.sum(axis=1, keepdims=True) / max(len(rows) - rows.n_classes, 1)
        factorise(factors, floors)
        slopes, intercepts = _discriminants(means, factors, np.log(rows.sizes / rows.sizes[0]))
        if self.leave_one_out:
            votes = _classify_left_out(Z, rows.y, means, factors, rows.sizes)
        else:
            votes = _classify(Z, slopes, intercepts)
        state = {"slopes": slopes[0], "intercepts": intercepts[0]}
        return Fitted(state, votes, error_rates(votes, rows.y))

    def vote(self, state: Arrays, Z: np.ndarray, reference: np.ndarray | None) -> np.ndarray:
        return _classify(Z[None], *as_one_group(state, "slopes", "intercepts"))[0]
