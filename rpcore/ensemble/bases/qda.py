"""Quadratic discriminant analysis, judged by leave-one-out (section 4.2)."""

import numpy as np

from rpcore.compiling import kernel
from rpcore.ensemble.bases.base import Base, Fitted, as_one_group, error_rates
from rpcore.ensemble.kernels.lanes import lane_array, load, log, splat, store, where
from rpcore.ensemble.kernels.moments import class_moments, factorise, variance_floor, whiten
from rpcore.ensemble.rows import Arrays, Rows


@kernel
def _classify(
    Z: np.ndarray, own_class: np.ndarray, means: np.ndarray, factors: np.ndarray, sizes: np.ndarray
) -> np.ndarray:
    """Vote for the class with the lowest −2 log(prior × density).

    A row is left out of its `own_class` (−1 for a new row) by a rank-one downdate, which has a
    closed form. In a class of m rows, let h = mD/(m − 1)², where D is the row's squared Mahalanobis
    distance. Its left-out distance is then m(m − 2)h / ((m − 1)(1 − h)), and the determinant of the
    class's scatter shrinks by the factor 1 − h.
    """
    n_groups, n, d, _ = Z.shape
    votes, white = lane_array((n_groups, n), np.int8), lane_array((d,), Z.dtype)
    offsets = lane_array((2, len(sizes)), Z.dtype)
    for g in range(n_groups):
        for r in range(len(sizes)):
            log_volume = rank = splat(0, Z)
            for a in range(d):
                reciprocal = load(factors, (g, r, a, a))
                log_volume -= where(reciprocal > 0, 2 * log(reciprocal), 0)
                rank = where(reciprocal > 0, rank + 1, rank)
            store(offsets, (0, r), log_volume - 2 * np.log(sizes[r]))
            df = max(sizes[r] - 1, d + 1)
            rescaling = rank * np.log(df / (df - 1))
            store(offsets, (1, r), log_volume + rescaling - 2 * np.log(sizes[r] - 1))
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
                    stretch, df = sizes[r] / (sizes[r] - 1), max(sizes[r] - 1, d + 1)
                    leverage = distance * (stretch / df)
                    remainder = max(1 - leverage, variance_floor(Z))
                    distance = leverage / remainder * (stretch * (df - 1))
                    cost = distance + log(remainder) + load(offsets, (1, r))
                else:
                    continue
                choice, best = where(cost <= best, r, choice), min(cost, best)
            store(votes, (g, i), choice)
    return votes


class QDA(Base):
    """A class needs d + 2 rows to leave one out. The pooled covariance makes up any that lack."""

    name = "qda"

    def fit(self, Z: np.ndarray, rows: Rows, judged: np.ndarray, seed: int, width: int) -> Fitted:
        means, factors, floors = class_moments(Z, rows.starts)
        borrowed = np.maximum(Z.shape[2] + 2 - rows.sizes, 0)
        if borrowed.any():
            pooled = factors.sum(axis=1, keepdims=True) / max(len(rows) - rows.n_classes, 1)
            factors += pooled * borrowed.reshape(-1, 1, 1, 1)
        factors /= (rows.sizes - 1 + borrowed).reshape(-1, 1, 1, 1).astype(Z.dtype)
        factorise(factors, floors)
        votes = _classify(Z, rows.y, means, factors, rows.sizes)
        state = {"means": means[0], "factors": factors[0], "sizes": rows.sizes}
        return Fitted(state, votes, error_rates(votes, rows.y))

    def vote(self, state: Arrays, Z: np.ndarray, reference: np.ndarray | None) -> np.ndarray:
        means, factors, sizes = as_one_group(state, "means", "factors", "sizes")
        return _classify(Z[None], np.full(len(Z), -1, np.int8), means, factors, sizes[0])[0]
