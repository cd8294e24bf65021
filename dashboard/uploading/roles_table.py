"""One table of a file's columns: each one's role, the reason, and a glimpse of its values."""

from collections import defaultdict
from typing import Any

import pandas as pd
import streamlit as st

from drawing.parts import note
from rpcore.data.reading import Roles, Table
from rpcore.data.roles import ROLES, VARIABLE_ROLES, Column
from rpcore.data.words import listing
from state import session
from uploading.files import Draft
from uploading.reading import Reading
from uploading.uploads import change, draft_in

MOST_ALIKE, MOST_VARIABLES = 8, 60  # more columns than these with one role and reason share a row
MOST_LISTED, MOST_SHOWN, ROW_HEIGHT = 2500, 16, 35
MEANING = "Numbers, categories and ordered answers are variables. A subject's rows stay together."


def blocks(roles: Roles) -> list[list[str]]:
    """The columns in their order, the variables last. Many that are alike stand together."""
    alike = defaultdict(list)
    for name in roles:
        alike[roles.column(name)[:2]].append(name)
    found = []
    for (role, _), names in alike.items():
        is_long = len(names) > (MOST_VARIABLES if role in VARIABLE_ROLES else MOST_ALIKE)
        found += [names] if is_long else [[name] for name in names]
    place = {name: j for j, name in enumerate(roles)}
    return sorted(found, key=lambda n: (roles.column(n[0]).role in VARIABLE_ROLES, place[n[0]]))


def _glimpse(table: Table | None, name: str, column: Column) -> str:
    if column.categories:
        between = " < " if column.role == "ordered" else ", "
        more = f" and {len(column.categories) - 6} more" * (len(column.categories) > 6)
        return between.join(column.categories[:6]) + more
    cells = table[name].cells[:200].column(0) if table else []
    return ", ".join(list(dict.fromkeys(filter(None, cells)))[:5])


def overview(roles: Roles, table: Table | None, rows: list[list[str]]) -> pd.DataFrame:
    lines = []
    for first, *others in rows:
        column = roles.column(first)
        title = f"{first} … {others[-1]} ({len(others) + 1:,} columns)" if others else first
        gaps = ", ".join(f"{code:g}" for code in column.gaps)
        lines.append([title, column.role, column.reason, _glimpse(table, first, column), gaps])
    return pd.DataFrame(lines, columns=["column", "role", "why", "values", "codes for a gap"])


def with_role(draft: Draft, roles: Roles, names: list[str], role: str) -> Draft:
    if role in ("label", "subject"):
        others = {n: r for n, r in draft.keywords.get("roles", {}).items() if n != names[0]}
        draft = draft.choosing(roles=None).choosing(roles=others)
        return draft.choosing(**{"label" if role == "label" else "group": names[0]})
    if set(names) & set(roles.subject):
        draft = draft.choosing(group=None)
    return draft.choosing(roles=dict.fromkeys(set(names) - {roles.label}, role))


def _edited(slot: str, key: str, roles: Roles, rows: list[list[str]]) -> None:
    draft = draft_in(slot)
    for position, cells in session.widget(key)["edited_rows"].items():
        names = rows[int(position)]
        if cells.get("role"):
            draft = with_role(draft, roles, names, cells["role"])
        if "codes for a gap" in cells:
            words = str(cells["codes for a gap"] or "").replace("−", "-").replace(",", " ").split()
            codes = pd.to_numeric(pd.Series(words), errors="coerce").dropna().tolist()
            draft = draft.choosing(gaps=dict.fromkeys(names, codes))
    session.tab().n_drops += 1  # a new key, so that the table shows what came of the edit
    change(**{slot: draft})


def draw(slot: str, found: Reading | None, roles: Roles) -> None:
    """Without a reading, as in a project, the roles are only shown."""
    rows, table = blocks(roles), found.table if found else None
    frame, key = overview(roles, table, rows), f"roles {slot} {session.tab().n_drops}"
    role = st.column_config.SelectboxColumn(options=ROLES, required=True, help=MEANING)
    columns = {"role": role, "values": st.column_config.TextColumn(width="medium")}

    look: dict[str, Any] = {"hide_index": True, "row_height": ROW_HEIGHT, "column_config": columns}
    look["height"] = ROW_HEIGHT * (min(len(rows), MOST_SHOWN) + 1) + 3
    look["disabled"] = ["column", "why", "values"] if found else True
    st.data_editor(frame, key=key, on_change=_edited, args=(slot, key, roles, rows), **look)
    note("Click a role twice to change it." * bool(found), MEANING)


def draw_picker(slot: str, table: Table, roles: Roles | None) -> None:
    """For a column inside a block, and for a table that gives no data yet."""
    names = table.columns

    def give() -> None:
        chosen, role = session.widget("column to change"), session.widget("its role")
        if unknown := [name for name in chosen if name not in table]:
            session.store().messages.append(f"There is no column {listing(unknown)}.")
        elif chosen:
            known = roles or Roles({"": Column("label")})
            change(**{slot: with_role(draft_in(slot), known, chosen, role)})

    form = st.form("role of columns", clear_on_submit=True, border=False)
    with form.container(horizontal=True, vertical_alignment="bottom"):
        options: dict = {"accept_new_options": len(names) > MOST_LISTED, "select_all": False}
        st.multiselect("Give these columns", names[:MOST_LISTED], key="column to change", **options)
        st.selectbox("The role", ROLES, len(ROLES) - 1, key="its role", width=180)
        st.form_submit_button("Change", on_click=give)
