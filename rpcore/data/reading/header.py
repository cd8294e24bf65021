"""Find the header among titles and notes, and the rows that are no part of the table."""

import re
from collections import Counter
from collections.abc import Collection

import numpy as np

from rpcore.data.dataset import DataError
from rpcore.data.reading.cells import EMPTY, NUMBER, TEXT
from rpcore.data.reading.formats import Page
from rpcore.data.reading.grid import Grid, Position
from rpcore.data.reading.names import (
    IDENTIFIER_NAME,
    LABEL_NAME,
    VARIABLE_NAME,
    fold,
    listing,
    suggests,
)

NO_HEADER = 0
_SUMMARY = re.compile(r"((grand|sub) ?)?(totals?|sum|mean|average|median|sd|std|min|max|count):?")
_LOOK_AHEAD = 1000


def detect_header(grid: Grid, expected: Collection[str] = ()) -> int:
    """The header's line, or NO_HEADER. `expected` holds folded names that it may contain."""
    top = grid.rows(slice(_LOOK_AHEAD))
    filled = (top.kinds != EMPTY).sum(axis=1)
    body = top.rows(filled >= min(2, filled.max()))
    body = body.rows(slice(len(body) // 2, None))
    usual = np.median((body.kinds != EMPTY).sum(axis=1))
    numeric = body.count(NUMBER) >= np.maximum(body.count(TEXT), 1)
    full = filled >= 0.75 * usual
    if not numeric.any():
        first = int(np.argmax(filled >= usual - (top.kinds[:, 0] == EMPTY)))
        return NO_HEADER if _recurs(top.rows(slice(first, None))) else int(top.lines[first])

    numbers = (top.kinds[:, numeric] == NUMBER).sum(axis=1)
    wordy = (top.kinds[:, numeric] == TEXT).sum(axis=1) > numbers
    data = np.flatnonzero(full & ~wordy & (numbers > 0))
    first = int(data[0]) if len(data) else len(top) - 1
    # A header may have nothing above the only numbers, which are then row names.
    wordy[:first] |= (top.kinds[:first, numeric] == EMPTY).all(axis=1) & (numeric.sum() == 1)
    above = [i for i in range(first) if wordy[i] and filled[i] > usual / 2]
    if above:
        return int(top.lines[max(above, key=lambda i: _merit(top, i, usual))])
    if _is_header(top.rows(slice(first, None)), numeric, expected):
        return int(top.lines[first])
    return NO_HEADER


def _merit(grid: Grid, i: int, usual: float) -> tuple[bool, bool, int]:
    """Units, classes and group titles repeat themselves, and a title or comment stands apart."""
    row = grid.row(i)
    names = len(set(row) - {""})
    attached = grid.lines[i + 1] == grid.lines[i] + 1 and not row[0].startswith("# ")
    return names >= usual - (not row[0]), attached, names


def _is_header(grid: Grid, numeric: np.ndarray, expected: Collection[str]) -> bool:
    """Whether a first row of numbers names its columns, as wavelengths do."""
    names, kinds, below = grid.row(0), grid.kinds[0], grid.rows(slice(1, None))
    values = grid.numbers[0, kinds == NUMBER]
    if len(set(values)) < len(values) or not len(below):
        return False
    if 2 * sum(fold(name) in expected for name in names) >= max(len(expected), 1):
        return True
    if kinds[0] == EMPTY and not numeric[0] and (below.kinds[:, 0] != EMPTY).all():
        return True
    others = below.numbers[:, kinds == NUMBER]
    outside = (values < np.fmin.reduce(others)) | (values > np.fmax.reduce(others))
    for j in np.flatnonzero(kinds == TEXT)[:20]:
        column = below.column(j)
        if names[j] not in column and (
            (numeric[j] and 2 * outside.sum() > len(values))
            or len(set(column)) <= min(len(column) / 4, 5)
            or any(suggests(names[j], r) for r in (IDENTIFIER_NAME, LABEL_NAME, VARIABLE_NAME))
        ):
            return True
    steps = np.diff(values)
    if len(values) >= 3 and values[0] in (0, 1) and (steps == 1).all():
        return bool(len(values) >= 6 or (below.numbers % 1 > 0).any())
    return len(values) >= 8 and bool(_ordered(values)) and _ordered(others).mean() < 0.5


def _ordered(values: np.ndarray) -> np.ndarray:
    return np.abs(np.sign(np.diff(values)).sum(axis=-1)) == values.shape[-1] - 1


def _recurs(grid: Grid) -> bool:
    """Whether a word of the first row appears again in its column, as a class name does."""
    row = grid.row(0)
    words = np.flatnonzero(grid.kinds[0] == TEXT)[:20]
    return any(grid.column(j).count(row[j]) > 1 for j in words)


def first_row(grid: Grid, header_row: int) -> int:
    """The position of the header, or of the first data where there is no header."""
    if header_row == NO_HEADER:
        filled = (grid.kinds != EMPTY).sum(axis=1)
        return int(np.argmax((grid.kinds == NUMBER).any(axis=1) | (filled >= np.median(filled))))
    if header_row not in grid.lines:
        raise DataError(f"Line {header_row} holds nothing. Choose another header row.")
    return int(np.searchsorted(grid.lines, header_row))


def check_widths(page: Page, start: int, has_header: bool) -> None:
    """Refuse rows whose cells may have slid into the wrong columns."""
    if page.widths is None:
        return
    grid, widths = page.grid.rows(slice(start, None)), page.widths[start:]
    filled = grid.kinds != EMPTY
    width = widths[0] if has_header else np.median(widths)
    # Only a missing number is suspect: people do omit an empty remark at the end of a line.
    measured = 2 * grid.count(NUMBER) > len(grid) - 1 - has_header
    needed = min(grid.places[measured].max(initial=0), width)
    wrong = filled[:, grid.places > width].any(axis=1) | (widths < needed)
    for i in np.flatnonzero(wrong & (filled.sum(axis=1) > 1)):
        if (grid.kinds[i] == NUMBER).any() or widths[i] > width:
            if _is_summary(grid, i):
                continue
            raise DataError(
                f"Line {grid.lines[i]} has {widths[i]} cells where {width:.0f} are expected. "
                "Mend that line, or choose another separator or header row."
            )


def _is_summary(grid: Grid, i: Position) -> bool:
    first = int(np.argmax(grid.kinds[i] != EMPTY))
    name = grid.columns(slice(first, first + 1)).row(i)[0]
    return bool(_SUMMARY.fullmatch(name.lower())) and grid.column(first).count(name) == 1


def drop_remarks(body: Grid, names: list[str], notes: list[str]) -> Grid:
    """Set aside units under the header, repeats of the header, footnotes and totals."""
    numeric = body.count(NUMBER) > body.count(TEXT)
    words = body.kinds == TEXT
    wordy = words.any(axis=1) & ~(body.kinds == NUMBER).any(axis=1)
    remark = wordy & ((body.kinds != EMPTY).sum(axis=1) == 1) & (numeric.sum() > 1)
    remark[0] |= (wordy[0] and words[0, numeric].any()) or set(body.row(0)) <= {"", "-"}
    # A row with no numbers is still a sample if it has a class.
    for j in np.flatnonzero(~numeric & words[remark].any(axis=0)):
        column = body.column(j)
        counts = Counter(column)
        remark &= ~words[:, j] | np.array([counts[cell] == 1 for cell in column])
    header = np.array([name.startswith("Column ") for name in names])
    for i in np.flatnonzero(words[:, numeric].any(axis=1)):
        remark[i] |= (header | (np.array(body.row(i)) == names)).all() and not header.all()
    for last in range(len(body) - 1, 0, -1):
        if not remark[last] and not _is_summary(body, last):
            break
        remark[last] = True
    if remark.all() or not remark.any():
        return body
    starts = [next(filter(None, body.row(i)), "") for i in np.flatnonzero(remark)]
    notes.append(f"Set aside as units, remarks or totals: the rows that begin {listing(starts)}.")
    return body.rows(~remark)
