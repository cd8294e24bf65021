"""Columns that give the label away, or that hold nothing at all."""

from math import lgamma, log

import numpy as np
import pandas as pd
from scipy.stats.contingency import association

from rpcore.data.roles import Column
from rpcore.reading.grid import NUMBER
from rpcore.reading.limits import MOST_CLASSES
from rpcore.reading.summaries import count_values, is_whole
from rpcore.reading.table import Table
from rpcore.reading.vocabulary import Heading

EMPTY, CONSTANT, GIVES_LABEL, GAPS_GIVE_LABEL, OTHER_LABEL = (
    Column("left out", reason)
    for reason in (
        "empty",
        "constant",
        "gives the label away",
        "its gaps give the label away",
        "looks like another label",
    )
)
LEAKS = GIVES_LABEL, GAPS_GIVE_LABEL, OTHER_LABEL
_GLANCE = 6  # rows of a class that clear nearly every column of measurements
_CLOSE = 0.5  # Cramér's V
_ROWS_TO_A_CODE = 5  # with fewer, a code may fall within one class by chance


def class_members(y: np.ndarray) -> list[np.ndarray]:
    codes = pd.factorize(y)[0]
    return [np.flatnonzero(codes == code) for code in range(codes.max() + 1)]


def _class_ranges(values: np.ndarray, members: list[np.ndarray]) -> np.ndarray:
    """The lowest and the highest value in each class (2, classes, columns)."""
    return np.array([[end.reduce(values[rows]) for rows in members] for end in (np.fmin, np.fmax)])


def _beyond_chance(members: list[np.ndarray], columns: int) -> bool:
    """Whether it is unlikely that any of so many columns follows the classes by mere chance."""
    sizes = [len(rows) for rows in members]
    orders = lgamma(sum(sizes) + 1) - sum(lgamma(size + 1) for size in [*sizes, len(sizes)])
    return orders > log(2 * max(columns, 1))


def idle_columns(table: Table, used: np.ndarray) -> dict[str, Column]:
    """Those that are empty or constant in the rows in use. That is a fact, and no guess."""
    rows, numbers = np.flatnonzero(used), table.grid.numbers
    suspects = np.flatnonzero(~(np.diff(numbers[rows[:4]], axis=0) ** 2 > 0).any(axis=0))
    found = {}
    for name in table.headings.names[suspects[~table.numeric[suspects]]]:
        distinct = pd.unique(table.values(name)[used]) if table.n_distinct(name) < 1000 else "ab"
        if (count := len({value.casefold() for value in distinct if value})) < 2:
            found[name] = CONSTANT if count else EMPTY
    suspects = suspects[table.numeric[suspects]]
    low, high = _class_ranges(numbers[:, suspects], [rows])[:, 0]
    names = table.headings.names[suspects]
    return (
        found
        | dict.fromkeys(names[low == high], CONSTANT)
        | dict.fromkeys(names[np.isnan(low)], EMPTY)
    )


def leaks_in_numbers(
    table: Table, free: np.ndarray, y: np.ndarray, used: np.ndarray
) -> tuple[dict[str, Column], list[str]]:
    """Among the `free` columns, those that recode a label, and those that separate the classes."""
    rows, members = np.flatnonzero(used), class_members(y)
    glances = [table.grid.numbers[rows[own[:_GLANCE]]] for own in members[:2]]
    overlap = np.maximum(*map(np.fmin.reduce, glances)) < np.minimum(*map(np.fmax.reduce, glances))
    at = np.flatnonzero(free & ~(overlap & ~is_whole(np.vstack(glances))))
    values, names = table.grid.numbers[np.ix_(rows, at)], table.headings.names[at]
    (low, high), known = _class_ranges(values, members), (~np.isnan(values)).sum(axis=0)
    filled, whole, count = 2 * known > len(y), is_whole(values), np.full(len(at), len(y))
    count[whole] = count_values(values[:, whole])
    codes = whole & (count <= min(MOST_CLASSES, len(y) / 2))
    separates = (np.sort(high, axis=0)[:-1] < np.sort(low, axis=0)[1:]).all(axis=0) & filled
    # One value for each class, or scattered codes for parts of each class.
    recodes = (low == high).all(axis=0) & filled & (known > len(members))
    scattered = codes & (known >= _ROWS_TO_A_CODE * count) & filled & ~separates
    within = sum(count_values(values[np.ix_(own, scattered)]) for own in members)
    recodes[scattered] |= within == count[scattered]
    recodes &= _beyond_chance(members, (codes | recodes).sum())

    # Codes under a name such as "class", and their indicators, would leak as the label does.
    others = codes & np.isin(at, table.headings.where(Heading.OUTCOME))
    for j in np.flatnonzero(others):
        part, crossed = values[~np.isnan(values[:, j])], pd.crosstab(values[:, j], y)
        groups = class_members(part[:, j])
        if min(crossed.shape) > 1 and association(crossed) < _CLOSE:
            others[j] = False  # a passenger's class is a variable
        elif len(part) >= _ROWS_TO_A_CODE * len(groups) and _beyond_chance(groups, codes.sum()):
            others[codes] |= np.equal(*_class_ranges(part[:, codes], groups)).all(axis=0)
    separates &= (known == len(y)) & ~recodes & ~others & _beyond_chance(members, len(free))
    found = dict.fromkeys(names[others], OTHER_LABEL) | dict.fromkeys(names[recodes], GIVES_LABEL)
    return found, list(names[separates])


def gives_label_away(values: pd.Categorical, y: np.ndarray) -> bool:
    """Whether each category lies within one class, or each class has one category."""
    known = values.codes >= 0
    classes = pd.factorize(y[known])[0]
    pairs = len(np.unique(values.codes[known].astype(int) * len(y) + classes))
    members = class_members(classes)
    is_telling = len(members) > 1 and _beyond_chance(members, 10)
    return is_telling and pairs in (len(np.unique(values.codes[known])), len(members))


def leaks_in_gaps(
    table: Table, names: list[str], y: np.ndarray, used: np.ndarray
) -> dict[str, Column]:
    """Columns that are filled in for some classes only, as what is asked after a diagnosis is."""
    members, found = class_members(y), {}
    is_complete = table.grid.count(NUMBER) == len(used)
    for name in (name for name in names if not is_complete[table.headings.at(name)]):
        is_gap = pd.isna(table.values(name))[used]
        shares = np.array([is_gap[rows].mean() for rows in members if len(rows) >= 10])
        if (
            len(shares)
            and shares.max() > 0.95
            and shares.min() < 0.2
            and not (abs(shares - 0.575) < 0.375).any()
        ):
            found[name] = GAPS_GIVE_LABEL
    return found
