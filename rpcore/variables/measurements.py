"""Prepare a table for the tests: choose the rows, normalise, average repeats and filter."""

import copy
from typing import Any, Self

import numpy as np
import pandas as pd

from rpcore.data.classes import positive_class
from rpcore.data.dataset import DataError
from rpcore.data.kinds import FEWEST_VARIABLES
from rpcore.data.labelled import Labelled
from rpcore.preparation import encoding, normalising
from rpcore.variables.categories import Factor
from rpcore.variables.design import ExperimentalDesign, covariate_table, group_means
from rpcore.variables.linear_model import MOSTLY_OBSERVED, FTest, fill_missing

REST = "the rest"
FEWEST_DETECTIONS = 3
LEAST_TOTAL_COUNT = 15  # over all samples; edgeR's filter has the same
FEWEST_LOGARITHMS = 30  # variables
UNEQUAL_REPEATS = 2  # times as many rows to a subject in one class as in another
MODE_STEPS = 20
CLEAR_SHIFT = 2  # standard errors of the precision-weighted mean, which the mode's is not far above


def _contrasted(data: Labelled, contrast: object) -> tuple[np.ndarray | slice, Labelled]:
    """Return the rows to compare, and the table of them with the classes of the `contrast`."""
    classes = data.classes.tolist()
    if contrast is None:
        if (positive := positive_class(data.classes, data.y)) is None:
            return slice(None), data
        contrast = classes[positive]
    names = contrast if isinstance(contrast, tuple | list) else [contrast]
    places = pd.Index(map(str, classes)).get_indexer([str(name) for name in names])
    if len(places) not in (1, 2) or min(places) < 0 or len(set(places)) < len(places):
        known = ", ".join(map(str, classes))
        raise DataError(f"contrast must be one or two of the classes ({known}), not {contrast!r}.")
    others = places[1:] if len(places) == 2 else np.delete(range(len(classes)), places)
    rows = np.flatnonzero(np.isin(data.y, places)) if len(places) == 2 else slice(None)
    pair = np.array([classes[others[0]] if len(others) == 1 else REST, classes[places[0]]], object)
    y = (data.y[rows] == places[0]).astype(np.int8)
    return rows, data._replace(X=data.X[rows], y=y, classes=pair, subjects=data.subjects[rows])


def _equally_repeated(y: np.ndarray, subjects: np.ndarray) -> np.ndarray:
    """Mark the rows to keep, so that no class's typical subject has far more than another's.

    A mean of more rows is less noisy and more often detected, which would pass for a difference.
    The rows are drawn at random, since a subject's first ones are often its earliest.
    """
    order = np.random.default_rng(0).permutation(len(y))
    units = pd.Series(y[order], order).groupby([y[order], subjects[order]])
    typical = units.size().groupby(level=0).median()
    most = np.ceil(typical.min()) if typical.max() >= UNEQUAL_REPEATS * typical.min() else np.inf
    return (units.cumcount() < most).sort_index().to_numpy()


def zeros_as_missing(X: np.ndarray, is_number: np.ndarray) -> np.ndarray:
    """Treat zeros as missing in a whole matrix of logarithms, which otherwise lie far above 0."""
    is_zero = (X == 0) & is_number
    if is_number.sum() < FEWEST_LOGARITHMS or not is_zero.any():
        return X
    others = X[~is_zero & is_number & ~np.isnan(X)]
    are_logarithms = (others % 1 > 0).any() and others.min() > np.median(others) / 4 > 0
    return np.where(is_zero, np.nan, X) if are_logarithms else X


def _modal_shift(ratios: np.ndarray, design: ExperimentalDesign) -> np.ndarray:
    """Find the mode, over the variables, of each class's adjusted mean; 0 unless clearly not.

    Variables that change in one direction drag a sample's median with them, and then all the
    others seem to change the other way. The mode stays with the unchanged ones.
    """
    test = FTest(ratios, design, "trend")
    precisions = (test.observed >= MOSTLY_OBSERVED) / np.maximum(test.variances, 1e-12)
    effects = design.class_basis.T @ fill_missing(ratios, design.residuals)
    shift = np.zeros(design.class_df)
    for _ in range(MODE_STEPS if np.count_nonzero(precisions) >= FEWEST_VARIABLES else 0):
        distances = ((effects - shift[:, None]) ** 2).mean(axis=0) * precisions
        weights = precisions / (1 + distances / 4) ** 3  # an eighth at two standard errors
        shift = effects @ weights / weights.sum()
    is_clear = (shift**2).mean() * precisions.sum() > CLEAR_SHIFT**2
    return design.class_weights @ design.class_basis @ shift * is_clear


