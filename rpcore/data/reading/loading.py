"""The slow step: from a file to a Table."""

import re
from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from rpcore.data.dataset import DataError
from rpcore.data.reading.cells import TEXT
from rpcore.data.reading.formats import read_page
from rpcore.data.reading.grid import Grid
from rpcore.data.reading.header import (
    NO_HEADER,
    check_widths,
    detect_header,
    drop_remarks,
    first_row,
)
from rpcore.data.reading.labels import count_values, label_candidates
from rpcore.data.reading.limits import check_shape
from rpcore.data.reading.names import counted, distinct, fold, listing
from rpcore.data.reading.orientation import detect_orientation, turn
from rpcore.data.reading.sample_sheet import is_cls, join, loose, read_cls
from rpcore.data.reading.source import Source, Upload, decode, fetch
from rpcore.data.reading.subjects import identifier_columns, subject_candidates
from rpcore.data.reading.table import Layout, Table

FROM_NAMES = "Class in the sample name"


def load_table(
    path: Source,
    *,
    sheet: str | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    header_row: int | None = None,
    samples_in: str | None = None,
    labels_from: Source | None = None,
    label: str | None = None,
) -> Table:
    """Read a file. Whatever is None is detected; `Layout` describes the options.

    `labels_from` is a sample sheet or a CLS file. `label` helps to tell the orientation, and
    leads the label candidates.
    """
    expected = set() if label is None else {fold(str(label))}
    second = None if labels_from is None else _read_labels(fetch(labels_from), expected)
    samples: set[str] = set()
    if isinstance(second, Table):
        samples = {loose(name) for key in identifier_columns(second) for name in second.text(key)}
        expected -= {fold(name) for name in second.frame}
    table = read_file(
        fetch(path), sheet, separator, decimal, header_row, samples_in, expected, samples - {""}
    )
    if isinstance(second, Table):
        table = _add_sample_sheet(table, second)
    elif second is not None:
        table = _add_cls(table, second)
    table = name_samples(table)
    candidates = label_candidates(table, label)
    if second is None and (label == FROM_NAMES or not candidates):
        table = _add_classes_from_names(table)
        candidates = (*table.sample_sheet, *candidates)
    return replace(table, label_candidates=candidates, subject_candidates=subject_candidates(table))


def read_file(
    file: Upload,
    sheet: str | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    header_row: int | None = None,
    samples_in: str | None = None,
    variables: Collection[str] = (),
    samples: Collection[str] = (),
) -> Table:
    """One file with samples in rows. `variables` and `samples` are names that it may contain."""
    if samples_in not in (None, "rows", "columns"):
        raise DataError('Samples must be in "rows" or in "columns".')
    page = read_page(file.data, sheet, separator, decimal)
    grid, notes = page.grid, []
    if len(page.sheets) > 1 and sheet is None:
        notes.append(f'Of {len(page.sheets)} sheets, "{page.sheet}" was read: it has most numbers.')
    if header_row is None:
        header_row = page.header_row or detect_header(grid, variables or samples)
    has_header = header_row != NO_HEADER
    start = first_row(grid, header_row)
    if start + has_header == len(grid):
        raise DataError(
            f"There is no data below line {header_row}. Choose another file, sheet or header row."
        )
    check_widths(page, start, has_header)
    if start and page.header_row is None:
        notes.append(f"The table starts on line {grid.lines[start]}, below other text.")
    if not has_header:
        notes.append("The file is read as having no header, so its first row is data.")

    if samples_in is None and page.kind in ("gct", "arff"):
        samples_in = "columns" if page.kind == "gct" else "rows"
    samples_in = samples_in or detect_orientation(grid, start, has_header, variables, samples)
    if samples_in == "columns":
        names, body = turn(grid, start, has_header, variables, samples, notes)
        notes.append("Each column of the file is read as a sample.")
    else:
        names = grid.row(start) if has_header else [""] * len(grid.places)
        body = grid.rows(slice(start + has_header, None))
    check_shape(len(body), len(names))
    names = [name or f"Column {place}" for name, place in zip(names, body.places, strict=True)]
    body = drop_remarks(body, names, notes)
    columns = distinct(names)
    if renamed := [new for new, old in zip(columns, names, strict=True) if new != old]:
        notes.append(f"Repeated names were numbered to keep them apart: {listing(renamed)}.")
    layout = Layout(
        page.kind, page.sheets, page.sheet, page.separator, page.decimal, header_row, samples_in
    )
    return Table(file.name, _frame(body, columns), layout, notes, body)


