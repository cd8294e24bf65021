"""The labelled table that every analysis starts from."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd


class DataError(ValueError):
    """The data cannot be used as given. The message names the cause and the way out."""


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
