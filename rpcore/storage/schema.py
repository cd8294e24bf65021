"""Stored records, as pydantic models. One declaration both writes a record and checks it.

A file may hold anything, and compiled code checks no index. So each array's field states its shape,
in sizes that have names, such as "p k". The first array to use a name sets that size for the rest
of its record and for the records inside it.
"""

from collections.abc import Callable, Container, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, TypeAlias, TypeVar

import numpy as np
from pydantic import BaseModel, ConfigDict, Field
from pydantic_core import PydanticSerializationError, core_schema

Item = TypeVar("Item")
Array: TypeAlias = np.ndarray
Document: TypeAlias = dict[str, Any]
Known: TypeAlias = dict[str, Any]
"""The named sizes, and whatever else the enclosing records have settled."""
Many: TypeAlias = Annotated[list[Item], Field(fail_fast=True)]
"""A list in which only the first fault is looked for, since there could be millions."""
Scalar: TypeAlias = str | bool | int | float

DOUBLE, ANY_FLOAT = ("float64",), ("float64", "float32")
WIDE, ANY_INTEGER = ("int32", "int64"), ("int8", "int16", "int32", "int64")


def require(condition: object, what: str) -> None:
    if not condition:
        raise ValueError(f"the {what} does not fit the rest")


@dataclass(frozen=True)
class Stored:
    """The annotation that says how a field is read from its plain form, and written to it."""

    read: Callable[[Any, Known], Any]
    write: Callable[[Any], Any] = lambda value: value

    def __get_pydantic_core_schema__(self, *_: object) -> core_schema.CoreSchema:
        return core_schema.with_info_plain_validator_function(
            lambda value, info: self.read(value, info.context),
            serialization=core_schema.plain_serializer_function_ser_schema(self.write),
        )


def floats(shape: str, dtypes: tuple[str, ...] = DOUBLE, may_be_empty: bool = False) -> Stored:
    """An array whose axes have these sizes: numbers or names, with spaces between them."""

    def check(array: Any, known: Known) -> Array:
        require(isinstance(array, np.ndarray) and array.dtype in dtypes, "array's type")
        require(array.ndim == len(shape.split()) and (array.size or may_be_empty), "array's shape")
        for length, axis in zip(array.shape, shape.split(), strict=True):
            wanted = int(axis) if axis.isdigit() else known.setdefault(axis, length)
            require(length == wanted, "array's shape")
        return array

    return Stored(check)


def integers(
    shape: str, below: str | float = np.inf, dtypes: tuple[str, ...] = WIDE, **options: bool
) -> Stored:
    """An array of whole numbers from 0 up to, but not including, a number or a named size."""

    def check(array: Any, known: Known) -> Array:
        floats(shape, dtypes, **options).read(array, known)
        limit = known[below] if isinstance(below, str) else below
        require(((array >= 0) & (array < limit)).all(), "array's range")
        return array

    return Stored(check)


def size(name: str) -> Stored:
    """A positive count, which later arrays can use under this name."""

    def check(count: Any, known: Known) -> int:
        require(type(count) is int and count > 0, "count")
        known[name] = count
        return count

    return Stored(check, int)


def one_of(options: Container[str]) -> Stored:
    def check(name: Any, _: Known) -> str:
        require(isinstance(name, str) and name in options, "name")
        return name

    return Stored(check)


def checked_arrays(arrays: Any, shapes: Mapping[str, Stored], known: Known) -> dict[str, Array]:
    """For a dict of arrays whose names depend on other fields."""
    return {name: shape.read(arrays[name], known) for name, shape in shapes.items()}


class Record(BaseModel):
    """The stored form of the class that it `describes`.

    A field has the name of that class's attribute. The file has that name without scikit-learn's
    final underscore or, where there is one, the alias. A field with a default came in a later
    format.
    """

    model_config = ConfigDict(
        alias_generator=lambda name: name.removesuffix("_"),
        serialize_by_alias=True,
        arbitrary_types_allowed=True,
        defer_build=True,
    )
    describes: ClassVar[type]

    def build(self, known: Known) -> Any:
        """The object that these fields describe."""
        return self.describes(**vars(self))

    @classmethod
    def derive(cls, value: Any) -> Document:
        """Those fields that are not simply attributes of the object."""
        return {}

    @classmethod
    def read(cls, document: Any, known: Known) -> Any:
        known = dict(known)
        return cls.model_validate(document, context=known).build(known)

    @classmethod
    def write(cls, value: Any) -> Document:
        fields = cls.derive(value)
        fields |= {name: getattr(value, name) for name in cls.model_fields if name not in fields}
        try:
            return cls.model_construct(**fields).model_dump(warnings=False)
        except PydanticSerializationError as error:  # an inner record's refusal is for the user
            raise error.__cause__ or error from None


def as_record(record: type[Record]) -> Stored:
    return Stored(record.read, record.write)
