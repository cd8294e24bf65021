"""Find the header among titles and notes, and the rows that are no part of the table."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from rpcore.data.dataset import DataError
from rpcore.reading.grid import EMPTY, NUMBER, OVERFLOW, TEXT, Grid, Position
from rpcore.reading.layout import NO_HEADER
from rpcore.reading.names import fold, listing
from rpcore.reading.page import Page
from rpcore.reading.summaries import is_ordered
from rpcore.reading.table import Table
from rpcore.reading.vocabulary import Heading, suggests

_SUMMARY = re.compile(r"((grand|sub) ?)?(totals?|mean|average|median|count)")
# Some of these are also names or initials, and some are variables, so numbers must bear them out.
_STATISTICS = {"max": "max", "min": "min", "sum": "sum", "sd": "std", "std": "std"}
_STATISTICS |= {"total": "sum", "grand total": "sum", "mean": "mean", "average": "mean"}
_FRAME_KEYS = Heading.LABEL, Heading.COVARIATE, Heading.SAMPLE, Heading.ANNOTATION, "units?"
_HEADER_ROWS = 5
_LOOK_AHEAD, _LOOK_ACROSS, _COMPARED = 1000, 2000, 20


@dataclass(frozen=True, eq=False)
class Frame:
    """Where a table's parts lie in `grid`.

    Attributes:
        line: the header's line in the file, or NO_HEADER.
        header: the columns' names. `names_at` is the row that gives those of the block.
        top: the other rows above the body, which begins at `start`.
        side: how many columns lie left of the block, where the frame's corner shows it.
    """

    grid: Grid
    line: int
    header: list[str]
    names_at: int | None
    top: np.ndarray
    start: int
    side: int = 0

    @cached_property
    def body(self) -> Grid:
        return self.grid.rows(slice(self.start, None))

    def in_order(self, order: np.ndarray) -> "Frame":
        return replace(self, grid=self.grid.columns(order), header=[self.header[j] for j in order])


def find_frame(page: Page, line: int | None, known: Collection[str], notes: list[str]) -> Frame:
    """`line` is the header's, if that is given. `known` holds folded names that it may contain."""
    grid = page.grid
    frame = None if page.is_typed else _corner(grid)
    if frame and line in (None, frame.line):
        notes.append(
            f"The numbers begin on line {grid.lines[frame.start]}, in column "
            f"{grid.places[frame.side]}. The cells around them describe samples and variables."
        )
        return frame
    line = detect_header(grid, known) if line is None else line
    first, has_header = first_row(grid, line), line != NO_HEADER
    if first + has_header == len(grid):
        raise DataError(
            f"There is no data below line {line}. Choose another file, sheet or header."
        )
    check_widths(page, grid.rows(slice(first, None)), has_header)
    if first and page.layout.kind != "arff":
        notes.append(f"The table starts on line {grid.lines[first]}, below other text.")
    if not has_header:
        notes.append("The file is read as having no header, so its first row is data.")
        return Frame(grid, line, [""] * len(grid.places), None, np.arange(0), first)
    return Frame(grid, line, grid.row(first), first, np.arange(first), first + 1)


def _corner(grid: Grid) -> Frame | None:
    """A frame shows by its empty corner: its top rows have their names just left of the block."""
    kinds = grid.kinds[:_LOOK_AHEAD]
    filled = kinds != EMPTY
    begins = filled.argmax(axis=1)
    is_framing = (begins > 0) & (kinds[np.arange(len(kinds)), begins] >= TEXT)
    is_framing &= 2 * filled.sum(axis=1) > len(grid.places) - begins
    if (
        not is_framing.any()
        or (side := np.bincount(begins[is_framing]).argmax() + 1) > len(grid.places) - 3
    ):
        return None
    is_data = (begins < side - 1) & (
        2 * (kinds[:, side:] == NUMBER).sum(axis=1) > filled[:, side:].sum(axis=1)
    )
    words = (kinds[:, :side] >= TEXT).sum(axis=1)
    top = np.flatnonzero(is_framing & (begins == side - 1))
    start = int(np.flatnonzero(np.r_[is_data, True] & (np.arange(len(kinds) + 1) > top[-1]))[0])
    at = int(words[:start].argmax())
    keys = grid.rows(top).column(side - 1)
    if start == len(kinds) or is_data[:start].sum() > is_data[at] or len(set(keys)) < len(keys):
        return None
    # Above a measurement, the supposed names are more likely the first of a row of units.
    is_measured = grid.rows(slice(start, _LOOK_AHEAD)).count(NUMBER)[side - 1] > 0
    is_keyed = NUMBER in kinds[top, side:] or any(suggests(key, *_FRAME_KEYS) for key in keys)
    if words[at] < max(2, side / 2) or (is_measured and not is_keyed):
        return None
    rows = [at, *top]
    counts = [len(set(grid.row(i)[side:]) - {""}) for i in rows]
    names_at = next(i for i, count in zip(rows, counts, strict=True) if count >= 0.7 * max(counts))
    header = [*grid.row(at)[:side], *grid.row(names_at)[side:]]
    top = np.array([i for i in sorted(rows) if i != names_at and filled[i, side:].any()], int)
    return Frame(grid, int(grid.lines[at]), header, names_at, top, start, int(side))


