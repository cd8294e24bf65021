"""The table as the tests see it: no sample level, no repeats, and no variable hardly ever seen."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from rpcore.data.classes import positive_class
from rpcore.data.dataset import DataError
from rpcore.data.kinds import FEWEST_VARIABLES
from rpcore.data.labelled import Labelled
from rpcore.preparation.encoding import (
    is_category,
    is_nominal,
    kind_of_numbers,
    possible_codes,
)
from rpcore.preparation.normalising import Normaliser, log2_detected, thinned
from rpcore.variables.categories import Factor, commonest_level, level_counts
from rpcore.variables.design import Design, covariate_columns, group_means
from rpcore.variables.linear_model import MOSTLY_OBSERVED, FTest, fill_gaps

REST = "the rest"
FEWEST_DETECTIONS = 3
FEWEST_COUNTS = 15  # over all samples; edgeR's filter has the same
CLEAR_LEVEL_DIFFERENCE = -np.log(0.05)
FEWEST_LOGARITHMS = 30
UNEQUAL_REPEATS = 2  # times as many rows to a subject in one class as in another
MODE_STEPS = 20
CLEAR_SHIFT = 2  # standard errors of the precision-weighted mean, which the mode's is not far above


@dataclass(frozen=True, eq=False)
class Measurements:
    """Each array is (units, tested variables)."""

    design: Design
    kind: str
    values: np.ndarray  # a gap is NaN
    is_detected: np.ndarray
    is_censored: np.ndarray  # (variables,): whether its gaps lie below a detection limit
    categories: dict[int, Factor]  # by column

    def take(self, units: np.ndarray, columns: np.ndarray) -> Self:
        cells = np.ix_(units, columns)
        return replace(
            self,
            design=self.design.take(units),
            values=self.values[cells],
            is_detected=self.is_detected[cells],
            is_censored=self.is_censored[columns],
            categories={
                place: factor._replace(members=factor.members[units])
                for place, j in enumerate(columns.tolist())
                if (factor := self.categories.get(j))
            },
        )

    def floored(self) -> np.ndarray:
        """The values, with each non-detect at half its variable's minimum."""
        if not self.is_censored.any():
            return self.values
        floors = np.where(self.is_censored, np.fmin.reduce(self.values) - 1, np.nan)
        return np.where(np.isnan(self.values), floors, self.values)


@dataclass(frozen=True, eq=False)
class ComparedClasses:
    """The classes that are set against each other, with the variables that can be tested."""

    measurements: Measurements
    tested: np.ndarray  # positions among the user's variables
    classes: list[Any]  # with two, an effect is the second against the first
    levels: np.ndarray  # each unit's log2 level
    kind: str  # of the values as they were given
    is_category: np.ndarray  # (tested variables,)
    level_counts: Callable[[int], pd.DataFrame]  # of the tested variable in this place

    @property
    def can_be_tested(self) -> bool:
        design = self.measurements.design
        return bool(len(self.tested) and design.terms and design.freedom >= 1)


def _contrasted(data: Labelled, contrast: object) -> tuple[np.ndarray, np.ndarray, list[Any]]:
    """The rows to compare, their class numbers, and the classes' names."""
    classes = data.classes.tolist()
    if contrast is None:
        if (positive := positive_class(data.classes, data.y)) is None:
            return np.arange(len(data.y)), data.y, classes
        contrast = classes[positive]
    names = list(contrast) if isinstance(contrast, tuple | list) else [contrast]
    places = pd.Index(map(str, classes)).get_indexer([str(name) for name in names])
    if len(places) not in (1, 2) or min(places) < 0 or len(set(places)) < len(places):
        known = ", ".join(map(str, classes))
        raise DataError(f"contrast must be one or two of the classes ({known}), not {contrast!r}.")
    others = [r for r in (places[1:] if places[1:].size else range(len(classes))) if r != places[0]]
    rows = np.flatnonzero(np.isin(data.y, [places[0], *others]))
    names = [classes[others[0]] if len(others) == 1 else REST, classes[places[0]]]
    return rows, (data.y[rows] == places[0]).astype(np.int8), names


def _equally_repeated(y: np.ndarray, subjects: np.ndarray) -> np.ndarray:
    """A mask that leaves no class's typical subject more rows than another's.

    A mean of more rows is less noisy and more often detected, which would pass for a difference.
    """
    if len(np.unique(subjects)) == len(subjects):
        return np.ones(len(y), bool)
    units = pd.Series(y).groupby([y, subjects])
    typical = units.size().groupby(level=0).median()
    most = np.ceil(typical.min()) if typical.max() >= UNEQUAL_REPEATS * typical.min() else np.inf
    return (units.cumcount() < most).to_numpy()


def zeros_as_gaps(X: np.ndarray, is_number: np.ndarray) -> np.ndarray:
    """In a whole matrix of logarithms, which all lie far above 0, a zero is a non-detect."""
    is_zero = (X == 0) & is_number
    if is_number.sum() < FEWEST_LOGARITHMS or not is_zero.any():
        return X
    others = X[~is_zero & is_number & ~np.isnan(X)]
    are_logarithms = (others % 1 > 0).any() and others.min() > np.median(others) / 4 > 0
    return np.where(is_zero, np.nan, X) if are_logarithms else X


def _as_if_equally_strong(X: np.ndarray, normaliser: Normaliser, excess: np.ndarray) -> np.ndarray:
    """Take from each row what its `excess` of level let it detect, and leave the level itself."""
    if normaliser.kind_ == "counts":
        return thinned(X, excess)
    weakened = log2_detected(X, normaliser.kind_) - excess[:, None]
    limits = normaliser.raised_limits(weakened, normaliser.learned_["limit"], excess)
    return np.where(weakened < limits, np.nan, X)


