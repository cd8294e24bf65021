"""One-hot encode the categories, as learned from the training rows.

In this module a *level* is one of the values that a category can take.
"""

from collections.abc import Sequence
from typing import NamedTuple, Self, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import linalg, special, stats
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.pipeline import Pipeline

from rpcore.data.kinds import measurement_kind
from rpcore.data.labelled import Labelled
from rpcore.preparation.missing import AcceptsMissing

FEWEST_AT_A_LEVEL = 5  # rows, for a column of its own
MOST_LEVELS = 60  # with a column of their own; the rarer ones share one
MOST_CODES = 30  # distinct whole numbers that may stand for categories
MOST_CODED_COLUMNS = 100  # more are an assay's counts or genotypes
OFF_TREND_P = 0.0005  # 5%, shared among as many columns
LEAST_OFF_TREND = 0.3  # share of what the levels explain; a curve that keeps rising leaves less

# In the place of a level, these mark a missing value, the pooled rare levels and a number.
MISSING, RARE, NO_LEVEL = np.inf, -np.inf, np.nan

LevelNames: TypeAlias = pd.CategoricalDtype | None
"""The names of a category's levels, or None for a column of whole numbers."""


def is_category(data: Labelled) -> np.ndarray:
    """Mark the variables that hold codes, whether ordered or not."""
    return data.variables.isin(list(data.categories))


def is_nominal(data: Labelled) -> np.ndarray:
    """Mark the categories whose levels have no order."""
    return data.variables.isin([name for name, c in data.categories.items() if not c.ordered])


def only(data: Labelled, columns: np.ndarray) -> Labelled:
    """Return the table of these variables alone."""
    names = data.variables[columns]
    categories = {name: dtype for name, dtype in data.categories.items() if name in names}
    return data._replace(X=data.X[:, columns], variables=names, categories=categories)


def numbers_of(data: Labelled) -> Labelled:
    """Return the table without its categories."""
    return only(data, ~is_category(data)) if data.categories else data


def as_frame(data: Labelled) -> pd.DataFrame:
    """Return the table with Categorical columns, from which `labelled` makes it again."""
    X = pd.DataFrame(data.X, data.samples, data.variables, copy=False)
    for name, dtype in data.categories.items():
        X[name] = pd.Categorical.from_codes(X[name].fillna(-1).astype(int), dtype=dtype)
    return X


def kind_of_numbers(data: Labelled, normalise: str | bool) -> str:
    """Return the `measurement_kind` of a table's numbers, in which its categories have no say."""
    numbers = numbers_of(data)
    return measurement_kind(numbers.X, normalise, numbers.variables) if numbers.X.size else "none"


def possible_codes(X: np.ndarray) -> np.ndarray:
    """Find the columns that hold a few whole numbers, which may stand for categories."""
    whole = np.flatnonzero(~(np.floor(X[:20]) < X[:20]).any(axis=0))
    ordered = np.sort(X[:, whole], axis=0)
    counts = 1 + (np.diff(ordered, axis=0) > 0).sum(axis=0)
    is_few = (counts >= 3) & (counts <= min(MOST_CODES, len(X) / FEWEST_AT_A_LEVEL))
    found = whole[is_few & ~(np.floor(ordered) < ordered).any(axis=0)]
    return found if len(found) <= MOST_CODED_COLUMNS else found[:0]


