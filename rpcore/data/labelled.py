"""A table checked and turned into arrays: values, class codes and subjects."""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_X_y

from rpcore.data.categories import Categories, as_codes, categories_of
from rpcore.data.classes import natural_order
from rpcore.data.dataset import DataError
from rpcore.data.resampling import independent_units, subjects_per_class

Seed: TypeAlias = int | np.random.RandomState | np.random.Generator | None

CLASS_LIMIT = 127  # a vote is one byte


def plain_labels(y: Any) -> Any:
    """Unbox pandas' labels, which scikit-learn would turn into floats or refuse."""
    if isinstance(y, pd.Series) and not y.hasnans:
        return y.infer_objects().to_numpy()
    return y


def encode_classes(y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the sorted classes, and each row's position among them."""
    check_classification_targets(y)
    classes, codes = np.unique(y, return_inverse=True)
    if len(classes) < 2:
        raise ValueError(f"The labels hold only one class, {classes[0]}. At least two are needed.")
    if len(classes) > CLASS_LIMIT:
        raise ValueError(f"The labels hold {len(classes)} classes. The limit is {CLASS_LIMIT}.")
    return classes, codes.astype(np.int8)


class Labelled(NamedTuple):
    """A checked table as arrays, which is what every method works on."""

    X: np.ndarray  # a category is its position among `categories`
    y: np.ndarray  # positions in `classes`
    classes: np.ndarray
    subjects: np.ndarray  # identical rows count as one subject
    samples: pd.Index
    variables: pd.Index
    categories: Categories

    @property
    def class_counts(self) -> pd.Series:
        counts = pd.Series(
            np.bincount(self.y), pd.Index(self.classes, name="class"), name="samples"
        )
        return counts.iloc[natural_order(self.classes)]

    @property
    def has_repeats(self) -> bool:
        """Whether some subject has several rows."""
        return bool(self.subjects.max() + 1 < len(self.y))

    @property
    def rows(self) -> np.ndarray:
        """The numbers of all the rows."""
        return np.arange(len(self.y))

    def table(self, rows: np.ndarray) -> pd.DataFrame | np.ndarray:
        """Return some rows, with the variables' names if they have any."""
        if self.variables.inferred_type != "string":
            return self.X[rows]
        return pd.DataFrame(self.X[rows], columns=self.variables, copy=False)


def labelled(X: Any, y: Any, groups: Any) -> Labelled:
    """Check a table and its labels, and turn them into arrays."""
    if pd.isna(np.asarray(y, dtype=object)).any():
        raise DataError("Some rows have no label. Set them aside first, as read_table does.")
    categories = {}
    if isinstance(X, pd.DataFrame):
        for name in X.columns[X.columns.duplicated()]:
            raise DataError(f"Several variables are named '{name}'. Give each its own name.")
        categories = categories_of(X)
        X = as_codes(X, categories)
        for name in X.select_dtypes(exclude=["number", "bool", "object"]):
            raise DataError(f"The variable '{name}' is not numeric. Leave it out, or encode it.")
    values, labels = check_X_y(
        X, plain_labels(y), dtype=np.float64, order="C", ensure_all_finite=False
    )
    axes = X.axes if isinstance(X, pd.DataFrame) else map(pd.RangeIndex, values.shape)
    samples, variables = (axis.to_flat_index() for axis in axes)
    for name in variables[np.isinf(values).any(axis=0)]:
        raise DataError(f"The variable '{name}' holds infinity. Make that a gap (NaN).")
    classes, codes = encode_classes(labels)
    subjects = independent_units(values, groups)
    for name, count in zip(classes, subjects_per_class(codes, subjects), strict=True):
        if count < 2:
            raise DataError(
                f"Class '{name}' has only one independent sample (a subject's rows, or identical "
                "rows, count once), so it cannot be both learned and tested. Leave it out of the "
                "classes to compare, choose another label, or add samples."
            )
    return Labelled(values, codes, classes, subjects, samples, variables, categories)


def seed_from(random_state: Seed) -> int:
    if isinstance(random_state, np.random.RandomState):
        return int(random_state.randint(2**31))
    return int(np.random.default_rng(random_state).integers(2**31))
