"""Categorical variables, as the numbers that arrays and pipelines can hold."""

from collections.abc import Mapping
from typing import TypeAlias

import numpy as np
import pandas as pd

Categories: TypeAlias = Mapping[str, pd.CategoricalDtype]

UNSEEN = -1.0  # the code of a category that the training table did not have


def categories_of(X: pd.DataFrame) -> dict[str, pd.CategoricalDtype]:
    """The categories of each categorical column, and whether they are ordered."""
    return {
        name: dtype for name, dtype in X.dtypes.items() if isinstance(dtype, pd.CategoricalDtype)
    }


def as_word(value: object) -> str:
    """Spell a category in one way, so that 7 and 7.0 are the same."""
    return f"{value:.15g}" if isinstance(value, float) else str(value)


def as_codes(X: pd.DataFrame, categories: Categories) -> pd.DataFrame:
    """Replace each category by its position. A gap is NaN, as is an unseen ordered category."""
    codes = {}
    for name, dtype in categories.items():
        values = X[name].astype(object)
        if dtype.categories.inferred_type == "string":  # pandas reads the code 7 as a number
            values = values.map(as_word)
        positions = dtype.categories.get_indexer(values)
        unknown = np.where(X[name].isna() | bool(dtype.ordered), np.nan, UNSEEN)
        codes[name] = np.where(positions < 0, unknown, positions)
    return X.assign(**codes) if codes else X
