"""Classify the samples of a new file."""

from typing import Any

import pandas as pd

from rpcore.data.dataset import DataError
from rpcore.data.reading import read_samples
from rpcore.evaluation.fitting import fills_gaps, poll, share_columns


def predict_file(model: Any, file: Any, **layout: Any) -> pd.DataFrame:
    """Each sample's class and vote shares. Notes on the reading are in `attrs["notes"]`."""
    if not hasattr(model, "feature_names_in_"):
        raise DataError("The model knows no variable names to match. Fit it to a DataFrame.")
    X = read_samples(file, model.feature_names_in_, **layout)
    has_gaps = X.isna().to_numpy()
    if has_gaps.any() and not fills_gaps(model):
        raise DataError(
            f"'{X.columns[has_gaps.any(axis=0)][0]}' has gaps, and this model was fitted without "
            "the Preprocessor that fills them."
        )
    predicted, shares = poll(model, X)
    table = pd.DataFrame(shares, X.index, share_columns(model.classes_))
    table.insert(0, "predicted", model.classes_[predicted])
    is_empty = has_gaps.all(axis=1)
    table = table.astype({"predicted": object})
    table[is_empty] = None
    table.attrs["notes"] = X.attrs["notes"] + [
        f"Sample {name} has no measurement, so it gets no prediction." for name in X.index[is_empty]
    ]
    return table


def prediction_answer(table: pd.DataFrame) -> str:
    counts = table["predicted"].value_counts()
    parts = ", ".join(f"{count:,} as {name}" for name, count in counts.items()) or "none"
    return f"Of {len(table):,} new sample{'s' * (len(table) != 1)}, the model classifies {parts}."
