"""The table of the variables that add to the others, with its effect curves and its methods."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from rpcore.data.resampling import subjects_per_class
from rpcore.evaluation.result import Evaluation
from rpcore.importance.conditional import LEAST_RISE, calibrated, rise_in_loss
from rpcore.importance.effects import effect_curve
from rpcore.importance.grouping import (
    axis_positions,
    correlated_groups,
    group_name,
    joined_if_determined,
)
from rpcore.importance.refitted import MOST_REDRAWN_ROWS, Refitted
from rpcore.parallel import Progress, run_tasks

FEWEST_TO_TEST, FEWEST_IN_TWO_CLASSES = 40, 10  # subjects
MOST_LEADERS, MOST_EFFECT_CURVES = 40, 12
UNTESTED = {"importance": 0.0, "low": 0.0, "high": 0.0, "q_value": 1.0, "tested": 0.0}
CURVE_COLUMNS = ["variable", "value", "level", "class", "probability", "slope"]
NO_CURVES = pd.DataFrame(columns=CURVE_COLUMNS, dtype=int)
TOO_SMALL = (
    "The study is too small to tell which variables add to the others: that takes "
    f"{FEWEST_TO_TEST} independent subjects, and two classes of at least {FEWEST_IN_TWO_CLASSES}."
)
NO_SKILL = "No variable can be shown to add to the others, as the model has shown no clear skill."


@dataclass(frozen=True, eq=False)
class Importance:
    """The test's table and the effect curves. `table.attrs["obstacle"]` says why none was made."""

    table: pd.DataFrame
    curves: pd.DataFrame = field(default_factory=NO_CURVES.copy)

    def at_error_rate(self, level: float) -> pd.DataFrame:
        """Mark what `adds` at this false discovery rate, and put that first."""
        table = self.table.copy()
        table.insert(4, "adds", table["q_value"] <= level)
        table = table.iloc[np.lexsort([-table["importance"].where(table["adds"], 0)])]
        table.attrs = self.table.attrs | {"level": float(level)}
        return table

    def methods_sentence(self, level: float) -> str:
        """Say how the test was made, at this false discovery rate, for the methods of a paper."""
        if self.table.attrs["obstacle"]:
            return ""
        return (
            "Variables that were highly correlated or collinear formed one group. Whether a "
            "variable or group adds to the others was tested by the cross-fitted projected "
            "covariance measure (Lundborg et al., 2024). Each training fold's leading groups (by "
            "importance or screening, and by forward selection) were resampled in the held-out "
            "samples, given the other leaders and any covariates. A rise in log loss above "
            f"{LEAST_RISE:.1%} of that of guessing was tested over subjects by a one-sided t test "
            "corrected for skewness (Hall, 1992). The false discovery rate (Benjamini and "
            f"Hochberg, 1995) was {100 * level:.3g}% over all groups, with half of the weight on "
            "any whose means differed by class (Genovese et al., 2006). If there were over "
            f"{MOST_REDRAWN_ROWS:,} samples, that many were drawn, as evenly from the classes as "
            "they allowed, and weighted back."
        )


def is_too_small(y: np.ndarray, subjects: np.ndarray) -> bool:
    second_largest = np.sort(subjects_per_class(y, subjects))[-2]
    return len(np.unique(subjects)) < FEWEST_TO_TEST or second_largest < FEWEST_IN_TWO_CLASSES


def _in_order(table: pd.DataFrame, **facts: object) -> pd.DataFrame:
    ordered = table.iloc[np.lexsort((-table["importance"], table["tested"] == 0, table["q_value"]))]
    ordered.attrs = {"obstacle": None} | facts
    return ordered


def untested(names: pd.Index, obstacle: str) -> Importance:
    """Give the result for variables or groups of which none could be tested."""
    columns = UNTESTED if names.name == "group" else UNTESTED | {"group": names.astype(str)}
    return Importance(_in_order(pd.DataFrame(columns, names), obstacle=obstacle))


def _membership(groups: Sequence[Sequence[int] | np.ndarray], p: int) -> sparse.csr_array:
    """Return the indicators (groups, variables). A row's `indices` keep the group's own order."""
    starts = np.cumsum([0, *map(len, groups)])
    return sparse.csr_array((np.ones(starts[-1]), np.concatenate(groups), starts), (len(groups), p))


def measure_importance(
    evaluation: Evaluation,
    fit: Callable[[int], Any],
    named: Mapping[str, Sequence[int]] | None = None,
    n_jobs: int | None = None,
    progress: Progress | None = None,
) -> Importance:
    """Test the variables or, in their place, the `named` groups of them.

    Args:
        fit: gives the model of one of the evaluation's splits, by its number.
    """

    def run(stage: int, task: Callable[[int], Any], folds: range) -> list[Any]:
        report = progress and (lambda done, total: progress(stage * total + done, 2 * total))
        return run_tasks(task, folds, n_jobs, report, local=True)

    data, fitted = evaluation.holdout.data, Refitted(evaluation.holdout, fit, partial(run, 0))
    order = np.argsort(-np.float32(np.mean(fitted.reliances, axis=0)), kind="stable")
    axis, leaders = axis_positions(data.variables, data.X), order[:MOST_LEADERS]
    numbers = correlated_groups(fitted.table, leaders, fitted.n_training, axis is not None)
    if axis is None:  # bands share a baseline, and would all be joined
        numbers = joined_if_determined(fitted.table, numbers, order, fitted.n_leaders)
    # Each group begins with the variable that is relied on most.
    by_group = order[np.argsort(numbers[order], kind="stable")]
    members = np.split(by_group, np.bincount(numbers).cumsum()[:-1])
    alike = _membership(members, len(order))
    groups = alike if named is None else _membership(list(named.values()), len(order))
    folds = run(1, partial(fitted.redraw, alike, groups), range(len(fitted.splits)))
    found = calibrated(fitted, [fold for fold in folds if fold])
    table = rise_in_loss(fitted, groups, found)
    if named is not None:
        table.index, table["size"] = pd.Index(list(named), name="group"), np.diff(groups.indptr)
        return Importance(_in_order(table))

    curves, names = [], data.variables.rename("variable")
    for g in _in_order(table).query("importance > 0").index[:MOST_EFFECT_CURVES]:
        j, own = members[g][0], [each for each in found if each.group == g]
        curve = effect_curve(
            fitted.values[:, j], fitted.weights, data.categories.get(names[j]), own
        )
        curves.append(curve.assign(variable=names[j])[CURVE_COLUMNS])
    texts = names.astype(str).tolist()
    table["group"] = [group_name(names[g], axis) if len(g) > 1 else texts[g[0]] for g in members]
    table = _in_order(table.iloc[numbers[order]].set_axis(names[order]), has_axis=axis is not None)
    return Importance(table, pd.concat(curves or [NO_CURVES], ignore_index=True))
