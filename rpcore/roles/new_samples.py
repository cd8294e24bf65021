"""New samples to predict or to validate on, with the variables of a fitted model."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict, replace
from typing import Any

import numpy as np
import pandas as pd

from rpcore.data.dataset import DataError
from rpcore.data.roles import Column, Roles
from rpcore.data.words import counted
from rpcore.reading.grid import LIMIT, NUMBER, OVERFLOW, TEXT
from rpcore.reading.identifiers import identifier_columns, name_samples
from rpcore.reading.layout import Layout
from rpcore.reading.names import find, fold, heading, listing
from rpcore.reading.orientation import Expected
from rpcore.reading.source import Source
from rpcore.reading.table import Table
from rpcore.reading.vocabulary import Heading, suggests
from rpcore.roles.apply import read_groups, read_variables
from rpcore.roles.categories import INDICATOR, as_indicators
from rpcore.roles.labels import label_candidates, with_candidates
from rpcore.roles.loading import other_sheets, read_with_labels, resolve_group
from rpcore.roles.propose import Proposal, Wishes
from rpcore.roles.subjects import Group

_MOST_NAME_CANDIDATES = 50
_FEWEST_NUMBERS = 20  # the largest of fewer new samples may be an ordinary value


def read_samples(
    path: Source,
    variables: Iterable[str],
    *,
    roles: Roles | None = None,
    names_from: str | None = None,
    preferred_names: str | None = None,
    preferred_decimal: str | None = None,
    label: str | None = None,
    labels_from: Source | None = None,
    group: Group = None,
    allow_missing: bool = False,
    **layout: Any,
) -> pd.DataFrame:
    """The `variables` in their given order, with a row for each sample of the file.

    Args:
        roles: those of the training table, which tell its categories and its codes for gaps.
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
    wanted, columns = list(map(str, variables)), dict(roles.columns if roles else {})
    indicated = defaultdict(list)
    for source, _, category in (name.partition(INDICATOR) for name in wanted if INDICATOR in name):
        indicated[source].append(category)
    asked = [*wanted, *indicated, *[str(label)] * (label is not None)]
    spellings = frozenset(spell(name) for name in asked for spell in (fold, heading))
    expected = Expected(spellings, [], preferred_decimal, True, names_from)
    given = Layout(**layout)
    table = read_with_labels(path, given, expected, labels_from)
    if given.sheet is None and len(table.layout.sheets) > 1:
        others = other_sheets(table, path, given, expected, labels_from)
        table = _best_sheet([replace(table, notes=table.notes[1:]), *others], wanted, label)

    column_of = _match(wanted, table)
    sources = _match(
        [s for s, own in indicated.items() if s + INDICATOR + own[0] not in column_of], table
    )
    columns |= {source: Column("category", "", tuple(indicated[source])) for source in sources}
    column_of |= sources
    table, candidates, notes = _with_names(
        table, {*column_of.values(), label}, names_from, preferred_names
    )
    at, names = (
        np.array([*map(table.headings.at, column_of.values())], int),
        np.array([*column_of], object),
    )
    _check_numbers(
        table,
        [
            j
            for j, name in zip(at, names, strict=True)
            if not columns.get(name, Column("")).categories
        ],
    )
    X = read_variables(table, at, names, columns, np.ones(len(table.grid), bool), notes)
    X = as_indicators(X) if sources else X
    missing = pd.Index(wanted).difference(X.columns, sort=False).tolist()
    if missing:
        absent = list(dict.fromkeys(name.split(INDICATOR)[0] for name in missing))
        lack = f"The file lacks {counted(len(absent), 'variable')} that the model needs: "
        lack += f"{listing(absent, 10)}."
        if not allow_missing or 2 * len(missing) > len(wanted):
            raise DataError(f"{lack} Add them under these names, or check the header row.")
        notes.append(f"{lack} They count as gaps.")
    X = X.reindex(columns=wanted)
    cohort = {} if label is None else _cohort(table, str(label), group, column_of, roles, notes)
    identifiers = [
        c for c in identifier_columns(table) if c in candidates and c != table.names_from
    ]
    X.attrs = cohort | {
        "notes": table.notes + notes,
        "missing": missing,
        "names_from": table.names_from,
        "name_candidates": candidates,
        "identifiers": {c: table.text(c) for c in identifiers if not suggests(c, Heading.REMARK)},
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
        is_new = all(suggests(name, Heading.COVARIATE, Heading.REMARK) for name in labels)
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


def _with_names(
    table: Table, taken: set[str | None], chosen: str | None, preferred: str | None
) -> tuple[Table, list[str], list[str]]:
    """The table with its samples named, the columns that could name them, and a note."""
    # Distinct whole numbers that are none of the model's variables are names.
    likely = [
        c for each in (True, False) for c in identifier_columns(table, each) if c not in taken
    ]
    if chosen is not None:
        table = replace(table, names_from=find(chosen, table.columns, "column"))
    for column in _match([preferred] if preferred and not chosen else [], table).values():
        table = replace(table, names_from=column) if any(table.text(column)) else table
    table = name_samples(table, likely)
    others = [name for name in table.text_columns() if name not in taken]
    candidates = list(dict.fromkeys(filter(None, [table.names_from, *likely, *others])))
    note = f'The samples are named by "{table.names_from}".'
    if table.names_from is None:
        note = "No column names the samples, so they are numbered in the file's order."
    return table, candidates[:_MOST_NAME_CANDIDATES], [note]


def _check_numbers(table: Table, at: list[int]) -> None:
    """A few new samples cannot show that a word is a stray, nor how high a range goes."""
    cells = table.grid.columns(np.array(at, int))
    numbers = cells.count(NUMBER)
    for kind, is_wrong, trouble in (
        (
            OVERFLOW,
            (cells.count(OVERFLOW) > 0) & (cells.count(LIMIT) == 0) & (numbers < _FEWEST_NUMBERS),
            "{}, which is above the measuring range, and the file has too few values to show "
            'where that range ends. Write the upper limit in such cells, as in ">6000".',
        ),
        (
            TEXT,
            ~table.numeric[at] & (cells.count(TEXT) > numbers),
            "text, such as {}, where the model needs numbers. Correct those cells, or empty them.",
        ),
    ):
        for j in np.flatnonzero(is_wrong):
            cell = listing([cells.cell((cells.kinds[:, j] == kind).argmax(), j)])
            raise DataError(f'"{table.columns[at[j]]}" holds {trouble.format(cell)}')


def _cohort(
    table: Table,
    label: str,
    group: Group,
    column_of: dict[str, str],
    trained: Roles | None,
    notes: list[str],
) -> dict[str, object]:
    """Each row's label, or None; its subject, where subjects have several rows; and the batches."""
    table = with_candidates(table, label)
    # Whatever the training table's columns were for, the cohort's columns of those names are too.
    known = {
        n: c.role
        for n, c in (trained.columns if trained else {}).items()
        if c.role in ("batch", "describes", "time")
    }
    known = {name: role for name, role in known.items() if name in table.headings}
    known |= dict.fromkeys(
        set(column_of.values()) - set(table.headings.names[table.numeric]), "describes"
    )
    if group is None and trained and trained.subject and set(trained.subject) <= set(table.columns):
        group = trained.subject
    proposal = Proposal(
        table, Wishes(label, resolve_group(table, group), roles=known), is_cohort=True
    )
    roles = Roles(proposal.columns, {}, *proposal.design()) if proposal.used.any() else Roles({})
    labels = np.full(len(table.grid), None)
    labels[proposal.used] = proposal.y.tolist()
    groups = np.array([f"(row {i + 1})" for i in range(len(labels))], dtype=object)
    found = groups[proposal.used] = read_groups(table, roles, proposal.used, notes)
    batches = set(roles.having("batch")) - set(column_of.values())
    return {
        "labels": labels.tolist(),
        "groups": None if found is None else list(map(str, groups)),
        "batches": {name: table.text(name) for name in sorted(batches)},
    }
