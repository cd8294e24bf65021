"""The Johnson–Lindenstrauss lemma, and why it does not cover the ensemble's few dimensions."""

from dataclasses import replace

from rpcore.figures.lessons import Exhibit
from rpcore.figures.projections import distortion_figure
from rpcore.inspection.distances import distortion
from rpcore.lessons.lesson import Control, Finding, Setting

CONTROLS = (
    Control("points", "Points (n)", (10, 30, 100, 300), 100),
    Control("variables", "Variables (p)", (1000, 3000, 10_000), 1000),
)
EXERCISE = Setting(1, 30, 1000, view={"view": "distances"}).with_recipe(d=5)


def run(seed: int, n: int, p: int) -> Finding:
    """Measure what one Gaussian projection does to the distances among n points."""
    setting = replace(EXERCISE, n=n, p=p, seed=seed)
    # `Analysis.views.distortion` gives the same, but would first draw thousands of fresh points.
    found = distortion(setting.data().X.to_numpy(), setting.recipe.d, seed)
    takeaway = f"{found.answer} The bound depends on the number of samples, and not on p."
    return Finding(takeaway, Exhibit(distortion_figure(found), found.table), setting)


def solve(setting: Setting) -> str:
    worst = (run(setting.seed, n, setting.p).exhibit.table["worst pair"] for n in (30, 300))
    few, many = (each.index[each <= 0.5][0] for each in worst)
    return f"Of the dimensions drawn, the first is d = {few} with 30 points, and {many} with 300."
