"""The sidebar's part in an upload: the files, the label, and reading them in the background."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

import streamlit as st

import session
from parts import complain
from rpcore.data.origin import Origin
from rpcore.data.reading import Table, load_table, make_dataset
from rpcore.evaluation.problem import Problem
from session import Draft
from waiting import job_for

OWN = "own"
MOST_LISTED = 2500  # a longer list freezes the browser; other names can be typed


def _take_file() -> None:
    state, file = session.state(), session.uploaded("file")
    state.awaits_upload = file is not None
    session.revise(Draft(file) if file else state.accepted and state.accepted[0])


def editing(change: Callable[[str, Any], Draft], name: str) -> dict[str, Any]:
    """The keywords that make a control change one option of the draft."""
    state = session.state()
    edition = state.edition
    key = f"{name} {edition}"

    def apply() -> None:
        if state.edition == edition:  # else a new file came with the same click
            session.revise(change(name, session.control(key)))

    return {"key": key, "on_change": apply}


def draft_in_view() -> Draft | None:
    """The upload, unless the user has since turned to other data."""
    state = session.state()
    return state.draft if state.awaits_upload or session.control("data") == OWN else None


def column_options(table: Table, first: Iterable[str] = ()) -> list[str]:
    columns = table.frame.columns
    return list(dict.fromkeys([*first, *columns[:MOST_LISTED], *columns[-20:]]))


def _pose(draft: Draft, table: Table, seed: int) -> Problem:
    dataset = make_dataset(table, **dict(draft.roles))
    files = {"path": draft.file.name, "labels_from": draft.labels and draft.labels.name}
    roles = dict(draft.roles) | {"label": dataset.label}
    return Problem.pose(
        Origin.of("read_table", **files, **dict(draft.layout), **roles), seed, dataset
    )


def _read(draft: Draft, seed: int) -> Problem | None:
    state = session.state()
    job = job_for(
        "Reading the file",
        replace(draft, roles=()),
        lambda _: load_table(draft.file, labels_from=draft.labels, **dict(draft.layout)),
        button="Read the file",
    )
    if job and job.has_result:
        state.table = table = job.value
        job = job_for(
            "Checking the columns", (draft, seed), lambda _: _pose(draft, table, seed), patience=4
        )
    state.trouble = job.error if job else None
    return job.value if job and job.has_result else None


def _label_control(draft: Draft, table: Table, problem: Problem | None) -> None:
    label = problem.dataset.label if problem else dict(draft.roles).get("label")
    options = column_options(table, [*filter(None, [label]), *table.label_candidates])
    index = options.index(label) if label else None
    st.selectbox(
        "Label (the classes to predict)",
        options,
        index,
        accept_new_options=True,
        **editing(draft.with_role, "label"),
    )


def draw(seed: int, label_slot: Any) -> Problem | None:
    """The upload that can be used: the latest or, if that is unreadable, the one before it."""
    state = session.state()
    state.table = state.trouble = None
    formats = "CSV, text, Excel, Parquet, ARFF or GCT. It stays on this computer."
    st.file_uploader("Your own file", key="file", on_change=_take_file, help=formats)
    if (draft := state.draft) is None:
        return None
    with label_slot:
        problem = _read(draft, seed)
        if state.table and draft_in_view():
            _label_control(draft, state.table, problem)
    if problem:
        state.accepted = draft, problem
    elif state.accepted and state.accepted[0].file != draft.file:
        return state.accepted[1]
    return problem


def draw_trouble(offer_link: bool) -> None:
    state = session.state()
    if (draft := draft_in_view()) and state.trouble:
        meanwhile = (
            f" The results are still those of {state.problem.dataset.name}."
            if state.problem
            else ""
        )
        complain(f"{draft.file.name} cannot be used yet. {state.trouble}{meanwhile}")
        if offer_link:
            st.page_link(
                "views/data.py",
                label="Correct how the file is read",
                icon=":material/arrow_forward:",
            )
