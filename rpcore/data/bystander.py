"""A simulated model in which the variables that differ are not those that add."""

from typing import Any

import numpy as np
from scipy import stats

from rpcore.data.dataset import Dataset, require_valid
from rpcore.data.simulation import require_count, simulated_dataset

SHIFT = 1.5  # of X1, in standard deviations
BYSTANDER_NOISE = 1.2


def make_bystander(
    n: int = 200, p: int = 10, correlation: float = 0.8, random_state: Any = None
) -> Dataset:
    """Two equally likely normal classes, which differ in the mean of X1.

    X2 is a suppressor: it is alike in both classes, but tells part of X1's noise. X3 is a
    bystander: X1 plus more noise. All other variables are independent noise.

    Args:
        correlation: of X1 and X2 within a class, from 0 to below 1.

    Example:
        >>> make_bystander(random_state=0).relevant
        ('X1', 'X2')
    """
    require_count("n", n, 1)
    require_count("p", p, 3)
    require_valid(0 <= correlation < 1, "correlation", "at least 0 and below 1", correlation)
    rng, unexplained = np.random.default_rng(random_state), np.sqrt(1 - correlation**2)
    y, X = (rng.random(n) < 0.5).astype(np.int64), rng.standard_normal((n, p))
    X[:, 0] = SHIFT * y + correlation * X[:, 1] + unexplained * X[:, 0]
    X[:, 2] = X[:, 0] + BYSTANDER_NOISE * X[:, 2]
    keywords = {"n": n, "p": p, "correlation": correlation, "random_state": random_state}
    name, relevant = "A bystander and a suppressor", slice(2 if correlation else 1)
    risk = float(stats.norm.sf(SHIFT / unexplained / 2))
    return simulated_dataset(X, y, name, risk, relevant, "make_bystander", keywords)
