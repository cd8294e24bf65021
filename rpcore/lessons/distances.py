"""The Johnson–Lindenstrauss lemma, and why it does not cover the ensemble's few dimensions."""

from dataclasses import replace

from rpcore.inspection.distances import distortion
from rpcore.lessons.lesson import Control, Finding, Lesson
from rpcore.lessons.setting import PLAIN, Setting

SETTING = Setting(1, 100, 1000, replace(PLAIN, d=5), view={"view": "distances"})


def run(seed: int, n: int, p: int) -> Finding:
    setting = replace(SETTING, n=n, p=p, seed=seed)
    # `Analysis.views.distortion` gives the same, but would first draw thousands of fresh points.
    found = distortion(setting.data().X.to_numpy(), setting.recipe.d, seed)
    return Finding(found.answer, found, setting)


def solve(setting: Setting) -> str:
    worst = (run(setting.seed, n, setting.p).exhibit.table["worst pair"] for n in (30, 300))
    few, many = (each.index[each <= 0.5][0] for each in worst)
    return f"Of the dimensions drawn, the first is d = {few} with 30 points, and {many} with 300."


LESSON = Lesson(
    question="Do distances survive a random projection?",
    guess="With ten times the variables, how many more dimensions must a projection keep?",
    controls=(
        Control("points", "Points (n)", (10, 30, 100, 300), 100),
        Control("variables", "Variables (p)", (1000, 3000, 10_000), 1000),
    ),
    run=run,
    reading="Each pair of points has a squared distance before and after one Gaussian projection. "
    "The lemma's bound depends on the number of points, through its logarithm, and not at all on "
    "p: raise p, and the curves stay. But it needs hundreds of dimensions. The ensemble uses two "
    "to five, so its projections must be chosen, and not just drawn.",
    exercise="With 30 points, which d keeps every squared distance within 50%? And with 300?",
    exercise_setting=replace(SETTING, n=30),
    solve=solve,
)
