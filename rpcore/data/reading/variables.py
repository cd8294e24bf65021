"""Which columns are variables, and what the user should know about them."""

from collections.abc import Iterable
from math import lgamma, log

import numpy as np
import pandas as pd

from rpcore.data.reading.header import closing_totals
from rpcore.data.reading.identifiers import identifier_columns, is_batch
from rpcore.data.reading.labels import level, merge_spellings
from rpcore.data.reading.names import fold, listing
from rpcore.data.reading.parsing.grid import MARK, TEXT, Grid
from rpcore.data.reading.summaries import (
    class_members,
    class_ranges,
    count_values,
    counts_up,
    is_answer,
    is_ordered,
    is_whole,
)
from rpcore.data.reading.table import NO_LEVEL, Table
from rpcore.data.reading.vocabulary import SUMMARY_ROW, Role, suggests
from rpcore.data.words import counted

MOST_LEVELS = 50
INDICATOR = " = "

BY_CHOICE = "chosen to be left out"
SUBJECT = "names the subjects"
IDENTIFIER = "identifier"
ROW_NUMBER = "row number"
BATCH = "batch, run order or date"
EMPTY = "empty"
CONSTANT = "constant"
SUMMARY = "sums up other rows"
GIVES_LABEL = "gives the label away"
OTHER_LABEL = "looks like another label"
SAMPLE_SHEET = "comes from the sample sheet"
METADATA = "describes the samples"
TRAIT = "a trait beside counts or intensities"
WORDS = "text"
FREE_TEXT = "text with too many different values"

_GLANCE = 6  # rows of a class that clear nearly every column of measurements
_ROWS_TO_A_CODE = 5  # with fewer, a code may fall within one class by chance


def audit(
    table: Table, label: str, y: np.ndarray, used: np.ndarray, text_as_indicators: bool
) -> tuple[dict[str, str], list[str]]:
    """The reason to leave each doubtful column out, and the columns that separate the classes.

    Of several reasons, the first counts.
    """
    names, members = table.headings.names, class_members(y)
    suspects = np.flatnonzero(table.numeric & ~_plainly_measured(table.grid.rows(used), members))
    parts = [_facts(values, used, members) for values in table.grid.columns(suspects).slabs()]
    facts = {key: np.zeros(len(names), dtype=bool) for key in parts[0]}
    for key, found in facts.items():
        found[suspects] = np.concatenate([part[key] for part in parts])
    # In a few rows, a measurement can count up by chance.
    counting = facts["counts up"] & (len(used) >= 6 or np.arange(len(names)) == 0)
    # Sorting the table shuffles the numbers in its first column.
    counting[0] |= counts_up(np.sort(table.grid.values(0))) and len(used) >= 10
    recodes = facts["recodes"] & _beyond_chance(members, (facts["codes"] | facts["recodes"]).sum())
    batches = {
        name
        for name in table.named(Role.BATCH, Role.BATCH_IF_CODED, Role.ORDER)
        if suggests(name, Role.BATCH, Role.ORDER) or is_batch(name, table.values(name))
    }
    batches -= _answers(table) if batches else set()
    clocks = [j for j in table.headings.where(Role.CLOCK) if is_ordered(table.grid.values(j))]
    tests: list[tuple[str, Iterable[str]]] = [
        (SUMMARY, [*_summary_rows(table), *closing_totals(table)]),
        (BATCH, [name for name in batches if is_batch(name, table.values(name))]),
        (EMPTY, names[facts["empty"]]),
        (ROW_NUMBER, names[counting & (table.layout.format is None)]),
        (IDENTIFIER, identifier_columns(table)),
        (SAMPLE_SHEET, table.sample_sheet),
        (METADATA, table.metadata),
        (CONSTANT, names[facts["constant"]]),
        (GIVES_LABEL, names[recodes]),
        (OTHER_LABEL, names[_other_labels(table, used, facts["codes"])]),
        (BATCH, batches.intersection(names[facts["whole"]]) if batches else ()),
        (BATCH, names[clocks] if len(used) >= 10 else ()),
    ]
    reasons = dict(table.flagged)
    for reason, columns in tests:
        reasons = dict.fromkeys(columns, reason) | reasons
    for name in names[~table.numeric]:
        if name not in reasons and name != label:
            reason = _text_reason(categories(table, name)[used], y)
            if reason != WORDS or not text_as_indicators:
                reasons[name] = reason
    return reasons, list(names[facts["separates"] & _beyond_chance(members, len(names))])


def _plainly_measured(cells: Grid, members: list[np.ndarray]) -> np.ndarray:
    """Columns whose first rows already show fractions, and classes that overlap."""
    some = [rows[:_GLANCE] for rows in members[:2]]
    parts = [np.arange(len(some[0])), len(some[0]) + np.arange(len(some[1]))]
    found = []
    for values in cells.rows(np.concatenate(some)).slabs():
        low, high = class_ranges(values, parts)
        found.append((low.max(axis=0) < high.min(axis=0)) & ~is_whole(values))
    return np.concatenate(found)


