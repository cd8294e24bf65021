"""The quick step: from a Table and the user's choices to a Dataset."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from rpcore.data.dataset import Call, DataError, Dataset
from rpcore.data.reading import variables
from rpcore.data.reading.ceilings import describe_ceilings
from rpcore.data.reading.controls import find_controls
from rpcore.data.reading.labels import choose_label, read_labels, rows_with_classes
from rpcore.data.reading.limits import check_shape
from rpcore.data.reading.loading import load_table
from rpcore.data.reading.names import find, listing
from rpcore.data.reading.parsing.source import Source
from rpcore.data.reading.sorting import looks_like_sample_sheet
from rpcore.data.reading.subjects import Group, read_subjects
from rpcore.data.reading.table import SAMPLE, Table
from rpcore.data.reading.traits import trait_columns
from rpcore.data.reading.vocabulary import Role
from rpcore.data.words import counted
from rpcore.parallel import check_cancelled

_MOST_COVARIATES = 50  # a longer list of columns to leave out is one of unwanted variables


def make_dataset(
    table: Table,
    label: str | None = None,
    group: Group = None,
    *,
    classes: Iterable[str] | None = None,
    leave_out: Iterable[str] = (),
    keep: Iterable[str] = (),
    leave_out_samples: Iterable[str] = (),
    text_as_indicators: bool = False,
    gap_labels_as_class: bool = False,
) -> Dataset:
    """Give each column of a table its role.

    Args:
        label: the column of classes; None takes the best candidate.
        group: the column of subjects, or a list of columns that together name them. None detects
            it, and False means that there is none.
        classes: the classes to compare; None takes all but quality controls and blanks.
        leave_out: columns not to use.
        keep: columns to use although they would be left out. Text becomes indicators.
        leave_out_samples: the names of samples not to use.
        text_as_indicators: make a 0/1 variable of each category of a text column.
        gap_labels_as_class: read labels such as NA and None as classes.
    """
    notes = list(table.notes)
    label = choose_label(table, label, notes)
    labels = read_labels(table, label, notes)
    found = [name for name in dict.fromkeys(labels) if name]
    asked = None if classes is None else _resolve(classes, found, "class")
    leave_out, keep = (_resolve(names, table.columns, "column") for names in (leave_out, keep))
    unwanted = _resolve(leave_out_samples, table.index, "sample")
    available = ~table.index.isin(unwanted)
    if unwanted:
        notes.append(f"Left out {counted(len(unwanted), 'sample')} by choice: {listing(unwanted)}.")
    pools, blanks = find_controls(table, label, labels, asked or [], notes)
    pools, available = pools & available, available & ~pools & ~blanks
    used = rows_with_classes(labels, available, label, asked, gap_labels_as_class, notes)
    y = labels[used].astype(str)

    check_cancelled()
    reasons, separating = variables.audit(table, label, y, used, text_as_indicators)
    traits = trait_columns(table, _mask(table, [label, *reasons, *leave_out]), used)
    reasons |= dict.fromkeys(traits, variables.TRAIT)
    measured = table.grid.rows(used).columns(table.numeric & _mask(table, [label, *reasons]))
    subject, groups = read_subjects(table, group, y, used, measured, notes)
    reasons |= dict.fromkeys(subject, variables.SUBJECT)
    for name in keep:
        reasons.pop(name, None)
    reasons |= dict.fromkeys(leave_out, variables.BY_CHOICE)
    reasons.pop(label, None)
    left_out = {name: reasons[name] for name in sorted(reasons, key=table.position)}
    notes += _describe_left_out(table, left_out)

    check_cancelled()
    X, controls = _variables(table, [label, *left_out], used, pools, notes)
    if not X.shape[1]:
        raise _nothing_left(table, left_out)
    check_shape(len(X), X.shape[1], margin=1)
    if separating := [name for name in separating if name != label and name not in left_out]:
        notes.append(
            f"The classes are separated perfectly by {listing(separating)}. That is a finding only "
            "for what was measured, not derived from the label."
        )
    choices: dict[str, object] = {
        "leave_out": leave_out,
        "keep": keep,
        "leave_out_samples": unwanted,
        "classes": asked,
        "text_as_indicators": bool(text_as_indicators),
        "gap_labels_as_class": bool(gap_labels_as_class),
    }
    choices = {"label": label} | {name: value for name, value in choices.items() if value}
    if group is not None and group is not True:
        choices["group"] = subject[0] if len(subject) == 1 else subject or False
    return Dataset(
        X,
        y,
        groups,
        notes,
        table.name,
        label,
        left_out=left_out,
        subject=subject[0] if subject else None,
        samples=_samples(table, left_out, used),
        variables=table.variables.reindex(X.columns).dropna(axis=1, how="all"),
        quality_controls=controls,
    ).made_by(None if table.options is None else Call("read_table", table.options | choices))


def _resolve(names: Iterable[str], options: Sequence[str] | pd.Index, what: str) -> list[str]:
    names = [names] if isinstance(names, str) else list(map(str, names))
    known = set(options) if names else set()
    found = (name if name in known else find(name, list(options), what) for name in names)
    return list(dict.fromkeys(found))


def _mask(table: Table, without: Iterable[str]) -> np.ndarray:
    """Which of the grid's columns are not among these."""
    mask = np.ones(len(table.numeric), dtype=bool)
    mask[[table.headings.at(name) for name in without if name in table.headings]] = False
    return mask


