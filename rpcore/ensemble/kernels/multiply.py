"""Rows times dense projections: where a fit spends most of its time."""

import numpy as np

from rpcore.compiling import kernel
from rpcore.ensemble.kernels.lanes import LANES, lane_array, load, splat, store

MOST_CACHED_COLUMNS = 512


@kernel
def _six_rows_at_a_time(X: np.ndarray, weights: np.ndarray, Z: np.ndarray) -> None:
    """Six vectors of sums are what AVX2's registers hold. The last six rows may overlap others."""
    n, r = X.shape
    for g in range(len(weights)):
        for top in range(0, n, 6):
            i = min(top, n - 6)
            x0, x1, x2, x3, x4, x5 = X[i], X[i + 1], X[i + 2], X[i + 3], X[i + 4], X[i + 5]
            for a in range(weights.shape[2]):
                z0 = z1 = z2 = z3 = z4 = z5 = splat(0, X)
                for j in range(r):
                    w = load(weights, (g, j, a))
                    z0, z1, z2 = z0 + w * x0[j], z1 + w * x1[j], z2 + w * x2[j]
                    z3, z4, z5 = z3 + w * x3[j], z4 + w * x4[j], z5 + w * x5[j]
                for offset, z in enumerate((z0, z1, z2, z3, z4, z5)):
                    store(Z, (g, i + offset, a), z)


def multiply(X: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Multiply rows (n, r) by the first r rows of projections (…, r or more, d, LANES).

    Candidates that fit in the cache skip BLAS, which would first copy X anew for every group.
    """
    (n, r), (*groups, _, d, _) = X.shape, weights.shape
    Z = lane_array((*groups, n, d), X.dtype)
    if groups and X.dtype == np.float32 and n >= 6 and r <= MOST_CACHED_COLUMNS:
        _six_rows_at_a_time(X, weights, Z)
    else:
        flat = weights[..., :r, :, :].reshape(*groups, r, -1).astype(X.dtype, copy=False)
        np.matmul(X, flat, out=Z.reshape(*groups, n, d * LANES))
    return Z
