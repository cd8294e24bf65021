"""The ways to pick variables in the noise experiment (the paper's section 6)."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from rpcore.variables.ranking import score_variables

NO_SELECTOR = "none"


class Selector(NamedTuple):
    """`score(X, y, seed)` gives each variable a score, higher for better."""

    title: str
    score: Callable[[np.ndarray, np.ndarray, int], np.ndarray]
    min_class_size: int = 1


def relief(X: np.ndarray, y: np.ndarray, neighbours: int = 5) -> np.ndarray:
    """Score by RELIEF (Kira and Rendell, 1992), with all rows and several neighbours in each class.

    The score is how much more a variable differs from near rows of the other class than of its own.
    """
    scaled = X / np.ptp(X, axis=0)
    scores = np.zeros(X.shape[1])
    for row, order in enumerate(np.argsort(cdist(scaled, scaled), axis=1)):
        others = order[order != row]
        same = y[others] == y[row]
        for sign, near in ((-1, others[same][:neighbours]), (1, others[~same][:neighbours])):
            if len(near):
                scores += sign * np.abs(scaled[near] - scaled[row]).mean(axis=0)
    return scores / len(y)


SELECTORS = {
    "relief": Selector("RELIEF", lambda X, y, seed: relief(X, y)),
    "ranking": Selector("rpcore's ranking", score_variables, min_class_size=2),
}
