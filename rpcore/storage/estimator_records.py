"""Fitted estimators to plain records and back. Every name that a file uses is spelled out here.

A record that is incomplete, mistyped or inconsistent raises KeyError, TypeError or ValueError.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import is_classifier
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.validation import check_is_fitted

from rpcore.ensemble.auto import AutoRPClassifier
from rpcore.ensemble.classifier import RPEnsembleClassifier
from rpcore.ensemble.stacking import Stack
from rpcore.preparation.batches import BatchRemover
from rpcore.preparation.normalising import NORMALISE, Normaliser
from rpcore.preparation.scaling import Preprocessor
from rpcore.storage.member_records import (
    members_from,
    members_from_pipelines,
    members_record,
    recipe_from,
    recipe_record,
)
from rpcore.storage.record_fields import Record, count, field, floats, option, require
from rpcore.storage.voter_records import voters_from, voters_record
from rpcore.variables.panel_classifier import PanelClassifier

NUMBERS = list | tuple | np.ndarray


@dataclass(frozen=True)
class Kind:
    """How one class of estimator is stored."""

    estimator: type
    parameters: dict[str, Any]
    """The constructor's arguments, and the types that each may have."""
    write: Callable[[Any], Record]
    """The fields for the fitted state, beyond the variables and classes."""
    read: Callable[[Record, Any], None]
    """Checks those fields and sets them on a model that has its parameters and variables."""


def learned_transformer(
    estimator: type,
    parameters: dict[str, Any],
    shapes: Callable[[Any], dict[str, tuple[int | None, ...]]],
    attributes: dict[str, Any] | None = None,
) -> Kind:
    """The kind of a transformer whose state is `learned_`, a dict of arrays, and `attributes`.

    Args:
        parameters, attributes: names (without the final underscore), and their types.
        shapes: given the model with its parameters, attributes and `n_features_in_`, the shape of
            each array that it must have learned. Arrays hold float64 or booleans.
    """
    kinds = attributes or {}

    def write(model: Any) -> Record:
        return {name: getattr(model, f"{name}_") for name in ("learned", *kinds)}

    def read(record: Record, model: Any) -> None:
        for name, kind in kinds.items():
            setattr(model, f"{name}_", field(record, name, kind))
        learned, wanted = field(record, "learned", dict), shapes(model)
        require(learned.keys() == wanted.keys(), "learned")
        for name, shape in wanted.items():
            array = field(learned, name, np.ndarray)
            floats({name: array * 1.0 if array.dtype == bool else array}, name, *shape)
        model.learned_ = learned

    return Kind(estimator, parameters, write, read)


def _preprocessor_shapes(model: Preprocessor) -> dict[str, tuple[int | None, ...]]:
    p = model.n_features_in_
    by_method: dict[str, dict[str, tuple[int | None, ...]]] = {
        "standardise": {"moments": (2, p)},
        "robust": {"moments": (2, p), "bounds": (2, p)},
        "log": {"moments": (2, p), "unit": (p,)},
        "ranks": {"knots": (p, None)},
        "none": {},
    }
    return {"fill": (p,)} | by_method[model.method]


def _write_scaler(model: StandardScaler) -> Record:
    return {
        "mean": model.mean_,
        "scale": model.scale_,
        "var": model.var_,
        "n_samples_seen": model.n_samples_seen_,
    }


def _read_scaler(record: Record, model: StandardScaler) -> None:
    def moment(name: str, is_learned: bool) -> np.ndarray | None:
        if is_learned:
            return floats(record, name, model.n_features_in_, single=True)
        return field(record, name, type(None))

    model.mean_ = moment("mean", model.with_mean or model.with_std)
    model.scale_, model.var_ = moment("scale", model.with_std), moment("var", model.with_std)
    model.n_samples_seen_ = field(record, "n_samples_seen", Real | np.ndarray)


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


def _write_normaliser(model: Normaliser) -> Record:
    return {"measurement": model.kind_, "learned": model.learned_}


def _read_normaliser(record: Record, model: Normaliser) -> None:
    """Its arrays depend on the data, and are used by NumPy alone: a trial row checks them."""
    model.kind_ = option(record, "measurement", NORMALISE.keys() - {"auto"})
    learned = field(record, "learned", dict)
    model.learned_ = {name: field(learned, name, np.ndarray) for name in learned}
    row = pd.DataFrame(np.ones((1, model.n_features_in_)))
    model.transform(row.set_axis(getattr(model, "feature_names_in_", row.columns), axis=1))


def _panel_shapes(model: PanelClassifier) -> dict[str, tuple[int | None, ...]]:
    p, k = model.n_features_in_, len(model.classes_)
    shapes: dict[str, tuple[int | None, ...]] = {
        "undetected": (p,),
        "fill": (p,),
        "moments": (2, p),
        "means": (k, p),
        "whiteners": (k, p, p),
        "offsets": (k,),
    }
    return shapes if model.measurement in ("none", "logged") else shapes | {"unit": (p,)}


def _batch_shapes(model: BatchRemover) -> dict[str, tuple[int | None, ...]]:
    p = model.n_features_in_
    return {"centre": (p,), "readers": (None, p), "effects": (None, p)}


_WORKERS_AND_SEED = {"n_jobs": Integral | None, "random_state": Integral | None}
KINDS = {
    "normaliser": Kind(Normaliser, {"normalise": str | bool}, _write_normaliser, _read_normaliser),
    "batch remover": learned_transformer(BatchRemover, {}, _batch_shapes),
    "panel": learned_transformer(
        PanelClassifier, {"curved": bool, "measurement": str}, _panel_shapes
    ),
    "preprocessor": learned_transformer(Preprocessor, {"method": str}, _preprocessor_shapes),
    "scaler": Kind(
        StandardScaler,
        {"copy": bool, "with_mean": bool, "with_std": bool},
        _write_scaler,
        _read_scaler,
    ),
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
