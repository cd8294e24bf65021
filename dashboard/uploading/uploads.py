"""Drop zones, the list of a browser's files, and reading them in the background.

A `slot` is a field of `Files`. Models and projects go to their own, wherever they are dropped.
"""

import os
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import streamlit as st

from drawing.parts import answer, complain, literal
from rpcore.analysis import Analysis
from rpcore.cli.dashboard import PROJECT_VARIABLE
from rpcore.data.dataset import DataError, Question
from rpcore.data.example_study import example_study
from rpcore.data.reading import Upload
from rpcore.storage.archive import kind_of
from settings.sources import Source
from state import address, memory, session
from state.waiting import failure, is_stopped, private, result_in
from uploading import placing, reading
from uploading.files import Draft, Files
from uploading.questions import ask
from uploading.reading import Reading

SORTING, READING, OPENING = "Looking at the files", "Reading the file", "Opening the project"
LEAVING_OUT, UNDO, UNDO_LAST = "Leaving out", ":material/undo:", "Undo the last change"
MOST_UNUSED = 5
DETECT = "\0"  # no option of a file is called this
TRIMMING = "trimming"  # a slot
UNUSED = "unused", ""
JOBS = {
    ("study", "table"): "Table",
    ("study", "labels"): "Sample sheet",
    ("study", "variables"): "Variable names",
    ("new_samples", "table"): "New samples",
    ("cohort", "table"): "Cohort",
    ("cohort", "labels"): "Cohort's sample sheet",
    UNUSED: "Not used",
}


def _store(files: Files, removed: Upload | None = None) -> None:
    """Every change of the files comes here, so that none is lost unseen, and each can be undone."""
    store = session.store()
    old, in_use = store.files, replace(files, unused=()).uploads
    spare = old.uploads - files.uploads - {removed, old.project, old.model}
    names = {file.name for file in in_use}  # an earlier version of one of these is not kept
    gone = [file.name for file in spare if file.name not in names]
    store.messages += [f"{name} is no longer used. Undo brings it back." for name in gone]
    unused = [file for file in dict.fromkeys([*files.unused, *spare]) if file.name not in names]
    before = replace(old, before=None), dict(store.choices)
    store.files = replace(files, unused=tuple(unused[-MOST_UNUSED:]), before=before)


def change(**fields: Any) -> None:
    _store(replace(session.store().files, **fields))


def choose(slot: str, keywords: dict[str, Any]) -> None:
    change(**{slot: draft_in(slot).choosing(**keywords)})


def undo() -> None:
    store = session.store()
    if store.files.before:
        files, choices = store.files.before
        store.files, store.choices, store.messages = files, dict(choices), []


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
        store.files = Files(**fields)
    else:
        _store(Files(model=store.files.model, unused=store.files.unused, **fields))
    store.choices, store.messages, store.is_new = {}, [*store.messages, *messages], False
    address.write(controls)


def _take(key: str, slot: str) -> None:
    store, tables = session.store(), []
    if dropped := session.take_uploads(key):
        store.messages = []
    for upload in dropped:
        kind = kind_of(upload.data)
        if upload.name.lower().endswith(".gmt"):
            store.messages.append("Drop gene sets on the Variables page.")
        elif kind is None:
            tables.append(upload)
        elif kind == "project":
            _take_other_data(project=upload)
        else:
            change(model=upload)
            store.messages.append(f"{upload.name} is a saved model, for Predict and Validate.")
    if tables and slot == "model":  # these are no model files, so they are tables for the page
        slot = "cohort" if session.tab().page == "validate" else "new_samples"
    if tables and slot == "new_samples":  # these need no sheet, so the latest file is the one
        change(new_samples=Draft(tables[-1]), unused=(*store.files.unused, *tables[:-1]))
    elif tables:
        store.dropped = slot, tuple(tables)
        if slot == "study" and not address.is_own():
            address.write(_on_the_defaults())


def drop_zone(label: str, slot: str) -> None:
    """It is emptied at once, since `list_files` shows what is held, also after a reload."""
    key = f"drop {label} {session.tab().n_drops}"
    st.file_uploader(label, accept_multiple_files=True, key=key, on_change=_take, args=(key, slot))


