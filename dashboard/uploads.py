"""Drop zones, the list of a browser's files, and reading them in the background.

A `slot` is a field of `Files`. Models and projects go to their own, wherever they are dropped.
"""

import os
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import streamlit as st

import address
import memory
import reading
import session
from files import Draft, Files
from parts import answer, complain, literal, note
from reading import Reading
from rpcore.analysis import Analysis
from rpcore.analysis.results import Results
from rpcore.cli.dashboard import PROJECT_VARIABLE
from rpcore.data.example_study import example_study
from rpcore.data.reading import Upload
from rpcore.storage.archive import kind_of
from sources import Source
from waiting import failure, is_stopped, private, result_in

SORTING, READING, OPENING = "Looking at the files", "Reading the file", "Opening the project"
LEAVING_OUT = "Leaving out"
TRIMMING = "trimming"  # a slot
KINDS = {"table": "Table", "labels": "Sample sheet", "variables": "Annotations"}


def change(**fields: Any) -> None:
    store = session.store()
    store.files = replace(store.files, **fields)


def _on_the_defaults() -> dict[str, object]:
    """The controls with which an upload opens, so that it gets the command line's numbers."""
    cleared = dict.fromkeys(("seed", *address.MODEL, *address.SIMULATION))
    return {**cleared, **address.forget_the_data(), "data": address.OWN}


def _take_other_data(messages: Iterable[str] = (), **fields: Any) -> None:
    """A click can end this run at any call to Streamlit, so the files are stored in between."""
    tab, store = session.tab(), session.store()
    is_set_for_it = address.is_own() and not store.accepted and "project" not in fields
    controls = {} if is_set_for_it else _on_the_defaults()
    store.dropped = None
    if number := memory.number_of_its_own(tab):  # the other tab keeps its study
        store, controls["file"] = memory.private_store(tab, number), number
    store.files = Files(model=store.files.model, **fields)
    store.choices, store.messages, store.is_new = {}, list(messages), False
    address.write(controls)


def _take(key: str, slot: str, role: str | None) -> None:
    store, tables = session.store(), []
    if dropped := session.take_uploads(key):
        store.messages = []
    for upload in dropped:
        kind = kind_of(upload.data)
        if kind is None:
            tables.append(upload)
            continue
        if kind == "project":
            _take_other_data(project=upload)
            continue
        change(model=upload)
        if session.tab().page not in ("predict", "validate"):
            store.messages.append(
                f"{upload.name} is a saved model. Predict and Validate now use it."
            )
    if tables and slot == "model":
        slot = "cohort" if session.tab().page == "validate" else "new_samples"
        store.messages.append(f"{tables[0].name} is no model file, so it is read as a table.")
    if tables and role:
        change(**{slot: replace(draft_in(slot), **{role: tables[0]})})  # type: ignore[arg-type]
    elif tables:
        store.dropped = slot, tuple(tables)
        if slot == "study" and not address.is_own():
            address.write(_on_the_defaults())


def drop_zone(label: str, slot: str, role: str | None = None) -> None:
    """It is emptied at once, since `list_files` shows what is held, also after a reload."""
    key = f"drop {label} {session.tab().n_drops}"
    arguments: dict[str, Any] = {"key": key, "on_change": _take, "args": (key, slot, role)}
    st.file_uploader(label, accept_multiple_files=True, **arguments)


def place_dropped() -> bool:
    """Give each dropped file its role. False until that is done."""
    store = session.store()
    if store.dropped is None:
        return True
    slot, uploads = store.dropped
    held, results = getattr(store.files, slot), store.results
    study = store.files.study if slot == "cohort" else Draft()

    def place(_: object) -> reading.Placement:
        return reading.with_sheet_of(study, reading.place(held, uploads, results), results)

    found = private(SORTING, place, held, uploads, study, quiet=True)
    if found is None and not (trouble := failure(SORTING)) and not is_stopped(SORTING):
        return False
    session.tab().release(SORTING)
    if found is None:
        store.dropped = None
        store.messages.append(f"The files were not taken. {trouble or 'You cancelled.'}")
    elif slot == "study" and (found.is_other_data or store.files.project):
        _take_other_data(found.messages, study=found.draft)
    else:
        store.files, store.dropped = replace(store.files, **{slot: found.draft}), None  # type: ignore[arg-type]
        store.messages += found.messages
    return True


def _remove(slot: str, role: str | None) -> None:
    store = session.store()
    held = getattr(store.files, slot)
    if role is None:
        change(**{slot: None})
    elif role == "table":  # a sheet stays, and waits for the next table
        change(**{slot: Draft(held.labels)})
    else:
        change(**{slot: replace(held, **{role: None}).with_layout("cls_order", None)})
    store.messages = []
    if slot in ("study", "project"):
        store.accepted = None
        if role in (None, "table"):
            store.choices = {}
            store.forget_results()


