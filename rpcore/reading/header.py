"""Find the header among titles and notes, and the rows that are no part of the table."""

from dataclasses import replace

import numpy as np
import pandas as pd

from rpcore.data.dataset import DataError, Question
from rpcore.reading.delimited import first_row_recurs
from rpcore.reading.grid import EMPTY, NUMBER, TEXT, Grid, is_ordered
from rpcore.reading.names import VOCABULARY, fold, fold_all, suggests, words_of
from rpcore.reading.page import NO_HEADER, Expected, Page

_TOTALS = VOCABULARY["totals"]
_LOOK_DOWN, _LOOK_ACROSS = 1000, 2000


def find_frame(page: Page) -> Page:
    """The page with its header, its body, and whatever stands around the body."""
    grid, layout = page.grid, page.layout
    if not page.is_typed and (framed := _with_corner(page)):
        return framed
    if layout.header_row is None:
        layout.header_row = detect_header(grid, page.expected)
    has_header = layout.header_row != NO_HEADER
    if has_header and layout.header_row not in grid.lines[:-1]:
        raise DataError(f"Line {layout.header_row} heads no data. Choose another header row.")
    first = int(np.searchsorted(grid.lines, layout.header_row))
    if not has_header:  # the data begin below any titles
        filled = (grid.kinds != EMPTY).sum(axis=1)
        first = int(np.argmax((grid.kinds == NUMBER).any(axis=1) | (filled >= np.median(filled))))
    check_widths(page, grid[first:], has_header)
    if (first or not has_header) and layout.kind != "arff":
        how = "with its header" if has_header else "and has no header"
        page.notes.append(f"The table starts on line {grid.lines[first]}, {how}.")
    if not has_header:
        return replace(page, header=[""] * grid.width, start=first)
    return replace(page, header=grid.row(first), names_at=first, top=range(first), start=first + 1)


def _with_corner(page: Page) -> Page | None:
    """A frame shows by its empty corner: its top rows have their names just left of the block."""
    grid, kinds = page.grid, page.grid.kinds[:_LOOK_DOWN]
    filled = kinds != EMPTY
    begins = filled.argmax(axis=1)
    is_top = (begins > 0) & (kinds[np.arange(len(kinds)), begins] >= TEXT)
    is_top &= 2 * filled.sum(axis=1) > grid.width - begins
    side = int(np.bincount(begins[is_top], minlength=1).argmax()) + 1
    if not 1 < side <= grid.width - 3:
        return None
    is_data = 2 * (kinds[:, side:] == NUMBER).sum(axis=1) > filled[:, side:].sum(axis=1)
    data = np.flatnonzero(is_data & (begins < side - 1))
    top = np.flatnonzero(is_top & (begins == side - 1))
    # With no data below the top rows, the start is 0, and no row heads the columns at the side.
    start, keys = int(next(iter(data[data > top[-1]]), 0)), grid[top].column(side - 1)
    words = np.append((kinds[:start, :side] >= TEXT).sum(axis=1), 0)
    at = int(words.argmax())  # the row that heads the columns at the side
    if set(data[data < start]) - {at} or len(set(keys)) < len(keys) or words[at] < max(2, side / 2):
        return None
    # Above a measurement, the supposed names are more likely the first of a row of units.
    is_keyed = NUMBER in kinds[top, side:] or any(suggests(key, "frame_key") for key in keys)
    is_chosen = page.layout.header_row in (None, grid.lines[at])
    if not is_chosen or (NUMBER in kinds[start:, side - 1] and not is_keyed):
        return None
    counts = {i: len(set(grid.row(i)[side:]) - {""}) for i in [at, *top]}
    names_at = next(i for i in counts if counts[i] >= 0.7 * max(counts.values()))
    header = [*grid.row(at)[:side], *grid.row(names_at)[side:]]
    others = sorted(i for i in counts if counts[i] and i != names_at)
    page.layout.header_row = int(grid.lines[at])
    corner = f"line {grid.lines[start]}, column {grid.places[side]}"
    page.notes.append(f"The numbers begin at {corner}. The cells around them describe them.")
    return replace(page, header=header, names_at=names_at, top=others, start=start, side=side)