def _frame(body: Grid, columns: list[str]) -> pd.DataFrame:
    numeric, names = body.numeric(), pd.Index(columns)
    # Stages 1, 2, 3a and 3b are categories, not numbers with many gaps.
    words = body.count(TEXT)
    mixed = numeric & (words >= max(5, len(body) / 5))
    numeric[mixed] = count_values(body.numbers[:, mixed]) > np.minimum(10, words[mixed])
    numbers = pd.DataFrame(body.numbers[:, numeric], columns=names[numeric], copy=False)
    text = {columns[j]: body.column(j) for j in np.flatnonzero(~numeric)}
    return pd.concat([numbers, pd.DataFrame(text, index=numbers.index)], axis=1)[names]


def name_samples(table: Table) -> Table:
    """Index the frame by the best column of names, or else by 1, 2, 3."""
    count = len(table.frame)
    options = [table.names_from] if table.names_from else identifier_columns(table)
    column = max(options, key=lambda c: min(len(set(table.text(c))), 0.9 * count), default=None)
    names = [""] * count if column is None else table.text(column)
    index = pd.Index(distinct(name or str(i + 1) for i, name in enumerate(names)), name="sample")
    return replace(table, frame=table.frame.set_axis(index), names_from=column)


def _read_labels(file: Upload, expected: Collection[str]) -> Table | list[str]:
    try:
        if is_cls(file.data):
            return read_cls(decode(file.data))
        return read_file(file, variables=expected)
    except DataError as error:
        raise DataError(f"In {file.name}: {error}") from error


def _add_classes_from_names(table: Table) -> Table:
    """ctrl_1 and ko_1 may be all that a file says of its classes."""
    labels = [re.sub(r"(?i)([\W_]+rep)?[\W_]*\d+$", "", name) for name in table.frame.index]
    if not all(labels) or not 2 <= len(set(labels)) <= min(10, len(labels) / 3):
        return table
    return _widen(table, pd.DataFrame({FROM_NAMES: labels}, table.frame.index), [labels])


def _add_cls(table: Table, labels: list[str]) -> Table:
    if len(labels) != len(table.frame):
        raise DataError(
            f"The CLS file has {counted(len(labels), 'label')} for "
            f"{counted(len(table.frame), 'sample')}. Choose the CLS file of this table, "
            "or change whether samples are in rows or in columns."
        )
    return _widen(table, pd.DataFrame({"class": labels}), [labels])


def _add_sample_sheet(table: Table, sheet: Table) -> Table:
    notes = [*table.notes, *(f"In {sheet.name}: {note}" for note in sheet.notes)]
    keys = {key: table.text(key) for key in identifier_columns(table, row_numbers=False)}
    text = pd.DataFrame({column: sheet.text(column) for column in sheet.frame})
    key, their_key, rows = join(keys, text, notes)
    extra = sheet.frame.drop(columns=their_key).reindex(rows).reset_index(drop=True)
    written = [np.array([*sheet.written(column), ""], object)[rows].tolist() for column in extra]
    return _widen(replace(table, notes=notes, names_from=key), extra, written)


def _widen(table: Table, extra: pd.DataFrame, written: list[list[str]]) -> Table:
    names = distinct(extra.columns, taken=table.frame.columns)
    frame = pd.concat([table.frame, extra.set_axis(names, axis=1)], axis=1)
    return replace(table, frame=frame, sample_sheet=dict(zip(names, written, strict=True)))