def list_files(slot: str) -> None:
    held = getattr(session.store().files, slot)
    files = held.uploads if isinstance(held, Draft) else {None: held} if held else {}
    for role, file in files.items():
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", wrap=False):
            kind = KINDS.get(role or "", slot.capitalize())
            st.markdown(f":small[:gray[{kind}:] {literal(file.name)}]", width="stretch")
            st.button(
                "×",
                f"remove {slot} {role}",
                f"Remove {literal(file.name)}",
                _remove,
                (slot, role),
                type="tertiary",
            )


def draft_in(slot: str) -> Draft:
    """The example study's slots hold its own files until the user brings others."""
    held = getattr(session.store().files, slot)
    if held.table or not (slot == "example" or address.read("data") == [address.STUDY]):
        return held
    if slot == "study" or (slot != "example" and session.store().files.model):
        return held
    files = example_study()
    return Draft(*files[:3]) if slot == "example" else Draft(getattr(files, slot))


def editing(
    slot: str, name: str, edit: Callable[[Draft, Any], Draft], value: Any, options: object = None
) -> dict[str, Any]:
    """The keywords that make a widget show, and change, one option of a draft."""

    def apply(new: Any) -> None:
        change(**{slot: edit(draft_in(slot), new)})

    return session.bind(f"{slot} {name}", value, apply, options)


def _trouble(name: str, message: str) -> None:
    store = session.store()
    complain(f"{name} cannot be used yet. {message}")
    if address.is_own() and (earlier := store.accepted) and earlier.files != store.files:
        file = earlier.files.project or earlier.files.study.table
        assert file
        is_same = file == (store.files.project or store.files.study.table)
        label = "Undo the last change" if is_same else f"Go back to {literal(file.name)}"
        st.button(label, on_click=store.go_back, icon=":material/undo:")


def _project(file: Upload) -> Source | None:
    store = session.store()
    results = store.results

    def work(_: object) -> Analysis:
        return Analysis.from_bytes(file.data, results=results)

    def trim(_: object) -> Analysis:
        """As an analysis, so that data which the saved choices do not fit are refused here."""
        assert saved
        test = saved.test and reading.trimmed(saved.test, dict(roles).get("leave_out", ()))
        return Analysis(
            reading.trimmed(saved.data, **dict(roles)), **vars(saved.choices), test=test
        )

    roles, key = store.files.trimming.roles, (file, id(results))
    saved = used = private(OPENING, work, key, quiet=True, patience=4)
    if saved and roles:
        used = private(LEAVING_OUT, trim, key, roles, quiet=True, patience=4)
    if trouble := failure(OPENING) or failure(LEAVING_OUT):
        _trouble(file.name, trouble)
    return Source((file, roles), used.data, store, used.choices, used.test, saved) if used else None


def read_draft(slot: str) -> Reading | None:
    draft, store = draft_in(slot), memory.SHARED if slot == "example" else session.store()
    results: Results = store.results
    name = READING if slot in ("study", "example") else f"{READING} of samples"
    return result_in(store, name, lambda _: reading.read(draft, results), draft, patience=4)


def source(slot: str) -> Source | None:
    """The study or the example, once it can be used. The tab keeps its `reading` either way."""
    tab, store = session.tab(), session.store()
    if slot == "study" and store.files.project:
        found = _project(store.files.project)
    elif (file := draft_in(slot).table) is None or (read := read_draft(slot)) is None:
        return None
    else:
        tab.reading = read
        if read.idle:
            st.warning(literal(" ".join(read.idle)))
            st.button("Forget those choices", on_click=change, kwargs={slot: read.usable})
        if read.is_sheet and not store.accepted:
            answer(f"{file.name} looks like a sample sheet.")
            drop_zone("Now add the table of measurements", slot)
            note("If this is the table itself, turn its text into variables on the Data page.")
        elif read.trouble:
            _trouble(file.name, read.trouble)
        home = memory.SHARED if slot == "example" else store
        found = Source(read.usable, read.data, home) if read.data else None
    if found and slot == "study":
        store.accepted = memory.Accepted(store.files, store.choices)
    return found


def draw_messages() -> None:
    store = session.store()
    if store.messages:
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.info(literal(" ".join(dict.fromkeys(store.messages))))
            st.button("OK", on_click=store.messages.clear)


def open_given_project() -> None:
    """That of `rpcore dashboard PROJECT`, for a browser that comes for the first time."""
    store = session.store()
    if (path := os.environ.get(PROJECT_VARIABLE)) and store.is_new:
        store.files = Files(project=Upload(Path(path).name, Path(path).read_bytes()))
    store.is_new = False
