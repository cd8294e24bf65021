"""Subjects that a heading does not give away, told by how their codes lie within the classes."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from rpcore.data.reading.likeness import codes_are_alike
from rpcore.data.reading.parsing.grid import Grid
from rpcore.data.reading.summaries import class_members, count_values, is_whole
from rpcore.data.reading.table import Table, text_values
from rpcore.data.reading.vocabulary import Role, suggests

_SUBTYPE = (
    r"(.* )?(sub ?)?(type|class|group|cluster|stage|grade|histology|tissue|species|dose)s?( \d+)?"
)
_MANY_CODES, _CODES_TO_A_CLASS = 8, 3  # fewer are more often kinds than subjects
_UNEVEN = 3  # the largest subject against the typical one; an answer's values tail off
_TEXT_COLUMNS, _END_COLUMNS, _GLANCE = 20, 250, 2000


def subjects_by_structure(
    table: Table, y: np.ndarray, used: np.ndarray, measured: Grid
) -> Iterator[str]:
    """Columns whose repeated codes behave as subjects do, those with a fitting name first.

    `y` and `measured`, the variables, have only the rows in use.
    """
    named = sorted(table.named(Role.BEING, Role.HOUSING), key=lambda n: suggests(n, Role.HOUSING))
    for column in dict.fromkeys([*named, *_nested_at_a_glance(table, y, used)]):
        is_idle = column == table.names_from and column not in named
        if is_idle or suggests(column, _SUBTYPE, Role.LABEL, Role.ANY_TRAIT, Role.CLOCK):
            continue
        values = table.values(column)[used]
        are_numbers = values.dtype != object
        codes, levels = pd.factorize(values, sort=are_numbers)
        sizes = np.bincount(codes[codes >= 0])
        if len(levels) < 4 or (sizes < 2).all() or (are_numbers and (levels % 1).any()):
            continue
        pairs = pd.DataFrame({"code": codes, "y": y})[codes >= 0].drop_duplicates()
        is_nested = len(pairs) == len(levels)
        per_class = pairs["y"].value_counts().reindex(pd.unique(y), fill_value=0)
        mostly_repeats = 2 * sizes[sizes > 1].sum() >= len(y)
        # The counts of the genes CAT and TANK may have a tie, and no value in two classes.
        if per_class.min() < 2 or (are_numbers and not mostly_repeats):
            continue
        # Animals that live together are alike, which passes as skill if they share their class.
        if is_nested and column in named:
            yield column
            continue
        is_many = (sizes > 1).sum() >= _MANY_CODES and per_class.mean() >= _CODES_TO_A_CLASS
        if not (is_many and mostly_repeats):
            continue
        if is_nested:
            # Subtypes go by words, and each has more rows than there are subtypes.
            fits = len(levels) ** 2 >= len(y) or all(re.search(r"\d", str(v)) for v in levels)
        else:
            fits = suggests(column, Role.BEING) and sizes.max() <= _UNEVEN * np.median(sizes)
        if fits and codes_are_alike(codes, y, _without(measured, table, column), are_numbers):
            yield column


def _without(measured: Grid, table: Table, column: str) -> Grid:
    if column in table.sample_sheet:
        return measured
    return measured.columns(measured.column_at != table.grid.column_at[table.position(column)])


def _nested_at_a_glance(table: Table, y: np.ndarray, used: np.ndarray) -> list[str]:
    """The columns in whose first rows of each class values repeat, but none in two classes."""
    members = class_members(y)
    at = np.concatenate([rows[: _GLANCE // len(members)] for rows in members])
    rows, members = np.flatnonzero(used)[at], class_members(y[at])
    names = list(dict.fromkeys([*table.text_columns(_TEXT_COLUMNS), *table.sample_sheet]))
    codes = []
    for written in map(table.written, names):
        found = pd.factorize(text_values([written[i] for i in rows]))[0]
        codes.append(np.where(found < 0, np.nan, found))
    ends = np.flatnonzero(table.numeric)
    ends = np.union1d(ends[:_END_COLUMNS], ends[-_END_COLUMNS:])
    numbers = table.grid.rows(rows).columns(ends).numbers
    whole = is_whole(numbers)
    names += list(table.headings.names[ends[whole]])
    values = np.column_stack([*codes, numbers[:, whole]])
    count, known = count_values(values), (~np.isnan(values)).sum(axis=0)
    is_nested = sum(count_values(values[part]) for part in members) == count
    return [names[j] for j in np.flatnonzero(is_nested & (len(members) < count) & (count < known))]
