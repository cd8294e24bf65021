"""Columns whose values mislead: they give the label away, hold nothing, or have codes for gaps."""

import re
from itertools import takewhile
from math import lgamma, log

import numpy as np
import pandas as pd
from scipy.stats.contingency import association

from rpcore.data.dataset import Question
from rpcore.data.roles import CHOSEN, Column
from rpcore.reading.grid import NUMBER, count_values, is_whole
from rpcore.reading.table import MOST_CLASSES, Field, Table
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


def find_gaps(proposal: Proposal) -> None:
    """Look at the free columns' gaps and codes. In an assay those are non-detects, and stay."""
    table, zeros = proposal.table, {}
    for name, codes in proposal.wishes.gaps.items():
        proposal.give([name], Column("number", CHOSEN))
        proposal.columns[name] = proposal.columns[name]._replace(gaps=tuple(map(float, codes)))
    at = np.flatnonzero(proposal.free & (not proposal.is_assay))
    lows, highs = (end.reduce(table.grid[:, at].numbers) for end in (np.fmin, np.fmax))
    for field, low, high in zip(table.fields(table.names[at]), lows, highs, strict=True):
        has_gaps = table.grid.counts[NUMBER, field.at] < len(table)
        if has_gaps and gaps_give_label_away(field, proposal):
            proposal.give([field.name], GAPS_GIVE_LABEL)
        elif low == 0 or _is_code(low) or _is_code(high):
            if codes := _codes(name := field.name, values := field.numbers[proposal.used]):
                proposal.give([name], Column("number", "far from all other values", gaps=codes))
            elif low == 0 and len(at) <= 50:  # among more, some column has odd zeros of its own
                zeros[name] = values
    impossible = [name for name, values in zeros.items() if _has_impossible_zeros(values)]
    lacking = np.any([zeros[name] == 0 for name in impossible], axis=0)
    for name, values in zeros.items() if lacking.sum() >= 10 else ():
        # Who lacks one measurement often lacks others, whose zeros are too many to stand out.
        rest, goes_with = np.unique(values[values > 0]), np.mean(values[lacking] == 0)
        is_apart = len(rest) >= 20 and rest[0] > 3 * np.median(np.diff(rest))
        impossible += [name] if is_apart and goes_with > (1 + np.mean(values == 0)) / 2 else []
    proposal.give(impossible, Column("number", "no such measurement is 0", gaps=(0.0,)))


def _is_code(value: float) -> bool:
    return re.fullmatch(r"-?(9+|9+[78]|88+|77+)(\.9+)?|-1", f"{value:g}") is not None


def _codes(name: str, values: np.ndarray) -> tuple[float, ...]:
    """The codes at either end that lie apart from all other values. Where that is unclear, ask."""
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    ends = distinct[distinct < 0][:3], distinct[distinct > 0][::-1][:3]
    is_code = np.isin(distinct, [code for end in ends for code in takewhile(_is_code, end)])
    rest, found = distinct[~is_code], []
    is_code &= len(rest) > 2
    for code, count in zip(distinct[is_code].tolist(), counts[is_code], strict=True):
        distance, spread = np.abs(rest - code).min(), np.ptp(rest)
        is_seen = count > 1 or (abs(code) > 9 and distance > 3 * spread)
        is_apart = is_seen and distance > max(spread / 2, 2)
        if code < 0 <= rest[0]:  # its sign sets it apart
            is_apart = distance > 1 and (count > 1 or distance > spread / 4)
        is_heap = code >= 99 and distance > 3 and count > max(4, 3 * counts[~is_code][-5:].max())
        if is_apart:
            found.append(code)
        elif is_heap or (code < 0 == rest[0] and count > 1 and rest[-1] > 10):
            text = f'"{name}" is {rest[0]:g} to {rest[-1]:g}, but {code:g} in {count:,} rows.'
            answers = {"It is a gap": {"gaps": {name: [code]}}, "A value": {"gaps": {name: []}}}
            raise Question(f"{text} Does {code:g} stand for a missing value?", answers)
    return tuple(found)


def _has_impossible_zeros(values: np.ndarray) -> bool:
    """Whether a few zeros lie far below the other values. More are more often a real "none"."""
    rest, count = values[values > 0], np.sum(values == 0)
    if not max(2, len(values) / 200) <= count <= len(values) / 10 or len(np.unique(rest)) < 20:
        return False
    low, middle = np.quantile(rest, [0.25, 0.5])
    return bool(rest.min() > max(middle / 4, 1.25 * rest.std()) and middle > 5 * (middle - low))


def gaps_give_label_away(field: Field, proposal: Proposal) -> bool:
    """Whether a column is filled in for some classes only, as a question after a diagnosis is."""
    sizes = np.bincount(proposal.y)
    shares = (np.bincount(proposal.y, pd.isna(field.values)[proposal.used]) / sizes)[sizes >= 10]
    is_empty, is_filled = shares > 0.95, shares < 0.2
    return bool(is_empty.any() and is_filled.any() and (is_empty | is_filled).all())
