"""What the exercises' answers are computed and worded with."""

from collections.abc import Callable, Sequence
from typing import Any

import pandas as pd

from rpcore.analysis import Analysis
from rpcore.data.words import listed
from rpcore.inspection.size_map import STEPS
from rpcore.lessons.setting import Setting, varied

Measure = Callable[[Analysis], float]


def vote_error(analysis: Analysis) -> float:
    return analysis.evaluate().error


def starting_error(setting: Setting) -> str:
    return f"At the start, the vote gets {vote_error(setting.analysis()):.1%} wrong."


def sweep(setting: Setting, measure: Measure = vote_error, **tried: Sequence[Any]) -> pd.Series:
    """The measure at each value of one of the recipe's fields."""
    analysis, ((field, values),) = setting.analysis(), tried.items()
    return pd.Series({value: measure(varied(analysis, **{field: value})) for value in values})


def stated(shares: pd.Series, where: str = "at B2 = {}") -> str:
    return listed([f"{share:.1%} {where.format(value)}" for value, share in shares.items()])


def first_below(limit: float, setting: Setting, measure: Measure = vote_error) -> str:
    """The smallest B2 of the dashboard's at which the measure is under the limit."""
    analysis = setting.analysis()
    for n_candidates in STEPS:
        if (share := measure(varied(analysis, n_candidates=n_candidates))) < limit:
            return f"at B2 = {n_candidates} ({share:.1%})"
    return f"at no B2 up to {STEPS[-1]:,}"
