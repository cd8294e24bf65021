"""The method that the dashboard or the command line was asked for."""

from dataclasses import dataclass, replace
from typing import Any

from rpcore.ensemble.auto import AutoRPClassifier, auto_seconds
from rpcore.ensemble.recipe import Recipe
from rpcore.evaluation.holdout import Holdout


@dataclass(frozen=True)
class Settings:
    """One ensemble's recipe, or None for Auto, with the seed."""

    recipe: Recipe | None
    seed: int = 0

    def estimator(self, n_jobs: int | None = None) -> Any:
        if self.recipe is None:
            return AutoRPClassifier(n_jobs, self.seed)
        return self.recipe.estimator(self.seed, n_jobs)

    def describe(self) -> str:
        return "Auto" if self.recipe is None else self.recipe.describe()

    @property
    def n_estimators(self) -> int:
        return 0 if self.recipe is None else self.recipe.n_estimators

    def of_any_size(self) -> "Settings":
        """The same but for B1: a larger ensemble contains every smaller one."""
        return replace(self, recipe=self.recipe and replace(self.recipe, n_estimators=0))

    def seconds(self, holdout: Holdout) -> float:
        """Roughly how long one core takes over all the splits."""
        (train, test), p = holdout.splits[0], holdout.data.X.shape[1]
        estimate = auto_seconds if self.recipe is None else self.recipe.seconds
        return len(holdout.splits) * estimate(len(train), p, len(test))
