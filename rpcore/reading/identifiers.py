"""Columns that name the samples."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from rpcore.reading.names import distinct
from rpcore.reading.summaries import counts_up
from rpcore.reading.table import Table
from rpcore.reading.vocabulary import Heading, suggests

_TEXT_COLUMNS = 50
_UNIQUE = 0.9  # a column of names may have a few repeats or gaps


def identifier_columns(table: Table, row_numbers: bool = True) -> list[str]:
    """Columns that name samples or subjects, the likeliest names first.

    Without `row_numbers`, other whole numbers that never repeat are offered in their place.
    """
    options = {*table.named(Heading.IDENTIFIER, Heading.SERIAL), *table.text_columns(_TEXT_COLUMNS)}
    options.update(table.columns[:1], filter(None, [table.names_from]))
    ranks = {name: _rank(table, name, row_numbers) for name in options}
    found = [name for name in options if ranks[name] is not None]
    return sorted(found, key=lambda name: (ranks[name], table.headings.at(name)))


def _rank(table: Table, name: str, row_numbers: bool) -> int | None:
    first, layout = name == table.columns[0], table.layout
    heads_columns = first and layout.samples_in == "columns" and layout.header_row
    if name == table.names_from or (heads_columns and not table.names_from):
        return 0
    named, serial = suggests(name, Heading.IDENTIFIER), suggests(name, Heading.SERIAL)
    numbers, enough = table.numbers(name), _UNIQUE * len(table.grid)
    if numbers is None:
        cells = table.text(name)
        if named and len(set(cells[:1000]) - {""}) > min(2, len(cells) - 1):
            return 1
        if (
            len(set(cells[:1000]) - {""}) < _UNIQUE * len(cells[:1000])
            or table.n_distinct(name) < enough
        ):
            return None
        return (
            7
            if suggests(name, Heading.REMARK, Heading.ORDER)
            else 2
            if serial
            else 3
            if first
            else 5
        )
    known = numbers[~np.isnan(numbers)]
    unique = len(np.unique(known)) >= enough
    if (known % 1 > 0).any():
        # 309.1 and 309.2 are names, though they look like numbers.
        cells = table.text(name) if named and first else []
        dotted = all(re.fullmatch(r"\d+\.\d\d?", cell) for cell in cells if cell)
        return 2 if dotted and len(set(cells)) >= enough else None
    if not len(known):
        return None
    if suggests(name, Heading.ROW_NUMBER) and counts_up(numbers) and numbers[0] <= 1:
        return 6 if row_numbers else None
    # Further right, "NO" is as likely to be nitric oxide.
    if named or (unique and serial and (first or suggests(name, Heading.TAG))):
        return 2
    # An unnamed first column above a header's empty corner holds row names.
    if first and name.startswith("Column ") and layout.header_row and unique:
        return 4
    return 6 if unique and not row_numbers else None


def name_samples(table: Table, options: list[str] | None = None) -> Table:
    """Name the samples by `names_from`, or by the best of the options, or else 1, 2, 3."""
    count, column = len(table.grid), table.names_from
    if column is None:
        options = identifier_columns(table) if options is None else options
        if len(options) > 1:
            options = sorted(options, key=lambda c: -min(table.n_distinct(c), _UNIQUE * count))
        column = next(iter(options), None)
    names = [""] * count if column is None else table.text(column)
    if "" in names:
        names = [name or str(i + 1) for i, name in enumerate(names)]
    names = names if column is None or table.n_distinct(column) == count else distinct(names)
    title = "sample" if column is None or re.fullmatch(r"Column \d+", column) else column
    return replace(table, index=pd.Index(names, name=title), names_from=column)
