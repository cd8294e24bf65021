"""From a Table and its Roles to a Dataset. Nothing is guessed here."""

import numpy as np
import pandas as pd

from rpcore.data.dataset import DataError, Dataset
from rpcore.data.dependence import stretch_of_rows
from rpcore.data.roles import CHOSEN, GUESSED, POOL, VARIABLE_ROLES, Column, Roles
from rpcore.data.words import counted, listing
from rpcore.reading.grid import LIMIT, MARK, NUMBER, OVERFLOW, TEXT, as_slice
from rpcore.reading.source import check_shape
from rpcore.reading.table import Table
from rpcore.roles import leaks, subjects
from rpcore.roles.categories import as_indicators, category_values, describe_labels, read_labels

BY_CHOICE = Column("left out", "chosen to be left out")
FREE_TEXT = Column("left out", "text with too many different values")
_READ_AS = {"the limit they state": [LIMIT], "the largest value": [OVERFLOW], "gaps": [MARK, TEXT]}


def apply(table: Table, roles: Roles, text_as_indicators: bool = False) -> Dataset:
    """The samples that have one of the label's classes, and are not set aside."""
    label, labels = roles.column(roles.label), read_labels(table[roles.label])
    is_available, aside = table.not_among(roles.set_aside), _by_value(roles.set_aside)
    used, notes = is_available & labels.isin(label.categories), list(table.notes)
    notes += [f'The label was taken to be "{roles.label}".'] if label.reason == GUESSED else []
    for reason, names in aside.items():
        what = counted(len(names), "sample" if reason == CHOSEN else reason)
        notes.append(f"Set aside {what}{' by choice' * (reason == CHOSEN)}: {listing(names)}.")
    notes += describe_labels(table[roles.label], labels[is_available & ~used])
    groups = read_groups(table, roles, used, notes)

    others = {name: c for name, c in roles.columns.items() if c.role not in VARIABLE_ROLES}
    left_out = {name: column.reason for name, column in others.items() if name != roles.label}
    reasons = [f"Left out ({why}): {listing(names)}." for why, names in _by_value(left_out).items()]
    at = pd.Series(range(len(table.columns)), table.headings.index).drop(list(others))
    if at.empty:
        advice = "Check the roles and the layout. A sample sheet needs its table of measurements."
        raise DataError(" ".join(["No variable is left.", *reasons, advice]))
    notes += reasons
    X, pools = read_variables(table, at, roles.columns, used, notes), None
    if POOL in aside:
        pools = read_variables(table, at, roles.columns, table.index.isin(aside[POOL]), [])
    if text_as_indicators:
        X, pools = as_indicators(X), None if pools is None else as_indicators(pools)
        if clashes := X.columns[X.columns.duplicated()].tolist():
            raise DataError(f"The column {listing(clashes)} has an indicator's name. Rename it.")
    check_shape(len(X), X.shape[1], margin=1)
    X.attrs = {"decimal": table.layout.decimal} if table.layout.kind == "text" else {}
    y = np.asarray(labels.categories, str)[labels.codes[used]]
    notes += [*filter(None, [roles.dependence]), *map(str, roles.questions)]
    samples = pd.DataFrame(_about_samples(table, others, used), X.index)
    variables = table.variables.reindex(X.columns).dropna(axis=1, how="all")
    known = {"samples": samples, "variables": variables, "quality_controls": pools, "roles": roles}
    known |= {"left_out": left_out, "subject": next(iter(roles.subject), None)}
    return Dataset(X, y, groups, notes, table.name, roles.label, **known)


def _by_value(reasons: dict[str, str]) -> dict[str, pd.Index]:
    """The names that have each reason."""
    return pd.Index(list(reasons)).groupby(np.array(list(reasons.values()), object))


def order_in_time(table: Table, roles: Roles, used: np.ndarray) -> np.ndarray:
    """The rows in use: by a column that gives each its own time, or else as the file has them."""
    rows = np.flatnonzero(used)
    for field in table.fields(roles.having("time")):
        times = pd.Series(field.values[rows])
        if not field.is_numeric:
            times = pd.to_datetime(times, errors="coerce", format="ISO8601", utc=True)
        if times.nunique() > 0.9 * len(rows):
            return rows[times.sort_values(kind="stable").index]
    return rows


