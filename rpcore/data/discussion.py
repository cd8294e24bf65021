"""Two simulated models from the paper's discussion, and the errors that the reply gives."""

from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from rpcore.data.dataset import Dataset, require_valid
from rpcore.data.simulation import require_count, simulated_dataset

ERRORS_PATH = Path(__file__).with_name("discussion_errors.csv")
KENT_RISK = 0.1444
SKEWED_SHIFT = 0.2  # of Hennig and Viroli's informative variables
SURE_SIGNALS = 200  # with so many of them, the Bayes risk is zero to five places

KENT_CASES = {"1a": (2, 0.0, 1), "1b": (2, 0.99, 1), "2a": (100, 0.0, 5), "2b": (100, 0.99, 5)}
"""Table 18's p, correlation and d."""


def discussion_errors(table: int, setting: object) -> pd.Series:
    """Look up each method's mean error, in percent, in Table 7, 18, 19 or 20."""
    rows = pd.read_csv(ERRORS_PATH, index_col="method")
    return rows["error_percent"][(rows["table"] == table) & (rows["setting"] == str(setting))]


def make_kent(
    n: int = 200, p: int = 2, correlation: float = 0.99, random_state: Any = None
) -> Dataset:
    """Draw Kent's example: two equally likely normal classes, with a Bayes risk of 14.44%.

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
    require_valid(0 <= correlation < 1, "correlation", "at least 0 and below 1", correlation)
    rng = np.random.default_rng(random_state)
    y = (rng.random(n) < 0.5).astype(np.int64)
    X = rng.standard_normal((n, p))
    direction = np.sqrt(0.5) * np.array([1, -1]) if correlation else np.ones(1)
    X[:, : len(direction)] += np.outer(2 * y - 1, direction) * stats.norm.isf(KENT_RISK)
    X = np.sqrt(1 - correlation) * X + np.sqrt(correlation) * rng.standard_normal((n, 1))
    keywords = {"n": n, "p": p, "correlation": correlation, "random_state": random_state}
    name = "Kent's correlated normals"
    return simulated_dataset(X, y, name, KENT_RISK, slice(len(direction)), "make_kent", keywords)


@lru_cache(maxsize=16)
def _skewed_risk(n_signals: int) -> float:
    """Estimate the Bayes risk, which is half the overlap of the two densities, by simulation."""
    logs = np.random.default_rng(0).standard_normal((20_000, n_signals))
    shifted = np.log(np.exp(logs) + SKEWED_SHIFT)
    log_ratio = (logs**2 / 2 + logs - shifted**2 / 2 - shifted).sum(axis=1)
    return float(np.exp(np.minimum(log_ratio, 0)).mean() / 2)


def make_hennig_viroli(
    n: int = 50, p: int = 100, signal_share: float = 1.0, random_state: Any = None
) -> Dataset:
    """Draw Hennig and Viroli's set-up 2: log-normal variables, shifted by 0.2 in class 0.

    Args:
        n, p: the numbers of rows and of variables.
        signal_share: the share of the variables that are shifted.

    Example:
        >>> len(make_hennig_viroli(signal_share=0.1, random_state=0).relevant)
        10
    """
    require_count("n", n, 1)
    require_count("p", p, 2)
    require_valid(0 < signal_share <= 1, "signal_share", "above 0 and at most 1", signal_share)
    rng, n_signals = np.random.default_rng(random_state), max(round(signal_share * p), 1)
    y = (rng.random(n) < 0.5).astype(np.int64)
    X = rng.lognormal(size=(n, p))
    X[y == 0, :n_signals] += SKEWED_SHIFT
    keywords = {"n": n, "p": p, "signal_share": signal_share, "random_state": random_state}
    risk = _skewed_risk(min(n_signals, SURE_SIGNALS))
    name = "Hennig and Viroli's skewed data"
    return simulated_dataset(X, y, name, risk, slice(n_signals), "make_hennig_viroli", keywords)
