"""Tables with several rows for each sample: one for each variable, or one for each form."""

from collections.abc import Iterator
from copy import copy
from itertools import permutations

import numpy as np
import pandas as pd

from rpcore.data.dataset import DataError, Question
from rpcore.data.roles import DESCRIBES
from rpcore.reading import blocks, source
from rpcore.reading.annotations import annotate
from rpcore.reading.grid import EMPTY, NUMBER
from rpcore.reading.names import find, listing
from rpcore.reading.page import Page
from rpcore.reading.table import Field, Table

_FEWEST_VARIABLES = 8  # fewer names under an unknown heading are more likely occasions
_DENSE = 0.3  # at least this share of all pairs of a sample and a variable have a row
_UNIQUE = 0.9  # and this share of the rows are the only one of their pair


def pivot(page: Page, table: Table) -> Table | None:
    """A table with a row for each sample, if this one has a row for each sample and variable."""
    # A peptide has a row for each of its ions. The caller keeps its table without their column.
    if len(parts := [*table.named("peptide")[:1], *table.named("ion")]) > 1:
        table, ions = copy(table), zip(*(part.text for part in parts), strict=True)

        table.add_text({"feature": [" ".join(filter(None, cells)) for cells in ions]})
    readings = sorted(_readings(page, table), key=lambda reading: reading[0], reverse=True)
    if not readings and page.layout.samples_in == "long":
        raise DataError("No two columns name a sample and a variable. Choose another layout.")
    if not readings:
        return None
    merit, sample, variable, values = readings[0]
    if any(other[:3] == (merit, variable, sample) for other in readings):
        text = "The table has a row for each sample and variable. Which column names the samples?"
        keys = sample.name, variable.name
        raise Question(text, {key: {"samples_in": "long", "names_from": key} for key in keys})
    layout, names = page.layout, tuple(field.name for field in values)
    if layout.block is None and len(values) > 1 and _value_rank(values[0])[0] == np.inf:
        text = f'The table seems to have a row for each "{sample.name}" and "{variable.name}".'
        answers = {name: {"samples_in": "long", "block": name} for name in names[:6]}
        answers["Each row is a sample"] = {"samples_in": "rows"}
        raise Question(f"{text} Which column holds the values?", answers)
    layout.samples_in, layout.blocks = "long", names
    layout.block = find(layout.block or names[0], names, "column of values")
    return _widened(page, table, sample, variable, table[layout.block])


def _value_rank(field: Field) -> tuple[float, bool, int]:
    return (0, False, 0) if field.suggests("value") else blocks.amount_rank(field.name)


def _is_constant(field: Field, within: np.ndarray) -> bool:
    """Whether the rows that share a code of `within` also share their value of the field."""
    return bool(_pairs(within, field.codes).max() == within.max())


