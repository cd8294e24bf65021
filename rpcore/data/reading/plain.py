"""A table of no known format, whose header and orientation have to be found."""

from dataclasses import replace

import numpy as np

from rpcore.data.dataset import DataError
from rpcore.data.reading.annotations import with_annotations
from rpcore.data.reading.header import check_widths, detect_header, drop_remarks, first_row
from rpcore.data.reading.layout import NO_HEADER
from rpcore.data.reading.names import fold, listing
from rpcore.data.reading.orientation import (
    Expected,
    detect_orientation,
    has_names_last,
    name_columns,
    names_rows,
    repeats,
)
from rpcore.data.reading.parsing.grid import EMPTY, NUMBER, TEXT, Grid
from rpcore.data.reading.parsing.page import TYPED, Page
from rpcore.data.reading.summaries import is_ordered
from rpcore.data.reading.table import SAMPLE, Table, make_table
from rpcore.data.reading.vocabulary import Headings, Role, suggests
from rpcore.data.words import counted

_METADATA_ROWS = 50  # rows about the samples stand at the top of a matrix, which has many more


def read_plain(page: Page, expected: Expected) -> Table:
    grid, header_row, notes = page.grid, page.layout.header_row, []
    if header_row is None:
        sheet_names = {fold(name) for names in expected.samples for name in names}
        header_row = detect_header(grid, expected.variables or sheet_names)
    has_header = header_row != NO_HEADER
    start = first_row(grid, header_row)
    if start + has_header == len(grid):
        raise DataError(
            f"There is no data below line {header_row}. Choose another file, sheet or header row."
        )
    check_widths(page, slice(start, None), has_header)
    if start and page.layout.kind != "arff":
        notes.append(f"The table starts on line {grid.lines[start]}, below other text.")
    if not has_header:
        notes.append("The file is read as having no header, so its first row is data.")

    header = grid.row(start) if has_header else []
    body = grid.rows(slice(start + has_header, None))
    matrix, below, top = grid, body, header
    if header and not page.index_width and has_names_last(body):
        order = np.roll(np.arange(len(header)), 1)
        matrix, below, top = grid.columns(order), body.columns(order), [header[j] for j in order]
    if (page.layout.samples_in or detect_orientation(matrix, below, top, expected)) == "columns":
        return _turn(replace(page, grid=matrix), header_row, start, below, expected, notes)
    names = header or [""] * len(grid.places)
    if page.layout.kind not in TYPED:
        body = drop_remarks(body, names, notes, expected.new_samples)
    table = make_table(page, header_row, "rows", names, body, notes)
    # pandas writes its index under an empty corner.
    unnamed = has_header and not names[0] and table.numeric[0]
    index_width = page.index_width or int(unnamed and not (body.values(0) % 1 > 0).any())
    return replace(table, metadata=frozenset(table.headings.names[:index_width]))


def _turn(
    page: Page, header_row: int, start: int, body: Grid, expected: Expected, notes: list[str]
) -> Table:
    """Put the samples in rows. The header becomes the first column."""
    grid, has_header = page.grid, header_row != NO_HEADER
    header = grid.row(start) if has_header else [""] * len(grid.places)
    is_sample, naming = _sample_columns(grid, body, header, has_header, expected)
    is_sample[: page.index_width] = False
    if not is_sample.any():
        raise DataError("No column holds a sample's numbers. Choose samples in rows.")
    others = np.array([j for j in np.flatnonzero(~is_sample) if j != naming], dtype=int)
    if len(others):
        notes.append(
            f"Not read as samples: {counted(len(others), 'column')} of annotations or row numbers "
            f"({listing(dict.fromkeys(header[j] for j in others))})."
        )
    notes.append("Each column of the file is read as a sample.")

    # A row above the header may hold the classes; a title or a footnote has next to no cells.
    above = np.flatnonzero((grid.kinds[:start, is_sample] != EMPTY).all(axis=1))
    rows = grid.rows(np.r_[start, above, start + 1 : len(grid)])
    names = list(rows.column(naming)) if naming is not None else [""] * len(rows)
    values = rows.columns(is_sample).transposed()
    # The corner cell heads the variables' names, unless the header holds classes.
    if has_header and not (names[0] and repeats(values.column(0))):
        names[0] = SAMPLE
    if page.layout.kind not in TYPED:
        values = drop_remarks(values, names, notes, expected.new_samples)
    table = make_table(page, header_row, "columns", names, values, notes)
    table = with_annotations(table, rows.columns(others), [header[j] for j in others], skip=1)
    return replace(table, metadata=_metadata_rows(table, len(above) + 1 if len(above) else 0))


def _sample_columns(
    grid: Grid, body: Grid, header: list[str], has_header: bool, expected: Expected
) -> tuple[np.ndarray, int | None]:
    """Which columns hold samples, and the one that names the variables."""
    numbers, words = body.count(NUMBER), body.count(TEXT)
    is_sample = (numbers > 0) & (2 * numbers >= words)
    if expected.new_samples:
        is_sample |= (words == 0) & [bool(h) and not suggests(h, Role.REMARK) for h in header]
    for j in Headings(header).where(Role.ANNOTATION):
        is_sample[j] &= header.count(header[j]) > 1

    def merit(j: int) -> tuple[int, int, bool]:
        names = grid.rows(slice(len(grid) - len(body) - has_header, None)).column(j)
        return expected.variables_among(names), len(set(names) - {""}), not body.numeric[j]

    if is_sample[0] and has_header and not expected.samples_among(header[:1]):
        is_sample[0] = not (expected.samples or merit(0)[0] or _starts_with_names(header[0], body))
    options = name_columns(body)[int(is_sample[0]) :]
    return is_sample, max(options, key=merit) if len(options) > 1 else next(iter(options), None)


def _starts_with_names(corner: str, body: Grid) -> bool:
    """Whether a first column of numbers names the variables, as wavelengths or gene codes do."""
    if not corner or suggests(corner, Role.IDENTIFIER, Role.VARIABLE, Role.AXIS):
        return True
    if any(suggests(cell, Role.LABEL) for cell in body.rows(body.kinds[:, 0] == TEXT).column(0)):
        return True
    return names_rows(body, 0) or bool(body.numeric.all() and is_ordered(body.values(0)))


def _metadata_rows(table: Table, above_header: int) -> frozenset[str]:
    """As in LEfSe's layout, all that stands above the row of sample names describes the samples.

    So does a row such as "age" at the top of a large matrix.
    """
    top = table.headings.names[:_METADATA_ROWS]
    named = [j for j, name in enumerate(top) if suggests(name, Role.IDENTIFIER)]
    end = next((j for j in named if j), 0) if top[0] != SAMPLE else 0
    # With nothing below it, the row of names is simply the last of a table.
    end = end if table.numeric[end:].sum() > end else 0
    traits = [name for name in top if suggests(name, Role.TRAIT)]
    is_large = len(table.headings.names) > _METADATA_ROWS
    return frozenset([*top[: max(end, above_header)], *(traits if is_large else [])])
