"""Which variables matter: those that differ, and those that add to the others."""

import pandas as pd
import streamlit as st

from drawing import adding
from drawing.downloads import download
from drawing.opening import bad_verdict
from drawing.parts import GUIDES, answer, chart, heading, how_to_read, note, say
from drawing.tables import chosen_variable, clickable, clicked_row, draw_table
from rpcore import figures
from rpcore.export.columns import titled
from rpcore.export.findings import leading_groups, ranking_remarks, with_adds
from rpcore.export.spreadsheets import csv_bytes
from rpcore.figures.variables import SHOWN
from rpcore.importance.result import NO_SKILL
from rpcore.importance.sentences import MEANINGS, importance_answer
from rpcore.variables.sentences import near_copies, ranking_answer, why_no_pairs
from settings import choices, controls
from settings.navigation import next_step
from state import address, current, session
from state.waiting import is_finished, of_analysis, required

LONGEST_LIST = 2000
HEIGHT = 330
VIEWS = {"axis": "Along the axis", "both": "Differs and adds", "volcano": "Volcano"}

analysis, source = current.analysis(), current.source()
data = analysis.data
ranking = required(current.variables())
is_complete = ranking.attrs["is_complete"]


def matching(search: str) -> pd.DataFrame:
    if not search:
        return ranking
    names = ranking.index.to_series().astype(str)
    names += " " + ranking["full_name"].fillna("") if "full_name" in ranking else ""
    return ranking[names.str.contains(search, case=False, regex=False)]


def with_class(*names: str) -> pd.DataFrame:
    values = data.X[list(names)].rename_axis("sample")
    values.insert(0, data.label, data.y, allow_duplicates=True)
    return values


def draw_overview() -> None:
    """Both answers where there are two, and otherwise the volcano."""
    slot, views = st.container(), dict(VIEWS if is_tested else {})
    axis = of_analysis("Looking for an axis", lambda _: analysis.axis()) if is_tested else None
    if axis is None:
        views.pop("axis", None)
    view = controls.segments("View", views, "view", label_visibility="collapsed") if views else None
    if importance is None or view in (None, "volcano"):
        view, figure = "volcano", figures.volcano_figure(ranking)
    elif view == "axis":
        figure = figures.axis_figure(data, axis, importance, ranking)
    else:
        figure = figures.adds_figure(importance, ranking)
    with slot:
        numbers = None if view == "volcano" else titled(leading_groups(importance))
        chart(figure.update_layout(height=HEIGHT), view, numbers, **clickable(view))


def draw_listed(listed: pd.DataFrame) -> None:
    shown = listed.head(LONGEST_LIST)
    key = f"list {hash(tuple(shown.index))}"  # a selected row means nothing in another order

    def show() -> None:
        if (row := clicked_row(session.widget(key))) is not None:
            address.write({"variable": shown.index[row]})

    if len(shown):
        draw_table(titled(shown), on_click=show, key=key, height=320)
    else:
        say(f"No variable's name holds '{search.strip()}'.")
    with st.container(horizontal=True, vertical_alignment="center"):
        part = f"The first {len(shown):,} of {len(listed):,} are shown."
        note("Click a row or a point to see that variable.", part * (len(shown) < len(listed)))
        if is_finished(current.TESTING) and importance is not None:
            file = of_analysis(
                "Writing the list", lambda _: csv_bytes(titled(ranking)), patience=0.3
            )
            if file:
                download("The whole list", "variables.csv", file)


def draw_pairs() -> None:
    heading("Pairs that work together")
    if pairs := ranking.attrs.get("pairs"):
        titles = {number: f"{a} and {b}" for number, (a, b) in enumerate(pairs, 1)}
        with st.container(width=600):
            a, b = pairs[controls.select("Pair", titles, "pair", label_visibility="collapsed") - 1]
            chart(figures.pair_figure(data, a, b, ranking), "pair", with_class(a, b))
    else:
        say(why_no_pairs(ranking))


def draw_near_copies() -> None:
    heading("Near copies")
    copies = of_analysis(
        "Looking for near copies",
        lambda _: near_copies(data.X[analysis.plan.data.variables], ranking),
    )
    if copies is not None and len(copies):
        say("The two variables in a row are so alike that either could replace the other.")
        draw_table(copies.head(LONGEST_LIST), hide_index=True, width="content", height=250)
    elif copies is not None:
        say("None of the listed variables is a near copy of another.")


with st.container(gap="xsmall"):
    answer(ranking_answer(ranking))
    importance = adding.importance(patience=0.3)
    is_tested = importance is not None and not importance.attrs["obstacle"]
    if importance is not None:
        if importance.attrs["obstacle"] == NO_SKILL:
            bad_verdict(current.evaluation())
        (answer if importance["adds"].any() else say)(importance_answer(importance))
    ranking = with_adds(ranking, importance)
    figure_slot = st.container()
    say(*ranking_remarks(ranking), MEANINGS)
    with st.container(horizontal=True):
        search = st.text_input(
            "Search by name",
            placeholder="Any part of a name",
            icon=":material/search:",
            on_change=address.write,
            args=({"variable": None},),
        )
        choices.listing(source, analysis, show=True)
    listed = matching(search.strip())
    # Until one is clicked, the first match is shown.
    variable = chosen_variable(listed.index.append(ranking.index))
    if ranking.attrs["n_tested"]:
        left, right = figure_slot.columns([3, 2], gap="medium")
        with left:
            draw_overview()
        with right:
            figure = figures.distribution_figure(data, variable, ranking)
            chart(figure.update_layout(height=HEIGHT), "variable by class", with_class(variable))
    draw_listed(listed)
if is_tested:
    adding.draw_shapes(importance, variable)
    adding.draw_groups()
if ranking["selected"].any():
    heading("The leading variables in every sample")
    batch = next(iter(analysis.plan.folds.covariates.batch_names), None)
    leaders = ranking.index[ranking["selected"]][:SHOWN]
    chart(figures.heat_map_figure(data, ranking, batch), "heat map", with_class(*leaders))
    if is_complete:
        draw_pairs()
        draw_near_copies()
how_to_read(GUIDES["variables"])
next_step("how few are enough?")
