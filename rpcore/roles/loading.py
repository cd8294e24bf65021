"""The reader's steps in turn: from a file to a Table, and from that to a Dataset."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from rpcore.data.dataset import Call, DataError, Dataset
from rpcore.data.roles import ROLES, Roles
from rpcore.data.words import counted
from rpcore.parallel import check_cancelled
from rpcore.reading.annotations import join_descriptions
from rpcore.reading.blocks import ALL_BLOCKS
from rpcore.reading.cls import is_cls, read_cls
from rpcore.reading.formats import read_any
from rpcore.reading.identifiers import identifier_columns, name_samples
from rpcore.reading.layout import CLS_ORDERS, Layout
from rpcore.reading.names import alike, find, fold, fold_all, listing
from rpcore.reading.orientation import Expected, where_are_the_samples
from rpcore.reading.page import read_page
from rpcore.reading.sample_sheet import join
from rpcore.reading.source import File, Source, errors_naming, recorded
from rpcore.reading.table import FROM_SHEET, Table
from rpcore.roles.apply import apply
from rpcore.roles.checking import doubt_about
from rpcore.roles.labels import (
    choose_label,
    class_names,
    label_candidates,
    read_labels,
    with_candidates,
)
from rpcore.roles.leaks import idle_columns
from rpcore.roles.propose import VARIABLE, Wishes, propose
from rpcore.roles.subjects import Group, possible_subjects, subject_columns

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
    expected = Expected(frozenset([] if label is None else [fold(label)]), names_from=names_from)
    table = read_with_labels(path, Layout(**layout), expected, labels_from)
    if "GEO" in str(table.layout.format) and not table.is_matrix:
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
    table = with_candidates(name_samples(table), label)
    if not layout.get("samples_in") and (doubt := doubt_about(table, label)):
        raise where_are_the_samples(doubt, read_page(path, table.layout, most_lines=50).grid)
    check_cancelled()
    subjects = subject_columns(table)
    for name in table.label_candidates[:1]:
        labels = np.array(table.text(name), dtype=object)
        subjects += possible_subjects(table, labels[labels != ""], labels != "")

    files = {"path": path, "labels_from": labels_from, "variables_from": variables_from}
    return replace(
        table,
        subject_candidates=tuple(dict.fromkeys(subjects)),
        options=recorded(files | layout | {"names_from": names_from}),
    )


def make_dataset(
    table: Table,
    label: str | None = None,
    group: Group = None,
    *,
    roles: Mapping[str, Any] | None = None,
    gaps: Mapping[str, Iterable[float]] | None = None,
    classes: Iterable[str] | None = None,
    leave_out: Iterable[str] = (),
    keep: Iterable[str] = (),
    leave_out_samples: Iterable[str] = (),
    text_as_indicators: bool = False,
    gap_labels_as_class: bool = False,
) -> Dataset:
    """Propose a role for each column that has none, and apply the roles.

    Args:
        label: the column of classes; None takes the best candidate.
        group: the column of subjects, or a list of columns that together name them. None detects
            subjects, and rows that depend on each other. False takes every row as independent.
        roles: the roles of some columns, such as {"ward": "category"}. Given a whole `Roles`,
            nothing is proposed, and the other arguments but `text_as_indicators` are ignored.
        gaps: for some columns, the numbers that stand for a missing value.
        classes: the classes to compare; None takes all but quality controls and blanks.
        leave_out: columns not to use.
        keep: columns to use as variables, although they would not be.
        leave_out_samples: the names of samples not to use.
        text_as_indicators: make a 0/1 variable of each category.
        gap_labels_as_class: read labels such as NA as classes.

    Raises:
        Question: where two readings are both likely, and give different results.
    """
    given: dict[str, Any] = {"text_as_indicators": bool(text_as_indicators)}
    if isinstance(roles, Roles):
        _resolve(
            [name for name, role in roles.items() if role != "left out"], table.columns, "column"
        )
        used = ~table.index.isin(roles.set_aside) & np.isin(
            read_labels(table, roles.label), roles.column(roles.label).categories
        )
        columns = idle_columns(table, used) | {
            n: c for n, c in roles.columns.items() if n in table.headings
        }
        return apply(
            table, replace(roles, columns=columns, names=table.columns), text_as_indicators
        )
    given["roles"], given["gaps"] = (
        dict(zip(_resolve(each or {}, table.columns, "column"), (each or {}).values(), strict=True))
        for each in (roles, gaps and {name: list(codes) for name, codes in gaps.items()})
    )
    for role in given["roles"].values():
        if role not in ROLES:
            raise DataError(f'There is no role "{role}". Choose from {listing(ROLES, len(ROLES))}.')
    label = next((n for n, role in given["roles"].items() if role == "label"), label)
    group = resolve_group(
        table, [n for n, role in given["roles"].items() if role == "subject"] or group
    )
    label = None if label is None else choose_label(table, str(label))[0]
    if classes is not None:
        given["classes"] = _resolve(
            classes, class_names(table, choose_label(table, label)[0]), "class"
        )
    for name, names in ("leave_out", leave_out), ("keep", keep):
        given[name] = _resolve(names, table.columns, "column")
    given["leave_out_samples"] = _resolve(leave_out_samples, table.index, "sample")
    given["gap_labels_as_class"] = bool(gap_labels_as_class)
    chosen = dict.fromkeys(given["keep"], VARIABLE) | dict.fromkeys(given["leave_out"], "left out")
    chosen |= {name: role for name, role in given["roles"].items() if role != "subject"}
    wishes = Wishes(
        label,
        group,
        given.get("classes"),
        chosen,
        given["gaps"],
        given["leave_out_samples"],
        gap_labels_as_class,
    )
    data = apply(table, propose(table, wishes), text_as_indicators)
    keywords = {"label": data.label} | {name: value for name, value in given.items() if value}
    keywords |= {} if group is None or group is True else {"group": group}
    return data.made_by(
        None if table.options is None else Call("read_table", table.options | keywords)
    )


def resolve_group(table: Table, group: Group) -> Group:
    if isinstance(group, bool | None):
        return group
    names = _resolve(
        list(group) if isinstance(group, list | tuple) else str(group), table.columns, "column"
    )
    return names[0] if len(names) == 1 else names or False


def _resolve(names: Iterable[str], options: Sequence[str] | pd.Index, what: str) -> list[str]:
    names = [names] if isinstance(names, str) else list(map(str, names))
    known = set(options) if names else set()
    found = (name if name in known else find(name, list(options), what) for name in names)
    return list(dict.fromkeys(found))


def read_table(
    path: Source,
    label: str | None = None,
    labels_from: Source | None = None,
    group: Group = None,
    **options: Any,
) -> Dataset:
    """Read a file as it was saved, a DataFrame or an AnnData: `load_table`, then `make_dataset`.

    Args:
        path: a file's path, an `Upload` or a table in memory, in any layout.
        label: the column or row of classes; None takes the best guess.
        labels_from: a sample sheet, a GEO series matrix or a CLS file.
        group: the column of subjects; None detects it, and False means that there is none.
        options: the other keywords of `load_table` and of `make_dataset`, such as `sheet`,
            `classes` or `roles={"ward": "category"}`.

    Returns:
        A `Dataset` with X of shape (samples, variables). Its `roles` and `notes` tell every guess.

    Example:
        >>> data = read_table("counts.txt", "condition", labels_from="samples.csv")
    """
    choices = {
        name: options.pop(name) for name in make_dataset.__kwdefaults__ or () if name in options
    }
    roles = choices.get("roles") or {}
    label = next((name for name in roles if roles[name] == "label"), label)
    table = load_table(path, labels_from=labels_from, label=label, **options)
    return make_dataset(table, label, group, **choices)


def _has_label(table: Table, label: str | None) -> bool:
    return bool(label_candidates(table, None) if label is None else alike(label, table.columns))


def read_file(source: Source, given: Layout, expected: Expected) -> Table:
    """One file, with samples in rows."""
    page = read_page(source, given, expected.decimal)
    check_cancelled()
    table = read_any(page, expected)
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
    if given.block not in (None, ALL_BLOCKS) and not table.layout.blocks:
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
    labels, has_two_readings = read_cls(file, table.layout.cls_order)
    if len(labels) != len(table.grid):
        raise DataError(
            f"The CLS file has {counted(len(labels), 'label')} for "
            f"{counted(len(table.grid), 'sample')}. Choose the CLS file of this table, "
            "or change whether samples are in rows or in columns."
        )
    layout = replace(table.layout, cls_orders=CLS_ORDERS if has_two_readings else ())
    return replace(table, layout=layout).with_text({"class": labels}, FROM_SHEET)


def _add_descriptions(table: Table, source: Source) -> Table:
    with errors_naming(source):
        other = read_file(source, Layout(samples_in="rows"), Expected())
    if described := join_descriptions(table, other, chosen=True):
        return described
    raise DataError(
        f"No column of {other.name} names the variables, such as "
        f"{listing(table.headings.names[table.numeric][:3])}. Use the same names in both files."
    )
