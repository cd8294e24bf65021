"""The answer of each live experiment, in one plain sentence."""

import pandas as pd

from rpcore.study.classifiers import CLASSIFIERS
from rpcore.study.design import KEPT
from rpcore.study.selection import SELECTORS
from rpcore.study.summaries import TOLERANCE

TIE = 0.01


def error_curves_answer(curves: pd.DataFrame) -> str:
    """For a table from `stream_error_curves`."""
    last = curves[curves["p"] == curves["p"].max()]
    setting = last.iloc[0]
    opening = f"With {setting['p']:,} variables and {setting['n']} training rows"
    fitted = last[last["classifier"] != "largest"].dropna(subset="error")
    if fitted.empty:
        return f"{opening}, none of these classifiers can be fitted."
    lowest = fitted["error"].min()
    baseline = "always predicting the largest class"
    bayes = f"the lowest possible error is {setting['bayes_error']:.1%}"
    if lowest > setting["prior"] - TOLERANCE:
        return (
            f"{opening}, no classifier clearly beats the {setting['prior']:.0%} error of "
            f"{baseline}, although {bayes}."
        )
    leaders = fitted.loc[fitted["error"] < lowest + TIE, "classifier"]
    *others, final = (CLASSIFIERS[name].title for name in leaders)
    best = f"{', '.join(others)} and {final} do" if others else f"{final} does"
    return (
        f"{opening}, {best} best, with about {lowest:.0%} error on new rows. That is against "
        f"{setting['prior']:.0%} for {baseline}; {bayes}."
    )


def noise_answer(noise: pd.DataFrame) -> str:
    """For a table from `stream_noise_experiment`."""
    setting = noise[noise["n_noise"] > 0].iloc[0]
    kept, p = KEPT[0], setting["p"]
    width = p + setting["n_noise"]
    rows = noise[noise["selector"].isin(SELECTORS) & (noise["kept"] == kept)]
    found = rows.groupby("selector", sort=False)["found"].first()
    clauses = [
        f"{SELECTORS[name].title} {'is not applicable' if pd.isna(n) else f'finds {n:.1f}'}"
        for name, n in found.items()
    ]
    return (
        f"Keeping {kept} of {width} variables, chance finds {kept * p / width:.1f} of the {p} "
        f"influential ones on average{'; ' if clauses else ''}{' and '.join(clauses)}."
    )
