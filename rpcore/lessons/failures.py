"""Three kinds of data that defeat the plain method, and a remedy for each."""

from dataclasses import replace
from typing import Any, NamedTuple

from rpcore.ensemble.recipe import BASE_NAMES, PROJECTION_NAMES
from rpcore.lessons.lesson import Control, Finding, Setting
from rpcore.lessons.measures import by_change, error_bars, stated, sweep, vote_error


class Failure(NamedTuple):
    """One way to fail.

    Attributes:
        mild: the changes to the setting that take the trouble out of the data, if any can.
        remedy: the changes to the ensemble that mend it.
        bars: the names of the errors without the trouble, with it, and with the remedy.
        words: the subjects of the takeaway's two sentences.
    """

    setting: Setting
    mild: dict[str, Any] | None
    remedy: dict[str, Any]
    bars: tuple[str, ...]
    words: tuple[str, str]


EXERCISE = Setting(2, 100, 50, options={"first_scale": 1000.0}).with_recipe(base="knn", d=5)
FAILURES = {
    "A rescaled variable": Failure(
        EXERCISE,
        {"options": {}},
        {"preprocessing": "standardise"},
        ("All in like units", "X1 multiplied by 1,000", "The same, standardised"),
        ("With one variable in far larger units, kNN", "Standardising"),
    ),
    "Heavy tails": Failure(
        Setting(4, 200, 100).with_recipe(base="lda", d=5),
        None,
        {"preprocessing": "ranks"},
        ("LDA on the raw values", "LDA on ranks"),
        ("With a few rows far out, LDA", "Taking ranks"),
    ),
    "Two signals among many": Failure(
        Setting(1, 100, 500),
        {"p": 20},
        {"projection": "adaptive"},
        ("2 signals among 20", "2 signals among 500", "The same, with adaptive axes"),
        ("With two signals among 500 variables, QDA", "Drawing adaptive axes"),
    ),
}
CONTROLS = (Control("failure", "What goes wrong", {k: k for k in FAILURES}, "A rescaled variable"),)


def run(seed: int, name: str) -> Finding:
    """Measure one failure's error, with and without its remedy."""
    setting, mild, remedy, bars, (trouble, cure) = FAILURES[name]
    setting = replace(setting, seed=seed)
    analysis = setting.analysis()
    failed, cured = vote_error(analysis), vote_error(analysis, **remedy)
    without = [vote_error(replace(setting, **mild).analysis())] if mild else []
    against = f", against {without[0]:.1%} otherwise" if mild else ""
    effect = by_change(failed, cured, "brings that down to", "changes little:", "even raises it to")
    takeaway = f"{trouble} gets {failed:.1%} wrong{against}. {cure} {effect} {cured:.1%}."
    errors = dict(zip(bars, [*without, failed, cured], strict=True))
    return Finding(takeaway, error_bars(analysis, errors), setting)


def solve(setting: Setting) -> str:
    kinds = sweep(setting, projection=("gaussian", "axis", "whitened")).rename(PROJECTION_NAMES)
    bases = sweep(setting, base=("lda", "qda")).rename(BASE_NAMES)
    return (
        f"Change the projections: kNN's error is {stated(kinds, 'with {} ones')}. With Gaussian "
        f"ones, it is {stated(bases, 'for {}')}. These two undo any stretching of the projected "
        "rows, so X1 takes up one of their five dimensions, and does not drown the other four."
    )
