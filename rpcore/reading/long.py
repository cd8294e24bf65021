"""Tables with several rows for each sample: one for each variable, or one for each form."""

from dataclasses import replace
from functools import cache, partial
from itertools import permutations

import numpy as np
import pandas as pd

from rpcore.data.dataset import DataError, Question
from rpcore.data.roles import DESCRIBES
from rpcore.data.words import counted
from rpcore.reading.annotations import with_annotations
from rpcore.reading.blocks import amount_rank
from rpcore.reading.grid import EMPTY, NUMBER, Grid
from rpcore.reading.limits import check_shape
from rpcore.reading.names import find, listing
from rpcore.reading.orientation import Expected
from rpcore.reading.table import Table, make_table
from rpcore.reading.vocabulary import Heading, suggests

_MOST_COLUMNS = 120  # a wider table has its variables in columns already
_GLANCE = 50_000
_FEWEST_VARIABLES = 8  # fewer names under an unknown heading are more likely occasions
_DENSE = 0.3  # of all pairs of a sample and a variable have a row
_UNIQUE = 0.9  # of the rows are the only one of their pair
_ION = r"(precursor|product) charge|fragment ion|isotope label type"
_VALUE = r"value|result|reading|measurement|level|ct|cq"


def may_be_keyed(body: Grid) -> bool:
    """A quick look: whether some column's words repeat, as the names of variables would."""
    some = body.rows(slice(_GLANCE))
    if len(body.places) > _MOST_COLUMNS:
        return False
    counts = [len(set(some.column(j))) for j in np.flatnonzero(~some.numeric)]
    return any(2 < count < _GLANCE for count in counts)


def pivot(table: Table, expected: Expected) -> Table | None:
    """A row for each sample, if the table has one for each sample and variable."""
    is_told = table.layout.samples_in == "long"
    parts = [*table.named("peptide( (modified )?sequence)?")[:1], *table.named(_ION)]
    if len(parts) > 1:  # a peptide has a row for each of its ions
        ions = [
            " ".join(filter(None, cells)) for cells in zip(*map(table.text, parts), strict=True)
        ]
        table = table.with_text({"feature": ions})
    readings = _readings(table, expected, is_told)
    if not readings:
        if is_told:
            raise DataError("No two columns name a sample and a variable. Choose another layout.")
        return None
    (merit, sample, variable, values), *others = sorted(readings, key=lambda r: r[0], reverse=True)
    if any(other[0][:-1] == merit[:-1] and other[1:3] == (variable, sample) for other in others):
        raise Question(
            "The table has a row for each sample and variable. Which column names the samples?",
            {name: {"samples_in": "long", "names_from": name} for name in (sample, variable)},
        )
    ranks = [_value_rank(name) for name in values]
    if table.layout.block is None and len(values) > 1 and ranks[0][0] == np.inf:
        raise Question(
            f'The table seems to have a row for each "{sample}" and "{variable}". Which column '
            "holds the values?",
            {name: {"samples_in": "long", "block": name} for name in values[:6]}
            | {"Each row is a sample": {"samples_in": "rows"}},
        )
    value = find(table.layout.block or values[0], values, "column of values")
    layout = replace(table.layout, samples_in="long", blocks=tuple(values), block=value)
    return _wide(replace(table, layout=layout), sample, variable, value)


def _value_rank(name: str) -> tuple[float, bool, int]:
    return (0, False, 0) if suggests(name, _VALUE) else amount_rank(name)


def _codes(table: Table, name: str) -> np.ndarray:
    return pd.factorize(table.values(name), use_na_sentinel=False)[0]


def _is_constant(codes: np.ndarray, within: np.ndarray) -> bool:
    some = np.zeros(within.max() + 1, codes.dtype)
    some[within] = codes
    return bool((some[within] == codes).all())


