"""The error that a result is judged by, for mistakes that no `Evaluation` holds."""

import numpy as np

from rpcore.ensemble.threshold import decide
from rpcore.evaluation.cross_validation import FoldVotes
from rpcore.evaluation.result import Evaluation

TIE = 0.015
"""Errors on 5,000 fresh points that are closer than this count as the same: two standard errors."""


def error_of(mistakes: np.ndarray, truth: np.ndarray, is_balanced: bool) -> np.ndarray:
    """Average over the rows, which are the first axis. If balanced, each class counts equally."""
    weights = 1 / np.bincount(truth)[truth] if is_balanced else None
    return np.average(mistakes, axis=0, weights=weights)


def training_estimate(result: Evaluation, votes: list[FoldVotes] | None = None) -> float:
    """Return the error that an ensemble estimates from its training rows, over all splits.

    Args:
        votes: the splits' own, if a working point has put other rows in the training rows' place.
    """
    pairs = list(zip(votes or result.folds, result.folds, strict=True))
    called = np.concatenate([decide(own.training_shares, used.threshold) for own, used in pairs])
    truth = np.concatenate([own.training_classes for own, _ in pairs])
    return float(error_of(called != truth, truth, result.is_judged_balanced))
