"""Simulated data and an ensemble, exactly as the dashboard would show them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

from rpcore.analysis import Analysis
from rpcore.data.bystander import make_bystander
from rpcore.data.dataset import Dataset
from rpcore.data.discussion import make_hennig_viroli, make_kent
from rpcore.data.fresh import fresh_points
from rpcore.data.simulation import simulate
from rpcore.ensemble.recipe import Recipe

PLAIN = Recipe("qda", "gaussian", 2, 50, "none", 100)
_DISCUSSED = {"kent": make_kent, "skewed": make_hennig_viroli, "bystander": make_bystander}


@dataclass(frozen=True)
class Setting:
    """What a lesson computes from, and what its button opens.

    Attributes:
        source: the number of one of the paper's models, "kent", "skewed" or "bystander".
        options: further keywords of its simulator.
        page, view: the dashboard's page, and that page's own controls.
    """

    source: int | str
    n: int
    p: int
    recipe: Recipe = PLAIN
    seed: int = 0
    options: Mapping[str, Any] = field(default_factory=dict)
    page: str = "projections"
    view: Mapping[str, object] = field(default_factory=dict)

    def with_recipe(self, **changes: Any) -> Self:
        return replace(self, recipe=replace(self.recipe, **changes))

    def data(self) -> Dataset:
        keywords = {"n": self.n, "p": self.p, "random_state": self.seed, **self.options}
        if isinstance(self.source, int):
            return simulate(self.source, **keywords)
        return _DISCUSSED[self.source](**keywords)

    def analysis(self) -> Analysis:
        data = self.data()
        as_given: dict[str, Any] = {"normalise": "none", "balance": False}
        return Analysis(
            data,
            self.recipe,
            **as_given,
            test=fresh_points(data),
            n_jobs=-1,
            random_state=self.seed,
        )


def varied(analysis: Analysis, **changes: Any) -> Analysis:
    """The same data, with some of the ensemble's settings changed."""
    return analysis.with_choices(model=replace(analysis.views.recipe(), **changes))