def read_groups(table: Table, roles: Roles, used: np.ndarray, notes: list) -> np.ndarray | None:
    """The subject of each row in use, where some have several rows."""
    if roles.stretches:
        rows = order_in_time(table, roles, used)
        classes = np.asarray(read_labels(table[roles.label])[rows], str)
        stretches = stretch_of_rows(roles.stretches, classes).astype(str)
        return (classes + " in stretch " + stretches)[np.argsort(rows)]
    if not (roles.subject or roles.same_subject):
        return None
    groups = subjects.subject_of_each_row(table, roles.subject, roles.same_subject)[used]
    count = len(set(groups))
    for column in roles.subject[:1]:
        how = "the stems of " * bool(roles.same_subject) + f'"{column}"'
        how += ", whose numbers restart in each class" * (roles.label in roles.subject)
        notes.append(f"Going by {how}, the {len(groups):,} rows come from {count:,} subjects.")
    return groups if count < len(groups) else None


def read_variables(
    table: Table, at: pd.Series, roles: dict[str, Column], rows: np.ndarray, notes: list[str]
) -> pd.DataFrame:
    """Read some `rows` as a DataFrame. `at` has each variable's position in the table, by name."""
    cells, columns, categories, coded = table.grid[:, at], at.index, {}, {}
    values, counts = cells.numbers[as_slice(rows)].copy("K"), table.grid.counts[:, at]
    for j in np.flatnonzero(counts[OVERFLOW]):
        values[cells.kinds[rows, j] == OVERFLOW, j] = np.fmax.reduce(cells.numbers[:, j])
    for name in (n for n, c in roles.items() if c.role in VARIABLE_ROLES and n in columns):
        role, j = roles[name], columns.get_loc(name)
        if role.role != "number":
            found = category_values(table[table.columns[at.iloc[j]]], role)[rows]
            if unseen := sorted(set(found.dropna()) - set(role.categories)):
                notes.append(f'The model has not seen {listing(unseen)} in "{name}".')
            categories[name] = found.set_categories([*role.categories, *unseen])
        elif (is_code := np.isin(values[:, j], role.gaps)).any():
            values[is_code, j] = np.nan
            coded[name] = f"({role.reason}): {' and '.join(f'{code:g}' for code in role.gaps)}"
    notes += [f"Read as a gap {how} in {listing(own)}." for how, own in _by_value(coded).items()]
    X = pd.DataFrame(values, table.index[as_slice(rows)], columns, copy=False)
    X = X.assign(**categories) if categories else X
    odd = np.flatnonzero(counts[NUMBER] < len(table))
    odd = odd[~columns[odd].isin(list(categories))]
    words = cells[:, odd][rows]
    for outcome, kinds in _READ_AS.items():
        i, k = np.isin(words.kinds, kinds).nonzero()
        if len(i):
            cell = f'{listing([words.cell(i[0], k[0])])} in "{columns[odd[k[0]]]}" for sample'
            what = counted(len(i), "cell") + " above the measuring range" * (TEXT not in kinds)
            notes.append(f'Read as {outcome}: {what}, such as {cell} "{X.index[i[0]]}".')
    if (gaps := X.iloc[:, np.flatnonzero(np.isnan(values).any(axis=0))].isna().sum()).any():
        among = counted((gaps > 0).sum(), "variable")
        notes.append(f"The data have {counted(gaps.sum(), 'gap')} in {among}.")
    return X


def _about_samples(table: Table, others: dict[str, Column], used: np.ndarray) -> dict:
    """The values of the columns that are no variables, but say something of the samples."""
    # A long list of columns to leave out is one of unwanted variables, and not of covariates.
    is_short = list(others.values()).count(BY_CHOICE) <= 50
    telling, found = {*leaks.LEAKS, FREE_TEXT, *[BY_CHOICE] * is_short}, {}
    for name, column in others.items():
        is_name = column.role == "name" and (name == table.names_from or table[name].is_numeric)
        if column in telling or not (is_name or column.role in ("label", "left out")):
            values = table[name].values
            if values.dtype == object and column.role not in ("name", "time"):
                values = np.asarray(category_values(table[name], Column("category")))
            found[name] = values[used]
    return found
