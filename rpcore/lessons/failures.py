"""Three kinds of data that defeat the plain method, and a remedy for each."""

from dataclasses import replace
from typing import Any, NamedTuple

from rpcore.ensemble.recipe import BASE_NAMES, PROJECTION_NAMES
from rpcore.lessons.answers import stated, sweep
from rpcore.lessons.exhibits import Bars
from rpcore.lessons.lesson import Control, Finding, Lesson, by_change
from rpcore.lessons.setting import Setting, varied


class Failure(NamedTuple):
    """`mild` is the same ensemble on data without the trouble. `remedy` changes its recipe."""

    title: str
    setting: Setting
    mild: dict[str, Any] | None
    remedy: dict[str, Any]
    bars: tuple[str, ...]
    trouble: str
    cure: str


FAILURES = {
    "A rescaled variable": Failure(
        "A rescaled variable",
        Setting(2, 100, 50, options={"first_scale": 1000.0}).with_recipe(base="knn", d=5),
        {"options": {}},
        {"preprocessing": "standardise"},
        ("All in like units", "X1 multiplied by 1,000", "The same, standardised"),
        "With one variable in far larger units, kNN",
        "Standardising",
    ),
    "Heavy tails": Failure(
        "Heavy tails",
        Setting(4, 200, 100).with_recipe(base="lda", d=5),
        None,
        {"preprocessing": "ranks"},
        ("LDA on the raw values", "LDA on ranks"),
        "With a few rows far out, LDA",
        "Taking ranks",
    ),
    "Two signals among thousands": Failure(
        "Two signals among many",
        Setting(1, 100, 500),
        {"p": 20},
        {"projection": "adaptive"},
        ("2 signals among 20", "2 signals among 500", "The same, with adaptive axes"),
        "With two signals among 500 variables, QDA",
        "Drawing adaptive axes",
    ),
}


def run(seed: int, name: str) -> Finding:
    failure = FAILURES[name]
    setting = replace(failure.setting, seed=seed)
    analysis = setting.analysis()
    errors = [analysis.evaluate().error, varied(analysis, **failure.remedy).evaluate().error]
    failed, cured = errors
    against = ""
    if failure.mild is not None:
        errors.insert(0, replace(setting, **failure.mild).analysis().evaluate().error)
        against = f", against {errors[0]:.1%} otherwise"
    effect = by_change(failed, cured, "brings that down to", "changes little:", "even raises it to")
    takeaway = (
        f"{failure.trouble} gets {failed:.1%} wrong{against}. {failure.cure} {effect} {cured:.1%}."
    )
    return Finding(
        takeaway, Bars.of(analysis, dict(zip(failure.bars, errors, strict=True))), setting
    )


def solve(setting: Setting) -> str:
    kinds = sweep(setting, projection=("gaussian", "axis", "whitened")).rename(PROJECTION_NAMES)
    bases = sweep(setting, base=("lda", "qda")).rename(BASE_NAMES)
    return (
        f"Change the projections: kNN's error is {stated(kinds, 'with {} ones')}. With Gaussian "
        f"ones, it is {stated(bases, 'for {}')}. These two undo any stretching of the projected "
        "rows, so X1 takes up one of their five dimensions, and does not drown the other four."
    )


LESSON = Lesson(
    question="Where does it fail, and what helps?",
    guess="Unequal units, heavy tails, few signals among many: what mends each?",
    controls=(
        Control(
            "failure",
            "What goes wrong",
            {name: failure.title for name, failure in FAILURES.items()},
            "A rescaled variable",
        ),
    ),
    run=run,
    reading="A projection adds variables up, so one in large **units** drowns the rest. With "
    "**heavy tails**, a few rows decide the means and covariances that LDA and QDA rest on. Among "
    "**many variables**, no random direction carries enough of the two that matter; adaptive axes "
    "favour variables that show some evidence. The button opens the failure, for you to mend.",
    exercise="Mend the rescaled X1 without preprocessing. Why do LDA and QDA mind it less?",
    exercise_setting=FAILURES["A rescaled variable"].setting,
    solve=solve,
)
