"""The error that a result is judged by, for mistakes that no `Evaluation` holds."""

import numpy as np

TIE = 0.015
"""Errors on 5,000 fresh points that are closer than this count as the same: two standard errors."""


def error_of(mistakes: np.ndarray, truth: np.ndarray, is_balanced: bool) -> np.ndarray:
    """The mean over the rows, which are the first axis. Balanced, each class counts equally."""
    weights = 1 / np.bincount(truth)[truth] if is_balanced else None
    return np.average(mistakes, axis=0, weights=weights)