def place_dropped() -> bool:
    """Give each dropped file its role. False until that is done."""
    store = session.store()
    if store.dropped is None:
        return True
    slot, uploads = store.dropped
    held, results = getattr(store.files, slot), store.results
    study = store.files.study if slot == "cohort" else Draft()

    opened = _project(store.files.project) if slot == "study" and store.files.project else None

    def place(_: object) -> placing.Placement:
        return placing.with_sheet_of(study, placing.place(held, uploads, results), results)

    found = private(SORTING, place, held, uploads, study, quiet=True)
    if found is None and not (trouble := failure(SORTING)) and not is_stopped(SORTING):
        return False
    session.tab().release(SORTING)
    store.dropped = None
    if found is None:
        store.messages.append(f"The files were not taken. {trouble or 'You cancelled.'}")
    elif opened and opened.project and (same := _as_saved(found.draft, opened.project)):
        change(study=same, project=None, trimming=Draft(), defaults=opened.project.choices)
    elif slot == "study" and (found.is_other_data or store.files.project):
        store.dropped = slot, uploads  # a click may end this run before the files are stored
        _take_other_data(found.messages, study=found.draft)
    else:
        change(**{slot: found.draft})
        store.messages += found.messages
    return True


def _as_saved(draft: Draft, saved: Analysis) -> Draft | None:
    """The draft with a project's choices, if its table is the project's original file."""
    call, trimming = saved.data.call, session.store().files.trimming.keywords
    if not (call and draft.table) or draft.table.name.removesuffix(".gz") != saved.data.name:
        return None
    files = "path", "labels_from", "variables_from"
    keywords = {name: value for name, value in call.keywords.items() if name not in files}
    trimming = {name: [*keywords.get(name, ()), *names] for name, names in trimming.items()}
    return draft.choosing(**keywords | trimming)


def _give_job(file: Upload, job: tuple[str, str] | None) -> None:
    """None removes the file."""
    store = session.store()
    files, store.messages = store.files, []
    changes: dict[str, Any] = {s: None for s in ("project", "model") if getattr(files, s) == file}
    for slot in "study", "new_samples", "cohort":
        draft = getattr(files, slot)
        jobs: dict[str, Any] = {own: None for own, each in draft.uploads.items() if each == file}
        draft = replace(draft, **jobs | ({job[1]: file} if job and job[0] == slot else {}))
        is_gone = "table" in jobs or (job == (slot, "table"))
        changes[slot] = replace(draft, layout=(), roles=()) if is_gone else draft
    unused = [each for each in files.unused if each != file] + [file] * (job == UNUSED)
    if changes["study"].table != files.study.table or "project" in changes:
        store.accepted = None
        if job is None:
            store.forget_results()
    if not changes["study"].table and not job and changes["study"].labels:
        changes["study"] = Draft(changes["study"].labels)  # it waits for the next table
    _store(replace(files, **changes, unused=tuple(unused)), removed=file)


def _remove_button(file: Upload, key: str) -> None:
    hint = f"Remove {literal(file.name)}"
    st.button("×", f"remove {key}", hint, _give_job, (file, None), type="tertiary")


def list_files(slot: str) -> None:
    """In brief, for the sidebar."""
    held = getattr(session.store().files, slot)
    files = held.uploads if isinstance(held, Draft) else {"": held} if held else {}
    for job, file in files.items():
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", wrap=False):
            kind = JOBS.get((slot, job), slot.capitalize())
            st.markdown(f":small[:gray[{kind}:] {literal(file.name)}]", width="stretch")
            _remove_button(file, f"{slot} {job}")


def draw_jobs() -> None:
    """Every file with its job, which the user can change, and the way back."""
    files, jobs, title = session.store().files, list(JOBS), JOBS.__getitem__
    held = [(job, getattr(getattr(files, job[0]), job[1])) for job in jobs[:-1]]
    held = [(job, file) for job, file in held if file] + [(UNUSED, file) for file in files.unused]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        for i, (job, file) in enumerate(held):
            bound = session.bind(f"job {i}", job, partial(_give_job, file), file.name)
            st.selectbox(literal(file.name), jobs, jobs.index(job), title, width=220, **bound)
            if job[0] != "study":  # the sidebar has the others
                _remove_button(file, str(i))
        undo_button("undo files")


