"""The paper's Fig. 3: the threshold that the training rows choose, against one half."""

from dataclasses import replace

from rpcore.figures.lessons import panels
from rpcore.inspection.measure import TIE
from rpcore.lessons.lesson import Control, Finding, Setting
from rpcore.lessons.measures import by_change

CONTROLS = (Control("share", "Share of class 1", (0.2, 0.35, 0.5, 0.65, 0.8), 0.65),)
EXERCISE = Setting(3, 200, 100, options={"prior": 0.35}, page="threshold")


def run(seed: int, prior: float) -> Finding:
    """Draw the error against the threshold for 50, 200 and 1,000 training rows."""
    setting = replace(EXERCISE, n=1000, seed=seed, options={"prior": prior})
    last = setting.analysis().views.threshold_curves()
    curves = {
        n: replace(setting, n=n).analysis().views.threshold_curves(last.focus) for n in (50, 200)
    }
    curves[1000], tables = last, {}
    for n, each in curves.items():
        table = each.table[["held-out error", "training error"]].rename(columns=str.capitalize)
        tables[f"n = {n:,}"] = table.rename_axis(f"Threshold for class {last.focus}")
    chosen, plain = last.evaluation.error, last.error_at(0.5)
    favoured = last.focus if last.chosen > 0.5 else 1 - last.focus
    moral = by_change(
        plain,
        chosen,
        f"The voters lean towards class {favoured}, and the threshold makes up for it.",
        "Here a majority does about as well.",
        "Here the training rows mislead, and a majority does better.",
    )
    if min(chosen, plain) > last.evaluation.majority_error - TIE:
        moral = "Neither clearly beats always guessing the larger class."
    takeaway = (
        f"With 1,000 training rows, the chosen threshold is {last.chosen:.2f} and gets "
        f"{chosen:.1%} wrong, where a majority vote gets {plain:.1%}. {moral}"
    )
    lines = {"Chosen threshold": [c.chosen for c in curves.values()], "Majority vote": [0.5] * 3}
    return Finding(takeaway, panels(tables, "Error", "linear", uprights=lines), setting)


def solve(setting: Setting) -> str:
    curves = setting.analysis().views.threshold_curves(1)
    shares = curves.held_out.share[curves.held_out.truth == 1]
    cut = max(step / 100 for step in range(101) if (shares >= step / 100).mean() >= 0.95)
    return (
        f"A threshold of {cut:.2f} or lower. There the error is {curves.error_at(cut):.1%}, "
        f"against {curves.evaluation.error:.1%} at the chosen {curves.chosen:.2f}."
    )
