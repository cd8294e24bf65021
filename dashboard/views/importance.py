"""Which variables the selected projections lean on, and how that ranking comes about."""

import streamlit as st

from drawing.method_pages import auto_note, verdict
from drawing.parts import GUIDES, answer, chart, heading, how_to_read, note, say
from drawing.tables import chosen_variable, clickable
from rpcore.ensemble.importance import IMPORTANCE_MEASURES
from rpcore.figures import build_up_figure, importance_figure, winners_figure
from rpcore.inspection.winners import leaning_winners
from settings import controls
from settings.navigation import link
from state import current
from state.waiting import of_analysis, required

RANKING_HEIGHT, N_LINES, MOST_DOWNLOADED = 400, 10, 2000

analysis = current.analysis()
views, relevant = analysis.views, analysis.data.relevant or ()
verdict_slot, answer_slot, figure_slot = (st.container(gap=None) for _ in range(3))
measure = controls.select("Measure", IMPORTANCE_MEASURES, "measure", width=300)
with figure_slot:
    found = of_analysis(
        "Shuffling the labels", lambda job: views.ranking(measure, job.progress, job.early), measure
    )
ranking = required(found)
with answer_slot:
    answer(f"{ranking.answer} {ranking.truth_in_words(relevant)}".strip())
leaders, variable = ranking.values.index[:N_LINES], chosen_variable(ranking.values.index)
left, right = figure_slot.columns([3, 2], gap="medium")
with left:
    figure = importance_figure(ranking, relevant).update_layout(height=RANKING_HEIGHT)
    numbers = ranking.values.head(MOST_DOWNLOADED).to_frame()
    chart(figure, "importance", numbers, **clickable("bars"))
with right:
    sizes = of_analysis(
        "Adding up the blocks", lambda _: views.importances().build_up(leaders, measure), measure
    )
    if sizes is not None:
        figure = build_up_figure(sizes, ranking).update_layout(height=RANKING_HEIGHT)
        chart(figure, "build-up", sizes, **clickable("lines"))
note("Click a variable's bar to see its winners below.", auto_note() or current.model_note())

heading(f"The winners that lean most on {variable}")
winners = of_analysis(
    "Finding its winners", lambda _: leaning_winners(views.importances(), variable), variable
)
if winners:
    numbers = views.importances().winners(variable)
    chart(winners_figure(winners, analysis.plan.data.classes), "winners", numbers)
    note("These are training rows, so new samples would be separated less well.")
elif winners is not None:
    say("No winner uses this variable.")
verdict(verdict_slot, current.evaluation(patience=0))
how_to_read(GUIDES["importance"])
link("variables", ":violet[Test which variables add to the others :material/arrow_forward:]")
