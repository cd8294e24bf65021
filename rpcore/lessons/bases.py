"""The three base classifiers, a tree, and the reply's two ways not to choose (Table 20)."""

from rpcore.data.discussion import REPLY_ERRORS
from rpcore.data.examples import published_for
from rpcore.ensemble.recipe import BASE_NAMES
from rpcore.inspection.gallery import PAPER_BASES
from rpcore.lessons.answers import stated, sweep
from rpcore.lessons.exhibits import Bars
from rpcore.lessons.lesson import Finding, Lesson, by_change, model_control
from rpcore.lessons.setting import Setting, varied

PUBLISHED_AS = {"lda": "RP-LDA5", "qda": "RP-QDA5", "knn": "RP-knn5"}


def run(seed: int, model: int) -> Finding:
    setting = Setting(model, 200, 100, seed=seed).with_recipe(base="best", d=5)
    analysis = setting.analysis()
    errors = {base: varied(analysis, base=base).evaluate().error for base in BASE_NAMES}
    leader = min(PAPER_BASES, key=errors.__getitem__)
    lowest, highest = errors[leader], max(errors[base] for base in PAPER_BASES)
    opening = by_change(
        lowest,
        highest,
        "",
        f"The three bases do about equally well, from {lowest:.1%} to {highest:.1%} wrong.",
        f"{BASE_NAMES[leader]} does best of the three, with {lowest:.1%} wrong; the worst has "
        f"{highest:.1%}.",
    )
    random, best, tree = (
        f"{by_change(lowest, errors[base], 'beats', 'about matches', 'trails')} the leader "
        f"({errors[base]:.1%})"
        for base in ("random", "best", "tree")
    )
    takeaway = (
        f"{opening} Drawing a base at random {random}, and keeping the best pair {best}. "
        f"A tree, which the paper does not try, {tree}."
    )
    paper = published_for(analysis.data).query("n == 200").set_index("method")["error_percent"]
    published = {base: paper[name] for base, name in PUBLISHED_AS.items()}
    published |= {base: mean for base, (mean, _) in REPLY_ERRORS[20][str(model)].items()}
    named = ({BASE_NAMES[base]: v for base, v in each.items()} for each in (errors, published))
    return Finding(takeaway, Bars.of(analysis, *named), setting)


def solve(setting: Setting) -> str:
    errors, (mean, _) = sweep(setting, n_estimators=(500, 100)), REPLY_ERRORS[20]["1"]["best"]
    outcome = by_change(mean / 100, errors[500], "beats", "about matches", "falls short of")
    return f"On this training set it {outcome} that mean: {stated(errors, 'at B1 = {}')}."


LESSON = Lesson(
    question="Which base classifier?",
    guess="If each projection takes LDA, QDA or kNN at random, is the vote as bad as their mean?",
    controls=(model_control("model13", 4),),
    run=run,
    solve=solve,
    reading="**Random base** draws one of the three for each candidate, and **Best base** tries "
    "all three on each. Either way a block keeps its best pair, so a base that suits the data wins "
    "most blocks. A **Tree** makes up to seven cuts along the projected axes. "
    "Bars are for one training set, with n = 200, p = 100 and B1 = 100. The diamonds "
    "are means with B1 = 500, from the paper's Tables 1 and 2 and the reply's Table 20; more "
    "voters do better, above all on models 1 and 3.",
    exercise="Raise B1 to the paper's 500. Does Best base reach its published 23.6% on model 1?",
    exercise_setting=Setting(1, 200, 100).with_recipe(base="best", d=5),
)