def _facts(
    values: np.ndarray, used: np.ndarray, members: list[np.ndarray]
) -> dict[str, np.ndarray]:
    """Truth values for each column."""
    in_use = values if used.all() else values[used]
    n, (low, high) = len(in_use), class_ranges(in_use, members)
    known = n - np.isnan(in_use).sum(axis=0)
    filled = 2 * known > n
    whole, count = is_whole(in_use), np.full(len(known), n)
    count[whole] = count_values(in_use[:, whole])
    codes = whole & (count <= min(MOST_LEVELS, n / 2))
    separates = (np.sort(high, axis=0)[:-1] < np.sort(low, axis=0)[1:]).all(axis=0) & filled
    # One value for each class, or scattered codes for parts of each class.
    recodes = (low == high).all(axis=0) & filled & (known > len(members))
    scattered = codes & (known >= _ROWS_TO_A_CODE * count) & filled & ~separates
    within = sum(count_values(in_use[np.ix_(rows, scattered)]) for rows in members)
    recodes[scattered] |= within == count[scattered]
    counting = whole.copy()
    counting[whole] = counts_up(values[:, whole]) | counts_up(in_use[:, whole])
    constant = np.fmin.reduce(low) == np.fmax.reduce(high)
    return {
        "empty": known == 0,
        "constant": constant,
        "whole": whole,
        "codes": codes & (count > 1),
        "counts up": counting,
        "recodes": recodes & ~constant,
        "separates": separates & (known == n),
    }


def _beyond_chance(members: list[np.ndarray], columns: int) -> bool:
    """Whether it is unlikely that any of so many columns follows the classes by mere chance."""
    sizes = [len(rows) for rows in members]
    orders = lgamma(sum(sizes) + 1) - sum(lgamma(size + 1) for size in [*sizes, len(sizes)])
    return orders > log(2 * max(columns, 1))


def _summary_rows(table: Table) -> list[str]:
    found = table.headings.spelled(SUMMARY_ROW.pattern)
    # Early HTSeq and MetaPhlAn 3 use words that are summaries only in such company.
    doubtful = [name for name in ("ambiguous", "UNKNOWN") if name in table.headings]
    return found + doubtful if doubtful and (found or table.headings.spelled("[ks]__.+")) else found


def _answers(table: Table) -> set[str]:
    """In a survey, a "site" or "run" that is rated as most other items are is one of them."""
    at = np.flatnonzero(table.numeric)[:500]
    values = table.grid.rows(slice(1000)).columns(at).numbers
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    rated = is_answer(values) & (high - low >= 3)
    rated &= 2 * (rated & (low == low[:, None]) & (high == high[:, None])).sum(axis=1) > len(at)
    # The rows of a batch tend to stand together.
    rated &= (np.diff(values, axis=0) != 0).mean(axis=0) > 0.5
    names = table.headings.names[at[rated]]
    plain = (name for name in names if name.isalpha() or not suggests(name, Role.BATCH))
    return {name for name in plain if "batch" not in fold(name) and not fold(name).endswith("id")}


def _other_labels(table: Table, used: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Codes under a name such as "class", and their indicators, which would leak as they do."""
    found = np.zeros(len(codes), dtype=bool)
    named = table.headings.where(Role.OUTCOME)
    for j in named[codes[named]]:
        found[j] = True
        classes = table.grid.values(j)
        known = used & ~np.isnan(classes)
        members = class_members(classes[known])
        if known.sum() >= _ROWS_TO_A_CODE * len(members) and _beyond_chance(members, codes.sum()):
            slabs = table.grid.rows(known).columns(codes).slabs()
            same = [np.equal(*class_ranges(values, members)).all(axis=0) for values in slabs]
            found[codes] |= np.concatenate(same)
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
    usual = {c: name for c, name in merge_spellings(cells).items() if fold(c) not in NO_LEVEL}
    return pd.Series([usual.get(cell) for cell in cells], table.index, dtype=object)


def indicator(values: pd.Series, name: str) -> pd.Series:
    """1 where the category is `name`, 0 where it is another, and a gap where there is none."""
    matches = {value: float(level(value) == level(name)) for value in values.dropna().unique()}
    return values.map(matches).astype(float)


def describe_gaps(cells: Grid, X: pd.DataFrame) -> list[str]:
    """Notes on the gaps in X, and on the words that became gaps. `cells` are X's first columns."""
    if not X.size or not np.isnan(X.to_numpy().min()):
        return []
    gaps, notes = np.isnan(X.to_numpy()), []
    stray = ((cells.kinds == TEXT) | (cells.kinds == MARK)) & gaps[:, : len(cells.places)]
    if stray.any():
        columns = np.flatnonzero(stray.any(axis=0))
        examples = []
        for j in columns[:3]:
            i = stray[:, j].argmax()
            cell = listing([cells.cell(i, j)])
            examples.append(f'{cell} in "{X.columns[j]}" for sample "{X.index[i]}"')
        notes.append(
            f"Read as gaps: {counted(stray.sum(), 'cell')} without a finite number, in "
            f"{counted(len(columns), 'variable')}, such as {'; '.join(examples)}."
        )
    variables = counted(gaps.any(axis=0).sum(), "variable")
    return [*notes, f"The data have {counted(gaps.sum(), 'gap')} in {variables}."]
