"""New samples to predict or to validate on, with the variables of a fitted model."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from rpcore.data.dataset import DataError
from rpcore.data.roles import Column, Roles
from rpcore.data.words import counted, listing
from rpcore.reading.grid import LIMIT, NUMBER, OVERFLOW, TEXT
from rpcore.reading.names import fold, fold_heading
from rpcore.reading.page import Expected, Layout
from rpcore.reading.source import Source
from rpcore.reading.table import Table, identifiers, name_samples
from rpcore.roles import apply, loading, propose
from rpcore.roles.categories import INDICATOR, add_candidates, as_indicators, label_candidates
from rpcore.roles.proposal import Proposal, Wishes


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
    group: str | list[str] | bool | None = None,
    allow_missing: bool = False,
    **layout: Any,
) -> pd.DataFrame:
    """The `variables` in their given order, with a row for each sample of the file.

    A word such as OVER needs 20 numbers or a stated limit in its column, since a few samples do
    not show where the measuring range ends. Of several sheets with the variables, one without
    classes is read; with `label`, one that has it.

    Args:
        roles: those of the training table, which tell its categories and its codes for gaps.
        names_from: the column that names the samples.
        preferred_names: the training file's name column, `data.X.index.name`. It is taken if this
            file has it.
        preferred_decimal: its decimal mark, `data.X.attrs.get("decimal")`. It counts only where
            this file leaves the mark open.
        label, labels_from, group: as in `read_table`, for a labelled second cohort.
        allow_missing: return absent variables as gaps, unless over half of them are absent.
        layout: the options of `Layout`.

    Returns:
        A frame indexed by sample name, whose `attrs` hold lists and dicts: `notes`, `layout`,
        `missing` (absent variables), `names_from`, `name_candidates` (all columns that could name
        the samples) and `identifiers` (the other identifying columns). With `label`, also `labels`
        (None for gaps, QCs and blanks), `groups` (or None) and `batches`.
    """
    wanted, roles, indicated = list(map(str, variables)), roles or Roles({}), defaultdict(list)
    for source, _, category in (name.partition(INDICATOR) for name in wanted if INDICATOR in name):
        indicated[source].append(category)
    asked = [*wanted, *indicated, *([] if label is None else [label := str(label)])]
    spellings = frozenset(spell(name) for name in asked for spell in (fold, fold_heading))
    expected = Expected(spellings, (), preferred_decimal, names_from, new_samples=True)
    table = loading.read_with_labels(path, given := Layout(**layout), expected, labels_from)
    if given.sheet is None and len(table.layout.sheets) > 1:
        others = loading.other_sheets(table, path, given, expected, labels_from)
        table = _best_sheet([table, *others], wanted, label)

    column_of = _match(wanted, table)
    lacking = {name.partition(INDICATOR)[0] for name in wanted if name not in column_of}
    sources = _match([source for source in indicated if source in lacking], table)
    columns = roles.columns | {s: Column("category", "", tuple(indicated[s])) for s in sources}
    column_of |= sources
    attrs = _name_samples(table, {*column_of.values(), label}, names_from, preferred_names)
    at = pd.Series(table.headings.index.get_indexer([*column_of.values()]), list(column_of), int)
    _check_numbers(table, at.drop([n for n in columns if columns[n].categories], errors="ignore"))
    X = apply.read_variables(table, at, columns, np.ones(len(table), bool), table.notes)
    X = as_indicators(X) if sources else X
    if missing := pd.Index(wanted).difference(X.columns, sort=False).tolist():
        absent = dict.fromkeys(name.split(INDICATOR)[0] for name in missing)
        lack = f"The file lacks {counted(len(absent), 'variable')} that the model needs"
        if not allow_missing or 2 * len(missing) > len(wanted):
            raise DataError(f"{lack}: {listing(absent, 10)}. Add them, or check the header row.")
        table.notes.append(f"{lack}: {listing(absent, 10)}. They count as gaps.")
    X = X.reindex(columns=wanted)
    X.attrs = attrs | {"notes": table.notes, "missing": missing, "layout": asdict(table.layout)}
    X.attrs |= {} if label is None else _cohort(table, label, group, {*column_of.values()}, roles)
    return X


def _best_sheet(tables: list[Table], wanted: list[str], label: str | None) -> Table:
    """The sheet that has the variables, and classes only if they are asked for."""

    def merit(table: Table) -> tuple[bool, bool, int]:
        found = _match(wanted, table).values()
        others = {*label_candidates(table)} - {*found, *(f.name for f in identifiers(table))}
        is_new = all(table[name].suggests("covariate", "remark") for name in others)
        is_suited = bool(_match([label], table)) if label else is_new
        return 2 * len(found) >= len(wanted), is_suited, len(found)

    del tables[0].notes[0]  # it says that the sheet with most numbers was read
    best = max(tables, key=merit)
    note = f'Of {len(best.layout.sheets)} sheets, "{best.layout.sheet}" was read.'
    if others := [str(t.layout.sheet) for t in tables if t is not best and merit(t)[0]]:
        note += f" The variables are also on {listing(others)}: choose the sheet to read that."
    best.notes.insert(0, note)
    return best


def _match(wanted: list[str], table: Table) -> dict[str, str]:
    """Each name's column: its namesake, or else the only other that differs in case or spaces."""
    columns, spare = set(table.columns), defaultdict(list)
    for column in () if columns.issuperset(wanted) else columns.difference(wanted):
        spare[fold_heading(column)].append(column)
    options = {n: [n] if n in columns else spare.pop(fold_heading(n), []) for n in wanted}
    return {name: found[0] for name, found in options.items() if len(found) == 1}


