"""From dropped files to data: what each file is, and which choices still apply. No Streamlit."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

import pandas as pd

from files import Draft
from rpcore.analysis.results import Results
from rpcore.data.dataset import DataError, Dataset
from rpcore.data.labelled import FEWEST_SUBJECTS
from rpcore.data.reading import (
    Table,
    Upload,
    batch_columns,
    class_names,
    load_table,
    looks_like_sample_sheet,
    make_dataset,
    sort_files,
)
from rpcore.data.reading.names import listing
from rpcore.data.words import counted, quoted

ROLES = {
    "label": "the label",
    "group": "the subject column",
    "classes": "the classes to compare",
    "leave_out": "the variables to leave out",
    "keep": "the columns to put back",
    "leave_out_samples": "the samples to leave out",
}
LAYOUT = {
    "sheet": "sheet",
    "separator": "separator",
    "decimal": "decimal mark",
    "header_row": "header line",
    "samples_in": "orientation",
    "block": "block of columns",
    "cls_order": "CLS order",
    "names_from": "column of sample names",
}
MINOR = 5  # a table holds at least so many times the numbers of a file that describes it
MOST_NAMED = 8


class Reading(NamedTuple):
    """How far a draft could be read. `usable` is the draft without the choices that are `idle`."""

    usable: Draft
    table: Table | None = None
    data: Dataset | None = None
    trouble: str | None = None
    idle: tuple[str, ...] = ()
    is_sheet: bool = False  # it describes samples, and their measurements are still to come


class Placement(NamedTuple):
    draft: Draft
    messages: tuple[str, ...] = ()
    is_other_data: bool = False  # and not a correction of, or an addition to, what was there


def _load(draft: Draft, results: Results) -> Table:
    file = draft.table
    assert file
    options: dict[str, Any] = {"labels_from": draft.labels, "variables_from": draft.variables}
    options |= {"label": dict(draft.roles).get("label"), **dict(draft.layout)}
    return results.once(("table", file, *options.items()), lambda: load_table(file, **options))


def _applicable(draft: Draft, table: Table) -> tuple[Draft, tuple[str, ...]]:
    """Without the names that the table lacks, and a sentence for each choice that had some."""
    roles, idle, columns = dict(draft.roles), [], set(table.columns)
    for role, title in ROLES.items():
        if not (given := roles.get(role)):
            continue
        known = set(table.index) if role == "leave_out_samples" else columns
        if role == "classes":
            label = roles.get("label") or next(iter(table.label_candidates), None)
            known = set(class_names(table, label) if label else ())
        names = [given] if isinstance(given, str) else given
        if absent := [name for name in names if name not in known]:
            more = " and more" * (len(absent) > MOST_NAMED)
            idle.append(
                f"Your choice of {title} no longer applies to {quoted(absent[:MOST_NAMED])}{more}, "
                f"which {table.name} lacks."
            )
            rest = tuple(name for name in names if name in known)
            is_whole = role in ("label", "group")
            roles[role] = None if is_whole else rest or None
    if len(roles.get("classes") or ()) == 1:  # they are picked one at a time
        roles["classes"] = None
    kept = tuple(item for item in roles.items() if item[1] is not None)
    return replace(draft, roles=kept), tuple(idle)


def read(draft: Draft, results: Results) -> Reading:
    try:
        table = _load(draft, results)
    except DataError as error:
        return Reading(draft, trouble=str(error))
    usable, idle = _applicable(draft, table)
    try:
        return Reading(usable, table, make_dataset(table, **dict(usable.roles)), None, idle)
    except DataError as error:
        is_sheet = len(draft.uploads) == 1 and looks_like_sample_sheet(table)
        return Reading(usable, table, None, str(error), idle, is_sheet)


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
    return replace(
        data,
        X=data.X.loc[rows, ~data.X.columns.astype(str).isin(leave_out)],
        y=data.y[rows],
        groups=None if data.groups is None else data.groups[rows],
        samples=data.samples[rows],
        notes=[*data.notes, *notes],
    )


def subject_question(data: Dataset) -> tuple[str, str] | None:
    """A column that may name subjects, and what to ask: only the user knows a cage from a type."""
    if data.subject:
        return None
    for name in data.samples.columns.difference(batch_columns(data.samples), sort=False):
        groups = pd.Series(data.y).groupby(data.samples[name].to_numpy())
        classes, k = groups.nunique(), len(set(data.y))
        question = f"Do rows with the same '{name}' belong together, like one subject's?"
        # A class that is all one subject could not be both learned and tested.
        values = data.samples[name].groupby(data.y)
        can_serve = (values.nunique() + values.size() - values.count()).min() >= FEWEST_SUBJECTS
        if can_serve and (classes == 1).all() and 2 * k <= len(classes) <= len(data.y) / 2:
            return name, f"{question} If so, this result may be far too good."
        if (classes == k).all() and len(classes) * k == len(data.y):
            return name, f"{question} If so, the classes can be compared within each."
    return None


def _or_none(attempt: Callable[[], Any]) -> Any:
    with suppress(DataError):
        return attempt()
    return None


def _count_numbers(table: Table | None) -> int:
    return int(table.numeric.sum()) * len(table.index) if table else 0


def _describes(other: Upload, pair: Draft, results: Results) -> bool:
    """Whether one file of the pair describes the other, or is a table in its own right."""
    assert pair.table
    if _or_none(lambda: looks_like_sample_sheet(other)):
        return not _or_none(lambda: looks_like_sample_sheet(_load(Draft(pair.table), results)))
    main, own = (read(Draft(file), results) for file in (pair.table, other))
    if MINOR * _count_numbers(own.table) > _count_numbers(main.table):
        return False
    has_a_gap = main.data is None or own.data is None or main.table.layout.samples_in == "columns"  # type: ignore[union-attr]
    return has_a_gap and _or_none(lambda: _load(pair, results)) is not None


def _sorted(uploads: Sequence[Upload], results: Results) -> Draft:
    """A lone second file takes the other role if its names do not match, or it gives no label."""
    draft = Draft(*sort_files(uploads))
    if len(uploads) != 2:
        return draft
    table = _or_none(lambda: _load(draft, results))
    if table and (draft.variables or set(table.label_candidates) & set(table.sample_sheet)):
        return draft
    swapped = Draft(draft.table, draft.variables, draft.labels)
    return swapped if _or_none(lambda: _load(swapped, results)) else draft


def _arranged(held: Draft, uploads: Sequence[Upload], results: Results) -> Draft:
    if len(uploads) > 1:
        return _sorted(uploads, results)
    (new,), table = uploads, held.table
    for role, file in held.uploads.items():
        if file.name == new.name:
            return replace(held, **{role: new})  # type: ignore[arg-type]
    pair = table and _or_none(lambda: _sorted([table, new], results))
    if pair and _describes(pair.labels or pair.variables, pair, results):
        return replace(held, **pair.uploads)  # type: ignore[arg-type]
    return replace(held, table=new)


def with_sheet_of(study: Draft, found: Placement, results: Results) -> Placement:
    """Give a cohort without classes the study's sheet, if that has spare rows for all its samples.

    Rows that the study uses do not count: two cohorts may both number their samples from 1.
    """
    cohort, first = found.draft, read(study, results) if study.labels else None
    if cohort.labels or not (study.labels and first and first.table and first.data):
        return found
    joined = replace(cohort, labels=study.labels)
    alone = _or_none(lambda: _load(cohort, results))
    table = _or_none(lambda: _load(joined, results))
    if not alone or not table or first.data.label in alone.columns:
        return found
    if len(set(first.table.not_in_table) - set(table.not_in_table)) < len(alone.index):
        return found
    message = f"The cohort's classes are taken from your sample sheet, {study.labels.name}."
    return found._replace(draft=joined, messages=(*found.messages, message))


def place(held: Draft, uploads: Sequence[Upload], results: Results) -> Placement:
    """Add dropped files to those that are held. A corrected table keeps every choice."""
    draft = replace(_arranged(held, uploads, results), layout=held.layout, roles=held.roles)
    if held.table is None or draft.table == held.table:
        return Placement(draft, is_other_data=held.table is None)
    old = _or_none(lambda: _load(held, results))
    older = [role for role, file in draft.uploads.items() if file not in uploads]
    alone = replace(draft, **dict.fromkeys(older))  # type: ignore[arg-type]

    def is_correction(each: Draft) -> bool:
        if (table := _or_none(lambda: _load(each, results))) is None or old is None:
            return table is not None
        shared = set(table.headings.names) & set(old.headings.names)
        return 2 * len(shared) > len(old.headings.names)

    attempts = [draft, replace(draft, layout=()), alone, replace(alone, layout=())]
    corrected = next(filter(is_correction, dict.fromkeys(attempts)), None)
    if corrected is None and not _or_none(lambda: _load(Draft(draft.table), results)):
        corrected = draft  # it cannot be read at all, and the next file may mend that
    taken = corrected or attempts[-1]
    if corrected is None and older and _or_none(lambda: _load(attempts[1], results)):
        taken = attempts[1]  # other measurements of the same samples
    messages = [
        f"{file.name} does not fit the new table, and was set aside."
        for role, file in draft.uploads.items()
        if role not in taken.uploads and file != held.table
    ]
    if lost := [LAYOUT[name] for name, _ in draft.layout if not taken.layout]:
        messages.append(f"Your choice of {', '.join(lost)} does not suit the new table.")
    if corrected is None:
        found = read(taken, results)
        taken, messages = found.usable, [*messages, *found.idle]
    return Placement(taken, tuple(messages), corrected is None)
