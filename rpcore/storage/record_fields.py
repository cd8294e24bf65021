"""Read the fields of a record from a file, which may hold anything."""

from numbers import Integral, Real
from typing import Any

import numpy as np

Record = dict[str, Any]
Shape = tuple[int | None, ...]
"""None stands for any length but zero."""


def require(condition: object, what: str) -> None:
    if not condition:
        raise ValueError(f"The record's {what} does not fit the rest.")


def field(record: Record, name: str, kind: Any) -> Any:
    """The value, if it is an instance of `kind`. True and False do not count as numbers."""
    if not isinstance(record, dict):
        raise TypeError(f"A {type(record).__name__} stands in place of the record with {name}.")
    value = record[name]
    value = value.item() if isinstance(value, np.generic) else value
    if not isinstance(value, kind) or (isinstance(value, bool) and kind in (Integral, Real)):
        raise TypeError(f"The record's {name} cannot be a {type(value).__name__}.")
    return value


def count(record: Record, name: str) -> int:
    require(field(record, name, Integral) > 0, name)
    return int(record[name])


def option(record: Record, name: str, options: Any) -> str:
    require(field(record, name, str) in options, name)
    return record[name]


def _array(record: Record, name: str, shape: Shape, dtypes: tuple[str, ...]) -> np.ndarray:
    value = field(record, name, np.ndarray)
    if value.dtype not in dtypes:
        raise TypeError(f"The record's {name} cannot hold {value.dtype}.")
    lengths = zip(value.shape, shape, strict=True)
    require(all(got == wanted or (wanted is None and got) for got, wanted in lengths), name)
    return value


def floats(record: Record, name: str, *shape: int | None, single: bool = False) -> np.ndarray:
    """An array of float64 or, if `single`, also of float32."""
    return _array(record, name, shape, ("float64", "float32") if single else ("float64",))


def integers(record: Record, name: str, *shape: int | None, below: float = np.inf) -> np.ndarray:
    """An array of numbers from 0 up to, but not including, `below`."""
    value = _array(record, name, shape, ("int32", "int64"))
    require(value.min() >= 0 and value.max() < below, name)
    return value
