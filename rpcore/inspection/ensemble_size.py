"""Held-out error against B1, over independent ensembles (Fig. 2)."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from rpcore.ensemble.threshold import best_threshold, decide, mistake_weights
from rpcore.evaluation.assessment import vote
from rpcore.evaluation.fitting import last_step
from rpcore.evaluation.holdout import Holdout
from rpcore.parallel import stream_tasks

N_ENSEMBLES = 20
SETTLED = 0.01
LADDER = np.array([1, 2, 3, 5, 7, 10, 15, *range(20, 100, 10), *range(100, 2001, 25)])


@dataclass(frozen=True, eq=False)
class SizeCurves:
    sizes: np.ndarray
    errors: np.ndarray  # (ensembles, sizes)

    def up_to(self, n_voters: int) -> "SizeCurves":
        kept = self.sizes <= n_voters
        return SizeCurves(self.sizes[kept], self.errors[:, kept])

    @property
    def table(self) -> pd.DataFrame:
        spread = self.errors.std(axis=0, ddof=min(len(self.errors) - 1, 1))
        columns = {"mean error": self.errors.mean(axis=0), "standard deviation": spread}
        return pd.DataFrame(columns, pd.Index(self.sizes, name="B1"))

    @property
    def answer(self) -> str:
        mean = self.errors.mean(axis=0)
        if len(mean) == 1:
            return f"One projection alone has {mean[0]:.1%} error. Raise B1 to see if a vote helps."
        unsettled = np.flatnonzero(np.abs(mean - mean[-1]) > SETTLED)
        if not len(unsettled):
            return (
                f"Voting changes little here: the mean error stays near {mean[-1]:.1%} at every "
                "size."
            )
        settled = self.sizes[unsettled[-1] + 1]
        change = f"from {mean[0]:.1%} with one projection to {mean[-1]:.1%} with {self.sizes[-1]}"
        if settled > 0.6 * self.sizes[-1]:
            return (
                "The vote may not have settled yet, so try a larger B1: the mean error goes "
                f"{change}."
            )
        return f"The vote settles by about {settled} projections: the mean error goes {change}."


def _running_shares(votes: np.ndarray, n_classes: int, sizes: np.ndarray) -> np.ndarray:
    """(sizes, rows, classes)"""
    starts = np.r_[0, sizes[:-1]]
    votes = votes[:, : sizes[-1]]
    counts = [np.add.reduceat(votes == r, starts, axis=1, dtype=np.int32) for r in range(n_classes)]
    return (np.cumsum(counts, axis=2) / sizes).T


def _one_ensemble(holdout: Holdout, sizes: np.ndarray, ensemble: BaseEstimator) -> np.ndarray:
    k, mistakes = len(holdout.data.classes), np.zeros(len(sizes))
    for fold, (_, test) in zip(vote(ensemble, holdout, 1), holdout.splits, strict=True):
        y, truth = fold.training_classes, holdout.data.y[test]
        training, held_out = (_running_shares(votes, k, sizes) for votes in fold.voters or ())
        for i in range(len(sizes)):
            threshold = best_threshold(training[i], y, mistake_weights(y, k))
            mistakes[i] += np.count_nonzero(decide(held_out[i], threshold) != truth)
    return mistakes / len(holdout.held_out)


def size_curves(
    ensembles: list[BaseEstimator], holdout: Holdout, n_jobs: int | None = None
) -> Iterator[SizeCurves]:
    """Yield the curves so far, as each ensemble finishes. Each size gets its own threshold."""
    largest = last_step(ensembles[0]).n_estimators
    sizes = np.r_[LADDER[largest > LADDER], largest]
    finished = []
    for errors in stream_tasks(
        partial(_one_ensemble, holdout, sizes), ensembles, n_jobs, local=True
    ):
        finished.append(errors)
        yield SizeCurves(sizes, np.array(finished))
