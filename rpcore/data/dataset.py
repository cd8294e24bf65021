"""The labelled table that every analysis starts from."""

import shlex
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rpcore.data.roles import Roles


class DataError(ValueError):
    """The data cannot be used as given. The message names the cause and the way out."""


def require_valid(is_valid: object, name: str, expected: str, value: object) -> None:
    """Refuse a setting, in words that say what it must be."""
    if not is_valid:
        raise ValueError(f"{name} must be {expected}, not {value!r}.")


class Question(DataError):
    """Two readings are both likely, and give different results.

    Attributes:
        answers: for each answer in words, the keywords that give it. The message spells them as
            the command line's options.
        corner: some of the file's cells, where they help to answer.
    """

    def __init__(
        self, text: str, answers: dict[str, dict[str, Any]], corner: pd.DataFrame | None = None
    ) -> None:
        super().__init__(text, answers, corner)
        self.text, self.answers, self.corner = text, answers, corner

    def __str__(self) -> str:
        ways = (f"{answer}: {_as_options(keywords)}." for answer, keywords in self.answers.items())
        return " ".join([self.text, *ways])


def _as_options(keywords: dict[str, Any]) -> str:
    words: list[str] = []
    for name, value in keywords.items():
        option = f"--{'no-' * (value is False)}{name.replace('_', '-')}"
        if isinstance(value, dict):  # such as --role ward=category
            for key, part in value.items():
                part = part if isinstance(part, str) else ",".join(f"{code:g}" for code in part)
                words += option.removesuffix("s"), f"{key}={part}"
        elif name == "group" and isinstance(value, list):
            words += (word for column in value for word in (option, column))
        else:
            words += [option, *([] if isinstance(value, bool) else np.atleast_1d(value).tolist())]
    return shlex.join(map(str, words))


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


@dataclass(frozen=True, eq=False)
class Dataset:
    """Samples with their classes.

    `dataclasses.replace(data, X=..., y=...)` gives other rows or columns of it. What is known of
    the samples and of the variables follows them by name.

    Attributes:
        X: the variables in use, indexed by sample name: float64 numbers, in which a gap is NaN, and
            a Categorical column for each category.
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
        roles: the role of each of the file's columns, where the data were read from a table.
        call: the function of rpcore, and its keywords, that give these data again. A changed
            copy has none.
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
    roles: Roles | None = None
    call: Call | None = field(default=None, init=False)

    def __post_init__(self) -> None:
        X = self.X if isinstance(self.X, pd.DataFrame) else pd.DataFrame(self.X)
        pools = self.quality_controls
        if pools is not None:
            pools = _following(pools.T, X.columns, "quality_controls", may_lack=True).T
        variables = _following(self.variables, X.columns, "variables", may_lack=True)
        # scikit-learn knows columns only by text, and would take others by their position.
        if X.columns.inferred_type != "string" and not X.columns.equals(pd.RangeIndex(X.shape[1])):
            names = X.columns.to_flat_index().map(str)
            X, variables = X.set_axis(names, axis=1), variables.set_axis(names)
            pools = None if pools is None else pools.set_axis(names, axis=1)
        parts = {
            "X": X,
            "y": _one_to_a_row(self.y, X, "y"),
            "groups": None if self.groups is None else _one_to_a_row(self.groups, X, "groups"),
            "samples": _following(self.samples, X.index, "samples"),
            "variables": variables,
            "quality_controls": pools,
        }
        for name, part in parts.items():
            object.__setattr__(self, name, part)

    @property
    def dependence(self) -> str:
        """In words, how the rows depend on each other, where only their values show it."""
        is_grouped = self.roles is not None and (self.roles.stretches or self.roles.same_subject)
        return (
            ""
            if self.roles is None or (is_grouped and self.groups is None)
            else self.roles.dependence
        )

    def made_by(self, call: Call | None) -> Self:
        """Record, on data that were just made, the call that made them."""
        object.__setattr__(self, "call", call)
        return self


def _one_to_a_row(values: ArrayLike, X: pd.DataFrame, name: str) -> np.ndarray:
    array = np.asarray(values.infer_objects() if isinstance(values, pd.Series) else values)
    if array.shape != (len(X),):
        raise DataError(f"{name} must have one value for each of the {len(X):,} rows of X.")
    return array


def _following(
    table: pd.DataFrame, axis: pd.Index, name: str, may_lack: bool = False
) -> pd.DataFrame:
    """A row for each name in `axis`: by name or, where the names were changed, by position."""
    if not table.shape[1]:
        return pd.DataFrame(index=axis)
    if table.index.equals(axis):
        return table
    is_known = axis.isin(table.index) & table.index.is_unique
    if len(table) == len(axis) and not is_known.all() and not (may_lack and is_known.any()):
        return table.set_axis(axis)
    if table.index.is_unique and (may_lack or is_known.all()):
        return table.reindex(axis)
    raise DataError(f"{name} cannot be matched to X. Give both the same names.")
