"""A Dataset with everything that the views need to know of it."""

from dataclasses import dataclass
from typing import Self

import pandas as pd

from rpcore.data.dataset import Dataset
from rpcore.data.examples import published_errors
from rpcore.data.labelled import Labelled, labelled
from rpcore.data.origin import Origin
from rpcore.evaluation.holdout import Holdout


@dataclass(frozen=True, eq=False)
class Problem:
    origin: Origin
    dataset: Dataset
    data: Labelled  # the dataset's own rows
    holdout: Holdout  # fresh points for a simulated model, otherwise folds

    @classmethod
    def pose(cls, origin: Origin, seed: int, dataset: Dataset | None = None) -> Self:
        dataset = dataset or origin.load()
        X, y, groups = dataset.X, dataset.y, dataset.groups
        if not origin.is_simulated:
            holdout = Holdout.cross_validation(X, y, groups, seed)
            return cls(origin, dataset, holdout.data, holdout)
        fresh = origin.fresh().load()
        holdout = Holdout.fresh(X, y, fresh.X, fresh.y, random_state=seed)
        return cls(origin, dataset, labelled(X, y, groups), holdout)

    @property
    def class_counts(self) -> pd.Series:
        return pd.Series(self.data.y).value_counts().sort_index().set_axis(self.data.classes)

    def published(self) -> pd.DataFrame:
        """The paper's rows for these data, at each n that it tried. Empty if there are none."""
        keywords = dict(self.origin.keywords)
        name = keywords.get("name")
        if self.origin.function == "simulate" and (keywords["p"], keywords["prior"]) == (100, 0.5):
            name = f"model_{keywords['model']}"
        table = published_errors()
        return table[table["data"] == name]
