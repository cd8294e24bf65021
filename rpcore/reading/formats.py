"""The formats that state more than a layout can: GCT, GEO's series matrix and Orange's tables."""

import re
from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np
import pandas as pd

from rpcore.data.dataset import DataError
from rpcore.data.roles import DESCRIBES, Column
from rpcore.reading.framed import read_framed
from rpcore.reading.grid import EMPTY, NUMBER, Grid
from rpcore.reading.header import check_widths
from rpcore.reading.names import distinct
from rpcore.reading.orientation import Expected
from rpcore.reading.page import Page
from rpcore.reading.spellings import grid_of
from rpcore.reading.table import SAMPLE, Table, make_table

_SECTION = r"(?i).*(table|data)_(begin|start|end)"
_PAIR = re.compile(r"([^:|]{1,60}):(?!//)(.*)")
_STRING = {"s", "string", "text"}
_TYPES = _STRING | {"c", "continuous", "d", "discrete", "t", "time", "n", "numeric"}
_FLAGS = {"class", "c", "meta", "m", "ignore", "i", "weight", "w"}
# As in cD#iris. C#1 and T#1 are more likely samples.
_PREFIX = re.compile(r"([cimw][CDST]|[CDST][cimw]|[cimwCDST](?=#\D))#(?=.)")
_ORANGE_ROLES = {
    "c": Column("label", "the file says so"),
    "i": Column("left out", "marked to be ignored"),
    **dict.fromkeys("mwS", DESCRIBES),
}


def read_any(page: Page, expected: Expected) -> Table:
    """A page of any format or layout, with samples in rows."""
    grid, given = page.grid, page.layout
    corner = grid.cell(0, 0)
    if corner == "N_unmapped" and len(grid.places) == 4 and len(set(grid.row(0))) == 2:
        raise DataError(
            "The file holds STAR's counts of one sample, for three kinds of library. Join the "
            "fitting column of every sample's file into one table, under the samples' names."
        )
    if page.is_typed or given.header_row is not None:
        return read_framed(page, expected)
    if corner in ("#1.2", "#1.3") and len(grid) > 3 and given.samples_in != "rows":
        return _read_gct(page, expected)
    if corner.startswith(("!Series_", "!Sample_")):
        return _read_series_matrix(page, expected)
    if given.samples_in != "columns" and (table := _read_orange(page)):
        return table
    section = _section(grid)
    table = read_framed(page if section is None else replace(page, grid=section), expected)
    if section is not None:  # as in mwTab, one row may hold all the samples' factors
        for name in table.text_columns(5):
            if all(map(_PAIR.fullmatch, cells := table.text(name))):
                rows = pd.Series(cells).str.split("|", expand=True).fillna("").T.to_numpy().tolist()
                table = table.with_text(_characteristics(rows))
                table.stated[name] = Column("left out", "split into its factors")
    return table


def _section(grid: Grid) -> Grid | None:
    """The table between lines such as TABLE_BEGIN and TABLE_END, if the file has them."""
    lone = np.flatnonzero((grid.kinds[:, 1:3] == EMPTY).all(axis=1))
    cells = grid.columns(slice(1)).rows(lone).column(0)
    marks = [i for i, cell in zip(lone, cells, strict=True) if re.fullmatch(_SECTION, cell)]
    if not marks or marks[0] + 1 in (len(grid), *marks):
        return None
    return grid.rows(slice(marks[0] + 1, (*marks, None)[1])).trimmed()


def _characteristics(rows: list[list[str]]) -> dict[str, list[str]]:
    """A column for each key in cells such as "age: 40", which may stand on any of the rows."""
    found: dict[str, list[str]] = defaultdict(lambda: [""] * len(rows[0]))
    for k, cells in enumerate(zip(*rows, strict=True)):
        pairs = [match for cell in cells if (match := _PAIR.fullmatch(cell.strip()))]
        for key, pair in zip(distinct(pair[1].strip() for pair in pairs), pairs, strict=True):
            found[key][k] = pair[2].strip()
    return dict(found)


def _as_matrix(page: Page, title: str, grid: Grid, n_annotations: int, expected: Expected) -> Table:
    layout = replace(page.layout, format=title, header_row=int(grid.lines[0]), samples_in="columns")
    stated = dict.fromkeys(range(1 + n_annotations), DESCRIBES)
    table = read_framed(replace(page, grid=grid, layout=layout, stated=stated), expected)
    return replace(table, notes=[f"The file is read in the format of {title}.", *table.notes])


