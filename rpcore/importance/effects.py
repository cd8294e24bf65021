"""How the predicted probability moves with one variable, from the held-out rows' redraws.

As in accumulated local effects (Apley and Zhu, 2020), a row is compared only with versions of
itself that could have been observed, so that correlated variables give no impossible rows.
"""

import numpy as np
import pandas as pd
from scipy import special

from rpcore.importance.conditional import Redrawn
from rpcore.preparation.encoding import level_name, pooled_levels

KNOTS = 0.025, 0.15, 0.3, 0.5, 0.7, 0.85, 0.975  # quantiles
STRAIGHT = 0.95  # the share of the curve's variance that a line explains


def _basis(
    values: np.ndarray, dtype: pd.CategoricalDtype | None
) -> tuple[np.ndarray, np.ndarray, list[str]]:
    """Indicators of a category or a linear spline of a number, with their places and names."""
    if dtype is not None:
        places, codes = np.unique(pooled_levels(values), return_inverse=True)
        names = [level_name(level, dtype) for level in places]
        return np.eye(len(places))[codes], np.arange(len(places)), names
    filled = np.where(np.isnan(values), np.nanmedian(values), values)
    places = np.unique(np.quantile(filled, KNOTS, method="nearest"))
    places = places if len(places) > 1 else np.unique([filled.min(), filled.max()])
    basis = np.transpose([np.interp(filled, places, unit) for unit in np.eye(len(places))])
    return basis, places, [""] * len(places)


def effect_curve(
    values: np.ndarray, dtype: pd.CategoricalDtype | None, found: list[Redrawn]
) -> pd.DataFrame:
    """A row for each knot and class (a position), with the mean `probability` there.

    `slope` is that of the log odds, where they are about straight and there are two classes.
    """
    basis, places, names = _basis(values, dtype)
    terms = basis[np.hstack([each.lenders for each in found])]
    log_odds = np.hstack([each.log_odds for each in found])
    k = log_odds.shape[2]
    moves, changes = (np.vstack(part - part.mean(axis=0)) for part in (terms, log_odds))
    heights = np.linalg.lstsq(moves, changes, rcond=1e-6)[0]
    others = log_odds[0] - terms[0] @ heights
    probabilities = special.expit(others + heights[:, None]).mean(axis=1)
    slopes = np.full(k, np.nan)
    if k == 2 and dtype is None and np.ptp(heights[:, 1]) > 0:
        x, curve = basis @ places, basis @ heights[:, 1]
        if np.corrcoef(x, curve)[0, 1] ** 2 >= STRAIGHT:
            slopes = np.polyfit(x - x.mean(), curve, 1)[0] * np.array([-1, 1])
    return pd.DataFrame(
        {
            "value": np.repeat(places, k).astype(float),
            "level": np.repeat(names, k),
            "class": np.tile(np.arange(k), len(places)),
            "probability": (probabilities / probabilities.sum(axis=1, keepdims=True)).ravel(),
            "slope": np.tile(slopes, len(places)),
        }
    )
