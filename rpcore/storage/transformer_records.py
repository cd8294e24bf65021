"""How transformers are stored, and the panel's model, whose state has the same form."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from sklearn.preprocessing import StandardScaler

from rpcore.panel.classifier import PanelClassifier
from rpcore.preparation.batches import BatchRemover
from rpcore.preparation.encoding import CategoryEncoder, Indicators, MixedNormaliser
from rpcore.preparation.normalising import NORMALISE, Normaliser
from rpcore.preparation.scaling import Preprocessor
from rpcore.storage.record_fields import Record, field, floats, option, require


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


def _write_normaliser(model: Normaliser) -> Record:
    return {"measurement": model.kind_, "learned": model.learned_}


def _read_by_trial(record: Record, model: Any, method: Callable[[Any], np.ndarray]) -> np.ndarray:
    """For arrays that depend on the data, and are used by NumPy alone: a trial row checks them."""
    learned = field(record, "learned", dict)
    model.learned_ = {name: field(learned, name, np.ndarray) for name in learned}
    row = pd.DataFrame(np.ones((1, model.n_features_in_)))
    return method(row.set_axis(getattr(model, "feature_names_in_", row.columns), axis=1))


def _read_normaliser(record: Record, model: Normaliser) -> None:
    model.kind_ = option(record, "measurement", NORMALISE.keys() - {"auto"})
    _read_by_trial(record, model, model.transform)


def _read_panel(record: Record, model: PanelClassifier) -> None:
    shares = _read_by_trial(record, model, model.predict_proba)
    require(shares.shape == (1, len(model.classes_)), "learned")


def _positions(positions: Sequence[int], p: int) -> set[int]:
    are_columns = all(isinstance(j, int) and 0 <= j < p for j in positions)
    require(are_columns and len(set(positions)) == len(positions), "columns")
    return set(positions)


def _read_mixed_normaliser(record: Record, model: MixedNormaliser) -> None:
    p = model.n_features_in_
    model.normaliser_ = Normaliser(model.normalise).set_output(transform="default")
    model.normaliser_.n_features_in_ = p - len(_positions(model.categorical, p))
    _read_normaliser(record, model.normaliser_)


def _indicators_from(record: Record) -> Indicators:
    levels, values = floats(record, "levels", None), floats(record, "values", None)
    require(pd.Index(values).is_unique, "values")
    rows = floats(record, "rows", len(values) + 1, len(levels))
    return Indicators(field(record, "variable", int), levels, values, rows)


def _read_encoder(record: Record, model: CategoryEncoder) -> None:
    model.indicators_ = [_indicators_from(each) for each in field(record, "indicators", list)]
    encoded = _positions([each.variable for each in model.indicators_], model.n_features_in_)
    require(_positions(model.nominal, model.n_features_in_) <= encoded, "indicators")


def _batch_shapes(model: BatchRemover) -> dict[str, tuple[int | None, ...]]:
    p = model.n_features_in_
    return {"centre": (p,), "readers": (None, p), "effects": (None, p)}


TRANSFORMER_KINDS = {
    "normaliser": Kind(Normaliser, {"normalise": str | bool}, _write_normaliser, _read_normaliser),
    "mixed normaliser": Kind(
        MixedNormaliser,
        {"normalise": str, "categorical": list | tuple},
        lambda model: _write_normaliser(model.normaliser_),
        _read_mixed_normaliser,
    ),
    "category encoder": Kind(
        CategoryEncoder,
        {"nominal": list | tuple},
        lambda model: {"indicators": [each._asdict() for each in model.indicators_]},
        _read_encoder,
    ),
    "batch remover": learned_transformer(BatchRemover, {}, _batch_shapes),
    "panel": Kind(
        PanelClassifier,
        {"curved": bool, "measurement": str},
        lambda model: {"learned": model.learned_},
        _read_panel,
    ),
    "preprocessor": learned_transformer(Preprocessor, {"method": str}, _preprocessor_shapes),
    "scaler": Kind(
        StandardScaler,
        {"copy": bool, "with_mean": bool, "with_std": bool},
        _write_scaler,
        _read_scaler,
    ),
}
