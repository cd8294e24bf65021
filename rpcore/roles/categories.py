"""Columns of categories: their spellings, and the order that some of them have."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from rpcore.data.classes import natural_order
from rpcore.data.roles import Column
from rpcore.reading.names import fold
from rpcore.reading.table import Field
from rpcore.reading.vocabulary import read_words

INDICATOR = " = "
_SCALES = read_words(Path(__file__).with_name("scales.toml"))
# 1st, 30-50, <30, 12+ yrs, 3a.
_NUMBERED = r"([<>≤≥]?)=? ?(\d+(\.\d+)?)(st|nd|rd|th|[a-c]|( ?(-|–|to) ?\d+(\.\d+)?|\+)? ?[a-z]*)"
_SIDES = {"<": -0.1, "≤": -0.1, "": 0.0, "≥": 0.1, ">": 0.1}


def plain_spelling(cell: str) -> str:
    """The form in which spellings of a category are equal: "Yes ", "yes."; 1 and 1.0, not 01."""
    return re.sub(r"(?<=\d)[.,]0$|(?<=\d)\.00+$|(?<=\w\w)\.$", "", fold(cell))


def usual_spellings(field: Field, known: tuple[str, ...] = ()) -> np.ndarray:
    """For each of a column's spellings, that of its category: the `known` or the commonest one."""
    codes, spellings = field.spellings
    rarest_first = spellings[np.argsort(-np.bincount(codes), kind="stable")[::-1]]
    usual = {plain_spelling(each): each for each in [*rarest_first, *known]}
    return np.array([usual[plain_spelling(each)] for each in spellings], object)


def category_values(field: Field, column: Column) -> pd.Categorical:
    """A column as its role's categories. Any others, which only new samples have, come last."""
    cells = usual_spellings(field, column.categories)[field.spellings[0]]
    is_gap = pd.isna(field.values) | np.isin(field.numbers, column.gaps)
    # In a few new samples, the categories "None" or "<5" look like gaps among numbers.
    cells[is_gap & ~pd.Index(cells).isin(column.categories)] = None
    categories = dict.fromkeys([*column.categories, *filter(None, pd.unique(cells))])
    return pd.Categorical(cells, list(categories), column.role == "ordered")


def as_category(field: Field, used: np.ndarray, stated: Column | None = None) -> Column:
    """The role of a column of categories, as far as it is not `stated`."""
    given = stated or Column("category")
    found = list(category_values(field, given)[used].dropna().unique())
    if known := tuple(each for each in given.categories if each in found):
        return given._replace(categories=known)
    found = [found[i] for i in natural_order(found)]
    if (stated is None or given.role == "ordered") and len(found) > 2 and (ranks := _ranks(found)):
        found = [found[i] for i in np.argsort(ranks, kind="stable")]
        return Column("ordered", given.reason or "answers that have an order", tuple(found))
    return Column(given.role, given.reason or "text that repeats", tuple(found))


def _ranks(categories: list[str]) -> list[float]:
    """The categories' places on one scale, if they all have one."""
    words = [re.sub(r"^(stage|grade) ", "", fold(each).replace("_", " ")) for each in categories]
    numbered = [match for each in words if (match := re.fullmatch(_NUMBERED, each))]
    options = [[float(match[2]) + _SIDES[match[1]] for match in numbered]]
    for scale in _SCALES["scales"]:
        places = {
            rf"({adverb}) ?({answer})": i + shift * (1 if 2 * i >= len(scale) - 1 else -1)
            for i, answer in enumerate(scale)
            for adverb, shift in {**_SCALES["adverbs"], "": 0}.items()
        }
        options.append([places[p] for each in words for p in places if re.fullmatch(p, each)])
    return next((ranks for ranks in options if len(ranks) == len(words)), [])


def as_indicators(X: pd.DataFrame) -> pd.DataFrame:
    """A 0/1 column for each category, after the numbers. A gap stays a gap."""
    parts = {
        f"{name}{INDICATOR}{category}": (column == category).astype(float).mask(column.isna())
        for name, column in X.select_dtypes("category").items()
        for category in sorted(column.cat.categories)
    }
    return pd.concat([X.select_dtypes(exclude="category"), pd.DataFrame(parts, X.index)], axis=1)
