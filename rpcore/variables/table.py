"""The columns of the list, and the facts that travel with it."""

from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from rpcore.preparation.encoding import LEAST_OFF_TREND
from rpcore.variables.categories import shares_in_words
from rpcore.variables.design import group_means
from rpcore.variables.effects import class_effects, own_auc
from rpcore.variables.linear_model import FTest
from rpcore.variables.measurements import ComparedClasses
from rpcore.variables.scoring import Scoring
from rpcore.variables.single_tests import Evidence, combined

ERROR_RATES = {"discovery": "False discovery rate", "family": "Family-wise error rate"}
USUAL_LEVEL = 0.05  # what roles and stability go by, so that they do not move with `level`
VALUES_TO_A_TERM = 3  # of the model
MOSTLY_DETECTION = 0.5  # classes that differ so much in the share detected differ mainly in that
ROLES = {
    "level": ("mean", "mean given factors", "rank"),
    "detection": ("detection",),
    "spread": ("spread",),
    "category": ("category",),
    "interaction": ("interaction",),
}

# Each column's value for a variable that is not tested, its title, and its explanation.
_COLUMNS: dict[str, tuple[Any, str, str]] = {
    "score": (0.0, "Score", "The strength of the evidence: −ln of the raw p-value."),
    "stability": (
        0.0,
        "Stability",
        "How often it stays near the top when a third of the subjects is left out.",
    ),
    "p_value": (
        1.0,
        "Family-wise p",
        "The chance of even one false finding in a list that reaches down to here.",
    ),
    "selected": (False, "Passes", "Whether it passes the test at the chosen error rate."),
    "raw_p_value": (1.0, "Raw p", "Its own p-value, with no allowance for the other variables."),
    "q_value": (
        1.0,
        "q-value",
        "The expected share of false findings in a list that reaches down to here.",
    ),
    "role": (
        "untested",
        "Differs in",
        "Where the evidence lies: in its level, its spread, its being detected at all, its "
        "categories, or only in an interaction with its partners.",
    ),
    "higher_in": ("", "Higher in", "The class with the highest mean, after any adjustment."),
    "class_shares": (
        "",
        "Share of the class",
        "Of the samples in each category, before any adjustment.",
    ),
    "effect": (
        np.nan,
        "Effect",
        "The difference between the classes: a log2 fold change for counts and intensities, and "
        "otherwise in the variable's own units.",
    ),
    "effect_low": (np.nan, "Effect, low", "The lower end of the effect's 95% interval."),
    "effect_high": (np.nan, "Effect, high", "The upper end of the effect's 95% interval."),
    "auc": (
        np.nan,
        "AUC",
        "How well it alone tells the class in which it is higher from the others: 0.5 is "
        "guessing, and 1 is perfect.",
    ),
    "partners": ("", "Partners", "The variables whose link with it differs between the classes."),
}
COLUMN_TITLES = {name: c[1] for name, c in _COLUMNS.items()} | {"full_name": "Full name"}
COLUMN_HELP = {name: c[2] for name, c in _COLUMNS.items()} | {"full_name": "As the file gives it."}


def check_error_rate(error_rate: str, level: float) -> None:
    if error_rate not in ERROR_RATES:
        raise ValueError(f"error_rate must be one of {', '.join(ERROR_RATES)}: {error_rate!r}.")
    if not isinstance(level, Real) or not 0 < level < 1:
        raise ValueError(f"level must lie between 0 and 1: {level!r}.")


def reselect(
    table: pd.DataFrame, error_rate: str = "discovery", level: float = 0.05
) -> pd.DataFrame:
    """A copy of a table from `rank_variables`, with `selected` marked at another error rate."""
    check_error_rate(error_rate, level)
    marked = table.assign(
        selected=table["q_value" if error_rate == "discovery" else "p_value"] <= level
    )
    marked.attrs = table.attrs | {"error_rate": error_rate, "level": float(level)}
    return marked


def _p_values(scores: np.ndarray) -> np.ndarray:
    return np.exp(-scores.clip(0, 700))


def _holm(p_values: np.ndarray) -> np.ndarray:
    order, adjusted = np.argsort(p_values), np.empty(len(p_values))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return adjusted.clip(max=1)


def passes(scores: np.ndarray) -> np.ndarray:
    """At the usual false discovery rate."""
    return stats.false_discovery_control(_p_values(scores)) <= USUAL_LEVEL


def strongest_roles(evidence: Evidence) -> np.ndarray:
    """The key of `ROLES` whose tests say most about each variable."""
    parts = np.array([combined(evidence, tests) for tests in ROLES.values()])
    passes_alone = parts[:-1].max(axis=0) >= np.log(parts.shape[1] / USUAL_LEVEL)  # family-wise
    parts[-1, passes_alone] = -np.inf
    # Numbers that mostly follow a trend differ in level, though their categories differ too.
    as_category = parts[list(ROLES).index("category")]
    as_category[(1 - LEAST_OFF_TREND) * as_category < parts[0]] = -np.inf
    return np.array(list(ROLES), object)[parts.argmax(axis=0)]