def _describe_left_out(table: Table, left_out: dict[str, str]) -> list[str]:
    turned = table.layout.samples_in == "columns"
    by_reason = defaultdict(list)
    for name, reason in left_out.items():
        if not (turned and name in (table.names_from, SAMPLE)):
            noun = "row" if turned and name not in table.sample_sheet else "column"
            by_reason[reason, noun].append(name)
    return [
        f"Left out {counted(len(names), noun)} ({reason}): {listing(names)}."
        for (reason, noun), names in by_reason.items()
    ]


def _variables(
    table: Table, without: list[str], used: np.ndarray, pools: np.ndarray, notes: list[str]
) -> tuple[pd.DataFrame, pd.DataFrame | None]:
    """The variables in the rows in use, and in the pools."""
    mask = _mask(table, without)
    cells = table.grid.columns(mask & table.numeric)
    made: dict[str, np.ndarray] = {}
    text = []
    for column in [*table.headings.names[mask & ~table.numeric], *table.sample_sheet]:
        if column in without:
            continue
        if (numbers := table.numbers(column)) is not None:
            made[column] = numbers
        else:
            made |= _indicators(table, column, used)
            text.append(column)
    if text:
        notes.append(f"Turned into a 0/1 variable for each category: {listing(text)}.")
    names = pd.Index([*table.headings.names[mask & table.numeric], *made])

    def frame(rows: np.ndarray) -> pd.DataFrame:
        values = cells.rows(rows).numbers
        if made:
            values = np.column_stack([values, *(column[rows] for column in made.values())])
        # A view would let a change of the data reach the table.
        if not table.used_once and np.may_share_memory(values, cells.cells.numbers):
            values = values.copy(order="K")
        return pd.DataFrame(values, table.index[rows], names, copy=False)

    X = frame(used)
    notes += describe_ceilings(cells.rows(used), names)
    notes += variables.describe_gaps(cells.rows(used), X)
    if table.layout.kind in ("text", "gct"):
        X.attrs["decimal"] = table.layout.decimal
    return X, frame(pools) if pools.any() else None


def _indicators(table: Table, column: str, used: np.ndarray) -> dict[str, np.ndarray]:
    values = variables.categories(table, column)
    levels = sorted(values[used].dropna().unique())
    if len(levels) > variables.MOST_LEVELS:
        raise DataError(
            f'"{column}" has {len(levels):,} different texts, more than the '
            f"{variables.MOST_LEVELS} that can become indicators. Leave it out."
        )
    made = {
        column + variables.INDICATOR + name: variables.indicator(values, name).to_numpy()
        for name in levels
    }
    if clashes := [name for name in made if name in table.headings]:
        raise DataError(f"The column {listing(clashes)} has the name of an indicator. Rename it.")
    return made


def _samples(table: Table, left_out: dict[str, str], used: np.ndarray) -> pd.DataFrame:
    """The columns that are no variables but say something of the samples."""
    idle = {variables.EMPTY, variables.CONSTANT, variables.SUMMARY}
    if list(left_out.values()).count(variables.BY_CHOICE) > _MOST_COVARIATES:
        idle.add(variables.BY_CHOICE)
    always = {*table.sample_sheet, *table.metadata, *table.named(Role.BATCH)}
    index, columns = table.index[used], {}
    for name, reason in left_out.items():
        if name in always or not (reason in idle or name in table.flagged):
            if name == table.names_from and reason not in (variables.SUBJECT, variables.BATCH):
                continue
            values = table.values(name)
            if values.dtype == object and reason not in (variables.IDENTIFIER, variables.FREE_TEXT):
                values = variables.categories(table, name).to_numpy()
            columns[name] = values[used]
    return pd.DataFrame(columns, index)


def _nothing_left(table: Table, left_out: dict[str, str]) -> DataError:
    shown = "; ".join(f'"{name}": {left_out[name]}' for name in list(left_out)[:5])
    advice = (
        "Put columns back, turn text into indicators, or check the separator and the header row."
    )
    if looks_like_sample_sheet(table):
        advice = f"If this is a sample sheet, add the table of measurements. {advice}"
    return DataError(f"No variable is left ({shown or 'there is no other column'}). {advice}")


def read_table(
    path: Source,
    label: str | None = None,
    labels_from: Source | None = None,
    group: Group = None,
    *,
    classes: Iterable[str] | None = None,
    leave_out: Iterable[str] = (),
    keep: Iterable[str] = (),
    leave_out_samples: Iterable[str] = (),
    text_as_indicators: bool = False,
    gap_labels_as_class: bool = False,
    **layout: Any,
) -> Dataset:
    """Read a file as it was saved, or a DataFrame: `load_table`, then `make_dataset`.

    Args:
        path: a file's path, an `Upload` or a DataFrame, with samples in rows or in columns.
        label: the column or row of classes; None takes the best guess.
        labels_from: a sample sheet, a GEO series matrix or a CLS file.
        group: the column of subjects; None detects it, and False means that there is none.
        layout: `sheet`, `separator`, `decimal`, `header_row`, `samples_in`, `block`, `cls_order`,
            `names_from` and `variables_from`, as in `load_table`. The other keywords are those of
            `make_dataset`.

    Returns:
        A `Dataset` with X of shape (samples, variables). Its `notes` tell every guess.

    Example:
        >>> data = read_table("counts.txt", "condition", labels_from="samples.csv")
    """
    return make_dataset(
        replace(load_table(path, labels_from=labels_from, label=label, **layout), used_once=True),
        label,
        group,
        classes=classes,
        leave_out=leave_out,
        keep=keep,
        leave_out_samples=leave_out_samples,
        text_as_indicators=text_as_indicators,
        gap_labels_as_class=gap_labels_as_class,
    )
