"""The slow step: from a file to a Table."""

from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import pandas as pd

from rpcore.data.dataset import DataError
from rpcore.data.reading.annotations import join_descriptions
from rpcore.data.reading.formats import read_known_format
from rpcore.data.reading.formats.cls import CLS_ORDERS, is_cls, read_cls
from rpcore.data.reading.identifiers import identifier_columns, name_samples
from rpcore.data.reading.labels import columns_called, label_candidates
from rpcore.data.reading.names import classes_in_names, counted, find, fold, fold_all, listing
from rpcore.data.reading.orientation import Expected
from rpcore.data.reading.parsing.page import read_page
from rpcore.data.reading.parsing.source import File, Source, Upload, name_of
from rpcore.data.reading.parsing.spellings import Marks
from rpcore.data.reading.plain import read_plain
from rpcore.data.reading.sample_sheet import add_columns, join
from rpcore.data.reading.subjects import pairing_columns, subject_columns
from rpcore.data.reading.table import Column, Table

FROM_NAMES = "Class in the sample name"
_OTHER_SHEETS = 5  # of a workbook, searched for what describes the samples or the variables


@dataclass(frozen=True)
class Options:
    """How to read a file. None means that it is detected; `Layout` describes the fields."""

    sheet: str | None = None
    separator: str | None = None
    decimal: str | None = None
    header_row: int | None = None
    samples_in: str | None = None
    block: str | None = None
    cls_order: str | None = None
    preferred_decimal: str | None = None


def load_table(
    path: Source,
    *,
    sheet: str | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    header_row: int | None = None,
    samples_in: str | None = None,
    block: str | None = None,
    cls_order: str | None = None,
    labels_from: Source | None = None,
    variables_from: Source | None = None,
    names_from: str | None = None,
    label: str | None = None,
) -> Table:
    """Read a file or a DataFrame. Whatever is None is detected; `Layout` describes the options.

    Args:
        labels_from: a sample sheet, a GEO series matrix or a CLS file.
        variables_from: a table with a row for each variable, joined by name.
        names_from: the column that names the samples.
        label: helps to tell the orientation, and leads the label candidates.
    """
    options = Options(sheet, separator, decimal, header_row, samples_in, block, cls_order)
    expected = Expected(frozenset([] if label is None else [fold(str(label))]))
    table = read_with_labels(path, options, expected, labels_from)
    if not len(table.grid.places):
        raise DataError(
            "This series matrix describes the samples but has no values. Take the table from the "
            "series' supplementary files, and give this file as its sample sheet."
        )
    if variables_from is not None:
        table = _add_descriptions(table, variables_from)
    table = _search_other_sheets(table, path, options, label, labels_from, variables_from)
    if names_from is not None:
        table = replace(table, names_from=find(names_from, table.columns, "column"))
    table = name_samples(table)
    candidates = label_candidates(table, label)
    if labels_from is None and (label == FROM_NAMES or not candidates):
        table = add_classes_from_names(table)
        candidates = label_candidates(table, label)
    subjects = subject_columns(table)
    subjects += pairing_columns(table, table.text(candidates[0])) if candidates else []

    files = {"path": path, "labels_from": labels_from, "variables_from": variables_from}
    given = {key: _recorded(file) for key, file in files.items() if file is not None}
    given |= {key: value for key, value in asdict(options).items() if value is not None}
    given |= {} if names_from is None else {"names_from": table.names_from}
    return replace(
        table,
        label_candidates=candidates,
        subject_candidates=tuple(dict.fromkeys(subjects)),
        options=None if None in given.values() else given,
    )


def _recorded(source: Source) -> str | None:
    if isinstance(source, pd.DataFrame):
        return None
    return source.name if isinstance(source, Upload) else str(source)


