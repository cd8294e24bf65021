"""What a user can decide about an analysis, and what each choice means for a given table."""

from argparse import BooleanOptionalAction
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from numbers import Integral, Real
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from rpcore.data.categories import as_word
from rpcore.data.classes import position_of, positive_class
from rpcore.data.covariates import Covariates
from rpcore.data.dataset import DataError, Dataset, require_valid
from rpcore.data.kinds import NORMALISE
from rpcore.data.labelled import Labelled
from rpcore.data.words import quoted
from rpcore.ensemble.recipe import Recipe
from rpcore.evaluation.working_point import RARE_SHARE, WorkingPoint
from rpcore.roles.batches import batches_of
from rpcore.variables.table import ERROR_RATES, check_error_rate

Model: TypeAlias = Literal["auto"] | Recipe | BaseEstimator


def _choice(default: Any, meaning: str, **option: Any) -> Any:
    """Declare a choice. Its metadata are argparse's keywords for its option of `rpcore analyse`."""
    return field(default=default, hash=False, metadata=option | {"help": meaning})


def _cost(text: str) -> tuple[str, float]:
    name, _, cost = text.rpartition("=")
    return name, float(cost)


class PlanChoices(NamedTuple):
    """The only choices that a `Plan` is given, so that it stays valid when any other changes."""

    adjust_for: str | Sequence[str] | None
    normalise: str | bool
    random_state: int

    def covariates(self, data: Dataset) -> Covariates:
        """Collect the batches and the named columns, which may be variables, as age often is."""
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
                column = column.astype(object).map(as_word, na_action="ignore").astype(object)
                if 2 * column.nunique() > len(column) + 1:
                    raise DataError(f"'{name}' has too many different values to adjust for.")
            columns[name] = column
        return Covariates(pd.DataFrame(columns), tuple(n for n in columns if n in batches))


