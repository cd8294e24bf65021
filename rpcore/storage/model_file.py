"""Save and load fitted models."""

import os
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field
from sklearn.base import BaseEstimator, is_classifier

from rpcore.data.kinds import NORMALISE
from rpcore.prediction.model import FittedModel, ModelCard
from rpcore.prediction.training_range import TrainingRange
from rpcore.storage.archive import pack, reading, unpack, write_atomically
from rpcore.storage.estimator_records import estimator_from, estimator_record
from rpcore.storage.result_records import Figures, StoredPoint
from rpcore.storage.schema import (
    ANY_FLOAT,
    Array,
    Document,
    Known,
    Record,
    as_record,
    floats,
    one_of,
    require,
)
from rpcore.storage.table_records import StoredRoles, Table
from rpcore.storage.voter_records import StoredThreshold


class TrainingRangeRecord(Record):
    describes = TrainingRange
    typical: Annotated[Array, floats("2 p")]
    unit: Annotated[Array, floats("p")]
    centre: Annotated[Array, floats("p")]
    spread: Annotated[Array, floats("p")]
    limits: Annotated[Array, floats("2 4")]
    usual_gaps: float
    seen: Annotated[Array, floats("seen", ("int64",))]
    repeated: float = 0
    gap_shares: Annotated[Array, floats("p", ANY_FLOAT)] | None = None
    profiles: Annotated[Array, floats("profiles p", ANY_FLOAT)] | None = None


class AnalysisRecord(Record):
    """What a `FittedModel` has beside its estimator: its card, then its own fields."""

    label: str
    source: str
    method: str
    verdict: str
    measured_on: str
    figures: Figures
    measurement: Annotated[str, one_of(NORMALISE)]
    listed: Table
    reading: dict[Literal["names_from", "decimal"], str | None] = Field(min_length=2)
    roles: StoredRoles | None = None
    working_point: StoredPoint
    threshold: StoredThreshold | None
    training_range: Annotated[TrainingRange, as_record(TrainingRangeRecord)]

    def build(self, known: Known) -> FittedModel:
        require(self.listed.empty or {"role", "higher_in", "effect"} <= set(self.listed), "list")
        require({"error", "sensitivity", "specificity", "auc"} <= self.figures.keys(), "measure")
        card = dict(self)
        own = {name: card.pop(name) for name in ("working_point", "threshold", "training_range")}
        return FittedModel(known["estimator"], **own, card=ModelCard(**card))

    @classmethod
    def derive(cls, model: FittedModel) -> Document:
        return dict(vars(model.card))


def model_bytes(model: FittedModel | BaseEstimator) -> bytes:
    if not isinstance(model, FittedModel):
        model = FittedModel(model)
    analysis = model.card and AnalysisRecord.write(model)
    return pack("model", {"model": estimator_record(model.estimator), "analysis": analysis})


def model_from_bytes(data: bytes) -> Any:
    document = unpack("model", data)
    with reading("model"):
        estimator = estimator_from(document["model"])
        if document["version"] == 1 or document["analysis"] is None:
            return estimator
        require(is_classifier(estimator), "model")
        sizes = {"p": estimator.n_features_in_, "k": len(estimator.classes_)}
        return AnalysisRecord.read(document["analysis"], sizes | {"estimator": estimator})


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