def _pairs(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """A code for each pair of codes."""
    return pd.factorize(one * (other.max() + 1) + other)[0]


def _readings(page: Page, table: Table) -> Iterator[tuple[tuple, Field, Field, list[Field]]]:
    """Each pair of columns that could name samples and variables: its merit, both, the values."""
    expected, is_told, n = page.expected, page.layout.samples_in == "long", len(table)
    fields = table.fields(table.columns)
    labels = [field for field in fields if expected.variables_among([field.name])]
    likely = {*table.texts(), *table.named("identifier", "run"), fields[0]}
    keys = [field for field in fields if field in likely or field.name == expected.names_from]
    for sample, variable in permutations(keys, 2):
        if variable in labels or (variable.is_numeric and not is_told):
            continue
        n_samples, n_variables = sample.n_distinct, variable.n_distinct
        # A laboratory test, such as qPCR, may have several wells for each sample.
        fewest = 0 if is_told and variable.suggests("test") else _UNIQUE * n
        if n_variables < 3 - is_told or not fewest <= n_samples * n_variables <= n / _DENSE:
            continue
        may_be_new = n_samples >= 4 or sample.suggests("identifier")
        is_known = may_be_new and expected.variables_among(list(variable.spellings[1])) > 1
        if not (is_told or is_known or n_samples >= 4):
            continue
        n_pairs = _pairs(sample.codes, variable.codes).max() + 1
        if n_pairs < fewest or not all(_is_constant(f, sample.codes) for f in labels):
            continue
        owners = [sample, variable] if n_samples > 1 else [sample]
        values = [f for f in fields if f.is_numeric and f is not variable]
        values = [f for f in values if not any(_is_constant(f, key.codes) for key in owners)]
        values = [f for f in values if not f.suggests("row_number") or f.n_distinct < n]
        is_named = variable.suggests("analyte")
        is_many = n_variables >= _FEWEST_VARIABLES or sample.suggests("run")
        has_value = len(values) == 1 or any(_value_rank(field)[0] < np.inf for field in values)
        is_plain = is_many and has_value and not variable.suggests("occasion")
        if values and (is_told or is_known or is_named or is_plain):
            is_chosen = sample.name == expected.names_from
            in_sheet = expected.samples_among(list(sample.spellings[1])) > 1
            fits = sample.suggests("sample") + sample.suggests("identifier", "run")
            merit = is_chosen, is_known, in_sheet, is_named, fits, not sample.is_numeric, n_pairs
            yield merit, sample, variable, sorted(values, key=_value_rank)


def _widened(page: Page, table: Table, sample: Field, variable: Field, value: Field) -> Table:
    """Pivot. What is constant within a sample describes it, and likewise for a variable."""
    samples = sample.codes
    # A protein's amount may stand on the row of each of its precursors.
    coarser = [f for f in table.texts() if f.codes.any() and _is_constant(f, variable.codes)]
    options = [f for f in [variable, *coarser] if _is_constant(value, _pairs(samples, f.codes))]
    if not options:  # a sample was measured again, as a control is on each plate
        repeat = pd.Series(samples).groupby([samples, variable.codes]).cumcount().to_numpy()
        samples, options = _pairs(samples, repeat), [variable]
    variable = min(options, key=lambda f: (f.codes.max(), not f.suggests("analyte")))
    down, across = (np.unique(codes, return_index=True)[1] for codes in (samples, variable.codes))
    source.check_shape(len(down), len(across))
    rest = [field for field in table.fields(table.columns) if field not in (variable, value)]
    about = [field for field in rest if _is_constant(field, samples)]
    annotations = [f for f in rest if f not in about and _is_constant(f, variable.codes)]
    rows = np.full((len(down), len(across)), -1)
    rows[samples, variable.codes] = np.arange(len(samples))
    rows = np.c_[np.tile(down[:, None], len(about)), rows]
    cells = table.grid.pick(rows, np.array([f.at for f in about] + [value.at] * len(across)))
    keys = f'"{sample.name}" and "{variable.name}"'
    wide = Table(page, [f.name for f in about] + [variable.text[i] for i in across], cells)
    wide.notes = [*table.notes, f'The file has a row for each {keys}, with its "{value.name}".']
    wide.stated = dict.fromkeys(wide.columns[: len(about)], DESCRIBES)
    wide.names_from, wide.is_matrix = sample.name, True
    described = table.grid[across, [field.at for field in annotations]]
    annotate(wide, described, [field.name for field in annotations], skip=len(about))
    return wide


def carry_down(table: Table) -> None:
    """What stands only on a subject's first row, as in REDCap's export, holds for its others."""
    grid, key = table.grid, table[table.columns[0]]
    if not grid.counts[EMPTY].any() or grid.counts[EMPTY, 0]:
        return
    is_first, filled = np.r_[True, np.diff(key.codes) != 0], grid.kinds != EMPTY
    if not 4 <= is_first.sum() == key.codes.max() + 1 <= 0.8 * len(grid):
        return
    is_carried = ~filled[~is_first].any(axis=0) & (filled[is_first].mean(axis=0) > 0.8)
    if is_carried.any():
        # A first row that has no measurements of its own is only a heading.
        has_numbers = (grid.kinds == NUMBER)[:, ~is_carried][:, 1:].any(axis=1)
        rows = np.flatnonzero(~is_first | np.r_[is_first[1:], True] | has_numbers)[:, None]
        rows = np.where(is_carried, np.flatnonzero(is_first)[key.codes[rows]], rows)
        table.fill(table.columns, grid.pick(rows, np.arange(grid.width)))
        carried = listing(table.names[is_carried])
        table.notes.append(f'The first row of each "{key.name}" gives {carried} to its other rows.')
