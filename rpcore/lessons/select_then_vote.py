"""The method's two steps, each without the other."""

from dataclasses import replace

from rpcore.lessons.answers import stated, sweep
from rpcore.lessons.exhibits import Bars
from rpcore.lessons.lesson import Finding, Lesson, base_control, by_change, model_control
from rpcore.lessons.measures import best_single_error, winners_errors
from rpcore.lessons.setting import Setting, varied

NEAR_GUESSING = 0.05


def run(seed: int, model: int, base: str) -> Finding:
    setting = Setting(model, 100, 20, seed=seed).with_recipe(base=base)
    analysis = setting.analysis()
    unselected = varied(analysis, n_candidates=1)
    vote, single, both = (
        unselected.evaluate().error,
        best_single_error(analysis),
        analysis.evaluate().error,
    )
    errors = {
        "One random projection": winners_errors(unselected)[0].mean(),
        "Vote without selection": vote,
        "The single best of 5,000": single,
        "Select, then vote": both,
    }
    bars = Bars.of(analysis, errors)
    verbs = "helps", "makes little difference", "hurts"
    moral = (
        f"So here selecting {by_change(vote, both, *verbs)}, and voting "
        f"{by_change(single, both, *verbs)}."
    )
    if bars.errors.min() > bars.majority_error - NEAR_GUESSING:
        moral = "None is much better than guessing: neither step saves an unsuitable classifier."
    takeaway = (
        f"Selecting and then voting gets {both:.1%} wrong, against {vote:.1%} for voting alone and "
        f"{single:.1%} for selecting alone. {moral}"
    )
    return Finding(takeaway, bars, setting)


def solve(setting: Setting) -> str:
    sentences = []
    for model in 3, 1:
        errors = sweep(replace(setting, source=model), n_candidates=(1, 10, 50, 200))
        pays = by_change(errors[1], errors.min(), "pays", "gains nothing clear", "")
        sentences.append(f"On model {model} selecting {pays}: the error is {stated(errors)}.")
    return " ".join(sentences)


LESSON = Lesson(
    question="Why both select and vote?",
    guess="Which does better alone: a vote of 100 random projections, or the best one of 5,000?",
    controls=(model_control("model3", 1), base_control("base3")),
    run=run,
    reading="Each bar is an error on 5,000 fresh points, with n = 100, p = 20 and d = 2. Selecting "
    "can find a few directions that hold the signal, as two do in model 1. Voting can gather a "
    "signal that is spread over all of them, as in model 3, and evens out a winner's luck. Both "
    "need a base classifier that can draw the boundary.",
    exercise="On model 3, move B2 from 1 to 200. Does selecting ever pay? Then try model 1.",
    exercise_setting=Setting(3, 100, 20).with_recipe(n_candidates=1),
    solve=solve,
)
