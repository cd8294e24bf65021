"""How tables and data sets are stored."""

from numbers import Real
from typing import Annotated, Any, TypeAlias

import numpy as np
import pandas as pd
from pydantic import Field

from rpcore.data.categories import as_codes, categories_of
from rpcore.data.dataset import Call, Dataset
from rpcore.data.roles import Roles
from rpcore.storage.schema import (
    Array,
    Document,
    Known,
    Many,
    Record,
    Scalar,
    Stored,
    as_record,
    floats,
    require,
)


def _write_values(values: Any) -> Array | list[Any]:
    """Numbers and booleans stay an array. All else is a list, with None for a gap."""
    if isinstance(values.dtype, np.dtype) and values.dtype.kind in "biufU":
        return np.asarray(values)
    plain = str | Real | np.bool_
    return [None if pd.isna(v) else v if isinstance(v, plain) else str(v) for v in values]


def _read_values(values: Any, _: Known) -> Array:
    array = np.array(values, object) if isinstance(values, list) else values
    require(isinstance(array, np.ndarray) and array.ndim == 1, "column")
    return array


Values: TypeAlias = Annotated[Array, Stored(_read_values, _write_values)]


class SeriesRecord(Record):
    """A column of a table, or its index."""

    name: Any
    values: Values

    def build(self, known: Known) -> Any:
        return self


class AxisRecord(SeriesRecord):
    def build(self, known: Known) -> pd.Index:
        return pd.Index(self.values.tolist(), name=self.name)

    @classmethod
    def derive(cls, axis: pd.Index) -> Document:
        return {"values": axis.to_flat_index()}


Axis: TypeAlias = Annotated[pd.Index, as_record(AxisRecord)]


class TableRecord(Record):
    """Any DataFrame, column by column."""

    index: Axis
    columns: Many[Annotated[Any, as_record(SeriesRecord)]]
    attrs: Document = Field(alias="facts")

    def build(self, known: Known) -> pd.DataFrame:
        table = pd.DataFrame({column.name: column.values for column in self.columns}, self.index)
        table.attrs = self.attrs
        return table

    @classmethod
    def derive(cls, table: pd.DataFrame) -> Document:
        return {"columns": [column for _, column in table.items()]}


Table: TypeAlias = Annotated[pd.DataFrame, as_record(TableRecord)]


class CategoriesRecord(Record):
    name: Scalar
    categories: Values
    is_ordered: bool


class MatrixRecord(Record):
    """The variables' values as one array, in which a category is its position."""

    index: Axis
    columns: Axis
    values: Annotated[Array, floats("rows columns", may_be_empty=True)]
    categories: Many[CategoriesRecord] = Field(default_factory=list)
    attrs: Document = Field(alias="facts")

    def build(self, known: Known) -> pd.DataFrame:
        X = pd.DataFrame(self.values, self.index, self.columns, copy=False)
        for each in self.categories:
            codes = X[each.name].fillna(-1).astype(int)
            X[each.name] = pd.Categorical.from_codes(codes, each.categories, each.is_ordered)
        X.attrs = self.attrs
        return X

    @classmethod
    def derive(cls, X: pd.DataFrame) -> Document:
        dtypes = categories_of(X)
        categories = [
            CategoriesRecord.model_construct(
                name=name, categories=dtype.categories, is_ordered=dtype.ordered
            )
            for name, dtype in dtypes.items()
        ]
        return {"values": as_codes(X, dtypes).to_numpy(float), "categories": categories}


class CallRecord(Record):
    describes = Call
    function: str
    keywords: Document


Matrix: TypeAlias = Annotated[pd.DataFrame, as_record(MatrixRecord)]
StoredRoles: TypeAlias = Annotated[
    Roles,
    Stored(
        lambda record, _: Roles.from_record(record, list(record["names"])),
        lambda roles: roles.record() | {"names": list(roles.names)},
    ),
]
# JSON's own objects would turn keys that are numbers into text.
Pairs: TypeAlias = Annotated[dict, Stored(lambda pairs, _: dict(pairs), lambda d: list(d.items()))]


class DatasetRecord(Record):
    X: Matrix = Field(alias="values")
    y: Values = Field(alias="classes")
    groups: Values | None = Field(alias="subjects")
    notes: Many[str]
    name: str
    label: str
    bayes_risk: float | None
    relevant: tuple[Any, ...] | None
    left_out: Pairs
    subject: str | None = Field(alias="subject_column")
    samples: Table
    variables: Table
    quality_controls: Matrix | None
    roles: StoredRoles | None = None
    call: Annotated[Call, as_record(CallRecord)] | None

    def build(self, known: Known) -> Dataset:
        fields = {name: value for name, value in self if name != "call"}
        return Dataset(**fields).made_by(self.call)
