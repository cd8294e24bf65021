"""The winners' loadings point to the variables that matter, once there is enough to choose from."""

from dataclasses import replace

import numpy as np
import pandas as pd

from rpcore.ensemble.recipe import PROJECTION_NAMES
from rpcore.figures.lessons import panels
from rpcore.lessons.lesson import B2_TITLE, Control, Finding, Setting
from rpcore.parallel import run_tasks

CONTROLS = (
    Control("hidden_among", "Variables (p)", (10, 30, 100), 100),
    Control("drawn", "Projections", {"gaussian": "Gaussian", "axis": "Axis-aligned"}, "gaussian"),
)
EXERCISE = Setting(1, 200, 100, page="importance").with_recipe(projection="axis", n_estimators=500)
RUNS, BUDGETS = 10, (1, 2, 5, 10, 50)
RANKINGS = {"default": "The default ranking", "frequency": "Plain selection frequency"}


def successes(setting: Setting) -> pd.DataFrame:
    """Count, for each B2 and measure, the training sets in which X1 and X2 rank first."""

    def run_once(seed: int) -> list[list[bool]]:
        data = replace(setting, seed=seed).data()
        ensemble = replace(setting.recipe, n_candidates=BUDGETS[-1]).classifier(seed)
        return [
            [(values := each.importances(m))[:2].min() > values[2:].max() for m in RANKINGS]
            for each in ensemble.fit_with_smaller_blocks(data.X, data.y, None, BUDGETS)
        ]

    seeds = [(setting.seed + run) % 2**31 for run in range(RUNS)]
    counts = np.sum(run_tasks(run_once, seeds, -1, local=True), axis=0)
    return pd.DataFrame(counts, pd.Index(BUDGETS, name=B2_TITLE), list(RANKINGS))


def run(seed: int, p: int, projection: str) -> Finding:
    """Count how often the winners point to the true variables, as B2 grows."""
    setting = replace(EXERCISE, p=p, seed=seed).with_recipe(projection=projection)
    counts, budget = successes(setting), setting.recipe.n_candidates
    default, plain = counts.loc[budget]
    takeaway = (
        f"Both true variables rank first in {counts['default'][1]} of {RUNS} runs with no "
        f"selection, and in {default} of {RUNS} when each block keeps the best of {budget}."
    )
    if projection == "gaussian":  # the two measures are then one
        counts = counts[["default"]]
    elif plain != default:
        takeaway += f" Counting all winners alike, and not by their gain, makes that {plain}."
    title = f"{PROJECTION_NAMES[projection]} projections, p = {p}"
    exhibit = panels({title: counts.rename(columns=RANKINGS) / RUNS}, "Runs with X1 and X2 first")
    return Finding(takeaway, exhibit, setting)


def solve(setting: Setting) -> str:
    blocks = 1 - (1 - 2 / (setting.p * (setting.p - 1))) ** setting.recipe.n_candidates
    selection = setting.analysis().views.importances()
    both = (selection.winners("X1")["share"] * selection.winners("X2")["share"] > 0).sum()
    default, plain = (selection.importances(m).truth_in_words(["X1", "X2"]) for m in RANKINGS)
    return (
        f"About {blocks:.1%} of the blocks should draw the pair; here {both} of "
        f"{setting.recipe.n_estimators} kept it. Weighted by gain: {default} By frequency: {plain}"
    )
