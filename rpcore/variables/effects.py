"""Estimate how much each variable differs, and in which class it is higher."""

import numpy as np
import pandas as pd
from scipy import stats

from rpcore.variables.design import RANK_TOLERANCE, group_means
from rpcore.variables.linear_model import FTest, fill_missing
from rpcore.variables.single_tests import SingleTests

CONFIDENCE = 0.95
VALUES_TO_A_TERM = 3  # of the model with surrogate variables


def _class_effects(values: np.ndarray, test: FTest) -> pd.DataFrame:
    """Find each column's highest class, and its effect and interval under the model of `test`.

    With two classes the effect is the second's mean less the first's. With more it is the highest
    class's less the average of the others'. It is NaN where one side has no value.
    """
    design, columns = test.design, np.arange(values.shape[1])
    own = np.diag(design.class_weights @ design.indicators)  # 0 for a confounded class
    is_compared = (own > RANK_TOLERANCE)[:, None]
    weights = design.class_weights / np.where(is_compared, own[:, None], np.inf)
    against_rest = weights @ fill_missing(values, design.residuals)
    counts, sizes = design.indicators.T @ ~np.isnan(values), design.indicators.sum(axis=0)
    highest = np.where((counts > 0) & is_compared, against_rest, -np.inf).argmax(axis=0)
    named = np.ones_like(highest) if len(sizes) == 2 else highest
    inside = counts[named, columns]
    outside = counts.sum(axis=0) - inside
    is_known = (inside > 0) & (outside > 0) & np.isfinite(test.total)
    if_complete = 1 / sizes[named] + 1 / (sizes.sum() - sizes[named])
    variance = np.where(is_known, test.variances, np.nan) * (weights**2).sum(axis=1)[named]
    variance *= (1 / inside.clip(1) + 1 / outside.clip(1)) / if_complete
    df, which = np.unique(test.df, return_inverse=True)
    margin = stats.t.isf((1 - CONFIDENCE) / 2, df)[which] * np.sqrt(variance)
    effect = np.where(is_known, against_rest[named, columns], np.nan)
    interval = {"effect_low": effect - margin, "effect_high": effect + margin}
    return pd.DataFrame({"higher_in": highest, "effect": effect} | interval)


def effects(single: SingleTests, by_detection: np.ndarray, rates: np.ndarray) -> pd.DataFrame:
    """Return each tested variable's effect, its highest class (a position) and its own AUC.

    For the amounts that differ `by_detection`, a non-detect counts as half the minimum. Any other
    variable without an effect is higher in the class with the highest of the detection `rates`.
    """
    measurements, (plain,) = single.measurements, single.tests["mean"]
    design, (test,) = measurements.design, single.tests.get("mean given factors", [plain])
    table = _class_effects(measurements.values, test)
    # Surrogate variables that are fitted to a handful of values give effects of any size.
    n_terms = len(design.y) - test.design.residual_df
    is_thin = (test.observed < 1) & (test.observed * len(design.y) < VALUES_TO_A_TERM * n_terms)
    if test is not plain and is_thin.any():
        table.update(_class_effects(measurements.values, plain)[is_thin])
    if len(incomplete := single.incomplete):
        is_replaced = table["effect"].isna().to_numpy() | by_detection & measurements.is_log2
        other = pd.DataFrame({"higher_in": rates[:, incomplete].argmax(axis=0)})
        if measurements.is_log2:
            other = _class_effects(measurements.floored[:, incomplete], *single.tests["detection"])
        table.update(other.set_axis(incomplete)[is_replaced[incomplete]])
    # The Mann–Whitney statistic: how often a unit of that class has a larger value than another.
    highest = table["higher_in"].to_numpy()
    mean_ranks = group_means(single.ranks, design.y)[highest, table.index].astype(float)
    others = 1 - design.indicators.mean(axis=0)[highest]
    return table.assign(auc=(0.5 + mean_ranks / (2 * others)).round(6).clip(0, 1))
