"""Tables and data sets to plain records and back."""

from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from rpcore.data.categories import as_codes, categories_of
from rpcore.data.dataset import Call, Dataset
from rpcore.data.roles import Roles
from rpcore.storage.record_fields import Record, field, floats


def values_record(values: Any) -> np.ndarray | list[Any]:
    """Numbers and booleans as an array. All else is a list, with None for a gap."""
    if isinstance(values.dtype, np.dtype) and values.dtype.kind in "biufU":
        return np.asarray(values)
    plain = str | Real | np.bool_
    return [None if pd.isna(v) else v if isinstance(v, plain) else str(v) for v in values]


def values_from(record: Record, name: str) -> np.ndarray:
    values = field(record, name, list | np.ndarray)
    return values if isinstance(values, np.ndarray) else np.array(values, object)


def _axis_record(axis: pd.Index) -> Record:
    return {"name": axis.name, "values": values_record(axis.to_flat_index())}


def _axis_from(record: Record) -> pd.Index:
    return pd.Index(values_from(record, "values").tolist(), name=record["name"])


def frame_record(frame: pd.DataFrame) -> Record:
    columns = [{"name": name, "values": values_record(column)} for name, column in frame.items()]
    return {"index": _axis_record(frame.index), "columns": columns, "facts": frame.attrs}


def frame_from(record: Record) -> pd.DataFrame:
    columns = {part["name"]: values_from(part, "values") for part in field(record, "columns", list)}
    frame = pd.DataFrame(columns, _axis_from(record["index"]))
    frame.attrs = field(record, "facts", dict)
    return frame


def _matrix_record(X: pd.DataFrame) -> Record:
    axes = {"index": _axis_record(X.index), "columns": _axis_record(X.columns)}
    categories = categories_of(X)
    described = [
        {"name": name, "categories": values_record(dtype.categories), "is_ordered": dtype.ordered}
        for name, dtype in categories.items()
    ]
    values = as_codes(X, categories).to_numpy(float)
    return axes | {"values": values, "categories": described, "facts": X.attrs}


def _matrix_from(record: Record) -> pd.DataFrame:
    index, columns = _axis_from(record["index"]), _axis_from(record["columns"])
    X = pd.DataFrame(floats(record, "values", len(index), len(columns)), index, columns, copy=False)
    for part in record.get("categories", ()):
        codes, names = X[part["name"]].fillna(-1).astype(int), values_from(part, "categories")
        X[part["name"]] = pd.Categorical.from_codes(codes, names, field(part, "is_ordered", bool))
    X.attrs = field(record, "facts", dict)
    return X


def roles_record(roles: Roles | None) -> Record | None:
    return None if roles is None else roles.record() | {"names": list(roles.names)}


def roles_from(record: Record | None) -> Roles | None:
    """Files of release 0.2.0 have none."""
    return None if record is None else Roles.from_record(record, field(record, "names", list))


def dataset_record(data: Dataset) -> Record:
    pools = data.quality_controls
    return {
        "values": _matrix_record(data.X),
        "classes": values_record(data.y),
        "subjects": None if data.groups is None else values_record(data.groups),
        "notes": data.notes,
        "name": data.name,
        "label": data.label,
        "bayes_risk": data.bayes_risk,
        "relevant": data.relevant,
        "left_out": list(data.left_out.items()),
        "subject_column": data.subject,
        "samples": frame_record(data.samples),
        "variables": frame_record(data.variables),
        "quality_controls": None if pools is None else _matrix_record(pools),
        "roles": roles_record(data.roles),
        "call": data.call and {"function": data.call.function, "keywords": data.call.keywords},
    }


def dataset_from(record: Record) -> Dataset:
    relevant, pools = field(record, "relevant", list | None), record["quality_controls"]
    call = field(record, "call", dict | None)
    return Dataset(
        X=_matrix_from(record["values"]),
        y=values_from(record, "classes"),
        groups=None if record["subjects"] is None else values_from(record, "subjects"),
        notes=field(record, "notes", list),
        name=field(record, "name", str),
        label=field(record, "label", str),
        bayes_risk=field(record, "bayes_risk", Real | None),
        relevant=None if relevant is None else tuple(relevant),
        left_out=dict(field(record, "left_out", list)),
        subject=field(record, "subject_column", str | None),
        samples=frame_from(record["samples"]),
        variables=frame_from(record["variables"]),
        quality_controls=None if pools is None else _matrix_from(pools),
        roles=roles_from(record.get("roles")),
    ).made_by(call and Call(field(call, "function", str), field(call, "keywords", dict)))
