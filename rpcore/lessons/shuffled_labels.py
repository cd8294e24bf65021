"""A wide search separates the training rows even where there is nothing to learn."""

from dataclasses import replace

from rpcore.figures.lessons import planes
from rpcore.lessons.lesson import B2_TITLE, Control, Finding, Setting
from rpcore.lessons.measures import stated, sweep

CLEAR_GAP = 0.05
SEARCHES = 1, 10, 100, 1000
CONTROLS = (
    Control("rows", "Training rows (n)", (20, 30, 50, 100, 200), 30),
    Control("search", B2_TITLE, SEARCHES, 1000),
)
EXERCISE = Setting(2, 30, 100, options={"shuffle_labels": True}, view={"view": "consensus"})
EXERCISE = EXERCISE.with_recipe(base="lda", d=5, n_estimators=50)


def run(seed: int, n: int, n_candidates: int) -> Finding:
    """Show winners that were selected on labels that mean nothing."""
    setting = replace(EXERCISE, n=n, seed=seed, view={}).with_recipe(n_candidates=n_candidates)
    analysis = setting.analysis()
    gallery = analysis.views.gallery()
    is_fooled = gallery.winner_error - gallery.winner_estimate >= CLEAR_GAP
    takeaway = (
        f"With shuffled labels, a winner gets {gallery.winner_estimate:.0%} of its training rows "
        f"wrong on average, and {gallery.winner_error:.0%} of new ones. The whole vote gets "
        f"{analysis.evaluate().error:.1%} of new ones wrong. "
        + (
            "Believe only the hollow marks, which are new."
            if is_fooled
            else "Here the picture hardly flatters."
        )
    )
    return Finding(takeaway, planes(gallery.blocks, gallery.classes), setting)


def solve(setting: Setting) -> str:
    errors = sweep(setting, lambda a: a.views.consensus().evaluation.error, n_candidates=SEARCHES)
    return (
        f"No, since the labels are random. In the map, nearest neighbours get "
        f"{stated(errors, 'wrong at B2 = {}')}."
    )
