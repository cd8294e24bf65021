"""Classify the samples of a new table."""

from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from rpcore.data.categories import as_codes
from rpcore.data.dataset import DataError, Dataset
from rpcore.data.words import counted, quoted
from rpcore.evaluation.fitting import share_columns
from rpcore.evaluation.working_point import cut_of
from rpcore.prediction.model import FittedModel, as_fitted_model
from rpcore.reading.source import Source
from rpcore.roles.batches import batches_of
from rpcore.roles.new_samples import read_samples

Samples: TypeAlias = Source | pd.DataFrame | Dataset | np.ndarray

MOST_NAMED = 10


def _from_dataset(data: Dataset, variables: pd.Index) -> pd.DataFrame:
    absent = variables.difference(data.X.columns, sort=False).tolist()
    if 2 * len(absent) > len(variables):
        raise DataError(
            f"The new data lack {len(absent):,} of the model's {len(variables):,} variables, such "
            f"as {quoted(absent[:3])}."
        )
    X = data.X.reindex(columns=variables)
    notes = []
    if absent:
        more = " and more" * (len(absent) > MOST_NAMED)
        notes = [f"The new data lack {quoted(absent[:MOST_NAMED])}{more}, so those count as gaps."]
    groups = None if data.groups is None else list(data.groups)
    X.attrs = {"notes": notes, "missing": absent, "labels": list(data.y), "groups": groups}
    X.attrs["batches"] = {n: list(map(str, data.samples[n])) for n in batches_of(data)}
    return X


def new_values(model: FittedModel, new: Samples, **reading: Any) -> pd.DataFrame:
    """The model's variables in its order, with categories as codes and `read_samples`' `attrs`."""
    names = getattr(model, "feature_names_in_", None)
    if isinstance(new, np.ndarray) or names is None:
        values = new.X if isinstance(new, Dataset) else new
        if not isinstance(values, np.ndarray | pd.DataFrame):
            raise DataError("The model knows no variable names to match. Fit it to a DataFrame.")
        if values.ndim != 2 or values.shape[1] != model.n_features_in_:
            needed = counted(model.n_features_in_, "variable")
            raise DataError(f"The model needs a table of just its {needed}, in their order.")
        X = pd.DataFrame(values, columns=names, dtype=float)
        return _from_dataset(new, X.columns) if isinstance(new, Dataset) else X
    if isinstance(new, Dataset):
        return as_codes(_from_dataset(new, pd.Index(names)), model.categories)
    known = model.card.reading if model.card else {}
    preferred = {
        "preferred_names": known.get("names_from"),
        "preferred_decimal": known.get("decimal"),
    }
    roles = model.card.roles if model.card else None
    X = read_samples(new, names, roles=roles, allow_missing=True, **preferred | reading)
    facts, X.attrs = X.attrs, {}  # pandas would copy them in every step
    X = as_codes(X, model.categories)
    X.attrs = facts
    return X


def predict_samples(
    model: FittedModel | BaseEstimator, new: Samples, **reading: Any
) -> pd.DataFrame:
    """Classify new samples, and withhold those that the model cannot judge.

    Args:
        model: from `load_model`, from `Analysis.fitted_model`, or any fitted classifier.
        new: a file, a DataFrame or a Dataset. Variables are matched by name.
        reading: options of `read_samples`, such as `names_from`, `sheet` or `decimal`.

    Returns:
        A row for each sample: `predicted`, the vote shares, the threshold, and the file's other
        identifiers. A sample far outside the training data, or that lacks what the model relies
        on, has only a `reason`. A bad verdict on the model comes first, as `warning`.
        `attrs` holds `notes` on the reading, `names_from` and `name_candidates`.
    """
    model = as_fitted_model(model)
    X = new_values(model, new, **reading)
    facts, X.attrs = X.attrs, {}
    predicted, shares, reasons = model.examine(X, facts.get("missing", []))
    is_withheld, classes = reasons.astype(bool), model.classes_
    shares = np.where(is_withheld[:, None], np.nan, shares)
    columns: dict[str, Any] = {
        **({"warning": [model.warning] * len(X)} if model.warning else {}),
        "predicted": np.where(is_withheld, None, classes.astype(object)[predicted]),
        **dict(zip(share_columns(classes), shares.T, strict=True)),
    }
    focus = model.working_point.positive
    if focus is not None or len(classes) == 2:
        focus = 1 if focus is None else focus
        cut = round(cut_of(model.threshold_in_use, focus), 6)
        columns[f"threshold: {classes[focus]}"] = np.full(len(X), cut)
    elif np.ptp(model.threshold_in_use) > 0:
        for name, weight in zip(classes, np.asarray(model.threshold_in_use), strict=True):
            columns[f"vote weight: {name}"] = np.full(len(X), weight)
    columns["reason"] = reasons
    for name, values in facts.get("identifiers", {}).items():
        columns[f"{name} (from the file)" if name in (*columns, "sample") else name] = values
    table = pd.DataFrame(columns).set_axis(X.index.rename("sample"))
    for name in "predicted", "reason":  # pandas would turn None among text into NaN
        table[name] = pd.Series(columns[name], table.index, object)
    table.attrs = {
        "notes": facts.get("notes", []),
        "names_from": facts.get("names_from"),
        "name_candidates": facts.get("name_candidates", []),
    }
    return table


def prediction_answer(table: pd.DataFrame) -> str:
    counts, withheld = table["predicted"].value_counts(), int(table["predicted"].isna().sum())
    opening = f"Of {counted(len(table), 'new sample')}"
    if not len(counts):
        return f"{opening}, the model can judge none. The reason is in each row."
    parts = ", ".join(f"{count:,} as '{name}'" for name, count in counts.items())
    rest = f" It withholds {withheld:,}, for the reason in each row." * bool(withheld)
    return f"{opening}, the model classifies {parts}.{rest}"