class Measurements:
    """The values that are tested, with a row for each unit and a column for each tested variable.

    The arguments are those of `rank_variables`. A variable is left out if it is constant, detected
    in fewer than three samples, or counted fewer than 15 times in all.

    Attributes:
        data: the rows that are compared. Of two classes, an effect is the second against the first.
        kind: a kind of `Normaliser`.
        tested: the columns' positions among the variables of `data`.
        values: NaN where missing or not detected.
        zeros_are_missing: whether `zeros_as_missing` has changed them.
        detected: the share of a unit's rows in which the variable has a value.
        is_censored: whether a column's missing values lie below a limit of detection.
        factors: the columns that are tested as categories, by position.
        size_difference: how the classes differ in their size factors, if they have any.
    """

    def __init__(self, data: Labelled, covariates: Any, normalise: Any, contrast: Any) -> None:
        self.kind = kind = encoding.kind_of_numbers(data, normalise)
        self.is_log2 = kind not in normalising.AS_MEASURED
        rows, self.data = _contrasted(data, contrast)
        kept = _equally_repeated(self.data.y, self.data.subjects)
        X, y, subjects = self.data.X[kept], self.data.y[kept], self.data.subjects[kept]
        known = covariate_table(covariates, len(data.y)).iloc[rows].iloc[kept]
        self.design, units = ExperimentalDesign.of_rows(y, subjects, known)

        is_category = encoding.is_category(data)
        # Among logarithms, whose variances are moderated together, an ordered code is no number.
        is_nominal = is_category if self.is_log2 else encoding.is_nominal(data)
        categorical = np.flatnonzero(is_category).tolist()
        coded = sorted({*categorical, *(encoding.possible_codes(X) if kind == "none" else ())})
        self.factors = {j: Factor.of(X[:, j], units, is_nominal[j]) for j in coded}
        for j in np.flatnonzero(is_nominal):  # in an interaction, its commonest level stands for it
            levels = pd.Series(encoding.pooled_levels(X[:, j]))
            X[:, j] = levels == levels.mode()[0]

        if kind == "spectra":  # once corrected, they are readings like any others
            X = np.asarray(normalising.Normaliser(kind, categorical).fit_transform(X))
        self.values = X if self.is_log2 else zeros_as_missing(X, ~is_category)
        self.zeros_are_missing, X = self.values is not X, self.values
        self.detected, self.is_censored = ~np.isnan(X), np.zeros(X.shape[1], bool)
        self.tested, self.size_difference = np.arange(X.shape[1]), dict[str, Any]()
        if self.is_log2:
            self._normalise(~is_category if categorical else slice(None), units)
        varies = (np.fmax.reduce(X) > np.fmin.reduce(X)) | ~self.detected.all(axis=0)
        is_tested = varies & (self.detected.sum(axis=0) >= min(FEWEST_DETECTIONS, len(X) // 2))
        if len(self.design.y) < len(X):
            self.values, self.detected = group_means(X, units), group_means(self.detected, units)
        if not is_tested.all():
            self._keep(np.arange(len(self.values)), np.flatnonzero(is_tested))

    def _normalise(self, amounts: np.ndarray | slice, units: np.ndarray) -> None:
        """Replace the rows' `amounts` by their logarithms, less the size factors.

        Only where the classes differ in their size factors are the stronger ones thinned or
        censored, until they detect no more than the weakest.
        """
        design, y, kind = self.design, self.design.y[units], self.kind
        normaliser = normalising.Normaliser(kind).fit(self.values[:, amounts])
        X, learned = normaliser.as_measured(self.values[:, amounts]), normaliser.learned_
        sizes = normaliser.size_factors(X)
        if "references" in learned and design.class_df:
            ratios = normalising.log2_detected(X[:, learned["references"]], kind) - sizes[:, None]
            sizes += _modal_shift(group_means(ratios, units), design)[y]
        by_unit = np.bincount(units, sizes) / design.repeats
        means, names = design.class_weights @ by_unit, self.data.classes.astype(str).tolist()
        self.size_difference = {
            "higher_in": names[means.argmax()],
            "lower_in": names[means.argmin()],
            "ratio": float(2 ** min(np.ptp(means), np.finfo(float).maxexp - 1)),
            "p_value": float(np.exp(-FTest(by_unit[:, None], design).neg_log_p[0])),
        }
        if self.size_difference["p_value"] < normalising.SIZE_FACTORS_DIFFER_P:
            X = normaliser.weakened(X, (means - means.min())[y])
        values = normaliser.detected(X, sizes)
        is_detected, is_censored = ~np.isnan(values), ~learned["at_random"]
        if kind == "counts":  # a count of zero is a value
            np.copyto(values, learned["fill"], where=~is_detected & is_censored)
            is_detected &= np.nansum(X, axis=0) >= LEAST_TOTAL_COUNT
        self.values[:, amounts], self.detected[:, amounts] = values, is_detected
        self.is_censored[amounts] = is_censored & np.isnan(values).any(axis=0)

    def _keep(self, units: np.ndarray, columns: np.ndarray) -> Self:
        """Drop all other units and columns, in place."""
        cells, self.design = np.ix_(units, columns), self.design.take(units)
        self.values, self.detected = self.values[cells], self.detected[cells]
        self.tested, self.is_censored = self.tested[columns], self.is_censored[columns]
        kept = {columns.searchsorted(j): each for j, each in self.factors.items() if j in columns}
        self.factors = {j: each._replace(members=each.members[units]) for j, each in kept.items()}
        return self

    def take(self, units: np.ndarray, columns: np.ndarray) -> Self:
        """Return the measurements of some units and some sorted columns."""
        return copy.copy(self)._keep(units, columns)

    @property
    def can_be_tested(self) -> bool:
        return bool(len(self.tested) and self.design.class_df and self.design.residual_df >= 1)

    @property
    def floored(self) -> np.ndarray:
        """The values, with each non-detect at half its variable's minimum."""
        floors = np.where(self.is_censored, np.fmin.reduce(self.values) - 1, np.nan)
        return np.fmax(self.values, floors) if self.is_censored.any() else self.values