def pooled_levels(column: np.ndarray) -> np.ndarray:
    """Return each row's level, with `MISSING` for NaN and `RARE` for a level of few rows."""
    column = np.nan_to_num(column, nan=MISSING)
    levels, which, counts = np.unique(column, return_inverse=True, return_counts=True)
    fewest = np.clip(len(column) // 10, 2, FEWEST_AT_A_LEVEL)
    is_common = (counts >= fewest) & (np.argsort(np.argsort(-counts, kind="stable")) < MOST_LEVELS)
    return np.where(is_common, levels, RARE)[which]


def _off_trend_p_value(column: np.ndarray, y: np.ndarray) -> float:
    """Test for a departure from trend: Pearson's chi-squared less its trend (Armitage, 1955)."""
    is_seen = ~np.isnan(column)
    _, first, which = np.unique(column[is_seen], return_index=True, return_inverse=True)
    counts = stats.contingency.crosstab(which, y[is_seen]).count
    expected, sizes = stats.contingency.expected_freq(counts), counts.sum(axis=1)

    def explained_by(design: np.ndarray) -> tuple[float, int]:
        basis = linalg.orth(design * np.sqrt(sizes)[:, None], rcond=1e-8)
        return ((basis.T @ ((counts - expected) / np.sqrt(expected))) ** 2).sum(), basis.shape[1]

    degree = 2 if len(sizes) > 4 else 1  # a count is often risky at both of its ends
    trend = np.vander((sizes.cumsum() - sizes / 2) / sizes.sum(), degree + 1)
    levels = pooled_levels(column[is_seen])[first]
    by_trend, df_trend = explained_by(trend)
    explained, df_levels = explained_by(np.c_[trend, levels[:, None] == np.unique(levels)])
    off_trend, df = explained - by_trend, (df_levels - df_trend) * (counts.shape[1] - 1)
    is_large = df > 0 and off_trend > LEAST_OFF_TREND * explained
    return float(special.chdtrc(df, off_trend)) if is_large else 1


class Indicators(NamedTuple):
    """The 0/1 columns of one variable."""

    variable: int
    levels: np.ndarray  # the level that each column marks
    values: np.ndarray  # the distinct training values
    rows: np.ndarray  # for each of the values and, last, for any other: (values + 1, columns)

    @classmethod
    def of(cls, variable: int, column: np.ndarray) -> Self:
        """Learn the columns from a variable's training values. Two levels need only one."""
        pooled = pooled_levels(column)
        values, first = np.unique(np.nan_to_num(column, nan=MISSING), return_index=True)
        levels, counts = np.unique(pooled, return_counts=True)
        has_column = (counts >= FEWEST_AT_A_LEVEL) | (levels != RARE) | (len(levels) == 1)
        levels, shares = levels[has_column], counts[has_column] / counts[has_column].sum()
        rows = np.r_[pooled[first], np.nan][:, None] == levels
        # A level of which nothing could be learned stands at the training rows' average.
        table = np.where(rows.any(axis=1, keepdims=True), rows, shares)
        kept = slice(int(len(levels) == 2), None)
        return cls(variable, levels[kept], values, table[:, kept])

    def encode(self, X: np.ndarray) -> np.ndarray:
        column = np.nan_to_num(X[:, self.variable], nan=MISSING)
        return self.rows[pd.Index(self.values).get_indexer(column)]


class CategoryEncoder(TransformerMixin, AcceptsMissing):
    """One-hot encode the columns that hold codes. The numbers come first, in their order.

    Levels of fewer than five rows, and those beyond the 60 commonest, share a column. Being missing
    is a level, and a level that training never saw gets the training rows' average. A column of
    whole numbers stays, and also gets indicators if the classes' shares clearly follow no smooth
    trend over its values.

    Args:
        nominal: the positions of the categories that have no order.

    Attributes:
        indicators_: those of each encoded variable.
    """

    def __init__(self, nominal: Sequence[int] = ()) -> None:
        self.nominal = nominal

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        values, labels = self._checked(X, reset=True), np.asarray(y)
        whole = np.setdiff1d(possible_codes(values), self.nominal)
        coded = [j for j in whole if _off_trend_p_value(values[:, j], labels) < OFF_TREND_P]
        self.indicators_ = [Indicators.of(int(j), values[:, j]) for j in (*self.nominal, *coded)]
        return self

    def transform(self, X: ArrayLike) -> np.ndarray:
        values = self._checked(X)
        numbers = np.delete(values, list(self.nominal), axis=1)
        return np.hstack([numbers, *(each.encode(values) for each in self.indicators_)])

    def sources(self) -> list[tuple[int, float]]:
        """List, for each output column, its variable's position and the level that it marks."""
        numbers = np.delete(np.arange(self.n_features_in_), list(self.nominal)).tolist()
        marks = [(each.variable, level) for each in self.indicators_ for level in each.levels]
        return [(j, NO_LEVEL) for j in numbers] + marks

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> np.ndarray:
        names = OneToOneFeatureMixin.get_feature_names_out(self, input_features)
        return np.array([_column_name(names[j], level) for j, level in self.sources()], object)

    def methods_sentence(self) -> str:
        """Say what was done, for the methods of a paper."""
        nominal = "Unordered categories were one-hot encoded, with rare levels pooled."
        coded = "Whole numbers that clearly departed from a trend (Armitage, 1955) got indicators."
        counts = {nominal: len(self.nominal), coded: len(self.indicators_) - len(self.nominal)}
        return " ".join(sentence for sentence, count in counts.items() if count)


def level_name(level: float, dtype: LevelNames = None) -> str:
    """Name a level from `pooled_levels`."""
    if np.isinf(level):
        return "(missing)" if level == MISSING else "(rare levels)"
    return f"{level:.0f}" if dtype is None else str(dtype.categories[int(level)])


def _column_name(name: object, level: float, dtype: LevelNames = None) -> object:
    return name if np.isnan(level) else f"{name} = {level_name(level, dtype)}"


def classifier_columns(model: BaseEstimator, data: Labelled) -> pd.Series:
    """Map each column that a fitted pipeline's classifier sees to its variable's position.

    The index names the columns: "age", "plan = basic". Every variable has at least one, so
    `np.bincount(columns, weights)` adds a quantity up by variable.
    """
    for _, step in model.steps if isinstance(model, Pipeline) else ():
        if isinstance(step, CategoryEncoder):
            sources = [(j, data.variables[j], level) for j, level in step.sources()]
            names = [_column_name(v, level, data.categories.get(v)) for _, v, level in sources]
            return pd.Series([j for j, *_ in sources], names)
    return pd.Series(np.arange(len(data.variables)), data.variables)
