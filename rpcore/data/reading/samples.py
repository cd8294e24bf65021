"""New samples to predict or to validate on, with the variables of a fitted model."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict, replace
from typing import Any

import numpy as np
import pandas as pd

from rpcore.data.dataset import DataError
from rpcore.data.reading.ceilings import check_overflows, describe_ceilings, fill_overflows
from rpcore.data.reading.controls import find_controls
from rpcore.data.reading.identifiers import identifier_columns, is_batch, name_samples
from rpcore.data.reading.labels import (
    FROM_NAMES,
    add_classes_from_names,
    choose_label,
    is_gap,
    label_candidates,
    read_labels,
)
from rpcore.data.reading.layout import Layout
from rpcore.data.reading.loading import other_sheets, read_with_labels
from rpcore.data.reading.names import find, fold, heading, listing
from rpcore.data.reading.orientation import Expected
from rpcore.data.reading.parsing.grid import NUMBER, TEXT, Grid
from rpcore.data.reading.parsing.source import Source
from rpcore.data.reading.subjects import Group, read_subjects, subject_columns
from rpcore.data.reading.table import Table
from rpcore.data.reading.variables import INDICATOR, categories, describe_gaps, indicator
from rpcore.data.reading.vocabulary import Role, suggests
from rpcore.data.words import counted

_MOST_NAME_CANDIDATES = 50


def read_samples(
    path: Source,
    variables: Iterable[str],
    *,
    names_from: str | None = None,
    preferred_names: str | None = None,
    preferred_decimal: str | None = None,
    label: str | None = None,
    labels_from: Source | None = None,
    group: Group = None,
    allow_missing: bool = False,
    **layout: Any,
) -> pd.DataFrame:
    """The float64 `variables` in their given order, with a row for each sample of the file.

    Args:
        names_from: the column that names the samples.
        preferred_names: the training file's name column, which is taken if this file has it.
        preferred_decimal: its decimal mark, which counts only where this file leaves it open.
        label, labels_from, group: as in `read_table`, for a labelled second cohort.
        allow_missing: return absent variables as gaps, unless over half of them are absent.
        layout: the options of `Layout`.

    Returns:
        A frame indexed by sample name, whose `attrs` hold lists and dicts: `notes`, `missing`
        (absent variables), `names_from`, `name_candidates`, `identifiers` (the other identifying
        columns) and `layout`. With `label`, also `labels`, `groups` and `batches`; see
        docs/files.md.
    """
    wanted = [str(name) for name in variables]
    spellings = {fold(name.split(INDICATOR)[0]) for name in wanted}
    spellings |= {spell(name) for name in wanted for spell in (fold, heading)}
    spellings |= set() if label is None else {fold(str(label))}
    expected = Expected(frozenset(spellings), decimal=preferred_decimal, new_samples=True)
    given = Layout(**layout)
    table = read_with_labels(path, given, expected, labels_from)
    if given.sheet is None and len(table.layout.sheets) > 1:
        others = other_sheets(table, path, given, expected, labels_from)
        table = _best_sheet([replace(table, notes=table.notes[1:]), *others], wanted, label)

    column_of = _match(wanted, table)
    sources = {name.split(INDICATOR)[0] for name in wanted if name not in column_of}
    taken = {*column_of.values(), *_match(list(sources), table).values()}
    candidates = _name_candidates(table, taken, label)
    table, notes = _choose_names(table, candidates, names_from, preferred_names)
    X, cells = _values(table, column_of, notes)
    rebuilt = _rebuild_indicators(table, [name for name in wanted if name not in column_of], notes)
    missing = [name for name in wanted if name not in column_of and name not in rebuilt]
    if missing:
        absent = list(dict.fromkeys(name.split(INDICATOR)[0] for name in missing))
        lack = f"The file lacks {counted(len(absent), 'variable')} that the model needs: "
        lack += f"{listing(absent, 10)}."
        if not allow_missing or 2 * len(missing) > len(wanted):
            raise DataError(f"{lack} Add them under these names, or check the header row.")
        notes.append(f"{lack} They count as gaps.")
    if rebuilt:
        X = pd.concat([X, pd.DataFrame(rebuilt, X.index)], axis=1)
    X = X.reindex(columns=wanted)
    cohort = {} if label is None else _cohort(table, label, group, cells, notes)
    if cohort:
        names = [
            n for n in table.named(Role.BATCH, Role.BATCH_IF_CODED) if n not in {*taken, label}
        ]
        cohort["batches"] = {n: table.text(n) for n in names if is_batch(n, table.values(n))}
    X.attrs = cohort | {
        "notes": table.notes + notes,
        "missing": missing,
        "names_from": table.names_from,
        "name_candidates": candidates,
        "identifiers": {
            name: table.text(name)
            for name in identifier_columns(table)
            if name in candidates and name != table.names_from and not suggests(name, Role.REMARK)
        },
        "layout": asdict(table.layout),
    }
    return X


def _best_sheet(tables: list[Table], wanted: list[str], label: str | None) -> Table:
    """The sheet that has the variables, and classes only if they are asked for."""

    def merit(table: Table) -> tuple[bool, bool, int]:
        found = _match(wanted, table).values()
        if label is not None:
            return 2 * len(found) >= len(wanted), bool(_match([label], table)), len(found)
        labels = set(label_candidates(table, None)).difference(found, identifier_columns(table))
        is_new = all(suggests(name, Role.COVARIATE, Role.REMARK) for name in labels)
        return 2 * len(found) >= len(wanted), is_new, len(found)

    best = max(tables, key=merit)
    note = f'Of {len(best.layout.sheets)} sheets, "{best.layout.sheet}" was read.'
    if others := [str(t.layout.sheet) for t in tables if t is not best and merit(t)[0]]:
        note += f" The variables are also on {listing(others)}: choose the sheet to read that."
    return replace(best, notes=[note, *best.notes])


def _match(wanted: list[str], table: Table) -> dict[str, str]:
    """Each name's column: its namesake, or else the only other that differs in case or spaces."""
    columns = set(table.columns)
    spare = defaultdict(list)
    for column in () if columns.issuperset(wanted) else columns.difference(wanted):
        spare[heading(column)].append(column)
    options = {name: [name] if name in columns else spare.pop(heading(name), []) for name in wanted}
    return {name: found[0] for name, found in options.items() if len(found) == 1}


