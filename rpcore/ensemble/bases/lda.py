"""Linear discriminant analysis, judged by its training error (section 4.1)."""

import numpy as np

from rpcore.compiling import kernel
from rpcore.ensemble.bases.base import Base, Fitted, error_rates
from rpcore.ensemble.kernels.lanes import lane_array, load, splat, store, where
from rpcore.ensemble.kernels.moments import class_moments, factorise, variance_floor, whiten
from rpcore.ensemble.rows import Arrays, Rows


@kernel
def _solve(
    means: np.ndarray,
    factors: np.ndarray,
    log_odds: np.ndarray,
    slopes: np.ndarray,
    intercepts: np.ndarray,
    white: np.ndarray,
) -> None:
    """Each class's linear score against class 0."""
    n_groups, n_classes, d, _ = means.shape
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


@kernel
def _classify(Z: np.ndarray, slopes: np.ndarray, intercepts: np.ndarray, votes: np.ndarray) -> None:
    n_groups, n, d, _ = Z.shape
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


def _votes(Z: np.ndarray, slopes: np.ndarray, intercepts: np.ndarray) -> np.ndarray:
    votes = lane_array(*Z.shape[:2], dtype=np.int8)
    _classify(Z, slopes, intercepts, votes)
    return votes


@kernel
def _classify_left_out(
    Z: np.ndarray,
    y: np.ndarray,
    means: np.ndarray,
    factors: np.ndarray,
    sizes: np.ndarray,
    floor: float,
    votes: np.ndarray,
    centres: np.ndarray,
    white: np.ndarray,
) -> None:
    """Each row's class by the rule fitted without it: a rank-one downdate of the pooled scatter."""
    n_groups, n, d, _ = Z.shape
    freedom = max(n - len(sizes), 1)
    for g in range(n_groups):
        for r in range(len(sizes)):
            for a in range(d):
                store(centres, (r, a), whiten(factors, g, 0, a, load(means, (g, r, a)), white))
        for i in range(n):
            own, length = y[i], splat(0, Z)
            stretch = sizes[own] / max(sizes[own] - 1, 1)
            for a in range(d):
                value = whiten(
                    factors, g, 0, a, load(Z, (g, i, a)) - load(means, (g, own, a)), white
                )
                length += value * value
            gain = stretch / max(freedom - stretch * length, floor)
            best, choice = splat(np.inf, Z), splat(0, Z)
            for r in range(len(sizes)):
                size = sizes[r] - (r == own)
                distance = along = splat(0, Z)
                for a in range(d):
                    apart = load(white, (a,)) + load(centres, (own, a)) - load(centres, (r, a))
                    distance, along = distance + apart * apart, along + apart * load(white, (a,))
                rescaling = (freedom - 1) / freedom * (stretch * stretch if r == own else 1)
                cost = (distance + gain * along * along) * rescaling - 2 * np.log(size)
                choice, best = where(cost <= best, r, choice), min(cost, best)
            store(votes, (g, i), choice)


class LDA(Base):
    name = "lda"

    def __init__(self, leave_one_out: bool = False) -> None:
        self.leave_one_out = leave_one_out

    def fit(self, Z: np.ndarray, rows: Rows, judged: np.ndarray, seed: int, width: int) -> Fitted:
        means, scatters, variances = class_moments(Z, rows.starts)
        factors = scatters.sum(axis=1, keepdims=True) / max(len(rows) - rows.n_classes, 1)
        factorise(factors, variances * variance_floor(Z.dtype))
        sizes = np.diff(rows.starts)
        slopes = lane_array(*means.shape[:3], dtype=Z.dtype)
        intercepts = lane_array(*means.shape[:2], dtype=Z.dtype)
        white = lane_array(Z.shape[2], dtype=Z.dtype)
        _solve(means, factors, np.log(sizes / sizes[0]), slopes, intercepts, white)
        if self.leave_one_out:
            votes = lane_array(*Z.shape[:2], dtype=np.int8)
            scratch = lane_array(*means.shape[1:3], dtype=Z.dtype), white
            floor = variance_floor(Z.dtype)
            _classify_left_out(Z, rows.y, means, factors, sizes, floor, votes, *scratch)
        else:
            votes = _votes(Z, slopes, intercepts)
        state = {"slopes": slopes[0], "intercepts": intercepts[0]}
        return Fitted(state, votes, error_rates(votes, rows.y))

    def vote(self, state: Arrays, Z: np.ndarray, reference: np.ndarray | None) -> np.ndarray:
        return _votes(Z[None], np.array([state["slopes"]]), np.array([state["intercepts"]]))[0]
