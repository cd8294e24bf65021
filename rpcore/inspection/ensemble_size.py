"""How the held-out error depends on B1 (the paper's Fig. 2), and on B1 and B2 together.

Liu and Cheng ask for the latter, with the ensemble's instability, in the paper's discussion.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, combinations, product

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from rpcore.ensemble.recipe import Recipe
from rpcore.evaluation.assessment import judge, vote
from rpcore.evaluation.cross_validation import FoldVotes, vote_at_each_budget
from rpcore.evaluation.fitting import last_step
from rpcore.evaluation.result import Evaluation
from rpcore.inspection.measure import training_estimate
from rpcore.parallel import Progress, run_tasks, stream_tasks

FEWEST_ENSEMBLES, MOST_ENSEMBLES = 5, 20
SETTLED = 0.01  # a change in the error that is too small to matter
CURVE_SIZES = np.array([1, 2, 3, 5, 7, 10, 15, 20, 30, 50, 70, 100, 150, 200, 300, 500, 700, 1000])
STEPS = 1, 2, 5, 10, 20, 50, 100, 200, 500, 1000  # of B1 and B2 on the map
N_COLUMNS, N_SEEDS = 5, 3
CHANGED, ESTIMATE = "predictions changed by the seed", "training estimate"


def n_ensembles(headline: Evaluation) -> int:
    """Return how many ensembles Fig. 2 averages: fewer where the folds are repeated."""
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
        """The sentence that says whether more voters would change the error."""
        mean, settled = self.errors.mean(axis=0), self.settled
        count = len(self.errors)
        name = f"mean {self.measure} of {count} ensembles" if count > 1 else self.measure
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
    sizes = np.r_[CURVE_SIZES[largest > CURVE_SIZES], largest]

    def curve(folds: list[FoldVotes]) -> list[float]:
        smaller = ([fold.with_voters(size) for fold in folds] for size in sizes)
        return [judge(holdout, each, headline.working_point).judged_error for each in smaller]

    def refit(ensemble: BaseEstimator) -> list[float]:
        return curve(vote(ensemble, holdout, 1))

    known = [curve(headline.folds)] if headline.folds[0].voters else []
    own = np.array(known[0] if known else [*[np.nan] * (len(sizes) - 1), headline.judged_error])
    finished = []
    for errors in chain(known, stream_tasks(refit, ensembles[len(known) :], n_jobs, local=True)):
        finished.append(errors)
        yield SizeCurves(sizes, np.array(finished), own, headline.judged_name)


def _steps_around(value: int) -> list[int]:
    """Return the steps up to the value, and one beyond."""
    return [*(s for s in STEPS if s < value), value, *[s for s in STEPS if s > value][:1]]


@dataclass(frozen=True, eq=False)
class SizeMap:
    """What each pair of B1 and B2 gives.

    Attributes:
        table: by B2 and B1, the held-out error, the share of predictions that another seed changes,
            the error estimated from the training rows, and the mean error over three seeds. The
            first and third are what the analysis gives at those sizes. The other two seeds are
            fitted to one round of folds.
        current: the analysis's B2 and B1.
        one_mistake: the most that one held-out sample adds to an error.
        measure: what the errors are, and are called in the table: "error" or "balanced error".
    """

    table: pd.DataFrame
    current: tuple[int, int]
    one_mistake: float
    measure: str

    @property
    def answer(self) -> str:
        """The sentence that says whether a larger search would lower the error."""
        now, largest = self.table.loc[self.current], self.table.iloc[-1]
        held_out, mean = f"held-out {self.measure}", f"mean {self.measure}"
        opening = (
            f"At B1 = {self.current[1]} and B2 = {self.current[0]} the {self.measure} is "
            f"{now[held_out]:.1%}, and another seed changes {now[CHANGED]:.1%} of the predictions."
        )
        if largest.name == self.current:
            return opening
        helps = (now - largest)[[held_out, mean]].min() > max(SETTLED, 2 * self.one_mistake)
        return (
            f"{opening} At B1 = {largest.name[1]} and B2 = {largest.name[0]} those are "
            f"{largest[held_out]:.1%} and {largest[CHANGED]:.1%}, so a larger search "
            f"{'lowers' if helps else 'does not clearly lower'} the {self.measure}."
        )


def _cell(seeds: list[list[FoldVotes]], size: int, like: Evaluation) -> list[float]:
    """Compute one row of `SizeMap.table` from each seed's votes on its splits."""
    seeds = [[fold.with_voters(size) for fold in folds] for folds in seeds]
    results = [judge(like.holdout, folds, like.working_point) for folds in seeds]
    first_round = [result.predicted[: len(results[-1].truth)] for result in results]
    changed = float(np.mean([one != other for one, other in combinations(first_round, 2)]))
    errors = [result.judged_error for result in results]
    return [errors[0], changed, training_estimate(results[0], seeds[0]), float(np.mean(errors))]


def size_map(
    build: Callable[..., BaseEstimator],
    recipe: Recipe,
    like: Evaluation,
    n_jobs: int | None = None,
    progress: Progress | None = None,
) -> SizeMap:
    """Search once for each seed and split: the largest sizes' search holds all smaller ones."""
    sizes, holdout = _steps_around(recipe.n_estimators)[-N_COLUMNS:], like.holdout
    budgets = _steps_around(recipe.n_candidates)
    largest = replace(recipe, n_candidates=budgets[-1], n_estimators=sizes[-1])

    def search(task: tuple[int, int]) -> list[FoldVotes]:
        return vote_at_each_budget(build(largest, draw=task[0]), holdout, task[1], budgets)

    tasks = [(0, number) for number in range(len(holdout.splits))]
    tasks += product(range(1, N_SEEDS), range(holdout.round_size))
    votes = dict(zip(tasks, run_tasks(search, tasks, n_jobs, progress, local=True), strict=True))
    cells: dict[tuple[int, int], list[float]] = {}
    for row, budget in enumerate(budgets):
        seeds = [[v[row] for (draw, _), v in votes.items() if draw == s] for s in range(N_SEEDS)]
        cells |= {(budget, size): _cell(seeds, size, like) for size in sizes}
    name = like.judged_name
    columns = [f"held-out {name}", CHANGED, ESTIMATE, f"mean {name}"]
    table = pd.DataFrame(cells, columns).T.rename_axis(["B2", "B1"])
    weight = like.balancing_weights.max() if like.is_judged_balanced else 1 / len(like.truth)
    return SizeMap(table, (recipe.n_candidates, recipe.n_estimators), weight * like.repeats, name)
