"""Which columns are variables, and what the user should know about them."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from rpcore.data.reading.cells import GAP_WORDS, MARK, TEXT
from rpcore.data.reading.labels import count_values, level, merge_spellings
from rpcore.data.reading.names import BATCH_NAME, OUTCOME_NAME, counted, fold, listing, suggests
from rpcore.data.reading.subjects import counts_up, identifier_columns
from rpcore.data.reading.table import Table

MOST_LEVELS = 50
INDICATOR = " = "
# Among categories, None is an answer, as in None, Mild, Severe.
_NO_LEVEL = (GAP_WORDS - {"none"}) | {""}

BY_CHOICE = "chosen to be left out"
SUBJECT = "names the subjects"
IDENTIFIER = "identifier"
ROW_NUMBER = "row number"
BATCH = "batch, run order or date"
EMPTY = "empty"
CONSTANT = "constant"
GIVES_LABEL = "gives the label away"
OTHER_LABEL = "looks like another label"
SAMPLE_SHEET = "comes from the sample sheet"
WORDS = "text"
FREE_TEXT = "text with too many different values"


def audit(
    table: Table, y: np.ndarray, used: np.ndarray, text_as_indicators: bool
) -> dict[str, str]:
    """The reason to leave each doubtful column out. Of several reasons, the first counts."""
    numbers = table.frame.select_dtypes("number")
    values = numbers.to_numpy(dtype=float)
    names, in_use = numbers.columns, values[used]
    count = count_values(in_use)
    whole = ~(in_use > np.floor(in_use)).any(axis=0)
    codes = whole & (count <= min(MOST_LEVELS, len(y) / 2))
    other_label = [name for name in names[codes] if suggests(name, OUTCOME_NAME)]
    for name in list(other_label):  # its indicators would leak as it does
        classes = numbers[name].to_numpy()[used]
        known = ~np.isnan(classes)
        if known.sum() >= 5 * len(np.unique(classes[known])):
            low, high = _class_ranges(in_use[np.ix_(known, codes)], classes[known])
            other_label += list(names[codes][(low == high).all(axis=0)])
    tests: list[tuple[str, Iterable[str]]] = [
        (EMPTY, names[count == 0]),
        (ROW_NUMBER, names[whole & _row_numbers(values, in_use, names == table.frame.columns[0])]),
        (IDENTIFIER, identifier_columns(table)),
        (CONSTANT, names[count == 1]),
        (GIVES_LABEL, names[_recodes(in_use, y, count, codes)]),
        (OTHER_LABEL, other_label),
        (SAMPLE_SHEET, table.sample_sheet),
        (BATCH, [name for name in names[whole] if suggests(name, BATCH_NAME)]),
    ]
    reasons: dict[str, str] = {}
    for reason, columns in tests:
        reasons = dict.fromkeys(columns, reason) | reasons
    for name in table.frame.columns.difference(names, sort=False):
        if name not in reasons:
            reason = _text_reason(categories(table, name)[used], y)
            if reason != WORDS or not text_as_indicators:
                reasons[name] = reason
    return reasons


def _row_numbers(values: np.ndarray, in_use: np.ndarray, first: np.ndarray) -> np.ndarray:
    found = counts_up(values) | counts_up(in_use)
    # In a few rows, a measurement can count up by chance.
    found &= first | (len(values) >= 6)
    # Sorting the table shuffles the numbers in its first column.
    found[first] |= counts_up(np.sort(values[:, first], axis=0)) & (len(values) >= 10)
    return found


def _class_ranges(values: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each class's lowest and highest values, both (classes, columns)."""
    parts = [values[y == name] for name in np.unique(y)]
    return (
        np.array([np.fmin.reduce(part) for part in parts]),
        np.array([np.fmax.reduce(part) for part in parts]),
    )


def separates(values: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Which columns have a separate range for every class."""
    low, high = (np.sort(bound, axis=0) for bound in _class_ranges(values, y))
    return (high[:-1] < low[1:]).all(axis=0) & (np.isnan(values).mean(axis=0) < 0.5)


def _recodes(values: np.ndarray, y: np.ndarray, count: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Columns with one value for each class, or with scattered codes for parts of each class."""
    low, high = _class_ranges(values, y)
    known = (~np.isnan(values)).sum(axis=0)
    found = (low == high).all(axis=0) & (2 * known > len(y)) & (known > len(low))
    codes = codes & (known >= 5 * count) & (2 * known > len(y)) & ~separates(values, y)
    within = sum(count_values(values[np.ix_(y == name, codes)]) for name in np.unique(y))
    found[codes] |= within == count[codes]
    return found


def _text_reason(values: pd.Series, y: np.ndarray) -> str:
    count = values.nunique()
    if count < 2:
        return CONSTANT if count else EMPTY
    if count > min(MOST_LEVELS, max(2, values.count() / 2)):
        return FREE_TEXT
    pairs = len(pd.DataFrame({"value": values.to_numpy(), "y": y}).dropna().drop_duplicates())
    classes = len(set(y[values.notna()]))
    return GIVES_LABEL if pairs in (count, classes) else WORDS


def categories(table: Table, column: str) -> pd.Series:
    """A text column with its spellings merged and its gaps missing."""
    cells = table.written(column)
    usual = {c: name for c, name in merge_spellings(cells).items() if fold(c) not in _NO_LEVEL}
    return pd.Series([usual.get(cell) for cell in cells], table.frame.index, dtype=object)


def indicator(values: pd.Series, name: str) -> pd.Series:
    """1 where the category is `name`, 0 where it is another, and a gap where there is none."""
    matches = {value: float(level(value) == level(name)) for value in values.dropna().unique()}
    return values.map(matches).astype(float)


def describe_gaps(table: Table, X: pd.DataFrame, used: np.ndarray) -> list[str]:
    """Notes on the gaps in X, and on the words and infinities that became gaps."""
    notes = []
    own = table.frame.columns[: len(table.grid.places)]
    kinds = table.grid.kinds
    stray = ((kinds == TEXT) | (kinds == MARK)) & used[:, None] & own.isin(X.columns)
    if stray.any():
        columns = np.flatnonzero(stray.any(axis=0))
        examples = []
        for j in columns[:3]:
            i = stray[:, j].argmax()
            cell = listing([table.grid.column(j)[i]])
            examples.append(f'{cell} in "{own[j]}" for sample "{table.frame.index[i]}"')
        notes.append(
            f"Read as gaps: {counted(stray.sum(), 'cell')} without a finite number, in "
            f"{counted(len(columns), 'variable')}, such as {'; '.join(examples)}."
        )
    gaps = np.isnan(X.to_numpy())
    if gaps.any():
        notes.append(
            f"The data have {counted(gaps.sum(), 'gap')} in "
            f"{counted(gaps.any(axis=0).sum(), 'variable')}. A gap is filled with the median of "
            "the training rows."
        )
    return notes