def _read_gct(page: Page, expected: Expected) -> Table:
    grid = page.grid
    line = " ".join(grid.columns(slice(4)).row(1)).strip()
    sizes = re.fullmatch(r"(\d{1,9}) (\d{1,9})(?: (\d{1,9}) (\d{1,9}))?", line)
    if sizes is None:
        raise DataError("Line 2 of a GCT file must count its rows and samples. Export it again.")
    rows, samples, annotations, metadata = (int(sizes[i] or i == 3) for i in (1, 2, 3, 4))
    found = (len(grid) - 3 - metadata, grid.places[-1] - 1 - annotations)
    if found != (rows, samples) or not samples:
        raise DataError(
            f"Line 2 announces {rows:,} rows and {samples:,} samples, but the file has "
            f"{found[0]:,} and {found[1]:,}. Copy the file again, or correct that line."
        )
    annotations = int((grid.places <= 1 + annotations).sum()) - 1
    table = _as_matrix(page, "GCT", grid.rows(slice(2, None)), annotations, expected)
    first = int(table.columns[0] == table.names_from)
    return replace(table, stated=dict.fromkeys(table.columns[first:][:metadata], DESCRIBES))


def _read_series_matrix(page: Page, expected: Expected) -> Table:
    grid, keys = page.grid, page.grid.column(0)
    if keys[-1] != "!series_matrix_table_end" or (matrix := _section(grid)) is None:
        raise DataError("The GEO series matrix is cut short. Download it again.")
    samples = matrix.row(0)[1:]
    if len(matrix) > 1:
        table = _as_matrix(page, "a GEO series matrix", matrix, 0, expected)
    else:  # it serves as a sample sheet
        layout = replace(page.layout, format="a GEO series matrix", samples_in="columns")
        table = replace(
            make_table(page.name, layout, [SAMPLE], grid_of([samples]), []), names_from=SAMPLE
        )
    traits, others, uses = defaultdict(list), {}, Counter[str]()
    for i in (i for i, key in enumerate(keys) if key.startswith("!Sample_")):
        cells = grid.row(i)[1 : 1 + len(samples)]
        name = keys[i].removeprefix("!Sample_").removesuffix("_ch1").replace("_", " ")
        if name.startswith("characteristics") and any(":" in cell for cell in cells):
            traits[name.removeprefix("characteristics")].append(cells)
        elif len(set(cells)) > 1 and cells != samples:
            uses[name] += 1
            others[name + f" ({uses[name]})" * (uses[name] > 1)] = cells
    for channel, rows in traits.items():
        table = table.with_text({key + channel: v for key, v in _characteristics(rows).items()})
    return table.with_text(others)


def _read_orange(page: Page) -> Table | None:
    """Each column has a type and a role, in two rows under its name or in letters before it."""
    grid, start = page.grid, 1
    types = grid.row(1) if len(grid) > 2 and NUMBER not in grid.kinds[1] else []
    # A discrete variable may list its values in place of a type.
    if _TYPES.intersection(types) and all(t in _TYPES or " " in t for t in types if t):
        start = 3 if grid.lines[2] == grid.lines[1] + 1 else 2  # a blank row is not in the grid
        flags = grid.row(2) if start == 3 else [""] * len(types)
        words = [{word for word in cell.split() if "=" not in word} for cell in flags]
        if not all(each <= _FLAGS for each in words):
            return None
        pairs = zip(words, types, strict=True)
        letters = ["".join(word[0] for word in each) + "S" * (t in _STRING) for each, t in pairs]
        names = grid.row(0)
    elif any(map(_PREFIX.match, [*grid.columns(slice(100)).row(0), grid.cell(0, -1)])):
        parts = [cell.split("#", 1) if _PREFIX.match(cell) else ["", cell] for cell in grid.row(0)]
        letters, names = map(list, zip(*parts, strict=True))
    else:
        return None
    if len(grid) == start:
        return None
    check_widths(page, body := grid.rows(slice(start, None)), has_header=False)
    layout = replace(page.layout, format="Orange", header_row=int(grid.lines[0]), samples_in="rows")
    table = make_table(
        page.name, layout, names, body, ["The file is read in the format of Orange."]
    )
    for letter, role in reversed(_ORANGE_ROLES.items()):
        table.stated.update(
            {n: role for n, own in zip(table.columns, letters, strict=True) if letter in own}
        )
    return table
