"""Weihs and Kassner's own figures. Each sums up their whole grid, so ours beside it does too.

`benchmarks/weihs_kassner.py` fills the column "ours" of `beside_the_paper.csv`.

Naive Bayes cannot be fitted at π1 = 0.1, where class 1 has one row. They record the error π1 there,
and we record nothing. Counting those cells as π1 would give us a distance of 0.180, and 146 and 282
settings that tend to π1.
"""

from pathlib import Path

import pandas as pd

from rpcore.study.classifiers import CLASSIFIERS

PATH = Path(__file__).with_name("beside_the_paper.csv")

# The title and the format of each measure, for the two experiments.
CURVE_MEASURES = {
    "share_to_zero": ("Share of errors that tend to 0", ".0%"),
    "share_to_prior": ("Share of errors that tend to π1", ".0%"),
    "count_to_zero": ("Settings whose error tends to 0", ".0f"),
    "count_to_prior": ("Settings whose error tends to π1", ".0f"),
    "distance": ("Mean distance to the Bayes risk", ".3f"),
    "r_squared": ("R² of the error on the factors", ".2f"),
}
NOISE_MEASURES = {
    "found_12": ("Influential variables among RELIEF's 12", ".2f"),
    "found_18": ("Influential variables among RELIEF's 18", ".2f"),
    "noise_hurts_12": ("Settings where noise hurts, against p = 12", ".0%"),
    "noise_hurts_120": ("Settings where noise hurts, against p = 120", ".0%"),
}


def beside_the_paper(case: str, measures: dict[str, tuple[str, str]]) -> pd.DataFrame:
    """List their figures for these measures beside ours. Their Table 8 joins Cases B1 and B2."""
    table = pd.read_csv(PATH, keep_default_na=False)
    rows = {}
    for row in table[table["case"].isin([case, case[0]])].itertuples():
        if row.measure in measures:
            title, style = measures[row.measure]
            name = CLASSIFIERS[row.classifier].title if row.classifier else "All"
            rows[title, name] = format(row.paper, style), format(row.ours, style)
    table = pd.DataFrame(rows, ["Published", "Ours"]).T
    return table.rename_axis(["Measure", "Classifier"]).reset_index()
