"""A wide search parts the training rows even where there is nothing to learn."""

from dataclasses import replace

from rpcore.lessons.answers import stated, sweep
from rpcore.lessons.exhibits import Planes
from rpcore.lessons.lesson import Control, Finding, Lesson
from rpcore.lessons.setting import Setting

CLEAR_GAP = 0.05
SEARCHES = 1, 10, 100, 1000
SETTING = Setting(2, 30, 100, options={"shuffle_labels": True}).with_recipe(
    base="lda", d=5, n_estimators=50
)


def run(seed: int, n: int, n_candidates: int) -> Finding:
    setting = replace(SETTING, n=n, seed=seed).with_recipe(n_candidates=n_candidates)
    analysis = setting.analysis()
    gallery = analysis.views.gallery()
    is_fooled = gallery.winner_error - gallery.winner_estimate >= CLEAR_GAP
    takeaway = (
        f"With shuffled labels, a winner gets {gallery.winner_estimate:.0%} of its training rows "
        f"wrong on average, and {gallery.winner_error:.0%} of new ones. The whole vote gets "
        f"{analysis.evaluate().error:.1%} of new ones wrong. "
        + ("Believe only the hollow marks." if is_fooled else "Here the picture hardly flatters.")
    )
    return Finding(takeaway, Planes(gallery.blocks, gallery.classes), setting)


def solve(setting: Setting) -> str:
    errors = sweep(setting, lambda a: a.views.consensus().evaluation.error, n_candidates=SEARCHES)
    return (
        f"No, since the labels owe nothing to the rows. In the map, nearest neighbours get "
        f"{stated(errors, 'wrong at B2 = {}')}."
    )


LESSON = Lesson(
    question="Can the picture fool you?",
    guess="With labels dealt at random, what share of its training rows can a winner get right?",
    controls=(
        Control("rows", "Training rows (n)", (20, 30, 50, 100, 200), 30),
        Control("search", "Candidates per block (B2)", SEARCHES, 1000),
    ),
    run=run,
    reading="The labels have nothing to do with the rows, so no rule can beat 50% on new ones. "
    "Filled marks trained the classifier, and hollow ones are new. Each panel is the most "
    "separating plane of a five-dimensional projection, which can flatter even a random one. "
    "Fewer rows are easier to part by luck, and a wider search has more chances to.",
    exercise="The consensus map draws only new rows. Can any B2 make it separate these?",
    exercise_setting=replace(SETTING, view={"view": "consensus"}),
    solve=solve,
)
