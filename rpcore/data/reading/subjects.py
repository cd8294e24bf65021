"""The subjects that several samples share, and the columns that pair the classes."""

import re
from collections.abc import Sequence
from itertools import chain

import numpy as np
import pandas as pd

from rpcore.data.reading.identifiers import identifier_columns
from rpcore.data.reading.labels import is_gap
from rpcore.data.reading.likeness import likeness_of_pairs
from rpcore.data.reading.names import find, fold_all
from rpcore.data.reading.nesting import subjects_by_structure
from rpcore.data.reading.parsing.grid import Grid
from rpcore.data.reading.stems import DATE, FEWEST_SUBJECTS, has_stems, shared_stems
from rpcore.data.reading.table import Table
from rpcore.data.reading.vocabulary import Role, suggests

Group = str | bool | Sequence[str] | None

# Classes that one subject can be in, in turn or at once.
_OCCASION = (
    r"(before|after|pre|post|baseline|follow ?up|visit|day|week|month|time|left|right|adjacent"
    r"|tumou?r|lesion)\w*( .*)?|.* (before|after|pre|post)|[tvdw] ?\d+|\d+ ?(h|min|d|wk)"
)
_ALIKE = 2.0  # standard errors by which supposed pairs must be more alike than strangers


def subject_columns(table: Table) -> list[str]:
    """Columns whose values, or the stems of whose values, repeat as subjects do."""
    options = identifier_columns(table)
    first = table.columns[0]
    if first not in options and table.numbers(first) is None:
        # Codes such as P01 in the first column are subjects, whatever their heading.
        codes = set(table.text(first))
        if len(codes) >= 8 and all(re.search(r"\d", c) and not DATE.match(c) for c in codes):
            options.append(first)
    options = [n for n in options if not _names_kinds(table, n) and _may_repeat(table.text(n))]
    options.sort(key=lambda name: not suggests(name, Role.SUBJECT))
    found = []
    for name in options:
        fewest = 3 if suggests(name, Role.SUBJECT) else FEWEST_SUBJECTS
        if fewest <= len(set(_subjects(table, name))) < len(table.grid):
            found.append(name)
    return found


def _may_repeat(cells: list[str]) -> bool:
    return has_stems(cells) or len(set(fold_all(cells))) < len(cells)


def _names_kinds(table: Table, column: str) -> bool:
    """`Plate ID`, times and a stacked DataFrame's index repeat, but not as a subject does."""
    if DATE.match(table.text(column)[0]) and not suggests(column, Role.IDENTIFIER):
        return True
    kind = re.sub(r"(?i)[\W_]*id$", "", column)
    is_index = column in table.metadata or not column.startswith("Column ")
    is_index &= suggests(column, Role.ROW_NUMBER) and table.numbers(column) is not None
    roles = Role.COVARIATE, Role.BATCH_IF_CODED, Role.LABEL, Role.REPLICATE
    return is_index or suggests(kind, *roles)


def _subjects(table: Table, column: str, chosen: bool = False) -> list[str]:
    """Each row's subject: the cell where cells repeat, or else its stem."""
    cells = table.text(column)
    usual: dict[str, str] = {}
    cells = list(map(usual.setdefault, fold_all(cells), cells))
    stem_of = {cell: cell for cell in usual.values() if not _is_unknown(cell)}
    known = sum(cell in stem_of for cell in cells)
    if len(stem_of) >= 0.9 * known and (
        table.numbers(column) is None or column == table.names_from
    ):
        stem_of |= shared_stems(list(stem_of), chosen)
    return [stem_of.get(cell) or f"(row {i + 1})" for i, cell in enumerate(cells)]


def _is_unknown(cell: str) -> bool:
    return not cell[-1:].isdigit() and is_gap(cell)


