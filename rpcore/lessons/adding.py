"""A bystander that differs, beside a variable that matters only given another."""

from dataclasses import replace

from rpcore.analysis import Analysis
from rpcore.ensemble.recipe import Recipe
from rpcore.lessons.exhibits import BothAnswers
from rpcore.lessons.lesson import Control, Finding, Lesson
from rpcore.lessons.setting import Setting

ROLES = {"X3": "the bystander X3", "X2": "the suppressor X2"}
OUTCOMES = {
    (True, True): "both differs and adds",
    (True, False): "differs but is not shown to add",
    (False, True): "adds but is not shown to differ",
    (False, False): "passes neither test",
}
SETTING = Setting(
    "bystander", 200, 10, Recipe("lda", "gaussian", 5, 50, "none", 100), page="variables"
)


def _in_words(analysis: Analysis) -> str:
    differs, adds = analysis.variables()["selected"], analysis.importance()["adds"]
    parts = (f"{who} {OUTCOMES[differs[name], adds[name]]}" for name, who in ROLES.items())
    return ", while ".join(parts)


def run(seed: int, n: int, correlation: float) -> Finding:
    setting = replace(SETTING, n=n, seed=seed, options={"correlation": correlation})
    analysis = setting.analysis()
    exhibit = BothAnswers(analysis.importance(), analysis.variables())
    return Finding(f"Here {_in_words(analysis)}.", exhibit, setting)


def solve(setting: Setting) -> str:
    tried = [replace(setting, options={"correlation": r}) for r in (0.2, 0.4, 0.6)]
    return " ".join(
        f"At {each.options['correlation']}: {_in_words(each.analysis())}." for each in tried
    )


LESSON = Lesson(
    question="Why is differing not adding?",
    guess="X3 is a noisy copy of X1, and X2 is alike in both classes. Which does the model need?",
    controls=(
        Control("studied", "Training rows (n)", (50, 200, 1000), 200),
        Control("suppressed", "Correlation of X1 and X2", (0.0, 0.2, 0.4, 0.6, 0.8), 0.8),
    ),
    run=run,
    reading="The classes differ in the mean of X1. X3 is X1 plus noise, so it says nothing that X1 "
    "does not. X2 has the same mean in both classes, but any correlation with X1 lets the model "
    "cancel part of X1's noise. On the left is the evidence that it differs, from the training "
    "rows. On the right is how much worse the predictions for 1,000 fresh points get when a "
    "variable is redrawn given the others. Both tests are at a false discovery rate of 5%.",
    exercise="Set the correlation to 0.2, 0.4 and 0.6. When does X2 add? Does X3 ever?",
    exercise_setting=replace(SETTING, options={"correlation": 0.2}),
    solve=solve,
)
