"""What several lessons measure of an ensemble on fresh points."""

import numpy as np

from rpcore.analysis import Analysis


def winners_errors(analysis: Analysis) -> tuple[np.ndarray, np.ndarray]:
    """Each winner's error on the fresh points, and its estimate from the training rows."""
    result = analysis.evaluate()
    (fold,) = result.folds
    assert fold.voters is not None
    training, fresh = fold.voters
    wrong = fresh != result.truth[:, None], training != fold.training_classes[:, None]
    return wrong[0].mean(axis=0), wrong[1].mean(axis=0)


def best_single_error(analysis: Analysis) -> float:
    """Of the candidate that the training rows like best."""
    fresh, estimated = winners_errors(analysis)
    return float(fresh[estimated.argmin()])
