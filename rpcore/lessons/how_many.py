"""Fig. 2 and Theorem 1: what a finite vote loses."""

import numpy as np
import pandas as pd

from rpcore.lessons.exhibits import Panels
from rpcore.lessons.lesson import Finding, Lesson, model_control
from rpcore.lessons.setting import Setting

LARGEST = 200
FITTED_FROM = 3  # the theorem is about large B1
THEORY = "A limit, plus a constant over B1"


def run(seed: int, model: int) -> Finding:
    setting = Setting(model, 50, 20, seed=seed, page="ensemble-size")
    setting = setting.with_recipe(n_candidates=20, n_estimators=LARGEST)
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
    moral = "The vote may not have settled yet."
    if curves.settled:
        moral = f"From {curves.settled} on, the mean stays within a point of its end."
    takeaway = (
        f"On average, one voter gets {mean[1]:.1%} wrong, ten get {mean[10]:.1%}, a hundred "
        f"{mean[100]:.1%} and two hundred {mean[LARGEST]:.1%}. {moral}"
    )
    panels = Panels(tables, "Error", references=(THEORY,), is_one_scale=False)
    return Finding(takeaway, panels, setting)


def solve(setting: Setting) -> str:
    changed = setting.analysis().views.size_map().table["changed by the seed"]
    steady = changed.index[changed < 0.02]
    B2, B1 = min(steady, key=np.prod, default=changed.idxmin())
    opening = "On the map that opens, " + ("the cheapest" if len(steady) else "none does: the best")
    return f"{opening} is B1 = {B1} and B2 = {B2}, where a seed changes {changed[B2, B1]:.1%}."


LESSON = Lesson(
    question="How many voters are enough?",
    guess="Which gains more: going from one voter to ten, or from ten to two hundred?",
    controls=(model_control("model4", 2),),
    run=run,
    reading="On the left is the paper's Fig. 2, with QDA, n = 50 and p = 20. Theorem 1 says that "
    "for large B1 the expected error is an infinite vote's, plus a constant over B1. The dashed "
    "curve fits both numbers; the constant can be negative. The theorem fixes the threshold, "
    "whereas here the training rows choose it anew at each size, which adds some noise. On the "
    "right is how much ensembles differ that were trained on the very same rows. That need not "
    "vanish quickly, because a few votes can move a threshold that rests on 50 rows.",
    exercise="Find the cheapest B1 and B2 at which a seed changes under 2% of the predictions.",
    exercise_setting=Setting(2, 50, 20, page="ensemble-size", view={"view": "map"}),
    solve=solve,
)
