"""The labelled table that every analysis starts from."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd


class DataError(ValueError):
    """The data cannot be used as given. The message names the cause and the way out."""


class Call(NamedTuple):
    """A call of one of rpcore's functions. Its keywords hold only what JSON can."""

    function: str
    keywords: dict[str, Any]

    @classmethod
    def if_repeatable(cls, function: str, keywords: dict[str, Any]) -> "Call | None":
        """A simulation can be repeated only from a seed that is written down."""
        if np.asarray(keywords["random_state"]).dtype.kind not in "iu":
            return None
        return cls(function, {name: np.asarray(v).tolist() for name, v in keywords.items()})

    def code(self) -> str:
        given = ", ".join(f"{name}={value!r}" for name, value in self.keywords.items())
        return f"rpcore.{self.function}({given})"


@dataclass(frozen=True, eq=False)
class Dataset:
    """Samples with their classes.

    Attributes:
        X: float64 variables in use, indexed by sample name. A gap is NaN.
        y: the class of each row.
        groups: the subject of each row, where subjects have several rows.
        notes: plain sentences on what was left out or changed, and why.
        name: what to call the data in titles.
        label: the name of the column that `y` came from.
        bayes_risk: the lowest error that any classifier can reach (simulated data only).
        relevant: the variables that truly carry the signal (simulated data only).
        left_out: the reason for each column of the file that is not among the variables.
        subject: the name of the column that `groups` came from.
        samples: all else that is known of each sample, such as its batch or age. Indexed as X is.
        variables: what is known of each variable, indexed by X's columns. The column "full name",
            where there is one, is what results show beside the variable's own name.
        quality_controls: the values of the pooled QC samples, with X's columns. They are no class.
        call: the function of rpcore, and its keywords, that give these data again.
    """

    X: pd.DataFrame
    y: np.ndarray
    groups: np.ndarray | None = None
    notes: list[str] = field(default_factory=list)
    name: str = "data"
    label: str = "class"
    bayes_risk: float | None = None
    relevant: tuple[str, ...] | None = None
    left_out: dict[str, str] = field(default_factory=dict)
    subject: str | None = None
    samples: pd.DataFrame = field(default_factory=pd.DataFrame)
    variables: pd.DataFrame = field(default_factory=pd.DataFrame)
    quality_controls: pd.DataFrame | None = None
    call: Call | None = None

    def __post_init__(self) -> None:
        for name, axis in ("samples", self.X.index), ("variables", self.X.columns):
            if getattr(self, name).shape[1] == 0:
                object.__setattr__(self, name, pd.DataFrame(index=axis))
