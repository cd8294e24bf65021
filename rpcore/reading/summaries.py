"""Facts about each column of an array. Gaps do not count."""

import numpy as np

_GLANCE = 16  # rows that are enough to rule out nearly every column of measurements
_HIGHEST_ANSWER = 10


def count_values(values: np.ndarray) -> np.ndarray:
    """The number of distinct values."""
    ordered = np.sort(values, axis=0)
    return (ordered[1:] > ordered[:-1]).sum(axis=0) + ~np.isnan(ordered[0])


def is_whole(values: np.ndarray) -> np.ndarray:
    whole = ~(values[:_GLANCE] > np.floor(values[:_GLANCE])).any(axis=0)
    whole[whole] = ~((rest := values[_GLANCE:, whole]) > np.floor(rest)).any(axis=0)
    return whole


def counts_up(values: np.ndarray) -> np.ndarray:
    """Whether the values rise by one from row to row."""
    return (np.diff(values, axis=0) == 1).all(axis=0) & (len(values) > 2)


def is_ordered(values: np.ndarray) -> np.ndarray:
    """Whether the values rise from row to row, or fall, as those of an axis do."""
    return np.abs(np.sign(np.diff(values, axis=0)).sum(axis=0)) == len(values) - 1


def is_answer(values: np.ndarray) -> np.ndarray:
    """Whether the values are whole numbers on a survey's scale."""
    return is_whole(values) & ~((values < 0) | (values > _HIGHEST_ANSWER)).any(axis=0)
