"""Section 5 of the paper: B2 and d, judged by the training rows and by new ones."""

import pandas as pd

from rpcore.figures.lessons import panels
from rpcore.inspection.measure import training_estimate
from rpcore.lessons.lesson import B2_TITLE, MAP, Finding, Setting, base_control, model_control
from rpcore.lessons.measures import by_change, stated, varied

CONTROLS = model_control("model6", 1), base_control("base6")
EXERCISE = Setting(2, 50, 100, **MAP).with_recipe(base="lda", d=5)
DIMENSIONS, CANDIDATES = (2, 5, 10), pd.Index([1, 5, 20, 100], name=B2_TITLE)


def run(seed: int, model: int, base: str) -> Finding:
    """Set the training estimate beside the held-out error, over d and B2."""
    setting = Setting(model, 100, 50, seed=seed, **MAP)
    setting = setting.with_recipe(base=base, n_estimators=50, n_candidates=100)
    analysis, tables = setting.analysis(), {}
    for d in DIMENSIONS:
        results = [varied(analysis, d=d, n_candidates=B2).evaluate() for B2 in CANDIDATES]
        errors = [(result.error, training_estimate(result)) for result in results]
        tables[d] = pd.DataFrame(errors, CANDIDATES, ["Held-out error", "Training estimate"])
    held_out = pd.concat(tables)["Held-out error"]
    d, B2 = held_out.idxmin()
    true, estimate = tables[d].loc[100]
    verdict = by_change(true, estimate, "too hopeful", "about right", "too gloomy")
    takeaway = (
        f"New rows favour d = {d} and B2 = {B2}, with {held_out.min():.1%} error. At that d and "
        f"B2 = 100, the training estimate is {verdict}: {estimate:.1%}, against {true:.1%}."
    )
    exhibit = panels({f"d = {d}": table for d, table in tables.items()}, "Error")
    return Finding(takeaway, exhibit, setting.with_recipe(d=int(d)))


def solve(setting: Setting) -> str:
    column = setting.analysis().views.size_map().table.xs(setting.recipe.n_estimators, level="B1")
    estimate, true = column["training estimate"], column["held-out error"]
    lowest = estimate.idxmin()
    return (
        f"The estimate is {stated(estimate)}; the held-out error lies between {true.min():.1%} and "
        f"{true.max():.1%}. The estimate first reaches its lowest at B2 = {lowest}, where the "
        f"error is {true[lowest]:.1%}. It comes from the very rows that picked the winners."
    )