def pairing_columns(table: Table, y: Sequence[str] | np.ndarray) -> list[str]:
    """The columns about the samples in which each value has one row of every class.

    `y` is empty for the rows that are not in use.
    """
    labels = np.asarray(y, dtype=object)
    used = labels != ""
    classes, found = len(set(labels[used])), []
    for name in dict.fromkeys([*table.text_columns(20), *table.sample_sheet]):
        if name == table.names_from or suggests(name, Role.COVARIATE, Role.REPLICATE):
            continue
        cells = np.array(table.text(name), dtype=object)[used]
        values = len(set(cells))
        balanced = classes > 1 and values >= 3 and values * classes == len(cells)
        if balanced and len(set(zip(cells, labels[used], strict=True))) == len(cells):
            found.append(name)
    return found


def read_subjects(
    table: Table, group: Group, y: np.ndarray, used: np.ndarray, measured: Grid, notes: list[str]
) -> tuple[list[str], np.ndarray | None]:
    """The subject's columns, and the subject of each row in use where subjects have several rows.

    `y` and `measured`, the variables, have only the rows in use.
    """
    if group is False:
        return [], None
    if group is not None and group is not True:
        names = group if isinstance(group, list | tuple) else [group]
        columns = [find(str(name), table.columns, "column") for name in names]
        parts = [_subjects(table, column, chosen=len(columns) == 1) for column in columns]
        groups = np.array([" ".join(part) for part in zip(*parts, strict=True)])[used]
        if len(set(groups)) < len(groups):
            return columns, _announce(table, columns[0], groups, used, notes)
        notes.append(f'No subject in "{columns[0]}" has more than one row.')
        return columns, None

    named = subject_columns(table) if table.subject_candidates else []
    unnamed = (
        c for c in subjects_by_structure(table, y, used, measured) if not _names_kinds(table, c)
    )
    for column in chain(named, unnamed):
        groups = np.array(_subjects(table, column))[used]
        if len(set(groups)) == len(groups) or (pd.Series(groups).groupby(y).nunique() == 1).all():
            continue
        if _may_restart(groups, y):
            occasions = any(suggests(name, _OCCASION) for name in set(y))
            if occasions or likeness_of_pairs(groups, y, measured) > _ALIKE:
                notes.append(
                    f'The same number in "{column}" is taken as the same subject in every class. '
                    "If the numbers merely restart in each class, choose no subject column."
                )
            else:
                notes.append(
                    f'The numbers in "{column}" are taken to restart in each class, since rows '
                    "with the same number are not clearly alike. If they are the same subjects, "
                    f'choose "{column}" as the subject column.'
                )
                groups = np.array([f"{name} {n}" for name, n in zip(y, groups, strict=True)])
                if len(set(groups)) == len(groups):
                    return [], None
        return [column], _announce(table, column, groups, used, notes)
    labels = np.full(len(used), "", dtype=object)
    labels[used] = y
    for column in pairing_columns(table, labels)[:1]:
        notes.append(
            f'Each value of "{column}" has one sample of every class. If those samples come from '
            "one subject, choose it as the subject column, and they are compared in pairs."
        )
    return [], None


def _announce(
    table: Table, column: str, groups: np.ndarray, used: np.ndarray, notes: list[str]
) -> np.ndarray:
    count = len(set(groups))
    stems = "the stems of " if count < len(set(np.array(table.text(column))[used])) else ""
    notes.append(
        f'Going by {stems}"{column}", the {len(groups):,} rows come from {count:,} '
        "subjects. The rows of a subject stay together in every split."
    )
    return groups


def _may_restart(groups: np.ndarray, y: np.ndarray) -> bool:
    """Whether every class numbers its subjects from the start, with hardly a number missing."""
    parts = pd.Series(groups).str.extract(r"^(\D*)(\d{1,9})$")
    if parts[0].nunique(dropna=False) > 1 or parts[1].isna().any():
        return False
    numbers = parts[1].astype(int).groupby(y).agg(["min", "max", "nunique"])
    dense = numbers["nunique"] >= 0.8 * (numbers["max"] - numbers["min"].min() + 1)
    return bool(dense.all() and numbers["min"].min() <= 1)