def _readings(table: Table, expected: Expected, is_told: bool) -> list[tuple]:
    """For each pair of columns that could name samples and variables: merit, both, the values."""
    n, fewest = len(table.grid), 2 if is_told else 3
    codes = cache(partial(_codes, table))  # most tables are ruled out by their keys alone
    size = cache(lambda name: codes(name).max() + 1)
    labels = [name for name in table.columns if expected.variables_among([name])]
    keys = [
        c
        for c in table.columns
        if table.numbers(c) is None or suggests(c, Heading.IDENTIFIER, "run")
    ]
    keys = [c for c in table.columns if c in (*keys, table.columns[0], expected.names_from)]
    found = []
    for sample, variable in permutations(keys, 2):
        cells = size(sample) * size(variable)
        if size(variable) < fewest or not _UNIQUE * n <= cells <= n / _DENSE or variable in labels:
            continue
        known = expected.variables_among(list(set(table.text(variable)))) > 1
        if (
            size(sample) < 4 and not (is_told or (known and suggests(sample, Heading.IDENTIFIER)))
        ) or (table.numbers(variable) is not None and not is_told):
            continue
        if (
            pairs := len(np.unique(codes(sample) * size(variable) + codes(variable)))
        ) < _UNIQUE * n:
            continue
        varying = [
            name
            for name in table.columns
            if name not in (sample, variable)
            and not any(
                _is_constant(codes(name), codes(key))
                for key in (sample, variable)[: 1 + (size(sample) > 1)]
            )
        ]
        values = sorted((c for c in varying if table.numbers(c) is not None), key=_value_rank)
        values = [
            name for name in values if size(name) < n or not suggests(name, Heading.ROW_NUMBER)
        ]
        has_label = [_is_constant(codes(name), codes(sample)) for name in labels]
        is_named = suggests(variable, Heading.ANALYTE)
        is_many = size(variable) >= _FEWEST_VARIABLES and not suggests(variable, Heading.OCCASION)
        is_plain = is_many and values and (len(values) == 1 or _value_rank(values[0])[0] < np.inf)
        if values and all(has_label) and (is_told or known or is_named or is_plain):
            in_sheet = expected.samples_among(list(dict.fromkeys(table.text(sample)))) > 1
            fits = suggests(sample, Heading.SAMPLE) + suggests(sample, Heading.IDENTIFIER, "run")
            is_chosen, is_text = sample == expected.names_from, table.numbers(sample) is None
            merit = (
                is_chosen,
                known,
                in_sheet,
                is_named,
                fits,
                is_text,
                pairs,
                -table.headings.at(sample),
            )
            found.append((merit, sample, variable, values))
    return found


def _wide(table: Table, sample: str, variable: str, value: str) -> Table:
    codes = {name: _codes(table, name) for name in table.columns}
    samples, at = codes[sample], table.headings.at

    def holds_one_value(name: str) -> bool:
        pairs = pd.factorize(samples * (codes[name].max() + 1) + codes[name])[0]
        return _is_constant(codes[value], pairs)

    # A protein's amount may stand on the row of each of its precursors.
    coarser = [c for c in table.text_columns() if _is_constant(codes[c], codes[variable])]
    options = [name for name in dict.fromkeys([variable, *coarser]) if holds_one_value(name)]
    if not options:  # a sample that was measured again, as a control is on each plate
        repeat = pd.Series(samples).groupby([samples, codes[variable]]).cumcount().to_numpy()
        samples, options = pd.factorize(samples * len(samples) + repeat)[0], [variable]
    options = [name for name in options if name == variable or codes[name].max() > 0]
    variable = min(options, key=lambda c: (codes[c].max(), not suggests(c, Heading.ANALYTE)))
    variables = codes[variable]
    firsts, variable_rows = (np.unique(each, return_index=True)[1] for each in (samples, variables))
    check_shape(len(firsts), len(variable_rows))

    rest = [name for name in table.columns if name not in (variable, value)]
    about = [name for name in rest if _is_constant(codes[name], samples)]
    annotations = [c for c in rest if c not in about and _is_constant(codes[c], variables)]
    rows = np.full((len(firsts), len(variable_rows)), -1)
    rows[samples, variables] = np.arange(len(samples))
    rows = np.c_[np.repeat(firsts[:, None], len(about), axis=1), rows]
    columns = np.array([*map(at, about), *[at(value)] * len(variable_rows)])
    names = [*about, *np.array(table.text(variable), object)[variable_rows]]
    note = (
        f'The file has a row for each "{sample}" and "{variable}". Its column "{value}" gives '
        f"{counted(len(variable_rows), 'variable')} for {counted(len(firsts), 'sample')}."
    )
    grid = table.grid.pick(rows, columns)
    wide = make_table(table.name, table.layout, names, grid, [*table.notes, note])
    described = table.grid.pick(variable_rows[:, None], np.array([*map(at, annotations)], int))
    wide = with_annotations(wide, described, annotations, skip=len(about))
    return replace(wide, stated=dict.fromkeys(about, DESCRIBES), names_from=sample, is_matrix=True)


def carry_down(table: Table) -> Table:
    """What stands only on a subject's first row, as in REDCap's export, holds for its others."""
    grid = table.grid
    if len(grid) < 4 or not grid.count(EMPTY).any() or grid.count(EMPTY)[0]:
        return table
    subjects = pd.factorize(table.values(table.columns[0]))[0]
    is_first = np.r_[True, subjects[1:] != subjects[:-1]]
    if is_first.sum() != subjects.max() + 1 or not 4 <= is_first.sum() <= 0.8 * len(grid):
        return table
    filled = grid.kinds != EMPTY
    carried = ~filled[~is_first].any(axis=0) & (filled[is_first].mean(axis=0) > 0.8)
    if not carried.any():
        return table
    is_heading = (
        is_first
        & ~np.r_[is_first[1:], True]
        & ~(grid.kinds == NUMBER)[:, ~carried][:, 1:].any(axis=1)
    )
    rows = np.where(
        carried, np.flatnonzero(is_first)[subjects, None], np.arange(len(grid))[:, None]
    )
    note = (
        f'Each "{table.columns[0]}" has {listing(table.headings.names[carried])} only on its first '
        "row. Those values hold for its other rows."
    )
    grid = grid.pick(rows[~is_heading], np.arange(len(carried)))
    return replace(table, grid=grid, notes=[*table.notes, note], _read={})
