"""Which variables matter: the tested list, and what the selected projections lean on."""

from typing import Any

import pandas as pd
import streamlit as st

import address
import choices
import controls
import current
import session
from downloads import download
from navigation import next_step
from parts import answer, chart, heading, how_to_read, note, say
from rpcore import figures
from rpcore.ensemble.importance import MEASURES
from rpcore.export.findings import ranking_remarks, titled
from rpcore.export.spreadsheets import csv_bytes
from rpcore.figures.variables import SHOWN
from rpcore.variables.ranking import near_copies, ranking_answer
from rpcore.variables.sentences import why_no_pairs
from tables import draw_list, draw_table
from waiting import is_finished, of_analysis, required

MOST_ROWS = 2000
HEIGHT = 330

analysis, source = current.analysis(), current.source()
data, relevant = analysis.data, analysis.data.relevant or ()
ranking = required(current.variables())
is_complete = is_finished(current.TESTING)


def matching(search: str) -> pd.DataFrame:
    if not search:
        return ranking
    names = ranking.index.to_series().astype(str)
    names += " " + ranking["full_name"].fillna("") if "full_name" in ranking else ""
    return ranking[names.str.contains(search, case=False, regex=False)]


def clickable(key: str) -> dict[str, Any]:
    """The keywords that make a click on a point or a bar show its variable."""

    def show() -> None:
        for point in session.widget(key)["selection"]["points"][:1]:
            if name := point.get("customdata"):
                address.write({"variable": name["0" if isinstance(name, dict) else 0]})

    return {"key": key, "on_select": show, "selection_mode": "points"}


def with_class(*names: str) -> pd.DataFrame:
    values = data.X[list(names)].rename_axis("sample")
    values.insert(0, data.label, data.y, allow_duplicates=True)
    return values


def draw_figures(listed: pd.DataFrame) -> None:
    left, right = st.columns([3, 2], gap="medium")
    with left:
        figure = figures.volcano_figure(ranking).update_layout(height=HEIGHT)
        chart(figure, "volcano", None, **clickable("volcano"))
    by_name = dict(zip(map(str, ranking.index), ranking.index, strict=True))
    variable = by_name.get((address.read("variable") or [""])[-1])
    if variable is None:
        variable = (listed if len(listed) else ranking).index[0]
    with right:
        figure = figures.distribution_figure(data, variable, ranking)
        chart(figure.update_layout(height=HEIGHT), "variable by class", with_class(variable))


def draw_listed(listed: pd.DataFrame) -> None:
    shown = listed.head(MOST_ROWS)
    key = f"list {hash(tuple(shown.index))}"  # a selected row means nothing in another order

    def show() -> None:
        selection = session.widget(key)["selection"]
        for row in [*(cell[0] for cell in selection["cells"]), *selection["rows"]][:1]:
            address.write({"variable": shown.index[row]})

    draw_list(shown, key=key, on_select=show, selection_mode="single-cell", height=320)
    with st.container(horizontal=True, vertical_alignment="center"):
        part = f"The first {MOST_ROWS:,} of {len(listed):,} are shown." * (len(listed) > MOST_ROWS)
        note("Click a row or a point to see that variable.", part)
        if is_complete:
            file = of_analysis(
                "Writing the list", lambda _: csv_bytes(titled(ranking)), patience=0.3
            )
            if file:
                download("The whole list", "variables.csv", file)


def draw_pairs() -> None:
    heading("Pairs that work together")
    if pairs := {" and ".join(map(str, pair)): pair for pair in ranking.attrs.get("pairs", [])}:
        titles = dict(enumerate(pairs, 1))
        with st.container(width=600):
            pair = pairs[
                titles[controls.select("Pair", titles, "pair", label_visibility="collapsed")]
            ]
            chart(figures.pair_figure(data, pair[0], pair[1], ranking), "pair", with_class(*pair))
    else:
        say(why_no_pairs(ranking))


def draw_near_copies() -> None:
    heading("Near copies")
    copies = of_analysis(
        "Looking for near copies",
        lambda _: near_copies(data.X[analysis.plan.data.variables], ranking),
    )
    if copies is not None and len(copies):
        say("Either of these could stand for the other.")
        draw_table(copies.head(MOST_ROWS), hide_index=True, width="content", height=250)
    elif copies is not None:
        say("None of the listed variables is a near copy of another.")


def draw_importances() -> None:
    heading("What the selected projections lean on")
    views = analysis.views
    fitted = of_analysis(
        "Weighing the variables",
        lambda job: (views.recipe(job.progress), views.importances(job.progress)),
        patience=0.3,
    )
    if fitted is None:
        return
    left, right = st.columns([3, 2], gap="medium")
    with right:
        found = fitted[1].importances(controls.select("Measure", MEASURES, "measure"))
        say(
            "This describes the ensemble, and tests nothing: some variable leads even in pure "
            "noise. The colour shows what the test above found.",
            "These projections keep all dimensions, so they single nothing out." * found.keeps_all,
        )
        is_auto = analysis.choices.model == "auto"
        note(
            f"Model: Auto's heaviest finite ensemble, {fitted[0].describe()}."
            if is_auto
            else current.model_note()
        )
    with left:
        figure = figures.importance_figure(
            found, relevant, ranking.index[ranking["selected"]], ranking
        )
        chart(figure, "untested importance", found.values.head(MOST_ROWS).to_frame())


with st.container(gap="xsmall"):
    answer(ranking_answer(ranking))
    say(*ranking_remarks(ranking))
    figure_slot = st.container()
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
    with figure_slot:
        if ranking.attrs["n_tested"]:
            draw_figures(listed)
    draw_listed(listed)
if ranking["selected"].any():
    heading("The leading variables in every sample")
    batch = next(iter(analysis.plan.folds.covariates.batch_names), None)
    leaders = ranking.index[ranking["selected"]][:SHOWN]
    chart(figures.heat_map_figure(data, ranking, batch), "heat map", with_class(*leaders))
    if is_complete:
        draw_pairs()
        draw_near_copies()
if is_complete:
    draw_importances()
how_to_read(
    "Each variable is tested for a difference in **level**, in **spread**, in being **detected** "
    "at all, and in how it goes **together with others**, as far as there are subjects enough. At "
    "a false discovery rate of 5%, about one in twenty of those that pass is expected to be luck; "
    "at a family-wise rate of 5%, one *list* in twenty holds any. The **volcano** sets each effect "
    "against its evidence. Point at a column's name to see what it means. A variable that passes "
    "need not cause the class, and one that fails may matter too little for this number of "
    "subjects to show."
)
next_step("how few are enough?")
