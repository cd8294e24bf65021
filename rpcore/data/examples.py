"""The real data sets that ship with the product, and the paper's published error rates."""

from pathlib import Path
from typing import NamedTuple

import pandas as pd

from rpcore.data.dataset import Call, Dataset, require_valid

_PACKAGE = Path(__file__).parents[1]
APP_ROOT = _PACKAGE / "_app" if (_PACKAGE / "_app").is_dir() else _PACKAGE.parent
"""The folder of `assets` and `dashboard`: inside the package in a wheel, beside it in a clone."""

_FOLDER = APP_ROOT / "assets" / "examples"


class Example(NamedTuple):
    """What a data set is called on screen, and whose it is."""

    title: str
    credit: str


EXAMPLES = {
    "ionosphere": Example("Ionosphere radar", "Sigillito et al. (1989), from mlbench (GPL-2)"),
    "sonar": Example("Sonar: mine or rock", "Gorman and Sejnowski (1988), from mlbench (GPL-2)"),
    "golub": Example("Leukaemia genes", "Golub et al. (1999), from multtest (LGPL)"),
    "wine": Example("Wine: three cultivars", "Forina et al., UCI repository (CC BY 4.0)"),
    "breast_cancer": Example(
        "Breast cancer", "Wolberg, Street and Mangasarian, UCI repository (CC BY 4.0)"
    ),
}


def load_example(name: str) -> Dataset:
    """Load "ionosphere", "sonar", "golub", "wine" or "breast_cancer"."""
    require_valid(name in EXAMPLES, "name", f"one of {', '.join(EXAMPLES)}", name)
    table = pd.read_csv(_FOLDER / f"{name}.csv.gz")
    y = table.pop("class").to_numpy(object)
    X = pd.DataFrame(table.to_numpy(float), pd.RangeIndex(1, len(y) + 1), table.columns)
    title, credit = EXAMPLES[name]
    call = Call("load_example", {"name": name})
    return Dataset(X, y, notes=[f"Data by {credit}."], name=title).made_by(call)


def published_errors() -> pd.DataFrame:
    """Cannings and Samworth's Tables 1–6: data, n, method, error_percent, standard_error."""
    return pd.read_csv(_FOLDER / "published.csv")


def published_for(data: Dataset) -> pd.DataFrame:
    """The paper's rows for these data, at each n that it tried. Empty if there are none."""
    function, keywords = data.call or ("", {})
    name = keywords.get("name") if function == "load_example" else None
    as_in_the_paper = {"p": 100, "prior": 0.5}
    changed = {key for key, value in keywords.items() if as_in_the_paper.get(key) != value}
    if function == "simulate" and changed == {"model", "n", "random_state"}:
        name = f"model_{keywords['model']}"
    table = published_errors()
    return table[table["data"] == name]
