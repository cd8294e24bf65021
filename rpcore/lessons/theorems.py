"""Theorems 2 and 3 against the measured excess risk, on model 1, where assumption 3 holds."""

from dataclasses import replace

import numpy as np
import pandas as pd

from rpcore.analysis import Analysis
from rpcore.ensemble.recipe import Recipe
from rpcore.evaluation.fitting import last_step
from rpcore.figures.lessons import panels
from rpcore.lessons.lesson import B2_TITLE, MAP, Control, Finding, Setting
from rpcore.lessons.measures import by_change, varied, winners_errors

CONTROLS = (
    Control("rows9", "Training rows (n)", (30, 50, 100, 200), 50),
    Control("width9", "Variables (p)", (5, 10, 20), 10),
)
EXERCISE = Setting(1, 50, 10, **MAP).with_recipe(n_candidates=200)
VERBS = "falls", "barely moves", "rises"
CANDIDATES = 1, 2, 5, 20, 100, 500
EXCESS, BOUND_2, BOUND_3 = "Measured excess", "Theorem 2's bound", "Theorem 3's bound"
MISS, OVERFIT = "Chance of a miss", "Overfitting"
ORACLE = "True plane's excess"


def _true_plane(analysis: Analysis) -> tuple[float, float]:
    """Return QDA's error on the two variables of the cross, and its training estimate."""
    assert analysis.test is not None
    data, test = (replace(d, X=d.X[["X1", "X2"]]) for d in (analysis.data, analysis.test))
    alone = Analysis(data, Recipe("qda", "axis", 2, 1, "none", 1), normalise="none", test=test)
    (error,), (estimate,) = winners_errors(alone)
    return error, estimate


def terms(analysis: Analysis) -> pd.DataFrame:
    """Compute, for each B2, the two sides of inequalities 4 and 8, and the terms of the latter."""
    bayes, (oracle, oracle_estimate) = analysis.data.bayes_risk or 0.0, _true_plane(analysis)
    estimates = last_step(analysis.steps.estimator()).voters_.candidate_errors
    lowest, rows = min(estimates.min(), oracle_estimate), []
    for n_candidates in CANDIDATES:
        each = varied(analysis, n_candidates=n_candidates)
        result, (errors, estimated) = each.evaluate(), winners_errors(each)
        alpha, overfit = result.folds[0].threshold, np.mean(errors - estimated)
        miss = np.mean(estimates > lowest + abs(overfit)) ** n_candidates
        third = oracle - bayes + 2 * abs(overfit) - (oracle - oracle_estimate) + miss
        bounds = np.array([errors.mean() - bayes, third]) / min(alpha, 1 - alpha)
        rows.append([result.error - bayes, *bounds, miss, overfit, oracle - bayes])
    index = pd.Index(CANDIDATES, name=B2_TITLE)
    return pd.DataFrame(rows, index, [EXCESS, BOUND_2, BOUND_3, MISS, OVERFIT, ORACLE])


def run(seed: int, n: int, p: int) -> Finding:
    """Draw the theorems' bounds and terms against B2."""
    setting = Setting(1, n, p, seed=seed)
    setting = setting.with_recipe(projection="haar", n_candidates=CANDIDATES[-1])
    analysis = setting.analysis()
    table = terms(analysis)
    first, last = table.iloc[0], table.iloc[-1]
    miss, overfit = (by_change(first[term], last[term], *VERBS) for term in (MISS, OVERFIT))
    first, last = 100 * first, 100 * last
    takeaway = (
        f"At B2 = {CANDIDATES[-1]}, the error of {analysis.evaluate().error:.1%} is "
        f"{last[EXCESS]:z.1f} points over the Bayes risk; Theorem 2 allows {last[BOUND_2]:.0f}, "
        f"and Theorem 3 about {last[BOUND_3]:.0f}. As B2 grows, the chance of missing a good "
        f"projection {miss} ({first[MISS]:.0f}% to {last[MISS]:.0f}%), and overfitting {overfit} "
        f"({first[OVERFIT]:z.0f} to {last[OVERFIT]:z.0f} points)."
    )
    tables = {
        "Excess over the Bayes risk": table[[EXCESS, BOUND_2]],
        "Theorem 3: a miss (estimated)": table[[MISS]],
        "Theorem 3: overfitting": table[[OVERFIT, ORACLE]],
    }
    exhibit = panels(tables, "Probability", references=[ORACLE], is_one_scale=False)
    return Finding(takeaway, exhibit, setting)


def solve(setting: Setting) -> str:
    table = setting.analysis().views.size_map().table.xs(setting.recipe.n_estimators, level="B1")
    changes = table.loc[[100, 500], ["held-out error", "training estimate"]]
    return " ".join(
        f"The {name} {by_change(before, after, *VERBS)}, from {before:.1%} to {after:.1%}."
        for name, (before, after) in changes.items()
    )
