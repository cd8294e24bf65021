"""The paper's Fig. 1: most projections are useless, and the best of a block may not be."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from rpcore.data.words import listed
from rpcore.ensemble.recipe import BASE_NAMES
from rpcore.figures.lessons import planes
from rpcore.figures.planes import turn_figure
from rpcore.inspection.gallery import PAPER_BASES, Gallery
from rpcore.lessons.lesson import B2_TITLE, Control, Finding, Setting
from rpcore.lessons.measures import first_below

CONTROLS = (
    Control("width", "Variables (p)", (5, 10, 20, 50, 100), 10),
    Control("candidates", B2_TITLE, (2, 10, 100, 1000), 100),
)
EXERCISE = Setting(1, 200, 50).with_recipe(projection="haar")
CLEAR_GAIN, FAR_BEHIND = 0.03, 0.1


def _typical_block(galleries: Collection[Gallery]) -> int:
    """Find the block in which selection gains most nearly its average, for every base."""
    gains = np.array([gallery.errors[0] - gallery.errors[1] for gallery in galleries])
    means = gains.mean(axis=1, keepdims=True)
    contradicts = (means >= CLEAR_GAIN) & (gains < CLEAR_GAIN / 2)
    return int((np.abs(gains - means) + contradicts).sum(axis=0).argmin())


def run(seed: int, p: int, n_candidates: int) -> Finding:
    """Set each base classifier's random planes beside its winners."""
    setting = replace(EXERCISE, p=p, seed=seed).with_recipe(n_candidates=n_candidates)
    views = setting.analysis().views
    block = _typical_block([views.gallery(range(1), base) for base in PAPER_BASES])
    setting = replace(setting, view={"bases": True, "block": block + 1})
    galleries = {BASE_NAMES[b]: views.gallery(range(block, block + 1), b) for b in PAPER_BASES}
    gains = {name: g.random_error - g.winner_error >= CLEAR_GAIN for name, g in galleries.items()}
    words = {k: f"{k} ({g.random_error:.0%} to {g.winner_error:.0%})" for k, g in galleries.items()}
    takeaway = f"Taking the best of {n_candidates:,} planes, in place of a random one,"
    if helped := [words[name] for name in galleries if gains[name]]:
        takeaway += f" cuts the mean error of {listed(helped)}."
    if others := [words[name] for name in galleries if not gains[name]]:
        takeaway += f"{' It' if helped else ''} does little for {listed(others, 'or')}."
    if galleries["LDA"].winner_error - galleries["QDA"].winner_error >= FAR_BEHIND:
        takeaway += " LDA stays far behind: no straight line separates a cross."
    blocks, classes = [each.blocks[0] for each in galleries.values()], galleries["QDA"].classes
    exhibit = planes(blocks, classes)._replace(animation=turn_figure(blocks[1], classes))
    return Finding(takeaway, exhibit, setting)


def solve(setting: Setting) -> str:
    haar, axis = (
        first_below(0.4, each, lambda analysis: analysis.views.gallery().winner_error)
        for each in (setting, setting.with_recipe(projection="axis"))
    )
    return f"The winners first get under 40% {haar}; with axis-aligned projections, {axis}."
