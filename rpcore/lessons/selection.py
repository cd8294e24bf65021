"""Fig. 1: most projections are useless, and the best of a block may not be."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from rpcore.data.words import listed
from rpcore.ensemble.recipe import BASE_NAMES
from rpcore.inspection.gallery import PAPER_BASES, Gallery
from rpcore.lessons.answers import first_below
from rpcore.lessons.exhibits import Planes
from rpcore.lessons.lesson import Control, Finding, Lesson
from rpcore.lessons.setting import PLAIN, Setting

CLEAR_GAIN, FAR_BEHIND = 0.03, 0.1
SETTING = Setting(1, 200, 10, replace(PLAIN, projection="haar"), view={"bases": True})


def _typical_block(galleries: Collection[Gallery]) -> int:
    """The one in which selection does most nearly what it does on average, for every base."""
    gains = np.array([gallery.errors[0] - gallery.errors[1] for gallery in galleries])
    means = gains.mean(axis=1, keepdims=True)
    contradicts = (means >= CLEAR_GAIN) & (gains < CLEAR_GAIN / 2)
    return int((np.abs(gains - means) + contradicts).sum(axis=0).argmin())


def run(seed: int, p: int, n_candidates: int) -> Finding:
    setting = replace(SETTING, p=p, seed=seed).with_recipe(n_candidates=n_candidates)
    views = setting.analysis().views
    block = _typical_block([views.gallery(range(1), base) for base in PAPER_BASES])
    setting = replace(setting, view={**setting.view, "block": block + 1})
    shown = range(block, block + 1)
    galleries = {BASE_NAMES[base]: views.gallery(shown, base) for base in PAPER_BASES}
    helped: list[str] = []
    others: list[str] = []
    for name, gallery in galleries.items():
        change = f"{name} ({gallery.random_error:.0%} to {gallery.winner_error:.0%})"
        gains = gallery.random_error - gallery.winner_error >= CLEAR_GAIN
        (helped if gains else others).append(change)
    takeaway = f"Taking the best of {n_candidates} planes, and not a random one,"
    if helped:
        takeaway += f" cuts the mean error of {listed(helped)}."
    if others:
        takeaway += f"{' It' * bool(helped)} does little for {listed(others, 'or')}."
    if galleries["LDA"].winner_error - galleries["QDA"].winner_error >= FAR_BEHIND:
        takeaway += " LDA stays far behind: no straight line parts a cross."
    blocks = [gallery.blocks[0] for gallery in galleries.values()]
    return Finding(takeaway, Planes(blocks, galleries["QDA"].classes, blocks[1]), setting)


def solve(setting: Setting) -> str:
    haar, axis = (
        first_below(0.4, each, lambda analysis: analysis.views.gallery().winner_error)
        for each in (setting, setting.with_recipe(projection="axis"))
    )
    return f"The winners first get under 40% {haar}; with axis-aligned projections, {axis}."


LESSON = Lesson(
    question="Is a random projection any use?",
    guess="Two of the variables hold a cross. Which of LDA, QDA and kNN gains from a better plane?",
    controls=(
        Control("width", "Variables (p)", (5, 10, 20, 50, 100), 10),
        Control("candidates", "Candidates per block (B2)", (2, 10, 100, 1000), 100),
    ),
    run=run,
    reading="This is the paper's Fig. 1. Above is a block's first random plane, and below it the "
    "one that each classifier liked best. Filled marks are the 200 training rows, and hollow ones "
    "are new. The sentence gives the means over 16 blocks, and the panels show the most typical.",
    exercise="At p = 50, how large must B2 be before QDA's winners get under 40% wrong? Do "
    "axis-aligned projections need as many?",
    exercise_setting=replace(SETTING, p=50, view={}),
    solve=solve,
)
