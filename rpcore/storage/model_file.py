"""Save and load fitted models."""

import os
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, is_classifier

from rpcore.prediction.model import FittedModel, ModelCard
from rpcore.prediction.training_range import TrainingRange
from rpcore.preparation.normalising import NORMALISE
from rpcore.storage.archive import pack, reading, unpack, write_atomically
from rpcore.storage.estimator_records import estimator_from, estimator_record
from rpcore.storage.record_fields import Record, field, floats, option, require
from rpcore.storage.result_records import (
    figures_from,
    point_from,
    point_record,
    threshold_from,
)
from rpcore.storage.table_records import frame_from, frame_record, roles_from, roles_record


def range_record(known: TrainingRange) -> Record:
    return dict(vars(known))


def range_from(record: Record, p: int) -> TrainingRange:
    is_older = record.get("profiles") is None
    return TrainingRange(
        **{name: floats(record, name, p) for name in ("unit", "centre", "spread")},
        typical=floats(record, "typical", 2, p),
        limits=floats(record, "limits", 2, 4),
        usual_gaps=field(record, "usual_gaps", Real),
        seen=field(record, "seen", np.ndarray).astype(np.int64),
        repeated=0 if is_older else field(record, "repeated", Real),
        gap_shares=None if is_older else floats(record, "gap_shares", p, single=True),
        profiles=None if is_older else floats(record, "profiles", None, p, single=True),
    )


def _analysis_record(model: FittedModel) -> Record | None:
    card = model.card
    if card is None or model.training_range is None:
        return None
    return {
        "label": card.label,
        "source": card.source,
        "method": card.method,
        "verdict": card.verdict,
        "measured_on": card.measured_on,
        "figures": card.figures,
        "measurement": card.measurement,
        "listed": frame_record(card.listed),
        "reading": card.reading,
        "roles": roles_record(card.roles),
        "working_point": point_record(model.working_point),
        "threshold": model.threshold,
        "training_range": range_record(model.training_range),
    }


def _with_analysis(estimator: Any, record: Record) -> FittedModel:
    p, k = estimator.n_features_in_, len(estimator.classes_)
    texts = "label", "source", "method", "verdict", "measured_on"
    listed, known = frame_from(record["listed"]), field(record, "reading", dict)
    require(listed.empty or {"role", "higher_in", "effect"} <= set(listed), "listed")
    card = ModelCard(
        **{name: field(record, name, str) for name in texts},
        figures=figures_from(field(record, "figures", dict)),
        measurement=option(record, "measurement", NORMALISE),
        listed=listed,
        reading={name: field(known, name, str | None) for name in ("names_from", "decimal")},
        roles=roles_from(record.get("roles")),
    )
    require({"error", "sensitivity", "specificity", "auc"} <= card.figures.keys(), "figures")
    threshold = None if record["threshold"] is None else threshold_from(record, k)
    point = point_from(record["working_point"], k)
    return FittedModel(estimator, threshold, point, range_from(record["training_range"], p), card)


def model_bytes(model: FittedModel | BaseEstimator) -> bytes:
    if not isinstance(model, FittedModel):
        return pack("model", {"model": estimator_record(model), "analysis": None})
    document = {"model": estimator_record(model.estimator), "analysis": _analysis_record(model)}
    return pack("model", document)


def model_from_bytes(data: bytes) -> Any:
    document = unpack("model", data)
    with reading("model"):
        estimator = estimator_from(document["model"])
        if document["version"] == 1 or document["analysis"] is None:
            return estimator
        require(is_classifier(estimator), "model")
        return _with_analysis(estimator, document["analysis"])


def save_model(model: FittedModel | BaseEstimator, path: str | os.PathLike[str]) -> None:
    """Write a fitted model as arrays and JSON, without pickle. It can hold the training data.

    A failed write leaves an older file as it was, and a successful one keeps that file's mode.

    Args:
        model: from `Analysis.fitted_model` or `Analysis.panel_model`; or one of rpcore's
            classifiers, alone or in a Pipeline after its transformers or a StandardScaler.
    """
    write_atomically(path, model_bytes(model))


def load_model(path: str | os.PathLike[str]) -> Any:
    """Read a model file of any release. No code in the file is run.

    Returns:
        What was saved: a `FittedModel`, or a scikit-learn estimator.

    Raises:
        DataError: if the file is no model, is damaged, or is of a newer format.
    """
    return model_from_bytes(Path(path).read_bytes())
