"""Columns of categories: their spellings, and the order that some of them have."""

import re
import tomllib
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd

from rpcore.data.classes import natural_order
from rpcore.data.roles import Column
from rpcore.reading.names import fold
from rpcore.reading.table import Table

INDICATOR = " = "
_SCALES = tomllib.loads(Path(__file__).with_name("scales.toml").read_text(encoding="utf-8"))
# 1st, 30-50, <30, 12+ yrs, stage 3a.
_NUMBERED = re.compile(
    r"(?P<side>[<>≤≥]?)=? ?(stage |grade )?(?P<number>\d+(\.\d+)?)"
    r"(st|nd|rd|th|[a-c]|( ?(-|–|to) ?\d+(\.\d+)?|\+)? ?[a-z]*)"
)


def plain_spelling(cell: str) -> str:
    """The form in which spellings of a category are equal: "Yes ", "yes."; 1 and 1.0, not 01."""
    return re.sub(r"(?<=\d)[.,]0$|(?<=\d)\.00+$|(?<=\w\w)\.$", "", fold(cell))


def merge_spellings(cells: Iterable[str]) -> dict[str, str]:
    """For each spelling, the commonest one of its category."""
    usual: dict[str, str] = {}
    return {c: usual.setdefault(plain_spelling(c), c) for c, _ in Counter(cells).most_common()}


def category_values(table: Table, name: str, column: Column) -> pd.Categorical:
    """A column as its role's categories. Any others, which only new samples have, come last."""
    cells = pd.Series(table.text(name))
    is_gap = pd.isna(values := table.values(name)) | (
        bool(column.gaps) and np.isin(values, column.gaps)
    )
    if column.categories:  # a few new samples' "None" or "<5" look like gaps among numbers
        is_gap &= ~cells.isin(column.categories).to_numpy()
    known = {plain_spelling(category): category for category in column.categories}
    usual = merge_spellings(cells[~is_gap])
    usual = {cell: known.get(plain_spelling(cell), each) for cell, each in usual.items()}
    categories = list(dict.fromkeys([*column.categories, *usual.values()]))
    return pd.Categorical(cells.map(usual).mask(is_gap), categories, column.role == "ordered")


def as_category(table: Table, name: str, used: np.ndarray, stated: Column | None) -> Column:
    """The role of a column of categories, as far as it is not `stated`."""
    given = stated or Column("category")
    found = list(category_values(table, name, given)[used].dropna().unique())
    found = [each for each in given.categories if each in found] or [
        found[i] for i in natural_order(found)
    ]
    ranks = _ranks(found) if len(found) > 2 and not given.categories else None
    if ranks is not None and (stated is None or given.role == "ordered"):
        ordered = tuple(found[i] for i in np.argsort(ranks, kind="stable"))
        return Column("ordered", given.reason or "answers that have an order", ordered)
    return given._replace(reason=given.reason or "text that repeats", categories=tuple(found))


def _ranks(categories: list[str]) -> list[float] | None:
    """Their places on one scale, if they all have one."""
    words = [re.sub(r"^(stage|grade) ", "", fold(each).replace("_", " ")) for each in categories]
    numbered = [match for each in words if (match := _NUMBERED.fullmatch(each))]
    if len(numbered) == len(words):
        sides = {"<": -0.1, "≤": -0.1, "": 0.0}
        return [float(match["number"]) + sides.get(match["side"], 0.1) for match in numbered]
    adverbs = {**_SCALES["adverbs"], "": 0}
    for scale in _SCALES["scales"]:
        places = {
            rf"({adverb}) ?({answer})": i + shift * (1 if 2 * i >= len(scale) - 1 else -1)
            for i, answer in enumerate(scale)
            for adverb, shift in adverbs.items()
        }
        ranks = [place for each in words for p, place in places.items() if re.fullmatch(p, each)]
        if len(ranks) == len(words):
            return ranks
    return None


def as_indicators(X: pd.DataFrame) -> pd.DataFrame:
    """A 0/1 column for each category, after the numbers. A gap stays a gap."""
    parts = {
        f"{name}{INDICATOR}{category}": (column == category).astype(float).mask(column.isna())
        for name, column in X.select_dtypes("category").items()
        for category in sorted(column.cat.categories)
    }
    return pd.concat([X.select_dtypes(exclude="category"), pd.DataFrame(parts, X.index)], axis=1)
