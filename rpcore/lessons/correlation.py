"""Kent's example, and the reply's Table 18."""

from dataclasses import replace

from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from rpcore.data.discussion import KENT_CASES, REPLY_ERRORS
from rpcore.ensemble.recipe import Recipe
from rpcore.lessons.answers import first_below
from rpcore.lessons.exhibits import Bars
from rpcore.lessons.lesson import Control, Finding, Lesson, by_change
from rpcore.lessons.measures import winners_errors
from rpcore.lessons.setting import Setting, varied

HIGH = 0.99
NAMES = {
    "LDA": "LDA, no projection",
    "gaussian winner": "One Gaussian winner",
    "gaussian": "Gaussian vote",
    "axis winner": "One axis winner",
    "axis": "Axis-aligned vote",
}


def _setting(case: str, seed: int = 0) -> Setting:
    p, correlation, d = KENT_CASES[case]
    recipe = Recipe("lda", "gaussian", d, 50, "none", 500)
    return Setting("kent", 200, p, recipe, seed, {"correlation": correlation})


def run(seed: int, p: int, correlation: float) -> Finding:
    case = next(name for name, given in KENT_CASES.items() if given[:2] == (p, correlation))
    setting = _setting(case, seed)
    analysis = setting.analysis()
    errors = {"LDA": analysis.with_choices(model=LinearDiscriminantAnalysis()).evaluate().error}
    for projection in "gaussian", "axis":
        each = varied(analysis, projection=projection)
        errors[f"{projection} winner"] = winners_errors(each)[0].mean()
        errors[projection] = each.evaluate().error
    other = (
        replace(setting, options={"correlation": HIGH - correlation}).analysis().evaluate().error
    )
    high, none = (errors["gaussian"], other) if correlation else (other, errors["gaussian"])
    cost = by_change(
        none, high, "even helps", "costs it little", f"costs it {100 * (high - none):.0f} points"
    )
    axes = by_change(
        errors["gaussian"], errors["axis"], "do better", "do about as well", "do worse"
    )
    takeaway = (
        f"The Gaussian vote gets {high:.1%} wrong at a correlation of {HIGH}, and {none:.1%} with "
        f"none, so correlation {cost}. {'With' if correlation else 'Without'} it, axis-aligned "
        f"projections {axes}: {errors['axis']:.1%}."
    )
    published = {NAMES[method]: mean for method, (mean, _) in REPLY_ERRORS[18][case].items()}
    bars = Bars.of(analysis, {NAMES[method]: error for method, error in errors.items()}, published)
    return Finding(takeaway, bars, setting)


def solve(setting: Setting) -> str:
    plain, whitened = (
        first_below(0.17, each) for each in (setting, setting.with_recipe(projection="whitened"))
    )
    return f"The error first gets under 17% {plain}; with whitened projections, {whitened}."


LESSON = Lesson(
    question="Does correlation defeat it?",
    guess="At a correlation of 0.99, only one direction in twenty is any good. Will the vote fail?",
    controls=(
        Control(
            "width10", "Variables", {2: "p = 2, projected to 1", 100: "p = 100, projected to 5"}, 2
        ),
        Control("correlation", "Correlation", {0.0: "None", HIGH: "0.99"}, HIGH),
    ),
    run=run,
    reading="Kent put the signal in X1 − X2, where highly correlated variables vary least. In two "
    "dimensions, about 5% of directions then keep half of the squared Mahalanobis distance, "
    "against 50% without correlation. The reply is that a block of 50 most likely holds one of "
    "them. A single axis never does. The Bayes risk is 14.44% throughout. Bars are for one "
    "training set of 200 rows; the diamonds are the means in the reply's Table 18.",
    exercise="How large must B2 be to get under 17% error? And with whitened projections?",
    exercise_setting=_setting("1b").with_recipe(n_candidates=1),
    solve=solve,
)
