"""From a Table and its Roles to a Dataset. Nothing is guessed here."""

from collections import Counter, defaultdict
from collections.abc import Mapping

import numpy as np
import pandas as pd

from rpcore.data.dataset import DataError, Dataset
from rpcore.data.dependence import stretch_of_rows
from rpcore.data.roles import CHOSEN, POOL, VARIABLE_ROLES, Column, Roles
from rpcore.data.words import counted
from rpcore.reading.grid import EMPTY, GAP, LIMIT, NUMBER, OVERFLOW, Grid
from rpcore.reading.limits import check_shape
from rpcore.reading.names import listing
from rpcore.reading.table import SAMPLE, Table
from rpcore.roles.categories import as_indicators, category_values
from rpcore.roles.labels import GUESSED, describe_labels, read_labels
from rpcore.roles.leaks import LEAKS
from rpcore.roles.subjects import Subjects, subject_of_each_row

BY_CHOICE = Column("left out", "chosen to be left out")
FREE_TEXT = Column("left out", "text with too many different values")
_MOST_COVARIATES = 50  # a longer list of columns to leave out is one of unwanted variables


def apply(table: Table, roles: Roles, text_as_indicators: bool = False) -> Dataset:
    """The samples that have one of the label's classes, and are not set aside."""
    label = roles.column(roles.label)
    labels, reasons = read_labels(table, roles.label), _reasons(table, roles)
    used = np.asarray(labels.isin(label.categories)) & pd.isna(reasons)
    notes = [
        *table.notes,
        *[f'The label was taken to be "{roles.label}".'] * (label.reason == GUESSED),
    ]
    for reason in Counter(roles.set_aside.values()):
        names = table.index[reasons == reason]
        what = (
            f"{counted(len(names), 'sample')} by choice"
            if reason == CHOSEN
            else counted(len(names), reason)
        )
        notes.append(f"Set aside {what}: {listing(names)}.")
    notes += describe_labels(table, roles.label, labels[pd.isna(reasons)], label.categories)
    groups = read_groups(table, roles, used, notes)

    others = {name: c for name, c in roles.columns.items() if c.role not in VARIABLE_ROLES}
    left_out = {name: column.reason for name, column in others.items() if name != roles.label}
    notes += _describe_left_out(table, left_out)
    at = np.flatnonzero(~table.headings.index.isin(list(others)))
    if not len(at):
        shown = "; ".join(f'"{name}": {left_out[name]}' for name in list(left_out)[:5])
        raise DataError(
            f"No variable is left ({shown or 'there is no other column'}). If this is a sample "
            "sheet, add the table of measurements. Otherwise change the columns' roles, or check "
            "the separator and the header row."
        )
    names, is_pool = table.headings.names[at], reasons == POOL
    X = read_variables(table, at, names, roles.columns, used, notes)
    pools = read_variables(table, at, names, roles.columns, is_pool, []) if is_pool.any() else None
    if text_as_indicators:
        X, pools = as_indicators(X), None if pools is None else as_indicators(pools)
        if clashes := X.columns[X.columns.duplicated()].tolist():
            raise DataError(f"The column {listing(clashes)} has an indicator's name. Rename it.")
    check_shape(len(X), X.shape[1], margin=1)
    if table.layout.kind == "text":
        X.attrs["decimal"] = table.layout.decimal
    return Dataset(
        X,
        np.asarray(labels, dtype=str)[used],
        groups,
        [*notes, *filter(None, [roles.dependence]), *map(str, roles.questions)],
        table.name,
        roles.label,
        left_out=left_out,
        subject=next(iter(roles.subject), None),
        samples=_samples(table, others, used),
        variables=table.variables.reindex(X.columns).dropna(axis=1, how="all"),
        quality_controls=pools,
        roles=roles,
    )


def _reasons(table: Table, roles: Roles) -> np.ndarray:
    """Why each row is set aside, or None."""
    if not roles.set_aside:
        return np.full(len(table.grid), None)
    return np.array([roles.set_aside.get(name) for name in table.index], dtype=object)


def order_in_time(table: Table, roles: Roles, used: np.ndarray) -> np.ndarray:
    """The rows in use: by a column that gives each its own time, or else as the file has them."""
    rows = np.flatnonzero(used)
    for name in roles.having("time"):
        times = pd.Series(table.values(name)[rows])
        if table.numbers(name) is None:
            times = pd.to_datetime(times, errors="coerce", format="ISO8601", utc=True)
        if times.nunique() > 0.9 * len(rows):
            return rows[times.sort_values(kind="stable").index]
    return rows


def read_groups(
    table: Table, roles: Roles, used: np.ndarray, notes: list[str]
) -> np.ndarray | None:
    """The subject of each row in use, where some have several rows."""
    if roles.stretches:
        rows, stretch = order_in_time(table, roles, used), np.zeros(len(used), int)
        classes = np.asarray(read_labels(table, roles.label), dtype=str)
        stretch[rows] = stretch_of_rows(roles.stretches, classes[rows])
        return np.char.add(np.char.add(classes, " in stretch "), stretch.astype(str))[used]
    if not (roles.subject or roles.same_subject):
        return None
    groups = subject_of_each_row(table, Subjects(roles.subject, roles.same_subject))[used]
    count = len(set(groups))
    for column in roles.subject[:1]:
        if count == len(groups):
            notes.append(f'No subject in "{column}" has more than one row.')
            return None
        how = "the stems of " * bool(roles.same_subject) + f'"{column}"'
        how += ", whose numbers restart in each class" * (roles.label in roles.subject)
        notes.append(
            f"Going by {how}, the {len(groups):,} rows come from {count:,} subjects. The rows of a "
            "subject stay together in every split."
        )
    return groups