def _name_candidates(table: Table, taken: set[str], label: str | None) -> list[str]:
    """The columns that could name the samples, the likeliest first."""
    others = [*identifier_columns(table, row_numbers=False), *table.text_columns()]
    options = dict.fromkeys([*identifier_columns(table), *others])
    unfit = taken.union(_match([label], table).values()) if label else taken
    return [name for name in options if name not in unfit][:_MOST_NAME_CANDIDATES]


def _choose_names(
    table: Table, candidates: list[str], chosen: str | None, preferred: str | None
) -> tuple[Table, list[str]]:
    if chosen is not None:
        table = replace(table, names_from=find(chosen, table.columns, "column"))
    elif preferred is not None:
        for column in _match([preferred], table).values():
            if any(table.text(column)):
                table = replace(table, names_from=column)
    options = [name for name in identifier_columns(table) if name in candidates]
    # Distinct whole numbers that are none of the model's variables are names.
    numbers = [name for name in candidates[:1] if table.numbers(name) is not None]
    table = name_samples(table, options or numbers)
    if table.names_from is None:
        return table, ["No column names the samples, so they are numbered in the file's order."]
    if table.names_from not in candidates:
        candidates.insert(0, table.names_from)
    return table, [f'The samples are named by "{table.names_from}".']


def _values(table: Table, column_of: dict[str, str], notes: list[str]) -> tuple[pd.DataFrame, Grid]:
    """The variables that the file has, and the cells of those that are not in its sample sheet."""
    own = {name: column for name, column in column_of.items() if column not in table.sample_sheet}
    at = np.array([table.headings.at(column) for column in own.values()], dtype=int)
    cells = table.grid.columns(at)
    check_overflows(cells, list(own.values()))
    fill_overflows(cells)  # a few new samples may hold no plain number, and so look like text
    for j in np.flatnonzero(~table.numeric[at]):
        is_word = (cells.kinds[:, j] == TEXT) & np.isnan(cells.values(j))
        if is_word.sum() > (cells.kinds[:, j] == NUMBER).sum():
            raise DataError(
                f'"{table.columns[at[j]]}" holds text, such as '
                f"{listing([cells.cell(is_word.argmax(), j)])}, where the model needs numbers. "
                "Correct those cells, or empty them."
            )
    X = pd.DataFrame(cells.numbers, table.index, list(own), copy=True)
    notes += describe_ceilings(cells, X.columns) + describe_gaps(cells, X)
    for name in column_of.keys() - own.keys():
        X[name] = pd.Series(table.numbers(column_of[name]), X.index, dtype=float)
    return X, cells


def _rebuild_indicators(table: Table, names: list[str], notes: list[str]) -> dict[str, pd.Series]:
    by_source = defaultdict(list)
    for name in names:
        if INDICATOR in name:
            by_source[name.split(INDICATOR)[0]].append(name)
    rebuilt: dict[str, pd.Series] = {}
    for source, column in _match(list(by_source), table).items():
        values = categories(table, column)
        made = {name: indicator(values, name.split(INDICATOR, 1)[1]) for name in by_source[source]}
        rebuilt |= made
        unseen = values[sum(made.values()) == 0]
        if len(unseen):
            notes.append(f'The model has not seen {listing(unseen.unique())} in "{column}".')
    return rebuilt


def _cohort(
    table: Table, label: str, group: Group, cells: Grid, notes: list[str]
) -> dict[str, object]:
    """Each row's label, or None, and its subject where subjects have several rows."""
    table = add_classes_from_names(table) if label == FROM_NAMES else table
    table = replace(table, label_candidates=label_candidates(table, None))
    label = choose_label(table, label, notes)
    labels = read_labels(table, label, notes)
    labels[np.logical_or(*find_controls(table, label, labels, [], notes))] = ""
    labels[[is_gap(name) for name in labels]] = ""
    used = labels != ""
    table = replace(table, subject_candidates=tuple(subject_columns(table)))
    groups = np.array([f"(row {i + 1})" for i in range(len(used))], dtype=object)
    found = None
    if used.any():
        y = labels[used].astype(str)
        found = groups[used] = read_subjects(table, group, y, used, cells.rows(used), notes)[1]
    return {
        "labels": [name or None for name in labels],
        "groups": None if found is None else list(map(str, groups)),
    }
