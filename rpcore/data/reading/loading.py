"""The slow step: from a file to a Table."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from rpcore.data.dataset import DataError
from rpcore.data.reading.annotations import join_descriptions
from rpcore.data.reading.ceilings import fill_overflows
from rpcore.data.reading.formats import read_known_format
from rpcore.data.reading.formats.cls import is_cls, read_cls
from rpcore.data.reading.identifiers import identifier_columns, name_samples
from rpcore.data.reading.labels import FROM_NAMES, add_classes_from_names, label_candidates
from rpcore.data.reading.layout import CLS_ORDERS, Layout
from rpcore.data.reading.names import alike, find, fold, fold_all, listing
from rpcore.data.reading.orientation import Expected
from rpcore.data.reading.parsing.page import read_page
from rpcore.data.reading.parsing.source import File, Source, errors_naming, recorded
from rpcore.data.reading.plain import read_plain
from rpcore.data.reading.sample_sheet import join
from rpcore.data.reading.subjects import pairing_columns, subject_columns
from rpcore.data.reading.table import Column, Table
from rpcore.data.words import counted
from rpcore.parallel import check_cancelled

_OTHER_SHEETS = 10


def load_table(
    path: Source,
    *,
    labels_from: Source | None = None,
    variables_from: Source | None = None,
    names_from: str | None = None,
    label: str | None = None,
    **layout: Any,
) -> Table:
    """Read a file or a DataFrame.

    Args:
        labels_from: a sample sheet, a GEO series matrix or a CLS file.
        variables_from: a table with a row for each variable, joined by name.
        names_from: the column that names the samples.
        label: helps to tell the orientation, and leads the label candidates.
        layout: `sheet`, `separator`, `decimal`, `header_row`, `samples_in`, `block` and
            `cls_order`, as `Layout` describes them. Whatever is not given is detected.
    """
    label = None if label is None else str(label)
    expected = Expected(frozenset([] if label is None else [fold(label)]))
    table = read_with_labels(path, Layout(**layout), expected, labels_from)
    if not len(table.grid.places):
        raise DataError(
            "This series matrix describes the samples but has no values. Take the table from the "
            "series' supplementary files, and give this file as its sample sheet."
        )
    if variables_from is not None:
        table = _add_descriptions(table, variables_from)
    # A workbook may describe its variables, or hold its labels, on another sheet.
    for other in other_sheets(table, path, Layout(samples_in="rows"), Expected(), None):
        if variables_from is None and (described := join_descriptions(table, other, chosen=False)):
            table = described
        elif labels_from is None and _has_label(other, label) and not _has_label(table, label):
            note = f'The sheet "{other.layout.sheet}" is taken as the sample sheet.'
            with suppress(DataError):
                table = join(replace(table, notes=[*table.notes, note]), other)
    if names_from is not None:
        table = replace(table, names_from=(names_from := find(names_from, table.columns, "column")))
    table = name_samples(table)
    candidates = label_candidates(table, label)
    if labels_from is None and (label == FROM_NAMES or not candidates):
        table = add_classes_from_names(table)
        candidates = label_candidates(table, label)
    check_cancelled()
    subjects = subject_columns(table)
    subjects += pairing_columns(table, table.text(candidates[0])) if candidates else []

    files = {"path": path, "labels_from": labels_from, "variables_from": variables_from}
    return replace(
        table,
        label_candidates=candidates,
        subject_candidates=tuple(dict.fromkeys(subjects)),
        options=recorded(files | layout | {"names_from": names_from}),
    )


def _has_label(table: Table, label: str | None) -> bool:
    return bool(label_candidates(table, None) if label is None else alike(label, table.columns))


def read_file(source: Source, given: Layout, expected: Expected) -> Table:
    """One file, with samples in rows."""
    page = read_page(source, given, expected.decimal)
    check_cancelled()
    table = read_known_format(page)
    if table is None:
        table = read_plain(page, expected)
    elif given.header_row not in (None, table.layout.header_row) or given.samples_in not in (
        None,
        table.layout.samples_in,
    ):
        # The user overrules the format, whose adapter may have erased zeros.
        table = read_plain(read_page(source, given, expected.decimal), expected)
    fill_overflows(table.grid.columns(table.numeric))
    check_cancelled()
    if len(sheets := page.layout.sheets) > 1 and given.sheet is None:
        note = f'Of {len(sheets)} sheets, "{page.layout.sheet}" was read: it has most numbers.'
        table = replace(table, notes=[note, *table.notes])
    return table


def read_with_labels(
    source: Source, given: Layout, expected: Expected, labels_from: Source | None
) -> Table:
    """A file joined with its sample sheet or CLS file, if it has one."""
    if labels_from is None:
        table = read_file(source, given, expected)
    elif isinstance(labels_from, File) and is_cls(labels_from):
        table = _add_cls(read_file(source, given, expected), labels_from)
    else:
        with errors_naming(labels_from):
            sheet = read_file(labels_from, Layout(), expected)
        expected = replace(
            expected,
            variables=expected.variables.difference(fold_all(sheet.columns)),
            samples=[sheet.text(key) for key in identifier_columns(sheet)],
        )
        table = join(read_file(source, given, expected), sheet)
    if given.block is not None and not table.layout.blocks:
        raise DataError(f'There is no block of columns "{given.block}". Leave that choice open.')
    return table


def other_sheets(
    table: Table, source: Source, given: Layout, expected: Expected, labels_from: Source | None
) -> Iterator[Table]:
    """Those of a workbook's other sheets that can be read."""
    for name in [s for s in table.layout.sheets if s != table.layout.sheet][:_OTHER_SHEETS]:
        with suppress(DataError):
            yield read_with_labels(source, replace(given, sheet=name), expected, labels_from)


def _add_cls(table: Table, file: File) -> Table:
    with errors_naming(file):
        labels, has_two_readings = read_cls(file, table.layout.cls_order)
    if len(labels) != len(table.grid):
        raise DataError(
            f"The CLS file has {counted(len(labels), 'label')} for "
            f"{counted(len(table.grid), 'sample')}. Choose the CLS file of this table, "
            "or change whether samples are in rows or in columns."
        )
    layout = replace(table.layout, cls_orders=CLS_ORDERS if has_two_readings else ())
    return replace(table, layout=layout).with_columns({"class": Column(labels)})


def _add_descriptions(table: Table, source: Source) -> Table:
    with errors_naming(source):
        other = read_file(source, Layout(samples_in="rows"), Expected())
    if described := join_descriptions(table, other, chosen=True):
        return described
    raise DataError(
        f"No column of {other.name} names the variables, such as "
        f"{listing(table.headings.names[table.numeric][:3])}. Use the same names in both files."
    )
