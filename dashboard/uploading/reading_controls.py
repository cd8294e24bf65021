"""How a file was read, with a way to overrule each guess."""

from functools import partial
from typing import Any

import streamlit as st

from drawing.parts import literal, note, say
from rpcore.data.classes import doubt_about_positive
from rpcore.data.reading import Question, Table, class_names, preview
from rpcore.reading.names import suggests, words_of
from state import address, current, session
from uploading.questions import ask
from uploading.reading import Reading
from uploading.uploads import DETECT, change, choose, draft_in, editing

MOST_OFFERED = 4
MOST_LISTED = 2500  # a longer list freezes the browser; other names can be typed
SEPARATORS = {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Bar", " ": "Spaces"}
ORIENTATIONS = {"rows": "Rows", "columns": "Columns", "long": "Long: a row for each value"}
CLS_ORDERS = {"appearance": "Appearance (GSEA)", "codes": "Codes (GenePattern)"}


def _named(names: Any) -> dict[Any, str]:
    return {name: str(name) for name in names}


def _columns(table: Table, *first: Any) -> list[str]:
    names = [*first, *table.columns[:MOST_LISTED], *table.columns[-20:], *table.sample_sheet]
    return list(dict.fromkeys(filter(None, names)))


def _label(found: Reading) -> str | None:
    assert found.table
    return found.usable.keywords.get("label") or next(iter(found.table.label_candidates), None)


def pick(slot: str, name: str, label: str, titles: dict, detected: Any = None) -> None:
    """One option of the layout, or one role. Its first choice leaves it to the reader."""
    draft = draft_in(slot)
    chosen = dict((*draft.layout, *draft.roles)).get(name, DETECT)
    is_known = chosen == DETECT and detected is not None
    first = f"{titles.get(detected, detected)} (detected)" if is_known else "Detect"
    titles = {DETECT: first, chosen: first if chosen == DETECT else str(chosen)} | titles
    bound = editing(slot, name, chosen, titles)
    bound["accept_new_options"] = len(titles) > MOST_LISTED
    st.selectbox(label, titles, list(titles).index(chosen), lambda o: titles.get(o, o), **bound)


def label_control(slot: str, table: Table, detected: str | None) -> None:
    names = _named(_columns(table, *table.label_candidates))
    pick(slot, "label", "Label (the classes to predict)", names, detected)


def classes_control(slot: str, found: Reading, has_failed: bool) -> None:
    """Drawn where there is a choice, and beside an error, which may name it."""
    assert found.table
    label, chosen = _label(found), draft_in(slot).keywords.get("classes", ())
    classes = class_names(found.table, label) if label else []
    if len(classes) > 2 or chosen or (classes and has_failed):
        several(slot, "classes", "Classes to compare", classes[:200], "All")
    if len(chosen) == 1:
        note("Pick a second class.")


def doubt_the_label(found: Reading) -> None:
    """Below an error, whose cause may be a wrong guess at the layout or at the label."""
    if found.data and found.table and found.table.questions:
        ask(found.table.questions[0], partial(choose, "study"))
    if (label := _label(found)) and "label" not in dict(found.usable.roles):
        say(f"The label '{label}' was a guess. You can choose another under Label, in the sidebar.")


def layout_controls(slot: str, found: Reading, *, is_exact: bool = True) -> None:
    """`is_exact` is false where a model's variables may lead the reader to other guesses."""
    table, given = found.table, dict(draft_in(slot).layout)
    layout: dict[str, Any] = vars(table.layout) if table else {"kind": "text"}
    kind, detected = layout["kind"], layout if is_exact else {}

    options = {
        "sheet": ("Sheet", _named(layout.get("sheets", ()))),
        "block": ("Block of columns", _named(layout.get("blocks", ()))),
        "separator": ("Separator", SEPARATORS if kind == "text" or "separator" in given else {}),
        "decimal": ("Decimal mark", {} if kind == "parquet" else {".": "Point", ",": "Comma"}),
        "samples_in": ("Samples are in", ORIENTATIONS),
        "cls_order": ("CLS order", {way: CLS_ORDERS[way] for way in layout.get("cls_orders", ())}),
    }
    with st.container(horizontal=True):
        for name, (label, titles) in options.items():
            if len(titles) > 1 or name in given:
                pick(slot, name, label, titles, detected.get(name))
        if (line := given.get("header_row")) is not None or kind in ("text", "workbook"):
            hint = f"{detected['header_row']} (detected)" if table and detected else "Detect"
            bound = editing(slot, "header_row", line)
            st.number_input("Header line (0: none)", 0, None, line, placeholder=hint, **bound)


def several(slot: str, name: str, label: str, options: list[str], empty: str = "None") -> None:
    """One option of the reader that takes several names. `empty` says what choosing none means."""
    chosen = list(draft_in(slot).keywords.get(name, ()))
    listed = list(dict.fromkeys([*options[:MOST_LISTED], *chosen]))
    bound = editing(slot, name, chosen, listed)
    bound["accept_new_options"] = len(options) > MOST_LISTED
    st.multiselect(label, listed, chosen, placeholder=empty, select_all=False, **bound)


def subject_control(slot: str, table: Table, label: str | None, detected: Any) -> None:
    titles: dict[Any, str] = {False: "None: every row is independent"}
    for name in table.subject_candidates:
        titles[name] = f"{name}: the same value is the same subject"
        if label and name != label:
            titles[name, label] = f"{name}: its numbers restart in each class"
    titles |= _named(name for name in _columns(table) if name not in titles)
    pick(slot, "group", "Subject column (rows that belong together)", titles, detected)


def _doubt_about_label(found: Reading) -> list[Question]:
    """A guess is plain if there is no other, or if its heading says no more than "class"."""
    assert found.table
    first, *others = found.table.label_candidates[:MOST_OFFERED]
    is_plain = not others or (suggests(first, "label") and " " not in words_of(first))
    if is_plain or "label" in found.usable.keywords:
        return []
    answers = {name: {"label": name} for name in (first, *others)}
    return [Question(f"Which column do you want to predict? '{first}' is a guess.", answers)]


def ask_a_question() -> None:
    """Above a verdict on the user's own file, which depends on the answer. One at a time."""
    found, files = session.tab().reading, session.store().files
    place = st.container(gap="xsmall")  # always there, so that what follows keeps its place
    if not (address.is_own() and found and found.data and found.data.roles):
        return

    def detect(keywords: dict[str, Any]) -> None:
        change(is_positive_chosen=True)
        address.write(keywords)

    doubts = [q for q in (*_doubt_about_label(found), *found.data.roles.questions) if q.answers]
    plan, name = current.analysis().plan, literal(found.data.name)
    is_open = current.analysis().choices.positive is None and not files.is_positive_chosen
    with place:
        if found.is_sheet:
            st.warning(f"{name} looks like a sample sheet. Drop its table of measurements too.")
        elif doubts:
            ask(doubts[0], partial(choose, "study"))
        elif is_open and (doubt := doubt_about_positive(plan.data.classes, plan.data.y)):
            ask(doubt, detect)


def row_controls(slot: str, found: Reading) -> None:
    """Let the user choose the subjects, and leave samples out."""
    assert found.table
    data = found.data
    otherwise = "Found from the values" if data and data.groups is not None else "None"
    with st.container(horizontal=True):
        subject_control(slot, found.table, _label(found), data and (data.subject or otherwise))
        several(slot, "leave_out_samples", "Samples to leave out", list(found.table.index))


def draw_unmatched(table: Table) -> None:
    """Name the samples that only the table has, or only its sample sheet."""
    for names, where in (table.not_in_sheet, "sample sheet"), (table.not_in_table, "table"):
        if names:
            with st.expander(literal(f"Samples that the {where} lacks: {len(names):,}")):
                st.text(", ".join(names))


def draw_corner(table: Table) -> None:
    st.dataframe(preview(table, rows=5))
    note(f"A corner of {len(table.index):,} rows and {len(table.columns):,} columns, as read.")
