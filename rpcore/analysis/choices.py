"""What a user can decide about an analysis, and what each choice means for a given table."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Integral, Real
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from rpcore.data.classes import position_of, positive_class
from rpcore.data.covariates import Covariates
from rpcore.data.dataset import DataError, Dataset
from rpcore.data.labelled import Labelled
from rpcore.data.words import quoted
from rpcore.ensemble.recipe import Recipe
from rpcore.evaluation.working_point import RARE_SHARE, WorkingPoint
from rpcore.roles.batches import batches_of
from rpcore.variables.table import check_error_rate

Model: TypeAlias = Literal["auto"] | Recipe | BaseEstimator


@dataclass(frozen=True)
class Choices:
    """The keywords of `Analysis`, which says what each means."""

    model: Model = "auto"
    positive: object = None
    adjust_for: str | Sequence[str] | None = "auto"
    normalise: str | bool = "auto"
    balance: bool | Literal["auto"] = "auto"
    costs: Mapping[object, float] | None = field(default=None, hash=False)
    sensitivity: float | None = None
    threshold: float | None = None
    error_rate: str = "discovery"
    level: float = 0.05
    contrast: object = None
    random_state: int = 0
    panel_size: int | None = None
    panel_include: Sequence[Any] = ()
    baseline: Sequence[str] = ()
    interval_width: float = 0.2

    def __post_init__(self) -> None:
        if isinstance(self.adjust_for, pd.Index | np.ndarray):  # such as `data.samples.columns`
            object.__setattr__(self, "adjust_for", self.adjust_for.tolist())
        if not isinstance(self.model, Recipe) and not hasattr(self.model, "fit"):
            _require(self.model == "auto", "model", "'auto', a Recipe or a classifier", self.model)
        for name in "panel_include", "baseline":
            names = getattr(self, name)
            object.__setattr__(self, name, (names,) if isinstance(names, str) else tuple(names))
        is_width = isinstance(self.interval_width, Real) and 0.001 <= self.interval_width < 1
        _require(is_width, "The interval's width", "a share such as 0.2", self.interval_width)
        seed = self.random_state
        is_seed = isinstance(seed, Integral) and 0 <= seed < 2**31
        _require(is_seed, "The seed", "a whole number from 0 to 2147483647", seed)
        _require(self.balance in ("auto", True, False), "balance", "'auto' or a bool", self.balance)
        is_mapping = self.costs is None or isinstance(self.costs, Mapping)
        _require(is_mapping, "costs", "a dict, such as {'case': 5}", self.costs)
        is_names = not self.adjust_for or isinstance(self.adjust_for, Iterable)
        _require(is_names, "adjust_for", "'auto', None or names of columns", self.adjust_for)
        check_error_rate(self.error_rate, self.level)
        for name in "sensitivity", "threshold":
            value = getattr(self, name)
            is_share = value is None or (isinstance(value, Real) and 0 <= float(value) <= 1)
            _require(is_share, name, "a number from 0 to 1", value)
        rules = self.costs, self.sensitivity, self.threshold, self.balance is True or None
        if sum(rule is not None for rule in rules) > 1:
            raise ValueError("Give only one of balance, costs, sensitivity and threshold.")

    def covariates(self, data: Dataset) -> Covariates:
        """The batches, and the named columns. These may be among the variables, as age often is."""
        given = self.adjust_for or ["none"]
        named = [given] if isinstance(given, str) else list(given)
        batches = batches_of(data)
        names = [*batches * ("none" not in named), *(n for n in named if n not in ("auto", "none"))]
        columns = {}
        for name in names:
            source = data.samples if name in data.samples else data.X
            if name not in source:
                known = f" Choose from {quoted(data.samples.columns)}." if data.samples.size else ""
                raise DataError(f"There is no column '{name}' to adjust for.{known}")
            column = source[name].reset_index(drop=True)
            if name in batches or not pd.api.types.is_numeric_dtype(column):
                column = column.astype(object).map(_as_level, na_action="ignore").astype(object)
                if 2 * column.nunique() > len(column) + 1:
                    raise DataError(f"'{name}' has too many different values to adjust for.")
            columns[name] = column
        return Covariates(pd.DataFrame(columns), tuple(n for n in columns if n in batches))

    def working_point(self, data: Labelled) -> WorkingPoint:
        positive = positive_class(data.classes, data.y, self.positive)
        is_rare = len(data.classes) == 2 and np.bincount(data.y).min() < RARE_SHARE * len(data.y)
        is_balanced = is_rare if self.balance == "auto" else self.balance
        if self.costs is not None:
            costs = [1.0] * len(data.classes)
            for name, cost in self.costs.items():
                _require(isinstance(cost, Real) and 0 < cost < np.inf, "A cost", "positive", cost)
                costs[position_of(name, data.classes)] = float(cost)
            return WorkingPoint("costs", tuple(costs), positive)
        if self.sensitivity is not None or self.threshold is not None:
            if positive is None:
                raise DataError("With more than two classes, say which is the positive one.")
            if self.sensitivity is not None:
                return WorkingPoint("sensitivity", float(self.sensitivity), positive)
            return WorkingPoint("threshold", float(self.threshold or 0), positive, not is_balanced)
        return WorkingPoint("balanced" if is_balanced else "error", positive=positive)


def _as_level(value: object) -> str:
    return f"{value:.15g}" if isinstance(value, float) else str(value)


def _require(condition: bool, name: str, kind: str, value: object) -> None:
    if not condition:
        raise ValueError(f"{name} must be {kind}, not {value!r}.")
