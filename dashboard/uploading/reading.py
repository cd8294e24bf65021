"""From a draft to data, and which of its choices still apply. No Streamlit."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from rpcore.analysis.results import Results
from rpcore.data import reading
from rpcore.data.dataset import DataError, Dataset
from rpcore.data.reading import Table
from rpcore.data.roles import CHOSEN
from rpcore.data.words import counted, listing
from rpcore.roles.apply import BY_CHOICE
from uploading.files import Draft

NAMING = "label", "group", "classes", "roles", "gaps", "leave_out", "keep", "leave_out_samples"


class Reading(NamedTuple):
    """How far a draft could be read. `usable` is the draft without the choices that are `idle`."""

    usable: Draft
    table: Table | None = None
    data: Dataset | None = None
    trouble: DataError | None = None
    idle: tuple[str, ...] = ()
    is_sheet: bool = False  # it describes samples, and their measurements may be still to come


def _load(draft: Draft, results: Results) -> Table | DataError:
    file = draft.table
    assert file
    options: dict[str, Any] = {"labels_from": draft.labels, "variables_from": draft.variables}
    options |= {"label": draft.keywords.get("label"), **dict(draft.layout)}

    def load() -> Table | DataError:
        try:
            return reading.load_table(file, **options)
        except DataError as error:
            return type(error)(*error.args)  # without the traceback, which holds the cells

    return results.once(("table", file, *options.items()), load)


def loaded(draft: Draft, results: Results) -> Table | None:
    return table if isinstance(table := _load(draft, results), Table) else None


def _applicable(draft: Draft, table: Table) -> tuple[Draft, tuple[str, ...]]:
    """Without the names that the table lacks, and a sentence for each choice that had some."""
    idle, columns = [], set(table.columns)
    for option in filter(draft.keywords.get, NAMING):
        given = draft.keywords[option]
        known = set(table.index) if option == "leave_out_samples" else columns
        if option == "classes":
            label = draft.keywords.get("label") or next(iter(table.label_candidates), None)
            known = set(reading.class_names(table, label) if label else ())
        names = [given] if isinstance(given, str) else list(given)
        if absent := [name for name in names if name not in known]:
            idle.append(f"A choice no longer applies to {listing(absent, 8)}: the file lacks that.")
            rest: Any = [name for name in names if name in known and option != "group"]
            rest = {name: given[name] for name in rest} if isinstance(given, dict) else rest
            draft = draft.choosing(**{option: None}).choosing(**{option: rest})
    if len(draft.keywords.get("classes", ())) == 1:  # they are picked one at a time
        draft = draft.choosing(classes=None)
    return draft, tuple(idle)


def read(draft: Draft, results: Results) -> Reading:
    if isinstance(table := _load(draft, results), DataError):
        return Reading(draft, trouble=table)
    usable, idle = _applicable(draft, table)
    is_sheet = len(draft.uploads) == 1 and reading.looks_like_sample_sheet(table)
    found = Reading(usable, table, idle=idle, is_sheet=is_sheet)
    try:
        return found._replace(data=reading.make_dataset(table, **usable.keywords))
    except DataError as error:
        return found._replace(trouble=type(error)(*error.args))


def trimmed(data: Dataset, leave_out: Sequence = (), leave_out_samples: Sequence = ()) -> Dataset:
    """A project's data, which have no file to be read again, without these names."""
    rows = ~data.X.index.astype(str).isin(leave_out_samples)
    lists = (leave_out_samples, "sample"), (leave_out, "variable")
    notes = [f"Left out {counted(len(n), noun)} by choice: {listing(n)}." for n, noun in lists if n]
    roles, call = data.roles, None
    if roles is not None:  # the script reads the original file by these
        call = None if roles.stretches and leave_out_samples else data.call
        columns = roles.columns | dict.fromkeys(leave_out, BY_CHOICE)
        aside = roles.set_aside | dict.fromkeys(leave_out_samples, CHOSEN)
        roles = replace(roles, columns=columns, set_aside=aside)
    X = data.X.loc[rows, ~data.X.columns.astype(str).isin(leave_out)]
    groups = None if data.groups is None else data.groups[rows]
    data = replace(data, X=X, y=data.y[rows], groups=groups, samples=data.samples[rows])
    data = replace(data, notes=[*data.notes, *notes], roles=roles)
    return data.made_by(call if call and not call.keywords.get("text_as_indicators") else None)
