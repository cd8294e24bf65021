"""The means, covariances and triangular solves that LDA and QDA share."""

import numpy as np

from rpcore.compiling import inline, kernel
from rpcore.ensemble.kernels.lanes import Vector, lane_array, load, splat, sqrt, store, where


@inline
def variance_floor(Z: np.ndarray) -> float:
    """Return the share of a variance below which the rest is rounding error, in Z's precision."""
    return 1e-6 if Z.itemsize == 4 else 1e-13


@kernel
def class_moments(Z: np.ndarray, starts: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Find each class's mean and scatter (lower triangle), and the floors for `factorise`."""
    (n_groups, n, d, _), n_classes = Z.shape, len(starts) - 1
    means = lane_array((n_groups, n_classes, d), Z.dtype)
    scatters = lane_array((n_groups, n_classes, d, d), Z.dtype)
    floors, pair = lane_array((n_groups, d), Z.dtype), lane_array((2, d), Z.dtype)
    for g in range(n_groups):
        for r in range(n_classes):
            start, end = starts[r], starts[r + 1]
            # Sums run relative to the first row, so a constant has exactly zero variance.
            for a in range(d):
                store(pair, (0, a), 0)
            for i in range(start, end):
                for a in range(d):
                    step = load(Z, (g, i, a)) - load(Z, (g, start, a))
                    store(pair, (0, a), load(pair, (0, a)) + step)
            for a in range(d):
                store(means, (g, r, a), load(Z, (g, start, a)) + load(pair, (0, a)) / (end - start))
                for b in range(d):
                    store(scatters, (g, r, a, b), 0)
            for i in range(start, end, 2):  # two rows to a store
                for a in range(d):
                    mean = load(means, (g, r, a))
                    one = load(Z, (g, i, a)) - mean
                    two = (load(Z, (g, i + 1, a)) if i + 1 < end else mean) - mean
                    store(pair, (0, a), one)
                    store(pair, (1, a), two)
                    for b in range(a + 1):
                        products = one * load(pair, (0, b)) + two * load(pair, (1, b))
                        store(scatters, (g, r, a, b), load(scatters, (g, r, a, b)) + products)
        for a in range(d):
            total = splat(0, Z)
            for r in range(n_classes):
                apart = load(means, (g, r, a)) - load(means, (g, 0, a))
                total += load(scatters, (g, r, a, a)) + apart * apart * (starts[r + 1] - starts[r])
            store(floors, (g, a), total / n * variance_floor(Z))
    return means, scatters, floors


@kernel
def factorise(covariances: np.ndarray, floors: np.ndarray) -> None:
    """Replace covariances (groups, classes, d, d, LANES) by Cholesky factors.

    The diagonal holds reciprocals. No pivot falls below its floor (groups, d, LANES), so a
    singular covariance gives the limit of nearly singular ones. A coordinate whose floor is zero
    is constant: its reciprocal is zero, and it is ignored.
    """
    n_groups, n_classes, d, _, _ = covariances.shape
    for g in range(n_groups):
        for r in range(n_classes):
            for a in range(d):
                floor = load(floors, (g, a))
                for b in range(a + 1):
                    rest = load(covariances, (g, r, a, b))
                    for c in range(b):
                        rest -= load(covariances, (g, r, a, c)) * load(covariances, (g, r, b, c))
                    if b < a:
                        rest *= load(covariances, (g, r, b, b))
                    else:
                        rest = where(floor > 0, 1 / sqrt(max(rest, floor)), 0)
                    store(covariances, (g, r, a, b), rest)


@inline
def whiten(factors: np.ndarray, g: int, r: int, a: int, value: Vector, white: np.ndarray) -> Vector:
    """Take step `a` of solving L × white = value by forward substitution."""
    for b in range(a):
        value -= load(factors, (g, r, a, b)) * load(white, (b,))
    value *= load(factors, (g, r, a, a))
    store(white, (a,), value)
    return value
