"""A rectangle of cells, the same for every file format."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pyarrow as pa

from rpcore.data.dataset import DataError
from rpcore.data.reading.names import tidy_all
from rpcore.parallel import check_cancelled

Position = int | np.integer
_CELLS_AT_ONCE = 2**20

# A MARK, such as <LOD, is a gap among numbers but a value of its own among text.
EMPTY, GAP, MARK, NUMBER, TEXT = range(5)
# A cell above the measuring range states its limit, as >6000 does, or is a mere word.
LIMIT, OVERFLOW = 1, 2

# A style is a number of decimals, or STORED where only the value is kept, plus these flags.
STORED = 31
COMMA = 32  # the decimal mark is a comma
DOUBTFUL = 64  # as in 1,234, the mark may be one of thousands
THOUSANDS = 128  # and so it was read

_SWAP_MARKS = str.maketrans(".,", ",.")


@dataclass(eq=False)
class Cells:
    """A file's cells in ten bytes each: a value, a kind, and a style that restores the spelling.

    `words` holds the text of the filled cells that are no plain numbers, and `word_at` their
    row-major positions. `interpret` gives the words their values, and every cell its kind. If
    any cell is above the measuring range, `above` is LIMIT, OVERFLOW or 0 for each.
    """

    numbers: np.ndarray
    styles: np.ndarray
    word_at: np.ndarray
    words: pa.Array
    kinds: np.ndarray = field(init=False, repr=False)
    above: np.ndarray | None = field(default=None, repr=False)

    def written(self, rows: np.ndarray, columns: np.ndarray) -> list[str]:
        """The text of the cells at these pairs of positions."""
        rows, columns = np.broadcast_arrays(rows, columns)
        wanted = rows * self.numbers.shape[1] + columns
        text = np.full(len(wanted), "", dtype=object)
        is_word = np.zeros(len(wanted), dtype=bool)
        if len(self.word_at):
            at = np.searchsorted(self.word_at, wanted).clip(max=len(self.word_at) - 1)
            is_word = self.word_at[at] == wanted
            text[is_word] = self.words.take(at[is_word]).to_numpy(zero_copy_only=False)
        rest = np.flatnonzero(~is_word)
        place = rows[rest], columns[rest]
        values, styles = self.numbers[place], self.styles[place]
        plain = ~np.isnan(values)
        text[rest[plain]] = list(map(_spell, values[plain].tolist(), styles[plain].tolist()))
        text[rest[self.kinds[place] == MARK]] = "inf"
        return text.tolist()


def _spell(value: float, style: int) -> str:
    if style & STORED == STORED:
        text = repr(value).removesuffix(".0")
    else:
        text = f"{value:,.0f}" if style & THOUSANDS else f"{value:.{style & STORED}f}"
    return text.translate(_SWAP_MARKS) if style & COMMA else text


@dataclass(frozen=True, eq=False)
class Grid:
    """Some rows and columns of a file's cells. Selecting and transposing copy no cell.

    `lines` and `places` number the rows and columns as the file does, from 1.
    """

    cells: Cells = field(repr=False)
    row_at: np.ndarray
    column_at: np.ndarray
    lines: np.ndarray
    places: np.ndarray
    turned: bool = False

    @classmethod
    def of(cls, cells: Cells, lines: np.ndarray) -> "Grid":
        across = np.arange(cells.kinds.shape[1])
        return cls(cells, np.arange(len(lines)), across, lines, across + 1)

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def numbers(self) -> np.ndarray:
        """The values. They may be a view of the file's, so do not change them."""
        return self._part(self.cells.numbers)

    @cached_property
    def kinds(self) -> np.ndarray:
        return self._part(self.cells.kinds)

    @property
    def above(self) -> np.ndarray | None:
        return None if self.cells.above is None else self._part(self.cells.above)

    def _part(self, whole: np.ndarray) -> np.ndarray:
        whole = whole.T if self.turned else whole
        rows, columns = as_slice(self.row_at), as_slice(self.column_at)
        if isinstance(rows, slice) or isinstance(columns, slice):
            return whole[rows, columns]
        return whole[np.ix_(rows, columns)]

    def values(self, j: Position) -> np.ndarray:
        """One column of `numbers`."""
        return self.columns(np.array([j])).numbers[:, 0]

    def row(self, i: Position) -> list[str]:
        return self.transposed().column(i)

    def column(self, j: Position) -> list[str]:
        return tidy_all(self.written(j))

    def cell(self, i: Position, j: Position) -> str:
        return self.rows(np.array([i])).column(j)[0]

    def written(self, j: Position) -> list[str]:
        """A column with its spaces untouched. The list is kept for later: do not change it."""
        if j not in self._columns_read:
            at = self.row_at, self.column_at[j]
            self._columns_read[j] = self.cells.written(*(at[::-1] if self.turned else at))
        return self._columns_read[j]

    @cached_property
    def _columns_read(self) -> dict[Position, list[str]]:
        return {}

    def rows(self, which: np.ndarray | slice) -> "Grid":
        return replace(self, row_at=self.row_at[which], lines=self.lines[which])

    def columns(self, which: np.ndarray | slice) -> "Grid":
        return replace(self, column_at=self.column_at[which], places=self.places[which])

    def transposed(self) -> "Grid":
        return Grid(
            self.cells, self.column_at, self.row_at, self.places, self.lines, not self.turned
        )

    def slabs(self) -> Iterator[np.ndarray]:
        """The values, a few columns at a time, so that work on them needs little memory."""
        step = max(_CELLS_AT_ONCE // max(len(self), 1), 16)
        for start in range(0, max(len(self.places), 1), step):
            check_cancelled()
            yield self.columns(slice(start, start + step)).numbers

    def count(self, kind: int) -> np.ndarray:
        """How many cells of this kind each column has."""
        found = np.full(len(self.places), len(self) * (kind == NUMBER))
        mixed, kinds = self._mixed
        found[mixed] = (kinds == kind).sum(axis=0, dtype=np.int32)
        return found

    @cached_property
    def _mixed(self) -> tuple[np.ndarray, np.ndarray]:
        """The columns that hold more than numbers, which are usually few, and their kinds."""
        low, high = (f.reduce(self.kinds, initial=NUMBER) for f in (np.minimum, np.maximum))
        return low < high, self.kinds[:, as_slice(np.flatnonzero(low < high))]

    @cached_property
    def numeric(self) -> np.ndarray:
        """Which columns hold more numbers than words, or only gaps."""
        words = self.count(TEXT)
        return (self.count(NUMBER) > words) | (words + self.count(MARK) == 0)

    def erase_zeros(self) -> bool:
        """Turn zeros into gaps, in the file's cells. Tells whether there were any."""
        i, j = np.nonzero(self.numbers == 0)
        self.overwrite(i, j, np.nan)
        return len(i) > 0

    def overwrite(self, i: np.ndarray, j: np.ndarray, values: np.ndarray | float) -> None:
        """Change the values at these pairs of positions, in the file's cells."""
        at = self.row_at[i], self.column_at[j]
        self.cells.numbers[at[::-1] if self.turned else at] = values

    def trimmed(self) -> "Grid":
        """Without empty rows and columns."""
        rows, columns = (self.kinds.max(axis=axis) > EMPTY for axis in (1, 0))
        if not rows.any():
            raise DataError("The table is empty. Choose another file or sheet.")
        return self.rows(rows).columns(columns)


def as_slice(at: np.ndarray) -> np.ndarray | slice:
    """Positions in a row as a slice, which selects without copying."""
    in_a_row = len(at) and at[-1] - at[0] == len(at) - 1 and (at[1:] > at[:-1]).all()
    return slice(at[0], at[-1] + 1) if in_a_row else at
