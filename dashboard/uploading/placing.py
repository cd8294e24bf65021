"""The job that a dropped file most likely has. No Streamlit."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

import pandas as pd

from rpcore.analysis.results import Results
from rpcore.data.dataset import DataError
from rpcore.data.reading import Table, Upload, looks_like_sample_sheet, sort_files
from rpcore.reading.formats import is_cls
from uploading.files import Draft
from uploading.reading import loaded, read


class Placement(NamedTuple):
    draft: Draft
    messages: tuple[str, ...] = ()
    is_other_data: bool = False  # and not a correction of, or an addition to, what was there


def _are_alike(one: Table | None, other: Table | None) -> bool:
    """Whether two files have mostly the same columns, as two versions of one do."""
    ours, theirs = (set(each.columns if each else ()) for each in (one, other))
    return 2 * len(ours & theirs) > len(ours | theirs)


def _sorted(uploads: Sequence[Upload], results: Results) -> Draft:
    """A lone second file takes the other job if its names do not match, or it gives no label."""
    draft = Draft(*sort_files(uploads))
    if len(uploads) != 2:
        return draft
    table = loaded(draft, results)
    if table and (draft.variables or set(table.label_candidates) & set(table.sample_sheet)):
        return draft
    swapped = Draft(draft.table, draft.variables, draft.labels)
    return swapped if loaded(swapped, results) else draft


def _belong_together(pair: Draft, results: Results) -> bool:
    """Whether the lesser file describes the other. A sheet whose names do not match still does."""
    other = pair.labels or pair.variables
    if other and is_cls(other):
        return True
    main, own = (loaded(Draft(file), results) for file in (pair.table, other))
    if joined := loaded(pair, results):
        return bool(pair.variables or set(joined.label_candidates) & set(joined.sample_sheet))
    is_wanted = main and not main.label_candidates and not looks_like_sample_sheet(main)
    return bool(is_wanted and own and looks_like_sample_sheet(own))


def _arranged(held: Draft, new: Upload, results: Results) -> Draft:
    own = loaded(Draft(new), results)
    for job, file in held.uploads.items():
        if file.name == new.name or _are_alike(own, loaded(Draft(file), results)):
            return replace(held, **{job: new})  # type: ignore[arg-type]
    with suppress(DataError):
        if held.table and _belong_together(pair := _sorted([held.table, new], results), results):
            return replace(held, **pair.uploads)  # type: ignore[arg-type]
    return replace(held, table=new)


def place(held: Draft, uploads: Sequence[Upload], results: Results) -> Placement:
    """Add dropped files to those that are held. A corrected table keeps every choice."""
    draft = _sorted(uploads, results) if len(uploads) > 1 else _arranged(held, uploads[0], results)
    draft = replace(draft, layout=held.layout, roles=held.roles)
    if held.table is None or draft.table == held.table:
        return Placement(draft, is_other_data=held.table is None)
    old, new = (loaded(Draft(each.table), results) for each in (held, draft))
    # A file that cannot be read at all changes nothing else, since the next may mend that.
    is_same = not (old and new) or _are_alike(old, new) or held.table in draft.uploads.values()
    attempts = [draft, replace(draft, layout=())]
    if held.table not in draft.uploads.values():  # the earlier files may not suit the new table
        older: dict[str, Any] = {job: None for job, f in draft.uploads.items() if f not in uploads}
        attempts += [replace(each, **older) for each in attempts]
    tables = ((each, loaded(Draft(each.table, layout=each.layout), results)) for each in attempts)
    fitting = (each for each, table in tables if _are_alike(table, new) and loaded(each, results))
    taken, messages = next(fitting, draft), []
    if taken.layout != draft.layout:
        options = ", ".join(name.replace("_", " ") for name, _ in draft.layout)
        messages.append(f"Your choice of {options} does not suit the new table.")
    before, after = loaded(held, results), loaded(taken, results)
    if before and after and (names := taken.keywords.get("leave_out_samples")):
        now = _same_samples(names, before, after)
        taken = taken.choosing(leave_out_samples=list(now.values()))
        gone = [name for name in names if name not in now]
        messages += [f"Sample {n}, which you left out, is not in the new table." for n in gone]
    if not is_same:
        found = read(taken, results)
        taken, messages = found.usable, [*messages, *found.idle]
    return Placement(taken, tuple(messages), not is_same)


def _same_samples(names: Sequence[str], old: Table, new: Table) -> dict[str, str]:
    """Each sample's name in the new table. One with only a row's number is known by its values."""
    if new.names_from and not new[new.names_from].suggests("row_number"):
        return {name: name for name in names}
    shared = [name for name in old.columns if name in new and name != new.names_from][:50]
    before, after = (pd.DataFrame({n: t[n].text for n in shared}, t.index) for t in (old, new))
    alike = {n: after.index[(after == before.loc[n]).all(axis=1)] for n in names if n in old.index}
    return {name: name if name in rows else rows[0] for name, rows in alike.items() if len(rows)}


def with_sheet_of(study: Draft, found: Placement, results: Results) -> Placement:
    """Give a cohort without classes the study's sheet, if that has spare rows for all its samples.

    Rows that the study uses do not count: two cohorts may both number their samples from 1.
    """
    cohort, first = found.draft, read(study, results) if study.labels else None
    if cohort.labels or not (study.labels and first and first.table and first.data):
        return found
    joined = replace(cohort, labels=study.labels)
    alone, table = loaded(cohort, results), loaded(joined, results)
    spare = set(first.table.not_in_table) - set(table.not_in_table) if table else ()
    if not alone or first.data.label in alone or len(spare) < len(alone):
        return found
    message = f"The cohort's classes are taken from your sample sheet, {study.labels.name}."
    return found._replace(draft=joined, messages=(*found.messages, message))
