"""Counts that are no whole numbers: estimated ones, and those divided by their sample's depth."""

import numpy as np

LARGEST_FIRST_COUNT = 10  # counts run down to their zeros, and intensities stop short
LARGEST_TYPICAL_COUNT = 5000  # whole numbers beyond this are rounded peak areas
WHOLE_IN_ESTIMATES = 0.35  # as in Salmon's or RSEM's counts; rounding to a decimal leaves a tenth
SMALL_COUNTS, FEWEST_SMALL = 10, 5  # a row shows its step by so many values up to so many steps
ROUNDING = 0.15  # of a step, that printing a few digits can move a small count
LARGEST_LOWEST = 4  # count, in a row that has no 1
MOSTLY = 0.8


def _step(row: np.ndarray) -> float:
    """What one count is worth in this row, or NaN if its small values are no multiples of one."""
    values = row[row > 0]
    for lowest in range(1, LARGEST_LOWEST + 1) if len(values) else ():
        counts = values * (lowest / values.min())
        small = counts[(counts > lowest + ROUNDING) & (counts < lowest + SMALL_COUNTS)]
        if len(small) >= FEWEST_SMALL and (np.abs(small - small.round()) < ROUNDING).mean() > 0.9:
            return float(values.min() / lowest)
    return np.nan


def are_scaled_counts(X: np.ndarray) -> bool:
    """Whether each row holds counts times its own factor, as shares and counts per million do.

    Values that were merely rounded all have one step.
    """
    steps = np.array([_step(row) for row in X] if (X % 1 > 0).any() else [])
    found = steps[~np.isnan(steps)]
    return len(found) >= MOSTLY * len(X) and len(np.unique(found)) > min(LARGEST_LOWEST, len(X) / 2)


def count_steps(X: np.ndarray) -> np.ndarray:
    """What each row of scaled counts was multiplied by: failing all else, its lowest value."""
    steps = np.array([_step(row) for row in X])
    lowest = np.fmin.reduce(X, 1, where=X > 0, initial=np.inf)
    return np.where(np.isnan(steps), np.nan_to_num(lowest, posinf=1), steps)


def are_counts(X: np.ndarray) -> bool:
    """Whether amounts are counts, as against intensities."""
    if not len(detected := X[X > 0]):
        return False
    is_whole = detected % 1 == 0
    if is_whole.mean() < WHOLE_IN_ESTIMATES:
        return are_scaled_counts(X)
    runs_down = detected[is_whole].min() <= LARGEST_FIRST_COUNT
    stops_short = not runs_down and (len(detected) < X.size or not is_whole.all())
    return bool(np.median(detected) <= LARGEST_TYPICAL_COUNT and not stops_short)
