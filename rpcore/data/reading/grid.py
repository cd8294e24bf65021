"""A rectangle of cells, the same for every file format."""

from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa

from rpcore.data.dataset import DataError
from rpcore.data.reading.cells import EMPTY, MARK, NUMBER, TEXT, interpret
from rpcore.data.reading.names import tidy

Position = int | np.integer


@dataclass(frozen=True, eq=False)
class Grid:
    """Cells as written, with their values and kinds.

    The text of cell (i, j) is `cells[row_at[i] + column_at[j]]`, so that selecting and
    transposing never copy millions of strings. `lines` and `places` number the rows and columns
    as the file does, from 1.
    """

    cells: pa.Array = field(repr=False)
    numbers: np.ndarray
    kinds: np.ndarray
    row_at: np.ndarray
    column_at: np.ndarray
    lines: np.ndarray
    places: np.ndarray

    def __len__(self) -> int:
        return len(self.lines)

    def row(self, i: Position) -> list[str]:
        return [tidy(cell) for cell in self.transposed().written(i)]

    def column(self, j: Position) -> list[str]:
        return self.transposed().row(j)

    def written(self, j: Position) -> list[str]:
        """A column with its spaces untouched."""
        return self.cells.take(self.row_at + self.column_at[j]).to_pylist()

    def rows(self, which: np.ndarray | slice) -> "Grid":
        parts = ("numbers", "kinds", "row_at", "lines")
        return replace(self, **{part: getattr(self, part)[which] for part in parts})

    def columns(self, which: np.ndarray | slice) -> "Grid":
        return self.transposed().rows(which).transposed()

    def transposed(self) -> "Grid":
        return Grid(
            self.cells,
            self.numbers.T,
            self.kinds.T,
            self.column_at,
            self.row_at,
            self.places,
            self.lines,
        )

    def count(self, kind: int) -> np.ndarray:
        """How many cells of this kind each column has."""
        return (self.kinds == kind).sum(axis=0)

    def numeric(self) -> np.ndarray:
        """Which columns hold more numbers than words, or only gaps."""
        words = self.count(TEXT)
        return (self.count(NUMBER) > words) | (words + self.count(MARK) == 0)


def make_grid(
    cells: pa.Array,
    lines: np.ndarray,
    decimal: str | None,
    separator: str | None = None,
    exact: np.ndarray | None = None,
) -> tuple[Grid, str]:
    """The grid of cells given row by row, less its empty rows and columns, and the decimal mark."""
    empty = DataError("The table is empty. Choose another file or sheet.")
    if not len(cells):
        raise empty
    exact = np.zeros(len(cells), dtype=bool) if exact is None else exact
    numbers, kinds, decimal = interpret(cells, lines, decimal, separator, exact)
    filled = kinds != EMPTY
    if not filled.any():
        raise empty
    across = np.arange(kinds.shape[1])
    grid = Grid(
        cells, numbers, kinds, np.arange(len(lines)) * len(across), across, lines, across + 1
    )
    return grid.rows(filled.any(axis=1)).columns(filled.any(axis=0)), decimal
