"""Fig. 3: the threshold that the training rows choose, against one half."""

from dataclasses import replace

from rpcore.inspection.measure import TIE
from rpcore.lessons.exhibits import Panels
from rpcore.lessons.lesson import Control, Finding, Lesson
from rpcore.lessons.setting import Setting

SIZES = 50, 200, 1000


def run(seed: int, prior: float) -> Finding:
    setting = Setting(3, SIZES[-1], 100, seed=seed, options={"prior": prior}, page="threshold")
    last = setting.analysis().views.threshold_curves()
    curves = [
        replace(setting, n=n).analysis().views.threshold_curves(last.focus) for n in SIZES[:-1]
    ]
    panels = {f"n = {n:,}": each for n, each in zip(SIZES, [*curves, last], strict=True)}
    across = f"Threshold for class {last.focus}"
    tables = {
        title: each.table[["held-out error", "training error"]]
        .rename(columns=str.capitalize)
        .rename_axis(across)
        for title, each in panels.items()
    }
    marks = {title: {"Chosen threshold": each.chosen, "½": 0.5} for title, each in panels.items()}
    chosen, plain = last.evaluation.error, last.error_at(0.5)
    moral = "Here a majority does about as well."
    if plain - chosen >= TIE:
        favoured = last.focus if last.chosen > 0.5 else 1 - last.focus
        moral = f"The voters lean towards class {favoured}, and the threshold makes up for it."
    elif chosen - plain >= TIE:
        moral = "Here the training rows mislead, and a majority does better."
    if min(chosen, plain) > last.evaluation.majority_error - TIE:
        moral = "Neither clearly beats always guessing the larger class."
    takeaway = (
        f"With 1,000 training rows, the chosen threshold is {last.chosen:.2f} and gets "
        f"{chosen:.1%} wrong, where a majority vote gets {plain:.1%}. {moral}"
    )
    return Finding(takeaway, Panels(tables, "Error", "linear", marks=marks), setting)


def solve(setting: Setting) -> str:
    curves = setting.analysis().views.threshold_curves(1)
    shares = curves.held_out.share[curves.held_out.truth == 1]
    cut = max(step / 100 for step in range(101) if (shares >= step / 100).mean() >= 0.95)
    return (
        f"A threshold of {cut:.2f} or lower. There the error is {curves.error_at(cut):.1%}, "
        f"against {curves.evaluation.error:.1%} at the chosen {curves.chosen:.2f}."
    )


LESSON = Lesson(
    question="Why not a majority vote?",
    guess="If class 1 is the commoner, should it need more than half of the votes, or fewer?",
    controls=(Control("share", "Share of class 1", (0.2, 0.35, 0.5, 0.65, 0.8), 0.65),),
    run=run,
    reading="This is the paper's Fig. 3, on model 3 with p = 100. A class is called when its share "
    "of the votes reaches the threshold. Equation 17 picks the threshold with the lowest training "
    "error. Those rows also picked the winners, so their curve tends to lie too low; the held-out "
    "curve shows what each threshold really gives. At either end, nearly every point is given the "
    "same class. A dip between the ends is what the vote has learned, and a threshold can gain no "
    "more than that dip.",
    exercise="Class 1 has a share of 0.35. Which threshold finds 95% of it, and at what cost?",
    exercise_setting=Setting(3, 200, 100, options={"prior": 0.35}, page="threshold"),
    solve=solve,
)
