"""Numbers that stand for a missing value, such as 999, −9, or a blood pressure of 0."""

import re

import numpy as np

from rpcore.data.dataset import Question
from rpcore.data.roles import Column
from rpcore.reading.table import Table

ZERO = Column("number", "no such measurement is 0", gaps=(0.0,))
_CODE = re.compile(r"-?(9+|9+[78]|88+|77+)(\.9+)?|-1")
_FEWEST_VALUES = 3  # of a column, besides the code
_MOST_MEASUREMENTS = 50  # among more, some column has odd zeros of its own
_RARE_ZEROS = 0.1  # more zeros than this are more often a real "none"


def _is_isolated(code: float, rest: np.ndarray, count: int) -> bool:
    """Whether a code lies farther from all other values than they can reach."""
    distance, spread = np.abs(rest - code).min(), np.ptp(rest)
    if code < 0 <= rest.min():
        return bool(distance > 1 and (count > 1 or distance > spread / 4))
    is_seen = count > 1 or (abs(code) > 9 and distance > 3 * spread)
    return bool(is_seen and distance > max(spread / 2, 2))


def _codes(name: str, values: np.ndarray) -> list[float]:
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    is_code = np.zeros(len(distinct), bool)
    for end in range(len(distinct))[:3], range(len(distinct))[::-1][:3]:
        for i in end:
            if not _CODE.fullmatch(f"{distinct[i]:g}") or (distinct[i] < 0) != (end.step > 0):
                break
            is_code[i] = True
    rest, found = distinct[~is_code], []
    is_code &= len(rest) >= _FEWEST_VALUES
    for code, count in zip(distinct[is_code], counts[is_code], strict=True):
        if _is_isolated(code, rest, count):
            found.append(float(code))
            continue
        is_heap = code - rest[-1] > 3 and count > max(4, 3 * counts[~is_code][-5:].max())
        if (code >= 99 and is_heap) or (code < 0 == rest[0] and count > 1 and rest[-1] > 10):
            raise Question(
                f'"{name}" holds {code:g} in {count:,} rows, and otherwise {rest[0]:g} to '
                f"{rest[-1]:g}. Does that stand for a missing value?",
                {"It is a gap": {"gaps": {name: [float(code)]}}, "A value": {"gaps": {name: []}}},
            )
    return found


def _has_impossible_zeros(values: np.ndarray) -> bool:
    """A few zeros far below a measurement that stays well above zero."""
    rest = values[values > 0]
    if (
        not max(2, len(values) / 200) <= np.sum(values == 0) <= _RARE_ZEROS * len(values)
        or len(np.unique(rest)) < 20
    ):
        return False
    low, middle = np.quantile(rest, [0.25, 0.5])
    return bool(rest.min() > max(middle / 4, 1.25 * rest.std()) and middle > 5 * (middle - low))


def gap_codes(table: Table, names: list[str], used: np.ndarray) -> dict[str, Column]:
    """The roles of those columns that have such codes. Raises a Question where it is unclear."""
    found, zeros = {}, {}
    cells = table.grid.columns(table.headings.index.get_indexer(names)).rows(used).numbers
    ends = np.fmin.reduce(cells), np.fmax.reduce(cells)
    for name, values, low, high in zip(names, cells.T, *ends, strict=True):
        if any(_CODE.fullmatch(f"{end:g}") for end in (low, high)) and (
            codes := _codes(name, values)
        ):
            found[name] = Column("number", "far from all other values", gaps=tuple(codes))
        elif low == 0 and len(names) <= _MOST_MEASUREMENTS:
            zeros[name] = values
    impossible = [name for name, values in zeros.items() if _has_impossible_zeros(values)]
    lacking = np.any([zeros[name] == 0 for name in impossible], axis=0)
    for name, values in zeros.items() if impossible else ():
        # Who lacks one measurement often lacks others, whose zeros are too many to stand out.
        rest, share = np.unique(values[values > 0]), np.mean(values == 0)
        is_apart = len(rest) >= 20 and rest[0] > 3 * np.median(np.diff(rest))
        goes_with = lacking.sum() >= 10 and np.mean(values[lacking] == 0) > (1 + share) / 2
        if name in impossible or (is_apart and goes_with):
            found[name] = ZERO
    return found
