"""Estimate how the predicted probability moves with one variable, from the held-out rows' redraws.

As in accumulated local effects (Apley and Zhu, 2020), a row is compared only with versions of
itself that could have been observed, so that correlated variables give no impossible rows.
"""

import numpy as np
import pandas as pd
from scipy import special, stats

from rpcore.importance.refitted import Redrawn
from rpcore.preparation.encoding import LevelNames, level_name, pooled_levels

KNOTS = 0.025, 0.15, 0.3, 0.5, 0.7, 0.85, 0.975  # quantiles
STRAIGHT = 0.95  # the share of the curve's variance that a line explains


def effect_curve(
    values: np.ndarray, weights: np.ndarray, dtype: LevelNames, found: list[Redrawn]
) -> pd.DataFrame:
    """Fit a linear spline to the changes in the log odds, or a height for each level of a category.

    The result has a row for each knot and class (a position), with the mean `probability` there.
    `slope` is that of the log odds, where they are about straight and there are two classes.
    """
    if dtype is None:
        x = np.where(np.isnan(values), np.nanmedian(values), values)
        knots = np.unique(np.quantile(x, KNOTS, method="inverted_cdf", weights=weights))
        knots = knots if len(knots) > 1 else np.unique([x.min(), x.max()])
        names = [""] * len(knots)
    else:
        levels, x = np.unique(pooled_levels(values), return_inverse=True)
        knots, names = np.arange(len(levels)), [level_name(level, dtype) for level in levels]
    basis = np.transpose([np.interp(x, knots, unit) for unit in np.eye(len(knots))])
    terms = basis[np.hstack([each.donors for each in found])]
    log_odds = np.hstack([each.log_odds for each in found])
    k = log_odds.shape[2]
    weights = weights[np.hstack([each.rows for each in found])]
    roots = np.sqrt(weights)[:, None]
    moves, changes = (np.vstack(roots * (part - part.mean(axis=0))) for part in (terms, log_odds))
    heights = np.linalg.lstsq(moves, changes, rcond=1e-6)[0]
    at_knots = special.expit(log_odds[0] - terms[0] @ heights + heights[:, None])
    probabilities = weights @ at_knots
    probabilities /= probabilities.sum(axis=1, keepdims=True)
    slope = np.nan
    if k == 2 and dtype is None and np.ptp(heights[:, 1]) > 0:
        line = stats.linregress(basis @ knots, basis @ heights[:, 1])
        slope = line.slope if line.rvalue**2 >= STRAIGHT else np.nan
    places = pd.DataFrame({"value": knots.astype(float), "level": names})
    curve = places.merge(pd.Series(range(k), name="class"), how="cross")
    return curve.assign(probability=probabilities.ravel(), slope=slope * (2 * curve["class"] - 1))
