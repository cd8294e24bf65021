"""Quadratic discriminant analysis, judged by leave-one-out (section 4.2)."""

import math

import numpy as np

from rpcore.compiling import kernel
from rpcore.ensemble.bases.base import Base, Fitted, error_rates
from rpcore.ensemble.kernels.lanes import lane_array, load, log, splat, store, where
from rpcore.ensemble.kernels.moments import class_moments, factorise, variance_floor, whiten
from rpcore.ensemble.rows import Arrays, Rows


@kernel
def _classify(
    Z: np.ndarray,
    own_class: np.ndarray,
    means: np.ndarray,
    factors: np.ndarray,
    sizes: np.ndarray,
    freedoms: np.ndarray,
    floor: float,
    votes: np.ndarray,
    white: np.ndarray,
    offsets: np.ndarray,
) -> None:
    """Vote for the class with the lowest −2 log(prior × density).

    A row is left out of its `own_class` (−1 for a new row) by a rank-one downdate, which has a
    closed form in its Mahalanobis distance.
    """
    n_groups, n, d, _ = Z.shape
    for g in range(n_groups):
        for r in range(len(sizes)):
            log_volume = rank = splat(0, Z)
            for a in range(d):
                reciprocal = load(factors, (g, r, a, a))
                log_volume -= where(reciprocal > 0, 2 * log(reciprocal), 0)
                rank = where(reciprocal > 0, rank + 1, rank)
            store(offsets, (0, r), log_volume - 2 * math.log(sizes[r]))
            rescaling = rank * math.log(freedoms[r] / (freedoms[r] - 1))
            store(offsets, (1, r), log_volume + rescaling - 2 * math.log(sizes[r] - 1))
        for i in range(n):
            best, choice = splat(np.inf, Z), splat(0, Z)
            for r in range(len(sizes)):
                distance = splat(0, Z)
                for a in range(d):
                    centred = load(Z, (g, i, a)) - load(means, (g, r, a))
                    value = whiten(factors, g, r, a, centred, white)
                    distance += value * value
                if r != own_class[i]:
                    cost = distance + load(offsets, (0, r))
                elif sizes[r] > 1:
                    stretch = sizes[r] / (sizes[r] - 1)
                    leverage = distance * (stretch / freedoms[r])
                    remainder = max(1 - leverage, floor)
                    distance = leverage / remainder * (stretch * (freedoms[r] - 1))
                    cost = distance + log(remainder) + load(offsets, (1, r))
                else:
                    continue
                choice = where(cost <= best, r, choice)
                best = min(cost, best)
            store(votes, (g, i), choice)


def _borrowed_rows(sizes: np.ndarray, d: int) -> np.ndarray:
    """A class needs d + 2 rows to leave one out. The pooled covariance makes up the rest."""
    return np.maximum(d + 2 - sizes, 0)


def _votes(
    Z: np.ndarray, own_class: np.ndarray, means: np.ndarray, factors: np.ndarray, sizes: np.ndarray
) -> np.ndarray:
    d = Z.shape[2]
    votes = lane_array(*Z.shape[:2], dtype=np.int8)
    freedoms = sizes - 1 + _borrowed_rows(sizes, d)
    scratch = lane_array(d, dtype=Z.dtype), lane_array(2, len(sizes), dtype=Z.dtype)
    floor = variance_floor(Z.dtype)
    _classify(Z, own_class, means, factors, sizes, freedoms, floor, votes, *scratch)
    return votes


class QDA(Base):
    name = "qda"

    def fit(self, Z: np.ndarray, rows: Rows, judged: np.ndarray, seed: int, width: int) -> Fitted:
        means, factors, variances = class_moments(Z, rows.starts)
        sizes = np.diff(rows.starts)
        borrowed = _borrowed_rows(sizes, Z.shape[2])
        if borrowed.any():
            pooled = factors.sum(axis=1, keepdims=True) / max(len(rows) - rows.n_classes, 1)
            factors += pooled * borrowed.reshape(-1, 1, 1, 1)
        factors /= (sizes - 1 + borrowed).reshape(-1, 1, 1, 1).astype(Z.dtype)
        factorise(factors, variances * variance_floor(Z.dtype))
        votes = _votes(Z, rows.y, means, factors, sizes)
        state = {"means": means[0], "factors": factors[0], "sizes": sizes}
        return Fitted(state, votes, error_rates(votes, rows.y))

    def vote(self, state: Arrays, Z: np.ndarray, reference: np.ndarray | None) -> np.ndarray:
        means, factors = np.array([state["means"]]), np.array([state["factors"]])
        new_rows = np.full(len(Z), -1, np.int8)
        return _votes(Z[None], new_rows, means, factors, np.array(state["sizes"]))[0]