def read_variables(
    table: Table,
    at: np.ndarray,
    names: np.ndarray,
    roles: Mapping[str, Column],
    rows: np.ndarray,
    notes: list[str],
) -> pd.DataFrame:
    """The columns `at` these positions, as the variables of these `names`, in some rows."""
    cells = table.grid.columns(at)
    values = cells.numbers[rows]
    if (overflowing := np.flatnonzero(cells.count(OVERFLOW))).size:
        highest = np.fmax.reduce(cells.numbers[:, overflowing])
        is_over = cells.kinds[np.ix_(rows, overflowing)] == OVERFLOW
        values[:, overflowing] = np.where(is_over, highest, values[:, overflowing])
    columns, categories, coded = pd.Index(names), {}, defaultdict(list)
    special = [name for name, role in roles.items() if role.role in VARIABLE_ROLES]
    for name, j in zip(special, columns.get_indexer(special) if special else (), strict=True):
        role = roles[name]
        if j >= 0 and role.role != "number":
            found = categories[name] = category_values(table, table.columns[at[j]], role)[rows]
            if unseen := sorted(set(found.dropna()) - set(role.categories)):
                notes.append(f'The model has not seen {listing(unseen)} in "{name}".')
            categories[name] = found.set_categories([*role.categories, *unseen])
        elif j >= 0 and (is_code := np.isin(values[:, j], role.gaps)).any():
            values[is_code, j] = np.nan
            coded[role].append(name)
    for role, own in coded.items():
        codes = " and ".join(f"{code:g}" for code in role.gaps)
        notes.append(f"Read as a gap ({role.reason}): {codes} in {listing(own)}.")
    X = pd.DataFrame(values, table.index[rows], columns, copy=False)
    is_number = ~columns.isin(categories) & (cells.count(NUMBER) < len(cells))
    notes += _describe_cells(cells.columns(is_number).rows(rows), X.index, names[is_number])
    X = X.assign(**categories) if categories else X
    gaps = X.iloc[:, np.flatnonzero(np.isnan(values).any(axis=0))].isna().sum()
    if gaps.any():
        among = counted((gaps > 0).sum(), "variable")
        notes.append(f"The data have {counted(gaps.sum(), 'gap')} in {among}.")
    return X


def _describe_cells(cells: Grid, samples: pd.Index, variables: np.ndarray) -> list[str]:
    """Notes on what became of the words among numbers."""
    notes = []
    for outcome, found in {
        "Values above the measuring range were read as the limit they state": cells.kinds == LIMIT,
        "Values above the measuring range were read as the largest": cells.kinds == OVERFLOW,
        "Read as gaps": ~np.isin(cells.kinds, (EMPTY, GAP, NUMBER, LIMIT, OVERFLOW)),
    }.items():
        columns = np.flatnonzero(found.any(axis=0))
        examples = "; ".join(
            f'{listing([cells.cell(i, j)])} in "{variables[j]}" for sample "{samples[i]}"'
            for j in columns[:3]
            for i in [found[:, j].argmax()]
        )
        if examples:
            count = f"{counted(found.sum(), 'cell')} in {counted(len(columns), 'variable')}"
            notes.append(f"{outcome}: {count}, such as {examples}.")
    return notes


def _describe_left_out(table: Table, left_out: dict[str, str]) -> list[str]:
    turned, sheet = table.layout.samples_in == "columns", set(table.sample_sheet)
    by_reason = defaultdict(list)
    for name, reason in left_out.items():
        if not (turned and name in (table.names_from, SAMPLE)):
            by_reason[reason, "row" if turned and name not in sheet else "column"].append(name)
    return [
        f"Left out {counted(len(names), noun)} ({reason}): {listing(names)}."
        for (reason, noun), names in by_reason.items()
    ]


def _samples(table: Table, others: dict[str, Column], used: np.ndarray) -> pd.DataFrame:
    """The columns that are no variables but say something of the samples."""
    is_short = list(others.values()).count(BY_CHOICE) <= _MOST_COVARIATES
    telling, columns = {*LEAKS, FREE_TEXT, *[BY_CHOICE] * is_short}, {}
    for name, column in others.items():
        is_idle = column.role == "label" or (column.role == "name" and name == table.names_from)
        if column in telling or not (is_idle or column.role == "left out"):
            values = table.values(name)
            if (
                values.dtype == object
                and column.role not in ("name", "time")
                and column != FREE_TEXT
            ):
                values = np.asarray(category_values(table, name, Column("category")), dtype=object)
            columns[name] = values[used]
    return pd.DataFrame(columns, table.index[used])
