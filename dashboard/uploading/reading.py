"""From a draft to data, and which of its choices still apply. No Streamlit."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from rpcore.analysis.results import Results
from rpcore.data.dataset import DataError, Dataset
from rpcore.data.reading import (
    Table,
    class_names,
    load_table,
    looks_like_sample_sheet,
    make_dataset,
)
from rpcore.data.roles import CHOSEN
from rpcore.data.words import counted
from rpcore.reading.names import listing
from rpcore.roles.apply import BY_CHOICE
from uploading.files import Draft

NAMING = {
    "label": "the label",
    "group": "the subject column",
    "classes": "the classes to compare",
    "roles": "a role",
    "gaps": "codes for a gap",
    "leave_out": "the variables to leave out",
    "keep": "the columns to put back",
    "leave_out_samples": "the samples to leave out",
}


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
            return load_table(file, **options)
        except DataError as error:
            return type(error)(*error.args)  # without the traceback, which holds the cells

    return results.once(("table", file, *options.items()), load)


def loaded(draft: Draft, results: Results) -> Table | None:
    return table if isinstance(table := _load(draft, results), Table) else None


def _applicable(draft: Draft, table: Table) -> tuple[Draft, tuple[str, ...]]:
    """Without the names that the table lacks, and a sentence for each choice that had some."""
    idle, columns = [], set(table.columns)
    for option, title in NAMING.items():
        if not (given := draft.keywords.get(option)):
            continue
        known = set(table.index) if option == "leave_out_samples" else columns
        if option == "classes":
            label = draft.keywords.get("label") or next(iter(table.label_candidates), None)
            known = set(class_names(table, label) if label else ())
        names = [given] if isinstance(given, str) else list(given)
        if absent := [name for name in names if name not in known]:
            idle.append(
                f"Your choice of {title} no longer applies to {listing(absent, 8)}, which "
                f"{table.name} lacks."
            )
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
    is_sheet = len(draft.uploads) == 1 and looks_like_sample_sheet(table)
    try:
        return Reading(usable, table, make_dataset(table, **usable.keywords), None, idle, is_sheet)
    except DataError as error:
        return Reading(usable, table, None, type(error)(*error.args), idle, is_sheet)


def trimmed(
    data: Dataset, leave_out: Sequence[str] = (), leave_out_samples: Sequence[str] = ()
) -> Dataset:
    """A project's data, which have no file to be read again, without these names."""
    rows = ~data.X.index.astype(str).isin(leave_out_samples)
    notes = [
        f"Left out {counted(len(names), noun)} by choice: {listing(names)}."
        for names, noun in ((leave_out_samples, "sample"), (leave_out, "variable"))
        if names
    ]
    roles, call = data.roles, None
    if roles is not None:  # the script reads the original file by these
        call = None if roles.stretches and leave_out_samples else data.call
        aside = roles.set_aside | dict.fromkeys(leave_out_samples, CHOSEN)
        roles = replace(
            roles, columns=roles.columns | dict.fromkeys(leave_out, BY_CHOICE), set_aside=aside
        )
    is_whole = call and not call.keywords.get("text_as_indicators")
    return replace(
        data,
        X=data.X.loc[rows, ~data.X.columns.astype(str).isin(leave_out)],
        y=data.y[rows],
        groups=None if data.groups is None else data.groups[rows],
        samples=data.samples[rows],
        notes=[*data.notes, *notes],
        roles=roles,
    ).made_by(call if is_whole else None)
