"""Impute missing values and rescale the variables, as learned from the training rows."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import OneToOneFeatureMixin, TransformerMixin

from rpcore.compiling import kernel
from rpcore.data.kinds import row_medians
from rpcore.preparation.missing import AcceptsMissing

PREPROCESSING = {
    "standardise": "Standardise",
    "robust": "Clip outliers, standardise",
    "log": "Log, standardise",
    "ranks": "Ranks",
    "none": "None",
}
_METHODS = {
    "standardise": ", and the variables were standardised",
    "robust": ", far outliers were clipped, and the variables were standardised",
    "log": ", and the variables were transformed by the inverse hyperbolic sine and standardised",
    "ranks": ", and the values were replaced by their ranks among the training samples",
    "none": "",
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
    """Return each column as a sorted row, NaN last. Contiguous rows sort many times faster."""
    columns = np.array(X.T, order="C")
    columns.sort()
    return columns


def _quantile(ordered: np.ndarray, share: float) -> np.ndarray:
    """Interpolate a quantile of each sorted row."""
    below, fraction = divmod(share * (ordered.shape[1] - 1), 1)
    low, high = ordered[:, int(below)], ordered[:, int(below) + (fraction > 0)]
    return low + fraction * (high - low)


def outlier_bounds(ordered: np.ndarray) -> np.ndarray:
    """Widen the central 96% of each sorted row by its own width on either side (2, rows)."""
    low, high = _quantile(ordered, 0.02), _quantile(ordered, 0.98)
    width = np.where(high > low, high - low, np.inf)
    return np.array([low - width, high + width])


def moments(values: np.ndarray) -> np.ndarray:
    """Return the columns' means and standard deviations (2, columns), for standardising.

    A constant gets an infinite deviation: it says nothing, whatever it does in later samples.
    """
    spread = (values - values[0]).std(axis=0)  # exactly 0 for a constant
    return np.array([values.mean(axis=0), np.where(spread, spread, np.inf)])


def standardised(values: np.ndarray) -> np.ndarray:
    means, spreads = moments(values)
    return (values - means) / spreads


class Preprocessor(OneToOneFeatureMixin, TransformerMixin, AcceptsMissing):
    """Replace each missing value by the variable's median, then rescale.

    Args:
        method: "standardise" to mean 0 and variance 1; "robust", which first clips values that
            lie beyond the central 96% by more than its width; "log", which first takes
            asinh(x / the smallest non-zero size), a logarithm that admits zeros and negatives;
            "ranks"; or "none".
    """

    def __init__(self, method: str = "standardise") -> None:
        self.method = method

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        if self.method not in PREPROCESSING:
            raise ValueError(f"method must be one of {', '.join(PREPROCESSING)}: {self.method!r}.")
        return self.learn(self._checked(X, reset=True))

    def learn(self, values: np.ndarray) -> Self:
        """Fit to an array of floats that needs no checking."""
        self.n_features_in_ = values.shape[1]
        ordered = _sorted_columns(values)
        self.learned_ = learned = {"fill": _quantile(ordered, 0.5)}
        if (has_missing := np.isnan(ordered[:, -1])).any():
            learned["fill"][has_missing] = row_medians(ordered[has_missing])
            values = np.where(np.isnan(values), learned["fill"], values)
            ordered = _sorted_columns(values)
        if self.method == "robust":
            learned["bounds"] = outlier_bounds(ordered)
        if self.method == "log":
            smallest = np.where(values != 0, np.abs(values), np.inf).min(axis=0)
            learned["unit"] = np.where(np.isfinite(smallest), smallest, 1)
        if self.method == "ranks":
            places = np.linspace(0, len(values) - 1, min(len(values), MOST_KNOTS)).round()
            learned["knots"] = ordered.take(places.astype(int), axis=1)
        del ordered  # a wide table's copy is large
        if self.method not in ("none", "ranks"):
            learned["moments"] = moments(self._reshaped(values))
        return self

    def _reshaped(self, values: np.ndarray) -> np.ndarray:
        """Clip, take logarithms or rank, whichever was learned."""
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
        return self.rescale(self._checked(X))

    def rescale(self, values: np.ndarray) -> np.ndarray:
        """Transform an array of floats that needs no checking."""
        values = self._reshaped(np.where(np.isnan(values), self.learned_["fill"], values))
        if "moments" in self.learned_:
            values -= self.learned_["moments"][0]
            values /= self.learned_["moments"][1]
        return values

    def methods_sentence(self) -> str:
        """Say what was done, for the methods of a paper."""
        imputed = "any missing value was replaced by the variable's median"
        return f"For classification, {imputed}{_METHODS[self.method]}."
