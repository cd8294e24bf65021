"""Hennig and Viroli's skewed data, where assumption 3 fails, and the reply's Table 19."""

from dataclasses import replace

from rpcore.data.discussion import REPLY_ERRORS
from rpcore.ensemble.recipe import Recipe
from rpcore.lessons.answers import sweep, vote_error
from rpcore.lessons.exhibits import Bars
from rpcore.lessons.lesson import Control, Finding, Lesson, base_control, by_change
from rpcore.lessons.measures import best_single_error
from rpcore.lessons.setting import Setting, varied

CLEAR_GAIN = 0.05
SINGLE, RAW, LOGGED = "The single best of 25,000", "The vote", "The vote, after a logarithm"
DISCUSSION_ERRORS = {
    1.0: {"lda": 44.6, "qda": 46.5, "knn": 45.3},
    0.1: {"lda": 49.5, "qda": 49.4, "knn": 50.7},
}
"""In percent, on the raw values: the discussion's Table 7."""


def _setting(share: float, base: str, preprocessing: str, seed: int = 0) -> Setting:
    recipe = Recipe(base, "gaussian", 5, 50, preprocessing, 500)
    return Setting("skewed", 50, 100, recipe, seed, {"signal_share": share})


def run(seed: int, share: float, base: str) -> Finding:
    setting = _setting(share, base, "log", seed)
    analysis = setting.analysis()
    as_given = varied(analysis, preprocessing="none")
    single, raw, logged = (
        best_single_error(as_given),
        as_given.evaluate().error,
        analysis.evaluate().error,
    )
    effect = "brings the vote down to" if raw - logged >= CLEAR_GAIN else "is no cure here, with"
    takeaway = (
        f"The lowest possible error is {analysis.data.bayes_risk:.1%}, yet the best of 25,000 "
        f"projections gets {single:.1%} wrong, and the vote {raw:.1%}. A logarithm {effect} "
        f"{logged:.1%}."
    )
    published = {
        RAW: DISCUSSION_ERRORS[share][base],
        LOGGED: REPLY_ERRORS[19][f"{share:g}"][base][0],
    }
    bars = Bars.of(analysis, {SINGLE: single, RAW: raw, LOGGED: logged}, published)
    return Finding(takeaway, bars, setting)


def solve(setting: Setting) -> str:
    raw, ranks, logged = sweep(setting, preprocessing=("none", "ranks", "log"))
    many = vote_error(replace(setting, n=1000).analysis())
    better = "do better than", "do about as well as", "do worse than"
    return (
        f"Ranks ({ranks:.1%}) {by_change(logged, ranks, *better)} a logarithm ({logged:.1%}). "
        f"Without either, 1,000 rows ({many:.1%}) {by_change(raw, many, *better)} 50 ({raw:.1%})."
    )


LESSON = Lesson(
    question="What if no projection is good?",
    guess="The variables are skewed, and one class is shifted a little. What might help?",
    controls=(
        Control("signals", "Variables that are shifted", {1.0: "All 100", 0.1: "10 of 100"}, 1.0),
        base_control("base11"),
    ),
    run=run,
    reading="All variables are log-normal, and class 0 is shifted by 0.2. The evidence lies in "
    "each variable's smallest values, which class 0 never takes. Adding variables up buries that "
    "under their long tails, so no five-dimensional projection keeps it: assumption 3 fails. A "
    "logarithm stretches the small values first. Bars are for one training set of 50 rows. The "
    "diamonds are the means in the discussion's Table 7 and the reply's Table 19, which takes a "
    "plain logarithm; ours admits zeros, and standardises.",
    exercise="Do ranks help as much as a logarithm? Do 1,000 rows help without either?",
    exercise_setting=_setting(1.0, "qda", "none"),
    solve=solve,
)
