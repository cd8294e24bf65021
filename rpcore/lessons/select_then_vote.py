"""The method's two steps, each without the other."""

from dataclasses import replace

from rpcore.lessons import measures
from rpcore.lessons.lesson import Finding, Setting, base_control, model_control
from rpcore.lessons.measures import by_change, varied, vote_error

CONTROLS = model_control("model3", 1), base_control("base3")
EXERCISE = Setting(3, 100, 20).with_recipe(n_candidates=1)
NEAR_GUESSING = 0.05


def run(seed: int, model: int, base: str) -> Finding:
    """Measure one projection, voting alone, selecting alone, and both together."""
    setting = Setting(model, 100, 20, seed=seed).with_recipe(base=base)
    analysis = setting.analysis()
    unselected = varied(analysis, n_candidates=1)
    vote, both = vote_error(unselected), vote_error(analysis)
    single = measures.best_single_error(analysis)
    errors = {
        "One random projection": measures.winners_errors(unselected)[0].mean(),
        "Vote without selection": vote,
        "The single best of 5,000": single,
        "Select, then vote": both,
    }
    selecting, voting = (
        by_change(without, both, "helps", "makes little difference", "hurts")
        for without in (vote, single)
    )
    moral = f"So here selecting {selecting}, and voting {voting}."
    if min(errors.values()) > analysis.evaluate().majority_error - NEAR_GUESSING:
        moral = "None is much better than guessing: neither step saves an unsuitable classifier."
    takeaway = (
        f"Selecting and then voting gets {both:.1%} wrong, against {vote:.1%} for voting alone and "
        f"{single:.1%} for selecting alone. {moral}"
    )
    return Finding(takeaway, measures.error_bars(analysis, errors), setting)


def solve(setting: Setting) -> str:
    sentences = []
    for model in 3, 1:
        errors = measures.sweep(replace(setting, source=model), n_candidates=(1, 10, 50, 200))
        pays = by_change(errors[1], errors.min(), "pays", "gains nothing clear", "")
        sentences.append(
            f"On model {model} selecting {pays}: the error is {measures.stated(errors)}."
        )
    return " ".join(sentences)
