"""The kinds of result that a lesson can show. `rpcore.figures.lesson_figure` draws any of them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Self, TypeAlias

import numpy as np
import pandas as pd

from rpcore.analysis import Analysis
from rpcore.inspection.distances import Distortion
from rpcore.inspection.gallery import BlockView


@dataclass(frozen=True, eq=False)
class Bars:
    """Methods' errors on fresh points, with those that were published."""

    errors: pd.Series
    published: pd.Series
    majority_error: float
    bayes_risk: float | None

    @classmethod
    def of(
        cls,
        analysis: Analysis,
        errors: Mapping[str, float],
        published_percent: Mapping[str, float] | None = None,
    ) -> Self:
        published = pd.Series(published_percent, dtype=float).reindex(list(errors)) / 100
        levels = analysis.plan.holdout.majority_error, analysis.data.bayes_risk
        return cls(pd.Series(errors), published, *levels)

    @property
    def table(self) -> pd.DataFrame:
        table = pd.DataFrame({"held-out error": self.errors, "published": self.published})
        return table.dropna(axis=1, how="all").rename_axis("method")


@dataclass(frozen=True, eq=False)
class Panels:
    """Plots side by side. Each is a table of shares, whose index runs across and is named.

    Attributes:
        tables: by title.
        references: the columns that are drawn as grey lines.
        marks: by title, named positions for upright lines.
        kind: "log" or "linear" for curves, or "points".
    """

    tables: Mapping[str, pd.DataFrame]
    y_title: str
    kind: str = "log"
    references: tuple[str, ...] = ()
    marks: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    is_one_scale: bool = True

    @property
    def table(self) -> pd.DataFrame:
        return pd.concat(self.tables, names=["panel"])


@dataclass(frozen=True, eq=False)
class Planes:
    """Blocks of Fig. 1, and one whose random plane can be turned into its winner's."""

    blocks: list[BlockView]
    classes: np.ndarray
    turned: BlockView | None = None

    @property
    def table(self) -> pd.DataFrame:
        errors = {
            (block.title, kind): (plane.held_out_error, plane.estimated_error)
            for block in self.blocks
            for kind, plane in (("random", block.first), ("best", block.winner))
        }
        table = pd.DataFrame(errors, ["held-out error", "estimated error"]).T
        return table.rename_axis(["block", "projection"])


@dataclass(frozen=True, eq=False)
class BothAnswers:
    """What adds and what differs: the tables of `Analysis.importance` and `Analysis.variables`."""

    importance: pd.DataFrame
    ranking: pd.DataFrame

    @property
    def table(self) -> pd.DataFrame:
        return self.importance.join(self.ranking[["score", "selected"]])


Exhibit: TypeAlias = Bars | BothAnswers | Panels | Planes | Distortion
