"""Combine each variable's tests into one p-value, and say which test gave the evidence."""

import numpy as np
import pandas as pd
from scipy import stats

from rpcore.preparation.encoding import LEAST_OFF_TREND

# Each test's share of the error rate, before the shares of those that apply are scaled to sum to 1.
# Most findings are differences in the mean, and the first three tests mostly agree.
WEIGHTS = {
    "mean": 0.35,
    "mean given factors": 0.4,
    "rank": 0.1,
    "detection": 0.12,
    "spread": 0.03,
    "category": 0.3,
    "interaction": 0.06,
}
# The role "level" is a difference in the mean. Every other role has the name of its one test.
MEAN_TESTS = "mean", "mean given factors", "rank"
ROLE_OF_TEST = {name: "level" if name in MEAN_TESTS else name for name in WEIGHTS}
USUAL_ERROR_RATE = 0.05  # roles and stability go by it, so that they do not move with the user's

TestResults = dict[str, np.ndarray]
"""Each test's −log p for each variable, and NaN where the test does not apply."""


def combined(results: TestResults, role: str | None = None) -> np.ndarray:
    """Return −log of the weighted harmonic mean p-value (Wilson, 2019), or one role's terms."""
    weights = dict(WEIGHTS)
    if "mean given factors" not in results:
        weights["mean"] += weights["mean given factors"]
    applicable = sum(weights[name] * ~np.isnan(found) for name, found in results.items())
    names = [name for name in results if role in (None, ROLE_OF_TEST[name])]
    terms = [np.fmax(results[name] + np.log(weights[name]), -np.inf) for name in names]
    return np.logaddexp.reduce(terms) - np.log(applicable)


def p_values(neg_log_p: np.ndarray) -> np.ndarray:
    return np.exp(-neg_log_p.clip(0, 700))


def passes(neg_log_p: np.ndarray, rate: float = USUAL_ERROR_RATE) -> np.ndarray:
    """Mark the discoveries of Benjamini and Hochberg (1995)."""
    return stats.false_discovery_control(p_values(neg_log_p)) <= rate


def role_scores(results: TestResults) -> pd.DataFrame:
    """Return each variable's part of the combined −log p (a row) for each role (a column)."""
    return pd.DataFrame({role: combined(results, role) for role in ROLE_OF_TEST.values()})


def strongest_roles(results: TestResults) -> np.ndarray:
    """Name the role whose tests say most about each variable."""
    scores = role_scores(results)
    alone = scores.drop(columns="interaction").max(axis=1)
    scores.loc[alone >= np.log(len(scores) / USUAL_ERROR_RATE), "interaction"] = -np.inf
    # Numbers that mostly follow a trend differ in their mean, though their categories differ too.
    scores.loc[(1 - LEAST_OFF_TREND) * scores["category"] < scores["level"], "category"] = -np.inf
    return scores.columns.to_numpy(object)[scores.to_numpy().argmax(axis=1)]
