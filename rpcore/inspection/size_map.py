"""Error and instability over B1 and B2, which Liu and Cheng ask about in the paper's discussion."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import combinations, product

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from rpcore.ensemble.recipe import Recipe
from rpcore.ensemble.threshold import decide
from rpcore.evaluation.assessment import judge
from rpcore.evaluation.cross_validation import FoldVotes, vote_at_each_budget
from rpcore.evaluation.result import Evaluation
from rpcore.inspection.ensemble_size import SETTLED
from rpcore.inspection.measure import error_of
from rpcore.parallel import Progress, run_tasks

STEPS = 1, 2, 5, 10, 20, 50, 100, 200, 500, 1000
N_COLUMNS = 5
N_SEEDS = 3


def own_estimate(result: Evaluation, votes: list[FoldVotes] | None = None) -> float:
    """The judged error that an ensemble reckons from its training rows, over all splits.

    Args:
        votes: the splits' own, if a working point has put other rows in the training rows' place.
    """
    pairs = list(zip(votes or result.folds, result.folds, strict=True))
    called = np.concatenate([decide(own.training_shares, used.threshold) for own, used in pairs])
    truth = np.concatenate([own.training_classes for own, _ in pairs])
    return float(error_of(called != truth, truth, result.is_judged_balanced))


def steps_around(value: int) -> list[int]:
    """Up to the value, and one step beyond."""
    return [*(s for s in STEPS if s < value), value, *[s for s in STEPS if s > value][:1]]


@dataclass(frozen=True, eq=False)
class SizeMap:
    """Each pair of sizes.

    Attributes:
        table: by B2 and B1, the held-out error, the share of predictions "changed by the seed",
            the "own estimate", and the mean error over three seeds. The held-out error and the own
            estimate are what the analysis gives at those sizes. The other two seeds are fitted to
            one round of folds.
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
        now, largest = self.table.loc[self.current], self.table.iloc[-1]
        held_out, mean = f"held-out {self.measure}", f"mean {self.measure}"
        opening = (
            f"At B1 = {self.current[1]} and B2 = {self.current[0]} the {self.measure} is "
            f"{now[held_out]:.1%}, and another seed changes "
            f"{now['changed by the seed']:.1%} of the predictions."
        )
        if largest.name == self.current:
            return opening
        gains = now - largest
        helps = min(gains[held_out], gains[mean]) > max(SETTLED, 2 * self.one_mistake)
        return (
            f"{opening} At B1 = {largest.name[1]} and B2 = {largest.name[0]} those are "
            f"{largest[held_out]:.1%} and {largest['changed by the seed']:.1%}, so a "
            f"larger search {'lowers' if helps else 'does not clearly lower'} the {self.measure}."
        )


def _cell(seeds: list[list[FoldVotes]], like: Evaluation) -> list[float]:
    results = [judge(like.holdout, votes, like.working_point) for votes in seeds]
    first_round = [result.predicted[: len(results[-1].truth)] for result in results]
    changed = np.mean([one != other for one, other in combinations(first_round, 2)])
    mean = np.mean([result.judged_error for result in results])
    return [
        results[0].judged_error,
        float(changed),
        own_estimate(results[0], seeds[0]),
        float(mean),
    ]


def size_map(
    build: Callable[..., BaseEstimator],
    recipe: Recipe,
    like: Evaluation,
    n_jobs: int | None = None,
    progress: Progress | None = None,
) -> SizeMap:
    """For each seed and split, the search of the largest sizes holds those of all smaller ones."""
    sizes, budgets = (
        steps_around(recipe.n_estimators)[-N_COLUMNS:],
        steps_around(recipe.n_candidates),
    )
    largest = replace(recipe, n_candidates=budgets[-1], n_estimators=sizes[-1])
    holdout = like.holdout

    def search(task: tuple[int, int]) -> list[FoldVotes]:
        return vote_at_each_budget(build(largest, draw=task[0]), holdout, task[1], budgets)

    tasks = [(0, number) for number in range(len(holdout.splits))]
    tasks += product(range(1, N_SEEDS), range(holdout.round_size))
    votes = dict(zip(tasks, run_tasks(search, tasks, n_jobs, progress, local=True), strict=True))
    cells = {}
    for row, budget in enumerate(budgets):
        folds = [[v[row] for (draw, _), v in votes.items() if draw == d] for d in range(N_SEEDS)]
        for size in sizes:
            cells[budget, size] = _cell([[f.with_voters(size) for f in of] for of in folds], like)
    index = pd.MultiIndex.from_tuples(cells, names=["B2", "B1"])
    name = like.judged_name
    columns = [f"held-out {name}", "changed by the seed", "own estimate", f"mean {name}"]
    table = pd.DataFrame(list(cells.values()), index, columns)
    weight = like.balancing_weights.max() if like.is_judged_balanced else 1 / len(like.truth)
    one_mistake = weight * like.repeats
    return SizeMap(table, (recipe.n_candidates, recipe.n_estimators), float(one_mistake), name)
