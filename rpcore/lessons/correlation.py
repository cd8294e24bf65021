"""Kent's correlated example from the paper's discussion, and the reply's Table 18."""

from dataclasses import replace

from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from rpcore.data.discussion import KENT_CASES, discussion_errors
from rpcore.lessons import measures
from rpcore.lessons.lesson import Control, Finding, Setting
from rpcore.lessons.measures import by_change, varied, vote_error

HIGH = 0.99
CONTROLS = (
    Control("width10", "Variables", {2: "2, projected to 1", 100: "100, projected to 5"}, 2),
    Control("correlation", "Correlation", {0.0: "None", HIGH: "0.99"}, HIGH),
)
EXERCISE = Setting("kent", 200, 2, options={"correlation": HIGH})
EXERCISE = EXERCISE.with_recipe(base="lda", d=1, n_candidates=1, n_estimators=500)
TITLES = {
    "LDA": "LDA, no projection",
    "gaussian winner": "One Gaussian winner",
    "gaussian": "Gaussian vote",
    "axis winner": "One axis winner",
    "axis": "Axis-aligned vote",
}


def run(seed: int, p: int, correlation: float) -> Finding:
    """Measure LDA, single winners and votes in one of Table 18's cases."""
    case = next(name for name, given in KENT_CASES.items() if given[:2] == (p, correlation))
    setting = replace(EXERCISE, p=p, seed=seed, options={"correlation": correlation})
    setting = setting.with_recipe(d=KENT_CASES[case][2], n_candidates=50)
    analysis = setting.analysis()
    errors = {"LDA": analysis.with_choices(model=LinearDiscriminantAnalysis()).evaluate().error}
    for projection in "gaussian", "axis":
        each = varied(analysis, projection=projection)
        errors |= {
            f"{projection} winner": measures.winners_errors(each)[0].mean(),
            projection: vote_error(each),
        }
    gaussian, axis = errors["gaussian"], errors["axis"]
    other = vote_error(replace(setting, options={"correlation": HIGH - correlation}).analysis())
    high, none = (gaussian, other) if correlation else (other, gaussian)
    costs = "even helps", "costs it little", f"costs it {100 * (high - none):.0f} points"
    axes = by_change(gaussian, axis, "do better", "do about as well", "do worse")
    takeaway = (
        f"The Gaussian vote gets {high:.1%} wrong at a correlation of {HIGH}, and {none:.1%} with "
        f"none, so correlation {by_change(none, high, *costs)}. "
        f"{'With' if correlation else 'Without'} it, axis-aligned projections {axes}: {axis:.1%}."
    )
    titled = {TITLES[method]: error for method, error in errors.items()}
    exhibit = measures.error_bars(analysis, titled, discussion_errors(18, case).rename(TITLES))
    return Finding(takeaway, exhibit, setting)


def solve(setting: Setting) -> str:
    plain, whitened = (
        measures.first_below(0.17, setting.with_recipe(projection=kind))
        for kind in ("gaussian", "whitened")
    )
    return f"The error first gets under 17% {plain}; with whitened projections, {whitened}."
