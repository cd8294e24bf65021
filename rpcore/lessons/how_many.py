"""The paper's Fig. 2 and Theorem 1: what a finite vote loses."""

import numpy as np
import pandas as pd

from rpcore.figures.lessons import panels
from rpcore.inspection.ensemble_size import CHANGED
from rpcore.lessons.lesson import MAP, Finding, Setting, model_control

CONTROLS = (model_control("model4", 2),)
EXERCISE = Setting(2, 50, 20, **MAP)
FITTED_FROM = 3  # the theorem is about large B1
THEORY = "Theorem 1: a limit + c / B1"


def run(seed: int, model: int) -> Finding:
    """Average 20 ensembles at each B1, and fit Theorem 1's form to that mean."""
    setting = Setting(model, 50, 20, seed=seed, page="ensemble-size")
    setting = setting.with_recipe(n_candidates=20, n_estimators=200)
    curves = setting.analysis().views.size_curves()
    table = curves.table.rename_axis("Ensemble size (B1)")
    mean, spread = table["mean error"], table["standard deviation"]
    later = mean[mean.index >= FITTED_FROM]
    constant, limit = np.polyfit(1 / later.index, later, 1)
    theory = limit + constant / later.index.to_series()
    tables = {
        "Held-out error": pd.DataFrame({"Mean of 20 ensembles": mean, THEORY: theory}),
        "The luck of the draw": spread.to_frame("Standard deviation among them"),
    }
    moral = f"Beyond B1 = {curves.settled}, it stays within a percentage point of that."
    takeaway = (
        f"On average, one voter gets {mean[1]:.1%} wrong, ten get {mean[10]:.1%}, and two hundred "
        f"{mean[200]:.1%}. {moral if curves.settled else 'The vote may not have settled yet.'}"
    )
    return Finding(takeaway, panels(tables, "Error", "log", [THEORY], is_one_scale=False), setting)


def solve(setting: Setting) -> str:
    changed = setting.analysis().views.size_map().table[CHANGED]
    steady = changed.index[changed < 0.02]
    B2, B1 = min(steady, key=np.prod, default=changed.idxmin())
    opening = "On the map that opens, " + ("the cheapest" if len(steady) else "none does: the best")
    return f"{opening} is B1 = {B1} and B2 = {B2}, where a seed changes {changed[B2, B1]:.1%}."
