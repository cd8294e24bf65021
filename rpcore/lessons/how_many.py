"""Fig. 2 and Theorem 1: what a finite vote loses."""

import numpy as np
import pandas as pd

from rpcore.lessons.exhibits import Panels
from rpcore.lessons.lesson import Finding, Lesson, by_change, model_control
from rpcore.lessons.setting import Setting

LARGEST = 200
FITTED_FROM = 3  # the theorem is about large B1
MEAN, THEORY = "Mean of 20 ensembles", "Shrinking like 1/B1"


def run(seed: int, model: int) -> Finding:
    setting = Setting(model, 50, 20, seed=seed, page="ensemble-size")
    setting = setting.with_recipe(n_candidates=20, n_estimators=LARGEST)
    mean = setting.analysis().views.size_curves().table["mean error"]
    mean = mean.rename_axis("Ensemble size (B1)")
    gaps, sizes = mean - mean[LARGEST], mean.index.to_series()
    shape = 1 / sizes[sizes >= FITTED_FROM] - 1 / LARGEST
    constant = np.dot(gaps[shape.index], shape) / np.dot(shape, shape)
    tables = {
        "Held-out error": mean.to_frame(MEAN),
        f"The same, less that of {LARGEST} voters": pd.DataFrame(
            {MEAN: gaps, THEORY: constant * shape}
        ),
    }
    moral = by_change(
        mean[100],
        mean[LARGEST],
        "So the last hundred still help.",
        "So the last hundred change little.",
        "The last hundred even hurt: the threshold, from only 50 rows, is erratic.",
    )
    takeaway = (
        f"On average, one voter gets {mean[1]:.1%} wrong, ten get {mean[10]:.1%}, a hundred "
        f"{mean[100]:.1%} and two hundred {mean[LARGEST]:.1%}. {moral}"
    )
    panels = Panels(tables, "Error", references=(THEORY,), is_one_scale=False)
    return Finding(takeaway, panels, setting)


LESSON = Lesson(
    question="How many voters are enough?",
    guess="Which gains more: going from one voter to ten, or from ten to two hundred?",
    controls=(model_control("model4", 2),),
    run=run,
    reading="On the left is the paper's Fig. 2, with QDA, n = 50 and p = 20. On the right are the "
    "same errors, less that of the largest vote, so a gap can be negative. Theorem 1 says that "
    "for large B1 the gap to an infinite vote shrinks like a constant over B1; the constant is "
    "fitted here. The theorem fixes the threshold, whereas the training rows choose it anew at "
    "each size, which adds some noise.",
    exercise="Find the smallest B1 at which another seed changes under 2% of the predictions.",
    exercise_setting=Setting(2, 50, 20, page="ensemble-size", view={"view": "map"}),
)
