"""Save and load fitted models. Every name that a file uses is spelled out here, not derived."""

import os
from dataclasses import asdict
from importlib.metadata import version
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import is_classifier
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.validation import check_is_fitted

from rpcore.data.dataset import DataError
from rpcore.ensemble.auto import AutoRPClassifier
from rpcore.ensemble.classifier import RPEnsembleClassifier
from rpcore.ensemble.recipe import Recipe
from rpcore.ensemble.stacking import Stack
from rpcore.preparation.scaling import Preprocessor
from rpcore.storage.archive import DAMAGE, pack, unpack, write_atomically
from rpcore.storage.voter_records import voters_from, voters_record

Record = dict[str, Any]

_KINDS: dict[str, tuple[type, tuple[str, ...]]] = {
    "preprocessor": (Preprocessor, ("learned",)),
    "scaler": (StandardScaler, ("mean", "scale", "var", "n_samples_seen")),
    "ensemble": (RPEnsembleClassifier, ("n_components", "threshold", "estimated_error", "spreads")),
    "auto": (AutoRPClassifier, ("weights", "is_fallback")),
}
"""Each kind's class, and those of its fitted attributes that are stored as they are."""


def _record(model: Any) -> Record:
    if isinstance(model, Pipeline):
        return {"kind": "pipeline", "steps": [[name, _record(step)] for name, step in model.steps]}
    kind = next((name for name, (cls, _) in _KINDS.items() if type(model) is cls), None)
    if kind is None:
        raise ValueError(
            f"A model file cannot hold a {type(model).__name__}. It takes RPEnsembleClassifier, "
            "AutoRPClassifier, or a Pipeline of rpcore.Preprocessor or StandardScaler and one of "
            "them."
        )
    check_is_fitted(model)
    parameters = model.get_params(deep=False)
    if not isinstance(parameters.get("random_state", 0), Integral):
        parameters["random_state"] = None
    record = {name: getattr(model, f"{name}_") for name in _KINDS[kind][1]} | {
        "kind": kind,
        "parameters": {
            k: list(v) if isinstance(v, range | pd.Series) else v for k, v in parameters.items()
        },
        "n_variables": model.n_features_in_,
        "variables": list(getattr(model, "feature_names_in_", [])),
    }
    if is_classifier(model):
        record["classes"] = (
            list(model.classes_) if model.classes_.dtype == object else model.classes_
        )
    if kind == "ensemble":
        record["voters"] = voters_record(model.voters_)
    if kind == "auto":
        record["stack"] = asdict(model.stack_)
        record["recipes"] = [asdict(recipe) for recipe in model.recipes_]
        record["members"] = [_record(member) for member in model.members_]
    return record


def _model(record: Record) -> Any:
    kind = record["kind"]
    if kind == "pipeline":
        return Pipeline([(name, _model(step)) for name, step in record["steps"]])
    cls, attributes = _KINDS[kind]
    model = cls(**record["parameters"])
    for name in attributes:
        setattr(model, f"{name}_", record[name])
    model.n_features_in_ = record["n_variables"]
    if record["variables"]:
        model.feature_names_in_ = np.array(record["variables"], object)
    if is_classifier(model):
        classes = record["classes"]
        model.classes_ = np.array(classes, object) if isinstance(classes, list) else classes
    if kind == "ensemble":
        model.voters_ = voters_from(record["voters"], len(model.classes_))
    if kind == "auto":
        model.stack_ = Stack(**record["stack"])
        model.recipes_ = [Recipe(**recipe) for recipe in record["recipes"]]
        model.members_ = [_model(member) for member in record["members"]]
    return model


def model_bytes(model: Any) -> bytes:
    return pack({"written_by": version("rpcore"), "model": _record(model)})


def model_from_bytes(data: bytes) -> Any:
    document = unpack(data)
    try:
        return _model(document["model"])
    except DAMAGE as error:
        raise DataError("The model file is damaged: its parts do not fit together.") from error


def save_model(model: Any, path: str | os.PathLike[str]) -> None:
    """Write a fitted model as arrays and JSON. A failed write leaves an older file as it was."""
    write_atomically(path, model_bytes(model))


def load_model(path: str | os.PathLike[str]) -> Any:
    """Read a model file. No code in the file is run."""
    return model_from_bytes(Path(path).read_bytes())
