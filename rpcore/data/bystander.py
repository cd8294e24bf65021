"""A simulated model in which the variables that differ are not those that add."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from rpcore.data.dataset import Call, Dataset
from rpcore.data.weihs_kassner import require_count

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
    if not 0 <= correlation < 1:
        raise ValueError(f"correlation must be at least 0 and below 1, not {correlation!r}.")
    rng, unexplained = np.random.default_rng(random_state), np.sqrt(1 - correlation**2)
    y, X = (rng.random(n) < 0.5).astype(np.int64), rng.standard_normal((n, p))
    X[:, 0] = SHIFT * y + correlation * X[:, 1] + unexplained * X[:, 0]
    X[:, 2] = X[:, 0] + BYSTANDER_NOISE * X[:, 2]
    keywords = {"n": n, "p": p, "correlation": correlation, "random_state": random_state}
    frame = pd.DataFrame(X, pd.RangeIndex(1, n + 1), [f"X{j + 1}" for j in range(p)])
    name, relevant = "A bystander and a suppressor", ("X1", "X2") if correlation else ("X1",)
    risk = float(stats.norm.sf(SHIFT / unexplained / 2))
    data = Dataset(frame, y, name=name, bayes_risk=risk, relevant=relevant)
    return data.made_by(Call.if_repeatable("make_bystander", keywords))
