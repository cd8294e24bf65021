"""GEO's series matrix: lines about the samples, then a table that may be empty."""

from collections import defaultdict

import pandas as pd

from rpcore.data.dataset import DataError
from rpcore.data.reading.formats.matrix import matrix_table
from rpcore.data.reading.names import distinct
from rpcore.data.reading.parsing.page import Page
from rpcore.data.reading.table import Column, Table, text_values

_LONGEST_PREAMBLE = 5000
_BEGIN, _END = "!series_matrix_table_begin", "!series_matrix_table_end"


def read_series_matrix(page: Page) -> Table | None:
    grid = page.grid
    if not grid.cell(0, 0).startswith(("!Series_", "!Sample_")):
        return None
    keys = grid.rows(slice(_LONGEST_PREAMBLE)).column(0)
    if _BEGIN not in keys or grid.cell(-1, 0) != _END:
        raise DataError("The GEO series matrix is cut short. Download it again.")
    start = keys.index(_BEGIN) + 1
    samples = {j: name for j, name in enumerate(grid.row(start)) if j and name}
    if not samples:
        raise DataError("The GEO series matrix names no sample. Download it again.")
    table = matrix_table(page, "a GEO series matrix", slice(start, len(grid) - 1), samples)

    traits: dict[str, list[str]] = defaultdict(lambda: [""] * len(samples))
    others = []
    for i, key in enumerate(keys[:start]):
        if not key.startswith("!Sample_"):
            continue
        row = grid.row(i)
        cells, name = [row[j] for j in samples], key.removeprefix("!Sample_").removesuffix("_ch1")
        if name.startswith("characteristics") and any(":" in cell for cell in cells):
            # A sample that lacks a characteristic has its later ones a line higher.
            channel = name.removeprefix("characteristics").replace("_", " ")
            for k, cell in enumerate(cells):
                trait, colon, value = cell.partition(":")
                if colon:
                    traits[trait.strip() + channel][k] = value.strip()
        elif len(set(cells)) > 1 and cells != list(samples.values()):
            others.append((name.replace("_", " "), cells))
    found = [*traits.items(), *others]
    names = distinct((name for name, _ in found), taken=table.columns)
    return table.with_columns({n: _column(c) for n, (_, c) in zip(names, found, strict=True)})


def _column(cells: list[str]) -> Column:
    values = pd.Series(text_values(cells))
    numbers = pd.to_numeric(values, errors="coerce")
    is_numeric = numbers.count() == values.count()
    return Column(cells, numbers.to_numpy(dtype=float) if is_numeric else None)
