"""A noisy copy that differs between the classes, beside a suppressor variable that adds."""

from dataclasses import replace

from rpcore.analysis import Analysis
from rpcore.figures.importance import adds_figure
from rpcore.figures.lessons import Exhibit
from rpcore.lessons.lesson import Control, Finding, Setting

CONTROLS = (
    Control("studied", "Training rows (n)", (50, 200, 1000), 200),
    Control("suppressed", "Correlation of X1 and X2", (0.0, 0.2, 0.4, 0.6, 0.8), 0.8),
)
EXERCISE = Setting("bystander", 200, 10, options={"correlation": 0.2}, page="variables")
EXERCISE = EXERCISE.with_recipe(base="lda", d=5)
VARIABLES = {"X3": "the noisy copy X3", "X2": "the suppressor X2"}
OUTCOMES = {
    (True, True): "both differs and adds",
    (True, False): "differs but is not shown to add",
    (False, True): "adds but is not shown to differ",
    (False, False): "passes neither test",
}


def _in_words(analysis: Analysis) -> str:
    differs, adds = analysis.variables()["selected"], analysis.importance()["adds"]
    parts = (f"{who} {OUTCOMES[differs[name], adds[name]]}" for name, who in VARIABLES.items())
    return ", while ".join(parts)


def run(seed: int, n: int, correlation: float) -> Finding:
    """Run both tests on data in which their answers disagree."""
    setting = replace(EXERCISE, n=n, seed=seed, options={"correlation": correlation})
    analysis = setting.analysis()
    adds, differs = analysis.importance(), analysis.variables()
    exhibit = Exhibit(adds_figure(adds, differs), adds.join(differs[["score", "selected"]]))
    return Finding(f"Here {_in_words(analysis)}.", exhibit, setting)


def solve(setting: Setting) -> str:
    tried = {r: replace(setting, options={"correlation": r}).analysis() for r in (0.2, 0.4, 0.6)}
    return " ".join(f"At {r}: {_in_words(analysis)}." for r, analysis in tried.items())
