"""Filling gaps and rescaling, learned from the training rows alone."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from rpcore.compiling import kernel

PREPROCESSING = {
    "standardise": "Standardise",
    "robust": "Clip outliers, standardise",
    "log": "Log, standardise",
    "ranks": "Ranks",
    "none": "None",
}
MOST_KNOTS = 256


@kernel
def _ranks_among(knots: np.ndarray, columns: np.ndarray) -> None:
    """Replace each value by its mid-rank among its column's sorted knots, from −1 to 1."""
    for j in range(len(columns)):
        for i in range(columns.shape[1]):
            below = up_to = 0
            for k in range(knots.shape[1]):  # counting vectorises, and so beats bisection
                below += knots[j, k] < columns[j, i]
                up_to += knots[j, k] <= columns[j, i]
            columns[j, i] = (below + up_to) / knots.shape[1] - 1


def _sorted_columns(X: np.ndarray) -> np.ndarray:
    """Each column as a sorted row, with its gaps last. Contiguous rows sort many times faster."""
    columns = np.array(X.T, order="C")
    columns.sort()
    return columns


def _medians(ordered: np.ndarray) -> np.ndarray:
    """Of the observed values; 0 for a variable without any."""
    counts = np.count_nonzero(~np.isnan(ordered), axis=1)
    middles = np.take_along_axis(ordered, np.c_[(counts - 1) // 2, counts // 2], axis=1)
    return np.nan_to_num(middles.mean(axis=1))


def _quantile(ordered: np.ndarray, share: float) -> np.ndarray:
    below, fraction = divmod(share * (ordered.shape[1] - 1), 1)
    low, high = ordered[:, int(below)], ordered[:, int(below) + (fraction > 0)]
    return low + fraction * (high - low)


class Preprocessor(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Fill each gap with the variable's median, then rescale.

    Args:
        method: "standardise" to mean 0 and variance 1; "robust", which first clips values that
            lie beyond the central 96% by more than its width; "log", which first takes
            asinh(x / the smallest non-zero size), a logarithm that admits zeros and negatives;
            "ranks"; or "none".
    """

    def __init__(self, method: str = "standardise") -> None:
        self.method = method

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        if self.method not in PREPROCESSING:
            raise ValueError(f"method must be one of {', '.join(PREPROCESSING)}: {self.method!r}.")
        values = validate_data(self, X, dtype=np.float64, ensure_all_finite="allow-nan")
        ordered = _sorted_columns(values)
        learned = {"fill": _medians(ordered)}
        if np.isnan(ordered[:, -1]).any():
            values = np.where(np.isnan(values), learned["fill"], values)
            ordered = _sorted_columns(values)
        if self.method == "robust":
            low, high = _quantile(ordered, 0.02), _quantile(ordered, 0.98)
            width = np.where(high > low, high - low, np.inf)
            learned["bounds"] = np.array([low - width, high + width])
        if self.method == "log":
            smallest = np.where(values != 0, np.abs(values), np.inf).min(axis=0)
            learned["unit"] = np.where(np.isfinite(smallest), smallest, 1)
        if self.method == "ranks":
            places = np.linspace(0, len(values) - 1, min(len(values), MOST_KNOTS)).round()
            learned["knots"] = ordered.take(places.astype(int), axis=1)
        del ordered
        self.learned_ = learned
        if self.method not in ("none", "ranks"):
            values = self._reshaped(values)
            spread = (values - values[0]).std(axis=0)  # exactly 0 for a constant
            # A variable that never varied in training says nothing, whatever it does later.
            learned["moments"] = np.array([values.mean(axis=0), np.where(spread, spread, np.inf)])
        return self

    def _reshaped(self, values: np.ndarray) -> np.ndarray:
        if "bounds" in self.learned_:
            return values.clip(*self.learned_["bounds"])
        if "unit" in self.learned_:
            return np.arcsinh(values / self.learned_["unit"])
        if "knots" in self.learned_:
            columns = np.array(values.T, order="C")
            _ranks_among(np.require(self.learned_["knots"], requirements=["C", "W"]), columns)
            return columns.T
        return values

    def transform(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        values = validate_data(
            self, X, dtype=np.float64, ensure_all_finite="allow-nan", reset=False
        )
        values = self._reshaped(np.where(np.isnan(values), self.learned_["fill"], values))
        if "moments" in self.learned_:
            values -= self.learned_["moments"][0]
            values /= self.learned_["moments"][1]
        return values
