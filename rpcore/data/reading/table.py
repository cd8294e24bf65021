"""A file as it was read, before any column is given a role."""

from dataclasses import dataclass, field

import pandas as pd

from rpcore.data.reading.grid import Grid
from rpcore.data.reading.names import tidy


@dataclass(frozen=True)
class Layout:
    """What was detected or given. Each field from `sheet` on is an option of `load_table`.

    Attributes:
        kind: "text", "workbook", "parquet", "arff" or "gct".
        sheets: the sheets of a workbook.
        sheet: the one that was read.
        separator: between the cells of a text file; " " stands for any run of spaces.
        decimal: "." or ",".
        header_row: the header's line in the file, from 1, or NO_HEADER.
        samples_in: "rows" or "columns".
    """

    kind: str
    sheets: tuple[str, ...]
    sheet: str | None
    separator: str | None
    decimal: str
    header_row: int
    samples_in: str


@dataclass(frozen=True, eq=False)
class Table:
    """Samples in rows, with the sample sheet's columns at the end.

    Attributes:
        name: the file's name.
        frame: float64 columns of numbers and str columns of text, indexed by sample name.
        grid: the main file's cells, for the first columns of `frame`.
        sample_sheet: the second file's cells as written, for the rest.
        names_from: the column that names the samples, if one does.
        label_candidates: columns that could hold the classes, best guess first.
        subject_candidates: columns that show several rows to a subject, best guess first.
    """

    name: str
    frame: pd.DataFrame = field(repr=False)
    layout: Layout
    notes: list[str]
    grid: Grid = field(repr=False)
    sample_sheet: dict[str, list[str]] = field(default_factory=dict, repr=False)
    names_from: str | None = None
    label_candidates: tuple[str, ...] = ()
    subject_candidates: tuple[str, ...] = ()

    def written(self, column: str) -> list[str]:
        """A column's cells exactly as the file has them."""
        if column in self.sample_sheet:
            return self.sample_sheet[column]
        return self.grid.written(self.frame.columns.get_loc(column))

    def text(self, column: str) -> list[str]:
        """A column's cells without stray spaces."""
        return [tidy(cell) for cell in self.written(column)]


def preview(table: Table, rows: int = 8, columns: int = 8) -> pd.DataFrame:
    """The top left corner as strings, with numbers as they were understood.

    The likeliest label takes the last place if it lies further right.
    """
    shown = [name for name in table.frame.columns[: columns + 1] if name != table.names_from]
    shown = shown[:columns]
    if shown and table.label_candidates and table.label_candidates[0] not in shown:
        shown[-1] = table.label_candidates[0]
    corner = table.frame.iloc[:rows][shown]
    return corner.map(lambda v: v if isinstance(v, str) else "" if pd.isna(v) else f"{v:.10g}")
