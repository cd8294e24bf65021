"""Two simulated models from the paper's discussion, and the errors that the reply gives."""

from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from rpcore.data.dataset import Call, Dataset
from rpcore.data.weihs_kassner import require_count

KENT_RISK = 0.1444
SHIFT = 0.2  # of Hennig and Viroli's informative variables
SURE_SIGNALS = 200  # with so many of them, the Bayes risk is zero to five places

REPLY_ERRORS: dict[int, dict[str, dict[str, tuple[float, float]]]] = {
    18: {
        case: dict(
            zip(("LDA", "gaussian", "gaussian winner", "axis", "axis winner"), row, strict=True)
        )
        for case, row in {
            "1a": [(14.2, 0.2), (15.1, 0.4), (15.3, 0.5), (14.2, 0.3), (14.2, 0.3)],
            "1b": [(14.8, 0.3), (15.3, 0.3), (17.6, 0.3), (47.1, 0.4), (47.1, 0.4)],
            "2a": [(27.1, 0.8), (19.7, 0.6), (38.4, 0.3), (14.9, 0.6), (18.0, 0.4)],
            "2b": [(27.7, 0.9), (21.6, 0.9), (38.8, 0.3), (19.4, 0.8), (25.1, 0.3)],
        }.items()
    },
    19: {
        "1": {"lda": (18.4, 0.9), "qda": (12.6, 1.6), "knn": (16.4, 2.2)},
        "0.1": {"lda": (46.7, 0.7), "qda": (46.4, 0.6), "knn": (46.1, 0.5)},
    },
    20: {
        "1": {"random": (26.2, 0.7), "best": (23.6, 0.7)},
        "2": {"random": (6.0, 0.2), "best": (6.1, 0.3)},
        "3": {"random": (3.6, 0.1), "best": (3.7, 0.2)},
        "4": {"random": (23.6, 0.5), "best": (23.9, 0.6)},
    },
}
"""By table, setting and method: the mean error and its standard error, in percent."""

KENT_CASES = {"1a": (2, 0.0, 1), "1b": (2, 0.99, 1), "2a": (100, 0.0, 5), "2b": (100, 0.99, 5)}
"""Table 18's p, correlation and d."""


def _dataset(X: np.ndarray, y: np.ndarray, n_relevant: int, **facts: Any) -> Dataset:
    names = [f"X{j + 1}" for j in range(X.shape[1])]
    table = pd.DataFrame(X, pd.RangeIndex(1, len(y) + 1), names, copy=False)
    return Dataset(table, y, relevant=tuple(names[:n_relevant]), **facts)


def make_kent(
    n: int = 200, p: int = 2, correlation: float = 0.99, random_state: Any = None
) -> Dataset:
    """Kent's example: two equally likely normal classes, with a Bayes risk of 14.44%.

    As in the reply's Table 18, the means differ along X1 − X2, where correlated variables vary
    least. Without correlation, they differ in X1.

    Args:
        n, p: the numbers of rows and of variables.
        correlation: between any two variables of a class, from 0 to below 1.

    Example:
        >>> make_kent(200, 100, random_state=0).relevant
        ('X1', 'X2')
    """
    require_count("n", n, 1)
    require_count("p", p, 2)
    if not 0 <= correlation < 1:
        raise ValueError(f"correlation must be at least 0 and below 1, not {correlation!r}.")
    rng = np.random.default_rng(random_state)
    y = (rng.random(n) < 0.5).astype(np.int64)
    X = rng.standard_normal((n, p))
    direction = np.sqrt(0.5) * np.array([1, -1]) if correlation else np.ones(1)
    X[:, : len(direction)] += np.outer(2 * y - 1, direction) * stats.norm.isf(KENT_RISK)
    X = np.sqrt(1 - correlation) * X + np.sqrt(correlation) * rng.standard_normal((n, 1))
    keywords = {"n": n, "p": p, "correlation": correlation, "random_state": random_state}
    call = Call.if_repeatable("make_kent", keywords)
    name = "Kent's correlated normals"
    return _dataset(X, y, len(direction), name=name, bayes_risk=KENT_RISK).made_by(call)


@lru_cache(maxsize=16)
def _skewed_risk(n_signals: int) -> float:
    """Half the overlap of the two densities, by simulation from the shifted class."""
    logs = np.random.default_rng(0).standard_normal((20_000, n_signals))
    shifted = np.log(np.exp(logs) + SHIFT)
    log_ratio = (logs**2 / 2 + logs - shifted**2 / 2 - shifted).sum(axis=1)
    return float(np.exp(np.minimum(log_ratio, 0)).mean() / 2)


def make_hennig_viroli(
    n: int = 50, p: int = 100, signal_share: float = 1.0, random_state: Any = None
) -> Dataset:
    """Hennig and Viroli's set-up 2: independent log-normal variables, shifted by 0.2 in class 0.

    Args:
        n, p: the numbers of rows and of variables.
        signal_share: the share of the variables that are shifted.

    Example:
        >>> len(make_hennig_viroli(signal_share=0.1, random_state=0).relevant)
        10
    """
    require_count("n", n, 1)
    require_count("p", p, 2)
    if not 0 < signal_share <= 1:
        raise ValueError(f"signal_share must be above 0 and at most 1, not {signal_share!r}.")
    rng, n_signals = np.random.default_rng(random_state), max(round(signal_share * p), 1)
    y = (rng.random(n) < 0.5).astype(np.int64)
    X = rng.lognormal(size=(n, p))
    X[y == 0, :n_signals] += SHIFT
    keywords = {"n": n, "p": p, "signal_share": signal_share, "random_state": random_state}
    call = Call.if_repeatable("make_hennig_viroli", keywords)
    risk = _skewed_risk(min(n_signals, SURE_SIGNALS))
    name = "Hennig and Viroli's skewed data"
    return _dataset(X, y, n_signals, name=name, bayes_risk=risk).made_by(call)