def _commonest_shift(ratios: np.ndarray, design: Design) -> np.ndarray:
    """The mode, over the variables, of each class's adjusted mean; 0 unless it is clearly not.

    Variables that change in one direction drag a sample's median with them, and then all the
    others seem to change the other way. The mode stays with the unchanged ones.
    """
    test = FTest.fit(ratios, design, share_variances=True, trend=True)
    precisions = (test.observed > MOSTLY_OBSERVED) / np.maximum(test.variances, 1e-12)
    effects = design.class_basis.T @ fill_gaps(ratios, design.errors)
    shift = np.zeros(design.terms)
    for _ in range(MODE_STEPS if np.count_nonzero(precisions) >= FEWEST_VARIABLES else 0):
        distances = ((effects - shift[:, None]) ** 2).mean(axis=0) * precisions
        weights = precisions / (1 + distances / 4) ** 3  # an eighth at two standard errors
        shift = effects @ weights / weights.sum()
    is_clear = (shift**2).mean() * precisions.sum() > CLEAR_SHIFT**2
    return design.class_weights @ design.class_basis @ shift * is_clear


def _normalised(
    X: np.ndarray, kind: str, design: Design, units: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """By row: the log2 values, whether each was detected, the censored variables, the levels."""
    normaliser, y = Normaliser(kind).fit(X), design.y[units]
    X = normaliser.as_measured(X)
    levels, learned = normaliser.levels(X), normaliser.learned_
    if "references" in learned and design.terms:
        ratios = log2_detected(X[:, learned["references"]], kind) - levels[:, None]
        levels += _commonest_shift(group_means(ratios, units), design)[y]
    by_unit = group_means(levels[:, None], units)
    if FTest.fit(by_unit, design).evidence[0] > CLEAR_LEVEL_DIFFERENCE:
        excess = (design.class_weights @ by_unit)[y, 0]
        X = _as_if_equally_strong(X, normaliser, excess - excess.min())
    values = normaliser.detected(X, levels)
    is_detected, is_censored = ~np.isnan(values), ~learned["at_random"]
    if kind == "counts":  # a count of zero is a value
        np.copyto(values, learned["fill"], where=~is_detected & is_censored)
        is_detected &= np.nansum(X, axis=0) >= FEWEST_COUNTS
    return values, is_detected, is_censored & np.isnan(values).any(axis=0), by_unit[:, 0]


def _measured(
    X: np.ndarray, is_number: np.ndarray, kind: str, design: Design, units: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """As `_normalised`, for values of any kind. The columns of codes stay as they are."""
    if kind == "none":
        X = zeros_as_gaps(X, is_number)
        return X, ~np.isnan(X), np.zeros(X.shape[1], bool), np.zeros(len(design.y))
    if is_number.all():
        return _normalised(X, kind, design, units)
    *parts, levels = _normalised(X[:, is_number], kind, design, units)
    wholes = X.copy(), ~np.isnan(X), np.zeros(X.shape[1], bool)
    for whole, part in zip(wholes, parts, strict=True):
        whole[..., is_number] = part
    return *wholes, levels


def compare_classes(
    data: Labelled, covariates: Any, normalise: str | bool, contrast: object
) -> ComparedClasses:
    kind = given = kind_of_numbers(data, normalise)
    if kind == "spectra":  # once corrected, they are readings like any others
        corrector = Normaliser(kind, np.flatnonzero(is_category(data)).tolist())
        data, kind = data._replace(X=np.asarray(corrector.fit_transform(data.X))), "none"
    compared, labels, classes = _contrasted(data, contrast)
    columns, factors = covariate_columns(covariates, len(data.y))
    kept = _equally_repeated(labels, data.subjects[compared])
    rows, y = compared[kept], labels[kept]
    design, units = Design.of_rows(y, data.subjects[rows], columns[rows], factors[rows])
    X = data.X if len(rows) == len(data.X) else data.X[rows]
    is_coded = is_category(data)
    # Among logarithms, which share their variances, even an ordered code is no number.
    nominal = np.flatnonzero(is_nominal(data) | is_coded & (kind != "none"))
    coded = np.union1d(np.flatnonzero(is_coded), possible_codes(X) if kind == "none" else nominal)
    categories = {j: Factor.of(X[:, j], units, j in nominal) for j in coded}
    if len(nominal):
        X = X.copy()
        X[:, nominal] = np.apply_along_axis(commonest_level, 0, X[:, nominal])
    values, is_detected, is_censored, levels = _measured(X, ~is_coded, kind, design, units)
    varies = (np.fmax.reduce(values) > np.fmin.reduce(values)) | ~is_detected.all(axis=0)
    is_tested = varies & (is_detected.sum(axis=0) >= min(FEWEST_DETECTIONS, len(X) // 2))
    if not is_tested.all():
        values, is_detected = values[:, is_tested], is_detected[:, is_tested]
    if len(design.y) < len(X):
        values = group_means(values, units)
        is_detected = group_means(is_detected.astype(np.float32), units)
    tested = np.flatnonzero(is_tested)
    categories = {int(tested.searchsorted(j)): categories[j] for j in coded[is_tested[coded]]}
    measurements = Measurements(design, kind, values, is_detected, is_censored[tested], categories)

    def counts(place: int) -> pd.DataFrame:
        dtype = data.categories.get(data.variables[tested[place]])
        table = level_counts(data.X[compared, tested[place]], labels, dtype)
        return table.rename(columns=dict(enumerate(classes)))

    return ComparedClasses(measurements, tested, classes, levels, given, is_coded[tested], counts)