def undo_button(key: str) -> None:
    if session.store().files.before:
        st.button("Undo", key, "Undo the last change of a file or a role", undo, icon=UNDO)


def draft_in(slot: str) -> Draft:
    """The example study's slots hold its own files until the user brings others."""
    held = getattr(session.store().files, slot)
    is_shown = slot != "study" and address.read("data") == [address.STUDY]
    if held.table or not (slot == "example" or (is_shown and not session.store().files.model)):
        return held
    files = example_study()
    return Draft(*files[:3]) if slot == "example" else Draft(getattr(files, slot))


def editing(slot: str, name: str, value: Any, options: object = None) -> dict[str, Any]:
    """The keywords that make a widget show, and change, one option of a draft."""

    def apply(new: Any) -> None:
        choose(slot, {name: None if new == DETECT else new})

    return session.bind(f"{slot} {name}", value, apply, options)


def _trouble(name: str, trouble: DataError | str, slot: str = "study") -> None:
    store = session.store()
    if isinstance(trouble, Question):
        ask(trouble, partial(choose, slot))
    else:
        complain(f"{name} cannot be used yet. {trouble}")
    if address.is_own() and (earlier := store.accepted) and earlier.files != store.files:
        file, now = (each.project or each.study.table for each in (earlier.files, store.files))
        label = f"Go back to {literal(file.name)}" if file and file != now else UNDO_LAST
        st.button(label, on_click=store.go_back, icon=UNDO)


def _project(file: Upload) -> Source | None:
    store = session.store()

    def open_it(_: object) -> Analysis:
        return Analysis.from_bytes(file.data, results=store.results)

    def trim(_: object) -> Analysis:
        """As an analysis, so that data which the saved choices do not fit are refused here."""
        assert saved
        test = saved.test and reading.trimmed(saved.test, dict(roles).get("leave_out", ()))
        data = reading.trimmed(saved.data, **dict(roles))
        return Analysis(data, **vars(saved.choices), test=test)

    roles, key = store.files.trimming.roles, (file, id(store.results))
    saved = used = private(OPENING, open_it, key, quiet=True, patience=4)
    if saved and roles:
        used = private(LEAVING_OUT, trim, key, roles, quiet=True, patience=4)
    if trouble := failure(OPENING) or failure(LEAVING_OUT):
        _trouble(file.name, trouble)
    return Source((file, roles), used.data, store, used.choices, used.test, saved) if used else None


def read_draft(slot: str) -> Reading | None:
    draft, store = draft_in(slot), memory.SHARED if slot == "example" else session.store()

    name = READING if slot in ("study", "example") else f"{READING} of samples"
    return result_in(store, name, lambda _: reading.read(draft, store.results), draft, patience=4)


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
        if read.is_sheet and not read.data and not store.accepted:
            answer(f"{file.name} looks like a sample sheet.")
            drop_zone("Now add the table of measurements", slot)
        elif read.trouble:
            _trouble(file.name, read.trouble, slot)
        home = memory.SHARED if slot == "example" else store
        found = Source(read.usable, read.data, home, home.files.defaults) if read.data else None
    if found and slot == "study":
        store.accepted = memory.Accepted(store.files, store.choices)
    return found


def draw_messages() -> None:
    store = session.store()
    if store.messages:
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.info(literal(" ".join(dict.fromkeys(store.messages))))
            undo_button("undo message")
            st.button("OK", on_click=store.messages.clear)


def open_given_project() -> None:
    """That of `rpcore dashboard PROJECT`, for a browser that comes for the first time."""
    store = session.store()
    if (path := os.environ.get(PROJECT_VARIABLE)) and store.is_new:
        store.files = Files(project=Upload(Path(path).name, Path(path).read_bytes()))
    store.is_new = False
