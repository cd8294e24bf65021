"""A file as it was read, before any column is given a role."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from rpcore.data.dataset import Question
from rpcore.data.roles import DESCRIBES, Column
from rpcore.reading import grid, source
from rpcore.reading.grid import EMPTY, GAP, NUMBER, TEXT, Grid
from rpcore.reading.names import Headings, distinct, find, fold, listing, suggests
from rpcore.reading.page import Page

SAMPLE = "Sample"  # the column that the header becomes, where samples are in columns
FROM_SHEET = Column("describes", "comes from the sample sheet")
MOST_CLASSES = 50
_UNIQUE = 0.9  # a column of names may have a few repeats or gaps


@dataclass(frozen=True, eq=False, repr=False)
class Field:
    """One column of a table, at position `at`. Each fact about it is worked out once."""

    name: str
    at: int
    cells: Grid
    is_numeric: bool

    @property
    def numbers(self) -> np.ndarray:
        return self.cells.numbers[:, 0]

    @cached_property
    def text(self) -> list[str]:
        """The cells as they were written."""
        return self.cells.column(0)

    @cached_property
    def spellings(self) -> tuple[np.ndarray, np.ndarray]:
        """Each cell's position among the different spellings, and those spellings."""
        return pd.factorize(np.fromiter(self.text, object, len(self.text)))

    @cached_property
    def n_distinct(self) -> int:
        return len(set(self.text)) - int(EMPTY in self.cells.kinds)

    @cached_property
    def values(self) -> np.ndarray:
        """The numbers, or else the text with None for a gap.

        Among text, "None" is an answer, as in None, Mild, Severe.
        """
        if self.is_numeric:
            return self.numbers
        values, kinds = np.array(self.text, object), self.cells.kinds[:, 0]
        values[kinds == EMPTY] = None
        values[[i for i in np.flatnonzero(kinds == GAP) if fold(values[i]) != "none"]] = None
        return values

    @cached_property
    def codes(self) -> np.ndarray:
        """The same whole number, from 0, for the rows that have the same value or none."""
        return pd.factorize(self.values, use_na_sentinel=False)[0]

    @cached_property
    def is_whole(self) -> bool:
        return self.is_numeric and bool(grid.is_whole(self.cells.numbers)[0])

    def suggests(self, *kinds: str) -> bool:
        return suggests(self.name, *kinds)


