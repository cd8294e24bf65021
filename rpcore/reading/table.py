"""A file as it was read, before any column is given a role."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from rpcore.data.roles import DESCRIBES, Column
from rpcore.reading.grid import EMPTY, GAP, NUMBER, OVERFLOW, TEXT, Grid
from rpcore.reading.layout import Layout
from rpcore.reading.limits import check_shape
from rpcore.reading.names import distinct, fold, listing
from rpcore.reading.spellings import grid_of
from rpcore.reading.summaries import count_values
from rpcore.reading.vocabulary import Headings

SAMPLE = "Sample"  # the column that the header becomes, where samples are in columns
FROM_SHEET = Column("describes", "comes from the sample sheet")
_FEWEST_VALUES, _MOST_CODES = 4, 10  # distinct numbers in a column that also holds words


@dataclass(frozen=True, eq=False, repr=False)
class Table:
    """Samples in rows, with the sample sheet's columns at the end.

    Attributes:
        name: the file's name.
        grid: the cells. `headings` names its columns.
        stated: the roles that the format or the layout gives to columns.
        variables: what the files say of the columns, indexed by their names.
        is_matrix: whether the layout sets an assay's measurements apart from all else.
        index: the samples' names.
        names_from: the column that holds those names, if one does.
        label_candidates: columns that could hold the classes, best guess first.
        subject_candidates: columns that show several rows to a subject, best guess first, and
            then those that pair the classes.
        not_in_sheet: the samples that the sample sheet lacks.
        not_in_table: the samples of the sample sheet that the table lacks.
        options: the arguments that `load_table` was given, or None if one was a DataFrame.
    """

    name: str
    layout: Layout
    notes: list[str]
    grid: Grid
    headings: Headings
    numeric: np.ndarray
    stated: dict[str, Column] = field(default_factory=dict)
    variables: pd.DataFrame = field(default_factory=pd.DataFrame)
    is_matrix: bool = False
    index: pd.Index = field(default_factory=lambda: pd.Index([]))
    names_from: str | None = None
    label_candidates: tuple[str, ...] = ()
    subject_candidates: tuple[str, ...] = ()
    not_in_sheet: tuple[str, ...] = ()
    not_in_table: tuple[str, ...] = ()
    options: dict[str, object] | None = None
    _read: dict[Any, Any] = field(default_factory=dict)

    @cached_property
    def columns(self) -> list[str]:
        return self.headings.names.tolist()

    @cached_property
    def frame(self) -> pd.DataFrame:
        """float64 columns of numbers and str columns of text, indexed by sample name."""
        frame = pd.DataFrame(self.grid.numbers, self.index, self.columns, copy=True)
        return frame.assign(**{name: self.text(name) for name in self.text_columns()})

    @property
    def sample_sheet(self) -> list[str]:
        return [name for name, column in self.stated.items() if column == FROM_SHEET]

    def with_columns(self, names: list[str], cells: Grid, role: Column = DESCRIBES) -> "Table":
        """With more columns about the samples. A name that is taken gets a number."""
        names = distinct(names, taken=self.columns)
        return replace(
            self,
            grid=self.grid.beside(cells),
            headings=Headings([*self.columns, *names]),
            numeric=np.r_[self.numeric, _numeric_columns(cells)],
            stated=self.stated | dict.fromkeys(names, role),
            _read={},
        )

    def with_text(self, columns: dict[str, list[str]], role: Column = DESCRIBES) -> "Table":
        return (
            self.with_columns([*columns], grid_of([*columns.values()]), role) if columns else self
        )

    def text(self, column: str) -> list[str]:
        """A column's cells as they were written. The list is kept for later: do not change it."""
        if column not in self._read:
            self._read[column] = self.grid.column(self.headings.at(column))
        return self._read[column]

    def n_distinct(self, column: str) -> int:
        if (column,) not in self._read:
            self._read[column,] = len(set(self.text(column)) - {""})
        return self._read[column,]

    def numbers(self, column: str) -> np.ndarray | None:
        """A column's values, or None if it holds text."""
        j = self.headings.at(column)
        return self.grid.numbers[:, j] if self.numeric[j] else None

    def values(self, column: str) -> np.ndarray:
        """A column's numbers, or else its text, with None for a gap."""
        if (numbers := self.numbers(column)) is not None:
            return numbers
        return text_values(self.text(column), self.grid.kinds[:, self.headings.at(column)])

    def named(self, *patterns: str) -> list[str]:
        """The columns whose headings fit any of the patterns."""
        return self.headings.names[self.headings.where(*patterns)].tolist()

    def text_columns(self, most: int | None = None) -> list[str]:
        """The columns of text. A file that was split wrongly has very many, hence `most`."""
        return self.headings.names[~self.numeric][:most].tolist()


def text_values(cells: list[str], kinds: np.ndarray) -> np.ndarray:
    """Among categories None is an answer, as in None, Mild, Severe. It is no gap there."""
    values = np.array(cells, dtype=object)
    values[kinds == EMPTY] = None
    values[[i for i in np.flatnonzero(kinds == GAP) if fold(cells[i]) != "none"]] = None
    return values


def make_table(name: str, layout: Layout, names: list[str], body: Grid, notes: list[str]) -> Table:
    """The table of `body`, which has samples in rows. An empty name is filled in."""
    check_shape(len(body), len(names))
    if "" in names:
        names = [each or f"Column {place}" for each, place in zip(names, body.places, strict=True)]
    headings = Headings(names)
    if not headings.index.is_unique:
        headings = Headings(distinct(names))
        renamed = [new for new, old in zip(headings.names, names, strict=True) if new != old]
        notes = [*notes, f"Repeated names were numbered to keep them apart: {listing(renamed)}."]
    return Table(name, layout, notes, body, headings, _numeric_columns(body))


def _numeric_columns(body: Grid) -> np.ndarray:
    numeric, words, numbers = body.numeric.copy(), body.count(TEXT, OVERFLOW), body.count(NUMBER)
    mixed = np.flatnonzero((numbers > 0) & (~numeric | (words >= max(5, len(body) / 5))))
    values = count_values(body.numbers[:, mixed])
    # Stages 1, 2, 3a and 3b are categories, not numbers with many gaps.
    numeric[mixed] &= values > np.minimum(_MOST_CODES, words[mixed])
    # Among measurements, one word stands for a non-detect, however often it occurs.
    varied = (values >= _FEWEST_VALUES) & (values > np.minimum(_MOST_CODES, numbers[mixed] / 2))
    for j in mixed[varied & ~numeric[mixed]]:
        is_word = body.kinds[:, j] >= TEXT
        numeric[j] = (
            len({*map(fold, set(body.columns(np.array([j])).rows(is_word).column(0)))}) == 1
        )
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
