"""Recognise a file by its content, and read its cells."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rpcore.data.dataset import DataError
from rpcore.data.roles import DESCRIBES, STATED, Column
from rpcore.reading import delimited, matching, workbook
from rpcore.reading.grid import Grid, settle_decimal
from rpcore.reading.names import fold_all
from rpcore.reading.source import Source, name_of, read_bytes, read_text
from rpcore.reading.typed import Typed, frame_grid, read_typed

NO_HEADER = 0
ORIENTATIONS = ("rows", "columns", "long")
CLS_ORDERS = ("appearance", "codes")
_SEPARATOR = re.compile(r'(?a)[^\d.eE+"\r\n\0\x80-\U0010ffff-]')  # ASCII, and no part of a number


@dataclass
class Layout:
    """How a file is laid out. `load_table` takes the fields marked *, or else detects them.

    Attributes:
        kind: the kind of file, such as "text", "workbook", "parquet", "frame" or "sav".
        sheets: the sheets of a workbook.
        sheet: * the one that is read.
        separator: * between the cells of a text file; " " stands for any run of spaces.
        decimal: * "." or ",".
        header_row: * the header's row, from 1 as a spreadsheet shows it, or NO_HEADER.
        samples_in: * "rows", "columns", or "long" for a row to each sample and variable.
        format: whose output the file was recognised as, such as "MaxQuant".
        blocks: the blocks of columns that each hold all samples, such as "Intensity" and "iBAQ".
        block: * the one that is read; in a long table, the column of values.
        cls_orders: the readings of a CLS file, where they differ.
        cls_order: * the one that is taken.
    """

    kind: str | None = None
    sheets: tuple[str, ...] = ()
    sheet: str | None = None
    separator: str | None = None
    decimal: str | None = None
    header_row: int | None = None
    samples_in: str | None = None
    format: str | None = None
    blocks: tuple[str, ...] = ()
    block: str | None = None
    cls_orders: tuple[str, ...] = ()
    cls_order: str | None = None

    def __post_init__(self) -> None:
        if self.separator is not None and not _SEPARATOR.fullmatch(self.separator):
            raise DataError("The separator must be one sign, such as a comma, a tab or a space.")
        choices = {"decimal": (".", ","), "samples_in": ORIENTATIONS, "cls_order": CLS_ORDERS}
        for name, options in choices.items():
            if getattr(self, name) not in (None, *options):
                raise DataError(f"The option {name} must be one of {options}.")


class Expected(NamedTuple):
    """What a file may be expected to contain. It helps to find the header and the orientation.

    Attributes:
        variables: folded names of columns: the label, or the variables of a model.
        samples: a sample sheet's columns of names.
        decimal: the usual decimal mark, which counts only where the file leaves it open.
        names_from: the column that the user has chosen to name the samples.
        new_samples: whether every sample counts, even one without a value.
    """

    variables: frozenset[str] = frozenset()
    samples: Sequence[list[str]] = ()
    decimal: str | None = None
    names_from: str | None = None
    new_samples: bool = False

    def variables_among(self, names: list[str]) -> int:
        return len(self.variables.intersection(fold_all(names))) if self.variables else 0

    def samples_among(self, names: list[str]) -> int:
        return max((matching.most_matched(names, theirs) for theirs in self.samples), default=0)


@dataclass(eq=False)
class Page:
    """A file's cells, and all that has been found out so far about how they are laid out.

    Attributes:
        widths: for a text file, the number of fields on each line.
        stated: the roles that the format gives to the columns, by their position.
        variables: what a file that keeps its columns' types says of them, by name.
        is_typed: whether the first row is surely the header, and all the others are data.
        header: the columns' names, once `find_frame` has found them and the rest of the frame.
        names_at: the row that has the names of the columns of numbers, if any has.
        top: the other rows above the body, which begins at row `start`.
        side: how many columns lie left of the block of numbers, where an empty corner shows it.
    """

    name: str
    layout: Layout
    grid: Grid
    expected: Expected
    notes: list[str] = field(default_factory=list)
    widths: np.ndarray | None = None
    stated: dict[int, Column] = field(default_factory=dict)
    variables: pd.DataFrame = field(default_factory=pd.DataFrame)
    is_typed: bool = False
    header: list[str] = field(default_factory=list)
    names_at: int | None = None
    top: Any = ()
    start: int = 0
    side: int = 0

    @cached_property
    def body(self) -> Grid:
        return self.grid[self.start :]


def read_page(source: Source, given: Layout, expected: Expected) -> Page:
    """Read the cells of a file."""
    name, layout, widths = name_of(source), replace(given, sheet=None, separator=None), None
    if typed := read_typed(source):
        grid, layout.kind, layout.header_row = frame_grid(typed.frame), typed.kind, 1
    elif read_bytes(source, 4) in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"):
        grid, layout.sheets, layout.sheet = workbook.read_sheet(read_bytes(source), given.sheet)
        layout.kind = "workbook"
    else:
        words, widths = _split_text(read_text(source), layout, given.separator)
        grid = delimited.delimited_grid(words, widths)
    if not grid.kinds.any():
        raise DataError("The table is empty. Choose another file or sheet.")
    if layout.kind not in ("text", "workbook", "frame", "parquet"):
        layout.samples_in = layout.samples_in or "rows"
    layout.decimal = settle_decimal(grid, layout.decimal, layout.separator, expected.decimal)
    if typed:
        stated = _stated_roles(typed, grid.width)
        return Page(name, layout, grid, expected, [], None, stated, typed.variables, is_typed=True)
    return Page(name, layout, grid.trimmed(), expected, widths=widths)


def _split_text(text: str, layout: Layout, separator: str | None) -> tuple:
    """Split a text as `delimited.split` does, and note its kind and separator in `layout`."""
    if re.match(r'(?i)\s*(%PDF|<\?xml|<!doctype|<html|<table|\[?\s*\{\s*")', text):
        raise DataError("The file is a document, not a table. Save the table as xlsx or CSV.")
    if re.match(r"(?i)(\s*%.*\n)*+\s*@relation", text):
        text, layout.separator, quote = delimited.arff_as_csv(text)
        layout.kind, layout.decimal = "arff", "."
        layout.header_row = len(text) - len(text.lstrip("\n")) + 1
        return delimited.split(text, layout.separator, quote)

    layout.kind, layout.separator = "text", separator or delimited.detect_separator(text)
    return delimited.split(text or "\n", layout.separator)


def _stated_roles(typed: Typed, width: int) -> dict[int, Column]:
    """Categories are as the file declares them, and the index describes the samples."""
    first, stated = width - typed.frame.shape[1], {}
    for j, dtype in enumerate(typed.frame.dtypes, first):
        if isinstance(dtype, pd.CategoricalDtype) and (dtype.ordered or typed.kind != "parquet"):
            role = "ordered" if dtype.ordered else "category"
            stated[j] = Column(role, STATED, tuple(map(str, dtype.categories)))
    return stated | dict.fromkeys(range(first + typed.n_describing), DESCRIBES)
