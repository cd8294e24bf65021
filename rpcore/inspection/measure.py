"""The error that a result is judged by, for mistakes that no `Evaluation` holds."""

import numpy as np


def error_of(mistakes: np.ndarray, truth: np.ndarray, is_balanced: bool) -> np.ndarray:
    """The mean over the rows, which are the first axis. Balanced, each class counts equally."""
    weights = 1 / np.bincount(truth)[truth] if is_balanced else None
    return np.average(mistakes, axis=0, weights=weights)
