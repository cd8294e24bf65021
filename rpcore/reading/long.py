"""Tables with several rows for each sample: one for each variable, or one for each form."""

from collections.abc import Iterator
from itertools import product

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
_NEARLY_ALL = 0.9  # of the rows are the only one of their pair, or of the pairs have a row


def pivot(page: Page, table: Table) -> Table | None:
    """A table with a row for each sample, if this one has a row for each sample and variable."""
    # A peptide has a row for each of its ions.
    if len(parts := [*table.named("peptide")[:1], *table.named("ion")]) > 1:
        ions = zip(*(part.text for part in parts), strict=True)
        table.add_text({"feature": [" ".join(filter(None, cells)) for cells in ions]})
    readings = sorted(_readings(page, table), key=lambda reading: reading[0], reverse=True)
    if not readings and page.layout.samples_in == "long":
        raise DataError("No two columns name a sample and a variable. Choose another layout.")
    if not readings:
        return None
    merit, sample, variable, values = readings[0]
    layout, names = page.layout, tuple(sorted(values, key=blocks.amount_rank))
    if merit[0] and any(other[:3] == (merit, variable, sample) for other in readings):
        answers = {f.name: {"samples_in": "long", "names_from": f.name} for f in (sample, variable)}
        raise Question("Each sample has a row for each variable. Which names the samples?", answers)
    if not merit[0] or not (layout.block or len(names) == 1 or blocks.is_amount(names[0])):
        text = f'The rows seem to be measurements of each "{variable.name}" in each '
        text += f'"{sample.name}". To join a sample\'s rows, choose the column of values.'
        ways = {name: {"samples_in": "long", "block": name} for name in names[:5]}
        table.questions += [Question(text, ways | {"Each row is a sample": {"samples_in": "rows"}})]
        if merit[0] or (sample.suggests("sample") and variable.suggests("analyte")):
            raise table.questions[-1]
        return None
    layout.samples_in, layout.blocks = "long", names
    layout.block = find(layout.block or names[0], names, "column of values")
    return _widened(page, table, sample, variable, table[layout.block])


def _is_constant(field: Field, within: np.ndarray) -> bool:
    """Whether the rows that share a code of `within` also share their value of the field."""
    return bool(_pairs(within, field.codes).max() == within.max())


def _pairs(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """A code for each pair of codes."""
    return pd.factorize(one * (other.max() + 1) + other)[0]


def _readings(page: Page, table: Table) -> Iterator[tuple[tuple, Field, Field, list[str]]]:
    """Each pair of columns that could name samples and variables: its merit, both, the values.

    The merit begins with whether the reading is sure enough to be taken unasked.
    """
    expected, is_told, n = page.expected, page.layout.samples_in == "long", len(table)
    fields = table.fields(table.columns)
    labels = [field for field in fields if expected.variables_among([field.name])]
    likely = {*table.texts(), *table.named("identifier", "run"), fields[0]}
    keys = [field for field in fields if field in likely or field.name == expected.names_from]
    options = [f for f in keys if f not in labels and (is_told or not f.is_numeric)]
    keys = [key for key in keys if options and all(_is_constant(f, key.codes) for f in labels)]
    for sample, variable in product(keys, options):
        n_samples, n_variables = sample.n_distinct, variable.n_distinct
        # Under plain headings there may be several wells for each pair, or no row for most.
        is_named, size = variable.suggests("analyte"), n_samples * n_variables
        is_headed, is_dense = sample.suggests("sample"), _NEARLY_ALL * n <= size <= n / _DENSE
        may_be_new = n_samples >= 4 or sample.suggests("identifier")
        if n_variables < 2 or n_samples == n or not (is_dense or is_named or is_headed):
            continue
        is_known = may_be_new and expected.variables_among(list(variable.spellings[1])) > 1
        n_pairs = _pairs(sample.codes, variable.codes).max() + 1
        is_single = is_dense and n_pairs >= _NEARLY_ALL * n
        is_crossed = n_pairs >= (2 * n_samples if is_named and is_headed else _NEARLY_ALL * size)
        if not (is_single or is_crossed) or not (is_told or is_known or n_samples >= 4):
            continue
        numbers = [f for f in fields if f.is_numeric and not _is_constant(f, sample.codes)]
        varying = [f for f in numbers if n_samples == 1 or not _is_constant(f, variable.codes)]
        values = [f.name for f in varying if not f.suggests("row_number") or f.n_distinct < n]
        is_many = n_variables >= _FEWEST_VARIABLES or sample.suggests("run")
        has_value = len(values) == 1 or any(map(blocks.is_amount, values))
        is_plain = is_many and has_value and not variable.suggests("occasion")
        is_sure = is_told or (is_single and n_variables > 2 and (is_known or is_named or is_plain))
        if values and (is_sure or (is_crossed and (is_named or not variable.suggests("design")))):
            is_chosen = sample.name == expected.names_from
            in_sheet = expected.samples_among(list(sample.spellings[1])) > 1
            fits = sample.suggests("sample") + sample.suggests("identifier", "run")
            merit = is_chosen, is_known, in_sheet, is_named, fits, not sample.is_numeric, n_pairs
            yield (is_sure, *merit), sample, variable, values


def _widened(page: Page, table: Table, sample: Field, variable: Field, value: Field) -> Table:
    """Pivot. What is constant within a sample describes it, and likewise for a variable."""
    samples = sample.codes
    # A protein's amount may stand on the row of each of its precursors.
    coarser = [f for f in table.texts() if f.codes.any() and _is_constant(f, variable.codes)]
    options = [f for f in [variable, *coarser] if _is_constant(value, _pairs(samples, f.codes))]
    if not options:  # a sample was measured again, as a control is on each plate
        repeat = pd.Series(samples).groupby([samples, variable.codes]).cumcount().to_numpy()
        if 0.1 < repeat.mean() < (repeat.max() - 1) / 2:  # with even repeats, the mean is half
            raise DataError(f'Many samples have several rows for a "{variable.name}". Keep one.')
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
