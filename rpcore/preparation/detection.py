"""Which values were not detected, and where the limit of detection lies."""

import numpy as np
from scipy import stats

from rpcore.data.kinds import evenly

BEYOND_CHANCE = 0.001  # a variable with gaps so unlikely at random has non-detects
FEWEST_TIES = 3  # in as many variables, for a table to have stand-ins
MOSTLY_DISTINCT = 0.9
FLOORS = np.linspace(0, 0.35, 15)  # the shares of the detected values that a common limit may cost
LOW_LIMITS = 0.1
MANY = 80  # variables, of which a quarter shows the rate of random gaps
MOST_FOR_FLOOR = 2000


def stand_ins(X: np.ndarray) -> np.ndarray:
    """Each variable's value for "not detected", such as half the limit; −inf if it has none.

    It is a lowest value that repeats, among values that otherwise do not.
    """
    values, found = np.where(X != 0, X, np.nan), np.full(X.shape[1], -np.inf)
    lowest = np.fmin.reduce(values)
    ties = (values == lowest).sum(axis=0)
    tied = np.flatnonzero(ties > 1)
    ordered = np.sort(values[:, tied], axis=0)
    rises = (np.diff(ordered, axis=0) > 0).sum(axis=0)
    tied = tied[rises >= MOSTLY_DISTINCT * (ordered > lowest[tied]).sum(axis=0)]
    if (ties[tied] >= FEWEST_TIES).sum() < FEWEST_TIES:
        return found
    return np.where(np.isin(lowest, lowest[tied]), lowest, found)


def common_limit(logs: np.ndarray, limits: np.ndarray, levels: np.ndarray) -> float:
    """The lowest limit for all variables at which weak samples lack no more than strong ones.

    Values drop out by degrees, and so also above the lowest that was seen. `logs` are as if all
    samples were equally strong, and `limits` are the variables' own.
    """
    columns, strength = evenly(logs.shape[1], MOST_FOR_FLOOR), levels - levels.mean()
    logs = np.where(logs[:, columns] >= limits[columns], logs[:, columns], np.nan)
    if np.isnan(logs).all() or not strength.any():
        return -np.inf
    known = limits[np.isfinite(limits)]
    lowest = np.quantile(known, LOW_LIMITS) if len(known) else -np.inf  # for variables with none
    floors = np.r_[lowest, np.nanquantile(logs, FLOORS[1:])].clip(lowest)
    detected = np.array([(logs >= floor).sum(axis=1) for floor in floors], float)
    strength /= np.linalg.norm(strength)
    detected -= detected.mean(axis=1, keepdims=True)
    excess = detected @ strength
    error = (detected - np.outer(excess, strength)).std(axis=1)
    # Variables that are really absent in a class leave an excess that no limit removes.
    return float(floors[np.argmax(excess <= max(excess.min(), 0) + error)])


def gaps_at_random(gaps: np.ndarray, n: int, profile: np.ndarray) -> np.ndarray:
    """The variables with no more gaps than strike the most abundant ones by chance.

    There are none where the abundant variables have no gaps, or differ in how many they have.
    """
    seen = gaps < n
    if not gaps[seen].any():
        return np.zeros(len(gaps), bool)
    is_abundant = seen & (profile >= np.median(profile[seen]))
    # In a weak sample, even variables of middling abundance fall below the limit.
    is_top = seen & (profile >= np.quantile(profile[seen], 0.75 if seen.sum() >= MANY else 0.5))
    is_usual = seen
    for _ in range(2):  # the second time, without the variables that are really absent somewhere
        rate = gaps[is_top & is_usual].mean() / n
        is_usual = gaps <= stats.binom.isf(BEYOND_CHANCE, n, rate)
    if rate == 0 or gaps[is_top & is_usual].var() > 2 * n * rate * (1 - rate):
        return np.zeros(len(gaps), bool)
    scarce = gaps[seen & ~is_abundant & is_usual]
    scarce_have_more = scarce.sum() > stats.binom.isf(BEYOND_CHANCE, n * len(scarce), 1.5 * rate)
    return is_usual & is_abundant if scarce_have_more else is_usual


def strike_the_weak(gaps: np.ndarray, levels: np.ndarray) -> bool:
    """Whether the samples of lower level clearly have more of these gaps."""
    counts = gaps.sum(axis=1)
    if len(counts) < 3 or not np.ptp(counts) or np.ptp(levels) < 1e-6:
        return False
    return bool(stats.pearsonr(levels, counts, alternative="less").pvalue < 10 * BEYOND_CHANCE)


def detection_limits(logs: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """Each variable's lowest value, if the weak samples show that it gets so low by degrees."""
    lowest = np.nan_to_num(np.fmin.reduce(logs), nan=np.inf, posinf=np.inf)
    is_reached = np.isfinite(logs[levels <= np.quantile(levels, 1 / 3)]).sum(axis=0) >= 2
    return np.where(is_reached, lowest, np.minimum(lowest, np.sort(lowest)[len(lowest) // 4]))
