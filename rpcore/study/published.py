"""Weihs and Kassner's own figures. Each sums up their whole grid, so ours beside it does too.

`benchmarks/weihs_kassner.py` fills the column "ours" of `beside_the_paper.csv`.
"""

from pathlib import Path

import pandas as pd

from rpcore.study.classifiers import CLASSIFIERS, PAPER_CLASSIFIERS
from rpcore.study.summaries import convergence_shares

PATH = Path(__file__).with_name("beside_the_paper.csv")
KEYS = ["case", "measure", "classifier"]

# The title and the format of each measure, for the two experiments.
CURVE_MEASURES = {
    "share_to_zero": ("Share of errors that end at 0", ".0%"),
    "share_to_prior": ("Share of errors that end at π1", ".0%"),
    "count_to_zero": ("Settings that end at 0", ".0f"),
    "count_to_prior": ("Settings that end at π1", ".0f"),
    "distance": ("Mean distance to the Bayes risk", ".3f"),
    "r_squared": ("R² of the error on the factors", ".2f"),
}
NOISE_MEASURES = {
    "found_12": ("Influential variables among RELIEF's 12", ".2f"),
    "found_18": ("Influential variables among RELIEF's 18", ".2f"),
    "noise_hurts_12": ("Settings where noise hurts, against p = 12", ".0%"),
    "noise_hurts_120": ("Settings where noise hurts, against p = 120", ".0%"),
}


def published_figures(case: str) -> pd.DataFrame:
    """By measure and classifier, the "paper" and "ours". Their Table 8 joins Cases B1 and B2."""
    table = pd.read_csv(PATH, keep_default_na=False)
    return table[table["case"].isin([case, case[0]])].set_index(KEYS[1:])[["paper", "ours"]]


def beside_the_paper(case: str, measures: dict[str, tuple[str, str]]) -> pd.DataFrame:
    """A row for each of the measures that they give, with cells that read "ours (theirs)"."""
    rows: dict[str, dict[str, str]] = {}
    for (measure, classifier), (paper, ours) in published_figures(case).iterrows():
        if measure in measures:
            title, style = measures[measure]
            column = CLASSIFIERS[classifier].title if classifier else "All"
            rows.setdefault(title, {})[column] = f"{ours:{style}} ({paper:{style}})"
    columns = ["All", *(CLASSIFIERS[name].title for name in PAPER_CLASSIFIERS)]
    return pd.DataFrame(list(rows.values()), list(rows), columns).fillna("")


def convergence_remark(curves: pd.DataFrame) -> str:
    """Where the errors of a table from `stream_error_curves` end, beside where theirs did."""
    (here,) = convergence_shares(curves).to_dict("records")
    paper = published_figures(here["case"])["paper"]
    limits = {
        name: limit
        for name, limit in (("to_zero", "zero error"), ("to_prior", "π1"))
        if (f"share_{name}", "") in paper
    }
    ours = (f"{here[name] * here['count']:.0f} end at {limit}" for name, limit in limits.items())
    theirs = (f"{paper[f'share_{name}', '']:.0%}" for name in limits)
    return (
        f"Here, of {here['count']} classic classifiers, {' and '.join(ours)}. Over "
        f"all of Case {here['case']}, Weihs and Kassner found {' and '.join(theirs)}."
    )
