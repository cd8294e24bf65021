"""The quick step: from a Table and the user's choices to a Dataset."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from rpcore.data.dataset import DataError, Dataset
from rpcore.data.reading import variables
from rpcore.data.reading.labels import choose_label, read_classes
from rpcore.data.reading.loading import load_table
from rpcore.data.reading.names import counted, find, listing
from rpcore.data.reading.source import Source
from rpcore.data.reading.subjects import read_subjects
from rpcore.data.reading.table import Table


def make_dataset(
    table: Table,
    label: str | None = None,
    group: str | bool | None = None,
    *,
    classes: Iterable[str] | None = None,
    leave_out: Iterable[str] = (),
    keep: Iterable[str] = (),
    text_as_indicators: bool = False,
    gap_labels_as_class: bool = False,
) -> Dataset:
    """Give each column of a table its role.

    Args:
        label: the column of classes; None takes the best candidate.
        group: the column of subjects; None detects it, and False means that there is none.
        classes: the classes to compare; None takes all.
        leave_out: columns not to use.
        keep: columns to use although they would be left out. Text becomes indicators.
        text_as_indicators: make a 0/1 variable of each category of a text column.
        gap_labels_as_class: read labels such as NA and None as classes.
    """
    notes = list(table.notes)
    label = choose_label(table, label, notes)
    y, used = read_classes(table, label, classes, gap_labels_as_class, notes)
    subject, groups = read_subjects(table, group, label, y, used, notes)

    reasons = variables.audit(table, y, used, text_as_indicators)
    if subject is not None:
        reasons[subject] = variables.SUBJECT
    columns = table.frame.columns
    for name in _columns(keep, columns):
        reasons.pop(name, None)
    reasons |= dict.fromkeys(_columns(leave_out, columns), variables.BY_CHOICE)
    left_out = {name: reasons[name] for name in columns if name in reasons and name != label}
    for reason in dict.fromkeys(left_out.values()):
        names = [name for name in left_out if left_out[name] == reason]
        notes.append(f"Left out {counted(len(names), 'column')} ({reason}): {listing(names)}.")

    X = _variables(table, columns.drop([label, *left_out]), used, notes)
    if not X.shape[1]:
        shown = "; ".join(f'"{name}": {left_out[name]}' for name in list(left_out)[:5])
        raise DataError(
            f"No variable is left ({shown or 'there is no other column'}). Put columns back, turn "
            "text into indicators, or check the separator and the header row."
        )
    notes += variables.describe_gaps(table, X, used)
    perfect = X.columns[variables.separates(X.to_numpy(), y)]
    if len(perfect):
        notes.append(
            f"The classes are separated perfectly by {listing(perfect)}. Leave out any variable "
            "that was derived from the label."
        )
    return Dataset(X, y, groups, notes, table.name, label, left_out=left_out, subject=subject)


def _columns(names: Iterable[str], columns: pd.Index) -> list[str]:
    names = [names] if isinstance(names, str) else names
    return [name if name in columns else find(name, list(columns), "column") for name in names]


def _variables(table: Table, columns: pd.Index, used: np.ndarray, notes: list[str]) -> pd.DataFrame:
    X = table.frame[columns].select_dtypes("number")[used]
    text = columns.difference(X.columns, sort=False)
    made = {}
    for column in text:
        values = variables.categories(table, column)[used]
        if values.nunique() > variables.MOST_LEVELS:
            raise DataError(
                f'"{column}" has {values.nunique():,} different texts, more than the '
                f"{variables.MOST_LEVELS} that can become indicators. Leave it out."
            )
        for name in sorted(values.dropna().unique()):
            made[column + variables.INDICATOR + name] = variables.indicator(values, name)
    if clashes := [name for name in made if name in table.frame.columns]:
        raise DataError(f"The column {listing(clashes)} has the name of an indicator. Rename it.")
    if made:
        notes.append(f"Turned into a 0/1 variable for each category: {listing(text)}.")
        X = pd.concat([X, pd.DataFrame(made)], axis=1)
    return pd.DataFrame(X.to_numpy(dtype=float), X.index, X.columns)


def read_table(
    path: Source,
    label: str | None = None,
    labels_from: Source | None = None,
    group: str | bool | None = None,
    *,
    sheet: str | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    header_row: int | None = None,
    samples_in: str | None = None,
    classes: Iterable[str] | None = None,
    leave_out: Iterable[str] = (),
    keep: Iterable[str] = (),
    text_as_indicators: bool = False,
    gap_labels_as_class: bool = False,
) -> Dataset:
    """Read a file as it was saved: `load_table`, then `make_dataset`."""
    table = load_table(
        path,
        sheet=sheet,
        separator=separator,
        decimal=decimal,
        header_row=header_row,
        samples_in=samples_in,
        labels_from=labels_from,
        label=label,
    )
    return make_dataset(
        table,
        label,
        group,
        classes=classes,
        leave_out=leave_out,
        keep=keep,
        text_as_indicators=text_as_indicators,
        gap_labels_as_class=gap_labels_as_class,
    )
