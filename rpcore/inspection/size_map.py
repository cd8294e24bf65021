"""Error and instability over B1 and B2, which Liu and Cheng ask about in the paper's discussion."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from rpcore.ensemble.recipe import Recipe
from rpcore.ensemble.threshold import decide
from rpcore.evaluation.result import Evaluation
from rpcore.inspection.ensemble_size import SETTLED, recount, refit
from rpcore.parallel import run_tasks

STEPS = 1, 2, 5, 10, 20, 50, 100, 200, 500, 1000
N_COLUMNS = 5
N_SEEDS = 3
MEASURES = "held-out error", "changed by the seed", "own estimate"


def own_estimate(result: Evaluation) -> float:
    """The error that an ensemble reckons from its training rows, averaged over the splits."""
    wrong = [decide(f.training_shares, f.threshold) != f.training_classes for f in result.folds]
    return float(np.concatenate(wrong).mean())


def steps_around(value: int) -> list[int]:
    """Up to the value, and one step beyond."""
    return [*(s for s in STEPS if s < value), value, *[s for s in STEPS if s > value][:1]]


@dataclass(frozen=True, eq=False)
class SizeMap:
    """Each pair of sizes, on the first round of splits.

    Attributes:
        table: by B2 and B1, the `MEASURES`, and the "mean error" over three seeds. The held-out
            error and the own estimate are those of the analysis's seed.
        current: the analysis's B2 and B1.
    """

    table: pd.DataFrame
    current: tuple[int, int]
    n_held_out: int

    @property
    def answer(self) -> str:
        if self.current not in self.table.index:
            return "The map fills from the smallest B2 upwards."
        now, largest = self.table.loc[self.current], self.table.iloc[-1]
        opening = (
            f"At B1 = {self.current[1]} and B2 = {self.current[0]} the error is "
            f"{now['held-out error']:.1%}, and another seed changes "
            f"{now['changed by the seed']:.1%} of the predictions."
        )
        if largest.name == self.current:
            return opening
        gains = now - largest
        helps = min(gains["held-out error"], gains["mean error"]) > max(
            SETTLED, 2 / self.n_held_out
        )
        return (
            f"{opening} At B1 = {largest.name[1]} and B2 = {largest.name[0]} those are "
            f"{largest['held-out error']:.1%} and {largest['changed by the seed']:.1%}, so a "
            f"larger search {'lowers' if helps else 'does not clearly lower'} the error."
        )


def _cell(results: list[Evaluation]) -> list[float]:
    changed = np.mean([one.predicted != other.predicted for one, other in combinations(results, 2)])
    mean = np.mean([result.error for result in results])
    return [results[0].error, float(changed), own_estimate(results[0]), float(mean)]


def size_maps(
    build: Callable[..., BaseEstimator], recipe: Recipe, like: Evaluation, n_jobs: int | None = None
) -> Iterator[SizeMap]:
    """Yield the map so far, a B2 at a time. Every B1 is a recount of the largest."""
    sizes, cells = steps_around(recipe.n_estimators)[-N_COLUMNS:], {}
    for n_candidates in steps_around(recipe.n_candidates):
        row = replace(recipe, n_candidates=n_candidates, n_estimators=sizes[-1])
        ensembles = [build(row, draw=draw) for draw in range(N_SEEDS)]
        results = run_tasks(lambda ensemble: refit(ensemble, like), ensembles, n_jobs, local=True)
        for size in sizes:
            cells[n_candidates, size] = _cell([recount(result, size) for result in results])
        index = pd.MultiIndex.from_tuples(cells, names=["B2", "B1"])
        table = pd.DataFrame(list(cells.values()), index, [*MEASURES, "mean error"])
        yield SizeMap(table, (recipe.n_candidates, recipe.n_estimators), len(results[0].truth))
