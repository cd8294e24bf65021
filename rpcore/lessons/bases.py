"""The three base classifiers, a tree, and the reply's two ways not to choose (Table 20)."""

import pandas as pd

from rpcore.data.discussion import discussion_errors
from rpcore.data.examples import published_for
from rpcore.ensemble.recipe import BASE_NAMES
from rpcore.inspection.gallery import PAPER_BASES
from rpcore.lessons.lesson import Finding, Setting, model_control
from rpcore.lessons.measures import by_change, error_bars, stated, sweep

CONTROLS = (model_control("model13", 4),)
EXERCISE = Setting(1, 200, 100).with_recipe(base="best", d=5)
PUBLISHED_AS = {"RP-LDA5": "lda", "RP-QDA5": "qda", "RP-knn5": "knn"}


def run(seed: int, model: int) -> Finding:
    """Measure every base classifier on one of the paper's models."""
    setting = Setting(model, 200, 100, EXERCISE.recipe, seed)
    analysis, errors = setting.analysis(), sweep(setting, base=list(BASE_NAMES))
    three = errors[list(PAPER_BASES)]
    lowest, highest, leader = three.min(), three.max(), BASE_NAMES[three.idxmin()]
    alike = f"The three bases do about equally well, from {lowest:.1%} to {highest:.1%} wrong."
    apart = (
        f"{leader} does best of the three, with {lowest:.1%} wrong; the worst has {highest:.1%}."
    )
    random, best, tree = (
        f"{by_change(lowest, error, 'beats', 'about matches', 'trails')} the leader ({error:.1%})"
        for error in errors[["random", "best", "tree"]]
    )
    takeaway = (
        f"{by_change(lowest, highest, apart, alike, apart)} Drawing a base at random {random}, and "
        f"keeping the best pair {best}. A tree, which the paper does not try, {tree}."
    )
    paper = published_for(analysis.data).query("n == 200").set_index("method")["error_percent"]
    published = pd.concat(
        [paper[list(PUBLISHED_AS)].rename(PUBLISHED_AS), discussion_errors(20, model)]
    )
    exhibit = error_bars(analysis, dict(errors.rename(BASE_NAMES)), published.rename(BASE_NAMES))
    return Finding(takeaway, exhibit, setting)


def solve(setting: Setting) -> str:
    errors, mean = sweep(setting, n_estimators=(500, 100)), discussion_errors(20, 1)["best"] / 100
    outcome = by_change(mean, errors[500], "beats", "about matches", "falls short of")
    return f"On this training set it {outcome} that mean: {stated(errors, 'at B1 = {}')}."
