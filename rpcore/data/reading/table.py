"""A file as it was read, before any column is given a role."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from rpcore.data.reading.layout import Layout
from rpcore.data.reading.limits import check_shape
from rpcore.data.reading.names import distinct, fold, fold_all, listing, tidy_all
from rpcore.data.reading.parsing.grid import NUMBER, TEXT, Grid
from rpcore.data.reading.parsing.page import Page
from rpcore.data.reading.parsing.spellings import GAP_WORDS
from rpcore.data.reading.summaries import count_values
from rpcore.data.reading.vocabulary import Headings, suggests

SAMPLE = "Sample"  # the column that the header becomes, where samples are in columns
# Among categories, None is an answer, as in None, Mild, Severe.
NO_LEVEL = (GAP_WORDS - {"none"}) | {""}
_FEWEST_VALUES, _MOST_CODES = 4, 10  # distinct numbers in a column that also holds words


class Column(NamedTuple):
    """A column from outside the grid. `numbers` is None for text."""

    written: list[str]
    numbers: np.ndarray | None = None


@dataclass(frozen=True, eq=False)
class Table:
    """Samples in rows, with the sample sheet's columns at the end.

    Attributes:
        name: the file's name.
        grid: the main file's cells. `headings` names its columns, and `numeric` tells their kind.
        sample_sheet: the columns that come from a second file or from a format's preamble.
        metadata: the grid's columns that, by the format, describe the samples.
        flagged: the reason for each column that the format marks as no measurement.
        variables: what the files say of the grid's columns, indexed by their names.
        index: the samples' names.
        names_from: the column that holds those names, if one does.
        label_candidates: columns that could hold the classes, best guess first.
        subject_candidates: columns that show several rows to a subject, best guess first, and
            then those that pair the classes.
        not_in_sheet: the samples that the sample sheet lacks.
        not_in_table: the samples of the sample sheet that the table lacks.
        options: the arguments that `load_table` was given, or None if one was a DataFrame.
        used_once: whether a Dataset may take over the table's values, without a copy.
    """

    name: str
    layout: Layout
    notes: list[str]
    grid: Grid = field(repr=False)
    headings: Headings = field(repr=False)
    numeric: np.ndarray = field(repr=False)
    sample_sheet: dict[str, Column] = field(default_factory=dict, repr=False)
    metadata: frozenset[str] = frozenset()
    flagged: dict[str, str] = field(default_factory=dict, repr=False)
    variables: pd.DataFrame = field(default_factory=pd.DataFrame, repr=False)
    index: pd.Index = field(default_factory=lambda: pd.Index([]), repr=False)
    names_from: str | None = None
    label_candidates: tuple[str, ...] = ()
    subject_candidates: tuple[str, ...] = ()
    not_in_sheet: tuple[str, ...] = ()
    not_in_table: tuple[str, ...] = ()
    options: dict[str, object] | None = None
    used_once: bool = field(default=False, repr=False)

    @cached_property
    def columns(self) -> list[str]:
        return [*self.headings.names, *self.sample_sheet]

    @cached_property
    def frame(self) -> pd.DataFrame:
        """float64 columns of numbers and str columns of text, indexed by sample name."""
        names = self.headings.names[self.numeric]
        numbers = pd.DataFrame(self.grid.columns(self.numeric).numbers, self.index, names)
        rest = {
            name: self.text(name) if (values := self.numbers(name)) is None else values
            for name in [*self.headings.names[~self.numeric], *self.sample_sheet]
        }
        return pd.concat([numbers, pd.DataFrame(rest, self.index)], axis=1)[self.columns]

    def with_columns(self, columns: dict[str, Column]) -> "Table":
        """With more columns about the samples. A name that is taken gets a number."""
        added = zip(distinct(columns, taken=self.columns), columns.values(), strict=True)
        return replace(self, sample_sheet=self.sample_sheet | dict(added))

    def position(self, column: str) -> int:
        if column in self.sample_sheet:
            return len(self.numeric) + list(self.sample_sheet).index(column)
        return self.headings.at(column)

    def written(self, column: str) -> list[str]:
        """A column's cells as the file has them."""
        if column in self.sample_sheet:
            return self.sample_sheet[column].written
        return self.grid.written(self.headings.at(column))

    def text(self, column: str) -> list[str]:
        """A column's cells without stray spaces."""
        if column in self.sample_sheet:
            return tidy_all(self.written(column))
        return self.grid.column(self.headings.at(column))

    def numbers(self, column: str) -> np.ndarray | None:
        """A column's values, or None if it holds text."""
        if column in self.sample_sheet:
            return self.sample_sheet[column].numbers
        j = self.headings.at(column)
        return self.grid.values(j) if self.numeric[j] else None

    def values(self, column: str) -> np.ndarray:
        """A column's numbers, or else its text, with gaps missing."""
        numbers = self.numbers(column)
        return text_values(self.text(column)) if numbers is None else numbers

    def named(self, *roles: str) -> list[str]:
        """The columns whose names suggest any of the roles."""
        own = self.headings.names[self.headings.where(*roles)]
        return [*own, *(name for name in self.sample_sheet if suggests(name, *roles))]

    def text_columns(self, most: int | None = None) -> list[str]:
        """The columns of text. A file that was split wrongly has very many, hence `most`."""
        sheet = (name for name, column in self.sample_sheet.items() if column.numbers is None)
        return [*self.headings.names[~self.numeric][:most], *sheet]


