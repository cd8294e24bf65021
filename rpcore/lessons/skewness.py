"""Hennig and Viroli's skewed data, where assumption 3 fails, and the reply's Table 19."""

from dataclasses import replace

import pandas as pd

from rpcore.data.discussion import discussion_errors
from rpcore.lessons import measures
from rpcore.lessons.lesson import Control, Finding, Setting, base_control
from rpcore.lessons.measures import by_change, varied, vote_error

CONTROLS = (
    Control("signals", "Variables that are shifted", {1.0: "All 100", 0.1: "10 of 100"}, 1.0),
    base_control("base11"),
)
EXERCISE = Setting("skewed", 50, 100).with_recipe(d=5, n_estimators=500)
CURE = 0.05
SINGLE, RAW, LOGGED = "The single best of 25,000", "The vote", "The vote, after a logarithm"


def run(seed: int, share: float, base: str) -> Finding:
    """Measure the best single projection and the vote, and the vote after a logarithm."""
    setting = replace(EXERCISE, seed=seed, options={"signal_share": share})
    setting = setting.with_recipe(base=base, preprocessing="log")
    analysis = setting.analysis()
    as_given = varied(analysis, preprocessing="none")
    single = measures.best_single_error(as_given)
    raw, logged = vote_error(as_given), vote_error(analysis)
    effect = "brings the vote down to" if raw - logged >= CURE else "is no cure here, with"
    takeaway = (
        f"The lowest possible error is {analysis.data.bayes_risk:.1%}, yet the best of 25,000 "
        f"projections gets {single:.1%} wrong, and the vote {raw:.1%}. A logarithm {effect} "
        f"{logged:.1%}."
    )
    published = pd.Series(
        [discussion_errors(t, f"{share:g}")[base] for t in (7, 19)], [RAW, LOGGED]
    )
    exhibit = measures.error_bars(analysis, {SINGLE: single, RAW: raw, LOGGED: logged}, published)
    return Finding(takeaway, exhibit, setting)


def solve(setting: Setting) -> str:
    raw, ranks, logged = measures.sweep(setting, preprocessing=("none", "ranks", "log"))
    many = vote_error(replace(setting, n=1000).analysis())
    better = "do better than", "do about as well as", "do worse than"
    return (
        f"Ranks ({ranks:.1%}) {by_change(logged, ranks, *better)} a logarithm ({logged:.1%}). "
        f"Without either, 1,000 rows ({many:.1%}) {by_change(raw, many, *better)} 50 ({raw:.1%})."
    )
