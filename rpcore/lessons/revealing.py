"""The winners' loadings point to the variables that matter, once there is enough to choose from."""

from dataclasses import replace

import numpy as np
import pandas as pd

from rpcore.ensemble.recipe import PROJECTION_NAMES, Recipe
from rpcore.lessons.exhibits import Panels
from rpcore.lessons.lesson import Control, Finding, Lesson
from rpcore.lessons.setting import Setting
from rpcore.parallel import run_tasks

RUNS, BUDGETS = 10, (1, 2, 5, 10, 50)
MEASURES = {"default": "The default ranking", "frequency": "Plain selection frequency"}
SETTING = Setting(1, 200, 100, Recipe("qda", "gaussian", 2, 50, "none", 500), page="importance")


def successes(setting: Setting) -> pd.DataFrame:
    """For each B2 and measure, the number of training sets in which X1 and X2 rank first."""

    def run_once(seed: int) -> list[list[bool]]:
        data = replace(setting, seed=seed).data()
        ensemble = replace(setting.recipe, n_candidates=BUDGETS[-1]).classifier(seed)
        return [
            [(values := each.importances(m))[:2].min() > values[2:].max() for m in MEASURES]
            for each in ensemble.fit_with_smaller_blocks(data.X, data.y, None, BUDGETS)
        ]

    seeds = [(setting.seed + run) % 2**31 for run in range(RUNS)]
    counts = np.sum(run_tasks(run_once, seeds, -1, local=True), axis=0)
    return pd.DataFrame(counts, pd.Index(BUDGETS, name="Candidates per block (B2)"), list(MEASURES))


def run(seed: int, p: int, projection: str) -> Finding:
    setting = replace(SETTING, p=p, seed=seed).with_recipe(projection=projection)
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
    panels = Panels({title: counts.rename(columns=MEASURES) / RUNS}, "Runs with X1 and X2 first")
    return Finding(takeaway, panels, setting)


def solve(setting: Setting) -> str:
    blocks = 1 - (1 - 2 / (setting.p * (setting.p - 1))) ** setting.recipe.n_candidates
    selection = setting.analysis().steps.selection(setting.recipe)
    both = (selection.winners("X1")["share"] * selection.winners("X2")["share"] > 0).sum()
    default, plain = (selection.importances(m).truth_in_words(["X1", "X2"]) for m in MEASURES)
    return (
        f"About {blocks:.1%} of the blocks should draw the pair; here {both} of "
        f"{setting.recipe.n_estimators} kept it. Weighted by gain: {default} By frequency: {plain}"
    )


LESSON = Lesson(
    question="How does selection reveal variables?",
    guess="Two variables hold a cross, and neither mean differs. Can random planes find them?",
    controls=(
        Control("hidden_among", "Variables (p)", (10, 30, 100), 100),
        Control(
            "drawn",
            "Projections",
            {k: PROJECTION_NAMES[k] for k in ("gaussian", "axis")},
            "gaussian",
        ),
    ),
    run=run,
    reading="Each run draws 200 new training rows, and ranks the variables by their weight in 500 "
    "winning planes, with QDA. At B2 = 1 nothing is selected, so the ranking owes nothing to the "
    "labels. A Gaussian plane holds a little of every variable, and the winners hold a little more "
    "of the right ones. An axis-aligned plane is useful only if it holds both, which is rare, so "
    "the default weighs each winner by how far it beat its block.",
    exercise="With axis-aligned planes, what share of the blocks draws both X1 and X2? Where do "
    "the two rank by each measure?",
    exercise_setting=SETTING.with_recipe(projection="axis"),
    solve=solve,
)
