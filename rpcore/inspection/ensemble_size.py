"""Held-out error against B1, over independent ensembles (Fig. 2)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from rpcore.evaluation.assessment import judge, vote
from rpcore.evaluation.fitting import last_step
from rpcore.evaluation.result import Evaluation
from rpcore.parallel import stream_tasks

FEWEST_ENSEMBLES, MOST_ENSEMBLES = 5, 20
SETTLED = 0.01
LADDER = np.array([1, 2, 3, 5, 7, 10, 15, 20, 30, 50, 70, 100, 150, 200, 300, 500, 700, 1000])


def recount(result: Evaluation, size: int) -> Evaluation:
    """What the ensemble's first `size` voters give, with a threshold of their own."""
    folds = [fold.with_voters(size) for fold in result.folds]
    return judge(result.holdout, folds, result.working_point)


def n_ensembles(headline: Evaluation) -> int:
    """Fewer where each is fitted to several rounds of folds."""
    return max(MOST_ENSEMBLES // headline.holdout.n_rounds, FEWEST_ENSEMBLES)


@dataclass(frozen=True, eq=False)
class SizeCurves:
    """Held-out errors at each of the `sizes`.

    Attributes:
        errors: (ensembles, sizes).
        headline: those of the analysis's own classifier. Auto has only the last.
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
    def settled(self) -> int | None:
        """The size from which the mean stays within a point of its end, unless that is late."""
        mean = self.errors.mean(axis=0)
        unsettled = np.flatnonzero(np.abs(mean - mean[-1]) > SETTLED)
        size = int(self.sizes[unsettled.max(initial=-1) + 1])
        return size if size <= max(0.6 * self.sizes[-1], 1) else None

    @property
    def answer(self) -> str:
        mean, settled = self.errors.mean(axis=0), self.settled
        name = f"mean {self.measure} of {len(self.errors)} ensembles"
        if len(self.errors) == 1:
            name = self.measure
        if len(mean) == 1:
            return f"With one projection, the {name} is {mean[0]:.1%}. Raise B1 to take a vote."
        if settled == 1:
            return f"Voting changes little here: the {name} stays near {mean[-1]:.1%}."
        change = f"from {mean[0]:.1%} with one projection to {mean[-1]:.1%} with {self.sizes[-1]}"
        if settled is None:
            return f"The vote may not have settled yet: the {name} goes {change}."
        return f"The vote settles by about {settled} projections: the {name} goes {change}."


def size_curves(
    ensembles: Sequence[BaseEstimator], headline: Evaluation, n_jobs: int | None = None
) -> Iterator[SizeCurves]:
    """Yield the curves so far, as each ensemble finishes. The first is the headline's, if any."""
    largest, holdout = last_step(ensembles[0]).n_estimators, headline.holdout
    sizes = np.r_[LADDER[largest > LADDER], largest]

    def curve(result: Evaluation) -> list[float]:
        return [recount(result, size).judged_error for size in sizes]

    def refit(ensemble: BaseEstimator) -> list[float]:
        return curve(Evaluation(holdout, vote(ensemble, holdout, 1), headline.working_point))

    known = [curve(headline)] if headline.folds[0].voters else []
    own = np.array(known[0] if known else [*[np.nan] * (len(sizes) - 1), headline.judged_error])
    finished = []
    for errors in chain(known, stream_tasks(refit, ensembles[len(known) :], n_jobs, local=True)):
        finished.append(errors)
        yield SizeCurves(sizes, np.array(finished), own, headline.judged_name)
