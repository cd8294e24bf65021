"""What several lessons measure of an ensemble on fresh points, and the words for the result."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from rpcore.analysis import Analysis
from rpcore.data.words import listed
from rpcore.figures.lessons import Exhibit, bars
from rpcore.inspection.ensemble_size import STEPS
from rpcore.inspection.measure import TIE
from rpcore.lessons.lesson import Setting

Measure = Callable[[Analysis], float]


def varied(analysis: Analysis, **changes: Any) -> Analysis:
    """Keep the data, and change some of the ensemble's settings."""
    return analysis.with_choices(model=replace(analysis.views.recipe(), **changes))


def vote_error(analysis: Analysis, **changes: Any) -> float:
    """Return the whole vote's error, with any changes to the ensemble."""
    return varied(analysis, **changes).evaluate().error


def winners_errors(analysis: Analysis) -> tuple[np.ndarray, np.ndarray]:
    """Return each winner's error on the fresh points, and its estimate from the training rows."""
    result = analysis.evaluate()
    (fold,) = result.folds
    assert fold.voters is not None
    training, fresh = fold.voters
    wrong = fresh != result.truth[:, None], training != fold.training_classes[:, None]
    return wrong[0].mean(axis=0), wrong[1].mean(axis=0)


def best_single_error(analysis: Analysis) -> float:
    """Return the error of the one candidate that the training rows like best."""
    fresh, estimated = winners_errors(analysis)
    return float(fresh[estimated.argmin()])


def sweep(setting: Setting, measure: Measure = vote_error, **tried: Sequence[Any]) -> pd.Series:
    """Take the measure at each value of one of the recipe's fields."""
    analysis, ((field, values),) = setting.analysis(), tried.items()
    return pd.Series({value: measure(varied(analysis, **{field: value})) for value in values})


def error_bars(
    analysis: Analysis, errors: Mapping[str, float], published_percent: pd.Series | None = None
) -> Exhibit:
    """Draw methods' errors between guessing and the Bayes risk, with any that were published."""
    table = pd.DataFrame({"held-out error": errors}, list(errors))
    if published_percent is not None:
        table["published"] = published_percent / 100
    return bars(table, analysis.plan.holdout.majority_error, analysis.data.bayes_risk)


def by_change(before: float, after: float, lower: str, same: str, higher: str) -> str:
    """Pick the words that fit the change, so that a sentence is true at every setting."""
    return same if abs(after - before) < TIE else lower if after < before else higher


def stated(shares: pd.Series, where: str = "at B2 = {}") -> str:
    """List the results of a `sweep` in words."""
    return listed([f"{share:.1%} {where.format(value)}" for value, share in shares.items()])


def first_below(limit: float, setting: Setting, measure: Measure = vote_error) -> str:
    """Name the smallest B2 of the dashboard's at which the measure is under the limit."""
    analysis = setting.analysis()
    for n_candidates in STEPS:
        if (share := measure(varied(analysis, n_candidates=n_candidates))) < limit:
            return f"at B2 = {n_candidates} ({share:.1%})"
    return f"at no B2 up to {STEPS[-1]:,}"
