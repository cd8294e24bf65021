"""The Data page's controls for an upload: what was detected, and a way to override each guess."""

from dataclasses import replace
from typing import Any

import streamlit as st

import session
from parts import literal, note
from rpcore.data.dataset import Dataset
from rpcore.data.reading import Table, class_names, preview
from session import Draft
from upload import column_options, editing

SEPARATORS = {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Bar", " ": "Spaces"}
DECIMALS = {".": "Point (1.5)", ",": "Comma (1,5)"}
ORIENTATIONS = {"rows": "Rows", "columns": "Columns"}


def _pick(label: str, options: dict[Any, str], value: Any, **keywords: Any) -> None:
    index = list(options).index(value) if value in options else None
    st.selectbox(label, options, index, lambda option: options.get(option, option), **keywords)


def layout_controls(draft: Draft, table: Table | None) -> None:
    layout: dict[str, Any] = (vars(table.layout) if table else {"kind": "text"}) | dict(
        draft.layout
    )

    def pick(label: str, name: str, options: dict[Any, str]) -> None:
        _pick(
            label,
            options,
            layout.get(name),
            placeholder="Detect",
            **editing(draft.with_layout, name),
        )

    with st.container(horizontal=True):
        if len(layout.get("sheets", ())) > 1 or "sheet" in dict(draft.layout):
            sheets = layout.get("sheets") or [layout["sheet"]]
            pick("Sheet", "sheet", {None: "Detect", **{name: name for name in sheets}})
        if layout["kind"] == "text":
            pick("Separator", "separator", SEPARATORS)
        pick("Decimal mark", "decimal", DECIMALS)
        if layout["kind"] in ("text", "workbook"):
            header = editing(draft.with_layout, "header_row")
            st.number_input(
                "Header line (0: none)",
                0,
                None,
                layout.get("header_row"),
                placeholder="Detect",
                **header,
            )
        pick("Samples are in", "samples_in", ORIENTATIONS)
    if table:
        st.dataframe(preview(table, rows=5))
        note(
            f"A corner of {len(table.frame):,} rows and {table.frame.shape[1]:,} columns, as read."
        )


def labels_file_control(draft: Draft) -> None:
    def take(key: str) -> None:
        session.revise(replace(draft, labels=session.uploaded(key), roles=()))

    key = f"labels {session.state().edition}"
    if draft.labels is None:
        label = "Labels in a second file? Add the sample sheet or CLS file"
        st.file_uploader(label, key=key, on_change=take, args=(key,))
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(literal(f"The labels come from {draft.labels.name}."), width="content")
        st.button("Remove that file", on_click=take, args=(key,))


def role_controls(draft: Draft, table: Table, dataset: Dataset | None) -> None:
    roles = dict(draft.roles)
    label = dataset.label if dataset else roles.get("label")
    left, right = st.columns(2)
    if dataset:  # a choice that fails must not lose the label, nor the classes, that were detected
        draft = replace(draft, roles=tuple((roles | {"label": label}).items()))
        roles.setdefault("classes", sorted(set(dataset.y.tolist())))

    def several(title: str, name: str, options: list[str], placeholder: str) -> None:
        chosen = list(roles.get(name, ()))
        options = list(dict.fromkeys([*options, *chosen]))
        keywords = {"accept_new_options": name == "leave_out", **editing(draft.with_role, name)}
        st.multiselect(
            title, options, chosen, placeholder=placeholder, select_all=False, **keywords
        )

    with left:
        several(
            "Classes to compare",
            "classes",
            class_names(table, label)[:200] if label and label in table.frame else [],
            "All",
        )
        columns = column_options(table, table.subject_candidates)
        detected = (
            f"Detect ({dataset.subject or 'none found'})"
            if dataset and "group" not in roles
            else "Detect"
        )
        subjects = {"": detected, False: "None: every row is its own subject"} | {
            c: c for c in columns
        }
        keywords = editing(
            lambda name, value: draft.with_role(name, None if value == "" else value), "group"
        )
        _pick(
            "Subject column (rows that belong together)",
            subjects,
            roles.get("group", ""),
            **keywords,
        )
        gaps = editing(draft.with_role, "gap_labels_as_class")
        st.checkbox(
            "A label such as NA or None is a class", roles.get("gap_labels_as_class", False), **gaps
        )
    with right:
        several("Variables to leave out", "leave_out", column_options(table), "None")
        left_out = [
            c for c in (dataset.left_out if dataset else ()) if c not in roles.get("leave_out", ())
        ]
        several("Columns to put back", "keep", left_out[:1000], "None")
        indicators = editing(draft.with_role, "text_as_indicators")
        st.checkbox(
            "Turn text columns into 0/1 variables",
            roles.get("text_as_indicators", False),
            **indicators,
        )