def read_file(source: Source, options: Options, expected: Expected) -> Table:
    """One file, with samples in rows."""
    if options.samples_in not in (None, "rows", "columns"):
        raise DataError('Samples must be in "rows" or in "columns".')
    marks = Marks(options.decimal, options.preferred_decimal, options.separator)
    page = read_page(source, options.sheet, marks)
    table = read_known_format(page, options.block)
    if (
        table is None
        or options.header_row not in (None, table.layout.header_row)
        or options.samples_in not in (None, table.layout.samples_in)
    ):
        page = page if table is None else read_page(source, options.sheet, marks)
        table = read_plain(page, options.header_row, options.samples_in, expected)
    if len(page.sheets) > 1 and options.sheet is None:
        note = f'Of {len(page.sheets)} sheets, "{page.sheet}" was read: it has most numbers.'
        table = replace(table, notes=[note, *table.notes])
    return table


def read_with_labels(
    source: Source, options: Options, expected: Expected, labels_from: Source | None
) -> Table:
    """A file joined with its sample sheet or CLS file, if it has one."""
    if labels_from is None:
        table = read_file(source, options, expected)
    elif isinstance(labels_from, str | Path | Upload) and is_cls(File(labels_from)):
        table = _add_cls(read_file(source, options, expected), labels_from, options.cls_order)
    else:
        sheet = _read_second(labels_from, Options(), expected)
        keys = identifier_columns(sheet)
        expected = replace(
            expected,
            variables=expected.variables.difference(fold_all(sheet.columns)),
            samples=[sheet.text(key) for key in keys],
        )
        table = join(read_file(source, options, expected), sheet, options.block)
    if options.block is not None and not table.layout.blocks:
        raise DataError(f'There is no block of columns "{options.block}". Leave that choice open.')
    return table


def _read_second(source: Source, options: Options, expected: Expected) -> Table:
    name = name_of(source)
    try:
        return read_file(source, options, expected)
    except DataError as error:
        raise DataError(f"In {name}: {error}") from error


def _add_cls(table: Table, source: str | Path | Upload, order: str | None) -> Table:
    try:
        labels, order_counts = read_cls(File(source), order)
    except DataError as error:
        raise DataError(f"In {name_of(source)}: {error}") from error
    if len(labels) != len(table.grid):
        raise DataError(
            f"The CLS file has {counted(len(labels), 'label')} for "
            f"{counted(len(table.grid), 'sample')}. Choose the CLS file of this table, "
            "or change whether samples are in rows or in columns."
        )
    if order_counts:
        table = replace(table, layout=replace(table.layout, cls_orders=CLS_ORDERS, cls_order=order))
    return add_columns(table, {"class": Column(labels)})


def _add_descriptions(table: Table, source: Source) -> Table:
    other = _read_second(source, Options(samples_in="rows"), Expected())
    if described := join_descriptions(table, other, chosen=True):
        return described
    raise DataError(
        f"No column of {other.name} names the variables, such as "
        f"{listing(table.headings.names[table.numeric][:3])}. Use the same names in both files."
    )


def _search_other_sheets(
    table: Table,
    source: Source,
    options: Options,
    label: str | None,
    labels_from: Source | None,
    variables_from: Source | None,
) -> Table:
    """A workbook may describe its variables, or hold its labels, on another sheet."""
    for name in [s for s in table.layout.sheets if s != table.layout.sheet][:_OTHER_SHEETS]:
        with suppress(DataError):
            other = read_file(source, Options(sheet=name, samples_in="rows"), Expected())
            described = variables_from is None and join_descriptions(table, other, chosen=False)
            if described:
                table = described
            elif labels_from is None and _has_label(other, label) > _has_label(table, label):
                note = f'The sheet "{name}" is taken as the sample sheet.'
                table = join(replace(table, notes=[*table.notes, note]), other, options.block)
    return table


def _has_label(table: Table, label: str | None) -> bool:
    return bool(label_candidates(table, None) if label is None else columns_called(table, label))


def add_classes_from_names(table: Table) -> Table:
    """ctrl_1 and ko_1 may be all that a file says of its classes."""
    labels = classes_in_names(list(table.index))
    return table if labels is None else add_columns(table, {FROM_NAMES: Column(labels)})
