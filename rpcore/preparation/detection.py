"""Tell non-detects from values that are missing at random, and estimate the limits of detection.

A *non-detect* is a value below the instrument's limit. A *dilute* sample is one with a small size
factor, which has more non-detects for that reason alone. Size factors are in log2 throughout.
"""

import numpy as np
from scipy import stats

from rpcore.data.kinds import evenly

BEYOND_CHANCE_P = 0.001
FEWEST_TIES = 3  # in as many variables, for a table to have substituted values
MOSTLY_DISTINCT = 0.9
CENSORED_SHARES = np.linspace(0, 0.35, 15)  # of the detected values, that a common limit may cost
LOW_LIMIT_QUANTILE = 0.1
FEWEST_FOR_A_QUARTER = 80  # variables, for the most abundant quarter to show the rate of chance
MOST_FOR_COMMON_LIMIT = 2000  # variables


def substituted_values(X: np.ndarray) -> np.ndarray:
    """Find the value, such as half the limit, that stands for a non-detect in each variable.

    It is a lowest value that repeats, among values that otherwise do not. A variable without one
    gets −inf.
    """
    values = np.where(X != 0, X, np.nan)
    lowest = np.fmin.reduce(values)
    ties = (values == lowest).sum(axis=0)
    tied = np.flatnonzero(ties > 1)
    ordered = np.sort(values[:, tied], axis=0)
    rises = (np.diff(ordered, axis=0) > 0).sum(axis=0)
    tied = tied[rises >= MOSTLY_DISTINCT * (ordered > lowest[tied]).sum(axis=0)]
    is_convention = (ties[tied] >= FEWEST_TIES).sum() >= FEWEST_TIES
    return np.where(is_convention & np.isin(lowest, lowest[tied]), lowest, -np.inf)


def common_limit(logs: np.ndarray, limits: np.ndarray, size_factors: np.ndarray) -> float:
    """Find the lowest limit, common to all variables, above which dilute samples lack no more.

    Values drop out by degrees, and so also above the lowest that was seen. `logs` are as if all
    samples were equally dilute, and `limits` are the variables' own.
    """
    columns = evenly(logs.shape[1], MOST_FOR_COMMON_LIMIT)
    logs = np.where(logs[:, columns] >= limits[columns], logs[:, columns], np.nan)
    sizes = size_factors - size_factors.mean()
    if np.isnan(logs).all() or not sizes.any():
        return -np.inf
    known = limits[np.isfinite(limits)]
    lowest = np.quantile(known, LOW_LIMIT_QUANTILE) if len(known) else -np.inf
    candidates = np.r_[lowest, np.nanquantile(logs, CENSORED_SHARES[1:])].clip(lowest)
    detected = np.array([(logs >= limit).sum(axis=1) for limit in candidates], float)
    sizes /= np.linalg.norm(sizes)
    detected -= detected.mean(axis=1, keepdims=True)
    slopes = detected @ sizes
    errors = (detected - np.outer(slopes, sizes)).std(axis=1)
    # Variables that are really absent in a class leave a slope that no limit removes.
    return float(candidates[np.argmax(slopes <= max(slopes.min(), 0) + errors)])


def missing_at_random(n_missing: np.ndarray, n: int, abundance: np.ndarray) -> np.ndarray:
    """Mark the variables that lack no more values than the most abundant ones lack by chance.

    None is marked where the abundant variables lack nothing, or where their numbers of missing
    values vary more than binomial counts would.
    """
    seen = n_missing < n
    if not n_missing[seen].any():
        return np.zeros(len(n_missing), bool)
    is_abundant = seen & (abundance >= np.median(abundance[seen]))
    # In a dilute sample, even variables of middling abundance fall below the limit.
    top = np.quantile(abundance[seen], 0.75 if seen.sum() >= FEWEST_FOR_A_QUARTER else 0.5)
    is_top, is_usual = seen & (abundance >= top), seen
    for _ in range(2):  # the second time, without the variables that are really absent somewhere
        rate = n_missing[is_top & is_usual].mean() / n
        is_usual = n_missing <= stats.binom.isf(BEYOND_CHANCE_P, n, rate)
    if rate == 0 or n_missing[is_top & is_usual].var() > 2 * n * rate * (1 - rate):
        return np.zeros(len(n_missing), bool)
    scarce = n_missing[seen & ~is_abundant & is_usual]
    scarce_lack_more = scarce.sum() > stats.binom.isf(BEYOND_CHANCE_P, n * len(scarce), 1.5 * rate)
    return is_usual & is_abundant if scarce_lack_more else is_usual


def dilute_samples_lack_more(is_missing: np.ndarray, size_factors: np.ndarray) -> bool:
    """Test whether a sample's number of missing values falls as its size factor rises."""
    counts = is_missing.sum(axis=1)
    if len(counts) < 3 or not np.ptp(counts) or np.ptp(size_factors) < 1e-6:
        return False
    test = stats.pearsonr(size_factors, counts, alternative="less")
    return bool(test.pvalue < 10 * BEYOND_CHANCE_P)


def detection_limits(logs: np.ndarray, size_factors: np.ndarray) -> np.ndarray:
    """Estimate each variable's limit by its lowest value.

    A variable that the dilute samples hardly ever show may be absent rather than censored, so its
    limit is at most the lower quartile of all the limits.
    """
    lowest = np.nan_to_num(np.fmin.reduce(logs), nan=np.inf, posinf=np.inf)
    is_dilute = size_factors <= np.quantile(size_factors, 1 / 3)
    is_reached = np.isfinite(logs[is_dilute]).sum(axis=0) >= 2
    return np.where(is_reached, lowest, np.minimum(lowest, np.sort(lowest)[len(lowest) // 4]))