class Table:
    """Samples in rows, with the sample sheet's columns at the end. `table[name]` is a `Field`.

    The steps of `load_table` fill it in. Nothing changes it after that.

    Attributes:
        name: the file's name.
        grid: the cells. `columns` names its columns, and `numeric` marks those of numbers.
        stated: the roles that the format or the layout gives to columns.
        variables: what the files say of the columns, indexed by their names.
        questions: doubts about the layout, which do not stop the reading.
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

    is_matrix = False
    index: pd.Index
    names_from: str | None = None
    label_candidates: tuple[str, ...] = ()
    subject_candidates: tuple[str, ...] = ()
    not_in_sheet: tuple[str, ...] = ()
    not_in_table: tuple[str, ...] = ()
    options: dict[str, object] | None = None

    def __init__(self, page: Page, names: list[str], body: Grid) -> None:
        source.check_shape(len(body), len(names))
        self.name, self.layout, self.notes = page.name, page.layout, list(page.notes)
        self.notes += [f"The format is that of {page.layout.format}."] if page.layout.format else []
        self.stated: dict[str, Column] = {}
        self.variables = pd.DataFrame()
        self.questions: list[Question] = []
        names = [name or f"Column {j}" for name, j in zip(names, body.places, strict=True)]
        self.fill(distinct(names), body)
        if self.columns != names:
            numbered = listing(self.names[self.names != np.array(names, object)])
            self.notes.append(f"Repeated names were numbered to keep them apart: {numbered}.")

    def __len__(self) -> int:
        return len(self.grid)

    def __contains__(self, name: str) -> bool:
        return name in self.headings.index

    def __getitem__(self, name: str) -> Field:
        if name not in self._fields:
            j = self.headings.index.get_loc(name)
            self._fields[name] = Field(name, j, self.grid[:, [j]], bool(self.numeric[j]))
        return self._fields[name]

    @cached_property
    def frame(self) -> pd.DataFrame:
        """A copy with float64 columns of numbers and str columns of text, indexed by sample."""
        frame = pd.DataFrame(self.grid.numbers, self.index, self.columns, copy=True)
        return frame.assign(**{field.name: field.text for field in self.texts()})

    @property
    def sample_sheet(self) -> list[str]:
        return [name for name, column in self.stated.items() if column == FROM_SHEET]

    def fill(self, names: list[str], cells: Grid) -> None:
        """Take these cells, under these distinct names, in place of the present ones."""
        self.columns, self.headings, self.grid = names, Headings(names), cells
        self.names, self.numeric = self.headings.index.to_numpy(), _numeric_columns(cells)
        self._fields: dict[str, Field] = {}

    def add(self, names: list[str], cells: Grid, role: Column = DESCRIBES) -> None:
        """Add columns about the samples. An earlier column of the same name gets a number."""
        both = distinct([*names, *self.columns])
        new, old = both[: len(names)], dict(zip(self.columns, both[len(names) :], strict=True))
        self.stated = {old[n]: each for n, each in self.stated.items()} | dict.fromkeys(new, role)
        self.names_from = self.names_from and old[self.names_from]
        self.fill([*old.values(), *new], self.grid.beside(cells))

    def add_text(self, columns: dict[str, list[str]], role: Column = DESCRIBES) -> None:
        if columns:
            self.add(list(columns), grid.text_grid(list(columns.values())), role)

    def not_among(self, samples: Collection[str]) -> np.ndarray:
        """Which rows are none of these samples."""
        return ~self.index.isin(list(samples)) if samples else np.ones(len(self), bool)

    def fields(self, names: Iterable[str]) -> list[Field]:
        """The columns of these names, each once."""
        return [self[name] for name in dict.fromkeys(names)]

    def named(self, *kinds: str) -> list[Field]:
        """The columns whose headings suggest any of these kinds."""
        return self.fields(self.names[self.headings.where(*kinds)])

    def texts(self, most: int | None = None) -> list[Field]:
        """The columns of text. A file that was split wrongly has very many, hence `most`."""
        return self.fields(self.names[~self.numeric][:most])


def _numeric_columns(body: Grid) -> np.ndarray:
    """Which columns are measurements, although some of their cells may be words."""
    numeric, words, numbers = body.numeric.copy(), body.n_words, body.counts[NUMBER]
    mixed = np.flatnonzero((numbers > 0) & (~numeric | (words >= max(5, len(body) / 5))))
    values = grid.count_values(body.numbers[:, mixed])
    # Stages 1, 2, 3a and 3b are categories, not numbers with many gaps.
    numeric[mixed] &= values > np.minimum(10, words[mixed])
    # Among varied numbers, one word stands for a non-detect, however often it occurs.
    for j in mixed[~numeric[mixed] & (values > np.clip(numbers[mixed] / 2, 3, 10))]:
        numeric[j] = len({*map(fold, body[:, [j]][body.kinds[:, j] >= TEXT].column(0))}) == 1
    return numeric


def preview(table: Table, rows: int = 8, columns: int = 8) -> pd.DataFrame:
    """The top left corner as strings, with numbers as they were understood.

    The likeliest label takes the last place if it lies further right.
    """
    shown = [name for name in table.columns[: columns + 1] if name != table.names_from][:columns]
    if shown and table.label_candidates and table.label_candidates[0] not in shown:
        shown[-1] = table.label_candidates[0]
    values = pd.DataFrame({name: table[name].values[:rows] for name in shown}, table.index[:rows])
    return values.map(lambda v: "" if pd.isna(v) else v if isinstance(v, str) else f"{v:.10g}")


def identifiers(table: Table, row_numbers: bool = True) -> list[Field]:
    """The columns that name samples or subjects, the likeliest names first.

    Without `row_numbers`, other whole numbers that never repeat are offered in their place.
    """
    options = {*table.named("identifier", "serial"), *table.texts(50)}
    options.update(table.fields(filter(None, [table.columns[0], table.names_from])))
    ranks = {field: _rank(table, field, row_numbers) for field in options}
    return sorted(filter(ranks.get, options), key=lambda field: (ranks[field], field.at))


def _rank(table: Table, field: Field, row_numbers: bool) -> int:
    """How plainly a column names the samples, from 1 for the plainest. 0 means not at all."""
    if field.name == table.names_from:
        return 1
    is_named, is_first = field.suggests("identifier"), field.at == 0
    if field.is_numeric and not field.is_whole:  # 309.1 and 309.2 may be names
        may_name = is_named and is_first and field.n_distinct >= _UNIQUE * len(table)
        return 3 * (may_name and all(re.fullmatch(r"(\d+\.\d\d?)?", c) for c in field.text))
    is_unique, is_serial = field.n_distinct >= _UNIQUE * len(table), field.suggests("serial")
    if not field.is_numeric:
        if is_named and field.n_distinct > min(2, len(table) - 1):
            return 2
        rank = 8 if field.suggests("remark", "order") else 3 if is_serial else 4 if is_first else 6
        return rank if is_unique else 0
    if field.suggests("row_number") and grid.counts_up(field.numbers) and field.numbers[0] <= 1:
        return 7 if row_numbers else 0
    # Further right, "NO" is as likely to be nitric oxide.
    if is_named or (is_unique and is_serial and (is_first or field.suggests("tag"))):
        return 0 if np.isnan(field.numbers).all() else 3
    # An unnamed first column below a header's empty corner holds row names.
    if is_unique and is_first and table.layout.header_row and field.name.startswith("Column "):
        return 5
    return 7 if is_unique and not row_numbers else 0


def name_samples(table: Table, options: list[Field], chosen: str | None) -> None:
    """Name the samples by the `chosen` column, `names_from`, the best option, or else 1, 2, 3."""
    known = table.names_from if chosen is None else find(chosen, table.columns, "column")
    options = [table[known]] if known else options
    best = max(options, key=lambda f: min(f.n_distinct, _UNIQUE * len(table)), default=None)
    table.names_from, names = (best.name, best.text) if best else (None, [""] * len(table))
    if not best or best.n_distinct < len(table):
        names = distinct([name or str(i) for i, name in enumerate(names, 1)])
    table.index = pd.Index(names, name=re.sub(r"^(Column \d+)?$", "sample", table.names_from or ""))
