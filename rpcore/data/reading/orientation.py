"""Whether samples run down or across, and turning the table so that they run down."""

from collections.abc import Collection

import numpy as np

from rpcore.data.dataset import DataError
from rpcore.data.reading.cells import EMPTY, NUMBER, TEXT
from rpcore.data.reading.grid import Grid
from rpcore.data.reading.names import (
    ANNOTATION_NAME,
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
    """Where the samples are, "rows" or "columns". Known names decide before any guess."""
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

    return "columns" if _looks_turned(grid, body, header, classes_across) else "rows"


def _looks_turned(grid: Grid, body: Grid, header: list[str], classes_across: bool) -> bool:
    """Whether no column looks like the label, and a row does or the corner names variables."""
    numeric = body.numeric()
    text = np.flatnonzero(~numeric)
    side = text[0] if len(text) else 0
    measured = grid.columns(numeric & (np.arange(len(numeric)) != side))
    wordy = 2 * (measured.kinds == TEXT).sum(axis=1) > len(measured.places)
    label_row = False
    for i, name in enumerate(grid.column(side)):
        words = wordy[i] and len(text) and name and "unit" not in name.lower()
        named = (i < 20 or i == len(grid) - 1) and suggests(name, LABEL_NAME)
        if (words or named) and _repeats(measured.row(i)):
            # A named row of classes outweighs annotations that repeat, such as a gene's type.
            if words and named and header and grid.lines[i] >= body.lines[0]:
                return True
            label_row = True
    if any(suggests(name, LABEL_NAME) for name in header[1:]):
        return False
    if any(_repeats(body.column(j)) for j in text[:20]):
        return False
    if header and not numeric[0] and (classes_across or suggests(header[0], VARIABLE_NAME)):
        return True
    return label_row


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
    numeric = body.numeric()
    is_sample = body.count(NUMBER) > 0
    is_sample &= 2 * body.count(NUMBER) >= body.count(TEXT)
    if has_header:
        is_sample &= [not suggests(n, ANNOTATION_NAME) or header.count(n) > 1 for n in header]

    def merit(j: int) -> tuple[int, int, bool]:
        names = set(grid.column(j)[start:]) - {""}
        return sum(fold(name) in variables for name in names), len(names), not numeric[j]

    first_is_sample = is_sample[0] and (
        not has_header
        or loose(header[0]) in samples
        or not (samples or merit(0)[0] or _starts_with_names(header[0], body))
    )
    naming = max(_name_columns(body)[int(first_is_sample) :], key=merit, default=None)
    is_sample[0] = first_is_sample
    if not is_sample.any():
        raise DataError("No column holds a sample's numbers. Choose samples in rows.")
    others = [header[j] for j in np.flatnonzero(~is_sample) if j != naming]
    if others:
        notes.append(
            f"Not read as samples: {counted(len(others), 'column')} of annotations or row numbers "
            f"({listing(dict.fromkeys(others))})."
        )

    # A row above the header may hold the classes; a title or a footnote has next to no cells.
    filled = (grid.kinds[:, is_sample] != EMPTY).mean(axis=1)
    used = np.where(np.arange(len(grid)) < start, filled == 1, True)
    names = grid.column(naming) if naming is not None else [""] * len(grid)
    # The corner cell heads the variables' names, unless the header holds classes.
    if has_header and not (names[start] and _repeats(grid.columns(is_sample).row(start))):
        names[start] = "Sample"
    order = np.array([start, *(i for i in np.flatnonzero(used) if i != start)])
    return [names[i] for i in order], grid.rows(order).columns(is_sample).transposed()


def _starts_with_names(corner: str, body: Grid) -> bool:
    """Whether a first column of numbers names the variables, as wavelengths or gene codes do."""
    if not corner or suggests(corner, IDENTIFIER_NAME) or suggests(corner, VARIABLE_NAME):
        return True
    if any(suggests(cell, LABEL_NAME) for cell in body.rows(body.kinds[:, 0] == TEXT).column(0)):
        return True
    steps = np.diff(body.numbers[body.kinds[:, 0] == NUMBER, 0])
    ordered = (steps > 0).all() or (steps < 0).all()
    return bool(ordered and (len(steps) >= 8 or body.numeric().all()))
