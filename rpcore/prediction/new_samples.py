"""Classify the samples of a new table."""

from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from rpcore.data.categories import Categories, as_codes
from rpcore.data.dataset import DataError, Dataset
from rpcore.data.words import counted
from rpcore.evaluation.fitting import share_columns
from rpcore.evaluation.working_point import cut_of
from rpcore.importance.sentences import first_few
from rpcore.prediction.model import FittedModel, as_fitted_model
from rpcore.reading.source import Source
from rpcore.roles.batches import batches_of
from rpcore.roles.new_samples import read_samples

Samples: TypeAlias = Source | pd.DataFrame | Dataset | np.ndarray

MOST_NAMED = 10
READING_FACTS = "notes", "names_from", "name_candidates"


@dataclass
class NewSamples:
    """A new table, as a model needs it. The other fields are those of `read_samples`' `attrs`.

    Attributes:
        X: the model's variables in its order, with categories as codes.
    """

    X: pd.DataFrame
    notes: list[str] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)
    labels: list[Any] | None = None
    groups: list[Any] | None = None
    batches: dict[str, list[str]] = field(default_factory=dict)
    identifiers: dict[str, list[str]] = field(default_factory=dict)
    names_from: str | None = None
    name_candidates: list[str] = field(default_factory=list)
    layout: dict[str, Any] | None = None


def _from_dataset(data: Dataset, variables: pd.Index, categories: Categories) -> NewSamples:
    """Take the model's variables from a Dataset. Those that it lacks become gaps."""
    absent = variables.difference(data.X.columns, sort=False).tolist()
    names = first_few(absent, MOST_NAMED)
    if 2 * len(absent) > len(variables):
        share = f"{len(absent):,} of the model's {len(variables):,} variables"
        raise DataError(f"The new data lack {share}: {names}.")
    note = f"The new data lack {names}, so those count as gaps."
    X = as_codes(data.X.reindex(columns=variables), categories)
    groups = None if data.groups is None else list(data.groups)
    batches = {name: list(map(str, data.samples[name])) for name in batches_of(data)}
    return NewSamples(X, [note] * bool(absent), absent, list(data.y), groups, batches)


def new_samples(model: FittedModel, new: Samples, **reading: Any) -> NewSamples:
    """Match a new table to the model's variables: by name, or else by position."""
    names = getattr(model, "feature_names_in_", None)
    if isinstance(new, np.ndarray) or names is None:
        values = new.X if isinstance(new, Dataset) else new
        if not isinstance(values, np.ndarray | pd.DataFrame):
            raise DataError("The model knows no variable names to match. Fit it to a DataFrame.")
        if values.ndim != 2 or values.shape[1] != model.n_features_in_:
            needed = counted(model.n_features_in_, "variable")
            raise DataError(f"The model needs a table of just its {needed}, in their order.")
        X = pd.DataFrame(values, columns=names, dtype=float)
        return _from_dataset(new, X.columns, {}) if isinstance(new, Dataset) else NewSamples(X)
    if isinstance(new, Dataset):
        return _from_dataset(new, pd.Index(names), model.categories)
    if card := model.card:
        reading.setdefault("preferred_names", card.reading["names_from"])
        reading.setdefault("preferred_decimal", card.reading["decimal"])
        reading.setdefault("roles", card.roles)
    X = read_samples(new, names, allow_missing=True, **reading)
    facts, X.attrs = X.attrs, {}  # pandas would copy them in every step
    return NewSamples(as_codes(X, model.categories), **facts)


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
    samples = new_samples(model, new, **reading)
    predicted, shares, reasons = model.examine(X := samples.X, samples.missing)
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
    for name, values in samples.identifiers.items():
        columns[f"{name} (from the file)" if name in (*columns, "sample") else name] = values
    table = pd.DataFrame(columns).set_axis(X.index.rename("sample"))
    for name in "predicted", "reason":  # pandas would turn None among text into NaN
        table[name] = pd.Series(columns[name], table.index, object)
    table.attrs = {name: getattr(samples, name) for name in READING_FACTS}
    return table


def prediction_answer(table: pd.DataFrame) -> str:
    """Say in a sentence how the samples of `predict_samples` were classified."""
    counts, withheld = table["predicted"].value_counts(), int(table["predicted"].isna().sum())
    opening = f"Of {counted(len(table), 'new sample')}"
    if not len(counts):
        return f"{opening}, the model can judge none. The reason is in each row."
    parts = ", ".join(f"{count:,} as '{name}'" for name, count in counts.items())
    rest = f" It withholds {withheld:,}, for the reason in each row." * bool(withheld)
    return f"{opening}, the model classifies {parts}.{rest}"
