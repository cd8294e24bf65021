"""Held-out error against B1, over independent ensembles (Fig. 2)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from rpcore.evaluation.assessment import judge, vote
from rpcore.evaluation.fitting import last_step
from rpcore.evaluation.result import Evaluation
from rpcore.parallel import stream_tasks

N_ENSEMBLES = 20
SETTLED = 0.01
LADDER = np.array([1, 2, 3, 5, 7, 10, 15, 20, 30, 50, 70, 100, 150, 200, 300, 500, 700, 1000])


def recount(result: Evaluation, size: int) -> Evaluation:
    """What the ensemble's first `size` voters give, with a threshold of their own."""
    folds = [fold.with_voters(size) for fold in result.folds]
    return judge(result.holdout, folds, result.working_point)


def refit(ensemble: BaseEstimator, like: Evaluation) -> Evaluation:
    """Another ensemble's votes on the first round of the same splits, ready for `recount`."""
    holdout = like.holdout.first_rounds()
    return Evaluation(holdout, vote(ensemble, holdout, 1), like.working_point)


@dataclass(frozen=True, eq=False)
class SizeCurves:
    """Held-out errors at each of the `sizes`.

    Attributes:
        errors: (ensembles, sizes), on the first round of splits.
        headline: those of the analysis's own classifier, on all rounds. Auto has only the last.
        measure: what they are: "error" or "balanced error".
    """

    sizes: np.ndarray
    errors: np.ndarray
    headline: np.ndarray
    measure: str

    @property
    def table(self) -> pd.DataFrame:
        columns = {
            f"mean {self.measure}": self.errors.mean(axis=0),
            "standard deviation": self.errors.std(axis=0, ddof=min(len(self.errors) - 1, 1)),
            "headline": self.headline,
        }
        return pd.DataFrame(columns, pd.Index(self.sizes, name="B1"))

    @property
    def answer(self) -> str:
        mean, name = self.errors.mean(axis=0), self.measure
        if len(mean) == 1:
            return f"One projection has {mean[0]:.1%} {name}. Raise B1 to see if a vote helps."
        unsettled = np.flatnonzero(np.abs(mean - mean[-1]) > SETTLED)
        if not len(unsettled):
            return f"Voting changes little here: the mean {name} stays near {mean[-1]:.1%}."
        settled = self.sizes[unsettled[-1] + 1]
        change = f"from {mean[0]:.1%} with one projection to {mean[-1]:.1%} with {self.sizes[-1]}"
        if settled > 0.6 * self.sizes[-1]:
            return f"The vote may not have settled yet: the mean {name} goes {change}."
        return f"The vote settles by about {settled} projections: the mean {name} goes {change}."


def size_curves(
    ensembles: Sequence[BaseEstimator], headline: Evaluation, n_jobs: int | None = None
) -> Iterator[SizeCurves]:
    """Yield the curves so far, as each ensemble finishes."""
    largest = last_step(ensembles[0]).n_estimators
    sizes = np.r_[LADDER[largest > LADDER], largest]

    def curve(result: Evaluation) -> list[float]:
        return [recount(result, size).judged_error for size in sizes]

    own = np.r_[np.full(len(sizes) - 1, np.nan), headline.judged_error]
    if headline.folds[0].voters:
        own = np.array(curve(headline))
    finished = []
    for errors in stream_tasks(lambda e: curve(refit(e, headline)), ensembles, n_jobs, local=True):
        finished.append(errors)
        yield SizeCurves(sizes, np.array(finished), own, headline.judged_name)
