"""Fitted estimators to plain records and back. Every name that a file uses is spelled out here.

A record that is incomplete, mistyped or inconsistent raises KeyError, TypeError or ValueError.
"""

from itertools import pairwise
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import is_classifier
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

from rpcore.auto.classifier import AutoRPClassifier
from rpcore.auto.stacking import Stack
from rpcore.ensemble.classifier import RPEnsembleClassifier
from rpcore.storage.member_records import (
    members_from,
    members_from_pipelines,
    members_record,
    recipe_from,
    recipe_record,
)
from rpcore.storage.record_fields import Record, count, field, floats, option, require
from rpcore.storage.transformer_records import TRANSFORMER_KINDS, Kind
from rpcore.storage.voter_records import voters_from, voters_record

NUMBERS = list | tuple | np.ndarray


def _write_ensemble(model: RPEnsembleClassifier) -> Record:
    return {
        "n_components": model.n_components_,
        "threshold": model.threshold_,
        "estimated_error": model.estimated_error_,
        "spreads": model.spreads_,
        "voters": voters_record(model.voters_),
    }


def _read_ensemble(record: Record, model: RPEnsembleClassifier) -> None:
    p, k = model.n_features_in_, len(model.classes_)
    model.voters_ = voters_from(field(record, "voters", dict), p, k)
    model.n_components_ = count(record, "n_components")
    require(model.n_components_ == model.voters_.d, "n_components")
    model.threshold_ = (
        field(record, "threshold", Real) if k == 2 else floats(record, "threshold", k)
    )
    model.estimated_error_ = field(record, "estimated_error", Real)
    model.spreads_ = floats(record, "spreads", p)
    option(record["parameters"], "vote_weights", ("equal", "error"))


def _write_auto(model: AutoRPClassifier) -> Record:
    return {
        "weights": model.weights_,
        "is_fallback": model.is_fallback_,
        "stack": {"slopes": model.stack_.slopes, "intercepts": model.stack_.intercepts},
        "leader": recipe_record(model.leader_),
        **members_record(model.members_, estimator_record),
    }


def _read_auto(record: Record, model: AutoRPClassifier) -> None:
    p, k = model.n_features_in_, len(model.classes_)
    if "recipes" in record:  # format 1
        model.members_ = members_from_pipelines(record, p, k, estimator_from)
        model.leader_ = recipe_from(record["recipes"][0])
    else:
        model.members_ = members_from(record, p, k, estimator_from)
        model.leader_ = recipe_from(field(record, "leader", dict))
    m, stack = len(model.members_), field(record, "stack", dict)
    model.stack_ = Stack(floats(stack, "slopes", m), floats(stack, "intercepts", k))
    model.weights_ = floats(record, "weights", m)
    model.is_fallback_ = field(record, "is_fallback", bool)


_WORKERS_AND_SEED = {"n_jobs": Integral | None, "random_state": Integral | None}
KINDS = {
    **TRANSFORMER_KINDS,
    "ensemble": Kind(
        RPEnsembleClassifier,
        {
            "base": str,
            "n_components": Integral | NUMBERS,
            "n_estimators": Integral,
            "n_candidates": Integral,
            "projection": str,
            "threshold": str | Real | NUMBERS,
            "priors": NUMBERS | None,
            "costs": NUMBERS | None,
            "vote_weights": str,
            **_WORKERS_AND_SEED,
        },
        _write_ensemble,
        _read_ensemble,
    ),
    "auto": Kind(AutoRPClassifier, _WORKERS_AND_SEED, _write_auto, _read_auto),
}


def _parameter(model: Any, name: str) -> Any:
    value = getattr(model, name)
    if name == "random_state" and not isinstance(value, Integral):
        return None
    return list(value) if isinstance(value, range | pd.Series) else value


def estimator_record(model: Any) -> Record:
    """A fitted estimator or pipeline, as dicts, lists, numbers, text and arrays."""
    if isinstance(model, Pipeline):
        steps = [[name, estimator_record(step)] for name, step in model.steps]
        return {"kind": "pipeline", "steps": steps}
    name = next((name for name, kind in KINDS.items() if type(model) is kind.estimator), None)
    if name is None:
        raise ValueError(
            f"A model file cannot hold a {type(model).__name__}. It takes these, alone or in a "
            f"Pipeline: {', '.join(kind.estimator.__name__ for kind in KINDS.values())}."
        )
    check_is_fitted(model)
    record = {
        "kind": name,
        "parameters": {key: _parameter(model, key) for key in KINDS[name].parameters},
        "n_variables": model.n_features_in_,
        "variables": list(getattr(model, "feature_names_in_", [])),
    }
    if is_classifier(model):
        classes = model.classes_
        record["classes"] = list(classes) if classes.dtype == object else classes
    return record | KINDS[name].write(model)


def _pipeline_from(record: Record) -> Pipeline:
    steps = [(name, estimator_from(step)) for name, step in field(record, "steps", list)]
    require(steps and all(isinstance(name, str) for name, _ in steps), "steps")
    for (_, earlier), (_, later) in pairwise(steps):
        require(hasattr(earlier, "transform"), "steps")
        require(len(earlier.get_feature_names_out()) == later.n_features_in_, "steps")
    return Pipeline(steps)


def estimator_from(record: Record) -> Any:
    """The fitted estimator or pipeline that `estimator_record` described."""
    if field(record, "kind", str) == "pipeline":
        return _pipeline_from(record)
    kind, stored = KINDS[record["kind"]], field(record, "parameters", dict)
    model = kind.estimator(**{n: field(stored, n, types) for n, types in kind.parameters.items()})
    require(stored.get("n_jobs") != 0, "n_jobs")
    model.n_features_in_ = count(record, "n_variables")
    if names := field(record, "variables", list):
        are_text = all(isinstance(name, str) for name in names)
        require(are_text and len(names) == model.n_features_in_, "variables")
        model.feature_names_in_ = np.array(names, object)
    if is_classifier(model):
        classes = field(record, "classes", list | np.ndarray)
        model.classes_ = np.array(classes, object) if isinstance(classes, list) else classes
        require(model.classes_.ndim == 1 and len(np.unique(classes)) == len(classes) > 1, "classes")
        require(all(isinstance(c, str | Real | np.generic) for c in classes), "classes")
    kind.read(record, model)
    return model