@dataclass(frozen=True)
class Choices:
    """The keywords of `Analysis`, each declared once.

    The command line, the script and the project file follow from these fields. A project that was
    saved before a choice existed opens with that choice's default.

    Attributes:
        model: "auto", a `Recipe` for one ensemble, or any scikit-learn classifier.
        positive: the class to detect. Of two, it is by default the one that is not named like a
            control, or else the rarer.
        adjust_for: "auto" for the columns of `data.samples` that are batches. Other columns that
            are named are adjusted for too. None, or "none" among the names, leaves batches alone.
        normalise: the kind of values. Counts and intensities are divided by each sample's size
            factor, and analysed on a log scale. Spectra lose their offset and scale.
        balance: count each class's mistakes equally. "auto" does so where one of two classes has
            under a quarter of the samples.
        costs: in its place, the cost of missing a sample of each class, where that is not 1.
        sensitivity: or the share of the positive class to find.
        threshold: or the positive class's vote share from which it is called.
        error_rate, level, contrast: for the list of variables, as in `rank_variables`.
        panel_size, panel_include: the defaults of `panel`, which the report and its model follow.
        baseline: the default of `added_value`.
        interval_width: of the 95% intervals that a validation is planned for.
    """

    model: Model = "auto"
    positive: object = _choice(None, "the class to detect", metavar="CLASS")
    adjust_for: str | Sequence[str] | None = _choice(
        "auto", "besides batches; 'none' drops those", nargs="+", metavar="COLUMN"
    )
    normalise: str | bool = _choice("auto", "the kind of values", choices=NORMALISE)
    balance: bool | Literal["auto"] = _choice(
        "auto", "count each class equally (default: if one is rare)", action=BooleanOptionalAction
    )
    costs: Mapping[Any, float] | None = _choice(
        None, "of missing a sample", nargs="+", type=_cost, metavar="CLASS=COST"
    )
    sensitivity: float | None = _choice(None, "share of the positive class to find", type=float)
    threshold: float | None = _choice(None, "vote share from which it is called", type=float)
    error_rate: str = _choice("discovery", "of the list (default: discovery)", choices=ERROR_RATES)
    level: float = _choice(0.05, "significance level of the list (default: 0.05)", type=float)
    contrast: object = _choice(None, "against the rest, or another", nargs="+", metavar="CLASS")
    random_state: int = 0
    panel_size: int | None = _choice(None, "default: as few as do well", type=int, metavar="N")
    panel_include: Sequence[Any] = _choice((), "force these in", nargs="+", metavar="VARIABLE")
    baseline: Sequence[str] = _choice((), "test what adds to these", nargs="+", metavar="COLUMN")
    interval_width: float = _choice(0.2, "of a planned validation (default: 0.2)", type=float)

    def __post_init__(self) -> None:
        settle = partial(object.__setattr__, self)
        if isinstance(self.adjust_for, pd.Index | np.ndarray):  # such as `data.samples.columns`
            settle("adjust_for", self.adjust_for.tolist())
        if isinstance(self.costs, list) and all(np.shape(pair) == (2,) for pair in self.costs):
            settle("costs", dict(self.costs))
        if isinstance(self.contrast, list) and len(self.contrast) == 1:
            settle("contrast", self.contrast[0])
        for name in "panel_include", "baseline":
            names = getattr(self, name)
            settle(name, (names,) if isinstance(names, str) else tuple(names))
        self._check()

    def _check(self) -> None:
        """Refuse a choice that no table could make sense of."""
        model, seed, width = self.model, self.random_state, self.interval_width
        is_model = isinstance(model, Recipe) or hasattr(model, "fit") or model == "auto"
        require_valid(is_model, "model", "'auto', a Recipe or a classifier", model)
        is_width = isinstance(width, Real) and 0.001 <= width < 1
        require_valid(is_width, "The interval's width", "a share such as 0.2", width)
        is_seed = isinstance(seed, Integral) and 0 <= seed < 2**31
        require_valid(is_seed, "The seed", "a whole number from 0 to 2147483647", seed)
        require_valid(
            self.balance in ("auto", True, False), "balance", "'auto' or a bool", self.balance
        )
        is_mapping = self.costs is None or isinstance(self.costs, Mapping)
        require_valid(is_mapping, "costs", "a dict, such as {'case': 5}", self.costs)
        is_names = not self.adjust_for or isinstance(self.adjust_for, Iterable)
        require_valid(is_names, "adjust_for", "'auto', None or names of columns", self.adjust_for)
        check_error_rate(self.error_rate, self.level)
        for name, value in ("sensitivity", self.sensitivity), ("threshold", self.threshold):
            is_share = value is None or (isinstance(value, Real) and 0 <= float(value) <= 1)
            require_valid(is_share, name, "a number from 0 to 1", value)
        rules = self.costs, self.sensitivity, self.threshold, self.balance is True or None
        if sum(rule is not None for rule in rules) > 1:
            raise ValueError("Give only one of balance, costs, sensitivity and threshold.")

    @property
    def for_plan(self) -> PlanChoices:
        return PlanChoices(self.adjust_for, self.normalise, self.random_state)

    def working_point(self, data: Labelled) -> WorkingPoint:
        """Turn the choices about mistakes into a rule for this table's threshold."""
        positive = positive_class(data.classes, data.y, self.positive)
        is_rare = len(data.classes) == 2 and np.bincount(data.y).min() < RARE_SHARE * len(data.y)
        is_balanced = is_rare if self.balance == "auto" else self.balance
        if self.costs is not None:
            costs = [1.0] * len(data.classes)
            for name, cost in self.costs.items():
                require_valid(
                    isinstance(cost, Real) and 0 < cost < np.inf, "A cost", "positive", cost
                )
                costs[position_of(name, data.classes)] = float(cost)
            return WorkingPoint("costs", tuple(costs), positive)
        if self.sensitivity is not None or self.threshold is not None:
            if positive is None:
                raise DataError("With more than two classes, say which is the positive one.")
            if self.sensitivity is not None:
                return WorkingPoint("sensitivity", float(self.sensitivity), positive)
            return WorkingPoint("threshold", float(self.threshold or 0), positive, not is_balanced)
        return WorkingPoint("balanced" if is_balanced else "error", positive=positive)
