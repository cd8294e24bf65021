"""The table of what adds, with its effect curves and its sentence."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from rpcore.data.resampling import subjects_per_class
from rpcore.evaluation.result import Evaluation
from rpcore.importance.conditional import LEAST_RISE, membership, redraw_groups, rise_in_loss
from rpcore.importance.effects import effect_curve
from rpcore.importance.grouping import axis_positions, group_name, stand_ins
from rpcore.importance.refitted import Refitted
from rpcore.parallel import Progress

FEWEST_SUBJECTS, FEWEST_IN_A_CLASS = 40, 10
MOST_LEADERS, MOST_CURVES = 40, 12
UNTESTED = {"importance": 0.0, "low": 0.0, "high": 0.0, "q_value": 1.0, "tested": 0.0}
NO_CURVES = pd.DataFrame(
    columns=["variable", "value", "level", "class", "probability", "slope"], dtype=int
)
TOO_SMALL = (
    "The study is too small to tell which variables add to the others: that takes "
    f"{FEWEST_SUBJECTS} subjects, and two classes of at least {FEWEST_IN_A_CLASS}."
)
NO_SKILL = "No variable can be shown to add to the others, since the model shows no skill."


@dataclass(frozen=True, eq=False)
class Importance:
    """`table.attrs["obstacle"]` says why nothing was tested, if so."""

    table: pd.DataFrame
    curves: pd.DataFrame = field(default_factory=NO_CURVES.copy)

    def at_level(self, level: float) -> pd.DataFrame:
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
            "Whether a variable adds to the others was tested by the cross-fitted projected "
            "covariance measure (Lundborg et al., 2024). Highly correlated variables were tested "
            "as one group. In each training fold, the leading groups were those that the "
            "classifier relied on most (or that a screening chose, if it gave no importances) and "
            "those of a forward selection. Each was resampled in the held-out samples, conditional "
            "on the other leaders and any covariates. The rise in log loss was tested over "
            "subjects by a one-sided t test corrected for skewness (Hall, 1992), and ignored if "
            f"it was under {LEAST_RISE:.1%} of the loss of guessing. The false discovery rate "
            f"(Benjamini and Hochberg, 1995) was controlled at {100 * level:.3g}% over all groups, "
            "with half of the weight on any whose means differed between the classes (Genovese et "
            "al., 2006)."
        )


def is_too_small(y: np.ndarray, subjects: np.ndarray) -> bool:
    second_largest = np.sort(subjects_per_class(y, subjects))[-2]
    return len(np.unique(subjects)) < FEWEST_SUBJECTS or second_largest < FEWEST_IN_A_CLASS


def _in_order(table: pd.DataFrame, **facts: object) -> pd.DataFrame:
    keys = -table["importance"], table["tested"] == 0, table["q_value"]
    ordered = table.iloc[np.lexsort(keys)]
    ordered.attrs = {"obstacle": None} | facts
    return ordered


def untested(names: pd.Index, obstacle: str) -> Importance:
    table = pd.DataFrame(UNTESTED, names)
    if names.name != "group":
        table["group"] = names.astype(str)
    return Importance(_in_order(table, obstacle=obstacle))


def measure_importance(
    evaluation: Evaluation,
    fit: Callable[[int], BaseEstimator],
    named: Mapping[str, Sequence[int]] | None = None,
    n_jobs: int | None = None,
    progress: Progress | None = None,
) -> Importance:
    """Test the variables or, in their place, the `named` groups of them.

    Args:
        fit: gives the model of one of the evaluation's splits, by its number.
    """

    def report(stage: int) -> Progress | None:
        return progress and (lambda done, total: progress(stage * total + done, 2 * total))

    data = evaluation.holdout.data
    fitted = Refitted.of(evaluation.holdout, fit, n_jobs, report(0))
    order = np.argsort(-np.float32(fitted.reliance), kind="stable")
    axis = axis_positions(data.variables, data.X)
    numbers = stand_ins(fitted.table, order[:MOST_LEADERS], fitted.n_training, axis is not None)
    # Each group of stand-ins begins with the variable that is relied on most.
    alike = np.split(
        order[np.argsort(numbers[order], kind="stable")], np.bincount(numbers).cumsum()
    )[:-1]
    groups = together = membership(alike, len(order))
    if named is not None:
        groups = membership(list(named.values()), len(order))
    found = redraw_groups(fitted, together, groups, n_jobs, report(1))
    table = rise_in_loss(fitted, groups, found)
    if named is not None:
        table.index, table["size"] = pd.Index(list(named), name="group"), np.diff(groups.indptr)
        return Importance(_in_order(table))

    curves = {}
    for g in _in_order(table).query("importance > 0").index[:MOST_CURVES]:
        name, own = data.variables[j := alike[g][0]], [each for each in found if each.group == g]
        curves[name] = effect_curve(fitted.values[:, j], data.categories.get(name), own)
    names = data.variables.astype(str).tolist()
    table["group"] = [
        group_name(data.variables[g], axis) if len(g) > 1 else names[g[0]] for g in alike
    ]
    table = table.iloc[numbers[order]].set_axis(data.variables[order].rename("variable"))
    every = pd.concat(curves, names=["variable"]).reset_index(0) if curves else NO_CURVES
    return Importance(_in_order(table, has_axis=axis is not None), every.reset_index(drop=True))
