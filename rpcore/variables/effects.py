"""How much each variable differs, and in which class it is higher."""

import numpy as np
from scipy import stats

from rpcore.variables.design import NEGLIGIBLE, Design, group_means
from rpcore.variables.linear_model import FTest, fill_gaps

CONFIDENCE = 0.95


def class_effects(values: np.ndarray, test: FTest) -> dict[str, np.ndarray]:
    """The highest class and the effect with its interval, under the model of `test`.

    With two classes the effect is the second's mean less the first's. With more it is the highest
    class's less the average of the others'. It is NaN where one side has no value.
    """
    design, columns = test.design, np.arange(values.shape[1])
    weights, n_classes = design.class_weights, design.indicators.shape[1]
    own = np.diag(weights @ design.indicators)  # 0 for a class that the covariates fix
    weights = weights / np.where(own > NEGLIGIBLE, own, np.inf)[:, None]
    against_rest = weights @ fill_gaps(values, design.errors)
    counts, sizes = design.indicators.T @ ~np.isnan(values), design.indicators.sum(axis=0)
    highest = np.where((counts > 0) & (own > NEGLIGIBLE)[:, None], against_rest, -np.inf).argmax(0)
    named = np.ones_like(highest) if n_classes == 2 else highest
    inside = counts[named, columns]
    outside = counts.sum(axis=0) - inside
    is_known = (inside > 0) & (outside > 0) & np.isfinite(test.total)
    cost_of_gaps = (1 / inside.clip(1) + 1 / outside.clip(1)) / (
        1 / sizes[named] + 1 / (sizes.sum() - sizes[named])
    )
    variance = np.where(is_known, test.variances, np.nan) * (weights**2).sum(axis=1)[named]
    freedoms, which = np.unique(test.freedom, return_inverse=True)
    margin = stats.t.isf((1 - CONFIDENCE) / 2, freedoms)[which] * np.sqrt(variance * cost_of_gaps)
    effect = np.where(is_known, against_rest[named, columns], np.nan)
    return {
        "higher_in": highest,
        "effect": effect,
        "effect_low": effect - margin,
        "effect_high": effect + margin,
    }


def own_auc(ranks: np.ndarray, design: Design, highest: np.ndarray) -> np.ndarray:
    """The chance that a unit of the `highest` class has a larger value than a unit of another."""
    mean_ranks = group_means(ranks, design.y)[highest, np.arange(len(highest))].astype(float)
    share = design.indicators.mean(axis=0)[highest]
    return (0.5 + mean_ranks / (2 * (1 - share))).round(6).clip(0, 1)
