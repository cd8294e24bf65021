"""A rectangle of cells, the same for every file format."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from rpcore.data.dataset import DataError
from rpcore.data.reading.names import tidy_all
from rpcore.data.reading.parsing.cells import EMPTY, MARK, NUMBER, TEXT, Cells

Position = int | np.integer
_CELLS_AT_ONCE = 2**20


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

    def _part(self, whole: np.ndarray) -> np.ndarray:
        whole = whole.T if self.turned else whole
        rows, columns = as_slice(self.row_at), as_slice(self.column_at)
        if isinstance(rows, slice) or isinstance(columns, slice):
            return whole[rows, columns]
        return whole[np.ix_(rows, columns)]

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
        at = self.row_at[i], self.column_at[j]
        self.cells.numbers[at[::-1] if self.turned else at] = np.nan
        return len(i) > 0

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