def text_values(cells: list[str]) -> np.ndarray:
    gaps = {cell for cell in set(cells) if len(cell) < 8 and fold(cell) in NO_LEVEL}
    return np.array([None if cell in gaps else cell for cell in cells], dtype=object)


def make_table(
    page: Page, header_row: int, samples_in: str, names: list[str], body: Grid, notes: list[str]
) -> Table:
    """The table of `body`, which has samples in rows. An empty name is filled in."""
    check_shape(len(body), len(names))
    if "" in names:
        names = [name or f"Column {place}" for name, place in zip(names, body.places, strict=True)]
    headings = Headings(names)
    if not headings.index.is_unique:
        headings = Headings(distinct(names))
        renamed = [new for new, old in zip(headings.names, names, strict=True) if new != old]
        notes = [*notes, f"Repeated names were numbered to keep them apart: {listing(renamed)}."]
    layout = replace(page.layout, header_row=header_row, samples_in=samples_in)
    return Table(page.name, layout, notes, body, headings, _numeric_columns(body))


def _numeric_columns(body: Grid) -> np.ndarray:
    numeric, words, numbers = body.numeric.copy(), body.count(TEXT), body.count(NUMBER)
    mixed = np.flatnonzero((numbers > 0) & (~numeric | (words >= max(5, len(body) / 5))))
    values = count_values(body.columns(mixed).numbers)
    # Stages 1, 2, 3a and 3b are categories, not numbers with many gaps.
    numeric[mixed] &= values > np.minimum(_MOST_CODES, words[mixed])
    # Among measurements, one word stands for a non-detect, however often it occurs.
    varied = (values >= _FEWEST_VALUES) & (values > np.minimum(_MOST_CODES, numbers[mixed] / 2))
    for j in mixed[varied & ~numeric[mixed]]:
        spellings = set(body.rows(body.kinds[:, j] == TEXT).column(j))
        numeric[j] = len(set(fold_all(list(spellings)))) == 1
    return numeric


def preview(table: Table, rows: int = 8, columns: int = 8) -> pd.DataFrame:
    """The top left corner as strings, with numbers as they were understood.

    The likeliest label takes the last place if it lies further right.
    """
    shown = [name for name in table.columns[: columns + 1] if name != table.names_from][:columns]
    if shown and table.label_candidates and table.label_candidates[0] not in shown:
        shown[-1] = table.label_candidates[0]
    corner = {}
    for name in shown:
        if (numbers := table.numbers(name)) is None:
            corner[name] = table.text(name)[:rows]
        else:
            corner[name] = ["" if np.isnan(value) else f"{value:.10g}" for value in numbers[:rows]]
    return pd.DataFrame(corner, table.index[:rows])