def detect_header(grid: Grid, expected: Expected) -> int:
    """The line of the header, which has words where the rows below have numbers, or NO_HEADER."""
    top = grid[:_LOOK_DOWN]
    top = top[:, np.r_[:_LOOK_ACROSS, -_LOOK_ACROSS:0]] if top.width > 2 * _LOOK_ACROSS else top
    filled = (top.kinds != EMPTY).sum(axis=1)
    rows = np.flatnonzero(filled >= min(2, filled.max()))
    rows = rows[len(rows) // 2 :]  # these lie below any titles
    usual, body = np.median(filled[rows]), top[rows]
    numeric = body.counts[NUMBER] >= np.maximum(body.n_words, 1)
    if not numeric.any():
        first = int(np.argmax(filled >= usual - (top.kinds[:, 0] == EMPTY)))
        return NO_HEADER if first_row_recurs(top[first:]) else int(top.lines[first])
    kinds = top.kinds[:, numeric]
    is_wordy = (kinds >= TEXT).sum(axis=1) > (kinds == NUMBER).sum(axis=1)
    is_data = (filled >= 0.75 * usual) & ~is_wordy & (kinds == NUMBER).any(axis=1)
    first = int(is_data.argmax()) if is_data.any() else len(top) - 1
    # A header may have nothing above the only numbers, which are then row names.
    is_wordy |= ~kinds.any(axis=1) & (numeric.sum() == 1)
    is_wide = filled + ((top.kinds[:, 0] == EMPTY) & (usual < 3)) > usual / 2

    def merit(i: int) -> tuple[bool, bool, int]:
        """Units, classes and group titles repeat themselves, and a comment stands apart."""
        count, corner = len(set(top.row(i)) - {""}), top.cell(i, 0)
        is_attached = top.lines[i + 1] == top.lines[i] + 1 and not corner.startswith("# ")
        return count >= usual - (not corner), is_attached, count

    if above := np.flatnonzero((is_wordy & is_wide)[:first]).tolist():
        return int(top.lines[max(above, key=merit)])
    return int(top.lines[first]) if _is_header(top[first:], numeric, expected) else NO_HEADER


def _is_header(grid: Grid, numeric: np.ndarray, expected: Expected) -> bool:
    """Whether a first row of numbers names its columns, as wavelengths do."""
    names, kinds, below = grid.row(0), grid.kinds[0], grid[1:]
    values, others = grid.numbers[0, kinds == NUMBER], below.numbers[:, kinds == NUMBER]
    if len(set(values)) < len(values) or not len(below):
        return False
    known = expected.variables or {fold(name) for each in expected.samples for name in each}
    if known and 2 * len(known & {*fold_all(names)}) >= min(len(known), _LOOK_ACROSS):
        return True
    if kinds[0] == EMPTY and not numeric[0] and below.kinds[:, 0].all():
        return True
    is_outside = (values < np.fmin.reduce(others)) | (values > np.fmax.reduce(others))
    for j in np.flatnonzero(kinds >= TEXT)[:20]:
        cells = set(below.column(j))
        is_apart = numeric[j] and 2 * is_outside.sum() > len(values)
        is_named = suggests(names[j], "identifier", "label", "variable", "axis")
        if names[j] not in cells and (is_apart or is_named or len(cells) <= min(len(below) / 4, 5)):
            return True
    if len(values) >= 3 and values[0] in (0, 1) and (np.diff(values) == 1).all():
        return bool(len(values) >= 6 or (below.numbers % 1 > 0).any())
    return len(values) >= 8 and bool(is_ordered(values)) and is_ordered(others.T).mean() < 0.5


def check_widths(page: Page, grid: Grid, has_header: bool) -> None:
    """Refuse those of the page's rows whose cells may have slid into the wrong columns."""
    if page.widths is None or np.ptp(widths := page.widths[grid.lines - 1]) == 0:
        return
    width, filled = widths[0] if has_header else np.median(widths), grid.kinds != EMPTY
    # Only a missing number is suspect: people do omit an empty remark at the end of a line.
    is_measured = 2 * grid.counts[NUMBER] > len(grid) - 1 - has_header
    is_short = widths < min(grid.places[is_measured].max(initial=0), width)
    is_short &= (grid.kinds == NUMBER).any(axis=1)
    is_long = filled[:, grid.places > width].any(axis=1)
    for i in np.flatnonzero((is_short | is_long) & (filled.sum(axis=1) > 1)):
        if words_of(grid.cell(i, filled[i].argmax())) not in _TOTALS:
            fault = f"Line {grid.lines[i]} has {widths[i]} cells where {width:.0f} are expected"
            raise DataError(f"{fault}. Mend it, or choose another separator or header row.")


def closing_totals(grid: Grid, names: list[str], need_proof: bool = False) -> list[int]:
    """Which of the last few rows merely sum up the others. `names` ends with those rows' names.

    Short words such as Max are also names and initials, so the numbers must bear them out. With
    `need_proof` they must for every word, since a variable may well be called Total.
    """
    words = enumerate(map(words_of, names[-10:]), len(grid) - len(names[-10:]))
    last, found = {i: word for i, word in words if i and word in _TOTALS}, []
    for i, word in last.items():
        numbers = pd.DataFrame(grid.numbers[:, np.flatnonzero(grid.kinds[i] == NUMBER)[:20]])
        computed = numbers.drop(index=list(last)).agg(_TOTALS[word], axis=0)
        # The tolerance allows for rounding, and for either form of the standard deviation.
        agrees = np.isclose(numbers.iloc[i], computed, 0.1 if _TOTALS[word] == "std" else 0.005)
        if (len(agrees) > 1 and agrees.mean() > 0.8) or (len(word) > 3 and not need_proof):
            found.append(i)
    return found


def find_remarks(page: Page) -> np.ndarray:
    """Which rows of the body are units, repeats of the header, footnotes or totals."""
    body, lines, is_remark = page.body, page.body.lines, np.zeros(len(page.body), bool)
    numeric, header = body.counts[NUMBER] > body.n_words, np.array(page.header[:_LOOK_ACROSS])
    odd = np.flatnonzero(body.kinds[:, numeric.argmax()] != NUMBER)
    bare = odd[~(body.kinds[odd] == NUMBER).any(axis=1)]  # these rows have no number at all
    words = body.kinds[bare] >= TEXT
    is_lone = words.any(axis=1) & ((body.kinds[bare] != EMPTY).sum(axis=1) == 1)
    is_remark[bare] = is_lone & (numeric.sum() > 1)
    for i in bare[bare == np.arange(len(bare))][:5]:  # units, or a survey's wordings
        is_remark[i] |= words[i, numeric].any() or set(body.row(i)) <= {"", "-"}
    for j in np.flatnonzero(~numeric & words[is_remark[bare]].any(axis=0)):
        # A row with no numbers is still a sample if it has a class, or is a new one with a name.
        cells, is_word = pd.Series(body.column(j)), body.kinds[:, j] >= TEXT
        is_sample = cells.duplicated(keep=False).to_numpy(copy=True)
        if page.expected.new_samples:
            size = np.array([len(c.split()) if c[:1].isalnum() else np.inf for c in cells])
            is_sample[bare] |= is_lone & (size <= size[is_word & ~is_remark].max(initial=0))[bare]
        is_remark &= ~(is_word & is_sample)
    for i in odd[2 * (body.kinds[odd][:, numeric] >= TEXT).sum(axis=1) > numeric.sum()]:
        is_repeat = (header == "") | (body[[i], :_LOOK_ACROSS].row(0) == header)
        is_remark[i] |= is_repeat.all() and any(header)
        # Plate readers write a table for each quantity. Read as one, each sample would count twice.
        restarts = body[i + 1 : i + 3, :1].column(0) == body[:2, :1].column(0)
        # Under other headings, a table shows by the title or the empty line above it.
        is_apart = 2 < i < len(body) - 2 and (is_remark[i - 1] or lines[i] > lines[i - 1] + 1)
        is_second = restarts and (is_apart or not numeric[0]) if is_remark[i] else is_apart
        if is_second and page.layout.block != "all":
            text = f"Line {lines[i]} heads a second table. Save the one that you want alone."
            raise Question(text, {"Or read all as one": {"block": "all"}})
    first = int(body.kinds[-10:].any(axis=0).argmax())  # the column that names the last rows
    for i in closing_totals(body, body[-10:].column(first))[::-1]:
        names = body.column(first)
        is_remark[i] = is_remark[i + 1 :].all() and names.count(names[i]) == 1
    return is_remark & ~is_remark.all()