def detect_header(grid: Grid, expected: Collection[str] = ()) -> int:
    """The header's line, or NO_HEADER. `expected` holds folded names that it may contain."""
    top = grid.rows(slice(_LOOK_AHEAD))
    if len(top.places) > 2 * _LOOK_ACROSS:
        top = top.columns(np.r_[:_LOOK_ACROSS, -_LOOK_ACROSS:0])
    filled = (top.kinds != EMPTY).sum(axis=1)
    body = top.rows(filled >= min(2, filled.max()))
    body = body.rows(slice(len(body) // 2, None))
    usual = np.median((body.kinds != EMPTY).sum(axis=1))
    numeric = body.count(NUMBER) >= np.maximum(body.count(TEXT, OVERFLOW), 1)
    full = filled >= 0.75 * usual
    if not numeric.any():
        first = int(np.argmax(filled >= usual - (top.kinds[:, 0] == EMPTY)))
        return NO_HEADER if _recurs(top.rows(slice(first, None))) else int(top.lines[first])

    numbers = (top.kinds[:, numeric] == NUMBER).sum(axis=1)
    wordy = (top.kinds[:, numeric] >= TEXT).sum(axis=1) > numbers
    data = np.flatnonzero(full & ~wordy & (numbers > 0))
    first = int(data[0]) if len(data) else len(top) - 1
    # A header may have nothing above the only numbers, which are then row names.
    wordy[:first] |= (top.kinds[:first, numeric] == EMPTY).all(axis=1) & (numeric.sum() == 1)
    above = [
        i
        for i in range(first)
        if wordy[i] and filled[i] + (not top.kinds[i, 0] and usual < 3) > usual / 2
    ]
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
    if 2 * sum(fold(name) in expected for name in names) >= max(
        min(len(expected), _LOOK_ACROSS), 1
    ):
        return True
    if kinds[0] == EMPTY and not numeric[0] and (below.kinds[:, 0] != EMPTY).all():
        return True
    others = below.numbers[:, kinds == NUMBER]
    outside = (values < np.fmin.reduce(others)) | (values > np.fmax.reduce(others))
    for j in np.flatnonzero(kinds >= TEXT)[:20]:
        column = below.column(j)
        if names[j] not in column and (
            (numeric[j] and 2 * outside.sum() > len(values))
            or len(set(column)) <= min(len(column) / 4, 5)
            or suggests(names[j], Heading.IDENTIFIER, Heading.LABEL, Heading.VARIABLE, Heading.AXIS)
        ):
            return True
    steps = np.diff(values)
    if len(values) >= 3 and values[0] in (0, 1) and (steps == 1).all():
        return bool(len(values) >= 6 or (below.numbers % 1 > 0).any())
    return len(values) >= 8 and bool(is_ordered(values)) and is_ordered(others.T).mean() < 0.5


def _recurs(grid: Grid) -> bool:
    """Whether a word of the first row appears again in its column, as a class name does."""
    row = grid.row(0)
    words = np.flatnonzero(grid.kinds[0] >= TEXT)[:20]
    return any(grid.column(j).count(row[j]) > 1 for j in words)


def first_row(grid: Grid, header_row: int) -> int:
    """The position of the header, or of the first data where there is no header."""
    if header_row == NO_HEADER:
        filled = (grid.kinds != EMPTY).sum(axis=1)
        return int(np.argmax((grid.kinds == NUMBER).any(axis=1) | (filled >= np.median(filled))))
    if header_row not in grid.lines:
        raise DataError(f"Line {header_row} holds nothing. Choose another header row.")
    return int(np.searchsorted(grid.lines, header_row))


def check_widths(page: Page, grid: Grid, has_header: bool) -> None:
    """Refuse those of the page's rows whose cells may have slid into the wrong columns."""
    if page.widths is None or page.widths.min() == page.widths.max():
        return
    widths = page.widths[grid.lines].to_numpy()
    filled = grid.kinds != EMPTY
    width = widths[0] if has_header else np.median(widths)
    # Only a missing number is suspect: people do omit an empty remark at the end of a line.
    measured = 2 * grid.count(NUMBER) > len(grid) - 1 - has_header
    needed = min(grid.places[measured].max(initial=0), width)
    wrong = filled[:, grid.places > width].any(axis=1) | (widths < needed)
    for i in np.flatnonzero(wrong & (filled.sum(axis=1) > 1)):
        if ((grid.kinds[i] == NUMBER).any() or widths[i] > width) and not _is_summary(grid, i):
            raise DataError(
                f"Line {grid.lines[i]} has {widths[i]} cells where {width:.0f} are expected. "
                "Mend that line, or choose another separator or header row."
            )


def _is_summary(grid: Grid, i: Position) -> bool:
    first = int(np.argmax(grid.kinds[i] != EMPTY))
    name = grid.cell(i, first)
    if not _sounds_like_summary(name):
        return False
    names = grid.column(first)
    if names.count(name) > 1 or _SUMMARY.fullmatch(_word(name)):
        return names.count(name) == 1
    return _is_statistic(grid, names, i)


def _word(name: str) -> str:
    return name.lower().removesuffix(":")


def _sounds_like_summary(name: str) -> bool:
    return _word(name) in _STATISTICS or _SUMMARY.fullmatch(_word(name)) is not None


def _is_statistic(grid: Grid, names: Sequence[str] | np.ndarray, i: Position) -> bool:
    """Whether row `i` holds the statistic that it is named for, of the ordinary rows."""
    statistic = _STATISTICS[_word(names[int(i)])]
    given = grid.columns(np.flatnonzero(grid.kinds[i] == NUMBER)[:_COMPARED])
    ordinary = given.rows(np.array([not _sounds_like_summary(name) for name in names]))
    computed = pd.DataFrame(ordinary.numbers).agg(statistic, axis=0)
    # The tolerance allows for rounding, and for either form of the standard deviation.
    agrees = np.isclose(given.numbers[i], computed, rtol=0.1 if statistic == "std" else 0.005)
    return len(agrees) > 1 and agrees.mean() > 0.8


def closing_totals(table: Table) -> list[str]:
    """The last rows of a matrix that merely sum up the variables above them."""
    at = np.flatnonzero(
        table.numeric & ~table.headings.index.isin([table.names_from, *table.stated])
    )
    names = table.headings.names[at]
    last = range(len(names))[-len(_STATISTICS) :] if table.layout.samples_in == "columns" else []
    named = [i for i in last if _word(names[i]) in _STATISTICS]
    return [names[i] for i in named if _is_statistic(table.grid.columns(at).T, names, i)]


def drop_remarks(body: Grid, names: list[str], notes: list[str], keep_empty: bool) -> Grid:
    """Set aside units under the header, repeats of the header, footnotes and totals.

    With `keep_empty`, a row that has only a sample's name stays.
    """
    numeric = body.count(NUMBER) > body.count(TEXT, OVERFLOW)
    some, header = body.columns(slice(_LOOK_ACROSS)), np.array(names[:_LOOK_ACROSS])
    bare = np.flatnonzero(body.kinds[:, numeric.argmax()] != NUMBER)
    bare = bare[~(body.kinds[bare] == NUMBER).any(axis=1)]
    words = body.kinds[bare] >= TEXT
    lone = np.zeros(len(body), dtype=bool)
    lone[bare] = words.any(axis=1) & ((body.kinds[bare] != EMPTY).sum(axis=1) == 1)
    lone &= numeric.sum() > 1
    remark = lone.copy()
    for i in bare[bare == np.arange(len(bare))][:_HEADER_ROWS]:  # units, or a survey's wordings
        remark[i] |= words[i, numeric].any() or set(some.row(i)) <= {"", "-"}
    for j in np.flatnonzero(~numeric & words[remark[bare]].any(axis=0)):
        column, is_word = body.column(j), body.kinds[:, j] >= TEXT
        # A row with no numbers is still a sample if it has a class.
        counts = Counter(column)
        is_sample = np.array([counts[cell] > 1 for cell in column])
        if keep_empty:
            length = np.array([len(c.split()) if c[:1].isalnum() else np.inf for c in column])
            is_sample |= lone & (length <= length[~remark & is_word].max(initial=0))
        remark &= ~(is_word & is_sample)
    measured = numeric[:_LOOK_ACROSS]
    odd = np.flatnonzero(some.kinds[:, measured.argmax()] != NUMBER)
    for i in odd[2 * (some.kinds[odd][:, measured] >= TEXT).sum(axis=1) > measured.sum()]:
        remark[i] |= ((header == "") | (np.array(some.row(i)) == header)).all() and any(names)
    for last in range(len(body) - 1, 0, -1):
        if not remark[last] and not _is_summary(body, last):
            break
        remark[last] = True
    if remark.all() or not remark.any():
        return body
    starts = [next(filter(None, some.row(i)), "") for i in np.flatnonzero(remark)]
    notes.append(f"Set aside as units, remarks or totals: the rows that begin {listing(starts)}.")
    return body.rows(~remark)