def describe_variables(
    comparison: ComparedClasses, scoring: Scoring, evidence: Evidence
) -> dict[str, np.ndarray]:
    """The columns that follow from the evidence, for the tested variables."""
    measurements, single = scoring.measurements, scoring.single
    design, scores = measurements.design, np.maximum(combined(evidence), 0)
    detected = group_means(measurements.is_detected.astype(np.float32), design.y)
    roles = strongest_roles(evidence)
    roles[(roles != "interaction") & (np.ptp(detected, axis=0) >= MOSTLY_DETECTION)] = "detection"
    (test,) = single.tests.get("mean given factors", single.tests["mean"])
    columns = class_effects(measurements.values, test)
    # Hidden factors that are fitted to a handful of values give effects of any size.
    n_seen = test.observed * len(design.y)
    is_thin = n_seen < VALUES_TO_A_TERM * (len(design.y) - test.design.freedom)
    if single.factors.size and (is_thin := is_thin & (n_seen < len(design.y) - 0.5)).any():
        for name, column in class_effects(measurements.values, *single.tests["mean"]).items():
            columns[name][is_thin] = column[is_thin]
    if "detection" in single.tests:
        gappy = single.gappy
        by_detection = (roles[gappy] == "detection") | np.isnan(columns["effect"][gappy])
        floored = {"higher_in": detected[:, gappy].argmax(axis=0)}
        if measurements.kind != "none":
            floored = class_effects(measurements.floored()[:, gappy], *single.tests["detection"])
        else:
            by_detection = np.isnan(columns["effect"][gappy])
        for name, column in floored.items():
            columns[name][gappy[by_detection]] = column[by_detection]
    columns["auc"] = own_auc(single.ranks, design, columns["higher_in"])
    names = np.array([str(name) for name in comparison.classes], object)
    columns["higher_in"] = np.where(roles == "interaction", "", names[columns["higher_in"]])
    columns["class_shares"] = np.full(len(scores), "", object)
    for j, factor in measurements.categories.items():
        if comparison.is_category[j] or roles[j] == "category":
            columns["class_shares"][j] = shares_in_words(comparison.level_counts(j))
        if factor.is_nominal or roles[j] == "category":  # it has no direction
            for name in "higher_in", "effect", "effect_low", "effect_high":
                columns[name][j] = _COLUMNS[name][0]
            columns["auc"][j] = factor.auc(design)
    raw = _p_values(scores)
    return columns | {
        "score": scores,
        "raw_p_value": raw,
        "p_value": _holm(raw),
        "q_value": stats.false_discovery_control(raw),
        "role": roles,
    }


def _level_difference(comparison: ComparedClasses) -> dict[str, Any] | None:
    design, levels = comparison.measurements.design, comparison.levels
    if comparison.measurements.kind == "none" or not design.terms:
        return None
    means, names = design.class_weights @ levels, [str(name) for name in comparison.classes]
    return {
        "higher_in": names[means.argmax()],
        "lower_in": names[means.argmin()],
        "ratio": float(2 ** min(np.ptp(means), np.finfo(float).maxexp - 1)),
        "p_value": float(np.exp(-FTest.fit(levels[:, None], design).evidence[0])),
    }


def facts(comparison: ComparedClasses, p: int, covariates: Any) -> dict[str, Any]:
    design, kind = comparison.measurements.design, comparison.measurements.kind
    classes = [str(name) for name in comparison.classes]
    named = pd.DataFrame(covariates).columns
    return {
        "kind": comparison.kind,
        "is_log2": kind != "none",
        "classes": classes,
        "contrast": classes[::-1] if len(classes) == 2 else None,
        "n_tested": len(comparison.tested) if comparison.can_be_tested else 0,
        "n_left_out": p - len(comparison.tested),
        "covariates": [
            c if isinstance(c, str) else f"covariate {i + 1}" for i, c in enumerate(named)
        ],
        "is_paired": bool(design.blocks.any()),
        "has_repeats": bool(design.repeats.max() > 1),
        "is_confounded": design.terms == 0,
        "is_partly_confounded": 0 < design.terms < len(classes) - 1,
        "level_difference": _level_difference(comparison),
        "hidden_factors": 0,
        "shares_variances": False,
        "tests": [],
        "pairs": [],
    }


def tabulate(
    names: pd.Index,
    comparison: ComparedClasses,
    columns: dict[str, np.ndarray],
    known: dict[str, Any],
) -> pd.DataFrame:
    """The table of all variables, best first, from the columns of the tested ones."""
    full = {}
    for name, (default, *_) in _COLUMNS.items():
        full[name] = np.full(len(names), default, object if isinstance(default, str) else None)
        if name in columns:
            full[name][comparison.tested] = columns[name]
        elif name == "stability" and not known["is_complete"]:
            full[name][:] = np.nan
    if not full["class_shares"].any():
        del full["class_shares"]
    order = np.lexsort((full["role"] == "untested", -full["score"]))
    table = pd.DataFrame(full, names.rename("variable")).iloc[order]
    table.attrs = known
    return table
