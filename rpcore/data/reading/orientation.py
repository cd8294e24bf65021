"""Whether samples run down or across, and turning the table so that they run down."""

from collections.abc import Collection

import numpy as np

from rpcore.data.dataset import DataError
from rpcore.data.reading.cells import EMPTY, NUMBER, TEXT
from rpcore.data.reading.grid import Grid
from rpcore.data.reading.names import (
    IDENTIFIER_NAME,
    LABEL_NAME,
    VARIABLE_NAME,
    counted,
    fold,
    listing,
    suggests,
)
from rpcore.data.reading.sample_sheet import loose

_NAME_COLUMNS = 8


def detect_orientation(
    grid: Grid, start: int, has_header: bool, variables: Collection[str], samples: Collection[str]
) -> str:
    """ "rows" or "columns". Names known to be variables or samples decide before any guess."""
    header = grid.row(start) if has_header else []
    body = grid.rows(slice(start + has_header, None))
    named = [name for name in header if name]
    classes_across = len(named) > 4 and len(set(named[1:])) <= (len(named) - 1) / 2
    sides = [grid.column(j) for j in _name_columns(body)]

    if variables:
        across = len({fold(name) for name in header[classes_across:]}.intersection(variables))
        down = max(len({fold(name) for name in side}.intersection(variables)) for side in sides)
        if across or down:
            return "rows" if across >= down else "columns"
    if samples:
        across = len({loose(name) for name in named[1:]}.intersection(samples))
        down = max(len({loose(name) for name in side}.intersection(samples)) for side in sides)
        # Numbered rows and numbered columns both match a numbered sheet: the fuller match wins.
        if across > 1 or down > 1:
            return "columns" if across**2 / len(grid.places) > down**2 / len(body) else "rows"

    numeric = body.numeric()
    if numeric[0] or any(suggests(name, LABEL_NAME) for name in header[1:]):
        return "rows"
    if any(_repeats(body.column(j)) for j in np.flatnonzero(~numeric)[:20]):
        return "rows"
    if classes_across or (header and suggests(header[0], VARIABLE_NAME)):
        return "columns"
    wordy = 2 * (grid.kinds[:, numeric] == TEXT).sum(axis=1) > numeric.sum()
    for i, name in enumerate(sides[0]):
        is_class_row = (wordy[i] and name and "unit" not in name.lower()) or (
            (i < 20 or i == len(grid) - 1) and suggests(name, LABEL_NAME)
        )
        if is_class_row and _repeats(grid.columns(numeric).row(i)):
            return "columns"
    return "rows"


def _repeats(values: list[str]) -> bool:
    values = [value for value in values if value]
    return 2 <= len(set(values)) <= min(len(values) / 2, 50)


def _name_columns(body: Grid) -> list[int]:
    """The first column, and the first few of text."""
    return [0, *(j for j in np.flatnonzero(~body.numeric())[:_NAME_COLUMNS] if j)]


def turn(
    grid: Grid,
    start: int,
    has_header: bool,
    variables: Collection[str],
    samples: Collection[str],
    notes: list[str],
) -> tuple[list[str], Grid]:
    """The variables' names and a grid of samples in rows. The header becomes a column."""
    body = grid.rows(slice(start + has_header, None))
    header = grid.row(start)
    is_sample = body.count(NUMBER) > 0
    is_sample &= 2 * body.count(NUMBER) >= body.count(TEXT)

    def merit(j: int) -> tuple[int, int, bool]:
        names = set(grid.column(j)[start:]) - {""}
        return sum(fold(name) in variables for name in names), len(names), not is_sample[j]

    first = body.numbers[:, 0]
    corner = header[0]
    first_is_sample = is_sample[0] and (
        not has_header
        or loose(corner) in samples
        or not (
            not corner
            or merit(0)[0]
            or any(suggests(corner, role) for role in (IDENTIFIER_NAME, VARIABLE_NAME))
            or (np.diff(first[~np.isnan(first)]) > 0).all()
            or samples
        )
    )
    naming = max(_name_columns(body)[int(first_is_sample) :], key=merit, default=None)
    is_sample[0] = first_is_sample
    if not is_sample.any():
        raise DataError("No column holds a sample's numbers. Choose samples in rows.")
    others = [header[j] for j in np.flatnonzero(~is_sample) if j != naming]
    if others:
        notes.append(
            f"Not read as samples: {counted(len(others), 'column')} of text or row numbers "
            f"({listing(dict.fromkeys(others))})."
        )

    # A row above the header may hold the classes; a title or a footnote has next to no cells.
    filled = (grid.kinds[:, is_sample] != EMPTY).mean(axis=1)
    used = np.where(np.arange(len(grid)) < start, filled == 1, True)
    names = grid.column(naming) if naming is not None else [""] * len(grid)
    if has_header and (not names[start] or suggests(names[start], VARIABLE_NAME)):
        names[start] = "Sample"
    order = np.array([start, *(i for i in np.flatnonzero(used) if i != start)])
    return [names[i] for i in order], grid.rows(order).columns(is_sample).transposed()