def _name_samples(table: Table, taken: set, chosen: str | None, preferred: str | None) -> dict:
    """Name the samples by a column that is not `taken`, and tell which others could name them."""
    # Distinct whole numbers that are none of the model's variables are names too.
    likely = [f for f in [*identifiers(table), *identifiers(table, False)] if f.name not in taken]
    if preferred and (found := _match([preferred], table)) and table[found[preferred]].n_distinct:
        table.names_from = found[preferred]
    name_samples(table, likely, chosen)
    how = f'named by "{table.names_from}"' if table.names_from else "numbered in the file's order"
    table.notes.append(f"The samples are {how}.")
    names = [field.name for field in [*likely, *table.texts(50)] if field.name not in taken]
    candidates = list(dict.fromkeys(filter(None, [table.names_from, *names])))[:50]
    others = [f for f in identifiers(table) if f in likely and f.name != table.names_from]
    cells = {field.name: field.text for field in others if not field.suggests("remark")}
    return {"names_from": table.names_from, "name_candidates": candidates, "identifiers": cells}


def _check_numbers(table: Table, at: pd.Series) -> None:
    """A few new samples cannot show that a word is a stray, nor how high a range goes."""
    counts, names = table.grid.counts[:, at], table.names[at]
    for name in names[(counts[OVERFLOW] > 0) & (counts[LIMIT] == 0) & (counts[NUMBER] < 20)]:
        raise DataError(f'"{name}" is above its range in places. Write the upper limit, as in >60.')
    for name in names[~table.numeric[at] & (counts[TEXT] > counts[NUMBER])]:
        cell = listing([table[name].text[np.argmax(table[name].cells.kinds == TEXT)]])
        raise DataError(f'"{name}" holds text, such as {cell}, where the model needs numbers.')


def _cohort(table: Table, label: str, group: Any, variables: set[str], trained: Roles) -> dict:
    """Each row's label, or None; its subject, where subjects have several rows; and the batches."""
    add_candidates(table, label)
    # Whatever the training table's columns were for, the cohort's columns of those names are too.
    known = {n: trained[n] for n in trained.having("batch", "describes", "time") if n in table}
    known |= {field.name: "describes" for field in table.texts() if field.name in variables}
    if group is None and trained.subject and all(name in table for name in trained.subject):
        group = trained.subject
    proposal = Proposal(table, Wishes(label, group, known))
    if (used := proposal.used).any():
        propose.find_design(proposal)
    roles = Roles(proposal.columns, {}, proposal.subject, proposal.same_subject)
    groups = np.array([f"(row {i + 1})" for i in range(len(table))], dtype=object)
    found = groups[used] = apply.read_groups(table, roles, used, table.notes)
    subjects = None if found is None else list(map(str, groups))
    labels = [proposal.labels[i] if is_used else None for i, is_used in enumerate(used)]
    batches = {name: table[name].text for name in sorted({*roles.having("batch")} - variables)}
    return {"labels": labels, "groups": subjects, "batches": batches}
