"""Any scikit-learn classifier, judged by sample splitting (section 4.4)."""

from typing import Any

import numpy as np
from sklearn.base import clone

from rpcore.data.resampling import subsample
from rpcore.ensemble.bases.base import Base, Fitted, error_rates
from rpcore.ensemble.kernels.lanes import LANES
from rpcore.ensemble.rows import Arrays, Rows


def seeded_clone(estimator: Any, seed: int) -> Any:
    """Make an unfitted copy, in which every `random_state` that was None is the seed."""
    unset = [name for name, value in estimator.get_params().items() if value is None]
    seeds = {name: seed for name in unset if name.rpartition("__")[2] == "random_state"}
    return clone(estimator).set_params(**seeds)


class SampleSplit(Base):
    """Half of each class's subjects train the classifier, and the other half judge it."""

    name = "split"
    is_compiled = False

    def __init__(self, estimator: Any) -> None:
        self.estimator = estimator

    def judged_rows(self, rows: Rows, rng: np.random.Generator) -> np.ndarray:
        training = subsample(rows.y, rows.subjects, 0.5, rng)
        if len(training) == len(rows):
            raise ValueError("Sample splitting needs a class with at least two subjects.")
        return np.setdiff1d(np.arange(len(rows)), training)

    def fit(self, Z: np.ndarray, rows: Rows, judged: np.ndarray, seed: int, width: int) -> Fitted:
        training = np.setdiff1d(np.arange(len(rows)), judged)
        classifiers = np.empty((len(Z), width), object)
        votes = np.zeros((len(Z), len(judged), LANES), np.int8)
        for g, lane in np.ndindex(classifiers.shape):
            classifier = seeded_clone(self.estimator, (seed + lane) % 2**32)
            classifiers[g, lane] = classifier.fit(Z[g, training, :, lane], rows.y[training])
            votes[g, :, lane] = classifier.predict(Z[g, judged, :, lane])
        return Fitted({"classifiers": classifiers[0]}, votes, error_rates(votes, rows.y[judged]))

    def vote(self, state: Arrays, Z: np.ndarray, reference: np.ndarray | None) -> np.ndarray:
        votes = np.zeros((len(Z), LANES), np.int8)
        for lane, classifier in enumerate(state["classifiers"]):
            votes[:, lane] = classifier.predict(Z[:, :, lane])
        return votes
