"""Columns that give the label away, or that hold nothing at all."""

from math import lgamma, log

import numpy as np
import pandas as pd
from scipy.stats.contingency import association

from rpcore.data.roles import Column
from rpcore.reading.grid import count_values, is_whole
from rpcore.reading.table import MOST_CLASSES, Table
from rpcore.roles.proposal import Proposal

EMPTY, CONSTANT = Column("left out", "empty"), Column("left out", "constant")
GIVES_LABEL = Column("left out", "gives the label away")
GAPS_GIVE_LABEL = Column("left out", "its gaps give the label away")
OTHER_LABEL = Column("left out", "looks like another label")
LEAKS = GIVES_LABEL, GAPS_GIVE_LABEL, OTHER_LABEL
_ROWS_TO_A_CODE = 5  # with fewer, a code may fall within one class by chance


def _ranges(values: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The lowest and the highest value in each class (2, classes, columns)."""
    parts = [values[y == k] for k in np.unique(y)]
    return np.array([list(map(end.reduce, parts)) for end in (np.fmin, np.fmax)])


def _beyond_chance(y: np.ndarray, n_columns: int) -> bool:
    """Whether it is unlikely that any of so many columns follows the classes by mere chance."""
    sizes = pd.Series(y).value_counts()
    orders = lgamma(len(y) + 1) - sum(lgamma(size + 1) for size in [*sizes, len(sizes)])
    return len(sizes) > 1 and orders > log(2 * max(n_columns, 1))


def idle_columns(table: Table, used: np.ndarray) -> dict[str, Column]:
    """The columns that are empty or constant in the rows in use. That is a fact, and no guess."""
    first = table.grid.numbers[np.flatnonzero(used)[:4]]
    at = np.flatnonzero(table.numeric & ~(np.fmin.reduce(first) < np.fmax.reduce(first)))
    numbers = table.grid.numbers[np.ix_(used, at)]
    counts = dict(zip(table.names[at], count_values(numbers), strict=True))
    for field in (field for field in table.texts() if field.n_distinct < 1000):
        counts[field.name] = len({cell.casefold() for cell in set(field.values[used]) if cell})
    return {name: CONSTANT if count else EMPTY for name, count in counts.items() if count < 2}


def find_leaks_in_numbers(proposal: Proposal) -> list[str]:
    """Leave out the free columns that recode a label. Return those that separate the classes."""
    table, y, rows = proposal.table, proposal.y, np.flatnonzero(proposal.used)
    # A few rows of two classes clear nearly every column of measurements.
    few = np.r_[np.flatnonzero(y == 0)[:8], np.flatnonzero(y == 1)[:8]]
    low, high = _ranges(glance := table.grid.numbers[rows[few]], y[few])
    at = np.flatnonzero(proposal.free & (is_whole(glance) | ~(low.max(axis=0) < high.min(axis=0))))
    values, names = table.grid.numbers[np.ix_(rows, at)], table.names[at]
    (low, high), known = _ranges(values, y), (~np.isnan(values)).sum(axis=0)
    count, filled = count_values(values), 2 * known > len(y)
    codes = is_whole(values) & (count <= min(MOST_CLASSES, len(y) / 2))
    separates = (np.sort(high, axis=0)[:-1] < np.sort(low, axis=0)[1:]).all(axis=0) & filled
    # One value for each class, or scattered codes for parts of each class.
    recodes = (low == high).all(axis=0) & filled & (known > len(low))
    scattered = codes & (known >= _ROWS_TO_A_CODE * count) & filled & ~separates
    within = sum(count_values(values[np.ix_(y == k, scattered)]) for k in range(len(low)))
    recodes[scattered] |= within == count[scattered]
    recodes &= _beyond_chance(y, (codes | recodes).sum())
    proposal.give(names[recodes], GIVES_LABEL)

    # Codes under a name such as "class", and their indicators, would leak as the label does.
    # A passenger's class goes only loosely with the label, by Cramér's V, and is a variable.
    others = codes & np.isin(at, table.headings.where("outcome"))
    for j in np.flatnonzero(others):
        part, crossed = values[~np.isnan(values[:, j])], pd.crosstab(values[:, j], y)
        others[j] = min(crossed.shape) < 2 or association(crossed) >= 0.5
        is_full = known[j] >= _ROWS_TO_A_CODE * count[j]
        if others[j] and is_full and _beyond_chance(part[:, j], codes.sum()):
            others[codes] |= np.equal(*_ranges(part[:, codes], part[:, j])).all(axis=0)
    proposal.give(names[others], OTHER_LABEL)
    separates &= (known == len(y)) & proposal.free[at] & _beyond_chance(y, len(table.columns))
    return list(names[separates])


def gives_label_away(values: pd.Categorical, y: np.ndarray) -> bool:
    """Whether each category lies within one class, or each class has one category."""
    pairs = pd.DataFrame({"code": values, "y": y}).dropna()
    return _beyond_chance(pairs["y"], 10) and len(pairs.drop_duplicates()) in list(pairs.nunique())
