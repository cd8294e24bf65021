"""Assemble the list of variables: its columns, and the facts that travel with it in `attrs`."""

from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from rpcore.data.dataset import require_valid
from rpcore.variables.categories import level_counts, shares_in_words
from rpcore.variables.combining import TestResults, combined, p_values, strongest_roles
from rpcore.variables.design import group_means
from rpcore.variables.effects import effects
from rpcore.variables.measurements import Measurements
from rpcore.variables.single_tests import SingleTests

ERROR_RATES = {"discovery": "False discovery rate", "family": "Family-wise error rate"}
MOSTLY_DETECTION = 0.5  # classes that differ so much in the share detected differ mainly in that
NO_EFFECT = {"effect": np.nan, "effect_low": np.nan, "effect_high": np.nan}
# The columns in their order, each with its value for a variable that is not tested.
UNTESTED_VARIABLE = (
    {"score": 0.0, "stability": 0.0, "p_value": 1.0, "selected": False, "raw_p_value": 1.0}
    | {"q_value": 1.0, "role": "untested", "higher_in": "", "class_shares": ""}
    | {**NO_EFFECT, "auc": np.nan, "partners": ""}
)


def check_error_rate(error_rate: str, level: float) -> None:
    """Refuse an unknown kind of error rate, or an impossible significance level."""
    require_valid(error_rate in ERROR_RATES, "error_rate", "'discovery' or 'family'", error_rate)
    require_valid(isinstance(level, Real) and 0 < level < 1, "level", "between 0 and 1", level)


def reselect(table: pd.DataFrame, error_rate: str, level: float) -> pd.DataFrame:
    """Copy a table from `rank_variables`, with `selected` marked at another error rate."""
    adjusted = table["q_value" if error_rate == "discovery" else "p_value"]
    marked = table.assign(selected=adjusted <= level)
    marked.attrs = table.attrs | {"error_rate": error_rate, "level": float(level)}
    return marked


def _holm(raw: np.ndarray) -> np.ndarray:
    """Adjust p-values for the family-wise error rate (Holm, 1979)."""
    order, adjusted = np.argsort(raw), np.empty(len(raw))
    adjusted[order] = np.maximum.accumulate(raw[order] * np.arange(len(order), 0, -1))
    return adjusted.clip(max=1)


def tested_rows(single: SingleTests, results: TestResults) -> pd.DataFrame:
    """Return the columns that follow from the tests, with a row for each tested variable."""
    measurements, data = single.measurements, single.measurements.data
    roles, scores = strongest_roles(results), combined(results).clip(0)
    rates = group_means(measurements.detected, measurements.design.y)
    roles[(roles != "interaction") & (np.ptp(rates, axis=0) >= MOSTLY_DETECTION)] = "detection"
    table, raw = effects(single, roles == "detection", rates), p_values(scores)
    table = table.assign(role=roles, score=scores, raw_p_value=raw, p_value=_holm(raw))
    table["q_value"], table["class_shares"] = stats.false_discovery_control(raw), ""
    highest = data.classes.astype(str)[table["higher_in"]]
    table["higher_in"] = np.where(roles == "interaction", "", highest)
    for j, factor in measurements.factors.items():
        dtype = data.categories.get(data.variables[position := measurements.tested[j]])
        if dtype is not None or roles[j] == "category":
            counts = level_counts(data.X[:, position], data.y, dtype)
            table.loc[j, "class_shares"] = shares_in_words(counts, data.classes)
        if factor.is_nominal or roles[j] == "category":  # it has no direction
            table.loc[j, list(NO_EFFECT)] = np.nan
            table.loc[j, ["higher_in", "auc"]] = "", factor.auc(measurements.design)
    return table


def design_facts(measurements: Measurements, covariates: Any) -> dict[str, Any]:
    """Return the `attrs` that are known before any test."""
    design, classes = measurements.design, measurements.data.classes.astype(str).tolist()
    named = enumerate(pd.DataFrame(covariates).columns, 1)
    return {
        "kind": measurements.kind,
        "is_log2": measurements.is_log2,
        "zeros_are_missing": measurements.zeros_are_missing,
        "classes": classes,
        "contrast": classes[::-1] if len(classes) == 2 else None,
        "n_tested": len(measurements.tested) if measurements.can_be_tested else 0,
        "n_left_out": len(measurements.data.variables) - len(measurements.tested),
        "covariates": [name if isinstance(name, str) else f"covariate {i}" for i, name in named],
        "is_paired": bool(design.blocks.any()),
        "has_repeats": bool(design.repeats.max() > 1),
        "is_confounded": design.class_df == 0,
        "is_partly_confounded": 0 < design.class_df < len(classes) - 1,
        "level_difference": (design.class_df and measurements.size_difference) or None,
    } | {"hidden_factors": 0, "shares_variances": False, "tests": [], "pairs": []}


def whole_table(measurements: Measurements, rows: pd.DataFrame) -> pd.DataFrame:
    """Add the untested variables to the tested `rows`, and put the best first."""
    names = measurements.data.variables.rename("variable")
    table = pd.DataFrame(UNTESTED_VARIABLE, range(len(names)))
    table.update(rows.set_axis(measurements.tested[rows.index]))
    if not table["class_shares"].any():
        del table["class_shares"]
    return table.set_axis(names).iloc[np.lexsort((table["role"] == "untested", -table["score"]))]
