"""Held-out error against the number of variables kept, ranked anew inside each fold."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from rpcore.data.resampling import Split
from rpcore.ensemble.recipe import Recipe
from rpcore.evaluation.fitting import fit_rows, poll
from rpcore.evaluation.holdout import Holdout
from rpcore.evaluation.result import Evaluation, gather
from rpcore.parallel import Progress, run_tasks
from rpcore.variables.ranking import score_variables

COUNTS = 1, 2, 3, 5, 10, 20, 50, 200


@dataclass(frozen=True, eq=False)
class KeptCurve:
    evaluations: dict[int, Evaluation]

    @property
    def table(self) -> pd.DataFrame:
        rows = [(e.error, *e.interval) for e in self.evaluations.values()]
        kept = pd.Index(self.evaluations, name="variables kept")
        return pd.DataFrame(rows, kept, ["error", "interval low", "interval high"])

    @property
    def answer(self) -> str:
        best = min(self.evaluations.values(), key=lambda evaluation: evaluation.error)
        if not best.has_skill:
            return "With no number of variables is the classifier clearly better than guessing."
        standard_error = (best.interval[1] - best.interval[0]) / 4
        errors = self.table["error"]
        fewest = errors.index[errors <= best.error + standard_error][0]
        everything = f"all {errors.index[-1]:,}"
        if fewest == errors.index[-1]:
            return (
                f"No short list does as well as {everything} variables, with {errors[fewest]:.1%} "
                "error."
            )
        amount = "One variable is" if fewest == 1 else f"{fewest} variables are"
        return (
            f"{amount} enough: {errors[fewest]:.1%} error, against {errors.iloc[-1]:.1%} with "
            f"{everything}. That number was picked from this curve, so its error is optimistic."
        )


def _one_split(
    holdout: Holdout, counts: list[int], seed: int, task: tuple[Recipe, Split]
) -> list[tuple[np.ndarray, np.ndarray]]:
    (recipe, (train, test)), data = task, holdout.data
    scores = score_variables(data.X[train], data.y[train], data.subjects[train], seed)
    order = np.argsort(-scores, kind="stable")
    results = []
    for count in counts:
        kept = np.sort(order[:count])
        narrow = data._replace(X=data.X[:, kept], variables=data.variables[kept])
        results.append(poll(fit_rows(recipe.estimator(seed), narrow, train), narrow.table(test)))
    return results


def kept_curve(
    recipes: list[Recipe],
    holdout: Holdout,
    seed: int,
    n_jobs: int | None = None,
    progress: Progress | None = None,
) -> KeptCurve:
    """There is one recipe to a split."""
    p = len(holdout.data.variables)
    counts = [*(count for count in COUNTS if count < p), p]
    tasks = list(zip(recipes, holdout.splits, strict=True))
    by_split = run_tasks(partial(_one_split, holdout, counts, seed), tasks, n_jobs, progress)
    by_count = zip(counts, zip(*by_split, strict=True), strict=True)
    return KeptCurve({count: gather(holdout, list(parts)) for count, parts in by_count})
