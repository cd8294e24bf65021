"""The fitted ensemble's own ranking of the variables, beside what chance gives."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rpcore.evaluation.fitting import fit_rows
from rpcore.evaluation.holdout import Holdout
from rpcore.parallel import Progress, run_tasks

SHUFFLES = 3


@dataclass(frozen=True, eq=False)
class Importances:
    values: pd.Series  # best first
    chance: float  # the highest that any variable reached with shuffled labels
    keeps_all: bool  # d = p

    @property
    def answer(self) -> str:
        above = self.values.index[self.values > self.chance]
        if self.keeps_all:
            return (
                "The selected projections keep all dimensions, so they single nothing out. Lower d."
            )
        if not len(above):
            return (
                "No variable stands out in the selected projections more than chance can make it."
            )
        names = ", ".join(map(str, above[:3])) + (
            f" and {len(above) - 3} more" if len(above) > 3 else ""
        )
        return f"The selected projections lean on {names}, more than with shuffled labels."


@dataclass(frozen=True, eq=False)
class NullImportances:
    """One ensemble fitted to the real labels, and a few fitted to shuffled ones."""

    variables: pd.Index
    models: list[Any]

    def importances(self, measure: str = "default") -> Importances:
        real, *shuffled = (model[-1].importances(measure) for model in self.models)
        values = pd.Series(real, self.variables.rename("variable"), name="importance")
        keeps_all = self.models[0][-1].n_components_ == len(real)
        chance = float(np.max([real, *shuffled] if keeps_all else shuffled))
        return Importances(values.sort_values(ascending=False, kind="stable"), chance, keeps_all)


def fit_null_importances(
    build: Callable[..., Any],
    holdout: Holdout,
    n_jobs: int | None = None,
    progress: Progress | None = None,
) -> NullImportances:
    def fit(shuffle: int) -> Any:
        table = holdout.shuffled(shuffle) if shuffle else holdout
        return fit_rows(build(draw=shuffle), table, np.arange(len(table.data.y)))

    models = run_tasks(fit, range(1 + SHUFFLES), n_jobs, progress, local=True)
    return NullImportances(holdout.data.variables, models)
